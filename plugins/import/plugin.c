/* A renderer for model files: it converts the first file to RIB in a temporary folder, and leaves everything
 * else to a session of the RIB renderer. */
#include <pail/host.h>
#include <string.h>

#include "converter.h"
#include "host/temporary_folder.h"

struct PailSession {
    ImportConverter converter;
    PailTemporaryFolder *folder;
    const char *model;
    GStrv files;
    PailJob job; /* with the RIB in place of the model */
    const PailRenderer *rib;
    PailSession *inner;
};

/* ---- The observer. The temporary files mean nothing to the user, so it never names them. */

static bool is_temporary(const PailSession *session, const char *path)
{
    return path && g_str_has_prefix(path, session->folder->path);
}

#define RELAY(session, callback, ...)                                                                        \
    ((const PailSession *)(session))                                                                         \
        ->converter.observer->callback(((const PailSession *)(session))->converter.user, __VA_ARGS__)

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    const PailSession *session = user;
    PailDiagnostic of_model = {diagnostic->severity, session->model, 0, diagnostic->message};
    RELAY(user, diagnostic, is_temporary(session, diagnostic->file) ? &of_model : diagnostic);
}

static void on_file_read(void *user, const char *path)
{
    if (!is_temporary(user, path))
        RELAY(user, file_read, path);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    return RELAY(user, frame_begin, frame);
}

static void on_bucket_begin(void *user, int index, PailRect rect, int thread)
{
    RELAY(user, bucket_begin, index, rect, thread);
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    RELAY(user, bucket_done, record, pixels);
}

static void on_strip_changed(void *user, const PailStrip *strip)
{
    RELAY(user, strip_changed, strip);
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    RELAY(user, frame_end, summary);
}

static void on_file_named(void *user, const char *path)
{
    if (!is_temporary(user, path))
        RELAY(user, file_named, path);
}

static void on_file_missed(void *user, const char *path)
{
    if (!is_temporary(user, path))
        RELAY(user, file_missed, path);
}

static void on_variable_read(void *user, const char *name)
{
    RELAY(user, variable_read, name);
}

static const char *on_texture_begin(void *user, const PailTextureTarget *target)
{
    return RELAY(user, texture_begin, target);
}

static void on_texture_end(void *user, bool made)
{
    RELAY(user, texture_end, made);
}

static const PailObserver relay = {
    .size = sizeof relay,
    .diagnostic = on_diagnostic,
    .file_read = on_file_read,
    .frame_begin = on_frame_begin,
    .bucket_begin = on_bucket_begin,
    .bucket_done = on_bucket_done,
    .strip_changed = on_strip_changed,
    .frame_end = on_frame_end,
    .file_named = on_file_named,
    .texture_begin = on_texture_begin,
    .texture_end = on_texture_end,
    .file_missed = on_file_missed,
    .variable_read = on_variable_read,
};

/* ---- The session */

static void session_close(PailSession *session)
{
    if (session->inner)
        session->rib->close(session->inner);
    g_clear_pointer(&session->folder, pail_temporary_folder_free);
    g_object_unref(session->converter.cancellable);
    g_strfreev(session->files);
    g_free(session);
}

static PailSession *session_open(const PailJob *job, const PailObserver *observer, void *user)
{
    PailSession *session = g_new0(PailSession, 1);
    session->converter = (ImportConverter){job, observer, user, g_cancellable_new()};
    session->model = job->files[0];
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(GError) error = NULL;
    session->rib = pail_host_find_renderer(host, "-", &error);
    session->folder = session->rib ? pail_temporary_folder_new(&error) : NULL;
    if (!session->folder) {
        observer->diagnostic(user, &(PailDiagnostic){PAIL_SEVERITY_ERROR, session->model, 0, error->message});
        session_close(session);
        return NULL;
    }
    session->files = g_strdupv((char **)job->files);
    g_free(session->files[0]);
    session->files[0] = g_build_filename(session->folder->path, "model.rib", NULL);
    memcpy(&session->job, job, MIN(job->size, sizeof *job));
    session->job.size = sizeof *job;
    session->job.files = (const char *const *)session->files;
    session->inner = session->rib->open(&session->job, &relay, session);
    return session;
}

