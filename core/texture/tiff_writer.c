/* One directory for each level, with the tags that other RenderMan renderers read. */
#include "texture/tiff_writer.h"

#include "texture/tiff_file.h"

#include <errno.h>
#include <string.h>

enum { TILE_SIDE = 64 };

static void set_layout_tags(TIFF *tiff, const PailTextureInfo *info, bool compress)
{
    bool floats = info->type == PAIL_TEXEL_FLOAT;
    int colour_count = pail_color_channel_count(info);
    static const uint16_t alpha_tags[] = {[PAIL_ALPHA_NONE] = EXTRASAMPLE_UNSPECIFIED,
                                          [PAIL_ALPHA_STRAIGHT] = EXTRASAMPLE_UNASSALPHA,
                                          [PAIL_ALPHA_ASSOCIATED] = EXTRASAMPLE_ASSOCALPHA};
    uint16_t extras[PAIL_TEXTURE_MAX_CHANNELS] = {alpha_tags[info->alpha]};
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, info->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, info->height);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE_SIDE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, TILE_SIDE);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, info->channel_count);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * info->type);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colour_count == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (info->channel_count > colour_count)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, info->channel_count - colour_count, extras);
    if (compress) {
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, floats ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL);
    }
}

static void set_texture_tags(TIFF *tiff, const PailTextureInfo *info)
{
    g_autofree char *wrap =
        g_strjoin(" ", PAIL_WRAP_NAMES[info->wrap[0]], PAIL_WRAP_NAMES[info->wrap[1]], NULL);
    TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Pail " PAIL_VERSION);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION,
                 info->decoded ? PAIL_TIFF_VERSION_2 PAIL_TIFF_DECODED : PAIL_TIFF_VERSION_2);
    TIFFSetField(tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, PAIL_TIFF_FORMAT_NAMES[info->kind]);
    TIFFSetField(tiff, TIFFTAG_PIXAR_WRAPMODES, wrap);
    g_autoptr(GBytes) profile =
        info->space && !info->decoded ? pail_color_space_profile_new(info->space) : NULL;
    if (profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)g_bytes_get_size(profile),
                     g_bytes_get_data(profile, NULL));
    if (info->kind == PAIL_TEXTURE_CUBE)
        TIFFSetField(tiff, TIFFTAG_PIXAR_FOVCOT, (double)info->face_scale);
    if (info->kind == PAIL_TEXTURE_SHADOW) {
        TIFFSetField(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOCAMERA, info->world_to_camera.m);
        TIFFSetField(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOSCREEN, info->world_to_screen.m);
    }
}

static bool write_tiles(TIFF *tiff, const PailImage *image)
{
    const PailTextureInfo *info = &image->info;
    size_t pitch = TILE_SIDE * pail_texel_size(info);
    g_autofree uint8_t *tile = g_malloc(pitch * TILE_SIDE);
    for (int y = 0; y < info->height; y += TILE_SIDE) {
        for (int x = 0; x < info->width; x += TILE_SIDE) {
            int width = MIN(TILE_SIDE, info->width - x), height = MIN(TILE_SIDE, info->height - y);
            if (width < TILE_SIDE || height < TILE_SIDE)
                memset(tile, 0, pitch * TILE_SIDE);
            for (int row = 0; row < height; row++)
                memcpy(tile + row * pitch, pail_image_texel(image, x, y + row),
                       width * pail_texel_size(info));
            if (TIFFWriteTile(tiff, tile, x, y, 0, 0) < 0)
                return false;
        }
    }
    return TIFFWriteDirectory(tiff);
}

bool pail_texture_write(const char *path, PailImage *const *levels, int level_count, bool compress,
                        GError **error)
{
    PailTiffFile file;
    TIFFOpenOptions *options = pail_tiff_file_options(&file);
    errno = 0;
    file.tiff = TIFFOpenExt(path, "w", options);
    TIFFOpenOptionsFree(options);
    if (!file.tiff)
        return pail_texture_fail(error, "%s", errno ? g_strerror(errno) : file.message);
    bool written = true;
    for (int level = 0; written && level < level_count; level++) {
        set_layout_tags(file.tiff, &levels[level]->info, compress);
        set_texture_tags(file.tiff, &levels[0]->info);
        errno = 0;
        written = write_tiles(file.tiff, levels[level]);
    }
    /* libtiff says only "write error" of a full disk. */
    if (!written && errno)
        g_strlcpy(file.message, g_strerror(errno), sizeof file.message);
    TIFFClose(file.tiff);
    return written || pail_texture_fail(error, "%s", file.message);
}
