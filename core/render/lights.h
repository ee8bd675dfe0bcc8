/* A frame's lights, described for a program that edits them. */
#pragma once

#include "base/arena.h"
#include "scene/frame.h"

/* One for each of the frame's lights that no edit has removed. The result lies in `arena`. */
PailLightInfo *pail_lights_describe(const PailFrame *frame, PailArena *arena, int *count);

/* Warns of each light that has moved since `before` and still uses the same shadow map. */
void pail_lights_warn_of_stale_maps(const PailFrame *before, const PailFrame *after,
                                    PailDiagnostics *diagnostics);
