/* Everything fits a screen of 1024 by 640, in the language that the argument names. */
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <unistd.h>

#include "lighter.h"
#include "window_driver.h"

enum { SCREEN_WIDTH = 1024, SCREEN_HEIGHT = 640, PAGE_WIDTH = 350 };

static PailWindow *window;

/* The C library translates nothing in a locale named C, so that one is lent the language's name. */
static void speak(const char *language)
{
    g_autofree char *locale = g_strconcat(language, ".UTF-8", NULL), *here = g_get_current_dir();
    g_autofree char *folder = g_build_filename("catalogues", language, "LC_MESSAGES", NULL);
    g_autofree char *source = g_strdup_printf("%s/%s.po", PAIL_CATALOGUES, language),
                    *target = g_build_filename(folder, "pail.mo", NULL);
    g_autofree char *catalogues = g_build_filename(here, "catalogues", NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700) | symlink("/usr/lib/locale/C.utf8", locale), ==, 0);
    g_assert_true(g_spawn_sync(NULL, (char *[]){"msgfmt", "-o", target, source, NULL}, NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
    g_setenv("LOCPATH", here, TRUE);
    g_setenv("LC_ALL", locale, TRUE);
    g_setenv("LANGUAGE", language, TRUE);
    g_setenv("PAIL_TEST_LOCALE", locale, TRUE);
    g_assert_nonnull(setlocale(LC_ALL, ""));
    bindtextdomain("pail", catalogues);
    bind_textdomain_codeset("pail", "UTF-8");
    textdomain("pail");
    g_assert_cmpstr(_("Lights"), !=, "Lights");
}

static void assert_fits(GtkWidget *widget, int most_width, int most_height, const char *what)
{
    int width, height;
    gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
    gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, MAX(width, most_width), &height, NULL, NULL, NULL);
    if (width > most_width || height > most_height)
        g_test_fail_printf("%s needs %d by %d", what, width, height);
}

/* Words on a button or a tab. What a list row or the status bar holds is the scene's, and may be of any
 * length. */
static void assert_whole_words(GtkWidget *widget, bool in_button)
{
    if (!gtk_widget_get_mapped(widget))
        return;
    if (in_button && GTK_IS_LABEL(widget) &&
        pango_layout_is_ellipsized(gtk_label_get_layout(GTK_LABEL(widget)))) {
        g_test_message("“%s” is cut short", gtk_label_get_text(GTK_LABEL(widget)));
        g_test_fail();
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        assert_whole_words(child, in_button || GTK_IS_BUTTON(widget));
}

static GtkWidget *find_part(const char *name)
{
    return GTK_WIDGET(gtk_widget_get_template_child(GTK_WIDGET(window), PAIL_TYPE_WINDOW, name));
}

static void assert_page_fits(GtkWidget *pages, GtkWidget *page)
{
    adw_view_stack_set_visible_child(ADW_VIEW_STACK(pages), page);
    pail_test_wait_until(gtk_widget_get_width(page) > 0);
    pail_test_wait_for_paint(window);
    assert_fits(page, PAGE_WIDTH, SCREEN_HEIGHT, G_OBJECT_TYPE_NAME(page));
    assert_fits(adw_application_window_get_content(ADW_APPLICATION_WINDOW(window)), SCREEN_WIDTH,
                SCREEN_HEIGHT, "the window");
    assert_whole_words(GTK_WIDGET(window), false);
}

static void test_pages(void)
{
    PailDocument *document = pail_window_document(window);
    PailSceneEditor *editor = pail_document_editor(document);
    pail_test_write_lit_scene("fit.rib", "");
    pail_test_write("fit.edits.rib", "");
    pail_test_open(window, "fit.rib");
    pail_test_settle(document);
    pail_command_add_light(editor, "dome", pail_document_visible_points(document));
    pail_command_group_light(editor, "key", "group");
    pail_command_focus(editor, 5);
    set_text(document, &pail_haze_sheet, "", "@medium", _("Haze"));
    pail_scene_editor_select_object(editor, "ball");
    pail_document_take_snapshot(document);
    pail_test_settle(document);
    pail_document_select(document, 48, 32);
    pail_test_wait_until(pail_document_detail(document, PAIL_DETAIL_SELECTION));
    g_object_set(pail_document_settings(document), "compare", PAIL_COMPARE_WIPE, "overlay",
                 PAIL_OVERLAY_TIMING, NULL);
    pail_test_wait_until(gtk_widget_get_width(GTK_WIDGET(window)) <= SCREEN_WIDTH);

    GtkWidget *pages = find_part("pages");
    for (GtkWidget *page = gtk_widget_get_first_child(pages); page;
         page = gtk_widget_get_next_sibling(page)) {
        assert_page_fits(pages, page);
    }
    for (int overlay = 0; overlay < PAIL_OVERLAY_COUNT; overlay++) {
        g_object_set(pail_document_settings(document), "overlay", overlay, NULL);
        assert_page_fits(pages, adw_view_stack_get_child_by_name(ADW_VIEW_STACK(pages), "overlay"));
    }
    assert_fits(find_part("rail"), SCREEN_WIDTH, gtk_widget_get_height(pages), "the rail");
    pail_scene_editor_discard(editor);
}

static void test_dialogs(void)
{
    static const char *const actions[] = {"win.export", "win.show-plugins", "win.show-help-overlay"};
    g_object_set(pail_document_settings(pail_window_document(window)), "export-format", PAIL_EXPORT_EXR,
                 NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        gtk_widget_activate_action(GTK_WIDGET(window), actions[i], NULL);
        pail_test_wait_until(pail_test_find_dialog(window));
        assert_fits(GTK_WIDGET(pail_test_find_dialog(window)), SCREEN_WIDTH, SCREEN_HEIGHT, actions[i]);
        gtk_window_close(pail_test_find_dialog(window));
        pail_test_wait_until(!pail_test_find_dialog(window));
    }
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    if (argc > 1 && !g_str_equal(argv[1], "en"))
        speak(argv[1]);
    g_mkdir("home/pail", 0700);
    pail_test_write("home/pail/viewer.ini", "[viewer]\nwindow-width=1024\nwindow-height=640\n");
    window = pail_test_start_viewer();
    g_test_add_func("/layout/pages", test_pages);
    g_test_add_func("/layout/dialogs", test_dialogs);
    int status = g_test_run();
    pail_test_stop_viewer(window);
    pail_test_leave_folder();
    return status;
}
