/* The render thread and its command queue. */
#include "model/render_thread.h"

#include "model/edits_rib.h"
#include "model/event_source.h"
#include "model/work_view.h"

#include <glib/gi18n.h>

enum { PIXEL_SLOT = -1 };

typedef enum { COMMAND_RUN, COMMAND_EDIT, COMMAND_INSPECT } CommandKind;

typedef struct {
    CommandKind kind;
    int slot;
    guint number;
    bool cancelled;
    PailMemoryPool pool; /* holds the strings */
    PailRunRequest request;
    bool draft;
    bool yields; /* it is rendering an exact picture of edits, which a newer edit makes pointless */
    PailRect rect;
} Command;

struct PailRenderThread {
    PailHost *host;
    PailEventSource source;
    PailSceneLists lists;
    char *verbatim; /* that gave `lists.base` */
    PailProber *prober;
    GThread *handle;

    GMutex mutex; /* guards the rest; only the render thread changes `render` and `running` */
    GCond changed;
    GQueue waiting;
    Command *running;
    PailRemoteRender *render;
    guint last_number;
    bool closing;
};

static void free_command(void *data)
{
    Command *command = data;
    pail_picture_set(&command->request.backdrop, NULL);
    pail_edits_set(&command->request.relight.edits, NULL);
    pail_memory_pool_clear(&command->pool);
    g_free(command);
}

/* ---- On the render thread */

static void replace_session(PailRenderThread *thread, PailRemoteRender *render)
{
    g_mutex_lock(&thread->mutex);
    PailRemoteRender *old = thread->render;
    thread->render = render;
    if (render && thread->running->cancelled)
        pail_remote_render_cancel(render);
    g_mutex_unlock(&thread->mutex);
    if (old)
        pail_remote_render_hang_up(old); /* a probe may be building */
    pail_prober_set_render(thread->prober, render);
    g_clear_pointer(&old, pail_remote_render_free);
    pail_scene_lists_clear(&thread->lists);
    g_clear_pointer(&thread->verbatim, g_free);
}

static PailRemoteRender *open_session(PailRenderThread *thread, const PailRunRequest *request, GError **error)
{
    PailJob job = {
        .size = sizeof job,
        .output_folder = request->output_folder,
        .crop = request->crop,
        .bucket_order = PAIL_ORDER_SPIRAL,
        .focus = request->focus,
        .allow_programs = request->allow_programs,
        .accelerator = request->counts_tests ? "sah" : NULL,
        .record_overlays = true,
        .progressive = true,
    };
    PailRemoteOptions options = {
        request->scene, request->input_fd, job, &pail_event_source_observer, pail_event_source_report_crash,
        &thread->source};
    return pail_remote_render_new(thread->host, &options, error);
}

static void finish(PailRenderThread *thread, PailEvent *end)
{
    pail_event_source_finish(&thread->source);
    pail_event_queue_post(thread->source.queue, end);
}

/* What a process has listed as it died is empty, and must not take the place of the lists before. */
static void post_lists(PailRenderThread *thread)
{
    if (thread->render && !pail_remote_render_is_alive(thread->render))
        return;
    PailEvent *event = pail_event_new(PAIL_EVENT_LISTS, thread->source.command, NULL);
    pail_scene_lists_copy(&event->lists, &thread->lists);
    pail_event_queue_post(thread->source.queue, event);
}

/* False if a newer edit is waiting already. */
static bool start_yielding(PailRenderThread *thread)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&thread->mutex);
    pail_assert(thread->running && thread->running->kind != COMMAND_INSPECT);
    thread->running->yields = true;
    for (const GList *link = thread->waiting.head; link; link = link->next)
        if (((const Command *)link->data)->kind == COMMAND_EDIT)
            return false;
    return true;
}

static void list_lights(PailRenderThread *thread, PailRig **holder)
{
    pail_assert(thread->render);
    int count = 0;
    const PailLightInfo *lights = pail_remote_render_list_lights(thread->render, &count);
    g_autoptr(PailRig) rig = pail_rig_new(lights, count);
    pail_rig_set(holder, rig);
}

static void revise(PailRenderThread *thread, const char *name, const char *text, PailRig **lights)
{
    PailEvent *event = pail_event_new(PAIL_EVENT_REVISING, thread->source.command, NULL);
    event->text = g_strdup(name);
    pail_event_queue_post(thread->source.queue, event);
    pail_remote_render_revise(thread->render, name, text);
    list_lights(thread, lights);
}

