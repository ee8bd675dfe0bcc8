#include "geometry/mesh_grid.h"

#include "base/assert.h"
#include "geometry/primvars.h"
#include "geometry/stencil.h"

typedef struct {
    int corner, face;
    uint16_t point;
    bool turns_toward_eye;
} Corner;

/* The points from `first` on divide the way between two others into equal steps. */
typedef struct {
    uint16_t from, to, first, steps;
} Line;

/* The points that a facet was the first to need, which end before `end`. They take its tangents. */
typedef struct {
    int facet, end;
} PointGroup;

typedef struct {
    PailStencilGrid base;
    const PailMesh *mesh;
    const PailDicer *dicer;
    const Corner *corners;
    const Line *lines;
    const PointGroup *groups;
    int corner_count, line_count, group_count;
} MeshGrid;

/* ---- Values */

/* A facet as a plane, in which u and v are 0.5 at the centre. */
typedef struct {
    PailVec3 centre, tangents[2], normal;
} FacetPlane;

/* Completes channels that are set at the corners. Inlined, so that the channels share each step's weights. */
PAIL_INLINE void fill_lines(const MeshGrid *self, float *channels, int channel_count)
{
    int stride = self->base.grid.stride;
    for (int i = 0; i < self->line_count; i++) {
        Line line = self->lines[i];
        float from[3], to[3];
        for (int channel = 0; channel < channel_count; channel++) {
            from[channel] = channels[channel * stride + line.from];
            to[channel] = channels[channel * stride + line.to];
        }
        for (int step = 1; step < line.steps; step++)
            for (int channel = 0; channel < channel_count; channel++)
                channels[channel * stride + line.first + step - 1] =
                    pail_edge_point(from[channel], to[channel], step, line.steps);
    }
    pail_grid_pad(&self->base.grid, channels, channel_count);
}

static void interpolate(const MeshGrid *self, float *channels, int channel_count)
{
    int stride = self->base.grid.stride;
    for (; channel_count >= 3; channel_count -= 3, channels += 3 * stride)
        fill_lines(self, channels, 3);
    for (; channel_count > 0; channel_count--, channels += stride)
        fill_lines(self, channels, 1);
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    const MeshGrid *self = (const MeshGrid *)grid;
    for (const Corner *corner = self->corners; corner < self->corners + self->corner_count; corner++)
        pail_vec3_set(channels, grid->stride, corner->point,
                      pail_box_vector(pail_mesh_corner(self->mesh, corner->corner, pose)));
    interpolate(self, channels, 3);
}

static int element_at(const PailMesh *mesh, const Corner *corner, PailClass storage)
{
    if (storage == PAIL_CLASS_UNIFORM)
        return corner->face;
    return storage >= PAIL_CLASS_FACEVARYING ? corner->corner : mesh->indices[corner->corner];
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const MeshGrid *self = (const MeshGrid *)grid;
    int width = pail_value_width(primvar);
    if (primvar->storage == PAIL_CLASS_CONSTANT) {
        pail_grid_fill(grid, primvar->floats, width, channels);
    } else {
        for (int i = 0; i < self->corner_count; i++) {
            size_t element = element_at(self->mesh, &self->corners[i], primvar->storage);
            for (int channel = 0; channel < width; channel++)
                channels[channel * grid->stride + self->corners[i].point] =
                    primvar->floats[element * width + channel];
        }
        interpolate(self, channels, width);
    }
    pail_primvar_to_camera(grid, primvar, channels);
}

static void find_object_coordinate(const MeshGrid *self, int axis, float *channel)
{
    for (int i = 0; i < self->corner_count; i++) {
        float point[4];
        pail_pose_control_point(self->mesh->primitive->poses, self->mesh->indices[self->corners[i].corner],
                                point);
        channel[self->corners[i].point] = point[axis] / point[3];
    }
    interpolate(self, channel, 1);
}

static void start_at_shortest_edge(PailVec3 triangle[4])
{
    const int shortest = pail_triangle_shortest_edge(triangle);
    const PailVec3 old[3] = {triangle[0], triangle[1], triangle[2]};
    for (int i = 0; i < 4; i++)
        triangle[i] = old[(shortest + MIN(i, 2)) % 3];
}

/* A triangle's tangents lie along and across its shortest edge, as its points roughly do. Otherwise it would
 * filter textures over a sliver. */
