/* Asks what to export; the window then asks where. */
#include "ui/export_dialog.h"

#include "ui/resources.h"

struct _PailExportDialog { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwMessageDialog parent;
    AdwComboRow *format_row;
    GtkWidget *overlay_row;
    GtkSwitch *overlay_switch;
};

G_DEFINE_FINAL_TYPE(PailExportDialog, pail_export_dialog, ADW_TYPE_MESSAGE_DIALOG)

static void on_format_selected(PailExportDialog *self)
{
    gtk_widget_set_sensitive(self->overlay_row,
                             adw_combo_row_get_selected(self->format_row) != PAIL_EXPORT_STATISTICS);
}

PailExportDialog *pail_export_dialog_new(GtkWindow *parent, PailViewerSettings *settings)
{
    PailExportDialog *self = g_object_new(PAIL_TYPE_EXPORT_DIALOG, "transient-for", parent, NULL);
    g_object_bind_property(settings, "export-format", self->format_row, "selected",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
    return self;
}

void pail_export_dialog_fill_request(PailExportDialog *dialog, PailExportRequest *request)
{
    request->format = adw_combo_row_get_selected(dialog->format_row);
    request->as_shown = gtk_switch_get_active(dialog->overlay_switch);
}

static void pail_export_dialog_class_init(PailExportDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("export_dialog.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, format_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, overlay_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, overlay_switch);
    gtk_widget_class_bind_template_callback(widget_class, on_format_selected);
}

static void pail_export_dialog_init(PailExportDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
