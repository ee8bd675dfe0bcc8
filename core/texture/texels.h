/* Fetches the 2x2 texels round eight places at once, for the lookup kernels. */
#pragma once

#include "base/wide.h"
#include "texture/kernels.h"
#include "texture/tiles.h"

/* The columns or rows on either side of a place, and their weights in a linear blend. */
typedef struct {
    PailWideInt index[2];
    PailWide weight[2];
} PailTexelPair;

/* The `size` texels span 0 to 1. */
PAIL_INLINE PailTexelPair pail_texel_pair(PailWide place, float size, PailWrap wrap)
{
    const PailWide zero = pail_wide(0), one = pail_wide(1), last = pail_wide(size - 1);
    if (wrap == PAIL_WRAP_PERIODIC)
        place -= pail_wide_floor(place);
    else if (wrap == PAIL_WRAP_MIRROR)
        place = one - pail_wide_abs(place - 2 * pail_wide_floor(place * 0.5f) - one);
    PailWide position = pail_wide_clamp(place * size - 0.5f, -one, pail_wide(size));
    PailWide low = pail_wide_floor(position), high = low + one;
    PailTexelPair pair = {.weight = {high - position, position - low}};
    if (wrap == PAIL_WRAP_PERIODIC) {
        low = pail_wide_select(pail_wide_less(low, zero), last, low);
        high = pail_wide_select(pail_wide_less(last, high), zero, high);
    } else if (wrap == PAIL_WRAP_BLACK) {
        pair.weight[0] =
            pail_wide_select(pail_wide_less(low, zero) | pail_wide_less(last, low), zero, pair.weight[0]);
        pair.weight[1] = pail_wide_select(pail_wide_less(last, high), zero, pair.weight[1]);
    }
    pair.index[0] = pail_wide_to_int(pail_wide_clamp(low, zero, last));
    pair.index[1] = pail_wide_to_int(pail_wide_min(high, last));
    return pair;
}

/* Which bytes of each texel are wanted, as 32-bit words that hold one, two or four channels. */
typedef struct {
    PailTextureReader *reader;
    const PailTexture *texture;
    int texel_size, first_byte, word_count;
} PailTexelSource;

PAIL_INLINE PailTexelSource pail_texel_source(PailTextureReader *reader, const PailTexture *texture,
                                              int first_channel)
{
    return (PailTexelSource){reader, texture, (int)pail_texel_size(&texture->info),
                             first_channel * (int)texture->info.type, 1};
}

/* The 2x2 texels around eight places. Several probes are located, then all are fetched, and then all are
 * blended, so that no step waits for the one before it. */
typedef struct {
    PailTexelPair pairs[2];
    PailWideInt tiles, offsets; /* of the top left texels */
    PailWideInt
        words[4][PAIL_LOOKUP_MAX_CHANNELS]; /* row by row; any texel's in the lanes that are not wanted */
    const PailTextureLevel *level;
    unsigned split_lanes; /* whose texels lie across the edge of a tile or of the picture */
} PailProbe;

enum { PAIL_PROBE_BATCH = 16 };

/* The probe has its `pairs`. Some lane is wanted, and the others borrow its tile so as to load none. */
PAIL_INLINE void pail_probe_locate(PailProbe *probe, const PailTextureLevel *level, int texel_size,
                                   PailMask wanted)
{
    const PailWideInt x = probe->pairs[0].index[0], y = probe->pairs[1].index[0];
    const PailWideInt last = pail_wide_int(PAIL_TILE_SIDE - 1);
    const PailMask together = pail_wide_equal_int(probe->pairs[0].index[1], x + 1) &
                              pail_wide_equal_int(probe->pairs[1].index[1], y + 1) &
                              pail_wide_less_int(x & last, last) & pail_wide_less_int(y & last, last);
    const PailWideInt tiles =
        (y >> PAIL_TILE_SHIFT) * level->tiles_across + (x >> PAIL_TILE_SHIFT) + level->first_tile;
    const PailWide borrowed = pail_wide_permute((PailWide)tiles, pail_wide_int(pail_mask_first_lane(wanted)));
    probe->tiles = pail_wide_select_int(wanted, tiles, (PailWideInt)borrowed);
    probe->offsets = ((y & last) << PAIL_TILE_SHIFT | (x & last)) * texel_size & together;
    probe->level = level;
    probe->split_lanes = pail_mask_bits(wanted & ~together);
}

