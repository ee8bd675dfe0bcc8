/* What a whole frame has cost, gathered from its threads' profilers, and where in the picture that lies.
 *
 * A profile lasts as long as its pipeline. A replay skips whatever an edit has left valid, so the profile
 * keeps the earlier figures for that, and always tells what a fresh render would cost. */
#pragma once

#include "hider/ray_hider.h"
#include "hider/tiling.h"
#include "hider/visibility.h"

enum { PAIL_SHARES_PER_BUCKET = 12 };

/* The part that one entry has in a bucket. */
typedef struct {
    uint32_t tag; /* 0 for none */
    float amount;
    int pass; /* in which it was measured */
} PailBucketShare;

typedef struct {
    PailBucketShare lights[PAIL_SHARES_PER_BUCKET];
    PailBucketShare transparent[PAIL_SHARES_PER_BUCKET / 3], displaced[PAIL_SHARES_PER_BUCKET / 3];
} PailBucketShares;

typedef struct {
    const PailTiling *tiling;
    GHashTable *entries;  /* a set of PailProfileEntry, by key */
    GHashTable *gathered; /* likewise, of the pass that has yet to end */
    GStringChunk *names;
    double seconds, hiding_seconds;
    int pass;
    enum { PAIL_PROFILE_EMPTY, PAIL_PROFILE_NEW_SURFACES, PAIL_PROFILE_WHOLE } state;
    /* NULL unless it is to locate costs. */
    uint32_t *tags; /* for each pixel of the crop */
    PailBucketShares *shares;
} PailProfile;

PailProfile *pail_profile_new(const PailTiling *tiling, bool locates);
void pail_profile_free(PailProfile *profile);

/* The next pass shades everything anew, but hides nothing. */
void pail_profile_resurface(PailProfile *profile);

/* ---- From the thread that has the profiler */

/* Note what the pixels show. */
void pail_profile_tag_tile(PailProfile *profile, PailProfiler *profiler, const PailVisibility *visibility);
void pail_profile_tag_batch(PailProfile *profile, PailProfiler *profiler, const PailSampleBatch *batch);

void pail_profile_end_tile(PailProfile *profile, PailProfiler *profiler, int bucket);

/* ---- While no thread works */

/* Empties the profiler into the present pass. */
void pail_profile_gather(PailProfile *profile, PailProfiler *profiler);

/* Of a pass over `lit`, whose work is in `tally`. That is NULL if the pass was cancelled, and then nothing of
 * it is kept. */
void pail_profile_end_pass(PailProfile *profile, const PailFrame *lit, const PailWorkerStats *tally);
