/* A thousand rounds of edit, cancel and reload in one document. Fails if the process keeps growing:
 *     meson test -C build --benchmark --verbose viewer-endurance */
#include <stdio.h>

#include "support.h"

enum { STRETCHES = 10, ROUNDS_PER_STRETCH = 100, MOST_GROWTH_BYTES = 1000000 };

int main(void)
{
    pail_test_enter_folder();
    pail_test_write_lit_scene("lit.rib", "");
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    g_autoptr(PailDocument) document = pail_document_new(settings);
    g_object_set(settings, "history-megabytes", 0, NULL);
    pail_document_open(document, "lit.rib", NULL);
    pail_test_settle(document);

    PailResourceUse first = {0}, last = {0};
    for (int stretch = 1; stretch <= STRETCHES; stretch++) {
        last = pail_test_work_rounds(document, ROUNDS_PER_STRETCH);
        first = stretch == 1 ? last : first;
        printf("after %4d rounds: heap %6.2f MB, resident %6.1f MB, %d threads, %d descriptors\n",
               stretch * ROUNDS_PER_STRETCH, last.heap_bytes / 1e6, last.resident_bytes / 1e6, last.threads,
               last.descriptors);
    }
    pail_test_leave_folder();
    return last.heap_bytes > first.heap_bytes + MOST_GROWTH_BYTES ||
           last.resident_bytes > 2 * first.resident_bytes || last.threads > first.threads + 2 ||
           last.descriptors > first.descriptors;
}
