/* assimp's cameras and lights, which belong to the node of their name. */

#include "base/vector.h"
#include "model/files.h"
#include "read/assimp_reader.h"

static PailVec3 vector_of(struct aiVector3D vector)
{
    return pail_vec3(vector.x, vector.y, vector.z);
}

/* A new node within the one that has the name, looking along `forward`. Of several with that name, the first
 * `skip` are passed over.
 */
static ImportNode *attach_node(const ImportAssimp *reader, const char *name, guint skip, PailVec3 at,
                               PailVec3 forward, PailVec3 up)
{
    const GPtrArray *parents = g_hash_table_lookup(reader->named, name);
    ImportModel *model = reader->model;
    ImportNode *node = import_node_new(
        model, name, parents ? parents->pdata[MIN(skip, parents->len - 1)] : model->nodes->pdata[0]);
    PailVec3 right = pail_vec3_cross(forward, up);
    ImportAffine matrix = {{{right.x, right.y, right.z},
                            {up.x, up.y, up.z},
                            {-forward.x, -forward.y, -forward.z},
                            {at.x, at.y, at.z}}};
    node->matrix = import_keep(model, g_memdup2(&matrix, sizeof matrix));
    return node;
}

/* What assimp calls half the horizontal angle is mostly the whole one. Where Collada gives it none, its
 * default in radians is taken for degrees. */
static double half_width_of(const ImportModel *model, double angle)
{
    if (import_has_extension(model->path, ".fbx") && import_assimp_version() >= 503)
        return tan(angle);
    if (import_has_extension(model->path, ".dae") && fabs(angle - pail_radians(PAIL_PI / 4)) < 1e-6)
        return tan(G_PI / 8);
    return tan(angle / 2);
}

static void read_camera(const ImportAssimp *reader, const struct aiCamera *source)
{
    ImportCamera *camera = import_new(reader->model, ImportCamera, 1);
    camera->aspect = source->mAspect > 0 ? source->mAspect : 4.0 / 3;
    camera->vertical_angle = 2 * atan(half_width_of(reader->model, source->mHorizontalFOV) / camera->aspect);
    camera->orthographic = source->mOrthographicWidth > 0;
    camera->half_width = source->mOrthographicWidth;
    camera->half_height = camera->half_width / camera->aspect;
    attach_node(reader, source->mName.data, 0, pail_vec3(0, 0, 0), vector_of(source->mLookAt),
                vector_of(source->mUp))
        ->camera = camera;
}

/* ---- Lights */

/* FBX counts in centimetres times a factor. Later versions of assimp put that factor into the root's
 * transform. */
static double units_per_metre(const ImportAssimp *reader)
{
    if (!import_has_extension(reader->model->path, ".fbx"))
        return 1;
    const float *narrow = import_assimp_metadata(reader->scene, "UnitScaleFactor", AI_FLOAT);
    const double *wide = import_assimp_metadata(reader->scene, "UnitScaleFactor", AI_DOUBLE);
    const struct aiMatrix4x4 *root = &reader->scene->mRootNode->mTransformation;
    return 100 * pail_vec3_length(pail_vec3(root->a1, root->b1, root->c1)) /
           (narrow ? *narrow
            : wide ? *wide
                   : 1);
}

/* Blender writes a lamp's watts, whatever falloff it names. For FBX from elsewhere, assimp makes up factors
 * from the distance at which the decay starts; only which of them it sets means anything. */
static void read_falloff(const ImportAssimp *reader, const struct aiLight *source, ImportLight *light)
{
    const double given[3] = {source->mAttenuationConstant, source->mAttenuationLinear,
                             source->mAttenuationQuadratic};
    if (reader->model->physical_lights)
        light->falloff[2] = 4 * G_PI / pow(units_per_metre(reader), 2);
    for (int i = 0; !reader->model->physical_lights && i < 3; i++)
        light->falloff[i] = import_has_extension(reader->model->path, ".fbx") ? given[i] > 0 : given[i];
}

static void read_light(const ImportAssimp *reader, const struct aiLight *source, guint earlier_count)
{
    const char *name = source->mName.data;
    if (source->mType == aiLightSource_AMBIENT) {
        import_warn(reader->model, "the ambient light \"%s\" is left out", name);
        return;
    }
    if (source->mType == aiLightSource_AREA || source->mType == aiLightSource_UNDEFINED)
        import_warn(reader->model, "the area light \"%s\" becomes a bulb", name);
    ImportLight *light = import_new(reader->model, ImportLight, 1);
    *light =
        (ImportLight){.kind = source->mType == aiLightSource_DIRECTIONAL ? IMPORT_SUN
                              : source->mType == aiLightSource_SPOT      ? IMPORT_SPOT
                                                                         : IMPORT_BULB,
                      .color = {source->mColorDiffuse.r, source->mColorDiffuse.g, source->mColorDiffuse.b},
                      .intensity = 1,
                      .inner_angle = source->mAngleInnerCone / 2,
                      .outer_angle = source->mAngleOuterCone / 2};
    /* For Collada, assimp widens the cone by the exponent of its falloff, where Blender puts the spot's
     * blend. */
    if (reader->model->physical_lights && import_has_extension(reader->model->path, ".dae")) {
        light->outer_angle = light->inner_angle;
        light->inner_angle *= 0.85;
    }
    read_falloff(reader, source, light);
    attach_node(reader, name, earlier_count, vector_of(source->mPosition), vector_of(source->mDirection),
                vector_of(source->mUp))
        ->light = light;
}

void import_assimp_read_cameras_and_lights(const ImportAssimp *reader)
{
    const struct aiScene *scene = reader->scene;
    if (scene->mNumCameras > 0)
        read_camera(reader, scene->mCameras[0]);
    reader->model->physical_lights = import_assimp_is_from_blender(scene);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < scene->mNumLights; i++) {
        char *name = scene->mLights[i]->mName.data;
        guint earlier_count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        g_hash_table_insert(counts, name, GUINT_TO_POINTER(earlier_count + 1));
        read_light(reader, scene->mLights[i], earlier_count);
    }
}
