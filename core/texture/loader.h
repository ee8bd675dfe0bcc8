/* Where a texture's tiles come from. Any thread may call these, and none of them decodes under a lock. */
#pragma once

#include "texture/tiles.h"

/* What the textures of one cache share: a count of open files, a share of memory and a swap file. */
typedef struct PailTextureLoader PailTextureLoader;

/* It keeps the pointer to the folders. */
PailTextureLoader *pail_texture_loader_new(size_t memory_limit, const char *const *plugin_folders,
                                           PailDiagnostics *diagnostics);
void pail_texture_loader_free(PailTextureLoader *loader);

/* Takes so many bytes of its share of memory, or what is left. */
void pail_texture_loader_reserve(PailTextureLoader *loader, size_t bytes);

/* Those, and the bytes of the tiles that stay in memory for good. */
size_t pail_texture_loader_size(const PailTextureLoader *loader);

/* Fills in a texture that has only its path and decoding. Errors do not name the file. */
bool pail_texture_loader_open(PailTextureLoader *loader, PailTexture *texture, GError **error);

/* Reads a tile that does not stay in memory, into pail_tile_size() cleared bytes. */
bool pail_texture_loader_read_tile(const PailTextureLoader *loader, const PailTexture *texture, int tile,
                                   uint8_t *texels, GError **error);
