/* Any of Hydra's rprims. Each part is one shape, with an instance for each placement. */
#pragma once

#include "instancer.hpp"
#include "shape.hpp"

namespace pail
{

class Geometry : public HdRprim
{
  public:
    Geometry(const TfToken &type, const SdfPath &id);

    HdDirtyBits GetInitialDirtyBitsMask() const override;
    const TfTokenVector &GetBuiltinPrimvarNames() const override;
    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits,
              const TfToken &repr) override;
    void UpdateRenderTag(HdSceneDelegate *delegate, HdRenderParam *param) override;

    /* Empty until Hydra has synced it. */
    const std::string &name() const
    {
        return source.name;
    }
    /* In the stage's world. Empty if it is not drawn. */
    GfRange3d bound(const Selection &selection) const;
    void commit(Scene &scene, bool place_again);
    /* Gives up its records. */
    void release(Scene &scene);

  protected:
    HdDirtyBits _PropagateDirtyBits(HdDirtyBits bits) const override;
    void _InitRepr(const TfToken &repr, HdDirtyBits *bits) override;

  private:
    ShapeSource source;
    std::vector<Placement> placements;
    VtTokenArray categories;
    bool double_sided = false;

    bool shape_is_stale = true, placements_are_stale = true;
    std::vector<Part> parts;
    std::vector<PailHandle> instance_materials; /* for each part, those of its placements */
    Records shapes = {PAIL_RECORD_SHAPE}, materials = {PAIL_RECORD_MATERIAL},
            instances = {PAIL_RECORD_INSTANCE};

    void sync_shape(HdSceneDelegate *delegate, Shutter shutter);
    bool is_drawn(const Selection &selection) const;
    bool has_category(const Placement &placement, const TfToken &category) const;
    std::vector<float> inherited(const Placement &placement, const PrimvarReader &reader) const;
    bool is_styled_by(const Placement &placement, const Part &part) const;
    PailHandle put_material(Scene &scene, const Part &part, const Placement &placement);
    std::vector<PailHandle> put_materials(Scene &scene);
    void put_instance(Scene &scene, const Part &part, size_t index, PailHandle material);
};

} // namespace pail
