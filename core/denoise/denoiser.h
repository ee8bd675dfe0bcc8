/* What a denoiser is given, and the interface of the plugin that wraps Open Image Denoise. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Channels of one interleaved picture, whose rows follow each other with no gap. */
typedef struct {
    int width, height;
    int stride;          /* floats from one pixel to the next */
    float *colour;       /* three of linear light, which the denoiser replaces */
    const float *albedo; /* three */
    const float *normal; /* three, in any one space */
    const float *depth;  /* or NULL */
} PailNoisyPicture;

/* A denoised pixel depends only on the pixels this near to it, by the network's receptive field. So a part of
 * a picture that has this margin, and whose corner lies on a multiple of the alignment, gets the bits of the
 * whole. */
enum { PAIL_DENOISER_REACH = 88, PAIL_DENOISER_ALIGNMENT = 16 };

typedef struct {
    int threads;
    float exposure; /* scales the colours so that 1 is white */
    const atomic_bool *cancelled;
} PailDenoiserSettings;

typedef struct {
    /* False, with the colours as they were, if it fails or is cancelled. Only a failure sets `error`. */
    bool (*denoise)(const PailNoisyPicture *picture, const PailDenoiserSettings *settings, GError **error);
} PailDenoiserPlugin;

#define PAIL_DENOISER_PLUGIN_FILE "pail-denoiser-oidn.so"
#define PAIL_DENOISER_PLUGIN_SYMBOL "pail_denoiser"
