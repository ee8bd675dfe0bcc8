/* The lobes keep their energy, their samplers follow their pdfs, and they give the values of optics. */
#include "transport/bsdf.h"

#include "base/const.h"

#include <float.h>

#define KERNELS PAIL_KERNEL_CHOOSE(pail_bsdf_kernels)
#define ALL_LANES pail_wide_int(-1)

static const float roughnesses[] = {0, 0.02f, 0.07f, 0.15f, 0.3f, 0.5f, 0.7f, 0.9f, 1};
static const PailWide cosines = {1, 0.9f, 0.74f, 0.55f, 0.35f, 0.2f, 0.08f, 0.02f};

enum { MOST_LOBES = PAIL_LOBE_KINDS + 2 };

/* A set that can be copied. */
typedef struct {
    PailLobe lobes[MOST_LOBES];
    int count;
} Lobes;

static PailArena *arena;

static void prepare(const PailBsdfKernels *kernels, PailBsdf *bsdf, const Lobes *set,
                    const PailBsdfView *view)
{
    kernels->prepare(bsdf, &(PailLobeSet){.lobes = pail_unconst(set->lobes), .count = set->count}, view);
}

static PailWide3 triple(float x, float y, float z)
{
    return pail_wide3((PailVec3){x, y, z});
}

static PailLobe lobe_of(PailLobeKind kind, float roughness)
{
    return (PailLobe){.kind = kind,
                      .weight = triple(1, 1, 1),
                      .normal = triple(0, 0, 1),
                      .tangent = triple(1, 0, 0),
                      .color = triple(1, 1, 1),
                      .tint = triple(1, 1, 1),
                      .roughness = pail_wide(roughness),
                      .radial_roughness = pail_wide(pail_lobe_is_fibre(kind) ? roughness : 0),
                      .ior = pail_wide(1.5f),
                      .cover = pail_wide(kind == PAIL_LOBE_HAIR ? 0 : 1)};
}

static Lobes set_of(PailLobeKind kind, float roughness)
{
    return (Lobes){{lobe_of(kind, roughness)}, 1};
}

static PailWide3 direction_at(PailWide cosine, float azimuth)
{
    PailWide sine = pail_wide_sqrt(1 - cosine * cosine);
    return (PailWide3){sine * cosf(azimuth), sine * sinf(azimuth), cosine};
}

static PailBsdfView view_at(PailWide cosine, float azimuth)
{
    return (PailBsdfView){.to_eye = direction_at(cosine, azimuth),
                          .geometric_normal = triple(0, 0, 1),
                          .active = ALL_LANES,
                          .surrounding_ior = pail_wide(1),
                          .arena = arena};
}

static PailWide3 sum_kinds(const PailWide3 *kinds)
{
    return pail_wide3_add(kinds[0], pail_wide3_add(kinds[1], kinds[2]));
}

static PailWide random_wide(double low, double high)
{
    PailWide x = {0};
    for (int lane = 0; lane < PAIL_LANES; lane++)
        x[lane] = fminf((float)g_test_rand_double_range(low, high), nextafterf((float)high, -FLT_MAX));
    return x;
}

static PailWide3 random_triple(double low, double high)
{
    PailWide x = random_wide(low, high), y = random_wide(low, high);
    return (PailWide3){x, y, random_wide(low, high)};
}

static void assert_near(PailWide found, PailWide expected, float tolerance, const char *what)
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        if (!(fabsf(found[lane] - expected[lane]) <= tolerance)) {
            g_test_message("%s: lane %d is %g, not %g", what, lane, found[lane], expected[lane]);
            g_test_fail();
        }
}

/* ---- Furnaces */

