/* Relighting with the real renderer, and no window. */
#include <glib/gstdio.h>

#include "lighter.h"
#include "model/controls.h"
#include "model/undo_stack.h"
#include "paint/overlay.h"

#define DIM_ROOM "EditBegin \"light\" LightSource \"ambientlight\" 1 \"intensity\" [0.05] EditEnd\n"

static void test_saved_edits_render_the_same(void)
{
    pail_test_write_lit_scene("same.rib", "");
    g_autoptr(PailDocument) document = open_scene("same.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    move_light(document, "key", 60, 20);
    pail_command_set_shadows(editor, "key", true);
    static const char *const shaders[] = {"sun", "spot", "bulb", "rectangle", "disc", "dome"};
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++) {
        g_autoptr(GBytes) before = settled_pixels(document);
        pail_command_add_light(editor, shaders[i], pail_document_visible_points(document));
        assert_pixels(document, before, false);
    }
    pail_command_duplicate_light(editor, "3");
    g_assert_cmpstr(pail_scene_editor_selected(editor)->name, ==, "<b>\"rim\"\\ 2");
    pail_command_delete_light(editor, "3");
    pail_command_delete_light(editor, "spot");
    pail_command_toggle_mute(editor, "1");
    move_camera(document, (PailCameraMove){.turn = 0.3, .tilt = 0.1, .x = 4, .approach = 0.2});
    assert_saved_edits_give_the_picture(document, "same.edits.rib");
    pail_command_toggle_solo(editor, "key");
    assert_saved_edits_give_the_picture(document, "same.edits.rib");

    g_autofree char *scene = read_file("same.rib");
    g_assert_false(pail_document_save_edits(document, "./same.rib", NULL));
    g_autofree char *after = read_file("same.rib");
    g_assert_cmpstr(after, ==, scene);
}

