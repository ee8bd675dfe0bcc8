/* The converter answers on standard output, with lines of "read", "warning" or "error", a space, and text
 * escaped as in C. */
#include "converter.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

enum { DEFAULT_TIMEOUT_SECONDS = 120 };

typedef struct {
    GSubprocess *process;
    GBytes *output;
    bool ended, timed_out;
} Run;

G_GNUC_PRINTF(4, 5)
static void report(const ImportConverter *converter, PailSeverity severity, const char *model,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    converter->observer->diagnostic(converter->user, &(PailDiagnostic){severity, model, 0, message});
}

static char *find_program(const PailJob *job)
{
    for (const char *const *folder = job->plugin_folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, "pail-import", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static guint timeout_seconds(void)
{
    const char *text = g_getenv("PAIL_IMPORT_TIMEOUT");
    guint64 seconds = 0;
    bool valid = text && g_ascii_string_to_unsigned(text, 10, 1, 1000000, &seconds, NULL);
    return valid ? (guint)seconds : DEFAULT_TIMEOUT_SECONDS;
}

static void end_with_parent(G_GNUC_UNUSED void *user)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean on_timeout(void *user)
{
    Run *run = user;
    run->timed_out = true;
    g_subprocess_force_exit(run->process);
    return G_SOURCE_REMOVE;
}

static void on_end(G_GNUC_UNUSED GObject *process, GAsyncResult *result, void *user)
{
    Run *run = user;
    if (!g_subprocess_communicate_finish(run->process, result, &run->output, NULL, NULL)) {
        g_subprocess_force_exit(run->process);
        g_subprocess_wait(run->process, NULL, NULL);
    }
    run->ended = true;
}

static void wait_for_end(Run *run, GCancellable *cancellable)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_push_thread_default(context);
    g_autoptr(GSource) timer = g_timeout_source_new(1000 * timeout_seconds());
    g_source_set_callback(timer, on_timeout, run, NULL);
    g_source_attach(timer, context);
    g_subprocess_communicate_async(run->process, NULL, cancellable, on_end, run);
    while (!run->ended)
        g_main_context_iteration(context, true);
    g_source_destroy(timer);
    g_main_context_pop_thread_default(context);
}

/* Returns whether there was an error among the lines. */
static bool relay_answer(const ImportConverter *converter, const char *model, GBytes *output)
{
    gsize size = 0;
    const char *bytes = output ? g_bytes_get_data(output, &size) : NULL;
    g_autofree char *answer = g_strndup(size ? bytes : "", size);
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    bool has_error = false;
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        g_autofree char *text = g_strcompress(space ? space + 1 : "");
        bool is_error = g_str_has_prefix(*line, "error ");
        if (g_str_has_prefix(*line, "read "))
            converter->observer->file_read(converter->user, text);
        else if (is_error || g_str_has_prefix(*line, "warning "))
            report(converter, is_error ? PAIL_SEVERITY_ERROR : PAIL_SEVERITY_WARNING, model, "%s", text);
        has_error |= is_error;
    }
    return has_error;
}

static void explain_failure(const ImportConverter *converter, const char *model, const Run *run)
{
    if (run->timed_out)
        report(converter, PAIL_SEVERITY_ERROR, model,
               "pail-import was stopped after %u seconds on this model; PAIL_IMPORT_TIMEOUT allows more",
               timeout_seconds());
    else if (g_subprocess_get_if_signaled(run->process))
        report(converter, PAIL_SEVERITY_ERROR, model,
               "pail-import crashed on this model (%s); it may be damaged",
               g_strsignal(g_subprocess_get_term_sig(run->process)));
    else
        report(converter, PAIL_SEVERITY_ERROR, model, "pail-import failed with status %d",
               g_subprocess_get_exit_status(run->process));
}

static GStrv make_command(const char *program, const PailJob *job, const char *model, const char *target)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *shape = g_strdup_printf("%dx%d", job->width, job->height);
    g_strv_builder_add_many(words, program, "--for-plugin", "--resolution", shape, "--output", target, NULL);
    g_autoptr(GString) frames = g_string_new("--frames=");
    for (int i = 0; i < job->frame_range_count; i++)
        g_string_append_printf(frames, "%s%d:%d", i ? "," : "", job->frames[2 * i], job->frames[2 * i + 1]);
    if (job->frame_range_count > 0)
        g_strv_builder_add(words, frames->str);
    g_strv_builder_add_many(words, "--", model, NULL);
    return g_strv_builder_end(words);
}

bool import_convert(const ImportConverter *converter, const char *model, const char *target)
{
    const PailJob *job = converter->job;
    g_autofree char *program = find_program(job);
    if (!program) {
        report(converter, PAIL_SEVERITY_ERROR, model,
               "models need pail-import, which is built only where its libraries are installed");
        return false;
    }
    g_autofree char *path = job->directory && !g_path_is_absolute(model)
                                ? g_build_filename(job->directory, model, NULL)
                                : g_strdup(model);
    converter->observer->file_read(converter->user, path);

    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_subprocess_launcher_set_child_setup(launcher, end_with_parent, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) command = make_command(program, job, path, target);
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)command, &error);
    if (!process) {
        report(converter, PAIL_SEVERITY_ERROR, model, "%s", error->message);
        return false;
    }
    Run run = {.process = process};
    wait_for_end(&run, converter->cancellable);
    g_autoptr(GBytes) output = run.output;
    if (g_cancellable_is_cancelled(converter->cancellable))
        return false;
    bool explained = relay_answer(converter, model, output);
    if (!g_subprocess_get_successful(process) && !explained)
        explain_failure(converter, model, &run);
    return g_subprocess_get_successful(process);
}
