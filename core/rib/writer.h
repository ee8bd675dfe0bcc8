/* Writes ASCII RIB. The caller appends a request's name, and these append its arguments, each after a space
 * where one is needed. What they write reads back to the same bits, in any locale. */
#pragma once

#include "base/vector.h"

#include <glib.h>
#include <pail/renderer.h>
#include <stdio.h>

/* ---- Arguments */

/* Whatever bytes it holds, it stays one string. NULL is the empty one. */
void pail_rib_write_string(GString *rib, const char *string);
/* A light's handle. RIB makes no difference between a number and the string of its digits. */
void pail_rib_write_handle(GString *rib, const char *handle);
void pail_rib_write_integer(GString *rib, int number);
/* RIB has only finite numbers, so an infinity becomes RI_INFINITY, and a NaN 0. */
void pail_rib_write_float(GString *rib, float number);
/* Without brackets. */
void pail_rib_write_floats(GString *rib, const float *numbers, int count);

void pail_rib_write_string_array(GString *rib, const char *const *strings, int count);
void pail_rib_write_integer_array(GString *rib, const int *numbers, int count);
void pail_rib_write_float_array(GString *rib, const float *numbers, int count);

/* ---- Parameter lists */

/* With an inline declaration of its type. */
void pail_rib_write_parameter(GString *rib, const PailParameter *parameter);

/* `token` is a name that the reader knows, or an inline declaration. */
void pail_rib_write_string_parameter(GString *rib, const char *token, const char *value);
void pail_rib_write_float_parameter(GString *rib, const char *token, float value);
void pail_rib_write_vec3_parameter(GString *rib, const char *token, PailVec3 value);

/* ---- Whole lines */

/* Around a request for each key, spread evenly from time 0 to 1. One key needs no block, and gets none. */
void pail_rib_write_motion_begin(GString *rib, int key_count);
void pail_rib_write_motion_end(GString *rib, int key_count);
/* `request` is "Transform" or "ConcatTransform". `matrices` has 16 floats for each key. */
void pail_rib_write_transform(GString *rib, const char *request, const float *matrices, int key_count);
/* `token` is "name", or another parameter of Attribute "identifier". */
void pail_rib_write_identifier(GString *rib, const char *token, const char *value);

/* Moves the text so far, which ends with a line, to `file`. An error stays in the stream. */
void pail_rib_flush(GString *rib, FILE *file);
