/* No work is lost: the file of edits beside other programs, and the autosave. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "lighter.h"
#include "model/edits_rib.h"

#define MATTE_BALL                                                                                           \
    "# by hand\r\nEditBegin \"surface\"\n\tAttribute \"identifier\" \"name\" \"ball\" Surface \"matte\" "    \
    "EditEnd # end"

static PailDocument *open_lit(const char *name, const char *edits)
{
    pail_test_write_lit_scene(name, "");
    return open_scene(name, edits);
}

static void save(PailDocument *document)
{
    const char *path = pail_scene_editor_save_path(pail_document_editor(document));
    g_assert_nonnull(path);
    g_assert_true(pail_document_save_edits(document, path, NULL));
    g_assert_false(pail_scene_editor_is_unsaved(pail_document_editor(document)));
}

static void append(const char *name, const char *more)
{
    g_autofree char *text = read_file(name), *longer = g_strconcat(text, more, NULL);
    pail_test_write(name, longer);
}

static void assert_holds(const char *name, const char *part, bool holds)
{
    g_autofree char *text = read_file(name);
    if ((strstr(text, part) != NULL) != holds)
        g_error("“%s” should %s in:\n%s", part, holds ? "be" : "not be", text);
}

static void test_only_what_was_touched(void)
{
    g_autoptr(PailDocument) document = open_lit("touch.rib", NULL);
    set_intensity(document, "key", 9);
    move_light(document, "key", 60, 20);
    assert_saved_edits_give_the_picture(document, "touch.edits.rib");
    assert_holds("touch.edits.rib", "\"point from\"", true);
    assert_holds("touch.edits.rib", "\"point to\"", false);

    pail_test_write_lit_scene("touch.rib", "\"lightcolor\" [0 1 0]");
    g_autoptr(PailDocument) later = open_scene("touch.rib", "touch.edits.rib");
    g_assert_cmpfloat(intensity_of(later, "key"), ==, 9);
    g_assert_cmpfloat(pail_light_parameter(light_of(later, "key"), "lightcolor", PAIL_TYPE_COLOR)->floats[0],
                      ==, 0);
}

static void test_light_that_the_scene_has_lost(void)
{
    static const char *const broken_scenes[] = {"WorldBegin LightSource \"spotlihgt\" \"key\" WorldEnd",
                                                "WorldBeg"};
    for (size_t i = 0; i < G_N_ELEMENTS(broken_scenes); i++) {
        g_autoptr(PailDocument) document = open_lit("lost.rib", NULL);
        set_intensity(document, "key", 9);
        g_autoptr(GBytes) lit = settled_pixels(document);
        pail_test_write("lost.rib", broken_scenes[i]);
        pail_test_wait_until(pail_message_log_first_error(pail_document_messages(document)));
        pail_test_settle(document);
        g_assert_true(pail_document_save_edits(document, "lost.edits.rib", NULL));

        g_autoptr(PailDocument) while_broken = open_scene("lost.rib", "lost.edits.rib");
        save(while_broken);
        g_autoptr(PailDocument) mended = open_lit("lost.rib", "lost.edits.rib");
        assert_pixels(mended, lit, true);
    }
}

static void test_other_programs_changes_stay(void)
{
    g_autoptr(PailDocument) document = open_lit("shared.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    set_intensity(document, "key", 9);
    g_assert_true(pail_document_save_edits(document, "shared.edits.rib", NULL));
    g_autoptr(GBytes) plastic = settled_pixels(document);

    /* The main loop does not run in between, so the watcher has heard nothing. */
    append("shared.edits.rib", MATTE_BALL);
    g_autofree char *theirs = read_file("shared.edits.rib");
    set_intensity(document, "3", 0.7f);
    save(document);
    g_autofree char *both = read_file("shared.edits.rib");
    g_assert_true(g_str_has_prefix(both, theirs));
    g_assert_cmpstr(both + strlen(theirs), ==,
                    "\nEditBegin \"light\"\n  EditLight 3 \"float intensity\" [0.7]\nEditEnd\n");
    assert_saved_edits_give_the_picture(document, "shared.edits.rib");

    /* Undo takes back the user's changes, also the saved ones, and never the other program's. */
    pail_scene_editor_step(editor, -1);
    assert_pixels(document, plastic, false);
    pail_scene_editor_step(editor, -1);
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 30);
    pail_scene_editor_step(editor, 1);
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 9);

    append("shared.edits.rib",
           "EditBegin \"light\" EditLight \"key\" \"intensity\" 2 EditEnd\nNoSuchRequest 1\n");
    pail_test_wait_until(intensity_of(document, "key") == 2);
    save(document);
    assert_holds("shared.edits.rib", "\"intensity\" 2 EditEnd\nNoSuchRequest 1\n", true);
}

