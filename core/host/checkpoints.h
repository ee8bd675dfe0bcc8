/* The checkpoints of one job's frames: their names, whether an earlier one still holds, and when to write. */
#pragma once

#include <pail/checkpoint.h>
#include <pail/host.h>

#include "host/routing.h"

typedef struct PailCheckpoints PailCheckpoints;

/* Keeps both pointers. Fails if the routing's folder for checkpoints cannot be made. */
PailCheckpoints *pail_checkpoints_new(const PailJob *job, const PailRouter *router, GError **error);
void pail_checkpoints_free(PailCheckpoints *checkpoints);

const PailCheckpoint *pail_checkpoints_for_renderer(PailCheckpoints *checkpoints);

/* From any thread, after the guard has heard of it: the job reads or names `path`. */
void pail_checkpoints_note_input(PailCheckpoints *checkpoints, const char *path);
void pail_checkpoints_note_missed(PailCheckpoints *checkpoints, const char *path);
void pail_checkpoints_note_variable(PailCheckpoints *checkpoints, const char *name);
/* From any thread. A resumed frame would not repeat the error, so nothing more of this frame is kept. */
void pail_checkpoints_note_error(PailCheckpoints *checkpoints);
void pail_checkpoints_note_edits(PailCheckpoints *checkpoints, const char *text);

/* Also for a frame that is then skipped: frames of one number are told apart by their order. */
void pail_checkpoints_begin_frame(PailCheckpoints *checkpoints, const PailFrameInfo *frame);
/* One of these two ends the frame: the first if it was cancelled, or not written. A second call does nothing.
 */
void pail_checkpoints_save_frame(PailCheckpoints *checkpoints);
/* Removes the checkpoint, but only once the frame's outputs have left the guard's queue and are written. */
void pail_checkpoints_finish_frame(PailCheckpoints *checkpoints);
/* Does that for earlier frames, after the guard has advanced. */
void pail_checkpoints_remove_written(PailCheckpoints *checkpoints);
