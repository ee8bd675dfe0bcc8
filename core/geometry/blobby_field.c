#include "geometry/blobby_field.h"

#include "geometry/primvars.h"

/* ---- Bounding a field over a box, and pruning it to the box */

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

/* Of several operands that are zero, one is kept: the others change no result. */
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

/* ---- Checking a request's code, and compiling it to a field */

enum { ELLIPSOID_FLOATS = 16, SEGMENT_FLOATS = 23, PLUGIN_OPCODE = 9000 };

typedef struct {
    const PailPrimitive *primitive;
    const PailBlobby *request;
    PailDiagnostics *diagnostics;
    PailField *field;
    PailFieldLeaf *leaves;
    int leaf_count;
    int position; /* in the code */
} Compiler;

static bool fail(const Compiler *compiler, const char *cause)
{
    if (compiler->diagnostics)
        pail_error(compiler->diagnostics, compiler->primitive->where, "Blobby: instruction %d %s",
                   compiler->field->operation_count - 1, cause);
    return false;
}

static void read_floats(const PailPose *pose, int first, int count, float *floats)
{
    const PailBlobby *from = &pose->shape->blobby, *to = pose->next_shape ? &pose->next_shape->blobby : from;
    for (int i = 0; i < count; i++) {
        float value = first + i < from->float_count ? from->floats[first + i] : 0;
        floats[i] =
            first + i < to->float_count ? pail_lerp(value, to->floats[first + i], pose->blend) : value;
    }
}

/* From a blob's own space to camera space. Also gives a segment's end in that space. */
static PailMatrix place_blob(const PailPose *pose, PailFieldOpcode opcode, int first_float, PailVec3 *end)
{
    bool is_segment = opcode == PAIL_FIELD_SEGMENT;
    float floats[SEGMENT_FLOATS];
    read_floats(pose, first_float, is_segment ? SEGMENT_FLOATS : ELLIPSOID_FLOATS, floats);
    PailMatrix matrix;
    memcpy(&matrix, floats + (is_segment ? SEGMENT_FLOATS - ELLIPSOID_FLOATS : 0), sizeof matrix);
    matrix.m[0][3] = matrix.m[1][3] = matrix.m[2][3] = 0;
    matrix.m[3][3] = 1;
    *end = pail_vec3(0, 0, 0);
    if (is_segment) {
        float radius = floats[6];
        PailMatrix local = {
            {{radius, 0, 0, 0}, {0, radius, 0, 0}, {0, 0, radius, 0}, {floats[0], floats[1], floats[2], 1}}};
        matrix = pail_matrix_multiply(&local, &matrix);
        *end = pail_vec3_scale(pail_vec3_sub(pail_vec3_load(floats + 3), pail_vec3_load(floats)), 1 / radius);
    }
    return pail_matrix_multiply(&matrix, &pose->object_to_camera);
}

PailMatrix pail_field_leaf_motion(const PailField *field, const PailFieldOperation *leaf,
                                  const PailPrimitive *primitive, int pose)
{
    const PailFieldLeaf *blob = &field->leaves[leaf->first];
    PailVec3 end;
    PailMatrix to_camera = place_blob(&primitive->poses[pose], leaf->opcode, blob->first_float, &end);
    return pail_matrix_multiply(&blob->from_camera, &to_camera);
}

/* A blob without volume keeps an empty bound, and is pruned everywhere. */
static void set_up_blob(const PailPose *pose, PailFieldOpcode opcode, PailFieldLeaf *leaf)
{
    PailMatrix to_camera = place_blob(pose, opcode, leaf->first_float, &leaf->end);
    if (!pail_matrix_invert(&to_camera, &leaf->from_camera))
        return;
    PailVec3 reach = {0};
    for (int row = 0; row < 3; row++) {
        const float *m = to_camera.m[row];
        reach = pail_vec3_add(reach, pail_vec3(m[0] * m[0], m[1] * m[1], m[2] * m[2]));
    }
    reach = pail_vec3(sqrtf(reach.x), sqrtf(reach.y), sqrtf(reach.z));
    PailBound axis = pail_bound_add(PAIL_BOUND_EMPTY, pail_matrix_point(&to_camera, pail_vec3(0, 0, 0)));
    axis = pail_bound_add(axis, pail_matrix_point(&to_camera, leaf->end));
    PailBound bound = {pail_vec3_sub(axis.min, reach), pail_vec3_add(axis.max, reach)};
    if (isfinite(pail_vec3_length(pail_bound_size(bound))))
        leaf->bound = bound;
}

