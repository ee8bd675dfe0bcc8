/* glTF's materials are the shader's own model. Older formats describe Phong surfaces, which are fitted to it.
 */
#include "materials.h"

#include <assimp/GltfMaterial.h>
#include <assimp/material.h>

#include "rib.h"

/* The channels of a map, as the shader numbers them. */
enum { ALPHA_OR_GREY = -1, GREEN = 1, BLUE = 2, ALPHA = 3 };

typedef struct {
    const struct aiMaterial *source;
    ImportTextures *textures;
    ImportMaterial material;
} Reader;

/* assimp's keys are three arguments each. */
static float get_number(const Reader *reader, const char *key, unsigned type, unsigned index, float otherwise)
{
    float value = 0;
    bool found = aiGetMaterialFloatArray(reader->source, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : otherwise;
}

static PailVec3 get_color(const Reader *reader, const char *key, unsigned type, unsigned index,
                          PailVec3 otherwise)
{
    struct aiColor4D color;
    bool found = aiGetMaterialColor(reader->source, key, type, index, &color) == aiReturn_SUCCESS;
    return found ? pail_vec3(color.r, color.g, color.b) : otherwise;
}

/* The first map that is found decides which texture coordinates the meshes bring. */
static bool take_map(Reader *reader, ImportMap map, enum aiTextureType type, int channel)
{
    struct aiString name;
    unsigned uv_set = 0;
    if (aiGetMaterialTexture(reader->source, type, 0, &name, NULL, &uv_set, NULL, NULL, NULL, NULL) !=
            aiReturn_SUCCESS ||
        name.length == 0)
        return false;
    ImportMaterial *material = &reader->material;
    bool is_first = true;
    for (int i = 0; i < IMPORT_MAP_COUNT; i++)
        is_first &= !material->maps[i];
    material->maps[map] = import_textures_find(reader->textures, name.data);
    material->channels[map] = channel;
    if (material->maps[map] && is_first && uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS)
        material->uv_set = (int)uv_set;
    return material->maps[map] != NULL;
}

static void read_gltf(Reader *reader)
{
    ImportMaterial *material = &reader->material;
    take_map(reader, IMPORT_MAP_COLOR, aiTextureType_DIFFUSE, 0);
    take_map(reader, IMPORT_MAP_EMISSION, aiTextureType_EMISSIVE, 0);
    take_map(reader, IMPORT_MAP_METALLIC, aiTextureType_METALNESS, BLUE);
    take_map(reader, IMPORT_MAP_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS, GREEN);
    float glossiness = get_number(reader, AI_MATKEY_GLOSSINESS_FACTOR, -1);
    if (glossiness >= 0) {
        material->metallic = 0;
        material->roughness = 1 - glossiness;
    }
    material->glass = get_number(reader, AI_MATKEY_TRANSMISSION_FACTOR, 0);
    material->index_of_refraction = get_number(reader, AI_MATKEY_REFRACTI, 1.5f);
    material->linear_vertex_colors = true;

    struct aiString mode;
    if (aiGetMaterialString(reader->source, AI_MATKEY_GLTF_ALPHAMODE, &mode) != aiReturn_SUCCESS ||
        g_str_equal(mode.data, "OPAQUE"))
        material->opacity = 1;
    else
        take_map(reader, IMPORT_MAP_OPACITY, aiTextureType_DIFFUSE, ALPHA);
}

static void read_phong(Reader *reader)
{
    ImportMaterial *material = &reader->material;
    /* Here a map stands in place of its colour. */
    if (take_map(reader, IMPORT_MAP_COLOR, aiTextureType_DIFFUSE, 0) ||
        take_map(reader, IMPORT_MAP_COLOR, aiTextureType_BASE_COLOR, 0))
        material->color = pail_vec3(1, 1, 1);
    if (take_map(reader, IMPORT_MAP_EMISSION, aiTextureType_EMISSIVE, 0))
        material->emission = pail_vec3(1, 1, 1);
    if (take_map(reader, IMPORT_MAP_METALLIC, aiTextureType_METALNESS, 0))
        material->metallic = 1;
    if (take_map(reader, IMPORT_MAP_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS, 0))
        material->roughness = 1;
    /* A colour map that serves as the opacity map means its alpha. A separate one may be a grey mask. */
    if (take_map(reader, IMPORT_MAP_OPACITY, aiTextureType_OPACITY, ALPHA_OR_GREY) &&
        g_strcmp0(material->maps[IMPORT_MAP_OPACITY], material->maps[IMPORT_MAP_COLOR]) == 0)
        material->channels[IMPORT_MAP_OPACITY] = ALPHA;
    /* Exporters disagree on which way the number runs, and nobody means a wholly invisible surface. */
    if (material->opacity <= 0)
        material->opacity = 1;
}

/* A Blinn exponent n has the highlight of a GGX width of sqrt(2 / (n + 2)), which is the roughness squared.
 */
static float fit_roughness(const Reader *reader)
{
    float exponent = get_number(reader, AI_MATKEY_SHININESS, 0);
    PailVec3 specular = get_color(reader, AI_MATKEY_COLOR_SPECULAR, pail_vec3(0, 0, 0));
    return exponent > 0 && pail_vec3_length(specular) > 0 ? powf(2 / (exponent + 2), 0.25f) : 0.7f;
}

ImportMaterial import_material_plain(float grey)
{
    return (ImportMaterial){
        .color = {grey, grey, grey}, .opacity = 1, .roughness = 1, .index_of_refraction = 1.5f};
}

ImportMaterial import_material_read(const ImportModel *model, const struct aiMaterial *source,
                                    ImportTextures *textures)
{
    Reader reader = {source, textures, import_material_plain(0.6f)};
    ImportMaterial *material = &reader.material;
    material->color = get_color(&reader, AI_MATKEY_COLOR_DIFFUSE, material->color);
    material->emission = pail_vec3_scale(get_color(&reader, AI_MATKEY_COLOR_EMISSIVE, material->emission),
                                         get_number(&reader, AI_MATKEY_EMISSIVE_INTENSITY, 1));
    material->opacity = get_number(&reader, AI_MATKEY_OPACITY, 1);
    material->metallic = get_number(&reader, AI_MATKEY_METALLIC_FACTOR, 0);
    material->roughness = get_number(&reader, AI_MATKEY_ROUGHNESS_FACTOR, fit_roughness(&reader));
    /* glTF's stand-in for no material is a wholly rough metal, which nobody means. assimp lists it last. */
    if (import_model_is_gltf(model) && source == model->scene->mMaterials[model->scene->mNumMaterials - 1] &&
        material->roughness == 1)
        material->metallic = 0;
    if (import_model_is_gltf(model))
        read_gltf(&reader);
    else
        read_phong(&reader);
    take_map(&reader, IMPORT_MAP_NORMAL, aiTextureType_NORMALS, 0);
    if (aiGetMaterialTextureCount(source, aiTextureType_HEIGHT) +
        aiGetMaterialTextureCount(source, aiTextureType_DISPLACEMENT))
        import_warn(model, "bump and displacement maps are left out");
    return *material;
}

static float from_srgb(float stored)
{
    return stored < 0.04045f ? stored / 12.92f : powf((stored + 0.055f) / 1.055f, 2.4f);
}

PailVec3 import_material_tint(const ImportMaterial *material, PailVec3 stored)
{
    return material->linear_vertex_colors
               ? stored
               : pail_vec3(from_srgb(stored.x), from_srgb(stored.y), from_srgb(stored.z));
}

void import_write_material(FILE *rib, const ImportMaterial *material)
{
    static const struct {
        const char *map, *channel;
    } names[IMPORT_MAP_COUNT] = {
        [IMPORT_MAP_COLOR] = {"colormap", NULL},
        [IMPORT_MAP_EMISSION] = {"emissionmap", NULL},
        [IMPORT_MAP_METALLIC] = {"metallicmap", "metallicchannel"},
        [IMPORT_MAP_ROUGHNESS] = {"roughnessmap", "roughnesschannel"},
        [IMPORT_MAP_OPACITY] = {"opacitymap", "opacitychannel"},
        [IMPORT_MAP_NORMAL] = {"normalmap", NULL},
    };
    float opacity = pail_clamp(material->opacity, 0, 1);
    fputs("Opacity", rib);
    rib_numbers(rib, (const float[]){opacity, opacity, opacity}, 3);
    fputs("\nSurface \"principled\"", rib);
    rib_triple(rib, "basecolor", material->color);
    rib_float(rib, "metallic", material->metallic);
    rib_float(rib, "roughness", material->roughness);
    /* What a rough coat mirrors is too faint and too blurred to be worth its rays. */
    if (material->metallic == 0 && material->glass == 0 && material->roughness > 0.3f)
        rib_float(rib, "reflections", 0);
    if (pail_vec3_length(material->emission) > 0)
        rib_triple(rib, "emission", material->emission);
    if (material->glass > 0) {
        rib_float(rib, "glass", material->glass);
        rib_float(rib, "ior", material->index_of_refraction);
    }
    for (int i = 0; i < IMPORT_MAP_COUNT; i++) {
        if (material->maps[i])
            rib_text(rib, names[i].map, material->maps[i]);
        if (material->maps[i] && names[i].channel)
            rib_float(rib, names[i].channel, (float)material->channels[i]);
    }
    fputc('\n', rib);
}
