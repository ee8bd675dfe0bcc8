/* Making nets, and what their hulls tell about them. */
#include "geometry/net.h"

void pail_net_transform(PailDouble4 *points, int count, const PailMatrix *matrix)
{
    /* Round coordinates often blend to a number exactly between two floats, where the noise of the arithmetic
     * would decide, and differently on either side of an edge. This settles such ties. */
    const PailDouble4 tie_breaker = {1 + 0x1p-40, 1 + 0x1p-40, 1 + 0x1p-40, 1};
    PailDouble4 rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] =
            (PailDouble4){matrix->m[i][0], matrix->m[i][1], matrix->m[i][2], matrix->m[i][3]} * tie_breaker;
    for (int i = 0; i < count; i++) {
        PailDouble4 p = points[i];
        points[i] = rows[0] * p[0] + rows[1] * p[1] + rows[2] * p[2] + rows[3] * p[3];
    }
}

static void convert_curve(PailDouble4 *points, int spacing, const PailConversion *conversion)
{
    PailDouble4 controls[PAIL_NET_MAX_ORDER];
    for (int k = 0; k < conversion->order; k++)
        controls[k] = points[k * spacing];
    for (int i = 0; i < conversion->order; i++) {
        PailDouble4 sum = {0};
        for (int k = 0; k < conversion->order; k++)
            sum += controls[k] * conversion->weights[i][k];
        points[i * spacing] = sum;
    }
}

void pail_net_convert(PailDouble4 *points, const PailConversion conversions[2])
{
    int columns = conversions[0].order;
    for (int row = 0; row < conversions[1].order; row++)
        convert_curve(points + row * columns, 1, &conversions[0]);
    for (int column = 0; column < columns; column++)
        convert_curve(points + column, columns, &conversions[1]);
}

/* For a net with no hull. Between samples, a smooth function strays by an eighth of its second difference.
 * Allowing half of it covers the tight bends beside creases and extraordinary vertices too. */
static PailBound sampled_bound(const PailNet *net, const PailDomain *domain)
{
    enum { SIDE = 5, COUNT = SIDE * SIDE };
    const PailDivision divisions[2] = {{domain->range[0][0], domain->range[0][1], SIDE - 1},
                                       {domain->range[1][0], domain->range[1][1], SIDE - 1}};
    float channels[3 * COUNT];
    float low[3];
    float high[3];
    pail_net_evaluate(net, PAIL_NET_VALUES, divisions, channels, COUNT);
    for (int component = 0; component < 3; component++) {
        const float *p = channels + component * COUNT;
        float least = INFINITY;
        float most = -INFINITY;
        float bends[2] = {0, 0};
        for (int i = 0; i < COUNT; i++) {
            least = pail_min(p[i], least);
            most = pail_max(p[i], most);
            if (i % SIDE >= 2)
                bends[0] = pail_max(fabsf(p[i] - 2 * p[i - 1] + p[i - 2]), bends[0]);
            if (i >= 2 * SIDE)
                bends[1] = pail_max(fabsf(p[i] - 2 * p[i - SIDE] + p[i - 2 * SIDE]), bends[1]);
        }
        float margin = (bends[0] + bends[1]) / 2 + pail_max(-least, most) * 0x1p-22f;
        low[component] = least - margin;
        high[component] = most + margin;
    }
    return (PailBound){pail_vec3_load(low), pail_vec3_load(high)};
}

PailBound pail_net_bound(const PailNet *net, const PailDomain *domain)
{
    PailBound bound;
    if (!net->evaluator && PAIL_KERNEL_CHOOSE(pail_net_kernels)->bound(net, domain, &bound))
        return bound;
    return sampled_bound(net, domain);
}

typedef struct {
    float x, y;
} Direction;

static float cross(Direction a, Direction b)
{
    return a.x * b.y - a.y * b.x;
}

static float dot(Direction a, Direction b)
{
    return a.x * b.x + a.y * b.y;
}

/* The two outermost directions, in the picture, of the hull's edges along one axis. False when the edges
 * spread over half a turn or more. */
static bool find_fan(const PailHull *hull, int axis, Direction fan[2])
{
    const float *x = hull->channels;
    const float *y = hull->channels + PAIL_HULL_STRIDE;
    int columns = hull->counts[0];
    int next = axis ? columns : 1;
    int first = axis ? columns / 2 : hull->counts[1] / 2 * columns;
    int last = first + (hull->counts[axis] - 1) * next;
    Direction middle = fan[0] = fan[1] = (Direction){x[last] - x[first], y[last] - y[first]};
    for (int row = 0; row < hull->counts[1] - axis; row++) {
        for (int i = row * columns; i < (row + 1) * columns - !axis; i++) {
            Direction edge = {x[i + next] - x[i], y[i + next] - y[i]};
            if (!(dot(edge, middle) > 0) && dot(edge, edge) != 0)
                return false;
            if (cross(fan[0], edge) < 0)
                fan[0] = edge;
            else if (cross(fan[1], edge) > 0)
                fan[1] = edge;
        }
    }
    return true;
}

bool pail_net_faces_away(const PailNet *net, const PailDomain *domain, const PailVec3 *eye, float side)
{
    /* The squared sine of a safety angle: perspective bends tangents slightly out of their fans. */
    const float margin = 0.003f;
    PailHull hull;
    if (net->evaluator || !PAIL_KERNEL_CHOOSE(pail_net_kernels)->hull(net, domain, &hull))
        return false;
    for (int i = 0; eye && i < hull.counts[0] * hull.counts[1]; i++) {
        PailVec3 p = pail_vec3_sub(pail_vec3_get(hull.channels, PAIL_HULL_STRIDE, i), *eye);
        if (!(p.z > 0))
            return false;
        pail_vec3_set(hull.channels, PAIL_HULL_STRIDE, i, pail_vec3_scale(p, 1 / p.z));
    }

    Direction u[2];
    Direction v[2];
    if (!find_fan(&hull, 0, u) || !find_fan(&hull, 1, v))
        return false;
    for (int i = 0; i < 4; i++) {
        Direction a = u[i & 1];
        Direction b = v[i >> 1];
        float turn = side * cross(a, b);
        if (!(turn > 0 && turn * turn > margin * dot(a, a) * dot(b, b)))
            return false;
    }
    return true;
}
