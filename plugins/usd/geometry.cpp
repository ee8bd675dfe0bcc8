#include "geometry.hpp"

#include "light.hpp"

namespace pail
{

namespace
{

using Bits = HdChangeTracker;

constexpr HdDirtyBits SHAPE_BITS = Bits::DirtyPoints | Bits::DirtyPrimvar | Bits::DirtyNormals |
                                   Bits::DirtyWidths | Bits::DirtyTopology | Bits::DirtySubdivTags |
                                   Bits::DirtyMaterialId | Bits::DirtyVolumeField;
constexpr HdDirtyBits PLACEMENT_BITS = Bits::DirtyTransform | Bits::DirtyVisibility | Bits::DirtyInstancer |
                                       Bits::DirtyInstanceIndex | Bits::DirtyCategories |
                                       Bits::DirtyDoubleSided | Bits::DirtyPrimID;

bool lies_under(const SdfPath &path, const SdfPathVector &roots)
{
    return std::any_of(roots.begin(), roots.end(), [&](const SdfPath &root) { return path.HasPrefix(root); });
}

bool is_affine(const Placement &placement)
{
    return GfIsClose(placement.transform[0].GetColumn(3), GfVec4d::WAxis(), 1e-6);
}

bool is_scaled_away(const Placement &placement)
{
    return std::all_of(placement.transform.begin(), placement.transform.end(),
                       [](const GfMatrix4d &key) { return key.GetDeterminant3() == 0; });
}

Bindings find_bindings(const HdRenderIndex &index, const SdfPath &prim)
{
    Bindings bindings;
    for (const TfToken &purpose :
         {HdTokens->full, HdMaterialBindingsSchemaTokens->allPurpose, HdTokens->preview}) {
        VtValue path = find_value(index, prim, "materialBindings/" + purpose.GetString() + "/path");
        if (!path.GetWithDefault<SdfPath>().IsEmpty())
            bindings[purpose] = path.Get<SdfPath>();
    }
    return bindings;
}

/* Subsets for other uses, such as physics, inherit the mesh's bindings, and must not take faces from the
 * rest. */
std::vector<Subset> find_subsets(const HdRenderIndex &index, const SdfPath &mesh, const Bindings &of_mesh)
{
    std::vector<Subset> subsets;
    for (const SdfPath &child : index.GetTerminalSceneIndex()->GetChildPrimPaths(mesh)) {
        Bindings bindings = find_bindings(index, child);
        if (to_text(find_value(index, child, "geomSubset/type")) == "typeFaceSet" && !bindings.empty() &&
            bindings != of_mesh)
            subsets.push_back({child.GetName(), bindings,
                               find_value(index, child, "geomSubset/indices").GetWithDefault<VtIntArray>()});
    }
    return subsets;
}

} // namespace

Geometry::Geometry(const TfToken &type, const SdfPath &id) : HdRprim(id)
{
    source.type = type;
}

/* ---- Sync */

HdDirtyBits Geometry::GetInitialDirtyBitsMask() const
{
    return SHAPE_BITS | PLACEMENT_BITS | Bits::InitRepr | Bits::DirtyRenderTag;
}

const TfTokenVector &Geometry::GetBuiltinPrimvarNames() const
{
    static const TfTokenVector names = {HdTokens->points, HdTokens->normals, HdTokens->widths};
    return names;
}

HdDirtyBits Geometry::_PropagateDirtyBits(HdDirtyBits bits) const
{
    return bits;
}

/* There is one way to draw it, whatever the host's draw mode. */
void Geometry::_InitRepr(const TfToken &, HdDirtyBits *)
{
}

void Geometry::UpdateRenderTag(HdSceneDelegate *delegate, HdRenderParam *param)
{
    TfToken before = GetRenderTag();
    HdRprim::UpdateRenderTag(delegate, param);
    if (GetRenderTag() != before)
        static_cast<Scene *>(param)->changed = placements_are_stale = true;
}

void Geometry::sync_shape(HdSceneDelegate *delegate, Shutter shutter)
{
    const SdfPath &id = GetId();
    const HdRenderIndex &index = delegate->GetRenderIndex();
    source.bindings = find_bindings(index, id);
    source.is_light = bool(find_source(index, id, "light"));
    source.points = sample_primvar(delegate, id, HdTokens->points, shutter);
    source.primvars.clear();
    for (int interpolation = 0; interpolation < HdInterpolationInstance; interpolation++)
        for (const HdPrimvarDescriptor &primvar :
             delegate->GetPrimvarDescriptors(id, HdInterpolation(interpolation)))
            source.primvars[primvar.name] = {primvar.interpolation, delegate->Get(id, primvar.name)};
    if (source.type == HdPrimTypeTokens->mesh) {
        source.mesh = delegate->GetMeshTopology(id);
        source.subsets = find_subsets(index, id, source.bindings);
        source.tags = delegate->GetSubdivTags(id);
    } else if (source.type == HdPrimTypeTokens->basisCurves) {
        source.curves = delegate->GetBasisCurvesTopology(id);
    } else if (source.type == HdPrimTypeTokens->sphere) {
        source.radius = to_float(find_value(index, id, "sphere/radius"), 1);
    } else if (source.type == HdPrimTypeTokens->volume) {
        source.volume = {delegate->GetVolumeFieldDescriptors(id), delegate->GetTransform(id),
                         delegate->GetExtent(id)};
    }
    shape_is_stale = true;
}

void Geometry::Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits, const TfToken &)
{
    Scene &scene = *static_cast<Scene *>(param);
    const SdfPath &id = GetId();
    _UpdateVisibility(delegate, bits);
    _UpdateInstancer(delegate, bits);
    /* A volume's fields are placed from where it stands. */
    if (*bits & (source.type == HdPrimTypeTokens->volume ? SHAPE_BITS | Bits::DirtyTransform : SHAPE_BITS))
        sync_shape(delegate, scene.shutter);
    if (*bits & PLACEMENT_BITS) {
        placements = Instancer::place(delegate, scene, id, GetInstancerId(),
                                      sample_transform(delegate, id, scene.shutter));
        categories = delegate->GetCategories(id);
        double_sided = delegate->GetDoubleSided(id);
        source.name = placements.empty() ? id.GetString() : placements[0].name;
        placements_are_stale = true;
    }
    if (*bits & (SHAPE_BITS | PLACEMENT_BITS))
        scene.changed = true;
    *bits &= ~Bits::AllSceneDirtyBits;
}

