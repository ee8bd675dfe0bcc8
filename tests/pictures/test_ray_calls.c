/* The shading language's ray calls, the attributes that steer them and their statistics. */
#include "ray_stage.h"

#define SHADOW "Ci = transmission(P, P + 9 * back);"
#define BEFORE_WALL WALL UNSEEN "Surface \"constant\" "
/* From the middle of the wall its rim is 45 degrees off: half of the cosine-weighted sky. */
#define DISK "Disk 8 2 360 "

static void test_coloured_shadows(void)
{
#define FILTERS "Opacity [0.5 0.25 0] " SHEET(4) "Opacity [0.5 0.5 0.5] " SHEET(6)
    stage_expect(SHADOW, BEFORE_WALL FILTERS, 0.25, 0.375, 0.5, 1e-5);
    stage_expect("Ci = visibility(P + 9 * back, P);", BEFORE_WALL FILTERS, 0.25, 0.375, 0.5, 1e-5);
    stage_expect("Ci = transmission(P, P + 5 * back);", BEFORE_WALL FILTERS, 0.5, 0.5, 0.5, 1e-5);
    stage_expect("Ci = trace(P, back);", BEFORE_WALL FILTERS, 0.75, 0.625, 0.5, 1e-5);
}

/* Rays start well off a curved surface, and skim the ceiling on their way to a lamp that lies in it. */
static void test_target_in_a_ceiling(void)
{
    g_autoptr(PailPicture) picture = stage_render(
        "ScreenWindow 0 1 -0.5 0.5", "Ci = transmission(P, point(30, 0, 0.5));",
        UNSEEN SHEET(0.5) "Attribute \"visibility\" \"camera\" 1 Translate 0 0 21 Sphere 20 -20 20 360");
    stage_assert_mean(picture, 1, 1, 1, 1e-6);
}

static void test_whose_opacity(void)
{
#define VEIL "if (isshadowray() != 0) Oi = 0.25; else " SHADOW
#define VEILED(mode) WALL UNSEEN "Opacity [0.5 0.5 0.5] Attribute " mode " " SHEET(5)
    stage_expect(VEIL, VEILED("\"visibility\" \"transmission\" \"shader\""), 0.75, 0.75, 0.75, 1e-5);
    stage_expect(VEIL, VEILED("\"visibility\" \"transmission\" \"Os\""), 0.5, 0.5, 0.5, 1e-5);
    stage_expect(VEIL, VEILED("\"visibility\" \"transmission\" \"opaque\""), 0, 0, 0, 1e-5);
    stage_expect(VEIL, VEILED("\"visibility\" \"transmission\" \"transparent\""), 1, 1, 1, 1e-5);
    stage_expect(VEIL, VEILED("\"shade\" \"transmissionhitmode\" \"primitive\""), 0.5, 0.5, 0.5, 1e-5);
}

static void test_visibility(void)
{
#define KINDS                                                                                                \
    "Ci = color(1 - comp(transmission(P, P + 9 * back), 0), comp(trace(P, back), 0), occlusion(P, back, 1, " \
    "\"coneangle\", 0.1));"
#define WITH(attribute) BEFORE_WALL "Attribute " attribute " " SHEET(5)
    stage_expect(KINDS, BEFORE_WALL SHEET(5), 1, 1, 1, 1e-5);
    stage_expect(KINDS, WITH("\"visibility\" \"int transmission\" 0"), 0, 1, 1, 1e-5);
    stage_expect(KINDS, WITH("\"visibility\" \"int specular\" 0"), 1, 0, 1, 1e-5);
    stage_expect(KINDS, WITH("\"visibility\" \"int diffuse\" 0"), 1, 1, 0, 1e-5);
    stage_expect(KINDS, WITH("\"visibility\" \"int trace\" 0"), 1, 0, 0, 1e-5);
    stage_expect(KINDS, WITH("\"render\" \"visibility\" 4"), 1, 0, 0, 1e-5);
    /* The bias is that of the surface that the rays leave. */
    stage_expect(KINDS, "Attribute \"trace\" \"bias\" 0.2 " BEFORE_WALL SHEET(9.9), 0, 0, 0, 1e-5);
    stage_expect(KINDS, "Attribute \"trace\" \"bias\" 0.05 " BEFORE_WALL SHEET(9.9), 1, 1, 1, 1e-5);
    stage_expect(KINDS, BEFORE_WALL SHEET(9.99), 1, 1, 1, 1e-5);
}

