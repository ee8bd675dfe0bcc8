#include "base/assert.h"
#include "geometry/cluster.h"
#include "geometry/mesh.h"
#include "hider/face_cull.h"

/* Beyond these, listing the samples would cost more than culling saves. */
enum { MOST_SAMPLES = 1 << 16, MOST_SAMPLES_PER_FACE = 8 };

/* In cells, for rounding in the samplers and along a diced edge. */
#define LEAST_SLACK 0.015625f

/* Each array has a vector of padding, in which `x` is NaN. */
typedef struct {
    float *x, *y;
    float *part;            /* of the way from one pose to the next */
    float *lens_u, *lens_v; /* the shift in cells for a defocus of 1 */
    int count;
} Samples;

/* One cluster, from one pose to the next. */
typedef struct {
    const PailView *view;
    const PailPrimitive *primitive;
    const PailClusterTree *tree;
    const PailMesh *mesh; /* NULL unless the faces are polygons */
    int poses[2];
    bool blurred;
    float slack;
    PailArena *scratch;
    int *kept;
    int kept_count;
} Traversal;

/* A box of x, y, w and defocus. */
typedef struct {
    PailFloat4 centre, drift; /* at the first pose, and from there to the next */
    float reach[2];           /* in x and y from the centre, wherever time and the lens carry it */
    float error;              /* how far a point may be from where linear interpolation puts it */
} Footprint;

/* ---- Samples */

static Samples samples_new(int capacity, PailArena *scratch)
{
    int stride = pail_wide_pad(capacity) + PAIL_LANES;
    Samples samples = {0};
    float **channels[] = {&samples.x, &samples.y, &samples.part, &samples.lens_u, &samples.lens_v};
    for (size_t i = 0; i < G_N_ELEMENTS(channels); i++)
        *channels[i] = pail_arena_array(scratch, float, stride);
    return samples;
}

PAIL_INLINE void pad_samples(const Samples *samples)
{
    pail_wide_store(samples->x + samples->count, pail_wide(NAN));
    pail_wide_store(samples->y + samples->count, pail_wide(0));
    pail_wide_store(samples->part + samples->count, pail_wide(0));
    pail_wide_store(samples->lens_u + samples->count, pail_wide(0));
    pail_wide_store(samples->lens_v + samples->count, pail_wide(0));
}

/* False if the sample's time is not between the two poses. */
static bool set_blur(const Traversal *traversal, const PailPatterns *patterns, int x, int y,
                     const Samples *samples)
{
    const PailBlockPattern *block =
        pail_patterns_block(patterns, x >> PAIL_BLOCK_SHIFT, y >> PAIL_BLOCK_SHIFT);
    int cell = (y & (PAIL_BLOCK_SIDE - 1)) * PAIL_BLOCK_SIDE + (x & (PAIL_BLOCK_SIDE - 1));
    const PailPrimitive *primitive = traversal->primitive;
    float start = primitive->pose_count > 1 ? primitive->poses[traversal->poses[0]].time : 0;
    float end = primitive->pose_count > 1 ? primitive->poses[traversal->poses[1]].time : 1;
    float time = pail_moment_time(pail_wide_int(block->moment[cell]))[0];
    samples->part[samples->count] = (time - start) / (end - start);
    samples->lens_u[samples->count] = pail_lens_u(pail_wide_int(block->lens[cell]))[0];
    samples->lens_v[samples->count] =
        pail_lens_v(pail_wide_int(block->lens[cell]))[0] * traversal->view->lens_aspect;
    return start <= time && time < end;
}

static Samples list_samples(const Traversal *traversal, const PailPatterns *patterns, PailRect pixels)
{
    int per_pixel = patterns->x_samples * patterns->y_samples;
    Samples samples = samples_new((int)pail_rect_area(pixels) * per_pixel, traversal->scratch);
    for (int pixel_y = pixels.y0; pixel_y < pixels.y1; pixel_y++) {
        for (int pixel_x = pixels.x0; pixel_x < pixels.x1; pixel_x++) {
            int left = pixel_x * patterns->x_samples, top = pixel_y * patterns->y_samples;
            int from = pail_pattern_at(pixel_x, pixel_y) * patterns->y_samples * patterns->row_stride;
            for (int row = 0; row < patterns->y_samples; row++, from += patterns->row_stride) {
                for (int column = 0; column < patterns->x_samples; column++) {
                    samples.x[samples.count] = patterns->x[from + column] + (float)left;
                    samples.y[samples.count] = patterns->y[from + column] + (float)top;
                    samples.count += !traversal->blurred ||
                                     set_blur(traversal, patterns, left + column, top + row, &samples);
                }
            }
        }
    }
    pad_samples(&samples);
    return samples;
}

/* ---- Footprints */

