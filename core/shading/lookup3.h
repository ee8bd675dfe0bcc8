/* Bob Jenkins's hash lookup3, of one to four words in each lane. The node library's patterns are those of
 * Blender because they start from this hash, with his `initval` 13. */
#pragma once

#include "base/wide.h"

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

/* From 0 to 1, by the bits of `count` floats. */
PAIL_INLINE PailWide pail_lookup3_unit(const PailWide *key, int count)
{
    PailWideBits words[PAIL_MAX_KEY_WORDS];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        words[i] = (PailWideBits)key[i];
    return pail_wide_hash_to_unit(pail_lookup3(words, count));
}

/* One of three unrelated numbers for a key: it gains the channel as a further word, or if full is shuffled.
 */
PAIL_INLINE PailWide pail_lookup3_channel(const PailWide *key, int count, int channel)
{
    static const int shuffles[3][PAIL_MAX_KEY_WORDS] = {{0, 1, 2, 3}, {2, 0, 3, 1}, {3, 2, 1, 0}};
    bool full = count == PAIL_MAX_KEY_WORDS;
    PailWide varied[PAIL_MAX_KEY_WORDS];
#pragma GCC unroll 4
    for (int i = 0; i < PAIL_MAX_KEY_WORDS; i++)
        varied[i] = i < count ? key[full ? shuffles[channel][i] : i] : pail_wide((float)channel);
    return pail_lookup3_unit(varied, count + (!full && channel > 0));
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

/* Calls an inline function whose last parameter is a number of words, with that number as a constant. */
#define PAIL_CALL_WITH_KEY_WORDS(count, function, ...)                                                       \
    ((count) == 1   ? function(__VA_ARGS__, 1)                                                               \
     : (count) == 2 ? function(__VA_ARGS__, 2)                                                               \
     : (count) == 3 ? function(__VA_ARGS__, 3)                                                               \
                    : function(__VA_ARGS__, 4))
