/* occlusion() and indirectdiffuse(): means over a hemisphere, with the light of an environment map. */
#include "base/hash.h"
#include "shading/cloud_rays.h"

enum { ORIGIN = 0, NORMAL = 3, SAMPLES = 6 };

/* A map's bright part gets rays if it has this much of the light. */
#define LEAST_BRIGHT_SHARE 0.02f

/* Sums of a part of the sky over its rays, as three channels each. */
typedef struct {
    float *offered, *arrived;
} SkySums;

/* Sums over the samples, of three channels each. */
typedef struct {
    const PailRun *run;
    const PailRayQuery *query;
    const PailCloudRays *cloud; /* what the rays meet; NULL for the scene */
    float *colour, *opacity;
    float *open_direction; /* or NULL */
    const PailSky *sky;    /* or NULL */
    PailMatrix to_sky;
    bool whole; /* the rays cover all that the sky's means do, and with their weights */
    SkySums parts[PAIL_SKY_PART_COUNT];
    float *beam; /* what the bright part offers along the current rays */
} Hemisphere;

static float *new_channels(const PailRun *run, int count, float value)
{
    float *channels = pail_run_scratch(run, count);
    for (int i = 0; i < count * run->stride; i++)
        channels[i] = value;
    return channels;
}

static int cast(const Hemisphere *hemisphere, const PailRayQuery *query)
{
    return hemisphere->cloud ? pail_cloud_rays_cast(hemisphere->cloud, query) : pail_ray_query_cast(query);
}

static void add_light(const SkySums *sums, const float *offered, const float *opacity, int stride)
{
    pail_channels_add(sums->offered, offered, 3 * stride);
    for (int i = 0; i < 3 * stride; i++)
        sums->arrived[i] += offered[i] * (1 - opacity[i]);
}

static void add_sky(const Hemisphere *hemisphere, const PailRayResults *results)
{
    int stride = hemisphere->run->stride;
    for (int i = 0; i < stride; i++) {
        PailVec3 direction =
            pail_matrix_vector(&hemisphere->to_sky, pail_vec3_get(results->direction, stride, i));
        PailVec3 colour = pail_sky_colour(hemisphere->sky, PAIL_SKY_DIM, direction);
        if (!hemisphere->whole)
            colour = pail_vec3_add(colour, pail_sky_colour(hemisphere->sky, PAIL_SKY_BRIGHT, direction));
        pail_vec3_set(hemisphere->beam, stride, i, colour);
    }
    add_light(&hemisphere->parts[PAIL_SKY_DIM], hemisphere->beam, results->opacity, stride);
}

static void add_sample(void *user, const PailRayResults *results)
{
    const Hemisphere *hemisphere = user;
    int stride = hemisphere->run->stride;
    if (hemisphere->query->wanted == PAIL_FIND_COLOUR)
        pail_channels_add(hemisphere->colour, results->colour, 3 * stride);
    pail_channels_add(hemisphere->opacity, results->opacity, 3 * stride);
    for (int i = 0; hemisphere->open_direction && i < 3 * stride; i++)
        hemisphere->open_direction[i] += results->direction[i] * (1 - results->opacity[stride + i % stride]);
    if (hemisphere->sky)
        add_sky(hemisphere, results);
}

static void add_beam(void *user, const PailRayResults *results)
{
    const Hemisphere *hemisphere = user;
    add_light(&hemisphere->parts[PAIL_SKY_BRIGHT], hemisphere->beam, results->opacity,
              hemisphere->run->stride);
}

