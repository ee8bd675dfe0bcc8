#include "render/checkpoint.h"

#include <pail/checkpoint.h>

#include "base/assert.h"

typedef struct {
    atomic_int readers; /* buckets that need its samples and are not kept */
    PailFilm film;      /* those samples, if this run took them; or zeroed */
} Tile;

struct PailFrameCheckpoint {
    const PailCheckpoint *store;
    const PailTiling *tiling;
    const atomic_bool *cancelled;
    PailFilmFormat format;
    int pixel_floats;
    int *sample_counts;
    Tile *tiles;
};

static uint32_t bucket_part(int bucket)
{
    return 2 * (uint32_t)bucket;
}

static uint32_t tile_part(int bucket)
{
    return 2 * (uint32_t)bucket + 1;
}

/* ---- Tiles. A part has the film's values, and then any counts of samples. */

static size_t film_bytes(PailFilmFormat format, PailRect cells)
{
    return pail_rect_area(cells) *
           (sizeof(PailFloat4) * format.color_layers + sizeof(float) * format.has_depth);
}

static PailRect counted_pixels(const PailFrameCheckpoint *checkpoint, int bucket)
{
    PailRect pixels = pail_tiling_tile_pixels(checkpoint->tiling, bucket);
    return checkpoint->sample_counts && !pail_rect_is_empty(pixels) ? pixels : (PailRect){0};
}

static int *count_row(const PailFrameCheckpoint *checkpoint, PailRect pixels, int y)
{
    PailRect crop = checkpoint->tiling->settings.crop;
    return checkpoint->sample_counts + (size_t)(y - crop.y0) * pail_rect_width(crop) + (pixels.x0 - crop.x0);
}

static size_t tile_bytes(const PailFrameCheckpoint *checkpoint, int bucket)
{
    return film_bytes(checkpoint->format, pail_tiling_tile(checkpoint->tiling, bucket)) +
           sizeof(int) * pail_rect_area(counted_pixels(checkpoint, bucket));
}

static void encode_tile(const PailFrameCheckpoint *checkpoint, int bucket, PailFilm *tile, char *bytes)
{
    pail_film_write_blank(tile);
    size_t size = film_bytes(tile->format, tile->cells);
    memcpy(bytes, tile->values, size);
    PailRect pixels = counted_pixels(checkpoint, bucket);
    size_t row = sizeof(int) * pail_rect_width(pixels);
    for (int y = pixels.y0; y < pixels.y1; y++)
        memcpy(bytes + size + row * (y - pixels.y0), count_row(checkpoint, pixels, y), row);
}

static void decode_tile(const PailFrameCheckpoint *checkpoint, int bucket, const char *bytes, PailFilm *film)
{
    PailFilm tile = {0};
    pail_film_place(&tile, checkpoint->format, pail_tiling_tile(checkpoint->tiling, bucket));
    size_t size = film_bytes(tile.format, tile.cells);
    memcpy(tile.values, bytes, size);
    pail_film_copy(film, &tile);
    pail_film_clear(&tile);
    PailRect pixels = counted_pixels(checkpoint, bucket);
    size_t row = sizeof(int) * pail_rect_width(pixels);
    for (int y = pixels.y0; y < pixels.y1; y++)
        memcpy(count_row(checkpoint, pixels, y), bytes + size + row * (y - pixels.y0), row);
}

bool pail_frame_checkpoint_restore_tile(PailFrameCheckpoint *checkpoint, int bucket, PailFilm *film)
{
    const PailCheckpoint *store = checkpoint->store;
    const char *bytes = store->find(store->user, tile_part(bucket), tile_bytes(checkpoint, bucket));
    bool is_needed = checkpoint->tiles[bucket].readers > 0;
    if (is_needed && !bytes)
        return false;
    pail_film_place(film, checkpoint->format, pail_tiling_footprint(checkpoint->tiling, bucket));
    if (is_needed)
        decode_tile(checkpoint, bucket, bytes, film);
    else
        memset(film->values, 0, film_bytes(film->format, film->cells));
    return true;
}

/* A cancel may have cut short any step of what was under way. */
static bool is_cancelled(const PailFrameCheckpoint *checkpoint)
{
    return atomic_load(checkpoint->cancelled);
}

