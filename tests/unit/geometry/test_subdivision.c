/* Limit surfaces against values that follow from the Catmull-Clark rules. */
#include "base/hash.h"
#include "base/strings.h"
#include "stage.h"

#include <string.h>

static const float cube[] = {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1,
                             -1, -1, 1,  1, -1, 1,  -1, 1, 1,  1, 1, 1};
static const int cube_indices[] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
static const int quads[] = {4, 4, 4, 4, 4, 4, 4, 4, 4};

static Stage *mesh_stage(const float *points, int point_count, const int *sizes, int face_count,
                         const int *indices)
{
    Stage *stage = stage_new(PAIL_SHAPE_SUBDIVISION);
    int index_count = 0;
    for (int i = 0; i < face_count; i++)
        index_count += sizes[i];
    stage->shape.subdivision =
        (PailSubdivision){.scheme = "catmull-clark",
                          .faces = {face_count, NULL, face_count, sizes, index_count, indices, false}};
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, point_count, points);
    return stage;
}

static Stage *cube_stage(void)
{
    return mesh_stage(cube, 8, quads, 6, cube_indices);
}

static void dice_with_tags(Stage *stage, const PailSubdivisionTag *tags, int count)
{
    stage->shape.subdivision.tags = tags;
    stage->shape.subdivision.tag_count = count;
    stage_dice(stage);
}

static float distance_to(const Stage *stage, PailVec3 target)
{
    g_autofree StagePoint *points = stage_points(stage);
    float least = INFINITY;
    for (int i = 0; i < stage->points; i++)
        least = pail_min(pail_vec3_length(pail_vec3_sub(points[i].P, target)), least);
    return least;
}

/* A vertex of valence n goes to (n^2 v + 4 sum(edge neighbours) + sum(diagonal neighbours)) / (n (n + 5)). */
static void test_smooth_cube(void)
{
    g_autoptr(Stage) stage = cube_stage();
    stage_add(stage, "value", PAIL_CLASS_VERTEX, PAIL_TYPE_COLOR, 8, cube);
    stage_dice(stage);
    g_assert_cmpstr(stage->messages->str, ==, "");
    g_assert_cmpint(stage_open_edges(stage), ==, 0);
    g_assert_cmpfloat(distance_to(stage, pail_vec3(0.5f, 0.5f, -0.5f)), <, 2e-6);
    g_assert_cmpfloat(distance_to(stage, pail_vec3(0, 0, 68 / 81.0f)), <, 2e-6);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        assert_near(p->value, p->P, 3e-6);
        assert_near(p->N, pail_vec3_normalize(p->P), 0.1);
    }
}

static void test_creases_and_corners(void)
{
    const int loop[] = {4, 5, 7, 6, 4};
    const float sharpness[] = {10, 1, 2.5f, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(sharpness); i++) {
        g_autoptr(Stage) stage = cube_stage();
        const PailSubdivisionTag tags[] = {{"crease", loop, 5, &sharpness[i], 1},
                                           {"corner", (int[]){0}, 1, sharpness, 1}};
        dice_with_tags(stage, tags, 2);
        g_assert_cmpint(stage_open_edges(stage), ==, 0);
        g_assert_cmpfloat(distance_to(stage, pail_vec3(-1, -1, -1)), <, 2e-6);
        /* An infinite crease is the B-spline curve of its own vertices. */
        float miss = distance_to(stage, pail_vec3(2 / 3.0f, 2 / 3.0f, 1));
        g_assert_cmpint(miss < 2e-6, ==, i == 0);
        g_assert_cmpfloat(miss, <, 0.6 / exp2f(sharpness[i]));
    }
}