static void cast_beams(Hemisphere *hemisphere)
{
    const PailRun *run = hemisphere->run;
    const PailRayQuery *around = hemisphere->query;
    const PailMatrix from_sky = *pail_worker_inverse(around->worker, &hemisphere->to_sky);
    int stride = run->stride;
    float *directions = pail_run_scratch(run, 3);
    int32_t *facing = (int32_t *)pail_run_scratch(run, 1);
    PailRayQuery query = *around;
    query.wanted = PAIL_FIND_OPACITY;
    query.axis = directions;
    query.cone = NULL;
    query.running = facing;
    query.receive = add_beam;
    query.sample_count = (int)ceilf((float)around->sample_count * pail_sky_bright_share(hemisphere->sky) / 2);
    uint32_t seed = pail_hash_pair((uint32_t)around->grid->key, around->seed);
    for (query.only_sample = 0; query.only_sample < query.sample_count; query.only_sample++) {
        for (int i = 0; i < stride; i++) {
            float place = ((float)query.only_sample +
                           pail_hash_to_unit(pail_hash(seed + pail_grid_point_key(around->grid, i)))) /
                          (float)query.sample_count;
            PailSkySample beam = pail_sky_sample(hemisphere->sky, place);
            PailVec3 direction = pail_matrix_vector(&from_sky, beam.direction);
            float cosine = pail_max(pail_vec3_dot(direction, pail_vec3_get(around->axis, stride, i)), 0);
            pail_vec3_set(directions, stride, i, direction);
            pail_vec3_set(hemisphere->beam, stride, i, pail_vec3_scale(beam.tint, cosine));
            facing[i] = cosine > 0 ? around->running[i] : 0;
        }
        cast(hemisphere, &query);
    }
}

/* Each part's mean times the share of it that arrived. Where no ray saw a part, the opacity stands in. */
static void find_sky_light(Hemisphere *hemisphere, float *light)
{
    int stride = hemisphere->run->stride;
    if (pail_sky_bright_share(hemisphere->sky) > LEAST_BRIGHT_SHARE)
        cast_beams(hemisphere);
    for (int point = 0; point < stride; point++) {
        PailVec3 normal =
            pail_matrix_vector(&hemisphere->to_sky, pail_vec3_get(hemisphere->query->axis, stride, point));
        for (int part = 0; part < PAIL_SKY_PART_COUNT; part++) {
            const SkySums *sums = &hemisphere->parts[part];
            PailVec3 mean = pail_sky_mean(hemisphere->sky, part, normal);
            for (int channel = 0, i = point; channel < 3; channel++, i += stride)
                light[i] +=
                    pail_vec3_axis(mean, channel) *
                    (sums->offered[i] > 0 ? sums->arrived[i] / sums->offered[i] : 1 - hemisphere->opacity[i]);
        }
    }
}

static void find_sky(PailRun *run, const PailInstruction *instruction, Hemisphere *hemisphere)
{
    const char *name = pail_sl_string_text(pail_ray_named_string(run, instruction, "environmentmap"));
    float space = pail_ray_named_string(run, instruction, "environmentspace");
    PailShadingWorker *worker = run->points->worker;
    PailTexelConversion conversion = {
        .color_space = pail_sl_string_text(pail_ray_named_string(run, instruction, "colorspace"))};
    hemisphere->sky =
        pail_worker_sky(worker, pail_worker_texture(worker, name, conversion, run->instance->where));
    if (!hemisphere->sky)
        return;
    float current = worker->shading->spaces[PAIL_SPACE_CURRENT];
    hemisphere->to_sky = pail_run_space(run, instruction, current, space != 0 ? space : current);
    hemisphere->beam = pail_run_scratch(run, 3);
    for (int part = 0; part < PAIL_SKY_PART_COUNT; part++)
        hemisphere->parts[part] = (SkySums){new_channels(run, 3, 0), new_channels(run, 3, 0)};
}

static int samples_operand(const PailInstruction *instruction)
{
    const PailCallArgument *named = pail_instruction_find(instruction, "samples", 1);
    return named ? named->first : SAMPLES;
}

/* Shaders for renderers that read maps or points ask for no rays, or name a count among the options. */
static int hemisphere_samples(const PailRun *run, const PailInstruction *instruction)
{
    int operand = samples_operand(instruction);
    return pail_run_number(run, instruction, operand) == 0 ? 64
                                                           : pail_ray_sample_count(run, instruction, operand);
}

static uint64_t classify(const PailRun *run, const PailInstruction *instruction, int point)
{
    int operand = samples_operand(instruction);
    return pail_channel_at(pail_run_operand(run, instruction, operand), point) == 0
               ? 0
               : pail_ray_sample_count_at(run, instruction, operand, point);
}

