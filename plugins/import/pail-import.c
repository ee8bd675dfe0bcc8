/* pail-import: writes a model file as RIB. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "formats.h"
#include "host/file_kind.h"
#include "host/guard.h"
#include "model/files.h"
#include "tools/arguments.h"
#include "tools/printing.h"

enum { STATUS_FINE, STATUS_ERROR, STATUS_USAGE };
enum { MAX_SIDE = 65536, MAX_FRAMES = 10000, DEFAULT_FRAMES_PER_SECOND = 24 };

typedef struct {
    char **models;
    char *output, *up, *resolution, *frames;
    gboolean studio, overwrite, for_plugin, version;
    ImportOptions options;
    PailGuard *guard;
    bool had_error;
} Command;

/* converter.c reads the plugin's form. */
static void say(const Command *command, const char *kind, const char *message)
{
    if (command->for_plugin) {
        g_autofree char *escaped = g_strescape(message, NULL);
        printf("%s %s\n", kind, escaped);
        fflush(stdout);
    } else if (!g_str_equal(kind, "read")) {
        pail_print_line(stderr, "%s: %s: %s", command->models[0], kind, message);
    }
}

static void on_warning(void *user, const char *message)
{
    say(user, "warning", message);
}

static void on_error(void *user, const char *message)
{
    ((Command *)user)->had_error = true;
    say(user, "error", message);
}

static void on_file_read(void *user, const char *path)
{
    pail_guard_note_read(((Command *)user)->guard, path);
    say(user, "read", path);
}

/* 0x0 leaves the size to the camera. */
static bool read_size(const char *text, int size[2])
{
    return pail_parse_size(text, 0, MAX_SIDE, &size[0], &size[1]) && (size[0] == 0) == (size[1] == 0);
}

static int compare_frames(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* Each frame comes once, and in order. */
static bool read_frames(const char *text, GArray *frames)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(int));
    if (!pail_parse_frame_ranges(text, ranges))
        return false;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ranges->len; i += 2) {
        const int *ends = &g_array_index(ranges, int, i);
        for (gint64 frame = ends[0]; frame <= ends[1] && frames->len <= MAX_FRAMES; frame++)
            if (g_hash_table_add(taken, GINT_TO_POINTER(frame)))
                g_array_append_vals(frames, &(int){(int)frame}, 1);
    }
    g_array_sort(frames, compare_frames);
    return frames->len <= MAX_FRAMES;
}

