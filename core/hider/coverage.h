/* Tests eight samples against a micropolygon each, as two triangles, without a branch.
 *
 *     3 ---- 2
 *     |    / |
 *     |  /   |
 *     0 ---- 1
 *
 * For the edge from a to b and the sample s, e = (a - s) x (b - s). The neighbour that shares the edge
 * computes the same two products and subtracts them the other way round, so it gets exactly -e, and no sample
 * slips between. Where e is 0 the sample counts as lying a hair to the right, or failing that below, so
 * exactly one of them takes it. */
#pragma once

#include "hider/sampling.h"

#include <float.h>

enum { PAIL_DIAGONAL = 4 };

typedef struct {
    PailWide x[4], y[4], z[4];
} PailCorners;

/* What does not change from one sample to the next. */
typedef struct {
    PailWide zero[5]; /* for each edge: 0, or the least float where a tie counts as negative */
    PailWide near;    /* keeps rounding from lifting a hit out of the depth that it is culled by */
} PailEdgeRules;

typedef struct {
    PailMask inside;
    PailWideInt half; /* 1 in the triangle 0 2 3 */
    PailWide depth;
    PailWideInt weights;
} PailCoverage;

PAIL_INLINE PailWide pail_edge_zero(const PailCorners *corners, int from, int to)
{
    PailMask negative = pail_wide_less(corners->y[from], corners->y[to]) |
                        (pail_wide_equal(corners->y[from], corners->y[to]) &
                         pail_wide_less(corners->x[to], corners->x[from]));
    return (PailWide)(negative & (PailWideInt)pail_wide(FLT_MIN));
}

PAIL_INLINE PailEdgeRules pail_edge_rules(const PailCorners *corners, PailWide near)
{
    return (PailEdgeRules){{pail_edge_zero(corners, 0, 1), pail_edge_zero(corners, 1, 2),
                            pail_edge_zero(corners, 2, 3), pail_edge_zero(corners, 3, 0),
                            pail_edge_zero(corners, 2, 0)},
                           near};
}

/* Which triangle a sample is in, and its barycentric coordinates there times twice the triangle's area, in
 * the order of pail_triangle_vertices(). */
typedef struct {
    PailMask inside, second_half;
    PailWide areas[3];
} PailBarycentrics;

/* The corners are relative to the sample. `quad` is a constant: false leaves out the second triangle. */
PAIL_INLINE PailBarycentrics pail_find_barycentrics(const PailWide x[4], const PailWide y[4],
                                                    const PailEdgeRules *rules, bool quad)
{
    PailWide edge[5];
    PailMask negative[5];
    for (int i = 0; i < 4; i++)
        edge[i] = x[i] * y[(i + 1) % 4] - y[i] * x[(i + 1) % 4];
    edge[PAIL_DIAGONAL] = x[2] * y[0] - y[2] * x[0];
    for (int i = 0; i < 5; i++)
        negative[i] = pail_wide_less(edge[i], rules->zero[i]);

    /* Either winding will do. The second triangle runs along the diagonal the other way. */
    PailMask misses_first = (negative[0] ^ negative[PAIL_DIAGONAL]) | (negative[1] ^ negative[PAIL_DIAGONAL]);
    PailMask in_second = (negative[2] ^ negative[PAIL_DIAGONAL]) & (negative[3] ^ negative[PAIL_DIAGONAL]);
    if (!quad)
        return (PailBarycentrics){.inside = ~misses_first, .areas = {edge[1], edge[0], edge[PAIL_DIAGONAL]}};
    return (PailBarycentrics){~misses_first | in_second,
                              misses_first,
                              {pail_wide_select(misses_first, edge[2], edge[1]),
                               pail_wide_select(misses_first, edge[3], edge[0]),
                               pail_wide_select(misses_first, -edge[PAIL_DIAGONAL], edge[PAIL_DIAGONAL])}};
}

PAIL_INLINE PailWideInt pail_pack_weights(PailWide second, PailWide third)
{
    return (PailWideInt)((PailWideBits)pail_wide_to_int(second) | (PailWideBits)pail_wide_to_int(third)
                                                                      << 16);
}

/* The depth is not yet held to the rules' `near`. A triangle of no area gives a NaN, which fails every test.
 */
PAIL_INLINE PailCoverage pail_interpolate_hit(const PailBarycentrics *at, const PailWide z[4], bool quad)
{
    const PailWide rise[2] = {z[2] - z[0],
                              (quad ? pail_wide_select(at->second_half, z[3], z[1]) : z[1]) - z[0]};
    PailWide scale = 1 / (at->areas[0] + at->areas[1] + at->areas[2]);
    PailWide second = at->areas[1] * scale;
    PailWide third = at->areas[2] * scale;
    return (PailCoverage){
        .inside = at->inside,
        .half = at->second_half & 1,
        .depth = z[0] + second * rise[0] + third * rise[1],
        .weights = pail_pack_weights(second * (float)PAIL_WEIGHT_ONE, third * (float)PAIL_WEIGHT_ONE),
    };
}

