/* A renderer's session. Stands between it and the caller's observer, feeding displays and statistics. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/const.h"
#include "host/checkpoints.h"
#include "host/plugins.h"
#include "host/render.h"
#include "host/routing.h"
#include "host/statistics.h"
#include "host/view_transform.h"

/* Without a file of statistics, so that a session may go on for ever. */
enum { MOST_RECORDED_EDITS = 100 };

typedef enum { CALL_RUN, CALL_EDIT, CALL_DRAFT } Call;

struct PailScene {
    PailRender *render;
};

struct PailRender {
    PailRenderer renderer; /* a copy, with NULL for what an older plugin lacks */
    PailSession *session;
    PailScene scene;
    PailJob job;
    PailRouting routing;
    GPtrArray *copies;     /* the memory behind `job` and `routing` */
    PailObserver observer; /* the caller's */
    void *user;
    PailRouter router;
    PailStatistics *statistics;
    PailOutputFile *statistics_file; /* or NULL */
    PailCheckpoints *checkpoints;    /* or NULL */
    atomic_int error_count;

    Call call;
    bool routes_edit;    /* the displays get the picture of this edit */
    GPtrArray *displays; /* of PailOpenDisplay */
    int color_frame_count;
    gint64 edit_start;
    PailTarget texture; /* the one being made */
    PailOutputFile *texture_file;
};

#define FOR_EACH_DISPLAY(render, function, ...)                                                              \
    for (guint each = 0; each < (render)->displays->len; each++)                                             \
    function((render)->displays->pdata[each], __VA_ARGS__)

static void close_displays(PailRender *render, PailClosing closing)
{
    FOR_EACH_DISPLAY(render, pail_display_close, closing);
    g_ptr_array_set_size(render->displays, 0);
}

static bool records_frames(const PailRender *render)
{
    return render->call == CALL_RUN && !render->routing.skip_statistics;
}

static bool awaits_edits(const PailRender *render)
{
    return render->job.interactive && render->routing.route_edits;
}

/* ---- The file of statistics */

static bool refuse_statistics(PailRender *render, const char *cause)
{
    pail_error(render->router.diagnostics, PAIL_NOWHERE, "cannot write \"%s\": %s",
               render->routing.statistics, cause);
    g_clear_pointer(&render->statistics_file, pail_output_file_free);
    return false;
}

/* Asked again before each frame, as more of the job's sources and pictures become known. */
static bool allows_statistics(PailRender *render)
{
    if (!render->routing.statistics)
        return true;
    if (!render->statistics_file)
        return false;
    PailTarget target = {render->routing.statistics, .kind = PAIL_TARGET_STATISTICS};
    g_autoptr(GError) error = NULL;
    return pail_guard_allows(render->router.guard, &target, &error) ||
           refuse_statistics(render, error->message);
}

bool pail_render_save_statistics(PailRender *render)
{
    if (!allows_statistics(render) || !render->statistics_file)
        return !render->routing.statistics;
    g_autofree char *json = pail_render_statistics(render);
    FILE *stream = fopen(pail_output_file_working_path(render->statistics_file), "we");
    bool written = stream && fprintf(stream, "%s\n", json) >= 0;
    if ((stream && fclose(stream) != 0) || !written)
        return refuse_statistics(render, g_strerror(errno));
    g_autoptr(GError) error = NULL;
    return pail_output_file_keep(render->statistics_file, &error) ||
           refuse_statistics(render, error->message);
}

/* ---- The observer that the renderer sees */

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    PailRender *render = user;
    if (diagnostic->severity == PAIL_SEVERITY_ERROR)
        render->error_count++;
    if (diagnostic->severity == PAIL_SEVERITY_ERROR && render->checkpoints)
        pail_checkpoints_note_error(render->checkpoints);
    if (render->observer.diagnostic)
        render->observer.diagnostic(render->user, diagnostic);
}

static void on_file_read(void *user, const char *path)
{
    PailRender *render = user;
    pail_guard_note_read(render->router.guard, path);
    if (render->checkpoints)
        pail_checkpoints_note_input(render->checkpoints, path);
    if (render->observer.file_read)
        render->observer.file_read(render->user, path);
}

