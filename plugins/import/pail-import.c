/* pail-import: writes a model file as RIB. */
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "host/file_kind.h"
#include "host/guard.h"
#include "scene.h"

enum { STATUS_FINE, STATUS_ERROR, STATUS_USAGE };
enum { MAX_SIDE = 65536 };

typedef struct {
    char **models;
    char *output, *up, *resolution;
    int size[2];
    gboolean studio, overwrite, for_plugin, version;
    PailGuard *guard;
} Command;

/* converter.c reads the plugin's form. A model's names must not steer the terminal. */
static void say(const Command *command, const char *kind, const char *message)
{
    g_autofree char *text = command->for_plugin ? g_strescape(message, NULL) : g_strdup(message);
    for (char *letter = text; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = '?';
    if (command->for_plugin)
        printf("%s %s\n", kind, text);
    else if (!g_str_equal(kind, "read"))
        fprintf(stderr, "%s: %s: %s\n", command->models[0], kind, text);
    fflush(stdout);
}

static void on_warning(void *user, const char *message)
{
    say(user, "warning", message);
}

static void on_file_read(void *user, const char *path)
{
    pail_guard_note_read(((Command *)user)->guard, path);
    say(user, "read", path);
}

static bool read_size(const char *text, int size[2])
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    bool valid = g_strv_length(sides) == 2;
    for (int i = 0; valid && i < 2; i++) {
        guint64 side = 0;
        valid = g_ascii_string_to_unsigned(sides[i], 10, 0, MAX_SIDE, &side, NULL);
        size[i] = (int)side;
    }
    return valid && (size[0] == 0) == (size[1] == 0);
}

static const char *find_usage_fault(Command *command)
{
    if (!command->models || command->models[1])
        return "name one model";
    if (command->up && g_ascii_strcasecmp(command->up, "y") != 0 && g_ascii_strcasecmp(command->up, "z") != 0)
        return "--up needs y or z";
    if (command->resolution && !read_size(command->resolution, command->size))
        return "--resolution needs a width and a height up to 65536, such as 640x480";
    if (command->output && !import_has_extension(command->output, ".rib"))
        return "--output needs a name that ends in .rib";
    return NULL;
}

static bool parse(Command *command, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &command->output, "Write here, in place of MODEL.rib",
         "FILE"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &command->overwrite,
         "Replace a RIB file even if it has been edited", NULL},
        {"up", 0, 0, G_OPTION_ARG_STRING, &command->up,
         "The axis that points up (z for STL, else y or what the file says)", "y|z"},
        {"studio", 0, 0, G_OPTION_ARG_NONE, &command->studio, "Leave out the model's cameras and lights",
         NULL},
        {"resolution", 0, 0, G_OPTION_ARG_STRING, &command->resolution, "Size of the picture", "WxH"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &command->version, "Print the version", NULL},
        {"for-plugin", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &command->for_plugin, NULL, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->models, NULL, "MODEL"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(context,
                                 "Writes an OBJ, glTF, PLY, STL, FBX or Collada file as a RIB scene.");
    g_autoptr(GError) error = NULL;
    const char *fault = !g_option_context_parse(context, &argc, &argv, &error) ? error->message
                        : command->version                                     ? NULL
                                                                               : find_usage_fault(command);
    if (fault)
        fprintf(stderr, "pail-import: error: %s\nTry \"pail-import --help\".\n", fault);
    return fault == NULL;
}

/* The RIB's path without its extension. */
static char *output_stem(const Command *command)
{
    char *stem = command->output ? g_strdup(command->output) : g_path_get_basename(command->models[0]);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    return stem;
}

static bool write_rib(const Command *command, const ImportModel *model, GError **error)
{
    g_autofree char *stem = output_stem(command);
    g_autofree char *path = command->output ? g_strdup(command->output) : g_strconcat(stem, ".rib", NULL);
    g_autofree char *folder = g_strconcat(stem, ".textures", NULL);
    /* The plugin's file is its own, and may be large. */
    bool is_users = !command->for_plugin;
    PailTarget target = {path, .kind = PAIL_TARGET_CONVERTED_MODEL};
    g_autoptr(PailOutputFile) file = NULL;
    if (!is_users || pail_guard_allows(command->guard, &target, error))
        file = pail_output_file_new(path, false, error);
    FILE *rib = file ? fopen(pail_output_file_working_path(file), "we") : NULL;
    bool written = false, has_textures = false;
    if (rib) {
        g_autoptr(ImportTextures) textures = import_textures_new(model, folder);
        import_write_scene(rib, model, textures, command->size[0], command->size[1]);
        written = !ferror(rib);
        written &= fclose(rib) == 0;
        if (written && is_users && g_file_test(pail_output_file_working_path(file), G_FILE_TEST_IS_REGULAR))
            written = pail_file_seal(pail_output_file_working_path(file));
        has_textures = import_textures_are_written(textures);
    }
    if (file && !(written && has_textures))
        g_set_error_literal(error, IMPORT_ERROR, 0,
                            written ? "its textures cannot be stored" : g_strerror(errno));
    written = written && has_textures && pail_output_file_keep(file, error);
    g_prefix_error(error, "cannot write \"%s\": ", path);
    return written;
}

static bool convert(Command *command)
{
    const char *path = command->models[0];
    ImportChoices choices = {g_ascii_tolower(*(command->up ? command->up : "")), command->studio};
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, command->overwrite);
    command->guard = guard;
    ImportListener listener = {on_warning, on_file_read, command};
    g_autoptr(GError) error = NULL;
    g_autoptr(ImportModel) model = import_model_read(path, choices, &listener, &error);
    if (model && write_rib(command, model, &error))
        return true;
    say(command, "error", error->message);
    return false;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    Command command = {0};
    int status = parse(&command, argc, argv) ? STATUS_FINE : STATUS_USAGE;
    if (status == STATUS_FINE && command.version)
        puts("pail-import " PAIL_VERSION);
    else if (status == STATUS_FINE && !convert(&command))
        status = STATUS_ERROR;
    g_strfreev(command.models);
    g_free(command.output);
    g_free(command.up);
    g_free(command.resolution);
    return status;
}
