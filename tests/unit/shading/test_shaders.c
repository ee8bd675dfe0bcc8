/* The kinds of shader together: lights, displacement, atmosphere, imagers, messages and relighting. */
#include "base/strings.h"
#include "bench.h"
#include "shading/worker.h"

enum { CI = 0, OI = 3, OUTPUTS = 6, LAST = BENCH_POINTS - 1 };

static PailValue floats(const char *name, PailType type, int count, const float *numbers)
{
    return (PailValue){.name = pail_intern(name),
                       .storage = PAIL_CLASS_VARYING,
                       .type = type,
                       .count = count,
                       .floats = numbers};
}

static PailVec3 grey(float level)
{
    return pail_vec3(level, level, level);
}

/* N . H for the bench's grid, lit along the view axis. */
static float half_cosine(int point)
{
    PailVec3 to_eye = pail_vec3_normalize(pail_vec3(-bench_u(point), -bench_v(point), -2));
    return -pail_vec3_normalize(pail_vec3_add(to_eye, pail_vec3(0, 0, -1))).z;
}

static void test_specular(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_add_light(bench, "distantlight");
    bench_add_light(bench, "light behind() { solar((0, 0, -1), 0) Cl = 9; }");
    bench_shade(bench, "surface a() { vector V = -normalize(I); Ci = (comp(specular(N, V, 0.3 + u), 0),"
                       "comp(specularbrdf(N, N, V, 0.5), 0), comp(phong(N, V, 3), 0)); }");
    for (int point = 0; point < BENCH_POINTS; point++) {
        float cosine = half_cosine(point), mirrored = 2 * cosine * cosine - 1;
        bench_assert_at(
            bench, CI, point,
            pail_vec3(powf(cosine, 8 / (0.3f + bench_u(point))), powf(cosine, 16), powf(mirrored, 3)),
            "specular");
    }
    bench_add_light(bench, "ambientlight");
    bench_shade(bench, "shinymetal");
    for (int point = 0; point < BENCH_POINTS; point++)
        bench_assert_at(bench, CI, point,
                        pail_vec3_scale(pail_vec3(0.5f, 0.25f, 1), 1 + powf(half_cosine(point), 80)),
                        "shinymetal");
    g_assert_true(bench->traits.opaque);
}

static void test_categories_and_messages(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_add_light(
        bench,
        "light a(string __category = \"key, warm\"; float __nondiffuse = 1) { solar((0, 0, 1), 0) Cl = 1; }");
    bench_add_light(bench, "light b(string __category = \"warm\"; output varying float x = 0) { solar((0, 0, "
                           "1), 0) { Cl = 2; x = u; } }");
    bench_add_light(bench,
                    "light c() { float gain = 0, tint = 0; surface(\"gain\", gain); surface(\"tint\", tint);"
                    "solar((0, 0, 1), 0) Cl = gain * tint; }");
    bench_shade(
        bench,
        "float sum(string category) { float total = 0; illuminance(category, P) total += comp(Cl, 0); return "
        "total; }"
        "surface a(float gain = 2; output float tint = 0) { tint = 2; float x = 0, found = 0;"
        "illuminance(P) found += lightsource(\"x\", x);"
        "Ci = (sum(\"warm\"), sum(\"-key\"), sum(\"warm&-key\")); Oi = (comp(diffuse(N), 0), x, found); }");
    bench_assert_at(bench, CI, 6, pail_vec3(3, 6, 2), "categories");
    bench_assert_at(bench, OI, 6, pail_vec3(6, 0.5f, 1), "messages");
    g_assert_true(bench->traits.lit_visibility);
}

static void test_lights_at_other_points(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_add_light(bench, "pointlight");
    bench_shade(bench, "surface a() { float z; Ci = diffuse(N); for (z = 1 + u; z < 3; z += 1) "
                       "illuminance(point(0, 0, z)) Ci += Cl; Ci += diffuse(N); }");
    bench_assert_at(bench, CI, 0, grey(0.25f + 1 + 0.25f + 0.25f), "marching");
    bench_assert_at(bench, CI, LAST, grey(0.25f + 2 * 2 / powf(6, 1.5f)), "marching");
}