static void test_any_light_takes_shadows(void)
{
#define SHADOWED(light)                                                                                      \
    "Attribute \"light\" \"shadows\" \"on\" LightSource " light " Attribute \"light\" \"shadows\" \"off\" "  \
    "LightSource \"distantlight\" 2 \"intensity\" 0.25 " BEFORE_WALL "Opacity [1 0.5 0] " SHEET(9)
#define MATTE "Ci = ambient() + diffuse(back);"
    stage_expect(MATTE, SHADOWED("\"distantlight\" 1"), 0.25, 0.75, 1.25, 1e-3);
    stage_expect(MATTE, SHADOWED("\"pointlight\" 1 \"intensity\" 100"), 0.25, 0.75, 1.25, 1e-3);
    stage_expect(MATTE, SHADOWED("\"spotlight\" 1 \"intensity\" 100"), 0.25, 0.75, 1.25, 1e-3);
    stage_expect(MATTE, SHADOWED("\"pointlight\" 1 \"intensity\" 0.25 \"from\" [0 0 9.5]"), 1.25, 1.25, 1.25,
                 2e-3);
    stage_expect(MATTE, SHADOWED("\"ambientlight\" 1"), 1.25, 1.25, 1.25, 1e-3);
    stage_expect(MATTE, SHADOWED("\"shadowspot\" 1 \"intensity\" 100"), 0.25, 0.75, 1.25, 1e-3);
    stage_expect(MATTE,
                 "LightSource \"shadowspot\" 1 \"intensity\" 100 \"shadowname\" \"raytrace\" " BEFORE_WALL
                 "Opacity [0.5 0.5 0.5] " SHEET(9),
                 0.5, 0.5, 0.5, 1e-3);
}

static void test_hemispheres(void)
{
    stage_expect("Ci = color(occlusion(P, back, 16), occlusion(P, back, 16, \"distribution\", \"uniform\"),"
                 "           occlusion(P, back, 16, \"maxdist\", 2.5));",
                 BEFORE_WALL DISK, 0.5, 1 - G_SQRT2 / 2, 0.36, 0.01);
    stage_expect("Ci = indirectdiffuse(P, back, 16);", BEFORE_WALL "Color [1 0.5 0] " DISK, 0.5, 0.25, 0,
                 0.01);
    stage_expect("Ci = environment(\"raytrace\", back);", BEFORE_WALL "Color [1 0.5 0] " DISK, 1, 0.5, 0,
                 1e-5);
    g_autoptr(PailPicture) rejected =
        stage_render(STAGE_MIDDLE "Option \"trace\" \"string sampler\" \"rejection\"",
                     "Ci = occlusion(P, back, 16);", BEFORE_WALL DISK);
    stage_assert_mean(rejected, 0.5, 0.5, 0.5, 0.02);
}

static void test_gather(void)
{
#define GATHER(outputs, hit, miss)                                                                           \
    "color c = 0; vector w = 0; point p = 0; normal n = 0; float f = 0; Ci = 0;"                             \
    "gather(\"illuminance\", P, back, PI / 2, 16, " outputs ") Ci += (" hit ") / 16; else Ci += (" miss      \
    ") / 16;"
#define LID BEFORE_WALL "Color [1 0.5 0.25] Disk 8 2 360 \"constant float age\" 7"
    const double share = 1 - G_SQRT2 / 2;
    stage_expect(GATHER("\"surface:Ci\", c", "c", "color(0, 0, 1)"), LID, share, share / 2,
                 share / 4 + 1 - share, 0.01);
    stage_expect(GATHER("\"surface:Cs\", c, \"distribution\", \"cosine\"", "c", "0"), LID, 0.5, 0.25, 0.125,
                 0.01);
    stage_expect(GATHER("\"ray:length\", f, \"ray:direction\", w", "color(f * w . back, 0, 0)",
                        "color(0, length(w), 0)"),
                 LID, 2 * share, 1 - share, 0, 0.02);
    stage_expect(GATHER("\"surface:P\", p, \"primitive:age\", f, \"surface:N\", n",
                        "color(p[2], f, abs(zcomp(normalize(n))))", "0"),
                 LID, 8 * share, 7 * share, share, 0.06);
    stage_expect(GATHER("\"ray:origin\", p, \"surface:Oi\", c", "color(p[2], c[0], 0)", "color(p[2], 0, 0)"),
                 LID, 10, share, 0, 0.01);
    stage_expect("Ci = color(float trace(P, 3 * back), step(1e30, float trace(P, -back)), 0);", LID, 2, 1, 0,
                 1e-3);
}

