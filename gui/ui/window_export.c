/* From the export action through its dialogs to the file. An export that is under way outlasts the window. */
#include "ui/window_private.h"

#include <glib/gi18n.h>

#include "ui/choosers.h"
#include "ui/export_bar.h"
#include "ui/export_dialog.h"

static void on_exported(G_GNUC_UNUSED GObject *document, GAsyncResult *result, void *data)
{
    g_autoptr(PailExportBar) bar = data;
    GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(bar));
    pail_export_bar_finish(bar);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = pail_export_finish(result, &error);
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    g_autofree char *text = !path ? g_strdup_printf(_("Could not export: %s"), error->message)
                            : pail_export_had_errors(result)
                                ? g_strdup_printf(_("Exported “%s”, but the scene has errors"), name)
                                : g_strdup_printf(_("Exported “%s”"), name);
    if (window && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        pail_window_toast(PAIL_WINDOW(window), text);
    g_application_release(g_application_get_default());
}

void pail_window_export(PailWindow *window, PailExportJob *export, const PailExportRequest *request)
{
    g_application_hold(g_application_get_default());
    PailExportBar *bar = pail_export_bar_new(export, request->path);
    gtk_box_append(window->exports, GTK_WIDGET(bar));
    pail_export_write_async(export, request, pail_export_bar_cancellable(bar), on_exported,
                            g_object_ref(bar));
}

static void on_output_chosen(GtkWindow *window, GFile *file)
{
    PailWindow *self = PAIL_WINDOW(window);
    PailExportRequest request = self->export_request;
    request.path = g_file_peek_path(file);
    if (!request.path)
        pail_window_toast(self, _("Only local files can be written"));
    else if (self->export)
        pail_window_export(self, g_steal_pointer(&self->export), &request);
}

static void on_export_response(PailWindow *self, const char *response, PailExportDialog *dialog)
{
    if (!self->export || !g_str_equal(response, "export")) {
        g_clear_pointer(&self->export, pail_export_free);
        return;
    }
    PailExportOffer offer = pail_export_offer(self->export);
    pail_export_dialog_fill_request(dialog, &self->export_request);
    const char *dot = strrchr(offer.title, '.');
    int stem = (int)(dot ? (size_t)(dot - offer.title) : strlen(offer.title));
    g_autofree char *name =
        g_strdup_printf("%.*s%s", stem, offer.title, pail_export_extension(self->export_request.format));
    pail_choose_output(GTK_WINDOW(self), _("Export"), offer.scene, name, on_output_chosen);
}

/* The picture is chosen now: others may arrive while the dialogs are open. */
ACTION(export)
{
    PailWindow *self = PAIL_WINDOW(window);
    g_clear_pointer(&self->export, pail_export_free);
    self->export = pail_export_new(self->document);
    self->export_request = (PailExportRequest){.zoom = pail_canvas_zoom(pail_window_canvas(self)),
                                               .visible = pail_canvas_visible(pail_window_canvas(self))};
    PailExportDialog *dialog =
        pail_export_dialog_new(window, self->settings, pail_export_offer(self->export));
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_export_response), window, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

void pail_window_add_export(PailWindow *window)
{
    g_action_map_add_action_entries(G_ACTION_MAP(window),
                                    &(GActionEntry){.name = "export", .activate = export}, 1, window);
}
