/* What the shot's camera sees, in world space, so that other views and probes can go by it. */
#pragma once

#include "model/manipulator.h"

enum { PAIL_VISIBLE_GRID = 12 };

/* A zeroed one has seen nothing. */
typedef struct {
    PailVec3 subject;
    double view_height; /* at the subject */
    /* Visible surfaces, each a little before itself. */
    PailVec3 points[PAIL_VISIBLE_GRID * PAIL_VISIBLE_GRID], normals[PAIL_VISIBLE_GRID * PAIL_VISIBLE_GRID];
    int point_count;
} PailVisiblePoints;

void pail_visible_points_gather(PailVisiblePoints *visible, const PailViewPicture *picture);

/* Shadow rays toward the light from the points that it should reach. Returns their count. */
int pail_visible_points_aim_rays(const PailVisiblePoints *visible, const PailLightInfo *light,
                                 PailProbeRay *rays);

/* What a probe's ray has met. */
typedef struct {
    const char *object; /* interned; NULL for nothing */
    float distance;
} PailProbeResult;

typedef struct {
    const char *object; /* that hides the light from nearly all that it should reach; or NULL */
    PailVec3 in_front;  /* a place for the light on this side of it */
} PailObstruction;

PailObstruction pail_visible_points_find_obstruction(const PailVisiblePoints *visible,
                                                     const PailProbeRay *rays, const PailProbeResult *results,
                                                     int count);
