/* The ways to look at a picture's channels: its colour, each of r, g, b and a, its depth, and each output. */
#pragma once

#include "model/picture.h"

enum {
    PAIL_LAYER_COLOR,
    PAIL_LAYER_RED,
    PAIL_LAYER_GREEN,
    PAIL_LAYER_BLUE,
    PAIL_LAYER_ALPHA,
    PAIL_LAYER_FIRST_EXTRA
};

typedef struct {
    char name[256];  /* translated */
    int channels[3]; /* shown as red, green and blue; all the same for a grey layer */
    enum {
        PAIL_LAYER_LIGHT,
        PAIL_LAYER_LINEAR_LIGHT, /* a colour output, which lacks the frame's gamma */
        PAIL_LAYER_COVERAGE,
        PAIL_LAYER_DEPTH,
        PAIL_LAYER_NORMAL,
        PAIL_LAYER_CRYPTOMATTE, /* the hash of a name, and its coverage */
    } kind;
} PailImageLayer;

int pail_image_layer_count(const PailFrameInfo *frame);
/* An index that the frame lacks gives its colour, and the colour of a depth pass is its depth. */
PailImageLayer pail_image_layer_get(const PailFrameInfo *frame, int index);

/* The hash that a channel of Cryptomatte holds in the bits of a float. */
static inline uint32_t pail_image_layer_hash(float id)
{
    return (union {
               float id;
               uint32_t bits;
           }){id}
        .bits;
}

/* The layer's values at a pixel, as "0.1 0.2 0.3"; the colour layer adds alpha. NULL outside the picture. */
char *pail_image_layer_probe(const PailViewPicture *picture, int index, int x, int y);
