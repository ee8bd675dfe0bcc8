#include "hider/raster_kernel.h"

#include "hider/records.h"

PAIL_INLINE PailWide transform(const PailMatrix *matrix, int column, const PailWide point[3])
{
    const float(*m)[4] = matrix->m;
    return m[0][column] * point[0] + m[1][column] * point[1] + m[2][column] * point[2] + m[3][column];
}

static bool project(const PailView *shared_view, PailVertexChannels points, float near, PailFloat4 *vertices,
                    PailBox *box)
{
    const PailView view = *shared_view; /* which no store can change */
    PailWide low[4], high[4];
    for (int field = 0; field < 4; field++) {
        low[field] = pail_wide(INFINITY);
        high[field] = pail_wide(-INFINITY);
    }
    PailMask valid = pail_wide_int(-1);
    for (int first = 0; first < points.count; first += PAIL_LANES) {
        PailWide point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = pail_wide_load(points.channels + axis * points.stride + first);
            if (first + PAIL_LANES > points.count)
                point[axis] = pail_wide_select(
                    pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(points.count - first)), point[axis],
                    pail_wide(point[axis][0]));
        }
        const PailWide w = transform(&view.to_cells, 3, point),
                       depth = pail_wide_max(point[2], pail_wide(near));
        PailWide cell[4] = {transform(&view.to_cells, 0, point) / w, transform(&view.to_cells, 1, point) / w,
                            depth};
        /* As pail_view_defocus(). */
        if (view.lens_cells > 0)
            cell[3] = view.lens_cells *
                      (view.perspective ? view.inverse_focus - 1 / depth : 1 - depth * view.inverse_focus);
        pail_records_store(cell, vertices + first);
        valid &= pail_wide_less(pail_wide(0), w) &
                 pail_wide_less(pail_wide_abs(cell[0]), pail_wide(PAIL_FARTHEST_VERTEX)) &
                 pail_wide_less(pail_wide_abs(cell[1]), pail_wide(PAIL_FARTHEST_VERTEX));
        for (int field = 0; field < 4; field++) {
            low[field] = pail_wide_min(cell[field], low[field]);
            high[field] = pail_wide_max(cell[field], high[field]);
        }
    }
    for (int field = 0; field < 4; field++) {
        box->low[field] = pail_wide_smallest(low[field]);
        box->high[field] = pail_wide_largest(high[field]);
    }
    return !pail_mask_any(~valid);
}

static void interleave(PailVertexChannels values, PailFloat4 *records)
{
    for (int first = 0; first < values.count; first += PAIL_LANES) {
        const float *from = values.channels + first;
        const PailWide fields[4] = {pail_wide_load(from), pail_wide_load(from + values.stride),
                                    pail_wide_load(from + 2 * values.stride), pail_wide(1)};
        pail_records_store(fields, records + first);
    }
}

const PailRasterKernels PAIL_KERNEL(pail_raster_kernels) = {project, interleave};
