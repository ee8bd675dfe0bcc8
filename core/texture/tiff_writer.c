/* One directory for each level, with the tags that other RenderMan renderers read. */
#include "texture/tiff_writer.h"

#include "texture/tiff_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TILE_SIDE = 64, BUFFER_SIZE = 512 << 10 };

/* ---- libtiff writes a tile at a time, which costs the kernel three times as much as large writes do. It
 * also seeks to the end before each, which must not empty the buffer. */

typedef struct {
    FILE *stream;
    toff_t position, size;
} BufferedFile;

static toff_t seek_file(thandle_t handle, toff_t offset, int whence)
{
    BufferedFile *file = handle;
    offset += whence == SEEK_END ? file->size : whence == SEEK_CUR ? file->position : 0;
    if (offset != file->position && fseeko(file->stream, (off_t)offset, SEEK_SET) != 0)
        return (toff_t)-1;
    return file->position = offset;
}

static tmsize_t write_file(thandle_t handle, void *bytes, tmsize_t size)
{
    BufferedFile *file = handle;
    size_t written = fwrite(bytes, 1, size, file->stream);
    file->position += written;
    file->size = MAX(file->size, file->position);
    return (tmsize_t)written;
}

static tmsize_t read_file(thandle_t handle, void *bytes, tmsize_t size)
{
    BufferedFile *file = handle;
    tmsize_t count =
        fflush(file->stream) == 0 ? pread(fileno(file->stream), bytes, size, (off_t)file->position) : -1;
    return count >= 0 && seek_file(file, count, SEEK_CUR) != (toff_t)-1 ? count : -1;
}

static toff_t file_size(thandle_t handle)
{
    return ((const BufferedFile *)handle)->size;
}

static int leave_open(G_GNUC_UNUSED thandle_t handle)
{
    return 0;
}

/* ---- The texture */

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

struct PailTextureWriter {
    const char *path;
    bool compress;
    PailTextureInfo first; /* level */
    BufferedFile buffered;
    PailTiffFile file;
    GError *error;
    char buffer[BUFFER_SIZE];
};

PailTextureWriter *pail_texture_writer_new(const char *path, bool compress)
{
    PailTextureWriter *writer = g_new(PailTextureWriter, 1);
    writer->path = path;
    writer->compress = compress;
    writer->buffered = (BufferedFile){0};
    writer->file.tiff = NULL;
    writer->error = NULL;
    return writer;
}

static bool open_file(PailTextureWriter *writer)
{
    if (!(writer->buffered.stream = fopen(writer->path, "w+e")))
        return false;
    setvbuf(writer->buffered.stream, writer->buffer, _IOFBF, BUFFER_SIZE);
    TIFFOpenOptions *options = pail_tiff_file_options(&writer->file);
    errno = 0;
    writer->file.tiff = TIFFClientOpenExt(writer->path, "w", &writer->buffered, read_file, write_file,
                                          seek_file, leave_open, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return writer->file.tiff != NULL;
}

static bool write_level(PailTextureWriter *writer, const PailImage *level)
{
    if (!writer->file.tiff) {
        writer->first = level->info;
        if (!open_file(writer))
            return false;
    }
    set_layout_tags(writer->file.tiff, &level->info, writer->compress);
    set_texture_tags(writer->file.tiff, &writer->first);
    errno = 0;
    return write_tiles(writer->file.tiff, level);
}

/* libtiff says only "write error" of a full disk. */
void pail_texture_writer_add(PailTextureWriter *writer, const PailImage *level)
{
    if (!writer->error && !write_level(writer, level))
        (void)pail_fail(&writer->error, "%s", errno ? g_strerror(errno) : writer->file.message);
}

bool pail_texture_writer_finish(PailTextureWriter *writer, GError **error)
{
    g_clear_pointer(&writer->file.tiff, TIFFClose);
    if (writer->buffered.stream && fclose(writer->buffered.stream) != 0 && !writer->error)
        (void)pail_fail(&writer->error, "%s", g_strerror(errno));
    bool written = !writer->error;
    if (!written)
        g_propagate_error(error, writer->error);
    g_free(writer);
    return written;
}

bool pail_texture_write(const char *path, PailImage *const *levels, int level_count, bool compress,
                        GError **error)
{
    PailTextureWriter *writer = pail_texture_writer_new(path, compress);
    for (int level = 0; level < level_count; level++)
        pail_texture_writer_add(writer, levels[level]);
    return pail_texture_writer_finish(writer, error);
}
