/* The C binding: the RIB that it writes, its pictures, and procedurals that call it. */
#include "harness.h"

#include <pail/ri.h>

static GString *heard;

static RtVoid hear(RtInt code, RtInt severity, char *message)
{
    g_string_append_printf(heard, "%d %d %s\n", code, severity, message);
}

static void start_listening(void)
{
    heard = heard ? g_string_truncate(heard, 0) : g_string_new(NULL);
    RiErrorHandler(hear);
    RiLastError = RIE_NOERROR;
}

/* What \"calls\" writes, after the file's header. */
static char *rib_of(void (*calls)(void))
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *path = g_build_filename(folder, "out.rib", NULL);
    start_listening();
    RiBegin(path);
    calls();
    RiEnd();
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strdup(strchr(strstr(text, "version"), '\n') + 1);
}

static void write_texts(void)
{
    RiAttribute(RI_IDENTIFIER, RI_NAME, &(RtString){"a\" System \"\\x\n"}, RI_NULL);
    RiArchiveRecord(RI_COMMENT, "%d\nSystem", 7);
    RiTranslate(0.1f, 16777215, 1 / 3.0f);
}

static void test_text_stays_text(void)
{
    g_autofree char *rib = rib_of(write_texts);
    g_assert_cmpstr(rib, ==,
                    "Attribute \"identifier\" \"name\" [\"a\\\" System "
                    "\\\"\\\\x\\012\"]\n#7\n#System\nTranslate 0.1 16777215 0.33333334\n");
}

static void write_arrays(void)
{
    RtFloat zeros[15] = {0};
    RiDeclare("id", "uniform int");
    RiAttributeBegin();
    RiBasis(RiPowerBasis, 1, RiPowerBasis, 1);
    RiCurves(RI_CUBIC, 1, (RtInt[]){5}, RI_NONPERIODIC, RI_WIDTH, zeros, RI_NULL);
    RiAttributeEnd();
    RiCurves(RI_CUBIC, 1, (RtInt[]){4}, RI_NONPERIODIC, RI_WIDTH, zeros, "unknown", zeros, RI_NULL);
    RiPointsPolygons(2, (RtInt[]){3, 3}, (RtInt[]){0, 1, 2, 2, 1, 3}, RI_S, zeros, "facevarying float t",
                     zeros, "id", (RtInt[]){8, 9}, RI_NULL);
    RiPolygon(3, RI_P, NULL, RI_NULL);
}

static void test_array_lengths(void)
{
    g_autofree char *rib = rib_of(write_arrays);
    pail_assert_contains(rib, "[5] \"nonperiodic\" \"width\" [0 0 0]\n");
    pail_assert_contains(rib, "[4] \"nonperiodic\" \"width\" [0 0]\n");
    g_assert_true(g_str_has_suffix(rib, "PointsPolygons [3 3] [0 1 2 2 1 3] \"s\" [0 0 0 0] \"facevarying "
                                        "float t\" [0 0 0 0 0 0] \"id\" [8 9]\n"));
    pail_assert_contains(heard->str, "\"unknown\" is not declared");
    g_assert_cmpint(RiLastError, ==, RIE_MISSINGDATA);
}

static RtVoid halve(RtPointer data, RtFloat detail)
{
    if (detail <= 4)
        RiSphere(1, -1, 1, 360, RI_NULL);
    else
        RiProcedural(data, data, halve, NULL);
}

static void write_procedurals(void)
{
    RtBound bound = {0, 1, 0, 1, 0, 1};
    RiFormat(4, 4, 1);
    RiProcedural(bound, bound, halve, NULL);
    RiProcedural((RtString[]){"part.rib"}, bound, RiProcDelayedReadArchive, NULL);
}

static void test_procedurals(void)
{
    g_autofree char *rib = rib_of(write_procedurals);
    g_assert_cmpstr(
        rib, ==,
        "Format 4 4 1\nAttributeBegin\nAttributeBegin\nSphere 1 -1 1 360\nAttributeEnd\nAttributeEnd\n"
        "Procedural \"DelayedReadArchive\" [\"part.rib\"] [0 1 0 1 0 1]\n");
}

