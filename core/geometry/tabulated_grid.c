#include "geometry/tabulated_grid.h"

#include "base/assert.h"
#include "geometry/class.h"
#include "geometry/primvars.h"

/* After P come the channels of the later poses, of the primvars, and of the variables; then the faces. */
typedef struct {
    PailGrid grid;
    float *primvars;
    float *variables[PAIL_GRID_VARIABLE_COUNT]; /* NULL for those that follow from the rest */
} Table;

static const PailShape *shape_of(const PailGrid *grid)
{
    return grid->primitive->poses[0].shape;
}

/* The channels that it takes in the table. */
static int primvar_width(const PailShape *shape, const PailValue *primvar)
{
    bool varies = primvar->floats && primvar->storage != PAIL_CLASS_CONSTANT && primvar != shape->position;
    return varies ? pail_value_width(primvar) : 0;
}

static void copy_channels(const PailGrid *grid, const float *from, int width, float *channels)
{
    memcpy(channels, from, sizeof(float) * width * grid->stride);
}

/* A lattice's own N is its Ng. */
static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    if (!pail_grid_common_variable(grid, which, channels))
        copy_channels(grid, ((const Table *)grid)->variables[which == PAIL_GRID_N ? PAIL_GRID_NG : which],
                      pail_grid_variable_width(which), channels);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const PailShape *shape = shape_of(grid);
    pail_assert(primvar->floats && primvar >= shape->primvars.items &&
                primvar < shape->primvars.items + shape->primvars.count);
    if (primvar == shape->position) {
        copy_channels(grid, grid->P, 3, channels);
        if (primvar->type == PAIL_TYPE_HPOINT)
            pail_grid_fill(grid, (const float[]){1}, 1, channels + 3 * grid->stride);
    } else if (primvar->storage == PAIL_CLASS_CONSTANT) {
        pail_grid_fill(grid, primvar->floats, pail_value_width(primvar), channels);
        pail_primvar_to_camera(grid, primvar, channels);
    } else {
        const float *from = ((const Table *)grid)->primvars;
        for (const PailValue *earlier = shape->primvars.items; earlier < primvar; earlier++)
            from += (size_t)primvar_width(shape, earlier) * grid->stride;
        copy_channels(grid, from, pail_value_width(primvar), channels);
    }
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    copy_channels(grid, grid->P + 3 * pose * grid->stride, 3, channels);
}

static const PailGridClass table_class = {.source = {.variable = find_variable, .primvar = find_primvar},
                                          .positions = find_positions};

static const PailGridVariable own_variables[] = {PAIL_GRID_NG, PAIL_GRID_DPDU, PAIL_GRID_DPDV,
                                                 PAIL_GRID_U,  PAIL_GRID_V,    PAIL_GRID_S,
                                                 PAIL_GRID_T,  PAIL_GRID_DU,   PAIL_GRID_DV};

static size_t count_channels(const PailGrid *grid)
{
    const PailShape *shape = shape_of(grid);
    size_t count = 3 * (size_t)(grid->primitive->pose_count - 1);
    for (int i = 0; i < shape->primvars.count; i++)
        count += primvar_width(shape, &shape->primvars.items[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(own_variables); i++)
        count += pail_grid_variable_width(own_variables[i]);
    return count;
}

PailGrid *pail_grid_tabulate(const PailGrid *original, const PailPiece *piece)
{
    const PailShape *shape = shape_of(original);
    const size_t stride = original->stride, face_bytes = sizeof(PailFace) * original->face_count;
    Table *table = pail_grid_alloc(sizeof *table, &table_class, piece, original->count,
                                   sizeof(float) * count_channels(original) * stride + face_bytes);
    PailGrid *grid = &table->grid;
    float *next = grid->P;
    for (int pose = 0; pose < grid->primitive->pose_count; pose++, next += 3 * stride)
        ((const PailGridClass *)original->source)->positions(original, pose, next);
    table->primvars = next;
    for (int i = 0; i < shape->primvars.count; i++) {
        int width = primvar_width(shape, &shape->primvars.items[i]);
        if (width > 0)
            original->source->primvar(original, &shape->primvars.items[i], next);
        next += width * stride;
    }
    memset(table->variables, 0, sizeof table->variables);
    for (size_t i = 0; i < G_N_ELEMENTS(own_variables); i++) {
        original->source->variable(original, own_variables[i], table->variables[own_variables[i]] = next);
        next += pail_grid_variable_width(own_variables[i]) * stride;
    }
    grid->faces = memcpy(next, original->faces, face_bytes);
    grid->face_count = original->face_count;
    grid->uniform_index = original->uniform_index;
    return grid;
}
