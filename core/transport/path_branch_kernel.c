/* A vertex in a scene whose lights have quotas. It prepares its BSDF once for all its samples: every light's,
 * and at the start of a path several rays. Diffuse lobes are lit by the samples alone, so all rays go to
 * reflections.
 */
#include "transport/path_shadows.h"

/* Shadow rays are traced as soon as there are this many, while they are in the processor's cache. */
enum { SHADOW_BATCH = 256 };

/* The most of its quota that a light gets at a point which is itself seen by a ray. */
#define SHARE_AT_HITS 0.25f

typedef struct {
    PailWavefront *wave;
    ScatteringVertices *at; /* its BSDF has the other lobes */
    PailBsdf diffuse;
    PailMask glossy; /* the lanes where those can take a light sample */
} Branching;

/* What a sample's light counts for. */
typedef struct {
    PailWide3 diffuse;
    PailWide glossy;
    float quota_weight;
} Shares;

static void queue_sample(Branching *branching, const PailLightSamples *samples, const Shares *shares)
{
    PailWavefront *wave = branching->wave;
    ScatteringVertices *at = branching->at;
    if (!pail_mask_any(samples->valid))
        return;
    PailBsdfValue value, gloss;
    PailMask below_face =
        evaluate_bsdf(wave, &branching->diffuse, &at->receivers, &samples->direction, &value);
    value.value[PAIL_SCATTER_DIFFUSE] = product(value.value[PAIL_SCATTER_DIFFUSE], shares->diffuse);
    if (shares->quota_weight > 0 && pail_mask_any(branching->glossy & samples->valid)) {
        evaluate_bsdf(wave, &at->bsdf, &at->receivers, &samples->direction, &gloss);
        PailWide share = shares->glossy * mis_weight(samples->pdf * shares->quota_weight,
                                                     pail_wide_keep(samples->hittable, gloss.pdf));
        for (int kind = PAIL_SCATTER_GLOSSY; kind < PAIL_SCATTER_KINDS; kind++)
            value.value[kind] = pail_wide3_scale(gloss.value[kind], share);
    }
    if (wave->shadows.count == 0)
        pail_ray_queue_reset(&wave->shadows, MIN(wave->stride, SHADOW_BATCH));
    bool fills_slots = queue_shadows(wave, at, samples, &value, 1 / samples->pdf, below_face);
    bool is_full = wave->shadows.count + PAIL_LANES > wave->shadows.stride;
    if (wave->shadows.count > 0 && (is_full || fills_slots))
        pail_wavefront_light_vertices(wave);
}

static void sample_shaded_lights(Branching *branching)
{
    const PailPathVertices *vertices = branching->at->vertices;
    const PailShadedLobes *shaded = vertices->shaded;
    int point = vertices->first_point;
    for (const PailShadedLight *light = shaded->lights; light < shaded->lights + shaded->light_count;
         light++) {
        PailLightSamples samples = {.direction = pail_wide3_load(light->direction, light->stride, point),
                                    .distance = pail_wide_load(light->distance + point),
                                    .radiance = pail_wide3_scale(
                                        pail_wide3_load(light->Cl, light->stride, point), pail_wide(PAIL_PI)),
                                    .pdf = pail_wide(1)};
        samples.valid = branching->at->receivers.active & has_colour(samples.radiance);
        pail_lights_name_shader(branching->wave->lights, light->light, &samples);
        queue_sample(branching, &samples,
                     &(Shares){grey(pail_wide_load(light->diffuse + point)),
                               pail_wide_load(light->specular + point), 1});
    }
}

/* `share` is that of the quota. */
static void sample_quota(Branching *branching, const PailLightQuota *quota, float share,
                         PailQuotaSamples *samples)
{
    const PailWavefront *wave = branching->wave;
    const ScatteringVertices *at = branching->at;
    if (branching->diffuse.count == 0 && quota->weight == 0)
        return;
    int count = MAX((int)ceilf(share * (float)quota->samples), 1);
    PailWide each = pail_wide(1 / (float)count);
    for (int first = 0; first < count; first += PAIL_MAX_QUOTA_SAMPLES) {
        PailWideBits key = pail_wide_hash(at->ray.key + (uint32_t)(quota->emitter << 16 | first));
        PailSobolPoint shift = pail_sobol_point(key, wave->depth, at->ray.sample);
        samples->count = MIN(count - first, PAIL_MAX_QUOTA_SAMPLES);
        samples->shift = (PailWide3){shift.u, shift.v, shift.u};
        pail_lights_sample_quota(wave->lights, wave->service->worker, &at->receivers, quota, samples);
        Shares shares = {pail_wide3_scale(samples->diffuse_scale, each), each, quota->weight};
        for (int i = 0; i < samples->count; i++)
            queue_sample(branching, &samples->items[i], &shares);
    }
}

static void sample_lights(Branching *branching)
{
    PailWavefront *wave = branching->wave;
    const ScatteringVertices *at = branching->at;
    float share = wave->quota_share;
    if (wave->depth > 0)
        share *=
            pail_min(pail_wide_largest(pail_wide_keep(at->receivers.active, largest(at->paths->throughput))),
                     SHARE_AT_HITS);
    else if (wave->walks.are_leaving)
        share /= (float)wave->branches;
    else if (wave->arrival.depth > 0)
        share *= SHARE_AT_HITS;
    sample_shaded_lights(branching);
    PailArenaMark mark = pail_arena_mark(wave->service->scratch);
    PailQuotaSamples *samples = pail_arena_array(wave->service->scratch, PailQuotaSamples, 1);
    for (int i = 0; i < wave->quotas->count; i++)
        sample_quota(branching, &wave->quotas->items[i], share, samples);
    pail_arena_rewind(wave->service->scratch, mark);
}

/* Each branch has slots of its own. A walk's exit, which is on a branch already, is only diffuse. */
static void sample_lobes(PailWavefront *wave, ScatteringVertices *at)
{
    pail_assert(!wave->walks.are_leaving);
    int count = wave->depth == 0 ? wave->branches : 1, step = wave->stride / count;
    PailPaths *paths = at->paths;
    const PailWide3 throughput = pail_wide3_scale(paths->throughput, pail_wide(1 / (float)count));
    const PailWide least_pdf = paths->least_pdf;
    const PailWideBits bounces = paths->bounces;
    at->ray.sample *= count;
    for (int branch = 0; branch < count; branch++, at->ray.slot += step, at->ray.sample += 1) {
        PAIL_FOR_LANES (lane, branch > 0 ? at->vertices->active : (PailMask){0})
            wave->records[at->ray.slot[lane]].lights = at->receivers.sets[lane];
        paths->throughput = throughput;
        paths->least_pdf = least_pdf;
        paths->bounces = bounces;
        pail_paths_sample_lobes(wave, at);
    }
}

void pail_paths_branch(PailWavefront *wave, ScatteringVertices *at)
{
    Branching branching; /* its BSDF is too large to clear */
    branching.wave = wave;
    branching.at = at;
    branching.glossy = (PailMask){0};
    wave->bsdf->split(&at->bsdf, &branching.diffuse);
    for (int i = 0; i < at->bsdf.count; i++)
        branching.glossy |= at->bsdf.lobes[i].rough;
    if (pail_mask_any(at->receivers.active))
        sample_lights(&branching);
    if (at->bsdf.count > 0 || at->bsdf.subsurface)
        sample_lobes(wave, at);
}
