/* Polygons and polygon meshes as clusters of facets. Small facets are diced many to a grid, and each large
 * one becomes a parametric surface. */
#include "geometry/cluster.h"
#include "geometry/kinds.h"
#include "geometry/mesh_grid.h"
#include "geometry/surface.h"

/* A cluster's size is judged from this many of its facets before all of them are measured. */
enum { SAMPLE_SIZE = 16 };

/* How far, in micropolygons, the two triangles that rays see may lie from a twisted quadrilateral. */
static const float twist_tolerance = 0.1f;

/* Facets are tested against the samples if fewer than this share of them are likely to cover one. */
static const float sparse_coverage = 0.25f;

typedef enum { FACET_EMPTY, FACET_SMALL, FACET_LARGE } FacetSize;

typedef struct {
    const PailDicer *dicer;
    const PailMesh *mesh;
    PailRate rate;
} Dicing;

/* ---- A large facet, as a bilinear surface
 *
 * A triangle is one whose side at v = 1 has no length. The edges are divided as pail_rate_edge_steps() and
 * pail_edge_point() say, as those of small facets are, so the two meet without a crack. */

typedef struct {
    PailSurface surface;
    int vertices[4], corners[4]; /* in the order of a net */
} LargeFacet;

static void primvar_corners(const PailSurface *surface, const PailValue *primvar, int component,
                            PailDouble4 values[4])
{
    const LargeFacet *facet = (const LargeFacet *)surface;
    bool by_corner = primvar->storage == PAIL_CLASS_FACEVARYING || primvar->storage == PAIL_CLASS_FACEVERTEX;
    for (int i = 0; i < 4; i++)
        values[i] = pail_primvar_load(primvar, by_corner ? facet->corners[i] : facet->vertices[i], component);
}

static const PailSurfaceClass facet_class = {.corners = primvar_corners, .st_from_position = true};

/* With u along the shortest edge, a triangle's micropolygons are the least sheared. */
static int shortest_edge(const PailPose *pose, const int vertices[3])
{
    PailVec3 triangle[3];
    for (int i = 0; i < 3; i++)
        triangle[i] = pail_pose_point(pose, vertices[i]);
    return pail_triangle_shortest_edge(triangle);
}

static PailPiece *large_facet_new(const PailMesh *mesh, const PailFacet *facet, uint64_t key)
{
    const PailPrimitive *primitive = mesh->primitive;
    int vertices[4];
    for (int i = 0; i < 4; i++)
        vertices[i] = mesh->indices[facet->corners[i]];
    static const int orders[4][4] = {{0, 1, 2, 2}, {1, 2, 0, 0}, {2, 0, 1, 1}, {0, 1, 3, 2}};
    const int *order = orders[pail_facet_size(facet) == 4 ? 3 : shortest_edge(primitive->poses, vertices)];
    LargeFacet *made = pail_surface_alloc(sizeof *made, &facet_class, primitive, key, 4);
    made->surface.uniform_index = facet->face;
    for (int i = 0; i < 4; i++) {
        made->vertices[i] = vertices[order[i]];
        made->corners[i] = facet->corners[order[i]];
    }
    for (int pose = 0; pose < primitive->pose_count; pose++) {
        made->surface.nets[pose].axes[0].order = made->surface.nets[pose].axes[1].order = 2;
        for (int i = 0; i < 4; i++) {
            PailVec3 point = pail_pose_point(&primitive->poses[pose], made->vertices[i]);
            pail_surface_points(&made->surface, pose)[i] = (PailDouble4){point.x, point.y, point.z, 1};
        }
    }
    return pail_surface_finish(&made->surface);
}

/* ---- Clusters */

static const PailFacet *facet_of(const PailMesh *mesh, const void *item)
{
    return &mesh->facets[*(const int *)item];
}

static PailBox facet_box(const void *instance, const void *item)
{
    const PailMesh *mesh = instance;
    PailBox box = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < mesh->primitive->pose_count; pose++)
        for (int i = 0; i < 4; i++)
            box = pail_box_add(box, pail_mesh_corner(mesh, facet_of(mesh, item)->corners[i], pose));
    return box;
}

