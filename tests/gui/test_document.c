/* The document with the real renderer, and no window. */
#include <glib/gstdio.h>
#include <locale.h>

#include "model/object_commands.h"
#include "paint/facts.h"
#include "paint/painter.h"
#include "support.h"

static void finish(PailDocument *document)
{
    pail_test_wait_until(!pail_document_is_rendering(document));
}

static PailDocument *open_scene(const char *name)
{
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    PailDocument *document = pail_document_new(settings);
    pail_document_open(document, name, NULL);
    finish(document);
    return document;
}

/* Of the card, in hundredths. */
static int red_at(PailDocument *document, int x)
{
    return (int)(100 * pail_picture_pixel(pail_document_picture(document), x, 32)[0] + 0.5f);
}

static void test_passes_go_to_the_cache(void)
{
    g_mkdir("clean", 0700);
    pail_test_write(
        "clean/passes.rib",
        "FrameBegin 1 Format 16 16 1 Display \"sun.z\" \"zfile\" \"z\" WorldBegin Translate 0 0 3 Sphere 1 "
        "-1 1 360 WorldEnd FrameEnd\n"
        "MakeShadow \"sun.z\" \"sun.shad\"\n"
        "FrameBegin 2 Format 24 16 1 Display \"beauty.tif\" \"file\" \"rgb\" WorldBegin WorldEnd FrameEnd\n");
    g_autoptr(PailDocument) document = open_scene("clean/passes.rib");
    g_assert_null(pail_message_log_first_error(pail_document_messages(document)));
    g_assert_cmpuint(pail_document_history(document)->pictures->len, ==, 1);
    g_assert_cmpint(pail_document_picture(document)->frame->width, ==, 24);
    g_autoptr(GDir) folder = g_dir_open("clean", 0, NULL);
    g_assert_cmpstr(g_dir_read_name(folder), ==, "passes.rib");
    g_assert_null(g_dir_read_name(folder));
}

static void test_saving_renders_again(void)
{
    pail_test_write("level.h", "#define LEVEL 0.25\n");
    pail_test_write("flat.sl", "#include \"level.h\"\nsurface flat() { Oi = 1; Ci = LEVEL; }\n");
    pail_test_write("part.rib", "Surface \"flat\" Polygon \"P\" [-2 -1 1  0 -1 1  0 1 1  -2 1 1]\n");
    pail_test_write_scene("watched.rib", "", "1 0 0", "ReadArchive \"part.rib\"");
    g_autoptr(PailDocument) document = open_scene("watched.rib");
    g_assert_cmpint(red_at(document, 40), ==, 25);

    pail_test_write("level.h", "#define LEVEL 0.5\n");
    pail_test_wait_until(red_at(document, 40) == 50 && !pail_document_is_rendering(document));
    const PailViewPicture *good = pail_document_picture(document);

    pail_test_write("flat.sl", "surface flat() {\n Ci = nonsense; }\n");
    pail_test_wait_until(pail_message_log_first_error(pail_document_messages(document)));
    finish(document);
    g_autofree char *place =
        pail_diagnostic_place(pail_message_log_first_error(pail_document_messages(document)));
    g_assert_cmpstr(place, ==, "flat.sl:2");
    g_assert_true(pail_document_picture(document) == good);

    pail_test_write("part.rib", "");
    pail_test_wait_until(red_at(document, 40) == 100);
}

static void test_region_lies_over_the_last_picture(void)
{
    pail_test_write_scene("region.rib", "", "1 0 0", "");
    g_autoptr(PailDocument) document = open_scene("region.rib");
    g_object_set(pail_document_settings(document), "watch-files", FALSE, NULL);
    pail_test_write_scene("region.rib", "", "0.5 0 0", "");
    pail_document_set_focus(document, 90, 60);
    pail_document_set_region(document, (PailRect){47, 7, 93, 61});
    finish(document);

    const PailViewPicture *picture = pail_document_picture(document);
    g_assert_cmpmem(&picture->frame->crop, sizeof(PailRect), (&(PailRect){47, 7, 93, 61}), sizeof(PailRect));
    g_assert_cmpint(red_at(document, 46), ==, 100);
    g_assert_cmpint(red_at(document, 47), ==, 50);
    g_assert_cmpint(pail_picture_bucket_at(picture, 90, 60)->index, <,
                    pail_picture_bucket_at(picture, 47, 7)->index);
}

static void test_counting_ray_tests(void)
{
    pail_test_write_scene("rays.rib", "", "1 0 0", "LightSource \"sun\" 1 Surface \"matte\" Disk 3 2 360");
    g_autoptr(PailDocument) document = open_scene("rays.rib");
    g_object_set(pail_document_settings(document), "count-tests", TRUE, NULL);
    g_assert_true(pail_document_is_rendering(document));
    finish(document);
    g_assert_cmpfloat(pail_picture_counter(pail_document_picture(document), "rays.box_tests"), >, 0);
    g_assert_cmpfloat(pail_picture_counter(pail_document_picture(document), "rays.primitive_tests"), >, 0);
}

