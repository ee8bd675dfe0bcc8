/* The window's actions on lights, objects and the camera, and the modes that go with their pages. */
#include "ui/window_private.h"

#include <glib/gi18n.h>

#include "model/commands.h"
#include "model/object_commands.h"
#include "model/shot_commands.h"
#include "ui/panels.h"

static const char *selected_handle(void *window)
{
    return pail_scene_editor_selected(pail_window_editor(window))->handle;
}

/* ---- Lights */

ACTION(add_light)
{
    pail_command_add_light(pail_window_editor(window), g_variant_get_string(parameter, NULL),
                           pail_document_visible_points(PAIL_WINDOW(window)->document));
}

ACTION(duplicate_light)
{
    pail_command_duplicate_light(pail_window_editor(window), selected_handle(window));
}

ACTION(delete_light)
{
    pail_command_delete_light(pail_window_editor(window), selected_handle(window));
}

ACTION(mute_light)
{
    pail_command_toggle_mute(pail_window_editor(window), selected_handle(window));
}

ACTION(solo_light)
{
    pail_command_toggle_solo(pail_window_editor(window), selected_handle(window));
}

ACTION(trace_shadows)
{
    pail_command_trace_shadows(pail_window_editor(window), selected_handle(window));
}

ACTION(show_lights)
{
    gtk_widget_activate_action(window, "win.show-page", "s", "lights");
    pail_lights_panel_focus_list(
        PAIL_LIGHTS_PANEL(adw_view_stack_get_visible_child(PAIL_WINDOW(window)->pages)));
}

ACTION(step_light)
{
    g_autoptr(GPtrArray) lights = pail_lights_by_group(pail_window_editor(window));
    guint index = 0;
    g_ptr_array_find(lights, pail_scene_editor_selected(pail_window_editor(window)), &index);
    const PailLightInfo *next =
        lights->pdata[(index + lights->len + g_variant_get_int32(parameter)) % lights->len];
    pail_scene_editor_select(pail_window_editor(window), next->handle);
    gtk_widget_activate_action(window, "win.show-page", "s", "lights");
}

ACTION(bring_light)
{
    PailDocument *document = PAIL_WINDOW(window)->document;
    const PailObstruction *obstruction = pail_document_obstruction(document);
    if (obstruction)
        pail_command_bring_light(pail_window_editor(window), selected_handle(window), obstruction->in_front,
                                 pail_document_visible_points(document)->subject);
}

/* ---- Objects */

ACTION(search_objects)
{
    gtk_widget_activate_action(window, "win.show-page", "s", "objects");
    pail_objects_panel_focus_search(
        PAIL_OBJECTS_PANEL(adw_view_stack_get_visible_child(PAIL_WINDOW(window)->pages)));
}

ACTION(hide_object)
{
    pail_command_toggle_hidden(pail_window_editor(window),
                               pail_scene_editor_selected_object(pail_window_editor(window)));
}

/* ---- The camera */

ACTION(frame_all)
{
    pail_command_frame(pail_window_editor(window), NULL);
}

ACTION(frame_selection)
{
    pail_command_frame(pail_window_editor(window),
                       pail_scene_editor_selected_object(pail_window_editor(window)));
}

ACTION(toggle_viewpoint)
{
    PailViewerSettings *settings = PAIL_WINDOW(window)->settings;
    int viewpoint = g_variant_get_int32(parameter);
    g_object_set(settings, "viewpoint",
                 pail_settings_options(settings)->viewpoint == viewpoint ? PAIL_VIEWPOINT_CAMERA : viewpoint,
                 NULL);
}

ACTION(reset_camera)
{
    pail_command_reset_camera(pail_window_editor(window));
}

/* ---- All edits */

ACTION(undo)
{
    pail_scene_editor_step(pail_window_editor(window), -1);
}

ACTION(redo)
{
    pail_scene_editor_step(pail_window_editor(window), 1);
}

ACTION(take_snapshot)
{
    g_autofree char *text = g_strdup_printf(_("“%s” is on the History page; press W to compare with it"),
                                            pail_document_take_snapshot(PAIL_WINDOW(window)->document));
    pail_window_toast(window, text);
}

