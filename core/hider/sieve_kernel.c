/* Sampling under moderate blur. Few of the samples in a micropolygon's swept bound meet it, so a sieve first
 * carries each back along the micropolygon's motion and defocus, and keeps those that land in its box. That
 * needs little precision, and takes sixteen samples at a time. The full test then gets eight that passed.
 *
 * The sieve's sums wrap round at 256 cells, which can only let more samples through. */
#include "geometry/box.h"
#include "hider/coverage.h"

enum { SIEVE_LANES = 16, BAND_ROWS = 16, MOST_WAITING = SIEVE_LANES * BAND_ROWS };

typedef uint16_t Coarse __attribute__((vector_size(2 * SIEVE_LANES)));
typedef int16_t CoarseHalf __attribute__((vector_size(SIEVE_LANES)));
typedef int16_t CoarseSigned __attribute__((vector_size(2 * SIEVE_LANES)));

/* The steps of a coarse sample: in a cell, in the shutter, and in the lens's radius. */
enum { CELL_STEPS = 256, TIME_STEPS = 64, LENS_STEPS = 32 };

/* Rounding may put a corner this many cells outside the interpolated bound. */
#define SLACK 0.125f

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* ---- The samples */

PAIL_INLINE void store_coarse(int16_t *to, PailWideInt values)
{
    const CoarseHalf half = __builtin_convertvector(values, CoarseHalf);
    memcpy(to, &half, sizeof half);
}

/* Each is rounded down. Positions are from the tile's corner. */
static void coarsen(PailSampleTile *tile)
{
    const PailRect cells = tile->cells;
    for (int row = 0; row < pail_rect_height(cells); row++) {
        for (int column = 0; column < pail_rect_width(cells); column += PAIL_LANES) {
            const int sample = row * tile->stride + column;
            const PailWideInt lens = pail_wide_load_int(tile->lens + sample);
            store_coarse(
                tile->coarse.position[0] + sample,
                pail_wide_to_int((pail_wide_load(tile->x + sample) - (float)cells.x0) * (float)CELL_STEPS));
            store_coarse(
                tile->coarse.position[1] + sample,
                pail_wide_to_int((pail_wide_load(tile->y + sample) - (float)cells.y0) * (float)CELL_STEPS));
            store_coarse(tile->coarse.time + sample,
                         (pail_wide_load_int(tile->moment + sample) >> 10) - TIME_STEPS / 2);
            store_coarse(tile->coarse.lens[0] + sample, (PailWideInt)((PailWideBits)lens << 16) >> 26);
            store_coarse(tile->coarse.lens[1] + sample, lens >> 26);
        }
    }
}

/* ---- The sieve */

/* Along each axis, a sample passes where position - motion * time - defocus * lens - start is less than
 * `limit`, as signed numbers. */
typedef struct {
    Coarse motion[2], defocus[2], start[2], limit[2];
    bool is_open; /* the numbers would not fit, so all pass */
} Sieve;

PAIL_INLINE Coarse coarse(int value)
{
    return (Coarse){0} + (uint16_t)value;
}

PAIL_INLINE Coarse load_coarse(const int16_t *from)
{
    Coarse value;
    memcpy(&value, from, sizeof value);
    return value;
}

PAIL_INLINE Coarse coarse_less(Coarse a, Coarse b)
{
#ifdef __AVX2__
    return (Coarse)((CoarseSigned)a < (CoarseSigned)b);
#else
    const PailWideHalves left = {.ints = (PailWideInt)a}, right = {.ints = (PailWideInt)b};
    return (Coarse)PAIL_WIDE_JOIN(
        ints, (PailInt4)((CoarseHalf)left.ints_halves[0] < (CoarseHalf)right.ints_halves[0]),
        (PailInt4)((CoarseHalf)left.ints_halves[1] < (CoarseHalf)right.ints_halves[1]));
#endif
}

