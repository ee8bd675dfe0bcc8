/* The harness's renders, through libpail. */
#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

#include "harness.h"

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    static const char *const severities[] = {"output", "note", "warning", "error"};
    PailTestSession *session = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    if (diagnostic->severity == PAIL_SEVERITY_OUTPUT)
        g_string_append(session->picture->messages, diagnostic->message);
    else
        g_string_append_printf(session->picture->messages, "%s:%d: %s: %s\n",
                               diagnostic->file ? diagnostic->file : "", diagnostic->line,
                               severities[diagnostic->severity], diagnostic->message);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailTestSession *session = user;
    PailPicture *picture = session->picture;
    if (session->skips_frames)
        return false;
    session->keeps_frame = !frame->depth_only;
    if (!session->keeps_frame)
        return true;
    g_strfreev(picture->channel_names);
    picture->channel_names = g_new0(char *, frame->channel_count + 1);
    for (int i = 0; i < frame->channel_count; i++)
        picture->channel_names[i] = g_strdup(frame->channel_names[i]);
    PailRect rect = picture->rect = frame->crop;
    picture->channel_count = frame->channel_count;
    g_free(picture->pixels);
    picture->pixels = g_new0(float, (size_t)(rect.x1 - rect.x0) * (rect.y1 - rect.y0) * frame->channel_count);
    return true;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    const PailTestSession *session = user;
    PailRect rect = record->rect;
    size_t row_length = (size_t)(rect.x1 - rect.x0) * session->picture->channel_count;
    for (int y = rect.y0; y < rect.y1 && session->keeps_frame; y++, pixels += row_length)
        memcpy((float *)pail_picture_at(session->picture, rect.x0, y), pixels, row_length * sizeof(float));
}

PailTestSession *pail_test_session_new(const PailJob *settings)
{
    static const PailObserver observer = {
        .size = sizeof observer,
        .diagnostic = on_diagnostic,
        .frame_begin = on_frame_begin,
        .bucket_done = on_bucket_done,
    };
    PailTestSession *session = g_new0(PailTestSession, 1);
    PailPicture *picture = session->picture = g_new0(PailPicture, 1);
    picture->messages = g_string_new(NULL);
    picture->folder = pail_scratch_new();
    PailJob job = *settings;
    job.size = sizeof job;
    job.output_folder = picture->folder;
    PailRouting routing = {.size = sizeof routing, .skip_framebuffers = true, .route_edits = true};
    g_autoptr(GError) error = NULL;
    session->host = pail_host_new();
    session->render = pail_render_new(session->host, &job, &routing, &observer, session, &error);
    g_assert_no_error(error);
    return session;
}

void pail_test_session_free(PailTestSession *session)
{
    pail_render_free(session->render);
    pail_host_free(session->host);
    g_clear_pointer(&session->picture, pail_picture_free);
    g_free(session);
}

double pail_test_session_counter(const PailTestSession *session, const char *name)
{
    g_autofree char *statistics = pail_render_statistics(session->render);
    g_autofree char *path = g_strconcat("$.edits[-1:].", name, NULL);
    return pail_statistics_number(statistics, path);
}

static PailPicture *render(const char *path, const char *edits, PailJob job)
{
    job.files = (const char *[]){path, NULL};
    job.interactive |= edits != NULL;
    PailTestSession *session = pail_test_session_new(&job);
    PailPicture *picture = session->picture;
    picture->fine = pail_render_run(session->render);
    if (edits)
        picture->fine &= pail_render_edit(session->render, "edits.rib", edits, false);
    picture->statistics = pail_render_statistics(session->render);
    /* The render may still report as it ends. */
    g_clear_pointer(&session->render, pail_render_free);
    session->picture = NULL;
    pail_test_session_free(session);
    return picture;
}

/* A scene file, and the job that renders it. */
typedef struct {
    PailScratch *scratch; /* or NULL */
    char *path, *folder;
    PailJob job;
} Scene;

