/* Says in words what the window shows, where that is not simply the shot. */
#pragma once

#include "model/document.h"

/* Its snapshot's name, or else its title; to be freed. */
char *pail_caption_name(PailDocument *document, const PailViewPicture *picture);
/* Of a comparison, a preview or another viewpoint. Empty if there is nothing to say; to be freed. */
char *pail_caption(PailDocument *document);
