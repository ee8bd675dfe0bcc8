/* Gradient noise, cell noise and random(). A lattice point's gradient comes from arithmetic on its
 * coordinates, not from a table, so nothing is gathered and the pattern does not repeat. */
#include "base/hash.h"
#include "shading/lookup3.h"
#include "shading/span.h"

enum { MAX_DIMENSIONS = 4 };

static const uint32_t axis_factors[MAX_DIMENSIONS] = {0x8da6b343U, 0xd8163841U, 0xcb1ab31fU, 0x9e3779b1U};

/* For each number of dimensions, the scale that gives the contrast of Perlin's noise. */
static const float contrasts[MAX_DIMENSIONS] = {0.64f, 0.67f, 0.655f, 0.655f};

/* A period below 1 means none. */
PAIL_INLINE PailWide wrap(PailWide whole, PailWide period)
{
    period = pail_wide_floor(period + 0.5f);
    return pail_wide_select(period >= 1, whole - period * pail_wide_floor(whole / period), whole);
}

/* Where points lie in the lattice. */
typedef struct {
    PailWideBits base, steps[MAX_DIMENSIONS]; /* a corner's key is the base plus the steps that lead to it */
    PailWide offsets[MAX_DIMENSIONS][2], fades[MAX_DIMENSIONS];
} Cells;

/* The last cell that held a whole vector of points. */
typedef struct {
    bool is_known;
    uint32_t base;
    float slopes[MAX_DIMENSIONS][PAIL_LANES]; /* of each corner */
} SharedCell;

/* Each component of a corner's slope starts at other bits of its hash. */
PAIL_INLINE void find_slopes(int dimensions, PailWideBits key, PailWide *slopes)
{
    const PailWideBits hash = (key ^ key >> 15) * 0x2c1b3c6dU;
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        slopes[axis] = pail_wide_from_int((PailWideInt)(hash << 7 * axis));
}

/* `shared` is NULL unless all the points are in it. */
PAIL_INLINE PailWide blend_corners(int dimensions, const Cells *cells, const SharedCell *shared)
{
    PailWide values[1 << MAX_DIMENSIONS], slopes[MAX_DIMENSIONS];
#pragma GCC unroll 16
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        PailWideBits key = cells->base;
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++)
            key = corner >> axis & 1 ? key + cells->steps[axis] : key;
        find_slopes(dimensions, key, slopes);
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++) {
            const PailWide slope = shared ? pail_wide(shared->slopes[axis][corner]) : slopes[axis];
            const PailWide part = slope * cells->offsets[axis][corner >> axis & 1];
            values[corner] = axis > 0 ? values[corner] + part : part;
        }
        /* Blending as soon as both ends are known keeps few values alive. */
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++)
            if ((~corner & ((2 << axis) - 1)) == 0)
                values[corner] =
                    pail_wide_lerp(values[corner - (1 << axis)], values[corner], cells->fades[axis]);
    }
    return values[(1 << dimensions) - 1];
}

/* Neighbours mostly lie in one cell, and so do those of the next vector. */
PAIL_INLINE void enter_cell(int dimensions, uint32_t base, SharedCell *cell)
{
    if (cell->is_known && cell->base == base)
        return;
    PailWideBits keys = (PailWideBits)pail_wide_int((int32_t)base);
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++)
        keys += (PailWideBits)(PAIL_LANE_NUMBERS >> axis & 1) * axis_factors[axis];
    PailWide slopes[MAX_DIMENSIONS];
    find_slopes(dimensions, keys, slopes);
    memcpy(cell->slopes, slopes, dimensions * sizeof *slopes);
    cell->base = base;
    cell->is_known = true;
}

PAIL_INLINE PailWide gradient_noise(int dimensions, uint32_t seed, const PailWide *at,
                                    const PailWide *periods, SharedCell *shared)
{
    Cells cells;
    cells.base = (PailWideBits)pail_wide_int((int32_t)seed);
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++) {
        PailWide whole = pail_wide_floor(at[axis]), f = at[axis] - whole;
        PailWideBits near = pail_cell_bits(periods ? wrap(whole, periods[axis]) : whole);
        PailWideBits far = periods ? pail_cell_bits(wrap(whole + 1, periods[axis])) : near + 1;
        cells.base += near * axis_factors[axis];
        cells.steps[axis] = (far - near) * axis_factors[axis];
        cells.offsets[axis][0] = f;
        cells.offsets[axis][1] = f - 1;
        cells.fades[axis] = f * f * f * (f * (f * 6 - 15) + 10);
    }
    const PailWideInt base = (PailWideInt)cells.base;
    const bool share_cell = !periods && 1 << dimensions <= PAIL_LANES &&
                            !pail_mask_any(~pail_wide_equal_int(base, pail_wide_int(base[0])));
    if (share_cell)
        enter_cell(dimensions, (uint32_t)base[0], shared);
    const PailWide value =
        share_cell ? blend_corners(dimensions, &cells, shared) : blend_corners(dimensions, &cells, NULL);
    return pail_wide_clamp(value * (contrasts[dimensions - 1] * 0x1p-31f) + 0.5f, pail_wide(0), pail_wide(1));
}

PAIL_INLINE PailWide cell_noise(int dimensions, uint32_t seed, const PailWide *at)
{
    PailWideBits hash = (PailWideBits)pail_wide_int((int32_t)seed);
    for (int axis = 0; axis < dimensions; axis++)
        hash += pail_cell_bits(pail_wide_floor(at[axis])) * axis_factors[axis];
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
    SharedCell shared = {0};
    PAIL_EACH_RUNNING_VECTOR (point, span) {
        PailWide at[2 * MAX_DIMENSIONS];
        pail_channels_load(channels, count, point, at);
        pail_wide_store(
            result + point,
            opcode == PAIL_OP_CELL_NOISE
                ? cell_noise(dimensions, seed, at)
                : gradient_noise(dimensions, seed, at, count > dimensions ? at + dimensions : NULL, &shared));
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
