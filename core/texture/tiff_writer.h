/* Writes tiled TIFF textures. */
#pragma once

#include "texture/image.h"

/* The tags come from the first level, and the file is not touched before that. */
typedef struct PailTextureWriter PailTextureWriter;

PailTextureWriter *pail_texture_writer_new(const char *path, bool compress);

/* A failure is told at the end. */
void pail_texture_writer_add(PailTextureWriter *writer, const PailImage *level);

/* Frees the writer. Errors do not name the file. */
bool pail_texture_writer_finish(PailTextureWriter *writer, GError **error);

/* All three. */
bool pail_texture_write(const char *path, PailImage *const *levels, int level_count, bool compress,
                        GError **error);
