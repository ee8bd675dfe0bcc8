#include "volume/voxel_grid.h"

#include "base/assert.h"
#include "base/half.h"
#include "base/wide3.h"

#include <string.h>

/* An entry is the number of a tile's value, where 0 is the background. With this bit it is where a child's
 * entries start, or at the lowest level the number of a leaf. */
#define CHILD 0x80000000U

/* The root's entries are level 0. One entry of a level spans 1 << shifts[level] voxels. */
enum { LEVELS = 3 };
static const int shifts[LEVELS] = {12, 7, 3};

/* A leaf keeps a range for each of its octants, so that empty space is known to within four voxels. */
enum { OCTANT_SHIFT = 2, OCTANTS = 8 };

struct PailVoxelGrid {
    int components;
    bool is_half, was_finite;
    PailMatrix to_index;
    /* Whole coordinates count from `corner`, which is that of the root's first entry in the file's own. */
    int corner[3], first[3];
    int root_size[3];
    float reach[3]; /* of index space; from there on, and up to -1, all is background */
    GArray *entries, *tiles;
    size_t leaf_count, leaf_room;
    void *voxels;
    float *octant_ranges; /* a least and a most for each component */
};

/* ---- Headers */

static bool has_nodes(const PailVdbGrid *header)
{
    return header->min[0] <= header->max[0] && header->min[1] <= header->max[1] &&
           header->min[2] <= header->max[2];
}

static PailMatrix index_to_world(const PailVdbGrid *header)
{
    PailMatrix matrix = PAIL_MATRIX_IDENTITY;
    for (int column = 0; column < 3; column++) {
        double origin = header->index_to_world[3][column];
        for (int row = 0; row < 3; row++) {
            matrix.m[row][column] = (float)header->index_to_world[row][column];
            origin += has_nodes(header) ? header->min[row] * header->index_to_world[row][column] : 0;
        }
        matrix.m[3][column] = (float)origin;
    }
    return matrix;
}

PailBound pail_voxel_grid_bound(const PailVdbGrid *header)
{
    if (!has_nodes(header))
        return PAIL_BOUND_EMPTY;
    float reach[3];
    for (int axis = 0; axis < 3; axis++)
        reach[axis] = (float)(header->max[axis] - header->min[axis] + 1);
    PailMatrix matrix = index_to_world(header);
    return pail_bound_transform((PailBound){{-1, -1, -1}, pail_vec3_load(reach)}, &matrix);
}

const char *pail_voxel_grid_refusal(const PailVdbGrid *header)
{
    if (header->refusal[0])
        return header->refusal;
    for (int axis = 0; axis < 3 && has_nodes(header); axis++)
        if ((int64_t)header->max[axis] - header->min[axis] >= PAIL_MAX_VOXELS_ACROSS)
            return "it passes the limit of 262,144 voxels along an axis";
    PailMatrix matrix = index_to_world(header), inverse;
    bool is_sound = pail_matrix_invert(&matrix, &inverse);
    for (int i = 0; i < 16; i++)
        is_sound = is_sound && fabsf(matrix.m[i / 4][i % 4]) < 1e30f && isfinite(inverse.m[i / 4][i % 4]);
    if (!is_sound)
        return "its transform is singular or out of range";
    return header->components == 1 || header->components == 3 ? NULL : "it is damaged";
}

/* ---- Filling */

static size_t leaf_bytes(const PailVoxelGrid *grid)
{
    return (size_t)PAIL_LEAF_VOXELS * grid->components * (grid->is_half ? sizeof(uint16_t) : sizeof(float));
}

static size_t leaf_range_bytes(const PailVoxelGrid *grid)
{
    return sizeof(float) * OCTANTS * 2 * grid->components;
}

static uint32_t add_tile_value(PailVoxelGrid *grid, const void *values)
{
    float value[3];
    for (int i = 0; i < 3; i++) {
        memcpy(&value[i], (const char *)values + sizeof(float) * (i % grid->components), sizeof(float));
        grid->was_finite &= isfinite(value[i]) != 0;
        value[i] = isfinite(value[i]) ? value[i] : 0;
    }
    g_array_append_vals(grid->tiles, value, 1);
    return grid->tiles->len - 1;
}

