/* The directions that renders use have the moments of their distributions, in each instruction set. */

#include "shading/ray_fan.h"
#include "trace/tracer.h"

enum { POINTS = 64, SAMPLES = 256 };

typedef struct {
    float cone;
    bool cosine_weighted;
    PailSampler sampler;
} Cone;

static const PailVec3 axis = {0.6f, 0, -0.8f};

/* The mean direction, in the frame of the axis: z is along it. */
static PailVec3 mean_direction(const PailFanKernels *kernels, Cone cone)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    float zeros[3 * POINTS] = {0}, axes[3 * POINTS], cones[POINTS];
    int32_t running[POINTS], below_face[POINTS];
    for (int i = 0; i < POINTS; i++) {
        pail_vec3_set(axes, POINTS, i, pail_vec3_scale(axis, 1 + i));
        cones[i] = cone.cone;
        running[i] = -1;
    }
    PailPrimitive primitive = {.attributes = &(PailAttributes){.trace_bias = -1}};
    PailGrid grid = {.primitive = &primitive, .key = 7, .count = POINTS, .stride = POINTS};
    PailRayQuery query = {.grid = &grid,
                          .running = running,
                          .origin = zeros,
                          .axis = axes,
                          .cone = cones,
                          .cosine_weighted = cone.cosine_weighted};
    PailFan fan = {.query = &query, .sampler = cone.sampler, .span = POINTS, .sample_count = SAMPLES};
    PailRayBatch rays = pail_ray_batch_new(arena, POINTS);
    kernels->open(&fan, &(PailFanSurface){zeros, zeros, zeros, zeros, zeros, zeros, zeros}, arena);
    PailVec3 sum = {0};
    for (int sample = 0; sample < SAMPLES; sample++) {
        kernels->aim(&fan, sample, &rays, below_face);
        for (int i = 0; i < POINTS; i++) {
            PailVec3 direction = pail_vec3_get(rays.direction, POINTS, i);
            g_assert_true(fan.valid[i]);
            g_assert_cmpfloat_with_epsilon(pail_vec3_length(direction), 1, 1e-4);
            g_assert_cmpfloat(pail_vec3_dot(direction, axis), >, cosf(cone.cone) - 1e-4f);
            sum = pail_vec3_add(sum, direction);
        }
    }
    sum = pail_vec3_scale(sum, 1.0f / (POINTS * SAMPLES));
    return pail_vec3(sum.y, pail_vec3_dot(sum, pail_vec3(0.8f, 0, 0.6f)), pail_vec3_dot(sum, axis));
}

static void test_moments(void)
{
    const float angles[] = {0.5f, PAIL_PI / 2, PAIL_PI};
    for (int i = 0; i < 10; i++) {
        Cone cone = {angles[i / 4], i & 2, i & 1 ? PAIL_SAMPLER_REJECTION : PAIL_SAMPLER_ANALYTIC};
        float c = cosf(cone.cone), tolerance = cone.sampler == PAIL_SAMPLER_REJECTION ? 0.02f : 0.002f;
        PailVec3 mean = mean_direction(&pail_fan_kernels_baseline, cone);
        g_assert_cmpfloat_with_epsilon(mean.x, 0, tolerance);
        g_assert_cmpfloat_with_epsilon(mean.y, 0, tolerance);
        g_assert_cmpfloat_with_epsilon(
            mean.z, cone.cosine_weighted ? 2 * (1 - c * c * c) / (3 * (1 - c * c)) : (1 + c) / 2, tolerance);
        PailVec3 chosen = mean_direction(PAIL_KERNEL_CHOOSE(pail_fan_kernels), cone);
        g_assert_cmpmem(&chosen, sizeof chosen, &mean, sizeof mean);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fan/moments", test_moments);
    return g_test_run();
}
