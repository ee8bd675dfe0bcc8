/* The lobes that surfaces hand over, and light shaders run for light transport. */
#include "bench.h"
#include "shading/scattering.h"
#include "shading/surface_facts.h"

enum { CI = 0, LAST = BENCH_POINTS - 1 };

/* Shines along the view axis. */
#define LIGHT "light l() { solar((0, 0, 1), 0) Cl = (0.5, 1, 2); }"
#define LIGHT_COLOUR pail_vec3(0.5f, 1, 2)
#define BOUNCE_LIGHT 0.125f

typedef struct {
    Bench *bench;
    PailShading *shading;
    PailShadingWorker *worker;
    PailArena *arena;
    int lobe_queries, bounce_queries;
    bool bounces;
} Fixture;

static PailVec3 lane_of(PailWide3 triple, int point)
{
    int lane = point % PAIL_LANES;
    return pail_vec3(triple.x[lane], triple.y[lane], triple.z[lane]);
}

/* Lights diffuse lobes by LIGHT. */
static void integrate(void *user, const PailLobeQuery *query, float *Ci, G_GNUC_UNUSED float *outputs)
{
    Fixture *fixture = user;
    bool has_lobes = false, has_bounce = false;
    for (int point = 0; query->shaded->sets && point < BENCH_POINTS; point++) {
        const PailLobeSet *set = &query->shaded->sets[point / PAIL_LANES];
        for (const PailLobe *lobe = set->lobes; lobe < set->lobes + set->count; lobe++) {
            PailVec3 weight = lane_of(lobe->weight, point);
            bool is_bounce = set->ends_with_bounce && lobe == &set->lobes[set->count - 1];
            *(is_bounce ? &has_bounce : &has_lobes) = true;
            if (lobe->kind != PAIL_LOBE_DIFFUSE || pail_vec3_length(weight) == 0)
                continue;
            float cosine = fabsf(pail_vec3_normalize(lane_of(lobe->normal, point)).z);
            for (int i = 0; i < 3; i++)
                Ci[i * BENCH_STRIDE + point] +=
                    pail_vec3_axis(weight, i) * ((is_bounce ? 0 : cosine * pail_vec3_axis(LIGHT_COLOUR, i)) +
                                                 (fixture->bounces ? BOUNCE_LIGHT : 0));
        }
    }
    fixture->lobe_queries += has_lobes;
    fixture->bounce_queries += has_bounce;
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    *fixture = (Fixture){.bench = bench_new(), .arena = pail_arena_new()};
    bench_add_light(fixture->bench, LIGHT);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    pail_shading_worker_free(fixture->worker);
    pail_shading_free(fixture->shading);
    pail_arena_free(fixture->arena);
    bench_free(fixture->bench);
}

/* `surface` is NULL to keep the last. */
static void start(Fixture *fixture, const char *surface, bool bounces_diffuse)
{
    Bench *bench = fixture->bench;
    pail_shading_worker_free(fixture->worker);
    pail_shading_free(fixture->shading);
    if (surface)
        bench->attributes.surface = bench_instance(bench, surface);
    bench->frame.options.integrator.bounces_diffuse = bounces_diffuse;
    fixture->shading = bench_shading_new(bench);
    fixture->worker = pail_shading_worker_new(fixture->shading, NULL);
    fixture->lobe_queries = fixture->bounce_queries = 0;
    pail_shading_worker_set_integrator(fixture->worker,
                                       (PailLobeIntegrator){.integrate = integrate, .user = fixture});
}

static PailShadedLobes shade_lobes(Fixture *fixture, const char *surface, bool bounces_diffuse)
{
    start(fixture, surface, bounces_diffuse);
    return pail_shade_lobes(fixture->worker, &fixture->bench->grid, NULL, fixture->arena);
}

static void shade(Fixture *fixture, const char *surface, bool bounces_diffuse, float *planes)
{
    start(fixture, surface, bounces_diffuse);
    pail_shade_surface(fixture->worker, &fixture->bench->grid, NULL, bench_channels(planes));
}

static void assert_near(PailVec3 found, PailVec3 expected)
{
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_vec3_axis(found, i), pail_vec3_axis(expected, i), 1e-5f);
}

