/* An edited picture must have the bits of a fresh render of the edited scene. */
#include "harness.h"

enum { SCENE_LIGHTS = 3, MOST_LIGHTS = 5, EDITS = 7 };

static const char *const SHADERS[][2] = {
    {"fading.sl", "surface fading() { color lit = diffuse(normalize(N)); Oi = clamp(comp(lit, 1) * 2, 0.1, "
                  "1); Ci = Oi * Cs * lit; }"},
    {"basking.sl", "displacement basking() { P += 0.1 * min(1, comp(diffuse(normalize(N)), 0)) * "
                   "normalize(N); N = calculatenormal(P); }"},
    {"veined.sl", "surface veined(output varying color glow = 0) { normal n = faceforward(normalize(N), I);"
                  " glow = diffuse(n); float vein = noise(P * 4) + 0.1 * random();"
                  " Oi = Os; Ci = Os * Cs * vein * pow(glow + ambient(), 0.7); }"},
    /* Each takes a branch only at points that the camera does not see. */
    {"patchy.sl",
     "surface patchy() { normal n = normalize(N); color lit = diffuse(n); Oi = 1; Ci = 0;"
     " if (n . normalize(I) > 0.3) Ci = lit * float noise(P); Ci += lit * float noise(P * 3); }"},
    {"sharpening.sl",
     "surface sharpening() { normal n = normalize(N); color lit = diffuse(n); float power = 3;"
     " if (comp(lit, 0) + n . normalize(I) > 0.9) power = comp(lit, 1);"
     " Oi = 1; Ci = pow(lit + 0.3, power); }"},
    {"shiny.sl",
     "surface shiny() { normal n = faceforward(normalize(N), I); Ci = Cs * diffuse(n); Oi = 1;"
     " if (raylevel() == 0) Ci = Ci * (1 - occlusion(P, n, 4)) + 0.4 * color trace(P, reflect(I, n)); }"},
};

typedef struct {
    const char *name;
    const char *options, *ball;
    bool shadows;
    bool replays; /* whether edits do without dicing */
} Case;

static const Case CASES[] = {
    {"plain", "", "Surface \"plastic\"", false, true},
    {"transparency", "", "Surface \"veined\" Opacity [0.6 0.4 0.5]", false, true},
    {"blur", "Shutter 0 1 DepthOfField 1 0.5 4",
     "Surface \"veined\" MotionBegin [0 1] Translate 0 0 0 Translate 0.8 0.1 0 MotionEnd", false, true},
    {"traced-shadows", "", "Surface \"matte\" Opacity [0.8 0.3 0.5]", true, true},
    {"reflections", "", "Surface \"shiny\"", true, true},
    {"outputs", "Display \"+glow.tif\" \"file\" \"color glow\" Display \"+n.tif\" \"file\" \"normal N\"",
     "Surface \"veined\"", false, true},
    {"fog", "", "Surface \"plastic\" Atmosphere \"fog\" \"distance\" 9", true, true},
    {"hidden-branch", "", "Surface \"patchy\"", false, true},
    {"hidden-exponent", "", "Surface \"sharpening\"", false, true},
    {"lit-opacity", "", "Surface \"fading\"", true, false},
    {"lit-displacement", "",
     "Surface \"matte\" Attribute \"displacementbound\" \"sphere\" 0.1 Displacement \"basking\"", false,
     false},
};

typedef struct {
    bool exists, muted, shadows;
    int kind;
    int intensity, from[3];
} Light;

static Light random_light(GRand *random, bool shadows)
{
    return (Light){.exists = true,
                   .shadows = shadows && g_rand_boolean(random),
                   .kind = g_rand_int_range(random, 0, 3),
                   .intensity = g_rand_int_range(random, 1, 9),
                   .from = {g_rand_int_range(random, -4, 5), g_rand_int_range(random, 3, 6),
                            g_rand_int_range(random, -5, 0)}};
}

