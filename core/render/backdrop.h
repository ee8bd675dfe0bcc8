/* Domes that the camera sees. They fill what is left of each filtered pixel, so both hiders show them alike.
 */
#pragma once

#include "shading/shading.h"

/* `camera` is the one that `pixels` are of, and `lit` has the lights. The picture becomes opaque. */
void pail_backdrop_draw(PailShadingWorker *worker, const PailFrame *lit, const PailCamera *camera,
                        PailRect rect, float *pixels);
