/* The translation of Hydra's prims into the records of pail/scene.h, in two steps.
 *
 * Hydra calls each changed prim's Sync(), from several threads and while a picture may be rendering. That
 * only keeps what it is given. Later commit() turns what is stale into definitions, on one thread, and hands
 * them to a target: the retained scene of a viewport, or the RIB of a stage. */
#pragma once

#include "values.hpp"

namespace pail
{

class Field;
class Geometry;
class Light;
class Material;
struct Look;

class Target
{
  public:
    virtual ~Target() = default;
    /* Adds a record if `handle` is 0, and else replaces it. Returns its handle, or 0 with an error. */
    virtual PailHandle put(PailRecordKind kind, PailHandle handle, const void *definition,
                           GError **error) = 0;
    virtual void remove(PailHandle handle) = 0;
    virtual void report(PailSeverity severity, const std::string &message) = 0;
};

/* A prim's records of one kind. Writing them again reuses their handles. */
struct Records {
    PailRecordKind kind;
    std::vector<PailHandle> handles = {};
    size_t written = 0;
};

/* Which prims are drawn, and how. */
struct Selection {
    TfTokenVector render_tags;
    HdRprimCollection collection;
    bool culls_backs = false;

    bool operator==(const Selection &other) const
    {
        return render_tags == other.render_tags && collection == other.collection &&
               culls_backs == other.culls_backs;
    }
};

struct Settings {
    int samples = 64, bounces = 8;
    bool denoise = false, motion_blur = true, depth_of_field = true, shows_domes = true;
    unsigned outputs = 0;
    VtTokenArray binding_purposes; /* those that come before the usual order */

    auto tied() const
    {
        return std::tie(samples, bounces, denoise, motion_blur, depth_of_field, shows_domes, outputs,
                        binding_purposes);
    }
};

/* A camera, in Hydra's conventions. */
struct View {
    Keys<GfMatrix4d> camera_to_world = {GfMatrix4d(1)};
    GfMatrix4d projection = GfMatrix4d(1);
    GfVec2i size = GfVec2i(0); /* 0 for no camera */
    GfRange1f clipping;
    GfVec3f lens = GfVec3f(0); /* f-stop, focal length and distance */
    float gain = 1;

    auto tied() const
    {
        return std::tie(camera_to_world, projection, size, clipping, lens, gain);
    }
};

/* A prim's materials, by the purpose of their binding. */
using Bindings = std::map<TfToken, SdfPath>;

struct Pick {
    int prim = -1, instance = -1;
};

class Scene : public HdRenderParam
{
  public:
    /* Generated shaders, and textures from packages, go to `folder`. */
    Scene(Target &target, std::string folder) : target(target), folder(std::move(folder))
    {
    }

    std::set<Geometry *> geometry;
    std::set<Light *> lights;
    std::map<SdfPath, Material *> materials;
    std::map<SdfPath, Field *> fields;
    std::unordered_map<float, Pick> picks; /* by pail_scene_object_id() */

    Shutter shutter;
    Keys<GfMatrix4d> root = {GfMatrix4d(1)}; /* applies to everything, last */
    Selection selection;
    Settings settings;
    View view;
    std::atomic<bool> changed = true; /* since the last commit */

    /* Call it just after Hydra's sync, since a new shutter samples all prims again. */
    void use_shutter(HdRenderIndex &index, Shutter wanted);
    void use(const Selection &wanted_selection, const Settings &wanted_settings, const View &wanted_view);
    void commit();
    /* The target has lost all its records. */
    void start_over();

    /* ---- For prims */

    /* Returns the handle of the next of `records`; or 0, after an error that names `prim`. */
    PailHandle put(Records &records, const void *definition, const std::string &prim);
    /* Those that were not written again are removed at the end of the commit. */
    void trim(Records &records);
    /* That of the first material that has a preview surface, or else the display colour. */
    std::shared_ptr<const Look> look_of(const Bindings &bindings);
    bool links_changed = false, fields_changed = false;

    /* Each message is given once. */
    void warn(const std::string &prim, const std::string &message);
    void fail(const std::string &prim, const std::string &message);

    /* These return a file's path; or "", after an error that names `prim`. */
    std::string locate(const SdfAssetPath &asset, const std::string &prim);
    std::string store(std::string_view bytes, const std::string &stem, const std::string &extension,
                      const std::string &prim);

  private:
    Target &target;
    std::string folder;
    Records camera = {PAIL_RECORD_CAMERA}, options = {PAIL_RECORD_OPTIONS};
    bool view_is_stale = true, selection_is_stale = true, options_are_stale = true;
    std::vector<PailHandle> dropped;
    std::shared_ptr<const Look> display_look;
    std::set<std::string> told;
    std::map<std::string, std::string> extracted;

    void report(PailSeverity severity, const std::string &message);
    void commit_options();
};

} // namespace pail
