#include "tools/plugin_list.h"

#include <stdio.h>

#include "color/ocio_plugin.h"
#include "denoise/denoiser.h"
#include "geometry/subdivider.h"
#include "texture/image_plugin.h"
#include "volume/vdb_stream.h"

typedef struct {
    const char *name; /* of its option in meson_options.txt */
    const char *file, *description;
    /* Where a part lies that is not among the plugins, from the folder of pail. */
    const char *built_folder, *installed_folder;
} OptionalPart;

static const OptionalPart optional_parts[] = {
    {"viewer", "pail-view", "The viewer, with GTK 4", "../../gui", "."},
    {"exr", "d_exr.so", "OpenEXR output", NULL, NULL},
    {"subdiv", PAIL_SUBDIVIDER_FILE, "Subdivision surfaces, with OpenSubdiv", NULL, NULL},
    {"images", PAIL_IMAGE_PLUGIN_FILE, "Textures other than TIFF, with OpenImageIO", NULL, NULL},
    {"ocio", PAIL_OCIO_PLUGIN_FILE, "OpenColorIO configs", NULL, NULL},
    {"vdb", PAIL_VDB_PROGRAM, "OpenVDB volumes", NULL, NULL},
    {"embree", "pail-accelerator-embree.so", "The Embree accelerator", NULL, NULL},
    {"denoise", PAIL_DENOISER_PLUGIN_FILE, "Open Image Denoise", NULL, NULL},
    {"import", "pail-import", "Model files, such as glTF and .blend", NULL, NULL},
    {"blender", "pail_render.zip", "The Blender add-on", "../../plugins/blender", ADDON_FROM_PROGRAM},
    {"usd", "pail-import-usd", "USD stages and the Hydra delegate", "../../plugins/usd",
     PLUGINS_FROM_PROGRAM "/usd"},
};

typedef struct {
    const char *const *plugin_folders;
    const char *program_folder;
    bool is_installed;
} Layout;

static char *find_file(const char *base, const char *folder, const char *name)
{
    g_autofree char *relative = g_build_filename(folder, name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, base);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static char *find_part(const Layout *layout, const OptionalPart *part)
{
    const char *own_folder = layout->is_installed ? part->installed_folder : part->built_folder;
    if (own_folder)
        return find_file(layout->program_folder, own_folder, part->file);
    char *path = NULL;
    for (const char *const *folder = layout->plugin_folders; *folder && !path; folder++)
        path = find_file(NULL, *folder, part->file);
    return path;
}

/* The first library that the file needs and the system lacks, or NULL. Unlike loading it, this serves for
 * programs too. */
static char *find_lost_library(const char *path)
{
    const char *command[] = {"ldd", path, NULL};
    g_autofree char *output = NULL;
    g_autoptr(GRegex) lost = g_regex_new("(\\S+) => not found", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool is_lost =
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                     NULL, &output, NULL, NULL, NULL) &&
        g_regex_match(lost, output, 0, &match);
    return is_lost ? g_match_info_fetch(match, 1) : NULL;
}

/* Returns whether the part is there and can run. */
static bool print_part(const Layout *layout, const OptionalPart *part)
{
    g_autofree char *path = find_part(layout, part);
    g_autofree char *lost = path ? find_lost_library(path) : NULL;
    bool is_usable = path && !lost;
    printf("%-8s  %-8s  %s", is_usable ? "optional" : "missing", part->name, part->description);
    if (is_usable)
        printf(" (%s)\n", path);
    else if (lost)
        printf(", whose library %s is gone: ./run add %s\n", lost, part->name);
    else
        printf(": ./run add %s\n", part->name);
    return is_usable;
}

static void print_optional_parts(const PailHost *host)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *build_mark = g_build_filename(folder, "../host/uninstalled-plugin-folders", NULL);
    Layout layout = {pail_host_folders(host), program ? folder : NULL,
                     !g_file_test(build_mark, G_FILE_TEST_EXISTS)};
    bool is_complete = true;
    for (size_t i = 0; i < G_N_ELEMENTS(optional_parts); i++)
        is_complete &= print_part(&layout, &optional_parts[i]);
    if (is_complete)
        return;
    puts(
        layout.is_installed
            ? "\nTo get a missing part, run its command in a copy of Pail's source. Then install again from\n"
              "there with \"./run install PREFIX\", or with \"./run deb\", whose package leaves out usd."
            : "\nTo get a missing part, run its command in Pail's source folder.");
}

void pail_print_plugin_list(PailHost *host)
{
    static const char *const kinds[] = {"renderer", "display", "reader"};
    int count = 0;
    const PailPluginInfo *plugins = pail_host_plugins(host, &count);
    for (int i = 0; i < count; i++)
        printf("%-8s  %-8s  %s (%s)\n", kinds[plugins[i].kind], plugins[i].name, plugins[i].description,
               plugins[i].path);
    print_optional_parts(host);
}
