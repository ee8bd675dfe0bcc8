#include "formats.h"

#include "model/files.h"
#include "model/memory_limit.h"
#include "read/blender.h"
#include "read/read.h"
#include "write/scene.h"

static bool is_stage(const char *path)
{
    return import_has_extension(path, ".usd") || import_has_extension(path, ".usda") ||
           import_has_extension(path, ".usdc") || import_has_extension(path, ".usdz");
}

char *import_find_other_program(const char *path)
{
    static const char *const places[] = {PLUGINS_FROM_PROGRAM, ".."};
    g_autofree char *folder = import_program_folder();
    for (size_t i = 0; is_stage(path) && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *program = g_build_filename(folder, places[i], "usd", "pail-import-usd", NULL);
        if (g_file_test(program, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&program);
    }
    return NULL;
}

bool import_write_file(FILE *rib, const char *path, const ImportOptions *options,
                       const ImportListener *listener, GError **error)
{
    if (is_stage(path))
        return pail_fail(error,
                         "this Pail was built without USD; \"./run add usd\" in its source folder adds it");
    if (import_has_extension(path, ".blend"))
        return import_convert_blend(rib, path, options, listener, error);
    import_memory_limit_start(listener);
    g_autoptr(ImportModel) model = import_read(path, options, listener, error);
    return model && import_write_scene(rib, model, options, error);
}
