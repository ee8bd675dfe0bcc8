/* Points: discs parallel to the image, each shaded once, at its centre.
 *
 * Where a shader measures the surface, each disc has two more shading points, a step along u and along v
 * from its centre, which are not drawn. */
#include "geometry/cluster.h"
#include "geometry/dicer.h"
#include "geometry/kinds.h"
#include "geometry/primvars.h"
#include "geometry/stencil.h"

enum { MOST_SIDES = 128 };

/* A disc is drawn as a polygon of the same area. The square reaches farthest beyond the circle. */
static const float square_reach = 1.2534f;

/* In radii: the side of that square, and so the length of dPdu and dPdv. */
static const float square_side = 1.7724539f;

/* The step to a disc's extra points, small enough to keep them inside it. */
static const float extra_step = 0.5f;

typedef struct {
    const PailPrimitive *primitive;
    const PailValue *width;
    float to_radius; /* at shutter open */
    int size_count;  /* the number of poses if radii change while the shutter is open, else 1 */
    PailClusterTree *tree;
} Particles;

typedef struct {
    PailGrid grid;
    Particles particles;
    const int *indices;
    int points_each; /* 1 or 3 */
} ParticleGrid;

static const float *element_of(const PailValue *primvar, int index)
{
    return primvar->floats +
           (primvar->storage > PAIL_CLASS_UNIFORM ? (size_t)index * pail_value_width(primvar) : 0);
}

static float radius_of(const Particles *particles, int index)
{
    return fabsf(*element_of(particles->width, index)) * particles->to_radius;
}

static float radius_in_pose(const Particles *particles, int index, int number)
{
    if (particles->size_count == 1)
        return radius_of(particles, index);
    const PailPose *pose = &particles->primitive->poses[number];
    float width = *element_of(pail_shape_width(pose->shape), index);
    if (pose->blend > 0)
        width = pail_lerp(width, *element_of(pail_shape_width(pose->next_shape), index), pose->blend);
    return fabsf(width) * pail_pose_scale(pose) / 2;
}

static float largest_radius(const Particles *particles, int index)
{
    float largest = 0;
    for (int pose = 0; pose < particles->size_count; pose++)
        largest = pail_max(radius_in_pose(particles, index, pose), largest);
    return largest;
}

static PailVec3 tangent_of(const Particles *particles, int index, int axis)
{
    float length = square_side * radius_of(particles, index);
    return axis ? pail_vec3(0, particles->primitive->flip_normals ? length : -length, 0)
                : pail_vec3(length, 0, 0);
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    const ParticleGrid *self = (const ParticleGrid *)grid;
    for (int point = 0; point < grid->count; point++) {
        int index = self->indices[point / self->points_each], extra = point % self->points_each;
        PailVec3 position = pail_pose_point(&grid->primitive->poses[pose], index);
        if (extra)
            position = pail_vec3_add(
                position, pail_vec3_scale(tangent_of(&self->particles, index, extra - 1), extra_step));
        pail_vec3_set(channels, grid->stride, point, position);
    }
    pail_grid_pad(grid, channels, 3);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const ParticleGrid *self = (const ParticleGrid *)grid;
    int width = pail_value_width(primvar);
    for (int point = 0; point < grid->count; point++) {
        const float *element = element_of(primvar, self->indices[point / self->points_each]);
        for (int channel = 0; channel < width; channel++)
            channels[channel * grid->stride + point] = element[channel];
    }
    pail_grid_pad(grid, channels, width);
    pail_primvar_to_camera(grid, primvar, channels);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    static const float toward_eye[3] = {0, 0, -1}, whole_disc = 1;
    const ParticleGrid *self = (const ParticleGrid *)grid;
    if (pail_grid_common_variable(grid, which, channels))
        return;
    if (which == PAIL_GRID_N || which == PAIL_GRID_NG) {
        pail_grid_fill(grid, toward_eye, 3, channels);
    } else if (which == PAIL_GRID_DU || which == PAIL_GRID_DV) {
        pail_grid_fill(grid, &whole_disc, 1, channels);
    } else if (which == PAIL_GRID_DPDU || which == PAIL_GRID_DPDV) {
        for (int point = 0; point < grid->count; point++)
            pail_vec3_set(channels, grid->stride, point,
                          tangent_of(&self->particles, self->indices[point / self->points_each],
                                     which == PAIL_GRID_DPDV));
        pail_grid_pad(grid, channels, 3);
    } else {
        int extra = which == PAIL_GRID_U || which == PAIL_GRID_S ? 1 : 2;
        for (int point = 0; point < grid->count; point++)
            channels[point] = point % self->points_each == extra ? 0.5f + extra_step : 0.5f;
        pail_grid_pad(grid, channels, 1);
    }
}

