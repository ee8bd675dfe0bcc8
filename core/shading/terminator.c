#include "shading/terminator.h"

#include "shading/ray_service.h"
#include "trace/hit.h"

static bool is_own(const PailRayHit *hit, const PailOwnFace *face)
{
    return hit->instance && (hit->instance->primitive->number == face->primitive->number ||
                             hit->instance->primitive->attributes == face->primitive->attributes);
}

/* Between a face and the side of the hit one by which the ray goes out. */
static float exit_cosine(const PailRayBatch *batch, int ray, const PailRayHit *hit, const PailOwnFace *face)
{
    PailVec3 normal = pail_hit_geometry(batch, ray, hit).moved_normal;
    float side = copysignf(1, pail_vec3_dot(normal, pail_vec3_get(batch->direction, batch->stride, ray)));
    return side * pail_vec3_dot(normal, face->normal);
}

static void keep_within_hollows(PailTracer *tracer, const PailRayBatch *batch, const int32_t *strays,
                                const PailOwnFace *faces, PailRayKind kind)
{
    int stride = batch->stride;
    PailRayBatch skims = *batch;
    skims.origin = pail_arena_copy(tracer->scratch, batch->origin, 3 * sizeof(float) * stride);
    skims.direction = pail_arena_copy(tracer->scratch, batch->direction, 3 * sizeof(float) * stride);
    for (int ray = 0; ray < stride; ray++) {
        if (!strays[ray])
            continue;
        PailVec3 up = faces[ray].normal, way = pail_vec3_get(batch->direction, stride, ray);
        pail_vec3_set(skims.origin, stride, ray,
                      pail_vec3_add(pail_vec3_get(batch->origin, stride, ray),
                                    pail_vec3_scale(up, 2 * faces[ray].offset)));
        pail_vec3_set(
            skims.direction, stride, ray,
            pail_vec3_normalize(pail_vec3_add(way, pail_vec3_scale(up, 1e-3f - pail_vec3_dot(way, up)))));
    }
    PailRayHit *hits = pail_arena_array(tracer->scratch, PailRayHit, stride);
    pail_tracer_intersect(tracer, &skims, strays, (PailRayFilter){PAIL_MEET_VISIBLE, .kind = kind}, hits);
    for (int ray = 0; ray < stride; ray++) {
        if (strays[ray] && is_own(&hits[ray], &faces[ray]) &&
            exit_cosine(&skims, ray, &hits[ray], &faces[ray]) < -PAIL_SAME_CURVE) {
            pail_vec3_set(batch->origin, stride, ray, pail_vec3_get(skims.origin, stride, ray));
            pail_vec3_set(batch->direction, stride, ray, pail_vec3_get(skims.direction, stride, ray));
        }
    }
}

void pail_rays_pass_terminator(PailTracer *tracer, const PailRayBatch *batch, const int32_t *below,
                               const PailOwnFace *faces, PailRayKind kind, float least_cosine)
{
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    PailRayHit *hits = pail_arena_array(tracer->scratch, PailRayHit, batch->stride);
    int32_t *strays = pail_arena_array0(tracer->scratch, int32_t, batch->stride), any_strays = 0;
    pail_tracer_intersect(tracer, batch, below, (PailRayFilter){PAIL_MEET_VISIBLE, .kind = kind}, hits);
    for (int ray = 0; ray < batch->stride; ray++) {
        if (!below[ray])
            continue;
        if (!is_own(&hits[ray], &faces[ray]))
            any_strays = strays[ray] = -1;
        else if (exit_cosine(batch, ray, &hits[ray], &faces[ray]) > least_cosine)
            pail_ray_batch_pass(batch, ray, hits[ray].distance + PAIL_EXIT_MARGIN * faces[ray].width);
    }
    if (any_strays)
        keep_within_hollows(tracer, batch, strays, faces, kind);
    pail_arena_rewind(tracer->scratch, mark);
}
