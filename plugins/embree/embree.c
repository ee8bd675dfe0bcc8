/* The accelerator "embree". It builds with Embree 3 and 4, and cannot count its tests. */
#include "trace/accelerator.h"

#include <gmodule.h>
#include <string.h>

#if PAIL_EMBREE_VERSION == 4
#include <embree4/rtcore.h>
#define ALLOWS_FILTERS RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
typedef struct RTCRayQueryContext QueryContext;
#else
#include <embree3/rtcore.h>
#define ALLOWS_FILTERS RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
typedef struct RTCIntersectContext QueryContext;
#endif

enum { STREAM_SIZE = 128, TRIANGLES_PER_BUILDER = 8192, MAX_BUILDERS = 64 };

/* What Embree holds for each triangle and step, about. */
enum { BYTES_PER_TRIANGLE = 72 };

/* With every place kept for user threads, Embree starts none: the renderer's waiting threads join each build.
 */
static void *open_device(void)
{
    guint processors = g_get_num_processors();
    g_autofree char *settings = g_strdup_printf("threads=%u,user_threads=%u", processors, processors);
    return rtcNewDevice(settings);
}

static void close_device(void *device)
{
    rtcReleaseDevice(device);
}

typedef struct {
    RTCDevice device;
    RTCScene scene;
    int failed;
} Build;

/* Each thread has an error state of its own. */
static void join_build(void *data, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    Build *build = data;
    rtcJoinCommitScene(build->scene);
    if (rtcGetDeviceError(build->device) != RTC_ERROR_NONE)
        g_atomic_int_set(&build->failed, TRUE);
}

static void attach_mesh(const Build *build, const PailTriangleMesh *mesh)
{
    RTCGeometry geometry = rtcNewGeometry(build->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryTimeStepCount(geometry, mesh->step_count);
    for (int step = 0; step < mesh->step_count; step++)
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT3,
                                   mesh->vertices + (size_t)step * mesh->vertex_count, 0, sizeof(PailVec3),
                                   mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles, 0,
                               sizeof *mesh->triangles, mesh->triangle_count);
    rtcSetGeometryMask(geometry, UINT32_MAX);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(build->scene, geometry);
    rtcReleaseGeometry(geometry);
}

static void *build_scene(void *device, const PailTriangleMesh *mesh, PailParallelFor parallel_for,
                         size_t *bytes)
{
    Build build = {device, rtcNewScene(device), FALSE};
    if (!build.scene)
        return NULL;
    /* Unless it is robust, a ray can slip between two triangles. */
    rtcSetSceneFlags(build.scene, RTC_SCENE_FLAG_ROBUST | ALLOWS_FILTERS);
    attach_mesh(&build, mesh);
    parallel_for(MIN(1 + mesh->triangle_count / TRIANGLES_PER_BUILDER, MAX_BUILDERS), join_build, &build);
    if (build.failed)
        g_clear_pointer(&build.scene, rtcReleaseScene);
    *bytes = (size_t)BYTES_PER_TRIANGLE * mesh->triangle_count * mesh->step_count;
    return build.scene;
}

static void free_scene(void *scene)
{
    rtcReleaseScene(scene);
}

/* Embree hands its context to the filter, which finds the test behind it. */
typedef struct {
    QueryContext context;
    const PailHitTest *test;
} Query;

/* A packet has an array of n for each field of a single ray or hit. */
#define FIELD(type, packet, Single, name, n)                                                                 \
    ((const type *)(packet) + offsetof(struct Single, name) / 4 * (n))

static void filter_hits(const struct RTCFilterFunctionNArguments *arguments)
{
    const PailHitTest *test = ((const Query *)arguments->context)->test;
    for (unsigned i = 0, n = arguments->N; i < n; i++) {
        if (!arguments->valid[i])
            continue;
        PailCandidateHit hit = {(int)FIELD(unsigned, arguments->ray, RTCRay, id, n)[i],
                                (int32_t)FIELD(unsigned, arguments->hit, RTCHit, primID, n)[i],
                                FIELD(float, arguments->hit, RTCHit, u, n)[i],
                                FIELD(float, arguments->hit, RTCHit, v, n)[i],
                                FIELD(float, arguments->ray, RTCRay, tfar, n)[i]};
        if (!test->keeps(test->user, &hit))
            arguments->valid[i] = 0;
    }
}

