/* The real window, as a user works it. */
#include <glib/gstdio.h>

#include "lighter.h"
#include "window_driver.h"

#define FLAT_SCENE                                                                                           \
    "[scene]\nwidth=64\nheight=32\nwindow=0;2;0;1\nsamples=16\n[circle "                                     \
    "sun]\ncenter=1;0.5\nradius=0.3\nemit=0;1;0\n"

static PailWindow *window;
static PailDocument *document;
static const PailViewOptions *options;

static void open_card(const char *name)
{
    g_object_set(pail_document_settings(document), "overlay", PAIL_OVERLAY_NONE, "compare", PAIL_COMPARE_OFF,
                 "exposure", 0.0, NULL);
    pail_test_write_scene(name, "", "1 0 0", "");
    pail_test_open(window, name);
    pail_canvas_fit(pail_window_canvas(window));
    pail_test_focus_window(window, name);
    pail_test_point_at(window, 48, 32);
}

static void test_open(void)
{
    pail_test_wait_for_label(window, "Open a Scene");
    g_autoptr(GFile) missing = g_file_new_for_path("<b>&missing.rib");
    pail_window_open(window, missing);
    pail_test_wait_for_label(window, "<b>&missing.rib");

    open_card("open.rib");
    g_assert_cmphex(pail_test_color_at(window, 48, 32), ==, 0xff0000);
    pail_test_wait_for_label(window, "96 × 64");
    pail_test_wait_for_label(window, "48, 32    R 1.0000  G 0.0000");

    pail_test_xdotool("key shift+e shift+e shift+e shift+e");
    pail_test_wait_until(options->exposure == -2);
    g_assert_cmphex(pail_test_color_at(window, 48, 32), ==, 0x400000);

    double zoom = pail_canvas_zoom(pail_window_canvas(window));
    pail_test_xdotool("click 4");
    pail_test_wait_until(pail_canvas_zoom(pail_window_canvas(window)) > zoom);
}

static void test_overlays(void)
{
    static const char *const figures[] = {
        NULL, "Samples saved", "Pieces culled", "Slowest Buckets", "Micropolygons", "How many boxes"};
    open_card("overlays.rib");
    for (PailOverlayKind kind = PAIL_OVERLAY_OVERLAP; kind < PAIL_OVERLAY_COUNT; kind++) {
        pail_test_xdotool("key %d", kind);
        pail_test_wait_until(options->overlay == kind);
        pail_test_wait_for_label(window, figures[kind]);
        if (kind == PAIL_OVERLAY_SAMPLES) {
            g_signal_emit_by_name(pail_test_find_button(window, "Zoom In to See Samples"), "clicked");
            pail_test_wait_until(pail_document_detail(document, PAIL_DETAIL_VIEW));
            g_assert_cmpint(pail_document_detail(document, PAIL_DETAIL_VIEW)->micropolygon_count, >, 0);
        }
        g_assert_cmphex(pail_test_color_at(window, 44, 28), !=, 0xff0000);
    }
}

static void test_inspect(void)
{
    open_card("inspect.rib");
    pail_test_xdotool("click 1");
    pail_test_wait_for_label(window, "Pixel 48, 32");
    pail_test_wait_for_label(window, "Sample 1 of 4");
    pail_test_wait_for_label(window, "card · constant");
    pail_test_wait_for_label(window, "depth 2");
    pail_test_wait_for_label(window, "Samples taken");
    pail_test_xdotool("key Right");
    pail_test_wait_for_label(window, "Pixel 49, 32");
}

static void test_reload_and_compare(void)
{
    open_card("reload.rib");
    pail_test_write_scene("reload.rib", "", "0 0 1", "");
    pail_test_wait_until(pail_test_color_at(window, 40, 32) == 0x0000ff);

    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", "history");
    pail_test_xdotool("key w");
    pail_test_wait_until(options->compare == PAIL_COMPARE_WIPE);
    g_assert_cmphex(pail_test_color_at(window, 40, 20), ==, 0x0000ff);
    g_assert_cmphex(pail_test_color_at(window, 56, 20), ==, 0xff0000);

    pail_test_write_scene("reload.rib", "", "0 1 0", "Surface \"<i>absent\" Sphere [");
    pail_test_wait_for_label(window, "Last good picture");
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", "messages");
    pail_test_wait_for_label(window, "reload.rib:");
    g_assert_cmphex(pail_test_color_at(window, 40, 20), ==, 0x0000ff);
}

