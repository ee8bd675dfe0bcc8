/* Scans the bound of each micropolygon, a row of eight samples at a time.
 *
 * The exact test of coverage.h is watertight but long. So a face that keeps still is first given the planes
 * of its barycentric coordinates, which yield coverage, depth and weights in half the steps, and a bound on
 * their rounding. Only a sample that close to an edge is left to the exact test, so both cover the same. */
#include "hider/coverage.h"

/* ---- Setting up, eight faces at a time */

enum { BATCH = 128 };

/* Of a triangle's weights. With more rounding than this, a face is a sliver, and is tested exactly. */
#define MOST_ROUNDING (PAIL_WEIGHT_ONE * 0x1p-8f)

/* Functions of a sample's offset from corner 0. Where there are two, they are for the triangles with corners
 * 1 and 3. Weights are in the units of a hit's. */
typedef enum {
    ORIGIN_X,
    ORIGIN_Y,
    ORIGIN_DEPTH,
    SIDE_X, /* the weight of corner 1, which is negative beyond the diagonal */
    SIDE_Y,
    SIDE_RATIO, /* from that to the weight of corner 3 */
    FAR_X,      /* the weight of corner 2 */
    FAR_Y = FAR_X + 2,
    SIDE_RISE = FAR_Y + 2, /* of depth, for each unit of weight */
    FAR_RISE = SIDE_RISE + 2,
    NEAR,
    ROUNDING, /* infinite where the face has no such planes */
    FIELD_COUNT,
} Field;

typedef struct {
    int32_t faces[BATCH];
    float fields[FIELD_COUNT][BATCH];
    int32_t left[BATCH], top[BATCH], right[BATCH], bottom[BATCH]; /* cells, from the tile's corner */
    int32_t candidates[BATCH]; /* those that touch the tile and are not plainly hidden */
    int count;                 /* of those */
    int used;                  /* places in the other arrays */
} Batch;

typedef struct {
    PailWide corners[4][4]; /* x, y, depth and defocus */
    PailWide low[4], high[4];
} Group;

typedef struct {
    PailWideInt left, top, right, bottom;
} WideRect;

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

/* The farther of each node and, where `is_wide`, the next. One load takes both. */
PAIL_INLINE PailWide farthest_in_row(const float *depths, const uint32_t *nodes, PailMask is_wide)
{
    typedef double Pairs __attribute__((vector_size(sizeof(PailWide))));
    double at[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        memcpy(&at[lane], depths + nodes[lane], sizeof at[lane]);
    const PailWide a = (PailWide)(Pairs){at[0], at[1], at[4], at[5]},
                   b = (PailWide)(Pairs){at[2], at[3], at[6], at[7]};
    const PailWide first = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14),
                   next = __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    return pail_wide_select(is_wide, pail_wide_max(first, next), first);
}

PAIL_INLINE PailMask level_hides(OcclusionLevel level, const WideRect *cells, PailMask wanted, PailWide near)
{
    PailWideInt left = cells->left >> level.shift & wanted,
                right = (cells->right - 1) >> level.shift & wanted;
    PailWideInt top = cells->top >> level.shift & wanted,
                bottom = (cells->bottom - 1) >> level.shift & wanted;
    uint32_t upper[PAIL_LANES], lower[PAIL_LANES];
    pail_wide_store_int((int32_t *)upper, top * level.columns + left);
    pail_wide_store_int((int32_t *)lower, bottom * level.columns + left);
    const PailMask is_wide = pail_wide_less_int(left, right);
    PailWide farthest = pail_wide_max(farthest_in_row(level.depths, upper, is_wide),
                                      farthest_in_row(level.depths, lower, is_wide));
    return pail_wide_less(farthest, near) &
           pail_wide_less_int((right - left) | (bottom - top), pail_wide_int(2));
}

/* With `widens`, the bound goes on from the last pose's. */
PAIL_INLINE void bound_corners(Group *group, bool widens)
{
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        for (int field = 0; field < 4; field++) {
            PailWide value = group->corners[corner][field];
            group->low[field] = widens || corner ? pail_wide_min(group->low[field], value) : value;
            group->high[field] = widens || corner ? pail_wide_max(group->high[field], value) : value;
        }
    }
}

