/* Hider "raytrace": it sees what REYES sees, refines to the bits of a batch render, and can be inspected. */
#include "harness.h"

#include <float.h>
#include <math.h>

#define FORMAT "Display \"out.tif\" \"file\" \"rgbaz\" Format 32 24 1 Shutter 0 1 "
#define LENS "Projection \"perspective\" \"fov\" 40 "
#define RAYS "Hider \"raytrace\" "
#define MOVE(from, to) "MotionBegin [0 1] " from " " to " MotionEnd "
#define WORLD "WorldBegin Surface \"constant\" Translate 0 0 6 "
#define SQUARE "Polygon \"P\" [-1 -1 0  1 -1 0  1 1 0  -1 1 0] "
#define TILTED "Rotate 20 0 0 1 Rotate 50 0 1 0 Color [1 .5 .25] " SQUARE
#define FAR_GREEN "AttributeBegin Color [0 1 0] Translate .5 0 2 " SQUARE "AttributeEnd "
#define LAMP(intensity) "LightSource \"pointlight\" 1 \"from\" [-2 3 -3] \"intensity\" " #intensity " "
#define CORNER                                                                                               \
    "Attribute \"identifier\" \"name\" \"wall\" Surface \"matte\" Color [.8 .4 .2] Disk 1 9 360 "            \
    "Attribute \"identifier\" \"name\" \"ball\" Surface \"plastic\" Color [.3 .6 .9] "
#define BALL "Sphere 1 -1 1 360 WorldEnd"
#define PATHS "Integrator \"path\" \"int bounces\" 2 "

enum { WIDTH = 32, HEIGHT = 24, ALPHA = 3, DEPTH = 4 };

/* ---- What the camera sees */

static void test_sees_what_reyes_sees(const void *scene)
{
    g_autofree char *reyes_rib = g_strconcat(FORMAT "PixelSamples 12 12 ", scene, "WorldEnd", NULL);
    g_autofree char *rays_rib = g_strconcat(FORMAT RAYS, scene, "WorldEnd", NULL);
    g_autoptr(PailPicture) reyes = pail_picture_render_text(reyes_rib, NULL);
    g_autoptr(PailPicture) rays = pail_picture_render_text(rays_rib, &(PailJob){.samples = 128});
    g_assert_cmpstr(rays->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(reyes, ALPHA), >, 0.02);
    for (int channel = 0; channel <= ALPHA; channel++) {
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(rays, channel), pail_picture_mean(reyes, channel),
                                       0.002);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                g_assert_cmpfloat_with_epsilon(pail_picture_at(rays, x, y)[channel],
                                               pail_picture_at(reyes, x, y)[channel], 0.1);
    }
}

static void test_any_count_of_samples_covers_fully(void)
{
    for (int samples = 1; samples <= 19; samples += 2) {
        g_autoptr(PailPicture) picture =
            pail_picture_render_text(FORMAT RAYS "PixelFilter \"blackman-harris\" 3 3 " LENS WORLD
                                                 "Color [.25 .5 1] Scale 9 9 9 " SQUARE "WorldEnd",
                                     &(PailJob){.samples = samples});
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                const float *pixel = pail_picture_at(picture, x, y);
                g_assert_cmpfloat(pixel[0], ==, 0.25f);
                g_assert_cmpfloat(pixel[ALPHA], ==, 1);
                g_assert_cmpfloat_with_epsilon(pixel[DEPTH], 6, 1e-4);
            }
        }
        /* The filter's apron is one pixel, and no sample is taken twice. */
        g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.frames[0].samples_taken"), ==,
                          (WIDTH + 2) * (HEIGHT + 2) * samples);
    }
}

static void test_depth_filters(void)
{
    g_autoptr(PailPicture) nearest =
        pail_picture_render_text(FORMAT RAYS LENS WORLD FAR_GREEN SQUARE "WorldEnd", NULL);
    g_autoptr(PailPicture) farthest = pail_picture_render_text(
        FORMAT "Hider \"raytrace\" \"depthfilter\" \"max\" " LENS WORLD FAR_GREEN SQUARE "WorldEnd", NULL);
    /* The near square's right edge is at x = 21.5. */
    g_assert_cmpfloat_with_epsilon(pail_picture_at(nearest, 21, 12)[DEPTH], 6, 1e-4);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(farthest, 21, 12)[DEPTH], 8, 1e-4);
    g_assert_cmpfloat(pail_picture_at(nearest, 0, 0)[DEPTH], ==, FLT_MAX);
}

