#include "light.hpp"

namespace pail
{

namespace
{

/* A tube of eight sides is within 6% as wide as the cylinder, from any side. */
constexpr int TUBE_SIDES = 8;
constexpr double MAX_SPOTS_IN_ROW = 8;

const auto &Key = HdLightTokens;
const TfToken TREAT_AS_POINT("treatAsPoint"), CAMERA_VISIBILITY("cameraVisibility");

double length(const GfMatrix4d &transform, int axis)
{
    return transform.GetRow3(axis).GetLength();
}

void face_down_z(Shader &shader)
{
    shader.set("to", GfVec3f(0, 0, -1), PAIL_TYPE_POINT);
}

} // namespace

HdDirtyBits Light::GetInitialDirtyBitsMask() const
{
    return AllDirty;
}

void Light::Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits)
{
    Scene &scene = *static_cast<Scene *>(param);
    const SdfPath &id = GetId();
    TfTokenVector keys = Key->allTokens;
    keys.insert(keys.end(), {TREAT_AS_POINT, CAMERA_VISIBILITY, HdTokens->filters, HdTokens->lightLink,
                             HdTokens->shadowLink});
    for (const TfToken &key : keys)
        parameters[key] = delegate->GetLightParamValue(id, key);
    _UpdateInstancer(delegate, bits);
    placements.clear();
    if (delegate->GetVisible(id))
        placements = Instancer::place(delegate, scene, id, GetInstancerId(), {delegate->GetTransform(id)});
    scene.changed = is_stale = true;
    *bits = Clean;
}

VtValue Light::parameter(const TfToken &key) const
{
    return TfMapLookupByValue(parameters, key, VtValue());
}

float Light::number(const TfToken &key, float fallback) const
{
    return to_float(parameter(key), fallback);
}

bool Light::has_file(const TfToken &key) const
{
    return !parameter(key).GetWithDefault<SdfAssetPath>().GetAssetPath().empty();
}

std::string Light::file(Scene &scene, const TfToken &key) const
{
    if (!has_file(key))
        return "";
    SdfAssetPath asset = parameter(key).Get<SdfAssetPath>();
    /* The lights that a host adds come unresolved. */
    if (asset.GetResolvedPath().empty() && g_path_is_absolute(asset.GetAssetPath().c_str()))
        asset = SdfAssetPath(asset.GetAssetPath(), asset.GetAssetPath());
    return scene.locate(asset, name());
}

bool Light::shines() const
{
    return !placements.empty() && number(Key->intensity, 1) > 0 && type != HdPrimTypeTokens->meshLight &&
           type != HdPrimTypeTokens->pluginLight;
}

/* ---- Shapes. With `normalize`, USD divides the radiance by the light's area in the world. */

Light::Emitter Light::make_emitter(const char *shader, const GfMatrix4d &transform, double factor) const
{
    GfVec3f color = parameter(Key->color).GetWithDefault(GfVec3f(1));
    if (number(Key->enableColorTemperature, 0) != 0)
        color = GfCompMult(color, UsdLuxBlackbodyTemperatureAsRgb(number(Key->colorTemperature, 6500)));
    Emitter emitter = {{shader, {}}, rigid(transform)};
    emitter.shader.set("intensity", factor * number(Key->intensity, 1) * std::exp2(number(Key->exposure, 0)));
    emitter.shader.set("lightcolor", color);
    emitter.shader.set("shadows", number(Key->shadowEnable, 1) != 0);
    emitter.shader.set("shadowsubset", to_text(parameter(HdTokens->shadowLink)));
    emitter.shader.set("diffuserays", number(Key->diffuse, 1) > 0);
    emitter.shader.set("glossyrays", number(Key->specular, 1) > 0);
    return emitter;
}

Light::Emitter Light::sun(const GfMatrix4d &transform) const
{
    double angle = GfDegreesToRadians(std::clamp(number(Key->angle, 0.53f), 0.0f, 180.0f));
    bool gives_irradiance = angle == 0 || number(Key->normalize, 0) != 0;
    Emitter emitter =
        make_emitter("sun", transform, gives_irradiance ? 1 / M_PI : GfSqr(std::sin(angle / 2)));
    face_down_z(emitter.shader);
    emitter.shader.set("angle", angle);
    return emitter;
}

bool Light::is_shaped() const
{
    float widest = type == HdPrimTypeTokens->sphereLight ? 180 : 90;
    return number(Key->shapingConeAngle, 180) < widest || number(Key->shapingFocus, 0) > 0 ||
           has_file(Key->shapingIesFile);
}

