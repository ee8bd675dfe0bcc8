/* A point starts its share of the paths of the pixel that it lies in, and gets their mean. Where the lights
 * have quotas it starts one path, which branches. */
#include "transport/grid_lighting.h"

#include "base/hash.h"
#include "shading/hit_grid.h"
#include "shading/ray_origins.h"
#include "shading/ray_service.h"
#include "shading/worker.h"
#include "transport/emitter.h"
#include "transport/lanes.h"
#include "transport/path_media.h"
#include "transport/random_walk.h"
#include "transport/sobol.h"
#include "transport/wide_colours.h"

/* Lobes have their normals from shutter open. Where the face has turned from there by more than the angle
 * with this cosine, a path starts at shutter open too. */
#define LEAST_TURN_COSINE 0.9f

typedef struct {
    PailIntegrator *integrator;
    const PailLights *lights; /* NULL until they are needed */
    PailRayService *service;
    const PailLobeQuery *query;
    const PailGrid *grid;
    const PailOptions *options;
    PailRayOrigins origins;
    bool has_times; /* whether anything moves that a camera grid's paths could meet */
    /* The grid's vectors that have lobes: what all their samples share, and the first point of each. */
    PailPathStarts *starts;
    int *first_points;
    int vector_count;
    int branches;            /* as in PailPointPaths */
    float quota_share;       /* likewise */
    int output_width;        /* 0 unless outputs are wanted */
    float *colour, *outputs; /* sums over the samples */
} Lighting;

/* ---- Where paths start */

/* Of unit length, on the side of Ng. Where a grid folds to a line, the first lobe's normal stands in. */
static PailWide3 face_normal_at(const Lighting *lighting, const PailLobeSet *set, int point)
{
    int stride = lighting->grid->stride;
    PailWide3 outward = pail_wide3_load(lighting->query->geometric_normal, stride, point);
    PailWide3 face =
        pail_wide3_normalize(pail_wide3_load(lighting->origins.surface.face_normal, stride, point));
    face = pail_wide3_scale(face,
                            pail_wide_select(pail_wide3_dot(face, outward) < 0, pail_wide(-1), pail_wide(1)));
    return pail_wide3_select(pail_wide3_dot(face, face) > 0.5f, face,
                             pail_wide3_normalize(set->lobes[0].normal));
}

static PailPathVertices vertices_at(const Lighting *lighting, int point)
{
    const PailShadedLobes *shaded = lighting->query->shaded;
    const PailFanSurface *surface = &lighting->origins.surface;
    const PailLobeSet *set = &shaded->sets[point / PAIL_LANES];
    const PailHitGrid *hits = pail_grid_as_hits(lighting->grid);
    int stride = lighting->grid->stride;
    PailPathVertices vertices = {
        .position = pail_wide3_add(pail_wide3_load(surface->point, stride, point),
                                   pail_wide3_load(surface->shift, stride, point)),
        .face_normal = face_normal_at(lighting, set, point),
        .smooth_normal = pail_wide3_load(surface->smooth_normal, stride, point),
        .to_eye = pail_wide3_scale(
            pail_wide3_normalize(pail_wide3_load(lighting->query->incident, stride, point)), pail_wide(-1)),
        .offset = pail_wide_load(surface->offset + point),
        .min_distance = pail_wide_load(surface->min_distance + point),
        .lobes = set,
        .shaded = shaded,
        .first_point = point,
        .hides_reflections = pail_surface_hides_reflections(lighting->grid->primitive->attributes->surface),
    };
    const PailWide farthest = pail_wide(PAIL_RAY_FARTHEST);
    vertices.active = pail_lanes_with_lobes(set) & (vertices.offset < farthest) &
                      (pail_wide3_dot(vertices.position, vertices.position) < farthest * farthest) &
                      (pail_wide3_dot(vertices.face_normal, vertices.face_normal) > 0.5f);
    if (shaded->interior_ior) {
        vertices.interior_ior = pail_wide_load(shaded->interior_ior + point);
        vertices.absorption = pail_wide3_load(shaded->absorption, stride, point);
    }
    for (int lane = 0; lane < PAIL_LANES; lane++)
        vertices.primitives[lane] = hits && vertices.active[lane]
                                        ? hits->points[point + lane].instance->primitive
                                        : lighting->grid->primitive;
    return vertices;
}

