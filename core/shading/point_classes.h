/* An operation takes its settings, such as a file's name or a count of samples, from its first running
 * point. Where points differ in those, it runs once for each class of points that agree. */
#pragma once

#include "shading/machine.h"

/* Equal for points that have the same settings. */
typedef uint64_t PailPointClassifier(const PailRun *run, const PailInstruction *instruction, int point);

void pail_run_by_class(PailRun *run, const PailInstruction *instruction, PailPointClassifier *classify,
                       PailOperationFunction *operation);

/* Bit n is set if operand n is a setting. Zero for an operation that has none. */
extern const uint8_t pail_setting_operands[PAIL_OPCODE_COUNT];

/* Runs by the classes of those operands and of the named settings, such as a ray's "label". */
void pail_run_by_settings(PailRun *run, const PailInstruction *instruction, PailOperationFunction *operation);