static const char *find_usage_fault(Command *command)
{
    if (!command->models || command->models[1])
        return "name one model";
    if (command->up && g_ascii_strcasecmp(command->up, "y") != 0 && g_ascii_strcasecmp(command->up, "z") != 0)
        return "--up needs y or z";
    if (command->resolution && !read_size(command->resolution, command->options.size))
        return "--resolution needs a width and a height up to 65536, such as 640x480";
    if (command->frames && !read_frames(command->frames, command->options.frames))
        return "--frames needs numbers and ranges such as 1,5-8, for at most 10000 frames of a model";
    if (!(command->options.frames_per_second > 0))
        return "--fps needs a number above 0";
    if (!(command->options.shutter >= 0 && command->options.shutter <= 1))
        return "--shutter needs a number from 0 to 1";
    if (command->options.shutter > 0 && !command->frames)
        return "--shutter needs --frames";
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
        {"frames", 0, 0, G_OPTION_ARG_STRING, &command->frames,
         "Sample the animation at these frames, such as 1,5-8", "LIST"},
        {"fps", 0, 0, G_OPTION_ARG_DOUBLE, &command->options.frames_per_second, "Frames in a second (24)",
         "RATE"},
        {"shutter", 0, 0, G_OPTION_ARG_DOUBLE, &command->options.shutter,
         "Blur the motion of this share of each frame (0)", "SHARE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &command->version, "Print the version", NULL},
        {"for-plugin", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &command->for_plugin, NULL, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->models, NULL, "MODEL"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(
        context, "Writes an OBJ, glTF, PLY, STL, FBX, Collada, USD or Blender file as a RIB scene.");
    g_autoptr(GError) error = NULL;
    const char *fault = !g_option_context_parse(context, &argc, &argv, &error) ? error->message
                        : command->version                                     ? NULL
                                                                               : find_usage_fault(command);
    if (fault && command->for_plugin)
        say(command, "error", fault);
    else if (fault)
        pail_print_line(stderr, "pail-import: error: %s\nTry \"pail-import --help\".", fault);
    return fault == NULL;
}

static char *without_extension(char *path)
{
    char *dot = strrchr(path, '.');
    if (dot)
        *dot = '\0';
    return path;
}

/* The plugin's RIB lies in its own temporary folder, so it is neither guarded nor sealed. */
static bool may_write(const Command *command, const char *path, GError **error)
{
    return command->for_plugin ||
           pail_guard_allows(command->guard, &(PailTarget){path, .kind = PAIL_TARGET_CONVERTED_MODEL}, error);
}

static bool close_rib(const Command *command, FILE *rib, const char *path, GError **error)
{
    bool written = !ferror(rib);
    written &= fclose(rib) == 0;
    if (written && !command->for_plugin && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        written = pail_file_seal(path);
    return written || pail_fail(error, "%s", g_strerror(errno));
}

/* The guard is asked again once it knows all that the model is made of. */
static bool write_rib(Command *command, const char *path, GError **error)
{
    g_autoptr(PailOutputFile) file =
        may_write(command, path, error) ? pail_output_file_new(path, false, error) : NULL;
    FILE *rib = file ? fopen(pail_output_file_working_path(file), "we") : NULL;
    if (file && !rib)
        (void)pail_fail(error, "%s", g_strerror(errno));
    ImportListener listener = {on_warning, on_file_read, command, on_error};
    if (rib && !import_write_file(rib, command->models[0], &command->options, &listener, error)) {
        fclose(rib);
        return false;
    }
    if (rib && close_rib(command, rib, pail_output_file_working_path(file), error) &&
        may_write(command, path, error) && pail_output_file_keep(file, error))
        return true;
    g_prefix_error(error, "cannot write \"%s\": ", path);
    return false;
}

static bool convert(Command *command)
{
    g_autofree char *name = without_extension(g_path_get_basename(command->models[0]));
    g_autofree char *path = command->output ? g_strdup(command->output) : g_strconcat(name, ".rib", NULL);
    g_autofree char *stem = without_extension(g_strdup(path));
    g_autofree char *folder = g_strconcat(stem, ".textures", NULL);
    /* A leading plus would add a display. */
    g_autofree char *picture = g_strconcat(*name == '+' ? "./" : "", name, NULL);
    command->options.picture = picture;
    command->options.texture_folder = folder;
    command->options.up = g_ascii_tolower(*(command->up ? command->up : ""));
    command->options.studio = command->studio;
    g_autoptr(PailGuard) guard = command->guard = pail_guard_new(NULL, command->overwrite);
    pail_guard_note_read(guard, command->models[0]);
    g_autoptr(GError) error = NULL;
    /* The plugin has heard of any error, and renders what there is. */
    if (write_rib(command, path, &error))
        return command->for_plugin || !command->had_error;
    say(command, "error", error->message);
    return false;
}

/* A USD stage is converted by pail-import-usd, which then replaces this process. False if it cannot start. */
static bool hand_over(const Command *command, char **words)
{
    g_autofree char *program = import_find_other_program(command->models[0]);
    if (!program)
        return true;
    execv(program, words);
    g_autofree char *message = g_strdup_printf("cannot run %s: %s", program, g_strerror(errno));
    say(command, "error", message);
    return false;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and the error names its file */
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int));
    Command command = {.options = {.frames = frames, .frames_per_second = DEFAULT_FRAMES_PER_SECOND}};
    g_auto(GStrv) words = g_strdupv(argv);
    int status = parse(&command, argc, argv) ? STATUS_FINE : STATUS_USAGE;
    if (status == STATUS_FINE && command.version)
        puts("pail-import " PAIL_VERSION);
    else if (status == STATUS_FINE && !(hand_over(&command, words) && convert(&command)))
        status = STATUS_ERROR;
    g_strfreev(command.models);
    g_free(command.output);
    g_free(command.up);
    g_free(command.resolution);
    g_free(command.frames);
    return status;
}
