/* A swatch that opens a pad of hues, a brightness and a temperature. Its colours are linear.
 *
 * Signal: picked (), at each move, so that the picture can follow. */
#pragma once

#include <adwaita.h>

#define PAIL_TYPE_COLOR_PICKER (pail_color_picker_get_type())
G_DECLARE_FINAL_TYPE(PailColorPicker, pail_color_picker, PAIL, COLOR_PICKER, AdwBin)

void pail_color_picker_get(PailColorPicker *picker, float color[3]);
void pail_color_picker_set(PailColorPicker *picker, const float color[3]);
