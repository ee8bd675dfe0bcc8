#include "render/bounce_links.h"

#include "base/hash.h"
#include "base/pool.h"

enum { PATHS_PER_PIXEL = 16, PIXELS_PER_BATCH = PAIL_PATH_BATCH / PATHS_PER_PIXEL };
enum { LINKS_PER_PROBE = 48, PROBES_PER_BATCH = 512, MORTON_BITS = 20 };

/* Of the length of the ray that it stands for: how far before the hit a probe starts, and how wide it is. */
#define PROBE_REACH 0.01f
#define PROBE_WIDTH 0.125f

typedef struct {
    int pixel, probe;
    PailVec3 weight;
} Link;

struct PailBounceLinks {
    const PailPipeline *pipeline;
    Link *links; /* in the order of their pixels */
    int link_count;
    PailCacheQuery *probes;
    PailVec3 *radiance; /* of each */
    int probe_count;
};

/* ---- Linking */

typedef struct {
    const PailPipeline *pipeline;
    PailCacheVisits *batches;
} Search;

static void find_ends(void *user, int batch, int number)
{
    const Search *search = user;
    const PailPipeline *pipeline = search->pipeline;
    const PailRect crop = pipeline->frame->options.crop;
    PailRenderThread *thread = pipeline->threads[number];
    PailArena *scratch = thread->worker.scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    int first = batch * PIXELS_PER_BATCH;
    int count = PATHS_PER_PIXEL * MIN((int)pail_rect_area(crop) - first, PIXELS_PER_BATCH);
    PailCameraSamples samples = pail_camera_samples_new(scratch, count);
    for (int i = 0; i < count; i++) {
        int pixel = first + i / PATHS_PER_PIXEL;
        samples.x[i] = crop.x0 + pixel % pail_rect_width(crop);
        samples.y[i] = crop.y0 + pixel / pail_rect_width(crop);
        samples.index[i] = i % PATHS_PER_PIXEL;
    }
    PAIL_KERNEL_CHOOSE(pail_camera_kernels)->aim(pipeline->ray_camera, &samples);
    PailCameraRays rays = pail_camera_samples_rays(&samples, count);
    search->batches[batch] = pail_cache_visits_new(0);
    rays.visits = &search->batches[batch];
    rays.omits_bounce = true;
    PailCameraResults results = pail_camera_results_new(scratch, count);
    pail_integrator_trace_camera(thread->integrator, &rays, &results);
    pail_arena_rewind(scratch, mark);
}

typedef struct {
    uint64_t order;
    const PailCacheVisit *visit;
    Link *link;
} End;

/* The nearest axis to the normal, and then the place along a Morton curve through `bound`. */
static uint64_t order_of(const PailCacheVisit *visit, PailBound bound)
{
    PailVec3 size = pail_vec3_sub(bound.max, bound.min),
             place = pail_vec3_sub(visit->query.position, bound.min);
    float scale = ((1 << MORTON_BITS) - 1) / pail_max(pail_max(size.x, size.y), pail_max(size.z, 1e-30f));
    uint64_t order = 0;
    int facing = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cell = (uint64_t)(pail_vec3_axis(place, axis) * scale);
        for (int bit = 0; bit < MORTON_BITS; bit++)
            order |= (cell >> bit & 1) << (3 * bit + axis);
        if (fabsf(pail_vec3_axis(visit->normal, axis)) > fabsf(pail_vec3_axis(visit->normal, facing)))
            facing = axis;
    }
    return (uint64_t)(2 * facing + (pail_vec3_axis(visit->normal, facing) < 0)) << 3 * MORTON_BITS | order;
}

static int compare_ends(const void *a, const void *b)
{
    const End *first = a, *second = b;
    return (first->order > second->order) - (first->order < second->order);
}

/* Groups of equal counts are small where many paths end. */
static void group_ends(PailBounceLinks *links, End *ends)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < links->link_count; i++)
        bound = pail_bound_add(bound, ends[i].visit->query.position);
    for (int i = 0; i < links->link_count; i++)
        ends[i].order = order_of(ends[i].visit, bound);
    qsort(ends, links->link_count, sizeof *ends, compare_ends);
    links->probe_count = (links->link_count + LINKS_PER_PROBE - 1) / LINKS_PER_PROBE;
    links->probes = g_new(PailCacheQuery, links->probe_count);
    links->radiance = g_new(PailVec3, links->probe_count);
    for (int i = 0; i < links->link_count; i++) {
        int probe = ends[i].link->probe = i / LINKS_PER_PROBE;
        if (i % LINKS_PER_PROBE <= LINKS_PER_PROBE / 2)
            links->probes[probe] = ends[i].visit->query;
    }
}

