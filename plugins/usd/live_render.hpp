/* A retained scene that renders on a thread of its own: a draft, and then the whole picture in rounds. All
 * calls come from the host's thread, and the scene may be changed only between stop() and start(). */
#pragma once

#include "host/temporary_folder.h"
#include "scene.hpp"

namespace pail
{

struct Pixel {
    GfVec4f color = GfVec4f(0); /* multiplied by alpha */
    GfVec3f normal = GfVec3f(0);
    float z = FLT_MAX;
    float id = 0; /* see pail_scene_object_id() */
};

struct Picture {
    GfVec2i size = GfVec2i(0);
    std::vector<Pixel> pixels; /* from the top row down */
    size_t version = 1;
};

class LiveRender : public Target
{
  public:
    enum Phase { DRAFTING, REFINING, FINISHED };

    LiveRender();
    ~LiveRender() override;

    PailHandle put(PailRecordKind kind, PailHandle handle, const void *definition, GError **error) override;
    void remove(PailHandle handle) override;
    void report(PailSeverity severity, const std::string &message) override;

    void start(bool with_draft);
    void stop();
    std::atomic<Phase> phase = FINISHED;

    /* Rendering waits while `reader` runs. */
    void read(const std::function<void(const Picture &)> &reader);
    std::vector<std::pair<PailSeverity, std::string>> take_messages();

    std::string folder; /* the path of `temporary_folder`, or "" */
    std::string fault;  /* why it cannot render at all, or "" */

  private:
    PailHost *host = pail_host_new();
    PailTemporaryFolder *temporary_folder = nullptr;
    PailRender *render = nullptr;
    std::thread thread;

    std::mutex lock; /* of the rest */
    Picture picture;
    int channel_count = 0, normal_channel = 0, id_channel = 0; /* 0 where the frame lacks one */
    std::vector<std::pair<PailSeverity, std::string>> messages;

    static void on_diagnostic(void *user, const PailDiagnostic *diagnostic);
    static bool on_frame_begin(void *user, const PailFrameInfo *frame);
    static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels);
};

} // namespace pail
