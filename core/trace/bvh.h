/* A bounding volume hierarchy over triangles or boxes. It is split in two again and again, and stored three
 * splits to a node, so that one vector test takes a ray through eight boxes or eight triangles. */
#pragma once

#include "base/arena.h"
#include "base/bound.h"
#include "base/cpu.h"
#include "base/wide.h"
#include "trace/accelerator.h"

/* Past the first depth every split is at the median, which bounds the second. */
enum { PAIL_BVH_MAX_SAH_DEPTH = 24, PAIL_BVH_MAX_DEPTH = 56 };

/* A triangle counts as larger by this part of itself. Rounding could otherwise let a ray through a vertex. */
#define PAIL_BVH_EDGE_SLACK 0x1p-15f

typedef enum { PAIL_SPLIT_MEDIAN, PAIL_SPLIT_SAH } PailBvhSplit;

typedef struct {
    PailBound bound; /* finite */
    int number;
} PailBvhItem;

/* Eight triangles at one step of the shutter. Spare lanes repeat the last. */
typedef struct {
    float corners[3][3 * PAIL_LANES];
    int32_t numbers[PAIL_LANES];
} PailTrianglePacket;

typedef struct {
    float bounds[6][PAIL_LANES];     /* least x, y, z, then greatest, over the shutter; empty if unused */
    int32_t item_counts[PAIL_LANES]; /* 0 where the child is a node */
    int32_t children[PAIL_LANES];    /* a node; or a leaf's first packet; or a box's number */
} PailBvhNode;

typedef struct {
    PailBvhNode *nodes; /* the root first */
    int node_count;
    int root_item_count;         /* 0 unless all is one leaf, with no node */
    PailTrianglePacket *packets; /* with the steps of each together */
    int step_count;
    size_t bytes;
    const struct PailBvhKernels *kernels;
} PailBvh;

PailBvh *pail_bvh_new_for_triangles(const PailTriangleMesh *mesh, PailBvhSplit split, int leaf_size);

/* Each box is a leaf. Reorders `items`. */
PailBvh *pail_bvh_new_for_boxes(PailBvhItem *items, int count);
void pail_bvh_free(PailBvh *bvh);

/* Splits two or more items at the median of their centres, on the axis along which those spread most. Returns
 * the size of the first group. */
int pail_bvh_split_at_median(PailBvhItem *items, int count);
/* The same, with `middle` items in the first group. */
int pail_bvh_split_at(PailBvhItem *items, int count, int middle);

typedef struct {
    /* Takes the indices of rays that enter box `number`. It may shorten or block them. */
    void (*visit)(void *user, int number, const int *indices, int count);
    void *user;
    bool in_order; /* nearer boxes first, for rays that seek the closest hit */
} PailBvhVisitor;

/* Channels of `stride` floats, a whole number of vectors. The rays that count are finite, and their
 * directions have unit length. */
typedef struct {
    int stride;
    float *origin, *direction; /* three each */
    float *near, *far;
    float *time;   /* 0 to 1 over the shutter */
    float *detail; /* in [0, 1): which level of detail each ray sees */
} PailRayBatch;

/* A batch on its way through a hierarchy of boxes. */
typedef struct {
    const PailRayBatch *batch;
    const int32_t *active;  /* all ones for a ray that counts, else zero */
    const PailMatrix *turn; /* the rotation from the batch's space to the hierarchy's */
    PailRay *rays;          /* room for the whole batch: a ray is set here before it is first visited */
    PailArena *scratch;
} PailBatchTraversal;

/* Rays on their way into a mesh's space. */
typedef struct {
    const PailMatrix *to_mesh;
    float sphere_radius; /* 0, or that of a sphere about the origin that holds the mesh */
    float inner_radius;  /* 0, or that of one which the mesh encloses, if any hit will do */
    PailRay *rays;
    const int *indices;
    int count;
    int32_t *unblocked; /* by index; only with an inner radius */
} PailMeshApproach;

/* Rays must be finite. */
typedef struct PailBvhKernels {
    /* As in PailAccelerator. Of hits at one distance the lowest triangle wins, whatever the tree. */
    void (*intersect)(const PailBvh *bvh, PailRay *rays, int count, const PailHitTest *test,
                      PailTestCounts *counts);
    void (*occlude)(const PailBvh *bvh, PailRay *rays, int count, const PailHitTest *test,
                    PailTestCounts *counts);
    /* For a hierarchy of boxes. Without `indices`, the rays are the first `count`. */
    void (*walk)(const PailBvh *bvh, PailRay *rays, const int *indices, int count,
                 const PailBvhVisitor *visitor, PailTestCounts *counts);
    void (*walk_batch)(const PailBvh *bvh, const PailBatchTraversal *walk, const PailBvhVisitor *visitor,
                       PailTestCounts *counts);
    /* Writes the rays that may meet the mesh, and their indices, and returns their count. Those
     * that surely do are blocked instead, where that is known. */
    int (*enter)(const PailMeshApproach *approach, PailRay *entered, int *indices);
} PailBvhKernels;

PAIL_KERNEL_DECLARE(const PailBvhKernels, pail_bvh_kernels);

/* Small enough that its area does not overflow. */
static inline PailBound pail_bvh_clamp_bound(PailBound bound)
{
    const PailVec3 least = {-1e15f, -1e15f, -1e15f}, most = {1e15f, 1e15f, 1e15f};
    return (PailBound){pail_vec3_min(pail_vec3_max(bound.min, least), most),
                       pail_vec3_max(pail_vec3_min(bound.max, most), least)};
}

static inline float pail_bound_half_area(PailBound bound)
{
    PailVec3 size = pail_bound_size(bound);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* Of two or more even steps over the shutter, the one that starts the segment in which `time` lies. */
static inline int pail_step_at_time(int step_count, float time, float *blend)
{
    float moment = time * (float)(step_count - 1);
    int step = CLAMP((int)moment, 0, step_count - 2);
    *blend = moment - (float)step;
    return step;
}
