/* The lens, size and quality of a shot as properties. Each is a request, or a part of one:
 *
 *   "Format", "FrameAspectRatio", "ScreenWindow", "Clipping", "DepthOfField", "PixelSamples"   its numbers
 *   "fov"       of a perspective Projection; 0 for an orthographic one
 *   "bounce"    whether the Integrator is "path"; its "samples" never come without this
 *   "denoise"   the Option */
#pragma once

#include "model/properties.h"

/* As the renderer will. */
void pail_shot_apply(PailShotInfo *shot, const GArray *properties);
/* Gives `property` the value that the shot has. */
void pail_shot_read(const PailShotInfo *shot, PailProperty *property);
/* Puts into `properties` whatever sets `wanted` apart from `base`, and takes out the rest of the shot's. */
void pail_shot_state(GArray *properties, const PailShotInfo *base, const PailShotInfo *wanted);

/* ---- In a photographer's terms */

/* In millimetres, with 36 of them along the picture's longer side. For a perspective camera. */
double pail_shot_focal_length(const PailShotInfo *shot);
void pail_shot_set_focal_length(PailShotInfo *shot, double millimetres);
/* 0 for a pinhole. A camera that had no lens takes the scene's units for metres. */
void pail_shot_set_f_stop(PailShotInfo *shot, double f_stop);
/* The focal length stays. */
void pail_shot_set_size(PailShotInfo *shot, int width, int height);
/* For each pixel: paths if it takes those, and else REYES's, of which it gets the nearest square. */
int pail_shot_samples(const PailShotInfo *shot);
void pail_shot_set_samples(PailShotInfo *shot, int samples);