/* ---- Commit */

bool Geometry::is_drawn(const Selection &selection) const
{
    const TfTokenVector &tags = selection.render_tags;
    return IsVisible() && !placements.empty() &&
           (tags.empty() || std::count(tags.begin(), tags.end(), GetRenderTag())) &&
           lies_under(GetId(), selection.collection.GetRootPaths()) &&
           !lies_under(GetId(), selection.collection.GetExcludePaths());
}

GfRange3d Geometry::bound(const Selection &selection) const
{
    GfRange3d own = is_drawn(selection) ? source.bound() : GfRange3d(), all;
    for (size_t i = 0; !own.IsEmpty() && i < placements.size(); i++)
        if (is_affine(placements[i]))
            all.UnionWith(GfBBox3d(own, placements[i].transform[0]).ComputeAlignedRange());
    return all;
}

bool Geometry::has_category(const Placement &placement, const TfToken &category) const
{
    return category.IsEmpty() || std::count(categories.begin(), categories.end(), category) ||
           placement.has_category(category);
}

/* An instancer's primvar, unless the prim has its own. */
std::vector<float> Geometry::inherited(const Placement &placement, const PrimvarReader &reader) const
{
    auto own = source.primvars.find(reader.primvar);
    bool has_own = own != source.primvars.end() && !to_floats(own->second.value, 1, 0, 1).empty();
    return has_own ? std::vector<float>() : placement.primvar(reader.primvar, reader.width);
}

bool Geometry::is_styled_by(const Placement &placement, const Part &part) const
{
    const std::vector<PrimvarReader> &readers = part.look->readers;
    return std::any_of(readers.begin(), readers.end(), [&](const PrimvarReader &reader) {
        return reader.width != 2 && !inherited(placement, reader).empty();
    });
}

/* A primvar that is the same all over an instance is an argument of its shaders. */
PailHandle Geometry::put_material(Scene &scene, const Part &part, const Placement &placement)
{
    Shader shaders[] = {part.look->surface, part.look->displacement, part.look->interior};
    for (const PrimvarReader &reader : part.look->readers) {
        std::vector<float> value = inherited(placement, reader);
        auto own = source.primvars.find(reader.primvar);
        if (value.empty() && own != source.primvars.end() &&
            own->second.interpolation == HdInterpolationConstant)
            value = to_floats(own->second.value, reader.width, 0, 1);
        for (Shader &shader : shaders)
            if (!value.empty() && shader.arguments.count(reader.parameter))
                shader.arguments[reader.parameter].floats = value;
    }
    ShaderView surface(shaders[0]), displacement(shaders[1]), interior(shaders[2]);
    auto def = definition<PailMaterialDef>();
    def.surface = surface.def;
    def.displacement = displacement.def;
    def.interior = interior.def;
    def.one_sided = scene.selection.culls_backs && !double_sided;
    return scene.put(materials, &def, name());
}

