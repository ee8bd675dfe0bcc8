/* Everything here is in world space, unless it says otherwise. */
#include "model/manipulator.h"

#include <stdlib.h>
#include <string.h>

enum { FIT_REACH = 2, SUBJECT_GRID = 9 };
/* Depth that changes faster than this across a pixel, in the pixel's own size, belongs to another surface. */
#define STEEPEST_SLOPE 12
#define RING_SHARE 0.23

bool pail_light_pose(const PailLightInfo *light, PailLightPose *pose)
{
    const PailParameter *from = pail_light_parameter(light, "from", PAIL_TYPE_POINT);
    const PailParameter *to = pail_light_parameter(light, "to", PAIL_TYPE_POINT);
    bool placed = !from || from->count != 3, has_to = !placed && to && to->count == 3;
    PailVec3 source = placed ? (PailVec3){0} : pail_vec3_load(from->floats);
    PailVec3 target = placed ? (PailVec3){0, 0, 1} : has_to ? pail_vec3_load(to->floats) : source;
    PailMatrix to_world = pail_matrix_load(light->light_to_world);
    *pose = (PailLightPose){
        .from = pail_matrix_point(&to_world, source),
        .to = pail_matrix_point(&to_world, target),
        .aims = placed || has_to,
        .distant = light->distant && (placed || has_to),
        .placed = placed,
    };
    return !placed || light->has_source;
}

PailMatrix pail_light_placement_for(const PailLightInfo *light, const PailMatrix *light_to_world)
{
    PailMatrix to_light = pail_matrix_load_inverse(light->light_to_world);
    PailMatrix change = pail_matrix_multiply(light_to_world, &to_light);
    PailMatrix placement = pail_matrix_load(light->placement);
    return pail_matrix_round(pail_matrix_multiply(&change, &placement));
}

/* The light's axes take the shortest turn to the new aim. */
PailMatrix pail_light_placement(const PailLightInfo *light, const PailLightPose *pose)
{
    PailVec3 old_aim = pail_vec3_normalize(pail_vec3_load(light->light_to_world + 8));
    PailVec3 aim = pail_vec3_normalize(pail_vec3_sub(pose->to, pose->from));
    PailVec3 hinge = pail_vec3_cross(old_aim, aim);
    float angle = atan2f(pail_vec3_length(hinge), pail_vec3_dot(old_aim, aim));
    if (pail_vec3_length(hinge) == 0)
        hinge = pail_vec3_load(light->light_to_world);

    PailMatrix to_world = pail_matrix_load(light->light_to_world), turn = pail_matrix_rotation(angle, hinge);
    PailMatrix moved = pail_matrix_multiply(&to_world, &turn);
    pail_matrix_set_row(&moved, 3, pose->from);
    return pail_light_placement_for(light, &moved);
}

/* ---- What the picture shows */

/* NaN where there is nothing. */
static double depth_at(const PailViewPicture *picture, int x, int y)
{
    const float *pixel = pail_picture_pixel(picture, x, y);
    int z = pail_picture_channel(picture, "z");
    return pixel && z >= 0 && pixel[z] > 0 && pail_depth_is_surface(pixel[z]) ? pixel[z] : NAN;
}

static double pixel_size(const PailFrameInfo *frame, double depth)
{
    return pail_vec3_length(
        pail_raster_vector(frame, (PailRasterPoint){0, 0, depth}, (PailRasterPoint){0, 1, depth}));
}

/* The change of depth for each step of (dx, dy), by least squares over the lines near the pixel. */
static double fit_slope(const PailViewPicture *picture, int x, int y, int dx, int dy)
{
    double middle = depth_at(picture, x, y), limit = STEEPEST_SLOPE * pixel_size(picture->frame, middle);
    double moment = 0, weight = 0;
    for (int line = -1; line <= 1; line++) {
        double base = depth_at(picture, x + line * dy, y + line * dx);
        for (int step = -FIT_REACH; step <= FIT_REACH && fabs(base - middle) <= limit; step++) {
            double rise = depth_at(picture, x + line * dy + step * dx, y + line * dx + step * dy) - base;
            if (fabs(rise) <= limit * abs(step)) {
                moment += rise * step;
                weight += step * step;
            }
        }
    }
    return weight > 0 ? moment / weight : 0;
}

bool pail_manipulator_surface(const PailViewPicture *picture, double x, double y, PailVec3 *point,
                              PailVec3 *normal)
{
    const PailFrameInfo *frame = picture->frame;
    int column = (int)floor(x), row = (int)floor(y);
    PailRasterPoint raster = {x, y, depth_at(picture, column, row)};
    if (isnan(raster.depth))
        return false;
    *point = pail_raster_to_world(frame, raster);
    PailRasterPoint right = {x + 1, y, raster.depth + fit_slope(picture, column, row, 1, 0)};
    PailRasterPoint below = {x, y + 1, raster.depth + fit_slope(picture, column, row, 0, 1)};
    *normal = pail_vec3_normalize(
        pail_vec3_cross(pail_raster_vector(frame, raster, right), pail_raster_vector(frame, raster, below)));
    if (pail_vec3_dot(*normal, pail_raster_line_of_sight(frame, x, y)) > 0)
        *normal = pail_vec3_scale(*normal, -1);
    return true;
}

