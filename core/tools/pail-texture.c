/* pail-texture: prepares pictures as tiled mip-maps, and says what a texture or a point cloud holds. */
#include "color/ocio.h"
#include "host/guard.h"
#include "pointcloud/cloud.h"
#include "texture/cache.h"
#include "texture/make.h"
#include "tools/printing.h"

#include <locale.h>
#include <pail/host.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char *const KIND_NAMES[] = {"texture", "latlong", "cube", "shadow", NULL};

static const char SUMMARY[] = "Commands:\n"
                              "  texture PICTURE TARGET           for texture()\n"
                              "  latlong PICTURE TARGET           a latitude-longitude environment\n"
                              "  cube PX NX PY NY PZ NZ TARGET    an environment from six faces\n"
                              "  shadow ZFILE TARGET              a shadow map\n"
                              "  info FILE...                     what each file holds";

static int fail(int status, const char *message)
{
    pail_print_line(stderr, "pail-texture: error: %s", message);
    return status;
}

static void print_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    pail_print_diagnostic("pail-texture", diagnostic);
}

static void describe_point_cloud(const char *path, PailDiagnostics *diagnostics)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PailPointCloud) cloud = pail_point_cloud_read(path, &error);
    if (!cloud) {
        pail_error(diagnostics, PAIL_NOWHERE, "cannot read the point cloud \"%s\": %s", path, error->message);
        return;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: point cloud, %d point%s", path, cloud->count, cloud->count == 1 ? "" : "s");
    PailBound bound = pail_point_cloud_bound(cloud);
    if (cloud->count > 0)
        g_string_append_printf(line, " from (%.4g %.4g %.4g) to (%.4g %.4g %.4g)", bound.min.x, bound.min.y,
                               bound.min.z, bound.max.x, bound.max.y, bound.max.z);
    for (int i = 0; i < cloud->channel_count; i++) {
        const PailCloudChannel *channel = &cloud->channels[i];
        g_string_append_printf(line, ", %s %s", pail_type_name(channel->type), channel->name);
        if (channel->width > pail_type_width(channel->type))
            g_string_append_printf(line, "[%d]", channel->width / pail_type_width(channel->type));
    }
    pail_print_line(stdout, "%s", line->str);
}

