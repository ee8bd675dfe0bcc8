/* The user's OpenColorIO config, which the environment names. */
#pragma once

#include "base/module.h"
#include "color/ocio_plugin.h"

/* Its path, or NULL. */
static inline const char *pail_ocio_config(void)
{
    const char *path = g_getenv("OCIO");
    return path && *path ? path : NULL;
}

/* For --ocio; NULL changes nothing. It changes the environment, which Blender and a farm's tasks inherit, so
 * call it before there are threads. */
static inline void pail_ocio_choose_config(const char *path)
{
    if (!path)
        return;
    g_autofree char *whole =
        g_str_has_prefix(path, "ocio://") ? g_strdup(path) : g_canonicalize_filename(path, NULL);
    g_setenv("OCIO", whole, TRUE);
}

static inline const PailOcioPlugin *pail_ocio_load(const char *const *plugin_folders, GError **error)
{
    return pail_module_symbol(plugin_folders, PAIL_OCIO_PLUGIN_FILE, PAIL_OCIO_PLUGIN_SYMBOL, error);
}
