#include "model/pose.h"

#include "base/assert.h"
#include "base/vector.h"

void import_pose(ImportModel *model)
{
    static const ImportAffine z_to_y = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}}};
    const ImportNode top = {.to_world = model->z_is_up ? z_to_y : IMPORT_AFFINE_IDENTITY};
    for (guint i = 0; i < model->nodes->len; i++) {
        ImportNode *node = model->nodes->pdata[i];
        const ImportNode *parent = node->parent ? node->parent : &top;
        ImportAffine own = node->matrix ? *node->matrix : import_affine_of_trs(&node->trs);
        node->to_world = import_affine_multiply(&own, &parent->to_world);
        node->in_scene = node->is_root || parent->in_scene;
        node->shown = (node->is_root || parent->shown) && node->visible != 0;
    }
}

bool import_node_deforms(const ImportNode *node)
{
    return node->joints || node->weights;
}

size_t import_node_copy_count(const ImportNode *node)
{
    return !node->mesh || !node->shown ? 0 : node->copies ? node->copy_count : 1;
}

ImportAffine import_node_copy_to_world(const ImportNode *node, size_t copy)
{
    const ImportAffine *to_world = node->joints ? &IMPORT_AFFINE_IDENTITY : &node->to_world;
    return node->copies ? import_affine_multiply(&node->copies[copy], to_world) : *to_world;
}

/* ---- Deforming */

/* A copy that may be changed, or NULL if the part has no such attribute. */
static float *writable_values(ImportPosedPart *posed, const ImportPart *part, int attribute)
{
    if (!posed->owned[attribute])
        posed->vertices.values[attribute] = posed->owned[attribute] =
            g_memdup2(part->vertices.values[attribute],
                      part->vertex_count * import_attribute_width(attribute) * sizeof(float));
    return posed->owned[attribute];
}

static void morph(ImportPosedPart *posed, const ImportPart *part, const ImportVertices *target, float weight)
{
    for (int attribute = 0; attribute < IMPORT_ATTRIBUTE_COUNT; attribute++) {
        float *values = target->values[attribute] ? writable_values(posed, part, attribute) : NULL;
        for (size_t i = 0; values && i < part->vertex_count * import_attribute_width(attribute); i++)
            values[i] += weight * target->values[attribute][i];
    }
}

/* Weights that do not sum to 1 are scaled. A vertex with none follows the first joint. */
static ImportAffine blend_joints(const ImportAffine *joint_matrices, const ImportInfluence *influences,
                                 size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += influences[i].weight;
    if (!(total > 0))
        return joint_matrices[0];
    ImportAffine sum = {0};
    for (const ImportInfluence *influence = influences; influence < influences + count; influence++)
        for (int i = 0; influence->weight != 0 && i < 12; i++)
            sum.m[i / 3][i % 3] +=
                influence->weight / total * joint_matrices[influence->joint].m[i / 3][i % 3];
    return sum;
}

static ImportVector load(const float *xyz)
{
    return (ImportVector){xyz[0], xyz[1], xyz[2]};
}

static void store_direction(float *xyz, ImportVector direction)
{
    pail_vec3_set(xyz, 1, 0, pail_vec3_normalize(pail_vec3(direction.x, direction.y, direction.z)));
}

/* Linear blend skinning. To keep their precision, the new positions are relative to where the first joint
 * takes the part's origin. */
static void skin(ImportPosedPart *posed, const ImportPart *part, const ImportNode *node)
{
    pail_assert(node->joint_count > 0);
    g_autofree ImportAffine *joint_matrices = g_new(ImportAffine, node->joint_count);
    for (size_t i = 0; i < node->joint_count; i++) {
        ImportAffine to_joint = import_affine_multiply(&posed->to_parent, &node->joints[i].mesh_to_joint);
        joint_matrices[i] = import_affine_multiply(&to_joint, &node->joints[i].node->to_world);
    }
    ImportVector origin = import_affine_point(&joint_matrices[0], (ImportVector){0});
    posed->to_parent = import_affine_translation(origin);
    float *positions = writable_values(posed, part, IMPORT_POSITION),
          *normals = writable_values(posed, part, IMPORT_NORMAL);
    float *tangents = writable_values(posed, part, IMPORT_TANGENT);
    for (size_t i = 0; i < part->vertex_count; i++) {
        ImportAffine matrix =
            blend_joints(joint_matrices, part->influences + i * part->influence_count, part->influence_count);
        ImportVector position = import_affine_point(&matrix, load(positions + 3 * i));
        pail_vec3_set(positions + 3 * i, 1, 0,
                      pail_vec3(position.x - origin.x, position.y - origin.y, position.z - origin.z));
        if (normals)
            store_direction(normals + 3 * i, import_affine_normal(&matrix, load(normals + 3 * i)));
        if (tangents)
            store_direction(tangents + 4 * i, import_affine_vector(&matrix, load(tangents + 4 * i)));
    }
}

ImportPosedPart import_pose_part(const ImportNode *node, const ImportPart *part)
{
    ImportPosedPart posed = {.vertices = part->vertices,
                             .to_parent = import_affine_translation(part->origin)};
    pail_assert(node->mesh);
    const double *weights = node->weights ? node->weights : node->mesh->weights;
    for (size_t i = 0; i < MIN(part->target_count, node->mesh->weight_count); i++)
        if (weights[i] != 0)
            morph(&posed, part, &part->targets[i], (float)weights[i]);
    if (node->joints && part->influences)
        skin(&posed, part, node);
    else if (node->joints)
        posed.to_parent = import_affine_multiply(&posed.to_parent, &node->to_world);
    return posed;
}

void import_posed_part_clear(ImportPosedPart *posed)
{
    for (int i = 0; i < IMPORT_ATTRIBUTE_COUNT; i++)
        g_clear_pointer(&posed->owned[i], g_free);
}
