#include "live_render.hpp"

namespace pail
{

namespace
{

constexpr int DEPTH_CHANNEL = 4;

template <typename Def>
PailHandle put_with(PailHandle (*add)(PailScene *, const Def *, GError **),
                    bool (*set)(PailScene *, PailHandle, const Def *, GError **), PailScene *scene,
                    PailHandle handle, const void *definition, GError **error)
{
    const Def *def = static_cast<const Def *>(definition);
    return !handle ? add(scene, def, error) : set(scene, handle, def, error) ? handle : 0;
}

int find_channel(const PailFrameInfo *frame, const char *name)
{
    for (int i = 0; i < frame->channel_count; i++)
        if (g_str_equal(frame->channel_names[i], name))
            return i;
    return 0;
}

} // namespace

LiveRender::LiveRender()
{
    auto job = definition<PailJob>();
    job.interactive = job.progressive = true;
    auto routing = definition<PailRouting>();
    routing.skip_framebuffers = routing.skip_displays = routing.skip_statistics = true;
    auto observer = definition<PailObserver>();
    observer.diagnostic = on_diagnostic;
    observer.frame_begin = on_frame_begin;
    observer.bucket_done = on_bucket_done;
    g_autoptr(GError) error = nullptr;
    temporary_folder = pail_temporary_folder_new(&error);
    if (temporary_folder) {
        folder = temporary_folder->path;
        render = pail_render_new(host, &job, &routing, &observer, this, &error);
    }
    fault = error ? error->message : "";
}

LiveRender::~LiveRender()
{
    stop();
    pail_render_free(render);
    pail_host_free(host);
    if (temporary_folder)
        pail_temporary_folder_free(temporary_folder);
}

/* ---- The scene */

PailHandle LiveRender::put(PailRecordKind kind, PailHandle handle, const void *definition, GError **error)
{
    PailScene *scene = pail_render_scene(render);
    switch (kind) {
    case PAIL_RECORD_SHAPE:
        return put_with(pail_scene_add_shape, pail_scene_set_shape, scene, handle, definition, error);
    case PAIL_RECORD_MATERIAL:
        return put_with(pail_scene_add_material, pail_scene_set_material, scene, handle, definition, error);
    case PAIL_RECORD_INSTANCE:
        return put_with(pail_scene_add_instance, pail_scene_set_instance, scene, handle, definition, error);
    case PAIL_RECORD_LIGHT:
        return put_with(pail_scene_add_light, pail_scene_set_light, scene, handle, definition, error);
    case PAIL_RECORD_CAMERA:
        return put_with(pail_scene_add_camera, pail_scene_set_camera, scene, handle, definition, error);
    default:
        return pail_scene_set_options(scene, static_cast<const PailOptionsDef *>(definition), error);
    }
}

void LiveRender::remove(PailHandle handle)
{
    g_autoptr(GError) error = nullptr;
    if (!pail_scene_remove(pail_render_scene(render), handle, &error))
        report(PAIL_SEVERITY_ERROR, error->message);
}

/* ---- Rendering */

void LiveRender::start(bool with_draft)
{
    phase = with_draft ? DRAFTING : REFINING;
    thread = std::thread([this, with_draft] {
        if (with_draft)
            pail_scene_render(pail_render_scene(render), true);
        phase = REFINING;
        pail_scene_render(pail_render_scene(render), false);
        phase = FINISHED;
    });
}

void LiveRender::stop()
{
    if (!thread.joinable())
        return;
    pail_render_cancel(render);
    thread.join();
    pail_render_resume(render);
}

bool LiveRender::on_frame_begin(void *user, const PailFrameInfo *frame)
{
    auto *self = static_cast<LiveRender *>(user);
    std::lock_guard guard(self->lock);
    self->picture.size = GfVec2i(frame->width, frame->height);
    self->picture.pixels.resize(size_t(frame->width) * frame->height);
    self->channel_count = frame->channel_count;
    self->normal_channel = find_channel(frame, "normal.x");
    self->id_channel = find_channel(frame, "CryptoObject00.r");
    return true;
}

void LiveRender::on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    auto *self = static_cast<LiveRender *>(user);
    std::lock_guard guard(self->lock);
    Picture &picture = self->picture;
    for (int y = record->rect.y0; y < record->rect.y1; y++)
        for (int x = record->rect.x0; x < record->rect.x1; x++, pixels += self->channel_count)
            picture.pixels[size_t(y) * picture.size[0] + x] = {
                GfVec4f(pixels), self->normal_channel ? GfVec3f(pixels + self->normal_channel) : GfVec3f(0),
                pixels[DEPTH_CHANNEL], self->id_channel ? pixels[self->id_channel] : 0};
    picture.version++;
}

void LiveRender::read(const std::function<void(const Picture &)> &reader)
{
    std::lock_guard guard(lock);
    reader(picture);
}

/* ---- Messages */

void LiveRender::report(PailSeverity severity, const std::string &message)
{
    std::lock_guard guard(lock);
    messages.emplace_back(severity, message);
}

void LiveRender::on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    static_cast<LiveRender *>(user)->report(diagnostic->severity, diagnostic->message);
}

std::vector<std::pair<PailSeverity, std::string>> LiveRender::take_messages()
{
    std::lock_guard guard(lock);
    return std::exchange(messages, {});
}

} // namespace pail
