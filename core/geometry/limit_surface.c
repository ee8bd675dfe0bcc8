/* A regular face becomes a Bézier net like any patch. The others are evaluated as irregular.h says. */
#include "geometry/limit_surface.h"

#include "base/angles.h"
#include "geometry/dicer.h"
#include "geometry/irregular.h"

/* From this many points, fitting subpatches to an irregular face takes less time than it saves. */
static const float worth_fitting = 150;

typedef struct {
    PailSurface surface;
    const PailLimit *mesh;
    PailIrregular irregular;
    PailLimitPart part;
    const PailLimitFace *face;
} LimitSurface;

/* ---- Patches */

/* OpenSubdiv's own record of an irregular face takes about this much. */
enum { IRREGULAR_FACE_BYTES = 400 };

static const PailLimitFace *find_patch(const PailLimit *limit, int index)
{
    PailLimitPatch *patch = &limit->patches[index];
    PailOnceScope scope;
    if (!pail_once_is_built(&patch->found) && pail_once_begin(&patch->found, &scope)) {
        PailLimitFace face;
        if (limit->subdivider->find_face(limit->mesh, index, &face)) {
            patch->face = g_memdup2(&face, sizeof face);
            pail_cached_shape_add_bytes(limit->entry,
                                        sizeof face + (face.irregular ? IRREGULAR_FACE_BYTES : 0));
        }
        pail_once_end(&scope, true);
    }
    return patch->face;
}

void pail_limit_clear(PailLimit *limit)
{
    for (const PailLimitPatch *patch = limit->patches; patch < limit->patches + limit->patch_count; patch++) {
        if (patch->face)
            limit->subdivider->face_free(patch->face->irregular);
        g_free(patch->face);
    }
    g_free(limit->patches);
    limit->subdivider->mesh_free(limit->mesh);
}

/* ---- Control points */

static int control_count(const PailLimitFace *face)
{
    return face->irregular ? face->control_count : 16;
}

static int point_count(const PailLimitFace *face)
{
    return face->irregular ? face->point_count : 16;
}

static int control(const PailLimitFace *face, int k)
{
    return face->irregular ? face->irregular_controls[k] : face->controls[k];
}

/* At a sharp end the missing control point is a reflection, and the curve ends at the point next to it. */
static void convert_b_spline(bool sharp_start, bool sharp_end, PailConversion *conversion)
{
    static const double smooth[4][4] = {{1.0 / 6, 2.0 / 3, 1.0 / 6, 0},
                                        {0, 2.0 / 3, 1.0 / 3, 0},
                                        {0, 1.0 / 3, 2.0 / 3, 0},
                                        {0, 1.0 / 6, 2.0 / 3, 1.0 / 6}};
    conversion->order = 4;
    for (int i = 0; i < 4; i++) {
        int reached = i == 0 && sharp_start ? 1 : i == 3 && sharp_end ? 2 : -1;
        for (int k = 0; k < 4; k++)
            conversion->weights[i][k] = reached < 0 ? smooth[i][k] : k == reached;
    }
}

/* Turns control points into the points of the surface's net. */
static void derive_points(const LimitSurface *limit, PailDouble4 *points)
{
    if (limit->face->irregular) {
        limit->irregular.subdivider->derive_points(limit->face->irregular, (double *)points);
        return;
    }
    unsigned sharp = limit->face->sharp_edges;
    PailConversion conversions[2];
    convert_b_spline(sharp & 8, sharp & 2, &conversions[0]);
    convert_b_spline(sharp & 1, sharp & 4, &conversions[1]);
    pail_net_convert(points, conversions);
}

/* ---- Primvars */

static PailDouble4 load_corner(const LimitSurface *limit, const PailValue *primvar, int component, int corner)
{
    const PailShape *shape = limit->surface.whole.piece.primitive->poses[0].shape;
    int element = limit->part.face.first_corner + corner % limit->part.face.size;
    if (primvar->storage == PAIL_CLASS_VARYING)
        element = shape->subdivision.faces.indices[element];
    return pail_primvar_load(primvar, element, component);
}

