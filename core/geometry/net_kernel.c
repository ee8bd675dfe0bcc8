/* Blends nets: the weights of each axis are tabulated once, and then each row costs one short sum a point. */
#include "base/float4.h"
#include "geometry/net.h"

enum { MAX_COUNT = PAIL_DIVISION_MAX_STEPS + 4 };

typedef struct {
    int order, count;
    double of[PAIL_NET_MAX_ORDER][MAX_COUNT]; /* [point of the net][parameter] */
} Weights;

typedef struct {
    float *channels;
    int stride;
} Target;

#define FOUR_AT(address) (*(PailDouble4 *)(address))
#define FOUR_FROM(address) (*(const PailDouble4 *)(address))

/* ---- Weights */

/* Multiplies the polynomial of `degree` in `terms` by (1 - t) + t x. */
PAIL_INLINE void raise_degree(PailDouble4 *terms, int degree, PailDouble4 t)
{
    PailDouble4 s = 1 - t;
    terms[degree + 1] = terms[degree] * t;
    for (int k = degree; k > 0; k--)
        terms[k] = terms[k] * s + terms[k - 1] * t;
    terms[0] *= s;
}

PAIL_INLINE void bernstein_weights(int order, PailDivision division, Weights *values, Weights *slopes)
{
    const PailDouble4 zero = {0};
    double step = pail_division_step(division);
    for (int i = 0; i <= division.steps; i += 4) {
        PailDouble4 t = PAIL_ROUND_PARAMETER(division.from + ((PailDouble4){0, 1, 2, 3} + (double)i) * step);
        PailDouble4 terms[PAIL_NET_MAX_ORDER];
        terms[0] = zero + 1;
        for (int degree = 0; degree < order - 2; degree++)
            raise_degree(terms, degree, t);
        for (int k = 0; slopes && k < order; k++)
            FOUR_AT(&slopes->of[k][i]) =
                ((k ? terms[k - 1] : zero) - (k < order - 1 ? terms[k] : zero)) * (order - 1.0);
        raise_degree(terms, order - 2, t);
        for (int k = 0; k < order; k++)
            FOUR_AT(&values->of[k][i]) = terms[k];
    }
}

typedef struct {
    double cosine, sine;
} Rotation;

/* A grid's points, tangents and borders all ask for the same few angles, and so do its neighbours. */
static Rotation rotation_by(double angle)
{
    enum { CACHE_BITS = 8 };
    static _Thread_local struct {
        uint64_t angle;
        Rotation rotation;
    } cache[1 << CACHE_BITS];
    if (angle == 0)
        return (Rotation){1, 0};
    uint64_t bits;
    memcpy(&bits, &angle, sizeof bits);
    const size_t slot = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS);
    if (cache[slot].angle != bits) {
        cache[slot].angle = bits;
        cache[slot].rotation = (Rotation){cos(angle), sin(angle)};
    }
    return cache[slot].rotation;
}

PAIL_INLINE Rotation compose(Rotation a, Rotation b)
{
    return (Rotation){a.cosine * b.cosine - a.sine * b.sine, a.sine * b.cosine + a.cosine * b.sine};
}

