/* See majorant_grid.h. */
#include "transport/majorant_grid.h"

#include "base/hash.h"
#include "scene/volume_shape.h"
#include "shading/voxel_probe.h"
#include "shading/worker.h"

#include <stdlib.h>

/* A block's probes fill one run of the shader. Half of a cell's are at its corners. */
enum { BLOCK_SIZE = 4, BLOCK_CELLS = BLOCK_SIZE * BLOCK_SIZE * BLOCK_SIZE, PROBES = 16, CORNERS = 8 };
G_STATIC_ASSERT(BLOCK_CELLS *PROBES <= PAIL_GRID_MAX_POINTS);

/* Along a solid's longest side. Few pixels or few voxels need few cells. */
enum { FEWEST_CELLS = 8, SHADER_CELLS = 32, MOST_CELLS = 128, PIXELS_IN_CELL = 2, VOXELS_IN_CELL = 6 };

/* The world's finest grid reaches 4 units from the camera, and its last 8 million. */
enum { WORLD_CELLS = 16, WORLD_LEVELS = 22 };
#define WORLD_CELL_SIZE 0.5f

/* From this level on, a cell is empty if no probe in it or beside it finds this optical depth across it. Else
 * every ray toward the sky above a ground fog would step through all the levels. */
enum { FIRST_FAR_LEVEL = 3 };
#define NEGLIGIBLE_DEPTH 1e-6f

/* Steps along a grid's longest side. Light that is emitted shows its noise more than any other. */
enum { FEWEST_STEPS = 32, FEWEST_GLOWING_STEPS = 96, MOST_STEPS = 1024 };
#define STEPS_IN_FREE_PATH 2.0f
#define UNBIASED_STEPS_IN_FREE_PATH 8.0f /* their bias falls with the square */
#define MOST_STEPS_IN_VOXEL 2.0f
#define THIN_STEPS_IN_FREE_PATH 8.0f
#define THIN_CONTRAST 16.0f

typedef struct {
    PailOnce once;
    float rates[BLOCK_CELLS];
} Block;

/* Cell space counts in cells of the finest level: from a solid's corner, or from the camera. */
struct PailMajorantGrid {
    const PailPrimitive *primitive;
    PailBound bound;
    PailMatrix to_bound;

    PailOnce laid_out;
    PailMatrix to_cells, from_cells;
    int size[3], blocks_along[3], level_count;
    float longest_side; /* of the finest level, as a length */
    float voxels_per_length;
    bool is_unbiased;
    Block *blocks;
};

PailMajorantGrid *pail_majorant_grid_new(const PailPrimitive *primitive, PailBound bound,
                                         const PailMatrix *to_bound)
{
    PailMajorantGrid *grid = g_new(PailMajorantGrid, 1);
    *grid = (PailMajorantGrid){.primitive = primitive, .bound = bound, .to_bound = *to_bound};
    return grid;
}

void pail_majorant_grid_free(PailMajorantGrid *grid)
{
    g_free(grid->blocks);
    g_free(grid);
}

static bool is_endless(const PailMajorantGrid *grid)
{
    return grid->level_count > 1;
}

/* ---- Probes */

static void run_probes(const PailMajorantGrid *grid, PailShadingWorker *worker, PailVoxelProbe *probe,
                       int count, PailMediumValue *values)
{
    PailMediumPoints points = {.count = count,
                               .stride = count,
                               .position = probe->position,
                               .time = pail_arena_array0(worker->grid_memory, float, count)};
    worker->voxel_probe = probe;
    pail_shade_medium(worker, grid->primitive, &points, values);
    worker->voxel_probe = NULL;
}

/* In its cell. Like its share, it is the same whichever ray comes first. Along each axis, the inner probes of
 * the sixteen cells that lie side by side in a block all have different strata, so they find a thin layer. */
