/* A light's axes are found as the renderer finds them. */
#include "paint/outlines.h"

enum { CIRCLE_STEPS = 48, CONE_LINES = 4 };
/* Of a line's greatest depth. */
#define NEAREST_SHARE 0.01

static void add_line(GArray *ends, PailVec3 from, PailVec3 to)
{
    g_array_append_vals(ends, ((PailVec3[]){from, to}), 2);
}

typedef struct {
    PailVec3 middle, x, y;
} Ellipse;

static PailVec3 point_on(Ellipse ellipse, double turns)
{
    return pail_vec3_add_scaled(pail_vec3_add_scaled(ellipse.middle, ellipse.x, cos(2 * G_PI * turns)),
                                ellipse.y, sin(2 * G_PI * turns));
}

static void add_polygon(GArray *ends, Ellipse ellipse, int count, double start)
{
    for (int i = 0; i < count; i++)
        add_line(ends, point_on(ellipse, (i + start) / count), point_on(ellipse, (i + 1 + start) / count));
}

static double number_of(const PailLightInfo *light, const char *name)
{
    const PailParameter *parameter = pail_light_parameter(light, name, PAIL_TYPE_FLOAT);
    return parameter ? parameter->floats[0] : 0;
}

void pail_outline_light(GArray *ends, const PailLightInfo *light, double reach, double scale, bool has_apex)
{
    PailLightPose pose;
    if (!pail_light_pose(light, &pose) || !pose.aims || pose.distant)
        return;
    const PailParameter *given = pail_light_parameter(light, "up", PAIL_TYPE_VECTOR);
    PailVec3 aim = pail_vec3_normalize(pail_vec3_sub(pose.to, pose.from));
    PailMatrix to_world = pail_matrix_load(light->light_to_world);
    PailVec3 up = given ? pail_vec3_load(given->floats) : pail_vec3(0, 1, 0);
    PailVec3 y = pail_vec3_orthonormalize(pail_matrix_vector(&to_world, up), aim);
    if (!(fabsf(pail_vec3_dot(y, aim)) < 0.1 && pail_vec3_length(y) > 0))
        y = pail_vec3_orthonormalize((PailVec3){aim.y, aim.z, -aim.x}, aim);
    PailVec3 x = pail_vec3_cross(y, aim);

    double cone = MIN(number_of(light, "coneangle"), G_PI), width = number_of(light, "width"),
           height = number_of(light, "height");
    if (cone > 0) {
        Ellipse rim = {pail_vec3_add_scaled(pose.from, aim, reach * cos(cone)),
                       pail_vec3_scale(x, reach * sin(cone)), pail_vec3_scale(y, reach * sin(cone))};
        add_polygon(ends, rim, CIRCLE_STEPS, 0);
        for (int i = 0; i < CONE_LINES && has_apex; i++)
            add_line(ends, pose.from, point_on(rim, (double)i / CONE_LINES));
    } else if (width > 0 && height > 0) {
        bool is_round = g_str_equal(light->shader, "disc");
        double half = (is_round ? 0.5 : G_SQRT2 / 2) / scale;
        add_polygon(ends,
                    (Ellipse){pose.from, pail_vec3_scale(x, width * half), pail_vec3_scale(y, height * half)},
                    is_round ? CIRCLE_STEPS : 4, 0.5);
    }
}

void pail_outline_box(GArray *ends, const PailVec3 corners[8])
{
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                add_line(ends, corners[corner], corners[corner | bit]);
}

void pail_outline_camera(GArray *ends, const PailShotInfo *shot, double depth)
{
    PailMatrix to_world = pail_matrix_load_inverse(shot->world_to_camera);
    PailVec3 corners[8];
    for (int i = 0; i < 8; i++) {
        double z = i & 4 ? depth : 0,
               scale = shot->perspective ? z * tan(shot->field_of_view * G_PI / 360) : 1;
        corners[i] =
            pail_matrix_point(&to_world, (PailVec3){shot->screen_window[i & 1] * scale,
                                                    shot->screen_window[2 + (i >> 1 & 1)] * scale, z});
    }
    pail_outline_box(ends, corners);
}

bool pail_outline_project(const PailFrameInfo *frame, const PailVec3 ends[2], PailRasterPoint seen[2])
{
    double depths[] = {pail_world_to_raster(frame, ends[0]).depth,
                       pail_world_to_raster(frame, ends[1]).depth};
    double nearest = NEAREST_SHARE * MAX(depths[0], depths[1]);
    for (int i = 0; i < 2; i++) {
        double share = depths[i] < nearest ? (nearest - depths[i]) / (depths[1 - i] - depths[i]) : 0;
        seen[i] = pail_world_to_raster(frame, pail_vec3_lerp(ends[i], ends[1 - i], share));
    }
    return nearest > 0 && isfinite(seen[0].x + seen[0].y + seen[1].x + seen[1].y);
}
