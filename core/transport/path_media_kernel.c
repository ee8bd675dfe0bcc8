/* Eight paths cross a stretch of media; see path_media.h. */
#include "transport/distance_sampling.h"
#include "transport/path_media.h"
#include "transport/path_shadows.h"
#include "transport/phase.h"

/* A stretch draws as a vertex does, with a key of its own, and has these pairs besides. */
enum { FOR_DISTANCE = FOR_OPACITY, FOR_ROULETTE };

typedef struct {
    PailPaths paths; /* with their throughput at the start, and the stretch's key */
    PailMask active, varies, is_last, has_hit;
    PailWide start;
    HomogeneousRays even; /* from there */
    PailWide3 scattering, emission;
    PailWide3 clear, scattered; /* the shares of the light from the start that cross it, and that scatter */
    PailWide tracked_distance;  /* from the start, where it varies */
    PailWide forward, backward, backward_share;
    const PailMedium *media[PAIL_LANES];
} Stretches;

/* ---- The phase function. `cosine` is that between the path's directions before and after. */

PAIL_INLINE PailWide phase_value(const Stretches *at, PailWide cosine)
{
    cosine = pail_wide_clamp(cosine, pail_wide(-1), pail_wide(1));
    return pail_wide_lerp(pail_phase_value(cosine, at->forward), pail_phase_value(cosine, -at->backward),
                          at->backward_share);
}

PAIL_INLINE PailWide3 sample_phase(const Stretches *at, PailSobolPoint point)
{
    PailMask back = pail_wide_less(point.u, at->backward_share);
    PailWide u = pail_wide_select(back, point.u / at->backward_share,
                                  (point.u - at->backward_share) / (1 - at->backward_share));
    return pail_wide3_normalize(pail_phase_sample(
        at->even.direction, pail_wide_select(back, -at->backward, at->forward), u, point.v));
}

/* ---- Loading */

static void take_phase(Stretches *at, unsigned lane, const PailMedium *medium, PailPhase phase)
{
    at->media[lane] = medium;
    at->forward[lane] = phase.forward;
    at->backward[lane] = phase.backward;
    at->backward_share[lane] = phase.backward_share;
}

/* One of several media scatters for all, by its share of the light. */
static void choose_medium(const PailWavefront *wave, Stretches *at, unsigned lane, const PailPathStretch *own,
                          float random)
{
    PailMediumSpans spans = wave->media_rays.spans[own->stretch.ray];
    const PailVec3 ones = {1, 1, 1};
    float total = pail_vec3_dot(own->sum.scattering, ones), below = 0;
    for (const PailMediumSpan *span = spans.items; span < spans.items + spans.count; span++) {
        const PailMediumValue *value = &span->medium->value;
        float weight = pail_span_covers(span, &own->stretch) ? pail_vec3_dot(value->scattering, ones) : 0;
        if (weight > 0 && below <= random * total) {
            take_phase(at, lane, span->medium, value->phase);
            pail_wide3_set_lane(&at->scattering, lane, pail_vec3_scale(value->scattering, total / weight));
        }
        below += weight;
    }
}

static void load_tracked(Stretches *at, unsigned lane, const PailTrackedStretch *tracked)
{
    pail_wide3_set_lane(&at->clear, lane, tracked->transmittance);
    pail_wide3_set_lane(&at->scattered, lane, tracked->weight);
    pail_wide3_set_lane(&at->emission, lane, tracked->emission);
    at->tracked_distance[lane] = tracked->distance - at->start[lane];
    if (tracked->medium)
        take_phase(at, lane, tracked->medium, tracked->phase);
}

