#include "delegate.hpp"

#include "buffer.hpp"
#include "camera.hpp"
#include "geometry.hpp"
#include "light.hpp"

namespace pail
{

namespace
{

const auto &Type = HdPrimTypeTokens;
const TfToken OPENVDB_ASSET("openvdbAsset");
const TfToken SAMPLES("pail:samples"), BOUNCES("pail:bounces"), DENOISE("pail:denoise"),
    MOTION_BLUR("pail:motionBlur"), DEPTH_OF_FIELD("pail:depthOfField");

} // namespace

Delegate::Delegate(Target &target, const std::string &folder, const HdRenderSettingsMap &given)
    : HdRenderDelegate(given), scene(target, folder)
{
    _PopulateDefaultSettings(Delegate::GetRenderSettingDescriptors());
}

/* Some types are here only to be named in a warning. */
const TfTokenVector &Delegate::GetSupportedRprimTypes() const
{
    static const TfTokenVector types = {Type->mesh, Type->basisCurves, Type->points, Type->sphere,
                                        Type->volume};
    return types;
}

const TfTokenVector &Delegate::GetSupportedSprimTypes() const
{
    static const TfTokenVector types = {
        Type->camera,    Type->material,      Type->distantLight, Type->sphereLight, Type->rectLight,
        Type->diskLight, Type->cylinderLight, Type->domeLight,    Type->meshLight,   Type->pluginLight};
    return types;
}

const TfTokenVector &Delegate::GetSupportedBprimTypes() const
{
    static const TfTokenVector types = {Type->renderBuffer, OPENVDB_ASSET};
    return types;
}

HdRenderParam *Delegate::GetRenderParam() const
{
    return &scene;
}

HdResourceRegistrySharedPtr Delegate::GetResourceRegistry() const
{
    return registry;
}

/* The render pass commits, since only it knows the camera. */
void Delegate::CommitResources(HdChangeTracker *)
{
}

/* ---- Settings */

HdRenderSettingDescriptorList Delegate::GetRenderSettingDescriptors() const
{
    const Settings usual;
    return {{"Samples for each pixel", SAMPLES, VtValue(usual.samples)},
            {"Bounces", BOUNCES, VtValue(usual.bounces)},
            {"Denoise", DENOISE, VtValue(usual.denoise)},
            {"Motion blur", MOTION_BLUR, VtValue(usual.motion_blur)},
            {"Depth of field", DEPTH_OF_FIELD, VtValue(usual.depth_of_field)}};
}

TfTokenVector Delegate::GetRenderSettingsNamespaces() const
{
    return {TfToken("pail")};
}

Settings Delegate::settings(const HdRenderIndex &index) const
{
    SdfPath prim = find_value(index, SdfPath::AbsoluteRootPath(), "sceneGlobals/activeRenderSettingsPrim")
                       .GetWithDefault<SdfPath>();
    auto read = [&](const TfToken &key, auto &value, float least, float most) {
        VtValue authored =
            prim.IsEmpty() ? VtValue()
                           : find_value(index, prim, "renderSettings/namespacedSettings/" + key.GetString());
        float number = to_float(authored, to_float(GetRenderSetting(key), value));
        if (number >= least && number <= most)
            value = number;
        else
            scene.fail(key, TfStringPrintf("it is %g, and must be from %g to %g", number, least, most));
    };
    Settings settings;
    read(SAMPLES, settings.samples, 1, PAIL_MAX_PATH_SAMPLES);
    read(BOUNCES, settings.bounces, 0, PAIL_MAX_BOUNCES);
    read(DENOISE, settings.denoise, 0, 1);
    read(MOTION_BLUR, settings.motion_blur, 0, 1);
    read(DEPTH_OF_FIELD, settings.depth_of_field, 0, 1);
    read(HdRenderSettingsTokens->domeLightCameraVisibility, settings.shows_domes, 0, 1);

    if (!prim.IsEmpty())
        settings.binding_purposes =
            find_value(index, prim, "renderSettings/materialBindingPurposes").GetWithDefault<VtTokenArray>();

    auto products = prim.IsEmpty()
                        ? nullptr
                        : HdVectorDataSource::Cast(find_source(index, prim, "renderSettings/renderProducts"));
    auto product = products && products->GetNumElements() > 0
                       ? HdContainerDataSource::Cast(products->GetElement(0))
                       : nullptr;
    auto is_set = [&](const char *flag) {
        auto source = product ? HdBoolDataSource::Cast(product->Get(TfToken(flag))) : nullptr;
        return source && source->GetTypedValue(0);
    };
    settings.motion_blur &= !is_set("disableMotionBlur");
    settings.depth_of_field &= !is_set("disableDepthOfField");
    return settings;
}

/* ---- Prims */

HdInstancer *Delegate::CreateInstancer(HdSceneDelegate *delegate, const SdfPath &id)
{
    return new Instancer(delegate, id);
}

void Delegate::DestroyInstancer(HdInstancer *instancer)
{
    delete instancer;
}

HdRprim *Delegate::CreateRprim(const TfToken &type, const SdfPath &id)
{
    return *scene.geometry.insert(new Geometry(type, id)).first;
}

void Delegate::DestroyRprim(HdRprim *prim)
{
    auto *geometry = static_cast<Geometry *>(prim);
    geometry->release(scene);
    scene.geometry.erase(geometry);
    delete geometry;
}

HdSprim *Delegate::CreateSprim(const TfToken &type, const SdfPath &id)
{
    if (type == Type->camera)
        return new Camera(id);
    if (type == Type->material)
        return scene.materials[id] = new Material(id);
    return *scene.lights.insert(new Light(type, id)).first;
}

/* Nothing is drawn with one, so the scene need not know it. */
HdSprim *Delegate::CreateFallbackSprim(const TfToken &type)
{
    if (type == Type->camera)
        return new Camera(SdfPath());
    if (type == Type->material)
        return new Material(SdfPath());
    return new Light(type, SdfPath());
}

void Delegate::DestroySprim(HdSprim *prim)
{
    if (auto *light = dynamic_cast<Light *>(prim)) {
        light->release(scene);
        scene.lights.erase(light);
    } else if (dynamic_cast<Material *>(prim)) {
        scene.materials.erase(prim->GetId());
        scene.changed = true;
    }
    delete prim;
}

HdBprim *Delegate::CreateBprim(const TfToken &type, const SdfPath &id)
{
    if (type == OPENVDB_ASSET)
        return scene.fields[id] = new Field(id);
    return new Buffer(id);
}

HdBprim *Delegate::CreateFallbackBprim(const TfToken &type)
{
    if (type == OPENVDB_ASSET)
        return new Field(SdfPath());
    return new Buffer(SdfPath());
}

void Delegate::DestroyBprim(HdBprim *prim)
{
    if (scene.fields.erase(prim->GetId()))
        scene.changed = scene.fields_changed = true;
    delete prim;
}

HdSceneIndexBaseRefPtr simplify_scene(const HdSceneIndexBaseRefPtr &input)
{
    const TfToken meshed[] = {Type->cube, Type->cone, Type->cylinder, Type->capsule, Type->plane};
    std::vector<HdDataSourceBaseHandle> ways(
        std::size(meshed),
        HdRetainedTypedSampledDataSource<TfToken>::New(HdsiImplicitSurfaceSceneIndexTokens->toMesh));
    HdSceneIndexBaseRefPtr scene = HdsiImplicitSurfaceSceneIndex::New(
        input, HdRetainedContainerDataSource::New(ways.size(), meshed, ways.data()));
    scene = HdsiNurbsApproximatingSceneIndex::New(scene);
    scene = HdsiTetMeshConversionSceneIndex::New(scene);
    scene = HdsiExtComputationDependencySceneIndex::New(scene);
    scene = HdSiExtComputationPrimvarPruningSceneIndex::New(scene);
    scene = HdsiVelocityMotionResolvingSceneIndex::New(scene);
    scene = HdsiPinnedCurveExpandingSceneIndex::New(scene);
    scene = HdsiLightLinkingSceneIndex::New(scene, nullptr);
    return HdDependencyForwardingSceneIndex::New(scene);
}

} // namespace pail