static void test_edits_that_the_viewer_does_not_make(void)
{
    static const char others[] =
        "EditBegin \"object\" Translate 0.3 0 0 MoveObject \"ball\" LinkLight \"sun\" \"ball\" 0 EditEnd\n"
        "EditBegin \"geometry\" Translate -1 0 0 Sphere 0.3 -1 1 360 EditEnd\n"
        "EditBegin \"options\" Format 48 40 1 EditEnd\n"
        "EditBegin \"camera\" Projection \"perspective\" \"fov\" 50 EditEnd\n";
    g_autoptr(PailDocument) document = open_lit("others.rib", NULL);
    pail_command_add_light(pail_document_editor(document), "sun", pail_document_visible_points(document));
    g_assert_true(pail_document_save_edits(document, "others.edits.rib", NULL));
    append("others.edits.rib", others);
    pail_test_wait_until(pail_document_picture(document)->frame->width == 48);
    pail_test_settle(document);
    set_intensity(document, "sun", 2);
    move_camera(document, (PailCameraMove){.turn = 0.2});
    assert_saved_edits_give_the_picture(document, "others.edits.rib");
    assert_holds("others.edits.rib", others, true);

    /* The viewer's camera block leaves the lens alone. */
    const PailFrameInfo *frame = pail_document_picture(document)->frame;
    PailMatrix to_camera = pail_matrix_load(frame->world_to_camera);
    PailVec3 top = pail_matrix_point(&to_camera, pail_raster_to_world(frame, (PailRasterPoint){24, 0, 1}));
    g_assert_cmpfloat_with_epsilon(top.y, tan(25 * G_PI / 180), 1e-4);
}

static void test_undoing_a_removal_that_became_verbatim(void)
{
    g_autoptr(PailDocument) document = open_lit("back.rib", NULL);
    g_autoptr(GBytes) first = settled_pixels(document);
    pail_command_delete_light(pail_document_editor(document), "3");
    g_assert_true(pail_document_save_edits(document, "back.edits.rib", NULL));
    append("back.edits.rib", "# a note\n");
    save(document);
    assert_pixels(document, first, false);
    pail_scene_editor_step(pail_document_editor(document), -1);
    assert_pixels(document, first, true);
}

static void test_two_viewers_merge(void)
{
    pail_test_write("two.edits.rib", "");
    g_autoptr(PailDocument) first = open_lit("two.rib", "two.edits.rib");
    g_autoptr(PailDocument) second = open_scene("two.rib", "two.edits.rib");
    set_intensity(first, "key", 9);
    pail_command_add_light(pail_document_editor(first), "sun", pail_document_visible_points(first));
    move_light(second, "key", 60, 20);
    pail_command_add_light(pail_document_editor(second), "sun", pail_document_visible_points(second));
    pail_command_delete_light(pail_document_editor(second), "3");
    pail_command_rename_light(pail_document_editor(second), "sun", "ours");
    set_number(second, &pail_links_sheet, "ball", "sun", 0);
    save(first);
    save(second);
    pail_test_wait_until(light_of(first, "sun 2"));
    g_assert_false(pail_scene_editor_is_unsaved(pail_document_editor(first)));
    g_assert_true(intensity_of(second, "key") == 9 && light_of(second, "sun") && !light_of(first, "3"));
    g_assert_cmpstr(light_of(first, "sun")->name, ==, "sun");
    g_assert_cmpstr(light_of(first, "sun 2")->name, ==, "ours");
    g_assert_cmpfloat(field_of(first, &pail_links_sheet, "ball", "sun").floats[0], ==, 1);
    g_assert_cmpfloat(field_of(first, &pail_links_sheet, "ball", "sun 2").floats[0], ==, 0);
    g_autoptr(GBytes) pixels = settled_pixels(first);
    assert_pixels(second, pixels, true);
}

