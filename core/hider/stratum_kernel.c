/* Sampling under long blur. Within one stratum of time and lens a micropolygon hardly moves, and each block
 * of cells holds just one sample of that stratum, so only the few blocks under it need a look.
 *
 * Each lane walks the blocks under its own micropolygon. Most of those samples miss, so the walk only lists
 * the ones that are inside a box and not hidden, and the full test later takes one candidate from every lane.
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
    PailWideInt near; /* as pail_stratum_sample_pack() would have it, less 1 */
    PailWide w_start[4],
        w_step[4]; /* of each corner, if the sweep is homogeneous. The rest is for the others. */
    PailWide low[2][4], high[2][4];    /* x, y, depth and defocus, at the start and at the end */
    PailWide middle[4], drift[4];      /* of the same fields: at the start, and from there to the end */
    PailWide reach[2];                 /* in x and y from the middle, wherever time and the lens carry it */
    PailWide half_stratum[4], tick[2]; /* the drift in so much time */
    PailWide stratum_reach[2];         /* from the middle halfway through a stratum */
} Group;

typedef struct {
    PailWide low, high;
} Range;

/* What the walk needs of the pass and the tile, copied so that the compiler need not find it again after each
 * store. */
typedef struct {
    const PailSamplingPass *pass;
    const PailStratum *strata;
    const PailStratumSample *by_stratum;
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

static void measure_reach(const Walk *walk, Group *group)
{
    PailWide radius[4];
    for (int field = 0; field < 4; field++) {
        group->middle[field] = (group->low[0][field] + group->high[0][field]) * 0.5f;
        group->drift[field] = (group->low[1][field] + group->high[1][field]) * 0.5f - group->middle[field];
        radius[field] = pail_wide_max(group->high[0][field] - group->low[0][field],
                                      group->high[1][field] - group->low[1][field]) *
                        0.5f;
    }
    for (int field = 0; field < 4; field++)
        group->half_stratum[field] = group->drift[field] * (walk->rate * (0.5f / PAIL_STRATUM_COUNT));
    const PailWide lens = radius[3] + pail_wide_abs(group->half_stratum[3]);
    for (int axis = 0; axis < 2; axis++) {
        /* A pass much shorter than a stratum is extrapolated far, which magnifies rounding. */
        const PailWide motion = pail_wide_abs(group->half_stratum[axis]);
        group->reach[axis] =
            radius[axis] + lens * (axis ? fabsf(walk->aspect) : 1) + motion * 0x1p-16f + SLACK;
        group->stratum_reach[axis] = group->reach[axis] + motion;
        group->tick[axis] = group->drift[axis] * (walk->rate * 0x1p-16f);
    }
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

/* A PailStratumSample for each lane. */
typedef struct {
    PailWide x, y;
    PailWideInt lens, packed;
} Samples;

/* A place is an offset in bytes into the tile's `by_stratum`. In a list, its last bits hold the stratum. */
enum { PLACE_STEP = sizeof(PailStratumSample), LISTED_SHIFT = 2 };

G_STATIC_ASSERT(PLACE_STEP << LISTED_SHIFT == PAIL_STRATUM_COUNT);

PAIL_INLINE Samples load_samples(const PailStratumSample *by_stratum, PailWideInt places)
{
    PailFloat4 records[PAIL_LANES];
    uint64_t pairs[PAIL_LANES / 2];
    memcpy(pairs, &places, sizeof pairs);
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        uint32_t place = (uint32_t)(pairs[lane / 2] >> (lane % 2 != (G_BYTE_ORDER == G_BIG_ENDIAN)) * 32);
        records[lane] = pail_float4_load((const float *)((const char *)by_stratum + place));
    }
    PailWide fields[4];
    pail_float4_transpose(records, fields);
    return (Samples){fields[0], fields[1], (PailWideInt)fields[2], (PailWideInt)fields[3]};
}

PAIL_INLINE PailWideInt ticks_of(const Samples *samples)
{
    return samples->packed & ((1 << PAIL_TICK_BITS) - 1);
}

/* From the tile's side at `origin`. Far from the image's corner a position may have been rounded into the
 * next cell, which the cell's last bit shows. */
PAIL_INLINE PailWideInt cell_at(PailWide position, int origin, PailWideInt last_bit)
{
    PailWideInt cell = pail_wide_to_int(position - (float)origin);
    return cell - ((cell + origin - last_bit) & 1);
}

PAIL_INLINE void keep_hits(const PailSamplingPass *pass, const Samples *samples, PailWideInt places,
                           const PailCoverage *hits, PailWideInt triangle)
{
    PailSampleTile *tile = pass->tile;
    PailWideInt column =
        cell_at(pail_wide_keep(hits->inside, samples->x), tile->cells.x0, samples->packed >> PAIL_TICK_BITS);
    PailWideInt row = cell_at(pail_wide_keep(hits->inside, samples->y), tile->cells.y0,
                              samples->packed >> (PAIL_TICK_BITS + 1));
    PailWideInt index = (row & hits->inside) * tile->stride + column;
    if (!pass->opaque)
        pail_hit_buffer_reserve(&tile->list, PAIL_LANES);
    for (unsigned lanes = pail_mask_bits(hits->inside); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes), sample = index[lane];
        const PailHit hit = {hits->depth[lane], triangle[lane], hits->weights[lane]};
        if (pass->opaque)
            pail_sample_tile_offer_opaque(tile, sample, hit);
        else if (hit.depth <= tile->depth[sample])
            pail_hit_buffer_append(&tile->list, sample, hit);
        tile->by_stratum[(uint32_t)places[lane] / PLACE_STEP].packed =
            pail_stratum_sample_pack(tile->depth[sample], samples->packed[lane]);
    }
}

