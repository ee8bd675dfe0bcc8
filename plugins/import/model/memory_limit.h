/* A small file can claim huge counts, or name one part many times over, and the libraries allocate whatever
 * it asks. So the process may take only so much memory for each byte that it has read. */
#pragma once

#include "model/model.h"

G_BEGIN_DECLS

/* From now on, running out of memory tells `listener` of an error, and ends the process with status 1. */
void import_memory_limit_start(const ImportListener *listener);

/* Before a file of that size is read. It does nothing without a limit. */
void import_memory_limit_extend(size_t file_size);

G_END_DECLS
