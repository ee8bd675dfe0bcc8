/* Blobbies: where their surface lies, that it is closed, and what their code may and may not say. */
#include "stage.h"

#include "geometry/blobby_field.h"

#define BALL(x, reach) reach, 0, 0, 0, 0, reach, 0, 0, 0, 0, reach, 0, x, 0, 1.5f, 1

/* At 0 a ball, at 16 and 32 two that overlap, at 48 a constant, at 49 and 72 two segments end to end. */
static const float floats[] = {
    BALL(0, 1),
    BALL(-0.3f, 0.8f),
    BALL(0.3f, 0.8f),
    2,
    -0.8f,
    0,
    0,
    0,
    0,
    0,
    0.3f,
    BALL(0, 1),
    0,
    0,
    0,
    0.8f,
    0,
    0,
    0.3f,
    BALL(0, 1),
};

static void init_blobby(Stage *stage, bool perspective, const int *code, int code_count)
{
    stage_init(stage, PAIL_SHAPE_BLOBBY, perspective);
    stage->shape.blobby = (PailBlobby){2, code, code_count, floats, .float_count = G_N_ELEMENTS(floats)};
    stage->attributes.shading_rate = 4;
}

#define INIT_BLOBBY(stage, perspective, ...)                                                                 \
    init_blobby((stage), (perspective), (const int[]){__VA_ARGS__},                                          \
                sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static float ball(PailVec3 point, float x, float reach)
{
    float distance = pail_vec3_length(pail_vec3_sub(point, pail_vec3(x, 0, 1.5f))) / reach;
    return powf(pail_max(1 - distance * distance, 0), 3);
}

static void check_sphere(Stage *stage, const PailGrid *grid)
{
    Channels normals = grid_variable(grid, PAIL_GRID_N);
    Channels along = grid_tangents(grid, 0), across = grid_tangents(grid, 1);
    for (int i = 0; i < grid->stride; i++) {
        PailVec3 radius = pail_vec3_sub(pail_vec3_get(grid->P, grid->stride, i), pail_vec3(0, 0, 1.5f));
        assert_near_vector(pail_vec3_get(normals.channels, grid->stride, i),
                           pail_vec3_scale(radius, stage->primitive.flip_normals ? -2 : 2), 0.01);
        PailVec3 calculated = pail_vec3_cross(pail_vec3_get(along.channels, grid->stride, i),
                                              pail_vec3_get(across.channels, grid->stride, i));
        assert_near_vector(pail_vec3_normalize(calculated), pail_vec3_scale(radius, 2), 0.2);
    }
}

static void test_sphere(void)
{
    for (int variant = 0; variant < 4; variant++) {
        Stage stage;
        INIT_BLOBBY(&stage, variant & 1, 1001, 0);
        stage.primitive.flip_normals = variant & 2;
        stage.check = check_sphere;
        stage_move(&stage, pail_matrix_rotation(0.2f, pail_vec3(0, 1, 0)));
        stage_dice(&stage);
        g_assert_cmpfloat_with_epsilon(stage.area, PAIL_PI, 0.03);
        g_assert_cmpfloat(stage.open_length, ==, 0);
    }
}

static void check_operator(Stage *stage, const PailGrid *grid)
{
    int opcode = stage->shape.blobby.code[4];
    Channels values = grid_primvar(grid, &stage->primvars[0]);
    for (int i = 0; i < grid->count; i++) {
        PailVec3 point = pail_vec3_get(grid->P, grid->stride, i);
        float a = ball(point, -0.3f, 0.8f), b = ball(point, 0.3f, 0.8f);
        const float results[] = {a + b, a * b, MAX(a, b), MIN(a, b), a - b};
        g_assert_cmpfloat_with_epsilon(results[opcode], 0.421875, 0.02);
        if (opcode == 0 || opcode == 4)
            g_assert_cmpfloat_with_epsilon(values.channels[i], opcode ? 0 : b / (a + b), 1e-4);
    }
}

static void test_operators(void)
{
    static const int opcodes[] = {0, 2, 3, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++) {
        bool counted = opcodes[i] < 4;
        int code[] = {1001, 16, 1001, 32, opcodes[i], counted ? 2 : 0, !counted, 1};
        Stage stage;
        init_blobby(&stage, true, code, counted ? 8 : 7);
        stage_add_primvar(&stage, "second", PAIL_CLASS_VERTEX, PAIL_TYPE_FLOAT, 2, (float[]){0, 1});
        stage.check = check_operator;
        stage_dice(&stage);
        g_assert_cmpint(stage.point_count, >, 100);
        g_assert_cmpfloat(stage.open_length, ==, 0);
    }
}

static void assert_is_sphere_at(Stage *stage, double level)
{
    stage_dice(stage);
    g_assert_cmpfloat_with_epsilon(pail_bound_size(stage->bound).x, 2 * sqrt(1 - cbrt(level)), 0.005);
    g_assert_cmpint(stage->warning_count, ==, 0);
}

static void test_constants(void)
{
    Stage stage;
    INIT_BLOBBY(&stage, false, 1001, 0, 1000, 48, 1, 2, 0, 1);
    assert_is_sphere_at(&stage, 0.421875 / 2);
    INIT_BLOBBY(&stage, false, 1001, 0, 1000, 48, 5, 0, 1);
    assert_is_sphere_at(&stage, 0.421875 * 2);
    INIT_BLOBBY(&stage, false, 1001, 0, 6, 0, 7, 1, 6, 2);
    assert_is_sphere_at(&stage, 0.421875);
}

static void test_plugin_is_left_out(void)
{
    Stage stage;
    INIT_BLOBBY(&stage, false, 9000, 4, 0, 16, 1, 32, 1001, 0, 0, 2, 0, 1);
    stage_dice(&stage);
    g_assert_cmpfloat_with_epsilon(pail_bound_size(stage.bound).x, 1, 0.005);
    g_assert_cmpint(stage.warning_count, ==, 1);
    g_assert_cmpint(stage.error_count, ==, 0);
}

/* Far from its ends, a segment's field is (1 - r^2)^3.5. */
static void check_even_thickness(G_GNUC_UNUSED Stage *stage, const PailGrid *grid)
{
    for (int i = 0; i < grid->count; i++) {
        PailVec3 point = pail_vec3_get(grid->P, grid->stride, i);
        if (fabsf(point.x) < 0.5f)
            g_assert_cmpfloat_with_epsilon(hypotf(point.y, point.z - 1.5f),
                                           0.3 * sqrt(1 - pow(0.421875, 1 / 3.5)), 0.002);
    }
}

static void test_segments_join_without_a_bulge(void)
{
    Stage stage;
    INIT_BLOBBY(&stage, false, 1002, 49, 1002, 72, 0, 2, 0, 1);
    stage.check = check_even_thickness;
    stage_dice(&stage);
    g_assert_cmpfloat(pail_bound_size(stage.bound).x, >, 1.6);
    g_assert_cmpfloat(stage.open_length, ==, 0);
}

static void test_faulty_code(void)
{
    static const struct {
        int count, code[8];
    } cases[] = {
        {1, {1001}},
        {2, {1001, 90}},
        {2, {1001, -1}},
        {2, {8000, 0}},
        {3, {9000, 2, 0}},
        {5, {1001, 0, 0, 2, 0}},
        {6, {1001, 0, 0, 2, 0, 1}},
        {4, {1001, 0, 0, -5}},
        {6, {1001, 0, 1001, 0, 1001, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Stage stage;
        init_blobby(&stage, false, cases[i].code, cases[i].count);
        stage_dice(&stage);
        g_assert_cmpint(stage.error_count, ==, 1);
        g_assert_cmpint(stage.grid_count, ==, 0);
    }
}

static void test_ground_channel_warns(void)
{
    Stage stage;
    INIT_BLOBBY(&stage, false, 1001, 0, 1003, 0, 0, 0, 2, 0, 1);
    stage_dice(&stage);
    g_assert_cmpint(stage.warning_count, ==, 1);
    g_assert_cmpfloat_with_epsilon(stage.area, PAIL_PI, 0.03);
}

enum { MOST_OPERATIONS = 16 };

/* In a random box: the field lies in the interval that pruning gives, pruning keeps its bits, and so do the
 * instruction sets. */
static void check_box(const PailField *field, GRand *random)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    PailVec3 centre = pail_vec3(g_rand_double_range(random, -1, 1), g_rand_double_range(random, -0.4, 0.4),
                                g_rand_double_range(random, 1.1, 1.9));
    PailBound box = pail_bound_pad((PailBound){centre, centre}, g_rand_double_range(random, 0.001, 0.1));
    PailWide corners[3], whole[2 * MOST_OPERATIONS], other[2 * MOST_OPERATIONS];
    for (int axis = 0; axis < 3; axis++)
        for (int lane = 0; lane < PAIL_LANES; lane++)
            corners[axis][lane] = pail_vec3_axis(pail_bound_corner(box, lane), axis);

    PailField pruned;
    PailInterval interval = pail_field_prune(field, box, arena, &pruned);
    PailWide values = pail_field_evaluate(&pail_field_kernels_baseline, field, corners, whole);
    PailWide pruned_values = pail_field_evaluate(&pail_field_kernels_baseline, &pruned, corners, other);
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        g_assert_cmpfloat(values[lane], ==, pruned_values[lane]);
        g_assert_cmpfloat(values[lane], >=, interval.low - 1e-4 * (1 + fabsf(interval.low)));
        g_assert_cmpfloat(values[lane], <=, interval.high + 1e-4 * (1 + fabsf(interval.high)));
    }
    if (!pail_cpu_uses_avx2())
        return;
    int count = field->operation_count;
    pail_field_kernels_baseline.share(field, whole, whole + count);
    pail_field_kernels_avx2.evaluate(field, corners, other);
    pail_field_kernels_avx2.share(field, other, other + count);
    g_assert_cmpmem(whole, sizeof(PailWide) * 2 * count, other, sizeof(PailWide) * 2 * count);
}

static void test_pruning_and_kernels(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int opcode = 0; opcode <= 5; opcode++) {
        bool counted = opcode < 4;
        int code[] = {1002, 49, 1001, 32, opcode, counted ? 2 : 0, !counted, 1};
        Stage stage;
        init_blobby(&stage, false, code, counted ? 8 : 7);
        g_autoptr(PailArena) arena = pail_arena_new();
        PailField field;
        g_assert_true(pail_field_compile(&stage.primitive, NULL, arena, &field));
        for (int trial = 0; trial < 2000; trial++)
            check_box(&field, random);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/blobby/sphere", test_sphere);
    g_test_add_func("/blobby/operators", test_operators);
    g_test_add_func("/blobby/constants", test_constants);
    g_test_add_func("/blobby/plugin-is-left-out", test_plugin_is_left_out);
    g_test_add_func("/blobby/segments-join-without-a-bulge", test_segments_join_without_a_bulge);
    g_test_add_func("/blobby/faulty-code", test_faulty_code);
    g_test_add_func("/blobby/ground-plane-warns", test_ground_channel_warns);
    g_test_add_func("/blobby/pruning-and-kernels", test_pruning_and_kernels);
    return g_test_run();
}
