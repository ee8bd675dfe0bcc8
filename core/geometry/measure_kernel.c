/* pail_dicer_project() and pail_rate_length(), widened and applied to whole lattices. */
#include "base/wide3.h"
#include "geometry/measure.h"

#include <float.h>

/* How far a micropolygon's edge may stray from the surface, as a fraction of its ideal length. */
static const float chord_tolerance = 0.06f;

/* Of a second difference, as a fraction of the distance from the eye. */
static const float rounding = 4 * FLT_EPSILON;

/* Where a line is unevenly parameterised, no part of it is diced more coarsely than this. */
static const float least_density = 0.8f;

/* Sheared micropolygons grow until they have this part of the area that is asked for, or to this length. */
static const float least_sheared_area = 0.5f;
static const float most_slack = 8;

typedef struct {
    PailWide x, y, inverse_w;
} ProjectedPoint;

PAIL_INLINE PailWide length_squared(PailWide3 a)
{
    return pail_wide3_dot(a, a);
}

PAIL_INLINE PailWide along(const float row[4], PailWide3 a)
{
    return a.x * row[0] + a.y * row[1] + a.z * row[2];
}

PAIL_INLINE ProjectedPoint project_point(const PailDicer *dicer, PailWide3 p)
{
    PailWide x = along(dicer->to_raster[0], p) + dicer->to_raster[0][3];
    PailWide y = along(dicer->to_raster[1], p) + dicer->to_raster[1][3];
    PailWide w = along(dicer->to_raster[2], p) + dicer->to_raster[2][3];
    PailWide ahead = pail_wide_max(pail_wide_max(w, w * -PAIL_BEHIND_FACTOR), pail_wide(dicer->nearest));
    PailWide aside =
        pail_wide_max(pail_wide_abs(x) * dicer->inverse_reach[0], pail_wide_abs(y) * dicer->inverse_reach[1]);
    PailWide inverse = 1 / pail_wide_max(aside, ahead);
    return (ProjectedPoint){x * inverse, y * inverse, inverse};
}

typedef struct {
    float x[PAIL_PROBE_STRIDE], y[PAIL_PROBE_STRIDE], scale[PAIL_PROBE_STRIDE];
} ProjectedPoints;

/* The most that the scale can be within `radius` of probes whose own is `scale`. It falls off outside the
 * view, and a long lens may see only what lies between the probes. */
PAIL_INLINE PailWide scale_within(const PailDicer *dicer, PailWide3 probe, PailWide scale, PailWide radius)
{
    PailWide w = along(dicer->to_raster[2], probe) + dicer->to_raster[2][3];
    PailWide ahead = pail_wide_max(pail_wide_max(w, w * -PAIL_BEHIND_FACTOR), pail_wide(dicer->nearest));
    float slope = dicer->focal_length * pail_max(dicer->inverse_reach[0], dicer->inverse_reach[1]);
    return dicer->focal_length / pail_wide_max(dicer->focal_length / scale - slope * radius, ahead);
}

