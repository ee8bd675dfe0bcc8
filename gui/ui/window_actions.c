/* Everything that a button, a menu or a key can ask of the window. */
#include "ui/window_private.h"

#include <glib/gi18n.h>

#include "paint/overlay.h"
#include "ui/choosers.h"
#include "ui/plugins_window.h"

static bool is_busy(PailDocument *document)
{
    return pail_document_is_rendering(document) || pail_document_is_relighting(document);
}

/* ---- Scenes */

static void on_scene_chosen(GtkWindow *window, GFile *file)
{
    pail_window_open(PAIL_WINDOW(window), file);
}

ACTION(choose_scene)
{
    pail_choose_scene(window, pail_settings_recent(PAIL_WINDOW(window)->settings)[0], on_scene_chosen);
}

ACTION(open_path)
{
    g_autoptr(GFile) file = g_file_new_for_path(g_variant_get_bytestring(parameter));
    pail_window_open(window, file);
}

ACTION(render)
{
    int x, y;
    bool pointed = pail_canvas_pointer_pixel(pail_window_canvas(window), &x, &y);
    pail_document_set_focus(pail_window_document(window), pointed ? x : -1, y);
    pail_document_render(pail_window_document(window));
}

ACTION(render_everything)
{
    pail_document_set_region(pail_window_document(window), (PailRect){0});
}

ACTION(cancel)
{
    pail_document_cancel(pail_window_document(window));
}

ACTION(focus_picture)
{
    gtk_widget_grab_focus(GTK_WIDGET(pail_window_canvas(window)));
}

/* False if there was nothing to leave, stop or deselect. */
static gboolean escape(G_GNUC_UNUSED GtkWidget *widget, G_GNUC_UNUSED GVariant *arguments, void *window)
{
    const PailViewOptions *options = pail_settings_options(PAIL_WINDOW(window)->settings);
    GtkWidget *focus = gtk_root_get_focus(window), *canvas = GTK_WIDGET(pail_window_canvas(window));
    PailSceneEditor *editor = pail_window_editor(window);
    int x, y;
    if (focus && GTK_IS_EDITABLE(focus))
        return gtk_widget_grab_focus(canvas);
    if (options->select_region || options->move_camera || options->viewpoint != PAIL_VIEWPOINT_CAMERA)
        g_object_set(PAIL_WINDOW(window)->settings, "select-region", FALSE, "move-camera", FALSE, "viewpoint",
                     PAIL_VIEWPOINT_CAMERA, NULL);
    else if (is_busy(pail_window_document(window)))
        pail_document_cancel(pail_window_document(window));
    else if (pail_document_selection(pail_window_document(window), &x, &y))
        pail_document_select_nothing(pail_window_document(window));
    else if (options->edit_objects && pail_scene_editor_selected_object(editor))
        pail_scene_editor_select_object(editor, NULL);
    else
        return focus != canvas && gtk_widget_get_mapped(canvas) && gtk_widget_grab_focus(canvas);
    return TRUE;
}

static void catch_escape(PailWindow *self, void *widget)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_callback_action_new(escape, self, NULL)));
    gtk_widget_add_controller(widget, controller);
}

/* ---- The view */

ACTION(zoom)
{
    pail_canvas_step_zoom(pail_window_canvas(window), g_variant_get_int32(parameter));
}

ACTION(zoom_to_fit)
{
    pail_canvas_fit(pail_window_canvas(window));
}

ACTION(zoom_to_pixels)
{
    pail_canvas_set_zoom(pail_window_canvas(window), 1);
}

ACTION(zoom_to_samples)
{
    pail_canvas_set_zoom(pail_window_canvas(window),
                         1.5 * pail_overlay_sample_zoom(pail_document_picture(pail_window_document(window))));
}

ACTION(change_exposure)
{
    PailViewerSettings *settings = PAIL_WINDOW(window)->settings;
    double exposure = pail_settings_options(settings)->exposure + g_variant_get_double(parameter);
    g_object_set(settings, "exposure", CLAMP(exposure, -10.0, 10.0), NULL);
}

ACTION(reset_tone)
{
    g_object_set(PAIL_WINDOW(window)->settings, "exposure", 0.0, "gamma", 1.0, NULL);
}

ACTION(reveal_bucket)
{
    int x, y;
    g_variant_get(parameter, "(ii)", &x, &y);
    const PailBucketRecord *record =
        pail_picture_bucket_at(pail_document_picture(pail_window_document(window)), x, y);
    if (!record)
        return;
    PailRect rect = record->rect;
    pail_document_select(pail_window_document(window), (rect.x0 + rect.x1) / 2, (rect.y0 + rect.y1) / 2);
    pail_canvas_reveal(pail_window_canvas(window), rect);
}