static void act_at_random(PailDocument *document, GRand *random)
{
    PailSceneEditor *editor = pail_document_editor(document);
    const PailRig *lights = pail_scene_editor_lights(editor);
    int count = pail_rig_count(lights);
    const char *handle = pail_rig_light(lights, g_rand_int_range(random, 0, count))->handle;
    switch (g_rand_int_range(random, 0, 15)) {
    case 0:
        set_intensity(document, handle, (float)g_rand_double(random));
        break;
    case 1:
        pail_command_toggle_mute(editor, handle);
        break;
    case 2:
        pail_command_toggle_solo(editor, handle);
        break;
    case 3:
        pail_command_duplicate_light(editor, handle);
        break;
    case 4:
        if (count > 1)
            pail_command_delete_light(editor, handle);
        break;
    case 5:
        pail_command_set_shadows(editor, handle, g_rand_boolean(random));
        break;
    case 6:
        move_camera(document, (PailCameraMove){.turn = g_rand_double(random) / 4});
        break;
    case 7:
        set_number(document, &pail_material_sheet, "ball", g_rand_boolean(random) ? "Kd" : "@Color",
                   (float)g_rand_double(random));
        break;
    case 8:
        set_number(document, &pail_placement_sheet, "ball", "@offset", (float)g_rand_double(random));
        break;
    case 9:
        set_number(document, &pail_links_sheet, "ball", handle, (float)g_rand_boolean(random));
        break;
    case 10:
        set_number(document, &pail_lens_sheet, "", "@focal-length", (float)g_rand_int_range(random, 30, 60));
        break;
    case 11:
        pail_document_take_snapshot(document);
        break;
    default:
        pail_scene_editor_step(editor, -1);
    }
    pail_test_settle(document);
}

/* A comment after the viewer's blocks moves them into the verbatim part, and must change no picture. */
static void test_random_sessions(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    for (int session = 0; session < 5; session++) {
        pail_test_write("random.edits.rib", "");
        g_autoptr(PailDocument) document = open_lit("random.rib", "random.edits.rib");
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 4; i++)
                act_at_random(document, random);
            g_autoptr(GBytes) pixels = settled_pixels(document);
            if (round % 2)
                append("random.edits.rib", "# a note\n");
            save(document);
            assert_pixels(document, pixels, true);

            g_autofree char *text = read_file("random.edits.rib");
            g_autoptr(PailDocument) reopened = open_scene("random.rib", "random.edits.rib");
            assert_pixels(reopened, pixels, true);
            g_assert_cmpint(pail_rig_count(pail_scene_editor_lights(pail_document_editor(reopened))), ==,
                            pail_rig_count(pail_scene_editor_lights(pail_document_editor(document))));
            save(reopened);
            g_autofree char *again = read_file("random.edits.rib");
            g_assert_cmpstr(again, ==, text);
        }
    }
}

static void test_reopened_rig_is_as_it_was(void)
{
    g_autoptr(PailDocument) document = open_lit("days.rib", NULL);
    pail_command_delete_light(pail_document_editor(document), "3");
    pail_command_toggle_mute(pail_document_editor(document), "1");
    pail_command_add_light(pail_document_editor(document), "sun", pail_document_visible_points(document));
    set_intensity(document, "key", 9);
    g_autoptr(GBytes) before_solo = settled_pixels(document);
    pail_command_toggle_solo(pail_document_editor(document), "sun");
    g_assert_true(pail_document_save_edits(document, "days.edits.rib", NULL));

    g_autoptr(PailDocument) later = open_scene("days.rib", "days.edits.rib");
    g_assert_null(light_of(later, "3"));
    pail_command_toggle_solo(pail_document_editor(later), "sun");
    assert_pixels(later, before_solo, true);
    set_intensity(later, "key", 5);
    pail_command_delete_light(pail_document_editor(later), "sun");
    save(later);
    g_autofree char *text = read_file("days.edits.rib");
    g_assert_cmpstr(strchr(text, '\n'), ==,
                    "\n\nEditBegin \"light\"\n  RemoveLight 3\n  Illuminate 1 0\n"
                    "  EditLight \"key\" \"float intensity\" [5]\nEditEnd\n");
}

