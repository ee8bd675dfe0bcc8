/* Scenes as they are typed and saved on Windows. */
#include <glib/gstdio.h>

#include "harness.h"

#define WORLD(requests) "Format 4 4 1 WorldBegin " requests " WorldEnd\n"
#define DISK "Disk 1 5 360"
#define PAINTED(map)                                                                                         \
    "LightSource \"ambientlight\" 1 Surface \"paintedplastic\" \"texturename\" \"" map "\" " DISK

/* Every name in `new` starts with a letter or digit that a backslash would make an escape of. */
static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    g_autofree char *inner = g_build_filename(folder, "new", NULL);
    g_assert_no_errno(g_mkdir(inner, 0777));
    pail_scratch_write(inner, "ball.rib", "Color 1 0 0 Surface \"constant\" " DISK);
    pail_scratch_write(inner, "red.sl", "surface red() { Ci = color(1, 0, 0); Oi = 1; }");
    pail_scratch_write(inner, "tree",
                       "#!/bin/sh\nwhile read line; do cat new/ball.rib; printf '\\377'; done\n");
    g_autofree char *program = g_build_filename(inner, "tree", NULL);
    g_assert_no_errno(g_chmod(program, 0700));
    pail_scratch_write(folder, "scene.rib", WORLD("ReadArchive \"new/ball.rib\""));
    for (const char *const *name = (const char *const[]){"new/tile.tif", "new/001.tif", NULL}; *name;
         name++) {
        g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "-o", *name, "scene.rib");
        g_assert_cmpint(outcome->status, ==, 0);
    }
    return folder;
}

static void assert_red(const char *folder, const char *name)
{
    g_autoptr(PailPicture) picture = pail_picture_read(folder, name);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 250);
    g_assert_cmpfloat(pail_picture_mean(picture, 1), <, 1);
}

static void test_inputs(void)
{
    static const char *const scenes[] = {
        WORLD("ReadArchive \"new\\ball.rib\""),
        WORLD("ReadArchive \".\\new\\ball.rib\""),
        WORLD("ReadArchive \"new\\\\ball.rib\""),
        WORLD("ReadArchive \"C:\\Users\\ann\\new\\ball.rib\""),
        WORLD("ReadArchive \"\\\\server\\share\\new\\ball.rib\""),
        WORLD("Procedural \"DelayedReadArchive\" [\"new\\ball.rib\"] [-5 5 -5 5 1 1]"),
        WORLD("Procedural \"RunProgram\" [\"new\\tree\" \"\"] [-5 5 -5 5 1 1]"),
        WORLD("Surface \"new\\red\" " DISK),
        WORLD(PAINTED("new\\tile.tif")),
        WORLD(PAINTED("new\\001.tif")),
        WORLD(PAINTED("D:\\\\maps\\\\new\\\\tile.tif")),
        "Option \"searchpath\" \"texture\" \"C:\\textures;.\\new;&\" " WORLD(PAINTED("tile.tif")),
        "Option \"searchpath\" \"shader\" \".\\new\" " WORLD("Surface \"red\" " DISK),
        "MakeTexture \"new\\tile.tif\" \"new\\ball.tx\" \"clamp\" \"clamp\" \"box\" 1 1 " WORLD(
            PAINTED("new/ball.tx")),
    };
    g_autoptr(PailScratch) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_test_message("%s", scenes[i]);
        pail_scratch_write(folder, "scene.rib", scenes[i]);
        g_autoptr(PailOutcome) outcome =
            pail_run(folder, "pail", "--allow-programs", "-o", "out.tif", "scene.rib");
        g_assert_cmpstr(outcome->errors, ==, "");
        assert_red(folder, "out.tif");
        pail_scratch_remove(folder, "out.tif");
    }
}

static void test_outputs(void)
{
    static const struct {
        const char *typed, *written, *warning;
    } cases[] = {
        {"new\\take1.tif", "new/take1.tif", NULL},
        {"+new\\rough.tif", "new/rough.tif", NULL},
        {"new\\\\frame.tif", "new/frame.tif", NULL},
        {"new\\Shot.tif", "new/Shot.tif", NULL},
        {"new\\0001.tif", "new/0001.tif", NULL},
        {"new\\301.tif", "new/301.tif", NULL},
        {".\\new\\..\\top.tif", "top.tif", NULL},
        {"C:\\renders\\take2.tif", "take2.tif", "no such Windows drive"},
        {"caf\\303\\251.tif", "caf\303\251.tif", NULL},
    };
    g_autoptr(PailScratch) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *scene =
            g_strdup_printf("Display \"main.tif\" \"file\" \"rgb\" Display \"%s\" \"file\" "
                            "\"rgb\" " WORLD("ReadArchive \"new/ball.rib\""),
                            cases[i].typed);
        pail_scratch_write(folder, "scene.rib", scene);
        g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "scene.rib");
        if (cases[i].warning)
            pail_assert_contains(outcome->errors, cases[i].warning);
        else
            g_assert_cmpstr(outcome->errors, ==, "");
        g_assert_cmpint(outcome->status, ==, 0);
        assert_red(folder, cases[i].written);
    }
    pail_scratch_write(folder, "scene.rib", "Display \"absent\\take1.tif\" \"file\" \"rgb\" " WORLD(""));
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "scene.rib");
    pail_assert_contains(outcome->errors, "cannot write \"absent/take1.tif\": No such file");
}

static void save_as(const char *folder, const char *name, const char *text, const char *encoding)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gsize size = 0;
    g_autofree char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &size, NULL);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

#define MARK "\xef\xbb\xbf"
#define EDITS "EditBegin \"light\"\r\nLightSource \"ambientlight\" 1 \"lightcolor\" [1 0 0]\r\nEditEnd\r\n"

static void test_encodings(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "plain.rib", MARK WORLD("Surface \"matte\" " DISK));
    pail_scratch_write(folder, "outer.rib", WORLD("ReadArchive \"scene.rib\""));
    for (int i = 0; i < 4; i++) {
        const char *encoding = i & 1 ? "UTF-16BE" : "UTF-16LE";
        save_as(folder, "scene.rib", i & 2 ? MARK WORLD("") : "# A comment\n" WORLD(""), encoding);
        save_as(folder, "edits.rib", i & 2 ? MARK EDITS : EDITS, encoding);
        static const char *const words[][2] = {
            {"--", "scene.rib"}, {"--", "outer.rib"}, {"--edits=edits.rib", "plain.rib"}};
        for (size_t j = 0; j < G_N_ELEMENTS(words); j++) {
            g_autoptr(PailOutcome) outcome =
                pail_run(folder, "pail", "-o", "out.tif", words[j][0], words[j][1]);
            pail_assert_contains(outcome->errors, "UTF-16");
            g_assert_cmpstr(strchr(outcome->errors, '\n'), ==, "\n");
            g_assert_cmpint(outcome->status, ==, 1);
        }
    }
    pail_scratch_write(folder, "edits.rib", MARK EDITS);
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, "pail", "-o", "out.tif", "--edits=edits.rib", "plain.rib");
    g_assert_cmpstr(outcome->errors, ==, "");
    assert_red(folder, "out.tif");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/windows/inputs", test_inputs);
    g_test_add_func("/windows/outputs", test_outputs);
    g_test_add_func("/windows/encodings", test_encodings);
    return g_test_run();
}
