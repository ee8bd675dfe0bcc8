/* assimp's bones and animations. Both name their nodes, and two rigs often have the same names. */
#include <math.h>
#include <string.h>

#include "model/files.h"
#include "model/pose.h"
#include "read/assimp_reader.h"

/* Counts the bones that weigh on each vertex, and returns the largest count. */
static size_t count_influences(const struct aiMesh *mesh, size_t *counts)
{
    size_t largest = 0;
    for (unsigned joint = 0; joint < mesh->mNumBones; joint++) {
        const struct aiBone *bone = mesh->mBones[joint];
        for (unsigned i = 0; i < bone->mNumWeights; i++) {
            size_t vertex = bone->mWeights[i].mVertexId;
            if (vertex < mesh->mNumVertices && ++counts[vertex] > largest)
                largest = counts[vertex];
        }
    }
    return largest;
}

void import_assimp_read_influences(ImportModel *model, const struct aiMesh *mesh, ImportPart *part)
{
    if (mesh->mNumBones == 0)
        return;
    g_autofree size_t *counts = g_new0(size_t, mesh->mNumVertices);
    const size_t stride = part->influence_count = count_influences(mesh, counts);
    ImportInfluence *influences = import_new(model, ImportInfluence, (mesh->mNumVertices * stride));
    part->influences = influences;
    for (uint32_t joint = 0; joint < mesh->mNumBones; joint++) {
        const struct aiBone *bone = mesh->mBones[joint];
        for (unsigned i = 0; i < bone->mNumWeights; i++) {
            size_t vertex = bone->mWeights[i].mVertexId;
            if (vertex < mesh->mNumVertices)
                influences[vertex * stride + --counts[vertex]] =
                    (ImportInfluence){joint, bone->mWeights[i].mWeight};
        }
    }
    /* A vertex without weights stays with its mesh, which is the last joint. */
    for (size_t i = 0; stride > 0 && i < mesh->mNumVertices; i++) {
        float total = 0;
        for (size_t j = 0; j < stride; j++)
            total += influences[i * stride + j].weight;
        if (total <= 0)
            influences[i * stride] = (ImportInfluence){mesh->mNumBones, 1};
    }
}

/* ---- Finding a bone's node */

typedef struct {
    GHashTable *named;
    GHashTable *bone_names;
    GHashTable *taken; /* from a bone's node to the node of a mesh that follows it */
    bool are_bound_to_parents;
} Rigs;

static int depth_of(const ImportNode *node)
{
    int depth = 0;
    for (; node; node = node->parent)
        depth++;
    return depth;
}

static int depth_of_common_ancestor(const ImportNode *a, const ImportNode *b)
{
    int depth = depth_of(a), other = depth_of(b);
    for (; other > depth; other--)
        b = b->parent;
    for (; depth > other; depth--)
        a = a->parent;
    for (; a != b; depth--) {
        a = a->parent;
        b = b->parent;
    }
    return depth;
}

/* How far from its own node a joint would take a mesh. It is 0 for the right one, in the pose of the binding.
 */
static double bind_error(const ImportJoint *joint, const ImportNode *instance)
{
    ImportAffine move = import_affine_multiply(&joint->mesh_to_joint, &joint->node->to_world);
    const double *moved = move.m[3], *own = instance->to_world.m[3];
    return hypot(hypot(moved[0] - own[0], moved[1] - own[1]), moved[2] - own[2]);
}

/* Posing moves joints a little, so only a clearly smaller error decides. Rigs that stand in one place are
 * taken to come in the order of their meshes. */
static bool fits_better(const Rigs *rigs, const ImportJoint *joint, const ImportJoint *rival,
                        const ImportNode *instance)
{
    enum { CLEARLY = 3 };
    double own = bind_error(joint, instance), rivals = bind_error(rival, instance);
    const ImportNode *user = g_hash_table_lookup(rigs->taken, rival->node);
    return CLEARLY * own < rivals || (own <= CLEARLY * rivals && user && user != instance->parent &&
                                      !g_hash_table_contains(rigs->taken, joint->node));
}

/* Of the nodes with that name, takes the closest relative of `relative`, and then the one that fits best. In
 * FBX, assimp numbers the later nodes of a name, but not their bones. */
static void choose_node(const Rigs *rigs, const char *name, const ImportNode *relative,
                        const ImportNode *instance, ImportJoint *joint)
{
    int best_depth = -1;
    for (int number = 0;; number++) {
        g_autofree char *numbered = number ? g_strdup_printf("%s%03d", name, number) : g_strdup(name);
        const GPtrArray *nodes = g_hash_table_lookup(rigs->named, numbered);
        if (!nodes)
            return;
        for (guint i = 0;
             i < nodes->len && (number == 0 || !g_hash_table_contains(rigs->bone_names, numbered)); i++) {
            ImportJoint other = {nodes->pdata[i], joint->mesh_to_joint};
            int depth = depth_of_common_ancestor(other.node, relative);
            if (other.node != instance->parent &&
                (depth > best_depth || (depth == best_depth && fits_better(rigs, &other, joint, instance)))) {
                *joint = other;
                best_depth = depth;
            }
        }
    }
}

