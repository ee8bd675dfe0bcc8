/* All that a window shows, without any widget: the scene, its renders, their messages and the selection.
 *
 * Signals:
 *   changed ()           anything may differ; mere progress comes a few times a second
 *   damaged (PailArea *) this part of the shown picture, or of its overlay, differs; NULL for all of it
 *   finished ()          a run has ended, however it did */
#pragma once

#include "model/event_queue.h"
#include "model/final_render.h"
#include "model/highlight.h"
#include "model/history.h"
#include "model/message_log.h"
#include "model/scene_editor.h"
#include "model/settings.h"

#include <gio/gio.h>
#include <pail/host.h>

#define PAIL_TYPE_DOCUMENT (pail_document_get_type())
G_DECLARE_FINAL_TYPE(PailDocument, pail_document, PAIL, DOCUMENT, GObject)

PailDocument *pail_document_new(PailViewerSettings *settings);
PailViewerSettings *pail_document_settings(PailDocument *document);
PailHost *pail_document_host(PailDocument *document);
/* Frames that are posted here join the history. */
PailEventQueue *pail_document_event_queue(PailDocument *document);
/* Takes pictures from other programs too. Fails if another viewer already does. */
bool pail_document_listen(PailDocument *document, GError **error);
void pail_document_stop_listening(PailDocument *document);

/* ---- Rendering */

/* `edits` is a file to follow, or NULL. Opening another scene forgets the user's own. */
void pail_document_open(PailDocument *document, const char *path, const char *edits);
/* Reads `input` to its end, as RIB whose names start in the working folder. Once for a document. */
bool pail_document_open_piped(PailDocument *document, GInputStream *input, const char *edits, GError **error);
/* Of the open scene, to show; to be freed. */
char *pail_document_title(PailDocument *document);
/* The paths of all that any scene of this document has read or named, for the guard; to be freed. */
GStrv pail_document_sources(PailDocument *document);
/* NULL before one is opened. */
const char *pail_document_scene(PailDocument *document);
/* To render it beside the window's own picture; to be freed. */
PailSceneSource *pail_document_scene_source(PailDocument *document);
void pail_document_render(PailDocument *document);
void pail_document_cancel(PailDocument *document);
bool pail_document_is_rendering(PailDocument *document);
/* Why the renderer's process has ended, or NULL. Rendering starts another, and so does the next edit. */
const char *pail_document_crash(PailDocument *document);

/* Renders begin at this pixel. One outside the picture means the middle. */
void pail_document_set_focus(PailDocument *document, int x, int y);
/* From now on renders only `region`, over the last picture. An empty one means everything. Renders. */
void pail_document_set_region(PailDocument *document, PailRect region);
PailRect pail_document_region(PailDocument *document);

/* True after a run that was refused a program, until the user answers. The answer holds for this scene. */
bool pail_document_needs_permission(PailDocument *document);
void pail_document_answer_permission(PailDocument *document, bool allow);

const PailMessageLog *pail_document_messages(PailDocument *document);

/* ---- Relighting. An edit's picture replaces that of the edit before. */

PailSceneEditor *pail_document_editor(PailDocument *document);
/* The picture whose camera and depths go with the lights; NULL while there is none to edit. */
const PailViewPicture *pail_document_edited_picture(PailDocument *document);
/* Whether the exact picture of the last edit is still to come. */
bool pail_document_is_relighting(PailDocument *document);
/* What the shot's camera last saw. */
const PailVisiblePoints *pail_document_visible_points(PailDocument *document);
/* That of the newest edit, which the picture may lag behind. */
void pail_document_view_matrix(PailDocument *document, float world_to_camera[16]);
/* Returns its name. Its picture stays in the history, as side B. */
const char *pail_document_take_snapshot(PailDocument *document);
/* NULL if the history has none of it. */
PailViewPicture *pail_document_snapshot_picture(PailDocument *document, const char *name);
/* Selects the object at that place in the edited picture, or none, a moment later. */
void pail_document_pick_object(PailDocument *document, double x, double y);
/* What hides the selected light, if the user has placed that; or NULL. */
const PailObstruction *pail_document_obstruction(PailDocument *document);
bool pail_document_save_edits(PailDocument *document, const char *path, GError **error);
/* NAME.edits.rib beside the scene; to be freed. */
char *pail_document_default_edits_path(PailDocument *document);
/* The same, but NULL if there is no such file. */
char *pail_document_find_edits(PailDocument *document);

/* ---- Pictures */

const PailHistory *pail_document_history(PailDocument *document);
/* The one on show, or NULL. */
PailViewPicture *pail_document_picture(PailDocument *document);
/* The one being rendered for the scene, which is not on show after an error; or NULL. */
PailViewPicture *pail_document_picture_in_progress(PailDocument *document);
void pail_document_show(PailDocument *document, PailViewPicture *picture);
void pail_document_set_reference(PailDocument *document, PailViewPicture *picture);
void pail_document_forget(PailDocument *document, PailViewPicture *picture);

/* ---- Inspection */

typedef enum {
    PAIL_DETAIL_SELECTION, /* the selected pixel's bucket */
    PAIL_DETAIL_VIEW,      /* the part of the picture in view */
    PAIL_DETAIL_COUNT,
} PailDetailSlot;

void pail_document_select(PailDocument *document, int x, int y);
void pail_document_select_nothing(PailDocument *document);
/* False if no pixel is selected. */
bool pail_document_selection(PailDocument *document, int *x, int *y);
const PailBucketRecord *pail_document_selected_bucket(PailDocument *document);

/* Whether the shown picture is the one that the renderer still holds, and it can inspect. */
bool pail_document_can_inspect(PailDocument *document);
/* Has the samples within `rect` fetched, unless they are at hand. */
void pail_document_request_detail(PailDocument *document, PailDetailSlot slot, PailRect rect);
/* Of the shown picture; NULL until it has come. */
const PailInspection *pail_document_detail(PailDocument *document, PailDetailSlot slot);

/* Of the selected pixel; NULL until it has come. */
const PailPixelDetail *pail_document_pixel(PailDocument *document);
/* The one of its paths that is on show, at first the brightest; or NULL. */
const PailPathDetail *pail_document_path(PailDocument *document);
void pail_document_choose_path(PailDocument *document, int index);

/* `cost` is one of the shown picture's, or NULL. */
void pail_document_set_highlight(PailDocument *document, const PailFrameCost *cost);
/* For the shown picture. Never NULL. */
const PailHighlight *pail_document_highlight(PailDocument *document);
