/* Sorts a frame's lights into positional and distant ones, emissive surfaces and light shaders. */
#include "transport/light_tables.h"

#include "base/assert.h"
#include "base/const.h"
#include "shading/ray_service.h"
#include "shading/worker.h"
#include "transport/emissive_surfaces.h"
#include "transport/light_probe.h"
#include "transport/media.h"

#include <stdlib.h>

/* A sun may shine through a gap that is too small to be found. */
#define LEAST_STRAY_WEIGHT 0.01f

/* ---- Groups and links */

static int find_group(const PailLights *lights, const char *name)
{
    if (!name || !*name || g_str_equal(name, lights->groups[0]))
        return 0;
    for (int group = 1 + pail_lights_separate_count(lights->frame); group < lights->group_count; group++)
        if (g_str_equal(lights->groups[group], name))
            return group;
    return -1;
}

static int add_group(void *user, const char *name, PailLocation where)
{
    PailLights *lights = user;
    int group = find_group(lights, name);
    if (group >= 0)
        return group;
    if (lights->group_count - pail_lights_separate_count(lights->frame) == PAIL_MAX_NAMED_GROUPS) {
        pail_warning(lights->diagnostics, where,
                     "the light group \"%s\" is past the limit of %d, and joins \"%s\"", name,
                     PAIL_MAX_NAMED_GROUPS, lights->groups[0]);
        return 0;
    }
    pail_assert(lights->group_count < PAIL_MAX_LIGHT_GROUPS);
    lights->groups[lights->group_count] = name;
    return lights->group_count++;
}

static void assign_groups(PailLights *lights)
{
    const PailFrame *frame = lights->frame;
    for (int i = 0; i < frame->light_count; i++) {
        const PailLight *light = &frame->lights[i];
        if (light->instance.shader)
            lights->light_groups[i] = add_group(lights, pail_light_group_name(light), light->instance.where);
        if (i < pail_lights_separate_count(frame)) {
            lights->groups[1 + i] = lights->groups[lights->light_groups[i]];
            lights->light_groups[i] = 1 + i;
        }
    }
}

int pail_lights_group_count(const PailLights *lights)
{
    return lights->group_count;
}

const char *pail_lights_group_name(const PailLights *lights, int group)
{
    pail_assert(group >= 0 && group < lights->group_count);
    return lights->groups[group];
}

