/* A plain operation takes its settings, such as a file's name or a count of samples, from its first running
 * point. Where points differ in those, it runs once for each class of points that agree. */
#pragma once

#include "shading/machine.h"

/* Equal for points that have the same settings. */
typedef uint64_t PailPointClassifier(const PailRun *run, const PailInstruction *instruction, int point);

void pail_run_by_class(PailRun *run, const PailInstruction *instruction, PailPointClassifier *classify,
                       PailOperationFunction *operation);
