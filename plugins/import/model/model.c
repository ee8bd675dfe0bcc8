#include "model/model.h"

#include <math.h>

#include "color/srgb.h"

ImportModel *import_model_new(const char *path, const ImportListener *listener)
{
    ImportModel *model = g_new(ImportModel, 1);
    *model = (ImportModel){.path = path,
                           .listener = listener,
                           .nodes = g_ptr_array_new(),
                           .meshes = g_ptr_array_new(),
                           .channels = g_array_new(false, false, sizeof(ImportChannel)),
                           .memory = g_ptr_array_new_with_free_func(g_free),
                           .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return model;
}

void import_model_free(ImportModel *model)
{
    g_ptr_array_unref(model->nodes);
    g_ptr_array_unref(model->meshes);
    g_array_unref(model->channels);
    g_ptr_array_unref(model->memory);
    g_hash_table_unref(model->warnings);
    g_free(model);
}

void *import_keep(ImportModel *model, void *memory)
{
    g_ptr_array_add(model->memory, memory);
    return memory;
}

const char *import_keep_text(ImportModel *model, const char *text)
{
    return import_keep(model, g_strdup(text));
}

ImportMaterial *import_material_new(ImportModel *model)
{
    ImportMaterial *material = import_new(model, ImportMaterial, 1);
    *material = (ImportMaterial){.name = "",
                                 .color = {1, 1, 1, 1},
                                 .alpha_cutoff = 0.5,
                                 .roughness = 1,
                                 .glossiness = 1,
                                 .emission_strength = 1,
                                 .specular = 1,
                                 .specular_color = {1, 1, 1},
                                 .ior = 1.5,
                                 .attenuation_color = {1, 1, 1},
                                 .attenuation_distance = INFINITY,
                                 .translucency_color = {1, 1, 1},
                                 .coat_normal_scale = 1,
                                 .film_thickness = 400,
                                 .film_ior = 1.3,
                                 .normal_scale = 1,
                                 .occlusion_strength = 1,
                                 .bump_height = 0.005};
    for (int i = 0; i < IMPORT_MAP_COUNT; i++)
        material->maps[i] = (ImportMap){.scale = {1, 1}};
    return material;
}

ImportMaterial *import_material_new_grey(ImportModel *model)
{
    ImportMaterial *material = import_material_new(model);
    material->color[0] = material->color[1] = material->color[2] = 0.6;
    material->roughness = 0.7;
    return material;
}

ImportMesh *import_mesh_new(ImportModel *model, size_t part_count)
{
    ImportMesh *mesh = import_new(model, ImportMesh, 1);
    *mesh = (ImportMesh){.parts = import_new(model, ImportPart, part_count), .part_count = part_count};
    g_ptr_array_add(model->meshes, mesh);
    return mesh;
}

ImportNode *import_node_new(ImportModel *model, const char *name, ImportNode *parent)
{
    ImportNode *node = import_new(model, ImportNode, 1);
    *node = (ImportNode){.name = import_keep_text(model, name),
                         .parent = parent,
                         .trs = IMPORT_TRS_IDENTITY,
                         .is_root = !parent,
                         .visible = 1};
    g_ptr_array_add(model->nodes, node);
    return node;
}

/* An exponent n matches a GGX width of sqrt(2 / (n + 2)), which is the roughness squared. */
double import_roughness_of_exponent(double exponent)
{
    return pow(2 / (exponent + 2), 0.25);
}

float import_linear_of_srgb(float encoded)
{
    return (float)pail_srgb_to_linear(encoded);
}

void import_warn(const ImportModel *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_hash_table_add(model->warnings, message))
        model->listener->warning(model->listener->user, message);
}
