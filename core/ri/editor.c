/* Reads EditBegin blocks, and applies each at its end. An interpreter of its own carries out the
 * requests that a scene has too. */
#include "ri/editor.h"

#include "base/hash.h"
#include "ri/displays.h"
#include "ri/edit_block.h"
#include "ri/parameters.h"
#include "scene/values.h"

#include <string.h>

struct PailEditor {
    PailSceneReader *reader;
    PailNameIndex names;
    PailEditLog log;
    /* Of before the last start. A geometry block that comes again is not read again, so its shapes stay the
     * same ones. */
    PailEditLog old_log;
    GHashTable *old_additions;     /* its PailAdditions, by key */
    int scene_light_count;         /* of the world beneath the edits */
    GHashTable *redeclared_lights; /* the slots whose light is of an edit's LightSource */
    PailStore *display_store;      /* of the last block since the start that had a Display; or NULL */
    bool has_begun;
};

/* One text on its way through. */
typedef struct {
    PailEditor *editor;
    PailWorld *world;
    PailInterpreter in;     /* for the declarations between blocks */
    PailStringSet *strings; /* of those */
    uint64_t digest;        /* of those */
    PailLoggedBlock *open;  /* or NULL */
} Reading;

/* The requests of the first two are independent of each other, and the last two change options. */
typedef enum { LIGHT, SURFACE, OBJECT, GEOMETRY, CAMERA, OPTIONS } Kind;

static const PailRequest *request_at(const PailLoggedBlock *block, guint index)
{
    return &pail_logged_request(block, index)->request;
}

/* ---- Lights, surfaces, objects, the camera and options */

static const struct {
    const char *name, *signature;
    void (*run)(PailEditBlock *block, const PailCall *call);
    Kind kind;
} edit_rules[] = {
    {"LightSource", "shp", pail_edit_light_source, LIGHT},
    {"EditLight", "hp", pail_edit_light, LIGHT},
    {"Illuminate", "h1", pail_edit_illuminate, LIGHT},
    {"RemoveLight", "h", pail_edit_remove_light, LIGHT},
    {"Surface", "sp", pail_edit_surface, SURFACE},
    {"Displacement", "sp", pail_edit_displacement, SURFACE},
    {"Interior", "sp", pail_edit_interior, SURFACE},
    {"Color", "c", pail_edit_color, SURFACE},
    {"Opacity", "c", pail_edit_opacity, SURFACE},
    {"MoveObject", "s", pail_edit_move_object, OBJECT},
    {"HideObject", "s|1", pail_edit_hide_object, OBJECT},
    {"RemoveObject", "s", pail_edit_remove_object, OBJECT},
    {"LinkLight", "hs1", pail_edit_link_light, OBJECT},
    {"Atmosphere", "sp", pail_edit_atmosphere, OPTIONS},
};

static const char *const declarations[] = {"version", "Declare", NULL};
static const char *const transformations[] = {
    "Identity", "Transform", "ConcatTransform", "Translate", "Rotate", "Scale", NULL};
static const char *const motion[] = {"MotionBegin", "MotionEnd", NULL};
static const char *const attributes[] = {"Attribute",      "AttributeBegin", "AttributeEnd",
                                         "TransformBegin", "TransformEnd",   NULL};
static const char *const options[] = {
    "Format",       "FrameAspectRatio", "ScreenWindow", "CropWindow",  "Projection",  "Clipping",
    "DepthOfField", "Shutter",          "PixelSamples", "PixelFilter", "ShadingRate", "Exposure",
    "Hider",        "Integrator",       "Option",       "Display",     "Imager",      NULL};

/* A hash of the request's name and of the strings among its first `count` arguments. */
static uint64_t hash_words(const PailRequest *request, int count, uint64_t hash)
{
    hash = pail_hash_child(hash, g_str_hash(request->name));
    for (const PailArgument *argument = request->arguments; argument < request->arguments + count; argument++)
        if (argument->is_text)
            hash = pail_request_hash(&(PailRequest){"", .arguments = argument, .argument_count = 1}, hash);
    return hash;
}

