/* The page that lists snapshots and earlier renders, and compares two of them. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "model/shot_commands.h"
#include "ui/history_row.h"
#include "ui/resources.h"
#include "ui/snapshot_row.h"

struct _PailHistoryPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkListBox *list, *snapshots;
    GtkWidget *wipe_row, *snapshots_box;
    GtkAdjustment *budget, *wipe;
    AdwActionRow *budget_row;
};

G_DEFINE_FINAL_TYPE(PailHistoryPanel, pail_history_panel, PAIL_TYPE_PANEL)

/* The list runs from the newest picture to the oldest, and keeps the rows of those that remain. */
static void match_rows(PailHistoryPanel *self, const PailHistory *history)
{
    GtkListBoxRow *row;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i));) {
        if (pail_history_find(history, pail_history_row_number(PAIL_HISTORY_ROW(row))))
            i++;
        else
            gtk_list_box_remove(self->list, GTK_WIDGET(row));
    }
    int count = (int)history->pictures->len;
    for (int i = 0; i < count; i++) {
        const PailViewPicture *picture = history->pictures->pdata[count - 1 - i];
        PailHistoryRow *entry = PAIL_HISTORY_ROW(gtk_list_box_get_row_at_index(self->list, i));
        if (!entry || pail_history_row_number(entry) != picture->number) {
            entry = pail_history_row_new(picture->number);
            gtk_list_box_insert(self->list, GTK_WIDGET(entry), i);
        }
        pail_history_row_update(entry, pail_panel_document(PAIL_PANEL(self)));
    }
    gtk_widget_set_visible(GTK_WIDGET(self->list), count > 0);
}

static void match_snapshots(PailHistoryPanel *self)
{
    g_autoptr(GPtrArray) names = pail_snapshots_list(pail_panel_editor(PAIL_PANEL(self)));
    for (guint i = 0; i < names->len; i++) {
        if (!gtk_list_box_get_row_at_index(self->snapshots, (int)i))
            gtk_list_box_append(self->snapshots,
                                GTK_WIDGET(pail_snapshot_row_new(pail_panel_document(PAIL_PANEL(self)))));
        pail_snapshot_row_show(PAIL_SNAPSHOT_ROW(gtk_list_box_get_row_at_index(self->snapshots, (int)i)),
                               names->pdata[i]);
    }
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->snapshots, (int)names->len));)
        gtk_list_box_remove(self->snapshots, GTK_WIDGET(row));
    gtk_widget_set_visible(self->snapshots_box, names->len > 0);
}

static void refresh(PailPanel *panel)
{
    PailHistoryPanel *self = PAIL_HISTORY_PANEL(panel);
    const PailHistory *history = pail_document_history(pail_panel_document(panel));
    g_autofree char *size = g_format_size(pail_history_bytes(history));
    g_autofree char *used = g_strdup_printf(_("%s in use"), size);
    adw_action_row_set_subtitle(self->budget_row, used);
    gtk_widget_set_visible(self->wipe_row, pail_panel_options(panel)->compare == PAIL_COMPARE_WIPE);
    match_rows(self, history);
    match_snapshots(self);
}

static void attach(PailPanel *panel)
{
    PailHistoryPanel *self = PAIL_HISTORY_PANEL(panel);
    pail_panel_bind(panel, "history-megabytes", self->budget, "value");
    pail_panel_bind(panel, "wipe", self->wipe, "value");
}

static void pail_history_panel_class_init(PailHistoryPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->attach = attach;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("history_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, snapshots);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, snapshots_box);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, list);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, wipe_row);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, budget);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, wipe);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryPanel, budget_row);
}

static void pail_history_panel_init(PailHistoryPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
