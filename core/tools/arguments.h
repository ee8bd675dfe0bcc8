/* The values that options of several programs take. Blanks around a number are ignored. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool pail_parse_integer(const char *text, int min, int max, int *result);
/* Such as "640x480". Both sides lie from `min` to `max`. */
bool pail_parse_size(const char *text, int min, int max, int *width, int *height);
/* Such as "1,5-8" or "-3:2". Appends the first and last frame of each range to `ranges`, an array of int. */
bool pail_parse_frame_ranges(const char *text, GArray *ranges);