static void on_file_named(void *user, const char *path)
{
    PailRender *render = user;
    pail_guard_note_named(render->router.guard, path);
    if (render->checkpoints)
        pail_checkpoints_note_input(render->checkpoints, path);
    if (render->observer.file_named)
        render->observer.file_named(render->user, path);
}

static void on_file_missed(void *user, const char *path)
{
    PailRender *render = user;
    if (render->checkpoints)
        pail_checkpoints_note_missed(render->checkpoints, path);
    if (render->observer.file_missed)
        render->observer.file_missed(render->user, path);
}

static void on_variable_read(void *user, const char *name)
{
    PailRender *render = user;
    if (render->checkpoints)
        pail_checkpoints_note_variable(render->checkpoints, name);
    if (render->observer.variable_read)
        render->observer.variable_read(render->user, name);
}

static const char *on_texture_begin(void *user, const PailTextureTarget *request)
{
    PailRender *render = user;
    PailTarget *target = &render->texture;
    *target = (PailTarget){request->name, .kind = PAIL_TARGET_MAP, .from_scene = true,
                           .where = {request->file, request->line}};
    g_autoptr(GError) error = NULL;
    if (pail_guard_allows(render->router.guard, target, &error))
        render->texture_file = pail_output_file_new(target->name, true, &error);
    if (error)
        pail_error(render->router.diagnostics, target->where, "cannot make \"%s\": %s", target->name,
                   error->message);
    return error ? NULL : pail_output_file_working_path(render->texture_file);
}

static void on_texture_end(void *user, bool made)
{
    PailRender *render = user;
    g_autoptr(PailOutputFile) file = g_steal_pointer(&render->texture_file);
    if (made)
        pail_guard_keep(render->router.guard, &render->texture, g_steal_pointer(&file), false,
                        render->router.diagnostics);
}

/* False if the frame is not worth rendering, because nothing would come of it. */
static bool open_displays(PailRender *render, const PailFrameInfo *frame)
{
    /* An edit's picture stays in memory until it proves to be the last. */
    close_displays(render, PAIL_CLOSE_DISCARD);
    if (render->call == CALL_DRAFT || (render->call == CALL_EDIT && !render->routes_edit))
        return true;

    pail_guard_advance(render->router.guard, PAIL_GUARD_NEXT_FRAME);
    bool all_opened = pail_router_open_displays(&render->router, frame, render->displays);
    if (!allows_statistics(render)) {
        close_displays(render, PAIL_CLOSE_DISCARD);
        return false;
    }
    for (guint i = 0; render->call == CALL_EDIT && i < render->displays->len; i++)
        pail_display_hold_rows(render->displays->pdata[i]);
    if (render->call == CALL_RUN && render->routing.output && !frame->depth_only &&
        ++render->color_frame_count == 2)
        pail_warning(render->router.diagnostics, PAIL_NOWHERE,
                     "each frame replaces the one before in \"%s\"; choose one with --frames",
                     render->routing.output);
    return all_opened || render->displays->len > 0 || render->routing.skip_framebuffers;
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailRender *render = user;
    if (render->checkpoints) {
        pail_checkpoints_finish_frame(render->checkpoints); /* an edit's, which this one outdates */
        pail_checkpoints_begin_frame(render->checkpoints, frame);
    }
    if (!open_displays(render, frame))
        return false;
    if (render->observer.frame_begin && !render->observer.frame_begin(render->user, frame)) {
        close_displays(render, PAIL_CLOSE_DISCARD);
        return false;
    }
    if (records_frames(render))
        pail_statistics_begin_frame(render->statistics, frame);
    return true;
}

static void on_bucket_begin(void *user, int index, PailRect rect, int thread)
{
    PailRender *render = user;
    FOR_EACH_DISPLAY(render, pail_display_bucket_begin, index, rect, thread);
    if (render->observer.bucket_begin)
        render->observer.bucket_begin(render->user, index, rect, thread);
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailRender *render = user;
    if (records_frames(render) && !record->rough)
        pail_statistics_add_bucket(render->statistics, record);
    if (render->observer.bucket_done)
        render->observer.bucket_done(render->user, record, pixels);
    FOR_EACH_DISPLAY(render, pail_display_bucket_done, record, pixels);
}

