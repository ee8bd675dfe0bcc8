/* Search paths, and the places where a scene's outputs go. */
#include "scene/search.h"

#include <string.h>

enum { LIST_BESIDE = PAIL_SEARCH_RESOURCE + 1, LIST_COUNT, MAX_BESIDE = 32, MAX_FOLDERS = 256 };

struct PailSearchPaths {
    PailFiles *files;
    GStrv lists[LIST_COUNT];
};

struct PailFiles {
    char *directory; /* absolute, or NULL */
    const char *output_folder;
    const PailFileListener *listener;
    GMutex lock;
    GHashTable *all_paths; /* one of each, so that they compare as pointers */
    GHashTable *spellings;
    GHashTable *written;
    GHashTable *coming; /* the new outputs of the frame or the Make request at hand */
    GHashTable *announced;
};

static void paths_free(PailSearchPaths *paths)
{
    for (int i = 0; i < LIST_COUNT; i++)
        g_strfreev(paths->lists[i]);
    g_free(paths);
}

PailFiles *pail_files_new(const PailJob *job, const PailFileListener *listener)
{
    PailFiles *files = g_new0(PailFiles, 1);
    files->directory = job->directory ? g_canonicalize_filename(job->directory, NULL) : NULL;
    files->output_folder = job->output_folder;
    files->listener = listener;
    g_mutex_init(&files->lock);
    files->all_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)paths_free);
    files->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    files->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    files->coming = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    files->announced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return files;
}

void pail_files_free(PailFiles *files)
{
    g_hash_table_unref(files->all_paths);
    g_hash_table_unref(files->spellings);
    g_hash_table_unref(files->written);
    g_hash_table_unref(files->coming);
    g_hash_table_unref(files->announced);
    g_mutex_clear(&files->lock);
    g_free(files->directory);
    g_free(files);
}

static char *join(const char *folder, const char *name)
{
    if (!folder || strcmp(folder, ".") == 0 || g_path_is_absolute(name))
        return g_strdup(name);
    return strcmp(name, ".") == 0 ? g_strdup(folder) : g_build_filename(folder, name, NULL);
}

char *pail_files_resolve(const PailFiles *files, const char *name)
{
    return join(files->directory, name);
}

/* ---- Windows paths */

void pail_files_note_spelling(PailFiles *files, const char *text, const char *spelling)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    g_hash_table_insert(files->spellings, g_strdup(text), g_strdup(spelling));
    /* The plus that adds a display is no part of its name. */
    if (*spelling == '+')
        g_hash_table_insert(files->spellings, g_strdup(text + 1), g_strdup(spelling + 1));
}

/* True if each escape is one that a RIB writer makes: of a backslash, a quote or a byte beyond ASCII. */
static bool is_escaped_as_rib(const char *spelling)
{
    return g_regex_match_simple("^([^\\\\]|\\\\([\\\\\"]|[23][0-7][0-7]))*+$", spelling, G_REGEX_RAW, 0);
}

static char *with_slashes(const char *path)
{
    return g_strdelimit(g_strdup(path), "\\", '/');
}

/* "shots\301.tif" may be a folder's file or a name in Latin-1, so the folder decides. */
static bool names_a_folder(const PailFiles *files, const char *spelling)
{
    g_autofree char *slashed = with_slashes(spelling);
    g_autofree char *folder = g_path_get_dirname(slashed);
    g_autofree char *path = pail_files_resolve(files, folder);
    return !strstr(spelling, "\\\\") && *spelling != '\\' && g_file_test(path, G_FILE_TEST_IS_DIR);
}

char *pail_search_paths_slashed(const PailSearchPaths *paths, const char *name)
{
    PailFiles *files = paths->files;
    g_mutex_lock(&files->lock);
    g_autofree char *spelling = g_strdup(g_hash_table_lookup(files->spellings, name));
    g_mutex_unlock(&files->lock);
    bool as_typed = spelling && (!is_escaped_as_rib(spelling) || names_a_folder(files, spelling));
    return with_slashes(as_typed ? spelling : name);
}

static bool has_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':' && path[2] == '/';
}

/* On a Windows drive or share. Linux reads two leading slashes as one, so those may be a path here. */
static bool is_elsewhere(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return has_drive(path) || (g_str_has_prefix(path, "//") && !g_file_test(folder, G_FILE_TEST_IS_DIR));
}

/* ---- Lists of folders */

/* Takes `list`. */
static const PailSearchPaths *replace_list(const PailSearchPaths *old, int which, GStrv list)
{
    PailSearchPaths *paths = g_new(PailSearchPaths, 1);
    paths->files = old->files;
    GString *key = g_string_new(NULL);
    for (int i = 0; i < LIST_COUNT; i++) {
        paths->lists[i] = i == which ? list : old->lists[i] ? g_strdupv(old->lists[i]) : g_new0(char *, 1);
        for (char **folder = paths->lists[i]; *folder; folder++)
            g_string_append_printf(key, "%d %zu %s", i, strlen(*folder), *folder);
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&old->files->lock);
    const PailSearchPaths *known = g_hash_table_lookup(old->files->all_paths, key->str);
    if (known) {
        paths_free(paths);
        g_string_free(key, TRUE);
        return known;
    }
    g_hash_table_insert(old->files->all_paths, g_string_free(key, FALSE), paths);
    return paths;
}