static void test_region(void)
{
    open_card("region.rib");
    pail_test_point_at(window, 10, 20);
    pail_test_xdotool("keydown shift mousedown 1");
    pail_test_point_at(window, 50, 40);
    pail_test_xdotool("mouseup 1 keyup shift");
    pail_test_wait_for_label(window, "Render the Whole Picture");
    pail_test_wait_for_paint(window);
    g_assert_cmpmem(&pail_document_picture(document)->frame->crop, sizeof(PailRect),
                    (&(PailRect){10, 20, 51, 41}), sizeof(PailRect));
}

static void test_buckets_arrive_and_cancel(void)
{
    open_card("cancel.rib");
    pail_test_write_scene("cancel.rib", PAIL_TEST_SLOW, "1 0 0", "");
    pail_test_wait_until(pail_document_picture(document)->frame->width == 3000 &&
                         pail_document_picture(document)->records->len > 0);
    pail_test_wait_for_label(window, "Rendering…");
    pail_window_toast(window, "A toast wants Escape too");
    pail_test_xdotool("key Escape");
    pail_test_wait_for_label(window, "Stopped");
    g_assert_cmpfloat(pail_picture_progress(pail_document_picture(document)), <, 1);
}

static void test_export(void)
{
    open_card("export.rib");
    pail_test_xdotool("key ctrl+e");
    pail_test_wait_until(pail_test_find_dialog(window));
    g_signal_emit_by_name(pail_test_find_button(pail_test_find_dialog(window), "Cancel"), "clicked");

    pail_window_export(window, pail_export_new(document), &(PailExportRequest){.path = "exported.tif"});
    pail_test_wait_until(g_file_test("exported.tif", G_FILE_TEST_EXISTS));
    g_assert_cmpint(pail_test_run_pail("export.rib"), ==, 0);
    pail_test_assert_same_file("exported.tif", "own.tif");

    g_object_set(pail_document_settings(document), "overlay", PAIL_OVERLAY_OCCLUSION, NULL);
    pail_window_export(
        window, pail_export_new(document),
        &(PailExportRequest){.path = "overlay.png", .format = PAIL_EXPORT_PNG, .as_shown = true});
    pail_test_wait_until(g_file_test("overlay.png", G_FILE_TEST_EXISTS));
    g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_file("overlay.png", NULL);
    const guchar *pixel = gdk_pixbuf_read_pixels(pixbuf) + 30 * gdk_pixbuf_get_rowstride(pixbuf) + 3 * 46;
    g_assert_cmphex(pixel[0] << 16 | pixel[1] << 8 | pixel[2], ==, pail_test_color_at(window, 46, 30));
}

static void test_other_renderer_greys_out_overlays(void)
{
    pail_test_write("flat.light2d", FLAT_SCENE);
    g_object_set(pail_document_settings(document), "overlay", PAIL_OVERLAY_OCCLUSION, NULL);
    pail_test_open(window, "flat.light2d");
    g_assert_cmphex(pail_test_color_at(window, 32, 16), ==, 0x00ff00);
    g_assert_false(gtk_widget_get_sensitive(pail_test_find_button(window, "Occlusion")));
    g_assert_true(gtk_widget_get_sensitive(pail_test_find_button(window, "Timing")));
}

static void assert_brightest_near(int x, int y)
{
    int found_x, found_y;
    pail_test_settle(document);
    g_assert_true(pail_picture_is_exact(pail_document_picture(document)));
    pail_test_find_brightest(pail_document_picture(document), &found_x, &found_y);
    g_assert_cmpint(ABS(found_x - x) + ABS(found_y - y), <=, 3);
}

static void answer(const char *response)
{
    pail_test_wait_until(pail_test_find_dialog(window));
    g_signal_emit_by_name(pail_test_find_button(pail_test_find_dialog(window), response), "clicked");
    pail_test_wait_until(!pail_test_find_dialog(window));
}

