/* The OpenEXR display driver: ZIP-compressed scanlines, with the crop as the data window. */
#include <errno.h>
#include <glib.h>
#include <openexr.h>
#include <pail/display.h>
#include <stdio.h>
#include <string.h>

#include "common.h"

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "OpenEXR in full or half floats",
    .flags = PAIL_DISPLAY_WRITES_FILE | PAIL_DISPLAY_LINEAR,
};

typedef struct {
    FILE *stream;
    exr_context_t file;
    exr_encode_pipeline_t encoder;
    bool has_encoder;
    int top, height; /* of the data window */
    int rows_per_chunk;
    GPtrArray *channel_names; /* in the order that they arrive */
    size_t row_size;
    unsigned char *chunk;
} Image;

static void on_error(G_GNUC_UNUSED exr_const_context_t file, G_GNUC_UNUSED int code, const char *message)
{
    DspyError("exr", "%s", errno ? g_strerror(errno) : message);
}

/* With its own writer, OpenEXR removes the file after a failure, even if it is a device. */
static int64_t write_bytes(exr_const_context_t file, void *stream, const void *bytes, uint64_t size,
                           uint64_t offset, exr_stream_error_func_ptr_t report)
{
    if (fseeko(stream, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, stream) == size)
        return (int64_t)size;
    report(file, EXR_ERR_WRITE_IO, "cannot write");
    return -1;
}

/* Readers take a chunk that is as long as its pixels for uncompressed. OpenEXR 3.1 stores the pixels only if
 * compression makes them longer. */
static exr_result_t store_if_no_shorter(exr_encode_pipeline_t *encoder)
{
    if (encoder->compressed_bytes == encoder->packed_bytes)
        memmove(encoder->compressed_buffer, encoder->packed_buffer, encoder->packed_bytes);
    return EXR_ERR_SUCCESS;
}

/* OpenEXR spells "r" as "R", and "N.x" as "N.X". */
static char *spell_channel(const char *name)
{
    char *spelt = g_strdup(name);
    size_t length = strlen(name);
    if (length == 1 ? strchr("rgbaz", name[0]) != NULL : length > 2 && name[length - 2] == '.')
        spelt[length - 1] = g_ascii_toupper(name[length - 1]);
    return spelt;
}

static exr_result_t describe_windows(Image *image, int width, PailDriverParameters parameters)
{
    const PailDriverPlacement placement = pail_driver_placement(width, image->height, parameters);
    const int *origin = placement.origin, *full_size = placement.full_size;
    image->top = origin[1];

    exr_attr_box2i_t display = {.max = {.x = full_size[0] - 1, .y = full_size[1] - 1}};
    exr_attr_box2i_t data = {.min = {.x = origin[0], .y = origin[1]},
                             .max = {.x = origin[0] + width - 1, .y = origin[1] + image->height - 1}};
    exr_attr_v2f_t center = {.x = 0, .y = 0};
    return exr_initialize_required_attr(image->file, 0, &display, &data, placement.pixel_aspect, &center, 1,
                                        EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP);
}

static exr_result_t describe_camera(const Image *image, const char *key, const char *attribute,
                                    PailDriverParameters parameters)
{
    float values[16];
    if (DspyFindMatrixInParamList(key, values, parameters.count, parameters.items) != PkDspyErrorNone)
        return EXR_ERR_SUCCESS;
    exr_attr_m44f_t matrix;
    memcpy(&matrix, values, sizeof matrix);
    return exr_attr_set_m44f(image->file, 0, attribute, &matrix);
}

/* A string parameter "exrheader_NAME" becomes the attribute NAME. */
static exr_result_t describe_extras(const Image *image, PailDriverParameters parameters)
{
    static const char prefix[] = "exrheader_";
    exr_result_t result = EXR_ERR_SUCCESS;
    for (int i = 0; i < parameters.count && !result; i++) {
        const UserParameter *given = &parameters.items[i];
        if (given->vtype == 's' && given->vcount > 0 && g_str_has_prefix(given->name, prefix))
            result =
                exr_attr_set_string(image->file, 0, given->name + strlen(prefix), *(char **)given->value);
    }
    return result;
}

/* Depths and positions would lose too much as halves, and Cryptomatte's hashes everything. */
static bool needs_full_floats(const char *channel)
{
    return g_str_equal(channel, "Z") || g_str_has_prefix(channel, "position.") ||
           g_str_has_prefix(channel, "Crypto");
}

