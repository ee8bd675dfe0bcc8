/* Bounce light for a surface that runs the lights itself: in an illuminance loop, or in a diffuse() that is
 * no lobe.
 *
 * Such a shader runs twice more, under an even sky besides its lights: once black, and once white. What the
 * sky adds to Ci is the surface's albedo, and becomes a diffuse lobe that takes only bounce and emissive
 * light. So paths go on from it as from any other, and a shader that reads L and ignores Cl stays as it is.
 */
#pragma once

#include "shading/lights.h"

/* To an illuminance loop, the sky is some lights without a category or messages. */
typedef struct PailProbeSky {
    int light_count;
    PailLightOutput *lights;
} PailProbeSky;

/* Adds the lobe, if the surface that has just run on `points` has asked for lights and the frame bounces
 * them. */
void pail_points_probe_bounce(PailPoints *points, PailVariant *surface);