static void test_dragging_a_light(void)
{
    PailSceneEditor *editor = pail_document_editor(document);
    open_card("lit.rib");
    pail_test_write_lit_scene("lit.rib", "");
    pail_test_wait_until(light_of(document, "key"));
    pail_test_xdotool("key l");
    pail_test_wait_for_label(window, "<b>\"rim\"");
    assert_brightest_near(40, 24);
    g_assert_true(pail_scene_editor_selected(editor) == light_of(document, "key"));
    pail_scene_editor_select(editor, "1");

    PailLightPose pose;
    pail_light_pose(light_of(document, "key"), &pose);
    PailRasterPoint handle = pail_manipulator_handles(pail_document_edited_picture(document), &pose).source;
    pail_test_point_at(window, (int)handle.x, (int)handle.y);
    pail_test_xdotool("mousedown 1");
    pail_test_wait_for_label(window, "Cone Edge");
    pail_test_point_at(window, 48, 24);
    pail_test_point_at(window, 95 - (int)handle.x, (int)handle.y);
    assert_brightest_near(55, 24); /* the picture follows before the button is let go */
    pail_test_xdotool("mouseup 1");

    pail_test_point_at(window, 43, 38);
    const PailEdits *dragged = pail_scene_editor_edits(editor);
    pail_test_xdotool("click 1");
    pail_test_wait_until(pail_scene_editor_edits(editor) != dragged);
    assert_brightest_near(43, 38);

    pail_test_xdotool("key v");
    pail_test_wait_for_label(window, "Reset Camera");
    pail_test_xdotool("mousedown 1");
    pail_test_point_at(window, 60, 38);
    pail_test_wait_until(pail_scene_editor_edits(editor)->has_camera);
    pail_test_xdotool("mouseup 1 key Escape");
    pail_test_wait_until(!options->move_camera);

    pail_test_wait_for_label(window, "• lit.rib");
    gtk_window_close(GTK_WINDOW(window));
    answer("Cancel");
    pail_test_focus_window(window, "lit.rib");
    pail_test_xdotool("key ctrl+z ctrl+z ctrl+z");
    pail_test_wait_until(!pail_scene_editor_is_unsaved(editor));
    assert_brightest_near(40, 24);

    g_signal_emit_by_name(pail_test_find_button(window, "Mute"), "clicked");
    g_autoptr(GFile) other = g_file_new_for_path("flat.light2d");
    pail_test_write("flat.light2d", FLAT_SCENE);
    pail_window_open(window, other);
    answer("Discard");
    pail_test_wait_for_label(window, "No Lights to Edit");
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", "picture");
}

static void open_lit(const char *name)
{
    pail_test_write_lit_scene(name, "");
    pail_test_open(window, name);
    pail_test_settle(document);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", "lights");
}

static void test_typing_and_scrolling(void)
{
    PailSceneEditor *editor = pail_document_editor(document);
    pail_test_write("typed.edits.rib", "# my rig\n");
    open_lit("typed.rib");
    pail_test_focus_window(window, "typed.rib");
    pail_test_wait_for_label(window, "typed.edits.rib");
    g_signal_emit_by_name(pail_test_find_button(window, "Apply Edits"), "clicked");
    pail_test_wait_until(!pail_test_find_label(window, "Apply Edits"));

    GtkWidget *field = pail_test_find_control(window, "Intensity", GTK_TYPE_SPIN_BUTTON);
    pail_test_point_at_widget(window, pail_test_find_control(window, "Intensity", GTK_TYPE_SCALE));
    pail_test_xdotool("click 4 click 4");
    pail_test_point_at_widget(window, field);
    pail_test_xdotool("click 4 click 1 key ctrl+a 3 Return");
    pail_test_wait_until(intensity_of(document, "key") == 8);
    pail_test_xdotool("key ctrl+z");
    pail_test_wait_until(intensity_of(document, "key") == 30);
    g_assert_false(pail_scene_editor_can_step(editor, -1)); /* so the wheel changed nothing */
    g_assert_cmpstr(gtk_editable_get_text(GTK_EDITABLE(field)), ==, "4.91");
    pail_test_xdotool("key ctrl+shift+z");
    pail_test_wait_until(intensity_of(document, "key") == 8);

    pail_test_xdotool("key ctrl+a 7");
    pail_test_wait_until(g_str_equal(gtk_editable_get_text(GTK_EDITABLE(field)), "7"));
    pail_test_xdotool("key ctrl+z");
    pail_test_wait_until(g_str_equal(gtk_editable_get_text(GTK_EDITABLE(field)), "3.00"));
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 8);

    /* What is typed is saved without Return, and without a question. */
    pail_test_xdotool("key ctrl+a 2 ctrl+s");
    pail_test_wait_until(intensity_of(document, "key") == 4 && !pail_scene_editor_is_unsaved(editor));
    g_autofree char *text = read_file("typed.edits.rib");
    g_assert_cmpstr(
        text, ==, "# my rig\n\nEditBegin \"light\"\n  EditLight \"key\" \"float intensity\" [4]\nEditEnd\n");
}

static void test_restoring(void)
{
    pail_test_write_lit_scene("crashed.rib", "");
    PailDocument *crashed = open_scene("crashed.rib", NULL);
    set_intensity(crashed, "key", 7);
    g_object_unref(crashed);

    open_lit("crashed.rib");
    answer("Restore");
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 7);
    pail_test_wait_for_label(window, "• crashed.rib");
    pail_scene_editor_discard(pail_document_editor(document));
}

