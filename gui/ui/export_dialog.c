/* Asks what to export; the window then asks where. */
#include "ui/export_dialog.h"

#include <math.h>

#include "ui/resources.h"

struct _PailExportDialog { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwMessageDialog parent;
    AdwComboRow *format_row;
    GtkWidget *width_row, *height_row, *samples_row, *layers_row, *overlay_row;
    GtkAdjustment *width, *height, *samples;
    GtkSwitch *layers_switch, *overlay_switch;
    double aspect; /* 0 while the size is changing, but not by the user */
    bool has_samples;
};

G_DEFINE_FINAL_TYPE(PailExportDialog, pail_export_dialog, ADW_TYPE_MESSAGE_DIALOG)

static void on_format_selected(PailExportDialog *self)
{
    gtk_widget_set_sensitive(self->overlay_row,
                             adw_combo_row_get_selected(self->format_row) != PAIL_EXPORT_STATISTICS);
    gtk_widget_set_visible(self->layers_row, self->has_samples && adw_combo_row_get_selected(
                                                                      self->format_row) == PAIL_EXPORT_EXR);
}

/* Keeps the camera's aspect ratio. */
static void on_size_changed(PailExportDialog *self, GtkAdjustment *changed)
{
    double aspect = self->aspect, value = gtk_adjustment_get_value(changed);
    if (aspect == 0)
        return;
    self->aspect = 0;
    if (changed == self->width)
        gtk_adjustment_set_value(self->height, round(value / aspect));
    else
        gtk_adjustment_set_value(self->width, round(value * aspect));
    self->aspect = aspect;
}

PailExportDialog *pail_export_dialog_new(GtkWindow *parent, PailViewerSettings *settings,
                                         PailExportOffer offer)
{
    PailExportDialog *self = g_object_new(PAIL_TYPE_EXPORT_DIALOG, "transient-for", parent, NULL);
    g_object_bind_property(settings, "export-format", self->format_row, "selected",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
    gtk_adjustment_set_upper(self->width, MAX(gtk_adjustment_get_upper(self->width), offer.width));
    gtk_adjustment_set_upper(self->height, MAX(gtk_adjustment_get_upper(self->height), offer.height));
    gtk_adjustment_set_value(self->width, offer.width);
    gtk_adjustment_set_value(self->height, offer.height);
    gtk_adjustment_set_value(self->samples, offer.samples);
    self->aspect = (double)offer.width / MAX(offer.height, 1);
    self->has_samples = offer.samples > 0;
    gtk_widget_set_sensitive(self->width_row, offer.can_render);
    gtk_widget_set_sensitive(self->height_row, offer.can_render);
    gtk_widget_set_visible(self->samples_row, self->has_samples);
    on_format_selected(self);
    return self;
}

void pail_export_dialog_fill_request(PailExportDialog *dialog, PailExportRequest *request)
{
    gtk_root_set_focus(GTK_ROOT(dialog), NULL); /* a field then takes what was typed */
    request->format = adw_combo_row_get_selected(dialog->format_row);
    request->width = (int)gtk_adjustment_get_value(dialog->width);
    request->height = (int)gtk_adjustment_get_value(dialog->height);
    request->samples = dialog->has_samples ? (int)gtk_adjustment_get_value(dialog->samples) : 0;
    request->layers = gtk_switch_get_active(dialog->layers_switch);
    request->as_shown = gtk_switch_get_active(dialog->overlay_switch);
}

static void pail_export_dialog_class_init(PailExportDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("export_dialog.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, format_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, overlay_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, overlay_switch);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, width_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, height_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, samples_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, layers_row);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, width);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, height);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, samples);
    gtk_widget_class_bind_template_child(widget_class, PailExportDialog, layers_switch);
    gtk_widget_class_bind_template_callback(widget_class, on_size_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_format_selected);
}

static void pail_export_dialog_init(PailExportDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