static int describe(char **paths, const char *const *plugin_folders)
{
    static const char *const alpha_notes[] = {"", ", straight alpha", ", associated alpha"};
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(print_diagnostic, NULL);
    for (; *paths; paths++) {
        if (g_str_has_suffix(*paths, ".ptc") || pail_is_point_cloud_file(*paths)) {
            describe_point_cloud(*paths, diagnostics);
            continue;
        }
        PailTextureCache *cache = pail_texture_cache_new(0, plugin_folders, diagnostics);
        const PailTexture *texture = pail_texture_open(cache, *paths, (PailTexelConversion){0}, PAIL_NOWHERE);
        if (texture) {
            const PailTextureInfo *info = pail_texture_info(texture);
            pail_print_line(stdout, "%s: %s, %dx%d, %d x %d-bit %s, wrap %s %s%s%s", *paths,
                            KIND_NAMES[info->kind], info->width, info->height, info->channel_count,
                            8 * info->type, info->type == PAIL_TEXEL_FLOAT ? "float" : "integer",
                            PAIL_WRAP_NAMES[info->wrap[0]], PAIL_WRAP_NAMES[info->wrap[1]],
                            alpha_notes[info->alpha], info->decoded ? ", decoded to linear light" : "");
        }
        pail_texture_cache_free(cache);
    }
    return pail_diagnostics_error_count(diagnostics) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int make(PailTextureRecipe *recipe, const char *command, char **files)
{
    while (KIND_NAMES[recipe->kind] && strcmp(command, KIND_NAMES[recipe->kind]) != 0)
        recipe->kind++;
    guint source_count = recipe->kind == PAIL_TEXTURE_CUBE ? 6 : 1;
    if (!KIND_NAMES[recipe->kind] || g_strv_length(files) != source_count + 1)
        return fail(EXIT_USAGE, "give a command and its files; --help lists them");
    PailTarget target = {files[source_count], .kind = PAIL_TARGET_MAP};
    if (pail_is_name_of_scene(target.name))
        return fail(EXIT_USAGE, "the target has the name of a scene or a shader; give it another");
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, false);
    for (guint i = 0; i < source_count; i++)
        pail_guard_note_read(guard, recipe->sources[i] = files[i]);
    if (!pail_guard_allows(guard, &target, NULL))
        return fail(EXIT_USAGE, "the target would replace its own source; give it another name");
    g_autoptr(GError) error = NULL;
    g_autoptr(PailOutputFile) file = pail_output_file_new(target.name, true, &error);
    g_autoptr(PailDiagnostics) diagnostics G_GNUC_UNUSED = recipe->diagnostics =
        pail_diagnostics_new(print_diagnostic, NULL);
    recipe->target = file ? pail_output_file_working_path(file) : NULL;
    if (file && pail_texture_make(recipe, &error) && pail_output_file_keep(file, &error))
        return EXIT_SUCCESS;
    g_prefix_error(&error, "cannot make \"%s\": ", target.name);
    return fail(EXIT_FAILURE, error->message);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    g_autofree char *wrap = NULL;
    g_autofree char *t_wrap = NULL;
    g_autofree char *filter = NULL;
    g_autofree char *color_space = NULL;
    g_autofree char *config = NULL;
    g_autofree char *alpha = NULL;
    double width = 1, field_of_view = 90;
    gboolean compress = FALSE, version = FALSE;
    const GOptionEntry entries[] = {
        {"wrap", 0, 0, G_OPTION_ARG_STRING, &wrap, "periodic (the default), clamp, black or mirror", "MODE"},
        {"t-wrap", 0, 0, G_OPTION_ARG_STRING, &t_wrap, "Another mode for t", "MODE"},
        {"filter", 0, 0, G_OPTION_ARG_STRING, &filter, "A pixel filter for the smaller levels (box)", "NAME"},
        {"width", 0, 0, G_OPTION_ARG_DOUBLE, &width, "The filter's width (1)", "TEXELS"},
        {"fov", 0, 0, G_OPTION_ARG_DOUBLE, &field_of_view, "The field of view of a cube's faces (90)",
         "DEGREES"},
        {"colorspace", 0, 0, G_OPTION_ARG_STRING, &color_space,
         "The picture's, as auto or srgb: store it as linear light (raw)", "NAME"},
        {"ocio", 0, 0, G_OPTION_ARG_FILENAME, &config, "The OpenColorIO config ($OCIO)", "FILE"},
        {"alpha", 0, 0, G_OPTION_ARG_STRING, &alpha, "straight or associated (as the picture has it)",
         "FORM"},
        {"compress", 0, 0, G_OPTION_ARG_NONE, &compress, "Make a smaller file that is slower to read", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND FILE...");
    g_option_context_set_summary(context, SUMMARY);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return fail(EXIT_USAGE, error->message);
    if (version) {
        puts("pail-texture " PAIL_VERSION);
        return EXIT_SUCCESS;
    }
    if (argc < 3)
        return fail(EXIT_USAGE, "give a command and its files; --help lists them");
    pail_ocio_choose_config(config);
    g_autoptr(PailHost) host = pail_host_new();
    if (strcmp(argv[1], "info") == 0)
        return describe(argv + 2, pail_host_folders(host));
    PailTextureRecipe recipe = {
        .wrap = {wrap, t_wrap ? t_wrap : wrap},
        .filter = filter,
        .filter_width = {(float)width, (float)width},
        .field_of_view = (float)field_of_view,
        .color_space = color_space,
        .alpha = alpha,
        .plugin_folders = pail_host_folders(host),
        .threads = (int)g_get_num_processors(),
        .compress = compress,
    };
    return make(&recipe, argv[1], argv + 2);
}