static PailBox place_box(const void *instance, PailBox node_box)
{
    return pail_primitive_place_box(((const PailMesh *)instance)->primitive, node_box);
}

static int facet_face(const void *instance, const void *item)
{
    return facet_of(instance, item)->face;
}

/* Positive where the normal points away from the eye. */
static float facing_away(const PailDicer *dicer, PailVec3 point, PailVec3 normal)
{
    return dicer->settings.camera->perspective ? pail_vec3_dot(point, normal) : normal.z;
}

static bool is_twisted(const Dicing *dicing, const PailVec3 points[4], float scale)
{
    PailVec3 normal = pail_vec3_normalize(pail_facet_normal(points));
    float gap = fabsf(pail_vec3_dot(normal, pail_vec3_sub(points[1], points[0]))) / 2;
    return gap * scale * dicing->rate.steps_per_pixel > twist_tolerance;
}

/* Sizes are held to the view's margin. So in a picture of few micropolygons, the edges of a facet that
 * reaches far beyond it on every side look short. */
static bool surrounds_view(const PailDicer *dicer, const PailVec3 *points, int size,
                           const PailProjectedPoint *first)
{
    if (pail_max(fabsf(first->x) * dicer->inverse_reach[0], fabsf(first->y) * dicer->inverse_reach[1]) <
        0.99f)
        return false;
    PailVec3 middle = {0};
    for (int i = 0; i < size; i++)
        middle = pail_vec3_add(middle, pail_vec3_scale(points[i], 1.0f / (float)size));
    return pail_dicer_project(dicer, middle).scale > PAIL_MOST_UNEVENNESS * first->scale;
}

static FacetSize measure(const Dicing *dicing, const PailFacet *facet, PailMeasuredFacet *measured)
{
    PailVec3 points[4];
    pail_mesh_facet_points(dicing->mesh, facet, 0, points);
    PailVec3 normal = pail_facet_normal(points);
    if (normal.x == 0 && normal.y == 0 && normal.z == 0 && dicing->mesh->primitive->pose_count == 1)
        return FACET_EMPTY;
    *measured = (PailMeasuredFacet){facet, {0}, facing_away(dicing->dicer, points[0], normal) < 0};

    int size = pail_facet_size(facet), longest = 0;
    PailProjectedPoint first = pail_dicer_project(dicing->dicer, points[0]), from = first;
    for (int i = 0; i < size; i++) {
        PailProjectedPoint to = i + 1 < size ? pail_dicer_project(dicing->dicer, points[i + 1]) : first;
        measured->steps[i] = pail_rate_edge_steps(dicing->rate, &from, &to);
        longest = MAX(longest, measured->steps[i]);
        from = to;
    }
    if (dicing->rate.shape_only && size == 4 && is_twisted(dicing, points, first.scale))
        return FACET_LARGE;
    if (!dicing->rate.shape_only && surrounds_view(dicing->dicer, points, size, &first))
        return FACET_LARGE;
    return longest > PAIL_EDGE_MAX_STEPS ? FACET_LARGE : FACET_SMALL;
}

/* About how many points a facet adds to a grid. */
static float estimate_points(const PailMesh *mesh, FacetSize size, const PailMeasuredFacet *measured)
{
    if (size != FACET_SMALL)
        return size == FACET_LARGE ? PAIL_CLUSTER_USUAL_POINTS : 0;
    const uint8_t *steps = measured->steps;
    float border = steps[0] + steps[1] + steps[2] + steps[3];
    float area = steps[3] ? (steps[0] + steps[2]) * (steps[1] + steps[3]) / 4.0f
                          : steps[0] * steps[1] * steps[2] / (2.0f * MAX(steps[0], MAX(steps[1], steps[2])));
    return mesh->has_normals ? area + border / 32 : area + border / 2 + 1;
}

/* Measuring a facet takes too long for the processor to fetch the next by itself. */
static void prefetch_facets(const PailMesh *mesh, const int *items, int count)
{
    for (int i = 0; i < count; i++)
        __builtin_prefetch(&mesh->points[mesh->indices[mesh->facets[items[i]].corners[0]]]);
}

