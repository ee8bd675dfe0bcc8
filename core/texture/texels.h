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

PAIL_INLINE int32_t pail_texel_word(const uint8_t *texels, uint32_t offset)
{
    int32_t word;
    memcpy(&word, texels + offset, sizeof word);
    return word;
}

PAIL_INLINE PailWideInt pail_texel_gather(const uint8_t *texels, PailWideInt offsets)
{
    return (PailWideInt){pail_texel_word(texels, offsets[0]), pail_texel_word(texels, offsets[1]),
                         pail_texel_word(texels, offsets[2]), pail_texel_word(texels, offsets[3]),
                         pail_texel_word(texels, offsets[4]), pail_texel_word(texels, offsets[5]),
                         pail_texel_word(texels, offsets[6]), pail_texel_word(texels, offsets[7])};
}

/* Gives zeros outside `wanted`. Neighbouring points mostly share a tile, so this goes tile by tile rather
 * than lane by lane. Any offset is safe to read in any tile. */
PAIL_INLINE void pail_texel_fetch(const PailTexelSource *source, const PailTextureLevel *level, PailWideInt x,
                                  PailWideInt y, PailMask wanted, PailWideInt *words)
{
    PailWideInt tiles = (y >> PAIL_TILE_SHIFT) * level->tiles_across + (x >> PAIL_TILE_SHIFT);
    PailWideInt within = (y & (PAIL_TILE_SIDE - 1)) << PAIL_TILE_SHIFT | (x & (PAIL_TILE_SIDE - 1));
    PailWideInt offsets = within * source->texel_size + source->first_byte;
    for (int word = 0; word < source->word_count; word++)
        words[word] = pail_wide_int(0);
    for (unsigned left = pail_mask_bits(wanted); left;) {
        int tile = tiles[__builtin_ctz(left)];
        PailMask here = (tiles == tile) & wanted;
        const uint8_t *texels =
            pail_texture_reader_tile(source->reader, source->texture, level->first_tile + tile);
        for (int word = 0; word < source->word_count; word++)
            words[word] |= pail_texel_gather(texels + word * sizeof(int32_t), offsets) & here;
        left &= ~pail_mask_bits(here);
    }
}

/* Adds to `words` the 2x2 texels from each offset, in the lanes that are `here`. */
PAIL_INLINE void pail_texel_gather_four(const PailTexelSource *source, const uint8_t *texels,
                                        PailWideInt offsets, PailMask here,
                                        PailWideInt words[4][PAIL_LOOKUP_MAX_CHANNELS])
{
    typedef uint64_t Pairs __attribute__((vector_size(32)));
    const int size = source->texel_size;
    for (int row = 0; row < 2; row++, texels += PAIL_TILE_SIDE * size) {
        /* One load takes two such texels, and stays within the tile's padding. */
        if (source->word_count == 1 && (size == 3 || size == 4)) {
            uint64_t at[PAIL_LANES];
            for (int lane = 0; lane < PAIL_LANES; lane++)
                memcpy(&at[lane], texels + (uint32_t)offsets[lane], sizeof at[lane]);
            Pairs a = {at[0], at[1], at[4], at[5]}, b = {at[2], at[3], at[6], at[7]};
            for (int side = 0; side < 2; side++, a >>= 8 * size, b >>= 8 * size)
                words[2 * row + side][0] |= (PailWideInt)__builtin_shufflevector((PailWide)a, (PailWide)b, 0,
                                                                                 2, 8, 10, 4, 6, 12, 14) &
                                            here;
            continue;
        }
        for (int side = 0; side < 2; side++)
            for (int word = 0; word < source->word_count; word++)
                words[2 * row + side][word] |=
                    pail_texel_gather(texels + side * size + word * sizeof(int32_t), offsets) & here;
    }
}

/* As pail_texel_fetch(), for the 2x2 texels of `pairs`, row by row. One offset serves all four, unless they
 * lie across the edge of a tile or of the picture. */
PAIL_INLINE void pail_texel_fetch_four(const PailTexelSource *source, const PailTextureLevel *level,
                                       const PailTexelPair pairs[2], PailMask wanted,
                                       PailWideInt words[4][PAIL_LOOKUP_MAX_CHANNELS])
{
    const PailWideInt x = pairs[0].index[0], y = pairs[1].index[0], last = pail_wide_int(PAIL_TILE_SIDE - 1);
    const PailMask together = wanted & pail_wide_equal_int(pairs[0].index[1], x + 1) &
                              pail_wide_equal_int(pairs[1].index[1], y + 1) &
                              pail_wide_less_int(x & last, last) & pail_wide_less_int(y & last, last);
    const PailMask apart = wanted ^ together;
    for (int corner = 0; corner < 4; corner++)
        for (int word = 0; word < source->word_count; word++)
            words[corner][word] = pail_wide_int(0);
    for (int corner = 0; G_UNLIKELY(pail_mask_any(apart)) && corner < 4; corner++)
        pail_texel_fetch(source, level, pairs[0].index[corner & 1], pairs[1].index[corner >> 1], apart,
                         words[corner]);

    const PailWideInt tiles = (y >> PAIL_TILE_SHIFT) * level->tiles_across + (x >> PAIL_TILE_SHIFT);
    const PailWideInt offsets = ((y & last) << PAIL_TILE_SHIFT | (x & last)) * source->texel_size & together;
    for (unsigned left = pail_mask_bits(together); left;) {
        const int tile = tiles[__builtin_ctz(left)];
        const PailMask here = pail_wide_equal_int(tiles, pail_wide_int(tile)) & together;
        const uint8_t *texels =
            pail_texture_reader_tile(source->reader, source->texture, level->first_tile + tile);
        pail_texel_gather_four(source, texels + source->first_byte, offsets, here, words);
        left &= ~pail_mask_bits(here);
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
