/* What a grid keeps between relighting passes: the values that its surface's recording slice remembered,
 * in their order, and the results of costly lights. */
#pragma once

#include "shading/lights.h"

PailShadingMemo *pail_memo_new(void);

/* Around the surface shader's run, for points with a memo. The first gives the slice to run. */
PailVariant *pail_memo_begin(PailPoints *points, const PailBoundShaders *bound);
void pail_memo_end(PailPoints *points, bool finished);

void pail_run_remember(PailRun *run, const PailInstruction *instruction);

/* `index` is that of a light in the frame. NULL unless it is kept and has not changed since. */
const PailLightOutput *pail_memo_find_light(const PailPoints *points, int index);
void pail_memo_keep_light(PailPoints *points, int index, const PailLightOutput *sample);
