/* Objects, the lens, previews, snapshots and exports, with the real renderer and no window. */
#include "lighter.h"
#include "model/shot.h"
#include "paint/caption.h"

#define AWKWARD "<b>\"a\\\n#|b"

static PailDocument *open_lit(const char *name)
{
    pail_test_write_lit_scene(name, "");
    return open_scene(name, NULL);
}

static const char *pick(PailDocument *document, double x, double y)
{
    PailSceneEditor *editor = pail_document_editor(document);
    pail_scene_editor_select_object(editor, NULL);
    pail_document_pick_object(document, x, y);
    pail_test_wait_until(pail_scene_editor_selected_object(editor));
    return pail_scene_editor_selected_object(editor);
}

static void assert_reopens_alike(PailDocument *document, const char *edits)
{
    assert_saved_edits_give_the_picture(document, edits);
    g_autofree char *words =
        g_strdup_printf("--local --tiles 2x1 --edits %s --depth float --output farm.tif %s", edits,
                        pail_document_scene(document));
    g_assert_cmpint(pail_test_run_farm(words), ==, 0);
    pail_test_assert_same_file("viewer.tif", "farm.tif");
    g_autoptr(GBytes) pixels = settled_pixels(document);
    g_autoptr(PailDocument) later = open_scene(pail_document_scene(document), edits);
    assert_pixels(later, pixels, true);
    g_assert_cmpuint(pail_scene_editor_edits(pail_document_editor(later))->properties->len, ==,
                     pail_scene_editor_edits(pail_document_editor(document))->properties->len);
}

static void test_every_control_changes_the_picture(void)
{
    static const struct {
        const PailSheet *sheet;
        const char *subject, *key;
        float number;
        const char *text;
    } steps[] = {
        {&pail_material_sheet, "ball", "Kd", 0.8f, NULL},
        {&pail_material_sheet, "ball", "@Color", 1, NULL},
        {&pail_material_sheet, "ball", "@Surface", 0, "principled"},
        {&pail_material_sheet, "ball", "metallic", 0.5f, NULL},
        {&pail_material_sheet, "all.rib:7", "@Opacity", 0.5f, NULL},
        {&pail_placement_sheet, "ball", "@offset", 0.5f, NULL},
        {&pail_placement_sheet, "ball", "@scale", 0.5f, NULL},
        {&pail_placement_sheet, "all.rib:7", "@turn", 0.5f, NULL},
        {&pail_links_sheet, "ball", "3", 0, NULL},
        {&pail_placement_sheet, "all.rib:7", "@shown", 0, NULL},
        {&pail_lens_sheet, "", "@focal-length", 50, NULL},
        {&pail_lens_sheet, "", "@aspect", 0, "2:3"},
        {&pail_lens_sheet, "", "@height", 40, NULL},
        {&pail_lens_sheet, "", "@lens", 1, NULL},
        {&pail_lens_sheet, "", "@f-stop", 0.1f, NULL},
        {&pail_lens_sheet, "", "@focus", 3, NULL},
        {&pail_quality_sheet, "", "@samples", 4, NULL},
        {&pail_quality_sheet, "", "@bounce", 1, NULL},
        {&pail_quality_sheet, "", "@samples", 4, NULL},
    };
    g_autoptr(PailDocument) document = open_lit("all.rib");
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GBytes) first = settled_pixels(document);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(GBytes) before = settled_pixels(document);
        g_test_message("%s", steps[i].key);
        if (steps[i].text)
            set_text(document, steps[i].sheet, steps[i].subject, steps[i].key, steps[i].text);
        else
            set_number(document, steps[i].sheet, steps[i].subject, steps[i].key, steps[i].number);
        assert_pixels(document, before, false);
        PailField field = field_of(document, steps[i].sheet, steps[i].subject, steps[i].key);
        g_assert_cmpstr(field.text, ==, steps[i].text);
        g_assert_cmpfloat_with_epsilon(field.floats[0], steps[i].number, 1e-3);
    }
    g_assert_cmpfloat_with_epsilon(field_of(document, &pail_lens_sheet, "", "@focal-length").floats[0], 50,
                                   1e-3);
    assert_reopens_alike(document, "all.edits.rib");
    g_autoptr(GBytes) noisy = settled_pixels(document);
    set_number(document, &pail_quality_sheet, "", "@denoise", 1);
    assert_pixels(document, noisy, false);
    g_assert_cmpint(pail_picture_channel(pail_document_picture(document), "noisy.r"), >, 0);
    while (pail_scene_editor_can_step(editor, -1))
        pail_scene_editor_step(editor, -1);
    assert_pixels(document, first, true);
}

