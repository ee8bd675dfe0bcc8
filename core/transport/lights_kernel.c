/* Samples and intersects lights for eight receivers. No lane's result depends on another lane. */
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
} Arrival;

PAIL_INLINE void arrive(Arrival *arrival, PailMask lanes, PailWide3 direction, PailMeeting meeting,
                        PailWide3 scale)
{
    arrival->direction = pail_wide3_select(lanes, direction, arrival->direction);
    arrival->found |= lanes & meeting.inside;
    arrival->distance = pail_wide_select(lanes, meeting.distance, arrival->distance);
    arrival->density = pail_wide_select(lanes, meeting.density, arrival->density);
    arrival->scale = pail_wide3_select(lanes, scale, arrival->scale);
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
PAIL_INLINE void arrive_from_cones(Arrival *arrival, PailMask lanes, const PailConeView *view,
                                   PailWide falloff, const PailWide *random)
{
    PailMask has_size = pail_cone_has_size(view);
    PailWide3 direction = random ? view->axis : arrival->direction;
    if (random && pail_mask_any(has_size & lanes))
        direction = pail_wide3_select(has_size, pail_cone_aim(view, random[0], random[1]), direction);
    PailMeeting meeting = pail_cone_meet(view, direction);
    if (random)
        meeting.inside = lanes;
    meeting.density = pail_wide_select(has_size, meeting.density, pail_wide(1));
    arrival->hittable &= has_size | ~lanes;
    arrive(arrival, lanes, direction, meeting,
           grey(pail_wide_select(has_size, falloff / (PAIL_PI * pail_cone_sine_squared(view)), falloff)));
}

PAIL_INLINE void fall_off(Arrival *arrival, const Emitters *emitters, PailMask lanes, PailWide distance)
{
    lanes &= arrival->found & with_flag(emitters, PAIL_EMITTER_FALLS_OFF);
    if (!pail_mask_any(lanes))
        return;
    PailWide square = distance * distance;
    PailWide gain = pail_wide_pow(distance, gather(emitters, FIELD(falloff.power))) * square /
                    (gather(emitters, FIELD(falloff.smooth)) + square);
    arrival->scale = pail_wide3_select(lanes, pail_wide3_scale(arrival->scale, gain), arrival->scale);
}

static void arrive_from_spheres(Arrival *arrival, const Emitters *emitters, PailMask lanes,
                                const PailWide *random)
{
    PailWide radius = gather(emitters, FIELD(sphere.radius));
    PailConeView view = pail_sphere_view(to_origins(emitters), radius);
    PailWide beyond = pail_wide_max(view.distance, radius);
    arrive_from_cones(arrival, lanes, &view, 1 / (beyond * beyond), random);
    fall_off(arrival, emitters, lanes, beyond);
    /* Nothing comes between a sphere and a point inside it. */
    arrival->distance = pail_wide_keep(~lanes | pail_wide_less(radius, view.distance), arrival->distance);
    PailMask shaped = lanes & arrival->found & with_flag(emitters, PAIL_EMITTER_SHAPED);
    if (!pail_mask_any(shaped))
        return;
    /* As in their shaders, a radius softens shadows and leaves the beam as it is, unless it has a soft edge.
     */
    PailWide3 beam =
        pail_wide3_select(with_flag(emitters, PAIL_EMITTER_SOFT_EDGE), arrival->direction, view.axis);
    arrival->scale = pail_wide3_select(
        shaped, product(arrival->scale, shape_beams(emitters, shaped, beam, view.distance)), arrival->scale);
}

static void arrive_from_panels(Arrival *arrival, const Emitters *emitters, PailMask lanes,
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
    PailWide3 direction = random ? pail_panel_aim(&view, random[0], random[1]) : arrival->direction;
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
    arrive(arrival, lanes, direction, pail_panel_meet(&view, direction, random != NULL), grey(scale));
    fall_off(arrival, emitters, lanes, arrival->distance);
    PailMask mapped = lanes & arrival->found & with_flag(emitters, PAIL_EMITTER_MAPPED);
    if (!pail_mask_any(mapped))
        return;
    PailWide place[2];
    pail_panel_place(&view, direction, arrival->distance, place);
    PailWide3 st = keep(mapped, (PailWide3){0.5f + 0.5f * place[0], 0.5f - 0.5f * place[1], zero});
    arrival->scale = product(arrival->scale, read_maps(emitters, mapped, st));
}

/* Their distance stops short, by what rounding may move the ray and the triangle toward each other. */
static void arrive_from_triangles(Arrival *arrival, const Emitters *emitters, PailMask lanes,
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
    PailWide3 direction = random ? pail_triangle_aim(&view, random[0], random[1]) : arrival->direction;
    PailMeeting meeting = pail_triangle_meet(&view, direction);
    PailWide3 position = emitters->receivers->position;
    PailWide rounding = 4e-6f * pail_wide_sqrt(pail_wide3_dot(position, position) +
                                               pail_wide3_dot(view.corner, view.corner) + view.area);
    meeting.distance *= pail_wide_max(1 - 1e-4f - rounding / pail_wide_abs(view.height), pail_wide(0));
    /* A receiver in the triangle's plane is on the same surface, which does not light itself. */
    meeting.inside &= pail_wide_less(rounding, pail_wide_select(with_flag(emitters, PAIL_EMITTER_TWO_SIDED),
                                                                pail_wide_abs(view.height), view.height));
    /* As a light that rays cannot meet, it gives irradiance. */
    PailMask unseen = lanes & with_flag(emitters, PAIL_EMITTER_UNSEEN);
    PailWide scale = pail_wide_select(unseen, 1 / meeting.density, pail_wide(1));
    meeting.density = pail_wide_select(unseen, pail_wide(1), meeting.density);
    arrival->hittable &= ~unseen;
    arrive(arrival, lanes, direction, meeting, grey(scale));
}

static void arrive_from_lamps(Arrival *arrival, const Emitters *emitters, PailMask lanes,
                              const PailWide *random)
{
    PailMask spheres = lanes & with_shape(emitters, PAIL_EMITTER_SPHERE);
    PailMask panels =
        lanes & (with_shape(emitters, PAIL_EMITTER_RECTANGLE) | with_shape(emitters, PAIL_EMITTER_DISC));
    if (pail_mask_any(spheres))
        arrive_from_spheres(arrival, emitters, spheres, random);
    if (pail_mask_any(panels))
        arrive_from_panels(arrival, emitters, panels, random);
}

static void arrive_from_sun(Arrival *arrival, const PailEmitter *sun, PailMask lanes, const PailWide *random)
{
    PailConeView view = {pail_wide3(sun->origin), pail_wide(sun->sun.versine), pail_wide(INFINITY)};
    arrive_from_cones(arrival, lanes, &view, pail_wide(1), random);
}

/* ---- Domes
 *
 * The bright part of a map is sampled by its light, and the dim part by the receiver's cosine and through
 * windows. Several of them may give one direction, so a dome's pdf is their sum. */

static PailWide3 aim_at_dim_sky(const PailLightChoices *choices, const PailWide random[2])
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
        PailMeeting meeting = pail_panel_meet(&view, direction, false);
        sum += pail_wide_keep(meeting.inside, weights[PAIL_DOME_WINDOWS + i] * meeting.density);
    }
    return pail_light_choices_chance(choices, sum);
}

