#include "base/module.h"

#include <gmodule.h>

char *pail_module_find(const char *const *folders, const char *name, GError **error)
{
    for (; folders && *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    g_set_error(error, G_MODULE_ERROR, G_MODULE_ERROR_FAILED, "the plugin %s is not installed", name);
    return NULL;
}

const void *pail_module_symbol(const char *const *folders, const char *name, const char *symbol,
                               GError **error)
{
    g_autofree char *path = pail_module_find(folders, name, error);
    if (!path)
        return NULL;
    GModule *module = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    void *address = NULL;
    if (!module || !g_module_symbol(module, symbol, &address)) {
        g_set_error(error, G_MODULE_ERROR, G_MODULE_ERROR_FAILED, "cannot load the plugin %s: %s", name,
                    g_module_error());
        return NULL;
    }
    g_module_make_resident(module);
    return address;
}