/* What a request sets: its handles, its object or its shader, and the names of its parameters. */
static uint64_t key_of(const PailCall *call, const PailLoggedRequest *logged)
{
    const PailRequest *request = &logged->request;
    uint64_t key = hash_words(request, request->argument_count - 2 * call->parameter_count, logged->key);
    for (int i = 0; i < call->parameter_count; i++)
        key = hash_words(&(PailRequest){"", .arguments = call->parameters + 2 * i}, 1, key);
    key = pail_hash_child(key, call->handle_is_number ? g_ascii_strtoull(call->handle, NULL, 10) + 1 : 0);
    return pail_hash_child(pail_hash_child(key, (uintptr_t)logged->object), (uintptr_t)logged->light) | 1;
}

static void run_rule(PailEditBlock *block, size_t rule, PailLoggedRequest *logged)
{
    PailCall call = pail_interpreter_call(&block->in, &logged->request);
    int errors_before = block->in.reporter.error_count;
    block->request = logged;
    logged->acts = true;
    logged->key = 1;
    if (pail_call_bind(&call, edit_rules[rule].signature))
        edit_rules[rule].run(block, &call);
    logged->key = logged->key && block->in.reporter.error_count == errors_before ? key_of(&call, logged) : 0;
}

static void run_request(PailEditBlock *block, Kind kind, PailLoggedRequest *logged)
{
    const PailRequest *request = &logged->request;
    PailReporter *reporter = &block->in.reporter;
    const char *name = reporter->request = request->name;
    reporter->where = request->where;
    block->digest = pail_request_hash(request, block->digest);
    for (size_t i = 0; i < G_N_ELEMENTS(edit_rules); i++) {
        if (edit_rules[i].kind == kind && strcmp(name, edit_rules[i].name) == 0) {
            run_rule(block, i, logged);
            return;
        }
    }
    if (g_strv_contains(declarations, name) || (kind == CAMERA && g_strv_contains(motion, name)) ||
        (kind >= CAMERA && g_strv_contains(options, name)) ||
        (kind != OPTIONS && (g_strv_contains(transformations, name) || g_strv_contains(attributes, name))))
        pail_interpret(&block->in, request);
    else
        pail_reporter_error(reporter, "it cannot stand in this kind of edit");
}

static bool block_has_any(const PailLoggedBlock *block, const char *const *names)
{
    for (guint i = 0; i < block->requests->len; i++)
        if (g_strv_contains(names, request_at(block, i)->name))
            return true;
    return false;
}

static bool has_display(const PailLoggedBlock *block)
{
    return block_has_any(block, (const char *const[]){"Display", NULL});
}

static void load_options(PailEditBlock *block)
{
    const PailWorldOptions *old = pail_world_options(block->world);
    PailSettings *settings = &block->in.settings;
    settings->options = old->options;
    settings->camera = *(const PailCameraSettings *)pail_world_record(block->world, old->camera)->data;
    settings->has_projection = true;
    block->in.nesting = 0; /* unlike a procedural, it may set what holds for the whole frame */
    block->in.state.attributes.shading_rate = old->shading_rate;
}

static void replace_record(PailEditBlock *block, PailHandle handle, const void *data)
{
    uint64_t version = pail_hash_child(pail_world_record(block->world, handle)->version, block->digest);
    pail_world_set(block->world, handle, (PailRecord){data, block->in.store, version});
}

static void store_options(PailEditBlock *block, bool moves_camera)
{
    PailInterpreter *in = &block->in;
    PailWorldOptions changed = *pail_world_options(block->world);
    PailCameraSettings *camera = pail_store_keep(in->store, in->settings.camera);
    if (moves_camera)
        camera->given.transform = in->state.transform;
    else if (camera->given.transform.mover)
        pail_store_hold(in->store, pail_world_record(block->world, changed.camera)->store);
    g_autoptr(GError) error = NULL;
    if (!pail_camera_resolve(camera, pail_world_sizing_job(block->world), in->store->arena, &(PailCamera){0},
                             &(PailRect){0}, &error)) {
        pail_reporter_refuse(&in->reporter, "%s", error->message);
        return;
    }
    changed.options = in->settings.options;
    changed.options.others = pail_values_copy(changed.options.others, in->store->arena);
    changed.options.imager = pail_shader_instance_copy(changed.options.imager, in->store->arena);
    changed.options.medium = pail_shader_instance_copy(changed.options.medium, in->store->arena);
    changed.shading_rate = in->state.attributes.shading_rate;
    replace_record(block, changed.camera, camera);
    replace_record(block, pail_world_handle(block->world, PAIL_RECORD_OPTIONS, 0),
                   pail_store_keep(in->store, changed));
}