static void test_shaders_filter_over_a_cell(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "footprint.sl", "surface footprint() { Oi = 1; Ci = sqrt(area(P)); }");
    for (int side = 1; side <= 4; side *= 2) {
        g_autoptr(PailPicture) picture =
            pail_picture_render_text(FORMAT RAYS LENS WORLD "Surface \"footprint\" " SQUARE "WorldEnd",
                                     &(PailJob){.directory = folder, .samples = side * side});
        double pixel = 6 * 2 * tan(G_PI / 9) / HEIGHT;
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 16, 12)[0] * side, pixel, 0.01 * pixel);
    }
}

/* ---- The same bits */

static void test_stable(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        FORMAT RAYS PATHS "Integrator \"path\" \"int samples\" 19 DepthOfField 1 0.3 5 " LENS MOVE(
            "Rotate 0 0 1 0", "Rotate 3 0 1 0") WORLD LAMP(20)
            CORNER MOVE("Translate 0 0 0", "Translate 1 0 0") BALL,
        NULL);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.05);
}

/* Buckets decide which hits share a grid, and so whether a branch leaves `x` uniform. */
static void test_uniform_by_chance(void)
{
    static const char *const colours[] = {
        "pow(s + 0.3, 3 + 2.5 * x)",
        "specular(n, -normalize(I), 0.5 + x)",
        "mix(s, 1 / x, x)",
        "trace(P, n, \"samplecone\", 0.3 * x, \"samples\", 7)",
        "occlusion(P, n, 2 + 3 * x)",
        "float texture(\"map.tif\"[2 * x], s, t)",
        "color texture(\"map.tif\"[2], s, t, \"fill\", x)",
        "color texture(x > 0 ? \"map.tif\" : \"./map.tif\", s, t)",
        "0; gather(\"illuminance\", P, n, 0.4, 2 + 3 * x) Ci += 0.2",
    };
    g_autoptr(PailPicture) map =
        pail_picture_render_text("Display \"map.tif\" \"file\" \"rgb\" Format 4 4 1 WorldBegin Color [0.9 "
                                 "0.5 0.2] Surface \"constant\" "
                                 "Disk 1 9 360 WorldEnd",
                                 NULL);
    const PailScratch *folder = map->folder;
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
        g_autofree char *source =
            g_strdup_printf("surface halves() { normal n = faceforward(normalize(N), I); float x = 0;"
                            " if (xcomp(P) > 0.2) x = 1; Oi = 1; Ci = %s; }",
                            colours[i]);
        pail_scratch_write(folder, "halves.sl", source);
        g_test_message("%s", colours[i]);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
            "Format 32 16 1 Hider \"raytrace\" PixelSamples 1 1 WorldBegin LightSource \"distantlight\" 1 "
            "Attribute \"visibility\" \"trace\" 1 AttributeBegin Surface \"constant\" Color [0.3 0.7 0.9] "
            "Disk -1 1.5 360 AttributeEnd Surface \"halves\" Translate 0 0 5 Sphere 3 -3 3 360 WorldEnd",
            &(PailJob){.directory = folder});
        g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.01);
    }
}

#define BY_HALF(setting) "float x = 0; if (xcomp(" setting ") > 0.2) x = 1; "

