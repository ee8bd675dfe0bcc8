#include "tools/printing.h"

void pail_print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *letter = line; *letter; letter++)
        if (g_ascii_iscntrl(*letter) && *letter != '\n' && *letter != '\t')
            *letter = '?';
    fprintf(stream, "%s\n", line);
}

void pail_print_diagnostic(const char *program, const PailDiagnostic *diagnostic)
{
    static const char *const severities[] = {
        [PAIL_SEVERITY_NOTE] = "note", [PAIL_SEVERITY_WARNING] = "warning", [PAIL_SEVERITY_ERROR] = "error"};
    const char *file = diagnostic->file, *severity = severities[diagnostic->severity];
    if (diagnostic->severity == PAIL_SEVERITY_OUTPUT)
        fputs(diagnostic->message, stdout);
    else if (file && diagnostic->line > 0)
        pail_print_line(stderr, "%s:%d: %s: %s", file, diagnostic->line, severity, diagnostic->message);
    else
        pail_print_line(stderr, "%s: %s: %s", file ? file : program, severity, diagnostic->message);
}
