/* Everything here is in world space, unless it says otherwise. */
#include "model/manipulator.h"

#include <stdlib.h>
#include <string.h>

enum { FIT_REACH = 2, SUBJECT_GRID = 9 };
/* Depth that changes faster than this across a pixel, in the pixel's own size, belongs to another surface. */
#define STEEPEST_SLOPE 12
#define RING_SHARE 0.23

static double distance(PailVector a, PailVector b)
{
    return pail_vector_length(pail_vector_minus(a, b));
}

bool pail_light_pose(const PailLightInfo *light, PailLightPose *pose)
{
    const PailParameter *from = pail_light_parameter(light, "from", PAIL_TYPE_POINT);
    const PailParameter *to = pail_light_parameter(light, "to", PAIL_TYPE_POINT);
    bool placed = !from || from->count != 3, has_to = !placed && to && to->count == 3;
    PailVector source = placed ? (PailVector){0} : pail_vector_load(from->floats);
    PailVector target = placed ? (PailVector){0, 0, 1} : has_to ? pail_vector_load(to->floats) : source;
    *pose = (PailLightPose){
        .from = pail_space_point(light->light_to_world, source),
        .to = pail_space_point(light->light_to_world, target),
        .aims = placed || has_to,
        .distant = light->distant && (placed || has_to),
        .placed = placed,
    };
    return !placed || light->has_source;
}

/* The light's axes take the shortest turn to the new aim. */
void pail_light_place(const PailLightInfo *light, const PailLightPose *pose, float placement[16])
{
    PailVector old_aim = pail_vector_unit(pail_vector_load(light->light_to_world + 8));
    PailVector aim = pail_vector_unit(pail_vector_minus(pose->to, pose->from));
    PailVector hinge = pail_vector_cross(old_aim, aim);
    double angle = atan2(pail_vector_length(hinge), pail_vector_dot(old_aim, aim));
    if (pail_vector_length(hinge) == 0)
        hinge = pail_vector_load(light->light_to_world);

    float moved[16];
    for (int row = 0; row < 3; row++)
        pail_space_set_row(moved, row,
                           pail_vector_turn(pail_vector_load(light->light_to_world + 4 * row),
                                            pail_vector_unit(hinge), angle));
    pail_space_set_row(moved, 3, pose->from);
    pail_space_carry(moved, light->light_to_world, light->placement, placement);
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
    return distance(pail_space_unproject(frame, (PailRasterPoint){0, 0, depth}),
                    pail_space_unproject(frame, (PailRasterPoint){0, 1, depth}));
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

static PailVector line_of_sight(const PailFrameInfo *frame, PailRasterPoint raster)
{
    PailVector nearer = pail_space_unproject(frame, (PailRasterPoint){raster.x, raster.y, raster.depth / 2});
    return pail_vector_unit(pail_vector_minus(pail_space_unproject(frame, raster), nearer));
}

bool pail_manipulator_surface(const PailViewPicture *picture, double x, double y, PailVector *point,
                              PailVector *normal)
{
    const PailFrameInfo *frame = picture->frame;
    int column = (int)floor(x), row = (int)floor(y);
    PailRasterPoint raster = {x, y, depth_at(picture, column, row)};
    if (isnan(raster.depth))
        return false;
    *point = pail_space_unproject(frame, raster);
    PailVector right = pail_space_unproject(
        frame, (PailRasterPoint){x + 1, y, raster.depth + fit_slope(picture, column, row, 1, 0)});
    PailVector below = pail_space_unproject(
        frame, (PailRasterPoint){x, y + 1, raster.depth + fit_slope(picture, column, row, 0, 1)});
    *normal = pail_vector_unit(
        pail_vector_cross(pail_vector_minus(right, *point), pail_vector_minus(below, *point)));
    if (pail_vector_dot(*normal, line_of_sight(frame, raster)) > 0)
        *normal = pail_vector_scale(*normal, -1);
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
    return isnan(depth) ? MAX(pail_space_project(picture->frame, (PailVector){0}).depth, 1) : depth;
}

PailVector pail_manipulator_subject(const PailViewPicture *picture)
{
    const PailFrameInfo *frame = picture->frame;
    return pail_space_unproject(
        frame, (PailRasterPoint){frame->width / 2.0, frame->height / 2.0, subject_depth(picture)});
}

/* A level camera's x has no part along the upright axis. Of two such axes, the one nearer its y wins. */
PailVector pail_manipulator_up(const float world_to_camera[16])
{
    static const PailVector axes[] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    PailVector up = axes[0];
    double best = -INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
        PailVector seen = pail_vector_unit(pail_space_direction(world_to_camera, axes[i]));
        double score = fabs(seen.y) - 20 * fabs(seen.x);
        if (score > best)
            up = pail_vector_scale(axes[i], seen.y < 0 ? -1 : 1);
        best = MAX(best, score);
    }
    return up;
}

PailCompass pail_manipulator_compass(const float world_to_camera[16])
{
    PailVector up = pail_manipulator_up(world_to_camera);
    PailVector right =
        pail_vector_across(pail_space_direction_back(world_to_camera, (PailVector){1, 0, 0}), up);
    PailVector ahead = pail_vector_cross(right, up), seen = pail_space_direction(world_to_camera, ahead);
    return (PailCompass){up, pail_vector_scale(ahead, seen.z < 0 ? -1 : 1), right};
}

/* ---- Lights */

static bool is_in_view(const PailViewPicture *picture, PailVector point)
{
    return pail_raster_point_is_visible(picture->frame, pail_space_project(picture->frame, point));
}