static int count_lines(const GString *text)
{
    int count = 0;
    for (const char *at = text->str; (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

static void test_light_that_is_not_finite(void)
{
    static const char *const lights[] = {
        "light bad(float big = 1e30) { solar((0, 0, 1), 0) Cl = big * big * xcomp(Ps); }",
        "light bad(float big = 1e30) { Cl = big * big; }",
        "light bad(float big = 1e30) { solar((0, big * big, 1), 0) Cl = 0; }",
        ("light bad(float big = 1e30; output float __nondiffuse = 0) { __nondiffuse = big * big;"
         "solar((0, 0, 1), 0) Cl = 0; }"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lights); i++) {
        g_autoptr(Bench) bench = bench_new();
        bench_add_light(bench, "distantlight");
        bench_add_light(bench, lights[i])->name = "culprit";
        bench_shade(bench, "surface a() { Ci = ambient() + diffuse(N); illuminance(P) Ci += Cl; }");
        bench_assert_at(bench, CI, 0, grey(2), lights[i]);
        bench_assert_at(bench, CI, LAST, grey(2), lights[i]);
        g_assert_nonnull(strstr(bench->messages->str, "the light \"culprit\""));
        g_assert_cmpint(count_lines(bench->messages), ==, 1);
    }
}

static void test_surface_that_is_not_finite(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_add_light(bench, "pointlight")->name = "innocent";
    bench_shade(bench, "surface a(float big = 1e30) { Oi = 1; illuminance(P * big * big) Ci += Cl;"
                       "Ci += big * big * u; }");
    bench_assert_at(bench, CI, LAST, grey(0), "infinity");
    g_assert_nonnull(strstr(bench->messages->str, "NaN or infinity for Ci"));
    g_assert_cmpint(count_lines(bench->messages), ==, 1);
}

static void test_displacement(void)
{
    g_autoptr(Bench) bench = bench_new();
    const char *surface =
        "surface a() { float lift = 0, size = 0; displacement(\"lift\", lift); displacement(\"size\", size);"
        "Ci = N; Oi = (lift, size, xcomp(Ng)); }";
    bench->attributes.displacement =
        bench_instance(bench, "displacement d(float size = 3; output float lift = 0) { lift = size * u; P += "
                              "lift * N; N = calculatenormal(P); }");
    bench_shade(bench, surface);
    g_assert_true(bench->traits.moves_points);
    g_assert_cmpfloat(bench->P[2 * BENCH_STRIDE + LAST], ==, -1);
    bench_assert_at(bench, CI, LAST, pail_vec3_normalize(pail_vec3(-3, 0, -1)), "N");
    bench_assert_at(bench, OI, LAST, pail_vec3(3, 3, -3 / sqrtf(10)), "messages");

    bench->attributes.displacement =
        bench_instance(bench, "displacement d(float size = 3) { N = calculatenormal(P + size * u * N); }");
    bench_shade(bench, surface);
    g_assert_false(bench->traits.moves_points);
    bench_assert_at(bench, CI, LAST, pail_vec3_normalize(pail_vec3(-3, 0, -1)), "bumped N");
    bench_assert_at(bench, OI, LAST, pail_vec3(0, 3, 0), "bump's messages");
}

static void test_atmosphere(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench->attributes.atmosphere = bench_instance(bench, "depthcue");
    bench_shade(bench, "constant");
    bench_assert_at(bench, CI, LAST, pail_vec3(0.375f, 0.1875f, 0.75f), "depthcue");
    g_assert_true(bench->traits.opaque);
    bench->attributes.atmosphere = bench_instance(bench, "volume swap() { color c = Ci; Ci = Oi; Oi = c; }");
    bench_shade(bench, NULL);
    bench_assert_at(bench, CI, LAST, grey(1), "swap");
    bench_assert_at(bench, OI, LAST, pail_vec3(0.5f, 0.25f, 1), "swap");
    g_assert_false(bench->traits.opaque);
}

static void test_primvars_and_outputs(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailValue primvar = floats("level", PAIL_TYPE_FLOAT, 2, (const float[]){2, 4});
    PailValue arguments[] = {floats("level", PAIL_TYPE_FLOAT, 1, (const float[]){9}),
                             floats("at", PAIL_TYPE_POINT, 1, (const float[]){1, 2, 3})};
    PailOutput outputs[] = {{.name = pail_intern("kept"), .type = PAIL_TYPE_COLOR},
                            {.name = pail_intern("N"), .type = PAIL_TYPE_NORMAL}};
    PailShaderInstance *surface = bench_instance(
        bench, "surface a(float level = 0; point at = 0; output color kept = 0) { kept = level; Ci = at; }");
    surface->arguments = (PailValues){arguments, 2};
    surface->transform.matrix = pail_matrix_translation(pail_vec3(10, 0, 0));
    bench->attributes.surface = surface;
    bench->shape.primvars = (PailValues){&primvar, 1};
    bench->frame.options.outputs = outputs;
    bench->frame.options.output_count = 2;
    /* A primitive that the frame does not list, as from a procedural, has its arguments read at run time. */
    for (bench->frame.primitive_count = 0; bench->frame.primitive_count <= 1;
         bench->frame.primitive_count++) {
        bench_shade(bench, NULL);
        bench_assert_at(bench, CI, 6, pail_vec3(11, 2, 3), "argument");
        bench_assert_at(bench, OUTPUTS, 6, grey(3), "primvar");
        bench_assert_at(bench, OUTPUTS + 3, 6, pail_vec3(0, 0, -1), "global");
    }
}

static void test_background(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailValue argument = floats("background", PAIL_TYPE_COLOR, 1, (const float[]){1, 0, 0.5f});
    PailShaderInstance *imager = bench_instance(bench, "background");
    imager->arguments = (PailValues){&argument, 1};
    bench->frame.options.imager = imager;
    bench->frame.primitive_count = 0;
    float pixels[] = {0, 0, 0, 0, 7, 0.25f, 0.25f, 0.25f, 0.5f, 8};
    const float expected[] = {1, 0, 0.5f, 1, 7, 0.75f, 0.25f, 0.5f, 1, 8};
    PailShading *shading = bench_shading_new(bench);
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    pail_shade_imager(worker, (PailRect){3, 3, 4, 5}, 5, pixels);
    g_assert_cmpmem(pixels, sizeof pixels, expected, sizeof expected);
    pail_shading_worker_free(worker);
    pail_shading_free(shading);
}

/* Each pass edits, mutes or restores a light, and must equal shading from nothing. */
static void assert_relights(const char *surface, bool keeps_values)
{
    g_autoptr(Bench) bench = bench_new();
    const char *light =
        "light a(float gain = 1) { illuminate(point 0) Cl = gain * (noise(Ps * 3) + random()); }";
    bench_add_light(bench, light);
    bench_add_light(bench, light);
    bench->attributes.displacement = bench_instance(bench, "displacement d() { N += noise(P) - 0.5; }");
    bench->attributes.surface = bench_instance(bench, surface);
    PailShading *shading = bench_shading_new(bench);
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    PailShadingMemo *memo = NULL;
    enum { PASSES = 6 };
    PailFrame frames[PASSES];
    PailLight lights[PASSES][2];
    PailValue gains[PASSES];
    const float numbers[PASSES] = {1, 2, 3, 4, 5, 6};
    for (int pass = 0; pass < PASSES; pass++) {
        memcpy(lights[pass], bench->frame.lights, sizeof lights[pass]);
        gains[pass] = floats("gain", PAIL_TYPE_FLOAT, 1, numbers + pass);
        lights[pass][1].instance.arguments = (PailValues){gains + pass, 1};
        lights[pass][0].muted = pass == 3;
        frames[pass] = bench->frame;
        frames[pass].lights = lights[pass];
        pail_shading_relight(shading, &frames[pass]);
        float planes[G_N_ELEMENTS(bench->planes)] = {0};
        pail_reshade_surface(worker, &bench->grid, NULL, &memo, bench_channels(planes));
        bench->frame.lights = lights[pass];
        bench_shade(bench, NULL);
        bench_assert_same(planes, bench->planes);
        g_assert_cmpint(pail_shader_cache_take_count(bench->cache) > 0, ==, pass == 0);
    }
    g_assert_cmpint(pail_shading_memo_bytes(memo) > 3 * sizeof(float) * BENCH_STRIDE, ==, keeps_values);
    pail_shading_memo_free(memo);
    pail_shading_worker_free(worker);
    pail_shading_free(shading);
}

static void test_relighting(void)
{
    assert_relights("plastic", true);
    assert_relights(
        "surface a() { float x = 0; while (x < 3 * u) { float n = noise(P + x); x += 0.3 + n;"
        "if (n > 0.5) illuminance(P) Ci += n * Cl * random(); } Ci += random() * noise(P * 2) + s; }",
        true);
    assert_relights("surface a() { float x; for (x = u; x < 400; x += 1) Ci += noise(x) * diffuse(N); }",
                    true);
    assert_relights("surface a() { Oi = Ci = diffuse(N); }", false);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shaders/specular", test_specular);
    g_test_add_func("/shaders/categories-and-messages", test_categories_and_messages);
    g_test_add_func("/shaders/lights-at-other-points", test_lights_at_other_points);
    g_test_add_func("/shaders/light-that-is-not-finite", test_light_that_is_not_finite);
    g_test_add_func("/shaders/surface-that-is-not-finite", test_surface_that_is_not_finite);
    g_test_add_func("/shaders/displacement", test_displacement);
    g_test_add_func("/shaders/atmosphere", test_atmosphere);
    g_test_add_func("/shaders/primvars-and-outputs", test_primvars_and_outputs);
    g_test_add_func("/shaders/background", test_background);
    g_test_add_func("/shaders/relighting", test_relighting);
    return g_test_run();
}
