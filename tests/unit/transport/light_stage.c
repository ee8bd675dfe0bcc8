#include "light_stage.h"

#include "base/hash.h"
#include "shading/ray_service.h"

LightStage *light_stage_new(void)
{
    LightStage *stage = g_aligned_alloc0(1, sizeof *stage, sizeof(PailWide));
    stage->reading = reading_new();
    return stage;
}

void light_stage_load(LightStage *stage, const char *world)
{
    static const char *const no_folders[] = {NULL};
    static const atomic_bool never;
    g_autofree char *rib =
        g_strdup_printf("Format 64 64 1 Projection \"perspective\" Integrator \"path\" \"test\" "
                        "WorldBegin %s\nTranslate 0 0 -1e4 Disk 0 0.01 360 WorldEnd",
                        world);
    const PailFrame *frame = reading_run(stage->reading, rib);
    g_assert_nonnull(frame);
    PailDiagnostics *diagnostics = stage->reading->diagnostics;
    stage->textures = pail_texture_cache_new(0, no_folders, diagnostics);
    stage->programs = pail_shader_cache_new();
    stage->shading = pail_shading_new(
        &(PailShadingSettings){frame, stage->textures, diagnostics, &never, .cache = stage->programs});
    stage->shapes = pail_shape_cache_new(1 << 28);
    stage->meshes =
        pail_ray_cache_new(&(PailRayCacheSettings){NULL, no_folders, diagnostics, stage->shapes, 1 << 28});
    stage->scene = pail_ray_scene_new(stage->meshes, frame, NULL);
    stage->service = pail_ray_service_new(stage->scene, &frame->camera, &stage->counts);
    stage->worker = pail_shading_worker_new(stage->shading, stage->service);
    g_assert_true(pail_tracer_begin(stage->service->tracer));
    stage->lights = pail_lights_new(frame, stage->service->tracer, stage->worker);
    stage->receivers.active = pail_wide_int(-1);
    for (int lane = 0; lane < PAIL_LANES; lane++)
        stage->receivers.sets[lane] = frame->primitives[frame->primitive_count - 1]->attributes->lights;
    light_stage_place(stage, pail_vec3(0, 0, 0), pail_vec3(0, 0, 1));
}

LightStage *light_stage_of(const char *world)
{
    LightStage *stage = light_stage_new();
    light_stage_load(stage, world);
    g_assert_cmpstr(stage->reading->messages->str, ==, "");
    return stage;
}

void light_stage_free(LightStage *stage)
{
    pail_lights_free(stage->lights);
    pail_tracer_end(stage->service->tracer);
    pail_shading_worker_free(stage->worker);
    pail_ray_service_free(stage->service);
    pail_ray_scene_free(stage->scene);
    pail_ray_cache_free(stage->meshes);
    pail_shape_cache_free(stage->shapes);
    pail_shading_free(stage->shading);
    pail_shader_cache_free(stage->programs);
    pail_texture_cache_free(stage->textures);
    reading_free(stage->reading);
    g_aligned_free(stage);
}

void light_stage_place(LightStage *stage, PailVec3 position, PailVec3 normal)
{
    stage->receivers.position = pail_wide3(position);
    stage->receivers.normal = pail_wide3(pail_vec3_normalize(normal));
}

PailLightSamples light_stage_sample(LightStage *stage, int first, int count)
{
    PailWide3 random = {0};
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        uint32_t index = first + lane;
        random.x[lane] =
            pail_min((float)((index + (double)pail_hash_to_unit(pail_hash(index))) / count), 0x1.fffffep-1f);
        random.y[lane] = pail_hash_to_unit(index * 0x9e3779b9U);
        random.z[lane] = pail_hash_to_unit(pail_hash_pair(index, 1));
    }
    PailLightSamples samples;
    pail_lights_sample(stage->lights, stage->worker, &stage->receivers, &random, &samples);
    return samples;
}

static void add_hits(void *user, const PailLightHits *hits)
{
    LightsMet *met = user;
    met->radiance += hits->radiance.x;
    met->pdf += hits->pdf;
}

LightsMet light_stage_meet(LightStage *stage, PailWide3 direction)
{
    PailTracer *tracer = stage->service->tracer;
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    PailRayBatch batch = pail_ray_batch_new(tracer->scratch, PAIL_LANES);
    pail_wide3_store(batch.origin, PAIL_LANES, 0, stage->receivers.position);
    pail_wide3_store(batch.direction, PAIL_LANES, 0, direction);
    pail_wide_store(batch.near, pail_wide(0));
    pail_wide_store(batch.far, pail_wide(1000));
    int32_t active[PAIL_LANES];
    pail_wide_store_int(active, stage->receivers.active);
    PailRayHit hits[PAIL_LANES];
    pail_tracer_intersect(tracer, &batch, active,
                          (PailRayFilter){PAIL_MEET_VISIBLE, .kind = PAIL_RAY_DIFFUSE}, hits);

    LightsMet met = {0};
    PailLightRays rays = {.direction = direction, .end = pail_wide(INFINITY)};
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        if (!hits[lane].instance)
            continue;
        rays.end[lane] = hits[lane].distance;
        if (!pail_lights_know_surface(stage->lights, hits[lane].instance->primitive))
            continue;
        PailSurfaceLight light =
            pail_lights_weigh_surface(stage->lights, &stage->receivers, lane, &hits[lane],
                                      pail_vec3_get(batch.direction, PAIL_LANES, lane));
        met.radiance[lane] = light.radiance.x;
        met.pdf[lane] = light.pdf;
    }
    pail_arena_rewind(tracer->scratch, mark);
    pail_lights_intersect(stage->lights, stage->worker, &stage->receivers, &rays, add_hits, &met);
    return met;
}

/* A receiver without a normal takes light from all sides alike. */
static PailWide cosine_toward(const LightStage *stage, PailWide3 direction)
{
    PailWide3 normal = stage->receivers.normal;
    return pail_wide3_dot(normal, normal)[0] == 0
               ? pail_wide(1)
               : pail_wide_max(pail_wide3_dot(normal, direction), pail_wide(0));
}

Estimate light_stage_irradiance(LightStage *stage, int count)
{
    double sum = 0, squares = 0;
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, count);
        PailWide light = samples.radiance.x * cosine_toward(stage, samples.direction) / samples.pdf;
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            g_assert_true(isfinite(light[lane]) && (samples.valid[lane] || light[lane] == 0));
            sum += light[lane];
            squares += (double)light[lane] * light[lane];
        }
    }
    return (Estimate){sum / count, squares * count / (sum * sum) - 1};
}

double light_stage_irradiance_of_rays(LightStage *stage)
{
    enum { COUNT = 1 << 17 };
    double sum = 0;
    for (uint32_t first = 0; first < COUNT; first += PAIL_LANES) {
        PailWide3 direction = {0};
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            float z = 1 - 2 * ((float)(first + lane) + 0.5f) / COUNT, ring = sqrtf(1 - z * z);
            float angle = 2 * PAIL_PI * pail_hash_to_unit((first + lane) * 0x9e3779b9U);
            direction.x[lane] = ring * cosf(angle);
            direction.y[lane] = ring * sinf(angle);
            direction.z[lane] = z;
        }
        PailWide light = light_stage_meet(stage, direction).radiance * cosine_toward(stage, direction);
        for (int lane = 0; lane < PAIL_LANES; lane++)
            sum += light[lane];
    }
    return sum * 4 * G_PI / COUNT;
}