/* For each probe, the length of the edge to the probe `next` after it, and the bend at that probe. */
PAIL_INLINE void measure_edges(const PailDicer *dicer, PailRate rate, const float *probes,
                               const ProjectedPoints *seen, int next, float *lengths, float *bends)
{
    for (int i = 0; i < PAIL_PROBE_COUNT - 1; i += PAIL_LANES) {
        PailWide3 middle = pail_wide3_load(probes + i + next, PAIL_PROBE_STRIDE, 0);
        PailWide3 edge = pail_wide3_sub(middle, pail_wide3_load(probes + i, PAIL_PROBE_STRIDE, 0));
        PailWide3 next_edge =
            pail_wide3_sub(pail_wide3_load(probes + i + 2 * next, PAIL_PROBE_STRIDE, 0), middle);
        PailWide3 bend = pail_wide3_sub(next_edge, edge);
        PailWide x = pail_wide_load(seen->x + i + next) - pail_wide_load(seen->x + i);
        PailWide y = pail_wide_load(seen->y + i + next) - pail_wide_load(seen->y + i);
        PailWide scale = pail_wide_load(seen->scale + i + next);
        PailWide least = pail_wide_max(scale, pail_wide_load(seen->scale + i)) * rate.least_slant;
        PailWide on_screen = x * x + y * y;
        PailWide most = PAIL_MOST_OVERDICING * PAIL_MOST_OVERDICING * on_screen +
                        rate.edge_on_pixels * rate.edge_on_pixels;
        pail_wide_store(lengths + i,
                        pail_wide_sqrt(pail_wide_max(
                            on_screen, pail_wide_min(least * least * length_squared(edge), most))));
        /* The camera's grids are measured again once their length has split them, and those of rays are not.
         */
        if (rate.shape_only && !dicer->settings.uniform)
            scale =
                scale_within(dicer, middle, scale,
                             pail_wide_sqrt(pail_wide_max(length_squared(edge), length_squared(next_edge))));
        /* Halving does not straighten a bend that is only rounding. */
        PailMask real = pail_wide_less(length_squared(middle) * (rounding * rounding), length_squared(bend));
        pail_wide_store(bends + i,
                        pail_wide_select(real, length_squared(bend) * scale * scale, pail_wide(0)));
    }
}

/* Element k of each line along `axis`, with a line in each lane. */
PAIL_INLINE PailWide across_lines(const float *values, int axis, int k)
{
    const float *p = values + (axis ? k * PAIL_PROBE_SIDE : k);
    return axis ? pail_wide_load(p) : (PailWide){p[0], p[5], p[10], p[15], p[20]};
}

PAIL_INLINE void measure_axis(const PailDicer *dicer, PailRate rate, const float *probes,
                              const ProjectedPoints *seen, int axis, PailMeasures *measures)
{
    float lengths[PAIL_PROBE_COUNT];
    float bends[PAIL_PROBE_COUNT];
    measure_edges(dicer, rate, probes, seen, axis ? PAIL_PROBE_SIDE : 1, lengths, bends);

    PailWide parts[4];
    for (int k = 0; k < 4; k++)
        parts[k] = across_lines(lengths, axis, k);
    PailWide total = (parts[0] + parts[3]) + (parts[1] + parts[2]);
    PailWide longest = pail_wide_max(pail_wide_max(parts[0], parts[3]), pail_wide_max(parts[1], parts[2]));
    PailWide for_length = pail_wide_max(total, longest * (4 * least_density)) * rate.steps_per_pixel;

    /* With n steps, a chord strays by an eighth of the second difference, times (4 / n)^2. */
    PailWide bend = pail_wide_max(across_lines(bends, axis, 0), across_lines(bends, axis, 1));
    bend = pail_wide_sqrt(pail_wide_max(bend, across_lines(bends, axis, 2)));
    PailWide for_shape = pail_wide_sqrt(bend * (2 * rate.steps_per_pixel / chord_tolerance));

    memcpy(measures->for_length[axis], &for_length, sizeof measures->for_length[axis]);
    memcpy(measures->for_shape[axis], &for_shape, sizeof measures->for_shape[axis]);
}

static void measure(const PailDicer *dicer, PailRate rate, const float *probes, PailMeasures *measures)
{
    ProjectedPoints seen;
    for (int i = 0; i < PAIL_PROBE_COUNT; i += PAIL_LANES) {
        ProjectedPoint projected = project_point(dicer, pail_wide3_load(probes + i, PAIL_PROBE_STRIDE, 0));
        pail_wide_store(seen.x + i, projected.x);
        pail_wide_store(seen.y + i, projected.y);
        pail_wide_store(seen.scale + i, projected.inverse_w * dicer->focal_length);
    }
    measure_axis(dicer, rate, probes, &seen, 0, measures);
    measure_axis(dicer, rate, probes, &seen, 1, measures);
}