static void test_paths_refine_to_the_batch_picture(void)
{
    pail_test_write(
        "paths.rib",
        "Display \"own.tif\" \"file\" \"rgba\" Format 96 64 1 Hider \"raytrace\" "
        "Integrator \"path\" \"samples\" 32\n"
        "Projection \"perspective\" \"fov\" 35 Translate 0 0 5 WorldBegin\n"
        "LightSource \"bulb\" \"key\" \"intensity\" 30 \"from\" [-4 4 -3] \"lightgroup\" \"warm\"\n"
        "Surface \"matte\" Disk 1.2 2 360 Sphere 1 -1 1 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("paths.rib", NULL);
    const PailViewPicture *picture = pail_document_picture(document);
    g_assert_cmpint(picture->frame->x_samples * picture->frame->y_samples, ==, 32);
    g_assert_cmpfloat_with_epsilon(picture->rough_progress, 16.0 / 32, 1e-6);
    g_assert_cmpfloat(pail_picture_progress(picture), ==, 1);
    assert_saved_edits_give_the_picture(document, "paths.edits.rib");

    g_autoptr(GBytes) before = settled_pixels(document);
    pail_scene_editor_begin_gesture(pail_document_editor(document));
    for (int x = 30; x < 40; x++)
        move_light(document, "key", x, 20);
    pail_scene_editor_end_gesture(pail_document_editor(document));
    g_assert_false(pail_light_map_is_stale(pail_document_editor(document), light_of(document, "key")));
    assert_pixels(document, before, false);
    assert_saved_edits_give_the_picture(document, "paths.edits.rib");
}

static void test_undo_and_snapshot(void)
{
    pail_test_write_lit_scene("undo.rib", "");
    g_autoptr(PailDocument) document = open_scene("undo.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GBytes) first = settled_pixels(document);
    pail_scene_editor_begin_gesture(editor);
    for (int x = 30; x < 70; x++)
        move_light(document, "key", x, 20);
    pail_scene_editor_end_gesture(editor);
    pail_document_take_snapshot(document);
    g_autoptr(GBytes) dragged = settled_pixels(document);
    pail_command_add_light(editor, "bulb", pail_document_visible_points(document));
    move_camera(document, (PailCameraMove){.turn = 0.2});
    assert_pixels(document, dragged, false);

    const PailHistory *history = pail_document_history(document);
    g_assert_cmpuint(history->pictures->len, ==, 3);
    g_assert_cmpmem(history->reference->pixels, g_bytes_get_size(dragged), g_bytes_get_data(dragged, NULL),
                    g_bytes_get_size(dragged));

    pail_scene_editor_step(editor, -2);
    assert_pixels(document, dragged, true);
    pail_scene_editor_step(editor, -2);
    assert_pixels(document, first, true);
    g_assert_false(pail_scene_editor_can_step(editor, -1));
    g_assert_false(pail_scene_editor_is_unsaved(editor));
    pail_scene_editor_step(editor, 1);
    assert_pixels(document, dragged, true);
    g_assert_true(pail_scene_editor_is_unsaved(editor));
}

static void test_edits_survive_reloading(void)
{
    pail_test_write_lit_scene("reload.rib", "");
    g_autoptr(PailDocument) document = open_scene("reload.rib", NULL);
    set_intensity(document, "key", 9);
    pail_command_add_light(pail_document_editor(document), "sun", pail_document_visible_points(document));

    pail_test_write("reload.rib", "WorldBeg");
    pail_test_wait_until(!pail_scene_editor_is_ready(pail_document_editor(document)));
    pail_test_write_lit_scene("reload.rib", "\"lightcolor\" [0 1 0]");
    pail_test_wait_until(pail_scene_editor_is_ready(pail_document_editor(document)));
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 9);
    g_assert_cmpfloat(
        pail_light_parameter(light_of(document, "key"), "lightcolor", PAIL_TYPE_COLOR)->floats[0], ==, 0);
    g_assert_nonnull(light_of(document, "sun"));
    g_assert_true(pail_scene_editor_is_unsaved(pail_document_editor(document)));
    assert_saved_edits_give_the_picture(document, "reload.edits.rib");
}

static void test_following_a_file(void)
{
    pail_test_write_lit_scene("follow.rib", "");
    pail_test_write("link.rib", "");
    g_autoptr(PailDocument) document = open_scene("follow.rib", "link.rib");
    g_autoptr(GBytes) first = settled_pixels(document);
    /* Reading the scene again would now fail. */
    g_object_set(pail_document_settings(document), "watch-files", FALSE, NULL);
    g_assert_cmpint(g_rename("follow.rib", "away.rib"), ==, 0);

    pail_test_write("link.rib", DIM_ROOM);
    pail_test_wait_until(intensity_of(document, "1") == 0.05f);
    assert_pixels(document, first, false);
    for (int round = 0; round < 2; round++) {
        pail_test_write("link.rib", "\nEditBegin \"light\" Illuminate 1 EditEnd");
        pail_test_wait_until(pail_message_log_first_error(pail_document_messages(document)));
        g_assert_cmpint(pail_message_log_first_error(pail_document_messages(document))->line, ==, 2);
        pail_test_write("link.rib", "# nothing");
        pail_test_wait_until(!pail_message_log_first_error(pail_document_messages(document)));
    }
    assert_pixels(document, first, true);
    g_assert_cmpint(g_remove("link.rib"), ==, 0);
    pail_test_wait_until(pail_message_log_first_error(pail_document_messages(document)));
}

static void test_saving_over_the_followed_file(void)
{
    pail_test_write_lit_scene("again.rib", "");
    pail_test_write("day.rib", DIM_ROOM DIM_ROOM
                    "EditBegin \"camera\" Translate 0.2 0 5 EditEnd\n"
                    "EditBegin \"light\" Rotate 20 0 1 0 LightSource \"distantlight\" 3 EditEnd");
    g_autoptr(PailDocument) document = open_scene("again.rib", "day.rib");
    g_autoptr(GBytes) first = settled_pixels(document);
    set_intensity(document, "3", 0.7f);
    assert_saved_edits_give_the_picture(document, "day.rib");
    g_autofree char *text = read_file("day.rib");

    g_assert_nonnull(strstr(text, "EditLight 3 \"float intensity\" [0.7]\n"));
    pail_scene_editor_step(pail_document_editor(document), -1);
    assert_pixels(document, first, true);

    pail_test_write(
        "matte.rib",
        "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" EditEnd # end");
    pail_scene_editor_follow(pail_document_editor(document), "matte.rib");
    set_intensity(document, "key", 5);
    assert_saved_edits_give_the_picture(document, "both.rib");
}

static void test_highlight_lands_where_asked(void)
{
    static const int places[][2] = {{42, 26}, {55, 36}, {48, 22}};
    pail_test_write_lit_scene("shine.rib", "");
    g_autoptr(PailDocument) document = open_scene("shine.rib", NULL);
    pail_command_toggle_solo(pail_document_editor(document), "key");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        PailLightPose pose;
        g_assert_true(pail_light_pose(light_of(document, "key"), &pose));
        g_assert_false(pail_manipulator_highlight(pail_document_edited_picture(document), &pose, 1, 1));
        g_assert_true(pail_manipulator_highlight(pail_document_edited_picture(document), &pose,
                                                 places[i][0] + 0.5, places[i][1] + 0.5));
        pail_command_set_pose(pail_document_editor(document), "key", &pose);
        pail_test_settle(document);
        int x, y;
        pail_test_find_brightest(pail_document_picture(document), &x, &y);
        g_assert_cmpint(ABS(x - places[i][0]) + ABS(y - places[i][1]), <=, 1);
    }
}

static void test_handles_follow_the_pointer(void)
{
    pail_test_write_lit_scene("handles.rib", "");
    g_autoptr(PailDocument) document = open_scene("handles.rib", NULL);
    const PailViewPicture *picture = pail_document_edited_picture(document);
    PailLightPose outside = {{-6, 6, -3}, {0, 0, 0}, .aims = true},
                  inside = {{1, 1, 0}, {0, 0, 0}, .aims = true};
    const PailLightPose *poses[] = {&outside, &inside};
    for (int i = 0; i < 2; i++) {
        PailLightPose moved = pail_manipulator_move(picture, *poses[i], 60, 20);
        PailHandles handles = pail_manipulator_handles(picture, &moved);
        g_assert_cmpint(handles.is_charted, ==, i == 0);
        g_assert_cmpfloat(hypot(handles.source.x - 60, handles.source.y - 20), <, 0.01);
        PailLightPose aimed = pail_manipulator_aim(picture, moved, 52.5, 30.5);
        g_assert_cmpfloat_with_epsilon(pail_vec3_length(aimed.to), 1, 0.05);
    }
    g_assert_cmpfloat_with_epsilon(pail_vec3_length(pail_manipulator_move(picture, outside, 60, 20).from), 9,
                                   1e-3);

    PailVec3 subject = pail_manipulator_subject(picture);
    move_camera(document, (PailCameraMove){.turn = 0.5, .tilt = 0.3, .x = 10, .y = -5});
    pail_test_settle(document);
    const PailFrameInfo *frame = pail_document_edited_picture(document)->frame;
    PailRasterPoint seen = pail_world_to_raster(frame, subject);
    g_assert_cmpfloat(hypot(seen.x - 58, seen.y - 27), <, 0.01);
    g_assert_cmpfloat_with_epsilon(frame->world_to_camera[4], 0, 1e-6); /* it is still level */
}

static void test_lights_placed_by_transformations(void)
{
    pail_test_write("lamp.sl",
                    "light lamp() { illuminate(point \"shader\" (0, 0, 0), vector \"shader\" (0, 0, 1), 0.5)"
                    " Cl = 20 / (L . L); }\n");
    pail_test_write("beam.sl", "light beam() { solar(vector \"shader\" (0, 0, 1), 0) Cl = 0.5; }\n");
    pail_test_write(
        "placed.rib",
        "Display \"own.tif\" \"file\" \"rgba\" Format 96 64 1 Projection \"perspective\" \"fov\" 35\n"
        "Translate 0 0 5 WorldBegin ShadingInterpolation \"smooth\" LightSource \"dome\" 1 \"intensity\" 0\n"
        "TransformBegin Rotate 50 0 1 0 Translate 0 0 -6 Scale -2 2 2 LightSource \"lamp\" 2\n"
        "Rotate 30 1 0 0 LightSource \"beam\" 3 TransformEnd\n"
        "Surface \"plastic\" \"Kd\" 0.1 \"roughness\" 0.03 Sphere 1 -1 1 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("placed.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    PailLightPose pose;
    g_assert_false(pail_light_pose(light_of(document, "1"), &pose));
    pail_command_duplicate_light(editor, "2");
    pail_test_settle(document);

    static const char *const handles[] = {"2", "3", "2 2"};
    for (int i = 0; i < 3; i++) {
        pail_command_toggle_solo(editor, handles[i]);
        move_light(document, handles[i], 30, 40);
        g_assert_true(pail_light_pose(light_of(document, handles[i]), &pose));
        g_assert_cmpint(pose.distant, ==, i == 1);
        PailRasterPoint handle =
            pail_manipulator_handles(pail_document_edited_picture(document), &pose).source;
        g_assert_cmpfloat(hypot(handle.x - 30, handle.y - 40), <, 0.01);

        g_assert_true(pail_manipulator_highlight(pail_document_edited_picture(document), &pose, 55.5, 26.5));
        pail_command_set_pose(editor, handles[i], &pose);
        assert_saved_edits_give_the_picture(document, "placed.edits.rib");
        int x, y;
        pail_test_find_brightest(pail_document_picture(document), &x, &y);
        g_assert_cmpint(ABS(x - 55) + ABS(y - 26), <=, 1);
    }
}

static void test_stale_maps(void)
{
    pail_test_write(
        "mapped.rib",
        "FrameBegin 1 Display \"sun.shd\" \"shadow\" \"z\" Format 16 16 1 WorldBegin WorldEnd FrameEnd\n"
        "FrameBegin 2 Display \"out.tif\" \"file\" \"rgba\" Format 32 32 1 Translate 0 0 5 WorldBegin\n"
        "LightSource \"shadowdistant\" 7 \"shadowname\" \"sun.shd\" Surface \"matte\" Sphere 0.4 -1 1 360\n"
        "Disk 1 3 360 WorldEnd FrameEnd\n");
    g_autoptr(PailDocument) document = open_scene("mapped.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    set_intensity(document, "7", 2);
    g_assert_false(pail_light_map_is_stale(editor, light_of(document, "7")));
    move_light(document, "7", 19, 16);
    g_assert_true(pail_light_map_is_stale(editor, light_of(document, "7")));
    pail_command_set_shadows(editor, "7", false);
    g_assert_false(pail_light_has_shadows(light_of(document, "7")));
    pail_command_set_shadows(editor, "7", true);
    g_assert_true(pail_light_map_is_stale(editor, light_of(document, "7")));

    g_autoptr(GBytes) stale = settled_pixels(document);
    pail_command_trace_shadows(editor, "7");
    g_assert_false(pail_light_map_is_stale(editor, light_of(document, "7")));
    g_assert_true(pail_light_has_shadows(light_of(document, "7")));
    assert_pixels(document, stale, false);
}

/* Without the picture under it. */
static GBytes *paint_overlay(const PailViewPicture *picture, PailOverlayKind kind)
{
    PailViewOptions options = {
        .gamma = 1, .layer = PAIL_LAYER_ALPHA, .overlay = kind, .occlusion_level = 1, .show_culled = TRUE};
    options.opacity[kind] = 1;
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    pail_painter_prepare(painter, &options, picture, NULL);
    cairo_surface_t *surface = pail_painter_paint(painter, 1, picture->window);
    GBytes *bytes = g_bytes_new(cairo_image_surface_get_data(surface),
                                sizeof(uint32_t) * pail_rect_area(picture->window));
    cairo_surface_destroy(surface);
    return bytes;
}

static void test_relit_picture_keeps_its_overlays(void)
{
    pail_test_write_lit_scene("records.rib", "");
    g_autoptr(PailDocument) document = open_scene("records.rib", NULL);
    g_autoptr(PailViewPicture) first = pail_picture_ref(pail_document_picture(document));
    set_intensity(document, "key", 9);
    pail_test_settle(document);
    const PailViewPicture *relit = pail_document_picture(document);
    g_assert_cmpfloat(pail_picture_counter(relit, "samples_taken"), >, 0);
    g_assert_cmpfloat(pail_picture_counter(relit, "samples_taken"), ==,
                      pail_picture_counter(first, "samples_taken"));
    g_autoptr(GBytes) plain = paint_overlay(relit, PAIL_OVERLAY_NONE);
    for (PailOverlayKind kind = PAIL_OVERLAY_OVERLAP; kind <= PAIL_OVERLAY_OCCLUSION; kind++) {
        g_autoptr(GBytes) overlaid = paint_overlay(relit, kind);
        g_assert_false(g_bytes_equal(overlaid, plain));
    }
    /* The marks are drawn in the order in which buckets arrived, so only their records can be compared. */
    for (guint i = 0; i < first->records->len; i++) {
        const PailBucketRecord *was = first->records->pdata[i];
        const PailBucketRecord *is = pail_picture_bucket_at(relit, was->rect.x0, was->rect.y0);
        g_assert_cmpmem(&is->sampled, sizeof(PailArea), &was->sampled, sizeof(PailArea));
        g_assert_cmpint(is->strips_taken_count, ==, was->strips_taken_count);
        g_assert_cmpmem(is->culled, is->culled_count * sizeof(PailArea), was->culled,
                        was->culled_count * sizeof(PailArea));
        g_assert_cmpint(is->occlusion_level_count, ==, was->occlusion_level_count);
        for (int j = 0; j < was->occlusion_level_count; j++) {
            size_t size = sizeof(float) * was->occlusion_levels[j].columns * was->occlusion_levels[j].rows;
            g_assert_cmpmem(is->occlusion_levels[j].depths, size, was->occlusion_levels[j].depths, size);
        }
    }
}

static const char *first_error(PailDocument *document)
{
    pail_test_settle(document);
    const PailDiagnostic *error = pail_message_log_first_error(pail_document_messages(document));
    return error ? error->message : "";
}

static void set_map(PailDocument *document, const char *name)
{
    pail_command_set_parameter(pail_document_editor(document), "dome",
                               &(PailParameter){"map", PAIL_TYPE_STRING, 1, NULL, &name});
}

static void test_bad_map_is_named_while_it_is_used(void)
{
    pail_test_write_lit_scene("sky.rib", "");
    pail_test_write("words.tif", "no picture");
    g_autoptr(PailDocument) document = open_scene("sky.rib", NULL);
    pail_command_add_light(pail_document_editor(document), "dome", pail_document_visible_points(document));
    static const char *const maps[] = {"absent.tif", "words.tif", "absent.tif"};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        set_map(document, maps[i]);
        g_assert_nonnull(strstr(first_error(document), maps[i]));
        set_intensity(document, "key", 1.0f + i);
        g_assert_nonnull(strstr(first_error(document), maps[i]));
        g_assert_cmpuint(pail_document_messages(document)->list->len, ==, 1);
    }
    set_map(document, "");
    g_assert_cmpstr(first_error(document), ==, "");
}

static void test_last_good_picture_had_no_error(void)
{
    pail_test_write_lit_scene("good.rib", "");
    g_autoptr(PailDocument) document = open_scene("good.rib", NULL);
    g_object_set(pail_document_settings(document), "watch-files", FALSE, NULL);
    set_intensity(document, "key", 9);
    g_autoptr(GBytes) good = settled_pixels(document);
    for (int round = 0; round < 2; round++) {
        pail_test_write_lit_scene("good.rib", "Displacement \"absent\"");
        pail_document_render(document);
        assert_pixels(document, good, true);
        /* Whoever edits sees the edit, but that picture has the fallback in it. */
        set_intensity(document, "key", 3.0f + round);
        assert_pixels(document, good, false);
        g_assert_true(pail_document_picture(document)->has_errors);
    }
}

static void test_piped_scene(void)
{
    pail_test_write_lit_scene("unpiped.rib", "");
    g_autofree char *text = read_file("unpiped.rib");
    g_autoptr(PailDocument) unpiped = open_scene("unpiped.rib", NULL);
    g_autoptr(PailDocument) piped = pail_document_new(pail_document_settings(unpiped));
    g_autoptr(GInputStream) input = g_memory_input_stream_new_from_data(text, -1, NULL);
    g_assert_true(pail_document_open_piped(piped, input, NULL, NULL));
    pail_test_settle(piped);
    PailDocument *both[] = {unpiped, piped};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        move_camera(both[i], (PailCameraMove){.turn = 0.3});
        set_intensity(both[i], "key", 9);
    }
    g_autoptr(GBytes) expected = settled_pixels(unpiped);
    assert_pixels(piped, expected, true);
    pail_document_render(piped);
    assert_pixels(piped, expected, true);
    g_assert_cmpstr(first_error(piped), ==, "");
}

static void test_relit_picture_has_statistics(void)
{
    pail_test_write_lit_scene("figures.rib", "");
    pail_test_write("figures.edits.rib", DIM_ROOM);
    g_autoptr(PailDocument) document = open_scene("figures.rib", "figures.edits.rib");
    for (int round = 0; round < 2; round++) {
        g_assert_true(pail_test_export(
            document, (PailExportRequest){.path = "figures.json", .format = PAIL_EXPORT_STATISTICS}));
        g_autofree char *json = read_file("figures.json");
        g_assert_true(g_regex_match_simple("\"samples_taken\" : [1-9]", json, 0, 0));
        g_assert_null(strstr(json, "\"samples_taken\" : 0"));
        g_assert_true(g_regex_match_simple("\"reyes\".*\"width\" : 96.*\"buckets\".*\"rect\"", json,
                                           G_REGEX_DOTALL, 0));
        set_intensity(document, "key", 9);
        pail_test_settle(document);
    }
}

static void test_controls(void)
{
    PailControl stops =
        pail_control_for(&(PailParameter){"intensity", PAIL_TYPE_FLOAT, 1, &(float){8}, NULL});
    g_assert_cmpfloat(pail_control_show(&stops, 8), ==, 3);
    g_assert_cmpfloat(pail_control_value(&stops, -1), ==, 0.5);
    g_assert_cmpfloat(pail_control_value(&stops, pail_control_show(&stops, 0)), ==, 0);
    PailControl cone =
        pail_control_for(&(PailParameter){"coneangle", PAIL_TYPE_FLOAT, 1, &(float){0.5f}, NULL});
    g_assert_cmpfloat(pail_control_value(&cone, 30), ==, 0.5236f);
    PailControl own = pail_control_for(&(PailParameter){"shear", PAIL_TYPE_FLOAT, 1, &(float){-0.02f}, NULL});
    g_assert_cmpstr(own.title, ==, "shear");
    g_assert_true(own.low < -0.02 && own.high > 0.02 && own.step < 0.002);
    g_assert_cmpint(pail_control_for(&(PailParameter){"list", PAIL_TYPE_FLOAT, 3, (float[3]){0}, NULL}).kind,
                    ==, PAIL_CONTROL_NONE);
}

/* Floats lie 0.004 apart at this distance, which is an eighth of a pixel. */
static void test_normals_far_from_the_origin(void)
{
    pail_test_write("far.rib", "Display \"own.tif\" \"file\" \"rgba\" Format 96 64 1 PixelSamples 4 4\n"
                               "Projection \"perspective\" \"fov\" 35 Translate -40000 0 3 WorldBegin\n"
                               "Translate 40000 0 0 Rotate 30 0 1 0 Disk 0 2 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("far.rib", NULL);
    for (int x = 40; x < 56; x++) {
        PailVec3 point, normal;
        g_assert_true(pail_manipulator_surface(pail_document_picture(document), x, 32, &point, &normal));
        g_assert_cmpfloat(pail_vec3_distance(normal, pail_vec3(-0.5f, 0, -sqrtf(0.75f))), <, 0.02);
    }
}

static void test_undo_keeps_the_newest_steps(void)
{
    PailUndoStack stack = {0};
    g_autoptr(PailEdits) none = pail_edits_new(NULL);
    pail_undo_stack_reset(&stack, none);
    for (int number = 1; number <= 2000; number++) {
        PailEdits *edits = pail_edits_new(NULL);
        edits->world_to_camera[0] = (float)number;
        pail_undo_stack_push(&stack, edits, NULL);
    }
    while (pail_undo_stack_can_step(&stack, -1))
        pail_undo_stack_step(&stack, -1);
    g_assert_cmpfloat(pail_undo_stack_current(&stack)->world_to_camera[0], ==, 1501);
    pail_undo_stack_clear(&stack);
}

static void test_long_use_leaves_nothing_behind(void)
{
    pail_test_write_lit_scene("day-long.rib", "");
    g_autoptr(PailDocument) document = open_scene("day-long.rib", NULL);
    g_object_set(pail_document_settings(document), "history-megabytes", 0, NULL);
    PailResourceUse before = pail_test_work_rounds(document, 3), after = pail_test_work_rounds(document, 10);
    g_assert_cmpint(after.descriptors, ==, before.descriptors);
    /* GLib keeps a few idle threads for a while. */
    g_assert_cmpint(after.threads, <=, before.threads + 2);
    /* A picture of this scene takes 120,000 bytes, so losing one in any round would show. */
    g_assert_cmpint(after.heap_bytes - before.heap_bytes, <, 100000);

    /* Each edit is a step to undo, of which there are at most 500. */
    before = pail_test_edit_at_length(document, 0, 10);
    after = pail_test_edit_at_length(document, 10, 50);
    g_assert_cmpint(after.heap_bytes - before.heap_bytes, <, 50 * 4000);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/lighting/saved-edits-render-the-same", test_saved_edits_render_the_same);
    g_test_add_func("/lighting/paths-refine", test_paths_refine_to_the_batch_picture);
    g_test_add_func("/lighting/undo-and-snapshot", test_undo_and_snapshot);
    g_test_add_func("/lighting/edits-survive-reloading", test_edits_survive_reloading);
    g_test_add_func("/lighting/following-a-file", test_following_a_file);
    g_test_add_func("/lighting/saving-over-the-followed-file", test_saving_over_the_followed_file);
    g_test_add_func("/lighting/highlight", test_highlight_lands_where_asked);
    g_test_add_func("/lighting/handles", test_handles_follow_the_pointer);
    g_test_add_func("/lighting/placed-lights", test_lights_placed_by_transformations);
    g_test_add_func("/lighting/stale-maps", test_stale_maps);
    g_test_add_func("/lighting/relit-records", test_relit_picture_keeps_its_overlays);
    g_test_add_func("/lighting/relit-statistics", test_relit_picture_has_statistics);
    g_test_add_func("/lighting/bad-map", test_bad_map_is_named_while_it_is_used);
    g_test_add_func("/lighting/last-good-picture", test_last_good_picture_had_no_error);
    g_test_add_func("/lighting/piped-scene", test_piped_scene);
    g_test_add_func("/lighting/controls", test_controls);
    g_test_add_func("/lighting/far-from-the-origin", test_normals_far_from_the_origin);
    g_test_add_func("/lighting/undo-is-bounded", test_undo_keeps_the_newest_steps);
    g_test_add_func("/lighting/long-use", test_long_use_leaves_nothing_behind);
    return pail_test_run();
}