PAIL_INLINE void pail_probe_take(PailProbe *probe, int corner, int lane, const uint8_t *texel, int word_count)
{
    for (int word = 0; word < word_count; word++)
        memcpy((int32_t *)&probe->words[corner][word] + lane, texel + word * sizeof(int32_t),
               sizeof(int32_t));
}

PAIL_INLINE void pail_probe_fetch_split(PailTexelSource source, PailProbe *probe, int lane)
{
    const int last = PAIL_TILE_SIDE - 1;
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        const int x = probe->pairs[0].index[corner & 1][lane], y = probe->pairs[1].index[corner >> 1][lane];
        const int tile = probe->level->first_tile + (y >> PAIL_TILE_SHIFT) * probe->level->tiles_across +
                         (x >> PAIL_TILE_SHIFT);
        const int offset =
            ((y & last) << PAIL_TILE_SHIFT | (x & last)) * source.texel_size + source.first_byte;
        pail_probe_take(probe, corner, lane,
                        pail_texture_reader_tile(source.reader, source.texture, tile) + offset,
                        source.word_count);
    }
}

PAIL_INLINE void pail_probe_take_four(PailTexelSource source, PailProbe *probe, int lane, const uint8_t *tile)
{
    const uint8_t *first = tile + source.first_byte + (uint32_t)probe->offsets[lane];
    const uint8_t *below = first + (size_t)PAIL_TILE_SIDE * source.texel_size;
    pail_probe_take(probe, 0, lane, first, source.word_count);
    pail_probe_take(probe, 1, lane, first + source.texel_size, source.word_count);
    pail_probe_take(probe, 2, lane, below, source.word_count);
    pail_probe_take(probe, 3, lane, below + source.texel_size, source.word_count);
}

PAIL_INLINE void pail_probes_fetch(PailTexelSource source, PailProbe *probes, int count)
{
    for (PailProbe *probe = probes; probe < probes + count; probe++) {
        const uint8_t *tile = pail_texture_reader_tile(source.reader, source.texture, probe->tiles[0]);
        if (!pail_mask_any(~pail_wide_equal_int(probe->tiles, pail_wide_int(probe->tiles[0])))) {
#pragma GCC unroll 8
            for (int lane = 0; lane < PAIL_LANES; lane++)
                pail_probe_take_four(source, probe, lane, tile);
        } else {
#pragma GCC unroll 8
            for (int lane = 0; lane < PAIL_LANES; lane++)
                pail_probe_take_four(
                    source, probe, lane,
                    pail_texture_reader_tile(source.reader, source.texture, probe->tiles[lane]));
        }
        for (unsigned lanes = probe->split_lanes; G_UNLIKELY(lanes); lanes &= lanes - 1)
            pail_probe_fetch_split(source, probe, __builtin_ctz(lanes));
    }
}

/* Integers come as they are stored, not scaled to 1. */
PAIL_INLINE PailWide pail_texel_channel(const PailWideInt *words, PailTexelType type, int channel)
{
    if (type == PAIL_TEXEL_UINT8)
        return pail_wide_from_int(words[0] >> 8 * channel & UINT8_MAX);
    if (type == PAIL_TEXEL_UINT16)
        return pail_wide_from_int(words[channel / 2] >> 16 * (channel % 2) & UINT16_MAX);
    return (PailWide)words[channel];
}
