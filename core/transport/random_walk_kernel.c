/* See random_walk.h. */
#include "transport/random_walk.h"

#include "trace/objects.h"
#include "transport/lanes.h"
#include "transport/phase.h"
#include "transport/wide_colours.h"

#include <float.h>

/* After the first of these a walk has forgotten its direction, and goes on in the isotropic medium that
 * diffuses light alike, with fewer steps. After the second its steps grow, in a medium that absorbs as much
 * over the same reach. That brings back nearly all the walks in a white medium before the third, where they
 * end. */
enum { ANISOTROPIC_STEPS = 12, EXACT_STEPS = 256, MOST_STEPS = 1024 };

/* The steps double in 128. */
#define STEP_GROWTH 1.00543f

/* Walks that have less of their light left play Russian roulette. */
#define ROULETTE_LIGHT 0.25f

/* Beyond an exit. An even count, so that it does not end within a part that is inside out. */
enum { MOST_PROBED_FACES = 16 };

enum { WIDTH = PAIL_QUEUE_WIDTH(PailWalkers) };

typedef struct {
    PailRayService *service;
    PailRandomWalk *walks;
    PailRayQueue *moving, stopped; /* the second at a face */
    /* For the rays of either queue. */
    int32_t *active;
    const PailPrimitive **owners;
    PailRayHit *hits;
} Walking;

static Walking walking_new(PailRayService *service, PailRayQueue *walkers)
{
    PailArena *scratch = service->scratch;
    return (Walking){.service = service,
                     .moving = walkers,
                     .active = pail_arena_array(scratch, int32_t, walkers->stride),
                     .owners = pail_arena_array(scratch, const PailPrimitive *, walkers->stride),
                     .hits = pail_arena_array(scratch, PailRayHit, walkers->stride)};
}

/* ---- Rays */

/* Finds what the first `count` rays meet of their walks' objects. */
static void trace(const Walking *walking, const PailRandomWalk *walks, const int32_t *members,
                  const PailRayBatch *batch, int count)
{
    for (int ray = 0; ray < count; ray++)
        walking->owners[ray] = walks[members[ray]].primitive;
    memset(walking->active, 0xff, sizeof(int32_t) * count);
    memset(walking->active + count, 0, sizeof(int32_t) * (batch->stride - count));
    pail_tracer_intersect(walking->service->tracer, batch, walking->active,
                          (PailRayFilter){PAIL_MEET_OBJECT, .owners = walking->owners}, walking->hits);
    walking->service->counts->count += count;
}

/* Its normal is on the side that the ray goes to. */
static PailRandomWalkEnd end_at(const PailRayBatch *batch, int ray, const PailHitGeometry *geometry)
{
    PailVec3 direction = pail_vec3_get(batch->direction, batch->stride, ray);
    PailVec3 position = pail_vec3_add(geometry->position, geometry->motion);
    float cosine = pail_vec3_dot(geometry->moved_normal, direction);
    return (PailRandomWalkEnd){
        position, cosine == 0 ? direction : pail_vec3_scale(geometry->moved_normal, cosine < 0 ? -1 : 1),
        geometry->error + pail_origin_error(position)};
}

static PailVec3 beyond(const PailRandomWalkEnd *end)
{
    return pail_vec3_add(end->position, pail_vec3_scale(end->normal, end->offset));
}

/* Rays of the walkers' times along the normals of some ends, from just beyond them. */
static PailRayBatch probes_new(PailArena *scratch, const PailRayQueue *walkers)
{
    PailRayBatch probes = pail_ray_queue_batch(walkers);
    probes.origin = pail_arena_array0(scratch, float, 3 * probes.stride);
    probes.direction = pail_arena_array0(scratch, float, 3 * probes.stride);
    probes.far = pail_arena_array0(scratch, float, probes.stride);
    return probes;
}

