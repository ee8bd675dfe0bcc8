/* Finds plugins by their file names, and loads only those that a job needs. */
#include "host/plugins.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "host/driver.h"
#include "volume/vdb_stream.h"

#define RENDERER_PREFIX "pail-renderer-"
#define RIB_RENDERER_FILE RENDERER_PREFIX "reyes.so"

struct PailHost {
    char **folders;
    GArray *descriptions; /* of PailPluginInfo; made on first use */
    GStringChunk *strings;
};

G_DEFINE_QUARK(pail_host_error, pail_host_error)

static char *library_folder(void)
{
    static const char anchor = 0;
    Dl_info info = {0};
    dladdr(&anchor, &info);
    g_autofree char *path = realpath(info.dli_fname, NULL);
    return g_path_get_dirname(path ? path : info.dli_fname);
}

static void add_folders(GStrvBuilder *builder, const char *list, const char *separator, const char *base)
{
    g_auto(GStrv) folders = g_strsplit(list, separator, -1);
    for (char **folder = folders; *folder; folder++) {
        if (**folder == '\0')
            continue;
        g_autofree char *absolute = g_canonicalize_filename(*folder, base);
        g_strv_builder_add(builder, absolute);
    }
}

PailHost *pail_host_new(void)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *search_path = g_getenv("PAIL_PLUGIN_PATH");
    if (search_path)
        add_folders(builder, search_path, G_SEARCHPATH_SEPARATOR_S, NULL);

    g_autofree char *home = library_folder();
    g_autofree char *list_path = g_build_filename(home, "uninstalled-plugin-folders", NULL);
    g_autofree char *list = NULL;
    add_folders(builder, g_file_get_contents(list_path, &list, NULL, NULL) ? list : "pail", "\n", home);

    PailHost *host = g_new0(PailHost, 1);
    host->folders = g_strv_builder_end(builder);
    host->strings = g_string_chunk_new(1024);
    return host;
}

void pail_host_free(PailHost *host)
{
    if (!host)
        return;
    g_strfreev(host->folders);
    g_clear_pointer(&host->descriptions, g_array_unref);
    g_string_chunk_free(host->strings);
    g_free(host);
}

const char *const *pail_host_folders(const PailHost *host)
{
    return (const char *const *)host->folders;
}

char *pail_plugin_find(const char *const *folders, const char *file_name)
{
    for (; folders && *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, file_name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

GModule *pail_plugin_load(const char *path, GError **error)
{
    /* Not bound lazily, so that a missing symbol is an error here and no crash in mid-render. */
    g_autoptr(GError) cause = NULL;
    GModule *module = g_module_open_full(path, G_MODULE_BIND_LOCAL, &cause);
    if (module)
        g_module_make_resident(module);
    else
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_BAD_PLUGIN, "cannot load the plugin %s: %s", path,
                    cause->message);
    return module;
}

void *pail_plugin_symbol(GModule *module, const char *name)
{
    void *symbol = NULL;
    g_module_symbol(module, name, &symbol);
    return symbol;
}

void pail_copy_sized(void *target, size_t target_size, const void *source)
{
    memset(target, 0, target_size);
    if (source) {
        size_t source_size = *(const size_t *)source;
        memcpy(target, source, source_size ? MIN(source_size, target_size) : target_size);
    }
    *(size_t *)target = target_size;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The sorted names of the files PREFIX*.so in any of the host's folders. */
static GPtrArray *list_files(const PailHost *host, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **folder = host->folders; *folder; folder++) {
        g_autoptr(GDir) directory = g_dir_open(*folder, 0, NULL);
        for (const char *name; directory && (name = g_dir_read_name(directory));)
            if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, ".so") &&
                !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

static const PailRenderer *load_renderer(const PailHost *host, const char *file_name, GError **error)
{
    g_autofree char *path = pail_plugin_find(pail_host_folders(host), file_name);
    if (!path) {
        g_autofree char *folders = g_strjoinv(", ", host->folders);
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_MISSING_PLUGIN,
                    "the renderer plugin %s is missing; looked in %s", file_name, folders);
        return NULL;
    }
    GModule *module = pail_plugin_load(path, error);
    if (!module)
        return NULL;

    const PailRenderer *renderer = pail_plugin_symbol(module, "pail_renderer");
    if (renderer && renderer->abi_version != PAIL_RENDERER_ABI_VERSION) {
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_BAD_PLUGIN,
                    "the plugin %s has ABI version %u, but this Pail needs version %d", path,
                    renderer->abi_version, PAIL_RENDERER_ABI_VERSION);
        return NULL;
    }
    if (!renderer || renderer->size < offsetof(PailRenderer, inspect) || !renderer->extensions ||
        !renderer->open || !renderer->render || !renderer->cancel || !renderer->resume || !renderer->close) {
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_BAD_PLUGIN,
                    "the plugin %s does not export a complete pail_renderer", path);
        return NULL;
    }
    return renderer;
}