/* What an even white light gives, by sampling on a lattice. */
static PailWide3 furnace(const PailBsdf *bsdf)
{
    enum { COUNT = 16000 };
    PailWide3 sum = {0};
    for (int i = 0; i < COUNT; i++) {
        PailWide3 random = triple((float)fmod(i * 0.7548776662, 1), (float)fmod(i * 0.5698402910, 1),
                                  ((float)i + 0.5f) / COUNT);
        PailBsdfSample sample;
        KERNELS->sample(bsdf, &random, &sample);
        sum = pail_wide3_add(sum, sum_kinds(sample.weight));
    }
    return pail_wide3_scale(sum, pail_wide(1.0f / COUNT));
}

static void assert_white(const Lobes *set, const PailBsdfView *view)
{
    const PailLobe *top = &set->lobes[0];
    g_autofree char *what =
        g_strdup_printf("kind %d of %d lobes, roughness %g, anisotropy %g, ior %g, inside %d", top->kind,
                        set->count, top->roughness[0], top->anisotropy[0], top->ior[0], -view->inside[0]);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, set, view);
    assert_near(furnace(&bsdf).y, pail_wide(1), 0.01f, what);
    assert_near(sum_kinds(bsdf.albedo).y, pail_wide(1), 1e-4f, what);
}

static void test_furnace_single(void)
{
    static const PailLobeKind kinds[] = {PAIL_LOBE_DIFFUSE, PAIL_LOBE_TRANSLUCENT, PAIL_LOBE_METAL,
                                         PAIL_LOBE_THIN_GLASS};
    PailBsdfView view = view_at(cosines, 1);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++) {
            Lobes set = set_of(kinds[k], roughnesses[r]);
            assert_white(&set, &view);
        }
}

static void test_furnace_anisotropic(void)
{
    static const float anisotropies[] = {0.5f, 0.85f, 1}, azimuths[] = {0, 0.7f, 1.3f, 1.57f};
    for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++)
        for (size_t a = 0; a < G_N_ELEMENTS(anisotropies); a++)
            for (size_t z = 0; z < G_N_ELEMENTS(azimuths); z++) {
                PailBsdfView view = view_at(cosines, azimuths[z]);
                Lobes set = set_of(PAIL_LOBE_METAL, roughnesses[r]);
                set.lobes[0].anisotropy = pail_wide(anisotropies[a]);
                assert_white(&set, &view);
                set.lobes[0].kind = PAIL_LOBE_DIELECTRIC;
                set.lobes[set.count++] = lobe_of(PAIL_LOBE_DIFFUSE, 0);
                assert_white(&set, &view);
            }
}

static void test_furnace_glass(void)
{
    static const float indices[] = {1, 1.02f, 1.13f, 1.33f, 1.5f, 2.42f, 4};
    for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++)
        for (size_t n = 0; n < 2 * G_N_ELEMENTS(indices); n++) {
            PailBsdfView view = view_at(cosines, 2);
            view.inside = pail_wide_int(-(int)(n % 2));
            Lobes set = set_of(PAIL_LOBE_GLASS, roughnesses[r]);
            set.lobes[0].ior = pail_wide(indices[n / 2]);
            assert_white(&set, &view);
        }
}

static void test_furnace_layers(void)
{
    static const float indices[] = {0.7f, 1, 1.1f, 1.5f, 3};
    PailBsdfView view = view_at(cosines, 4);
    for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++) {
        Lobes set = {{lobe_of(PAIL_LOBE_DIELECTRIC, roughnesses[r]), lobe_of(PAIL_LOBE_DIFFUSE, 0)}, 2};
        for (size_t n = 0; n < G_N_ELEMENTS(indices); n++) {
            set.lobes[0].ior = pail_wide(indices[n]);
            assert_white(&set, &view);
        }
        set.lobes[0].kind = PAIL_LOBE_SHEEN;
        assert_white(&set, &view);

        set.lobes[1] = lobe_of(PAIL_LOBE_DIELECTRIC, 0.03f);
        set.lobes[1].weight = triple(0.6f, 0.6f, 0.6f);
        set.lobes[1].cover = pail_wide(0.6f);
        set.lobes[2] = lobe_of(PAIL_LOBE_DIELECTRIC, roughnesses[r]);
        set.lobes[3] = lobe_of(PAIL_LOBE_DIFFUSE, roughnesses[r]);
        set.count = 4;
        assert_white(&set, &view);
    }
}

