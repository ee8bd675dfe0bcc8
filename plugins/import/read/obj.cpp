/* OBJ through tinyobjloader, in double precision. A name is a node, with a part for each material and shape.
 */
#include <sstream>
#include <tiny_obj_loader.h>

#include "model/files.h"
#include "model/parts.h"
#include "model/polygons.h"
#include "read/obj_materials.hpp"
#include "read/readers.h"

namespace obj
{
namespace
{

using shell::fail;
using tinyobj::attrib_t;
using tinyobj::index_t;

/* The faces that become one part. */
struct Faces {
    std::vector<index_t> corners;
    std::vector<uint32_t> sizes;
    std::vector<unsigned> smoothing_groups;

    void add(const index_t *first, size_t size, unsigned smoothing_group = 0)
    {
        corners.insert(corners.end(), first, first + size);
        sizes.push_back(uint32_t(size));
        smoothing_groups.push_back(smoothing_group);
    }
};

struct Node {
    const char *name;
    std::map<std::pair<std::string, ImportShape>, Faces> parts; /* by material and shape */
};

const double *find(const std::vector<double> &numbers, size_t width, int index, const char *keyword)
{
    if (index < 0 || size_t(index) >= numbers.size() / width)
        fail("a face names %s %d, and there are %zu", keyword, index + 1, numbers.size() / width);
    return &numbers[size_t(index) * width];
}

void add_polygons(Faces &faces, const tinyobj::mesh_t &mesh, bool is_one_face)
{
    const index_t *corners = mesh.indices.data();
    for (size_t i = 0; i < mesh.num_face_vertices.size(); i++) {
        size_t size = is_one_face ? mesh.indices.size() : mesh.num_face_vertices[i];
        if (size >= 3)
            faces.add(corners, size, mesh.smoothing_group_ids[i]);
        corners += size;
    }
}

void add_lines(Faces &faces, const tinyobj::lines_t &lines)
{
    const index_t *corners = lines.indices.data();
    for (int size : lines.num_line_vertices) {
        for (int i = 1; i < size; i++)
            faces.add(corners + i - 1, 2);
        corners += size;
    }
}

std::vector<Node> gather_nodes(const ImportObjText &text, const std::vector<tinyobj::shape_t> &shapes)
{
    std::vector<Node> nodes;
    std::map<std::string, size_t> numbers;
    for (const tinyobj::shape_t &shape : shapes) {
        const ImportObjRun &run = g_array_index(text.runs, ImportObjRun, std::stoul(shape.name));
        auto [entry, is_new] = numbers.insert({run.name, nodes.size()});
        if (is_new)
            nodes.push_back({run.name, {}});
        auto &parts = nodes[entry->second].parts;
        if (!shape.mesh.indices.empty())
            add_polygons(parts[{run.material, IMPORT_POLYGONS}], shape.mesh, run.is_one_face);
        if (!shape.lines.indices.empty())
            add_lines(parts[{run.material, IMPORT_LINES}], shape.lines);
        for (const index_t &point : shape.points.indices)
            parts[{run.material, IMPORT_POINTS}].add(&point, 1);
    }
    return nodes;
}

/* A corner without a normal gets that of its smoothing group at its vertex, or else its face's. */
const float *make_normals(ImportModel *model, const attrib_t &attributes, const Faces &faces,
                          const ImportPart &part)
{
    std::vector<uint64_t> keys;
    bool any = false;
    for (size_t face = 0; face < faces.sizes.size(); face++) {
        uint64_t group = faces.smoothing_groups[face];
        for (uint32_t i = 0; i < faces.sizes[face]; i++) {
            const index_t &corner = faces.corners[keys.size()];
            any |= group != 0 || corner.normal_index != -1;
            keys.push_back(
                group != 0 && corner.normal_index == -1 ? group << 32 | uint32_t(corner.vertex_index) : 0);
        }
    }
    float *normals = any ? import_part_make_normals(model, &part, keys.data()) : nullptr;
    for (size_t i = 0; i < faces.corners.size(); i++)
        if (faces.corners[i].normal_index != -1)
            std::copy_n(find(attributes.normals, 3, faces.corners[i].normal_index, "vn"), 3, normals + 3 * i);
    return normals;
}

/* Each corner is a vertex of its own, until they are welded. */
void make_part(ImportModel *model, const attrib_t &attributes, const Faces &faces, ImportPart &part)
{
    size_t count = part.vertex_count = faces.corners.size();
    part.face_count = faces.sizes.size();
    part.face_sizes = shell::keep(model, faces.sizes);
    import_part_count_corners(model, &part);
    bool is_mapped = std::any_of(faces.corners.begin(), faces.corners.end(),
                                 [](index_t corner) { return corner.texcoord_index != -1; });
    float *uvs = is_mapped && !attributes.texcoords.empty() ? import_new(model, float, 2 * count) : nullptr;
    float *colors = attributes.colors.empty() ? nullptr : import_new(model, float, 4 * count);
    /* Some programs write colours from 0 to 255. */
    bool has_bytes = std::any_of(faces.corners.begin(), faces.corners.end(), [&](index_t corner) {
        const double *color = colors ? find(attributes.colors, 3, corner.vertex_index, "v") : nullptr;
        return color && std::max({color[0], color[1], color[2]}) > 2;
    });
    std::vector<ImportVector> positions(count);
    for (size_t i = 0; i < count; i++) {
        const index_t &corner = faces.corners[i];
        const double *position = find(attributes.vertices, 3, corner.vertex_index, "v");
        positions[i] = {position[0], position[1], position[2]};
        if (uvs && corner.texcoord_index != -1) {
            const double *uv = find(attributes.texcoords, 2, corner.texcoord_index, "vt");
            uvs[2 * i] = float(uv[0]);
            uvs[2 * i + 1] = float(1 - uv[1]);
        }
        for (size_t j = 0; colors && j < 3; j++)
            colors[4 * i + j] = import_linear_of_srgb(
                float(attributes.colors[3 * size_t(corner.vertex_index) + j] / (has_bytes ? 255 : 1)));
    }
    import_part_set_positions(model, &part, positions.data());
    part.vertices.values[IMPORT_UV] = uvs;
    part.vertices.values[IMPORT_COLOR] = colors;
    if (part.shape == IMPORT_POLYGONS)
        part.vertices.values[IMPORT_NORMAL] = make_normals(model, attributes, faces, part);
    import_part_split_quadrilaterals(model, &part);
    import_part_weld(model, &part);
}

/* A file of nothing but vertices is a cloud of points. */
Node make_cloud(ImportObjText &text, size_t count)
{
    ImportObjRun run = {"defaultobject", "", false};
    g_array_append_val(text.runs, run);
    Node node = {run.name, {}};
    for (index_t point = {0, -1, -1}; size_t(point.vertex_index) < count; point.vertex_index++)
        node.parts[{run.material, IMPORT_POINTS}].add(&point, 1);
    return node;
}

void read(ImportModel *model, ImportObjText &text)
{
    attrib_t attributes;
    std::vector<tinyobj::shape_t> shapes;
    std::vector<tinyobj::material_t> unused;
    std::string warnings, errors;
    std::istringstream stream(text.text->str);
    if (!tinyobj::LoadObj(&attributes, &shapes, &unused, &warnings, &errors, &stream, nullptr, false, false))
        fail("a face, line or point has an index that is 0, or is no number");
    if (text.has_free_forms)
        import_warn(model, "free-form curves and surfaces are left out");
    bool is_cloud = text.runs->len == 0 && !text.has_free_forms;
    std::vector<Node> nodes =
        is_cloud ? std::vector{make_cloud(text, attributes.vertices.size() / 3)} : gather_nodes(text, shapes);
    auto materials = read_materials(model, text, !attributes.colors.empty());
    for (const Node &node : nodes) {
        ImportMesh *mesh = import_node_new(model, node.name, nullptr)->mesh =
            import_mesh_new(model, node.parts.size());
        ImportPart *part = mesh->parts;
        for (const auto &[key, faces] : node.parts) {
            part->material = materials.at(key.first);
            part->shape = key.second;
            make_part(model, attributes, faces, *part++);
        }
    }
}

} // namespace
} // namespace obj

bool import_read_obj(ImportModel *model, GError **error)
{
    g_autofree char *stored = import_read_text(model, model->path, error);
    g_autoptr(ImportObjText) text = stored ? import_obj_text_new(stored) : nullptr;
    return text && shell::catching(error, [&] { obj::read(model, *text); });
}
