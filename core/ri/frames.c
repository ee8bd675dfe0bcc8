/* Frame and world blocks. Each has a store, so its memory goes when its worlds do. */
#include "ri/displays.h"
#include "ri/interpreter.h"

#include <string.h>

static PailScope scope_begin(PailInterpreter *in)
{
    PailScope scope = {in->store, in->settings, pail_names_copy(&in->dictionary.names, PAIL_NAMES_OBJECT),
                       (int)in->lights.lights->len};
    in->store = in->geometry = pail_store_new(in->store);
    return scope;
}

static void scope_end(PailInterpreter *in, PailScope *scope)
{
    pail_store_unref(in->store);
    in->store = in->geometry = g_steal_pointer(&scope->store);
    in->settings = scope->settings;
    pail_names_restore(&in->dictionary.names, &scope->names, PAIL_NAMES_OBJECT);
    pail_light_list_truncate(&in->lights, scope->light_count);
}

static void set_frame_number(PailInterpreter *in, int number)
{
    const PailJob *job = in->reader->job;
    in->settings.frame_number = number;
    in->frames.skipping = job->frame_range_count > 0;
    for (int i = 0; i < job->frame_range_count; i++)
        if (job->frames[2 * i] <= number && number <= job->frames[2 * i + 1])
            in->frames.skipping = false;
}

/* ---- Frames */

static bool may_begin(const PailInterpreter *in, const PailCall *call)
{
    if (in->world || in->object)
        return pail_call_error(call, "it cannot stand inside %s", in->world ? "a world" : "an object");
    return true;
}

static void frame_begin(PailInterpreter *in, const PailCall *call)
{
    if (in->frames.frame.store) {
        pail_call_warning(call, "the frame before has no FrameEnd");
        pail_block_pop(in, PAIL_BLOCK_FRAME);
    }
    if (!may_begin(in, call) || !pail_block_push(in, PAIL_BLOCK_FRAME))
        return;
    in->frames.frame = scope_begin(in);
    set_frame_number(in, (int)pail_clamp(call->numbers[0], -1e9f, 1e9f));
}

void pail_frame_block_end(PailInterpreter *in)
{
    scope_end(in, &in->frames.frame);
    in->frames.skipping = false;
}

static void frame_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_FRAME);
}

/* ---- What is declared before WorldBegin, with the camera's transformation in force, is in world space */

static bool is_at_world_origin(const PailInterpreter *in, const PailTransform *transform)
{
    return pail_transforms_equal(transform, &in->settings.camera.given.transform);
}

static void anchor_shader(PailInterpreter *in, const PailShaderInstance **shader)
{
    if (!*shader || !is_at_world_origin(in, &(*shader)->transform))
        return;
    PailShaderInstance *anchored = pail_store_keep(in->store, **shader);
    anchored->transform = pail_world_space;
    *shader = anchored;
}

static void anchor_state(PailInterpreter *in)
{
    PailAttributes *attributes = pail_state_change(&in->state);
    anchor_shader(in, &attributes->surface);
    anchor_shader(in, &attributes->displacement);
    anchor_shader(in, &attributes->atmosphere);
    anchor_shader(in, &attributes->interior);
    anchor_shader(in, &attributes->exterior);
    anchor_shader(in, &attributes->medium);
    anchor_shader(in, &in->settings.options.medium);
    g_autofree const char **names = pail_names_list(&in->dictionary.names, PAIL_NAMES_SYSTEM, &(int){0});
    for (const char **name = names; name && *name; name++)
        if (is_at_world_origin(in, pail_names_find(&in->dictionary.names, PAIL_NAMES_SYSTEM, *name)))
            pail_names_define(&in->dictionary.names, PAIL_NAMES_SYSTEM, *name, &pail_world_space);
}

/* ---- Worlds */

/* Before the geometry is read, so that a refusal comes quickly. */
static void check_camera(PailInterpreter *in)
{
    const PailJob *job = in->reader->job;
    PailCamera *camera = pail_arena_array(in->store->arena, PailCamera, 1);
    g_autoptr(GError) error = NULL;
    if (!pail_camera_resolve(&in->settings.camera, in->settings.options.depth_only ? NULL : job,
                             in->store->arena, camera, &(PailRect){0}, &error))
        pail_reporter_refuse(&in->reporter, "%s", error->message);
    else if (!job->interactive)
        in->final_camera = camera;
}

