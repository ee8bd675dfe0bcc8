/* The calls of pail/scene.h. Each passes one change to the renderer, which keeps the scene. */
#include "base/cryptomatte_id.h"
#include "host/plugins.h"
#include "host/render.h"

/* A host that was compiled with a shorter struct gives zeros for the rest. */
typedef union {
    PailShapeDef shape;
    PailMaterialDef material;
    PailInstanceDef instance;
    PailLightDef light;
    PailCameraDef camera;
    PailOptionsDef options;
} Definition;

static PailHandle apply(PailScene *scene, const char *function, PailSceneChange change, GError **error)
{
    Definition whole;
    const size_t *size = change.definition;
    const char *fault = NULL;
    if (change.action != PAIL_SCENE_REMOVE && (!size || *size < sizeof *size))
        fault = size ? "the definition's size is not set" : "the definition is NULL";
    if (!fault) {
        pail_copy_sized(&whole, sizeof whole, size);
        change.definition = &whole;
        fault = pail_scene_change(scene, &change);
    }
    if (fault)
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_SCENE, "%s: %s", function, fault);
    return fault ? 0 : change.handle;
}

#define ADD(kind, def) apply(scene, __func__, (PailSceneChange){PAIL_SCENE_ADD, (kind), 0, (def)}, error)
#define SET(kind, handle, def)                                                                               \
    apply(scene, __func__, (PailSceneChange){PAIL_SCENE_SET, (kind), (handle), (def)}, error)

PailHandle pail_scene_add_shape(PailScene *scene, const PailShapeDef *shape, GError **error)
{
    return ADD(PAIL_RECORD_SHAPE, shape);
}

PailHandle pail_scene_add_material(PailScene *scene, const PailMaterialDef *material, GError **error)
{
    return ADD(PAIL_RECORD_MATERIAL, material);
}

PailHandle pail_scene_add_instance(PailScene *scene, const PailInstanceDef *instance, GError **error)
{
    return ADD(PAIL_RECORD_INSTANCE, instance);
}

PailHandle pail_scene_add_light(PailScene *scene, const PailLightDef *light, GError **error)
{
    return ADD(PAIL_RECORD_LIGHT, light);
}

PailHandle pail_scene_add_camera(PailScene *scene, const PailCameraDef *camera, GError **error)
{
    return ADD(PAIL_RECORD_CAMERA, camera);
}

bool pail_scene_set_shape(PailScene *scene, PailHandle handle, const PailShapeDef *shape, GError **error)
{
    return SET(PAIL_RECORD_SHAPE, handle, shape);
}

bool pail_scene_set_material(PailScene *scene, PailHandle handle, const PailMaterialDef *material,
                             GError **error)
{
    return SET(PAIL_RECORD_MATERIAL, handle, material);
}

bool pail_scene_set_instance(PailScene *scene, PailHandle handle, const PailInstanceDef *instance,
                             GError **error)
{
    return SET(PAIL_RECORD_INSTANCE, handle, instance);
}

bool pail_scene_set_light(PailScene *scene, PailHandle handle, const PailLightDef *light, GError **error)
{
    return SET(PAIL_RECORD_LIGHT, handle, light);
}

bool pail_scene_set_camera(PailScene *scene, PailHandle handle, const PailCameraDef *camera, GError **error)
{
    return SET(PAIL_RECORD_CAMERA, handle, camera);
}

bool pail_scene_set_options(PailScene *scene, const PailOptionsDef *options, GError **error)
{
    /* There is one set of options, so any handle stands for it. */
    return SET(PAIL_RECORD_OPTIONS, 1, options);
}

bool pail_scene_remove(PailScene *scene, PailHandle handle, GError **error)
{
    return apply(scene, __func__, (PailSceneChange){PAIL_SCENE_REMOVE, .handle = handle}, error);
}

float pail_scene_object_id(const char *name)
{
    return pail_cryptomatte_id(name);
}