static PailWide find_bright_density(const PailSky *sky, PailMask lanes, const PailWide3 *in_map)
{
    PailWide density = {0};
    PAIL_FOR_LANES (lane, lanes)
        density[lane] = pail_sky_density(sky, pail_vec3(in_map->x[lane], in_map->y[lane], in_map->z[lane]));
    return density;
}

/* The density that it leaves is the whole pdf. */
static void sample_dome(Arrival *arrival, const Emitters *emitters, const PailLightChoices *choices,
                        const PailDistantLight *dome, PailMask lanes, PailWideInt parts,
                        const PailWide random[2])
{
    const PailEmitter *emitter = &emitters->lights->emitters[dome->emitter];
    PailWide3 direction = aim_at_dim_sky(choices, random), colour = grey(pail_wide(1));
    PailMask bright = lanes & pail_wide_equal_int(parts, pail_wide_int(PAIL_DOME_BRIGHT));
    for (int i = 0; i < dome->window_count; i++) {
        PailMask through = lanes & pail_wide_equal_int(parts, pail_wide_int(PAIL_DOME_WINDOWS + i));
        if (!pail_mask_any(through))
            continue;
        PailPanelView view = view_window(choices, i);
        direction = pail_wide3_select(through, pail_panel_aim(&view, random[0], random[1]), direction);
        lanes &= ~through | pail_panel_meet(&view, direction, false).inside;
    }
    PailWide density = {0};
    if (dome->sky) {
        PailWide3 in_map = to_map(emitter, direction);
        density = find_bright_density(dome->sky, lanes & ~bright, &in_map);
        PAIL_FOR_LANES (lane, bright) {
            PailSkyDirection drawn = pail_sky_aim(dome->sky, random[0][lane], random[1][lane]);
            in_map.x[lane] = drawn.direction.x;
            in_map.y[lane] = drawn.direction.y;
            in_map.z[lane] = drawn.direction.z;
            density[lane] = drawn.density;
        }
        const PailWide3 axes[3] = {pail_wide3(emitter->axes[0]), pail_wide3(emitter->axes[1]),
                                   pail_wide3(emitter->normal)};
        direction =
            pail_wide3_select(bright, pail_wide3_combine(axes, in_map.x, in_map.y, in_map.z), direction);
        colour = look_up(emitters, emitter, lanes, in_map);
    }
    arrive(arrival, lanes, direction,
           (PailMeeting){lanes, pail_wide(INFINITY), dome_pdf(choices, dome, direction, density)}, colour);
}

