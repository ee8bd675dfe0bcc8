/* Patch meshes and NURBS. A piece is a block of spans, which splits until each is a Bézier patch. */
#include "geometry/dicer.h"
#include "geometry/kinds.h"
#include "geometry/spans.h"
#include "geometry/surface.h"
#include "geometry/trim.h"

typedef struct {
    int first[2], end[2];
} Block;

typedef struct {
    PailPiece piece;
    Block block;
    const PailTrimLoops *trim;
    PailCachedShape *entry; /* which holds the trim loops; only in the whole primitive */
} BlockPiece;

typedef struct {
    PailSurface surface;
    int indices[2];
} Patch;

/* A primitive's two directions. */
typedef struct {
    const PailPrimitive *primitive;
    PailKnotSpans spans[2];
} Layout;

static Layout find_layout(const PailPrimitive *primitive)
{
    const PailShape *shape = primitive->poses[0].shape;
    return (Layout){primitive, {pail_spans_of_shape(shape, 0), pail_spans_of_shape(shape, 1)}};
}

static int control_count(const Layout *layout)
{
    return layout->spans[0].order * layout->spans[1].order;
}

/* The element of a vertex primvar for control point `k` of a patch. */
static int control_index(const Layout *layout, const int indices[2], int k)
{
    const PailKnotSpans *spans = layout->spans;
    return pail_spans_control(&spans[1], indices[1], k / spans[0].order) * spans[0].control_count +
           pail_spans_control(&spans[0], indices[0], k % spans[0].order);
}

static void convert(const Layout *layout, const int indices[2], PailDouble4 *points)
{
    PailConversion conversions[2];
    pail_spans_conversion(&layout->spans[0], indices[0], &conversions[0]);
    pail_spans_conversion(&layout->spans[1], indices[1], &conversions[1]);
    pail_net_convert(points, conversions);
}

/* A patch in camera space, with its points in `points`. */
static PailNet make_net(const Layout *layout, const int indices[2], const PailPose *pose, PailDouble4 *points)
{
    int count = control_count(layout);
    bool rational = pail_shape_is_rational(pose->shape);
    for (int k = 0; k < count; k++)
        points[k] = pail_pose_load(pose, control_index(layout, indices, k));
    convert(layout, indices, points);
    /* Some bases take tangents or coefficients for control points, and those have no weight. */
    for (int k = 0; k < count && !rational; k++)
        points[k][3] = 1;
    pail_net_transform(points, count, &pose->object_to_camera);
    return (PailNet){
        .axes = {{.order = layout->spans[0].order}, {.order = layout->spans[1].order}},
        .width = 3,
        .rational = pail_pose_is_rational(pose),
        .points = points,
    };
}

/* ---- Patches */

static void corners(const PailSurface *surface, const PailValue *primvar, int component,
                    PailDouble4 values[4])
{
    const int *indices = ((const Patch *)surface)->indices;
    Layout layout = find_layout(surface->whole.piece.primitive);
    int columns = layout.spans[0].varying_count;
    int rows = layout.spans[1].varying_count;
    for (int i = 0; i < 4; i++) {
        int element = (indices[1] + (i >> 1)) % rows * columns + (indices[0] + (i & 1)) % columns;
        values[i] = pail_primvar_load(primvar, element, component);
    }
    for (int axis = 0; axis < 2 && layout.spans[axis].knots; axis++) {
        PailKnotSpan span;
        pail_spans_find(&layout.spans[axis], indices[axis], &span);
        for (int line = 0; line < 2; line++) {
            PailDouble4 *low = &values[line << !axis];
            PailDouble4 *high = low + (1 << axis);
            PailDouble4 start = *low * (1 - span.fraction[0]) + *high * span.fraction[0];
            *high = *low * (1 - span.fraction[1]) + *high * span.fraction[1];
            *low = start;
        }
    }
}

static PailDouble4 *vertex_points(const PailSurface *surface, const PailValue *primvar, int component)
{
    const int *indices = ((const Patch *)surface)->indices;
    Layout layout = find_layout(surface->whole.piece.primitive);
    PailDouble4 *points = g_new(PailDouble4, control_count(&layout));
    for (int k = 0; k < control_count(&layout); k++)
        points[k] = pail_primvar_load(primvar, control_index(&layout, indices, k), component);
    convert(&layout, indices, points);
    return points;
}