/* Instances share one, unless an instancer has primvars for it. */
std::vector<PailHandle> Geometry::put_materials(Scene &scene)
{
    std::vector<PailHandle> handles;
    for (const Part &part : parts) {
        PailHandle shared = 0;
        for (const Placement &placement : placements) {
            bool has_own = is_styled_by(placement, part);
            handles.push_back(has_own || !shared ? put_material(scene, part, placement) : shared);
            shared = has_own ? shared : handles.back();
        }
    }
    return handles;
}

void Geometry::put_instance(Scene &scene, const Part &part, size_t index, PailHandle material)
{
    const Placement &placement = placements[index];
    if (!is_affine(placement))
        scene.warn(name(), "it is left out, since its transform is projective or not finite");
    if (!part.shape || !is_affine(placement) || is_scaled_away(placement))
        return;
    std::vector<PailHandle> unlinked;
    std::set<std::string> shadow_links;
    for (const Light *light : scene.lights) {
        if (!has_category(placement, light->link))
            unlinked.insert(unlinked.end(), light->handles().begin(), light->handles().end());
        if (!light->shadow_link.IsEmpty() && has_category(placement, light->shadow_link))
            shadow_links.insert(light->shadow_link.GetString());
    }
    const std::string groups = TfStringJoin(shadow_links, ",");
    std::sort(unlinked.begin(), unlinked.end());

    std::string full_name = placement.name + part.suffix;
    const Keys<GfMatrix4d> to_object = {part.volume ? part.volume->to_object : GfMatrix4d(1)};
    std::vector<float> transforms = to_floats(to_object * placement.transform * scene.root);
    auto def = definition<PailInstanceDef>();
    def.shape = part.shape;
    def.material = material;
    def.transforms = transforms.data();
    def.key_count = int(placement.transform.size());
    def.name = full_name.c_str();
    def.groups = groups.c_str();
    def.inside_out =
        source.type == HdPrimTypeTokens->mesh && source.mesh.GetOrientation() == HdTokens->leftHanded;
    def.unlinked_lights = unlinked.data();
    def.unlinked_light_count = int(unlinked.size());
    if (scene.put(instances, &def, name()))
        scene.picks[pail_scene_object_id(def.name)] = {GetPrimId(),
                                                       placement.levels.empty() ? -1 : int(index)};
}

void Geometry::commit(Scene &scene, bool place_again)
{
    shape_is_stale |= scene.fields_changed && source.type == HdPrimTypeTokens->volume;
    if (!is_drawn(scene.selection)) {
        scene.trim(instances);
        placements_are_stale = true;
        return;
    }
    if (shape_is_stale)
        parts = divide_shape(scene, source);
    bool restyled = false;
    for (Part &part : parts) {
        std::shared_ptr<const Look> look = part.volume ? part.volume->look : scene.look_of(part.bindings);
        shape_is_stale |= !part.look || !(look->readers == part.look->readers);
        restyled |= std::exchange(part.look, look) != look;
    }
    const bool reshaped = std::exchange(shape_is_stale, false);
    place_again |= std::exchange(placements_are_stale, false) || reshaped;
    if (!place_again && !restyled)
        return;

    for (size_t i = 0; reshaped && i < parts.size(); i++)
        parts[i].shape = put_shape(scene, shapes, source, parts[i]);
    std::vector<PailHandle> before = std::exchange(instance_materials, put_materials(scene));
    if (place_again || instance_materials != before) {
        for (size_t i = 0; i < instance_materials.size(); i++)
            put_instance(scene, parts[i / placements.size()], i % placements.size(), instance_materials[i]);
        scene.trim(instances);
    }
    scene.trim(materials);
    if (reshaped)
        scene.trim(shapes);
}

void Geometry::release(Scene &scene)
{
    for (Records *records : {&instances, &materials, &shapes})
        scene.trim(*records);
    scene.changed = shape_is_stale = true;
}

} // namespace pail
