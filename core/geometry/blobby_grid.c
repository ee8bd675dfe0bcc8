/* Dices a block of a blobby as a surface net: a point in each cell that the surface passes through, and a
 * quadrilateral across each edge that it crosses. Normals and primvars come from the field itself. */
#include "geometry/blobby_grid.h"

#include "geometry/primvars.h"
#include "geometry/stencil.h"

enum { SIDE = PAIL_BLOBBY_BLOCK + 2 };

/* From one sample to the next along each axis. */
static const int strides[3] = {1, SIDE, SIDE *SIDE};

typedef struct {
    PailStencilGrid base;
    const PailBlobbyPiece *piece;
    const PailVec3 *points; /* undisplaced */
} BlobbyGrid;

/* Sample 0 lies one cell before the piece's `low`. A cell has the index of its first corner. */
typedef struct {
    const PailBlobbyPiece *piece;
    PailBlobbyLayer layers[SIDE];
    float samples[SIDE * SIDE * SIDE];        /* the field less the level */
    uint16_t inside[SIDE * SIDE];             /* a bit for each sample of a row */
    uint16_t cell_points[SIDE * SIDE * SIDE]; /* one more than the index, or 0 */
    PailVec3 points[PAIL_GRID_MAX_POINTS];
    PailFace faces[PAIL_GRID_MAX_FACES];
    int point_count, face_count;
} Net;

/* As for a quadric, a mirroring transform and a reversed orientation each turn the normals inward. */
static bool faces_inward(const PailPrimitive *primitive)
{
    return primitive->flip_normals !=
           (pail_matrix_determinant(
                &primitive->poses[pail_primitive_reference_pose(primitive)].object_to_camera) < 0);
}

static float spacing_at(const PailBlobbyLattice *lattice, float depth)
{
    return lattice->is_frustum ? lattice->spacing * pail_max(depth / lattice->origin.z, 1) : lattice->spacing;
}

static void load_points(const BlobbyGrid *self, int first, PailWide point[3])
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        for (int axis = 0; axis < 3; axis++)
            point[axis][lane] =
                pail_vec3_axis(self->points[MIN(first + lane, self->base.grid.count - 1)], axis);
}

/* Room for the results of the field's operations, and then for their weights. Free with g_aligned_free(). */
static PailWide *new_results(const PailField *field)
{
    return g_aligned_alloc(2 * (size_t)field->operation_count, sizeof(PailWide), sizeof(PailWide));
}

static const PailWide *find_weights(const PailField *field, const PailWide point[3], PailWide *results)
{
    const PailFieldKernels *kernels = PAIL_KERNEL_CHOOSE(pail_field_kernels);
    kernels->evaluate(field, point, results);
    kernels->share(field, results, results + field->operation_count);
    return results + field->operation_count;
}

static void add_to(float *channel, PailWide value)
{
    pail_wide_store(channel, pail_wide_load(channel) + value);
}

PAIL_INLINE PailWide transform(const PailWide point[3], const PailMatrix *matrix, int axis)
{
    return point[0] * matrix->m[0][axis] + point[1] * matrix->m[1][axis] + point[2] * matrix->m[2][axis] +
           matrix->m[3][axis];
}

/* Each point follows the blobs that make it, so the surface keeps the topology of the reference pose. */
static void add_motion(const BlobbyGrid *self, int pose, float *channels)
{
    const PailGrid *grid = &self->base.grid;
    const PailField *field = &self->piece->field;
    PailWide *results = new_results(field);
    for (int first = 0; first < grid->stride; first += PAIL_LANES) {
        PailWide point[3];
        load_points(self, first, point);
        const PailWide *weights = find_weights(field, point, results);
        for (int i = 0; i < field->operation_count; i++) {
            if (!pail_field_is_blob(&field->operations[i]))
                continue;
            PailMatrix motion = pail_field_leaf_motion(field, &field->operations[i], grid->primitive, pose);
            for (int axis = 0; axis < 3; axis++) {
                PailWide moved = transform(point, &motion, axis);
                add_to(channels + axis * grid->stride + first, weights[i] * (moved - point[axis]));
            }
        }
    }
    g_aligned_free(results);
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    const BlobbyGrid *self = (const BlobbyGrid *)grid;
    for (int i = 0; i < grid->count; i++)
        pail_vec3_set(channels, grid->stride, i, self->points[i]);
    pail_grid_pad(grid, channels, 3);
    if (pose != self->piece->field.pose)
        add_motion(self, pose, channels);
}

