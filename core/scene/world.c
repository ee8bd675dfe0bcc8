#include "scene/world.h"

#include "base/assert.h"
#include "base/hash.h"
#include "scene/values.h"

#include <stdatomic.h>
#include <string.h>

PailAttributes pail_instance_attributes(const PailInstance *instance, const PailMaterial *material)
{
    PailAttributes attributes = *material;
    attributes.name = instance->name;
    attributes.lights = instance->lights;
    attributes.seen_by = instance->seen_by;
    attributes.groups = instance->groups;
    return attributes;
}

const PailAssembly *pail_instance_assembly(const PailInstance *instance, const char *name)
{
    const PailAssembly *assembly = instance->assembly;
    while (assembly && strcmp(assembly->name, name) != 0)
        assembly = assembly->outer;
    return assembly;
}

/* A new shader takes the space of the old one, or else of the surface. */
static const PailShaderInstance *changed_shader(const PailShaderInstance *old,
                                                const PailShaderInstance *given,
                                                const PailShaderInstance *surface, PailArena *arena)
{
    if (!given)
        return old;
    PailShaderInstance shader = *given;
    shader.transform = (old ? old : surface)->transform;
    if (old && old->shader == given->shader)
        shader.arguments = pail_values_merge(old->arguments, given->arguments, arena);
    return pail_arena_copy(arena, &shader, sizeof shader);
}

void pail_attribute_changes_apply(const PailAttributeChanges *changes, PailAttributes *attributes,
                                  PailArena *arena)
{
    attributes->surface = changed_shader(attributes->surface, changes->surface, attributes->surface, arena);
    attributes->displacement =
        changed_shader(attributes->displacement, changes->displacement, attributes->surface, arena);
    attributes->medium = changed_shader(attributes->medium, changes->medium, attributes->surface, arena);
    if (changes->color)
        memcpy(attributes->color, changes->color, sizeof attributes->color);
    if (changes->opacity)
        memcpy(attributes->opacity, changes->opacity, sizeof attributes->opacity);
    for (int i = 0; i < changes->link_count; i++) {
        const PailLightLink *link = &changes->links[i];
        PailLightSet set =
            pail_light_set_switch(attributes->lights, link->light, link->everywhere, link->on, arena);
        attributes->lights = pail_arena_copy(arena, &set, sizeof set);
    }
}

void pail_attributes_detach(PailAttributes *attributes, PailArena *arena)
{
    attributes->surface = pail_shader_instance_copy(attributes->surface, arena);
    attributes->displacement = pail_shader_instance_copy(attributes->displacement, arena);
    attributes->medium = pail_shader_instance_copy(attributes->medium, arena);
    PailLightSet *lights = pail_arena_copy(arena, attributes->lights, sizeof *lights);
    lights->indices = pail_arena_copy(arena, lights->indices, sizeof(int) * lights->count);
    lights->unlinked = pail_arena_copy(arena, lights->unlinked, sizeof(int) * lights->unlinked_count);
    attributes->lights = lights;
}

bool pail_override_only_removes(const PailOverride *override)
{
    const PailAttributeChanges *changes = &override->changes;
    return !override->placement && !override->hidden && !changes->surface && !changes->displacement &&
           !changes->medium && !changes->color && !changes->opacity && changes->link_count == 0;
}

/* ---- Tables */

struct PailRecordTable {
    gatomicrefcount references;
    uint64_t version; /* the sum of slot_version() over the slots */
    int count, room;
    PailRecord *slots;
};

typedef struct {
    PailHandle handle;
    PailRecord record;
} Replaced;

struct PailWorldTrial {
    int counts[PAIL_RECORD_KIND_COUNT];
    GArray *replaced; /* oldest first */
};

static uint64_t slot_version(const PailRecordTable *table, int index)
{
    return pail_hash_child(table->slots[index].version, index);
}

static PailRecordTable *table_share(PailRecordTable *table)
{
    if (table)
        g_atomic_ref_count_inc(&table->references);
    return table;
}

static void table_release(PailRecordTable *table)
{
    if (!table || !g_atomic_ref_count_dec(&table->references))
        return;
    for (int i = 0; i < table->count; i++)
        g_clear_pointer(&table->slots[i].store, pail_store_unref);
    g_free(table->slots);
    g_free(table);
}

/* The table, which no other world shares. */
static PailRecordTable *table_to_write(PailWorld *world, PailRecordKind kind)
{
    PailRecordTable *shared = world->tables[kind];
    if (shared && g_atomic_ref_count_compare(&shared->references, 1))
        return shared;
    PailRecordTable *table = world->tables[kind] = g_new0(PailRecordTable, 1);
    g_atomic_ref_count_init(&table->references);
    if (!shared)
        return table;
    table->version = shared->version;
    table->count = table->room = shared->count;
    table->slots = g_memdup2(shared->slots, sizeof(PailRecord) * shared->count);
    for (int i = 0; i < table->count; i++)
        if (table->slots[i].store)
            pail_store_ref(table->slots[i].store);
    table_release(shared);
    return table;
}

