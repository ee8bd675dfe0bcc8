/* bake3d(). While a picture is rendered it does nothing: which grids are shaded then, and how often, depends
 * on the hider, the crop and the memory. A sweep of its own (render/bake.h) shades each grid once for it. */
#pragma once

#include "pointcloud/cloud.h"
#include "shading/shading.h"

enum { PAIL_MAX_BAKED_CLOUDS = 1024 };

/* What a sweep has baked so far. Any thread may add to it. */
typedef struct PailBake PailBake;

PailBake *pail_bake_new(void);
void pail_bake_free(PailBake *bake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailBake, pail_bake_free)

/* It has passed a limit, which has been reported, and takes no more. */
bool pail_bake_is_full(const PailBake *bake);

/* The points for one file. */
typedef struct {
    const char *name; /* as the shaders give it; interned */
    PailLocation where;
    GPtrArray *parts; /* for pail_point_cloud_join() */
} PailBakedFile;

/* PailBakedFiles, by name. Free only the list. */
GList *pail_bake_files(const PailBake *bake);

/* Whether the primitive's shaders or lights may reach a call. The file of a call that they surely reach is
 * listed from now on, so that an earlier cloud is replaced even if nothing is in view. */
bool pail_bake_expect(PailBake *bake, PailShadingWorker *worker, const PailPrimitive *primitive);

/* Displaces a fresh grid, and runs what its shaders and lights need for their calls of bake3d(). */
void pail_bake_grid(PailBake *bake, PailShadingWorker *worker, PailGrid *grid);

/* ---- What can be told without shading */

/* False if no shader of the frame, nor of the procedurals shaded so far, names bake3d(). */
bool pail_frame_may_bake(const PailFrame *frame, const PailShaderCache *cache);

typedef struct {
    const char *name; /* interned; NULL if a shader works it out as it runs */
    bool certain;     /* the call hangs on no condition that the shader's arguments leave open */
    PailLocation where;
} PailBakeCall;

/* The PailBakeCalls that the frame's primitives may reach, each once. Procedurals are not expanded. */
GArray *pail_frame_find_bakes(const PailFrame *frame, PailDiagnostics *diagnostics);
