#include "hider/coverage.h"

/* ---- Starting a tile */

/* Writes whole vectors for each pixel, from left to right, and lets the next pixel overwrite the excess. */
static void place_samples(PailSampleTile *tile)
{
    const PailPatterns *patterns = tile->patterns;
    const int x_samples = patterns->x_samples;
    const int y_samples = patterns->y_samples;
    const int stride = tile->stride;
    const int pattern_stride = patterns->row_stride;
    const PailRect cells = tile->cells;
    PailRect pixels = pail_rect_blocks(cells, x_samples, y_samples);
    for (int pixel_y = pixels.y0; pixel_y < pixels.y1; pixel_y++) {
        int top = pixel_y * y_samples;
        int first_row = MAX(0, cells.y0 - top);
        int rows = MIN(y_samples, cells.y1 - top) - first_row;
        for (int pixel_x = pixels.x0; pixel_x < pixels.x1; pixel_x++) {
            int left = pixel_x * x_samples;
            int from = (pail_pattern_at(pixel_x, pixel_y) * y_samples + first_row) * pattern_stride;
            int to = (top + first_row - cells.y0) * stride + left - cells.x0;
            for (int column = 0; column < x_samples; column += PAIL_LANES) {
                const float *pattern_x = patterns->x + from + column;
                const float *pattern_y = patterns->y + from + column;
                float *x = tile->x + to + column;
                float *y = tile->y + to + column;
                for (int row = 0; row < rows; row++) {
                    pail_wide_store(x + row * stride,
                                    pail_wide_load(pattern_x + row * pattern_stride) + (float)left);
                    pail_wide_store(y + row * stride,
                                    pail_wide_load(pattern_y + row * pattern_stride) + (float)top);
                }
            }
        }
    }
}

static void reset(PailSampleTile *tile)
{
    place_samples(tile);
    const int width = pail_rect_width(tile->cells);
    const int height = pail_rect_height(tile->cells);
    for (int row = 0; row < pail_wide_pad(height); row++) {
        float *depth = tile->depth + row * tile->stride;
        PailWide far = pail_wide(row < height ? tile->view->far : -INFINITY);
        for (int column = 0; column < width; column += PAIL_LANES)
            pail_wide_store(depth + column, far);
        pail_wide_store(depth + width, pail_wide(-INFINITY));
    }
    memset(tile->triangle, PAIL_NO_TRIANGLE, sizeof *tile->triangle * height * tile->stride);
}

/* ---- Choosing the micropolygons to scan */

typedef struct {
    PailInt4 cells; /* as a PailRect, from the tile's corner */
    int face;
    float near;
} Candidate;

enum { BATCH = 128 };

/* The nodes of the occlusion tree that are about two pixels wide: most micropolygons touch at most four. */
typedef struct {
    const float *depths;
    int columns;
    int shift;
} OcclusionLevel;

static OcclusionLevel choose_level(const PailSampleTile *tile)
{
    int samples = MAX(tile->view->x_samples, tile->view->y_samples);
    int level = 0;
    while (PAIL_OCCLUSION_LEAF_SIDE << level < 2 * samples && level + 1 < tile->occlusion.level_count)
        level++;
    const PailOcclusionNodes *nodes = &tile->occlusion.levels[level];
    return (OcclusionLevel){nodes->depths, nodes->columns, PAIL_OCCLUSION_LEAF_SHIFT + level};
}

PAIL_INLINE bool level_hides(OcclusionLevel level, const Candidate *candidate)
{
    PailInt4 nodes = (candidate->cells - (PailInt4){0, 0, 1, 1}) >> level.shift;
    const float *upper = level.depths + nodes[1] * level.columns;
    const float *lower = level.depths + nodes[3] * level.columns;
    float farthest =
        pail_max(pail_max(upper[nodes[0]], upper[nodes[2]]), pail_max(lower[nodes[0]], lower[nodes[2]]));
    return (candidate->near > farthest) & (nodes[2] - nodes[0] < 2) & (nodes[3] - nodes[1] < 2);
}

PAIL_INLINE void widen_by_face(const PailFloat4 *vertices, PailFace face, PailFloat4 *low, PailFloat4 *high)
{
    for (int i = 0; i < 4; i++) {
        *low = pail_float4_min(*low, vertices[face.corners[i]]);
        *high = pail_float4_max(*high, vertices[face.corners[i]]);
    }
}