#if PAIL_EMBREE_VERSION == 4

/* Embree 4 has no streams. */
static void intersect_stream(RTCScene scene, struct RTCRayHit *stream, int count, const PailHitTest *test)
{
    Query query = {.test = test};
    struct RTCIntersectArguments arguments;
    rtcInitRayQueryContext(&query.context);
    rtcInitIntersectArguments(&arguments);
    arguments.context = &query.context;
    arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
    arguments.filter = filter_hits;
    for (int i = 0; i < count; i++)
        rtcIntersect1(scene, &stream[i], test ? &arguments : NULL);
}

static void occlude_stream(RTCScene scene, struct RTCRay *stream, int count, const PailHitTest *test)
{
    Query query = {.test = test};
    struct RTCOccludedArguments arguments;
    rtcInitRayQueryContext(&query.context);
    rtcInitOccludedArguments(&arguments);
    arguments.context = &query.context;
    arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
    arguments.filter = filter_hits;
    for (int i = 0; i < count; i++)
        rtcOccluded1(scene, &stream[i], test ? &arguments : NULL);
}

#else

static Query query_new(const PailHitTest *test)
{
    Query query = {.test = test};
    rtcInitIntersectContext(&query.context);
    query.context.filter = test ? filter_hits : NULL;
    return query;
}

static void intersect_stream(RTCScene scene, struct RTCRayHit *stream, int count, const PailHitTest *test)
{
    Query query = query_new(test);
    rtcIntersect1M(scene, &query.context, stream, count, sizeof *stream);
}

/* A grid's shadow rays go through nearly twice as fast in a stream as in packets. */
static void occlude_stream(RTCScene scene, struct RTCRay *stream, int count, const PailHitTest *test)
{
    Query query = query_new(test);
    rtcOccluded1M(scene, &query.context, stream, count, sizeof *stream);
}

#endif

/* Field by field: a compound literal is put together on the stack first, which stalls its copying. */
static inline void load_ray(struct RTCRay *to, const PailRay *ray, int index)
{
    G_STATIC_ASSERT(offsetof(struct RTCRay, time) == offsetof(PailRay, far));
    memcpy(to, ray, offsetof(PailRay, time));
    to->time = ray->time;
    to->tfar = ray->far;
    to->mask = UINT32_MAX;
    to->id = index;
    to->flags = 0;
}

static void intersect(void *scene, PailRay *rays, int count, const PailHitTest *test,
                      G_GNUC_UNUSED PailTestCounts *counts)
{
    struct RTCRayHit stream[STREAM_SIZE];
    for (int first = 0; first < count; first += STREAM_SIZE, rays += STREAM_SIZE) {
        int size = MIN(count - first, STREAM_SIZE);
        for (int i = 0; i < size; i++) {
            load_ray(&stream[i].ray, &rays[i], first + i);
            stream[i].hit.geomID = stream[i].hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
        }
        intersect_stream(scene, stream, size, test);
        for (int i = 0; i < size; i++) {
            if (stream[i].hit.geomID == RTC_INVALID_GEOMETRY_ID)
                continue;
            rays[i].far = stream[i].ray.tfar;
            rays[i].triangle = (int32_t)stream[i].hit.primID;
            rays[i].u = stream[i].hit.u;
            rays[i].v = stream[i].hit.v;
        }
    }
}

static void occlude(void *scene, PailRay *rays, int count, const PailHitTest *test,
                    G_GNUC_UNUSED PailTestCounts *counts)
{
    struct RTCRay stream[STREAM_SIZE];
    for (int first = 0; first < count; first += STREAM_SIZE, rays += STREAM_SIZE) {
        int size = MIN(count - first, STREAM_SIZE);
        for (int i = 0; i < size; i++)
            load_ray(&stream[i], &rays[i], first + i);
        occlude_stream(scene, stream, size, test);
        for (int i = 0; i < size; i++)
            rays[i].far = stream[i].tfar < 0 ? PAIL_RAY_BLOCKED : rays[i].far;
    }
}

G_MODULE_EXPORT const PailAccelerator pail_accelerator = {
    PAIL_ACCELERATOR_VERSION, false, open_device, close_device, build_scene, free_scene, intersect, occlude,
};