/* `emission` becomes the light that is emitted toward the start. */
static void load(const PailWavefront *wave, Stretches *at, const PailPathStretch *stretches)
{
    PailMask is_mixed = {0};
    PAIL_FOR_LANES (lane, at->active) {
        const PailPathStretch *own = &stretches[lane];
        at->start[lane] = own->stretch.start;
        at->even.length[lane] = own->stretch.end - own->stretch.start;
        pail_wide3_set_lane(&at->even.extinction, lane, pail_medium_extinction(&own->sum));
        pail_wide3_set_lane(&at->scattering, lane, own->sum.scattering);
        pail_wide3_set_lane(&at->emission, lane, own->sum.emission);
        at->varies[lane] = -(own->tracked != NULL);
        at->is_last[lane] = -own->is_last;
        at->has_hit[lane] = -(wave->hits[own->stretch.ray].instance != NULL);
        is_mixed[lane] = -own->is_mixed;
        if (own->medium)
            take_phase(at, lane, own->medium, own->medium->value.phase);
    }
    if (pail_mask_any(is_mixed)) {
        PailWide random = draw(wave, &at->paths.ray, FOR_DISTANCE).v;
        PAIL_FOR_LANES (lane, is_mixed)
            choose_medium(wave, at, lane, &stretches[lane], random[lane]);
    }
    at->even.direction = at->paths.ray.direction;
    at->even.origin = pail_wide3_add(at->paths.ray.origin, pail_wide3_scale(at->even.direction, at->start));
    at->even.importance = product(product(at->paths.throughput, at->paths.onward), at->scattering);
    PailWide3 visible = visible_lengths(at->even.extinction, at->even.length);
    at->clear = transmittance(pail_wide3_scale(at->even.extinction, at->even.length));
    at->scattered = product(at->scattering, visible);
    at->emission = product(at->emission, visible);
    PAIL_FOR_LANES (lane, at->varies)
        load_tracked(at, lane, stretches[lane].tracked);
}

/* ---- Points on the stretch */

/* Makes the ray start at the point, and its throughput that of the light which is scattered there. Returns
 * the lanes that have such a point. */
static PailMask move_to(const Stretches *at, DistanceSample sample, PailPaths *paths)
{
    PailWide distance = pail_wide_select(at->varies, at->tracked_distance, sample.distance);
    PailWide3 left = transmittance(pail_wide3_scale(at->even.extinction, distance));
    PailWide3 weight = pail_wide3_select(at->varies, at->scattered,
                                         share_of(product(left, at->scattering), grey(sample.pdf)));
    *paths = at->paths;
    paths->throughput = product(product(paths->throughput, paths->onward), weight);
    PailWide most = largest(paths->throughput);
    PailMask found = at->active & positive(most) & pail_wide_less(most, pail_wide(PAIL_BRIGHTEST_SAMPLE));
    distance = pail_wide_keep(found, distance);
    paths->ray.origin = pail_wide3_add(at->even.origin, pail_wide3_scale(at->even.direction, distance));
    paths->ray.near = pail_wide(0);
    paths->ray.far = pail_wide(PAIL_RAY_FARTHEST);
    paths->ray.width += paths->ray.spread * (at->start + distance);
    return found;
}

/* Russian roulette, on the light that the stretch scatters. */
PAIL_INLINE PailWide chance_by_light(PailWide3 light)
{
    return pail_wide_min(2 * pail_wide_sqrt(largest(light)), pail_wide(1));
}

/* `bounce_chance` is that of the path's own ray, with which the sample shares the lights. */
static void sample_lights(const PailMediaRound *round, const Stretches *at, PailMask lanes,
                          PailWide bounce_chance)
{
    PailWavefront *wave = round->into;
    PailWide chance = pail_wide(1);
    if (wave->depth > 0 || round->number > 0) {
        chance = chance_by_light(product(product(at->paths.throughput, at->paths.onward), at->scattered));
        lanes &= pail_wide_less(draw(wave, &at->paths.ray, FOR_ROULETTE).u, chance);
    }
    DistanceSample distance = {{0}, {0}};
    if (pail_mask_any(lanes & ~at->varies))
        distance = sample_toward_lights(&at->even, wave->guides, draw(wave, &at->paths.ray, FOR_DISTANCE).u);
    PailPaths paths;
    lanes &= move_to(at, distance, &paths);
    if (!pail_mask_any(lanes))
        return;
    PailPathVertices vertices = {.active = lanes,
                                 .to_eye = pail_wide3_scale(at->even.direction, pail_wide(-1))};
    ScatteringVertices point; /* its BSDF is too large to clear */
    point.paths = &paths;
    point.vertices = &vertices;
    point.ray = paths.ray;
    point.far_origin = paths.ray.origin;
    point.bsdf.normal = vertices.to_eye;
    point.bsdf.geometric_normal = grey(pail_wide(0));
    point.receivers = (PailLightReceivers){.active = lanes, .position = paths.ray.origin};
    PAIL_FOR_LANES (lane, lanes) {
        vertices.primitives[lane] = at->media[lane]->primitive;
        point.receivers.sets[lane] = vertices.primitives[lane]->attributes->lights;
    }
    PailLightSamples samples;
    PailWide shares[2];
    if (!pail_paths_choose_lights(wave, &point, &samples, shares))
        return;
    /* The phase function stands in for a diffuse lobe. */
    samples.hidden_from = samples.hidden_from >> PAIL_HIDDEN_FROM_MEDIA << PAIL_SCATTER_DIFFUSE;
    PailWide phase = phase_value(at, pail_wide3_dot(at->even.direction, samples.direction));
    PailBsdfValue value = {.value[PAIL_SCATTER_DIFFUSE] = grey(phase * shares[0])};
    PailWide weight = mis_weight(samples.pdf, pail_wide_keep(samples.hittable, phase * bounce_chance));
    PAIL_FOR_LANES (lane, lanes & samples.valid & -(wave->recorder != NULL))
        pail_path_recorder_sampled_medium(wave, paths.ray.slot[lane], vertices.primitives[lane],
                                          pail_wide3_lane(&paths.ray.origin, lane),
                                          pail_wide3_lane(&paths.throughput, lane));
    queue_shadows(wave, &point, &samples, &value, weight / (samples.pdf * chance), (PailMask){0});
}