/* From the boxes in the two poses. A point crosses the screen unevenly if its w changes, but it is never
 * farther from an even pace than |w1 - w0| / (4 min(w0, w1)) of its whole way. */
PAIL_INLINE Footprint find_footprint(const Traversal *traversal, const PailBox boxes[2], bool blurred)
{
    Footprint footprint = {.centre = (boxes[0].low + boxes[0].high) * 0.5f, .error = traversal->slack};
    PailFloat4 radius = (boxes[0].high - boxes[0].low) * 0.5f;
    float defocus_reach = 0;
    if (blurred) {
        float aspect = pail_max(fabsf(traversal->view->lens_aspect), 1);
        footprint.drift = (boxes[1].low + boxes[1].high) * 0.5f - footprint.centre;
        radius = pail_float4_max(radius, (boxes[1].high - boxes[1].low) * 0.5f);
        defocus_reach = radius[3] * aspect;
        if (traversal->poses[0] != traversal->poses[1]) {
            PailFloat4 way = pail_float4_abs(footprint.drift) + 2 * radius;
            float unevenness = way[2] / (4 * pail_min(boxes[0].low[2], boxes[1].low[2]));
            footprint.error += (pail_max(way[0], way[1]) + way[3] * aspect) * unevenness;
        }
    }
    footprint.reach[0] = radius[0] + defocus_reach + footprint.error;
    footprint.reach[1] = radius[1] + defocus_reach + footprint.error;
    return footprint;
}

typedef struct {
    PailWide x, y;
} Offset;

/* From the eight samples at `first` to where each sees a point that starts at `start`. */
PAIL_INLINE Offset offset_to(const Samples *samples, int first, PailFloat4 start, PailFloat4 drift,
                             bool blurred)
{
    Offset offset = {start[0] - pail_wide_load(samples->x + first),
                     start[1] - pail_wide_load(samples->y + first)};
    if (blurred) {
        PailWide part = pail_wide_load(samples->part + first);
        PailWide defocus = start[3] + drift[3] * part;
        offset.x += drift[0] * part + defocus * pail_wide_load(samples->lens_u + first);
        offset.y += drift[1] * part + defocus * pail_wide_load(samples->lens_v + first);
    }
    return offset;
}

PAIL_INLINE PailMask within_footprint(const Footprint *footprint, const Samples *samples, int first,
                                      bool blurred)
{
    Offset offset = offset_to(samples, first, footprint->centre, footprint->drift, blurred);
    return pail_wide_less_equal(pail_wide_abs(offset.x), pail_wide(footprint->reach[0])) &
           pail_wide_less_equal(pail_wide_abs(offset.y), pail_wide(footprint->reach[1]));
}

/* ---- Faces */

/* To x, y, w and defocus. */
PAIL_INLINE PailFloat4 project(const PailView *view, PailFloat4 point, bool blurred)
{
    PailFloat4 homogeneous = pail_box_transform_point(point, &view->to_cells);
    PailFloat4 cell = homogeneous / homogeneous[3];
    if (!blurred)
        return cell;
    return (PailFloat4){cell[0], cell[1], homogeneous[3],
                        view->lens_cells > 0 ? pail_view_defocus(view, point[2]) : 0};
}

/* A sample is outside the corners' convex hull if, seen from it, all the others lie on one side of one
 * corner. Each corner may be off by `error` in x and y. */
PAIL_INLINE PailMask outside_hull(const Offset *corners, int size, float error)
{
    PailWide margins[4];
    PailMask first[4];
    for (int i = 0; i < size; i++) {
        margins[i] = (pail_wide_abs(corners[i].x) + pail_wide_abs(corners[i].y) + error) * error;
        first[i] = pail_wide_int(-1);
    }
    PailMask outside = pail_wide_int(0);
    for (int i = 0; i < size; i++) {
        for (int j = i + 1; j < size; j++) {
            PailWide cross = corners[i].x * corners[j].y - corners[i].y * corners[j].x;
            first[i] &= pail_wide_less(margins[i] + margins[j], cross);
            first[j] &= pail_wide_less(margins[i] + margins[j], -cross);
        }
        outside |= first[i];
    }
    return outside;
}