static void test_programs_need_a_yes(void)
{
    pail_test_write_scene("program.rib", "", "1 0 0",
                          "Procedural \"RunProgram\" [\"touch ran\" \"\"] [-1 1 -1 1 0.5 1]");
    g_autoptr(PailDocument) document = open_scene("program.rib");
    g_assert_true(pail_document_needs_permission(document));
    pail_document_answer_permission(document, false);
    pail_document_render(document);
    finish(document);
    g_assert_false(pail_document_needs_permission(document));
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));

    pail_document_answer_permission(document, true);
    pail_test_wait_until(g_file_test("ran", G_FILE_TEST_EXISTS));
    pail_test_write_scene("other.rib", "", "1 0 0",
                          "Procedural \"RunProgram\" [\"touch other\" \"\"] [-1 1 -1 1 0.5 1]");
    pail_document_open(document, "other.rib", NULL);
    finish(document);
    g_assert_true(pail_document_needs_permission(document));
}

static void test_exports_equal_what_pail_writes(void)
{
    static const char *const commands[] = {"--depth 8", "--depth 16", "--depth float"};
    pail_test_write_scene("export.rib", "Exposure 1 2.2", "0.3 0.5 0.7",
                          "Opacity [0.5 0.5 0.5] Disk 3 0.9 360");
    g_autoptr(PailDocument) document = open_scene("export.rib");
    for (PailExportFormat format = PAIL_EXPORT_TIFF_8; format <= PAIL_EXPORT_TIFF_FLOAT; format++) {
        g_autofree char *words = g_strconcat(commands[format], " --output batch.tif export.rib", NULL);
        g_assert_cmpint(pail_test_run_pail(words), ==, 0);
        g_assert_true(
            pail_test_export(document, (PailExportRequest){.path = "exported.tif", .format = format}));
        pail_test_assert_same_file("exported.tif", "batch.tif");
    }
    g_assert_cmpint(pail_test_run_pail("--output batch.png export.rib"), ==, 0);
    g_assert_true(
        pail_test_export(document, (PailExportRequest){.path = "exported.png", .format = PAIL_EXPORT_PNG}));
    pail_test_assert_same_file("exported.png", "batch.png");
    g_assert_cmpint(pail_test_run_pail("--depth float --output batch.exr export.rib"), ==, 0);
    g_assert_true(
        pail_test_export(document, (PailExportRequest){.path = "exported.exr", .format = PAIL_EXPORT_EXR}));
    pail_test_assert_same_file("exported.exr", "batch.exr");
    g_assert_false(pail_test_export(document, (PailExportRequest){.path = "missing/exported.tif"}));

    g_autofree char *json = NULL;
    g_assert_true(pail_test_export(
        document, (PailExportRequest){.path = "exported.json", .format = PAIL_EXPORT_STATISTICS}));
    g_assert_true(g_file_get_contents("exported.json", &json, NULL, NULL));
    g_assert_true(g_regex_match_simple("\"samples_taken\" : [1-9]", json, 0, 0));
}

static void test_export_spares_the_sources(void)
{
    pail_test_write_scene("paper.rib", "", "1 1 1", "");
    g_assert_cmpint(pail_test_run_pail("--output paper.tif paper.rib"), ==, 0);
    g_assert_cmpint(pail_test_run_pail("--output spare.tif paper.rib"), ==, 0);
    g_assert_cmpint(symlink("paper.tif", "alias.tif"), ==, 0);
    pail_test_write("rig.rib", "# mine\n");
    /* Nothing that is in view reads the texture. */
    pail_test_write_scene("papered.rib", "", "1 0 0",
                          "Surface \"paintedplastic\" \"texturename\" \"paper.tif\"");
    g_autoptr(PailDocument) document = open_scene("papered.rib");
    pail_scene_editor_follow(pail_document_editor(document), "rig.rib");
    pail_test_settle(document);
    static const char *const sources[] = {"paper.tif", "alias.tif", "papered.rib", "rig.rib"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_assert_false(pail_test_export(document, (PailExportRequest){.path = sources[i]}));
        g_assert_false(pail_test_export(document, (PailExportRequest){.path = sources[i], .as_shown = true}));
        g_assert_false(pail_test_export(
            document, (PailExportRequest){.path = sources[i], .format = PAIL_EXPORT_STATISTICS}));
    }
    g_assert_false(pail_document_save_edits(document, "alias.tif", NULL));
    pail_test_assert_same_file("paper.tif", "spare.tif");
    g_assert_true(pail_test_export(document, (PailExportRequest){.path = "spare.tif"}));
}