/* Of all that a shader can ask of the points, in any order. */
static uint64_t hash_points(const Stage *stage)
{
    enum { DERIVATIVES = PAIL_GRID_VARIABLE_COUNT, WELDED = DERIVATIVES + 2, VALUE, VARYING, MOVED, COUNT };
    static float values[COUNT][3 * PAIL_GRID_MAX_POINTS];
    g_autoptr(PailArena) scratch = pail_arena_new();
    uint64_t sum = 0;
    memset(values, 0, sizeof values);
    for (guint number = 0; number < stage->grids->len; number++) {
        const PailGrid *grid = stage->grids->pdata[number];
        for (int which = 0; which < PAIL_GRID_VARIABLE_COUNT; which++)
            grid->source->variable(grid, which, values[which]);
        for (int axis = 0; axis < 2 && !stage->for_rays; axis++)
            grid->source->derivative(grid, axis, grid->P, values[DERIVATIVES + axis]);
        grid->source->variable(grid, PAIL_GRID_N, values[WELDED]);
        if (!stage->for_rays)
            grid->source->weld(grid, values[WELDED]);
        if (!stage->for_rays) /* there it is the grid's P, which rounds otherwise */
            grid->source->primvar(grid, stage->shape.position, values[VALUE]);
        grid->source->primvar(grid, &stage->primvars[2], values[VARYING]);
        pail_grid_pose(grid, 1, scratch, values[MOVED]);
        for (int point = 0; point < grid->count; point++) {
            uint64_t hash = 0;
            for (int which = 0; which < COUNT; which++) {
                uint32_t bits;
                memcpy(&bits,
                       &values[which][(which < PAIL_GRID_U || which >= WELDED) * 2 * grid->stride + point],
                       sizeof bits);
                hash = pail_hash_child(hash, bits);
            }
            sum += hash;
        }
    }
    return sum;
}

/* Faces that differ in a string cannot share a grid. For rays, a shared one keeps no surfaces. */
static void test_small_faces_share_a_grid(const void *for_rays)
{
    const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    uint64_t hashes[2];
    size_t bytes[2] = {0};
    for (int named = 0; named < 2; named++) {
        g_autoptr(Stage) stage = cube_stage();
        stage->attributes.shading_rate = 200;
        stage->poses[1] = stage->poses[0];
        stage->poses[1].time = 1;
        stage->poses[1].object_to_camera.m[3][0] += 0.1f;
        stage->primitive.pose_count = 2;
        stage->for_rays = for_rays != NULL;
        stage_add(stage, "s", PAIL_CLASS_UNIFORM, PAIL_TYPE_FLOAT, 6, stage->shape.position->floats);
        stage_add(stage, "way", PAIL_CLASS_VARYING, PAIL_TYPE_VECTOR, 8, stage->shape.position->floats);
        stage->primvars[3] =
            (PailValue){pail_intern("name"), PAIL_CLASS_UNIFORM, PAIL_TYPE_STRING, 0, 6, NULL, names};
        stage->shape.primvars.count += named;
        const PailSubdivisionTag crease = {"crease", (int[]){4, 5, 7, 6, 4}, 5, (float[]){10}, 1};
        dice_with_tags(stage, &crease, 1);
        g_assert_cmpuint(stage->grids->len, ==, named ? 6 : 1);
        g_assert_cmpint(stage_open_edges(stage), ==, 0);
        hashes[named] = hash_points(stage);
        for (guint i = 0; i < stage->grids->len; i++)
            bytes[named] += ((const PailGrid *)stage->grids->pdata[i])->bytes;
        for (guint i = 0; i < stage->pieces->len; i++)
            bytes[named] += pail_piece_bytes(stage->pieces->pdata[i]);
    }
    g_assert_true(!for_rays || bytes[0] < bytes[1] / 3);
    g_assert_cmphex(hashes[0], ==, hashes[1]);
}

/* A house: a pentagon at each end, one of them cut into a triangle and a quadrilateral. */
static void test_mixed_faces(void)
{
    const float house[] = {-1, -1, -1, 1, -1, -1, 1, 0.5f, -1, 0, 1.4f, -1, -1, 0.5f, -1,
                           -1, -1, 1,  1, -1, 1,  1, 0.5f, 1,  0, 1.4f, 1,  -1, 0.5f, 1};
    const int sizes[] = {5, 4, 3, 4, 4, 4, 4, 4};
    const int indices[] = {4, 3, 2, 1, 0, 5, 6, 7, 9, 7, 8, 9, 0, 1, 6, 5,
                           1, 2, 7, 6, 2, 3, 8, 7, 3, 4, 9, 8, 4, 0, 5, 9};
    const float rates[] = {1, 7, 300};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(Stage) stage = mesh_stage(house, 10, sizes, 8, indices);
        stage->attributes.shading_rate = rates[i];
        stage_dice(stage);
        g_assert_cmpint(stage_open_edges(stage), ==, 0);
        g_autofree StagePoint *points = stage_points(stage);
        for (const StagePoint *p = points; p < points + stage->points; p++)
            g_assert_cmpfloat(pail_vec3_dot(p->N, pail_vec3_normalize(p->P)), >, 0.8);
    }
}