const PailSearchPaths *pail_search_paths_empty(PailFiles *files)
{
    return replace_list(&(PailSearchPaths){.files = files}, LIST_BESIDE, g_new0(char *, 1));
}

static GPtrArray *list_new(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

/* Takes `folder`. */
static void list_add(GPtrArray *list, char *folder)
{
    if (list->len < MAX_FOLDERS && !g_ptr_array_find_with_equal_func(list, folder, g_str_equal, NULL))
        g_ptr_array_add(list, folder);
    else
        g_free(folder);
}

static GStrv list_finish(GPtrArray *list)
{
    return (GStrv)g_ptr_array_free(list, FALSE);
}

static const char *read_variable(const PailFiles *files, const char *name)
{
    if (files->listener->variable_read)
        files->listener->variable_read(files->listener->user, name);
    return g_getenv(name);
}

static gboolean append_variable(const GMatchInfo *match, GString *result, void *files)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = name && *name ? read_variable(files, name) : g_get_home_dir();
    g_string_append(result, value ? value : "");
    return FALSE;
}

/* Replaces $NAME, ${NAME} and a leading tilde. */
static char *expand_variables(PailFiles *files, const char *list)
{
    if (!strpbrk(list, "$~"))
        return g_strdup(list);
    g_autoptr(GRegex) variable = g_regex_new("\\$[{(]?(\\w+)[})]?|(?<![^:;])~", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(variable, list, -1, 0, 0, append_variable, files, NULL);
}

/* "&" stands for the folders in `previous`. "@", for the standard ones, needs nothing: they come last. */
static void list_parse(GPtrArray *list, const char *text, GStrv previous)
{
    while (text && *text) {
        size_t drive = has_drive(text) ? 2 : 0;
        size_t length = drive + strcspn(text + drive, ":;");
        if (length == 1 && *text == '&')
            for (char **folder = previous; folder && *folder; folder++)
                list_add(list, g_strdup(*folder));
        else if (length > 1 || (length == 1 && *text != '@'))
            list_add(list, g_strndup(text, length));
        text += length + (text[length] != '\0');
    }
}

const PailSearchPaths *pail_search_paths_with(const PailSearchPaths *paths, PailSearchKind kind,
                                              const char *list)
{
    g_autofree char *slashed = pail_search_paths_slashed(paths, list);
    g_autofree char *expanded = expand_variables(paths->files, slashed);
    GPtrArray *folders = list_new();
    list_parse(folders, expanded, paths->lists[kind]);
    return replace_list(paths, kind, list_finish(folders));
}

const PailSearchPaths *pail_search_paths_beside(const PailSearchPaths *paths, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    GStrv old = paths->lists[LIST_BESIDE];
    if (g_strv_contains((const char *const *)old, folder) || g_strv_length(old) >= MAX_BESIDE)
        return paths;
    GPtrArray *folders = list_new();
    list_parse(folders, "&", old);
    list_add(folders, g_steal_pointer(&folder));
    return replace_list(paths, LIST_BESIDE, list_finish(folders));
}

GStrv pail_search_paths_folders(const PailSearchPaths *paths, PailSearchKind kind, const char *asker)
{
    static const char *const variables[PAIL_SEARCH_COUNT] = {"SHADERS", "TEXTURES", "RIBS"};
    g_autoptr(GPtrArray) roots = list_new();
    list_add(roots, g_strdup("."));
    if (asker)
        list_add(roots, g_path_get_dirname(asker));
    list_parse(roots, "&", paths->lists[LIST_BESIDE]);

    g_autoptr(GPtrArray) named = list_new();
    list_parse(named, "&", paths->lists[kind]);
    if (kind != PAIL_SEARCH_DISPLAY) {
        list_parse(named, "&:.", paths->lists[PAIL_SEARCH_RESOURCE]);
        list_parse(named, variables[kind] ? read_variable(paths->files, variables[kind]) : NULL, NULL);
    }

    GPtrArray *folders = list_new();
    for (guint i = 0; i < named->len; i++) {
        for (guint root = 0; root < roots->len; root++) {
            g_autofree char *folder = join(roots->pdata[root], named->pdata[i]);
            list_add(folders, pail_files_resolve(paths->files, folder));
        }
    }
    return list_finish(folders);
}

/* ---- Outputs */

/* In an output folder the path becomes one file name, so that outputs of one name stay apart. */
static char *output_place(const PailFiles *files, const char *path)
{
    if (!files->output_folder)
        return g_strdup(path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *start = g_canonicalize_filename(files->directory ? files->directory : ".", NULL);
    bool inside = g_str_has_prefix(whole, start) && whole[strlen(start)] == '/';
    g_autofree char *name = g_uri_escape_string(inside ? whole + strlen(start) + 1 : whole, " +,()", TRUE);
    return g_build_filename(files->output_folder, name, NULL);
}

/* What the output `name` is called on this system. */
static char *output_name(const PailSearchPaths *paths, const char *name, bool *moved)
{
    g_autofree char *slashed = pail_search_paths_slashed(paths, name);
    *moved = is_elsewhere(slashed);
    return g_strdup(*moved ? strrchr(slashed, '/') + 1 : slashed);
}

char *pail_search_paths_output(const PailSearchPaths *paths, const char *name, bool *moved)
{
    PailFiles *files = paths->files;
    g_autofree char *local = output_name(paths, name, moved);
    g_autofree char *path = pail_files_resolve(files, local);
    char *place = output_place(files, path);
    g_autofree char *whole = g_canonicalize_filename(place, NULL);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    if (g_hash_table_add(files->written, g_strdup(whole)))
        g_hash_table_add(files->coming, g_steal_pointer(&whole));
    return place;
}

void pail_files_settle_outputs(PailFiles *files)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    g_hash_table_remove_all(files->coming);
}

static bool is_among(PailFiles *files, GHashTable *outputs, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    return g_hash_table_contains(outputs, whole);
}

/* ---- Finding */

/* What an earlier run left in the output folder must not stand in for this output's own source. */
static char *try_path(PailFiles *files, const char *path)
{
    g_autofree char *place = output_place(files, path);
    if (files->output_folder && g_file_test(place, G_FILE_TEST_IS_REGULAR) &&
        !(is_among(files, files->coming, place) && g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return g_steal_pointer(&place);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_strdup(path);
    if (files->listener->file_missed)
        files->listener->file_missed(files->listener->user, path);
    return NULL;
}

static char *try_outputs(const PailSearchPaths *paths, const char *name)
{
    PailFiles *files = paths->files;
    g_autofree char *local = output_name(paths, name, &(bool){false});
    g_autofree char *path = pail_files_resolve(files, local);
    g_autofree char *place = output_place(files, path);
    bool is_there = is_among(files, files->written, place) && !is_among(files, files->coming, place);
    return is_there ? try_path(files, path) : NULL;
}

static char *try_folders(PailFiles *files, GStrv folders, const char *name)
{
    char *found = NULL;
    for (char **folder = folders; *folder && !found; folder++) {
        g_autofree char *path = join(*folder, name);
        found = try_path(files, path);
    }
    return found;
}

char *pail_search_paths_locate(const PailSearchPaths *paths, PailSearchKind kind, const char *name,
                               const char *asker)
{
    enum { MAX_PARTS = 32 };
    g_auto(GStrv) folders = pail_search_paths_folders(paths, kind, asker);
    g_autofree char *slashed = pail_search_paths_slashed(paths, name);
    char *found = try_outputs(paths, name);
    if (!found)
        found = try_folders(paths->files, folders, name);
    if (!found && strcmp(slashed, name) != 0)
        found = try_folders(paths->files, folders, slashed);
    /* No drive is here, but the file may have come along with the scene, alone or in its last folders. */
    const char *slash = is_elsewhere(slashed) ? strchr(slashed, '/') : NULL;
    for (int i = 0; slash && !found && i < MAX_PARTS; i++, slash = strchr(slash + 1, '/'))
        if (slash[1] != '/')
            found = try_folders(paths->files, folders, slash + 1);
    return found;
}

char *pail_search_paths_find_for(const PailSearchPaths *paths, PailSearchKind kind, const char *name,
                                 const char *asker)
{
    const PailFileListener *listener = paths->files->listener;
    char *found = pail_search_paths_locate(paths, kind, name, asker);
    if (found && listener->file_read)
        listener->file_read(listener->user, found);
    return found;
}

static bool is_new_announcement(const PailSearchPaths *paths, PailSearchKind kind, const char *name)
{
    PailFiles *files = paths->files;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    return g_hash_table_add(files->announced, g_strdup_printf("%p %d %s", (const void *)paths, kind, name));
}

void pail_files_forget_announcements(PailFiles *files)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&files->lock);
    g_hash_table_remove_all(files->announced);
}

void pail_search_paths_announce(const PailSearchPaths *paths, PailSearchKind kind, const char *name)
{
    const PailFileListener *listener = paths->files->listener;
    if (!*name || !listener->file_named || !is_new_announcement(paths, kind, name))
        return;
    g_autofree char *found = pail_search_paths_locate(paths, kind, name, NULL);
    if (found)
        listener->file_named(listener->user, found);
}

char *pail_search_paths_find(const PailSearchPaths *paths, PailSearchKind kind, const char *name)
{
    return pail_search_paths_find_for(paths, kind, name, NULL);
}
