/* See heterogeneous_media.h. Sums what march.h finds. */
#include "transport/heterogeneous_media.h"

#include "base/hash.h"
#include "transport/march.h"
#include "transport/optical_depth.h"

/* So many march together. It fills the shader's grids, and keeps their steps in the cache. */
enum { MARCHES_AT_ONCE = 256 };

/* A march with less of its light than this goes on by roulette, as if it had this much. What the camera sees
 * through a medium has no other noise to hide the roulette's. */
#define ROULETTE_FOR_CAMERA (1.0f / 64)
#define ROULETTE_FOR_SHADOWS (1.0f / 8)
#define ROULETTE_FOR_BOUNCES (1.0f / 3)

static float sum_of(PailVec3 colour)
{
    return colour.x + colour.y + colour.z;
}

static bool is_grey(PailVec3 colour)
{
    return colour.x == colour.y && colour.y == colour.z;
}

static PailVec3 transmittance_of(PailVec3 depth)
{
    float first = expf(-depth.x);
    return is_grey(depth) ? pail_vec3(first, first, first) : pail_vec3(first, expf(-depth.y), expf(-depth.z));
}

/* Roulette starts below the transmittance `threshold`, and ends the march below `least`. */
typedef struct {
    float threshold, least;
} Roulette;

static Roulette roulette_for(const PailMediaRays *rays, const PailMarch *march)
{
    float threshold = !rays->kinds                                  ? ROULETTE_FOR_SHADOWS
                      : rays->kinds[march->ray] == PAIL_RAY_DIFFUSE ? ROULETTE_FOR_BOUNCES
                                                                    : ROULETTE_FOR_CAMERA;
    return (Roulette){threshold, threshold * pail_max(march->roulette, 0x1p-24f)};
}

static inline PailVec3 after_roulette(PailVec3 transmittance, Roulette roulette)
{
    float most = pail_vec3_max_component(transmittance);
    return most >= roulette.threshold
               ? transmittance
               : pail_vec3_scale(transmittance, most < roulette.least ? 0 : roulette.threshold / most);
}

/* ---- Shadows */

typedef struct {
    PailVec3 depth;
    Roulette roulette;
    float deepest; /* the optical depth at which the roulette ends it */
} ShadowMarch;

static bool add_optical_depth(void *user, int index, const PailStep *steps, int count)
{
    ShadowMarch *shadow = (ShadowMarch *)user + index;
    for (const PailStep *step = steps; step < steps + count; step++)
        if (step->part_count > 0)
            shadow->depth = pail_vec3_add(
                shadow->depth, pail_vec3_scale(pail_medium_extinction(step->parts->value), step->length));
    return pail_min(pail_min(shadow->depth.x, shadow->depth.y), shadow->depth.z) <= shadow->deepest;
}

static void attenuate_ray(const PailMediaRays *rays, int ray, PailVec3 passed, float *light)
{
    pail_vec3_set(light, rays->batch.stride, ray,
                  pail_vec3_multiply(pail_vec3_get(light, rays->batch.stride, ray), passed));
}

static void attenuate(const PailMediaRays *rays, PailMarch *marches, int count, float *light)
{
    ShadowMarch shadows[MARCHES_AT_ONCE];
    pail_marches_draw(rays, marches, count);
    for (int i = 0; i < count; i++) {
        Roulette roulette = roulette_for(rays, &marches[i]);
        shadows[i] = (ShadowMarch){.roulette = roulette, .deepest = -logf(roulette.least)};
    }
    PailArenaMark mark = pail_arena_mark(rays->service->scratch);
    pail_march(rays, marches, count, (PailStepVisitor){add_optical_depth, shadows, .only_attenuates = true});
    pail_arena_rewind(rays->service->scratch, mark);
    for (int i = 0; i < count; i++)
        attenuate_ray(rays, marches[i].ray,
                      after_roulette(transmittance_of(shadows[i].depth), shadows[i].roulette), light);
}