static void find_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    bool has_extras = ((const ParticleGrid *)grid)->points_each > 1;
    for (int point = 0; point < grid->count; point++) {
        int centre = point - point % 3;
        out[point] = has_extras ? (channel[centre + 1 + axis] - channel[centre]) / extra_step : 0;
    }
    pail_grid_pad(grid, out, 1);
}

static const PailGridClass grid_class = {
    .source = {.variable = find_variable, .primvar = find_primvar, .derivative = find_derivative},
    .positions = find_positions,
};

/* An even number, enough to keep the outline within about a twentieth of a pixel of the circle. */
static int count_sides(const PailDicer *dicer, const Particles *particles, int index)
{
    float scale = pail_dicer_project(dicer, pail_pose_point(particles->primitive->poses, index)).scale;
    return 2 * (int)pail_clamp(4 * sqrtf(largest_radius(particles, index) * scale), 2, MOST_SIDES / 2.0f);
}

/* The corners, clockwise, of a regular polygon with the area of the unit disc. */
typedef struct {
    int sides;
    float x[MOST_SIDES], y[MOST_SIDES];
} Polygon;

static void make_polygon(Polygon *polygon, int sides)
{
    float angle = 2 * PAIL_PI / (float)sides, cosine = cosf(angle), sine = sinf(angle);
    float reach = sqrtf(angle / sine);
    float x = reach * sqrtf((1 + cosine) / 2), y = -reach * sqrtf((1 - cosine) / 2);
    polygon->sides = sides;
    for (int i = 0; i < sides; i++) {
        polygon->x[i] = x;
        polygon->y[i] = y;
        x = polygon->x[i] * cosine + polygon->y[i] * sine;
        y = polygon->y[i] * cosine - polygon->x[i] * sine;
    }
}

/* Rays come from all sides, so they meet three discs at right angles. */
static int discs_each(const PailDicer *dicer)
{
    return dicer->settings.for_rays ? 3 : 1;
}

static void outline_disc(const Polygon *polygon, int disc, float radius, PailVec3 *offsets)
{
    for (int corner = 0; corner < polygon->sides; corner++) {
        float x = polygon->x[corner] * radius, y = polygon->y[corner] * radius;
        offsets[corner] = disc == 0   ? pail_vec3(x, y, 0)
                          : disc == 1 ? pail_vec3(0, x, y)
                                      : pail_vec3(y, 0, x);
    }
}

static void draw_discs(const PailDicer *dicer, ParticleGrid *self, const int *sides, char *memory)
{
    PailGrid *grid = &self->grid;
    int size_count = self->particles.size_count;
    PailVec3 *offsets = (PailVec3 *)memory;
    uint16_t *points = (uint16_t *)(offsets + size_count * grid->vertex_count);
    PailFace *face = (PailFace *)(points + grid->vertex_count);
    grid->vertex_offsets = offsets;
    grid->offset_stride = size_count > 1 ? grid->vertex_count : 0;
    grid->vertex_points = points;
    grid->faces = face;

    Polygon polygon = {0};
    for (int i = 0, first = 0; i * self->points_each < grid->count; i++) {
        if (polygon.sides != sides[i])
            make_polygon(&polygon, sides[i]);
        for (int disc = 0; disc < discs_each(dicer); disc++, first += polygon.sides) {
            for (int pose = 0; pose < size_count; pose++)
                outline_disc(&polygon, disc, radius_in_pose(&self->particles, self->indices[i], pose),
                             offsets + pose * grid->vertex_count + first);
            for (int corner = 0; corner < polygon.sides; corner++)
                *points++ = i * self->points_each;
            for (int low = first, high = first + polygon.sides - 1; low + 1 < high; low++, high--)
                *face++ = (PailFace){{low, low + 1, high - 1, high}};
        }
    }
}

static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch, PailRefinement *result)
{
    const PailCluster *cluster = (const PailCluster *)piece;
    const int *indices = cluster->items;
    int count = cluster->count, points_each = pail_primitive_is_measured(piece->primitive) ? 3 : 1;
    int sides[PAIL_CLUSTER_MOST_POINTS], vertices = 0;
    for (int i = 0; count <= PAIL_CLUSTER_MOST_POINTS && i < count; i++) {
        sides[i] = count_sides(dicer, cluster->instance, indices[i]);
        vertices += sides[i] * discs_each(dicer);
    }
    float load = pail_max((float)count * points_each, vertices / 6.0f);
    if (load > PAIL_CLUSTER_MOST_POINTS) {
        pail_cluster_split(dicer, cluster, load, scratch, result);
        return;
    }

    int faces = vertices / 2 - count * discs_each(dicer);
    size_t vertex_bytes =
        sizeof(PailVec3) * ((const Particles *)cluster->instance)->size_count + sizeof(uint16_t);
    size_t bytes = sizeof(int) * count + vertex_bytes * vertices + sizeof(PailFace) * faces;
    ParticleGrid *self = pail_grid_alloc(sizeof *self, &grid_class, piece, count * points_each, bytes);
    char *end = pail_grid_extra(&self->grid);
    self->particles = *(const Particles *)cluster->instance;
    self->indices = pail_grid_append(&end, indices, sizeof(int) * count);
    self->points_each = points_each;
    self->grid.vertex_count = vertices;
    self->grid.face_count = faces;
    find_positions(&self->grid, 0, self->grid.P);
    draw_discs(dicer, self, sides, end);
    result->grid = &self->grid;
}

