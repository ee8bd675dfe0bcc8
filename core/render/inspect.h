/* Renders a rectangle again and keeps every detail, so that an ordinary render need keep none. */
#pragma once

#include "render/render_scene.h"

/* NULL if `rect` lies outside the image, holds too many samples, or the render is cancelled. */
PailInspection *pail_inspection_new(const PailRenderScene *scene, PailRect rect);
void pail_inspection_free(PailInspection *inspection);

/* NULL outside the picture, or if the render is cancelled. */
PailPixelDetail *pail_pixel_detail_new(const PailRenderScene *scene, int x, int y);
void pail_pixel_detail_free(PailPixelDetail *detail);
