/* The edits of objects. Each changes the override of a name, and leaves the instances as they were read. */
#include "base/hash.h"
#include "base/strings.h"
#include "ri/edit_block.h"
#include "ri/shaders.h"
#include "scene/material_slots.h"
#include "scene/values.h"

#include <string.h>

static const PailInstance *instance_at(const PailWorld *world, int slot)
{
    return pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
}

/* ---- Overrides */

/* An override on its way back into the world. */
typedef struct {
    PailOverride override;
    PailHandle handle; /* 0 if the name has none yet */
    uint64_t version;
    bool is_within_procedurals; /* if anywhere */
} Change;

static int find(const PailEditBlock *block, PailIndexKind kind, const char *name)
{
    return pail_name_index_find(block->names, block->world, kind, name);
}

static Change find_override(const PailEditBlock *block, const char *name)
{
    int slot = find(block, PAIL_INDEX_OVERRIDES, name);
    Change change = {0};
    if (slot >= 0) {
        const PailRecord *record = pail_world_slot(block->world, PAIL_RECORD_OVERRIDE, slot);
        change =
            (Change){*(const PailOverride *)record->data,
                     pail_world_handle(block->world, PAIL_RECORD_OVERRIDE, slot), .version = record->version};
    }
    change.override.name = pail_intern(name);
    /* A request that has no effect yet must not pass for one on another object. */
    if (block->request)
        block->request->key = (uintptr_t)change.override.name;
    return change;
}

typedef enum { INTO_ASSEMBLIES = 1, INTO_PROCEDURALS = 2, INTO_SLOTS = 4 } Reach;

/* False, with a warning, if no object within reach can have the name. */
static bool begin_change(PailEditBlock *block, const PailCall *call, const char *name, Reach reach,
                         Change *change)
{
    *change = find_override(block, name);
    bool is_part = find(block, PAIL_INDEX_OBJECTS, name) >= change->override.removed ||
                   (reach & INTO_SLOTS && pail_material_slot_exists(name, block->world));
    bool is_assembly = find(block, PAIL_INDEX_ASSEMBLIES, name) >= change->override.removed;
    bool may_be_made = *name && block->names->has_procedurals;
    change->is_within_procedurals = !is_part && !is_assembly;
    if (is_part || (is_assembly && reach & INTO_ASSEMBLIES) || (may_be_made && reach & INTO_PROCEDURALS))
        return true;
    if (is_assembly)
        pail_call_warning(call, "it has no effect: each part of \"%s\" has a name and a look of its own",
                          name);
    else
        pail_call_warning(call, "it has no effect: no object%s is named \"%s\"",
                          may_be_made ? " outside the procedurals" : "", name);
    return false;
}

static PailAttributeChanges copy_attribute_changes(const PailAttributeChanges *old, PailArena *arena)
{
    return (PailAttributeChanges){pail_shader_instance_copy(old->surface, arena),
                                  pail_shader_instance_copy(old->displacement, arena),
                                  pail_shader_instance_copy(old->medium, arena),
                                  old->color ? pail_arena_copy(arena, old->color, sizeof(float[3])) : NULL,
                                  old->opacity ? pail_arena_copy(arena, old->opacity, sizeof(float[3]))
                                               : NULL,
                                  pail_arena_copy(arena, old->links, sizeof(PailLightLink) * old->link_count),
                                  old->link_count};
}

/* `fact` is what the change took from the world, which the block's digest does not tell. */
static void commit(PailEditBlock *block, const Change *change, int fact)
{
    PailStore *store = block->in.store;
    PailOverride *override = pail_store_keep(store, change->override);
    override->changes = copy_attribute_changes(&override->changes, store->arena);
    if (override->placement)
        override->placement = pail_store_keep(store, *override->placement);
    if (block->request)
        block->request->object = override->name;
    PailRecord record = {override, store,
                         pail_hash_child(pail_hash_child(change->version, block->digest), fact)};
    if (change->handle)
        pail_world_set(block->world, change->handle, record);
    else
        pail_world_add(block->world, PAIL_RECORD_OVERRIDE, record);
}

/* ---- Requests */

