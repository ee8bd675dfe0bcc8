/* Sampling under long blur. Within one stratum of time and lens a micropolygon hardly moves, and each block
 * of cells holds just one sample of that stratum, so only the few blocks under it need a look.
 *
 * Each lane walks the blocks under its own micropolygon. Most of those samples miss, so the walk only lists
 * the ones inside a box, and the full test later takes one candidate from every lane.
 *
 * Faces that need their vertices' paths are sampled the same way, blurred or not. The functions that differ
 * for them take a constant, `homogeneous`. */
#include "hider/coverage.h"

/* Rounding may put a corner this many cells outside the interpolated bound. */
#define SLACK 0.125f

/* Eight micropolygons, one in each lane. */
typedef struct {
    PailSweep sweep;
    PailEdgeRules rules;
    PailWideInt triangle;
    PailMask present;
    PailWide w_start[4],
        w_step[4]; /* of each corner, if the sweep is homogeneous. The rest is for the others. */
    PailWide low[2][4], high[2][4]; /* x, y, depth and defocus, at the start and at the end */
    PailWide middle[4], drift[4];   /* of the same fields: at the start, and from there to the end */
    PailWide reach[2];              /* in x and y from the middle, wherever time and the lens carry it */
} Group;

typedef struct {
    PailWide low, high;
} Range;

/* What the walk needs of the pass and the tile, copied so that the compiler need not find it again after each
 * store. */
typedef struct {
    const PailSamplingPass *pass;
    const PailStratum *strata;
    const PailFloat4 *by_stratum;
    PailRect blocks;
    Range x, y; /* the grid's extent within the tile */
    float start_time, rate, aspect;
} Walk;

PAIL_INLINE Walk begin_walk(const PailSamplingPass *pass)
{
    const PailSampleTile *tile = pass->tile;
    return (Walk){
        .pass = pass,
        .strata = tile->patterns->strata,
        .by_stratum = tile->by_stratum,
        .blocks = tile->blocks,
        .x = {pail_wide(tile->cells.x0 + pass->cells.x0), pail_wide(tile->cells.x0 + pass->cells.x1)},
        .y = {pail_wide(tile->cells.y0 + pass->cells.y0), pail_wide(tile->cells.y0 + pass->cells.y1)},
        .start_time = pass->start_time,
        .rate = 1 / (pass->end_time - pass->start_time),
        .aspect = tile->view->lens_aspect,
    };
}

static void load_corner(const PailSamplingPass *pass, int first, int corner, PailWide start[4],
                        PailWide end[4])
{
    PailFloat4 starts[PAIL_LANES], ends[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        int vertex = pass->grid->faces[MIN(first + lane, pass->grid->screen_face_count - 1)].corners[corner];
        starts[lane] = pass->start[vertex];
        ends[lane] = pass->end[vertex];
    }
    pail_float4_transpose(starts, start);
    pail_float4_transpose(ends, end);
}

static void measure_reach(Group *group, float aspect)
{
    PailWide radius[4];
    for (int field = 0; field < 4; field++) {
        group->middle[field] = (group->low[0][field] + group->high[0][field]) * 0.5f;
        group->drift[field] = (group->low[1][field] + group->high[1][field]) * 0.5f - group->middle[field];
        radius[field] = pail_wide_max(group->high[0][field] - group->low[0][field],
                                      group->high[1][field] - group->low[1][field]) *
                        0.5f;
    }
    group->reach[0] = radius[0] + radius[3] + SLACK;
    group->reach[1] = radius[1] + radius[3] * fabsf(aspect) + SLACK;
}

