/* Writes tiled, mip-mapped TIFF files. The target is written in place, so give a temporary name. */
#pragma once

#include "base/diagnostics.h"
#include "texture/conversion.h"

typedef struct {
    int kind;               /* a PailTextureKind */
    const char *sources[6]; /* one, or for a cube px, nx, py, ny, pz, nz */
    const char *target;
    const char *wrap[2]; /* NULL for periodic */
    const char *filter;  /* NULL for a box */
    float filter_width[2];
    float field_of_view;             /* of a cube's faces, in degrees */
    const char *color_space, *alpha; /* as a lookup takes them; or NULL */
    const char *const *plugin_folders;
    int threads;
    bool compress;
    PailDiagnostics *diagnostics; /* for warnings; may be NULL */
    PailLocation where;
} PailTextureRecipe;

bool pail_texture_make(const PailTextureRecipe *recipe, GError **error);
