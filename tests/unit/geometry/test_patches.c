/* Patch meshes, NURBS, trim curves and facets. */
#include "stage.h"

#include <string.h>

static const PailBasis bezier = {{{{-1, 3, -3, 1}, {3, -6, 3, 0}, {-3, 3, 0, 0}, {1, 0, 0, 0}}}, 3};
static const PailBasis b_spline = {{{{-1 / 6.0f, 0.5f, -0.5f, 1 / 6.0f},
                                     {0.5f, -1, 0.5f, 0},
                                     {-0.5f, 0, 0.5f, 0},
                                     {1 / 6.0f, 2 / 3.0f, 1 / 6.0f, 0}}},
                                   1};
static const PailBasis catmull_rom = {
    {{{-0.5f, 1.5f, -1.5f, 0.5f}, {1, -2.5f, 2, -0.5f}, {-0.5f, 0, 0.5f, 0}, {0, 1, 0, 0}}}, 1};
static const PailBasis hermite = {{{{2, 1, -2, 1}, {-3, -2, 3, -1}, {0, 1, 0, 0}, {1, 0, 0, 0}}}, 2};

enum { AROUND = 12, ACROSS = 6 };

static void make_ring(float points[ACROSS][AROUND][3])
{
    for (int j = 0; j < ACROSS; j++) {
        for (int i = 0; i < AROUND; i++) {
            double radius = 1.2 + 0.5 * cos(2 * G_PI * j / ACROSS) + 0.1 * sin(i * i);
            points[j][i][0] = radius * cos(2 * G_PI * i / AROUND);
            points[j][i][1] = radius * sin(2 * G_PI * i / AROUND);
            points[j][i][2] = 0.5 * sin(2 * G_PI * j / ACROSS);
        }
    }
}

/* The weight of each of `count` periodic control points, straight from the basis matrix. */
static void weigh(const PailBasis *basis, int count, double at, double *weights)
{
    int spans = count / basis->step;
    int span = MIN((int)(at * spans), spans - 1);
    double t = at * spans - span;
    const float(*m)[4] = basis->matrix.m;
    memset(weights, 0, sizeof(double) * count);
    for (int k = 0; k < 4; k++)
        weights[(span * basis->step + k) % count] += ((m[0][k] * t + m[1][k]) * t + m[2][k]) * t + m[3][k];
}

static void check_bases(const PailBasis *u_basis, const PailBasis *v_basis)
{
    float ring[ACROSS][AROUND][3];
    make_ring(ring);
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_PATCHES);
    stage->shape.patches = (PailPatches){true, {AROUND, ACROSS}, {true, true}, {*u_basis, *v_basis}};
    stage->attributes.shading_rate = 2;
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, AROUND * ACROSS, ring[0][0]);
    stage_add(stage, "value", PAIL_CLASS_VERTEX, PAIL_TYPE_COLOR, AROUND * ACROSS, ring[0][0]);
    stage_dice(stage);
    g_assert_cmpint(stage_open_edges(stage), ==, 0);

    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        double u_weights[AROUND];
        double v_weights[ACROSS];
        weigh(u_basis, AROUND, p->u, u_weights);
        weigh(v_basis, ACROSS, p->v, v_weights);
        PailVec3 expected = {0};
        for (int j = 0; j < ACROSS; j++)
            for (int i = 0; i < AROUND; i++)
                expected = pail_vec3_add(
                    expected, pail_vec3_scale(pail_vec3_load(ring[j][i]), u_weights[i] * v_weights[j]));
        assert_near(p->P, expected, 1e-5);
        assert_near(p->value, expected, 1e-5);
    }
}

static void test_bases(void)
{
    check_bases(&bezier, &bezier);
    check_bases(&b_spline, &b_spline);
    check_bases(&catmull_rom, &b_spline);
    check_bases(&bezier, &hermite);
}

static void test_bilinear_mesh_primvars(void)
{
    const float mesh[] = {0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0};
    const float values[] = {3, 5, 7, 13, 15, 17};
    for (PailClass storage = PAIL_CLASS_CONSTANT; storage <= PAIL_CLASS_VERTEX; storage++) {
        g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_PATCHES);
        stage->shape.patches = (PailPatches){.counts = {3, 2}};
        memcpy(stage->attributes.texture_corners, (float[]){1, 0, 5, 0, 1, 2, 5, 2}, sizeof(float[8]));
        stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 6, mesh);
        stage_add(stage, "value", storage, PAIL_TYPE_FLOAT, (int[]){1, 2, 6, 6}[storage], values);
        stage_dice(stage);
        g_assert_cmpfloat_with_epsilon(stage_area(stage), 2, 1e-4);
        g_autofree StagePoint *points = stage_points(stage);
        for (const StagePoint *p = points; p < points + stage->points; p++) {
            assert_near(pail_vec3(p->s, p->t, 0), pail_vec3(1 + 2 * p->P.x, 2 * p->P.y, 0), 1e-5);
            assert_near(p->dPdu, pail_vec3(2, 0, 0), 1e-5);
            float smooth = 3 + 2 * p->P.x + 10 * p->P.y;
            float expected = storage == PAIL_CLASS_CONSTANT  ? 3
                             : storage == PAIL_CLASS_UNIFORM ? values[p->u > 0.5]
                                                             : smooth;
            if (storage != PAIL_CLASS_UNIFORM || p->u != 0.5)
                g_assert_cmpfloat_with_epsilon(p->value.x, expected, 1e-4);
        }
    }
}

