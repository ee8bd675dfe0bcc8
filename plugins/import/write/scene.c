/* Each part that does not deform is an object, which all nodes and frames share. */
#include "write/scene.h"

#include "model/animation.h"
#include "model/pose.h"
#include "rib/writer.h"
#include "write/lights.h"
#include "write/materials.h"
#include "write/meshes.h"
#include "write/studio.h"

/* The framing and the exposure suit the model as it is saved and at so many times of its animation. They do
 * not depend on which frames are asked for, so frames that are rendered apart match. */
enum { SURVEYED_TIMES = 9 };

typedef struct {
    GString *rib; /* on its way to the file */
    FILE *file;
    ImportModel *model;
    ImportTextures *textures;
    ImportExtent extent;
    ImportSpace space;
    double light; /* the most that its own lights give */
    const ImportNode *camera;
    int size[2];
    GHashTable *objects; /* from a part to its object's number */
} Scene;

/* What blur needs of the model as it is when the shutter closes. */
typedef struct {
    ImportView view;
    ImportNode *nodes; /* copies, in the model's order */
    GPtrArray *parts;  /* for each node, a GArray of ImportPosedPart if it deforms; else an empty one */
} ShutterClose;

static bool survey(Scene *scene, bool animates, GError **error)
{
    ImportModel *model = scene->model;
    import_pose(model);
    scene->extent = import_extent_measure(model);
    scene->light = import_lights_total(model, &scene->extent);
    scene->camera = import_camera_find(model);
    import_choose_size(scene->camera, scene->size);
    for (int i = 0; animates && i < SURVEYED_TIMES; i++) {
        import_animate(model, import_animation_end(model) * i / (SURVEYED_TIMES - 1));
        import_pose(model);
        g_auto(ImportExtent) extent = import_extent_measure(model);
        import_extent_add(&scene->extent, &extent);
        scene->light = fmax(scene->light, import_lights_total(model, &extent));
    }
    return import_space_choose(&scene->extent, &scene->space, error);
}

/* ---- Geometry */

/* `closing` may be NULL. */
static void define_object(const Scene *scene, guint number, const ImportPart *part,
                          const ImportPosedPart *posed, const ImportPosedPart *closing)
{
    g_string_append_printf(scene->rib, "ObjectBegin %u\n%s", number, closing ? "MotionBegin [0 1]\n" : "");
    import_write_part(scene->rib, scene->file, part, &posed->vertices);
    if (closing)
        import_write_part(scene->rib, scene->file, part, &closing->vertices);
    g_string_append(scene->rib, closing ? "MotionEnd\nObjectEnd\n" : "ObjectEnd\n");
}

static void define_objects(const Scene *scene)
{
    for (guint i = 0; i < scene->model->nodes->len; i++) {
        const ImportNode *node = scene->model->nodes->pdata[i];
        for (size_t j = 0;
             node->mesh && node->in_scene && !import_node_deforms(node) && j < node->mesh->part_count; j++) {
            ImportPart *part = &node->mesh->parts[j];
            guint number = g_hash_table_size(scene->objects) + 1;
            if (part->face_count > 0 && !g_hash_table_contains(scene->objects, part)) {
                g_hash_table_insert(scene->objects, part, GUINT_TO_POINTER(number));
                g_auto(ImportPosedPart) posed = import_pose_part(node, part);
                define_object(scene, number, part, &posed, NULL);
            }
        }
    }
}

static bool is_invertible(const ImportAffine *placement)
{
    double determinant = import_affine_determinant(placement);
    return determinant != 0 &&
           isfinite(determinant + placement->m[3][0] + placement->m[3][1] + placement->m[3][2]);
}

static ImportAffine place_copy(const Scene *scene, const ImportNode *node, size_t copy,
                               const ImportAffine *to_parent)
{
    ImportAffine parent = import_node_copy_to_world(node, copy);
    ImportAffine to_world = import_affine_multiply(to_parent, &parent);
    return import_space_transform(&scene->space, &to_world);
}