/* ---- Bounces */

/* The lanes that could scatter again after this bounce. */
static PailMask is_within_limits(const PailWavefront *wave, const Stretches *at)
{
    const PailIntegratorOptions *options = wave->options;
    if (!options->bounces_diffuse)
        return (PailMask){0};
    PailMask within = pail_wide_less_int((PailWideInt)PAIL_BOUNCE_COUNT(at->paths.bounces, PAIL_ALL_BOUNCES),
                                         pail_wide_int(options->bounces - wave->arrival.depth));
    PAIL_FOR_LANES (lane, at->active)
        within[lane] &= -(wave->in_media[at->paths.ray.slot[lane]].bounces < options->volume_bounces);
    return within;
}

/* That a path which has come this far scatters here. It leaves what follows its share, and a last ray is
 * traced only if light samples need its help. */
static PailWide chance_to_bounce(const PailWavefront *wave, const Stretches *at, PailMask goes_on,
                                 PailWide survival)
{
    PailWide3 throughput = share_of(at->paths.throughput, grey(survival));
    PailWide3 scattered = product(product(throughput, at->paths.onward), at->scattered);
    PailWide share = mean(scattered) / (mean(scattered) + mean(product(throughput, at->clear)));
    PailWide most = pail_wide_select(at->has_hit & -(wave->depth > 0), share,
                                     pail_wide_select(at->is_last, pail_wide(1), 0.5f + 0.5f * share));
    bool needs_rays = wave->guides->needs_rays || pail_media_may_glow(wave->media);
    return pail_wide_keep((goes_on | -(int)needs_rays) & positive(mean(scattered)),
                          pail_wide_min(chance_by_light(scattered), most));
}

typedef struct {
    PailMask lanes, goes_on;
    PailWide chance, random;
} Bounce;

static void bounce(PailWavefront *wave, const Stretches *at, const Bounce *choice)
{
    PailPaths paths;
    PailMask lanes = choice->lanes & move_to(at, sample_by_transmittance(&at->even, choice->random), &paths);
    paths.ray.direction = sample_phase(at, draw(wave, &at->paths.ray, FOR_DIRECTION));
    paths.ray.spread = pail_wide_max(paths.ray.spread, pail_wide(PAIL_DIFFUSE_SPREAD));
    PailWide pdf = phase_value(at, pail_wide3_dot(at->even.direction, paths.ray.direction));
    paths.kind = pail_wide_int(PAIL_RAY_DIFFUSE);
    paths.bounces += PAIL_ONE_BOUNCE(PAIL_ALL_BOUNCES);
    paths.last_bounce = pail_wide_int(PAIL_LAST_VOLUME);
    paths.throughput = pail_wide3_scale(paths.throughput, 1 / choice->chance);
    paths.onward = keep(choice->goes_on, grey(pail_wide(1)));
    paths.normal = grey(pail_wide(0));
    paths.gloss = (PailLightGloss){0};
    paths.pdf = pdf * choice->chance;
    paths.least_pdf = pail_wide_min(pdf, paths.least_pdf);
    PAIL_FOR_LANES (lane, lanes) {
        int slot = paths.ray.slot[lane];
        wave->records[slot].lights = at->media[lane]->primitive->attributes->lights;
        wave->in_media[slot].bounces++;
        if (wave->recorder)
            pail_path_recorder_bounced_in_medium(wave, slot, at->media[lane]->primitive,
                                                 pail_wide3_lane(&paths.ray.origin, lane),
                                                 pail_wide3_lane(&paths.throughput, lane));
    }
    push_paths(&wave->scattered, &paths, lanes);
}

