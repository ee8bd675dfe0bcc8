/* The built-in functions, against values worked out by hand. */
#include "bench.h"

typedef struct {
    const char *body; /* sets Ci; k is 1 */
    PailVec3 expected;
} Case;

/* Once with k constant, so that the compiler computes, and once with k varying, so that the machine does. */
static void check(const Case *cases, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        g_autoptr(Bench) bench = bench_new();
        g_autofree char *source = g_strdup_printf("surface a() { float k = %s; %s; }",
                                                  i % 2 ? "step(-1, u)" : "1", cases[i / 2].body);
        bench_shade(bench, source);
        bench_assert_at(bench, 0, BENCH_POINTS - 1, cases[i / 2].expected, source);
        g_assert_cmpstr(bench->messages->str, ==, "");
    }
}

static void test_operators(void)
{
    static const Case cases[] = {
        {"Ci = (1 + 2 * k, 8 / 2 / (2 * k), 5 - 2 - k)", {3, 2, 2}},
        {"Ci = (!(k > 2) ? 1 : 0, !(k == 1 && k < 2) ? 1 : 0, k != 1 || k >= 1 ? 1 : 0)", {1, 0, 1}},
        {"Ci = vector(k, 0, 0) ^ vector(0, 2, 0) + 2 * vector(k, 2, 3) . vector(1, 1, 1)", {12, 12, 14}},
        {"Ci = (Cs * k == (0.5, 0.25, 1), P * k == 0, min(4, k, 3) + max(0, 2, k))", {1, 0, 3}},
        {"float n = 0; if (k < 0 && (n = 5) > 0) n += 1; Ci = n", {0, 0, 0}},
        {"color c[2] = {1, 2}; setcomp(c[k], 2 * k, 7); Ci = c[1] + arraylength(c)", {4, 4, 9}},
        {"Ci = (clamp(k, 3, 2), clamp(4 * k, 3, 2), clamp(2.5 * k, 2, 3))", {3, 2, 2.5f}},
        {"float i, n = 9; for (i = 0; i < 3 * k; i++, --n) ++n; n--; Ci = (i, n, k--k)", {3, 8, 2}},
        {"float sides = 0; Ci = (attribute(\"Ri:Sides\", sides), attribute(\"Ri:\", sides), 0)", {1, 0, 0}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_geometry(void)
{
    static const Case cases[] = {
        {"Ci = normalize(vector(3 * k, 0, 4)) + normalize(vector(k - 1))", {0.6f, 0, 0.8f}},
        {"Ci = faceforward(vector(k, 2, 3), -I) + faceforward(vector(10), I, -I)", {9, 8, 7}},
        {"Ci = reflect(vector(k, 0, 1), N)", {1, 0, -1}},
        {"Ci = refract(vector(0.6 * k, 0, 0.8), N, 4 / 3) + refract(vector(0.8, 0, 0.6 * k), N, 2)",
         {0.8f, 0, 0.6f}},
        {"float r, t; fresnel(vector(0, 0, k), N, 1 / 1.5, r, t); Ci = (r, t, 0)", {0.04f, 0.96f, 0}},
        {"float r, t; vector R, T; fresnel(vector(0.8, 0, 0.6 * k), N, 2, r, t, R, T); Ci = R * r + T + t",
         {0.8f, 0, -0.6f}},
        {"Ci = (ptlined((0, 0, 0), (k, 0, 0), (4, 4, 0)), distance(P, E) * k, depth(P))",
         {5, 2.4494897f, 0.25f}},
        {"Ci = rotate(point(2 * k, 0, 5), PI / 2, (1, 0, 0), (1, 0, 3))", {1, 1, 5}},
        {"Ci = (Du(3 * u * k), Deriv(5 * v, 2 * v * k), area(P) * 96)", {3, 2.5f, 1}},
        {"Ci = (filterstep(k, u), filterstep(0.25, 0, k, \"filter\", \"box\"), filterstep(0.5, u, \"width\", "
         "2))",
         {0.5f, 0.75f, 1}},
        {"Ci = calculatenormal(P * k)", {0, 0, -1}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_matrices(void)
{
    static const Case cases[] = {
        {"Ci = transform(translate(scale(matrix k, point 2), vector(1, 0, 0)), point 1)", {3, 2, 2}},
        {"Ci = transform(rotate(matrix k, PI / 2, vector(0, 0, 1)), point(1, 0, 0))", {0, 1, 0}},
        {"matrix a = translate(matrix 1, vector(k, 0, 0)), b = scale(matrix 1, point 3);"
         "Ci = (comp(a * b, 3, 0), comp(b * a, 3, 0), comp(a / b, 3, 0))",
         {3, 1, 1 / 3.0f}},
        {"matrix m = 2 * k; setcomp(m, k, 1, 5); Ci = (determinant(m), m == m * 1, comp(1 / m, 1, 1))",
         {40, 1, 0.2f}},
        {"Ci = transform(mtransform(\"world\", \"object\", matrix k), point(2, 0, 0))", {1, 0, 5}},
        {"Ci = ntransform(scale(matrix k, point(2, 4, 1)), normal 1)", {0.5f, 0.25f, 1}},
        {"Ci = transform(\"world\", \"object\", point(2 * k, 0, 0))", {1, 0, 5}},
        {"Ci = vtransform(\"object\", vector k) + ntransform(\"object\", normal(0, k, 0))",
         {0.5f, 2.5f, 0.5f}},
        {"Ci = transform(matrix \"world\" k, P) + point \"world\" (0, 0, k)", {1, 1, 3}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_colours(void)
{
    static const Case cases[] = {
        {"Ci = color \"hsv\" (k / 3, 0.5, 0.8)", {0.4f, 0.8f, 0.4f}},
        {"Ci = ctransform(\"hsl\", color(0.2, 0.5, 0.7) * k)", {0.5666667f, 0.5555556f, 0.45f}},
        {"Ci = ctransform(\"YIQ\", color k)", {1, 0, 0}},
        {"Ci = ctransform(\"xyY\", color(k, 0, 0))", {0.64f, 0.33f, 0.212671f}},
        {"Ci = Cs * k; string names[] = {\"hsv\", \"hsl\", \"XYZ\", \"xyY\", \"YIQ\"}; float i;"
         "for (i = 0; i < 5; i += k) Ci = ctransform(names[i], \"rgb\", ctransform(names[i], Ci))",
         {0.5f, 0.25f, 1}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_splines(void)
{
    static const Case cases[] = {
        {"Ci = (spline(0 * k, 9, 1, 2, 9), spline(2 * k, 9, 1, 2, 3, 9), spline(k / 2, 0, 0, 16, 0))",
         {1, 3, 9}},
        {"Ci = (spline(\"b-spline\", 0 * k, 6, 0, 12, 99), spline(\"bspline\", k / 2, 48, 0, 48, 0), 0)",
         {3, 24, 0}},
        {"Ci = (spline(\"hermite\", k / 2, 0, 8, 2, 0), spline(\"power\", k / 2, 8, 4, 2, 1), 0)", {2, 4, 0}},
        {"color c[] = {0, 0, 0, 8, (0, 8, 16), 0, 0}; Ci = spline(\"bezier\", 0.75 * k, c)", {1, 4, 7}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_strings_and_queries(void)
{
    static const Case cases[] = {
        {"Ci = format(\"%d|%5.2f|%-3s|%c|%%\", 7.9 * k, k, \"a\", color(k, 0, 0)) == "
         "\"7| 1.00|a  |1.000000 0.000000 0.000000|%\"",
         {1, 1, 1}},
        {"Ci = format(\"%n %s %f %x%\", k, 2) == \"1.000000 2.000000 %f %x%\"", {1, 1, 1}},
        {"string w = u * k > 0.5 ? \"b\" : \"c\"; Ci = (concat(\"a\", w, \"\") == \"ab\", match(\"^[ab]$\", "
         "w), match(\"c\", w))",
         {1, 1, 0}},
        {"string n = \"\"; float x = 7, size[3]; option(\"Format\", size);"
         "Ci = (attribute(\"identifier:name\", n) + attribute(\"identifier:name\", x), n == \"tile\" ? x : "
         "0, size[1])",
         {1, 7, 20}},
        {"string n = \"\"; rendererinfo(\"renderer\", n); Ci = (n == \"Pail\", shadername() == \"a\", "
         "shadername(\"atmosphere\") == \"\")",
         {1, 1, 1}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

/* What would read or write memory in C is only text here. */
static void test_format_strings(void)
{
    static const Case cases[] = {
        {"Ci = format(\"%s%s%s%n%n\", k) == \"1.000000%s%s%n%n\"", {1, 1, 1}},
        {"Ci = format(\"%*d %2$s %hhn %.*f %d\", k, 2) == \"%*d %2$s %hhn %.*f 1\"", {1, 1, 1}},
        {"Ci = format(\"%d %f %c %g\", \"a\", \"%s\", \"%n\", k) == \"a %s %n 1\"", {1, 1, 1}},
        {"Ci = format(\"%g%-\", k) == \"1%-\" && format(\"%g%.\", k) == \"1%.\"", {1, 1, 1}},
        {"Ci = match(\"^ {98}1$\", format(\"%99999999999d\", k))", {1, 1, 1}},
        {"Ci = match(\"^-[0-9]{39}[.]0{99}$\", format(\"%+0999.99999999999f\", -3e38 * k))", {1, 1, 1}},
        {"string f = k > 0 ? \"%g %s\" : \"\"; Ci = format(f, 2) == \"2 %s\"", {1, 1, 1}},
        {"string w = format(\"%99d\", k); float i; for (i = 0; i < 40; i += 1) w = concat(w, w);"
         "Ci = match(\"^.{16384}$\", w)",
         {1, 1, 1}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void test_zero_over_zero(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_shade(bench, "surface a() { float k = 1; Ci = 0 * k / (k - 1); }");
    assert_mentions(bench->messages->str, "NaN");
    bench_assert_at(bench, 0, 0, pail_vec3(0, 0, 0), "0 / 0");
}

static void test_exponential_pattern(void)
{
    g_autoptr(Bench) bench = bench_new();
    bench_shade(bench, "surface a() { Ci = match(\"^( +)+$\", format(\"%60d\", 1)); }");
    assert_mentions(bench->messages->str, "passes the limit");
    bench_assert_at(bench, 0, 0, pail_vec3(0, 0, 0), "match");
}

static void test_noise_identities(void)
{
    static const Case cases[] = {
        {"Ci = (float noise(3 * k), float noise(k, -2), float noise(P * k, 4))", {0.5f, 0.5f, 0.5f}},
        {"point p = P * k + 0.25; Ci = color pnoise(p, point(2, 3, 4)) - color pnoise(p + (4, -3, 8), "
         "point(2, 3, 4))",
         {0, 0, 0}},
        {"Ci = (pnoise(0.25 * k, 5) == pnoise(-4.75, 5), pnoise(0.25 * k, 5) == pnoise(1.25, 5), 0)",
         {1, 0, 0}},
        {"Ci = (cellnoise(P * k) == cellnoise(P + 0.9), cellnoise(-0.1 * k) == cellnoise(0.1), random() == "
         "random())",
         {1, 0, 0}},
        {"uniform float r = random(); float x = random(); Ci = (Du(r) == 0, Du(x) == 0, r > 0)", {1, 0, 1}},
        /* Whether or not a point's neighbours are in its cell. */
        {"point p = P * 0.01 + 0.3; float far = step(0.5, random()); "
         "Ci = (1 - far) * (float noise(p) != float noise(p + 100 * far))",
         {0, 0, 0}},
        {"Ci = abs(color noise(point(k - 1e-6, 0.3, 0.6)) - color noise(point(k + 1e-6, 0.3, 0.6)))",
         {0, 0, 0}},
    };
    check(cases, G_N_ELEMENTS(cases));
}

/* The spreads of gradient noise are those measured in Aqsis; a uniform one is 1 / sqrt(12). */
static void test_noise_statistics(void)
{
    static const struct {
        const char *call;
        float deviation;
    } cases[] = {{"noise(xcomp(p) + 9 * ycomp(p))", 0.1f},
                 {"noise(xcomp(p), ycomp(p))", 0.12f},
                 {"noise(p)", 0.125f},
                 {"noise(p, i * 0.37)", 0.128f},
                 {"cellnoise(p)", 0.289f},
                 {"random()", 0.289f}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_new();
        g_autofree char *source =
            g_strdup_printf("surface a() { float i; Ci = 0; for (i = u - u; i < 200; i += 1) { point p = P * "
                            "171.3 + i * (1.31, 0.77, 2.13);"
                            "float n = %s; Ci += color(n, (n - 0.5) * (n - 0.5), n < 0 || n > 1) / 200; } }",
                            cases[i].call);
        bench_shade(bench, source);
        PailVec3 mean = {0};
        for (int point = 0; point < BENCH_POINTS; point++)
            mean = pail_vec3_add(mean, pail_vec3_scale(pail_vec3_get(bench->planes, BENCH_STRIDE, point),
                                                       1.0f / BENCH_POINTS));
        g_assert_cmpfloat_with_epsilon(mean.x, 0.5, 0.01);
        g_assert_cmpfloat_with_epsilon(sqrtf(mean.y), cases[i].deviation, 0.012);
        g_assert_cmpfloat(mean.z, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/built-ins/operators", test_operators);
    g_test_add_func("/built-ins/geometry", test_geometry);
    g_test_add_func("/built-ins/matrices", test_matrices);
    g_test_add_func("/built-ins/colours", test_colours);
    g_test_add_func("/built-ins/splines", test_splines);
    g_test_add_func("/built-ins/strings-and-queries", test_strings_and_queries);
    g_test_add_func("/built-ins/format-strings", test_format_strings);
    g_test_add_func("/built-ins/exponential-pattern", test_exponential_pattern);
    g_test_add_func("/built-ins/zero-over-zero", test_zero_over_zero);
    g_test_add_func("/built-ins/noise-identities", test_noise_identities);
    g_test_add_func("/built-ins/noise-statistics", test_noise_statistics);
    return g_test_run();
}
