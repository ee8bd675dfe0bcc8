/* The C library's float versions of these round differently on x86 and on ARM, so the renderer calls none of
 * them. Its double versions agree, as do sinf(), cosf(), expf(), logf(), powf() and cbrtf(). */
#pragma once

#include <math.h>

static inline float pail_tan(double radians)
{
    return (float)tan(radians);
}

static inline float pail_acos(double cosine)
{
    return (float)acos(cosine);
}

static inline float pail_atan(double tangent)
{
    return (float)atan(tangent);
}

static inline float pail_atan2(double y, double x)
{
    return (float)atan2(y, x);
}
