/* A polygon mesh made ready for dicing: its polygons as facets, which its instances share, and its vertices.
 */
#pragma once

#include "geometry/class.h"
#include "geometry/cluster_tree.h"

/* A triangle or a convex quadrilateral: a polygon, or a part of one. */
typedef struct {
    int corners[4]; /* the elements of facevarying primvars; a triangle repeats its last */
    int face;
} PailFacet;

/* One primitive's mesh. If it is rigid, every array is its shape's, and so in object space. Otherwise it has
 * `points` and `face_normals` of its own, in camera space. */
typedef struct {
    const PailPrimitive *primitive;
    PailClusterTree *tree; /* of the facets */
    const int *indices;    /* the vertex at each corner */
    const PailFacet *facets;
    PailFloat4 *points; /* `point_count`, for each pose if they are its own */
    int point_count;
    PailVec3 *face_normals; /* set only for the faces that are cut up; NULL if none is */
    PailMatrix cofactors;   /* of the transformation at shutter open, which take normals to camera space */
    bool is_rigid, has_normals;
} PailMesh;

/* Returns the bytes that the mesh holds besides those of its shape. */
size_t pail_mesh_init(PailMesh *mesh, PailShapeCache *shapes, const PailPrimitive *primitive,
                      PailArena *scratch);
void pail_mesh_clear(PailMesh *mesh);

/* In camera space, at shutter open: a normal of the polygon that the facet is, or is a part of. */
PailVec3 pail_mesh_face_normal(const PailMesh *mesh, const PailFacet *facet);

static inline int pail_facet_size(const PailFacet *facet)
{
    return facet->corners[3] == facet->corners[2] ? 3 : 4;
}

PAIL_INLINE PailFloat4 pail_mesh_rigid_corner(const PailMesh *mesh, int corner, int pose)
{
    return pail_box_transform_point(mesh->points[mesh->indices[corner]],
                                    &mesh->primitive->poses[pose].object_to_camera);
}

/* In camera space, with the bits of pail_pose_point(). */
PAIL_INLINE PailFloat4 pail_mesh_corner(const PailMesh *mesh, int corner, int pose)
{
    if (mesh->is_rigid)
        return pail_mesh_rigid_corner(mesh, corner, pose);
    return mesh->points[(size_t)pose * mesh->point_count + mesh->indices[corner]];
}

PAIL_INLINE void pail_mesh_facet_points(const PailMesh *mesh, const PailFacet *facet, int pose,
                                        PailVec3 points[4])
{
    const PailMatrix to_camera = mesh->primitive->poses[pose].object_to_camera;
    const PailFloat4 *vertices = mesh->points + (mesh->is_rigid ? 0 : (size_t)pose * mesh->point_count);
    PailFloat4 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = vertices[mesh->indices[facet->corners[i]]];
    if (mesh->is_rigid) {
        for (int i = 0; i < 3; i++)
            corners[i] = pail_box_transform_point(corners[i], &to_camera);
        corners[3] =
            pail_facet_size(facet) == 3 ? corners[2] : pail_box_transform_point(corners[3], &to_camera);
    }
    for (int i = 0; i < 4; i++)
        points[i] = pail_box_vector(corners[i]);
}

/* Twice the area of the facet with these points, along the normal about which it turns. */
static inline PailVec3 pail_facet_normal(const PailVec3 points[4])
{
    return pail_vec3_cross(pail_vec3_sub(points[2], points[0]), pail_vec3_sub(points[3], points[1]));
}

/* The corner that starts the shortest edge. */
static inline int pail_triangle_shortest_edge(const PailVec3 triangle[3])
{
    int shortest = 0;
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        PailVec3 edge = pail_vec3_sub(triangle[(i + 1) % 3], triangle[i]);
        if (pail_vec3_dot(edge, edge) < least) {
            least = pail_vec3_dot(edge, edge);
            shortest = i;
        }
    }
    return shortest;
}
