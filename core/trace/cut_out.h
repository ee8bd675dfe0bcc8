/* Where a cut-out, such as a leaf, is surely clear or surely opaque, by s and t from 0 to 1. A walk settles
 * most hits with it, and leaves only those near an edge to the shader. */
#pragma once

#include <stdint.h>

enum { PAIL_CUT_OUT_SIZE = 254 };

typedef enum { PAIL_CUT_UNKNOWN, PAIL_CUT_CLEAR, PAIL_CUT_OPAQUE } PailCut;

typedef struct {
    uint8_t cells[PAIL_CUT_OUT_SIZE][PAIL_CUT_OUT_SIZE]; /* by t, then s */
} PailCutOut;

static inline PailCut pail_cut_out_at(const PailCutOut *cut_out, float s, float t)
{
    float x = s * PAIL_CUT_OUT_SIZE, y = t * PAIL_CUT_OUT_SIZE;
    if (!(x >= 0 && x < PAIL_CUT_OUT_SIZE && y >= 0 && y < PAIL_CUT_OUT_SIZE))
        return PAIL_CUT_UNKNOWN;
    return cut_out->cells[(int)y][(int)x];
}
