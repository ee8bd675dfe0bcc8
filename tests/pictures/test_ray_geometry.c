/* Rays meet what the camera sees, and a surface does not shade itself where it should not. */
#include "ray_stage.h"

#define CUBE_FACES "[4 4 4 4 4 4] [0 1 3 2 4 6 7 5 0 4 5 1 2 3 7 6 0 2 6 4 1 5 7 3] "
#define CUBE_POINTS "\"P\" [-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1] "
#define BALL "Sphere 0.6 -0.6 0.6 360 "
#define SWOLLEN                                                                                              \
    "Attribute \"displacementbound\" \"sphere\" 0.3 \"coordinatesystem\" \"object\" Displacement \"swell\" "
#define MOVING "MotionBegin [0 1] Translate -0.3 0 0 Translate 0.3 0 0 MotionEnd "

typedef struct {
    const char *name, *rib;
} Shape;

static const Shape SHAPES[] = {
    {"torus", "Rotate 40 1 0 0 Torus 0.6 0.2 0 360 360"},
    {"polygons", "Rotate 30 1 1 0 Scale 0.5 0.5 0.5 PointsPolygons " CUBE_FACES CUBE_POINTS},
    {"patches", "Scale 0.3 0.3 0.3 Geometry \"teapot\""},
    {"subdivision", "SubdivisionMesh \"catmull-clark\" " CUBE_FACES "[] [] [] [] " CUBE_POINTS},
    {"trimmed",
     "TrimCurve [1] [2] [0 0 1 2 3 3] [0] [3] [4] [0.1 0.9 0.5 0.1] [0.1 0.1 0.9 0.1] [1 1 1 1] "
     "NuPatch 2 2 [0 0 1 1] 0 1 2 2 [0 0 1 1] 0 1 \"P\" [-0.9 -0.9 0 0.9 -0.9 0 -0.9 0.9 0 0.9 0.9 1]"},
    {"curves",
     "Curves \"cubic\" [4] \"nonperiodic\" \"P\" [0 -0.9 0 -1 0 0 1 0 0 0 0.9 0] \"constantwidth\" 0.3"},
    {"points", "Points \"P\" [-0.4 0 0 0.5 0.3 0] \"width\" [0.9 0.5]"},
    {"growing-points",
     "MotionBegin [0 1] Points \"P\" [0 0 0] \"width\" [0.4] Points \"P\" [0 0 0] \"width\" [1.6] MotionEnd"},
    {"blobby", "Blobby 1 [1001 0] [1 0 0 0 0 1.3 0 0 0 0 1 0 0 0 0 1] [\"\"]"},
    {"displaced", SWOLLEN BALL},
    {"unbounded",
     "Displacement \"swell\" Rotate 70 0 1 0 Patch \"bilinear\" \"P\" [-1 -0.8 0 1 -0.8 0 -1 0.8 0 1 0.8 0]"},
    {"moving", MOVING BALL},
    {"moving-displaced", MOVING SWOLLEN "Sphere 0.3 -0.3 0.3 360"},
    {"deforming",
     "MotionBegin [0 0.5 1] Sphere 0.2 -1 1 360 Sphere 0.9 -1 1 360 Sphere 0.4 -1 1 360 MotionEnd"},
    {"solid", "SolidBegin \"difference\" SolidBegin \"primitive\" " BALL "SolidEnd SolidBegin \"primitive\" "
              "Scale 0.5 0.5 3 " BALL "SolidEnd SolidEnd"},
    {"procedural", "Procedural \"DelayedReadArchive\" [\"ball.rib\"] [-1 1 -1 1 -1 1]"},
    {"detail",
     "Detail [-1 1 -1 1 -1 1] DetailRange 0 0 1 1 Sphere 0.9 -1 1 360 DetailRange 1 1 1e30 1e30 " BALL},
};

static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    pail_scratch_write(folder, "ball.rib", BALL);
    pail_scratch_write(
        folder, "swell.sl",
        "displacement swell() { float size = length(vtransform(\"object\", \"current\", vector(1, 0, 0)));"
        "P += normalize(N) * size * (0.2 + 0.02 * sin(4 * PI * u) * sin(PI * v)); N = calculatenormal(P); }");
    pail_scratch_write(folder, "seer.sl",
                       "surface seer() { vector back = (0, 0, -1); color seen = trace(P, back);"
                       "Ci = color(1 - comp(transmission(P, P + 9 * back), 0), seen[1],"
                       "           occlusion(P, back, 1, \"coneangle\", 0)); Oi = 1; }");
    pail_scratch_write(
        folder, "busy.sl",
        "surface busy() { normal n = faceforward(normalize(N), I);"
        "Ci = Os * (0.3 * diffuse(n) + 0.3 * (raylevel() > 0 ? 0 : indirectdiffuse(P, n, 2)) + 0.1 * "
        "random() +"
        "  0.1 * filterstep(0.5, u) + 0.2 * trace(P, reflect(I, n), \"samplecone\", 0.1)); Oi = Os; }");
    return folder;
}

