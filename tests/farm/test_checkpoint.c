/* Frames that are cancelled after some buckets, through libpail, and go on from their checkpoints. */
#include <glib/gstdio.h>

#include "shots.h"

#define VIEW(format, mode)                                                                                   \
    "Display \"out.tif\" \"file\" \"" mode "\" Format " format " 1 Projection \"perspective\" \"fov\" 40\n"
#define RAYS "Hider \"raytrace\"\n"
#define PATHS(samples) "Integrator \"path\" \"int bounces\" 2 \"int samples\" " samples "\n"
#define CACHED_PATHS PATHS("64") /* enough for a radiance cache */
#define DENOISE "Option \"render\" \"int denoise\" 1\n"
/* A ball in the corner of a wall and a floor, under a white sky. The top of the picture is empty. */
#define WORLD(ball)                                                                                          \
    "WorldBegin LightSource \"dome\" 1 Surface \"matte\" Translate 0 0 6\n"                                  \
    "Color [.8 .4 .2] Polygon \"P\" [-40 -1 1  40 -1 1  40 1.5 1  -40 1.5 1]\n"                              \
    "Color [.7 .7 .7] Polygon \"P\" [-40 -1 -9  40 -1 -9  40 -1 1  -40 -1 1]\n"                              \
    "Color [.2 .5 .9] " ball " Sphere 1 -1 1 360 WorldEnd\n"
/* A ball in a closed room, where a radiance cache pays. */
#define ROOM                                                                                                 \
    "WorldBegin LightSource \"pointlight\" 1 \"from\" [0 1.5 2] \"intensity\" 2 Surface \"matte\"\n"         \
    "Color [.5 .4 .3] Translate 0 0 1 Sphere 4 -4 4 360\n"                                                   \
    "Color [.2 .5 .9] Translate 0 -.5 3 Sphere .6 -1 1 360 WorldEnd\n"
#define SMALL_SCENE(ball) VIEW("32 24", "rgba") RAYS PATHS("2") WORLD(ball)

enum { BUCKET_SIZE = 8 };

