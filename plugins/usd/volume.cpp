#include "volume.hpp"

namespace pail
{

namespace
{

/* USD has no preview material for volumes, so primvars stand in for one. */
Look make_look()
{
    Look look;
    look.interior.name = "principledvolume";
    look.readers = {{HdTokens->displayColor, "scattercolor", 3, GfVec3f(0.5f)},
                    {TfToken("pail:density"), "density", 1, GfVec3f(1)},
                    {TfToken("pail:anisotropy"), "anisotropy", 1, GfVec3f(0)},
                    {TfToken("pail:blackbody"), "blackbody", 1, GfVec3f(0)},
                    {TfToken("pail:temperature"), "temperature", 1, GfVec3f(1000)}};
    for (const PrimvarReader &reader : look.readers) {
        if (reader.width == 3)
            look.interior.set(reader.parameter, reader.fallback);
        else
            look.interior.set(reader.parameter, reader.fallback[0]);
    }
    look.interior.set("temperaturegrid", "");
    return look;
}

} // namespace

HdDirtyBits Field::GetInitialDirtyBitsMask() const
{
    return HdChangeTracker::AllDirty;
}

void Field::Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits)
{
    const HdRenderIndex &index = delegate->GetRenderIndex();
    grid = {find_value(index, GetId(), "volumeField/filePath").GetWithDefault<SdfAssetPath>(),
            to_text(find_value(index, GetId(), "volumeField/fieldName")), delegate->GetTransform(GetId())};
    Scene &scene = *static_cast<Scene *>(param);
    scene.changed = scene.fields_changed = true;
    *bits = HdChangeTracker::Clean;
}

std::optional<Volume> resolve_volume(Scene &scene, const VolumeSource &source, const std::string &prim)
{
    std::map<std::string, Field::Grid> grids;
    for (const HdVolumeFieldDescriptor &field : source.fields) {
        if (scene.fields.count(field.fieldId))
            grids[field.fieldName] = scene.fields[field.fieldId]->grid;
        else
            scene.warn(prim, "the field \"" + field.fieldName.GetString() +
                                 "\" is no OpenVDBAsset, and is left out");
    }
    auto density = grids.size() == 1 ? grids.begin() : grids.find("density");
    if (density == grids.end()) {
        scene.warn(prim, "it has no field \"density\", and is left out");
        return std::nullopt;
    }
    std::string file = scene.locate(density->second.file, prim);
    if (file.empty())
        return std::nullopt;
    Look look = make_look();
    for (const auto &[name, grid] : grids) {
        std::string role = name == density->first ? "density" : name;
        if (role != "density" && role != "color" && role != "temperature")
            scene.warn(prim, "the field \"" + name + "\" is not read");
        else if (grid.file.GetResolvedPath() != density->second.file.GetResolvedPath())
            scene.warn(prim,
                       "the field \"" + name + "\" is left out, since it is not in the file of the density");
        else
            look.interior.set(role + "grid", grid.name.empty() ? name : grid.name);
    }
    return Volume{file, density->second.transform * source.transform.GetInverse(),
                  std::make_shared<Look>(look)};
}

} // namespace pail
