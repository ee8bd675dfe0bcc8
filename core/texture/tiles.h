/* The inside of the cache, shared with the lookup kernels.
 *
 * A reader pins the tiles that it used lately in a small table of its own, so most hits touch nothing that
 * another thread writes. A tile that is in memory but not in that table costs one atomic operation. */
#pragma once

#include "base/pool.h"
#include "texture/cache.h"
#include "texture/tiff_reader.h"

#include <stdatomic.h>

enum { PAIL_TILE_SHIFT = 6, PAIL_TILE_SIDE = 1 << PAIL_TILE_SHIFT, PAIL_READER_SHIFT = 8 };

/* The record outlives its texels, so a thread may look at it while another evicts them. */
typedef struct {
    atomic_int references; /* 0 while absent; else 1 for the cache, and 1 for each pin */
    atomic_bool used;      /* since eviction last passed */
    uint8_t *texels;       /* padded, so that a 32-bit load may start at any channel */
} PailTile;

typedef struct {
    int width, height;
    int first_tile, tiles_across;
} PailTextureLevel;

/* Once it is open, only its tiles change. */
struct PailTexture {
    PailTextureInfo info; /* after the conversion */
    PailTextureLevel levels[PAIL_TEXTURE_MAX_LEVELS];
    int level_count; /* 0 if it cannot be read */
    PailTile *tiles;
    int tile_count;
    char *path;
    PailTexelDecoding decoding;
    PailLocation where;
    PailOnce opened;
    /* Where absent tiles come from. With neither, all of them stay in memory. */
    PailTiffReader *file;
    bool swapped;
    int64_t swap_offset;
};

static inline size_t pail_tile_size(const PailTextureInfo *info)
{
    return pail_texel_size(info) * PAIL_TILE_SIDE * PAIL_TILE_SIDE + sizeof(uint32_t);
}

struct PailTextureReader {
    PailTextureCache *cache;
    const struct PailLookupKernels *kernels;
    struct {
        PailTile *tile;
        const uint8_t *texels;
    } pins[1 << PAIL_READER_SHIFT];
};

/* Pins a tile at `slot` in the reader's table. A tile that cannot be read is black, after one error. */
void pail_texture_reader_pin(PailTextureReader *reader, const PailTexture *texture, int tile, unsigned slot);

/* Reports a lookup that does not suit the texture. */
void pail_texture_reader_report(PailTextureReader *reader, const PailTexture *texture, const char *fault);

/* Valid until the reader's next call. */
static inline const uint8_t *pail_texture_reader_tile(PailTextureReader *reader, const PailTexture *texture,
                                                      int tile)
{
    const PailTile *record = &texture->tiles[tile];
    unsigned slot = (uint32_t)((uintptr_t)record / sizeof *record) * 0x9e3779b1U >> (32 - PAIL_READER_SHIFT);
    if (G_UNLIKELY(reader->pins[slot].tile != record))
        pail_texture_reader_pin(reader, texture, tile, slot);
    return reader->pins[slot].texels;
}
