/* The camera of a frame. Camera space looks along +z with y up; raster space has y down. */
#pragma once

#include "base/bound.h"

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
    float lens_radius;                           /* 0 for a pinhole */
    PailMatrix world_to_camera, camera_to_world; /* at shutter open */
    const PailCameraPose *poses;                 /* one if it is still; else from time 0 to 1 */
    int pose_count;
    /* These map the clipping range to z from 0 to 1. */
    PailMatrix camera_to_screen, camera_to_ndc, camera_to_raster;
    const float (*clipping_planes)[4]; /* camera space: x, y, z, 1 times a plane is positive where cut away */
    int clipping_plane_count;
} PailCamera;
