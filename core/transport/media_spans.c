/* Turns a ray's crossings of the solids' boundaries into spans; see media.h. */
#include "transport/media_spans.h"

#include "shading/worker.h"
#include "trace/hit.h"
#include "transport/heterogeneous_media.h"
#include "transport/optical_depth.h"

/* A ray first has room for so many crossings, and then for that many times more, up to the most. */
enum { FEW_CROSSINGS = 8, MOST_CROSSINGS = 512 };

/* The spans of a batch so far, and the ray that is adding its own. */
typedef struct {
    const PailMediaRays *rays;
    int ray;
    PailMediumSpan *spans;
    int count;
} SpanList;

static const PailMediumSolid *solid_of(const PailRayHit *hit)
{
    return ((const PailMediumBoundary *)hit->instance->primitive)->solid;
}

static void add_span(SpanList *list, const PailMedium *medium, float start, float end)
{
    end = pail_min(end, list->rays->batch.far[list->ray]);
    if (start < end)
        list->spans[list->count++] = (PailMediumSpan){medium, start, end};
}

static bool may_start_within(const SpanList *list, const PailMediumSolid *solid)
{
    const PailRayBatch *batch = &list->rays->batch;
    PailVec3 start = pail_vec3_add(
        pail_vec3_get(batch->origin, batch->stride, list->ray),
        pail_vec3_scale(pail_vec3_get(batch->direction, batch->stride, list->ray), batch->near[list->ray]));
    return pail_bound_contains(
        solid->aligned_bound,
        pail_matrix_vector(&list->rays->service->tracer->builder.scene->to_aligned, start));
}

/* 1 where the ray goes the way of the normal, and otherwise -1. */
static int side_of(const SpanList *list, const PailRayHit *hit)
{
    const PailRayBatch *batch = &list->rays->batch;
    PailVec3 normal = pail_hit_geometry(batch, list->ray, hit).moved_normal;
    return pail_vec3_dot(normal, pail_vec3_get(batch->direction, batch->stride, list->ray)) > 0 ? 1 : -1;
}

/* A ray through an edge may hit the triangles on both sides of it. */
static bool repeats(const SpanList *list, const PailRayHit *earlier, const PailRayHit *hit)
{
    return hit->distance - earlier->distance <= PAIL_PASSING_STEP * hit->distance &&
           (hit->instance == earlier->instance || !solid_of(hit)->is_constructive) &&
           side_of(list, earlier) == side_of(list, hit);
}

/* Each crossing leads in or out in turn, whichever way the normals point. An entry that has no exit is a hole
 * in the surface, which holds nothing. */
static void span_by_parity(SpanList *list, const PailRayHit *hits, int count, bool may_be_inside)
{
    const PailMedium *medium = &solid_of(hits)->medium;
    int first = may_be_inside && count % 2 == 1;
    if (first)
        add_span(list, medium, list->rays->batch.near[list->ray], hits[0].distance);
    for (int i = first; i + 1 < count; i += 2)
        add_span(list, medium, hits[i].distance, hits[i + 1].distance);
}

/* By the normals, so that the parts of a solid may overlap. False if those contradict each other. */
static bool span_by_winding(SpanList *list, const PailRayHit *hits, int count, bool may_be_inside)
{
    PailArena *scratch = list->rays->service->scratch;
    int *sides = pail_arena_array(scratch, int, count), winding = 0;
    for (int i = 0; i < count; i++)
        winding += sides[i] = side_of(list, &hits[i]);
    if (winding != 0 && !may_be_inside)
        return false;
    float *entries = pail_arena_array(scratch, float, count);
    for (int level = 0; level < abs(winding); level++)
        entries[level] = list->rays->batch.near[list->ray];
    for (int i = 0; i < count; i++) {
        int before = abs(winding);
        pail_assert(before <= count - i);
        winding -= sides[i];
        if (abs(winding) > before)
            entries[before] = hits[i].distance;
        else
            add_span(list, &solid_of(hits)->medium, entries[before - 1], hits[i].distance);
    }
    return true;
}

static void span_solid(SpanList *list, const PailRayHit *hits, int count)
{
    const PailMediumSolid *solid = solid_of(hits);
    bool may_be_inside = may_start_within(list, solid);
    bool is_plain = count == 1 || (count == 2 && !may_be_inside);
    if (is_plain || solid->is_constructive || !span_by_winding(list, hits, count, may_be_inside))
        span_by_parity(list, hits, count, may_be_inside);
}

