/* See bsdf_fixture.h. */
#include "bsdf_fixture.h"

#include "base/const.h"

#include <float.h>

PailArena *arena;

void prepare(const PailBsdfKernels *kernels, PailBsdf *bsdf, const Lobes *set, const PailBsdfView *view)
{
    kernels->prepare(bsdf, &(PailLobeSet){.lobes = pail_unconst(set->lobes), .count = set->count}, view);
}

PailWide3 triple(float x, float y, float z)
{
    return pail_wide3((PailVec3){x, y, z});
}

PailLobe lobe_of(PailLobeKind kind, float roughness)
{
    return (PailLobe){.kind = kind,
                      .weight = triple(1, 1, 1),
                      .normal = triple(0, 0, 1),
                      .tangent = triple(1, 0, 0),
                      .color = triple(1, 1, 1),
                      .tint = triple(1, 1, 1),
                      .roughness = pail_wide(roughness),
                      .radial_roughness = pail_wide(pail_lobe_is_fibre(kind) ? roughness : 0),
                      .ior = pail_wide(1.5f),
                      .cover = pail_wide(kind == PAIL_LOBE_HAIR ? 0 : 1)};
}

Lobes set_of(PailLobeKind kind, float roughness)
{
    return (Lobes){{lobe_of(kind, roughness)}, 1};
}

PailWide3 direction_at(PailWide cosine, float azimuth)
{
    PailWide sine = pail_wide_sqrt(1 - cosine * cosine);
    return (PailWide3){sine * cosf(azimuth), sine * sinf(azimuth), cosine};
}

PailBsdfView view_at(PailWide cosine, float azimuth)
{
    return (PailBsdfView){.to_eye = direction_at(cosine, azimuth),
                          .geometric_normal = triple(0, 0, 1),
                          .active = ALL_LANES,
                          .surrounding_ior = pail_wide(1),
                          .arena = arena};
}

PailWide3 sum_kinds(const PailWide3 *kinds)
{
    return pail_wide3_add(kinds[0], pail_wide3_add(kinds[1], kinds[2]));
}

PailWide random_wide(double low, double high)
{
    PailWide x = {0};
    for (int lane = 0; lane < PAIL_LANES; lane++)
        x[lane] = fminf((float)g_test_rand_double_range(low, high), nextafterf((float)high, -FLT_MAX));
    return x;
}

PailWide3 random_triple(double low, double high)
{
    PailWide x = random_wide(low, high), y = random_wide(low, high);
    return (PailWide3){x, y, random_wide(low, high)};
}

void assert_near(PailWide found, PailWide expected, float tolerance, const char *what)
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        if (!(fabsf(found[lane] - expected[lane]) <= tolerance)) {
            g_test_message("%s: lane %d is %g, not %g", what, lane, found[lane], expected[lane]);
            g_test_fail();
        }
}

PailWide3 furnace(const PailBsdf *bsdf)
{
    enum { COUNT = 16000 };
    PailWide3 sum = {0};
    for (int i = 0; i < COUNT; i++) {
        PailWide3 random = triple((float)fmod(i * 0.7548776662, 1), (float)fmod(i * 0.5698402910, 1),
                                  ((float)i + 0.5f) / COUNT);
        PailBsdfSample sample;
        KERNELS->sample(bsdf, &random, &sample);
        sum = pail_wide3_add(sum, sum_kinds(sample.weight));
    }
    return pail_wide3_scale(sum, pail_wide(1.0f / COUNT));
}
