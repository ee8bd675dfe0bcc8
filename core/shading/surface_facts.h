/* What light transport may assume of a primitive's surface without running it. These follow from its program
 * and arguments, so they hold for any shader that has lobes. */
#pragma once

#include "shading/shading.h"
#include "trace/cut_out.h"

/* A cut-out is clear or opaque wherever one lookup, placed by s and t alone, gives all 0 or all 1. */
typedef struct {
    uint64_t key; /* equal for those that have the same PailCutOut; 0 if it is none */
    int lookup;   /* the instruction, in the bounce variant */
    PailCut at_texel[2];
    bool needs_slopes; /* its normals or tangents come from derivatives */
} PailCutOutFacts;

typedef struct {
    bool may_emit, emits_evenly;
    PailVec3 radiance; /* if it emits evenly */
    /* Of glass that absorbs, and does so evenly; otherwise 0. */
    float tinted_ior;
    PailVec3 absorption;
    PailCutOutFacts cut_out;
} PailSurfaceFacts;

PailSurfaceFacts pail_surface_facts(PailShadingWorker *worker, const PailPrimitive *primitive);