/* The rotation recurrence, four angles at a time. In double precision it drifts by less than 1e-14. */
static void arc_weights(const PailAxis *axis, PailDivision division, Weights *values, Weights *slopes)
{
    const PailDouble4 zero = {0};
    Rotation step = rotation_by(axis->sweep * pail_division_step(division));
    Rotation two_steps = compose(step, step);
    Rotation four_steps = compose(two_steps, two_steps);
    Rotation a = rotation_by(axis->start + axis->sweep * division.from);
    Rotation b = compose(a, step);
    Rotation c = compose(a, two_steps);
    Rotation d = compose(b, two_steps);
    PailDouble4 cosines = {a.cosine, b.cosine, c.cosine, d.cosine};
    PailDouble4 sines = {a.sine, b.sine, c.sine, d.sine};
    for (int i = 0; i <= division.steps; i += 4) {
        FOUR_AT(&values->of[0][i]) = cosines;
        FOUR_AT(&values->of[1][i]) = sines;
        FOUR_AT(&values->of[2][i]) = zero + 1;
        if (slopes) {
            FOUR_AT(&slopes->of[0][i]) = sines * -axis->sweep;
            FOUR_AT(&slopes->of[1][i]) = cosines * axis->sweep;
            FOUR_AT(&slopes->of[2][i]) = zero;
        }
        PailDouble4 next = cosines * four_steps.cosine - sines * four_steps.sine;
        sines = sines * four_steps.cosine + cosines * four_steps.sine;
        cosines = next;
    }
}

/* `slopes` may be NULL. */
static void division_weights(const PailAxis *axis, PailDivision division, Weights *values, Weights *slopes)
{
    values->order = axis->order;
    values->count = division.steps + 1;
    if (slopes) {
        slopes->order = values->order;
        slopes->count = values->count;
    }
    if (axis->is_arc)
        arc_weights(axis, division, values, slopes);
    else if (axis->order == 2)
        bernstein_weights(2, division, values, slopes);
    else if (axis->order == 4)
        bernstein_weights(4, division, values, slopes);
    else
        bernstein_weights(axis->order, division, values, slopes);
}

/* The Bézier points of the curve between two parameters: point k is the blossom with k arguments at `to`. */
PAIL_INLINE void bernstein_hull(int order, const double range[2], Weights *weights)
{
    weights->count = order;
    for (int i = 0; i < order; i += 4) {
        PailDouble4 terms[PAIL_NET_MAX_ORDER];
        terms[0] = (PailDouble4){1, 1, 1, 1};
        for (int degree = 0; degree < order - 1; degree++) {
            PailDouble4 t = {range[degree < i], range[degree < i + 1], range[degree < i + 2],
                             range[degree < i + 3]};
            raise_degree(terms, degree, t);
        }
        for (int k = 0; k < order; k++)
            FOUR_AT(&weights->of[k][i]) = terms[k];
    }
}

/* The ends of the arc, and between them the corners of a polygon drawn around it. */
static void arc_hull(const PailAxis *axis, const double range[2], Weights *weights)
{
    double sweep = axis->sweep * (range[1] - range[0]);
    int corners = 2 + (int)(fabs(sweep) * (3.5 / G_PI));
    Rotation half_step = rotation_by(sweep / (2 * corners));
    Rotation step = compose(half_step, half_step);
    Rotation rotation = rotation_by(axis->start + axis->sweep * range[0]);
    double outward = 1 / half_step.cosine;
    weights->count = corners + 2;
    for (int i = 0; i <= corners + 1; i++) {
        bool is_end = i == 0 || i > corners;
        weights->of[0][i] = is_end ? rotation.cosine : rotation.cosine * outward;
        weights->of[1][i] = is_end ? rotation.sine : rotation.sine * outward;
        weights->of[2][i] = 1;
        rotation = compose(rotation, i == 0 || i == corners ? half_step : step);
    }
}

static void hull_weights(const PailAxis *axis, const double range[2], Weights *weights)
{
    weights->order = axis->order;
    if (axis->is_arc)
        arc_hull(axis, range, weights);
    else if (axis->order == 2)
        bernstein_hull(2, range, weights);
    else if (axis->order == 4)
        bernstein_hull(4, range, weights);
    else
        bernstein_hull(axis->order, range, weights);
}

/* ---- Blending. The callers give `order`, that along u, as a constant where they can. */

/* The control points of the curve along u at row `j`. */
PAIL_INLINE void blend_row(const PailNet *net, int order, const Weights *v, int j, PailDouble4 *row)
{
    for (int k = 0; k < order; k++)
        row[k] = net->points[k] * v->of[0][j] + net->points[order + k] * v->of[1][j];
    for (int l = 2; l < v->order; l++)
        for (int k = 0; k < order; k++)
            row[k] += net->points[l * order + k] * v->of[l][j];
}