int pail_lights_group_named(const PailLights *lights, const char *name)
{
    int group = find_group(lights, name);
    return MAX(group, 0);
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

bool pail_light_set_lists(const PailLightSet *set, int light)
{
    return set->count > 0 && bsearch(&light, set->indices, set->count, sizeof light, compare_ints);
}

/* ---- Light shaders */

int pail_lights_count_shaders(const PailLights *lights, const PailLightSet *set)
{
    if (!set)
        return 0;
    int count = 0;
    if (pail_lights_all_linked(lights, set))
        count = lights->shader_count;
    else
        for (int i = 0; i < lights->shader_count; i++)
            count += pail_lights_link(lights, set, lights->shaders[i]);
    for (int i = 0; i < set->local_count; i++)
        count += set->local[i]->instance.shader->has_direction;
    return count;
}

const PailLight *pail_lights_shader(const PailLights *lights, const PailLightSet *set, int number, int *group)
{
    *group = 0;
    for (int i = 0; i < set->local_count; i++)
        if (set->local[i]->instance.shader->has_direction && number-- == 0)
            return set->local[i];
    int i = number;
    if (!pail_lights_all_linked(lights, set))
        for (i = 0; !pail_lights_link(lights, set, lights->shaders[i]) || number-- > 0;)
            i++;
    pail_assert(i < lights->shader_count);
    *group = lights->light_groups[lights->shaders[i]];
    return &lights->frame->lights[lights->shaders[i]];
}

/* ---- Building */

static PailVec3 from_map(const PailEmitter *dome, PailVec3 v)
{
    return pail_vec3_add(
        pail_vec3_add(pail_vec3_scale(dome->axes[0], v.x), pail_vec3_scale(dome->axes[1], v.y)),
        pail_vec3_scale(dome->normal, v.z));
}

static PailDistantLight describe_distant(PailShadingWorker *worker, const PailLight *light,
                                         const PailEmitter *emitter)
{
    float brightness = pail_vec3_average(emitter->radiance);
    if (emitter->shape == PAIL_EMITTER_SUN) {
        float sine = sqrtf(emitter->sun.versine * (2 - emitter->sun.versine));
        return (PailDistantLight){.direction = emitter->origin,
                                  .sine = sine,
                                  .constant_term = brightness * sine,
                                  .cosine_term = brightness};
    }
    if (!emitter->map)
        return (PailDistantLight){.dim = brightness};
    const char *map = pail_shader_instance_value(&light->instance, "map")->strings[0];
    const PailSky *sky = pail_worker_sky(worker, emitter->map);
    PailSkyTotals totals = pail_sky_totals(sky);
    if (totals.has_negatives)
        pail_warning(worker->shading->settings.diagnostics, light->instance.where,
                     "the map \"%s\" has negative values, which give no light", map);
    /* The first two terms of irradiance in spherical harmonics, and the even cone that has the same. */
    float moment = pail_vec3_length(totals.bright_moment);
    float cosine = pail_clamp(2 * moment / totals.bright - 1, 0, 1);
    return (PailDistantLight){.sky = sky,
                              .direction = from_map(emitter, pail_vec3_normalize(totals.bright_moment)),
                              .sine = sqrtf(1 - cosine * cosine),
                              .constant_term = brightness * totals.bright / 4,
                              .cosine_term = brightness * moment / 2,
                              .least = brightness * totals.bright / 32,
                              .dim =
                                  brightness * pail_max(totals.dim, 1e-3f * totals.bright) / (4 * PAIL_PI)};
}

static bool is_distant(const PailEmitter *emitter)
{
    return emitter->shape == PAIL_EMITTER_SUN || emitter->shape == PAIL_EMITTER_DOME;
}

/* A light without a place or an aim, as under a singular matrix, gives none. */
static bool emits(const PailEmitter *emitter)
{
    bool needs_aim =
        emitter->shape != PAIL_EMITTER_SPHERE || emitter->sphere.cone_cosine >= -1 || emitter->map;
    float flux = is_distant(emitter) ? pail_vec3_average(emitter->radiance) : pail_emitter_flux(emitter);
    return isnormal(flux) && isfinite(pail_vec3_dot(emitter->origin, emitter->origin)) &&
           (!needs_aim || pail_vec3_length(emitter->normal) > 0.5f);
}

static bool has_size(const PailEmitter *emitter)
{
    if (emitter->shape == PAIL_EMITTER_SUN)
        return emitter->sun.versine > 0;
    return emitter->shape != PAIL_EMITTER_SPHERE || emitter->sphere.radius > 0;
}

typedef struct {
    PailShadingWorker *worker;
    GArray *positional, *distant; /* of PailEmitter */
    PailShadingWorker *probe_worker;
    const PailPrimitive *probed_on; /* NULL if light shaders are not to be probed */
} Sorting;

static void sort_light(PailLights *lights, const Sorting *sorting, int index)
{
    const PailLight *light = &lights->frame->lights[index];
    PailEmitter emitter;
    bool is_known =
        pail_emitter_from_light(sorting->worker, lights->frame, light, &emitter) ||
        (sorting->probed_on && pail_light_probe(sorting->probe_worker, sorting->probed_on, light, &emitter));
    if (!is_known || (is_distant(&emitter) && lights->distant_count == PAIL_MAX_DISTANT_LIGHTS)) {
        lights->shaders[lights->shader_count++] = index;
        return;
    }
    if (!emits(&emitter))
        return;
    emitter.light = index;
    emitter.group = lights->light_groups[index];
    if (emitter.flags & PAIL_EMITTER_LINKED) {
        if (!lights->subsets)
            lights->subsets = g_new0(const char *, lights->frame->light_count);
        lights->subsets[index] = pail_light_shadow_subset(light);
    }
    if (is_distant(&emitter)) {
        lights->distant[lights->distant_count++] = describe_distant(sorting->worker, light, &emitter);
        g_array_append_val(sorting->distant, emitter);
        return;
    }
    lights->has_positional_shapes |= has_size(&emitter);
    lights->has_unshadowed_shapes |= has_size(&emitter) && !(emitter.flags & PAIL_EMITTER_SHADOWED);
    g_array_append_val(sorting->positional, emitter);
}

/* Windows are gaps among all objects, which say nothing of a linked light. */
static bool comes_by_windows(const PailEmitter *distant)
{
    return (distant->flags & (PAIL_EMITTER_SHADOWED | PAIL_EMITTER_LINKED)) == PAIL_EMITTER_SHADOWED;
}

static PailWindows find_windows(const PailLights *lights, const GArray *distant, PailTracer *tracer)
{
    for (guint i = 0; i < distant->len; i++)
        if (comes_by_windows(&g_array_index(distant, PailEmitter, i)))
            return pail_windows_find(&lights->frame->camera, tracer);
    return (PailWindows){0};
}

/* ---- Quotas */

/* With more lights, choosing among them is quicker. */
enum { MOST_LIGHTS_WITH_QUOTAS = 256 };

/* Emissive surfaces have no "samples", and `principled` has this many by default. */
enum { SAMPLES_OF_SURFACES = 16, USUAL_RAYS = 4 };

/* With quotas no diffuse ray is traced, so light samples must find all the surfaces that shine. */
static bool may_have_quotas(const PailLights *lights, const PailSurfaceSearch *search)
{
    const PailOptions *options = &lights->frame->options;
    bool may = !options->integrator.samples_chosen && options->hider == PAIL_HIDER_REYES &&
               lights->frame->light_count <= MOST_LIGHTS_WITH_QUOTAS && !pail_frame_has_media(lights->frame);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, lights->surfaces);
    for (void *surface; may && g_hash_table_iter_next(&iter, NULL, &surface);)
        may = !((PailEmissiveSurface *)surface)->is_left_to_rays;
    return may && !pail_emissive_surfaces_in_procedurals(search);
}

