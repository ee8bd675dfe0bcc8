/* Converts curves and their primvars to Bezier form. */
#include "geometry/curve_set.h"

#include "base/pages.h"
#include "geometry/primvars.h"

/* The elements of a primvar that bear on one segment. */
typedef struct {
    int elements[4];
    int count; /* 1, 2 or 4 */
} Support;

static int count_segments(const PailCurves *request, int vertex_count)
{
    if (!request->cubic)
        return request->periodic ? vertex_count : vertex_count - 1;
    if (request->periodic)
        return vertex_count / request->basis.step;
    return vertex_count < 4 ? 0 : (vertex_count - 4) / request->basis.step + 1;
}

static Support find_support(const PailCurveSet *set, int segment, PailClass storage)
{
    const PailCurve *curve = &set->curves[set->owners[segment]];
    int along = segment - curve->first_segment;
    if (storage == PAIL_CLASS_CONSTANT || storage == PAIL_CLASS_UNIFORM)
        return (Support){{storage == PAIL_CLASS_UNIFORM ? set->owners[segment] : 0}, 1};
    if (storage == PAIL_CLASS_VARYING || !set->request->cubic) {
        bool wraps = set->request->periodic && along + 1 == curve->segment_count;
        return (Support){{curve->first_varying + along, curve->first_varying + (wraps ? 0 : along + 1)}, 2};
    }
    Support support = {.count = 4};
    for (int i = 0, vertex = along * set->request->basis.step; i < 4; i++, vertex++) {
        if (vertex == curve->vertex_count)
            vertex = 0;
        support.elements[i] = curve->first_vertex + vertex;
    }
    return support;
}

static inline PailCurveSegment convert(const PailCurveSet *set, const PailFloat4 values[4], int count)
{
    PailFloat4 first = values[0], last = values[count - 1], third = (last - first) / 3;
    PailCurveSegment segment = {{first, first + third, last - third, last}};
    for (int i = 0; count == 4 && i < 4; i++) {
        const float *weights = set->to_bezier.m[i];
        segment.controls[i] =
            weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2] + weights[3] * values[3];
    }
    return segment;
}

void pail_curve_set_controls(const PailCurveSet *set, int segment, const PailValue *primvar, int component,
                             float controls[4])
{
    Support support = find_support(set, segment, primvar->storage);
    size_t width = pail_value_width(primvar);
    PailFloat4 values[4] = {0};
    for (int i = 0; i < support.count; i++)
        values[i] = pail_float4(primvar->floats[support.elements[i] * width + component]);
    PailCurveSegment converted = convert(set, values, support.count);
    for (int i = 0; i < 4; i++)
        controls[i] = converted.controls[i][0];
}

static void index_curves(PailCurveSet *set)
{
    const PailCurves *request = set->request;
    set->curves = g_new(PailCurve, request->curve_count);
    for (int i = 0, vertex = 0, varying = 0; i < request->curve_count; i++) {
        int count = MAX(count_segments(request, request->vertex_counts[i]), 0);
        set->curves[i] = (PailCurve){vertex, varying, set->segment_count, request->vertex_counts[i], count};
        vertex += request->vertex_counts[i];
        varying += request->periodic ? count : count + 1;
        set->segment_count += count;
        set->has_corners |= !request->cubic && count > 1;
    }
    int *owner = set->owners = g_new(int, set->segment_count);
    for (int i = 0; i < request->curve_count; i++)
        for (int along = 0; along < set->curves[i].segment_count; along++)
            *owner++ = i;
}

/* `to_camera` is the pose's matrix, or NULL to stay in object space. */
PAIL_INLINE PailCurveSegment place_segment(const PailCurveSet *set, int index, const PailPose *pose,
                                           const PailMatrix *to_camera, float to_radius)
{
    Support support = find_support(set, index, PAIL_CLASS_VERTEX);
    PailFloat4 vertices[4] = {0};
    for (int vertex = 0; vertex < support.count; vertex++) {
        PailFloat4 point;
        pail_pose_control_point(pose, support.elements[vertex], (float *)&point);
        vertices[vertex] = point[3] == 1 ? point : point / point[3];
    }
    /* Some bases take tangents for vertices, so only the Bezier points can be transformed. */
    PailCurveSegment segment = convert(set, vertices, support.count);
    for (int control = 0; to_camera && control < 4; control++)
        segment.controls[control] =
            pail_box_point(pail_matrix_point(to_camera, pail_box_vector(segment.controls[control])));
    float widths[4];
    pail_curve_set_controls(set, index, set->width, 0, widths);
    for (int control = 0; control < 4; control++)
        segment.controls[control][PAIL_CURVE_RADIUS] = widths[control] * to_radius;
    return segment;
}

/* What the instances of a shape share: a set with no primitive and no segments. */
typedef struct PailCurvesShape {
    PailCurveSet set;
    PailPose pose; /* which only names the shape */
    PailClusterTree tree;
    PailOnce tabulated;
    PailCurveSegment *segments;
} CurvesShape;

PailCurveSegment pail_curve_set_convert(const PailCurveSet *set, int segment)
{
    return place_segment(set, segment, &set->shape->pose, NULL, 0.5f);
}

enum { SEGMENTS_PER_TASK = 1 << 13 };