static PailPathStarts starts_at(const Lighting *lighting, int point)
{
    const PailGrid *grid = lighting->grid;
    const PailHitGrid *hits = pail_grid_as_hits(grid);
    uint32_t key =
        (uint32_t)pail_hash_child(pail_hash_child(grid->key, lighting->options->integrator.seed), 0);
    PailPathStarts starts = {.vertices = vertices_at(lighting, point),
                             .width = pail_wide_load(lighting->origins.width + point),
                             .spread = pail_wide_load(lighting->origins.spread + point)};
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        starts.keys[lane] = pail_hash_pair(key, pail_grid_point_key(grid, point + lane));
        starts.time[lane] = hits ? hits->time[point + lane] : 0;
        starts.detail[lane] = pail_ray_origin_detail(grid, point + lane);
    }
    return starts;
}

/* Where the eye is within glass, the light has that to cross. The points of a grid on an outline, and those
 * behind a partly opaque face, may face away from an eye that is outside. */
static void measure_distance_in_glass(const Lighting *lighting)
{
    const PailLobeQuery *query = lighting->query;
    if (!query->shaded->interior_ior || (query->shaded->opacity && !query->grid->arrival))
        return;
    for (int i = 0; i < lighting->vector_count; i++) {
        const PailPathVertices *vertices = &lighting->starts[i].vertices;
        if (!query->grid->arrival &&
            pail_mask_any(vertices->active & (pail_wide3_dot(vertices->to_eye, vertices->face_normal) > 0)))
            return;
    }
    for (int i = 0; i < lighting->vector_count; i++) {
        PailWide3 incident = pail_wide3_load(query->incident, query->grid->stride, lighting->first_points[i]);
        lighting->starts[i].distance = pail_wide_sqrt(pail_wide3_dot(incident, incident));
        if (!query->shaded->opacity)
            continue;
        PailWide3 opacity =
            pail_wide3_load(query->shaded->opacity, query->grid->stride, lighting->first_points[i]);
        lighting->starts[i].distance = pail_wide_keep((opacity.x == 1) & (opacity.y == 1) & (opacity.z == 1),
                                                      lighting->starts[i].distance);
    }
}

static void find_starts(Lighting *lighting)
{
    PailArena *scratch = lighting->service->scratch;
    int count = pail_grid_own_point_count(lighting->grid);
    lighting->starts = pail_arena_array(scratch, PailPathStarts, pail_wide_pad(count) / PAIL_LANES);
    lighting->first_points = pail_arena_array(scratch, int, pail_wide_pad(count) / PAIL_LANES);
    for (int point = 0; point < count; point += PAIL_LANES) {
        if (lighting->query->shaded->sets[point / PAIL_LANES].count == 0)
            continue;
        lighting->starts[lighting->vector_count] = starts_at(lighting, point);
        lighting->first_points[lighting->vector_count++] = point;
    }
}

static void follow_surface(const Lighting *lighting, int point, PailPathStarts *starts)
{
    PailPathVertices *vertices = &starts->vertices;
    int stride = lighting->grid->stride;
    float motion[3 * PAIL_LANES], normals[3 * PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        PailMovedOrigin moved =
            pail_ray_origin_at(&lighting->origins, stride, point + lane, starts->time[lane]);
        pail_vec3_set(motion, PAIL_LANES, lane, moved.motion);
        pail_vec3_set(normals, PAIL_LANES, lane, moved.face_normal);
    }
    PailWide3 step = pail_wide3_load(motion, PAIL_LANES, 0), normal = pail_wide3_load(normals, PAIL_LANES, 0);
    PailWide cosine = pail_wide3_dot(normal, vertices->face_normal);
    PailWide3 open =
        pail_wide3_normalize(pail_wide3_load(lighting->origins.surface.face_normal, stride, point));
    PailMask follows = (pail_wide3_dot(normal, open) > LEAST_TURN_COSINE) &
                       (pail_wide3_dot(step, step) < PAIL_RAY_FARTHEST * PAIL_RAY_FARTHEST);
    normal = pail_wide3_scale(normal, pail_wide_select(cosine < 0, pail_wide(-1), pail_wide(1)));
    vertices->position =
        pail_wide3_select(follows, pail_wide3_add(vertices->position, step), vertices->position);
    vertices->face_normal = pail_wide3_select(follows, normal, vertices->face_normal);
    starts->time = pail_wide_keep(follows, starts->time);
}