static void test_weights_and_fields(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    PailShadedLobes shaded =
        shade_lobes(fixture,
                    "surface a(float coat = 0) { Oi = 0.5; interior(1.25, color(1, 2, 3));"
                    "  color top = coat * bsdf(\"dielectric\", N), metal = bsdf(\"metal\", N, \"roughness\", "
                    "u, \"color\", Cs);"
                    "  Ci = Oi * (top + mix(metal, Cs * bsdf(\"diffuse\", N), 0.25) + 3 * emission()); }",
                    false);
    const PailLobeSet *set = &shaded.sets[LAST / PAIL_LANES];
    g_assert_cmpint(set->count, ==, 2);
    g_assert_cmpint(set->lobes[0].kind, ==, PAIL_LOBE_METAL);
    assert_near(lane_of(set->lobes[0].weight, LAST), pail_vec3(0.375f, 0.375f, 0.375f));
    assert_near(lane_of(set->lobes[0].weight, LAST + 1), pail_vec3(0, 0, 0));
    assert_near(lane_of(set->lobes[0].color, LAST), pail_vec3(0.5f, 0.25f, 1));
    assert_near(lane_of(set->lobes[0].tint, LAST), pail_vec3(1, 1, 1));
    assert_near(lane_of(set->lobes[0].normal, LAST), pail_vec3(0, 0, -1));
    g_assert_cmpfloat(set->lobes[0].roughness[LAST % PAIL_LANES], ==, 1);
    g_assert_cmpfloat(set->lobes[0].ior[0], ==, 1.5f);
    g_assert_cmpint(set->lobes[1].kind, ==, PAIL_LOBE_DIFFUSE);
    assert_near(lane_of(set->lobes[1].weight, LAST), pail_vec3(0.0625f, 0.03125f, 0.125f));
    assert_near(pail_vec3_get(shaded.emission, BENCH_STRIDE, 7), pail_vec3(1.5f, 1.5f, 1.5f));
    assert_near(pail_vec3_get(shaded.opacity, BENCH_STRIDE, 7), pail_vec3(0.5f, 0.5f, 0.5f));
    assert_near(pail_vec3_get(shaded.absorption, BENCH_STRIDE, 7), pail_vec3(1, 2, 3));
    g_assert_cmpfloat(shaded.interior_ior[7], ==, 1.25f);
    g_assert_null(shaded.colour);
    g_assert_cmpstr(fixture->bench->messages->str, ==, "");
}

static void test_classic_kinds(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    PailShadedLobes shaded = shade_lobes(fixture, "plastic", true);
    g_assert_cmpint(shaded.sets->count, ==, 2);
    g_assert_cmpint(shaded.sets->lobes[0].kind, ==, PAIL_LOBE_DIFFUSE);
    g_assert_cmpint(shaded.sets->lobes[1].kind, ==, PAIL_LOBE_SPECULAR);
    assert_near(lane_of(shaded.sets->lobes[1].weight, 0), pail_vec3(0.5f, 0.5f, 0.5f));
    g_assert_cmpfloat(shaded.sets->lobes[1].roughness[0], ==, 0.1f);
    g_assert_null(shaded.opacity);

    shaded = shade_lobes(fixture, "surface a() { Ci = diffuse(-N); }", true);
    g_assert_cmpint(shaded.sets->count, ==, 1);
    g_assert_cmpint(shaded.sets->lobes[0].kind, ==, PAIL_LOBE_TRANSLUCENT);

    shaded = shade_lobes(fixture, "matte", false);
    g_assert_null(shaded.sets);
    assert_near(pail_vec3_get(shaded.colour, BENCH_STRIDE, 0), pail_vec3(0.25f, 0.25f, 2));
}

