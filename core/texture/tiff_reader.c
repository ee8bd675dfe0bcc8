/* Strips and tiles are both "chunks" here. Grey and RGB numbers are read as they are stored; libtiff turns
 * all else (palettes, YCbCr, CMYK, fewer than eight bits) into 8-bit RGBA.
 *
 * A libtiff handle serves one thread at a time. So each read borrows a decoder, which has a handle of its
 * own, and all of a file's decoders share one descriptor. */
#include "texture/tiff_reader.h"

#include "base/assert.h"
#include "base/half.h"
#include "texture/file_stamp.h"
#include "texture/tiff_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* How one directory stores its picture. */
typedef struct {
    uint32_t width, height, chunk_width, chunk_height;
    uint16_t channel_count, bits, format, photometric, orientation;
    bool tiled, planar;
    PailAlpha alpha;
} Layout;

typedef struct {
    PailTiffFile file;
    int descriptor;
    uint64_t position;
    int level; /* the open directory, or -1 */
    uint8_t *chunk;
    int64_t chunk_number; /* of what `chunk` holds, or -1 */
} Decoder;

struct PailTiffReader {
    char *path;
    int descriptor; /* or -1, and then each decoder opens the file */
    PailFileStamp stamp;
    PailTextureInfo info;
    Layout layouts[PAIL_TEXTURE_MAX_LEVELS];
    uint64_t directories[PAIL_TEXTURE_MAX_LEVELS];
    GAsyncQueue *idle_decoders;
};

/* ---- Tags */

static Layout read_layout(TIFF *tiff)
{
    Layout layout = {.photometric = PHOTOMETRIC_MINISBLACK, .tiled = TIFFIsTiled(tiff)};
    uint16_t arrangement = 0, extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &layout.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout.channel_count);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &layout.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &layout.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &arrangement);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    layout.planar = arrangement == PLANARCONFIG_SEPARATE && layout.channel_count > 1;
    /* Many writers leave their alpha unspecified. */
    if (extra_count > 0 || layout.channel_count == (layout.photometric == PHOTOMETRIC_RGB ? 4 : 2))
        layout.alpha = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA ? PAIL_ALPHA_ASSOCIATED
                                                                              : PAIL_ALPHA_STRAIGHT;
    if (layout.tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout.chunk_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout.chunk_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout.chunk_height);
        layout.chunk_width = layout.width;
        layout.chunk_height = MIN(layout.chunk_height, layout.height);
    }
    return layout;
}

static bool is_direct(const Layout *layout)
{
    if (layout->photometric != PHOTOMETRIC_MINISBLACK && layout->photometric != PHOTOMETRIC_RGB)
        return false;
    if (layout->format == SAMPLEFORMAT_IEEEFP)
        return layout->bits == 16 || layout->bits == 32 || layout->bits == 64;
    return layout->bits == 8 || layout->bits == 16 || layout->bits == 32;
}

static PailTexelType type_of(const Layout *layout)
{
    if (layout->format == SAMPLEFORMAT_IEEEFP || layout->format == SAMPLEFORMAT_INT || layout->bits > 16)
        return PAIL_TEXEL_FLOAT;
    return layout->bits == 16 ? PAIL_TEXEL_UINT16 : PAIL_TEXEL_UINT8;
}

static bool needs_no_conversion(const Layout *layout)
{
    return type_of(layout) != PAIL_TEXEL_FLOAT ||
           (layout->format == SAMPLEFORMAT_IEEEFP && layout->bits == 32);
}

static bool same_texels(const Layout *a, const Layout *b)
{
    return a->channel_count == b->channel_count && a->bits == b->bits && a->format == b->format &&
           a->photometric == b->photometric && a->planar == b->planar && a->tiled == b->tiled;
}

static bool read_matrix(TIFF *tiff, uint32_t tag, PailMatrix *matrix)
{
    const float *elements = NULL;
    if (!TIFFGetField(tiff, tag, &elements))
        return false;
    memcpy(matrix, elements, sizeof *matrix);
    return true;
}

