/* Loads display drivers, serialises the calls into them, and collects what they report. */
#include "host/driver.h"

#include <string.h>

#include "host/plugins.h"

/* DspyError() has no argument that says which image it is about. */
static _Thread_local struct {
    GString *messages;
    GMutex *missing_lock; /* the driver's, where the call is made without it */
} current_call;

char *pail_driver_find(const char *const *folders, const char *name)
{
    static const char *const prefixes[] = {"d_", "lib", ""};
    if (strchr(name, G_DIR_SEPARATOR))
        return NULL;
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !path; i++) {
        g_autofree char *file_name = g_strconcat(prefixes[i], name, ".so", NULL);
        path = pail_plugin_find(folders, file_name);
    }
    return path;
}

/* A module's static data belongs to the process, so its lock does too, whichever host loads it. */
static GMutex *lock_of_module(GModule *module)
{
    static GMutex table_lock;
    static GHashTable *locks;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table_lock);
    if (!locks)
        locks = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(locks, module)) {
        GMutex *lock = g_new(GMutex, 1);
        g_mutex_init(lock);
        g_hash_table_insert(locks, module, lock);
    }
    return g_hash_table_lookup(locks, module);
}

bool pail_driver_load(PailDriver *driver, const char *path, GError **error)
{
    GModule *module = pail_plugin_load(path, error);
    if (!module)
        return false;

    void *delay_close = pail_plugin_symbol(module, "DspyImageDelayClose");
    driver->open = pail_plugin_symbol(module, "DspyImageOpen");
    driver->data = pail_plugin_symbol(module, "DspyImageData");
    driver->close = delay_close ? delay_close : pail_plugin_symbol(module, "DspyImageClose");
    pail_copy_sized(&driver->extras, sizeof driver->extras,
                    pail_plugin_symbol(module, "pail_display_extras"));
    pail_copy_sized(&driver->observer, sizeof driver->observer, driver->extras.observer);
    if (!driver->open || !driver->close || (!driver->data && !driver->observer.bucket_done)) {
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_BAD_PLUGIN,
                    "%s is not a display driver: it lacks DspyImageOpen, DspyImageData or DspyImageClose",
                    path);
        return false;
    }
    driver->lock = lock_of_module(module);
    return true;
}

bool pail_driver_enter(const PailDriver *driver, GString *messages, bool wait)
{
    if (wait)
        g_mutex_lock(driver->lock);
    else if (!g_mutex_trylock(driver->lock))
        return false;
    current_call.messages = messages;
    return true;
}

void pail_driver_enter_unlocked(const PailDriver *driver, GString *messages)
{
    current_call.messages = messages;
    current_call.missing_lock = driver->lock;
}

void pail_driver_leave(const PailDriver *driver)
{
    current_call.messages = NULL;
    if (!g_steal_pointer(&current_call.missing_lock))
        g_mutex_unlock(driver->lock);
}

void DspyError(const char *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strchomp(g_strdup_vprintf(format, arguments));
    va_end(arguments);

    GString *messages = current_call.messages;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
        current_call.missing_lock ? g_mutex_locker_new(current_call.missing_lock) : NULL;
    if (!messages)
        g_message("%s: %s", module, message);
    else if (!strstr(messages->str, message))
        g_string_append_printf(messages, "%s%s", messages->len ? "; " : "", message);
}
