/* The REYES renderer as a plugin: a session reads the scene and renders each frame as it arrives. */
#include "base/blocks.h"
#include "pointcloud/join.h"
#include "render/draft.h"
#include "render/inspect.h"
#include "render/lights.h"
#include "render/live_scene.h"
#include "render/objects.h"
#include "scene/builder.h"
#include "texture/make.h"

/* A picture that comes this quickly needs no draft before it. */
#define QUICK_SECONDS 0.03

/* Shapes that no piece is using may keep one part in this many of the budget. */
enum { SHAPE_CACHE_SHARE = 8 };

/* And what rays build, one part in this many. */
enum { RAY_CACHE_SHARE = 3 };

/* Roughly what the caches keep for each string or shader file that edits have brought, and how much of
 * that is not worth dropping them for. */
enum { BYTES_PER_STRING = 256, BYTES_PER_SHADER = 32 << 10, TOLERATED_BYTES = 512 << 10 };

struct PailSession {
    PailRenderContext context;
    atomic_bool cancelled;
    atomic_uint shaders_compiled;
    PailSceneReader *reader;
    double parse_start;
    /* Of the frame being rendered, or the last one of an interactive job. */
    PailRenderScene *scene;
    GRecMutex scene_lock; /* held to change that or its caches, and to probe it from another thread */
    PailViewport viewport;
    bool baked; /* that frame wrote point clouds, and nobody has been told that edits do not */
    PailDraft *draft;
    PailDraftTiming draft_timing;
    double replay_seconds; /* of the last whole replay; 0 before the first */
    PailLiveScene *live;   /* the scene of that frame, while it can be changed */
    size_t needed_bytes;   /* of those, by the first picture since the caches were dropped; 0 before it */
    char *edits_name;      /* of the last revision */
    int edits_faults;      /* that were reported in it before any rendering */
    PailInspection *inspection;
    PailPixelDetail *pixel;
    PailArena *listing; /* of the last lights or objects */
    PailShotInfo shot;
};

static void forget_frame(PailSession *session)
{
    g_clear_pointer(&session->draft, pail_draft_free);
    pail_viewport_clear(&session->viewport);
    g_clear_pointer(&session->scene, pail_render_scene_free);
    session->replay_seconds = 0;
}

/* These go together, since skies and displaced meshes are made from textures. */
static void forget_caches(PailSession *session)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&session->scene_lock);
    forget_frame(session);
    if (session->context.ray_cache)
        pail_ray_cache_sweep(session->context.ray_cache, 0);
    session->needed_bytes = 0;
    g_clear_pointer(&session->context.shaders, pail_shader_cache_free);
    g_clear_pointer(&session->context.textures, pail_texture_cache_free);
    if (session->reader)
        pail_volume_cache_forget_grids(session->reader->volumes);
}

static void open_caches(PailRenderContext *context, const PailFrame *frame)
{
    size_t asked = context->job->memory_budget ? 0 : frame->options.texture_memory;
    context->shaders = pail_shader_cache_new();
    context->textures = pail_texture_cache_new(asked ? asked : pail_context_texture_budget(context),
                                               context->job->plugin_folders, context->diagnostics);
}

/* What the samples see is kept, if the frame has the geometry of the last. */
static void enter_frame(PailSession *session, PailFrame *frame)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&session->scene_lock);
    if (!session->context.textures)
        open_caches(&session->context, frame);
    PailRenderScene *scene = pail_render_scene_new(&session->context, frame);
    bool resurfaced = session->scene && session->scene->frame->geometry_version == frame->geometry_version;
    PailViewport viewport = {.keeps = session->context.job->interactive};
    if (resurfaced && session->viewport.replay && pail_replay_resurface(session->viewport.replay, scene)) {
        viewport = session->viewport;
        session->viewport = (PailViewport){0};
    }
    forget_frame(session);
    pail_shape_cache_retain(session->context.shapes, scene->frame);
    viewport.scene = session->scene = scene;
    viewport.frame = scene->frame;
    session->viewport = viewport;
}

static PailDraft *session_draft(PailSession *session)
{
    if (!session->draft)
        session->draft = pail_draft_new(session->scene, &session->draft_timing);
    return session->draft;
}

static void render_frame(void *user, PailFrame *frame)
{
    PailSession *session = user;
    session->baked = false;
    PailPass pass = {.start = pail_clock_seconds(), .baked = &session->baked};
    pass.parse_seconds = pass.start - session->parse_start;
    forget_caches(session);
    enter_frame(session, frame);
    session->draft_timing = (PailDraftTiming){0};
    pail_draft_attach_preview(session_draft(session), &pass);
    if (pail_viewport_deliver(&session->viewport, pass))
        pail_draft_timing_update(&session->draft_timing, &session->viewport);
    g_clear_pointer(&session->live, pail_live_scene_free);
    if (session->context.job->interactive)
        session->live = pail_live_scene_new(session->reader, frame->world);
    else
        forget_caches(session);
    session->parse_start = pail_clock_seconds();
}

