/* A day's work in a few rounds, and what the process holds afterwards. */
#include <malloc.h>

#include "model/commands.h"
#include "model/deferred_free.h"
#include "support.h"

static int count_entries(const char *folder)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    int count = 0;
    while (g_dir_read_name(directory))
        count++;
    return count;
}

static gint64 resident_bytes(void)
{
    g_autofree char *status = NULL;
    g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return 1024 * g_ascii_strtoll(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

static void work_one_round(PailDocument *document, int round)
{
    PailLightEditor *editor = pail_document_editor(document);
    PailLightPose pose;
    g_assert_true(pail_light_pose(pail_rig_find(pail_light_editor_lights(editor), "key"), &pose));
    pose = pail_manipulator_move(pail_document_edited_picture(document), pose, 30 + round % 30, 20);
    pail_light_editor_begin_gesture(editor);
    pail_command_set_pose(editor, "key", &pose);
    pail_light_editor_end_gesture(editor);
    pail_test_settle(document);

    pail_document_render(document);
    g_usleep(round % 10 * 500UL); /* so that cancelling meets each stage of a render */
    pail_document_cancel(document);
    pail_test_wait_until(!pail_document_is_rendering(document));
    pail_document_render(document);
    pail_test_settle(document);
    pail_light_editor_step(editor, -1);
    pail_test_settle(document);
}

static void reload(PailDocument *document, const char *text)
{
    pail_test_write(pail_document_scene(document), text);
    pail_document_render(document);
    pail_test_wait_until(!pail_document_is_rendering(document) &&
                         pail_light_editor_is_ready(pail_document_editor(document)) == (*text != '\0'));
}

static void raise_flag(void *flag)
{
    g_atomic_int_set((int *)flag, 1);
}

static void wait_for_janitor(void)
{
    int swept = 0;
    pail_deferred_free(&swept, raise_flag);
    pail_test_wait_until(g_atomic_int_get(&swept));
}

/* The scene is emptied for the count, because a session's size depends on which thread did what. */
PailResourceUse pail_test_work_rounds(PailDocument *document, int rounds)
{
    g_autofree char *scene = NULL;
    g_assert_true(g_file_get_contents(pail_document_scene(document), &scene, NULL, NULL));
    g_object_set(pail_document_settings(document), "watch-files", FALSE, NULL);
    for (int round = 0; round < rounds; round++)
        work_one_round(document, round);

    reload(document, "");
    wait_for_janitor();
    struct mallinfo2 heap = mallinfo2();
    PailResourceUse footprint = {(gint64)(heap.uordblks + heap.hblkhd), resident_bytes(),
                                 count_entries("/proc/self/task"), count_entries("/proc/self/fd")};
    reload(document, scene);
    return footprint;
}
