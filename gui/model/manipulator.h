/* Turns places in a picture into places for lights and for the camera, by way of the picture's depths. */
#pragma once

#include "model/picture.h"
#include "model/rig.h"
#include "model/space.h"

/* A light's "from" and "to", in world space. A shader without "from" sits at the origin of its own space, and
 * shines along z. */
typedef struct {
    PailVec3 from, to;
    bool aims;    /* it has a `to` */
    bool distant; /* only its direction matters */
    bool placed;  /* it moves with its space, so `to` only gives a direction */
} PailLightPose;

/* False if the light comes from nowhere in particular. */
bool pail_light_pose(const PailLightInfo *light, PailLightPose *pose);
/* The placement that gives this pose to a light that moves with its space. */
PailMatrix pail_light_placement(const PailLightInfo *light, const PailLightPose *pose);
/* The placement that gives it this space, rounded for a file. */
PailMatrix pail_light_placement_for(const PailLightInfo *light, const PailMatrix *light_to_world);

/* False where the picture is empty. The normal faces the camera. */
bool pail_manipulator_surface(const PailViewPicture *picture, double x, double y, PailVec3 *point,
                              PailVec3 *normal);
/* The point in the middle of the picture, at the typical depth of what is around it. */
PailVec3 pail_manipulator_subject(const PailViewPicture *picture);
/* The world's axis that is upright for this camera. */
PailVec3 pail_manipulator_up(const float world_to_camera[16]);

/* That axis, and the level directions ahead of the camera and to its right. */
typedef struct {
    PailVec3 up, ahead, right;
} PailCompass;

PailCompass pail_manipulator_compass(const float world_to_camera[16]);

/* ---- Handles
 *
 * Most lights are out of view. Their handles lie on a chart of directions around the picture's middle:
 *
 *      . - ~ - .        middle   the light is at the camera
 *    /   .---.   \      ring     it comes from the side, above or below
 *   |   |  +  |   |     beyond   it comes from behind; at twice the ring's radius, from straight behind
 *    \   '---'   /
 *      ' - ~ - '
 */

typedef struct {
    PailRasterPoint source, target;
    bool is_charted; /* else `source` is where the light itself appears */
    bool has_target; /* it aims at a point in view */
} PailHandles;

double pail_manipulator_ring_radius(const PailFrameInfo *frame);
PailHandles pail_manipulator_handles(const PailViewPicture *picture, const PailLightPose *pose);

/* Each of these gives a new pose. A charted light keeps its distance; another, its depth. */
PailLightPose pail_manipulator_move(const PailViewPicture *picture, PailLightPose pose, double x, double y);
PailLightPose pail_manipulator_aim(const PailViewPicture *picture, PailLightPose pose, double x, double y);
PailLightPose pail_manipulator_scale_distance(const PailViewPicture *picture, PailLightPose pose,
                                              double factor);
/* So that the surface at (x, y) mirrors the light. False if there is none. */
bool pail_manipulator_highlight(const PailViewPicture *picture, PailLightPose *pose, double x, double y);

/* ---- The camera */

typedef struct {
    double turn, tilt; /* radians about the subject; its front moves right and down */
    double x, y;       /* pixels that the subject moves */
    double approach;   /* halvings of the distance to it */
} PailCameraMove;

typedef struct {
    float world_to_camera[16];
    double depth, pixel_size; /* at the subject */
} PailViewpoint;

/* Toward the subject of `picture`, from its own camera if `world_to_camera` is NULL. */
PailViewpoint pail_manipulator_viewpoint(const PailViewPicture *picture, const float *world_to_camera);
PailViewpoint pail_manipulator_move_camera(const PailViewpoint *start, PailCameraMove move);
