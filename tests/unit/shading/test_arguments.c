/* Arguments are uniforms: they give what literals would, skip what they switch off, and compile nothing. */
#include "base/strings.h"
#include "bench.h"

enum { PARAMETERS = 4 };

typedef struct {
    float numbers[PARAMETERS];
    PailValue values[PARAMETERS];
} Arguments;

/* Gives the first `count` of a, b, c and d. */
static void give(PailShaderInstance *instance, Arguments *arguments, int count)
{
    for (int i = 0; i < count; i++)
        arguments->values[i] = (PailValue){.name = pail_intern((char[]){(char)('a' + i), 0}),
                                           .type = PAIL_TYPE_FLOAT,
                                           .count = 1,
                                           .floats = &arguments->numbers[i]};
    instance->arguments = (PailValues){arguments->values, count};
}

static void shade_with(Bench *bench, PailShaderInstance *instance, float a, float b)
{
    Arguments arguments = {.numbers = {a, b}};
    give(instance, &arguments, 2);
    bench_shade(bench, NULL);
    instance->arguments = (PailValues){0};
}

static void append_expression(GString *source, GRand *random, int depth)
{
    static const char *const leaves[] = {"a", "b", "c", "d", "a", "b", "x", "y", "u", "v", "0", "1"};
    static const char *const forms[] = {"(# + #)",
                                        "(# - #)",
                                        "(# * #)",
                                        "(# * #)",
                                        "mix(#, #, #)",
                                        "min(#, #)",
                                        "sin(#)",
                                        "(# > # ? # : #)",
                                        "(# != 0 && # < 0.6 ? # : 0)",
                                        "(# == 1 || !(# > 0) ? 1 : #)",
                                        "float noise(#)",
                                        "comp(diffuse(N) * #, 0)"};
    const char *form = depth == 0 || g_rand_int_range(random, 0, 4) == 0
                           ? leaves[g_rand_int_range(random, 0, G_N_ELEMENTS(leaves))]
                           : forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))];
    for (; *form; form++) {
        if (*form == '#')
            append_expression(source, random, depth - 1);
        else
            g_string_append_c(source, *form);
    }
}

/* In a form, # is an expression, and @ a statement. */
static void append_statement(GString *source, GRand *random, const char *form, int depth)
{
    static const char *const forms[] = {
        "x = #;",
        "y += #;",
        "Oi *= #;",
        "Ci += #;",
        "{ @ @ }",
        "if (# > 0) @",
        "if (# == 0) { @ } else @",
        "{ float i; for (i = 0; i < 2 * min(#, 1); i += 1) { @ if (# == 1) break; } }"};
    enum { SIMPLE_FORMS = 4 };
    for (; *form; form++) {
        if (*form == '#')
            append_expression(source, random, 2);
        else if (*form == '@')
            append_statement(
                source, random,
                forms[g_rand_int_range(random, 0, depth > 0 ? G_N_ELEMENTS(forms) : SIMPLE_FORMS)],
                depth - 1);
        else
            g_string_append_c(source, *form);
    }
}

static void assert_equals_literals(Bench *bench, const char *body, PailShaderInstance *instance,
                                   Arguments *arguments)
{
    const float *n = arguments->numbers;
    g_autofree char *literal =
        g_strdup_printf("surface s() { float a = %d / 2, b = %d / 2, c = %d / 2, d = %d / 2; %s }",
                        (int)(2 * n[0]), (int)(2 * n[1]), (int)(2 * n[2]), (int)(2 * n[3]), body);
    bench_shade(bench, literal);
    g_autofree float *expected = g_memdup2(bench->planes, sizeof bench->planes);
    bench->attributes.surface = instance;
    bench_shade(bench, NULL);
    for (int point = 0; point < BENCH_POINTS; point++) {
        for (int first = 0; first <= 3; first += 3)
            bench_assert_at(bench, first, point,
                            pail_vec3_get(expected + first * BENCH_STRIDE, BENCH_STRIDE, point), literal);
        if (bench->traits.opaque)
            bench_assert_at(bench, 3, point, pail_vec3(1, 1, 1), literal);
    }
}

static void test_random_shaders(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    for (int i = 0; i < 150; i++) {
        g_autoptr(Bench) bench = bench_new();
        bench_add_light(bench, "distantlight");
        g_autoptr(GString) body = g_string_new(NULL);
        append_statement(body, random, "float x = s, y = 0; @ @ @ Ci += x * # + y * #;", 2);
        g_autofree char *source =
            g_strdup_printf("surface s(float a = 0, b = 1, c = 0.5, d = c) { %s }", body->str);
        PailShaderInstance *instance = bench_instance(bench, source);
        for (int count = 0; count <= PARAMETERS; count++) {
            Arguments arguments = {.numbers = {0, 1, 0.5f}};
            for (int j = 0; j < count; j++)
                arguments.numbers[j] = (float)g_rand_int_range(random, 0, 3) / 2;
            if (count < PARAMETERS)
                arguments.numbers[3] = arguments.numbers[2];
            give(instance, &arguments, count);
            assert_equals_literals(bench, body->str, instance, &arguments);
        }
    }
}

