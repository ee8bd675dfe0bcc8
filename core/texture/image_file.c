/* TIFF and zfiles, which RenderMan scenes use, are read without OpenImageIO, which is slow to load. */
#include "texture/image_file.h"

#include "base/module.h"
#include "texture/file_stamp.h"
#include "texture/ies.h"
#include "texture/image_format.h"
#include "texture/image_plugin.h"
#include "texture/tiff_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* ---- zfiles */

static bool read_exactly(FILE *file, void *to, size_t size, GError **error)
{
    return fread(to, 1, size, file) == size || pail_fail(error, "the file is cut short");
}

static PailImage *read_depths(FILE *file, uint32_t width, uint32_t height, const PailMatrix *world_to_camera,
                              const PailMatrix *world_to_screen, GError **error)
{
    if (!pail_texture_size_check(width, height, 1, error))
        return NULL;
    PailTextureInfo info = pail_texture_info_plain((int)width, (int)height, 1, PAIL_TEXEL_FLOAT);
    info.kind = PAIL_TEXTURE_SHADOW;
    info.wrap[0] = info.wrap[1] = PAIL_WRAP_CLAMP;
    info.world_to_camera = *world_to_camera;
    info.world_to_screen = *world_to_screen;
    g_autoptr(PailImage) image = pail_image_new(&info, error);
    if (!image || !read_exactly(file, image->texels, sizeof(float) * width * height, error))
        return NULL;
    return g_steal_pointer(&image);
}

static PailImage *read_pixar_zfile(FILE *file, GError **error)
{
    struct {
        char magic[4];
        uint16_t width, height;
        PailMatrix to_screen, to_camera;
    } header;
    if (!read_exactly(file, &header, sizeof header, error))
        return NULL;
    return read_depths(file, header.width, header.height, &header.to_camera, &header.to_screen, error);
}

static PailImage *read_aqsis_zfile(FILE *file, GError **error)
{
    struct {
        char magic[11], version[5];
        uint32_t width, height;
        PailMatrix to_camera, to_screen;
    } header;
    if (!read_exactly(file, &header, sizeof header, error))
        return NULL;
    return read_depths(file, header.width, header.height, &header.to_camera, &header.to_screen, error);
}

/* ---- Through the plugin */

/* Materials ask a grey picture for green or blue, as glTF does for roughness and metal. */
static PailImage *grey_to_rgb(const PailImage *grey, GError **error)
{
    PailTextureInfo info = grey->info;
    info.channel_count += 2;
    PailImage *rgb = pail_image_new(&info, error);
    if (!rgb)
        return NULL;
    size_t size = info.type, grey_size = pail_texel_size(&grey->info);
    const uint8_t *from = grey->texels;
    uint8_t *to = rgb->texels;
    for (size_t i = 0; i < (size_t)info.width * info.height; i++, from += grey_size) {
        for (size_t byte = 0; byte < size; byte++)
            to[byte] = to[size + byte] = from[byte];
        to += 2 * size;
        for (size_t byte = 0; byte < grey_size; byte++)
            *to++ = from[byte];
    }
    return rgb;
}

/* The picture is the display window. Where it has no data, it is black and clear. */
static PailImage *fill_display_window(const PailImage *data, const PailImageHeader *header, GError **error)
{
    PailTextureInfo info = data->info;
    info.width = header->full_width;
    info.height = header->full_height;
    PailImage *image = pail_image_new(&info, error);
    if (!image)
        return NULL;
    memset(image->texels, 0, pail_texel_size(&info) * info.width * info.height);
    int64_t left = MAX(header->x, 0), right = MIN(header->x + header->width, info.width);
    int64_t top = MAX(header->y, 0), bottom = MIN(header->y + header->height, info.height);
    if (left < right && top < bottom) {
        PailTexelRegion region = {(int)(left - header->x), (int)(top - header->y), (int)(right - left),
                                  (int)(bottom - top)};
        pail_image_copy(data, region, image, (int)left, (int)top);
    }
    return image;
}

typedef struct {
    PailImageHeader header;
    PailImage *image;
    GError *error;
} PluginRead;

/* Many programs write a gamma of 2.2 for sRGB. */
static const PailColorSpace *space_of_header(const PailImageHeader *header)
{
    const PailColorSpace *profiled =
        header->profile ? pail_color_space_of_profile(header->profile, header->profile_size) : NULL;
    bool has_primaries = header->chromaticities[7] > 0;
    if (profiled || (!has_primaries && header->gamma == 0))
        return profiled;
    PailRgbSpace space = {{PAIL_REC709_PRIMARIES}, header->gamma};
    if (header->gamma == 0 || fabsf(header->gamma - 2.2f) < 0.01f)
        space.gamma = header->channel_size == PAIL_TEXEL_FLOAT ? 1 : PAIL_SRGB_CURVE;
    if (has_primaries)
        memcpy(space.chromaticities, header->chromaticities, sizeof space.chromaticities);
    return pail_color_space_of_rgb(&space);
}

static void *allocate_texels(void *user, const PailImageHeader *header)
{
    PluginRead *read = user;
    PailTextureInfo info = pail_texture_info_plain(header->width, header->height, header->channel_count,
                                                   (PailTexelType)header->channel_size);
    if (header->has_alpha)
        info.alpha = header->associated ? PAIL_ALPHA_ASSOCIATED : PAIL_ALPHA_STRAIGHT;
    info.space = space_of_header(header);
    read->header = *header;
    read->image = pail_image_new(&info, &read->error);
    return read->image ? read->image->texels : NULL;
}