/* ---- Sampling */

static const Arrival no_arrival = {.direction.z = {1, 1, 1, 1, 1, 1, 1, 1},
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

static void sample_distant(Arrival *arrival, Emitters *emitters, const PailLightChoices *choices,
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
            arrive_from_sun(arrival, emitter, lanes, place);
        } else {
            sample_dome(arrival, emitters, choices, distant, lanes, parts, place);
            draw->chance = pail_wide_select(lanes, pail_wide(1), draw->chance);
        }
    }
}

/* An area light's triangles follow its links. */
static void sample_triangles(Arrival *arrival, const Emitters *emitters, const PailLightChoices *choices,
                             PailMask lanes, const PailWide place[2], PailLightSamples *samples)
{
    const PailLights *lights = choices->lights;
    PAIL_FOR_LANES (lane, lanes & choices->partial) {
        int light = lights->emitters[emitters->indices[lane]].light;
        lanes[lane] = -(light < 0 || pail_lights_link(lights, choices->receivers->sets[lane], light));
    }
    arrive_from_triangles(arrival, emitters, lanes, place);
    samples->shades_surface = lanes & with_flag(emitters, PAIL_EMITTER_VARIES) & arrival->hittable;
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

    PailMask near =
        draw.alive &
        pail_wide_less_int(choice, pail_wide_int(lights->lamps.entry_count + lights->triangles.entry_count));
    Emitters emitters =
        emitters_at(lights, worker, receivers, pail_light_draw_descend(&draw, &choices, near, choice));
    near &= draw.alive;
    const PailWide place[2] = {draw.number, random->y};
    Arrival arrival = no_arrival;
    arrive_from_lamps(&arrival, &emitters, near, place);
    PailMask triangles = near & with_shape(&emitters, PAIL_EMITTER_TRIANGLE);
    if (pail_mask_any(triangles))
        sample_triangles(&arrival, &emitters, &choices, triangles, place, samples);
    sample_distant(&arrival, &emitters, &choices, &draw, choice, place);

    PailWide3 radiance = product(gather3(&emitters, FIELD(radiance)), arrival.scale);
    PailWide pdf = draw.chance * arrival.density;
    PailMask valid = arrival.found & is_positive(pdf) &
                     (is_positive(radiance.x + radiance.y + radiance.z) | samples->shades_surface);
    samples->valid |= valid;
    samples->hittable = valid & arrival.hittable;
    samples->shadowed |= valid & with_flag(&emitters, PAIL_EMITTER_SHADOWED);
    samples->shades_surface &= valid;
    samples->direction = pail_wide3_select(valid, arrival.direction, samples->direction);
    samples->distance = pail_wide_keep(valid, arrival.distance);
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
    return &lights->distant[emitter - lights->distant[0].emitter];
}