static void test_controls_do_not_wait_for_a_picture(void)
{
    pail_test_write_scene("slow.rib", PAIL_TEST_SLOW, "1 0 0", "");
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    g_autoptr(PailDocument) document = pail_document_new(settings);
    pail_document_open(document, "slow.rib", NULL);
    pail_test_wait_until(pail_document_edited_picture(document));
    const PailViewPicture *picture = pail_document_edited_picture(document);
    g_assert_cmpstr(pick(document, 1500, 1000), ==, "card");
    g_assert_true(pail_document_edited_picture(document) == picture &&
                  picture->state == PAIL_PICTURE_RENDERING);

    PailShotInfo shot = pail_scene_editor_shot(pail_document_editor(document));
    pail_shot_set_size(&shot, 30, 20);
    pail_shot_set_samples(&shot, 1);
    pail_command_set_shot(pail_document_editor(document), &shot, NULL);
    pail_test_settle(document);
    g_assert_cmpint(pail_document_picture(document)->frame->width, ==, 30);
}

static void test_animation_shows_every_frame(void)
{
    pail_test_write("film.rib", "Format 8 8 1 WorldBegin WorldEnd Format 9 9 1 WorldBegin WorldEnd Format 10 "
                                "10 1 WorldBegin Nonsense WorldEnd");
    g_autoptr(PailDocument) document = open_scene("film.rib", NULL);
    g_assert_cmpuint(pail_document_history(document)->pictures->len, ==, 3);
    g_assert_cmpuint(pail_document_messages(document)->list->len, ==, 1);
    g_assert_cmpint(pail_scene_editor_shot(pail_document_editor(document)).width, ==, 10);
}

static void test_object_within_a_procedural(void)
{
    pail_test_write("part.rib", "Attribute \"identifier\" \"name\" \"a \\\"part\\\"\" Disk 1 0.3 360");
    pail_test_write_scene("lazy.rib", "", "1 0 0",
                          "Procedural \"DelayedReadArchive\" [\"part.rib\"] [-0.3 0.3 -0.3 0.3 1 1]");
    g_autoptr(PailDocument) document = open_scene("lazy.rib", NULL);
    g_assert_cmpstr(pick(document, 48, 32), ==, "a \"part\"");
    set_number(document, &pail_placement_sheet, "a \"part\"", "@offset", 1);
    assert_reopens_alike(document, "lazy.edits.rib");
    g_assert_cmpstr(pick(document, 48, 32), ==, "card");
    g_assert_cmpstr(pick(document, 80, 32), ==, "a \"part\"");

    /* No click finds it once it is hidden, so a later session must list it. */
    g_autoptr(GBytes) shown = settled_pixels(document);
    pail_command_toggle_hidden(pail_document_editor(document), "a \"part\"");
    g_assert_true(pail_document_save_edits(document, "lazy.edits.rib", NULL));
    g_autoptr(PailDocument) later = open_scene("lazy.rib", "lazy.edits.rib");
    g_autoptr(GPtrArray) names = pail_scene_editor_unlisted_objects(pail_document_editor(later));
    g_assert_cmpuint(names->len, ==, 1);
    assert_pixels(later, shown, false);
    pail_command_toggle_hidden(pail_document_editor(later), names->pdata[0]);
    assert_pixels(later, shown, true);
    pail_scene_editor_discard(pail_document_editor(later));
}

static void assert_color(PailDocument *document, int x, const float expected[3])
{
    pail_test_settle(document);
    const float *pixel = pail_picture_pixel(pail_document_picture(document), x, 32);
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(pixel[i], expected[i], 1e-4);
}