/* A floor two million units wide passes under the eye. It dices to about what is seen, and stays flat nearby.
 */
static void test_vast_floor(void)
{
    const float floor[] = {-1e6f, -1, -1e6f, 1.1e6f, -1, -1e6f, -1e6f, -1, 0.9e6f, 1e6f, -1, 1e6f};
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_PATCHES);
    stage->shape.patches = (PailPatches){.counts = {2, 2}};
    stage->attributes.shading_rate = 4;
    stage->poses[0].object_to_camera = pail_matrix_rotation(0.1f, pail_vec3(1, 0, 0));
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 4, floor);
    stage_dice(stage);
    g_assert_cmpint(stage->points, <, 200000);
    g_autofree StagePoint *points = stage_points(stage);
    int in_view = 0;
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        g_assert_cmpfloat_with_epsilon(p->P.y, -1, 1e-6 * pail_vec3_length(p->P));
        in_view += fabsf(p->P.x) < 0.4f * p->P.z;
    }
    g_test_message("%d points in view", in_view);
    g_assert_cmpint(in_view, >, 200 * 70 / 4);
    g_assert_cmpint(in_view, <, 30000);
}

static void test_flat_patch_stays_whole_for_rays(void)
{
    const float square[] = {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0};
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_PATCHES);
    stage->shape.patches = (PailPatches){.counts = {2, 2}};
    stage->for_rays = true;
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 4, square);
    stage_dice(stage);
    g_assert_cmpint(stage->faces, ==, 1);
}

static const float circle_knots[] = {0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
static const float line_knots[] = {0, 0, 1, 1};

/* Control point `i` of the unit circle as x, y and w. */
static PailVec3 circle_point(int i)
{
    return pail_vec3(cos(i % 8 * G_PI / 4), sin(i % 8 * G_PI / 4), i % 2 ? G_SQRT2 / 2 : 1);
}

static void test_rational_cylinder(void)
{
    const float varying[] = {0, 0, 1, 1, 2, 2, 3, 4, 0, 0, 1, 1, 2, 2, 3, 4};
    float controls[2][9][4];
    for (int i = 0; i < 18; i++) {
        PailVec3 p = circle_point(i % 9);
        memcpy(controls[i / 9][i % 9], (float[]){p.x, p.y, i < 9 ? 0 : p.z, p.z}, sizeof(float[4]));
    }
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_NURBS);
    stage->shape.nurbs.knots[0] = (PailKnots){3, 9, circle_knots, 0.5f, 3};
    stage->shape.nurbs.knots[1] = (PailKnots){2, 2, line_knots, 0.25f, 1};
    stage_add(stage, "Pw", PAIL_CLASS_VERTEX, PAIL_TYPE_HPOINT, 18, controls[0][0]);
    stage_add(stage, "value", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, 16, varying);
    stage_dice(stage);
    g_assert_cmpfloat_with_epsilon(stage_area(stage), 1.25 * G_PI * 0.75, 2e-3);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        g_assert_cmpfloat_with_epsilon(hypotf(p->P.x, p->P.y), 1, 2e-6);
        g_assert_cmpfloat_with_epsilon(p->P.z, p->v, 2e-6);
        assert_near(pail_vec3(p->u, p->v, 0), pail_vec3(0.5f + 2.5f * p->s, 0.25f + 0.75f * p->t, 0), 1e-6);
        assert_near(p->N, pail_vec3(p->P.x, p->P.y, 0), 1e-5);
        /* Spans 0, 2 and 4 are the ones that are not empty. */
        float knot = p->u;
        if (knot != 1 && knot != 2)
            g_assert_cmpfloat_with_epsilon(p->value.x, knot < 1 ? 0 : knot < 2 ? 1 : 2, 1e-6);
    }
}