PAIL_INLINE PailDouble4 blend_point(const PailDouble4 *row, int order, const Weights *u, int i)
{
    PailDouble4 sum = row[0] * u->of[0][i];
    for (int k = 1; k < order; k++)
        sum += row[k] * u->of[k][i];
    return sum;
}

PAIL_INLINE void store_point(PailDouble4 point, int width, Target target, int index)
{
    PailFloat4 rounded = __builtin_convertvector(point, PailFloat4);
    target.channels[index] = rounded[0];
    if (width > 1)
        target.channels[target.stride + index] = rounded[1];
    if (width > 2)
        target.channels[2 * target.stride + index] = rounded[2];
}

/* Four points at a time. The last four overlap those before, so nothing is written past the row. */
PAIL_INLINE void blend_fours(const PailDouble4 *row, int width, int order, const Weights *restrict u,
                             int count, Target target)
{
    const int last = count - 4;
    for (int i = 0;; i = MIN(i + 4, last)) {
#pragma GCC unroll 3
        for (int component = 0; component < width; component++) {
            PailDouble4 sum = row[0][component] * FOUR_FROM(&u->of[0][i]);
            for (int k = 1; k < order; k++)
                sum += row[k][component] * FOUR_FROM(&u->of[k][i]);
            pail_float4_store(target.channels + component * target.stride + i,
                              __builtin_convertvector(sum, PailFloat4));
        }
        if (i == last)
            break;
    }
}

PAIL_INLINE void blend_rows(const PailNet *shared_net, int order, const Weights *restrict u,
                            const Weights *restrict v, Target target)
{
    const PailNet net = *shared_net; /* which no store can change */
    const int count = u->count;
    for (int j = 0; j < v->count; j++, target.channels += count) {
        PailDouble4 row[PAIL_NET_MAX_ORDER];
        blend_row(&net, order, v, j, row);
        if (count < 4) {
            for (int i = 0; i < count; i++)
                store_point(blend_point(row, order, u, i), net.width, target, i);
        } else if (net.width == 3) {
            blend_fours(row, 3, order, u, count, target);
        } else {
            blend_fours(row, net.width, order, u, count, target);
        }
    }
}

static void blend(const PailNet *net, const Weights *u, const Weights *v, Target target)
{
    if (u->order == 2)
        blend_rows(net, 2, u, v, target);
    else if (u->order == 3)
        blend_rows(net, 3, u, v, target);
    else if (u->order == 4)
        blend_rows(net, 4, u, v, target);
    else
        blend_rows(net, u->order, u, v, target);
}

/* The points, or with `slopes` the tangents that those weights give. False when the divisor changes sign. */
static bool blend_rational(const PailNet *net, const Weights values[2], const Weights *const slopes[2],
                           Target target)
{
    int order = values[0].order;
    bool positive = true;
    bool negative = true;
    for (int j = 0, index = 0; j < values[1].count; j++) {
        PailDouble4 row[PAIL_NET_MAX_ORDER];
        PailDouble4 slope_row[PAIL_NET_MAX_ORDER];
        blend_row(net, order, &values[1], j, row);
        if (slopes)
            blend_row(net, order, slopes[1], j, slope_row);
        for (int i = 0; i < values[0].count; i++, index++) {
            PailDouble4 point = blend_point(row, order, &values[0], i);
            double inverse = point[3] == 0 ? 0 : 1 / point[3];
            positive &= point[3] > 0;
            negative &= point[3] < 0;
            point *= inverse;
            if (slopes) {
                PailDouble4 slope = blend_point(slope_row, order, slopes[0], i);
                point = (slope - point * slope[3]) * inverse;
            }
            store_point(point, 3, target, index);
        }
    }
    return positive || negative;
}

