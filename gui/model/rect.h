/* Small questions about rectangles of pixels. */
#pragma once

#include "base/rect.h"

static inline bool pail_rect_contains(PailRect rect, int x, int y)
{
    return x >= rect.x0 && x < rect.x1 && y >= rect.y0 && y < rect.y1;
}

static inline bool pail_rect_encloses(PailRect outer, PailRect inner)
{
    return inner.x0 >= outer.x0 && inner.y0 >= outer.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

static inline PailArea pail_area_from_rect(PailRect rect)
{
    return (PailArea){rect.x0, rect.y0, rect.x1, rect.y1};
}

static inline bool pail_areas_touch(PailArea a, PailArea b)
{
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

static inline PailArea pail_area_union(PailArea a, PailArea b)
{
    return (PailArea){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}