/* With `mpoint`, the primvar has matrices, which take those points on from the leaf's own space. */
static PailWide leaf_value(const PailField *field, int leaf, const PailValue *primvar, int channel,
                           const PailWide *mpoint)
{
    const float *element = primvar->floats + (size_t)leaf * pail_value_width(primvar);
    if (!mpoint)
        return pail_wide(element[channel]);
    PailMatrix matrix;
    memcpy(&matrix, element, sizeof matrix);
    matrix = pail_matrix_multiply(&field->leaves[leaf].from_camera, &matrix);
    return transform(mpoint, &matrix, channel);
}

static void blend_primvar(const BlobbyGrid *self, const PailValue *primvar, float *channels)
{
    const PailField *field = &self->piece->field;
    const PailBlobby *request = &self->base.grid.primitive->poses[0].shape->blobby;
    const PailValue *matrices = pail_values_find(request->mpoints, primvar->name);
    int width = pail_value_width(primvar), stride = self->base.grid.stride;
    PailWide *results = new_results(field);
    for (int first = 0; first < stride; first += PAIL_LANES) {
        PailWide point[3];
        load_points(self, first, point);
        const PailWide *weights = find_weights(field, point, results);
        for (int channel = 0; channel < width; channel++) {
            /* Dividing by the total keeps a value that all blobs have, such as an opacity of 1, exact. */
            PailWide sum = {0}, total = pail_wide(1e-20f);
            for (int i = 0; i < field->operation_count; i++)
                if (pail_field_is_blob(&field->operations[i])) {
                    sum += weights[i] * leaf_value(field, field->operations[i].first,
                                                   matrices ? matrices : primvar, channel,
                                                   matrices ? point : NULL);
                    total += weights[i];
                }
            pail_wide_store(channels + channel * stride + first, sum / total);
        }
    }
    g_aligned_free(results);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    if (primvar->storage <= PAIL_CLASS_UNIFORM)
        pail_grid_fill(grid, primvar->floats, pail_value_width(primvar), channels);
    else
        blend_primvar((const BlobbyGrid *)grid, primvar, channels);
    pail_primvar_to_camera(grid, primvar, channels);
}

static void find_normals(const BlobbyGrid *self, float *channels)
{
    const PailFieldKernels *kernels = PAIL_KERNEL_CHOOSE(pail_field_kernels);
    const PailGrid *grid = &self->base.grid;
    const PailField *field = &self->piece->field;
    PailWide *results = new_results(field);
    for (int first = 0; first < grid->stride; first += PAIL_LANES) {
        PailWide point[3], step = {0};
        load_points(self, first, point);
        for (int lane = 0; lane < PAIL_LANES; lane++)
            step[lane] = spacing_at(&self->piece->lattice, point[2][lane]) / 2;
        for (int axis = 0; axis < 3; axis++) {
            PailWide probe[3] = {point[0], point[1], point[2]};
            probe[axis] = point[axis] - step;
            PailWide behind = pail_field_evaluate(kernels, field, probe, results);
            probe[axis] = point[axis] + step;
            pail_wide_store(channels + axis * grid->stride + first,
                            behind - pail_field_evaluate(kernels, field, probe, results));
        }
    }
    g_aligned_free(results);
    float sign = faces_inward(grid->primitive) ? -1 : 1;
    for (int i = 0; i < grid->stride; i++) {
        PailVec3 normal = pail_vec3_normalize(pail_vec3_get(channels, grid->stride, i));
        pail_vec3_set(channels, grid->stride, i, pail_vec3_scale(normal, sign));
    }
}

