/* For REYES: the media between the eye and what each sample sees.
 *
 * Shafts and the edges of clouds have nothing to do with the grids behind them, and many samples see no grid.
 * So this is done for samples, after they are resolved. Each takes its share of the pixel's paths along its
 * own ray, up to its first hit, from there to the next, and so on. */
#pragma once

#include "hider/film.h"
#include "hider/visibility.h"
#include "shading/ray_service.h"
#include "transport/integrator.h"

/* One worker's. */
typedef struct {
    const PailFrame *frame;
    const PailPatterns *patterns;
    PailIntegrator *integrator;
    PailRayService *service; /* the integrator's */
} PailEyeMedia;

/* Changes the layers of light of a film that has been resolved from `visibility`. False, with nothing done,
 * if the frame has no media. Otherwise the visibility must have its depths. */
bool pail_eye_media_composite(const PailEyeMedia *eye, const PailVisibility *visibility, PailFilm *film);
