/* Makes tracers and services, and settles what the first ray needs. */
#include "trace/accelerators.h"
#include "trace/cluster.h"
#include "trace/departure.h"
#include "trace/partition.h"

/* Rays see triangles whose areas are this many times the shading rate. See trace/departure.c. */
#define SMOOTH_RATE_SCALE 2.0f
#define DISPLACED_RATE_SCALE 4.0f

PailTracer *pail_tracer_new(const PailTracerSettings *settings)
{
    PailTracer *tracer = g_new0(PailTracer, 1);
    tracer->settings = *settings;
    pail_team_init(&tracer->team);
    return tracer;
}

void pail_tracer_free(PailTracer *tracer)
{
    if (!tracer)
        return;
    g_clear_pointer(&tracer->root, pail_cluster_free);
    if (tracer->shared)
        tracer->accelerator->close(tracer->shared);
    g_clear_pointer(&tracer->smooth_dicer, pail_dicer_free);
    g_clear_pointer(&tracer->displaced_dicer, pail_dicer_free);
    pail_team_clear(&tracer->team);
    g_free(tracer);
}

static bool try_accelerator(PailTracer *tracer, const char *name)
{
    const PailAccelerator *accelerator = pail_accelerator_find(name, tracer->settings.plugin_folders);
    if (!accelerator || (accelerator->open && !(tracer->shared = accelerator->open())))
        return false;
    tracer->accelerator = accelerator;
    return true;
}

static void choose_accelerator(PailTracer *tracer)
{
    const char *name = tracer->settings.accelerator;
    if (try_accelerator(tracer, name ? name : "embree"))
        return;
    if (name)
        pail_warning(tracer->settings.diagnostics, PAIL_NOWHERE,
                     "the accelerator \"%s\" is not installed; using \"sah\"", name);
    try_accelerator(tracer, "sah");
}

static PailDicer *new_dicer(const PailTracerSettings *settings, bool displaces)
{
    return pail_dicer_new(&(PailDicerSettings){
        .camera = &settings->frame->camera,
        .rate_scale = displaces ? DISPLACED_RATE_SCALE : SMOOTH_RATE_SCALE,
        .for_rays = true,
        .displaces = displaces,
        .plugin_folders = settings->plugin_folders,
        .diagnostics = settings->diagnostics,
    });
}

static void add_moving_bounds(PailTracer *tracer, PailBox *boxes, int count, int share)
{
    if (share > 1 && count > 1) {
        int first_count = pail_boxes_split_by_area(boxes, count);
        add_moving_bounds(tracer, boxes, first_count, share / 2);
        add_moving_bounds(tracer, boxes + first_count, count - first_count, share / 2);
    } else if (count > 0) {
        tracer->moving[tracer->moving_count++] = pail_boxes_bound(boxes, count);
    }
}

/* What a procedural holds is not known yet, so it may move whenever the shutter is open. */
static void find_motion(PailTracer *tracer)
{
    const PailFrame *frame = tracer->settings.frame;
    bool open = frame->camera.shutter_close > frame->camera.shutter_open;
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(PailBox));
    for (int i = 0; i < frame->primitive_count; i++) {
        const PailPrimitive *primitive = frame->primitives[i];
        if (primitive->pose_count == 1 && !(open && primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL))
            continue;
        PailBox box = {pail_bound_for_rays(pail_primitive_bound(NULL, primitive), primitive), i};
        if (!pail_bound_is_empty(box.bound))
            g_array_append_val(boxes, box);
    }
    add_moving_bounds(tracer, (PailBox *)boxes->data, (int)boxes->len, PAIL_MOVING_BOUNDS);
}

static void align_with_world(PailTracer *tracer)
{
    const PailMatrix *to_world = &tracer->settings.frame->camera.camera_to_world;
    PailVec3 x = pail_vec3_normalize(pail_vec3(to_world->m[0][0], to_world->m[1][0], to_world->m[2][0]));
    PailVec3 y = pail_vec3(to_world->m[0][1], to_world->m[1][1], to_world->m[2][1]);
    PailVec3 z = pail_vec3_normalize(pail_vec3_cross(x, y));
    y = pail_vec3_cross(z, x);
    tracer->to_aligned = tracer->from_aligned = PAIL_MATRIX_IDENTITY;
    if (!(pail_vec3_length(y) > 0.5f))
        return;
    tracer->from_aligned =
        (PailMatrix){{{x.x, x.y, x.z, 0}, {y.x, y.y, y.z, 0}, {z.x, z.y, z.z, 0}, {0, 0, 0, 1}}};
    pail_matrix_invert(&tracer->from_aligned, &tracer->to_aligned);
}

void pail_service_prepare(PailService *service)
{
    PailTracer *tracer = service->tracer;
    if (!pail_team_claim(&tracer->team, service, &tracer->state))
        return;
    gint64 start = g_get_monotonic_time();
    const PailFrame *frame = tracer->settings.frame;
    choose_accelerator(tracer);
    align_with_world(tracer);
    tracer->smooth_dicer = new_dicer(&tracer->settings, false);
    tracer->displaced_dicer = new_dicer(&tracer->settings, true);
    find_motion(tracer);
    tracer->root = pail_cluster_new(frame->primitives, frame->primitive_count);
    service->counts->build_seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    pail_team_finish(&tracer->team, &tracer->state, true);
}

PailRayService *pail_ray_service_new(PailTracer *tracer, const PailCamera *camera, PailRayCounts *counts)
{
    PailService *service = g_new0(PailService, 1);
    service->base.cast = pail_service_cast;
    service->tracer = tracer;
    service->pixel_size = (float)tracer->settings.frame->camera.width / (float)camera->width;
    service->counts = counts;
    service->kernels = PAIL_KERNEL_CHOOSE(pail_fan_kernels);
    service->scratch = pail_arena_new();
    service->last_survey = pail_last_survey_new();
    service->magnitudes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    service->needs_derivatives = g_hash_table_new(NULL, NULL);
    return &service->base;
}

void pail_ray_service_free(PailRayService *base)
{
    PailService *service = (PailService *)base;
    if (!service)
        return;
    pail_arena_free(service->scratch);
    pail_last_survey_free(service->last_survey);
    g_hash_table_unref(service->magnitudes);
    g_hash_table_unref(service->needs_derivatives);
    g_free(service);
}