static void list_objects(PailRenderThread *thread, PailObjectList **holder)
{
    int count = 0;
    const PailObjectInfo *const *objects = pail_remote_render_list_objects(thread->render, &count);
    g_autoptr(PailObjectList) list = pail_object_list_new(objects, count);
    pail_object_list_set(holder, list);
}

static void describe_shot(PailRenderThread *thread)
{
    const PailShotInfo *shot = pail_remote_render_describe_shot(thread->render);
    thread->lists.shot = shot ? *shot : (PailShotInfo){0};
    if (!shot)
        memcpy(thread->lists.shot.world_to_camera, thread->source.world_to_camera, sizeof(float[16]));
}

/* Listing them takes time in a large scene, and a live link may rewrite its lights many times a second. */
static bool may_change_objects(const char *text)
{
    return strstr(text, "object") || strstr(text, "surface") || strstr(text, "geometry") ||
           strstr(text, "LightSource") || strstr(text, "Atmosphere");
}

static bool knows_shaders(const PailSceneLists *lists, const PailEdits *edits)
{
    PAIL_FOR_EACH_PROPERTY (property, edits->properties)
        if (property->kind == PAIL_PROPERTY_SURFACE && property->text &&
            pail_object_list_find(lists->objects, property->subject) &&
            !pail_object_list_shader(lists->objects, property->text) &&
            !pail_object_list_shader(lists->restyled, property->text))
            return false;
    return true;
}

/* The session is always given the whole text that saving would write, so no state builds up that a saved file
 * would lack. */
static void relight(PailRenderThread *thread, const Command *command)
{
    const PailRelightRequest *request = &command->request.relight;
    PailSceneLists *lists = &thread->lists;
    if (!lists->scene || !pail_remote_render_is_alive(thread->render))
        return;
    if (!g_str_equal(request->verbatim, thread->verbatim)) {
        revise(thread, request->name, request->verbatim, &lists->base);
        describe_shot(thread);
        if (may_change_objects(request->verbatim) || may_change_objects(thread->verbatim))
            list_objects(thread, &lists->objects);
        g_free(thread->verbatim);
        thread->verbatim = g_strdup(request->verbatim);
    }
    g_autoptr(PailRig) lights = pail_edits_apply(request->edits, lists->base, NULL);
    PailShotInfo shot = pail_edits_shot(request->edits, &lists->shot);
    g_autofree char *rib = pail_edits_to_rib(request->edits, lights),
                    *preview = pail_work_view_to_rib(&request->preview, &shot);
    g_autofree char *text = g_strconcat(request->verbatim, rib, preview, NULL);
    revise(thread, request->name, text, &lists->listed);
    if (!knows_shaders(lists, request->edits))
        list_objects(thread, &lists->restyled);
    post_lists(thread);
    thread->source.preview = shot.size > 0 ? request->preview : (PailWorkView){0};
    if (command->draft || start_yielding(thread))
        pail_remote_render_deliver(thread->render, request->name, command->draft);
}

static void list_scene(PailRenderThread *thread)
{
    PailSceneLists *lists = &thread->lists;
    if (!thread->source.has_frame || !thread->source.renderer.edits)
        return;
    list_lights(thread, &lists->scene);
    pail_rig_set(&lists->base, lists->scene);
    pail_rig_set(&lists->listed, lists->scene);
    describe_shot(thread);
    list_objects(thread, &lists->objects);
    thread->verbatim = g_strdup("");
}

/* With `skips`, the pictures are left to an edit, so that the controls need not wait for one. False if that
 * is given up, for an animation that is to be seen whole. */
