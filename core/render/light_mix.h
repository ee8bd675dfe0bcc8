/* A picture and each light's part of it, which give the picture under other colours and intensities. */
#pragma once

#include "hider/pixel_sums.h"

typedef struct PailLightMix PailLightMix;

size_t pail_light_mix_bytes(PailRect rect, int light_count);

/* For the rectangle and the lights of `sums`. It is empty at first. */
PailLightMix *pail_light_mix_new(const PailPixelSums *sums);
void pail_light_mix_free(PailLightMix *mix);

/* Divides `picture` among the lights of `frame` as they divide the sums. */
void pail_light_mix_keep(PailLightMix *mix, PailFrame *frame, const PailFloat4 *picture, int threads);

/* False unless `frame` differs from the one that was kept only in what can be mixed. */
bool pail_light_mix_follow(PailLightMix *mix, const PailFrame *frame);

/* Writes `count` pixels from `first` on, for the frame that it last followed. From any thread. */
void pail_light_mix_paint(const PailLightMix *mix, size_t first, size_t count, PailFloat4 *picture);
