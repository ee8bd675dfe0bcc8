/* What the window's widgets and its actions share. */
#pragma once

#include "ui/page_rail.h"
#include "ui/picture_view.h"
#include "ui/window.h"

/* Every action has this signature, and few need more than the window. */
#define ACTION(name)                                                                                         \
    static void name(G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, void *window)

static inline PailSceneEditor *pail_window_editor(void *window)
{
    return pail_document_editor(pail_window_document(window));
}

typedef void (*PailWindowStep)(PailWindow *window, GFile *file);

struct _PailWindow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwApplicationWindow parent;
    AdwWindowTitle *title;
    AdwToastOverlay *toasts;
    GtkWidget *edits_offer;
    GtkLabel *edits_offer_label;
    GtkStack *content, *render_buttons;
    AdwFlap *flap;
    AdwViewStack *pages;
    PailPageRail *rail;
    GtkBox *exports;
    AdwViewStackPage *messages_page;
    PailPictureView *view;
    GMenu *recent_menu;
    GtkListBox *recent_list;

    PailViewerSettings *settings;
    PailDocument *document;
    GtkWindow *permission_dialog; /* while it is open */
    GtkWindow *restore_dialog;    /* likewise */
    PailExportJob *export;        /* while the user chooses its format and file */
    PailExportRequest export_request;
    PailWindowStep leave; /* while the user decides about unsaved edits */
    GFile *leaving_for;
    const char *page_before_camera; /* interned */
};

/* window_actions.c */
void pail_window_install_keys(GtkWidgetClass *class);
void pail_window_add_actions(PailWindow *window);
void pail_window_update_actions(PailWindow *window);
void pail_window_enable(PailWindow *window, const char *action, bool enabled);

/* window_export.c */
void pail_window_add_export(PailWindow *window);

/* window_editing.c */
void pail_window_add_editing(PailWindow *window);

/* window_saving.c */
void pail_window_add_saving(PailWindow *window);
/* For a scene that was just opened: the edits that a crash left, and the file of edits beside it. */
void pail_window_offer_edits(PailWindow *window);
/* Takes `step` with `file`, which may be NULL, once any unsaved edits are saved or given up. */
void pail_window_leave_edits(PailWindow *window, PailWindowStep step, GFile *file);
