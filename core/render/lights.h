/* A frame's lights, described for a program that edits them. */
#pragma once

#include "base/arena.h"
#include "scene/frame.h"

/* One for each of the frame's lights that no edit has removed. The result lies in `arena`. */
PailLightInfo *pail_lights_describe(const PailFrame *frame, PailArena *arena, int *count);

/* Warns of each light that keeps its shadow map although it, or an object, has moved. */
void pail_warn_of_stale_maps(const PailWorld *before, const PailWorld *after, const char *edits);

/* Whether it is an input with a constant default that could be given back as an argument. One in another
 * space than the shader's would change its meaning. */
bool pail_default_is_listed(const PailShaderParameter *parameter);

static inline PailParameter pail_value_describe(const PailValue *value)
{
    return (PailParameter){value->name, value->type, pail_value_width(value), value->floats, value->strings};
}