static void append_light(GString *rib, const Light *light, int handle)
{
    static const char *const shaders[] = {"distantlight", "pointlight", "spotlight"};
    g_string_append_printf(rib,
                           "Attribute \"light\" \"shadows\" \"%s\" LightSource \"%s\" %d \"intensity\" "
                           "[%d%s] \"from\" [%d %d %d] %s Illuminate %d %d\n",
                           light->shadows ? "on" : "off", shaders[light->kind], handle, light->intensity,
                           light->kind ? "" : "e-1", light->from[0], light->from[1], light->from[2],
                           light->kind == 1 ? "" : "\"to\" [0 0 0]", handle, !light->muted);
}

static char *scene_new(const Case *test, const Light *lights)
{
    GString *rib = g_string_new("Display \"out.tif\" \"file\" \"rgbaz\" Format 72 48 1 PixelSamples 3 3 ");
    g_string_append_printf(
        rib, "%s Projection \"perspective\" \"fov\" 35 Translate 0 0 6 Rotate -25 1 0 0 WorldBegin\n",
        test->options);
    g_string_append(rib, "LightSource \"ambientlight\" 99 \"intensity\" 0.1\n");
    for (int handle = 0; handle < MOST_LIGHTS && lights[handle].exists; handle++)
        append_light(rib, &lights[handle], handle);
    g_string_append_printf(
        rib,
        "ShadingInterpolation \"smooth\" Surface \"veined\" Patch \"bilinear\" \"P\" [-3 -1 3 3 -1 3 -3 -1 "
        "-3 3 -1 -3]\n"
        "Attribute \"identifier\" \"name\" \"ball\" Color [0.9 0.6 0.3] %s Sphere 1 -1 1 360 WorldEnd\n",
        test->ball);
    return g_string_free(rib, false);
}

static PailScratch *shader_folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SHADERS); i++)
        pail_scratch_write(folder, SHADERS[i][0], SHADERS[i][1]);
    return folder;
}

/* Replaces, adds, mutes or unmutes a light. */
static void edit_at_random(GRand *random, const Case *test, Light *lights, GString *edits)
{
    int handle = g_rand_int_range(random, 0, MOST_LIGHTS);
    while (handle > 0 && !lights[handle - 1].exists)
        handle--;
    g_string_append(edits, "EditBegin \"light\"\n");
    if (lights[handle].exists && g_rand_int_range(random, 0, 3) == 0) {
        lights[handle].muted = !lights[handle].muted;
        g_string_append_printf(edits, "Illuminate %d %d\n", handle, !lights[handle].muted);
    } else {
        lights[handle] = random_light(random, test->shadows);
        append_light(edits, &lights[handle], handle);
    }
    g_string_append(edits, "EditEnd\n");
}

static void check_edits(const char *scene, const char *edits, const char *edited_scene, const PailJob *job)
{
    g_autoptr(PailPicture) edited = pail_picture_render_edited(scene, edits, job);
    g_autoptr(PailPicture) fresh =
        pail_picture_render_text(edited_scene, &(PailJob){.directory = job->directory});
    g_assert_cmpstr(edited->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(fresh, 0), >, 0.005);
    pail_assert_same_bits(fresh, edited, edits);
}

static void test_random_edits(const void *data)
{
    const Case *test = data;
    g_autoptr(PailScratch) folder = shader_folder_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(test->name));
    Light lights[MOST_LIGHTS] = {0};
    for (int handle = 0; handle < SCENE_LIGHTS; handle++)
        lights[handle] = random_light(random, test->shadows);
    g_autofree char *scene = scene_new(test, lights);
    g_autoptr(GString) edits = g_string_new(NULL);
    for (int count = 0; count < EDITS; count++) {
        edit_at_random(random, test, lights, edits);
        g_autofree char *edited_scene = scene_new(test, lights);
        PailJob job = {.directory = folder,
                       .threads = 1 + count % 3,
                       .bucket_size = 5 * count,
                       .memory_budget = count == 3 ? 20000 : 0};
        check_edits(scene, edits->str, edited_scene, &job);
    }
    g_autoptr(PailPicture) picture =
        pail_picture_render_edited(scene, edits->str, &(PailJob){.directory = folder});
    g_assert_cmpint(pail_statistics_number(picture->statistics, "$.edits[0].grids_diced") == 0, ==,
                    test->replays);
}