/* Takes the corners of eight faces in one pose. */
PAIL_INLINE void load_pose(const PailFloat4 *vertices, const PailFace *faces, bool widens, Group *group)
{
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        PailFloat4 records[PAIL_LANES];
        for (int lane = 0; lane < PAIL_LANES; lane++)
            records[lane] = vertices[faces[lane].corners[corner]];
        pail_float4_transpose(records, group->corners[corner]);
    }
    bound_corners(group, widens);
}

PAIL_INLINE PailWideInt cell_within(PailWide position, int origin, int least, int most)
{
    return pail_wide_to_int(pail_wide_clamp(position - (float)origin, pail_wide(least), pail_wide(most)));
}

PAIL_INLINE WideRect cells_under(const PailSamplingPass *pass, const Group *group, bool blurred)
{
    const PailRect tile = pass->tile->cells, cells = pass->cells;
    PailWide left = group->low[0], top = group->low[1], right = group->high[0], bottom = group->high[1];
    if (blurred) {
        PailWide defocus = pail_wide_max(-group->low[3], group->high[3]);
        left -= defocus;
        right += defocus;
        top -= defocus * pass->tile->view->lens_aspect;
        bottom += defocus * pass->tile->view->lens_aspect;
    }
    return (WideRect){cell_within(left, tile.x0, cells.x0, cells.x1),
                      cell_within(top, tile.y0, cells.y0, cells.y1),
                      cell_within(right, tile.x0 - 1, cells.x0, cells.x1),
                      cell_within(bottom, tile.y0 - 1, cells.y0, cells.y1)};
}

/* A quadrilateral that is folded over its diagonal gets no planes, nor does a face that is clipped. */
PAIL_INLINE void set_planes(const Group *group, float near_clip, Batch *batch, int at)
{
    const float one = PAIL_WEIGHT_ONE;
    PailWide x[4], y[4], z[4];
    for (int i = 1; i < 4; i++) {
        x[i] = group->corners[i][0] - group->corners[0][0];
        y[i] = group->corners[i][1] - group->corners[0][1];
        z[i] = (group->corners[i][2] - group->corners[0][2]) * (1 / one);
    }
    /* A triangle serves as its own second half, in which every sample has a negative weight. */
    PailMask is_triangle = pail_wide_equal(x[2], x[3]) & pail_wide_equal(y[2], y[3]);
    x[3] = pail_wide_select(is_triangle, x[1], x[3]);
    y[3] = pail_wide_select(is_triangle, y[1], y[3]);
    const PailWide areas[2] = {x[1] * y[2] - y[1] * x[2], x[3] * y[2] - y[3] * x[2]};
    const PailWide scales[2] = {one / areas[0], one / areas[1]};
    for (int half = 0; half < 2; half++) {
        pail_wide_store(batch->fields[FAR_X + half] + at, -y[1 + 2 * half] * scales[half]);
        pail_wide_store(batch->fields[FAR_Y + half] + at, x[1 + 2 * half] * scales[half]);
        pail_wide_store(batch->fields[SIDE_RISE + half] + at, z[1 + 2 * half]);
    }
    for (int field = 0; field < 3; field++)
        pail_wide_store(batch->fields[ORIGIN_X + field] + at, group->corners[0][field]);
    PailWide ratio = areas[0] * scales[1] * (1 / one);
    pail_wide_store(batch->fields[SIDE_X] + at, y[2] * scales[0]);
    pail_wide_store(batch->fields[SIDE_Y] + at, -x[2] * scales[0]);
    pail_wide_store(batch->fields[SIDE_RATIO] + at, ratio);
    pail_wide_store(batch->fields[FAR_RISE] + at, z[2]);

    /* Both tests subtract products of offsets no longer than `size`, each rounded a few times. */
    PailWide size = pail_wide_max(group->high[0] - group->low[0], group->high[1] - group->low[1]) + 1;
    PailWide rounding = size * size * 0x1p-19f * (pail_wide_abs(scales[0]) + pail_wide_abs(scales[1]));
    PailMask has_planes = (is_triangle | pail_wide_less(ratio, pail_wide(0))) &
                          pail_wide_less(rounding, pail_wide(MOST_ROUNDING)) &
                          pail_wide_less_equal(pail_wide(near_clip), group->low[2]) &
                          pail_wide_less(group->high[2], pail_wide(FLT_MAX));
    pail_wide_store(batch->fields[ROUNDING] + at,
                    pail_wide_select(has_planes, rounding, pail_wide(INFINITY)));
}

