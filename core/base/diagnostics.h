/* Faults in a scene, each with its file and line. Any thread may report. A message that was already
 * given for the same place is dropped, so a fault met at every shading point is told once. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

/* `file` is interned with pail_intern(). It is NULL, and `line` is 0, where there is none. */
typedef struct {
    const char *file;
    int line;
} PailLocation;

#define PAIL_NOWHERE ((PailLocation){NULL, 0})

typedef struct PailDiagnostics PailDiagnostics;

/* Called under a lock, so one at a time. */
typedef void (*PailDiagnosticSink)(void *user, const PailDiagnostic *diagnostic);

PailDiagnostics *pail_diagnostics_new(PailDiagnosticSink sink, void *user);
void pail_diagnostics_free(PailDiagnostics *diagnostics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailDiagnostics, pail_diagnostics_free)

void pail_report(PailDiagnostics *diagnostics, PailSeverity severity, PailLocation where, const char *format,
                 ...) G_GNUC_PRINTF(4, 5);

#define pail_error(diagnostics, where, ...)                                                                  \
    pail_report((diagnostics), PAIL_SEVERITY_ERROR, (where), __VA_ARGS__)
#define pail_warning(diagnostics, where, ...)                                                                \
    pail_report((diagnostics), PAIL_SEVERITY_WARNING, (where), __VA_ARGS__)

/* Counts the dropped errors too. */
int pail_diagnostics_error_count(PailDiagnostics *diagnostics);
/* The warnings and errors that have been told about `file`. */
int pail_diagnostics_count_faults(PailDiagnostics *diagnostics, const char *file);
/* What was said about `file` may be said again. */
void pail_diagnostics_forget_file(PailDiagnostics *diagnostics, const char *file);
