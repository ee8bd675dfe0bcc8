/* Steps many rays through media that vary, and shades their steps together.
 *
 *     |  cell  |  cell  |   empty   |  cell  |
 *     |-x--|-x--|x|x|x|x|-----------|--x-----|       x: where the shader runs
 *
 * The majorant grid divides a ray into steps, and the medium is taken to be even within each, as it is at a
 * point that lies the same random share into all of them. So the optical depth is a stratified estimate:
 * right on average, exact where the medium is even, and with far less noise than tracking's independent
 * collisions leave. Its exponential is too bright by half its variance, which steps of half a free path keep
 * small. */
#pragma once

#include "transport/media.h"

/* One medium's part in a step. */
typedef struct {
    const PailMedium *medium;
    const PailMediumValue *value;
} PailStepPart;

typedef struct {
    float start, length;
    const PailStepPart *parts; /* none where the media that vary are empty */
    int part_count;
} PailStep;

/* A piece of a ray, within the same media throughout. */
typedef struct {
    int ray;
    float start, end;
    const PailMedium *const *media; /* they all vary */
    int medium_count;
    int number;             /* tells apart those of one ray */
    float jitter, roulette; /* stratified; see the next function */
} PailMarch;

void pail_marches_draw(const PailMediaRays *rays, PailMarch *marches, int count);

typedef struct {
    /* Takes the next steps of march number `index`. False ends it. */
    bool (*visit)(void *user, int index, const PailStep *steps, int count);
    void *user;
    bool only_attenuates; /* as in PailMediumPoints */
} PailStepVisitor;

/* What `visit` allocates in the service's scratch lasts until the caller rewinds that. Each march's steps
 * depend on nothing but its own ray. */
void pail_march(const PailMediaRays *rays, const PailMarch *marches, int count, PailStepVisitor visitor);