static float sample_points(const Dicing *dicing, const PailCluster *cluster)
{
    int sample[SAMPLE_SIZE];
    for (int i = 0; i < SAMPLE_SIZE; i++)
        sample[i] = ((const int *)cluster->items)[(int64_t)cluster->count * i / SAMPLE_SIZE];
    prefetch_facets(dicing->mesh, sample, SAMPLE_SIZE);
    float points = 0;
    for (int i = 0; i < SAMPLE_SIZE; i++) {
        PailMeasuredFacet measured;
        FacetSize size = measure(dicing, &dicing->mesh->facets[sample[i]], &measured);
        points += pail_max(estimate_points(dicing->mesh, size, &measured), 0.5f);
    }
    return points * cluster->count / SAMPLE_SIZE;
}

static void add_large_facet(const PailCluster *cluster, const PailFacet *facet, PailRefinement *result)
{
    pail_assert(result->child_count < PAIL_PIECE_MAX_CHILDREN);
    uint64_t key = pail_hash_child(cluster->piece.key, result->child_count);
    result->children[result->child_count++] = large_facet_new(cluster->instance, facet, key);
}

/* For a cluster of no more facets than a piece may have children. */
static void split_large_from_small(const Dicing *dicing, const PailCluster *cluster, PailRefinement *result)
{
    const int *items = cluster->items;
    int small[PAIL_PIECE_MAX_CHILDREN], small_count = 0;
    for (int i = 0; i < cluster->count; i++) {
        PailMeasuredFacet measured;
        FacetSize size = measure(dicing, &dicing->mesh->facets[items[i]], &measured);
        if (size == FACET_LARGE)
            add_large_facet(cluster, measured.facet, result);
        else if (size == FACET_SMALL)
            small[small_count++] = items[i];
    }
    if (small_count > 0)
        pail_cluster_add_child(cluster, small, small_count, result);
}

static void dice_or_split(const Dicing *dicing, const PailCluster *cluster, PailArena *scratch,
                          PailRefinement *result)
{
    const int *items = cluster->items;
    PailMeasuredFacet *small = pail_arena_array(scratch, PailMeasuredFacet, cluster->count);
    prefetch_facets(dicing->mesh, items, cluster->count);
    int small_count = 0, large_count = 0;
    float points = 0;
    for (int i = 0; i < cluster->count; i++) {
        FacetSize size = measure(dicing, &dicing->mesh->facets[items[i]], &small[small_count]);
        points += estimate_points(dicing->mesh, size, &small[small_count]);
        small_count += size == FACET_SMALL;
        large_count += size == FACET_LARGE;
    }
    if (large_count > 0 && cluster->count <= PAIL_PIECE_MAX_CHILDREN) {
        split_large_from_small(dicing, cluster, result);
    } else if (large_count > 0 || (small_count > 1 && points > PAIL_CLUSTER_MOST_POINTS)) {
        pail_cluster_split(dicing->dicer, cluster, points, scratch, result);
    } else if (small_count > 0 && !pail_cluster_split_by_strings(cluster, scratch, result)) {
        result->grid =
            pail_mesh_dice(dicing->dicer, &cluster->piece, dicing->mesh, small, small_count, scratch);
        /* Seams in the primvars can make for many more points than were estimated. */
        if (!result->grid)
            pail_cluster_split(dicing->dicer, cluster, PAIL_GRID_MAX_POINTS, scratch, result);
    }
}

