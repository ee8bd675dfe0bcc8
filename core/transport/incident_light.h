/* The light that each kind of emitter sends along a direction, and the density of sampling that direction.
 * The names are short, as only the lights kernel includes this. */
#pragma once

#include "transport/light_choice.h"
#include "transport/light_shapes.h"
#include "transport/wide_colours.h"

#include "shading/worker.h"

/* ---- Emitters, one to a lane */

typedef struct {
    const PailLights *lights;
    PailShadingWorker *worker;
    const PailLightReceivers *receivers;
    PailWideInt indices; /* each names some emitter, in lanes that are not used too */
    PailWideInt shapes, flags;
    const PailEmitter *only; /* that of all lanes, or NULL */
} Emitters;

#define FIELD(name) (offsetof(PailEmitter, name) / sizeof(float))

PAIL_INLINE PailWide gather(const Emitters *emitters, size_t field)
{
    const int words = sizeof(PailEmitter) / sizeof(float);
    if (emitters->only)
        return pail_wide(((const float *)emitters->only)[field]);
    return pail_wide_gather((const float *)emitters->lights->emitters + field, emitters->indices * words);
}

/* No vector is an emitter's last field, so a fourth float can be read with it. */
PAIL_INLINE PailWide3 gather3(const Emitters *emitters, size_t field)
{
    if (emitters->only)
        return pail_wide3(pail_vec3_load((const float *)emitters->only + field));
    PailFloat4 records[PAIL_LANES];
    PailWide columns[4];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        memcpy(&records[lane], (const float *)&emitters->lights->emitters[emitters->indices[lane]] + field,
               sizeof *records);
    pail_float4_transpose(records, columns);
    return (PailWide3){columns[0], columns[1], columns[2]};
}

PAIL_INLINE Emitters emitters_at(const PailLights *lights, PailShadingWorker *worker,
                                 const PailLightReceivers *receivers, PailWideInt indices)
{
    Emitters emitters = {.lights = lights, .worker = worker, .receivers = receivers, .indices = indices};
    emitters.shapes = (PailWideInt)gather(&emitters, FIELD(shape));
    emitters.flags = (PailWideInt)gather(&emitters, FIELD(flags));
    return emitters;
}

PAIL_INLINE Emitters one_emitter(const PailLights *lights, PailShadingWorker *worker,
                                 const PailLightReceivers *receivers, int index)
{
    const PailEmitter *only = &lights->emitters[index];
    return (Emitters){lights,
                      worker,
                      receivers,
                      pail_wide_int(index),
                      pail_wide_int(only->shape),
                      pail_wide_int(only->flags),
                      only};
}

PAIL_INLINE PailMask with_shape(const Emitters *emitters, PailEmitterShape shape)
{
    return pail_wide_equal_int(emitters->shapes, pail_wide_int(shape));
}

PAIL_INLINE PailMask with_flag(const Emitters *emitters, int flag)
{
    return pail_wide_less_int(pail_wide_int(0), emitters->flags & flag);
}

PAIL_INLINE PailWideInt hidden_from(const Emitters *emitters)
{
    return emitters->flags >> PAIL_EMITTER_HIDDEN_SHIFT;
}

PAIL_INLINE PailWide3 to_origins(const Emitters *emitters)
{
    return pail_wide3_sub(gather3(emitters, FIELD(origin)), emitters->receivers->position);
}

/* ---- The light along a direction */

/* Light from emitters. Each shape's function reads `direction`, or draws it if it is given random numbers,
 * and sets the rest in its own lanes. */
typedef struct {
    PailWide3 direction;
    PailMask found, hittable;
    PailWide distance, density;
    PailWide3 scale; /* of the emitter's radiance */
} IncidentLight;

PAIL_INLINE void set_incident(IncidentLight *incident, PailMask lanes, PailWide3 direction,
                              PailLightIntersection hit, PailWide3 scale)
{
    incident->direction = pail_wide3_select(lanes, direction, incident->direction);
    incident->found |= lanes & hit.inside;
    incident->distance = pail_wide_select(lanes, hit.distance, incident->distance);
    incident->density = pail_wide_select(lanes, hit.density, incident->density);
    incident->scale = pail_wide3_select(lanes, scale, incident->scale);
}

