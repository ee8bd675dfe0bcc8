/* Polygon meshes: their area, their seams, how many points they shade and what values those have. */
#include "base/strings.h"
#include "stage.h"

#include <string.h>

enum { SIDE = 30, VERTICES = (SIDE + 1) * (SIDE + 1), MOST_CORNERS = 6 * SIDE * SIDE };

/* The square from -1 to 1 at z = 2, cut into squares that are in turn a quadrilateral and two triangles. */
typedef struct {
    Stage stage;
    PailVec3 points[VERTICES], normals[VERTICES];
    int counts[2 * SIDE * SIDE], indices[MOST_CORNERS];
    float values[MOST_CORNERS];
} Sheet;

/* With a `power` above 1, the faces range from far less than a pixel to far more than fits a batch. */
static Sheet *sheet_new(float power, bool smooth, bool perspective)
{
    Sheet *sheet = g_new0(Sheet, 1);
    stage_init(&sheet->stage, PAIL_SHAPE_POLYGONS, perspective);
    for (int i = 0; i < VERTICES; i++) {
        int column = i % (SIDE + 1), row = i / (SIDE + 1);
        sheet->points[i] =
            pail_vec3(2 * powf((float)column / SIDE, power) - 1, 2 * powf((float)row / SIDE, power) - 1, 2);
        sheet->normals[i] = pail_vec3(0, 0, 1);
    }
    int faces = 0, corners = 0;
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        int a = cell + cell / SIDE, b = a + 1, d = a + SIDE + 1, c = d + 1, count = cell % 3 ? 6 : 4;
        memcpy(sheet->indices + corners, (int[]){a, b, c, d, a, c}, sizeof(int) * count);
        corners += count;
        sheet->counts[faces++] = count == 4 ? 4 : 3;
        if (count == 6)
            sheet->counts[faces++] = 3;
    }
    sheet->stage.shape.polygons =
        (PailPolygons){faces, NULL, faces, sheet->counts, corners, sheet->indices, false};
    stage_add_primvar(&sheet->stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, VERTICES,
                      (float *)sheet->points);
    if (smooth)
        stage_add_primvar(&sheet->stage, "N", PAIL_CLASS_VARYING, PAIL_TYPE_NORMAL, VERTICES,
                          (float *)sheet->normals);
    return sheet;
}

static void test_watertight(void)
{
    for (int variant = 0; variant < 8; variant++) {
        g_autofree Sheet *sheet = sheet_new(6, variant & 1, variant & 2);
        Stage *stage = &sheet->stage;
        stage->primitive.flip_normals = variant & 4;
        stage->attributes.shading_rate = variant & 2 ? 0.25f : 1;
        stage->poses[0].object_to_camera = pail_matrix_rotation(0.3f, pail_vec3(0.6f, 0.8f, 0));
        stage_move(stage, pail_matrix_rotation(0.4f, pail_vec3(0, 0.6f, 0.8f)));
        stage_dice(stage);
        g_assert_cmpfloat_with_epsilon(stage->area, 4, 1e-3);
        g_assert_cmpfloat_with_epsilon(stage->open_length, 8, 1e-3);
    }
}

static void test_honours_shading_rate(void)
{
    for (int side = 1; side <= 4; side++) {
        g_autofree Sheet *sheet = sheet_new(1, true, false);
        sheet->stage.attributes.shading_rate = side * side;
        stage_dice(&sheet->stage);
        double asked = 200.0 * 200 / (side * side);
        g_assert_cmpfloat(sheet->stage.point_count, >, 0.9 * asked);
        g_assert_cmpfloat(sheet->stage.point_count, <, 2 * asked);
        g_assert_cmpint(sheet->stage.point_count / sheet->stage.grid_count, >, 180);
    }
}

static void test_tiny_faces_share_vertices(void)
{
    g_autofree Sheet *sheet = sheet_new(1, true, false);
    Stage *stage = &sheet->stage;
    stage->attributes.shading_rate = 100;
    stage_dice(stage);
    int shared = stage->point_count;
    g_assert_cmpint(stage->face_count, ==, stage->shape.polygons.face_count);
    g_assert_cmpint(shared, <, VERTICES * 6 / 5);

    /* A facevarying value parts the faces only where it differs. */
    int corner_count = stage->shape.polygons.index_count;
    stage_add_primvar(stage, "s", PAIL_CLASS_FACEVARYING, PAIL_TYPE_FLOAT, corner_count, sheet->values);
    stage_dice(stage);
    g_assert_cmpint(stage->point_count, ==, shared);
    for (int i = 0; i < corner_count; i++)
        sheet->values[i] = i;
    stage_dice(stage);
    g_assert_cmpint(stage->point_count, ==, corner_count);
}