static void load_group(const PailSamplingPass *pass, int first, Group *group)
{
    PailCorners corners;
    for (int corner = 0; corner < 4; corner++) {
        PailWide at[2][4];
        load_corner(pass, first, corner, at[0], at[1]);
        for (int field = 0; field < 4; field++) {
            group->sweep.start[corner][field] = at[0][field];
            group->sweep.step[corner][field] = at[1][field] - at[0][field];
            for (int end = 0; end < 2; end++) {
                PailWide value = at[end][field];
                group->low[end][field] = corner ? pail_wide_min(group->low[end][field], value) : value;
                group->high[end][field] = corner ? pail_wide_max(group->high[end][field], value) : value;
            }
        }
        corners.x[corner] = at[0][0];
        corners.y[corner] = at[0][1];
    }
    group->rules = pail_edge_rules(&corners, pail_wide_min(group->low[0][2], group->low[1][2]));
    group->triangle = pail_triangle_id(pass->number, first) + 2 * PAIL_LANE_NUMBERS;
    group->present = PAIL_LANE_NUMBERS < pail_wide_int(pass->grid->screen_face_count - first);
}

static void load_homogeneous_group(const PailSamplingPass *pass, int first, Group *group)
{
    const PailRasterGrid *grid = pass->grid;
    PailCorners corners;
    PailWide near = pail_wide(INFINITY);
    for (int corner = 0; corner < 4; corner++) {
        PailFloat4 starts[PAIL_LANES], steps[PAIL_LANES];
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            const PailVertexPath *path =
                &pass->paths[grid->faces[MIN(first + lane, grid->face_count - 1)].corners[corner]];
            starts[lane] = path->ends[0];
            steps[lane] = path->ends[1] - path->ends[0];
            group->w_start[corner][lane] = path->w[0];
            group->w_step[corner][lane] = path->w[1] - path->w[0];
        }
        PailWide *start = group->sweep.start[corner], *step = group->sweep.step[corner];
        pail_float4_transpose(starts, start);
        pail_float4_transpose(steps, step);
        corners.x[corner] = start[0];
        corners.y[corner] = start[1];
        near = pail_wide_min(pail_wide_min(start[2], start[2] + step[2]), near);
    }
    group->rules = pail_edge_rules(&corners, pail_wide_max(near, pail_wide(grid->extent.near)));
    group->triangle = pail_triangle_id(pass->number, first) + 2 * PAIL_LANE_NUMBERS;
    group->present = PAIL_LANE_NUMBERS < pail_wide_int(grid->face_count - first);
}

/* ---- Bounds */

#define EMPTY_RANGE ((Range){pail_wide(INFINITY), pail_wide(-INFINITY)})

PAIL_INLINE Range range_add(Range range, PailWide value)
{
    return (Range){pail_wide_min(value, range.low), pail_wide_max(value, range.high)};
}

PAIL_INLINE PailWide field_at(const Group *group, int corner, int field, float part)
{
    return group->sweep.start[corner][field] + group->sweep.step[corner][field] * part;
}

/* Of x, y and defocus over all corners, between two parts of the pass, in the lanes where the range of w that
 * it returns is positive. There each corner goes straight across the screen, however unevenly. */
PAIL_INLINE Range projected_ranges(const Group *group, const float parts[2], Range *x, Range *y,
                                   Range *defocus)
{
    Range w = *x = *y = *defocus = EMPTY_RANGE;
    for (int i = 0; i < 8; i++) {
        PailWide corner_w = group->w_start[i / 2] + group->w_step[i / 2] * parts[i % 2];
        PailWide inverse = 1 / corner_w;
        w = range_add(w, corner_w);
        *x = range_add(*x, field_at(group, i / 2, 0, parts[i % 2]) * inverse);
        *y = range_add(*y, field_at(group, i / 2, 1, parts[i % 2]) * inverse);
        *defocus = range_add(*defocus, field_at(group, i / 2, 3, parts[i % 2]) * inverse);
    }
    return w;
}

/* Along x or y, for faces that cross the plane of the eye. Such a face has no end on the screen, but it may
 * keep to one side of the tile's middle, and then it is nearest to that where w is largest. */