static void sample_emitter(const Emitters *emitters, const PailLightChoices *of_dome, PailMask lanes,
                           PailWide place[2], PailLightSamples *samples)
{
    const PailEmitter *emitter = emitters->only;
    Arrival arrival = no_arrival;
    if (emitter->shape == PAIL_EMITTER_SUN) {
        arrive_from_sun(&arrival, emitter, lanes, place);
    } else if (emitter->shape == PAIL_EMITTER_DOME) {
        const PailDistantLight *dome = distant_of(emitters->lights, emitters->indices[0]);
        PailLightDraw draw = {.alive = lanes, .number = place[0]};
        PailWideInt parts = dome->sky
                                ? pail_light_draw_choose(&draw, lanes, &of_dome->weights[dome->choice], 2)
                                : pail_wide_int(PAIL_DOME_DIM);
        place[0] = draw.number;
        sample_dome(&arrival, emitters, of_dome, dome, lanes, parts, place);
    } else {
        arrive_from_lamps(&arrival, emitters, lanes, place);
    }
    PailWide3 radiance = product(pail_wide3(emitter->radiance), arrival.scale);
    PailMask valid =
        arrival.found & is_positive(arrival.density) & is_positive(radiance.x + radiance.y + radiance.z);
    samples->valid = valid;
    samples->hittable = valid & arrival.hittable;
    samples->shadowed = valid & with_flag(emitters, PAIL_EMITTER_SHADOWED);
    samples->runs_shader = samples->shades_surface = (PailMask){0};
    samples->direction = pail_wide3_select(valid, arrival.direction, no_arrival.direction);
    samples->distance = pail_wide_keep(valid, arrival.distance);
    samples->radiance = keep(valid, radiance);
    samples->pdf = pail_wide_select(valid, arrival.density, pail_wide(1));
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
        set_lane(&known, lane,
                 pail_vec3_add(pail_sky_mean(sky, PAIL_SKY_DIM, get_lane(&in_map, lane)),
                               pail_sky_mean(sky, PAIL_SKY_BRIGHT, get_lane(&in_map, lane))));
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
} Search;

/* Most rays meet no light, and need none of this. */
static const PailLightChoices *choices_of(Search *search)
{
    if (!search->has_choices)
        pail_light_choices_init(&search->choices, search->lights, search->receivers);
    search->has_choices = true;
    return &search->choices;
}

/* Light sampling finds a light without shadows through anything, so the rays that share the work do too,
 * once. A mirror still shows only what is in sight. */
static PailMask is_in_reach(const PailLightRays *rays, PailMask shadowed, PailWide distance)
{
    PailMask bounded = shadowed | rays->sharp;
    return (bounded & pail_wide_less(rays->start, distance) & pail_wide_less_equal(distance, rays->end)) |
           (~bounded & pail_wide_equal(rays->start, pail_wide(0)));
}

/* One ray's walk through the lamps' tree, which pauses at each lamp whose box it enters. */
typedef struct {
    int count;
    int stack[PAIL_LANES * PAIL_LIGHT_TREE_MAX_DEPTH];
} Walk;

typedef struct {
    PailWide3 origin, inverse_direction;
    PailWide end;
} BoxRays;

/* The next lamp, or -1. */
PAIL_INLINE int walk_on(Walk *walk, const PailLightTree *tree, const BoxRays *rays, unsigned lane)
{
    PailWide3 origin = pail_wide3_spread_lane(&rays->origin, lane);
    PailWide3 inverse = pail_wide3_spread_lane(&rays->inverse_direction, lane);
    PailWide3 pace = {pail_wide_abs(inverse.x), pail_wide_abs(inverse.y), pail_wide_abs(inverse.z)};
    while (walk->count > 0) {
        int child = walk->stack[--walk->count];
        if (child < 0)
            return ~child;
        const PailLightNode *node = &tree->nodes[child];
        PailWide3 middle = product(pail_wide3_sub(node->bounds.centre, origin), inverse);
        PailWide3 half = product(node->bounds.extent, pace);
        PailWide3 near = pail_wide3_sub(middle, half), far = pail_wide3_add(middle, half);
        PailWide enter = pail_wide_max(pail_wide_max(near.x, near.y), pail_wide_max(near.z, pail_wide(0)));
        PailWide leave =
            pail_wide_min(pail_wide_min(far.x, far.y), pail_wide_min(far.z, pail_wide(rays->end[lane])));
        PAIL_FOR_LANES (slot, pail_wide_less_equal(enter, leave * 1.00001f) &
                                  pail_wide_less(pail_wide(0), node->bounds.intensity))
            walk->stack[walk->count++] = node->children[slot];
    }
    return -1;
}

