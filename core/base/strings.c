#include "base/strings.h"

#include "base/assert.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { IDS_PER_PAGE = 1 << 12 };

typedef struct {
    uint32_t id; /* or 0 */
    int holders;
    bool is_permanent;
    char text[];
} Entry;

typedef struct {
    const char *_Atomic texts[IDS_PER_PAGE];
} IdPage;

struct PailStringSet {
    PailStringSet *heir;
    GHashTable *entries;
    int open_count;
};

static GMutex lock; /* over these and every set */
static GHashTable *entries_by_text;
static GSList *open_sets, *unused_ids;
static uint32_t last_id;
static IdPage *_Atomic id_pages[PAIL_STRING_ID_LIMIT / IDS_PER_PAGE];

/* ---- With the lock */

static void hold(PailStringSet *set, Entry *entry)
{
    if (!entry->is_permanent)
        entry->holders += g_hash_table_add(set->entries, entry);
}

static void release(Entry *entry)
{
    pail_assert(entry->holders > 0);
    if (--entry->holders > 0 || entry->is_permanent)
        return;
    if (entry->id) {
        id_pages[entry->id / IDS_PER_PAGE]->texts[entry->id % IDS_PER_PAGE] = NULL;
        unused_ids = g_slist_prepend(unused_ids, GUINT_TO_POINTER(entry->id));
    }
    g_hash_table_remove(entries_by_text, entry->text);
}

static Entry *intern(const char *text, bool is_permanent)
{
    if (!entries_by_text)
        entries_by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Entry *entry = g_hash_table_lookup(entries_by_text, text);
    if (!entry) {
        size_t size = strlen(text) + 1;
        entry = g_malloc0(sizeof *entry + size);
        g_hash_table_insert(entries_by_text, memcpy(entry->text, text, size), entry);
    }
    entry->is_permanent |= is_permanent || !open_sets;
    for (const GSList *link = open_sets; link; link = link->next)
        hold(link->data, entry);
    return entry;
}

static void give_id(Entry *entry)
{
    if (unused_ids) {
        entry->id = GPOINTER_TO_UINT(unused_ids->data);
        unused_ids = g_slist_delete_link(unused_ids, unused_ids);
    } else if (last_id + 1 < PAIL_STRING_ID_LIMIT) {
        entry->id = ++last_id;
    } else {
        return;
    }
    if (!id_pages[entry->id / IDS_PER_PAGE])
        id_pages[entry->id / IDS_PER_PAGE] = g_new0(IdPage, 1);
    id_pages[entry->id / IDS_PER_PAGE]->texts[entry->id % IDS_PER_PAGE] = entry->text;
}

static void empty(PailStringSet *set, PailStringSet *heir)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set->entries);
    for (void *entry; g_hash_table_iter_next(&iterator, &entry, NULL);) {
        if (heir)
            hold(heir, entry);
        release(entry);
    }
    g_hash_table_remove_all(set->entries);
}

/* ---- Strings */

const char *pail_intern(const char *text)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return text ? intern(text, false)->text : NULL;
}

const char *pail_intern_static(const char *text)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return intern(text, true)->text;
}

uint32_t pail_string_id(const char *text)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Entry *entry = intern(text, false);
    if (!entry->id)
        give_id(entry);
    return entry->id;
}

const char *pail_string_from_id(uint32_t id)
{
    IdPage *page = id < PAIL_STRING_ID_LIMIT ? id_pages[id / IDS_PER_PAGE] : NULL;
    return page ? page->texts[id % IDS_PER_PAGE] : NULL;
}

/* ---- Sets */

PailStringSet *pail_string_set_new(PailStringSet *heir)
{
    PailStringSet set = {heir, .entries = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&set, sizeof set);
}

void pail_string_set_free(PailStringSet *set)
{
    g_mutex_lock(&lock);
    pail_assert(set->open_count == 0);
    empty(set, set->heir);
    g_mutex_unlock(&lock);
    g_hash_table_unref(set->entries);
    g_free(set);
}

void pail_string_set_clear(PailStringSet *set)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    empty(set, NULL);
}

int pail_string_set_size(PailStringSet *set)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return (int)g_hash_table_size(set->entries);
}

PailOpenStringSet *pail_string_set_open(PailStringSet *set)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (set && set->open_count++ == 0)
        open_sets = g_slist_prepend(open_sets, set);
    return set;
}

void pail_string_set_close(PailOpenStringSet *set)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (set && --set->open_count == 0)
        open_sets = g_slist_remove(open_sets, set);
}
