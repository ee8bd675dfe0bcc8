/* The faces and the tags of a subdivision mesh. */
#include "geometry/cage.h"

#include <string.h>

typedef struct {
    PailDiagnostics *diagnostics;
    PailLocation where;
    PailCage *cage;
    int *crease_vertices, *corner_vertices;
    float *crease_sharpness, *corner_sharpness;
    bool *holes; /* for each face of the request */
    int face_count;
} Reading;

static bool check_indices(const Reading *reading, const PailSubdivisionTag *tag, int limit,
                          const char *things)
{
    for (int i = 0; i < tag->integer_count; i++) {
        if (tag->integers[i] < 0 || tag->integers[i] >= limit) {
            pail_error(reading->diagnostics, reading->where,
                       "the \"%s\" tag of SubdivisionMesh has the index %d, but there are %d %s", tag->name,
                       tag->integers[i], limit, things);
            return false;
        }
    }
    return true;
}

/* A tag gives one sharpness for each of its `count` parts, one for all, or none for infinitely sharp. */
static bool read_sharpness(const Reading *reading, const PailSubdivisionTag *tag, int count, float *sharpness)
{
    if (tag->float_count > 1 && tag->float_count < count) {
        pail_error(reading->diagnostics, reading->where,
                   "the \"%s\" tag of SubdivisionMesh has %d sharpness values, and needs 1 or %d", tag->name,
                   tag->float_count, count);
        return false;
    }
    for (int i = 0; i < count; i++) {
        float value = tag->float_count ? tag->floats[MIN(i, tag->float_count - 1)] : PAIL_INFINITELY_SHARP;
        sharpness[i] = pail_clamp(value, 0, PAIL_INFINITELY_SHARP);
    }
    return true;
}

static void read_crease(Reading *reading, const PailSubdivisionTag *tag)
{
    PailCage *cage = reading->cage;
    int count = tag->integer_count - 1;
    if (count < 1)
        pail_warning(reading->diagnostics, reading->where,
                     "a \"crease\" tag of SubdivisionMesh with fewer than two vertices has no effect");
    if (!check_indices(reading, tag, cage->vertex_count, "vertices") ||
        !read_sharpness(reading, tag, count, reading->crease_sharpness + cage->crease_count))
        return;
    for (int i = 0; i < count; i++, cage->crease_count++)
        memcpy(reading->crease_vertices + 2 * cage->crease_count, tag->integers + i, 2 * sizeof(int));
}

static void read_corner(Reading *reading, const PailSubdivisionTag *tag)
{
    PailCage *cage = reading->cage;
    if (!check_indices(reading, tag, cage->vertex_count, "vertices") ||
        !read_sharpness(reading, tag, tag->integer_count, reading->corner_sharpness + cage->corner_count))
        return;
    for (int i = 0; i < tag->integer_count; i++)
        reading->corner_vertices[cage->corner_count++] = tag->integers[i];
}

static void read_hole(Reading *reading, const PailSubdivisionTag *tag)
{
    if (!check_indices(reading, tag, reading->face_count, "faces"))
        return;
    for (int i = 0; i < tag->integer_count; i++)
        reading->holes[tag->integers[i]] = true;
}

static void read_boundary(Reading *reading, const PailSubdivisionTag *tag)
{
    int rule = tag->integer_count ? tag->integers[0] : PAIL_BOUNDARY_EDGES_AND_CORNERS;
    if (rule >= PAIL_BOUNDARY_NONE && rule <= PAIL_BOUNDARY_EDGES)
        reading->cage->boundary = rule;
    else
        pail_error(reading->diagnostics, reading->where,
                   "the \"interpolateboundary\" tag of SubdivisionMesh takes 0, 1 or 2, not %d", rule);
}

