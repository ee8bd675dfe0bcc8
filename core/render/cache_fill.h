/* Fills a scene's radiance cache with paths from the uncropped camera, in rounds of a fixed order. So the
 * cache is the same for any threads, buckets and crop. */
#pragma once

#include "render/pipeline.h"

/* Whether pail_cache_fill() has work to do. */
bool pail_cache_is_due(const PailRenderScene *scene);

/* Returns the work that it took, which also goes into the present pass of `profile`, unless that is NULL. A
 * scene that would gain nothing gets no cache. If the render is cancelled, the next call starts again. */
PailWorkerStats pail_cache_fill(const PailRenderScene *scene, PailProfile *profile);
