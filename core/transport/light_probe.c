/* See light_probe.h. */
#include "transport/light_probe.h"

#include "shading/scattering.h"
#include "shading/worker.h"

enum { PROBES = 128 };

/* A light is probed from about as far as the eye is, and from this much nearer. If it looks more than so much
 * stronger from afar, distance says too little about it. */
#define NEARER 16.0f
#define MOST_GAIN 8.0f

typedef struct {
    PailShadingWorker *worker;
    const PailPrimitive *primitive;
    const PailLight *light;
} ProbedLight;

typedef struct {
    bool has_origin;
    PailVec3 origin;
    float intensity; /* the most in any direction, as Cl at a distance of 1 */
} Finding;

static PailVec3 spiral_direction(int index, int count)
{
    float z = 1 - (2 * (float)index + 1) / (float)count, radius = sqrtf(1 - z * z),
          angle = 2.399963f * (float)index;
    return pail_vec3(radius * cosf(angle), radius * sinf(angle), z);
}

/* From `count` points on a sphere, which face its centre. */
static Finding look_from_sphere(const ProbedLight *probe, PailVec3 centre, float radius, int count)
{
    float position[3 * PROBES], inward[3 * PROBES], outward[3 * PROBES], zeros[PROBES] = {0};
    for (int i = 0; i < count; i++) {
        PailVec3 direction = spiral_direction(i, count);
        pail_vec3_set(position, count, i, pail_vec3_add(centre, pail_vec3_scale(direction, radius)));
        pail_vec3_set(inward, count, i, pail_vec3_scale(direction, -1));
        pail_vec3_set(outward, count, i, direction);
    }
    PailArena *scratch = probe->worker->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailLightPoints points = {count, count, probe->primitive, {.incident = outward}, position, inward,
                              zeros, zeros};
    PailShadedLight shaded = pail_shade_light(probe->worker, probe->light, &points, scratch);
    Finding found = {.has_origin = true};
    for (int i = 0; i < count; i++) {
        float distance = shaded.distance[i];
        PailVec3 origin = pail_vec3_add(pail_vec3_get(position, count, i),
                                        pail_vec3_scale(pail_vec3_get(shaded.direction, count, i), distance));
        found.origin = i == 0 ? origin : found.origin;
        found.has_origin &= pail_vec3_length(pail_vec3_sub(origin, found.origin)) <
                            1e-4f * (distance + pail_vec3_length(centre));
        PailVec3 Cl = pail_vec3_get(shaded.Cl, count, i);
        found.intensity =
            pail_max((fabsf(Cl.x) + fabsf(Cl.y) + fabsf(Cl.z)) / 3 * distance * distance, found.intensity);
    }
    pail_arena_rewind(scratch, mark);
    return found;
}

bool pail_light_probe(PailShadingWorker *worker, const PailPrimitive *primitive, const PailLight *light,
                      PailEmitter *emitter)
{
    if (light->instance.shader->asks_surface)
        return false;
    ProbedLight probe = {worker, primitive, light};
    Finding first = look_from_sphere(&probe, pail_vec3(0, 0, 0), 1, PAIL_LANES);
    if (!first.has_origin)
        return false;
    float reach = pail_max(pail_vec3_length(first.origin), 1);
    Finding near = look_from_sphere(&probe, first.origin, reach / NEARER, PROBES);
    Finding far = look_from_sphere(&probe, first.origin, reach, PROBES);
    float irradiance = PAIL_PI * pail_max(near.intensity, far.intensity);
    *emitter =
        (PailEmitter){.shape = PAIL_EMITTER_SPHERE,
                      .flags = PAIL_EMITTER_RUNS_SHADER | (light->traced_shadows ? PAIL_EMITTER_SHADOWED : 0),
                      .origin = near.origin,
                      .radiance = pail_vec3(irradiance, irradiance, irradiance),
                      .sphere = {.cone_cosine = -2, .fade_rate = 2}};
    return near.has_origin && far.has_origin && irradiance > 1e-20f && irradiance < 1e20f &&
           far.intensity < MOST_GAIN * near.intensity;
}
