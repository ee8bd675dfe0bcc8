#include "tools/heap.h"

#include "base/pages.h"

#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { RESERVE = 32 << 20, HUGE_PAGE = 2 << 20, PAGES_AHEAD = 2 };

/* A scene that has not filled the reserve after so many looks is waiting for its input. */
enum { PAUSE_MICROSECONDS = 300, MOST_LOOKS = 2000 };

static uintptr_t reserve;
static atomic_bool is_prefaulting;

void pail_heap_reserve(void)
{
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, RESERVE + HUGE_PAGE);
    mallopt(M_TOP_PAD, RESERVE);
    void *start = pail_prefer_huge_pages(g_try_malloc(HUGE_PAGE / 2), RESERVE);
    reserve = (uintptr_t)start;
    g_free(start);
    mallopt(M_TOP_PAD, 128 << 10);
}

/* Populating a page changes none of its bytes, whoever uses it. The farthest new page comes first, since the
 * reader is at work on the nearest. */
static void *prefault_ahead(G_GNUC_UNUSED void *nothing)
{
    const int page_count = RESERVE / HUGE_PAGE;
    const uintptr_t first = reserve & -(uintptr_t)HUGE_PAGE;
    for (int look = 0, done = 1; look < MOST_LOOKS && done < page_count && atomic_load(&is_prefaulting);
         look++) {
        const int unused = (int)(MIN(mallinfo2().keepcost, (size_t)RESERVE) / HUGE_PAGE);
        const int wanted = MIN(page_count - unused + PAGES_AHEAD, page_count);
        for (int page = wanted - 1; page >= done && atomic_load(&is_prefaulting); page--)
            if (madvise((void *)(first + (uintptr_t)page * HUGE_PAGE), HUGE_PAGE, MADV_POPULATE_WRITE) != 0)
                return NULL;
        done = MAX(done, wanted);
        g_usleep(PAUSE_MICROSECONDS);
    }
    return NULL;
}

void pail_heap_start_prefaulting(void)
{
    atomic_store(&is_prefaulting, true);
    GThread *thread = g_thread_try_new("pail-heap", prefault_ahead, NULL, NULL);
    if (thread)
        g_thread_unref(thread);
}

void pail_heap_stop_prefaulting(void)
{
    atomic_store(&is_prefaulting, false);
}
