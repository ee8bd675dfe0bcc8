#include "instancer.hpp"

#include <pxr/imaging/hd/instancerTopologySchema.h>

namespace pail
{

namespace
{

template <typename T>
const T *element(const InstanceTable &table, const TfToken &name, size_t key, size_t index)
{
    auto found = table.primvars.find(name);
    if (found == table.primvars.end() || !found->second.at(key).IsHolding<VtArray<T>>())
        return nullptr;
    const VtArray<T> &array = found->second.at(key).UncheckedGet<VtArray<T>>();
    return index < array.size() ? &array[index] : nullptr;
}

Keys<GfMatrix4d> transform_of(const InstanceTable &table, size_t index)
{
    size_t key_count = 1;
    for (const auto &[name, keys] : table.primvars)
        key_count = std::max(key_count, keys.size());
    Keys<GfMatrix4d> keys(key_count, GfMatrix4d(1));
    for (size_t key = 0; key < key_count; key++) {
        if (auto *matrix = element<GfMatrix4d>(table, HdInstancerTokens->instanceTransforms, key, index))
            keys[key] = *matrix;
        if (auto *scale = element<GfVec3f>(table, HdInstancerTokens->instanceScales, key, index))
            keys[key] *= GfMatrix4d().SetScale(*scale);
        if (auto *rotation = element<GfQuatf>(table, HdInstancerTokens->instanceRotations, key, index))
            keys[key] *= GfMatrix4d().SetRotate(GfQuatd(*rotation).GetNormalized());
        if (auto *offset = element<GfVec3f>(table, HdInstancerTokens->instanceTranslations, key, index))
            keys[key] *= GfMatrix4d().SetTranslate(*offset);
    }
    return keys * table.transform;
}

/* As in "/Park/Trees[12]/Oak/Leaves". */
std::string name_within(const Placement &outer, const SdfPath &origin)
{
    if (outer.levels.empty())
        return origin.GetString();
    const SdfPath &instancer = outer.levels.back().first->origin;
    std::string rest = origin.GetString();
    if (origin.HasPrefix(instancer))
        rest.erase(0, instancer.GetString().size());
    return outer.name + (rest[0] == '/' ? "" : "/") + rest;
}

bool contains(const VtTokenArray &tokens, const TfToken &token)
{
    return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

/* How many instances have a position; SIZE_MAX where they are placed in another way. */
size_t position_count(const InstanceTable &table)
{
    auto found = table.primvars.find(HdInstancerTokens->instanceTranslations);
    return found == table.primvars.end() ? SIZE_MAX : found->second[0].GetArraySize();
}

/* Hydra lists the instances of each prototype, and passes over a bad index in silence. */
void warn_of_faults(const HdRenderIndex &index, const SdfPath &id, const InstanceTable &table)
{
    auto topology =
        HdInstancerTopologySchema::GetFromParent(index.GetTerminalSceneIndex()->GetPrim(id).dataSource);
    const size_t positions = position_count(table);
    if (!topology.GetPrototypes() || positions == SIZE_MAX)
        return;
    const size_t prototypes = topology.GetPrototypes()->GetTypedValue(0).size();
    HdIntArrayVectorSchema lists = topology.GetInstanceIndices();
    size_t placed = 0, unplaced = 0;
    for (size_t i = 0; i < std::min(prototypes, lists.GetNumElements()); i++)
        for (size_t instance : lists.GetElement(i) ? lists.GetElement(i)->GetTypedValue(0) : VtIntArray())
            (instance < positions ? placed : unplaced)++;
    const char *name = table.origin.GetText();
    if (placed < positions)
        TF_WARN("%s: %zu of its %zu positions are left out, since protoIndices gives them none of its %zu "
                "prototypes",
                name, positions - placed, positions, prototypes);
    if (unplaced > 0)
        TF_WARN("%s: %zu of its instances are left out, since it has only %zu positions", name, unplaced,
                positions);
    for (auto [key, attribute] : {std::pair(HdInstancerTokens->instanceRotations, "orientations"),
                                  std::pair(HdInstancerTokens->instanceScales, "scales")}) {
        auto found = table.primvars.find(key);
        size_t count = found == table.primvars.end() ? 0 : found->second[0].GetArraySize();
        if (count > 0 && count < positions)
            TF_WARN("%s: it has only %zu %s for %zu positions", name, count, attribute, positions);
    }
}

} // namespace

std::vector<float> Placement::primvar(const TfToken &primvar_name, int width) const
{
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
        auto found = level->first->primvars.find(primvar_name);
        if (found == level->first->primvars.end())
            continue;
        const VtValue &values = found->second[0];
        std::vector<float> floats =
            to_floats(values, width, values.GetArraySize() > 1 ? level->second : 0, 1);
        if (!floats.empty())
            return floats;
    }
    return {};
}

bool Placement::has_category(const TfToken &category) const
{
    return std::any_of(levels.begin(), levels.end(), [&](const auto &level) {
        const auto &[table, index] = level;
        return contains(table->categories, category) ||
               (index < table->instance_categories.size() &&
                contains(table->instance_categories[index], category));
    });
}

void Instancer::Sync(HdSceneDelegate *delegate, HdRenderParam *, HdDirtyBits *bits)
{
    _UpdateInstancer(delegate, bits);
    std::lock_guard guard(lock);
    table = nullptr;
}

std::shared_ptr<const InstanceTable> Instancer::table_for(Shutter shutter)
{
    std::lock_guard guard(lock);
    if (table && shutter == table_shutter)
        return table;
    HdSceneDelegate *delegate = GetDelegate();
    const HdRenderIndex &index = delegate->GetRenderIndex();
    auto made = std::make_shared<InstanceTable>();
    made->origin = origin_of(index, GetId());
    VtValue locations = find_value(index, GetId(), "instancerTopology/instanceLocations");
    for (const SdfPath &location : locations.GetWithDefault<VtArray<SdfPath>>())
        made->locations.push_back(origin_of(index, location));
    made->transform = sample_transform(delegate, GetId(), shutter, true);
    for (HdInterpolation interpolation : {HdInterpolationConstant, HdInterpolationInstance})
        for (const HdPrimvarDescriptor &primvar : delegate->GetPrimvarDescriptors(GetId(), interpolation))
            made->primvars[primvar.name] = sample_primvar(delegate, GetId(), primvar.name, shutter);
    made->categories = delegate->GetCategories(GetId());
    made->instance_categories = delegate->GetInstanceCategories(GetId());
    warn_of_faults(index, GetId(), *made);
    table_shutter = shutter;
    return table = made;
}

std::vector<Placement> Instancer::expand(HdSceneDelegate *delegate, Shutter shutter, const SdfPath &prototype,
                                         const SdfPath &id)
{
    auto *instancer =
        static_cast<Instancer *>(id.IsEmpty() ? nullptr : delegate->GetRenderIndex().GetInstancer(id));
    if (!instancer)
        return {Placement{{GfMatrix4d(1)}, "", {}}};
    std::shared_ptr<const InstanceTable> table = instancer->table_for(shutter);
    const VtIntArray indices =
        delegate->GetVisible(id) ? delegate->GetInstanceIndices(id, prototype) : VtIntArray();
    const size_t positions = position_count(*table);
    std::vector<Placement> placements;
    for (const Placement &outer : expand(delegate, shutter, id, instancer->GetParentId())) {
        for (size_t index : indices) {
            if (index >= positions)
                continue;
            std::string name = index < table->locations.size()
                                   ? name_within(outer, table->locations[index])
                                   : name_within(outer, table->origin) + "[" + std::to_string(index) + "]";
            placements.push_back({transform_of(*table, index) * outer.transform, name, outer.levels});
            placements.back().levels.emplace_back(table, index);
        }
    }
    return placements;
}

std::vector<Placement> Instancer::place(HdSceneDelegate *delegate, const Scene &scene, const SdfPath &prim,
                                        const SdfPath &instancer, const Keys<GfMatrix4d> &transform)
{
    if (!instancer.IsEmpty())
        _SyncInstancerAndParents(delegate->GetRenderIndex(), instancer);
    std::vector<Placement> placements = expand(delegate, scene.shutter, prim, instancer);
    SdfPath origin = origin_of(delegate->GetRenderIndex(), prim);
    for (Placement &placement : placements) {
        placement.transform = transform * placement.transform;
        for (GfMatrix4d &key : placement.transform)
            key = thicken(key);
        placement.name = name_within(placement, origin);
    }
    return placements;
}

} // namespace pail
