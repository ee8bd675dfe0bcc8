#include "scene/options.h"

const char *const pail_filter_names[] = {"box",  "triangle", "catmull-rom",     "gaussian",
                                         "sinc", "mitchell", "blackman-harris", NULL};

/* Stands for a setting whose default depends on the kind of integrator, until the job has settled that. */
#define BY_INTEGRATOR (-1.0f)

PailOptions pail_options_default(const PailSearchPaths *search_paths)
{
    return (PailOptions){.integrator = {.samples = 64,
                                        .bounces = 8,
                                        .diffuse_bounces = PAIL_MAX_BOUNCES,
                                        .glossy_bounces = PAIL_MAX_BOUNCES,
                                        .transmission_bounces = PAIL_MAX_BOUNCES,
                                        .volume_bounces = PAIL_MAX_BOUNCES,
                                        .blur_glossy = BY_INTEGRATOR},
                         .x_samples = 2,
                         .y_samples = 2,
                         .jitter = true,
                         .filter = PAIL_FILTER_GAUSSIAN,
                         .filter_width = 2,
                         .filter_height = 2,
                         .depth_opacity = {0.996f, 0.996f, 0.996f},
                         .gain = 1,
                         .gamma = 1,
                         .max_ray_depth = 5,
                         .search_paths = search_paths};
}

int pail_outputs_find(const PailOptions *options, PailOutputSource source)
{
    for (int i = 0; i < options->output_count; i++)
        if (options->outputs[i].source == source)
            return i;
    return -1;
}

int pail_outputs_width(const PailOptions *options, int count)
{
    int width = 0;
    for (int i = 0; i < count; i++)
        width += pail_type_width(options->outputs[i].type);
    return width;
}

void pail_options_use_camera_rays(PailOptions *options, int samples)
{
    options->hider = PAIL_HIDER_RAYTRACE;
    options->integrator.samples = samples;
    options->x_samples = options->y_samples = samples >= 16 ? 4 : samples >= 4 ? 2 : 1;
}

void pail_options_follow_job(PailOptions *options, const PailJob *job)
{
    PailIntegratorOptions *integrator = &options->integrator;
    if (job->integrator != PAIL_INTEGRATOR_OF_SCENE)
        integrator->bounces_diffuse = job->integrator == PAIL_INTEGRATOR_PATH;
    integrator->unbiased |= job->unbiased;
    if (integrator->blur_glossy == BY_INTEGRATOR) {
        integrator->blur_glossy = 0;
        integrator->widens_lights = integrator->bounces_diffuse && !integrator->unbiased;
    }
    options->denoise = (options->denoise || job->denoise) && !options->depth_only;
    if (job->samples > 0)
        integrator->samples = MIN(job->samples, PAIL_MAX_PATH_SAMPLES);
    if (job->has_noise_threshold)
        integrator->noise_threshold = pail_max(job->noise_threshold, 0);
    if (integrator->unbiased)
        integrator->noise_threshold = 0;
    integrator->samples_chosen |= job->samples > 0 || job->integrator != PAIL_INTEGRATOR_OF_SCENE;
    if (job->has_bounces)
        integrator->bounces = CLAMP(job->bounces, 0, PAIL_MAX_BOUNCES);
    if (job->has_seed)
        integrator->seed = job->seed;
    /* A depth pass needs no paths, and shadow maps need depth filters that only REYES has. */
    if (options->depth_only)
        options->hider = PAIL_HIDER_REYES;
    if (options->hider == PAIL_HIDER_RAYTRACE)
        pail_options_use_camera_rays(options, integrator->samples);
}
