/* The shapes of reconstruction filters, for pixels and for the levels of textures. Each takes a distance from
 * the centre, which is not negative. */
#pragma once

#include <glib.h>
#include <math.h>

/* Mitchell and Netravali's cubics with B + 2C = 1, which vanish at x = 2. B = 0 is Catmull-Rom. */
static inline double pail_filter_cubic(double b, double x)
{
    double c = (1 - b) / 2;
    if (x < 1)
        return ((12 - 9 * b - 6 * c) * x * x * x + (12 * b + 6 * c - 18) * x * x + 6 - 2 * b) / 6;
    return x < 2 ? (2 - x) * (2 - x) * (b * (2 - x) + 6 * c * (1 - x)) / 6 : 0;
}

static inline double pail_filter_sinc(double x)
{
    return x == 0 ? 1 : sin(G_PI * x) / (G_PI * x);
}

/* The rest stretch to the filter's width: `x` is 1 at its edge. */

static inline double pail_filter_triangle(double x)
{
    return 1 - x;
}

static inline double pail_filter_gaussian(double x)
{
    return exp(-2 * x * x);
}

static inline double pail_filter_mitchell(double x)
{
    return pail_filter_cubic(1.0 / 3, 2 * x);
}

static inline double pail_filter_blackman_harris(double x)
{
    return 0.35875 + 0.48829 * cos(G_PI * x) + 0.14128 * cos(2 * G_PI * x) + 0.01168 * cos(3 * G_PI * x);
}
