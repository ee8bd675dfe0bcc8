/* What rays build is shared and kept without showing in a pixel, and they are right under motion and at any
 * scale. */
#include "ray_stage.h"

#define VIEW "Format 48 36 1 PixelSamples 2 2 Projection \"perspective\" \"fov\" 40 "
#define EYE "Translate 0 -1 7 Rotate -20 1 0 0 "
#define SUN "LightSource \"sun\" 1 \"from\" [-1 1.2 -0.6] \"to\" [0 0 0] \"angle\" 0 "
#define FLOOR(r) "Polygon \"P\" [-" #r " 0 -" #r " -" #r " 0 " #r " " #r " 0 " #r " " #r " 0 -" #r "] "
#define BALL "Sphere 0.8 -0.8 0.8 360 "
#define MIRROR "Surface \"principled\" \"metallic\" 1 \"roughness\" 0 "
#define NAMED(name) "Attribute \"identifier\" \"name\" \"" name "\" "
#define CUBE                                                                                                 \
    "PointsPolygons [4 4 4 4 4 4] [0 1 3 2 4 6 7 5 0 4 5 1 2 3 7 6 0 2 6 4 1 5 7 3] "                        \
    "\"P\" [-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1] "

static PailPicture *render_edited(const char *rib, const char *edits, PailJob job)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "ripple.sl",
                       "displacement ripple(float height = 0.05) {"
                       "P += normalize(N) * height * sin(9 * xcomp(P)); N = calculatenormal(P); }");
    pail_scratch_write(folder, "local.sl",
                       "surface local() { Ci = color transform(\"object\", P); Oi = 1; }");
    pail_scratch_write(folder, "normals.sl", "surface normals() { Ci = color normalize(N); Oi = 1; }");
    pail_scratch_write(folder, "seer.sl", "surface seer() { Ci = trace(P, vector(0, 0, -1)); Oi = 1; }");
    pail_scratch_write(folder, "acne.sl",
                       "surface acne() { vector way = normalize(vector(-1, 1, -1)); float lit = step(0.05, "
                       "normalize(N) . way);"
                       "Ci = color(lit, lit * (1 - comp(transmission(P, P + 1e4 * way), 0)), 0); Oi = 1; }");
    job.directory = folder;
    PailPicture *picture =
        edits ? pail_picture_render_edited(rib, edits, &job) : pail_picture_render_text(rib, &job);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

static PailPicture *render(const char *rib)
{
    return render_edited(rib, NULL, (PailJob){0});
}

static double count(const PailPicture *picture, const char *record, const char *key)
{
    g_autofree char *path = g_strdup_printf("$.%s.rays.%s", record, key);
    return pail_statistics_number(picture->statistics, path);
}

/* The mean difference of the colours, in a rectangle or everywhere. */
static double difference(const PailPicture *a, const PailPicture *b, const PailRect *within)
{
    PailRect rect = within ? *within : a->rect;
    double sum = 0;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            for (int channel = 0; channel < 3; channel++)
                sum += fabsf(pail_picture_at(a, x, y)[channel] - pail_picture_at(b, x, y)[channel]);
    return sum / (3.0 * (rect.x1 - rect.x0) * (rect.y1 - rect.y0));
}

/* ---- Sharing */

static void test_instances_share_meshes(void)
{
    g_autoptr(GString) rib = g_string_new(VIEW EYE "WorldBegin " SUN "Surface \"matte\" " FLOOR(
        9) "ObjectBegin 1 " CUBE "ObjectEnd ObjectBegin 2 Torus 1 0.3 0 360 360 ObjectEnd ");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(rib,
                               "TransformBegin Translate %d 1 %d Rotate %d 1 2 3 Scale 0.3 0.3 0.3 "
                               "ObjectInstance %d TransformEnd ",
                               i % 6 - 3, i / 6 - 2, 37 * i, 1 + i % 2);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture = render(rib->str);
    g_assert_cmpfloat(count(picture, "frames[0]", "top_levels_built"), ==, 1);
    /* The floor, the cube, and the torus at no more than three rates. */
    g_assert_cmpfloat(count(picture, "frames[0]", "shapes_built"), >=, 3);
    g_assert_cmpfloat(count(picture, "frames[0]", "shapes_built"), <=, 5);
}

