/* A shader's name leads, in this order, to a file of that name, a built-in shader, either of those in
 * another letter case, or any file on the search path that defines it. */
#include "scene/library.h"

#include "base/const.h"
#include "base/once_table.h"
#include "base/strings.h"
#include "scene/search.h"

#include <string.h>

typedef struct {
    const char *name;
    const PailSearchPaths *paths;
    const char *asker;
} Lookup;

typedef struct {
    const PailShader *shader;
    PailStore *store; /* holds the shader and its strings */
} Compiled;

typedef struct {
    PailOnce made;
    PailShaderInstance instance;
} StandardSurface;

struct PailShaderLibrary {
    const PailFileListener *listener;
    atomic_uint *compiled;
    /* Each has a Compiled, or NULL where there is no shader. */
    PailOnceTable *lookups;  /* by Lookup */
    PailOnceTable *files;    /* by whole path */
    PailOnceTable *built_in; /* by name */
    StandardSurface default_surface, boundary;
};

static void compiled_unref(void *compiled)
{
    pail_store_unref(((Compiled *)compiled)->store);
}

PailShaderLibrary *pail_shader_library_new(const PailFileListener *listener, atomic_uint *compiled)
{
    PailShaderLibrary *library = g_new0(PailShaderLibrary, 1);
    library->listener = listener;
    library->compiled = compiled;
    library->lookups = pail_once_table_new(NULL);
    library->files = pail_once_table_new(compiled_unref);
    library->built_in = pail_once_table_new(compiled_unref);
    return library;
}

void pail_shader_library_free(PailShaderLibrary *library)
{
    pail_once_table_free(library->lookups);
    pail_once_table_free(library->files);
    pail_once_table_free(library->built_in);
    g_free(library);
}

/* `path` is NULL for the built-in shader `name`. Returns NULL if there is no shader. */
static Compiled *compile(const PailShaderLibrary *library, const char *name, const char *path, GStrv folders)
{
    const PailFileListener *listener = library->listener;
    g_autoptr(PailStore) store = pail_store_new(NULL);
    PAIL_HOLD_STRINGS_IN(pail_store_own_strings(store, NULL));
    PailCompileOptions options = {.include_folders = (const char *const *)folders,
                                  .file_read = path ? listener->file_read : NULL,
                                  .file_missed = path ? listener->file_missed : NULL,
                                  .user = listener->user,
                                  .diagnostics = listener->diagnostics};
    PailShader *shader =
        path ? pail_shader_compile_file(path, &options) : pail_shader_compile_standard(name, &options);
    if (!shader)
        return NULL;
    if (library->compiled)
        atomic_fetch_add(library->compiled, 1);
    pail_store_own(store, shader, (GDestroyNotify)pail_shader_free);
    Compiled compiled = {shader, pail_store_ref(store)};
    return pail_store_keep(store, compiled);
}

static const Compiled *built_in(PailShaderLibrary *library, const char *name)
{
    PailOnceEntry *entry = pail_once_table_entry(library->built_in, name, strlen(name));
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = compile(library, name, NULL, NULL);
        pail_once_end(&scope, true);
    }
    return entry->value;
}

static const Compiled *from_file(PailShaderLibrary *library, const char *path, GStrv folders)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    PailOnceEntry *entry = pail_once_table_entry(library->files, whole, strlen(whole));
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = compile(library, NULL, path, folders);
        pail_once_end(&scope, true);
    }
    return entry->value;
}

typedef bool (*SourceTest)(const char *path, const char *name);

static bool is_named_like(const char *path, const char *name)
{
    const char *file = strrchr(path, '/') + 1;
    return strlen(file) == strlen(name) + strlen(".sl") && g_ascii_strncasecmp(file, name, strlen(name)) == 0;
}

static bool defines_shader(const char *path, const char *name)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, name))
        return false;
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("^\\s*(surface|displacement|light|volume|imager)\\s+%s\\s*\\(", literal);
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* The first source file that passes, by folder and then by name, since listings come in any order. */
static char *find_source(GStrv folders, const char *name, SourceTest test)
{
    g_autofree char *subfolder = g_path_get_dirname(name);
    g_autofree char *base = g_path_get_basename(name);
    char *found = NULL;
    for (char **root = folders; *root && !found; root++) {
        bool plain = strcmp(subfolder, ".") == 0;
        g_autofree char *folder = g_path_is_absolute(name)
                                      ? g_strdup(subfolder)
                                      : g_build_filename(*root, plain ? NULL : subfolder, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
            if (!g_str_has_suffix(entry, ".sl") && !g_str_has_suffix(entry, ".SL"))
                continue;
            g_autofree char *path = g_build_filename(folder, entry, NULL);
            if ((!found || strcmp(path, found) < 0) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                test(path, base)) {
                g_free(found);
                found = g_steal_pointer(&path);
            }
        }
    }
    return found;
}