static void world_begin(PailInterpreter *in, const PailCall *call)
{
    if (!may_begin(in, call) || !pail_block_push(in, PAIL_BLOCK_WORLD))
        return;
    in->frames.world = scope_begin(in);
    in->frames.world_begin = call->request->where;
    if (!in->frames.frame.store)
        set_frame_number(in, ++in->frames.loose_world_count);
    in->world = pail_world_new(in->reader->job, in->reader->sink.diagnostics, in->store);
    in->overflowed = pail_arena_array0(in->store->arena, int, 1);
    in->archives.reads = 0;

    PailCall inside = pail_interpreter_call(in, call->request);
    pail_displays_resolve(&in->settings.options, &inside, in->frames.scene_name);
    in->settings.camera.given.transform = in->state.transform;
    in->settings.camera.given.transform.anchor = PAIL_ANCHOR_CAMERA;
    check_camera(in);
    anchor_state(in);
    in->state.origin = &pail_world_space;
    in->state.transform = pail_world_space;
}

static void list_coordinate_systems(PailInterpreter *in, PailWorldOptions *options)
{
    const PailNames *defined = &in->dictionary.names;
    g_autofree const char **names =
        pail_names_list(defined, PAIL_NAMES_SYSTEM, &options->coordinate_system_count);
    PailCoordinateSystem *systems =
        pail_arena_array(in->store->arena, PailCoordinateSystem, options->coordinate_system_count);
    for (int i = 0; i < options->coordinate_system_count; i++) {
        const PailTransform *transform = pail_names_find(defined, PAIL_NAMES_SYSTEM, names[i]);
        systems[i] = (PailCoordinateSystem){names[i], *transform};
    }
    options->coordinate_systems = systems;
}

static void list_driver_folders(PailInterpreter *in, PailOptions *options)
{
    GStrv folders = pail_search_paths_folders(options->search_paths, PAIL_SEARCH_DISPLAY, NULL);
    pail_store_own(in->store, folders, (GDestroyNotify)g_strfreev);
    options->driver_folders = folders[0] ? (const char *const *)folders : NULL;
}

static void add_lights(PailInterpreter *in)
{
    for (guint i = 0; i < in->lights.lights->len; i++) {
        PailLight *light = pail_store_keep(in->store, g_array_index(in->lights.lights, PailLight, i));
        if ((int)i < in->frames.world.light_count && is_at_world_origin(in, &light->declared))
            light->declared = light->instance.transform = pail_world_space;
        pail_world_add(in->world, PAIL_RECORD_LIGHT, (PailRecord){light, .store = in->store});
    }
}

static void add_options(PailInterpreter *in)
{
    PailRecord camera = {pail_store_keep(in->store, in->settings.camera), .store = in->store};
    PailWorldOptions options = {.frame_number = in->settings.frame_number,
                                .where = in->frames.world_begin,
                                .options = in->settings.options,
                                .camera = pail_world_add(in->world, PAIL_RECORD_CAMERA, camera)};
    options.options.last_lights = in->state.attributes.lights;
    list_driver_folders(in, &options.options);
    list_coordinate_systems(in, &options);
    pail_world_add(in->world, PAIL_RECORD_OPTIONS,
                   (PailRecord){pail_store_keep(in->store, options), .store = in->store});
}

static void deliver(PailInterpreter *in)
{
    PailSceneReader *reader = in->reader;
    add_lights(in);
    add_options(in);
    if (reader->job->interactive) {
        pail_store_unref(reader->last_world->store);
        reader->last_world = pail_interpreter_final_state(in);
        pail_store_ref(in->store);
    }
    pail_interpreter_keep_final_state(in);
    reader->product_count++;
    g_autoptr(PailFrame) frame = pail_frame_new(in->world, NULL);
    reader->sink.frame(reader->sink.user, frame);
}

void pail_world_block_end(PailInterpreter *in)
{
    if (!in->reporter.stopped && !in->frames.skipping)
        deliver(in);
    g_clear_pointer(&in->world, pail_world_free);
    in->final_camera = NULL;
    in->final_state = NULL;
    in->frames.skipping = in->frames.skipping && in->frames.frame.store;
    scope_end(in, &in->frames.world);
}

static void world_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    if (in->world || !in->frames.skipping)
        pail_block_pop(in, PAIL_BLOCK_WORLD);
}

const PailRule pail_frame_rules[] = {
    {"FrameBegin", "1", PAIL_RULE_ALWAYS | PAIL_RULE_MOVES, .control = frame_begin},
    {"FrameEnd", "", PAIL_RULE_ALWAYS | PAIL_RULE_MOVES, .control = frame_end},
    {"WorldBegin", "", 0, .control = world_begin},
    {"WorldEnd", "", PAIL_RULE_ALWAYS | PAIL_RULE_MOVES, .control = world_end},
    {0},
};