static void read_texture_tags(TIFF *tiff, PailTextureInfo *info)
{
    const char *text = NULL;
    bool has_view = read_matrix(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOCAMERA, &info->world_to_camera);
    has_view &= read_matrix(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOSCREEN, &info->world_to_screen);
    bool holds_depth = has_view && info->channel_count == 1 && info->type == PAIL_TEXEL_FLOAT;
    info->kind = holds_depth ? PAIL_TEXTURE_SHADOW : PAIL_TEXTURE_PLAIN;
    if (TIFFGetField(tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, &text))
        for (int kind = PAIL_TEXTURE_PLAIN; kind < PAIL_TEXTURE_SHADOW; kind++)
            if (g_ascii_strcasecmp(text, PAIL_TIFF_FORMAT_NAMES[kind]) == 0)
                info->kind = (PailTextureKind)kind;
    if (TIFFGetField(tiff, TIFFTAG_PIXAR_WRAPMODES, &text)) {
        g_auto(GStrv) words = g_strsplit_set(text, " ,", 2);
        for (int axis = 0; axis < 2 && words[0]; axis++)
            pail_wrap_parse(g_strstrip(words[words[axis] ? axis : 0]), &info->wrap[axis]);
    }
    float scale = 0;
    if (TIFFGetField(tiff, TIFFTAG_PIXAR_FOVCOT, &scale) && scale > 0 && isfinite(scale))
        info->face_scale = scale;
}

/* Version 1 of Pail's textures calls every alpha associated, whatever its source was, and was read as
 * straight. Later ones say so in their description, and mean what their tags say. */
static void read_pail_tags(TIFF *tiff, PailTextureInfo *info)
{
    const char *text = NULL;
    if (!TIFFGetField(tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, &text) ||
        !TIFFGetField(tiff, TIFFTAG_SOFTWARE, &text) || !g_str_has_prefix(text, "Pail "))
        return;
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) ||
        !g_str_has_prefix(text, PAIL_TIFF_VERSION_2)) {
        info->alpha = MIN(info->alpha, PAIL_ALPHA_STRAIGHT);
        return;
    }
    uint16_t extra_count = 0, *extras = NULL;
    if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) && extra_count > 0 &&
        extras[0] == EXTRASAMPLE_UNSPECIFIED)
        info->alpha = PAIL_ALPHA_NONE;
    info->decoded = g_str_has_suffix(text, PAIL_TIFF_DECODED);
}

static const PailColorSpace *read_profile(TIFF *tiff)
{
    uint32_t size = 0;
    const void *profile = NULL;
    return TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile)
               ? pail_color_space_of_profile(profile, size)
               : NULL;
}

/* ---- Decoders */

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t size)
{
    Decoder *decoder = handle;
    tmsize_t done = 0;
    for (ssize_t count; done < size; done += count, decoder->position += count)
        if ((count = pread(decoder->descriptor, (char *)to + done, size - done, (off_t)decoder->position)) <=
            0)
            break;
    return done;
}

static tmsize_t write_nothing(G_GNUC_UNUSED thandle_t handle, G_GNUC_UNUSED void *from,
                              G_GNUC_UNUSED tmsize_t size)
{
    return -1;
}

static toff_t file_size(thandle_t handle)
{
    return pail_file_stamp(((const Decoder *)handle)->descriptor).size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    Decoder *decoder = handle;
    decoder->position = offset + (whence == SEEK_CUR   ? decoder->position
                                  : whence == SEEK_END ? file_size(handle)
                                                       : 0);
    return decoder->position;
}

static int leave_open(G_GNUC_UNUSED thandle_t handle)
{
    return 0;
}

static void decoder_free(void *data)
{
    Decoder *decoder = data;
    g_clear_pointer(&decoder->file.tiff, TIFFClose);
    g_free(decoder->chunk);
    g_free(decoder);
}