/* What vanishes while the shutter is open keeps still. */
static void write_instance(const Scene *scene, guint number, ImportAffine opening, ImportAffine closing)
{
    if (!is_invertible(&opening))
        return;
    g_string_append(scene->rib, "TransformBegin\n");
    import_write_transform(scene->rib, "ConcatTransform", opening,
                           is_invertible(&closing) ? closing : opening);
    g_string_append_printf(scene->rib, "ObjectInstance %u TransformEnd\n", number);
    pail_rib_flush(scene->rib, scene->file);
}

/* By their names, edits tell a mesh's materials apart. */
static void name_material(GString *rib, const ImportMesh *mesh, const ImportPart *part)
{
    if (!*part->material->name && mesh->part_count == 1)
        return;
    g_autofree char *numbered = g_strdup_printf("material %td", part - mesh->parts + 1);
    pail_rib_write_identifier(rib, "string material",
                              *part->material->name ? part->material->name : numbered);
}

/* Without blur, `closing_node` is the node and `closing_pose` is NULL. */
static void write_part(const Scene *scene, const ImportNode *node, const ImportPart *part,
                       const ImportNode *closing_node, const ImportPosedPart *closing_pose)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(scene->objects, part));
    ImportAffine to_parent = import_affine_translation(part->origin);
    /* A part that deforms is defined anew each time, under the first number that is free. */
    if (import_node_deforms(node)) {
        number = g_hash_table_size(scene->objects) + 1;
        g_auto(ImportPosedPart) posed = import_pose_part(node, part);
        define_object(scene, number, part, &posed, closing_pose);
        to_parent = posed.to_parent;
    }
    g_string_append(scene->rib, "AttributeBegin\n");
    pail_rib_write_identifier(scene->rib, "name", node->name);
    name_material(scene->rib, node->mesh, part);
    /* A mirroring transform turns a face's corners the other way. That of a skin is already in its vertices.
     */
    if (node->joints && part->influences && import_affine_determinant(&node->to_world) < 0)
        g_string_append(scene->rib, "ReverseOrientation\n");
    import_write_material(scene->rib, scene->model, scene->textures, part, scene->space.radius);
    for (size_t copy = 0; copy < import_node_copy_count(node); copy++)
        write_instance(
            scene, number, place_copy(scene, node, copy, &to_parent),
            place_copy(scene, closing_node, copy, closing_pose ? &closing_pose->to_parent : &to_parent));
    g_string_append(scene->rib, "AttributeEnd\n");
}

/* ---- Frames */

/* Unlit colours, as of a scan, are meant to be shown as they are. */
static const char *choose_view_transform(const ImportModel *model)
{
    for (guint i = 0; i < model->meshes->len; i++) {
        const ImportMesh *mesh = model->meshes->pdata[i];
        for (const ImportPart *part = mesh->parts; part < mesh->parts + mesh->part_count; part++)
            if (part->face_count > 0 && !part->unlit && !part->material->unlit)
                return "soft";
    }
    return "srgb";
}

/* `closing` is NULL for no blur. */
static void write_world(const Scene *scene, const char *picture, const ShutterClose *closing)
{
    GString *rib = scene->rib;
    const ImportModel *model = scene->model;
    g_string_append(rib, "Display");
    pail_rib_write_string(rib, picture);
    g_string_append_printf(rib, " \"file\" \"rgba\" \"string view\" \"%s\"\n", choose_view_transform(model));
    ImportView view = import_view_choose(model, scene->camera, &scene->space, scene->size);
    import_write_view(rib, &view, closing ? &closing->view : NULL);
    g_string_append(rib, "WorldBegin\nOrientation \"rh\"\nShadingInterpolation \"smooth\"\n");
    if (scene->light > 0)
        import_write_lights(rib, model, &scene->extent, &scene->space, scene->light);
    else
        import_write_studio_lights(rib, scene->textures, &scene->space, &view);
    if (scene->light == 0 && !scene->camera)
        import_write_floor(rib, &scene->space);
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        const GArray *poses = closing ? closing->parts->pdata[i] : NULL;
        for (size_t j = 0; import_node_copy_count(node) > 0 && j < node->mesh->part_count; j++)
            if (node->mesh->parts[j].face_count > 0)
                write_part(scene, node, &node->mesh->parts[j], closing ? &closing->nodes[i] : node,
                           poses && poses->len ? &g_array_index(poses, ImportPosedPart, j) : NULL);
    }
    g_string_append(rib, "WorldEnd\n");
}