static void report(const Search *search, const Emitters *emitters, const Arrival *arrival, PailMask found,
                   PailWide pdf)
{
    PailWide3 radiance = product(gather3(emitters, FIELD(radiance)), arrival->scale);
    found &= is_positive(radiance.x + radiance.y + radiance.z) &
             pail_wide_equal_int(hidden_from(emitters) & search->rays->kind, pail_wide_int(0));
    PailMask dims = (with_flag(emitters, PAIL_EMITTER_SHADOWED) | search->rays->sharp) &
                    pail_wide_less(arrival->distance, pail_wide(INFINITY));
    PailLightHits hits = {found,
                          keep(found, radiance),
                          pail_wide_keep(found & ~search->rays->sharp, pdf),
                          pail_wide_keep(found & dims, arrival->distance - search->rays->start),
                          found & (PailWideInt)gather(emitters, FIELD(group)),
                          emitters->indices};
    if (pail_mask_any(found))
        search->visit(search->user, &hits);
}

static void meet_lamps(Search *search, PailMask lanes, PailWideInt indices)
{
    const PailLights *lights = search->lights;
    Emitters emitters = emitters_at(lights, search->worker, search->receivers, indices);
    Arrival arrival = no_arrival;
    arrival.direction = search->rays->direction;
    arrive_from_lamps(&arrival, &emitters, lanes, NULL);
    PailMask found = arrival.found &
                     is_in_reach(search->rays, with_flag(&emitters, PAIL_EMITTER_SHADOWED), arrival.distance);
    PailWide chance = {0};
    PAIL_FOR_LANES (lane, found) {
        if (!pail_lights_link(lights, search->receivers->sets[lane], lights->emitters[indices[lane]].light))
            found[lane] = 0;
        else if (lights->quotas)
            chance[lane] = lights->quota_weights[lights->emitters[indices[lane]].light];
        else if (!search->rays->sharp[lane])
            chance[lane] = pail_emitter_chance(choices_of(search), &lights->lamps, indices[lane], lane);
    }
    if (pail_mask_any(found))
        report(search, &emitters, &arrival, found, chance * arrival.density);
}

PAIL_INLINE PailWide safe_inverse(PailWide x)
{
    return pail_wide_times_sign(1 / pail_wide_max(pail_wide_abs(x), pail_wide(1e-18f)), x);
}

static void intersect_lamps(Search *search)
{
    const PailLights *lights = search->lights;
    PailWide3 direction = pail_matrix_vectors(&lights->to_aligned, search->rays->direction);
    BoxRays rays = {pail_matrix_vectors(&lights->to_aligned, search->receivers->position),
                    {safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z)},
                    lights->has_unshadowed_lamps ? pail_wide(INFINITY) : search->rays->end};
    Walk walks[PAIL_LANES];
    PAIL_FOR_LANES (lane, search->receivers->active) {
        walks[lane].count = search->receivers->sets[lane] != NULL;
        walks[lane].stack[0] = 0;
    }
    for (PailMask walking = search->receivers->active;;) {
        int32_t indices[PAIL_LANES] = {0};
        PAIL_FOR_LANES (lane, walking)
            indices[lane] = walk_on(&walks[lane], &lights->lamps, &rays, lane);
        walking &= pail_wide_less_int(pail_wide_int(-1), pail_wide_load_int(indices));
        if (!pail_mask_any(walking))
            return;
        meet_lamps(search, walking, pail_wide_load_int(indices) & walking);
    }
}

