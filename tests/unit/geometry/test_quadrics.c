/* Quadrics against the formulas of the specification, and what all surfaces owe to their callers. */
#include "stage.h"

#include <string.h>

typedef struct {
    PailShapeKind kind;
    float arguments[7];
} Quadric;

static const Quadric sphere = {PAIL_SHAPE_SPHERE, {1.5f, -1.5f, 1.5f, 360}};
static const Quadric torus = {PAIL_SHAPE_TORUS, {1.2f, 0.5f, 0, 360, 360}};

static Stage *quadric_stage(const Quadric *quadric)
{
    Stage *stage = stage_new(quadric->kind);
    memcpy(stage->shape.quadric, quadric->arguments, sizeof quadric->arguments);
    return stage;
}

static PailVec3 turn(double x, double y, double z, double degrees)
{
    double angle = degrees * G_PI / 180;
    return pail_vec3(x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle), z);
}

static PailVec3 formula(const Quadric *quadric, double u, double v)
{
    const float *a = quadric->arguments;
    switch (quadric->kind) {
    case PAIL_SHAPE_SPHERE: {
        double phi = asin((double)a[1] / a[0]) * (1 - v) + asin((double)a[2] / a[0]) * v;
        return turn(a[0] * cos(phi), 0, a[0] * sin(phi), u * a[3]);
    }
    case PAIL_SHAPE_CONE:
        return turn(a[1] * (1 - v), 0, v * a[0], u * a[2]);
    case PAIL_SHAPE_CYLINDER:
        return turn(a[0], 0, a[1] + v * (a[2] - a[1]), u * a[3]);
    case PAIL_SHAPE_HYPERBOLOID:
        return turn(pail_lerp(a[0], a[3], v), pail_lerp(a[1], a[4], v), pail_lerp(a[2], a[5], v), u * a[6]);
    case PAIL_SHAPE_PARABOLOID: {
        double z = a[1] + v * (a[2] - a[1]);
        return turn(a[0] * sqrt(z / a[2]), 0, z, u * a[3]);
    }
    case PAIL_SHAPE_DISK:
        return turn(a[1] * (1 - v), 0, a[0], u * a[2]);
    default: {
        double phi = (a[2] + v * (a[3] - a[2])) * G_PI / 180;
        return turn(a[0] + a[1] * cos(phi), 0, a[1] * sin(phi), u * a[4]);
    }
    }
}

static void check_formula(const Quadric *quadric)
{
    const float corners[] = {1, 2, 4, 8};
    const double h = 1.0 / 512;
    g_autoptr(Stage) stage = quadric_stage(quadric);
    stage_add(stage, "value", PAIL_CLASS_VARYING, PAIL_TYPE_FLOAT, 4, corners);
    stage_dice(stage);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        assert_near(p->P, formula(quadric, p->u, p->v), 4e-6);
        g_assert_cmpfloat_with_epsilon(p->value.x, (1 + p->u) * (1 + 3 * p->v), 1e-5);
        g_assert_cmpfloat_with_epsilon(p->s, p->u, 1e-6);
        g_assert_cmpfloat_with_epsilon(p->t, p->v, 1e-6);
        if (p->v < 0.1 || p->v > 0.9)
            continue;
        PailVec3 along_u = pail_vec3_sub(formula(quadric, p->u + h, p->v), formula(quadric, p->u - h, p->v));
        PailVec3 along_v = pail_vec3_sub(formula(quadric, p->u, p->v + h), formula(quadric, p->u, p->v - h));
        assert_near(p->dPdu, pail_vec3_scale(along_u, 0.5 / h), 1e-3);
        assert_near(p->dPdv, pail_vec3_scale(along_v, 0.5 / h), 1e-3);
        assert_near(p->N, pail_vec3_normalize(pail_vec3_cross(along_u, along_v)), 1e-3);
    }
}

