/* Samples and intersects lights for eight receivers. No lane's result depends on another lane. */
#include "transport/incident_light.h"

/* ---- Sampling */

static const IncidentLight no_light = {.direction.z = {1, 1, 1, 1, 1, 1, 1, 1},
                                       .hittable = {-1, -1, -1, -1, -1, -1, -1, -1}};

/* Takes the lanes that choose a light shader out of the draw. */
static void choose_shaders(const PailLightChoices *choices, PailLightDraw *draw, PailLightSamples *samples)
{
    PailMask offered = draw->alive & pail_wide_less(pail_wide(0), choices->shader_share);
    if (!pail_mask_any(offered))
        return;
    PailWide shares[2] = {1 - choices->shader_share, choices->shader_share};
    samples->runs_shader = offered & -pail_light_draw_choose(draw, offered, shares, 2);
    PAIL_FOR_LANES (lane, samples->runs_shader) {
        int count = choices->shader_counts[lane], group;
        int number = MIN((int)(draw->number[lane] * (float)count), count - 1);
        samples->shaders[lane] =
            pail_lights_shader(choices->lights, choices->receivers->sets[lane], number, &group);
        samples->shadowed[lane] = -samples->shaders[lane]->traced_shadows;
        samples->pdf[lane] = draw->chance[lane] / (float)count;
        samples->group[lane] = group;
        samples->source[lane] = pail_lights_shader_source(choices->lights, samples->shaders[lane]);
    }
    samples->valid = samples->runs_shader;
    draw->alive &= ~samples->runs_shader;
}

static void sample_distant(IncidentLight *incident, Emitters *emitters, const PailLightChoices *choices,
                           PailLightDraw *draw, PailWideInt choice, const PailWide place[2])
{
    const PailLights *lights = choices->lights;
    for (const PailDistantLight *distant = lights->distant; distant < lights->distant + lights->distant_count;
         distant++) {
        const PailEmitter *emitter = &lights->emitters[distant->emitter];
        PailWideInt parts = choice - distant->choice;
        PailMask lanes = draw->alive & pail_wide_less_int(pail_wide_int(-1), parts) &
                         pail_wide_less_int(parts, pail_wide_int(distant->choice_count));
        if (!pail_mask_any(lanes))
            continue;
        emitters->indices = pail_wide_select_int(lanes, pail_wide_int(distant->emitter), emitters->indices);
        emitters->flags = pail_wide_select_int(lanes, pail_wide_int(emitter->flags), emitters->flags);
        if (emitter->shape == PAIL_EMITTER_SUN) {
            incident_from_sun(incident, emitter, lanes, place);
        } else {
            sample_dome(incident, emitters, choices, distant, lanes, parts, place);
            draw->chance = pail_wide_select(lanes, pail_wide(1), draw->chance);
        }
    }
}

/* An area light's triangles follow its links. */
static void sample_triangles(IncidentLight *incident, const Emitters *emitters,
                             const PailLightChoices *choices, PailMask lanes, const PailWide place[2],
                             PailLightSamples *samples)
{
    const PailLights *lights = choices->lights;
    PAIL_FOR_LANES (lane, lanes & choices->partial) {
        int light = lights->emitters[emitters->indices[lane]].light;
        lanes[lane] = -(light < 0 || pail_lights_link(lights, choices->receivers->sets[lane], light));
    }
    incident_from_triangles(incident, emitters, lanes, place);
    samples->shades_surface = lanes & with_flag(emitters, PAIL_EMITTER_VARIES) & incident->hittable;
    PAIL_FOR_LANES (lane, samples->shades_surface)
        samples->surfaces[lane] = lights->emitters[emitters->indices[lane]].surface;
}

PAIL_INLINE PailMask is_positive(PailWide x)
{
    return pail_wide_less(pail_wide(0), x) & pail_wide_less(x, pail_wide(INFINITY));
}

