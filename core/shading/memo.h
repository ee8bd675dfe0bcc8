/* What a grid keeps between relighting passes: the values that its surface's recording slice remembered,
 * in their order, and the results of costly lights.
 *
 * Samples often see a minority of a grid's points. If what an edit runs is pointwise, it needs nothing of the
 * grid but P and the memo, so it runs on an *excerpt*: a copy of both for just the points that are seen. */
#pragma once

#include "shading/lights.h"

PailShadingMemo *pail_memo_new(void);

typedef struct {
    PailGrid grid; /* without faces or a source */
    PailShadingMemo *memo;
    PailVariant *lit;       /* the slice to run */
    const uint16_t *points; /* where each of the grid's lies in the whole */
} PailExcerpt;

/* NULL if the memo is not for these shaders, or the whole grid had better be shaded. `seen` never changes. */
const PailExcerpt *pail_memo_excerpt(PailShadingMemo *memo, const PailShading *shading,
                                     const PailBoundShaders *bound, const PailGrid *grid,
                                     const atomic_bool *seen);

bool pail_memo_has_excerpt(const PailShadingMemo *memo);
void pail_memo_prefetch_excerpt(const PailShadingMemo *memo);

/* Before a light that is not pointwise runs, which is likely to run at the next edit too. False for the memo
 * of an excerpt, whose results are then void. */
bool pail_memo_ask_for_whole_grid(PailShadingMemo *memo);
bool pail_memo_needs_whole_grid(const PailShadingMemo *memo);

/* Around the surface shader's run, for points with a memo. The first gives the slice to run. */
PailVariant *pail_memo_begin(PailPoints *points, const PailBoundShaders *bound);
void pail_memo_end(PailPoints *points, bool finished);

void pail_run_remember(PailRun *run, const PailInstruction *instruction);

/* `index` is that of a light in the frame. NULL unless it is kept and has not changed since. */
const PailLightOutput *pail_memo_find_light(const PailPoints *points, int index);
void pail_memo_keep_light(PailPoints *points, int index, const PailLightOutput *sample);