void pail_heterogeneous_transmit(const PailMediaRays *rays, float *light)
{
    PailMarch marches[MARCHES_AT_ONCE];
    int count = 0;
    for (int ray = 0; ray < rays->batch.stride; ray++) {
        for (int i = 0; rays->active[ray] && i < rays->spans[ray].count; i++) {
            const PailMediumSpan *span = &rays->spans[ray].items[i];
            float end = pail_min(span->end, rays->batch.far[ray]);
            if (rays->tracked && rays->tracked[ray] && end == span->end)
                attenuate_ray(rays, ray, rays->tracked[ray]->transmittance, light);
            else if (span->medium->varies && span->start < end)
                marches[count++] = (PailMarch){ray, span->start, end, &span->medium, 1, .number = i};
            if (count == MARCHES_AT_ONCE) {
                attenuate(rays, marches, count, light);
                count = 0;
            }
        }
    }
    if (count > 0)
        attenuate(rays, marches, count, light);
}

/* ---- Stretches */

/* A step in which light scatters. One of its media stands for all, with the weight of its chance. */
typedef struct ScatteringStep {
    const struct ScatteringStep *earlier;
    float start, length;
    float importance, importance_before;
    PailVec3 scattering; /* times the transmittance to the start */
    PailVec3 extinction;
    PailPhase phase;
    const PailMedium *medium;
} ScatteringStep;

typedef struct {
    const PailStretch *stretch;
    PailArena *scratch;
    PailStepPart *even_parts; /* of the uniform media, in every step */
    int even_count;
    PailMediumValue even; /* their sum, with the glass */
    float choice;         /* among a step's media */
    Roulette roulette;
    PailVec3 transmittance, emission;
    const ScatteringStep *last;
    float importance;
} StretchSums;

/* The integral of the transmittance over `length`, of which `passed` is the end. */
static float visible_part(float extinction, float length, float passed)
{
    float depth = extinction * length;
    return depth < PAIL_THIN_DEPTH ? length * (1 - depth / 2 * (1 - depth / 3)) : (1 - passed) / extinction;
}

static void add_value(PailMediumValue *sum, const PailMediumValue *value)
{
    sum->scattering = pail_vec3_add(sum->scattering, value->scattering);
    sum->absorption = pail_vec3_add(sum->absorption, value->absorption);
    sum->emission = pail_vec3_add(sum->emission, value->emission);
}

/* By what each scatters, of which `total` is the sum. */
static PailStepPart choose_part(const StretchSums *sums, const PailStep *step, float total)
{
    PailStepPart chosen = {0};
    float left = sums->choice * total;
    for (int i = 0; i < step->part_count + sums->even_count && left >= 0; i++) {
        PailStepPart part = i < step->part_count ? step->parts[i] : sums->even_parts[i - step->part_count];
        float weight = sum_of(part.value->scattering);
        chosen = weight > 0 ? part : chosen;
        left -= weight;
    }
    return chosen;
}

static void add_step(StretchSums *sums, const PailStep *step)
{
    PailMediumValue value = sums->even;
    for (int i = 0; i < step->part_count; i++)
        add_value(&value, step->parts[i].value);
    PailVec3 extinction = pail_medium_extinction(&value);
    if (sum_of(extinction) + sum_of(value.emission) == 0)
        return;
    PailVec3 passed = transmittance_of(pail_vec3_scale(extinction, step->length));
    PailVec3 arriving = after_roulette(sums->transmittance, sums->roulette);
    PailVec3 seen =
        pail_vec3_multiply(arriving, pail_vec3(visible_part(extinction.x, step->length, passed.x),
                                               visible_part(extinction.y, step->length, passed.y),
                                               visible_part(extinction.z, step->length, passed.z)));
    sums->transmittance = pail_vec3_multiply(sums->transmittance, passed);
    sums->emission = pail_vec3_add(sums->emission, pail_vec3_multiply(seen, value.emission));
    float importance = pail_vec3_dot(pail_vec3_multiply(seen, value.scattering), sums->stretch->throughput);
    if (!(importance > 0))
        return;
    PailStepPart part = choose_part(sums, step, sum_of(value.scattering));
    PailVec3 scattering =
        pail_vec3_scale(part.value->scattering, sum_of(value.scattering) / sum_of(part.value->scattering));
    ScatteringStep *candidate = pail_arena_array(sums->scratch, ScatteringStep, 1);
    *candidate = (ScatteringStep){sums->last, step->start,       step->length,
                                  importance, sums->importance,  pail_vec3_multiply(arriving, scattering),
                                  extinction, part.value->phase, part.medium};
    sums->last = candidate;
    sums->importance += importance;
}

