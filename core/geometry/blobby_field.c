/* Bounds a blobby's field over a box, and prunes it to the box. */
#include "geometry/blobby_field.h"

static const PailInterval zero = {0, 0};

static float bump(PailVec3 point)
{
    float depth = pail_max(1 - pail_vec3_dot(point, point), 0);
    return depth * depth * depth;
}

/* Half the longest diagonal of the box in a leaf's space. */
static float local_radius(const PailFieldLeaf *leaf, PailBound box)
{
    float radius = 0;
    for (int corner = 0; corner < 4; corner++) {
        PailVec3 half = pail_vec3_sub(pail_bound_corner(box, corner), pail_bound_centre(box));
        radius = pail_max(pail_vec3_length(pail_matrix_vector(&leaf->from_camera, half)), radius);
    }
    return radius;
}

/* The field at `distance` from an endless segment. */
static float line_field(float distance)
{
    float depth = pail_clamp(1 - distance * distance, 0, 1);
    return depth * depth * depth * sqrtf(depth);
}

/* The field is no more than that of an endless segment as far away. It is no less than the share of that
 * which is left when the bump is cut off where the segment ends, and the bump is highest in its middle. */
static PailInterval segment_interval(const PailFieldLeaf *leaf, PailBound box)
{
    PailVec3 centre = pail_matrix_point(&leaf->from_camera, pail_bound_centre(box));
    float radius = local_radius(leaf, box), length = pail_vec3_length(leaf->end);
    float along = pail_vec3_dot(centre, leaf->end) / length;
    PailVec3 nearest = pail_vec3_scale(leaf->end, pail_clamp(along / length, 0, 1));
    float distance = pail_vec3_length(pail_vec3_sub(centre, nearest));
    float behind = along - radius, ahead = length - along - radius;
    float kept = behind < 0 || ahead < 0 ? 0 : (pail_min(behind, 1) + pail_min(ahead, 1)) / 2;
    return (PailInterval){kept * line_field(distance + radius), line_field(pail_max(distance - radius, 0))};
}

static PailInterval blob_interval(const PailFieldLeaf *leaf, PailBound box)
{
    PailBound reached = {pail_vec3_max(box.min, leaf->bound.min), pail_vec3_min(box.max, leaf->bound.max)};
    if (pail_bound_is_empty(reached))
        return zero;
    if (pail_field_leaf_has_length(leaf))
        return segment_interval(leaf, box);
    PailBound local = pail_bound_transform(box, &leaf->from_camera);
    PailVec3 nearest = pail_vec3_min(pail_vec3_max(pail_vec3(0, 0, 0), local.min), local.max);
    return (PailInterval){bump(pail_vec3_max(local.max, pail_vec3_scale(local.min, -1))), bump(nearest)};
}

static bool is_zero(PailInterval interval)
{
    return interval.low == 0 && interval.high == 0;
}

static PailInterval multiply_intervals(PailInterval a, PailInterval b)
{
    if (is_zero(a) || is_zero(b))
        return zero;
    float p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    if (isnan(p + q + r + s))
        return (PailInterval){-INFINITY, INFINITY};
    return (PailInterval){pail_min(pail_min(p, q), pail_min(r, s)), pail_max(pail_max(p, q), pail_max(r, s))};
}

static PailInterval combine_intervals(PailFieldOpcode opcode, PailInterval a, PailInterval b)
{
    switch (opcode) {
    case PAIL_FIELD_ADD:
        return (PailInterval){a.low + b.low, a.high + b.high};
    case PAIL_FIELD_MULTIPLY:
        return multiply_intervals(a, b);
    case PAIL_FIELD_MAXIMUM:
        return (PailInterval){pail_max(a.low, b.low), pail_max(a.high, b.high)};
    case PAIL_FIELD_MINIMUM:
        return (PailInterval){pail_min(a.low, b.low), pail_min(a.high, b.high)};
    case PAIL_FIELD_SUBTRACT:
        return (PailInterval){a.low - b.high, a.high - b.low};
    default:
        if (b.low < 0 && b.high > -PAIL_FIELD_LEAST_DIVISOR)
            return multiply_intervals(a, (PailInterval){-INFINITY, INFINITY});
        if (b.low >= 0)
            b = (PailInterval){pail_max(b.low, PAIL_FIELD_LEAST_DIVISOR),
                               pail_max(b.high, PAIL_FIELD_LEAST_DIVISOR)};
        return multiply_intervals(a, (PailInterval){1 / b.high, 1 / b.low});
    }
}

static PailInterval find_interval(const PailField *field, PailFieldOperation operation, PailBound box,
                                  const PailInterval *earlier)
{
    if (pail_field_is_blob(&operation))
        return blob_interval(&field->leaves[operation.first], box);
    if (operation.opcode == PAIL_FIELD_ZERO)
        return zero;
    if (operation.opcode == PAIL_FIELD_CONSTANT)
        return (PailInterval){field->leaves[operation.first].value, field->leaves[operation.first].value};
    const int *operands = field->operands + operation.first;
    PailInterval result = earlier[operands[0]];
    for (int i = 1; i < operation.count; i++)
        result = combine_intervals(operation.opcode, result, earlier[operands[i]]);
    return operation.opcode == PAIL_FIELD_NEGATE ? (PailInterval){-result.high, -result.low} : result;
}

/* One zero says all there is to say in a long list of operands. */
static void keep_operation(const PailField *field, PailFieldOperation operation, const int *places,
                           PailField *pruned)
{
    PailFieldOperation *kept = &pruned->operations[pruned->operation_count++];
    *kept = operation;
    if (operation.count == 0)
        return;
    kept->first = pruned->operand_count;
    bool has_zero = false;
    for (int i = 0; i < operation.count; i++) {
        int place = places[field->operands[operation.first + i]];
        if (place != 0 || !has_zero)
            pruned->operands[pruned->operand_count++] = place;
        has_zero |= place == 0;
    }
    kept->count = pruned->operand_count - kept->first;
}

PailInterval pail_field_prune(const PailField *field, PailBound box, PailArena *arena, PailField *pruned)
{
    int count = field->operation_count;
    PailInterval *intervals = pail_arena_array(arena, PailInterval, count);
    int *places = pail_arena_array(arena, int, count);
    *pruned = (PailField){field->leaves, pail_arena_array(arena, PailFieldOperation, count),
                          pail_arena_array(arena, int, field->operand_count + 1), .operation_count = 1};
    pruned->pose = field->pose;
    pruned->operations[0] = field->operations[0];
    for (int i = 0; i < count; i++) {
        intervals[i] = find_interval(field, field->operations[i], box, intervals);
        places[i] = is_zero(intervals[i]) ? 0 : pruned->operation_count;
        if (places[i] != 0)
            keep_operation(field, field->operations[i], places, pruned);
    }
    if (places[count - 1] == 0)
        pruned->operation_count = 1;
    return intervals[count - 1];
}