static bool has_material(const PailWorld *world, const char *name)
{
    for (int slot = 0; slot < pail_world_slot_count(world, PAIL_RECORD_MATERIAL); slot++) {
        const PailMaterial *material = pail_world_slot(world, PAIL_RECORD_MATERIAL, slot)->data;
        if (material && g_strcmp0(pail_material_name(material), name) == 0)
            return true;
    }
    return false;
}

static bool begin_material_change(PailEditBlock *block, const PailCall *call, const char *material,
                                  Change *change)
{
    g_autofree char *name = pail_material_override_name(material);
    *change = find_override(block, name);
    find(block, PAIL_INDEX_OBJECTS, ""); /* which tells whether there are procedurals */
    if (change->handle || block->names->has_procedurals || has_material(block->world, material))
        return true;
    pail_call_warning(call, "it has no effect: no material is named \"%s\"", material);
    return false;
}

static bool begin_attribute_change(PailEditBlock *block, const PailCall *call, Change *change)
{
    const char *name = call->state->attributes.name, *material = pail_material_name(&call->state->attributes);
    if (!*name && material)
        return begin_material_change(block, call, material, change);
    if (!*name)
        pail_call_error(call, "an Attribute \"identifier\" \"name\" must first say whose surface it is");
    return *name && begin_change(block, call, name, INTO_SLOTS | INTO_PROCEDURALS, change);
}

static bool require_medium(const PailCall *call, const PailShaderInstance *given)
{
    return pail_shader_is_medium(given->shader) ||
           pail_call_error(call, "an edit takes only a shader that calls medium(), which \"%s\" does not",
                           given->name);
}

static void edit_shader(PailEditBlock *block, const PailCall *call, PailShaderKind kind)
{
    const PailShaderInstance *given = pail_call_shader(call, kind);
    Change change;
    if (!*call->strings[0] || g_str_equal(call->strings[0], "null"))
        pail_call_warning(call, "it has no effect: an edit cannot take a shader away");
    if (!given || (kind == PAIL_SHADER_VOLUME && !require_medium(call, given)) ||
        !begin_attribute_change(block, call, &change))
        return;
    PailAttributeChanges *changes = &change.override.changes;
    const PailShaderInstance **slot = kind == PAIL_SHADER_SURFACE  ? &changes->surface
                                      : kind == PAIL_SHADER_VOLUME ? &changes->medium
                                                                   : &changes->displacement;
    PailShaderInstance shader = *given;
    if (*slot && (*slot)->shader == given->shader)
        shader.arguments = pail_values_merge((*slot)->arguments, given->arguments, call->store->arena);
    *slot = &shader;
    commit(block, &change, 0);
}

void pail_edit_surface(PailEditBlock *block, const PailCall *call)
{
    edit_shader(block, call, PAIL_SHADER_SURFACE);
}

void pail_edit_displacement(PailEditBlock *block, const PailCall *call)
{
    edit_shader(block, call, PAIL_SHADER_DISPLACEMENT);
}

void pail_edit_interior(PailEditBlock *block, const PailCall *call)
{
    edit_shader(block, call, PAIL_SHADER_VOLUME);
}

/* The world's medium keeps the arguments that the request does not give, as an object's does. */
void pail_edit_atmosphere(PailEditBlock *block, const PailCall *call)
{
    const PailShaderInstance *given = pail_call_shader(call, PAIL_SHADER_VOLUME);
    const PailShaderInstance **medium = &block->in.settings.options.medium;
    if (!*call->strings[0] || g_str_equal(call->strings[0], "null"))
        *medium = NULL;
    if (!given || !require_medium(call, given))
        return;
    PailShaderInstance *shader = pail_store_keep(call->store, *given);
    shader->transform = *medium ? (*medium)->transform : pail_world_space;
    if (*medium && (*medium)->shader == given->shader)
        shader->arguments = pail_values_merge((*medium)->arguments, given->arguments, call->store->arena);
    *medium = shader;
}

void pail_edit_color(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_attribute_change(block, call, &change))
        return;
    change.override.changes.color = call->numbers;
    commit(block, &change, 0);
}

