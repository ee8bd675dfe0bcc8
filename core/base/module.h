/* Loads the plugins that stand between the core and a heavy library. */
#pragma once

#include <glib.h>

/* The path of the file `name` in the first of `folders` that has it. The list ends with NULL, or is NULL. */
char *pail_module_find(const char *const *folders, const char *name, GError **error);

/* The address of `symbol` in that file. The plugin stays loaded, since such libraries keep threads and static
 * data. */
const void *pail_module_symbol(const char *const *folders, const char *name, const char *symbol,
                               GError **error);
