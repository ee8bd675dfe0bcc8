#include "light.hpp"

#include "material.hpp"

namespace pail
{

namespace
{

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
    mark_stale(scene);
    *bits = Clean;
}

void Light::mark_stale(Scene &scene)
{
    scene.changed = is_stale = true;
    if (type == HdPrimTypeTokens->domeLight)
        scene.options_are_stale = true;
}

VtValue Light::parameter(const TfToken &key) const
{
    return TfMapLookupByValue(parameters, key, VtValue());
}

float Light::number(const TfToken &key, float fallback) const
{
    return to_float(parameter(key), fallback);
}

std::string Light::file(Scene &scene, const TfToken &key) const
{
    SdfAssetPath asset = parameter(key).GetWithDefault<SdfAssetPath>();
    if (asset.GetAssetPath().empty())
        return "";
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

bool Light::casts_shadows() const
{
    return shines() && number(Key->shadowEnable, 1) != 0;
}

/* ---- Shapes. With `normalize`, USD divides the radiance by the light's area in the world. */

Light::Lamp Light::begin(const char *shader, const GfMatrix4d &transform, double factor) const
{
    GfVec3f color = parameter(Key->color).GetWithDefault(GfVec3f(1));
    if (number(Key->enableColorTemperature, 0) != 0)
        color = GfCompMult(color, UsdLuxBlackbodyTemperatureAsRgb(number(Key->colorTemperature, 6500)));
    Lamp lamp = {{shader, {}}, rigid(transform)};
    lamp.shader.set("intensity", factor * number(Key->intensity, 1) * std::exp2(number(Key->exposure, 0)));
    lamp.shader.set("lightcolor", color);
    lamp.shader.set("shadows", casts_shadows());
    return lamp;
}

Light::Lamp Light::sun(const GfMatrix4d &transform) const
{
    double angle = GfDegreesToRadians(std::clamp(number(Key->angle, 0.53f), 0.0f, 180.0f));
    bool gives_irradiance = angle == 0 || number(Key->normalize, 0) != 0;
    Lamp lamp = begin("sun", transform, gives_irradiance ? 1 / M_PI : GfSqr(std::sin(angle / 2)));
    face_down_z(lamp.shader);
    lamp.shader.set("angle", angle);
    return lamp;
}

bool Light::is_shaped() const
{
    float widest = type == HdPrimTypeTokens->sphereLight ? 180 : 90;
    return number(Key->shapingConeAngle, 180) < widest || number(Key->shapingFocus, 0) > 0 ||
           !parameter(Key->shapingIesFile).GetWithDefault<SdfAssetPath>().GetAssetPath().empty();
}

Light::Lamp Light::spot(Scene &scene, const GfMatrix4d &transform, double factor, double radius,
                        double cosine_power) const
{
    Lamp lamp = begin("spot", transform, factor);
    double cone = GfDegreesToRadians(std::clamp(number(Key->shapingConeAngle, 180), 0.0f, 180.0f));
    face_down_z(lamp.shader);
    lamp.shader.set("radius", radius);
    lamp.shader.set("coneangle", cone);
    lamp.shader.set("conedeltaangle", cone * std::clamp(number(Key->shapingConeSoftness, 0), 0.0f, 1.0f));
    lamp.shader.set("beamdistribution", cosine_power + std::max(number(Key->shapingFocus, 0), 0.0f));
    lamp.shader.set("profile", file(scene, Key->shapingIesFile));
    return lamp;
}

Light::Lamp Light::ball(Scene &scene, const GfMatrix4d &transform) const
{
    double radius = std::abs(number(Key->radius, 0.5f) * std::cbrt(transform.GetDeterminant3()));
    double factor = number(Key->normalize, 0) != 0 ? 1 / (4 * M_PI) : radius * radius;
    radius = number(TREAT_AS_POINT, 0) != 0 ? 0 : radius;
    if (is_shaped())
        return spot(scene, transform, factor, radius, 0);
    Lamp lamp = begin("bulb", transform, factor);
    lamp.shader.set("radius", radius);
    return lamp;
}

/* One that is shaped becomes a spot of its size, whose light is the same from afar. */
Light::Lamp Light::panel(Scene &scene, const GfMatrix4d &transform) const
{
    bool is_disc = type == HdPrimTypeTokens->diskLight;
    double diameter = 2 * number(Key->radius, 0.5f);
    double width = std::abs(is_disc ? diameter : number(Key->width, 1)) * length(transform, 0);
    double height = std::abs(is_disc ? diameter : number(Key->height, 1)) * length(transform, 1);
    double area = width * height * (is_disc ? M_PI / 4 : 1);
    double factor = number(Key->normalize, 0) != 0 && area > 0 ? 1 / area : 1;
    if (is_shaped())
        return spot(scene, transform, factor * area / M_PI, std::sqrt(area / M_PI), 1);
    Lamp lamp = begin(is_disc ? "disc" : "rectangle", transform, factor);
    face_down_z(lamp.shader);
    lamp.shader.set("width", width);
    lamp.shader.set("height", height);
    return lamp;
}

/* Four rectangles round x, with the cylinder's area. */
std::vector<Light::Lamp> Light::tube(const GfMatrix4d &transform) const
{
    double extent = std::abs(number(Key->length, 1)) * length(transform, 0);
    double side = M_PI / 2 * std::abs(number(Key->radius, 0.5f)) *
                  std::sqrt(length(transform, 1) * length(transform, 2));
    double area = 4 * side * extent;
    std::vector<Lamp> sides;
    for (int turn = 0; turn < 360 && area > 0; turn += 90) {
        GfMatrix4d place = GfMatrix4d().SetTranslate(GfVec3d(0, 0, -side / 2)) *
                           GfMatrix4d().SetRotate(GfRotation(GfVec3d::XAxis(), turn));
        Lamp &lamp = sides.emplace_back(
            begin("rectangle", place * rigid(transform), number(Key->normalize, 0) != 0 ? 1 / area : 1));
        face_down_z(lamp.shader);
        lamp.shader.set("width", extent);
        lamp.shader.set("height", side);
    }
    return sides;
}

/* USD's map has +y at its top and +z in its middle; Pail's has +z and +x there. */
Light::Lamp Light::dome(Scene &scene, const GfMatrix4d &transform) const
{
    const GfMatrix4d from_map(0, 0, 1, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    Lamp lamp = begin("dome", transform, 1);
    lamp.transform = from_map * parameter(Key->domeOffset).GetWithDefault(GfMatrix4d(1)) * transform;
    lamp.shader.set("map", file(scene, Key->textureFile));
    return lamp;
}

std::vector<Light::Lamp> Light::lamps(Scene &scene, const Placement &placement) const
{
    GfMatrix4d transform = placement.transform[0] * scene.root[0];
    if (!shines() || transform.GetDeterminant3() == 0)
        return {};
    if (type == HdPrimTypeTokens->cylinderLight)
        return tube(transform);
    return {type == HdPrimTypeTokens->distantLight  ? sun(transform)
            : type == HdPrimTypeTokens->domeLight   ? dome(scene, transform)
            : type == HdPrimTypeTokens->sphereLight ? ball(scene, transform)
                                                    : panel(scene, transform)};
}

/* ---- Commit */

void Light::warn_of_omissions(Scene &scene) const
{
    const bool is_dome = type == HdPrimTypeTokens->domeLight;
    const std::string format = to_text(parameter(Key->textureFormat), "latlong");
    const std::pair<bool, const char *> omissions[] = {
        {type == HdPrimTypeTokens->meshLight || type == HdPrimTypeTokens->pluginLight, "this kind of light"},
        {number(Key->diffuse, 1) != 1 || number(Key->specular, 1) != 1, "diffuse and specular multipliers"},
        {!is_dome && !parameter(Key->textureFile).GetWithDefault<SdfAssetPath>().GetAssetPath().empty(),
         "a texture on a panel"},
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

void Light::commit(Scene &scene)
{
    if (!std::exchange(is_stale, false))
        return;
    warn_of_omissions(scene);
    const std::vector<PailHandle> before = records.handles;
    for (const Placement &placement : placements) {
        std::vector<Lamp> all = lamps(scene, placement);
        for (size_t i = 0; i < all.size(); i++) {
            ShaderView shader(all[i].shader);
            std::vector<float> transform = to_floats(Keys<GfMatrix4d>{all[i].transform});
            std::string lamp_name = placement.name + (all.size() > 1 ? "/side" + std::to_string(i + 1) : "");
            auto def = definition<PailLightDef>();
            def.shader = shader.def;
            def.transform = transform.data();
            def.name = lamp_name.c_str();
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
    scene.links_changed = true;
    mark_stale(scene);
}

Shader make_backdrop(Scene &scene, const std::vector<Light *> &lights)
{
    Shader backdrop;
    std::vector<std::string> terms;
    for (const Light *light : lights) {
        if (light->type != HdPrimTypeTokens->domeLight || !light->shines() ||
            light->number(CAMERA_VISIBILITY, 1) == 0)
            continue;
        for (Light::Lamp &lamp : light->lamps(scene, light->placements[0])) {
            std::string dome = "dome" + std::to_string(terms.size()) + "_";
            std::map<std::string, Argument> &arguments = lamp.shader.arguments;
            backdrop.set(dome + "color", GfVec3f(arguments["lightcolor"].floats.data()) *
                                             arguments["intensity"].floats[0] * scene.view.gain);
            backdrop.set(dome + "map", arguments["map"].text);
            for (int row = 0; row < 3; row++)
                backdrop.set(dome + "xyz"[row], GfVec3f(lamp.transform.GetInverse().GetRow3(row)));
            terms.push_back(TfStringReplace(
                "@color * node_dome_map(@map, \"auto\", node_view_direction(), @x, @y, @z)", "@", dome));
        }
    }
    if (!terms.empty())
        save_shader(scene, backdrop, "imager", "    node_backdrop(" + TfStringJoin(terms, " + ") + ");\n",
                    "the domes");
    return backdrop;
}

} // namespace pail
