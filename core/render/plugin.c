/* The REYES renderer as a plugin: a session reads the scene and renders each frame as it arrives. */
#include "render/draft.h"
#include "render/inspect.h"
#include "render/lights.h"
#include "texture/make.h"

/* A picture that comes this quickly needs no draft before it. */
#define QUICK_SECONDS 0.03

/* Shapes that no piece is using may keep one part in this many of the budget. */
enum { SHAPE_CACHE_SHARE = 8 };

/* And what rays build, one part in this many. */
enum { RAY_CACHE_SHARE = 3 };

struct PailSession {
    PailRenderContext context;
    atomic_bool cancelled;
    atomic_uint shaders_compiled;
    PailSceneReader *reader;
    double parse_start;
    /* Of the frame being rendered, or the last one of an interactive job. */
    PailStudio *studio;
    PailTake take;
    PailDraft *draft;
    double replay_seconds;  /* of the last whole replay; 0 before the first */
    PailFrame *original;    /* that last frame, before any edit */
    const char *edits_name; /* of the last revision, interned */
    int edits_faults;       /* that were reported in it before any rendering */
    PailInspection *inspection;
    PailArena *lights;
};

static void forget_frame(PailSession *session)
{
    g_clear_pointer(&session->draft, pail_draft_free);
    pail_take_clear(&session->take);
    g_clear_pointer(&session->studio, pail_studio_free);
    session->replay_seconds = 0;
}

/* Takes over `studio`. With `resurfaced`, its frame differs from the last only in surface shaders. */
static void enter_studio(PailSession *session, PailStudio *studio, bool resurfaced)
{
    PailTake take = {.keeps = session->context.job->interactive};
    if (resurfaced && session->take.replay && pail_replay_resurface(session->take.replay, studio)) {
        take = session->take;
        session->take = (PailTake){0};
    }
    forget_frame(session);
    pail_shape_cache_retain(session->context.shapes, studio->frame);
    take.studio = session->studio = studio;
    take.frame = studio->frame;
    session->take = take;
}

static void render_frame(void *user, PailFrame *frame)
{
    PailSession *session = user;
    PailPass pass = {.start = pail_clock_seconds()};
    pass.parse_seconds = pass.start - session->parse_start;
    forget_frame(session);
    g_clear_pointer(&session->context.shaders, pail_shader_cache_free);
    session->context.shaders = pail_shader_cache_new();
    enter_studio(session, pail_studio_new(&session->context, frame, NULL), false);
    pail_take_deliver(&session->take, pass);
    g_clear_pointer(&session->original, pail_frame_unref);
    if (session->context.job->interactive)
        session->original = pail_frame_ref(frame);
    else
        forget_frame(session);
    /* The next frame of the file has shapes of its own. */
    pail_ray_cache_sweep(session->context.ray_cache, 0);
    session->parse_start = pail_clock_seconds();
}

static void make_texture(void *user, const PailMakeRequest *request)
{
    static const int kinds[] = {
        [PAIL_MAKE_TEXTURE] = PAIL_TEXTURE_PLAIN,
        [PAIL_MAKE_LATLONG] = PAIL_TEXTURE_LATLONG,
        [PAIL_MAKE_CUBE] = PAIL_TEXTURE_CUBE,
        [PAIL_MAKE_SHADOW] = PAIL_TEXTURE_SHADOW,
    };
    PailSession *session = user;
    const PailRenderContext *context = &session->context;
    PailTextureTarget target = {request->target, request->where.file, request->where.line};
    const char *working_path = context->observer->texture_begin(context->user, &target);
    if (!working_path)
        return;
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
        .threads = pail_context_threads(&session->context),
    };
    memcpy(recipe.sources, request->sources, sizeof recipe.sources);
    g_autoptr(GError) error = NULL;
    bool made = pail_texture_make(&recipe, &error);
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

static PailSession *session_open(const PailJob *job, const PailObserver *observer, void *user)
{
    PailSession *session = g_new0(PailSession, 1);
    session->context = (PailRenderContext){.job = job,
                                           .observer = observer,
                                           .user = user,
                                           .cancelled = &session->cancelled,
                                           .shaders_compiled = &session->shaders_compiled};
    session->context.shapes =
        pail_shape_cache_new(pail_context_budget(&session->context) / SHAPE_CACHE_SHARE);
    return session;
}