/* With its control points at the means of the knots, a spline of any order is the parameter itself. */
static void test_uneven_knots(void)
{
    const float knots[] = {-1, -0.8f, -0.3f, -0.2f, 0, 0.1f, 0.7f, 0.7f, 1.5f, 1.6f, 2, 2.2f, 3};
    float controls[2][8][3] = {0};
    for (int i = 0; i < 16; i++) {
        const float *near = knots + i % 8;
        controls[i / 8][i % 8][0] = (near[1] + near[2] + near[3] + near[4]) / 4;
        controls[i / 8][i % 8][1] = i >= 8;
    }
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_NURBS);
    stage->shape.nurbs.knots[0] = (PailKnots){5, 8, knots, 0, 1.5f};
    stage->shape.nurbs.knots[1] = (PailKnots){2, 2, line_knots, 0, 1};
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 16, controls[0][0]);
    stage_dice(stage);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        assert_near(p->P, pail_vec3(p->u, p->v, 0), 3e-6);
        assert_near(p->dPdu, pail_vec3(1, 0, 0), 2e-5);
    }
}

static void test_trim_curves(void)
{
    const float square[] = {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0};
    const float knots[] = {2, 2, 4, 4};
    float loops[2][3][9];
    PailTrimCurve curves[2];
    for (int loop = 0; loop < 2; loop++) {
        for (int i = 0; i < 9; i++) {
            PailVec3 p = circle_point(i);
            loops[loop][0][i] = p.x * (loop ? 0.4f : 0.9f) + 3 * p.z;
            loops[loop][1][i] = p.y * (loop ? 0.4f : 0.9f) + 3 * p.z;
            loops[loop][2][i] = p.z;
        }
        curves[loop] =
            (PailTrimCurve){{3, 9, circle_knots, 0, 4}, loops[loop][0], loops[loop][1], loops[loop][2]};
    }
    for (int outside = 0; outside < 2; outside++) {
        g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_NURBS);
        stage->shape.nurbs =
            (PailNurbs){{{2, 2, knots, 2, 4}, {2, 2, knots, 2, 4}}, 2, (int[]){1, 1}, curves, outside};
        stage->attributes.shading_rate = 0.25f;
        stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 4, square);
        stage_dice(stage);
        double ring = G_PI * (0.9 * 0.9 - 0.4 * 0.4);
        g_assert_cmpfloat_with_epsilon(stage_area(stage), outside ? 4 - ring : ring, 5e-3);
    }
}

static void test_order_past_the_limit(void)
{
    float knots[34] = {0};
    const float controls[17 * 2 * 3] = {0};
    for (int i = 17; i < 34; i++)
        knots[i] = 1;
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_NURBS);
    stage->shape.nurbs = (PailNurbs){.knots = {{17, 17, knots, 0, 1}, {2, 2, line_knots, 0, 1}}};
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 34, controls);
    stage_dice(stage);
    g_assert_cmpint(stage->faces, ==, 0);
    g_assert_nonnull(strstr(stage->messages->str, "from 2 to 16"));
}

/* Its facets run along their shared edges in opposite directions, and along different axes. */
static void test_pyramid_of_facets(void)
{
    const float vertices[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0.2f, 0, 1.5f};
    const int sizes[] = {4, 3, 3, 3, 3}, indices[] = {3, 2, 1, 0, 0, 1, 4, 4, 1, 2, 3, 4, 2, 3, 0, 4};
    g_autoptr(Stage) stage = stage_new(PAIL_SHAPE_POLYGONS);
    stage_add(stage, "P", PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, 5, vertices);
    stage_add(stage, "value", PAIL_CLASS_VARYING, PAIL_TYPE_COLOR, 5, vertices);
    stage->shape.polygons = (PailPolygons){5, NULL, 5, sizes, G_N_ELEMENTS(indices), indices, false};
    stage_dice(stage);
    g_assert_cmpint(stage_open_edges(stage), ==, 0);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        assert_near(p->value, p->P, 3e-6);
        assert_near(pail_vec3(p->s, p->t, p->P.z), p->P, 3e-6);
        g_assert_cmpfloat(pail_vec3_dot(p->N, pail_vec3_sub(p->P, pail_vec3(0, 0, 0.5f))), >, 0.4);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/patches/bases", test_bases);
    g_test_add_func("/patches/bilinear-mesh-primvars", test_bilinear_mesh_primvars);
    g_test_add_func("/patches/vast-floor", test_vast_floor);
    g_test_add_func("/patches/flat-patch-stays-whole-for-rays", test_flat_patch_stays_whole_for_rays);
    g_test_add_func("/nurbs/rational-cylinder", test_rational_cylinder);
    g_test_add_func("/nurbs/uneven-knots", test_uneven_knots);
    g_test_add_func("/nurbs/trim-curves", test_trim_curves);
    g_test_add_func("/nurbs/order-past-the-limit", test_order_past_the_limit);
    g_test_add_func("/facets/pyramid", test_pyramid_of_facets);
    return g_test_run();
}
