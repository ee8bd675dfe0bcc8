/* What the built-in outputs need between the hider and the displays. */
#pragma once

#include "hider/film.h"
#include "scene/frame.h"

/* Carries the normals and positions of `cells` from camera space into the world. */
void pail_outputs_to_world(const PailFrame *frame, PailFilm *film, PailRect cells);

/* In `count` filtered pixels, gives the parts of the picture its gain, and turns the shadow catcher's two
 * sums into their ratio. */
void pail_outputs_finish(const PailOptions *options, size_t count, float *pixels);

/* The frame's displays, with Cryptomatte's metadata among the parameters of those that show it. */
const PailDisplay *pail_outputs_describe_displays(const PailFrame *frame, PailArena *arena);

/* Of the outputs that the frame asks for and cannot have. */
void pail_outputs_warn(const PailFrame *frame, PailDiagnostics *diagnostics);