static void start_sample(const Lighting *lighting, int vector, int sample, PailPathStarts *starts)
{
    *starts = lighting->starts[vector];
    starts->samples = pail_wide_int(sample);
    if (lighting->has_times) {
        PailTimeSlice slice = lighting->service->slice;
        PailWide within = pail_sobol_point(~starts->keys, 0, starts->samples).u;
        starts->time = (within + (float)slice.index) / (float)slice.count;
    }
    if (lighting->origins.step_count > 0)
        follow_surface(lighting, lighting->first_points[vector], starts);
}

/* ---- How many */

static PailVec3 vertex_at(const PailGrid *grid, int vertex)
{
    PailVec3 point = pail_vec3_get(grid->P, grid->stride, pail_grid_vertex_point(grid, vertex));
    return grid->vertex_points ? pail_vec3_add(point, grid->vertex_offsets[vertex]) : point;
}

/* Of a camera grid, in pixels. A ray's width is the side of a square of the shading rate's area. */
static float projected_area(const Lighting *lighting)
{
    const PailGrid *grid = lighting->grid;
    float area = 0;
    for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
        const uint16_t *corners = face->corners;
        int point = pail_grid_vertex_point(grid, corners[0]);
        PailVec3 across =
            pail_vec3_cross(pail_vec3_sub(vertex_at(grid, corners[2]), vertex_at(grid, corners[0])),
                            pail_vec3_sub(vertex_at(grid, corners[3]), vertex_at(grid, corners[1])));
        PailVec3 view = pail_vec3_normalize(pail_vec3_get(lighting->query->incident, grid->stride, point));
        float width = lighting->origins.width[point];
        area += fabsf(pail_vec3_dot(across, view)) / (2 * width * width);
    }
    return area * grid->primitive->attributes->shading_rate;
}

/* A point of a camera grid has the paths of the area that it stands for, up to a pixel's. The hits of a
 * shader's rays share those of the point that cast them. */
static int sample_count_of(const Lighting *lighting)
{
    const PailGrid *grid = lighting->grid;
    float pixels = 0;
    if (!grid->arrival)
        pixels = projected_area(lighting) / (float)grid->count;
    else if (grid->arrival->fan_out > 0)
        pixels = pail_min(grid->primitive->attributes->shading_rate, 1) / grid->arrival->fan_out;
    return MAX((int)ceilf((float)lighting->options->integrator.samples * (pixels < 1 ? pixels : 1)), 1);
}

/* Rays for a surface that has no parameter "samples"; the most from one start; and the least that blur
 * motion. */
enum { USUAL_BRANCHES = 16, MOST_BRANCHES = PAIL_PATH_BATCH / PAIL_LANES, MOTION_SAMPLES = 8 };

/* The roughness below which one ray stands for a reflection. */
#define MIRROR_ROUGHNESS 0.05f

/* The rays from each point, where lights have quotas. Each takes one side of glass, so that needs as many as
 * there would be paths, and so do walks. */
static int ray_count_of(const Lighting *lighting)
{
    bool blurs = false, has_glass = false, has_diffuse = false, walks = false;
    for (int i = 0; i < lighting->vector_count; i++) {
        const PailLobeSet *set = lighting->starts[i].vertices.lobes;
        int glossy = 0;
        for (const PailLobe *lobe = set->lobes; lobe < set->lobes + set->count; lobe++) {
            has_diffuse |= pail_lobe_is_diffuse(lobe->kind);
            walks |=
                lobe->kind == PAIL_LOBE_SUBSURFACE &&
                pail_mask_any(lighting->starts[i].vertices.active &
                              (largest(lobe->radius) > PAIL_LEAST_WALK_RADIUS * lighting->starts[i].width));
            if (pail_lobe_is_diffuse(lobe->kind))
                continue;
            has_glass |= lobe->kind == PAIL_LOBE_GLASS || lobe->kind == PAIL_LOBE_THIN_GLASS;
            blurs |= glossy++ > 0 || pail_mask_any(lighting->starts[i].vertices.active &
                                                   (lobe->roughness >= MIRROR_ROUGHNESS));
        }
    }
    int count = 1;
    if (blurs && !lighting->grid->arrival) {
        int asked = pail_shader_instance_samples(lighting->grid->primitive->attributes->surface);
        count = asked > 0 ? asked : USUAL_BRANCHES;
        /* Bare metal samples the sky by its rays. */
        if (!has_diffuse)
            count = MAX(count, pail_lights_quotas(lighting->lights)->dome_samples / 2);
    }
    return has_glass || walks ? MAX(count, sample_count_of(lighting)) : count;
}