/* The BSDF's own rays are the best samples of a plain dome. */
static PailLightQuota quota_of(const PailLights *lights, int index)
{
    const PailEmitter *emitter = &lights->emitters[index];
    int samples =
        has_size(emitter) ? pail_shader_instance_samples(&lights->frame->lights[emitter->light].instance) : 1;
    bool is_plain =
        emitter->shape == PAIL_EMITTER_DOME && !emitter->map && !(emitter->flags & PAIL_EMITTER_LINKED);
    return (PailLightQuota){index, samples, is_plain ? 0 : (float)samples / USUAL_RAYS};
}

static void set_quotas(PailLights *lights, int first_positional, int end)
{
    int light_count = lights->frame->light_count, count = 0, dome_samples = 0;
    bool has_shapes = false;
    PailLightQuota *items = g_new(PailLightQuota, end - first_positional + 1);
    bool *by_shader = g_new0(bool, light_count + 1);
    lights->quota_weights = g_new0(float, light_count + 1);
    for (int i = first_positional; i < end; i++) {
        items[count] = quota_of(lights, i);
        dome_samples += lights->emitters[i].shape == PAIL_EMITTER_DOME ? items[count].samples : 0;
        has_shapes |= has_size(&lights->emitters[i]);
        lights->quota_weights[lights->emitters[i].light] = items[count++].weight;
    }
    lights->quota_weights[light_count] = (float)SAMPLES_OF_SURFACES / USUAL_RAYS;
    if (first_positional > 0)
        items[count++] = (PailLightQuota){-1, SAMPLES_OF_SURFACES, lights->quota_weights[light_count]};
    for (int i = 0; i < lights->shader_count; i++)
        by_shader[lights->shaders[i]] = true;
    lights->quotas = g_memdup2(&(PailLightQuotas){items, count, dome_samples, has_shapes, by_shader},
                               sizeof(PailLightQuotas));
}

/* ---- The whole */

