#include "stage_rib.h"

#include <string.h>

#include "write/rib.h"
#include "write/studio.h"

struct StageRib {
    FILE *rib;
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

StageRib *stage_rib_new(FILE *rib, const char *path, const ImportOptions *options,
                        const ImportListener *listener)
{
    StageRib *writer = g_new(StageRib, 1);
    ImportModel *model = import_model_new(path, listener);
    g_autofree char *textures = g_canonicalize_filename(options->texture_folder, NULL),
                    *folder = g_path_get_dirname(textures);
    *writer = (StageRib){rib,
                         options,
                         model,
                         import_textures_new(model, options->texture_folder),
                         g_strconcat(folder, "/", NULL),
                         .lights = g_ptr_array_new_with_free_func(g_free),
                         .materials = g_ptr_array_new_with_free_func(free)};
    fputs("##RenderMan RIB\n##Creator pail-import " PAIL_VERSION "\n", rib);
    return writer;
}

void stage_rib_free(StageRib *writer)
{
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

static void write_indices(FILE *rib, const int *indices, int count)
{
    fputs(" [", rib);
    for (int i = 0; i < count; i++)
        rib_index(rib, indices[i]);
    fputs(" ]", rib);
}

/* What lies within the RIB's folder is named from there, so that both can move together. */
static void write_name(const StageRib *writer, FILE *rib, const char *name)
{
    rib_string(rib, name + (g_str_has_prefix(name, writer->folder) ? strlen(writer->folder) : 0));
}

/* `handle` may be NULL. */
static void write_shader(const StageRib *writer, FILE *rib, const char *request, const PailShaderDef *shader,
                         const char *handle)
{
    if (!shader->name)
        return;
    fputs(request, rib);
    write_name(writer, rib, shader->name);
    if (handle)
        rib_string(rib, handle);
    for (int i = 0; i < shader->argument_count; i++) {
        const PailParameter *argument = &shader->arguments[i];
        fprintf(rib, " \"%s %s\"", pail_type_name(argument->type), argument->name);
        if (argument->strings)
            write_name(writer, rib, argument->strings[0]);
        else
            rib_numbers(rib, argument->floats, argument->count);
    }
    fputc('\n', rib);
}

static void begin_keys(FILE *rib, int count)
{
    if (count < 2)
        return;
    fputs("MotionBegin [", rib);
    for (int key = 0; key < count; key++)
        rib_number(rib, (float)key / (float)(count - 1));
    fputs(" ]\n", rib);
}

static void end_keys(FILE *rib, int count)
{
    fputs(count > 1 ? "MotionEnd\n" : "", rib);
}

static void write_transform(FILE *rib, const float *matrices, int key_count)
{
    begin_keys(rib, key_count);
    for (int key = 0; key < key_count; key++, matrices += 16) {
        fputs("ConcatTransform", rib);
        rib_numbers(rib, matrices, 16);
        fputc('\n', rib);
    }
    end_keys(rib, key_count);
}

/* ---- The camera and options */

static void write_camera(StageRib *writer, const PailCameraDef *camera)
{
    FILE *rib = writer->rib;
    const float *matrix = camera->world_to_camera;
    writer->view =
        (ImportView){camera->width, camera->height, .right = pail_vec3(matrix[0], matrix[4], matrix[8])};
    fprintf(rib, "Format %d %d 1\nClipping", camera->width, camera->height);
    rib_numbers(rib, (const float[]){camera->near_clip, camera->far_clip}, 2);
    fputs(camera->orthographic ? "\nProjection \"orthographic\"" : "\nProjection \"perspective\"", rib);
    if (!camera->orthographic)
        rib_float(rib, "fov", camera->field_of_view);
    fputs("\nScreenWindow", rib);
    rib_numbers(rib, camera->screen_window, 4);
    if (camera->f_stop > 0) {
        fputs("\nDepthOfField", rib);
        rib_numbers(rib, (const float[]){camera->f_stop, camera->focal_length, camera->focal_distance}, 3);
    }
    fputs("\nShutter 0 1\n", rib);
    write_transform(rib, matrix, camera->key_count);
}

static void write_options(const StageRib *writer, const PailOptionsDef *options)
{
    FILE *rib = writer->rib;
    fprintf(rib,
            "Hider \"raytrace\"\nIntegrator \"path\" \"stage\" \"int samples\" [%d] \"int bounces\" "
            "[%d]\nExposure",
            options->path_samples, options->bounces);
    rib_numbers(rib, (const float[]){options->gain, 1}, 2);
    fputs(options->denoise ? "\nOption \"render\" \"int denoise\" [1]\n" : "\n", rib);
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
    fputs("WorldBegin\nOrientation \"outside\"\nShadingInterpolation \"smooth\"\n", writer->rib);
    if (!writer->has_lights)
        import_write_studio_lights(writer->rib, writer->textures, &writer->space, &writer->view);
    if (!writer->has_lights && !has_camera)
        import_write_floor(writer->rib, &writer->space);
}

/* ---- Shapes */

static void write_tags(FILE *rib, const PailShapeDef *mesh)
{
    static const int boundary_rules[] = {
        [PAIL_SHARP_EDGES_AND_CORNERS] = 1, [PAIL_SHARP_EDGES] = 2, [PAIL_SHARP_NOTHING] = 0};
    int sharp_count = mesh->crease_count + mesh->corner_count;
    fputs(" [\"interpolateboundary\"", rib);
    for (int i = 0; i < sharp_count; i++)
        fputs(i < mesh->crease_count ? " \"crease\"" : " \"corner\"", rib);
    fputs(mesh->hole_count > 0 ? " \"hole\"] [1 0" : "] [1 0", rib);
    for (int i = 0; i < sharp_count; i++)
        fputs(i < mesh->crease_count ? " 2 1" : " 1 1", rib);
    if (mesh->hole_count > 0)
        fprintf(rib, " %d 0", mesh->hole_count);
    fprintf(rib, "] [%d", boundary_rules[mesh->boundary]);
    for (int i = 0; i < mesh->crease_count; i++)
        fprintf(rib, " %d %d", mesh->creases[i].from, mesh->creases[i].to);
    for (int i = 0; i < mesh->corner_count; i++)
        rib_index(rib, mesh->corners[i].point);
    for (int i = 0; i < mesh->hole_count; i++)
        rib_index(rib, mesh->holes[i]);
    fputs("] [", rib);
    for (int i = 0; i < sharp_count; i++)
        rib_number(rib, pail_min(i < mesh->crease_count ? mesh->creases[i].sharpness
                                                        : mesh->corners[i - mesh->crease_count].sharpness,
                                 10));
    fputc(']', rib);
}

/* The request, up to its primvars. */
static void write_topology(FILE *rib, const PailShapeDef *shape)
{
    if (shape->type == PAIL_SPHERE) {
        fputs("Sphere", rib);
        rib_numbers(rib, (const float[]){shape->radius, -shape->radius, shape->radius, 360}, 4);
    } else if (shape->type == PAIL_VOLUME) {
        fputs("Geometry \"volume\"", rib);
    } else if (shape->type == PAIL_POINTS) {
        fputs("Points", rib);
    } else if (shape->type > PAIL_SUBDIVISION_MESH) {
        fputs(shape->type == PAIL_LINEAR_CURVES ? "Curves \"linear\"" : "Curves \"cubic\"", rib);
        write_indices(rib, shape->vertex_counts, shape->vertex_count_count);
        rib_string(rib, shape->periodic ? "periodic" : "nonperiodic");
    } else {
        fputs(shape->type == PAIL_POLYGON_MESH ? "PointsPolygons" : "SubdivisionMesh \"catmull-clark\"", rib);
        write_indices(rib, shape->vertex_counts, shape->vertex_count_count);
        write_indices(rib, shape->indices, shape->index_count);
        if (shape->type == PAIL_SUBDIVISION_MESH)
            write_tags(rib, shape);
    }
}

static PailHandle write_shape(StageRib *writer, const PailShapeDef *shape)
{
    static const char *const bases[PAIL_VOLUME + 1] = {[PAIL_BEZIER_CURVES] = "\"bezier\" 3",
                                                       [PAIL_B_SPLINE_CURVES] = "\"b-spline\" 1",
                                                       [PAIL_CATMULL_ROM_CURVES] = "\"catmull-rom\" 1"};
    static const char *const classes[] = {"constant", "uniform",     "varying",
                                          "vertex",   "facevarying", "facevertex"};
    FILE *rib = writer->rib;
    fputs(writer->material ? "AttributeEnd\n" : "", rib);
    writer->material = 0;
    fprintf(rib, "ObjectBegin %d\n", (int)++writer->shape_count);
    if (bases[shape->type])
        fprintf(rib, "Basis %s %s\n", bases[shape->type], bases[shape->type]);
    begin_keys(rib, shape->key_count);
    for (int key = 0; key < MAX(shape->key_count, 1); key++) {
        write_topology(rib, shape);
        if (shape->type != PAIL_SPHERE && shape->type != PAIL_VOLUME) {
            rib_string(rib, "P");
            rib_numbers(rib, shape->points + 3 * (size_t)shape->point_count * key, 3 * shape->point_count);
        }
        for (const PailPrimvar *primvar = shape->primvars; primvar < shape->primvars + shape->primvar_count;
             primvar++) {
            fprintf(rib, " \"%s %s%s %s\"", classes[primvar->storage], pail_type_name(primvar->value.type),
                    primvar->array_length == 2 ? "[2]" : "", primvar->value.name);
            if (primvar->value.strings)
                write_name(writer, rib, primvar->value.strings[0]);
            else
                rib_numbers(rib, primvar->value.floats, primvar->value.count);
        }
        fputc('\n', rib);
    }
    end_keys(rib, shape->key_count);
    fputs("ObjectEnd\n", rib);
    return writer->shape_count;
}

/* ---- Lights, materials and instances */

static PailHandle write_light(const StageRib *writer, const PailLightDef *light)
{
    fputs("TransformBegin\n", writer->rib);
    write_transform(writer->rib, light->transform, 1);
    write_shader(writer, writer->rib, "LightSource", &light->shader, light->name);
    fputs("TransformEnd\n", writer->rib);
    g_ptr_array_add(writer->lights, g_strdup(light->name));
    return writer->lights->len;
}

static PailHandle keep_material(const StageRib *writer, const PailMaterialDef *material)
{
    char *requests = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&requests, &size);
    write_shader(writer, text, "Surface", &material->surface, NULL);
    write_shader(writer, text, "Displacement", &material->displacement, NULL);
    write_shader(writer, text, "Interior", &material->interior, NULL);
    fclose(text);
    g_ptr_array_add(writer->materials, requests);
    return writer->materials->len;
}

/* A run of instances shares its material's block. */
static void write_instance(StageRib *writer, const PailInstanceDef *instance)
{
    FILE *rib = writer->rib;
    if (instance->material != writer->material)
        fprintf(rib, "%sAttributeBegin\n%s", writer->material ? "AttributeEnd\n" : "",
                (char *)writer->materials->pdata[instance->material - 1]);
    writer->material = instance->material;
    fputs("AttributeBegin\n", rib);
    rib_identifier(rib, instance->name);
    for (int i = 0; i < instance->unlinked_light_count; i++) {
        fputs("Illuminate", rib);
        rib_string(rib, writer->lights->pdata[instance->unlinked_lights[i] - 1]);
        fputs(" 0\n", rib);
    }
    if (instance->groups && *instance->groups) {
        fputs("Attribute \"grouping\" \"string membership\"", rib);
        rib_string(rib, instance->groups);
        fputc('\n', rib);
    }
    fputs(instance->inside_out ? "ReverseOrientation\n" : "", rib);
    write_transform(rib, instance->transforms, instance->key_count);
    fprintf(rib, "ObjectInstance %d\nAttributeEnd\n", (int)instance->shape);
}

/* ---- Frames */

void stage_rib_begin_frame(StageRib *writer, int number, const char *picture, bool has_lights)
{
    fprintf(writer->rib, "FrameBegin %d\nDisplay", number);
    rib_string(writer->rib, picture);
    fputs(" \"file\" \"rgba\" \"string view\" \"soft\"\n", writer->rib);
    writer->has_lights = has_lights;
}

PailHandle stage_rib_add(StageRib *writer, PailRecordKind kind, const void *definition)
{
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
    fputs(writer->material ? "AttributeEnd\nWorldEnd\nFrameEnd\n" : "WorldEnd\nFrameEnd\n", writer->rib);
    g_ptr_array_set_size(writer->lights, 0);
    g_ptr_array_set_size(writer->materials, 0);
    writer->view = (ImportView){0};
    writer->in_world = false;
    writer->shape_count = writer->material = 0;
}
