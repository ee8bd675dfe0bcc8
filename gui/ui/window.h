/* The main window: one document, its picture and the side panel. */
#pragma once

#include <adwaita.h>

#include "paint/export.h"
#include "ui/canvas.h"

#define PAIL_TYPE_WINDOW (pail_window_get_type())
G_DECLARE_FINAL_TYPE(PailWindow, pail_window, PAIL, WINDOW, AdwApplicationWindow)

PailWindow *pail_window_new(GtkApplication *application, PailViewerSettings *settings);
PailDocument *pail_window_document(PailWindow *window);
PailCanvas *pail_window_canvas(PailWindow *window);

/* Asks about unsaved edits first. */
void pail_window_open(PailWindow *window, GFile *file);
/* Does not ask. `edits` is a file to follow, or NULL. */
void pail_window_open_with_edits(PailWindow *window, GFile *file, const char *edits);
void pail_window_open_piped(PailWindow *window, GInputStream *input, const char *edits);
/* Takes `export`, and tells the outcome in a toast. */
void pail_window_export(PailWindow *window, PailExportJob *export, const PailExportRequest *request);
/* `text` is plain text. */
void pail_window_toast(PailWindow *window, const char *text);