static void evaluate(const PailNet *net, int parts, const PailDivision divisions[2], float *channels,
                     int stride)
{
    Weights values[2];
    Weights slopes[2];
    division_weights(&net->axes[0], divisions[0], &values[0], parts & PAIL_NET_DU ? &slopes[0] : NULL);
    division_weights(&net->axes[1], divisions[1], &values[1], parts & PAIL_NET_DV ? &slopes[1] : NULL);
    for (int part = PAIL_NET_VALUES; part <= parts; part *= 2) {
        if (!(parts & part))
            continue;
        const Weights *pair[2] = {part == PAIL_NET_DU ? &slopes[0] : &values[0],
                                  part == PAIL_NET_DV ? &slopes[1] : &values[1]};
        if (net->rational)
            blend_rational(net, values, part == PAIL_NET_VALUES ? NULL : pair, (Target){channels, stride});
        else
            blend(net, pair[0], pair[1], (Target){channels, stride});
        channels += net->width * stride;
    }
}

static bool find_hull(const PailNet *net, const PailDomain *domain, PailHull *hull)
{
    Weights weights[2];
    for (int axis = 0; axis < 2; axis++) {
        hull_weights(&net->axes[axis], domain->range[axis], &weights[axis]);
        hull->counts[axis] = weights[axis].count;
    }
    Target target = {hull->channels, PAIL_HULL_STRIDE};
    if (net->rational)
        return blend_rational(net, weights, NULL, target);
    blend(net, &weights[0], &weights[1], target);
    return true;
}

/* ---- Bounds */

PAIL_INLINE PailBound bound_rows(const PailNet *net, int order, const Weights weights[2])
{
    /* The upper half holds the negated points, so that one minimum finds both corners. */
    PailWide least = pail_wide(INFINITY);
    for (int j = 0; j < weights[1].count; j++) {
        PailDouble4 row[PAIL_NET_MAX_ORDER];
        blend_row(net, order, &weights[1], j, row);
        for (int i = 0; i < weights[0].count; i++) {
            PailFloat4 point = __builtin_convertvector(blend_point(row, order, &weights[0], i), PailFloat4);
            least = pail_wide_min(__builtin_shufflevector(point, -point, 0, 1, 2, 2, 4, 5, 6, 6), least);
        }
    }
    /* One unit in the last place covers a point that rounds the other way. */
    least -= pail_wide_largest(pail_wide_abs(least)) * 0x1p-23f;
    return (PailBound){{least[0], least[1], least[2]}, {-least[4], -least[5], -least[6]}};
}

static bool bound_rational(const PailNet *net, const PailDomain *domain, PailBound *bound)
{
    PailHull hull;
    if (!find_hull(net, domain, &hull))
        return false;
    *bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < hull.counts[0] * hull.counts[1]; i++)
        *bound = pail_bound_add(*bound, pail_vec3_get(hull.channels, PAIL_HULL_STRIDE, i));
    *bound = pail_bound_pad(*bound, pail_vec3_length(pail_bound_centre(*bound)) * 0x1p-22f);
    return true;
}

static bool find_bound(const PailNet *net, const PailDomain *domain, PailBound *bound)
{
    if (net->rational)
        return bound_rational(net, domain, bound);
    Weights weights[2];
    hull_weights(&net->axes[0], domain->range[0], &weights[0]);
    hull_weights(&net->axes[1], domain->range[1], &weights[1]);
    if (weights[0].order == 2)
        *bound = bound_rows(net, 2, weights);
    else if (weights[0].order == 3)
        *bound = bound_rows(net, 3, weights);
    else if (weights[0].order == 4)
        *bound = bound_rows(net, 4, weights);
    else
        *bound = bound_rows(net, weights[0].order, weights);
    return true;
}

const PailNetKernels PAIL_KERNEL(pail_net_kernels) = {evaluate, find_hull, find_bound};
