/* Curves and points: their area, their shape and their values. */
#include "stage.h"

static const PailBasis b_spline = {{{{-1 / 6.0f, 0.5f, -0.5f, 1 / 6.0f},
                                     {0.5f, -1, 0.5f, 0},
                                     {-0.5f, 0, 0.5f, 0},
                                     {1 / 6.0f, 2 / 3.0f, 1 / 6.0f, 0}}},
                                   1};
static const PailBasis catmull_rom = {
    {{{-0.5f, 1.5f, -1.5f, 0.5f}, {1, -2.5f, 2, -0.5f}, {-0.5f, 0, 0.5f, 0}, {0, 1, 0, 0}}}, 1};

static const float square[] = {-0.5f, -0.5f, 1, 0.5f, -0.5f, 1, 0.5f, 0.5f, 1, -0.5f, 0.5f, 1};
static const int four = 4;

/* A B-spline of two segments that runs evenly from x = -0.5 to 0.5. */
static void init_straight(Stage *stage, const float *width)
{
    static const float points[] = {-1, 0, 1, -0.5f, 0, 1, 0, 0, 1, 0.5f, 0, 1, 1, 0, 1};
    static const int count = 5;
    stage_init(stage, PAIL_SHAPE_CURVES, false);
    stage->shape.curves = (PailCurves){true, false, 1, &count, b_spline};
    stage_add_primvar(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, count, points);
    stage_add_primvar(stage, "constantwidth", PAIL_CLASS_CONSTANT, PAIL_TYPE_FLOAT, 1, width);
}

static void check_straight(Stage *stage, const PailGrid *grid)
{
    Channels v = grid_variable(grid, PAIL_GRID_V), normals = grid_variable(grid, PAIL_GRID_N);
    Channels dPdu = grid_variable(grid, PAIL_GRID_DPDU), dPdv = grid_variable(grid, PAIL_GRID_DPDV);
    Channels along = grid_tangents(grid, 1);
    Channels varying = grid_primvar(grid, &stage->primvars[2]),
             vertex = grid_primvar(grid, &stage->primvars[3]);
    for (int i = 0; i < grid->stride; i++) {
        float x = grid->P[i];
        g_assert_cmpfloat_with_epsilon(v.channels[i], x + 0.5f, 1e-5);
        g_assert_cmpfloat_with_epsilon(varying.channels[i], 1 - 2 * fabsf(x), 1e-5);
        g_assert_cmpfloat_with_epsilon(vertex.channels[i], 4 * x * x + 1 / 3.0f, 1e-5);
        assert_near_vector(pail_vec3_get(normals.channels, grid->stride, i), pail_vec3(0, 0, -1), 1e-5);
        assert_near_vector(pail_vec3_get(dPdv.channels, grid->stride, i), pail_vec3(1, 0, 0), 1e-4);
        assert_near_vector(pail_vec3_get(along.channels, grid->stride, i), pail_vec3(1, 0, 0), 1e-3);
        g_assert_cmpfloat_with_epsilon(dPdu.channels[grid->stride + i],
                                       *stage->primvars[1].floats * (stage->primitive.flip_normals ? -1 : 1),
                                       1e-5);
    }
}

static void test_values(void)
{
    static const float widths[] = {0.01f, 0.05f, 0.6f}, varying[] = {0, 1, 0}, squares[] = {4, 1, 0, 1, 4};
    for (int i = 0; i < 6; i++) {
        Stage stage;
        init_straight(&stage, &widths[i / 2]);
        stage_add_primvar(&stage, "tent", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, 3, varying);
        stage_add_primvar(&stage, "bowl", PAIL_CLASS_VERTEX, PAIL_TYPE_FLOAT, 5, squares);
        stage.primitive.flip_normals = i % 2;
        stage.check = check_straight;
        stage_dice(&stage);
        g_assert_cmpfloat_with_epsilon(stage.area, widths[i / 2], 1e-4);
    }
}

static void test_thin_curve_shades_its_middle(void)
{
    Stage stage;
    init_straight(&stage, &(float){0.01f});
    stage_dice(&stage);
    g_assert_cmpint(stage.face_count, >=, 100);
    g_assert_cmpint(stage.point_count, <=, 110);
}

static void test_normals_turn_the_ribbon(void)
{
    Stage stage;
    init_straight(&stage, &(float){0.1f});
    stage_add_primvar(&stage, "N", PAIL_CLASS_VARYING, PAIL_TYPE_NORMAL, 3,
                      (float[]){0, 2, 0, 0, 2, 0, 0, 2, 0});
    stage_dice(&stage);
    assert_near_vector(pail_bound_size(stage.bound), pail_vec3(1, 0, 0.1f), 1e-5);
}