static void sample(const PailLights *lights, PailShadingWorker *worker, const PailLightReceivers *receivers,
                   const PailWide3 *random, PailLightSamples *samples)
{
    *samples = (PailLightSamples){.direction.z = pail_wide(1), .pdf = pail_wide(1)};
    PailLightChoices choices;
    pail_light_choices_init(&choices, lights, receivers);
    PailLightDraw draw = {receivers->active, random->x, random->z, pail_wide(1), pail_wide(0x1p-10f)};
    choose_shaders(&choices, &draw, samples);
    PailWideInt choice = pail_light_draw_choose(&draw, draw.alive, choices.weights, lights->choice_count);
    if (!pail_mask_any(draw.alive))
        return;

    PailMask near = draw.alive & pail_wide_less_int(choice, pail_wide_int(lights->positional.entry_count +
                                                                          lights->triangles.entry_count));
    Emitters emitters =
        emitters_at(lights, worker, receivers, pail_light_draw_descend(&draw, &choices, near, choice));
    near &= draw.alive;
    const PailWide place[2] = {draw.number, random->y};
    IncidentLight incident = no_light;
    incident_from_positional(&incident, &emitters, near, place);
    PailMask triangles = near & with_shape(&emitters, PAIL_EMITTER_TRIANGLE);
    if (pail_mask_any(triangles))
        sample_triangles(&incident, &emitters, &choices, triangles, place, samples);
    sample_distant(&incident, &emitters, &choices, &draw, choice, place);

    PailWide3 radiance = product(gather3(&emitters, FIELD(radiance)), incident.scale);
    PailWide pdf = draw.chance * incident.density;
    PailMask valid = incident.found & is_positive(pdf) &
                     (is_positive(radiance.x + radiance.y + radiance.z) | samples->shades_surface);
    samples->valid |= valid;
    samples->has_size = valid & incident.hittable;
    samples->hittable = samples->has_size & ~with_flag(&emitters, PAIL_EMITTER_LINKED);
    samples->shadowed |= valid & with_flag(&emitters, PAIL_EMITTER_SHADOWED);
    samples->shades_surface &= valid;
    samples->direction = pail_wide3_select(valid, incident.direction, samples->direction);
    samples->distance = pail_wide_keep(valid, incident.distance);
    samples->radiance = keep(valid, radiance);
    samples->pdf = pail_wide_select(valid, pdf, samples->pdf);
    samples->group |= valid & (PailWideInt)gather(&emitters, FIELD(group));
    samples->source |= valid & emitters.indices;
    samples->hidden_from = valid & hidden_from(&emitters);
    PailMask stand_ins = valid & with_flag(&emitters, PAIL_EMITTER_RUNS_SHADER);
    samples->runs_shader |= stand_ins;
    PAIL_FOR_LANES (lane, stand_ins)
        samples->shaders[lane] = &lights->frame->lights[lights->emitters[emitters.indices[lane]].light];
}

/* ---- Quotas */

static const PailDistantLight *distant_of(const PailLights *lights, int emitter)
{
    pail_assert(lights->distant_count > 0 && emitter >= lights->distant[0].emitter);
    return &lights->distant[emitter - lights->distant[0].emitter];
}

