/* glTF's materials, with their textures and extensions. */
#include "read/gltf_reader.hpp"

namespace gltf
{
namespace
{

using shell::at;
using tinygltf::Value;

/* A material's reference to a texture. */
struct TextureInfo {
    std::string pointer;
    int texture, uv_set;
    const Value &transform;
};

ImportWrap wrap_of(int mode)
{
    return mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? IMPORT_CLAMP
           : mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? IMPORT_MIRROR
                                                           : IMPORT_REPEAT;
}

void read_texture(Reader &reader, int index, ImportMap &map)
{
    const tinygltf::Texture &texture = at(reader.file.document.textures, index, "texture");
    int source = integer(member(extension(texture.extensions, "EXT_texture_webp"), "source"), texture.source);
    if (source < 0)
        source = integer(member(extension(texture.extensions, "MSFT_texture_dds"), "source"), -1);
    if (source < 0)
        import_warn(reader.model, "texture %d is left out: it has no image that Pail reads", index);
    else
        map.picture = at(reader.file.pictures, source, "image");
    if (texture.sampler < 0)
        return;
    const tinygltf::Sampler &sampler = at(reader.file.document.samplers, texture.sampler, "sampler");
    map.wrap[0] = wrap_of(sampler.wrapS);
    map.wrap[1] = wrap_of(sampler.wrapT);
    map.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
}

void read_map(Reader &reader, const TextureInfo &use, ImportMap &map, ImportMapChannel channel)
{
    map = {nullptr, channel, 0, {1, 1}, 0, {}, {}, false};
    if (use.texture < 0)
        return;
    read_texture(reader, use.texture, map);
    map.uv_set = std::max(integer(member(use.transform, "texCoord"), use.uv_set), 0);
    std::string pointer = use.pointer + "/extensions/KHR_texture_transform";
    reader.bind(pointer, use.transform, "offset", map.offset, 2);
    reader.bind(pointer, use.transform, "rotation", &map.rotation);
    reader.bind(pointer, use.transform, "scale", map.scale, 2);
}

template <typename Info> TextureInfo texture_info(const std::string &pointer, const Info &info)
{
    return {pointer, info.index, info.texCoord, extension(info.extensions, "KHR_texture_transform")};
}

void read_core(Reader &reader, const std::string &pointer, const tinygltf::Material &source,
               ImportMaterial &material)
{
    const tinygltf::PbrMetallicRoughness &pbr = source.pbrMetallicRoughness;
    std::string base = pointer + "/pbrMetallicRoughness";
    reader.bind(base + "/baseColorFactor", material.color, 4, pbr.baseColorFactor);
    reader.bind(base + "/metallicFactor", material.metallic, pbr.metallicFactor);
    reader.bind(base + "/roughnessFactor", material.roughness, pbr.roughnessFactor);
    reader.bind(pointer + "/emissiveFactor", material.emission, 3, source.emissiveFactor);
    reader.bind(pointer + "/alphaCutoff", material.alpha_cutoff, source.alphaCutoff);
    reader.bind(pointer + "/normalTexture/scale", material.normal_scale, source.normalTexture.scale);
    reader.bind(pointer + "/occlusionTexture/strength", material.occlusion_strength,
                source.occlusionTexture.strength);
    material.alpha_mode = source.alphaMode == "BLEND"  ? IMPORT_BLEND
                          : source.alphaMode == "MASK" ? IMPORT_MASK
                                                       : IMPORT_OPAQUE;
    material.single_sided = !source.doubleSided;

    TextureInfo color = texture_info(base + "/baseColorTexture", pbr.baseColorTexture);
    TextureInfo packed = texture_info(base + "/metallicRoughnessTexture", pbr.metallicRoughnessTexture);
    ImportMap *maps = material.maps;
    read_map(reader, color, maps[IMPORT_MAP_COLOR], IMPORT_RED);
    read_map(reader, color, maps[IMPORT_MAP_OPACITY], IMPORT_ALPHA);
    read_map(reader, packed, maps[IMPORT_MAP_ROUGHNESS], IMPORT_GREEN);
    read_map(reader, packed, maps[IMPORT_MAP_METALLIC], IMPORT_BLUE);
    read_map(reader, texture_info(pointer + "/emissiveTexture", source.emissiveTexture),
             maps[IMPORT_MAP_EMISSION], IMPORT_RED);
    read_map(reader, texture_info(pointer + "/normalTexture", source.normalTexture), maps[IMPORT_MAP_NORMAL],
             IMPORT_RED);
    read_map(reader, texture_info(pointer + "/occlusionTexture", source.occlusionTexture),
             maps[IMPORT_MAP_OCCLUSION], IMPORT_RED);
}

/* One extension of one material. Where the material lacks it, nothing is read. */
struct Extension {
    Reader &reader;
    ImportMaterial &material;
    std::string pointer;
    const Value &value;