/* Divides a point's rays and quotas among at least so many starts, and returns their number. */
static int divide_among_starts(Lighting *lighting, int least)
{
    int rays = ray_count_of(lighting), count = MAX((rays - 1) / MOST_BRANCHES + 1, least);
    lighting->branches = (rays - 1) / count + 1;
    lighting->quota_share = 1 / (float)count;
    return count;
}

/* ---- Tracing */

static void add_vector(float *sums, int stride, const float *values, int value_stride, int channel_count)
{
    for (int i = 0; i < channel_count; i++, sums += stride, values += value_stride)
        pail_wide_store(sums, pail_wide_load(sums) + pail_wide_load(values));
}

/* The paths are numbered by sample and then by vector, so each point sums its samples in their order. */
static void trace_batch(Lighting *lighting, int first_sample, int first, int count)
{
    PailArena *scratch = lighting->service->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    int stride = count * PAIL_LANES * lighting->branches, grid_stride = lighting->grid->stride,
        vector_count = lighting->vector_count;
    PailPathStarts *starts = pail_arena_array(scratch, PailPathStarts, count);
    float *colour = pail_arena_array(scratch, float, 3 * stride);
    float *outputs = pail_arena_array(scratch, float, (lighting->output_width * stride));
    for (int i = 0; i < count; i++)
        start_sample(lighting, (first + i) % vector_count, first_sample + (first + i) / vector_count,
                     &starts[i]);
    PailPointPaths paths = {.starts = starts,
                            .count = count,
                            .branches = lighting->branches,
                            .quota_share = lighting->quota_share};
    if (lighting->grid->arrival)
        paths.arrival = *lighting->grid->arrival;
    paths.arrival.fan_out = 0;
    pail_integrator_trace_points(lighting->integrator, &paths, colour,
                                 lighting->output_width ? outputs : NULL);
    for (int i = 0; i < count * lighting->branches; i++) {
        int point = lighting->first_points[(first + i % count) % vector_count];
        add_vector(lighting->colour + point, grid_stride, colour + i * PAIL_LANES, stride, 3);
        add_vector(lighting->outputs + point, grid_stride, outputs + i * PAIL_LANES, stride,
                   lighting->output_width);
    }
    pail_arena_rewind(scratch, mark);
}

static void trace_samples(Lighting *lighting, int first_sample, int sample_count)
{
    const int batch = PAIL_PATH_BATCH / PAIL_LANES / lighting->branches;
    const PailRayScene *scene = lighting->service->tracer->builder.scene;
    int total = sample_count * lighting->vector_count;
    for (int first = 0; first < total && !pail_ray_scene_is_cancelled(scene); first += batch)
        trace_batch(lighting, first_sample, first, MIN(total - first, batch));
}

static void clear_sums(Lighting *lighting)
{
    PailArena *scratch = lighting->service->scratch;
    lighting->colour = pail_arena_array0(scratch, float, 3 * lighting->grid->stride);
    lighting->outputs = pail_arena_array0(scratch, float, (lighting->output_width * lighting->grid->stride));
}

/* Each slice of the shutter takes its part of the samples. Where that meets no motion it may have to serve
 * for all slices, and takes the rest too. Returns how many it took. */
static int trace_slice(Lighting *lighting, int sample_count)
{
    PailRayService *service = lighting->service;
    int part = (sample_count - 1) / service->slice.count + 1, first = service->slice.index * sample_count;
    service->tracer->met_motion = lighting->origins.step_count > 0;
    trace_samples(lighting, first, part);
    if (service->tracer->met_motion) {
        service->met_motion = true;
        return part;
    }
    trace_samples(lighting, first + part, sample_count - part);
    return sample_count;
}

