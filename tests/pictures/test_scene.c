/* The scene that a host builds through pail/scene.h. */
#include "harness.h"

#include <math.h>
#include <pail/scene.h>

#define DEF(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__})
#define AT(x, y, z) ((const float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, (x), (y), (z), 1})
#define FLOATS(name, type, ...)                                                                              \
    (PailParameter)                                                                                          \
    {                                                                                                        \
        (name), (type), sizeof((float[]){__VA_ARGS__}) / sizeof(float), .floats = (float[])                  \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

#define HEAD "Format 40 30 1 Projection \"perspective\" \"fov\" 40 Translate 0 0 6 WorldBegin "
#define LIGHT                                                                                                \
    "Attribute \"light\" \"shadows\" \"on\" LightSource \"pointlight\" 1 \"from\" [2 3 -4] \"intensity\" "   \
    "20 "
#define WALL "PointsPolygons [4] [0 1 2 3] \"P\" [-3 -3 1 3 -3 1 3 3 1 -3 3 1] "
#define BALL "Sphere 1 -1 1 360 "

static const float wall_points[] = {-3, -3, 1, 3, -3, 1, 3, 3, 1, -3, 3, 1};
static const int four[] = {4}, corners[] = {0, 1, 2, 3};
static const PailShapeDef wall = {sizeof wall,           .points = wall_points,   .point_count = 4,
                                  .vertex_counts = four, .vertex_count_count = 1, .indices = corners,
                                  .index_count = 4};

/* A lit wall, and a ball before it. */
typedef struct {
    PailTestSession *session;
    PailScene *scene;
    PailHandle camera, light, material, wall, sphere, ball;
} Stage;

static void stage_set_up(Stage *stage, G_GNUC_UNUSED const void *data)
{
    stage->session = pail_test_session_new(&(PailJob){.interactive = true});
    PailScene *scene = stage->scene = pail_render_scene(stage->session->render);
    const PailParameter lamp[] = {FLOATS("from", PAIL_TYPE_POINT, 2, 3, -4),
                                  FLOATS("intensity", PAIL_TYPE_FLOAT, 20)};
    stage->camera = pail_scene_add_camera(
        scene,
        DEF(PailCameraDef, .world_to_camera = AT(0, 0, 6), .width = 40, .height = 30, .field_of_view = 40),
        NULL);
    stage->light = pail_scene_add_light(
        scene, DEF(PailLightDef, .shader = {"pointlight", lamp, 2}, .name = "1", .traced_shadows = true),
        NULL);
    stage->material = pail_scene_add_material(scene, DEF(PailMaterialDef, .surface.name = "matte"), NULL);
    stage->wall = pail_scene_add_shape(scene, &wall, NULL);
    stage->sphere = pail_scene_add_shape(scene, DEF(PailShapeDef, .type = PAIL_SPHERE), NULL);
    g_assert_true(pail_scene_add_instance(
        scene, DEF(PailInstanceDef, .shape = stage->wall, .material = stage->material), NULL));
    stage->ball = pail_scene_add_instance(
        scene, DEF(PailInstanceDef, .shape = stage->sphere, .material = stage->material), NULL);
    g_assert_true(stage->camera && stage->light && stage->ball);
}

static void stage_tear_down(Stage *stage, G_GNUC_UNUSED const void *data)
{
    pail_test_session_free(stage->session);
}

static void assert_renders_as(const Stage *stage, const char *rib)
{
    g_assert_true(pail_scene_render(stage->scene, false));
    g_autoptr(PailPicture) fresh =
        pail_picture_render_text(rib, &(PailJob){.interactive = true, .threads = 1, .bucket_size = 8});
    g_assert_cmpstr(stage->session->picture->messages->str, ==, "");
    g_assert_cmpstr(fresh->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(fresh, 3), >, 0);
    g_assert_cmpmem(&stage->session->picture->rect, sizeof fresh->rect, &fresh->rect, sizeof fresh->rect);
    pail_assert_same_bits(fresh, stage->session->picture, rib);
}

#define AS_BUILT HEAD LIGHT "Surface \"matte\" " WALL BALL "WorldEnd"

static void test_media(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailScene *scene = stage->scene;
    assert_renders_as(stage, AS_BUILT);
    const PailParameter thin = FLOATS("density", PAIL_TYPE_FLOAT, 0.125f);
    PailHandle smoke =
        pail_scene_add_material(scene, DEF(PailMaterialDef, .interior.name = "principledvolume"), NULL);
    g_assert_true(pail_scene_set_instance(
        scene, stage->ball, DEF(PailInstanceDef, .shape = stage->sphere, .material = smoke), NULL));
    g_assert_true(pail_scene_set_options(
        scene, DEF(PailOptionsDef, .atmosphere = {"principledvolume", &thin, 1}), NULL));
    assert_renders_as(
        stage,
        HEAD LIGHT "Atmosphere \"principledvolume\" \"density\" 0.125 AttributeBegin Surface \"matte\" " WALL
                   "AttributeEnd Interior \"principledvolume\" " BALL "WorldEnd");
    g_autoptr(GError) error = NULL;
    g_assert_false(
        pail_scene_set_material(scene, smoke, DEF(PailMaterialDef, .interior.name = "fog"), &error));
    g_assert_nonnull(strstr(error->message, "does not call medium()"));
}

static void test_changes(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailScene *scene = stage->scene;
    assert_renders_as(stage, AS_BUILT);

    const PailParameter kd = FLOATS("Kd", PAIL_TYPE_FLOAT, 0.5f);
    g_assert_true(pail_scene_set_material(
        scene, stage->material,
        DEF(PailMaterialDef, .surface = {"matte", &kd, 1}, .color = (float[]){1, 0, 1}), NULL));
#define PINK "Color 1 0 1 Surface \"matte\" \"Kd\" 0.5 "
    assert_renders_as(stage, HEAD LIGHT PINK WALL BALL "WorldEnd");
    g_assert_cmpfloat(pail_test_session_counter(stage->session, "grids_diced"), ==, 0);

    PailInstanceDef ball = {sizeof ball,
                            stage->sphere,
                            stage->material,
                            AT(1, 0, 0),
                            .unlinked_lights = &stage->light,
                            .unlinked_light_count = 1,
                            .hidden_from = PAIL_HIDDEN_FROM_SHADOWS};
    g_assert_true(pail_scene_set_instance(scene, stage->ball, &ball, NULL));
#define ASIDE "Translate 1 0 0 Illuminate 1 0 Attribute \"visibility\" \"transmission\" 0 "
    assert_renders_as(stage, HEAD LIGHT PINK WALL ASIDE BALL "WorldEnd");

    g_assert_true(pail_scene_set_shape(scene, stage->sphere,
                                       DEF(PailShapeDef, .type = PAIL_SPHERE, .radius = 0.5f), NULL));
    assert_renders_as(stage, HEAD LIGHT PINK WALL ASIDE "Sphere 0.5 -0.5 0.5 360 WorldEnd");

    g_assert_true(pail_scene_remove(scene, stage->ball, NULL) &&
                  pail_scene_remove(scene, stage->sphere, NULL));
    g_assert_true(
        pail_scene_set_light(scene, stage->light, DEF(PailLightDef, .shader.name = "distantlight"), NULL));
    g_assert_true(pail_scene_set_options(
        scene, DEF(PailOptionsDef, .x_samples = 3, .filter = "box", .gamma = 2), NULL));
#define OPTIONS "PixelSamples 3 2 PixelFilter \"box\" 2 2 Exposure 1 2 "
    assert_renders_as(stage, OPTIONS HEAD "LightSource \"distantlight\" 1 " PINK WALL "WorldEnd");

    g_assert_true(pail_scene_remove(scene, stage->light, NULL));
    g_assert_true(pail_scene_set_camera(
        scene, stage->camera, DEF(PailCameraDef, .width = 8, .height = 16, .orthographic = true), NULL));
    assert_renders_as(stage, OPTIONS "Format 8 16 1 WorldBegin " PINK WALL "WorldEnd");
}

static void test_shapes(Stage *stage, G_GNUC_UNUSED const void *data)
{
    static const float points[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0,
                                   -1, -1, 0, 2, -1, 0, 1, 1, 0, -1, 1, 0};
#define P " \"P\" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] "
    const PailPrimvar width = {FLOATS("constantwidth", PAIL_TYPE_FLOAT, 0.25f),
                               .storage = PAIL_CLASS_CONSTANT};
    const struct {
        PailShapeType type;
        const char *rib;
    } shapes[] = {
        {PAIL_SUBDIVISION_MESH,
         "SubdivisionMesh \"catmull-clark\" [4] [0 1 2 3] [\"interpolateboundary\"] [0 0] [] []" P},
        {PAIL_LINEAR_CURVES, "Curves \"linear\" [4] \"nonperiodic\"" P},
        {PAIL_B_SPLINE_CURVES, "Basis \"b-spline\" 1 \"b-spline\" 1 Curves \"cubic\" [4] \"nonperiodic\"" P},
        {PAIL_POINTS, "Points" P},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        PailShapeDef shape = wall;
        shape.type = shapes[i].type;
        shape.points = points;
        shape.primvars = &width;
        shape.primvar_count = 1;
        g_assert_true(pail_scene_set_shape(stage->scene, stage->sphere, &shape, NULL));
        g_autofree char *rib = g_strconcat(HEAD LIGHT "Surface \"matte\" " WALL, shapes[i].rib,
                                           "\"constantwidth\" 0.25 WorldEnd", NULL);
        assert_renders_as(stage, rib);
    }

    PailShapeDef deforming = wall;
    deforming.points = points;
    deforming.key_count = 2;
    g_assert_true(pail_scene_set_shape(stage->scene, stage->sphere, &deforming, NULL));
    g_assert_true(pail_scene_set_camera(stage->scene, stage->camera,
                                        DEF(PailCameraDef, .world_to_camera = AT(0, 0, 6), .width = 40,
                                            .height = 30, .field_of_view = 40, .shutter_close = 1),
                                        NULL));
    assert_renders_as(stage,
                      "Shutter 0 1 " HEAD LIGHT "Surface \"matte\" " WALL
                      "MotionBegin [0 1] PointsPolygons [4] [0 1 2 3]" P
                      "PointsPolygons [4] [0 1 2 3] \"P\" [-1 -1 0 2 -1 0 1 1 0 -1 1 0] MotionEnd WorldEnd");
}

static void assert_refused(PailHandle result, GError **error, const char *cause)
{
    g_assert_cmpuint(result, ==, 0);
    g_assert_error(*error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_SCENE);
    pail_assert_contains((*error)->message, cause);
    g_clear_error(error);
}

static void test_bad_handles(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailScene *scene = stage->scene;
    GError *error = NULL;
    Stage other;
    stage_set_up(&other, NULL);
    PailHandle removed = pail_scene_add_shape(scene, &wall, NULL);
    g_assert_true(pail_scene_remove(scene, removed, NULL));
    const PailHandle bad[] = {0, 12345, G_MAXUINT64, removed, other.wall};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autofree char *number = g_strdup_printf("handle %" G_GUINT64_FORMAT " ", bad[i]);
        assert_refused(pail_scene_set_shape(scene, bad[i], &wall, &error), &error, number);
        assert_refused(pail_scene_remove(scene, bad[i], &error), &error, number);
        assert_refused(pail_scene_add_instance(scene, DEF(PailInstanceDef, .shape = bad[i]), &error), &error,
                       number);
    }
    assert_refused(pail_scene_set_shape(scene, stage->light, &wall, &error), &error,
                   "\"light\", not \"shape\"");
    assert_refused(pail_scene_remove(scene, stage->material, &error), &error, "still has 2 instances");
    stage_tear_down(&other, NULL);
    assert_renders_as(stage, AS_BUILT);
}

