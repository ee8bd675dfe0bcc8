/* An environment map prepared for lighting.
 *
 * The map is cut in two at a few times its mean brightness. Cosine-weighted rays sample the dim part well,
 * and the bright part, such as a sun, gets rays of its own. The light of each part on an open surface is
 * tabulated, so rays need only find the share that gets through, and what nothing shades has no noise. */
#pragma once

#include "texture/lookup.h"

typedef struct PailSky PailSky;

typedef enum { PAIL_SKY_DIM, PAIL_SKY_BRIGHT, PAIL_SKY_PART_COUNT } PailSkyPart;

/* Directions are in the map's space, and colours are vectors of r, g and b. */
typedef struct {
    PailVec3 direction; /* unit */
    PailVec3 tint;
} PailSkySample;

/* Free it with g_free(). */
PailSky *pail_sky_new(PailTextureReader *reader, const PailTexture *map);

PailVec3 pail_sky_colour(const PailSky *sky, PailSkyPart part, PailVec3 direction);

/* The cosine-weighted mean over the hemisphere round `normal`. */
PailVec3 pail_sky_mean(const PailSky *sky, PailSkyPart part, PailVec3 normal);

/* Of all the map's light, 0 to 1. */
float pail_sky_bright_share(const PailSky *sky);

/* Integrals of brightness, the mean of r, g and b, over the sphere. */
typedef struct {
    float dim, bright;
    PailVec3 bright_moment; /* of brightness times direction */
    bool has_negatives;     /* which count as 0 */
} PailSkyTotals;

PailSkyTotals pail_sky_totals(const PailSky *sky);

typedef struct {
    PailVec3 direction;
    float density; /* by solid angle */
} PailSkyDirection;

/* Maps the unit square to the bright part, in proportion to its light and as finely as the map's texels. The
 * total of the bright part must not be 0. */
PailSkyDirection pail_sky_sample_direction(const PailSky *sky, float u, float v);

/* That with which pail_sky_sample_direction() gives a unit direction. */
float pail_sky_pdf(const PailSky *sky, PailVec3 direction);

/* As `place` goes from 0 to 1 it visits the bright part, in proportion to its light. */
PailSkySample pail_sky_sample(const PailSky *sky, float place);
