/* The C interface of the plugin that reads pictures through OpenImageIO. Any thread may call it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAIL_IMAGE_PLUGIN_FILE "pail-images.so"
/* The number changes with this header. */
#define PAIL_IMAGE_PLUGIN_SYMBOL "pail_image_plugin_2"

typedef struct {
    int width, height, channel_count;
    int channel_size; /* 1 or 2 for unsigned integers, 4 for floats */
    bool has_alpha;   /* in the channel after the grey or the three colours */
    bool associated;
    int orientation; /* as in TIFF and Exif */
    int64_t x, y;    /* where the data lies in the display window */
    int full_width, full_height;
    /* What the file tells of its colour; zeros where it is silent. */
    const void *profile; /* ICC; valid until `allocate` returns */
    size_t profile_size;
    double chromaticities[8]; /* x and y of red, green, blue and white */
    float gamma;
} PailImageHeader;

typedef struct {
    /* Room for rows from the top, with the channels interleaved. NULL ends the read. */
    void *(*allocate)(void *user, const PailImageHeader *header);
    /* May come after `allocate`, and the texels are then worthless. */
    void (*fail)(void *user, const char *cause);
    void *user;
} PailImageSink;

typedef struct {
    /* Reads the file's first picture with the reader that OpenImageIO calls `format`. */
    void (*read)(const char *path, const char *format, const PailImageSink *sink);
} PailImagePlugin;