/* By evaluate() alone, since a sample's weight is 1 whatever the pdf's integral is. */
static PailWide3 integrate_value(const PailBsdf *bsdf)
{
    enum { COUNT = 30000 };
    PailWide3 sum = {0};
    for (int i = 0; i < COUNT; i++) {
        float angle = PAIL_PI * ((float)i + 0.5f) / COUNT,
              azimuth = 2 * PAIL_PI * (float)fmod(i * 0.61803398875, 1);
        PailWide3 light = triple(cosf(angle), sinf(angle) * sinf(azimuth), sinf(angle) * cosf(azimuth));
        PailBsdfValue value;
        KERNELS->evaluate(bsdf, &light, &value);
        sum = pail_wide3_add(sum, pail_wide3_scale(sum_kinds(value.value), pail_wide(sinf(angle))));
    }
    return pail_wide3_scale(sum, pail_wide(2 * PAIL_PI * PAIL_PI / COUNT));
}

static void test_furnace_hair(void)
{
    static const float widths[] = {0, 4, 1e6f};
    for (size_t r = 3; r < G_N_ELEMENTS(roughnesses); r++)
        for (size_t w = 0; w < G_N_ELEMENTS(widths); w++) {
            PailBsdfView view = view_at(cosines, 0.2f * (float)w);
            view.width = pail_wide(1);
            view.jitter = random_wide(0, 1);
            Lobes set = set_of(PAIL_LOBE_HAIR, roughnesses[r]);
            set.lobes[0].absorption = triple(0, 0, 0);
            set.lobes[0].normal.y = random_wide(-3, 3);
            set.lobes[0].tilt = pail_wide(0.035f);
            set.lobes[0].width = pail_wide(widths[w]);
            assert_white(&set, &view);
            PailBsdf bsdf;
            prepare(KERNELS, &bsdf, &set, &view);
            assert_near(integrate_value(&bsdf).y, pail_wide(1), 0.01f, "the integral of hair");
        }
}

/* Head on and in its middle, a fibre reflects f, and light that crosses it once has gone two radii. */
static void test_hair_absorbs(void)
{
    PailBsdfView view = view_at(pail_wide(1), 0);
    Lobes set = set_of(PAIL_LOBE_HAIR, 0.3f);
    set.lobes[0].absorption = triple(0.5f, 1e3f, 0);
    set.lobes[0].width = pail_wide(1);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, &set, &view);
    const float f = 0.04f, passed = expf(-1);
    PailWide3 found = integrate_value(&bsdf);
    assert_near(found.x, pail_wide(f + (1 - f) * (1 - f) * passed / (1 - f * passed)), 2e-3f, "brown");
    assert_near(found.y, pail_wide(f), 1e-3f, "black");
}

static void test_albedo_of_colours(void)
{
    static const PailLobeKind kinds[] = {PAIL_LOBE_DIFFUSE, PAIL_LOBE_METAL, PAIL_LOBE_DIELECTRIC,
                                         PAIL_LOBE_SHEEN};
    PailBsdfView view = view_at(cosines, 1);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++) {
            Lobes set = set_of(kinds[k], roughnesses[r]);
            set.lobes[0].weight = triple(0.5f, 1, 0.8f);
            set.lobes[0].color = triple(0.9f, 0.6f, 0.1f);
            set.lobes[0].tint = triple(0.8f, 0.7f, 1);
            PailBsdf bsdf;
            prepare(KERNELS, &bsdf, &set, &view);
            PailWide3 found = furnace(&bsdf), stated = sum_kinds(bsdf.albedo);
            assert_near(found.x, stated.x, 0.01f, "red");
            assert_near(found.y, stated.y, 0.01f, "green");
            assert_near(found.z, stated.z, 0.01f, "blue");
        }
}

/* ---- Chi-square tests. The cells are of equal angle over the sphere, and one more counts the paths that
 * end. */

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

