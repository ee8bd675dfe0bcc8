/* Adaptive sampling: which pixels of a tile have taken enough samples.
 *
 * Whenever the count reaches a power of two, each pixel compares the first half of its samples with the
 * second. Unlike a variance, that difference shows what the Sobol points have gained. Pixels stop together,
 * in blocks of 8 by 8, so a light that few paths find is overlooked only if a thousand of them miss it.
 *
 * Blocks lie on the uncropped image, and a tile samples every block that it touches whole. So no pixel
 * depends on the buckets or the crop. The blocks are offset by the filter's apron as the tiles are, and
 * buckets hold whole blocks, so no two tiles share one. */
#pragma once

#include "base/float4.h"
#include "base/rect.h"
#include "scene/frame.h"

enum { PAIL_ADAPTIVE_BLOCK = 8 };

typedef struct {
    int first_check;      /* a power of two; 0 if every pixel takes all the samples */
    float tolerance;      /* a block stops below this mean square of its pixels' noise */
    float gain;           /* of the exposure */
    int x_apron, y_apron; /* pixels */
    int width, height;    /* of the uncropped image */
} PailAdaptiveRule;

bool pail_adaptive_is_on(const PailOptions *options);
PailAdaptiveRule pail_adaptive_rule_new(const PailFrame *frame, int x_apron, int y_apron);

/* The blocks that `pixels` touches; or `pixels`, if the rule is off. */
PailRect pail_adaptive_rule_widen(const PailAdaptiveRule *rule, PailRect pixels);

typedef struct {
    PailFloat4 halves[2]; /* sums of colour and alpha, of the earlier samples and of the later */
    int stopped_at;       /* its count of samples; 0 while it takes more */
} PailPixelNoise;

/* The count at which pixels that have `samples` are next judged. Their later half starts at half of that. */
int pail_adaptive_next_check(const PailAdaptiveRule *rule, int samples);

/* Stops the blocks that have converged. `noise` has the rows of `pixels`, which are whole blocks. */
void pail_adaptive_check(const PailAdaptiveRule *rule, PailRect pixels, int samples, PailPixelNoise *noise);
