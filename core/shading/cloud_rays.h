/* Point-based occlusion() and indirectdiffuse(): their rays meet the discs of a cloud in place of the scene.
 */
#pragma once

#include "shading/ray_query.h"

typedef struct PailCloudRays PailCloudRays;

/* NULL unless the call is point-based. It lasts until the operation returns. */
PailCloudRays *pail_cloud_rays_begin(PailRun *run, const PailInstruction *instruction, bool wants_colour);

/* How many rays the call's settings for quality stand for. */
int pail_cloud_rays_sample_count(const PailCloudRays *rays);

/* As pail_ray_query_cast(). */
int pail_cloud_rays_cast(const PailCloudRays *rays, const PailRayQuery *query);
