/* What the renderer asks of plugins/subdiv. The plugin knows the rules of subdivision and nothing of scenes,
 * cameras or grids. This header is also C++. */
#pragma once

#include <stdbool.h>

#define PAIL_SUBDIVIDER_FILE "pail-subdiv.so"
#define PAIL_SUBDIVIDER_SYMBOL "pail_subdivider"

enum { PAIL_SUBDIVIDER_VERSION = 3 };

/* The sharpness from which a crease or a corner is infinitely sharp. */
#define PAIL_INFINITELY_SHARP 10.0f

typedef enum {
    PAIL_BOUNDARY_NONE, /* faces that touch the boundary have no surface */
    PAIL_BOUNDARY_EDGES_AND_CORNERS,
    PAIL_BOUNDARY_EDGES,
} PailBoundaryRule;

/* The topology of a control mesh, with every index in range and no face of fewer than three vertices. */
typedef struct {
    int vertex_count, face_count;
    const int *face_sizes, *indices;
    int crease_count;
    const int *crease_vertices; /* in pairs */
    const float *crease_sharpness;
    int corner_count;
    const int *corner_vertices;
    const float *corner_sharpness;
    PailBoundaryRule boundary;
} PailCage;

typedef struct {
    int non_manifold_vertex; /* the first, or -1 */
    int stray_crease;        /* the first that is no edge of the mesh, or -1 */
} PailCageFaults;

typedef struct PailLimitMesh PailLimitMesh;
typedef struct PailIrregularFace PailIrregularFace;

/* The surface over one face. Bit n of a set of edges is the edge from the face's vertex n to the next. */
typedef struct {
    unsigned halved_edges; /* of a quadrilateral: those that it shares with a face that is not one */

    /* A regular face is a uniform B-spline patch, with u fastest. Beyond a sharp edge it has no control
     * points, and takes the reflections of the points on the other side. */
    int controls[16];
    unsigned sharp_edges;

    /* Any other face has these instead. Its points are the control points, then more derived from them. */
    PailIrregularFace *irregular;
    const int *irregular_controls;
    int control_count, point_count;
} PailLimitFace;

/* One of a face's vertices, or the edge from it to the next. */
typedef struct {
    int index, size, corner;
} PailFaceCorner;

/* Any thread may call these, on the same mesh and the same face too. Points are four doubles. */
typedef struct {
    int version;
    PailLimitMesh *(*mesh_new)(const PailCage *cage, PailCageFaults *faults); /* NULL on failure */
    void (*mesh_free)(PailLimitMesh *mesh);
    bool (*find_face)(const PailLimitMesh *mesh, int index,
                      PailLimitFace *face); /* false if it has no surface */
    void (*face_free)(PailIrregularFace *face);
    void (*derive_points)(const PailIrregularFace *face, double *points);
    /* The point, and if `tangents` is set its two derivatives after it. A face that is not a quadrilateral
     * has a unit square at each `corner`, with u toward the next corner. */
    void (*evaluate)(const PailIrregularFace *face, int corner, const double *points, const double uv[2],
                     bool tangents, double *results);
    /* The faces that meet there, the one asked about too, if their normals may differ. Otherwise none. */
    int (*find_sharp_edge)(const PailLimitMesh *mesh, int index, int corner, PailFaceCorner *faces);
    int (*find_sharp_vertex)(const PailLimitMesh *mesh, int index, int corner, PailFaceCorner *faces);
} PailSubdivider;