static void test_bad_shapes(Stage *stage, G_GNUC_UNUSED const void *data)
{
    const char *const causes[] = {"indices[2] is 4",        "add up to 4",     "points[1] is nan",
                                  "points is NULL",         "type is 99",      "\"Cs\" needs 12 floats",
                                  "\"N\" must be a normal", "size is not set", "count of indices"};
    PailShapeDef shapes[G_N_ELEMENTS(causes)];
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        shapes[i] = wall;
    shapes[0].indices = (int[]){0, 1, 4, 3};
    shapes[1].index_count = 3;
    shapes[2].points = (float[12]){0, NAN};
    shapes[3].points = NULL;
    shapes[4].type = 99;
    shapes[5].primvars = &(PailPrimvar){FLOATS("Cs", PAIL_TYPE_COLOR, 1, 0, 0), .storage = PAIL_CLASS_VERTEX};
    shapes[6].primvars = &(PailPrimvar){FLOATS("N", PAIL_TYPE_FLOAT, 1), .storage = PAIL_CLASS_CONSTANT};
    shapes[5].primvar_count = shapes[6].primvar_count = 1;
    shapes[7].size = 0;
    shapes[8].index_count = -1;
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        assert_refused(pail_scene_set_shape(stage->scene, stage->wall, &shapes[i], &error), &error,
                       causes[i]);
    assert_renders_as(stage, AS_BUILT);
}