static bool add_steps(void *user, int index, const PailStep *steps, int count)
{
    StretchSums *sums = (StretchSums *)user + index;
    for (int i = 0; i < count; i++)
        add_step(sums, &steps[i]);
    return pail_vec3_max_component(sums->transmittance) >= sums->roulette.least;
}

/* One number chooses the step and the place in it, so the places are as well spread as the numbers. Within
 * the step they follow the clearest channel, which keeps all weights bounded. */
static PailTrackedStretch choose_scattering_point(const StretchSums *sums)
{
    PailTrackedStretch tracked = {after_roulette(sums->transmittance, sums->roulette), sums->emission,
                                  .distance = sums->stretch->start};
    const ScatteringStep *chosen = sums->last;
    if (!chosen)
        return tracked;
    float target = sums->stretch->random * sums->importance;
    while (chosen->importance_before > target)
        chosen = chosen->earlier;
    float share = pail_clamp((target - chosen->importance_before) / chosen->importance, 0, 1 - 0x1p-24f);
    float clearest = pail_min(pail_min(chosen->extinction.x, chosen->extinction.y), chosen->extinction.z);
    float visible = visible_part(clearest, chosen->length, expf(-clearest * chosen->length));
    float stopped = pail_min(share * visible * clearest, 1 - 0x1p-24f);
    float into = stopped < PAIL_THIN_DEPTH ? share * visible * (1 + stopped * (0.5f + stopped / 3))
                                           : -logf(1 - stopped) / clearest;
    PailVec3 excess = pail_vec3_sub(chosen->extinction, pail_vec3(clearest, clearest, clearest));
    tracked.weight = pail_vec3_scale(
        pail_vec3_multiply(chosen->scattering, transmittance_of(pail_vec3_scale(excess, into))),
        visible * (sums->importance / chosen->importance));
    tracked.distance = chosen->start + pail_min(into, chosen->length);
    tracked.phase = chosen->phase;
    tracked.medium = chosen->medium;
    return tracked;
}

/* Sorts the stretch's media into those that are even, for `sums`, and the others. */
static PailMarch begin_stretch(const PailMediaRays *rays, const PailStretch *stretch, StretchSums *sums)
{
    PailArena *scratch = rays->service->scratch;
    PailMediumSpans spans = rays->spans[stretch->ray];
    uint32_t key =
        pail_hash_pair(pail_hash_pair(rays->keys[stretch->ray], rays->samples[stretch->ray]), ~rays->salt);
    *sums = (StretchSums){stretch,
                          scratch,
                          pail_arena_array(scratch, PailStepPart, spans.count),
                          .even.absorption = stretch->absorption,
                          .choice = pail_hash_to_unit(key),
                          .transmittance = {1, 1, 1}};
    const PailMedium **varying = pail_arena_array(scratch, const PailMedium *, spans.count);
    PailMarch march = {stretch->ray, stretch->start, stretch->end, .media = varying};
    for (const PailMediumSpan *span = spans.items; span < spans.items + spans.count; span++) {
        if (!pail_span_covers(span, stretch))
            continue;
        if (span->medium->varies) {
            varying[march.medium_count++] = span->medium;
        } else {
            sums->even_parts[sums->even_count++] = (PailStepPart){span->medium, &span->medium->value};
            add_value(&sums->even, &span->medium->value);
        }
    }
    return march;
}

void pail_heterogeneous_track(const PailMediaRays *rays, const PailStretch *stretches, int count,
                              PailTrackedStretch *tracked)
{
    PailArena *scratch = rays->service->scratch;
    for (int first = 0; first < count; first += MARCHES_AT_ONCE) {
        PailArenaMark mark = pail_arena_mark(scratch);
        int taken = MIN(count - first, MARCHES_AT_ONCE);
        PailMarch *marches = pail_arena_array(scratch, PailMarch, taken);
        StretchSums *sums = pail_arena_array(scratch, StretchSums, taken);
        for (int i = 0; i < taken; i++)
            marches[i] = begin_stretch(rays, &stretches[first + i], &sums[i]);
        pail_marches_draw(rays, marches, taken);
        for (int i = 0; i < taken; i++)
            sums[i].roulette = roulette_for(rays, &marches[i]);
        pail_march(rays, marches, taken, (PailStepVisitor){add_steps, sums, .only_attenuates = false});
        for (int i = 0; i < taken; i++)
            tracked[first + i] = choose_scattering_point(&sums[i]);
        pail_arena_rewind(scratch, mark);
    }
}
