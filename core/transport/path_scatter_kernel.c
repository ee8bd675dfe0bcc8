/* Eight paths scatter: they sample the lights, and go on along one lobe. Limits and the blur after rough
 * bounces mean what they do in Cycles. */
#include "transport/caustics.h"
#include "transport/light_gloss.h"
#include "transport/path_glass.h"
#include "transport/path_stages.h"

G_STATIC_ASSERT(PAIL_MAX_BOUNCES + 1 < 1 << PAIL_BOUNCE_BITS);

/* A smooth normal that is farther than this cosine from its face describes no surface near it. */
#define LEAST_SMOOTH_COSINE 0.5f

PAIL_INLINE PailWideInt describe_bounce(const PailBsdfSample *sample)
{
    PailMask diffuse = pail_wide_equal_int(sample->kind, pail_wide_int(PAIL_SCATTER_DIFFUSE));
    return (diffuse & PAIL_LAST_DIFFUSE) | (~diffuse & PAIL_LAST_GLOSSY) |
           (sample->smooth & PAIL_LAST_SINGULAR) | (~sample->transmitted & PAIL_LAST_REFLECTED) |
           (sample->transmitted & PAIL_LAST_TRANSMITTED);
}

/* Counts the bounce, and returns the lanes that may scatter again after it. Passing through glass counts only
 * toward its own limit, or a few panes would be black. */
PAIL_INLINE PailMask count_bounce(const PailWavefront *wave, PailPaths *paths, const PailBsdfSample *sample)
{
    const PailIntegratorOptions *options = wave->options;
    const int limits[PAIL_SCATTER_KINDS] = {[PAIL_SCATTER_DIFFUSE] = options->diffuse_bounces,
                                            [PAIL_SCATTER_GLOSSY] = options->glossy_bounces,
                                            [PAIL_SCATTER_TRANSMISSION] = options->transmission_bounces};
    bool ends = options->bounces == 0 || (wave->camera && wave->camera->unobstructed);
    paths->bounces +=
        ~(PailWideBits)pail_wide_equal_int(sample->kind, pail_wide_int(PAIL_SCATTER_TRANSMISSION)) &
        PAIL_ONE_BOUNCE(PAIL_ALL_BOUNCES);
    PailMask within =
        pail_wide_less_int((PailWideInt)PAIL_BOUNCE_COUNT(paths->bounces, PAIL_ALL_BOUNCES),
                           pail_wide_int(ends ? 0 : options->bounces - wave->arrival.depth + 1));
    PailWideInt kinds =
        pail_wide_select_int(sample->transmitted, pail_wide_int(PAIL_SCATTER_TRANSMISSION), sample->kind);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++) {
        paths->bounces +=
            (PailWideBits)pail_wide_equal_int(kinds, pail_wide_int(kind)) & PAIL_ONE_BOUNCE(kind);
        PailWideInt count = (PailWideInt)PAIL_BOUNCE_COUNT(paths->bounces, kind);
        within &= pail_wide_less_int(count, pail_wide_int(limits[kind] + 1));
    }
    return within;
}

/* Russian roulette. The first ray is always traced, as direct light needs it, and plays only for what
 * follows. Returns the lanes whose ray is to be traced. */
PAIL_INLINE PailMask play_roulette(const PailWavefront *wave, PailPaths *paths, PailWide random)
{
    PailWide chance = pail_wide(1);
    if (wave->depth > 0) {
        chance = pail_wide_min(pail_wide_sqrt(largest(paths->throughput) * (float)wave->branches), chance);
        paths->throughput = pail_wide3_scale(paths->throughput, 1 / chance);
    }
    if (!wave->options->bounces_diffuse) {
        PailWide onward = largest(paths->onward);
        paths->onward = pail_wide3_select(pail_wide_less(random, chance * onward),
                                          pail_wide3_scale(paths->onward, 1 / onward), grey(pail_wide(0)));
    }
    return pail_wide_less(random, chance) & positive(largest(paths->throughput));
}

typedef struct {
    PailBsdfSample sample; /* not valid for the paths that have gone under the surface */
    PailWide roulette;
} Bounce;