static PailVec3 place_of_probe(int level, const int cell[3], int probe)
{
    enum { SLAB_CELLS = BLOCK_SIZE * BLOCK_SIZE };
    const uint32_t key = level << 24 | cell[0] << 16 | cell[1] << 8 | cell[2];
    float place[3];
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3, side = probe >> axis & 1;
        int eighth = 4 * side + 2 * (probe >> next & 1) + (probe >> last & 1);
        int within = (cell[next] % BLOCK_SIZE * BLOCK_SIZE + cell[last] % BLOCK_SIZE) * 7 % SLAB_CELLS;
        float stratum =
            (float)(eighth * SLAB_CELLS + within) + pail_hash_to_unit(pail_hash_pair(key, 3 * probe + axis));
        place[axis] = probe < CORNERS ? (float)side : stratum / (CORNERS * SLAB_CELLS);
    }
    return pail_vec3_load(place);
}

/* Most shaders are densest where their grids are, so most probes look there. */
static float share_of_probe(int probe)
{
    return probe % 2 ? 1 : (float)probe / PROBES;
}

static float majorant_of(const PailMediumValue *values, int count)
{
    float majorant = 0;
    for (int i = 0; i < count; i++)
        majorant = pail_max(pail_vec3_max_component(pail_medium_extinction(&values[i])), majorant);
    return majorant;
}

static float rate_of_cell(const PailMajorantGrid *grid, int level, const PailMediumValue *values,
                          const bool *is_uneven, bool has_read_grid)
{
    const float majorant = majorant_of(values, PROBES);
    bool glows = false, is_proved = has_read_grid;
    for (int i = 0; i < PROBES; i++) {
        glows |= pail_vec3_max_component(values[i].emission) > 0;
        is_proved &= !is_uneven[i];
    }
    if (is_proved && majorant == 0 && !glows)
        return 0;
    float side = ldexpf(grid->longest_side, level);
    float fewest = is_endless(grid) ? WORLD_CELLS : glows ? FEWEST_GLOWING_STEPS : FEWEST_STEPS;
    float most = pail_max(MOST_STEPS / side,
                          MOST_STEPS_IN_VOXEL * pail_min(grid->voxels_per_length, MOST_STEPS * 4 / side));
    float steps = grid->is_unbiased ? UNBIASED_STEPS_IN_FREE_PATH : STEPS_IN_FREE_PATH;
    return pail_clamp(steps * majorant, fewest / side, most);
}

static bool are_neighbours(int cell, int other)
{
    bool are = true;
    for (int axis = 0; axis < 3; axis++, cell /= BLOCK_SIZE, other /= BLOCK_SIZE)
        are = are && abs(cell % BLOCK_SIZE - other % BLOCK_SIZE) <= 1;
    return are;
}

/* Whether something lies between the corners that is far denser than they are. */
static bool has_thin_feature(const PailMediumValue values[PROBES])
{
    return majorant_of(values, PROBES) > THIN_CONTRAST * majorant_of(values, CORNERS);
}

static int slab_of(int cell, int axis)
{
    return axis * BLOCK_SIZE + (axis == 0   ? cell / (BLOCK_SIZE * BLOCK_SIZE)
                                : axis == 1 ? cell / BLOCK_SIZE
                                            : cell) %
                                   BLOCK_SIZE;
}

/* The world's far cells are so large that the probes of most miss a layer of mist or cloud. So a cell that
 * has found one lends short steps to the slab of its block in which most others have too. */
static void spread_thin_layers(int level, const PailMediumValue *values, Block *block)
{
    const float most = MOST_STEPS / ldexpf(WORLD_CELLS * WORLD_CELL_SIZE, level);
    bool is_thin[BLOCK_CELLS];
    int finds[3 * BLOCK_SIZE] = {0};
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        is_thin[cell] = has_thin_feature(values + cell * PROBES);
        for (int axis = 0; axis < 3; axis++)
            finds[slab_of(cell, axis)] += is_thin[cell];
    }
    float lent[3 * BLOCK_SIZE] = {0};
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        int best = MAX(MAX(finds[slab_of(cell, 0)], finds[slab_of(cell, 1)]), finds[slab_of(cell, 2)]);
        float rate = pail_min(THIN_STEPS_IN_FREE_PATH * majorant_of(values + cell * PROBES, PROBES), most);
        for (int axis = 0; axis < 3 && is_thin[cell]; axis++)
            if (finds[slab_of(cell, axis)] == best)
                lent[slab_of(cell, axis)] = pail_max(rate, lent[slab_of(cell, axis)]);
    }
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        for (int axis = 0; axis < 3; axis++)
            block->rates[cell] = pail_max(lent[slab_of(cell, axis)], block->rates[cell]);
}