PAIL_INLINE PailCoverage pail_cover(const PailCorners *corners, const PailEdgeRules *rules, PailWide sample_x,
                                    PailWide sample_y, bool quad)
{
    PailWide x[4], y[4];
    for (int i = 0; i < 4; i++) {
        x[i] = corners->x[i] - sample_x;
        y[i] = corners->y[i] - sample_y;
    }
    const PailBarycentrics at = pail_find_barycentrics(x, y, rules, quad);
    PailCoverage hits = pail_interpolate_hit(&at, corners->z, quad);
    hits.depth = pail_wide_max(rules->near, hits.depth);
    return hits;
}

/* The same for corners whose x and y are still to be divided by `w`, which may have either sign; after Olano
 * and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates". It finds where the sample's line of
 * sight meets the micropolygon, so nothing is clipped: a hit behind the eye has a negative depth, and is
 * dropped. Corners whose w is 1 give the edges that pail_cover() gives. */
PAIL_INLINE PailCoverage pail_cover_homogeneous(const PailCorners *corners, const PailWide w[4],
                                                const PailEdgeRules *rules, PailWide sample_x,
                                                PailWide sample_y, const PailView *view)
{
    /* A corner in the plane of the eye is taken to be this far off the screen. */
    const float farthest = 1e12f;
    PailWide x[4], y[4], inverse_w[4];
    for (int i = 0; i < 4; i++) {
        PailWide least = (pail_wide_abs(corners->x[i]) + pail_wide_abs(corners->y[i])) * (1 / farthest);
        PailWide size = pail_wide_max(pail_wide_abs(w[i]), least);
        PailWide sign = pail_wide_select(pail_wide_less(w[i], pail_wide(0)), pail_wide(-1), pail_wide(1));
        x[i] = corners->x[i] / size - sample_x * sign;
        y[i] = corners->y[i] / size - sample_y * sign;
        /* A path's own w may be scaled, but depth never is. */
        inverse_w[i] = 1 / pail_wide_max(pail_wide_abs(corners->z[i] * view->to_cells.m[2][3]), least);
    }
    PailBarycentrics at = pail_find_barycentrics(x, y, rules, true);
    at.areas[0] *= inverse_w[0];
    at.areas[1] *= inverse_w[2];
    at.areas[2] *= pail_wide_select(at.second_half, inverse_w[3], inverse_w[1]);
    PailCoverage hits = pail_interpolate_hit(&at, corners->z, true);
    hits.inside &= pail_wide_less(pail_wide(0), hits.depth);
    hits.depth = pail_wide_max(rules->near, hits.depth);
    return hits;
}

/* A micropolygon through a span of time and across the lens. */
typedef struct {
    PailWide start[4][4], step[4][4]; /* for each corner: x, y, depth and defocus */
} PailSweep;

/* One face in every lane. `sweep` may be NULL. */
PAIL_INLINE void pail_load_face(const PailSamplingPass *pass, PailFace face, PailCorners *corners,
                                PailSweep *sweep)
{
    for (int i = 0; i < 4; i++) {
        const float *start = (const float *)&pass->start[face.corners[i]];
        const float *end = (const float *)&pass->end[face.corners[i]];
        corners->x[i] = pail_wide(start[0]);
        corners->y[i] = pail_wide(start[1]);
        corners->z[i] = pail_wide(start[2]);
        for (int field = 0; field < 4 && sweep; field++) {
            sweep->start[i][field] = pail_wide(start[field]);
            sweep->step[i][field] = pail_wide(end[field] - start[field]);
        }
    }
}

/* How far through the pass the samples with these moments are. */
PAIL_INLINE PailWide pail_pass_part(const PailSamplingPass *pass, PailWideInt moment)
{
    return (pail_moment_time(moment) - pass->start_time) * (1 / (pass->end_time - pass->start_time));
}

/* Puts the corners where samples with these moments and lens positions see them. Returns the lanes whose
 * time lies within the pass. */
PAIL_INLINE PailMask pail_sweep_corners(const PailSweep *sweep, const PailSamplingPass *pass,
                                        PailWideInt moment, PailWideInt lens, PailCorners *corners)
{
    PailWide time = pail_moment_time(moment);
    PailWide part = pail_pass_part(pass, moment);
    PailWide lens_u = pail_lens_u(lens);
    PailWide lens_v = pail_lens_v(lens) * pass->tile->view->lens_aspect;
    for (int i = 0; i < 4; i++) {
        PailWide defocus = sweep->start[i][3] + sweep->step[i][3] * part;
        corners->x[i] = sweep->start[i][0] + sweep->step[i][0] * part + defocus * lens_u;
        corners->y[i] = sweep->start[i][1] + sweep->step[i][1] * part + defocus * lens_v;
        corners->z[i] = sweep->start[i][2] + sweep->step[i][2] * part;
    }
    return pail_wide_less_equal(pail_wide(pass->start_time), time) &
           pail_wide_less(time, pail_wide(pass->end_time));
}