/* Fails unless the ball with the "mixed" shaders is stable, and looks as it does with those of "apart". */
static void assert_same_halves(const char *folder, const char *options, const char *lights)
{
    g_autoptr(PailPicture) mixed = NULL;
    for (int apart = 0; apart < 2; apart++) {
        const char *name = apart ? "apart" : "mixed";
        g_autoptr(GString) rib = g_string_new(NULL);
        g_string_printf(rib,
                        "Format 32 16 1 " RAYS "PixelSamples 1 1 %s WorldBegin %s "
                        "Attribute \"visibility\" \"trace\" 1 \"transmission\" \"opaque\" AttributeBegin "
                        "Surface \"labels\" "
                        "Attribute \"grouping\" \"membership\" \"disk\" Disk -1 3 360 AttributeEnd "
                        "Surface \"NAME\" Translate 0 0 5 Sphere 3 -3 3 360 WorldEnd",
                        options, lights);
        g_string_replace(rib, "NAME", name, 0);
        if (!apart) {
            mixed = pail_assert_text_is_stable(rib->str, &(PailJob){.directory = folder});
            g_assert_cmpfloat(pail_picture_mean(mixed, 0), >, 0.01);
            continue;
        }
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.directory = folder});
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(mixed, 0), pail_picture_mean(picture, 0), 0.01);
    }
}

static PailPicture *map_and_labels(void)
{
    PailPicture *map = pail_picture_render_text("Display \"map.tif\" \"file\" \"rgb\" Format 4 4 1 "
                                                "WorldBegin Surface \"constant\" Disk 1 9 360 WorldEnd",
                                                NULL);
    pail_scratch_write(map->folder, "labels.sl",
                       "surface labels() { string label = \"\"; rayinfo(\"label\", label); Oi = 1;"
                       " Ci = label == \"dim\" ? 0.1 : 0.5; }");
    return map;
}

/* A call whose setting varies gives what a call for each value gives. */
static void test_settings_that_vary(void)
{
    static const struct {
        const char *statement, *left, *right;
    } cases[] = {
        {"illuminance(@, P) Ci += Cl", "key", "fill"},
        {"illuminance(@, P) { lightsource(\"intensity\", f); Ci += f; }", "key", ""},
        {"illuminance(@, P) Ci += 1 - shadow(\"raytrace\", P)", "key", "fill"},
        {"Ci = trace(P, n, \"label\", @)", "dim", "bright"},
        {"Ci = transmission(P, P + 9 * n, \"subset\", @)", "disk", "none"},
        {"Ci = occlusion(P, n, 16, \"distribution\", @)", "cosine", "uniform"},
        {"gather(@, P, n, 0.1, 2) Ci += 0.4", "illuminance", "samplepattern"},
        {"Ci = environment(@, n)", "raytrace", "map.tif"},
        {"Ci = shadow(@, P); illuminance(\"key\", P) Ci += shadow(@, P)", "raytrace", ""},
        {"Ci = 0.1 * length(transform(@, P))", "object", "camera"},
        {"Ci = 0.1 * length(transform(matrix @ 1, P))", "object", "camera"},
        {"attribute(@, f); Ci = 0.3 * f", "Sides", "Matte"},
        {"rayinfo(@, f); Ci = 0.3 * f", "length", "depth"},
        {"textureinfo(\"map.tif\", @, f); Ci = 0.3 * f", "channels", "exists"},
        {"Ci = bsdf(@, n)", "diffuse", "translucent"},
    };
    g_autoptr(PailPicture) map = map_and_labels();
    pail_scratch_write(map->folder, "sun.sl",
                       "light sun(string __category = \"key\"; float intensity = 0.8)"
                       " { solar(vector(0, 0, 1), 0) Cl = intensity; }");
    pail_scratch_write(map->folder, "bulb.sl",
                       "light bulb(string __category = \"fill\"; float intensity = 0.2)"
                       " { illuminate(point(0, 0, 0)) Cl = intensity; }");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].statement);
        for (int apart = 0; apart < 2; apart++) {
            g_autoptr(GString) source = g_string_new(apart ? "surface apart" : "surface mixed");
            g_string_append(
                source,
                "() { normal n = faceforward(normalize(N), I); float f = 0; Oi = 1; Ci = 0; " BY_HALF("P"));
            if (apart) {
                g_string_append_printf(
                    source, "if (x > 0) { string name = \"%s\"; %s; } else { string name = \"%s\"; %s; } }",
                    cases[i].right, cases[i].statement, cases[i].left, cases[i].statement);
            } else {
                g_string_append_printf(source, "string name = x > 0 ? \"%s\" : \"%s\"; %s; }", cases[i].right,
                                       cases[i].left, cases[i].statement);
            }
            g_string_replace(source, "@", "name", 0);
            pail_scratch_write(map->folder, apart ? "apart.sl" : "mixed.sl", source->str);
        }
        assert_same_halves(map->folder, "", "LightSource \"sun\" 1 LightSource \"bulb\" 2");
    }
}

