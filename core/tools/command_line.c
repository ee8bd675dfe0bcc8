/* Parses the command line of `pail`, and prman's spellings of it. */
#include "tools/command_line.h"

#include "base/const.h"
#include "color/ocio.h"
#include "host/guard.h"
#include "tools/arguments.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_THREADS = 1024, MAX_BUCKET_SIZE = 1024, DEFAULT_CHECKPOINT_SECONDS = 60 };

static char *keep(PailCommandLine *options, const char *text)
{
    char *copy = g_strdup(text);
    g_ptr_array_add(options->memory, copy);
    return copy;
}

static gboolean refuse(const char *option, const char *value, const char *expected, GError **error)
{
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s needs %s, not \"%s\"", option, expected,
                value);
    return false;
}

static bool read_number(const char *text, float *result)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    char *end = NULL;
    *result = (float)g_ascii_strtod(bare, &end);
    return end != bare && *end == '\0' && isfinite(*result);
}

/* The index of `value` among `choices`, which are separated by bars; or -1. */
static int read_choice(const char *option, const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], value) == 0)
            return i;
    refuse(option, value, choices, error);
    return -1;
}

/* ---- One function for each option with a value */

#define DEPTHS "8|16|float"
#define ORDERS "horizontal|spiral|hilbert"
#define INTEGRATORS "path|direct"
#define SERVICES "still|exact|progressive"
#define ACCELERATORS "none|median|sah|embree"

static gboolean set_depth(const char *option, const char *value, void *user, GError **error)
{
    int index = read_choice(option, value, DEPTHS, error);
    ((PailCommandLine *)user)->routing.depth = PAIL_DEPTH_8 + index;
    return index >= 0;
}

static gboolean set_order(const char *option, const char *value, void *user, GError **error)
{
    int index = read_choice(option, value, ORDERS, error);
    ((PailCommandLine *)user)->job.bucket_order = PAIL_ORDER_HORIZONTAL + MAX(index, 0);
    return index >= 0;
}

static gboolean set_accelerator(const char *option, const char *value, void *user, GError **error)
{
    PailCommandLine *options = user;
    g_autofree char *name = g_ascii_strdown(value, -1);
    options->job.accelerator = keep(options, name);
    return read_choice(option, value, ACCELERATORS, error) >= 0;
}

static gboolean set_integrator(const char *option, const char *value, void *user, GError **error)
{
    int index = read_choice(option, value, INTEGRATORS, error);
    ((PailCommandLine *)user)->job.integrator = index == 0 ? PAIL_INTEGRATOR_PATH : PAIL_INTEGRATOR_DIRECT;
    return index >= 0;
}

static gboolean set_service(const char *option, const char *value, void *user, GError **error)
{
    int index = read_choice(option, value, SERVICES, error);
    ((PailCommandLine *)user)->serve = PAIL_SERVE_STILL + index;
    return index >= 0;
}

static gboolean set_samples(const char *option, const char *value, void *user, GError **error)
{
    return pail_parse_integer(value, 1, PAIL_MAX_PATH_SAMPLES, &((PailCommandLine *)user)->job.samples) ||
           refuse(option, value, "a number from 1 to 65536", error);
}

static gboolean set_bounces(const char *option, const char *value, void *user, GError **error)
{
    PailJob *job = &((PailCommandLine *)user)->job;
    job->has_bounces = true;
    return pail_parse_integer(value, 0, PAIL_MAX_BOUNCES, &job->bounces) ||
           refuse(option, value, "a number from 0 to 128", error);
}

static gboolean set_seed(const char *option, const char *value, void *user, GError **error)
{
    PailJob *job = &((PailCommandLine *)user)->job;
    int seed = 0;
    job->has_seed = pail_parse_integer(value, 0, G_MAXINT, &seed);
    job->seed = seed;
    return job->has_seed || refuse(option, value, "a whole number, 0 or more", error);
}

