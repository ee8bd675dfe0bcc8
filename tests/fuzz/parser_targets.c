/* The targets that run one reader by itself, with no render after it. */
#include "base/strings.h"
#include "light2d/scene.h"
#include "pointcloud/cloud.h"
#include "ri/editor.h"
#include "rib/parser.h"
#include "sl/program.h"
#include "targets.h"
#include "texture/ies.h"
#include "texture/image_file.h"
#include "texture/image_format.h"
#include "texture/tiff_reader.h"

#include <tiffio.h>

/* With a zero byte after it, and no more, so that ASan sees a read beyond. */
static char *text_of(GBytes *input)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(input, &size);
    char *text = g_malloc0(size + 1);
    return size > 0 ? memcpy(text, bytes, size) : text;
}

/* A reader gives a result or a cause, and never both. */
static bool check_outcome(const void *result, const GError *error)
{
    g_assert_true(!result == !!error);
    return result;
}

/* ---- RIB's syntax, in text, binary or gzip */

static void add_rib_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    fuzz_bench_add_files(bench, seeds, "{pictures/conformance,pictures/inputs/rib,fuzz/seeds}/*.rib");
}

static void add_binary_rib_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    fuzz_bench_add_files(bench, seeds, "pictures/inputs/rib/same-{binary,gzip}.rib");
}

static bool run_rib(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    int errors = 0;
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(fuzz_check_diagnostic, &errors);
    PailRibSource source = {-1, g_bytes_get_data(input, NULL), g_bytes_get_size(input)};
    g_autoptr(PailRibParser) parser = pail_rib_parser_new(
        source, "input.rib", &(PailRibListener){.diagnostics = diagnostics, .threads = 1});
    for (const PailRequest *request; (request = pail_rib_parser_next(parser));) {
        for (int i = 0; i < request->argument_count; i++) {
            const PailArgument *argument = &request->arguments[i];
            for (int j = 0; j < argument->count; j++)
                g_assert_true(argument->is_text ? strlen(argument->strings[j]) <= source.length << 10
                                                : isfinite(argument->numbers[j]));
        }
    }
    return errors == 0;
}

/* ---- RIB's meaning, as far as a frame; and edits of one */

typedef struct {
    PailJob job;
    const char *files[2];
    int errors;
    PailDiagnostics *diagnostics;
    PailSceneReader *reader;
    PailFrame *frame; /* the last */
} Scene;

static void keep_frame(void *user, PailFrame *frame)
{
    Scene *scene = user;
    g_clear_pointer(&scene->frame, pail_frame_unref);
    scene->frame = pail_frame_ref(frame);
}

static void skip_make(G_GNUC_UNUSED void *user, G_GNUC_UNUSED const PailMakeRequest *request)
{
}

static void read_scene(Scene *scene, const FuzzBench *bench, const char *path)
{
    *scene = (Scene){.files = {path}};
    scene->job = (PailJob){
        .size = sizeof(PailJob), .files = scene->files, .directory = bench->scratch, .interactive = true};
    scene->diagnostics = pail_diagnostics_new(fuzz_check_diagnostic, &scene->errors);
    PailSceneSink sink = {.frame = keep_frame,
                          .make = skip_make,
                          .user = scene,
                          .diagnostics = scene->diagnostics,
                          .threads = 1};
    scene->reader = pail_scene_reader_new(&scene->job, &sink);
    pail_scene_reader_run(scene->reader);
}

static bool run_scene(FuzzBench *bench, GBytes *input)
{
    g_autofree char *path = fuzz_bench_save(bench, "input.rib", input);
    Scene scene;
    read_scene(&scene, bench, path);
    g_clear_pointer(&scene.frame, pail_frame_unref);
    pail_scene_reader_free(scene.reader);
    pail_diagnostics_free(scene.diagnostics);
    return scene.errors == 0;
}

/* It is read once, and each input edits a copy of its world. */
static Scene edited;

static void add_edits_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    g_autofree char *path = g_build_filename(bench->tests, "fuzz", "seeds", "edited.rib", NULL);
    if (!edited.reader)
        read_scene(&edited, bench, pail_intern(path));
    g_assert_nonnull(edited.frame);
    fuzz_bench_add_files(bench, seeds, "fuzz/seeds/edits/*.rib");
}

static bool run_edits(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    int errors_before = pail_diagnostics_error_count(edited.diagnostics);
    g_autofree char *text = text_of(input);
    g_autoptr(PailWorld) world = pail_world_copy(edited.frame->world);
    g_autoptr(PailEditor) editor = pail_editor_new(edited.reader);
    pail_editor_apply(editor, world, "edits.rib", text, NULL, NULL);
    pail_frame_unref(pail_frame_new(world, edited.frame));
    pail_diagnostics_forget_file(edited.diagnostics, pail_intern_static("edits.rib"));
    return pail_diagnostics_error_count(edited.diagnostics) == errors_before;
}

