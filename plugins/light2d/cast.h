/* Finds what packets of rays meet. Kernels are compiled once per instruction set, which PAIL_ISA names. */
#pragma once

#include "base/cpu.h"
#include "scene.h"
#include "spans.h"

#define light2d_cast PAIL_KERNEL(light2d_cast)
#define light2d_hit_normals PAIL_KERNEL(light2d_hit_normals)

typedef struct {
    PailWide x, y;
} Vectors;

typedef struct {
    Vectors origin, direction; /* of unit length */
    PailMask active;
} Rays;

typedef struct {
    PailWideInt medium; /* the solid at the ray's origin */
    PailWideInt solid;  /* whose boundary comes first; LIGHT2D_AIR if there is none */
    Crossing crossing;
    PailMask entering;
    int box_tests, primitive_tests; /* of the whole packet */
} Hits;

typedef struct {
    Vectors outward;
    PailWide error; /* a point that is moved this far from the hit is clear of the surface */
} Normals;

PAIL_INLINE PailWide dot(Vectors a, Vectors b)
{
    return a.x * b.x + a.y * b.y;
}

PAIL_INLINE Vectors along(Vectors from, Vectors direction, PailWide distance)
{
    return (Vectors){from.x + direction.x * distance, from.y + direction.y * distance};
}

PAIL_INLINE Vectors normalize(Vectors vector)
{
    PailWide scale = 1 / pail_wide_sqrt(pail_wide_max(dot(vector, vector), pail_wide(1e-36f)));
    return (Vectors){vector.x * scale, vector.y * scale};
}

/* Looks no farther than `max_distance`; at 0 it finds just the medium. `scratch` has the scene's
 * span_capacity. */
void light2d_cast(const Light2dScene *scene, const Rays *rays, float max_distance, Span *scratch, Hits *hits);

/* The normals point out of the solid, so into a shape that was subtracted from it. */
Normals light2d_hit_normals(const Light2dScene *scene, const Rays *rays, const Hits *hits);