PAIL_INLINE void choose_bounce(PailWavefront *wave, const ScatteringVertices *at, Bounce *bounce)
{
    PailSobolPoint point = draw(wave, &at->ray, FOR_DIRECTION), choices = draw(wave, &at->ray, FOR_CHOICES);
    wave->bsdf->sample(&at->bsdf, &(PailWide3){point.u, point.v, choices.u}, &bounce->sample);
    bounce->sample.valid &= at->vertices->active;
    if (at->bsdf.subsurface)
        bounce->sample.valid &= ~pail_paths_enter_subsurface(wave, at, choices.u);
    bounce->roulette = choices.v;
}

static void take_bounce(PailWavefront *wave, const ScatteringVertices *at, const Bounce *bounce)
{
    const PailBsdfSample *sample = &bounce->sample;
    if (!pail_mask_any(sample->valid))
        return;
    PailPaths *paths = at->paths;
    PailWide3 weight = sum_of_kinds(sample->weight);
    paths->ray = at->ray;
    paths->ray.origin = pail_wide3_select(sample->transmitted, at->far_origin, at->ray.origin);
    paths->ray.direction = sample->direction;
    paths->ray.spread = pail_wide_max(at->ray.spread, PAIL_DIFFUSE_SPREAD * sample->alpha);
    paths->kind = pail_wide_select_int(pail_wide_equal_int(sample->kind, pail_wide_int(PAIL_SCATTER_DIFFUSE)),
                                       pail_wide_int(PAIL_RAY_DIFFUSE), pail_wide_int(PAIL_RAY_SPECULAR));
    paths->last_bounce = describe_bounce(sample);
    paths->throughput = product(paths->throughput, weight);
    paths->normal = at->receivers.normal;
    paths->gloss = at->receivers.gloss;
    paths->pdf = pail_wide_keep(~heads_into_glass(wave, at, sample->direction), sample->pdf);
    paths->pdf =
        pail_wide_select(at->caustic & pail_caustic_is_sharp(sample), pail_wide(PAIL_SHARP_PDF), paths->pdf);
    PailWide density = pail_wide_max(sample->near_field_pdf, sample->pdf);
    paths->least_pdf =
        pail_wide_select(sample->smooth, paths->least_pdf, pail_wide_min(density, paths->least_pdf));

    /* Without diffuse bounces a ray still finds lights for every lobe, but goes on only for the others. */
    PailWide3 onward = grey(pail_wide(1));
    if (!wave->options->bounces_diffuse || at->vertices->hides_reflections) {
        onward = sample->weight[PAIL_SCATTER_TRANSMISSION];
        if (wave->options->bounces_diffuse)
            onward = pail_wide3_add(onward, sample->weight[PAIL_SCATTER_DIFFUSE]);
        if (!at->vertices->hides_reflections)
            onward = pail_wide3_add(onward, sample->weight[PAIL_SCATTER_GLOSSY]);
        onward = share_of(onward, weight);
    }
    paths->onward = pail_wide3_select(count_bounce(wave, paths, sample), onward, grey(pail_wide(0)));
    PailMask goes = sample->valid & play_roulette(wave, paths, bounce->roulette);
    change_glass(wave, at->ray.slot, at->vertices, goes & sample->refracted);
    if (wave->outputs && wave->depth == 0)
        keep_shares(wave->outputs->bounced, at->ray.slot, goes, sample->weight);
    push_paths(&wave->scattered, paths, goes);
}

void pail_paths_sample_lobes(PailWavefront *wave, const ScatteringVertices *at)
{
    Bounce bounce;
    choose_bounce(wave, at, &bounce);
    take_bounce(wave, at, &bounce);
}

static void warn_of_lobes(const PailWavefront *wave, const PailPathVertices *vertices, PailMask invalid)
{
    PAIL_FOR_LANES (lane, invalid) {
        const PailShaderInstance *surface = vertices->primitives[lane]->attributes->surface;
        pail_warning(
            wave->diagnostics, surface->where,
            "the shader \"%s\" gives NaN, infinity or a negative weight to a lobe at some points, where "
            "it is ignored",
            surface->name);
    }
}