static bool write_texture(const PailRenderContext *context, const PailMakeRequest *request,
                          const char *working_path, GError **error)
{
    static const int kinds[] = {
        [PAIL_MAKE_TEXTURE] = PAIL_TEXTURE_PLAIN,
        [PAIL_MAKE_LATLONG] = PAIL_TEXTURE_LATLONG,
        [PAIL_MAKE_CUBE] = PAIL_TEXTURE_CUBE,
        [PAIL_MAKE_SHADOW] = PAIL_TEXTURE_SHADOW,
    };
    PailTextureRecipe recipe = {
        .kind = kinds[request->kind],
        .target = working_path,
        .wrap = {request->wrap[0], request->wrap[1]},
        .filter = request->filter,
        .filter_width = {request->filter_width[0], request->filter_width[1]},
        .field_of_view = request->field_of_view,
        .color_space = request->color_space,
        .alpha = request->alpha,
        .plugin_folders = context->job->plugin_folders,
        .threads = pail_context_threads(context),
        .diagnostics = context->diagnostics,
        .where = request->where,
    };
    pail_assert(request->source_count <= (int)G_N_ELEMENTS(recipe.sources));
    memcpy(recipe.sources, request->sources, sizeof *recipe.sources * request->source_count);
    return pail_texture_make(&recipe, error);
}

static void make_texture(void *user, const PailMakeRequest *request)
{
    const PailRenderContext *context = &((PailSession *)user)->context;
    PailTextureTarget target = {request->target, request->where.file, request->where.line};
    const char *working_path = context->observer->texture_begin(context->user, &target);
    if (!working_path)
        return;
    g_autoptr(GError) error = NULL;
    bool made =
        request->kind == PAIL_MAKE_POINT_CLOUD
            ? pail_point_cloud_join_files(request->sources, request->source_count, working_path, &error)
            : write_texture(context, request, working_path, &error);
    if (!made)
        pail_error(context->diagnostics, request->where, "cannot make \"%s\": %s", request->target,
                   error->message);
    context->observer->texture_end(context->user, made);
}

static void report_file(void *user, const char *path)
{
    const PailSession *session = user;
    session->context.observer->file_read(session->context.user, path);
}

static void report_name(void *user, const char *path)
{
    const PailSession *session = user;
    session->context.observer->file_named(session->context.user, path);
}

static void report_miss(void *user, const char *path)
{
    const PailSession *session = user;
    session->context.observer->file_missed(session->context.user, path);
}

static void report_variable(void *user, const char *name)
{
    const PailSession *session = user;
    session->context.observer->variable_read(session->context.user, name);
}

static PailSession *session_open(const PailJob *job, const PailObserver *observer, void *user)
{
    PailSession *session = g_new0(PailSession, 1);
    session->context = (PailRenderContext){.job = job,
                                           .observer = observer,
                                           .user = user,
                                           .cancelled = &session->cancelled,
                                           .shaders_compiled = &session->shaders_compiled};
    g_rec_mutex_init(&session->scene_lock);
    session->context.shapes =
        pail_shape_cache_new(pail_context_budget(&session->context) / SHAPE_CACHE_SHARE);
    return session;
}

static void forget_scene(PailSession *session)
{
    g_clear_pointer(&session->inspection, pail_inspection_free);
    g_clear_pointer(&session->pixel, pail_pixel_detail_free);
    g_clear_pointer(&session->listing, pail_arena_free);
    forget_caches(session);
    g_clear_pointer(&session->live, pail_live_scene_free);
    g_clear_pointer(&session->context.ray_cache, pail_ray_cache_free);
    g_clear_pointer(&session->reader, pail_scene_reader_free);
    g_clear_pointer(&session->context.diagnostics, pail_diagnostics_free);
}

static void begin_scene(PailSession *session)
{
    PailRenderContext *context = &session->context;
    forget_scene(session);
    context->diagnostics = pail_diagnostics_new(context->observer->diagnostic, context->user);
    context->ray_cache = pail_ray_cache_new(&(PailRayCacheSettings){
        .accelerator = context->job->accelerator,
        .plugin_folders = context->job->plugin_folders,
        .diagnostics = context->diagnostics,
        .shapes = context->shapes,
        .budget = pail_context_budget(context) / RAY_CACHE_SHARE,
    });
    session->parse_start = pail_clock_seconds();
    session->reader = pail_scene_reader_new(context->job, &(PailSceneSink){
                                                              .frame = render_frame,
                                                              .make = make_texture,
                                                              .file_read = report_file,
                                                              .file_named = report_name,
                                                              .file_missed = report_miss,
                                                              .variable_read = report_variable,
                                                              .user = session,
                                                              .diagnostics = context->diagnostics,
                                                              .cancelled = &session->cancelled,
                                                              .shaders_compiled = &session->shaders_compiled,
                                                              .threads = pail_context_threads(context),
                                                          });
    context->volumes = session->reader->volumes;
}

