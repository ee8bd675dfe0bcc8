/* Denoises the pixels of a frame, with the denoiser that it asks for if that is there.
 *
 * The pixel filter shares each sample among neighbours, and Open Image Denoise takes noise that neighbours
 * share for detail. So it gets the mean of each pixel's own samples, and the filter is applied to its result.
 */
#pragma once

#include "render/pipeline.h"

typedef struct PailDenoising PailDenoising;

/* The pixels that the frame's crop needs, if it is to have the bits of the whole picture. */
PailRect pail_denoising_region(const PailFrame *frame);

/* For the pipeline's crop. A draft takes the guided filter. */
PailDenoising *pail_denoising_new(const PailPipeline *pipeline, bool is_draft);
void pail_denoising_free(PailDenoising *denoising);

/* The filter that gives those means; NULL if they are not needed. */
const PailFilter *pail_denoising_box_filter(const PailDenoising *denoising);

/* From any thread. `means` are that filter's pixels, with all the frame's channels. */
void pail_denoising_add_bucket(PailDenoising *denoising, PailRect bucket, const float *means);

/* Replaces colour and alpha in `pixels`, which has all the frame's channels, filtered but not yet exposed.
 * They are of no use if the render is cancelled. */
void pail_denoising_run(PailDenoising *denoising, float *pixels);