PailVoxelGrid *pail_voxel_grid_new(const PailVdbGrid *header)
{
    pail_assert(!pail_voxel_grid_refusal(header));
    g_autoptr(PailVoxelGrid) grid = g_new(PailVoxelGrid, 1);
    *grid = (PailVoxelGrid){.components = header->components,
                            .is_half = header->is_half,
                            .was_finite = true,
                            .entries = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                            .tiles = g_array_new(FALSE, FALSE, sizeof(PailVec3)),
                            .leaf_room = has_nodes(header) ? (size_t)header->leaf_count : 0};
    PailMatrix matrix = index_to_world(header);
    pail_matrix_invert(&matrix, &grid->to_index);
    for (int axis = 0; axis < 3 && has_nodes(header); axis++) {
        grid->corner[axis] = header->min[axis] & -PAIL_UPPER_NODE_SIZE;
        grid->first[axis] = header->min[axis] - grid->corner[axis];
        grid->root_size[axis] = ((header->max[axis] - grid->corner[axis]) >> shifts[0]) + 1;
        grid->reach[axis] = (float)(header->max[axis] - header->min[axis] + 1);
    }
    g_array_set_size(grid->entries, grid->root_size[0] * grid->root_size[1] * grid->root_size[2]);
    add_tile_value(grid, header->background);
    grid->voxels = g_try_malloc_n(grid->leaf_room + 1, leaf_bytes(grid));
    grid->octant_ranges = g_try_malloc_n(grid->leaf_room + 1, leaf_range_bytes(grid));
    return grid->voxels && grid->octant_ranges && grid->leaf_room < CHILD ? g_steal_pointer(&grid) : NULL;
}

void pail_voxel_grid_free(PailVoxelGrid *grid)
{
    if (!grid)
        return;
    g_array_unref(grid->entries);
    g_array_unref(grid->tiles);
    g_free(grid->voxels);
    g_free(grid->octant_ranges);
    g_free(grid);
}

size_t pail_voxel_grid_node_bytes(const PailVoxelGrid *grid, const PailVdbNode *node)
{
    return node->is_leaf ? leaf_bytes(grid) : sizeof(float) * grid->components;
}

static inline bool is_under_root(const PailVoxelGrid *grid, int x, int y, int z)
{
    return (unsigned)x >> shifts[0] < (unsigned)grid->root_size[0] &&
           (unsigned)y >> shifts[0] < (unsigned)grid->root_size[1] &&
           (unsigned)z >> shifts[0] < (unsigned)grid->root_size[2];
}

/* Where a voxel's entry is, within a node of `level`. */
PAIL_INLINE uint32_t offset_in_node(const PailVoxelGrid *grid, int level, int x, int y, int z)
{
    int shift = shifts[level];
    if (level == 0)
        return ((x >> shift) * grid->root_size[1] + (y >> shift)) * grid->root_size[2] + (z >> shift);
    int bits = shifts[level - 1] - shift, mask = (1 << bits) - 1;
    return ((x >> shift & mask) << bits | (y >> shift & mask)) << bits | (z >> shift & mask);
}

/* The number at `index` of all the leaves' numbers. */
PAIL_INLINE float number_at(const PailVoxelGrid *grid, bool is_half, size_t index)
{
    return is_half ? pail_half_to_float(((const uint16_t *)grid->voxels)[index])
                   : ((const float *)grid->voxels)[index];
}

static void clear_unless_finite(PailVoxelGrid *grid, size_t index)
{
    uint16_t *halves = grid->voxels;
    float *floats = grid->voxels;
    if (grid->is_half ? pail_half_is_finite(halves[index]) : isfinite(floats[index]))
        return;
    grid->was_finite = false;
    if (grid->is_half)
        halves[index] = 0;
    else
        floats[index] = 0;
}

