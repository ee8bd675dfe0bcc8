/* Prints the accelerator tables of docs/performance.md. Its one argument is the Embree plugin's folder.
 *
 * Each scene takes a 256x256 picture's camera rays, and a ray in a random direction from each hit. Times are
 * this thread's processor time, the least of several runs. */
#include "../unit/trace/fixture.h"

#include "trace/accelerators.h"
#include "trace/bvh.h"
#include "trace/sampler.h"

#include <time.h>

enum { SIDE = 256, RAY_COUNT = SIDE * SIDE, RUNS = 7 };

typedef struct {
    PailTriangleMesh mesh;
    PailRay *rays;
    int ray_count;
} Scene;

typedef struct {
    double nanoseconds, box_tests, primitive_tests; /* for each ray */
} Cost;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static Scene scene_new(PailArena *arena, MeshRecipe recipe)
{
    Scene scene = {mesh_new(arena, recipe), rays_new(arena, 2 * RAY_COUNT), RAY_COUNT};
    const PailVec3 eye = {0, 0, -12};
    PailBvh *bvh = pail_bvh_new_for_triangles(&scene.mesh, PAIL_SPLIT_SAH, PAIL_LANES);
    PailPcg pcg = {1};
    for (int i = 0; i < RAY_COUNT; i++) {
        int column = i % SIDE, row = i / SIDE;
        PailVec3 target = {7 * (column + 0.5f) / SIDE - 3.5f, 7 * (row + 0.5f) / SIDE - 3.5f, 0};
        scene.rays[i].origin = eye;
        scene.rays[i].direction = pail_vec3_normalize(pail_vec3_sub(target, eye));
        PailRay ray = scene.rays[i];
        bvh->kernels->intersect(bvh, &ray, 1, NULL, &(PailTestCounts){0});
        PailVec3 direction = pail_vec3_normalize(pail_ball_by_rejection(&pcg));
        if (ray.triangle < 0)
            continue;
        scene.rays[scene.ray_count].origin =
            pail_vec3_add(eye, pail_vec3_scale(ray.direction, ray.far - 1e-3f));
        scene.rays[scene.ray_count++].direction = direction;
    }
    pail_bvh_free(bvh);
    return scene;
}

static Cost measure(const Scene *scene, const PailAccelerator *accelerator, void *built)
{
    PailTestCounts counts = {0};
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        g_autofree PailRay *rays = g_memdup2(scene->rays, sizeof *rays * scene->ray_count);
        double start = thread_seconds();
        accelerator->intersect(built, rays, scene->ray_count, NULL, &counts);
        least = fmin(least, thread_seconds() - start);
    }
    double total = (double)RUNS * scene->ray_count;
    return (Cost){1e9 * least / scene->ray_count, (double)counts.box_tests / total,
                  (double)counts.primitive_tests / total};
}

static void compare_accelerators(const char *title, const Scene *scene, const char *const *plugin_folders)
{
    g_print("\n| %s, %d triangles | Build, ms | Box tests | Triangle tests | ns a ray | Fewer triangle tests "
            "| Less time |\n"
            "|---|--:|--:|--:|--:|--:|--:|\n",
            title, scene->mesh.triangle_count);
    const char *names[] = {"none", "median", "sah", "embree"};
    Cost none = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const PailAccelerator *accelerator = pail_accelerator_find(names[i], plugin_folders);
        if (!accelerator)
            continue;
        void *shared = accelerator->open ? accelerator->open() : NULL;
        double start = thread_seconds();
        void *built = accelerator->build(shared, &scene->mesh, pail_pool_for, &(size_t){0});
        g_print("| `%s` | %.1f ", names[i], 1e3 * (thread_seconds() - start));
        Cost cost = measure(scene, accelerator, built);
        none = i == 0 ? cost : none;
        if (cost.primitive_tests > 0)
            g_print("| %.1f | %.1f | %.0f | %.0fx ", cost.box_tests, cost.primitive_tests, cost.nanoseconds,
                    none.primitive_tests / cost.primitive_tests);
        else
            g_print("| | | %.0f | ", cost.nanoseconds);
        g_print("| %.0fx |\n", none.nanoseconds / cost.nanoseconds);
        accelerator->free(built);
        if (shared)
            accelerator->close(shared);
    }
}

static void compare_leaf_sizes(const Scene *scene)
{
    g_print("\n| Largest leaf | 1 | 2 | 4 | 8 | 16 | 32 | 64 |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
    for (PailBvhSplit split = PAIL_SPLIT_MEDIAN; split <= PAIL_SPLIT_SAH; split++) {
        g_print("| `%s`, ns a ray |", split == PAIL_SPLIT_SAH ? "sah" : "median");
        for (int leaf_size = 1; leaf_size <= 64; leaf_size *= 2) {
            PailBvh *bvh = pail_bvh_new_for_triangles(&scene->mesh, split, leaf_size);
            g_print(" %.0f |", measure(scene, pail_accelerator_find("median", NULL), bvh).nanoseconds);
            pail_bvh_free(bvh);
        }
        g_print("\n");
    }
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    const char *const *plugin_folders = (const char *const *)argv + 1;
    Scene knot = scene_new(arena, (MeshRecipe){knot_point, 1, 160, 16, .step_count = 1});
    Scene balls = scene_new(arena, (MeshRecipe){ball_point, 3, 32, 16, .step_count = 1});
    compare_accelerators("A knot", &knot, plugin_folders);
    compare_accelerators("Three spheres", &balls, plugin_folders);
    compare_leaf_sizes(&knot);
    return 0;
}