void pail_frame_checkpoint_keep_tile(PailFrameCheckpoint *checkpoint, int bucket, const PailFilm *film)
{
    if (is_cancelled(checkpoint))
        return;
    Tile *tile = &checkpoint->tiles[bucket];
    pail_assert(tile->readers > 0 && !tile->film.values);
    pail_film_place(&tile->film, checkpoint->format, pail_tiling_tile(checkpoint->tiling, bucket));
    tile->film.is_blank = film->is_blank;
    pail_film_copy(&tile->film, film);
}

/* ---- Buckets */

static size_t bucket_bytes(const PailFrameCheckpoint *checkpoint, int bucket)
{
    return sizeof(float) * checkpoint->pixel_floats *
           pail_rect_area(pail_tiling_bucket(checkpoint->tiling, bucket));
}

static const void *find_bucket(const PailFrameCheckpoint *checkpoint, int bucket)
{
    return checkpoint->store->find(checkpoint->store->user, bucket_part(bucket),
                                   bucket_bytes(checkpoint, bucket));
}

/* A tile's samples go with its last reader. */
static void add_to_readers(PailFrameCheckpoint *checkpoint, int bucket, int change)
{
    PailRect tiles = pail_tiling_tiles_read_by(checkpoint->tiling, bucket);
    for (int row = tiles.y0; row < tiles.y1; row++) {
        for (int column = tiles.x0; column < tiles.x1; column++) {
            Tile *tile = &checkpoint->tiles[row * checkpoint->tiling->columns + column];
            if (atomic_fetch_add(&tile->readers, change) + change == 0)
                pail_film_clear(&tile->film);
        }
    }
}

bool pail_frame_checkpoint_restore_bucket(const PailFrameCheckpoint *checkpoint, int bucket, float *pixels)
{
    const void *bytes = find_bucket(checkpoint, bucket);
    if (bytes)
        memcpy(pixels, bytes, bucket_bytes(checkpoint, bucket));
    return bytes != NULL;
}

void pail_frame_checkpoint_keep_bucket(PailFrameCheckpoint *checkpoint, int bucket, const float *pixels)
{
    if (is_cancelled(checkpoint))
        return;
    checkpoint->store->add(checkpoint->store->user, bucket_part(bucket), pixels,
                           bucket_bytes(checkpoint, bucket));
    add_to_readers(checkpoint, bucket, -1);
}

/* ---- The frame */

PailFrameCheckpoint *pail_frame_checkpoint_new(const PailPipeline *pipeline, int pixel_floats,
                                               int *sample_counts)
{
    const PailCheckpoint *store = pipeline->context->job->checkpoint;
    const PailTiling *tiling = pipeline->tiling;
    const PailRect crop = tiling->settings.crop;
    g_autofree char *layout = g_strdup_printf("%d %d %d %d %d %d", crop.x0, crop.y0, crop.x1, crop.y1,
                                              tiling->settings.bucket_size, pixel_floats);
    if (!store->open(store->user, layout))
        return NULL;
    PailFrameCheckpoint *checkpoint = g_new(PailFrameCheckpoint, 1);
    *checkpoint = (PailFrameCheckpoint){.store = store,
                                        .tiling = tiling,
                                        .cancelled = pipeline->context->cancelled,
                                        .format = pail_pipeline_film_format(pipeline),
                                        .pixel_floats = pixel_floats,
                                        .tiles = g_new0(Tile, tiling->count)};
    checkpoint->sample_counts = sample_counts;
    for (int bucket = 0; bucket < tiling->count; bucket++)
        if (!find_bucket(checkpoint, bucket))
            add_to_readers(checkpoint, bucket, 1);
    return checkpoint;
}

void pail_frame_checkpoint_finish(PailFrameCheckpoint *checkpoint)
{
    for (int bucket = 0; bucket < checkpoint->tiling->count; bucket++) {
        PailFilm *film = &checkpoint->tiles[bucket].film;
        if (!film->values)
            continue;
        size_t size = tile_bytes(checkpoint, bucket);
        g_autofree char *bytes = g_malloc(size);
        encode_tile(checkpoint, bucket, film, bytes);
        checkpoint->store->add(checkpoint->store->user, tile_part(bucket), bytes, size);
        pail_film_clear(film);
    }
    g_free(checkpoint->tiles);
    g_free(checkpoint);
}