static bool read_scene(PailRenderThread *thread, const Command *command, bool skips)
{
    PailEventSource *source = &thread->source;
    const PailRelightRequest *relight = &command->request.relight;
    g_autoptr(GError) error = NULL;
    replace_session(thread, NULL);
    source->has_frame = source->skips_color = false;
    source->run = command->number;
    replace_session(thread, open_session(thread, &command->request, &error));
    if (!thread->render) {
        pail_event_source_report_error(source, error->message);
        return true;
    }
    source->renderer = *pail_remote_render_traits(thread->render);
    bool has_edits = *relight->verbatim || !pail_edits_are_empty(relight->edits);
    if (has_edits && !source->renderer.edits)
        pail_event_source_report_error(source, _("This kind of scene takes no edits"));
    source->preview = (PailWorkView){0};
    source->skips_color = skips && source->renderer.edits;
    source->skipped_count = 0;
    source->stops_at_second = has_edits ? NULL : thread->render;
    pail_picture_set(&source->backdrop, command->request.backdrop);
    gint64 start = g_get_monotonic_time();
    pail_remote_render_run(thread->render);
    source->parse_seconds =
        source->skipped_count > 0 ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : 0;
    source->skips_color = false;
    return has_edits || source->skipped_count < 2 || !pail_remote_render_is_alive(thread->render);
}

static void execute_run(PailRenderThread *thread, const Command *command)
{
    if (!read_scene(thread, command, true)) {
        pail_event_queue_post(thread->source.queue,
                              pail_event_new(PAIL_EVENT_REVISING, command->number, NULL));
        read_scene(thread, command, false);
    }
    list_scene(thread);
    if (thread->lists.scene && thread->source.skipped_count > 0)
        relight(thread, command);
    else
        post_lists(thread);
    finish(thread, pail_event_new(PAIL_EVENT_RUN_END, command->number, NULL));

    /* Listing the lights of a picture makes the renderer prepare for a drag. */
    if (thread->lists.scene)
        pail_remote_render_list_lights(thread->render, &(int){0});
}

static void execute_edit(PailRenderThread *thread, const Command *command)
{
    relight(thread, command);
    finish(thread, pail_event_new(PAIL_EVENT_EDIT_END, command->number, NULL));
}

static void execute_inspect(PailRenderThread *thread, const Command *command)
{
    PailEvent *end = pail_event_new(PAIL_EVENT_INSPECTED, command->number, NULL);
    if (thread->render && command->slot == PIXEL_SLOT) {
        const PailPixelDetail *pixel =
            pail_remote_render_inspect_pixel(thread->render, command->rect.x0, command->rect.y0);
        end->pixel = pixel ? pail_memory_pool_copy_deep(&end->pool, &pail_pixel_layout, pixel) : NULL;
    } else if (thread->render) {
        const PailInspection *inspection = pail_remote_render_inspect(thread->render, command->rect);
        end->inspection =
            inspection ? pail_memory_pool_copy_deep(&end->pool, &pail_inspection_layout, inspection) : NULL;
    }
    finish(thread, end);
}

/* Ends the running command and waits for the next. NULL when the thread closes. */
static Command *next_command(PailRenderThread *thread)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&thread->mutex);
    thread->running = NULL;
    if (thread->render)
        pail_remote_render_resume(thread->render); /* for probes */
    while (!thread->closing && g_queue_is_empty(&thread->waiting))
        g_cond_wait(&thread->changed, &thread->mutex);
    if (thread->closing)
        return NULL;
    thread->running = g_queue_pop_head(&thread->waiting);
    if (thread->render)
        (thread->running->cancelled ? pail_remote_render_cancel : pail_remote_render_resume)(thread->render);
    return thread->running;
}

static void *work(void *data)
{
    static void (*const execute[])(PailRenderThread *, const Command *) = {
        [COMMAND_RUN] = execute_run,
        [COMMAND_EDIT] = execute_edit,
        [COMMAND_INSPECT] = execute_inspect,
    };
    PailRenderThread *thread = data;
    Command *command = next_command(thread);
    while (command) {
        thread->source.command = command->number;
        execute[command->kind](thread, command);
        pail_picture_set(&command->request.backdrop, NULL);

        Command *done = command;
        command = next_command(thread);
        free_command(done);
    }
    replace_session(thread, NULL);
    return NULL;
}

/* ---- On the main thread */

static void cancel_running(PailRenderThread *thread)
{
    if (!thread->running)
        return;
    thread->running->cancelled = true;
    if (thread->render)
        pail_remote_render_cancel(thread->render);
}

static bool supersedes(const Command *newer, const Command *older)
{
    if (newer->kind == COMMAND_EDIT && older->kind == COMMAND_EDIT)
        return newer->draft || !older->draft;
    return newer->kind == COMMAND_RUN || (newer->kind == older->kind && newer->slot == older->slot);
}

