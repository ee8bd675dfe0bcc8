/* The code that a scene may run when its job allows programs: RunProgram, DynamicLoad and System. */
#include "ri/interpreter.h"
#include "rib/stream.h"

#include <fcntl.h>
#include <gmodule.h>
#include <pail/checkpoint.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static GSubprocess *launch(PailReporter *reporter, const char *const *arguments, int channel)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_cwd(launcher, reporter->reader->job->directory);
    if (channel >= 0) {
        g_subprocess_launcher_take_stdin_fd(launcher, channel);
        g_subprocess_launcher_take_stdout_fd(launcher, fcntl(channel, F_DUPFD_CLOEXEC, 0));
    }
    g_autoptr(GError) error = NULL;
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, arguments, &error);
    if (!process)
        pail_reporter_error(reporter, "%s", error->message);
    return process;
}

/* ---- System */

static void stop_if_cancelled(const PailSceneReader *reader, GSubprocess *process)
{
    enum { CHECK_MICROSECONDS = 5000 };
    while (g_subprocess_get_identifier(process) && !pail_scene_reader_is_cancelled(reader))
        g_usleep(CHECK_MICROSECONDS);
    g_subprocess_force_exit(process);
}

static void system_command(const PailCall *call)
{
    const char *command = call->strings[0];
    g_autoptr(GSubprocess) process =
        pail_call_may_run(call, command)
            ? launch(call->reporter, (const char *[]){"/bin/sh", "-c", command, NULL}, -1)
            : NULL;
    if (!process)
        return;
    stop_if_cancelled(call->reader, process);
    g_autoptr(GError) error = NULL;
    if (!g_subprocess_wait_check(process, NULL, &error) && !pail_scene_reader_is_cancelled(call->reader))
        pail_call_error(call, "\"%s\" failed: %s", command, error->message);
}

const PailRule pail_program_rules[] = {
    {"System", "s", 0, .act = system_command},
    {0},
};

/* ---- RunProgram */

/* It runs for the whole job. It reads a line of "DETAIL DATA" for each primitive, and answers with RIB. */
typedef struct {
    GSubprocess *process;
    int channel; /* a socket, since writing to a dead program's pipe would raise a signal */
    PailRibParser *parser;
} Program;

void pail_child_program_free(void *data)
{
    Program *program = data;
    pail_rib_parser_free(program->parser);
    close(program->channel);
    g_subprocess_send_signal(program->process, SIGTERM);
    g_object_unref(program->process);
    g_free(program);
}

static Program *program_new(PailInterpreter *in, const char *command)
{
    const PailSearchPaths *paths = in->settings.options.search_paths;
    /* A path with spaces or backslashes would not survive being split into words. */
    g_autofree char *whole =
        pail_search_paths_find_for(paths, PAIL_SEARCH_PROCEDURAL, command, in->reporter.where.file);
    g_autofree char *line = whole ? g_shell_quote(whole) : g_strdup(command);
    g_auto(GStrv) arguments = NULL;
    int ends[2];
    if (!g_shell_parse_argv(line, NULL, &arguments, NULL) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        pail_reporter_error(&in->reporter, "cannot run \"%s\"", command);
        return NULL;
    }
    /* The second word may be a script for the first. */
    for (int i = 0; i < 2 && arguments[i]; i++) {
        g_autofree char *path =
            pail_search_paths_find_for(paths, PAIL_SEARCH_PROCEDURAL, arguments[i], in->reporter.where.file);
        if (path) {
            g_free(arguments[i]);
            arguments[i] = g_canonicalize_filename(path, NULL);
            break;
        }
    }
    GSubprocess *process = launch(&in->reporter, (const char *const *)arguments, ends[1]);
    if (!process) {
        close(ends[0]);
        return NULL;
    }
    Program program = {process, ends[0],
                       pail_interpreter_parser(in, (PailRibSource){.fd = ends[0]}, arguments[0], true)};
    return g_memdup2(&program, sizeof program);
}