static gboolean set_noise_threshold(const char *option, const char *value, void *user, GError **error)
{
    PailJob *job = &((PailCommandLine *)user)->job;
    job->has_noise_threshold =
        read_number(value, &job->noise_threshold) && job->noise_threshold >= 0 && job->noise_threshold <= 1;
    return job->has_noise_threshold || refuse(option, value, "a number from 0 to 1, such as 0.01", error);
}

static gboolean set_view_exposure(const char *option, const char *value, void *user, GError **error)
{
    PailViewSpec *view = &((PailCommandLine *)user)->routing.view_transform;
    view->has_exposure = read_number(value, &view->exposure);
    return view->has_exposure || refuse(option, value, "a number of stops", error);
}

static gboolean set_view_gamma(const char *option, const char *value, void *user, GError **error)
{
    float *gamma = &((PailCommandLine *)user)->routing.view_transform.gamma;
    return (read_number(value, gamma) && *gamma > 0) || refuse(option, value, "a number above 0", error);
}

static gboolean set_checkpoint_interval(const char *option, const char *value, void *user, GError **error)
{
    float seconds = 0;
    bool valid = read_number(value, &seconds) && seconds >= 0;
    ((PailCommandLine *)user)->routing.checkpoint.interval = seconds;
    return valid || refuse(option, value, "a number of seconds", error);
}

static gboolean set_view_name(const char *option, const char *value, void *user, G_GNUC_UNUSED GError **error)
{
    PailViewSpec *view = &((PailCommandLine *)user)->routing.view_transform;
    const char **name = g_str_equal(option, "--view-display") ? &view->display
                        : g_str_equal(option, "--view-look")  ? &view->look
                                                              : &view->view;
    *name = *value ? keep(user, value) : NULL;
    return true;
}

static gboolean set_resolution(const char *option, const char *value, void *user, GError **error)
{
    PailJob *job = &((PailCommandLine *)user)->job;
    return pail_parse_size(value, 1, G_MAXINT, &job->width, &job->height) ||
           refuse(option, value, "a width and a height such as 640x480", error);
}

static gboolean set_crop(const char *option, const char *value, void *user, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, ",", -1);
    float edges[4] = {0};
    bool valid = g_strv_length(parts) == G_N_ELEMENTS(edges);
    for (size_t i = 0; valid && i < G_N_ELEMENTS(edges); i++) {
        valid = read_number(parts[i], &edges[i]) && edges[i] >= 0 && edges[i] <= 1;
    }
    ((PailCommandLine *)user)->job.crop =
        (PailArea){.x0 = edges[0], .x1 = edges[1], .y0 = edges[2], .y1 = edges[3]};
    return (valid && edges[0] < edges[1] && edges[2] < edges[3]) ||
           refuse(option, value, "fractions X0,X1,Y0,Y1 from 0 to 1, with X0 < X1 and Y0 < Y1", error);
}

static gboolean add_frames(const char *option, const char *value, void *user, GError **error)
{
    return pail_parse_frame_ranges(value, ((PailCommandLine *)user)->frames) ||
           refuse(option, value, "frame numbers and ranges such as 1,5-8", error);
}

static gboolean set_threads(const char *option, const char *value, void *user, GError **error)
{
    return pail_parse_integer(value, 1, MAX_THREADS, &((PailCommandLine *)user)->job.threads) ||
           refuse(option, value, "a number from 1 to 1024", error);
}

static gboolean set_bucket_size(const char *option, const char *value, void *user, GError **error)
{
    return pail_parse_integer(value, 1, MAX_BUCKET_SIZE, &((PailCommandLine *)user)->job.bucket_size) ||
           refuse(option, value, "a number from 1 to 1024", error);
}

static gboolean set_memory(const char *option, const char *value, void *user, GError **error)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    double amount = g_ascii_strtod(value, &end);
    const char *unit = strchr(units, *end ? g_ascii_toupper(*end++) : 'M');
    bool valid = unit && (!*end || g_ascii_strcasecmp(end, "B") == 0 || g_ascii_strcasecmp(end, "iB") == 0);
    double bytes = valid ? amount * (double)((guint64)1024 << (10 * (unit - units))) : 0;
    if (!(bytes >= 1 && bytes < 0x1p62))
        return refuse(option, value, "a size such as 512M or 4G", error);
    ((PailCommandLine *)user)->job.memory_budget = (size_t)bytes;
    return true;
}

