/* Prepares a polygon mesh. Exporters put concave polygons in every request, so each polygon is checked. That
 * is done in object space, where straight runs of corners are exactly straight. */
#include "geometry/mesh.h"

#include "base/assert.h"
#include "base/pages.h"
#include "base/ranges.h"
#include "geometry/primvars.h"
#include "geometry/triangulate.h"

/* A polygon that is cut into triangles, and the corners of its outer loop. */
typedef struct {
    int face, first, count;
} CutFace;

/* What the instances of a shape share. */
typedef struct {
    PailClusterTree tree;
    const int *indices;
    int face_count;
    PailFloat4 *points;
    PailFacet *facets;
    int facet_count;
    GArray *cut_faces; /* or NULL */
    PailVec3 *face_normals;
} MeshShape;

static PailVec3 *gather_corners(const MeshShape *shape, const PailFloat4 *points, int first, int count,
                                PailArena *scratch)
{
    PailVec3 *corners = pail_arena_array(scratch, PailVec3, count);
    for (int i = 0; i < count; i++)
        corners[i] = pail_box_vector(points[shape->indices[first + i]]);
    return corners;
}

static PailVec3 *find_face_normals(const MeshShape *shape, const PailFloat4 *points, PailArena *scratch)
{
    if (!shape->cut_faces)
        return NULL;
    PailVec3 *normals = g_new0(PailVec3, shape->face_count);
    for (guint i = 0; i < shape->cut_faces->len; i++) {
        CutFace cut = g_array_index(shape->cut_faces, CutFace, i);
        PailArenaMark mark = pail_arena_mark(scratch);
        const PailVec3 *corners = gather_corners(shape, points, cut.first, cut.count, scratch);
        normals[cut.face] = pail_outline_normal((PailOutline){corners, &cut.count, 1});
        pail_arena_rewind(scratch, mark);
    }
    return normals;
}

/* ---- The shape */

static bool is_convex(const MeshShape *shape, const PailFacet *quadrilateral)
{
    PailVec3 points[4];
    for (int i = 0; i < 4; i++)
        points[i] = pail_box_vector(shape->points[shape->indices[quadrilateral->corners[i]]]);
    PailVec3 normal = pail_facet_normal(points);
    for (int i = 0; i < 4; i++) {
        PailVec3 incoming = pail_vec3_sub(points[i], points[(i + 3) % 4]);
        PailVec3 outgoing = pail_vec3_sub(points[(i + 1) % 4], points[i]);
        if (pail_vec3_dot(pail_vec3_cross(incoming, outgoing), normal) < 0)
            return false;
    }
    return true;
}

/* `outline` arrives without its points, which are the `count` corners from `first` on. */
static void cut_up(MeshShape *shape, int face, PailOutline outline, int first, int count, PailArena *scratch)
{
    if (!shape->cut_faces)
        shape->cut_faces = g_array_new(false, false, sizeof(CutFace));
    g_array_append_vals(shape->cut_faces, &(CutFace){face, first, outline.counts[0]}, 1);

    PailArenaMark mark = pail_arena_mark(scratch);
    outline.points = gather_corners(shape, shape->points, first, count, scratch);
    PailTriangle *triangles = pail_arena_array(scratch, PailTriangle, count + 2 * outline.loop_count);
    int triangle_count = pail_triangulate(outline, scratch, triangles);
    for (int i = 0; i < triangle_count; i++) {
        const int *corners = triangles[i].corners;
        shape->facets[shape->facet_count++] = (PailFacet){
            {first + corners[0], first + corners[1], first + corners[2], first + corners[2]}, face};
    }
    pail_arena_rewind(scratch, mark);
}

static size_t most_facets(const PailPolygons *polygons)
{
    size_t count = 2 * (size_t)(polygons->loop_count - polygons->face_count);
    if (polygons->loop_counts)
        return count + polygons->index_count;
    for (int face = 0; face < polygons->face_count; face++)
        count += MAX(polygons->vertex_counts[face] - 2, 0);
    return count;
}

/* False unless the face, which has one loop, is a facet as it stands. */
static bool find_whole_facet(const MeshShape *shape, int face, int first, int count, PailFacet *facet)
{
    if (count != 3 && count != 4)
        return false;
    *facet = (PailFacet){{first, first + 1, first + 2, first + count - 1}, face};
    return count == 3 || is_convex(shape, facet);
}

/* A face, and its first corner. */
typedef struct {
    int face, corner;
} FacePlace;

