/* A product shot in the real window: objects, the camera, the keyboard and an export. */
#include "lighter.h"
#include "ui/color_picker.h"
#include "window_driver.h"

static PailWindow *window;
static PailDocument *document;
static PailSceneEditor *editor;
static const PailViewOptions *options;

#define FIELD(sheet, subject, key) field_of(document, &pail_##sheet##_sheet, subject, key)

static void open_lit(const char *name)
{
    if (pail_document_scene(document))
        pail_scene_editor_discard(editor);
    pail_test_write_lit_scene(name, "");
    pail_test_open(window, name);
    pail_test_settle(document);
    pail_test_focus_window(window, name);
    gtk_widget_grab_focus(GTK_WIDGET(pail_window_canvas(window)));
}

static bool has_focus(GType type)
{
    GtkWidget *focus = gtk_root_get_focus(GTK_ROOT(window));
    return focus && gtk_widget_get_ancestor(focus, type);
}

static void type_into(const char *title, GType type, const char *keys)
{
    gtk_widget_grab_focus(pail_test_find_control(window, title, type));
    pail_test_xdotool("key ctrl+a %s", keys);
}

static void test_objects(void)
{
    open_lit("objects.rib");
    pail_test_xdotool("key j");
    pail_test_wait_for_label(window, "Click an object");
    pail_test_point_at(window, 55, 40);
    pail_test_xdotool("click 1");
    type_into("Diffuse", GTK_TYPE_SPIN_BUTTON, "1 Return Escape");
    pail_test_wait_until(FIELD(material, "ball", "Kd").floats[0] == 1 && has_focus(PAIL_TYPE_CANVAS));

    pail_test_point_at(window, 48, 32);
    pail_test_xdotool("mousedown 1");
    pail_test_point_at(window, 68, 32);
    pail_test_xdotool("mouseup 1");
    pail_test_wait_until(FIELD(placement, "ball", "@offset").floats[0] > 0.9);
    pail_test_xdotool("key h");
    pail_test_wait_until(pail_object_is_hidden(editor, "ball"));
    pail_test_xdotool("key ctrl+z ctrl+z ctrl+z");
    pail_test_wait_until(!pail_scene_editor_is_unsaved(editor));

    pail_test_xdotool("key ctrl+f R I B Return");
    pail_test_wait_until(g_strcmp0(pail_scene_editor_selected_object(editor), "objects.rib:7") == 0);
    pail_test_wait_until(!pail_test_find_label(window, "ball"));
}

static void test_keyboard(void)
{
    open_lit("keys.rib");
    pail_test_xdotool("key l");
    pail_test_wait_until(has_focus(GTK_TYPE_LIST_VIEW));
    pail_test_xdotool("key Down");
    pail_test_wait_until(pail_scene_editor_selected(editor) == light_of(document, "3"));
    pail_test_xdotool("key Escape comma");
    pail_test_wait_until(pail_scene_editor_selected(editor) == light_of(document, "key") &&
                         has_focus(PAIL_TYPE_CANVAS));
    pail_test_xdotool("key Tab");
    pail_test_wait_until(has_focus(GTK_TYPE_LIST_VIEW));

    type_into("Intensity", GTK_TYPE_SPIN_BUTTON, "9 Escape");
    pail_test_wait_until(has_focus(PAIL_TYPE_CANVAS));
    g_assert_false(pail_scene_editor_is_unsaved(editor));
    pail_test_xdotool("key Right");
    pail_test_wait_until(pail_rig_count(pail_scene_editor_edits(editor)->changes) == 1);

    pail_test_xdotool("key v Right ctrl+Up");
    pail_test_wait_for_label(window, "Focal Length");
    pail_test_wait_until(pail_scene_editor_edits(editor)->has_camera &&
                         pail_scene_editor_shot(editor).world_to_camera[14] < 4.9);
    pail_test_settle(document);
    pail_test_point_at(window, 48, 32);
    pail_test_xdotool("click 1");
    pail_test_wait_for_label(window, "F-Stop");
    PailShotInfo shot = pail_scene_editor_shot(editor);
    g_assert_cmpfloat_with_epsilon(shot.focal_distance, shot.world_to_camera[14] - 1, 0.05);

    pail_test_xdotool("key t");
    pail_test_wait_for_label(window, "From above");
    g_assert_true(options->edit_lights && !options->move_camera);
    pail_test_xdotool("key i");
    pail_test_wait_for_label(window, "Through the light");
    pail_test_xdotool("key Escape ctrl+Page_Down");
    pail_test_wait_until(options->viewpoint == PAIL_VIEWPOINT_CAMERA && options->edit_objects);
}

static bool is_within_its_list(const char *text)
{
    GtkWidget *list = gtk_widget_get_ancestor(gtk_root_get_focus(GTK_ROOT(window)), GTK_TYPE_LIST_VIEW);
    GtkWidget *label = pail_test_find_label(list, text);
    graphene_rect_t box;
    return label && gtk_widget_compute_bounds(label, list, &box) && box.size.height > 0 &&
           box.origin.y >= 0 && box.origin.y + box.size.height <= (float)gtk_widget_get_height(list);
}

