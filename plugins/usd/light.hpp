/* UsdLux lights as Pail's built-in ones. USD gives the radiance of a light's surface; Pail gives the
 * brightness of white matte before it. */
#pragma once

#include "instancer.hpp"

namespace pail
{

class Light : public HdLight
{
  public:
    Light(const TfToken &type, const SdfPath &id) : HdLight(id), type(type)
    {
    }

    HdDirtyBits GetInitialDirtyBitsMask() const override;
    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits) override;

    TfToken link, shadow_link; /* the categories that it lights, and that block it; empty for all */

    const std::string &name() const
    {
        return placements.empty() ? GetId().GetString() : placements[0].name;
    }
    const std::vector<PailHandle> &handles() const
    {
        return records.handles;
    }
    bool shines() const;
    void commit(Scene &scene, bool settings_changed);
    /* Gives up its records. */
    void release(Scene &scene);

  private:
    /* One of Pail's lights. A cylinder, or a shaped rectangle, needs several. */
    struct Emitter {
        Shader shader;
        GfMatrix4d transform;
    };

    TfToken type;
    std::map<TfToken, VtValue> parameters;
    std::vector<Placement> placements; /* none if it is invisible */
    bool is_stale = true;
    Records records = {PAIL_RECORD_LIGHT};

    VtValue parameter(const TfToken &key) const;
    float number(const TfToken &key, float fallback) const;
    bool has_file(const TfToken &key) const;
    std::string file(Scene &scene, const TfToken &key) const;
    Emitter make_emitter(const char *shader, const GfMatrix4d &transform, double factor) const;
    bool is_shaped() const;
    Emitter spot(Scene &scene, const GfMatrix4d &transform, double factor, double radius,
                 double cosine_power) const;
    Emitter sun(const GfMatrix4d &transform) const;
    Emitter sphere(Scene &scene, const GfMatrix4d &transform) const;
    Emitter dome(Scene &scene, const GfMatrix4d &transform) const;
    std::vector<Emitter> rectangle_or_disc(Scene &scene, const GfMatrix4d &transform) const;
    std::vector<Emitter> cylinder(const GfMatrix4d &transform) const;
    std::vector<Emitter> emitters(Scene &scene, const Placement &placement) const;
    void warn_of_omissions(Scene &scene) const;
};

} // namespace pail
