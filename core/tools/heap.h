/* The start of a program's heap. Clearing its new pages takes the kernel about as long as reading a scene
 * into them takes the renderer. */
#pragma once

/* By default the heap grows a few pages at a time, each with a fault, and hands them back as soon as it can,
 * only for the next bucket to have the kernel clear them again. This reserves its start in huge pages. */
void pail_heap_reserve(void);

/* From one call to the other, a thread faults the reserve's pages in just before they are needed. Stopping
 * again does nothing. */
void pail_heap_start_prefaulting(void);
void pail_heap_stop_prefaulting(void);
