/* The field of a Blobby as a program of operations on earlier results, in camera space, in its reference
 * pose.
 *
 * A program can be pruned to a box. Inside the box it then gives the same bits, at less cost. */
#pragma once

#include "base/arena.h"
#include "base/cpu.h"
#include "base/wide.h"
#include "scene/frame.h"

/* The surface is where the field has this value, which a lone blob has at half of its reach. */
#define PAIL_BLOBBY_LEVEL 0.421875f

/* This stands in for a divisor that is closer to 0. */
#define PAIL_FIELD_LEAST_DIVISOR 1e-12f

/* The numbers are the opcodes of the request. */
typedef enum {
    PAIL_FIELD_ADD,
    PAIL_FIELD_MULTIPLY,
    PAIL_FIELD_MAXIMUM,
    PAIL_FIELD_MINIMUM,
    PAIL_FIELD_SUBTRACT,
    PAIL_FIELD_DIVIDE,
    PAIL_FIELD_NEGATE,
    PAIL_FIELD_IDENTITY,
    PAIL_FIELD_CONSTANT = 1000,
    PAIL_FIELD_ELLIPSOID,
    PAIL_FIELD_SEGMENT,
    PAIL_FIELD_PLANE,
    PAIL_FIELD_ZERO, /* not an opcode, and not a leaf */
} PailFieldOpcode;

/* A blob reaches 1 from the origin of its own space, or from the segment from there to `end`. */
typedef struct {
    PailMatrix from_camera;
    PailVec3 end;
    float value; /* of a constant */
    int first_float;
    PailBound bound;
} PailFieldLeaf;

static inline bool pail_field_leaf_has_length(const PailFieldLeaf *leaf)
{
    return pail_vec3_dot(leaf->end, leaf->end) > 0;
}

typedef struct {
    PailFieldOpcode opcode;
    int first, count; /* its operands; for a leaf `first` is its number and `count` is 0 */
} PailFieldOperation;

/* The last operation is the result. The first is always 0, and stands in for all that is pruned. */
typedef struct {
    const PailFieldLeaf *leaves;
    PailFieldOperation *operations;
    int *operands;
    int operation_count, operand_count;
    int pose;
} PailField;

static inline bool pail_field_is_blob(const PailFieldOperation *operation)
{
    return operation->opcode == PAIL_FIELD_ELLIPSOID || operation->opcode == PAIL_FIELD_SEGMENT;
}

typedef struct {
    float low, high;
} PailInterval;

/* Checks the primitive's code. False, after an error if there are `diagnostics`, when it is faulty. */
bool pail_field_compile(const PailPrimitive *primitive, PailDiagnostics *diagnostics, PailArena *arena,
                        PailField *field);

/* Holds the surface: outside it the field is constant. */
PailBound pail_field_bound(const PailField *field);

/* Takes the points of a leaf from the field's own pose to another. */
PailMatrix pail_field_leaf_motion(const PailField *field, const PailFieldOperation *leaf,
                                  const PailPrimitive *primitive, int pose);

/* Returns the values that the field may take in `box`. */
PailInterval pail_field_prune(const PailField *field, PailBound box, PailArena *arena, PailField *pruned);

typedef struct {
    /* Writes the result of each operation. */
    void (*evaluate)(const PailField *field, const PailWide point[3], PailWide *results);
    /* From those, how much say each operation has in the primvars. The shares of the blobs add up to 1. */
    void (*share)(const PailField *field, const PailWide *results, PailWide *shares);
} PailFieldKernels;

PAIL_KERNEL_DECLARE(const PailFieldKernels, pail_field_kernels);

/* `results` has room for each operation. */
PAIL_INLINE PailWide pail_field_evaluate(const PailFieldKernels *kernels, const PailField *field,
                                         const PailWide point[3], PailWide *results)
{
    kernels->evaluate(field, point, results);
    return results[field->operation_count - 1];
}