/* ---- prman's spellings */

/* 0 and "all" mean every processor, and a negative number leaves that many free. */
static bool set_prman_threads(PailCommandLine *options, const char *value, GError **error)
{
    int count = 0;
    if (!g_str_equal(value, "all") && !pail_parse_integer(value, -MAX_THREADS, MAX_THREADS, &count))
        return refuse("-t:", value, "a number of threads", error);
    options->job.threads = count < 0 ? MAX((int)g_get_num_processors() + count, 1) : count;
    return true;
}

/* Renderers' -d takes a display type, a number of passes or nothing. Returns whether `next` was its value. */
static bool set_prman_display(PailCommandLine *options, const char *next)
{
    static const char *const windows[] = {"framebuffer", "it", "x11", "windows", "viewer", NULL};
    bool is_type = next && *next != '-' && !strpbrk(next, "./") && !g_file_test(next, G_FILE_TEST_EXISTS);
    if (!is_type || g_strv_contains(windows, next) || g_ascii_isdigit(*next))
        options->routing.view = true;
    else
        options->routing.type = keep(options, next);
    return is_type;
}

/* Applies or respells what GOption cannot read, and returns the arguments for it. */
static GStrv translate_prman(PailCommandLine *options, char **arguments, GError **error)
{
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    for (; *arguments && !g_str_equal(*arguments, "--"); arguments++) {
        const char *argument = *arguments;
        if (g_str_has_prefix(argument, "-t:")) {
            if (!set_prman_threads(options, argument + strlen("-t:"), error))
                return NULL;
        } else if (g_str_has_prefix(argument, "-t") && g_ascii_isdigit(argument[2])) {
            g_strv_builder_add_many(rest, "-t", argument + 2,
                                    NULL); /* GOption would take the next argument */
        } else if (g_str_equal(argument, "-d")) {
            arguments += set_prman_display(options, arguments[1]);
        } else if (g_str_equal(argument, "-Progress")) {
            options->progress_stream = stdout; /* Ayam takes whatever is on standard error for an error */
        } else if (g_str_equal(argument, "-progress")) {
            g_strv_builder_add(rest, "--progress");
        } else if (g_str_equal(argument, "-cwd")) {
            g_strv_builder_add(rest, "--directory");
        } else if (g_str_equal(argument, "-version")) {
            g_strv_builder_add(rest, "--version");
        } else {
            g_strv_builder_add(rest, argument);
        }
    }
    g_strv_builder_addv(rest, pail_unconst(arguments));
    return g_strv_builder_end(rest);
}

/* ---- The table */

/* What GOption stores by itself, in its own types. */
typedef struct {
    gboolean unbiased, denoise, allow_programs, overwrite, view, progress, version, list_plugins;
    char *output, *output_folder, *checkpoint_folder;
    char **files;
} RawOptions;

