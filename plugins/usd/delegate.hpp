/* What Hydra sees of the translation. A viewport and the converter of stages each add a render pass. */
#pragma once

#include "scene.hpp"

namespace pail
{

class Delegate : public HdRenderDelegate
{
  public:
    Delegate(Target &target, const std::string &folder, const HdRenderSettingsMap &given);

    const TfTokenVector &GetSupportedRprimTypes() const override;
    const TfTokenVector &GetSupportedSprimTypes() const override;
    const TfTokenVector &GetSupportedBprimTypes() const override;
    HdRenderParam *GetRenderParam() const override;
    HdResourceRegistrySharedPtr GetResourceRegistry() const override;
    HdRenderSettingDescriptorList GetRenderSettingDescriptors() const override;
    TfTokenVector GetRenderSettingsNamespaces() const override;
    HdInstancer *CreateInstancer(HdSceneDelegate *delegate, const SdfPath &id) override;
    void DestroyInstancer(HdInstancer *instancer) override;
    HdRprim *CreateRprim(const TfToken &type, const SdfPath &id) override;
    void DestroyRprim(HdRprim *prim) override;
    HdSprim *CreateSprim(const TfToken &type, const SdfPath &id) override;
    HdSprim *CreateFallbackSprim(const TfToken &type) override;
    void DestroySprim(HdSprim *prim) override;
    HdBprim *CreateBprim(const TfToken &type, const SdfPath &id) override;
    HdBprim *CreateFallbackBprim(const TfToken &type) override;
    void DestroyBprim(HdBprim *prim) override;
    void CommitResources(HdChangeTracker *tracker) override;

    /* The host's, with those of the active RenderSettings prim over them. */
    Settings settings(const HdRenderIndex &index) const;

    mutable Scene scene;

  private:
    HdResourceRegistrySharedPtr registry = std::make_shared<HdResourceRegistry>();
};

/* Turns what the translation does not know, such as cones, skins and collections, into what it does. */
HdSceneIndexBaseRefPtr simplify_scene(const HdSceneIndexBaseRefPtr &input);

} // namespace pail
