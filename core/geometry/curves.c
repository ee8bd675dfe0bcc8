/* Linear and cubic curves as clusters of spans.
 *
 * Whole segments are clustered first. In a small cluster they are chopped into short spans, which are
 * clustered again, so that a grid holds a compact tuft rather than a few long curves. */
#include "geometry/cluster.h"
#include "geometry/curve_grid.h"
#include "geometry/dicer.h"
#include "geometry/kinds.h"
#include "geometry/primvars.h"

enum {
    MOST_MEASURED = 192, /* the spans of a larger cluster cannot fit one grid */
    MOST_PARTS = 16,     /* that a span is chopped into at a time */
    USUAL_STEPS = 18,
    MOST_WIDTH_COLUMNS = MOST_PARTS * PAIL_CURVE_SPAN_MAX_COLUMNS,
};

/* In micropolygon sides: a ribbon no wider than this is shaded along its middle. */
static const float thin_width = 1.5f;

/* A micropolygon of a thin ribbon keeps its area by growing longer, up to this many sides. */
static const float longest_step = 3;

/* Light falls off quickly into a coat of hair, so a strand that points at the eye counts as at least this
 * part of its length. */
static const float least_slant = 0.5f;

/* In pixels: how far the steps of a curve may stray from it. */
static const float flatness = 0.1f;

typedef struct {
    const PailDicer *dicer;
    const PailCurveSet *set;
    PailRate rate;
    bool may_be_thin;
} Dicing;

static inline PailFloat4 mix(PailFloat4 a, PailFloat4 b, float t)
{
    return a + (b - a) * t;
}

/* The span as a segment of its own, by de Casteljau's steps toward each of its ends. */
static inline PailCurveSegment find_hull(const PailCurveSet *set, const PailCurveSpan *span, int pose)
{
    const PailCurveSegment segment = pail_curve_set_segment(set, span->segment, pose);
    const PailFloat4 *whole = segment.controls;
    PailCurveSegment hull;
    for (int end = 0; end < 2; end++) {
        float t = end ? span->to : span->from;
        PailFloat4 middle = mix(whole[1], whole[2], t);
        PailFloat4 before = mix(mix(whole[0], whole[1], t), middle, t);
        PailFloat4 after = mix(middle, mix(whole[2], whole[3], t), t);
        hull.controls[2 * end] = mix(before, after, span->from);
        hull.controls[2 * end + 1] = mix(before, after, span->to);
    }
    return hull;
}

static inline float greatest_radius(PailBox controls)
{
    return pail_max(controls.high[PAIL_CURVE_RADIUS], -controls.low[PAIL_CURVE_RADIUS]);
}

/* From the box of control points to that of the ribbons, whose points are also rounded differently. */
static inline PailBox widen(const PailCurveSet *set, PailBox controls)
{
    float radius = greatest_radius(controls) * (set->has_corners ? PAIL_CURVE_MITRE_LIMIT : 1);
    PailFloat4 margin = radius * 1.0001f + pail_float4_max(controls.high, -controls.low) * 1e-6f;
    return (PailBox){controls.low - margin, controls.high + margin};
}

static PailBox span_box(const void *instance, const void *item)
{
    const PailCurveSet *set = instance;
    PailBox box = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < set->primitive->pose_count; pose++) {
        PailCurveSegment hull = find_hull(set, item, pose);
        box = pail_box_add_segment(box, &hull);
    }
    return widen(set, box);
}

static int span_curve(const void *instance, const void *item)
{
    return ((const PailCurveSet *)instance)->owners[((const PailCurveSpan *)item)->segment];
}

static float bend_at(const PailFloat4 *point)
{
    return pail_vec3_length(pail_box_vector(point[-1] + point[1] - 2 * point[0]));
}

static int count_columns(const Dicing *dicing, float width)
{
    return dicing->rate.shape_only ? 1 : (int)pail_clamp(width + 0.5f, 1, MOST_WIDTH_COLUMNS);
}

static void set_columns(const Dicing *dicing, const PailCurveSegment *hull, float width, PailCurveSpan *span)
{
    span->columns = span->width_columns = count_columns(dicing, width);
    for (int end = 0; end < 2; end++) {
        PailFloat4 point = hull->controls[3 * end];
        float scale = pail_dicer_project(dicing->dicer, pail_box_vector(point)).scale;
        /* The odd factor keeps round widths clear of ties, which the two spans might round differently. */
        span->end_columns[end] = count_columns(dicing, 1.9973f * fabsf(point[PAIL_CURVE_RADIUS]) * scale *
                                                           dicing->rate.steps_per_pixel);
    }
}

