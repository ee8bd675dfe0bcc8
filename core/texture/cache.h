/* Textures, read tile by tile on demand and kept within a memory budget. What a lookup gives never
 * depends on what happens to be cached. */
#pragma once

#include "base/diagnostics.h"
#include "texture/conversion.h"

typedef struct PailTextureCache PailTextureCache;
typedef struct PailTexture PailTexture;

/* One thread's way into the cache: a hit takes no lock. */
typedef struct PailTextureReader PailTextureReader;

/* A budget of 0 is the default. The folders must outlive the cache. Free the readers before their cache. */
PailTextureCache *pail_texture_cache_new(size_t budget, const char *const *plugin_folders,
                                         PailDiagnostics *diagnostics);
void pail_texture_cache_free(PailTextureCache *cache);

/* Counts what stays in memory beside the textures, such as a point cloud, against the budget. Tiles that can
 * be read again always keep half of that. */
void pail_texture_cache_reserve(PailTextureCache *cache, size_t bytes);

/* The bytes of texels in memory, with those reserved. It passes the budget by at most two tiles for each
 * reader. */
size_t pail_texture_cache_size(PailTextureCache *cache);

PailTextureReader *pail_texture_reader_new(PailTextureCache *cache);
void pail_texture_reader_free(PailTextureReader *reader);

/* From any thread. It may wait for the file to be decoded, as pail_once_begin() does, so hold no lock, and
 * keep the result. NULL after one error for a file that cannot be read. */
const PailTexture *pail_texture_open(PailTextureCache *cache, const char *path,
                                     PailTexelConversion conversion, PailLocation where);

const PailTextureInfo *pail_texture_info(const PailTexture *texture);
