#include "transport/path_recorder.h"

#include "transport/wavefront.h"

/* A ray that leaves the scene is drawn for this share of its origin's distance from the camera. */
#define ESCAPE_LENGTH 0.5f

/* A path in flight. */
typedef struct {
    GArray *vertices; /* of PailVertexDetail; NULL if the path is not recorded */
    PailVec3 colour;  /* that the vertices account for */
    PailVec3 others;  /* of that, what other paths of its slot have brought */
    uint32_t transmissions;
    int sampling; /* how far before the last vertex is the one whose light sample is under way */
} RecordedPath;

struct PailPathRecorder {
    const PailCamera *camera;
    bool (*wants)(void *user, PailVec3 start);
    void *user;
    GArray *paths;
    PailArena *arena;
    GStringChunk *names;
    RecordedPath *tracks; /* by slot, while a wavefront is recorded */
    RecordedPath *trunks; /* its own, while `tracks` are those of its branch */
};

PailPathRecorder *pail_path_recorder_new(const PailCamera *camera, bool (*wants)(void *user, PailVec3 start),
                                         void *user)
{
    PailPathRecorder recorder = {camera,
                                 wants,
                                 user,
                                 .paths = g_array_new(false, false, sizeof(PailPathDetail)),
                                 .arena = pail_arena_new(),
                                 .names = g_string_chunk_new(1024)};
    return g_memdup2(&recorder, sizeof recorder);
}

void pail_path_recorder_free(PailPathRecorder *recorder)
{
    g_array_unref(recorder->paths);
    pail_arena_free(recorder->arena);
    g_string_chunk_free(recorder->names);
    g_free(recorder);
}

GArray *pail_path_recorder_paths(PailPathRecorder *recorder)
{
    return recorder->paths;
}

/* ---- Vertices */

static void store(float to[3], PailVec3 value)
{
    pail_vec3_set(to, 1, 0, value);
}

static void store_place(const PailPathRecorder *recorder, float world[3], PailVec3 point)
{
    store(world, pail_matrix_point(&recorder->camera->camera_to_world, point));
}

static PailVec3 point_along(const PailRayBatch *batch, int ray, float distance)
{
    PailVec3 origin = pail_vec3_get(batch->origin, batch->stride, ray);
    if (!(distance < PAIL_RAY_FARTHEST / 2))
        distance = ESCAPE_LENGTH * pail_vec3_length(origin);
    return pail_vec3_add(origin,
                         pail_vec3_scale(pail_vec3_get(batch->direction, batch->stride, ray), distance));
}

static const char *name_light(const PailWavefront *wave, int source)
{
    PailLightSource found = pail_lights_source(wave->lights, source);
    return g_string_chunk_insert_const(wave->recorder->names, found.light ? pail_light_name(found.light)
                                                              : found.surface
                                                                  ? pail_primitive_name(found.surface)
                                                                  : "");
}

static void add_vertex(PailPathRecorder *recorder, RecordedPath *track, const PailPrimitive *primitive,
                       PailVec3 position, PailVec3 throughput)
{
    PailVertexDetail vertex = {0};
    if (primitive) {
        vertex.object = g_string_chunk_insert_const(recorder->names, pail_primitive_name(primitive));
        vertex.shader = primitive->attributes->surface->name;
    }
    store_place(recorder, vertex.position, position);
    store(vertex.throughput, throughput);
    g_array_append_val(track->vertices, vertex);
}

/* NULL if the path is not recorded. */
static PailVertexDetail *last_vertex(const PailWavefront *wave, int slot)
{
    GArray *vertices = wave->recorder->tracks[slot].vertices;
    return vertices && vertices->len > 0 ? &g_array_index(vertices, PailVertexDetail, vertices->len - 1)
                                         : NULL;
}

/* Adds to `sum` the light that the path has gained since the last call, and returns its brightness. */
static float take_light(const PailWavefront *wave, int slot, float sum[3])
{
    RecordedPath *track = &wave->recorder->tracks[slot];
    PailVec3 colour = pail_vec3_get(wave->results.colour, wave->stride, slot);
    PailVec3 gain = pail_vec3_sub(colour, track->colour);
    track->colour = colour;
    store(sum, pail_vec3_add(pail_vec3_load(sum), gain));
    return gain.x + gain.y + gain.z;
}

/* How a ray has left its last vertex. */
static PailBounceKind bounce_of(const PailWavefront *wave, int ray, RecordedPath *track)
{
    const uint32_t *bounces = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, bounces);
    const int32_t *kinds = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, kind);
    const float *pdf = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, pdf);
    uint32_t before = track->transmissions;
    track->transmissions = PAIL_BOUNCE_COUNT(bounces[ray], PAIL_SCATTER_TRANSMISSION);
    if (wave->layer > 0)
        return PAIL_BOUNCE_PASS;
    if (((const int32_t *)PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, last_bounce))[ray] & PAIL_LAST_VOLUME)
        return PAIL_BOUNCE_VOLUME;
    if (track->transmissions != before)
        return PAIL_BOUNCE_TRANSMISSION;
    if (kinds[ray] == PAIL_RAY_DIFFUSE)
        return PAIL_BOUNCE_DIFFUSE;
    return pdf[ray] > 0 ? PAIL_BOUNCE_GLOSSY : PAIL_BOUNCE_MIRROR;
}

