/* Compresses the strips of a TIFF apart from its file, so that any number of threads can do so at once. */
#pragma once

#include <glib.h>
#include <tiffio.h>

/* The values are those of TIFF's tags. */
typedef struct {
    int width, channel_count;
    int bits, sample_format, compression;
} PailStripFormat;

/* Sets the tags that say how to decode the strips. */
void pail_strip_format_set_tags(const PailStripFormat *format, TIFF *tiff);

/* The bytes for TIFFWriteRawStrip(), or NULL without the memory. It may change `pixels`. */
GBytes *pail_strip_encode(const PailStripFormat *format, unsigned char *pixels, int row_count);