static void note_failure(void *user, const char *cause)
{
    PluginRead *read = user;
    if (!read->error)
        (void)pail_fail(&read->error, "%s", cause);
}

static void replace_image(PailImage **image, PailImage *other)
{
    pail_image_free(*image);
    *image = other;
}

static PailImage *read_through_plugin(const char *path, const char *format, const char *const *plugin_folders,
                                      GError **error)
{
    const PailImagePlugin *plugin =
        pail_module_symbol(plugin_folders, PAIL_IMAGE_PLUGIN_FILE, PAIL_IMAGE_PLUGIN_SYMBOL, error);
    if (!plugin)
        return NULL;
    PluginRead read = {0};
    plugin->read(path, format, &(PailImageSink){allocate_texels, note_failure, &read});
    if (read.error) {
        pail_image_free(read.image);
        g_propagate_error(error, read.error);
        return NULL;
    }
    const PailImageHeader *header = &read.header;
    PailImage *image = read.image;
    if (header->x || header->y || header->width != header->full_width ||
        header->height != header->full_height)
        replace_image(&image, fill_display_window(image, header, error));
    if (image && image->info.channel_count <= 2 && image->info.type != PAIL_TEXEL_FLOAT)
        replace_image(&image, grey_to_rgb(image, error));
    return image ? pail_image_orient(image, header->orientation, error) : NULL;
}

/* ---- Any format */

static bool is_opaque(const PailImage *image)
{
    const PailTextureInfo *info = &image->info;
    size_t size = pail_texel_size(info);
    const uint8_t *alpha = image->texels + (size_t)pail_color_channel_count(info) * info->type;
    for (size_t i = 0; i < (size_t)info->width * info->height; i++, alpha += size) {
        if (info->type == PAIL_TEXEL_UINT8    ? *alpha < UINT8_MAX
            : info->type == PAIL_TEXEL_UINT16 ? *(const uint16_t *)alpha < UINT16_MAX
                                              : *(const float *)alpha != 1)
            return false;
    }
    return true;
}

static PailImage *read_ies(FILE *file, GError **error)
{
    enum { MAP_WIDTH = 360, MAP_HEIGHT = 720 };
    size_t length = pail_file_stamp(fileno(file)).size;
    if (length > PAIL_IES_MAX_BYTES) {
        (void)pail_fail(error, "the IES file is past the limit of %d MB", PAIL_IES_MAX_BYTES >> 20);
        return NULL;
    }
    g_autofree char *text = g_malloc0(length + 1);
    g_autoptr(PailIesProfile) profile =
        read_exactly(file, text, length, error) ? pail_ies_parse(text, length, error) : NULL;
    return profile ? pail_ies_draw_map(profile, MAP_WIDTH, MAP_HEIGHT, error) : NULL;
}

static PailImage *read_any_format(FILE *file, const char *path, const char *const *plugin_folders,
                                  GError **error)
{
    const char *format = pail_image_format(path);
    if (!format) {
        (void)pail_fail(error, "it is not a picture in one of the formats " PAIL_IMAGE_FORMAT_NAMES);
        return NULL;
    }
    if (g_str_equal(format, PAIL_FORMAT_PIXAR_ZFILE))
        return read_pixar_zfile(file, error);
    if (g_str_equal(format, PAIL_FORMAT_AQSIS_ZFILE))
        return read_aqsis_zfile(file, error);
    if (g_str_equal(format, PAIL_FORMAT_IES))
        return read_ies(file, error);
    if (!g_str_equal(format, PAIL_FORMAT_TIFF))
        return read_through_plugin(path, format, plugin_folders, error);
    g_autoptr(PailTiffReader) reader = pail_tiff_reader_open(path, error);
    return reader ? pail_tiff_reader_read_image(reader, error) : NULL;
}

PailImage *pail_image_read(const char *path, const char *const *plugin_folders, GError **error)
{
    /* Opening a pipe would wait for ever. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        (void)pail_fail(error, "there is no such file");
        return NULL;
    }
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (!file) {
        (void)pail_fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    PailFileStamp stamp = pail_file_stamp(fileno(file));
    if (stamp.size == 0) {
        (void)pail_fail(error, "the file is empty");
        return NULL;
    }
    g_autoptr(PailImage) image = read_any_format(file, path, plugin_folders, error);
    if (!image || !pail_file_stamp_check(&stamp, fileno(file), error))
        return NULL;
    if (image->info.alpha != PAIL_ALPHA_NONE && is_opaque(image))
        image->info.alpha = PAIL_ALPHA_NONE;
    return g_steal_pointer(&image);
}

bool pail_image_make_finite(PailImage *image)
{
    if (image->info.type != PAIL_TEXEL_FLOAT || image->info.kind == PAIL_TEXTURE_SHADOW)
        return false;
    float *values = (float *)image->texels;
    size_t count = (size_t)image->info.width * image->info.height * image->info.channel_count;
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= !isfinite(values[i]);
    for (int channel = 0; changed && channel < image->info.channel_count; channel++) {
        float brightest = 0;
        for (size_t i = channel; i < count; i += image->info.channel_count)
            if (isfinite(values[i]) && values[i] > brightest)
                brightest = values[i];
        for (size_t i = channel; i < count; i += image->info.channel_count)
            if (!isfinite(values[i]))
                values[i] = values[i] > 0 ? brightest : 0;
    }
    return changed;
}
