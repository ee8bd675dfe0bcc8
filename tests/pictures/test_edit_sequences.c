/* Random sequences of edits, revisions and changes through pail/scene.h, with drafts, probes and cancels
 * between them, give the bits of a session that is told the same and renders only once.
 * PAIL_TEST_SEQUENCES sets how many of each kind are tried; they follow from --seed. */
#include "harness.h"

#include <pail/scene.h>

#define NAME(name) " Attribute \"identifier\" \"name\" \"" name "\" "

/* A room, so that light bounces. */
static const char stage[] =
    "Display \"out.tif\" \"file\" \"rgba\" Format 24 18 1 Projection \"perspective\" \"fov\" 50 %s\n"
    "Translate 0 0 5 WorldBegin Attribute \"light\" \"shadows\" \"on\"\n"
    "LightSource \"pointlight\" \"key\" \"from\" [1 1 -2] \"intensity\" 8\n"
    "LightSource \"bulb\" \"fill\" \"from\" [-1 1 -3] \"intensity\" 3\n"
    "ArchiveBegin \"asset\" Surface \"metal\"" NAME(
        "inner") "Sphere .5 -.5 .5 360 ArchiveEnd\n"
                 "AttributeBegin Surface \"matte\" Color .7 .7 .7" NAME(
                     "room") "PointsPolygons [4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  1 5 7 3]\n"
                             "  \"P\" [-3 -2 -6  -3 -2 2  -3 3 -6  -3 3 2  3 -2 -6  3 -2 2  3 3 -6  3 3 2] "
                             "AttributeEnd\n"
                             "AttributeBegin Attribute \"identifier\" \"string material\" \"paint\"" NAME(
                                 "ball") "Surface \"plastic\" Translate -1 0 0 Sphere .7 -.7 .7 360 "
                                         "AttributeEnd\n"
                                         "AttributeBegin Surface \"principled\"" NAME(
                                             "cone") "Translate 0 -1 0 Cone 1 .6 360 AttributeEnd\n"
                                                     "AttributeBegin" NAME(
                                                         "lazy") "Translate 1 0 0\n"
                                                                 "  Procedural \"DelayedReadArchive\" "
                                                                 "[\"asset\"] [-.5 .5 -.5 .5 -.5 .5] "
                                                                 "AttributeEnd\n"
                                                                 "Surface \"matte\" WorldEnd\n";

typedef struct {
    const char *name, *options;
    int steps;
    bool has_radiance_cache; /* so its edits leave the size and the quality alone */
} Kind;

static const Kind kinds[] = {
    {"reyes", "", 50, false},
    {"reyes-paths", "PixelSamples 1 1 Integrator \"path\" \"int samples\" [2]", 20, false},
    {"camera-rays", "Hider \"raytrace\" Integrator \"path\" \"int samples\" [4]", 30, false},
    {"radiance-cache", "Hider \"raytrace\" Integrator \"path\" \"int samples\" [200] \"int bounces\" [3]", 2,
     true},
};

typedef struct {
    const Kind *kind;
    GRand *random;
    PailJob job;
    PailTestSession *session;
    GString *edits;       /* all that are in force */
    GArray *starts;       /* of each text in `edits` */
    GArray *change_seeds; /* of the changes through the header */
    int serial;           /* for new names */
    gint64 microseconds;  /* of the last whole picture */
} Sequence;

/* ---- Edits as text */

static const char *pick(GRand *random, const char *const *words)
{
    return words[g_rand_int_range(random, 0, (int)g_strv_length((char **)words))];
}

#define PICK(random, ...) pick(random, (const char *const[]){__VA_ARGS__, NULL})

/* Replaces # by a number from 0 to 1, ~ by one from -1 to 1, ? by 0 or 1, @ by an object, & by a light, $ by
 * one that is not the host's, and + by a new number. Both kinds of name may be of what an edit has added, has
 * removed or has yet to add. */
static void expand(Sequence *sequence, const char *pattern, GString *text)
{
    GRand *random = sequence->random;
    for (const char *next = pattern; *next; next++) {
        if (*next == '#' || *next == '~')
            g_string_append_printf(text, "%g", g_rand_int_range(random, *next == '#' ? 1 : -16, 17) / 16.0);
        else if (*next == '?')
            g_string_append_c(text, g_rand_boolean(random) ? '1' : '0');
        else if (*next == '@')
            g_string_append(text,
                            PICK(random, "ball", "ball", "cone", "inner", "lazy", "a", "a", "b", "hosted"));
        else if (*next == '&')
            g_string_append(text, PICK(random, "key", "key", "fill", "extra", "spare", "lamp"));
        else if (*next == '$')
            g_string_append(text, PICK(random, "key", "extra", "spare"));
        else if (*next == '+')
            g_string_append_printf(text, "%d", ++sequence->serial);
        else
            g_string_append_c(text, *next);
    }
}

