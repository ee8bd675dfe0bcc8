/* Where the ray operations meet textures and lights. */
#pragma once

#include "shading/lights.h"

/* shadow() and environment() with the name "raytrace". */
void pail_trace_shadow(PailRun *run, const PailInstruction *instruction);
void pail_trace_environment(PailRun *run, const PailInstruction *instruction);

/* Dims what a finished light gave by what lies between it and the points. The new channels go in `arena`. */
void pail_light_output_add_shadows(PailLightOutput *sample, const PailRun *run, PailArena *arena);
