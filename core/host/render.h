/* What the scene's calls and the farm need of a render. */
#pragma once

#include <pail/host.h>
#include <pail/scene.h>

/* Passes the change to the renderer. Returns why it failed, which is valid until the next call; or NULL. */
const char *pail_scene_change(PailScene *scene, PailSceneChange *change);

/* For an observer's `frame_end` that writes the picture itself, and has failed to. */
PAIL_EXPORT void pail_render_keep_checkpoint(PailRender *render);
