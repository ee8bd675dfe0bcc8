#include "stage_rib.h"

#include <string.h>

#include "base/value.h"
#include "rib/writer.h"
#include "write/studio.h"

struct StageRib {
    GString *rib; /* on its way to the file */
    FILE *file;
    const ImportOptions *options;
    ImportModel *model; /* empty: the studio's writers warn through it */
    ImportTextures *textures;
    char *folder; /* of the RIB, with a slash at its end */
    ImportSpace space;

    /* Of the frame. */
    ImportView view; /* the width is 0 until a camera has been written */
    bool has_lights, in_world;
    PailHandle shape_count;
    GPtrArray *lights;    /* their names */
    GPtrArray *materials; /* their requests */
    PailHandle material;  /* of the open block of attributes, or 0 */
};

StageRib *stage_rib_new(FILE *file, const char *path, const ImportOptions *options,
                        const ImportListener *listener)
{
    StageRib *writer = g_new(StageRib, 1);
    ImportModel *model = import_model_new(path, listener);
    g_autofree char *textures = g_canonicalize_filename(options->texture_folder, NULL),
                    *folder = g_path_get_dirname(textures);
    *writer = (StageRib){g_string_new("##RenderMan RIB\n##Creator pail-import " PAIL_VERSION "\n"),
                         file,
                         options,
                         model,
                         import_textures_new(model, options->texture_folder),
                         g_strconcat(folder, "/", NULL),
                         .lights = g_ptr_array_new_with_free_func(g_free),
                         .materials = g_ptr_array_new_with_free_func(g_free)};
    return writer;
}

void stage_rib_free(StageRib *writer)
{
    g_string_free(writer->rib, TRUE);
    g_ptr_array_unref(writer->lights);
    g_ptr_array_unref(writer->materials);
    import_textures_free(writer->textures);
    import_model_free(writer->model);
    g_free(writer->folder);
    g_free(writer);
}

bool stage_rib_survey(StageRib *writer, const double min[3], const double max[3], double origin[3],
                      GError **error)
{
    ImportExtent extent = {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}, NULL};
    if (!import_space_choose(&extent, &writer->space, error))
        return false;
    memcpy(origin, &writer->space.origin, sizeof(double[3]));
    return true;
}

/* ---- Values */

/* What lies within the RIB's folder is named from there, so that both can move together. */
static const char *relative_name(const StageRib *writer, const char *name)
{
    return name + (g_str_has_prefix(name, writer->folder) ? strlen(writer->folder) : 0);
}

/* `handle` may be NULL. */
static void write_shader(const StageRib *writer, GString *rib, const char *request,
                         const PailShaderDef *shader, const char *handle)
{
    if (!shader->name)
        return;
    g_string_append(rib, request);
    pail_rib_write_string(rib, relative_name(writer, shader->name));
    if (handle)
        pail_rib_write_string(rib, handle);
    for (int i = 0; i < shader->argument_count; i++) {
        PailParameter argument = shader->arguments[i];
        const char *name = argument.strings ? relative_name(writer, argument.strings[0]) : NULL;
        argument.strings = name ? &name : NULL;
        pail_rib_write_parameter(rib, &argument);
    }
    g_string_append_c(rib, '\n');
}

/* ---- The camera and options */

static void write_camera(StageRib *writer, const PailCameraDef *camera)
{
    GString *rib = writer->rib;
    const float *matrix = camera->world_to_camera;
    writer->view =
        (ImportView){camera->width, camera->height, .right = pail_vec3(matrix[0], matrix[4], matrix[8])};
    g_string_append_printf(rib, "Format %d %d 1\nClipping", camera->width, camera->height);
    pail_rib_write_float_array(rib, (const float[]){camera->near_clip, camera->far_clip}, 2);
    g_string_append(rib,
                    camera->orthographic ? "\nProjection \"orthographic\"" : "\nProjection \"perspective\"");
    if (!camera->orthographic)
        pail_rib_write_float_parameter(rib, "fov", camera->field_of_view);
    g_string_append(rib, "\nScreenWindow");
    pail_rib_write_float_array(rib, camera->screen_window, 4);
    if (camera->f_stop > 0) {
        g_string_append(rib, "\nDepthOfField");
        pail_rib_write_float_array(
            rib, (const float[]){camera->f_stop, camera->focal_length, camera->focal_distance}, 3);
    }
    g_string_append(rib, "\nShutter 0 1\n");
    pail_rib_write_transform(rib, "ConcatTransform", matrix, camera->key_count);
}

static void write_options(const StageRib *writer, const PailOptionsDef *options)
{
    GString *rib = writer->rib;
    g_string_append_printf(
        rib,
        "Hider \"raytrace\"\nIntegrator \"path\" \"stage\" \"int samples\" [%d] \"int bounces\" "
        "[%d]\nExposure",
        options->path_samples, options->bounces);
    pail_rib_write_float_array(rib, (const float[]){options->gain, 1}, 2);
    g_string_append(rib, options->denoise ? "\nOption \"render\" \"int denoise\" [1]\n" : "\n");
}