/* A light with traced shadows needs whole grids, but only while it is the one that changes. */
static void test_edits_shade_what_is_seen(void)
{
    g_autoptr(PailScratch) folder = shader_folder_new();
    Light lights[MOST_LIGHTS] = {{.exists = true, .shadows = true, .intensity = 8, .from = {-2, 4, -3}},
                                 {.exists = true, .kind = 1, .intensity = 8, .from = {2, 3, -3}}};
    g_autofree char *scene = scene_new(&CASES[0], lights);
    g_autoptr(GString) edits = g_string_new(NULL);
    static const int handles[] = {1, 1, 0, 1, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(handles); i++) {
        lights[handles[i]].from[0]++;
        g_string_append(edits, "EditBegin \"light\"\n");
        append_light(edits, &lights[handles[i]], handles[i]);
        g_string_append(edits, "EditEnd\n");
    }
    g_autofree char *edited_scene = scene_new(&CASES[0], lights);
    check_edits(scene, edits->str, edited_scene, &(PailJob){.directory = folder});
    g_autoptr(PailPicture) picture =
        pail_picture_render_edited(scene, edits->str, &(PailJob){.directory = folder});
    double all = pail_statistics_number(picture->statistics, "$.frames[0].points_shaded");
    g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.edits[1].points_shaded"), <, all);
    g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.edits[2].points_shaded"), ==, all);
    g_assert_cmpfloat(pail_statistics_number(picture->statistics, "$.edits[4].points_shaded"), <, all);
}

static double cache_bytes_after(const PailPicture *picture, const char *pass)
{
    g_autofree char *path = g_strdup_printf("$.%s.relight_cache_bytes", pass);
    return pail_statistics_number(picture->statistics, path);
}

/* Edits add copies for the seen points, and the shadows of new lights. */
static void test_edits_keep_to_the_budget(void)
{
    g_autoptr(PailScratch) folder = shader_folder_new();
    Light lights[MOST_LIGHTS] = {{.exists = true, .shadows = true, .intensity = 8, .from = {-2, 4, -3}}};
    g_autofree char *scene = scene_new(&CASES[0], lights);
    g_autoptr(GString) edits = g_string_new(NULL);
    static const int handles[] = {0, 1, 1, 2, 3, 4};
    for (int i = 0; i < (int)G_N_ELEMENTS(handles); i++) {
        int handle = handles[i];
        lights[handle] = (Light){.exists = true, .shadows = handle != 1, .intensity = 2, .from = {i, 4, -3}};
        g_string_append(edits, "EditBegin \"light\"\n");
        append_light(edits, &lights[handle], handle);
        g_string_append(edits, "EditEnd\n");
    }
    g_autoptr(PailPicture) ample =
        pail_picture_render_edited(scene, edits->str, &(PailJob){.directory = folder});
    double first = cache_bytes_after(ample, "frames[0]"), last = cache_bytes_after(ample, "edits[5]");
    g_assert_cmpfloat(cache_bytes_after(ample, "edits[2]"), >, cache_bytes_after(ample, "edits[0]"));
    g_assert_cmpfloat(last, >, 1.2 * first);

    /* Textures have a quarter of the budget. */
    double share = (first + last) / 2;
    double rays = pail_statistics_number(ample->statistics, "$.frames[0].rays.cache_bytes");
    g_autoptr(PailPicture) tight = pail_picture_render_edited(
        scene, edits->str,
        &(PailJob){.directory = folder, .memory_budget = (size_t)((share + rays) * 4 / 3)});
    g_assert_cmpfloat(pail_statistics_number(tight->statistics, "$.edits[5].grids_diced"), ==, 0);
    g_assert_cmpfloat(cache_bytes_after(tight, "edits[5]"), <, 1.01 * share);
    pail_assert_same_bits(ample, tight, "a tight budget");
}