/* For FBX, assimp 5.4 starts a bone's offset from the local transform of the mesh's parent, where the mesh's
 * own place in the file's world belongs. Returns what to apply first, to mend that. */
static ImportAffine offset_correction(const ImportModel *model, const struct aiNode *source)
{
    if (!import_has_extension(model->path, ".fbx") || import_assimp_version() != 504 || !source->mParent)
        return IMPORT_AFFINE_IDENTITY;
    g_autofree char *pivot = g_strconcat(source->mName.data, "_$AssimpFbx$", NULL);
    const struct aiNode *parent = source->mParent;
    while (parent->mParent && g_str_has_prefix(parent->mName.data, pivot))
        parent = parent->mParent;
    ImportAffine correction = IMPORT_AFFINE_IDENTITY;
    for (; source->mParent; source = source->mParent) {
        ImportAffine own = import_assimp_affine(&source->mTransformation);
        correction = import_affine_multiply(&correction, &own);
    }
    struct aiMatrix4x4 wrong = parent->mTransformation;
    aiMatrix4Inverse(&wrong);
    ImportAffine undo = parent->mParent ? import_assimp_affine(&wrong) : IMPORT_AFFINE_IDENTITY;
    return import_affine_multiply(&correction, &undo);
}

static bool is_collada_of_blender(const ImportAssimp *reader)
{
    return import_has_extension(reader->model->path, ".dae") && import_assimp_is_from_blender(reader->scene);
}

/* Collada's bind shape leads to the world, and Blender's only to the mesh's parent. assimp has multiplied it
 * into each offset; but Blender saves bones at rest, where a joint undoes all of its offset but that. */
static void correct_bind_shape(const ImportModel *model, const ImportAssimpInstance *instance,
                               ImportJoint *joint)
{
    const ImportNode *root = model->nodes->pdata[0], *parent = instance->node->parent->parent;
    if (!parent || import_affine_determinant(&joint->node->to_world) == 0)
        return;
    const ImportAffine steps[] = {joint->node->to_world, import_affine_inverse(&root->to_world),
                                  parent->to_world, import_affine_inverse(&joint->node->to_world)};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        joint->mesh_to_joint = import_affine_multiply(&joint->mesh_to_joint, &steps[i]);
}

static void read_joints(ImportModel *model, const Rigs *rigs, const ImportAssimpInstance *instance,
                        const struct aiMesh *mesh)
{
    ImportJoint *joints = import_new(model, ImportJoint, mesh->mNumBones + 1);
    ImportAffine correction = offset_correction(model, instance->source);
    for (unsigned i = 0; i <= mesh->mNumBones; i++) {
        joints[i] = (ImportJoint){instance->node, IMPORT_AFFINE_IDENTITY};
        if (i == mesh->mNumBones)
            break;
        ImportAffine offset = import_assimp_affine(&mesh->mBones[i]->mOffsetMatrix);
        ImportJoint joint = {NULL, import_affine_multiply(&correction, &offset)};
        choose_node(rigs, mesh->mBones[i]->mName.data, joints[0].node, instance->node, &joint);
        if (joint.node && rigs->are_bound_to_parents)
            correct_bind_shape(model, instance, &joint);
        if (joint.node)
            joints[i] = joint;
        else
            import_warn(model, "the bone \"%s\" has no node, and keeps still", mesh->mBones[i]->mName.data);
    }
    for (unsigned i = 0; i < mesh->mNumBones; i++)
        g_hash_table_insert(rigs->taken, (void *)joints[i].node, instance->node->parent);
    instance->node->joints = joints;
    instance->node->joint_count = mesh->mNumBones + 1;
}

