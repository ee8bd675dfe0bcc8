/* The hider's tallies and state, as the observer is told of them. */
#pragma once

#include "render/pipeline.h"

enum { PAIL_TALLY_COUNTERS = PAIL_COUNTER_COUNT + 10 };

/* What is known of a bucket when its tile is done. It waits until the bucket is filtered. */
typedef struct {
    PailBucketRecord bucket;
    PailWorkerStats tally;
    PailArea culled[PAIL_CULLED_KEPT];
    PailOcclusionLevel levels[PAIL_OCCLUSION_MAX_LEVELS];
    float depths[]; /* of the levels */
} PailTileRecord;

/* Copies the occlusion tree and what it culled from `hider`, which may be NULL. Free with g_free(). */
PailTileRecord *pail_tile_record_new(const PailTiling *tiling, int bucket, const PailHider *hider);

/* Gives a replayed bucket the occlusion tree of `first`, which must outlive it, and the counts of the work
 * that it did not do again. */
void pail_tile_record_inherit(PailTileRecord *record, const PailTileRecord *first);

/* With all that it points to, but for the counters' names. */
PailBucketRecord pail_bucket_record_copy(const PailBucketRecord *record, PailArena *arena);

/* Moves all of `part` to `sum`. */
void pail_tally_transfer(PailWorkerStats *sum, PailWorkerStats *part);

void pail_tally_describe(const PailWorkerStats *tally, double seconds[PAIL_STAGE_COUNT],
                         PailCounter counters[PAIL_TALLY_COUNTERS]);

/* All but the counts of buckets and threads. */
PailFrameInfo pail_frame_describe(const PailFrame *frame);
