/* The curves of one request made ready for dicing: whatever their basis, as Bezier segments. */
#pragma once

#include "geometry/class.h"
#include "geometry/cluster_tree.h"
#include "geometry/primvars.h"

typedef struct {
    int first_vertex, first_varying, first_segment;
    int vertex_count, segment_count;
} PailCurve;

/* Each control point has x, y and z, and then half the width. */
typedef struct {
    PailFloat4 controls[4];
} PailCurveSegment;

enum { PAIL_CURVE_RADIUS = 3 };

static inline PailBox pail_box_add_segment(PailBox box, const PailCurveSegment *segment)
{
    for (int i = 0; i < 4; i++)
        box = pail_box_add(box, segment->controls[i]);
    return box;
}

/* One primitive's curves. The arrays are its shape's, with `segments` in object space. But one that is not
 * rigid has `segments` of its own: in camera space, and for each pose. They are four times the size of the
 * vertices, so a rigid set has none until it is tabulated, and converts each when it is asked for. */
typedef struct {
    const PailPrimitive *primitive;
    struct PailCurvesShape *shape;
    PailClusterTree *tree; /* of the segments */
    bool is_rigid;
    float scale; /* of widths, at shutter open */
    int reference_pose;
    const PailCurves *request;
    const PailValue *width;
    const PailValue *normals; /* NULL where the ribbons face the camera */
    PailMatrix to_bezier;     /* row i has the weights of four vertices in control value i */
    PailCurve *curves;
    int *owners; /* the curve of each segment */
    PailCurveSegment *segments;
    int segment_count;
    bool has_corners; /* where linear segments meet */
} PailCurveSet;

/* A mitre widens a ribbon by at most this factor. */
#define PAIL_CURVE_MITRE_LIMIT 2.0f

/* Returns the bytes that the set holds besides those of its shape. */
size_t pail_curve_set_init(PailCurveSet *set, PailShapeCache *shapes, const PailPrimitive *primitive);
void pail_curve_set_clear(PailCurveSet *set);

/* For dicing, which reads each segment many times. Only then may the tree be split. */
void pail_curve_set_tabulate(PailCurveSet *set);

/* Of a rigid set, in object space. */
PailCurveSegment pail_curve_set_convert(const PailCurveSet *set, int segment);

/* The Bezier control values over a segment of one component of a primvar of any class. */
void pail_curve_set_controls(const PailCurveSet *set, int segment, const PailValue *primvar, int component,
                             float controls[4]);

/* In camera space. */
static inline PailCurveSegment pail_curve_set_segment(const PailCurveSet *set, int segment, int pose)
{
    if (!set->is_rigid)
        return set->segments[(size_t)pose * set->segment_count + segment];
    const PailPose *place = &set->primitive->poses[pose];
    float scale = pose == 0 ? set->scale : pail_pose_scale(place);
    PailCurveSegment placed = set->segments ? set->segments[segment] : pail_curve_set_convert(set, segment);
    for (int i = 0; i < 4; i++) {
        PailFloat4 control = placed.controls[i];
        placed.controls[i] = __builtin_shufflevector(
            pail_box_transform_point(control, &place->object_to_camera), control * scale, 0, 1, 2, 7);
    }
    return placed;
}