static void test_object_with_several_materials(void)
{
    pail_test_write_scene("slots.rib", "", "0 0 0",
                          "AttributeBegin Attribute \"identifier\" \"name\" \"pot\" Translate -1 0 0\n"
                          "Color [0 0 1] Disk 1 0.2 360 Translate 1 0 0 Color [0 1 0] Disk 1 0.2 360\n"
                          "Attribute \"identifier\" \"string material\" \"l\\351d\" Translate 1 0 0\n"
                          "Disk 1 0.2 360 AttributeEnd");
    g_autoptr(PailDocument) document = open_scene("slots.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    g_assert_cmpint(pail_object_list_count(pail_scene_editor_lists(editor)->objects), ==, 3);
    g_assert_cmpstr(pick(document, 48, 32), ==, "pot");
    g_assert_cmpstr(pail_scene_editor_selected_material(editor), ==, "pot::constant #00ff00");
    set_number(document, &pail_material_sheet, "pot::constant #00ff00", "@Color", 1);
    assert_color(document, 16, (float[]){0, 0, 1});
    assert_color(document, 48, (float[]){1, 1, 0});
    assert_color(document, 80, (float[]){0, 1, 0});

    set_text(document, &pail_slot_sheet, "pot", "@slot", "3 · l\uFFFDd");
    g_assert_cmpstr(pail_scene_editor_selected_material(editor), ==, "pot::l\351d");
    set_number(document, &pail_material_sheet, "pot::l\351d", "@Color", 0.5f);
    assert_color(document, 80, (float[]){0.5f, 1, 0});
    assert_reopens_alike(document, "slots.edits.rib");

    /* A slot keeps its name when its colour is edited, and moves with its object. */
    set_number(document, &pail_placement_sheet, "pot", "@offset", 1);
    assert_color(document, 80, (float[]){1, 1, 0});
    g_assert_cmpstr(pick(document, 80, 32), ==, "pot");
    g_assert_cmpstr(field_of(document, &pail_slot_sheet, "pot", "@slot").text, ==, "2 · constant #00ff00");
    g_assert_cmpstr(pick(document, 60, 44), ==, "card");
    g_assert_cmpstr(pail_scene_editor_selected_material(editor), ==, "card");
}

static void test_controls_show_edits_by_material(void)
{
    pail_test_write_scene("paint.rib", "Attribute \"identifier\" \"string material\" \"paint\"", "0 0 1", "");
    pail_test_write("paint.edits.rib",
                    "EditBegin \"surface\" Attribute \"identifier\" \"string material\" \"paint\"\n"
                    "Color [0.5 0 0] EditEnd\n");
    g_autoptr(PailDocument) document = open_scene("paint.rib", "paint.edits.rib");
    assert_color(document, 48, (float[]){0.5f, 0, 0});
    g_assert_cmpfloat(field_of(document, &pail_material_sheet, "card", "@Color").floats[0], ==, 0.5f);
}

/* What is kept of a tile without any grid has no samples. */
static void test_material_edit_beside_empty_tiles(void)
{
    pail_test_write_scene("empty.rib", "Display \"+names.exr\" \"file\" \"rgba,cryptoobject\"", "0 0 1", "");
    g_autoptr(PailDocument) document = open_scene("empty.rib", NULL);
    set_number(document, &pail_material_sheet, "card", "@Color", 1);
    assert_color(document, 48, (float[]){1, 0, 1});
    const PailViewPicture *picture = pail_document_picture(document);
    int name = pail_picture_channel(picture, "CryptoObject00.r");
    g_assert_cmpint(name, >, 0);
    for (int y = 0; y < 64; y++)
        for (int x = 0; x < 16; x++)
            g_assert_cmpfloat(pail_picture_pixel(picture, x, y)[name], ==, 0);
    g_assert_cmpfloat(pail_picture_pixel(picture, 48, 32)[name], !=, 0);
}

static void test_export_tells_of_errors(void)
{
    g_autoptr(PailDocument) document = open_lit("errors.rib");
    set_text(document, &pail_material_sheet, "ball", "@Surface", "paintedplastic");
    for (int i = 0; i < 4; i++) {
        bool is_faulty = i >= 2;
        pail_test_settle(document);
        set_text(document, &pail_material_sheet, "ball", "texturename", is_faulty ? "missing.tx" : "");
        pail_test_settle(document);
        PailExportRequest request = {.path = "errors.tif",
                                     .format = PAIL_EXPORT_TIFF_FLOAT,
                                     .width = i % 2 * 30,
                                     .height = i % 2 * 20};
        g_autoptr(GAsyncResult) result = pail_test_run_export(document, request);
        g_autofree char *path = pail_export_finish(result, NULL);
        g_assert_nonnull(path);
        g_assert_cmpint(pail_export_had_errors(result), ==, is_faulty);
    }
}

static void test_framing(void)
{
    g_autoptr(PailDocument) document = open_lit("frame.rib");
    PailSceneEditor *editor = pail_document_editor(document);
    set_number(document, &pail_placement_sheet, "ball", "@offset", 9);
    static const char *const subjects[] = {"ball", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        pail_command_frame(editor, subjects[i]);
        pail_test_settle(document);
        const PailFrameInfo *frame = pail_document_picture(document)->frame;
        PailVec3 corners[16];
        pail_object_corners(editor, "ball", corners);
        pail_object_corners(editor, subjects[i] ? "ball" : "frame.rib:7", corners + 8);
        double filled = 0;
        for (int j = 0; j < 16; j++) {
            PailRasterPoint seen = pail_world_to_raster(frame, corners[j]);
            g_assert_true(pail_raster_point_is_visible(frame, seen));
            filled = MAX(filled, MAX(fabs(seen.x / 48 - 1), fabs(seen.y / 32 - 1)));
        }
        g_assert_cmpfloat(filled, >, 0.8);
    }
}

/* Red above and green below, in the map's own space. */
static void test_dome_stands_upright(void)
{
    static const char *const cameras[] = {"", "Rotate -90 1 0 0", "Scale 1 1 -1 Rotate 30 0 1 0"};
    pail_test_write(
        "map.rib",
        "Display \"map.tif\" \"file\" \"rgb\" Format 64 32 1 WorldBegin Surface \"constant\"\n"
        "Patch \"bilinear\" \"P\" [-2 1 1 2 1 1 -2 -1 1 2 -1 1] \"Cs\" [1 0 0 1 0 1 0 1 0 0 1 1] WorldEnd");
    g_assert_cmpint(pail_test_run_pail("map.rib"), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cameras); i++) {
        g_autofree char *scene = g_strdup_printf("Display \"own.tif\" \"file\" \"rgba\" Format 16 16 1 "
                                                 "Projection \"perspective\" %s WorldBegin WorldEnd",
                                                 cameras[i]);
        pail_test_write("sky.rib", scene);
        g_autoptr(PailDocument) document = open_scene("sky.rib", NULL);
        pail_command_add_light(pail_document_editor(document), "dome",
                               pail_document_visible_points(document));
        pail_test_settle(document);
        set_text(document, &pail_light_sheet, "dome", "map", "map.tif");
        set_number(document, &pail_light_sheet, "dome", "visible", 1);
        assert_saved_edits_give_the_picture(document, "sky.edits.rib");
        const PailViewPicture *picture = pail_document_picture(document);
        g_assert_cmpfloat(pail_picture_pixel(picture, 8, 1)[0], >, 2 * pail_picture_pixel(picture, 8, 14)[0]);
        g_assert_cmpfloat(pail_picture_pixel(picture, 14, 8)[2], >,
                          1.2 * pail_picture_pixel(picture, 1, 8)[2]);
        g_assert_cmpfloat(pail_picture_pixel(picture, 8, 8)[3], ==, 1);

        g_autoptr(GBytes) before = settled_pixels(document);
        set_number(document, &pail_light_sheet, "dome", "@rotation", 1);
        g_assert_cmpfloat_with_epsilon(field_of(document, &pail_light_sheet, "dome", "@rotation").floats[0],
                                       1, 1e-3);
        assert_pixels(document, before, false);
        set_text(document, &pail_light_sheet, "dome", "@top", "−X");
        g_assert_cmpstr(field_of(document, &pail_light_sheet, "dome", "@top").text, ==, "−X");
        pail_scene_editor_discard(pail_document_editor(document));
    }
}

