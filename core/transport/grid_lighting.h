/* Lights the lobes of whole grids: those that REYES shades, and the hits of a shader's own rays. */
#pragma once

#include "transport/integrator.h"

/* For pail_shading_worker_set_integrator(), on the worker that `integrator` was made with. */
PailLobeIntegrator pail_grid_lighting(PailIntegrator *integrator);