/* What the light swings around. Its `to` may only give a direction, and then the subject sets the distance.
 */
static PailVector find_pivot(const PailViewPicture *picture, const PailLightPose *pose)
{
    if (pose->aims && (pose->distant || (!pose->placed && is_in_view(picture, pose->to))))
        return pose->to;
    PailVector subject = pail_manipulator_subject(picture);
    PailVector axis = pail_vector_unit(pail_vector_minus(pose->to, pose->from));
    double reach = pail_vector_dot(pail_vector_minus(subject, pose->from), axis);
    return pose->aims && reach > 0 ? pail_vector_along(pose->from, axis, reach) : subject;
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
    PailVector pivot = find_pivot(picture, pose);
    PailHandles handles = {
        .source = pail_space_project(frame, pose->from),
        .target = pail_space_project(frame, pivot),
        .is_charted = is_charted(picture, pose),
        .has_target = pose->aims && !pose->distant && is_in_view(picture, pivot),
    };
    if (handles.is_charted) {
        PailVector way = pail_space_direction(frame->world_to_camera, pail_vector_minus(pose->from, pivot));
        double radius = pail_manipulator_ring_radius(frame) * atan2(hypot(way.x, way.y), -way.z) / G_PI_2;
        double bearing = atan2(way.y, way.x);
        handles.source.x = frame->width / 2.0 + radius * cos(bearing);
        handles.source.y = frame->height / 2.0 - radius * sin(bearing);
    }
    return handles;
}

/* Puts the light `reach` away from `pivot`, toward `way`, and aims it there. */
static PailLightPose swing(PailLightPose pose, PailVector pivot, PailVector way, double reach)
{
    pose.from = pail_vector_along(pivot, pail_vector_unit(way), reach);
    pose.to = pivot;
    return pose;
}

PailLightPose pail_manipulator_move(const PailViewPicture *picture, PailLightPose pose, double x, double y)
{
    const PailFrameInfo *frame = picture->frame;
    if (!is_charted(picture, &pose)) {
        pose.from =
            pail_space_unproject(frame, (PailRasterPoint){x, y, pail_space_project(frame, pose.from).depth});
        return pose;
    }
    double right = x - frame->width / 2.0, up = frame->height / 2.0 - y;
    double angle = MIN(hypot(right, up) / pail_manipulator_ring_radius(frame), 1.98) * G_PI_2;
    double bearing = atan2(up, right);
    PailVector way = {sin(angle) * cos(bearing), sin(angle) * sin(bearing), -cos(angle)};
    PailVector pivot = find_pivot(picture, &pose);
    return swing(pose, pivot, pail_space_direction_back(frame->world_to_camera, way),
                 distance(pose.from, pivot));
}

PailLightPose pail_manipulator_aim(const PailViewPicture *picture, PailLightPose pose, double x, double y)
{
    PailVector normal;
    double depth = pail_space_project(picture->frame, find_pivot(picture, &pose)).depth;
    if (!pail_manipulator_surface(picture, x, y, &pose.to, &normal))
        pose.to = pail_space_unproject(picture->frame, (PailRasterPoint){x, y, depth});
    return pose;
}

PailLightPose pail_manipulator_scale_distance(const PailViewPicture *picture, PailLightPose pose,
                                              double factor)
{
    PailVector pivot = find_pivot(picture, &pose);
    return swing(pose, pivot, pail_vector_minus(pose.from, pivot), distance(pose.from, pivot) * factor);
}

bool pail_manipulator_highlight(const PailViewPicture *picture, PailLightPose *pose, double x, double y)
{
    PailVector point, normal;
    if (!pail_manipulator_surface(picture, x, y, &point, &normal))
        return false;
    PailVector sight = line_of_sight(picture->frame, pail_space_project(picture->frame, point));
    PailVector mirrored = pail_vector_along(sight, normal, -2 * pail_vector_dot(sight, normal));
    *pose = swing(*pose, point, mirrored, distance(pose->from, find_pivot(picture, pose)));
    return true;
}

/* ---- The camera, in its own space */

PailViewpoint pail_manipulator_viewpoint(const PailViewPicture *picture, const float *world_to_camera)
{
    PailViewpoint viewpoint;
    memcpy(viewpoint.world_to_camera, world_to_camera ? world_to_camera : picture->frame->world_to_camera,
           sizeof viewpoint.world_to_camera);
    viewpoint.depth = fabs(pail_space_point(viewpoint.world_to_camera, pail_manipulator_subject(picture)).z);
    viewpoint.pixel_size = pixel_size(picture->frame, viewpoint.depth);
    return viewpoint;
}

PailViewpoint pail_manipulator_move_camera(const PailViewpoint *start, PailCameraMove move)
{
    const float *old = start->world_to_camera;
    double nearer = exp2(-move.approach);
    PailViewpoint moved = {.depth = start->depth * nearer, .pixel_size = start->pixel_size * nearer};
    PailVector up = pail_vector_unit(pail_space_direction(old, pail_manipulator_up(old)));
    PailVector subject = {move.x * start->pixel_size, -move.y * start->pixel_size, moved.depth};
    for (int row = 0; row < 4; row++) {
        bool is_origin = row == 3;
        PailVector part =
            pail_vector_along(pail_vector_load(old + 4 * row), (PailVector){0, 0, -start->depth}, is_origin);
        part = pail_vector_turn(pail_vector_turn(part, up, -move.turn), (PailVector){1, 0, 0}, -move.tilt);
        part = pail_vector_along(part, subject, is_origin);
        pail_space_set_row(moved.world_to_camera, row, part);
    }
    return moved;
}
