#include "read/gltf_compression.hpp"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

namespace gltf
{
namespace
{

using shell::fail;

/* The format packs no better than this. */
enum { MAX_MESHOPT_RATIO = 1024 };

int component_type_of(draco::DataType type)
{
    static const std::map<draco::DataType, int> types = {
        {draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},
        {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
        {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},
        {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
        {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
        {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT},
    };
    if (!types.count(type))
        fail("a Draco mesh holds numbers of a type that glTF lacks");
    return types.at(type);
}

Decoded decode_attribute(ImportModel *model, const draco::PointAttribute &attribute, uint32_t count)
{
    size_t size = size_t(attribute.byte_stride());
    uint8_t *bytes = import_new(model, uint8_t, (size * count));
    for (uint32_t i = 0; i < count; i++)
        attribute.GetMappedValue(draco::PointIndex(i), bytes + i * size);
    return {{bytes, size * count}, count, component_type_of(attribute.data_type())};
}

} // namespace

DracoMesh decode_draco(ImportModel *model, Bytes packed, const std::map<std::string, int> &wanted)
{
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(packed.data), packed.size);
    auto outcome = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!outcome.ok())
        fail("a Draco mesh is damaged: %s", outcome.status().error_msg());
    const draco::Mesh &mesh = *outcome.value();
    size_t count = 3 * size_t(mesh.num_faces());
    uint32_t *indices = import_new(model, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = mesh.face(draco::FaceIndex(uint32_t(i / 3)))[i % 3].value();
    Bytes bytes = {reinterpret_cast<uint8_t *>(indices), count * sizeof *indices};
    DracoMesh result = {{bytes, count, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT}, {}};
    for (const auto &[name, number] : wanted) {
        const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(uint32_t(number));
        if (!attribute)
            fail("a Draco mesh lacks its %s", name.c_str());
        result.attributes[name] = decode_attribute(model, *attribute, mesh.num_points());
    }
    return result;
}

Bytes decode_meshopt(ImportModel *model, Bytes packed, const MeshoptPacking &packing)
{
    const auto &[mode, filter, count, stride] = packing;
    /* The library asserts what the extension demands. */
    bool is_valid = mode == "ATTRIBUTES" ? stride > 0 && stride <= 256 && stride % 4 == 0
                                         : (stride == 2 || stride == 4) && filter == "NONE" &&
                                               (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
    is_valid &= filter == "NONE" || filter == "EXPONENTIAL" || (filter == "QUATERNION" && stride == 8) ||
                (filter == "OCTAHEDRAL" && stride <= 8);
    if (!is_valid || count > packed.size * MAX_MESHOPT_RATIO / stride)
        fail(
            "a view of EXT_meshopt_compression has a mode, filter, stride and count that do not go together");
    uint8_t *bytes = import_new(model, uint8_t, (count * stride));
    int fault =
        mode == "ATTRIBUTES"  ? meshopt_decodeVertexBuffer(bytes, count, stride, packed.data, packed.size)
        : mode == "TRIANGLES" ? meshopt_decodeIndexBuffer(bytes, count, stride, packed.data, packed.size)
                              : meshopt_decodeIndexSequence(bytes, count, stride, packed.data, packed.size);
    if (fault)
        fail("a view of EXT_meshopt_compression is damaged");
    if (filter == "OCTAHEDRAL")
        meshopt_decodeFilterOct(bytes, count, stride);
    else if (filter == "QUATERNION")
        meshopt_decodeFilterQuat(bytes, count, stride);
    else if (filter == "EXPONENTIAL")
        meshopt_decodeFilterExp(bytes, count, stride);
    return {bytes, count * stride};
}

} // namespace gltf
