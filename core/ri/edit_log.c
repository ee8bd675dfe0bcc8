/* Compacting is dead-store elimination: one pass from the newest block to the oldest, which notes what the
 * later ones have overwritten, removed or read. */
#include "ri/edit_log.h"

#include "base/const.h"

/* About what a block takes besides its arenas; and the least that is worth a pass. */
enum { BLOCK_BYTES = 1 << 10, LEAST_COMPACTED_BYTES = 32 << 10 };

static void addition_clear(void *addition)
{
    pail_store_unref(((PailAddition *)addition)->store);
}

void pail_addition_unref(PailAddition *addition)
{
    g_rc_box_release_full(addition, addition_clear);
}

PailLoggedBlock *pail_logged_block_new(void)
{
    enum { SMALL_BLOCK_BYTES = 512 };
    PailLoggedBlock block = {g_array_new(FALSE, FALSE, sizeof(PailLoggedRequest)),
                             .arena = pail_arena_new_sized(SMALL_BLOCK_BYTES)};
    return g_memdup2(&block, sizeof block);
}

void pail_logged_block_free(PailLoggedBlock *block)
{
    g_clear_pointer(&block->addition, pail_addition_unref);
    g_clear_pointer(&block->store, pail_store_unref);
    g_clear_pointer(&block->declarations_store, pail_store_unref);
    pail_names_clear(&block->declarations);
    g_array_unref(block->requests);
    pail_arena_free(block->arena);
    g_free(block);
}

static size_t bytes_of(const PailLoggedBlock *block)
{
    return BLOCK_BYTES + pail_arena_size(block->arena) +
           pail_arena_size((block->addition ? block->addition->store : block->store)->arena);
}

void pail_edit_log_clear(PailEditLog *log)
{
    g_queue_clear_full(&log->blocks, (GDestroyNotify)pail_logged_block_free);
    *log = (PailEditLog){0};
}

void pail_edit_log_append(PailEditLog *log, PailLoggedBlock *block)
{
    g_queue_push_tail(&log->blocks, block);
    log->bytes += bytes_of(block);
}

static void drop(PailEditLog *log, GList *link)
{
    log->bytes -= bytes_of(link->data);
    pail_logged_block_free(link->data);
    g_queue_delete_link(&log->blocks, link);
}

/* ---- Geometry */

static bool has_only_removed_instances(const PailLoggedBlock *block, const PailWorld *world,
                                       PailNameIndex *names)
{
    for (int i = 0; i < block->addition->counts[PAIL_RECORD_INSTANCE]; i++)
        if (!pail_name_index_is_removed(names, world, block->first_slots[PAIL_RECORD_INSTANCE] + i))
            return false;
    return true;
}

static void remove_records(const PailLoggedBlock *block, PailWorld *world)
{
    for (int kind = 0; kind < PAIL_GEOMETRY_KINDS; kind++)
        for (int i = 0; i < block->addition->counts[kind]; i++)
            pail_world_remove(world, pail_world_handle(world, kind, block->first_slots[kind] + i));
}

static void drop_dead_geometry(PailEditLog *log, PailWorld *world, PailNameIndex *names)
{
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL), ancestors = g_hash_table_new(NULL, NULL);
    for (GList *link = log->blocks.tail, *earlier; link; link = earlier) {
        const PailLoggedBlock *block = link->data;
        earlier = link->prev;
        for (guint i = 0; i < block->requests->len; i++)
            if (pail_logged_request(block, i)->removes_object)
                g_hash_table_add(removed, pail_unconst(pail_logged_request(block, i)->object));
        /* A "replace" block removes an object too, which something later must do in its place. */
        if (block->addition && !g_hash_table_contains(ancestors, block->addition->store) &&
            (!block->replaced || block->is_skipped || g_hash_table_contains(removed, block->replaced)) &&
            has_only_removed_instances(block, world, names)) {
            remove_records(block, world);
            drop(log, link);
        } else if (block->addition && block->addition->ancestor) {
            g_hash_table_add(ancestors, pail_unconst(block->addition->ancestor));
        }
    }
}

/* ---- Requests */

