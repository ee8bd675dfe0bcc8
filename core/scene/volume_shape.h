/* Geometry "volume": the box round the grids of an OpenVDB file, which only bounds a medium. */
#pragma once

#include "scene/search.h"
#include "scene/shape.h"
#include "volume/cache.h"

typedef struct {
    PailVolumeCache *cache;
    const PailSearchPaths *paths;
    PailDiagnostics *diagnostics;
    PailLocation where;
} PailVolumeSearch;

/* `primvars` are constant; NULL unless the string "file" is among them. The box has no size if that file has
 * no voxels, and after an error that names it. */
PailShape *pail_volume_shape_new(const PailVolumeSearch *search, PailValues primvars, PailArena *arena);

PailBound pail_volume_shape_bound(const PailShape *shape);
