/* Each helper is a few calls of the model. */
#include "lighter.h"

PailDocument *open_scene(const char *name, const char *edits)
{
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    PailDocument *document = pail_document_new(settings);
    pail_document_open(document, name, edits);
    pail_test_settle(document);
    return document;
}

const PailLightInfo *light_of(PailDocument *document, const char *handle)
{
    return pail_rig_find(pail_scene_editor_lights(pail_document_editor(document)), handle);
}

float intensity_of(PailDocument *document, const char *handle)
{
    return pail_light_parameter(light_of(document, handle), "intensity", PAIL_TYPE_FLOAT)->floats[0];
}

void set_intensity(PailDocument *document, const char *handle, float intensity)
{
    pail_command_set_parameter(pail_document_editor(document), handle,
                               &(PailParameter){"intensity", PAIL_TYPE_FLOAT, 1, &intensity, NULL});
}

void move_light(PailDocument *document, const char *handle, double x, double y)
{
    PailLightPose pose;
    g_assert_true(pail_light_pose(light_of(document, handle), &pose));
    pose = pail_manipulator_move(pail_document_edited_picture(document), pose, x, y);
    pail_command_set_pose(pail_document_editor(document), handle, &pose);
}

void move_camera(PailDocument *document, PailCameraMove move)
{
    PailViewpoint start = pail_manipulator_viewpoint(pail_document_edited_picture(document), NULL);
    PailViewpoint moved = pail_manipulator_move_camera(&start, move);
    pail_command_set_camera(pail_document_editor(document), moved.world_to_camera);
}

PailField field_of(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key)
{
    PailField field;
    if (!pail_sheet_find(sheet, pail_document_editor(document), subject, key, &field))
        g_error("“%s” has no field “%s”", subject, key);
    return field;
}

void set_number(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key,
                float number)
{
    PailField field = field_of(document, sheet, subject, key);
    field.floats[0] = number;
    sheet->set(pail_document_editor(document), subject, &field);
}

void set_text(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key,
              const char *text)
{
    PailField field = field_of(document, sheet, subject, key);
    field.text = g_intern_string(text);
    sheet->set(pail_document_editor(document), subject, &field);
}

GBytes *settled_pixels(PailDocument *document)
{
    pail_test_settle(document);
    const PailViewPicture *picture = pail_document_picture(document);
    g_assert_true(pail_picture_is_exact(picture));
    return g_bytes_new(picture->pixels, sizeof(float) * picture->frame->width * picture->frame->height *
                                            picture->frame->channel_count);
}

void assert_pixels(PailDocument *document, GBytes *expected, bool same)
{
    g_autoptr(GBytes) pixels = settled_pixels(document);
    g_assert_cmpint(g_bytes_equal(pixels, expected), ==, same);
}

char *read_file(const char *name)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(name, &text, NULL, NULL));
    return text;
}

void assert_saved_edits_give_the_picture(PailDocument *document, const char *name)
{
    pail_test_settle(document);
    const GPtrArray *messages = pail_document_messages(document)->list;
    g_assert_cmpstr(messages->len > 0 ? ((const PailDiagnostic *)messages->pdata[0])->message : NULL, ==,
                    NULL);
    g_assert_true(pail_document_save_edits(document, name, NULL));
    g_assert_false(pail_scene_editor_is_unsaved(pail_document_editor(document)));
    g_assert_true(pail_test_export(
        document, (PailExportRequest){.path = "viewer.tif", .format = PAIL_EXPORT_TIFF_FLOAT}));
    g_autofree char *words = g_strdup_printf("--edits %s --depth float --output batch.tif %s", name,
                                             pail_document_scene(document));
    g_assert_cmpint(pail_test_run_pail(words), ==, 0);
    pail_test_assert_same_file("viewer.tif", "batch.tif");
}
