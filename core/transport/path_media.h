/* How a wavefront crosses media on the way to its hits.
 *
 * A ray's spans cut it into stretches, each with one set of media, and the rays take these in rounds. On each
 * stretch a path gains what is emitted, takes a light sample at one point, and may scatter at another:
 *
 *                     light                 light
 *                       :                     :
 *     o-------[=========x=====|====x==========x====]-------| hit
 *                                   \ scatters
 *
 * Its throughput follows the transmittance to the end even then, so that only the bounce is left to chance. A
 * camera ray always goes on to its hit too: what it scatters is a wavefront of its own. */
#pragma once

#include "transport/heterogeneous_media.h"
#include "transport/wavefront.h"

typedef struct {
    PailStretch stretch;
    PailMediumValue sum;      /* of its even media, and the glass that it is in */
    const PailMedium *medium; /* one that scatters, if any does; NULL if there is only glass */
    bool is_mixed;            /* the others that scatter have another phase, or other lights */
    bool is_last;
    const PailTrackedStretch *tracked; /* or NULL, if none varies */
} PailPathStretch;

/* The progress of one of `paths`. */
typedef struct {
    float distance;
    float survival; /* the chance that it has not scattered so far */
    bool has_scattered;
} PailPathCrossing;

typedef struct PailMediaRound {
    int number;
    PailWavefront *into; /* takes the light samples, and the paths that scatter */
    const PailPathStretch *stretches;
    int count;
    PailPathCrossing *crossings; /* by ray */
} PailMediaRound;

/* Once `paths` have their hits: sets `media_rays`. */
void pail_wavefront_find_media(PailWavefront *wave);

/* Dims `paths` as far as their hits, and makes misses of those that scatter instead. */
void pail_wavefront_cross_media(PailWavefront *wave);

/* Multiplies the light that eight of `paths`, from `first` on, meet by what their media leave of it. */
void pail_wavefront_attenuate_light_hits(const PailWavefront *wave, int first, const PailLightHits *hits,
                                         PailWide3 *light);

/* As in PailLobeIntegrator. */
void pail_integrator_cross_media(void *integrator, const PailMediaQuery *query, float *colour, float *clear);