static PailBox particle_box(const void *instance, const void *item)
{
    const Particles *particles = instance;
    int index = *(const int *)item;
    PailBox box = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < particles->primitive->pose_count; pose++)
        box = pail_box_add(box, pail_box_point(pail_pose_point(&particles->primitive->poses[pose], index)));
    float reach = square_reach * largest_radius(particles, index);
    return (PailBox){box.low - reach, box.high + reach};
}

/* The spare lane of a node's box holds the widths. */
static PailBox place_box(const void *instance, PailBox node_box)
{
    const PailPrimitive *primitive = ((const Particles *)instance)->primitive;
    PailBox box = pail_primitive_place_box(primitive, node_box);
    float reach = square_reach * (node_box.high[3] * pail_primitive_largest_scale(primitive) / 2);
    return (PailBox){box.low - reach, box.high + reach};
}

static void clear(PailPiece *piece)
{
    const Particles *particles = pail_cluster_own_instance(piece);
    if (particles)
        pail_cached_shape_release(particles->tree->entry);
}

static const PailClusterClass cluster_class = {
    .piece = {.refine = refine, .clear = clear},
    .item_size = sizeof(int),
    .item_box = particle_box,
    .place_box = place_box,
};

static bool same_widths(const PailValue *a, const PailShape *shape)
{
    const PailValue *b = pail_shape_width(shape);
    return a == b || (a->count == b->count && memcmp(a->floats, b->floats, sizeof(float) * a->count) == 0);
}

static Particles particles_of(const PailPrimitive *primitive)
{
    float scale = pail_pose_scale(primitive->poses);
    Particles particles = {primitive, pail_shape_width(primitive->poses[0].shape), scale / 2, 1, NULL};
    for (const PailPose *pose = primitive->poses + 1; pose < primitive->poses + primitive->pose_count; pose++)
        if (fabsf(pail_pose_scale(pose) - scale) > 1e-4f * scale ||
            !same_widths(particles.width, pose->shape) ||
            (pose->blend > 0 && !same_widths(particles.width, pose->next_shape)))
            particles.size_count = primitive->pose_count;
    return particles;
}

/* What the instances of a shape share. */
typedef struct {
    PailClusterTree tree;
    const PailValue *position, *width;
} PointsShape;

static PailBox shape_box(const void *owner, const void *item)
{
    const PointsShape *shape = owner;
    int index = *(const int *)item;
    PailVec3 centre = pail_position_point(shape->position, index);
    PailFloat4 point = {centre.x, centre.y, centre.z, fabsf(*element_of(shape->width, index))};
    return (PailBox){point, point};
}

static void *prepare_shape(PailCachedShape *entry, const PailPreparation *preparation)
{
    const PailShape *request = preparation->primitive->poses->shape;
    PointsShape *shape = g_new(PointsShape, 1);
    *shape = (PointsShape){
        {.entry = entry, .box = shape_box, .owner = shape}, request->position, pail_shape_width(request)};
    PailBox box = PAIL_BOX_EMPTY;
    for (int i = 0; i < request->position->count; i++)
        box = pail_box_union(box, shape_box(shape, &i));
    pail_cluster_tree_init(&shape->tree, request->position->count, box);
    pail_cached_shape_add_bytes(entry, sizeof *shape);
    return shape;
}

static void free_shape(void *data)
{
    PointsShape *shape = data;
    pail_cluster_tree_clear(&shape->tree);
    g_free(shape);
}

static PailPiece *root_new(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    PointsShape *shape =
        pail_cached_shape_prepare(pail_shape_cache_acquire(shapes, primitive->poses->shape), prepare_shape,
                                  &(PailPreparation){.primitive = primitive}, free_shape);
    Particles particles = particles_of(primitive);
    particles.tree = &shape->tree;
    return pail_cluster_new_root(&cluster_class, primitive, particles.tree, &particles, sizeof particles);
}

PailBound pail_points_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    g_autoptr(PailPiece) root = root_new(shapes, primitive);
    return root->bound;
}

PailPiece *pail_points_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                 G_GNUC_UNUSED PailArena *scratch)
{
    return primitive->poses->shape->position->count > 0 ? root_new(dicer->settings.shapes, primitive) : NULL;
}