/* Returns how many it took. */
static int trace_paths(Lighting *lighting)
{
    int count = sample_count_of(lighting);
    if (lighting->has_times)
        return trace_slice(lighting, count);
    trace_samples(lighting, 0, count);
    return count;
}

/* All rays from one start have the same time. So a grid that moves, or whose rays meet motion, needs more
 * starts. Returns how many it took. */
static int trace_branches(Lighting *lighting)
{
    PailTracer *tracer = lighting->service->tracer;
    if (!lighting->has_times || lighting->origins.step_count == 0) {
        int count = divide_among_starts(lighting, 1);
        tracer->met_motion &= !lighting->has_times;
        trace_samples(lighting, 0, count);
        if (!lighting->has_times || !tracer->met_motion)
            return count;
        clear_sums(lighting);
    }
    return trace_slice(lighting, divide_among_starts(lighting, MOTION_SAMPLES));
}

static void add_mean(float *to, const float *sums, int count, int sample_count)
{
    for (int i = 0; i < count; i++)
        to[i] += sums[i] / (float)sample_count;
}

/* With quotas, no diffuse ray finds what light samples do not. */
static void warn_of_unsampled_emission(const Lighting *lighting)
{
    const PailGrid *grid = lighting->grid;
    const float *emission = lighting->query->shaded->emission;
    float most = 0;
    for (int channel = 0; channel < 3 && emission && !grid->arrival; channel++)
        for (int i = 0; i < grid->count; i++)
            most = pail_max(emission[channel * grid->stride + i], most);
    if (most > 0 && pail_lights_quotas(lighting->lights) &&
        !pail_lights_know_surface(lighting->lights, grid->primitive))
        pail_warning(lighting->query->worker->shading->settings.diagnostics,
                     grid->primitive->attributes->surface->where,
                     "without an Integrator, a glow among so many procedurals shows in reflections, but "
                     "lights nothing");
}

static void light_lobes(Lighting *lighting, float *Ci, float *outputs)
{
    PailRayService *service = lighting->service;
    const PailGrid *grid = lighting->grid;
    lighting->output_width =
        outputs ? pail_outputs_width(lighting->options, lighting->options->output_count) : 0;
    clear_sums(lighting);
    warn_of_unsampled_emission(lighting);
    lighting->origins = pail_ray_origins_find(service, &(PailRayQuery){.grid = grid}, 1);
    lighting->has_times =
        !grid->arrival && (lighting->origins.step_count > 0 || pail_tracer_may_meet_motion(service->tracer));
    find_starts(lighting);
    measure_distance_in_glass(lighting);
    int sample_count =
        pail_lights_quotas(lighting->lights) ? trace_branches(lighting) : trace_paths(lighting);
    add_mean(Ci, lighting->colour, 3 * grid->stride, sample_count);
    add_mean(outputs, lighting->outputs, lighting->output_width * grid->stride, sample_count);
}

/* ---- The outputs that need no path */

static void add_channels(float *to, const float *channels, int stride)
{
    for (int i = 0; channels && i < 3 * stride; i++)
        to[i] += channels[i];
}

/* A point that has no lobe to give a normal shows that of its face, on the side of the eye. */
static void complete_normals(const PailLobeQuery *query, float *normals)
{
    int stride = query->grid->stride;
    for (int point = 0; point < stride; point += PAIL_LANES) {
        PailWide3 normal = pail_wide3_load(normals, stride, point);
        PailWide3 face = pail_wide3_normalize(pail_wide3_load(query->geometric_normal, stride, point));
        PailMask away = pail_wide3_dot(face, pail_wide3_load(query->incident, stride, point)) > 0;
        face = pail_wide3_scale(face, pail_wide_select(away, pail_wide(-1), pail_wide(1)));
        PailMask lacks = (pail_wide3_dot(normal, normal) == 0) & (pail_wide3_dot(face, face) > 0.5f);
        pail_wide3_store(normals, stride, point, pail_wide3_select(lacks, face, normal));
    }
}

