/* A mesh of few triangles gets several points on each. In one of many, neighbours share a point. */
#include "transport/emission_probe.h"

#include "shading/hit_grid.h"

enum { LEAST_POINTS = 256, MOST_POINTS = 4096 };

/* A ray that comes straight down on a point of the hit's triangle, and is as wide as its share of that. */
static float aim_at(const PailRayBatch *batch, int ray, PailRayHit *hit, int sharers)
{
    const PailTriangleMesh *mesh = &hit->mesh->triangles;
    PailVec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = pail_matrix_point(&hit->instance->mesh_to_camera,
                                       mesh->vertices[mesh->triangles[hit->triangle][i]]);
    PailVec3 edges[2] = {pail_vec3_sub(corners[1], corners[0]), pail_vec3_sub(corners[2], corners[0])};
    PailVec3 normal = pail_vec3_cross(edges[0], edges[1]);
    PailVec3 point = pail_vec3_add(
        corners[0], pail_vec3_add(pail_vec3_scale(edges[0], hit->u), pail_vec3_scale(edges[1], hit->v)));
    hit->distance = sqrtf(pail_vec3_length(normal));
    normal = pail_vec3_normalize(normal);
    pail_vec3_set(batch->origin, batch->stride, ray,
                  pail_vec3_add(point, pail_vec3_scale(normal, hit->distance)));
    pail_vec3_set(batch->direction, batch->stride, ray, pail_vec3_scale(normal, -1));
    return hit->distance / sqrtf((float)sharers);
}

static void keep_brightness(void *user, const PailHitGrid *hits, const PailShadedLobes *lobes,
                            const int *rays)
{
    float *brightness = user;
    for (int i = 0; i < hits->hit_count && lobes->emission; i++)
        for (int channel = 0; channel < 3; channel++)
            brightness[rays[i]] += pail_clamp(lobes->emission[channel * hits->grid.stride + i], 0, 1e20f) / 3;
}

float *pail_emission_probe(PailRayService *service, PailShadingWorker *worker,
                           const PailRayInstance *instance, PailRayMesh *mesh)
{
    int triangle_count = mesh->triangles.triangle_count;
    if (triangle_count == 0)
        return NULL;
    int run = (triangle_count + MOST_POINTS - 1) / MOST_POINTS, each = MAX(LEAST_POINTS / triangle_count, 1);
    int count = (triangle_count + run - 1) / run * each, stride = pail_wide_pad(count);
    PailArena *scratch = service->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailRayBatch batch = pail_ray_batch_new(scratch, stride);
    PailRayHit *hits = pail_arena_array0(scratch, PailRayHit, stride);
    float *width = pail_arena_array0(scratch, float, stride),
          *found = pail_arena_array0(scratch, float, stride);
    for (int ray = 0; ray < count; ray++) {
        float root = sqrtf(((float)(ray % each) + 0.5f) / (float)each);
        float across = pail_hash_to_unit(0x80000000U + (uint32_t)(ray % each) * 0x9e3779b9U);
        hits[ray] = (PailRayHit){.instance = instance,
                                 .mesh = mesh,
                                 .triangle = ray / each * run,
                                 .u = root * (1 - across),
                                 .v = root * across};
        width[ray] = aim_at(&batch, ray, &hits[ray], each);
        if (!isnormal(width[ray]))
            hits[ray].instance = NULL;
    }
    PailShadingWorker *own = service->worker;
    service->worker = worker;
    pail_shade_hits(service, &(PailHitShading){.wanted = PAIL_FIND_LOBES,
                                               .batch = &batch,
                                               .hits = hits,
                                               .span = stride,
                                               .width = width,
                                               .spread = pail_arena_array0(scratch, float, stride),
                                               .arrival = {.kind = PAIL_RAY_DIFFUSE, .label = "", .depth = 1},
                                               .scatter = keep_brightness,
                                               .user = found});
    service->worker = own;
    float *brightness = g_new0(float, triangle_count);
    for (int triangle = 0; triangle < triangle_count; triangle++)
        for (int i = 0; i < each; i++)
            brightness[triangle] += found[triangle / run * each + i] / (float)each;
    pail_arena_rewind(scratch, mark);
    return brightness;
}