static void on_strip_changed(void *user, const PailStrip *strip)
{
    PailRender *render = user;
    FOR_EACH_DISPLAY(render, pail_display_strip_changed, strip);
    if (render->observer.strip_changed)
        render->observer.strip_changed(render->user, strip);
}

/* The checkpoint is all that remains of a picture that could not be written. */
void pail_render_keep_checkpoint(PailRender *render)
{
    if (render->checkpoints)
        pail_checkpoints_save_frame(render->checkpoints);
}

static void on_frame_end(void *user, const PailFrameSummary *given)
{
    PailRender *render = user;
    PailFrameSummary whole, *summary = &whole;
    pail_copy_sized(summary, sizeof whole, given);
    if (render->call == CALL_EDIT && !summary->cancelled && !render->routing.skip_statistics) {
        double seconds = (double)(g_get_monotonic_time() - render->edit_start) / G_USEC_PER_SEC;
        pail_statistics_add_edit(render->statistics, seconds, summary,
                                 render->routing.statistics ? G_MAXUINT : MOST_RECORDED_EDITS);
    }
    /* A kill may follow a cancel soon, and the checkpoint is worth more than a partial picture. */
    if (render->checkpoints && summary->cancelled)
        pail_checkpoints_save_frame(render->checkpoints);
    int errors_before = render->error_count;
    FOR_EACH_DISPLAY(render, pail_display_frame_end, summary);
    if (summary->cancelled)
        close_displays(render, render->routing.keep_partial ? PAIL_CLOSE_KEEP_PARTIAL : PAIL_CLOSE_DISCARD);
    else if (render->call == CALL_RUN)
        close_displays(render, awaits_edits(render) ? PAIL_CLOSE_KEEP_PROVISIONAL : PAIL_CLOSE_KEEP);
    if (render->error_count > errors_before)
        pail_render_keep_checkpoint(render);
    if (records_frames(render))
        pail_statistics_end_frame(render->statistics, summary);
    if (render->observer.frame_end)
        render->observer.frame_end(render->user, summary);
    /* An edit's displays are still open. */
    if (render->checkpoints && render->call == CALL_RUN)
        pail_checkpoints_finish_frame(render->checkpoints);
    render->edit_start = g_get_monotonic_time();
}

static const PailObserver relay = {
    .size = sizeof relay,
    .diagnostic = on_diagnostic,
    .file_read = on_file_read,
    .frame_begin = on_frame_begin,
    .bucket_begin = on_bucket_begin,
    .bucket_done = on_bucket_done,
    .strip_changed = on_strip_changed,
    .frame_end = on_frame_end,
    .file_named = on_file_named,
    .texture_begin = on_texture_begin,
    .texture_end = on_texture_end,
    .file_missed = on_file_missed,
    .variable_read = on_variable_read,
};

/* ---- Life cycle */

static void *own(PailRender *render, void *memory)
{
    g_ptr_array_add(render->copies, memory);
    return memory;
}

static const char *const *own_strings(PailRender *render, const char *const *strings)
{
    char **copies = own(render, g_strdupv(pail_unconst(strings)));
    for (char **copy = copies; *copy; copy++)
        own(render, *copy);
    return (const char *const *)copies;
}

static void copy_settings(PailRender *render, PailHost *host, const PailJob *given,
                          const PailRouting *routing)
{
    static const char *const standard_input[] = {"-", NULL};
    PailJob *job = &render->job;
    pail_copy_sized(job, sizeof *job, given);
    pail_copy_sized(&render->routing, sizeof render->routing, routing);
    job->files = own_strings(render, job->files && job->files[0] ? job->files : standard_input);
    job->directory = own(render, g_strdup(job->directory));
    job->output_folder = own(render, g_strdup(job->output_folder));
    job->plugin_folders = own_strings(render, pail_host_folders(host));
    job->frames = own(render, g_memdup2(job->frames, sizeof(int[2]) * job->frame_range_count));
    job->accelerator = own(render, g_strdup(job->accelerator));
    job->record_overlays |= render->routing.view;
    job->record_costs |= job->record_overlays || render->routing.statistics;
    job->progressive |= render->routing.view;
    render->routing.output = own(render, g_strdup(render->routing.output));
    render->routing.type = own(render, g_strdup(render->routing.type));
    render->routing.statistics = own(render, g_strdup(render->routing.statistics));
    render->routing.checkpoint.folder = own(render, g_strdup(render->routing.checkpoint.folder));
    job->checkpoint = NULL;
    PailViewSpec *view = &render->routing.view_transform;
    view->view = own(render, g_strdup(view->view));
    view->display = own(render, g_strdup(view->display));
    view->look = own(render, g_strdup(view->look));
    if (render->routing.sources)
        render->routing.sources = own_strings(render, render->routing.sources);
}