/* ---- Known values */

static PailBsdfSample sample_at(const Lobes *set, const PailBsdfView *view, float pick)
{
    PailBsdf bsdf;
    PailBsdfSample sample;
    PailWide3 random = triple(0.3f, 0.6f, pick);
    prepare(KERNELS, &bsdf, set, view);
    KERNELS->sample(&bsdf, &random, &sample);
    return sample;
}

static PailBsdfValue value_at(const Lobes *set, const PailBsdfView *view, PailWide3 light)
{
    PailBsdf bsdf;
    PailBsdfValue value;
    prepare(KERNELS, &bsdf, set, view);
    KERNELS->evaluate(&bsdf, &light, &value);
    return value;
}

static void test_values(void)
{
    PailBsdfView view = view_at(pail_wide(1), 0);
    PailWide3 light = direction_at(cosines, 1);
    Lobes set = set_of(PAIL_LOBE_DIFFUSE, 0);
    set.lobes[0].normal = triple(0, 0, -3);
    assert_near(value_at(&set, &view, light).value[PAIL_SCATTER_DIFFUSE].x, cosines / PAIL_PI, 1e-6f,
                "Lambert");
    assert_near(value_at(&set, &view, direction_at(-cosines, 1)).pdf, pail_wide(0), 0, "behind");

    /* At a roughness of 1 the exponent is 8, and the halfway vector's squared cosine is (1 + cos) / 2. */
    set = set_of(PAIL_LOBE_SPECULAR, 1);
    PailWide square = (1 + cosines) * (1 + cosines) / 4;
    assert_near(value_at(&set, &view, light).value[PAIL_SCATTER_GLOSSY].x, square * square / PAIL_PI, 1e-5f,
                "specular()");

    /* The peak of GGX is F / (4 pi alpha^2). */
    set = set_of(PAIL_LOBE_DIELECTRIC, 0.1f);
    assert_near(value_at(&set, &view, view.to_eye).value[PAIL_SCATTER_GLOSSY].x,
                pail_wide(0.04f / (4e-4f * PAIL_PI)), 0.05f, "peak");

    set = set_of(PAIL_LOBE_METAL, 0);
    set.lobes[0].tint = triple(0.6f, 1, 1);
    view = view_at(pail_wide(1.0f / 7), 0);
    assert_near(sample_at(&set, &view, 0.5f).weight[PAIL_SCATTER_GLOSSY].x, pail_wide(0.6f), 1e-4f,
                "82 degrees");
}

static void test_highlight_follows_tangent(void)
{
    PailBsdfView view = view_at(pail_wide(1), 0);
    Lobes set = set_of(PAIL_LOBE_METAL, 0.3f);
    set.lobes[0].anisotropy = pail_wide(0.8f);
    set.lobes[0].tangent = triple(0, 5, 2);
    float along = value_at(&set, &view, direction_at(pail_wide(0.9f), PAIL_PI / 2)).pdf[0];
    g_assert_cmpfloat(along, >, 10 * value_at(&set, &view, direction_at(pail_wide(0.9f), 0)).pdf[0]);
}

/* A slab of unit optical depth that scatters evenly and absorbs nothing reflects 0.3413 head on (van de
 * Hulst). */
static void test_sheen_albedo(void)
{
    Lobes set = set_of(PAIL_LOBE_SHEEN, 1);
    PailBsdfView view = view_at(pail_wide(1), 0);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, &set, &view);
    assert_near(bsdf.albedo[PAIL_SCATTER_DIFFUSE].x, pail_wide(0.3413f), 0.015f, "isotropic slab");
}

