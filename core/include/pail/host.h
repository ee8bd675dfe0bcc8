/* libpail: finds the plugins, runs a renderer, and sends its buckets to display drivers. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

typedef struct PailHost PailHost;

#define PAIL_HOST_ERROR (pail_host_error_quark())
PAIL_EXPORT GQuark pail_host_error_quark(void);

typedef enum {
    PAIL_HOST_ERROR_MISSING_PLUGIN,
    PAIL_HOST_ERROR_BAD_PLUGIN,
    PAIL_HOST_ERROR_RENDERER,
    PAIL_HOST_ERROR_DISPLAY,
    PAIL_HOST_ERROR_SCENE,
} PailHostError;

typedef struct {
    enum { PAIL_PLUGIN_RENDERER, PAIL_PLUGIN_DISPLAY, PAIL_PLUGIN_READER } kind;
    const char *name;
    const char *path;
    const char *description;
} PailPluginInfo;

/* Looks for plugins in PAIL_PLUGIN_PATH and beside the library. Any thread may use a host. */
PAIL_EXPORT PailHost *pail_host_new(void);
PAIL_EXPORT void pail_host_free(PailHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailHost, pail_host_free)

/* The folders in which it looks, in order. Ends with NULL. */
PAIL_EXPORT const char *const *pail_host_folders(const PailHost *host);

/* Loads every plugin to describe it. One that fails has the reason as its description. */
PAIL_EXPORT const PailPluginInfo *pail_host_plugins(PailHost *host, int *count);

/* The renderer that opens `file`. Unknown extensions and "-" go to the one that opens RIB. */
PAIL_EXPORT const PailRenderer *pail_host_find_renderer(PailHost *host, const char *file, GError **error);

typedef enum { PAIL_DEPTH_OF_SCENE, PAIL_DEPTH_8, PAIL_DEPTH_16, PAIL_DEPTH_FLOAT } PailPixelDepth;

/* A view transform: how light becomes the colours of a file of integers. A field left at zero means what the
 * scene's Display says. */
typedef struct {
    const char *view; /* "srgb", "soft", "raw", a baked table, or a view of the OpenColorIO config in $OCIO */
    const char *display, *look; /* of that config */
    bool has_exposure;
    float exposure; /* stops, before the view */
    float gamma;    /* after it */
} PailViewSpec;

/* A frame that is cancelled or killed goes on from its checkpoint when the same job runs again. A progressive
 * job keeps none. */
typedef struct {
    const char *folder; /* NULL for no checkpoints */
    double interval;    /* the least seconds between two writes */
    /* The job's output folder is new in each run, and all in it follows from the scene and `sources`. */
    bool ignores_output_folder;
} PailCheckpointSpec;

/* What becomes of the pixels. The overrides leave depth-only passes alone. */
typedef struct {
    size_t size;
    const char *output; /* replaces the main display; its extension chooses the driver */
    PailPixelDepth depth;
    bool view;              /* also show the main display in the viewer */
    bool skip_framebuffers; /* the caller shows the picture itself */
    bool skip_displays;     /* open only the displays of depth-only passes: the caller keeps the pixels */
    bool skip_statistics;   /* pail_render_statistics() will not be called, so keep no records */
    bool route_edits;       /* the displays get the last picture of each edit that is no draft */
    bool keep_partial;      /* a cancelled frame leaves its finished buckets in NAME.partial.EXTENSION */
    const char *type;       /* replaces the main display's type, and so chooses the driver */
    bool overwrite;         /* a name from the scene may replace any file that the job does not read */
    /* Files that no output may replace, besides those that the renderer reads. Ends with NULL; or NULL. */
    const char *const *sources;
    const char
        *statistics; /* the file for pail_render_save_statistics(), which is checked before the render */
    PailViewSpec view_transform; /* for every display */
    PailCheckpointSpec checkpoint;
} PailRouting;

/* One session of a renderer, with its displays and statistics. */
typedef struct PailRender PailRender;

/* Copies all that it is given. `observer` and each of its callbacks may be NULL; they follow the rules in
 * renderer.h, and hear the host's own diagnostics too. */
PAIL_EXPORT PailRender *pail_render_new(PailHost *host, const PailJob *job, const PailRouting *routing,
                                        const PailObserver *observer, void *user, GError **error);
PAIL_EXPORT void pail_render_free(PailRender *render);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailRender, pail_render_free)

PAIL_EXPORT const PailRenderer *pail_render_renderer(const PailRender *render);

/* These call the renderer's functions of the same name, under the same rules. Run, edit and revise return
 * false if an error was reported; the others return NULL or false where the renderer lacks the function. */
PAIL_EXPORT bool pail_render_run(PailRender *render);
PAIL_EXPORT void pail_render_cancel(PailRender *render);
PAIL_EXPORT void pail_render_resume(PailRender *render);
PAIL_EXPORT const PailInspection *pail_render_inspect(PailRender *render, PailRect rect);
PAIL_EXPORT const PailPixelDetail *pail_render_inspect_pixel(PailRender *render, int x, int y);
PAIL_EXPORT const PailLightInfo *pail_render_list_lights(PailRender *render, int *count);
PAIL_EXPORT bool pail_render_edit(PailRender *render, const char *name, const char *text, bool draft);
PAIL_EXPORT bool pail_render_revise(PailRender *render, const char *name, const char *text);
PAIL_EXPORT const PailShotInfo *pail_render_describe_shot(PailRender *render);
PAIL_EXPORT const PailObjectInfo *const *pail_render_list_objects(PailRender *render, int *count);
PAIL_EXPORT bool pail_render_probe(PailRender *render, const PailProbeRay *rays, int count, PailProbeHit hit,
                                   void *user);

/* The statistics so far as JSON, to be freed. */
PAIL_EXPORT char *pail_render_statistics(PailRender *render);
/* Writes them to the routing's file, once. False if an error was reported. */
PAIL_EXPORT bool pail_render_save_statistics(PailRender *render);

/* Writes a finished picture through a display driver, to the same bytes as a render with this routing.
 * `pixels` covers the frame's crop, with all its channels interleaved. */
PAIL_EXPORT bool pail_host_export(PailHost *host, const PailFrameInfo *frame, const float *pixels,
                                  const PailRouting *routing, GError **error);
/* The statistics of that one picture as JSON, to be freed. */
PAIL_EXPORT char *pail_host_export_statistics(const char *renderer_name, const PailFrameInfo *frame,
                                              const PailBucketRecord *const *records, int record_count,
                                              const PailFrameSummary *summary);
