/* Scenes whose passes would collide if tasks shared their files, and a comparison with `pail`. */
#pragma once

#include "harness.h"

#define SHOT "it's a \"shot\" $HOME.rib"

/* Writes SHOT. Its frames 1 to `frame_count` have passes of the same names and different contents: a colour
 * pass made into a texture, and a shadow map in a frame of its own. Frame N writes "a 'picture' N.tif" and
 * the floats "normals \"N\".tif". `request` stands in each picture's world. */
void write_shot(const char *folder, int frame_count, const char *request);

/* SHOT with one frame, and a procedural near the picture's lower left corner. It makes nothing, but if the
 * variable STOP is set, it runs that in a shell whose parent is the render. */
void write_stoppable_shot(const char *folder);

/* Writes hook.sh, which after `prelude` counts the hooks that run at once. The first waits for a second. */
void write_counting_hook(const char *folder, const char *prelude);
void assert_two_ran_at_once(const char *folder);

/* True, with the test skipped, if the importer is not built. */
bool skips_without_importer(void);

/* Fails unless the files of frame `number` have the bytes that `pail` gives for the same shot. */
void assert_frame_matches(const char *folder, int frame_count, int number);
