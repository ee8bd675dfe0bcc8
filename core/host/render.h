/* What the scene's calls need of a render. */
#pragma once

#include <pail/scene.h>

/* Passes the change to the renderer. Returns why it failed, which is valid until the next call; or NULL. */
const char *pail_scene_change(PailScene *scene, PailSceneChange *change);
