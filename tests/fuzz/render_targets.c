/* The targets that end in a render: RIB, RSL, 2D scenes, textures and point clouds. */
#include <time.h>

#include "targets.h"

/* Seconds of processor time, so that a busy machine changes nothing. */
#define PATIENCE 0.3
#define DEAFNESS 10.0

enum { GLANCE_MICROSECONDS = 50 * 1000 };

/* Its plugins are loaded with the seeds, so that libFuzzer knows of their code from the start. */
static PailHost *host;

static void start_host(const FuzzBench *bench)
{
    if (host)
        return;
    /* Framebuffers are skipped; even if that fails, no viewer is within reach. */
    g_setenv("XDG_RUNTIME_DIR", bench->scratch, true);
    g_unsetenv("DISPLAY");
    g_unsetenv("WAYLAND_DISPLAY");
    host = pail_host_new();
    g_assert_nonnull(pail_host_find_renderer(host, "a.rib", NULL));
    g_assert_nonnull(pail_host_find_renderer(host, "a.light2d", NULL));
}

typedef struct {
    FuzzBench *bench;
    PailRender *render;
    GAsyncQueue *finished;
} Watchdog;

/* A scene may rightly ask for hours of work. What must never happen is that a cancel goes unheard. */
static void *watch(void *user)
{
    const Watchdog *watchdog = user;
    clock_t start = clock();
    while (!g_async_queue_timeout_pop(watchdog->finished, GLANCE_MICROSECONDS)) {
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        g_assert_cmpfloat(seconds, <, DEAFNESS);
        if (seconds > PATIENCE) {
            watchdog->bench->cancelled = true;
            pail_render_cancel(watchdog->render);
        }
    }
    return NULL;
}

/* Renders a tiny picture of `file`, and cancels it if it takes long. False after an error. */
static bool render_file(FuzzBench *bench, const char *file, const PailObserver *observer, void *user)
{
    g_autoptr(PailScratch) outputs = pail_scratch_new();
    g_autofree char *directory = g_build_filename(bench->tests, "pictures", "conformance", NULL);
    PailJob job = {
        .size = sizeof job,
        .files = (const char *[]){file, NULL},
        .directory = directory,
        .output_folder = outputs,
        .width = 8,
        .height = 6,
        .threads = 1,
        .bucket_size = 4,
        .record_overlays = true,
    };
    PailRouting routing = {.size = sizeof routing, .skip_framebuffers = true, .skip_statistics = true};
    g_autoptr(PailRender) render = pail_render_new(host, &job, &routing, observer, user, NULL);
    g_assert_nonnull(render);

    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Watchdog watchdog = {bench, render, finished};
    bench->cancelled = false;
    GThread *thread = g_thread_new("watchdog", watch, &watchdog);
    bool fine = pail_render_run(render);
    g_async_queue_push(finished, &watchdog);
    g_thread_join(thread);
    return fine;
}

/* Rewrites the lines of the seeds that would make them slow. */
static void quicken(GPtrArray *seeds, const char *line, const char *replacement)
{
    g_autoptr(GRegex) slow = g_regex_new(line, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < seeds->len; i++) {
        const char *text = g_bytes_get_data(seeds->pdata[i], NULL);
        if (strlen(text) < g_bytes_get_size(seeds->pdata[i]))
            continue;
        char *quick = g_regex_replace_literal(slow, text, -1, 0, replacement, 0, NULL);
        g_bytes_unref(seeds->pdata[i]);
        seeds->pdata[i] = g_bytes_new_take(quick, strlen(quick));
    }
}

/* A render fails if, and only if, it says why. */
static bool render(FuzzBench *bench, const char *name, GBytes *input)
{
    static const PailObserver observer = {.size = sizeof observer, .diagnostic = fuzz_check_diagnostic};
    g_autofree char *path = fuzz_bench_save(bench, name, input);
    int errors = 0;
    bool fine = render_file(bench, path, &observer, &errors);
    g_assert_cmpint(fine, ==, errors == 0);
    return fine;
}

static bool render_text(FuzzBench *bench, const char *rib)
{
    g_autoptr(GBytes) scene = g_bytes_new(rib, strlen(rib));
    return render(bench, "scene.rib", scene);
}

/* Small pictures of each format, beside the input. */
static void make_pictures(FuzzBench *bench)
{
    static const char scene[] = "Format 8 6 1 Display \"a.tif\" \"tiff\" \"rgba\" \"compression\" \"none\"\n"
                                "Display \"+b.tif\" \"tiff\" \"rgbz\" Display \"+c.png\" \"png\" \"rgb\"\n"
                                "Display \"+d.z\" \"zfile\" \"z\" Display \"+e.shd\" \"shadow\" \"z\"\n"
                                "WorldBegin Translate 0 0 2 Sphere 1 -1 1 360 WorldEnd\n"
                                "MakeTexture \"a.tif\" \"f.tx\" \"clamp\" \"periodic\" \"box\" 1 1\n";
    const char *folder = bench->scratch;
    pail_scratch_write(folder, "scene.rib", scene);
    g_autofree char *path = g_build_filename(folder, "scene.rib", NULL);
    PailJob job = {.size = sizeof job, .files = (const char *[]){path, NULL}, .directory = folder};
    g_autoptr(PailRender) maker = pail_render_new(host, &job, NULL, NULL, NULL, NULL);
    g_assert_true(pail_render_run(maker));
}

/* ---- RIB, in ASCII, binary or gzip */

static void add_rib_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    start_host(bench);
    fuzz_bench_add_files(bench, seeds,
                         "{pictures/conformance,pictures/inputs/rib,fuzz/seeds,../scenes}/*.rib");
    quicken(seeds, "^ *Format .*", "Format 8 6 1");
    quicken(seeds, "^ *PixelSamples .*", "PixelSamples 2 2");
    quicken(seeds, "^ *ShadingRate .*", "ShadingRate 1");
}

