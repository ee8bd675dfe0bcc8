/* Two thousand edits that bring ever new names, values, shaders and meshes do not grow the heap, and nor does
 * one session after another. With --verbose, each case prints its bytes and its time for an edit. */
#include "harness.h"

#include <glib/gstdio.h>
#include <malloc.h>
#include <pail/scene.h>
#include <time.h>

/* Caches and logs are cleared from time to time, so the peaks of two halves are compared. A record that is
 * removed keeps its slot, since handles are never used again: 24 bytes in each of a few copies of a table. */
enum { EDITS = 2000, MOST_BYTES_PER_EDIT = 300 };

#define NAME(name) " Attribute \"identifier\" \"name\" \"" name "\" "
#define BLOCK(kind, requests) "EditBegin \"" kind "\" " requests " EditEnd\n"
#define BALL " Sphere 1 -1 1 360 "

static const char stage[] =
    "Display \"out.tif\" \"file\" \"rgba\" Format 4 4 1 PixelSamples 1 1 ShadingRate 16 %s Translate 0 0 5\n"
    "WorldBegin Attribute \"light\" \"shadows\" \"on\" LightSource \"distantlight\" \"key\" Surface "
    "\"matte\"\n"
    "ArchiveBegin \"asset\" Color 1 0 0" NAME("inner") BALL "ArchiveEnd %s" NAME("ball") BALL "WorldEnd\n";

static const char labelled_shader[] = "surface labelled(string label = \"\") { Ci = label == \"\" ? 0 : 1; }";

typedef struct Case Case;

typedef struct {
    const Case *kind;
    PailScratch *folder;
    PailHost *host;
    PailRender *render;
    PailHandle handles[4]; /* of the last step */
} Bench;

struct Case {
    const char *name;
    void (*step)(Bench *bench, int number);
    /* In this, $ is the step's number, ^ that of the one before, and * a mesh of its own. */
    const char *text;
    const char *options, *contents;
};

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static char *expand(const char *pattern, int number)
{
    GString *text = g_string_new(NULL);
    for (const char *next = pattern; *next; next++) {
        if (*next == '$' || *next == '^') {
            g_string_append_printf(text, "%d", number - (*next == '^'));
        } else if (*next == '*') {
            g_string_append_printf(text, "Polygon \"P\" [0 0 0 1 0 0 0 1 0.%d] \"constant float[300] v%d\" [",
                                   number, number);
            for (int i = 0; i < 300; i++)
                g_string_append(text, "1 ");
            g_string_append(text, "]");
        } else {
            g_string_append_c(text, *next);
        }
    }
    return g_string_free(text, FALSE);
}

static void fail_on_error(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    if (diagnostic->severity == PAIL_SEVERITY_ERROR)
        g_error("%s", diagnostic->message);
}

static void open_render(Bench *bench)
{
    PailJob job = {sizeof job, (const char *[]){"stage.rib", NULL}, .directory = bench->folder, .threads = 1,
                   .interactive = true};
    PailRouting routing = {sizeof routing, .skip_displays = true};
    PailObserver observer = {sizeof observer, .diagnostic = fail_on_error};
    g_clear_pointer(&bench->render, pail_render_free);
    bench->render = pail_render_new(bench->host, &job, &routing, &observer, NULL, NULL);
    g_assert_true(pail_render_run(bench->render));
}

/* ---- Steps */

static void edit(Bench *bench, int number)
{
    g_autofree char *text = expand(bench->kind->text, number), *name = expand("edit-$.rib", number);
    g_assert_true(pail_render_edit(bench->render, name, text, number % 4 > 0));
}

/* An override makes new attributes each time that the procedural is expanded. */
static void relight(Bench *bench, int number)
{
    if (number == 1)
        g_assert_true(
            pail_render_edit(bench->render, "first", BLOCK("surface", NAME("inner") "Color 0 0 1"), false));
    edit(bench, number);
}

