/* Makes a model's pictures into files that Pail reads. */
#pragma once

#include "model/model.h"

typedef struct ImportTextures ImportTextures;

/* Embedded pictures go to `folder`, which is made when needed and lies beside the RIB. */
ImportTextures *import_textures_new(const ImportModel *model, const char *folder);
void import_textures_free(ImportTextures *textures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportTextures, import_textures_free)

/* The picture's name for the RIB; or NULL, after a warning. */
const char *import_textures_find(ImportTextures *textures, const ImportPicture *picture);

/* Fails if a picture could not be stored, so the RIB is not worth keeping. */
bool import_textures_check(const ImportTextures *textures, GError **error);
