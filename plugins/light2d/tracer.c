/* Sets up views and tracers, and runs the kernel over rectangles of pixels. */
#include "tracer.h"

#include <string.h>

#include "base/cpu.h"
#include "spans.h"

/* A rough view costs at most a thirty-second of the real one, unless that has very few samples. */
enum { ROUGH_PIXEL_SIZE = 2, ROUGH_SAMPLE_SHARE = 8, ROUGH_MAX_SAMPLES = 128 };

Light2dView *light2d_view_new(const Light2dScene *scene, int width, int height, bool rough)
{
    int samples =
        rough ? CLAMP(scene->samples / ROUGH_SAMPLE_SHARE, PAIL_LANES, ROUGH_MAX_SAMPLES) : scene->samples;
    Light2dView *view = g_new(Light2dView, 1);
    *view = (Light2dView){
        .scene = scene,
        .width = width,
        .height = height,
        .pixel_size = rough ? ROUGH_PIXEL_SIZE : 1,
        .samples = samples,
        .cosines = g_new0(float, samples + PAIL_LANES),
        .sines = g_new0(float, samples + PAIL_LANES),
    };
    for (int i = 0; i < samples; i++) {
        view->cosines[i] = cos(2 * G_PI * i / samples);
        view->sines[i] = sin(2 * G_PI * i / samples);
    }
    return view;
}

void light2d_view_free(Light2dView *view)
{
    g_free(view->cosines);
    g_free(view->sines);
    g_free(view);
}

Light2dTracer *light2d_tracer_new(const Light2dView *view, const atomic_bool *cancelled)
{
    Light2dTracer *tracer = g_new(Light2dTracer, 1);
    *tracer = (Light2dTracer){
        .view = view,
        .cancelled = cancelled,
        .trace_pixel = PAIL_KERNEL_CHOOSE(light2d_trace_pixel),
        .scratch = g_aligned_alloc(view->scene->span_capacity, sizeof(Span), sizeof(Span)),
    };
    return tracer;
}

void light2d_tracer_free(Light2dTracer *tracer)
{
    g_aligned_free(tracer->scratch);
    g_free(tracer);
}

void light2d_tracer_fill(Light2dTracer *tracer, PailRect rect, float *pixels)
{
    int size = tracer->view->pixel_size, row_floats = 4 * (rect.x1 - rect.x0);
    for (int y = rect.y0; y < rect.y1 && !*tracer->cancelled; y++) {
        for (int x = rect.x0; x < rect.x1; x++, pixels += 4) {
            if (y > rect.y0 && y % size)
                memcpy(pixels, pixels - row_floats, sizeof(float[3]));
            else if (x > rect.x0 && x % size)
                memcpy(pixels, pixels - 4, sizeof(float[3]));
            else
                tracer->trace_pixel(tracer, x / size, y / size, pixels);
            pixels[3] = 1;
        }
    }
}
