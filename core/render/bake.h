/* The sweep that bakes point clouds. Every primitive whose shaders may call bake3d() is diced as far as it is
 * in the uncropped view, hidden or not, and each grid is shaded once. So the files follow from the scene and
 * its camera alone. */
#pragma once

#include "hider/worker_stats.h"
#include "render/render_scene.h"

/* Writes nothing if it is cancelled. Adds its work to `work`. True if there was anything to write. */
bool pail_bake_point_clouds(const PailRenderScene *scene, PailWorkerStats *work);