static void test_picture_looks_like_its_file(void)
{
    static const struct {
        const char *options, *world;
        int shown;
        guint color_facts;
    } cases[] = {
        {"", "", 128, 1},
        {"Quantize \"rgba\" 65535 0 65535 0", "", 128, 1},
        {"Exposure 1 2.2", "", 186, 2},
        {"Quantize \"rgba\" 0 0 0 0", "", 188, 1},
        {"Display \"own.exr\" \"file\" \"rgba\"", "", 188, 1},
        {"Display \"own.EXR\" \"file\" \"rgba\" Exposure 1 3", "", 188, 2},
        {"Display \"own.png\" \"file\" \"rgba\" Quantize \"rgba\" 0 0 0 0", "", 128, 1},
        /* Half of 0.25 encoded as 0.5; and 0.125 encoded. */
        {"Display \"own.png\" \"file\" \"rgba\" Exposure 1 2", "Opacity [0.5 0.5 0.5] Color [0.25 0 0]", 64,
         2},
        {"Exposure 1 2", "Opacity [0.5 0.5 0.5] Color [0.25 0 0]", 90, 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *world =
            g_strconcat(cases[i].world, " Polygon \"P\" [-2 -1 3  0 -1 3  0 1 3  -2 1 3]", NULL);
        pail_test_write_scene("look.rib", cases[i].options, "0.5 0.5 0.5", world);
        g_autoptr(PailDocument) document = open_scene("look.rib");
        const PailViewPicture *picture = pail_document_picture(document);
        g_autofree PailPainter *painter = g_new0(PailPainter, 1);
        g_object_set(pail_document_settings(document), "checkerboard", FALSE, NULL);
        pail_painter_prepare(painter, pail_settings_options(pail_document_settings(document)), picture, NULL);
        cairo_surface_t *surface = pail_painter_paint(painter, 1, (PailRect){8, 32, 9, 33});
        int red = *(const uint32_t *)cairo_image_surface_get_data(surface) >> 16 & 0xff;
        cairo_surface_destroy(surface);
        g_assert_cmpint(ABS(red - cases[i].shown), <=, 1);

        g_autoptr(GArray) facts = pail_facts_new();
        pail_facts_add_color(facts, picture->frame, pail_picture_pixel(picture, 56, 32));
        g_assert_cmpuint(facts->len, ==, cases[i].color_facts);
        g_assert_cmpstr(g_array_index(facts, PailFact, facts->len - 1).label, ==, "Linear color");
        g_assert_cmpstr(g_array_index(facts, PailFact, facts->len - 1).value, ==, "0.5000  0.5000  0.5000");
    }
}

static void test_decimal_comma(void)
{
    int status;
    g_assert_true(
        g_spawn_command_line_sync("localedef -i de_DE -f ISO-8859-1 ./comma", NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    g_setenv("LOCPATH", g_getenv("PAIL_TEST_FOLDER"), TRUE);
    g_assert_nonnull(setlocale(LC_NUMERIC, "comma"));
    g_assert_cmpstr(localeconv()->decimal_point, ==, ",");

    pail_test_write("dim.sl",
                    "surface dim() { Oi = 1; Ci = Cs * 0.5 * match(\"0[.]25\", format(\"%f\", 0.25)); }\n");
    pail_test_write_scene("comma.rib", "", "0.5 0 0",
                          "Surface \"dim\" Polygon \"P\" [-2 -1 1.5  0 -1 1.5  0 1 1.5  -2 1 1.5]");
    g_autoptr(PailDocument) document = open_scene("comma.rib");
    g_assert_cmpint(red_at(document, 40), ==, 25);
    g_assert_cmpint(red_at(document, 56), ==, 50);

    /* The viewer writes its edits, and reads them back, in the user's locale. */
    PailSceneEditor *editor = pail_document_editor(document);
    pail_command_set_property(editor, (PailProperty){PAIL_PROPERTY_SURFACE, "card", "Color", PAIL_TYPE_COLOR,
                                                     .count = 3, .floats = {0.75f, 0, 0}});
    g_assert_true(pail_document_save_edits(document, "comma.edits.rib", NULL));
    pail_scene_editor_follow(editor, "comma.edits.rib");
    pail_test_settle(document);
    g_assert_cmpuint(pail_scene_editor_edits(editor)->properties->len, ==, 1);
    g_assert_cmpint(red_at(document, 56), ==, 75);
    setlocale(LC_NUMERIC, "C");
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/document/passes-go-to-the-cache", test_passes_go_to_the_cache);
    g_test_add_func("/document/saving-renders-again", test_saving_renders_again);
    g_test_add_func("/document/region", test_region_lies_over_the_last_picture);
    g_test_add_func("/document/counting-ray-tests", test_counting_ray_tests);
    g_test_add_func("/document/programs-need-a-yes", test_programs_need_a_yes);
    g_test_add_func("/document/exports", test_exports_equal_what_pail_writes);
    g_test_add_func("/document/export-spares-the-sources", test_export_spares_the_sources);
    g_test_add_func("/document/picture-looks-like-its-file", test_picture_looks_like_its_file);
    g_test_add_func("/document/decimal-comma", test_decimal_comma);
    return pail_test_run();
}
