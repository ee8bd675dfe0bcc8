/* The window's widgets. What the user can ask for is in window_actions.c. */
#include "ui/window_private.h"

#include <glib/gi18n.h>

#include "paint/facts.h"
#include "ui/panels.h"
#include "ui/resources.h"

enum { MAX_RECENT_ROWS = 4 };

G_DEFINE_FINAL_TYPE(PailWindow, pail_window, ADW_TYPE_APPLICATION_WINDOW)

void pail_window_toast(PailWindow *window, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    adw_toast_overlay_add_toast(window->toasts, adw_toast_new(markup));
}

/* ---- The title */

static char *describe_state(PailDocument *document)
{
    const PailViewPicture *running = pail_document_picture_in_progress(document);
    const PailViewPicture *picture = pail_document_picture(document);
    if (!running && pail_document_is_rendering(document))
        return g_strdup(_("Preparing…"));
    if (!picture)
        return g_strdup("");
    if (!running && picture->state == PAIL_PICTURE_RENDERING)
        running = picture;
    if (running && !running->is_transient)
        return g_strdup_printf(_("Rendering… %.0f%%"), 100 * pail_picture_progress(running));

    if (running && running->rough_progress > 0)
        return g_strdup_printf("%s %.0f%%", _("Relighting…"), 100 * pail_picture_progress(running));
    if (pail_document_is_relighting(document))
        return g_strdup_printf("%d × %d · %s", picture->frame->width, picture->frame->height,
                               _("Relighting…"));

    bool kept = pail_message_log_first_error(pail_document_messages(document)) && !picture->has_errors &&
                g_strcmp0(picture->scene, pail_document_scene(document)) == 0;
    g_autofree char *seconds = pail_format_seconds(picture->seconds);
    const char *outcome = !pail_picture_is_exact(picture) ? _("Stopped")
                          : kept                          ? _("Last good picture")
                                                          : seconds;
    return g_strdup_printf("%d × %d · %s", picture->frame->width, picture->frame->height, outcome);
}

static void update_title(PailWindow *self)
{
    const PailViewPicture *picture = pail_document_picture(self->document);
    const char *scene = pail_document_scene(self->document);
    g_autofree char *name = picture ? g_strdup(picture->title)
                            : scene ? pail_document_title(self->document)
                                    : g_strdup(_("Pail"));
    g_autofree char *state = describe_state(self->document);
    g_autofree char *marked = g_strconcat(
        pail_scene_editor_is_unsaved(pail_document_editor(self->document)) ? "• " : "", name, NULL);
    adw_window_title_set_title(self->title, marked);
    adw_window_title_set_subtitle(self->title, state);
    if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), name) != 0)
        gtk_window_set_title(GTK_WINDOW(self), name);
}

static void update(PailWindow *self)
{
    const int *counts = pail_document_messages(self->document)->counts;
    bool has_content = pail_document_scene(self->document) || pail_document_picture(self->document);
    bool was_empty = g_str_equal(gtk_stack_get_visible_child_name(self->content), "empty");
    gtk_stack_set_visible_child_name(self->content, has_content ? "picture" : "empty");
    if (has_content && was_empty)
        gtk_widget_grab_focus(GTK_WIDGET(pail_window_canvas(self)));
    pail_window_update_actions(self);
    gtk_stack_set_visible_child_name(self->render_buttons,
                                     pail_document_is_rendering(self->document) ? "stop" : "render");
    adw_view_stack_page_set_badge_number(self->messages_page,
                                         counts[PAIL_SEVERITY_ERROR] + counts[PAIL_SEVERITY_WARNING]);
    adw_view_stack_page_set_needs_attention(self->messages_page, counts[PAIL_SEVERITY_ERROR] > 0);
    update_title(self);
}

/* ---- Recent files */

static void add_recent_row(PailWindow *self, const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *place = g_filename_display_name(folder);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                  "title-lines", 1, "subtitle-lines", 1, NULL);
    g_object_set(row, "title", name, "subtitle", place, NULL);
    gtk_actionable_set_action_target_value(GTK_ACTIONABLE(row), g_variant_new_bytestring(path));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
    gtk_list_box_append(self->recent_list, row);
}

static void add_recent_item(PailWindow *self, const char *path, const char *name)
{
    g_autoptr(GString) label = g_string_new(name);
    g_string_replace(label, "_", "__", 0); /* one alone would mark a mnemonic */
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target_value(item, "win.open-path", g_variant_new_bytestring(path));
    g_menu_append_item(self->recent_menu, item);
}

static void update_recent(PailWindow *self)
{
    const char *const *paths = pail_settings_recent(self->settings);
    GtkListBoxRow *row;
    while ((row = gtk_list_box_get_row_at_index(self->recent_list, 0)))
        gtk_list_box_remove(self->recent_list, GTK_WIDGET(row));
    g_menu_remove_all(self->recent_menu);

    for (int i = 0; paths[i]; i++) {
        g_autofree char *name = g_filename_display_basename(paths[i]);
        add_recent_item(self, paths[i], name);
        if (i < MAX_RECENT_ROWS)
            add_recent_row(self, paths[i], name);
    }
    if (!paths[0])
        g_menu_append(self->recent_menu, _("No Recent Scenes"), "win.nothing");
    gtk_widget_set_visible(GTK_WIDGET(self->recent_list), paths[0] != NULL);
}

/* ---- Opening */

static void on_permission_response(PailWindow *self, const char *response)
{
    self->permission_dialog = NULL;
    pail_document_answer_permission(self->document, g_str_equal(response, "allow"));
}

