/* A renderer that is killed, crashes, runs out of memory or hangs, and the document that outlives it. */
#include <signal.h>
#include <sys/resource.h>

#include "lighter.h"

static void kill_renderer(pid_t renderer)
{
    g_assert_cmpint(renderer, >, 0);
    g_assert_cmpint(kill(renderer, SIGKILL), ==, 0);
}

static void wait_for_crash(PailDocument *document)
{
    pail_test_wait_until(pail_document_crash(document));
    pail_test_settle(document);
}

static void test_edits_outlive_the_renderer(void)
{
    pail_test_write_lit_scene("killed.rib", "");
    g_autoptr(PailDocument) document = open_scene("killed.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GBytes) unedited = settled_pixels(document);
    set_intensity(document, "key", 10);
    g_autoptr(GBytes) edited = settled_pixels(document);
    g_autofree char *score = pail_test_read_process(pail_test_renderer(), "oom_score_adj");
    g_assert_cmpstr(score, ==, "1000\n");

    kill_renderer(pail_test_renderer());
    wait_for_crash(document);
    g_assert_nonnull(strstr(pail_document_crash(document), "killed"));
    g_assert_cmpint(pail_test_renderer(), ==, 0);
    assert_pixels(document, edited, true);
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 10);
    g_assert_true(pail_scene_editor_is_unsaved(editor));
    g_assert_true(pail_document_save_edits(document, "rescued.rib", NULL));

    pail_scene_editor_step(editor, -1);
    g_assert_null(pail_document_crash(document));
    assert_pixels(document, unedited, true);
    g_assert_null(pail_message_log_first_error(pail_document_messages(document)));

    g_autoptr(PailDocument) later = open_scene("killed.rib", "rescued.rib");
    assert_pixels(later, edited, true);
}

/* The kills meet the calls of an edit at different stages. */
static void test_killed_during_edits(void)
{
    pail_test_write_lit_scene("busy.rib", "");
    g_autoptr(PailDocument) document = open_scene("busy.rib", NULL);
    for (int round = 0; round < 12; round++) {
        pid_t renderer = pail_test_renderer();
        set_intensity(document, "key", round + 1);
        g_usleep(round * round * 40UL);
        kill_renderer(renderer);
        wait_for_crash(document);
        g_assert_cmpint(pail_rig_count(pail_scene_editor_lights(pail_document_editor(document))), ==, 3);
        g_assert_cmpfloat(intensity_of(document, "key"), ==, round + 1);
        g_assert_nonnull(pail_picture_pixel(pail_document_picture(document), 48, 32));
        pail_document_render(document);
        pail_test_settle(document);
    }
    assert_saved_edits_give_the_picture(document, "busy.edits.rib");
}

static PailDocument *open_faulty_scene(const char *name, const char *fault)
{
    g_autofree char *world = g_strdup_printf("Procedural \"DynamicLoad\" [\"%s\" \"%s\"] [-1 1 -1 1 0.5 1]",
                                             PAIL_FAULTY_PROCEDURAL, fault);
    pail_test_write_scene(name, "", "1 0 0", world);
    PailDocument *document = open_scene(name, NULL);
    g_object_set(pail_document_settings(document), "watch-files", FALSE, NULL);
    pail_document_answer_permission(document, true);
    return document;
}

static void raise_flag(void *flag)
{
    *(bool *)flag = true;
}

static void test_scene_that_always_crashes(void)
{
    g_autoptr(PailDocument) document = open_faulty_scene("crashing.rib", "crash");
    wait_for_crash(document);
    g_assert_nonnull(strstr(pail_document_crash(document), "crashed"));
    guint pictures = pail_document_history(document)->last_number;
    bool rested = false;
    g_timeout_add_once(400, raise_flag, &rested);
    pail_test_wait_until(rested);
    g_assert_cmpuint(pail_document_history(document)->last_number, ==, pictures);

    /* An export has a process of its own. */
    g_assert_false(
        pail_test_export(document, (PailExportRequest){.path = "no.tif", .width = 48, .height = 32}));
    g_assert_false(g_file_test("no.tif", G_FILE_TEST_EXISTS));

    pail_test_write_scene("crashing.rib", "", "1 0 0", "");
    pail_document_render(document);
    pail_test_settle(document);
    g_assert_null(pail_document_crash(document));
    g_assert_true(pail_picture_is_exact(pail_document_picture(document)));
}