static void test_surface_and_camera_edits(void)
{
    g_autoptr(PailScratch) folder = shader_folder_new();
    Light lights[MOST_LIGHTS] = {{.exists = true, .shadows = true, .intensity = 8, .from = {-2, 4, -3}}};
    g_autofree char *scene = scene_new(&CASES[0], lights);
    g_autoptr(GString) edits = g_string_new("EditBegin \"surface\" Attribute \"identifier\" \"name\" "
                                            "\"ball\" Surface \"plastic\" \"Kd\" 0.25 EditEnd\n");
    g_autofree char *darker =
        scene_new(&(Case){.options = "", .ball = "Surface \"plastic\" \"Kd\" 0.25"}, lights);
    check_edits(scene, edits->str, darker, &(PailJob){.directory = folder});

    g_autoptr(PailPicture) reused =
        pail_picture_render_edited(scene, edits->str, &(PailJob){.directory = folder});
    g_assert_cmpfloat(pail_statistics_number(reused->statistics, "$.edits[0].grids_diced"), ==, 0);

    g_autofree char *faded = scene_new(&(Case){.options = "", .ball = "Surface \"fading\""}, lights);
    g_autofree char *fade = g_strconcat(
        edits->str,
        "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"fading\" EditEnd", NULL);
    check_edits(scene, fade, faded, &(PailJob){.directory = folder});

    g_autoptr(GString) moved = g_string_new(darker);
    g_string_replace(moved, "Translate 0 0 6 Rotate -25 1 0 0",
                     "Transform [1 0 0 0 0 1 0 0 0 0 1 0 0.5 -0.5 7 1]", 1);
    g_string_append(edits, "EditBegin \"camera\" Transform [1 0 0 0 0 1 0 0 0 0 1 0 0.5 -0.5 7 1] EditEnd\n");
    check_edits(scene, edits->str, moved->str, &(PailJob){.directory = folder});
}

/* ---- A session, as the viewer drives it */

enum { WIDTH = 400, HEIGHT = 300 };

typedef struct {
    PailRender *render;
    int channel_count;
    float green[HEIGHT][WIDTH];
    int rough, fine; /* pixels delivered */
    int cancel_after;
    GString *messages;
} Watcher;

static bool on_frame(void *user, const PailFrameInfo *frame)
{
    Watcher *watcher = user;
    watcher->channel_count = frame->channel_count;
    watcher->rough = watcher->fine = 0;
    return true;
}

static void on_bucket(void *user, const PailBucketRecord *record, const float *pixels)
{
    Watcher *watcher = user;
    for (int y = record->rect.y0; y < record->rect.y1; y++) {
        for (int x = record->rect.x0; x < record->rect.x1; x++, pixels += watcher->channel_count) {
            watcher->green[y][x] = pixels[1];
            ++*(record->rough ? &watcher->rough : &watcher->fine);
        }
    }
    if (--watcher->cancel_after == 0)
        pail_render_cancel(watcher->render);
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    g_string_append(((Watcher *)user)->messages, diagnostic->message);
}

static Watcher *watcher_new(PailHost *host, const PailScratch *folder, const char *scene)
{
    static const PailObserver observer = {.size = sizeof observer,
                                          .diagnostic = on_diagnostic,
                                          .frame_begin = on_frame,
                                          .bucket_done = on_bucket};
    pail_scratch_write(folder, "scene.rib", scene);
    Watcher *watcher = g_new0(Watcher, 1);
    watcher->messages = g_string_new(NULL);
    PailJob job = {.size = sizeof job,
                   .files = (const char *const[]){"scene.rib", NULL},
                   .directory = folder,
                   .width = WIDTH,
                   .height = HEIGHT,
                   .threads = 1,
                   .interactive = true};
    watcher->render =
        pail_render_new(host, &job, &(PailRouting){.size = sizeof(PailRouting), .skip_displays = true},
                        &observer, watcher, NULL);
    g_assert_true(pail_render_run(watcher->render));
    return watcher;
}