/* "m": a mapped file that someone truncates would end the process. "O": read tile offsets on demand. */
static Decoder *decoder_new(const PailTiffReader *reader, int descriptor, GError **error)
{
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){.descriptor = descriptor, .chunk_number = -1};
    TIFFOpenOptions *options = pail_tiff_file_options(&decoder->file);
    decoder->file.tiff = TIFFClientOpenExt(reader->path, "rmO", decoder, read_bytes, write_nothing, seek,
                                           leave_open, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (decoder->file.tiff)
        return decoder;
    pail_tiff_file_fail(&decoder->file, error);
    decoder_free(decoder);
    return NULL;
}

/* Without O_NONBLOCK, a pipe that has taken the file's place would wait for ever. */
static int open_file(const PailTiffReader *reader, GError **error)
{
    int descriptor = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        (void)pail_fail(error, "%s", g_strerror(errno));
    return descriptor;
}

static bool enter_level(const PailTiffReader *reader, Decoder *decoder, int level, GError **error)
{
    decoder->file.message[0] = '\0';
    if (decoder->level == level)
        return true;
    g_clear_pointer(&decoder->chunk, g_free);
    decoder->chunk_number = -1;
    decoder->level = -1;
    if (!TIFFSetSubDirectory(decoder->file.tiff, reader->directories[level]))
        return pail_tiff_file_fail(&decoder->file, error);
    decoder->level = level;
    decoder->file.message[0] = '\0';
    return true;
}

/* ---- Opening */

PailTiffReader *pail_tiff_reader_open(const char *path, GError **error)
{
    g_autoptr(PailTiffReader) reader = g_new0(PailTiffReader, 1);
    reader->path = g_strdup(path);
    reader->idle_decoders = g_async_queue_new_full(decoder_free);
    reader->descriptor = open_file(reader, error);
    if (reader->descriptor < 0)
        return NULL;
    reader->stamp = pail_file_stamp(reader->descriptor);
    Decoder *decoder = decoder_new(reader, reader->descriptor, error);
    if (!decoder)
        return NULL;
    g_async_queue_push(reader->idle_decoders, decoder);
    TIFF *tiff = decoder->file.tiff;
    Layout layout = reader->layouts[0] = read_layout(tiff);
    reader->directories[0] = TIFFCurrentDirOffset(tiff);
    if (!pail_texture_size_check(layout.width, layout.height, layout.channel_count, error))
        return NULL;
    reader->info = pail_texture_info_plain((int)layout.width, (int)layout.height, layout.channel_count,
                                           type_of(&layout));
    if (!is_direct(&layout)) {
        reader->info.channel_count = layout.alpha == PAIL_ALPHA_NONE ? 3 : 4;
        reader->info.type = PAIL_TEXEL_UINT8;
    }
    if (reader->info.channel_count > pail_color_channel_count(&reader->info))
        reader->info.alpha = layout.alpha;
    reader->info.space = read_profile(tiff);
    read_texture_tags(tiff, &reader->info);
    read_pail_tags(tiff, &reader->info);
    return g_steal_pointer(&reader);
}

void pail_tiff_reader_close_file(PailTiffReader *reader)
{
    for (Decoder *decoder; (decoder = g_async_queue_try_pop(reader->idle_decoders));)
        decoder_free(decoder);
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    reader->descriptor = -1;
}

void pail_tiff_reader_free(PailTiffReader *reader)
{
    if (!reader)
        return;
    pail_tiff_reader_close_file(reader);
    g_async_queue_unref(reader->idle_decoders);
    g_free(reader->path);
    g_free(reader);
}

const PailTextureInfo *pail_tiff_reader_info(const PailTiffReader *reader)
{
    return &reader->info;
}