void pail_walkers_snap(PailRayService *service, PailRayQueue *walkers, const PailRandomWalk *walks)
{
    PailArenaMark mark = pail_arena_mark(service->scratch);
    Walking walking = walking_new(service, walkers);
    PailRayBatch probes = probes_new(service->scratch, walkers);
    const int32_t *members = PAIL_QUEUE_CHANNEL(walkers, PailWalkers, walk);
    for (int ray = 0; ray < walkers->count; ray++) {
        const PailRandomWalkEnd *entry = &walks[members[ray]].entry;
        pail_vec3_set(probes.origin, probes.stride, ray, beyond(entry));
        pail_vec3_set(probes.direction, probes.stride, ray, pail_vec3_scale(entry->normal, -1));
        probes.far[ray] = 2 * entry->offset;
    }
    trace(&walking, walks, members, &probes, walkers->count);
    for (int ray = 0; ray < walkers->count; ray++) {
        if (!walking.hits[ray].instance)
            continue;
        PailHitGeometry geometry = pail_hit_geometry(&probes, ray, &walking.hits[ray]);
        PailRandomWalkEnd end = end_at(&probes, ray, &geometry);
        pail_vec3_set(PAIL_QUEUE_CHANNEL(walkers, PailWalkers, origin), walkers->stride, ray, beyond(&end));
    }
    pail_arena_rewind(service->scratch, mark);
}

/* ---- Steps */

PAIL_INLINE PailWide next_random(PailWalkers *walkers)
{
    walkers->random += 0x9e3779b9U;
    return pail_wide_hash_to_unit(pail_wide_hash(walkers->random));
}

/* The ray is a little longer than the step, so that rounding does not carry a walker through the surface. */
PAIL_INLINE void choose_length(PailWalkers *walkers, PailWide random)
{
    PailWide3 extinction = walkers->extinction, origin = walkers->origin;
    PailWide own = pail_wide_select(pail_wide_equal_int(walkers->channel, pail_wide_int(0)), extinction.x,
                                    pail_wide_select(pail_wide_equal_int(walkers->channel, pail_wide_int(1)),
                                                     extinction.y, extinction.z));
    walkers->length = pail_wide_abs(pail_wide_log2(1 - random)) / own;
    PailWide reach =
        largest((PailWide3){pail_wide_abs(origin.x), pail_wide_abs(origin.y), pail_wide_abs(origin.z)});
    walkers->far = walkers->length + 0.25f * PAIL_ORIGIN_ROUNDING * reach;
}

/* Weighs the channels by their chance of going so far, and then of a collision unless they have `stopped`. */
PAIL_INLINE void travel(PailWalkers *walkers, PailWide length, PailMask stopped)
{
    PailWide3 depth = pail_wide3_scale(walkers->extinction, -length);
    PailWide3 chance = {pail_wide_exp2(depth.x), pail_wide_exp2(depth.y), pail_wide_exp2(depth.z)};
    chance = pail_wide3_select(stopped, chance, product(chance, walkers->extinction));
    PailWide3 blame = product(walkers->blame, chance);
    walkers->blame =
        pail_wide3_scale(blame, 1 / pail_wide_max(blame.x + blame.y + blame.z, pail_wide(FLT_MIN)));
    walkers->origin = pail_wide3_add(walkers->origin, pail_wide3_scale(walkers->direction, length));
    walkers->steps += 1;
}

PAIL_INLINE void simplify_medium(PailWalkers *walkers)
{
    PailWide forgotten = pail_wide_keep(pail_wide_less_int(pail_wide_int(ANISOTROPIC_STEPS), walkers->steps),
                                        walkers->anisotropy);
    if (pail_mask_any(positive(pail_wide_abs(forgotten)))) {
        PailWide3 thinning = pail_wide3_add(grey(1 - forgotten), pail_wide3_scale(walkers->loss, forgotten));
        walkers->extinction = product(walkers->extinction, thinning);
        walkers->loss = share_of(walkers->loss, thinning);
        walkers->anisotropy -= forgotten;
    }
    PailMask grows = pail_wide_less_int(pail_wide_int(EXACT_STEPS), walkers->steps);
    if (pail_mask_any(grows)) {
        PailWide growth = pail_wide_select(grows, pail_wide(STEP_GROWTH), pail_wide(1));
        walkers->extinction = pail_wide3_scale(walkers->extinction, 1 / growth);
        walkers->loss = pail_wide3_select(
            grows, clamp3(pail_wide3_scale(walkers->loss, growth * growth), 0, 1), walkers->loss);
    }
}

