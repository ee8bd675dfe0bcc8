/* Eight paths arrive at a shaded surface: they take its light, and pass it or stop to scatter. */
#include "shading/ray_origins.h"
#include "transport/emitter.h"
#include "transport/path_glass.h"
#include "transport/path_stages.h"

/* Eight paths at the points of a shaded grid from `first` on. */
typedef struct {
    PailPaths paths;
    PailPathVertices vertices;
    PailWideInt rays; /* their places in the queue */
    PailWide distance;
    PailWide3 opacity;
    const PailHitGrid *grid;
    const PailShadedLobes *shaded;
    int first;
} SurfaceHits;

PAIL_INLINE PailWide3 load_or(const SurfaceHits *at, const float *channels, float otherwise)
{
    return channels ? pail_wide3_load(channels, at->grid->grid.stride, at->first)
                    : grey(pail_wide(otherwise));
}

static void load_hits(const PailWavefront *wave, SurfaceHits *at, const int *rays, const float *min_distance)
{
    const PailHitGrid *grid = at->grid;
    const PailShadedLobes *shaded = at->shaded;
    PailPathVertices *vertices = &at->vertices;
    at->rays =
        take_paths(wave, rays, indices_from(at->first, grid->hit_count, &vertices->active), &at->paths);
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        const PailRayHit *hit = &wave->hits[at->rays[lane]];
        at->distance[lane] = hit->distance;
        vertices->primitives[lane] = hit->instance->primitive;
    }
    at->opacity = clamp3(load_or(at, shaded->opacity, 1), 0, 1);
    PailWide3 position = vertices->position =
        pail_wide3_add(load_or(at, grid->surface, 0), load_or(at, grid->motion, 0));
    PailWide3 normal = load_or(at, grid->moved_normal, 0);
    vertices->smooth_normal =
        load_or(at, shaded->sets && !grid->displaced ? pail_hit_grid_normals(grid) : NULL, 0);
    vertices->to_eye = pail_wide3_scale(at->paths.ray.direction, pail_wide(-1));
    vertices->face_normal =
        pail_wide3_select(positive(pail_wide3_dot(normal, normal)), normal, vertices->to_eye);
    PailWide reach =
        largest((PailWide3){pail_wide_abs(position.x), pail_wide_abs(position.y), pail_wide_abs(position.z)});
    vertices->offset = pail_wide_load(grid->error + at->first) + PAIL_ORIGIN_ROUNDING * reach;
    vertices->min_distance =
        pail_wide_max(min_distance ? pail_wide_load(min_distance + at->first) : pail_wide(0),
                      pail_wide(grid->grid.primitive->attributes->trace_bias));
    vertices->interior_ior =
        shaded->interior_ior ? pail_wide_load(shaded->interior_ior + at->first) : pail_wide(0);
    vertices->absorption = load_or(at, shaded->absorption, 0);
    vertices->first_point = at->first;
    vertices->lobes = shaded->sets ? &shaded->sets[at->first / PAIL_LANES] : NULL;
}

/* What a surface gives to other surfaces, less what is negative or has overflowed, which gets a warning. */
static PailWide3 checked_radiance(const PailWavefront *wave, const SurfaceHits *at, const float *channels,
                                  PailMask shown)
{
    PailWide3 light = load_or(at, channels, 0);
    if (!channels || (wave->depth == 0 && !wave->options->bounces_diffuse))
        return light;
    PailWide size = pail_wide_abs(light.x) + pail_wide_abs(light.y) + pail_wide_abs(light.z);
    PailMask overflows = ~pail_wide_less(size, pail_wide(PAIL_BRIGHTEST_SAMPLE));
    PailMask negative =
        pail_wide_less(pail_wide(PAIL_UNDERSHOOT), largest(pail_wide3_scale(light, pail_wide(-1))));
    PAIL_FOR_LANES (lane, shown & (overflows | (negative & -(int)wave->options->bounces_diffuse)))
        pail_warn_of_colour(wave->diagnostics, at->vertices.primitives[lane]->attributes->surface);
    return wave->depth == 0 ? light : keep(~overflows, light);
}

PAIL_INLINE PailWide ratio_of(PailWide part, PailWide whole)
{
    return pail_wide_keep(positive(pail_wide_abs(whole)), part / whole);
}

/* The rest of Ci is light that the shader has scattered itself, so it counts as a bounce. It is clamped as a
 * whole, and only then shared among its groups. */
