/* Every accelerator finds what testing every triangle finds, and that is where geometry says. */
#include "fixture.h"

#include "trace/accelerators.h"
#include "trace/bvh.h"
#include "trace/sampler.h"

enum { RAY_COUNT = 4096 };

typedef struct {
    PailRay *rays, *shadows;
    PailTestCounts counts; /* of intersecting */
} Found;

static const PailAccelerator *find(const char *name)
{
    const char *folders[] = {g_test_get_filename(G_TEST_BUILT, "plugins", "embree", NULL), NULL};
    const PailAccelerator *accelerator = pail_accelerator_find(name, folders);
    if (!accelerator)
        g_test_skip("it is not built");
    return accelerator;
}

static Found trace(const PailAccelerator *accelerator, const PailTriangleMesh *mesh, void (*aim)(PailRay *),
                   const PailHitTest *test, PailArena *arena)
{
    Found found = {rays_new(arena, RAY_COUNT), rays_new(arena, RAY_COUNT), {0}};
    void *shared = accelerator->open ? accelerator->open() : NULL;
    void *built = accelerator->build(shared, mesh, pail_pool_for, &(size_t){0});
    aim(found.rays);
    aim(found.shadows);
    accelerator->occlude(built, found.shadows, RAY_COUNT, test, &(PailTestCounts){0});
    accelerator->intersect(built, found.rays, RAY_COUNT, test, &found.counts);
    accelerator->free(built);
    if (shared)
        accelerator->close(shared);
    return found;
}

static void aim_at_random(PailRay *rays)
{
    PailPcg pcg = {1};
    for (int i = 0; i < RAY_COUNT; i++) {
        PailVec3 direction = pail_vec3_normalize(pail_ball_by_rejection(&pcg));
        rays[i].origin = pail_vec3_scale(pail_ball_by_rejection(&pcg), 4);
        rays[i].direction = i % 16 ? direction : pail_vec3(0, 0, -1);
        rays[i].time = pail_pcg_next(&pcg);
        rays[i].near = i % 3 ? 0 : 0.5f;
        rays[i].far = i % 5 ? rays[i].far : 2;
    }
}

static void test_agrees_with_none(gconstpointer name)
{
    const PailAccelerator *accelerator = find(name);
    g_autoptr(PailArena) arena = pail_arena_new();
    for (int step_count = 1; accelerator && step_count <= 3; step_count++) {
        PailTriangleMesh mesh =
            mesh_new(arena, (MeshRecipe){knot_point, 1, 160, 16, step_count, {0.3f, 0, 0.1f}});
        Found expected = trace(find("none"), &mesh, aim_at_random, NULL, arena);
        Found found = trace(accelerator, &mesh, aim_at_random, NULL, arena);
        int hit_count = 0;
        for (int i = 0; i < RAY_COUNT; i++) {
            g_assert_cmpint(found.rays[i].triangle, ==, expected.rays[i].triangle);
            g_assert_cmpint(found.shadows[i].far != PAIL_RAY_BLOCKED, ==, expected.rays[i].triangle < 0);
            g_assert_cmpfloat_with_epsilon(found.rays[i].far, expected.rays[i].far, 1e-4);
            g_assert_cmpfloat_with_epsilon(found.rays[i].u, expected.rays[i].u, 1e-3);
            g_assert_cmpfloat_with_epsilon(found.rays[i].v, expected.rays[i].v, 1e-3);
            hit_count += expected.rays[i].triangle >= 0;
        }
        g_assert_cmpint(hit_count, >, RAY_COUNT / 8);
        g_assert_cmpuint(expected.counts.primitive_tests, ==, (uint64_t)RAY_COUNT * mesh.triangle_count);
        if (step_count == 1)
            g_assert_cmpuint(found.counts.primitive_tests * 196, <, expected.counts.primitive_tests);
    }
}

static bool keeps_some(G_GNUC_UNUSED void *user, const PailCandidateHit *hit)
{
    return (hit->ray + hit->triangle) % 3 == 0 && hit->u < 0.5f && hit->v < 0.75f && hit->distance > 1;
}