#define BLOCK(kind, requests) "EditBegin \"" kind "\" " requests " EditEnd\n"
#define MESH                                                                                                 \
    " PointsPolygons [3 3] [0 1 2 2 1 3] \"P\" [-1 -1 ~ # -1 ~ -1 # ~ # # ~] \"constant float v+\" [#] "

static const char *const scene_edits[] = {
    BLOCK("light", "EditLight \"&\" \"intensity\" [#]"),
    BLOCK("light", "EditLight \"&\" \"lightcolor\" [# # #] \"from\" [~ 2 -2]"),
    BLOCK("light", "Translate ~ ~ ~ EditLight \"&\""),
    BLOCK("light", "Illuminate \"&\" ?"),
    BLOCK("light", "Attribute \"light\" \"shadows\" \"off\" EditLight \"&\""),
    BLOCK("light", "LightSource \"bulb\" \"$\" \"from\" [~ 1 -1] \"lightgroup\" \"group+\""),
    BLOCK("light", "LightSource \"spot\" \"extra\" \"from\" [~ 2 -3] \"to\" [0 0 0] \"intensity\" 9"),
    BLOCK("light", "RemoveLight \"extra\" RemoveLight \"&\""),
    BLOCK("surface", NAME("@") "Color # # #"),
    BLOCK("surface", NAME("@") "Opacity # # #"),
    BLOCK("surface", NAME("@") "Surface \"plastic\" \"Ks\" [#]"),
    BLOCK("surface", NAME("@") "Surface \"plastic\" \"Kd\" [#]"),
    BLOCK("surface", NAME("@") "Surface \"principled\" \"metallic\" [?] \"emission\" [? 0 0]"),
    BLOCK("surface", NAME("@") "Surface \"tinted\" \"label\" \"label+\""),
    BLOCK("surface", NAME("@") "Interior \"principledvolume\" \"density\" [#]"),
    BLOCK("surface", "Attribute \"identifier\" \"string material\" \"paint\" Color # # #"),
    BLOCK("object", "Translate ~ ~ ~ MoveObject \"@\""),
    BLOCK("object", "HideObject \"@\" ?"),
    BLOCK("object", "LinkLight \"&\" \"@\" ?"),
    BLOCK("object", "RemoveObject \"a\" HideObject \"@\" 0"),
    BLOCK("object", "RemoveObject \"@\""),
    BLOCK("geometry", NAME("a") "Translate ~ ~ ~ Color # # #" MESH),
    BLOCK("geometry", NAME("b") "Translate ~ ~ ~ Sphere .4 -.4 .4 360" NAME("a") "Cone # # 360"),
    BLOCK("geometry", NAME("b") "Translate ~ ~ ~ ReadArchive \"asset\""),
    "EditBegin \"geometry\" \"replace\" \"@\"" MESH "EditEnd\n",
    "EditBegin \"geometry\" \"replace\" \"ball\" Sphere # -1 1 360 EditEnd\n",
    "EditBegin \"geometry\" \"replace\" \"ball\" Color # # # Cone 1 # 360 EditEnd\n",
    "EditBegin \"geometry\" \"replace\" \"ball\" Surface \"tinted\" \"label\" \"l+\"" MESH "EditEnd\n",
    "EditBegin \"geometry\" \"replace\" \"@\" ShadingRate # Translate ~ 0 0 Disk 0 1 360 EditEnd\n",
    BLOCK("camera", "Translate ~ ~ 5 Rotate ~ 0 1 0"),
    BLOCK("camera", "Projection \"perspective\" \"fov\" [4?]"),
    BLOCK("options", "Exposure # 1"),
    BLOCK("object", "Translate 1 MoveObject \"ball\""), /* faulty */
    NULL,
};

static const char *const shot_edits[] = {
    BLOCK("options", "Format 2? 1? 1"),
    BLOCK("options", "Format 24 18 1 PixelFilter \"box\" 1 1"),
    BLOCK("options", "PixelSamples 2 1 ShadingRate 2"),
    BLOCK("options", "DepthOfField 4 # 5"),
    BLOCK("options", "Hider \"raytrace\" Integrator \"path\" \"int samples\" [4]"),
    BLOCK("options", "Hider \"hidden\" Integrator \"direct\" \"int samples\" [2]"),
    BLOCK("options", "Atmosphere \"principledvolume\" \"density\" [0.0?5]"),
    BLOCK("options", "Atmosphere \"null\""),
    BLOCK("options", "Imager \"background\" \"background\" [# # #]"),
    NULL,
};

