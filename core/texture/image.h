/* Pictures in memory, and what a texture file says about itself. */
#pragma once

#include "base/error.h"
#include "base/matrix.h"
#include "color/space.h"

#include <glib.h>
#include <stdint.h>

enum { PAIL_TEXTURE_MAX_SIDE = 65536, PAIL_TEXTURE_MAX_CHANNELS = 64, PAIL_TEXTURE_MAX_LEVELS = 17 };

/* The most that is decoded at once. A tiled, mip-mapped file may be larger. */
#define PAIL_IMAGE_MAX_BYTES ((size_t)2 << 30)

typedef enum {
    PAIL_TEXTURE_PLAIN,
    PAIL_TEXTURE_LATLONG,
    PAIL_TEXTURE_CUBE, /* three faces across, px py pz over nx ny nz */
    PAIL_TEXTURE_SHADOW,
} PailTextureKind;

typedef enum { PAIL_WRAP_PERIODIC, PAIL_WRAP_CLAMP, PAIL_WRAP_BLACK, PAIL_WRAP_MIRROR } PailWrap;

#define PAIL_WRAP_NAMES ((const char *const[]){"periodic", "clamp", "black", "mirror", NULL})

/* Each is the size of one channel's value in bytes. Integers stand for 0 to 1. */
typedef enum { PAIL_TEXEL_UINT8 = 1, PAIL_TEXEL_UINT16 = 2, PAIL_TEXEL_FLOAT = 4 } PailTexelType;

/* What the channel after the colour is. Associated colour has been multiplied by it. */
typedef enum { PAIL_ALPHA_NONE, PAIL_ALPHA_STRAIGHT, PAIL_ALPHA_ASSOCIATED } PailAlpha;

#define PAIL_ALPHA_NAMES ((const char *const[]){"none", "straight", "associated", NULL})

typedef struct {
    PailTextureKind kind;
    int width, height, channel_count;
    PailTexelType type;
    PailAlpha alpha;
    bool decoded;                /* Pail has converted it to linear light */
    const PailColorSpace *space; /* as the file tells; or NULL */
    PailWrap wrap[2];
    float face_scale; /* of a cube: the cotangent of half its faces' field of view */
    PailMatrix world_to_camera, world_to_screen;
} PailTextureInfo;

/* Rows from the top, with the channels interleaved. */
typedef struct {
    PailTextureInfo info;
    uint8_t *texels;
} PailImage;

typedef struct {
    int x, y, width, height;
} PailTexelRegion;

static inline size_t pail_texel_size(const PailTextureInfo *info)
{
    return (size_t)info->channel_count * info->type;
}

/* One for grey, or three. It is also the number of the alpha channel. */
static inline int pail_color_channel_count(const PailTextureInfo *info)
{
    return info->channel_count >= 3 ? 3 : 1;
}

static inline uint8_t *pail_image_texel(const PailImage *image, int x, int y)
{
    return image->texels + ((size_t)y * image->info.width + x) * pail_texel_size(&image->info);
}

/* A plain, periodic texture without alpha. */
static inline PailTextureInfo pail_texture_info_plain(int width, int height, int channel_count,
                                                      PailTexelType type)
{
    return (PailTextureInfo){.width = width,
                             .height = height,
                             .channel_count = channel_count,
                             .type = type,
                             .face_scale = 1,
                             .world_to_camera = PAIL_MATRIX_IDENTITY,
                             .world_to_screen = PAIL_MATRIX_IDENTITY};
}

/* False for a name that is none of PAIL_WRAP_NAMES. */
bool pail_wrap_parse(const char *name, PailWrap *wrap);

/* Whether a texture of this size is within the limits. */
bool pail_texture_size_check(int64_t width, int64_t height, int64_t channel_count, GError **error);

/* With uninitialised texels. NULL past the limits, or without the memory. */
PailImage *pail_image_new(const PailTextureInfo *info, GError **error);
void pail_image_free(PailImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailImage, pail_image_free)

/* Copies `region` of `from` into `to`, with its corner at `x`, `y`. Both have the same kind of texel. */
void pail_image_copy(const PailImage *from, PailTexelRegion region, PailImage *to, int x, int y);

/* Takes `image`, which is stored in an `orientation` of TIFF and Exif, and gives it upright. */
PailImage *pail_image_orient(PailImage *image, int orientation, GError **error);
