/* Each lane walks the layers of its own sample, and inserts them into a sorted column by minima and maxima,
 * with no branch to mispredict. A key is a depth whose last bits tell at which step the lane met the layer.
 */
#include "hider/sort.h"

enum { STEP_MASK = PAIL_SORT_MOST_LAYERS - 1 };

/* The key of a layer that is beyond its limit. */
#define LEFT_OUT 1e31f

typedef struct {
    PailWide keys[PAIL_SORT_MOST_LAYERS];
    _Alignas(PailWide) int32_t met[PAIL_SORT_MOST_LAYERS][PAIL_LANES]; /* the layers, by step */
    PailWideInt counts;
    int steps;
} Columns;

PAIL_INLINE void insert(PailWide *keys, int count, PailWide key)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        PailWide other = keys[i];
        keys[i] = pail_wide_min(key, other);
        key = pail_wide_max(key, other);
    }
    keys[count] = key;
}

PAIL_INLINE bool walk(const PailSortInput *input, Columns *columns)
{
    const PailWide limits = pail_wide_load(input->limits);
    PailWideInt counts = {0};
    PailMask at_limit = {0};
    const PailLayer *layers = input->layers;
    PailWideInt next = pail_wide_load_int(input->first_layers);
    const PailLayer *at[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        at[lane] = layers + (uint32_t)input->first_layers[lane];
    int step = 0;
    for (; pail_mask_any(pail_wide_less_int(pail_wide_int(0), next)); step++) {
        if (step == PAIL_SORT_MOST_LAYERS)
            return false;
        pail_wide_store_int(columns->met[step], next);
        PailFloat4 records[PAIL_LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            records[lane] = pail_float4_load((const float *)at[lane]);
            /* The same face's hits in the rows below come next. */
            __builtin_prefetch(at[lane] + 4);
            at[lane] = layers + (uint32_t)at[lane]->next;
        }
        PailWide fields[4];
        pail_float4_transpose(records, fields);
        const PailWide depth = fields[0];
        next = (PailWideInt)fields[3];
        PailMask kept = pail_wide_less(depth, limits);
        at_limit |= pail_wide_equal(depth, limits);
        counts -= kept;
        PailWide key = pail_wide_clamp(depth - input->nearest, pail_wide(1e-30f), pail_wide(LEFT_OUT / 4));
        key = pail_wide_select(kept, key, pail_wide(LEFT_OUT));
        insert(columns->keys, step, (PailWide)(((PailWideInt)key & ~STEP_MASK) | step));
    }
    columns->counts = counts;
    columns->steps = step;
    return !pail_mask_any(at_limit);
}

/* The lanes in which two keys differ only by their steps, so that their order is still open. */
PAIL_INLINE PailMask find_unsettled(const Columns *columns)
{
    PailMask unsettled = {0};
    for (int place = 1; place < columns->steps; place++) {
        PailWideInt differences = (PailWideInt)columns->keys[place] ^ (PailWideInt)columns->keys[place - 1];
        unsettled |= pail_wide_less_int(differences, pail_wide_int(PAIL_SORT_MOST_LAYERS)) &
                     pail_wide_less(columns->keys[place], pail_wide(LEFT_OUT / 2));
    }
    return unsettled;
}

static bool sort_by_depth(const PailSortInput *input, PailHit *sorted, PailSortResult *result)
{
    Columns columns;
    if (!walk(input, &columns))
        return false;
    pail_wide_store_int(result->counts, columns.counts);
    result->unsettled = pail_mask_bits(find_unsettled(&columns));
    result->kept = pail_mask_bits(pail_wide_less_int(pail_wide_int(0), columns.counts));
    for (unsigned lanes = result->kept; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const PailLayer *layers = input->layers;
        const PailWide *key = columns.keys;
        for (const PailHit *end = sorted + result->counts[lane]; sorted < end; sorted++, key++) {
            uint32_t bits;
            memcpy(&bits, (const float *)key + lane, sizeof bits);
            const PailLayer *layer = layers + (uint32_t)columns.met[bits & STEP_MASK][lane];
            pail_float4_store((float *)sorted, pail_float4_load((const float *)layer));
        }
        sorted += input->backings[lane] != PAIL_NO_TRIANGLE;
    }
    return true;
}

const PailSortKernels PAIL_KERNEL(pail_sort_kernels) = {sort_by_depth};