static PailPicture *render(const char *rib, const char *accelerator)
{
    g_autoptr(PailScratch) folder = folder_new();
    return pail_picture_render_text(rib, &(PailJob){.directory = folder, .accelerator = accelerator});
}

/* The wall shows the shape's shadow, reflection and occlusion, straight behind where the camera would see it.
 */
static void test_seen_as_by_the_camera(const void *data)
{
#define CAMERA STAGE_CAMERA "PixelSamples 4 4 ShadingRate 0.25 Shutter 0 1 WorldBegin "
    const Shape *shape = data;
    g_autofree char *seen_rib =
        g_strdup_printf(CAMERA "Surface \"constant\" Translate 0 0 5 %s WorldEnd", shape->rib);
    g_autofree char *traced_rib = g_strdup_printf(CAMERA "Surface \"seer\" " WALL UNSEEN
                                                         "Surface \"constant\" Translate 0 0 5 %s WorldEnd",
                                                  shape->rib);
    if (strstr(shape->rib, "SubdivisionMesh") && pail_skip_without(PAIL_PART_SUBDIV))
        return;
    g_autoptr(PailPicture) seen = render(seen_rib, NULL);
    double cover = pail_picture_mean(seen, 3);
    g_assert_cmpfloat(cover, >, 0.1);
    for (int own = 0; own < 2; own++) {
        g_autoptr(PailPicture) traced = render(traced_rib, own ? "sah" : NULL);
        stage_assert_mean(traced, cover, cover, cover, 0.04 * cover);
        double apart = 0;
        for (int i = 0; i < STAGE_SIDE * STAGE_SIDE; i++)
            apart +=
                fabsf(traced->pixels[i * traced->channel_count] - seen->pixels[i * seen->channel_count + 3]);
        g_assert_cmpfloat(apart / (STAGE_SIDE * STAGE_SIDE), <, 0.035);
    }
}

static void assert_alike(const PailPicture *a, const PailPicture *b, float tolerance)
{
    for (int i = 0; i < (a->rect.x1 - a->rect.x0) * (a->rect.y1 - a->rect.y0) * a->channel_count; i++)
        g_assert_cmpfloat_with_epsilon(a->pixels[i], b->pixels[i], tolerance);
}

static PailPicture *render_lit(const char *shape, const char *light, double scale, const char *shadows)
{
    g_autofree char *rib = g_strdup_printf(
        "Format 96 96 1 PixelSamples 2 2 Clipping %.0e %.0e Projection \"perspective\" \"fov\" 30 "
        "Scale %.0e %.0e %.0e Translate 0 0 3 WorldBegin Attribute \"light\" \"shadows\" \"%s\" "
        "LightSource %s Surface \"matte\" %s WorldEnd",
        0.1 * scale, 100 * scale, scale, scale, scale, shadows, light, shape);
    return render(rib, NULL);
}

/* None of these can stand in its own light. */
static void test_no_acne(void)
{
#define SIDE_LIGHT "\"distantlight\" 1 \"from\" [-2 1 -1] \"to\" [0 0 0]"
    static const struct {
        const char *shape, *light;
    } cases[] = {
        {BALL, SIDE_LIGHT},
        {SWOLLEN "Sphere 0.5 -0.5 0.5 360", SIDE_LIGHT},
        {"Rotate 40 1 2 0 Scale 0.4 0.4 0.4 PointsPolygons " CUBE_FACES CUBE_POINTS, SIDE_LIGHT},
        /* Smooth normals on the coarsest of meshes, whose terminator must not follow the facets. */
        {"Rotate 20 1 2 0 Scale 0.7 0.7 0.7 PointsPolygons [3 3 3 3 3 3 3 3] "
         "[0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5] "
         "\"P\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1] \"N\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1]",
         SIDE_LIGHT},
        {"Patch \"bilinear\" \"P\" [-1 -1 0.3 1 -1 -0.3 -1 1 -0.3 1 1 0.3]", SIDE_LIGHT},
        {"Points \"P\" [0 0 0] \"width\" [0.5]", SIDE_LIGHT},
        {"Curves \"linear\" [2] \"nonperiodic\" \"P\" [0 -1 0 0.2 1 0] \"constantwidth\" 0.2", SIDE_LIGHT},
        /* The corners of a room. */
        {"Rotate 35 1 2 1 Translate 0 0 -1 Scale 2.3 2.3 2.3 PointsPolygons " CUBE_FACES CUBE_POINTS,
         "\"pointlight\" 1 \"intensity\" 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int power = -4; power <= 4; power += 4) {
            double scale = pow(10, power);
            g_test_message("%s at %g", cases[i].shape, scale);
            g_autoptr(PailPicture) plain = render_lit(cases[i].shape, cases[i].light, scale, "off");
            g_autoptr(PailPicture) shadowed = render_lit(cases[i].shape, cases[i].light, scale, "on");
            g_assert_cmpfloat(pail_picture_mean(plain, 0), >, 0);
            g_assert_cmpfloat(pail_statistics_number(shadowed->statistics, "$.frames[0].rays.count"), >, 0);
            assert_alike(plain, shadowed, 0.02f);
        }
    }
}

