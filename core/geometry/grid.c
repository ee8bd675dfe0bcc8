/* What all grids have in common: their memory, and how displacement follows a pose. */
#include "base/assert.h"
#include "base/blocks.h"
#include "geometry/class.h"

void *pail_grid_alloc(size_t size, const PailGridClass *class, const PailPiece *piece, int count,
                      size_t extra)
{
    pail_assert(count > 0 && count <= PAIL_GRID_MAX_POINTS);
    int stride = pail_wide_pad(count);
    size_t bytes = size + sizeof(PailWide) + 3 * sizeof(float) * stride + extra;
    PailGrid *grid = pail_block_alloc(bytes);
    uintptr_t channels = ((uintptr_t)grid + size + sizeof(PailWide) - 1) & -sizeof(PailWide);
    *grid = (PailGrid){
        .source = &class->source,
        .primitive = piece->primitive,
        .key = piece->key,
        .count = count,
        .stride = stride,
        .P = (float *)channels,
        .vertex_count = count,
        .bytes = bytes,
    };
    return grid;
}

void pail_grid_free(PailGrid *grid)
{
    const PailGridClass *class = grid ? (const PailGridClass *)grid->source : NULL;
    if (class && class->clear)
        class->clear(grid);
    pail_block_free(grid);
}

void pail_grid_fill(const PailGrid *grid, const float *values, int channel_count, float *channels)
{
    int stride = grid->stride;
    for (int channel = 0; channel < channel_count; channel++, channels += stride) {
        float value = values[channel];
        for (int i = 0; i < stride; i++)
            channels[i] = value;
    }
}

/* The displacement turns and scales with the object. */
static void add_displacement(const PailGrid *grid, int pose, const float *undisplaced, float *channels)
{
    const PailPose *poses = grid->primitive->poses;
    PailMatrix motion;
    if (pail_matrix_invert(&poses[0].object_to_camera, &motion))
        motion = pail_matrix_multiply(&motion, &poses[pose].object_to_camera);
    int stride = grid->stride;
    for (int i = 0; i < stride; i++) {
        PailVec3 offset =
            pail_vec3_sub(pail_vec3_get(grid->P, stride, i), pail_vec3_get(undisplaced, stride, i));
        PailVec3 moved = pail_matrix_vector(&motion, offset);
        pail_vec3_set(channels, stride, i, pail_vec3_add(pail_vec3_get(channels, stride, i), moved));
    }
}

void pail_grid_pose(const PailGrid *grid, int pose, PailArena *scratch, float *channels)
{
    pail_assert(pose >= 0 && pose < grid->primitive->pose_count);
    const PailGridClass *class = (const PailGridClass *)grid->source;
    if (pose == 0) {
        memcpy(channels, grid->P, 3 * sizeof(float) * grid->stride);
        return;
    }
    class->positions(grid, pose, channels);
    if (!grid->primitive->attributes->displacement && grid->primitive->displacement_radius == 0)
        return;

    PailArenaMark mark = pail_arena_mark(scratch);
    float *undisplaced = pail_arena_array(scratch, float, 3 * grid->stride);
    class->positions(grid, 0, undisplaced);
    add_displacement(grid, pose, undisplaced, channels);
    pail_arena_rewind(scratch, mark);
}