/* About what share of the cluster's facets cover a sample. */
static float sample_coverage(const Dicing *dicing, const PailCluster *cluster)
{
    const int *items = cluster->items;
    float sum = 0;
    for (int i = 0; i < SAMPLE_SIZE; i++) {
        PailVec3 points[4];
        pail_mesh_facet_points(dicing->mesh,
                               facet_of(dicing->mesh, items + (int64_t)cluster->count * i / SAMPLE_SIZE), 0,
                               points);
        PailProjectedPoint seen[4];
        for (int corner = 0; corner < 4; corner++)
            seen[corner] = pail_dicer_project(dicing->dicer, points[corner]);
        float pixels = fabsf((seen[2].x - seen[0].x) * (seen[3].y - seen[1].y) -
                             (seen[2].y - seen[0].y) * (seen[3].x - seen[1].x)) /
                       2;
        sum += pail_min(pixels * dicing->dicer->settings.culler->samples_per_pixel, 1);
    }
    return sum / SAMPLE_SIZE;
}

/* Where facets are far smaller than the spacing of the samples, dices only those that cover one. A distant
 * instance then costs shading and memory for its samples rather than for its faces. False if that does not
 * apply. */
static bool refine_sparsely(const Dicing *dicing, const PailCluster *cluster, float points,
                            PailArena *scratch, PailRefinement *result)
{
    const PailFaceCuller *culler = dicing->dicer->settings.culler;
    if (!pail_cluster_can_cull(dicing->dicer, cluster))
        return false;
    float coverage = sample_coverage(dicing, cluster);
    if (!(coverage < sparse_coverage))
        return false;
    /* The facets that are left share hardly any corners. */
    float sparse_points = coverage * pail_max(points, 3.0f * cluster->count);
    if (sparse_points > PAIL_CLUSTER_MOST_POINTS) {
        pail_cluster_split(dicing->dicer, cluster, sparse_points, scratch, result);
        return true;
    }
    PailCluster kept = {.piece = cluster->piece, .instance = cluster->instance};
    kept.items = culler->cull(culler, cluster, scratch, &kept.count);
    if (kept.items)
        dice_or_split(dicing, &kept, scratch, result);
    return kept.items != NULL;
}

static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch, PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    Dicing dicing = {dicer, cluster->instance, pail_dicer_rate(dicer, piece->primitive)};
    bool is_large = cluster->count > 4 * SAMPLE_SIZE;
    float points = is_large ? sample_points(&dicing, cluster) : 0;
    if (is_large && refine_sparsely(&dicing, cluster, points, scratch, result))
        return;
    if (points > PAIL_CLUSTER_MOST_POINTS)
        pail_cluster_split(dicer, cluster, points, scratch, result);
    else
        dice_or_split(&dicing, cluster, scratch, result);
}

static bool faces_away(const PailDicer *dicer, const PailPiece *piece)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    const int *items = cluster->items;
    if (piece->primitive->pose_count > 1)
        return false;
    for (int i = 0; i < cluster->count; i++) {
        PailVec3 points[4];
        pail_mesh_facet_points(cluster->instance, facet_of(cluster->instance, &items[i]), 0, points);
        /* A twisted quadrilateral faces away if all of its corners do. */
        for (int corner = 0; corner < 4; corner++) {
            PailVec3 normal = pail_vec3_cross(pail_vec3_sub(points[corner], points[(corner + 3) % 4]),
                                              pail_vec3_sub(points[(corner + 1) % 4], points[corner]));
            float away = facing_away(dicer, points[corner], normal);
            if (piece->primitive->flip_normals ? away > 0 : away < 0)
                return false;
        }
    }
    return true;
}

static void clear(PailPiece *piece)
{
    PailMesh *mesh = pail_cluster_own_instance(piece);
    if (mesh)
        pail_mesh_clear(mesh);
}

static const PailClusterClass cluster_class = {
    .piece = {.refine = refine, .faces_away = faces_away, .clear = clear},
    .item_size = sizeof(int),
    .item_box = facet_box,
    .place_box = place_box,
    .uniform_index = facet_face,
};

PailBound pail_polygons_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    return pail_control_points_bound(shapes, primitive);
}

PailPiece *pail_polygons_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch)
{
    PailMesh mesh;
    size_t bytes = pail_mesh_init(&mesh, dicer->settings.shapes, primitive, scratch);
    PailPiece *root = pail_cluster_new_root(&cluster_class, primitive, mesh.tree, &mesh, sizeof mesh);
    root->bytes += bytes;
    return root;
}