static void write_room(const char *name)
{
    pail_test_write(
        name, "Display \"own.tif\" \"file\" \"rgba\" Format 48 32 1 Projection \"perspective\" \"fov\" 40 "
              "Rotate -15 1 0 0 Translate 0 -2 5 WorldBegin\n"
              "LightSource \"spot\" \"key\" \"intensity\" 20 \"from\" [2 2.5 -2] \"to\" [0 0 0] \"samples\" "
              "1 Surface \"matte\"\n"
              "Attribute \"identifier\" \"name\" \"floor\" Polygon \"P\" [-9 0 -9 9 0 -9 9 0 9 -9 0 9]\n"
              "Attribute \"identifier\" \"name\" \"ceiling\" Polygon \"P\" [-9 3 -9 9 3 -9 9 3 9 -9 3 9]\n"
              "Attribute \"identifier\" \"name\" \"ball\" Translate 0 0.5 0 Sphere 0.5 -1 1 360 WorldEnd\n");
}

static void test_medium_has_controls(void)
{
    pail_test_write(
        "smoke.rib",
        "Display \"own.tif\" \"file\" \"rgba\" Format 16 12 1 Projection \"perspective\" WorldBegin\n"
        "LightSource \"sun\" 1 Attribute \"identifier\" \"name\" \"smoke\"\n"
        "Interior \"principledvolume\" \"density\" 2 Translate 0 0 3 Sphere 1 -1 1 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("smoke.rib", NULL);
    g_autoptr(GBytes) before = settled_pixels(document);
    g_assert_cmpfloat(field_of(document, &pail_medium_sheet, "smoke", "density").floats[0], ==, 2);
    set_number(document, &pail_medium_sheet, "smoke", "anisotropy", -0.5f);
    assert_pixels(document, before, false);
    g_assert_cmpfloat(field_of(document, &pail_medium_sheet, "smoke", "anisotropy").floats[0], ==, -0.5);
    g_assert_cmpfloat(field_of(document, &pail_medium_sheet, "smoke", "density").floats[0], ==, 2);
    assert_reopens_alike(document, "smoke.edits.rib");
}

static void assert_all_in_sight_have_titles(PailDocument *document, const PailSheet *sheet,
                                            const char *subject)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(PailField));
    sheet->list(pail_document_editor(document), subject, fields);
    g_assert_cmpuint(fields->len, >, 5);
    for (guint i = 0; i < fields->len; i++) {
        const PailField *field = &g_array_index(fields, PailField, i);
        if (!field->is_minor)
            g_assert_cmpstr(field->control.title, !=, field->key);
    }
}