static void add_colour(const PailWavefront *wave, const SurfaceHits *at, PailMask shown)
{
    const PailPaths *paths = &at->paths;
    const PailShadedLobes *shaded = at->shaded;
    PailWide3 colour = checked_radiance(wave, at, shaded->colour, shown);
    PailWide3 added = add_light(
        wave, paths->ray.slot, shown, product(product(paths->throughput, paths->onward), colour),
        wave->depth == 0 ? PAIL_LIGHT_SEEN : PAIL_LIGHT_INDIRECT, pail_wide_int(shaded->groups ? -1 : 0));
    for (int i = 0; i < shaded->group_count; i++) {
        int group = pail_lights_group_named(wave->lights, shaded->groups[i].group);
        PailWide3 part = load_or(at, shaded->groups[i].colour, 0);
        part = product(added, (PailWide3){ratio_of(part.x, colour.x), ratio_of(part.y, colour.y),
                                          ratio_of(part.z, colour.z)});
        PAIL_FOR_LANES (lane, shown & has_colour(part)) {
            if (wave->visits)
                pail_wavefront_credit_group(wave, paths->ray.slot[lane], group, pail_wide3_lane(&part, lane));
            if (wave->outputs)
                pail_path_outputs_add_group(wave->outputs, paths->ray.slot[lane], group,
                                            pail_wide3_lane(&part, lane));
        }
    }
}

/* Adds what the surface gives by itself, in the `shown` lanes. */
static void add_own_light(const PailWavefront *wave, const SurfaceHits *at, PailMask shown)
{
    const PailPaths *paths = &at->paths;
    PailWide3 emission = checked_radiance(wave, at, at->shaded->emission, shown);
    PailMask emits = positive(largest(emission));
    for (int lane = 0; lane < PAIL_LANES && wave->depth > 0; lane++)
        emits[lane] |= at->vertices.primitives[lane]->attributes->area_light ? -1 : 0;
    emits &= shown;
    if (pail_mask_any(emits)) {
        PailLightReceivers receivers = last_receivers(wave, paths, emits);
        PailWide3 area_light = {0};
        PailWide pdf = {0};
        PailWideInt groups = {0};
        PAIL_FOR_LANES (lane, emits) {
            const PailPrimitive *primitive = at->vertices.primitives[lane];
            if (!pail_lights_know_surface(wave->lights, primitive)) {
                groups[lane] = pail_lights_group_named(wave->lights, primitive->attributes->light_group);
                continue;
            }
            PailSurfaceLight light = pail_lights_weigh_surface(
                wave->lights, wave->depth > 0 ? &receivers : NULL, (int)lane, &wave->hits[at->rays[lane]],
                pail_wide3_lane(&paths->ray.direction, lane));
            pdf[lane] = light.pdf;
            groups[lane] = light.group;
            /* The camera sees an area light's geometry as its surface shades it, with either hider. */
            if (wave->depth > 0)
                pail_wide3_set_lane(&area_light, lane, light.radiance);
        }
        PailWide3 emitted = pail_wide3_add(emission, area_light);
        add_light(wave, paths->ray.slot, emits,
                  pail_wide3_scale(product(paths->throughput, emitted), mis_weight(paths->pdf, pdf)),
                  route_of_emission(wave), groups);
    }
    if (at->shaded->colour)
        add_colour(wave, at, shown);
}

static void add_coverage(PailRayCoverage *coverage, const PailPrimitive *primitive, float share)
{
    for (int i = 0; i < PAIL_COVERING_SURFACES; i++) {
        if (!coverage->primitives[i] || coverage->primitives[i] == primitive) {
            coverage->primitives[i] = primitive;
            coverage->shares[i] += share;
            return;
        }
    }
}

/* Gives the camera its alpha, and the surface that counts for each path. Returns the lanes that are matte. */
static PailMask show_to_camera(const PailWavefront *wave, const SurfaceHits *at, PailWide coverage,
                               PailMask counts)
{
    const PailCameraResults *results = &wave->results;
    const PailPathVertices *vertices = &at->vertices;
    PailMask matte = {0}, inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, vertices->active) {
        int slot = at->paths.ray.slot[lane];
        float uncovered = wave->records[slot].uncovered, covered = uncovered * coverage[lane];
        wave->records[slot].uncovered -= covered;
        matte[lane] = vertices->primitives[lane]->attributes->matte && !wave->camera->shades_mattes ? -1 : 0;
        results->alpha[slot] += matte[lane]      ? 0
                                : wave->in_media ? covered * pail_path_in_media_clear(&wave->in_media[slot])
                                                 : covered;
        if (results->coverage && !matte[lane] && covered > 0)
            add_coverage(&results->coverage[slot], vertices->primitives[lane], covered);
        if (wave->outputs && at->shaded->outputs && !matte[lane])
            pail_path_outputs_composite(wave->outputs, slot, at->shaded->outputs, at->grid->grid.stride,
                                        at->first + (int)lane, uncovered);
        if (!counts[lane] || results->primitives[slot])
            continue;
        results->primitives[slot] = vertices->primitives[lane];
        results->distance[slot] = at->distance[lane];
        if (!wave->outputs || matte[lane])
            continue;
        pail_path_outputs_set(wave->outputs, slot, PAIL_OUTPUT_POSITION,
                              pail_wide3_lane(&vertices->position, lane));
        pail_path_outputs_set(
            wave->outputs, slot, PAIL_OUTPUT_NORMAL,
            pail_vec3_scale(pail_wide3_lane(&vertices->face_normal, lane), inside[lane] ? -1 : 1));
        /* A surface that lights itself has no lobes to give an albedo. */
        float *albedo = wave->outputs->by_source[PAIL_OUTPUT_ALBEDO];
        if (albedo && !at->shaded->sets && at->shaded->colour)
            pail_surface_point_variable(&at->grid->points[at->first + lane], PAIL_GRID_CS, albedo + slot,
                                        wave->stride);
        if (at->shaded->outputs)
            pail_path_outputs_copy(wave->outputs, slot, at->shaded->outputs, at->grid->grid.stride,
                                   at->first + (int)lane);
    }
    return matte;
}

