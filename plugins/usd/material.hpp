/* A network of UsdPreviewSurface nodes becomes a shader that calls pail/nodes/preview.sl. Its source holds
 * only the network's shape. Numbers and file names are arguments, so an edit compiles nothing, and the
 * stage's text never becomes code. */
#pragma once

#include "scene.hpp"

namespace pail
{

/* A primvar that a look reads, and the parameter of its shaders that takes it. */
struct PrimvarReader {
    TfToken primvar;
    std::string parameter;
    int width; /* 1 or 3; or 2 for the one that becomes "st" */
    GfVec3f fallback;

    bool operator==(const PrimvarReader &other) const
    {
        return primvar == other.primvar && parameter == other.parameter && width == other.width &&
               fallback == other.fallback;
    }
};

struct Look {
    Shader surface, displacement, interior;
    std::vector<PrimvarReader> readers;
};

class Material : public HdMaterial
{
  public:
    explicit Material(const SdfPath &id) : HdMaterial(id)
    {
    }

    HdDirtyBits GetInitialDirtyBitsMask() const override;
    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits) override;

    /* Null if it has no preview surface. */
    std::shared_ptr<const Look> look(Scene &scene);
    /* Says nothing if a preview surface is all that it has. */
    void warn_of_stand_in(Scene &scene, const char *stand_in);

  private:
    std::string name;
    HdMaterialNetwork2 network;
    std::string other_contexts; /* such as "mtlx" */
    std::optional<std::shared_ptr<const Look>> translated;
};

/* For what has no material: its displayColor and displayOpacity. */
std::shared_ptr<const Look> make_display_look(Scene &scene);

} // namespace pail