static void empty_clear_cells(int level, const PailMediumValue *values, Block *block)
{
    float least_seen = NEGLIGIBLE_DEPTH / ldexpf(WORLD_CELL_SIZE, level);
    bool is_seen[BLOCK_CELLS] = {false};
    for (int i = 0; i < BLOCK_CELLS * PROBES; i++)
        is_seen[i / PROBES] |= pail_vec3_max_component(pail_vec3_add(pail_medium_extinction(&values[i]),
                                                                     values[i].emission)) >= least_seen;
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        bool is_clear = true;
        for (int other = 0; other < BLOCK_CELLS && is_clear; other++)
            is_clear = !is_seen[other] || !are_neighbours(cell, other);
        block->rates[cell] = is_clear ? 0 : block->rates[cell];
    }
}

/* `first` is its first cell. */
static void probe_block(const PailMajorantGrid *grid, PailShadingWorker *worker, int level,
                        const int first[3], Block *block)
{
    enum { COUNT = BLOCK_CELLS * PROBES };
    PailArena *arena = worker->grid_memory;
    PailArenaMark mark = pail_arena_mark(arena);
    float *position = pail_arena_array(arena, float, (3 * COUNT)),
          *shares = pail_arena_array(arena, float, COUNT);
    PailVec3 *centres = pail_arena_array(arena, PailVec3, COUNT);
    PailVoxelProbe probe = {.position = position,
                            .centres = centres,
                            .shares = shares,
                            .is_uneven = pail_arena_array0(arena, bool, COUNT)};
    float cell_size = ldexpf(1, level), offset = is_endless(grid) ? WORLD_CELLS / 2.0f : 0;
    for (int axis = 0; axis < 3; axis++)
        probe.half_edges[axis] = pail_vec3_scale(pail_vec3_load(grid->from_cells.m[axis]), cell_size / 2);
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        const int x = first[0] + cell / (BLOCK_SIZE * BLOCK_SIZE),
                  y = first[1] + cell / BLOCK_SIZE % BLOCK_SIZE, z = first[2] + cell % BLOCK_SIZE;
        PailVec3 corner = {(float)x - offset, (float)y - offset, (float)z - offset};
        PailVec3 centre =
            pail_matrix_point(&grid->from_cells,
                              pail_vec3_scale(pail_vec3_add(corner, pail_vec3(0.5f, 0.5f, 0.5f)), cell_size));
        for (int i = 0, point = cell * PROBES; i < PROBES; i++, point++) {
            PailVec3 place = pail_vec3_add(corner, place_of_probe(level, (const int[]){x, y, z}, i));
            pail_vec3_set(position, COUNT, point,
                          pail_matrix_point(&grid->from_cells, pail_vec3_scale(place, cell_size)));
            centres[point] = centre;
            shares[point] = share_of_probe(i);
        }
    }
    PailMediumValue *values = pail_arena_array(arena, PailMediumValue, COUNT);
    run_probes(grid, worker, &probe, COUNT, values);
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        block->rates[cell] = rate_of_cell(grid, level, values + cell * PROBES,
                                          probe.is_uneven + cell * PROBES, probe.has_read_grid);
    if (level >= FIRST_FAR_LEVEL && !grid->is_unbiased)
        empty_clear_cells(level, values, block);
    if (is_endless(grid))
        spread_thin_layers(level, values, block);
    pail_arena_rewind(arena, mark);
}

/* ---- Layout */

/* Of the finest grid that the shader reads at `point`; 0 for none. */
static float voxels_per_length(const PailMajorantGrid *grid, PailShadingWorker *worker, PailVec3 point)
{
    float position[3 * PAIL_LANES], shares[PAIL_LANES] = {0};
    PailVec3 centres[PAIL_LANES];
    for (int i = 0; i < PAIL_LANES; i++)
        pail_vec3_set(position, PAIL_LANES, i, centres[i] = point);
    PailVoxelProbe probe = {position,
                            centres,
                            {{1e-6f, 0, 0}, {0, 1e-6f, 0}, {0, 0, 1e-6f}},
                            shares,
                            .is_uneven = (bool[PAIL_LANES]){false}};
    run_probes(grid, worker, &probe, PAIL_LANES, (PailMediumValue[PAIL_LANES]){0});
    return probe.voxels_per_length;
}