static void test_clear_glass(void)
{
    Lobes set = set_of(PAIL_LOBE_GLASS, 0);
    PailBsdfView view = view_at(cosines, 0);
    PailBsdfSample sample = sample_at(&set, &view, 0.999f);
    g_assert_cmphex(pail_mask_bits(sample.smooth & sample.refracted & sample.transmitted), ==, 0xff);
    assert_near(sample.direction.x, -view.to_eye.x / 1.5f, 1e-5f, "Snell");
    assert_near(sample.weight[PAIL_SCATTER_TRANSMISSION].x, pail_wide(1), 1e-4f, "what passes");
    g_assert_cmpint(sample_at(&set, &view, 0.039f).kind[0], ==, PAIL_SCATTER_GLOSSY);
    g_assert_cmpint(sample_at(&set, &view, 0.041f).kind[0], ==, PAIL_SCATTER_TRANSMISSION);

    /* The critical angle has a cosine of 0.745 in air, and of 0.462 in water. */
    view.inside = ALL_LANES;
    g_assert_cmphex(pail_mask_bits(sample_at(&set, &view, 0.999f).refracted), ==, 0x03);
    view.surrounding_ior = pail_wide(1.33f);
    g_assert_cmphex(pail_mask_bits(sample_at(&set, &view, 0.999f).refracted), ==, 0x0f);

    set = set_of(PAIL_LOBE_THIN_GLASS, 0);
    view = view_at(cosines, 0);
    sample = sample_at(&set, &view, 0.999f);
    g_assert_cmphex(pail_mask_bits(sample.transmitted & ~sample.refracted), ==, 0xff);
    assert_near(sample.direction.x, -view.to_eye.x, 1e-6f, "straight on");
    g_assert_cmpint(sample_at(&set, &view, 0.076f).kind[0], ==, PAIL_SCATTER_GLOSSY);
    g_assert_cmpint(sample_at(&set, &view, 0.078f).kind[0], ==, PAIL_SCATTER_TRANSMISSION);
}

/* A quarter wave of the mean index cancels the reflection, a half wave leaves it, and a thick film has no
 * fringes. */
static void test_thin_film(void)
{
    const float index = sqrtf(1.5f), quarter = 535 / (4 * index), face = powf((index - 1) / (index + 1), 2);
    Lobes set = set_of(PAIL_LOBE_GLASS, 0);
    set.lobes[0].film_ior = pail_wide(index);
    set.lobes[0].film_thickness = (PailWide){0, 1e-3f, quarter, 2 * quarter, 2e4f, 0, 1e-3f, quarter};
    PailBsdfView view = view_at(pail_wide(1), 0);
    view.inside = pail_wide_less_int(pail_wide_int(4), PAIL_LANE_NUMBERS);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, &set, &view);
    PailWide expected = {0.04f, 0.04f, 0, 0.04f, 2 * face / (1 + face), 0.04f, 0.04f, 0};
    assert_near(bsdf.albedo[PAIL_SCATTER_GLOSSY].y, expected, 1.2e-3f, "green");

    view = view_at(cosines, 0);
    for (size_t r = 0; r < G_N_ELEMENTS(roughnesses); r++) {
        set = (Lobes){{lobe_of(PAIL_LOBE_DIELECTRIC, roughnesses[r]), lobe_of(PAIL_LOBE_DIFFUSE, 0)}, 2};
        set.lobes[0].film_ior = pail_wide(2);
        set.lobes[0].film_thickness = pail_wide(350);
        prepare(KERNELS, &bsdf, &set, &view);
        PailWide3 found = furnace(&bsdf);
        assert_near(pail_wide_max(found.x, pail_wide_max(found.y, found.z)), pail_wide(1), 0.01f,
                    "the brightest channel");
    }
}

/* Head-on, GGX of alpha 1 reflects 1 - ln 2 at the first facet. */
static void test_single_scatter(void)
{
    Lobes set = set_of(PAIL_LOBE_METAL, 1);
    set.lobes[0].single_scatter = pail_wide(1);
    PailBsdfView view = view_at(pail_wide(1), 0);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, &set, &view);
    assert_near(furnace(&bsdf).x, pail_wide(1 - (float)G_LN2), 0.002f, "sampled");
    assert_near(bsdf.albedo[PAIL_SCATTER_GLOSSY].x, pail_wide(1 - (float)G_LN2), 0.002f, "stated");

    set.lobes[0].kind = PAIL_LOBE_DIELECTRIC;
    set.lobes[set.count++] = lobe_of(PAIL_LOBE_DIFFUSE, 0);
    prepare(KERNELS, &bsdf, &set, &view);
    assert_near(bsdf.albedo[PAIL_SCATTER_DIFFUSE].x, pail_wide(0.96f), 0.002f, "below");
}