static int task_count(const PailCurveSet *set)
{
    return (set->segment_count + SEGMENTS_PER_TASK - 1) / SEGMENTS_PER_TASK;
}

typedef struct {
    const PailCurveSet *set;
    PailBox *boxes; /* one for each task */
} Bounding;

static void bound_segments(void *user, int task, G_GNUC_UNUSED int thread)
{
    const Bounding *bounding = user;
    PailBox box = PAIL_BOX_EMPTY;
    int first = task * SEGMENTS_PER_TASK,
        count = MIN(bounding->set->segment_count - first, SEGMENTS_PER_TASK);
    for (int i = first; i < first + count; i++) {
        PailCurveSegment segment = pail_curve_set_convert(bounding->set, i);
        box = pail_box_add_segment(box, &segment);
    }
    bounding->boxes[task] = box;
}

static PailBox bound_shape(const PailCurveSet *set)
{
    g_autofree PailBox *boxes = g_new(PailBox, task_count(set));
    pail_pool_for(task_count(set), bound_segments, &(Bounding){set, boxes});
    PailBox box = PAIL_BOX_EMPTY;
    for (int task = 0; task < task_count(set); task++)
        box = pail_box_union(box, boxes[task]);
    return box;
}

static void tabulate_segments(void *user, int task, G_GNUC_UNUSED int thread)
{
    CurvesShape *shape = user;
    int first = task * SEGMENTS_PER_TASK, count = MIN(shape->set.segment_count - first, SEGMENTS_PER_TASK);
    for (int i = first; i < first + count; i++)
        shape->segments[i] = pail_curve_set_convert(&shape->set, i);
}

void pail_curve_set_tabulate(PailCurveSet *set)
{
    if (!set->is_rigid)
        return;
    CurvesShape *shape = set->shape;
    PailOnceScope scope;
    if (pail_once_begin(&shape->tabulated, &scope)) {
        shape->segments = pail_new_large(PailCurveSegment, set->segment_count);
        pail_pool_for(task_count(set), tabulate_segments, shape);
        pail_cached_shape_add_bytes(shape->tree.entry, sizeof(PailCurveSegment) * set->segment_count);
        pail_once_end(&scope, true);
    }
    set->segments = shape->segments;
}

static PailBox segment_box(const void *owner, const void *index)
{
    return pail_box_add_segment(PAIL_BOX_EMPTY, &((const CurvesShape *)owner)->segments[*(const int *)index]);
}

static void *prepare_shape(PailCachedShape *entry, const PailPreparation *preparation)
{
    static const PailMatrix power_to_bezier = {
        {{0, 0, 0, 1}, {0, 0, 1 / 3.0f, 1}, {0, 1 / 3.0f, 2 / 3.0f, 1}, {1, 1, 1, 1}}};
    const PailShape *request = preparation->primitive->poses->shape;
    CurvesShape *shape = g_new0(CurvesShape, 1);
    shape->pose.shape = request;
    PailCurveSet *set = &shape->set;
    *set = (PailCurveSet){
        .shape = shape,
        .tree = &shape->tree,
        .width = pail_shape_width(request),
        .request = &request->curves,
        .normals = pail_shape_primvar(request, "N", 3),
        .to_bezier = pail_matrix_multiply(&power_to_bezier, &request->curves.basis.matrix),
    };
    index_curves(set);
    shape->tree = (PailClusterTree){.entry = entry, .box = segment_box, .owner = shape};
    pail_cluster_tree_init(&shape->tree, set->segment_count, bound_shape(set));
    pail_cached_shape_add_bytes(entry, sizeof *shape + sizeof(PailCurve) * request->curves.curve_count +
                                           sizeof(int) * set->segment_count);
    return shape;
}

static void free_shape(void *data)
{
    CurvesShape *shape = data;
    pail_cluster_tree_clear(&shape->tree);
    g_free(shape->set.curves);
    g_free(shape->set.owners);
    g_free(shape->segments);
    g_free(shape);
}

size_t pail_curve_set_init(PailCurveSet *set, PailShapeCache *shapes, const PailPrimitive *primitive)
{
    const PailShape *request = primitive->poses->shape;
    const CurvesShape *shape =
        pail_cached_shape_prepare(pail_shape_cache_acquire(shapes, request), prepare_shape,
                                  &(PailPreparation){.primitive = primitive}, free_shape);
    *set = shape->set;
    set->primitive = primitive;
    set->is_rigid = pail_primitive_is_rigid(primitive);
    set->scale = pail_pose_scale(primitive->poses);
    set->reference_pose = pail_primitive_reference_pose(primitive);
    if (set->is_rigid)
        return 0;
    size_t count = set->segment_count;
    set->segments = pail_new_large(PailCurveSegment, count * primitive->pose_count);
    PailCurveSegment *segment = set->segments;
    for (const PailPose *pose = primitive->poses; pose < primitive->poses + primitive->pose_count; pose++) {
        float to_radius = pail_pose_scale(pose) / 2;
        for (int i = 0; i < set->segment_count; i++)
            *segment++ = place_segment(set, i, pose, &pose->object_to_camera, to_radius);
    }
    return sizeof(PailCurveSegment) * count * primitive->pose_count;
}

void pail_curve_set_clear(PailCurveSet *set)
{
    if (!set->is_rigid)
        g_free(set->segments);
    pail_cached_shape_release(set->tree->entry);
}