static void test_copies_come_into_sight(void)
{
    open_lit("copies.rib");
    pail_test_xdotool("key l");
    pail_test_wait_until(has_focus(GTK_TYPE_LIST_VIEW));
    for (int number = 2; number <= 6; number++) {
        g_autofree char *name = g_strdup_printf("key %d", number);
        pail_test_xdotool("key ctrl+d");
        pail_test_wait_until(is_within_its_list(name));
    }
}

static void test_muted_light_takes_no_click(void)
{
    open_lit("muted.rib");
    PailLightPose pose;
    g_assert_true(pail_light_pose(light_of(document, "key"), &pose));
    PailRasterPoint handle = pail_manipulator_handles(pail_document_picture(document), &pose).source;
    pail_test_xdotool("key l m period");
    pail_test_wait_until(pail_scene_editor_selected(editor) == light_of(document, "3"));
    pail_test_settle(document);
    pail_test_point_at(window, (int)handle.x, (int)handle.y);
    pail_test_xdotool("click 1 key o");
    pail_test_wait_until(pail_scene_editor_edits(editor)->solo);
    g_assert_cmpstr(pail_scene_editor_edits(editor)->solo, ==, "3");
}

static GtkWidget *find_descendant(GtkWidget *widget, GType type)
{
    GtkWidget *found = g_type_is_a(G_OBJECT_TYPE(widget), type) ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = find_descendant(child, type);
    return found;
}

static void test_lights(void)
{
    open_lit("lights.rib");
    pail_test_xdotool("key l");
    type_into("Group", GTK_TYPE_ENTRY, "less i greater Return");
    pail_test_wait_for_label(window, "<i>");
    GtkWidget *picker = pail_test_find_control(window, "Color", PAIL_TYPE_COLOR_PICKER);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(find_descendant(picker, GTK_TYPE_SPIN_BUTTON)), 3000);
    g_assert_cmpfloat(pail_temperature_of_color(FIELD(light, "key", "lightcolor").floats), ==, 3000);

    pail_command_set_shadows(editor, "key", true);
    pail_command_set_pose(editor, "key", &(PailLightPose){{0, 0, 4}, {0, 0, 0}, .aims = true});
    pail_test_wait_for_label(window, "“key” is behind “lights.rib:7”");
    g_signal_emit_by_name(pail_test_find_button(window, "Bring It in Front"), "clicked");
    pail_test_wait_until(FIELD(light, "key", "from").floats[2] < 1.2);

    gtk_widget_activate_action(GTK_WIDGET(window), "win.add-light", "s", "dome");
    pail_test_wait_for_label(window, "Seen by the Camera");
    pail_test_settle(document);
    pail_test_point_at(window, 48, 17);
    pail_test_xdotool("mousedown 1");
    pail_test_point_at(window, 70, 32);
    pail_test_xdotool("mouseup 1");
    pail_test_wait_until(light_of(document, "dome")->light_to_world[0] > 0.99);
    pail_test_xdotool("key Right");
    pail_test_wait_until(light_of(document, "dome")->light_to_world[2] < -0.05);
}

static void test_snapshots(void)
{
    open_lit("snapshots.rib");
    pail_test_xdotool("key k");
    pail_test_wait_until(pail_document_snapshot_picture(document, "Snapshot"));
    set_intensity(document, "key", 3);
    pail_test_xdotool("key d");
    pail_test_wait_for_label(window, "black where A and B agree\nA: snapshots.rib · now\nB: Snapshot");
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", "history");
    g_signal_emit_by_name(pail_test_find_button(window, "Restore"), "clicked");
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 30);
    g_object_set(pail_document_settings(document), "compare", PAIL_COMPARE_OFF, NULL);
}

static void test_export_can_be_cancelled(void)
{
    open_lit("export.rib");
    pail_window_export(window, pail_export_new(document),
                       &(PailExportRequest){"huge.tif", .width = 3000, .height = 2000, .samples = 1024});
    pail_test_wait_for_label(window, "Exporting “huge.tif”");
    g_autoptr(GBytes) before = settled_pixels(document);
    set_intensity(document, "key", 3);
    assert_pixels(document, before, false);
    g_signal_emit_by_name(pail_test_find_button(window, "Cancel"), "clicked");
    pail_test_wait_until(!pail_test_find_label(window, "Exporting"));
    g_assert_false(g_file_test("huge.tif", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    window = pail_test_start_viewer();
    document = pail_window_document(window);
    editor = pail_document_editor(document);
    options = pail_settings_options(pail_document_settings(document));
    g_test_add_func("/controls/objects", test_objects);
    g_test_add_func("/controls/keyboard", test_keyboard);
    g_test_add_func("/controls/copies", test_copies_come_into_sight);
    g_test_add_func("/controls/muted-light", test_muted_light_takes_no_click);
    g_test_add_func("/controls/lights", test_lights);
    g_test_add_func("/controls/snapshots", test_snapshots);
    g_test_add_func("/controls/export", test_export_can_be_cancelled);
    int status = g_test_run();
    pail_test_stop_viewer(window);
    pail_test_leave_folder();
    return status;
}
