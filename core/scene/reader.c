/* Reads a job's files, in order, as one stream of requests. */
#include "scene/parameters.h"

#include <string.h>

PailSceneReader *pail_scene_reader_new(const PailJob *job, const PailSceneSink *sink)
{
    PailSceneReader *reader = g_new0(PailSceneReader, 1);
    reader->job = job;
    reader->sink = *sink;
    reader->files = pail_files_new(job, &reader->sink);
    reader->shaders = pail_shader_library_new(&reader->sink);
    reader->rules = pail_rules_new();
    reader->store = pail_store_new(NULL);
    reader->told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pail_child_program_free);
    g_mutex_init(&reader->lock);
    g_mutex_init(&reader->program_lock);
    pail_declare_standard(&reader->standard_names, reader->store);
    return reader;
}

void pail_scene_reader_free(PailSceneReader *reader)
{
    g_hash_table_unref(reader->programs);
    g_hash_table_unref(reader->told);
    g_hash_table_unref(reader->rules);
    pail_names_clear(&reader->standard_names);
    pail_store_unref(reader->store);
    pail_shader_library_free(reader->shaders);
    pail_files_free(reader->files);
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
    return g_intern_string(name);
}

static void read_input(PailInterpreter *in, const char *file)
{
    const PailSceneReader *reader = in->reader;
    in->where = PAIL_NOWHERE;
    if (strcmp(file, "-") == 0) {
        in->scene_name = "ri";
        g_autoptr(PailRibParser) parser =
            pail_interpreter_parser(in, (PailRibSource){.fd = reader->job->input_fd}, "<stdin>", false);
        pail_interpret_all(in, parser);
        return;
    }
    g_autofree char *path = pail_files_resolve(reader->files, file);
    in->scene_name = scene_name(file);
    if (reader->sink.file_read)
        reader->sink.file_read(reader->sink.user, path);
    pail_read_file(in, path, file);
}

bool pail_reader_is_cancelled(const PailSceneReader *reader)
{
    return reader->sink.cancelled && atomic_load(reader->sink.cancelled);
}

void pail_scene_read(PailSceneReader *reader, PailRereading *rereading)
{
    const PailJob *job = reader->job;
    PailStore *store = pail_store_new(NULL);
    PailInterpreter in;
    pail_interpreter_init(&in, reader, store);
    in.settings = pail_settings_default(reader->files);
    in.rereading = rereading;
    const char *last_file = NULL;
    for (const char *const *file = job->files; file && *file && !in.stopped; file++)
        read_input(&in, last_file = *file);
    pail_interpreter_finish(&in);
    if (in.product_count == 0 && !in.stopped && pail_diagnostics_error_count(reader->sink.diagnostics) == 0)
        pail_error(reader->sink.diagnostics, ((PailLocation){g_intern_string(last_file), 0}),
                   job->frame_range_count > 0
                       ? "nothing to render: the scene has none of the frames asked for"
                       : "nothing to render: the input has no WorldBegin");
    pail_interpreter_clear(&in);
    pail_store_unref(store);
}

void pail_scene_reader_run(PailSceneReader *reader)
{
    pail_scene_read(reader, NULL);
}
