/* The best picture that a path-traced frame has so far, which the observer sees in place of noise.
 *
 * It starts as a draft. Each rough round is smoothed and blended in, as far as its samples outweigh what was
 * there. A picture of enough samples is kept light by light, and can then be mixed anew. Colours are linear.
 */
#pragma once

#include "hider/pixel_sums.h"
#include "render/bands.h"

typedef struct PailPreview PailPreview;

/* NULL if the memory budget has no room for one. With less than ample room, fewer lights can be mixed. */
PailPreview *pail_preview_new(const PailRenderScene *scene);
void pail_preview_free(PailPreview *preview);

/* For the frame's camera rays to add to. */
const PailPixelSums *pail_preview_sums(const PailPreview *preview);

/* Whether its picture has the scene's present lights. */
bool pail_preview_is_current(const PailPreview *preview);

/* Says that it has not, after all. */
void pail_preview_forget(PailPreview *preview);

/* Whether lights have been added that a new preview could mix. */
bool pail_preview_lacks_lights(const PailPreview *preview);

/* These take pixels with all the frame's channels, from any thread. */
void pail_preview_keep_colours(PailPreview *preview, PailRect rect, const float *pixels);
void pail_preview_keep_outputs(PailPreview *preview, PailRect rect, const float *pixels);
void pail_preview_paint_colours(const PailPreview *preview, PailRect rect, float *pixels);

/* Its colours are now those of a draft under the scene's present lights. */
void pail_preview_mark_draft(PailPreview *preview);

/* Whether they still are, and no better. */
bool pail_preview_is_draft(const PailPreview *preview);

/* Replaces them with the sums, smoothed, which have only direct light, plus the bounce that the painter
 * gives. Sends the picture. */
void pail_preview_sharpen(PailPreview *preview, PailBandPainter bounce);

/* Blends in the sums, once they have `samples`, and sends the picture. */
void pail_preview_end_round(PailPreview *preview, int samples);

/* Its colours are now the final ones, and the sums have `samples`. */
void pail_preview_mark_final(PailPreview *preview, int samples);

/* False unless the lights have changed only in colour and intensity. Else the painter makes it current. */
bool pail_preview_mix(PailPreview *preview, PailBandPainter *painter);
