/* A day's work in a few rounds, and what the process holds afterwards. */
#include <malloc.h>
#include <unistd.h>

#include "lighter.h"
#include "model/deferred_free.h"

static int count_entries(const char *folder)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    int count = 0;
    while (g_dir_read_name(directory))
        count++;
    return count;
}

static gint64 resident_bytes(pid_t process)
{
    g_autofree char *status = pail_test_read_process(process, "status");
    g_assert_nonnull(status);
    return 1024 * g_ascii_strtoll(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL, 10);
}

static void work_one_round(PailDocument *document, int round)
{
    PailSceneEditor *editor = pail_document_editor(document);
    PailLightPose pose;
    g_assert_true(pail_light_pose(pail_rig_find(pail_scene_editor_lights(editor), "key"), &pose));
    pose = pail_manipulator_move(pail_document_edited_picture(document), pose, 30 + round % 30, 20);
    pail_scene_editor_begin_gesture(editor);
    pail_command_set_pose(editor, "key", &pose);
    pail_scene_editor_end_gesture(editor);
    pail_test_settle(document);

    pail_document_render(document);
    g_usleep(round % 10 * 500UL); /* so that cancelling meets each stage of a render */
    pail_document_cancel(document);
    pail_test_wait_until(!pail_document_is_rendering(document));
    pail_document_render(document);
    pail_test_settle(document);
    pail_scene_editor_step(editor, -1);
    pail_test_settle(document);
}

static void raise_flag(void *flag)
{
    g_atomic_int_set((int *)flag, 1);
}

static PailResourceUse measure(void)
{
    int all_freed = 0;
    pail_deferred_free(&all_freed, raise_flag);
    pail_test_wait_until(g_atomic_int_get(&all_freed));
    struct mallinfo2 heap = mallinfo2();
    return (PailResourceUse){(gint64)(heap.uordblks + heap.hblkhd), resident_bytes(getpid()),
                             resident_bytes(pail_test_renderer()), count_entries("/proc/self/task"),
                             count_entries("/proc/self/fd")};
}

PailResourceUse pail_test_work_rounds(PailDocument *document, int rounds)
{
    for (int round = 0; round < rounds; round++)
        work_one_round(document, round);
    return measure();
}

static void edit_once(PailDocument *document, int number)
{
    float share = number * 1e-4f;
    switch (number % 5) {
    case 0:
        set_intensity(document, "key", 30 + share);
        break;
    case 1:
        move_light(document, "key", 30 + number % 30, 20 + 10 * share);
        break;
    case 2:
        set_number(document, &pail_material_sheet, "ball", "Kd", 0.1f + share);
        break;
    case 3:
        set_number(document, &pail_placement_sheet, "ball", "@scale", 1 - share);
        break;
    default:
        set_number(document, &pail_lens_sheet, "", "@focal-length", 50 + 10 * share);
    }
}

PailResourceUse pail_test_edit_at_length(PailDocument *document, int first, int count)
{
    PailSceneEditor *editor = pail_document_editor(document);
    for (int number = first; number < first + count; number++) {
        pail_scene_editor_begin_gesture(editor);
        edit_once(document, number);
        pail_scene_editor_end_gesture(editor);
        pail_test_settle(document);
    }
    return measure();
}
