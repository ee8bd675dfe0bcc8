/* A frame's participating media, and the spans of a ray that lie within them.
 *
 * No path keeps a list of the media that it is in. Their boundaries have a hierarchy of their own, and a ray
 * counts its crossings of them to the end of the scene: an exit without an entry means that it started
 * inside.
 *
 *        origin      hit
 *     (     o====)----x- - (- - - -)- - >       spans: [origin, first crossing]
 *
 * So any ray may start anywhere, a mistake does not outlast its ray, and a pure boundary costs no shading.
 * All is in the rays' space. Any thread may use the media. */
#pragma once

#include "shading/medium.h"
#include "shading/ray_service.h"
#include "transport/glass_stack.h"

/* What fills one solid, or the world. Primitives that share a medium and a name bound one solid. */
typedef struct {
    const PailPrimitive *primitive; /* for pail_shade_medium(): the solid's first, or a stand-in */
    PailBound bound;                /* empty for the world */
    PailMediumValue value;          /* unless it varies */
    bool varies;
    struct PailMajorantGrid *majorants; /* if it does */
    bool seen_by[PAIL_RAY_KIND_COUNT];
} PailMedium;

typedef struct {
    const PailMedium *medium;
    float start, end;
} PailMediumSpan;

/* In no order. Where they overlap, their coefficients add. */
typedef struct {
    const PailMediumSpan *items;
    int count;
} PailMediumSpans;

typedef struct PailMedia PailMedia;

/* Whether a shader in it calls medium(). */
bool pail_frame_has_media(const PailFrame *frame);

/* NULL if there are none and the eye is in no absorbing glass, or if the render is cancelled. `service` is
 * the calling thread's, and serves only during the call. Its ray scene outlives the media. */
PailMedia *pail_media_new(const PailFrame *frame, PailRayService *service);
void pail_media_free(PailMedia *media);

/* The absorbing glass that the camera stands in. */
const PailGlassStack *pail_media_glass_at_eye(const PailMedia *media);

/* Whether any of them may emit. */
bool pail_media_may_glow(const PailMedia *media);

/* Rays of unit length, from `near` to `far`. Arrays are channels of the batch's stride. */
typedef struct {
    PailRayService *service; /* whose tracer has begun */
    PailRayBatch batch;
    const int32_t *active;
    const int32_t *kinds; /* PailRayKinds; NULL for shadow rays */
    /* What their random numbers follow from, as in sobol.h. Each use of the same rays has its own `salt`. */
    const uint32_t *keys;
    const int32_t *samples;
    uint32_t salt;
    /* NULL, or for each ray NULL or the march through its only span, which has been made already. */
    const struct PailTrackedStretch *const *tracked;
    const char *const *subsets;   /* as in PailRayFilter */
    const PailMediumSpans *spans; /* see the next function */
} PailMediaRays;

/* Sets their spans, in the service's scratch. False if no ray has any. */
bool pail_media_find_spans(const PailMedia *media, PailMediaRays *rays);

/* Multiplies three channels by the share of light that crosses the active rays' spans, as far as `far`. */
void pail_media_transmit(const PailMediaRays *rays, float *light);