/* `size` and `blurred` are constants. */
PAIL_INLINE bool covers_any(const Traversal *traversal, const PailFacet *facet, int size,
                            const Samples *samples, bool blurred)
{
    PailFloat4 corners[2][4];
    PailBox boxes[2];
    for (int end = 0; end < 1 + blurred; end++) {
#pragma GCC unroll 4
        for (int i = 0; i < size; i++) {
            PailFloat4 point =
                pail_mesh_rigid_corner(traversal->mesh, facet->corners[i], traversal->poses[end]);
            PailFloat4 corner = corners[end][i] = project(traversal->view, point, blurred);
            boxes[end] = i > 0 ? pail_box_add(boxes[end], corner) : (PailBox){corner, corner};
        }
    }
    const Footprint footprint = find_footprint(traversal, boxes, blurred);
    for (int first = 0; first < samples->count; first += PAIL_LANES) {
        PailMask near = within_footprint(&footprint, samples, first, blurred);
        if (!pail_mask_any(near))
            continue;
        Offset offsets[4];
        for (int i = 0; i < size; i++)
            offsets[i] =
                offset_to(samples, first, corners[0][i], corners[blurred][i] - corners[0][i], blurred);
        if (pail_mask_any(near & ~outside_hull(offsets, size, footprint.error)))
            return true;
    }
    return false;
}

PAIL_INLINE void test_faces(Traversal *traversal, const PailClusterNode *leaf, const Samples *samples,
                            bool blurred)
{
    for (int i = 0; i < leaf->count; i++) {
        const PailFacet *facet = &traversal->mesh->facets[leaf->indices[i]];
        if (pail_facet_size(facet) == 3 ? covers_any(traversal, facet, 3, samples, blurred)
                                        : covers_any(traversal, facet, 4, samples, blurred))
            traversal->kept[traversal->kept_count++] = leaf->indices[i];
    }
}

/* ---- Nodes */

static PailBox project_box(const Traversal *traversal, PailBox box, int pose)
{
    PailWide object[3], camera[3], homogeneous[4];
    for (int axis = 0; axis < 3; axis++)
        object[axis] = pail_wide_select((PAIL_LANE_NUMBERS >> axis & 1) > 0, pail_wide(box.high[axis]),
                                        pail_wide(box.low[axis]));
    const float(*m)[4] = traversal->primitive->poses[pose].object_to_camera.m;
    for (int i = 0; i < 3; i++)
        camera[i] = object[0] * m[0][i] + object[1] * m[1][i] + object[2] * m[2][i] + m[3][i];
    m = traversal->view->to_cells.m;
    for (int i = 0; i < 4; i++)
        homogeneous[i] = camera[0] * m[0][i] + camera[1] * m[1][i] + camera[2] * m[2][i] + m[3][i];

    PailWide fields[4] = {homogeneous[0] / homogeneous[3], homogeneous[1] / homogeneous[3], homogeneous[3]};
    if (traversal->view->lens_cells > 0)
        for (int corner = 0; corner < PAIL_LANES; corner++)
            fields[3][corner] = pail_view_defocus(traversal->view, camera[2][corner]);
    PailBox projected = PAIL_BOX_EMPTY;
    for (int corner = 0; corner < PAIL_LANES; corner++)
        projected = pail_box_add(projected, (PailFloat4){fields[0][corner], fields[1][corner],
                                                         fields[2][corner], fields[3][corner]});
    return projected;
}

static Footprint box_footprint(const Traversal *traversal, PailBox box)
{
    PailBox boxes[2];
    boxes[0] = project_box(traversal, box, traversal->poses[0]);
    boxes[1] = traversal->poses[1] == traversal->poses[0] ? boxes[0]
                                                          : project_box(traversal, box, traversal->poses[1]);
    return find_footprint(traversal, boxes, traversal->blurred);
}

static void test_boxes(Traversal *traversal, const PailClusterNode *leaf, const Samples *samples)
{
    const PailClusterTree *tree = traversal->tree;
    for (const int *index = leaf->indices; index < leaf->indices + leaf->count; index++) {
        const Footprint footprint = box_footprint(traversal, tree->box(tree->owner, index));
        bool covers = false;
        for (int first = 0; first < samples->count && !covers; first += PAIL_LANES)
            covers = pail_mask_any(within_footprint(&footprint, samples, first, traversal->blurred));
        if (covers)
            traversal->kept[traversal->kept_count++] = *index;
    }
}

static Samples select_samples(const Traversal *traversal, const PailClusterNode *node, const Samples *among)
{
    const Footprint footprint = box_footprint(traversal, node->box);
    Samples selected = samples_new(among->count, traversal->scratch);
    for (int first = 0; first < among->count; first += PAIL_LANES) {
        unsigned lanes = pail_mask_bits(within_footprint(&footprint, among, first, traversal->blurred));
        for (; lanes; lanes &= lanes - 1, selected.count++) {
            int sample = first + __builtin_ctz(lanes);
            selected.x[selected.count] = among->x[sample];
            selected.y[selected.count] = among->y[sample];
            if (!traversal->blurred)
                continue;
            selected.part[selected.count] = among->part[sample];
            selected.lens_u[selected.count] = among->lens_u[sample];
            selected.lens_v[selected.count] = among->lens_v[sample];
        }
    }
    pad_samples(&selected);
    return selected;
}

