/* One direction of a patch mesh or of a NURBS surface, as a row of polynomial spans. */
#pragma once

#include "geometry/net.h"
#include "scene/shape.h"

typedef struct {
    int order;
    int count;         /* spans, empty ones too: the elements of a uniform primvar */
    int varying_count; /* the elements of a varying primvar */
    int control_count;
    int step;               /* from one span's first control point to the next one's */
    const PailBasis *basis; /* of a bicubic mesh */
    const PailKnots *knots; /* of NURBS */
} PailKnotSpans;

typedef struct {
    double from, to;    /* knots, or for a patch mesh fractions of the whole */
    double fraction[2]; /* the same within the span, of which a NURBS range may leave only a part */
} PailKnotSpan;

PailKnotSpans pail_spans_of_knots(const PailKnots *knots);
PailKnotSpans pail_spans_of_shape(const PailShape *shape, int axis);

/* False where the span is empty or out of range. */
bool pail_spans_find(const PailKnotSpans *spans, int index, PailKnotSpan *span);

/* For a span that is not empty, of an order up to PAIL_NET_MAX_ORDER. */
void pail_spans_conversion(const PailKnotSpans *spans, int index, PailConversion *conversion);

/* Whether the curve stays within the hull of its control points. */
bool pail_spans_are_convex(const PailKnotSpans *spans);

static inline int pail_spans_control(const PailKnotSpans *spans, int index, int k)
{
    return (index * spans->step + k) % spans->control_count;
}
