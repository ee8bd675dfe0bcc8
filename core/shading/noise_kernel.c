/* Gradient noise, cell noise and random(). A lattice point's gradient comes from arithmetic on its
 * coordinates, not from a table, so nothing is gathered and the pattern does not repeat. */
#include "base/hash.h"
#include "shading/span.h"

enum { MAX_DIMENSIONS = 4 };

static const uint32_t axis_factors[MAX_DIMENSIONS] = {0x8da6b343U, 0xd8163841U, 0xcb1ab31fU, 0x9e3779b1U};

/* For each number of dimensions, the scale that gives the contrast of Perlin's noise. */
static const float contrasts[MAX_DIMENSIONS] = {0.64f, 0.67f, 0.655f, 0.655f};

PAIL_INLINE PailWideBits cell_bits(PailWide whole)
{
    return (PailWideBits)pail_wide_to_int(pail_wide_clamp(whole, pail_wide(-0x1p30f), pail_wide(0x1p30f)));
}

/* A period below 1 means none. */
PAIL_INLINE PailWide wrap(PailWide whole, PailWide period)
{
    period = pail_wide_floor(period + 0.5f);
    return pail_wide_select(period >= 1, whole - period * pail_wide_floor(whole / period), whole);
}

/* The slope at a corner times the offset from it. Each component starts at other bits of the hash. */
PAIL_INLINE PailWide corner_value(int dimensions, int corner, PailWideBits hash, PailWide offsets[][2])
{
    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    PailWide value = pail_wide_from_int((PailWideInt)hash) * offsets[0][corner & 1];
#pragma GCC unroll 4
    for (int axis = 1; axis < dimensions; axis++)
        value += pail_wide_from_int((PailWideInt)(hash << 7 * axis)) * offsets[axis][corner >> axis & 1];
    return value;
}

PAIL_INLINE PailWide gradient_noise(int dimensions, uint32_t seed, const PailWide *at,
                                    const PailWide *periods)
{
    PailWide offsets[MAX_DIMENSIONS][2], fades[MAX_DIMENSIONS], values[1 << MAX_DIMENSIONS];
    PailWideBits steps[MAX_DIMENSIONS], base = (PailWideBits)pail_wide_int((int32_t)seed);
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++) {
        PailWide whole = pail_wide_floor(at[axis]), f = at[axis] - whole;
        PailWideBits near = cell_bits(periods ? wrap(whole, periods[axis]) : whole);
        PailWideBits far = periods ? cell_bits(wrap(whole + 1, periods[axis])) : near + 1;
        base += near * axis_factors[axis];
        steps[axis] = (far - near) * axis_factors[axis];
        offsets[axis][0] = f;
        offsets[axis][1] = f - 1;
        fades[axis] = f * f * f * (f * (f * 6 - 15) + 10);
    }
#pragma GCC unroll 16
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        PailWideBits hash = base;
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++)
            hash = corner >> axis & 1 ? hash + steps[axis] : hash;
        /* Blending as soon as both ends are known keeps few values alive. */
        values[corner] = corner_value(dimensions, corner, hash, offsets);
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++)
            if ((~corner & ((2 << axis) - 1)) == 0)
                values[corner] = pail_wide_lerp(values[corner - (1 << axis)], values[corner], fades[axis]);
    }
    PailWide noise = values[(1 << dimensions) - 1] * (contrasts[dimensions - 1] * 0x1p-31f) + 0.5f;
    return pail_wide_clamp(noise, pail_wide(0), pail_wide(1));
}

PAIL_INLINE PailWide cell_noise(int dimensions, uint32_t seed, const PailWide *at)
{
    PailWideBits hash = (PailWideBits)pail_wide_int((int32_t)seed);
    for (int axis = 0; axis < dimensions; axis++)
        hash += cell_bits(pail_wide_floor(at[axis])) * axis_factors[axis];
    return pail_wide_hash_to_unit(pail_wide_hash(hash));
}

PAIL_INLINE void run_in(PailRun *run, const PailInstruction *instruction, PailOpcode opcode, int dimensions)
{
    int count = opcode == PAIL_OP_PERIODIC_NOISE ? 2 * dimensions : dimensions;
    PailChannel channels[2 * MAX_DIMENSIONS];
    PailPointSpan span = pail_run_read(run, instruction, 1, count, channels);
    uint32_t seed =
        pail_hash_pair((uint32_t)pail_clamp(pail_run_number(run, instruction, 0), 0, 255), dimensions);
    float *result = pail_run_result(run, instruction, 0, span.varying);
    PAIL_EACH_RUNNING_VECTOR (point, span) {
        PailWide at[2 * MAX_DIMENSIONS];
        pail_channels_load(channels, count, point, at);
        pail_wide_store(result + point, opcode == PAIL_OP_CELL_NOISE
                                            ? cell_noise(dimensions, seed, at)
                                            : gradient_noise(dimensions, seed, at,
                                                             count > dimensions ? at + dimensions : NULL));
    }
}

PAIL_INLINE void run_noise(PailRun *run, const PailInstruction *instruction, PailOpcode opcode)
{
    switch ((instruction->operand_count - 1) / (opcode == PAIL_OP_PERIODIC_NOISE ? 2 : 1)) {
    case 0:
        pail_run_set_defaults(run, instruction);
        break;
    case 1:
        run_in(run, instruction, opcode, 1);
        break;
    case 2:
        run_in(run, instruction, opcode, 2);
        break;
    case 3:
        run_in(run, instruction, opcode, 3);
        break;
    default:
        run_in(run, instruction, opcode, 4);
    }
}

PAIL_KERNEL_OPERATION(noise)
{
    run_noise(run, instruction, PAIL_OP_NOISE);
}

PAIL_KERNEL_OPERATION(periodic_noise)
{
    run_noise(run, instruction, PAIL_OP_PERIODIC_NOISE);
}

PAIL_KERNEL_OPERATION(cell_noise)
{
    run_noise(run, instruction, PAIL_OP_CELL_NOISE);
}

PAIL_KERNEL_OPERATION(random)
{
    const uint32_t *keys = run->points->keys;
    uint32_t seed = pail_run_seed(run, instruction);
    PailPointSpan span = pail_run_span(run, PAIL_VARYING);
    float *result = pail_run_result(run, instruction, 0, PAIL_VARYING);
    PAIL_EACH_VECTOR (point, span) {
        PailWideInt key =
            keys ? pail_wide_load_int((const int32_t *)keys + point) : PAIL_LANE_NUMBERS + (int32_t)point;
        pail_wide_store(result + point,
                        pail_wide_hash_to_unit(pail_wide_hash(pail_wide_hash((PailWideBits)key) + seed)));
    }
}

/* The keys of the grid's points play no part, so in an imager it is one number for the picture. */
PAIL_KERNEL_OPERATION(uniform_random)
{
    pail_run_set_number(run, instruction, 0, pail_hash_to_unit(pail_run_seed(run, instruction)));
}