static int compare_depths(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Over that share of the picture's width and height, round its middle; NaN if there is nothing. */
static double median_depth(const PailViewPicture *picture, double share)
{
    double depths[SUBJECT_GRID * SUBJECT_GRID];
    int count = 0;
    for (int i = 0; i < SUBJECT_GRID * SUBJECT_GRID; i++) {
        int column = i % SUBJECT_GRID, row = i / SUBJECT_GRID;
        double x = 0.5 + share * (column / (SUBJECT_GRID - 1.0) - 0.5),
               y = 0.5 + share * (row / (SUBJECT_GRID - 1.0) - 0.5);
        depths[count] =
            depth_at(picture, (int)(picture->frame->width * x), (int)(picture->frame->height * y));
        count += !isnan(depths[count]);
    }
    qsort(depths, count, sizeof *depths, compare_depths);
    return count > 0 ? depths[count / 2] : NAN;
}

/* A slender thing in the middle is the subject, and not the floor behind it; a gap there is none. */
static double subject_depth(const PailViewPicture *picture)
{
    double depth = fmin(median_depth(picture, 0.5), median_depth(picture, 0.08));
    return isnan(depth) ? MAX(pail_world_to_raster(picture->frame, (PailVec3){0}).depth, 1) : depth;
}

PailVec3 pail_manipulator_subject(const PailViewPicture *picture)
{
    const PailFrameInfo *frame = picture->frame;
    return pail_raster_to_world(
        frame, (PailRasterPoint){frame->width / 2.0, frame->height / 2.0, subject_depth(picture)});
}

/* A level camera's x has no part along the upright axis. Of two such axes, the one nearer its y wins. */
PailVec3 pail_manipulator_up(const float world_to_camera[16])
{
    static const PailVec3 axes[] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    PailMatrix to_camera = pail_matrix_load(world_to_camera);
    PailVec3 up = axes[0];
    double best = -INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
        PailVec3 seen = pail_vec3_normalize(pail_matrix_vector(&to_camera, axes[i]));
        double score = fabsf(seen.y) - 20 * fabsf(seen.x);
        if (score > best)
            up = pail_vec3_scale(axes[i], seen.y < 0 ? -1 : 1);
        best = MAX(best, score);
    }
    return up;
}

PailCompass pail_manipulator_compass(const float world_to_camera[16])
{
    PailVec3 up = pail_manipulator_up(world_to_camera);
    PailMatrix to_camera = pail_matrix_load(world_to_camera),
               to_world = pail_matrix_load_inverse(world_to_camera);
    PailVec3 right = pail_vec3_orthonormalize(pail_vec3_load(to_world.m[0]), up);
    PailVec3 ahead = pail_vec3_cross(right, up), seen = pail_matrix_vector(&to_camera, ahead);
    return (PailCompass){up, pail_vec3_scale(ahead, seen.z < 0 ? -1 : 1), right};
}

/* ---- Lights */

static bool is_in_view(const PailViewPicture *picture, PailVec3 point)
{
    return pail_raster_point_is_visible(picture->frame, pail_world_to_raster(picture->frame, point));
}

/* What the light swings around. Its `to` may only give a direction, and then the subject sets the distance.
 */
static PailVec3 find_pivot(const PailViewPicture *picture, const PailLightPose *pose)
{
    if (pose->aims && (pose->distant || (!pose->placed && is_in_view(picture, pose->to))))
        return pose->to;
    PailVec3 subject = pail_manipulator_subject(picture);
    PailVec3 axis = pail_vec3_normalize(pail_vec3_sub(pose->to, pose->from));
    double reach = pail_vec3_dot(pail_vec3_sub(subject, pose->from), axis);
    return pose->aims && reach > 0 ? pail_vec3_add_scaled(pose->from, axis, reach) : subject;
}

static bool is_charted(const PailViewPicture *picture, const PailLightPose *pose)
{
    return pose->distant || !is_in_view(picture, pose->from);
}

double pail_manipulator_ring_radius(const PailFrameInfo *frame)
{
    return RING_SHARE * MIN(frame->width, frame->height);
}

PailHandles pail_manipulator_handles(const PailViewPicture *picture, const PailLightPose *pose)
{
    const PailFrameInfo *frame = picture->frame;
    PailVec3 pivot = find_pivot(picture, pose);
    PailHandles handles = {
        .source = pail_world_to_raster(frame, pose->from),
        .target = pail_world_to_raster(frame, pivot),
        .is_charted = is_charted(picture, pose),
        .has_target = pose->aims && !pose->distant && is_in_view(picture, pivot),
    };
    if (handles.is_charted) {
        PailMatrix to_camera = pail_matrix_load(frame->world_to_camera);
        PailVec3 way = pail_matrix_vector(&to_camera, pail_vec3_sub(pose->from, pivot));
        double radius = pail_manipulator_ring_radius(frame) * atan2f(hypotf(way.x, way.y), -way.z) / G_PI_2;
        double bearing = atan2f(way.y, way.x);
        handles.source.x = frame->width / 2.0 + radius * cos(bearing);
        handles.source.y = frame->height / 2.0 - radius * sin(bearing);
    }
    return handles;
}