static PailWide3 to_map(const PailEmitter *emitter, PailWide3 direction)
{
    return (PailWide3){pail_wide3_dot(direction, pail_wide3(emitter->axes[0])),
                       pail_wide3_dot(direction, pail_wide3(emitter->axes[1])),
                       pail_wide3_dot(direction, pail_wide3(emitter->normal))};
}

/* At the map's own resolution, so that a dome gives its integral. `in_map` is a direction, or on a panel s
 * and t. */
static PailWide3 look_up(const Emitters *emitters, const PailEmitter *emitter, PailMask lanes,
                         PailWide3 in_map)
{
    static const float no_footprint[2 * PAIL_LANES];
    float at[3 * PAIL_LANES], found[3 * PAIL_LANES];
    int32_t active[PAIL_LANES];
    pail_wide3_store(at, PAIL_LANES, 0, in_map);
    pail_wide_store_int(active, lanes);
    PailTextureQuery query = {.stride = PAIL_LANES, .active = active, .at = at, .channel_count = 3};
    if (emitter->flags & PAIL_EMITTER_MAPPED) {
        query.along_u = query.along_v = no_footprint;
        query.overrides_wrap[0] = query.overrides_wrap[1] = true;
        query.wrap[0] = query.wrap[1] = PAIL_WRAP_CLAMP;
        pail_texture_lookup(emitters->worker->textures, emitter->map, &query, found);
    } else {
        pail_environment_lookup(emitters->worker->textures, emitter->map, &query, found);
    }
    PailWide3 colour = pail_wide3_load(found, PAIL_LANES, 0);
    const PailWide zero = pail_wide(0), most = pail_wide(1e20f);
    return (PailWide3){pail_wide_clamp(colour.x, zero, most), pail_wide_clamp(colour.y, zero, most),
                       pail_wide_clamp(colour.z, zero, most)};
}

/* `at` is the outward direction for spheres, and s and t for panels. */
static PailWide3 read_maps(const Emitters *emitters, PailMask lanes, PailWide3 at)
{
    PailWide3 colour = grey(pail_wide(1));
    while (pail_mask_any(lanes)) {
        int index = emitters->indices[pail_mask_first_lane(lanes)];
        const PailEmitter *emitter = &emitters->lights->emitters[index];
        PailMask same = lanes & pail_wide_equal_int(emitters->indices, pail_wide_int(index));
        if (emitter->map) {
            PailWide3 in_map = emitter->shape == PAIL_EMITTER_SPHERE ? to_map(emitter, at) : at;
            colour = pail_wide3_select(same, look_up(emitters, emitter, same, in_map), colour);
        }
        lanes &= ~same;
    }
    return colour;
}

/* The cone, the range and the profile of spheres. */
static PailWide3 shape_beams(const Emitters *emitters, PailMask lanes, PailWide3 direction, PailWide distance)
{
    const PailWide zero = pail_wide(0), one = pail_wide(1);
    PailWide3 outward = pail_wide3_scale(direction, -one);
    PailWide cosine = pail_wide3_dot(outward, gather3(emitters, FIELD(normal)));
    PailWide fade = pail_wide_clamp((cosine - gather(emitters, FIELD(sphere.cone_cosine))) *
                                        gather(emitters, FIELD(sphere.fade_rate)),
                                    zero, one);
    PailWide exponent = pail_wide_keep(lanes, gather(emitters, FIELD(sphere.exponent)));
    PailWide reach = distance * gather(emitters, FIELD(sphere.inverse_range));
    PailWide scale = fade * fade * (3 - 2 * fade) * pail_wide_max(1 - reach * reach * (reach * reach), zero);
    PailMask focused = ~pail_wide_equal(exponent, zero);
    if (pail_mask_any(focused))
        scale *= pail_wide_select(focused, pail_wide_pow(pail_wide_max(cosine, zero), exponent), one);
    return pail_wide3_scale(read_maps(emitters, lanes & pail_wide_less(zero, scale), outward), scale);
}