/* Adds those of the `wanted` faces that may be seen, whose numbers are `faces`, to the batch's candidates. */
PAIL_INLINE void set_up_group(const PailSamplingPass *pass, OcclusionLevel level, const Group *group,
                              PailWideInt faces, PailMask wanted, bool blurred, Batch *batch)
{
    const WideRect cells = cells_under(pass, group, blurred);
    wanted &= pail_wide_less_int(cells.left, cells.right) & pail_wide_less_int(cells.top, cells.bottom);
    if (!pail_mask_any(wanted))
        return;
    const unsigned lanes = pail_mask_bits(wanted & ~level_hides(level, &cells, wanted, group->low[2]));
    if (!lanes)
        return;
    const int at = batch->used;
    pail_wide_store_int(batch->faces + at, faces);
    pail_wide_store_int(batch->left + at, cells.left);
    pail_wide_store_int(batch->top + at, cells.top);
    pail_wide_store_int(batch->right + at, cells.right);
    pail_wide_store_int(batch->bottom + at, cells.bottom);
    pail_wide_store(batch->fields[NEAR] + at, group->low[2]);
    if (!blurred)
        set_planes(group, pass->tile->view->near, batch, at);
    pail_wide_store_int(batch->candidates + batch->count,
                        pail_wide_load_int(pass->tile->packing[lanes]) + at);
    batch->count += __builtin_popcount(lanes);
    batch->used += PAIL_LANES;
}

/* Fills the batch with the faces from `first` on, and returns the next. This is kept apart from scanning
 * because the choices are erratic, and here they cost no mispredicted branch. */
PAIL_INLINE int set_up_faces(const PailSamplingPass *pass, int first, bool blurred, Batch *batch)
{
    const OcclusionLevel level = choose_level(pass->tile);
    const int end = pass->grid->screen_face_count;
    for (batch->used = batch->count = 0; first < end && batch->used < BATCH; first += PAIL_LANES) {
        const PailFace *faces = pass->grid->faces + first;
        PailFace padded[PAIL_LANES];
        if (end - first < PAIL_LANES) {
            for (int lane = 0; lane < PAIL_LANES; lane++)
                padded[lane] = faces[MIN(lane, end - first - 1)];
            faces = padded;
        }
        Group group;
        load_pose(pass->start, faces, false, &group);
        if (blurred)
            load_pose(pass->end, faces, true, &group);
        const PailWideInt numbers = PAIL_LANE_NUMBERS + first;
        set_up_group(pass, level, &group, numbers, pail_wide_less_int(numbers, pail_wide_int(end)), blurred,
                     batch);
    }
    return first;
}

/* A lattice's x, y and depth as channels. A face is found by its first vertex, so each corner of eight faces
 * is one load. The last vertex of a row starts no face. */
typedef struct {
    float channels[3][PAIL_GRID_MAX_POINTS + PAIL_LANES];
    int end; /* of the vertices that start faces */
} LatticeVertices;

PAIL_INLINE void load_lattice(const PailRasterGrid *grid, LatticeVertices *lattice)
{
    pail_assert(grid->vertex_count <= PAIL_GRID_MAX_POINTS);
    for (int first = 0; first < grid->vertex_count; first += PAIL_LANES) {
        PailWide fields[4];
        pail_float4_transpose(grid->vertices + first, fields);
        for (int field = 0; field < 3; field++)
            pail_wide_store(lattice->channels[field] + first, fields[field]);
    }
    for (int field = 0; field < 3; field++)
        pail_wide_store(lattice->channels[field] + grid->vertex_count, pail_wide(0));
    lattice->end = grid->vertex_count - grid->row_length - 2;
}

/* As set_up_faces(), from the vertex `first` on. */
PAIL_INLINE int set_up_lattice(const PailSamplingPass *pass, const LatticeVertices *lattice, int first,
                               Batch *batch)
{
    const OcclusionLevel level = choose_level(pass->tile);
    const PailFace steps = pass->grid->faces[0];
    const float per_vertex = 1.0f / (float)(pass->grid->row_length + 1);
    for (batch->used = batch->count = 0; first < lattice->end && batch->used < BATCH; first += PAIL_LANES) {
        Group group = {0};
#pragma GCC unroll 4
        for (int corner = 0; corner < 4; corner++)
            for (int field = 0; field < 3; field++)
                group.corners[corner][field] =
                    pail_wide_load(lattice->channels[field] + first + steps.corners[corner]);
        bound_corners(&group, false);
        const PailWideInt vertices = PAIL_LANE_NUMBERS + first;
        const PailWide place = (pail_wide_from_int(vertices) + 0.5f) * per_vertex;
        const PailWideInt rows = pail_wide_to_int(place);
        const PailMask starts_face = pail_wide_equal_int(rows, pail_wide_to_int(place + per_vertex)) &
                                     pail_wide_less_int(vertices, pail_wide_int(lattice->end));
        set_up_group(pass, level, &group, vertices - rows, starts_face, false, batch);
    }
    return first;
}

