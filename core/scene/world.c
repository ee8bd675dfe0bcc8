/* Frame and world blocks. Each has a store, so its memory goes when its frames do. */
#include "scene/interpreter.h"

#include <string.h>

PailFrame *pail_frame_ref(PailFrame *frame)
{
    pail_store_ref(((PailWorld *)frame)->store);
    return frame;
}

void pail_frame_unref(PailFrame *frame)
{
    pail_store_unref(((PailWorld *)frame)->store);
}

static PailScope scope_begin(PailInterpreter *in)
{
    PailScope scope = {in->store, in->settings, pail_names_copy(&in->names, PAIL_NAMES_OBJECT),
                       (int)in->lights->len};
    in->store = in->geometry = pail_store_new(in->store);
    return scope;
}

static void scope_end(PailInterpreter *in, PailScope *scope)
{
    pail_store_unref(in->store);
    in->store = in->geometry = g_steal_pointer(&scope->store);
    in->settings = scope->settings;
    pail_names_restore(&in->names, &scope->names, PAIL_NAMES_OBJECT);
    g_array_set_size(in->lights, scope->light_count);
    g_clear_pointer(&in->light_sets, g_hash_table_unref);
}

static bool job_wants_frame(const PailJob *job, int number)
{
    for (int i = 0; i < job->frame_range_count; i++)
        if (job->frames[2 * i] <= number && number <= job->frames[2 * i + 1])
            return true;
    return job->frame_range_count == 0;
}

/* ---- Frames */

static bool may_begin(PailInterpreter *in)
{
    if (in->world || in->object)
        return pail_request_error(in, "it cannot stand inside %s", in->world ? "a world" : "an object");
    return true;
}

static void frame_begin(PailInterpreter *in, const PailCall *call)
{
    if (in->in_frame && !in->procedural) {
        pail_request_warning(in, "the frame before has no FrameEnd");
        pail_block_pop(in, PAIL_BLOCK_FRAME);
    }
    if (!may_begin(in) || !pail_block_push(in, PAIL_BLOCK_FRAME))
        return;
    in->frame_scope = scope_begin(in);
    in->in_frame = true;
    in->frame_number = (int)pail_clamp(call->numbers[0], -1e9f, 1e9f);
    in->skipping_frame = !job_wants_frame(in->reader->job, in->frame_number);
}

void pail_frame_end(PailInterpreter *in)
{
    scope_end(in, &in->frame_scope);
    in->in_frame = in->skipping_frame = false;
}

static void frame_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_FRAME);
}

/* ---- Worlds */

/* Lights declared with the camera's transformation in force are in world space, and stay there. */
static void replace_camera(PailInterpreter *in, const PailMatrix *world_to_camera)
{
    PailMatrix old = pail_current_to_camera(in);
    for (guint i = 0; i < in->lights->len; i++) {
        PailMatrix *to_camera = &g_array_index(in->lights, PailLight, i).instance.shader_to_camera;
        if (pail_matrix_equal(to_camera, &old))
            *to_camera = *world_to_camera;
    }
    in->state.transform = (PailTransform){*world_to_camera, .ends_in_camera = true};
}

static void world_begin(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    if (!may_begin(in) || !pail_block_push(in, PAIL_BLOCK_WORLD))
        return;
    in->world_scope = scope_begin(in);
    if (!in->in_frame) {
        in->frame_number = ++in->loose_world_count;
        in->skipping_frame = !job_wants_frame(in->reader->job, in->frame_number);
    }
    PailWorld *world = in->world = pail_arena_array0(in->store->arena, PailWorld, 1);
    world->frame.number = in->frame_number;
    world->frame.where = in->where;
    world->store = in->store;
    world->as_read = world;
    world->ordinal = ++in->world_count;
    if (in->rereading && in->rereading->ordinal == world->ordinal)
        replace_camera(in, &in->rereading->world_to_camera);
    world->reader = in->reader;
    world->camera = in->state.transform;
    world->overflowed = pail_arena_array0(in->store->arena, int, 1);
    pail_displays_resolve(in, &in->settings.options);
    pail_camera_resolve(in, &world->frame);

    in->state.transform = in->origin = (PailTransform){PAIL_MATRIX_IDENTITY, .ends_in_camera = false};
    in->archive_reads = 0;
}

