#include "tools/farm/receipt.h"

#include <glib/gstdio.h>
#include <string.h>

#include "host/output_file.h"

#define DONE "done"
#define FAILED "failed"

static char *path_of(PailReceipt receipt, const char *outcome)
{
    return pail_farm_work_file(receipt.plan, receipt.picture, receipt.part, outcome);
}

static bool save(PailReceipt receipt, const char *outcome, PailFileStamps *files, GError **error)
{
    g_autofree char *path = path_of(receipt, outcome);
    g_autofree char *text = pail_file_stamps_to_text(files);
    return pail_output_file_write(path, text, strlen(text), error);
}

/* NULL if there is none, or it is damaged. */
static PailFileStamps *load(PailReceipt receipt, const char *outcome)
{
    g_autofree char *path = path_of(receipt, outcome);
    g_autofree char *text = NULL;
    g_autoptr(PailFileStamps) files = pail_file_stamps_new();
    bool is_whole = g_file_get_contents(path, &text, NULL, NULL) && pail_file_stamps_parse(files, text);
    return is_whole ? g_steal_pointer(&files) : NULL;
}

bool pail_receipt_save(PailReceipt receipt, PailFileStamps *files, GError **error)
{
    return save(receipt, DONE, files, error);
}

void pail_receipt_save_failure(PailReceipt receipt, PailFileStamps *files)
{
    save(receipt, FAILED, files, NULL);
}

void pail_receipt_remove(PailReceipt receipt)
{
    g_autofree char *done = path_of(receipt, DONE);
    g_autofree char *failed = path_of(receipt, FAILED);
    g_unlink(done);
    g_unlink(failed);
}

bool pail_receipt_holds(PailReceipt receipt, PailFileStamps *files)
{
    g_autoptr(PailFileStamps) own = load(receipt, DONE);
    g_autoptr(GPtrArray) changed = own ? pail_file_stamps_find_changed(own) : NULL;
    bool holds = changed && changed->len == 0;
    if (holds && files)
        pail_file_stamps_merge(files, own);
    return holds;
}

/* Adds to the set `paths`. */
static void find_changed(PailReceipt receipt, GHashTable *paths)
{
    g_autoptr(PailFileStamps) done = load(receipt, DONE);
    g_autoptr(PailFileStamps) failed = load(receipt, FAILED);
    if (!done && !failed)
        return;
    g_autoptr(GPtrArray) changed = pail_file_stamps_find_changed(done ? done : failed);
    for (guint i = 0; i < changed->len; i++)
        g_hash_table_add(paths, g_strdup(changed->pdata[i]));
    if (done)
        return;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, failed);
    for (void *path, *stamp; g_hash_table_iter_next(&entries, &path, &stamp);) {
        const char *planned = g_hash_table_lookup(receipt.plan->inputs, path);
        if (planned && !g_str_equal(planned, stamp))
            g_hash_table_add(paths, g_strdup(path));
    }
}

char *pail_receipts_describe_changes(const PailFarmPlan *plan, const PailFarmPicture *const *pictures,
                                     guint count)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        find_changed(pail_receipt_of_picture(plan, pictures[i]), paths);
        for (int tile = 0; tile < pail_farm_tile_count(plan, pictures[i]); tile++)
            find_changed(pail_receipt_of_tile(plan, pictures[i], tile), paths);
    }
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, paths);
    for (void *path; g_hash_table_iter_next(&entries, &path, NULL);)
        g_ptr_array_add(list, path);
    return list->len > 0 ? pail_file_stamps_describe_changed(list) : NULL;
}
