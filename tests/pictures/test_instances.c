/* Instances share what is derived from their shape, and faces that cover no sample are left out unseen. */
#include "harness.h"

#include <math.h>

#define DISPLAY "Display \"out.tif\" \"file\" \"rgba\" Format 24 16 1 Shutter 0 1 "
#define LENS "Projection \"perspective\" \"fov\" 40 "
#define WORLD "WorldBegin Surface \"constant\" "
#define POLYGONS "PointsPolygons"
#define SUBDIVISION "SubdivisionMesh \"catmull-clark\""

enum { COLUMNS = 64, ROWS = 48 };

static double counter(const PailPicture *picture, const char *name)
{
    g_autofree char *path = g_strconcat("$.frames[0].", name, NULL);
    return pail_statistics_number(picture->statistics, path);
}

static void append_points(GString *rib)
{
    g_string_append(rib, " \"P\" [");
    for (int row = 0; row <= ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            double around = 2 * G_PI * column / COLUMNS, down = G_PI * (row + 1) / (ROWS + 2);
            double radius = 400 + 60 * sin(5 * around) * sin(4 * down);
            g_string_append_printf(rib, "%de-3 %de-3 %de-3 ", (int)(radius * sin(down) * cos(around)),
                                   (int)(radius * cos(down)), (int)(radius * sin(down) * sin(around)));
        }
    }
    g_string_append(rib, "] ");
}

/* A lumpy ball, in rows of quadrilaterals and of triangles: by turns, or few of the latter where they are
 * slow. */
static void append_mesh(GString *rib, const char *request)
{
    g_autoptr(GString) indices = g_string_new(NULL);
    int period = g_str_equal(request, POLYGONS) ? 2 : ROWS / 2 + 1;
    g_string_append_printf(rib, "%s [", request);
    for (int face = 0; face < ROWS * COLUMNS; face++) {
        int a = face, b = face - face % COLUMNS + (face + 1) % COLUMNS, c = b + COLUMNS, d = a + COLUMNS;
        bool whole = (face / COLUMNS + (period > 2)) % period;
        g_string_append(rib, whole ? "4 " : "3 3 ");
        g_string_append_printf(indices, whole ? "%d %d %d %d " : "%1$d %2$d %3$d %1$d %3$d %4$d ", a, b, c,
                               d);
    }
    g_string_append_printf(rib, "] [%s]", indices->str);
    append_points(rib);
}

/* Six instances. `state` comes before each. */
static char *scene_new(const char *request, const char *options, const char *state)
{
    /* The box of a subdivision face holds its neighbours too, so it must look smaller to miss every sample.
     */
    GString *rib = g_string_new(g_str_equal(request, POLYGONS) ? DISPLAY : DISPLAY "Format 9 6 1 ");
    g_string_append_printf(rib, "%s " WORLD "Opacity [.5 .5 .5] ObjectBegin 1 ", options);
    append_mesh(rib, request);
    g_string_append(rib, "ObjectEnd ");
    for (int i = 0; i < 6; i++)
        g_string_append_printf(rib,
                               "AttributeBegin Translate %d %d %d %s Rotate %d 1 2 3 Scale 1 %d 1 "
                               "ObjectInstance 1 AttributeEnd ",
                               i % 3 - 1, i / 3, 5 + i, state, 50 * i, i % 2 ? -1 : 1);
    g_string_append(rib, "WorldEnd");
    return g_string_free(rib, false);
}

/* Each face that is missing changes a sample, as the surfaces are half transparent. A displacement bound,
 * here far too small to change how they are diced, makes the hider keep every face. */
static void test_culling_changes_no_sample(const void *request)
{
    static const char *const cases[][2] = {
        {LENS, ""},
        {LENS "Hider \"hidden\" \"jitter\" [0] PixelSamples 1 1", ""},
        {"ScreenWindow -3 3 -2 2 PixelSamples 3 2", ""},
        {LENS "DepthOfField 1 0.5 4", ""},
        {LENS "DepthOfField 2 0.5 4", "MotionBegin [0 1] Translate 0 0 0 Translate .5 .1 -.3 MotionEnd"},
        {LENS, "MotionBegin [0 1] Rotate 0 0 1 0 Rotate 40 0 1 0 MotionEnd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *state =
            g_strconcat("Attribute \"displacementbound\" \"sphere\" [1e-9] ", cases[i][1], NULL);
        g_autofree char *sparse_rib = scene_new(request, cases[i][0], cases[i][1]);
        g_autofree char *whole_rib = scene_new(request, cases[i][0], state);
        g_autoptr(PailPicture) sparse = pail_picture_render_text(sparse_rib, NULL);
        g_autoptr(PailPicture) whole = pail_picture_render_text(whole_rib, NULL);
        g_assert_cmpfloat(pail_picture_mean(whole, 3), >, 0.03);
        g_assert_cmpfloat(counter(sparse, "points_diced"), <, counter(whole, "points_diced") / 2);
        pail_assert_same_bits(whole, sparse, cases[i][0]);
    }
}

static void test_sparse_grids_are_stable(const void *request)
{
    g_autofree char *rib = scene_new(request, LENS, "LightSource \"distantlight\" 1 Surface \"matte\"");
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.02);
}

