/* Saving edits, asking before they would be lost, and offering saved or autosaved ones. */
#include "ui/window_private.h"

#include <glib/gi18n.h>

#include "ui/choosers.h"

/* ---- Saving */

/* A field gives its value to the light when it loses the focus. */
static void commit_typing(PailWindow *self)
{
    GtkWidget *focus = gtk_root_get_focus(GTK_ROOT(self));
    if (focus && GTK_IS_EDITABLE(focus))
        gtk_widget_grab_focus(GTK_WIDGET(pail_window_canvas(self)));
}

static void proceed(PailWindow *self)
{
    g_autoptr(GFile) file = g_steal_pointer(&self->leaving_for);
    PailWindowStep step = self->leave;
    self->leave = NULL;
    if (step)
        step(self, file);
}

static void save_to(GtkWindow *window, GFile *file)
{
    PailWindow *self = PAIL_WINDOW(window);
    g_autoptr(GError) error = NULL;
    const char *path = g_file_peek_path(file);
    bool saved = path && pail_document_save_edits(self->document, path, &error);
    g_autofree char *name = saved ? g_filename_display_basename(path) : NULL;
    g_autofree char *text =
        saved ? g_strdup_printf(_("Saved “%s”"), name)
              : g_strdup_printf(_("Could not save: %s"),
                                error ? error->message : _("Only local files can be written"));
    pail_window_toast(self, text);
    if (saved)
        proceed(self);
}

static void choose_and_save(PailWindow *self)
{
    const char *known = pail_scene_editor_save_path(pail_window_editor(self));
    g_autofree char *path = known ? g_strdup(known) : pail_document_default_edits_path(self->document);
    g_autofree char *name = g_filename_display_basename(path);
    pail_choose_output(GTK_WINDOW(self), _("Save Edits"), path, name, save_to);
}

static void save(PailWindow *self)
{
    const char *path = pail_scene_editor_save_path(pail_window_editor(self));
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    if (file)
        save_to(GTK_WINDOW(self), file);
    else
        choose_and_save(self);
}

ACTION(save_edits)
{
    PAIL_WINDOW(window)->leave = NULL;
    commit_typing(window);
    save(window);
}

ACTION(save_edits_as)
{
    PAIL_WINDOW(window)->leave = NULL;
    commit_typing(window);
    choose_and_save(window);
}

static void on_unsaved_response(PailWindow *self, const char *response)
{
    if (g_str_equal(response, "save")) {
        save(self);
    } else if (g_str_equal(response, "discard")) {
        pail_scene_editor_discard(pail_window_editor(self));
        proceed(self);
    }
}

void pail_window_leave_edits(PailWindow *window, PailWindowStep step, GFile *file)
{
    commit_typing(window);
    window->leave = step;
    g_set_object(&window->leaving_for, file);
    if (!pail_scene_editor_is_unsaved(pail_window_editor(window))) {
        proceed(window);
        return;
    }
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(window), _("Save Edits?"), _("Your changes will be lost unless you save them.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"), "save",
                                     _("_Save"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    adw_message_dialog_set_close_response(dialog, "cancel");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_unsaved_response), window, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void close_now(PailWindow *self, G_GNUC_UNUSED GFile *file)
{
    gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean on_close_request(PailWindow *self)
{
    commit_typing(self);
    bool unsaved = pail_scene_editor_is_unsaved(pail_window_editor(self));
    if (unsaved)
        pail_window_leave_edits(self, close_now, NULL);
    return unsaved;
}

static void follow(PailWindow *self, GFile *file)
{
    if (g_file_peek_path(file))
        pail_scene_editor_follow(pail_window_editor(self), g_file_peek_path(file));
}

static void on_edits_chosen(GtkWindow *window, GFile *file)
{
    pail_window_leave_edits(PAIL_WINDOW(window), follow, file);
}

ACTION(open_edits)
{
    pail_choose_edits(window, pail_document_scene(PAIL_WINDOW(window)->document), on_edits_chosen);
}

/* ---- Offers */

ACTION(accept_offer)
{
    g_autofree char *path = pail_document_find_edits(PAIL_WINDOW(window)->document);
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    if (file)
        pail_window_leave_edits(window, follow, file);
    else
        gtk_widget_set_visible(PAIL_WINDOW(window)->edits_offer, FALSE);
}

ACTION(dismiss_offer)
{
    gtk_widget_set_visible(PAIL_WINDOW(window)->edits_offer, FALSE);
}

/* Merely closing the dialog leaves the autosave for the next time. */
static void on_restore_response(PailWindow *self, const char *response)
{
    self->restore_dialog = NULL;
    if (g_str_equal(response, "restore") || g_str_equal(response, "discard"))
        pail_scene_editor_answer_restore(pail_window_editor(self), g_str_equal(response, "restore"));
}

static void ask_to_restore(PailWindow *self)
{
    g_autofree char *name = pail_document_title(self->document);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Restore Unsaved Edits?"), NULL));
    adw_message_dialog_format_body(dialog, _("The viewer ended before your changes to “%s” were saved."),
                                   name);
    adw_message_dialog_add_responses(dialog, "discard", _("_Discard"), "restore", _("_Restore"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "restore", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "restore");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_restore_response), self, G_CONNECT_SWAPPED);
    self->restore_dialog = GTK_WINDOW(dialog);
    gtk_window_present(self->restore_dialog);
}

void pail_window_offer_edits(PailWindow *window)
{
    PailSceneEditor *editor = pail_window_editor(window);
    g_autofree char *path =
        pail_scene_editor_followed(editor) ? NULL : pail_document_find_edits(window->document);
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    g_autofree char *text =
        path ? g_strdup_printf(_("This scene has saved edits in “%s”"), name) : g_strdup("");
    gtk_label_set_label(window->edits_offer_label, text);
    gtk_widget_set_visible(window->edits_offer, path != NULL);

    g_clear_pointer(&window->restore_dialog, gtk_window_destroy);
    if (pail_scene_editor_can_restore(editor) && !pail_scene_editor_is_unsaved(editor))
        ask_to_restore(window);
}

/* ---- The tables */

static const GActionEntry entries[] = {
    {.name = "save-edits", .activate = save_edits},
    {.name = "save-edits-as", .activate = save_edits_as},
    {.name = "open-edits", .activate = open_edits},
    {.name = "accept-offer", .activate = accept_offer},
    {.name = "dismiss-offer", .activate = dismiss_offer},
};

static void update_actions(PailWindow *self)
{
    PailSceneEditor *editor = pail_window_editor(self);
    bool savable = pail_scene_editor_lists(editor)->scene || pail_scene_editor_is_unsaved(editor);
    if (pail_scene_editor_followed(editor))
        gtk_widget_set_visible(self->edits_offer, FALSE);
    pail_window_enable(self, "save-edits", savable);
    pail_window_enable(self, "save-edits-as", savable);
    pail_window_enable(self, "open-edits", pail_scene_editor_is_ready(editor));
}

void pail_window_add_saving(PailWindow *window)
{
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    g_signal_connect(window, "close-request", G_CALLBACK(on_close_request), NULL);
    g_signal_connect_object(window->document, "changed", G_CALLBACK(update_actions), window,
                            G_CONNECT_SWAPPED);
    update_actions(window);
}
