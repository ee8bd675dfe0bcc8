/* How a primitive becomes triangles for rays, and which other primitives and frames can use the same ones.
 *
 * A shape is diced in a space of its own, the mesh space, in which a unit is about a pixel:
 *
 *   polygons that are flat enough    as they are, in one mesh for every view
 *   curved shapes                    at the power of two above the finest rate that any part needs
 *   the rest                         in camera space, as finely as each part looks
 *
 * The rest are displaced shapes, whose shaders see the camera; those of which one end is far nearer than the
 * other; and those that no affine matrix places. */
#pragma once

#include "base/hash.h"
#include "geometry/piece.h"
#include "trace/cache.h"

/* What a primitive's shaders mean for rays. */
typedef struct {
    bool opaque; /* to shadow rays */
    bool displaced;
    bool may_emit;
    bool needs_slopes;         /* a cut-out whose normals or tangents come from derivatives */
    uint64_t cut_out_key;      /* equal for primitives that have the same PailCutOut; 0 for none */
    uint64_t displacement_key; /* a hash of all that the displaced points depend on, but shape and camera */
    uint64_t material_key;     /* equal for primitives whose hits can be shaded together; 0 for none */
} PailRayTraits;

static inline uint64_t pail_hash_matrix(uint64_t key, const PailMatrix *matrix)
{
    for (int row = 0; row < 4; row++)
        key = pail_hash_floats(key, matrix->m[row], 4);
    return key;
}

typedef enum { PAIL_DICE_UNIFORM, PAIL_DICE_SMOOTH, PAIL_DICE_DISPLACED } PailRayDicing;

PailDicer *pail_ray_dicer_new(const PailRayCache *cache, const PailCamera *camera, PailRayDicing dicing);

/* A camera with its dicers, as a GLib atomic reference-counted box: meshes outlive their frame. */
typedef struct {
    PailCamera camera; /* without its arrays */
    uint64_t hash;
    PailDicer *smooth, *displaced;
} PailRayView;

PailRayView *pail_ray_view_new(const PailRayCache *cache, const PailCamera *camera);
void pail_ray_view_unref(PailRayView *view);

typedef struct {
    PailMeshKey key;
    PailRayDicing dicing;
    bool as_is; /* it has no more triangles than its shape */
    /* For uniform dicing. The proxy's shape is the primitive's, `shape_scale` times smaller. */
    PailMatrix proxy_to_mesh;
    float shape_scale;
    float sphere_radius; /* in mesh space, of a sphere that is still one there; else 0 */
} PailTessellation;

typedef struct {
    PailRayCache *cache;
    const PailCamera *camera; /* the frame's */
    PailRayView *view;
} PailTessellator;

PailTessellation pail_tessellation_choose(const PailTessellator *tessellator, const PailPrimitive *primitive,
                                          const PailRayTraits *traits);

/* The primitive that is diced in place of the frame's. It points into no frame, only at shapes. */
typedef struct {
    PailPrimitive primitive;
    PailAttributes attributes;
    PailShaderInstance displacement;
    PailShape quadric;
    PailPose poses[];
} PailRayProxy;

/* Free it with g_free(). */
PailRayProxy *pail_ray_proxy_new(const PailTessellator *tessellator, const PailPrimitive *primitive,
                                 const PailTessellation *tessellation);

/* From the mesh's space to the rays', given the same from object space. */
PailMatrix pail_tessellation_place(const PailTessellation *tessellation, const PailMatrix *object_to_camera);

/* For each axis of the space that `from_object` leads to, how far rounding may move a primitive's points. */
PailVec3 pail_primitive_rounding(PailRayCache *cache, const PailPrimitive *primitive,
                                 const PailMatrix *from_object);
