/* One table gives each option its property and its key. A key file needs no installed schema, so the viewer
 * runs from any folder. */
#include "model/settings.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <pail/renderer.h>

enum { MOST_RECENT = 8 };
#define GROUP "viewer"

typedef enum { REAL, INTEGER, BOOLEAN, CHOICE } OptionType;

typedef struct {
    const char *name;
    size_t offset;
    OptionType type;
    bool remembered;
    double initial, lowest, highest;
    const char *const *nicks;
} Option;

static const char *const overlay_nicks[] = {"none",    "overlap", "occlusion", "timing",
                                            "samples", "rays",    NULL};
static const char *const view_nicks[] = {"file", "srgb", "soft", "raw", "named", NULL};
static const char *const compare_nicks[] = {"off", "wipe", "difference", NULL};
static const char *const ray_nicks[] = {"all", "box", "primitive", NULL};
static const char *const viewpoint_nicks[] = {"camera", "light", "top", NULL};
static const char *const style_nicks[] = {"system", "light", "dark", NULL};

#define AT(field) offsetof(PailViewOptions, field)
static const Option options[] = {
    {"exposure", AT(exposure), REAL, false, 0, -10, 10, NULL},
    {"gamma", AT(gamma), REAL, false, 1, 0.2, 4, NULL},
    {"view", AT(color_view), CHOICE, true, PAIL_VIEW_FILE, 0, 0, view_nicks},
    {"checkerboard", AT(checkerboard), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"mark-invalid", AT(mark_invalid), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"mark-clipped", AT(mark_clipped), BOOLEAN, true, FALSE, 0, 0, NULL},
    {"layer", AT(layer), INTEGER, false, 0, 0, 1024, NULL},
    {"compare", AT(compare), CHOICE, false, PAIL_COMPARE_OFF, 0, 0, compare_nicks},
    {"wipe", AT(wipe), REAL, false, 0.5, 0, 1, NULL},
    {"overlay", AT(overlay), CHOICE, false, PAIL_OVERLAY_NONE, 0, 0, overlay_nicks},
    {"overlap-opacity", AT(opacity[PAIL_OVERLAY_OVERLAP]), REAL, true, 0.8, 0, 1, NULL},
    {"occlusion-opacity", AT(opacity[PAIL_OVERLAY_OCCLUSION]), REAL, true, 0.7, 0, 1, NULL},
    {"timing-opacity", AT(opacity[PAIL_OVERLAY_TIMING]), REAL, true, 0.65, 0, 1, NULL},
    {"samples-opacity", AT(opacity[PAIL_OVERLAY_SAMPLES]), REAL, true, 1, 0, 1, NULL},
    {"rays-opacity", AT(opacity[PAIL_OVERLAY_RAYS]), REAL, true, 0.65, 0, 1, NULL},
    {"occlusion-level", AT(occlusion_level), INTEGER, true, 2, 0, 16, NULL},
    {"show-overdraw", AT(show_overdraw), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"show-culled", AT(show_culled), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"stage", AT(stage), INTEGER, true, 0, 0, PAIL_STAGE_COUNT, NULL},
    {"ray-tests", AT(ray_tests), CHOICE, true, PAIL_RAY_TESTS_ALL, 0, 0, ray_nicks},
    {"count-tests", AT(count_tests), BOOLEAN, false, FALSE, 0, 0, NULL},
    {"select-region", AT(select_region), BOOLEAN, false, FALSE, 0, 0, NULL},
    {"edit-lights", AT(edit_lights), BOOLEAN, false, FALSE, 0, 0, NULL},
    {"edit-objects", AT(edit_objects), BOOLEAN, false, FALSE, 0, 0, NULL},
    {"viewpoint", AT(viewpoint), CHOICE, false, 0, 0, 0, viewpoint_nicks},
    {"preview-size", AT(preview_size), INTEGER, true, 0, 0, 3, NULL},
    {"preview-quality", AT(preview_quality), INTEGER, true, 0, 0, 2, NULL},
    {"move-camera", AT(move_camera), BOOLEAN, false, FALSE, 0, 0, NULL},
    {"watch-files", AT(watch_files), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"history-megabytes", AT(history_megabytes), INTEGER, true, 1000, 0, 64000, NULL},
    {"style", AT(style), CHOICE, true, PAIL_STYLE_SYSTEM, 0, 0, style_nicks},
    {"show-panel", AT(show_panel), BOOLEAN, true, TRUE, 0, 0, NULL},
    {"maximized", AT(maximized), BOOLEAN, true, FALSE, 0, 0, NULL},
    {"window-width", AT(window_width), INTEGER, true, 1280, -1, 32000, NULL},
    {"window-height", AT(window_height), INTEGER, true, 800, -1, 32000, NULL},
    {"export-format", AT(export_format), INTEGER, true, 0, 0, 5, NULL},
};

