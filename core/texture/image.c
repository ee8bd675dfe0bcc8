#include "texture/image.h"

#include "base/assert.h"
#include "base/pages.h"

#include <string.h>

bool pail_wrap_parse(const char *name, PailWrap *wrap)
{
    for (int i = 0; PAIL_WRAP_NAMES[i]; i++) {
        if (strcmp(name, PAIL_WRAP_NAMES[i]) == 0) {
            *wrap = (PailWrap)i;
            return true;
        }
    }
    return false;
}

bool pail_texture_size_check(int64_t width, int64_t height, int64_t channel_count, GError **error)
{
    if (width < 1 || height < 1 || width > PAIL_TEXTURE_MAX_SIDE || height > PAIL_TEXTURE_MAX_SIDE)
        return pail_fail(error,
                         "it is %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT ", and the limit is 1 to %d a side",
                         width, height, PAIL_TEXTURE_MAX_SIDE);
    if (channel_count < 1 || channel_count > PAIL_TEXTURE_MAX_CHANNELS)
        return pail_fail(error, "it has %" G_GINT64_FORMAT " channels, and the limit is %d", channel_count,
                         PAIL_TEXTURE_MAX_CHANNELS);
    return true;
}

static bool fits_memory(const PailTextureInfo *info, size_t *bytes, GError **error)
{
    if (!pail_texture_size_check(info->width, info->height, info->channel_count, error))
        return false;
    *bytes = (size_t)info->width * info->height * pail_texel_size(info);
    if (*bytes > PAIL_IMAGE_MAX_BYTES)
        return pail_fail(error,
                         "its %dx%d pixels take %zu MB, and the limit for an untiled picture is %zu MB",
                         info->width, info->height, *bytes >> 20, PAIL_IMAGE_MAX_BYTES >> 20);
    return true;
}

PailImage *pail_image_new(const PailTextureInfo *info, GError **error)
{
    size_t bytes = 0;
    if (!fits_memory(info, &bytes, error))
        return NULL;
    PailImage image = {*info, pail_prefer_huge_pages(g_try_malloc(bytes), bytes)};
    if (!image.texels) {
        (void)pail_fail(error, "there is no memory for its %zu MB", bytes >> 20);
        return NULL;
    }
    return g_memdup2(&image, sizeof image);
}

void pail_image_free(PailImage *image)
{
    if (image)
        g_free(image->texels);
    g_free(image);
}

void pail_image_copy(const PailImage *from, PailTexelRegion region, PailImage *to, int x, int y)
{
    pail_assert(from->info.channel_count == to->info.channel_count && from->info.type == to->info.type);
    pail_assert(region.x + region.width <= from->info.width && region.y + region.height <= from->info.height);
    pail_assert(x + region.width <= to->info.width && y + region.height <= to->info.height);
    for (int row = 0; row < region.height; row++)
        memcpy(pail_image_texel(to, x, y + row), pail_image_texel(from, region.x, region.y + row),
               region.width * pail_texel_size(&from->info));
}

PailImage *pail_image_orient(PailImage *image, int orientation, GError **error)
{
    /* From an upright texel to the stored one: swap x and y, then count each from the far side. */
    static const struct {
        bool transposed, flips_x, flips_y;
    } orientations[] = {
        [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
        [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
        [8] = {true, true, false},
    };
    if (orientation < 2 || orientation >= (int)G_N_ELEMENTS(orientations))
        return image;
    g_autoptr(PailImage) stored = image;
    bool transposed = orientations[orientation].transposed;
    PailTextureInfo info = stored->info;
    info.width = transposed ? stored->info.height : stored->info.width;
    info.height = transposed ? stored->info.width : stored->info.height;
    PailImage *upright = pail_image_new(&info, error);
    for (int y = 0; upright && y < info.height; y++) {
        for (int x = 0; x < info.width; x++) {
            int column = transposed ? y : x, row = transposed ? x : y;
            column = orientations[orientation].flips_x ? stored->info.width - 1 - column : column;
            row = orientations[orientation].flips_y ? stored->info.height - 1 - row : row;
            memcpy(pail_image_texel(upright, x, y), pail_image_texel(stored, column, row),
                   pail_texel_size(&info));
        }
    }
    return upright;
}
