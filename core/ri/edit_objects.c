/* The edits of objects. Each changes the override of a name, and leaves the instances as they were read. */
#include "base/const.h"
#include "base/hash.h"
#include "ri/edit_block.h"
#include "ri/shaders.h"
#include "scene/values.h"

#include <string.h>

/* ---- Names */

void pail_name_index_clear(PailNameIndex *index)
{
    g_clear_pointer(&index->slots, g_hash_table_unref);
    g_clear_pointer(&index->world, pail_world_free);
}

static const PailInstance *instance_at(const PailWorld *world, int slot)
{
    return pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
}

static void refresh_index(PailNameIndex *index, const PailWorld *world)
{
    if (index->world && pail_worlds_share_table(index->world, world, PAIL_RECORD_INSTANCE))
        return;
    pail_name_index_clear(index);
    *index = (PailNameIndex){g_hash_table_new(g_str_hash, g_str_equal), .world = pail_world_copy(world)};
    for (int slot = 0; slot < pail_world_slot_count(world, PAIL_RECORD_INSTANCE); slot++) {
        const PailInstance *instance = instance_at(world, slot);
        if (!instance)
            continue;
        const PailShapeKeys *keys = pail_world_record(world, instance->shape)->data;
        index->has_procedurals |= keys->shapes[0]->kind == PAIL_SHAPE_PROCEDURAL;
        if (*instance->name)
            g_hash_table_insert(index->slots, pail_unconst(instance->name), GINT_TO_POINTER(slot + 1));
    }
}

/* ---- Overrides */

/* An override on its way back into the world. */
typedef struct {
    PailOverride override;
    PailHandle handle; /* 0 if the name has none yet */
    uint64_t version;
} Change;

static Change find_override(const PailWorld *world, const char *name)
{
    Change change = {.override.name = g_intern_string(name)};
    for (int i = 0; i < pail_world_slot_count(world, PAIL_RECORD_OVERRIDE); i++) {
        const PailRecord *record = pail_world_slot(world, PAIL_RECORD_OVERRIDE, i);
        const PailOverride *override = record->data;
        if (override->name == change.override.name)
            return (Change){*override, pail_world_handle(world, PAIL_RECORD_OVERRIDE, i), record->version};
    }
    return change;
}

typedef enum { ANYWHERE, OUTSIDE_PROCEDURALS } Reach;

/* False, with a warning, if no object within reach can have the name. */
static bool begin_change(PailEditBlock *block, const PailCall *call, const char *name, Reach reach,
                         Change *change)
{
    *change = find_override(block->world, name);
    refresh_index(block->names, block->world);
    bool may_be_made = *name && block->names->has_procedurals;
    if (GPOINTER_TO_INT(g_hash_table_lookup(block->names->slots, name)) > change->override.removed ||
        (may_be_made && reach == ANYWHERE))
        return true;
    pail_call_warning(call, "it has no effect: no object%s is named \"%s\"",
                      may_be_made ? " outside the procedurals" : "", name);
    return false;
}

/* `fact` is what the change took from the world, which the block's digest does not tell. */
static void commit(PailEditBlock *block, const Change *change, int fact)
{
    PailStore *store = block->in.store;
    PailOverride *override = pail_store_keep(store, change->override);
    if (override->surface) {
        PailShaderInstance *surface = pail_store_keep(store, *override->surface);
        surface->arguments = pail_values_copy(surface->arguments, store->arena);
        override->surface = surface;
    }
    if (override->placement)
        override->placement = pail_store_keep(store, *override->placement);
    override->links =
        pail_arena_copy(store->arena, override->links, sizeof(PailLightLink) * override->link_count);
    PailRecord record = {override, store,
                         pail_hash_child(pail_hash_child(change->version, block->digest), fact)};
    if (change->handle)
        pail_world_set(block->world, change->handle, record);
    else
        pail_world_add(block->world, PAIL_RECORD_OVERRIDE, record);
}

/* ---- Requests */

void pail_edit_surface(PailEditBlock *block, const PailCall *call)
{
    const char *name = call->state->attributes.name;
    if (!*name) {
        pail_call_error(call, "an Attribute \"identifier\" \"name\" must first say whose surface it is");
        return;
    }
    const PailShaderInstance *given = pail_call_shader(call, PAIL_SHADER_SURFACE);
    Change change;
    if (!given || !begin_change(block, call, name, ANYWHERE, &change))
        return;
    PailShaderInstance surface = *given;
    const PailShaderInstance *earlier = change.override.surface;
    if (earlier && earlier->shader == given->shader)
        surface.arguments = pail_values_merge(earlier->arguments, given->arguments, call->store->arena);
    change.override.surface = &surface;
    commit(block, &change, 0);
}

void pail_edit_move_object(PailEditBlock *block, const PailCall *call)
{
    PailMatrix placement = pail_edit_placement(block);
    Change change;
    if (!begin_change(block, call, call->strings[0], OUTSIDE_PROCEDURALS, &change))
        return;
    change.override.placement = pail_matrix_equal(&placement, &pail_world_space.matrix) ? NULL : &placement;
    commit(block, &change, 0);
}

void pail_edit_hide_object(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_change(block, call, call->strings[0], ANYWHERE, &change))
        return;
    change.override.hidden = call->number_count == 0 || call->numbers[0] != 0;
    commit(block, &change, 0);
}

void pail_edit_remove_object(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_change(block, call, call->strings[0], ANYWHERE, &change))
        return;
    change.override = (PailOverride){change.override.name,
                                     .removed = pail_world_slot_count(block->world, PAIL_RECORD_INSTANCE)};
    commit(block, &change, change.override.removed);
}

const PailRecord *pail_edit_replace_object(PailEditBlock *block, const PailCall *call, const char *name)
{
    Change change;
    if (!begin_change(block, call, name, OUTSIDE_PROCEDURALS, &change))
        return NULL;
    int slot = change.override.removed;
    while (!instance_at(block->world, slot) || strcmp(instance_at(block->world, slot)->name, name) != 0)
        slot++;
    change.override.removed = pail_world_slot_count(block->world, PAIL_RECORD_INSTANCE);
    commit(block, &change, change.override.removed);
    return pail_world_slot(block->world, PAIL_RECORD_INSTANCE, slot);
}

void pail_edit_link_light(PailEditBlock *block, const PailCall *call)
{
    int index = pail_edit_require_light(block, call, call->strings[0]);
    Change change;
    if (index < 0 || !begin_change(block, call, call->strings[1], ANYWHERE, &change))
        return;
    const PailLight *light = pail_world_slot(block->world, PAIL_RECORD_LIGHT, index)->data;
    PailLightLink *links =
        pail_arena_array(call->store->arena, PailLightLink, change.override.link_count + 1);
    int count = 0;
    for (int i = 0; i < change.override.link_count; i++)
        if (change.override.links[i].light != index)
            links[count++] = change.override.links[i];
    links[count++] = (PailLightLink){index, light->everywhere, call->numbers[0] != 0};
    change.override.links = links;
    change.override.link_count = count;
    commit(block, &change, index);
}
