/* The diagnostics of one render. */
#pragma once

#include "model/copy.h"

typedef struct {
    GPtrArray *list; /* the first PailDiagnostics of each severity */
    int counts[PAIL_SEVERITY_ERROR + 1];
    bool wants_programs; /* something was refused that the user may allow */
    guint generation;    /* grows with each reset, and when a message is dropped */
    PailMemoryPool pool;
} PailMessageLog;

void pail_message_log_reset(PailMessageLog *messages);
void pail_message_log_clear(PailMessageLog *messages);
void pail_message_log_add(PailMessageLog *messages, const PailDiagnostic *diagnostic);
/* Drops what was said about `file`. */
void pail_message_log_forget_file(PailMessageLog *messages, const char *file);

/* How many came but are not in the list. */
int pail_message_log_omitted(const PailMessageLog *messages);
/* NULL if there was none. */
const PailDiagnostic *pail_message_log_first_error(const PailMessageLog *messages);

/* "scene.rib:12", with as much of that as is known; to be freed. */
char *pail_diagnostic_place(const PailDiagnostic *diagnostic);