/* Turns the sums into means, with the light of the sky in the colour. Returns that light alone. */
static const float *average_samples(Hemisphere *hemisphere, int sample_count)
{
    const int stride = hemisphere->run->stride;
    float *sky_light = new_channels(hemisphere->run, 3, 0);
    float share = 1 / (float)sample_count;
    pail_channels_scale(hemisphere->colour, 3 * stride, share);
    pail_channels_scale(hemisphere->opacity, 3 * stride, share);
    if (hemisphere->sky && hemisphere->whole) {
        find_sky_light(hemisphere, sky_light);
    } else if (hemisphere->sky) {
        sky_light = hemisphere->parts[PAIL_SKY_DIM].arrived;
        pail_channels_scale(sky_light, 3 * stride, share);
    }
    pail_channels_add(hemisphere->colour, sky_light, 3 * stride);
    pail_channels_to_grey(hemisphere->opacity, stride);
    for (int i = 0; hemisphere->open_direction && i < stride; i++)
        pail_vec3_set(hemisphere->open_direction, stride, i,
                      pail_vec3_normalize(pail_vec3_get(hemisphere->open_direction, stride, i)));
    return sky_light;
}

/* Sets the call's outputs. Returns the mean colour, with the sky's, and the occlusion as the first channel of
 * the opacity. */
static PailRaySums sample_hemisphere(PailRun *run, const PailInstruction *instruction, bool wants_colour)
{
#define NAMES "coneangle", "samples", "environmentmap", "environmentspace", "colorspace", "pointbased"
    static const char *const names[] = {NAMES, NULL};
    static const char *const cloud_names[] = {NAMES,          "filename", "coordsystem", "maxsolidangle",
                                              "microbufres",  "falloff",  "falloffmode", "clamp",
                                              "sortbleeding", NULL};
#undef NAMES
    const PailCloudRays *cloud = pail_cloud_rays_begin(run, instruction, wants_colour);
    PailRayQuery query =
        pail_ray_query_begin(run, instruction, PAIL_RAY_DIFFUSE, cloud ? cloud_names : names);
    if (cloud && query.subset)
        pail_warning(query.worker->shading->settings.diagnostics, instruction->where,
                     "\"subset\" has no effect on a point cloud");
    PailRaySums sums = pail_ray_sums_new(run);
    Hemisphere hemisphere = {
        .run = run, .query = &query, .cloud = cloud, .colour = sums.colour, .opacity = sums.opacity};
    query.wanted = wants_colour ? PAIL_FIND_COLOUR : PAIL_FIND_OPACITY;
    query.origin = pail_run_channels(run, instruction, ORIGIN, 3);
    query.axis = pail_run_channels(run, instruction, NORMAL, 3);
    query.cone = pail_ray_named_channel(run, instruction, "coneangle");
    hemisphere.whole = !query.cone && query.cosine_weighted;
    query.cone = query.cone ? query.cone : new_channels(run, 1, PAIL_PI / 2);
    query.sample_count = cloud ? pail_cloud_rays_sample_count(cloud) : hemisphere_samples(run, instruction);
    query.receive = add_sample;
    query.user = &hemisphere;
    if (pail_instruction_find(instruction, "environmentdir", 3))
        hemisphere.open_direction = new_channels(run, 3, 0);
    find_sky(run, instruction, &hemisphere);

    const float *sky_light = average_samples(&hemisphere, cast(&hemisphere, &query));
    pail_run_set_defaults(run, instruction);
    pail_ray_set_output(run, instruction, "environmentdir", 3, hemisphere.open_direction);
    pail_ray_set_output(run, instruction, "environmentcolor", 3, sky_light);
    pail_ray_set_output(run, instruction, "occlusion", 1, hemisphere.opacity);
    return sums;
}

static void find_occlusion(PailRun *run, const PailInstruction *instruction)
{
    pail_run_set_channels(run, instruction, 0, 1, sample_hemisphere(run, instruction, false).opacity);
}

void pail_op_occlusion(PailRun *run, const PailInstruction *instruction)
{
    pail_ray_run_by_class(run, instruction, classify, find_occlusion);
}

static void find_indirect_diffuse(PailRun *run, const PailInstruction *instruction)
{
    pail_run_set_channels(run, instruction, 0, 3, sample_hemisphere(run, instruction, true).colour);
}

void pail_op_indirect_diffuse(PailRun *run, const PailInstruction *instruction)
{
    pail_ray_run_by_class(run, instruction, classify, find_indirect_diffuse);
}