/* As `pail --serve` does for Blender, whose edits name new files. */
static void revise(Bench *bench, int number)
{
    g_autofree char *text = expand(bench->kind->text, number), *mesh = expand(NAME("mesh$") "*", number);
    g_autofree char *shader = expand("surface look$() { Ci = $; }", number);
    g_autofree char *archive = expand("mesh$.rib", number), *source = expand("look$.sl", number);
    g_autofree char *archive_path = g_build_filename(bench->folder, archive, NULL);
    g_autofree char *source_path = g_build_filename(bench->folder, source, NULL);
    g_assert_true(g_file_set_contents_full(archive_path, mesh, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_assert_true(g_file_set_contents_full(source_path, shader, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_assert_true(pail_render_revise(bench->render, "edits", text));
    g_assert_true(pail_render_edit(bench->render, "edits", "", number % 4 > 0));
    g_assert_cmpint(g_remove(archive_path) + g_remove(source_path), ==, 0);
}

static void change(Bench *bench, int number)
{
    PailScene *scene = pail_render_scene(bench->render);
    for (int i = 3; i >= 0 && bench->handles[i]; i--)
        g_assert_true(pail_scene_remove(scene, bench->handles[i], NULL));
    g_autofree char *name = expand("name$", number);
    PailParameter label = {"label", PAIL_TYPE_STRING, 1, .strings = (const char *[]){name}};
    PailPrimvar primvar = {.value = {name, PAIL_TYPE_FLOAT, 1, .floats = &(float){1}}};
    PailHandle *handles = bench->handles;
    handles[0] = pail_scene_add_shape(
        scene, &(PailShapeDef){sizeof(PailShapeDef), PAIL_SPHERE, .radius = 2, .primvars = &primvar, 1},
        NULL);
    handles[1] = pail_scene_add_material(
        scene, &(PailMaterialDef){sizeof(PailMaterialDef), .surface = {"labelled", &label, 1}}, NULL);
    handles[2] = pail_scene_add_instance(
        scene,
        &(PailInstanceDef){sizeof(PailInstanceDef), handles[0], handles[1], .name = name, .groups = name},
        NULL);
    handles[3] = pail_scene_add_light(
        scene, &(PailLightDef){sizeof(PailLightDef), {.name = "bulb"}, .name = name}, NULL);
    g_assert_true(handles[2] && handles[3]);
    edit(bench, number);
}

static void open_another(Bench *bench, int number)
{
    enum { EDITS_PER_SESSION = 50 };
    if (number % EDITS_PER_SESSION > 0)
        return;
    g_autoptr(GString) attributes = g_string_new(NULL);
    for (int i = 0; i < 20 * EDITS_PER_SESSION; i++)
        g_string_append_printf(attributes, "Attribute \"user\" \"string note\" \"%d %d\"\n", number, i);
    g_autofree char *scene = g_strdup_printf(stage, "", attributes->str);
    pail_scratch_write(bench->folder, "stage.rib", scene);
    open_render(bench);
}

static const Case cases[] = {
    {"values", edit,
     .text = BLOCK("light", "EditLight \"key\" \"intensity\" 0.$") BLOCK("camera", "Translate 0 0 5.$")
         BLOCK("surface", NAME("ball") "Surface \"labelled\" \"label\" \"text$\"")},
    {"replaced-meshes", edit,
     .text = BLOCK("surface",
                   NAME("ball") "Color 0.$ 0 0") "EditBegin \"geometry\" \"replace\" \"ball\" * EditEnd"},
    {"new-objects", edit,
     .text = BLOCK("geometry", NAME("new$") "*") BLOCK("surface", NAME("new$") "Color 0 1 0")
         BLOCK("object", "RemoveObject \"new^\"")},
    {"new-lights", edit,
     .text = BLOCK("light", "LightSource \"pointlight\" \"new$\" RemoveLight \"new^\"")
         BLOCK("object", "LinkLight \"new$\" \"ball\" 0")},
    {"lights-on-procedurals", relight, BLOCK("light", "EditLight \"key\" \"intensity\" 0.$"),
     "Atmosphere \"principledvolume\" \"density\" 0.01 Integrator \"path\" \"int samples\" [1]",
     "Procedural \"DelayedReadArchive\" [\"asset\"] [-1 1 -1 1 -1 1] Translate 0 0 3"},
    {"revisions", revise,
     .text = BLOCK("geometry", "ReadArchive \"mesh$.rib\"") BLOCK(
         "surface", NAME("mesh$") "Surface \"look$\"") BLOCK("light", "LightSource \"pointlight\" \"new$\"")},
    {"header", change, .text = BLOCK("object", "Translate 0.$ 0 0 MoveObject \"ball\"")},
    {"sessions", open_another, .text = ""},
};

static void test_case(const void *data)
{
    const Case *kind = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailHost) host = pail_host_new();
    g_autofree char *scene =
        g_strdup_printf(stage, kind->options ? kind->options : "", kind->contents ? kind->contents : "");
    pail_scratch_write(folder, "stage.rib", scene);
    pail_scratch_write(folder, "labelled.sl", labelled_shader);
    Bench bench = {kind, folder, .host = host};
    open_render(&bench);

    size_t peaks[2] = {0};
    clock_t ticks[2] = {0};
    for (int number = 1; number <= EDITS; number++) {
        int half = number > EDITS / 2;
        clock_t start = clock();
        kind->step(&bench, number);
        ticks[half] += clock() - start;
        peaks[half] = MAX(peaks[half], number % 10 == 0 ? heap_bytes() : 0);
    }
    pail_render_free(bench.render);
    double growth = ((double)peaks[1] - (double)peaks[0]) / (EDITS / 2.0),
           to_ms = 2e3 / EDITS / CLOCKS_PER_SEC;
    g_test_message("%s: %.0f bytes more for each edit, which takes %.2f and then %.2f ms", kind->name, growth,
                   (double)ticks[0] * to_ms, (double)ticks[1] * to_ms);
    g_assert_cmpuint(peaks[0], >, 0);
    if (growth > MOST_BYTES_PER_EDIT)
        g_test_fail_printf("the heap grows by %.0f bytes for each edit", growth);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/endurance/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    return g_test_run();
}