static FacetPlane find_plane(const PailMesh *mesh, const PailFacet *facet)
{
    PailVec3 points[4];
    pail_mesh_facet_points(mesh, facet, 0, points);
    if (pail_facet_size(facet) == 3)
        start_at_shortest_edge(points);
    PailVec3 along = pail_vec3_sub(points[1], points[0]), across = pail_vec3_sub(points[3], points[0]);
    if (pail_facet_size(facet) == 4) {
        along = pail_vec3_lerp(along, pail_vec3_sub(points[2], points[3]), 0.5f);
        across = pail_vec3_lerp(across, pail_vec3_sub(points[2], points[1]), 0.5f);
    } else if (pail_vec3_dot(along, along) > 0) {
        float overlap = pail_vec3_dot(along, across) / pail_vec3_dot(along, along);
        across = pail_vec3_sub(across, pail_vec3_scale(along, overlap));
    }
    PailVec3 centre = pail_vec3_add(points[0], pail_vec3_lerp(along, across, 0.5f));
    return (FacetPlane){centre, {along, across}, pail_vec3_cross(along, across)};
}

static PailVec3 find_normal(const PailMesh *mesh, const PailFacet *facet)
{
    PailVec3 normal = pail_mesh_face_normal(mesh, facet);
    return pail_vec3_scale(pail_vec3_normalize(normal), mesh->primitive->flip_normals ? -1 : 1);
}

static void find_directions(const MeshGrid *self, PailGridVariable which, float *channels)
{
    int point = 0;
    for (const PointGroup *group = self->groups; group < self->groups + self->group_count; group++) {
        const PailFacet *facet = &self->mesh->facets[group->facet];
        PailVec3 direction = which == PAIL_GRID_NG
                                 ? find_normal(self->mesh, facet)
                                 : find_plane(self->mesh, facet).tangents[which == PAIL_GRID_DPDV];
        for (; point < group->end; point++)
            pail_vec3_set(channels, self->base.grid.stride, point, direction);
    }
    pail_grid_pad(&self->base.grid, channels, 3);
}

static void find_parameter(const MeshGrid *self, int axis, float *channel)
{
    const PailGrid *grid = &self->base.grid;
    float positions[3 * PAIL_GRID_MAX_POINTS];
    find_positions(grid, 0, positions);
    int point = 0;
    for (const PointGroup *group = self->groups; group < self->groups + self->group_count; group++) {
        FacetPlane plane = find_plane(self->mesh, &self->mesh->facets[group->facet]);
        PailVec3 gradient = pail_vec3_cross(plane.tangents[!axis], pail_vec3_normalize(plane.normal));
        float span = pail_vec3_dot(gradient, plane.tangents[axis]);
        for (; point < group->end; point++) {
            PailVec3 offset = pail_vec3_sub(pail_vec3_get(positions, grid->stride, point), plane.centre);
            channel[point] = span != 0 ? 0.5f + pail_vec3_dot(offset, gradient) / span : 0;
        }
    }
    pail_grid_pad(grid, channel, 1);
}

/* From the facet's size rather than its whole number of steps, so that neighbours nearly agree. */
static void find_step(const MeshGrid *self, int axis, float *channel)
{
    PailRate rate = pail_dicer_rate(self->dicer, self->mesh->primitive);
    int point = 0;
    for (const PointGroup *group = self->groups; group < self->groups + self->group_count; group++) {
        FacetPlane plane = find_plane(self->mesh, &self->mesh->facets[group->facet]);
        PailVec3 half = pail_vec3_scale(plane.tangents[axis], 0.5f);
        PailProjectedPoint from = pail_dicer_project(self->dicer, pail_vec3_sub(plane.centre, half));
        PailProjectedPoint to = pail_dicer_project(self->dicer, pail_vec3_add(plane.centre, half));
        float step = 1 / pail_max(pail_rate_length(rate, &from, &to), 1);
        for (; point < group->end; point++)
            channel[point] = step;
    }
    pail_grid_pad(&self->base.grid, channel, 1);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const MeshGrid *self = (const MeshGrid *)grid;
    if (pail_grid_common_variable(grid, which, channels))
        return;
    if (which == PAIL_GRID_S || which == PAIL_GRID_T)
        find_object_coordinate(self, which == PAIL_GRID_T, channels);
    else if (which == PAIL_GRID_U || which == PAIL_GRID_V)
        find_parameter(self, which == PAIL_GRID_V, channels);
    else if (which == PAIL_GRID_DU || which == PAIL_GRID_DV)
        find_step(self, which == PAIL_GRID_DV, channels);
    else
        find_directions(self, which == PAIL_GRID_N ? PAIL_GRID_NG : which, channels);
}