PAIL_INLINE PailRect batch_cells(const Batch *batch, int at)
{
    return (PailRect){batch->left[at], batch->top[at], batch->right[at], batch->bottom[at]};
}

/* ---- Keeping hits */

/* The tile's arrays, copied so that the compiler need not load them again after each store. */
typedef struct {
    const float *x, *y;
    float *depth;
    int32_t *triangle, *weights;
    int stride;
} Channels;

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
    pail_wide_store_int(list->sample + list->count, order + sample);
    pail_wide_store(list->depth + list->count, pail_wide_permute(hits->depth, order));
    pail_wide_store_int(list->triangle + list->count, pack_lanes(triangle, order));
    pail_wide_store_int(list->weights + list->count, pack_lanes(hits->weights, order));
    list->count += __builtin_popcount(lanes);
}

PAIL_INLINE Channels channels_of(const PailSampleTile *tile)
{
    return (Channels){tile->x, tile->y, tile->depth, tile->triangle, tile->weights, tile->stride};
}

/* The slow way, for ties in depth and samples on edges. */
G_GNUC_NO_INLINE static void keep_each(const PailSamplingPass *pass, int sample, unsigned lanes,
                                       const PailCoverage *hits, int face)
{
    PailSampleTile *tile = pass->tile;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        PailHit hit = {hits->depth[lane], pail_triangle_id(pass->number, face) | hits->half[lane],
                       hits->weights[lane]};
        if (pass->opaque)
            pail_sample_tile_offer_opaque(tile, sample + lane, hit);
        else if (hit.depth <= tile->depth[sample + lane])
            pail_hit_buffer_append(&tile->list, sample + lane, hit);
    }
}

/* ---- Scanning by the exact test */

/* Constants: each combination is compiled on its own. */
typedef struct {
    bool blurred, opaque, quad;
} Variant;

PAIL_INLINE void scan_exactly(const PailSamplingPass *pass, const Batch *batch, int at, Variant variant)
{
    PailSampleTile *tile = pass->tile;
    const Channels channels = channels_of(tile);
    const PailRect cells = batch_cells(batch, at);
    const int face = batch->faces[at];
    PailCorners corners;
    PailSweep sweep;
    pail_load_face(pass, pass->grid->faces[face], &corners, variant.blurred ? &sweep : NULL);
    const PailEdgeRules rules = pail_edge_rules(&corners, pail_wide(batch->fields[NEAR][at]));
    const PailWideInt triangle = pail_wide_int(pail_triangle_id(pass->number, face));
    const PailWide near_clip = pail_wide(tile->view->near);
    if (!variant.opaque)
        pail_hit_buffer_reserve(&tile->list, pail_rect_area(cells));
    PailHitBuffer list = tile->list;

    for (int column = cells.x0; column < cells.x1; column += PAIL_LANES) {
        const PailMask within = pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(cells.x1 - column));
        const int end = cells.y1 * channels.stride + column;
        for (int sample = cells.y0 * channels.stride + column; sample < end; sample += channels.stride) {
            PailMask wanted = within;
            if (variant.blurred)
                wanted &= pail_sweep_corners(&sweep, pass, pail_wide_load_int(tile->moment + sample),
                                             pail_wide_load_int(tile->lens + sample), &corners);
            PailCoverage hits = pail_cover(&corners, &rules, pail_wide_load(channels.x + sample),
                                           pail_wide_load(channels.y + sample), variant.quad);
            hits.inside &= wanted & pail_wide_less_equal(near_clip, hits.depth);
            if (variant.opaque) {
                unsigned ties = pail_mask_bits(take_nearer(&channels, sample, &hits, triangle | hits.half));
                if (G_UNLIKELY(ties))
                    keep_each(
                        pass, sample, ties,
                        &(PailCoverage){.half = hits.half, .depth = hits.depth, .weights = hits.weights},
                        face);
            } else {
                hits.inside &= pail_wide_less_equal(hits.depth, pail_wide_load(channels.depth + sample));
                list_hits(tile, &list, sample, &hits, triangle | hits.half);
            }
        }
    }
    if (!variant.opaque)
        tile->list.count = list.count;
}