static void read_tags(Reading *reading, const PailSubdivision *mesh, PailArena *scratch)
{
    size_t most = 0;
    for (int i = 0; i < mesh->tag_count; i++)
        most += mesh->tags[i].integer_count;
    PailCage *cage = reading->cage;
    cage->crease_vertices = reading->crease_vertices = pail_arena_array(scratch, int, 2 * most);
    cage->crease_sharpness = reading->crease_sharpness = pail_arena_array(scratch, float, most);
    cage->corner_vertices = reading->corner_vertices = pail_arena_array(scratch, int, most);
    cage->corner_sharpness = reading->corner_sharpness = pail_arena_array(scratch, float, most);
    reading->holes = pail_arena_array0(scratch, bool, reading->face_count);

    for (int i = 0; i < mesh->tag_count; i++) {
        const PailSubdivisionTag *tag = &mesh->tags[i];
        if (strcmp(tag->name, "crease") == 0)
            read_crease(reading, tag);
        else if (strcmp(tag->name, "corner") == 0)
            read_corner(reading, tag);
        else if (strcmp(tag->name, "hole") == 0)
            read_hole(reading, tag);
        else if (strcmp(tag->name, "interpolateboundary") == 0)
            read_boundary(reading, tag);
        else
            pail_warning(reading->diagnostics, reading->where,
                         "the \"%s\" tag of SubdivisionMesh has no effect", tag->name);
    }
}

/* Leaves out faces of fewer than three vertices. */
static PailCageFace *read_faces(const Reading *reading, const PailPolygons *polygons, PailArena *scratch)
{
    PailCage *cage = reading->cage;
    PailCageFace *faces = pail_arena_array(scratch, PailCageFace, polygons->face_count + 1);
    int *sizes = pail_arena_array(scratch, int, polygons->face_count);
    int *indices = pail_arena_array(scratch, int, polygons->index_count);
    cage->face_sizes = sizes;
    cage->indices = indices;
    for (int face = 0, first = 0; face < polygons->face_count; first += polygons->vertex_counts[face++]) {
        int size = polygons->vertex_counts[face];
        if (size < 3)
            continue;
        faces[cage->face_count] = (PailCageFace){face, first, size, reading->holes[face]};
        sizes[cage->face_count++] = size;
        memcpy(indices, polygons->indices + first, sizeof(int) * size);
        indices += size;
    }
    return faces;
}

static int largest_valence(const PailPolygons *polygons, int vertex_count, PailArena *scratch)
{
    int *valences = pail_arena_array0(scratch, int, vertex_count);
    int largest = 0;
    for (int i = 0; i < polygons->face_count; i++)
        largest = MAX(largest, polygons->vertex_counts[i]);
    for (int i = 0; i < polygons->index_count; i++) {
        int valence = ++valences[polygons->indices[i]];
        largest = MAX(largest, valence);
    }
    return largest;
}

const PailCageFace *pail_cage_read(const PailPrimitive *primitive, PailDiagnostics *diagnostics,
                                   PailArena *scratch, PailCage *cage)
{
    const PailShape *shape = primitive->poses[0].shape;
    const PailSubdivision *mesh = &shape->subdivision;
    *cage = (PailCage){.vertex_count = shape->position->count};
    if (largest_valence(&mesh->faces, cage->vertex_count, scratch) > PAIL_CAGE_MAX_VALENCE) {
        pail_error(diagnostics, primitive->where,
                   "SubdivisionMesh has a face or a vertex with more than %d edges", PAIL_CAGE_MAX_VALENCE);
        return NULL;
    }
    if (strcmp(mesh->scheme, "catmull-clark") != 0)
        pail_warning(diagnostics, primitive->where,
                     "the subdivision scheme \"%s\" is drawn as \"catmull-clark\"", mesh->scheme);
    Reading reading = {diagnostics, primitive->where, cage, .face_count = mesh->faces.face_count};
    read_tags(&reading, mesh, scratch);
    return read_faces(&reading, &mesh->faces, scratch);
}

void pail_cage_report(const PailCage *cage, PailCageFaults faults, PailDiagnostics *diagnostics,
                      PailLocation where)
{
    if (faults.non_manifold_vertex >= 0)
        pail_warning(diagnostics, where,
                     "SubdivisionMesh is non-manifold at vertex %d, and is drawn sharp there",
                     faults.non_manifold_vertex);
    if (faults.stray_crease >= 0)
        pail_warning(diagnostics, where,
                     "a crease of SubdivisionMesh joins vertices %d and %d, which share no edge",
                     cage->crease_vertices[2 * faults.stray_crease],
                     cage->crease_vertices[2 * faults.stray_crease + 1]);
}
