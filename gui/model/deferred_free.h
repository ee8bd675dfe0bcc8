/* Frees things on a thread of its own. Freeing what a render thread allocated takes that thread's lock in
 * malloc, which is held for a tenth of a second while a large render's memory goes back to the system. */
#pragma once

#include <glib.h>

/* Calls `destroy` on `data` soon, in the order of these calls. */
void pail_deferred_free(void *data, GDestroyNotify destroy);