static void sample_emitter(const Emitters *emitters, const PailLightChoices *of_dome, PailMask lanes,
                           PailWide place[2], PailLightSamples *samples)
{
    const PailEmitter *emitter = emitters->only;
    IncidentLight incident = no_light;
    if (emitter->shape == PAIL_EMITTER_SUN) {
        incident_from_sun(&incident, emitter, lanes, place);
    } else if (emitter->shape == PAIL_EMITTER_DOME) {
        const PailDistantLight *dome = distant_of(emitters->lights, emitters->indices[0]);
        PailLightDraw draw = {.alive = lanes, .number = place[0]};
        PailWideInt parts = dome->sky
                                ? pail_light_draw_choose(&draw, lanes, &of_dome->weights[dome->choice], 2)
                                : pail_wide_int(PAIL_DOME_DIM);
        place[0] = draw.number;
        sample_dome(&incident, emitters, of_dome, dome, lanes, parts, place);
    } else {
        incident_from_positional(&incident, emitters, lanes, place);
    }
    PailWide3 radiance = product(pail_wide3(emitter->radiance), incident.scale);
    PailMask valid =
        incident.found & is_positive(incident.density) & is_positive(radiance.x + radiance.y + radiance.z);
    samples->valid = valid;
    samples->has_size = valid & incident.hittable;
    samples->hittable = samples->has_size & ~with_flag(emitters, PAIL_EMITTER_LINKED);
    samples->shadowed = valid & with_flag(emitters, PAIL_EMITTER_SHADOWED);
    samples->runs_shader = samples->shades_surface = (PailMask){0};
    samples->direction = pail_wide3_select(valid, incident.direction, no_light.direction);
    samples->distance = pail_wide_keep(valid, incident.distance);
    samples->radiance = keep(valid, radiance);
    samples->pdf = pail_wide_select(valid, incident.density, pail_wide(1));
    samples->group = pail_wide_int(emitter->group);
    samples->source = emitters->indices;
    samples->hidden_from = hidden_from(emitters);
}

/* A map's irradiance is tabulated, so its samples need only find the share that arrives. A ratio of fewer
 * than these would be biased. */
enum { LEAST_SAMPLES_FOR_RATIO = 8 };

static PailWide3 correct_to_irradiance(const PailEmitter *emitter, const PailSky *sky,
                                       const PailLightReceivers *receivers, const PailQuotaSamples *samples)
{
    PailWide3 offered = {0}, known = {0}, in_map = to_map(emitter, receivers->normal);
    for (const PailLightSamples *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        PailWide cosine = pail_wide_max(pail_wide3_dot(receivers->normal, sample->direction), pail_wide(0));
        offered = pail_wide3_add(offered, pail_wide3_scale(sample->radiance, cosine / sample->pdf));
    }
    PailMask one_sided = receivers->active & positive(pail_wide3_dot(receivers->normal, receivers->normal));
    PAIL_FOR_LANES (lane, one_sided)
        pail_wide3_set_lane(
            &known, lane,
            pail_vec3_add(pail_sky_mean(sky, PAIL_SKY_DIM, pail_wide3_lane(&in_map, lane)),
                          pail_sky_mean(sky, PAIL_SKY_BRIGHT, pail_wide3_lane(&in_map, lane))));
    known = pail_wide3_scale(product(known, pail_wide3(emitter->radiance)),
                             pail_wide(PAIL_PI * (float)samples->count));
    return pail_wide3_select(one_sided, share_of(known, offered), grey(pail_wide(1)));
}

static void sample_quota(const PailLights *lights, PailShadingWorker *worker,
                         const PailLightReceivers *receivers, const PailLightQuota *quota,
                         PailQuotaSamples *samples)
{
    Emitters emitters = one_emitter(lights, worker, receivers, MAX(quota->emitter, 0));
    const PailDistantLight *dome =
        emitters.only->shape == PAIL_EMITTER_DOME ? distant_of(lights, quota->emitter) : NULL;
    PailLightChoices of_dome;
    if (dome)
        pail_light_choices_init_dome(&of_dome, lights, receivers, dome);
    PailMask lanes = quota->emitter < 0
                         ? receivers->active
                         : pail_linked_lanes(lights, receivers, receivers->active,
                                             pail_partly_lit_lanes(lights, receivers), emitters.only->light);
    for (int i = 0; i < samples->count; i++) {
        PailWide turn = samples->shift.y + (float)i * 0.618034f;
        PailWide place[2] = {
            pail_wide_min((samples->shift.x + (float)i) / (float)samples->count, pail_wide(PAIL_BELOW_ONE)),
            turn - pail_wide_floor(turn)};
        if (quota->emitter >= 0) {
            sample_emitter(&emitters, &of_dome, lanes, place, &samples->items[i]);
            continue;
        }
        PailWide spare = pail_wide_hash_to_unit(pail_wide_hash((PailWideBits)samples->shift.z + (uint32_t)i));
        sample(lights, worker, receivers, &(PailWide3){place[0], place[1], spare}, &samples->items[i]);
    }
    samples->diffuse_scale = dome && dome->sky && samples->count >= LEAST_SAMPLES_FOR_RATIO
                                 ? correct_to_irradiance(emitters.only, dome->sky, receivers, samples)
                                 : grey(pail_wide(1));
}

