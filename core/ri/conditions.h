/* Conditional RIB: which branches are taken. */
#pragma once

#include "ri/call.h"

typedef struct {
    GArray *branches; /* the open ones; NULL until there is one */
} PailConditions;

/* IfBegin, ElseIf, Else or IfEnd. */
void pail_conditions_run(PailConditions *conditions, const PailCall *call);

/* False inside a branch that is not taken. */
bool pail_conditions_hold(const PailConditions *conditions);

/* At the end of the input. Frees what it holds. */
void pail_conditions_finish(PailConditions *conditions, PailReporter *reporter);

/* False, with an error, if the expression is faulty. */
bool pail_evaluate(const PailCall *call, const char *expression, bool *truth);
