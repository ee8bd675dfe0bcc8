/* Writes a picture, or its statistics, to a file: the one on show if it is what is asked for, or else a new
 * render. */
#pragma once

#include "model/document.h"

#include <gio/gio.h>

typedef enum {
    PAIL_EXPORT_TIFF_8,
    PAIL_EXPORT_TIFF_16,
    PAIL_EXPORT_TIFF_FLOAT,
    PAIL_EXPORT_EXR,
    PAIL_EXPORT_PNG,
    PAIL_EXPORT_STATISTICS,
} PailExportFormat;

typedef struct {
    const char *path;
    PailExportFormat format;
    bool as_shown; /* with the overlay, its legend and the view's exposure; else the pixels as rendered */
    double zoom;   /* of the view; only the samples overlay, which is invisible at 1, is exported at it */
    PailRect visible;
    int width, height, samples; /* each 0 for what pail_export_offer() says */
    bool layers;                /* OpenEXR gets the outputs and the light groups too */
} PailExportRequest;

/* With its dot. */
const char *pail_export_extension(PailExportFormat format);

/* What a document showed at one moment, whatever it has come to show since. */
typedef struct PailExportJob PailExportJob;

/* Whether there is a finished picture, or a scene to render. */
bool pail_export_is_possible(PailDocument *document);
PailExportJob *pail_export_new(PailDocument *document);
void pail_export_free(PailExportJob *export);

typedef struct {
    const char *title, *scene; /* the scene may be NULL */
    int width, height;
    int samples;     /* 0 if it has none to choose, and no layers */
    bool can_render; /* else the picture is from the history, and keeps its size */
} PailExportOffer;

PailExportOffer pail_export_offer(const PailExportJob *export);
/* From 0 to 1, until the `done` of its writing has returned. */
double pail_export_progress(const PailExportJob *export);

/* Takes `export`, and writes it on another thread; but never over a scene's sources or its edits. */
void pail_export_write_async(PailExportJob *export, const PailExportRequest *request,
                             GCancellable *cancellable, GAsyncReadyCallback done, void *user);
/* The path that was written, or NULL. */
char *pail_export_finish(GAsyncResult *result, GError **error);
/* Whether the picture was rendered with errors, such as a missing texture, and so may show fallbacks. */
bool pail_export_had_errors(GAsyncResult *result);
