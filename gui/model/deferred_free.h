/* Frees things on a thread of its own, since giving a large picture back to the system would stall the
 * window. */
#pragma once

#include <glib.h>

/* Calls `destroy` on `data` soon, in the order of these calls. */
void pail_deferred_free(void *data, GDestroyNotify destroy);
