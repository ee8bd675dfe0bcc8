/* Pail's instances are not nested, so a prim gets a flat list of the places that its instancers give it. */
#pragma once

#include "scene.hpp"

namespace pail
{

/* What an instancer has for all its instances. It never changes, so placements can share it. */
struct InstanceTable {
    SdfPath origin;
    std::vector<SdfPath> locations; /* where each instance is a prim of its own */
    Keys<GfMatrix4d> transform;
    std::map<TfToken, Keys<VtValue>> primvars;
    VtTokenArray categories;
    std::vector<VtTokenArray> instance_categories;
};

struct Placement {
    Keys<GfMatrix4d> transform;
    std::string name;
    /* From the outermost instancer inward. */
    std::vector<std::pair<std::shared_ptr<const InstanceTable>, size_t>> levels;

    /* The innermost instancer's value, or nothing. */
    std::vector<float> primvar(const TfToken &name, int width) const;
    bool has_category(const TfToken &category) const;
};

class Instancer : public HdInstancer
{
  public:
    using HdInstancer::HdInstancer;

    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits) override;

    /* In the order of Hydra's instance ids. `prim` has that transform, and may have no instancer. */
    static std::vector<Placement> place(HdSceneDelegate *delegate, const Scene &scene, const SdfPath &prim,
                                        const SdfPath &instancer, const Keys<GfMatrix4d> &transform);

  private:
    std::mutex lock;
    std::shared_ptr<const InstanceTable> table; /* null until it is needed again */
    Shutter table_shutter;

    std::shared_ptr<const InstanceTable> table_for(Shutter shutter);
    static std::vector<Placement> expand(HdSceneDelegate *delegate, Shutter shutter, const SdfPath &prototype,
                                         const SdfPath &id);
};

} // namespace pail