static bool opens(const PailRenderer *renderer, const char *lower_case_file)
{
    for (const char *const *extension = renderer->extensions; *extension; extension++)
        if (g_str_has_suffix(lower_case_file, *extension))
            return true;
    return false;
}

const PailRenderer *pail_host_find_renderer(PailHost *host, const char *file, GError **error)
{
    g_autofree char *name = g_ascii_strdown(file, -1);
    if (g_str_equal(name, "-") || g_str_has_suffix(name, ".rib") || g_str_has_suffix(name, ".rib.gz"))
        return load_renderer(host, RIB_RENDERER_FILE, error);

    g_autoptr(GPtrArray) files = list_files(host, RENDERER_PREFIX);
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < files->len; i++) {
        if (g_str_equal(files->pdata[i], RIB_RENDERER_FILE))
            continue;
        const PailRenderer *renderer = load_renderer(host, files->pdata[i], failure ? NULL : &failure);
        if (renderer && opens(renderer, name))
            return renderer;
    }
    /* The file may be meant for the plugin that failed, and reading it as RIB would hide the cause. */
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return load_renderer(host, RIB_RENDERER_FILE, error);
}

static const char *describe_renderer(const PailHost *host, const char *file_name, GError **error)
{
    const PailRenderer *renderer = load_renderer(host, file_name, error);
    return renderer ? renderer->description : NULL;
}

static const char *describe_driver(const char *path, GError **error)
{
    PailDriver driver;
    return path && pail_driver_load(&driver, path, error) ? driver.extras.description : NULL;
}

static void describe_plugins(PailHost *host, GArray *descriptions, PailPluginInfo info, const char *prefix)
{
    g_autoptr(GPtrArray) files = list_files(host, prefix);
    for (guint i = 0; i < files->len; i++) {
        const char *file_name = files->pdata[i];
        g_autofree char *path = pail_plugin_find(pail_host_folders(host), file_name);
        if (!path)
            continue;
        g_autoptr(GError) error = NULL;
        const char *text = info.kind == PAIL_PLUGIN_RENDERER ? describe_renderer(host, file_name, &error)
                                                             : describe_driver(path, &error);
        const char *name = file_name + strlen(prefix);
        info.name = g_string_chunk_insert_len(host->strings, name, (gssize)(strlen(name) - strlen(".so")));
        info.path = g_string_chunk_insert(host->strings, path);
        info.description = g_string_chunk_insert(host->strings, error ? error->message : text ? text : "");
        g_array_append_val(descriptions, info);
    }
}

static void describe_volume_reader(PailHost *host, GArray *descriptions)
{
    g_autofree char *path = pail_plugin_find(pail_host_folders(host), PAIL_VDB_PROGRAM);
    if (!path)
        return;
    PailPluginInfo info = {PAIL_PLUGIN_READER, "vdb", g_string_chunk_insert(host->strings, path),
                           "OpenVDB volumes"};
    g_array_append_val(descriptions, info);
}

const PailPluginInfo *pail_host_plugins(PailHost *host, int *count)
{
    if (g_once_init_enter(&host->descriptions)) {
        GArray *descriptions = g_array_new(false, false, sizeof(PailPluginInfo));
        describe_plugins(host, descriptions, (PailPluginInfo){.kind = PAIL_PLUGIN_RENDERER}, RENDERER_PREFIX);
        describe_plugins(host, descriptions, (PailPluginInfo){.kind = PAIL_PLUGIN_DISPLAY}, "d_");
        describe_volume_reader(host, descriptions);
        g_once_init_leave(&host->descriptions, descriptions);
    }
    *count = (int)host->descriptions->len;
    return (const PailPluginInfo *)(void *)host->descriptions->data;
}
