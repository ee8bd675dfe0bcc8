/* A page of the side panel. A subclass that window.ui lists is attached to the document, and from then on
 * refreshed whenever it is in sight and the document or an option changes. */
#pragma once

#include <adwaita.h>

#include "model/document.h"

#define PAIL_TYPE_PANEL (pail_panel_get_type())
G_DECLARE_DERIVABLE_TYPE(PailPanel, pail_panel, PAIL, PANEL, AdwBin)

struct _PailPanelClass { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwBinClass parent_class;
    void (*attach)(PailPanel *panel); /* or NULL */
    void (*refresh)(PailPanel *panel);
};

void pail_panel_attach(PailPanel *panel, PailDocument *document);
PailDocument *pail_panel_document(PailPanel *panel);
const PailViewOptions *pail_panel_options(PailPanel *panel);
PailSceneEditor *pail_panel_editor(PailPanel *panel);
/* For a page that edits: shows the child "waiting", "none" or "ready" of `stack`. True for the last. */
bool pail_panel_show_readiness(PailPanel *panel, GtkStack *stack);
/* Keeps an option and a property of `object` equal. */
GBinding *pail_panel_bind(PailPanel *panel, const char *option, void *object, const char *property);

void pail_widget_set_css_class(GtkWidget *widget, const char *name, bool has_it);
/* `bytes` need not be UTF-8. */
void pail_label_set_bytes(GtkLabel *label, const char *bytes);
/* Selects that row, or none for GTK_INVALID_LIST_POSITION, and brings it into sight. */
void pail_list_view_select(GtkListView *list, guint position);

/* Makes the wheel scroll the page, and not change a slider or a number within `widget`. */
void pail_widget_ignore_wheel(GtkWidget *widget);