/* A blobby has no parameters, so its tangents are any two that are one cell long. */
static void find_tangents(const BlobbyGrid *self, int axis, float *channels)
{
    const PailGrid *grid = &self->base.grid;
    find_normals(self, channels);
    for (int i = 0; i < grid->count; i++) {
        PailVec3 normal = pail_vec3_get(channels, grid->stride, i);
        PailVec3 up = fabsf(normal.y) < 0.9f ? pail_vec3(0, 1, 0) : pail_vec3(1, 0, 0);
        PailVec3 tangent = pail_vec3_normalize(pail_vec3_cross(up, normal));
        if (axis == 1)
            tangent =
                pail_vec3_scale(pail_vec3_cross(normal, tangent), grid->primitive->flip_normals ? -1 : 1);
        float length = spacing_at(&self->piece->lattice, self->points[i].z);
        pail_vec3_set(channels, grid->stride, i, pail_vec3_scale(tangent, length));
    }
    pail_grid_pad(grid, channels, 3);
}

/* As on polygons, s and t are x and y in object space. */
static void find_object_coordinate(const BlobbyGrid *self, int axis, float *channel)
{
    const PailGrid *grid = &self->base.grid;
    PailMatrix to_object;
    pail_matrix_invert(&grid->primitive->poses[self->piece->field.pose].object_to_camera, &to_object);
    for (int i = 0; i < grid->count; i++)
        channel[i] = pail_vec3_axis(pail_matrix_point(&to_object, self->points[i]), axis);
    pail_grid_pad(grid, channel, 1);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    if (pail_grid_common_variable(grid, which, channels))
        return;
    if (which == PAIL_GRID_N || which == PAIL_GRID_NG)
        find_normals((const BlobbyGrid *)grid, channels);
    else if (which == PAIL_GRID_DPDU || which == PAIL_GRID_DPDV)
        find_tangents((const BlobbyGrid *)grid, which == PAIL_GRID_DPDV, channels);
    else if (which == PAIL_GRID_S || which == PAIL_GRID_T)
        find_object_coordinate((const BlobbyGrid *)grid, which == PAIL_GRID_T, channels);
    else
        pail_grid_fill(grid, &(float){which == PAIL_GRID_DU || which == PAIL_GRID_DV}, 1, channels);
}

static const PailGridClass grid_class = {
    .source = {.variable = find_variable, .primvar = find_primvar, .derivative = pail_stencil_derivative},
    .positions = find_positions,
};

static void sample_field(Net *net, PailArena *scratch)
{
    const PailBlobbyPiece *piece = net->piece;
    const PailFieldKernels *kernels = PAIL_KERNEL_CHOOSE(pail_field_kernels);
    PailVec3 origin = piece->lattice.origin;
    PailWide *results = pail_arena_array(scratch, PailWide, piece->field.operation_count);
    for (int z = 0; z < piece->high[2] - piece->low[2] + 2; z++) {
        PailBlobbyLayer layer = net->layers[z] = pail_blobby_layer(&piece->lattice, piece->low[2] - 1 + z);
        for (int y = 0; y < piece->high[1] - piece->low[1] + 2; y++) {
            float *row = net->samples + (z * SIDE + y) * SIDE;
            unsigned inside = 0;
            for (int x = 0; x < SIDE; x += PAIL_LANES) {
                PailWide point[3] = {
                    origin.x +
                        pail_wide_from_int(PAIL_LANE_NUMBERS + (piece->low[0] - 1 + x)) * layer.spacing,
                    pail_wide(origin.y + (float)(piece->low[1] - 1 + y) * layer.spacing),
                    pail_wide(layer.depth),
                };
                pail_wide_store(row + x, pail_field_evaluate(kernels, &piece->field, point, results) -
                                             PAIL_BLOBBY_LEVEL);
            }
            for (int x = 0; x < SIDE; x++)
                inside |= (unsigned)(row[x] > 0) << x;
            net->inside[z * SIDE + y] = inside;
        }
    }
}