PAIL_INLINE void scan_face_exactly(const PailSamplingPass *pass, const Batch *batch, int at, bool blurred)
{
    const uint16_t *corners = pass->grid->faces[batch->faces[at]].corners;
    bool quad = corners[2] != corners[3];
    if (pass->opaque && quad)
        scan_exactly(pass, batch, at, (Variant){blurred, true, true});
    else if (pass->opaque)
        scan_exactly(pass, batch, at, (Variant){blurred, true, false});
    else if (quad)
        scan_exactly(pass, batch, at, (Variant){blurred, false, true});
    else
        scan_exactly(pass, batch, at, (Variant){blurred, false, false});
}

G_GNUC_NO_INLINE static void scan_without_planes(const PailSamplingPass *pass, const Batch *batch, int at)
{
    scan_face_exactly(pass, batch, at, false);
}

static int scan_short_blur(const PailSamplingPass *pass)
{
    Batch batch;
    int tested = 0;
    for (int first = 0; first < pass->grid->screen_face_count;) {
        first = set_up_faces(pass, first, true, &batch);
        for (int i = 0; i < batch.count; i++)
            scan_face_exactly(pass, &batch, batch.candidates[i], true);
        tested += batch.count;
    }
    return tested;
}

/* ---- Scanning by planes */

typedef struct {
    PailWide fields[FIELD_COUNT];
} Planes;

typedef struct {
    PailMask second_half;
    PailWide far, side, least; /* of corner 2, of corner 1 or 3, and the least of all three */
} PlaneWeights;

PAIL_INLINE Planes load_planes(const Batch *batch, int at)
{
    Planes planes;
#pragma GCC unroll 16
    for (int field = 0; field < FIELD_COUNT; field++)
        planes.fields[field] = pail_wide(batch->fields[field][at]);
    return planes;
}

PAIL_INLINE PailWide of_half(const Planes *planes, Field field, PailMask second_half)
{
    return pail_wide_select(second_half, planes->fields[field + 1], planes->fields[field]);
}

PAIL_INLINE PlaneWeights weigh(const Planes *planes, const Channels *channels, int sample)
{
    PailWide x = pail_wide_load(channels->x + sample) - planes->fields[ORIGIN_X];
    PailWide y = pail_wide_load(channels->y + sample) - planes->fields[ORIGIN_Y];
    PailWide side = x * planes->fields[SIDE_X] + y * planes->fields[SIDE_Y];
    PailMask second_half = pail_wide_less(side, pail_wide(0));
    side = pail_wide_select(second_half, side * planes->fields[SIDE_RATIO], side);
    PailWide far = x * of_half(planes, FAR_X, second_half) + y * of_half(planes, FAR_Y, second_half);
    PailWide rest = (float)PAIL_WEIGHT_ONE - side - far;
    return (PlaneWeights){second_half, far, side, pail_wide_min(pail_wide_min(side, far), rest)};
}

PAIL_INLINE PailCoverage interpolate(const Planes *planes, const PlaneWeights *at, PailMask inside)
{
    PailWide depth = planes->fields[ORIGIN_DEPTH] + at->side * of_half(planes, SIDE_RISE, at->second_half) +
                     at->far * planes->fields[FAR_RISE];
    return (PailCoverage){inside, -at->second_half, pail_wide_max(planes->fields[NEAR], depth),
                          pail_pack_weights(at->far, at->side)};
}