static void append_shape(GString *rib, int kind)
{
    if (kind < 2) {
        append_mesh(rib, kind ? SUBDIVISION : POLYGONS);
        return;
    }
    if (kind == 2)
        g_string_append(rib, "Points");
    else
        g_string_append_printf(rib, "Curves \"linear\" [%d] \"nonperiodic\"", (ROWS + 1) * COLUMNS);
    append_points(rib);
    g_string_append(rib, "\"constantwidth\" [0.02] ");
}

/* Instances are turned, scaled and mirrored, and must still give the bits of separate shapes. */
static void test_shapes_are_prepared_once(void)
{
    for (int kind = 0; kind < 4; kind++) {
        g_autoptr(GString) shared = g_string_new(DISPLAY LENS WORLD "ObjectBegin 1 ");
        g_autoptr(GString) separate = g_string_new(DISPLAY LENS WORLD);
        append_shape(shared, kind);
        g_string_append(shared, "ObjectEnd Translate 0 0 3 ");
        g_string_append(separate, "Translate 0 0 3 ");
        for (int i = 0; i < 2; i++) {
            const char *place = "Translate .3 0 0 Rotate 100 .2 .3 1 Scale -1 1.2 1 ";
            g_string_append_printf(shared, "%s ObjectInstance 1 ", place);
            append_shape(g_string_append(separate, place), kind);
        }
        g_autoptr(PailPicture) once =
            pail_picture_render_text(g_string_append(shared, "WorldEnd")->str, NULL);
        g_autoptr(PailPicture) each =
            pail_picture_render_text(g_string_append(separate, "WorldEnd")->str, NULL);
        g_assert_cmpfloat(counter(once, "geometry.shapes_prepared"), ==, 1);
        g_assert_cmpfloat(counter(each, "geometry.shapes_prepared"), ==, 2);
        g_assert_cmpfloat(pail_picture_mean(once, 3), >, 0.03);
        pail_assert_same_bits(each, once, "instances");
    }
}

/* The balls are transparent, so even a new surface has them diced again. */
static void test_an_edit_prepares_nothing(void)
{
    static const char *const edits[] = {
        "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" EditEnd",
        "EditBegin \"camera\" Translate 0 0 -2 EditEnd",
    };
    g_autofree char *rib = scene_new(POLYGONS, LENS, "Attribute \"identifier\" \"name\" \"ball\"");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(PailPicture) picture = pail_picture_render_edited(rib, edits[i], NULL);
        g_assert_cmpfloat(counter(picture, "geometry.shapes_prepared"), ==, 1);
        g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.edits[0].grids_diced"), >, 0);
        g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.edits[0].geometry.shapes_prepared"),
                          ==, 0);
    }
}

/* With a displacement bound every face is diced: 60 instances make some 80 MB of grids in one tile. */
static void test_hidden_grids_are_freed_early(void)
{
    g_autoptr(GString) rib =
        g_string_new(DISPLAY LENS "PixelSamples 1 1 " WORLD
                                  "Attribute \"displacementbound\" \"sphere\" [1e-9] ObjectBegin 1 ");
    append_mesh(rib, POLYGONS);
    g_string_append(rib, "ObjectEnd ");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(rib, "TransformBegin Translate %d %d 14 ObjectInstance 1 TransformEnd ",
                               i % 10 - 5, i / 10 - 3);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) swept = pail_picture_render_text(rib->str, NULL);
    g_autoptr(PailPicture) shared = pail_picture_render_text(rib->str, &(PailJob){.bucket_size = 2});
    g_assert_cmpfloat(counter(swept, "points_diced"), >, 9e5);
    g_assert_cmpfloat(counter(swept, "peak_geometry_bytes"), <, 20e6);
    pail_assert_same_bits(shared, swept, "grids freed early");
}

