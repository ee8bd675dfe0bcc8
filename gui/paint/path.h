/* A path of light in words, and drawn over the picture. */
#pragma once

#include <cairo.h>

#include "paint/facts.h"

/* Its colour and its part in the pixel, and then what each vertex added. */
void pail_facts_add_path(GArray *facts, const PailPixelDetail *pixel, const PailPathDetail *path);

/* `picture` is where the uncropped image lies in the coordinates of `cairo`. */
void pail_path_draw(const PailPathDetail *path, const PailFrameInfo *frame, cairo_t *cairo, PailArea picture);