Light::Emitter Light::spot(Scene &scene, const GfMatrix4d &transform, double factor, double radius,
                           double cosine_power) const
{
    Emitter emitter = make_emitter("spot", transform, factor);
    double cone = GfDegreesToRadians(std::clamp(number(Key->shapingConeAngle, 180), 0.0f, 180.0f));
    face_down_z(emitter.shader);
    emitter.shader.set("radius", radius);
    emitter.shader.set("coneangle", cone);
    emitter.shader.set("conedeltaangle", cone * std::clamp(number(Key->shapingConeSoftness, 0), 0.0f, 1.0f));
    emitter.shader.set("beamdistribution", cosine_power + std::max(number(Key->shapingFocus, 0), 0.0f));
    emitter.shader.set("profile", file(scene, Key->shapingIesFile));
    return emitter;
}

Light::Emitter Light::sphere(Scene &scene, const GfMatrix4d &transform) const
{
    double radius = std::abs(number(Key->radius, 0.5f) * std::cbrt(transform.GetDeterminant3()));
    double factor = number(Key->normalize, 0) != 0 ? 1 / (4 * M_PI) : radius * radius;
    radius = number(TREAT_AS_POINT, 0) != 0 ? 0 : radius;
    if (is_shaped())
        return spot(scene, transform, factor, radius, 0);
    Emitter emitter = make_emitter("bulb", transform, factor);
    emitter.shader.set("radius", radius);
    return emitter;
}

/* One that is shaped becomes a row of spots with its area, whose light is the same from afar. */
std::vector<Light::Emitter> Light::rectangle_or_disc(Scene &scene, const GfMatrix4d &transform) const
{
    bool is_disc = type == HdPrimTypeTokens->diskLight;
    double diameter = 2 * number(Key->radius, 0.5f);
    double width = std::abs(is_disc ? diameter : number(Key->width, 1)) * length(transform, 0);
    double height = std::abs(is_disc ? diameter : number(Key->height, 1)) * length(transform, 1);
    double area = width * height * (is_disc ? M_PI / 4 : 1);
    double factor = number(Key->normalize, 0) != 0 && area > 0 ? 1 / area : 1;
    if (!(area > 0))
        return {};
    if (is_shaped()) {
        const double count = std::min(std::round(std::max(width / height, height / width)), MAX_SPOTS_IN_ROW);
        const GfVec3d along = width > height ? GfVec3d(width, 0, 0) : GfVec3d(0, height, 0);
        const double squared_radius = area / count / M_PI;
        std::vector<Emitter> row;
        for (int i = 0; i < count; i++) {
            GfMatrix4d place = GfMatrix4d().SetTranslate(along * ((i + 0.5) / count - 0.5));
            row.push_back(
                spot(scene, place * rigid(transform), factor * squared_radius, std::sqrt(squared_radius), 1));
        }
        return row;
    }
    Emitter emitter = make_emitter(is_disc ? "disc" : "rectangle", transform, factor);
    face_down_z(emitter.shader);
    emitter.shader.set("width", width);
    emitter.shader.set("height", height);
    emitter.shader.set("map", file(scene, Key->textureFile));
    return {emitter};
}

/* Rectangles round x, with the cylinder's area. */
std::vector<Light::Emitter> Light::cylinder(const GfMatrix4d &transform) const
{
    double extent = std::abs(number(Key->length, 1)) * length(transform, 0);
    double side = 2 * M_PI / TUBE_SIDES * std::abs(number(Key->radius, 0.5f)) *
                  std::sqrt(length(transform, 1) * length(transform, 2));
    double area = TUBE_SIDES * side * extent, apothem = side / 2 / std::tan(M_PI / TUBE_SIDES);
    std::vector<Emitter> sides;
    for (int i = 0; i < TUBE_SIDES && area > 0; i++) {
        GfMatrix4d place = GfMatrix4d().SetTranslate(GfVec3d(0, 0, -apothem)) *
                           GfMatrix4d().SetRotate(GfRotation(GfVec3d::XAxis(), 360.0 * i / TUBE_SIDES));
        Emitter &emitter = sides.emplace_back(make_emitter("rectangle", place * rigid(transform),
                                                           number(Key->normalize, 0) != 0 ? 1 / area : 1));
        face_down_z(emitter.shader);
        emitter.shader.set("width", extent);
        emitter.shader.set("height", side);
    }
    return sides;
}

