/* Filtered lookups over a grid. Values are channels of `stride` floats, a whole number of vectors. */
#pragma once

#include "texture/cache.h"

/* Magnified texels blend linearly, are flat squares, or weigh a cubic B-spline. */
typedef enum { PAIL_MAGNIFY_LINEAR, PAIL_MAGNIFY_NEAREST, PAIL_MAGNIFY_CUBIC } PailMagnification;

typedef struct {
    int stride;
    const int32_t *active; /* all ones where a result is wanted, else zero; other lanes may hold anything */
    /* s and t for a texture; a direction for an environment; a world-space point for a shadow. */
    const float *at;
    /* How `at` changes from one shading point to the next, along u and v, with "width" applied. NULL for
     * an environment that is not to be filtered. */
    const float *along_u, *along_v;
    const float *s_blur, *t_blur; /* one channel each, or NULL */
    int first_channel, channel_count;
    bool overrides_wrap[2]; /* textures: whether `wrap` stands in for the file's own, along s and t */
    PailWrap wrap[2];
    PailMagnification magnification; /* textures */
    float fill;                      /* for channels that the file lacks */
    int samples;                     /* shadows; 0 for the default */
    const float *bias;               /* shadows; one channel */
    uint32_t seed;                   /* shadows; stable for the grid */
    const uint32_t *keys; /* shadows; what tells each point from the others, or NULL for its place */
} PailTextureQuery;

/* Each writes `channel_count` channels. Lanes that are not active get some finite value. */
void pail_texture_lookup(PailTextureReader *reader, const PailTexture *texture, const PailTextureQuery *query,
                         float *results);
void pail_environment_lookup(PailTextureReader *reader, const PailTexture *texture,
                             const PailTextureQuery *query, float *results);

/* Writes one channel: the share that is in shadow. */
void pail_shadow_lookup(PailTextureReader *reader, const PailTexture *texture, const PailTextureQuery *query,
                        float *results);
