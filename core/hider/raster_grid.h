/* A grid projected to sample cells, ready to be sampled by every tile that it touches. It is shaded later,
 * once, and only if a sample sees it. */
#pragma once

#include "base/float4.h"
#include "base/pool.h"
#include "geometry/piece.h"
#include "hider/vertex_paths.h"
#include "shading/shading.h"

typedef enum { PAIL_OPAQUE_NOWHERE, PAIL_OPAQUE_IN_PART, PAIL_OPAQUE_EVERYWHERE } PailOpacityClass;

/* Where less than this would pass the layers so far, none does. It is a quarter of a 16-bit level. */
#define PAIL_LEAST_TRANSMITTANCE 0x1p-18f

typedef struct {
    const PailPrimitive *primitive;
    uint64_t key;
    PailExtent extent;
    PailFloat4 *vertices; /* x, y, depth and defocus: `vertex_count` for each pose. NaN behind the eye. */
    int vertex_count;
    PailFace *faces; /* those that can be seen at all */
    int face_count;
    int row_length;        /* of the faces, if they are all those of a lattice in their order; or 0 */
    int screen_face_count; /* the first so many are sampled from `vertices`, and the rest from `paths` */
    PailGridPaths *paths;  /* or NULL */
    bool defocused;
    float blur;      /* the farthest that time and the lens carry a vertex, in cells */
    int slice_count; /* into which the shutter is cut for shading, if the grid's rays meet motion */
    PailShadingTraits traits;
    bool trimmed;
    bool is_smooth; /* or a micropolygon has the colour of its first vertex */

    /* Freed by shading, unless they are needed to trim hits or to shade again. */
    PailGrid *grid;
    PailDisplaced *displaced;
    bool relightable;
    PailShadingMemo *memo;
    atomic_bool *seen; /* NULL, or for each vertex whether a sample of a kept tile takes its colour */

    PailOnce shaded;
    /* The rest is valid once shaded. Each array has a value for each vertex. */
    PailFloat4 *colors;        /* Ci and alpha; then each of the frame's outputs. All 0 for a matte. */
    PailFloat4 *opacities;     /* Oi within 0 and 1; NULL if opaque everywhere */
    float *face_transmittance; /* with those: for each face, the most light that passes it anywhere */
    PailOpacityClass opacity_class;
    bool alpha_is_opacity;    /* Oi is grey and this is no matte, so Ci's fourth number says it all */
    PailFloat4 *later_colors; /* NULL, or `colors` again for each slice of the shutter but the first */
} PailRasterGrid;

/* Takes over `grid` and `displaced`. NULL if no face can be seen within `limit`. */
PailRasterGrid *pail_raster_grid_new(const PailView *view, PailGrid *grid, PailDisplaced *displaced,
                                     PailExtent limit, PailArena *scratch);
void pail_raster_grid_free(PailRasterGrid *raster);

/* About what it holds once shaded. */
size_t pail_raster_grid_bytes(const PailRasterGrid *raster);

void pail_raster_grid_set_colors(PailRasterGrid *raster, const PailOptions *options,
                                 PailShadedChannels shaded);

/* Replaces those of some vertices of a grid with `seen`. */
void pail_raster_grid_set_some_colors(PailRasterGrid *raster, PailPointList list, const float *Ci);

/* After those of the first slice. */
void pail_raster_grid_set_later_colors(PailRasterGrid *raster, const PailOptions *options, int slice,
                                       PailShadedChannels shaded);

static inline size_t pail_raster_grid_later_bytes(const PailRasterGrid *raster, const PailOptions *options)
{
    return raster->later_colors ? sizeof(PailFloat4) * (raster->slice_count - 1) *
                                      (1 + options->output_count) * raster->vertex_count
                                : 0;
}

static inline bool pail_raster_grid_is_shaded(const PailRasterGrid *raster)
{
    return pail_once_is_built(&raster->shaded);
}

static inline bool pail_raster_grid_is_opaque_at(const PailRasterGrid *raster, int vertex)
{
    PailFloat4 opacity = raster->opacities[vertex];
    return opacity[0] == 1 && opacity[1] == 1 && opacity[2] == 1;
}