static void forget_scene(PailSession *session)
{
    g_clear_pointer(&session->inspection, pail_inspection_free);
    g_clear_pointer(&session->lights, pail_arena_free);
    forget_frame(session);
    g_clear_pointer(&session->original, pail_frame_unref);
    g_clear_pointer(&session->context.shaders, pail_shader_cache_free);
    g_clear_pointer(&session->context.ray_cache, pail_ray_cache_free);
    g_clear_pointer(&session->reader, pail_scene_reader_free);
    g_clear_pointer(&session->context.diagnostics, pail_diagnostics_free);
}

static void session_render(PailSession *session)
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
                                                              .user = session,
                                                              .diagnostics = context->diagnostics,
                                                              .cancelled = &session->cancelled,
                                                              .shaders_compiled = &session->shaders_compiled,
                                                              .threads = pail_context_threads(context),
                                                          });
    pail_scene_reader_run(session->reader);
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
    g_free(session);
}

static const PailInspection *session_inspect(PailSession *session, PailRect rect)
{
    g_clear_pointer(&session->inspection, pail_inspection_free);
    if (session->studio)
        session->inspection = pail_inspection_new(session->studio, rect);
    return session->inspection;
}

static PailDraft *session_draft(PailSession *session)
{
    if (!session->draft)
        session->draft = pail_draft_new(session->studio);
    return session->draft;
}

static const PailLightInfo *session_list_lights(PailSession *session, int *count)
{
    *count = 0;
    if (!session->studio)
        return NULL;
    /* Whoever asks for the lights is about to drag one. */
    if (session->take.replay)
        pail_draft_prepare(session_draft(session));
    g_clear_pointer(&session->lights, pail_arena_free);
    session->lights = pail_arena_new();
    return pail_lights_describe(session->studio->lit, session->lights, count);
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
    bool replays = session->take.replay != NULL;
    double start = pail_clock_seconds();
    if (pail_take_deliver(&session->take, (PailPass){.start = start}) && replays)
        session->replay_seconds = pail_clock_seconds() - start;
}

typedef struct {
    PailSession *session;
    bool draft;
    int blocks;
} Editing;

static void apply_edit(void *user, const PailEdit *edit)
{
    Editing *editing = user;
    PailSession *session = editing->session;
    if (edit->kind == PAIL_EDIT_LIGHTS) {
        pail_lights_warn_of_stale_maps(session->studio->lit, edit->frame, session->context.diagnostics);
        pail_studio_relight(session->studio, edit->frame);
    } else {
        enter_studio(session, pail_studio_new(&session->context, edit->frame, session->studio),
                     edit->kind == PAIL_EDIT_SURFACES);
    }
    editing->blocks++;
    show(session, editing->draft);
}

static bool require_frame(const PailSession *session, const char *name)
{
    if (!session->studio) {
        PailDiagnostic fault = {PAIL_SEVERITY_ERROR, name, 0, "there is no frame to edit"};
        session->context.observer->diagnostic(session->context.user, &fault);
    }
    return session->studio != NULL;
}

static void session_edit(PailSession *session, const char *name, const char *text, bool draft)
{
    if (!require_frame(session, name))
        return;
    Editing editing = {session, draft, 0};
    pail_frame_edit(session->studio->lit, name, text, apply_edit, &editing);
    if (editing.blocks == 0)
        show(session, draft);
}

static void session_revise(PailSession *session, const char *name, const char *text)
{
    if (!require_frame(session, name))
        return;
    PailDiagnostics *diagnostics = session->context.diagnostics;
    /* What only rendering finds, such as a missing map, is found again only if no cache answers for it. */
    bool had_render_faults =
        session->edits_name &&
        pail_diagnostics_count_faults(diagnostics, session->edits_name) > session->edits_faults;
    pail_diagnostics_forget_file(diagnostics, name);
    const PailFrame *shown = session->studio->lit;
    PailFrame *frame = pail_frame_revise(session->original, shown, name, text);
    session->edits_name = g_intern_string(name);
    session->edits_faults = pail_diagnostics_count_faults(diagnostics, name);
    if (had_render_faults)
        enter_studio(session, pail_studio_new(&session->context, frame, NULL), false);
    else if (pail_frame_same_reading(frame, shown) && frame->primitives == shown->primitives)
        pail_studio_relight(session->studio, frame);
    else
        enter_studio(session, pail_studio_new(&session->context, frame, session->studio),
                     pail_frame_same_reading(frame, shown));
    pail_frame_unref(frame);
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
    .list_lights = session_list_lights,
    .edit = session_edit,
    .revise = session_revise,
};
