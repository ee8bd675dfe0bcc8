/* The lobes keep their energy, and reflect the albedo that they state. */
#include "bsdf_fixture.h"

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
    g_test_add_func("/bsdf/stacks", test_stacks);
    g_autoptr(PailArena) owned G_GNUC_UNUSED = arena = pail_arena_new();
    return g_test_run();
}