static void test_skin_smoke_and_hair_have_titles(void)
{
    pail_test_write("titles.rib",
                    "Format 4 4 1 WorldBegin LightSource \"spot\" 1 Translate 0 0 3\n"
                    "Attribute \"identifier\" \"name\" \"hair\" Surface \"principledhair\" Disk 0 1 360\n"
                    "Attribute \"identifier\" \"name\" \"skin\" Surface \"principled\"\n"
                    "Interior \"principledvolume\" Sphere 1 -1 1 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("titles.rib", NULL);
    assert_all_in_sight_have_titles(document, &pail_material_sheet, "hair");
    assert_all_in_sight_have_titles(document, &pail_material_sheet, "skin");
    assert_all_in_sight_have_titles(document, &pail_medium_sheet, "skin");
    assert_all_in_sight_have_titles(document, &pail_light_sheet, "1");
    g_assert_cmpstr(field_of(document, &pail_light_sheet, "1", "shadowsubset").control.title, ==,
                    "Shadowed By");
    PailField radius = field_of(document, &pail_material_sheet, "skin", "subsurfaceradius");
    g_assert_cmpfloat(pail_control_value(&radius.control, 0.004), ==, 0.004f);
}

static PailDocument *open_with_atmosphere(const char *name, const char *atmosphere)
{
    g_autofree char *text =
        g_strconcat("Display \"own.tif\" \"file\" \"rgba\" Format 16 12 1 Projection \"perspective\"\n"
                    "Translate 0 0 4 WorldBegin LightSource \"bulb\" 1 \"from\" [2 2 -2] \"intensity\" 9\n",
                    atmosphere, " Sphere 1 -1 1 360 WorldEnd\n", NULL);
    pail_test_write(name, text);
    return open_scene(name, NULL);
}

static void test_haze_starts_from_the_worlds_medium(void)
{
    g_autoptr(PailDocument) document = open_with_atmosphere(
        "glow.rib", "Atmosphere \"principledvolume\" \"density\" 0.25 \"emission\" [0 0.5 0]");
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GBytes) own = settled_pixels(document);
    g_assert_cmpint(pail_object_list_count(pail_scene_editor_lists(editor)->objects), ==, 1);
    set_text(document, &pail_haze_sheet, "", "@medium", "Haze");
    g_assert_cmpfloat(field_of(document, &pail_haze_sheet, "", "density").floats[0], ==, 0.25f);
    assert_pixels(document, own, true);

    set_text(document, &pail_haze_sheet, "", "@medium", "Clear Air");
    g_assert_false(pail_sheet_find(&pail_haze_sheet, editor, "", "density", &(PailField){0}));
    assert_reopens_alike(document, "clear.edits.rib");
    g_assert_cmpfloat(pail_picture_pixel(pail_document_picture(document), 0, 0)[1], ==, 0);

    /* One value is changed, and the glow stays. */
    set_text(document, &pail_haze_sheet, "", "@medium", "As in the Scene");
    set_number(document, &pail_haze_sheet, "", "density", 0.5f);
    g_assert_cmpstr(field_of(document, &pail_haze_sheet, "", "@medium").text, ==, "Haze");
    assert_reopens_alike(document, "denser.edits.rib");
    g_autoptr(PailDocument) dense = open_with_atmosphere(
        "dense.rib", "Atmosphere \"principledvolume\" \"density\" 0.5 \"emission\" [0 0.5 0]");
    g_autoptr(GBytes) expected = settled_pixels(dense);
    assert_pixels(document, expected, true);
    assert_pixels(document, own, false);
}

