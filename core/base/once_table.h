/* Things that are built once for each key, by the first thread to need them and with no lock held.
 *
 *     PailOnceEntry *entry = pail_once_table_entry(table, name, strlen(name));
 *     PailOnceScope scope;
 *     if (pail_once_begin(&entry->once, &scope)) {
 *         entry->value = build(name);
 *         pail_once_end(&scope, true);
 *     }
 */
#pragma once

#include "base/pool.h"

#include <glib.h>

typedef struct PailOnceTable PailOnceTable;

typedef struct {
    PailOnce once;
    void *value;
} PailOnceEntry;

/* `free_value` may be NULL, and is not called for a value that is. */
PailOnceTable *pail_once_table_new(GDestroyNotify free_value);
void pail_once_table_free(PailOnceTable *table);

/* No other thread may be using the table. `is_unwanted` is given each value, even a NULL one; without it, all
 * go. */
void pail_once_table_remove(PailOnceTable *table, bool (*is_unwanted)(const void *value));
int pail_once_table_size(PailOnceTable *table);

/* Keys are compared as bytes, so they must have no padding. The entry lasts until it is removed. */
PailOnceEntry *pail_once_table_entry(PailOnceTable *table, const void *key, size_t size);
