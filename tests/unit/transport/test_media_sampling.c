/* The samplers of media draw what their densities say. */
#include "transport/distance_sampling.h"
#include "transport/phase.h"

enum { DRAWS = 1 << 17, BINS = 64, STEPS = 2048 };

/* Of 63 degrees of freedom, about once in a million. */
#define MOST_CHI_SQUARE 132

static PailWide random_lanes(void)
{
    PailWide lanes;
    for (int lane = 0; lane < PAIL_LANES; lane++)
        lanes[lane] = (float)g_test_rand_int_range(0, 1 << 24) * 0x1p-24f;
    return lanes;
}

/* Bins that expect few draws are pooled. */
static void assert_fits(const double counts[BINS], const double chances[BINS])
{
    double sum = 0, total = 0, pooled_count = 0, pooled_expected = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double expected = DRAWS * chances[bin];
        total += chances[bin];
        if (expected >= 10) {
            sum += pow(counts[bin] - expected, 2) / expected;
        } else {
            pooled_count += counts[bin];
            pooled_expected += expected;
        }
    }
    g_assert_cmpfloat_with_epsilon(total, 1, 2e-3);
    g_assert_cmpfloat(sum + pow(pooled_count - pooled_expected, 2) / fmax(pooled_expected, 10), <,
                      MOST_CHI_SQUARE);
}

/* In 16 bands of the cosine, by 4 quadrants. */
static void test_phase_function(void)
{
    const PailWide3 way = pail_wide3(pail_vec3(0.6f, 0, -0.8f)), side = pail_wide3(pail_vec3(0.8f, 0, 0.6f));
    static const float anisotropies[] = {-0.7f, 0, 1e-4f, 0.3f, 0.9f};
    for (size_t i = 0; i < G_N_ELEMENTS(anisotropies); i++) {
        const PailWide anisotropy = pail_wide(anisotropies[i]);
        double counts[BINS] = {0}, chances[BINS] = {0}, mean_cosine = 0;
        for (int draw = 0; draw < DRAWS; draw += PAIL_LANES) {
            PailWide u = random_lanes(), v = random_lanes();
            PailWide3 drawn = pail_phase_sample(way, anisotropy, u, v);
            PailWide cosine = pail_wide3_dot(drawn, way), across = pail_wide3_dot(drawn, side);
            for (int lane = 0; lane < PAIL_LANES; lane++) {
                int band = CLAMP((int)(8 * (1 + cosine[lane])), 0, 15);
                counts[4 * band + 2 * (across[lane] > 0) + (drawn.y[lane] > 0)]++;
                mean_cosine += (double)cosine[lane] / DRAWS;
            }
        }
        for (int bin = 0; bin < BINS; bin++) {
            int band = bin / 4;
            for (int step = 0; step < STEPS; step++) {
                float cosine = ((float)band + ((float)step + 0.5f) / STEPS) / 8 - 1;
                chances[bin] += pail_phase_value(pail_wide(cosine), anisotropy)[0] * G_PI / (16 * STEPS);
            }
        }
        assert_fits(counts, chances);
        g_assert_cmpfloat_with_epsilon(mean_cosine, anisotropies[i], 0.01);
    }
}

/* The sum of 1 / pdf over the draws in a bin estimates its length. */
static void test_distances_cover_what_is_lit(void)
{
    const HomogeneousRays rays = {.direction = pail_wide3(pail_vec3(0, 0, 1)),
                                  .length = pail_wide(8),
                                  .extinction = pail_wide3(pail_vec3(0.001f, 0.3f, 2)),
                                  .importance = pail_wide3(pail_vec3(1, 1, 1))};
    /* Cones of 45 degrees, which light the ray from 1 to 3 and from 5 to 7. */
    PailLightGuides guides = {.count = 2};
    for (int i = 0; i < guides.count; i++) {
        PailVec3 place = {1, 0, 2 + 4 * (float)i};
        guides.items[i] = (PailLightGuide){place, 0, 1, place, {-1, 0, 0}, sqrtf(0.5f)};
    }
    for (int has_sun = 0; has_sun < 2; has_sun++) {
        guides.distant = (float)has_sun;
        double lengths[8] = {0};
        for (int draw = 0; draw < DRAWS; draw += PAIL_LANES) {
            DistanceSample sample = sample_toward_lights(
                &rays, &guides, (pail_wide_from_int(PAIL_LANE_NUMBERS + draw) + 0.5f) / DRAWS);
            for (int lane = 0; lane < PAIL_LANES; lane++)
                lengths[MIN((int)sample.distance[lane], 7)] += 1 / ((double)sample.pdf[lane] * DRAWS);
        }
        for (int bin = 0; bin < 8; bin++)
            g_assert_cmpfloat_with_epsilon(lengths[bin], has_sun || (bin > 0 && bin < 7), 0.01);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/media/phase-function", test_phase_function);
    g_test_add_func("/media/distances-cover-what-is-lit", test_distances_cover_what_is_lit);
    return g_test_run();
}
