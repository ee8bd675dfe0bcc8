/* Past each limit of docs/limits.md, pail names it and fails, within 4 GB of address space. */
#include <dlfcn.h>
#include <gio/gio.h>

#include "harness.h"

#define START "Format 16 12 1 Display \"out.tif\" \"file\" \"rgba\" "
#define BALL " Translate 0 0 2 Sphere 1 -1 1 360 "
#define EMPTY_WORLD " WorldBegin WorldEnd"

static const char earlier[] = "P3 1 1 255 10 20 30\n"; /* a picture of one pixel */

/* A file is `head`, then `line` as many times as `count` says, then `tail`. In the line, @ stands for its
 * number from 1, and ^ for one less. */
typedef struct {
    const char *name, *message;
    const char *head, *line;
    int count;
    const char *tail;
} Case;

static const Case scenes[] = {
    {"width", "65536 pixels a side", "Format 65537 1 1" EMPTY_WORLD, NULL, 0, NULL},
    {"pixels", "268435456 in all", "Format 20000 20000 1" EMPTY_WORLD, NULL, 0, NULL},
    {"samples", "limit of 64 samples", "PixelSamples 1 65" EMPTY_WORLD, NULL, 0, NULL},
    {"filter", "limit of 32 pixels", "PixelFilter \"sinc\" 1e9 2" EMPTY_WORLD, NULL, 0, NULL},
    {"shading-rate", "limit of 1/1000", "WorldBegin ShadingRate 0.0009" BALL "WorldEnd", NULL, 0, NULL},
    {"blocks", "limit of 10000", "WorldBegin", "TransformBegin", 10001, "WorldEnd"},
    {"lights", "limit of 10000 lights", "WorldBegin", "LightSource \"pointlight\" @", 10001, "WorldEnd"},
    {"archive-depth", "the limit is 64", "ReadArchive \"scene.rib\"" EMPTY_WORLD, NULL, 0, NULL},
    {"archive-reads", "limit of 2000000 archives", "ArchiveBegin \"0\" ArchiveEnd",
     "ArchiveBegin \"@\" ReadArchive \"^\" ReadArchive \"^\" ArchiveEnd", 50,
     "WorldBegin ReadArchive \"50\" WorldEnd"},
    {"object-requests", "limit of 10000000 requests", "ObjectBegin 0" BALL "ObjectEnd",
     "ObjectBegin @ ObjectInstance ^ ObjectInstance ^ ObjectEnd", 50,
     "WorldBegin ObjectInstance 50 WorldEnd"},
    {"binary-array", "limit of 268435456 numbers", "WorldBegin Points \"P\" \xcb\x7f\xff\xff\xff", NULL, 0,
     NULL},
    {"binary-string", "limit of 16777216 bytes", "WorldBegin Surface \xa3\x7f\xff\xff\xff", NULL, 0, NULL},
    {"arguments", "limit of 65536 arguments", "WorldBegin Sphere", "1", 65537, "WorldEnd"},
};

static const Case shaders[] = {
    {"nesting", "limit of 200", "surface a() {", "{", 201, NULL},
    {"include-depth", "64 deep", "#include \"a.sl\"", NULL, 0, NULL},
    {"macro-expansion", "limit of 4000000 tokens", "#define M0 1", "#define M@ M^ + M^", 60,
     "surface a() { Ci = M60; }"},
    {"macro-arguments", "limit of 4000000 tokens", "#define M0(x) x x", "#define M@(x) M^(M^(x))", 20,
     "surface a() { Ci = M20(1); }"},
    {"pasted-tokens", "limit of 4000000 tokens", "#define M0(x) x##x", "#define M@(x) M^(x##x)", 60,
     "surface a() { Ci = M60(s); }"},
    {"array", "limit of 16384", "surface a() { float w[16385]; }", NULL, 0, NULL},
    {"floats", "limit of 500000 instructions", "surface a() {",
     "matrix m@[16384]; m@[u] = 1; Ci += comp(m@[v], 0, 0);", 100, "}"},
    {"inlining", "limit of 500000 instructions", "float f0(float x) { return sin(x); }",
     "float f@(float x) { return f^(f^(x)); }", 40, "surface a() { Ci = f40(s); }"},
    {"loop", "limit of 20000000 operations", "surface a() { while (1) Ci += 1; }", NULL, 0, NULL},
    {"loop-of-rays", "limit of 20000000 operations",
     "surface a() { while (u >= 0) Ci += occlusion(P + Ci, N, 256); }", NULL, 0, NULL},
    {"strings", "limit of 20000 different strings",
     "surface a() { float i; for (i = 0; i < 1000; i += 1) Ci += format(\"%g\", u + i) == \"1\"; }", NULL, 0,
     NULL},
};

