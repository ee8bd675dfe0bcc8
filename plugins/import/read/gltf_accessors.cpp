/* Accessors of every component type, interleaved, normalised and sparse. */
#include <cstring>
#include <limits>

#include "read/gltf_file.hpp"

namespace gltf
{
namespace
{

using shell::at;
using shell::fail;

/* Such an accessor takes no room in the file, whatever it takes in memory. */
enum { MAX_ELEMENTS_WITHOUT_DATA = 1 << 24 };

struct Layout {
    int view, component_type;
    size_t offset, count, width;
    bool normalized;
};

template <typename Stored, typename Number> Number convert(const uint8_t *bytes, bool normalized)
{
    Stored stored;
    memcpy(&stored, bytes, sizeof stored);
    if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<Number>)
        if (normalized)
            return std::max(Number(stored) / Number(std::numeric_limits<Stored>::max()), Number(-1));
    return Number(stored);
}

template <typename Stored, typename Number>
std::vector<Number> read_as(const File &file, size_t accessor, const Layout &layout, size_t width,
                            Number fill)
{
    size_t size = layout.width * sizeof(Stored);
    size_t stride = at(file.document.bufferViews, layout.view, "buffer view").byteStride;
    stride = stride ? stride : size;
    Bytes view = file.views[size_t(layout.view)];
    /* The first bound keeps the product from overflowing. */
    size_t length = layout.count > view.size ? SIZE_MAX
                    : layout.count           ? (layout.count - 1) * stride + size
                                             : 0;
    const uint8_t *bytes = view.part(layout.offset, length, "accessor", accessor).data;
    std::vector<Number> numbers(layout.count * width, fill);
    for (size_t i = 0; i < layout.count; i++)
        for (size_t j = 0; j < std::min(width, layout.width); j++)
            numbers[i * width + j] =
                convert<Stored, Number>(bytes + i * stride + j * sizeof(Stored), layout.normalized);
    return numbers;
}

template <typename Number>
std::vector<Number> read(const File &file, size_t accessor, const Layout &layout, size_t width, Number fill)
{
    switch (layout.component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
        return read_as<int8_t>(file, accessor, layout, width, fill);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return read_as<uint8_t>(file, accessor, layout, width, fill);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
        return read_as<int16_t>(file, accessor, layout, width, fill);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return read_as<uint16_t>(file, accessor, layout, width, fill);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return read_as<uint32_t>(file, accessor, layout, width, fill);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
        if constexpr (std::is_floating_point_v<Number>)
            return read_as<float>(file, accessor, layout, width, fill);
        [[fallthrough]];
    default:
        fail("accessor %zu has the component type %d, which cannot serve there", accessor,
             layout.component_type);
    }
}

template <typename Number>
std::vector<Number> zeros(size_t accessor, const Layout &layout, size_t width, Number fill)
{
    if (layout.count > MAX_ELEMENTS_WITHOUT_DATA)
        fail("accessor %zu has no data, and passes the limit of %d elements", accessor,
             MAX_ELEMENTS_WITHOUT_DATA);
    std::vector<Number> numbers(layout.count * width, fill);
    for (size_t i = 0; i < layout.count; i++)
        std::fill_n(&numbers[i * width], std::min(width, layout.width), 0);
    return numbers;
}

} // namespace

size_t accessor_width(const File &file, int index)
{
    return size_t(
        tinygltf::GetNumComponentsInType(uint32_t(at(file.document.accessors, index, "accessor").type)));
}

template <typename Number>
std::vector<Number> read_accessor(const File &file, int index, size_t width, Number fill)
{
    const tinygltf::Accessor &accessor = at(file.document.accessors, index, "accessor");
    Layout layout = {accessor.bufferView, accessor.componentType,      accessor.byteOffset,
                     accessor.count,      accessor_width(file, index), accessor.normalized};
    /* Only colours and the tangents of morph targets may lack their fourth number. */
    if (layout.width != width && (layout.width != 3 || width != 4))
        fail("accessor %d has %zu numbers in each element where %zu are needed", index, layout.width, width);
    std::vector<Number> numbers = layout.view == file.view_of_zeros
                                      ? zeros(size_t(index), layout, width, fill)
                                      : read(file, size_t(index), layout, width, fill);
    const auto &sparse = accessor.sparse;
    if (!sparse.isSparse)
        return numbers;
    Layout indices_layout = {sparse.indices.bufferView,
                             sparse.indices.componentType,
                             size_t(sparse.indices.byteOffset),
                             size_t(sparse.count),
                             1,
                             false};
    layout.view = sparse.values.bufferView;
    layout.offset = size_t(sparse.values.byteOffset);
    layout.count = indices_layout.count;
    std::vector<Number> values = read(file, size_t(index), layout, width, fill);
    const Number *value = values.data();
    for (size_t element : read<uint32_t>(file, size_t(index), indices_layout, 1, 0)) {
        if (element >= accessor.count)
            fail("the sparse accessor %d has no element %zu", index, element);
        std::copy_n(value, width, &numbers[element * width]);
        value += width;
    }
    return numbers;
}

template std::vector<float> read_accessor(const File &, int, size_t, float);
template std::vector<uint32_t> read_accessor(const File &, int, size_t, uint32_t);

} // namespace gltf