/* Writers round odd sides either way, and a cube's three faces each on their own. */
static bool is_about_half(uint32_t side, uint32_t whole)
{
    return side >= 1 && side <= whole && llabs(2 * (int64_t)side - whole) <= 3;
}

int pail_tiff_reader_find_levels(PailTiffReader *reader, int sizes[PAIL_TEXTURE_MAX_LEVELS][2],
                                 GError **error)
{
    const Layout *first = &reader->layouts[0];
    if (!first->tiled || !is_direct(first) || first->orientation != ORIENTATION_TOPLEFT)
        return 0;
    Decoder *decoder = g_async_queue_try_pop(reader->idle_decoders);
    pail_assert(decoder && decoder->level == 0);
    TIFF *tiff = decoder->file.tiff;
    int count = 0;
    bool damaged = false;
    do {
        Layout layout = read_layout(tiff);
        if (count > 0 && !(same_texels(&layout, first) && is_about_half(layout.width, sizes[count - 1][0]) &&
                           is_about_half(layout.height, sizes[count - 1][1])))
            break;
        reader->layouts[count] = layout;
        reader->directories[count] = TIFFCurrentDirOffset(tiff);
        sizes[count][0] = (int)layout.width;
        sizes[count][1] = (int)layout.height;
        if (++count == PAIL_TEXTURE_MAX_LEVELS || TIFFLastDirectory(tiff))
            break;
        damaged = !TIFFReadDirectory(tiff);
    } while (!damaged);
    if (damaged)
        pail_tiff_file_fail(&decoder->file, error);
    decoder->level = -1;
    g_async_queue_push(reader->idle_decoders, decoder);
    return damaged ? -1 : count > 1 || reader->info.kind == PAIL_TEXTURE_SHADOW ? count : 0;
}

/* ---- Regions */

static size_t stored_texel_size(const Layout *layout)
{
    return (size_t)(layout->planar ? 1 : layout->channel_count) * (layout->bits / 8);
}