/* However much of a shader becomes lobes, lighting them gives the picture of the shader as it is written. */
static void test_classic_pictures(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    static const struct {
        const char *body;
        bool has_lobes, gains_bounce_lobe;
    } cases[] = {
        {"Ci = Cs * diffuse(N) + u;", true, false},
        {"Ci = diffuse(2 * N) / (1 + v) - 0.5 * diffuse(normalize(N + (u, v, 0)));", true, false},
        {"if (u > 0.5) { if (v > 0.3) Ci = noise(P) * diffuse(N + (u, 0, 0)); } else Ci = v * diffuse(N) + "
         "1;",
         true, false},
        {"if (u > 2) { if (v > 0.3) Ci = noise(P) * diffuse(N + (u, 0, 0)); } Ci += diffuse(N);", true,
         false},
        {"color d = diffuse(N); Ci = u < v ? d * Cs : mix(d, color(1), u);", true, false},
        {"Ci = Cs * diffuse(N); illuminance(P) { if (u > 0.2) Ci += Cl * v; } Ci *= u;", true, true},
        {"float i; for (i = 1; i < 4; i += 1) Ci += diffuse(normalize(N + (i, 0, 0))) / i;", true, false},
        {"Ci = diffuse(N) * diffuse(N + (u, 0, 0));", true, false},
        {"Ci = diffuse(N); Ci *= Ci;", false, true},
        {"Ci = smoothstep(0.2, 0.9, diffuse(N + (u, 0, 0)));", false, true},
        {"Ci = comp(diffuse(N), 2);", false, true},
        {"Ci = 1 / diffuse(N);", false, false},
        {"Ci = diffuse(N); if (comp(Ci, 0) > u) Ci += 1;", false, true},
        {"Ci = diffuse(N); float x; for (x = u; x < 2; x += 1) Ci *= 0.5;", false, true},
        {"float x; for (x = u; x < 1.5; x += 1) Ci += diffuse(N + (x, 0, 0));", false, true},
        {"Oi = Ci = diffuse(N) / 4;", false, true},
    };
    Bench *bench = fixture->bench;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf("surface a() { %s }", cases[i].body);
        float classic[G_N_ELEMENTS(bench->planes)];
        shade(fixture, source, false, classic);
        g_assert_cmpint(fixture->lobe_queries + fixture->bounce_queries, ==, 0);
        shade(fixture, NULL, true, bench->planes);
        for (int point = 0; point < BENCH_POINTS; point++)
            bench_assert_at(bench, CI, point, pail_vec3_get(classic, BENCH_STRIDE, point), source);
        if (fixture->lobe_queries != cases[i].has_lobes ||
            (fixture->bounce_queries > 0) != cases[i].gains_bounce_lobe)
            g_error("%s\nmakes %d and %d queries", source, fixture->lobe_queries, fixture->bounce_queries);
    }
}

static void append_colour(GString *source, GRand *random, int depth)
{
    static const char *const leaves[] = {
        "diffuse(N)", "diffuse(N + (u, 0, 0))", "x", "x", "y", "Cs", "color(v)", "color(k)"};
    static const char *const forms[] = {"(# + #)",         "(# - #)",     "(# * Cs)", "(u * #)",
                                        "(k * #)",         "(# / 2)",     "(-#)",     "mix(#, #, v)",
                                        "(u < v ? # : #)", "(# * # / 8)", "min(#, #)"};
    const char *form = depth == 0 || g_rand_int_range(random, 0, 4) == 0
                           ? leaves[g_rand_int_range(random, 0, G_N_ELEMENTS(leaves))]
                           : forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))];
    for (; *form; form++)
        if (*form == '#')
            append_colour(source, random, depth - 1);
        else
            g_string_append_c(source, *form);
}

/* In a form, # is a colour and @ a statement. The first four hold no statement. */
static void append_statement(GString *source, GRand *random, int depth)
{
    static const char *const forms[] = {"x = #;",
                                        "y = #;",
                                        "Ci += #;",
                                        "Ci = x + #;",
                                        "{ @ @ }",
                                        "if (u > 0.4) @ else @",
                                        "if (v + u < 0.7) { @ }",
                                        "if (k > 0) { @ }",
                                        "if (u > 2) @ else @",
                                        "if (v > 0.8) { @ return; }",
                                        "illuminance(P) { @ }"};
    const char *form = forms[g_rand_int_range(random, 0, depth == 0 ? 4 : G_N_ELEMENTS(forms))];
    for (; *form; form++)
        if (*form == '#')
            append_colour(source, random, 2);
        else if (*form == '@')
            append_statement(source, random, depth - 1);
        else
            g_string_append_c(source, *form);
}

static void test_random_shaders(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    enum { SHADER_COUNT = 400 };
    Bench *bench = fixture->bench;
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    int with_lobes = 0;
    for (int i = 0; i < SHADER_COUNT; i++) {
        g_autoptr(GString) source = g_string_new(NULL);
        g_string_printf(source, "surface a(float k = %d) { color x = 0, y = 1; ", i % 2);
        for (int statement = 0; statement < 4; statement++)
            append_statement(source, random, 3);
        float classic[G_N_ELEMENTS(bench->planes)];
        shade(fixture, g_string_append(source, "Ci += x; }")->str, false, classic);
        shade(fixture, NULL, true, bench->planes);
        for (int point = 0; point < BENCH_POINTS; point++)
            bench_assert_at(bench, CI, point, pail_vec3_get(classic, BENCH_STRIDE, point), source->str);
        with_lobes += fixture->lobe_queries;
    }
    g_assert_cmpint(with_lobes, >, SHADER_COUNT / 3);
}

static void test_other_calls_gain_bounce_light(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    fixture->bounces = true;
    shade(fixture, "surface a() { if (u > 0.5) Ci = min(diffuse(N), 2); }", true, fixture->bench->planes);
    bench_assert_at(fixture->bench, CI, LAST, pail_vec3(0.5f + BOUNCE_LIGHT, 1 + BOUNCE_LIGHT, 2), "clamped");
    bench_assert_at(fixture->bench, CI, 0, pail_vec3(0, 0, 0), "not running");
}

