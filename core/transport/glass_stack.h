/* The solids of glass or liquid that a path is within. Where they overlap, the one entered last fills the
 * space, so a drink may reach into the wall of its glass. A glass is known by its index and absorption,
 * since one solid may be many primitives. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

enum { PAIL_MOST_NESTED_GLASS = 8 };

typedef struct {
    float ior;
    PailVec3 absorption;
} PailGlass;

typedef struct {
    int count;
    PailGlass items[PAIL_MOST_NESTED_GLASS]; /* the innermost is last */
} PailGlassStack;

/* The innermost that is like `glass`. If none is, as where a map varies it, simply the innermost; or -1. */
static inline int pail_glass_stack_find(const PailGlassStack *stack, PailGlass glass)
{
    for (int i = stack->count - 1; i >= 0; i--) {
        const PailGlass *held = &stack->items[i];
        if (held->ior == glass.ior && held->absorption.x == glass.absorption.x &&
            held->absorption.y == glass.absorption.y && held->absorption.z == glass.absorption.z)
            return i;
    }
    return stack->count - 1;
}

static inline void pail_glass_stack_remove(PailGlassStack *stack, int index)
{
    stack->count--;
    for (int i = index; i < stack->count; i++)
        stack->items[i] = stack->items[i + 1];
}

/* Past the limit the outermost is forgotten, and is later left as if it stood in air. */
static inline void pail_glass_stack_enter(PailGlassStack *stack, PailGlass glass)
{
    if (stack->count == PAIL_MOST_NESTED_GLASS)
        pail_glass_stack_remove(stack, 0);
    stack->items[stack->count++] = glass;
}

static inline void pail_glass_stack_leave(PailGlassStack *stack, PailGlass glass)
{
    int index = pail_glass_stack_find(stack, glass);
    if (index >= 0)
        pail_glass_stack_remove(stack, index);
}

/* The index outside a surface of `glass`, for a path that meets it from `inside` or not. */
static inline float pail_glass_stack_ior_around(const PailGlassStack *stack, PailGlass glass, bool inside)
{
    int around = stack->count - 1;
    if (inside && pail_glass_stack_find(stack, glass) == around)
        around--;
    return around >= 0 ? stack->items[around].ior : 1;
}

static inline PailVec3 pail_glass_stack_absorption(const PailGlassStack *stack)
{
    return stack->count > 0 ? stack->items[stack->count - 1].absorption : (PailVec3){0};
}