/* Lists the faces of one batch that touch the tile and are not plainly hidden. Kept apart from scanning
 * because these choices are erratic, and here they cost no mispredicted branch. */
PAIL_INLINE int find_candidates(const PailSamplingPass *pass, int first, bool blurred,
                                Candidate candidates[BATCH])
{
    const PailRect tile = pass->tile->cells;
    const PailRect cells = pass->cells;
    const PailFloat4 origin = {tile.x0, tile.y0, tile.x0 - 1, tile.y0 - 1};
    const PailFloat4 least = {cells.x0, cells.y0, cells.x0, cells.y0};
    const PailFloat4 most = {cells.x1, cells.y1, cells.x1, cells.y1};
    const float aspect = pass->tile->view->lens_aspect;
    const int end = MIN(first + BATCH, pass->grid->screen_face_count);
    int touching = 0;
    for (int face = first; face < end; face++) {
        PailFace corners = pass->grid->faces[face];
        PailFloat4 low = pass->start[corners.corners[0]];
        PailFloat4 high = low;
        widen_by_face(pass->start, corners, &low, &high);
        if (blurred)
            widen_by_face(pass->end, corners, &low, &high);
        PailFloat4 box = __builtin_shufflevector(low, high, 0, 1, 4, 5);
        if (blurred)
            box += (PailFloat4){-1, -aspect, 1, aspect} * pail_max(-low[3], high[3]);
        PailInt4 rect =
            __builtin_convertvector(pail_float4_min(pail_float4_max(box - origin, least), most), PailInt4);
        candidates[touching] = (Candidate){rect, face, low[2]};
        touching += (rect[0] < rect[2]) & (rect[1] < rect[3]);
    }

    const OcclusionLevel level = choose_level(pass->tile);
    int count = 0;
    for (int i = 0; i < touching; i++) {
        Candidate candidate = candidates[i];
        candidates[count] = candidate;
        count += !level_hides(level, &candidate);
    }
    return count;
}

/* ---- Keeping hits */

/* The tile's arrays, copied so that the compiler need not load them again after each store. */
typedef struct {
    const float *x, *y;
    float *depth;
    int32_t *triangle, *weights;
    int stride;
    float near;
} Channels;

G_GNUC_NO_INLINE static void break_ties(PailSampleTile *tile, int sample, unsigned lanes,
                                        PailWideInt triangle, PailWideInt weights)
{
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        pail_sample_tile_offer_opaque(tile, sample + lane,
                                      (PailHit){tile->depth[sample + lane], triangle[lane], weights[lane]});
    }
}

PAIL_INLINE void store_where(PailMask mask, int32_t *to, PailWideInt value)
{
    pail_wide_store_int(to, pail_wide_select_int(mask, value, pail_wide_load_int(to)));
}

/* Returns the lanes that tie with what the samples hold. */
PAIL_INLINE PailMask take_nearer(const Channels *channels, int sample, const PailCoverage *hits,
                                 PailWideInt triangle)
{
    PailWide before = pail_wide_load(channels->depth + sample);
    PailMask nearer = hits->inside & pail_wide_less(hits->depth, before);
    pail_wide_store(channels->depth + sample, pail_wide_select(nearer, hits->depth, before));
    store_where(nearer, channels->triangle + sample, triangle);
    store_where(nearer, channels->weights + sample, hits->weights);
    return hits->inside & pail_wide_equal(hits->depth, before);
}

PAIL_INLINE PailWideInt pack_lanes(PailWideInt values, PailWideInt order)
{
    return (PailWideInt)pail_wide_permute((PailWide)values, order);
}

PAIL_INLINE void list_hits(const PailSampleTile *tile, PailHitBuffer *list, int sample,
                           const PailCoverage *hits, PailWideInt triangle)
{
    unsigned lanes = pail_mask_bits(hits->inside);
    const PailWideInt order = pail_wide_load_int(tile->packing[lanes]);
    pail_wide_store_int(list->sample + list->count, pack_lanes(PAIL_LANE_NUMBERS + sample, order));
    pail_wide_store(list->depth + list->count, pail_wide_permute(hits->depth, order));
    pail_wide_store_int(list->triangle + list->count, pack_lanes(triangle, order));
    pail_wide_store_int(list->weights + list->count, pack_lanes(hits->weights, order));
    list->count += __builtin_popcount(lanes);
}

/* ---- Scanning */