/* The few rays of a scene with quotas need a blur that sets in sooner, and they leave glass as it is. */
#define BLUR_OF_QUOTAS 64.0f

/* After a bounce as rough as this, sharp lobes would make fireflies. */
PAIL_INLINE PailWide least_alpha(const PailWavefront *wave, const PailPaths *paths,
                                 const PailPathVertices *vertices)
{
    float blur = wave->quotas && !wave->options->unbiased ? BLUR_OF_QUOTAS : wave->options->blur_glossy;
    if (!(blur > 0))
        return pail_wide(0);
    PailWide alpha = 0.5f * pail_wide_sqrt(pail_wide_max(1 - paths->least_pdf / blur, pail_wide(0)));
    return wave->quotas ? pail_wide_keep(~positive(vertices->interior_ior), 0.6f * alpha) : alpha;
}

/* Steps of the golden ratio spread a key's samples evenly. */
PAIL_INLINE PailWide jitter_of(const PailWavefront *wave, const PailQueuedRays *ray)
{
    return pail_wide_hash_to_unit(pail_wide_hash(~ray->key + wave->depth) +
                                  0x9e3779b9U * (PailWideBits)ray->sample);
}

/* Of unit length, on the side of `face`. */
PAIL_INLINE PailWide3 smooth_normal(const PailPathVertices *vertices, PailWide3 face)
{
    PailWide3 smooth = pail_wide3_normalize(vertices->smooth_normal);
    PailWide cosine = pail_wide3_dot(smooth, face);
    smooth = pail_wide3_scale(smooth, pail_wide_select(positive(cosine), pail_wide(1), pail_wide(-1)));
    return pail_wide3_select(pail_wide_less(pail_wide(LEAST_SMOOTH_COSINE), pail_wide_abs(cosine)), smooth,
                             face);
}

/* A vertex takes the lights or does not, so a path keeps either the lobe of a shader that has run them
 * itself, or the other lobes. Returns the lanes that keep the first. */
static PailMask choose_bounce_lobe(const PailWavefront *wave, const PailQueuedRays *ray, PailLobeSet *set)
{
    int last = set->count - 1;
    if (last == 0)
        return pail_wide_int(-1);
    PailWide own = largest(set->lobes[last].weight), others = {0};
    for (int i = 0; i < last; i++)
        others = pail_wide_max(largest(set->lobes[i].weight), others);
    PailWide chance = pail_wide_keep(positive(own), own / (own + others));
    PailMask chosen = pail_wide_less(pail_sobol_point(~ray->key, 1 + wave->depth, ray->sample).u, chance);
    PailWide scale = 1 / pail_wide_select(chosen, chance, 1 - chance);
    set->lobes = pail_arena_copy(wave->service->scratch, set->lobes, set->count * sizeof(PailLobe));
    for (int i = 0; i <= last; i++)
        set->lobes[i].weight =
            keep(i == last ? chosen : ~chosen, pail_wide3_scale(set->lobes[i].weight, scale));
    return chosen;
}

static void keep_guides(const PailWavefront *wave, const ScatteringVertices *at)
{
    PailWide3 albedo = sum_of_kinds(at->bsdf.albedo);
    PAIL_FOR_LANES (lane, at->vertices->active) {
        pail_vec3_set(wave->results.albedo, wave->stride, at->ray.slot[lane], pail_wide3_lane(&albedo, lane));
        pail_vec3_set(wave->results.normal, wave->stride, at->ray.slot[lane],
                      pail_wide3_lane(&at->bsdf.normal, lane));
    }
}

static void write_surface_outputs(const PailWavefront *wave, const ScatteringVertices *at)
{
    PailWide3 albedo = product(sum_of_kinds(at->bsdf.albedo), at->paths->throughput);
    PAIL_FOR_LANES (lane, at->vertices->active) {
        pail_path_outputs_set(wave->outputs, at->ray.slot[lane], PAIL_OUTPUT_ALBEDO,
                              pail_wide3_lane(&albedo, lane));
        pail_path_outputs_set(wave->outputs, at->ray.slot[lane], PAIL_OUTPUT_NORMAL,
                              pail_wide3_lane(&at->bsdf.normal, lane));
    }
}

