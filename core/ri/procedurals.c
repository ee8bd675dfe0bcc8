/* Procedural primitives. One keeps the graphics state of its request, and is expanded by an interpreter of
 * its own whenever the renderer reaches its bound. */
#include "ri/interpreter.h"

typedef enum { ARCHIVE, PROGRAM, MODULE } Kind;

typedef struct {
    PailProcedural procedural;
    PailSceneReader *reader;
    Kind kind;
    const char *name, *data;
    int nesting;
    PailState state;
    PailValues options;
    const PailSearchPaths *search_paths;
    const PailFinalState *final_state; /* of the world or expansion around it */
} Source;

/* ---- Expansion */

/* Whether its surface only stands in for none. Which one does that depends on the medium, which the contents
 * may change. */
static bool lacks_surface(const Source *source, const PailPrimitive *primitive)
{
    if (source->state.attributes.surface)
        return false;
    const PailShaderInstance *surface = primitive->attributes->surface;
    const PailShaderInstance *stand_in = primitive->attributes->medium
                                             ? pail_shader_library_boundary(source->reader->shaders)
                                             : pail_shader_library_default(source->reader->shaders);
    return surface->shader == stand_in->shader && surface->arguments.count == 0;
}

/* The state of the request, with what overrides have made of its primitive since. */
static PailState inherited_state(const Source *source, const PailPrimitive *primitive)
{
    PailState state = source->state;
    state.attributes = *primitive->attributes;
    if (lacks_surface(source, primitive))
        state.attributes.surface = NULL;
    state.kept = primitive->attributes;
    state.material = 0;
    state.named_at = G_MAXINT;
    return state;
}

static void read_contents(PailInterpreter *in, const Source *source, float detail)
{
    if (source->kind == ARCHIVE)
        pail_read_archive(in, source->name);
    else if (source->kind == PROGRAM)
        pail_run_program(in, source->name, source->data, detail);
    else
        pail_run_module(in, source->name, source->data, detail);
}

static bool expand(const PailProcedural *procedural, const PailProceduralCall *call)
{
    const Source *source = (const Source *)procedural;
    PailInterpreter in;
    pail_interpreter_init(&in, source->reader, call->materials);
    pail_interpreter_resume(&in, source->final_state);
    in.geometry = in.dictionary.store = call->world->store;
    in.nesting = source->nesting;
    in.reporter.request = "Procedural";
    in.reporter.where = call->primitive->where;
    in.world = call->world;
    in.final_camera = call->camera;
    in.settings.options.others = source->options;
    in.settings.options.search_paths = source->search_paths;
    in.state = inherited_state(source, call->primitive);
    /* Media are sought no deeper than in the procedurals that are opened for them. */
    in.media_scan =
        (PailMediaScan){.bytes_left = pail_primitive_has_media(call->primitive) ? PAIL_MOST_SCANNED_BYTES : 0,
                        .objects_hold_media = true};
    in.solids.innermost = call->primitive->solid;
    if (!g_atomic_int_get(in.overflowed) && pail_block_push(&in, PAIL_BLOCK_INSTANCE)) {
        read_contents(&in, source, call->detail);
        pail_block_pop(&in, PAIL_BLOCK_INSTANCE);
    }
    pail_interpreter_finish(&in);
    pail_interpreter_keep_final_state(&in);
    pail_interpreter_clear(&in);
    return !in.reporter.stopped;
}

/* ---- The request */

static void add_procedural(PailInterpreter *in, Kind kind, const PailArgument *words, const float edges[6])
{
    PailArena *arena = in->geometry->arena;
    Source source = {
        .procedural = {expand, .reads_detail = kind != ARCHIVE,
                       .holds_media = kind == ARCHIVE && pail_archive_holds_media(in, words->strings[0])},
        .reader = in->reader,
        .kind = kind,
        .name = pail_arena_strdup(arena, words->strings[0]),
        .data = pail_arena_strdup(arena, words->count > 1 ? words->strings[1] : ""),
        .nesting = in->nesting + 1,
        .state = in->state,
        .options = in->settings.options.others,
        .search_paths = in->settings.options.search_paths,
        .final_state = pail_interpreter_final_state(in),
    };
    if (kind == ARCHIVE)
        pail_search_paths_announce(source.search_paths, PAIL_SEARCH_ARCHIVE, source.name);
    PailShape *shape = pail_shape_new(arena, PAIL_SHAPE_PROCEDURAL);
    shape->procedural.source = pail_store_keep(in->geometry, source);
    shape->procedural.bound =
        pail_bound_add(pail_bound_add(PAIL_BOUND_EMPTY, pail_vec3(edges[0], edges[2], edges[4])),
                       pail_vec3(edges[1], edges[3], edges[5]));
    pail_interpreter_add_instance(in, (PailShapeKeys){&(const PailShape *){shape}, .count = 1});
}

static void procedural(PailInterpreter *in, const PailCall *call)
{
    static const char *const kinds[] = {"DelayedReadArchive", "RunProgram", "DynamicLoad", NULL};
    int kind = pail_call_choice(call, kinds, call->strings[0]);
    const PailArgument *words = call->arrays[0];
    const PailSolid *solid = in->solids.innermost;
    if (kind < 0 || (words->count == 0 && !pail_call_error(call, "it names no file")) ||
        (kind != ARCHIVE && !pail_call_may_run(call, words->strings[0])))
        return;
    if (in->nesting == PAIL_MAX_ARCHIVE_DEPTH) {
        g_atomic_int_set(in->overflowed, true);
        pail_call_refuse(call, "\"%s\" includes itself, or procedurals nest too deeply: the limit is %d",
                         words->strings[0], PAIL_MAX_ARCHIVE_DEPTH);
    } else if (kind != ARCHIVE || !solid || solid->operation == PAIL_SOLID_PRIMITIVE) {
        add_procedural(in, kind, words, call->numbers);
    } else if (pail_block_push(in, PAIL_BLOCK_INSTANCE)) {
        /* The solids in it are a part of a tree, which must be whole before the frame starts. */
        pail_read_archive(in, words->strings[0]);
        pail_block_pop(in, PAIL_BLOCK_INSTANCE);
    }
}

const PailRule pail_procedural_rules[] = {
    {"Procedural", "sS6p", PAIL_RULE_GEOMETRY | PAIL_RULE_RECORDED, .control = procedural},
    {0},
};
