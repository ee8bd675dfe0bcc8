/* tinygltf reads the document, but is kept from the data. It misreads URIs that hold a plus or most media
 * types, refuses buffers and indices whose data is compressed, and drops animation channels that have no
 * node. */
#include "read/gltf_file.hpp"

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "model/files.h"
#include "read/gltf_compression.hpp"

namespace gltf
{
namespace
{

using nlohmann::json;
using shell::at;
using shell::fail;

enum { MAX_DEPTH = 200 };

const char *const known_extensions[] = {"EXT_mesh_gpu_instancing",
                                        "EXT_meshopt_compression",
                                        "EXT_texture_webp",
                                        "KHR_animation_pointer",
                                        "KHR_draco_mesh_compression",
                                        "KHR_lights_punctual",
                                        "KHR_materials_anisotropy",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_diffuse_transmission",
                                        "KHR_materials_dispersion",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",
                                        "KHR_materials_iridescence",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_sheen",
                                        "KHR_materials_specular",
                                        "KHR_materials_transmission",
                                        "KHR_materials_unlit",
                                        "KHR_materials_variants",
                                        "KHR_materials_volume",
                                        "KHR_materials_volume_scatter",
                                        "KHR_mesh_quantization",
                                        "KHR_node_visibility",
                                        "KHR_texture_transform",
                                        "KHR_xmp_json_ld",
                                        "MSFT_texture_dds",
                                        nullptr};

/* Takes `bytes`, or throws `error`. */
Bytes keep(ImportModel *model, GBytes *bytes, GError **error)
{
    if (!bytes)
        fail("%s", (*error)->message);
    Bytes kept;
    kept.data = static_cast<uint8_t *>(import_keep(model, g_bytes_unref_to_data(bytes, &kept.size)));
    return kept;
}

/* ---- The container */

uint32_t word_at(Bytes bytes, size_t offset)
{
    uint32_t word = 0;
    if (offset + sizeof word > bytes.size)
        fail("the file is cut short");
    memcpy(&word, bytes.data + offset, sizeof word);
    return GUINT32_FROM_LE(word);
}

/* Chunks of other types are for others to read. */
Bytes find_chunk(Bytes glb, const char type[4])
{
    size_t end = word_at(glb, 8);
    for (size_t offset = 12; offset < end; offset += 8 + size_t(word_at(glb, offset))) {
        size_t length = word_at(glb, offset);
        if (offset + 8 + length > glb.size)
            fail("the file is cut short");
        if (memcmp(glb.data + offset + 4, type, 4) == 0)
            return {glb.data + offset + 8, length};
    }
    return {};
}

bool nests_within(const json &value, int depth)
{
    return !value.is_structured() ||
           (depth > 0 && std::all_of(value.begin(), value.end(),
                                     [&](const json &item) { return nests_within(item, depth - 1); }));
}

/* glTF may spell an integer as 1.0 or 1e3, which tinygltf refuses. And it would silently drop a list in which
 * JavaScript has written a NaN as null. Bounds are not read, and extras may hold anything. */
void normalise_numbers(const ImportModel *model, json &value, const std::string &key)
{
    if (value.is_number_float() && std::fabs(value.get<double>()) <= UINT32_MAX) {
        const double number = value;
        if (number >= 0 && number == std::floor(number))
            value = uint64_t(number);
    }
    if (!value.is_structured() || key == "extras" || key == "min" || key == "max")
        return;
    auto is_number = [](const json &item) { return item.is_number(); };
    if (value.is_array() && std::any_of(value.begin(), value.end(), is_number) &&
        !std::all_of(value.begin(), value.end(), is_number))
        import_warn(model, "a \"%s\" has something other than a number in it, which cannot be read",
                    key.c_str());
    for (auto item = value.begin(); item != value.end(); ++item)
        normalise_numbers(model, *item, value.is_object() ? item.key() : key);
}

json parse(ImportModel *model, Bytes stored)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(GBytes) bytes = g_bytes_new_static(stored.data, stored.size);
    g_autoptr(GBytes) text = import_decode_text(bytes, model->path, &error);
    if (!text)
        fail("%s", error->message);
    const char *start = static_cast<const char *>(g_bytes_get_data(text, nullptr));
    if (g_bytes_get_size(text) == 0)
        fail("the file is empty");
    json root = json::parse(start, start + g_bytes_get_size(text));
    if (!root.is_object() || !root.contains("asset"))
        fail("it is JSON, but has no \"asset\" as glTF does");
    if (!nests_within(root, MAX_DEPTH))
        fail("its JSON nests past the limit of %d levels", MAX_DEPTH);
    normalise_numbers(model, root, "");
    return root;
}

json &list(json &parent, const char *name)
{
    json &items = parent.emplace(name, json::array()).first.value();
    if (!items.is_array())
        fail("\"%s\" is not an array", name);
    return items;
}

void check_requirements(const ImportModel *model, json &root)
{
    std::string version = root["asset"].value("version", ""),
                needed = root["asset"].value("minVersion", "2.0");
    if (version.rfind("2.", 0) != 0 || needed != "2.0")
        fail("it needs glTF version \"%s\", and Pail reads 2.0",
             (needed != "2.0" ? needed : version).c_str());
    for (const json &name : list(root, "extensionsRequired"))
        if (!g_strv_contains(known_extensions, name.get<std::string>().c_str()))
            fail("it needs the extension %s, which Pail lacks", name.get<std::string>().c_str());
    for (const json &name : list(root, "extensionsUsed")) {
        if (name == "KHR_materials_variants")
            import_warn(
                model, "the variants of KHR_materials_variants are left out; the default materials are used");
        else if (!g_strv_contains(known_extensions, name.get<std::string>().c_str()))
            import_warn(model, "the extension %s is left out", name.get<std::string>().c_str());
    }
}

/* ---- Data */

bool is_data_uri(const std::string &uri)
{
    return g_ascii_strncasecmp(uri.c_str(), "data:", 5) == 0;
}

Bytes decode_data_uri(ImportModel *model, const std::string &uri)
{
    size_t comma = uri.find(',');
    if (comma == std::string::npos)
        fail("a data URI has no comma");
    g_autoptr(GError) error = nullptr;
    const char *data = uri.c_str() + comma + 1;
    const std::string header = uri.substr(0, comma);
    if (!g_str_has_suffix(header.c_str(), ";base64"))
        return keep(model, g_uri_unescape_bytes(data, -1, nullptr, &error), &error);
    Bytes bytes;
    bytes.data = static_cast<uint8_t *>(import_keep(model, g_base64_decode(data, &bytes.size)));
    return bytes;
}

Bytes read_uri(ImportModel *model, const std::string &uri)
{
    if (is_data_uri(uri))
        return decode_data_uri(model, uri);
    g_autofree char *path = import_locate(model, uri.c_str());
    if (!path)
        fail("cannot find its buffer \"%s\"", uri.c_str());
    g_autoptr(GError) error = nullptr;
    return keep(model, import_read_bytes(model, path, &error), &error);
}

/* A buffer is read when a view needs it: the one that stands behind compressed views may not exist. */
struct Buffers {
    ImportModel *model;
    const json &descriptions;
    Bytes chunk;
    std::map<int, Bytes> loaded = {};

