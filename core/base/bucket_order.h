/* Keys that sort a grid of buckets into the order in which they are rendered. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* The distance along a Hilbert curve over a grid of at most `side` by `side`. It descends through the
 * quadrants, turning each so that its part of the curve looks like the whole. */
static inline double pail_hilbert_key(int side, int x, int y)
{
    double distance = 0;
    for (int half = 1 << g_bit_storage(side - 1) >> 1; half > 0; half /= 2) {
        bool right = x & half;
        bool lower = y & half;
        distance += (double)half * half * (right ? 3 - lower : lower);
        if (!lower) {
            int turned = right ? ~x : x;
            x = right ? ~y : y;
            y = turned;
        }
    }
    return distance;
}

/* The square ring around the origin, then the angle along it. */
static inline double pail_spiral_key(double x, double y)
{
    return 8 * fmax(fabs(x), fabs(y)) + atan2(y, x);
}
