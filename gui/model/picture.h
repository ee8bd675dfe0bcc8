/* One rendered frame: its float pixels and the records of how they were made.
 * Only the main thread changes a picture, and only while it is rendering. After that any thread that holds
 * a reference may read it. */
#pragma once

#include "base/assert.h"
#include "model/edits.h"
#include "model/rect.h"

typedef enum {
    PAIL_PICTURE_RENDERING,
    PAIL_PICTURE_COMPLETE,
    PAIL_PICTURE_CANCELLED,
} PailPictureState;

typedef struct {
    const PailFrameInfo *frame;
    PailRect window;   /* what `pixels` covers: the crop, or more if it lies over an earlier picture */
    float *pixels;     /* the frame's channels, interleaved */
    uint32_t features; /* PAIL_FEATURE_ bits: the records that its renderer makes */
    PailPictureState state;
    bool is_inspectable;  /* its renderer can give samples */
    bool has_errors;      /* in the scene or its edits, so it may show fallbacks */
    bool is_transient;    /* made by an edit; the next edit takes its place */
    bool keeps_depths;    /* it has those of an exact picture, which a draft must not blur */
    PailWorkView preview; /* zero for the shot itself */
    const char *rig;      /* as a snapshot holds it, if the picture is one's; else NULL */
    guint number;         /* in the history */
    guint command;        /* that made it; 0 if another program did */
    char *title;
    char *scene;          /* the path, or NULL */
    const char *renderer; /* its name, interned; NULL if another program rendered */
    GDateTime *started;

    GPtrArray *records; /* PailBucketRecord, in order of arrival */
    GArray *extents;    /* pail_record_extent() of each, close together for quick searches */
    GArray *working;    /* PailRect of each bucket in progress */
    GHashTable *strips; /* id -> PailStrip that is alive */
    size_t strip_bytes, peak_strip_bytes;
    GArray *totals;                  /* PailCounter, summed over the records */
    double seconds;                  /* when the latest bucket ended */
    double round_start, round_end;   /* of the latest rough round, in shares of the frame's work */
    double rough_progress;           /* the share that rough buckets have done */
    float nearest, farthest;         /* of the z channel */
    const PailFrameSummary *summary; /* NULL while rendering */
    PailMemoryPool pool;
} PailViewPicture;

/* Starts with the pixels of `backdrop`, which may be NULL, if it fits. NULL if memory does not suffice. */
PailViewPicture *pail_picture_new(const PailFrameInfo *frame, const PailViewPicture *backdrop);
/* The same, but its pixels are undefined until pail_picture_continue_from(): clearing them would cost a draft
 * a tenth of its time. */
PailViewPicture *pail_picture_new_for_edit(const PailFrameInfo *frame);
void pail_picture_unref(PailViewPicture *picture);
PAIL_DEFINE_SHARED(PailViewPicture, pail_picture)

/* Starts a new picture from the pixels of `earlier`, if it fits, and else from black. A transient picture is
 * left without its own. */
void pail_picture_continue_from(PailViewPicture *picture, PailViewPicture *earlier);

void pail_picture_begin_bucket(PailViewPicture *picture, PailRect rect);
/* `record` and `summary` live in `pool`, which the picture may adopt. It may change `pixels`. */
void pail_picture_add_bucket(PailViewPicture *picture, PailBucketRecord *record, float *pixels,
                             PailMemoryPool *pool);
void pail_picture_change_strip(PailViewPicture *picture, const PailStrip *strip);
/* A NULL summary means that the frame broke off. */
void pail_picture_finish(PailViewPicture *picture, const PailFrameSummary *summary, PailMemoryPool *pool);

/* In floats from the start of `pixels`. */
static inline size_t pail_picture_offset(const PailViewPicture *picture, int x, int y)
{
    PailRect window = picture->window;
    pail_assert(pail_rect_contains(window, x, y));
    return ((size_t)(y - window.y0) * pail_rect_width(window) + (x - window.x0)) *
           picture->frame->channel_count;
}

/* NULL outside the window. */
static inline const float *pail_picture_pixel(const PailViewPicture *picture, int x, int y)
{
    return pail_rect_contains(picture->window, x, y) ? picture->pixels + pail_picture_offset(picture, x, y)
                                                     : NULL;
}

/* Renderers mark an empty pixel with a huge depth. */
static inline bool pail_depth_is_surface(float depth)
{
    return depth > -1e30f && depth < 1e30f;
}

/* -1 if there is none of that name. */
int pail_picture_channel(const PailViewPicture *picture, const char *name);
const PailBucketRecord *pail_picture_bucket_at(const PailViewPicture *picture, int x, int y);
/* Of the whole frame so far. */
double pail_picture_counter(const PailViewPicture *picture, const char *name);
/* Sums the stages of all its buckets, and returns their whole time. */
double pail_picture_sum_stages(const PailViewPicture *picture, double stages[PAIL_STAGE_COUNT]);
/* NULL until it is complete, or if its renderer records none. */
const PailFrameCosts *pail_picture_costs(const PailViewPicture *picture);
/* Dearest first. */
const PailFrameCost *pail_picture_costs_of_kind(const PailViewPicture *picture, PailCostKind kind,
                                                int *count);
/* Complete, and no draft. */
bool pail_picture_is_exact(const PailViewPicture *picture);
double pail_picture_progress(const PailViewPicture *picture);
size_t pail_picture_bytes(const PailViewPicture *picture);

/* These two give 0 for a counter that is lacking. */
double pail_cost_counter(const PailFrameCost *cost, const char *name);
double pail_record_counter(const PailBucketRecord *record, const char *name);
/* All that an overlay may draw for the record lies in here. */
PailArea pail_record_extent(const PailBucketRecord *record);