/* Scenes sometimes name the source, or another renderer's compiled form. */
static char *without_extension(const char *name)
{
    static const char *const extensions[] = {".sl", ".slo", ".slx", ".slc", ".sdr", ".sdl", ".slb", NULL};
    const char *dot = strrchr(name, '.');
    return dot && g_strv_contains(extensions, dot) ? g_strndup(name, dot - name) : g_strdup(name);
}

static const Compiled *search(PailShaderLibrary *library, const Lookup *lookup, PailLocation where)
{
    const PailFileListener *listener = library->listener;
    g_auto(GStrv) folders = pail_search_paths_folders(lookup->paths, PAIL_SEARCH_SHADER, lookup->asker);
    g_autofree char *slashed = pail_search_paths_slashed(lookup->paths, lookup->name);
    g_autofree char *name = without_extension(lookup->name);
    g_autofree char *windows_name = without_extension(slashed);
    const char *const spellings[] = {name, windows_name};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *file = g_strconcat(spellings[i], ".sl", NULL);
        g_autofree char *path =
            pail_search_paths_find_for(lookup->paths, PAIL_SEARCH_SHADER, file, lookup->asker);
        if (path)
            return from_file(library, path, folders);
    }
    if (built_in(library, name))
        return built_in(library, name);

    g_autofree char *path = find_source(folders, name, is_named_like);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (!path && built_in(library, lower))
        return built_in(library, lower);
    if (!path)
        path = find_source(folders, name, defines_shader);
    if (!path) {
        pail_error(listener->diagnostics, where,
                   "cannot find the shader \"%s\": no %s.sl is on the search path", lookup->name, name);
        return NULL;
    }
    if (listener->file_read)
        listener->file_read(listener->user, path);
    return from_file(library, path, folders);
}

/* Any string in the source may be the name of a texture. */
static void announce_textures(const PailShader *shader, const PailSearchPaths *paths)
{
    g_autoptr(GList) strings = pail_shader_strings(shader);
    for (const GList *item = strings; item; item = item->next)
        pail_search_paths_announce(paths, PAIL_SEARCH_TEXTURE, item->data);
}

const PailShader *pail_shader_library_find(PailShaderLibrary *library, const PailSearchPaths *paths,
                                           const char *name, PailLocation where, PailStore *user)
{
    Lookup lookup = {name, paths, where.file};
    PailOnceEntry *entry = pail_once_table_entry(library->lookups, &lookup, sizeof lookup);
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = pail_unconst(search(library, &lookup, where));
        if (entry->value)
            announce_textures(((const Compiled *)entry->value)->shader, paths);
        pail_once_end(&scope, true);
    }
    const Compiled *compiled = entry->value;
    pail_store_hold(user, compiled ? compiled->store : NULL);
    return compiled ? compiled->shader : NULL;
}

static bool is_missing(const void *compiled)
{
    return !compiled;
}

static bool is_unused(const void *compiled)
{
    return !compiled || g_atomic_ref_count_compare(&((const Compiled *)compiled)->store->references, 1);
}

void pail_shader_library_sweep(PailShaderLibrary *library)
{
    pail_once_table_remove(library->lookups, NULL);
    pail_once_table_remove(library->files, is_unused);
    pail_once_table_remove(library->built_in, is_missing);
}

int pail_shader_library_size(PailShaderLibrary *library)
{
    return pail_once_table_size(library->files);
}

static const PailShaderInstance *standard_surface(PailShaderLibrary *library, StandardSurface *surface,
                                                  const char *name)
{
    PailShaderInstance *instance = &surface->instance;
    PailOnceScope scope;
    if (pail_once_begin(&surface->made, &scope)) {
        instance->name = pail_intern_static(name);
        instance->shader = built_in(library, instance->name)->shader;
        instance->transform = pail_camera_space;
        pail_once_end(&scope, true);
    }
    return instance;
}

const PailShaderInstance *pail_shader_library_default(PailShaderLibrary *library)
{
    return standard_surface(library, &library->default_surface, "defaultsurface");
}

const PailShaderInstance *pail_shader_library_boundary(PailShaderLibrary *library)
{
    return standard_surface(library, &library->boundary, "boundary");
}

const PailValue *pail_shader_find_parameter(const PailShader *shader, const char *name)
{
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(shader, &count);
    for (int i = 0; i < count; i++)
        if (parameters[i].value.name == name)
            return &parameters[i].value;
    return NULL;
}