static void test_atmosphere(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    fixture->bench->attributes.atmosphere =
        bench_instance(fixture->bench, "volume haze() { Ci = mix(Ci, color(0, 0, 1), 0.75); }");
    PailShadedLobes shaded =
        shade_lobes(fixture, "surface a() { Ci = bsdf(\"sheen\", N) + 2 * emission(); }", true);
    assert_near(lane_of(shaded.sets->lobes[0].weight, 0), pail_vec3(0.25f, 0.25f, 0.25f));
    assert_near(pail_vec3_get(shaded.emission, BENCH_STRIDE, 0), pail_vec3(0.5f, 0.5f, 0.5f));
    assert_near(pail_vec3_get(shaded.colour, BENCH_STRIDE, 0), pail_vec3(0, 0, 0.75f));
}

static void test_relighting(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    Bench *bench = fixture->bench;
    shade(fixture,
          "surface a() { if (u > 0.4) Ci = noise(P) * diffuse(N + noise(P * 3)) + noise(v) * emission(); }",
          true, bench->planes);
    PailShadingMemo *memo = NULL;
    for (int pass = 0; pass < 2; pass++) {
        float planes[G_N_ELEMENTS(bench->planes)] = {0};
        pail_reshade_surface(fixture->worker, &bench->grid, NULL, &memo, bench_channels(planes));
        bench_assert_same(planes, bench->planes);
    }
    g_assert_cmpint(fixture->lobe_queries, ==, 3);
    pail_shading_memo_free(memo);
}

static void test_many_lobes(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    PailShadedLobes shaded = shade_lobes(
        fixture,
        "surface a() { float i; for (i = 1; i <= 20; i += 1) Ci += i * bsdf(\"metal\", N, \"stack\", i); }",
        false);
    for (int point = 0; point < BENCH_POINTS; point++) {
        const PailLobeSet *set = &shaded.sets[point / PAIL_LANES];
        g_assert_cmpint(set->count, ==, 20);
        for (int i = 0; i < set->count; i++) {
            g_assert_cmpfloat(lane_of(set->lobes[i].weight, point).x, ==, (float)(i + 1));
            g_assert_cmpfloat(set->lobes[i].stack[point % PAIL_LANES], ==, (float)(i + 1));
        }
    }
}

static PailSurfaceFacts facts_of(Fixture *fixture, const char *body)
{
    g_autofree char *source = g_strdup_printf("#define MASK float texture(\"leaf\"[3], 2 * s, 1 - t)\n"
                                              "surface a(float off = 0; color glow = (1, 2, 3)) { %s }",
                                              body);
    start(fixture, source, true);
    return pail_surface_facts(fixture->worker, &fixture->bench->primitive);
}

static void test_emission_facts(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    PailSurfaceFacts even =
        facts_of(fixture, "Ci = (2 * glow + off * noise(P)) * emission() + u * bsdf(\"diffuse\", N);");
    g_assert_true(even.may_emit && even.emits_evenly);
    assert_near(even.radiance, pail_vec3(2, 4, 6));
    PailSurfaceFacts varying = facts_of(fixture, "Ci = s * glow * emission();");
    g_assert_true(varying.may_emit && !varying.emits_evenly);
    g_assert_false(facts_of(fixture, "if (off != 0) Ci = noise(P) * emission();").may_emit);
}