static const PailGridClass grid_class = {
    .source = {.variable = find_variable, .primvar = find_primvar, .derivative = pail_stencil_derivative},
    .positions = find_positions,
};

/* ---- Dicing
 *
 * Small facets of a polygon mesh go into one grid, in which neighbours share what points they can.
 *
 * A facet is a ladder. Rungs join its two most finely divided opposite sides, and the strip between two
 * rungs is filled with quadrilaterals, and a triangle for each step that one has more than the other:
 *
 *            +            a triangle's top is a single point
 *           / \
 *          +---+          rung
 *         / \   \
 *        +---+---+        rung
 *       /   / \   \
 *      +---+---+---+      bottom
 */

enum { TABLE_BITS = 11, TABLE_SIZE = 1 << TABLE_BITS };
G_STATIC_ASSERT(TABLE_SIZE >= 2 * PAIL_GRID_MAX_POINTS);

typedef struct {
    int steps;
    uint16_t points[PAIL_EDGE_MAX_STEPS + 1];
} Row;

typedef struct {
    const PailMesh *mesh;
    const PailValue **discontinuous; /* the primvars that may differ between faces at one vertex */
    int discontinuous_count;
    int point_count, corner_count, line_count, group_count, face_count;
    /* Hash tables of one more than an index into `corners` and `lines`. */
    uint16_t corner_table[TABLE_SIZE], edge_table[TABLE_SIZE];
    Corner corners[PAIL_GRID_MAX_POINTS];
    Line lines[PAIL_GRID_MAX_POINTS];
    PointGroup groups[PAIL_GRID_MAX_POINTS];
    PailFace faces[PAIL_GRID_MAX_FACES];
} MeshGridBuilder;

static unsigned first_slot(uint32_t key)
{
    return key * 0x9e3779b1U >> (32 - TABLE_BITS);
}

/* Faces that turn different ways share nothing: faceforward() would be wrong for one of them. */
static bool can_share(const MeshGridBuilder *builder, const Corner *a, const Corner *b)
{
    const PailMesh *mesh = builder->mesh;
    if (mesh->indices[a->corner] != mesh->indices[b->corner] || a->turns_toward_eye != b->turns_toward_eye ||
        (!mesh->has_normals && a->face != b->face))
        return false;
    for (int i = 0; i < builder->discontinuous_count; i++) {
        const PailValue *primvar = builder->discontinuous[i];
        size_t width = pail_value_width(primvar);
        bool by_face = primvar->storage == PAIL_CLASS_UNIFORM;
        const float *at_a = primvar->floats + width * (by_face ? a->face : a->corner);
        const float *at_b = primvar->floats + width * (by_face ? b->face : b->corner);
        for (size_t component = 0; component < width; component++)
            if (at_a[component] != at_b[component])
                return false;
    }
    return true;
}

static uint16_t find_corner(MeshGridBuilder *builder, Corner corner)
{
    unsigned slot = first_slot(builder->mesh->indices[corner.corner]);
    for (; builder->corner_table[slot]; slot = (slot + 1) % TABLE_SIZE) {
        const Corner *known = &builder->corners[builder->corner_table[slot] - 1];
        if (can_share(builder, known, &corner))
            return known->point;
    }
    corner.point = builder->point_count++;
    builder->corners[builder->corner_count++] = corner;
    builder->corner_table[slot] = builder->corner_count;
    return corner.point;
}

static const Line *add_line(MeshGridBuilder *builder, int from, int to, int steps)
{
    Line *line = &builder->lines[builder->line_count++];
    *line = (Line){from, to, builder->point_count, steps};
    builder->point_count += steps - 1;
    return line;
}

static const Line *find_edge(MeshGridBuilder *builder, int from, int to, int steps)
{
    int low = MIN(from, to), high = MAX(from, to);
    unsigned slot = first_slot(low * PAIL_GRID_MAX_POINTS + high);
    for (; builder->edge_table[slot]; slot = (slot + 1) % TABLE_SIZE) {
        const Line *known = &builder->lines[builder->edge_table[slot] - 1];
        if (known->from == low && known->to == high)
            return known;
    }
    builder->edge_table[slot] = builder->line_count + 1;
    return add_line(builder, low, high, steps);
}

