#include "tools/farm/outputs.h"

#include "base/const.h"

static bool is_framebuffer(const PailDisplay *display)
{
    return g_str_has_suffix(display->type, "framebuffer");
}

static char *final_name(const PailJob *job, const PailDisplay *display)
{
    g_autofree char *base = g_path_get_basename(display->name);
    /* In an output folder, the scene's own path is escaped as one file name. */
    g_autofree char *name = job->output_folder ? g_build_filename(job->output_folder, base, NULL)
                                               : g_uri_unescape_string(base, NULL);
    bool needs_extension =
        is_framebuffer(display) && !g_str_has_suffix(name, ".tif") && !g_str_has_suffix(name, ".tiff");
    return g_strconcat(name, needs_extension ? ".tif" : "", NULL);
}

static bool has_file_display(const PailDisplay *displays, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (!is_framebuffer(&displays[i]) && g_str_equal(displays[i].name, name))
            return true;
    return false;
}

static void output_clear(void *data)
{
    const PailTarget *target = &((PailFarmOutput *)data)->target;
    g_free(pail_unconst(target->name));
    g_free(pail_unconst(target->format));
    g_free(pail_unconst(target->where.file));
}

GArray *pail_farm_outputs(const PailCommandLine *options, const PailDisplay *displays, int count,
                          const char *const *channel_names)
{
    GArray *outputs = g_array_new(false, false, sizeof(PailFarmOutput));
    g_array_set_clear_func(outputs, output_clear);
    bool has_main = false;
    for (int i = 0; i < count; i++) {
        const PailDisplay *display = &displays[i];
        bool is_main = !has_main && !g_str_equal(channel_names[display->channels[0]], "z");
        has_main |= is_main;
        const char *chosen = is_main ? options->routing.output : NULL;
        const char *type = is_main && options->routing.type ? options->routing.type : display->type;
        g_autofree char *name = chosen ? g_strdup(chosen) : final_name(&options->job, display);
        if (g_str_equal(name, "/dev/null") ||
            (!chosen && (g_str_equal(type, "null") ||
                         (is_framebuffer(display) && has_file_display(displays, count, display->name)))))
            continue;
        PailFarmOutput output = {
            i, is_main, is_framebuffer(display),
            pail_target_of_display(g_steal_pointer(&name), type, display, channel_names)};
        output.target.from_scene = !chosen;
        output.target.format = g_strdup(output.target.format);
        output.target.where.file = g_strdup(display->file);
        g_array_append_val(outputs, output);
    }
    return outputs;
}

PailGuard *pail_farm_guard_new(const PailCommandLine *options)
{
    PailGuard *guard = pail_guard_new(&options->job, options->routing.overwrite);
    if (options->edits_path)
        pail_guard_note_read(guard, options->edits_path);
    return guard;
}

bool pail_farm_check_outputs(const GArray *outputs, PailGuard *guard, GError **error)
{
    for (guint i = 0; i < outputs->len; i++) {
        const PailTarget *target = &g_array_index(outputs, PailFarmOutput, i).target;
        if (!pail_guard_allows(guard, target, error)) {
            g_prefix_error(error, "cannot write \"%s\": ", target->name);
            return false;
        }
    }
    return true;
}
