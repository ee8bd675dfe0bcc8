/* The compiler's view of the table of operations. */
#include "sl/operations.h"

#include "base/assert.h"
#include "sl/lanes.h"

#define LANE_ROW(ID, name, flags, prototypes, count) [PAIL_OP_##ID] = {#name, flags, prototypes, count},
#define ROW(ID, name, flags, prototypes) LANE_ROW(ID, name, flags, prototypes, 0)

const PailOperation pail_operations[PAIL_OPCODE_COUNT] = {
    PAIL_LANE_OPERATIONS(LANE_ROW) PAIL_KERNEL_OPERATIONS(ROW) PAIL_PLAIN_OPERATIONS(ROW)};

/* With a known count, and only one lane read, the cheap operations compile to scalar code. */
PAIL_INLINE float first_lane(PailWide (*function)(const PailWide *), const float *operands, int count)
{
    PailWide x[PAIL_MAX_LANE_OPERANDS];
#pragma GCC unroll 6
    for (int i = 0; i < count; i++)
        x[i] = pail_wide(operands[i]);
    return function(x)[0];
}

#define FOLD(ID, name, flags, prototypes, count)                                                             \
    case PAIL_OP_##ID:                                                                                       \
        return first_lane(pail_lane_##name, operands, count);

float pail_operation_fold(PailOpcode opcode, const float *operands)
{
    pail_assert(pail_operations[opcode].lane_operands > 0);
    switch (opcode) {
        PAIL_LANE_OPERATIONS(FOLD)
    default:
        return 0;
    }
}