/* The mean of the places where the surface crosses the cell's edges, from 0 to 1 along each axis. */
static PailVec3 mean_crossing(const float *cell)
{
    float sum[3] = {0}, count = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int edge = 0; edge < 4; edge++) {
            int second = (axis + 1) % 3, third = (axis + 2) % 3;
            const float *start = cell + (edge & 1) * strides[second] + (edge >> 1) * strides[third];
            float from = start[0], to = start[strides[axis]];
            if ((from > 0) == (to > 0))
                continue;
            sum[axis] += pail_clamp(from / (from - to), 0, 1);
            sum[second] += (float)(edge & 1);
            sum[third] += (float)(edge >> 1);
            count++;
        }
    return pail_vec3_scale(pail_vec3_load(sum), 1 / count);
}

static uint16_t point_in(Net *net, int cell)
{
    if (!net->cell_points[cell]) {
        const PailBlobbyPiece *piece = net->piece;
        PailVec3 within = mean_crossing(net->samples + cell);
        const PailBlobbyLayer *layer = &net->layers[cell / (SIDE * SIDE)];
        float spacing = pail_lerp(layer[0].spacing, layer[1].spacing, within.z);
        int x = piece->low[0] - 1 + cell % SIDE, y = piece->low[1] - 1 + cell / SIDE % SIDE;
        net->points[net->point_count++] = pail_vec3(piece->lattice.origin.x + ((float)x + within.x) * spacing,
                                                    piece->lattice.origin.y + ((float)y + within.y) * spacing,
                                                    pail_lerp(layer[0].depth, layer[1].depth, within.z));
        net->cell_points[cell] = net->point_count;
    }
    return net->cell_points[cell] - 1;
}

/* Joins the four cells around the edge that leaves `sample` along `axis`. */
static bool add_face(Net *net, int sample, int axis, bool inward)
{
    if (net->point_count + 4 > PAIL_GRID_MAX_POINTS || net->face_count == PAIL_GRID_MAX_FACES)
        return false;
    bool along_axis = (net->samples[sample] > 0) != inward;
    int first = strides[(axis + (along_axis ? 1 : 2)) % 3],
        second = strides[(axis + (along_axis ? 2 : 1)) % 3];
    const int cells[4] = {sample - first - second, sample - second, sample, sample - first};
    for (int i = 0; i < 4; i++)
        net->faces[net->face_count].corners[i] = point_in(net, cells[i]);
    net->face_count++;
    return true;
}

static bool add_faces(Net *net)
{
    const PailBlobbyPiece *piece = net->piece;
    bool inward = faces_inward(piece->piece.primitive);
    unsigned own = (2U << (piece->high[0] - piece->low[0])) - 2;
    for (int z = 1; z <= piece->high[2] - piece->low[2]; z++)
        for (int y = 1; y <= piece->high[1] - piece->low[1]; y++) {
            const uint16_t *row = &net->inside[z * SIDE + y];
            const unsigned neighbours[3] = {row[0] >> 1, row[1], row[SIDE]};
            for (int axis = 0; axis < 3; axis++)
                for (unsigned crossed = (row[0] ^ neighbours[axis]) & own; crossed; crossed &= crossed - 1)
                    if (!add_face(net, (z * SIDE + y) * SIDE + __builtin_ctz(crossed), axis, inward))
                        return false;
        }
    return true;
}

bool pail_blobby_dice(const PailBlobbyPiece *piece, PailArena *scratch, PailGrid **grid)
{
    Net *net = pail_arena_array(scratch, Net, 1);
    net->piece = piece;
    net->point_count = net->face_count = 0;
    memset(net->cell_points, 0, sizeof net->cell_points);
    sample_field(net, scratch);
    if (!add_faces(net))
        return false;
    if (net->face_count == 0)
        return true;

    size_t point_bytes = sizeof(PailVec3) * net->point_count, face_bytes = sizeof(PailFace) * net->face_count;
    BlobbyGrid *self = pail_stencil_grid_alloc(sizeof *self, &grid_class, &piece->piece, net->point_count,
                                               point_bytes + face_bytes);
    *grid = &self->base.grid;
    char *end = pail_grid_extra(*grid);
    self->piece = piece;
    self->points = pail_grid_append(&end, net->points, point_bytes);
    self->base.grid.faces = pail_grid_append(&end, net->faces, face_bytes);
    self->base.grid.face_count = net->face_count;
    find_positions(*grid, 0, self->base.grid.P);
    return true;
}
