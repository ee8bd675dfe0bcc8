/* The lights on a grid. Each is a program of its own, which runs when a shader first asks for it at a
 * position. */
#pragma once

#include "shading/machine.h"

/* What a light gives the points. L points from the surface to the light; Cl is zero where it is not lit. */
typedef struct {
    PailPlane L[3], Cl[3], Ol[3], lit;
    PailMessages messages;
    const PailPlane *nondiffuse, *nonspecular; /* or NULL */
} PailShine;

/* A worker's knowledge of one of the frame's lights. */
typedef struct PailLamp {
    PailVariant *variant;        /* NULL until it is needed */
    const PailShine *everywhere; /* if the light is the same at every point of every grid */
} PailLamp;

typedef struct PailLighting {
    int count;
    int *indices;             /* into the frame's lights; -1 and down for the local ones of the set */
    const PailShine **shines; /* NULL for those that have not run at `position` */
    PailPlane position[3];
    const PailRun *asker; /* the run whose operation wants the lights */
    bool busy;            /* a light is running, and sees no lights itself */
} PailLighting;

/* The lights for the position in the instruction's first three operands. */
PailLighting *pail_run_lighting(PailRun *run, const PailInstruction *instruction);

/* Light `number` of `lighting`, if it is of the wanted kind and ran; otherwise NULL. It lasts until the
 * position changes. */
const PailShine *pail_lighting_shine(PailPoints *points, int number, bool ambient);
