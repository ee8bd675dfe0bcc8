/* The shot is a ball that moves over a floor, which shows a picture of the ball. */
#include "shots.h"

static const char ball[] =
    "AttributeBegin Color 1 0.%d 0.2 Translate 0.%d 0 -1 Sphere 0.6 -1 1 360 AttributeEnd\n";

static void add_passes(GString *rib, int number)
{
    g_string_append_printf(rib,
                           "FrameBegin %d Display \"poster.tif\" \"file\" \"rgb\" Format 16 16 1\n"
                           "Translate 0 0 4 WorldBegin Surface \"constant\"\n",
                           100 + number);
    g_string_append_printf(rib, ball, 2 * number, 2 * number);
    g_string_append_printf(
        rib,
        "WorldEnd FrameEnd\n"
        "MakeTexture \"poster.tif\" \"poster.tx\" \"clamp\" \"clamp\" \"box\" 1 1\n"
        "FrameBegin %d Display \"sun.z\" \"zfile\" \"z\" Format 64 64 1 ScreenWindow -3 3 -3 3\n"
        "Translate 0 0 6 Rotate 30 0 1 0 WorldBegin\n",
        200 + number);
    g_string_append_printf(rib, ball, 2 * number, 2 * number);
    g_string_append(rib, "WorldEnd FrameEnd\nMakeShadow \"sun.z\" \"sun.shd\"\n");
}

void write_shot(const char *folder, int frame_count, const char *request)
{
    g_autoptr(GString) rib = g_string_new(NULL);
    for (int number = 1; number <= frame_count; number++) {
        add_passes(rib, number);
        g_string_append_printf(
            rib,
            "FrameBegin %d Display \"a 'picture' %d.tif\" \"file\" \"rgba\"\n"
            "Display \"+normals \\\"%d\\\".tif\" \"file\" \"N\"\n"
            "Format 53 37 1 PixelFilter \"gaussian\" 3 3 Projection \"perspective\" \"fov\" 40\n"
            "Translate 0 0 6 WorldBegin\n%s\n"
            "LightSource \"ambientlight\" 1 \"intensity\" 0.2\n"
            "LightSource \"shadowdistant\" 2 \"to\" [-0.5 0 0.87] \"shadowname\" \"sun.shd\"\n"
            "Surface \"plastic\"\n",
            number, number, number, request);
        g_string_append_printf(rib, ball, 2 * number, 2 * number);
        g_string_append(rib,
                        "Surface \"paintedplastic\" \"texturename\" \"poster.tx\"\n"
                        "Patch \"bilinear\" \"P\" [-2 2 0  2 2 0  -2 -2 0  2 -2 0]\nWorldEnd FrameEnd\n");
    }
    pail_scratch_write(folder, SHOT, rib->str);
}

void write_stoppable_shot(const char *folder)
{
    pail_scratch_write(folder, "stop.sh", "while read -r line; do eval \"${STOP:-printf '\\377'}\"; done\n");
    write_shot(folder, 1, "Procedural \"RunProgram\" [\"/bin/sh stop.sh\" \"\"] [-1.2 -1 -1.4 -1.3 -1 -.9]");
}

void write_counting_hook(const char *folder, const char *prelude)
{
    g_autofree char *text = g_strconcat(prelude,
                                        "mkdir -p running; touch running/$$\n"
                                        "for try in $(seq 600); do\n"
                                        "    sleep 0.2; touch at-once-$(ls running | wc -l)\n"
                                        "    [ ! -e at-once-2 ] || break\n"
                                        "done\n"
                                        "rm running/$$\n",
                                        NULL);
    pail_scratch_write(folder, "hook.sh", text);
}

void assert_two_ran_at_once(const char *folder)
{
    g_autofree char *names = pail_scratch_list(folder);
    pail_assert_contains(names, "at-once-2");
    g_assert_false(g_regex_match_simple("at-once-[3-9]", names, 0, 0));
}

bool skips_without_importer(void)
{
    g_autofree char *importer = g_test_build_filename(G_TEST_BUILT, "plugins", "import", "pail-import", NULL);
    bool is_absent = !g_file_test(importer, G_FILE_TEST_EXISTS);
    if (is_absent)
        g_test_skip("the importer is not built");
    return is_absent;
}

void assert_frame_matches(const char *folder, int frame_count, int number)
{
    g_autoptr(PailScratch) single = pail_scratch_new();
    write_shot(single, frame_count, "");
    g_autoptr(PailOutcome) outcome = pail_run(single, "pail", SHOT);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autofree char *picture = g_strdup_printf("a 'picture' %d.tif", number);
    g_autofree char *normals = g_strdup_printf("normals \"%d\".tif", number);
    const char *names[] = {picture, normals};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) expected = pail_scratch_read(single, names[i]);
        g_autoptr(GBytes) actual = pail_scratch_read(folder, names[i]);
        g_assert_nonnull(actual);
        g_assert_true(g_bytes_equal(actual, expected));
    }
}
