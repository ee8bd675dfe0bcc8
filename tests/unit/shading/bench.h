/* One flat grid in a frame of its own, for shading without a renderer.
 *
 * u = s and v = t run from 0 to 1, P is (u, v, 2), N is (0, 0, -1), and Cs is (0.5, 0.25, 1). The clipping
 * range is 1 to 5, world space lies 10 along z, and object space is twice as large as camera space. */
#pragma once

#include "../sl/messages.h"
#include "shading/shading.h"

enum { BENCH_COLUMNS = 13, BENCH_ROWS = 9, BENCH_POINTS = BENCH_COLUMNS * BENCH_ROWS, BENCH_STRIDE = 120 };
enum { BENCH_LIGHTS = 4, BENCH_PLANES = 12 };

typedef struct {
    PailFrame frame;
    PailAttributes attributes;
    PailShape shape;
    PailPose pose;
    PailPrimitive primitive;
    const PailPrimitive *primitives[1];
    PailLight lights[BENCH_LIGHTS];
    PailLightSet light_set;
    PailGrid grid;
    float P[3 * BENCH_STRIDE], planes[BENCH_PLANES * BENCH_STRIDE];
    PailShadingTraits traits;
    atomic_bool cancelled;
    GString *messages;
    PailDiagnostics *diagnostics;
    PailTextureCache *textures;
    PailShaderCache *cache;
    GPtrArray *instances;
} Bench;

Bench *bench_new(void);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* Of source text, or of the name of a standard shader. */
PailShaderInstance *bench_instance(Bench *bench, const char *source);
PailLight *bench_add_light(Bench *bench, const char *source);

PailShading *bench_shading_new(Bench *bench);

/* Displaces and shades into `planes`, and fails unless the baseline kernels give the same bits. */
void bench_shade(Bench *bench, const char *surface);

static inline PailShadedChannels bench_channels(float *planes)
{
    return (PailShadedChannels){planes, planes + 3 * BENCH_STRIDE, planes + 6 * BENCH_STRIDE};
}

float bench_u(int point);
float bench_v(int point);

/* Fails unless the three planes from `first` on have these values at `point`. */
void bench_assert_at(const Bench *bench, int first, int point, PailVec3 expected, const char *what);

/* Fails unless the grid's points have the same bits in each of two sets of planes. */
void bench_assert_same(const float *a, const float *b);