static void test_tilted_mirror_is_not_black(void)
{
    Lobes set = set_of(PAIL_LOBE_METAL, 0);
    set.lobes[0].normal = triple(-1, 0.2f, 0.8f);
    PailBsdfView view = view_at(cosines, 0);
    assert_near(sample_at(&set, &view, 0.5f).weight[PAIL_SCATTER_GLOSSY].x, pail_wide(1), 1e-5f, "mirror");
}

static void test_blur(void)
{
    Lobes set = {{lobe_of(PAIL_LOBE_DIELECTRIC, 0), lobe_of(PAIL_LOBE_DIFFUSE, 0)}, 2};
    PailBsdfView view = view_at(pail_wide(1), 0);
    PailBsdfValue value = value_at(&set, &view, view.to_eye);
    assert_near(value.value[PAIL_SCATTER_GLOSSY].x, pail_wide(0), 0, "sharp");
    assert_near(value.value[PAIL_SCATTER_DIFFUSE].x, pail_wide(0.96f / PAIL_PI), 1e-4f, "under the coat");

    view.least_alpha = pail_wide(0.2f);
    value = value_at(&set, &view, view.to_eye);
    assert_near(value.value[PAIL_SCATTER_GLOSSY].x, pail_wide(0.04f / (0.16f * PAIL_PI)), 5e-4f, "blurred");
}

static void test_furnace_blurred(void)
{
    Lobes sets[] = {set_of(PAIL_LOBE_METAL, 0),
                    set_of(PAIL_LOBE_METAL, 0.3f),
                    set_of(PAIL_LOBE_GLASS, 0),
                    set_of(PAIL_LOBE_THIN_GLASS, 0),
                    {{lobe_of(PAIL_LOBE_DIELECTRIC, 0), lobe_of(PAIL_LOBE_DIFFUSE, 0)}, 2}};
    sets[1].lobes[0].anisotropy = pail_wide(0.9f);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sets); i++) {
        PailBsdfView view = view_at(cosines, 1);
        view.inside = pail_wide_int(-(int)(i % 2));
        view.least_alpha = pail_wide(0.45f);
        assert_white(&sets[i / 2], &view);
    }
}

/* Six coated surfaces, each a sixth of the whole. Within one stack, each coat would dim all after it. */
static void test_stacks(void)
{
    Lobes set = {.count = 12};
    for (int i = 0; i < set.count; i++) {
        int surface = i / 2;
        set.lobes[i] = lobe_of(i % 2 ? PAIL_LOBE_DIFFUSE : PAIL_LOBE_DIELECTRIC, 0.3f);
        set.lobes[i].weight = triple(1.0f / 6, 1.0f / 6, 1.0f / 6);
        set.lobes[i].stack = pail_wide((float)surface);
    }
    PailBsdfView view = view_at(cosines, 1);
    assert_white(&set, &view);
}

static void test_refraction_only(void)
{
    Lobes set = set_of(PAIL_LOBE_GLASS, 0);
    set.lobes[0].refraction_only = pail_wide(1);
    PailBsdfView view = view_at(cosines, 1);
    PailBsdf bsdf;
    prepare(KERNELS, &bsdf, &set, &view);
    assert_near(furnace(&bsdf).y, pail_wide(1), 1e-3f, "entering");
    assert_near(bsdf.albedo[PAIL_SCATTER_GLOSSY].y, pail_wide(0), 0, "reflected");
    view.inside = ALL_LANES;
    prepare(KERNELS, &bsdf, &set, &view);
    assert_near(furnace(&bsdf).y, (PailWide){1, 1}, 1e-3f, "leaving, up to the critical angle");
}