/* Goes over the face again for what scan_by_planes() has left: samples on edges, and ties in depth. */
G_GNUC_NO_INLINE static void settle_doubts(const PailSamplingPass *pass, const Batch *batch, int at)
{
    const Channels channels = channels_of(pass->tile);
    const PailRect cells = batch_cells(batch, at);
    const Planes planes = load_planes(batch, at);
    PailCorners corners;
    pail_load_face(pass, pass->grid->faces[batch->faces[at]], &corners, NULL);
    const PailEdgeRules rules = pail_edge_rules(&corners, planes.fields[NEAR]);
    for (int row = cells.y0; row < cells.y1; row++) {
        for (int column = cells.x0; column < cells.x1; column += PAIL_LANES) {
            const int sample = row * channels.stride + column;
            PlaneWeights weights = weigh(&planes, &channels, sample);
            PailMask inside = pail_wide_less(pail_wide_abs(weights.least), planes.fields[ROUNDING]) &
                              pail_cover(&corners, &rules, pail_wide_load(channels.x + sample),
                                         pail_wide_load(channels.y + sample), true)
                                  .inside;
            if (pass->opaque)
                inside |= pail_wide_less_equal(planes.fields[ROUNDING], weights.least);
            inside &= pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(cells.x1 - column));
            weights.far = pail_wide_max(weights.far, pail_wide(0));
            weights.side = pail_wide_max(weights.side, pail_wide(0));
            const PailCoverage hits = interpolate(&planes, &weights, inside);
            keep_each(pass, sample, pail_mask_bits(inside), &hits, batch->faces[at]);
        }
    }
}

/* False if it has left a doubt. `list` has room. */
PAIL_INLINE bool scan_by_planes(const PailSamplingPass *pass, const Channels *channels, PailHitBuffer *list,
                                const Batch *batch, int at)
{
    const PailRect cells = batch_cells(batch, at);
    const Planes planes = load_planes(batch, at);
    const PailWideInt triangle = pail_wide_int(pail_triangle_id(pass->number, batch->faces[at]));
    PailWide to_edge = pail_wide(INFINITY);
    unsigned ties = 0;
    int column = cells.x0;
    do {
        const PailMask within = pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(cells.x1 - column));
        const PailWide sure = pail_wide_select(within, planes.fields[ROUNDING], pail_wide(NAN));
        const int end = cells.y1 * channels->stride + column;
        int sample = cells.y0 * channels->stride + column;
        do {
            const PlaneWeights weights = weigh(&planes, channels, sample);
            PailCoverage hits = interpolate(&planes, &weights, pail_wide_less_equal(sure, weights.least));
            to_edge = pail_wide_min(pail_wide_abs(weights.least), to_edge);
            if (list) {
                hits.inside &= pail_wide_less_equal(hits.depth, pail_wide_load(channels->depth + sample));
                list_hits(pass->tile, list, sample, &hits, triangle + hits.half);
            } else {
                ties |= pail_mask_bits(take_nearer(channels, sample, &hits, triangle + hits.half));
            }
        } while ((sample += channels->stride) < end);
    } while ((column += PAIL_LANES) < cells.x1);
    return !(ties | pail_mask_bits(pail_wide_less(to_edge, planes.fields[ROUNDING])));
}

PAIL_INLINE void scan_batch(const PailSamplingPass *pass, const Batch *batch, bool opaque)
{
    PailSampleTile *tile = pass->tile;
    const Channels channels = channels_of(tile);
    for (int i = 0; i < batch->count; i++) {
        const int at = batch->candidates[i];
        if (G_UNLIKELY(batch->fields[ROUNDING][at] > MOST_ROUNDING)) {
            scan_without_planes(pass, batch, at);
            continue;
        }
        if (!opaque)
            pail_hit_buffer_reserve(&tile->list, pail_rect_area(batch_cells(batch, at)));
        PailHitBuffer list = tile->list;
        bool settled = scan_by_planes(pass, &channels, opaque ? NULL : &list, batch, at);
        if (!opaque)
            tile->list.count = list.count;
        if (G_UNLIKELY(!settled))
            settle_doubts(pass, batch, at);
    }
}

static int scan_sharp(const PailSamplingPass *pass)
{
    Batch batch;
    int tested = 0;
    LatticeVertices lattice;
    const bool is_lattice = pass->grid->row_length > 0;
    if (is_lattice)
        load_lattice(pass->grid, &lattice);
    for (int first = 0, end = is_lattice ? lattice.end : pass->grid->screen_face_count; first < end;) {
        first = is_lattice ? set_up_lattice(pass, &lattice, first, &batch)
                           : set_up_faces(pass, first, false, &batch);
        if (pass->opaque)
            scan_batch(pass, &batch, true);
        else
            scan_batch(pass, &batch, false);
        tested += batch.count;
    }
    return tested;
}

const PailScanKernels PAIL_KERNEL(pail_scan_kernels) = {scan_sharp, scan_short_blur};
