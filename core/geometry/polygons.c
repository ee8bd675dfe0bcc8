/* Polygons and polygon meshes as clusters of cells. Small cells are diced many to a grid, and each large
 * one becomes a facet. */
#include "geometry/cluster.h"
#include "geometry/facet.h"
#include "geometry/kinds.h"
#include "geometry/mesh_grid.h"
#include "geometry/primvars.h"

/* A cluster's size is judged from this many of its cells before all of them are measured. */
enum { SAMPLE_SIZE = 16 };

/* How far, in micropolygons, the two triangles that rays see may lie from a twisted quadrilateral. */
static const float twist_tolerance = 0.1f;

/* Cells are tested against the samples if fewer than this share of them are likely to cover one. */
static const float sparse_coverage = 0.25f;

typedef enum { CELL_EMPTY, CELL_SMALL, CELL_LARGE } CellSize;

typedef struct {
    const PailDicer *dicer;
    const PailMesh *mesh;
    PailRate rate;
} Gauge;

static const PailCell *cell_of(const PailMesh *mesh, const void *item)
{
    return &mesh->cells[*(const int *)item];
}

static PailBox cell_box(const void *instance, const void *item)
{
    const PailMesh *mesh = instance;
    PailBox box = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < mesh->primitive->pose_count; pose++)
        for (int i = 0; i < 4; i++)
            box = pail_box_add(box, pail_mesh_corner(mesh, cell_of(mesh, item)->corners[i], pose));
    return box;
}

static PailBox place_box(const void *instance, PailBox node_box)
{
    return pail_primitive_place_box(((const PailMesh *)instance)->primitive, node_box);
}

static int cell_face(const void *instance, const void *item)
{
    return cell_of(instance, item)->face;
}

/* Positive where the normal points away from the eye. */
static float recession(const PailDicer *dicer, PailVec3 point, PailVec3 normal)
{
    return dicer->settings.camera->perspective ? pail_vec3_dot(point, normal) : normal.z;
}

static bool is_twisted(const Gauge *gauge, const PailVec3 points[4], float scale)
{
    PailVec3 normal = pail_vec3_normalize(pail_cell_normal(points));
    float gap = fabsf(pail_vec3_dot(normal, pail_vec3_sub(points[1], points[0]))) / 2;
    return gap * scale * gauge->rate.steps_per_pixel > twist_tolerance;
}

static CellSize measure(const Gauge *gauge, const PailCell *cell, PailMeasuredCell *measured)
{
    PailVec3 points[4];
    pail_mesh_cell_points(gauge->mesh, cell, 0, points);
    PailVec3 normal = pail_cell_normal(points);
    if (normal.x == 0 && normal.y == 0 && normal.z == 0 && gauge->mesh->primitive->pose_count == 1)
        return CELL_EMPTY;
    *measured = (PailMeasuredCell){cell, {0}, recession(gauge->dicer, points[0], normal) < 0};

    int size = pail_cell_size(cell), longest = 0;
    PailSighting first = pail_dicer_sight(gauge->dicer, points[0]), from = first;
    for (int i = 0; i < size; i++) {
        PailSighting to = i + 1 < size ? pail_dicer_sight(gauge->dicer, points[i + 1]) : first;
        measured->steps[i] = pail_rate_edge_steps(gauge->rate, &from, &to);
        longest = MAX(longest, measured->steps[i]);
        from = to;
    }
    if (gauge->rate.shape_only && size == 4 && is_twisted(gauge, points, first.scale))
        return CELL_LARGE;
    return longest > PAIL_EDGE_MAX_STEPS ? CELL_LARGE : CELL_SMALL;
}

/* About how many points a cell adds to a grid. */
static float estimate_points(const PailMesh *mesh, CellSize size, const PailMeasuredCell *measured)
{
    if (size != CELL_SMALL)
        return size == CELL_LARGE ? PAIL_CLUSTER_USUAL_POINTS : 0;
    const uint8_t *steps = measured->steps;
    float border = steps[0] + steps[1] + steps[2] + steps[3];
    float area = steps[3] ? (steps[0] + steps[2]) * (steps[1] + steps[3]) / 4.0f
                          : steps[0] * steps[1] * steps[2] / (2.0f * MAX(steps[0], MAX(steps[1], steps[2])));
    return mesh->has_normals ? area + border / 32 : area + border / 2 + 1;
}