static void ask_permission(PailWindow *self)
{
    g_autofree char *name = pail_document_title(self->document);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Let This Scene Run Programs?"), NULL));
    adw_message_dialog_format_body(dialog,
                                   _("“%s” wants to run a program or load code. That can do anything that "
                                     "you can. Allow it only if you trust the scene."),
                                   name);
    adw_message_dialog_add_responses(dialog, "refuse", _("_Don’t Allow"), "allow", _("_Allow"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "allow", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "refuse");
    adw_message_dialog_set_close_response(dialog, "refuse");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_permission_response), self, G_CONNECT_SWAPPED);
    self->permission_dialog = GTK_WINDOW(dialog);
    gtk_window_present(self->permission_dialog);
}

static void on_finished(PailWindow *self)
{
    if (pail_document_needs_permission(self->document) && !self->permission_dialog)
        ask_permission(self);
    if (!pail_document_picture(self->document) &&
        pail_message_log_first_error(pail_document_messages(self->document)))
        adw_view_stack_set_visible_child_name(self->pages, "messages");
}

void pail_window_open_with_edits(PailWindow *window, GFile *file, const char *edits)
{
    const char *path = g_file_peek_path(file);
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *name = g_file_get_parse_name(file);
        g_autofree char *text = g_strdup_printf(_("There is no scene file “%s”"), name);
        pail_window_toast(window, text);
        return;
    }
    /* An answer must not go to another scene than the one that was asked about. */
    g_clear_pointer(&window->permission_dialog, gtk_window_destroy);
    pail_document_open(window->document, path, edits);
    pail_window_offer_edits(window);
}

void pail_window_open_piped(PailWindow *window, GInputStream *input, const char *edits)
{
    g_autoptr(GError) error = NULL;
    if (pail_document_open_piped(window->document, input, edits, &error))
        pail_window_offer_edits(window);
    else
        pail_window_toast(window, error->message);
}

static void open_now(PailWindow *self, GFile *file)
{
    pail_window_open_with_edits(self, file, NULL);
}

void pail_window_open(PailWindow *window, GFile *file)
{
    if (g_strcmp0(g_file_peek_path(file), pail_document_scene(window->document)) == 0)
        open_now(window, file);
    else
        pail_window_leave_edits(window, open_now, file);
}

static gboolean on_drop(PailWindow *self, const GValue *value)
{
    pail_window_open(self, g_value_get_object(value));
    return TRUE;
}

/* ---- The type */

static void bind_option(PailWindow *self, const char *option, void *object, const char *property)
{
    g_object_bind_property(self->settings, option, object, property,
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

PailWindow *pail_window_new(GtkApplication *application, PailViewerSettings *settings)
{
    PailWindow *self = g_object_new(PAIL_TYPE_WINDOW, "application", application, NULL);
    self->settings = g_object_ref(settings);
    self->document = pail_document_new(settings);
    pail_window_add_actions(self);
    pail_window_add_export(self);
    pail_window_add_editing(self);
    pail_window_add_saving(self);
    pail_page_rail_attach(self->rail, self->pages);

    pail_picture_view_attach(self->view, self->document);
    GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages));
    for (; page; page = gtk_widget_get_next_sibling(page))
        pail_panel_attach(PAIL_PANEL(page), self->document);

    bind_option(self, "window-width", self, "default-width");
    bind_option(self, "window-height", self, "default-height");
    bind_option(self, "maximized", self, "maximized");
    bind_option(self, "show-panel", self->flap, "reveal-flap");
    g_signal_connect_object(self->document, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->document, "finished", G_CALLBACK(on_finished), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "recent-changed", G_CALLBACK(update_recent), self, G_CONNECT_SWAPPED);
    update_recent(self);
    update(self);
    return self;
}

PailDocument *pail_window_document(PailWindow *window)
{
    return window->document;
}

PailCanvas *pail_window_canvas(PailWindow *window)
{
    return pail_picture_view_canvas(window->view);
}

static void dispose(GObject *object)
{
    PailWindow *self = PAIL_WINDOW(object);
    if (self->document)
        pail_document_cancel(self->document);
    g_clear_object(&self->leaving_for);
    g_clear_pointer(&self->export, pail_export_free);
    G_OBJECT_CLASS(pail_window_parent_class)->dispose(object);
    g_clear_object(&self->document);
    g_clear_object(&self->settings);
}

static void pail_window_class_init(PailWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    pail_window_install_keys(widget_class);

    g_type_ensure(PAIL_TYPE_PICTURE_VIEW);
    g_type_ensure(PAIL_TYPE_PICTURE_PANEL);
    g_type_ensure(PAIL_TYPE_LIGHTS_PANEL);
    g_type_ensure(PAIL_TYPE_OBJECTS_PANEL);
    g_type_ensure(PAIL_TYPE_CAMERA_PANEL);
    g_type_ensure(PAIL_TYPE_PAGE_RAIL);
    g_type_ensure(PAIL_TYPE_OVERLAY_PANEL);
    g_type_ensure(PAIL_TYPE_INSPECT_PANEL);
    g_type_ensure(PAIL_TYPE_COST_PANEL);
    g_type_ensure(PAIL_TYPE_HISTORY_PANEL);
    g_type_ensure(PAIL_TYPE_MESSAGES_PANEL);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("window.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailWindow, title);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, edits_offer);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, edits_offer_label);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, content);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, render_buttons);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, flap);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, rail);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, exports);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, messages_page);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, view);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget_class, PailWindow, recent_list);
}

static void pail_window_init(PailWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self->toasts), GTK_EVENT_CONTROLLER(target));
}