/* A wall shows by rays what the camera sees of each shader directly. Its primitives share meshes and grids of
 * hits, and differ in colour, place, scale and handedness. */
static void test_instances_keep_their_looks(void)
{
    static const char *const surfaces[] = {"\"constant\"", "\"local\"", "\"normals\"",
                                           "\"principled\" \"basecolor\" [0 0 0] \"ior\" 1"};
    for (size_t surface = 0; surface < G_N_ELEMENTS(surfaces); surface++) {
        PailPicture *pictures[2];
        for (int traced = 0; traced < 2; traced++) {
            g_autoptr(GString) rib =
                g_string_new("Format 90 90 1 PixelSamples 2 2 PixelFilter \"box\" 1 1 ShadingRate 0.25 "
                             "ShadingInterpolation \"smooth\" "
                             "Projection \"orthographic\" ScreenWindow -9 9 -9 9 WorldBegin ");
            g_string_append(rib, traced ? "Surface \"seer\" " WALL UNSEEN : "");
            for (int i = 0; i < 18 * 18; i++) {
                g_string_append_printf(rib, "AttributeBegin Color [%d %d 1] Surface %s ", i % 2, i % 3,
                                       surfaces[surface]);
                if (surface == 3)
                    g_string_append_printf(rib, "\"emission\" [%d 1 %d] ", i % 3, i % 2);
                g_string_append_printf(rib,
                                       "Translate %d %d 5 Translate -8.5 -8.5 0 Rotate %d 0 0 1 Scale %s 0.4 "
                                       "0.2 Rotate 30 1 0 0 "
                                       "Disk 0 1 360 AttributeEnd ",
                                       i % 18, i / 18, 20 * i, i % 5 ? "0.45" : "-0.3");
            }
            g_string_append(rib, "WorldEnd");
            pictures[traced] = render(rib->str);
        }
        g_test_message("%s", surfaces[surface]);
        double brightness = 0;
        for (int i = 0; i < 18 * 18; i++) {
            PailRect middle = {i % 18 * 5 + 2, i / 18 * 5 + 2, i % 18 * 5 + 3, i / 18 * 5 + 3};
            const float *seen = pail_picture_at(pictures[0], middle.x0, middle.y0);
            brightness += fabsf(seen[0]) + fabsf(seen[1]) + fabsf(seen[2]);
            g_assert_cmpfloat(difference(pictures[0], pictures[1], &middle), <, 0.06);
        }
        g_assert_cmpfloat(brightness, >, 5);
        pail_picture_free(pictures[0]);
        pail_picture_free(pictures[1]);
    }
}

/* ---- Edits */

#define STILL_LIFE(eye, colour, height)                                                                      \
    VIEW eye "WorldBegin " SUN "Surface \"matte\" " FLOOR(9) "AttributeBegin " NAMED(                        \
        "pot") "Surface \"principled\" \"basecolor\" [" colour "] Translate -2 0 0 "                         \
               "Rotate -90 1 0 0 Scale 0.4 0.4 0.4 Geometry \"teapot\" AttributeEnd "                        \
               "AttributeBegin " NAMED("ball") "Attribute \"displacementbound\" \"sphere\" 0.2 "             \
                                               "Displacement \"ripple\" \"height\" " height                  \
                                               " Translate 1 0.8 0 " BALL "AttributeEnd WorldEnd"

