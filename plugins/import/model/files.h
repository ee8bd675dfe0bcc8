/* The files that a model is made of. The listener hears of each, also of one that is missing, as it may yet
 * come. */
#pragma once

#include "model/model.h"

G_BEGIN_DECLS

bool import_has_extension(const char *path, const char *extension);

/* The path of the file that the model calls `reference`, or NULL. */
char *import_locate(const ImportModel *model, const char *reference);

bool import_picture_exists(const ImportModel *model, const ImportPicture *picture);

GBytes *import_read_bytes(const ImportModel *model, const char *path, GError **error);

/* UTF-16 with a byte-order mark becomes UTF-8, and a mark goes. Other bytes stay as they are. */
GBytes *import_decode_text(GBytes *bytes, const char *path, GError **error);

/* Both, for a file that must be text. */
char *import_read_text(const ImportModel *model, const char *path, GError **error);

/* Where this program lies, to be freed. */
char *import_program_folder(void);

G_END_DECLS