static void test_haze_in_a_clear_world(void)
{
    g_autoptr(PailDocument) document = open_with_atmosphere("haze.rib", "");
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GBytes) clear = settled_pixels(document);

    set_text(document, &pail_haze_sheet, "", "@medium", "Haze");
    g_assert_cmpfloat(field_of(document, &pail_haze_sheet, "", "density").floats[0], ==, 0.05f);
    assert_pixels(document, clear, false);
    for (const char *const *key = (const char *[]){"density", "scattercolor", "anisotropy", NULL}; *key;
         key++) {
        g_autoptr(GBytes) before = settled_pixels(document);
        set_number(document, &pail_haze_sheet, "", *key, 0.125f);
        assert_pixels(document, before, false);
        g_assert_cmpfloat(field_of(document, &pail_haze_sheet, "", *key).floats[0], ==, 0.125f);
    }
    assert_reopens_alike(document, "haze.edits.rib");
    g_autoptr(GBytes) hazy = settled_pixels(document);

    set_text(document, &pail_haze_sheet, "", "@medium", "As in the Scene");
    g_assert_true(pail_edits_are_empty(pail_scene_editor_edits(editor)));
    assert_pixels(document, clear, true);
    pail_scene_editor_step(editor, -1);
    assert_pixels(document, hazy, true);
    pail_scene_editor_step(editor, 1);
    assert_pixels(document, clear, true);
}

static void test_hidden_light_is_told_of(void)
{
    write_room("room.rib");
    g_autoptr(PailDocument) document = open_scene("room.rib", NULL);
    PailSceneEditor *editor = pail_document_editor(document);
    pail_command_set_pose(editor, "key", &(PailLightPose){{2, 5, -2}, {0, 0, 0}, .aims = true});
    pail_test_wait_until(pail_document_obstruction(document));
    g_assert_cmpstr(pail_document_obstruction(document)->object, ==, "ceiling");
    pail_command_bring_light(editor, "key", pail_document_obstruction(document)->in_front,
                             pail_document_visible_points(document)->subject);
    pail_test_wait_until(!pail_document_obstruction(document));
    pail_test_settle(document);
    g_assert_cmpfloat(pail_picture_pixel(pail_document_picture(document), 26, 17)[0], >, 0.05);
}

static void test_new_light_aims_at_a_slender_subject(void)
{
    pail_test_write(
        "pole.rib",
        "Format 48 32 1 Projection \"perspective\" \"fov\" 30 Translate 0 0 5 WorldBegin Disk 9 30 360\n"
        "Rotate 90 1 0 0 Cylinder 0.3 -3 3 360 WorldEnd\n");
    g_autoptr(PailDocument) document = open_scene("pole.rib", NULL);
    pail_command_add_light(pail_document_editor(document), "spot", pail_document_visible_points(document));
    g_assert_cmpfloat_with_epsilon(field_of(document, &pail_light_sheet, "spot", "to").floats[2], -0.3, 0.05);
}

static void test_other_views_are_never_saved(void)
{
    write_room("views.rib");
    g_autoptr(PailDocument) document = open_scene("views.rib", NULL);
    PailViewerSettings *settings = pail_document_settings(document);
    g_autoptr(GBytes) shot = settled_pixels(document);

    g_object_set(settings, "viewpoint", PAIL_VIEWPOINT_TOP, NULL);
    assert_pixels(document, shot, false);
    const PailFrameInfo *frame = pail_document_picture(document)->frame;
    PailRasterPoint ball = pail_world_to_raster(frame, (PailVec3){0, 1, 0}),
                    key = pail_world_to_raster(frame, (PailVec3){2, 2.5, -2});
    g_assert_true(pail_raster_point_is_visible(frame, key) && key.x > ball.x && key.y > ball.y);
    g_assert_cmpstr(pick(document, ball.x, ball.y), ==, "ball"); /* and not the ceiling */

    g_object_set(settings, "viewpoint", PAIL_VIEWPOINT_LIGHT, "preview-size", 1, "preview-quality", 1, NULL);
    pail_test_settle(document);
    frame = pail_document_picture(document)->frame;
    PailRasterPoint aim = pail_world_to_raster(frame, (PailVec3){0});
    g_assert_cmpfloat(hypot(aim.x - 12, aim.y - 8), <, 0.01);
    g_assert_cmpint(frame->x_samples, ==, 1);
    g_autofree char *caption = pail_caption(document);
    g_assert_cmpstr(caption, ==, "Through the light · Preview");
    g_assert_false(pail_scene_editor_is_unsaved(pail_document_editor(document)));
    assert_saved_edits_give_the_picture(document, "views.edits.rib"); /* the export is the shot */

    g_object_set(settings, "viewpoint", PAIL_VIEWPOINT_CAMERA, "preview-size", 0, "preview-quality", 0, NULL);
    assert_pixels(document, shot, true);
}

