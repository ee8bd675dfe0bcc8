/* What the operations on point clouds share. */
#pragma once

#include "pointcloud/surfel_tree.h"
#include "shading/ray_query.h"

/* For PailShaderCache: frees a value of its table of clouds. */
void pail_cached_cloud_free(void *cached);

/* The cloud of that name, which is interned. NULL for "", or after one error if it cannot be read. */
const PailSurfelTree *pail_run_point_cloud(const PailRun *run, const char *name, PailSurfelUse use);

/* From "current" to the space of a call's "coordsystem", which is "world" unless it names another. */
typedef struct {
    PailMatrix points, normals;
    float scale; /* of lengths */
} PailCloudSpace;

PailCloudSpace pail_run_cloud_space(PailRun *run, const PailInstruction *instruction);

/* A point and a normal that follow each other among the operands, in that space, as six channels. Normals get
 * unit length, or none. */
float *pail_run_cloud_places(const PailRun *run, const PailInstruction *instruction, int first_operand,
                             const PailCloudSpace *space);

/* The shading point of one corner of a face. */
static inline int pail_face_point(const PailGrid *grid, PailFace face, int corner)
{
    return pail_grid_vertex_point(grid, face.corners[corner]);
}

static inline int pail_face_corner_count(PailFace face)
{
    return face.corners[3] == face.corners[2] ? 3 : 4;
}

typedef struct {
    PailVec3 centre;
    float radius; /* of the disc that covers it */
    float area;
} PailFaceDisc;

/* `positions` are those of the grid's points in `space`. */
PailFaceDisc pail_face_disc(const PailGrid *grid, PailFace face, const float *positions,
                            const PailCloudSpace *space);

static inline bool pail_is_within_cloud_range(PailVec3 position)
{
    return fabsf(position.x) + fabsf(position.y) + fabsf(position.z) <= PAIL_CLOUD_FARTHEST;
}
