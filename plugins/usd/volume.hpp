/* A UsdVol volume is the box round the OpenVDB file of its density, filled with principledvolume. */
#pragma once

#include "material.hpp"

namespace pail
{

/* One grid of one file. It is a prim of its own, and may change while its volume does not. */
class Field : public HdBprim
{
  public:
    struct Grid {
        SdfAssetPath file;
        std::string name;
        GfMatrix4d transform;
    };

    explicit Field(const SdfPath &id) : HdBprim(id)
    {
    }

    HdDirtyBits GetInitialDirtyBitsMask() const override;
    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits) override;

    Grid grid;
};

/* As Hydra gave it. */
struct VolumeSource {
    HdVolumeFieldDescriptorVector fields;
    GfMatrix4d transform = GfMatrix4d(1);
    GfRange3d extent;
};

struct Volume {
    std::string file;
    GfMatrix4d to_object; /* from the file's space */
    std::shared_ptr<const Look> look;
};

/* None after a message that names `prim`. */
std::optional<Volume> resolve_volume(Scene &scene, const VolumeSource &source, const std::string &prim);

} // namespace pail