/* ---- Any input */

static PailWide spoil(PailWide x, bool spoils)
{
    static const float odd[] = {0, 0, 0, 1, 1, -1, 1e-30f, 1e30f, INFINITY, NAN};
    for (int lane = 0; lane < PAIL_LANES; lane++)
        if (g_test_rand_int_range(0, 5) == 0)
            x[lane] = odd[g_test_rand_int_range(0, spoils ? G_N_ELEMENTS(odd) : 5)];
    return x;
}

static Lobes random_set(bool spoils)
{
    Lobes set = {.count = g_test_rand_int_range(0, MOST_LOBES + 1)};
    for (int i = 0; i < set.count; i++) {
        PailLobe *lobe = &set.lobes[i];
        lobe->kind = (PailLobeKind)g_test_rand_int_range(0, PAIL_LOBE_KINDS);
        PailWide3 *triples[] = {&lobe->weight, &lobe->color, &lobe->tint, &lobe->normal, &lobe->tangent};
        for (int t = 0; t < 5; t++) {
            PailWide3 x = random_triple(t < 3 ? 0 : -1, 1);
            x.y = spoil(x.y, spoils);
            *triples[t] = pail_wide3_scale(x, spoil(pail_wide(1), spoils));
        }
        lobe->roughness = spoil(random_wide(0, 1), spoils);
        lobe->anisotropy = spoil(random_wide(-1, 1), spoils);
        lobe->ior = spoil(random_wide(0.5, 3), spoils);
        lobe->cover = spoil(random_wide(0, 1), spoils);
        lobe->film_thickness = spoil(random_wide(-2000, 1000), spoils);
        lobe->film_ior = spoil(random_wide(1, 3), spoils);
        lobe->stack = spoil(pail_wide(1), spoils);
        lobe->refraction_only = spoil(random_wide(-3, 1), spoils);
        lobe->softness = spoil(random_wide(0, 1), spoils);
    }
    return set;
}

/* Everything that the kernels return, without padding. */
typedef struct {
    PailWide3 albedo[PAIL_SCATTER_KINDS], normal;
    PailBsdfValue value;
    PailBsdfSample sample;
    PailMask invalid;
} Results;

typedef struct {
    Lobes set;
    PailBsdfView view;
    PailWide3 light, random;
} Trial;

static Trial random_trial(bool spoils)
{
    Trial trial = {.set = random_set(spoils)};
    trial.view = view_at(spoil(random_wide(0, 1), false), 1);
    trial.view.inside = pail_wide_less(random_wide(0, 1), pail_wide(0.5f));
    trial.view.least_alpha = pail_wide_max(random_wide(-1, 0.5), pail_wide(0));
    trial.light = pail_wide3_normalize(random_triple(-1, 1));
    trial.random = random_triple(0, 1);
    return trial;
}

static Results run_trial(const PailBsdfKernels *kernels, const Trial *trial)
{
    PailBsdf bsdf;
    PailArenaMark mark = pail_arena_mark(arena);
    prepare(kernels, &bsdf, &trial->set, &trial->view);
    Results results = {
        {bsdf.albedo[0], bsdf.albedo[1], bsdf.albedo[2]}, bsdf.normal, .invalid = bsdf.invalid};
    kernels->evaluate(&bsdf, &trial->light, &results.value);
    kernels->sample(&bsdf, &trial->random, &results.sample);
    pail_arena_rewind(arena, mark);
    return results;
}

static void assert_light(const PailWide3 *kinds)
{
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            float channels[] = {kinds[kind].x[lane], kinds[kind].y[lane], kinds[kind].z[lane]};
            for (int i = 0; i < 3; i++)
                g_assert_true(isfinite(channels[i]) && channels[i] >= 0);
        }
}