static void test_a_material_builds_nothing(void)
{
    g_autoptr(PailPicture) edited = render_edited(
        STILL_LIFE(EYE, "1 1 1", "0.05"),
        "EditBegin \"surface\" " NAMED("pot") "Surface \"principled\" \"basecolor\" [1 0 0] EditEnd "
                                              "EditBegin \"surface\" " NAMED(
                                                  "ball") "Surface \"plastic\" EditEnd "
                                                          "EditBegin \"surface\" " NAMED(
                                                              "ball") "Surface \"matte\" EditEnd",
        (PailJob){0});
    g_autoptr(PailPicture) fresh = render(STILL_LIFE(EYE, "1 0 0", "0.05"));
    pail_assert_same_bits(fresh, edited, "a material");
    for (int i = 0; i < 3; i++) {
        g_autofree char *record = g_strdup_printf("edits[%d]", i);
        g_assert_cmpfloat(count(edited, record, "count"), >, 0);
        g_assert_cmpfloat(count(edited, record, "shapes_built") + count(edited, record, "top_levels_built"),
                          ==, 0);
    }
}

/* A rate changes only when the shape comes about twice as near. */
static void test_a_move_builds_the_top_level(void)
{
    g_autoptr(PailPicture) edited =
        render_edited(STILL_LIFE(EYE, "1 1 1", "0.05"),
                      "EditBegin \"object\" Translate 0 0.01 0 MoveObject \"pot\" EditEnd "
                      "EditBegin \"object\" Translate 1.7 0.8 -4.5 MoveObject \"pot\" EditEnd",
                      (PailJob){0});
    g_assert_cmpfloat(count(edited, "edits[0]", "top_levels_built"), ==, 1);
    g_assert_cmpfloat(count(edited, "edits[0]", "shapes_built"), ==, 0);
    g_assert_cmpfloat(count(edited, "edits[1]", "shapes_built"), >, 0);
}

/* Only the displaced ball is diced again, since its shader sees the camera. */
static void test_a_nearby_camera_keeps_meshes(void)
{
#define NEARBY "Translate 0.05 -1 7.01 Rotate -20 1 0 0 "
    g_autoptr(PailPicture) edited = render_edited(STILL_LIFE(EYE, "1 1 1", "0.05"),
                                                  "EditBegin \"camera\" " NEARBY "EditEnd", (PailJob){0});
    g_autoptr(PailPicture) fresh = render(STILL_LIFE(NEARBY, "1 1 1", "0.05"));
    pail_assert_same_bits(fresh, edited, "a camera");
    g_assert_cmpfloat(count(edited, "edits[0]", "top_levels_built"), ==, 1);
    g_assert_cmpfloat(count(edited, "edits[0]", "shapes_built"), ==, 1);
}

/* ---- Memory */

static void test_eviction_changes_no_pixel(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(GString) rib =
        g_string_new("Format 256 192 1 PixelSamples 1 1 Projection \"perspective\" \"fov\" 40 "
                     "Translate 0 0 12 Rotate -80 1 0 0 WorldBegin "
                     "LightSource \"sun\" 1 \"from\" [-0.3 1 0] \"to\" [0 0 0] Surface \"matte\" " FLOOR(9));
    pail_scratch_write(folder, "pot.rib", "Rotate -90 1 0 0 Scale 0.15 0.15 0.15 Geometry \"teapot\"");
    for (int i = 0; i < 80; i++)
        g_string_append_printf(rib, "TransformBegin Translate %d 0.5 %d %s TransformEnd ", i % 10 - 5,
                               i / 10 - 4,
                               i % 2 ? "Procedural \"DelayedReadArchive\" [\"pot.rib\"] [-1 1 -1 1 -1 1]"
                                     : "Scale 0.3 0.3 0.3 " CUBE);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) roomy = pail_picture_render_text(rib->str, &(PailJob){.directory = folder});
    for (int threads = 1; threads <= 3; threads += 2) {
        g_autoptr(PailPicture) tight = pail_picture_render_text(
            rib->str, &(PailJob){.directory = folder, .threads = threads, .memory_budget = 1 << 18});
        pail_assert_same_bits(roomy, tight, "a small budget");
        g_assert_cmpfloat(pail_statistics_number(tight->statistics, "$.frames[0].rays.cache_bytes"), <,
                          0.7 * pail_statistics_number(roomy->statistics, "$.frames[0].rays.cache_bytes"));
        g_assert_cmpfloat(count(tight, "frames[0]", "shapes_built"), <,
                          4 * count(roomy, "frames[0]", "shapes_built"));
    }
}