static bool interrupts(const Command *newer, const Command *running)
{
    if (newer->kind == COMMAND_EDIT)
        return running->yields || running->kind == COMMAND_INSPECT;
    return supersedes(newer, running);
}

static guint submit(PailRenderThread *thread, Command *command)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&thread->mutex);
    for (GList *link = thread->waiting.head, *next; link; link = next) {
        next = link->next;
        if (supersedes(command, link->data)) {
            free_command(link->data);
            g_queue_delete_link(&thread->waiting, link);
        }
    }
    if (thread->running && interrupts(command, thread->running))
        cancel_running(thread);
    /* A run needs nothing of the session before, and so need not wait for one that is stuck. */
    if (command->kind == COMMAND_RUN && thread->render)
        pail_remote_render_hang_up(thread->render);
    command->number = ++thread->last_number;
    g_queue_push_tail(&thread->waiting, command);
    g_cond_signal(&thread->changed);
    return command->number;
}

static Command *new_command(CommandKind kind)
{
    Command *command = g_new0(Command, 1);
    command->kind = kind;
    return command;
}

/* Paths and RIB text are bytes, and stay as they are. */
static const char *keep(Command *command, const char *string)
{
    return pail_memory_pool_copy(&command->pool, string, strlen(string) + 1);
}

static PailRelightRequest keep_relight(Command *command, const PailRelightRequest *request)
{
    return (PailRelightRequest){keep(command, request->name), keep(command, request->verbatim),
                                pail_edits_ref(request->edits), request->preview};
}

guint pail_render_thread_run(PailRenderThread *thread, const PailRunRequest *request)
{
    Command *command = new_command(COMMAND_RUN);
    command->request = *request;
    command->request.scene = keep(command, request->scene);
    command->request.output_folder = keep(command, request->output_folder);
    command->request.relight = keep_relight(command, &request->relight);
    command->request.backdrop = request->backdrop ? pail_picture_ref(request->backdrop) : NULL;
    return submit(thread, command);
}

guint pail_render_thread_edit(PailRenderThread *thread, const PailRelightRequest *request, bool draft)
{
    Command *command = new_command(COMMAND_EDIT);
    command->request.relight = keep_relight(command, request);
    command->draft = draft;
    return submit(thread, command);
}

guint pail_render_thread_inspect(PailRenderThread *thread, int slot, PailRect rect)
{
    Command *command = new_command(COMMAND_INSPECT);
    command->slot = slot;
    command->rect = rect;
    return submit(thread, command);
}

guint pail_render_thread_inspect_pixel(PailRenderThread *thread, int x, int y)
{
    return pail_render_thread_inspect(thread, PIXEL_SLOT, (PailRect){x, y, x + 1, y + 1});
}

guint pail_render_thread_probe(PailRenderThread *thread, PailProbePurpose purpose, const PailProbeRay *rays,
                               int count)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&thread->mutex);
    pail_prober_cast(thread->prober, purpose, ++thread->last_number, rays, count);
    return thread->last_number;
}

void pail_render_thread_cancel(PailRenderThread *thread)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&thread->mutex);
    cancel_running(thread);
    for (GList *link = thread->waiting.head; link; link = link->next)
        ((Command *)link->data)->cancelled = true;
}

PailRenderThread *pail_render_thread_new(PailHost *host, PailEventQueue *queue)
{
    PailRenderThread *thread = g_new0(PailRenderThread, 1);
    thread->host = host;
    thread->source.queue = queue;
    thread->prober = pail_prober_new(queue);
    g_mutex_init(&thread->mutex);
    g_cond_init(&thread->changed);
    thread->handle = g_thread_new("pail-render", work, thread);
    return thread;
}

void pail_render_thread_free(PailRenderThread *thread)
{
    g_mutex_lock(&thread->mutex);
    thread->closing = true;
    cancel_running(thread);
    if (thread->render)
        pail_remote_render_hang_up(thread->render);
    g_cond_signal(&thread->changed);
    g_mutex_unlock(&thread->mutex);

    g_thread_join(thread->handle);
    pail_prober_free(thread->prober);
    g_queue_clear_full(&thread->waiting, free_command);
    g_mutex_clear(&thread->mutex);
    g_cond_clear(&thread->changed);
    g_free(thread);
}
