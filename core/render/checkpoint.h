/* What a frame keeps in its job's checkpoint, and takes from an earlier run's.
 *
 * No pixel depends on the order of work, so a resumed frame only has to leave out what is done. It keeps each
 * bucket as it leaves the filter, before denoising and exposure. A tile's samples are many times larger, so
 * they are kept only when the frame is cancelled, and only if a bucket still needs them. After a kill, those
 * tiles are sampled again. The radiance cache is filled again too, to the same bits.
 *
 * Any thread may call the functions for a tile or a bucket. */
#pragma once

#include "render/pipeline.h"

typedef struct PailFrameCheckpoint PailFrameCheckpoint;

/* A filtered pixel has `pixel_floats`. `sample_counts` covers the pipeline's crop, and is kept with the
 * tiles; or it is NULL. Returns NULL if the frame has no checkpoint. */
PailFrameCheckpoint *pail_frame_checkpoint_new(const PailPipeline *pipeline, int pixel_floats,
                                               int *sample_counts);
/* Keeps the tiles that are still needed. */
void pail_frame_checkpoint_finish(PailFrameCheckpoint *checkpoint);

/* True if the tile need not be sampled. `film` is then on the bucket's footprint, with the tile's samples, or
 * with zeros if every bucket that reads them is done. */
bool pail_frame_checkpoint_restore_tile(PailFrameCheckpoint *checkpoint, int bucket, PailFilm *film);
void pail_frame_checkpoint_keep_tile(PailFrameCheckpoint *checkpoint, int bucket, const PailFilm *film);

bool pail_frame_checkpoint_restore_bucket(const PailFrameCheckpoint *checkpoint, int bucket, float *pixels);
void pail_frame_checkpoint_keep_bucket(PailFrameCheckpoint *checkpoint, int bucket, const float *pixels);