void import_assimp_read_joints(const ImportAssimp *reader, const GArray *instances)
{
    unsigned skin_count = 0;
    for (unsigned i = 0; i < reader->scene->mNumMeshes; i++)
        skin_count += reader->scene->mMeshes[i]->mNumBones > 0;
    /* For Collada, assimp gives each bone the identifier of the first node that has its name, in whichever
     * rig. Only the names that people gave show the others. */
    bool reads_again = skin_count > 1 && import_has_extension(reader->model->path, ".dae");
    const struct aiScene *again = reads_again ? import_assimp_load(reader->model, true, NULL) : NULL;
    const struct aiScene *scene = again ? again : reader->scene;
    g_autoptr(GPtrArray) sources = import_assimp_list_nodes(scene);
    g_autoptr(GHashTable) named = import_assimp_name_nodes(reader->model, sources);
    g_autoptr(GHashTable) bone_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        for (unsigned j = 0; j < scene->mMeshes[i]->mNumBones; j++)
            g_hash_table_add(bone_names, scene->mMeshes[i]->mBones[j]->mName.data);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    import_pose(reader->model);
    for (guint i = 0; i < instances->len; i++) {
        const ImportAssimpInstance *instance = &g_array_index(instances, ImportAssimpInstance, i);
        if (scene->mMeshes[instance->mesh]->mNumBones > 0)
            read_joints(reader->model, &(Rigs){named, bone_names, taken, is_collada_of_blender(reader)},
                        instance, scene->mMeshes[instance->mesh]);
    }
    aiReleaseImport(again);
}

/* ---- Animation */

/* Returns the channel's values, to be filled. Each key is `size` bytes, and starts with its time. */
static float *add_channel(ImportModel *model, ImportChannel channel, const void *keys, size_t size,
                          double ticks_per_second)
{
    float *times = import_new(model, float, channel.key_count);
    float *values = import_new(model, float, (channel.key_count * channel.width));
    for (size_t i = 0; i < channel.key_count; i++) {
        double ticks;
        memcpy(&ticks, (const char *)keys + i * size, sizeof ticks);
        times[i] = (float)(ticks / ticks_per_second);
    }
    channel.times = times;
    channel.values = values;
    if (channel.key_count > 0)
        g_array_append_val(model->channels, channel);
    return values;
}

static void add_vectors(ImportModel *model, double *target, const struct aiVectorKey *keys, size_t count,
                        double ticks_per_second)
{
    ImportChannel channel = {
        .target = target, .width = 3, .key_count = count, .interpolation = IMPORT_LINEAR};
    float *values = add_channel(model, channel, keys, sizeof *keys, ticks_per_second);
    for (size_t i = 0; i < count; i++)
        memcpy(values + 3 * i, &keys[i].mValue, sizeof keys->mValue);
}

static void animate_node(ImportModel *model, ImportNode *node, const struct aiNodeAnim *source,
                         double ticks_per_second)
{
    const double(*m)[3] = node->matrix->m;
    struct aiMatrix4x4 matrix = {m[0][0], m[1][0], m[2][0], m[3][0], m[0][1], m[1][1], m[2][1], m[3][1],
                                 m[0][2], m[1][2], m[2][2], m[3][2], 0,       0,       0,       1};
    struct aiVector3D scale, translation;
    struct aiQuaternion rotation;
    aiDecomposeMatrix(&matrix, &scale, &rotation, &translation);
    node->trs = (ImportTrs){{translation.x, translation.y, translation.z},
                            {rotation.x, rotation.y, rotation.z, rotation.w},
                            {scale.x, scale.y, scale.z}};
    node->matrix = NULL;

    add_vectors(model, node->trs.translation, source->mPositionKeys, source->mNumPositionKeys,
                ticks_per_second);
    add_vectors(model, node->trs.scale, source->mScalingKeys, source->mNumScalingKeys, ticks_per_second);
    const struct aiQuatKey *keys = source->mRotationKeys;
    ImportChannel channel = {.target = node->trs.rotation,
                             .width = 4,
                             .key_count = source->mNumRotationKeys,
                             .interpolation = IMPORT_SPHERICAL};
    float *values = add_channel(model, channel, keys, sizeof *keys, ticks_per_second);
    for (size_t i = 0; i < channel.key_count; i++)
        memcpy(values + 4 * i,
               (float[]){keys[i].mValue.x, keys[i].mValue.y, keys[i].mValue.z, keys[i].mValue.w},
               sizeof(float[4]));
}

/* A node follows the first animation that moves it. */
void import_assimp_read_animation(const ImportAssimp *reader)
{
    enum { DEFAULT_TICKS_PER_SECOND = 25 };
    for (unsigned i = 0; i < reader->scene->mNumAnimations; i++) {
        const struct aiAnimation *animation = reader->scene->mAnimations[i];
        double ticks_per_second =
            animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : DEFAULT_TICKS_PER_SECOND;
        for (unsigned j = 0; j < animation->mNumChannels; j++) {
            const GPtrArray *nodes =
                g_hash_table_lookup(reader->named, animation->mChannels[j]->mNodeName.data);
            ImportNode *node = nodes ? nodes->pdata[0] : NULL;
            if (node && node->matrix)
                animate_node(reader->model, node, animation->mChannels[j], ticks_per_second);
            else if (node)
                import_warn(reader->model, "where several animations move one thing, only the first plays");
        }
    }
}
