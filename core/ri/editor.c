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
    /* The records that each geometry block has added, by its digest: since the last start, and before it. */
    GHashTable *additions, *old_additions;
    PailStore *display_store; /* of the last block since the start that had a Display; or NULL */
};

/* One text on its way through. */
typedef struct {
    PailEditor *editor;
    PailWorld *world;
    PailInterpreter in; /* for the declarations between blocks */
    uint64_t digest;    /* of those */
    GArray *requests;   /* of the open block, from its EditBegin on */
    PailArena *arena;   /* holds them */
    uint64_t subject;   /* of the blocks so far; see pail_editor_apply() */
} Reading;

/* The requests of the first two are independent of each other, and the last two change options. */
typedef enum { LIGHT, SURFACE, OBJECT, GEOMETRY, CAMERA, OPTIONS } Kind;

static const PailRequest *request_at(const Reading *reading, guint index)
{
    return &g_array_index(reading->requests, PailRequest, index);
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
static const char *const removals[] = {"RemoveLight", "RemoveObject", NULL};
static const char *const motion[] = {"MotionBegin", "MotionEnd", NULL};
static const char *const attributes[] = {"Attribute",      "AttributeBegin", "AttributeEnd",
                                         "TransformBegin", "TransformEnd",   NULL};
static const char *const options[] = {
    "Format",       "FrameAspectRatio", "ScreenWindow", "CropWindow",  "Projection",  "Clipping",
    "DepthOfField", "Shutter",          "PixelSamples", "PixelFilter", "ShadingRate", "Exposure",
    "Hider",        "Integrator",       "Option",       "Display",     "Imager",      NULL};

static void add_to_subject(PailEditBlock *block, const PailRequest *request)
{
    block->subject = pail_hash_child(block->subject, g_str_hash(request->name));
    for (const PailArgument *argument = request->arguments;
         argument < request->arguments + request->argument_count; argument++)
        for (int i = 0; argument->is_text && i < argument->count; i++)
            block->subject =
                pail_hash_child(block->subject, (uintptr_t)g_intern_string(argument->strings[i]));
}

static void run_request(PailEditBlock *block, Kind kind, const PailRequest *request)
{
    PailReporter *reporter = &block->in.reporter;
    const char *name = reporter->request = request->name;
    reporter->where = request->where;
    block->digest = pail_request_hash(request, block->digest);
    add_to_subject(block, request);
    for (size_t i = 0; i < G_N_ELEMENTS(edit_rules); i++) {
        if (edit_rules[i].kind == kind && strcmp(name, edit_rules[i].name) == 0) {
            PailCall call = pail_interpreter_call(&block->in, request);
            if (pail_call_bind(&call, edit_rules[i].signature))
                edit_rules[i].run(block, &call);
            block->subject = pail_hash_child(
                block->subject, call.handle_is_number ? (uintptr_t)g_intern_string(call.handle) : 0);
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

static bool block_has_any(const Reading *reading, const char *const *names)
{
    for (guint i = 0; i < reading->requests->len; i++)
        if (g_strv_contains(names, request_at(reading, i)->name))
            return true;
    return false;
}

static bool has_display(const Reading *reading)
{
    return block_has_any(reading, (const char *const[]){"Display", NULL});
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

static void apply_changes(const Reading *reading, PailEditBlock *block, Kind kind)
{
    if (kind >= CAMERA)
        load_options(block);
    for (guint i = 1; i < reading->requests->len && !block->in.reporter.stopped; i++)
        run_request(block, kind, request_at(reading, i));
    block->in.reporter.request = "EditBegin";
    block->in.reporter.where = request_at(reading, 0)->where;
    if (kind == LIGHT)
        pail_edit_finish_lights(block);
    if (kind >= CAMERA && has_display(reading))
        resolve_displays(block, request_at(reading, 0));
    else if (kind >= CAMERA)
        pail_store_hold(block->in.store, reading->editor->display_store);
    if (kind >= CAMERA)
        store_options(block, kind == CAMERA && (block_has_any(reading, transformations) ||
                                                !block_has_any(reading, options)));
}

/* ---- Geometry */

/* A block appends to the tables of shapes, materials and instances. */
enum { GEOMETRY_KINDS = PAIL_RECORD_INSTANCE + 1 };

typedef struct {
    int counts[GEOMETRY_KINDS];
    PailStore *store;
    PailRecord records[];
} Addition;

/* `before` has the tables' sizes before the block. */
static Addition *addition_new(const int *before, const PailWorld *after, PailStore *store)
{
    int counts[GEOMETRY_KINDS];
    for (int kind = 0; kind < GEOMETRY_KINDS; kind++)
        counts[kind] = pail_world_slot_count(after, kind) - before[kind];
    Addition *addition =
        g_rc_box_alloc(sizeof *addition + sizeof(PailRecord) * pail_sum(counts, GEOMETRY_KINDS));
    memcpy(addition->counts, counts, sizeof counts);
    addition->store = pail_store_ref(store);
    PailRecord *record = addition->records;
    for (int kind = 0; kind < GEOMETRY_KINDS; kind++)
        for (int i = 0; i < counts[kind]; i++)
            *record++ = *pail_world_slot(after, kind, before[kind] + i);
    return addition;
}

static void addition_clear(void *addition)
{
    pail_store_unref(((Addition *)addition)->store);
}

static void addition_release(void *addition)
{
    g_rc_box_release_full(addition, addition_clear);
}

static void add_again(PailWorld *world, const Addition *addition)
{
    const PailRecord *record = addition->records;
    for (int kind = 0; kind < GEOMETRY_KINDS; kind++)
        for (int i = 0; i < addition->counts[kind]; i++)
            pail_world_add(world, kind, *record++);
}

/* As at the end of the world, or else as for the object that is replaced. Returns a version of that, or 0 if
 * the block is to have no effect. */
static uint64_t begin_geometry(PailEditBlock *block, const PailCall *begin)
{
    PailInterpreter *in = &block->in;
    in->world = block->world;
    in->state = in->reader->last_world->state;
    pail_state_change(&in->state)->name = "";
    in->state.transform = pail_world_space;
    in->state.detail = NULL;
    if (begin->parameter_count == 0)
        return 1;
    const PailValue *name =
        pail_values_find(pail_call_values(begin, NULL), g_intern_static_string("replace"));
    if (begin->parameter_count > 1 || !name || !name->strings)
        return pail_call_error(begin, "its one parameter is \"replace\", with the name of an object");
    return pail_edit_replace_object(block, begin, name->strings[0]);
}

static void read_geometry(const Reading *reading, PailInterpreter *in)
{
    in->state.origin = pail_store_keep(in->store, in->state.transform);
    for (guint i = 1; i < reading->requests->len; i++)
        pail_interpret(in, request_at(reading, i));
    pail_interpreter_keep_tail(in);
    /* The tail's names lead to the declarations between the blocks. */
    pail_store_hold(in->store, reading->in.store);
}

/* A block that was read before the last start is not read again, so its shapes stay the same ones. */
static void apply_geometry(const Reading *reading, PailEditBlock *block, const PailCall *begin)
{
    uint64_t start = begin_geometry(block, begin), key = pail_hash_child(block->digest, start);
    if (start == 0)
        return;
    int counts[GEOMETRY_KINDS];
    for (int kind = 0; kind < GEOMETRY_KINDS; kind++) {
        counts[kind] = pail_world_slot_count(block->world, kind);
        key = pail_hash_child(key, counts[kind]);
    }
    key = pail_hash_child(key, (uintptr_t)block->in.settings.options.search_paths);
    for (guint i = 1; i < reading->requests->len; i++)
        key = pail_request_hash(request_at(reading, i), key);

    PailDiagnostics *diagnostics = begin->reader->sink.diagnostics;
    int errors_before = pail_diagnostics_error_count(diagnostics);
    Addition *known = g_hash_table_lookup(reading->editor->old_additions, GSIZE_TO_POINTER(key));
    if (known)
        add_again(block->world, known);
    else
        read_geometry(reading, &block->in);
    pail_block_pop(&block->in, PAIL_BLOCK_INSTANCE);
    if (pail_diagnostics_error_count(diagnostics) == errors_before)
        g_hash_table_insert(reading->editor->additions, GSIZE_TO_POINTER(key),
                            known ? g_rc_box_acquire(known)
                                  : addition_new(counts, block->world, block->in.store));
}

/* ---- Blocks */

static void begin_block(const Reading *reading, PailEditBlock *block, PailStore *store)
{
    PailSceneReader *reader = reading->editor->reader;
    const PailRequest *request = request_at(reading, 0);
    *block = (PailEditBlock){.world = reading->world,
                             .names = &reading->editor->names,
                             .digest = pail_request_hash(request, reading->digest),
                             .shadowless = g_ptr_array_new()};
    PailInterpreter *in = &block->in;
    pail_interpreter_init(in, reader, store);
    pail_interpreter_resume(in, reader->last_world);
    in->dictionary.names = pail_names_copy(&reading->in.dictionary.names, PAIL_NAMES_DECLARATION);
    in->settings.options.search_paths = pail_world_options(block->world)->options.search_paths;
    in->ignores_cancel = true;
    in->reporter.request = request->name;
    in->reporter.where = request->where;
    pail_block_push(in, PAIL_BLOCK_INSTANCE);
}

/* False if the world stays as it was. */
static bool apply_block(Reading *reading, bool has_bad_syntax)
{
    static const char *const kinds[] = {"light", "surface", "object", "geometry", "camera", "options", NULL};
    g_autoptr(PailStore) store = pail_store_new(NULL);
    PailEditBlock block;
    begin_block(reading, &block, store);
    pail_world_begin_trial(block.world);
    int light_count = pail_world_slot_count(block.world, PAIL_RECORD_LIGHT);
    PailCall begin = pail_interpreter_call(&block.in, request_at(reading, 0));
    int kind = pail_call_bind(&begin, "sp") ? pail_call_choice(&begin, kinds, begin.strings[0]) : -1;
    if (kind == GEOMETRY)
        apply_geometry(reading, &block, &begin);
    else if (kind >= 0)
        apply_changes(reading, &block, kind);
    if (block.in.blocks->len > 0)
        pail_block_pop(&block.in, PAIL_BLOCK_INSTANCE);
    /* Lights and surfaces are edited one by one. In other blocks, each request builds on those before it. */
    bool is_faulty = block.in.reporter.error_count > 0 || has_bad_syntax;
    bool applied = kind >= 0 && !block.in.reporter.stopped && (kind <= SURFACE || !is_faulty);
    pail_interpreter_finish(&block.in);
    pail_world_end_trial(block.world, applied);
    if (!applied)
        pail_name_index_restart(block.names);
    if (applied && kind >= CAMERA && has_display(reading)) {
        g_clear_pointer(&reading->editor->display_store, pail_store_unref);
        reading->editor->display_store = pail_store_ref(store);
    }
    bool only_sets = reading->subject && !is_faulty && kind != GEOMETRY &&
                     !block_has_any(reading, removals) &&
                     light_count == pail_world_slot_count(block.world, PAIL_RECORD_LIGHT);
    reading->subject =
        only_sets ? pail_hash_child(reading->subject, pail_hash_child(block.subject, kind)) | 1 : 0;
    pail_interpreter_clear(&block.in);
    g_ptr_array_unref(block.shadowless);
    return applied;
}

/* True if the request ends a block. */
static bool read_request(Reading *reading, const PailRequest *request)
{
    PailReporter *reporter = &reading->in.reporter;
    bool open = reading->requests->len > 0, begins = g_str_equal(request->name, "EditBegin");
    reporter->request = request->name;
    reporter->where = request->where;
    if (g_str_equal(request->name, "EditEnd"))
        return open || pail_reporter_error(reporter, "there is no EditBegin to end");
    if (begins && open) {
        pail_reporter_error(reporter, "the EditBegin at line %d has no EditEnd, so it is not applied",
                            request_at(reading, 0)->where.line);
        g_array_set_size(reading->requests, 0);
    }
    if (begins || open) {
        PailRequest copy = pail_request_copy(request, reading->arena);
        g_array_append_val(reading->requests, copy);
    } else if (g_strv_contains(declarations, request->name)) {
        reading->digest = pail_request_hash(request, reading->digest);
        pail_interpret(&reading->in, request);
    } else {
        pail_reporter_error(reporter, "it must stand in an EditBegin block");
    }
    return false;
}

static void read_blocks(Reading *reading, PailRibParser *parser, void (*applied)(void *user), void *user)
{
    PailArenaMark empty = pail_arena_mark(reading->arena);
    PailDiagnostics *diagnostics = reading->editor->reader->sink.diagnostics;
    int errors_at_begin = 0;
    for (const PailRequest *request; (request = pail_rib_parser_next(parser));) {
        bool ends = read_request(reading, request);
        if (g_str_equal(request->name, "EditBegin"))
            errors_at_begin = pail_diagnostics_error_count(diagnostics);
        if (!ends)
            continue;
        if (apply_block(reading, pail_diagnostics_error_count(diagnostics) > errors_at_begin) && applied)
            applied(user);
        g_array_set_size(reading->requests, 0);
        pail_arena_rewind(reading->arena, empty);
    }
    reading->in.reporter.request = NULL;
    if (reading->requests->len > 0)
        pail_reporter_error(&reading->in.reporter,
                            "the input ended before EditEnd, so the last edit is not applied");
}

/* ---- The editor */

static GHashTable *additions_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, addition_release);
}

PailEditor *pail_editor_new(PailSceneReader *reader)
{
    PailEditor editor = {reader, .additions = additions_new(), .old_additions = additions_new()};
    return g_memdup2(&editor, sizeof editor);
}

void pail_editor_free(PailEditor *editor)
{
    pail_name_index_clear(&editor->names);
    g_clear_pointer(&editor->display_store, pail_store_unref);
    g_hash_table_unref(editor->additions);
    g_hash_table_unref(editor->old_additions);
    g_free(editor);
}

uint64_t pail_editor_apply(PailEditor *editor, PailWorld *world, const char *name, const char *text,
                           void (*applied)(void *user), void *user)
{
    g_autoptr(PailStore) store = pail_store_new(NULL);
    g_autoptr(PailArena) arena = pail_arena_new();
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(PailRequest));

    Reading reading = {editor, world, .requests = requests, .arena = arena, .subject = 1};
    pail_name_index_restart(&editor->names);
    pail_interpreter_init(&reading.in, editor->reader, store);
    pail_interpreter_resume(&reading.in, editor->reader->last_world);
    reading.in.ignores_cancel = true;
    g_autoptr(PailRibParser) parser =
        pail_interpreter_parser(&reading.in, (PailRibSource){-1, text, strlen(text)}, name, false);
    read_blocks(&reading, parser, applied, user);
    bool is_whole = reading.in.reporter.error_count == 0;
    pail_interpreter_clear(&reading.in);
    return is_whole ? reading.subject : 0;
}

void pail_editor_start_over(PailEditor *editor)
{
    g_clear_pointer(&editor->display_store, pail_store_unref);
    g_hash_table_unref(editor->old_additions);
    editor->old_additions = editor->additions;
    editor->additions = additions_new();
}