/* Later files continue the scene as RIB, unless they are of the first one's own kind. */
static bool check_later_files(PailHost *host, const char *const *files, const PailRenderer *first,
                              GError **error)
{
    for (const char *const *file = files + 1; *file; file++) {
        const PailRenderer *own = pail_host_find_renderer(host, *file, NULL);
        if (own && own != first && !g_strv_contains(own->extensions, ".rib")) {
            g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_RENDERER,
                        "%s cannot continue the scene of %s; name it first", *file, files[0]);
            return false;
        }
    }
    return true;
}

PailRender *pail_render_new(PailHost *host, const PailJob *job, const PailRouting *routing,
                            const PailObserver *observer, void *user, GError **error)
{
    g_autoptr(PailRender) render = g_new0(PailRender, 1);
    render->copies = g_ptr_array_new_with_free_func(g_free);
    render->displays = g_ptr_array_new();
    render->user = user;
    pail_copy_sized(&render->observer, sizeof render->observer, observer);
    copy_settings(render, host, job, routing);
    render->router = (PailRouter){host, &render->routing, render->job.allow_programs,
                                  pail_diagnostics_new(on_diagnostic, render),
                                  pail_routing_guard_new(&render->routing, &render->job)};

    const PailRenderer *renderer = pail_host_find_renderer(host, render->job.files[0], error);
    if (!renderer || !check_later_files(host, render->job.files, renderer, error))
        return NULL;
    if (!pail_view_transform_check_overrides(&render->routing.view_transform, error))
        return NULL;
    const char *statistics = render->routing.statistics;
    if (statistics && !(render->statistics_file = pail_output_file_new(statistics, false, error))) {
        g_prefix_error(error, "cannot write \"%s\": ", statistics);
        return NULL;
    }
    if (render->routing.checkpoint.folder && !render->job.progressive) {
        render->checkpoints = pail_checkpoints_new(&render->job, &render->router, error);
        if (!render->checkpoints)
            return NULL;
        render->job.checkpoint = pail_checkpoints_for_renderer(render->checkpoints);
    }
    memcpy(&render->renderer, renderer, MIN(renderer->size, sizeof *renderer));
    render->statistics = pail_statistics_new(renderer->name);
    render->session = renderer->open(&render->job, &relay, render);
    if (!render->session) {
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_RENDERER, "the renderer \"%s\" cannot open %s",
                    renderer->name, render->job.files[0]);
        return NULL;
    }
    return g_steal_pointer(&render);
}

static void advance_guard(PailRender *render, PailGuardEvent event)
{
    pail_guard_advance(render->router.guard, event);
    if (render->checkpoints)
        pail_checkpoints_remove_written(render->checkpoints);
}

void pail_render_free(PailRender *render)
{
    if (!render)
        return;
    if (render->session)
        render->renderer.close(render->session);
    advance_guard(render, PAIL_GUARD_END);
    g_clear_pointer(&render->checkpoints, pail_checkpoints_free);
    pail_guard_free(render->router.guard);
    g_clear_pointer(&render->statistics_file, pail_output_file_free);
    g_clear_pointer(&render->statistics, pail_statistics_free);
    pail_diagnostics_free(render->router.diagnostics);
    g_ptr_array_unref(render->displays);
    g_ptr_array_unref(render->copies);
    g_free(render);
}

/* ---- Calls */

const PailRenderer *pail_render_renderer(const PailRender *render)
{
    return &render->renderer;
}

/* The host's own repeated errors are told once, but count each time. */
static int count_errors(PailRender *render)
{
    return render->error_count + pail_diagnostics_error_count(render->router.diagnostics);
}