static Range crossing_range(const PailSamplingPass *pass, const Group *group, int axis, const float parts[2],
                            PailWide largest_w)
{
    const PailRect tile = pass->tile->cells;
    float middle = (float)(axis ? tile.y0 + tile.y1 : tile.x0 + tile.x1) / 2;
    float lens = axis ? fabsf(pass->tile->view->lens_aspect) : 1;
    Range offsets = EMPTY_RANGE;
    for (int i = 0; i < 8; i++) {
        PailWide w = group->w_start[i / 2] + group->w_step[i / 2] * parts[i % 2];
        PailWide offset = field_at(group, i / 2, axis, parts[i % 2]) - w * middle;
        PailWide blur = pail_wide_abs(field_at(group, i / 2, 3, parts[i % 2])) * lens;
        offsets = range_add(range_add(offsets, offset - blur), offset + blur);
    }
    return (Range){pail_wide_select(pail_wide_less(pail_wide(0), offsets.low),
                                    middle + offsets.low / largest_w - 1, pail_wide(-INFINITY)),
                   pail_wide_select(pail_wide_less(offsets.high, pail_wide(0)),
                                    middle + offsets.high / largest_w + 1, pail_wide(INFINITY))};
}

PAIL_INLINE Range range_select(PailMask mask, Range yes, Range no)
{
    return (Range){pail_wide_select(mask, yes.low, no.low), pail_wide_select(mask, yes.high, no.high)};
}

/* Of one field over all corners, between two parts of the pass. */
PAIL_INLINE Range field_range(const Group *group, int field, const float parts[2])
{
    PailWide low_step = group->low[1][field] - group->low[0][field];
    PailWide high_step = group->high[1][field] - group->high[0][field];
    return (Range){group->low[0][field] + pail_wide_min(low_step * parts[0], low_step * parts[1]),
                   group->high[0][field] + pail_wide_max(high_step * parts[0], high_step * parts[1])};
}

PAIL_INLINE Range add_defocus(Range position, Range defocus, float lens_low, float lens_high)
{
    PailWide a = defocus.low * lens_low;
    PailWide b = defocus.low * lens_high;
    PailWide c = defocus.high * lens_low;
    PailWide d = defocus.high * lens_high;
    return (Range){position.low + pail_wide_min(pail_wide_min(a, b), pail_wide_min(c, d)) - SLACK,
                   position.high + pail_wide_max(pail_wide_max(a, b), pail_wide_max(c, d)) + SLACK};
}

/* Where the micropolygons may cover samples of `stratum`, within the grid's extent. Returns the lanes for
 * which that is anywhere. */
PAIL_INLINE PailMask bound_group(const Walk *walk, const Group *group, const PailStratum *stratum,
                                 bool homogeneous, Range *x, Range *y)
{
    const float aspect = walk->aspect;
    const float parts[2] = {pail_max((stratum->time[0] - walk->start_time) * walk->rate, 0),
                            pail_min((stratum->time[1] - walk->start_time) * walk->rate, 1)};
    Range defocus, w = EMPTY_RANGE;
    if (homogeneous) {
        w = projected_ranges(group, parts, x, y, &defocus);
    } else {
        *x = field_range(group, 0, parts);
        *y = field_range(group, 1, parts);
        defocus = field_range(group, 3, parts);
    }
    *x = add_defocus(*x, defocus, stratum->lens_u[0], stratum->lens_u[1]);
    *y = add_defocus(*y, defocus, stratum->lens_v[0] * aspect, stratum->lens_v[1] * aspect);
    PailMask present = group->present;
    if (homogeneous) {
        present &= pail_wide_less(pail_wide(0), w.high);
        PailMask crossing = present & pail_wide_less_equal(w.low, pail_wide(0));
        if (pail_mask_any(crossing)) {
            *x = range_select(crossing, crossing_range(walk->pass, group, 0, parts, w.high), *x);
            *y = range_select(crossing, crossing_range(walk->pass, group, 1, parts, w.high), *y);
        }
    }
    *x = (Range){pail_wide_max(x->low, walk->x.low), pail_wide_min(x->high, walk->x.high)};
    *y = (Range){pail_wide_max(y->low, walk->y.low), pail_wide_min(y->high, walk->y.high)};
    return present & pail_wide_less(x->low, x->high) & pail_wide_less(y->low, y->high);
}