static void number_choices(PailLights *lights, int first_distant)
{
    lights->choice_count = lights->positional.entry_count + lights->triangles.entry_count;
    for (int i = 0; i < lights->distant_count; i++) {
        PailDistantLight *distant = &lights->distant[i];
        const PailEmitter *emitter = &lights->emitters[first_distant + i];
        distant->emitter = first_distant + i;
        distant->window_count = comes_by_windows(emitter) ? lights->windows.entry_count : 0;
        distant->choice = lights->choice_count;
        distant->choice_count =
            emitter->shape == PAIL_EMITTER_DOME ? PAIL_DOME_WINDOWS + distant->window_count : 1;
        lights->choice_count += distant->choice_count;
    }
}

/* Takes over `emitters`, which has the triangles and then the positional lights. The distant lights and the
 * windows follow them. */
static void take_emitters(PailLights *lights, GArray *emitters, int first_positional, const GArray *distant,
                          const PailWindows *windows)
{
    int first_distant = (int)emitters->len;
    g_array_append_vals(emitters, distant->data, distant->len);
    int first_window = (int)emitters->len;
    g_array_append_vals(emitters, windows->rectangles, windows->count);
    lights->stray_weight = pail_clamp(2 * windows->stray_share, LEAST_STRAY_WEIGHT, 1);
    lights->emitters = (PailEmitter *)g_array_free(emitters, false);

    lights->triangles = pail_light_tree_new(lights->emitters, 0, first_positional, &lights->to_aligned);
    lights->positional = pail_light_tree_new(lights->emitters, first_positional,
                                             first_distant - first_positional, &lights->to_aligned);
    lights->windows =
        pail_light_tree_new(lights->emitters, first_window, windows->count, &lights->to_aligned);
    number_choices(lights, first_distant);
}

PailLights *pail_lights_new(const PailFrame *frame, PailTracer *tracer, PailShadingWorker *worker)
{
    PailLights *lights = g_new(PailLights, 1);
    *lights = (PailLights){.frame = frame,
                           .kernels = PAIL_KERNEL_CHOOSE(pail_light_kernels),
                           .diagnostics = worker->shading->settings.diagnostics,
                           .to_aligned = tracer->builder.scene->to_aligned,
                           .shaders = g_new(int, frame->light_count),
                           .light_groups = g_new0(int, frame->light_count),
                           .groups = {"default"},
                           .group_count = 1 + pail_lights_separate_count(frame)};
    for (int i = 0; i < frame->light_count; i++)
        lights->listed_count += !frame->lights[i].everywhere;
    assign_groups(lights);

    GArray *emitters = g_array_new(false, false, sizeof(PailEmitter));
    g_autofree float *areas = g_new0(float, frame->light_count);
    PailShadingWorker *probe_worker = pail_shading_worker_new(worker->shading, NULL);
    PailSurfaceSearch search = {.frame = frame,
                                .tracer = tracer,
                                .service = worker->rays,
                                .probe_worker = probe_worker,
                                .diagnostics = lights->diagnostics,
                                .group_number = add_group,
                                .user = lights,
                                .light_groups = lights->light_groups,
                                .emitters = emitters,
                                .light_areas = areas};
    lights->surfaces = pail_emissive_surfaces_find(&search);
    bool has_quotas = may_have_quotas(lights, &search);
    int first_positional = (int)emitters->len;

    g_autoptr(GArray) distant = g_array_new(false, false, sizeof(PailEmitter));
    const PailRayGroup *group = &tracer->builder.scene->group;
    bool probes = !has_quotas && group->primitive_count > 0 && !pail_lights_read_primitive(worker->rays);
    Sorting sorting = {worker, emitters, distant, probe_worker, probes ? group->primitives[0] : NULL};
    for (int i = 0; i < frame->light_count; i++) {
        const PailLight *light = &frame->lights[i];
        if (light->instance.shader && light->instance.shader->has_direction && !light->muted && areas[i] == 0)
            sort_light(lights, &sorting, i);
    }
    pail_shading_worker_free(probe_worker);

    PailWindows windows = has_quotas ? (PailWindows){0} : find_windows(lights, distant, tracer);
    take_emitters(lights, emitters, first_positional, distant, &windows);
    if (has_quotas)
        set_quotas(lights, first_positional, lights->windows.first_emitter);
    return lights;
}