/* Whatever the bytes, the verbatim part and the viewer's part make up the whole. */
static void test_damaged_text_loses_no_byte(void)
{
    static const char whole[] =
        "# top\n\nEditBegin \"camera\"\n  ConcatTransform [1 0 0 0\n                   0 1 0 0\n"
        "                   0 0 1 0\n                   0 0 5 1]\nEditEnd\n\nEditBegin \"light\"\n"
        "  AttributeBegin\n    Attribute \"light\" \"shadows\" [\"on\"]\n"
        "    LightSource \"dome\" \"a\\\"\\012\xff\" \"string map\" [\"]\"] \"float[2] b\" [1 2e-09]\n  "
        "AttributeEnd\n"
        "  Illuminate 3 0\n  RemoveLight \"007\"\nEditEnd\n"
        "\nEditBegin \"light\"  #labels\n  AttributeBegin\n    Attribute \"identifier\" \"name\" [\"k\"]\n   "
        " EditLight 3\n  AttributeEnd\nEditEnd\n"
        "\nEditBegin \"surface\"\n  Attribute \"identifier\" \"name\" [\"b\"]\n    Surface \"matte\" \"float "
        "Kd\" [0.5]\n    Color 1 0 -1\nEditEnd\n"
        "\nEditBegin \"object\"\n  HideObject \"b\" 1\n  LinkLight 3 \"b\" 0\nEditEnd\n"
        "\nEditBegin \"options\"\n  Format 4 3 1\n  DepthOfField\n  Integrator \"path\" \"int samples\" "
        "[4]\nEditEnd\n"
        "\n# Snapshot \"a\"\n#|\n#|EditEnd\n";
    size_t length;
    pail_edits_unref(pail_edits_from_rib(whole, &length));
    g_assert_cmpuint(length, ==, strlen("# top\n"));
    for (size_t at = 0; at < strlen(whole); at++) {
        static const char bytes[] = "\"\\[]#3 \n"; /* and its terminator, which cuts the text short */
        for (size_t i = 0; i < sizeof bytes; i++) {
            g_autofree char *text = g_strdup(whole);
            text[at] = bytes[i];
            g_autoptr(PailEdits) edits = pail_edits_from_rib(text, &length);
            g_autofree char *rib = pail_edits_to_rib(edits, NULL);
            g_assert_cmpstr(text + length, ==, rib);
        }
    }
}

static void test_kinds_of_file(void)
{
    pail_test_write("real.rib", "# real\n");
    g_assert_cmpint(g_chmod("real.rib", 0660) | symlink("real.rib", "linked.rib"), ==, 0);
    g_autoptr(PailDocument) document = open_lit("kinds.rib", "linked.rib");
    PailSceneEditor *editor = pail_document_editor(document);
    set_intensity(document, "key", 9);
    save(document);
    GStatBuf status;
    g_assert_true(g_stat("real.rib", &status) == 0 && (status.st_mode & 0777) == 0660);
    assert_holds("real.rib", "[9]", true);

    g_assert_cmpint(g_remove("real.rib") | g_remove("linked.rib"), ==, 0);
    save(document);
    assert_holds("linked.rib", "# real\n", true);

    g_assert_true(g_file_set_contents("linked.rib", "#\0 \0", 4, NULL));
    set_intensity(document, "key", 8);
    g_assert_false(pail_document_save_edits(document, "linked.rib", NULL));
    g_assert_true(pail_scene_editor_is_unsaved(editor));

    /* As Blender's live link writes it. */
    pail_test_write("live.rib", "# one\n");
    g_chmod("live.rib", 0444);
    pail_scene_editor_follow(editor, "live.rib");
    set_intensity(document, "key", 7);
    g_assert_null(pail_scene_editor_save_path(editor));
    g_assert_false(pail_document_save_edits(document, "live.rib", NULL));
    g_assert_true(pail_document_save_edits(document, "mine.rib", NULL));
    g_assert_true(g_str_has_suffix(pail_scene_editor_followed(editor), "live.rib"));
    save(document);
    append("mine.rib", "# changed elsewhere\n");
    g_assert_null(pail_scene_editor_save_path(editor));
}

static void test_edits_beside_the_scene(void)
{
    g_autoptr(PailDocument) document = open_lit("shot.002.rib", NULL);
    g_assert_null(pail_document_find_edits(document));
    static const char *const names[] = {"/shot.edits.rib", "/shot.002.edits.rib"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        pail_test_write(names[i] + 1, "");
        g_autofree char *found = pail_document_find_edits(document);
        g_assert_true(g_str_has_suffix(found, names[i]));
    }
}