static bool decode_chunk(Decoder *decoder, uint32_t number, uint8_t *to, size_t size, GError **error)
{
    TIFF *tiff = decoder->file.tiff;
    tmsize_t decoded =
        (TIFFIsTiled(tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number, to, (tmsize_t)size);
    return (decoded == (tmsize_t)size && !decoder->file.message[0]) ||
           pail_tiff_file_fail(&decoder->file, error);
}

static bool load_chunk(Decoder *decoder, const Layout *layout, uint32_t x, uint32_t y, uint16_t channel,
                       GError **error)
{
    TIFF *tiff = decoder->file.tiff;
    uint32_t number =
        layout->tiled ? TIFFComputeTile(tiff, x, y, 0, channel) : TIFFComputeStrip(tiff, y, channel);
    if (decoder->chunk_number == number)
        return true;
    size_t row_size = layout->chunk_width * stored_texel_size(layout);
    if (row_size > PAIL_IMAGE_MAX_BYTES / layout->chunk_height)
        return pail_fail(error, "one tile of it passes the limit of %zu MB", PAIL_IMAGE_MAX_BYTES >> 20);
    if (!decoder->chunk && !(decoder->chunk = g_try_malloc(row_size * layout->chunk_height)))
        return pail_fail(error, "there is no memory to decode it");
    size_t rows = layout->tiled ? layout->chunk_height : MIN(layout->chunk_height, layout->height - y);
    bool decoded = decode_chunk(decoder, number, decoder->chunk, row_size * rows, error);
    decoder->chunk_number = decoded ? (int64_t)number : -1;
    return decoded;
}

static float half_to_float(uint16_t half)
{
    if (pail_half_is_finite(half))
        return pail_half_to_float(half);
    return half & 0x3ff ? NAN : half & 0x8000 ? -INFINITY : INFINITY;
}

static float stored_to_float(const Layout *layout, const void *value)
{
    if (layout->format == SAMPLEFORMAT_IEEEFP)
        return layout->bits == 16   ? half_to_float(*(const uint16_t *)value)
               : layout->bits == 32 ? *(const float *)value
                                    : (float)*(const double *)value;
    if (layout->format == SAMPLEFORMAT_INT)
        return layout->bits == 8    ? *(const int8_t *)value / (float)INT8_MAX
               : layout->bits == 16 ? *(const int16_t *)value / (float)INT16_MAX
                                    : (float)*(const int32_t *)value / (float)INT32_MAX;
    return (float)*(const uint32_t *)value / (float)UINT32_MAX;
}

/* Copies `count` texels' worth of a chunk's row, which for a planar file is one channel of each. */
static void convert_row(const Layout *layout, const uint8_t *from, size_t count, uint8_t *to)
{
    size_t stored_size = layout->bits / 8;
    size_t size = type_of(layout);
    bool unchanged = needs_no_conversion(layout);
    size_t value_count = layout->planar ? count : count * layout->channel_count;
    if (unchanged && !layout->planar) {
        memcpy(to, from, value_count * size);
        return;
    }
    size_t step = layout->planar ? size * layout->channel_count : size;
    for (size_t i = 0; i < value_count; i++, from += stored_size, to += step) {
        if (unchanged)
            memcpy(to, from, size);
        else
            *(float *)to = stored_to_float(layout, from);
    }
}

static bool decode_region(Decoder *decoder, const Layout *layout, PailTexelRegion region, PailImage *to,
                          GError **error)
{
    pail_assert(to->info.channel_count == layout->channel_count && to->info.type == type_of(layout));
    if (layout->chunk_width == 0 || layout->chunk_height == 0)
        return pail_tiff_file_fail(&decoder->file, error);
    size_t width = layout->chunk_width, height = layout->chunk_height,
           stored_size = stored_texel_size(layout);
    size_t left = region.x, top = region.y, right = left + region.width, bottom = top + region.height;
    for (int channel = 0; channel < (layout->planar ? layout->channel_count : 1); channel++) {
        for (size_t y = top - top % height; y < bottom; y += height) {
            for (size_t x = left - left % width; x < right; x += width) {
                if (!load_chunk(decoder, layout, x, y, channel, error))
                    return false;
                size_t first = MAX(x, left);
                for (size_t row = MAX(y, top); row < MIN(y + height, bottom); row++)
                    convert_row(layout, decoder->chunk + ((row - y) * width + first - x) * stored_size,
                                MIN(x + width, right) - first,
                                pail_image_texel(to, (int)(first - left), (int)(row - top)) +
                                    channel * to->info.type);
            }
        }
    }
    return true;
}

bool pail_tiff_reader_read_region(PailTiffReader *reader, int level, PailTexelRegion region, PailImage *to,
                                  GError **error)
{
    bool keeps_open = reader->descriptor >= 0;
    int descriptor = keeps_open ? reader->descriptor : open_file(reader, error);
    if (descriptor < 0)
        return false;
    g_autoptr(GError) cause = NULL;
    Decoder *decoder = g_async_queue_try_pop(reader->idle_decoders);
    decoder = decoder ? decoder : decoder_new(reader, descriptor, &cause);
    bool decoded = decoder && enter_level(reader, decoder, level, &cause) &&
                   decode_region(decoder, &reader->layouts[level], region, to, &cause);
    /* A change explains any other failure. */
    bool unchanged = pail_file_stamp_check(&reader->stamp, descriptor, error);
    if (unchanged && !decoded)
        g_propagate_error(error, g_steal_pointer(&cause));
    if (decoder && keeps_open)
        g_async_queue_push_front(reader->idle_decoders, decoder);
    else if (decoder)
        decoder_free(decoder);
    if (!keeps_open)
        close(descriptor);
    return unchanged && decoded;
}

/* ---- Whole pictures */

/* Plain strips are decoded in place. Many writers make one strip of the whole picture. */
static PailImage *decode_samples(Decoder *decoder, const Layout *layout, PailTextureInfo info, GError **error)
{
    info.channel_count = layout->channel_count;
    info.type = type_of(layout);
    g_autoptr(PailImage) image = pail_image_new(&info, error);
    if (!image)
        return NULL;
    if (layout->tiled || layout->planar || !needs_no_conversion(layout) || layout->chunk_height == 0) {
        PailTexelRegion all = {0, 0, info.width, info.height};
        return decode_region(decoder, layout, all, image, error) ? g_steal_pointer(&image) : NULL;
    }
    size_t pitch = layout->width * pail_texel_size(&info);
    for (uint32_t y = 0, strip = 0; y < layout->height; y += layout->chunk_height, strip++)
        if (!decode_chunk(decoder, strip, image->texels + y * pitch,
                          pitch * MIN(layout->chunk_height, layout->height - y), error))
            return NULL;
    return g_steal_pointer(&image);
}

/* libtiff's conversion drops the alpha beside a palette, inks or inverted grey. */
static bool decode_alpha(Decoder *decoder, const Layout *layout, PailImage *image, GError **error)
{
    int channel =
        layout->photometric == PHOTOMETRIC_SEPARATED                                                  ? 4
        : layout->photometric == PHOTOMETRIC_PALETTE || layout->photometric == PHOTOMETRIC_MINISWHITE ? 1
                                                                                                      : 3;
    if ((layout->bits != 8 && layout->bits != 16) || layout->format != SAMPLEFORMAT_UINT ||
        channel >= layout->channel_count)
        return pail_fail(error, "an alpha of %d bits is not read in this kind of TIFF", layout->bits);
    g_autoptr(PailImage) samples = decode_samples(decoder, layout, image->info, error);
    for (size_t i = 0; samples && i < (size_t)layout->width * layout->height; i++) {
        size_t index = i * layout->channel_count + channel;
        image->texels[4 * i + 3] =
            layout->bits == 8 ? samples->texels[index] : ((const uint16_t *)samples->texels)[index] >> 8;
    }
    return samples != NULL;
}

/* Asked for the file's own orientation, libtiff leaves the rows as they are stored. */
static PailImage *decode_as_rgb(Decoder *decoder, const Layout *layout, const PailTextureInfo *info,
                                GError **error)
{
    PailTextureInfo rgba = *info;
    rgba.channel_count = 4;
    g_autoptr(PailImage) image = pail_image_new(&rgba, error);
    if (!image)
        return NULL;
    uint32_t *packed = (uint32_t *)image->texels;
    if (!TIFFReadRGBAImageOriented(decoder->file.tiff, info->width, info->height, packed, layout->orientation,
                                   1) ||
        decoder->file.message[0]) {
        pail_tiff_file_fail(&decoder->file, error);
        return NULL;
    }
    image->info = *info;
    uint8_t *to = image->texels;
    for (size_t i = 0; i < (size_t)info->width * info->height; i++) {
        uint32_t texel = packed[i];
        for (int channel = 0; channel < info->channel_count; channel++)
            *to++ = (uint8_t)(texel >> 8 * channel);
    }
    return info->channel_count == 3 || decode_alpha(decoder, layout, image, error) ? g_steal_pointer(&image)
                                                                                   : NULL;
}

PailImage *pail_tiff_reader_read_image(PailTiffReader *reader, GError **error)
{
    const Layout *layout = &reader->layouts[0];
    Decoder *decoder = g_async_queue_try_pop(reader->idle_decoders);
    pail_assert(decoder);
    PailImage *image = !enter_level(reader, decoder, 0, error) ? NULL
                       : is_direct(layout) ? decode_samples(decoder, layout, reader->info, error)
                                           : decode_as_rgb(decoder, layout, &reader->info, error);
    g_async_queue_push(reader->idle_decoders, decoder);
    return image ? pail_image_orient(image, layout->orientation, error) : NULL;
}