/* Returns the steps that the span needs. If they are few enough, it is given them and its columns. */
static float measure(const Dicing *dicing, PailCurveSpan *span)
{
    PailCurveSegment hull = find_hull(dicing->set, span, dicing->set->reference_pose);
    PailProjectedPoint from = pail_dicer_project(dicing->dicer, pail_box_vector(hull.controls[0]));
    PailRate rate = dicing->rate;
    /* Paths are counted by area, so short steps cost little, and they follow the shadows within a coat. */
    bool path_traced = dicing->dicer->settings.path_traced;
    rate.least_slant = pail_max(rate.least_slant, path_traced ? 1 : least_slant);
    float length = 0, scale = from.scale;
    for (int i = 1; i < 4; i++) {
        PailProjectedPoint to = pail_dicer_project(dicing->dicer, pail_box_vector(hull.controls[i]));
        length += pail_rate_length(rate, &from, &to);
        scale = pail_max(to.scale, scale);
        from = to;
    }
    float width = 2 * greatest_radius(pail_box_add_segment(PAIL_BOX_EMPTY, &hull)) * scale *
                  dicing->rate.steps_per_pixel;
    float step =
        pail_max(pail_clamp(1 / width, 1, path_traced ? 1 : longest_step), width / MOST_WIDTH_COLUMNS);
    /* A cubic strays from n chords by at most 3/4 of its hull's second difference over n squared. */
    float bend = pail_max(bend_at(&hull.controls[1]), bend_at(&hull.controls[2])) * scale;
    float steps = sqrtf(0.75f * bend / flatness);
    if (!dicing->rate.shape_only)
        steps = pail_max(length / step, steps);
    else
        steps = pail_max(pail_min(length, 4 * (span->to - span->from)), steps);
    if (steps > PAIL_CURVE_SPAN_MAX_STEPS && span->to - span->from > 1e-4f)
        return steps;

    span->steps = (int)pail_clamp(steps + 0.75f, 1, PAIL_CURVE_SPAN_MAX_STEPS);
    if (width > thin_width || !dicing->may_be_thin)
        set_columns(dicing, &hull, width, span);
    return steps;
}

static int chop_along(const Dicing *dicing, PailCurveSpan span, float steps, PailCurveSpan *parts)
{
    int count = (int)pail_clamp(steps / USUAL_STEPS + 0.5f, 2, MOST_PARTS);
    for (int i = 0; i < count; i++) {
        parts[i] = span;
        parts[i].from = i > 0 ? parts[i - 1].to : span.from;
        parts[i].to = i + 1 < count ? pail_lerp(span.from, span.to, (i + 1.0f) / count) : span.to;
        measure(dicing, &parts[i]);
    }
    return count;
}

static int chop_across(PailCurveSpan span, PailCurveSpan *parts)
{
    int count = (span.columns + PAIL_CURVE_SPAN_MAX_COLUMNS - 1) / PAIL_CURVE_SPAN_MAX_COLUMNS;
    for (int i = 0; i < count; i++) {
        parts[i] = span;
        parts[i].first_column = span.columns * i / count;
        parts[i].columns = span.columns * (i + 1) / count - parts[i].first_column;
    }
    return count;
}

/* Writes the span, or its parts if it is too large for a grid, and returns their count. */
static int chop(const Dicing *dicing, PailCurveSpan span, PailCurveSpan *parts)
{
    float steps = span.steps ? span.steps : measure(dicing, &span);
    if (!span.steps)
        return chop_along(dicing, span, steps, parts);
    if (span.columns > PAIL_CURVE_SPAN_MAX_COLUMNS)
        return chop_across(span, parts);
    *parts = span;
    return 1;
}

/* The edges of a thin curve keep their offsets from its middle through all poses. */
static bool may_be_thin(const PailCurveSet *set)
{
    const float most_growth = 1.25f;
    return !pail_primitive_is_measured(set->primitive) &&
           pail_primitive_largest_scale(set->primitive) <= most_growth * set->scale;
}