struct _PailViewerSettings { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GObject parent;
    PailViewOptions values;
    char *path;
    char *fault;
    PailViewOptions saved; /* as last read or written */
    GPtrArray *recent;
    guint new_recent_count; /* at its start, and not yet saved */
};

G_DEFINE_FINAL_TYPE(PailViewerSettings, pail_settings, G_TYPE_OBJECT)

static guint recent_changed_signal;

static double load(const PailViewOptions *values, const Option *option)
{
    const void *field = (const char *)values + option->offset;
    return option->type == REAL ? *(const double *)field : *(const int *)field;
}

static void store(PailViewerSettings *self, const Option *option, double number)
{
    void *field = (char *)&self->values + option->offset;
    if (option->type == REAL)
        *(double *)field = number;
    else
        *(int *)field = (int)number;
}

static void change(PailViewerSettings *self, const Option *option, double number)
{
    if (number == load(&self->values, option))
        return;
    store(self, option, number);
    if (option->offset == AT(color_view))
        self->values.view_is_remembered = FALSE;
    g_object_notify(G_OBJECT(self), option->name);
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    const Option *option = &options[id - 1];
    double number = load(&PAIL_SETTINGS(object)->values, option);
    if (option->type == REAL)
        g_value_set_double(value, number);
    else if (option->type == INTEGER)
        g_value_set_int(value, (int)number);
    else if (option->type == BOOLEAN)
        g_value_set_boolean(value, number != 0);
    else
        g_value_set_enum(value, (int)number);
}

static void set_property(GObject *object, guint id, const GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    const Option *option = &options[id - 1];
    double number = option->type == REAL      ? g_value_get_double(value)
                    : option->type == INTEGER ? g_value_get_int(value)
                    : option->type == BOOLEAN ? g_value_get_boolean(value)
                                              : g_value_get_enum(value);
    change(PAIL_SETTINGS(object), option, number);
}

static GType register_choice(const Option *option)
{
    int count = 0;
    while (option->nicks[count])
        count++;
    GEnumValue *values = g_new0(GEnumValue, count + 1);
    for (int i = 0; i < count; i++)
        values[i] = (GEnumValue){i, option->nicks[i], option->nicks[i]};
    g_autofree char *name = g_strconcat("PailChoice-", option->name, NULL);
    return g_enum_register_static(name, values);
}

static GParamSpec *new_spec(const Option *option)
{
    GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | G_PARAM_EXPLICIT_NOTIFY;
    const char *name = option->name;
    if (option->type == REAL)
        return g_param_spec_double(name, NULL, NULL, option->lowest, option->highest, option->initial, flags);
    if (option->type == INTEGER)
        return g_param_spec_int(name, NULL, NULL, option->lowest, option->highest, option->initial, flags);
    if (option->type == BOOLEAN)
        return g_param_spec_boolean(name, NULL, NULL, option->initial != 0, flags);
    return g_param_spec_enum(name, NULL, NULL, register_choice(option), option->initial, flags);
}

static void finalize(GObject *object)
{
    PailViewerSettings *self = PAIL_SETTINGS(object);
    g_free(self->path);
    g_free(self->fault);
    g_ptr_array_unref(self->recent);
    G_OBJECT_CLASS(pail_settings_parent_class)->finalize(object);
}

static void pail_settings_class_init(PailViewerSettingsClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->finalize = finalize;
    for (guint i = 0; i < G_N_ELEMENTS(options); i++)
        g_object_class_install_property(object_class, i + 1, new_spec(&options[i]));
    recent_changed_signal = g_signal_new("recent-changed", PAIL_TYPE_SETTINGS, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 0);
}