static void test_formulas(void)
{
    static const Quadric quadrics[] = {
        {PAIL_SHAPE_SPHERE, {1, -1, 0.6f, 300}},
        {PAIL_SHAPE_SPHERE, {1, 0.9f, -0.2f, -200}},
        {PAIL_SHAPE_CONE, {1.5f, 1, -270}},
        {PAIL_SHAPE_CYLINDER, {0.7f, -1, 0.5f, 360}},
        {PAIL_SHAPE_HYPERBOLOID, {1, -0.5f, -1, 0.2f, 1, 1, 330}},
        {PAIL_SHAPE_PARABOLOID, {1, 0, 1.5f, 360}},
        {PAIL_SHAPE_PARABOLOID, {1, -0.3f, -1.5f, 100}},
        {PAIL_SHAPE_DISK, {0.3f, 1.2f, 200}},
        {PAIL_SHAPE_TORUS, {1, 0.3f, 250, -40, -300}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(quadrics); i++)
        check_formula(&quadrics[i]);
}

static void test_normals_at_poles(void)
{
    g_autoptr(Stage) stage = quadric_stage(&sphere);
    stage->primitive.flip_normals = true;
    stage_dice(stage);
    g_autofree StagePoint *points = stage_points(stage);
    int at_poles = 0;
    for (const StagePoint *p = points; p < points + stage->points; p++) {
        assert_near(p->N, pail_vec3_scale(p->P, -1 / 1.5f), 1e-3);
        at_poles += p->v == 0 || p->v == 1;
    }
    g_assert_cmpint(at_poles, >, 8);
}

static void test_faces_wind_about_the_normal(void)
{
    for (int flip = 0; flip < 2; flip++) {
        g_autoptr(Stage) stage = quadric_stage(&torus);
        stage->primitive.flip_normals = flip;
        stage_dice(stage);
        for (guint i = 0; i < stage->grids->len; i++) {
            const PailGrid *grid = stage->grids->pdata[i];
            float normals[3 * PAIL_GRID_MAX_POINTS];
            grid->source->variable(grid, PAIL_GRID_NG, normals);
            for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
                PailVec3 p[4];
                for (int k = 0; k < 4; k++)
                    p[k] = pail_vec3_get(grid->P, grid->stride, face->corners[k]);
                PailVec3 wound = pail_vec3_cross(pail_vec3_sub(p[2], p[0]), pail_vec3_sub(p[3], p[1]));
                g_assert_cmpfloat(
                    pail_vec3_dot(wound, pail_vec3_get(normals, grid->stride, face->corners[0])), >=, 0);
            }
        }
    }
}

static void test_watertight(void)
{
    const float rates[] = {0.7f, 1, 3, 11, 50, 4000};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(rates); i++) {
        g_autoptr(Stage) stage = quadric_stage(i & 1 ? &torus : &sphere);
        stage->attributes.shading_rate = rates[i / 4];
        stage->for_rays = i & 2;
        stage_dice(stage);
        g_assert_cmpint(stage->faces, >, 0);
        g_assert_cmpint(stage_open_edges(stage), ==, 0);
    }
}

static void test_eye_inside_and_on_the_surface(void)
{
    const float distances[] = {0, 1.4f, 1.5f};
    for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
        g_autoptr(Stage) stage = quadric_stage(&sphere);
        memcpy(stage->poses[0].object_to_camera.m[3], (float[]){0, distances[i], 0}, sizeof(float[3]));
        stage->attributes.shading_rate = 16;
        stage_dice(stage);
        g_assert_cmpint(stage->points, <, 100000);
        g_assert_cmpfloat_with_epsilon(stage_area(stage), 4 * G_PI * 1.5 * 1.5, 0.05);
    }
}

static void test_rate(void)
{
    for (int rate = 1; rate <= 4; rate *= 4) {
        g_autoptr(Stage) stage = quadric_stage(&(Quadric){PAIL_SHAPE_SPHERE, {1.5f, -1.5f, 1.5f, 360}});
        stage->attributes.shading_rate = rate;
        stage_dice(stage);
        /* The front and the back each cover the disc that the sphere is seen as. */
        double pixels = 2 * G_PI * 250 * 250 * 1.5 * 1.5 / (6 * 6 - 1.5 * 1.5);
        g_test_message("rate %d: %d faces in %u grids over %.0f pixels", rate, stage->faces,
                       stage->grids->len, pixels);
        g_assert_cmpfloat(stage->faces, >, pixels / rate);
        g_assert_cmpfloat(stage->faces, <, 2.6 * pixels / rate);
        g_assert_cmpint(stage->points / stage->grids->len, >, 150);
        g_assert_cmpint(stage->faces_culled, >, stage->faces / (rate == 1 ? 4 : 10));
    }
}

/* Differences across the grid, as calculatenormal() takes them, give the analytic normal on borders too. */
static void test_derivatives(void)
{
    g_autoptr(Stage) stage = quadric_stage(&torus);
    stage_dice(stage);
    for (guint i = 0; i < stage->grids->len; i++) {
        const PailGrid *grid = stage->grids->pdata[i];
        for (int axis = 0; axis < 2; axis++) {
            float exact[3 * PAIL_GRID_MAX_POINTS];
            float found[3 * PAIL_GRID_MAX_POINTS];
            grid->source->variable(grid, PAIL_GRID_DPDU + axis, exact);
            for (int channel = 0; channel < 3; channel++)
                grid->source->derivative(grid, axis, grid->P + channel * grid->stride,
                                         found + channel * grid->stride);
            for (int k = 0; k < grid->stride; k++) {
                PailVec3 tangent = pail_vec3_get(exact, grid->stride, k);
                assert_near(pail_vec3_get(found, grid->stride, k), tangent, 0.06 * pail_vec3_length(tangent));
            }
        }
    }
}