static void scene_clear(Scene *scene)
{
    g_free(scene->path);
    g_free(scene->folder);
    pail_scratch_free(scene->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

static Scene scene_of_file(const char *path, const PailJob *settings)
{
    Scene scene = {.path = g_canonicalize_filename(path, g_test_get_dir(G_TEST_DIST))};
    scene.folder = g_path_get_dirname(scene.path);
    if (settings)
        scene.job = *settings;
    if (!scene.job.directory)
        scene.job.directory = scene.folder;
    return scene;
}

static Scene scene_of_text(const char *rib, const PailJob *settings)
{
    PailScratch *scratch = pail_scratch_new();
    pail_scratch_write(scratch, "scene.rib", rib);
    g_autofree char *path = g_build_filename(scratch, "scene.rib", NULL);
    Scene scene = scene_of_file(path, settings);
    scene.scratch = scratch;
    return scene;
}

PailPicture *pail_picture_render_file(const char *path, const PailJob *settings)
{
    g_auto(Scene) scene = scene_of_file(path, settings);
    return render(scene.path, NULL, scene.job);
}

PailPicture *pail_picture_render_edited(const char *rib, const char *edits, const PailJob *settings)
{
    g_auto(Scene) scene = scene_of_text(rib, settings);
    return render(scene.path, edits, scene.job);
}

PailPicture *pail_picture_render_text(const char *rib, const PailJob *settings)
{
    return pail_picture_render_edited(rib, NULL, settings);
}

double pail_statistics_number(const char *json, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(json, &error);
    g_assert_no_error(error);
    g_autoptr(JsonNode) matches = json_path_query(path, root, &error);
    g_assert_no_error(error);
    if (json_array_get_length(json_node_get_array(matches)) != 1)
        g_error("the statistics have no %s", path);
    return json_node_get_double(json_array_get_element(json_node_get_array(matches), 0));
}

/* ---- The same bits every time */

typedef struct {
    const char *name;
    int threads, bucket_size;
    PailBucketOrder order;
    bool cropped;
    size_t memory_budget;
} Variation;

/* The middle of `rect`, as fractions of the picture whose statistics are given. */
static PailArea inner_crop(PailRect rect, const char *statistics)
{
    float width = (float)pail_statistics_number(statistics, "$.frames[-1:].width");
    float height = (float)pail_statistics_number(statistics, "$.frames[-1:].height");
    int left = rect.x0 + (rect.x1 - rect.x0) * 3 / 11, right = rect.x1 - (rect.x1 - rect.x0) / 5;
    int top = rect.y0 + (rect.y1 - rect.y0) * 2 / 7, bottom = rect.y1 - (rect.y1 - rect.y0) / 9;
    return (PailArea){MAX((float)left - 0.5f, 0) / width, MAX((float)top - 0.5f, 0) / height,
                      ((float)right - 0.5f) / width, ((float)bottom - 0.5f) / height};
}

/* An empty picture is the same every time. */
static void assert_shows_something(const PailPicture *picture)
{
    bool shows = false;
    for (int channel = 0; channel < MIN(picture->channel_count, 4); channel++) {
        double mean = pail_picture_mean(picture, channel);
        g_assert_false(isnan(mean));
        shows |= mean != 0;
    }
    g_assert_true(shows);
}

static void check_variation(const Scene *scene, const PailPicture *whole, Variation variation)
{
    PailJob job = scene->job;
    job.threads = variation.threads;
    job.bucket_size = variation.bucket_size;
    job.bucket_order = variation.order;
    job.memory_budget = variation.memory_budget;
    if (variation.cropped)
        job.crop = inner_crop(whole->rect, whole->statistics);

    g_autoptr(PailPicture) picture = render(scene->path, NULL, job);
    if (!variation.cropped)
        g_assert_cmpmem(&picture->rect, sizeof(PailRect), &whole->rect, sizeof(PailRect));
    g_assert_cmpint(picture->channel_count, ==, whole->channel_count);
    pail_assert_same_bits(whole, picture, variation.name);
}

/* The kernels are chosen once in a process, so each choice takes a run of the program. */
static PailPicture *render_with_program(const Scene *scene, const char *environment)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *output = g_build_filename(folder, "floats.tif", NULL);
    g_autofree char *resolution = g_strdup_printf("--resolution=%dx%d", scene->job.width, scene->job.height);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, environment, "pail", "--depth=float", "--output", output,
                            "--output-folder", folder, scene->path, NULL);
    if (scene->job.width)
        g_strv_builder_add(builder, resolution);
    if (scene->job.accelerator)
        g_strv_builder_add_many(builder, "--accelerator", scene->job.accelerator, NULL);
    if (scene->job.allow_programs)
        g_strv_builder_add(builder, "--allow-programs");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(PailOutcome) outcome = pail_run_words(scene->job.directory, (const char *const *)words);
    g_assert_cmpint(outcome->status, <=, 1);
    return pail_picture_read(folder, "floats.tif");
}

static void check_baseline(const Scene *scene)
{
    g_autoptr(PailPicture) usual = render_with_program(scene, "LC_ALL=C");
    g_autoptr(PailPicture) baseline = render_with_program(scene, "PAIL_BASELINE=1");
    assert_shows_something(usual);
    pail_assert_same_bits(usual, baseline, "the baseline kernels");
}

static PailPicture *assert_stable(const Scene *scene)
{
    static const Variation variations[] = {
        {"one thread, spiral buckets of 7", 1, 7, PAIL_ORDER_SPIRAL, .cropped = false},
        {"three threads, Hilbert buckets of 48, 1 MB", 3, 48, PAIL_ORDER_HILBERT, .memory_budget = 1 << 20},
        {"a crop, buckets of 12", 2, 12, PAIL_ORDER_HORIZONTAL, .cropped = true},
    };
    PailPicture *whole = render(scene->path, NULL, scene->job);
    if (!whole->pixels)
        g_error("%s gives no picture: %s", scene->path, whole->messages->str);
    assert_shows_something(whole);
    for (size_t i = 0; i < G_N_ELEMENTS(variations); i++)
        check_variation(scene, whole, variations[i]);
    check_baseline(scene);
    return whole;
}

PailPicture *pail_assert_file_is_stable(const char *path, const PailJob *settings)
{
    g_auto(Scene) scene = scene_of_file(path, settings);
    return assert_stable(&scene);
}

PailPicture *pail_assert_text_is_stable(const char *rib, const PailJob *settings)
{
    g_auto(Scene) scene = scene_of_text(rib, settings);
    return assert_stable(&scene);
}