static bool has_autosave(const char *scene)
{
    g_autofree char *path = g_canonicalize_filename(scene, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    g_autofree char *root = g_build_filename(g_get_user_state_dir(), "pail", "autosave", NULL);
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (g_str_has_prefix(name, hash))
            return true;
    return false;
}

static void test_autosave(void)
{
    pail_test_write("crash.edits.rib", "# kept\n");
    PailDocument *document = open_lit("crash.rib", "crash.edits.rib");
    set_intensity(document, "key", 9);
    pail_test_wait_until(has_autosave("crash.rib"));
    g_autoptr(PailDocument) beside = open_scene("crash.rib", NULL);
    g_assert_false(pail_scene_editor_can_restore(pail_document_editor(beside)));
    g_object_unref(document);
    append("crash.edits.rib", MATTE_BALL);

    /* The offer stands until it is answered, and what is restored survives another crash. */
    for (int round = 0; round < 3; round++) {
        g_autoptr(PailDocument) after = open_scene("crash.rib", NULL);
        g_assert_true(pail_scene_editor_can_restore(pail_document_editor(after)));
        if (round == 0)
            continue;
        pail_scene_editor_answer_restore(pail_document_editor(after), true);
        g_assert_cmpfloat(intensity_of(after, "key"), ==, 9);
        g_assert_true(pail_scene_editor_is_unsaved(pail_document_editor(after)));
        if (round == 2)
            save(after);
    }
    assert_holds("crash.edits.rib", "# kept\n" MATTE_BALL "\nEditBegin \"light\"\n  EditLight \"key\"", true);
    g_assert_false(has_autosave("crash.rib"));

    set_intensity(beside, "key", 2);
    pail_test_wait_until(has_autosave("crash.rib"));
    pail_scene_editor_discard(pail_document_editor(beside));
    g_assert_false(has_autosave("crash.rib"));
}

static void test_released_edits_open_whole(void)
{
    static const char *const names[] = {"stored.rib", "stored.edits.rib", "checks.tx", "sky.env", "sun.shd"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        pail_test_copy_released(names[i]);
    g_autofree char *released = read_file("stored.edits.rib");
    g_autoptr(PailDocument) document = open_scene("stored.rib", "stored.edits.rib");
    g_assert_cmpfloat(intensity_of(document, "fill"), ==, 0.4f);
    g_assert_null(light_of(document, "base"));
    g_assert_cmpfloat(pail_document_picture(document)->frame->world_to_camera[14], ==, 9);
    g_autoptr(GBytes) pixels = settled_pixels(document);
    assert_saved_edits_give_the_picture(document, "stored.edits.rib");
    g_autofree char *saved = read_file("stored.edits.rib");
    g_assert_cmpstr(saved, ==, released);

    set_intensity(document, "fill", 0.8f);
    assert_pixels(document, pixels, false);
    assert_saved_edits_give_the_picture(document, "stored.edits.rib");
    assert_holds("stored.edits.rib", released, true);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/saving/only-what-was-touched", test_only_what_was_touched);
    g_test_add_func("/saving/light-that-the-scene-has-lost", test_light_that_the_scene_has_lost);
    g_test_add_func("/saving/other-programs-changes-stay", test_other_programs_changes_stay);
    g_test_add_func("/saving/other-kinds-of-edit", test_edits_that_the_viewer_does_not_make);
    g_test_add_func("/saving/undoing-a-verbatim-removal", test_undoing_a_removal_that_became_verbatim);
    g_test_add_func("/saving/two-viewers-merge", test_two_viewers_merge);
    g_test_add_func("/saving/random-sessions", test_random_sessions);
    g_test_add_func("/saving/reopened-rig", test_reopened_rig_is_as_it_was);
    g_test_add_func("/saving/damaged-text", test_damaged_text_loses_no_byte);
    g_test_add_func("/saving/kinds-of-file", test_kinds_of_file);
    g_test_add_func("/saving/edits-beside-the-scene", test_edits_beside_the_scene);
    g_test_add_func("/saving/autosave", test_autosave);
    g_test_add_func("/saving/released-edits", test_released_edits_open_whole);
    return pail_test_run();
}
