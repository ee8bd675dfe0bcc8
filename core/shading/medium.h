/* What light transport asks of a volume shader that calls medium(): its coefficients at some points.
 *
 * They are for each unit of length, finite and not negative, after a warning that names the shader. */
#pragma once

#include "shading/shading.h"

/* Two lobes of Henyey and Greenstein's phase function. Each number is from 0 to 1. */
typedef struct {
    float forward, backward; /* their mean cosines, each along its own way */
    float backward_share;
} PailPhase;

typedef struct {
    PailVec3 scattering, absorption, emission;
    PailPhase phase;
} PailMediumValue;

static inline PailVec3 pail_medium_extinction(const PailMediumValue *value)
{
    return pail_vec3_add(value->scattering, value->absorption);
}

/* Up to PAIL_GRID_MAX_POINTS points, as channels of the stride. */
typedef struct {
    int count, stride;
    const float *position;
    const float *time;
    bool only_attenuates; /* emission and phase are not wanted */
} PailMediumPoints;

/* What stands for `primitive` in the calls below: of its primvars, only the constant ones reach a medium. */
const PailPrimitive *pail_medium_primitive(const PailPrimitive *primitive, PailArena *arena);

/* False if it has one value everywhere, given its arguments. */
bool pail_medium_varies(PailShadingWorker *worker, const PailPrimitive *primitive);

/* Equal for primitives that have the same medium at the same place. */
uint64_t pail_medium_key(PailShadingWorker *worker, const PailPrimitive *primitive);

/* Runs the primitive's medium, and writes a value for each point. It casts no ray. */
void pail_shade_medium(PailShadingWorker *worker, const PailPrimitive *primitive,
                       const PailMediumPoints *points, PailMediumValue *values);
