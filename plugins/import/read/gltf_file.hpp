/* A glTF 2 file: tinygltf's document, and the bytes that it refers to. */
#pragma once

#include <tiny_gltf.h>

#include "read/shell.hpp"

namespace gltf
{

/* They live as long as the model. */
struct Bytes {
    const uint8_t *data = nullptr;
    size_t size = 0;

    Bytes part(size_t offset, size_t length, const char *kind, size_t index) const
    {
        if (offset > size || length > size - offset)
            shell::fail("%s %zu reaches past the end of its data", kind, index);
        return {data + offset, length};
    }
};

/* Nothing in it is compressed any longer. The document has no buffers and no images. */
struct File {
    tinygltf::Model document;
    std::vector<Bytes> views;
    int view_of_zeros; /* the view of each accessor that the file gives none */
    std::vector<const ImportPicture *> pictures;
};

/* False for glTF 1. */
bool load(ImportModel *model, File &file);

/* An accessor's elements, each of `width` numbers. Those that the file lacks are `fill`. */
template <typename Number>
std::vector<Number> read_accessor(const File &file, int index, size_t width, Number fill = 0);

size_t accessor_width(const File &file, int index);

} // namespace gltf