typedef struct {
    PailWorld *world;
    PailNameIndex *names;
    GHashTable *keys;             /* of the later requests, up to the next "replace" block, which reads */
    GHashTable *objects, *lights; /* that later requests remove without trace */
    GHashTable *first_slots;      /* of the instances of each name; NULL until it is needed */
    int first_procedural;
} Pass;

static void note_slot(Pass *pass, const char *name, int slot)
{
    if (!g_hash_table_contains(pass->first_slots, name))
        g_hash_table_insert(pass->first_slots, g_strdup(name), GINT_TO_POINTER(slot));
}

static void find_first_slots(Pass *pass)
{
    const PailWorld *world = pass->world;
    PailObjectNamer namer = {0};
    pass->first_slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int slot = 0; slot < pail_world_slot_count(world, PAIL_RECORD_INSTANCE); slot++) {
        const PailInstance *instance = pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
        if (!instance)
            continue;
        const PailShapeKeys *keys = pail_world_record(world, instance->shape)->data;
        if (keys->shapes[0]->kind == PAIL_SHAPE_PROCEDURAL)
            pass->first_procedural = MIN(pass->first_procedural, slot);
        note_slot(pass, pail_object_namer_next(&namer, instance), slot);
        for (const PailAssembly *assembly = instance->assembly; assembly; assembly = assembly->outer)
            note_slot(pass, assembly->name, slot);
    }
}

/* Whether one of the first `count` instances has the name, or may make something that has. */
static bool may_exist(Pass *pass, const char *name, int count)
{
    if (!pass->first_slots)
        find_first_slots(pass);
    void *slot;
    return pass->first_procedural < count ||
           (g_hash_table_lookup_extended(pass->first_slots, name, NULL, &slot) &&
            GPOINTER_TO_INT(slot) < count);
}

static void forget_object(Pass *pass, const char *name, int instance_count)
{
    g_hash_table_add(pass->objects, pail_unconst(name));
    int slot = pail_name_index_find(pass->names, pass->world, PAIL_INDEX_OVERRIDES, name);
    const PailOverride *override =
        slot >= 0 ? pail_world_slot(pass->world, PAIL_RECORD_OVERRIDE, slot)->data : NULL;
    if (override && override->removed == instance_count && pail_override_only_removes(override))
        pail_world_remove(pass->world, pail_world_handle(pass->world, PAIL_RECORD_OVERRIDE, slot));
}

static bool is_dead(Pass *pass, const PailLoggedBlock *block, const PailLoggedRequest *request)
{
    int instance_count = block->first_slots[PAIL_RECORD_INSTANCE];
    if (request->removes_added_light)
        g_hash_table_add(pass->lights, pail_unconst(request->light));
    if (request->removes_object && !may_exist(pass, request->object, instance_count))
        forget_object(pass, request->object, instance_count);
    return g_hash_table_contains(pass->objects, request->object) ||
           g_hash_table_contains(pass->lights, request->light) ||
           (request->key && !g_hash_table_add(pass->keys, GSIZE_TO_POINTER(request->key)));
}

/* False if none that acts is left. */
static bool drop_dead_requests(Pass *pass, const PailLoggedBlock *block)
{
    bool acts = false;
    for (guint i = block->requests->len; i-- > 0;) {
        const PailLoggedRequest *request = pail_logged_request(block, i);
        if (request->acts && is_dead(pass, block, request))
            g_array_remove_index(block->requests, i);
        else
            acts |= request->acts;
    }
    return acts;
}

void pail_edit_log_compact(PailEditLog *log, PailWorld *world, PailNameIndex *names)
{
    if (log->bytes < MAX(2 * log->compacted_bytes, LEAST_COMPACTED_BYTES))
        return;
    drop_dead_geometry(log, world, names);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL), objects = g_hash_table_new(NULL, NULL),
                          lights = g_hash_table_new(NULL, NULL);
    Pass pass = {world, names, keys, objects, lights, .first_procedural = G_MAXINT};
    for (GList *link = log->blocks.tail, *earlier; link; link = earlier) {
        const PailLoggedBlock *block = link->data;
        earlier = link->prev;
        if (block->replaced)
            g_hash_table_remove_all(keys);
        if (!drop_dead_requests(&pass, block))
            drop(log, link);
    }
    g_clear_pointer(&pass.first_slots, g_hash_table_unref);
    log->compacted_bytes = log->bytes;
}