static void pail_settings_init(PailViewerSettings *self)
{
    self->recent = g_ptr_array_new_null_terminated(MOST_RECENT, g_free, TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(options); i++)
        store(self, &options[i], options[i].initial);
}

static const char *const *nicks_of(const Option *option)
{
    static const char *const boolean_nicks[] = {"false", "true", NULL};
    return option->type == BOOLEAN ? boolean_nicks : option->nicks;
}

static bool parse_option(PailViewerSettings *self, const Option *option, const char *text)
{
    const char *const *nicks = nicks_of(option);
    if (nicks) {
        for (int i = 0; nicks[i]; i++) {
            if (g_ascii_strcasecmp(nicks[i], text) == 0) {
                change(self, option, i);
                return true;
            }
        }
        return false;
    }
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end || !(number >= option->lowest && number <= option->highest))
        return false;
    change(self, option, number);
    return true;
}

gboolean pail_settings_parse(PailViewerSettings *settings, const char *name, const char *text)
{
    for (guint i = 0; i < G_N_ELEMENTS(options); i++)
        if (g_str_equal(options[i].name, name))
            return parse_option(settings, &options[i], text);
    return FALSE;
}

/* With the line ends that GKeyFile knows, and with groups and keys in lower case. */
static char *normalise(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (g_str_has_prefix(text, byte_order_mark))
        text += strlen(byte_order_mark);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text, G_REGEX_RAW, 0);
    for (char **line = lines; *line; line++)
        for (char *c = *line; *c && *c != '=' && *c != '#'; c++)
            *c = g_ascii_tolower(*c);
    return g_strjoinv("\n", lines);
}

/* Keeps comments, and the keys of other versions. A missing file counts as empty. After an error, `file` has
 * the lines before the faulty one. */
