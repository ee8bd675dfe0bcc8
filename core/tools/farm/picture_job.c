/* A crop would cut colour passes too. So a first reading of the scene renders them whole and puts their files
 * aside, and the second brings each back at its turn. Most scenes have none, and are read once.
 *
 * With edits, the reading stops short of rendering the picture, which is then revised and rendered once. */
#include "tools/farm/picture_job.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/const.h"
#include "host/render.h"
#include "host/temporary_folder.h"
#include "tools/console.h"
#include "tools/farm/frame_copy.h"
#include "tools/signals.h"

typedef enum { BEFORE_PICTURE, BEFORE_EDITS, EDITING, DELIVERED } Stage;

typedef struct {
    const PailPictureJob *job;
    const char *scratch;
    bool for_color_passes;
    int last_world; /* where this reading ends */
    int world;
    PailRender *render;
    PailArena *arena;
    const PailFrameInfo *frame;
    float *pixels;
    PailConsole console;
    GMutex lock;
    Stage stage;
    bool scene_failed;
    GError *error;
} Reading;

static char role(const Reading *reading)
{
    return reading->job->picture->worlds[MIN(reading->world, reading->last_world)];
}

static bool renders(const PailPictureJob *job)
{
    return job->purpose == PAIL_PICTURE_RENDER;
}

/* Where passes are left out, the requests that need them fail. Warnings are for the tasks to tell. */
static bool is_told(const Reading *reading, const PailDiagnostic *diagnostic)
{
    if (reading->stage == BEFORE_EDITS || reading->stage == DELIVERED)
        return false;
    return renders(reading->job) ||
           (reading->job->purpose == PAIL_PICTURE_MEASURE && diagnostic->severity == PAIL_SEVERITY_ERROR &&
            (reading->stage == EDITING || reading->last_world == 0));
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    Reading *reading = user;
    g_autofree char *place =
        g_strdup_printf("%s:%d", diagnostic->file ? diagnostic->file : "", diagnostic->line);
    if (!is_told(reading, diagnostic) ||
        g_strv_contains((const char *const *)reading->job->picture->needless_makes, place))
        return;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&reading->lock);
    reading->scene_failed |= diagnostic->severity == PAIL_SEVERITY_ERROR;
    pail_console_observer.diagnostic(&reading->console, diagnostic);
}

static void on_file_read(void *user, const char *path)
{
    Reading *reading = user;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&reading->lock);
    if (!g_str_has_prefix(path, reading->scratch))
        pail_file_stamps_add(reading->job->files, path);
    pail_guard_note_read(reading->job->guard, path);
}

static void on_file_named(void *user, const char *path)
{
    pail_guard_note_read(((Reading *)user)->job->guard, path);
}

static void on_file_missed(void *user, const char *path)
{
    Reading *reading = user;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&reading->lock);
    if (!g_str_has_prefix(path, reading->scratch))
        pail_file_stamps_add_absent(reading->job->files, path);
}

static void on_variable_read(void *user, const char *name)
{
    Reading *reading = user;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&reading->lock);
    pail_file_stamps_add_variable(reading->job->files, name);
}

/* A hard link leaves the file in its place for the passes that follow. */
static void link_pass_files(const Reading *reading, const PailFrameInfo *frame)
{
    for (int i = 0; i < frame->display_count; i++) {
        const char *name = frame->displays[i].name;
        g_autofree char *aside = g_strdup_printf("%s/#%d.%d", reading->scratch, reading->world, i);
        if (!g_file_test(reading->for_color_passes ? name : aside, G_FILE_TEST_EXISTS))
            continue;
        g_unlink(reading->for_color_passes ? aside : name);
        if (reading->for_color_passes ? link(name, aside) : link(aside, name))
            on_diagnostic(pail_unconst(reading),
                          &(PailDiagnostic){PAIL_SEVERITY_ERROR, name, 0, g_strerror(errno)});
    }
}

static void deliver(Reading *reading)
{
    const PailPictureJob *job = reading->job;
    if (!reading->for_color_passes && !reading->scene_failed)
        job->deliver(job->user, reading->frame, reading->pixels, &reading->error);
    if (reading->error)
        pail_render_keep_checkpoint(reading->render);
    reading->stage = DELIVERED;
    pail_render_cancel(reading->render);
}

static bool begin_picture(Reading *reading)
{
    const PailFrameInfo *frame = reading->frame;
    PailRect part = reading->job->part;
    if (reading->stage == BEFORE_PICTURE && reading->job->plan->options.edits_path) {
        reading->stage = BEFORE_EDITS;
        pail_render_cancel(reading->render);
        return false;
    }
    if (reading->job->purpose != PAIL_PICTURE_MEASURE &&
        (memcmp(&frame->crop, &part, sizeof part) != 0 || frame->number != reading->job->picture->number)) {
        pail_render_cancel(reading->render);
        return false;
    }
    if (!renders(reading->job) || reading->scene_failed) {
        deliver(reading);
        return false;
    }
    size_t pixel_count = (size_t)(part.x1 - part.x0) * (size_t)(part.y1 - part.y0);
    reading->pixels = g_new0(float, pixel_count * frame->channel_count);
    return true;
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    Reading *reading = user;
    reading->frame = pail_frame_info_copy(reading->arena, frame);
    if (reading->stage == EDITING)
        return begin_picture(reading);
    if (++reading->world > reading->last_world)
        return false;
    if (role(reading) == PAIL_WORLD_PICTURE)
        return begin_picture(reading);
    if (role(reading) == PAIL_WORLD_SKIP || !renders(reading->job))
        return false;
    if (role(reading) == PAIL_WORLD_DEPTH_PASS || reading->for_color_passes)
        return true;
    link_pass_files(reading, frame);
    return false;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    const Reading *reading = user;
    if (!reading->pixels)
        return;
    PailRect part = reading->job->part, rect = record->rect;
    size_t channels = reading->frame->channel_count, row = channels * (rect.x1 - rect.x0);
    for (int y = rect.y0; y < rect.y1; y++, pixels += row) {
        size_t first = (size_t)(y - part.y0) * (part.x1 - part.x0) + (rect.x0 - part.x0);
        memcpy(reading->pixels + first * channels, pixels, row * sizeof(float));
    }
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    Reading *reading = user;
    if (summary->cancelled)
        return;
    if (role(reading) == PAIL_WORLD_COLOR_PASS)
        link_pass_files(reading, reading->frame);
    if (reading->world == reading->last_world)
        deliver(reading);
}