typedef struct {
    const MeshShape *shape;
    const int *vertex_counts;
    FacePlace *places; /* of each range of faces: where it starts, and afterwards where it has stopped */
} WholeFaces;

static void take_whole_range(void *user, int first, int end)
{
    const WholeFaces *faces = user;
    FacePlace place = faces->places[first / PAIL_RANGE_LENGTH];
    for (PailFacet facet; place.face < end && find_whole_facet(faces->shape, place.face, place.corner,
                                                               faces->vertex_counts[place.face], &facet);
         place.corner += faces->vertex_counts[place.face++])
        faces->shape->facets[place.face] = facet;
    faces->places[first / PAIL_RANGE_LENGTH] = place;
}

/* In most large meshes every face is a facet, so threads can tell where each goes. Returns the first face
 * that is not. */
static FacePlace take_whole_faces(const MeshShape *shape, const PailPolygons *polygons, PailArena *scratch)
{
    int range_count = pail_range_count(polygons->face_count);
    if (polygons->loop_count != polygons->face_count || range_count < 2)
        return (FacePlace){0};
    FacePlace *places = pail_arena_array0(scratch, FacePlace, range_count);
    for (int range = 1, corner = 0; range < range_count; range++) {
        for (int face = places[range - 1].face; face < range * PAIL_RANGE_LENGTH; face++)
            corner += polygons->vertex_counts[face];
        places[range] = (FacePlace){range * PAIL_RANGE_LENGTH, corner};
    }
    pail_ranges_run(1, polygons->face_count, take_whole_range,
                    &(WholeFaces){shape, polygons->vertex_counts, places});
    int range = 0;
    while (range + 1 < range_count && places[range].face == (range + 1) * PAIL_RANGE_LENGTH)
        range++;
    return places[range];
}

static void make_facets(MeshShape *shape, const PailPolygons *polygons, PailArena *scratch)
{
    size_t room = MAX(most_facets(polygons), (size_t)polygons->face_count);
    shape->facets = pail_new_large(PailFacet, room);
    const FacePlace rest = take_whole_faces(shape, polygons, scratch);
    shape->facet_count = rest.face;
    const int *counts = polygons->vertex_counts + rest.face;
    for (int face = rest.face, first = rest.corner; face < polygons->face_count; face++) {
        int loop_count = polygons->loop_counts ? polygons->loop_counts[face] : 1;
        int count = 0;
        for (int loop = 0; loop < loop_count; loop++)
            count += counts[loop];
        PailFacet whole;
        if (loop_count == 1 && find_whole_facet(shape, face, first, count, &whole))
            shape->facets[shape->facet_count++] = whole;
        else if (count > 3)
            cut_up(shape, face, (PailOutline){NULL, counts, loop_count}, first, count, scratch);
        counts += loop_count;
        first += count;
    }
    pail_assert((size_t)shape->facet_count <= room);
}

static PailBox facet_box(const void *owner, const void *index)
{
    const MeshShape *shape = owner;
    const int *corners = shape->facets[*(const int *)index].corners;
    PailBox box = PAIL_BOX_EMPTY;
    for (int i = 0; i < 4; i++)
        box = pail_box_add(box, shape->points[shape->indices[corners[i]]]);
    return box;
}

typedef struct {
    const PailValue *position;
    PailFloat4 *points;
} PointLoading;

static void load_points(void *user, int first, int end)
{
    const PailValue position = *((const PointLoading *)user)->position;
    PailFloat4 *points = ((const PointLoading *)user)->points;
    for (int i = first; i < end; i++)
        points[i] = pail_box_point(pail_position_point(&position, i));
}

static void *prepare_shape(PailCachedShape *entry, const PailPreparation *preparation)
{
    const PailPolygons *polygons = &preparation->primitive->poses->shape->polygons;
    const PailValue position = *preparation->primitive->poses->shape->position;
    MeshShape *shape = g_new(MeshShape, 1);
    *shape = (MeshShape){.tree = {.entry = entry, .box = facet_box, .owner = shape},
                         .indices = polygons->indices,
                         .face_count = polygons->face_count,
                         .points = pail_new_large(PailFloat4, position.count)};
    pail_ranges_run(1, position.count, load_points, &(PointLoading){&position, shape->points});
    make_facets(shape, polygons, preparation->scratch);
    shape->face_normals = find_face_normals(shape, shape->points, preparation->scratch);
    pail_cluster_tree_init(&shape->tree, shape->facet_count,
                           pail_box_from_bound(pail_cached_shape_bound(entry)));
    pail_cached_shape_add_bytes(entry, sizeof *shape + sizeof(PailFloat4) * position.count +
                                           sizeof(PailFacet) * shape->facet_count +
                                           (shape->cut_faces ? sizeof(PailVec3) * shape->face_count : 0));
    return shape;
}

