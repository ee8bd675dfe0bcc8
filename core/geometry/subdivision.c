/* A subdivision mesh as a cluster of faces. No face's surface is found until its cluster is small and seen.
 */
#include "base/module.h"
#include "geometry/bundle.h"
#include "geometry/cluster.h"
#include "geometry/dicer.h"
#include "geometry/kinds.h"
#include "geometry/limit_surface.h"
#include "geometry/surface.h"

/* Faces are tested against the samples if their boxes cover fewer than this many each. */
static const float sparse_coverage = 2;

/* A cluster that would keep more is split first, so that what is hidden of it is never tested. */
enum { MOST_KEPT = 256 };

/* Small faces share a grid. The points are an estimate, and leave room for its error. */
enum { MOST_BUNDLED = 64 };
static const float most_bundled_points = 512;

/* What the instances of a shape share. The items of its tree are the parts of its faces. */
typedef struct {
    PailClusterTree tree;
    PailLimit limit;
    PailLimitPart *parts;
    PailBound *bounds; /* of the surface over each face of the request, in object space */
} SubdivisionShape;

typedef struct {
    const PailPrimitive *primitive;
    const SubdivisionShape *shape;
    PailBound *bounds; /* NULL if it is rigid; otherwise its own, in camera space */
} Instance;

static const PailSubdivider *load_subdivider(const PailPreparation *preparation)
{
    g_autoptr(GError) error = NULL;
    const PailSubdivider *subdivider =
        pail_module_symbol(preparation->plugin_folders, PAIL_SUBDIVIDER_FILE, PAIL_SUBDIVIDER_SYMBOL, &error);
    if (subdivider && subdivider->version == PAIL_SUBDIVIDER_VERSION)
        return subdivider;
    pail_error(preparation->diagnostics, preparation->primitive->where, "cannot render a SubdivisionMesh: %s",
               error ? error->message : "the plugin " PAIL_SUBDIVIDER_FILE " is of another version");
    return NULL;
}

static PailBound unite(const PailBound *bounds, const int *indices, int count)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < count; i++)
        bound = pail_bound_union(bound, bounds[indices[i]]);
    return bound;
}

/* A face's surface lies within the faces around its vertices. Returns that bound, over the poses, for each
 * face. */
static PailBound *bound_faces(const PailPose *poses, int pose_count, PailArena *scratch)
{
    const PailPolygons *faces = &poses->shape->subdivision.faces;
    int vertex_count = poses->shape->position->count;
    PailBound *vertices = pail_arena_array(scratch, PailBound, vertex_count);
    PailBound *rings = pail_arena_array(scratch, PailBound, vertex_count);
    for (int i = 0; i < vertex_count; i++) {
        vertices[i] = rings[i] = PAIL_BOUND_EMPTY;
        for (int pose = 0; pose < pose_count; pose++)
            vertices[i] = pail_bound_add(vertices[i], pail_pose_point(&poses[pose], i));
    }
    const int *indices = faces->indices;
    for (int face = 0; face < faces->face_count; indices += faces->vertex_counts[face++]) {
        PailBound bound = unite(vertices, indices, faces->vertex_counts[face]);
        for (int i = 0; i < faces->vertex_counts[face]; i++)
            rings[indices[i]] = pail_bound_union(rings[indices[i]], bound);
    }
    PailBound *bounds = g_new(PailBound, faces->face_count);
    indices = faces->indices;
    for (int face = 0; face < faces->face_count; indices += faces->vertex_counts[face++])
        bounds[face] = pail_bound_widen(unite(rings, indices, faces->vertex_counts[face]));
    return bounds;
}

/* ---- The shape */

static int face_of(const SubdivisionShape *shape, const void *item)
{
    return shape->parts[*(const int *)item].face.face;
}

static PailBox shape_box(const void *owner, const void *item)
{
    const SubdivisionShape *shape = owner;
    return pail_box_from_bound(shape->bounds[face_of(shape, item)]);
}

static int part_count(const PailCageFace *face)
{
    return face->is_hole ? 0 : face->size == 4 ? 1 : face->size;
}