static void test_bad_values(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailScene *scene = stage->scene;
    GError *error = NULL;
    const PailParameter typo = FLOATS("Kq", PAIL_TYPE_FLOAT, 1), pair = FLOATS("Kd", PAIL_TYPE_FLOAT, 1, 2);
#define REFUSE(kind, handle, cause, Type, ...)                                                               \
    assert_refused(pail_scene_set_##kind(scene, (handle), DEF(Type, __VA_ARGS__), &error), &error, (cause))
    REFUSE(material, stage->material, "no parameter \"Kq\"", PailMaterialDef, .surface = {"matte", &typo, 1});
    REFUSE(material, stage->material, "\"Kd\" needs 1", PailMaterialDef, .surface = {"matte", &pair, 1});
    REFUSE(material, stage->material, "\"spotlight\" is no surface", PailMaterialDef,
           .surface.name = "spotlight");
    REFUSE(material, stage->material, "shading_rate is -1", PailMaterialDef, .shading_rate = -1);
    assert_refused(pail_scene_add_light(scene, DEF(PailLightDef, .shader.name = "sun", .name = "1"), &error),
                   &error, "another light is named");
    REFUSE(light, stage->light, "names no shader", PailLightDef, .name = "key");
    REFUSE(instance, stage->ball, "transforms[12] is inf", PailInstanceDef, .shape = stage->wall,
           .transforms = AT(INFINITY, 0, 0));
    REFUSE(camera, stage->camera, "field_of_view is 180", PailCameraDef, .field_of_view = 180);
    REFUSE(camera, stage->camera, "flattens", PailCameraDef, .world_to_camera = (float[16]){0});
    REFUSE(camera, stage->camera, "passes the limit", PailCameraDef, .width = 60000, .height = 60000);
    assert_refused(
        pail_scene_set_options(scene, DEF(PailOptionsDef, .x_samples = 3, .filter = "blur"), &error), &error,
        "no filter \"blur\"");
    assert_refused(pail_scene_add_light(scene, NULL, &error), &error, "is NULL");
    assert_renders_as(stage, AS_BUILT);
}

static void test_adding_to_a_file(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(scratch, "wall.rib", HEAD LIGHT "Surface \"matte\" " WALL "WorldEnd");
    g_autoptr(PailTestSession) session = pail_test_session_new(
        &(PailJob){.files = (const char *[]){"wall.rib", NULL}, .directory = scratch, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    PailScene *scene = pail_render_scene(session->render);
    PailInstanceDef ball = {
        sizeof ball, pail_scene_add_shape(scene, DEF(PailShapeDef, .type = PAIL_SPHERE), NULL),
        pail_scene_add_material(scene, DEF(PailMaterialDef, .surface.name = "matte"), NULL), .name = "ball"};
    g_assert_true(pail_scene_add_instance(scene, &ball, NULL));
    g_assert_true(pail_render_revise(session->render, "edits",
                                     "EditBegin \"object\" Translate 1 0 0 MoveObject \"ball\" EditEnd"));
    assert_renders_as(&(Stage){session, .scene = scene}, HEAD LIGHT
                      "Surface \"matte\" " WALL
                      "Attribute \"identifier\" \"name\" \"ball\" Translate 1 0 0 " BALL "WorldEnd");
}

static void test_edits_lie_on_top(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailRender *render = stage->session->render;
    g_assert_true(pail_render_edit(
        render, "edits", "EditBegin \"geometry\" Surface \"matte\" Translate 2 0 0 " BALL "EditEnd", true));
    g_assert_true(pail_scene_remove(stage->scene, stage->ball, NULL));
    assert_renders_as(stage, HEAD "Surface \"matte\" " LIGHT WALL "Translate 2 0 0 " BALL "WorldEnd");
    g_assert_true(pail_render_revise(render, "edits", ""));
    assert_renders_as(stage, HEAD LIGHT "Surface \"matte\" " WALL "WorldEnd");
}

static void test_subdivision_tags(Stage *stage, G_GNUC_UNUSED const void *data)
{
    static const float points[] = {-2, -1, 0, 0, -1, -1, 2, -1, 0, -2, 1, 0, 0, 1, -1, 2, 1, 0};
    PailShapeDef mesh = {sizeof mesh,
                         PAIL_SUBDIVISION_MESH,
                         points,
                         6,
                         .vertex_counts = (int[]){4, 4},
                         .vertex_count_count = 2,
                         .indices = (int[]){0, 1, 4, 3, 1, 2, 5, 4},
                         .index_count = 8,
                         .corners = &(PailCorner){0, 10},
                         .corner_count = 1,
                         .holes = (int[]){1},
                         .hole_count = 1,
                         .boundary = PAIL_SHARP_EDGES};
    g_assert_true(pail_scene_set_shape(stage->scene, stage->sphere, &mesh, NULL));
    assert_renders_as(stage, HEAD LIGHT
                      "Surface \"matte\" " WALL "SubdivisionMesh \"catmull-clark\" [4 4] [0 1 4 3 1 2 5 4] "
                      "[\"interpolateboundary\" \"corner\" \"hole\"] [1 0 1 1 1 0] [2 0 1] [10] "
                      "\"P\" [-2 -1 0 0 -1 -1 2 -1 0 -2 1 0 0 1 -1 2 1 0] WorldEnd");

    g_autoptr(GError) bad_hole = NULL, bad_corner = NULL;
    mesh.holes = (int[]){2};
    g_assert_false(pail_scene_set_shape(stage->scene, stage->sphere, &mesh, &bad_hole));
    pail_assert_contains(bad_hole->message, "holes[0] is 2");
    mesh.hole_count = 0;
    mesh.corners = &(PailCorner){6, 1};
    g_assert_false(pail_scene_set_shape(stage->scene, stage->sphere, &mesh, &bad_corner));
    pail_assert_contains(bad_corner->message, "corners[0]");
}

static void test_loops(Stage *stage, G_GNUC_UNUSED const void *data)
{
    g_assert_true(
        pail_scene_set_shape(stage->scene, stage->sphere,
                             DEF(PailShapeDef, .type = PAIL_B_SPLINE_CURVES,
                                 .points = (float[]){2, 0, 0, 0, 2, 0, -2, 0, 0, 0, -2, 0}, .point_count = 4,
                                 .vertex_counts = four, .vertex_count_count = 1, .periodic = true),
                             NULL));
    assert_renders_as(stage, HEAD LIGHT
                      "Surface \"matte\" " WALL "Basis \"b-spline\" 1 \"b-spline\" 1 "
                      "Curves \"cubic\" [4] \"periodic\" \"P\" [2 0 0 0 2 0 -2 0 0 0 -2 0] WorldEnd");
}

static void test_paths_and_outputs(Stage *stage, G_GNUC_UNUSED const void *data)
{
    PailOptionsDef options = {sizeof options, .path_samples = 4,           .has_bounces = true,
                              .bounces = 1,   .imager.name = "background", .outputs = PAIL_WITH_NORMAL};
    g_assert_true(pail_scene_set_options(stage->scene, &options, NULL));
    assert_renders_as(
        stage, "Hider \"raytrace\" Integrator \"path\" \"samples\" 4 \"bounces\" 1 Imager \"background\" "
               "Display \"a.tif\" \"file\" \"rgba,normal\" " AS_BUILT);

    options.outputs = PAIL_WITH_OBJECT_IDS;
    g_assert_true(pail_scene_set_options(stage->scene, &options, NULL));
    g_assert_true(pail_scene_set_instance(
        stage->scene, stage->ball, DEF(PailInstanceDef, .shape = stage->sphere, .name = "ball"), NULL));
    g_assert_true(pail_scene_render(stage->scene, false));
    g_assert_cmpstr(stage->session->picture->channel_names[5], ==, "CryptoObject00.r");
    g_assert_cmpfloat(pail_picture_at(stage->session->picture, 20, 15)[5], ==, pail_scene_object_id("ball"));
    g_assert_cmpfloat(pail_picture_at(stage->session->picture, 8, 15)[5], !=, pail_scene_object_id("ball"));
}

static void test_example(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autofree char *program = g_test_build_filename(G_TEST_BUILT, "docs", "turntable", NULL);
    g_autoptr(PailOutcome) outcome = pail_run(scratch, program);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(PailPicture) picture = pail_picture_read(scratch, "turntable.tif");
    g_assert_cmpfloat(pail_picture_at(picture, 160, 140)[0], >, 50);
    g_assert_cmpfloat(pail_picture_at(picture, 10, 10)[3], ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/scene/changes", Stage, NULL, stage_set_up, test_changes, stage_tear_down);
    g_test_add("/scene/media", Stage, NULL, stage_set_up, test_media, stage_tear_down);
    g_test_add("/scene/shapes", Stage, NULL, stage_set_up, test_shapes, stage_tear_down);
    g_test_add("/scene/subdivision-tags", Stage, NULL, stage_set_up, test_subdivision_tags, stage_tear_down);
    g_test_add("/scene/loops", Stage, NULL, stage_set_up, test_loops, stage_tear_down);
    g_test_add("/scene/paths-and-outputs", Stage, NULL, stage_set_up, test_paths_and_outputs,
               stage_tear_down);
    g_test_add("/scene/bad-handles", Stage, NULL, stage_set_up, test_bad_handles, stage_tear_down);
    g_test_add("/scene/bad-shapes", Stage, NULL, stage_set_up, test_bad_shapes, stage_tear_down);
    g_test_add("/scene/bad-values", Stage, NULL, stage_set_up, test_bad_values, stage_tear_down);
    g_test_add("/scene/edits-lie-on-top", Stage, NULL, stage_set_up, test_edits_lie_on_top, stage_tear_down);
    g_test_add_func("/scene/adding-to-a-file", test_adding_to_a_file);
    g_test_add_func("/scene/example", test_example);
    return g_test_run();
}