static uint32_t add_leaf(PailVoxelGrid *grid, const void *values)
{
    size_t leaf = grid->leaf_count++, components = grid->components;
    memcpy((char *)grid->voxels + leaf * leaf_bytes(grid), values, leaf_bytes(grid));
    float *ranges = grid->octant_ranges + leaf * OCTANTS * 2 * components;
    for (size_t i = 0; i < OCTANTS * 2 * components; i++)
        ranges[i] = i % 2 ? -INFINITY : INFINITY;
    for (size_t voxel = 0; voxel < PAIL_LEAF_VOXELS; voxel++) {
        size_t octant = (voxel >> 6 & 4) | (voxel >> 4 & 2) | (voxel >> 2 & 1);
        for (size_t i = 0; i < components; i++) {
            size_t index = (leaf * PAIL_LEAF_VOXELS + voxel) * components + i;
            clear_unless_finite(grid, index);
            float *range = ranges + 2 * (octant * components + i);
            range[0] = pail_min(range[0], number_at(grid, grid->is_half, index));
            range[1] = pail_max(range[1], number_at(grid, grid->is_half, index));
        }
    }
    return (uint32_t)leaf;
}

/* The entry of `level` for a voxel, with the nodes above it made; or NULL if a tile is in the way. */
static uint32_t *make_entry(PailVoxelGrid *grid, int level, const int at[3])
{
    uint32_t index = offset_in_node(grid, 0, at[0], at[1], at[2]);
    for (int above = 0; above < level; above++) {
        uint32_t entry = g_array_index(grid->entries, uint32_t, index);
        if (entry == 0 && grid->entries->len < CHILD / 2) {
            entry = g_array_index(grid->entries, uint32_t, index) = CHILD | grid->entries->len;
            g_array_set_size(grid->entries,
                             grid->entries->len + (1U << 3 * (shifts[above] - shifts[above + 1])));
        }
        if (!(entry & CHILD))
            return NULL;
        index = (entry & ~CHILD) + offset_in_node(grid, above + 1, at[0], at[1], at[2]);
    }
    return &g_array_index(grid->entries, uint32_t, index);
}

bool pail_voxel_grid_add(PailVoxelGrid *grid, const PailVdbNode *node, const void *values)
{
    int level = 0, at[3];
    while (level < LEVELS && node->size != 1 << shifts[level])
        level++;
    if (level == LEVELS || (node->is_leaf && level != LEVELS - 1))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        if (node->origin[axis] % node->size != 0)
            return false;
        at[axis] = (int)CLAMP((int64_t)node->origin[axis] - grid->corner[axis], -1, G_MAXINT);
    }
    /* Only a leaf without an active voxel can lie outside. */
    if (!is_under_root(grid, at[0], at[1], at[2]))
        return node->is_leaf;
    uint32_t *entry = make_entry(grid, level, at);
    if (!entry || *entry != 0 || (node->is_leaf && grid->leaf_count == grid->leaf_room))
        return false;
    *entry = node->is_leaf ? CHILD | add_leaf(grid, values) : add_tile_value(grid, values);
    return true;
}

bool pail_voxel_grid_was_finite(const PailVoxelGrid *grid)
{
    return grid->was_finite;
}

size_t pail_voxel_grid_bytes(const PailVoxelGrid *grid)
{
    return grid->leaf_room * (leaf_bytes(grid) + leaf_range_bytes(grid)) +
           grid->entries->len * sizeof(uint32_t) + grid->tiles->len * sizeof(PailVec3);
}

const PailMatrix *pail_voxel_grid_to_index(const PailVoxelGrid *grid)
{
    return &grid->to_index;
}

/* ---- Lookups */

/* A tile or a leaf. */
PAIL_INLINE uint32_t find_entry(const PailVoxelGrid *grid, int x, int y, int z)
{
    if (!is_under_root(grid, x, y, z))
        return 0;
    const uint32_t *entries = (const void *)grid->entries->data;
    uint32_t entry = entries[offset_in_node(grid, 0, x, y, z)];
    if (entry & CHILD)
        entry = entries[(entry & ~CHILD) + offset_in_node(grid, 1, x, y, z)];
    if (entry & CHILD)
        entry = entries[(entry & ~CHILD) + offset_in_node(grid, 2, x, y, z)];
    return entry;
}