static const PailObserver observer = {
    .size = sizeof observer,
    .diagnostic = on_diagnostic,
    .file_read = on_file_read,
    .frame_begin = on_frame_begin,
    .bucket_done = on_bucket_done,
    .frame_end = on_frame_end,
    .file_named = on_file_named,
    .file_missed = on_file_missed,
    .variable_read = on_variable_read,
};

/* A crop's edge is rounded up to a pixel's, so half a pixel less is safe from rounding. */
static float edge_fraction(int edge, int size)
{
    return MAX((float)edge - 0.5f, 0) / (float)size;
}

static void apply_edits(Reading *reading)
{
    const char *path = reading->job->plan->options.edits_path;
    on_file_read(reading, path);
    g_autofree char *text = pail_read_edits(path, &reading->error);
    if (!text)
        return;
    reading->stage = EDITING;
    pail_render_resume(reading->render);
    if (pail_signals_interrupted())
        return;
    pail_render_revise(reading->render, path, text);
    pail_render_edit(reading->render, path, "", false);
}

/* The passes of an earlier reading have come from the files so far. */
static void ask_for_checkpoints(const PailPictureJob *job, const char **files_so_far, PailRouting *routing)
{
    routing->sources = files_so_far;
    routing->checkpoint = job->plan->options.routing.checkpoint;
    routing->checkpoint.ignores_output_folder = true;
    if (!routing->checkpoint.folder)
        routing->checkpoint.folder = job->plan->work_folder;
}

static bool check_outcome(const Reading *reading, GError **error)
{
    const PailPictureJob *job = reading->job;
    if (reading->error)
        g_propagate_error(error, reading->error);
    else if (reading->stage != DELIVERED && pail_signals_interrupted())
        g_set_error(error, PAIL_FARM_ERROR, 0, "frame %d of %s was stopped", job->picture->number,
                    job->picture->scene);
    else if (reading->scene_failed || reading->stage != DELIVERED)
        g_set_error(error, PAIL_FARM_ERROR, 0, "%s %s",
                    reading->stage == BEFORE_PICTURE || !job->plan->options.edits_path ? job->picture->scene
                                                                                       : "the edited scene",
                    reading->scene_failed ? "has errors" : "has changed since the plan was made");
    return reading->stage == DELIVERED && !reading->scene_failed && !reading->error;
}

static bool read_scene(const PailPictureJob *job, const char *scratch, const char *last_world, GError **error)
{
    const PailFarmPicture *picture = job->picture;
    g_autoptr(PailArena) arena = pail_arena_new();
    Reading reading = {.job = job,
                       .arena = arena,
                       .scratch = scratch,
                       .for_color_passes = *last_world == PAIL_WORLD_COLOR_PASS,
                       .last_world = (int)(last_world - picture->worlds),
                       .world = -1};
    pail_console_init(&reading.console, NULL);
    PailJob settings = job->plan->options.job;
    settings.files = (const char *const[]){picture->scene, NULL};
    settings.output_folder = scratch;
    settings.frames = (const int *)(void *)picture->frames->data;
    settings.frame_range_count = (int)picture->frames->len / 2;
    settings.interactive &= !reading.for_color_passes;
    if (!reading.for_color_passes && job->purpose != PAIL_PICTURE_MEASURE)
        settings.crop = (PailArea){
            edge_fraction(job->part.x0, picture->width), edge_fraction(job->part.y0, picture->height),
            edge_fraction(job->part.x1, picture->width), edge_fraction(job->part.y1, picture->height)};
    PailRouting routing = {.size = sizeof routing,
                           .skip_framebuffers = true,
                           .skip_displays = !reading.for_color_passes,
                           .skip_statistics = true,
                           .view_transform = job->plan->options.routing.view_transform};
    g_autofree const char **files_so_far = (const char **)g_hash_table_get_keys_as_array(job->files, NULL);
    if (renders(job) && !reading.for_color_passes)
        ask_for_checkpoints(job, files_so_far, &routing);

    reading.render = pail_render_new(job->host, &settings, &routing, &observer, &reading, error);
    if (!reading.render)
        return false;
    pail_signals_watch(reading.render);
    pail_render_run(reading.render);
    if (reading.stage == BEFORE_EDITS && !reading.scene_failed)
        apply_edits(&reading);
    pail_signals_forget(reading.render);
    pail_render_free(reading.render);
    g_free(reading.pixels);
    return check_outcome(&reading, error);
}

bool pail_picture_job_run(const PailPictureJob *job, GError **error)
{
    g_autoptr(PailTemporaryFolder) scratch = pail_temporary_folder_new(error);
    if (!scratch)
        return false;
    const char *last_color_pass = strrchr(job->picture->worlds, PAIL_WORLD_COLOR_PASS);
    if (last_color_pass && renders(job) && !read_scene(job, scratch->path, last_color_pass, error))
        return false;
    return read_scene(job, scratch->path, strchr(job->picture->worlds, PAIL_WORLD_PICTURE), error);
}