static void test_asks_which_hits_count(gconstpointer name)
{
    const PailAccelerator *accelerator = find(name);
    if (!accelerator)
        return;
    g_autoptr(PailArena) arena = pail_arena_new();
    PailTriangleMesh mesh = mesh_new(arena, (MeshRecipe){knot_point, 1, 160, 16, .step_count = 1});
    const PailHitTest test = {keeps_some, NULL};
    Found expected = trace(find("none"), &mesh, aim_at_random, &test, arena);
    Found found = trace(accelerator, &mesh, aim_at_random, &test, arena);
    int hit_count = 0;
    for (int i = 0; i < RAY_COUNT; i++) {
        const PailRay *ray = &found.rays[i];
        g_assert_cmpint(ray->triangle, ==, expected.rays[i].triangle);
        g_assert_cmpint(found.shadows[i].far != PAIL_RAY_BLOCKED, ==, ray->triangle < 0);
        if (ray->triangle >= 0)
            g_assert_true(keeps_some(NULL, &(PailCandidateHit){i, ray->triangle, ray->u, ray->v, ray->far}));
        hit_count += ray->triangle >= 0;
    }
    g_assert_cmpint(hit_count, >, RAY_COUNT / 64);
}

/* From the middle of the ball through its vertices and the middles of its edges. */
static void aim_at_seams(PailRay *rays)
{
    PailVec3 centre = {-2.2f, 0, 0};
    for (int i = 0; i < RAY_COUNT; i++) {
        int column = i % 64, row = i / 128 + 1;
        PailVec3 vertex = ball_point(column / 64.0f, row / 34.0f, 0),
                 next = ball_point((column + 1) / 64.0f, row / 34.0f, 0);
        rays[i].origin = centre;
        rays[i].direction =
            pail_vec3_normalize(pail_vec3_sub(pail_vec3_lerp(vertex, next, i & 64 ? 0.5f : 0), centre));
    }
}

static void test_is_watertight(gconstpointer name)
{
    const PailAccelerator *accelerator = find(name);
    if (!accelerator)
        return;
    g_autoptr(PailArena) arena = pail_arena_new();
    PailTriangleMesh mesh = mesh_new(arena, (MeshRecipe){ball_point, 1, 64, 34, .step_count = 1});
    Found found = trace(accelerator, &mesh, aim_at_seams, NULL, arena);
    /* Embree closes edges, but lets some rays through that meet a vertex exactly. */
    for (int i = 0; i < RAY_COUNT; i++)
        if (i & 64 || !g_str_equal(name, "embree"))
            g_assert_cmpfloat_with_epsilon(found.rays[i].far, 1, 2e-3);
}

static PailVec3 same_square(float u, float v, G_GNUC_UNUSED int copy)
{
    return pail_vec3(8 * u - 4, 8 * v - 4, 0);
}

static void test_ties_go_to_the_first(void)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    PailTriangleMesh mesh = mesh_new(arena, (MeshRecipe){same_square, 300, 1, 1, .step_count = 1});
    Found found = trace(find("sah"), &mesh, aim_at_random, NULL, arena);
    int last = -1;
    for (int i = 0; i < RAY_COUNT; i++)
        last = MAX(last, found.rays[i].triangle);
    g_assert_cmpint(last, ==, 1);
}

enum { BOX_COUNT = 3000 };

typedef struct {
    const PailBound *bounds;
    PailRay *rays;
    bool shortens;
    int visits[RAY_COUNT];
} BoxWalk;

/* Where a ray enters a box, or infinity. */
static float box_distance(PailBound bound, const PailRay *ray)
{
    double entry = ray->near, exit = ray->far;
    for (int axis = 0; axis < 3; axis++) {
        double origin = pail_vec3_axis(ray->origin, axis), direction = pail_vec3_axis(ray->direction, axis);
        double a = (pail_vec3_axis(bound.min, axis) - origin) / direction;
        double b = (pail_vec3_axis(bound.max, axis) - origin) / direction;
        entry = fmax(entry, fmin(a, b));
        exit = fmin(exit, fmax(a, b));
    }
    return entry <= exit ? (float)entry : INFINITY;
}

static void visit_box(void *user, int number, const int *indices, int count)
{
    BoxWalk *walk = user;
    for (int i = 0; i < count; i++) {
        PailRay *ray = &walk->rays[indices[i]];
        float distance = box_distance(walk->bounds[number], ray);
        walk->visits[indices[i]] += distance < INFINITY;
        if (walk->shortens)
            ray->far = fminf(distance, ray->far);
    }
}