static void watcher_free(Watcher *watcher)
{
    pail_render_free(watcher->render);
    g_string_free(watcher->messages, true);
    g_free(watcher);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watcher, watcher_free)

static double mean_difference(const Watcher *a, const Watcher *b)
{
    double sum = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            sum += ABS(a->green[y][x] - b->green[y][x]);
    return sum / (WIDTH * HEIGHT);
}

static void test_draft_then_cancel_then_final(void)
{
    g_autoptr(PailScratch) folder = shader_folder_new();
    /* A draft shades other points, so random() would differ in it. */
    pail_scratch_write(folder, "veined.sl",
                       "surface veined() { Oi = 1; Ci = diffuse(faceforward(normalize(N), I)); }");
    g_autoptr(PailHost) host = pail_host_new();
    Light lights[MOST_LIGHTS] = {{.exists = true, .shadows = true, .intensity = 8, .from = {-4, 3, -1}}};
    g_autofree char *before = scene_new(&CASES[0], lights);
    lights[0].from[0] = 4;
    g_autofree char *after = scene_new(&CASES[0], lights);
    g_autoptr(Watcher) fresh = watcher_new(host, folder, after);
    g_autoptr(Watcher) watcher = watcher_new(host, folder, before);
    double change = mean_difference(watcher, fresh);

    g_autoptr(GString) edit = g_string_new("EditBegin \"light\" ");
    append_light(edit, &lights[0], 0);
    g_string_append(edit, "EditEnd");
    g_assert_true(pail_render_edit(watcher->render, "drag", edit->str, true));
    g_assert_cmpint(watcher->rough, ==, WIDTH * HEIGHT);
    g_assert_cmpfloat(mean_difference(watcher, fresh), <, change / 5);

    watcher->cancel_after = 40;
    pail_render_edit(watcher->render, "drag", "", false);
    g_assert_cmpint(watcher->fine, <, WIDTH * HEIGHT / 2);
    pail_render_resume(watcher->render);
    g_assert_true(pail_render_edit(watcher->render, "drag", "", false));
    g_assert_cmpint(watcher->fine, ==, WIDTH * HEIGHT);
    g_assert_cmpfloat(mean_difference(watcher, fresh), ==, 0);
}

/* Sums the green of rough and of fine buckets, which have colour, alpha and depth. */
static void sum_bucket(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailRect rect = record->rect;
    for (int i = 0; i < (rect.x1 - rect.x0) * (rect.y1 - rect.y0); i++)
        ((double *)user)[record->rough] += pixels[5 * i + 1];
}

/* A draft's coarse grids cast their rays at the fine triangles of the final picture. */
static void test_draft_has_no_acne(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(
        folder, "scene.rib",
        "Format 2400 2400 1 PixelSamples 1 1 ShadingInterpolation \"smooth\" WorldBegin LightSource \"sun\" "
        "1 \"angle\" 0 "
        "Surface \"matte\" Translate 0 0 5 Rotate 90 1 0 0 Sphere 0.03 -0.03 0.03 360 WorldEnd");
    PailJob job = {.size = sizeof job,
                   .files = (const char *const[]){"scene.rib", NULL},
                   .directory = folder,
                   .threads = 1,
                   .interactive = true};
    double sums[2] = {0};
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(PailRender) render =
        pail_render_new(host, &job, &(PailRouting){.size = sizeof(PailRouting), .skip_displays = true},
                        &(PailObserver){.size = sizeof(PailObserver), .bucket_done = sum_bucket}, sums, NULL);
    g_assert_true(pail_render_run(render));
    g_assert_true(pail_render_edit(render, "drag", "", true));
    g_assert_cmpfloat_with_epsilon(sums[1] / sums[0], 1, 0.15);
}

