/* The lights on a grid. Each is a program of its own, which runs when a shader first asks for it at a
 * position. */
#pragma once

#include "shading/machine.h"

/* What a light gives the points. L points from the surface to the light; Cl is zero where it is not lit. */
typedef struct {
    PailChannel L[3], Cl[3], Ol[3], lit;
    PailChannel distant; /* 1 where a solar statement gave L, whose length then means nothing */
    PailMessageList messages;
    const PailChannel *nondiffuse, *nonspecular; /* or NULL */
} PailLightOutput;

/* A worker's knowledge of one of the frame's lights. */
typedef struct PailLightState {
    PailVariant *variant;              /* NULL until it is needed */
    const PailLightOutput *everywhere; /* if the light is the same at every point of every grid */
} PailLightState;

typedef struct PailLightCache {
    int count;
    int *indices;                    /* into the frame's lights; -1 and down for the local ones of the set */
    const PailLightOutput **samples; /* NULL for those that have not run at `position` */
    const bool *withheld;            /* NULL, or those that are off for this run of the surface */
    PailChannel position[3];
    const PailRun *asker; /* the run whose operation wants the lights, or NULL */
    bool busy;            /* a light is running, and sees no lights itself */
} PailLightCache;

/* The lights for the position in the instruction's first three operands. */
PailLightCache *pail_run_lights(PailRun *run, const PailInstruction *instruction);

/* The lights for P. */
PailLightCache *pail_points_lights(PailPoints *points);

/* `index` is one of those in the cache. */
const PailLight *pail_points_light_at(const PailPoints *points, int index);

/* Light `number` of `cache`, if it is of the wanted kind and ran; otherwise NULL. It lasts until the
 * position changes. */
const PailLightOutput *pail_points_light_output(PailPoints *points, int number, bool ambient);

/* Runs `light` at P, on points that see no other light, without its `traced_shadows`. NULL if it fails. */
const PailLightOutput *pail_points_run_one_light(PailPoints *points, const PailLight *light);

/* Runs a surface that has run on `points` once more, with their lights as they are now, and writes only its
 * Ci. False if it fails. */
bool pail_points_rerun_surface(PailPoints *points, PailVariant *surface, float *Ci);