static void test_rays_see_whole_faces(void)
{
    g_autofree Sheet *sheet = sheet_new(6, true, false);
    sheet->stage.for_rays = true;
    stage_move(&sheet->stage, PAIL_MATRIX_IDENTITY); /* so that no face is dropped for having no area */
    stage_dice(&sheet->stage);
    g_assert_cmpint(sheet->stage.face_count, ==, sheet->stage.shape.polygons.face_count);
}

static void check_linear_values(Stage *stage, const PailGrid *grid)
{
    Channels s = grid_variable(grid, PAIL_GRID_S), t = grid_variable(grid, PAIL_GRID_T);
    Channels corner_values = grid_primvar(grid, &stage->primvars[2]),
             points = grid_primvar(grid, &stage->primvars[3]);
    for (int i = 0; i < grid->stride; i++) {
        PailVec3 point = pail_vec3_get(grid->P, grid->stride, i);
        g_assert_cmpfloat_with_epsilon(s.channels[i], point.x - 0.25f, 1e-5);
        g_assert_cmpfloat_with_epsilon(t.channels[i], point.y, 1e-5);
        g_assert_cmpfloat_with_epsilon(corner_values.channels[i], s.channels[i] + 2 * t.channels[i], 1e-5);
        assert_near_vector(pail_vec3_get(points.channels, grid->stride, i), point, 1e-5);
    }
}

static void test_interpolation(void)
{
    g_autofree Sheet *sheet = sheet_new(5, true, false);
    Stage *stage = &sheet->stage;
    int corner_count = stage->shape.polygons.index_count;
    for (int i = 0; i < corner_count; i++)
        sheet->values[i] = sheet->points[sheet->indices[i]].x + 2 * sheet->points[sheet->indices[i]].y;
    stage_add_primvar(stage, "sum", PAIL_CLASS_FACEVARYING, PAIL_TYPE_FLOAT, corner_count, sheet->values);
    stage_add_primvar(stage, "Pref", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, VERTICES, (float *)sheet->points);
    stage->poses[0].object_to_camera = pail_matrix_translation(pail_vec3(0.25f, 0, 0));
    stage->check = check_linear_values;
    stage_dice(stage);
    g_assert_cmpint(stage->grid_count, >, 100);
}

static void check_uniform_values(Stage *stage, const PailGrid *grid)
{
    Channels values = grid_primvar(grid, &stage->primvars[2]);
    for (int i = 0; i < grid->count; i++) {
        int face = (int)values.channels[i];
        g_assert_cmpfloat(values.channels[i], ==, face);
        g_assert_cmpstr(stage->primvars[3].strings[face], ==,
                        stage->primvars[3].strings[grid->uniform_index]);
    }
}

static void test_uniform_values(void)
{
    g_autofree Sheet *sheet = sheet_new(1, true, false);
    Stage *stage = &sheet->stage;
    const char *names[2 * SIDE * SIDE];
    int face_count = stage->shape.polygons.face_count;
    for (int i = 0; i < face_count; i++) {
        sheet->values[i] = i;
        names[i] = pail_intern((char[]){(char)('a' + i % 20), 0});
    }
    stage_add_primvar(stage, "number", PAIL_CLASS_UNIFORM, PAIL_TYPE_FLOAT, face_count, sheet->values);
    stage_add_primvar(stage, "map", PAIL_CLASS_UNIFORM, PAIL_TYPE_STRING, face_count, NULL)->strings = names;
    stage->attributes.shading_rate = 16;
    stage->check = check_uniform_values;
    stage_dice(stage);
    g_assert_cmpfloat_with_epsilon(stage->area, 4, 1e-3);
}

