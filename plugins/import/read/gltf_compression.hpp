/* glTF's two kinds of compressed geometry, through Draco and meshoptimizer. */
#pragma once

#include "read/gltf_file.hpp"

namespace gltf
{

struct Decoded {
    Bytes bytes;
    size_t count;
    int component_type;
};

struct DracoMesh {
    Decoded indices;
    std::map<std::string, Decoded> attributes;
};

/* `wanted` gives Draco's number for each of glTF's names. */
DracoMesh decode_draco(ImportModel *model, Bytes packed, const std::map<std::string, int> &wanted);

struct MeshoptPacking {
    std::string mode, filter;
    size_t count, stride;
};

Bytes decode_meshopt(ImportModel *model, Bytes packed, const MeshoptPacking &packing);

} // namespace gltf
