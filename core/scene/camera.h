/* The camera. Camera space looks along +z with y up; raster space has y down. */
#pragma once

#include "base/bound.h"
#include "scene/motion.h"

#include <pail/renderer.h>

typedef struct {
    float time; /* 0 at shutter open, 1 at close */
    PailMatrix world_to_camera, camera_to_world;
} PailCameraPose;

typedef struct {
    int width, height; /* of the uncropped image */
    float pixel_aspect;
    float frame_aspect;
    bool perspective;
    float field_of_view;    /* degrees */
    float screen_window[4]; /* left, right, bottom, top */
    float near_clip, far_clip;
    float shutter_open, shutter_close;
    float f_stop, focal_length, focal_distance;
    float lens_radius;       /* 0 for a pinhole */
    PailTransform transform; /* from world space */

    /* The rest follows from the above and from the job. */
    PailMatrix world_to_camera, camera_to_world; /* at shutter open */
    const PailCameraPose *poses;                 /* one if it is still; else from time 0 to 1 */
    int pose_count;
    /* These map the clipping range to z from 0 to 1. */
    PailMatrix camera_to_screen, camera_to_ndc, camera_to_raster;
    const float (*clipping_planes)[4]; /* camera space: x, y, z, 1 times a plane is positive where cut away */
    int clipping_plane_count;
} PailCamera;

/* It cuts away the side that the normal points to. They make a list, newest first. */
typedef struct PailClippingPlane {
    const struct PailClippingPlane *earlier;
    PailTransform transform;
    PailVec3 point, normal;
} PailClippingPlane;

/* A camera as a scene gives it. */
typedef struct {
    PailCamera given; /* the frame aspect is 0 until it is given */
    bool has_screen_window;
    PailMatrix screen_transform;
    float crop[4]; /* left, right, top and bottom, as fractions */
    const PailClippingPlane *clipping_planes;
    int clipping_plane_count;
} PailCameraSettings;

PailCameraSettings pail_camera_settings_default(void);

bool pail_resolution_check(double width, double height, GError **error);

/* Fills `camera` and `crop`. The job's size and crop come before the scene's, unless `job` is NULL. */
bool pail_camera_resolve(const PailCameraSettings *settings, const PailJob *job, PailArena *arena,
                         PailCamera *camera, PailRect *crop, GError **error);

/* The transformation, carried on into camera space. */
PailMatrix pail_camera_view_at(const PailCamera *camera, const PailTransform *transform, float time);

static inline PailMatrix pail_camera_view(const PailCamera *camera, const PailTransform *transform)
{
    return pail_camera_view_at(camera, transform, camera->shutter_open);
}

/* A level of detail: a model is seen while the area of a bound on the picture lies in a range. */
typedef struct {
    bool has_bound; /* without one the area is infinite */
    PailBound bound;
    PailTransform transform; /* of the bound */
    float scale;             /* of the area */
    float limits[4];         /* it fades in between the first two, and out between the others */
} PailDetail;

/* The samples whose detail number in [0, 1) lies in `range` see the model. False if none does. */
bool pail_detail_range(const PailDetail *detail, const PailCamera *camera, float range[2]);