/* Measuring a cell takes too long for the processor to fetch the next by itself. */
static void prefetch_cells(const PailMesh *mesh, const int *items, int count)
{
    for (int i = 0; i < count; i++)
        __builtin_prefetch(&mesh->points[mesh->indices[mesh->cells[items[i]].corners[0]]]);
}

static float sample_points(const Gauge *gauge, const PailCluster *cluster)
{
    int sample[SAMPLE_SIZE];
    for (int i = 0; i < SAMPLE_SIZE; i++)
        sample[i] = ((const int *)cluster->items)[(int64_t)cluster->count * i / SAMPLE_SIZE];
    prefetch_cells(gauge->mesh, sample, SAMPLE_SIZE);
    float points = 0;
    for (int i = 0; i < SAMPLE_SIZE; i++) {
        PailMeasuredCell measured;
        CellSize size = measure(gauge, &gauge->mesh->cells[sample[i]], &measured);
        points += pail_max(estimate_points(gauge->mesh, size, &measured), 0.5f);
    }
    return points * cluster->count / SAMPLE_SIZE;
}

static void add_facet(const PailCluster *cluster, const PailCell *cell, PailRefinement *result)
{
    const PailMesh *mesh = cluster->instance;
    PailFacet facet = {.corner_count = pail_cell_size(cell), .face = cell->face};
    for (int i = 0; i < 4; i++) {
        facet.corners[i] = cell->corners[i];
        facet.vertices[i] = mesh->indices[cell->corners[i]];
    }
    uint64_t key = pail_hash_child(cluster->piece.key, result->child_count);
    result->children[result->child_count++] = pail_facet_piece_new(mesh->primitive, &facet, key);
}

/* For a cluster of no more cells than a piece may have children. */
static void part_large_from_small(const Gauge *gauge, const PailCluster *cluster, PailRefinement *result)
{
    const int *items = cluster->items;
    int small[PAIL_PIECE_MAX_CHILDREN], small_count = 0;
    for (int i = 0; i < cluster->count; i++) {
        PailMeasuredCell measured;
        CellSize size = measure(gauge, &gauge->mesh->cells[items[i]], &measured);
        if (size == CELL_LARGE)
            add_facet(cluster, measured.cell, result);
        else if (size == CELL_SMALL)
            small[small_count++] = items[i];
    }
    if (small_count > 0)
        pail_cluster_add_child(cluster, small, small_count, result);
}

static void dice_or_split(const Gauge *gauge, const PailCluster *cluster, PailArena *scratch,
                          PailRefinement *result)
{
    const int *items = cluster->items;
    PailMeasuredCell *small = pail_arena_array(scratch, PailMeasuredCell, cluster->count);
    prefetch_cells(gauge->mesh, items, cluster->count);
    int small_count = 0, large_count = 0;
    float points = 0;
    for (int i = 0; i < cluster->count; i++) {
        CellSize size = measure(gauge, &gauge->mesh->cells[items[i]], &small[small_count]);
        points += estimate_points(gauge->mesh, size, &small[small_count]);
        small_count += size == CELL_SMALL;
        large_count += size == CELL_LARGE;
    }
    if (large_count > 0 && cluster->count <= PAIL_PIECE_MAX_CHILDREN) {
        part_large_from_small(gauge, cluster, result);
    } else if (large_count > 0 || (small_count > 1 && points > PAIL_CLUSTER_MOST_POINTS)) {
        pail_cluster_split(gauge->dicer, cluster, points, scratch, result);
    } else if (small_count > 0 && !pail_cluster_split_by_strings(cluster, scratch, result)) {
        result->grid =
            pail_mesh_dice(gauge->dicer, &cluster->piece, gauge->mesh, small, small_count, scratch);
        /* Seams in the primvars can make for many more points than were estimated. */
        if (!result->grid)
            pail_cluster_split(gauge->dicer, cluster, PAIL_GRID_MAX_POINTS, scratch, result);
    }
}