/* Of a solid that is as near as this one, wherever that lies. */
static float pixels_across(const PailCamera *camera, PailVec3 centre, float length)
{
    float depth = pail_max(pail_vec3_length(centre) - length / 2, length / 64);
    return pail_vec3_length(
        pail_vec3_sub(pail_matrix_point(&camera->camera_to_raster, pail_vec3(length, 0, depth)),
                      pail_matrix_point(&camera->camera_to_raster, pail_vec3(0, 0, depth))));
}

static void lay_out_solid(PailMajorantGrid *grid, PailShadingWorker *worker)
{
    PailMatrix from_bound;
    pail_matrix_invert(&grid->to_bound, &from_bound);
    PailVec3 extent = pail_bound_size(grid->bound),
             centre = pail_matrix_point(&from_bound, pail_bound_centre(grid->bound));
    float sides[3], scale[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = pail_vec3_axis(extent, axis) * pail_vec3_length(pail_vec3_load(from_bound.m[axis]));
        grid->longest_side = pail_max(sides[axis], grid->longest_side);
    }
    grid->voxels_per_length = voxels_per_length(grid, worker, centre);
    float cells = grid->voxels_per_length > 0 ? grid->longest_side * grid->voxels_per_length / VOXELS_IN_CELL
                                              : SHADER_CELLS;
    float pixels = pixels_across(&worker->shading->settings.frame->camera, centre, grid->longest_side);
    cells = pail_clamp(pail_min(pixels / PIXELS_IN_CELL, cells), FEWEST_CELLS, MOST_CELLS);
    for (int axis = 0; axis < 3; axis++) {
        grid->size[axis] =
            (int)pail_clamp(roundf(cells * sides[axis] / grid->longest_side), BLOCK_SIZE, MOST_CELLS);
        scale[axis] = (float)grid->size[axis] / pail_max(pail_vec3_axis(extent, axis), 1e-20f);
    }
    PailMatrix to_corner = pail_matrix_translation(pail_vec3_scale(grid->bound.min, -1)),
               scaling = pail_matrix_scaling(pail_vec3_load(scale));
    grid->to_cells = pail_matrix_multiply(&grid->to_bound, &to_corner);
    grid->to_cells = pail_matrix_multiply(&grid->to_cells, &scaling);
    grid->level_count = 1;
}

static void lay_out_world(PailMajorantGrid *grid)
{
    PailMatrix scaling =
        pail_matrix_scaling(pail_vec3(1 / WORLD_CELL_SIZE, 1 / WORLD_CELL_SIZE, 1 / WORLD_CELL_SIZE));
    grid->to_cells = pail_matrix_multiply(&grid->to_bound, &scaling);
    grid->size[0] = grid->size[1] = grid->size[2] = WORLD_CELLS;
    grid->longest_side = WORLD_CELLS * WORLD_CELL_SIZE;
    grid->level_count = WORLD_LEVELS;
}

static void lay_out(PailMajorantGrid *grid, PailShadingWorker *worker)
{
    grid->is_unbiased = worker->shading->settings.frame->options.integrator.unbiased;
    const PailPose *pose = grid->primitive->poses;
    if (pose->shape->is_volume && pail_matrix_invert(&pose->object_to_camera, &grid->to_bound))
        grid->bound = pail_volume_shape_bound(pose->shape);
    if (pail_bound_is_empty(grid->bound))
        lay_out_world(grid);
    else
        lay_out_solid(grid, worker);
    pail_matrix_invert(&grid->to_cells, &grid->from_cells);
    size_t block_count = grid->level_count;
    for (int axis = 0; axis < 3; axis++)
        block_count *= grid->blocks_along[axis] = (grid->size[axis] + BLOCK_SIZE - 1) / BLOCK_SIZE;
    grid->blocks = g_new0(Block, block_count);
}

/* ---- Rays */