static void refine_spans(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                         PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    if (cluster->count > MOST_MEASURED) {
        pail_cluster_split(dicer, cluster, 4.0f * cluster->count, scratch, result);
        return;
    }
    Dicing dicing = {dicer, cluster->instance, pail_dicer_rate(dicer, piece->primitive),
                     may_be_thin(cluster->instance)};
    PailCurveSpan *spans = pail_arena_array(scratch, PailCurveSpan, MOST_PARTS * cluster->count);
    PailCluster chopped = {.piece = *piece, .instance = cluster->instance, .items = spans};
    for (int i = 0; i < cluster->count; i++)
        chopped.count += chop(&dicing, ((const PailCurveSpan *)cluster->items)[i], spans + chopped.count);

    int points = 0;
    for (int i = 0; i < chopped.count; i++) {
        bool is_ready = spans[i].steps && spans[i].columns <= PAIL_CURVE_SPAN_MAX_COLUMNS;
        points += is_ready ? pail_curve_span_points(&spans[i]) : PAIL_CLUSTER_MOST_POINTS;
    }
    if (chopped.count > 1 && points > PAIL_CLUSTER_MOST_POINTS)
        pail_cluster_split(dicer, &chopped, (float)points, scratch, result);
    else if (chopped.count > 0 && !pail_cluster_split_by_strings(&chopped, scratch, result))
        result->grid = pail_curve_dice(dicer, piece, dicing.set, spans, chopped.count);
}

static const PailClusterClass spans_class = {
    .piece = {.refine = refine_spans},
    .item_size = sizeof(PailCurveSpan),
    .item_box = span_box,
    .uniform_index = span_curve,
};

/* ---- Clusters of whole segments */

static PailBox segment_box(const void *instance, const void *item)
{
    const PailCurveSet *set = instance;
    PailBox box = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < set->primitive->pose_count; pose++) {
        const PailCurveSegment segment = pail_curve_set_segment(set, *(const int *)item, pose);
        box = pail_box_add_segment(box, &segment);
    }
    return widen(set, box);
}

static PailBox place_box(const void *instance, PailBox node_box)
{
    const PailCurveSet *set = instance;
    PailBox box = pail_primitive_place_box(set->primitive, node_box);
    box.low[PAIL_CURVE_RADIUS] = box.high[PAIL_CURVE_RADIUS] =
        greatest_radius(node_box) * pail_primitive_largest_scale(set->primitive);
    return widen(set, box);
}

static void refine_segments(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                            PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    if (cluster->count > MOST_MEASURED) {
        pail_cluster_split(dicer, cluster, 4.0f * cluster->count, scratch, result);
        return;
    }
    const PailCurveSet *set = cluster->instance;
    const int *segments = cluster->items;
    PailCurveSpan *spans = pail_arena_array(scratch, PailCurveSpan, cluster->count);
    for (int i = 0; i < cluster->count; i++) {
        const PailCurve *curve = &set->curves[set->owners[segments[i]]];
        spans[i] =
            (PailCurveSpan){segments[i], segments[i] - curve->first_segment, curve->segment_count, .to = 1};
    }
    PailCluster whole = {.piece = *piece, .instance = set, .items = spans, .count = cluster->count};
    whole.piece.class = &spans_class.piece;
    refine_spans(dicer, &whole.piece, scratch, result);
}

static void clear(PailPiece *piece)
{
    PailCurveSet *set = pail_cluster_own_instance(piece);
    if (set)
        pail_curve_set_clear(set);
}

static const PailClusterClass segments_class = {
    .piece = {.refine = refine_segments, .clear = clear},
    .item_size = sizeof(int),
    .item_box = segment_box,
    .place_box = place_box,
};

static PailPiece *root_new(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    PailCurveSet set;
    size_t bytes = pail_curve_set_init(&set, shapes, primitive);
    PailPiece *root = pail_cluster_new_root(&segments_class, primitive, set.tree, &set, sizeof set);
    root->bytes += bytes;
    return root;
}

/* Curves in some bases, such as Catmull-Rom, leave the hull of their vertices, so they are converted. */
PailBound pail_curves_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    g_autoptr(PailPiece) root = root_new(shapes, primitive);
    return root->bound;
}

PailPiece *pail_curves_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                 G_GNUC_UNUSED PailArena *scratch)
{
    PailPiece *root = root_new(dicer->settings.shapes, primitive);
    pail_curve_set_tabulate(pail_cluster_own_instance(root));
    return root;
}
