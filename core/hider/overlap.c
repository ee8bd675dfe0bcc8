#include "hider/overlap.h"

#include <stdatomic.h>

/* The whole tile is kept only when its own bucket has to wait for a neighbour. The bottom strip also serves
 * the buckets diagonally below. */
typedef enum { WHOLE, RIGHT, BOTTOM, SIDE_COUNT } Side;

typedef struct {
    PailFilm film;
    PailStrip description;
} Strip;

typedef struct {
    Strip *strips[SIDE_COUNT];
    atomic_int awaited; /* tiles under the bucket's footprint that are not done */
} Slot;

struct PailOverlapCache {
    const PailTiling *tiling;
    Slot *slots;
    PailStripListener listener;
    void *user;
    GMutex lock; /* over the readers and the usage */
    PailOverlapUsage usage;
};

/* As columns and rows. */
static PailRect buckets_reading(const PailTiling *tiling, int tile)
{
    int column = tile % tiling->columns;
    int row = tile / tiling->columns;
    return (PailRect){column, row, MIN(tiling->columns, column + tiling->x_reach + 1),
                      MIN(tiling->rows, row + tiling->y_reach + 1)};
}

PailOverlapCache *pail_overlap_cache_new(const PailTiling *tiling, PailStripListener listener, void *user)
{
    PailOverlapCache *cache = g_new0(PailOverlapCache, 1);
    cache->tiling = tiling;
    cache->listener = listener;
    cache->user = user;
    cache->slots = g_new0(Slot, tiling->count);
    for (int bucket = 0; bucket < tiling->count; bucket++)
        atomic_init(&cache->slots[bucket].awaited,
                    (int)pail_rect_area(pail_tiling_tiles_read_by(tiling, bucket)));
    g_mutex_init(&cache->lock);
    return cache;
}

static void strip_free(Strip *strip)
{
    pail_film_clear(&strip->film);
    g_free(strip);
}

void pail_overlap_cache_free(PailOverlapCache *cache)
{
    for (int bucket = 0; bucket < cache->tiling->count; bucket++)
        for (int side = 0; side < SIDE_COUNT; side++)
            g_clear_pointer(&cache->slots[bucket].strips[side], strip_free);
    g_mutex_clear(&cache->lock);
    g_free(cache->slots);
    g_free(cache);
}

static void keep_strip(PailOverlapCache *cache, int tile, Side side, const PailFilm *film, int readers)
{
    if (readers == 0)
        return;
    const PailTiling *tiling = cache->tiling;
    PailRect cells = pail_tiling_tile(tiling, tile);
    if (side == RIGHT)
        cells.x0 = MAX(cells.x0, pail_tiling_footprint(tiling, tile + 1).x0);
    if (side == BOTTOM)
        cells.y0 = MAX(cells.y0, pail_tiling_footprint(tiling, tile + tiling->columns).y0);

    Strip *strip = g_new0(Strip, 1);
    pail_film_place(&strip->film, film->format, cells);
    strip->film.is_blank = film->is_blank;
    pail_film_copy(&strip->film, film);
    strip->description = (PailStrip){.id = tile * SIDE_COUNT + (int)side,
                                     .bucket = tiling->rank[tile],
                                     .area = pail_tiling_area(tiling, cells),
                                     .readers = readers,
                                     .bytes = strip->film.bytes};
    cache->slots[tile].strips[side] = strip;

    g_mutex_lock(&cache->lock);
    cache->usage.strips++;
    cache->usage.bytes += strip->film.bytes;
    cache->usage.peak_bytes = MAX(cache->usage.peak_bytes, cache->usage.bytes);
    if (cache->listener)
        cache->listener(cache->user, &strip->description);
    g_mutex_unlock(&cache->lock);
}

void pail_overlap_cache_put(PailOverlapCache *cache, int bucket, const PailFilm *film, GArray *ready)
{
    PailRect readers = buckets_reading(cache->tiling, bucket);
    keep_strip(cache, bucket, RIGHT, film, pail_rect_width(readers) - 1);
    keep_strip(cache, bucket, BOTTOM, film, pail_rect_width(readers) * (pail_rect_height(readers) - 1));
    keep_strip(cache, bucket, WHOLE, film, atomic_load(&cache->slots[bucket].awaited) > 1);

    for (int row = readers.y0; row < readers.y1; row++) {
        for (int column = readers.x0; column < readers.x1; column++) {
            int reader = row * cache->tiling->columns + column;
            if (atomic_fetch_sub(&cache->slots[reader].awaited, 1) == 1)
                g_array_append_val(ready, reader);
        }
    }
}

/* Returns the strip as this reader leaves it. */
static PailStrip read_strip(PailOverlapCache *cache, Strip **strip, PailFilm *film)
{
    pail_film_copy(film, &(*strip)->film);

    g_mutex_lock(&cache->lock);
    (*strip)->description.readers--;
    PailStrip description = (*strip)->description;
    if (description.readers == 0) {
        cache->usage.strips--;
        cache->usage.bytes -= description.bytes;
        g_clear_pointer(strip, strip_free);
    }
    if (cache->listener)
        cache->listener(cache->user, &description);
    g_mutex_unlock(&cache->lock);
    return description;
}

void pail_overlap_cache_gather(PailOverlapCache *cache, int bucket, PailFilm *film, GArray *taken)
{
    const PailTiling *tiling = cache->tiling;
    if (cache->slots[bucket].strips[WHOLE]) {
        pail_film_place(film, film->format, pail_tiling_footprint(tiling, bucket));
        film->is_blank = cache->slots[bucket].strips[WHOLE]->film.is_blank;
        read_strip(cache, &cache->slots[bucket].strips[WHOLE], film);
    }
    PailRect tiles = pail_tiling_tiles_read_by(tiling, bucket);
    for (int row = tiles.y0; row < tiles.y1; row++) {
        for (int column = tiles.x0; column < tiles.x1; column++) {
            int tile = row * tiling->columns + column;
            if (tile == bucket)
                continue;
            Strip **strip = &cache->slots[tile].strips[row == tiles.y1 - 1 ? RIGHT : BOTTOM];
            PailRect part = pail_rect_intersect((*strip)->film.cells, film->cells);
            PailStrip description = read_strip(cache, strip, film);
            description.area = pail_tiling_area(tiling, part);
            g_array_append_val(taken, description);
        }
    }
}

PailOverlapUsage pail_overlap_cache_usage(PailOverlapCache *cache)
{
    g_mutex_lock(&cache->lock);
    PailOverlapUsage usage = cache->usage;
    g_mutex_unlock(&cache->lock);
    return usage;
}