static void test_ray_info(void)
{
#define ASKING(cast, answer)                                                                                 \
    "uniform string type = \"\", label = \"\"; float f = 0, g = 0; vector w = 0; point p = 0;"               \
    "rayinfo(\"type\", type); rayinfo(\"label\", label); if (type == \"camera\") Ci = " cast                 \
    "; else { " answer " }"
#define FACING WALL UNSEEN SHEET(7)
    stage_expect(ASKING("trace(P, back, \"label\", \"scout\")",
                        "Ci = color(type == \"specular\" ? 1 : 0, label == \"scout\" ? 1 : 0, raylevel());"),
                 FACING, 1, 1, 1, 1e-6);
    stage_expect(ASKING("trace(P, 2 * back)",
                        "rayinfo(\"length\", f); rayinfo(\"direction\", w); rayinfo(\"origin\", p);"
                        "Ci = color(f, w[2], p[2]);"),
                 FACING, 3, -1, 10, 1e-3);
    stage_expect(ASKING("indirectdiffuse(P, back, 2, \"coneangle\", 1)",
                        "rayinfo(\"diffusedepth\", f); rayinfo(\"speculardepth\", g);"
                        "Ci = color(type == \"diffuse\" ? 1 : 0, f, g);"),
                 FACING, 1, 1, 0, 1e-6);
}

/* Between two mirrors each bounce adds one. */
static void test_depth(void)
{
    const char *mirror = "Ci = 1 + trace(P, reflect(I, normalize(N)));";
    const char *diffuser = "Ci = 1 + indirectdiffuse(P, faceforward(N, I), 1, \"coneangle\", 0.1);";
    const struct {
        const char *options, *body;
        double sum;
    } cases[] = {
        {"", mirror, 6},
        {"Option \"trace\" \"maxdepth\" 0", mirror, 1},
        {"Option \"trace\" \"maxdepth\" 32", mirror, 33},
        {"Option \"render\" \"max_raylevel\" 2", mirror, 3},
        {"Attribute \"trace\" \"maxspeculardepth\" 3", mirror, 4},
        {"", diffuser, 2},
        {"Attribute \"trace\" \"maxdiffusedepth\" 3", diffuser, 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = stage_render(cases[i].options, cases[i].body, FACING);
        stage_assert_mean(picture, cases[i].sum, cases[i].sum, cases[i].sum, 1e-4);
    }
}

/* A hit's filter width is the ray's, so a texture in a mirror neither aliases nor blurs. */
static void test_derivatives_at_hits(void)
{
    stage_expect("if (raylevel() == 0) Ci = trace(P, back);"
                 "else Ci = color(Du(xcomp(P)) / 180, abs(zcomp(normalize(calculatenormal(P)))),"
                 "1600 * sqrt(area(P)));",
                 FACING, 1, 1, 1, 0.002);
}

static double number(const PailPicture *picture, const char *path)
{
    return pail_statistics_number(picture->statistics, path);
}

static PailPicture *render_shadow(const char *shadows, const char *accelerator, const char *edits)
{
    g_autofree char *rib = g_strdup_printf(
        STAGE_CAMERA
        "WorldBegin LightSource \"sun\" 1 \"angle\" 0 \"shadows\" %s Surface \"matte\" " WALL UNSEEN
        "Translate 0 0 5 Sphere 0.9 -1 1 360 WorldEnd",
        shadows);
    const PailJob job = {.accelerator = accelerator, .bucket_size = 8};
    return edits ? pail_picture_render_edited(rib, edits, &job) : pail_picture_render_text(rib, &job);
}

static void test_statistics(void)
{
    g_autoptr(PailPicture) none = render_shadow("1", "none", NULL);
    g_autoptr(PailPicture) median = render_shadow("1", "median", NULL);
    pail_assert_same_bits(none, median, "median");
    g_assert_cmpfloat(number(median, "$.frames[0].rays.count"), ==,
                      number(median, "$.frames[0].points_shaded"));
    g_assert_cmpfloat(number(median, "$.frames[0].rays.hits"), ==, number(none, "$.frames[0].rays.hits"));
    g_assert_cmpfloat(number(none, "$.frames[0].rays.box_tests"), <,
                      number(median, "$.frames[0].rays.box_tests"));
    g_assert_cmpfloat(number(none, "$.frames[0].rays.primitive_tests"), >,
                      10 * number(median, "$.frames[0].rays.primitive_tests"));
    const char *keys[] = {"count", "box_tests", "primitive_tests", "hits", "build_seconds"};
    for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
        double sum = 0;
        for (int bucket = 0; bucket < 16; bucket++) {
            g_autofree char *path = g_strdup_printf("$.frames[0].buckets[%d].rays.%s", bucket, keys[key]);
            sum += number(median, path);
        }
        g_autofree char *path = g_strconcat("$.frames[0].rays.", keys[key], NULL);
        g_assert_cmpfloat(sum, >, 0);
        g_assert_cmpfloat_with_epsilon(sum, number(median, path), 1e-6);
    }
}