/* From the boxes of x, y, depth and defocus at the two ends of the pass. */
PAIL_INLINE Sieve sieve_new(const PailSamplingPass *pass, const PailBox ends[2])
{
    const PailSampleTile *tile = pass->tile;
    const PailFloat4 first = (ends[0].low + ends[0].high) * 0.5f, last = (ends[1].low + ends[1].high) * 0.5f;
    const PailFloat4 radius = pail_float4_max(ends[0].high - ends[0].low, ends[1].high - ends[1].low) * 0.5f;
    const PailFloat4 lens = {1, tile->view->lens_aspect}, corner = {tile->cells.x0, tile->cells.y0};
    const PailFloat4 motion = (last - first) / (pass->end_time - pass->start_time);
    const PailFloat4 defocus = lens * ((first[3] + last[3]) * 0.5f);
    /* Halfway through the shutter, and half a step on in time and the lens, which are rounded down. */
    const PailFloat4 middle = first - corner + motion * (0.5f + 0.5f / TIME_STEPS - pass->start_time) +
                              defocus * (0.5f / LENS_STEPS);
    /* Besides those halves, the two factors are rounded. */
    const PailFloat4 reach = radius + pail_float4_abs(lens) * (radius[3] + fabsf(last[3] - first[3]) * 0.5f) +
                             pail_float4_abs(motion) * (0.51f / TIME_STEPS) +
                             pail_float4_abs(defocus) * (0.51f / LENS_STEPS) +
                             (SLACK + (TIME_STEPS / 4.0f + LENS_STEPS / 2.0f + 4) / CELL_STEPS);
    Sieve sieve = {.is_open = !(reach[0] + reach[1] < 100 && fabsf(middle[0]) + fabsf(middle[1]) < 1e4f)};
    for (int axis = 0; axis < 2 && !sieve.is_open; axis++) {
        sieve.motion[axis] = coarse((int)floorf(motion[axis] * ((float)CELL_STEPS / TIME_STEPS) + 0.5f));
        sieve.defocus[axis] = coarse((int)floorf(defocus[axis] * ((float)CELL_STEPS / LENS_STEPS) + 0.5f));
        sieve.start[axis] = coarse((int)((middle[axis] - reach[axis]) * CELL_STEPS) + INT16_MIN);
        sieve.limit[axis] = coarse((int)(2 * CELL_STEPS * reach[axis]) + INT16_MIN);
    }
    return sieve;
}

/* For each of sixteen columns from `sample`, a bit for each of the rows that passes, the last row lowest. */
PAIL_INLINE Coarse sift(const PailSampleTile *tile, const Sieve *sieve, int sample, int rows)
{
    if (G_UNLIKELY(sieve->is_open))
        return coarse((1 << rows) - 1);
    const PailCoarseSamples samples = tile->coarse;
    const ptrdiff_t stride = tile->stride;
    Coarse passed = {0};
    for (ptrdiff_t at = sample, end = at + rows * stride; at < end; at += stride) {
        const Coarse time = load_coarse(samples.time + at);
        Coarse passes[2];
        for (int axis = 0; axis < 2; axis++)
            passes[axis] = coarse_less(load_coarse(samples.position[axis] + at) - sieve->start[axis] -
                                           (time * sieve->motion[axis] +
                                            load_coarse(samples.lens[axis] + at) * sieve->defocus[axis]),
                                       sieve->limit[axis]);
        passed += passed - (passes[0] & passes[1]);
    }
    return passed;
}

/* ---- The full test */

typedef struct {
    const PailSamplingPass *pass;
    int face;
    float near;
    uint32_t waiting[2 * MOST_WAITING + PAIL_LANES]; /* samples that have passed */
    int count;
} Face;

PAIL_INLINE PailWide gather(const void *channel, const uint32_t *samples)
{
    float values[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        memcpy(&values[lane], (const float *)channel + samples[lane], sizeof(float));
    return (PailWide){values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7]};
}

static void test_waiting(Face *face)
{
    const PailSamplingPass *pass = face->pass;
    PailSampleTile *tile = pass->tile;
    PailCorners corners;
    PailSweep sweep;
    pail_load_face(pass, pass->grid->faces[face->face], &corners, &sweep);
    const PailEdgeRules rules = pail_edge_rules(&corners, pail_wide(face->near));
    const int32_t triangle = pail_triangle_id(pass->number, face->face);
    const int count = face->count;
    pail_wide_store_int((int32_t *)face->waiting + count, pail_wide_int((int32_t)face->waiting[0]));
    if (!pass->opaque)
        pail_hit_buffer_reserve(&tile->list, count);
    for (int first = 0; first < count; first += PAIL_LANES) {
        const uint32_t *samples = face->waiting + first;
        PailMask wanted = pail_sweep_corners(&sweep, pass, (PailWideInt)gather(tile->moment, samples),
                                             (PailWideInt)gather(tile->lens, samples), &corners);
        const PailCoverage hits =
            pail_cover(&corners, &rules, gather(tile->x, samples), gather(tile->y, samples), true);
        wanted &= hits.inside & pail_wide_less_equal(pail_wide(tile->view->near), hits.depth) &
                  pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(count - first));
        const PailWideInt triangles = triangle | hits.half;
        for (unsigned lanes = pail_mask_bits(wanted); lanes; lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes), sample = (int)samples[lane];
            const PailHit hit = {hits.depth[lane], triangles[lane], hits.weights[lane]};
            if (pass->opaque)
                pail_sample_tile_offer_opaque(tile, sample, hit);
            else if (hit.depth <= tile->depth[sample])
                pail_hit_buffer_append(&tile->list, sample, hit);
        }
    }
    face->count = 0;
}