static inline size_t voxel_index(uint32_t leaf, int x, int y, int z)
{
    return (size_t)(leaf & ~CHILD) * PAIL_LEAF_VOXELS + ((x & 7) << 6 | (y & 7) << 3 | (z & 7));
}

/* One component of the eight voxels from `at` on, for one lane. Two times in three they are in one leaf or
 * tile. */
PAIL_INLINE void fetch_corners(const PailVoxelGrid *grid, bool is_half, int component,
                               const PailWideInt at[3], int lane, float corners[8][PAIL_LANES])
{
    static const int steps[8] = {0, 1, 8, 9, 64, 65, 72, 73};
    const float *tiles = (const void *)grid->tiles->data;
    const size_t components = grid->components;
    int x = at[0][lane], y = at[1][lane], z = at[2][lane];
    int straddled = ((x & 7) == 7) << 2 | ((y & 7) == 7) << 1 | ((z & 7) == 7);
    uint32_t entries[8];
    entries[0] = find_entry(grid, x, y, z);
    if (!straddled && entries[0] & CHILD) {
        size_t first = voxel_index(entries[0], x, y, z) * components + component;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            corners[i][lane] = number_at(grid, is_half, first + steps[i] * components);
        return;
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        int xi = x + (i >> 2), yi = y + (i >> 1 & 1), zi = z + (i & 1);
        if (i > 0)
            entries[i] = (i & straddled) == i ? find_entry(grid, xi, yi, zi) : entries[i & straddled];
        corners[i][lane] =
            entries[i] & CHILD
                ? number_at(grid, is_half, voxel_index(entries[i], xi, yi, zi) * components + component)
                : tiles[3 * entries[i] + component];
    }
}

/* Eight points among the voxels. */
typedef struct {
    PailWideInt at[3];
    PailWide share[3];
    PailMask inside;
} Places;

PAIL_INLINE Places find_places(const PailVoxelGrid *grid, const PailVoxelQuery *query, int first,
                               PailMask active)
{
    const float(*m)[4] = query->to_index.m;
    PailWide3 point = pail_wide3_load(query->position, query->stride, first);
    Places places = {.inside = active};
    for (int axis = 0; axis < 3; axis++) {
        PailWide place = point.x * m[0][axis] + point.y * m[1][axis] + point.z * m[2][axis] + m[3][axis];
        places.inside &=
            pail_wide_less(pail_wide(-1), place) & pail_wide_less(place, pail_wide(grid->reach[axis]));
        PailWideInt whole = pail_wide_to_int(pail_wide_keep(places.inside, place + 1)) - 1;
        places.share[axis] = pail_wide_max(place - pail_wide_from_int(whole), pail_wide(0));
        places.at[axis] = whole + grid->first[axis];
    }
    return places;
}

PAIL_INLINE PailWide interpolate(const PailVoxelGrid *grid, const Places *places, int component,
                                 float corners[8][PAIL_LANES])
{
    for (unsigned lanes = pail_mask_bits(places->inside); lanes; lanes &= lanes - 1) {
        if (grid->is_half)
            fetch_corners(grid, true, component, places->at, __builtin_ctz(lanes), corners);
        else
            fetch_corners(grid, false, component, places->at, __builtin_ctz(lanes), corners);
    }
    PailWide along_z[4];
    for (int i = 0; i < 4; i++)
        along_z[i] = pail_wide_lerp(pail_wide_load(corners[2 * i]), pail_wide_load(corners[2 * i + 1]),
                                    places->share[2]);
    PailWide value =
        pail_wide_lerp(pail_wide_lerp(along_z[0], along_z[1], places->share[1]),
                       pail_wide_lerp(along_z[2], along_z[3], places->share[1]), places->share[0]);
    return pail_wide_select(places->inside, value,
                            pail_wide(pail_vec3_axis(g_array_index(grid->tiles, PailVec3, 0), component)));
}

