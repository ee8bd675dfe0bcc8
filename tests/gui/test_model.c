/* Pictures, the history, messages and settings. */
#include "support.h"

static void test_picture_gathers_records(void)
{
    g_autoptr(PailViewPicture) picture = pail_test_picture(1);
    g_assert_cmpint(picture->state, ==, PAIL_PICTURE_COMPLETE);
    g_assert_cmpfloat(pail_picture_pixel(picture, 15, 15)[0], ==, 0.25f);
    g_assert_cmpfloat(pail_picture_pixel(picture, 16, 0)[4], ==, 4);
    g_assert_null(pail_picture_pixel(picture, 32, 0));
    g_assert_cmpint(pail_picture_bucket_at(picture, 20, 3)->index, ==, 1);
    g_assert_cmpfloat(pail_picture_counter(picture, "samples_taken"), ==, 2048);
    g_assert_cmpuint(picture->working->len, ==, 0);
    g_assert_cmpuint(picture->strip_bytes, ==, 0);
    g_assert_cmpuint(picture->peak_strip_bytes, ==, 4096);
}

static void test_history_keeps_to_its_budget(void)
{
    PailHistory history;
    pail_history_init(&history);
    for (int i = 0; i < 5; i++) {
        g_autoptr(PailViewPicture) picture = pail_test_picture(1);
        pail_history_add(&history, picture);
    }
    size_t each = pail_history_bytes(&history) / 5;
    history.reference = pail_history_find(&history, 1);
    history.shown = pail_history_find(&history, 3);

    pail_history_trim(&history, 4 * each);
    g_assert_cmpuint(history.pictures->len, ==, 4);
    g_assert_null(pail_history_find(&history, 2));
    pail_history_trim(&history, 0);
    g_assert_cmpuint(history.pictures->len, ==, 3);
    g_assert_cmpuint(pail_history_neighbour(&history, 1)->number, ==, 5);
    g_assert_null(pail_history_neighbour(&history, 2));

    pail_history_remove(&history, history.shown);
    g_assert_cmpuint(history.shown->number, ==, 5);
    pail_history_clear(&history);
}

static void test_chatter_does_not_hide_an_error(void)
{
    PailMessageLog messages = {0};
    pail_message_log_reset(&messages);
    for (int i = 0; i < 1000; i++)
        pail_message_log_add(&messages, &(PailDiagnostic){PAIL_SEVERITY_OUTPUT, NULL, 0, "--allow-programs"});
    pail_message_log_add(&messages, &(PailDiagnostic){PAIL_SEVERITY_ERROR, "/a/b.rib", 12, "bad \xff"});

    g_autofree char *place = pail_diagnostic_place(pail_message_log_first_error(&messages));
    g_assert_cmpstr(place, ==, "b.rib:12");
    g_assert_true(g_utf8_validate(pail_message_log_first_error(&messages)->message, -1, NULL));
    g_assert_cmpint(messages.list->len + pail_message_log_omitted(&messages), ==, 1001);
    g_assert_false(messages.wants_programs);
    pail_message_log_clear(&messages);
}

static void test_settings_are_remembered(void)
{
    pail_test_write("viewer.ini",
                    "[viewer]\r\nstyle = dark \r\nstage=99\r\nrays-opacity=0,5\r\nfuture=kept\r\n");
    g_autoptr(PailViewerSettings) first = pail_settings_new("viewer.ini");
    g_object_set(first, "timing-opacity", 0.25, "view", PAIL_VIEW_SRGB, "exposure", 2.0, NULL);
    pail_settings_add_recent(first, "/a;b\xff.rib");
    pail_settings_add_recent(first, "/c.rib");
    pail_settings_add_recent(first, "/a;b\xff.rib");
    g_assert_true(pail_settings_save(first, NULL));

    g_autoptr(PailViewerSettings) second = pail_settings_new("viewer.ini");
    const PailViewOptions *options = pail_settings_options(second);
    g_assert_cmpint(options->style, ==, PAIL_STYLE_DARK);
    g_assert_cmpint(options->stage, ==, 0);
    g_assert_cmpfloat(options->opacity[PAIL_OVERLAY_RAYS], ==, 0.65);
    g_assert_cmpfloat(options->opacity[PAIL_OVERLAY_TIMING], ==, 0.25);
    g_assert_cmpint(options->color_view, ==, PAIL_VIEW_SRGB);
    g_assert_cmpfloat(options->exposure, ==, 0);
    g_assert_cmpstrv(pail_settings_recent(second), ((const char *[]){"/a;b\xff.rib", "/c.rib", NULL}));

    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("viewer.ini", &text, NULL, NULL));
    g_assert_nonnull(strstr(text, "future=kept"));
}

