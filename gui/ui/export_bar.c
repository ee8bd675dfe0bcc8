/* Polls the job's progress, which another thread writes. */
#include "ui/export_bar.h"

#include <glib/gi18n.h>

#include "ui/resources.h"

enum { POLL_MILLISECONDS = 200 };

struct _PailExportBar { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkLabel *label;
    GtkProgressBar *progress;

    const PailExportJob *export;
    GCancellable *cancellable;
    guint timer;
};

G_DEFINE_FINAL_TYPE(PailExportBar, pail_export_bar, GTK_TYPE_BOX)

static gboolean follow_job(void *bar)
{
    PailExportBar *self = bar;
    double progress = pail_export_progress(self->export);
    if (!gtk_widget_get_root(bar))
        return G_SOURCE_CONTINUE;
    gtk_widget_set_visible(bar, TRUE);
    if (progress > 0)
        gtk_progress_bar_set_fraction(self->progress, progress);
    else
        gtk_progress_bar_pulse(self->progress);
    return G_SOURCE_CONTINUE;
}

static void on_cancel(PailExportBar *self)
{
    g_cancellable_cancel(self->cancellable);
}

PailExportBar *pail_export_bar_new(const PailExportJob *export, const char *path)
{
    PailExportBar *self = g_object_new(PAIL_TYPE_EXPORT_BAR, NULL);
    g_autofree char *name = g_filename_display_basename(path),
                    *text = g_strdup_printf(_("Exporting “%s”"), name);
    gtk_label_set_label(self->label, text);
    self->export = export;
    self->cancellable = g_cancellable_new();
    self->timer = g_timeout_add(POLL_MILLISECONDS, follow_job, self);
    return self;
}

GCancellable *pail_export_bar_cancellable(PailExportBar *bar)
{
    return bar->cancellable;
}

void pail_export_bar_finish(PailExportBar *bar)
{
    g_clear_handle_id(&bar->timer, g_source_remove);
    g_clear_object(&bar->cancellable);
    if (gtk_widget_get_parent(GTK_WIDGET(bar)))
        gtk_box_remove(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(bar))), GTK_WIDGET(bar));
}

static void pail_export_bar_class_init(PailExportBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("export_bar.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailExportBar, label);
    gtk_widget_class_bind_template_child(widget_class, PailExportBar, progress);
    gtk_widget_class_bind_template_callback(widget_class, on_cancel);
}

static void pail_export_bar_init(PailExportBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