/* ---- Intersection */

typedef struct {
    const PailLights *lights;
    PailShadingWorker *worker;
    const PailLightReceivers *receivers;
    const PailLightRays *rays;
    void (*visit)(void *user, const PailLightHits *hits);
    void *user;
    bool has_choices;
    PailLightChoices choices;
} LightQuery;

/* Most rays meet no light, and need none of this. */
static const PailLightChoices *choices_of(LightQuery *query)
{
    if (!query->has_choices)
        pail_light_choices_init(&query->choices, query->lights, query->receivers);
    query->has_choices = true;
    return &query->choices;
}

/* Light sampling finds a light without shadows through anything, so the rays that share the work do too,
 * once. A mirror still shows only what is in sight. */
static PailMask is_in_reach(const PailLightRays *rays, PailMask shadowed, PailWide distance)
{
    PailMask bounded = shadowed | rays->sharp;
    return (bounded & pail_wide_less(rays->start, distance) & pail_wide_less_equal(distance, rays->end)) |
           (~bounded & pail_wide_equal(rays->start, pail_wide(0)));
}

/* One ray's walk through the tree of positional lights, which pauses at each light whose box it enters. */
typedef struct {
    int count;
    int stack[PAIL_LANES * PAIL_LIGHT_TREE_MAX_DEPTH];
} Traversal;

typedef struct {
    PailWide3 origin, inverse_direction;
    PailWide end;
} BoxRays;

/* The next light, or -1. */
PAIL_INLINE int next_candidate(Traversal *traversal, const PailLightTree *tree, const BoxRays *rays,
                               unsigned lane)
{
    PailWide3 origin = pail_wide3_broadcast_lane(&rays->origin, lane);
    PailWide3 inverse = pail_wide3_broadcast_lane(&rays->inverse_direction, lane);
    PailWide3 pace = {pail_wide_abs(inverse.x), pail_wide_abs(inverse.y), pail_wide_abs(inverse.z)};
    while (traversal->count > 0) {
        int child = traversal->stack[--traversal->count];
        if (child < 0)
            return ~child;
        const PailLightNode *node = &tree->nodes[child];
        PailWide3 middle = product(pail_wide3_sub(node->bounds.centre, origin), inverse);
        PailWide3 half = product(node->bounds.extent, pace);
        PailWide3 near = pail_wide3_sub(middle, half), far = pail_wide3_add(middle, half);
        PailWide enter = pail_wide_max(pail_wide_max(near.x, near.y), pail_wide_max(near.z, pail_wide(0)));
        PailWide leave =
            pail_wide_min(pail_wide_min(far.x, far.y), pail_wide_min(far.z, pail_wide(rays->end[lane])));
        pail_assert(traversal->count + PAIL_LANES <= (int)G_N_ELEMENTS(traversal->stack));
        PAIL_FOR_LANES (slot, pail_wide_less_equal(enter, leave * 1.00001f) &
                                  pail_wide_less(pail_wide(0), node->bounds.intensity))
            traversal->stack[traversal->count++] = node->children[slot];
    }
    return -1;
}

