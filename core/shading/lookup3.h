/* Bob Jenkins's hash lookup3, of one to four words in each lane. The node library's patterns are those of
 * Blender because they start from this hash, with his `initval` 13. */
#pragma once

#include "base/wide.h"

#include <glib.h>

enum { PAIL_MAX_KEY_WORDS = 4 };

PAIL_INLINE PailWideBits pail_wide_rotate_left(PailWideBits x, int bits)
{
    return x << bits | x >> (32 - bits);
}

/* Each round of either stage changes the next of three words by the one before it. */
PAIL_INLINE PailWideBits pail_lookup3(const PailWideBits *key, int count)
{
    static const int mixing[] = {4, 6, 8, 16, 19, 4}, finishing[] = {14, 11, 25, 16, 4, 14, 24};
    PailWideBits start = (PailWideBits){0} + (0xdeadbeefU + 4 * count + 13), state[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        state[i] = i < count ? start + key[i] : start;
    if (count > 3) {
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            PailWideBits before = state[(i + 2) % 3];
            state[i % 3] = (state[i % 3] - before) ^ pail_wide_rotate_left(before, mixing[i]);
            state[(i + 2) % 3] += state[(i + 1) % 3];
        }
        state[0] += key[3];
    }
#pragma GCC unroll 7
    for (int i = 0; i < 7; i++) {
        PailWideBits before = state[(i + 1) % 3];
        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ before) - pail_wide_rotate_left(before, finishing[i]);
    }
    return state[2];
}

/* One of three unrelated numbers from 0 to 1, by the bits of `count` floats. The key gains the channel as a
 * further word, or if full is shuffled. Inlined, this would be most of its callers' code. */
G_NO_INLINE G_GNUC_UNUSED static PailWide pail_lookup3_channel(const PailWide *key, int count, int channel)
{
    static const int shuffles[3][PAIL_MAX_KEY_WORDS] = {{0, 1, 2, 3}, {2, 0, 3, 1}, {3, 2, 1, 0}};
    bool full = count == PAIL_MAX_KEY_WORDS;
    PailWideBits words[PAIL_MAX_KEY_WORDS];
#pragma GCC unroll 4
    for (int i = 0; i < PAIL_MAX_KEY_WORDS; i++)
        words[i] =
            (PailWideBits)(i < count ? key[full ? shuffles[channel][i] : i] : pail_wide((float)channel));
    return pail_wide_hash_to_unit(pail_lookup3(words, count + (!full && channel > 0)));
}

/* Neighbouring points mostly lie in one cell of a lattice. Its hashes can then be spread over the lanes. */
PAIL_INLINE bool pail_lanes_share_cell(const PailWide *cell, int dimensions)
{
    PailMask same = pail_wide_int(-1);
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        same &= pail_wide_equal(cell[axis], pail_wide(cell[axis][0]));
    return !pail_mask_any(~same);
}

/* A whole coordinate of a lattice, as a word to hash. */
PAIL_INLINE PailWideBits pail_cell_bits(PailWide whole)
{
    return (PailWideBits)pail_wide_to_int(pail_wide_clamp(whole, pail_wide(-0x1p30f), pail_wide(0x1p30f)));
}