/* Takes the hits of one solid after another out of the list. */
static void span_solids(SpanList *list, PailNearestHits *crossings, PailRayKind kind)
{
    PailRayService *service = list->rays->service;
    PailRayHit *own = pail_arena_array(service->scratch, PailRayHit, crossings->count);
    while (crossings->count > 0) {
        const PailMediumSolid *solid = solid_of(crossings->hits);
        int count = 0, others = 0;
        for (int i = 0; i < crossings->count; i++) {
            PailRayHit hit = crossings->hits[i];
            if (solid_of(&hit) != solid)
                crossings->hits[others++] = hit;
            else if ((count == 0 || !repeats(list, &own[count - 1], &hit)) &&
                     (!solid->is_constructive ||
                      pail_tracer_bounds_solid(service->tracer, &list->rays->batch, list->ray, hit)))
                own[count++] = hit;
        }
        crossings->count = others;
        if (count > 0 && solid->medium.seen_by[kind])
            span_solid(list, own, count);
    }
}

/* For each ray, all its crossings to the end of the scene. */
static PailNearestHits *collect_crossings(const PailMediumSolids *solids, const PailMediaRays *rays)
{
    PailArena *scratch = rays->service->scratch;
    PailRayBatch endless = rays->batch;
    int stride = endless.stride, wanting = 0;
    endless.far = pail_arena_array(scratch, float, stride);
    PailNearestHits *crossings = pail_arena_array0(scratch, PailNearestHits, stride);
    int32_t *wanted = pail_arena_copy(scratch, rays->active, stride * sizeof *wanted);
    for (int ray = 0; ray < stride; ray++) {
        endless.far[ray] = PAIL_RAY_FARTHEST;
        wanting += wanted[ray] != 0;
    }
    for (int room = FEW_CROSSINGS; wanting > 0 && room <= MOST_CROSSINGS; room *= FEW_CROSSINGS) {
        PailRayHit *hits = pail_arena_array(scratch, PailRayHit, (wanting * room));
        for (int ray = 0, taken = 0; ray < stride; ray++)
            if (wanted[ray])
                crossings[ray] = (PailNearestHits){.hits = hits + room * taken++, .capacity = room};
        pail_tracer_collect(
            rays->service->tracer, &endless, wanted,
            (PailRayFilter){PAIL_MEET_VISIBLE, .subsets = rays->subsets, .group = solids->group}, crossings);
        wanting = 0;
        for (int ray = 0; ray < stride; ray++)
            wanting -= wanted[ray] &= -(crossings[ray].count == room);
    }
    if (wanting > 0)
        pail_warning(
            rays->service->worker->shading->settings.diagnostics, rays->service->frame->where,
            "some rays cross the boundaries of media %d times or more, and the farther ones are left out",
            MOST_CROSSINGS);
    return crossings;
}

bool pail_medium_solids_find_spans(const PailMediumSolids *solids, const PailMedium *world,
                                   PailMediaRays *rays)
{
    PailArena *scratch = rays->service->scratch;
    const PailRayBatch *batch = &rays->batch;
    PailNearestHits *crossings = solids->group ? collect_crossings(solids, rays) : NULL;
    PailMediumSpans *spans = pail_arena_array0(scratch, PailMediumSpans, batch->stride);
    int room = batch->stride;
    for (int ray = 0; crossings && ray < batch->stride; ray++)
        room += crossings[ray].count;
    SpanList list = {rays, .spans = pail_arena_array(scratch, PailMediumSpan, room)};
    for (; list.ray < batch->stride; list.ray++) {
        if (!rays->active[list.ray])
            continue;
        int first = list.count;
        if (world)
            add_span(&list, world, batch->near[list.ray], PAIL_RAY_FARTHEST);
        if (crossings && crossings[list.ray].count > 0)
            span_solids(&list, &crossings[list.ray],
                        rays->kinds ? (PailRayKind)rays->kinds[list.ray] : PAIL_RAY_TRANSMISSION);
        spans[list.ray] = (PailMediumSpans){list.spans + first, list.count - first};
    }
    rays->spans = spans;
    return list.count > 0;
}

void pail_media_transmit(const PailMediaRays *rays, float *light)
{
    const PailRayBatch *batch = &rays->batch;
    bool varies = false;
    for (int first = 0; first < batch->stride; first += PAIL_LANES) {
        PailWide3 depth = {0};
        PAIL_FOR_LANES (lane, pail_wide_load_int(rays->active + first)) {
            PailMediumSpans spans = rays->spans[first + lane];
            PailVec3 sum = {0};
            for (int i = 0; i < spans.count; i++) {
                const PailMediumSpan *span = &spans.items[i];
                float length = pail_max(pail_min(span->end, batch->far[first + lane]) - span->start, 0);
                sum =
                    pail_vec3_add(sum, pail_vec3_scale(pail_medium_extinction(&span->medium->value), length));
                varies |= span->medium->varies;
            }
            pail_wide3_set_lane(&depth, lane, sum);
        }
        pail_wide3_store(light, batch->stride, first,
                         product(pail_wide3_load(light, batch->stride, first), transmittance(depth)));
    }
    if (varies)
        pail_heterogeneous_transmit(rays, light);
}