ACTION(show_page)
{
    adw_view_stack_set_visible_child_name(PAIL_WINDOW(window)->pages, g_variant_get_string(parameter, NULL));
    g_object_set(PAIL_WINDOW(window)->settings, "show-panel", TRUE, NULL);
}

ACTION(step_page)
{
    pail_page_rail_step(PAIL_WINDOW(window)->rail, g_variant_get_int32(parameter));
}

ACTION(show_plugins)
{
    gtk_window_present(pail_plugins_window_new(window, pail_document_host(pail_window_document(window))));
}

static void on_overlay_changed(PailWindow *self)
{
    if (pail_settings_options(self->settings)->overlay != PAIL_OVERLAY_NONE)
        adw_view_stack_set_visible_child_name(self->pages, "overlay");
}

/* ---- The history */

static PailViewPicture *numbered_picture(void *window, GVariant *number)
{
    return pail_history_find(pail_document_history(pail_window_document(window)),
                             g_variant_get_uint32(number));
}

ACTION(show_picture)
{
    PailViewPicture *picture = numbered_picture(window, parameter);
    if (picture)
        pail_document_show(pail_window_document(window), picture);
}

ACTION(step_history)
{
    PailViewPicture *picture = pail_history_neighbour(pail_document_history(pail_window_document(window)),
                                                      g_variant_get_int32(parameter));
    if (picture)
        pail_document_show(pail_window_document(window), picture);
}

ACTION(toggle_reference)
{
    PailViewerSettings *settings = PAIL_WINDOW(window)->settings;
    PailViewPicture *picture = numbered_picture(window, parameter);
    if (picture == pail_document_history(pail_window_document(window))->reference)
        picture = NULL;
    pail_document_set_reference(pail_window_document(window), picture);
    if (!picture || pail_settings_options(settings)->compare == PAIL_COMPARE_OFF)
        g_object_set(settings, "compare", picture ? PAIL_COMPARE_WIPE : PAIL_COMPARE_OFF, NULL);
}

ACTION(forget_picture)
{
    PailViewPicture *picture = numbered_picture(window, parameter);
    if (picture)
        pail_document_forget(pail_window_document(window), picture);
}

/* ---- The tables */

static const GActionEntry entries[] = {
    {.name = "open", .activate = choose_scene},
    {.name = "open-path", .activate = open_path, .parameter_type = "ay"},
    {.name = "render", .activate = render},
    {.name = "render-everything", .activate = render_everything},
    {.name = "cancel", .activate = cancel},
    {.name = "focus-picture", .activate = focus_picture},
    {.name = "step-page", .activate = step_page, .parameter_type = "i"},
    {.name = "zoom", .activate = zoom, .parameter_type = "i"},
    {.name = "zoom-to-fit", .activate = zoom_to_fit},
    {.name = "zoom-to-pixels", .activate = zoom_to_pixels},
    {.name = "zoom-to-samples", .activate = zoom_to_samples},
    {.name = "change-exposure", .activate = change_exposure, .parameter_type = "d"},
    {.name = "reset-tone", .activate = reset_tone},
    {.name = "reveal-bucket", .activate = reveal_bucket, .parameter_type = "(ii)"},
    {.name = "show-page", .activate = show_page, .parameter_type = "s"},
    {.name = "show-plugins", .activate = show_plugins},
    {.name = "show-picture", .activate = show_picture, .parameter_type = "u"},
    {.name = "step-history", .activate = step_history, .parameter_type = "i"},
    {.name = "toggle-reference", .activate = toggle_reference, .parameter_type = "u"},
    {.name = "forget-picture", .activate = forget_picture, .parameter_type = "u"},
};

/* Each is an action of the same name. */
static const char *const option_actions[] = {"overlay",      "layer",        "compare",     "checkerboard",
                                             "mark-invalid", "mark-clipped", "show-culled", "select-region",
                                             "move-camera",  "watch-files",  "show-panel",  "style",
                                             "count-tests",  "viewpoint"};

