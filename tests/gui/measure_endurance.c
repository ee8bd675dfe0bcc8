/* Two thousand edits in one session, and then 300 rounds that each start two more. Fails if the viewer's
 * process or the renderer's keeps growing:
 *     meson test -C build --benchmark --verbose viewer-endurance */
#include <stdio.h>

#include "lighter.h"

/* The first stretch of edits fills the history of undo. */
enum { EDITS = 2500, EDITS_PER_STRETCH = 500, ROUNDS = 300, ROUNDS_PER_STRETCH = 100 };
enum { MOST_HEAP_GROWTH = 200000, MOST_RESIDENT_GROWTH = 4000000 };

static void print(int count, const char *unit, PailResourceUse use)
{
    printf(
        "after %4d %-6s: heap %5.2f MB, resident %5.1f MB, %d threads, %d descriptors; renderer %5.1f MB\n",
        count, unit, use.heap_bytes / 1e6, use.resident_bytes / 1e6, use.threads, use.descriptors,
        use.renderer_bytes / 1e6);
}

static bool has_grown(PailResourceUse first, PailResourceUse last)
{
    return last.heap_bytes > first.heap_bytes + MOST_HEAP_GROWTH ||
           last.resident_bytes > first.resident_bytes + MOST_RESIDENT_GROWTH ||
           last.renderer_bytes > first.renderer_bytes + MOST_RESIDENT_GROWTH ||
           last.threads > first.threads + 2 || last.descriptors > first.descriptors;
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    pail_test_enter_folder();
    pail_test_write_lit_scene("lit.rib", "");
    g_autoptr(PailDocument) document = open_scene("lit.rib", NULL);
    g_object_set(pail_document_settings(document), "history-megabytes", 0, NULL);

    PailResourceUse first = {0}, last = {0};
    for (int done = 0; done < EDITS; done += EDITS_PER_STRETCH) {
        last = pail_test_edit_at_length(document, done, EDITS_PER_STRETCH);
        first = done == 0 ? last : first;
        print(done + EDITS_PER_STRETCH, "edits", last);
    }
    bool edits_grow = has_grown(first, last);

    for (int done = 0; done < ROUNDS; done += ROUNDS_PER_STRETCH) {
        last = pail_test_work_rounds(document, ROUNDS_PER_STRETCH);
        first = done == 0 ? last : first;
        print(done + ROUNDS_PER_STRETCH, "rounds", last);
    }
    pail_test_leave_folder();
    return edits_grow || has_grown(first, last);
}
