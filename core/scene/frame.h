/* A world as its camera sees it, which is what the renderer reads. Immutable. Primitives are in camera space
 * at shutter open, which is also the shading language's "current" space. */
#pragma once

#include "scene/world.h"

/* A primitive at one moment. */
typedef struct {
    float time;                  /* 0 at shutter open, 1 at close */
    PailMatrix object_to_camera; /* with the camera's own motion; may be projective */
    PailMatrix object_to_world;
    /* The control points are those of `shape` blended toward `next_shape`; both have one topology. */
    const PailShape *shape, *next_shape;
    float blend;
} PailPose;

/* An instance before the camera. */
typedef struct {
    uint64_t number;  /* ascends through the scene; breaks ties in depth */
    uint64_t key;     /* for whatever looks random; objects of other names do not change it */
    uint64_t version; /* of the records that it is made from */
    const PailAttributes *attributes;
    /* One when it moves neither in the world nor before the camera. Otherwise from time 0 to 1, and close
     * enough that every point may move in a straight line from each to the next. Primvars but the position
     * come from poses[0].shape. */
    const PailPose *poses;
    int pose_count;
    bool deforms;
    /* Ng is dPdu x dPdv in camera space, or for a polygon the like product of its first two edges; negated
     * when this is set. */
    bool flip_normals;
    float displacement_radius;   /* in camera space */
    float detail_range[2];       /* seen by the samples whose detail number in [0, 1) lies in this range */
    const PailSolid *solid;      /* the "primitive" solid that it bounds, or NULL */
    const PailMatrix *placement; /* by which an override has moved it, or NULL */
    const PailInstance *instance;
    PailLocation where;
} PailPrimitive;

/* `given`, or interned. What has no name is known by where the scene has it. */
const char *pail_object_name(const char *given, PailLocation where);

static inline const char *pail_primitive_name(const PailPrimitive *primitive)
{
    return pail_object_name(primitive->attributes->name, primitive->where);
}

/* The slot of its instance in the frame's world, or of the procedural there that it came from. */
int pail_primitive_slot(const PailPrimitive *primitive);

typedef struct PailContentsCache PailContentsCache;

typedef struct {
    int number;
    PailLocation where;
    PailOptions options;
    PailCamera camera;
    const PailLight *lights; /* in the order of the world's slots, less the empty ones */
    int light_count;
    const PailCoordinateSystem *coordinate_systems;
    int coordinate_system_count;
    const PailPrimitive *const *primitives;
    int primitive_count;
    /* Equal in two frames only if they have the same options and camera, and their primitives differ in no
     * more than pail_attributes_dice_alike() allows. Never 0. */
    uint64_t geometry_version;

    const PailWorld *world;
    GHashTable *overrides;       /* the world's PailRecords, by name; or NULL */
    PailContentsCache *contents; /* of procedurals, handed from frame to frame; NULL in a batch render */
    struct PailOnceTable *expanded_attributes; /* of the first expansion of each procedural */
    PailStore *store;                          /* holds the frame itself */
    PailStore *geometry;                       /* holds all that does not depend on the lights */
} PailFrame;

/* `earlier` is NULL, or a frame of an earlier version of the world. If only the lights have changed since,
 * both have the very same `primitives`. The world's camera must be one that pail_camera_resolve() takes. */
PailFrame *pail_frame_new(const PailWorld *world, const PailFrame *earlier);
PailFrame *pail_frame_ref(PailFrame *frame);
void pail_frame_unref(PailFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailFrame, pail_frame_unref)

/* ---- Procedurals */

typedef struct {
    const PailPrimitive *primitive; /* the procedural, whose attributes its contents inherit */
    float detail;                   /* the area of its bound, in pixels */
    const PailCamera *camera;       /* NULL if others may see the contents too */
    PailWorld *world;               /* empty, for the contents */
    PailStore *materials; /* for those, with their shaders and solids, which may outlast the contents */
} PailProceduralCall;

/* The maker of a procedural shape puts this at the start of its own struct. */
struct PailProcedural {
    /* False if the contents are not whole, so that none may be drawn. */
    bool (*expand)(const PailProcedural *procedural, const PailProceduralCall *call);
    bool reads_detail;
    bool holds_media; /* as far as can be told without expanding it */
};

/* Whether a medium fills it, or it is a procedural in which media are to be sought. */
bool pail_primitive_has_media(const PailPrimitive *primitive);

/* What a procedural primitive stands for. */
typedef struct {
    const PailPrimitive *const *primitives;
    int primitive_count;
    size_t bytes;
    PailStore *store;
} PailExpansion;

/* From any thread, and again after an expansion was freed, with the same result. Never NULL: a fault is a
 * diagnostic. */
PailExpansion *pail_procedural_expand(const PailFrame *frame, const PailPrimitive *primitive, float detail);
void pail_expansion_free(PailExpansion *expansion);