/* How a point moves in the picture, times its w. */
PAIL_INLINE PailWide3 project_tangent(const PailDicer *dicer, ProjectedPoint seen, PailWide3 tangent)
{
    PailWide w = along(dicer->to_raster[2], tangent);
    return (PailWide3){along(dicer->to_raster[0], tangent) - seen.x * w,
                       along(dicer->to_raster[1], tangent) - seen.y * w, pail_wide(0)};
}

static void find_slack(const PailDicer *dicer, PailSurfaceChannels points, float *slack)
{
    const int stride = points.stride;
    for (int i = 0; i < stride; i += PAIL_LANES) {
        ProjectedPoint seen = project_point(dicer, pail_wide3_load(points.P + i, stride, 0));
        PailWide3 a = project_tangent(dicer, seen, pail_wide3_load(points.dPdu + i, stride, 0));
        PailWide3 b = project_tangent(dicer, seen, pail_wide3_load(points.dPdv + i, stride, 0));
        PailWide sine = pail_wide_abs(a.x * b.y - a.y * b.x) /
                        (pail_wide_sqrt(length_squared(a)) * pail_wide_sqrt(length_squared(b)));
        pail_wide_store(slack + i, pail_wide_clamp(pail_wide_sqrt(least_sheared_area / sine), pail_wide(1),
                                                   pail_wide(most_slack)));
    }
}

static void ideal_steps(const PailDicer *dicer, PailRate rate, PailSurfaceChannels points, int axis,
                        const float *slack, float *steps)
{
    const int stride = points.stride;
    float least = rate.least_slant * dicer->focal_length;
    for (int i = 0; i < stride; i += PAIL_LANES) {
        ProjectedPoint seen = project_point(dicer, pail_wide3_load(points.P + i, stride, 0));
        PailWide3 tangent = pail_wide3_load((axis ? points.dPdv : points.dPdu) + i, stride, 0);
        if (slack) {
            PailWide divisor = pail_wide_load(slack + i);
            tangent = (PailWide3){tangent.x / divisor, tangent.y / divisor, tangent.z / divisor};
        }
        PailWide speed = pail_wide_sqrt(pail_wide_max(length_squared(project_tangent(dicer, seen, tangent)),
                                                      least * least * length_squared(tangent)));
        pail_wide_store(steps + i,
                        1 / pail_wide_max(speed * seen.inverse_w * rate.steps_per_pixel, pail_wide(1)));
    }
}

static float find_normals(PailSurfaceChannels points, float scale, float *normals, float *squares)
{
    const int stride = points.stride;
    PailWide longest = pail_wide(0);
    PailWide shortest = pail_wide(INFINITY);
    for (int i = 0; i < stride; i += PAIL_LANES) {
        PailWide3 a = pail_wide3_load(points.dPdu + i, stride, 0);
        PailWide3 b = pail_wide3_load(points.dPdv + i, stride, 0);
        PailWide3 normal = {(a.y * b.z - a.z * b.y) * scale, (a.z * b.x - a.x * b.z) * scale,
                            (a.x * b.y - a.y * b.x) * scale};
        pail_wide_store(squares + i, length_squared(normal));
        PailWide unit = 1 / pail_wide_sqrt(pail_wide_max(length_squared(normal), pail_wide(FLT_MIN)));
        pail_wide_store(normals + i, normal.x * unit);
        pail_wide_store(normals + stride + i, normal.y * unit);
        pail_wide_store(normals + 2 * stride + i, normal.z * unit);
        longest = pail_wide_max(length_squared(normal), longest);
        shortest = pail_wide_min(length_squared(normal), shortest);
    }
    float negligible = pail_wide_largest(longest) * 1e-8f;
    return pail_wide_smallest(shortest) <= negligible ? negligible : -1;
}

const PailMeasureKernels PAIL_KERNEL(pail_measure_kernels) = {measure, ideal_steps, find_slack, find_normals};