typedef struct {
    float points[16][3];
    int indices[9][4];
    float corner_values[9][4][3];
} Sheet;

/* Three by three unit squares. */
static Stage *sheet_stage(Sheet *sheet)
{
    for (int i = 0; i < 16; i++)
        memcpy(sheet->points[i], (float[]){(i & 3) - 1.5f, (i >> 2) - 1.5f, 0}, sizeof(float[3]));
    for (int face = 0; face < 9; face++) {
        for (int k = 0; k < 4; k++) {
            sheet->indices[face][k] = face + face / 3 + (int[]){0, 1, 5, 4}[k];
            memcpy(sheet->corner_values[face][k], sheet->points[sheet->indices[face][k]], sizeof(float[3]));
        }
    }
    return mesh_stage(sheet->points[0], 16, quads, 9, sheet->indices[0]);
}

static void test_boundaries_and_holes(void)
{
    const PailSubdivisionTag tags[] = {{.name = "interpolateboundary"}, {"hole", (int[]){4, 0}, 2, NULL, 0}};
    const double areas[] = {1, 9, 7};
    for (int count = 0; count <= 2; count++) {
        Sheet sheet;
        g_autoptr(Stage) stage = sheet_stage(&sheet);
        dice_with_tags(stage, tags, count);
        g_assert_cmpfloat_with_epsilon(stage_area(stage), areas[count], 1e-3);
    }
}

static void test_varying_and_facevarying(void)
{
    for (int by_corner = 0; by_corner < 2; by_corner++) {
        Sheet sheet;
        g_autoptr(Stage) stage = sheet_stage(&sheet);
        if (by_corner)
            stage_add(stage, "value", PAIL_CLASS_FACEVARYING, PAIL_TYPE_COLOR, 36, sheet.corner_values[0][0]);
        else
            stage_add(stage, "value", PAIL_CLASS_VARYING, PAIL_TYPE_COLOR, 16, sheet.points[0]);
        dice_with_tags(stage, &(PailSubdivisionTag){.name = "interpolateboundary"}, 1);
        g_autofree StagePoint *points = stage_points(stage);
        for (const StagePoint *p = points; p < points + stage->points; p++)
            assert_near(p->value, p->P, 3e-6);
    }
}

static void test_faulty_tags(void)
{
    const struct {
        PailSubdivisionTag tag;
        const char *message;
    } cases[] = {
        {{"crease", (int[]){0, 8}, 2, (float[]){1}, 1}, "index 8, but there are 8 vertices"},
        {{"crease", (int[]){0, 7}, 2, (float[]){1}, 1}, "vertices 0 and 7, which share no edge"},
        {{"corner", (int[]){0, 1, 2}, 3, (float[]){1, 2}, 2}, "needs 1 or 3"},
        {{"hole", (int[]){-1}, 1, NULL, 0}, "index -1, but there are 6 faces"},
        {{"interpolateboundary", (int[]){3}, 1, NULL, 0}, "not 3"},
        {{.name = "smoothtriangles"}, "has no effect"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Stage) stage = cube_stage();
        stage->attributes.shading_rate = 100;
        dice_with_tags(stage, &cases[i].tag, 1);
        g_assert_nonnull(strstr(stage->messages->str, cases[i].message));
        g_assert_cmpfloat(distance_to(stage, pail_vec3(0.5f, 0.5f, 0.5f)), <, 2e-6);
    }
}

static void test_non_manifold(void)
{
    const int fins[] = {0, 1, 3, 2, 0, 1, 5, 4, 0, 1, 7, 6};
    g_autoptr(Stage) stage = mesh_stage(cube, 8, quads, 3, fins);
    dice_with_tags(stage, &(PailSubdivisionTag){.name = "interpolateboundary"}, 1);
    g_assert_nonnull(strstr(stage->messages->str, "non-manifold at vertex 0"));
    g_assert_cmpint(stage->faces, >, 0);
}

/* A tetrahedron with a vertex in the middle of two of its edges. */
static void test_creases_near_a_vertex_with_two_edges(void)
{
    const int sizes[] = {3, 4, 5, 4}, indices[] = {0, 1, 2, 0, 4, 5, 1, 1, 5, 4, 6, 2, 2, 6, 4, 0};
    g_autoptr(Stage) stage = mesh_stage(cube, 8, sizes, 4, indices);
    dice_with_tags(stage, &(PailSubdivisionTag){"crease", (int[]){4, 0, 1, 2, 0}, 5, (float[]){10}, 1}, 1);
    g_assert_cmpstr(stage->messages->str, ==, "");
    g_assert_cmpint(stage->faces, >, 0);
    g_assert_cmpint(stage_open_edges(stage), ==, 0);
}

