/* Enlarges a draft's light to the whole frame's size, by joint bilateral upsampling. Each pixel takes from
 * those of its four nearest in the draft that show its own surface, and keeps its own albedo and alpha. So
 * outlines and textures stay sharp. */
#pragma once

#include "hider/pixel_sums.h"

typedef struct PailEnlargement PailEnlargement;

/* From the guides of both, which must outlive it. */
PailEnlargement *pail_enlargement_new(const PailPixelSums *whole, const PailPixelSums *draft, int factor,
                                      int threads);
void pail_enlargement_free(PailEnlargement *enlargement);

/* Takes the draft's colours, which are `stride` floats apart. */
void pail_enlargement_load(PailEnlargement *enlargement, const float *colours, int stride);

/* Writes colour and alpha to pixels that are `stride` floats apart. From any thread. */
void pail_enlargement_paint(const PailEnlargement *enlargement, PailRect band, float *pixels, int stride);
