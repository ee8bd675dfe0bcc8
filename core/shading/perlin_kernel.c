/* The node library's hashes, and its one octave of noise: Perlin's improved noise (2002) over lookup3. */
#include "shading/lookup3.h"
#include "shading/span.h"

enum { MAX_CORNERS = 1 << PAIL_MAX_KEY_WORDS };

/* ---- Hashes */

PAIL_KERNEL_OPERATION(lookup3)
{
    int count = MIN(instruction->operand_count, PAIL_MAX_KEY_WORDS);
    PailChannel channels[PAIL_MAX_KEY_WORDS] = {0};
    PailPointSpan span = pail_run_read(run, instruction, 0, count, channels);
    for (int channel = 0; channel < instruction->result_count; channel++) {
        float *result = pail_run_result(run, instruction, channel, span.varying);
        PAIL_EACH_RUNNING_VECTOR (point, span) {
            PailWide key[PAIL_MAX_KEY_WORDS] = {0};
            pail_channels_load(channels, count, point, key);
            pail_wide_store(result + point, pail_lookup3_channel(key, count, channel));
        }
    }
}

/* Hugo Elias's polynomial, of a row and a column packed in one word. */
PAIL_KERNEL_OPERATION(brick_hash)
{
    PailChannel channels[2];
    PailPointSpan span = pail_run_read(run, instruction, 0, 2, channels);
    float *result = pail_run_result(run, instruction, 0, span.varying);
    PAIL_EACH_VECTOR (point, span) {
        PailWideBits row = pail_cell_bits(pail_channel_load(channels[0], point));
        PailWideBits column = pail_cell_bits(pail_channel_load(channels[1], point));
        PailWideBits x = ((row << 16 | (column & UINT16_MAX)) + 1013) & INT32_MAX;
        x ^= x >> 13;
        pail_wide_store(result + point,
                        pail_wide_hash_to_unit(((60493 * x * x + 19990303) * x + 1376312589) << 1));
    }
}

/* ---- Noise */

PAIL_INLINE PailWide signed_by_bit(PailWide x, PailWideBits hash, int bit)
{
    return pail_wide_times_sign(x, (PailWide)(hash << (31 - bit)));
}

PAIL_INLINE PailWide by_code(PailWideInt code, int limit, PailWide below, PailWide otherwise)
{
    return pail_wide_select(pail_wide_less_int(code, pail_wide_int(limit)), below, otherwise);
}

/* The gradient that the low bits of a corner's hash choose, times the offset from that corner. */
PAIL_INLINE PailWide corner_value(PailWideBits hash, const PailWide *offset, int dimensions)
{
    PailWideInt code = (PailWideInt)hash & (dimensions < 3 ? 7 : dimensions == 3 ? 15 : 31);
    if (dimensions == 1)
        return signed_by_bit(pail_wide_from_int(code + 1) * offset[0], hash, 3);
    if (dimensions == 2)
        return signed_by_bit(by_code(code, 4, offset[0], offset[1]), hash, 0) +
               signed_by_bit(2 * by_code(code, 4, offset[1], offset[0]), hash, 1);
    if (dimensions == 3) {
        PailMask repeats_edge = pail_wide_equal_int(code & 13, pail_wide_int(12));
        PailWide second = by_code(code, 4, offset[1], pail_wide_select(repeats_edge, offset[0], offset[2]));
        return signed_by_bit(by_code(code, 8, offset[0], offset[1]), hash, 0) +
               signed_by_bit(second, hash, 1);
    }
    PailWide sum = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        sum += signed_by_bit(by_code(code, 24 - 8 * axis, offset[axis], offset[axis + 1]), hash, axis);
    return sum;
}

/* Bit n of `corner` says whether it is on the far side along axis n. */
PAIL_INLINE PailWideBits hash_corner(const PailWide *cell, PailWideInt corner, int dimensions)
{
    PailWideBits key[PAIL_MAX_KEY_WORDS];
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        key[axis] = pail_cell_bits(cell[axis]) + (PailWideBits)(corner >> axis & 1);
    return pail_lookup3(key, dimensions);
}