static void begin_world(StageRib *writer)
{
    if (writer->in_world)
        return;
    writer->in_world = true;
    bool has_camera = writer->view.width > 0;
    if (!has_camera) {
        int size[2] = {writer->options->size[0], writer->options->size[1]};
        import_choose_size(NULL, size);
        writer->view = import_view_choose(writer->model, NULL, &writer->space, size);
        import_write_view(writer->rib, &writer->view, NULL);
    }
    g_string_append(writer->rib, "WorldBegin\nOrientation \"outside\"\nShadingInterpolation \"smooth\"\n");
    if (!writer->has_lights)
        import_write_studio_lights(writer->rib, writer->textures, &writer->space, &writer->view);
    if (!writer->has_lights && !has_camera)
        import_write_floor(writer->rib, &writer->space);
}

/* ---- Shapes */

static void write_tags(GString *rib, const PailShapeDef *mesh)
{
    static const int boundary_rules[] = {
        [PAIL_SHARP_EDGES_AND_CORNERS] = 1, [PAIL_SHARP_EDGES] = 2, [PAIL_SHARP_NOTHING] = 0};
    int sharp_count = mesh->crease_count + mesh->corner_count;
    g_string_append(rib, " [\"interpolateboundary\"");
    for (int i = 0; i < sharp_count; i++)
        g_string_append(rib, i < mesh->crease_count ? " \"crease\"" : " \"corner\"");
    g_string_append(rib, mesh->hole_count > 0 ? " \"hole\"] [1 0" : "] [1 0");
    for (int i = 0; i < sharp_count; i++)
        g_string_append(rib, i < mesh->crease_count ? " 2 1" : " 1 1");
    if (mesh->hole_count > 0)
        g_string_append_printf(rib, " %d 0", mesh->hole_count);
    g_string_append_printf(rib, "] [%d", boundary_rules[mesh->boundary]);
    for (int i = 0; i < mesh->crease_count; i++)
        g_string_append_printf(rib, " %d %d", mesh->creases[i].from, mesh->creases[i].to);
    for (int i = 0; i < mesh->corner_count; i++)
        pail_rib_write_integer(rib, mesh->corners[i].point);
    for (int i = 0; i < mesh->hole_count; i++)
        pail_rib_write_integer(rib, mesh->holes[i]);
    g_string_append(rib, "] [");
    for (int i = 0; i < sharp_count; i++)
        pail_rib_write_float(rib, pail_min(i < mesh->crease_count
                                               ? mesh->creases[i].sharpness
                                               : mesh->corners[i - mesh->crease_count].sharpness,
                                           10));
    g_string_append_c(rib, ']');
}

/* The request, up to its primvars. */
static void write_topology(GString *rib, const PailShapeDef *shape)
{
    if (shape->type == PAIL_SPHERE) {
        g_string_append(rib, "Sphere");
        pail_rib_write_float_array(rib, (const float[]){shape->radius, -shape->radius, shape->radius, 360},
                                   4);
    } else if (shape->type == PAIL_VOLUME) {
        g_string_append(rib, "Geometry \"volume\"");
    } else if (shape->type == PAIL_POINTS) {
        g_string_append(rib, "Points");
    } else if (shape->type > PAIL_SUBDIVISION_MESH) {
        g_string_append(rib, shape->type == PAIL_LINEAR_CURVES ? "Curves \"linear\"" : "Curves \"cubic\"");
        pail_rib_write_integer_array(rib, shape->vertex_counts, shape->vertex_count_count);
        pail_rib_write_string(rib, shape->periodic ? "periodic" : "nonperiodic");
    } else {
        g_string_append(rib, shape->type == PAIL_POLYGON_MESH ? "PointsPolygons"
                                                              : "SubdivisionMesh \"catmull-clark\"");
        pail_rib_write_integer_array(rib, shape->vertex_counts, shape->vertex_count_count);
        pail_rib_write_integer_array(rib, shape->indices, shape->index_count);
        if (shape->type == PAIL_SUBDIVISION_MESH)
            write_tags(rib, shape);
    }
}

static PailHandle write_shape(StageRib *writer, const PailShapeDef *shape)
{
    static const char *const bases[PAIL_VOLUME + 1] = {[PAIL_BEZIER_CURVES] = "\"bezier\" 3",
                                                       [PAIL_B_SPLINE_CURVES] = "\"b-spline\" 1",
                                                       [PAIL_CATMULL_ROM_CURVES] = "\"catmull-rom\" 1"};
    GString *rib = writer->rib;
    g_string_append(rib, writer->material ? "AttributeEnd\n" : "");
    writer->material = 0;
    g_string_append_printf(rib, "ObjectBegin %d\n", (int)++writer->shape_count);
    if (bases[shape->type])
        g_string_append_printf(rib, "Basis %s %s\n", bases[shape->type], bases[shape->type]);
    pail_rib_write_motion_begin(rib, shape->key_count);
    for (int key = 0; key < MAX(shape->key_count, 1); key++) {
        write_topology(rib, shape);
        if (shape->type != PAIL_SPHERE && shape->type != PAIL_VOLUME) {
            pail_rib_write_string(rib, "P");
            pail_rib_write_float_array(rib, shape->points + 3 * (size_t)shape->point_count * key,
                                       3 * shape->point_count);
        }
        for (const PailPrimvar *primvar = shape->primvars; primvar < shape->primvars + shape->primvar_count;
             primvar++) {
            g_autofree char *token = g_strdup_printf(
                "%s %s%s %s", pail_class_name(primvar->storage), pail_type_name(primvar->value.type),
                primvar->array_length == 2 ? "[2]" : "", primvar->value.name);
            pail_rib_write_string(rib, token);
            if (primvar->value.strings)
                pail_rib_write_string(rib, relative_name(writer, primvar->value.strings[0]));
            else
                pail_rib_write_float_array(rib, primvar->value.floats, primvar->value.count);
        }
        g_string_append_c(rib, '\n');
    }
    pail_rib_write_motion_end(rib, shape->key_count);
    g_string_append(rib, "ObjectEnd\n");
    return writer->shape_count;
}