/* On a disk that faces the camera, du and dv are the same function of v in every grid. */
static void test_steps_are_smooth(void)
{
    g_autoptr(Stage) stage = quadric_stage(&(Quadric){PAIL_SHAPE_DISK, {0, 1.5f, 360}});
    stage->poses[0].object_to_camera = pail_matrix_translation(pail_vec3(0, 0, 5));
    stage->attributes.shading_rate = 4;
    stage_dice(stage);
    g_assert_cmpint(stage->grids->len, >, 8);
    for (guint i = 0; i < stage->grids->len; i++) {
        const PailGrid *grid = stage->grids->pdata[i];
        float v[PAIL_GRID_MAX_POINTS];
        float du[PAIL_GRID_MAX_POINTS];
        float dv[PAIL_GRID_MAX_POINTS];
        grid->source->variable(grid, PAIL_GRID_V, v);
        grid->source->variable(grid, PAIL_GRID_DU, du);
        grid->source->variable(grid, PAIL_GRID_DV, dv);
        for (int k = 0; k < grid->count; k++) {
            g_assert_cmpfloat_with_epsilon(1 / du[k], MAX(2 * G_PI * 75 * (1 - v[k]) / 2, 1), 1e-3);
            g_assert_cmpfloat_with_epsilon(dv[k], 2 / 75.0, 1e-6);
        }
    }
}

/* The second pose is a larger sphere, and the displacement turns with the object. */
static void test_poses(void)
{
    g_autoptr(Stage) stage = quadric_stage(&sphere);
    g_autoptr(PailArena) scratch = pail_arena_new();
    const PailShape larger = {.kind = PAIL_SHAPE_SPHERE, .quadric = {2.5f, -2.5f, 2.5f, 360}};
    const PailVec3 centres[2] = {pail_vec3_load(stage->poses[0].object_to_camera.m[3]), {1, 2, 9}};
    stage->poses[1] = (PailPose){.time = 1,
                                 .object_to_camera = pail_matrix_translation(centres[1]),
                                 .shape = &stage->shape,
                                 .next_shape = &larger,
                                 .blend = 0.5f};
    stage->primitive.pose_count = 2;
    stage->primitive.displacement_radius = 0.3f;
    stage_dice(stage);
    for (guint i = 0; i < stage->grids->len; i++) {
        PailGrid *grid = stage->grids->pdata[i];
        float moved[3 * PAIL_GRID_MAX_POINTS];
        for (int k = 0; k < grid->stride; k++)
            pail_vec3_set(grid->P, grid->stride, k,
                          pail_vec3_lerp(centres[0], pail_vec3_get(grid->P, grid->stride, k), 1.2f));
        pail_grid_pose(grid, 1, scratch, moved);
        for (int k = 0; k < grid->count; k++) {
            float radius = pail_vec3_length(pail_vec3_sub(pail_vec3_get(moved, grid->stride, k), centres[1]));
            g_assert_cmpfloat_with_epsilon(radius, 2.3, 1e-5);
        }
    }
}

static void test_projective_transform(void)
{
    g_autoptr(Stage) stage = quadric_stage(&torus);
    stage->poses[0].object_to_camera.m[0][3] = 0.15f;
    stage_dice(stage);
    g_autofree StagePoint *points = stage_points(stage);
    for (const StagePoint *p = points; p < points + stage->points; p++)
        assert_near(p->P, formula(&torus, p->u, p->v), 2e-5);
    g_assert_cmpint(stage_open_edges(stage), ==, 0);
}

static void test_degenerate_arguments(void)
{
    const float values[] = {0, 1e-30f, -1e30f, 3e38f};
    for (int kind = PAIL_SHAPE_SPHERE; kind <= PAIL_SHAPE_TORUS; kind++) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            g_autoptr(Stage) stage =
                quadric_stage(&(Quadric){kind, {values[i], 0, values[i], 0, values[i], 0, 0}});
            stage->attributes.shading_rate = 100;
            stage_dice(stage);
            g_assert_cmpint(stage->points, <, 100000);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/quadrics/formulas", test_formulas);
    g_test_add_func("/quadrics/normals-at-poles", test_normals_at_poles);
    g_test_add_func("/quadrics/faces-wind-about-the-normal", test_faces_wind_about_the_normal);
    g_test_add_func("/quadrics/watertight", test_watertight);
    g_test_add_func("/quadrics/eye-inside-and-on-the-surface", test_eye_inside_and_on_the_surface);
    g_test_add_func("/quadrics/rate", test_rate);
    g_test_add_func("/quadrics/derivatives", test_derivatives);
    g_test_add_func("/quadrics/steps-are-smooth", test_steps_are_smooth);
    g_test_add_func("/quadrics/poses", test_poses);
    g_test_add_func("/quadrics/projective-transform", test_projective_transform);
    g_test_add_func("/quadrics/degenerate-arguments", test_degenerate_arguments);
    return g_test_run();
}
