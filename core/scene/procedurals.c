/* Procedural primitives. One keeps the graphics state of its request, and is expanded by an interpreter of
 * its own whenever the renderer reaches its bound. */
#include "base/hash.h"
#include "scene/primvars.h"
#include "scene/revision.h"

#include <string.h>

typedef enum { ARCHIVE, PROGRAM, MODULE } Kind;

struct PailProcedural {
    Kind kind;
    const char *name, *data;
    int depth;
    PailState state;
    PailTransform origin;
    PailValues options;
    const PailSearchPaths *search_paths;
    const PailNames *names; /* as they are at the end of the world or expansion around it */
};

typedef struct {
    PailExpansion expansion;
    PailStore *store;
} Expansion;

static void expand_here(PailInterpreter *in, const PailProcedural *source, float detail)
{
    if (source->kind == ARCHIVE)
        pail_read_archive(in, source->name);
    else if (source->kind == PROGRAM)
        pail_run_program(in, source->name, source->data, detail);
    else
        pail_run_module(in, source->name, source->data, detail);
}

static void add_procedural(PailInterpreter *in, PailProcedural *source, const float edges[6])
{
    if (!in->names_at_end)
        in->names_at_end = pail_arena_array0(in->geometry->arena, PailNames, 1);
    source->names = in->names_at_end;

    PailShape *shape = pail_shape_new(in, PAIL_SHAPE_PROCEDURAL);
    PailProcedural *kept = pail_store_keep(in->geometry, *source);
    shape->procedural.source = kept;
    shape->procedural.bound =
        pail_bound_add(pail_bound_add(PAIL_BOUND_EMPTY, pail_vec3(edges[0], edges[2], edges[4])),
                       pail_vec3(edges[1], edges[3], edges[5]));
    pail_add_primitive(in, &(const PailShape *){shape}, &(float){0}, 1);
    kept->state.kept = in->state.kept;
}

static void procedural(PailInterpreter *in, const PailCall *call)
{
    static const char *const kinds[] = {"DelayedReadArchive", "RunProgram", "DynamicLoad", NULL};
    int kind = pail_request_choice(in, kinds, call->strings[0]);
    const PailArgument *words = call->arrays[0];
    if (kind < 0 || (words->count == 0 && !pail_request_error(in, "it names no file")) ||
        (kind != ARCHIVE && !pail_request_may_run(in, words->strings[0])))
        return;
    PailArena *arena = in->geometry->arena;
    PailProcedural source = {
        .kind = kind,
        .name = pail_arena_strdup(arena, words->strings[0]),
        .data = pail_arena_strdup(arena, words->count > 1 ? words->strings[1] : ""),
        .depth = in->procedural ? in->procedural->depth + 1 : 1,
        .state = in->state,
        .origin = in->origin,
        .options = in->settings.options.others,
        .search_paths = in->settings.options.search_paths,
    };
    if (source.depth > PAIL_MAX_ARCHIVE_DEPTH) {
        g_atomic_int_set(in->world->overflowed, true);
        pail_request_refuse(in, "\"%s\" includes itself, or procedurals nest too deeply: the limit is %d",
                            source.name, PAIL_MAX_ARCHIVE_DEPTH);
    } else if (kind == ARCHIVE && in->solid && in->solid->operation != PAIL_SOLID_PRIMITIVE) {
        /* The solids in it are a part of a tree, which must be whole before the frame starts. */
        if (pail_block_push(in, PAIL_BLOCK_INSTANCE)) {
            pail_read_archive(in, source.name);
            pail_block_pop(in, PAIL_BLOCK_INSTANCE);
        }
    } else {
        if (kind == ARCHIVE)
            pail_search_paths_announce(source.search_paths, PAIL_SEARCH_ARCHIVE, source.name);
        add_procedural(in, &source, call->numbers);
    }
}

static void system_command(PailInterpreter *in, const PailCall *call)
{
    if (!in->rereading && pail_request_may_run(in, call->strings[0]))
        pail_run_command(in, call->strings[0]);
}

const PailRule pail_procedural_rules[] = {
    {"Procedural", "sS6p", procedural, PAIL_RULE_GEOMETRY | PAIL_RULE_RECORDED},
    {"System", "s", system_command, 0},
    {0},
};

/* ---- Expansion */

/* Its primitives' numbers lie between the procedural's own and that of the next request in the file. */
static uint64_t first_number_inside(uint64_t number)
{
    uint64_t inner = ((uint64_t)1 << PAIL_PROCEDURAL_NUMBER_BITS) - 1;
    return (number & ~inner) + (pail_hash_child(number, 0) & inner >> 1) + 1;
}

static void resume_at(PailInterpreter *in, PailWorld *world, const PailPrimitive *primitive)
{
    const PailProcedural *source = primitive->poses[0].shape->procedural.source;
    in->procedural = source;
    in->request = "Procedural";
    in->where = primitive->where;
    in->world = world;
    in->frame_number = world->frame.number;
    in->first_number = first_number_inside(primitive->number);
    in->settings = world->settings;
    in->settings.options.others = source->options;
    in->settings.options.search_paths = source->search_paths;
    in->state = source->state;

    in->origin = source->origin;
    in->names.outer = source->names;
    in->solid = primitive->solid;
}

PailExpansion *pail_procedural_expand(const PailFrame *frame, const PailPrimitive *primitive, float detail)
{
    PailWorld *world = (PailWorld *)frame;
    PailStore *geometry = pail_store_new(NULL), *looks = pail_store_new(NULL);
    PailArenaMark unused = pail_arena_mark(looks->arena);
    PailInterpreter in;
    pail_interpreter_init(&in, world->reader, looks);
    in.geometry = in.job_store = geometry;
    resume_at(&in, world, primitive);
    if (!g_atomic_int_get(world->overflowed) && pail_block_push(&in, PAIL_BLOCK_INSTANCE)) {
        expand_here(&in, in.procedural, detail);
        pail_block_pop(&in, PAIL_BLOCK_INSTANCE);
    }
    pail_interpreter_finish(&in);
    pail_interpreter_keep_names(&in);

    Expansion *result = pail_arena_array(geometry->arena, Expansion, 1);
    int count = in.stopped ? 0 : (int)in.primitives->len;
    pail_restyle_primitives(world, (const PailPrimitive **)in.primitives->pdata, count, geometry->arena,
                            looks->arena);
    *result = (Expansion){{pail_arena_copy(geometry->arena, in.primitives->pdata, sizeof(void *) * count),
                           count, pail_arena_size(geometry->arena)},
                          geometry};
    /* Shading keys its caches by attributes and shader instances, so those stay as long as the frame. */
    PailArenaMark used = pail_arena_mark(looks->arena);
    if (used.block != unused.block || used.used != unused.used)
        pail_store_hold(world->store, looks);
    pail_store_unref(looks);
    pail_interpreter_clear(&in);
    return &result->expansion;
}

void pail_expansion_free(PailExpansion *expansion)
{
    pail_store_unref(((Expansion *)expansion)->store);
}