static PailWide distant_pdf(Search *search, const PailDistantLight *distant, PailWide density)
{
    const PailLights *lights = search->lights;
    const PailEmitter *emitter = &lights->emitters[distant->emitter];
    PailWide3 direction = search->rays->direction;
    if (!lights->quotas) {
        const PailLightChoices *choices = choices_of(search);
        return emitter->shape == PAIL_EMITTER_DOME
                   ? dome_pdf(choices, distant, direction, density)
                   : pail_light_choices_chance(choices, choices->weights[distant->choice]) * density;
    }
    if (emitter->shape == PAIL_EMITTER_DOME) {
        PailLightChoices of_dome;
        pail_light_choices_init_dome(&of_dome, lights, search->receivers, distant);
        density = dome_pdf(&of_dome, distant, direction, density);
    }
    return density * lights->quota_weights[emitter->light];
}

static void intersect_distant(Search *search, const PailDistantLight *distant, PailMask partial)
{
    const PailLights *lights = search->lights;
    const PailLightRays *rays = search->rays;
    const PailEmitter *emitter = &lights->emitters[distant->emitter];
    if (emitter->shape == PAIL_EMITTER_SUN && emitter->sun.versine == 0)
        return;
    PailMask lanes = search->receivers->active &
                     is_in_reach(rays, pail_wide_int(emitter->flags & PAIL_EMITTER_SHADOWED ? -1 : 0),
                                 pail_wide(INFINITY));
    lanes = pail_linked_lanes(lights, search->receivers, lanes, partial, emitter->light);
    if (!pail_mask_any(lanes))
        return;
    Emitters emitters = one_emitter(lights, search->worker, search->receivers, distant->emitter);
    Arrival arrival = no_arrival;
    arrival.direction = rays->direction;
    if (emitter->shape == PAIL_EMITTER_SUN) {
        arrive_from_sun(&arrival, emitter, lanes, NULL);
        lanes &= arrival.found;
    } else {
        PailWide3 in_map = to_map(emitter, rays->direction);
        arrival.distance = pail_wide(INFINITY);
        arrival.scale = distant->sky ? look_up(&emitters, emitter, lanes, in_map) : grey(pail_wide(1));
        if (distant->sky)
            arrival.density = find_bright_density(distant->sky, lanes & ~rays->sharp, &in_map);
    }
    if (pail_mask_any(lanes))
        report(search, &emitters, &arrival, lanes,
               pail_mask_any(lanes & ~rays->sharp) ? distant_pdf(search, distant, arrival.density)
                                                   : pail_wide(0));
}

static void intersect(const PailLights *lights, PailShadingWorker *worker,
                      const PailLightReceivers *receivers, const PailLightRays *rays,
                      void (*visit)(void *user, const PailLightHits *hits), void *user)
{
    Search search; /* its choices are too large to clear */
    search.lights = lights;
    search.worker = worker;
    search.receivers = receivers;
    search.rays = rays;
    search.visit = visit;
    search.user = user;
    search.has_choices = false;
    if (lights->has_lamp_shapes)
        intersect_lamps(&search);
    PailMask partial =
        lights->distant_count > 0 ? pail_partly_lit_lanes(lights, receivers) : pail_wide_int(0);
    for (int i = 0; i < lights->distant_count; i++)
        intersect_distant(&search, &lights->distant[i], partial);
}

static float triangle_pdf(const PailLights *lights, const PailLightReceivers *receivers, int lane,
                          int emitter, PailVec3 direction)
{
    Emitters emitters = one_emitter(lights, NULL, receivers, emitter);
    Arrival arrival = no_arrival;
    arrival.direction = pail_wide3(direction);
    arrive_from_triangles(&arrival, &emitters, pail_wide_int(-1), NULL);
    if (!(arrival.found & is_positive(arrival.density))[lane])
        return 0;
    PailLightChoices choices;
    pail_light_choices_init(&choices, lights, receivers);
    float weight = lights->quotas ? lights->quota_weights[lights->frame->light_count] : 1;
    return weight * pail_emitter_chance(&choices, &lights->triangles, emitter, lane) * arrival.density[lane];
}

const PailLightKernels PAIL_KERNEL(pail_light_kernels) = {sample, sample_quota, intersect, triangle_pdf};
