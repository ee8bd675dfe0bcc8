/* The samples of one tile while it is being rendered. It belongs to one worker, which reuses its memory.
 *
 * Each sample keeps its nearest opaque hit. A grid's other hits are listed as they are found, and those that
 * pass the filters become layers of their samples, which are sorted at the end. A sample's index is its row
 * times `stride` plus its column, from the tile's corner. */
#pragma once

#include "base/assert.h"
#include "hider/hit.h"
#include "hider/occlusion.h"
#include "hider/patterns.h"

typedef struct {
    int32_t *sample;
    float *depth;
    int32_t *triangle, *weights;
    size_t count, capacity;
} PailHitBuffer;

/* A sample as the stratum kernel wants it. Its x is NaN outside the tile. */
typedef struct {
    float x, y;
    int32_t lens;
    /* From the top: the first bits of a depth beyond which no hit matters; the last bits of the cell's row
     * and column; and the time within the stratum. */
    int32_t packed;
} PailStratumSample;

enum {
    PAIL_TICK_BITS = 10,
    PAIL_BELOW_DEPTH = (4 << PAIL_TICK_BITS) - 1,
};

G_STATIC_ASSERT(PAIL_STRATUM_COUNT << PAIL_TICK_BITS == 1 << 16);

/* As integers, these are in the order of their depths. */
static inline int32_t pail_stratum_sample_pack(float depth, int32_t rest)
{
    int32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    return (MAX(bits, 0) & ~PAIL_BELOW_DEPTH) | (rest & PAIL_BELOW_DEPTH);
}

/* The samples in 16 bits, as the sieve kernel wants them. */
typedef struct {
    int16_t *position[2], *time, *lens[2];
} PailCoarseSamples;

/* The layers of a sample are a linked list, which ends in layer 0. */
typedef struct {
    PailHit hit;
    int32_t next;
} PailLayer;

/* The most light that passes all of a sample's layers so far, and the depth of the farthest. */
typedef struct {
    float transmittance, farthest;
} PailTransmittance;

#define PAIL_CLEAR_SAMPLE ((PailTransmittance){1, -INFINITY})

typedef struct {
    const PailView *view;
    const PailPatterns *patterns;
    PailRect cells;
    int stride;

    bool is_placed;
    bool is_clear; /* no grid has come, so a reset has nothing to empty */
    float *x, *y;  /* in cells of the whole image, once placed */
    float *depth;  /* hits beyond it cannot matter */
    int32_t *triangle, *weights;
    float *nearest;     /* for midpoint depth, where `depth` is that of the second opaque hit */
    PailHitBuffer list; /* of the last grid */
    PailOcclusionTree occlusion;
    GPtrArray
        *grids; /* of PailRasterGrid; the first is NULL, as are those that were freed for having no hit */

    /* Filled when the first layer comes. */
    PailLayer *layers;
    size_t layer_count, layer_capacity; /* the count leaves out layer 0 */
    PailHit *sorted;                    /* room for all of them, and for each sample's opaque hit */
    size_t sorted_capacity;
    int32_t *first_layer; /* of each sample */
    float nearest_layer;  /* none is nearer */
    PailTransmittance *transmittances;

    /* Filled when the first blurred grid comes. */
    bool has_blur;
    int32_t *moment, *lens;

    /* Each is filled when its kernel first needs it. */
    bool has_coarse, has_strata;
    PailCoarseSamples coarse;
    PailRect blocks;
    PailStratumSample *by_stratum; /* [stratum][block] */

    float *channels;
    size_t channel_size, by_stratum_size;
    int32_t packing[256][PAIL_LANES]; /* for each mask, the lanes that are set */
} PailSampleTile;

PailSampleTile *pail_sample_tile_new(const PailView *view, const PailPatterns *patterns);
void pail_sample_tile_free(PailSampleTile *tile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailSampleTile, pail_sample_tile_free)

/* Moves the tile to `cells`, with nothing hit. */
void pail_sample_tile_reset(PailSampleTile *tile, PailRect cells);

/* Many tiles stay empty, so their samples get positions only by this, or when a grid comes. */
void pail_sample_tile_place(PailSampleTile *tile);

/* Places them, and gives them their times and lens positions. */
void pail_sample_tile_prepare_blur(PailSampleTile *tile);

/* After that, lists them by stratum. */
void pail_sample_tile_prepare_strata(PailSampleTile *tile);

/* Finds the samples that a grid covers. Where `opaque`, they take its hits and the occlusion tree follows;
 * otherwise the hits are added to the list. Returns the number of micropolygons that were tested. */
int pail_sample_tile_add_grid(PailSampleTile *tile, PailRasterGrid *grid, bool opaque);

/* Whether the grid that was added last gives a sample its opaque hit. */
bool pail_sample_tile_last_grid_is_seen(const PailSampleTile *tile);

/* For each of the tile's grids, in `scratch`: whether it gives a sample its opaque hit, or any hit. */
bool *pail_sample_tile_find_opaque_grids(const PailSampleTile *tile, PailArena *scratch);
bool *pail_sample_tile_find_hit_grids(const PailSampleTile *tile, PailArena *scratch);

/* Brings the occlusion tree up to date where `grid` lies. */
void pail_sample_tile_note_depths(PailSampleTile *tile, const PailRasterGrid *grid);

/* Makes room for `count` more hits and a vector beyond them. */
void pail_hit_buffer_grow(PailHitBuffer *list, size_t count);

static inline void pail_hit_buffer_reserve(PailHitBuffer *list, size_t count)
{
    if (G_UNLIKELY(list->count + count + PAIL_LANES > list->capacity))
        pail_hit_buffer_grow(list, count);
}

static inline PailHit pail_hit_buffer_get(const PailHitBuffer *list, size_t index)
{
    return (PailHit){list->depth[index], list->triangle[index], list->weights[index]};
}

static inline void pail_hit_buffer_append(PailHitBuffer *list, int sample, PailHit hit)
{
    pail_assert(list->count < list->capacity);
    list->sample[list->count] = sample;
    list->depth[list->count] = hit.depth;
    list->triangle[list->count] = hit.triangle;
    list->weights[list->count++] = hit.weights;
}

static inline PailHit pail_sample_tile_opaque_hit(const PailSampleTile *tile, int sample)
{
    return (PailHit){tile->depth[sample], tile->triangle[sample], tile->weights[sample]};
}

/* Whether `hit` lies before the sample's opaque hit. */
static inline bool pail_sample_tile_sees(const PailSampleTile *tile, int sample, PailHit hit)
{
    return pail_hit_precedes((PailRasterGrid **)tile->grids->pdata, hit,
                             pail_sample_tile_opaque_hit(tile, sample));
}

static inline void pail_sample_tile_offer_opaque(PailSampleTile *tile, int sample, PailHit hit)
{
    if (pail_sample_tile_sees(tile, sample, hit)) {
        tile->depth[sample] = hit.depth;
        tile->triangle[sample] = hit.triangle;
        tile->weights[sample] = hit.weights;
    }
}
