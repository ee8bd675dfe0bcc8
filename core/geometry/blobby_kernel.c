/* Evaluates a blobby's field, and the shares of its blobs, at eight points at a time. */
#include "geometry/blobby_field.h"

/* The bump (1 - r^2)^3 summed along the segment, and scaled to be 1 on an endless one. Segments that meet
 * end to end therefore add up without a bulge. */
PAIL_INLINE PailWide segment_field(PailVec3 end, const PailWide point[3], PailWide square)
{
    float length = pail_vec3_length(end);
    PailWide along = (point[0] * end.x + point[1] * end.y + point[2] * end.z) / length;
    PailWide depth = pail_wide_max(1 - (square - along * along), pail_wide(0)), reach = pail_wide_sqrt(depth);
    PailWide sums[2];
    for (int i = 0; i < 2; i++) {
        PailWide s = pail_wide_clamp((i ? length : 0) - along, -reach, reach), ss = s * s;
        sums[i] = s * (depth * depth * depth - ss * (depth * depth - ss * (0.6f * depth - ss * (1 / 7.0f))));
    }
    return pail_wide_max(sums[1] - sums[0], pail_wide(0)) * (35 / 32.0f); /* rounding can go below zero */
}

PAIL_INLINE PailWide blob_field(const PailFieldLeaf *leaf, const PailWide point[3])
{
    const float(*m)[4] = leaf->from_camera.m;
    PailWide local[3];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = point[0] * m[0][axis] + point[1] * m[1][axis] + point[2] * m[2][axis] + m[3][axis];
    PailWide square = local[0] * local[0] + local[1] * local[1] + local[2] * local[2];
    if (pail_field_leaf_has_length(leaf))
        return segment_field(leaf->end, local, square);
    PailWide depth = pail_wide_max(1 - square, pail_wide(0));
    return depth * depth * depth;
}

PAIL_INLINE PailWide combine(PailFieldOpcode opcode, PailWide a, PailWide b)
{
    switch (opcode) {
    case PAIL_FIELD_ADD:
        return a + b;
    case PAIL_FIELD_MULTIPLY:
        return a * b;
    case PAIL_FIELD_MAXIMUM:
        return pail_wide_max(a, b);
    case PAIL_FIELD_MINIMUM:
        return pail_wide_min(a, b);
    case PAIL_FIELD_SUBTRACT:
        return a - b;
    default:
        return a / pail_wide_select(pail_wide_less(pail_wide_abs(b), pail_wide(PAIL_FIELD_LEAST_DIVISOR)),
                                    pail_wide(PAIL_FIELD_LEAST_DIVISOR), b);
    }
}

static void evaluate(const PailField *field, const PailWide point[3], PailWide *results)
{
    for (int i = 0; i < field->operation_count; i++) {
        PailFieldOperation operation = field->operations[i];
        if (pail_field_is_blob(&operation)) {
            results[i] = blob_field(&field->leaves[operation.first], point);
        } else if (operation.count == 0) {
            results[i] =
                pail_wide(operation.opcode == PAIL_FIELD_ZERO ? 0 : field->leaves[operation.first].value);
        } else {
            const int *operands = field->operands + operation.first;
            PailWide result = results[operands[0]];
            for (int operand = 1; operand < operation.count; operand++)
                result = combine(operation.opcode, result, results[operands[operand]]);
            results[i] = operation.opcode == PAIL_FIELD_NEGATE ? -result : result;
        }
    }
}

/* Sums and products go by their operands' sizes, extremes by the winner, and the rest by the first. */
static PailWide influence_of(const PailField *field, int index, int operand, const PailWide *results)
{
    PailFieldOperation operation = field->operations[index];
    int source = field->operands[operation.first + operand];
    if (field->operations[source].opcode >= PAIL_FIELD_CONSTANT &&
        !pail_field_is_blob(&field->operations[source]))
        return pail_wide(0);
    if (operation.opcode == PAIL_FIELD_ADD || operation.opcode == PAIL_FIELD_MULTIPLY)
        return pail_wide_abs(results[source]);
    if (operation.opcode == PAIL_FIELD_MAXIMUM || operation.opcode == PAIL_FIELD_MINIMUM)
        return pail_wide_select(pail_wide_equal(results[source], results[index]), pail_wide(1),
                                pail_wide(1e-6f));
    return pail_wide(operand == 0 ? 1 : 1e-6f);
}

static void share(const PailField *field, const PailWide *results, PailWide *shares)
{
    memset(shares, 0, sizeof *shares * field->operation_count);
    shares[field->operation_count - 1] = pail_wide(1);
    for (int i = field->operation_count - 1; i > 0; i--) {
        PailFieldOperation operation = field->operations[i];
        PailWide total = pail_wide(1e-20f);
        for (int operand = 0; operand < operation.count; operand++)
            total += influence_of(field, i, operand, results);
        for (int operand = 0; operand < operation.count; operand++)
            shares[field->operands[operation.first + operand]] +=
                shares[i] * influence_of(field, i, operand, results) / total;
    }
}

const PailFieldKernels PAIL_KERNEL(pail_field_kernels) = {evaluate, share};
