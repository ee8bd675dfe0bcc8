/* What must hold of the node library's noises whatever their pattern. tests/blender compares the patterns. */
#include "bench.h"

/* Each sets `c` from `p`, in `d` dimensions. */
static const char *const noises[] = {
    "c = node_white_noise_color(d, p, p[1])",
    "node_noise(\"fbm\", d, 1, p, p[1], 1, 2.5, 0.5, 2, 0, 0, 0.7, x, c)",
    "node_voronoi(\"f1\", \"euclidean\", d, 0, p, p[1], 1, 1, 0.5, 2, 0, 0, 1, x, c, q, w); c += x + q + w",
    "node_voronoi(\"f2\", \"minkowski\", d, 0, p, p[1], 1, 0, 0, 2, 0, 1.5, 1, x, c, q, w); c += x + q + w",
    "node_voronoi(\"smooth_f1\", \"manhattan\", d, 0, p, p[1], 1, 0, 0, 2, 1, 0, 1, x, c, q, w); c += x + q "
    "+ w",
    "node_voronoi(\"distance_to_edge\", \"euclidean\", d, 0, p, p[1], 1, 0, 0, 2, 0, 0, 1, x, c, q, w); c = "
    "x",
    "node_voronoi(\"n_sphere_radius\", \"euclidean\", d, 0, p, p[1], 1, 0, 0, 2, 0, 0, 1, x, c, q, w); c = x",
};

/* `body` may call pattern(p). */
static void shade(Bench *bench, const char *noise, int dimensions, const char *body)
{
    g_autofree char *source =
        g_strdup_printf("#include <pail/nodes/voronoi.sl>\n"
                        "color pattern(point p) { float d = %d, x, w; point q; color c; %s; return c; }\n"
                        "surface a() { %s; }",
                        dimensions, noise, body);
    bench_shade(bench, source);
}

static void assert_everywhere(const Bench *bench, PailVec3 expected, const char *what)
{
    for (int point = 0; point < BENCH_POINTS; point++)
        bench_assert_at(bench, 0, point, expected, what);
}

/* Points that share a cell take a shorter way. Half of the grid does, and the rest alternates between cells.
 */
static void test_neighbours_make_no_difference(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        for (int dimensions = 1; dimensions <= 4; dimensions++) {
            g_autoptr(Bench) bench = bench_new();
            shade(bench, noises[i], dimensions,
                  "point a = (0.3, -1.6, 2.2), b = (0.3, 5.1, -7.4);"
                  "float odd = v < 0.5 ? v > 0.2 : mod(round(12 * u), 2);"
                  "color alone = odd != 0 ? pattern(a) : pattern(b);"
                  "Ci = (pattern(odd != 0 ? a : b) == alone, pattern(a) != pattern(b), 0)");
            assert_everywhere(bench, pail_vec3(1, 1, 0), noises[i]);
        }
    }
}

static void test_nearest_site_is_at_its_distance(void)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        g_autoptr(Bench) bench = bench_new();
        shade(bench,
              "float second, edge; p[2] *= d - 2;"
              "node_voronoi(\"f2\", \"euclidean\", d, 0, p, 0, 1, 0, 0, 2, 0, 0, 1, second, c, q, w);"
              "node_voronoi(\"distance_to_edge\", \"euclidean\", d, 0, p, 0, 1, 0, 0, 2, 0, 0, 1, edge, c, "
              "q, w);"
              "node_voronoi(\"f1\", \"euclidean\", d, 0, p, 0, 1, 0, 0, 2, 0, 0, 1, x, c, q, w);"
              "c = (abs(distance(p, q) - x) < 1e-5, x <= second, edge > (second - x) / 2 - 1e-5)",
              dimensions, "Ci = pattern(P * 7.3 - 4)");
        assert_everywhere(bench, pail_vec3(1, 1, 1), "the nearest site");
    }
}

static void test_noise_is_finite_anywhere(void)
{
    g_autoptr(Bench) bench = bench_new();
    shade(bench, noises[1], 3, "Ci = abs(pattern(point(1e38 * u, 1 / v, u / v)) - 0.5); Ci = step(Ci, 0.5)");
    assert_everywhere(bench, pail_vec3(1, 1, 1), "noise");
}

static void test_unknown_modes_are_named(void)
{
    g_autoptr(Bench) bench = bench_new();
    shade(bench, "node_voronoi(\"f3\", \"euclidean\", d, 0, p, 0, 1, 0, 0, 2, 0, 0, 1, x, c, q, w)", 3,
          "Ci = pattern(P) + node_math(\"plus\", u, v, 0)");
    g_assert_nonnull(strstr(bench->messages->str, "no mode called \"f3\""));
    g_assert_nonnull(strstr(bench->messages->str, "no mode called \"plus\""));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/node-library/neighbours-make-no-difference", test_neighbours_make_no_difference);
    g_test_add_func("/node-library/nearest-site-is-at-its-distance", test_nearest_site_is_at_its_distance);
    g_test_add_func("/node-library/noise-is-finite-anywhere", test_noise_is_finite_anywhere);
    g_test_add_func("/node-library/unknown-modes-are-named", test_unknown_modes_are_named);
    return g_test_run();
}
