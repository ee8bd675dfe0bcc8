/* How large things look, and so how finely they are diced.
 *
 * Inside the view, sizes are raster distances. Outside it, a point is taken to be as far away as it would
 * have to be to come into view, so sizes stay finite beside and behind the eye. */
#pragma once

#include "geometry/net.h"
#include "geometry/piece.h"

#include <stdatomic.h>

/* An edge that needs more steps than this is halved, and each half is measured by itself. */
enum { PAIL_EDGE_MAX_STEPS = 24 };

/* What lies behind the eye counts as this many times farther away. */
#define PAIL_BEHIND_FACTOR 4.0f

struct PailDicer {
    PailDicerSettings settings;
    /* Camera space to homogeneous raster x, y and w, with the origin at the middle of the image. */
    float to_raster[3][4];
    float inverse_reach[2];           /* one over the half width and half height of the view, with a margin */
    float nearest;                    /* the least w */
    float focal_length;               /* pixels per unit of camera space at w = 1 */
    PailFace *_Atomic *lattice_faces; /* a list for each size and orientation of lattice, made on demand */
};

/* A point as the dicer sees it. */
typedef struct {
    PailVec3 position; /* camera space */
    float x, y;        /* raster, held to the margin of the view */
    float scale;       /* pixels per unit of camera space */
    float shrinkage;   /* of its scale, for lying beyond the margin; 1 within it */
} PailProjectedPoint;

static inline float pail_dicer_row(const float row[4], PailVec3 p)
{
    return p.x * row[0] + p.y * row[1] + p.z * row[2] + row[3];
}

static inline PailProjectedPoint pail_dicer_project(const PailDicer *dicer, PailVec3 p)
{
    float x = pail_dicer_row(dicer->to_raster[0], p);
    float y = pail_dicer_row(dicer->to_raster[1], p);
    float w = pail_dicer_row(dicer->to_raster[2], p);
    float ahead = pail_max(pail_max(w, w * -PAIL_BEHIND_FACTOR), dicer->nearest);
    float aside = pail_max(fabsf(x) * dicer->inverse_reach[0], fabsf(y) * dicer->inverse_reach[1]);
    float inverse = 1 / pail_max(aside, ahead);
    return (PailProjectedPoint){p, x * inverse, y * inverse, dicer->focal_length * inverse, ahead * inverse};
}

#define PAIL_MOST_OVERDICING 16.0f

/* No step of a straight edge looks more than this many times as long as the rate asks. */
#define PAIL_MOST_UNEVENNESS 2.0f

/* The rules for dicing one primitive. */
typedef struct {
    float steps_per_pixel; /* one over the side of a micropolygon */
    float least_slant;     /* foreshortening shrinks a length to no less than this fraction */
    float edge_on_pixels;  /* but to no more than this, plus a multiple of the length seen */
    float squeeze;         /* the square of the view's width over its height */
    bool shape_only;       /* for rays, and undisplaced: only curvature calls for steps */
    bool perspective;
} PailRate;

PailRate pail_dicer_rate(const PailDicer *dicer, const PailPrimitive *primitive);

/* The length of a straight line in micropolygon sides. It is the same from either end. */
static inline float pail_rate_length(PailRate rate, const PailProjectedPoint *a, const PailProjectedPoint *b)
{
    PailVec3 line = pail_vec3_sub(a->position, b->position);
    float least = rate.least_slant * pail_max(a->scale, b->scale);
    float seen = (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
    float most =
        PAIL_MOST_OVERDICING * PAIL_MOST_OVERDICING * seen + rate.edge_on_pixels * rate.edge_on_pixels;
    return sqrtf(pail_max(seen, pail_min(least * least * pail_vec3_dot(line, line), most))) *
           rate.steps_per_pixel;
}

/* A length as a count of steps, from 1 to PAIL_EDGE_MAX_STEPS + 1, which stands for too many. A length that
 * has overflowed takes one step, or it would be halved for ever. */
static inline int pail_length_steps(float length)
{
    return length < INFINITY ? (int)pail_clamp(length + 0.75f, 1, PAIL_EDGE_MAX_STEPS + 1) : 1;
}

/* Into how many equal steps every face that shares this straight edge, in pose 0, divides it. */
static inline int pail_rate_edge_steps(PailRate rate, const PailProjectedPoint *a,
                                       const PailProjectedPoint *b)
{
    if (rate.shape_only)
        return 1;
    /* An edge that passes the eye is larger than its ends let on, even if they are seen in one place. */
    if (rate.perspective && pail_vec3_dot(a->position, b->position) < 0)
        return PAIL_EDGE_MAX_STEPS + 1;
    /* So is one that passes the view from far off, whose length the margin holds to the view's own. */
    if (G_UNLIKELY(pail_min(a->shrinkage, b->shrinkage) * PAIL_MOST_UNEVENNESS < 1) &&
        a->x * b->x + a->y * b->y * rate.squeeze < 0 && pail_max(a->shrinkage, b->shrinkage) < 0.99f)
        return PAIL_EDGE_MAX_STEPS + 1;
    /* Along an edge that recedes or leaves the view, the nearest step is longer than the mean by the ratio of
     * the scales. */
    float length = pail_rate_length(rate, a, b);
    float near = pail_max(a->scale, b->scale), far = PAIL_MOST_UNEVENNESS * pail_min(a->scale, b->scale);
    return pail_length_steps(G_UNLIKELY(near > far) ? length * near / far : length);
}

/* One coordinate of the point after `step` of those steps, with the same bits from either end. */
static inline float pail_edge_point(float a, float b, int step, int steps)
{
    double t = PAIL_ROUND_PARAMETER((double)step / steps);
    return (float)(a * (1 - t) + b * t);
}
