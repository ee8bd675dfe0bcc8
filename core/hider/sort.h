/* Puts the layers of eight samples in order. */
#pragma once

#include "base/cpu.h"
#include "hider/samples.h"

enum { PAIL_SORT_MOST_LAYERS = 128 };

typedef struct {
    const PailLayer *layers;
    const int32_t *first_layers; /* of each sample */
    const float *limits;         /* layers that are farther are left out */
    const int32_t *backings;     /* a sample whose triangle here is any gets room for it after its layers */
    float nearest;               /* no layer is nearer */
} PailSortInput;

typedef struct {
    int32_t counts[PAIL_LANES]; /* of each sample's layers */
    unsigned kept;              /* a bit for each sample that has any */
    unsigned unsettled;         /* the samples in which layers of nearly the same depth may be out of order */
} PailSortResult;

typedef struct {
    /* Writes one sample's hits after another's, and may spoil one more. False if a sample has too many
     * layers, or one at its limit, which needs pail_hit_precedes(). */
    bool (*by_depth)(const PailSortInput *input, PailHit *sorted, PailSortResult *result);
} PailSortKernels;

PAIL_KERNEL_DECLARE(const PailSortKernels, pail_sort_kernels);
