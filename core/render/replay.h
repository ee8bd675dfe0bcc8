/* What each sample of a finished picture sees, kept so that new lights need only shading and resolving. The
 * stored hits go through the same code as the first time, so the pixels are those of a fresh render. */
#pragma once

#include "render/record.h"

typedef struct PailReplay PailReplay;

/* For a pipeline that keeps its grids, and has not rendered yet. */
PailReplay *pail_replay_new(PailPipeline *pipeline);
void pail_replay_free(PailReplay *replay);

/* From any thread, once the tile is shaded. Past the budget, or where lights decide what is visible, the
 * replay gives up and lets the pipeline free its grids as usual. */
void pail_replay_keep_tile(PailReplay *replay, PailRenderThread *thread, int bucket,
                           const PailVisibility *visibility);

/* Lights do not change depth, so a bucket's z channel is kept filtered. */
void pail_replay_keep_depths(PailReplay *replay, int bucket, const float *pixels);
void pail_replay_restore_depths(const PailReplay *replay, int bucket, float *pixels);

/* A replayed bucket is not hidden again, so it reports how that went the first time. Takes `record`. */
void pail_replay_keep_record(PailReplay *replay, int bucket, PailTileRecord *record);
const PailTileRecord *pail_replay_record(const PailReplay *replay, int bucket);

/* After the whole picture. False if the replay gave up. */
bool pail_replay_finish(PailReplay *replay);

/* Moves to a scene whose frame has the same geometry version. False, with nothing changed,
 * if that may change what is visible. */
bool pail_replay_resurface(PailReplay *replay, const PailRenderScene *scene);

/* Marks every grid as unshaded. */
void pail_replay_rewind(PailReplay *replay);

/* Makes the next pass run every light, as if all had changed. */
void pail_replay_forget_lights(PailReplay *replay);

const PailVisibility *pail_replay_tile(const PailReplay *replay, int bucket);

size_t pail_replay_bytes(PailReplay *replay);
