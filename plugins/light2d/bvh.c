/* Builds a hierarchy by splitting at the median of the axis along which the centroids spread most. */
#include "bvh.h"

#include <math.h>

#include "base/assert.h"

Light2dBound light2d_bound_union(Light2dBound a, Light2dBound b)
{
    return (Light2dBound){{MIN(a.low[0], b.low[0]), MIN(a.low[1], b.low[1])},
                          {MAX(a.high[0], b.high[0]), MAX(a.high[1], b.high[1])}};
}

Light2dBound light2d_bound_intersection(Light2dBound a, Light2dBound b)
{
    return (Light2dBound){{MAX(a.low[0], b.low[0]), MAX(a.low[1], b.low[1])},
                          {MIN(a.high[0], b.high[0]), MIN(a.high[1], b.high[1])}};
}

static float center(const Light2dBvhNode *node, int axis)
{
    return (node->bound.low[axis] + node->bound.high[axis]) / 2;
}

static float centroid_extent(const Light2dBvhNode *leaves, int count, int axis)
{
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = MIN(low, center(&leaves[i], axis));
        high = MAX(high, center(&leaves[i], axis));
    }
    return high - low;
}

static int compare_centers(const void *a, const void *b, void *axis)
{
    float first = center(a, *(const int *)axis), second = center(b, *(const int *)axis);
    return (first > second) - (first < second);
}

static Light2dBvhNode split(GArray *nodes, Light2dBvhNode *leaves, int count)
{
    pail_assert(count > 0);
    if (count == 1)
        return leaves[0];
    int axis = centroid_extent(leaves, count, 1) > centroid_extent(leaves, count, 0);
    g_qsort_with_data(leaves, count, sizeof *leaves, compare_centers, &axis);
    Light2dBvhNode children[2];
    children[0] = split(nodes, leaves, count / 2);
    children[1] = split(nodes, leaves + count / 2, count - count / 2);
    g_array_append_vals(nodes, children, 2);
    return (Light2dBvhNode){light2d_bound_union(children[0].bound, children[1].bound), -1,
                            (int)nodes->len - 2, axis};
}

int light2d_bvh_build(GArray *nodes, Light2dBvhNode *leaves, int count)
{
    Light2dBvhNode root = split(nodes, leaves, count);
    g_array_append_val(nodes, root);
    return (int)nodes->len - 1;
}
