/* Each reader fills an empty model from the file at its path. An error gives the cause, but not that path. */
#pragma once

#include "model/model.h"

G_BEGIN_DECLS

/* The error for a file of glTF 1, which is a format of its own. */
#define IMPORT_ERROR g_quark_from_static_string("pail-import-error")
enum { IMPORT_ERROR_OLD_GLTF = 1 };

bool import_read_gltf(ImportModel *model, GError **error);
bool import_read_obj(ImportModel *model, GError **error);
bool import_read_ply(ImportModel *model, GError **error);
bool import_read_with_assimp(ImportModel *model, GError **error);

G_END_DECLS
