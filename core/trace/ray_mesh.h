/* The bottom level: a shape's triangles in mesh space, their accelerator, and the grids that they come from.
 *
 * A mesh refines its pieces until they are all grids. Where dicing would make too many, what is left goes to
 * child meshes, each built when a ray first enters its bound. What a mesh holds depends only on its key and
 * its place in that tree, never on which ray or thread came first. */
#pragma once

#include "trace/bvh.h"
#include "trace/cut_out.h"
#include "trace/strands.h"
#include "trace/tessellation.h"

/* How tracing, which shades nothing, learns what shaders do to geometry. */
typedef struct {
    /* These three are called on the thread that traces. */
    PailRayTraits (*classify)(void *user, const PailPrimitive *primitive);
    float (*displacement_bound)(void *user, const PailPrimitive *primitive);
    void (*bake_cut_out)(void *user, const PailPrimitive *primitive, PailCutOut *cut_out);
    /* On any thread. */
    void (*displace)(void *user, PailGrid *const *grids, int count);
    void *user;
    /* NULL, or told by the thread that has built a mesh how long that took. */
    void (*built)(void *user, const PailPrimitive *primitive, double seconds);
} PailRayShaders;

typedef struct {
    PailGrid *grid;
    int first_vertex, first_triangle;
    float *undisplaced; /* three channels, or NULL when nothing moved P */
    /* Filled in as hits need them, by whichever thread is first. */
    _Atomic(float *) variables[PAIL_GRID_VARIABLE_COUNT];
    _Atomic(struct PailKeptPrimvar *) primvars;
} PailRayGrid;

typedef struct {
    PailResidentSlot slot;
    PailPiece **pieces; /* a run of the parent's `deferred` */
    int piece_count;
} PailRayMeshChild;

/* Over one triangle: the value at its first corner, and what the second and the third add. */
typedef struct {
    float s[3], t[3];
} PailTriangleMapping;

typedef struct {
    PailResident resident;
    PailRayCache *cache;
    const PailAccelerator *accelerator;
    void *built;          /* NULL when there is nothing to hit */
    PailStrands *strands; /* NULL, or in place of all triangles, grids and children */
    PailTriangleMesh triangles;
    int *grid_of_triangle;
    PailRayGrid *grids;
    int grid_count;
    _Atomic(PailTriangleMapping *) mappings; /* made when first needed */
    bool trimmed;                            /* some hits may not count */
    bool displaced;
    /* A sphere's triangles lie between these distances from the origin, which settles most rays at once. The
     * first is 0 for any other shape, and the second unless the sphere is closed. */
    float sphere_radius, inner_radius;

    PailBvh *child_bounds; /* NULL without children */
    PailRayMeshChild children[PAIL_LANES];
    int child_count;

    const PailDicer *dicer;
    GPtrArray *pieces; /* in the order of their making */
    PailPiece **deferred;
    PailRayProxy *proxy; /* these two only at the root */
    PailRayView *view;
} PailRayMesh;

extern const PailResidentClass pail_ray_mesh_class;

typedef struct {
    const PailTessellator *tessellator;
    const PailPrimitive *primitive; /* any that has the mesh's key */
    const PailRayTraits *traits;
    const PailRayShaders *shaders;
    const atomic_bool *cancelled;
} PailRayMeshBuild;

/* Builds the root of a primitive, or with `child` that child of its parent. False, with the mesh as it was,
 * if the render is cancelled first. */
bool pail_ray_mesh_build(PailRayMesh *mesh, const PailRayMeshChild *child, const PailRayMeshBuild *build);

/* The grid of a triangle, and its corners as that grid's vertices. */
static inline PailRayGrid *pail_ray_mesh_triangle(const PailRayMesh *mesh, int triangle, uint16_t vertices[3])
{
    PailRayGrid *grid = &mesh->grids[mesh->grid_of_triangle[triangle]];
    for (int corner = 0; corner < 3; corner++)
        vertices[corner] = (uint16_t)(mesh->triangles.triangles[triangle][corner] - grid->first_vertex);
    return grid;
}

/* The element of a uniform primvar that holds for a triangle, if its type is string. */
static inline int pail_ray_mesh_uniform_index(const PailRayMesh *mesh, int triangle)
{
    return mesh->strands ? mesh->strands->set.owners[mesh->strands->spans[triangle].segment]
                         : mesh->grids[mesh->grid_of_triangle[triangle]].grid->uniform_index;
}

/* Channels of the grid's stride, in mesh space. */
const float *pail_ray_grid_variable(PailRayMesh *mesh, PailRayGrid *grid, PailGridVariable which);
const float *pail_ray_grid_primvar(PailRayMesh *mesh, PailRayGrid *grid, const PailValue *primvar);

/* One for each triangle, so that a test of a cut-out reads a single line of the cache. */
const PailTriangleMapping *pail_ray_mesh_mappings(PailRayMesh *mesh);