static PailBounceLinks *link_ends(const Search *search, int batch_count)
{
    PailBounceLinks *links = g_new(PailBounceLinks, 1);
    *links = (PailBounceLinks){.pipeline = search->pipeline};
    for (int batch = 0; batch < batch_count; batch++)
        links->link_count += (int)search->batches[batch].visits->len;
    if (links->link_count == 0)
        return links;
    links->links = g_new(Link, links->link_count);
    g_autofree End *ends = g_new(End, links->link_count);
    for (int batch = 0, count = 0; batch < batch_count; batch++) {
        const GArray *visits = search->batches[batch].visits;
        for (guint i = 0; i < visits->len; i++, count++) {
            const PailCacheVisit *visit = &g_array_index(visits, PailCacheVisit, i);
            links->links[count] = (Link){.pixel = batch * PIXELS_PER_BATCH + visit->slot / PATHS_PER_PIXEL,
                                         .weight = pail_vec3_scale(visit->weight, 1.0f / PATHS_PER_PIXEL)};
            ends[count] = (End){.visit = visit, .link = &links->links[count]};
        }
    }
    group_ends(links, ends);
    return links;
}

PailBounceLinks *pail_bounce_links_new(const PailPipeline *pipeline)
{
    G_STATIC_ASSERT(PATHS_PER_PIXEL % PAIL_LANES == 0);
    int batch_count =
        ((int)pail_rect_area(pipeline->frame->options.crop) + PIXELS_PER_BATCH - 1) / PIXELS_PER_BATCH;
    g_autofree PailCacheVisits *batches = g_new(PailCacheVisits, batch_count);
    Search search = {pipeline, batches};
    pail_pool_run(pipeline->thread_count, batch_count, find_ends, &search);
    PailBounceLinks *links =
        atomic_load(pipeline->context->cancelled) ? NULL : link_ends(&search, batch_count);
    for (int batch = 0; batch < batch_count; batch++)
        pail_cache_visits_clear(&batches[batch]);
    return links;
}

void pail_bounce_links_free(PailBounceLinks *links)
{
    g_free(links->links);
    g_free(links->probes);
    g_free(links->radiance);
    g_free(links);
}

/* ---- Lighting */

/* Probes that are neighbours have neighbouring samples of one key, so they are stratified together. */
static PailCameraRays aim_probes(const PailBounceLinks *links, int first, int count, PailArena *arena)
{
    PailCameraSamples samples = pail_camera_samples_new(arena, pail_wide_pad(count));
    const PailRayBatch *batch = &samples.rays;
    for (int i = 0; i < batch->stride; i++) {
        const PailCacheQuery *probe = &links->probes[first + MIN(i, count - 1)];
        float reach = PROBE_REACH * probe->length;
        pail_vec3_set(batch->origin, batch->stride, i,
                      pail_vec3_sub(probe->position, pail_vec3_scale(probe->direction, reach)));
        pail_vec3_set(batch->direction, batch->stride, i, probe->direction);
        batch->near[i] = 0;
        batch->far[i] = 2 * reach;
        samples.width[i] = PROBE_WIDTH * probe->length;
        samples.spread[i] = PROBE_WIDTH;
        samples.key[i] = pail_hash(1);
        samples.index[i] = first + i;
    }
    PailCameraRays rays = pail_camera_samples_rays(&samples, count);
    rays.have_bounced = true;
    return rays;
}

static void light_probes(void *user, int batch, int number)
{
    const PailBounceLinks *links = user;
    PailRenderThread *thread = links->pipeline->threads[number];
    PailArena *scratch = thread->worker.scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    int first = batch * PROBES_PER_BATCH;
    PailCameraRays rays =
        aim_probes(links, first, MIN(links->probe_count - first, PROBES_PER_BATCH), scratch);
    PailCameraResults results = pail_camera_results_new(scratch, rays.batch.stride);
    pail_integrator_trace_camera(thread->integrator, &rays, &results);
    for (int i = 0; i < rays.count; i++)
        links->radiance[first + i] = pail_vec3_get(results.colour, rays.batch.stride, i);
    pail_arena_rewind(scratch, mark);
}

void pail_bounce_links_light(PailBounceLinks *links, const PailPixelSums *sums)
{
    pail_pool_run(links->pipeline->thread_count,
                  (links->probe_count + PROBES_PER_BATCH - 1) / PROBES_PER_BATCH, light_probes, links);
    for (size_t pixel = 0; pixel < pail_rect_area(sums->rect); pixel++)
        memset(sums->pixels[pixel].colour, 0, sizeof sums->pixels[pixel].colour);
    for (int i = 0; i < links->link_count; i++) {
        const Link *link = &links->links[i];
        float *colour = sums->pixels[link->pixel].colour;
        PailVec3 light = pail_vec3_multiply(link->weight, links->radiance[link->probe]);
        pail_vec3_set(colour, 1, 0, pail_vec3_add(pail_vec3_load(colour), light));
    }
}
