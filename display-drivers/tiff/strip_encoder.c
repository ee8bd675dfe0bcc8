/* libtiff's codecs work only on an open file, so each strip becomes a TIFF of its own, in memory. */
#include "strip_encoder.h"

#include <stdbool.h>
#include <stdio.h>

void pail_strip_format_set_tags(const PailStripFormat *format, TIFF *tiff)
{
    bool deflates = format->compression == COMPRESSION_ADOBE_DEFLATE;
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, format->channel_count);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, format->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format->sample_format);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, format->compression);
    if (deflates)
        TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
    if (format->sample_format != SAMPLEFORMAT_IEEEFP && (deflates || format->compression == COMPRESSION_LZW))
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

/* The file only grows: what libtiff goes back to write is not part of the strip. */

static tmsize_t append(thandle_t file, void *bytes, tmsize_t size)
{
    g_byte_array_append(file, bytes, (guint)size);
    return size;
}

static tmsize_t read_nothing(G_GNUC_UNUSED thandle_t file, G_GNUC_UNUSED void *bytes,
                             G_GNUC_UNUSED tmsize_t size)
{
    return 0;
}

static toff_t file_size(thandle_t file)
{
    return ((const GByteArray *)file)->len;
}

static toff_t seek(thandle_t file, toff_t offset, int whence)
{
    return whence == SEEK_SET ? offset : file_size(file) + offset;
}

static int leave_open(G_GNUC_UNUSED thandle_t file)
{
    return 0;
}

GBytes *pail_strip_encode(const PailStripFormat *format, unsigned char *pixels, int row_count)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    TIFF *tiff =
        TIFFClientOpen("strip", "w", file, read_nothing, append, seek, leave_open, file_size, NULL, NULL);
    if (!tiff)
        return NULL;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, format->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, row_count);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, row_count);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    pail_strip_format_set_tags(format, tiff);
    guint start = file->len;
    bool encoded = TIFFWriteEncodedStrip(tiff, 0, pixels, TIFFStripSize(tiff)) >= 0;
    GBytes *strip = encoded ? g_bytes_new(file->data + start, file->len - start) : NULL;
    TIFFClose(tiff);
    return strip;
}
