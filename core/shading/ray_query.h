/* What the ray operations share: a call's named arguments as a query, and sums over its samples. */
#pragma once

#include "shading/point_classes.h"
#include "shading/rays.h"

/* Rays from the running points, with the call's "bias", "maxdist", "label", "subset" and "distribution". It
 * warns of any name that is neither one of those nor in `others`, and that is not an output. */
PailRayQuery pail_ray_query_begin(PailRun *run, const PailInstruction *instruction, PailRayKind kind,
                                  const char *const *others);

/* The channel of a named float, or NULL. */
const float *pail_ray_named_channel(const PailRun *run, const PailInstruction *instruction, const char *name);

/* A named string, as programs hold them; 0 without one. */
float pail_ray_named_string(const PailRun *run, const PailInstruction *instruction, const char *name);

int pail_ray_sample_count(const PailRun *run, const PailInstruction *instruction, int operand);
int pail_ray_sample_count_at(const PailRun *run, const PailInstruction *instruction, int operand, int point);

/* By class only where buckets decide which points share the grid. In any other, the first point's count of
 * samples serves them all, which keeps the batches of rays full. */
void pail_ray_run_by_class(PailRun *run, const PailInstruction *instruction, PailPointClassifier *classify,
                           PailOperationFunction *operation);

/* Without a ray service every ray escapes along its axis. Returns the number of samples. */
int pail_ray_query_cast(const PailRayQuery *query);

/* What rays bring back, as three channels each. */
typedef struct {
    float *colour, *opacity;
} PailRaySums;

/* Zeros, which last until the operation returns. */
PailRaySums pail_ray_sums_new(const PailRun *run);
void pail_ray_sums_add(PailRaySums sums, const float *colour, const float *opacity, int stride);

/* Casts a query whose samples add to `sums`, and turns those into means. Returns the share of one sample. */
float pail_ray_query_cast_into(const PailRayQuery *query, PailRaySums sums);

/* Casts the query, and gives the means of its samples. */
PailRaySums pail_ray_query_average(const PailRun *run, PailRayQuery query);

/* The same for colour, after the Interior or Exterior shader of the surface that casts the rays. */
PailRaySums pail_ray_query_through_volumes(const PailRun *run, PailRayQuery query);

void pail_channels_add(float *restrict sums, const float *restrict values, int count);
void pail_channels_scale(float *channels, int count, float factor);

/* Makes the first of three channels their mean. */
void pail_channels_to_grey(float *channels, int stride);

/* Sets the named output, if the call has one of that width. */
void pail_ray_set_output(PailRun *run, const PailInstruction *instruction, const char *name, int width,
                         const float *channels);
