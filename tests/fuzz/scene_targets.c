/* The targets that end in a render: RIB, RSL, 2D scenes, textures and point clouds. */
#include <glib/gstdio.h>
#include <glob.h>

#include "targets.h"

/* `pattern` starts at tests/. */
static void add_files(const FuzzBench *bench, GPtrArray *seeds, const char *pattern)
{
    g_autofree char *whole = g_build_filename(bench->tests, pattern, NULL);
    glob_t found;
    g_assert_cmpint(glob(whole, GLOB_BRACE, NULL, &found), ==, 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *contents = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(found.gl_pathv[i], &contents, &size, NULL));
        g_ptr_array_add(seeds, g_bytes_new_take(contents, size));
    }
    globfree(&found);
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

static char *save(const FuzzBench *bench, const char *name, GBytes *input)
{
    char *path = g_build_filename(bench->scratch, name, NULL);
    gsize size = 0;
    const char *bytes = g_bytes_get_data(input, &size);
    g_unlink(path); /* with no flags, GLib 2.74 leaves the end of a longer file */
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

static void check_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    g_assert_true(g_utf8_validate(diagnostic->message, -1, NULL));
    g_assert_cmpint(diagnostic->line, >=, 0);
    if (diagnostic->severity == PAIL_SEVERITY_ERROR)
        g_atomic_int_inc((int *)user);
}

/* A render fails if, and only if, it says why. */
static bool render(FuzzBench *bench, const char *name, GBytes *input)
{
    static const PailObserver observer = {.size = sizeof observer, .diagnostic = check_diagnostic};
    g_autofree char *path = save(bench, name, input);
    int errors = 0;
    bool fine = fuzz_render(bench, path, &observer, &errors);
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
    g_autoptr(PailRender) maker = pail_render_new(bench->host, &job, NULL, NULL, NULL, NULL);
    g_assert_true(pail_render_run(maker));
}

/* ---- RIB, in ASCII, binary or gzip */

static void add_rib_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    add_files(bench, seeds, "{pictures/conformance,pictures/inputs/rib,fuzz/seeds,../scenes}/*.rib");
    quicken(seeds, "^ *Format .*", "Format 8 6 1");
    quicken(seeds, "^ *PixelSamples .*", "PixelSamples 2 2");
    quicken(seeds, "^ *ShadingRate .*", "ShadingRate 1");
}

static bool run_rib(FuzzBench *bench, GBytes *input)
{
    return render(bench, "input.rib", input);
}

const FuzzTarget fuzz_rib = {"rib", true, add_rib_seeds, run_rib};

/* ---- RSL */

static void add_rsl_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    make_pictures(bench);
    add_files(bench, seeds,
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
    g_free(save(bench, "input.sl", input));
    g_autofree char *rib =
        g_strdup_printf("Display \"a\" \"null\" \"rgba\" PixelSamples 1 1 Projection \"perspective\"\n"
                        "Attribute \"visibility\" \"int trace\" 1 Surface \"plastic\" %s\n"
                        "LightSource \"pointlight\" 1 Translate 0 0 2 Sphere 1 -1 1 360\n"
                        "Polygon \"P\" [0 0 0 3 0 0 0 3 0] Points \"P\" [-2 0 0] WorldEnd\n",
                        request_for(input));
    return render_text(bench, rib);
}

const FuzzTarget fuzz_rsl = {"rsl", true, add_rsl_seeds, run_rsl};

/* ---- 2D scenes */

static void add_light2d_seeds(FuzzBench *bench, GPtrArray *seeds)
{
    add_files(bench, seeds, "../scenes/*.light2d");
    quicken(seeds, "^samples=.*", "samples=4");
}

static bool run_light2d(FuzzBench *bench, GBytes *input)
{
    return render(bench, "input.light2d", input);
}

const FuzzTarget fuzz_light2d = {"light2d", true, add_light2d_seeds, run_light2d};

/* ---- Textures, in each format and for each kind of lookup */

static void add_texture_seeds(FuzzBench *bench, GPtrArray *seeds)
{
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
    g_free(save(bench, "input.tx", input));
    pail_scratch_write(
        bench->scratch, "lookups.sl",
        "surface lookups(string map = \"input.tx\") { string type; textureinfo(map, \"type\", type);"
        "if (type == \"shadow\") Ci = shadow(map, P);"
        "else Ci = color texture(map, 9 * u, v * v) + color environment(map, N); }");
    return render_text(bench,
                       "Display \"a\" \"null\" \"rgba\" PixelSamples 1 1 WorldBegin Surface \"lookups\"\n"
                       "Translate 0 0 2 Sphere 1 -1 1 360 WorldEnd");
}

const FuzzTarget fuzz_texture = {"texture", false, add_texture_seeds, run_texture};

/* ---- Point clouds, for lookups and for rays */

#define CLOUD_SCENE(surface)                                                                                 \
    "Display \"a\" \"null\" \"rgba\" Format 8 6 1 PixelSamples 1 1 WorldBegin Surface " surface              \
    " Translate 0 0 2 "                                                                                      \
    "Disk 0 1 90 WorldEnd"

static void add_cloud_seeds(FuzzBench *bench, GPtrArray *seeds)
{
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

/* The checksum is put right, or no changed number would get past it. */
static bool run_cloud(FuzzBench *bench, GBytes *input)
{
    gsize size = 0, digest_size = 16;
    guint8 *bytes = g_bytes_unref_to_data(g_bytes_ref(input), &size);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    if (size > digest_size) {
        g_checksum_update(checksum, bytes, (gssize)(size - digest_size));
        g_checksum_get_digest(checksum, bytes + size - digest_size, &digest_size);
    }
    g_autoptr(GBytes) sealed = g_bytes_new_take(bytes, size);
    g_free(save(bench, "input.ptc", sealed));
    pail_scratch_write(
        bench->scratch, "gatherer.sl",
        "surface gatherer() { texture3d(\"input.ptc\", P, N, \"_radiosity\", Ci);"
        "Ci += indirectdiffuse(P + N, -N, 0, \"filename\", \"input.ptc\", \"maxsolidangle\", 1); }");
    return render_text(bench, CLOUD_SCENE("\"gatherer\""));
}

const FuzzTarget fuzz_cloud = {"cloud", false, add_cloud_seeds, run_cloud};
