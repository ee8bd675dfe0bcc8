/* A grid: a few hundred shading points and the micropolygons between them. Geometry makes grids, and
 * shading, the hider and the ray tracer read them.
 *
 * A value over a grid is one channel of `stride` floats for each component, `count` rounded up to whole
 * vectors. The padding repeats the last point, so that it is harmless to compute with. Dicing gives only
 * positions: most grids turn out to be hidden, so the rest is asked of the source when a shader needs it. */
#pragma once

#include "scene/frame.h"

enum { PAIL_GRID_MAX_POINTS = 1024, PAIL_GRID_MAX_VERTICES = 4096, PAIL_GRID_MAX_FACES = 2048 };

/* The triangles 0 1 2 and 0 2 3. A triangle has corners[3] == corners[2]. The cross product of the edges
 * 0-1 and 1-2 lies on the side of Ng. */
typedef struct {
    uint16_t corners[4];
} PailFace;

/* Values of the undisplaced surface, in camera space, with primvars such as "N", "st" and "Cs" applied. */
typedef enum {
    PAIL_GRID_N,
    PAIL_GRID_NG,
    PAIL_GRID_DPDU,
    PAIL_GRID_DPDV,
    PAIL_GRID_DPDTIME,
    PAIL_GRID_CS,
    PAIL_GRID_OS,
    PAIL_GRID_U, /* this and the rest have one channel */
    PAIL_GRID_V,
    PAIL_GRID_S,
    PAIL_GRID_T,
    PAIL_GRID_DU, /* the step that one shading point stands for; smooth from grid to grid */
    PAIL_GRID_DV,
    PAIL_GRID_VARIABLE_COUNT,
} PailGridVariable;

static inline int pail_grid_variable_width(PailGridVariable which)
{
    return which < PAIL_GRID_U ? 3 : 1;
}

typedef struct PailGrid PailGrid;

/* These only read the grid, so several threads may call them. */
typedef struct {
    void (*variable)(const PailGrid *grid, PailGridVariable which, float *channels);
    /* Any of the shape's float primvars, of any class. Points, vectors and normals come in camera space. */
    void (*primvar)(const PailGrid *grid, const PailValue *primvar, float *channels);
    /* Du() for axis 0 and Dv() for axis 1, of one channel; `out` is not `channel`. */
    void (*derivative)(const PailGrid *grid, int axis, const float *channel, float *out);
    /* NULL unless a trim curve crosses the grid. Whether the point with these weights for three vertices
     * is on the surface. */
    bool (*keeps)(const PailGrid *grid, const uint16_t vertices[3], const float weights[3]);
    /* May be NULL. Gives points on a sharp crease the same N as the grid beyond it, for displacement. */
    void (*weld)(const PailGrid *grid, float *normals);
} PailGridSource;

struct PailGrid {
    const PailGridSource *source;
    const PailPrimitive *primitive;
    uint64_t key; /* from the primitive's key and the split path */
    int count, stride;
    float *P; /* at shutter open; displacement changes it in place */
    const PailFace *faces;
    int face_count;
    /* Where `vertex_points` is NULL the faces' corners are the points themselves. Thin curves and particles
     * shade fewer points than they draw: vertex i lies at a camera-space offset from point vertex_points[i].
     */
    int vertex_count;
    const uint16_t *vertex_points;
    const PailVec3 *vertex_offsets;
    int offset_stride; /* from one pose's offsets to the next's; 0 where they are the same in all */
    int uniform_index; /* the element of a uniform string primvar; faces that differ in one share no grid */
    size_t bytes;
    const struct PailRayArrival
        *arrival; /* NULL unless the points are the hits of rays; see shading/rays.h */
};

/* The shading point that a vertex takes its values from. */
static inline int pail_grid_vertex_point(const PailGrid *grid, int vertex)
{
    return grid->vertex_points ? grid->vertex_points[vertex] : vertex;
}

/* Repeats the last point through the padding of each channel. */
static inline void pail_grid_pad(const PailGrid *grid, float *channels, int channel_count)
{
    for (int channel = 0; channel < channel_count; channel++, channels += grid->stride)
        for (int i = grid->count; i < grid->stride; i++)
            channels[i] = channels[grid->count - 1];
}