static void test_two_viewers_share_their_settings(void)
{
    g_autoptr(PailViewerSettings) first = pail_settings_new("shared.ini");
    g_autoptr(PailViewerSettings) second = pail_settings_new("shared.ini");
    g_object_set(first, "style", PAIL_STYLE_DARK, NULL);
    pail_settings_add_recent(first, "/a.rib");
    g_assert_true(pail_settings_save(first, NULL));
    g_object_set(second, "export-format", PAIL_EXPORT_STATISTICS, NULL);
    pail_settings_add_recent(second, "/b.rib");
    g_assert_true(pail_settings_save(second, NULL));

    g_autoptr(PailViewerSettings) third = pail_settings_new("shared.ini");
    g_assert_cmpint(pail_settings_options(third)->style, ==, PAIL_STYLE_DARK);
    g_assert_cmpint(pail_settings_options(third)->export_format, ==, PAIL_EXPORT_STATISTICS);
    g_assert_cmpstrv(pail_settings_recent(third), ((const char *[]){"/b.rib", "/a.rib", NULL}));
}

static void test_released_settings_open_whole(void)
{
    pail_test_copy_released("viewer.ini");
    g_autoptr(GKeyFile) released = g_key_file_new(), saved = g_key_file_new();
    g_assert_true(g_key_file_load_from_file(released, "viewer.ini", 0, NULL));
    g_autoptr(PailViewerSettings) settings = pail_settings_new("viewer.ini");
    g_assert_cmpint(pail_settings_options(settings)->color_view, ==, PAIL_VIEW_FILE);
    g_assert_cmpstrv(pail_settings_recent(settings), ((const char *[]){"/home/user/still-life.rib", NULL}));

    /* Into an empty file, so that each value comes from what was read. */
    pail_test_write("viewer.ini", "");
    pail_settings_add_recent(settings, pail_settings_recent(settings)[0]);
    g_assert_true(pail_settings_save(settings, NULL) &&
                  g_key_file_load_from_file(saved, "viewer.ini", 0, NULL));
    g_auto(GStrv) keys = g_key_file_get_keys(released, "viewer", NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *was = g_key_file_get_value(released, "viewer", *key, NULL);
        g_autofree char *is = g_key_file_get_value(saved, "viewer", *key, NULL);
        g_assert_cmpstr(is, ==, g_str_equal(*key, "srgb") ? NULL : was);
    }

    pail_test_write("viewer.ini", "[viewer]\nsrgb=false\n");
    g_autoptr(PailViewerSettings) raw = pail_settings_new("viewer.ini");
    g_assert_cmpint(pail_settings_options(raw)->color_view, ==, PAIL_VIEW_RAW);
}

static void test_settings_as_people_type_them(void)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf[viewer]\r\nmark-clipped = True\r\nwindow-width=900\r\n",
        "[viewer]\rmark-clipped=true\rwindow-width=900",
        "[Viewer]\nMark-Clipped=true\nWINDOW-WIDTH=900\n",
        "# Caf\xe9\n[viewer]\nmark-clipped = \"true\" \nwindow-width='900'\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        pail_test_write("viewer.ini", texts[i]);
        g_autoptr(PailViewerSettings) settings = pail_settings_new("viewer.ini");
        g_assert_null(pail_settings_fault(settings));
        g_assert_true(pail_settings_options(settings)->mark_clipped);
        g_object_set(settings, "mark-clipped", FALSE, NULL);
        g_assert_true(pail_settings_save(settings, NULL));
        g_autoptr(PailViewerSettings) saved = pail_settings_new("viewer.ini");
        g_assert_false(pail_settings_options(saved)->mark_clipped);
        g_assert_cmpint(pail_settings_options(saved)->window_width, ==, 900);
    }
}

static void test_faulty_settings_are_named_and_kept(void)
{
    pail_test_write("viewer.ini", "[viewer]\nstyle=drak\n");
    g_autoptr(PailViewerSettings) mistyped = pail_settings_new("viewer.ini");
    g_assert_cmpstr(pail_settings_fault(mistyped), ==, "viewer.ini: “style” cannot be “drak”");

    static const char text[] = "[viewer]\nstyle dark\nwindow-width=900\n";
    pail_test_write("viewer.ini", text);
    g_autoptr(PailViewerSettings) broken = pail_settings_new("viewer.ini");
    g_assert_nonnull(strstr(pail_settings_fault(broken), "style dark"));
    g_object_set(broken, "mark-clipped", TRUE, NULL);
    g_assert_false(pail_settings_save(broken, NULL));
    g_autofree char *kept = NULL;
    g_assert_true(g_file_get_contents("viewer.ini", &kept, NULL, NULL));
    g_assert_cmpstr(kept, ==, text);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/model/picture-gathers-records", test_picture_gathers_records);
    g_test_add_func("/model/history-keeps-to-its-budget", test_history_keeps_to_its_budget);
    g_test_add_func("/model/chatter-does-not-hide-an-error", test_chatter_does_not_hide_an_error);
    g_test_add_func("/model/settings-are-remembered", test_settings_are_remembered);
    g_test_add_func("/model/two-viewers", test_two_viewers_share_their_settings);
    g_test_add_func("/model/settings-as-typed", test_settings_as_people_type_them);
    g_test_add_func("/model/faulty-settings", test_faulty_settings_are_named_and_kept);
    g_test_add_func("/model/released-settings", test_released_settings_open_whole);
    return pail_test_run();
}
