/* Tables are made when first needed, since most procedurals define nothing. */
#include "ri/names.h"

#include "base/const.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

void pail_names_clear(PailNames *names)
{
    for (int kind = 0; kind < PAIL_NAMES_COUNT; kind++)
        g_clear_pointer(&names->tables[kind], g_hash_table_unref);
}

void pail_names_define(PailNames *names, PailNameKind kind, const char *name, const void *value)
{
    if (!names->tables[kind])
        names->tables[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(names->tables[kind], pail_unconst(pail_intern(name)), pail_unconst(value));
}

const void *pail_names_find(const PailNames *names, PailNameKind kind, const char *name)
{
    const void *value = NULL;
    for (; names && !value; names = names->outer)
        value = names->tables[kind] ? g_hash_table_lookup(names->tables[kind], name) : NULL;
    return value;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char **pail_names_list(const PailNames *names, PailNameKind kind, int *count)
{
    guint length = 0;
    GHashTable *table = names->tables[kind];
    const char **list = table ? (const char **)g_hash_table_get_keys_as_array(table, &length) : NULL;
    if (list)
        qsort(list, length, sizeof *list, compare_names);
    *count = (int)length;
    return list;
}

static void copy_entry(void *name, void *value, void *table)
{
    g_hash_table_insert(table, name, value);
}

PailNames pail_names_copy(const PailNames *names, PailNameKind first)
{
    PailNames copy = {.outer = names->outer};
    for (int kind = first; kind < PAIL_NAMES_COUNT; kind++) {
        if (names->tables[kind]) {
            copy.tables[kind] = g_hash_table_new_similar(names->tables[kind]);
            g_hash_table_foreach(names->tables[kind], copy_entry, copy.tables[kind]);
        }
    }
    return copy;
}

void pail_names_restore(PailNames *names, PailNames *copy, PailNameKind first)
{
    for (int kind = first; kind < PAIL_NAMES_COUNT; kind++) {
        g_clear_pointer(&names->tables[kind], g_hash_table_unref);
        names->tables[kind] = g_steal_pointer(&copy->tables[kind]);
    }
}
