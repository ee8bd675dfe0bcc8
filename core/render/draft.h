/* The quick answer to an edit: the frame at a fraction of its resolution, enlarged and delivered as rough.
 * One that traces paths is render/path_draft.h's. Any other is hidden by REYES, and replayed while lights
 * change. */
#pragma once

#include "render/viewport.h"

typedef struct PailDraft PailDraft;

/* What it takes to hide and shade a draft anew. It outlasts frames, so that an edit's first draft is of a
 * size that comes in time. */
typedef struct {
    double seconds_per_pixel; /* 0 until it is known */
    bool traces_paths;        /* some picture has, if only for the lobes of one surface */
} PailDraftTiming;

/* From a viewport that has just been rendered anew, be it a draft's or the whole picture's. */
void pail_draft_timing_update(PailDraftTiming *timing, const PailViewport *viewport);

/* `timing` outlives the draft, which keeps it up to date. */
PailDraft *pail_draft_new(const PailRenderScene *scene, PailDraftTiming *timing);
void pail_draft_free(PailDraft *draft);

/* Renders it without telling the observer, so that the next delivery has only to shade, and makes it as
 * fine as it can be for that to be quick. */
void pail_draft_prepare(PailDraft *draft);
void pail_draft_deliver(PailDraft *draft);

/* For a pass of the whole picture. If that has rounds, it starts from a draft and shows no noise. */
void pail_draft_attach_preview(PailDraft *draft, PailPass *pass);