/* One light is distant for half of the ball, where the disk hides it, and before the disk for the rest. */
static void test_light_that_is_partly_distant(void)
{
    g_autoptr(PailPicture) map = map_and_labels();
    pail_scratch_write(map->folder, "mixed.sl",
                       "surface mixed() { Oi = 1; Ci = diffuse(faceforward(normalize(N), I)); }");
    pail_scratch_write(map->folder, "apart.sl",
                       "surface apart() { Oi = 1; Ci = diffuse(faceforward(normalize(N), I)); }");
    pail_scratch_write(
        map->folder, "mixedlight.sl",
        "light mixedlight(string map = \"\") { " BY_HALF(
            "Ps") "if (x > 0) solar(vector(0, 0, 1), 0) Cl = 1;"
                  " else illuminate(point(0, 0, 0)) Cl = 1; if (map != \"\") Cl *= 1 - shadow(map, Ps); }");
    pail_scratch_write(
        map->folder, "apartlight.sl",
        "light apartlight(string map = \"\") { " BY_HALF("Ps") "illuminate(point(0, 0, 0)) Cl = 1 - x; }");
    for (int paths = 0; paths < 2; paths++) {
        const char *options = paths ? "Integrator \"path\" \"int bounces\" 0 \"int samples\" 1" : "";
        assert_same_halves(map->folder, options, "LightSource \"NAMElight\" 1 \"string map\" \"raytrace\"");
        assert_same_halves(map->folder, options,
                           "Attribute \"light\" \"shadows\" \"on\" LightSource \"NAMElight\" 1");
    }
}

static void test_albedo_of_branches(void)
{
    static const char *const colours[] = {"if (x > 0) Ci = Cs * noise(P)",
                                          "Ci = 0.2; if (x > 0) Ci = bsdf(\"diffuse\", -I)"};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(colours); i++) {
        g_autofree char *source =
            g_strdup_printf("surface halves() { " BY_HALF("P") "Oi = 1; Ci = 0; %s; }", colours[i / 2]);
        pail_scratch_write(folder, "halves.sl", source);
        g_autofree char *rib =
            g_strdup_printf("Display \"out.tif\" \"file\" \"rgb,albedo\" Format 32 16 1 " RAYS
                            "PixelSamples 1 1 %s WorldBegin "
                            "Surface \"halves\" Translate 0 0 5 Sphere 3 -3 3 360 WorldEnd",
                            i % 2 ? "Integrator \"path\" \"int samples\" 1" : "");
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, &(PailJob){.directory = folder});
        g_assert_cmpfloat(pail_picture_mean(picture, picture->channel_count - 1), >, 0.3);
    }
}

static void test_seed_moves_the_samples(const void *hider)
{
    g_autofree char *rib = g_strconcat(FORMAT "PixelSamples 4 4 ", hider, LENS WORLD TILTED "WorldEnd", NULL);
    g_autoptr(PailPicture) first = pail_picture_render_text(rib, &(PailJob){.has_seed = true, .seed = 1});
    g_autoptr(PailPicture) second = pail_picture_render_text(rib, &(PailJob){.has_seed = true, .seed = 2});
    g_assert_cmpfloat(pail_picture_mean(first, ALPHA), !=, pail_picture_mean(second, ALPHA));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(first, ALPHA), pail_picture_mean(second, ALPHA), 0.002);
}

/* ---- Interactive jobs */

enum { MOST_ROUNDS = 16 };

typedef struct {
    PailScratch *folder;
    PailHost *host;
    PailRender *render;
    int channel_count;
    int rough_pixels, final_pixels;
    float red[MOST_ROUNDS][HEIGHT][WIDTH]; /* as each rough picture left it */
    float final[HEIGHT][WIDTH];
    int cancel_after; /* buckets */
} Watcher;

