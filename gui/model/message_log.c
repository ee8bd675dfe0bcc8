/* Counts every diagnostic and keeps a readable number of them. */
#include "model/message_log.h"

#include <string.h>

/* Of each severity, so that a talkative shader cannot crowd out an error. */
enum { MOST_KEPT = 50 };

void pail_message_log_clear(PailMessageLog *messages)
{
    g_clear_pointer(&messages->list, g_ptr_array_unref);
    pail_memory_pool_clear(&messages->pool);
}

void pail_message_log_reset(PailMessageLog *messages)
{
    pail_message_log_clear(messages);
    *messages = (PailMessageLog){.list = g_ptr_array_new(), .generation = messages->generation + 1};
}

void pail_message_log_add(PailMessageLog *messages, const PailDiagnostic *diagnostic)
{
    if (diagnostic->severity >= PAIL_SEVERITY_WARNING && strstr(diagnostic->message, "--allow-programs"))
        messages->wants_programs = true;
    if (messages->counts[diagnostic->severity]++ < MOST_KEPT)
        g_ptr_array_add(messages->list,
                        pail_memory_pool_copy_deep(&messages->pool, &pail_diagnostic_layout, diagnostic));
}

void pail_message_log_forget_file(PailMessageLog *messages, const char *file)
{
    g_autofree char *name = g_utf8_make_valid(file, -1);
    GPtrArray *list = messages->list;
    guint count = list->len;
    for (guint i = count; i-- > 0;) {
        const PailDiagnostic *diagnostic = list->pdata[i];
        if (g_strcmp0(diagnostic->file, name) == 0) {
            messages->counts[diagnostic->severity]--;
            g_ptr_array_remove_index(list, i);
        }
    }
    if (list->len == count)
        return;
    PailMemoryPool pool = {0};
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = pail_memory_pool_copy_deep(&pool, &pail_diagnostic_layout, list->pdata[i]);
    pail_memory_pool_clear(&messages->pool);
    messages->pool = pool;
    messages->generation++;
}

int pail_message_log_omitted(const PailMessageLog *messages)
{
    int omitted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(messages->counts); i++)
        omitted += MAX(messages->counts[i] - MOST_KEPT, 0);
    return omitted;
}

const PailDiagnostic *pail_message_log_first_error(const PailMessageLog *messages)
{
    for (guint i = 0; i < messages->list->len; i++) {
        const PailDiagnostic *diagnostic = messages->list->pdata[i];
        if (diagnostic->severity == PAIL_SEVERITY_ERROR)
            return diagnostic;
    }
    return NULL;
}

char *pail_diagnostic_place(const PailDiagnostic *diagnostic)
{
    if (!diagnostic->file || !*diagnostic->file)
        return g_strdup("");
    g_autofree char *name = g_path_get_basename(diagnostic->file);
    return diagnostic->line > 0 ? g_strdup_printf("%s:%d", name, diagnostic->line) : g_steal_pointer(&name);
}
