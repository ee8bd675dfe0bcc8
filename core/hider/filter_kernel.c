/* Filters two rows of pixels at once: they share most of the cells that they read, and fill a vector. */
#include "hider/filter.h"
#include "hider/records.h"

/* Independent sums in flight, to hide the latency of an addition. */
enum { CHAINS = 4, CELLS_PER_VECTOR = 2 };

typedef enum { UPPER = 1, LOWER = 2 } Wanted;

/* Adds `count` rows of cells to the sums of the pixel rows that are `wanted`, which is a constant. */
PAIL_INLINE void add_rows(const PailFloat4 *cells, int stride, int count, const float *upper,
                          const float *lower, Wanted wanted, PailWide sums[2][CHAINS])
{
    for (int row = 0; row < count; row++, cells += stride) {
        for (int chain = 0; chain < CHAINS; chain++) {
            PailWide value = pail_wide_load((const float *)(cells + chain * CELLS_PER_VECTOR));
            if (wanted & UPPER)
                sums[0][chain] += value * upper[row];
            if (wanted & LOWER)
                sums[1][chain] += value * lower[row];
        }
    }
}

static void sum_columns(const PailFilterAxis *axis, const PailFilterRows *rows)
{
    const int stride = rows->stride, shift = rows->has_second ? axis->samples : 0, taps = axis->taps;
    const float *weights = axis->weights;
    for (int x = 0; x < stride; x += CHAINS * CELLS_PER_VECTOR) {
        PailWide sums[2][CHAINS] = {{{0}}};
        const PailFloat4 *cells = rows->cells + x;
        add_rows(cells, stride, shift, weights, NULL, UPPER, sums);
        add_rows(cells + shift * stride, stride, taps - shift, weights + shift, weights, UPPER | LOWER, sums);
        add_rows(cells + taps * stride, stride, shift, NULL, weights + taps - shift, LOWER, sums);
        for (int chain = 0; chain < CHAINS; chain++) {
            PailWide *pairs = rows->sums + x + chain * CELLS_PER_VECTOR;
            pairs[0] = __builtin_shufflevector(sums[0][chain], sums[1][chain], 0, 1, 2, 3, 8, 9, 10, 11);
            pairs[1] = __builtin_shufflevector(sums[0][chain], sums[1][chain], 4, 5, 6, 7, 12, 13, 14, 15);
        }
    }
}

static void sum_across(const PailFilter *filter, const PailFilterRows *rows)
{
    const PailFilterAxis axis = filter->x;
    for (int first = 0; first < rows->count; first += CHAINS) {
        const PailWide *columns[CHAINS];
        PailWide sums[CHAINS] = {{0}};
        for (int chain = 0; chain < CHAINS; chain++)
            columns[chain] = rows->sums + MIN(first + chain, rows->count - 1) * axis.samples;
        for (int tap = 0; tap < axis.taps; tap++)
            for (int chain = 0; chain < CHAINS; chain++)
                sums[chain] += columns[chain][tap] * axis.weights[tap];
        for (int chain = 0; chain < CHAINS; chain++)
            rows->pixels[first + chain] = sums[chain] / filter->total;
    }
}

static void sum_by_table(const PailFilter *filter, const PailFilterRows *rows)
{
    const PailFilterAxis *x = &filter->x;
    const int shift = rows->has_second ? filter->y.samples * rows->stride : 0;
    for (int pixel = 0; pixel < rows->count; pixel++) {
        PailWide sum = {0};
        for (int row = 0; row < filter->y.taps; row++) {
            const PailFloat4 *cells = rows->cells + row * rows->stride + pixel * x->samples;
            PailWide row_sum = {0};
            for (int tap = 0; tap < x->taps; tap++)
                row_sum +=
                    pail_records_pair(cells[tap], cells[shift + tap]) * filter->table[row * x->taps + tap];
            sum += row_sum;
        }
        rows->pixels[pixel] = sum / filter->total;
    }
}

static void filter_rows(const PailFilter *filter, const PailFilterRows *rows)
{
    if (filter->table) {
        sum_by_table(filter, rows);
    } else {
        sum_columns(&filter->y, rows);
        sum_across(filter, rows);
    }
}

const PailFilterKernels PAIL_KERNEL(pail_filter_kernels) = {filter_rows};