/* Irradiance is radiance times pi times the sine squared. A cone without size gives irradiance. */
PAIL_INLINE void incident_from_cones(IncidentLight *incident, PailMask lanes, const PailConeView *view,
                                     PailWide falloff, const PailWide *random)
{
    PailMask has_size = pail_cone_has_size(view);
    PailWide3 direction = random ? view->axis : incident->direction;
    if (random && pail_mask_any(has_size & lanes))
        direction = pail_wide3_select(has_size, pail_cone_sample(view, random[0], random[1]), direction);
    PailLightIntersection hit = pail_cone_intersect(view, direction);
    if (random)
        hit.inside = lanes;
    hit.density = pail_wide_select(has_size, hit.density, pail_wide(1));
    incident->hittable &= has_size | ~lanes;
    set_incident(
        incident, lanes, direction, hit,
        grey(pail_wide_select(has_size, falloff / (PAIL_PI * pail_cone_sine_squared(view)), falloff)));
}

PAIL_INLINE void fall_off(IncidentLight *incident, const Emitters *emitters, PailMask lanes,
                          PailWide distance)
{
    lanes &= incident->found & with_flag(emitters, PAIL_EMITTER_FALLS_OFF);
    if (!pail_mask_any(lanes))
        return;
    PailWide square = distance * distance;
    PailWide gain = pail_wide_pow(distance, gather(emitters, FIELD(falloff.power))) * square /
                    (gather(emitters, FIELD(falloff.smooth)) + square);
    incident->scale = pail_wide3_select(lanes, pail_wide3_scale(incident->scale, gain), incident->scale);
}

static void incident_from_spheres(IncidentLight *incident, const Emitters *emitters, PailMask lanes,
                                  const PailWide *random)
{
    PailWide radius = gather(emitters, FIELD(sphere.radius));
    PailConeView view = pail_sphere_view(to_origins(emitters), radius);
    PailWide beyond = pail_wide_max(view.distance, radius);
    incident_from_cones(incident, lanes, &view, 1 / (beyond * beyond), random);
    fall_off(incident, emitters, lanes, beyond);
    /* Nothing comes between a sphere and a point inside it. */
    incident->distance = pail_wide_keep(~lanes | pail_wide_less(radius, view.distance), incident->distance);
    PailMask shaped = lanes & incident->found & with_flag(emitters, PAIL_EMITTER_SHAPED);
    if (!pail_mask_any(shaped))
        return;
    /* As in their shaders, a radius softens shadows and leaves the beam as it is, unless it has a soft edge.
     */
    PailWide3 beam =
        pail_wide3_select(with_flag(emitters, PAIL_EMITTER_SOFT_EDGE), incident->direction, view.axis);
    incident->scale = pail_wide3_select(
        shaped, product(incident->scale, shape_beams(emitters, shaped, beam, view.distance)),
        incident->scale);
}

static void incident_from_panels(IncidentLight *incident, const Emitters *emitters, PailMask lanes,
                                 const PailWide *random)
{
    const PailWide zero = pail_wide(0);
    PailPanelView view;
    view.axes[0] = gather3(emitters, FIELD(axes[0]));
    view.axes[1] = gather3(emitters, FIELD(axes[1]));
    view.axes[2] = pail_wide3_scale(gather3(emitters, FIELD(normal)), pail_wide(-1));
    view.half[0] = gather(emitters, FIELD(panel.half_width));
    view.half[1] = gather(emitters, FIELD(panel.half_height));
    view.disc = with_shape(emitters, PAIL_EMITTER_DISC);
    PailWide spread_tangent = gather(emitters, FIELD(panel.spread_tangent)), scale = pail_wide(1);
    pail_panel_view(&view, to_origins(emitters), spread_tangent);
    PailWide3 direction = random ? pail_panel_sample(&view, random[0], random[1]) : incident->direction;
    PailMask narrow = lanes & pail_wide_less(zero, spread_tangent);
    if (pail_mask_any(narrow)) {
        PailWide3 across = pail_wide3_cross(direction, view.axes[2]);
        PailWide tangent =
            pail_wide_sqrt(pail_wide3_dot(across, across)) / pail_wide3_dot(direction, view.axes[2]);
        scale = pail_wide_select(narrow,
                                 pail_wide_max(spread_tangent - tangent, zero) *
                                     gather(emitters, FIELD(panel.spread_scale)),
                                 scale);
    }
    set_incident(incident, lanes, direction, pail_panel_intersect(&view, direction, random != NULL),
                 grey(scale));
    fall_off(incident, emitters, lanes, incident->distance);
    PailMask mapped = lanes & incident->found & with_flag(emitters, PAIL_EMITTER_MAPPED);
    if (!pail_mask_any(mapped))
        return;
    PailWide place[2];
    pail_panel_place(&view, direction, incident->distance, place);
    PailWide3 st = keep(mapped, (PailWide3){0.5f + 0.5f * place[0], 0.5f - 0.5f * place[1], zero});
    incident->scale = product(incident->scale, read_maps(emitters, mapped, st));
}

