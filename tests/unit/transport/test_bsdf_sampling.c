/* The samplers of the lobes follow their pdfs, by chi-square tests. The cells are of equal angle over the
 * sphere, and one more counts the paths that end. */
#include "bsdf_fixture.h"

enum { RINGS = 16, SECTORS = 16, CELLS = RINGS * SECTORS + 1, SUBCELLS = 24, DRAWS = 40000 };

static void count_draws(const PailBsdf *bsdf, double *observed)
{
    for (int i = 0; i < DRAWS / PAIL_LANES; i++) {
        PailWide3 random = random_triple(0, 1);
        PailBsdfSample sample;
        KERNELS->sample(bsdf, &random, &sample);
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            int ring = (int)(acosf(CLAMP(sample.direction.z[lane], -1, 1)) / G_PI * RINGS);
            double turns = atan2f(sample.direction.y[lane], sample.direction.x[lane]) / (2 * G_PI) + 1;
            observed[sample.valid[lane] ? MIN(ring, RINGS - 1) * SECTORS + (int)(turns * SECTORS) % SECTORS
                                        : CELLS - 1]++;
        }
    }
}

static void integrate_pdf(const PailBsdf *bsdf, double *expected)
{
    const float rise = PAIL_PI / (RINGS * SUBCELLS), turn = 2 * PAIL_PI / (SECTORS * SUBCELLS);
    expected[CELLS - 1] = DRAWS;
    for (int row = 0; row < RINGS * SUBCELLS; row += PAIL_LANES) {
        PailWide cosine = {0}, sine = {0};
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            cosine[lane] = cosf(((float)(row + lane) + 0.5f) * rise);
            sine[lane] = sinf(((float)(row + lane) + 0.5f) * rise);
        }
        for (int column = 0; column < SECTORS * SUBCELLS; column++) {
            PailWide3 light = direction_at(cosine, ((float)column + 0.5f) * turn);
            PailBsdfValue value;
            KERNELS->evaluate(bsdf, &light, &value);
            for (int lane = 0; lane < PAIL_LANES; lane++) {
                double draws = (double)value.pdf[lane] * sine[lane] * rise * turn * DRAWS;
                expected[row / SUBCELLS * SECTORS + column / SUBCELLS] += draws;
                expected[CELLS - 1] -= draws;
            }
        }
    }
}

/* In standard deviations above its mean, by Wilson and Hilferty's cube root. Sparse cells are pooled. */
static double chi_square(const PailBsdf *sampled, const PailBsdf *evaluated)
{
    double observed[CELLS] = {0}, expected[CELLS] = {0}, sum = 0, freedom = 0, pool = 0, pool_excess = 0;
    count_draws(sampled, observed);
    integrate_pdf(evaluated, expected);
    for (int cell = 0; cell < CELLS; cell++) {
        double excess = observed[cell] - expected[cell];
        if (expected[cell] < 10) {
            pool += expected[cell];
            pool_excess += excess;
        } else {
            sum += excess * excess / expected[cell];
            freedom++;
        }
    }
    sum += pool_excess * pool_excess / fmax(pool, 10);
    return (cbrt(sum / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
}

static void assert_follows_pdf(const Lobes *set, const PailBsdfView *view)
{
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, set, view);
    double deviations = chi_square(&bsdf, &bsdf);
    if (!(deviations < 5))
        g_test_fail_printf("kind %d, roughness %g, cosine %g, inside %d: %g deviations", set->lobes[0].kind,
                           set->lobes[0].roughness[0], view->to_eye.z[0], -view->inside[0], deviations);
}

static void test_chi_square_lobes(void)
{
    for (PailLobeKind kind = 0; kind < PAIL_LOBE_KINDS; kind++)
        for (int i = 0; i < (kind == PAIL_LOBE_GLASS ? 12 : 6); i++) {
            /* The pdf of a toon lobe has a step, which the integration needs between two cells: at 60
             * degrees. */
            Lobes set = set_of(kind, kind == PAIL_LOBE_TOON ? 2.0f / 3 : i % 2 ? 0.9f : 0.45f);
            set.lobes[0].anisotropy += pail_wide(i % 3 != 1 ? 0 : pail_lobe_is_fibre(kind) ? -0.15f : 0.8f);
            set.lobes[0].tilt = pail_wide(pail_lobe_is_fibre(kind) ? 0.1f : 0);
            /* A highlight's pdf has a pole at the tangent, where a wide one is more than the integration
             * finds. */
            set.lobes[0].roughness /= pail_lobe_is_fibre(kind) && kind != PAIL_LOBE_HAIR ? 5.0f : 1.0f;
            set.lobes[0].color = triple(0.9f, 0.5f, 0.2f);
            PailBsdfView view = view_at(pail_wide((float[]){0.95f, 0.6f, 0.2f}[i % 3]), (float)i);
            view.inside = pail_wide_int(-(i >= 6));
            assert_follows_pdf(&set, &view);
        }
}

static Lobes every_kind(void)
{
    Lobes set = {.count = PAIL_LOBE_KINDS};
    for (int i = 0; i < set.count; i++) {
        set.lobes[i] = lobe_of((PailLobeKind)(PAIL_LOBE_KINDS - 1 - i), 0.5f);
        set.lobes[i].normal = triple(0.1f * (float)(i - 4), 0.2f, 1);
        set.lobes[i].weight = triple(0.1f, 0.02f * (float)i, 0.2f);
    }
    return set;
}

static void test_chi_square_mixture(void)
{
    Lobes set = every_kind();
    PailBsdfView view = view_at(pail_wide(0.3f), 3);
    assert_follows_pdf(&set, &view);
    view.least_alpha = pail_wide(0.45f);
    assert_follows_pdf(&set, &view);
}

static void test_chi_square_sees_a_wrong_pdf(void)
{
    Lobes sharper = set_of(PAIL_LOBE_METAL, 0.47f), rougher = set_of(PAIL_LOBE_METAL, 0.5f);
    PailBsdfView view = view_at(pail_wide(0.6f), 0);
    PailBsdf sampled, evaluated;
    prepare(KERNELS, &sampled, &sharper, &view);
    prepare(KERNELS, &evaluated, &rougher, &view);
    g_assert_cmpfloat(chi_square(&sampled, &evaluated), >, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bsdf/chi-square/lobes", test_chi_square_lobes);
    g_test_add_func("/bsdf/chi-square/mixture", test_chi_square_mixture);
    g_test_add_func("/bsdf/chi-square/sees-a-wrong-pdf", test_chi_square_sees_a_wrong_pdf);
    g_autoptr(PailArena) owned G_GNUC_UNUSED = arena = pail_arena_new();
    return g_test_run();
}