/* A small picture has few queries, and each of them builds much. */
static void test_few_queries_keep_to_the_budget(void)
{
    static const char *const crowds[] = {
        "Attribute \"displacementbound\" \"sphere\" 0.01 Displacement \"ripple\" \"height\" 0.01 ShadingRate "
        "0.02 Sphere 0.4 -0.4 0.4 360",
        "Procedural \"DelayedReadArchive\" [\"pot\"] [-0.5 0.5 -0.5 0.5 -0.5 0.5]"};
    for (size_t i = 0; i < G_N_ELEMENTS(crowds); i++) {
        g_autoptr(GString) rib = g_string_new(VIEW "Translate 0 0 16 Rotate -80 1 0 0 ArchiveBegin \"pot\" "
                                                   "Scale 0.12 0.12 0.12 Geometry \"teapot\" ArchiveEnd "
                                                   "WorldBegin " SUN "Surface \"matte\" ");
        for (int place = 0; place < 64; place++)
            g_string_append_printf(rib, "AttributeBegin Translate %d 0 %d %s AttributeEnd ", place % 8 - 4,
                                   place / 8 - 4, crowds[i]);
        g_string_append(rib, "WorldEnd");
        g_autoptr(PailPicture) roomy = render_edited(rib->str, NULL, (PailJob){.threads = 1});
        double whole = count(roomy, "frames[0]", "cache_bytes");
        /* Rays get a third of it, and a little more for what they keep coming back to. */
        g_autoptr(PailPicture) tight =
            render_edited(rib->str, NULL, (PailJob){.threads = 1, .memory_budget = (size_t)whole});
        pail_assert_same_bits(roomy, tight, crowds[i]);
        g_assert_cmpfloat(count(tight, "frames[0]", "cache_bytes"), <, whole / 2);
        g_assert_cmpfloat(count(tight, "frames[0]", "shapes_built"), <,
                          2 * count(roomy, "frames[0]", "shapes_built"));
    }
}

/* ---- Motion */

#define SLIDE(x) "MotionBegin [0 1] Translate 0 0 0 Translate " #x " 0 0 MotionEnd "
#define SHOT "Format 64 48 1 PixelSamples 4 4 Shutter 0 1 Projection \"perspective\" \"fov\" 40 "
#define SET "WorldBegin " SUN "Surface \"matte\" " FLOOR(40)
#define CAST                                                                                                 \
    "TransformBegin Translate -1.3 0.8 0 " BALL "TransformEnd " MIRROR "Translate 1 0.8 0.8 " BALL "WorldEn" \
    "d"

static void test_a_drifting_camera_freezes_nothing(void)
{
    g_autoptr(PailPicture) fixed = render(SHOT EYE SET SLIDE(2) CAST);
    g_autoptr(PailPicture) drifting = render(SHOT EYE SLIDE(0.001) SET SLIDE(2) CAST);
    g_assert_cmpfloat(difference(fixed, drifting, NULL), <, 0.002);
}

/* The floor is even, so a camera that goes along with the balls sees what a still one sees of still balls. */
static void test_a_tracking_shot_is_sharp(void)
{
    g_autoptr(PailPicture) still = render(SHOT EYE SET CAST);
    g_autoptr(PailPicture) tracking = pail_assert_text_is_stable(SHOT EYE SLIDE(-3) SET SLIDE(3) CAST, NULL);
    g_test_message("%g", difference(still, tracking, NULL));
    g_assert_cmpfloat(difference(still, tracking, NULL), <, 0.006);
}

static void test_a_tracking_shot_relights(void)
{
#define MOVED_SUN "LightSource \"sun\" 1 \"from\" [1 1 -0.6] \"to\" [0 0 0] \"angle\" 0 "
    g_autoptr(PailPicture) edited = render_edited(SHOT EYE SLIDE(-3) SET SLIDE(3) CAST,
                                                  "EditBegin \"light\" " MOVED_SUN "EditEnd", (PailJob){0});
    g_autoptr(PailPicture) fresh =
        render(SHOT EYE SLIDE(-3) "WorldBegin " MOVED_SUN "Surface \"matte\" " FLOOR(40) SLIDE(3) CAST);
    pail_assert_same_bits(fresh, edited, "a moved sun");
}

