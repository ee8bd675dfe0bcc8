/* The trim curves of a NURBS surface, flattened to fine outlines. A point is inside when it is within an odd
 * number of loops. Coordinates are the shader's u and v, in the units of the knots. */
#pragma once

#include "scene/shape.h"

typedef struct PailTrimLoops PailTrimLoops;

typedef enum { PAIL_TRIM_KEPT, PAIL_TRIM_GONE, PAIL_TRIM_CROSSED } PailTrimResult;

bool pail_trim_has_valid_orders(const PailNurbs *nurbs);

PailTrimLoops *pail_trim_new(const PailNurbs *nurbs);
void pail_trim_free(PailTrimLoops *trim);
size_t pail_trim_bytes(const PailTrimLoops *trim);

bool pail_trim_keeps(const PailTrimLoops *trim, float u, float v);

/* May say that an area is crossed when a curve only comes near it. */
PailTrimResult pail_trim_test_area(const PailTrimLoops *trim, PailArea area);