static void test_example_renders_what_it_writes(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *program = g_test_build_filename(G_TEST_BUILT, "docs", "ri-spiral", NULL);
    g_autoptr(PailOutcome) rendered = pail_run(folder, program);
    g_assert_cmpstr(rendered->errors, ==, "");
    g_autoptr(PailPicture) direct = pail_picture_read(folder, "spiral.tif");
    g_assert_cmpfloat(pail_picture_mean(direct, 3), >, 25);

    g_autoptr(PailOutcome) written = pail_run(folder, program, "spiral.rib");
    g_autoptr(PailOutcome) read = pail_run(folder, "pail", "--output", "again.tif", "spiral.rib");
    g_assert_cmpint(rendered->status | written->status | read->status, ==, 0);
    g_autoptr(PailPicture) again = pail_picture_read(folder, "again.tif");
    pail_assert_same_bits(direct, again, "from RIB");
}

static void test_refusal_reaches_the_handler(void)
{
    start_listening();
    RiBegin(RI_NULL);
    RiFormat(1000000, 1, 1);
    for (int i = 0; i < 100000; i++)
        RiAttributeBegin();
    RiEnd();
    pail_assert_contains(heard->str, "Format: 1000000x1 passes the limit");
    g_assert_cmpint(RiLastError, ==, RIE_CONSISTENCY);
    RiWorldBegin();
    g_assert_cmpint(RiLastError, ==, RIE_NOTSTARTED);
}

#define SCENE                                                                                                \
    "Display \"out.tif\" \"file\" \"rgba\" Format 32 32 1 WorldBegin Color 1 0.5 0 Surface \"constant\" "

static void test_dynamic_load(void)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_BUILT, "tests", "pictures", NULL);
    const char *rib =
        SCENE "Procedural \"DynamicLoad\" [\"procedural_module\" \"2\"] [-1 1 -1 1 0.5 1.5] WorldEnd";
    g_autoptr(PailPicture) loaded =
        pail_assert_text_is_stable(rib, &(PailJob){.directory = folder, .allow_programs = true});
    g_autoptr(PailPicture) plain =
        pail_picture_render_text(SCENE "Disk 1 0.2 360 Translate 0.25 0 0 Disk 1 0.2 360 WorldEnd", NULL);
    g_assert_cmpstr(loaded->messages->str, ==, "");
    pail_assert_same_bits(plain, loaded, "DynamicLoad");

    g_autoptr(PailPicture) refused = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    pail_assert_contains(refused->messages->str, "--allow-programs");
    g_assert_cmpfloat(pail_picture_mean(refused, 3), ==, 0);
}

static void test_spares_other_files(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "notes.txt", "Notes");
    g_autofree char *path = g_build_filename(folder, "notes.txt", NULL);
    start_listening();
    RiBegin(RI_NULL);
    RiDisplay(path, RI_FILE, RI_RGB, RI_NULL);
    RiWorldBegin();
    RiWorldEnd();
    RiEnd();
    pail_assert_contains(heard->str, "PAIL_OVERWRITE");
    g_autoptr(GBytes) notes = pail_scratch_read(folder, "notes.txt");
    g_assert_cmpmem(g_bytes_get_data(notes, NULL), g_bytes_get_size(notes), "Notes", 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pictures/binding/text-stays-text", test_text_stays_text);
    g_test_add_func("/pictures/binding/array-lengths", test_array_lengths);
    g_test_add_func("/pictures/binding/procedurals", test_procedurals);
    g_test_add_func("/pictures/binding/example-renders-what-it-writes", test_example_renders_what_it_writes);
    g_test_add_func("/pictures/binding/refusal-reaches-the-handler", test_refusal_reaches_the_handler);
    g_test_add_func("/pictures/binding/spares-other-files", test_spares_other_files);
    g_test_add_func("/pictures/binding/dynamic-load", test_dynamic_load);
    return g_test_run();
}