/* ---- The shading language, as far as a typed tree, or on to a program */

static void add_rsl_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    fuzz_bench_add_files(bench, seeds, "{fuzz/seeds,pictures/conformance/shaders,pictures/inputs/sl}/*.sl");
}

static bool compile(GBytes *input, bool lowers)
{
    int errors = 0;
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(fuzz_check_diagnostic, &errors);
    g_autofree char *text = text_of(input);
    g_autoptr(PailShader) shader =
        pail_shader_compile_text("input.sl", text, &(PailCompileOptions){.diagnostics = diagnostics});
    g_autoptr(PailProgram) program =
        shader && lowers ? pail_program_new(shader, &(PailSpecialisation){0}, diagnostics) : NULL;
    g_assert_true((lowers ? program != NULL : shader != NULL) || errors > 0);
    return errors == 0;
}

static bool compile_with_own_strings(GBytes *input, bool lowers)
{
    PailStringSet *strings = pail_string_set_new(NULL);
    PailOpenStringSet *held = pail_string_set_open(strings);
    bool fine = compile(input, lowers);
    pail_string_set_close(held);
    pail_string_set_free(strings);
    return fine;
}

static bool run_rsl(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    return compile_with_own_strings(input, false);
}

static bool run_rsl_program(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    return compile_with_own_strings(input, true);
}

/* ---- 2D scenes */

static void add_light2d_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    fuzz_bench_add_files(bench, seeds, "../scenes/*.light2d");
}

static bool run_light2d(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    static const PailObserver observer = {.size = sizeof observer, .diagnostic = fuzz_check_diagnostic};
    int errors = 0;
    g_autofree char *text = text_of(input);
    g_autoptr(Light2dScene) scene =
        light2d_scene_parse(text, g_bytes_get_size(input),
                            &(Light2dLog){.observer = &observer, .user = &errors, .file = "input.light2d"});
    g_assert_true(!scene == (errors > 0));
    return scene;
}

/* ---- TIFF, whole and by regions, and zfiles */

typedef struct {
    int bits, channels, format, photometric, planes, compression;
    bool tiled;
} TiffLayout;

static GBytes *tiff_new(const FuzzBench *bench, const TiffLayout *layout)
{
    enum { SIDE = 4, TILE = 16 };
    g_autofree char *path = g_build_filename(bench->scratch, "seed.tif", NULL);
    TIFF *tiff = TIFFOpen(path, "w");
    const int tags[][2] = {{TIFFTAG_IMAGEWIDTH, SIDE},
                           {TIFFTAG_IMAGELENGTH, SIDE},
                           {TIFFTAG_BITSPERSAMPLE, layout->bits},
                           {TIFFTAG_SAMPLESPERPIXEL, layout->channels},
                           {TIFFTAG_SAMPLEFORMAT, layout->format},
                           {TIFFTAG_PHOTOMETRIC, layout->photometric},
                           {TIFFTAG_PLANARCONFIG, layout->planes},
                           {TIFFTAG_COMPRESSION, layout->compression},
                           {TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT},
                           {layout->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, TILE},
                           {TIFFTAG_TILEWIDTH, TILE}};
    for (size_t i = 0; i < G_N_ELEMENTS(tags) - !layout->tiled; i++)
        TIFFSetField(tiff, tags[i][0], tags[i][1]);
    uint16_t values[TILE * TILE * 8] = {1, 500, 60000};
    if (layout->photometric == PHOTOMETRIC_PALETTE)
        TIFFSetField(tiff, TIFFTAG_COLORMAP, values, values, values);
    for (int i = 0; i < (layout->planes == PLANARCONFIG_SEPARATE ? layout->channels : 1); i++)
        g_assert_cmpint(layout->tiled ? TIFFWriteEncodedTile(tiff, i, values, TIFFTileSize(tiff))
                                      : TIFFWriteEncodedStrip(tiff, i, values, TIFFStripSize(tiff)),
                        >, 0);
    TIFFClose(tiff);
    return pail_scratch_read(bench->scratch, "seed.tif");
}

