/* pail: renders scenes from the command line. */
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/command_line.h"
#include "tools/console.h"
#include "tools/heap.h"
#include "tools/out_of_memory.h"
#include "tools/plugin_list.h"
#include "tools/printing.h"
#include "tools/server.h"
#include "tools/signals.h"

G_GNUC_PRINTF(1, 2) static bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pail_print_line(stderr, "pail: error: %s", message);
    return false;
}

/* Only the statistics and a viewer have a use for the pictures between the blocks. */
static bool apply_edits(PailRender *render, const PailCommandLine *options, const char *edits)
{
    if (options->routing.statistics || options->routing.view || !pail_render_describe_shot(render))
        return pail_render_edit(render, options->edits_path, edits, false);
    bool fine = pail_render_revise(render, options->edits_path, edits);
    return pail_render_edit(render, options->edits_path, "", false) && fine;
}

/* From here on, every thread has work. */
static bool begin_frame(void *console, const PailFrameInfo *frame)
{
    pail_heap_stop_prefaulting();
    return pail_console_observer.frame_begin(console, frame);
}

static bool render_files(PailHost *host, const PailCommandLine *options)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *edits = options->edits_path ? pail_read_edits(options->edits_path, &error) : NULL;
    if (error)
        return fail("%s", error->message);

    PailConsole console;
    pail_console_init(&console, options->progress_stream);
    PailObserver observer = pail_console_observer;
    observer.frame_begin = begin_frame;
    if ((options->job.threads > 0 ? options->job.threads : (int)g_get_num_processors()) > 1)
        pail_heap_start_prefaulting();
    g_autoptr(PailRender) render =
        pail_render_new(host, &options->job, &options->routing, &observer, &console, &error);
    if (!render)
        return fail("%s", error->message);

    pail_signals_start(options->routing.checkpoint.folder != NULL);
    pail_signals_watch(render);
    bool fine = pail_render_run(render);
    if (edits && !pail_signals_interrupted())
        fine &= apply_edits(render, options, edits);
    if (fine && options->job.frame_range_count > 0 && console.frame_count == 0 && !pail_signals_interrupted())
        fine = fail("the scene has none of the frames that --frames names");
    fine &= pail_render_save_statistics(render);
    pail_signals_forget(render);
    return fine;
}

static int usage_error(const char *cause)
{
    fail("%s", cause);
    fputs("Try \"pail --help\".\n", stderr);
    return PAIL_EXIT_USAGE;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    pail_exit_when_out_of_memory("pail");
    pail_heap_reserve();
    g_auto(PailCommandLine) options = {0};
    g_autoptr(GError) error = NULL;
    if (!pail_command_line_parse(&options, argv, &error))
        return usage_error(error->message);
    if (options.show_version) {
        puts("pail " PAIL_VERSION);
        return EXIT_SUCCESS;
    }

    g_autoptr(PailHost) host = pail_host_new();
    if (options.list_plugins) {
        pail_print_plugin_list(host);
        return EXIT_SUCCESS;
    }
    if (!options.job.files && isatty(STDIN_FILENO))
        return usage_error("no scene was named, and standard input is a terminal");
    if (!pail_command_line_enter(&options, options.working_folder, &error)) {
        fail("%s", error->message);
        return EXIT_FAILURE;
    }
    if (options.serve) {
        bool served = pail_serve(host, &options, &error);
        if (error)
            fail("%s", error->message);
        return served ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    bool fine = render_files(host, &options);
    pail_signals_finish();
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