    Extension &factor(const char *name, double *values, size_t count = 1)
    {
        if (value.IsObject())
            reader.bind(pointer, value, name, values, count);
        return *this;
    }

    Extension &map(const char *name, ImportMapKind kind, ImportMapChannel channel = IMPORT_RED)
    {
        const Value &info = member(value, name);
        TextureInfo use = {pointer + "/" + name, integer(member(info, "index"), -1),
                           integer(member(info, "texCoord"), 0),
                           member(member(info, "extensions"), "KHR_texture_transform")};
        if (value.IsObject())
            read_map(reader, use, material.maps[kind], channel);
        return *this;
    }
};

/* It takes the place of the metal and roughness, which are there for readers that lack it. */
void read_specular_glossiness(Extension source, ImportMaterial &material)
{
    if (!source.value.IsObject())
        return;
    material.specular_workflow = material.by_glossiness = true;
    material.maps[IMPORT_MAP_METALLIC].picture = nullptr;
    material.metallic = 0;
    std::fill_n(material.color, 4, 1);
    source.factor("diffuseFactor", material.color, 4)
        .factor("specularFactor", material.specular_color, 3)
        .factor("glossinessFactor", &material.glossiness)
        .map("diffuseTexture", IMPORT_MAP_COLOR)
        .map("diffuseTexture", IMPORT_MAP_OPACITY, IMPORT_ALPHA)
        .map("specularGlossinessTexture", IMPORT_MAP_SPECULAR_COLOR)
        .map("specularGlossinessTexture", IMPORT_MAP_ROUGHNESS, IMPORT_ALPHA);
}

/* The drafts differ in the colour's name. Under the first, a texture takes the colour's place. */
void read_scatter(Extension source, ImportMaterial &material)
{
    source.factor("multiscatterColor", material.scatter_color, 3)
        .factor("scatterAnisotropy", &material.scatter_anisotropy)
        .map("multiscatterColorTexture", IMPORT_MAP_SCATTER_COLOR);
    if (material.maps[IMPORT_MAP_SCATTER_COLOR].picture)
        std::fill_n(material.scatter_color, 3, 1);
    source.factor("multiscatterColorFactor", material.scatter_color, 3);
}

/* Finds a material's extensions by what follows "KHR_materials_" in their names. */
struct Extensions {
    Reader &reader;
    const std::string &pointer;
    const tinygltf::Material &source;
    ImportMaterial &material;

