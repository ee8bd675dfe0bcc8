#include "ri/name_index.h"

static void forget(PailNameIndex *index, PailIndexKind kind, PailRecordKind table)
{
    g_clear_pointer(&index->slots[kind], g_hash_table_unref);
    index->counts[table] = 0;
}

static void forget_instances(PailNameIndex *index)
{
    forget(index, PAIL_INDEX_OBJECTS, PAIL_RECORD_INSTANCE);
    forget(index, PAIL_INDEX_ASSEMBLIES, PAIL_RECORD_INSTANCE);
    index->has_procedurals = false;
}

/* Instances are many, so their index stays for as long as their versions agree. */
void pail_name_index_restart(PailNameIndex *index)
{
    forget(index, PAIL_INDEX_LIGHTS, PAIL_RECORD_LIGHT);
    forget(index, PAIL_INDEX_OVERRIDES, PAIL_RECORD_OVERRIDE);
}

void pail_name_index_clear(PailNameIndex *index)
{
    pail_name_index_restart(index);
    forget_instances(index);
}

static void insert(PailNameIndex *index, PailIndexKind kind, const char *name, int slot)
{
    if (!index->slots[kind])
        index->slots[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (*name || kind == PAIL_INDEX_LIGHTS)
        g_hash_table_insert(index->slots[kind], g_strdup(name), GINT_TO_POINTER(slot + 1));
}

static void add_instance(PailNameIndex *index, const PailWorld *world, const PailInstance *instance, int slot)
{
    const PailShapeKeys *keys = pail_world_record(world, instance->shape)->data;
    index->has_procedurals |= keys->shapes[0]->kind == PAIL_SHAPE_PROCEDURAL;
    const char *name = index->namer.last ? pail_object_namer_next(&index->namer, instance)
                                         : pail_object_namer_seek(&index->namer, world, slot);
    insert(index, PAIL_INDEX_OBJECTS, name, slot);
    for (const PailAssembly *assembly = instance->assembly; assembly; assembly = assembly->outer)
        insert(index, PAIL_INDEX_ASSEMBLIES, assembly->name, slot);
}

static void catch_up(PailNameIndex *index, const PailWorld *world, PailRecordKind table)
{
    int *count = &index->counts[table];
    if (table == PAIL_RECORD_INSTANCE) {
        if (pail_world_prefix_version(world, table, *count) != index->instances_version)
            forget_instances(index);
        index->instances_version = pail_world_table_version(world, table);
        index->namer.last = NULL;
    }
    for (; *count < pail_world_slot_count(world, table); ++*count) {
        const void *record = pail_world_slot(world, table, *count)->data;
        if (record && table == PAIL_RECORD_INSTANCE)
            add_instance(index, world, record, *count);
        else if (record && table == PAIL_RECORD_LIGHT)
            insert(index, PAIL_INDEX_LIGHTS, ((const PailLight *)record)->handle, *count);
        else if (record)
            insert(index, PAIL_INDEX_OVERRIDES, ((const PailOverride *)record)->name, *count);
    }
}

int pail_name_index_find(PailNameIndex *index, const PailWorld *world, PailIndexKind kind, const char *name)
{
    static const PailRecordKind tables[] = {PAIL_RECORD_INSTANCE, PAIL_RECORD_INSTANCE, PAIL_RECORD_LIGHT,
                                            PAIL_RECORD_OVERRIDE};
    catch_up(index, world, tables[kind]);
    return index->slots[kind] ? GPOINTER_TO_INT(g_hash_table_lookup(index->slots[kind], name)) - 1 : -1;
}

static bool is_removed_by(PailNameIndex *index, const PailWorld *world, const char *name, int slot)
{
    int found = pail_name_index_find(index, world, PAIL_INDEX_OVERRIDES, name);
    const PailOverride *override =
        found >= 0 ? pail_world_slot(world, PAIL_RECORD_OVERRIDE, found)->data : NULL;
    return override && slot < override->removed;
}

bool pail_name_index_is_removed(PailNameIndex *index, const PailWorld *world, int slot)
{
    const PailInstance *instance = pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
    bool removed = is_removed_by(index, world, instance->name, slot);
    for (const PailAssembly *assembly = instance->assembly; assembly && !removed; assembly = assembly->outer)
        removed = is_removed_by(index, world, assembly->name, slot);
    return removed;
}