static const GActionEntry entries[] = {
    {.name = "add-light", .activate = add_light, .parameter_type = "s"},
    {.name = "duplicate-light", .activate = duplicate_light},
    {.name = "delete-light", .activate = delete_light},
    {.name = "mute-light", .activate = mute_light},
    {.name = "solo-light", .activate = solo_light},
    {.name = "trace-shadows", .activate = trace_shadows},
    {.name = "reset-camera", .activate = reset_camera},
    {.name = "undo", .activate = undo},
    {.name = "redo", .activate = redo},
    {.name = "take-snapshot", .activate = take_snapshot},
    {.name = "show-lights", .activate = show_lights},
    {.name = "step-light", .activate = step_light, .parameter_type = "i"},
    {.name = "bring-light", .activate = bring_light},
    {.name = "search-objects", .activate = search_objects},
    {.name = "hide-object", .activate = hide_object},
    {.name = "frame-all", .activate = frame_all},
    {.name = "frame-selection", .activate = frame_selection},
    {.name = "toggle-viewpoint", .activate = toggle_viewpoint, .parameter_type = "i"},
};

static void update_actions(PailWindow *self)
{
    static const char *const need_light[] = {"duplicate-light", "delete-light", "mute-light", "solo-light",
                                             "trace-shadows"};
    const PailViewOptions *options = pail_settings_options(self->settings);
    PailSceneEditor *editor = pail_window_editor(self);
    bool ready = pail_scene_editor_is_ready(editor), has_light = ready && pail_scene_editor_selected(editor);
    bool has_object = ready && pail_scene_editor_selected_object(editor);
    for (size_t i = 0; i < G_N_ELEMENTS(need_light); i++)
        pail_window_enable(self, need_light[i], has_light && options->edit_lights);
    pail_window_enable(self, "step-light", has_light);
    pail_window_enable(self, "add-light", pail_document_edited_picture(self->document));
    pail_window_enable(self, "hide-object", has_object && options->edit_objects);
    pail_window_enable(self, "frame-selection", has_object);
    pail_window_enable(self, "frame-all", ready);
    pail_window_enable(self, "toggle-viewpoint", ready);
    pail_window_enable(self, "take-snapshot", ready);
    pail_window_enable(self, "reset-camera", pail_camera_is_edited(editor));
    pail_window_enable(self, "undo", pail_scene_editor_can_step(editor, -1));
    pail_window_enable(self, "redo", pail_scene_editor_can_step(editor, 1));
}

/* ---- Modes */

static bool is_in_sight(PailWindow *self, const char *page)
{
    return pail_settings_options(self->settings)->show_panel &&
           g_strcmp0(adw_view_stack_get_visible_child_name(self->pages), page) == 0;
}

static void on_page_changed(PailWindow *self)
{
    const char *page = adw_view_stack_get_visible_child_name(self->pages);
    if (page && !g_str_equal(page, "camera"))
        self->page_before_camera = g_intern_string(page);
    g_object_set(self->settings, "edit-lights", is_in_sight(self, "lights"), "edit-objects",
                 is_in_sight(self, "objects"), "move-camera", is_in_sight(self, "camera"), NULL);
    update_actions(self);
}

/* Camera mode brings its page, and takes it away again. */
static void on_camera_mode_changed(PailWindow *self)
{
    const PailViewOptions *options = pail_settings_options(self->settings);
    if (options->show_panel && options->move_camera != is_in_sight(self, "camera"))
        adw_view_stack_set_visible_child_name(self->pages,
                                              options->move_camera ? "camera" : self->page_before_camera);
    if (options->move_camera)
        g_object_set(self->settings, "viewpoint", PAIL_VIEWPOINT_CAMERA, NULL);
}

static void on_viewpoint_changed(PailWindow *self)
{
    int viewpoint = pail_settings_options(self->settings)->viewpoint;
    if (viewpoint == PAIL_VIEWPOINT_LIGHT ||
        (viewpoint == PAIL_VIEWPOINT_TOP && !is_in_sight(self, "objects")))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.show-page", "s", "lights");
}

void pail_window_add_editing(PailWindow *window)
{
    const struct {
        void *source;
        const char *signal;
        void (*handler)(PailWindow *self);
    } connections[] = {
        {window->document, "changed", update_actions},
        {window->pages, "notify::visible-child", on_page_changed},
        {window->settings, "notify::show-panel", on_page_changed},
        {window->settings, "notify::move-camera", on_camera_mode_changed},
        {window->settings, "notify::viewpoint", on_viewpoint_changed},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        g_signal_connect_object(connections[i].source, connections[i].signal,
                                G_CALLBACK(connections[i].handler), window, G_CONNECT_SWAPPED);
    on_page_changed(window);
}