static void add_texture_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    static const TiffLayout layouts[] = {
        {8, 3, SAMPLEFORMAT_UINT, PHOTOMETRIC_RGB, PLANARCONFIG_CONTIG, COMPRESSION_NONE, false},
        {16, 3, SAMPLEFORMAT_UINT, PHOTOMETRIC_RGB, PLANARCONFIG_SEPARATE, COMPRESSION_LZW, false},
        {32, 1, SAMPLEFORMAT_IEEEFP, PHOTOMETRIC_MINISBLACK, PLANARCONFIG_CONTIG, COMPRESSION_PACKBITS, true},
        {16, 3, SAMPLEFORMAT_IEEEFP, PHOTOMETRIC_RGB, PLANARCONFIG_SEPARATE, COMPRESSION_PACKBITS, true},
        {4, 1, SAMPLEFORMAT_UINT, PHOTOMETRIC_PALETTE, PLANARCONFIG_CONTIG, COMPRESSION_NONE, false},
        {1, 1, SAMPLEFORMAT_UINT, PHOTOMETRIC_MINISWHITE, PLANARCONFIG_CONTIG, COMPRESSION_NONE, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        g_ptr_array_add(seeds, tiff_new(bench, &layouts[i]));
    static const char pixar[8 + 128 + 8] = "\xab\x67\x08\x2f\x02\x00\x01";
    static const char aqsis[24 + 128 + 8] = "Aqsis ZFile1.8.2\x02\x00\x00\x00\x01";
    g_ptr_array_add(seeds, g_bytes_new_static(pixar, sizeof pixar));
    g_ptr_array_add(seeds, g_bytes_new_static(aqsis, sizeof aqsis));
    fuzz_bench_add_files(bench, seeds, "released/*/straight-alpha.tx");
}

static void read_corners(const char *path)
{
    g_autoptr(PailTiffReader) reader = pail_tiff_reader_open(path, NULL);
    int sizes[PAIL_TEXTURE_MAX_LEVELS][2];
    int count = reader ? pail_tiff_reader_find_levels(reader, sizes, NULL) : 0;
    for (int level = 0; level < count; level++) {
        PailTextureInfo info = *pail_tiff_reader_info(reader);
        info.width = MIN(sizes[level][0], 3);
        info.height = MIN(sizes[level][1], 3);
        g_autoptr(PailImage) part = pail_image_new(&info, NULL);
        PailTexelRegion region = {sizes[level][0] - info.width, sizes[level][1] - info.height, info.width,
                                  info.height};
        pail_tiff_reader_read_region(reader, level, region, part, NULL);
    }
}

static bool run_texture(FuzzBench *bench, GBytes *input)
{
    g_autofree char *path = fuzz_bench_save(bench, "input.tx", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PailImage) image = pail_image_read(path, (const char *[]){NULL}, &error);
    if (image)
        read_corners(path);
    return check_outcome(image, error);
}

/* ---- IES profiles */

static void add_ies_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    fuzz_bench_add_files(bench, seeds, "fuzz/seeds/*.ies");
}

static bool run_ies(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    g_autofree char *text = text_of(input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PailIesProfile) profile = pail_ies_parse(text, g_bytes_get_size(input), &error);
    g_autoptr(PailImage) map = profile ? pail_ies_draw_map(profile, 12, 12, &error) : NULL;
    for (int i = 0; map && i < map->info.width * map->info.height; i++)
        g_assert_cmpfloat_with_epsilon(((const float *)map->texels)[i], 0.5, 0.501);
    return check_outcome(map, error);
}

/* ---- Point clouds */

static void add_cloud_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    PailCloudChannel channels[] = {{"_area", PAIL_TYPE_FLOAT, 1, 7}, {"_radiosity", PAIL_TYPE_COLOR, 3, 8}};
    float records[2][11] = {{0, 0, 2, 0, 0, 1, 0.5f, 1, 1, 1, 1}, {1, 0, 2, 0, 0, 0, 0.25f, 1, 0, 0.5f, 1}};
    g_autofree char *path = g_build_filename(bench->scratch, "seed.ptc", NULL);
    g_assert_true(pail_point_cloud_write(&(PailPointCloud){channels, 2, records[0], 11, 2}, path, NULL));
    g_ptr_array_add(seeds, pail_scratch_read(bench->scratch, "seed.ptc"));
}

static bool run_cloud(FuzzBench *bench, GBytes *input)
{
    g_autofree char *path = fuzz_bench_save_cloud(bench, "input.ptc", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PailPointCloud) cloud = pail_point_cloud_read(path, &error);
    for (int i = 0; cloud && i < cloud->count * cloud->record_width; i++)
        g_assert_true(isfinite(cloud->records[i]));
    return check_outcome(cloud, error);
}

const FuzzTarget fuzz_parser_targets[] = {
    {"rib", true, add_rib_seeds, run_rib},
    {"binary-rib", false, add_binary_rib_seeds, run_rib},
    {"scene", true, add_rib_seeds, run_scene},
    {"edits", true, add_edits_seeds, run_edits},
    {"rsl", true, add_rsl_seeds, run_rsl},
    {"rsl-program", true, add_rsl_seeds, run_rsl_program},
    {"light2d", true, add_light2d_seeds, run_light2d},
    {"stream", false, fuzz_stream_add_seeds, fuzz_stream_run},
    {"texture", false, add_texture_seeds, run_texture},
    {"ies", true, add_ies_seeds, run_ies},
    {"cloud", false, add_cloud_seeds, run_cloud},
    {0},
};
