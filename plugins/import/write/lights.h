/* A model's own lights. */
#pragma once

#include "write/extent.h"

/* The light that reaches the nearer parts of the model as it stands, in the model's units. */
double import_lights_total(const ImportModel *model, const ImportExtent *extent);

/* `total` decides the exposure, and is above 0. */
void import_write_lights(GString *rib, const ImportModel *model, const ImportExtent *extent,
                         const ImportSpace *space, double total);

/* Starts a line, for a light whose handle is its name. */
void import_begin_light(GString *rib, const char *shader, const char *name, double intensity, PailVec3 color);