static void resolve_displays(PailEditBlock *block, const PailRequest *begin)
{
    PailCall call = pail_interpreter_call(&block->in, begin);
    PailOptions *changed = &block->in.settings.options;
    pail_displays_resolve(changed, &call, "pail");
    if (changed->depth_only != pail_world_options(block->world)->options.depth_only)
        pail_call_error(&call, "a Display cannot turn a picture into a pass of depths, or back");
}

/* The log keeps or drops the block whole, for its first request. */
static void log_as_one(const PailLoggedBlock *logged, bool can_be_overwritten)
{
    uint64_t key = 0;
    for (guint i = 0; i < logged->requests->len; i++) {
        pail_logged_request(logged, i)->acts = i == 0;
        if (can_be_overwritten)
            key = hash_words(request_at(logged, i), request_at(logged, i)->argument_count, key) | 1;
    }
    pail_logged_request(logged, 0)->key = key;
}

static void apply_changes(const PailEditor *editor, PailEditBlock *block, Kind kind)
{
    const PailLoggedBlock *logged = block->logged;
    if (kind >= CAMERA)
        load_options(block);
    for (guint i = 1; i < logged->requests->len && !block->in.reporter.stopped; i++)
        run_request(block, kind, pail_logged_request(logged, i));
    block->in.reporter.request = "EditBegin";
    block->in.reporter.where = request_at(logged, 0)->where;
    if (kind == LIGHT)
        pail_edit_finish_lights(block);
    if (kind < CAMERA)
        return;
    if (has_display(logged))
        resolve_displays(block, request_at(logged, 0));
    else
        pail_store_hold(block->in.store, editor->display_store);
    store_options(block, kind == CAMERA &&
                             (block_has_any(logged, transformations) || !block_has_any(logged, options)));
}

/* ---- Blocks */

/* Forgets what came of the last time. */
static void renew(PailLoggedBlock *logged, const PailWorld *world, PailStore *store)
{
    g_clear_pointer(&logged->addition, pail_addition_unref);
    g_clear_pointer(&logged->store, pail_store_unref);
    logged->store = store;
    logged->replaced = NULL;
    logged->is_skipped = false;
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        logged->first_slots[kind] = pail_world_slot_count(world, kind);
    for (guint i = 0; i < logged->requests->len; i++)
        *pail_logged_request(logged, i) = (PailLoggedRequest){.request = *request_at(logged, i)};
}

static void begin_block(PailEditor *editor, PailWorld *world, PailLoggedBlock *logged, PailEditBlock *block)
{
    PailSceneReader *reader = editor->reader;
    const PailRequest *request = request_at(logged, 0);
    *block = (PailEditBlock){.world = world,
                             .names = &editor->names,
                             .log = &editor->log,
                             .logged = logged,
                             .digest = pail_request_hash(request, logged->declarations_digest),
                             .scene_light_count = editor->scene_light_count,
                             .redeclared_lights = editor->redeclared_lights,
                             .shadowless = g_ptr_array_new()};
    PailInterpreter *in = &block->in;
    pail_interpreter_init(in, reader, logged->store);
    pail_interpreter_resume(in, reader->last_world);
    in->dictionary.names = pail_names_copy(&logged->declarations, PAIL_NAMES_DECLARATION);
    in->settings.options.search_paths = pail_world_options(world)->options.search_paths;
    in->ignores_cancel = true;
    in->reporter.request = request->name;
    in->reporter.where = request->where;
    pail_block_push(in, PAIL_BLOCK_INSTANCE);
}