static void corners(const PailSurface *surface, const PailValue *primvar, int component,
                    PailDouble4 values[4])
{
    const LimitSurface *limit = (const LimitSurface *)surface;
    int size = limit->part.face.size;
    int corner = limit->part.corner;
    values[0] = load_corner(limit, primvar, component, corner);
    values[1] = load_corner(limit, primvar, component, corner + 1);
    values[2] = load_corner(limit, primvar, component, corner + size - 1);
    if (size == 4) {
        values[3] = load_corner(limit, primvar, component, 2);
        return;
    }
    values[1] = (values[0] + values[1]) / 2;
    values[2] = (values[0] + values[2]) / 2;
    values[3] = (PailDouble4){0};
    for (int i = 0; i < size; i++)
        values[3] += load_corner(limit, primvar, component, i) / (double)size;
}

static PailDouble4 *vertex_points(const PailSurface *surface, const PailValue *primvar, int component)
{
    const LimitSurface *limit = (const LimitSurface *)surface;
    PailDouble4 *points = g_new(PailDouble4, point_count(limit->face));
    for (int k = 0; k < control_count(limit->face); k++)
        points[k] = pail_primvar_load(primvar, control(limit->face, k), component);
    derive_points(limit, points);
    return points;
}

/* ---- The surface */

static void clear(PailSurface *surface)
{
    LimitSurface *limit = (LimitSurface *)surface;
    pail_irregular_clear(&limit->irregular);
}

static void weld(const PailSurface *surface, const PailGrid *grid, const float *uvs, float *normals);

static const PailSurfaceClass limit_class = {
    .corners = corners, .vertex_points = vertex_points, .weld = weld, .clear = clear};

static void find_points(LimitSurface *limit, int pose)
{
    const PailPose *place = &limit->surface.whole.piece.primitive->poses[pose];
    PailDouble4 *points = pail_surface_points(&limit->surface, pose);
    for (int k = 0; k < control_count(limit->face); k++)
        points[k] = pail_pose_load(place, control(limit->face, k));
    pail_net_transform(points, control_count(limit->face), &place->object_to_camera);
    derive_points(limit, points);
}

/* The corners of one face have the same points, which take long to derive. */
static void make_net(LimitSurface *limit, int pose, const LimitSurface *earlier)
{
    if (earlier && earlier->part.index == limit->part.index)
        memcpy(pail_surface_points(&limit->surface, pose), earlier->surface.nets[pose].points,
               sizeof(PailDouble4) * point_count(limit->face));
    else
        find_points(limit, pose);

    const PailPose *place = &limit->surface.whole.piece.primitive->poses[pose];
    PailNet *net = &limit->surface.nets[pose];
    net->axes[0].order = net->axes[1].order = 4;
    net->rational = pail_pose_is_rational(place);
    net->evaluator = limit->face->irregular ? &limit->irregular.evaluator : NULL;
}

PailLimitSize pail_limit_part_size(const PailDicer *dicer, const PailPrimitive *primitive,
                                   const PailLimitPart *part)
{
    const int *vertices = primitive->poses[0].shape->subdivision.faces.indices + part->face.first_corner;
    PailRate rate = pail_dicer_rate(dicer, primitive);
    PailProjectedPoint seen[3];
    for (int i = 0; i < 3; i++) {
        int vertex = vertices[(part->corner + part->face.size - 1 + i) % part->face.size];
        seen[i] = pail_dicer_project(dicer, pail_pose_point(primitive->poses, vertex));
    }
    const float share = part->face.size == 4 ? 1 : 0.5f;
    return (PailLimitSize){{share * pail_rate_length(rate, &seen[0], &seen[1]),
                            share * pail_rate_length(rate, &seen[1], &seen[2])}};
}

