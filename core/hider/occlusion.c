#include "hider/occlusion.h"

#include "base/vector.h"

/* The nodes, of 2 to the `shift` a side, that `r` touches. */
static PailRect coarsen(PailRect r, int shift)
{
    return (PailRect){r.x0 >> shift, r.y0 >> shift, ((r.x1 - 1) >> shift) + 1, ((r.y1 - 1) >> shift) + 1};
}

void pail_occlusion_tree_reset(PailOcclusionTree *tree, int width, int height, float far)
{
    int total = 0;
    PailRect nodes;
    tree->level_count = 0;
    do {
        nodes = coarsen((PailRect){0, 0, width, height}, PAIL_OCCLUSION_LEAF_SHIFT + tree->level_count);
        tree->levels[tree->level_count++] = (PailOcclusionNodes){.columns = nodes.x1, .rows = nodes.y1};
        total += nodes.x1 * nodes.y1;
    } while (pail_rect_area(nodes) > 1);

    if (total > tree->capacity) {
        tree->storage = g_renew(float, tree->storage, total + 1);
        tree->capacity = total;
    }
    /* Sampling reads each node together with the next. */
    for (int node = 0; node <= total; node++)
        tree->storage[node] = far;
    float *depths = tree->storage;
    for (PailOcclusionNodes *level = tree->levels; level < tree->levels + tree->level_count; level++) {
        level->depths = depths;
        depths += level->columns * level->rows;
    }
}

void pail_occlusion_tree_clear(PailOcclusionTree *tree)
{
    g_free(tree->storage);
    *tree = (PailOcclusionTree){0};
}

static float farthest_child(const PailOcclusionNodes *children, int column, int row)
{
    const float *upper = children->depths + 2 * row * children->columns;
    const float *lower = children->depths + MIN(2 * row + 1, children->rows - 1) * children->columns;
    int left = 2 * column;
    int right = MIN(left + 1, children->columns - 1);
    return pail_max(pail_max(upper[left], upper[right]), pail_max(lower[left], lower[right]));
}

void pail_occlusion_tree_update(PailOcclusionTree *tree, PailRect cells, const float *depths, int stride)
{
    PailRect nodes = coarsen(cells, PAIL_OCCLUSION_LEAF_SHIFT);
    PAIL_KERNEL_CHOOSE(pail_occlusion_kernels)->measure_leaves(&tree->levels[0], nodes, depths, stride);
    for (PailOcclusionNodes *level = tree->levels + 1; level < tree->levels + tree->level_count; level++) {
        nodes = coarsen(nodes, 1);
        for (int row = nodes.y0; row < nodes.y1; row++)
            for (int column = nodes.x0; column < nodes.x1; column++)
                level->depths[row * level->columns + column] = farthest_child(level - 1, column, row);
    }
}

/* `nodes` are those of `level` to look at, and `leaves` those that the query touches. */
static bool nodes_hide(PailOcclusionTree *tree, int level, PailRect nodes, PailRect leaves, float depth)
{
    PailOcclusionNodes *here = &tree->levels[level];
    nodes = pail_rect_intersect(nodes, coarsen(leaves, level));
    for (int row = nodes.y0; row < nodes.y1; row++) {
        for (int column = nodes.x0; column < nodes.x1; column++) {
            here->queries++;
            if (depth > here->depths[row * here->columns + column])
                continue;
            PailRect children = {2 * column, 2 * row, 2 * column + 2, 2 * row + 2};
            if (level == 0 || !nodes_hide(tree, level - 1, children, leaves, depth))
                return false;
        }
    }
    return true;
}

bool pail_occlusion_tree_hides(PailOcclusionTree *tree, PailRect cells, float depth)
{
    return nodes_hide(tree, tree->level_count - 1, (PailRect){0, 0, 1, 1},
                      coarsen(cells, PAIL_OCCLUSION_LEAF_SHIFT), depth);
}