/* False if the world stays as it was. */
static bool run_block(PailEditor *editor, PailEditBlock *block, bool has_bad_syntax)
{
    static const char *const kinds[] = {"light", "surface", "object", "geometry", "camera", "options", NULL};
    PailLoggedBlock *logged = block->logged;
    PailCall begin = pail_interpreter_call(&block->in, request_at(logged, 0));
    int kind = pail_call_bind(&begin, "sp") ? pail_call_choice(&begin, kinds, begin.strings[0]) : -1;
    if (kind == GEOMETRY)
        pail_edit_geometry(block, &begin, editor->old_additions);
    else if (kind >= 0)
        apply_changes(editor, block, kind);
    if (kind >= GEOMETRY)
        log_as_one(logged, kind != GEOMETRY);
    if (block->in.blocks->len > 0)
        pail_block_pop(&block->in, PAIL_BLOCK_INSTANCE);
    /* Lights and surfaces are edited one by one. In other blocks, each request builds on those before it. */
    bool is_faulty = block->in.reporter.error_count > 0 || has_bad_syntax;
    bool applied = kind >= 0 && !block->in.reporter.stopped && (kind <= SURFACE || !is_faulty);
    pail_interpreter_finish(&block->in);
    if (applied && kind >= CAMERA && has_display(logged)) {
        g_clear_pointer(&editor->display_store, pail_store_unref);
        editor->display_store = pail_store_ref(logged->store);
    }
    return applied;
}

/* Takes `logged`. False if the world stays as it was. */
static bool apply_block(PailEditor *editor, PailWorld *world, PailLoggedBlock *logged, bool has_bad_syntax)
{
    renew(logged, world, pail_store_new(logged->declarations_store));
    PailOpenStringSet *strings =
        pail_string_set_open(pail_store_own_strings(logged->store, editor->reader->cached_strings));
    PailEditBlock block;
    begin_block(editor, world, logged, &block);
    pail_world_begin_trial(world);
    bool applied = run_block(editor, &block, has_bad_syntax);
    pail_world_end_trial(world, applied);
    pail_interpreter_clear(&block.in);
    g_ptr_array_unref(block.shadowless);
    pail_string_set_close(strings);
    if (!applied) {
        pail_name_index_restart(&editor->names);
        pail_logged_block_free(logged);
        return false;
    }
    if (block.skipped)
        block.skipped->is_skipped = true;
    pail_edit_log_append(&editor->log, logged);
    return true;
}

/* ---- Texts */

static void open_block(Reading *reading)
{
    if (reading->open)
        pail_reporter_error(&reading->in.reporter,
                            "the EditBegin at line %d has no EditEnd, so it is not applied",
                            request_at(reading->open, 0)->where.line);
    g_clear_pointer(&reading->open, pail_logged_block_free);
    PailLoggedBlock *block = reading->open = pail_logged_block_new();
    block->declarations = pail_names_copy(&reading->in.dictionary.names, PAIL_NAMES_DECLARATION);
    block->declarations_digest = reading->digest;
    block->declarations_store = pail_store_ref(reading->in.store);
}

/* True if the request ends a block. */
static bool read_request(Reading *reading, const PailRequest *request)
{
    PailReporter *reporter = &reading->in.reporter;
    reporter->request = request->name;
    reporter->where = request->where;
    if (g_str_equal(request->name, "EditEnd"))
        return reading->open || pail_reporter_error(reporter, "there is no EditBegin to end");
    if (g_str_equal(request->name, "EditBegin"))
        open_block(reading);
    if (reading->open) {
        PailLoggedRequest copy = {.request = pail_request_copy(request, reading->open->arena)};
        g_array_append_val(reading->open->requests, copy);
    } else if (g_strv_contains(declarations, request->name)) {
        PAIL_HOLD_STRINGS_IN(reading->strings);
        reading->digest = pail_request_hash(request, reading->digest);
        pail_interpret(&reading->in, request);
    } else {
        pail_reporter_error(reporter, "it must stand in an EditBegin block");
    }
    return false;
}