static bool parse(PailCommandLine *options, RawOptions *raw, GStrv *arguments, GError **error)
{
    const GOptionArg call = G_OPTION_ARG_CALLBACK, path = G_OPTION_ARG_FILENAME, flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, path, &raw->output, "Write the main colour display here (.tif, .exr or .png)",
         "FILE"},
        {"output-folder", 0, 0, path, &raw->output_folder, "Put all that the scene itself writes here",
         "DIR"},
        {"overwrite", 0, 0, flag, &raw->overwrite, "Let the scene replace any file that it does not read",
         NULL},
        {"depth", 0, 0, call, set_depth, "Bits per channel of the main colour display", DEPTHS},
        {"view-transform", 0, 0, call, set_view_name,
         "For 8 and 16 bits: srgb, soft, raw, or a view of the config", "NAME"},
        {"view-display", 0, 0, call, set_view_name, "The display of the config that has the view", "NAME"},
        {"view-look", 0, 0, call, set_view_name, "A look of the config", "NAME"},
        {"view-exposure", 0, 0, call, set_view_exposure, "Exposure before the view transform", "STOPS"},
        {"view-gamma", 0, 0, call, set_view_gamma, "Gamma after the view transform", "GAMMA"},
        {"ocio", 0, 0, path, &options->ocio_config, "The OpenColorIO config (default: $OCIO)", "FILE"},
        {"resolution", 0, 0, call, set_resolution, "Size of the picture", "WxH"},
        {"crop", 0, 0, call, set_crop, "Render only this part, in fractions", "X0,X1,Y0,Y1"},
        {"frames", 0, 0, call, add_frames, "Render only these frames, such as 1,5-8", "LIST"},
        {"integrator", 0, 0, call, set_integrator, "Whether light bounces off diffuse surfaces", INTEGRATORS},
        {"samples", 0, 0, call, set_samples, "Paths for each pixel", "N"},
        {"bounces", 0, 0, call, set_bounces, "The most bounces of a path", "N"},
        {"seed", 0, 0, call, set_seed, "Gives other noise", "N"},
        {"noise-threshold", 0, 0, call, set_noise_threshold,
         "A pixel stops taking samples at this noise; 0 for never", "X"},
        {"unbiased", 0, 0, flag, &raw->unbiased,
         "No radiance cache, adaptive sampling, or widened lights for caustics", NULL},
        {"denoise", 0, 0, flag, &raw->denoise, "Remove the noise from the finished picture", NULL},
        {"threads", 't', 0, call, set_threads, "Number of threads (default: all processors)", "N"},
        {"bucket-size", 0, 0, call, set_bucket_size, "Side of a bucket in pixels", "N"},
        {"bucket-order", 0, 0, call, set_order, "Order of the buckets", ORDERS},
        {"accelerator", 0, 0, call, set_accelerator, "What finds the hits of rays", ACCELERATORS},
        {"memory", 0, 0, call, set_memory, "Budget for cached geometry and textures, such as 512M", "SIZE"},
        {"allow-programs", 0, 0, flag, &raw->allow_programs, "Let the scene run programs and load code",
         NULL},
        {"edits", 0, 0, path, &options->edits_path, "Apply these edits to the last frame", "FILE"},
        {"checkpoint", 0, 0, path, &raw->checkpoint_folder, "Keep finished work here, and go on from it",
         "DIR"},
        {"checkpoint-interval", 0, 0, call, set_checkpoint_interval, "Time between checkpoints (default: 60)",
         "SECONDS"},
        {"stats", 0, 0, path, &options->statistics_path, "Write statistics as JSON", "FILE"},
        {"view", 0, 0, flag, &raw->view, "Also show the picture in the viewer", NULL},
        {"serve", 0, 0, call, set_service, "Render for another program, which shares the file of --output",
         SERVICES},
        {"progress", 0, 0, flag, &raw->progress, "Print lines of \"R90000 NN%\"", NULL},
        {"directory", 'C', 0, path, &options->working_folder, "Change to this folder first", "DIR"},
        {"list-plugins", 0, 0, flag, &raw->list_plugins, "List plugins, and missing optional parts", NULL},
        {"version", 0, 0, flag, &raw->version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->files, NULL, "[FILE...]"},
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *group = g_option_group_new("pail", "", "", options, NULL);
    g_option_group_add_entries(group, entries);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context,
                                 "Renders the scene in the FILEs, read in order, or on standard input.");
    g_option_context_set_description(
        context, "prman's -t:N, -progress, -Progress, -cwd DIR, -d [TYPE] and -version work too.\n"
                 "The exit status is 0 with at most warnings, 1 after an error, and 2 for bad usage.\n");
    return g_option_context_parse_strv(context, arguments, error);
}

static const char *const *keep_files(PailCommandLine *options, char **files)
{
    g_ptr_array_add(options->memory, files);
    for (char **file = files; file && *file; file++)
        g_ptr_array_add(options->memory, *file);
    return (const char *const *)files;
}

