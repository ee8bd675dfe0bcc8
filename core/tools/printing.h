/* Lines for the terminal. They quote names from files, which must not steer it, so each control character
 * but for newlines and tabs is printed as "?". */
#pragma once

#include <glib.h>
#include <pail/renderer.h>
#include <stdio.h>

/* Adds the newline. */
void pail_print_line(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* As "file:line: severity: message" on standard error. The program's name stands in for a missing file. What
 * a shader printed goes to standard output, as it is. */
void pail_print_diagnostic(const char *program, const PailDiagnostic *diagnostic);