/* ---- Stages */

static void start_at_points(PailPathRecorder *recorder, const PailPointPaths *points)
{
    for (int slot = 0; slot < points->count * points->branches * PAIL_LANES; slot++) {
        const PailPathVertices *vertices = &points->starts[slot / PAIL_LANES % points->count].vertices;
        int lane = slot % PAIL_LANES;
        PailVec3 start = pail_wide3_lane(&vertices->position, lane);
        if (!vertices->active[lane] || !recorder->wants(recorder->user, start))
            continue;
        recorder->tracks[slot].vertices = g_array_new(false, false, sizeof(PailVertexDetail));
        add_vertex(recorder, &recorder->tracks[slot], vertices->primitives[lane], start, pail_vec3(1, 1, 1));
    }
}

/* REYES sends rays through the media of a whole tile. */
static void start_at_camera(PailPathRecorder *recorder, const PailCameraRays *rays)
{
    const PailRayBatch *batch = &rays->batch;
    for (int slot = 0; slot < rays->count; slot++) {
        float distance =
            pail_min(batch->far[slot], pail_max(recorder->camera->focal_distance, 1) + batch->near[slot]);
        if (!rays->only_media || recorder->wants(recorder->user, point_along(batch, slot, distance)))
            recorder->tracks[slot].vertices = g_array_new(false, false, sizeof(PailVertexDetail));
    }
}

PailPathRecorder *pail_path_recorder_begin(PailPathRecorder *recorder, const PailWavefront *wave,
                                           const PailPointPaths *points)
{
    if (!recorder || recorder->tracks || wave->arrival.depth > 0 || (!points && wave->camera->shades_mattes))
        return NULL;
    recorder->tracks = g_new0(RecordedPath, wave->stride);
    if (points)
        start_at_points(recorder, points);
    else
        start_at_camera(recorder, wave->camera);
    return recorder;
}

void pail_path_recorder_intersected(const PailWavefront *wave)
{
    const PailRayBatch batch = pail_ray_queue_batch(&wave->paths);
    const int32_t *slots = PAIL_QUEUE_CHANNEL(&wave->paths, PailQueuedRays, slot);
    const float *throughput = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, throughput);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        RecordedPath *track = &wave->recorder->tracks[slots[ray]];
        PailVertexDetail *last = last_vertex(wave, slots[ray]);
        if (last)
            last->bounce = bounce_of(wave, ray, track);
        track->sampling = 0;
        const PailRayHit *hit = &wave->hits[ray];
        if (track->vertices)
            add_vertex(wave->recorder, track, hit->instance ? hit->instance->primitive : NULL,
                       point_along(&batch, ray, hit->instance ? hit->distance : INFINITY),
                       pail_vec3_get(throughput, batch.stride, ray));
    }
}

void pail_path_recorder_met_lights(const PailWavefront *wave, const PailWideInt *slots,
                                   const PailLightHits *hits)
{
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        PailVertexDetail *vertex = hits->found[lane] ? last_vertex(wave, (*slots)[lane]) : NULL;
        if (!vertex)
            continue;
        float earlier = vertex->met[0] + vertex->met[1] + vertex->met[2];
        if (take_light(wave, (*slots)[lane], vertex->met) > earlier)
            vertex->light_met = name_light(wave, hits->source[lane]);
    }
}

void pail_path_recorder_shaded(const PailWavefront *wave)
{
    const int32_t *slots = PAIL_QUEUE_CHANNEL(&wave->paths, PailQueuedRays, slot);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        PailVertexDetail *vertex = last_vertex(wave, slots[ray]);
        if (vertex)
            take_light(wave, slots[ray], vertex->emitted);
        wave->recorder->tracks[slots[ray]].sampling = 0;
    }
}

void pail_path_recorder_walked(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                               PailVec3 position, PailVec3 throughput)
{
    PailVertexDetail *entry = last_vertex(wave, slot);
    if (!entry)
        return;
    entry->bounce = PAIL_BOUNCE_SUBSURFACE;
    add_vertex(wave->recorder, &wave->recorder->tracks[slot], primitive, position, throughput);
}