static void traverse(Traversal *traversal, PailClusterNodes nodes, const Samples *samples)
{
    PailArenaMark mark = pail_arena_mark(traversal->scratch);
    for (PailClusterNode *node = nodes.first; node < nodes.first + nodes.count; node++) {
        const Samples selected = select_samples(traversal, node, samples);
        if (selected.count > 0 && node->count > PAIL_CLUSTER_LEAF_SIZE)
            traverse(traversal, pail_cluster_tree_children(traversal->tree, node, 1, traversal->scratch),
                     &selected);
        else if (selected.count > 0 && !traversal->mesh)
            test_boxes(traversal, node, &selected);
        else if (selected.count > 0 && traversal->blurred)
            test_faces(traversal, node, &selected, true);
        else if (selected.count > 0)
            test_faces(traversal, node, &selected, false);
    }
    pail_arena_rewind(traversal->scratch, mark);
}

/* ---- Clusters */

/* A vertex and the corners of its node's box are rounded differently, by a few units in the last place of the
 * largest term on their way to camera space, and again on their way to the raster. */
static float find_slack(const PailView *view, const PailCluster *cluster, PailRect cells)
{
    const PailPrimitive *primitive = cluster->piece.primitive;
    PailFloat4 size = pail_float4_max(cluster->tree->root.box.high, -cluster->tree->root.box.low);
    float terms = 0;
    for (int pose = 0; pose < primitive->pose_count; pose++) {
        const float(*m)[4] = primitive->poses[pose].object_to_camera.m;
        PailFloat4 sum = pail_float4_abs(pail_float4_load(m[3]));
        for (int axis = 0; axis < 3; axis++)
            sum += pail_float4_abs(pail_float4_load(m[axis])) * size[axis];
        terms = pail_max(pail_max(sum[0], sum[1]), pail_max(sum[2], terms));
    }
    const float(*m)[4] = view->to_cells.m;
    float farthest = (float)MAX(MAX(-cells.x0, cells.x1), MAX(-cells.y0, cells.y1));
    float cells_per_unit = (hypotf(m[0][0], m[1][0]) + hypotf(m[0][1], m[1][1]) + farthest * m[2][3]) /
                           (cluster->piece.bound.min.z * m[2][3] + m[3][3]);
    return LEAST_SLACK + 0x1p-22f * (terms * cells_per_unit + farthest);
}

static int compare_indices(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int drop_repeats(int *indices, int count)
{
    qsort(indices, count, sizeof *indices, compare_indices);
    int kept = MIN(count, 1);
    for (int i = 1; i < count; i++)
        if (indices[i] != indices[kept - 1])
            indices[kept++] = indices[i];
    return kept;
}

static int *cull_faces(const PailFaceCuller *base, const PailCluster *cluster, PailArena *scratch, int *count)
{
    const PailSampleCuller *culler = (const PailSampleCuller *)base;
    const PailView *view = culler->view;
    const PailPrimitive *primitive = cluster->piece.primitive;
    pail_assert(cluster->tree && pail_primitive_is_rigid(primitive));
    PailRect cells = pail_view_extent(view, cluster->piece.bound).cells;
    PailRect pixels = pail_rect_blocks(cells, view->x_samples, view->y_samples);
    double sample_count = (double)pail_rect_area(pixels) * base->samples_per_pixel;
    if (cluster->piece.bound.min.z < view->near || cluster->piece.bound.max.z > view->far ||
        sample_count > MIN(MOST_SAMPLES, (double)MOST_SAMPLES_PER_FACE * cluster->count))
        return NULL;

    int last_pose = primitive->pose_count - 1;
    Traversal traversal = {
        .view = view,
        .primitive = primitive,
        .tree = cluster->tree,
        .mesh = primitive->poses->shape->kind == PAIL_SHAPE_POLYGONS ? cluster->instance : NULL,
        .blurred = last_pose > 0 || view->lens_cells > 0,
        .slack = find_slack(view, cluster, cells),
        .scratch = scratch,
        .kept = pail_arena_array(scratch, int, (size_t)cluster->count *(last_pose > 1 ? 2 : 1)),
    };
    for (int pose = 0; pose < MAX(last_pose, 1); pose++) {
        PailArenaMark mark = pail_arena_mark(scratch);
        traversal.poses[0] = pose;
        traversal.poses[1] = MIN(pose + 1, last_pose);
        const Samples samples = list_samples(&traversal, culler->patterns, pixels);
        traverse(&traversal, cluster->nodes, &samples);
        if (pose > 0)
            traversal.kept_count = drop_repeats(traversal.kept, traversal.kept_count);
        pail_arena_rewind(scratch, mark);
    }
    *count = traversal.kept_count;
    return traversal.kept;
}

const PailFaceCullKernels PAIL_KERNEL(pail_face_cull_kernels) = {cull_faces};