/* A coordinate system that does not exist gets a warning only if the transformation runs. */
static void test_unneeded_work_is_skipped(void)
{
    static const char *const bodies[] = {
        "Ci = a * probe(P);",
        "Ci = Cs * (a * u) * sin(probe(P));",
        "Ci = mix(Cs, probe(P), a);",
        "color t = probe(P); Ci = a * t + (b - 1) * t;",
        "color t = probe(P); if (a > 0 && u > 0.5) Ci = t;",
        "float i, sum = 0; for (i = u; i < 3; i += 1) sum += probe(P + i); Ci = a * sum;",
        "Ci = a * (1 / probe(P));",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autoptr(Bench) bench = bench_new();
        g_autofree char *source =
            g_strdup_printf("float probe(point p) { return xcomp(transform(\"nowhere\", p)); }"
                            "surface s(float a = 1, b = 0) { %s }",
                            bodies[i]);
        PailShaderInstance *surface = bench_instance(bench, source);
        bench->attributes.surface = surface;
        shade_with(bench, surface, 0, 1);
        g_assert_cmpstr(bench->messages->str, ==, "");
        shade_with(bench, surface, 1, 1);
        assert_mentions(bench->messages->str, "no coordinate system");
    }
}

static void test_arguments_decide_traits(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailShaderInstance *surface = bench_instance(
        bench, "surface s(float a = 1, b = 0) { Oi = Os * a; if (b > 0 && u > 0.5) Oi *= diffuse(N); }");
    bench->attributes.surface = surface;
    shade_with(bench, surface, 1, 0);
    g_assert_true(bench->traits.opaque && !bench->traits.lit_visibility);
    shade_with(bench, surface, 0.5f, 0);
    g_assert_false(bench->traits.opaque);
    shade_with(bench, surface, 1, 1);
    g_assert_true(!bench->traits.opaque && bench->traits.lit_visibility);

    PailShaderInstance *displacement =
        bench_instance(bench, "displacement d(float a = 1, b = 1) { point Q = P + a * u * N; N = "
                              "calculatenormal(Q); if (b == 1) P = Q; }");
    bench->attributes.displacement = displacement;
    for (int i = 0; i < 4; i++) {
        shade_with(bench, displacement, (float)(i & 1), (float)(i >> 1));
        g_assert_cmpint(bench->traits.moves_points, ==, i == 3);
    }
}

/* An argument is in shader space, and a default in the space that it names. */
static void test_spaces_of_points(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailShaderInstance *surface = bench_instance(
        bench,
        "surface s(point a = point \"shader\" (1, 0, 0), b = (0, 1, 0)) { Ci = color a; Oi = color b; }");
    surface->transform.matrix = pail_matrix_translation(pail_vec3(0, 0, 4));
    bench->attributes.surface = surface;
    bench_shade(bench, NULL);
    bench_assert_at(bench, 0, 0, pail_vec3(1, 0, 4), "a default in shader space");
    bench_assert_at(bench, 3, 0, pail_vec3(0, 1, 0), "a default in camera space");
    static const float given[] = {2, 3, 1};
    PailValue values[] = {{pail_intern("a"), .type = PAIL_TYPE_POINT, .count = 1, .floats = given},
                          {pail_intern("b"), .type = PAIL_TYPE_POINT, .count = 1, .floats = given}};
    surface->arguments = (PailValues){values, 2};
    bench_shade(bench, NULL);
    bench_assert_at(bench, 0, 0, pail_vec3(2, 3, 5), "an argument");
    bench_assert_at(bench, 3, 0, pail_vec3(2, 3, 5), "an argument");
}

/* One worker sees many arguments at one address, and more than its table keeps. */
static void test_many_arguments_share_a_program(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailShaderInstance *surface = bench_instance(bench, "surface s(float a = 1) { Ci = 2 * a; }");
    bench->attributes.surface = surface;
    Arguments arguments;
    give(surface, &arguments, 1);
    PailShading *shading = bench_shading_new(bench);
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    for (int i = 0; i < 60000; i++) {
        arguments.numbers[0] = (float)i;
        pail_shade_surface(worker, &bench->grid, NULL, bench_channels(bench->planes));
        g_assert_cmpfloat(bench->planes[0], ==, 2 * i);
    }
    g_assert_cmpuint(pail_shader_cache_take_count(bench->cache), ==, 1);
    pail_shading_worker_free(worker);
    pail_shading_free(shading);
}

static float shade_in(Bench *bench, PailShading *shading)
{
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    pail_shade_surface(worker, &bench->grid, NULL, bench_channels(bench->planes));
    pail_shading_worker_free(worker);
    return bench->planes[0];
}

static void test_runaway_loop_stops_only_itself(void)
{
    g_autoptr(Bench) bench = bench_new();
    PailShaderInstance *surface =
        bench_instance(bench, "surface s(float a = 1) { float i; for (i = 0; i < 3; i += a) Ci += 1; }");
    bench->attributes.surface = surface;
    Arguments endless = {.numbers = {0}}, sound = {.numbers = {1}};
    PailShading *shading = bench_shading_new(bench);
    give(surface, &endless, 1);
    g_assert_cmpfloat(shade_in(bench, shading), ==, 0);
    assert_mentions(bench->messages->str, "pass the limit");
    give(surface, &sound, 1);
    g_assert_cmpfloat(shade_in(bench, shading), ==, 3);

    endless.numbers[0] = 1;
    give(surface, &endless, 1);
    pail_shading_relight(shading, &bench->frame);
    g_assert_cmpfloat(shade_in(bench, shading), ==, 3);
    pail_shading_free(shading);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/arguments/random-shaders", test_random_shaders);
    g_test_add_func("/arguments/unneeded-work-is-skipped", test_unneeded_work_is_skipped);
    g_test_add_func("/arguments/decide-traits", test_arguments_decide_traits);
    g_test_add_func("/arguments/spaces-of-points", test_spaces_of_points);
    g_test_add_func("/arguments/many-share-a-program", test_many_arguments_share_a_program);
    g_test_add_func("/arguments/runaway-loop-stops-only-itself", test_runaway_loop_stops_only_itself);
    return g_test_run();
}
