/* The draft of a frame that traces paths, and the preview that it refines through.
 *
 * A draft is the first of these that serves:
 *
 *     colours and intensities   the preview, mixed anew at full size
 *     other edits of lights     direct light from a few paths, and bounce from links; enlarged by the guides
 *     anything else             a few whole paths; enlarged smoothly
 *
 * Its paths are the same from one step of a drag to the next, and are smoothed, so it holds steady. */
#pragma once

#include "render/schedule.h"

typedef struct PailPathDraft PailPathDraft;

/* `seconds_per_pixel` is what a draft's whole paths take, or 0. It outlives the draft, which updates it. */
PailPathDraft *pail_path_draft_new(const PailRenderScene *scene, double *seconds_per_pixel);
void pail_path_draft_free(PailPathDraft *draft);

/* The paths of each of its pixels. */
enum { PAIL_DRAFT_PATHS = 2 };

/* Builds what makes a drag of lights quick, unless that is done. */
void pail_path_draft_prepare(PailPathDraft *draft);

void pail_path_draft_deliver(PailPathDraft *draft);

/* Makes a progressive pass start from a draft, and show previews in place of its rough rounds. */
void pail_path_draft_attach_preview(PailPathDraft *draft, PailPass *pass);
