/* Past each limit of docs/limits.md, pail names it and fails, within caps on its address space and its time.
 */
#include <dlfcn.h>
#include <gio/gio.h>
#include <unistd.h>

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
    {"displays", "limit of 64 displays", "", "Display \"+@\" \"null\" \"rgb\"", 64, EMPTY_WORLD},
    {"channels", "limit of 128 channels", "", "Display \"+@\" \"null\" \"color c@\"", 42, EMPTY_WORLD},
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

/* `arguments` is read by the shell, after `preparation`. The time is far more than any refusal takes. */
static PailOutcome *run_capped(const char *folder, int megabytes, const char *preparation,
                               const char *arguments)
{
    g_autofree char *program = pail_tool_path("pail");
    g_autofree char *caps = g_strdup_printf("ulimit -v %d; ulimit -t 30;", megabytes << 10);
    g_autofree char *command = g_strdup_printf("%s %s exec \"$0\" --threads=2 %s",
                                               can_cap_memory() ? caps : "", preparation, arguments);
    return pail_run(folder, "/bin/sh", "-c", command, program);
}

static void assert_refusal(const PailOutcome *outcome, const char *message)
{
    pail_assert_contains(outcome->errors, "error: ");
    pail_assert_contains(outcome->errors, message);
    g_assert_cmpint(outcome->status, ==, 1);
}

