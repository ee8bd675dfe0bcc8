#include "base/once_table.h"

struct PailOnceTable {
    GMutex lock;
    GHashTable *entries; /* by GBytes */
    GDestroyNotify free_value;
};

PailOnceTable *pail_once_table_new(GDestroyNotify free_value)
{
    PailOnceTable *table = g_new0(PailOnceTable, 1);
    g_mutex_init(&table->lock);
    table->entries =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    table->free_value = free_value;
    return table;
}

void pail_once_table_remove(PailOnceTable *table, bool (*is_unwanted)(const void *value))
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table->entries);
    for (void *item; g_hash_table_iter_next(&iterator, NULL, &item);) {
        const PailOnceEntry *entry = item;
        if (is_unwanted && !is_unwanted(entry->value))
            continue;
        if (entry->value && table->free_value)
            table->free_value(entry->value);
        g_hash_table_iter_remove(&iterator);
    }
}

int pail_once_table_size(PailOnceTable *table)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&table->lock);
    return (int)g_hash_table_size(table->entries);
}

void pail_once_table_free(PailOnceTable *table)
{
    pail_once_table_remove(table, NULL);
    g_hash_table_unref(table->entries);
    g_mutex_clear(&table->lock);
    g_free(table);
}

PailOnceEntry *pail_once_table_entry(PailOnceTable *table, const void *key, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key, size);
    g_mutex_lock(&table->lock);
    PailOnceEntry *entry = g_hash_table_lookup(table->entries, bytes);
    if (!entry) {
        entry = g_new0(PailOnceEntry, 1);
        g_hash_table_insert(table->entries, g_steal_pointer(&bytes), entry);
    }
    g_mutex_unlock(&table->lock);
    return entry;
}