static const PailSurfaceClass patch_class = {.corners = corners, .vertex_points = vertex_points};

static bool find_spans(const Layout *layout, const int indices[2], PailKnotSpan spans[2])
{
    return pail_spans_find(&layout->spans[0], indices[0], &spans[0]) &&
           pail_spans_find(&layout->spans[1], indices[1], &spans[1]);
}

static PailPiece *patch_new(const Layout *layout, const int indices[2], const PailTrimLoops *trim,
                            uint64_t key)
{
    const PailPrimitive *primitive = layout->primitive;
    PailKnotSpan spans[2];
    if (!find_spans(layout, indices, spans))
        return NULL;
    Patch *patch = pail_surface_alloc(sizeof *patch, &patch_class, primitive, key, control_count(layout));
    PailSurface *surface = &patch->surface;
    surface->uniform_index = indices[1] * layout->spans[0].count + indices[0];
    surface->trim = trim;
    for (int axis = 0; axis < 2; axis++) {
        patch->indices[axis] = indices[axis];
        surface->origin[axis] = spans[axis].from;
        surface->extent[axis] = spans[axis].to - spans[axis].from;
    }
    for (int pose = 0; pose < primitive->pose_count; pose++)
        surface->nets[pose] =
            make_net(layout, indices, &primitive->poses[pose], pail_surface_points(surface, pose));
    return pail_surface_finish(surface);
}

/* ---- Bounds of blocks */

/* False when the control points are no hull, for want of positive weights. */
static bool bound_controls(const Layout *layout, Block block, const PailPose *pose, PailBound *bound)
{
    const PailKnotSpans *spans = layout->spans;
    int columns = (block.end[0] - block.first[0] - 1) * spans[0].step + spans[0].order;
    int rows = (block.end[1] - block.first[1] - 1) * spans[1].step + spans[1].order;
    *bound = PAIL_BOUND_EMPTY;
    for (int row = 0; row < rows; row++) {
        int start = pail_spans_control(&spans[1], block.first[1], row) * spans[0].control_count;
        for (int column = 0; column < columns; column++) {
            PailDouble4 p =
                pail_pose_load(pose, start + pail_spans_control(&spans[0], block.first[0], column));
            pail_net_transform(&p, 1, &pose->object_to_camera);
            if (!(p[3] > 0))
                return false;
            p /= p[3];
            *bound = pail_bound_add(*bound, pail_vec3(p[0], p[1], p[2]));
        }
    }
    *bound = pail_bound_widen(*bound);
    return true;
}

static PailBound bound_patches(const Layout *layout, Block block, const PailPose *pose)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    int indices[2];
    for (indices[1] = block.first[1]; indices[1] < block.end[1]; indices[1]++) {
        for (indices[0] = block.first[0]; indices[0] < block.end[0]; indices[0]++) {
            PailKnotSpan spans[2];
            PailDouble4 points[PAIL_NET_MAX_ORDER * PAIL_NET_MAX_ORDER];
            if (!find_spans(layout, indices, spans))
                continue;
            PailNet net = make_net(layout, indices, pose, points);
            bound = pail_bound_union(bound, pail_net_bound(&net, &PAIL_WHOLE_DOMAIN));
        }
    }
    return bound;
}

static bool has_valid_orders(const Layout *layout)
{
    int u = layout->spans[0].order;
    int v = layout->spans[1].order;
    return MIN(u, v) >= 2 && MAX(u, v) <= PAIL_NET_MAX_ORDER;
}

static bool is_convex(const Layout *layout)
{
    return pail_spans_are_convex(&layout->spans[0]) && pail_spans_are_convex(&layout->spans[1]);
}

static PailBound bound_block(const Layout *layout, Block block)
{
    bool convex = is_convex(layout);
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < layout->primitive->pose_count; i++) {
        const PailPose *pose = &layout->primitive->poses[i];
        PailBound part;
        if (!convex || !bound_controls(layout, block, pose, &part))
            part = bound_patches(layout, block, pose);
        bound = pail_bound_union(bound, part);
    }
    return bound;
}

/* ---- Blocks as pieces */

static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                   PailRefinement *result);