static void assert_fails(const char *folder, int megabytes, const char *message)
{
    pail_scratch_write(folder, "out.tif", earlier);
    g_autoptr(PailOutcome) outcome = run_capped(folder, megabytes, "", "scene.rib");
    assert_refusal(outcome, message);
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

/* ---- Small files that claim much */

#define BYTES(text) (text), sizeof(text) - 1
#define AS_TEXTURE "texture.rib"
#define AS_CLOUD "cloud.rib"
#define WITH_CONFIG "--ocio=a.ocio --view-transform=look scene.rib"
#define IES(counts) "IESNA91\nTILT=NONE\n1 1 1 " counts " 1 2 0 0 0 1 1 1\n"
#define CLOUD(channels, points) "PailPtc\n\1\0\0\0" channels points
#define GIF(sides) "GIF89a" sides "\x80\0\0\0\0\0\0\0\0,d\0d\0\1\0\1\0\0\2\2D\1\0;"

typedef struct {
    const char *name, *message;
    const char *plugin; /* that it needs, or NULL */
    const char *file, *arguments;
    const char *bytes;
    size_t length;
    int64_t padded_length; /* with zeros that take no room on the disk; or 0 */
} Claim;

static const Claim claims[] = {
    {"ies-angles", "the limits are 1 and 4096", NULL, "a", AS_TEXTURE, BYTES(IES("4097 1")), 0},
    {"ies-size", "limit of 16 MB", NULL, "a", AS_TEXTURE, BYTES(IES("2 1")), 1 << 30},
    {"cloud-size", "limit of 2 GB", NULL, "a", AS_CLOUD, BYTES(CLOUD("\0\0\0\0", "\0\0\0\5")),
     20 + 28 * (5LL << 24) + 16},
    {"cloud-count", "cut short", NULL, "a", AS_CLOUD, BYTES(CLOUD("\0\0\0\0", "\0\0\0\4")), 0},
    {"cloud-channels", "limit of 64 channels", NULL, "a", AS_CLOUD, BYTES(CLOUD("\0\0\0\x7f", "\0\0\0\0")),
     0},
    {"2d-size", "limit of 16 MiB", NULL, "a.light2d", "a.light2d", BYTES("[scene]\n"), 1LL << 32},
    {"edits-size", "limit of 1 GB", NULL, "a", "--edits=a scene.rib", BYTES("EditBegin"), 1LL << 32},
    {"picture-side", "limit is 1 to 65536 a side", PAIL_PART_IMAGES, "a", AS_TEXTURE,
     BYTES("P6 2000000000 1 255\nabc"), 0},
    {"picture-size", "untiled picture is 2048 MB", PAIL_PART_IMAGES, "a", AS_TEXTURE,
     BYTES("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 20000\nabcd"), 0},
    {"gif-size", "limit of 2048 MB", PAIL_PART_IMAGES, "a", AS_TEXTURE, BYTES(GIF("\0\x80\0\x80")), 0},
    {"3d-table", "a.cube' could not be loaded", PAIL_PART_OCIO, "a.cube", WITH_CONFIG,
     BYTES("LUT_3D_SIZE 130\n0 0 0\n"), 0},
    {"1d-table", "a.cube' could not be loaded", PAIL_PART_OCIO, "a.cube", WITH_CONFIG,
     BYTES("LUT_1D_SIZE 2000000000\n0 0 0\n"), 0},
    {"obj-index", "names v 2000000000", PAIL_PART_IMPORTER, "a.obj", "a.obj",
     BYTES("v 0 0 0\nf 1 1 2000000000\n"), 0},
    {"ply-count", "cut short", PAIL_PART_IMPORTER, "a.ply", "a.ply",
     BYTES("ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\nend_header\n"),
     0},
    {"fbx-offset", "cannot read the model", PAIL_PART_IMPORTER, "a.fbx", "a.fbx",
     BYTES("Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\1a"),
     256},
    {"usd-counts", "add up to 2000000000", PAIL_PART_USD, "a.usda", "--resolution=8x8 a.usda",
     BYTES("#usda 1.0\ndef BasisCurves \"c\" {\nint[] curveVertexCounts = [2000000000]\npoint3f[] points = "
           "[(0, 0, 0)]\n}\n"),
     0},
};

static PailScratch *folder_with_scenes(void)
{
    PailScratch *folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", START EMPTY_WORLD);
    pail_scratch_write(folder, "mapped.sl", "surface mapped() { Ci = texture(\"a\"); }");
    pail_scratch_write(folder, AS_TEXTURE, START "WorldBegin Surface \"mapped\"" BALL "WorldEnd");
    pail_scratch_write(folder, "baked.sl", "surface baked() { texture3d(\"a\", P, N, \"_radiosity\", Ci); }");
    pail_scratch_write(folder, AS_CLOUD, START "WorldBegin Surface \"baked\"" BALL "WorldEnd");
    pail_scratch_write(folder, "a.ocio",
                       "ocio_profile_version: 1\nsearch_path: .\nroles: {default: lin_rec709}\n"
                       "displays: {screen: [!<View> {name: look, colorspace: shown}]}\n"
                       "colorspaces: [!<ColorSpace> {name: lin_rec709},\n"
                       "  !<ColorSpace> {name: shown, from_reference: !<FileTransform> {src: a.cube}}]\n");
    return folder;
}

static void test_claim(const void *data)
{
    const Claim *test = data;
    if (test->plugin && pail_skip_without(test->plugin))
        return;
    g_autoptr(PailScratch) folder = folder_with_scenes();
    g_autofree char *path = g_build_filename(folder, test->file, NULL);
    g_assert_true(g_file_set_contents(path, test->bytes, (gssize)test->length, NULL));
    if (test->padded_length > 0)
        g_assert_no_errno(truncate(path, test->padded_length));
    g_autoptr(PailOutcome) outcome = run_capped(folder, 1500, "", test->arguments);
    assert_refusal(outcome, test->message);
}

/* ---- Models that multiply what they hold. In JSON, ' stands for ". */

#define GLTF(count)                                                                                          \
    "{'asset':{'version':'2.0'},'accessors':[{'componentType':5126,'type':'VEC3','count':" #count "}],"
#define CLOSED_50 "]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"
#define PRIMITIVE "{'attributes':{'POSITION':0}}"
#define INSTANCED "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}],"

static const Case models[] = {
    {"levels.gltf", "limit of 200 levels", "{'asset':", "[", 200,
     CLOSED_50 CLOSED_50 CLOSED_50 CLOSED_50 "}"},
    {"accessor.gltf", "limit of 16777216 elements",
     GLTF(16777217) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[" PRIMITIVE "]}]}", NULL, 0, NULL},
    {"instances.gltf", "the limit is 10000000", GLTF(3300) INSTANCED "'meshes':[{'primitives':[",
     PRIMITIVE ",", 3100, PRIMITIVE "]}]}"},
    {"memory.gltf", "1000 times the size of its files",
     GLTF(3000000) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[", PRIMITIVE ",", 100, PRIMITIVE "]}]}"},
    {"memory.dae", "1000 times the size of its files",
     "<COLLADA version='1.4.1'><library_geometries><geometry id='g'><mesh><source id='s'><float_array id='a' "
     "count='200000000'>0</float_array></source></mesh></geometry></library_geometries></COLLADA>",
     NULL, 0, NULL},
};

static void test_model(const void *data)
{
    const Case *test = data;
    if (pail_skip_without(PAIL_PART_IMPORTER))
        return;
    if (!can_cap_memory() && g_str_has_prefix(test->name, "memory")) {
        g_test_skip("memory cannot be capped under a sanitizer");
        return;
    }
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *text = g_strdelimit(text_of(test), "'", '"');
    pail_scratch_write(folder, test->name, text);
    g_autoptr(PailOutcome) outcome = run_capped(folder, 4096, "", test->name);
    assert_refusal(outcome, test->message);
}

