/* What the user asks of a conversion. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char up;        /* 'y' or 'z', or 0 for what the file or its format says */
    bool studio;    /* leave out its cameras and lights */
    int size[2];    /* of the picture, or 0 for what suits the camera */
    GArray *frames; /* of int, in order; with none, the model stands as it is saved */
    double frames_per_second;
    double shutter;             /* the share of a frame's time that it blurs */
    const char *picture;        /* the name for the picture, without its frame and extension */
    const char *texture_folder; /* beside the RIB, and made when needed */
} ImportOptions;
