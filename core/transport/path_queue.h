/* Queues of rays in flight. A queue has a channel for each field of its items, and starts with those of a
 * PailRayBatch, so the tracer reads it as it is. Kernels take items out, and put them in, eight at a time. */
#pragma once

#include "base/wide3.h"
#include "trace/tracer.h"
#include "transport/bsdf.h"
#include "transport/lights.h"

typedef struct {
    PailWide3 origin, direction;
    PailWide near, far, time, detail;
    PailWide width, spread;
    PailWideInt slot; /* the path's place among the results */
    PailWideBits key;
    PailWideInt sample;
} PailQueuedRays;

/* Paths on their way to the next surface. */
typedef struct {
    PailQueuedRays ray;
    PailWideInt kind;        /* a PailRayKind */
    PailWideBits bounces;    /* a count of PAIL_BOUNCE_BITS for each PailScatterKind, and the total */
    PailWideInt last_bounce; /* as in PailPathHistory */
    PailWide3 throughput;
    PailWide3 onward; /* the share of it that may scatter again; all of it takes emitted light */
    PailWide3 normal; /* these two and the origin are the last PailLightReceivers */
    PailLightGloss gloss;
    PailWide pdf;       /* of the direction; 0 where no light was sampled in its place */
    PailWide least_pdf; /* of all its rough bounces */
} PailPaths;

/* Light samples that may yet be blocked. Each brings weight * radiance. */
typedef struct {
    PailQueuedRays ray;
    PailWide3 weight, radiance;
    PailWideInt group, source;
    PailMask shadowed, shades_surface; /* as in PailLightSamples */
    PailMask below_face;               /* it starts within its own mesh, at the terminator */
} PailShadowRays;

/* As PailPathHistory reads them. */
enum { PAIL_BOUNCE_BITS = 8 };

/* A path's count of all its bounces follows those of each PailScatterKind. */
enum { PAIL_ALL_BOUNCES = PAIL_SCATTER_KINDS };

/* What one bounce of `kind` adds to a path's `bounces`. */
#define PAIL_ONE_BOUNCE(kind) (1U << PAIL_BOUNCE_BITS * (kind))

/* Of one path, or of eight. */
#define PAIL_BOUNCE_COUNT(bounces, kind)                                                                     \
    ((bounces) >> PAIL_BOUNCE_BITS * (kind) & ((1U << PAIL_BOUNCE_BITS) - 1))

typedef struct {
    float *channels;
    int stride, count;
} PailRayQueue;

#define PAIL_QUEUE_WIDTH(Item) ((int)(sizeof(Item) / sizeof(PailWide)))
#define PAIL_QUEUE_CHANNEL(queue, Item, field)                                                               \
    ((void *)((queue)->channels + offsetof(Item, field) / sizeof(PailWide) * (queue)->stride))

/* Empties it, with room for `capacity` items: no more than it was made for. A push writes a whole vector. */
static inline void pail_ray_queue_reset(PailRayQueue *queue, int capacity)
{
    queue->stride = pail_wide_pad(capacity) + PAIL_LANES;
    queue->count = 0;
}

static inline PailRayQueue pail_ray_queue_new(PailArena *arena, int width, int capacity)
{
    PailRayQueue queue;
    pail_ray_queue_reset(&queue, capacity);
    queue.channels = pail_arena_array(arena, float, (width * queue.stride));
    return queue;
}

static inline PailRayBatch pail_ray_queue_batch(const PailRayQueue *queue)
{
    return (PailRayBatch){.stride = queue->stride,
                          .origin = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, origin),
                          .direction = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, direction),
                          .near = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, near),
                          .far = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, far),
                          .time = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, time),
                          .detail = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, detail)};
}

/* Appends the lanes of `mask`. `items` is a struct of `width` vectors. */
PAIL_INLINE void pail_ray_queue_push(PailRayQueue *queue, int width, const void *items, PailMask mask)
{
    const unsigned bits = pail_mask_bits(mask);
    const int count = __builtin_popcount(bits), stride = queue->stride;
    pail_assert(queue->count + PAIL_LANES <= stride);
    const float *from = items;
    float *to = queue->channels + queue->count;
    if (count == PAIL_LANES) {
        for (int i = 0; i < width; i++, to += stride)
            pail_wide_store(to, pail_wide_load(from + i * PAIL_LANES));
    } else if (count > 0) {
        /* In one word, since a vector that is written by lanes stalls when it is read. */
        uint32_t packed = 0;
        for (unsigned left = bits, shift = 0; left; left &= left - 1, shift += 4)
            packed |= (uint32_t)__builtin_ctz(left) << shift;
        PailWideInt lanes = pail_wide_int((int32_t)packed) >> 4 * PAIL_LANE_NUMBERS & 7;
        for (int i = 0; i < width; i++, to += stride)
            pail_wide_store(to, pail_wide_permute(pail_wide_load(from + i * PAIL_LANES), lanes));
    }
    queue->count += count;
}

PAIL_INLINE void pail_ray_queue_gather(const PailRayQueue *queue, int width, PailWideInt indices, void *items)
{
    const float *from = queue->channels;
    int stride = queue->stride;
    bool in_a_row = !pail_mask_any(~pail_wide_equal_int(indices, PAIL_LANE_NUMBERS + indices[0]));
    for (int i = 0; i < width; i++, from += stride)
        pail_wide_store((float *)items + i * PAIL_LANES,
                        in_a_row ? pail_wide_load(from + indices[0]) : pail_wide_gather(from, indices));
}