/* The window gets a key only after the focused widget, so typing a number into a field stays typing. */
static const struct {
    const char *keys, *action;
} shortcuts[] = {
    {"<Control>o", "win.open"},
    {"<Control>r|F5", "win.render"},
    {"<Control><Shift>r", "win.render-everything"},
    {"<Control>e", "win.export"},
    {"<Control>w", "window.close"},
    {"<Control>q", "window.close"},
    {"F9", "win.show-panel"},
    {"plus|equal|KP_Add|<Control>plus|<Control>equal", "win.zoom(1)"},
    {"minus|KP_Subtract|<Control>minus", "win.zoom(-1)"},
    {"f|<Control>0", "win.zoom-to-fit"},
    {"<Control>1", "win.zoom-to-pixels"},
    {"0", "win.overlay::none"},
    {"1", "win.overlay::overlap"},
    {"2", "win.overlay::occlusion"},
    {"3", "win.overlay::timing"},
    {"4", "win.overlay::samples"},
    {"5", "win.overlay::rays"},
    {"c", "win.layer(0)"},
    {"r", "win.layer(1)"},
    {"g", "win.layer(2)"},
    {"b", "win.layer(3)"},
    {"a", "win.layer(4)"},
    {"z", "win.layer(5)"},
    {"e", "win.change-exposure(0.5)"},
    {"<Shift>e", "win.change-exposure(-0.5)"},
    {"BackSpace", "win.reset-tone"},
    {"s", "win.select-region"},
    {"<Control>Page_Down", "win.step-page(1)"},
    {"<Control>Page_Up", "win.step-page(-1)"},
    {"l", "win.show-lights"},
    {"period|bracketright", "win.step-light(1)"},
    {"comma|bracketleft", "win.step-light(-1)"},
    {"i", "win.toggle-viewpoint(1)"},
    {"t", "win.toggle-viewpoint(2)"},
    {"j", "win.show-page::objects"},
    {"<Control>f", "win.search-objects"},
    {"h", "win.hide-object"},
    {"Home", "win.frame-all"},
    {"<Shift>f", "win.frame-selection"},
    {"<Control>z", "win.undo"},
    {"<Control><Shift>z|<Control>y", "win.redo"},
    {"m", "win.mute-light"},
    {"o", "win.solo-light"},
    {"<Control>d", "win.duplicate-light"},
    {"Delete", "win.delete-light"},
    {"v", "win.move-camera"},
    {"k", "win.take-snapshot"},
    {"<Control>s", "win.save-edits"},
    {"<Control><Shift>s", "win.save-edits-as"},
    {"w", "win.compare::wipe"},
    {"d", "win.compare::difference"},
    {"x", "win.compare::off"},
    {"Page_Up", "win.step-history(1)"},
    {"Page_Down", "win.step-history(-1)"},
};

void pail_window_install_keys(GtkWidgetClass *class)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        g_autofree char *name = NULL;
        g_autoptr(GVariant) target = NULL;
        g_action_parse_detailed_name(shortcuts[i].action, &name, &target, NULL);
        g_autoptr(GtkShortcut) shortcut = gtk_shortcut_new(
            gtk_shortcut_trigger_parse_string(shortcuts[i].keys), gtk_named_action_new(name));
        gtk_shortcut_set_arguments(shortcut, target);
        gtk_widget_class_add_shortcut(class, shortcut);
    }
}

void pail_window_add_actions(PailWindow *window)
{
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    for (size_t i = 0; i < G_N_ELEMENTS(option_actions); i++) {
        g_autoptr(GPropertyAction) action =
            g_property_action_new(option_actions[i], window->settings, option_actions[i]);
        g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
    }
    catch_escape(window, window);
    catch_escape(window, window->content); /* before a toast can take the key to dismiss itself */
    g_signal_connect_object(window->settings, "notify::overlay", G_CALLBACK(on_overlay_changed), window,
                            G_CONNECT_SWAPPED);
    on_overlay_changed(window);
}

void pail_window_enable(PailWindow *window, const char *action, bool enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), action)),
                                enabled);
}

void pail_window_update_actions(PailWindow *window)
{
    const PailViewPicture *picture = pail_document_picture(window->document);
    bool has_scene = pail_document_scene(window->document) != NULL;
    pail_window_enable(window, "render", has_scene);
    pail_window_enable(window, "render-everything", has_scene);
    pail_window_enable(window, "cancel", is_busy(window->document));
    pail_window_enable(window, "export", pail_export_is_possible(window->document));
    pail_window_enable(window, "zoom", picture);
    pail_window_enable(window, "zoom-to-fit", picture);
    pail_window_enable(window, "zoom-to-pixels", picture);
    pail_window_enable(window, "zoom-to-samples", picture);
    pail_window_enable(window, "reveal-bucket", picture);
}
