/* Reads TIFF files of any common layout, whole or in parts. Any number of threads may read regions at once;
 * every other call needs the reader to itself. */
#pragma once

#include "texture/image.h"

typedef struct PailTiffReader PailTiffReader;

PailTiffReader *pail_tiff_reader_open(const char *path, GError **error);
void pail_tiff_reader_free(PailTiffReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailTiffReader, pail_tiff_reader_free)

const PailTextureInfo *pail_tiff_reader_info(const PailTiffReader *reader);

/* The widths and heights of the levels that can be read in parts, and how many there are. None unless the
 * file is tiled and upright, and is a mip-map or a shadow map; -1 on an error. Call it once, first. */
int pail_tiff_reader_find_levels(PailTiffReader *reader, int sizes[PAIL_TEXTURE_MAX_LEVELS][2],
                                 GError **error);

/* Reads part of one of those levels into the top left corner of `to`. It fails if the file has changed since
 * it was opened, so two versions never mix. */
bool pail_tiff_reader_read_region(PailTiffReader *reader, int level, PailTexelRegion region, PailImage *to,
                                  GError **error);

/* Gives the file descriptor back. From then on, each read of a region opens the file. */
void pail_tiff_reader_close_file(PailTiffReader *reader);

/* The first picture, upright. The file must still be open. */
PailImage *pail_tiff_reader_read_image(PailTiffReader *reader, GError **error);