void pail_interpreter_keep_names(PailInterpreter *in)
{
    if (!in->names_at_end)
        return;
    *in->names_at_end = pail_names_copy(&in->names, PAIL_NAMES_DECLARATION);
    pail_store_own(in->geometry, in->names_at_end, (GDestroyNotify)pail_names_clear);
    pail_archives_hold(in);
    in->names_at_end = NULL;
}

static int compare_systems(const void *a, const void *b)
{
    return strcmp(((const PailCoordinateSystem *)a)->name, ((const PailCoordinateSystem *)b)->name);
}

static void list_coordinate_systems(PailInterpreter *in, PailFrame *frame)
{
    GHashTable *table = in->names.tables[PAIL_NAMES_SYSTEM];
    if (!table)
        return;
    PailCoordinateSystem *systems =
        pail_arena_array(in->store->arena, PailCoordinateSystem, g_hash_table_size(table));
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, table);
    for (void *name, *transform; g_hash_table_iter_next(&entries, &name, &transform);)
        systems[frame->coordinate_system_count++] =
            (PailCoordinateSystem){name, pail_to_camera_at(in, transform, frame->camera.shutter_open)};
    qsort(systems, frame->coordinate_system_count, sizeof *systems, compare_systems);
    frame->coordinate_systems = systems;
}

static void list_driver_folders(PailInterpreter *in, PailOptions *options)
{
    GStrv folders = pail_search_paths_folders(options->search_paths, PAIL_SEARCH_DISPLAY, NULL);
    pail_store_own(in->store, folders, (GDestroyNotify)g_strfreev);
    options->driver_folders = folders[0] ? (const char *const *)folders : NULL;
}

static void deliver(PailInterpreter *in)
{
    PailWorld *world = in->world;
    PailFrame *frame = &world->frame;
    PailArena *arena = in->store->arena;
    world->settings = in->settings;
    frame->options = in->settings.options;
    list_driver_folders(in, &frame->options);
    list_coordinate_systems(in, frame);
    frame->light_count = (int)in->lights->len;
    frame->lights = pail_arena_copy(arena, in->lights->data, sizeof(PailLight) * in->lights->len);
    static _Atomic uint64_t last_version;
    frame->geometry_version = ++last_version;
    frame->primitive_count = (int)in->primitives->len;
    frame->primitives = pail_arena_copy(arena, in->primitives->pdata, sizeof(void *) * in->primitives->len);
    pail_interpreter_keep_names(in);
    in->product_count++;
    if (!in->rereading) {
        in->reader->sink.frame(in->reader->sink.user, frame);
    } else if (in->rereading->ordinal == world->ordinal) {
        in->rereading->result = (PailWorld *)pail_frame_ref(frame);
        in->stopped = true;
    }
}

void pail_world_end(PailInterpreter *in)
{
    if (!in->stopped && !in->skipping_frame)
        deliver(in);
    in->world = NULL;
    in->names_at_end = NULL;
    in->origin = (PailTransform){PAIL_MATRIX_IDENTITY, .ends_in_camera = true};
    in->skipping_frame = in->skipping_frame && in->in_frame;
    g_ptr_array_set_size(in->primitives, 0);
    scope_end(in, &in->world_scope);
}

static void world_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    if (in->world || !in->skipping_frame)
        pail_block_pop(in, PAIL_BLOCK_WORLD);
}

const PailRule pail_world_rules[] = {
    {"FrameBegin", "1", frame_begin, PAIL_RULE_ALWAYS | PAIL_RULE_MOVES},
    {"FrameEnd", "", frame_end, PAIL_RULE_ALWAYS | PAIL_RULE_MOVES},
    {"WorldBegin", "", world_begin, 0},
    {"WorldEnd", "", world_end, PAIL_RULE_ALWAYS | PAIL_RULE_MOVES},
    {0},
};
