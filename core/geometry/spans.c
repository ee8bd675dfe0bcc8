/* Spans of splines, and their conversion to Bézier form. */
#include "geometry/spans.h"

PailKnotSpans pail_spans_of_knots(const PailKnots *knots)
{
    int count = knots->count - knots->order + 1;
    return (PailKnotSpans){knots->order, count, count + 1, knots->count, 1, NULL, knots};
}

PailKnotSpans pail_spans_of_shape(const PailShape *shape, int axis)
{
    if (shape->kind == PAIL_SHAPE_NURBS)
        return pail_spans_of_knots(&shape->nurbs.knots[axis]);
    const PailPatches *patches = &shape->patches;
    PailKnotSpans spans = {.order = 2, .control_count = patches->counts[axis], .step = 1};
    if (patches->cubic) {
        spans.order = 4;
        spans.basis = &patches->bases[axis];
        spans.step = spans.basis->step;
    }
    bool periodic = patches->periodic[axis];
    spans.count =
        periodic ? spans.control_count / spans.step : (spans.control_count - spans.order) / spans.step + 1;
    spans.varying_count = spans.count + !periodic;
    return spans;
}

/* The part of a knot interval that lies within the range. */
static bool clip_interval(const PailKnots *knots, int index, double ends[2])
{
    ends[0] = MAX(knots->knots[index + knots->order - 1], knots->min);
    ends[1] = MIN(knots->knots[index + knots->order], knots->max);
    return ends[0] < ends[1];
}

bool pail_spans_find(const PailKnotSpans *spans, int index, PailKnotSpan *span)
{
    const PailKnots *knots = spans->knots;
    if (!knots) {
        *span = (PailKnotSpan){(double)index / spans->count, (index + 1.0) / spans->count, {0, 1}};
        return true;
    }
    double ends[2];
    if (!clip_interval(knots, index, ends))
        return false;

    double start = knots->knots[index + knots->order - 1];
    double length = knots->knots[index + knots->order] - start;
    *span = (PailKnotSpan){ends[0], ends[1], {(ends[0] - start) / length, (ends[1] - start) / length}};
    return true;
}

/* Bézier point i is the blossom with i arguments at the span's end and the rest at its start. Its weights
 * come from the Cox-de Boor recurrence, with one of those arguments at each level. */
static void convert_knots(const PailKnots *knots, int index, PailConversion *conversion)
{
    const float *around = knots->knots + index + knots->order - 1;
    double ends[2];
    clip_interval(knots, index, ends);
    for (int i = 0; i < knots->order; i++) {
        double *weights = conversion->weights[i];
        weights[0] = 1;
        for (int degree = 1; degree < knots->order; degree++) {
            double t = ends[degree <= i];
            double carried = 0;
            for (int k = 0; k < degree; k++) {
                double low = around[k + 1 - degree];
                double share = (t - low) / (around[k + 1] - low);
                double weight = weights[k];
                weights[k] = carried + weight * (1 - share);
                carried = weight * share;
            }
            weights[degree] = carried;
        }
    }
}

/* A float cannot hold the sixths of the B-spline basis, and without them patches would not quite meet. */
static double exact_entry(float entry)
{
    double sixths = rint(entry * 6.0);
    return fabs(entry * 6.0 - sixths) < 1e-4 ? sixths / 6 : entry;
}

static void convert_basis(const PailBasis *basis, PailConversion *conversion)
{
    for (int k = 0; k < 4; k++) {
        double cubic = exact_entry(basis->matrix.m[0][k]);
        double square = exact_entry(basis->matrix.m[1][k]);
        double linear = exact_entry(basis->matrix.m[2][k]);
        double constant = exact_entry(basis->matrix.m[3][k]);
        conversion->weights[0][k] = constant;
        conversion->weights[1][k] = constant + linear / 3;
        conversion->weights[2][k] = constant + (2 * linear + square) / 3;
        conversion->weights[3][k] = constant + linear + square + cubic;
    }
}

void pail_spans_conversion(const PailKnotSpans *spans, int index, PailConversion *conversion)
{
    conversion->order = spans->order;
    if (spans->knots) {
        convert_knots(spans->knots, index, conversion);
    } else if (spans->basis) {
        convert_basis(spans->basis, conversion);
    } else {
        conversion->weights[0][0] = conversion->weights[1][1] = 1;
        conversion->weights[0][1] = conversion->weights[1][0] = 0;
    }
}

bool pail_spans_are_convex(const PailKnotSpans *spans)
{
    if (!spans->basis)
        return true;
    PailConversion conversion;
    convert_basis(spans->basis, &conversion);
    for (int i = 0; i < 4; i++) {
        const double *w = conversion.weights[i];
        if (MIN(MIN(w[0], w[1]), MIN(w[2], w[3])) < -1e-9 || fabs(w[0] + w[1] + w[2] + w[3] - 1) > 1e-9)
            return false;
    }
    return true;
}