/* A corner has an extraordinary vertex at both ends, and so needs many subpatches. */
static bool is_worth_fitting(const PailDicer *dicer, const PailPrimitive *primitive,
                             const PailLimitPart *part)
{
    const PailLimitSize size = pail_limit_part_size(dicer, primitive, part);
    return size.steps[0] * size.steps[1] > (part->face.size == 4 ? 1 : 4) * worth_fitting;
}

static LimitSurface *make_surface(const PailLimit *limit, const PailPrimitive *primitive,
                                  const PailLimitPart *part, uint64_t key, const LimitSurface *earlier)
{
    const PailLimitFace *face = find_patch(limit, part->index);
    if (!face)
        return NULL;
    LimitSurface *made = pail_surface_alloc(sizeof *made, &limit_class, primitive, key, point_count(face));
    made->irregular = pail_irregular_make(limit->subdivider, face->irregular, part->corner);
    made->mesh = limit;
    made->part = *part;
    made->face = face;
    made->surface.uniform_index = part->face.face;
    for (int edge = 0; edge < 4; edge++)
        if (face->halved_edges & 1 << edge)
            made->surface.whole.sides[edge & 1][edge == 1 || edge == 2].state = PAIL_SIDE_HALVED;
    for (int pose = 0; pose < primitive->pose_count; pose++)
        make_net(made, pose, earlier);
    return made;
}

PailPiece *pail_limit_surface_new(const PailDicer *dicer, const PailLimit *limit,
                                  const PailPrimitive *primitive, const PailLimitPart *part, uint64_t key,
                                  const PailPiece *earlier)
{
    LimitSurface *made = make_surface(limit, primitive, part, key, (const LimitSurface *)earlier);
    if (!made)
        return NULL;
    if (made->face->irregular && is_worth_fitting(dicer, primitive, part))
        pail_irregular_fit(&made->irregular, made->surface.nets[0].points);
    if (made->face->irregular)
        pail_irregular_probe(&made->irregular, &made->surface.nets[0]);
    return pail_surface_finish(&made->surface);
}

/* ---- Welding normals
 *
 * All the faces that meet at a sharp crease or corner get one normal there, so that displacing along it
 * cannot part them. Each face works the mean out for itself, from the same faces in the same order, and so
 * gets the same. */

/* A face's tangents may vanish or lie in line at its corner, so there its normal is taken this far inside. */
static const double corner_nudge = 0.02;

/* A point on a face's outline: `along` of the way from the vertex `corner` to the next, and less than all. */
typedef struct {
    int corner;
    double along;
} Place;

typedef struct {
    int index, corner;
    PailSurface *surface;
} Neighbour;

typedef struct {
    const PailLimit *limit;
    const PailPrimitive *primitive;
    GArray *neighbours; /* those that have been needed so far */
} Welder;

/* False for a point inside the face. */
static bool find_place(const PailLimitPart *part, double u, double v, Place *place)
{
    int size = part->face.size;
    if (size != 4)
        *place = v == 0 ? (Place){part->corner, u / 2} : (Place){(part->corner + size - 1) % size, 1 - v / 2};
    else if (v == 0 || v == 1)
        *place = v == 0 ? (Place){0, u} : (Place){2, 1 - u};
    else
        *place = u == 1 ? (Place){1, v} : (Place){3, 1 - v};
    if (place->along == 1)
        *place = (Place){(place->corner + 1) % size, 0};
    return u == 0 || v == 0 || (size == 4 && (u == 1 || v == 1));
}

/* The other way: sets the parameters, and returns the corner of the part that it is in. */
static int find_uv(int size, Place place, PailUV *uv)
{
    double t = place.along == 0 ? corner_nudge : place.along, inside = place.along == 0 ? corner_nudge : 0;
    if (size == 4) {
        const PailUV uvs[] = {{{t, inside}}, {{1 - inside, t}}, {{1 - t, 1 - inside}}, {{inside, 1 - t}}};
        *uv = uvs[place.corner];
        return 0;
    }
    *uv = t <= 0.5 ? (PailUV){{2 * t, 2 * inside}} : (PailUV){{0, 2 * (1 - t)}};
    return t <= 0.5 ? place.corner : (place.corner + 1) % size;
}