/* ---- Testing the candidates */

/* A sample for each lane, from the tile's `by_stratum`. */
typedef struct {
    PailWide x, y;
    PailWideInt moment, lens;
} Samples;

PAIL_INLINE Samples load_samples(const PailFloat4 *by_stratum, PailWideInt places)
{
    PailFloat4 records[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        records[lane] = by_stratum[(uint32_t)places[lane]];
    PailWide fields[4];
    pail_float4_transpose(records, fields);
    return (Samples){fields[0], fields[1], (PailWideInt)fields[2], (PailWideInt)fields[3]};
}

/* From the tile's side at `origin`. Far from the image's corner a position may have been rounded into the
 * next cell, which its place in the block shows. */
PAIL_INLINE PailWideInt cell_at(PailWide position, int origin, PailWideInt in_block)
{
    PailWideInt cell = pail_wide_to_int(position - (float)origin);
    return cell - ((cell + origin - in_block) & (PAIL_BLOCK_SIDE - 1));
}

PAIL_INLINE void keep_hits(const PailSamplingPass *pass, const Samples *samples, PailCoverage hits,
                           PailWideInt triangle)
{
    PailSampleTile *tile = pass->tile;
    PailWideInt in_block = pail_moment_cell(samples->moment);
    PailWideInt column =
        cell_at(pail_wide_select(hits.inside, samples->x, pail_wide(0)), tile->cells.x0, in_block);
    PailWideInt row =
        cell_at(pail_wide_select(hits.inside, samples->y, pail_wide(0)), tile->cells.y0, in_block >> 3);
    PailWideInt index = ((row & hits.inside) * tile->stride + column) & hits.inside;
    hits.inside &= pail_wide_less_equal(hits.depth, pail_wide_gather(tile->depth, index));
    if (!pass->opaque)
        pail_hit_buffer_reserve(&tile->list, PAIL_LANES);
    for (unsigned lanes = pail_mask_bits(hits.inside); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        PailHit hit = {hits.depth[lane], triangle[lane], hits.weights[lane]};
        if (pass->opaque)
            pail_sample_tile_offer_opaque(tile, index[lane], hit);
        else
            pail_hit_buffer_append(&tile->list, index[lane], hit);
    }
}

enum { MOST_STEPS = 31 };

typedef struct {
    PailWideInt places[MOST_STEPS]; /* in `by_stratum`, at each step of the walk */
    PailWideInt steps;              /* a bit for each step whose sample the lane must test */
    int count;
} Candidates;

PAIL_INLINE PailCoverage cover_homogeneous(const PailSamplingPass *pass, const Group *group,
                                           const PailCorners *corners, const Samples *samples)
{
    PailWide part = pail_pass_part(pass, samples->moment);
    PailWide w[4];
    for (int i = 0; i < 4; i++)
        w[i] = group->w_start[i] + group->w_step[i] * part;
    return pail_cover_homogeneous(corners, w, &group->rules, samples->x, samples->y, pass->tile->view);
}

PAIL_INLINE void test_samples(const PailSamplingPass *pass, const Group *group, Candidates *candidates,
                              bool homogeneous)
{
    const PailSampleTile *tile = pass->tile;
    for (PailWideInt steps = candidates->steps; pail_mask_any(steps > 0); steps &= steps - 1) {
        PailMask wanted = steps > 0;
        /* The exponent of the lowest bit is its number. */
        PailWideInt step = (((PailWideInt)pail_wide_from_int(steps & -steps) >> 23) - 127) & wanted;
        PailWideInt places = (PailWideInt)pail_wide_gather((const float *)candidates->places,
                                                           step * PAIL_LANES + PAIL_LANE_NUMBERS);
        Samples samples = load_samples(tile->by_stratum, places);
        PailCorners corners;
        wanted &= pail_sweep_corners(&group->sweep, pass, samples.moment, samples.lens, &corners);
        PailCoverage hits = homogeneous ? cover_homogeneous(pass, group, &corners, &samples)
                                        : pail_cover(&corners, &group->rules, samples.x, samples.y, true);
        hits.inside &= wanted & pail_wide_less_equal(pail_wide(tile->view->near), hits.depth);
        keep_hits(pass, &samples, hits, group->triangle | hits.half);
    }
    candidates->steps = pail_wide_int(0);
    candidates->count = 0;
}

G_GNUC_NO_INLINE static void test_candidates(const PailSamplingPass *pass, const Group *group,
                                             Candidates *candidates, bool homogeneous)
{
    if (homogeneous)
        test_samples(pass, group, candidates, true);
    else
        test_samples(pass, group, candidates, false);
}

/* ---- Walking the blocks */

/* Whether each sample lies within its micropolygon's box, as seen at its own time through its own lens
 * position. */
PAIL_INLINE PailMask within_reach(const Group *group, const Samples *samples, const Walk *walk)
{
    PailWide part = (pail_moment_time(samples->moment) - walk->start_time) * walk->rate;
    PailWide defocus = group->middle[3] + group->drift[3] * part;
    PailWide x = group->middle[0] + group->drift[0] * part + defocus * pail_lens_u(samples->lens);
    PailWide y =
        group->middle[1] + group->drift[1] * part + defocus * walk->aspect * pail_lens_v(samples->lens);
    return pail_wide_less_equal(pail_wide_abs(samples->x - x), group->reach[0]) &
           pail_wide_less_equal(pail_wide_abs(samples->y - y), group->reach[1]);
}

PAIL_INLINE PailWideInt block_at(PailWide position, int first, int end)
{
    PailWide block = pail_wide_floor(position * (1.0f / PAIL_BLOCK_SIDE));
    return pail_wide_to_int(pail_wide_clamp(block, pail_wide(first), pail_wide(end - 1))) - first;
}

PAIL_INLINE void walk_stratum(const Walk *walk, const Group *group, int stratum, Candidates *candidates,
                              bool homogeneous)
{
    const PailRect blocks = walk->blocks;
    Range x, y;
    PailMask active = bound_group(walk, group, &walk->strata[stratum], homogeneous, &x, &y);
    if (!pail_mask_any(active))
        return;
    const int width = pail_rect_width(blocks), first = stratum * (int)pail_rect_area(blocks);
    const PailWideInt left = block_at(x.low, blocks.x0, blocks.x1);
    const PailWideInt span = block_at(x.high, blocks.x0, blocks.x1) - left;
    const PailWideInt last = first + block_at(y.high, blocks.y0, blocks.y1) * width + left + span;
    PailWideInt place = first + block_at(y.low, blocks.y0, blocks.y1) * width + left;
    PailWideInt row_end = place + span;
    do {
        Samples samples = load_samples(walk->by_stratum, place & active);
        PailMask wanted = active & pail_wide_less_equal(x.low, samples.x) &
                          pail_wide_less(samples.x, x.high) & pail_wide_less_equal(y.low, samples.y) &
                          pail_wide_less(samples.y, y.high);
        if (!homogeneous)
            wanted &= within_reach(group, &samples, walk);
        candidates->places[candidates->count] = place & active;
        candidates->steps |= wanted & 1 << candidates->count;
        if (++candidates->count == MOST_STEPS)
            test_candidates(walk->pass, group, candidates, homogeneous);
        PailMask wraps = place == row_end;
        row_end += wraps & width;
        place = pail_wide_select_int(wraps, row_end - span, place + 1);
        active &= place <= last;
    } while (pail_mask_any(active));
}

/* Drops the micropolygons that miss the tile, or are hidden, over the whole pass. */
PAIL_INLINE void cull_group(const Walk *walk, Group *group, bool homogeneous)
{
    const PailSamplingPass *pass = walk->pass;
    static const PailStratum everything = {{0, 1}, {-1, 1}, {-1, 1}};
    Range x, y;
    group->present = bound_group(walk, group, &everything, homogeneous, &x, &y);
    for (unsigned lanes = pail_mask_bits(group->present); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        PailRect cells = pail_cells_between(x.low[lane], y.low[lane], x.high[lane], y.high[lane]);
        cells = pail_rect_intersect(pail_rect_within(cells, pass->tile->cells), pass->cells);
        if (!pail_occlusion_tree_hides(&pass->tile->occlusion, cells, group->rules.near[lane]))
            return;
        group->present[lane] = 0;
    }
}

static int sample_long_blur(const PailSamplingPass *pass)
{
    int first_stratum = (int)(pass->start_time * PAIL_STRATUM_COUNT);
    int end_stratum = (int)ceilf(pass->end_time * PAIL_STRATUM_COUNT);
    int tested = 0;
    const Walk walk = begin_walk(pass);
    Candidates candidates = {0};
    for (int first = 0; first < pass->grid->screen_face_count; first += PAIL_LANES) {
        Group group;
        load_group(pass, first, &group);
        cull_group(&walk, &group, false);
        int count = __builtin_popcount(pail_mask_bits(group.present));
        if (count == 0)
            continue;
        measure_reach(&group, pass->tile->view->lens_aspect);
        for (int stratum = first_stratum; stratum < end_stratum; stratum++)
            walk_stratum(&walk, &group, stratum, &candidates, false);
        test_candidates(pass, &group, &candidates, false);
        tested += count;
    }
    return tested;
}

/* A bit for each slice of the shutter in which the pass may touch the tile. */
static unsigned touching_slices(const PailSamplingPass *pass)
{
    unsigned slices = 0;
    int end = (int)ceilf(pass->end_time * PAIL_TIME_SLICES);
    for (int slice = (int)(pass->start_time * PAIL_TIME_SLICES); slice < end; slice++)
        if (!pail_rect_is_empty(pail_rect_intersect(pass->grid->paths->slices[slice], pass->tile->cells)))
            slices |= 1U << slice;
    return slices;
}

PAIL_INLINE void walk_slice(const Walk *walk, const Group *group, int slice, Candidates *candidates)
{
    const PailSamplingPass *pass = walk->pass;
    enum { STRATA = PAIL_STRATUM_COUNT / PAIL_TIME_SLICES };
    const PailStratum whole = {
        {(float)slice / PAIL_TIME_SLICES, (float)(slice + 1) / PAIL_TIME_SLICES}, {-1, 1}, {-1, 1}};
    Range x, y;
    if (!pail_mask_any(bound_group(walk, group, &whole, true, &x, &y)))
        return;
    int first = MAX(slice * STRATA, (int)(pass->start_time * PAIL_STRATUM_COUNT));
    int end = MIN((slice + 1) * STRATA, (int)ceilf(pass->end_time * PAIL_STRATUM_COUNT));
    for (int stratum = first; stratum < end; stratum++)
        walk_stratum(walk, group, stratum, candidates, true);
}

/* These faces may sweep the whole picture, and pass any one tile in a small part of the shutter. */
static int sample_homogeneous(const PailSamplingPass *pass)
{
    const unsigned slices = touching_slices(pass);
    int tested = 0;
    const Walk walk = begin_walk(pass);
    Candidates candidates = {0};
    for (int first = pass->grid->screen_face_count; slices && first < pass->grid->face_count;
         first += PAIL_LANES) {
        Group group;
        load_homogeneous_group(pass, first, &group);
        cull_group(&walk, &group, true);
        int count = __builtin_popcount(pail_mask_bits(group.present));
        for (unsigned left = slices; count > 0 && left; left &= left - 1)
            walk_slice(&walk, &group, __builtin_ctz(left), &candidates);
        test_candidates(pass, &group, &candidates, true);
        tested += count;
    }
    return tested;
}

const PailStratumKernels PAIL_KERNEL(pail_stratum_kernels) = {sample_long_blur, sample_homogeneous};
