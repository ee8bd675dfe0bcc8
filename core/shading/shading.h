/* Runs a frame's shaders over grids. */
#pragma once

#include "base/arena.h"
#include "scene/grid.h"
#include "texture/cache.h"
#include "volume/cache.h"

#include <stdatomic.h>

/* The programs and skies that have been made so far. A frame and all its edits share one, so that an edit
 * makes none again. It must not outlive the texture cache that it is used with, but may outlive shaders. */
typedef struct PailShaderCache PailShaderCache;

PailShaderCache *pail_shader_cache_new(void);
void pail_shader_cache_free(PailShaderCache *cache);
/* A rough estimate. */
size_t pail_shader_cache_bytes(PailShaderCache *cache);

/* How many programs have been specialised since the last call. */
unsigned pail_shader_cache_take_count(PailShaderCache *cache);

/* What all threads share for one frame. */
typedef struct PailShading PailShading;

/* One thread's registers and texture reader. Shading a ray's hits enters it again. */
typedef struct PailShadingWorker PailShadingWorker;

/* How shaders reach the ray tracer; see shading/rays.h. */
typedef struct PailRayService PailRayService;

typedef struct {
    const PailFrame *frame;
    PailTextureCache *textures;
    PailDiagnostics *diagnostics;
    const atomic_bool *cancelled; /* ends a shader that loops */
    PailShaderCache *cache;
    bool editable; /* specialise now what an edit of a value could come to need */
    PailVolumeCache *volumes;
} PailShadingSettings;

PailShading *pail_shading_new(const PailShadingSettings *settings);
void pail_shading_free(PailShading *shading);

/* Without `rays`, every ray escapes. A service has one worker. */
PailShadingWorker *pail_shading_worker_new(PailShading *shading, PailRayService *rays);
void pail_shading_worker_free(PailShadingWorker *worker);

/* What the compiler proves of a primitive's shaders. */
typedef struct {
    bool moves_points;   /* displacement may change P */
    bool opaque;         /* Oi is 1 everywhere, given its attributes and primvars */
    bool lit_visibility; /* Oi or the displaced P may change with the lights */
} PailShadingTraits;

/* Cached, and cheap enough to ask for every grid. */
PailShadingTraits pail_shading_traits(PailShadingWorker *worker, const PailPrimitive *primitive);

/* What a displacement shader leaves for the surface shader: normals and messages. */
typedef struct PailDisplaced PailDisplaced;

/* For a grid whose primitive `moves_points`: changes grid->P. Free the result with g_free(). A
 * displacement shader that only bumps runs with the surface shader instead. */
PailDisplaced *pail_shade_displacement(PailShadingWorker *worker, PailGrid *grid);

/* Consecutive channels of a grid's stride: three for each colour, and as many as each output is wide. */
typedef struct {
    float *Ci, *Oi, *outputs;
} PailShadedChannels;

/* Uninitialised, with room for the outputs that `options` names. */
PailShadedChannels pail_shaded_channels_new(PailArena *arena, const PailOptions *options, int stride);

/* Runs the lights, the surface and the atmosphere. `displaced` may be NULL. */
void pail_shade_surface(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                        PailShadedChannels shaded);

/* One of `count` even parts of the shutter. */
typedef struct {
    int index, count;
} PailTimeSlice;

#define PAIL_WHOLE_SHUTTER ((PailTimeSlice){0, 1})

/* Confines the rays of the grids that the worker shades next to a slice. Returns whether the slice before
 * could have mattered: whether a ray left something that moves, or came near it. */
bool pail_shading_worker_set_slice(PailShadingWorker *worker, PailTimeSlice slice);

/* What a grid keeps from one relighting pass to the next: the costly values that no light can change, and
 * the costly lights that have not changed. One thread at a time uses a memo. */
typedef struct PailShadingMemo PailShadingMemo;

/* Gives the bits of pail_shade_surface(). `*memo` is NULL at first. One from another PailShading starts anew.
 */
void pail_reshade_surface(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                          PailShadingMemo **memo, PailShadedChannels shaded);

/* Some of a grid's points, in their order. */
typedef struct {
    const uint16_t *points;
    int count;
} PailPointList;

/* The same for only the points that are `seen`, of an opaque grid whose memo has been filled. It gives Ci, at
 * the stride of their count. Where that cannot be done, or would gain little, it lists none. */
PailPointList pail_reshade_seen_points(PailShadingWorker *worker, const PailGrid *grid,
                                       const PailDisplaced *displaced, PailShadingMemo *memo,
                                       const atomic_bool *seen, PailShadedChannels shaded);

/* These take NULL. */
void pail_shading_memo_forget_lights(PailShadingMemo *memo);
size_t pail_shading_memo_bytes(const PailShadingMemo *memo);
void pail_shading_memo_free(PailShadingMemo *memo);

/* Goes on with a frame that differs only in its lights, while no worker runs.
 * Shaders must outlive `shading`. */
void pail_shading_relight(PailShading *shading, const PailFrame *lit);

/* Whether some shader has run the lights itself, or had lobes lit for its own rays. Its Ci then holds light
 * that belongs to no light's group. */
bool pail_shading_has_lit_colours(const PailShading *shading);

/* Runs the surface for one variable, whose name is interned, as if a display had asked for it. */
void pail_shade_output(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                       const PailOutput *output, float *channels);

/* Runs the frame's imager over filtered pixels, whose first four of `channel_count` channels are r, g, b, a.
 */
void pail_shade_imager(PailShadingWorker *worker, PailRect rect, int channel_count, float *pixels);