static void clear(PailPiece *piece)
{
    g_clear_pointer(&((BlockPiece *)piece)->entry, pail_cached_shape_release);
}

static const PailPieceClass block_class = {refine, NULL, clear};

static bool is_one_patch(Block block)
{
    return block.end[0] - block.first[0] == 1 && block.end[1] - block.first[1] == 1;
}

static BlockPiece *block_new(const Layout *layout, Block block, PailBound bound, const PailTrimLoops *trim,
                             uint64_t key)
{
    BlockPiece *self = pail_piece_alloc(sizeof *self, &block_class, layout->primitive, key);
    self->piece.bound = bound;
    self->block = block;
    self->trim = trim;
    self->entry = NULL;
    return self;
}

static void refine(const PailDicer *dicer G_GNUC_UNUSED, const PailPiece *piece,
                   PailArena *scratch G_GNUC_UNUSED, PailRefinement *result)
{
    const BlockPiece *self = (const BlockPiece *)piece;
    Layout layout = find_layout(piece->primitive);
    const int *first = self->block.first;
    const int sizes[2] = {self->block.end[0] - first[0], self->block.end[1] - first[1]};
    /* Each part but the last is a power of four wide, so that the blocks further down are full. */
    int width = 1;
    while (width < (MAX(sizes[0], sizes[1]) + 3) / 4)
        width *= 4;
    for (int i = 0; i < PAIL_PIECE_MAX_CHILDREN; i++) {
        Block block = {.first = {first[0] + i % 4 * width, first[1] + i / 4 * width}};
        for (int axis = 0; axis < 2; axis++)
            block.end[axis] = MIN(block.first[axis] + width, self->block.end[axis]);
        if (block.first[0] >= block.end[0] || block.first[1] >= block.end[1])
            continue;
        uint64_t key = pail_hash_child(piece->key, i);
        PailPiece *child =
            is_one_patch(block)
                ? patch_new(&layout, block.first, self->trim, key)
                : &block_new(&layout, block, bound_block(&layout, block), self->trim, key)->piece;
        if (child)
            result->children[result->child_count++] = child;
    }
}

static Block whole_block(const Layout *layout)
{
    return (Block){{0, 0}, {layout->spans[0].count, layout->spans[1].count}};
}

PailBound pail_patches_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    Layout layout = find_layout(primitive);
    bool within_controls = is_convex(&layout) && !pail_shape_is_rational(primitive->poses->shape) &&
                           pail_primitive_is_rigid(primitive);
    if (within_controls || !has_valid_orders(&layout))
        return pail_bound_widen(pail_control_points_bound(shapes, primitive));
    return bound_block(&layout, whole_block(&layout));
}

static void *prepare_trim(PailCachedShape *entry, const PailPreparation *preparation)
{
    PailTrimLoops *trim = pail_trim_new(&preparation->primitive->poses->shape->nurbs);
    pail_cached_shape_add_bytes(entry, pail_trim_bytes(trim));
    return trim;
}

static void free_trim(void *trim)
{
    pail_trim_free(trim);
}

PailPiece *pail_patches_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                  PailArena *scratch G_GNUC_UNUSED)
{
    const PailShape *shape = primitive->poses[0].shape;
    Layout layout = find_layout(primitive);
    Block block = whole_block(&layout);
    uint64_t key = primitive->key;
    bool is_trimmed = shape->kind == PAIL_SHAPE_NURBS && shape->nurbs.loop_count > 0;
    if (!has_valid_orders(&layout) || (is_trimmed && !pail_trim_has_valid_orders(&shape->nurbs))) {
        pail_error(dicer->settings.diagnostics, primitive->where,
                   "the orders of NuPatch and TrimCurve must be from 2 to %d", PAIL_NET_MAX_ORDER);
        return NULL;
    }
    if (is_one_patch(block) && !is_trimmed)
        return patch_new(&layout, block.first, NULL, key);

    BlockPiece *self =
        block_new(&layout, block, pail_patches_bound(dicer->settings.shapes, primitive), NULL, key);
    if (is_trimmed) {
        self->entry = pail_shape_cache_acquire(dicer->settings.shapes, shape);
        self->trim = pail_cached_shape_prepare(self->entry, prepare_trim,
                                               &(PailPreparation){.primitive = primitive}, free_trim);
    }
    return &self->piece;
}
