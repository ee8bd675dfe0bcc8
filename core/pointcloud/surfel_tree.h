/* A cloud's points as surfels, eight to a leaf of a BVH: discs for rays to hit, or balls for lookups. */
#pragma once

#include "pointcloud/cloud.h"
#include "trace/bvh.h"

/* A point's value reaches this many radii. On a square lattice that is as far as the next point. */
#define PAIL_SURFEL_REACH 1.41421356f

typedef enum { PAIL_SURFELS_FOR_LOOKUPS, PAIL_SURFELS_FOR_RAYS, PAIL_SURFEL_USE_COUNT } PailSurfelUse;

/* Spare lanes have a radius of 0. */
typedef struct {
    float centres[3 * PAIL_LANES], normals[3 * PAIL_LANES], radii[PAIL_LANES];
} PailSurfelDiscs;

typedef struct {
    PailSurfelDiscs discs;
    int32_t points[PAIL_LANES];
} PailSurfelPacket;

/* For each child of a node that is flat and has no holes, one disc that covers it, with its mean radiosity.
 * Distant rays stop at these, so their cost hardly grows with the cloud. */
typedef struct {
    PailSurfelDiscs discs;
    float radiosities[3 * PAIL_LANES];
} PailSurfelProxies;

typedef struct {
    const PailPointCloud *cloud;
    PailBvh *bvh; /* its boxes are the packets; it always has a node */
    PailSurfelPacket *packets;
    PailSurfelProxies *proxies;        /* for rays, those of each node */
    const PailCloudChannel *radiosity; /* or NULL */
    bool has_normals;
    size_t bytes; /* without the cloud */
} PailSurfelTree;

/* The cloud outlives the tree. It may run a parallel loop. */
PailSurfelTree *pail_surfel_tree_new(const PailPointCloud *cloud, PailSurfelUse use);
void pail_surfel_tree_free(PailSurfelTree *tree);

static inline PailVec3 pail_surfel_radiosity(const PailSurfelTree *tree, int point)
{
    if (!tree->radiosity)
        return pail_vec3(0, 0, 0);
    const float *value = pail_point_cloud_record(tree->cloud, point) + tree->radiosity->offset;
    return tree->radiosity->width == 1 ? pail_vec3(*value, *value, *value) : pail_vec3_load(value);
}

/* All of these are in the cloud's space. */
typedef struct {
    PailVec3 position, normal; /* the normal has unit length, or is zero */
    float radius;              /* of the filter, where the points' own are smaller */
    const int *offsets;        /* of the wanted floats in a record */
    int count;
} PailSurfelLookup;

typedef struct {
    PailVec3 origin, direction;
    PailVec3 surface_normal; /* of what the ray leaves; unit or zero, and on either side */
    float near, far;         /* in lengths of `direction` */
    float spread;            /* a proxy stands in if its radius is under this times the distance */
    bool any_hit;            /* need not be the nearest */
} PailSurfelRay;

typedef struct {
    float distance;     /* infinite for a miss */
    PailVec3 radiosity; /* black on the back of a disc, and for `any_hit` */
} PailSurfelHit;

typedef struct {
    /* The weighted mean of the points that reach the place and face its way. False if there are none. */
    bool (*filter)(const PailSurfelTree *tree, const PailSurfelLookup *lookup, float *values);
    PailSurfelHit (*trace)(const PailSurfelTree *tree, const PailSurfelRay *ray);
} PailSurfelKernels;

PAIL_KERNEL_DECLARE(const PailSurfelKernels, pail_surfel_kernels);