static void test_cut_out_facts(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
#define LEAF "Ci += Oi * noise(P) * bsdf(\"diffuse\", N);"
    static const struct {
        const char *body;
        PailCut at_0, at_1;
    } cases[] = {
        {"Oi = MASK;" LEAF, PAIL_CUT_CLEAR, PAIL_CUT_OPAQUE},
        {"Oi = MASK < 0.3;" LEAF, PAIL_CUT_OPAQUE, PAIL_CUT_CLEAR},
        {"Oi = MASK * noise(P);" LEAF, PAIL_CUT_CLEAR, PAIL_CUT_UNKNOWN},
        {"Oi = MASK; Ci = noise(P) * emission();" LEAF, PAIL_CUT_UNKNOWN, PAIL_CUT_OPAQUE},
        {"Oi = MASK; Ci = bsdf(\"metal\", N);", PAIL_CUT_UNKNOWN, PAIL_CUT_OPAQUE},
        {"Oi = float texture(\"leaf\", s * t, t);" LEAF, PAIL_CUT_UNKNOWN, PAIL_CUT_UNKNOWN},
        {"Oi = float texture(\"leaf\", P[0], t);" LEAF, PAIL_CUT_UNKNOWN, PAIL_CUT_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        PailCutOutFacts facts = facts_of(fixture, cases[i].body).cut_out;
        if (facts.at_texel[0] != cases[i].at_0 || facts.at_texel[1] != cases[i].at_1 || facts.needs_slopes)
            g_error("%s gives %d and %d", cases[i].body, facts.at_texel[0], facts.at_texel[1]);
    }
    g_assert_true(facts_of(fixture, "Oi = MASK; N = calculatenormal(P + N * u);" LEAF).cut_out.needs_slopes);
#undef LEAF
}

static void test_warnings(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    static const char *const cases[][2] = {
        {"Ci = sqrt(bsdf(\"diffuse\", N));", "bsdf() gives black here"},
        {"Ci = bsdf(\"suede\", N);", "no kind \"suede\""},
        {"Ci = bsdf(\"metal\", N, \"shine\", 1);", "no argument \"shine\""},
        {"Ci = bsdf(\"metal\", N, \"ior\", Cs);", "no argument \"ior\""},
        {"Ci = bsdf(\"metal\", N, \"radius\", 0);", "bsdf(\"metal\") has no argument \"radius\""},
        {"Ci = bsdf(\"subsurface\", N, \"tint\", 0);", "bsdf(\"subsurface\") has no argument \"tint\""},
        {"Ci = bsdf(\"hair\", N, \"color\", 0);", "bsdf(\"hair\") has no argument \"color\""},
        {"Ci = (u - 0.5) * emission();", "negative number for emission()"},
        {"interior(1.5, -1);", "negative number for interior()"},
        {"Ci = filterstep(0.5, u, \"filter\", \"sinc\");", "no filter called \"sinc\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf("surface a() { %s }", cases[i][0]);
        PailShadedLobes shaded = shade_lobes(fixture, source, false);
        if (!strstr(fixture->bench->messages->str, cases[i][1]))
            g_error("%s\nsays only: %s", source, fixture->bench->messages->str);
        g_assert_true(!shaded.emission || shaded.emission[0] == 0);
    }
}

static void test_one_light(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    Bench *bench = fixture->bench;
    const PailLight *cone = bench_add_light(bench, "light cone(float __nonspecular = 1) { illuminate((0, 0, "
                                                   "0), (0, 0, 1), 0.1) Cl = (1, -1, 8) / L.L; }");
    start(fixture, "matte", true);
    float normal[3 * BENCH_STRIDE], zeros[BENCH_STRIDE] = {0};
    bench->grid.source->variable(&bench->grid, PAIL_GRID_N, normal);
    PailLightPoints points = {
        BENCH_POINTS, BENCH_STRIDE, &bench->primitive, {.incident = bench->P}, bench->P, normal,
        zeros,        zeros};

    PailShadedLight shaded = pail_shade_light(fixture->worker, cone, &points, fixture->arena);
    assert_near(pail_vec3_get(shaded.direction, BENCH_STRIDE, 0), pail_vec3(0, 0, -1));
    assert_near(pail_vec3_get(shaded.Cl, BENCH_STRIDE, 0), pail_vec3(0.25f, 0, 2));
    assert_near(pail_vec3(shaded.distance[0], shaded.diffuse[0], shaded.specular[0]), pail_vec3(2, 1, 0));
    assert_near(pail_vec3_get(shaded.Cl, BENCH_STRIDE, LAST), pail_vec3(0, 0, 0));

    g_assert_nonnull(strstr(bench->messages->str, "gives negative light"));

    shaded = pail_shade_light(fixture->worker, &bench->lights[0], &points, fixture->arena);
    assert_near(pail_vec3_get(shaded.Cl, BENCH_STRIDE, LAST), LIGHT_COLOUR);
    g_assert_true(isinf(shaded.distance[LAST]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(path, test) g_test_add("/lobes/" path, Fixture, NULL, set_up, test, tear_down)
    ADD("weights-and-fields", test_weights_and_fields);
    ADD("many", test_many_lobes);
    ADD("emission-facts", test_emission_facts);
    ADD("cut-out-facts", test_cut_out_facts);
    ADD("classic-kinds", test_classic_kinds);
    ADD("classic-pictures", test_classic_pictures);
    ADD("other-calls-gain-bounce-light", test_other_calls_gain_bounce_light);
    ADD("random-shaders", test_random_shaders);
    ADD("atmosphere", test_atmosphere);
    ADD("relighting", test_relighting);
    ADD("warnings", test_warnings);
    ADD("one-light", test_one_light);
    return g_test_run();
}