/* Returns the lanes that go on. */
PAIL_INLINE PailMask collide(PailWalkers *walkers)
{
    PailWide3 kept = pail_wide3_sub(walkers->kept, product(walkers->kept, walkers->loss));
    PailWide chance =
        pail_wide_min(pail_wide3_dot(kept, walkers->blame) * (1 / ROULETTE_LIGHT), pail_wide(1));
    walkers->kept = pail_wide3_scale(kept, 1 / chance);
    PailWide azimuth = next_random(walkers), polar = next_random(walkers);
    walkers->direction = pail_phase_sample(walkers->direction, walkers->anisotropy, azimuth, polar);
    /* One step of Newton's method keeps the length from drifting. */
    walkers->direction = pail_wide3_scale(
        walkers->direction, 1.5f - 0.5f * pail_wide3_dot(walkers->direction, walkers->direction));
    simplify_medium(walkers);
    choose_length(walkers, next_random(walkers));
    return pail_wide_less(next_random(walkers), chance) &
           pail_wide_less_int(walkers->steps, pail_wide_int(MOST_STEPS));
}

PAIL_INLINE PailMask take_walkers(const PailRayQueue *queue, int first, int count, PailWalkers *walkers)
{
    for (int i = 0; i < WIDTH; i++)
        pail_wide_store((float *)walkers + i * PAIL_LANES,
                        pail_wide_load(queue->channels + i * queue->stride + first));
    return pail_wide_less_int(PAIL_LANE_NUMBERS + first, pail_wide_int(count));
}

static void stop_at_faces(Walking *walking, const PailRayBatch *batch, int first, const PailWalkers *walkers,
                          PailMask stopped)
{
    PailWide3 weight = product(walkers->kept, walkers->blame);
    PAIL_FOR_LANES (lane, stopped) {
        PailRandomWalk *walk = &walking->walks[walkers->walk[lane]];
        walk->hit = walking->hits[first + lane];
        PailHitGeometry geometry = pail_hit_geometry(batch, first + (int)lane, &walk->hit);
        walk->exit = end_at(batch, first + (int)lane, &geometry);
        walk->point = geometry.point;
        walk->weight = pail_wide3_lane(&weight, lane);
    }
    pail_ray_queue_push(&walking->stopped, WIDTH, walkers, stopped);
    walking->service->counts->hits += __builtin_popcount(pail_mask_bits(stopped));
}

/* The tracer's work follows a batch's stride, so the stride follows the count down. */
static void narrow_queue(PailRayQueue *queue)
{
    int count = queue->count, stride = queue->stride;
    if (2 * count + 4 * PAIL_LANES > stride)
        return;
    pail_ray_queue_reset(queue, count);
    queue->count = count;
    for (int i = 1; i < WIDTH; i++)
        memmove(queue->channels + i * queue->stride, queue->channels + i * stride,
                sizeof(float) * queue->stride);
}

/* The queue is packed in place: a push never reaches past the vector that was taken last. */
static void take_step(Walking *walking)
{
    PailRayQueue *queue = walking->moving;
    narrow_queue(queue);
    PailRayBatch batch = pail_ray_queue_batch(queue);
    int count = queue->count;
    trace(walking, walking->walks, PAIL_QUEUE_CHANNEL(queue, PailWalkers, walk), &batch, count);
    queue->count = 0;
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailWalkers walkers;
        PailMask active = take_walkers(queue, first, count, &walkers), stopped;
        float lengths[PAIL_LANES];
        int32_t met[PAIL_LANES];
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            const PailRayHit *hit = &walking->hits[first + lane];
            met[lane] = hit->instance ? -1 : 0;
            lengths[lane] = hit->instance ? hit->distance : 0;
        }
        stopped = pail_wide_load_int(met);
        travel(&walkers, pail_wide_select(stopped, pail_wide_load(lengths), walkers.length), stopped);
        if (pail_mask_any(stopped))
            stop_at_faces(walking, &batch, first, &walkers, stopped);
        PailMask goes = active & ~stopped & collide(&walkers);
        pail_ray_queue_push(queue, WIDTH, &walkers, goes);
    }
}

/* ---- Faces within the object */

/* 1 where a probe leaves a part that has the walk's surface, going by its normal; -1 where it enters one. */
static int crossing_of(const PailRandomWalk *walk, const PailRayBatch *probes, int ray, const PailRayHit *hit)
{
    if (!pail_primitives_share_surface(hit->instance->primitive, walk->primitive))
        return 0;
    float cosine = pail_vec3_dot(pail_hit_geometry(probes, ray, hit).moved_normal, walk->exit.normal);
    return (walk->enters_back ? cosine < 0 : cosine > 0) ? 1 : -1;
}

/* Each probe's count of the parts that it starts within. It is followed only if its first face is one that it
 * leaves by. A closed part whose normals point the other way begins so too, but then counts for nothing. */