static inline float rate_here(const PailMajorantRay *ray)
{
    const PailMajorantGrid *grid = ray->grid;
    size_t index = ray->level, within = 0;
    for (int axis = 0; axis < 3; axis++) {
        pail_assert(ray->index[axis] >= 0 && ray->index[axis] < grid->size[axis]);
        index = index * grid->blocks_along[axis] + (unsigned)ray->index[axis] / BLOCK_SIZE;
        within = within * BLOCK_SIZE + (unsigned)ray->index[axis] % BLOCK_SIZE;
    }
    Block *block = &grid->blocks[index];
    PailOnceScope scope;
    if (!pail_once_is_built(&block->once) && pail_once_begin(&block->once, &scope)) {
        const int first[3] = {ray->index[0] & -BLOCK_SIZE, ray->index[1] & -BLOCK_SIZE,
                              ray->index[2] & -BLOCK_SIZE};
        probe_block(grid, ray->worker, ray->level, first, block);
        pail_once_end(&scope, true);
    }
    return block->rates[within];
}

static inline int nearest_wall(const PailMajorantRay *ray)
{
    int axis = ray->walls[1] < ray->walls[0];
    return ray->walls[2] < ray->walls[axis] ? 2 : axis;
}

/* Finds its cell of `level` at `distance`. */
static void locate(PailMajorantRay *ray, int level, float distance)
{
    float cell_size = (float)(1 << level), offset = is_endless(ray->grid) ? WORLD_CELLS / 2.0f : 0;
    ray->level = level;
    for (int axis = 0; axis < 3; axis++) {
        float direction = ray->direction[axis], inverse = 1 / direction;
        float place = (ray->origin[axis] + direction * distance) / cell_size + offset;
        ray->index[axis] = (int)pail_clamp(place, 0, (float)(ray->grid->size[axis] - 1));
        float wall = ((float)(ray->index[axis] + (direction > 0)) - offset) * cell_size;
        ray->walls[axis] =
            isfinite(inverse) ? pail_min((wall - ray->origin[axis]) * inverse, INFINITY) : INFINITY;
        ray->spacings[axis] = cell_size * fabsf(inverse);
    }
}

/* A ray in the world keeps to the finest level that holds its start, and those beyond. */
void pail_majorant_ray_begin(PailMajorantRay *ray, PailVec3 origin, PailVec3 direction, float distance)
{
    PailMajorantGrid *grid = ray->grid;
    PailOnceScope scope;
    if (!pail_once_is_built(&grid->laid_out) && pail_once_begin(&grid->laid_out, &scope)) {
        lay_out(grid, ray->worker);
        pail_once_end(&scope, true);
    }
    pail_vec3_set(ray->origin, 1, 0, pail_matrix_point(&grid->to_cells, origin));
    pail_vec3_set(ray->direction, 1, 0, pail_matrix_vector(&grid->to_cells, direction));
    int level = 0;
    for (int axis = 0; axis < 3; axis++)
        while (level + 1 < grid->level_count &&
               fabsf(ray->origin[axis] + ray->direction[axis] * distance) > ldexpf(WORLD_CELLS / 2.0f, level))
            level++;
    locate(ray, level, distance);
    ray->cell.exit = -INFINITY;
}

/* Every turn takes it a cell or a level further, so no rounding can hold it up. A solid's outer cells go on
 * for ever. */
PailMajorantCell pail_majorant_ray_advance(PailMajorantRay *ray, float distance)
{
    if (distance < ray->cell.exit)
        return ray->cell;
    int axis = nearest_wall(ray);
    for (; ray->walls[axis] <= distance; axis = nearest_wall(ray)) {
        int next = ray->index[axis] + (ray->direction[axis] > 0 ? 1 : -1);
        if (next >= 0 && next < ray->grid->size[axis]) {
            ray->index[axis] = next;
            ray->walls[axis] += ray->spacings[axis];
        } else if (!is_endless(ray->grid)) {
            ray->walls[axis] = INFINITY;
        } else if (ray->level + 1 < WORLD_LEVELS) {
            locate(ray, ray->level + 1, distance);
        } else {
            return ray->cell = (PailMajorantCell){INFINITY, 0};
        }
    }
    return ray->cell = (PailMajorantCell){ray->walls[axis], rate_here(ray)};
}