enum { MOST_STEPS = 31 };

typedef struct {
    PailWideInt places[MOST_STEPS]; /* at each step of the walk */
    PailWideInt steps;              /* a bit for each step whose sample the lane must test */
    int count;
} Candidates;

PAIL_INLINE PailCoverage cover_homogeneous(const PailSamplingPass *pass, const Group *group,
                                           const PailCorners *corners, const Samples *samples,
                                           PailWideInt moment)
{
    PailWide part = pail_pass_part(pass, moment);
    PailWide w[4];
    for (int i = 0; i < 4; i++)
        w[i] = group->w_start[i] + group->w_step[i] * part;
    return pail_cover_homogeneous(corners, w, &group->rules, samples->x, samples->y, pass->tile->view);
}

PAIL_INLINE PailMask lie_within(const Samples *samples, Range x, Range y)
{
    return pail_wide_less_equal(x.low, samples->x) & pail_wide_less(samples->x, x.high) &
           pail_wide_less_equal(y.low, samples->y) & pail_wide_less(samples->y, y.high);
}

PAIL_INLINE void test_samples(const Walk *walk, const Group *group, Candidates *candidates, bool homogeneous)
{
    const PailSamplingPass *pass = walk->pass;
    const PailSampleTile *tile = pass->tile;
    for (PailWideInt steps = candidates->steps; pail_mask_any(pail_wide_less_int(pail_wide_int(0), steps));
         steps &= steps - 1) {
        PailMask wanted = pail_wide_less_int(pail_wide_int(0), steps);
        /* The exponent of the lowest bit is its number. */
        PailWideInt step = (((PailWideInt)pail_wide_from_int(steps & -steps) >> 23) - 127) & wanted;
        const PailWideInt listed = (PailWideInt)pail_wide_gather((const float *)candidates->places,
                                                                 step * PAIL_LANES + PAIL_LANE_NUMBERS);
        const PailWideInt places = listed >> LISTED_SHIFT & -PLACE_STEP;
        Samples samples = load_samples(tile->by_stratum, places);
        const PailWideInt moment = (listed & (PAIL_STRATUM_COUNT - 1)) << PAIL_TICK_BITS | ticks_of(&samples);
        PailCorners corners;
        wanted &= pail_sweep_corners(&group->sweep, pass, moment, samples.lens, &corners);
        PailCoverage hits = homogeneous ? cover_homogeneous(pass, group, &corners, &samples, moment)
                                        : pail_cover(&corners, &group->rules, samples.x, samples.y, true);
        hits.inside &= wanted & pail_wide_less_equal(pail_wide(tile->view->near), hits.depth) &
                       lie_within(&samples, walk->x, walk->y);
        keep_hits(pass, &samples, places, &hits, group->triangle | hits.half);
    }
    candidates->steps = pail_wide_int(0);
    candidates->count = 0;
}

G_GNUC_NO_INLINE static void test_candidates(const Walk *walk, const Group *group, Candidates *candidates,
                                             bool homogeneous)
{
    if (homogeneous)
        test_samples(walk, group, candidates, true);
    else
        test_samples(walk, group, candidates, false);
}

/* ---- Walking the blocks */

/* The middle of each micropolygon at the start of a stratum's time, and its defocus in the middle of it. */
typedef struct {
    PailWide x, y, defocus[2];
} Glimpse;

PAIL_INLINE Range around(PailWide middle, PailWide radius, Range within)
{
    return (Range){pail_wide_max(middle - radius, within.low), pail_wide_min(middle + radius, within.high)};
}

