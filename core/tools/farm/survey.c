/* Each file that the scene would write is left empty in a scratch folder. The scene's own search then says
 * which of them a later Make request, or a string in a shader or its arguments, means. */
#include "tools/farm/survey.h"

#include "base/const.h"
#include "host/temporary_folder.h"
#include "ri/reader.h"
#include "scene/search.h"
#include "shading/bake.h"
#include "tools/console.h"

typedef struct {
    const PailFarmPlan *plan;
    PailGuard *guard;
    GPtrArray *steps;
    GHashTable *writers;        /* from a path to the last step that wrote it */
    GPtrArray *possible_bakers; /* the worlds that bake only if their shaders so decide as they run */
    PailDiagnostics *diagnostics;
    PailConsole console;
} Survey;

G_LOCK_DEFINE_STATIC(inputs);

static void step_free(void *data)
{
    PailFarmStep *step = data;
    g_free(step->place);
    g_ptr_array_unref(step->needs);
    g_ptr_array_unref(step->writes);
    g_clear_pointer(&step->outputs, g_array_unref);
    g_free(step);
}

static PailFarmStep *add_step(Survey *survey, PailLocation where)
{
    PailFarmStep *step = g_new0(PailFarmStep, 1);
    step->place = g_strdup_printf("%s:%d", where.file, where.line);
    step->needs = g_ptr_array_new();
    step->writes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(survey->steps, step);
    return step;
}

static void note_read(Survey *survey, PailFarmStep *step, const char *path)
{
    PailFarmStep *writer = path ? g_hash_table_lookup(survey->writers, path) : NULL;
    /* A bake names its own cloud. */
    if (writer && writer != step) {
        writer->is_read = true;
        g_ptr_array_add(step->needs, writer);
    }
}

static void note_write(Survey *survey, PailFarmStep *step, const char *path)
{
    char *copy = g_strdup(path);
    g_ptr_array_add(step->writes, copy);
    g_hash_table_insert(survey->writers, copy, step);
    g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void collect_strings(GHashTable *strings, GHashTable *shaders, const PailShaderInstance *instance)
{
    if (!instance)
        return;
    if (instance->shader && g_hash_table_add(shaders, pail_unconst(instance->shader))) {
        g_autoptr(GList) literals = pail_shader_strings(instance->shader);
        for (const GList *item = literals; item; item = item->next)
            g_hash_table_add(strings, item->data);
    }
    for (int i = 0; i < instance->arguments.count; i++) {
        const PailValue *value = &instance->arguments.items[i];
        for (int j = 0; value->type == PAIL_TYPE_STRING && j < value->count * pail_value_width(value); j++)
            g_hash_table_add(strings, pail_unconst(value->strings[j]));
    }
}

static void note_shader_reads(Survey *survey, PailFarmStep *step, const PailFrame *frame)
{
    g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL); /* they are interned */
    g_autoptr(GHashTable) shaders = g_hash_table_new(NULL, NULL);
    collect_strings(strings, shaders, frame->options.imager);
    collect_strings(strings, shaders, frame->options.medium);
    for (int i = 0; i < frame->light_count; i++)
        collect_strings(strings, shaders, &frame->lights[i].instance);
    for (int i = 0; i < frame->primitive_count; i++) {
        const PailAttributes *attributes = frame->primitives[i]->attributes;
        collect_strings(strings, shaders, attributes->surface);
        collect_strings(strings, shaders, attributes->displacement);
        collect_strings(strings, shaders, attributes->atmosphere);
        collect_strings(strings, shaders, attributes->medium);
    }
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, strings);
    for (void *name; g_hash_table_iter_next(&entries, &name, NULL);) {
        g_autofree char *path =
            pail_search_paths_find(frame->options.search_paths, PAIL_SEARCH_TEXTURE, name);
        note_read(survey, step, path);
    }
}

/* A world that only may bake stays a picture, and every later one renders it too. */
static void note_bakes(Survey *survey, PailFarmStep *step, const PailFrame *frame)
{
    g_ptr_array_extend(step->needs, survey->possible_bakers, NULL, NULL);
    g_autoptr(GArray) calls = pail_frame_find_bakes(frame, survey->diagnostics);
    bool is_unsure = false;
    for (guint i = 0; i < calls->len; i++) {
        PailBakeCall call = g_array_index(calls, PailBakeCall, i);
        bool is_sure = call.certain && call.name;
        g_autofree char *path =
            is_sure ? pail_search_paths_output(frame->options.search_paths, call.name, &(bool){false}) : NULL;
        if (is_sure)
            note_write(survey, step, path);
        step->bakes |= is_sure;
        is_unsure |= !is_sure;
    }
    if (is_unsure)
        g_ptr_array_add(survey->possible_bakers, step);
}

static void on_frame(void *user, PailFrame *frame)
{
    const PailOptions *options = &frame->options;
    PailFarmStep *step = add_step(user, frame->where);
    step->is_world = true;
    step->number = frame->number;
    step->width = frame->camera.width;
    step->height = frame->camera.height;
    step->crop = options->crop;
    step->depth_only = options->depth_only;
    step->outputs = pail_farm_outputs(&((Survey *)user)->plan->options, options->displays,
                                      options->display_count, options->channel_names);
    note_bakes(user, step, frame);
    note_shader_reads(user, step, frame);
    for (int i = 0; i < options->display_count; i++)
        if (!g_str_equal(options->displays[i].type, "null"))
            note_write(user, step, options->displays[i].name);
}

static void on_make(void *user, const PailMakeRequest *request)
{
    PailFarmStep *step = add_step(user, request->where);
    for (int i = 0; i < request->source_count; i++)
        note_read(user, step, request->sources[i]);
    note_write(user, step, request->target);
}

static void on_file(void *user, const char *path)
{
    const Survey *survey = user;
    pail_guard_note_read(survey->guard, path);
    G_LOCK(inputs);
    pail_file_stamps_add(survey->plan->inputs, path);
    G_UNLOCK(inputs);
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    if (diagnostic->severity == PAIL_SEVERITY_ERROR)
        pail_console_observer.diagnostic(&((Survey *)user)->console, diagnostic);
}

GPtrArray *pail_farm_survey(const char *scene, const PailFarmPlan *plan, PailGuard *guard, int *error_count,
                            GError **error)
{
    g_autoptr(PailTemporaryFolder) scratch = pail_temporary_folder_new(error);
    if (!scratch)
        return NULL;
    PailJob job = plan->options.job;
    job.files = (const char *const[]){scene, NULL};
    job.output_folder = scratch->path;
    job.frame_range_count = 0;

    g_autoptr(GHashTable) writers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) possible_bakers = g_ptr_array_new();
    Survey survey = {plan, guard, .steps = g_ptr_array_new_with_free_func(step_free), .writers = writers,
                     .possible_bakers = possible_bakers};
    pail_console_init(&survey.console, NULL);
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(on_diagnostic, &survey);
    survey.diagnostics = diagnostics;
    PailSceneSink sink = {.frame = on_frame,
                          .make = on_make,
                          .file_read = on_file,
                          .file_named = on_file,
                          .user = &survey,
                          .diagnostics = diagnostics};
    PailSceneReader *reader = pail_scene_reader_new(&job, &sink);
    pail_scene_reader_run(reader);
    pail_scene_reader_free(reader);
    *error_count = pail_diagnostics_error_count(diagnostics);
    return survey.steps;
}