/* For a surface that lights itself. */
static void write_colour_as_albedo(const PailLobeQuery *query, float *albedo)
{
    query->grid->source->variable(query->grid, PAIL_GRID_CS, albedo);
    for (int i = 0; query->shaded->opacity && i < 3 * query->grid->stride; i++)
        albedo[i] *= query->shaded->opacity[i];
}

/* The light group whose output takes what a primitive emits: "" if its own has none. */
static const char *output_group_of(const PailFrame *frame, const PailAttributes *attributes)
{
    const PailOptions *options = &frame->options;
    const char *group = attributes->light_group;
    if (!group && attributes->area_light > 0 && attributes->area_light <= frame->light_count)
        group = pail_light_group_name(&frame->lights[attributes->area_light - 1]);
    for (int i = 0; group && i < options->output_count; i++)
        if (g_strcmp0(options->outputs[i].light_group, group) == 0)
            return group;
    return "";
}

/* NULL if there is none. */
static const float *colour_in_group(const PailShadedLobes *shaded, const char *group)
{
    for (int i = 0; i < shaded->group_count; i++)
        if (g_str_equal(shaded->groups[i].group, group))
            return shaded->groups[i].colour;
    return *group ? NULL : shaded->colour;
}

static void write_surface_outputs(const PailLobeQuery *query, const PailOptions *options, float *channels)
{
    int stride = query->grid->stride;
    const char *group =
        output_group_of(query->worker->shading->settings.frame, query->grid->primitive->attributes);
    for (const PailOutput *output = options->outputs; output < options->outputs + options->output_count;
         output++) {
        if (output->source == PAIL_OUTPUT_POSITION) {
            add_channels(channels, query->grid->P, stride);
        } else if (output->source == PAIL_OUTPUT_ALBEDO && !query->shaded->sets && query->shaded->colour) {
            write_colour_as_albedo(query, channels);
        } else if (output->source == PAIL_OUTPUT_NORMAL) {
            complete_normals(query, channels);
        } else if (output->source == PAIL_OUTPUT_EMISSION) {
            add_channels(channels, query->shaded->emission, stride);
            add_channels(channels, query->shaded->colour, stride);
        } else if (output->source == PAIL_OUTPUT_LIGHT_GROUP) {
            add_channels(channels, g_str_equal(output->light_group, group) ? query->shaded->emission : NULL,
                         stride);
            add_channels(channels, colour_in_group(query->shaded, output->light_group), stride);
        }
        channels += pail_type_width(output->type) * stride;
    }
}

static void integrate(void *user, const PailLobeQuery *query, float *Ci, float *outputs)
{
    PailRayService *service = query->worker->rays;
    const PailHitGrid *hits = pail_grid_as_hits(query->grid);
    Lighting lighting = {.integrator = user,
                         .branches = 1,
                         .service = service,
                         .query = query,
                         .grid = query->grid,
                         .options = &query->worker->shading->settings.frame->options};
    /* A grid that lacked neighbours is shaded again, so this pass's paths would be wasted. */
    bool wasted = service->mute > 0 || (hits && *hits->lacked_neighbours);
    if (query->shaded->sets && !wasted && pail_tracer_begin(service->tracer)) {
        PailArenaMark mark = pail_arena_mark(service->scratch);
        lighting.lights = pail_integrator_lights(user);
        if (lighting.lights)
            light_lobes(&lighting, Ci, outputs);
        pail_arena_rewind(service->scratch, mark);
        pail_tracer_end(service->tracer);
    }
    if (outputs && lighting.options->output_count > 0)
        write_surface_outputs(query, lighting.options, outputs);
}

static const bool *lights_to_run(void *integrator)
{
    const PailLights *lights = pail_integrator_lights(integrator);
    const PailLightQuotas *quotas = lights ? pail_lights_quotas(lights) : NULL;
    return quotas ? quotas->by_shader : NULL;
}

static bool has_media(void *integrator)
{
    return pail_integrator_media(integrator) != NULL;
}

PailLobeIntegrator pail_grid_lighting(PailIntegrator *integrator)
{
    return (PailLobeIntegrator){integrate, integrator, lights_to_run, has_media, pail_integrator_cross_media};
}
