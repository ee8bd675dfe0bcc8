/* Reads a job's files, in order, as one stream of requests. */
#include "base/strings.h"
#include "ri/interpreter.h"
#include "ri/parameters.h"
#include "rib/stream.h"

#include <string.h>

/* Edits start from this in a world that a host has made. */
static const PailFinalState *empty_final_state(PailSceneReader *reader)
{
    PailFinalState final_state = {.store = pail_store_ref(reader->store),
                                  .settings = pail_settings_default(reader->files),
                                  .state = pail_state_default(),
                                  .names.outer = &reader->standard_names,
                                  .overflowed = pail_arena_array0(reader->store->arena, int, 1)};
    return pail_store_keep(reader->store, final_state);
}

PailSceneReader *pail_scene_reader_new(const PailJob *job, const PailSceneSink *sink)
{
    PailSceneReader *reader = g_new0(PailSceneReader, 1);
    reader->scene_strings = pail_string_set_new(NULL);
    reader->cached_strings = pail_string_set_new(NULL);
    PAIL_HOLD_STRINGS_IN(reader->scene_strings);
    reader->job = job;
    reader->sink = *sink;
    reader->listener = (PailFileListener){sink->file_read,     sink->file_named, sink->file_missed,
                                          sink->variable_read, sink->user,       sink->diagnostics};
    reader->files = pail_files_new(job, &reader->listener);
    reader->shaders = pail_shader_library_new(&reader->listener, sink->shaders_compiled);
    reader->volumes = pail_volume_cache_new(job->plugin_folders, sink->diagnostics);
    reader->rules = pail_rules_new();
    reader->store = pail_store_new(NULL);
    reader->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pail_child_program_free);
    g_mutex_init(&reader->lock);
    g_mutex_init(&reader->program_lock);
    pail_declare_standard(&reader->standard_names, reader->store);
    reader->last_world = empty_final_state(reader);
    return reader;
}

void pail_scene_reader_free(PailSceneReader *reader)
{
    pail_store_unref(reader->last_world->store);
    g_hash_table_unref(reader->programs);
    g_hash_table_unref(reader->warned);
    g_hash_table_unref(reader->rules);
    pail_names_clear(&reader->standard_names);
    pail_store_unref(reader->store);
    pail_volume_cache_free(reader->volumes);
    pail_shader_library_free(reader->shaders);
    pail_files_free(reader->files);
    pail_string_set_free(reader->cached_strings);
    pail_string_set_free(reader->scene_strings);
    g_mutex_clear(&reader->lock);
    g_mutex_clear(&reader->program_lock);
    g_free(reader);
}

/* "shots/vase.rib.gz" gives "vase", after which a picture without a Display is named. */
static const char *scene_name(const char *file)
{
    g_autofree char *name = g_path_get_basename(file);
    char *extension = strstr(name, ".rib");
    if (extension)
        *extension = '\0';
    return pail_intern(name);
}

static void read_standard_input(PailInterpreter *in)
{
    const PailJob *job = in->reader->job;
    in->frames.scene_name = "ri";
    if (job->calls) {
        for (const PailRequest *request; !in->reporter.stopped && (request = job->calls->next(job->calls));)
            pail_interpret_call(in, request);
        return;
    }
    g_autoptr(PailRibParser) parser =
        pail_interpreter_parser(in, (PailRibSource){.fd = job->input_fd}, "<stdin>", false);
    pail_interpret_all(in, parser);
}

static void read_input(PailInterpreter *in, const char *file)
{
    const PailSceneReader *reader = in->reader;
    in->reporter.where = PAIL_NOWHERE;
    if (strcmp(file, "-") == 0) {
        read_standard_input(in);
        return;
    }
    g_autofree char *path = pail_files_resolve(reader->files, file);
    in->frames.scene_name = scene_name(file);
    if (reader->sink.file_read)
        reader->sink.file_read(reader->sink.user, path);
    pail_read_file(in, path, file);
}

void pail_scene_reader_run(PailSceneReader *reader)
{
    const PailJob *job = reader->job;
    PailDiagnostics *diagnostics = reader->sink.diagnostics;
    PAIL_HOLD_STRINGS_IN(reader->scene_strings);
    PailStore *store = pail_store_new(NULL);
    PailInterpreter in;
    pail_interpreter_init(&in, reader, store);
    in.settings = pail_settings_default(reader->files);
    const char *last_file = NULL;
    for (const char *const *file = job->files; file && *file && !in.reporter.stopped; file++)
        read_input(&in, last_file = *file);
    pail_interpreter_finish(&in);
    if (reader->product_count == 0 && !in.reporter.stopped && pail_diagnostics_error_count(diagnostics) == 0)
        pail_error(diagnostics, ((PailLocation){job->calls ? NULL : pail_intern(last_file), 0}),
                   job->frame_range_count > 0
                       ? "nothing to render: the scene has none of the frames asked for"
                       : "nothing to render: the input has no WorldBegin");
    pail_interpreter_clear(&in);
    pail_store_unref(store);
}

void pail_scene_reader_sweep(PailSceneReader *reader)
{
    pail_shader_library_sweep(reader->shaders);
    pail_files_forget_announcements(reader->files);
    pail_string_set_clear(reader->cached_strings);
}

const PailLightSet *pail_scene_reader_last_lights(const PailSceneReader *reader)
{
    return reader->last_world->state.attributes.lights;
}