static const PailSurface *find_neighbour(Welder *welder, const PailLimitPart *part)
{
    for (guint i = 0; i < welder->neighbours->len; i++) {
        const Neighbour *known = &g_array_index(welder->neighbours, Neighbour, i);
        if (known->index == part->index && known->corner == part->corner)
            return known->surface;
    }
    Neighbour made = {part->index, part->corner,
                      (PailSurface *)make_surface(welder->limit, welder->primitive, part, 0, NULL)};
    g_array_append_val(welder->neighbours, made);
    return made.surface;
}

static void clear_neighbour(void *item)
{
    const Neighbour *neighbour = item;
    if (neighbour->surface)
        pail_piece_free(&neighbour->surface->whole.piece);
}

/* At a vertex it is as long as the face's angle, so that each side of a crease counts the same there too. */
static PailVec3 normal_at(Welder *welder, PailFaceCorner face, double along)
{
    PailUV uv;
    int corner = find_uv(face.size, (Place){face.corner, along}, &uv);
    const PailSurface *surface =
        find_neighbour(welder, &(PailLimitPart){{.size = face.size}, face.index, corner});
    if (!surface)
        return pail_vec3(0, 0, 0);
    float tangents[6];
    pail_net_evaluate(&surface->nets[0], PAIL_NET_DU | PAIL_NET_DV,
                      (PailDivision[2]){{uv.at[0], uv.at[0], 0}, {uv.at[1], uv.at[1], 0}}, tangents, 1);
    PailVec3 u = pail_vec3_normalize(pail_vec3_load(tangents)),
             v = pail_vec3_normalize(pail_vec3_load(tangents + 3));
    PailVec3 normal = pail_vec3_cross(u, v);
    float weight = along > 0 ? 1 : pail_atan2(pail_vec3_length(normal), pail_vec3_dot(u, v));
    return pail_vec3_scale(pail_vec3_normalize(normal), weight);
}

/* Zero where the surface is smooth. */
static PailVec3 sum_normals(Welder *welder, int index, Place place)
{
    const PailLimit *limit = welder->limit;
    PailFaceCorner faces[PAIL_CAGE_MAX_VALENCE];
    int count = place.along == 0
                    ? limit->subdivider->find_sharp_vertex(limit->mesh, index, place.corner, faces)
                    : limit->subdivider->find_sharp_edge(limit->mesh, index, place.corner, faces);
    PailVec3 sum = {0};
    for (int i = 0; i < count; i++) {
        bool runs_back = place.along > 0 && (faces[i].index != index || faces[i].corner != place.corner);
        sum = pail_vec3_add(sum, normal_at(welder, faces[i], runs_back ? 1 - place.along : place.along));
    }
    return sum;
}

static void weld(const PailSurface *surface, const PailGrid *grid, const float *uvs, float *normals)
{
    const PailLimit *limit = ((const LimitSurface *)surface)->mesh;
    const PailLimitPart *part = &((const LimitSurface *)surface)->part;
    if (!limit->has_sharp_tags)
        return;
    g_autoptr(GArray) neighbours = g_array_new(FALSE, FALSE, sizeof(Neighbour));
    g_array_set_clear_func(neighbours, clear_neighbour);
    Welder welder = {limit, grid->primitive, neighbours};
    for (int i = 0; i < grid->count; i++) {
        Place place;
        if (!find_place(part, uvs[i], uvs[grid->stride + i], &place))
            continue;
        PailVec3 sum = sum_normals(&welder, part->index, place);
        if (pail_vec3_dot(sum, sum) > 1e-6f)
            pail_vec3_set(normals, grid->stride, i,
                          pail_vec3_scale(pail_vec3_normalize(sum), grid->primitive->flip_normals ? -1 : 1));
    }
    pail_grid_pad(grid, normals, 3);
}