    Bytes get(int index)
    {
        const json &buffer = at(descriptions, index, "buffer");
        if (loaded.count(index))
            return loaded[index];
        if (!buffer.contains("uri") && (index > 0 || !chunk.data))
            fail("buffer %d has no data", index);
        Bytes bytes =
            buffer.contains("uri") ? read_uri(model, buffer["uri"].get_ref<const std::string &>()) : chunk;
        size_t length = buffer.at("byteLength");
        std::string uri = buffer.value("uri", "").substr(0, 200);
        if (length > bytes.size)
            fail("buffer %s is cut short: it has %zu of %zu bytes",
                 (uri.empty() || is_data_uri(uri) ? std::to_string(index) : '"' + uri + '"').c_str(),
                 bytes.size, length);
        return loaded[index] = {bytes.data, length};
    }
};

const json *find_extension(const json &owner, const char *name)
{
    return owner.contains("extensions") && owner["extensions"].contains(name) ? &owner["extensions"][name]
                                                                              : nullptr;
}

void read_views(ImportModel *model, json &root, Bytes chunk, File &file)
{
    Buffers buffers = {model, list(root, "buffers"), chunk};
    for (const json &view : list(root, "bufferViews")) {
        const json *packing = find_extension(view, "EXT_meshopt_compression"),
                   &range = packing ? *packing : view;
        Bytes bytes = buffers.get(range.at("buffer"))
                          .part(range.value("byteOffset", size_t(0)), range.at("byteLength"), "buffer view",
                                file.views.size());
        if (packing)
            bytes = decode_meshopt(
                model, bytes,
                {range.at("mode"), range.value("filter", "NONE"), range.at("count"), range.at("byteStride")});
        file.views.push_back(bytes);
    }
    root.erase("buffers");
}

void read_pictures(ImportModel *model, json &root, File &file)
{
    for (const json &image : list(root, "images")) {
        std::string uri = image.value("uri", ""), name = "image " + std::to_string(file.pictures.size());
        Bytes bytes;
        if (image.contains("bufferView"))
            bytes = at(file.views, image["bufferView"].get<int>(), "buffer view");
        else if (is_data_uri(uri))
            bytes = decode_data_uri(model, uri);
        /* So that damage to the first bytes is an error too, the name ends as the media type does. */
        std::string type = image.value("mimeType", uri.substr(0, uri.find_first_of(";,")));
        if (type.find('/') != std::string::npos)
            name += "." + type.substr(type.find('/') + 1);
        ImportPicture *picture = import_new(model, ImportPicture, 1);
        *picture = {import_keep_text(model, (bytes.data || is_data_uri(uri) ? name : uri).c_str()),
                    bytes.data, bytes.size};
        file.pictures.push_back(picture);
    }
    root.erase("images");
}

int add_view(json &root, File &file, Bytes bytes)
{
    list(root, "bufferViews").push_back({{"buffer", 0}, {"byteLength", bytes.size}});
    file.views.push_back(bytes);
    return int(file.views.size()) - 1;
}

/* Returns a new accessor, which is `old` but for its data. */
size_t add_accessor(json &root, File &file, json old, const Decoded &decoded)
{
    old.update({{"bufferView", add_view(root, file, decoded.bytes)},
                {"byteOffset", 0},
                {"count", decoded.count},
                {"componentType", decoded.component_type}});
    root["accessors"].push_back(old);
    return root["accessors"].size() - 1;
}

void unpack_draco(ImportModel *model, json &root, File &file, json &primitive, const json &packing)
{
    std::map<std::string, int> wanted = packing.at("attributes");
    DracoMesh mesh =
        decode_draco(model, at(file.views, packing.at("bufferView").get<int>(), "buffer view"), wanted);
    for (const auto &[name, decoded] : mesh.attributes) {
        json &index = primitive.at("attributes").at(name);
        index = add_accessor(root, file, at(list(root, "accessors"), index.get<int>(), "accessor"), decoded);
    }
    primitive["indices"] = add_accessor(root, file, {{"type", "SCALAR"}}, mesh.indices);
    primitive["mode"] = TINYGLTF_MODE_TRIANGLES;
}

void unpack(ImportModel *model, json &root, Bytes chunk, File &file)
{
    read_views(model, root, chunk, file);
    read_pictures(model, root, file);
    for (json &mesh : list(root, "meshes"))
        for (json &primitive : list(mesh, "primitives"))
            if (const json *packing = find_extension(primitive, "KHR_draco_mesh_compression"))
                unpack_draco(model, root, file, primitive, *packing);
    file.view_of_zeros = add_view(root, file, {});
    for (json &accessor : list(root, "accessors"))
        accessor.emplace("bufferView", file.view_of_zeros);
    for (json &animation : list(root, "animations"))
        for (json &channel : list(animation, "channels"))
            channel.at("target").emplace("node", -1);
}

bool read_json(ImportModel *model, File &file, std::string &plain)
{
    g_autoptr(GError) error = nullptr;
    Bytes whole = keep(model, import_read_bytes(model, model->path, &error), &error);
    bool is_binary = whole.size >= 4 && memcmp(whole.data, "glTF", 4) == 0;
    if (is_binary && word_at(whole, 4) != 2)
        fail("it is binary glTF of version %u, and Pail reads 2", word_at(whole, 4));
    json root = parse(model, is_binary ? find_chunk(whole, "JSON") : whole);
    if (root.contains("meshes") && root["meshes"].is_object() && root["asset"]["version"] != "2.0")
        return false;
    check_requirements(model, root);
    unpack(model, root, is_binary ? find_chunk(whole, "BIN") : Bytes{}, file);
    plain = root.dump();
    return true;
}

} // namespace

bool load(ImportModel *model, File &file)
{
    std::string plain, errors, warnings;
    try {
        if (!read_json(model, file, plain))
            return false;
    } catch (const json::exception &fault) {
        /* Its text starts with a code in brackets, and may end with a whole buffer. */
        fail("its JSON is faulty: %.200s", strchr(fault.what(), ']') + 2);
    }
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&file.document, &errors, &warnings, plain.data(),
                                                  unsigned(plain.size()), ""))
        fail("%s", shell::first_line(errors).c_str());
    return true;
}

} // namespace gltf
