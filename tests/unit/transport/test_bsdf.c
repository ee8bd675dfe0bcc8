/* The lobes give the values of optics, whatever a shader hands them and in each instruction set. */
#include "bsdf_fixture.h"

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
    assert_near(bsdf.albedo[PAIL_SCATTER_DIFFUSE].x, pail_wide(0.3413f), 0.004f, "isotropic slab");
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
    g_test_add_func("/bsdf/values", test_values);
    g_test_add_func("/bsdf/highlight-follows-tangent", test_highlight_follows_tangent);
    g_test_add_func("/bsdf/sheen-albedo", test_sheen_albedo);
    g_test_add_func("/bsdf/clear-glass", test_clear_glass);
    g_test_add_func("/bsdf/thin-film", test_thin_film);
    g_test_add_func("/bsdf/single-scatter", test_single_scatter);
    g_test_add_func("/bsdf/tilted-mirror-is-not-black", test_tilted_mirror_is_not_black);
    g_test_add_func("/bsdf/blur", test_blur);
    g_test_add_func("/bsdf/refraction-only", test_refraction_only);
    g_test_add_func("/bsdf/bad-values-stay-put", test_bad_values_stay_put);
    g_test_add_func("/bsdf/same-bits", test_same_bits);
    g_autoptr(PailArena) owned G_GNUC_UNUSED = arena = pail_arena_new();
    return g_test_run();
}