void pail_lights_free(PailLights *lights)
{
    if (!lights)
        return;
    pail_light_tree_clear(&lights->positional);
    pail_light_tree_clear(&lights->triangles);
    pail_light_tree_clear(&lights->windows);
    g_hash_table_unref(lights->surfaces);
    if (lights->quotas) {
        g_free(pail_unconst(lights->quotas->items));
        g_free(pail_unconst(lights->quotas->by_shader));
    }
    g_free(lights->quotas);
    g_free(lights->quota_weights);
    g_free(lights->emitters);
    g_free(lights->shaders);
    g_free(lights->light_groups);
    g_free(lights->subsets);
    g_free(lights);
}

/* ---- Queries */

const PailLightQuotas *pail_lights_quotas(const PailLights *lights)
{
    return lights->quotas;
}

void pail_lights_sample_quota(const PailLights *lights, PailShadingWorker *worker,
                              const PailLightReceivers *receivers, const PailLightQuota *quota,
                              PailQuotaSamples *samples)
{
    pail_assert(samples->count > 0 && samples->count <= PAIL_MAX_QUOTA_SAMPLES);
    lights->kernels->sample_quota(lights, worker, receivers, quota, samples);
}

void pail_lights_name_shader(const PailLights *lights, const PailLight *light, PailLightSamples *samples)
{
    int source = pail_lights_shader_source(lights, light);
    samples->source = pail_wide_int(source);
    samples->group = pail_wide_int(~source < lights->frame->light_count ? lights->light_groups[~source] : 0);
}

PailLightSource pail_lights_source(const PailLights *lights, int source)
{
    int light = source < 0 ? ~source : lights->emitters[source].light;
    if (light < 0)
        return (PailLightSource){.surface = lights->emitters[source].surface};
    return (PailLightSource){.light =
                                 light < lights->frame->light_count ? &lights->frame->lights[light] : NULL};
}

const char *const *pail_lights_shadow_subsets(const PailLights *lights, const int32_t *sources, int count,
                                              int stride, PailArena *arena)
{
    if (!lights->subsets)
        return NULL;
    const char **subsets = pail_arena_array0(arena, const char *, stride);
    for (int i = 0; i < count; i++)
        if (sources[i] >= 0 && lights->emitters[sources[i]].flags & PAIL_EMITTER_LINKED)
            subsets[i] = lights->subsets[lights->emitters[sources[i]].light];
    return subsets;
}

void pail_lights_sample(const PailLights *lights, PailShadingWorker *worker,
                        const PailLightReceivers *receivers, const PailWide3 *random,
                        PailLightSamples *samples)
{
    lights->kernels->sample(lights, worker, receivers, random, samples);
}

void pail_lights_intersect(const PailLights *lights, PailShadingWorker *worker,
                           const PailLightReceivers *receivers, const PailLightRays *rays,
                           void (*visit)(void *user, const PailLightHits *hits), void *user)
{
    lights->kernels->intersect(lights, worker, receivers, rays, visit, user);
}

bool pail_lights_know_surface(const PailLights *lights, const PailPrimitive *primitive)
{
    return g_hash_table_contains(lights->surfaces, primitive);
}

PailSurfaceLight pail_lights_weigh_surface(const PailLights *lights, const PailLightReceivers *receivers,
                                           int lane, const PailRayHit *hit, PailVec3 direction)
{
    const PailEmissiveSurface *surface = g_hash_table_lookup(lights->surfaces, hit->instance->primitive);
    pail_assert(surface);
    PailSurfaceLight found = {.group = surface->group};
    if (receivers && surface->light >= 0 && !pail_lights_link(lights, receivers->sets[lane], surface->light))
        return found;
    int emitter = receivers ? pail_emissive_surface_emitter(surface, hit) : -1;
    if (emitter >= 0 && lights->emitters[emitter].flags & PAIL_EMITTER_UNSEEN)
        return found;
    if (emitter >= 0)
        found.pdf = lights->kernels->triangle_pdf(lights, receivers, lane, emitter, direction);
    if (!surface->one_sided || hit->mesh->strands ||
        pail_vec3_dot(pail_emissive_surface_normal(hit), direction) < 0)
        found.radiance = surface->radiance;
    return found;
}
