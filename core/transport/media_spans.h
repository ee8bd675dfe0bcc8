/* The solids that media fill, and the spans of rays within them. media.c finds a frame's solids. */
#pragma once

#include "transport/media.h"

typedef struct {
    PailMedium medium;
    PailBound aligned_bound; /* along the world's axes */
    bool is_constructive;    /* the normals of what is subtracted point inward */
    float ior;               /* of glass */
} PailMediumSolid;

/* A copy that all rays see. */
typedef struct {
    PailPrimitive primitive;
    PailMediumSolid *solid;
} PailMediumBoundary;

/* Solids, with the hierarchy of their boundaries. */
typedef struct {
    GHashTable *by_key;
    GPtrArray *boundaries;
    PailRayGroup *group; /* NULL if there are none */
} PailMediumSolids;

static inline bool pail_bound_contains(PailBound bound, PailVec3 point)
{
    return point.x >= bound.min.x && point.y >= bound.min.y && point.z >= bound.min.z &&
           point.x <= bound.max.x && point.y <= bound.max.y && point.z <= bound.max.z;
}

/* As pail_media_find_spans(). `world` may be NULL. */
bool pail_medium_solids_find_spans(const PailMediumSolids *solids, const PailMedium *world,
                                   PailMediaRays *rays);