static void test_builds_only_for_rays(void)
{
    g_autoptr(PailPicture) untraced = render_shadow("0", NULL, NULL);
    g_assert_cmpfloat(number(untraced, "$.frames[0].rays.count"), ==, 0);
    g_assert_cmpfloat(number(untraced, "$.frames[0].rays.build_seconds"), ==, 0);

    g_autoptr(PailPicture) relit =
        render_shadow("1", NULL, "EditBegin \"light\" LightSource \"sun\" 1 \"to\" [0.1 0 1] EditEnd");
    g_assert_cmpfloat(number(relit, "$.edits[0].rays.count"), >, 0);
    g_assert_cmpfloat(number(relit, "$.edits[0].rays.build_seconds"), ==, 0);
}

/* A shadow ray is cast again at other moments only where it could meet what moves. */
static void test_motion_costs_only_nearby(void)
{
    for (int near = 0; near < 2; near++) {
        g_autofree char *world = g_strdup_printf(
            BEFORE_WALL "MotionBegin [0 1] Translate 0 %d 5 Translate 200 %d 5 MotionEnd " SHEET(0),
            near ? 0 : 99, near ? 0 : 99);
        g_autoptr(PailPicture) picture = stage_render("Shutter 0 1", SHADOW, world);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), near ? 0.55 : 1, 0.01);
        g_assert_cmpfloat(number(picture, "$.frames[0].rays.count"), ==,
                          (near ? 8 : 1) * number(picture, "$.frames[0].points_shaded"));
    }
}

static void test_missing_accelerator(void)
{
    g_autoptr(PailPicture) usual = render_shadow("1", "sah", NULL);
    g_autoptr(PailPicture) picture = render_shadow("1", "absent", NULL);
    pail_assert_contains(picture->messages->str, "\"absent\" is not installed");
    pail_assert_same_bits(usual, picture, "the fallback");
}

static void test_imager_rays_escape(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "probe.sl",
                       "imager probe() { Ci = 0.5 * transmission(point 0, point(0, 0, 20)) + occlusion(P, N, "
                       "4) + trace(P, I); }");
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        STAGE_CAMERA "Imager \"probe\" WorldBegin " WALL "WorldEnd", &(PailJob){.directory = folder});
    g_assert_nonnull(
        strstr(picture->messages->str, "probe.sl:1: warning: the rays of an imager hit nothing"));
    stage_assert_mean(picture, 0.5, 0.5, 0.5, 1e-6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/coloured-shadows", test_coloured_shadows);
    g_test_add_func("/target-in-a-ceiling", test_target_in_a_ceiling);
    g_test_add_func("/whose-opacity", test_whose_opacity);
    g_test_add_func("/visibility", test_visibility);
    g_test_add_func("/any-light-takes-shadows", test_any_light_takes_shadows);
    g_test_add_func("/hemispheres", test_hemispheres);
    g_test_add_func("/gather", test_gather);
    g_test_add_func("/ray-info", test_ray_info);
    g_test_add_func("/depth", test_depth);
    g_test_add_func("/derivatives-at-hits", test_derivatives_at_hits);
    g_test_add_func("/statistics", test_statistics);
    g_test_add_func("/builds-only-for-rays", test_builds_only_for_rays);
    g_test_add_func("/motion-costs-only-nearby", test_motion_costs_only_nearby);
    g_test_add_func("/missing-accelerator", test_missing_accelerator);
    g_test_add_func("/imager-rays-escape", test_imager_rays_escape);
    return g_test_run();
}
