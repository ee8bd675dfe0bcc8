/* These formats describe Phong surfaces, which are fitted to the model's. A map stands in place of its value.
 */
#include <assimp/material.h>
#include <math.h>
#include <png.h>

#include "model/files.h"
#include "read/assimp_reader.h"

typedef struct {
    const ImportAssimp *reader;
    GHashTable *pictures; /* by the materials' names for them */
    const struct aiMaterial *source;
    ImportMaterial *material;
} Fitting;

/* ---- Pictures */

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *reference)
{
    guint64 index = 0;
    if (*reference == '*' && g_ascii_string_to_unsigned(reference + 1, 10, 0, G_MAXINT, &index, NULL))
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (g_str_equal(scene->mTextures[i]->mFilename.data, reference))
            return scene->mTextures[i];
    return NULL;
}

/* With a height of 0, the texture holds the `mWidth` bytes of a file. */
static void embed(ImportModel *model, const struct aiTexture *texture, ImportPicture *picture)
{
    if (texture->mHeight == 0) {
        picture->bytes = import_keep(model, g_memdup2(texture->pcData, texture->mWidth));
        picture->size = texture->mWidth;
        if (*picture->name == '*')
            picture->name =
                import_keep(model, g_strdup_printf("%s.%.8s", picture->name, texture->achFormatHint));
        return;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = texture->mWidth,
                       .height = texture->mHeight,
                       .format = PNG_FORMAT_BGRA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = import_keep(model, g_malloc(size));
    picture->bytes = bytes;
    picture->size =
        png_image_write_to_memory(&image, bytes, &size, false, texture->pcData, 0, NULL) ? size : 0;
}

static const ImportPicture *find_picture(const Fitting *fitting, const char *reference)
{
    ImportModel *model = fitting->reader->model;
    ImportPicture *picture = g_hash_table_lookup(fitting->pictures, reference);
    if (picture)
        return picture;
    picture = import_new(model, ImportPicture, 1);
    picture->name = import_keep_text(model, reference);
    g_hash_table_insert(fitting->pictures, (char *)picture->name, picture);
    const struct aiTexture *embedded = find_embedded(fitting->reader->scene, reference);
    if (embedded)
        embed(model, embedded, picture);
    return picture;
}

/* ---- Values. assimp's keys are three arguments each. */

static double get_number(const Fitting *fitting, const char *key, unsigned type, unsigned index,
                         double otherwise)
{
    float value = 0;
    bool found = aiGetMaterialFloatArray(fitting->source, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : otherwise;
}

static void get_color(const Fitting *fitting, const char *key, unsigned type, unsigned index, double color[3])
{
    struct aiColor4D found;
    if (aiGetMaterialColor(fitting->source, key, type, index, &found) != aiReturn_SUCCESS)
        return;
    color[0] = found.r;
    color[1] = found.g;
    color[2] = found.b;
}

/* v runs up the picture, and is scaled from its bottom. */
static void read_uv_transform(const Fitting *fitting, enum aiTextureType type, ImportMap *map)
{
    float numbers[5] = {0, 0, 1, 1, 0}; /* as in aiUVTransform */
    aiGetMaterialFloatArray(fitting->source, AI_MATKEY_UVTRANSFORM(type, 0), numbers, &(unsigned){5});
    map->scale[0] = numbers[2];
    map->scale[1] = numbers[3];
    map->rotation = numbers[4];
    map->offset[0] = numbers[0] - sin(map->rotation) * map->scale[1];
    map->offset[1] = 1 - numbers[1] - cos(map->rotation) * map->scale[1];
}

/* If the picture is there, the `count` `values` become 1. */
static bool read_map(const Fitting *fitting, ImportMapKind kind, enum aiTextureType type, double *values,
                     int count)
{
    ImportMap *map = &fitting->material->maps[kind];
    struct aiString name;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (map->picture ||
        aiGetMaterialTexture(fitting->source, type, 0, &name, NULL, &uv_set, NULL, NULL, modes, NULL) !=
            aiReturn_SUCCESS ||
        name.length == 0)
        return false;
    map->picture = find_picture(fitting, name.data);
    map->uv_set = uv_set < IMPORT_UV_SETS ? (int)uv_set : 0;
    for (int axis = 0; axis < 2; axis++)
        map->wrap[axis] = modes[axis] == aiTextureMapMode_Wrap     ? IMPORT_REPEAT
                          : modes[axis] == aiTextureMapMode_Mirror ? IMPORT_MIRROR
                                                                   : IMPORT_CLAMP;
    read_uv_transform(fitting, type, map);
    for (int i = 0; i < count && import_picture_exists(fitting->reader->model, map->picture); i++)
        values[i] = 1;
    return true;
}

static void read_maps(const Fitting *fitting)
{
    ImportMaterial *material = fitting->material;
    read_map(fitting, IMPORT_MAP_COLOR, aiTextureType_DIFFUSE, material->color, 3);
    read_map(fitting, IMPORT_MAP_COLOR, aiTextureType_BASE_COLOR, material->color, 3);
    read_map(fitting, IMPORT_MAP_EMISSION, aiTextureType_EMISSIVE, material->emission, 3);
    read_map(fitting, IMPORT_MAP_EMISSION, aiTextureType_EMISSION_COLOR, material->emission, 3);
    read_map(fitting, IMPORT_MAP_METALLIC, aiTextureType_METALNESS, &material->metallic, 1);
    read_map(fitting, IMPORT_MAP_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS, &material->roughness, 1);
    read_map(fitting, IMPORT_MAP_SPECULAR, aiTextureType_SPECULAR, NULL, 0);
    read_map(fitting, IMPORT_MAP_OCCLUSION, aiTextureType_AMBIENT_OCCLUSION, NULL, 0);
    read_map(fitting, IMPORT_MAP_NORMAL, aiTextureType_NORMALS, NULL, 0);
    read_map(fitting, IMPORT_MAP_NORMAL, aiTextureType_NORMAL_CAMERA, NULL, 0);
    read_map(fitting, IMPORT_MAP_BUMP, aiTextureType_HEIGHT, NULL, 0);
    /* A colour map that serves as the opacity map means its alpha. A separate one may be a grey mask. */
    ImportMap *opacity = &material->maps[IMPORT_MAP_OPACITY];
    if (read_map(fitting, IMPORT_MAP_OPACITY, aiTextureType_OPACITY, NULL, 0))
        opacity->channel = opacity->picture == material->maps[IMPORT_MAP_COLOR].picture
                               ? IMPORT_ALPHA
                               : IMPORT_ALPHA_OR_GREY;
    static const struct {
        enum aiTextureType type;
        const char *name;
    } left_out[] = {{aiTextureType_DISPLACEMENT, "displacement"},
                    {aiTextureType_SHININESS, "shininess"},
                    {aiTextureType_REFLECTION, "reflection"},
                    {aiTextureType_LIGHTMAP, "light"}};
    for (size_t i = 0; i < G_N_ELEMENTS(left_out); i++)
        if (aiGetMaterialTextureCount(fitting->source, left_out[i].type) > 0)
            import_warn(fitting->reader->model, "%s maps are left out", left_out[i].name);
}

static void fit(const Fitting *fitting)
{
    ImportMaterial *material = fitting->material;
    get_color(fitting, AI_MATKEY_COLOR_DIFFUSE, material->color);
    get_color(fitting, AI_MATKEY_COLOR_EMISSIVE, material->emission);
    material->emission_strength = get_number(fitting, AI_MATKEY_EMISSIVE_INTENSITY, 1);
    material->metallic = get_number(fitting, AI_MATKEY_METALLIC_FACTOR, 0);
    double exponent = get_number(fitting, AI_MATKEY_SHININESS, 0), specular[3] = {0};
    get_color(fitting, AI_MATKEY_COLOR_SPECULAR, specular);
    bool is_glossy = exponent > 0 && specular[0] + specular[1] + specular[2] > 0;
    material->roughness =
        get_number(fitting, AI_MATKEY_ROUGHNESS_FACTOR,
                   is_glossy ? import_roughness_of_exponent(exponent) : material->roughness);
    /* Exporters disagree on which way the number runs, and nobody means a wholly invisible surface. */
    double opacity = get_number(fitting, AI_MATKEY_OPACITY, 1);
    material->color[3] = opacity > 0 ? opacity : 1;
    material->alpha_mode = IMPORT_BLEND;
    read_maps(fitting);
}

const ImportMaterial **import_assimp_read_materials(const ImportAssimp *reader)
{
    const ImportMaterial **materials =
        import_new(reader->model, const ImportMaterial *, reader->scene->mNumMaterials);
    g_autoptr(GHashTable) pictures = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < reader->scene->mNumMaterials; i++) {
        Fitting fitting = {reader, pictures, reader->scene->mMaterials[i],
                           import_material_new_grey(reader->model)};
        struct aiString name = {0};
        aiGetMaterialString(fitting.source, AI_MATKEY_NAME, &name);
        if (!g_str_equal(name.data, IMPORT_NO_MATERIAL)) {
            fitting.material->name = import_keep_text(reader->model, name.data);
            fit(&fitting);
        }
        materials[i] = fitting.material;
    }
    return materials;
}