/* It reads every letter of its string, so one that has been freed shows. */
static const char tinted_shader[] = "surface tinted(string label = \"\") {\n"
                                    "    Oi = Os; Ci = Os * Cs * (.5 + .5 * "
                                    "match(\"^l[a-z]*[0-9]*[02468]$\", label)) * diffuse(normalize(N));\n"
                                    "}\n";

/* Returns the new text, at the end of those in force. */
static const char *add_text(Sequence *sequence)
{
    GRand *random = sequence->random;
    size_t start = sequence->edits->len;
    g_array_append_val(sequence->starts, start);
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        bool of_shot = !sequence->kind->has_radiance_cache && g_rand_int_range(random, 0, 8) == 0;
        expand(sequence, pick(random, of_shot ? shot_edits : scene_edits), sequence->edits);
    }
    return sequence->edits->str + start;
}

static void undo_texts(Sequence *sequence)
{
    guint count = (guint)g_rand_int_range(sequence->random, 0, 3);
    for (; count > 0 && sequence->starts->len > 0; count--) {
        g_string_truncate(sequence->edits,
                          g_array_index(sequence->starts, size_t, sequence->starts->len - 1));
        g_array_set_size(sequence->starts, sequence->starts->len - 1);
    }
}

/* ---- Changes through the header */

typedef struct {
    PailHandle shape, material, instance, light, camera;
} Hosted;

