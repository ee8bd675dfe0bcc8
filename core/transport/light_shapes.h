/* Directions toward the shapes of lights, eight at a time, and their densities by solid angle.
 *
 * A view is a shape as a receiver sees it. sample() maps the unit square to its directions, and intersect()
 * says what a direction finds. Sampling and intersection both end in intersect(), so they agree. A shape that
 * looks small is sampled by area, which is as good there, and needs no difference of nearly equal angles. */
#pragma once

#include "shading/directions.h"

/* In steradians. */
#define PAIL_SMALL_SOLID_ANGLE 0.02f

typedef struct {
    PailMask inside;
    PailWide distance, density;
} PailLightIntersection;

PAIL_INLINE PailWide pail_safe_sqrt(PailWide x)
{
    return pail_wide_sqrt(pail_wide_max(x, pail_wide(0)));
}

/* ---- Cones: spheres and suns */

typedef struct {
    PailWide3 axis;
    PailWide versine;  /* 1 less the cosine of the half angle */
    PailWide distance; /* of the centre */
} PailConeView;

/* Below this, directions in floats cannot tell inside from outside. */
#define PAIL_POINT_VERSINE 1e-9f

/* From inside, a sphere is a point at its centre. */
PAIL_INLINE PailConeView pail_sphere_view(PailWide3 to_centre, PailWide radius)
{
    PailWide distance =
        pail_wide_sqrt(pail_wide_max(pail_wide3_dot(to_centre, to_centre), pail_wide(1e-30f)));
    PailWide inverse = 1 / distance, sine = radius * inverse, square = sine * sine;
    PailWide versine = square / (1 + pail_safe_sqrt(1 - square));
    return (PailConeView){pail_wide3_scale(to_centre, inverse),
                          pail_wide_keep(pail_wide_less(radius, distance), versine), distance};
}

PAIL_INLINE PailMask pail_cone_has_size(const PailConeView *view)
{
    return pail_wide_less(pail_wide(PAIL_POINT_VERSINE), view->versine);
}

PAIL_INLINE PailWide pail_cone_sine_squared(const PailConeView *view)
{
    return view->versine * (2 - view->versine);
}

PAIL_INLINE PailWide3 pail_cone_sample(const PailConeView *view, PailWide u, PailWide v)
{
    PailWide versine = u * view->versine;
    return pail_direction_about(view->axis, pail_wide_sqrt(versine * (2 - versine)), 1 - versine, v);
}

PAIL_INLINE PailLightIntersection pail_cone_intersect(const PailConeView *view, PailWide3 direction)
{
    PailWide3 chord = pail_wide3_sub(direction, view->axis);
    PailWide versine = 0.5f * pail_wide3_dot(chord, chord);
    PailWide depth = pail_safe_sqrt(pail_cone_sine_squared(view) - versine * (2 - versine));
    return (PailLightIntersection){pail_wide_less_equal(versine, view->versine) & pail_cone_has_size(view),
                                   view->distance * pail_wide_max(1 - versine - depth, pail_wide(1e-6f)),
                                   1 / (2 * PAIL_PI * view->versine)};
}

/* ---- Panels: rectangles and discs
 *
 * In the panel's axes with the receiver at the origin, it lies in the plane at z = `depth`. Sampling covers
 * the part from `low` to `high`. After Urena, Fajardo and King, "An Area-Preserving Parametrization for
 * Spherical Rectangles" (2013). */

typedef struct {
    PailWide3 axes[3];
    PailWide centre[2], half[2], depth;
    PailWide low[2], high[2];
    PailWide low_angle, solid_angle; /* the first lies between x = 0 and low[0] */
    PailMask disc, faces;
    PailMask by_angle, by_radius; /* other lanes are sampled by the area of the rectangle */
} PailPanelView;

/* The signed solid angle of the strip between x = 0 and `x`, as the difference of two arctangents. */
PAIL_INLINE PailWide pail_panel_strip(const PailPanelView *view, PailWide x)
{
    PailWide square = x * x + view->depth * view->depth, slope = x / view->depth;
    PailWide low = slope * view->low[1] / pail_wide_sqrt(square + view->low[1] * view->low[1]);
    PailWide high = slope * view->high[1] / pail_wide_sqrt(square + view->high[1] * view->high[1]);
    return pail_wide_atan2(high - low, 1 + low * high);
}