static void session_render(PailSession *session)
{
    begin_scene(session);
    pail_scene_reader_run(session->reader);
}

static PailStringSet *cached_strings(const PailSession *session)
{
    return session->reader ? session->reader->cached_strings : NULL;
}

/* The caches go by names, and cannot tell which are still in use. So once edits have doubled what they keep
 * for names, they are all dropped, unless building them again would cost far more than that is worth. */
static void drop_stale_caches(PailSession *session)
{
    enum { RAY_BYTES_PER_TOLERATED_BYTE = 4 };
    const PailRenderContext *context = &session->context;
    if (!session->scene)
        return;
    size_t bytes = pail_shader_cache_bytes(context->shaders) +
                   (size_t)pail_shader_library_size(session->reader->shaders) * BYTES_PER_SHADER +
                   (size_t)pail_string_set_size(cached_strings(session)) * BYTES_PER_STRING;
    size_t tolerated =
        TOLERATED_BYTES + pail_ray_cache_bytes(context->ray_cache) / RAY_BYTES_PER_TOLERATED_BYTE;
    if (session->needed_bytes == 0)
        session->needed_bytes = bytes;
    if (bytes <= 2 * session->needed_bytes + tolerated)
        return;
    forget_caches(session);
    pail_scene_reader_sweep(session->reader);
}

/* Brings the frame up to the world, and keeps whatever the changes leave valid. */
static void follow_world(PailSession *session)
{
    if (!session->live)
        return;
    const PailWorld *world = pail_live_scene_world(session->live);
    if (session->scene && pail_worlds_equal(session->scene->lit->world, world))
        return;
    if (session->scene && session->baked) {
        pail_warning(session->context.diagnostics, session->scene->lit->where,
                     "edits bake nothing: the point clouds stay as the scene itself made them");
        session->baked = false;
    }
    drop_stale_caches(session);
    const PailFrame *shown = session->scene ? session->scene->lit : NULL;
    g_autoptr(PailFrame) frame = pail_frame_new(world, shown);
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&session->scene_lock);
    if (shown && frame->geometry == shown->geometry)
        pail_render_scene_relight(session->scene, frame);
    else
        enter_frame(session, frame);
}

static void session_cancel(PailSession *session)
{
    atomic_store(&session->cancelled, true);
}

static void session_resume(PailSession *session)
{
    atomic_store(&session->cancelled, false);
}

static void session_close(PailSession *session)
{
    forget_scene(session);
    pail_shape_cache_free(session->context.shapes);
    pail_blocks_release();
    g_rec_mutex_clear(&session->scene_lock);
    g_free(session->edits_name);
    g_free(session);
}

static const PailInspection *session_inspect(PailSession *session, PailRect rect)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    g_clear_pointer(&session->inspection, pail_inspection_free);
    follow_world(session);
    if (session->scene)
        session->inspection = pail_inspection_new(session->scene, rect);
    return session->inspection;
}

static const PailPixelDetail *session_inspect_pixel(PailSession *session, int x, int y)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    g_clear_pointer(&session->pixel, pail_pixel_detail_free);
    follow_world(session);
    if (session->scene)
        session->pixel = pail_pixel_detail_new(session->scene, x, y);
    return session->pixel;
}

static PailArena *begin_listing(PailSession *session)
{
    g_clear_pointer(&session->listing, pail_arena_free);
    return session->listing = pail_arena_new();
}

static const PailLightInfo *session_list_lights(PailSession *session, int *count)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    *count = 0;
    follow_world(session);
    if (!session->scene)
        return NULL;
    /* Whoever asks for the lights is about to drag one. */
    if (session->viewport.replay ||
        (session->viewport.seconds > 0 && pail_options_have_rounds(&session->scene->frame->options)))
        pail_draft_prepare(session_draft(session));
    return pail_lights_describe(session->scene->lit, begin_listing(session), count);
}

static const PailObjectInfo *const *session_list_objects(PailSession *session, int *count)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    *count = 0;
    follow_world(session);
    return session->scene ? pail_objects_describe(session->scene, begin_listing(session), count) : NULL;
}

static const PailShotInfo *session_describe_shot(PailSession *session)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    follow_world(session);
    if (!session->scene)
        return NULL;
    session->shot = pail_shot_describe(session->scene->frame);
    return &session->shot;
}