static bool on_frame(void *user, const PailFrameInfo *frame)
{
    Watcher *watcher = user;
    watcher->channel_count = frame->channel_count;
    watcher->rough_pixels = watcher->final_pixels = 0;
    return true;
}

static void on_bucket(void *user, const PailBucketRecord *record, const float *pixels)
{
    Watcher *watcher = user;
    int round = watcher->rough_pixels / (WIDTH * HEIGHT);
    g_assert_cmpint(round, <, MOST_ROUNDS);
    for (int y = record->rect.y0; y < record->rect.y1; y++) {
        for (int x = record->rect.x0; x < record->rect.x1; x++, pixels += watcher->channel_count) {
            (record->rough ? watcher->red[round] : watcher->final)[y][x] = pixels[0];
            ++*(record->rough ? &watcher->rough_pixels : &watcher->final_pixels);
        }
    }
    if (--watcher->cancel_after == 0)
        pail_render_cancel(watcher->render);
}

static Watcher *watcher_new(const char *rib, PailJob job)
{
    static const PailObserver observer = {
        .size = sizeof observer, .frame_begin = on_frame, .bucket_done = on_bucket};
    Watcher *watcher = g_new0(Watcher, 1);
    watcher->folder = pail_scratch_new();
    pail_scratch_write(watcher->folder, "scene.rib", rib);
    job.size = sizeof job;
    job.files = (const char *const[]){"scene.rib", NULL};
    job.directory = watcher->folder;
    job.threads = 1;
    job.interactive = job.progressive = true;
    watcher->host = pail_host_new();
    watcher->render = pail_render_new(watcher->host, &job,
                                      &(PailRouting){.size = sizeof(PailRouting), .skip_displays = true},
                                      &observer, watcher, NULL);
    g_assert_true(pail_render_run(watcher->render));
    return watcher;
}

static void watcher_free(Watcher *watcher)
{
    pail_render_free(watcher->render);
    pail_host_free(watcher->host);
    pail_scratch_free(watcher->folder);
    g_free(watcher);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watcher, watcher_free)

static double squared_error(float red[HEIGHT][WIDTH], const PailPicture *picture)
{
    double sum = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            sum += pow(red[y][x] - pail_picture_at(picture, x, y)[0], 2);
    return sum / (WIDTH * HEIGHT);
}

typedef struct {
    const char *hider;
    size_t memory_budget;
    int rough_pictures; /* a draft, and each rough round; with room for a preview, that too after each */
} Refinement;

static void test_refines_to_the_batch_picture(const void *data)
{
    const Refinement *refinement = data;
    g_autofree char *rib =
        g_strconcat(FORMAT PATHS, refinement->hider, LENS WORLD LAMP(20) CORNER BALL, NULL);
    g_autoptr(PailPicture) batch = pail_picture_render_text(rib, NULL);
    g_autoptr(Watcher) watcher = watcher_new(rib, (PailJob){.memory_budget = refinement->memory_budget});
    g_assert_cmpint(watcher->rough_pixels, ==, refinement->rough_pictures * WIDTH * HEIGHT);
    g_assert_cmpint(watcher->final_pixels, ==, WIDTH * HEIGHT);
    g_assert_cmpfloat(squared_error(watcher->final, batch), ==, 0);
    g_assert_cmpfloat(squared_error(watcher->red[0], batch), <, 0.01);
    g_assert_cmpfloat(squared_error(watcher->red[refinement->rough_pictures - 1], batch), <,
                      squared_error(watcher->red[0], batch));
}