static void scatter(const PailMediaRound *round, const Stretches *at, PailWideInt rays, PailMask lanes)
{
    PailWavefront *wave = round->into;
    PailWide survival = pail_wide(1);
    PailMask is_free = {0};
    PAIL_FOR_LANES (lane, lanes) {
        survival[lane] = round->crossings[rays[lane]].survival;
        is_free[lane] = -!round->crossings[rays[lane]].has_scattered;
    }
    Bounce choice = {.goes_on = is_within_limits(wave, at)};
    PailWide chance = chance_to_bounce(wave, at, choice.goes_on, survival);
    choice.chance = chance * survival;
    sample_lights(round, at, lanes, choice.chance);
    if (!pail_mask_any(lanes & positive(chance)))
        return;
    PailSobolPoint random = draw(wave, &at->paths.ray, FOR_CHOICES);
    choice.lanes = is_free & pail_wide_less(random.u, chance);
    choice.random = random.v;
    PAIL_FOR_LANES (lane, lanes) {
        round->crossings[rays[lane]].survival *= 1 - chance[lane];
        round->crossings[rays[lane]].has_scattered |= choice.lanes[lane] != 0;
    }
    if (pail_mask_any(choice.lanes))
        bounce(wave, at, &choice);
}

/* ---- The whole */

static void add_emission(const PailWavefront *wave, const Stretches *at)
{
    PailMask emits = at->active & positive(largest(at->emission));
    PailWideInt groups = {0};
    PAIL_FOR_LANES (lane, emits)
        groups[lane] =
            pail_lights_group_named(wave->lights, at->media[lane]->primitive->attributes->light_group);
    if (pail_mask_any(emits))
        add_light(wave, at->paths.ray.slot, emits,
                  clamp3(product(at->paths.throughput, at->emission), 0, PAIL_BRIGHTEST_SAMPLE),
                  route_of_emission(wave), groups);
}

/* A medium covers what it stops of the light. */
static void show_to_camera(const PailWavefront *wave, const Stretches *at)
{
    PailWide3 albedo = product(at->paths.throughput, clamp3(at->scattered, 0, 1));
    PAIL_FOR_LANES (lane, at->active) {
        int slot = at->paths.ray.slot[lane];
        PailPathInMedia *path = &wave->in_media[slot];
        float before = pail_path_in_media_clear(path);
        PailVec3 left = pail_vec3_sub(pail_vec3(1, 1, 1), path->stopped);
        path->stopped =
            pail_vec3_sub(pail_vec3(1, 1, 1), pail_vec3_multiply(left, pail_wide3_lane(&at->clear, lane)));
        path->albedo = pail_vec3_add(path->albedo, pail_wide3_lane(&albedo, lane));
        wave->results.alpha[slot] +=
            wave->records[slot].uncovered * (before - pail_path_in_media_clear(path));
    }
}

void pail_paths_cross_media(PailWavefront *wave, const PailMediaRound *round, const int *rays)
{
    float *throughput = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, throughput);
    /* The shadow catcher compares the light on a surface. */
    bool only_attenuates = wave->camera && wave->camera->shades_mattes && wave->depth == 0;
    for (int first = 0; first < round->count; first += PAIL_LANES) {
        Stretches at = {0};
        PailWideInt indices =
            take_paths(wave, rays, indices_from(first, round->count, &at.active), &at.paths);
        at.paths.ray.key = pail_wide_hash(at.paths.ray.key + wave->media_rays.salt + (uint32_t)round->number);
        load(wave, &at, round->stretches + first);
        PailMask scatters =
            at.active &
            positive(largest(product(product(at.paths.throughput, at.paths.onward), at.scattered)));
        if (!only_attenuates)
            add_emission(wave, &at);
        if (!only_attenuates && pail_mask_any(scatters))
            scatter(round, &at, indices, scatters);
        if (wave->depth == 0)
            show_to_camera(wave, &at);
        PailWide3 left = product(at.paths.throughput, at.clear);
        PAIL_FOR_LANES (lane, at.active)
            pail_vec3_set(throughput, wave->paths.stride, indices[lane], pail_wide3_lane(&left, lane));
    }
}