/* Lists what has passed the sieve and is not hidden. `bottom_left` is the band's sample there. */
PAIL_INLINE void add_passed(Face *face, Coarse passed, int bottom_left)
{
    const float *depth = face->pass->tile->depth, near = face->near;
    const uint32_t stride = face->pass->tile->stride;
    uint64_t words[sizeof passed / sizeof(uint64_t)];
    memcpy(words, &passed, sizeof words);
    if (!(words[0] | words[1] | words[2] | words[3]))
        return;
    uint32_t *next = face->waiting + face->count;
    for (unsigned word = 0; word < G_N_ELEMENTS(words); word++) {
        for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
            const unsigned bit = __builtin_ctzll(bits);
            const uint32_t sample = bottom_left + 4 * word + bit / BAND_ROWS - bit % BAND_ROWS * stride;
            *next = sample;
            next += near <= depth[sample];
        }
    }
    face->count = (int)(next - face->waiting);
}

/* ---- The faces */

PAIL_INLINE PailBox face_box(const PailFloat4 *vertices, PailFace face)
{
    PailBox box = {vertices[face.corners[0]], vertices[face.corners[0]]};
    for (int i = 1; i < 4; i++)
        box = pail_box_add(box, vertices[face.corners[i]]);
    return box;
}

PAIL_INLINE PailRect swept_cells(const PailSamplingPass *pass, PailBox box)
{
    const PailRect tile = pass->tile->cells, cells = pass->cells;
    const PailFloat4 origin = {tile.x0, tile.y0, tile.x0 - 1, tile.y0 - 1};
    const PailFloat4 least = {cells.x0, cells.y0, cells.x0, cells.y0},
                     most = {cells.x1, cells.y1, cells.x1, cells.y1};
    const float aspect = pass->tile->view->lens_aspect;
    const PailFloat4 sides = __builtin_shufflevector(box.low, box.high, 0, 1, 4, 5) +
                             (PailFloat4){-1, -aspect, 1, aspect} * pail_max(-box.low[3], box.high[3]) +
                             (PailFloat4){-SLACK, -SLACK, SLACK, SLACK};
    const PailInt4 rect =
        __builtin_convertvector(pail_float4_min(pail_float4_max(sides - origin, least), most), PailInt4);
    return (PailRect){rect[0], rect[1], rect[2], rect[3]};
}

PAIL_INLINE void sift_face(Face *face, const Sieve *sieve, PailRect cells)
{
    static const CoarseSigned columns = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const PailSampleTile *tile = face->pass->tile;
    for (int column = cells.x0; column < cells.x1; column += SIEVE_LANES) {
        const Coarse within = coarse_less((Coarse)columns, coarse(cells.x1 - column));
        for (int row = cells.y0; row < cells.y1; row += BAND_ROWS) {
            const int rows = MIN(cells.y1 - row, BAND_ROWS), sample = row * tile->stride + column;
            add_passed(face, sift(tile, sieve, sample, rows) & within, sample + (rows - 1) * tile->stride);
            if (face->count > MOST_WAITING)
                test_waiting(face);
        }
    }
    if (face->count > 0)
        test_waiting(face);
}

static int sample_moderate_blur(const PailSamplingPass *pass)
{
    PailSampleTile *tile = pass->tile;
    if (!tile->has_coarse)
        coarsen(tile);
    tile->has_coarse = true;
    Face face = {.pass = pass};
    int tested = 0;
    for (; face.face < pass->grid->screen_face_count; face.face++) {
        const PailFace corners = pass->grid->faces[face.face];
        const PailBox ends[2] = {face_box(pass->start, corners), face_box(pass->end, corners)};
        const PailBox swept = pail_box_union(ends[0], ends[1]);
        const PailRect cells = swept_cells(pass, swept);
        face.near = swept.low[2];
        if (pail_rect_is_empty(cells) || pail_occlusion_tree_hides(&tile->occlusion, cells, face.near))
            continue;
        const Sieve sieve = sieve_new(pass, ends);
        sift_face(&face, &sieve, cells);
        tested++;
    }
    return tested;
}

const PailSieveKernels PAIL_KERNEL(pail_sieve_kernels) = {sample_moderate_blur};
