/* A piece is a part of a primitive that can be bounded, and split or diced.
 *
 * What becomes of a piece depends only on its primitive, its split path and the dicer, so any thread
 * may do it, at any time, again and again, with the same bits. A piece is immutable. It may point into its
 * parent, and a grid into its piece: the caller frees grids before pieces and children before parents. */
#pragma once

#include "base/arena.h"
#include "geometry/shape_cache.h"
#include "scene/grid.h"

typedef struct PailPiece PailPiece;

/* How finely to dice. One dicer serves all threads, and outlives its pieces and grids. */
typedef struct PailDicer PailDicer;

typedef struct PailCluster PailCluster;
typedef struct PailFaceCuller PailFaceCuller;

/* For a cluster that pail_cluster_can_cull(): an array in `scratch` of those of its items that may cover
 * a sample. NULL if it cannot tell cheaply. */
typedef int *(*PailCullFaces)(const PailFaceCuller *culler, const PailCluster *cluster, PailArena *scratch,
                              int *count);

/* What the hider lends to meshes, for faces that are far smaller than the spacing of its samples. */
struct PailFaceCuller {
    float samples_per_pixel;
    PailCullFaces cull;
};

typedef struct {
    const PailCamera *camera;
    float rate_scale;  /* multiplies every ShadingRate */
    float least_slant; /* for baking: foreshortening shrinks a length to no less than this share; or 0 */
    bool for_rays;  /* flat faces stay whole unless displaced, and nothing is left out for being off screen */
    bool displaces; /* for rays: a shader moves all that this dices, whatever bound is declared */
    bool uniform;   /* for rays: a unit of length is a pixel, wherever it lies and whichever way it points */
    bool path_traced; /* paths will light the grids */
    const char *const *plugin_folders;
    PailDiagnostics *diagnostics;
    int threads;                  /* that may share one large split */
    PailShapeCache *shapes;       /* if NULL, each primitive prepares its own shape */
    const PailFaceCuller *culler; /* or NULL */
} PailDicerSettings;

PailDicer *pail_dicer_new(const PailDicerSettings *settings);
void pail_dicer_free(PailDicer *dicer);

enum { PAIL_PIECE_MAX_CHILDREN = 16 };

/* A grid, or children, or neither when there is nothing to draw. */
typedef struct {
    PailGrid *grid;
    PailPiece *children[PAIL_PIECE_MAX_CHILDREN];
    int child_count;
} PailRefinement;

/* In camera space, over the shutter, without displacement. `shapes` may be NULL, but with it an
 * instance of a large shape takes constant time. */
PailBound pail_primitive_bound(PailShapeCache *shapes, const PailPrimitive *primitive);

/* The whole of a primitive that is not procedural, or NULL. */
PailPiece *pail_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);
void pail_piece_free(PailPiece *piece);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPiece, pail_piece_free)

/* About how much memory it holds. */
size_t pail_piece_bytes(const PailPiece *piece);

/* As pail_primitive_bound(). It holds every vertex of every grid that comes of the piece. */
PailBound pail_piece_bound(const PailPiece *piece);

/* True when all of the undisplaced piece surely faces away from the camera throughout the shutter. */
bool pail_piece_faces_away(const PailDicer *dicer, const PailPiece *piece);

/* Splits the piece, or dices it if it is small enough. Sizes are measured so that this ends after a
 * bounded number of steps even beside and behind the eye, without any special case for the eye plane. */
void pail_piece_refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                       PailRefinement *result);

/* The grid's points, with their displacement, in the primitive's pose number `pose`. */
void pail_grid_pose(const PailGrid *grid, int pose, PailArena *scratch, float *channels);
void pail_grid_free(PailGrid *grid);