/* `view` has its axes, `half` and `disc`. Light leaves within `spread_tangent`, unless that is 0. */
PAIL_INLINE void pail_panel_view(PailPanelView *view, PailWide3 to_centre, PailWide spread_tangent)
{
    const PailWide zero = pail_wide(0);
    view->depth = pail_wide3_dot(to_centre, view->axes[2]);
    PailMask narrow = pail_wide_less(zero, spread_tangent);
    PailWide reach = pail_wide_select(narrow, view->depth * spread_tangent, pail_wide(INFINITY));
    view->faces = pail_wide_less(zero, view->depth);
    for (int axis = 0; axis < 2; axis++) {
        view->centre[axis] = pail_wide3_dot(to_centre, view->axes[axis]);
        view->low[axis] = pail_wide_max(view->centre[axis] - view->half[axis], -reach);
        view->high[axis] = pail_wide_min(view->centre[axis] + view->half[axis], reach);
        view->faces &= pail_wide_less(view->low[axis], view->high[axis]);
    }
    view->low_angle = pail_panel_strip(view, view->low[0]);
    view->solid_angle = pail_panel_strip(view, view->high[0]) - view->low_angle;
    /* A fifth of the rectangle misses a disc, which pays only close by. */
    PailMask round = view->disc & ~narrow;
    view->by_angle = pail_wide_less(
        pail_wide_select(round, pail_wide(0.5f), pail_wide(PAIL_SMALL_SOLID_ANGLE)), view->solid_angle);
    view->by_radius = round & ~view->by_angle;
}

PAIL_INLINE PailWide pail_sine_toward(PailWide y, PailWide square)
{
    return y / pail_wide_sqrt(square + y * y);
}

PAIL_INLINE PailWide pail_tangent_of_sine(PailWide sine)
{
    return sine / pail_wide_sqrt(pail_wide_max(1 - sine * sine, pail_wide(1e-12f)));
}

/* The place whose strip has `u` of the solid angle, and that has `v` of its sliver. */
PAIL_INLINE void pail_panel_place_by_angle(const PailPanelView *view, PailWide u, PailWide v,
                                           PailWide place[2])
{
    PailWide square = view->depth * view->depth, angle = view->low_angle + u * view->solid_angle;
    PailWide low = pail_sine_toward(view->low[1], square), high = pail_sine_toward(view->high[1], square);
    PailWide sine = pail_wide_sin(angle), gap = high - low * pail_wide_cos(angle);
    PailWide x =
        view->depth * pail_tangent_of_sine(sine / pail_wide_sqrt(gap * gap + low * low * sine * sine));
    place[0] = pail_wide_clamp(x, view->low[0], view->high[0]);
    square += place[0] * place[0];
    PailWide rise =
        pail_wide_lerp(pail_sine_toward(view->low[1], square), pail_sine_toward(view->high[1], square), v);
    place[1] =
        pail_wide_clamp(pail_wide_sqrt(square) * pail_tangent_of_sine(rise), view->low[1], view->high[1]);
}

PAIL_INLINE PailWide3 pail_panel_sample(const PailPanelView *view, PailWide u, PailWide v)
{
    PailWide place[2] = {pail_wide_lerp(view->low[0], view->high[0], u),
                         pail_wide_lerp(view->low[1], view->high[1], v)};
    if (pail_mask_any(view->by_angle)) {
        PailWide even[2];
        pail_panel_place_by_angle(view, u, v, even);
        for (int axis = 0; axis < 2; axis++)
            place[axis] = pail_wide_select(view->by_angle, even[axis], place[axis]);
    }
    for (int axis = 0; axis < 2 && pail_mask_any(view->by_radius); axis++) {
        PailWide offset = pail_wide_sqrt(u) * pail_wide_sine(2 * PAIL_PI * v, 0.5f * (float)axis);
        place[axis] =
            pail_wide_select(view->by_radius, view->centre[axis] + view->half[axis] * offset, place[axis]);
    }
    return pail_wide3_normalize(pail_wide3_combine(view->axes, place[0], place[1], view->depth));
}

/* Where a direction meets the panel's plane at `distance`: from -1 to 1 on the panel. */
PAIL_INLINE void pail_panel_place(const PailPanelView *view, PailWide3 direction, PailWide distance,
                                  PailWide place[2])
{
    for (int axis = 0; axis < 2; axis++)
        place[axis] =
            (distance * pail_wide3_dot(direction, view->axes[axis]) - view->centre[axis]) / view->half[axis];
}

/* `sampled` directions are on the rectangle, whatever rounding says. */
PAIL_INLINE PailLightIntersection pail_panel_intersect(const PailPanelView *view, PailWide3 direction,
                                                       bool sampled)
{
    const PailWide one = pail_wide(1);
    PailWide cosine = pail_wide3_dot(direction, view->axes[2]), distance = view->depth / cosine, place[2];
    pail_panel_place(view, direction, distance, place);
    PailMask in_rectangle = sampled ? pail_wide_int(-1)
                                    : pail_wide_less_equal(pail_wide_abs(place[0]), one) &
                                          pail_wide_less_equal(pail_wide_abs(place[1]), one);
    PailMask in_disc = pail_wide_less_equal(place[0] * place[0] + place[1] * place[1], one);
    PailWide area = pail_wide_select(view->by_radius, PAIL_PI * view->half[0] * view->half[1],
                                     (view->high[0] - view->low[0]) * (view->high[1] - view->low[1]));
    return (PailLightIntersection){
        view->faces & pail_wide_less(pail_wide(0), cosine) & in_rectangle & (in_disc | ~view->disc), distance,
        pail_wide_select(view->by_angle, 1 / view->solid_angle, distance * distance / (cosine * area))};
}