static bool read_file(const char *path, GKeyFile *file, GError **error)
{
    g_autofree char *stored = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_get_contents(path, &stored, NULL, error))
        return false;
    g_autofree char *text = normalise(stored);
    if (g_key_file_load_from_data(file, text, -1, G_KEY_FILE_KEEP_COMMENTS, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

/* Without the spaces or quotes round it. NULL if the file lacks the key. */
static char *read_value(GKeyFile *file, const char *key)
{
    g_autofree char *text = g_key_file_get_value(file, GROUP, key, NULL);
    if (!text)
        return NULL;
    char *unquoted = g_shell_unquote(g_strstrip(text), NULL);
    return unquoted ? unquoted : g_steal_pointer(&text);
}

static void read_options(PailViewerSettings *self, GKeyFile *file)
{
    /* Version 1 has this switch in place of "view". It is on unless the user chose the raw view. */
    g_autofree char *srgb = read_value(file, "srgb");
    if (srgb && g_ascii_strcasecmp(srgb, "false") == 0)
        self->values.color_view = PAIL_VIEW_RAW;
    for (const Option *option = options; option < options + G_N_ELEMENTS(options); option++) {
        g_autofree char *text = option->remembered ? read_value(file, option->name) : NULL;
        if (text && !parse_option(self, option, text) && !self->fault)
            self->fault = g_strdup_printf(_("%s: “%s” cannot be “%s”"), self->path, option->name, text);
    }
}

/* After those that the list has. A key file holds UTF-8, which a path need not be, so these are URIs. */
static void read_recent(GKeyFile *file, GPtrArray *recent)
{
    g_auto(GStrv) uris = g_key_file_get_string_list(file, GROUP, "recent", NULL, NULL);
    for (int i = 0; uris && uris[i] && recent->len < MOST_RECENT; i++) {
        g_autofree char *path = g_filename_from_uri(uris[i], NULL, NULL);
        if (path && !g_ptr_array_find_with_equal_func(recent, path, g_str_equal, NULL))
            g_ptr_array_add(recent, g_steal_pointer(&path));
    }
}

static void write_recent(const PailViewerSettings *self, GKeyFile *file)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_full(MOST_RECENT, g_free);
    for (guint i = 0; i < self->new_recent_count; i++)
        g_ptr_array_add(paths, g_strdup(self->recent->pdata[i]));
    read_recent(file, paths);
    g_autoptr(GPtrArray) uris = g_ptr_array_new_full(MOST_RECENT, g_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(uris, g_filename_to_uri(paths->pdata[i], NULL, NULL));
    g_key_file_set_string_list(file, GROUP, "recent", (const char *const *)uris->pdata, uris->len);
}

PailViewerSettings *pail_settings_new(const char *path)
{
    PailViewerSettings *self = g_object_new(PAIL_TYPE_SETTINGS, NULL);
    self->path = g_strdup(path);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (!read_file(path, file, &error))
        self->fault = g_strdup(error->message);
    read_options(self, file);
    /* The names of a config's view are not remembered. */
    if (self->values.color_view == PAIL_VIEW_NAMED)
        self->values.color_view = PAIL_VIEW_FILE;
    self->values.view_is_remembered = TRUE;
    read_recent(file, self->recent);
    self->saved = self->values;
    return self;
}

const char *pail_settings_fault(PailViewerSettings *settings)
{
    return settings->fault;
}

static bool is_unsaved(const PailViewerSettings *self, const Option *option)
{
    return option->remembered && load(&self->values, option) != load(&self->saved, option);
}

gboolean pail_settings_save(PailViewerSettings *settings, GError **error)
{
    bool has_changed = settings->new_recent_count > 0;
    for (guint i = 0; i < G_N_ELEMENTS(options); i++)
        has_changed |= is_unsaved(settings, &options[i]);
    if (!has_changed)
        return TRUE;

    /* Writing over a file that was only partly read would lose the rest. */
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_file(settings->path, file, error))
        return FALSE;
    for (const Option *option = options; option < options + G_N_ELEMENTS(options); option++) {
        double number = load(&settings->values, option);
        if (!option->remembered ||
            (!is_unsaved(settings, option) && g_key_file_has_key(file, GROUP, option->name, NULL)))
            continue;
        if (nicks_of(option))
            g_key_file_set_value(file, GROUP, option->name, nicks_of(option)[(int)number]);
        else
            g_key_file_set_double(file, GROUP, option->name, number);
    }
    write_recent(settings, file);

    g_autofree char *folder = g_path_get_dirname(settings->path), *target = realpath(settings->path, NULL);
    g_mkdir_with_parents(folder, 0700);
    if (!g_key_file_save_to_file(file, target ? target : settings->path, error))
        return FALSE;
    settings->saved = settings->values;
    settings->new_recent_count = 0;
    return TRUE;
}

const PailViewOptions *pail_settings_options(PailViewerSettings *settings)
{
    return &settings->values;
}

void pail_settings_choose_view(PailViewerSettings *settings, PailColorView view, const PailViewSpec *named)
{
    PailViewOptions *values = &settings->values;
    values->color_view = view;
    values->view_is_remembered = FALSE;
    if (named)
        values->named_view = (PailViewSpec){.view = g_intern_string(named->view),
                                            .display = g_intern_string(named->display),
                                            .look = g_intern_string(named->look)};
    g_object_notify(G_OBJECT(settings), "view");
}

const char *const *pail_settings_recent(PailViewerSettings *settings)
{
    return (const char *const *)settings->recent->pdata;
}

void pail_settings_add_recent(PailViewerSettings *settings, const char *path)
{
    GPtrArray *recent = settings->recent;
    char *copy = g_strdup(path);
    guint index;
    bool is_listed = g_ptr_array_find_with_equal_func(recent, copy, g_str_equal, &index);
    if (is_listed)
        g_ptr_array_remove_index(recent, index);
    if (!is_listed || index >= settings->new_recent_count)
        settings->new_recent_count = MIN(settings->new_recent_count + 1, MOST_RECENT);
    g_ptr_array_insert(recent, 0, copy);
    if (recent->len > MOST_RECENT)
        g_ptr_array_remove_index(recent, MOST_RECENT);
    g_signal_emit(settings, recent_changed_signal, 0);
}

const char *pail_overlay_nick(PailOverlayKind kind)
{
    return overlay_nicks[kind];
}
