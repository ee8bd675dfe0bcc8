/* The top level: a frame's primitives as instances of meshes, under one hierarchy of their bounds.
 *
 * Nothing is built until the first ray. The hierarchy names primitives by their index, so frames that differ
 * only in lights or materials share it. A primitive becomes an instance, and is given its mesh, when a ray
 * first enters its bound. A procedural is expanded then, into a group with a hierarchy of its own. */
#pragma once

#include "base/once_table.h"
#include "scene/frame.h"
#include "trace/ray_mesh.h"

typedef enum {
    PAIL_RAY_SPECULAR,
    PAIL_RAY_DIFFUSE,
    PAIL_RAY_TRANSMISSION,
    PAIL_RAY_CAMERA,
    PAIL_RAY_KIND_COUNT
} PailRayKind;

typedef struct {
    uint64_t count, box_tests, primitive_tests, hits;
    uint64_t cached;            /* the paths that ended in the radiance cache */
    uint64_t lanes, lanes_used; /* of the vectors in which paths scattered */
    uint64_t shapes_built, top_levels_built;
    double build_seconds;
    double seconds; /* in building and traversal, not in shading the hits */
} PailRayCounts;

typedef struct PailRayScene PailRayScene;

/* The frame and the cache outlive it. `cancelled` may be NULL. */
PailRayScene *pail_ray_scene_new(PailRayCache *cache, const PailFrame *frame, const atomic_bool *cancelled);

/* These two only while no thread traces. */
void pail_ray_scene_free(PailRayScene *scene);
/* Asks the shaders anew about displaced primitives, since a displacement may read lights. */
void pail_ray_scene_relight(PailRayScene *scene);

/* ---- The rest is for core/trace. */

/* A primitive, its mesh, and the matrices between them at shutter open. What every ray reads comes first. */
typedef struct {
    PailResidentSlot *mesh; /* NULL for a procedural */
    int step_count;         /* 1 unless the matrix changes */
    bool seen_by[PAIL_RAY_KIND_COUNT];
    bool seen_by_all;
    bool blocks;                   /* any hit on it ends a shadow ray */
    bool is_solid;                 /* it bounds one */
    bool has_levels;               /* of detail, so only some rays see it */
    bool moves;                    /* by its matrices or in its mesh */
    bool mirrors;                  /* its matrix turns the winding of triangles over */
    bool has_normals, has_colours; /* the primvars "N" and "Cs" */
    PailMatrix aligned_to_mesh;

    const PailPrimitive *primitive;
    PailRayTraits traits;
    PailOnceEntry *cut_out; /* NULL unless it is one */
    PailMatrix mesh_to_camera, normal_to_camera;
    PailResidentSlot expansion;        /* of a procedural */
    PailMatrix mesh_to_camera_steps[]; /* if it has more than one */
} PailRayInstance;

/* A GLib atomic reference-counted box. */
typedef struct {
    PailBvh *bvh; /* NULL when rays can see nothing */
    bool may_move;
} PailTopLevel;

/* The frame's primitives, or those of a procedural. */
typedef struct {
    PailResident resident; /* unused for the frame's */
    const PailPrimitive *const *primitives;
    int primitive_count;
    PailTopLevel *top_level;
    _Atomic(PailRayInstance *) *instances;
    PailExpansion *expansion;
} PailRayGroup;

struct PailRayScene {
    const PailFrame *frame;
    const atomic_bool *cancelled;
    PailTessellator tessellator;
    PailOnceTable *cut_outs;
    PailOnce prepared; /* all that follows, and the tessellator's view */
    /* The hierarchy lies along the world's axes, where floors and walls have thin boxes. The eye stays at the
     * origin, and a distance along a ray is the same in both spaces. */
    PailMatrix to_aligned;
    PailRayGroup group;
    bool counts_tests;
};

static inline bool pail_ray_scene_is_cancelled(const PailRayScene *scene)
{
    return scene->cancelled && atomic_load(scene->cancelled);
}

/* What a thread builds with. */
typedef struct {
    PailRayScene *scene;
    PailRayShaders shaders;
    PailRayCounts *counts;
    PailCacheReader reader;
} PailRayBuilder;

/* False if the render was cancelled first. */
bool pail_ray_scene_prepare(PailRayBuilder *builder);

PailRayInstance *pail_ray_group_bind(PailRayBuilder *builder, PailRayGroup *group, int index);

static inline PailRayInstance *pail_ray_group_instance(PailRayBuilder *builder, PailRayGroup *group,
                                                       int index)
{
    PailRayInstance *instance = atomic_load_explicit(&group->instances[index], memory_order_acquire);
    return G_LIKELY(instance) ? instance : pail_ray_group_bind(builder, group, index);
}

/* These build what they give, or help the thread that does. NULL if the render was cancelled first. */
PailRayGroup *pail_ray_instance_expand(PailRayBuilder *builder, PailRayGroup *owner,
                                       PailRayInstance *instance);
/* Some primitives under a hierarchy of their own, for PailRayFilter. They outlive it, and so does the scene.
 */
PailRayGroup *pail_ray_group_new(PailRayBuilder *builder, const PailPrimitive *const *primitives, int count);
void pail_ray_group_free(PailRayScene *scene, PailRayGroup *group);

/* Over the shutter, with displacement. */
typedef struct {
    PailBound of_rays, aligned;
} PailRayBounds;

PailRayBounds pail_ray_primitive_bounds(const PailRayBuilder *builder, const PailPrimitive *primitive);

/* With which rays expand a procedural. */
float pail_ray_scene_detail(const PailRayScene *scene, const PailPrimitive *primitive);

/* The instance's own mesh, or a child of `parent`. */
PailRayMesh *pail_ray_instance_mesh(PailRayBuilder *builder, const PailRayInstance *instance,
                                    PailRayMesh *parent, PailRayMeshChild *child);
/* For an instance that is one. */
const PailCutOut *pail_ray_instance_cut_out(PailRayBuilder *builder, const PailRayInstance *instance);

/* From mesh space to the rays' at a time from 0 to 1. */
PailMatrix pail_ray_instance_matrix(const PailRayInstance *instance, float time);