static const char *const extensions[] = {".obj",   ".gltf", ".glb",  ".ply",  ".stl",  ".fbx", ".dae",
                                         ".blend", ".usd",  ".usda", ".usdc", ".usdz", NULL};

/* The files after the model are read as RIB. */
static bool has_one_model(const PailSession *session)
{
    for (char **file = session->files + 1; *file; file++) {
        g_autofree char *name = g_ascii_strdown(*file, -1);
        const char *dot = strrchr(name, '.');
        if (dot && g_strv_contains(extensions, dot)) {
            RELAY(session, diagnostic,
                  &(PailDiagnostic){PAIL_SEVERITY_ERROR, *file, 0,
                                    "a scene holds one model; render each on its own"});
            return false;
        }
    }
    return true;
}

static void session_render(PailSession *session)
{
    if (has_one_model(session) && import_convert(&session->converter, session->model, session->files[0]))
        session->rib->render(session->inner);
}

static void session_cancel(PailSession *session)
{
    g_cancellable_cancel(session->converter.cancellable);
    session->rib->cancel(session->inner);
}

static void session_resume(PailSession *session)
{
    g_cancellable_reset(session->converter.cancellable);
    session->rib->resume(session->inner);
}

static const PailInspection *session_inspect(PailSession *session, PailRect rect)
{
    return session->rib->inspect(session->inner, rect);
}

static const PailPixelDetail *session_inspect_pixel(PailSession *session, int x, int y)
{
    return session->rib->inspect_pixel(session->inner, x, y);
}

static const PailLightInfo *session_list_lights(PailSession *session, int *count)
{
    *count = 0;
    return session->rib->list_lights ? session->rib->list_lights(session->inner, count) : NULL;
}

static void session_edit(PailSession *session, const char *name, const char *text, bool draft)
{
    if (session->rib->edit)
        session->rib->edit(session->inner, name, text, draft);
}

static void session_revise(PailSession *session, const char *name, const char *text)
{
    if (session->rib->revise)
        session->rib->revise(session->inner, name, text);
}

static const char *session_change(PailSession *session, PailSceneChange *change)
{
    return session->inner ? session->rib->change(session->inner, change) : "the model has not been read";
}

static const PailShotInfo *session_describe_shot(PailSession *session)
{
    return session->rib->describe_shot(session->inner);
}

static const PailObjectInfo *const *session_list_objects(PailSession *session, int *count)
{
    return session->rib->list_objects(session->inner, count);
}

static bool session_probe(PailSession *session, const PailProbeRay *rays, int count, PailProbeHit hit,
                          void *user)
{
    return session->rib->probe(session->inner, rays, count, hit, user);
}

PAIL_EXPORT const PailRenderer pail_renderer = {
    .abi_version = PAIL_RENDERER_ABI_VERSION,
    .size = sizeof(PailRenderer),
    .name = "import",
    .description = "Model files (OBJ, glTF, PLY, STL, FBX, Collada, USD, Blender), through pail-import",
    .extensions = extensions,
    .features = PAIL_FEATURE_OVERLAP | PAIL_FEATURE_OCCLUSION | PAIL_FEATURE_RAYS,
    .open = session_open,
    .render = session_render,
    .cancel = session_cancel,
    .resume = session_resume,
    .close = session_close,
    .inspect = session_inspect,
    .inspect_pixel = session_inspect_pixel,
    .list_lights = session_list_lights,
    .edit = session_edit,
    .revise = session_revise,
    .change = session_change,
    .describe_shot = session_describe_shot,
    .list_objects = session_list_objects,
    .probe = session_probe,
};
