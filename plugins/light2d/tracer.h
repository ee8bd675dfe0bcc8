/* Measures the light in pixels. A pixel's value depends on nothing but the scene, the view and its position.
 */
#pragma once

#include <stdatomic.h>

#include "base/cpu.h"
#include "scene.h"

/* How a scene is sampled. Any number of threads may share one. */
typedef struct {
    const Light2dScene *scene;
    int width, height;
    int pixel_size; /* more than 1 in a rough view, whose pixels each cover a square of the picture's */
    int samples;
    float *cosines, *sines; /* of where each stratum of directions starts; padded to whole vectors */
} Light2dView;

typedef struct {
    guint64 rays, hits, box_tests, primitive_tests;
} Light2dCounts;

typedef struct Light2dTracer Light2dTracer;
typedef void Light2dPixelKernel(Light2dTracer *tracer, int x, int y, float rgb[3]);
PAIL_KERNEL_DECLARE(Light2dPixelKernel, light2d_trace_pixel);

/* Belongs to one thread. */
struct Light2dTracer {
    const Light2dView *view;
    const atomic_bool *cancelled; /* once set, pixels are left unfinished */
    Light2dPixelKernel *trace_pixel;
    struct Light2dSpan *scratch;
    Light2dCounts counts;
};

Light2dView *light2d_view_new(const Light2dScene *scene, int width, int height, bool rough);
void light2d_view_free(Light2dView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Light2dView, light2d_view_free)

Light2dTracer *light2d_tracer_new(const Light2dView *view, const atomic_bool *cancelled);
void light2d_tracer_free(Light2dTracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Light2dTracer, light2d_tracer_free)

/* Writes the rows of `rect` as RGBA, without gaps. */
void light2d_tracer_fill(Light2dTracer *tracer, PailRect rect, float *pixels);