static void test_draft_then_cancel_then_final(const void *hider)
{
    g_autofree char *before = g_strconcat(FORMAT PATHS, hider, LENS WORLD LAMP(5) CORNER BALL, NULL);
    g_autofree char *after = g_strconcat(FORMAT PATHS, hider, LENS WORLD LAMP(20) CORNER BALL, NULL);
    g_autoptr(PailPicture) fresh = pail_picture_render_text(after, NULL);
    g_autoptr(Watcher) watcher = watcher_new(before, (PailJob){0});
    double change = squared_error(watcher->final, fresh);

    g_assert_true(pail_render_edit(watcher->render, "drag",
                                   "EditBegin \"light\" EditLight 1 \"intensity\" 20 EditEnd", true));
    g_assert_cmpint(watcher->rough_pixels, ==, WIDTH * HEIGHT);
    g_assert_cmpint(watcher->final_pixels, ==, 0);
    g_assert_cmpfloat(squared_error(watcher->red[0], fresh), <, change / 10);

    watcher->cancel_after = 1;
    pail_render_edit(watcher->render, "drag", "", false);
    g_assert_cmpint(watcher->final_pixels, ==, 0);
    pail_render_resume(watcher->render);
    g_assert_true(pail_render_edit(watcher->render, "drag", "", false));
    g_assert_cmpfloat(squared_error(watcher->final, fresh), ==, 0);
}

static void test_draft_has_outputs(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib",
                       FORMAT "Display \"+albedo.tif\" \"file\" \"albedo\" " RAYS PATHS LENS WORLD LAMP(5)
                           CORNER BALL);
    g_autoptr(PailTestSession) session =
        pail_test_session_new(&(PailJob){.files = (const char *const[]){"scene.rib", NULL},
                                         .directory = folder,
                                         .interactive = true,
                                         .samples = 1});
    g_assert_true(pail_render_run(session->render));
    g_assert_true(pail_render_edit(session->render, "drag",
                                   "EditBegin \"light\" EditLight 1 \"intensity\" 20 EditEnd", true));
    g_assert_cmpfloat_with_epsilon(pail_picture_at(session->picture, 1, 1)[DEPTH], 7, 1e-3);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(session->picture, 1, 1)[DEPTH + 1], 0.8, 1e-3);
}

/* No viewer listens in the scratch folder, but asking for one makes the job progressive. */
static void test_progress_counts_rough_rounds(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", FORMAT RAYS LENS WORLD SQUARE "WorldEnd");
    g_autofree char *sockets = g_strconcat("XDG_RUNTIME_DIR=", folder, NULL);
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, sockets, "pail", "--view", "-Progress", "--bucket-size=32", "scene.rib");
    g_assert_cmpstr(
        outcome->output, ==,
        "R90000 0%\nR90000 1%\nR90000 3%\nR90000 6%\nR90000 12%\nR90000 25%\nR90000 50%\nR90000 100%\n");
}

static void test_inspection(void)
{
    g_autoptr(Watcher) watcher =
        watcher_new(FORMAT RAYS PATHS "PixelFilter \"box\" 1 1 " LENS WORLD LAMP(20) CORNER BALL,
                    (PailJob){.samples = 16});
    const PailInspection *inspection = pail_render_inspect(watcher->render, (PailRect){16, 12, 17, 13});
    g_assert_cmpint(inspection->sample_count, ==, 16);
    double red = 0;
    for (const PailSampleDetail *sample = inspection->samples; sample < inspection->samples + 16; sample++) {
        g_assert_true(sample->x >= 16 && sample->x <= 17 && sample->y >= 12 && sample->y <= 13);
        g_assert_cmpint(sample->hit_count, ==, 1);
        g_assert_cmpstr(sample->hits[0].object, ==, "ball");
        g_assert_cmpstr(sample->hits[0].shader, ==, "plastic");
        g_assert_cmpfloat_with_epsilon(sample->hits[0].depth, 5, 0.1);
        red += sample->color[0] / 16;
    }
    g_assert_cmpfloat_with_epsilon(red, watcher->final[12][16], 1e-6);
    int charged = 0;
    for (int i = 0; i < inspection->cost_count; i++)
        charged += g_str_equal(inspection->costs[i].object, "ball") && inspection->costs[i].seconds > 0;
    g_assert_cmpint(charged, ==, 1);
}

