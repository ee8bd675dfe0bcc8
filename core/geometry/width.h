/* What curves and points have in common: a width, across which they mostly shade a single point. */
#pragma once

#include "geometry/class.h"

/* "width", or else "constantwidth", or else a constant 1. */
const PailValue *pail_shape_width(const PailShape *shape);

/* True if a shader measures the surface, with area() or the like, which takes points across the width. */
bool pail_primitive_is_measured(const PailPrimitive *primitive);