static void free_shape(void *data)
{
    MeshShape *shape = data;
    pail_cluster_tree_clear(&shape->tree);
    g_free(shape->points);
    g_free(shape->facets);
    g_clear_pointer(&shape->cut_faces, g_array_unref);
    g_free(shape->face_normals);
    g_free(shape);
}

/* ---- An instance */

static PailFloat4 *place_points(const PailPrimitive *primitive, int count)
{
    PailFloat4 *points = pail_new_large(PailFloat4, (size_t)count * primitive->pose_count);
    PailFloat4 *point = points;
    for (int i = 0; i < primitive->pose_count; i++) {
        const PailPose pose = primitive->poses[i];
        for (int vertex = 0; vertex < count; vertex++)
            *point++ = pail_box_point(pail_pose_point(&pose, vertex));
    }
    return points;
}

/* The cross product of two vectors that are transformed is their cross product times this. */
static PailMatrix find_cofactors(const PailMatrix *matrix)
{
    PailMatrix cofactors = {0};
    for (int axis = 0; axis < 3; axis++)
        pail_vec3_set(cofactors.m[axis], 1, 0,
                      pail_vec3_cross(pail_vec3_load(matrix->m[(axis + 1) % 3]),
                                      pail_vec3_load(matrix->m[(axis + 2) % 3])));
    return cofactors;
}

size_t pail_mesh_init(PailMesh *mesh, PailShapeCache *shapes, const PailPrimitive *primitive,
                      PailArena *scratch)
{
    const PailShape *request = primitive->poses->shape;
    /* A lone triangle or quadrilateral is prepared as quickly as it is looked up, and a scene may have
     * millions. */
    PailCachedShape *entry =
        pail_shape_cache_acquire(request->polygons.index_count > 4 ? shapes : NULL, request);
    MeshShape *shape = pail_cached_shape_prepare(
        entry, prepare_shape, &(PailPreparation){.primitive = primitive, .scratch = scratch}, free_shape);
    *mesh = (PailMesh){
        .primitive = primitive,
        .tree = &shape->tree,
        .indices = shape->indices,
        .facets = shape->facets,
        .points = shape->points,
        .point_count = request->position->count,
        .face_normals = shape->face_normals,
        .cofactors = find_cofactors(&primitive->poses->object_to_camera),
        .is_rigid = pail_primitive_is_rigid(primitive),
        .has_normals = pail_shape_primvar(request, "N", 3) != NULL,
    };
    if (mesh->is_rigid)
        return 0;
    mesh->points = place_points(primitive, mesh->point_count);
    mesh->face_normals = find_face_normals(shape, mesh->points, scratch);
    return sizeof(PailFloat4) * mesh->point_count * primitive->pose_count;
}

void pail_mesh_clear(PailMesh *mesh)
{
    if (!mesh->is_rigid) {
        g_free(mesh->points);
        g_free(mesh->face_normals);
    }
    pail_cached_shape_release(mesh->tree->entry);
}

static bool is_zero(PailVec3 vector)
{
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

PailVec3 pail_mesh_face_normal(const PailMesh *mesh, const PailFacet *facet)
{
    PailVec3 normal = mesh->face_normals ? mesh->face_normals[facet->face] : pail_vec3(0, 0, 0);
    if (mesh->is_rigid) {
        if (!mesh->face_normals || is_zero(normal)) {
            PailVec3 points[4];
            for (int i = 0; i < 4; i++)
                points[i] = pail_box_vector(mesh->points[mesh->indices[facet->corners[i]]]);
            normal = pail_facet_normal(points);
        }
        normal = pail_box_vector(pail_box_transform_point(pail_box_point(normal), &mesh->cofactors));
    }
    /* A face that grows from nothing takes the normal of the first pose in which it has an area. */
    for (int pose = 0; is_zero(normal) && pose < mesh->primitive->pose_count; pose++) {
        PailVec3 points[4];
        pail_mesh_facet_points(mesh, facet, pose, points);
        normal = pail_facet_normal(points);
    }
    return normal;
}