static void test_no_light_enters_a_closed_room(void)
{
    g_autoptr(PailPicture) picture =
        render_lit("Rotate 35 1 2 1 Translate 0 0 -1 Scale 3 3 3 PointsPolygons " CUBE_FACES CUBE_POINTS,
                   SIDE_LIGHT, 1, "on");
    g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0.999);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), ==, 0);
}

/* More instances than one beam may meet. */
static void test_many_instances(void)
{
    g_autoptr(GString) rib = g_string_new(
        STAGE_CAMERA "ShadingRate 0.1 WorldBegin Surface \"seer\" " WALL UNSEEN "Surface \"constant\" ");
    for (int i = 0; i < 2500; i++)
        g_string_append_printf(
            rib, "TransformBegin Scale 0.02 0.02 1 Translate %d %d 0 Disk %d 1 360 TransformEnd ",
            i % 50 * 2 - 49, i / 50 * 2 - 49, 3 + i % 5);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture = render(rib->str, NULL);
    double cover = pail_picture_mean(picture, 0);
    /* Rays see so small a disc as a polygon, and an octagon has 0.9 of its area. */
    g_assert_cmpfloat_with_epsilon(cover / (G_PI / 4), 0.95, 0.05);
    stage_assert_mean(picture, cover, cover, cover, 0.01);
}

/* A mesh of more spans than it dices at once. It covers half of the wall, and rays never reach most of it. */
static void test_child_meshes(void)
{
    g_autoptr(GString) rib = g_string_new(
        STAGE_CAMERA
        "WorldBegin Surface \"seer\" " WALL UNSEEN
        "Surface \"constant\" PatchMesh \"bilinear\" 61 \"nonperiodic\" 61 \"nonperiodic\" \"P\" [");
    for (int i = 0; i < 61 * 61; i++)
        g_string_append_printf(rib, "%de-1 %de-1 %de-2 ", i % 61, i / 61 - 30, 500 + i % 7);
    g_string_append(rib, "] WorldEnd");
    g_autoptr(PailPicture) picture = render(rib->str, NULL);
    stage_assert_mean(picture, 0.5, 0.5, 0.5, 0.04);
    double built = pail_statistics_number(picture->statistics, "$.frames[0].rays.shapes_built");
    g_assert_cmpfloat(built, >, 2);
    g_assert_cmpfloat(built, <, 9);
}

static void test_same_bits(const void *accelerator)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autoptr(GString) rib = g_string_new(
        "Format 40 30 1 PixelSamples 2 2 ShadingRate 8 Shutter 0 1 Option \"trace\" \"maxdepth\" 2 "
        "Projection \"perspective\" \"fov\" 40 "
        "Translate 0 0 9 Rotate 20 1 1 0 WorldBegin LightSource \"sun\" 1 \"samples\" 2 "
        "LightSource \"rectangle\" 2 \"from\" [1 1 -3] \"samples\" 2 Surface \"busy\" " SHEET(1));
    for (int i = 0; i < (int)G_N_ELEMENTS(SHAPES); i++)
        g_string_append_printf(rib, "AttributeBegin Opacity [1 1 %s] Translate %d %d 0 %s AttributeEnd ",
                               i % 3 ? "1" : "0.5", i % 4 * 2 - 3, i / 4 * 2 - 3, SHAPES[i].rib);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture =
        pail_assert_text_is_stable(rib->str, &(PailJob){.directory = folder, .accelerator = accelerator});
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        g_autofree char *path = g_strconcat("/seen/", SHAPES[i].name, NULL);
        g_test_add_data_func(path, &SHAPES[i], test_seen_as_by_the_camera);
    }
    g_test_add_func("/no-acne", test_no_acne);
    g_test_add_func("/closed-room", test_no_light_enters_a_closed_room);
    g_test_add_func("/many-instances", test_many_instances);
    g_test_add_func("/child-meshes", test_child_meshes);
    g_test_add_data_func("/same-bits/default", NULL, test_same_bits);
    g_test_add_data_func("/same-bits/sah", "sah", test_same_bits);
    return g_test_run();
}
