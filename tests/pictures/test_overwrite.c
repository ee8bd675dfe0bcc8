/* A render never replaces the user's work: the rule of core/host/guard.h, through each program. */
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <tiffio.h>

#include "harness.h"

#define SMALL "Format 8 8 1 "
#define WORLD(surface) "WorldBegin " surface " Disk 1 5 360 WorldEnd\n"
#define PLAIN WORLD("")
#define WITH(map) "Surface \"paintedplastic\" \"texturename\" \"" map "\" LightSource \"ambientlight\" 1 "
#define SHOW(name) SMALL "Display \"" name "\" \"file\" \"rgb\" "
#define MAKE(source, target) "MakeTexture \"" source "\" \"" target "\" \"clamp\" \"clamp\" \"box\" 1 1\n"
#define ALLOWED "--overwrite"
#define READ "the job reads that file"

/* `top` holds the folder `work`, in which programs run. */
typedef struct {
    PailScratch *top;
    char *work;
} Home;

/* As a paint program saves one. */
static void paint(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    TIFF *tiff = TIFFOpen(path, "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 1);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    g_assert_cmpint(TIFFWriteScanline(tiff, (uint8_t[]){200, 100, 50}, 0, 0), ==, 1);
    TIFFClose(tiff);
}

static void shell(const Home *home, const char *command)
{
    g_autoptr(PailOutcome) outcome = pail_run(home->work, "/bin/sh", "-ec", command);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
}

static void set_up(Home *home, G_GNUC_UNUSED const void *data)
{
    home->top = pail_scratch_new();
    /* No viewer listens there, so a framebuffer becomes a TIFF. */
    g_setenv("XDG_RUNTIME_DIR", home->top, true);
    home->work = g_build_filename(home->top, "work", NULL);
    g_assert_no_errno(g_mkdir(home->work, 0777));
    shell(home, "mkdir out ../images ../work2; echo Notes > notes.txt; echo Notes > ../notes.txt");
    static const char *const pictures[] = {"wood.tif", "stone.tif", "../photo.tif", "../work2/photo.tif"};
    for (size_t i = 0; i < G_N_ELEMENTS(pictures); i++)
        paint(home->work, pictures[i]);
    pail_scratch_write(home->work, "part.rib", "Sphere 1 -1 1 360\n");
    pail_scratch_write(home->work, "textured.rib", WITH("wood.tif") "Disk 0.5 5 360\n");
    pail_scratch_write(home->work, "tint.h", "#define TINT 0.5\n");
    pail_scratch_write(home->work, "literal.sl",
                       "#include \"tint.h\"\nsurface literal() { Ci = TINT * texture(\"wood.tif\"); }\n");
    pail_scratch_write(home->work, "computed.sl",
                       "surface computed(string n = \"wood\") { Ci = texture(concat(n, \".tif\")); }\n");
    pail_scratch_write(
        home->work, "rig.txt",
        "EditBegin \"light\" LightSource \"dome\" \"sky\" \"string map\" \"stone.tif\" EditEnd\n");
}

static void tear_down(Home *home, G_GNUC_UNUSED const void *data)
{
    g_free(home->work);
    pail_scratch_free(home->top);
}

/* `command` has spaces between its words. */
static PailOutcome *run(const Home *home, const char *command)
{
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    return pail_run_words(home->work, (const char *const *)words);
}

static void assert_succeeds(const Home *home, const char *command)
{
    g_autoptr(PailOutcome) outcome = run(home, command);
    if (!g_str_has_prefix(command, "pail-farm"))
        g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
}

static void assert_replaces(const Home *home, const char *command, const char *file)
{
    g_autoptr(GBytes) before = pail_scratch_read(home->work, file);
    assert_succeeds(home, command);
    g_autoptr(GBytes) after = pail_scratch_read(home->work, file);
    g_assert_false(g_bytes_equal(before, after));
}

/* Returns whether any bucket was rendered, which only a command with --progress shows. */
static bool assert_spares(const Home *home, const char *command, const char *file, const char *cause)
{
    g_autoptr(GBytes) before = pail_scratch_read(home->work, file);
    g_autoptr(PailOutcome) outcome = run(home, command);
    pail_assert_contains(outcome->errors, cause);
    g_assert_cmpint(outcome->status, !=, 0);
    g_autoptr(GBytes) after = pail_scratch_read(home->work, file);
    g_assert_true(g_bytes_equal(before, after));
    g_autofree char *names = pail_scratch_list(home->work);
    g_assert_null(strstr(names, ".pail-"));
    return strstr(outcome->errors, "R90000 100%") != NULL;
}

/* ---- Refusals */

typedef struct {
    const char *name, *scene, *options;
    const char *spared, *cause; /* with the cause ALLOWED, that flag must then allow it */
    const char *preparation;
    bool renders; /* the refusal cannot come before a frame, or leaves another display to be rendered */
} Refusal;

static const Refusal refusals[] = {
    {"scene", SHOW("scene.rib") PLAIN, .spared = "scene.rib", READ},
    {"archive", SHOW("part.rib") WORLD("ReadArchive \"part.rib\""), .spared = "part.rib", READ},
    {"texture", SHOW("wood.tif") WORLD(WITH("wood.tif")), .spared = "wood.tif", READ},
    {"texture-by-another-path", SHOW("../work/./wood.tif") WORLD(WITH("wood.tif")), .spared = "wood.tif",
     READ},
    {"texture-by-symbolic-link", SHOW("link.tif") WORLD(WITH("wood.tif")), .spared = "wood.tif", READ,
     "ln -s wood.tif link.tif"},
    {"texture-by-hard-link", SHOW("link.tif") WORLD(WITH("wood.tif")), .spared = "link.tif", READ,
     "ln wood.tif link.tif"},
    {"texture-in-shader", SHOW("wood.tif") WORLD("Surface \"literal\""), .spared = "wood.tif", READ},
    {"texture-of-computed-name", SHOW("wood.tif") WORLD("Surface \"computed\""), .spared = "wood.tif", READ,
     .renders = true},
    {"texture-in-delayed-archive",
     SHOW("wood.tif") WORLD("Procedural \"DelayedReadArchive\" [\"textured.rib\"] [-5 5 -5 5 0.5 0.5]"),
     .spared = "wood.tif", READ, .renders = true},
    {"texture-of-earlier-frame", SHOW("a.tif") WORLD(WITH("wood.tif")) SHOW("wood.tif") PLAIN,
     .spared = "wood.tif", READ, .renders = true},
    {"texture-of-later-frame", SHOW("wood.tif") PLAIN SHOW("a.tif") WORLD(WITH("wood.tif")),
     .spared = "wood.tif", ALLOWED, .renders = true},
    {"framebuffer", SMALL "Display \"wood\" \"framebuffer\" \"rgb\" " WORLD(WITH("wood.tif")),
     .spared = "wood.tif", READ},
    {"make-onto-source", MAKE("wood.tif", "wood.tif"), .spared = "wood.tif", READ},
    {"make-onto-texture", MAKE("stone.tif", "wood.tif") SHOW("a.tif") WORLD(WITH("wood.tif")),
     .spared = "wood.tif", ALLOWED, .renders = true},
    {"make-onto-text", MAKE("stone.tif", "notes.txt"), .spared = "notes.txt", ALLOWED},
    {"make-latlong", "MakeLatLongEnvironment \"stone.tif\" \"../photo.tif\" \"box\" 1 1",
     .spared = "../photo.tif", ALLOWED},
    {"output-onto-texture", SMALL WORLD(WITH("wood.tif")), "-o wood.tif", "wood.tif", .cause = READ},
    {"output-onto-include", SMALL WORLD("Surface \"literal\""), "-o tint.h", "tint.h", .cause = READ},
    {"output-onto-delayed-archive",
     SMALL WORLD("Procedural \"DelayedReadArchive\" [\"part\"] [90 91 90 91 1 2]"), "-o part", "part", READ,
     .preparation = "cp part.rib part"},
    {"output-onto-edits", SMALL PLAIN, "--edits rig.txt -o rig.txt", "rig.txt", .cause = READ},
    {"output-onto-map-of-edits", SMALL PLAIN, "--edits rig.txt -o stone.tif", "stone.tif",
     "the job goes on to read", .renders = true},
    {"statistics-onto-texture", SHOW("a.tif") WORLD(WITH("wood.tif")), "--stats wood.tif", "wood.tif",
     .cause = READ},
    {"statistics-onto-display", SHOW("stone.tif") PLAIN, "--stats ./stone.tif", "stone.tif",
     .cause = "--stats"},
    {"text", SHOW("notes.txt") PLAIN, .spared = "notes.txt", ALLOWED},
    {"text-named-as-picture", SHOW("notes.tif") PLAIN, .spared = "notes.tif", ALLOWED,
     "cp notes.txt notes.tif"},
    {"text-outside", SHOW("../notes.txt") PLAIN, .spared = "../notes.txt", ALLOWED},
    {"added-display", SHOW("a.tif") SHOW("+../notes.txt") PLAIN, .spared = "../notes.txt", ALLOWED,
     .renders = true},
    {"depths", SMALL "Display \"notes.txt\" \"zfile\" \"z\" " PLAIN, .spared = "notes.txt", ALLOWED},
    {"picture-outside", SHOW("../photo.tif") PLAIN, .spared = "../photo.tif", ALLOWED},
    {"picture-in-like-named-folder", SHOW("../work2/photo.tif") PLAIN, .spared = "../work2/photo.tif",
     ALLOWED},
    {"link-to-outside", SHOW("link.tif") PLAIN, .spared = "../photo.tif", ALLOWED,
     "ln -s ../photo.tif link.tif"},
    {"link-to-folder-outside", SHOW("up/photo.tif") PLAIN, .spared = "../photo.tif", ALLOWED, "ln -s .. up"},
    {"link-in-output-folder", SHOW("a.tif") PLAIN, "--output-folder out", "wood.tif", ALLOWED,
     .preparation = "ln -s ../wood.tif out/a.tif"},
    {"farm-texture", SHOW("wood.tif") WORLD(WITH("wood.tif")), "--local", "wood.tif", .cause = READ},
    {"farm-text", SHOW("../notes.txt") PLAIN, "--local --tiles 2x1", "../notes.txt", .cause = ALLOWED},
    {"farm-computed-name", SHOW("wood.tif") WORLD("Surface \"computed\""), "--local --tiles 2x1", "wood.tif",
     READ, .renders = true},
};

static void test_refusal(Home *home, const void *data)
{
    const Refusal *refusal = data;
    pail_scratch_write(home->work, "scene.rib", refusal->scene);
    if (refusal->preparation)
        shell(home, refusal->preparation);
    g_autofree char *plain = g_strjoin(" ", g_str_has_prefix(refusal->name, "farm") ? "pail-farm" : "pail",
                                       "scene.rib", refusal->options, NULL);
    g_autofree char *watched = g_strconcat(plain, " --progress", NULL);
    g_autofree char *forced = g_strconcat(plain, " " ALLOWED, NULL);
    bool rendered = assert_spares(home, watched, refusal->spared, refusal->cause);
    g_assert_true(refusal->renders || !rendered);
    if (g_str_equal(refusal->cause, ALLOWED))
        assert_replaces(home, forced, refusal->spared);
    else
        assert_spares(home, forced, refusal->spared, "cannot ");
}

static void test_texture_that_pail_rendered(Home *home, G_GNUC_UNUSED const void *data)
{
    pail_scratch_write(home->work, "first.rib", SHOW("stone.tif") PLAIN);
    assert_replaces(home, "pail first.rib", "stone.tif");
    pail_scratch_write(home->work, "scene.rib", SHOW("stone.tif") WORLD(WITH("stone.tif")));
    g_assert_false(assert_spares(home, "pail --progress scene.rib", "stone.tif", "names it as a texture"));
    assert_spares(home, "pail --overwrite scene.rib", "stone.tif", READ);
    assert_spares(home, "pail first.rib --resolution 4x4 --edits rig.txt", "stone.tif", "goes on to read");
}

static void test_special_files(Home *home, G_GNUC_UNUSED const void *data)
{
    shell(home, "mkfifo fifo; ln -s loop loop; ln -s /dev/null device; ln -s ../../new.tif out/a.tif");
    static const char *const cases[][2] = {
        {SHOW("out") PLAIN, "Is a directory"},       {SHOW("fifo") PLAIN, "Illegal seek"},
        {SHOW("loop") PLAIN, "symbolic links"},      {SHOW("device") PLAIN, "a device"},
        {MAKE("wood.tif", "out"), "Is a directory"}, {MAKE("wood.tif", "fifo"), "Illegal seek"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pail_scratch_write(home->work, "scene.rib", cases[i][0]);
        g_assert_false(assert_spares(home, "pail --progress scene.rib", "wood.tif", cases[i][1]));
    }
    pail_scratch_write(home->work, "scene.rib", SHOW("a.tif") PLAIN);
    assert_spares(home, "pail --output-folder out scene.rib", "wood.tif", "out of the output folder");
    shell(home, "test ! -e ../new.tif; test -p fifo");
}

static void test_standard_input(Home *home, G_GNUC_UNUSED const void *data)
{
    g_autofree char *program = pail_tool_path("pail");
    pail_scratch_write(home->work, "scene", SMALL PLAIN);
    g_autoptr(PailOutcome) outcome =
        pail_run(home->work, "/bin/sh", "-c", "\"$0\" -o scene < scene", program);
    pail_assert_contains(outcome->errors, READ);
}

static void test_other_inputs(Home *home, G_GNUC_UNUSED const void *data)
{
    shell(home, "ln -s wood.tif link.tif; cp notes.txt prism.tif");
    assert_spares(home, "pail-texture texture wood.tif link.tif", "wood.tif", "its own source");
    pail_scratch_write(home->work, "shot.rib", SMALL PLAIN);
    assert_spares(home, "pail-texture texture wood.tif shot.rib", "shot.rib", "name of a scene");
    pail_scratch_write(home->work, "prism.light2d", "[scene]\n[circle lamp]\ncenter=0;0\nradius=1\nemit=1\n");
    assert_spares(home, "pail --resolution 8x8 prism.light2d", "prism.tif", ALLOWED);
}

static void test_models(Home *home, G_GNUC_UNUSED const void *data)
{
    if (pail_skip_without(PAIL_PART_IMPORTER))
        return;
    paint(home->work, "box.tif");
    pail_scratch_write(home->work, "box.mtl", "newmtl a\nKd 1 1 1\nmap_Kd box.tif\n");
    pail_scratch_write(home->work, "box.obj",
                       "mtllib box.mtl\nusemtl a\nv -1 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    g_assert_false(assert_spares(home, "pail --progress --resolution 8x8 box.obj", "box.tif", "--output"));
    assert_spares(home, "pail --resolution 8x8 box.obj -o box.mtl", "box.mtl", READ);

    assert_succeeds(home, "pail --resolution 8x8 box.obj --output-folder out");
    shell(home, "cp out/box.tif first.tif");
    assert_succeeds(home, "pail --resolution 8x8 box.obj --output-folder out");
    shell(home, "cmp out/box.tif first.tif");

    assert_succeeds(home, "pail-import box.obj");
    assert_replaces(home, "pail-import box.obj --resolution 8x8", "box.rib");
    static const char *const edits[] = {"sed -i s/^Projection/#Projection/ box.rib", "echo '#' >> box.rib"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        shell(home, edits[i]);
        assert_spares(home, "pail-import box.obj", "box.rib", ALLOWED);
        assert_spares(home, "pail-import box.obj -o box.rib", "box.rib", ALLOWED);
        assert_replaces(home, "pail-import box.obj --overwrite", "box.rib");
    }
}

/* ---- What goes on working */

#define SUN "LightSource \"shadowdistant\" 2 \"shadowname\" \"../images/sun.shd\" Surface \"matte\""
#define LIT SHOW("a.tif") WORLD(SUN)

static const char *const repeatable[][2] = {
    {"tiff-outside", SHOW("../images/shot.tif") PLAIN},
    {"png-outside", SHOW("../images/shot.png") PLAIN},
    {"shadow-pass", SMALL "Display \"../images/sun.shd\" \"shadow\" \"z\" " WORLD(SUN) LIT},
    {"zfile-pass", SMALL "Display \"../images/sun.z\" \"zfile\" \"z\" " WORLD(
                       SUN) "MakeShadow \"../images/sun.z\" \"../images/sun.shd\" " LIT},
    {"colour-pass", SHOW("pass.tif") PLAIN SHOW("a.tif") WORLD(WITH("pass.tif"))},
    {"pass-made-in-place",
     SHOW("pass.tif") PLAIN MAKE("pass.tif", "pass.tif") SHOW("a.tif") WORLD(WITH("pass.tif"))},
    {"made-texture", MAKE("wood.tif", "../images/wood.tx") SHOW("a.tif") WORLD(WITH("../images/wood.tx"))},
};

static void test_repeatable(Home *home, const void *scene)
{
    pail_scratch_write(home->work, "scene.rib", scene);
    pail_scratch_write(home->work, "light.rib",
                       "EditBegin \"light\" LightSource \"ambientlight\" 9 EditEnd\n");
    static const char *const commands[] = {"pail scene.rib", "pail scene.rib --edits light.rib",
                                           "pail scene.rib --output-folder out"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(commands); i++)
        assert_succeeds(home, commands[i / 2]);
}

static void test_allowed(Home *home, G_GNUC_UNUSED const void *data)
{
    pail_scratch_write(home->work, "scene.rib", SHOW("stone.tif") PLAIN);
    assert_replaces(home, "pail scene.rib", "stone.tif");
    assert_replaces(home, "pail scene.rib -o ../photo.tif", "../photo.tif");

    pail_scratch_write(home->work, "../work2/scene.rib", SHOW("../work2/photo.tif") PLAIN);
    assert_replaces(home, "pail ../work2/scene.rib", "../work2/photo.tif");

    pail_scratch_write(home->work, "scene.rib", SHOW("../notes.txt") PLAIN);
    assert_replaces(home, "PAIL_OVERWRITE=1 pail scene.rib", "../notes.txt");

    shell(home, ": > ../empty; ln -s ../images/new.tif dangling.tif");
    pail_scratch_write(home->work, "scene.rib", SHOW("../empty") SHOW("+dangling.tif") PLAIN);
    assert_replaces(home, "pail scene.rib", "../empty");
    shell(home, "test -L dangling.tif; cmp ../empty ../images/new.tif");

    shell(home,
          ": > made.tif; echo 'surface namer() { if (u < -1) Ci = texture(\"made.tif\"); }' > namer.sl");
    pail_scratch_write(home->work, "scene.rib", SHOW("made.tif") WORLD("Surface \"namer\""));
    assert_replaces(home, "pail scene.rib", "made.tif");
    shell(home, ": > made.tif");
    assert_replaces(home, "pail scene.rib --output made.tif", "made.tif");
}

/* More of them than may wait at once. */
static void test_sequence_over_foreign_pictures(Home *home, G_GNUC_UNUSED const void *data)
{
    g_autoptr(GString) scene = g_string_new(NULL);
    for (int i = 0; i < 20; i++)
        g_string_append_printf(scene, SHOW("%d.tif") PLAIN, i);
    pail_scratch_write(home->work, "scene.rib", scene->str);
    shell(home, "for i in $(seq 0 18); do cp wood.tif $i.tif; done");
    assert_succeeds(home, "pail scene.rib");
    shell(home, "for i in $(seq 0 18); do cmp 19.tif $i.tif; done");
}

static void test_pictures_of_the_first_release(Home *home, G_GNUC_UNUSED const void *data)
{
    pail_scratch_copy_in(home->top, "pictures/first-release");
    static const char *const names[] = {"../shot.tif", "../shot.png", "../shot.exr"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) - !pail_part_is_built(PAIL_PART_EXR); i++) {
        g_autofree char *scene = g_strdup_printf(SHOW("%s") PLAIN, names[i]);
        pail_scratch_write(home->work, "scene.rib", scene);
        assert_replaces(home, "pail scene.rib", names[i]);
        assert_replaces(home, "pail scene.rib --resolution 4x4", names[i]);
    }
    static const char *const foreign[] = {"../foreign.png", "../foreign.exr"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        g_autofree char *scene = g_strdup_printf(SMALL "Display \"%s\" \"tiff\" \"rgb\" " PLAIN, foreign[i]);
        pail_scratch_write(home->work, "scene.rib", scene);
        assert_spares(home, "pail scene.rib", foreign[i], "Pail did not write");
    }
}

static void add(const char *group, const char *name, void (*test)(Home *, const void *), const void *data)
{
    g_autofree char *path = g_strdup_printf("/overwrite/%s/%s", group, name);
    g_test_add(path, Home, data, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_unsetenv("PAIL_OVERWRITE");
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        add("refuses", refusals[i].name, test_refusal, &refusals[i]);
    add("refuses", "texture-that-pail-rendered", test_texture_that_pail_rendered, NULL);
    add("refuses", "special-files", test_special_files, NULL);
    add("refuses", "standard-input", test_standard_input, NULL);
    add("refuses", "other-inputs", test_other_inputs, NULL);
    add("refuses", "models", test_models, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(repeatable); i++)
        add("repeats", repeatable[i][0], test_repeatable, repeatable[i][1]);
    add("allows", "pictures", test_allowed, NULL);
    add("allows", "sequence", test_sequence_over_foreign_pictures, NULL);
    add("allows", "first-release", test_pictures_of_the_first_release, NULL);
    return g_test_run();
}
