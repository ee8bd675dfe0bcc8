/* Geometry blocks, which add objects or replace one. */
#include "base/hash.h"
#include "base/strings.h"
#include "ri/edit_block.h"
#include "ri/parameters.h"

#include <string.h>

/* ---- The state that a block starts from */

/* Those that a block sets before anything else, a bit for each. Returns the index of the next request. */
static guint find_own_attributes(const PailLoggedBlock *block, unsigned *bits)
{
    static const char *const names[] = {"Color", "Opacity", "Surface", NULL};
    guint next = 1;
    for (; next < block->requests->len; next++) {
        int index = pail_word_index(names, pail_logged_request(block, next)->request.name);
        if (index < 0)
            break;
        *bits |= 1U << index;
    }
    return next;
}

static bool keeps_shader(const PailShaderInstance *old, const PailShaderInstance *given)
{
    return !given || (old && old->shader == given->shader);
}

/* The block that made `old`, if this one would start the same without it. A mesh that is replaced a thousand
 * times then keeps only the last. */
static PailLoggedBlock *find_skipped(const PailEditBlock *block, const PailReplacedObject *old,
                                     unsigned own_attributes)
{
    const PailMaterial *material = old->material->data;
    if (!old->instance->store || !keeps_shader(material->surface, old->changes.surface) ||
        !keeps_shader(material->displacement, old->changes.displacement) ||
        !keeps_shader(material->medium, old->changes.medium))
        return NULL;
    for (const GList *link = block->log->blocks.tail; link; link = link->prev) {
        PailLoggedBlock *earlier = link->data;
        if (earlier->addition && earlier->addition->store == old->instance->store)
            return earlier->replaced == block->logged->replaced &&
                           earlier->addition->plain_instance == old->instance->data &&
                           (earlier->addition->own_attributes & ~own_attributes) == 0
                       ? earlier
                       : NULL;
    }
    return NULL;
}

static void hold_inherited(PailEditBlock *block, const PailReplacedObject *old, PailAddition *addition)
{
    block->skipped = find_skipped(block, old, addition->own_attributes);
    if (block->skipped) {
        addition->inherited = block->skipped->addition->inherited;
        addition->ancestor = block->skipped->addition->ancestor;
        pail_store_hold(block->in.store, addition->inherited);
        return;
    }
    g_autoptr(PailStore) inherited = pail_store_new(old->instance->store);
    pail_store_hold(inherited, old->material->store);
    pail_store_hold(block->in.store, inherited);
    addition->inherited = inherited;
    addition->ancestor = old->instance->store;
}

static void inherit_state(PailInterpreter *in, const PailReplacedObject *old, const char *name)
{
    const PailInstance *instance = old->instance->data;
    const PailAssembly *assembly = pail_instance_assembly(instance, name);
    PailState *state = &in->state;
    state->attributes = pail_instance_attributes(instance, old->material->data);
    state->attributes.name = name;
    pail_attribute_changes_apply(&old->changes, &state->attributes, in->store->arena);
    pail_attributes_detach(&state->attributes, in->store->arena);
    state->transform = assembly ? assembly->transform : instance->transform;
    state->orientation = instance->orientation;
    state->assembly = assembly ? assembly->outer : instance->assembly;
    state->named_at = -1;
    pail_interpreter_begin_assembly(in);
    in->solids.innermost = assembly && !assembly->in_solid ? NULL : instance->solid;
}

/* As at the end of the world, or else as for the object that is replaced. Returns a version of that, or 0 if
 * the block is to have no effect. */
static uint64_t begin_geometry(PailEditBlock *block, const PailCall *begin, PailAddition *addition)
{
    PailInterpreter *in = &block->in;
    in->world = block->world;
    in->state = in->reader->last_world->state;
    pail_state_change(&in->state)->name = "";
    in->state.transform = pail_world_space;
    in->state.detail = NULL;
    if (begin->parameter_count == 0)
        return 1;
    const PailValue *name = pail_values_find(pail_call_values(begin, NULL), pail_intern_static("replace"));
    if (begin->parameter_count > 1 || !name || !name->strings)
        return pail_call_error(begin, "its one parameter is \"replace\", with the name of an object");
    block->logged->replaced = name->strings[0];
    PailReplacedObject old;
    if (!pail_edit_replace_object(block, begin, name->strings[0], &old))
        return 0;
    hold_inherited(block, &old, addition);
    inherit_state(in, &old, name->strings[0]);
    return old.version | 1;
}