static int *count_parts_around(const Walking *walking, const int32_t *members, PailRayBatch probes, int count)
{
    PailArena *scratch = walking->service->scratch;
    int *parts = pail_arena_array0(scratch, int, probes.stride);
    probes.near = pail_arena_copy(scratch, probes.near, sizeof(float) * probes.stride);
    trace(walking, walking->walks, members, &probes, count);
    for (int faces = 0; faces < MOST_PROBED_FACES; faces++) {
        int going = 0;
        for (int ray = 0; ray < count; ray++) {
            const PailRayHit *hit = &walking->hits[ray];
            if (hit->instance) {
                parts[ray] += crossing_of(&walking->walks[members[ray]], &probes, ray, hit);
                pail_ray_batch_pass(&probes, ray, hit->distance);
            }
            walking->active[ray] = -(hit->instance && (faces > 0 || parts[ray] > 0));
            going -= walking->active[ray];
        }
        if (going == 0)
            break;
        pail_tracer_intersect(walking->service->tracer, &probes, walking->active,
                              (PailRayFilter){PAIL_MEET_OBJECT, .owners = walking->owners}, walking->hits);
        walking->service->counts->count += going;
    }
    return parts;
}

/* Where parts overlap or nest, the medium fills them all. So the walkers that have stopped at a buried face
 * go on from just beyond it. Asking at each face, and not counting those that the walk has crossed, forgives
 * open parts. */
static void pass_buried_faces(Walking *walking)
{
    PailRayQueue *stopped = &walking->stopped;
    PailArenaMark mark = pail_arena_mark(walking->service->scratch);
    narrow_queue(stopped);
    PailRayBatch probes = probes_new(walking->service->scratch, stopped);
    const int32_t *members = PAIL_QUEUE_CHANNEL(stopped, PailWalkers, walk);
    for (int ray = 0; ray < stopped->count; ray++) {
        const PailRandomWalkEnd *exit = &walking->walks[members[ray]].exit;
        pail_vec3_set(probes.origin, probes.stride, ray, beyond(exit));
        pail_vec3_set(probes.direction, probes.stride, ray, exit->normal);
        probes.far[ray] = PAIL_RAY_FARTHEST;
    }
    const int *parts = count_parts_around(walking, members, probes, stopped->count);
    pail_ray_queue_reset(walking->moving, stopped->count);
    for (int first = 0; first < stopped->count; first += PAIL_LANES) {
        PailMask buried = {0};
        for (int ray = first; ray < MIN(first + PAIL_LANES, stopped->count); ray++) {
            PailRandomWalk *walk = &walking->walks[members[ray]];
            if (parts[ray] > 0) {
                buried[ray - first] = -1;
                walk->hit.instance = NULL;
            }
        }
        if (!pail_mask_any(buried))
            continue;
        PailWalkers walkers;
        take_walkers(stopped, first, stopped->count, &walkers);
        walkers.origin = pail_wide3_load(probes.origin, probes.stride, first);
        choose_length(&walkers, next_random(&walkers));
        pail_ray_queue_push(walking->moving, WIDTH, &walkers,
                            buried & pail_wide_less_int(walkers.steps, pail_wide_int(MOST_STEPS)));
    }
    pail_arena_rewind(walking->service->scratch, mark);
}

/* ---- Walks */

static void choose_first_lengths(PailRayQueue *queue)
{
    int count = queue->count;
    queue->count = 0;
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailWalkers walkers;
        PailMask active = take_walkers(queue, first, count, &walkers);
        choose_length(&walkers, walkers.length);
        pail_ray_queue_push(queue, WIDTH, &walkers, active);
    }
}

void pail_walkers_run(PailRayService *service, PailRayQueue *walkers, PailRandomWalk *walks)
{
    PailArenaMark mark = pail_arena_mark(service->scratch);
    Walking walking = walking_new(service, walkers);
    walking.walks = walks;
    walking.stopped = pail_ray_queue_new(service->scratch, WIDTH, walkers->count);
    choose_first_lengths(walkers);
    while (walkers->count > 0 && !pail_ray_service_is_cancelled(service)) {
        pail_ray_queue_reset(&walking.stopped, walkers->count);
        while (walkers->count > 0)
            take_step(&walking);
        pass_buried_faces(&walking);
    }
    walkers->count = 0;
    pail_arena_rewind(service->scratch, mark);
}
