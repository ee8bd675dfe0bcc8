/* Blender's own files, which only Blender can evaluate. It runs Pail's add-on, which writes the RIB itself.
 */
#pragma once

#include <stdio.h>

#include "model/model.h"
#include "options.h"

bool import_convert_blend(FILE *rib, const char *path, const ImportOptions *options,
                          const ImportListener *listener, GError **error);
