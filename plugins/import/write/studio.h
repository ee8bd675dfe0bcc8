/* Light and a floor for a model that has none. */
#pragma once

#include "write/camera.h"
#include "write/textures.h"

/* They stand round the view. */
void import_write_studio_lights(GString *rib, ImportTextures *textures, const ImportSpace *space,
                                const ImportView *view);
void import_write_floor(GString *rib, const ImportSpace *space);
