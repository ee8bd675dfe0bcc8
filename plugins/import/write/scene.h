/* A whole model as a RIB scene. */
#pragma once

#include <stdio.h>

#include "model/model.h"
#include "options.h"

/* Errors in writing `rib` stay in the stream. Leaves the model in the pose of its last frame. */
bool import_write_scene(FILE *file, ImportModel *model, const ImportOptions *options, GError **error);