static void test_bad_values_stay_put(void)
{
    for (int i = 0; i < 4000; i++) {
        Trial trial = random_trial(i % 2);
        Results results = run_trial(KERNELS, &trial);
        assert_light(results.albedo);
        assert_light(results.value.value);
        assert_light(results.sample.weight);
        assert_near(pail_wide3_dot(results.normal, results.normal), pail_wide(1), 1e-4f, "normal");
        assert_near(pail_wide3_dot(results.sample.direction, results.sample.direction), pail_wide(1), 1e-4f,
                    "direction");
        g_assert_true(i % 2 || !pail_mask_any(results.invalid));
    }

    Trial trial = random_trial(false);
    trial.set = set_of(PAIL_LOBE_METAL, 0.5f);
    PailLobe *lobe = &trial.set.lobes[0];
    lobe->weight.x = (PailWide){NAN, INFINITY, -1, 1, 1, 1, 0, -1e-7f};
    lobe->weight.y = lobe->weight.z = pail_wide(0);
    lobe->roughness[3] = lobe->normal.y[4] = lobe->roughness[6] = NAN;
    g_assert_cmphex(pail_mask_bits(run_trial(KERNELS, &trial).invalid), ==, 0x1f);
}

static void test_same_bits(void)
{
    for (int i = 0; i < 2000; i++) {
        Trial trial = random_trial(i % 2);
        Results together = run_trial(KERNELS, &trial),
                baseline = run_trial(&pail_bsdf_kernels_baseline, &trial);
        g_assert_cmpmem(&together, sizeof together, &baseline, sizeof baseline);

        int lane = i / 2 % PAIL_LANES;
        trial.view.active = pail_wide_equal_int(PAIL_LANE_NUMBERS, pail_wide_int(lane));
        Results alone = run_trial(KERNELS, &trial);
        g_assert_false(pail_mask_any(alone.sample.valid & ~trial.view.active));
        for (size_t at = lane * sizeof(float); at < sizeof(Results); at += sizeof(PailWide))
            g_assert_cmpmem((char *)&alone + at, sizeof(float), (char *)&together + at, sizeof(float));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bsdf/furnace/single", test_furnace_single);
    g_test_add_func("/bsdf/furnace/anisotropic", test_furnace_anisotropic);
    g_test_add_func("/bsdf/furnace/glass", test_furnace_glass);
    g_test_add_func("/bsdf/furnace/layers", test_furnace_layers);
    g_test_add_func("/bsdf/furnace/hair", test_furnace_hair);
    g_test_add_func("/bsdf/furnace/hair-absorbs", test_hair_absorbs);
    g_test_add_func("/bsdf/furnace/blurred", test_furnace_blurred);
    g_test_add_func("/bsdf/furnace/albedo-of-colours", test_albedo_of_colours);
    g_test_add_func("/bsdf/chi-square/lobes", test_chi_square_lobes);
    g_test_add_func("/bsdf/chi-square/mixture", test_chi_square_mixture);
    g_test_add_func("/bsdf/chi-square/sees-a-wrong-pdf", test_chi_square_sees_a_wrong_pdf);
    g_test_add_func("/bsdf/values", test_values);
    g_test_add_func("/bsdf/highlight-follows-tangent", test_highlight_follows_tangent);
    g_test_add_func("/bsdf/sheen-albedo", test_sheen_albedo);
    g_test_add_func("/bsdf/clear-glass", test_clear_glass);
    g_test_add_func("/bsdf/thin-film", test_thin_film);
    g_test_add_func("/bsdf/single-scatter", test_single_scatter);
    g_test_add_func("/bsdf/tilted-mirror-is-not-black", test_tilted_mirror_is_not_black);
    g_test_add_func("/bsdf/blur", test_blur);
    g_test_add_func("/bsdf/stacks", test_stacks);
    g_test_add_func("/bsdf/refraction-only", test_refraction_only);
    g_test_add_func("/bsdf/bad-values-stay-put", test_bad_values_stay_put);
    g_test_add_func("/bsdf/same-bits", test_same_bits);
    g_autoptr(PailArena) owned G_GNUC_UNUSED = arena = pail_arena_new();
    return g_test_run();
}
