/* Loads the plugins that stand between the core and a heavy library. */
#pragma once

#include <glib.h>

/* The address of `symbol` in the file `name`, from the first of `folders` that has it. The list ends with
 * NULL, or is NULL. The plugin stays loaded, since such libraries keep threads and static data. */
const void *pail_module_symbol(const char *const *folders, const char *name, const char *symbol,
                               GError **error);