/* As bound_group(), but sooner, from the middles alone. */
PAIL_INLINE PailMask bound_group_roughly(const Walk *walk, const Group *group, int number, Glimpse *glimpse,
                                         Range *x, Range *y)
{
    const PailStratum *stratum = &walk->strata[number];
    const float start = ((float)number * (1.0f / PAIL_STRATUM_COUNT) - walk->start_time) * walk->rate;
    const PailWide defocus = group->middle[3] + group->drift[3] * start + group->half_stratum[3];
    *glimpse = (Glimpse){group->middle[0] + group->drift[0] * start,
                         group->middle[1] + group->drift[1] * start,
                         {defocus * 0x1p-15f, defocus * (walk->aspect * 0x1p-15f)}};
    const float *u = stratum->lens_u, *v = stratum->lens_v;
    const PailWide radius = pail_wide_abs(defocus);
    *x = around(glimpse->x + group->half_stratum[0] + defocus * ((u[0] + u[1]) * 0.5f),
                group->stratum_reach[0] + radius * ((u[1] - u[0]) * 0.5f), walk->x);
    *y = around(glimpse->y + group->half_stratum[1] + defocus * ((v[0] + v[1]) * 0.5f * walk->aspect),
                group->stratum_reach[1] + radius * ((v[1] - v[0]) * 0.5f * fabsf(walk->aspect)), walk->y);
    return group->present & pail_wide_less(x->low, x->high) & pail_wide_less(y->low, y->high);
}

/* Whether each sample lies within its micropolygon's box, as seen at its own time through its own lens
 * position. */
PAIL_INLINE PailMask within_reach(const Group *group, const Glimpse *glimpse, const Samples *samples)
{
    PailWide ticks = pail_wide_from_int(ticks_of(samples));
    PailWide u = pail_wide_from_int((PailWideInt)((PailWideBits)samples->lens << 16) >> 16);
    PailWide x = glimpse->x + group->tick[0] * ticks + glimpse->defocus[0] * u;
    PailWide y =
        glimpse->y + group->tick[1] * ticks + glimpse->defocus[1] * pail_wide_from_int(samples->lens >> 16);
    return pail_wide_less_equal(pail_wide_abs(samples->x - x), group->reach[0]) &
           pail_wide_less_equal(pail_wide_abs(samples->y - y), group->reach[1]);
}

/* From the tile's first block. */
PAIL_INLINE PailWideInt block_at(PailWide position, int first, int end)
{
    return pail_wide_to_int(pail_wide_clamp(position * (1.0f / PAIL_BLOCK_SIDE) - (float)first, pail_wide(0),
                                            pail_wide(end - 1 - first)));
}

PAIL_INLINE void walk_stratum(const Walk *walk, const Group *group, int stratum, Candidates *candidates,
                              bool homogeneous)
{
    const PailRect blocks = walk->blocks;
    Range x, y;
    Glimpse glimpse;
    PailMask active = homogeneous ? bound_group(walk, group, &walk->strata[stratum], true, &x, &y)
                                  : bound_group_roughly(walk, group, stratum, &glimpse, &x, &y);
    if (!pail_mask_any(active))
        return;
    const int width = pail_rect_width(blocks) * PLACE_STEP,
              first = stratum * width * pail_rect_height(blocks);
    const PailWideInt left = block_at(x.low, blocks.x0, blocks.x1) * PLACE_STEP;
    const PailWideInt span = block_at(x.high, blocks.x0, blocks.x1) * PLACE_STEP - left;
    const PailWideInt end = first + block_at(y.high, blocks.y0, blocks.y1) * width + left + span + 1;
    PailWideInt place = first + block_at(y.low, blocks.y0, blocks.y1) * width + left;
    PailWideInt row_end = place + span, steps = candidates->steps;
    int count = candidates->count;
    do {
        const Samples samples = load_samples(walk->by_stratum, place & active);
        PailMask wanted =
            active & pail_wide_less_int(group->near, samples.packed) &
            (homogeneous ? lie_within(&samples, x, y) : within_reach(group, &glimpse, &samples));
        candidates->places[count] = (place & active) << LISTED_SHIFT | stratum;
        steps |= wanted & 1 << count;
        if (G_UNLIKELY(++count == MOST_STEPS)) {
            candidates->steps = steps;
            test_candidates(walk, group, candidates, homogeneous);
            steps = pail_wide_int(count = 0);
        }
        PailMask wraps = pail_wide_equal_int(place, row_end);
        row_end += wraps & width;
        place += (wraps & (width - PLACE_STEP - span)) + PLACE_STEP;
        active &= pail_wide_less_int(place, end);
    } while (pail_mask_any(active));
    candidates->steps = steps;
    candidates->count = count;
}

/* Drops the micropolygons that miss the tile, or are hidden, over the whole pass. */
PAIL_INLINE void cull_group(const Walk *walk, Group *group, bool homogeneous)
{
    const PailSamplingPass *pass = walk->pass;
    static const PailStratum everything = {{0, 1}, {-1, 1}, {-1, 1}};
    Range x, y;
    group->near = ((PailWideInt)pail_wide_max(group->rules.near, pail_wide(0)) & ~PAIL_BELOW_DEPTH) - 1;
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
        measure_reach(&walk, &group);
        for (int stratum = first_stratum; stratum < end_stratum; stratum++)
            walk_stratum(&walk, &group, stratum, &candidates, false);
        test_candidates(&walk, &group, &candidates, false);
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
        test_candidates(&walk, &group, &candidates, true);
        tested += count;
    }
    return tested;
}

const PailStratumKernels PAIL_KERNEL(pail_stratum_kernels) = {sample_long_blur, sample_homogeneous};
