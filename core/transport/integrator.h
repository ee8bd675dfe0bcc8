/* The path tracer behind both hiders: from camera rays, or from points that have lobes, to radiance.
 *
 * It follows a batch of paths together, one bounce at a time, and shades their hits by material. Each vertex
 * samples one light and one lobe, weighed by the power heuristic, unless the lights have quotas. A path
 * follows from its key and its sample index alone, never from the others in its batch. All is in the rays'
 * space. */
#pragma once

#include "shading/rays.h"
#include "shading/scattering.h"
#include "transport/lights.h"
#include "transport/radiance_cache.h"

/* The size of batch that fills vectors and still fits the processor's cache. Any other size works too. */
enum { PAIL_PATH_BATCH = 2048 };

/* What all threads share for one frame: its lights, which the first path builds. */
typedef struct PailTransport PailTransport;

PailTransport *pail_transport_new(const PailFrame *frame, PailDiagnostics *diagnostics);
void pail_transport_free(PailTransport *transport);

/* Goes on with a frame that differs only in its lights, while no integrator runs. */
void pail_transport_relight(PailTransport *transport, const PailFrame *lit);

/* Whether a path has been traced under its present lights. Only while no integrator runs. */
bool pail_transport_is_used(const PailTransport *transport);

/* Takes the radiance cache for its present lights, or NULL if it is to have none. Until then paths use none.
 * These two only while no integrator runs. */
void pail_transport_settle_cache(PailTransport *transport, PailRadianceCache *cache);
bool pail_transport_cache_is_settled(const PailTransport *transport);

/* One thread's. Shaders that it runs may enter it again. */
typedef struct PailIntegrator PailIntegrator;

/* `service` is that of `worker`. All three outlive the integrator. */
PailIntegrator *pail_integrator_new(PailTransport *transport, PailRayService *service,
                                    PailShadingWorker *worker);
void pail_integrator_free(PailIntegrator *integrator);

/* From now on `recorder` looks on; see path_recorder.h. */
typedef struct PailPathRecorder PailPathRecorder;
void pail_integrator_record(PailIntegrator *integrator, PailPathRecorder *recorder);

/* NULL or 0 if the render is cancelled. */
const PailLights *pail_integrator_lights(PailIntegrator *integrator);
int pail_integrator_group_count(PailIntegrator *integrator);

/* NULL if the frame has none; see media.h. */
typedef struct PailMedia PailMedia;
const PailMedia *pail_integrator_media(PailIntegrator *integrator);

/* ---- From the camera. Arrays are channels of the batch's stride. */

typedef struct {
    int count;
    PailRayBatch batch;          /* directions have unit length; left as it is */
    const uint32_t *keys;        /* hashes of the pixel and the seed */
    const int32_t *samples;      /* indices among the paths of one key */
    const float *width, *spread; /* a ray is width + spread * distance wide */
    bool unobstructed;           /* past the first surface rays meet only lights, as a shadow catcher needs */
    bool shades_mattes;          /* like any other object */
    PailCacheVisits *visits;     /* NULL; or the paths are to fill a radiance cache, and add theirs here */
    bool omits_bounce;           /* paths end, with no light, where a radiance cache could hold their hits */
    bool have_bounced;           /* the rays stand for such paths just before those hits, and take the rest */
    bool only_media;             /* the rays meet no surface, and bring only what media send along them */
    const PailRayArrival *arrival; /* NULL; or they are a shader's own, and arrive so at what they hit */
} PailCameraRays;

enum { PAIL_COVERING_SURFACES = 6 };

/* The first surfaces that give a ray its alpha, and how much each gives. The rest are NULL. */
typedef struct {
    const PailPrimitive *primitives[PAIL_COVERING_SURFACES];
    float shares[PAIL_COVERING_SURFACES];
} PailRayCoverage;

/* The caller's memory, all of which is written. A partly opaque surface stops some paths and lets the others
 * through. */
typedef struct {
    float *colour;                    /* three channels, multiplied by alpha */
    float *alpha;                     /* 0 for an escape and for a matte object */
    float *distance;                  /* to the surface that stopped the ray, or infinity */
    const PailPrimitive **primitives; /* that surface, or NULL */
    float *outputs; /* the frame's, as in PailShadedChannels, with the hider's own at 0; may be NULL */
    PailRayCoverage *coverage; /* may be NULL */
    float *transmittance;      /* NULL, or three channels: what passes along each ray that no surface stops */
    /* NULL, or three channels each, which start at 0: the guides of a filter, and the parts of the colour
     * that the frame's first `light_count` lights give. */
    float *albedo, *normal, *lights;
    int light_count;
} PailCameraResults;

/* Without outputs or coverage. */
PailCameraResults pail_camera_results_new(PailArena *arena, int stride);
void pail_camera_results_add_guides(PailCameraResults *results, PailArena *arena, int stride,
                                    int light_count);

void pail_integrator_trace_camera(PailIntegrator *integrator, const PailCameraRays *rays,
                                  const PailCameraResults *results);

/* ---- From points that are shaded already */

/* Eight places where paths scatter. Lanes that are not active may hold anything. */
typedef struct {
    PailMask active;
    PailWide3 position;      /* at the path's time */
    PailWide3 face_normal;   /* of unit length, on the side of Ng, which is the outside */
    PailWide3 smooth_normal; /* N before any shader, of any length and on either side; or zero */
    PailWide3 to_eye;        /* of unit length */
    PailWide offset;         /* rays start this far along the face's normal, on the side that they go to */
    PailWide min_distance;   /* and hit nothing nearer than this */
    PailWide interior_ior;   /* as in PailShadedLobes, or 0 */
    PailWide3 absorption;    /* likewise */
    const PailLobeSet *lobes;
    const PailShadedLobes *shaded; /* of their grid, */
    int first_point;               /* in which they start here */
    bool hides_reflections;        /* glossy rays find only lights */
    const PailPrimitive *primitives[PAIL_LANES];
} PailPathVertices;

typedef struct {
    PailPathVertices vertices;
    PailWideBits keys; /* hashes of the point and the seed */
    PailWideInt samples;
    PailWide width, spread, time, detail;
    PailWide distance; /* that light goes on within the solid, to the eye */
} PailPathStarts;

typedef struct {
    const PailPathStarts *starts; /* one path for each lane; repeat points to take several samples */
    int count;                    /* of those, so the results have eight times this for each branch */
    int branches; /* the rays from each lane: 1 unless the lights have quotas. Their results are to be added.
                   */
    float quota_share;      /* the part of each light's quota that a lane takes */
    PailRayArrival arrival; /* the depths at which shaders' rays met the points; zero for the camera */
} PailPointPaths;

/* Writes the light that the lobes scatter to `colour`. `outputs` is NULL or the frame's: albedo, normal, the
 * six kinds of scattered light and its groups are written, and the rest become 0. */
void pail_integrator_trace_points(PailIntegrator *integrator, const PailPointPaths *paths, float *colour,
                                  float *outputs);