PAIL_INLINE void hash_corners(const PailWide *cell, PailWideBits *hashes, int dimensions)
{
    if (!pail_lanes_share_cell(cell, dimensions)) {
        for (int corner = 0; corner < 1 << dimensions; corner++)
            hashes[corner] = hash_corner(cell, pail_wide_int(corner), dimensions);
        return;
    }
    for (int first = 0; first < 1 << dimensions; first += PAIL_LANES) {
        PailWideInt spread = (PailWideInt)hash_corner(cell, PAIL_LANE_NUMBERS + first, dimensions);
#pragma GCC unroll 8
        for (int lane = 0; lane < PAIL_LANES; lane++)
            hashes[first + lane] = (PailWideBits)pail_wide_int(spread[lane]);
    }
}

/* From about -1 to 1. */
PAIL_INLINE PailWide blend_corners(const PailWideBits *hashes, const PailWide *within, int dimensions)
{
    static const float scales[PAIL_MAX_KEY_WORDS] = {0.25f, 0.6616f, 0.982f, 0.8344f};
    PailWide values[MAX_CORNERS];
#pragma GCC unroll 8
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        PailWide offset[PAIL_MAX_KEY_WORDS];
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++)
            offset[axis] = corner >> axis & 1 ? within[axis] - 1 : within[axis];
        values[corner] = corner_value(hashes[corner], offset, dimensions);
    }
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++) {
        PailWide f = within[axis], fade = f * f * f * (f * (f * 6 - 15) + 10);
#pragma GCC unroll 8
        for (int pair = 0; pair < 1 << (dimensions - 1 - axis); pair++)
            values[pair] = pail_wide_lerp(values[2 * pair], values[2 * pair + 1], fade);
    }
    return values[0] * scales[dimensions - 1];
}

/* Past ten periods a float has few fractions left, and half a cell keeps it off the lattice, where noise is
 * 0.
 */
PAIL_INLINE PailWide repeat(PailWide x, float period)
{
    PailWide size = pail_wide_abs(x);
    PailMask beyond = pail_wide_less_equal(pail_wide(period), size);
    if (!(period > 0) || !pail_mask_any(beyond))
        return x;
    PailWide rest = pail_wide_times_sign(size - period * pail_wide_floor(size / period), x);
    rest += pail_wide_keep(pail_wide_less_equal(pail_wide(10 * period), size), pail_wide(0.5f));
    return pail_wide_select(beyond, rest, x);
}

PAIL_INLINE void run_perlin(PailRun *run, const PailInstruction *instruction, int dimensions)
{
    PailChannel channels[PAIL_MAX_KEY_WORDS];
    float period = pail_run_number(run, instruction, 0);
    PailPointSpan span = pail_run_read(run, instruction, 1, dimensions, channels);
    float *result = pail_run_result(run, instruction, 0, span.varying);
    PAIL_EACH_RUNNING_VECTOR (point, span) {
        PailWide cell[PAIL_MAX_KEY_WORDS], within[PAIL_MAX_KEY_WORDS];
        PailWideBits hashes[MAX_CORNERS];
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++) {
            PailWide at = repeat(pail_channel_load(channels[axis], point), period);
            cell[axis] = pail_wide_floor(at);
            within[axis] = pail_wide_max(at - cell[axis], pail_wide(0)); /* also where `at` is not finite */
        }
        hash_corners(cell, hashes, dimensions);
        pail_wide_store(result + point, blend_corners(hashes, within, dimensions));
    }
}

PAIL_KERNEL_OPERATION(perlin)
{
    int dimensions = MIN(instruction->operand_count - 1, PAIL_MAX_KEY_WORDS);
    if (dimensions == 1)
        run_perlin(run, instruction, 1);
    else if (dimensions == 2)
        run_perlin(run, instruction, 2);
    else if (dimensions == 3)
        run_perlin(run, instruction, 3);
    else
        run_perlin(run, instruction, 4);
}