/* About what share of the cluster's cells cover a sample. */
static float sample_coverage(const Gauge *gauge, const PailCluster *cluster)
{
    const int *items = cluster->items;
    float sum = 0;
    for (int i = 0; i < SAMPLE_SIZE; i++) {
        PailVec3 points[4];
        pail_mesh_cell_points(
            gauge->mesh, cell_of(gauge->mesh, items + (int64_t)cluster->count * i / SAMPLE_SIZE), 0, points);
        PailSighting seen[4];
        for (int corner = 0; corner < 4; corner++)
            seen[corner] = pail_dicer_sight(gauge->dicer, points[corner]);
        float pixels = fabsf((seen[2].x - seen[0].x) * (seen[3].y - seen[1].y) -
                             (seen[2].y - seen[0].y) * (seen[3].x - seen[1].x)) /
                       2;
        sum += pail_min(pixels * gauge->dicer->settings.culler->samples_per_pixel, 1);
    }
    return sum / SAMPLE_SIZE;
}

/* Where cells are far smaller than the spacing of the samples, dices only those that cover one. A distant
 * instance then costs shading and memory for its samples rather than for its faces. False if that does not
 * apply. */
static bool refine_sparsely(const Gauge *gauge, const PailCluster *cluster, float points, PailArena *scratch,
                            PailRefinement *result)
{
    const PailFaceCuller *culler = gauge->dicer->settings.culler;
    const PailPrimitive *primitive = cluster->piece.primitive;
    if (!culler || !cluster->tree || primitive->attributes->displacement ||
        primitive->displacement_radius > 0)
        return false;
    float coverage = sample_coverage(gauge, cluster);
    if (!(coverage < sparse_coverage))
        return false;
    /* The cells that are left share hardly any corners. */
    float sparse_points = coverage * pail_max(points, 3.0f * cluster->count);
    if (sparse_points > PAIL_CLUSTER_MOST_POINTS) {
        pail_cluster_split(gauge->dicer, cluster, sparse_points, scratch, result);
        return true;
    }
    PailCluster kept = {.piece = cluster->piece, .instance = cluster->instance};
    kept.items = culler->cull(culler, cluster, scratch, &kept.count);
    if (kept.items)
        dice_or_split(gauge, &kept, scratch, result);
    return kept.items != NULL;
}

static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch, PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    Gauge gauge = {dicer, cluster->instance, pail_dicer_rate(dicer, piece->primitive)};
    bool is_large = cluster->count > 4 * SAMPLE_SIZE;
    float points = is_large ? sample_points(&gauge, cluster) : 0;
    if (is_large && refine_sparsely(&gauge, cluster, points, scratch, result))
        return;
    if (points > PAIL_CLUSTER_MOST_POINTS)
        pail_cluster_split(dicer, cluster, points, scratch, result);
    else
        dice_or_split(&gauge, cluster, scratch, result);
}

static bool faces_away(const PailDicer *dicer, const PailPiece *piece)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    const int *items = cluster->items;
    if (piece->primitive->pose_count > 1)
        return false;
    for (int i = 0; i < cluster->count; i++) {
        PailVec3 points[4];
        pail_mesh_cell_points(cluster->instance, cell_of(cluster->instance, &items[i]), 0, points);
        /* A twisted quadrilateral faces away if all of its corners do. */
        for (int corner = 0; corner < 4; corner++) {
            PailVec3 normal = pail_vec3_cross(pail_vec3_sub(points[corner], points[(corner + 3) % 4]),
                                              pail_vec3_sub(points[(corner + 1) % 4], points[corner]));
            float away = recession(dicer, points[corner], normal);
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
    .item_box = cell_box,
    .place_box = place_box,
    .uniform_index = cell_face,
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