/* A walk meets every box that a ray enters; and in order, it ends on the nearest with fewer tests. */
static void test_walks_boxes(void)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    PailBound *bounds = pail_arena_array(arena, PailBound, BOX_COUNT);
    PailBvhItem *items = pail_arena_array(arena, PailBvhItem, BOX_COUNT);
    PailPcg pcg = {2};
    for (int i = 0; i < BOX_COUNT; i++) {
        PailVec3 centre = pail_vec3_scale(pail_ball_by_rejection(&pcg), 4);
        bounds[i] = pail_bound_pad((PailBound){centre, centre}, 0.2f * pail_pcg_next(&pcg));
        items[i] = (PailBvhItem){bounds[i], i};
    }
    PailBvh *bvh = pail_bvh_new_for_boxes(items, BOX_COUNT);
    BoxWalk all = {bounds, rays_new(arena, RAY_COUNT), false, {0}}, closest = all;
    closest.rays = rays_new(arena, RAY_COUNT);
    closest.shortens = true;
    PailTestCounts counts[2] = {{0}};
    aim_at_random(all.rays);
    aim_at_random(closest.rays);
    bvh->kernels->walk(bvh, all.rays, NULL, RAY_COUNT, &(PailBvhVisitor){visit_box, &all, false}, &counts[0]);
    bvh->kernels->walk(bvh, closest.rays, NULL, RAY_COUNT, &(PailBvhVisitor){visit_box, &closest, true},
                       &counts[1]);
    for (int i = 0; i < RAY_COUNT; i += 7) {
        int entered = 0;
        float nearest = all.rays[i].far;
        for (int box = 0; box < BOX_COUNT; box++) {
            float distance = box_distance(bounds[box], &all.rays[i]);
            entered += distance < INFINITY;
            nearest = fminf(distance, nearest);
        }
        g_assert_cmpint(all.visits[i], ==, entered);
        g_assert_cmpfloat(closest.rays[i].far, ==, nearest);
    }
    g_assert_cmpuint(counts[1].box_tests, <, counts[0].box_tests);
    pail_bvh_free(bvh);
}

static void test_instruction_sets_agree(void)
{
    if (!pail_cpu_uses_avx2()) {
        g_test_skip("no AVX2");
        return;
    }
    g_autoptr(PailArena) arena = pail_arena_new();
    PailTriangleMesh mesh = mesh_new(arena, (MeshRecipe){knot_point, 1, 160, 16, 2, {0.3f, 0, 0}});
    PailBvh *bvh = pail_bvh_new_for_triangles(&mesh, PAIL_SPLIT_SAH, 8);
    PailRay *rays[2] = {rays_new(arena, RAY_COUNT), rays_new(arena, RAY_COUNT)};
    for (int set = 0; set < 2; set++) {
        aim_at_random(rays[set]);
        (set ? pail_bvh_kernels_avx2 : pail_bvh_kernels_baseline)
            .intersect(bvh, rays[set], RAY_COUNT, NULL, &(PailTestCounts){0});
    }
    g_assert_cmpmem(rays[0], sizeof(PailRay) * RAY_COUNT, rays[1], sizeof(PailRay) * RAY_COUNT);
    pail_bvh_free(bvh);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/agrees-with-none/median", "median", test_agrees_with_none);
    g_test_add_data_func("/agrees-with-none/sah", "sah", test_agrees_with_none);
    g_test_add_data_func("/agrees-with-none/embree", "embree", test_agrees_with_none);
    g_test_add_data_func("/asks-which-hits-count/sah", "sah", test_asks_which_hits_count);
    g_test_add_data_func("/asks-which-hits-count/embree", "embree", test_asks_which_hits_count);
    g_test_add_data_func("/watertight/none", "none", test_is_watertight);
    g_test_add_data_func("/watertight/sah", "sah", test_is_watertight);
    g_test_add_data_func("/watertight/embree", "embree", test_is_watertight);
    g_test_add_func("/ties-go-to-the-first", test_ties_go_to_the_first);
    g_test_add_func("/walks-boxes", test_walks_boxes);
    g_test_add_func("/instruction-sets-agree", test_instruction_sets_agree);
    return g_test_run();
}
