/* SolidBegin and SolidEnd, which build trees of constructive solid geometry. */
#pragma once

#include "ri/call.h"

typedef struct {
    GPtrArray *nodes;           /* the open ones, each after its finished children so far */
    const PailSolid *innermost; /* of the open ones; or NULL */
    int depth;
    int misplaced; /* open blocks that made no node */
} PailSolidStack;

void pail_solid_begin(PailSolidStack *stack, const PailCall *call);
void pail_solid_end(PailSolidStack *stack, PailArena *arena);

/* The solid that a primitive here bounds, or NULL. */
const PailSolid *pail_solid_for_primitive(PailSolidStack *stack, PailReporter *reporter, PailArena *arena);