static bool run_rib(FuzzBench *bench, GBytes *input)
{
    return render(bench, "input.rib", input);
}

/* ---- RSL */

static void add_rsl_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    start_host(bench);
    make_pictures(bench);
    fuzz_bench_add_files(
        bench, seeds,
        "{fuzz/seeds,pictures/conformance/shaders,pictures/inputs/sl,../core/shaders,../scenes/"
        "shaders}/*.sl");
}

/* The request that would take a shader with this source. */
static const char *request_for(GBytes *source)
{
    static const char *const requests[][2] = {
        {"\nlight ", "WorldBegin LightSource \"input\" 2"},
        {"\ndisplacement ", "WorldBegin Displacement \"input\""},
        {"\nvolume ", "WorldBegin Atmosphere \"input\""},
        {"\nimager ", "Imager \"input\" WorldBegin"},
    };
    gsize size = 0;
    const char *bytes = g_bytes_get_data(source, &size);
    g_autofree char *text = g_strdup_printf("\n%.*s", (int)size, size ? bytes : "");
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        if (strstr(text, requests[i][0]))
            return requests[i][1];
    return "WorldBegin Surface \"input\"";
}

static bool run_rsl(FuzzBench *bench, GBytes *input)
{
    g_free(fuzz_bench_save(bench, "input.sl", input));
    g_autofree char *rib =
        g_strdup_printf("Display \"a\" \"null\" \"rgba\" PixelSamples 1 1 Projection \"perspective\"\n"
                        "Attribute \"visibility\" \"int trace\" 1 Surface \"plastic\" %s\n"
                        "LightSource \"pointlight\" 1 Translate 0 0 2 Sphere 1 -1 1 360\n"
                        "Polygon \"P\" [0 0 0 3 0 0 0 3 0] Points \"P\" [-2 0 0] WorldEnd\n",
                        request_for(input));
    return render_text(bench, rib);
}

/* ---- 2D scenes */

static void add_light2d_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    start_host(bench);
    fuzz_bench_add_files(bench, seeds, "../scenes/*.light2d");
    quicken(seeds, "^samples=.*", "samples=4");
}

static bool run_light2d(FuzzBench *bench, GBytes *input)
{
    return render(bench, "input.light2d", input);
}

/* ---- Textures, in each format and for each kind of lookup */

static void add_texture_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    start_host(bench);
    make_pictures(bench);
    static const char *const names[] = {"a.tif", "b.tif", "c.png", "d.z", "e.shd", "f.tx"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_ptr_array_add(seeds, pail_scratch_read(bench->scratch, names[i]));
    static const char radiance[] = "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X "
                                   "8\n\x02\x02\x00\x08\x88\x80\x88\x40\x01\x10\x87\x20\x88\x81";
    g_ptr_array_add(seeds, g_bytes_new_static(radiance, sizeof radiance - 1));
}

static bool run_texture(FuzzBench *bench, GBytes *input)
{
    g_free(fuzz_bench_save(bench, "input.tx", input));
    pail_scratch_write(
        bench->scratch, "lookups.sl",
        "surface lookups(string map = \"input.tx\") { string type; textureinfo(map, \"type\", type);"
        "if (type == \"shadow\") Ci = shadow(map, P);"
        "else Ci = color texture(map, 9 * u, v * v) + color environment(map, N); }");
    return render_text(bench,
                       "Display \"a\" \"null\" \"rgba\" PixelSamples 1 1 WorldBegin Surface \"lookups\"\n"
                       "Translate 0 0 2 Sphere 1 -1 1 360 WorldEnd");
}

/* ---- Point clouds, for lookups and for rays */

#define CLOUD_SCENE(surface)                                                                                 \
    "Display \"a\" \"null\" \"rgba\" Format 8 6 1 PixelSamples 1 1 WorldBegin Surface " surface              \
    " Translate 0 0 2 "                                                                                      \
    "Disk 0 1 90 WorldEnd"

static void add_cloud_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    start_host(bench);
    pail_scratch_write(
        bench->scratch, "baker.sl",
        "surface baker() { bake3d(\"a.ptc\", \"\", P, N, \"_area\", area(P), \"_radiosity\", Cs); }");
    static const char *const scenes[] = {CLOUD_SCENE("\"baker\" ShadingRate 99"),
                                         CLOUD_SCENE("\"baker\" ShadingRate 0.2")};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(PailPicture) picture =
            pail_picture_render_text(scenes[i], &(PailJob){.directory = bench->scratch});
        g_ptr_array_add(seeds, pail_scratch_read(picture->folder, "a.ptc"));
    }
}

static bool run_cloud(FuzzBench *bench, GBytes *input)
{
    g_free(fuzz_bench_save_cloud(bench, "input.ptc", input));
    pail_scratch_write(
        bench->scratch, "gatherer.sl",
        "surface gatherer() { texture3d(\"input.ptc\", P, N, \"_radiosity\", Ci);"
        "Ci += indirectdiffuse(P + N, -N, 0, \"filename\", \"input.ptc\", \"maxsolidangle\", 1); }");
    return render_text(bench, CLOUD_SCENE("\"gatherer\""));
}

const FuzzTarget fuzz_render_targets[] = {
    {"render-rib", true, add_rib_seeds, run_rib},
    {"render-rsl", true, add_rsl_seeds, run_rsl},
    {"render-light2d", true, add_light2d_seeds, run_light2d},
    {"render-texture", false, add_texture_seeds, run_texture},
    {"render-cloud", false, add_cloud_seeds, run_cloud},
    {0},
};