static exr_result_t describe_channels(const Image *image, PailDriverParameters parameters)
{
    char *pixel_type = "float";
    DspyFindStringInParamList("exrpixeltype", &pixel_type, parameters.count, parameters.items);
    exr_result_t result = EXR_ERR_SUCCESS;
    for (guint i = 0; i < image->channel_names->len && !result; i++) {
        const char *name = image->channel_names->pdata[i];
        bool half = g_str_equal(pixel_type, "half") && !needs_full_floats(name);
        result = exr_add_channel(image->file, 0, name, half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    return result;
}

static bool start_file(Image *image, const char *path, int width, PailDriverParameters parameters)
{
    image->stream = fopen(path, "we");
    if (!image->stream) {
        pail_driver_report_errno("exr");
        return false;
    }
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = image->stream;
    settings.write_fn = write_bytes;
    settings.error_handler_fn = on_error;
    settings.zip_level = 1;
    int part = 0;
    errno = 0;
    return !exr_start_write(&image->file, path, EXR_WRITE_FILE_DIRECTLY, &settings) &&
           !exr_set_longname_support(image->file, true) &&
           !exr_add_part(image->file, NULL, EXR_STORAGE_SCANLINE, &part) &&
           !describe_windows(image, width, parameters) && !describe_channels(image, parameters) &&
           !exr_attr_set_string(image->file, 0, "software", "Pail " PAIL_VERSION) &&
           !describe_extras(image, parameters) &&
           !describe_camera(image, "Nl", "worldToCamera", parameters) && !exr_write_header(image->file) &&
           !exr_get_scanlines_per_chunk(image->file, 0, &image->rows_per_chunk);
}

PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    g_autofree Image *image = handle;
    if (image->has_encoder)
        exr_encoding_destroy(image->file, &image->encoder);
    errno = 0;
    exr_result_t result = exr_finish(&image->file);
    if (image->stream && fclose(image->stream) != 0) {
        pail_driver_report_errno("exr");
        result = EXR_ERR_WRITE_IO;
    }
    g_ptr_array_unref(image->channel_names);
    g_free(image->chunk);
    return result ? PkDspyErrorNoResource : PkDspyErrorNone;
}

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, G_GNUC_UNUSED const char *driver_name,
                          const char *file_name, int width, int height, int parameter_count,
                          const UserParameter *parameters, int format_count, PtDspyDevFormat *format,
                          PtFlagStuff *flags)
{
    Image *image = g_new0(Image, 1);
    image->height = height;
    image->row_size = sizeof(float) * width * format_count;
    image->channel_names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < format_count; i++) {
        format[i].type = PkDspyFloat32;
        g_ptr_array_add(image->channel_names, spell_channel(format[i].name));
    }
    if (!start_file(image, file_name, width, (PailDriverParameters){parameter_count, parameters})) {
        DspyImageClose(image);
        return PkDspyErrorNoResource;
    }
    image->chunk = g_malloc_n(image->rows_per_chunk, image->row_size);
    flags->flags |= PkDspyFlagsWantsScanLineOrder;
    *handle = image;
    return PkDspyErrorNone;
}

static bool write_chunk(Image *image, int first_row)
{
    exr_encode_pipeline_t *encoder = &image->encoder;
    exr_chunk_info_t chunk;
    errno = 0;
    if (exr_write_scanline_chunk_info(image->file, 0, image->top + first_row, &chunk) ||
        (image->has_encoder ? exr_encoding_update : exr_encoding_initialize)(image->file, 0, &chunk, encoder))
        return false;
    image->has_encoder = true;

    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        guint index = 0;
        g_ptr_array_find_with_equal_func(image->channel_names, channel->channel_name, g_str_equal, &index);
        channel->encode_from_ptr = image->chunk + index * sizeof(float);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = (int32_t)(image->channel_names->len * sizeof(float));
        channel->user_line_stride = (int32_t)image->row_size;
    }
    if (exr_encoding_choose_default_routines(image->file, 0, encoder))
        return false;
    encoder->yield_until_ready_fn = store_if_no_shorter; /* runs between compressing and writing */
    return !exr_encoding_run(image->file, 0, encoder);
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    Image *image = handle;
    if ((size_t)(x_end - x_min) * entry_size != image->row_size)
        return PkDspyErrorBadParams;
    for (int y = y_min; y < y_end; y++, data += image->row_size) {
        int row = y % image->rows_per_chunk;
        memcpy(image->chunk + row * image->row_size, data, image->row_size);
        if ((row + 1 == image->rows_per_chunk || y + 1 == image->height) && !write_chunk(image, y - row))
            return PkDspyErrorNoResource;
    }
    return PkDspyErrorNone;
}