int main(int argc, char **argv)
{
    static const char *const views[][2] = {
        {"perspective", LENS "ScreenWindow -1 2 -1 1.25 " WORLD TILTED},
        {"orthographic", "ScreenWindow -2 2 -1.5 1.5 " WORLD TILTED},
        {"depth-of-field", "DepthOfField 1 1 4 " LENS WORLD FAR_GREEN TILTED},
        {"orthographic-depth-of-field", "ScreenWindow -2 2 -1.5 1.5 DepthOfField 1 1 4 " WORLD TILTED},
        {"motion", LENS WORLD MOVE("Translate -1 0 0", "Translate 1 .5 0") TILTED},
        {"camera-motion", LENS MOVE("Rotate -6 0 1 0", "Rotate 8 0 1 0") WORLD TILTED},
        {"clipping", "Clipping 5.8 6.3 " LENS WORLD TILTED},
        {"clipping-planes",
         LENS "ClippingPlane 0 .3 0  0 1 0 ClippingPlane 0 0 5.8  0 0 -1 " WORLD FAR_GREEN TILTED},
        {"matte", LENS WORLD FAR_GREEN "Matte 1 " TILTED},
        {"opacity", LENS WORLD FAR_GREEN "Opacity [.25 .5 .75] " TILTED},
        {"one-side",
         LENS WORLD FAR_GREEN "Sides 1 " TILTED "ReverseOrientation Translate 0 1 0 Color [0 0 1] " SQUARE},
        {"solid", LENS WORLD
         "Sides 1 SolidBegin \"difference\" SolidBegin \"primitive\" Sphere 1.5 -1.5 1.5 360 SolidEnd "
         "SolidBegin \"primitive\" Color [0 1 0] Translate .5 0 -1.2 Sphere 1 -1 1 360 SolidEnd SolidEnd "},
        {"hidden-from-camera", LENS WORLD FAR_GREEN "Attribute \"visibility\" \"int camera\" 0 " TILTED},
        {"detail", LENS WORLD "Detail [-1 1 -1 1 0 0] DetailRange 0 0 0 400 " TILTED
                              "DetailRange 0 400 1e38 1e38 Color [0 0 1] " SQUARE},
    };
    static const Refinement kept = {RAYS, 0, 13}, unkept = {RAYS, 1 << 19, 4}, reyes = {"", 0, 7};
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autofree char *path = g_strconcat("/ray-hider/like-reyes/", views[i][0], NULL);
        g_test_add_data_func(path, views[i][1], test_sees_what_reyes_sees);
    }
    g_test_add_func("/ray-hider/any-count-of-samples", test_any_count_of_samples_covers_fully);
    g_test_add_func("/ray-hider/depth-filters", test_depth_filters);
    g_test_add_func("/ray-hider/footprint", test_shaders_filter_over_a_cell);
    g_test_add_func("/ray-hider/stable", test_stable);
    g_test_add_func("/ray-hider/uniform-by-chance", test_uniform_by_chance);
    g_test_add_func("/ray-hider/albedo-of-branches", test_albedo_of_branches);
    g_test_add_func("/ray-hider/settings-that-vary", test_settings_that_vary);
    g_test_add_func("/ray-hider/light-that-is-partly-distant", test_light_that_is_partly_distant);
    g_test_add_data_func("/ray-hider/seed/rays", RAYS, test_seed_moves_the_samples);
    g_test_add_data_func("/ray-hider/seed/reyes", "", test_seed_moves_the_samples);
    g_test_add_data_func("/ray-hider/progressive/rays", &kept, test_refines_to_the_batch_picture);
    g_test_add_data_func("/ray-hider/progressive/little-memory", &unkept, test_refines_to_the_batch_picture);
    g_test_add_data_func("/ray-hider/progressive/reyes", &reyes, test_refines_to_the_batch_picture);
    g_test_add_data_func("/ray-hider/draft/rays", RAYS, test_draft_then_cancel_then_final);
    g_test_add_data_func("/ray-hider/draft/reyes", "", test_draft_then_cancel_then_final);
    g_test_add_func("/ray-hider/draft/outputs", test_draft_has_outputs);
    g_test_add_func("/ray-hider/progressive/progress", test_progress_counts_rough_rounds);
    g_test_add_func("/ray-hider/inspection", test_inspection);
    return g_test_run();
}
