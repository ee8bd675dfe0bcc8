/* What the files of PailDocument share. */
#pragma once

#include "model/document.h"
#include "model/listener.h"
#include "model/render_thread.h"
#include "model/watcher.h"

typedef enum { PAIL_PERMISSION_UNASKED, PAIL_PERMISSION_GIVEN, PAIL_PERMISSION_REFUSED } PailPermission;

typedef struct {
    guint command; /* whose answer is awaited or at hand; 0 for none */
    PailRect rect;
    const PailInspection *inspection;
    PailMemoryPool pool;
} PailDocumentDetail;

struct _PailDocument { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GObject parent;
    PailViewerSettings *settings;
    PailHost *host;
    PailEventQueue *queue;
    PailRenderThread *render_thread;
    PailListener *listener;
    PailWatcher *watcher;
    bool has_urgent_event; /* this batch of events is more than progress */
    guint change_timer;

    char *scene;
    char *piped_scene; /* the name that stands for what came through a pipe, or NULL */
    int piped_fd;
    GHashTable *sources; /* the paths of all that a scene has read */
    char *output_folder;
    PailPermission permission;
    PailRect region;
    PailArea crop, focus; /* the region and the pointer, as fractions */
    guint run;            /* the newest run; events of earlier commands are stale */
    bool rendering;
    char *crash; /* why the renderer's process has ended since that run, or NULL */
    PailMessageLog messages;

    PailSceneEditor *editor;
    guint edit; /* the newest edit, until it ends */
    guint rest_timer;
    bool wants_reference; /* the next snapshot's picture becomes side B */
    PailWorkView preview; /* of the newest run or edit */
    PailVisiblePoints visible;
    guint pick, light_probe; /* whose answers are awaited */
    const char *probed_light;
    PailObstruction obstruction; /* of that */
    char *edits_name;            /* that the messages about edits give as their file */

    PailHistory history;
    PailViewPicture *live; /* the session's last frame */

    bool has_selection;
    int selected_x, selected_y;
    PailDocumentDetail details[PAIL_DETAIL_COUNT];
    struct {
        guint command; /* whose answer is awaited or at hand; 0 for none */
        int x, y;
        const PailPixelDetail *detail;
        int path;
        PailMemoryPool pool;
    } pixel;
    PailHighlight highlight;
};

/* ---- document.c */

void pail_document_emit_changed(PailDocument *document);
void pail_document_emit_damaged(PailDocument *document, const PailArea *area);
bool pail_document_is_piped(const PailDocument *self);
void pail_document_trim_history(PailDocument *document);

/* ---- document_events.c */

void pail_document_receive_event(void *document, PailEvent *event);
void pail_document_after_batch(void *data);

/* ---- document_inspection.c */

void pail_document_receive_detail(PailDocument *document, PailEvent *event);
void pail_document_drop_details(PailDocument *document);
void pail_document_inspect_selection(PailDocument *document);

/* ---- document_relighting.c */

void pail_document_on_editor_event(void *document, PailSceneEditorEvent event);
void pail_document_report_edits_fault(PailDocument *document);
/* Brings `preview` up to date, and gives the request for the picture. */
PailRelightRequest pail_document_request(PailDocument *document);
void pail_document_on_preview_changed(PailDocument *document);
void pail_document_keep_snapshot_picture(PailDocument *document);
void pail_document_drop_edit(PailDocument *document);
void pail_document_end_edit(PailDocument *document, guint command);

/* ---- document_probing.c */

/* Asks whether the selected light is hidden. */
void pail_document_probe_light(PailDocument *document);
void pail_document_receive_probe(PailDocument *document, const PailEvent *event);
