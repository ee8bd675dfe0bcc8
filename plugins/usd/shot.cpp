#include "shot.hpp"

namespace pail
{

namespace
{

/* The settings, and then their first product. */
using Layers = std::vector<UsdPrim>;

/* The last value that is authored. The schema's own fallbacks would give every stage 2048 by 1080 pixels. */
template <typename T> T authored(const Layers &layers, const TfToken &name, T value)
{
    for (const UsdPrim &prim : layers)
        if (UsdAttribute attribute = prim.GetAttribute(name); attribute && attribute.HasAuthoredValue())
            attribute.Get(&value);
    return value;
}

SdfPath first_target(const UsdPrim &prim, const TfToken &name)
{
    SdfPathVector targets;
    if (UsdRelationship relationship = prim.GetRelationship(name))
        relationship.GetForwardedTargets(&targets);
    return targets.empty() ? SdfPath() : targets[0];
}

CameraUtilConformWindowPolicy to_conforming(const TfToken &policy)
{
    return policy == UsdRenderTokens->cropAperture             ? CameraUtilCrop
           : policy == UsdRenderTokens->adjustApertureWidth    ? CameraUtilMatchVertically
           : policy == UsdRenderTokens->adjustApertureHeight   ? CameraUtilMatchHorizontally
           : policy == UsdRenderTokens->adjustPixelAspectRatio ? CameraUtilDontConform
                                                               : CameraUtilFit;
}

void read_settings(const UsdPrim &settings, Shot &shot)
{
    const auto &Key = UsdRenderTokens;
    Layers layers = {settings};
    if (UsdPrim product = settings.GetStage()->GetPrimAtPath(first_target(settings, Key->products)))
        layers.push_back(product);
    shot.settings = settings.GetPath();
    for (const UsdPrim &prim : layers)
        if (SdfPath camera = first_target(prim, Key->camera); !camera.IsEmpty())
            shot.camera = camera;
    shot.size = authored(layers, Key->resolution, shot.size);
    if (float aspect = authored(layers, Key->pixelAspectRatio, 1.0f); aspect > 0 && std::isfinite(aspect))
        shot.pixel_aspect = aspect;
    shot.conforming = to_conforming(authored(layers, Key->aspectRatioConformPolicy, TfToken()));

    const VtTokenArray purposes = authored({settings}, Key->includedPurposes, VtTokenArray());
    if (!purposes.empty())
        shot.render_tags.assign(purposes.begin(), purposes.end());
    std::replace(shot.render_tags.begin(), shot.render_tags.end(), UsdGeomTokens->default_,
                 HdRenderTagTokens->geometry);

    if (authored(layers, Key->disableMotionBlur, false) || authored(layers, Key->instantaneousShutter, false))
        shot.delegate_settings[TfToken("pail:motionBlur")] = false;
    if (authored(layers, Key->disableDepthOfField, false))
        shot.delegate_settings[TfToken("pail:depthOfField")] = false;

    const GfVec4f whole(0, 0, 1, 1);
    if (authored(layers, Key->dataWindowNDC, whole) != whole)
        shot.warnings.push_back(shot.settings.GetString() +
                                ": its data window is left out; --crop renders a part of the picture");
}

} // namespace

Shot choose_shot(const UsdStageRefPtr &stage)
{
    Shot shot;
    if (UsdRenderSettings settings = UsdRenderSettings::GetStageRenderSettings(stage))
        read_settings(settings.GetPrim(), shot);
    else if (std::string path;
             stage->GetMetadata(UsdRenderTokens->renderSettingsPrimPath, &path) && !path.empty())
        shot.warnings.push_back(path + ": the stage names it, but it is no RenderSettings prim");
    for (const UsdPrim &prim : stage->Traverse())
        if (shot.camera.IsEmpty() && prim.IsA<UsdGeomCamera>())
            shot.camera = prim.GetPath();
    return shot;
}

} // namespace pail
