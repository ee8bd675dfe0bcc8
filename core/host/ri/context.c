/* Contexts and error handlers. The specification makes the current context, the handler and the last error
 * global, and has two of its handlers print and exit, so this file does what the rest of Pail never does. */
#include "host/ri/context.h"

#include <stdio.h>
#include <stdlib.h>

RtInt RiLastError = RIE_NOERROR;
static _Atomic(RtErrorHandler) error_handler = RiErrorPrint;
static _Thread_local PailRiContext *current;

/* ---- Errors */

RtVoid RiErrorHandler(RtErrorHandler handler)
{
    error_handler = handler ? handler : RiErrorIgnore;
}

RtVoid RiErrorIgnore(G_GNUC_UNUSED RtInt code, G_GNUC_UNUSED RtInt severity, G_GNUC_UNUSED char *message)
{
}

RtVoid RiErrorPrint(G_GNUC_UNUSED RtInt code, RtInt severity, char *message)
{
    fprintf(stderr, "%s%s\n",
            severity >= RIE_ERROR     ? "error: "
            : severity == RIE_WARNING ? "warning: "
                                      : "",
            message);
}

RtVoid RiErrorAbort(RtInt code, RtInt severity, char *message)
{
    RiErrorPrint(code, severity, message);
    if (severity >= RIE_ERROR)
        exit(EXIT_FAILURE);
}

static void tell(int code, int severity, const char *message)
{
    if (severity >= RIE_ERROR)
        g_atomic_int_set(&RiLastError, code);
    g_autofree char *own = g_strdup(message);
    RtErrorHandler handler = error_handler;
    handler(code, severity, own);
}

bool pail_ri_fault(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell(code, RIE_ERROR, message);
    return false;
}

void pail_ri_warn(const char *message)
{
    tell(RIE_UNIMPLEMENT, RIE_WARNING, message);
}

static void tell_of_outlet(PailSeverity severity, const char *message)
{
    tell(severity < PAIL_SEVERITY_WARNING ? RIE_NOERROR : RIE_CONSISTENCY,
         severity == PAIL_SEVERITY_ERROR     ? RIE_ERROR
         : severity == PAIL_SEVERITY_WARNING ? RIE_WARNING
                                             : RIE_INFO,
         message);
}

/* ---- Contexts */

PailRiContext *pail_ri_context(void)
{
    return current;
}

RtContextHandle RiGetContext(void)
{
    return current;
}

RtVoid RiContext(RtContextHandle handle)
{
    current = handle;
}

static PailRiContext *context_new(PailRiOutlet *outlet, float detail)
{
    PailRiContext context = {outlet,
                             false,
                             pail_ri_declarations_new(),
                             {{RI_BEZIERSTEP, RI_BEZIERSTEP}, 3},
                             g_array_new(FALSE, FALSE, sizeof(PailRiState)),
                             .detail = detail};
    return g_memdup2(&context, sizeof context);
}

static void context_close(PailRiContext *context)
{
    context->outlet->close(context->outlet);
    g_hash_table_unref(context->declarations);
    g_array_unref(context->saved_states);
    g_free(context);
}

void pail_ri_flush(void)
{
    if (current)
        current->outlet->flush(current->outlet);
}

RtVoid RiBegin(RtConstToken name)
{
    g_autoptr(GError) error = NULL;
    bool allow_programs = g_strcmp0(name, RI_ALLOW_PROGRAMS) == 0;
    bool renders = !name || !*name || allow_programs;
    PailRiOutlet *outlet = renders ? pail_ri_outlet_to_renderer(allow_programs, tell_of_outlet, &error)
                                   : pail_ri_outlet_to_file(name, tell_of_outlet, &error);
    current = outlet ? context_new(outlet, 640 * 480) : NULL;
    if (!outlet)
        pail_ri_fault(renders ? RIE_SYSTEM : RIE_NOFILE, "RiBegin: %s", error->message);
}

RtVoid RiEnd(void)
{
    if (!current || current->captures) {
        pail_ri_fault(RIE_NOTSTARTED, "RiEnd: there is no RiBegin to end");
        return;
    }
    context_close(g_steal_pointer(&current));
}

void pail_ri_capture(void (*run)(void *user), void *user, float detail, PailRequestListener listener,
                     void *listener_user)
{
    PailRiContext *outer = current,
                  *capturing = context_new(pail_ri_outlet_to_listener(listener, listener_user), detail / 4);
    capturing->captures = true;
    current = capturing;
    run(user);
    current = outer;
    context_close(capturing);
}
