/* Runs a primitive's surface on no points, to learn what holds at all of them. Its arguments are known, s and
 * t are symbols, and all else that a grid would give is unknown. As for the compiler, 0 times anything is 0.
 */
#pragma once

#include "shading/machine.h"

/* base + by_s * s + by_t * t, if it is known. */
typedef struct {
    bool known;
    float base, by_s, by_t;
} PailPartialValue;

static inline bool pail_partial_is_constant(PailPartialValue value)
{
    return value.known && value.by_s == 0 && value.by_t == 0;
}

bool pail_partial_all_are(const PailPartialValue *values, int count, float number);

typedef struct {
    PailShadingWorker *worker;
    const PailPrimitive *primitive;
    PailVariant *variant;          /* of its surface, with a program */
    const PailInstruction *lookup; /* NULL, or a texture() that is assumed to give `texel` in each channel */
    float texel;
} PailPartialRun;

typedef struct {
    PailPartialValue Ci[3], Oi[3], emission[3], interior_ior, absorption[3];
    bool scatters;                     /* some lobe may have weight */
    bool takes_derivatives;            /* other than for a lookup's filter */
    PailPartialValue *lookup_operands; /* NULL unless the lookup is reached, and they are all known */
} PailPartialResults;

/* What the results point to is in the worker's scratch arena. */
PailPartialResults pail_run_partially(const PailPartialRun *partial);

/* Runs one plain operation on a grid, which need only give s and t. `operands` are known. `results` has a
 * channel for each. */
void pail_run_operation_alone(const PailPartialRun *partial, PailOperationFunction *operation,
                              const PailInstruction *instruction, const PailPartialValue *operands,
                              const PailGrid *grid, float *results);