PailWorld *pail_world_new(const PailJob *job, PailDiagnostics *diagnostics, PailStore *store)
{
    static atomic_uint last_tag;
    PailWorld world = {job, diagnostics, pail_store_ref(store), .tag = atomic_fetch_add(&last_tag, 1) + 1};
    return g_memdup2(&world, sizeof world);
}

PailWorld *pail_world_copy(const PailWorld *world)
{
    pail_assert(!world->trial);
    pail_store_ref(world->store);
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT; kind++)
        table_share(world->tables[kind]);
    return g_memdup2(world, sizeof *world);
}

void pail_world_free(PailWorld *world)
{
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT; kind++)
        table_release(world->tables[kind]);
    pail_store_unref(world->store);
    g_free(world);
}

static void fill_slot(const PailWorld *world, PailRecordTable *table, int index, PailRecord record)
{
    static atomic_uint_fast64_t last_version;
    if (record.version == 0)
        record.version = atomic_fetch_add_explicit(&last_version, 1, memory_order_relaxed) + 1;
    record.store = record.store && record.store != world->store ? pail_store_ref(record.store) : NULL;
    table->slots[index] = record;
    table->version += slot_version(table, index);
}

PailHandle pail_world_add(PailWorld *world, PailRecordKind kind, PailRecord record)
{
    PailRecordTable *table = table_to_write(world, kind);
    pail_assert(record.data && record.store && table->count < 1 << PAIL_HANDLE_INDEX_BITS);
    if (table->count == table->room) {
        table->room = MAX(2 * table->room, 4);
        table->slots = g_renew(PailRecord, table->slots, table->room);
    }
    fill_slot(world, table, table->count, record);
    return pail_world_handle(world, kind, table->count++);
}

void pail_world_set(PailWorld *world, PailHandle handle, PailRecord record)
{
    PailRecordTable *table = table_to_write(world, pail_handle_kind(handle));
    int index = pail_handle_index(handle);
    pail_assert(handle >> 32 == world->tag && index < table->count);
    PailStore *old = table->slots[index].store;
    if (world->trial) {
        Replaced replaced = {handle, table->slots[index]};
        g_array_append_val(world->trial->replaced, replaced);
        old = NULL;
    }
    table->version -= slot_version(table, index);
    fill_slot(world, table, index, record);
    g_clear_pointer(&old, pail_store_unref);
}

void pail_world_remove(PailWorld *world, PailHandle handle)
{
    /* Empty slots are all alike, so they share one version. */
    pail_world_set(world, handle, (PailRecord){.version = UINT64_MAX});
}

void pail_world_begin_trial(PailWorld *world)
{
    pail_assert(!world->trial);
    world->trial = g_new(PailWorldTrial, 1);
    world->trial->replaced = g_array_new(FALSE, FALSE, sizeof(Replaced));
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT; kind++)
        world->trial->counts[kind] = pail_world_slot_count(world, kind);
}

void pail_world_end_trial(PailWorld *world, bool keep)
{
    g_autofree PailWorldTrial *trial = g_steal_pointer(&world->trial);
    for (guint i = trial->replaced->len; i-- > 0;) {
        Replaced *old = &g_array_index(trial->replaced, Replaced, i);
        if (!keep)
            pail_world_set(world, old->handle, old->record);
        g_clear_pointer(&old->record.store, pail_store_unref);
    }
    g_array_unref(trial->replaced);
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT && !keep; kind++) {
        while (pail_world_slot_count(world, kind) > trial->counts[kind]) {
            PailRecordTable *table = table_to_write(world, kind);
            table->version -= slot_version(table, --table->count);
            g_clear_pointer(&table->slots[table->count].store, pail_store_unref);
        }
    }
}

int pail_world_slot_count(const PailWorld *world, PailRecordKind kind)
{
    return world->tables[kind] ? world->tables[kind]->count : 0;
}

const PailRecord *pail_world_slot(const PailWorld *world, PailRecordKind kind, int index)
{
    pail_assert(index >= 0 && index < pail_world_slot_count(world, kind));
    return &world->tables[kind]->slots[index];
}

uint64_t pail_world_table_version(const PailWorld *world, PailRecordKind kind)
{
    return world->tables[kind] ? world->tables[kind]->version : 0;
}

uint64_t pail_world_prefix_version(const PailWorld *world, PailRecordKind kind, int count)
{
    uint64_t version = pail_world_table_version(world, kind);
    for (int i = count; i < pail_world_slot_count(world, kind); i++)
        version -= slot_version(world->tables[kind], i);
    return version;
}

bool pail_worlds_equal(const PailWorld *a, const PailWorld *b)
{
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT; kind++)
        if (!pail_worlds_share_table(a, b, kind))
            return false;
    return true;
}