static void test_names_and_groups(void)
{
    g_autoptr(PailDocument) document = open_lit("names.rib");
    PailSceneEditor *editor = pail_document_editor(document);
    pail_command_add_light(editor, "bulb", pail_document_visible_points(document));
    pail_test_settle(document);
    set_text(document, &pail_light_sheet, "key", "@name", AWKWARD);
    set_text(document, &pail_light_sheet, "key", "@group", " warm, \"side\" ");
    set_text(document, &pail_light_sheet, "bulb", "@group", "warm, \"side\"");
    pail_command_brighten_group(editor, "warm__\"side\"", 1);
    g_assert_cmpfloat(intensity_of(document, "key"), ==, 60);
    assert_reopens_alike(document, "names.edits.rib");

    g_autoptr(PailDocument) later = open_scene("names.rib", "names.edits.rib");
    g_assert_cmpstr(light_of(later, "key")->name, ==, AWKWARD);
    pail_command_toggle_group_mute(pail_document_editor(later), "warm__\"side\"");
    g_assert_true(light_of(later, "key")->muted && light_of(later, "bulb")->muted &&
                  !light_of(later, "3")->muted);
    pail_scene_editor_discard(pail_document_editor(later));
}

static void test_group_outlasts_an_annotation(void)
{
    g_autoptr(PailDocument) document = open_lit("note.rib");
    set_text(document, &pail_light_sheet, "3", "@group", "back");
    g_assert_true(pail_document_save_edits(document, "note.edits.rib", NULL));
    g_autofree char *saved = read_file("note.edits.rib"), *text = g_strconcat(saved, "# approved\n", NULL);
    pail_test_write("noted.edits.rib", text);

    g_autoptr(PailDocument) later = open_scene("note.rib", "noted.edits.rib");
    g_assert_cmpstr(field_of(later, &pail_light_sheet, "3", "@group").text, ==, "back");
    set_text(later, &pail_light_sheet, "3", "@group", "");
    g_assert_cmpstr(field_of(later, &pail_light_sheet, "3", "@group").text, ==, "");
    assert_reopens_alike(later, "noted.edits.rib");
}

static void test_snapshots(void)
{
    g_autoptr(PailDocument) document = open_lit("snap.rib");
    PailSceneEditor *editor = pail_document_editor(document);
    set_intensity(document, "key", 9);
    set_number(document, &pail_material_sheet, "ball", "Kd", 0.9f);
    pail_command_rename_snapshot(editor, pail_document_take_snapshot(document), AWKWARD);
    g_autoptr(GBytes) kept = settled_pixels(document);
    pail_command_delete_light(editor, "key");
    assert_pixels(document, kept, false);
    g_object_set(pail_document_settings(document), "compare", PAIL_COMPARE_WIPE, NULL);
    g_autofree char *caption = pail_caption(document);
    g_assert_nonnull(strstr(caption, "A: snap.rib · now\nB: " AWKWARD));
    g_object_set(pail_document_settings(document), "compare", PAIL_COMPARE_OFF, NULL);
    assert_reopens_alike(document, "snap.edits.rib");

    g_autoptr(PailDocument) later = open_scene("snap.rib", "snap.edits.rib");
    g_assert_null(pail_document_snapshot_picture(later, AWKWARD));
    pail_command_restore_snapshot(pail_document_editor(later), AWKWARD);
    assert_pixels(later, kept, true);
    g_assert_nonnull(pail_document_snapshot_picture(later, AWKWARD));
    pail_scene_editor_step(pail_document_editor(later), -1);
    g_assert_null(light_of(later, "key"));
}