/* Constants: each combination is compiled on its own. */
typedef struct {
    bool blurred, opaque, quad;
} Variant;

PAIL_INLINE void load_face(const PailSamplingPass *pass, PailFace face, PailCorners *corners,
                           PailSweep *sweep)
{
    for (int i = 0; i < 4; i++) {
        const float *start = (const float *)&pass->start[face.corners[i]];
        const float *end = (const float *)&pass->end[face.corners[i]];
        corners->x[i] = pail_wide(start[0]);
        corners->y[i] = pail_wide(start[1]);
        corners->z[i] = pail_wide(start[2]);
        for (int field = 0; field < 4 && sweep; field++) {
            sweep->start[i][field] = pail_wide(start[field]);
            sweep->step[i][field] = pail_wide(end[field] - start[field]);
        }
    }
}

PAIL_INLINE void scan_face(const PailSamplingPass *pass, const Channels *channels, const Candidate *candidate,
                           Variant variant)
{
    PailSampleTile *tile = pass->tile;
    const PailRect cells = {candidate->cells[0], candidate->cells[1], candidate->cells[2],
                            candidate->cells[3]};
    PailCorners corners;
    PailSweep sweep;
    load_face(pass, pass->grid->faces[candidate->face], &corners, variant.blurred ? &sweep : NULL);
    const PailEdgeRules rules = pail_edge_rules(&corners, pail_wide(candidate->near));
    const PailWideInt face = pail_wide_int(pail_triangle_id(pass->number, candidate->face));
    if (!variant.opaque)
        pail_hit_buffer_reserve(&tile->list, pail_rect_area(cells));
    PailHitBuffer list = tile->list;

    for (int column = cells.x0; column < cells.x1; column += PAIL_LANES) {
        const PailMask within = PAIL_LANE_NUMBERS < pail_wide_int(cells.x1 - column);
        const int end = cells.y1 * channels->stride + column;
        for (int sample = cells.y0 * channels->stride + column; sample < end; sample += channels->stride) {
            PailMask wanted = within;
            if (variant.blurred)
                wanted &= pail_sweep_corners(&sweep, pass, pail_wide_load_int(tile->moment + sample),
                                             pail_wide_load_int(tile->lens + sample), &corners);
            PailCoverage hits = pail_cover(&corners, &rules, pail_wide_load(channels->x + sample),
                                           pail_wide_load(channels->y + sample), variant.quad);
            hits.inside &= wanted & pail_wide_less_equal(pail_wide(channels->near), hits.depth);
            if (variant.opaque) {
                unsigned ties = pail_mask_bits(take_nearer(channels, sample, &hits, face | hits.half));
                if (G_UNLIKELY(ties))
                    break_ties(tile, sample, ties, face | hits.half, hits.weights);
            } else {
                hits.inside &= pail_wide_less_equal(hits.depth, pail_wide_load(channels->depth + sample));
                list_hits(tile, &list, sample, &hits, face | hits.half);
            }
        }
    }
    if (!variant.opaque)
        tile->list.count = list.count;
}

PAIL_INLINE int scan_grid(const PailSamplingPass *pass, bool blurred, bool opaque)
{
    const PailSampleTile *tile = pass->tile;
    const Channels channels = {tile->x,       tile->y,      tile->depth,     tile->triangle,
                               tile->weights, tile->stride, tile->view->near};
    Candidate candidates[BATCH];
    int tested = 0;
    for (int first = 0; first < pass->grid->screen_face_count; first += BATCH) {
        int count = find_candidates(pass, first, blurred, candidates);
        for (int i = 0; i < count; i++) {
            const uint16_t *corners = pass->grid->faces[candidates[i].face].corners;
            if (corners[2] == corners[3])
                scan_face(pass, &channels, &candidates[i], (Variant){blurred, opaque, false});
            else
                scan_face(pass, &channels, &candidates[i], (Variant){blurred, opaque, true});
        }
        tested += count;
    }
    return tested;
}

static int scan_sharp(const PailSamplingPass *pass)
{
    return pass->opaque ? scan_grid(pass, false, true) : scan_grid(pass, false, false);
}

static int scan_short_blur(const PailSamplingPass *pass)
{
    return pass->opaque ? scan_grid(pass, true, true) : scan_grid(pass, true, false);
}

const PailScanKernels PAIL_KERNEL(pail_scan_kernels) = {reset, scan_sharp, scan_short_blur};
