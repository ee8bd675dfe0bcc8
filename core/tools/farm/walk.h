/* Runs the renderer along a picture's way through its scene, and keeps the picture's pixels in memory. */
#pragma once

#include "host/guard.h"
#include "tools/farm/receipt.h"

typedef enum {
    PAIL_WALK_RENDER,
    PAIL_WALK_LOOK,    /* render neither the passes nor the picture, and only learn of its displays */
    PAIL_WALK_MEASURE, /* the same for a picture whose size is not yet known, and with no `part` */
} PailWalkPurpose;

typedef struct {
    PailHost *host;
    const PailFarmPlan *plan;
    const PailFarmPicture *picture;
    PailRect part;
    PailReceipt *receipt; /* gains the files that are read */
    PailGuard *guard;     /* hears of those, and of the files that are only named */
    PailWalkPurpose purpose;
    /* Called unless there was an error. `pixels` covers the part, and is NULL unless it was rendered. */
    bool (*arrive)(void *user, const PailFrameInfo *frame, const float *pixels, GError **error);
    void *user;
} PailFarmWalk;

/* Prints the scene's diagnostics. */
bool pail_farm_walk(const PailFarmWalk *walk, GError **error);