/* ---- Triangles
 *
 * After Arvo, "Stratified Sampling of Spherical Triangles" (1995). */

typedef struct {
    PailWide3 corner, edges[2]; /* from the receiver */
    PailWide3 normal;
    PailWide area;
    PailWide height; /* of the receiver, along the normal */
    PailWide3 toward[3];
    PailWide solid_angle;
    PailMask by_angle;
} PailTriangleView;

/* `view` has its corner, edges, normal and area. */
PAIL_INLINE void pail_triangle_view(PailTriangleView *view)
{
    view->height = -pail_wide3_dot(view->corner, view->normal);
    PailWide volume = 2 * view->area * pail_wide_abs(view->height);
    for (int i = 0; i < 3; i++) {
        PailWide3 corner = i == 0 ? view->corner : pail_wide3_add(view->corner, view->edges[i - 1]);
        PailWide inverse = 1 / pail_wide_sqrt(pail_wide3_dot(corner, corner));
        view->toward[i] = pail_wide3_scale(corner, inverse);
        volume *= inverse;
    }
    const PailWide3 *toward = view->toward;
    PailWide cosines = pail_wide3_dot(toward[0], toward[1]) + pail_wide3_dot(toward[1], toward[2]) +
                       pail_wide3_dot(toward[2], toward[0]);
    view->solid_angle = 2 * pail_wide_atan2(volume, 1 + cosines);
    view->by_angle = pail_wide_less(pail_wide(PAIL_SMALL_SOLID_ANGLE), view->solid_angle);
}

/* Cuts the arc from a to c where the triangle has `u` of its solid angle, and goes from b toward the cut. */
PAIL_INLINE PailWide3 pail_triangle_sample_by_angle(const PailTriangleView *view, PailWide u, PailWide v)
{
    PailWide3 a = view->toward[0], b = view->toward[1], c = view->toward[2];
    PailWide3 east = pail_wide3_normalize(pail_wide3_sub(c, pail_wide3_scale(a, pail_wide3_dot(a, c))));
    PailWide half = 0.5f * u * view->solid_angle, sine = pail_wide_sin(half);
    /* Their ratio is the tangent of half the arc to the cut. */
    PailWide rise = (1 + pail_wide3_dot(a, b)) * sine;
    PailWide run = pail_wide_abs(pail_wide3_dot(a, pail_wide3_cross(b, east))) * pail_wide_cos(half) -
                   pail_wide3_dot(b, east) * sine;
    PailWide3 cut = pail_wide3_normalize(
        pail_wide3_add(pail_wide3_scale(a, run * run - rise * rise), pail_wide3_scale(east, 2 * rise * run)));
    PailWide3 chord = pail_wide3_sub(cut, b);
    PailWide versine = 0.5f * pail_wide3_dot(chord, chord);
    PailWide3 across = pail_wide3_add(chord, pail_wide3_scale(b, versine));
    PailWide share = pail_safe_sqrt(v * (2 - v * versine) / pail_wide_max(2 - versine, pail_wide(1e-7f)));
    return pail_wide3_add(pail_wide3_scale(b, 1 - v * versine), pail_wide3_scale(across, share));
}

PAIL_INLINE PailWide3 pail_triangle_sample(const PailTriangleView *view, PailWide u, PailWide v)
{
    PailWide root = pail_wide_sqrt(u);
    PailWide3 point = pail_wide3_combine((PailWide3[]){view->corner, view->edges[0], view->edges[1]},
                                         pail_wide(1), root * (1 - v), root * v);
    if (pail_mask_any(view->by_angle))
        point = pail_wide3_select(view->by_angle, pail_triangle_sample_by_angle(view, u, v), point);
    return pail_wide3_normalize(point);
}

/* For a direction that is known to meet the triangle. */
PAIL_INLINE PailLightIntersection pail_triangle_intersect(const PailTriangleView *view, PailWide3 direction)
{
    PailWide cosine = -pail_wide3_dot(direction, view->normal), distance = view->height / cosine;
    return (PailLightIntersection){
        pail_wide_less(pail_wide(0), distance), distance,
        pail_wide_select(view->by_angle, 1 / view->solid_angle,
                         distance * distance / (pail_wide_abs(cosine) * view->area))};
}