    Extension operator()(const std::string &ending) const
    {
        std::string name = "KHR_materials_" + ending;
        return {reader, material, pointer + "/extensions/" + name,
                extension(source.extensions, name.c_str())};
    }
};

/* A ray tracer finds how thick a volume is, so its thickness texture is not needed. */
void read_transmission(const Extensions &from, ImportMaterial &material)
{
    from("transmission")
        .factor("transmissionFactor", &material.glass)
        .map("transmissionTexture", IMPORT_MAP_GLASS);
    from("volume")
        .factor("thicknessFactor", &material.thickness)
        .factor("attenuationColor", material.attenuation_color, 3)
        .factor("attenuationDistance", &material.attenuation_distance);
    from("diffuse_transmission")
        .factor("diffuseTransmissionFactor", &material.translucency)
        .factor("diffuseTransmissionColorFactor", material.translucency_color, 3)
        .map("diffuseTransmissionTexture", IMPORT_MAP_TRANSLUCENCY, IMPORT_ALPHA)
        .map("diffuseTransmissionColorTexture", IMPORT_MAP_TRANSLUCENCY_COLOR);
    read_scatter(from("volume_scatter"), material);
    from("dispersion").factor("dispersion", &material.dispersion);
}

void read_layers(Reader &reader, const Extensions &from, ImportMaterial &material)
{
    Extension coat = from("clearcoat");
    coat.factor("clearcoatFactor", &material.coat)
        .factor("clearcoatRoughnessFactor", &material.coat_roughness)
        .map("clearcoatTexture", IMPORT_MAP_COAT)
        .map("clearcoatRoughnessTexture", IMPORT_MAP_COAT_ROUGHNESS, IMPORT_GREEN)
        .map("clearcoatNormalTexture", IMPORT_MAP_COAT_NORMAL);
    reader.bind(coat.pointer + "/clearcoatNormalTexture", member(coat.value, "clearcoatNormalTexture"),
                "scale", &material.coat_normal_scale);
    from("sheen")
        .factor("sheenColorFactor", material.sheen, 3)
        .factor("sheenRoughnessFactor", &material.sheen_roughness)
        .map("sheenColorTexture", IMPORT_MAP_SHEEN)
        .map("sheenRoughnessTexture", IMPORT_MAP_SHEEN_ROUGHNESS, IMPORT_ALPHA);
    from("anisotropy")
        .factor("anisotropyStrength", &material.anisotropy)
        .factor("anisotropyRotation", &material.anisotropy_rotation)
        .map("anisotropyTexture", IMPORT_MAP_ANISOTROPY);
    Extension film = from("iridescence");
    film.factor("iridescenceFactor", &material.film)
        .factor("iridescenceIor", &material.film_ior)
        .factor("iridescenceThicknessMaximum", &material.film_thickness);
    if (film.value.Has("iridescenceTexture") || film.value.Has("iridescenceThicknessTexture"))
        import_warn(reader.model, "the textures of KHR_materials_iridescence are left out");
}

void read_extensions(Reader &reader, const std::string &pointer, const tinygltf::Material &source,
                     ImportMaterial &material)
{
    const Extensions from = {reader, pointer, source, material};
    from("emissive_strength").factor("emissiveStrength", &material.emission_strength);
    from("ior").factor("ior", &material.ior);
    from("specular")
        .factor("specularFactor", &material.specular)
        .factor("specularColorFactor", material.specular_color, 3)
        .map("specularTexture", IMPORT_MAP_SPECULAR, IMPORT_ALPHA)
        .map("specularColorTexture", IMPORT_MAP_SPECULAR_COLOR);
    read_transmission(from, material);
    read_layers(reader, from, material);
    read_specular_glossiness(from("pbrSpecularGlossiness"), material);
    material.unlit = from("unlit").value.IsObject();
    /* An index of 0 says that the specular colour is the head-on reflection. */
    if (material.ior == 0) {
        material.specular_workflow = true;
        material.ior = 1.5;
    }
}

} // namespace

void read_materials(Reader &reader)
{
    for (const tinygltf::Material &source : reader.file.document.materials) {
        ImportMaterial *material = import_material_new(reader.model);
        std::string pointer = "/materials/" + std::to_string(reader.materials.size());
        material->name = import_keep_text(reader.model, source.name.c_str());
        material->color_space = "srgb"; /* glTF overrules the profiles of its pictures */
        read_core(reader, pointer, source, *material);
        read_extensions(reader, pointer, source, *material);
        reader.materials.push_back(material);
    }
    ImportMaterial *unspecified = import_material_new(reader.model);
    unspecified->metallic = 1;
    unspecified->single_sided = true;
    reader.materials.push_back(unspecified);
}

} // namespace gltf
