/* Finds where a user's light shader shines from, and how brightly, by running it at a few points. That is a
 * guess for the light tree alone: the shader still runs for every sample that chooses it. */
#pragma once

#include "transport/emitter.h"

/* False unless the light comes from one point, and fades about as the square of the distance. `worker` casts
 * no rays, and `primitive` is any of the frame's. It sets neither `light` nor `group`. */
bool pail_light_probe(PailShadingWorker *worker, const PailPrimitive *primitive, const PailLight *light,
                      PailEmitter *emitter);
