/* Keeps what procedurals have made, in world space, for the frames that edits bring. Its shapes then stay the
 * same ones, and so do the meshes that rays have made of them. Private to this folder. */
#pragma once

#include "scene/frame.h"

/* A reference to `earlier`, or a new cache if that is NULL. */
PailContentsCache *pail_contents_cache_inherit(PailContentsCache *earlier, const PailJob *job);
void pail_contents_cache_unref(PailContentsCache *cache);