static bool compile_leaf(Compiler *compiler, PailFieldOperation *operation)
{
    static const int float_counts[] = {1, ELLIPSOID_FLOATS, SEGMENT_FLOATS, 4};
    const PailBlobby *request = compiler->request;
    compiler->position += operation->opcode == PAIL_FIELD_PLANE ? 2 : 1;
    if (compiler->position > request->code_count)
        return fail(compiler, "is cut short");
    int first_float = request->code[compiler->position - 1];
    if (first_float < 0 ||
        first_float > request->float_count - float_counts[operation->opcode - PAIL_FIELD_CONSTANT])
        return fail(compiler, "reads past the end of the floats");

    operation->first = compiler->leaf_count++;
    PailFieldLeaf *leaf = &compiler->leaves[operation->first];
    *leaf = (PailFieldLeaf){.first_float = first_float, .bound = PAIL_BOUND_EMPTY};
    if (operation->opcode == PAIL_FIELD_CONSTANT) {
        read_floats(&compiler->primitive->poses[compiler->field->pose], first_float, 1, &leaf->value);
    } else if (operation->opcode == PAIL_FIELD_PLANE) {
        if (compiler->diagnostics)
            pail_warning(compiler->diagnostics, compiler->primitive->where,
                         "Blobby: a repelling ground plane has no effect");
        operation->opcode = PAIL_FIELD_ZERO;
    } else {
        set_up_blob(&compiler->primitive->poses[compiler->field->pose], operation->opcode, leaf);
    }
    return true;
}

/* AIR and Aqsis take this field from a library. Some exporters count it among the leaves, and some do not. */
static bool skip_plugin(Compiler *compiler, PailFieldOperation *operation)
{
    const PailBlobby *request = compiler->request;
    int left = request->code_count - compiler->position - 1;
    if (left < 0 || request->code[compiler->position] < 1 || request->code[compiler->position] > left)
        return fail(compiler, "is cut short");
    compiler->position += 1 + request->code[compiler->position];
    if (compiler->diagnostics)
        pail_warning(compiler->diagnostics, compiler->primitive->where,
                     "Blobby: the field of a plugin (opcode %d) has no effect", PLUGIN_OPCODE);
    operation->opcode = PAIL_FIELD_ZERO;
    if (compiler->leaf_count < request->leaf_count)
        compiler->leaves[compiler->leaf_count++] = (PailFieldLeaf){.bound = PAIL_BOUND_EMPTY};
    return true;
}

static bool compile_operator(Compiler *compiler, PailFieldOperation *operation)
{
    const PailBlobby *request = compiler->request;
    PailField *field = compiler->field;
    operation->first = field->operand_count;
    operation->count = operation->opcode >= PAIL_FIELD_NEGATE ? 1 : 2;
    if (operation->opcode <= PAIL_FIELD_MINIMUM && compiler->position < request->code_count)
        operation->count = request->code[compiler->position++];
    if (operation->count < 1)
        return fail(compiler, "has no operands");
    if (operation->count > request->code_count - compiler->position)
        return fail(compiler, "is cut short");

    for (int i = 0; i < operation->count; i++) {
        int instruction = request->code[compiler->position++];
        if (instruction < 0 || instruction + 1 >= field->operation_count)
            return fail(compiler, "has an operand that is not an earlier instruction");
        field->operands[field->operand_count++] = instruction + 1;
    }
    return true;
}

static bool compile_instruction(Compiler *compiler, int opcode, PailFieldOperation *operation)
{
    *operation = (PailFieldOperation){.opcode = opcode};
    if (opcode >= PAIL_FIELD_CONSTANT && opcode <= PAIL_FIELD_PLANE)
        return compile_leaf(compiler, operation);
    if (opcode >= 0 && opcode <= PAIL_FIELD_IDENTITY)
        return compile_operator(compiler, operation);
    return opcode == PLUGIN_OPCODE ? skip_plugin(compiler, operation)
                                   : fail(compiler, "has an unknown opcode");
}

bool pail_field_compile(const PailPrimitive *primitive, PailDiagnostics *diagnostics, PailArena *arena,
                        PailField *field)
{
    const PailBlobby *request = &primitive->poses[0].shape->blobby;
    int most = request->code_count / 2 + 2;
    Compiler compiler = {primitive, request, diagnostics, field,
                         .leaves = pail_arena_array(arena, PailFieldLeaf, most)};
    *field = (PailField){compiler.leaves, pail_arena_array(arena, PailFieldOperation, most),
                         pail_arena_array(arena, int, request->code_count + 1), .operation_count = 1,
                         .pose = pail_primitive_reference_pose(primitive)};
    field->operations[0] = (PailFieldOperation){.opcode = PAIL_FIELD_ZERO};

    for (; compiler.position < request->code_count; field->operation_count++) {
        int opcode = request->code[compiler.position++];
        if (!compile_instruction(&compiler, opcode, &field->operations[field->operation_count]))
            return false;
        if (compiler.leaf_count > request->leaf_count)
            return fail(&compiler, "is one more leaf than the request counts");
    }
    return true;
}

PailBound pail_field_bound(const PailField *field)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < field->operation_count; i++)
        if (pail_field_is_blob(&field->operations[i]))
            bound = pail_bound_union(bound, field->leaves[field->operations[i].first].bound);
    return bound;
}
