/* Where rays leave a grid: from what surface, how far clear of it, how wide, and where that surface is at
 * each ray's time. */
#pragma once

#include "shading/ray_service.h"

/* Channels of the grid's stride. */
typedef struct {
    PailFanSurface surface;
    const float *width, *spread; /* a ray's width at its origin, and what each unit of length adds */
    /* 0 on a surface that is still. Otherwise three channels for each even step over the shutter; or for
     * hits, which have a time already, one step. */
    int step_count;
    const float *motion;       /* how far each point has moved */
    const float *moved_normal; /* the face's, of unit length, on the same side as at shutter open */
} PailRayOrigins;

PailOriginCache *pail_origin_cache_new(void);
void pail_origin_cache_free(PailOriginCache *cache);

/* Between pail_tracer_begin() and pail_tracer_end(). */
PailRayOrigins pail_ray_origins_find(PailRayService *service, const PailRayQuery *query, int sample_count);

/* Rays from a surface that has levels of detail see its own level. */
float pail_ray_origin_detail(const PailGrid *grid, int point);

typedef struct {
    PailVec3 motion;      /* since shutter open */
    PailVec3 face_normal; /* of unit length */
} PailMovedOrigin;

/* For a surface that has steps. */
PailMovedOrigin pail_ray_origin_at(const PailRayOrigins *origins, int stride, int point, float time);

/* A channel of the distance within which a grid's rays hit nothing; NULL but for strands and particles. */
const float *pail_ray_origins_min_distance(PailArena *arena, const PailGrid *grid);

/* Moves the first `count` rays, one for each point, with their surface to where it is at their times. */
void pail_ray_origins_follow(const PailRayOrigins *origins, const PailRayQuery *query,
                             const PailRayBatch *rays, const int32_t *active, int count);
