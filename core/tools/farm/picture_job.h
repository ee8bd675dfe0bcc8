/* Runs the renderer over one picture and the passes that it needs, and keeps the picture's pixels in memory.
 */
#pragma once

#include "host/guard.h"
#include "tools/farm/plan.h"

typedef enum {
    PAIL_PICTURE_RENDER,
    PAIL_PICTURE_DESCRIBE, /* render neither the passes nor the picture, and only learn of its displays */
    PAIL_PICTURE_MEASURE,  /* the same for a picture whose size is not yet known, and with no `part` */
} PailPicturePurpose;

typedef struct {
    PailHost *host;
    const PailFarmPlan *plan;
    const PailFarmPicture *picture;
    PailRect part;
    PailFileStamps *files; /* gains the files that are read */
    PailGuard *guard;      /* hears of those, and of the files that are only named */
    PailPicturePurpose purpose;
    /* Called unless there was an error. `pixels` covers the part, and is NULL unless it was rendered. */
    bool (*deliver)(void *user, const PailFrameInfo *frame, const float *pixels, GError **error);
    void *user;
} PailPictureJob;

/* Prints the scene's diagnostics. A signal cancels it, and it leaves a checkpoint. */
bool pail_picture_job_run(const PailPictureJob *job, GError **error);
