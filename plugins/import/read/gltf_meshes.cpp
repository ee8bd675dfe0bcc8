/* glTF's meshes. Each primitive is a part. */
#include <numeric>

#include "read/gltf_reader.hpp"

namespace gltf
{
namespace
{

using shell::at;
using shell::fail;
using Attributes = std::map<std::string, int>;

std::string attribute_name(int attribute)
{
    static const char *const names[] = {"POSITION", "NORMAL", "TANGENT", "COLOR_0"};
    return attribute < IMPORT_UV ? names[attribute] : "TEXCOORD_" + std::to_string(attribute - IMPORT_UV);
}

void check_count(const Reader &reader, int accessor, const std::string &name, const ImportPart &part)
{
    size_t count = at(reader.file.document.accessors, accessor, "accessor").count;
    if (count != part.vertex_count)
        fail("a mesh has %zu positions, but %zu of %s", part.vertex_count, count, name.c_str());
}

/* A missing alpha is 1, and a morph target adds nothing to it. */
ImportVertices read_vertices(Reader &reader, const Attributes &attributes, const ImportPart &part,
                             bool is_target)
{
    ImportVertices vertices = {};
    for (int attribute = 0; attribute < IMPORT_ATTRIBUTE_COUNT; attribute++) {
        auto found = attributes.find(attribute_name(attribute));
        if (found == attributes.end())
            continue;
        check_count(reader, found->second, found->first, part);
        const float *&values = reader.attributes[{found->second, 2 * attribute + is_target}];
        if (!values)
            values = shell::keep(reader.model,
                                 read_accessor<float>(reader.file, found->second,
                                                      size_t(import_attribute_width(attribute)), !is_target));
        vertices.values[attribute] = values;
    }
    return vertices;
}

void read_influences(Reader &reader, const Attributes &attributes, ImportPart &part)
{
    size_t set_count = 0;
    while (attributes.count("JOINTS_" + std::to_string(set_count)) &&
           attributes.count("WEIGHTS_" + std::to_string(set_count)))
        set_count++;
    std::vector<ImportInfluence> influences(part.vertex_count * 4 * set_count);
    for (size_t set = 0; set < set_count; set++) {
        std::string joints_name = "JOINTS_" + std::to_string(set),
                    weights_name = "WEIGHTS_" + std::to_string(set);
        for (const std::string &name : {joints_name, weights_name})
            check_count(reader, attributes.at(name), name, part);
        std::vector<uint32_t> joints = read_accessor<uint32_t>(reader.file, attributes.at(joints_name), 4);
        std::vector<float> weights = read_accessor<float>(reader.file, attributes.at(weights_name), 4);
        for (size_t i = 0; i < joints.size(); i++)
            influences[(i / 4 * set_count + set) * 4 + i % 4] = {joints[i], weights[i]};
    }
    part.influences = shell::keep(reader.model, influences);
    part.influence_count = 4 * set_count;
}

std::vector<uint32_t> read_indices(const Reader &reader, const tinygltf::Primitive &primitive,
                                   size_t vertex_count)
{
    if (primitive.indices < 0) {
        std::vector<uint32_t> all(vertex_count);
        std::iota(all.begin(), all.end(), 0);
        return all;
    }
    std::vector<uint32_t> indices = read_accessor<uint32_t>(reader.file, primitive.indices, 1);
    for (uint32_t index : indices)
        if (index >= vertex_count)
            fail("accessor %d names vertex %u of a mesh that has %zu", primitive.indices, index,
                 vertex_count);
    return indices;
}

/* Strips, loops and fans as separate lines or triangles. */
std::vector<uint32_t> separate(int mode, std::vector<uint32_t> chain)
{
    if (mode == TINYGLTF_MODE_POINTS || mode == TINYGLTF_MODE_LINE || mode == TINYGLTF_MODE_TRIANGLES)
        return chain;
    if (mode == TINYGLTF_MODE_LINE_LOOP && chain.size() > 2)
        chain.push_back(chain[0]);
    std::vector<uint32_t> corners;
    for (size_t i = 1; i < chain.size(); i++) {
        if (mode < TINYGLTF_MODE_TRIANGLES)
            corners.insert(corners.end(), {chain[i - 1], chain[i]});
        else if (i >= 2 && mode == TINYGLTF_MODE_TRIANGLE_FAN)
            corners.insert(corners.end(), {chain[i - 1], chain[i], chain[0]});
        else if (i >= 2)
            corners.insert(corners.end(), {chain[i - 2], chain[i - 1 + i % 2], chain[i - i % 2]});
    }
    return corners;
}

void read_faces(Reader &reader, const tinygltf::Primitive &primitive, ImportPart &part)
{
    if (primitive.mode < TINYGLTF_MODE_POINTS || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN)
        fail("a mesh has the unknown mode %d", primitive.mode);
    part.shape = primitive.mode == TINYGLTF_MODE_POINTS     ? IMPORT_POINTS
                 : primitive.mode < TINYGLTF_MODE_TRIANGLES ? IMPORT_LINES
                                                            : IMPORT_POLYGONS;
    std::vector<uint32_t> corners =
        separate(primitive.mode, read_indices(reader, primitive, part.vertex_count));
    part.corners = shell::keep(reader.model, corners);
    part.face_count = corners.size() / part.shape;
    part.corner_count = part.face_count * part.shape;
    if (part.corner_count < corners.size())
        import_warn(reader.model, "a mesh's last face lacks a corner, and is left out");
}

void read_part(Reader &reader, const tinygltf::Primitive &primitive, ImportPart &part)
{
    const Attributes &attributes = primitive.attributes;
    part.material = reader.materials.back();
    if (primitive.material >= 0) {
        at(reader.file.document.materials, primitive.material, "material");
        part.material = reader.materials[size_t(primitive.material)];
    }
    if (!attributes.count("POSITION")) {
        import_warn(reader.model, "a primitive without positions is left out");
        return;
    }
    part.vertex_count = at(reader.file.document.accessors, attributes.at("POSITION"), "accessor").count;
    part.vertices = read_vertices(reader, attributes, part, false);
    part.has_alpha =
        attributes.count("COLOR_0") && accessor_width(reader.file, attributes.at("COLOR_0")) == 4;
    read_faces(reader, primitive, part);
    part.unlit = part.shape != IMPORT_POLYGONS && !attributes.count("NORMAL");
    read_influences(reader, attributes, part);
    part.targets = import_new(reader.model, ImportVertices, primitive.targets.size());
    for (const Attributes &target : primitive.targets)
        part.targets[part.target_count++] = read_vertices(reader, target, part, true);
}

} // namespace

ImportMesh *read_mesh(Reader &reader, int index)
{
    const tinygltf::Mesh &source = at(reader.file.document.meshes, index, "mesh");
    ImportMesh *&mesh = reader.meshes[index];
    if (mesh)
        return mesh;
    mesh = import_mesh_new(reader.model, source.primitives.size());
    mesh->weight_count = source.weights.size();
    for (size_t i = 0; i < mesh->part_count; i++) {
        read_part(reader, source.primitives[i], mesh->parts[i]);
        mesh->weight_count = std::max(mesh->weight_count, mesh->parts[i].target_count);
    }
    mesh->weights = import_new(reader.model, double, mesh->weight_count);
    std::copy(source.weights.begin(), source.weights.end(), mesh->weights);
    return mesh;
}

} // namespace gltf
