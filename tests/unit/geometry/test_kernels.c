/* The recurrence against the library's sine and cosine, and each AVX2 kernel against its baseline build. */
#include "stage.h"

#include "geometry/measure.h"

#include <string.h>

enum { STRIDE = 17 * 12 + 4 };

/* The net takes the sine's rounded value away again and magnifies what is left, which shows the drift. */
static void test_recurrence_drift(void)
{
    const PailDivision runs[2] = {{0, 1, PAIL_DIVISION_MAX_STEPS}, {0, 0, 0}};
    const PailAxis arc = {3, true, 0.3, -2 * G_PI + 0.01};
    for (int i = 0; i <= PAIL_DIVISION_MAX_STEPS; i++) {
        double angle = arc.start + arc.sweep * i / PAIL_DIVISION_MAX_STEPS;
        const PailDouble4 points[6] = {{1, 0}, {0, 1}, {-cos(angle), -sin(angle)}};
        const PailNet net = {{arc, {.order = 2}}, .width = 2, .points = points};
        float errors[2][PAIL_DIVISION_MAX_STEPS + 1];
        pail_net_evaluate(&net, PAIL_NET_VALUES, runs, errors[0], PAIL_DIVISION_MAX_STEPS + 1);
        g_assert_cmpfloat(hypotf(errors[0][i], errors[1][i]), <, 1e-14);
    }
}

static PailNet random_net(GRand *random, PailDouble4 *points)
{
    PailNet net = {.width = 3, .rational = g_rand_boolean(random), .points = points};
    for (int axis = 0; axis < 2; axis++) {
        int order = g_rand_int_range(random, 1, 7);
        net.axes[axis] = order == 1 ? (PailAxis){3, true, 0.4, 2.5} : (PailAxis){.order = order};
    }
    for (int i = 0; i < 36; i++)
        points[i] = (PailDouble4){g_rand_double(random), g_rand_double(random), 3 + g_rand_double(random),
                                  1 + g_rand_double(random)};
    return net;
}

typedef struct {
    float channels[9 * STRIDE];
    PailHull hull;
    PailBound bound;
    float probes[3 * PAIL_PROBE_STRIDE];
    PailMeasures measures;
    float steps[STRIDE], slack[STRIDE];
    float normals[3 * STRIDE];
    float negligible;
} Results;

static Results *run_kernels(const PailNetKernels *nets, const PailMeasureKernels *measures,
                            const Stage *stage, const PailNet *net, int columns)
{
    const PailDomain domain = {{{0.25, 0.5}, {0.125, 1}}};
    PailRate rate = pail_dicer_rate(stage->dicer, &stage->primitive);
    Results *results = g_new0(Results, 1);
    nets->evaluate(net, PAIL_NET_VALUES | PAIL_NET_DU | PAIL_NET_DV,
                   (PailDivision[]){{0.25, 0.5, columns - 1}, {0, 1, 11}}, results->channels, STRIDE);
    nets->evaluate(net, PAIL_NET_VALUES, (PailDivision[]){{0, 1, 4}, {0, 1, 4}}, results->probes,
                   PAIL_PROBE_STRIDE);
    nets->hull(net, &domain, &results->hull);
    nets->bound(net, &domain, &results->bound);
    measures->measure(stage->dicer, rate, results->probes, &results->measures);
    const PailSurfaceChannels points = pail_surface_channels(results->channels, PAIL_NET_ALL, STRIDE);
    measures->slack(stage->dicer, points, results->slack);
    measures->ideal_steps(stage->dicer, rate, points, 0, results->slack, results->steps);
    results->negligible = measures->normals(points, -1, results->normals, (float[STRIDE]){0});
    return results;
}

static void test_builds_agree(void)
{
    if (!pail_cpu_uses_avx2()) {
        g_test_skip("the processor has no AVX2");
        return;
    }
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_SPHERE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    stage_start(stage);
    for (int round = 0; round < 400; round++) {
        PailDouble4 points[36];
        PailNet net = random_net(random, points);
        g_autofree Results *baseline = run_kernels(&pail_net_kernels_baseline, &pail_measure_kernels_baseline,
                                                   stage, &net, 1 + round % 17);
        g_autofree Results *avx2 =
            run_kernels(&pail_net_kernels_avx2, &pail_measure_kernels_avx2, stage, &net, 1 + round % 17);
        g_assert_cmpmem((char *)baseline, sizeof *baseline, (char *)avx2, sizeof *avx2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/kernels/recurrence-drift", test_recurrence_drift);
    g_test_add_func("/kernels/builds-agree", test_builds_agree);
    return g_test_run();
}