static bool session_probe(PailSession *session, const PailProbeRay *rays, int count, PailProbeHit hit,
                          void *user)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&session->scene_lock);
    if (!session->scene)
        return false;
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    return pail_objects_probe(session->scene, rays, count, hit, user);
}

static void show(PailSession *session, bool draft)
{
    if (atomic_load(&session->cancelled))
        return;
    bool quick = session->replay_seconds > 0 && session->replay_seconds < QUICK_SECONDS;
    if (draft && !quick) {
        pail_draft_deliver(session_draft(session));
        return;
    }
    bool replays = session->viewport.replay != NULL;
    PailPass pass = {.start = pail_clock_seconds()};
    pail_draft_attach_preview(session_draft(session), &pass);
    if (!pail_viewport_deliver(&session->viewport, pass))
        return;
    if (replays)
        session->replay_seconds = pail_clock_seconds() - pass.start;
    else if (session->draft_timing.seconds_per_pixel == 0)
        pail_draft_timing_update(&session->draft_timing, &session->viewport);
}

typedef struct {
    PailSession *session;
    const char *name;
    bool draft;
    int blocks;
} Editing;

static void show_edit(void *user)
{
    Editing *editing = user;
    PailSession *session = editing->session;
    if (session->scene)
        pail_warn_of_stale_maps(session->scene->lit->world, pail_live_scene_world(session->live),
                                editing->name);
    follow_world(session);
    editing->blocks++;
    show(session, editing->draft);
}

static bool require_frame(const PailSession *session, const char *name)
{
    if (!session->live) {
        PailDiagnostic fault = {PAIL_SEVERITY_ERROR, name, 0, "there is no frame to edit"};
        session->context.observer->diagnostic(session->context.user, &fault);
    }
    return session->live != NULL;
}

static void session_edit(PailSession *session, const char *name, const char *text, bool draft)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    if (!require_frame(session, name))
        return;
    Editing editing = {session, name, draft, 0};
    pail_live_scene_edit(session->live, name, text, show_edit, &editing);
    if (editing.blocks == 0)
        show_edit(&editing);
}

static void session_revise(PailSession *session, const char *name, const char *text)
{
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    if (!require_frame(session, name))
        return;
    PailDiagnostics *diagnostics = session->context.diagnostics;
    /* What only rendering finds, such as a missing map, is found again only if no cache answers for it. */
    if (session->edits_name &&
        pail_diagnostics_count_faults(diagnostics, session->edits_name) > session->edits_faults)
        forget_caches(session);
    pail_diagnostics_forget_file(diagnostics, name);
    pail_live_scene_revert(session->live);
    pail_live_scene_edit(session->live, name, text, NULL, NULL);
    pail_warn_of_stale_maps(pail_live_scene_unedited(session->live), pail_live_scene_world(session->live),
                            name);
    follow_world(session);
    g_free(session->edits_name);
    session->edits_name = g_strdup(name);
    session->edits_faults = pail_diagnostics_count_faults(diagnostics, name);
}

static const char *session_change(PailSession *session, PailSceneChange *change)
{
    const PailRenderContext *context = &session->context;
    if (!session->reader) {
        begin_scene(session);
        PAIL_HOLD_STRINGS_IN(session->reader->scene_strings);
        g_autoptr(PailWorld) empty = pail_world_new_empty(context->job, context->diagnostics,
                                                          pail_search_paths_empty(session->reader->files));
        session->live = pail_live_scene_new(session->reader, empty);
    }
    PAIL_HOLD_STRINGS_IN(cached_strings(session));
    return session->live ? pail_live_scene_change(session->live, change)
                         : "there is no frame to change: the job must be interactive, and have rendered one";
}

PAIL_EXPORT const PailRenderer pail_renderer = {
    .abi_version = PAIL_RENDERER_ABI_VERSION,
    .size = sizeof(PailRenderer),
    .name = "reyes",
    .description = "RenderMan scenes, by REYES and ray tracing",
    .extensions = (const char *const[]){".rib", ".rib.gz", ".ribz", NULL},
    .features = PAIL_FEATURE_OVERLAP | PAIL_FEATURE_OCCLUSION | PAIL_FEATURE_RAYS,
    .open = session_open,
    .render = session_render,
    .cancel = session_cancel,
    .resume = session_resume,
    .close = session_close,
    .inspect = session_inspect,
    .inspect_pixel = session_inspect_pixel,
    .list_lights = session_list_lights,
    .edit = session_edit,
    .revise = session_revise,
    .change = session_change,
    .describe_shot = session_describe_shot,
    .list_objects = session_list_objects,
    .probe = session_probe,
};
