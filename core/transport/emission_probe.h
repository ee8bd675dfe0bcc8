/* Shades points on a mesh to learn where it glows, for surfaces whose arguments do not tell. */
#pragma once

#include "shading/rays.h"
#include "trace/ray_scene.h"

/* About the mean brightness of each triangle's emission. Free it with g_free(). `worker` has neither rays nor
 * an integrator, which would wait for the very lights that are being built. */
float *pail_emission_probe(PailRayService *service, PailShadingWorker *worker,
                           const PailRayInstance *instance, PailRayMesh *mesh);
