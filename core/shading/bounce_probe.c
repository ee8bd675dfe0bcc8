#include "shading/bounce_probe.h"

#include "base/hash.h"
#include "shading/directions.h"
#include "shading/hit_grid.h"

/* A highlight catches few of the sky's lights, which is noise. A hit has one path, and its pixel many hits.
 */
enum { SKY_LIGHTS_OF_GRID = 32, SKY_LIGHTS_OF_HITS = 4 };

/* N, of unit length and on the side of the face that the eye sees. */
static float *find_zeniths(PailPoints *points)
{
    const PailChannel *N = pail_points_global(points, PAIL_GLOBAL_N);
    const PailChannel *Ng = pail_points_global(points, PAIL_GLOBAL_NG);
    const PailChannel *I = pail_points_global(points, PAIL_GLOBAL_I);
    int stride = points->grid->stride;
    float *zeniths = pail_arena_array(points->worker->grid_memory, float, 3 * stride);
    for (int point = 0; point < stride; point += PAIL_LANES) {
        PailWide3 normal = pail_wide3_normalize(pail_channels_load3(N, point)),
                  face = pail_channels_load3(Ng, point);
        PailWide away = pail_wide3_dot(normal, face) * pail_wide3_dot(pail_channels_load3(I, point), face);
        pail_wide3_store(zeniths, stride, point,
                         pail_wide3_scale(normal, pail_wide_select(away > 0, pail_wide(-1), pail_wide(1))));
    }
    return zeniths;
}

/* The lights lie evenly on a spiral, which each point shifts at random. Their cosines pair up to 1, so
 * Lambert's law gives its albedo without noise. */
static void aim_light(const PailPoints *points, const float *zeniths, int light, int count, float *L)
{
    int stride = points->grid->stride;
    for (int point = 0; point < stride; point += PAIL_LANES) {
        PailWideBits key;
        for (int lane = 0; lane < PAIL_LANES; lane++)
            key[lane] = (uint32_t)points->grid->key + pail_grid_point_key(points->grid, point + lane);
        key = pail_wide_hash(key);
        PailWide shift = 0.01f + 0.98f * pail_wide_hash_to_unit(key);
        PailWide cosine = ((float)light + (light % 2 ? 1 - shift : shift)) / (float)count;
        PailWide turn = pail_wide_hash_to_unit(pail_wide_hash(key) + (uint32_t)light * 0x9e3779b9U);
        pail_wide3_store(L, stride, point,
                         pail_direction_about(pail_wide3_load(zeniths, stride, point),
                                              pail_wide_sqrt(1 - cosine * cosine), cosine, turn));
    }
}

static PailProbeSky sky_new(PailPoints *points, const float *zeniths)
{
    PailArena *arena = points->worker->grid_memory;
    int stride = points->grid->stride,
        count = points->grid->arrival ? SKY_LIGHTS_OF_HITS : SKY_LIGHTS_OF_GRID;
    PailProbeSky sky = {.light_count = count, .lights = pail_arena_array0(arena, PailLightOutput, count)};
    PailWideInt *lit = pail_arena_array(arena, PailWideInt, 1);
    *lit = pail_wide_int(-1);
    PailChannel zero = pail_channel_uniform(arena, 0), one = pail_channel_uniform(arena, 1);
    for (int light = 0; light < count; light++) {
        float *L = pail_arena_array(arena, float, 3 * stride);
        aim_light(points, zeniths, light, count, L);
        sky.lights[light].lit = (PailChannel){(const float *)lit, PAIL_UNIFORM};
        sky.lights[light].distant = zero;
        for (int i = 0; i < 3; i++) {
            sky.lights[light].L[i] = (PailChannel){L + i * stride, PAIL_VARYING};
            sky.lights[light].Ol[i] = one;
        }
    }
    return sky;
}

/* Writes Ci. False if the shader fails. */
static bool run_under_sky(PailPoints *points, PailVariant *surface, float radiance, float *Ci)
{
    PailShadingWorker *worker = points->worker;
    PailProbeSky *sky = points->sky;
    PailChannel Cl = pail_channel_uniform(worker->grid_memory, 2 * radiance / (float)sky->light_count);
    for (int light = 0; light < sky->light_count; light++)
        for (int i = 0; i < 3; i++)
            sky->lights[light].Cl[i] = Cl;
    return pail_points_rerun_surface(points, surface, Ci);
}

/* NULL if the shader fails. What its rays find would cancel, so they are not traced; and so no light that
 * runs meanwhile may be kept. */
static const float *find_albedo(PailPoints *points, PailVariant *surface, const float *zeniths)
{
    int count = 3 * points->grid->stride;
    float *black = pail_arena_array(points->worker->grid_memory, float, count);
    float *white = pail_arena_array(points->worker->grid_memory, float, count);
    PailProbeSky sky = sky_new(points, zeniths);
    points->sky = &sky;
    PailRayService *rays = points->worker->rays;
    if (rays)
        rays->mute++;
    bool finished = run_under_sky(points, surface, 0, black) && run_under_sky(points, surface, 1, white);
    if (rays)
        rays->mute--;
    points->sky = NULL;
    points->lights = NULL;
    for (int i = 0; finished && i < count; i++)
        white[i] = pail_max(white[i] - black[i], 0);
    return finished ? white : NULL;
}

void pail_points_probe_bounce(PailPoints *points, PailVariant *surface)
{
    const PailShadingWorker *worker = points->worker;
    if (!points->ran_lights || !worker->shading->settings.frame->options.integrator.bounces_diffuse ||
        (worker->rays && worker->rays->mute > 0))
        return;
    const float *zeniths = find_zeniths(points), *albedo = find_albedo(points, surface, zeniths);
    int stride = points->grid->stride, count = pail_grid_own_point_count(points->grid);
    for (int point = 0; albedo && point < count; point += PAIL_LANES) {
        PailWide3 weight = pail_wide3_load(albedo, stride, point);
        PailMask lit = (PAIL_LANE_NUMBERS + point < count) & (weight.x + weight.y + weight.z > 0);
        if (!pail_mask_any(lit))
            continue;
        PailLobeSet *set = pail_points_lobe_set(points, point);
        set->ends_with_bounce = true;
        *pail_lobe_set_append(set, points->lobe_memory) =
            (PailLobe){.kind = PAIL_LOBE_DIFFUSE,
                       .weight = pail_wide3_select(lit, weight, pail_wide3(pail_vec3(0, 0, 0))),
                       .normal = pail_wide3_load(zeniths, stride, point)};
    }
}
