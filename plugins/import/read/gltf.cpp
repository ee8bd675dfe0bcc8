/* glTF's scene: nodes, with their skins, instances, cameras and lights. */
#include "read/gltf_reader.hpp"
#include "read/readers.h"

namespace gltf
{

using shell::at;
using shell::fail;
using tinygltf::Value;

const Value &extension(const tinygltf::ExtensionMap &extensions, const char *name)
{
    static const Value none;
    auto found = extensions.find(name);
    return found == extensions.end() ? none : found->second;
}

const Value &member(const Value &owner, const char *name)
{
    static const Value none;
    return owner.IsObject() ? owner.Get(name) : none;
}

void Reader::bind(const std::string &pointer, double *values, size_t count, const std::vector<double> &given)
{
    if (!given.empty() && given.size() != count)
        fail("%s has %zu numbers, not %zu", pointer.c_str(), given.size(), count);
    std::copy(given.begin(), given.end(), values);
    if (!file.document.animations.empty())
        properties.insert({pointer, {values, count}});
}

void Reader::bind(const std::string &pointer, const Value &owner, const char *name, double *values,
                  size_t count)
{
    const Value &value = member(owner, name);
    std::vector<double> given;
    if (value.IsNumber() || value.IsBool())
        given.push_back(value.IsBool() ? value.Get<bool>() : value.GetNumberAsDouble());
    for (size_t i = 0; i < value.ArrayLen(); i++)
        given.push_back(value.Get(int(i)).GetNumberAsDouble());
    bind(pointer + "/" + name, values, count, given);
}

namespace
{

template <typename Number> ImportAffine affine_of_columns(const Number *numbers)
{
    ImportAffine affine;
    for (int i = 0; i < 12; i++)
        affine.m[i / 3][i % 3] = numbers[i + i / 3];
    return affine;
}

std::vector<ImportCamera *> read_cameras(Reader &reader)
{
    std::vector<ImportCamera *> cameras;
    for (const tinygltf::Camera &source : reader.file.document.cameras) {
        ImportCamera &camera = *import_new(reader.model, ImportCamera, 1);
        std::string pointer = "/cameras/" + std::to_string(cameras.size()) + "/" + source.type;
        camera.rank = int(cameras.size());
        camera.orthographic = source.type == "orthographic";
        const auto &box = source.orthographic;
        const auto &cone = source.perspective;
        reader.bind(pointer + "/xmag", camera.half_width, box.xmag);
        reader.bind(pointer + "/ymag", camera.half_height, box.ymag);
        reader.bind(pointer + "/yfov", camera.vertical_angle, cone.yfov);
        reader.bind(pointer + "/aspectRatio", camera.aspect, cone.aspectRatio);
        reader.bind(pointer + "/znear", camera.near_clip, camera.orthographic ? box.znear : cone.znear);
        reader.bind(pointer + "/zfar", camera.far_clip, camera.orthographic ? box.zfar : cone.zfar);
        cameras.push_back(&camera);
    }
    return cameras;
}

std::vector<ImportLight *> read_lights(Reader &reader)
{
    std::vector<ImportLight *> lights;
    for (const tinygltf::Light &source : reader.file.document.lights) {
        if (source.type != "directional" && source.type != "spot" && source.type != "point")
            fail("light %zu has the unknown type \"%s\"", lights.size(), source.type.c_str());
        ImportLight &light = *import_new(reader.model, ImportLight, 1);
        light.kind = source.type == "directional" ? IMPORT_SUN
                     : source.type == "spot"      ? IMPORT_SPOT
                                                  : IMPORT_BULB;
        light.color[0] = light.color[1] = light.color[2] = light.falloff[2] = 1;
        std::string pointer = "/extensions/KHR_lights_punctual/lights/" + std::to_string(lights.size());
        reader.bind(pointer + "/color", light.color, 3, source.color);
        reader.bind(pointer + "/intensity", light.intensity, source.intensity);
        reader.bind(pointer + "/range", light.range, source.range);
        reader.bind(pointer + "/spot/innerConeAngle", light.inner_angle, source.spot.innerConeAngle);
        reader.bind(pointer + "/spot/outerConeAngle", light.outer_angle, source.spot.outerConeAngle);
        lights.push_back(&light);
    }
    reader.model->physical_lights = true;
    return lights;
}

/* ---- Nodes */

void add_node(Reader &reader, size_t index, ImportNode *parent)
{
    const tinygltf::Node &source = reader.file.document.nodes[index];
    std::string name = source.name.empty() ? "nodes[" + std::to_string(index) + "]" : source.name;
    ImportNode *node = reader.nodes[index] = import_node_new(reader.model, name.c_str(), parent);
    std::string pointer = "/nodes/" + std::to_string(index);
    reader.bind(pointer + "/translation", node->trs.translation, 3, source.translation);
    reader.bind(pointer + "/rotation", node->trs.rotation, 4, source.rotation);
    reader.bind(pointer + "/scale", node->trs.scale, 3, source.scale);
    reader.bind(pointer + "/extensions/KHR_node_visibility",
                extension(source.extensions, "KHR_node_visibility"), "visible", &node->visible);
    if (source.matrix.empty())
        return;
    if (source.matrix.size() != 16)
        fail("%s/matrix has %zu numbers, not 16", pointer.c_str(), source.matrix.size());
    node->matrix = shell::keep(reader.model, std::vector{affine_of_columns(source.matrix.data())});
}

void read_hierarchy(Reader &reader)
{
    const std::vector<tinygltf::Node> &sources = reader.file.document.nodes;
    std::vector<int> parents(sources.size(), -1);
    for (size_t i = 0; i < sources.size(); i++) {
        for (int child : sources[i].children) {
            if (at(parents, child, "node") >= 0)
                fail("node %d has two parents", child);
            parents[size_t(child)] = int(i);
        }
    }
    std::vector<size_t> order;
    for (size_t i = 0; i < sources.size(); i++)
        if (parents[i] < 0)
            order.push_back(i);
    reader.nodes.resize(sources.size());
    for (size_t i = 0; i < order.size(); i++) {
        size_t index = order[i];
        add_node(reader, index, parents[index] < 0 ? nullptr : reader.nodes[size_t(parents[index])]);
        order.insert(order.end(), sources[index].children.begin(), sources[index].children.end());
    }
    if (order.size() < sources.size())
        fail("a node is its own ancestor");
}

/* With no scene, all nodes are shown. */
void choose_scene(Reader &reader)
{
    const tinygltf::Model &document = reader.file.document;
    if (document.scenes.empty())
        return;
    if (document.scenes.size() > 1)
        import_warn(reader.model, "of its %zu scenes, only the default one is shown", document.scenes.size());
    for (ImportNode *node : reader.nodes)
        node->is_root = false;
    for (int root : at(document.scenes, std::max(document.defaultScene, 0), "scene").nodes)
        at(reader.nodes, root, "node")->is_root = true;
}

const ImportJoint *read_joints(Reader &reader, const tinygltf::Skin &skin)
{
    std::vector<float> matrices;
    if (skin.inverseBindMatrices >= 0)
        matrices = read_accessor<float>(reader.file, skin.inverseBindMatrices, 16);
    if (skin.joints.empty() || (skin.inverseBindMatrices >= 0 && matrices.size() < 16 * skin.joints.size()))
        fail("the skin \"%s\" has %zu joints and %zu matrices", skin.name.c_str(), skin.joints.size(),
             matrices.size() / 16);
    ImportJoint *joints = import_new(reader.model, ImportJoint, skin.joints.size());
    for (size_t i = 0; i < skin.joints.size(); i++)
        joints[i] = {at(reader.nodes, skin.joints[i], "node"),
                     matrices.empty() ? IMPORT_AFFINE_IDENTITY : affine_of_columns(&matrices[16 * i])};
    return joints;
}

void check_joints(const ImportNode &node)
{
    for (const ImportPart *part = node.mesh->parts; part < node.mesh->parts + node.mesh->part_count; part++)
        for (size_t i = 0; i < part->vertex_count * part->influence_count; i++)
            if (part->influences[i].weight != 0 && part->influences[i].joint >= node.joint_count)
                fail("the skin of \"%s\" has no joint %u", node.name, part->influences[i].joint);
}

void read_instances(Reader &reader, ImportNode &node, const Value &attributes)
{
    std::vector<ImportTrs> transforms;
    for (const std::string &name : attributes.Keys()) {
        size_t width = name == "ROTATION" ? 4 : name == "TRANSLATION" || name == "SCALE" ? 3 : 0;
        if (width == 0) {
            import_warn(reader.model, "the attribute %s of instances is left out", name.c_str());
            continue;
        }
        std::vector<float> numbers =
            read_accessor<float>(reader.file, integer(attributes.Get(name), -1), width);
        if (!transforms.empty() && transforms.size() * width != numbers.size())
            fail("the instances of \"%s\" have attributes of different lengths", node.name);
        transforms.resize(numbers.size() / width, IMPORT_TRS_IDENTITY);
        for (size_t i = 0; i < transforms.size(); i++)
            std::copy_n(&numbers[i * width], width,
                        width == 4        ? transforms[i].rotation
                        : name == "SCALE" ? transforms[i].scale
                                          : transforms[i].translation);
    }
    ImportAffine *copies = import_new(reader.model, ImportAffine, transforms.size());
    for (size_t i = 0; i < transforms.size(); i++)
        copies[i] = import_affine_of_trs(&transforms[i]);
    node.copies = copies;
    node.copy_count = transforms.size();
}

void read_contents(Reader &reader)
{
    const tinygltf::Model &document = reader.file.document;
    std::vector<ImportCamera *> cameras = read_cameras(reader);
    std::vector<ImportLight *> lights = read_lights(reader);
    std::vector<const ImportJoint *> skins(document.skins.size());
    for (size_t i = 0; i < reader.nodes.size(); i++) {
        const tinygltf::Node &source = document.nodes[i];
        ImportNode &node = *reader.nodes[i];
        if (source.camera >= 0)
            node.camera = at(cameras, source.camera, "camera");
        if (const Value &light = member(extension(source.extensions, "KHR_lights_punctual"), "light");
            light.IsInt())
            node.light = at(lights, light.GetNumberAsInt(), "light");
        if (source.mesh < 0)
            continue;
        node.mesh = read_mesh(reader, source.mesh);
        if (!source.weights.empty()) {
            node.weights = import_new(reader.model, double, node.mesh->weight_count);
            reader.bind("/nodes/" + std::to_string(i) + "/weights", node.weights, node.mesh->weight_count,
                        source.weights);
        }
        if (source.skin >= 0) {
            const tinygltf::Skin &skin = at(document.skins, source.skin, "skin");
            const ImportJoint *&joints = skins[size_t(source.skin)];
            node.joints = joints = joints ? joints : read_joints(reader, skin);
            node.joint_count = skin.joints.size();
            check_joints(node);
        }
        read_instances(reader, node,
                       member(extension(source.extensions, "EXT_mesh_gpu_instancing"), "attributes"));
    }
}

bool read(ImportModel *model)
{
    Reader reader = {model};
    if (!load(model, reader.file))
        return false;
    read_materials(reader);
    read_hierarchy(reader);
    choose_scene(reader);
    read_contents(reader);
    read_animations(reader);
    return true;
}

} // namespace
} // namespace gltf

bool import_read_gltf(ImportModel *model, GError **error)
{
    bool is_current = true;
    if (!shell::catching(error, [&] { is_current = gltf::read(model); }))
        return false;
    if (!is_current)
        g_set_error_literal(error, IMPORT_ERROR, IMPORT_ERROR_OLD_GLTF, "it is glTF 1");
    return is_current;
}