/* A shape that moves, spins or swells never stands in its own light. */
static void test_moving_surfaces_have_no_acne(void)
{
    static const char *const shapes[] = {
        SLIDE(1) BALL,
        "MotionBegin [0 1] Rotate 0 0 1 0 Rotate 200 0 1 0 MotionEnd " BALL,
        "MotionBegin [0 1] Rotate 0 0 1 0 Rotate 100 0 1 0 MotionEnd Scale 0.6 0.6 0.6 " CUBE,
        "MotionBegin [0 0.3 1] Sphere 0.5 -1 1 360 Sphere 0.9 -1 1 360 Sphere 0.6 -1 1 360 MotionEnd ",
        SLIDE(1) "MotionBegin [0 1] Sphere 0.5 -1 1 360 Sphere 0.9 -1 1 360 MotionEnd ",
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(shapes); i++) {
        g_autofree char *rib = g_strdup_printf(
            SHOT "Translate 0 0 4 %s WorldBegin Surface \"acne\" %s WorldEnd",
            i % 2 ? "MotionBegin [0 1] Rotate 0 0 1 0 Rotate 20 0 1 0 MotionEnd" : "", shapes[i / 2]);
        g_autoptr(PailPicture) picture = render(rib);
        g_test_message("%s", shapes[i / 2]);
        g_assert_cmpfloat(pail_picture_mean(picture, 1), <, 0.002 * pail_picture_mean(picture, 0));
    }
}

/* The card crosses the edge of a still shadow halfway through the shutter. At shutter open it is all lit. */
static void test_a_moving_surface_enters_a_shadow(void)
{
    g_autoptr(PailPicture) picture = stage_render(
        "Shutter 0 1 ScreenWindow -4 4 -4 4 PixelSamples 4 4 ", "Ci = transmission(P, P + 1e4 * back);",
        "TransformBegin Translate -3 0 10 " SLIDE(6) "Scale 0.005 1 1 " SHEET(
            0) "TransformEnd " UNSEEN "Translate 90 0 0 " SHEET(5));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0) / pail_picture_mean(picture, 3), 0.5, 0.03);
    g_assert_cmpfloat(pail_picture_at(picture, 22, 16)[0], ==, 0);
}

/* ---- Scale */

static void test_a_vast_floor_keeps_its_shadows(void)
{
    static const char *const floors[] = {
        FLOOR(3e6),
        "Patch \"bilinear\" \"P\" [-3e6 0 -3e6 3e6 0 -3e6 -3e6 0 3e6 3e6 0 3e6] ",
        "TransformBegin Rotate 33 0 1 0 Scale 3e5 1 3e5 " FLOOR(1) "TransformEnd ",
        "TransformBegin Rotate -90 1 0 0 Disk 0 3e5 360 TransformEnd ",
    };
    const PailRect below_horizon = {0, 14, 64, 48};
    g_autoptr(PailPicture) usual = render(SHOT EYE "WorldBegin " SUN "Surface \"matte\" " FLOOR(900) CAST);
    g_autoptr(PailPicture) unshadowed =
        render(SHOT EYE "WorldBegin " SUN "\"shadows\" 0 Surface \"matte\" " FLOOR(900) CAST);
    double lost = difference(usual, unshadowed, &below_horizon);
    for (size_t i = 0; i < G_N_ELEMENTS(floors); i++) {
        g_autofree char *rib =
            g_strdup_printf(SHOT EYE "WorldBegin " SUN "Surface \"matte\" %s" CAST, floors[i]);
        g_autoptr(PailPicture) vast = render(rib);
        g_test_message("%s: %g", floors[i], difference(usual, vast, &below_horizon));
        g_assert_cmpfloat(difference(usual, vast, &below_horizon), <, lost / 4);
    }
}