/* Their distance stops short, by what rounding may move the ray and the triangle toward each other. */
static void incident_from_triangles(IncidentLight *incident, const Emitters *emitters, PailMask lanes,
                                    const PailWide *random)
{
    PailTriangleView view;
    view.corner = to_origins(emitters);
    view.edges[0] = gather3(emitters, FIELD(axes[0]));
    view.edges[1] = gather3(emitters, FIELD(axes[1]));
    view.normal = gather3(emitters, FIELD(normal));
    view.area = gather(emitters, FIELD(triangle.area));
    pail_triangle_view(&view);
    view.by_angle &= lanes;
    PailWide3 direction = random ? pail_triangle_sample(&view, random[0], random[1]) : incident->direction;
    PailLightIntersection hit = pail_triangle_intersect(&view, direction);
    PailWide3 position = emitters->receivers->position;
    PailWide rounding = 4e-6f * pail_wide_sqrt(pail_wide3_dot(position, position) +
                                               pail_wide3_dot(view.corner, view.corner) + view.area);
    hit.distance *= pail_wide_max(1 - 1e-4f - rounding / pail_wide_abs(view.height), pail_wide(0));
    /* A receiver in the triangle's plane is on the same surface, which does not light itself. */
    hit.inside &= pail_wide_less(rounding, pail_wide_select(with_flag(emitters, PAIL_EMITTER_TWO_SIDED),
                                                            pail_wide_abs(view.height), view.height));
    /* As a light that rays cannot meet, it gives irradiance. */
    PailMask unseen = lanes & with_flag(emitters, PAIL_EMITTER_UNSEEN);
    PailWide scale = pail_wide_select(unseen, 1 / hit.density, pail_wide(1));
    hit.density = pail_wide_select(unseen, pail_wide(1), hit.density);
    incident->hittable &= ~unseen;
    set_incident(incident, lanes, direction, hit, grey(scale));
}

static void incident_from_positional(IncidentLight *incident, const Emitters *emitters, PailMask lanes,
                                     const PailWide *random)
{
    PailMask spheres = lanes & with_shape(emitters, PAIL_EMITTER_SPHERE);
    PailMask panels =
        lanes & (with_shape(emitters, PAIL_EMITTER_RECTANGLE) | with_shape(emitters, PAIL_EMITTER_DISC));
    if (pail_mask_any(spheres))
        incident_from_spheres(incident, emitters, spheres, random);
    if (pail_mask_any(panels))
        incident_from_panels(incident, emitters, panels, random);
}

static void incident_from_sun(IncidentLight *incident, const PailEmitter *sun, PailMask lanes,
                              const PailWide *random)
{
    PailConeView view = {pail_wide3(sun->origin), pail_wide(sun->sun.versine), pail_wide(INFINITY)};
    incident_from_cones(incident, lanes, &view, pail_wide(1), random);
}

/* ---- Domes
 *
 * The bright part of a map is sampled by its light, and the dim part by the receiver's cosine and through
 * windows. Several of them may give one direction, so a dome's pdf is their sum. */

static PailWide3 sample_dim_sky(const PailLightChoices *choices, const PailWide random[2])
{
    PailMask two_sided = pail_wide_less(pail_wide(0), choices->aligned.two_sided);
    PailWide cosine = pail_wide_select(two_sided, 1 - 2 * random[0], pail_wide_sqrt(1 - random[0]));
    PailWide3 axis = choices->receivers->normal;
    axis.z += choices->aligned.two_sided;
    return pail_direction_about(axis, pail_safe_sqrt(1 - cosine * cosine), cosine, random[1]);
}

