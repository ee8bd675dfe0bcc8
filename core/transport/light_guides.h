/* What steers the choice of a point in a medium toward the lights: where they are, and which way they shine.
 * The light is chosen afterwards, at that point, so a poor guide costs noise and never bias. */
#pragma once

#include "transport/lights.h"

enum { PAIL_MOST_GUIDED_LIGHTS = 32, PAIL_MOST_GUIDES = PAIL_MOST_GUIDED_LIGHTS + PAIL_LANES };

/* A positional light, or a cluster of emissive triangles. */
typedef struct {
    PailVec3 centre;
    float radius;
    float intensity;
    /* All of its light stays within this cone. A cosine of 0 is a half space, and -1 is everywhere. */
    PailVec3 apex, axis;
    float cosine;
} PailLightGuide;

typedef struct {
    PailLightGuide items[PAIL_MOST_GUIDES];
    int count;
    float distant;    /* about the light that suns and domes send through a point */
    bool has_unknown; /* some lights are neither guides nor distant */
    bool needs_rays;  /* light samples alone would miss some light, or find it poorly */
} PailLightGuides;

/* To be freed with g_free(). */
PailLightGuides *pail_light_guides_new(const PailLights *lights);