static inline void make_row(MeshGridBuilder *builder, int from, int to, int steps, bool is_edge, Row *row)
{
    pail_assert(steps <= PAIL_EDGE_MAX_STEPS);
    row->steps = steps;
    row->points[0] = from;
    row->points[steps] = to;
    if (steps < 2)
        return;
    const Line *line = is_edge ? find_edge(builder, from, to, steps) : add_line(builder, from, to, steps);
    int direction = line->from == from ? 1 : -1;
    int point = line->from == from ? line->first : line->first + steps - 2;
    for (int i = 1; i < steps; i++, point += direction)
        row->points[i] = point;
}

static inline PailFace make_face(int a, int b, int c, int d)
{
    return (PailFace){{a, b, c, d}};
}

static PailFace *fill_strip(PailFace *face, const Row *upper, const Row *lower)
{
    const uint16_t *above = upper->points, *below = lower->points;
    int most = MAX(upper->steps, lower->steps), fewest = MIN(upper->steps, lower->steps);
    for (int i = 0, error = most / 2; i < most; i++) {
        error += fewest;
        if (error >= most) {
            error -= most;
            *face++ = make_face(above[0], above[1], below[1], below[0]);
            above++;
            below++;
        } else if (upper->steps == most) {
            *face++ = make_face(above[0], above[1], below[0], below[0]);
            above++;
        } else {
            *face++ = make_face(above[0], below[1], below[0], below[0]);
            below++;
        }
    }
    return face;
}

/* Each row runs left to right or top to bottom. Rungs meet every step of the side with fewer. */
static void fill_ladder(MeshGridBuilder *builder, const Row *top, const Row *right, Row *bottom,
                        const Row *left)
{
    bool left_is_finer = left->steps > right->steps;
    const Row *finer = left_is_finer ? left : right, *upper = top;
    int rungs = MIN(left->steps, right->steps);
    float share = 1.0f / (float)rungs;
    Row rows[2];
    PailFace *face = builder->faces + builder->face_count;
    for (int rung = 1, step_above = 0; rung <= rungs; rung++) {
        int step = (int)((float)(finer->steps * rung) * share + 0.5f);
        Row *lower = rung < rungs ? &rows[rung % 2] : bottom;
        if (rung < rungs) {
            int steps = (int)(pail_lerp(top->steps, bottom->steps, (float)rung * share) + 0.5f);
            make_row(builder, left->points[left_is_finer ? step : rung],
                     right->points[left_is_finer ? rung : step], MAX(steps, 1), false, lower);
        }

        /* Triangles take up the finer side's steps between two rungs, and bend the lower rung's end up. */
        uint16_t *end = &lower->points[left_is_finer ? 0 : lower->steps];
        for (int i = step - 1; i > step_above; i--) {
            *face++ = left_is_finer ? make_face(finer->points[i], end[1], end[0], end[0])
                                    : make_face(finer->points[i], end[0], end[-1], end[-1]);
            *end = finer->points[i];
        }
        face = fill_strip(face, upper, lower);
        *end = finer->points[step];
        upper = lower;
        step_above = step;
    }
    builder->face_count = (int)(face - builder->faces);
}

static void divide_facet(MeshGridBuilder *builder, const uint16_t points[4], const uint8_t steps[4])
{
    Row top, right, bottom, left;
    if (steps[3] == 0) {
        int base = steps[0] <= steps[1] && steps[0] <= steps[2] ? 0 : steps[1] <= steps[2] ? 1 : 2;
        int next = (base + 1) % 3, apex = (base + 2) % 3;
        make_row(builder, points[apex], points[apex], 0, true, &top);
        make_row(builder, points[apex], points[base], steps[apex], true, &right);
        make_row(builder, points[next], points[base], steps[base], true, &bottom);
        make_row(builder, points[apex], points[next], steps[next], true, &left);
    } else {
        int a = MIN(steps[0], steps[2]) > MIN(steps[1], steps[3]), b = a + 1, c = a + 2, d = (a + 3) % 4;
        make_row(builder, points[a], points[b], steps[a], true, &top);
        make_row(builder, points[b], points[c], steps[b], true, &right);
        make_row(builder, points[d], points[c], steps[c], true, &bottom);
        make_row(builder, points[a], points[d], steps[d], true, &left);
    }
    fill_ladder(builder, &top, &right, &bottom, &left);
}

