/* Renders a scene with its edits once, in a process of its own for which the caller waits, as `pail --edits`
 * would. The window's session goes on meanwhile. */
#pragma once

#include <gio/gio.h>
#include <pail/host.h>

#include "model/picture.h"

/* It owns all that it holds. */
typedef struct {
    char *scene;
    int input_fd; /* to read in its place, or -1 */
    char *output_folder;
    bool allow_programs;
    char *edits_name, *edits;
    PailShotInfo shot; /* as those leave it; its `size` is 0 if that is not known */
} PailSceneSource;

void pail_scene_source_free(PailSceneSource *source);

/* Each of the first three is 0 for the shot's own. */
typedef struct {
    int width, height;
    int samples;
    const char *outputs; /* the mode of a Display in place of the scene's, or NULL */
    bool record_overlays;
} PailFinalSettings;

/* `permille` follows the progress, atomically. NULL after an error, or if it is cancelled. */
PailViewPicture *pail_final_render(PailHost *host, const PailSceneSource *source,
                                   const PailFinalSettings *settings, GCancellable *cancellable,
                                   int *permille, GError **error);