static void test_place_and_size_do_not_matter(void)
{
    static const struct {
        const char *camera, *world;
    } cases[] = {
        {EYE "Translate -20000 0 30000", "Translate 20000 0 -30000"},
        {"Clipping 1e-9 1 Scale 1e-6 1e-6 1e-6 " EYE, ""},
        {"Scale 1e6 1e6 1e6 " EYE, ""},
    };
    g_autoptr(PailPicture) usual = render(SHOT EYE SET CAST);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rib =
            g_strdup_printf(SHOT "%s WorldBegin " SUN "%s Surface \"matte\" " FLOOR(40) CAST, cases[i].camera,
                            cases[i].world);
        g_autoptr(PailPicture) picture = render(rib);
        g_test_message("%s: %g", cases[i].camera, difference(usual, picture, NULL));
        g_assert_cmpfloat(difference(usual, picture, NULL), <, 0.004);
    }
}

/* From 2,000 units away, a card 0.05 above the floor still has its shadow. */
static void test_a_long_lens_keeps_contact(void)
{
    g_autoptr(PailPicture) picture = render(
        "Format 16 16 1 Projection \"perspective\" \"fov\" 0.05 Translate 0 0 2000 Rotate -40 1 0 0 "
        "WorldBegin " SUN "Surface \"matte\" " FLOOR(9) UNSEEN "Translate 0 0.05 0 " FLOOR(9) "WorldEnd");
    g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0.99);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), ==, 0);
}

/* A convex white object under an even sky is as bright as the sky, on its outline too. */
static void test_a_coarse_mesh_has_no_dark_rim(void)
{
    static const char *const surfaces[] = {"Surface \"matte\"", MIRROR};
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        g_autofree char *rib = g_strdup_printf(
            "Format 48 48 1 PixelSamples 2 2 PixelFilter \"box\" 1 1 Projection \"perspective\" \"fov\" 32 "
            "Translate 0 0 4 "
            "Rotate -20 1 0 0 Rotate 10 0 1 0 WorldBegin ShadingInterpolation \"smooth\" LightSource "
            "\"dome\" 1 %s "
            "PointsPolygons [3 3 3 3 3 3 3 3] [0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5] "
            "\"P\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1] \"N\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1] "
            "WorldEnd",
            surfaces[i]);
        g_autoptr(PailPicture) picture = render(rib);
        g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0.2);
        for (int pixel = 0; pixel < 48 * 48; pixel++) {
            const float *seen = pail_picture_at(picture, pixel % 48, pixel / 48);
            g_assert_cmpfloat(seen[0], >=, 0.85f * seen[3]);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sharing/meshes", test_instances_share_meshes);
    g_test_add_func("/sharing/looks", test_instances_keep_their_looks);
    g_test_add_func("/edits/material", test_a_material_builds_nothing);
    g_test_add_func("/edits/move", test_a_move_builds_the_top_level);
    g_test_add_func("/edits/camera", test_a_nearby_camera_keeps_meshes);
    g_test_add_func("/memory/eviction", test_eviction_changes_no_pixel);
    g_test_add_func("/memory/few-queries", test_few_queries_keep_to_the_budget);
    g_test_add_func("/motion/drift", test_a_drifting_camera_freezes_nothing);
    g_test_add_func("/motion/tracking", test_a_tracking_shot_is_sharp);
    g_test_add_func("/motion/relit", test_a_tracking_shot_relights);
    g_test_add_func("/motion/no-acne", test_moving_surfaces_have_no_acne);
    g_test_add_func("/motion/into-shadow", test_a_moving_surface_enters_a_shadow);
    g_test_add_func("/scale/vast-floor", test_a_vast_floor_keeps_its_shadows);
    g_test_add_func("/scale/place-and-size", test_place_and_size_do_not_matter);
    g_test_add_func("/scale/long-lens", test_a_long_lens_keeps_contact);
    g_test_add_func("/dome/rim", test_a_coarse_mesh_has_no_dark_rim);
    return g_test_run();
}