/* A cube with a vertex in the middle of an edge of its creased top. The crease is the B-spline curve of its
 * five vertices, and a crease of the bottom, which only touches a face of that vertex, is that of its four.
 */
static void test_crease_through_a_vertex_with_two_edges(void)
{
    float points[27] = {[24] = 0, -1, 1};
    memcpy(points, cube, sizeof cube);
    const int sizes[] = {4, 5, 5, 4, 4, 4};
    const int indices[] = {0, 2, 3, 1, 4, 8, 5, 7, 6, 0, 1, 5, 8, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
    const float sharpness[] = {10, 2.5f};
    for (int i = 0; i < 2; i++) {
        g_autoptr(Stage) through = mesh_stage(points, 9, sizes, 6, indices);
        stage_add(through, "value", PAIL_CLASS_VERTEX, PAIL_TYPE_COLOR, 9, points);
        dice_with_tags(through,
                       &(PailSubdivisionTag){"crease", (int[]){4, 8, 5, 7, 6, 4}, 6, &sharpness[i], 1}, 1);
        g_assert_cmpstr(through->messages->str, ==, "");
        g_assert_cmpint(stage_open_edges(through), ==, 0);
        g_assert_cmpfloat(distance_to(through, pail_vec3(0, -1, 1)), <, i == 0 ? 2e-6 : 0.1);
        g_assert_cmpfloat(distance_to(through, pail_vec3(5 / 6.0f, -2 / 3.0f, 1)), <, i == 0 ? 2e-6 : 0.1);
        g_autofree StagePoint *diced = stage_points(through);
        for (const StagePoint *p = diced; p < diced + through->points; p++)
            assert_near(p->value, p->P, 3e-6);
    }
    g_autoptr(Stage) beside = mesh_stage(points, 9, sizes, 6, indices);
    dice_with_tags(beside, &(PailSubdivisionTag){"crease", (int[]){0, 1, 3, 2, 0}, 5, sharpness, 1}, 1);
    g_assert_cmpint(stage_open_edges(beside), ==, 0);
    g_assert_cmpfloat(distance_to(beside, pail_vec3(2 / 3.0f, -2 / 3.0f, -1)), <, 2e-6);
}

/* Faces that repeat vertices, double each other or have too few corners. */
static void test_random_cages(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int faces = 0;
    for (int round = 0; round < 40; round++) {
        int sizes[5];
        int indices[25];
        for (int i = 0; i < 25; i++) {
            sizes[i / 5] = g_rand_int_range(random, 1, 6);
            indices[i] = g_rand_int_range(random, 0, 8);
        }
        g_autoptr(Stage) stage = mesh_stage(cube, 8, sizes, 5, indices);
        stage->attributes.shading_rate = 25;
        dice_with_tags(stage, &(PailSubdivisionTag){.name = "interpolateboundary"}, round % 2);
        faces += stage->faces;
    }
    g_assert_cmpint(faces, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/subdivision/smooth-cube", test_smooth_cube);
    g_test_add_func("/subdivision/creases-and-corners", test_creases_and_corners);
    g_test_add_data_func("/subdivision/small-faces-share-a-grid", NULL, test_small_faces_share_a_grid);
    g_test_add_data_func("/subdivision/small-faces-for-rays", "rays", test_small_faces_share_a_grid);
    g_test_add_func("/subdivision/mixed-faces", test_mixed_faces);
    g_test_add_func("/subdivision/boundaries-and-holes", test_boundaries_and_holes);
    g_test_add_func("/subdivision/varying-and-facevarying", test_varying_and_facevarying);
    g_test_add_func("/subdivision/faulty-tags", test_faulty_tags);
    g_test_add_func("/subdivision/non-manifold", test_non_manifold);
    g_test_add_func("/subdivision/creases-near-a-vertex-with-two-edges",
                    test_creases_near_a_vertex_with_two_edges);
    g_test_add_func("/subdivision/random-cages", test_random_cages);
    g_test_add_func("/subdivision/crease-through-two-edges", test_crease_through_a_vertex_with_two_edges);
    return g_test_run();
}