/* Distant instances, in rows of twenty. Faces that are `named` differently cannot share a grid. */
static PailPicture *render_crowd(int count, bool named, const char *state, PailJob job)
{
    g_autoptr(GString) rib = g_string_new(DISPLAY LENS "PixelSamples 1 1 " WORLD "ObjectBegin 1 ");
    append_mesh(rib, SUBDIVISION);
    if (named) {
        g_string_append(rib, "\"uniform string name\" [");
        for (int face = 0; face < (ROWS + 1) * COLUMNS; face++)
            g_string_append_printf(rib, "\"%d\" ", face);
        g_string_append(rib, "] ");
    }
    g_string_append_printf(rib, "ObjectEnd %s ", state);
    for (int i = 0; i < count; i++)
        g_string_append_printf(rib, "TransformBegin Translate %d %d 24 ObjectInstance 1 TransformEnd ",
                               i % 20 - 10, i / 20 - 5);
    PailPicture *picture = pail_picture_render_text(g_string_append(rib, "WorldEnd")->str, &job);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

/* With a displacement bound every face is diced, here into more grids than a tile can number. */
static void test_crowd_of_subdivision_meshes(void)
{
    const char *bound = "Attribute \"displacementbound\" \"sphere\" [1e-9]";
    g_autoptr(PailPicture) sparse = render_crowd(170, false, "", (PailJob){0});
    g_autoptr(PailPicture) whole = render_crowd(170, true, bound, (PailJob){0});
    g_assert_cmpfloat(pail_picture_mean(whole, 3), >, 0.1);
    g_assert_cmpfloat(counter(sparse, "grids_diced"), <, 20e3);
    g_assert_cmpfloat(counter(whole, "grids_diced"), >, 1 << 19);
    g_assert_cmpfloat(counter(whole, "peak_geometry_bytes"), <, 20e6);
    pail_assert_same_bits(whole, sparse, "a crowd");

    /* Here the instances lie across tiles, which share their pieces only while the budget lasts. */
    g_autoptr(PailPicture) few = render_crowd(20, false, "", (PailJob){0});
    g_autoptr(PailPicture) tight =
        render_crowd(20, false, bound, (PailJob){.threads = 2, .bucket_size = 8, .memory_budget = 4 << 20});
    g_assert_cmpfloat(counter(tight, "peak_geometry_bytes"), <, 20e6);
    pail_assert_same_bits(few, tight, "a small budget");
}

/* They share the arguments of the object's surface, and each has a shader space of its own. */
static void test_instances_of_a_surface(void)
{
#define BALL "Surface \"ramp\" \"tint\" [.2 .5 .9] Sphere .4 -.4 .4 360 "
#define PAIR(ball) "WorldBegin Translate -.5 0 4 " ball "Translate 1 0 0 Rotate 90 0 0 1 " ball "WorldEnd"
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(
        folder, "ramp.sl",
        "surface ramp(color tint = 0) { Oi = 1; Ci = tint * (1 + transform(\"shader\", P)[0]); }");
    const PailJob job = {.directory = folder};
    g_autoptr(PailPicture) written = pail_picture_render_text(DISPLAY PAIR(BALL), &job);
    g_autoptr(PailPicture) instanced =
        pail_picture_render_text(DISPLAY "ObjectBegin 1 " BALL "ObjectEnd " PAIR("ObjectInstance 1 "), &job);
    g_assert_cmpfloat(pail_picture_mean(written, 2), >, 0.1);
    g_assert_cmpfloat(pail_picture_difference(written, instanced).rms, <, 1e-5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/instances/polygons/culling-changes-no-sample", POLYGONS,
                         test_culling_changes_no_sample);
    g_test_add_data_func("/instances/polygons/sparse-grids-are-stable", POLYGONS,
                         test_sparse_grids_are_stable);
    g_test_add_data_func("/instances/subdivision/culling-changes-no-sample", SUBDIVISION,
                         test_culling_changes_no_sample);
    g_test_add_data_func("/instances/subdivision/sparse-grids-are-stable", SUBDIVISION,
                         test_sparse_grids_are_stable);
    g_test_add_func("/instances/subdivision/crowd", test_crowd_of_subdivision_meshes);
    g_test_add_func("/instances/prepared-once", test_shapes_are_prepared_once);
    g_test_add_func("/instances/an-edit-prepares-nothing", test_an_edit_prepares_nothing);
    g_test_add_func("/instances/hidden-grids-are-freed-early", test_hidden_grids_are_freed_early);
    g_test_add_func("/instances/of-a-surface", test_instances_of_a_surface);
    return g_test_run();
}