static void test_revisions_replace_all_edits(void)
{
    static const char scene[] = "Display \"out.tif\" \"file\" \"rgba\" Translate 0 0 5 WorldBegin\n"
                                "Attribute \"light\" \"shadows\" \"on\" LightSource \"distantlight\" 1\n"
                                "Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\"\n"
                                "Sphere 1 -1 1 360 WorldEnd\n";
    static const char *const blocks[] = {
        "EditBegin \"light\" Rotate 30 0 1 0 LightSource \"distantlight\" 1 \"intensity\" 0.5 EditEnd\n",
        "EditBegin \"light\" LightSource \"pointlight\" 2 \"from\" [1 1 -2] EditEnd\n",
        "EditBegin \"camera\" Translate 0.3 0 5 EditEnd\n",
        "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"metal\" EditEnd\n",
        "EditBegin \"light\" Illuminate 1 0\n",
    };
    static const int choices[] = {1, 3, 2, 6, 7, 15, 14, 9, 0, 16};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(Watcher) revised = watcher_new(host, folder, scene);
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(GString) text = g_string_new("");
        for (size_t block = 0; block < G_N_ELEMENTS(blocks); block++)
            g_string_append(text, choices[i] >> block & 1 ? blocks[block] : "");
        g_autoptr(Watcher) edited = watcher_new(host, folder, scene);
        bool fine = pail_render_edit(edited->render, "edits", text->str, false);
        g_assert_cmpint(pail_render_revise(revised->render, "edits", text->str), ==, fine);
        g_assert_cmpint(pail_render_revise(revised->render, "edits", text->str), ==, fine);
        g_assert_true(pail_render_edit(revised->render, "edits", "", false));
        g_assert_cmpfloat(mean_difference(revised, edited), ==, 0);
    }
}

static void test_lights_are_listed_and_stale_maps_named(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(Watcher) watcher = watcher_new(
        host, folder,
        "FrameBegin 1 Display \"sun.shd\" \"shadow\" \"z\" Format 8 8 1 WorldBegin WorldEnd FrameEnd\n"
        "FrameBegin 2 Display \"out.tif\" \"file\" \"rgba\" Translate 0 0 5 WorldBegin Translate 1 2 3 "
        "Attribute \"identifier\" \"name\" \"sun\"\n"
        "LightSource \"shadowdistant\" 7 \"shadowname\" \"sun.shd\" \"intensity\" 3 Sphere 1 -1 1 360 "
        "WorldEnd FrameEnd\n");
    int count;
    const PailLightInfo *light = pail_render_list_lights(watcher->render, &count);
    g_assert_cmpint(count, ==, 1);
    g_assert_cmpstr(light->handle, ==, "7");
    g_assert_cmpstr(light->name, ==, "sun");
    g_assert_true(light->uses_shadow_map);
    g_assert_cmpfloat(light->light_to_world[14], ==, 3);
    g_assert_cmpstr(light->parameters[0].name, ==, "intensity");
    g_assert_cmpfloat(light->parameters[0].floats[0], ==, 3);

    pail_render_edit(watcher->render, "edit",
                     "EditBegin \"light\" LightSource \"shadowdistant\" 7 \"shadowname\" \"sun.shd\" EditEnd",
                     false);
    g_assert_cmpstr(watcher->messages->str, ==, "");
    pail_render_edit(watcher->render, "edit",
                     "EditBegin \"light\" LightSource \"shadowdistant\" 7 \"shadowname\" \"sun.shd\" "
                     "\"from\" [1 0 0] EditEnd",
                     false);
    pail_assert_contains(watcher->messages->str, "\"sun.shd\" is stale");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/relight/random-edits/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_random_edits);
    }
    g_test_add_func("/relight/shades-what-is-seen", test_edits_shade_what_is_seen);
    g_test_add_func("/relight/keeps-to-the-budget", test_edits_keep_to_the_budget);
    g_test_add_func("/relight/surface-and-camera", test_surface_and_camera_edits);
    g_test_add_func("/relight/draft-cancel-final", test_draft_then_cancel_then_final);
    g_test_add_func("/relight/draft-has-no-acne", test_draft_has_no_acne);
    g_test_add_func("/relight/revisions", test_revisions_replace_all_edits);
    g_test_add_func("/relight/list-and-stale-maps", test_lights_are_listed_and_stale_maps_named);
    return g_test_run();
}
