/* The scene of an interactive session: a world that files and a host make, with edits as a layer on top. */
#pragma once

#include "ri/reader.h"

typedef struct PailLiveScene PailLiveScene;

/* Starts from a copy of `world`, which `reader` has read last, or which is empty. */
PailLiveScene *pail_live_scene_new(PailSceneReader *reader, const PailWorld *world);
void pail_live_scene_free(PailLiveScene *scene);

/* With all its edits. Valid until the next change, edit or revert. */
const PailWorld *pail_live_scene_world(PailLiveScene *scene);
const PailWorld *pail_live_scene_unedited(const PailLiveScene *scene);

/* Beneath the edits, which stay in force. Returns NULL, or why it failed until the next change. */
const char *pail_live_scene_change(PailLiveScene *scene, PailSceneChange *change);

/* Adds the blocks in `text`, and calls `applied`, which may be NULL, after each. */
void pail_live_scene_edit(PailLiveScene *scene, const char *name, const char *text,
                          void (*applied)(void *user), void *user);

/* Takes back all edits. */
void pail_live_scene_revert(PailLiveScene *scene);