/* A forgotten value, as in "--stats a.rib b.rib", must not cost a scene. */
static bool check_target(const char *option, const char *target, const char *const *files, GError **error)
{
    if (!target)
        return true;
    g_autofree char *path = g_canonicalize_filename(target, NULL);
    bool is_scene = pail_is_name_of_scene(target);
    for (; files && *files; files++) {
        g_autofree char *scene = g_canonicalize_filename(*files, NULL);
        is_scene |= g_str_equal(path, scene);
    }
    return (!is_scene && !g_str_equal(target, "-")) ||
           refuse(option, target, "a file to write that is no scene", error);
}

bool pail_command_line_parse(PailCommandLine *options, char **arguments, GError **error)
{
    *options = (PailCommandLine){
        .job.size = sizeof options->job,
        .routing = {.size = sizeof options->routing, .checkpoint.interval = DEFAULT_CHECKPOINT_SECONDS},
        .frames = g_array_new(false, false, sizeof(int)),
        .memory = g_ptr_array_new_with_free_func(g_free),
    };
    RawOptions raw = {0};
    g_auto(GStrv) translated = translate_prman(options, arguments, error);
    if (!translated || !parse(options, &raw, &translated, error))
        return false;

    g_ptr_array_add(options->memory, raw.output);
    g_ptr_array_add(options->memory, raw.output_folder);
    g_ptr_array_add(options->memory, raw.checkpoint_folder);
    options->job.output_folder = raw.output_folder;
    options->routing.checkpoint.folder = raw.checkpoint_folder;
    options->job.files = keep_files(options, raw.files);
    options->job.frames = (const int *)(void *)options->frames->data;
    options->job.frame_range_count = (int)options->frames->len / 2;
    options->job.unbiased = raw.unbiased;
    options->job.denoise = raw.denoise;
    options->job.allow_programs = raw.allow_programs;
    options->job.interactive = options->edits_path != NULL;
    options->routing.output = raw.output;
    options->routing.view |= raw.view;
    options->routing.skip_statistics = options->statistics_path == NULL;
    options->routing.statistics = options->statistics_path;
    options->routing.overwrite = raw.overwrite;
    options->sources[0] = options->edits_path;
    options->routing.sources = options->sources;
    options->routing.route_edits = true;
    options->routing.keep_partial = true;
    if (raw.progress)
        options->progress_stream = stderr;
    options->show_version = raw.version;
    options->list_plugins = raw.list_plugins;
    if (options->serve && (!raw.output || !raw.files || options->edits_path || options->statistics_path ||
                           options->routing.view)) {
        g_set_error(
            error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
            "--serve needs --output and a scene's file, and cannot go with --edits, --stats or --view");
        return false;
    }
    if (raw.checkpoint_folder && (options->serve || options->routing.view)) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "--checkpoint cannot go with --serve or --view");
        return false;
    }
    if (raw.output && g_strcmp0(raw.output, options->statistics_path) == 0 &&
        !g_str_equal(raw.output, "/dev/null"))
        return refuse("--stats", raw.output, "another file than that of --output", error);
    return check_target("--output", raw.output, options->job.files, error) &&
           check_target("--stats", options->statistics_path, options->job.files, error);
}

void pail_command_line_clear(PailCommandLine *options)
{
    g_clear_pointer(&options->frames, g_array_unref);
    g_clear_pointer(&options->memory, g_ptr_array_unref);
    g_free(options->statistics_path);
    g_free(options->edits_path);
    g_free(options->working_folder);
    g_free(options->ocio_config);
}

bool pail_command_line_enter(const PailCommandLine *options, const char *folder, GError **error)
{
    if (folder && g_chdir(folder) != 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                    "cannot change to the folder \"%s\": %s", folder, g_strerror(errno));
        return false;
    }
    pail_ocio_choose_config(options->ocio_config);
    return true;
}

char *pail_read_edits(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > PAIL_MAX_EDIT_BYTES) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "the edits in \"%s\" are past the limit of %d GB", path, PAIL_MAX_EDIT_BYTES >> 30);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    if (strlen(text) == length)
        return g_steal_pointer(&text);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "the edits in \"%s\" are UTF-16, binary or compressed; save them as UTF-8 text", path);
    return NULL;
}