static void test_mitred_loop(void)
{
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_CURVES, false);
    stage.shape.curves = (PailCurves){.periodic = true, .curve_count = 1, .vertex_counts = &four};
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 4, square);
    stage_add_primvar(&stage, "width", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, 4,
                      (float[]){0.2f, 0.2f, 0.2f, 0.2f});
    stage_dice(&stage);
    g_assert_cmpfloat_with_epsilon(stage.area, 1.2 * 1.2 - 0.8 * 0.8, 1e-4);
    g_assert_cmpfloat_with_epsilon(stage.open_length, 4 * 1.2 + 4 * 0.8, 1e-3);
}

static void test_tapering_ribbon_is_watertight(void)
{
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_CURVES, false);
    stage.shape.curves = (PailCurves){.curve_count = 1, .vertex_counts = &(int){2}};
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 2, (float[]){-0.6f, 0, 1, 0.6f, 0, 1});
    stage_add_primvar(&stage, "width", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, 2, (float[]){1, 0});
    stage_dice(&stage);
    g_assert_cmpfloat_with_epsilon(stage.area, 0.6, 1e-4);
    g_assert_cmpfloat_with_epsilon(stage.open_length, 1 + 2 * 1.3, 1e-3);
}

/* Midway along each side, the loop bulges an eighth beyond the square of its vertices. */
static void test_periodic_catmull_rom(void)
{
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_CURVES, false);
    stage.shape.curves = (PailCurves){true, true, 1, &four, catmull_rom};
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 4, square);
    stage_add_primvar(&stage, "constantwidth", PAIL_CLASS_CONSTANT, PAIL_TYPE_FLOAT, 1, &(float){0.01f});
    stage_move(&stage, pail_matrix_rotation(0.5f, pail_vec3(0, 1, 0)));
    stage_dice(&stage);
    assert_near_vector(pail_bound_size(stage.bound), pail_vec3(1.26f, 1.26f, 0), 1e-3);
}

static void test_curve_through_the_eye_ends(void)
{
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_CURVES, true);
    stage.shape.curves = (PailCurves){.curve_count = 1, .vertex_counts = &(int){2}};
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 2,
                      (float[]){0, 0.01f, -50, 0, 0.01f, 100});
    stage_add_primvar(&stage, "constantwidth", PAIL_CLASS_CONSTANT, PAIL_TYPE_FLOAT, 1, &(float){0.002f});
    stage_dice(&stage);
    g_assert_cmpfloat_with_epsilon(stage.area, 150 * 0.002, 1e-4);
    g_assert_cmpint(stage.point_count, <, 50000);
}

enum { PARTICLES = 2000 };

static void check_particles(Stage *stage, const PailGrid *grid)
{
    Channels widths = grid_primvar(grid, &stage->primvars[1]);
    for (int i = 0; i < grid->count; i++)
        g_assert_cmpfloat_with_epsilon(widths.channels[i], powf(grid->P[i] / 2, 8), 1e-6);
}

static void test_points(void)
{
    PailVec3 points[PARTICLES];
    float widths[PARTICLES];
    double area = 0;
    for (int i = 0; i < PARTICLES; i++) {
        points[i] = pail_vec3((float)i / PARTICLES, sinf(i), 1 + i % 3);
        widths[i] = powf(points[i].x, 8);
        area += PAIL_PI * widths[i] * widths[i];
    }
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_POINTS, true);
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, PARTICLES, (float *)points);
    stage_add_primvar(&stage, "width", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, PARTICLES, widths);
    stage.poses[0].object_to_camera = pail_matrix_scaling(pail_vec3(2, 2, 2));
    stage.check = check_particles;
    stage_dice(&stage);
    g_assert_cmpint(stage.point_count, ==, PARTICLES);
    g_assert_cmpfloat_with_epsilon(stage.area / area, 1, 1e-4);
}

static void test_points_in_one_place(void)
{
    static const float origins[3 * PARTICLES];
    Stage stage;
    stage_init(&stage, PAIL_SHAPE_POINTS, false);
    stage_add_primvar(&stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, PARTICLES, origins);
    stage_dice(&stage);
    g_assert_cmpfloat_with_epsilon(stage.area, PARTICLES * PAIL_PI / 4, 0.1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/curves/values", test_values);
    g_test_add_func("/curves/thin-shades-its-middle", test_thin_curve_shades_its_middle);
    g_test_add_func("/curves/normals-turn-the-ribbon", test_normals_turn_the_ribbon);
    g_test_add_func("/curves/mitred-loop", test_mitred_loop);
    g_test_add_func("/curves/tapering-ribbon-is-watertight", test_tapering_ribbon_is_watertight);
    g_test_add_func("/curves/periodic-catmull-rom", test_periodic_catmull_rom);
    g_test_add_func("/curves/through-the-eye-ends", test_curve_through_the_eye_ends);
    g_test_add_func("/points/area-and-values", test_points);
    g_test_add_func("/points/in-one-place", test_points_in_one_place);
    return g_test_run();
}