static void test_settings_are_saved_at_once(void)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "pail", "viewer.ini", NULL);
    g_remove(path);
    g_object_set(pail_document_settings(document), "history-megabytes", 777, NULL);
    pail_test_wait_until(g_file_test(path, G_FILE_TEST_EXISTS));
    g_autoptr(PailViewerSettings) saved = pail_settings_new(path);
    g_assert_cmpint(pail_settings_options(saved)->history_megabytes, ==, 777);
}

static GtkWidget *find_file_chooser(void)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (const GList *link = windows; link; link = link->next)
        if (GTK_IS_FILE_CHOOSER(link->data))
            return link->data;
    g_assert_not_reached();
}

static void test_export_keeps_its_picture(void)
{
    open_card("chosen.rib");
    g_object_set(pail_document_settings(document), "export-format", PAIL_EXPORT_TIFF_8, NULL);
    const PailViewPicture *chosen = pail_document_picture(document);
    pail_test_xdotool("key ctrl+e");
    pail_test_wait_until(pail_test_find_dialog(window));
    pail_test_write_scene("batch.rib", "", "0 0 1", "");
    g_assert_cmpint(pail_test_run_pail("--view batch.rib"), ==, 0);
    pail_test_wait_until(pail_document_picture(document) != chosen);

    g_signal_emit_by_name(pail_test_find_button(pail_test_find_dialog(window), "Export…"), "clicked");
    GtkWidget *chooser = find_file_chooser();
    /* GTK's own dialog is not under test, and a warning while it is drawn would be fatal here. */
    gtk_widget_set_opacity(gtk_window_get_child(GTK_WINDOW(chooser)), 0);
    gtk_widget_set_opacity(chooser, 0);
    g_autoptr(GFile) file = NULL;
    pail_test_wait_until((file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser))));
    gtk_dialog_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
    pail_test_wait_until(g_file_test("chosen.tif", G_FILE_TEST_EXISTS));
    g_assert_cmpint(pail_test_run_pail("chosen.rib"), ==, 0);
    pail_test_assert_same_file("chosen.tif", "own.tif");
}

static void test_dialogs(void)
{
    static const char *const actions[][2] = {
        {"win.show-plugins", "reyes"}, {"win.show-help-overlay", "Shortcuts"}, {"app.about", PAIL_VERSION}};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        gtk_widget_activate_action(GTK_WIDGET(window), actions[i][0], NULL);
        pail_test_wait_until(pail_test_find_dialog(window) &&
                             pail_test_find_label(pail_test_find_dialog(window), actions[i][1]));
        gtk_window_close(pail_test_find_dialog(window));
    }

    pail_test_write_scene("program.rib", "", "1 0 0",
                          "Procedural \"RunProgram\" [\"touch ran\" \"\"] [-1 1 -1 1 0.5 1]");
    pail_test_open(window, "program.rib");
    pail_test_wait_until(pail_test_find_dialog(window));
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
    adw_message_dialog_response(ADW_MESSAGE_DIALOG(pail_test_find_dialog(window)), "allow");
    pail_test_wait_until(g_file_test("ran", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    window = pail_test_start_viewer();
    document = pail_window_document(window);
    options = pail_settings_options(pail_document_settings(document));
    g_test_add_func("/window/open", test_open);
    g_test_add_func("/window/overlays", test_overlays);
    g_test_add_func("/window/inspect", test_inspect);
    g_test_add_func("/window/reload-and-compare", test_reload_and_compare);
    g_test_add_func("/window/region", test_region);
    g_test_add_func("/window/buckets-arrive-and-cancel", test_buckets_arrive_and_cancel);
    g_test_add_func("/window/export", test_export);
    g_test_add_func("/window/other-renderer", test_other_renderer_greys_out_overlays);
    g_test_add_func("/window/dragging-a-light", test_dragging_a_light);
    g_test_add_func("/window/typing-and-scrolling", test_typing_and_scrolling);
    g_test_add_func("/window/restoring", test_restoring);
    g_test_add_func("/window/settings-are-saved-at-once", test_settings_are_saved_at_once);
    g_test_add_func("/window/export-keeps-its-picture", test_export_keeps_its_picture);
    g_test_add_func("/window/dialogs", test_dialogs);
    int status = g_test_run();
    pail_test_stop_viewer(window);
    pail_test_leave_folder();
    return status;
}