static void test_export_renders_anew(void)
{
    write_room("big.rib");
    g_autoptr(PailDocument) document = open_scene("big.rib", NULL);
    set_text(document, &pail_light_sheet, "key", "@group", "warm");
    set_number(document, &pail_quality_sheet, "", "@bounce", 1);
    set_number(document, &pail_quality_sheet, "", "@samples", 1);
    g_assert_true(pail_document_save_edits(document, "big.edits.rib", NULL));
    g_assert_true(pail_test_export(document, (PailExportRequest){"viewer.png", PAIL_EXPORT_PNG, .width = 72,
                                                                 .height = 48, .samples = 4}));
    g_assert_cmpint(
        pail_test_run_pail("--edits big.edits.rib --resolution 72x48 --samples 4 --output batch.png big.rib"),
        ==, 0);
    pail_test_assert_same_file("viewer.png", "batch.png");

    g_assert_true(
        pail_test_export(document, (PailExportRequest){"layers.exr", PAIL_EXPORT_EXR, .layers = true}));
    g_autofree char *bytes = NULL;
    size_t size;
    g_assert_true(g_file_get_contents("layers.exr", &bytes, &size, NULL));
    static const char *const layers[] = {"light_warm.R", "indirectdiffuse.G", "CryptoObject00"};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
        g_assert_nonnull(memmem(bytes, size, layers[i], strlen(layers[i])));
    g_assert_false(pail_test_export(document, (PailExportRequest){"big.rib", .width = 24, .height = 16}));
}

static void test_export_from_a_preview_has_its_overlay(void)
{
    g_autoptr(PailDocument) document = open_lit("heat.rib");
    PailViewerSettings *settings = pail_document_settings(document);
    g_object_set(settings, "overlay", PAIL_OVERLAY_OCCLUSION, NULL);
    g_assert_true(
        pail_test_export(document, (PailExportRequest){"window.png", PAIL_EXPORT_PNG, .as_shown = true}));
    g_object_set(settings, "preview-size", 1, NULL);
    pail_test_settle(document);
    g_assert_true(
        pail_test_export(document, (PailExportRequest){"anew.png", PAIL_EXPORT_PNG, .as_shown = true}));
    pail_test_assert_same_file("window.png", "anew.png");
    g_object_set(settings, "overlay", PAIL_OVERLAY_NONE, "preview-size", 0, NULL);
}

static void test_temperatures(void)
{
    float white[3], warm[3];
    pail_color_of_temperature(6500, white);
    pail_color_of_temperature(2850, warm);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpfloat_with_epsilon(white[i], 1, 1e-6);
        /* CIE illuminant A in linear sRGB; D65 is a little off the locus. */
        g_assert_cmpfloat_with_epsilon(warm[i], ((float[]){1, 0.448f, 0.126f})[i], 0.03);
    }
    g_assert_cmpfloat(pail_temperature_of_color(warm), ==, 2850);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/shot/every-control", test_every_control_changes_the_picture);
    g_test_add_func("/shot/controls-do-not-wait", test_controls_do_not_wait_for_a_picture);
    g_test_add_func("/shot/animation", test_animation_shows_every_frame);
    g_test_add_func("/shot/within-a-procedural", test_object_within_a_procedural);
    g_test_add_func("/shot/several-materials", test_object_with_several_materials);
    g_test_add_func("/shot/edits-by-material", test_controls_show_edits_by_material);
    g_test_add_func("/shot/empty-tiles", test_material_edit_beside_empty_tiles);
    g_test_add_func("/shot/export-with-errors", test_export_tells_of_errors);
    g_test_add_func("/shot/medium", test_medium_has_controls);
    g_test_add_func("/shot/titles", test_skin_smoke_and_hair_have_titles);
    g_test_add_func("/shot/haze", test_haze_in_a_clear_world);
    g_test_add_func("/shot/haze-of-the-scene", test_haze_starts_from_the_worlds_medium);
    g_test_add_func("/shot/framing", test_framing);
    g_test_add_func("/shot/dome", test_dome_stands_upright);
    g_test_add_func("/shot/hidden-light", test_hidden_light_is_told_of);
    g_test_add_func("/shot/slender-subject", test_new_light_aims_at_a_slender_subject);
    g_test_add_func("/shot/other-views", test_other_views_are_never_saved);
    g_test_add_func("/shot/names-and-groups", test_names_and_groups);
    g_test_add_func("/shot/annotated-group", test_group_outlasts_an_annotation);
    g_test_add_func("/shot/snapshots", test_snapshots);
    g_test_add_func("/shot/export", test_export_renders_anew);
    g_test_add_func("/shot/export-overlay", test_export_from_a_preview_has_its_overlay);
    g_test_add_func("/shot/temperatures", test_temperatures);
    return pail_test_run();
}
