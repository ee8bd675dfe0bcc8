#include "write/extent.h"

#include "model/pose.h"

/* Nearer than this many radii, a model keeps its coordinates, so edits and RIB files can use them. */
#define FAR_AWAY 256

enum { VERTICES_PER_SAMPLE = 61 };
/* Once so many vertices have been placed, further copies of a part count by its box. */
enum { MAX_PLACED_VERTICES = 1 << 24 };

typedef struct {
    ImportExtent extent;
    GHashTable *boxes; /* from a part that does not deform to its PailBound */
    size_t placed;
} Measuring;

static void add_points(ImportExtent *extent, const float *points, size_t count, const ImportAffine *to_world)
{
    for (size_t i = 0; i < count; i++, points += 3) {
        ImportVector point = import_affine_point(to_world, (ImportVector){points[0], points[1], points[2]});
        const double axes[] = {point.x, point.y, point.z};
        if (!isfinite(point.x + point.y + point.z))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            extent->min[axis] = MIN(extent->min[axis], axes[axis]);
            extent->max[axis] = MAX(extent->max[axis], axes[axis]);
        }
        if (i < VERTICES_PER_SAMPLE || i % VERTICES_PER_SAMPLE == 0)
            g_array_append_val(extent->samples, point);
    }
}

static void add_box(ImportExtent *extent, PailBound box, const ImportAffine *to_world)
{
    float corners[8][3];
    for (int i = 0; i < 8; i++)
        pail_vec3_set(corners[i], 1, 0, pail_bound_corner(box, i));
    add_points(extent, corners[0], 8, to_world);
}

static PailBound *new_box(const float *points, size_t count)
{
    PailBound box = PAIL_BOUND_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = pail_bound_add(box, pail_vec3_load(points + 3 * i));
    return g_memdup2(&box, sizeof box);
}

static void add_part(Measuring *measuring, const ImportNode *node, ImportPart *part)
{
    g_auto(ImportPosedPart) posed = import_pose_part(node, part);
    const float *points = posed.vertices.values[IMPORT_POSITION];
    if (import_node_deforms(node) || !g_hash_table_contains(measuring->boxes, part))
        g_hash_table_insert(measuring->boxes, part, new_box(points, part->vertex_count));
    const PailBound *box = g_hash_table_lookup(measuring->boxes, part);
    for (size_t copy = 0; copy < import_node_copy_count(node); copy++) {
        ImportAffine parent = import_node_copy_to_world(node, copy);
        ImportAffine to_world = import_affine_multiply(&posed.to_parent, &parent);
        if (measuring->placed < MAX_PLACED_VERTICES)
            add_points(&measuring->extent, points, part->vertex_count, &to_world);
        else
            add_box(&measuring->extent, *box, &to_world);
        measuring->placed += part->vertex_count;
    }
    if (import_node_deforms(node))
        g_hash_table_remove(measuring->boxes, part);
}

ImportExtent import_extent_measure(const ImportModel *model)
{
    g_autoptr(GHashTable) boxes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Measuring measuring = {.extent = {{INFINITY, INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY, -INFINITY},
                                      g_array_new(false, false, sizeof(ImportVector))},
                           .boxes = boxes};
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        for (size_t j = 0; import_node_copy_count(node) > 0 && j < node->mesh->part_count; j++)
            add_part(&measuring, node, &node->mesh->parts[j]);
    }
    return measuring.extent;
}

void import_extent_clear(ImportExtent *extent)
{
    g_clear_pointer(&extent->samples, g_array_unref);
}

void import_extent_add(ImportExtent *extent, const ImportExtent *other)
{
    for (int axis = 0; axis < 3; axis++) {
        extent->min[axis] = MIN(extent->min[axis], other->min[axis]);
        extent->max[axis] = MAX(extent->max[axis], other->max[axis]);
    }
}

/* ---- The RIB's space */

bool import_space_choose(const ImportExtent *extent, ImportSpace *space, GError **error)
{
    const double *min = extent->min, *max = extent->max;
    if (min[0] > max[0])
        return pail_fail(error, "the model has no geometry");
    ImportVector centre = {(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2};
    double radius = hypot(hypot(max[0] - min[0], max[1] - min[1]), max[2] - min[2]) / 2;
    *space = (ImportSpace){.radius = (float)radius > 0 ? (float)radius : 1};
    if (!isfinite(space->radius * space->radius * 1e4f))
        return pail_fail(error, "the model's coordinates are too large");
    if (hypot(hypot(centre.x, centre.y), centre.z) > FAR_AWAY * space->radius)
        space->origin = centre;
    space->bound = (PailBound){import_space_point(space, (ImportVector){min[0], min[1], min[2]}),
                               import_space_point(space, (ImportVector){max[0], max[1], max[2]})};
    space->centre = pail_bound_centre(space->bound);
    return true;
}

PailVec3 import_space_point(const ImportSpace *space, ImportVector point)
{
    return pail_vec3(point.x - space->origin.x, point.y - space->origin.y, point.z - space->origin.z);
}

ImportAffine import_space_transform(const ImportSpace *space, const ImportAffine *to_world)
{
    ImportAffine shift =
        import_affine_translation((ImportVector){-space->origin.x, -space->origin.y, -space->origin.z});
    return import_affine_multiply(to_world, &shift);
}

PailVec3 import_node_axis(const ImportNode *node, ImportVector axis)
{
    ImportVector turned = import_affine_vector(&node->to_world, axis);
    return pail_vec3_normalize(pail_vec3(turned.x, turned.y, turned.z));
}
