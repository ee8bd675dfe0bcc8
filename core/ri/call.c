/* Messages about a request, and the check of its arguments against its rule's signature. */
#include "ri/parameters.h"

#include "base/const.h"

#include <string.h>

/* ---- Messages */

static void report(PailReporter *reporter, PailSeverity severity, bool once, const char *format,
                   va_list arguments)
{
    PailSceneReader *reader = reporter->reader;
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    g_autofree char *message =
        reporter->request ? g_strconcat(reporter->request, ": ", cause, NULL) : g_strdup(cause);
    reporter->error_count += severity == PAIL_SEVERITY_ERROR;
    if (once) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);
        if (!g_hash_table_add(reader->warned, g_strdup(message)))
            return;
    }
    pail_report(reader->sink.diagnostics, severity, reporter->where, "%s", message);
}

#define REPORT(severity, once)                                                                               \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    report(reporter, severity, once, format, arguments);                                                     \
    va_end(arguments)

bool pail_reporter_error(PailReporter *reporter, const char *format, ...)
{
    REPORT(PAIL_SEVERITY_ERROR, false);
    return false;
}

bool pail_reporter_refuse(PailReporter *reporter, const char *format, ...)
{
    REPORT(PAIL_SEVERITY_ERROR, false);
    reporter->stopped = true;
    return false;
}

void pail_reporter_warning(PailReporter *reporter, const char *format, ...)
{
    REPORT(PAIL_SEVERITY_WARNING, false);
}

void pail_reporter_warning_once(PailReporter *reporter, const char *format, ...)
{
    REPORT(PAIL_SEVERITY_WARNING, true);
}

int pail_word_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

int pail_call_choice(const PailCall *call, const char *const *words, const char *word)
{
    int index = pail_word_index(words, word);
    if (index < 0) {
        g_autofree char *choices = g_strjoinv(", ", pail_unconst(words));
        pail_call_error(call, "\"%s\" is not one of: %s", word, choices);
    }
    return index;
}

bool pail_call_may_run(const PailCall *call, const char *what)
{
    return call->reader->job->allow_programs ||
           pail_call_error(call, "\"%s\" is not run: a scene may run programs only with --allow-programs",
                           what);
}

char *pail_call_output(const PailCall *call, const char *name)
{
    bool moved = false;
    char *path = pail_search_paths_output(call->settings->options.search_paths, name, &moved);
    if (moved)
        pail_call_warning_once(call, "there is no such Windows drive or share here, so the file is \"%s\"",
                               path);
    return path;
}

/* ---- Signatures
 *
 * Exporters add and leave out brackets freely, so both spellings are taken wherever the meaning is plain. */

typedef struct {
    PailCall *call;
    const PailArgument *next, *end;
} Binder;

static bool expected(const Binder *binder, const char *what)
{
    const PailArgument *found = binder->next;
    int position = (int)(found - binder->call->request->arguments) + 1;
    if (found == binder->end)
        return pail_call_error(binder->call, "argument %d, %s, is missing", position, what);
    return pail_call_error(binder->call, "argument %d should be %s, but is %s", position, what,
                           found->is_array ? (found->is_text ? "an array of strings" : "an array of numbers")
                                           : (found->is_text ? "a string" : "a number"));
}

/* An array that follows in the signature may be a lone number, so then no more than `count` are taken. */
static bool bind_numbers(Binder *binder, int count, bool array_follows)
{
    PailCall *call = binder->call;
    int found = 0;
    for (; binder->next < binder->end && !binder->next->is_text; binder->next++) {
        if (array_follows && found >= count)
            break;
        for (int i = 0; i < binder->next->count && found + i < count; i++)
            call->numbers[call->number_count + found + i] = binder->next->numbers[i];
        found += binder->next->count;
    }
    call->number_count += count;
    return found == count || pail_call_error(binder->call, "expected %d number%s, found %d", count,
                                             count == 1 ? "" : "s", found);
}

static bool bind_color(Binder *binder)
{
    float rgb[3];
    if (!bind_numbers(binder, binder->call->settings->color_samples, false))
        return false;
    pail_color_to_rgb(binder->call, binder->call->numbers, rgb);
    memcpy(binder->call->numbers, rgb, sizeof rgb);
    return true;
}

static bool bind_string(Binder *binder, bool is_handle)
{
    PailCall *call = binder->call;
    const PailArgument *argument = binder->next;
    if (argument == binder->end || argument->count != 1 || (!argument->is_text && !is_handle))
        return expected(binder, is_handle ? "a handle" : "a string");
    call->handle_is_number = call->handle_is_number || !argument->is_text;
    call->strings[call->string_count++] =
        argument->is_text ? argument->strings[0]
                          : g_ascii_formatd(call->handle, sizeof call->handle, "%.17g",
                                            argument->is_array ? argument->numbers[0] : argument->exact);
    binder->next++;
    return true;
}

static bool bind_array(Binder *binder, char code)
{
    const PailArgument *argument = binder->next;
    if (argument == binder->end || (code != 'a' && argument->count > 0 && argument->is_text != (code == 'S')))
        return expected(binder, code == 'a'   ? "a value"
                                : code == 'S' ? "an array of strings"
                                              : "an array of numbers");
    binder->call->arrays[binder->call->array_count++] = binder->next++;
    return true;
}

static bool bind_parameters(Binder *binder)
{
    binder->call->parameters = binder->next;
    for (; binder->next < binder->end; binder->next += 2) {
        const PailArgument *name = binder->next;
        if (!name->is_text || name->count != 1)
            return expected(binder, "a parameter's name");
        if (name + 1 == binder->end)
            return pail_call_error(binder->call, "the parameter \"%s\" has no value", name->strings[0]);
        if (++binder->call->parameter_count > PAIL_MAX_NAMED_VALUES)
            return pail_call_error(binder->call, "past the limit of %d parameters", PAIL_MAX_NAMED_VALUES);
    }
    return true;
}

static bool bind_next(Binder *binder, const char **signature)
{
    char code = *(*signature)++;
    if (g_ascii_isdigit(code)) {
        int count = code - '0';
        if (g_ascii_isdigit(**signature))
            count = 10 * count + *(*signature)++ - '0';
        return bind_numbers(binder, count, **signature == 'N' || **signature == 'a');
    }
    switch (code) {
    case 's':
    case 'h':
        return bind_string(binder, code == 'h');
    case 'c':
        return bind_color(binder);
    case 'p':
        return bind_parameters(binder);
    case '|':
        if (binder->next == binder->end)
            *signature = "";
        return true;
    case '*':
        binder->next = binder->end;
        return true;
    default:
        return bind_array(binder, code);
    }
}

bool pail_call_bind(PailCall *call, const char *signature)
{
    const PailRequest *request = call->request;
    Binder binder = {call, request->arguments, request->arguments};
    if (request->argument_count > 0)
        binder.end += request->argument_count;
    while (*signature)
        if (!bind_next(&binder, &signature))
            return false;
    if (binder.next < binder.end)
        pail_call_warning(call, "%d arguments too many are ignored", (int)(binder.end - binder.next));
    return true;
}
