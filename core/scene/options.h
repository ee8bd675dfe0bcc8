/* How a picture is sampled and filtered, and where it goes. */
#pragma once

#include "scene/attributes.h"
#include "scene/files.h"

typedef enum {
    PAIL_FILTER_BOX,
    PAIL_FILTER_TRIANGLE,
    PAIL_FILTER_CATMULL_ROM,
    PAIL_FILTER_GAUSSIAN,
    PAIL_FILTER_SINC,
    PAIL_FILTER_MITCHELL,
    PAIL_FILTER_BLACKMAN_HARRIS,
} PailFilterKind;

/* In that order. Ends with NULL. */
extern const char *const pail_filter_names[];

typedef enum {
    PAIL_OUTPUT_SHADER, /* a variable of that name */
    /* Of the surface that the camera sees. Normal and position stay in camera space until they are filtered.
     */
    PAIL_OUTPUT_ALBEDO,
    PAIL_OUTPUT_NORMAL,
    PAIL_OUTPUT_POSITION,
    /* These nine sum to the picture. */
    PAIL_OUTPUT_DIRECT_DIFFUSE,
    PAIL_OUTPUT_INDIRECT_DIFFUSE,
    PAIL_OUTPUT_DIRECT_GLOSSY,
    PAIL_OUTPUT_INDIRECT_GLOSSY,
    PAIL_OUTPUT_DIRECT_TRANSMISSION,
    PAIL_OUTPUT_INDIRECT_TRANSMISSION,
    PAIL_OUTPUT_DIRECT_VOLUME,
    PAIL_OUTPUT_INDIRECT_VOLUME,
    PAIL_OUTPUT_EMISSION, /* and all else in Ci that is no lobe */
    PAIL_OUTPUT_LIGHT_GROUP,
    /* The rest are the hider's to fill. */
    PAIL_OUTPUT_CRYPTO_OBJECT, /* each of PAIL_CRYPTO_LAYERS in a row holds two names with their coverage */
    PAIL_OUTPUT_CRYPTO_MATERIAL,
    PAIL_OUTPUT_CRYPTO_ASSET,
    PAIL_OUTPUT_SHADOW_CATCHER,
    /* What passes of each colour of the backdrop, beyond the share that alpha leaves. 0 where all is grey. */
    PAIL_OUTPUT_BACKDROP_TINT,
} PailOutputSource;

enum { PAIL_CRYPTO_LAYERS = 3 };

/* What a display asks for beside colour, alpha and depth. */
typedef struct {
    const char *name;
    PailType type; /* of one or three floats; four for Cryptomatte */
    PailOutputSource source;
    /* Interned; or "" for all the light that is in no other output's group, so that groups sum to the
     * picture.
     */
    const char *light_group;
} PailOutput;

/* Whether it is a part of the picture. */
static inline bool pail_output_is_light(const PailOutput *output)
{
    return output->source >= PAIL_OUTPUT_DIRECT_DIFFUSE && output->source <= PAIL_OUTPUT_LIGHT_GROUP;
}

typedef struct {
    bool bounces_diffuse; /* Integrator "path"; else "direct" */
    int samples;          /* paths for each pixel */
    bool samples_chosen;  /* by an Integrator request or the job; else REYES asks the shaders for fewer */
    int bounces;
    int diffuse_bounces, glossy_bounces, transmission_bounces, volume_bounces; /* among those */
    float blur_glossy;  /* how much rough bounces roughen the lobes that follow; 0 for not at all */
    bool widens_lights; /* where sharp lobes follow a rough bounce; see transport/caustics.h */
    uint32_t seed;
    float clamp_direct, clamp_indirect; /* the most that one sample may bring; 0 for no limit */
    float noise_threshold; /* at which a pixel of the ray hider stops taking samples; 0 for never */
    int min_samples;       /* that it takes first; 0 to leave that to the hider */
    bool unbiased;         /* no cache, no adaptive sampling and no widened lights */
} PailIntegratorOptions;

typedef enum {
    PAIL_DENOISER_OIDN,   /* Open Image Denoise, if its plugin is there */
    PAIL_DENOISER_GUIDED, /* Pail's own filter */
} PailDenoiserKind;

typedef struct {
    enum { PAIL_HIDER_REYES, PAIL_HIDER_RAYTRACE } hider;
    PailIntegratorOptions integrator;
    PailRect crop; /* only a frame's options have it; see the camera's settings */
    int x_samples, y_samples;
    bool jitter;
    PailFilterKind filter;
    float filter_width, filter_height;
    enum { PAIL_DEPTH_MIN, PAIL_DEPTH_MAX, PAIL_DEPTH_AVERAGE, PAIL_DEPTH_MIDPOINT } depth_filter;
    float depth_opacity[3]; /* Option "limits" "zthreshold": the opacity that a surface needs to count in z */
    bool denoise;
    PailDenoiserKind denoiser;
    float gain, gamma;
    const PailShaderInstance *imager;
    const PailShaderInstance *medium; /* that fills the world, or NULL */
    const PailLightSet *last_lights;  /* that were on at the world's end, or NULL */
    float shadow_bias;
    int max_ray_depth;
    bool samples_by_rejection; /* Option "trace" "sampler" */
    int bucket_size;           /* 0 unless the scene says */
    size_t texture_memory;     /* bytes; 0 unless the scene says */
    /* The channels are r, g, b, a, then z if `has_depth`, then the outputs in order, and last those that are
     * no layer of the film. */
    bool has_depth;
    bool depth_only;
    const PailOutput *outputs;
    int output_count;
    int noisy_channel;        /* the first of the colour before denoising; or 0 */
    int sample_count_channel; /* or 0 */
    const char *const *channel_names;
    int channel_count;
    const PailDisplay *displays;
    int display_count;
    const char *const *driver_folders;
    const PailSearchPaths *search_paths;
    PailValues others; /* every Option as "group:name", for option() */
} PailOptions;

static inline size_t pail_job_memory_budget(const PailJob *job)
{
    return job->memory_budget ? job->memory_budget : (size_t)4 << 30;
}

/* These have no channels or displays yet. */
PailOptions pail_options_default(const PailSearchPaths *search_paths);

/* The index of the first output from that source, or -1. */
int pail_outputs_find(const PailOptions *options, PailOutputSource source);

/* The channels of the first `count` outputs. */
int pail_outputs_width(const PailOptions *options, int count);

/* Chooses the ray hider, and as many cells for a pixel as the samples fill. */
void pail_options_use_camera_rays(PailOptions *options, int samples);

/* Whether a progressive frame refines in rounds of camera rays. */
static inline bool pail_options_have_rounds(const PailOptions *options)
{
    return !options->depth_only &&
           (options->hider == PAIL_HIDER_RAYTRACE || options->integrator.bounces_diffuse);
}

/* The job's choices come before the scene's. */
void pail_options_follow_job(PailOptions *options, const PailJob *job);
