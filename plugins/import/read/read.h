/* Reads a model of any format. */
#pragma once

#include "model/model.h"
#include "options.h"

ImportModel *import_read(const char *path, const ImportOptions *options, const ImportListener *listener,
                         GError **error);