static void report(const LightQuery *query, const Emitters *emitters, const IncidentLight *incident,
                   PailMask found, PailWide pdf)
{
    PailWide3 radiance = product(gather3(emitters, FIELD(radiance)), incident->scale);
    found &= is_positive(radiance.x + radiance.y + radiance.z) &
             pail_wide_equal_int(hidden_from(emitters) & query->rays->kind, pail_wide_int(0));
    /* A ray ends at the first surface, whether or not that shadows a linked light. */
    found &= query->rays->sharp | ~with_flag(emitters, PAIL_EMITTER_LINKED);
    PailMask shadowed = with_flag(emitters, PAIL_EMITTER_SHADOWED) | query->rays->sharp;
    PailMask dims = shadowed & pail_wide_less(incident->distance, pail_wide(INFINITY));
    PailLightHits hits = {found,
                          keep(found, radiance),
                          pail_wide_keep(found & ~query->rays->sharp, pdf),
                          pail_wide_keep(found & dims, incident->distance - query->rays->start),
                          found & (PailWideInt)gather(emitters, FIELD(group)),
                          emitters->indices,
                          found & shadowed & ~dims};
    if (pail_mask_any(found))
        query->visit(query->user, &hits);
}

static void intersect_candidates(LightQuery *query, PailMask lanes, PailWideInt indices)
{
    const PailLights *lights = query->lights;
    Emitters emitters = emitters_at(lights, query->worker, query->receivers, indices);
    IncidentLight incident = no_light;
    incident.direction = query->rays->direction;
    incident_from_positional(&incident, &emitters, lanes, NULL);
    PailMask found = incident.found &
                     is_in_reach(query->rays, with_flag(&emitters, PAIL_EMITTER_SHADOWED), incident.distance);
    PailWide chance = {0};
    PAIL_FOR_LANES (lane, found) {
        if (!pail_lights_link(lights, query->receivers->sets[lane], lights->emitters[indices[lane]].light))
            found[lane] = 0;
        else if (lights->quotas)
            chance[lane] = lights->quota_weights[lights->emitters[indices[lane]].light];
        else if (!query->rays->sharp[lane])
            chance[lane] = pail_emitter_chance(choices_of(query), &lights->positional, indices[lane], lane);
    }
    if (pail_mask_any(found))
        report(query, &emitters, &incident, found, chance * incident.density);
}

PAIL_INLINE PailWide safe_inverse(PailWide x)
{
    return pail_wide_times_sign(1 / pail_wide_max(pail_wide_abs(x), pail_wide(1e-18f)), x);
}

static void intersect_positional(LightQuery *query)
{
    const PailLights *lights = query->lights;
    PailWide3 direction = pail_matrix_vectors(&lights->to_aligned, query->rays->direction);
    BoxRays rays = {pail_matrix_vectors(&lights->to_aligned, query->receivers->position),
                    {safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z)},
                    lights->has_unshadowed_shapes ? pail_wide(INFINITY) : query->rays->end};
    Traversal traversals[PAIL_LANES];
    PAIL_FOR_LANES (lane, query->receivers->active) {
        traversals[lane].count = query->receivers->sets[lane] != NULL;
        traversals[lane].stack[0] = 0;
    }
    for (PailMask walking = query->receivers->active;;) {
        int32_t indices[PAIL_LANES] = {0};
        PAIL_FOR_LANES (lane, walking)
            indices[lane] = next_candidate(&traversals[lane], &lights->positional, &rays, lane);
        walking &= pail_wide_less_int(pail_wide_int(-1), pail_wide_load_int(indices));
        if (!pail_mask_any(walking))
            return;
        intersect_candidates(query, walking, pail_wide_load_int(indices) & walking);
    }
}