static PailPanelView view_window(const PailLightChoices *choices, int number)
{
    const PailEmitter *window = &choices->lights->emitters[choices->lights->windows.first_emitter + number];
    PailPanelView view = {
        .axes = {pail_wide3(window->axes[0]), pail_wide3(window->axes[1]),
                 pail_wide3(pail_vec3_scale(window->normal, -1))},
        .half = {pail_wide(window->panel.half_width), pail_wide(window->panel.half_height)}};
    pail_panel_view(&view, pail_wide3_sub(pail_wide3(window->origin), choices->receivers->position),
                    pail_wide(0));
    return view;
}

static PailWide dome_pdf(const PailLightChoices *choices, const PailDistantLight *dome, PailWide3 direction,
                         PailWide bright_density)
{
    PailWide cosine = pail_wide_max(pail_wide3_dot(choices->receivers->normal, direction), pail_wide(0));
    PailWide dim_density = (cosine + 0.25f * choices->aligned.two_sided) * (1 / PAIL_PI);
    const PailWide *weights = &choices->weights[dome->choice];
    PailWide sum = weights[PAIL_DOME_BRIGHT] * bright_density + weights[PAIL_DOME_DIM] * dim_density;
    for (int i = 0; i < dome->window_count; i++) {
        PailPanelView view = view_window(choices, i);
        PailLightIntersection hit = pail_panel_intersect(&view, direction, false);
        sum += pail_wide_keep(hit.inside, weights[PAIL_DOME_WINDOWS + i] * hit.density);
    }
    return pail_light_choices_chance(choices, sum);
}

static PailWide find_bright_density(const PailSky *sky, PailMask lanes, const PailWide3 *in_map)
{
    PailWide density = {0};
    PAIL_FOR_LANES (lane, lanes)
        density[lane] = pail_sky_pdf(sky, pail_wide3_lane(in_map, lane));
    return density;
}

/* The density that it leaves is the whole pdf. */
static void sample_dome(IncidentLight *incident, const Emitters *emitters, const PailLightChoices *choices,
                        const PailDistantLight *dome, PailMask lanes, PailWideInt parts,
                        const PailWide random[2])
{
    const PailEmitter *emitter = &emitters->lights->emitters[dome->emitter];
    PailWide3 direction = sample_dim_sky(choices, random), colour = grey(pail_wide(1));
    PailMask bright = lanes & pail_wide_equal_int(parts, pail_wide_int(PAIL_DOME_BRIGHT));
    for (int i = 0; i < dome->window_count; i++) {
        PailMask through = lanes & pail_wide_equal_int(parts, pail_wide_int(PAIL_DOME_WINDOWS + i));
        if (!pail_mask_any(through))
            continue;
        PailPanelView view = view_window(choices, i);
        direction = pail_wide3_select(through, pail_panel_sample(&view, random[0], random[1]), direction);
        lanes &= ~through | pail_panel_intersect(&view, direction, false).inside;
    }
    PailWide density = {0};
    if (dome->sky) {
        PailWide3 in_map = to_map(emitter, direction);
        density = find_bright_density(dome->sky, lanes & ~bright, &in_map);
        PAIL_FOR_LANES (lane, bright) {
            PailSkyDirection drawn = pail_sky_sample_direction(dome->sky, random[0][lane], random[1][lane]);
            pail_wide3_set_lane(&in_map, lane, drawn.direction);
            density[lane] = drawn.density;
        }
        const PailWide3 axes[3] = {pail_wide3(emitter->axes[0]), pail_wide3(emitter->axes[1]),
                                   pail_wide3(emitter->normal)};
        direction =
            pail_wide3_select(bright, pail_wide3_combine(axes, in_map.x, in_map.y, in_map.z), direction);
        colour = look_up(emitters, emitter, lanes, in_map);
    }
    set_incident(
        incident, lanes, direction,
        (PailLightIntersection){lanes, pail_wide(INFINITY), dome_pdf(choices, dome, direction, density)},
        colour);
}