bool pail_render_run(PailRender *render)
{
    int errors_before = count_errors(render);
    render->call = CALL_RUN;
    render->color_frame_count = 0;
    render->renderer.render(render->session);
    close_displays(render, PAIL_CLOSE_DISCARD);
    advance_guard(render, awaits_edits(render) ? PAIL_GUARD_EDITS : PAIL_GUARD_END);
    return count_errors(render) == errors_before;
}

static void refuse_edits(PailRender *render)
{
    pail_error(render->router.diagnostics, PAIL_NOWHERE, "the renderer \"%s\" cannot apply edits",
               render->renderer.name);
}

static bool run_edit(PailRender *render, const char *name, const char *text, bool draft)
{
    int errors_before = count_errors(render);
    render->call = draft ? CALL_DRAFT : CALL_EDIT;
    render->edit_start = g_get_monotonic_time();
    if (render->checkpoints)
        pail_checkpoints_note_edits(render->checkpoints, text);
    if (render->renderer.edit)
        render->renderer.edit(render->session, name, text, draft);
    else
        refuse_edits(render);
    int errors_before_writing = render->error_count;
    close_displays(render, PAIL_CLOSE_KEEP);
    advance_guard(render, PAIL_GUARD_END);
    if (render->error_count > errors_before_writing)
        pail_render_keep_checkpoint(render);
    else if (render->checkpoints)
        pail_checkpoints_finish_frame(render->checkpoints);
    return count_errors(render) == errors_before;
}

bool pail_render_edit(PailRender *render, const char *name, const char *text, bool draft)
{
    render->routes_edit = render->routing.route_edits;
    return run_edit(render, name, text, draft);
}

bool pail_render_revise(PailRender *render, const char *name, const char *text)
{
    int errors_before = count_errors(render);
    if (render->checkpoints)
        pail_checkpoints_note_edits(render->checkpoints, text);
    if (render->renderer.revise)
        render->renderer.revise(render->session, name, text);
    else
        refuse_edits(render);
    return count_errors(render) == errors_before;
}

void pail_render_cancel(PailRender *render)
{
    render->renderer.cancel(render->session);
}

void pail_render_resume(PailRender *render)
{
    render->renderer.resume(render->session);
}

const PailInspection *pail_render_inspect(PailRender *render, PailRect rect)
{
    return render->renderer.inspect ? render->renderer.inspect(render->session, rect) : NULL;
}

const PailPixelDetail *pail_render_inspect_pixel(PailRender *render, int x, int y)
{
    return render->renderer.inspect_pixel ? render->renderer.inspect_pixel(render->session, x, y) : NULL;
}

const PailLightInfo *pail_render_list_lights(PailRender *render, int *count)
{
    *count = 0;
    return render->renderer.list_lights ? render->renderer.list_lights(render->session, count) : NULL;
}

const PailShotInfo *pail_render_describe_shot(PailRender *render)
{
    return render->renderer.describe_shot ? render->renderer.describe_shot(render->session) : NULL;
}

const PailObjectInfo *const *pail_render_list_objects(PailRender *render, int *count)
{
    *count = 0;
    return render->renderer.list_objects ? render->renderer.list_objects(render->session, count) : NULL;
}

bool pail_render_probe(PailRender *render, const PailProbeRay *rays, int count, PailProbeHit hit, void *user)
{
    return render->renderer.probe && render->renderer.probe(render->session, rays, count, hit, user);
}

char *pail_render_statistics(PailRender *render)
{
    return pail_statistics_to_json(render->statistics);
}

/* ---- The scene */

PailScene *pail_render_scene(PailRender *render)
{
    render->scene.render = render;
    return &render->scene;
}

const char *pail_scene_change(PailScene *scene, PailSceneChange *change)
{
    PailRender *render = scene->render;
    if (render->checkpoints)
        return "a job that keeps checkpoints takes its scene from files alone";
    return render->renderer.change ? render->renderer.change(render->session, change)
                                   : "this renderer's scenes cannot be changed";
}

bool pail_scene_render(PailScene *scene, bool draft)
{
    scene->render->routes_edit = true;
    return run_edit(scene->render, NULL, "", draft);
}