/* Each prim refers to the one before it twice, so composing the stage would never end. */
static void test_time_of_a_model(void)
{
    static const Case stage = {
        .head = "#usda 1.0\nclass \"c0\" {}",
        .line = "class \"c@\" {\ndef \"a\" (references = </c^>) {}\ndef \"b\" (references = </c^>) {}\n}",
        .count = 50};
    if (pail_skip_without(PAIL_PART_USD))
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *text = text_of(&stage);
    pail_scratch_write(folder, "a.usda", text);
    g_autoptr(PailOutcome) outcome = run_capped(folder, 4096, "PAIL_IMPORT_TIMEOUT=1", "a.usda");
    assert_refusal(outcome, "stopped after 1 seconds");
}

/* ---- Paths, curves and edits */

static void test_requests(void)
{
    static const char *const cases[][2] = {
        {"Integrator \"path\" \"p\" \"int samples\" 65537" EMPTY_WORLD, "limit of 65536"},
        {"Integrator \"path\" \"p\" \"int bounces\" 129" EMPTY_WORLD, "limit of 128"},
        {"WorldBegin Curves \"linear\" [16000000 16000000] \"nonperiodic\" \"P\" [0 0 0] WorldEnd",
         "expected 32000000"},
    };
    g_autoptr(PailScratch) folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *scene = g_strconcat(START, cases[i][0], NULL);
        pail_scratch_write(folder, "scene.rib", scene);
        assert_fails(folder, 500, cases[i][1]);
    }
}

static void test_lights_of_edits(void)
{
    g_autoptr(PailScratch) folder = folder_with_scenes();
    g_autofree char *text = text_of(&(Case){.head = "EditBegin \"light\"",
                                            .line = "LightSource \"pointlight\" @",
                                            .count = 10001,
                                            .tail = "EditEnd"});
    pail_scratch_write(folder, "a", text);
    g_autoptr(PailOutcome) outcome = run_capped(folder, 500, "", "--edits=a scene.rib");
    assert_refusal(outcome, "limit of 10000 lights");
}

/* ---- The temporary folder. A limit on the size of files makes writes fail just as a full disk does. */

static void assert_names_temporary_folder(const char *folder, const char *arguments)
{
    static const char *const cases[][3] = {
        {"mkdir -p full; ulimit -f 1; TMPDIR=\"$PWD/full\"", "/full", "File too large"},
        {"TMPDIR=\"$PWD/absent\"", "/absent", "No such file or directory"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) outcome = run_capped(folder, 4096, cases[i][0], arguments);
        assert_refusal(outcome, cases[i][1]);
        pail_assert_contains(outcome->errors, cases[i][2]);
    }
}

static void test_folder_for_textures(void)
{
    g_autoptr(PailScratch) folder = folder_with_scenes();
    g_autofree char *path = g_build_filename(folder, "a", NULL);
    g_autofree char *picture =
        g_test_build_filename(G_TEST_DIST, "pictures/conformance/images/fine.tif", NULL);
    g_assert_no_errno(symlink(picture, path));
    assert_names_temporary_folder(folder, "--memory=100K " AS_TEXTURE);
}

static void test_folder_for_models(void)
{
    if (pail_skip_without(PAIL_PART_IMPORTER))
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    /* With a light, since the limit would also hit the file in memory that holds the default lighting. */
    g_autofree char *model = g_strdup(
        "{'asset':{'version':'2.0'},'meshes':[{'primitives':[" PRIMITIVE "]}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
        "'bufferViews':[{'buffer':0,'byteLength':36}],"
        "'buffers':[{'byteLength':36,'uri':'data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA'}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'}]}},"
        "'nodes':[{'mesh':0,'extensions':{'KHR_lights_punctual':{'light':0}}}]}");
    pail_scratch_write(folder, "a.gltf", g_strdelimit(model, "'", '"'));
    assert_names_temporary_folder(folder, "a.gltf");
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
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autofree char *path = g_strconcat("/limits/claim/", claims[i].name, NULL);
        g_test_add_data_func(path, &claims[i], test_claim);
    }
    add_cases("/limits/model/", models, G_N_ELEMENTS(models), test_model);
    g_test_add_func("/limits/model/time", test_time_of_a_model);
    g_test_add_func("/limits/requests", test_requests);
    g_test_add_func("/limits/lights-of-edits", test_lights_of_edits);
    g_test_add_func("/limits/temporary-folder/textures", test_folder_for_textures);
    g_test_add_func("/limits/temporary-folder/models", test_folder_for_models);
    return g_test_run();
}
