/* A net: a small table of homogeneous points, and a basis along u and along v to blend them.
 *
 * Bézier patches of any order are nets, and so are quadrics, whose basis around the axis is cosine, sine and
 * one. Nets are blended in double precision and rounded once. So a point near the eye is exact however large
 * its surface, and neighbours that reach a shared point in different ways still round to the same floats. */
#pragma once

#include "base/bound.h"
#include "base/cpu.h"

enum {
    PAIL_NET_MAX_ORDER = 16,
    PAIL_DIVISION_MAX_STEPS = 32,
    PAIL_HULL_STRIDE = PAIL_NET_MAX_ORDER * PAIL_NET_MAX_ORDER + 8,
};

typedef double PailDouble4 __attribute__((vector_size(32), aligned(8)));

/* The Bernstein polynomials of an order, or for an arc (of order 3) the cosine, the sine and one. */
typedef struct {
    int order;
    bool is_arc;
    double start, sweep; /* radians, at most one turn */
} PailAxis;

/* Evenly spaced parameters, both ends included. With no steps it is the one parameter `from`. */
typedef struct {
    double from, to;
    int steps;
} PailDivision;

typedef struct {
    double range[2][2]; /* from and to, in u and in v */
} PailDomain;

/* What to evaluate. The results follow one another in this order, each as the net's `width` channels. */
typedef enum { PAIL_NET_VALUES = 1, PAIL_NET_DU = 2, PAIL_NET_DV = 4, PAIL_NET_ALL = 7 } PailNetParts;

typedef struct PailNet PailNet;

/* Takes the place of the axes for a surface that is no tensor product. */
typedef struct PailNetEvaluator {
    void (*evaluate)(const PailNet *net, int parts, const PailDivision divisions[2], float *channels,
                     int stride);
} PailNetEvaluator;

struct PailNet {
    PailAxis axes[2];
    int width;                         /* the components in use, up to three */
    bool rational;                     /* the fourth component divides the others */
    const PailDouble4 *points;         /* u runs fastest */
    const PailNetEvaluator *evaluator; /* or NULL */
};

/* Points whose convex hull holds a part of a net, and whose differences span its tangents. */
typedef struct {
    int counts[2];
    float channels[3 * PAIL_HULL_STRIDE];
} PailHull;

typedef struct {
    void (*evaluate)(const PailNet *net, int parts, const PailDivision divisions[2], float *channels,
                     int stride);
    /* False when the weights of a rational net change sign, so that there is no hull. */
    bool (*hull)(const PailNet *net, const PailDomain *domain, PailHull *hull);
    bool (*bound)(const PailNet *net, const PailDomain *domain, PailBound *bound);
} PailNetKernels;

PAIL_KERNEL_DECLARE(const PailNetKernels, pail_net_kernels);

#define PAIL_WHOLE_DOMAIN ((PailDomain){{{0, 1}, {0, 1}}})

/* Rounds to a multiple of 2^-44. Then 1 - t is exact, and an edge has the same points from either end. */
#define PAIL_ROUND_PARAMETER(t) (((t) + 256.0) - 256.0)

static inline double pail_division_step(PailDivision division)
{
    return division.steps ? (division.to - division.from) / division.steps : 0;
}

static inline double pail_division_at(PailDivision division, int index)
{
    return PAIL_ROUND_PARAMETER(division.from + index * pail_division_step(division));
}

static inline int pail_net_channel_count(const PailNet *net, int parts)
{
    return net->width * ((parts & 1) + (parts >> 1 & 1) + (parts >> 2));
}

/* Evaluates the lattice of two divisions, with u running fastest. It writes nothing past the last point. */
static inline void pail_net_evaluate(const PailNet *net, int parts, const PailDivision divisions[2],
                                     float *channels, int stride)
{
    if (net->evaluator)
        net->evaluator->evaluate(net, parts, divisions, channels, stride);
    else
        PAIL_KERNEL_CHOOSE(pail_net_kernels)->evaluate(net, parts, divisions, channels, stride);
}

PailBound pail_net_bound(const PailNet *net, const PailDomain *domain);

/* Whether all of that part of the net is surely seen from the side opposite to `side` * dPdu x dPdv. The view
 * is from `eye`, or along z where that is NULL. */
bool pail_net_faces_away(const PailNet *net, const PailDomain *domain, const PailVec3 *eye, float side);

/* Multiplies each of `count` homogeneous points by the matrix. */
void pail_net_transform(PailDouble4 *points, int count, const PailMatrix *matrix);

/* Turns a spline's control points into Bézier points along one axis. */
typedef struct {
    int order;
    double weights[PAIL_NET_MAX_ORDER][PAIL_NET_MAX_ORDER]; /* [Bézier point][control point] */
} PailConversion;

void pail_net_convert(PailDouble4 *points, const PailConversion conversions[2]);