void pail_run_program(PailInterpreter *in, const char *command, const char *data, float detail)
{
    PailSceneReader *reader = in->reader;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->program_lock);
    Program *program = g_hash_table_lookup(reader->programs, command);
    if (!program) {
        program = program_new(in, command);
        if (!program)
            return;
        g_hash_table_insert(reader->programs, g_strdup(command), program);
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *line =
        g_strdup_printf("%s %s\n", g_ascii_formatd(digits, sizeof digits, "%g", detail), data);
    PailLocation where = in->reporter.where;
    if (send(program->channel, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line))
        pail_interpret_all(in, program->parser);
    in->reporter.where = where;
    bool died = pail_rib_parser_has_ended(program->parser);
    /* A signal to the whole job may reach the program before it cancels the render. */
    if (died && reader->job->checkpoint)
        reader->job->checkpoint->stop_keeping(reader->job->checkpoint->user);
    if (died && !in->reporter.stopped && !pail_scene_reader_is_cancelled(reader))
        pail_reporter_warning(&in->reporter, "\"%s\" ended without closing its answer with byte 255",
                              command);
    if (died || in->reporter.stopped)
        g_hash_table_remove(reader->programs, command);
}

/* ---- DynamicLoad */

typedef struct {
    void *(*convert_parameters)(char *data);
    void (*subdivide)(void *parameters, float detail);
    void (*free)(void *parameters);
    char *data;
    float detail;
} ModuleCall;

static void call_module(void *user)
{
    ModuleCall *call = user;
    void *parameters = call->convert_parameters(call->data);
    call->subdivide(parameters, call->detail);
    if (call->free)
        call->free(parameters);
}

static void hear_call(void *user, const PailRequest *request)
{
    PailInterpreter *in = user;
    PailRequest placed = *request;
    placed.where = in->reporter.where;
    pail_interpret_call(in, &placed);
    in->reporter.where = placed.where;
}

static void close_module(void *module)
{
    g_module_close(module);
}

static GModule *open_module(PailInterpreter *in, const char *name)
{
    const PailSearchPaths *paths = in->settings.options.search_paths;
    g_autofree char *with_suffix = g_strconcat(name, ".so", NULL);
    g_autofree char *path =
        pail_search_paths_find_for(paths, PAIL_SEARCH_PROCEDURAL, name, in->reporter.where.file);
    if (!path)
        path =
            pail_search_paths_find_for(paths, PAIL_SEARCH_PROCEDURAL, with_suffix, in->reporter.where.file);
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
    GModule *module = whole ? g_module_open(whole, G_MODULE_BIND_LOCAL) : NULL;
    if (!module)
        pail_reporter_error(&in->reporter, "cannot load \"%s\": %s", name,
                            whole ? g_module_error() : "it is not on the search path");
    return module;
}

/* The module's Ri calls go to libpail, which this renderer does not link but finds in the process. */
static PailRiCapture *find_capture(GModule *module)
{
    void *capture = NULL;
    if (!g_module_symbol(module, "pail_ri_capture", &capture)) {
        GModule *process = g_module_open(NULL, 0);
        g_module_symbol(process, "pail_ri_capture", &capture);
        g_module_close(process);
    }
    return (PailRiCapture *)capture;
}

void pail_run_module(PailInterpreter *in, const char *name, const char *data, float detail)
{
    /* Modules are written for renderers that call them from one thread. */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&in->reader->program_lock);
    GModule *module = open_module(in, name);
    if (!module)
        return;
    if (!pail_store_own(in->reader->store, module, close_module))
        g_module_close(module);
    g_autofree char *own_data = g_strdup(data);
    ModuleCall call = {.data = own_data, .detail = detail};
    PailRiCapture *capture = find_capture(module);
    g_module_symbol(module, "Free", (void **)&call.free);
    if (!capture || !g_module_symbol(module, "ConvertParameters", (void **)&call.convert_parameters) ||
        !g_module_symbol(module, "Subdivide", (void **)&call.subdivide)) {
        pail_reporter_error(&in->reporter,
                            "\"%s\" lacks ConvertParameters or Subdivide, or libpail is not loaded", name);
        return;
    }
    capture(call_module, &call, detail, hear_call, in);
}
