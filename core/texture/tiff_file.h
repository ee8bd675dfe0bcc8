/* What reading and writing TIFF share: a handle that keeps its own errors, and the texture tags' words. */
#pragma once

#include "texture/image.h"

#include <tiffio.h>

/* The texture format tag of each PailTextureKind. */
#define PAIL_TIFF_FORMAT_NAMES                                                                               \
    ((const char *const[]){"Plain Texture", "LatLong Environment", "CubeFace Environment", "Shadow", NULL})

/* The start of a texture's description, and its end where PailTextureInfo.decoded is set. */
#define PAIL_TIFF_VERSION_2 "Pail texture, version 2"
#define PAIL_TIFF_DECODED ", linear"

/* It must not move while it is open. */
typedef struct {
    TIFF *tiff;
    char message[200]; /* libtiff's first error */
} PailTiffFile;

/* Empties `file->message`, and gives the options that fill it, to be freed. */
TIFFOpenOptions *pail_tiff_file_options(PailTiffFile *file);

/* Sets `error` from the message, and gives false. */
bool pail_tiff_file_fail(const PailTiffFile *file, GError **error);
