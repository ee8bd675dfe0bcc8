/* The other end is pail_render/convert.py. It fills a new folder among the RIB's textures, and leaves there a
 * report: entries that each end with a zero byte, and start with "read", "warning", "error" or "rib" and a
 * space. */
#include "read/blender.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "model/files.h"

#define PYTHON_SCRIPT                                                                                        \
    "import sys\n"                                                                                           \
    "addon, folder, *rest = sys.argv[sys.argv.index('--') + 1:]\n"                                           \
    "sys.path.insert(0, addon)\n"                                                                            \
    "import pail_render.convert\n"                                                                           \
    "pail_render.convert.main(folder, *rest)\n"

static char *find_addon(void)
{
    static const char *const places[] = {ADDON_FROM_PROGRAM, "../blender"};
    g_autofree char *folder = import_program_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], "pail_render.zip", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void end_with_parent(G_GNUC_UNUSED void *user)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* The file's scripts and drivers stay off, and so do the user's add-ons and preferences, which could allow
 * them. */
static bool run_blender(const char *blender, const char *addon, const char *folder, const char *path,
                        const ImportOptions *options, GError **error)
{
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *size = g_strdup_printf("%dx%d", options->size[0], options->size[1]);
    g_autoptr(GString) frames = g_string_new("");
    for (guint i = 0; i < options->frames->len; i++)
        g_string_append_printf(frames, "%d ", g_array_index(options->frames, int, i));
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_set_child_setup(launcher, end_with_parent, NULL, NULL);
    g_subprocess_launcher_setenv(launcher, "TMPDIR", folder, true);
    /* The add-on has pail draw the maps of worlds and lights. It is installed beside this program. */
    g_autofree char *own = import_program_folder();
    g_autofree char *programs = g_strdup_printf("%s:%s/../../core/tools", own, own);
    g_autofree char *search_path = g_strjoin(":", programs, g_getenv("PATH"), NULL);
    g_subprocess_launcher_setenv(launcher, "PATH", search_path, true);
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawn(
        launcher, error, blender, "--background", "--factory-startup", "--disable-autoexec", "-noaudio",
        "--python-exit-code", "1", "--python-expr", PYTHON_SCRIPT, "--", addon, folder, whole_path,
        options->picture, size, frames->str, NULL);
    return process && g_subprocess_wait_check(process, NULL, error);
}

/* The scene's own copy is of no more use. */
static bool append_rib(FILE *rib, const char *path, GError **error)
{
    g_autoptr(GMappedFile) scene = g_mapped_file_new(path, false, error);
    if (scene)
        fwrite(g_mapped_file_get_contents(scene), 1, g_mapped_file_get_length(scene), rib);
    g_remove(path);
    return scene != NULL;
}

static bool read_report(FILE *rib, const char *folder, const ImportListener *listener, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "report", NULL), *report = NULL;
    gsize size = 0;
    bool ok = g_file_get_contents(path, &report, &size, error);
    g_remove(path);
    for (const char *entry = report; ok && entry < report + size; entry += strlen(entry) + 1) {
        const char *text = entry + strcspn(entry, " ") + (strchr(entry, ' ') != NULL);
        if (g_str_has_prefix(entry, "read "))
            listener->file_read(listener->user, text);
        else if (g_str_has_prefix(entry, "warning "))
            listener->warning(listener->user, text);
        else
            ok =
                g_str_has_prefix(entry, "rib ") ? append_rib(rib, text, error) : pail_fail(error, "%s", text);
    }
    return ok;
}

bool import_convert_blend(FILE *rib, const char *path, const ImportOptions *options,
                          const ImportListener *listener, GError **error)
{
    const char *chosen = g_getenv("PAIL_BLENDER");
    g_autofree char *blender = g_find_program_in_path(chosen && *chosen ? chosen : "blender");
    g_autofree char *addon = find_addon();
    if (access(path, R_OK) != 0)
        return pail_fail(error, "cannot read the model: %s", g_strerror(errno));
    if (!blender)
        return pail_fail(error, "a .blend file needs Blender: put it on PATH, or name it in PAIL_BLENDER");
    if (!addon)
        return pail_fail(error, "a .blend file needs Pail's add-on for Blender, which this build lacks");
    if (options->up || options->studio || options->shutter > 0)
        listener->warning(listener->user, "--up, --studio and --shutter have no effect on a .blend file");
    listener->file_read(listener->user, path);
    g_autofree char *textures = g_canonicalize_filename(options->texture_folder, NULL);
    g_autofree char *folder = g_build_filename(textures, "blender-XXXXXX", NULL);
    if (g_mkdir_with_parents(textures, 0777) != 0 || !g_mkdtemp_full(folder, 0777))
        return pail_fail(error, "cannot write its textures to \"%s\": %s", options->texture_folder,
                         g_strerror(errno));
    if (run_blender(blender, addon, folder, path, options, error))
        return read_report(rib, folder, listener, error);
    g_prefix_error(error, "Blender failed on this file, which may be damaged or from a later version: ");
    return false;
}