void pail_voxel_grid_look_up(const PailVoxelGrid *grid, const PailVoxelQuery *query)
{
    float corners[8][PAIL_LANES] = {0};
    for (int first = 0; first < query->stride; first += PAIL_LANES) {
        PailMask active = pail_wide_load_int(query->active + first);
        Places places = find_places(grid, query, first, active);
        PailWide values[3] = {0};
        for (int i = 0; i < grid->components; i++)
            values[i] = interpolate(grid, &places, i, corners);
        if (grid->components > query->result_count)
            values[0] = (values[0] + values[1] + values[2]) / 3;
        for (int i = 0; i < query->result_count; i++) {
            float *to = query->results + i * query->stride + first;
            pail_wide_store(
                to, pail_wide_select(active, values[MIN(i, grid->components - 1)], pail_wide_load(to)));
        }
    }
}

/* ---- Ranges */

/* The first and last voxel. */
typedef struct {
    int low[3], high[3];
} VoxelBox;

static void widen(PailVoxelRange *range, PailVec3 least, PailVec3 most)
{
    *range = (PailVoxelRange){pail_vec3_min(range->least, least), pail_vec3_max(range->most, most)};
}

static void widen_by_leaf(const PailVoxelGrid *grid, size_t leaf, VoxelBox box, PailVoxelRange *range)
{
    int step = grid->components == 3 ? 2 : 0;
    for (int x = box.low[0] >> OCTANT_SHIFT; x <= box.high[0] >> OCTANT_SHIFT; x++) {
        for (int y = box.low[1] >> OCTANT_SHIFT; y <= box.high[1] >> OCTANT_SHIFT; y++) {
            for (int z = box.low[2] >> OCTANT_SHIFT; z <= box.high[2] >> OCTANT_SHIFT; z++) {
                size_t octant = leaf * OCTANTS + ((x & 1) << 2 | (y & 1) << 1 | (z & 1));
                const float *ends = grid->octant_ranges + octant * 2 * grid->components;
                widen(range, pail_vec3(ends[0], ends[step], ends[2 * step]),
                      pail_vec3(ends[1], ends[step + 1], ends[2 * step + 1]));
            }
        }
    }
}

/* `box` is within the node. */
static void widen_by_node(const PailVoxelGrid *grid, int level, uint32_t node, VoxelBox box,
                          PailVoxelRange *range)
{
    int last = (1 << shifts[level]) - 1;
    for (int x = box.low[0]; x <= box.high[0]; x = (x | last) + 1) {
        for (int y = box.low[1]; y <= box.high[1]; y = (y | last) + 1) {
            for (int z = box.low[2]; z <= box.high[2]; z = (z | last) + 1) {
                uint32_t entry =
                    g_array_index(grid->entries, uint32_t, node + offset_in_node(grid, level, x, y, z));
                VoxelBox part = {
                    {x, y, z},
                    {MIN(x | last, box.high[0]), MIN(y | last, box.high[1]), MIN(z | last, box.high[2])}};
                if (!(entry & CHILD))
                    widen(range, g_array_index(grid->tiles, PailVec3, entry),
                          g_array_index(grid->tiles, PailVec3, entry));
                else if (level + 1 < LEVELS)
                    widen_by_node(grid, level + 1, entry & ~CHILD, part, range);
                else
                    widen_by_leaf(grid, entry & ~CHILD, part, range);
            }
        }
    }
}

PailVoxelRange pail_voxel_grid_range(const PailVoxelGrid *grid, PailBound box)
{
    PailVec3 background = g_array_index(grid->tiles, PailVec3, 0);
    PailVoxelRange range = {PAIL_BOUND_EMPTY.min, PAIL_BOUND_EMPTY.max};
    VoxelBox voxels;
    for (int axis = 0; axis < 3; axis++) {
        float low = floorf(pail_vec3_axis(box.min, axis)), high = ceilf(pail_vec3_axis(box.max, axis));
        float last = grid->reach[axis] - 1;
        if (!(low <= last && high >= 0 && last >= 0 && low <= high))
            return (PailVoxelRange){background, background};
        if (low < 0 || high > last)
            widen(&range, background, background);
        voxels.low[axis] = grid->first[axis] + (int)pail_max(low, 0);
        voxels.high[axis] = grid->first[axis] + (int)pail_min(high, last);
    }
    widen_by_node(grid, 0, 0, voxels, &range);
    return range;
}
