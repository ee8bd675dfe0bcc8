/* Where a host's plugins are, and how one is loaded. */
#pragma once

#include <gmodule.h>
#include <pail/host.h>

/* The path of `file_name` in the first of `folders` that has it, or NULL. `folders` may be NULL. */
char *pail_plugin_find(const char *const *folders, const char *file_name);

/* The module stays loaded for good: it may have registered types or started threads. */
GModule *pail_plugin_load(const char *path, GError **error);

/* NULL where the module lacks it. */
void *pail_plugin_symbol(GModule *module, const char *name);

/* Copies a struct that starts with its size, from a caller who may know a shorter or longer form. */
void pail_copy_sized(void *target, size_t target_size, const void *source);