static ShutterClose closing_at(const Scene *scene, double seconds)
{
    ImportModel *model = scene->model;
    import_animate(model, seconds);
    import_pose(model);
    ShutterClose closing = {import_view_choose(model, scene->camera, &scene->space, scene->size),
                            g_new(ImportNode, model->nodes->len),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        GArray *parts = g_array_new(false, false, sizeof(ImportPosedPart));
        g_array_set_clear_func(parts, (GDestroyNotify)import_posed_part_clear);
        for (size_t j = 0;
             node->mesh && node->in_scene && import_node_deforms(node) && j < node->mesh->part_count; j++) {
            ImportPosedPart posed = import_pose_part(node, &node->mesh->parts[j]);
            g_array_append_val(parts, posed);
        }
        closing.nodes[i] = *node;
        g_ptr_array_add(closing.parts, parts);
    }
    return closing;
}

static void closing_clear(ShutterClose *closing)
{
    g_free(closing->nodes);
    g_clear_pointer(&closing->parts, g_ptr_array_unref);
}

/* A model that keeps still is only the first frame, and its picture has no number. */
static void write_frames(const Scene *scene, const ImportOptions *options, bool animates)
{
    for (guint i = 0; i < (animates ? options->frames->len : 1); i++) {
        int frame = g_array_index(options->frames, int, i);
        bool blurs = animates && options->shutter > 0;
        ShutterClose closing =
            blurs ? closing_at(scene, (frame + options->shutter) / options->frames_per_second)
                  : (ShutterClose){0};
        import_animate(scene->model, frame / options->frames_per_second);
        import_pose(scene->model);
        g_autofree char *picture = animates ? g_strdup_printf("%s.%04d.tif", options->picture, frame)
                                            : g_strconcat(options->picture, ".tif", NULL);
        g_string_append_printf(scene->rib, "FrameBegin %d\n", frame);
        write_world(scene, picture, blurs ? &closing : NULL);
        closing_clear(&closing);
        g_string_append(scene->rib, "FrameEnd\n");
    }
}

static void write_head(const Scene *scene)
{
    g_string_append(scene->rib, "##RenderMan RIB\n##Creator pail-import " PAIL_VERSION "\n");
    ImportVector origin = scene->space.origin;
    if (origin.x != 0 || origin.y != 0 || origin.z != 0)
        g_string_append_printf(scene->rib,
                               "# The origin is the model's point %.17g %.17g %.17g, with y up.\n", origin.x,
                               origin.y, origin.z);
    /* Nothing is displaced, and little is blurred, so REYES has no advantage. */
    g_string_append(scene->rib, "Hider \"raytrace\"\n"
                                "Integrator \"path\" \"model\" \"int samples\" [64]\n");
}

bool import_write_scene(FILE *file, ImportModel *model, const ImportOptions *options, GError **error)
{
    bool is_animated = model->channels->len > 0, animates = is_animated && options->frames->len > 0;
    if (is_animated && !animates)
        import_warn(model, "the model stands as it is saved; --frames renders its animation");
    if (!is_animated && options->frames->len > 0)
        import_warn(model, "the model has no animation, so it is one frame");
    g_autoptr(ImportTextures) textures = import_textures_new(model, options->texture_folder);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) rib = g_string_new(NULL);
    Scene scene = {
        rib, file, model, textures, .size = {options->size[0], options->size[1]}, .objects = objects};
    bool fine = survey(&scene, animates, error);
    if (fine) {
        write_head(&scene);
        define_objects(&scene);
        g_autofree char *picture = g_strconcat(options->picture, ".tif", NULL);
        if (options->frames->len > 0)
            write_frames(&scene, options, animates);
        else
            write_world(&scene, picture, NULL);
    }
    pail_rib_flush(rib, file);
    import_extent_clear(&scene.extent);
    return fine && import_textures_check(textures, error);
}