static void read_blocks(Reading *reading, PailRibParser *parser, void (*applied)(void *user), void *user)
{
    PailDiagnostics *diagnostics = reading->editor->reader->sink.diagnostics;
    int errors_at_begin = 0;
    for (const PailRequest *request; (request = pail_rib_parser_next(parser));) {
        bool ends = read_request(reading, request);
        if (g_str_equal(request->name, "EditBegin"))
            errors_at_begin = pail_diagnostics_error_count(diagnostics);
        if (ends &&
            apply_block(reading->editor, reading->world, g_steal_pointer(&reading->open),
                        pail_diagnostics_error_count(diagnostics) > errors_at_begin) &&
            applied)
            applied(user);
    }
    reading->in.reporter.request = NULL;
    if (reading->open)
        pail_reporter_error(&reading->in.reporter,
                            "the input ended before EditEnd, so the last edit is not applied");
    g_clear_pointer(&reading->open, pail_logged_block_free);
}

/* ---- The editor */

PailEditor *pail_editor_new(PailSceneReader *reader)
{
    PailEditor editor = {
        reader, .old_additions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pail_addition_unref),
        .redeclared_lights = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&editor, sizeof editor);
}

void pail_editor_free(PailEditor *editor)
{
    pail_name_index_clear(&editor->names);
    g_clear_pointer(&editor->display_store, pail_store_unref);
    pail_edit_log_clear(&editor->log);
    pail_edit_log_clear(&editor->old_log);
    g_hash_table_unref(editor->old_additions);
    g_hash_table_unref(editor->redeclared_lights);
    g_free(editor);
}

static void resume(PailEditor *editor, const PailWorld *world)
{
    pail_name_index_restart(&editor->names);
    if (!editor->has_begun)
        editor->scene_light_count = pail_world_slot_count(world, PAIL_RECORD_LIGHT);
    editor->has_begun = true;
}

void pail_editor_apply(PailEditor *editor, PailWorld *world, const char *name, const char *text,
                       void (*applied)(void *user), void *user)
{
    resume(editor, world);
    pail_edit_log_compact(&editor->log, world, &editor->names);
    pail_name_index_restart(&editor->names);

    g_autoptr(PailStore) store = pail_store_new(NULL);
    Reading reading = {editor, world,
                       .strings = pail_store_own_strings(store, editor->reader->cached_strings)};
    PailOpenStringSet *strings = pail_string_set_open(reading.strings);
    pail_interpreter_init(&reading.in, editor->reader, store);
    pail_interpreter_resume(&reading.in, editor->reader->last_world);
    reading.in.ignores_cancel = true;
    g_autoptr(PailRibParser) parser =
        pail_interpreter_parser(&reading.in, (PailRibSource){-1, text, strlen(text)}, name, false);
    pail_string_set_close(strings);
    read_blocks(&reading, parser, applied, user);
    pail_interpreter_clear(&reading.in);
}

void pail_editor_start_over(PailEditor *editor)
{
    g_clear_pointer(&editor->display_store, pail_store_unref);
    g_hash_table_remove_all(editor->redeclared_lights);
    g_hash_table_remove_all(editor->old_additions);
    pail_edit_log_clear(&editor->old_log);
    editor->old_log = editor->log;
    editor->log = (PailEditLog){0};
    editor->has_begun = false;
    for (const GList *link = editor->old_log.blocks.head; link; link = link->next) {
        PailAddition *addition = ((PailLoggedBlock *)link->data)->addition;
        if (addition && addition->key)
            g_hash_table_insert(editor->old_additions, GSIZE_TO_POINTER(addition->key),
                                g_rc_box_acquire(addition));
    }
}

void pail_editor_apply_again(PailEditor *editor, PailWorld *world)
{
    pail_editor_start_over(editor);
    resume(editor, world);
    size_t compacted_bytes = editor->old_log.compacted_bytes;
    for (PailLoggedBlock *block; (block = g_queue_pop_head(&editor->old_log.blocks));)
        apply_block(editor, world, block, false);
    editor->log.compacted_bytes = compacted_bytes;
    g_hash_table_remove_all(editor->old_additions);
}
