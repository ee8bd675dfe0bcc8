/* Media whose coefficients change along a ray. */
#pragma once

#include "transport/media.h"

/* Multiplies three channels by the share of light that crosses those of the active rays' spans that vary, as
 * far as `far`. */
void pail_heterogeneous_transmit(const PailMediaRays *rays, float *light);

/* A piece of a ray that lies wholly within each span that it touches, of which some vary. */
typedef struct {
    int ray;
    float start, end;
    PailVec3 absorption; /* of the glass that it is in, which comes on top */
    PailVec3 throughput; /* of its path at the start, which may steer the choices */
    float random;        /* stratified, for the distance */
} PailStretch;

static inline bool pail_span_covers(const PailMediumSpan *span, const PailStretch *stretch)
{
    return span->start <= stretch->start && span->end >= stretch->end;
}

/* Estimates, all as seen from the stretch's start. */
typedef struct PailTrackedStretch {
    PailVec3 transmittance;
    PailVec3 emission; /* the light */
    /* One point at which light scatters. Its weight is transmittance times scattering over the pdf of the
     * distance, and 0 if there is none. */
    PailVec3 weight;
    float distance; /* along the ray */
    PailPhase phase;
    const PailMedium *medium; /* whose lights shine there */
} PailTrackedStretch;

void pail_heterogeneous_track(const PailMediaRays *rays, const PailStretch *stretches, int count,
                              PailTrackedStretch *tracked);
