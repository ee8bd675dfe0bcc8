/* A procedural that takes its renderer down: with the data "crash" at once, and else by never returning. */
#include <pail/ri.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

RtPointer ConvertParameters(RtString text);
RtVoid Subdivide(RtPointer data, RtFloat detail);

RtPointer ConvertParameters(RtString text)
{
    /* Unlike SIGSEGV, no sanitizer takes this for a finding. */
    if (strcmp(text, "crash") == 0)
        raise(SIGILL);
    return NULL;
}

RtVoid Subdivide(__attribute__((unused)) RtPointer data, __attribute__((unused)) RtFloat detail)
{
    fclose(fopen("stuck", "w"));
    for (;;)
        pause();
}