static void cluster_parts(SubdivisionShape *shape, const PailCageFace *faces, int face_count)
{
    int count = 0;
    for (int i = 0; i < face_count; i++)
        count += part_count(&faces[i]);
    PailLimitPart *part = shape->parts = g_new(PailLimitPart, count);
    PailBox box = PAIL_BOX_EMPTY;
    for (int i = 0; i < face_count; i++) {
        for (int corner = 0; corner < part_count(&faces[i]); corner++)
            *part++ = (PailLimitPart){faces[i], i, corner};
        box = pail_box_union(box, pail_box_from_bound(shape->bounds[faces[i].face]));
    }
    pail_cluster_tree_init(&shape->tree, count, box);
}

static void *prepare_shape(PailCachedShape *entry, const PailPreparation *preparation)
{
    enum { TOPOLOGY_BYTES_PER_CORNER = 40 }; /* about what OpenSubdiv takes */
    const PailPrimitive *primitive = preparation->primitive;
    PailCage cage;
    const PailCageFace *faces =
        pail_cage_read(primitive, preparation->diagnostics, preparation->scratch, &cage);
    if (!faces || cage.face_count == 0)
        return NULL;
    const PailSubdivider *subdivider = load_subdivider(preparation);
    if (!subdivider)
        return NULL;
    PailCageFaults faults;
    PailLimitMesh *mesh = subdivider->mesh_new(&cage, &faults);
    if (!mesh) {
        pail_error(preparation->diagnostics, primitive->where,
                   "the faces of SubdivisionMesh cannot be joined into a mesh");
        return NULL;
    }
    pail_cage_report(&cage, faults, preparation->diagnostics, primitive->where);

    const PailPose unplaced = {.object_to_camera = PAIL_MATRIX_IDENTITY, .shape = primitive->poses->shape};
    SubdivisionShape *shape = g_new(SubdivisionShape, 1);
    *shape = (SubdivisionShape){
        .tree = {.entry = entry, .box = shape_box, .owner = shape},
        .limit = {subdivider, mesh, g_new0(PailLimitPatch, cage.face_count), cage.face_count, entry,
                  cage.crease_count + cage.corner_count > 0},
        .bounds = bound_faces(&unplaced, 1, preparation->scratch),
    };
    cluster_parts(shape, faces, cage.face_count);
    pail_cached_shape_add_bytes(entry, sizeof(PailLimitPart) * shape->tree.root.count +
                                           (sizeof(PailLimitPatch) + sizeof(PailBound)) * cage.face_count +
                                           (size_t)TOPOLOGY_BYTES_PER_CORNER *
                                               unplaced.shape->subdivision.faces.index_count);
    return shape;
}

static void free_shape(void *data)
{
    SubdivisionShape *shape = data;
    pail_cluster_tree_clear(&shape->tree);
    pail_limit_clear(&shape->limit);
    g_free(shape->parts);
    g_free(shape->bounds);
    g_free(shape);
}

/* ---- An instance */

static const PailLimitPart *part_at(const PailCluster *cluster, int index)
{
    return &((const Instance *)cluster->instance)->shape->parts[((const int *)cluster->items)[index]];
}

/* Returns how many of the cluster's parts have one. */
static int find_surfaces(const PailDicer *dicer, const PailCluster *cluster, PailPiece **surfaces)
{
    const PailLimit *limit = &((const Instance *)cluster->instance)->shape->limit;
    int count = 0;
    for (int i = 0; i < cluster->count; i++) {
        PailPiece *surface = pail_limit_surface_new(
            dicer, limit, cluster->piece.primitive, part_at(cluster, i),
            pail_hash_child(cluster->piece.key, i), count > 0 ? surfaces[count - 1] : NULL);
        if (surface)
            surfaces[count++] = surface;
    }
    return count;
}

static bool is_worth_bundling(const PailDicer *dicer, const PailCluster *cluster)
{
    if ((dicer->settings.for_rays && dicer->settings.displaces) || cluster->count < 2 ||
        cluster->count > MOST_BUNDLED)
        return false;
    float points = 0;
    for (int i = 0; i < cluster->count && points < most_bundled_points; i++) {
        const PailLimitSize size = pail_limit_part_size(dicer, cluster->piece.primitive, part_at(cluster, i));
        points += pail_max(size.steps[0] + 1.25f, 2) * pail_max(size.steps[1] + 1.25f, 2);
    }
    return points < most_bundled_points;
}