/* What area() and calculatenormal() work out. */
static void check_derivatives(G_GNUC_UNUSED Stage *stage, const PailGrid *grid)
{
    Channels along = grid_tangents(grid, 0), across = grid_tangents(grid, 1);
    Channels dPdu = grid_variable(grid, PAIL_GRID_DPDU);
    Channels du = grid_variable(grid, PAIL_GRID_DU), dv = grid_variable(grid, PAIL_GRID_DV);
    for (int i = 0; i < grid->stride; i++) {
        PailVec3 tangent = pail_vec3_get(along.channels, grid->stride, i);
        assert_near_vector(tangent, pail_vec3_get(dPdu.channels, grid->stride, i), 1e-4);
        PailVec3 normal = pail_vec3_cross(tangent, pail_vec3_get(across.channels, grid->stride, i));
        assert_near_vector(pail_vec3_scale(normal, du.channels[i] * dv.channels[i]), pail_vec3(0, 0, 1e-4f),
                           1e-6);
    }
}

static void test_derivatives(void)
{
    for (int smooth = 0; smooth < 2; smooth++) {
        g_autofree Sheet *sheet = sheet_new(1, smooth, false);
        sheet->stage.check = check_derivatives;
        stage_dice(&sheet->stage);
        g_assert_cmpint(sheet->stage.grid_count, >, 100);
    }
}

static void check_flat_normals(G_GNUC_UNUSED Stage *stage, const PailGrid *grid)
{
    Channels normals = grid_variable(grid, PAIL_GRID_N);
    for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
        PailVec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = pail_vec3_get(grid->P, grid->stride, face->corners[i]);
        PailVec3 normal =
            pail_vec3_cross(pail_vec3_sub(corners[1], corners[0]), pail_vec3_sub(corners[2], corners[1]));
        for (int i = 0; i < 4; i++)
            assert_near_vector(
                pail_vec3_normalize(pail_vec3_get(normals.channels, grid->stride, face->corners[i])),
                pail_vec3_normalize(normal), 1e-3);
    }
}

static void test_flat_normals(void)
{
    g_autofree Sheet *sheet = sheet_new(1, false, false);
    for (int i = 0; i < VERTICES; i++)
        sheet->points[i].z += i % (SIDE + 1) % 2 * 0.05f;
    sheet->stage.check = check_flat_normals;
    stage_dice(&sheet->stage);
    g_assert_cmpfloat_with_epsilon(sheet->stage.area, 5, 1e-3);
}

/* A frame around a hole, a dart, and faces of no area or too few vertices. */
static void test_general_polygons(void)
{
    static const float points[] = {0, 0,    1,    1, 0,    1,    1, 1,    1,    0, 1,
                                   1, 0.2f, 0.2f, 1, 0.2f, 0.7f, 1, 0.7f, 0.2f, 1};
    static const int loops[] = {2, 1, 1, 1, 1}, counts[] = {4, 3, 4, 3, 2, 5};
    static const int indices[] = {0, 1, 2, 3, 4, 5, 6, 0, 1, 4, 3, 0, 0, 1, 0, 1, 2, 2, 2, 2, 2};
    for (int shading_rate = 1; shading_rate < 1000; shading_rate *= 10) {
        Stage stage;
        stage_init(&stage, PAIL_SHAPE_POLYGONS, false);
        stage.shape.polygons = (PailPolygons){5, loops, 6, counts, G_N_ELEMENTS(indices), indices, false};
        stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 7, points);
        stage.attributes.shading_rate = shading_rate;
        stage_dice(&stage);
        g_assert_cmpfloat_with_epsilon(stage.area, 1 - 0.125 + 0.2, 1e-4);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/polygons/watertight", test_watertight);
    g_test_add_func("/polygons/honours-shading-rate", test_honours_shading_rate);
    g_test_add_func("/polygons/tiny-faces-share-vertices", test_tiny_faces_share_vertices);
    g_test_add_func("/polygons/rays-see-whole-faces", test_rays_see_whole_faces);
    g_test_add_func("/polygons/interpolation", test_interpolation);
    g_test_add_func("/polygons/uniform-values", test_uniform_values);
    g_test_add_func("/polygons/derivatives", test_derivatives);
    g_test_add_func("/polygons/flat-normals", test_flat_normals);
    g_test_add_func("/polygons/general", test_general_polygons);
    return g_test_run();
}
