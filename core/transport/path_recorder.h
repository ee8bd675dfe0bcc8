/* Writes down what happens to chosen paths, vertex by vertex, for the inspector.
 *
 * It only looks on: it reads the wavefront's queues between the stages, and takes what a stage added from the
 * change in the paths' colours. So it need not know how light is found, and changes no bit. */
#pragma once

#include "transport/integrator.h"

typedef struct PailWavefront PailWavefront;

/* Records every path from the camera, and those from camera grids whose start, in camera space, it `wants`.
 */
PailPathRecorder *pail_path_recorder_new(const PailCamera *camera, bool (*wants)(void *user, PailVec3 start),
                                         void *user);
void pail_path_recorder_free(PailPathRecorder *recorder);

/* The paths so far, as an array of PailPathDetail. It is the recorder's, as is all that it points to. */
GArray *pail_path_recorder_paths(PailPathRecorder *recorder);

/* ---- For the integrator */

/* Returns the wavefront's recorder: NULL if `recorder` is, or if a shader's rays have led to these paths.
 * `points` is NULL for paths from the camera. */
PailPathRecorder *pail_path_recorder_begin(PailPathRecorder *recorder, const PailWavefront *wave,
                                           const PailPointPaths *points);

/* The rest are for a wavefront that has one, each after the stage that it names. */
void pail_path_recorder_intersected(const PailWavefront *wave);
void pail_path_recorder_met_lights(const PailWavefront *wave, const PailWideInt *slots,
                                   const PailLightHits *hits);
void pail_path_recorder_shaded(const PailWavefront *wave);
void pail_path_recorder_walked(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                               PailVec3 position, PailVec3 throughput);
void pail_path_recorder_sampled_lights(const PailWavefront *wave, const int32_t *unblocked);
void pail_path_recorder_sampled_medium(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                                       PailVec3 position, PailVec3 throughput);
void pail_path_recorder_bounced_in_medium(const PailWavefront *wave, int slot, const PailPrimitive *primitive,
                                          PailVec3 position, PailVec3 throughput);

/* Between these two, what camera rays scatter in media is recorded as paths of its own. */
void pail_path_recorder_branch_off(const PailWavefront *wave);
void pail_path_recorder_end_branch(const PailWavefront *branch);

void pail_path_recorder_end(const PailWavefront *wave);