typedef struct {
    const char *scene; /* NULL for scene.rib */
    PailJob job;       /* a bucket size of -1 leaves it to the renderer */
    int new_buckets;   /* it is cancelled once it has sampled so many; 0 for never */
    const char *edits;
    bool keeps_copy; /* of the checkpoint as it was before the cancel, which is what a kill would leave */

    const char *folder;
    PailRender *render;
    GMutex lock;
    PailPicture *picture;
    GBytes *copy;
    bool cancelled;
    double samples, cached_paths;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->picture, pail_picture_free);
    g_clear_pointer(&run->copy, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* From the scene's folder; NULL if there is none. */
static char *checkpoint_name(const char *folder)
{
    g_autofree char *checkpoints = g_build_filename(folder, "kept", NULL);
    g_autofree char *names = pail_scratch_list(checkpoints);
    g_assert_null(strchr(names, ' '));
    return *names ? g_build_filename("kept", names, NULL) : NULL;
}

static GBytes *read_checkpoint(const char *folder)
{
    g_autofree char *name = checkpoint_name(folder);
    return name ? pail_scratch_read(folder, name) : NULL;
}

static void write_checkpoint(const char *folder, const void *bytes, size_t size)
{
    g_autofree char *name = checkpoint_name(folder);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static double counter(const PailCounter *counters, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (g_str_has_suffix(counters[i].name, name))
            return counters[i].value;
    g_assert_not_reached();
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    Run *run = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    g_string_append_printf(run->picture->messages, "%s\n", diagnostic->message);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    Run *run = user;
    PailPicture *picture = run->picture;
    PailRect rect = picture->rect = frame->crop;
    picture->channel_count = frame->channel_count;
    g_free(picture->pixels);
    picture->pixels = g_new0(float, (size_t)(rect.x1 - rect.x0) * (rect.y1 - rect.y0) * frame->channel_count);
    return run->edits == NULL;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    Run *run = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    PailRect rect = record->rect;
    size_t row = (size_t)(rect.x1 - rect.x0) * run->picture->channel_count;
    for (int y = rect.y0; y < rect.y1; y++, pixels += row)
        memcpy((float *)pail_picture_at(run->picture, rect.x0, y), pixels, row * sizeof(float));
    if (counter(record->counters, record->counter_count, "samples_taken") == 0 || --run->new_buckets != 0)
        return;
    if (run->keeps_copy)
        run->copy = read_checkpoint(run->folder);
    pail_render_cancel(run->render);
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    Run *run = user;
    run->cancelled = summary->cancelled;
    run->samples = counter(summary->counters, summary->counter_count, "samples_taken");
    run->cached_paths = counter(summary->counters, summary->counter_count, "cached");
}

/* Renders with checkpoints in the subfolder "kept". */
static void render(Run *run, const char *folder)
{
    static const PailObserver observer = {.size = sizeof observer,
                                          .diagnostic = on_diagnostic,
                                          .frame_begin = on_frame_begin,
                                          .bucket_done = on_bucket_done,
                                          .frame_end = on_frame_end};
    g_autofree char *checkpoints = g_build_filename(folder, "kept", NULL);
    PailRouting routing = {.size = sizeof routing,
                           .skip_framebuffers = true,
                           .skip_displays = true,
                           .checkpoint = {checkpoints, .interval = run->keeps_copy ? 0 : 1000}};
    PailJob job = run->job;
    job.size = sizeof job;
    job.files = (const char *const[]){run->scene ? run->scene : "scene.rib", NULL};
    job.directory = run->folder = folder;
    job.threads = MAX(job.threads, 1);
    job.bucket_size = job.bucket_size ? MAX(job.bucket_size, 0) : BUCKET_SIZE;
    job.interactive = run->edits != NULL;
    run->picture = g_new0(PailPicture, 1);
    run->picture->messages = g_string_new(NULL);
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(PailRender) session = run->render = pail_render_new(host, &job, &routing, &observer, run, NULL);
    run->picture->fine = pail_render_run(session);
    if (run->edits)
        run->picture->fine &= pail_render_edit(session, "edits.rib", g_steal_pointer(&run->edits), false);
}

static PailScratch *folder_with(const char *scene)
{
    PailScratch *folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", scene);
    return folder;
}

static void stop_halfway(const char *folder)
{
    g_auto(Run) run = {.new_buckets = 7};
    render(&run, folder);
    pail_assert_contains(run.picture->messages->str, "is kept in");
}

/* Fails unless `run` says `message`, has the bits of a render after it, and leaves no checkpoint. Returns the
 * share of the samples that it took. */
static double assert_finishes(const char *folder, Run settings, const char *message)
{
    g_auto(Run) run = settings;
    g_auto(Run) fresh = settings;
    render(&run, folder);
    pail_assert_contains(run.picture->messages->str, message);
    g_assert_null(checkpoint_name(folder));
    render(&fresh, folder);
    g_assert_null(strstr(fresh.picture->messages->str, "checkpoint"));
    pail_assert_same_bits(fresh.picture, run.picture, message);
    return run.samples / fresh.samples;
}

static void assert_starts_afresh(const char *folder, Run settings, const char *cause)
{
    g_assert_cmpfloat(assert_finishes(folder, settings, cause), ==, 1);
}

/* ---- Going on */

/* Each run has other threads and another order, so tiles wait for their neighbours when it is stopped. */
static void test_same_bits(const void *scene)
{
    g_autoptr(PailScratch) folder = folder_with(scene);
    g_auto(Run) whole = {0};
    render(&whole, folder);
    g_assert_true(whole.picture->fine);
    g_assert_cmpint(whole.cached_paths > 0, ==, strstr(scene, CACHED_PATHS) != NULL);
    static const PailBucketOrder orders[] = {PAIL_ORDER_SPIRAL, PAIL_ORDER_HORIZONTAL, PAIL_ORDER_HILBERT};
    for (int i = 0; i < 3; i++) {
        g_auto(Run) run = {.job = {.threads = i == 0 ? 1 : 4 - i, .bucket_order = orders[i]},
                           .new_buckets = i < 2 ? 5 : 0};
        render(&run, folder);
        g_assert_cmpint(run.cancelled, ==, i < 2);
        if (run.cancelled)
            continue;
        pail_assert_contains(run.picture->messages->str, "goes on from");
        pail_assert_same_bits(whole.picture, run.picture, "resumed");
        g_assert_cmpfloat(run.samples, <, whole.samples);
    }
    g_assert_null(checkpoint_name(folder));
}

static void test_no_tile_is_sampled_twice(void)
{
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    g_auto(Run) whole = {0};
    g_auto(Run) first = {.new_buckets = 7};
    g_auto(Run) second = {0};
    render(&whole, folder);
    render(&first, folder);
    render(&second, folder);
    g_assert_cmpfloat(first.samples, <, whole.samples);
    g_assert_cmpfloat(first.samples + second.samples, ==, whole.samples);
}

static void test_default_buckets_on_more_threads(const void *scene)
{
    g_autoptr(PailScratch) folder = folder_with(scene);
    g_auto(Run) stopped = {.job.bucket_size = -1, .new_buckets = 1};
    render(&stopped, folder);
    Run resumed = {.job = {.bucket_size = -1, .threads = 16}};
    g_assert_cmpfloat(assert_finishes(folder, resumed, "goes on from"), <, 1);
}

static void test_killed_while_writing(void)
{
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    g_auto(Run) killed = {.new_buckets = 10, .keeps_copy = true};
    render(&killed, folder);
    g_autoptr(GByteArray) torn = g_bytes_unref_to_array(g_steal_pointer(&killed.copy));
    g_byte_array_append(torn, (const guint8 *)"half a record", 13);
    write_checkpoint(folder, torn->data, torn->len);
    g_assert_cmpfloat(assert_finishes(folder, (Run){0}, "goes on from"), <, 0.6);
}

#define EDIT(intensity) "EditBegin \"light\" LightSource \"dome\" 1 \"intensity\" " intensity " EditEnd"

static void test_edits(void)
{
    g_autoptr(PailScratch) folder = folder_with(VIEW("32 24", "rgba") PATHS("2") WORLD(""));
    for (int same = 0; same < 2; same++) {
        g_auto(Run) stopped = {.new_buckets = 7, .edits = EDIT("2")};
        render(&stopped, folder);
        if (same)
            g_assert_cmpfloat(assert_finishes(folder, (Run){.edits = EDIT("2")}, "goes on from"), <, 0.6);
        else
            assert_starts_afresh(folder, (Run){.edits = EDIT("3")}, "other options or edits");
    }
}

/* ---- Refusals */

static void test_other_options(void)
{
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    const PailJob others[] = {{.samples = 3},        {.has_seed = true, .seed = 5},
                              {.has_bounces = true}, {.width = 24, .height = 32},
                              {.bucket_size = 4},    {.integrator = PAIL_INTEGRATOR_DIRECT},
                              {.unbiased = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        stop_halfway(folder);
        assert_starts_afresh(folder, (Run){.job = others[i]}, "other options");
    }
}

static void make_texture(const char *folder, const char *color)
{
    g_autofree char *rib =
        g_strdup_printf("Display \"paint.tif\" \"file\" \"rgb\" Format 4 4 1 WorldBegin Color %s "
                        "Surface \"constant\" Disk 1 9 360 WorldEnd",
                        color);
    pail_scratch_write(folder, "paint.rib", rib);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "paint.rib");
    g_assert_cmpint(outcome->status, ==, 0);
}

/* The texture's name is computed, so the resumed frame has not met it when it looks at the checkpoint. */
static void test_changed_inputs(void)
{
    g_autoptr(PailScratch) folder = folder_with("Option \"searchpath\" \"texture\" \"first:.\"\n" SMALL_SCENE(
        "ReadArchive \"part.rib\" Surface \"paint\""));
    pail_scratch_write(folder, "part.rib", "");
    pail_scratch_write(folder, "paint.sl", "surface paint() { Ci = texture(concat(\"paint\", \".tif\")); }");
    make_texture(folder, "1 0 0");
    stop_halfway(folder);
    make_texture(folder, "0 1 0.5");
    assert_starts_afresh(folder, (Run){0}, "paint.tif\" has changed");

    stop_halfway(folder);
    g_autofree char *first = g_build_filename(folder, "first", NULL);
    g_assert_no_errno(g_mkdir(first, 0777));
    make_texture(first, "0 0 1");
    assert_starts_afresh(folder, (Run){0}, "first/paint.tif\" has changed");

    stop_halfway(folder);
    pail_scratch_write(folder, "part.rib", "Scale 1 2 1");
    assert_starts_afresh(folder, (Run){0}, "part.rib\" has changed");
    stop_halfway(folder);
    pail_scratch_write(folder, "paint.sl", "surface paint() { Ci = 1; }");
    assert_starts_afresh(folder, (Run){0}, "paint.sl\" has changed");
    stop_halfway(folder);
    pail_scratch_write(folder, "scene.rib", SMALL_SCENE(""));
    assert_starts_afresh(folder, (Run){0}, "scene.rib\" has changed");
}

/* Its RIB and its textures are converted anew in each run, into another folder. */
static void test_model(void)
{
    if (skips_without_importer())
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.obj",
                       "mtllib a.mtl\nusemtl a\nv -1 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    pail_scratch_write(folder, "a.mtl", "newmtl a\nmap_Kd paint.tif\n");
    make_texture(folder, "1 0 0");
    const Run model = {"a.obj", .job = {.width = 32, .height = 24, .samples = 2}};
    for (int repaints = 0; repaints < 2; repaints++) {
        g_auto(Run) stopped = model;
        stopped.new_buckets = 7;
        render(&stopped, folder);
        if (repaints)
            make_texture(folder, "0 1 0.5");
        assert_finishes(folder, model, repaints ? "paint.tif\" has changed" : "goes on from");
    }
}

static void test_other_build(void)
{
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    g_autoptr(PailScratch) plugins = pail_scratch_new();
    g_setenv("PAIL_PLUGIN_PATH", plugins, true);
    pail_scratch_write(plugins, "pail-extra.so", "one build");
    stop_halfway(folder);
    pail_scratch_write(plugins, "pail-extra.so", "another build");
    assert_starts_afresh(folder, (Run){0}, "pail-extra.so\" has changed");
    g_unsetenv("PAIL_PLUGIN_PATH");
}

static void test_damage(void)
{
    enum { VERSION_OFFSET = 12, LENGTH_OFFSET = 16 };
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    for (int fault = 0; fault < 6; fault++) {
        stop_halfway(folder);
        gsize size = 0;
        g_autofree guint8 *bytes = g_bytes_unref_to_data(read_checkpoint(folder), &size);
        const size_t flipped[] = {VERSION_OFFSET, LENGTH_OFFSET + 7, size / 2},
                     kept[] = {0, LENGTH_OFFSET, size - 1};
        if (fault < 3)
            bytes[flipped[fault]] ^= 0x80;
        write_checkpoint(folder, bytes, fault < 3 ? size : kept[fault - 3]);
        assert_starts_afresh(folder, (Run){0}, fault == 0 ? "another version" : "damaged");
    }
}

static void test_file_of_the_user_stays(void)
{
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    stop_halfway(folder);
    write_checkpoint(folder, "notes", 5);
    for (int buckets = 0; buckets < 2; buckets++) {
        g_auto(Run) run = {.new_buckets = buckets};
        render(&run, folder);
        pail_assert_contains(run.picture->messages->str, "is no checkpoint");
        g_autoptr(GBytes) notes = read_checkpoint(folder);
        g_assert_cmpmem(g_bytes_get_data(notes, NULL), g_bytes_get_size(notes), "notes", 5);
    }
}

/* The archive is at the top of the picture, where a resumed frame would not look for it. */
static void test_error_is_not_forgotten(void)
{
    g_autoptr(PailScratch) folder = folder_with("Format 32 32 1 WorldBegin Procedural \"DelayedReadArchive\" "
                                                "[\"absent.rib\"] [-1 -.9 .9 1 1 2] Disk 3 9 360 WorldEnd");
    g_auto(Run) first = {.new_buckets = 14};
    g_auto(Run) second = {0};
    render(&first, folder);
    render(&second, folder);
    g_assert_true(first.cancelled);
    g_assert_false(second.picture->fine);
}

static void block_output(void *folder, G_GNUC_UNUSED const PailBucketRecord *record,
                         G_GNUC_UNUSED const float *pixels)
{
    g_autofree char *path = g_build_filename(folder, "out.tif", NULL);
    g_mkdir(path, 0700);
}

static void test_picture_that_cannot_be_written(void)
{
    static const PailObserver observer = {.size = sizeof observer, .bucket_done = block_output};
    g_autoptr(PailScratch) folder = folder_with(SMALL_SCENE(""));
    g_autofree char *checkpoints = g_build_filename(folder, "kept", NULL);
    PailRouting routing = {.size = sizeof routing, .checkpoint = {checkpoints, .interval = 1000}};
    PailJob job = {.size = sizeof job,
                   .files = (const char *const[]){"scene.rib", NULL},
                   .directory = folder,
                   .bucket_size = BUCKET_SIZE};
    g_autoptr(PailHost) host = pail_host_new();
    PailRender *session = pail_render_new(host, &job, &routing, &observer, folder, NULL);
    g_assert_false(pail_render_run(session));
    pail_render_free(session);
    g_assert_cmpfloat(assert_finishes(folder, (Run){0}, "goes on from"), ==, 0);
}

/* Another program's picture is replaced only when the job is over, unless the job has named it by then. */
static void test_picture_that_waits(void)
{
    static const char foreign[] = "\x89PNG\r\n\x1a\n and no more";
    for (int is_named = 0; is_named < 2; is_named++) {
        g_autofree char *scene = g_strconcat(
            "Display \"out.png\" \"file\" \"rgb\" Format 16 16 1 " WORLD(""),
            is_named ? "MakeTexture \"out.png\" \"out.tex\" \"black\" \"black\" \"box\" 1 1" : "", NULL);
        g_autoptr(PailScratch) folder = folder_with(scene);
        pail_scratch_write(folder, "out.png", foreign);
        g_autoptr(PailOutcome) first = pail_run(folder, "pail", "--checkpoint=kept", "scene.rib");
        g_assert_cmpint(first->status, ==, is_named);
        g_autofree char *checkpoint = checkpoint_name(folder);
        g_assert_cmpint(checkpoint != NULL, ==, is_named);
        if (!is_named)
            continue;
        pail_assert_contains(first->errors, "is kept in");
        g_autoptr(PailOutcome) second =
            pail_run(folder, "pail", "--checkpoint=kept", "--overwrite", "scene.rib");
        pail_assert_contains(second->errors, "goes on from");
        g_assert_null(checkpoint_name(folder));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/checkpoint/same-bits/adaptive-rays",
                         VIEW("56 40", "rgbaz,normal,position,samplecount,cryptoobject,indirectdiffuse")
                             RAYS CACHED_PATHS ROOM,
                         test_same_bits);
    g_test_add_data_func("/checkpoint/same-bits/reyes",
                         VIEW("56 40", "rgbaz,normal,albedo") CACHED_PATHS ROOM, test_same_bits);
    g_test_add_data_func("/checkpoint/same-bits/denoised-rays",
                         VIEW("56 40", "rgba") DENOISE RAYS PATHS("2") WORLD(""), test_same_bits);
    g_test_add_data_func("/checkpoint/same-bits/denoised-reyes-crop",
                         VIEW("64 48", "rgba") DENOISE "CropWindow .1 .9 .1 .9 Exposure 2 2.2\n" PATHS("2")
                             WORLD(""),
                         test_same_bits);
    g_test_add_data_func("/checkpoint/same-bits/wide-filter",
                         VIEW("64 56", "rgba") "PixelFilter \"sinc\" 12 12\n" WORLD(""), test_same_bits);
    g_test_add_data_func("/checkpoint/default-buckets/rays", VIEW("64 48", "rgba") RAYS PATHS("1") WORLD(""),
                         test_default_buckets_on_more_threads);
    g_test_add_data_func("/checkpoint/default-buckets/reyes", VIEW("64 48", "rgba") PATHS("1") WORLD(""),
                         test_default_buckets_on_more_threads);
    g_test_add_func("/checkpoint/no-tile-is-sampled-twice", test_no_tile_is_sampled_twice);
    g_test_add_func("/checkpoint/killed-while-writing", test_killed_while_writing);
    g_test_add_func("/checkpoint/edits", test_edits);
    g_test_add_func("/checkpoint/other-options", test_other_options);
    g_test_add_func("/checkpoint/changed-inputs", test_changed_inputs);
    g_test_add_func("/checkpoint/model", test_model);
    g_test_add_func("/checkpoint/other-build", test_other_build);
    g_test_add_func("/checkpoint/damage", test_damage);
    g_test_add_func("/checkpoint/file-of-the-user-stays", test_file_of_the_user_stays);
    g_test_add_func("/checkpoint/error-is-not-forgotten", test_error_is_not_forgotten);
    g_test_add_func("/checkpoint/picture-that-cannot-be-written", test_picture_that_cannot_be_written);
    g_test_add_func("/checkpoint/picture-that-waits", test_picture_that_waits);
    return g_test_run();
}