void pail_path_recorder_sampled_lights(const PailWavefront *wave, const int32_t *unblocked)
{
    const PailRayBatch batch = pail_ray_queue_batch(&wave->shadows);
    const int32_t *slots = PAIL_QUEUE_CHANNEL(&wave->shadows, PailQueuedRays, slot);
    const int32_t *sources = PAIL_QUEUE_CHANNEL(&wave->shadows, PailShadowRays, source);
    const int32_t *shades_surface = PAIL_QUEUE_CHANNEL(&wave->shadows, PailShadowRays, shades_surface);
    for (int ray = 0; ray < wave->shadows.count; ray++) {
        PailVertexDetail *vertex = last_vertex(wave, slots[ray]);
        if (!vertex)
            continue;
        vertex -= wave->recorder->tracks[slots[ray]].sampling;
        /* The ray to an emitter that had to be shaded now starts there. */
        float distance = shades_surface[ray] & unblocked[ray] ? batch.near[ray] : batch.far[ray];
        vertex->light_sampled = name_light(wave, sources[ray]);
        vertex->blocked = !unblocked[ray];
        store_place(wave->recorder, vertex->light_position, point_along(&batch, ray, distance));
        take_light(wave, slots[ray], vertex->sampled);
    }
}

/* ---- Media */

/* After the last one. NULL if the path is not recorded. */
static PailVertexDetail *add_vertex_in_medium(const PailWavefront *wave, int slot,
                                              const PailPrimitive *primitive, PailVec3 position,
                                              PailVec3 throughput)
{
    RecordedPath *track = &wave->recorder->tracks[slot];
    if (!track->vertices)
        return NULL;
    add_vertex(wave->recorder, track, primitive, position, throughput);
    PailVertexDetail *vertex = last_vertex(wave, slot);
    vertex->shader = primitive->attributes->medium->name;
    vertex->bounce = PAIL_BOUNCE_PASS;
    take_light(wave, slot, vertex->emitted);
    return vertex;
}

/* But in a branch that has just begun, the ray's hit is a vertex already, and stays the last. */
void pail_path_recorder_sampled_medium(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                                       PailVec3 position, PailVec3 throughput)
{
    PailVertexDetail *vertex = add_vertex_in_medium(wave, slot, primitive, position, throughput);
    if (!vertex || wave->depth == 0)
        return;
    PailVertexDetail hit = vertex[-1];
    vertex[-1] = *vertex;
    *vertex = hit;
    wave->recorder->tracks[slot].sampling = 1;
}

/* The path never reaches its hit, but keeps the lights that it met on the way there. */
void pail_path_recorder_bounced_in_medium(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                                          PailVec3 position, PailVec3 throughput)
{
    PailVertexDetail *vertex = add_vertex_in_medium(wave, slot, primitive, position, throughput);
    RecordedPath *track = &wave->recorder->tracks[slot];
    if (vertex && wave->depth == 0)
        track->sampling = track->vertices->len > 1;
    if (!vertex || wave->depth == 0)
        return;
    vertex->light_met = vertex[-1].light_met;
    memcpy(vertex->met, vertex[-1].met, sizeof vertex->met);
    g_array_remove_index(track->vertices, track->vertices->len - 2);
}

void pail_path_recorder_branch_off(const PailWavefront *wave)
{
    PailPathRecorder *recorder = wave->recorder;
    recorder->trunks = g_steal_pointer(&recorder->tracks);
    recorder->tracks = g_new0(RecordedPath, wave->stride);
    for (int slot = 0; slot < wave->stride; slot++) {
        RecordedPath *track = &recorder->tracks[slot];
        track->colour = track->others = pail_vec3_get(wave->results.colour, wave->stride, slot);
        if (recorder->trunks[slot].vertices)
            track->vertices = g_array_new(false, false, sizeof(PailVertexDetail));
    }
}

/* ---- The end */

static void finish_tracks(const PailWavefront *wave)
{
    PailPathRecorder *recorder = wave->recorder;
    for (int slot = 0; slot < wave->stride; slot++) {
        PailVertexDetail *last = last_vertex(wave, slot);
        if (last)
            take_light(wave, slot, last->emitted);
        g_autoptr(GArray) vertices = recorder->tracks[slot].vertices;
        if (!last)
            continue;
        PailPathDetail path = {
            .sample = wave->camera && !wave->camera->only_media ? wave->camera->samples[slot] : -1,
            .vertices = pail_arena_copy(recorder->arena, vertices->data, vertices->len * sizeof *last),
            .vertex_count = (int)vertices->len};
        PailVec3 own = pail_vec3_sub(recorder->tracks[slot].colour, recorder->tracks[slot].others);
        store(path.color, own);
        if (recorder->trunks) {
            recorder->trunks[slot].colour = pail_vec3_add(recorder->trunks[slot].colour, own);
            recorder->trunks[slot].others = pail_vec3_add(recorder->trunks[slot].others, own);
        }
        g_array_append_val(recorder->paths, path);
    }
    g_clear_pointer(&recorder->tracks, g_free);
}

void pail_path_recorder_end_branch(const PailWavefront *branch)
{
    finish_tracks(branch);
    branch->recorder->tracks = g_steal_pointer(&branch->recorder->trunks);
}

void pail_path_recorder_end(const PailWavefront *wave)
{
    finish_tracks(wave);
}