/* ---- Reading */

static bool has_state(const PailWorld *world, const PailInstance *instance, const PailState *state)
{
    const PailAttributes *attributes = &state->attributes;
    return pail_world_record(world, instance->material)->data == state->kept && !instance->solid &&
           instance->name == attributes->name && instance->assembly == state->assembly &&
           instance->lights == attributes->lights && instance->groups == attributes->groups &&
           pail_seen_by_equal(instance->seen_by, attributes->seen_by) &&
           instance->orientation.inside_out == state->orientation.inside_out &&
           instance->orientation.measured == state->orientation.measured;
}

static void read_geometry(PailEditBlock *block, guint first_other, PailAddition *addition)
{
    PailInterpreter *in = &block->in;
    const PailLoggedBlock *logged = block->logged;
    in->state.origin = pail_store_keep(in->store, in->state.transform);
    for (guint i = 1; i < first_other; i++)
        pail_interpret(in, &pail_logged_request(logged, i)->request);
    pail_interpreter_keep_material(in);
    const PailState start = in->state;
    for (guint i = first_other; i < logged->requests->len; i++)
        pail_interpret(in, &pail_logged_request(logged, i)->request);
    pail_interpreter_keep_final_state(in);

    int slot = logged->first_slots[PAIL_RECORD_INSTANCE];
    if (slot < pail_world_slot_count(in->world, PAIL_RECORD_INSTANCE)) {
        const PailInstance *first = pail_world_slot(in->world, PAIL_RECORD_INSTANCE, slot)->data;
        addition->plain_instance = has_state(in->world, first, &start) ? first : NULL;
    }
}

/* `head` has all but the records. */
static PailAddition *addition_new(const PailEditBlock *block, PailAddition *head)
{
    const int *first_slots = block->logged->first_slots;
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        head->counts[kind] = pail_world_slot_count(block->world, kind) - first_slots[kind];
    PailAddition *addition =
        g_rc_box_alloc(sizeof *addition + sizeof(PailRecord) * pail_sum(head->counts, PAIL_GEOMETRY_KINDS));
    *addition = *head;
    addition->store = pail_store_ref(block->in.store);
    PailRecord *record = addition->records;
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        for (int i = 0; i < addition->counts[kind]; i++)
            *record++ = *pail_world_slot(block->world, kind, first_slots[kind] + i);
    return addition;
}

static void add_again(PailWorld *world, const PailAddition *addition)
{
    const PailRecord *record = addition->records;
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        for (int i = 0; i < addition->counts[kind]; i++)
            pail_world_add(world, kind, *record++);
}

static uint64_t key_of(const PailEditBlock *block, uint64_t start)
{
    uint64_t key = pail_hash_child(block->digest, start);
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        key = pail_hash_child(key, block->logged->first_slots[kind]);
    key = pail_hash_child(key, (uintptr_t)block->in.settings.options.search_paths);
    for (guint i = 1; i < block->logged->requests->len; i++)
        key = pail_request_hash(&pail_logged_request(block->logged, i)->request, key);
    return key | 1;
}

void pail_edit_geometry(PailEditBlock *block, const PailCall *begin, GHashTable *known_additions)
{
    PailAddition head = {0};
    guint first_other = find_own_attributes(block->logged, &head.own_attributes);
    uint64_t start = begin_geometry(block, begin, &head);
    if (start == 0)
        return;
    uint64_t key = key_of(block, start);
    PailAddition *known = g_hash_table_lookup(known_additions, GSIZE_TO_POINTER(key));
    if (known) {
        add_again(block->world, known);
        block->logged->addition = g_rc_box_acquire(known);
        return;
    }
    PailDiagnostics *diagnostics = begin->reader->sink.diagnostics;
    int errors_before = pail_diagnostics_error_count(diagnostics);
    read_geometry(block, first_other, &head);
    pail_block_pop(&block->in, PAIL_BLOCK_INSTANCE);
    head.key = pail_diagnostics_error_count(diagnostics) == errors_before ? key : 0;
    block->logged->addition = addition_new(block, &head);
}
