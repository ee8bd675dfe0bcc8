/* The points lie on a grid over the picture. */
#include "model/visible_points.h"

#include <float.h>

/* A light that reaches less than this share of them is hidden. */
#define LEAST_LIT_SHARE 0.03
/* Of the way to what hides it. */
#define IN_FRONT_SHARE 0.8
enum { OFFSET_PIXELS = 2 };

void pail_visible_points_gather(PailVisiblePoints *visible, const PailViewPicture *picture)
{
    const PailFrameInfo *frame = picture->frame;
    visible->subject = pail_manipulator_subject(picture);
    visible->view_height = frame->height * pail_manipulator_viewpoint(picture, NULL).pixel_size;
    visible->point_count = 0;
    for (int i = 0; i < PAIL_VISIBLE_GRID * PAIL_VISIBLE_GRID; i++) {
        int column = i % PAIL_VISIBLE_GRID, row = i / PAIL_VISIBLE_GRID;
        double x = (column + 0.5) * frame->width / PAIL_VISIBLE_GRID,
               y = (row + 0.5) * frame->height / PAIL_VISIBLE_GRID;
        PailVec3 point, normal;
        if (!pail_manipulator_surface(picture, x, y, &point, &normal))
            continue;
        /* A draft's depths are coarse, and their slopes may be flat, so it also moves toward the camera.
         */
        PailRasterPoint seen = pail_world_to_raster(frame, point);
        seen.depth *= 0.97;
        visible->points[visible->point_count] = pail_vec3_add_scaled(
            pail_raster_to_world(frame, seen), normal, OFFSET_PIXELS * visible->view_height / frame->height);
        visible->normals[visible->point_count++] = normal;
    }
}

/* The cosine of the widest angle from its aim at which it shines. */
static double beam_cosine(const PailLightInfo *light, const PailLightPose *pose)
{
    const PailParameter *cone = pail_light_parameter(light, "coneangle", PAIL_TYPE_FLOAT);
    return pose->distant || !pose->aims                            ? -1
           : cone                                                  ? cos(MIN(cone->floats[0], G_PI))
           : pail_light_parameter(light, "width", PAIL_TYPE_FLOAT) ? 0
                                                                   : -1;
}

static int aim_rays(const PailVisiblePoints *visible, const PailLightPose *pose, double cosine,
                    bool only_facing, PailProbeRay *rays)
{
    PailVec3 back = pail_vec3_normalize(pail_vec3_sub(pose->from, pose->to));
    int count = 0;
    for (int i = 0; i < visible->point_count; i++) {
        PailVec3 point = visible->points[i], way = pose->distant ? back : pail_vec3_sub(pose->from, point),
                 unit = pail_vec3_normalize(way);
        if (pail_vec3_dot(unit, back) >= cosine &&
            (!only_facing || pail_vec3_dot(unit, visible->normals[i]) > 0))
            rays[count++] = (PailProbeRay){{point.x, point.y, point.z},
                                           {unit.x, unit.y, unit.z},
                                           pose->distant ? FLT_MAX : pail_vec3_length(way),
                                           true};
    }
    return count;
}

/* If nothing faces it, what is seen is itself in the way, as a floor is for a light beneath it. */
int pail_visible_points_aim_rays(const PailVisiblePoints *visible, const PailLightInfo *light,
                                 PailProbeRay *rays)
{
    PailLightPose pose;
    if (!pail_light_pose(light, &pose))
        return 0;
    int count = aim_rays(visible, &pose, beam_cosine(light, &pose), true, rays);
    return count > 0 ? count : aim_rays(visible, &pose, beam_cosine(light, &pose), false, rays);
}

PailObstruction pail_visible_points_find_obstruction(const PailVisiblePoints *visible,
                                                     const PailProbeRay *rays, const PailProbeResult *results,
                                                     int count)
{
    int lit = 0, most = 0, chosen = -1;
    double nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        int alike = 0;
        for (int j = 0; j < count && results[i].object; j++)
            alike += results[j].object == results[i].object;
        double distance = pail_vec3_distance(pail_vec3_load(rays[i].origin), visible->subject);
        lit += !results[i].object;
        if (alike > most || (alike > 0 && alike == most && distance < nearest)) {
            most = alike;
            nearest = distance;
            chosen = i;
        }
    }
    if (chosen < 0 || lit > LEAST_LIT_SHARE * count)
        return (PailObstruction){0};
    const PailProbeRay *ray = &rays[chosen];
    return (PailObstruction){results[chosen].object,
                             pail_vec3_add_scaled(pail_vec3_load(ray->origin), pail_vec3_load(ray->direction),
                                                  IN_FRONT_SHARE * results[chosen].distance)};
}
