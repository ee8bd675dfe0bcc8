/* The lights of a scene, and estimates of what they give one receiver. World space is the rays' space. */
#pragma once

#include "../scene/reading.h"
#include "shading/rays.h"
#include "transport/lights.h"

typedef struct {
    Reading *reading;
    PailTextureCache *textures;
    PailShaderCache *programs;
    PailShading *shading;
    PailShapeCache *shapes;
    PailRayCache *meshes;
    PailRayScene *scene;
    PailRayCounts counts;
    PailRayService *service;
    PailShadingWorker *worker;
    PailLights *lights;
    PailLightReceivers receivers; /* all eight alike */
} LightStage;

/* Write files into `reading`'s folder before loading. */
LightStage *light_stage_new(void);
void light_stage_free(LightStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LightStage, light_stage_free)

/* Once. The receiver gets the lights that are on at the end of `world`, and is at the origin, facing +z. */
void light_stage_load(LightStage *stage, const char *world);
/* The same for a new stage, and fails on any message. */
LightStage *light_stage_of(const char *world);

void light_stage_place(LightStage *stage, PailVec3 position, PailVec3 normal);

/* Samples `first` to `first` + 7 of `count`, which are stratified. */
PailLightSamples light_stage_sample(LightStage *stage, int first, int count);

/* Sums over all that rays find, in red. Emissive surfaces give only what their area light adds. */
typedef struct {
    PailWide radiance, pdf;
} LightsMet;

LightsMet light_stage_meet(LightStage *stage, PailWide3 direction);

/* Red irradiance by light sampling, with no shadows, and the variance of one sample over its square. */
typedef struct {
    double mean, relative_variance;
} Estimate;

Estimate light_stage_irradiance(LightStage *stage, int count);

/* The same by rays in a grid of directions. */
double light_stage_irradiance_of_rays(LightStage *stage);

#define assert_within(value, expected, share)                                                                \
    g_assert_cmpfloat_with_epsilon(value, expected, (share) * (expected) + 1e-9)