static bool bundle(const PailDicer *dicer, const PailCluster *cluster, PailArena *scratch,
                   PailRefinement *result)
{
    PailPiece *surfaces[MOST_BUNDLED];
    return pail_cluster_split_by_strings(cluster, scratch, result) ||
           pail_bundle_dice(dicer, &cluster->piece, surfaces, find_surfaces(dicer, cluster, surfaces),
                            scratch, result);
}

static void dice_or_split(const PailDicer *dicer, const PailCluster *cluster, PailArena *scratch,
                          PailRefinement *result)
{
    if (is_worth_bundling(dicer, cluster) && bundle(dicer, cluster, scratch, result))
        return;
    if (cluster->count <= PAIL_PIECE_MAX_CHILDREN) {
        result->child_count = find_surfaces(dicer, cluster, result->children);
        return;
    }
    int parts = cluster->count / (PAIL_PIECE_MAX_CHILDREN / 2);
    pail_cluster_split(dicer, cluster, (float)parts * PAIL_CLUSTER_USUAL_POINTS, scratch, result);
}

static void clear(PailPiece *piece)
{
    const Instance *instance = pail_cluster_own_instance(piece);
    if (instance) {
        g_free(instance->bounds);
        pail_cached_shape_release(instance->shape->tree.entry);
    }
}

static PailBox place_box(const void *instance, PailBox node_box)
{
    PailBox box = pail_primitive_place_box(((const Instance *)instance)->primitive, node_box);
    return pail_box_from_bound(pail_bound_widen(pail_box_bound(box)));
}

static PailBox item_box(const void *owner, const void *item)
{
    const Instance *instance = owner;
    if (instance->bounds)
        return pail_box_from_bound(instance->bounds[face_of(instance->shape, item)]);
    return place_box(instance, shape_box(instance->shape, item));
}

static int item_face(const void *instance, const void *item)
{
    return face_of(((const Instance *)instance)->shape, item);
}

/* About how many samples the box of one of the cluster's faces covers. */
static float samples_per_box(const PailDicer *dicer, const PailCluster *cluster)
{
    PailBound bound =
        pail_box_bound(item_box(cluster->instance, (const int *)cluster->items + cluster->count / 2));
    PailVec3 size =
        pail_vec3_scale(pail_bound_size(bound), pail_dicer_project(dicer, pail_bound_centre(bound)).scale);
    return size.x * size.y * dicer->settings.culler->samples_per_pixel;
}

/* Each face has points of its own, so of a distant mesh only those that may cover a sample are made. */
static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch, PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    const PailFaceCuller *culler = dicer->settings.culler;
    PailCluster kept = {.piece = *piece, .instance = cluster->instance};
    if (cluster->count > PAIL_PIECE_MAX_CHILDREN && pail_cluster_can_cull(dicer, cluster)) {
        float coverage = samples_per_box(dicer, cluster);
        if (coverage < sparse_coverage && coverage * (float)cluster->count < MOST_KEPT)
            kept.items = culler->cull(culler, cluster, scratch, &kept.count);
    }
    dice_or_split(dicer, kept.items ? &kept : cluster, scratch, result);
}

static const PailClusterClass faces_class = {
    .piece = {.refine = refine, .clear = clear},
    .item_size = sizeof(int),
    .item_box = item_box,
    .place_box = place_box,
    .uniform_index = item_face,
};

PailBound pail_subdivision_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    return pail_bound_widen(pail_control_points_bound(shapes, primitive));
}

PailPiece *pail_subdivision_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                      PailArena *scratch)
{
    const PailPreparation preparation = {primitive, scratch, dicer->settings.diagnostics,
                                         dicer->settings.plugin_folders};
    PailCachedShape *entry = pail_shape_cache_acquire(dicer->settings.shapes, primitive->poses->shape);
    SubdivisionShape *shape = pail_cached_shape_prepare(entry, prepare_shape, &preparation, free_shape);
    if (!shape) {
        pail_cached_shape_release(entry);
        return NULL;
    }
    Instance instance = {primitive, shape, NULL};
    if (!pail_primitive_is_rigid(primitive))
        instance.bounds = bound_faces(primitive->poses, primitive->pose_count, scratch);
    PailPiece *root =
        pail_cluster_new_root(&faces_class, primitive, &shape->tree, &instance, sizeof instance);
    root->bytes += instance.bounds ? sizeof(PailBound) * shape->limit.patch_count : 0;
    return root;
}