/* Describes the vertices to the lights, once their BSDF is prepared. `normal` is on the side of the eye. */
PAIL_INLINE void set_receivers(PailWavefront *wave, ScatteringVertices *at, PailWide3 normal,
                               PailMask lit_by_shader)
{
    const PailPathVertices *vertices = at->vertices;
    at->caustic = vertices->active & pail_caustic_lanes(wave, at->paths);
    PailMask lit_from_behind =
        at->bsdf.transmits | (at->caustic & has_colour(at->bsdf.albedo[PAIL_SCATTER_TRANSMISSION]));
    at->receivers = (PailLightReceivers){
        .active = vertices->active & (at->bsdf.reflects | at->bsdf.transmits | at->caustic),
        .position = at->ray.origin,
        .normal = pail_wide3_select(lit_from_behind, grey(pail_wide(0)), smooth_normal(vertices, normal)),
        .gloss = pail_light_gloss_of(&at->bsdf)};
    PAIL_FOR_LANES (lane, vertices->active)
        wave->records[at->ray.slot[lane]].lights = at->receivers.sets[lane] =
            lit_by_shader[lane] ? NULL : vertices->primitives[lane]->attributes->lights;
}

void pail_paths_scatter(PailWavefront *wave, PailPaths *paths, const PailPathVertices *vertices)
{
    wave->service->counts->lanes += PAIL_LANES;
    wave->service->counts->lanes_used += __builtin_popcount(pail_mask_bits(vertices->active));
    PailMask inside = is_inside(vertices);
    PailWide3 normal =
        pail_wide3_scale(vertices->face_normal, pail_wide_select(inside, pail_wide(-1), pail_wide(1)));
    PailWide3 offset = pail_wide3_scale(normal, vertices->offset);
    ScatteringVertices at;
    at.paths = paths;
    at.vertices = vertices;
    at.far_origin = pail_wide3_sub(vertices->position, offset);
    at.ray = paths->ray;
    at.ray.origin = pail_wide3_add(vertices->position, offset);
    at.ray.near = vertices->min_distance;
    at.ray.far = pail_wide(PAIL_RAY_FARTHEST);
    PailLobeSet lobes = *vertices->lobes;
    PailMask lit_by_shader =
        lobes.ends_with_bounce ? choose_bounce_lobe(wave, &at.ray, &lobes) : (PailMask){0};
    PailSubsurface subsurface;
    bool may_walk = pail_lobe_set_has(&lobes, PAIL_LOBE_SUBSURFACE);
    if (may_walk)
        pail_paths_offer_walks(wave, &at, &subsurface);
    wave->bsdf->prepare(&at.bsdf, &lobes,
                        &(PailBsdfView){.to_eye = vertices->to_eye,
                                        .geometric_normal = normal,
                                        .active = vertices->active,
                                        .inside = inside,
                                        .surrounding_ior = surrounding_ior(wave, at.ray.slot, vertices),
                                        .least_alpha = least_alpha(wave, paths, vertices),
                                        .width = at.ray.width,
                                        .jitter = jitter_of(wave, &at.ray),
                                        .arena = wave->service->scratch,
                                        .subsurface = may_walk ? &subsurface : NULL});
    if (pail_mask_any(at.bsdf.invalid))
        warn_of_lobes(wave, vertices, at.bsdf.invalid & vertices->active);

    set_receivers(wave, &at, normal, lit_by_shader);
    bool is_seen = wave->depth == 0 && !wave->walks.are_leaving;
    if (wave->results.albedo && is_seen)
        keep_guides(wave, &at);
    if (wave->outputs && is_seen)
        write_surface_outputs(wave, &at);
    if (wave->quotas) {
        pail_paths_branch(wave, &at);
        return;
    }
    Bounce bounce;
    choose_bounce(wave, &at, &bounce);
    if (pail_mask_any(at.receivers.active))
        pail_paths_sample_lights(wave, &at, &bounce.sample);
    take_bounce(wave, &at, &bounce);
}