static bool add_facet(MeshGridBuilder *builder, const PailMeasuredFacet *measured)
{
    const uint8_t *steps = measured->steps;
    int longest = MAX(MAX(steps[0], steps[1]), MAX(steps[2], steps[3]));
    if (builder->point_count + (longest + 1) * (longest + 1) > PAIL_GRID_MAX_POINTS ||
        builder->face_count + 2 * longest * longest > PAIL_GRID_MAX_FACES)
        return false;

    const PailFacet *facet = measured->facet;
    int first_point = builder->point_count, size = pail_facet_size(facet);
    uint16_t points[4] = {0};
    for (int i = 0; i < size; i++)
        points[i] =
            find_corner(builder, (Corner){facet->corners[i], facet->face, 0, measured->turns_toward_eye});
    if (longest == 1)
        builder->faces[builder->face_count++] = make_face(points[0], points[1], points[2], points[size - 1]);
    else
        divide_facet(builder, points, steps);
    if (builder->point_count > first_point)
        builder->groups[builder->group_count++] =
            (PointGroup){(int)(facet - builder->mesh->facets), builder->point_count};
    return true;
}

static MeshGridBuilder *builder_new(const PailMesh *mesh, PailArena *scratch)
{
    MeshGridBuilder *builder = pail_arena_array(scratch, MeshGridBuilder, 1);
    memset(builder, 0, offsetof(MeshGridBuilder, corners));
    builder->mesh = mesh;
    PailValues primvars = mesh->primitive->poses[0].shape->primvars;
    builder->discontinuous = pail_arena_array(scratch, const PailValue *, primvars.count);
    for (const PailValue *primvar = primvars.items; primvar < primvars.items + primvars.count; primvar++)
        if (primvar->type != PAIL_TYPE_STRING &&
            (primvar->storage == PAIL_CLASS_UNIFORM || primvar->storage >= PAIL_CLASS_FACEVARYING))
            builder->discontinuous[builder->discontinuous_count++] = primvar;
    return builder;
}

static void turn_faces_over(MeshGridBuilder *builder)
{
    for (PailFace *face = builder->faces; face < builder->faces + builder->face_count; face++) {
        const uint16_t *old = face->corners;
        *face = (PailFace){{old[0], old[3], old[3] == old[2] ? old[1] : old[2], old[1]}};
    }
}

static PailGrid *make_grid(const MeshGridBuilder *builder, const PailDicer *dicer, const PailPiece *piece)
{
    pail_assert(builder->point_count <= PAIL_GRID_MAX_POINTS && builder->face_count <= PAIL_GRID_MAX_FACES);
    size_t corner_bytes = sizeof(Corner) * builder->corner_count;
    size_t group_bytes = sizeof(PointGroup) * builder->group_count;
    size_t line_bytes = sizeof(Line) * builder->line_count;
    size_t face_bytes = sizeof(PailFace) * builder->face_count;
    MeshGrid *self = pail_stencil_grid_alloc(sizeof *self, &grid_class, piece, builder->point_count,
                                             corner_bytes + group_bytes + line_bytes + face_bytes);
    PailGrid *grid = &self->base.grid;
    char *end = pail_grid_extra(grid);
    self->mesh = builder->mesh;
    self->dicer = dicer;
    self->corners = pail_grid_append(&end, builder->corners, corner_bytes);
    self->corner_count = builder->corner_count;
    self->groups = pail_grid_append(&end, builder->groups, group_bytes);
    self->group_count = builder->group_count;
    self->lines = pail_grid_append(&end, builder->lines, line_bytes);
    self->line_count = builder->line_count;
    grid->faces = pail_grid_append(&end, builder->faces, face_bytes);
    grid->face_count = builder->face_count;
    grid->uniform_index = builder->corners[0].face;
    find_positions(grid, 0, grid->P);
    return grid;
}

PailGrid *pail_mesh_dice(const PailDicer *dicer, const PailPiece *piece, const PailMesh *mesh,
                         const PailMeasuredFacet *facets, int count, PailArena *scratch)
{
    MeshGridBuilder *builder = builder_new(mesh, scratch);
    for (int i = 0; i < count; i++)
        if (!add_facet(builder, &facets[i]))
            return NULL;
    if (piece->primitive->flip_normals)
        turn_faces_over(builder);
    return make_grid(builder, dicer, piece);
}
