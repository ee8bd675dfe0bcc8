/* A grid made of short stretches of many curves. */
#pragma once

#include "geometry/curve_set.h"

enum { PAIL_CURVE_SPAN_MAX_STEPS = 24, PAIL_CURVE_SPAN_MAX_COLUMNS = 16 };

/* A stretch of one segment, or of a wide ribbon a strip of one. */
typedef struct {
    int segment;
    int along, segment_count; /* of its curve, copied here to spare shading two cache misses */
    float from, to;
    uint16_t steps;         /* 0 until it is measured and found short enough */
    uint16_t width_columns; /* across the whole ribbon; 0 if it is thin, and shaded along its middle */
    uint16_t first_column, columns;
    uint16_t end_columns[2]; /* no more than `width_columns`; the next span has as many, so no crack opens */
} PailCurveSpan;

static inline int pail_curve_span_points(const PailCurveSpan *span)
{
    return (span->steps + 1) * (span->columns + 1);
}

/* The spans have no more than PAIL_GRID_MAX_POINTS points in all. */
PailGrid *pail_curve_dice(const PailDicer *dicer, const PailPiece *piece, const PailCurveSet *set,
                          const PailCurveSpan *spans, int count);