/* Puts the light `reach` away from `pivot`, toward `way`, and aims it there. */
static PailLightPose swing(PailLightPose pose, PailVec3 pivot, PailVec3 way, double reach)
{
    pose.from = pail_vec3_add_scaled(pivot, pail_vec3_normalize(way), reach);
    pose.to = pivot;
    return pose;
}

PailLightPose pail_manipulator_move(const PailViewPicture *picture, PailLightPose pose, double x, double y)
{
    const PailFrameInfo *frame = picture->frame;
    if (!is_charted(picture, &pose)) {
        pose.from = pail_raster_to_world(
            frame, (PailRasterPoint){x, y, pail_world_to_raster(frame, pose.from).depth});
        return pose;
    }
    double right = x - frame->width / 2.0, up = frame->height / 2.0 - y;
    double angle = MIN(hypot(right, up) / pail_manipulator_ring_radius(frame), 1.98) * G_PI_2;
    double bearing = atan2(up, right);
    PailVec3 way = {sin(angle) * cos(bearing), sin(angle) * sin(bearing), -cos(angle)};
    PailVec3 pivot = find_pivot(picture, &pose);
    PailMatrix to_world = pail_matrix_load_inverse(frame->world_to_camera);
    return swing(pose, pivot, pail_matrix_vector(&to_world, way), pail_vec3_distance(pose.from, pivot));
}

PailLightPose pail_manipulator_aim(const PailViewPicture *picture, PailLightPose pose, double x, double y)
{
    PailVec3 normal;
    double depth = pail_world_to_raster(picture->frame, find_pivot(picture, &pose)).depth;
    if (!pail_manipulator_surface(picture, x, y, &pose.to, &normal))
        pose.to = pail_raster_to_world(picture->frame, (PailRasterPoint){x, y, depth});
    return pose;
}

PailLightPose pail_manipulator_scale_distance(const PailViewPicture *picture, PailLightPose pose,
                                              double factor)
{
    PailVec3 pivot = find_pivot(picture, &pose);
    return swing(pose, pivot, pail_vec3_sub(pose.from, pivot), pail_vec3_distance(pose.from, pivot) * factor);
}

bool pail_manipulator_highlight(const PailViewPicture *picture, PailLightPose *pose, double x, double y)
{
    PailVec3 point, normal;
    if (!pail_manipulator_surface(picture, x, y, &point, &normal))
        return false;
    PailVec3 sight = pail_raster_line_of_sight(picture->frame, x, y);
    PailVec3 mirrored = pail_vec3_add_scaled(sight, normal, -2 * pail_vec3_dot(sight, normal));
    *pose = swing(*pose, point, mirrored, pail_vec3_distance(pose->from, find_pivot(picture, pose)));
    return true;
}

/* ---- The camera, in its own space */

PailViewpoint pail_manipulator_viewpoint(const PailViewPicture *picture, const float *world_to_camera)
{
    PailViewpoint viewpoint;
    memcpy(viewpoint.world_to_camera, world_to_camera ? world_to_camera : picture->frame->world_to_camera,
           sizeof viewpoint.world_to_camera);
    PailMatrix to_camera = pail_matrix_load(viewpoint.world_to_camera);
    viewpoint.depth = fabsf(pail_matrix_point(&to_camera, pail_manipulator_subject(picture)).z);
    viewpoint.pixel_size = pixel_size(picture->frame, viewpoint.depth);
    return viewpoint;
}

PailViewpoint pail_manipulator_move_camera(const PailViewpoint *start, PailCameraMove move)
{
    PailMatrix to_camera = pail_matrix_load(start->world_to_camera);
    double nearer = exp2(-move.approach);
    PailViewpoint moved = {.depth = start->depth * nearer, .pixel_size = start->pixel_size * nearer};
    PailVec3 up = pail_matrix_vector(&to_camera, pail_manipulator_up(start->world_to_camera));
    PailVec3 subject = {move.x * start->pixel_size, -move.y * start->pixel_size, moved.depth};
    const PailMatrix steps[] = {
        pail_matrix_translation(pail_vec3(0, 0, -start->depth)),
        pail_matrix_rotation(-move.turn, up),
        pail_matrix_rotation(-move.tilt, pail_vec3(1, 0, 0)),
        pail_matrix_translation(subject),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        to_camera = pail_matrix_multiply(&to_camera, &steps[i]);
    pail_matrix_store(moved.world_to_camera, to_camera);
    return moved;
}