/* ---- Lights, materials and instances */

static PailHandle write_light(const StageRib *writer, const PailLightDef *light)
{
    g_string_append(writer->rib, "TransformBegin\n");
    pail_rib_write_transform(writer->rib, "ConcatTransform", light->transform, 1);
    write_shader(writer, writer->rib, "LightSource", &light->shader, light->name);
    g_string_append(writer->rib, "TransformEnd\n");
    g_ptr_array_add(writer->lights, g_strdup(light->name));
    return writer->lights->len;
}

static PailHandle keep_material(const StageRib *writer, const PailMaterialDef *material)
{
    GString *text = g_string_new(NULL);
    write_shader(writer, text, "Surface", &material->surface, NULL);
    write_shader(writer, text, "Displacement", &material->displacement, NULL);
    write_shader(writer, text, "Interior", &material->interior, NULL);
    g_ptr_array_add(writer->materials, g_string_free(text, FALSE));
    return writer->materials->len;
}

/* A run of instances shares its material's block. */
static void write_instance(StageRib *writer, const PailInstanceDef *instance)
{
    GString *rib = writer->rib;
    if (instance->material != writer->material)
        g_string_append_printf(rib, "%sAttributeBegin\n%s", writer->material ? "AttributeEnd\n" : "",
                               (char *)writer->materials->pdata[instance->material - 1]);
    writer->material = instance->material;
    g_string_append(rib, "AttributeBegin\n");
    pail_rib_write_identifier(rib, "name", instance->name);
    for (int i = 0; i < instance->unlinked_light_count; i++) {
        g_string_append(rib, "Illuminate");
        pail_rib_write_string(rib, writer->lights->pdata[instance->unlinked_lights[i] - 1]);
        g_string_append(rib, " 0\n");
    }
    if (instance->groups && *instance->groups) {
        g_string_append(rib, "Attribute \"grouping\" \"string membership\"");
        pail_rib_write_string(rib, instance->groups);
        g_string_append_c(rib, '\n');
    }
    g_string_append(rib, instance->inside_out ? "ReverseOrientation\n" : "");
    pail_rib_write_transform(rib, "ConcatTransform", instance->transforms, instance->key_count);
    g_string_append_printf(rib, "ObjectInstance %d\nAttributeEnd\n", (int)instance->shape);
}

/* ---- Frames */

void stage_rib_begin_frame(StageRib *writer, int number, const char *picture, bool has_lights)
{
    g_string_append_printf(writer->rib, "FrameBegin %d\nDisplay", number);
    pail_rib_write_string(writer->rib, picture);
    g_string_append(writer->rib, " \"file\" \"rgba\" \"string view\" \"soft\"\n");
    writer->has_lights = has_lights;
}

PailHandle stage_rib_add(StageRib *writer, PailRecordKind kind, const void *definition)
{
    pail_rib_flush(writer->rib, writer->file);
    if (kind != PAIL_RECORD_CAMERA && kind != PAIL_RECORD_OPTIONS)
        begin_world(writer);
    switch (kind) {
    case PAIL_RECORD_SHAPE:
        return write_shape(writer, definition);
    case PAIL_RECORD_MATERIAL:
        return keep_material(writer, definition);
    case PAIL_RECORD_LIGHT:
        return write_light(writer, definition);
    case PAIL_RECORD_INSTANCE:
        write_instance(writer, definition);
        break;
    case PAIL_RECORD_CAMERA:
        write_camera(writer, definition);
        break;
    default:
        write_options(writer, definition);
    }
    return 1; /* nothing refers to these */
}

void stage_rib_end_frame(StageRib *writer)
{
    begin_world(writer);
    g_string_append(writer->rib,
                    writer->material ? "AttributeEnd\nWorldEnd\nFrameEnd\n" : "WorldEnd\nFrameEnd\n");
    pail_rib_flush(writer->rib, writer->file);
    g_ptr_array_set_size(writer->lights, 0);
    g_ptr_array_set_size(writer->materials, 0);
    writer->view = (ImportView){0};
    writer->in_world = false;
    writer->shape_count = writer->material = 0;
}