void pail_edit_opacity(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_attribute_change(block, call, &change))
        return;
    change.override.changes.opacity = call->numbers;
    commit(block, &change, 0);
}

void pail_edit_move_object(PailEditBlock *block, const PailCall *call)
{
    PailMatrix placement = pail_edit_placement(block);
    Change change;
    if (!begin_change(block, call, call->strings[0], INTO_ASSEMBLIES | INTO_PROCEDURALS, &change))
        return;
    change.override.moves_contents = change.is_within_procedurals;
    change.override.placement = pail_matrix_equal(&placement, &pail_world_space.matrix) ? NULL : &placement;
    commit(block, &change, change.is_within_procedurals);
}

void pail_edit_hide_object(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_change(block, call, call->strings[0], INTO_ASSEMBLIES | INTO_PROCEDURALS, &change))
        return;
    change.override.hidden = call->number_count == 0 || call->numbers[0] != 0;
    commit(block, &change, 0);
}

void pail_edit_remove_object(PailEditBlock *block, const PailCall *call)
{
    Change change;
    if (!begin_change(block, call, call->strings[0], INTO_ASSEMBLIES | INTO_PROCEDURALS, &change))
        return;
    change.override = (PailOverride){change.override.name,
                                     .removed = pail_world_slot_count(block->world, PAIL_RECORD_INSTANCE)};
    block->request->removes_object = true;
    commit(block, &change, change.override.removed);
}

/* NULL if all of that name have gone with their assemblies. */
static const PailRecord *first_instance(const PailEditBlock *block, const PailOverride *override)
{
    const PailWorld *world = block->world;
    PailObjectNamer namer = {0};
    for (int slot = override->removed; slot < pail_world_slot_count(world, PAIL_RECORD_INSTANCE); slot++) {
        const PailInstance *instance = instance_at(world, slot);
        if (instance &&
            (strcmp(pail_object_namer_next(&namer, instance), override->name) == 0 ||
             pail_instance_assembly(instance, override->name)) &&
            !pail_name_index_is_removed(block->names, world, slot))
            return pail_world_slot(world, PAIL_RECORD_INSTANCE, slot);
    }
    return NULL;
}

bool pail_edit_replace_object(PailEditBlock *block, const PailCall *call, const char *name,
                              PailReplacedObject *old)
{
    Change change;
    if (!begin_change(block, call, name, INTO_ASSEMBLIES, &change))
        return false;
    old->instance = first_instance(block, &change.override);
    if (!old->instance) {
        pail_call_warning(call, "it has no effect: \"%s\" has been removed", name);
        return false;
    }
    old->material = pail_world_record(block->world, ((const PailInstance *)old->instance->data)->material);
    old->changes = copy_attribute_changes(&change.override.changes, block->in.store->arena);
    old->version =
        pail_hash_child(pail_hash_child(old->instance->version, old->material->version), change.version);

    change.override.changes = (PailAttributeChanges){0};
    change.override.removed = pail_world_slot_count(block->world, PAIL_RECORD_INSTANCE);
    commit(block, &change, change.override.removed);
    return true;
}

void pail_edit_link_light(PailEditBlock *block, const PailCall *call)
{
    int index = pail_edit_require_light(block, call, call->strings[0]);
    Change change;
    if (index < 0 ||
        !begin_change(block, call, call->strings[1], INTO_ASSEMBLIES | INTO_PROCEDURALS, &change))
        return;
    const PailLight *light = pail_world_slot(block->world, PAIL_RECORD_LIGHT, index)->data;
    PailLightLink *links =
        pail_arena_array(call->store->arena, PailLightLink, change.override.changes.link_count + 1);
    int count = 0;
    for (int i = 0; i < change.override.changes.link_count; i++) {
        PailLightLink link = change.override.changes.links[i];
        if (link.light != index && pail_world_slot(block->world, PAIL_RECORD_LIGHT, link.light)->data)
            links[count++] = link;
    }
    links[count++] = (PailLightLink){index, light->everywhere, call->numbers[0] != 0};
    change.override.changes.links = links;
    change.override.changes.link_count = count;
    block->request->light = light->handle;
    commit(block, &change, index);
}