static void push_beyond(PailWavefront *wave, PailPaths *paths, PailWide distance, PailMask mask)
{
    PailWide from_eye = pail_wide_sqrt(pail_wide3_dot(paths->ray.origin, paths->ray.origin));
    paths->ray.near = distance + PAIL_PASSING_STEP * (from_eye + distance);
    push_paths(&wave->passed, paths, mask);
}

/* A path cannot split, so at a partly opaque surface with lobes it either stops or passes, by chance. At one
 * without lobes it takes the surface's light and passes as well, which adds no noise. Returns the lanes that
 * take the light, and sets the share of alpha that the surface covers and the lanes where chance stops the
 * path. */
static PailMask pass_or_stop(PailWavefront *wave, SurfaceHits *at, PailMask buried, PailWide *coverage,
                             PailMask *stops)
{
    PailPaths *paths = &at->paths;
    PailWide chance = pail_wide_keep(~buried, mean(at->opacity));
    PailMask active = at->vertices.active, partial = pail_wide_less(chance, pail_wide(1));
    PailMask chooses = pail_lanes_with_lobes(at->vertices.lobes) | buried;
    /* Lobes may be added to a surface that is wholly clear. Half the paths then stop, and the others take
     * back the alpha that those give. */
    PailMask added = chooses & ~buried & ~positive(chance);
    chance = pail_wide_select(added, pail_wide(0.5f), chance);
    *stops = active & pail_wide_less(draw(wave, &paths->ray, FOR_OPACITY + wave->layer).u, chance);
    *coverage = pail_wide_select(
        chooses, pail_wide_select(*stops, pail_wide(1), pail_wide_keep(added, pail_wide(-1))), chance);

    PailPaths beyond = *paths;
    PailWide3 clear =
        pail_wide3_select(buried, grey(pail_wide(1)), pail_wide3_sub(grey(pail_wide(1)), at->opacity));
    beyond.throughput =
        product(paths->throughput, pail_wide3_select(chooses, share_of(clear, grey(1 - chance)), clear));
    PailMask passes = active & partial & ~(chooses & *stops) &
                      pail_wide_less(pail_wide(PAIL_LEAST_TRANSMITTANCE), largest(beyond.throughput));
    push_beyond(wave, &beyond, at->distance, passes);
    change_glass(wave, paths->ray.slot, &at->vertices, passes & ~buried);

    paths->throughput = pail_wide3_select(chooses & *stops, pail_wide3_scale(paths->throughput, 1 / chance),
                                          paths->throughput);
    return active & (~chooses | *stops);
}

void pail_paths_hit_surfaces(void *user, const PailHitGrid *grid, const PailShadedLobes *shaded,
                             const int *rays)
{
    PailWavefront *wave = user;
    const float *min_distance = pail_ray_origins_min_distance(wave->service->scratch, &grid->grid);
    SurfaceHits at = {.grid = grid, .shaded = shaded};
    at.vertices.shaded = shaded;
    at.vertices.hides_reflections = pail_surface_hides_reflections(grid->grid.primitive->attributes->surface);
    PailPaths *paths = &at.paths;
    for (; at.first < grid->hit_count; at.first += PAIL_LANES) {
        load_hits(wave, &at, rays, min_distance);
        PailMask buried = meet_glass_face(wave, paths, &at.vertices, at.distance - paths->ray.near);
        PailMask shown = at.vertices.active, stops = shown;
        PailWide coverage = pail_wide(1);
        if (shaded->opacity || pail_mask_any(buried))
            shown = pass_or_stop(wave, &at, buried, &coverage, &stops);
        if (wave->depth == 0)
            shown &= ~show_to_camera(wave, &at, coverage, stops);
        add_own_light(wave, &at, shown);

        paths->throughput = product(paths->throughput, paths->onward);
        paths->ray.width += paths->ray.spread * at.distance;
        at.vertices.active =
            shown & stops & pail_lanes_with_lobes(at.vertices.lobes) & positive(largest(paths->throughput));
        if (pail_mask_any(at.vertices.active))
            pail_paths_scatter(wave, paths, &at.vertices);
    }
}

void pail_paths_pass(PailWavefront *wave, const int *rays, int count)
{
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailPaths paths;
        PailMask active;
        PailWideInt indices = take_paths(wave, rays, indices_from(first, count, &active), &paths);
        PailWide distance = {0};
        for (int lane = 0; lane < PAIL_LANES; lane++)
            distance[lane] = wave->hits[indices[lane]].distance;
        push_beyond(wave, &paths, distance, active);
    }
}
