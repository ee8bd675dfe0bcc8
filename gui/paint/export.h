/* Writes a finished picture, or its statistics, to a file. */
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
} PailExportRequest;

/* With its dot. */
const char *pail_export_extension(PailExportFormat format);

/* What a document showed at one moment, whatever it has come to show since. */
typedef struct PailExportJob PailExportJob;

/* The shown picture must not be rendering. */
PailExportJob *pail_export_new(PailDocument *document);
void pail_export_free(PailExportJob *export);
const PailViewPicture *pail_export_picture(const PailExportJob *export);

/* Takes `export`, and writes it on another thread; but never over a scene's sources or its edits. */
void pail_export_write_async(PailExportJob *export, const PailExportRequest *request,
                             GAsyncReadyCallback done, void *user);
/* The path that was written, or NULL. */
char *pail_export_finish(GAsyncResult *result, GError **error);
