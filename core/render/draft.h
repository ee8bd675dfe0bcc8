/* The quick answer to an edit: the frame at a fraction of its resolution, enlarged and delivered as rough. */
#pragma once

#include "render/viewport.h"

typedef struct PailDraft PailDraft;

PailDraft *pail_draft_new(const PailRenderScene *scene);
void pail_draft_free(PailDraft *draft);

/* Renders it without telling the observer, so that the next delivery has only to shade, and makes it as
 * coarse as it must be for that to be quick. */
void pail_draft_prepare(PailDraft *draft);
void pail_draft_deliver(PailDraft *draft);