static void test_stuck_renderer_is_replaced(void)
{
    g_autoptr(PailDocument) document = open_faulty_scene("stuck.rib", "hang");
    pail_test_wait_until(g_file_test("stuck", G_FILE_TEST_EXISTS));
    pail_test_write_scene("stuck.rib", "", "1 0 0", "");
    pail_document_render(document);
    pail_test_settle(document);
    g_assert_null(pail_document_crash(document));
    g_assert_true(pail_picture_is_exact(pail_document_picture(document)));
}

/* Unlike a stuck one, it cannot see that it is no longer wanted. */
static void test_stopped_renderer_is_replaced(void)
{
    pail_test_write_lit_scene("stopped.rib", "");
    g_autoptr(PailDocument) document = open_scene("stopped.rib", NULL);
    g_autoptr(GBytes) before = settled_pixels(document);
    pid_t renderer = pail_test_renderer();
    g_assert_cmpint(renderer, >, 0);
    g_assert_cmpint(kill(renderer, SIGSTOP), ==, 0);
    set_intensity(document, "key", 10);
    pail_document_render(document);
    assert_pixels(document, before, false);
    g_assert_null(pail_document_crash(document));
    g_assert_cmpint(pail_test_renderer(), !=, renderer);
}

static void test_memory_runs_out(void)
{
    if (pail_test_is_sanitized()) {
        g_test_skip("a sanitizer's allocator takes its address space beforehand");
        return;
    }
    pail_test_write_lit_scene("capped.rib", "");
    g_autoptr(PailDocument) document = open_scene("capped.rib", NULL);
    g_autoptr(GBytes) before = settled_pixels(document);
    pid_t renderer = pail_test_renderer();
    g_assert_cmpint(renderer, >, 0);
    g_assert_cmpint(prlimit(renderer, RLIMIT_DATA, &(struct rlimit){1 << 20, 1 << 20}, NULL), ==, 0);
    set_number(document, &pail_lens_sheet, "", "@width", 4096);
    wait_for_crash(document);
    g_assert_cmpstr(pail_document_crash(document), ==, "The renderer ran out of memory");
    pail_scene_editor_step(pail_document_editor(document), -1);
    assert_pixels(document, before, true);
}

static bool has_ended(pid_t process)
{
    g_autofree char *status = pail_test_read_process(process, "status");
    return !status || strstr(status, "State:\tZ");
}

static void test_renderer_ends_with_the_viewer(void)
{
    if (g_test_subprocess()) {
        pail_test_write_scene("slow.rib", PAIL_TEST_SLOW, "1 0 0", "");
        g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
        PailDocument *document = pail_document_new(settings);
        pail_document_open(document, "slow.rib", NULL);
        pail_test_wait_until(pail_document_picture_in_progress(document));
        g_autofree char *number = g_strdup_printf("%d", pail_test_renderer());
        pail_test_write(g_getenv("PAIL_TEST_REPORT"), number);
        pail_test_leave_folder();
        raise(SIGKILL);
    }
    g_autofree char *report = g_canonicalize_filename("renderer", NULL);
    g_setenv("PAIL_TEST_REPORT", report, TRUE);
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDOUT | G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_autofree char *number = read_file(report);
    pid_t renderer = (pid_t)g_ascii_strtoll(number, NULL, 10);
    g_assert_cmpint(renderer, >, 0);
    pail_test_wait_until(has_ended(renderer));
}

int main(int argc, char **argv)
{
    /* A subprocess starts in the test's folder. */
    g_autofree char *program = g_canonicalize_filename(argv[0], NULL);
    argv[0] = program;
    pail_test_init(&argc, &argv);
    g_test_add_func("/crash/edits-outlive-the-renderer", test_edits_outlive_the_renderer);
    g_test_add_func("/crash/killed-during-edits", test_killed_during_edits);
    g_test_add_func("/crash/scene-that-always-crashes", test_scene_that_always_crashes);
    g_test_add_func("/crash/stuck-renderer-is-replaced", test_stuck_renderer_is_replaced);
    g_test_add_func("/crash/stopped-renderer-is-replaced", test_stopped_renderer_is_replaced);
    g_test_add_func("/crash/memory-runs-out", test_memory_runs_out);
    g_test_add_func("/crash/renderer-ends-with-the-viewer", test_renderer_ends_with_the_viewer);
    return pail_test_run();
}