/* Adds the record, or sets it if it is there. */
#define PUT(scene, hosted, kind, ...)                                                                        \
    g_assert_true((hosted)->kind ? pail_scene_set_##kind(scene, (hosted)->kind, __VA_ARGS__, NULL)           \
                                 : ((hosted)->kind = pail_scene_add_##kind(scene, __VA_ARGS__, NULL)) != 0)

static void remove_record(PailScene *scene, PailHandle *handle)
{
    if (*handle)
        g_assert_true(pail_scene_remove(scene, *handle, NULL));
    *handle = 0;
}

static void change_scene(PailScene *scene, Hosted *hosted, guint32 seed)
{
    float x = (float)(seed >> 8 & 15) / 16 + 0.1f, color[] = {x, 0.5f, 1 - x / 2};
    float place[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 1, -x, 1};
    g_autofree char *label = g_strdup_printf("label%u", seed);
    PailParameter tint = {"label", PAIL_TYPE_STRING, 1, .strings = (const char *[]){label}};
    PailParameter density = {"density", PAIL_TYPE_FLOAT, 1, .floats = &(float){x / 16}};
    int choice = (int)(seed % 8);
    if (choice == 0 || !hosted->shape)
        PUT(scene, hosted, shape, &(PailShapeDef){sizeof(PailShapeDef), PAIL_SPHERE, .radius = x});
    if (choice == 1 || !hosted->material)
        PUT(scene, hosted, material,
            &(PailMaterialDef){sizeof(PailMaterialDef), {"tinted", &tint, 1}, .color = color});
    if (choice <= 2)
        PUT(scene, hosted, instance,
            &(PailInstanceDef){sizeof(PailInstanceDef), hosted->shape, hosted->material, place,
                               .name = "hosted"});
    if (choice == 3)
        PUT(scene, hosted, light,
            &(PailLightDef){sizeof(PailLightDef), {.name = "pointlight"}, place, "lamp", true});
    if (choice == 4)
        remove_record(scene, seed & 8 ? &hosted->instance : &hosted->light);
    place[14] = 5;
    if (choice == 5)
        PUT(scene, hosted, camera,
            &(PailCameraDef){sizeof(PailCameraDef), place, .width = 24, .height = 18, .field_of_view = 60});
    if (choice == 6)
        remove_record(scene, &hosted->camera);
    PailOptionsDef options = {sizeof options, .gain = x, .imager.name = "background"};
    if (seed & 8)
        options.atmosphere = (PailShaderDef){"principledvolume", &density, 1};
    if (choice == 7)
        g_assert_true(pail_scene_set_options(scene, &options, NULL));
}

/* ---- Sequences */

typedef struct {
    PailRender *render;
    gulong delay;
} Interruption;

static void ignore_hit(G_GNUC_UNUSED void *user, G_GNUC_UNUSED int ray, G_GNUC_UNUSED float distance,
                       G_GNUC_UNUSED const PailObjectInfo *object)
{
}

static void *interrupt(void *data)
{
    const Interruption *interruption = data;
    g_usleep(interruption->delay);
    if (interruption->delay % 2)
        pail_render_probe(interruption->render, &(PailProbeRay){{1, 0, -5}, {0, 0, 1}, 20, false}, 1,
                          ignore_hit, NULL);
    pail_render_cancel(interruption->render);
    return NULL;
}

static void take_step(Sequence *sequence, Hosted *hosted)
{
    GRand *random = sequence->random;
    PailRender *render = sequence->session->render;
    Interruption interruption = {render, (gulong)(g_rand_double(random) * (double)sequence->microseconds)};
    GThread *thread =
        g_rand_int_range(random, 0, 3) == 0 ? g_thread_new("cancel", interrupt, &interruption) : NULL;
    const char *text = "";
    int way = g_rand_int_range(random, 0, 10);
    if (way < 2) {
        guint32 seed = g_rand_int(random);
        g_array_append_val(sequence->change_seeds, seed);
        change_scene(pail_render_scene(render), hosted, seed);
    } else if (way < 3) {
        undo_texts(sequence);
        add_text(sequence);
        pail_render_revise(render, "edits", sequence->edits->str);
    } else {
        text = add_text(sequence);
    }
    if (g_rand_int_range(random, 0, 4) == 0)
        pail_render_list_lights(render, &(int){0}); /* which prepares for a drag */
    pail_render_edit(render, "edits", text, g_rand_boolean(random));
    g_clear_pointer(&thread, g_thread_join);
    pail_render_resume(render);
}

static void compare_with_fresh_render(Sequence *sequence, const char *what)
{
    gint64 start = g_get_monotonic_time();
    pail_render_edit(sequence->session->render, "edits", "", false);
    sequence->microseconds = g_get_monotonic_time() - start;

    PailJob job = sequence->job;
    job.threads = 1;
    job.progressive = false;
    job.memory_budget = 0;
    g_autoptr(PailTestSession) fresh = pail_test_session_new(&job);
    fresh->skips_frames = true;
    g_assert_true(pail_render_run(fresh->render));
    Hosted hosted = {0};
    for (guint i = 0; i < sequence->change_seeds->len; i++)
        change_scene(pail_render_scene(fresh->render), &hosted,
                     g_array_index(sequence->change_seeds, guint32, i));
    pail_render_revise(fresh->render, "edits", sequence->edits->str);
    fresh->skips_frames = false;
    pail_render_edit(fresh->render, "edits", "", false);

    const PailPicture *edited = sequence->session->picture;
    g_autofree char *story = g_strdup_printf("%s, after\n%s", what, sequence->edits->str);
    g_assert_cmpmem(&edited->rect, sizeof edited->rect, &fresh->picture->rect, sizeof edited->rect);
    g_assert_cmpint(edited->channel_count, ==, fresh->picture->channel_count);
    pail_assert_same_bits(fresh->picture, edited, story);
}

static void run_sequence(const Kind *kind, const PailScratch *folder, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) edits = g_string_new(NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GArray) change_seeds = g_array_new(FALSE, FALSE, sizeof(guint32));
    PailJob job = {.files = (const char *[]){"stage.rib", NULL},
                   .directory = folder,
                   .width = kind->has_radiance_cache ? 48 : 0,
                   .height = kind->has_radiance_cache ? 36 : 0,
                   .threads = 3,
                   .bucket_size = 8,
                   .memory_budget = seed % 4 == 0 ? 256 << 10 : 0,
                   .interactive = true,
                   .progressive = seed % 3 > 0};
    g_autoptr(PailTestSession) session = pail_test_session_new(&job);
    gint64 start = g_get_monotonic_time();
    g_assert_true(pail_render_run(session->render));
    g_autofree char *statistics = pail_render_statistics(session->render);
    if (kind->has_radiance_cache)
        g_assert_cmpfloat(pail_statistics_number(statistics, "$.frames[0].rays.cached"), >, 0);

    Sequence sequence = {
        kind, random, job, session, edits, starts, change_seeds, 0, g_get_monotonic_time() - start};
    Hosted hosted = {0};
    for (int step = 1; step <= kind->steps; step++) {
        take_step(&sequence, &hosted);
        g_autofree char *what = g_strdup_printf("step %d of sequence %u", step, seed);
        if (g_rand_int_range(random, 0, 4) == 0 || step == kind->steps)
            compare_with_fresh_render(&sequence, what);
    }
}

static void test_sequences(const void *data)
{
    const Kind *kind = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *scene = g_strdup_printf(stage, kind->options);
    pail_scratch_write(folder, "stage.rib", scene);
    pail_scratch_write(folder, "tinted.sl", tinted_shader);
    const char *count = g_getenv("PAIL_TEST_SEQUENCES");
    for (gint64 left = count ? g_ascii_strtoll(count, NULL, 10) : 1; left > 0; left--)
        run_sequence(kind, folder, (guint32)g_test_rand_int());
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *path = g_strconcat("/edit-sequences/", kinds[i].name, NULL);
        g_test_add_data_func(path, &kinds[i], test_sequences);
    }
    return g_test_run();
}