static char *text_of(const Case *test)
{
    GString *text = g_string_append_c(g_string_new(test->head), '\n');
    for (int number = 1; number <= test->count; number++) {
        for (const char *letter = test->line; *letter; letter++) {
            if (*letter == '@' || *letter == '^')
                g_string_append_printf(text, "%d", number - (*letter == '^'));
            else
                g_string_append_c(text, *letter);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(g_string_append(text, test->tail ? test->tail : ""), false);
}

/* A sanitizer reserves far more address space than any cap allows. */
static bool can_cap_memory(void)
{
    return !dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace");
}

static void assert_fails(const char *folder, int megabytes, const char *message)
{
    pail_scratch_write(folder, "out.tif", earlier);
    g_autofree char *program = pail_tool_path("pail");
    g_autofree char *cap = g_strdup_printf("ulimit -v %d; exec \"$@\"", megabytes << 10);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "/bin/sh", "-c", can_cap_memory() ? cap : "exec \"$@\"",
                                              "sh", program, "--threads=2", "scene.rib");
    pail_assert_contains(outcome->errors, "error: ");
    pail_assert_contains(outcome->errors, message);
    g_assert_cmpint(outcome->status, ==, 1);
}

static void assert_earlier_picture(const char *folder)
{
    g_autoptr(GBytes) kept = pail_scratch_read(folder, "out.tif");
    g_assert_cmpmem(g_bytes_get_data(kept, NULL), g_bytes_get_size(kept), earlier, strlen(earlier));
}

static void test_scene(const void *data)
{
    const Case *test = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *text = text_of(test);
    g_autofree char *scene = g_strconcat(START, text, NULL);
    pail_scratch_write(folder, "scene.rib", scene);
    assert_fails(folder, 4096, test->message);
    assert_earlier_picture(folder);
}

static void test_shader(const void *data)
{
    const Case *test = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *text = text_of(test);
    pail_scratch_write(folder, "a.sl", text);
    pail_scratch_write(folder, "scene.rib", START "WorldBegin Surface \"a\"" BALL "WorldEnd");
    assert_fails(folder, 4096, test->message);
}

static void test_procedurals(void)
{
    static const Case doubling = {
        .head = START "ArchiveBegin \"0\" ArchiveEnd",
        .line = "ArchiveBegin \"@\" Procedural \"DelayedReadArchive\" [\"^\"] [0 1 0 1 1 2] "
                "Procedural \"DelayedReadArchive\" [\"^\"] [0 1 0 1 1 2] ArchiveEnd",
        .count = 50,
        .tail = "WorldBegin ReadArchive \"50\" WorldEnd",
    };
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *scene = text_of(&doubling);
    pail_scratch_write(folder, "scene.rib", scene);
    assert_fails(folder, 4096, "100000 procedurals");
}

/* Members of gzip data may be joined, so one serves for all. */
static void test_gzip(void)
{
    enum { MEGABYTE = 1 << 20 };
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *blanks = g_strnfill(MEGABYTE, ' ');
    g_autoptr(GZlibCompressor) packer = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 9);
    char member[4096];
    gsize used = 0, size = 0;
    g_assert_cmpint(g_converter_convert(G_CONVERTER(packer), blanks, MEGABYTE, member, sizeof member,
                                        G_CONVERTER_INPUT_AT_END, &used, &size, NULL),
                    ==, G_CONVERTER_FINISHED);
    g_autoptr(GString) bomb = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append_len(bomb, member, (gssize)size);
    g_autofree char *path = g_build_filename(folder, "scene.rib", NULL);
    g_assert_true(g_file_set_contents(path, bomb->str, (gssize)bomb->len, NULL));
    assert_fails(folder, 4096, "limit of 250 times");
}

static void test_texture(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *rest = g_strnfill(200, '\xff');
    g_autofree char *zfile = g_strconcat("\xab\x67\x08\x2f", rest, NULL);
    pail_scratch_write(folder, "huge.z", zfile);
    pail_scratch_write(folder, "scene.rib", "MakeShadow \"huge.z\" \"out.tif\"");
    assert_fails(folder, 4096, "limit for an untiled picture is 2048 MB");
    assert_earlier_picture(folder);
}

/* Both scenes are within the limits. One fails in a single request for memory, and one after many. */
static void test_exhausted_memory(void)
{
    static const Case hungry[] = {
        {.head =
             START "Format 64 64 1 PixelSamples 64 64 PixelFilter \"box\" 32 32 WorldBegin" BALL "WorldEnd"},
        {.head = START "ObjectBegin 0 Surface \"matte\"" BALL "ObjectEnd",
         .line = "ObjectBegin @ ObjectInstance ^ ObjectInstance ^ ObjectEnd",
         .count = 20,
         .tail = "WorldBegin ObjectInstance 20 ObjectInstance 20 WorldEnd"},
    };
    if (!can_cap_memory()) {
        g_test_skip("memory cannot be capped under a sanitizer");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(hungry); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        g_autofree char *scene = text_of(&hungry[i]);
        pail_scratch_write(folder, "scene.rib", scene);
        assert_fails(folder, 200, "pail: error: out of memory");
        assert_earlier_picture(folder);
    }
}

static void add_cases(const char *group, const Case *cases, size_t count, GTestDataFunc function)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat(group, cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], function);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_cases("/limits/scene/", scenes, G_N_ELEMENTS(scenes), test_scene);
    add_cases("/limits/shader/", shaders, G_N_ELEMENTS(shaders), test_shader);
    g_test_add_func("/limits/procedurals", test_procedurals);
    g_test_add_func("/limits/gzip", test_gzip);
    g_test_add_func("/limits/texture", test_texture);
    g_test_add_func("/limits/exhausted-memory", test_exhausted_memory);
    return g_test_run();
}