/* USD's map has +y at its top and +z in its middle; Pail's has +z and +x there. */
Light::Emitter Light::dome(Scene &scene, const GfMatrix4d &transform) const
{
    const GfMatrix4d from_map(0, 0, 1, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    Emitter emitter = make_emitter("dome", transform, 1);
    emitter.transform = from_map * parameter(Key->domeOffset).GetWithDefault(GfMatrix4d(1)) * transform;
    emitter.shader.set("map", file(scene, Key->textureFile));
    emitter.shader.set("visible", scene.settings.shows_domes && number(CAMERA_VISIBILITY, 1) != 0);
    return emitter;
}

std::vector<Light::Emitter> Light::emitters(Scene &scene, const Placement &placement) const
{
    GfMatrix4d transform = placement.transform[0] * scene.root[0];
    if (!shines() || transform.GetDeterminant3() == 0)
        return {};
    if (type == HdPrimTypeTokens->cylinderLight)
        return cylinder(transform);
    if (type == HdPrimTypeTokens->rectLight || type == HdPrimTypeTokens->diskLight)
        return rectangle_or_disc(scene, transform);
    return {type == HdPrimTypeTokens->distantLight ? sun(transform)
            : type == HdPrimTypeTokens->domeLight  ? dome(scene, transform)
                                                   : sphere(scene, transform)};
}

/* ---- Commit */

void Light::warn_of_omissions(Scene &scene) const
{
    const bool is_dome = type == HdPrimTypeTokens->domeLight;
    const std::string format = to_text(parameter(Key->textureFormat), "latlong");
    auto is_partial = [&](const TfToken &key) { return number(key, 1) > 0 && number(key, 1) != 1; };
    const std::pair<bool, const char *> omissions[] = {
        {type == HdPrimTypeTokens->meshLight || type == HdPrimTypeTokens->pluginLight, "this kind of light"},
        {number(Key->intensity, 1) < 0, "a negative intensity"},
        {is_partial(Key->diffuse) || is_partial(Key->specular),
         "diffuse and specular multipliers other than 0 and 1"},
        {!is_dome && is_shaped() && has_file(Key->textureFile), "a texture on a shaped light"},
        {is_dome && format != "latlong" && format != "automatic", "a map that is not latlong"},
        {(is_dome || type == HdPrimTypeTokens->distantLight || type == HdPrimTypeTokens->cylinderLight) &&
             is_shaped(),
         "shaping on this kind of light"},
        {parameter(Key->shapingFocusTint).GetWithDefault(GfVec3f(0)) != GfVec3f(0), "a tint of the focus"},
        {number(Key->shapingIesAngleScale, 0) != 0, "a scale of the profile's angles"},
        {parameter(Key->shadowColor).GetWithDefault(GfVec3f(0)) != GfVec3f(0) ||
             number(Key->shadowDistance, -1) >= 0,
         "the colour and distance of shadows"},
        {!parameter(HdTokens->filters).GetWithDefault<SdfPathVector>().empty(), "light filters"}};
    for (auto [applies, what] : omissions)
        if (applies && !placements.empty())
            scene.warn(name(), std::string("Pail does not support ") + what);
}

void Light::commit(Scene &scene, bool settings_changed)
{
    if (!std::exchange(is_stale, false) && !(settings_changed && type == HdPrimTypeTokens->domeLight))
        return;
    warn_of_omissions(scene);
    const std::vector<PailHandle> before = records.handles;
    for (const Placement &placement : placements) {
        std::vector<Emitter> all = emitters(scene, placement);
        for (size_t i = 0; i < all.size(); i++) {
            ShaderView shader(all[i].shader);
            std::vector<float> transform = to_floats(Keys<GfMatrix4d>{all[i].transform});
            std::string emitter_name =
                placement.name + (all.size() > 1 ? "/part" + std::to_string(i + 1) : "");
            auto def = definition<PailLightDef>();
            def.shader = shader.def;
            def.transform = transform.data();
            def.name = emitter_name.c_str();
            scene.put(records, &def, name());
        }
    }
    scene.trim(records);
    TfToken lit(to_text(parameter(HdTokens->lightLink))), blocking(to_text(parameter(HdTokens->shadowLink)));
    scene.links_changed |= lit != link || blocking != shadow_link || before != records.handles;
    link = lit;
    shadow_link = blocking;
}

void Light::release(Scene &scene)
{
    scene.trim(records);
    scene.changed = scene.links_changed = is_stale = true;
}

} // namespace pail
