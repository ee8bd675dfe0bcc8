/* Writes the values of ASCII RIB, each after a space. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/vector.h"
#include "model/affine.h"

/* Whatever `text` holds, it stays one string. */
void rib_string(FILE *rib, const char *text);
/* Reads back as the same float. One that is not finite becomes 0. */
void rib_number(FILE *rib, float number);
void rib_index(FILE *rib, uint32_t index);
void rib_numbers(FILE *rib, const float *numbers, int count);
void rib_matrix(FILE *rib, const ImportAffine *affine);

/* A request with its matrix when the shutter opens and closes, in a motion block if those differ. */
void rib_motion(FILE *rib, const char *request, const ImportAffine poses[2]);

/* A parameter's name and its value. */
void rib_float(FILE *rib, const char *name, double value);
void rib_triple(FILE *rib, const char *name, PailVec3 value);
void rib_text(FILE *rib, const char *name, const char *value);

/* A whole line, which names the objects or lights that follow. */
void rib_identifier(FILE *rib, const char *name);