static PailWide distant_pdf(LightQuery *query, const PailDistantLight *distant, PailWide density)
{
    const PailLights *lights = query->lights;
    const PailEmitter *emitter = &lights->emitters[distant->emitter];
    PailWide3 direction = query->rays->direction;
    if (!lights->quotas) {
        const PailLightChoices *choices = choices_of(query);
        return emitter->shape == PAIL_EMITTER_DOME
                   ? dome_pdf(choices, distant, direction, density)
                   : pail_light_choices_chance(choices, choices->weights[distant->choice]) * density;
    }
    if (emitter->shape == PAIL_EMITTER_DOME) {
        PailLightChoices of_dome;
        pail_light_choices_init_dome(&of_dome, lights, query->receivers, distant);
        density = dome_pdf(&of_dome, distant, direction, density);
    }
    return density * lights->quota_weights[emitter->light];
}

static void intersect_distant(LightQuery *query, const PailDistantLight *distant, PailMask partial)
{
    const PailLights *lights = query->lights;
    const PailLightRays *rays = query->rays;
    const PailEmitter *emitter = &lights->emitters[distant->emitter];
    if (emitter->shape == PAIL_EMITTER_SUN && emitter->sun.versine == 0)
        return;
    PailMask lanes = query->receivers->active &
                     is_in_reach(rays, pail_wide_int(emitter->flags & PAIL_EMITTER_SHADOWED ? -1 : 0),
                                 pail_wide(INFINITY));
    lanes = pail_linked_lanes(lights, query->receivers, lanes, partial, emitter->light);
    if (!pail_mask_any(lanes))
        return;
    Emitters emitters = one_emitter(lights, query->worker, query->receivers, distant->emitter);
    IncidentLight incident = no_light;
    incident.direction = rays->direction;
    if (emitter->shape == PAIL_EMITTER_SUN) {
        incident_from_sun(&incident, emitter, lanes, NULL);
        lanes &= incident.found;
    } else {
        PailWide3 in_map = to_map(emitter, rays->direction);
        incident.distance = pail_wide(INFINITY);
        incident.scale = distant->sky ? look_up(&emitters, emitter, lanes, in_map) : grey(pail_wide(1));
        if (distant->sky)
            incident.density = find_bright_density(distant->sky, lanes & ~rays->sharp, &in_map);
    }
    if (pail_mask_any(lanes))
        report(query, &emitters, &incident, lanes,
               pail_mask_any(lanes & ~rays->sharp) ? distant_pdf(query, distant, incident.density)
                                                   : pail_wide(0));
}

static void intersect(const PailLights *lights, PailShadingWorker *worker,
                      const PailLightReceivers *receivers, const PailLightRays *rays,
                      void (*visit)(void *user, const PailLightHits *hits), void *user)
{
    LightQuery query; /* its choices are too large to clear */
    query.lights = lights;
    query.worker = worker;
    query.receivers = receivers;
    query.rays = rays;
    query.visit = visit;
    query.user = user;
    query.has_choices = false;
    if (lights->has_positional_shapes)
        intersect_positional(&query);
    PailMask partial =
        lights->distant_count > 0 ? pail_partly_lit_lanes(lights, receivers) : pail_wide_int(0);
    for (int i = 0; i < lights->distant_count; i++)
        intersect_distant(&query, &lights->distant[i], partial);
}

static float triangle_pdf(const PailLights *lights, const PailLightReceivers *receivers, int lane,
                          int emitter, PailVec3 direction)
{
    Emitters emitters = one_emitter(lights, NULL, receivers, emitter);
    IncidentLight incident = no_light;
    incident.direction = pail_wide3(direction);
    incident_from_triangles(&incident, &emitters, pail_wide_int(-1), NULL);
    if (!(incident.found & is_positive(incident.density))[lane])
        return 0;
    PailLightChoices choices;
    pail_light_choices_init(&choices, lights, receivers);
    float weight = lights->quotas ? lights->quota_weights[lights->frame->light_count] : 1;
    return weight * pail_emitter_chance(&choices, &lights->triangles, emitter, lane) * incident.density[lane];
}

const PailLightKernels PAIL_KERNEL(pail_light_kernels) = {sample, sample_quota, intersect, triangle_pdf};
