/* Tells a host of a frame's shot and its objects. */
#pragma once

#include "render/render_scene.h"

PailShotInfo pail_shot_describe(const PailFrame *frame);

const PailObjectInfo *const *pail_objects_describe(const PailRenderScene *scene, PailArena *arena,
                                                   int *count);

/* As probe() in renderer.h. Workers may be rendering the scene meanwhile. */
bool pail_objects_probe(const PailRenderScene *scene, const PailProbeRay *rays, int count, PailProbeHit hit,
                        void *user);
