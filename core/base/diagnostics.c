#include "base/diagnostics.h"

/* Of each severity. Past this a broken file only buries its first fault. */
enum { MESSAGE_LIMIT = 1000 };

struct PailDiagnostics {
    PailDiagnosticSink sink;
    void *user;
    GMutex lock;
    GHashTable *told; /* "file:line:message" -> its count below */
    int told_count[PAIL_SEVERITY_ERROR + 1];
    int error_count;
};

PailDiagnostics *pail_diagnostics_new(PailDiagnosticSink sink, void *user)
{
    PailDiagnostics *diagnostics = g_new0(PailDiagnostics, 1);
    diagnostics->sink = sink;
    diagnostics->user = user;
    diagnostics->told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&diagnostics->lock);
    return diagnostics;
}

void pail_diagnostics_free(PailDiagnostics *diagnostics)
{
    g_mutex_clear(&diagnostics->lock);
    g_hash_table_unref(diagnostics->told);
    g_free(diagnostics);
}

static void tell_once(PailDiagnostics *diagnostics, const PailDiagnostic *diagnostic)
{
    int *count = &diagnostics->told_count[diagnostic->severity];
    if (*count >= MESSAGE_LIMIT)
        return;
    char *key = g_strdup_printf("%s:%d:%s", diagnostic->file ? diagnostic->file : "", diagnostic->line,
                                diagnostic->message);
    if (!g_hash_table_insert(diagnostics->told, key, count))
        return;
    diagnostics->sink(diagnostics->user, diagnostic);
    if (++*count == MESSAGE_LIMIT)
        diagnostics->sink(
            diagnostics->user,
            &(PailDiagnostic){.severity = diagnostic->severity,
                              .message = "too many messages of this kind; the rest are not shown"});
}

void pail_report(PailDiagnostics *diagnostics, PailSeverity severity, PailLocation where, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_utf8_make_valid(bytes, -1);

    g_mutex_lock(&diagnostics->lock);
    diagnostics->error_count += severity == PAIL_SEVERITY_ERROR;
    tell_once(diagnostics, &(PailDiagnostic){severity, where.file, where.line, message});
    g_mutex_unlock(&diagnostics->lock);
}

int pail_diagnostics_count_faults(PailDiagnostics *diagnostics, const char *file)
{
    g_autofree char *prefix = g_strconcat(file, ":", NULL);
    int faults = 0;
    GHashTableIter iterator;
    g_mutex_lock(&diagnostics->lock);
    g_hash_table_iter_init(&iterator, diagnostics->told);
    for (void *key, *count; g_hash_table_iter_next(&iterator, &key, &count);)
        faults +=
            (int *)count >= &diagnostics->told_count[PAIL_SEVERITY_WARNING] && g_str_has_prefix(key, prefix);
    g_mutex_unlock(&diagnostics->lock);
    return faults;
}

static gboolean uncount_if_prefixed(void *key, void *count, void *prefix)
{
    bool matches = g_str_has_prefix(key, prefix);
    *(int *)count -= matches;
    return matches;
}

void pail_diagnostics_forget_file(PailDiagnostics *diagnostics, const char *file)
{
    g_autofree char *prefix = g_strconcat(file, ":", NULL);
    g_mutex_lock(&diagnostics->lock);
    g_hash_table_foreach_remove(diagnostics->told, uncount_if_prefixed, prefix);
    g_mutex_unlock(&diagnostics->lock);
}

int pail_diagnostics_error_count(PailDiagnostics *diagnostics)
{
    g_mutex_lock(&diagnostics->lock);
    int count = diagnostics->error_count;
    g_mutex_unlock(&diagnostics->lock);
    return count;
}
