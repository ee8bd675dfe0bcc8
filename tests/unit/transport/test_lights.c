/* Each sampler of lights against its pdf, against rays, and against what physics gives. */
#include "light_stage.h"

#include "base/hash.h"
#include "texture/tiff_writer.h"
#include "transport/light_tables.h"

enum { SAMPLES = 1 << 14 };

#define ABOVE "\"from\" [0 0 2] \"to\" [0 0 0] "
#define SQUARE "Polygon \"P\" [-2 -2 2 -2 2 2 2 2 2 2 -2 2] "
#define AREA_LIGHT "AreaLightSource \"pointlight\" 1 "

/* ---- Irradiance */

/* From a rectangle of radiance 1 whose corner is straight above the receiver, at a height of 1. */
static double corner_irradiance(double x, double y)
{
    return (x / hypot(1, x) * atan(y / hypot(1, x)) + y / hypot(1, y) * atan(x / hypot(1, y))) / 2;
}

static void test_irradiance(void)
{
    const double square = 4 * corner_irradiance(1, 1), tan_30 = tan(G_PI / 6);
    const struct {
        const char *world;
        double irradiance;
        bool has_size;
    } cases[] = {
        {"LightSource \"pointlight\" 1 \"from\" [0 3 4]", G_PI * 0.8 / 25, false},
        {"LightSource \"bulb\" 1 \"from\" [0 3 4] \"radius\" 0 \"range\" 10", G_PI * 0.8 / 25 * 15 / 16,
         false},
        {"LightSource \"bulb\" 1 \"from\" [0 3 4] \"radius\" 2", G_PI * 0.8 / 25, true},
        {"LightSource \"bulb\" 1 \"from\" [0 0 1] \"radius\" 2", G_PI / 4, false},
        {"LightSource \"spot\" 1 " ABOVE "\"radius\" 0.5", G_PI / 4, true},
        {"LightSource \"spot\" 1 " ABOVE "\"radius\" 0.5 \"coneangle\" 0.2", G_PI / 4, true},
        {"LightSource \"spot\" 1 \"from\" [0 0 2] \"to\" [2 0 0] \"radius\" 0", 0, false},
        {"LightSource \"spotlight\" 1 \"from\" [0 0 2] \"to\" [0 1.5 0] \"coneangle\" 1", G_PI / 4 * 0.64,
         false},
        {"LightSource \"distantlight\" 1 \"from\" [0 3 4] \"to\" [0 0 0]", G_PI * 0.8, false},
        {"LightSource \"sun\" 1 \"from\" [0 3 4] \"to\" [0 0 0] \"angle\" 0.6", G_PI * 0.8, true},
        {"LightSource \"sun\" 1 \"from\" [0 3 4] \"to\" [0 0 0] \"angle\" 0.001", G_PI * 0.8, false},
        {"LightSource \"dome\" 1 \"intensity\" 2", 2 * G_PI, true},
        {"LightSource \"rectangle\" 1 " ABOVE "\"width\" 4 \"height\" 4", square, true},
        {"LightSource \"rectangle\" 1 \"from\" [3 0.5 1] \"to\" [3 0.5 0] \"width\" 6",
         corner_irradiance(6, 1), true},
        {"LightSource \"rectangle\" 1 " ABOVE "\"width\" 0.02 \"height\" 0.04", 0.0002, false},
        {"LightSource \"rectangle\" 1 " ABOVE "\"width\" 2e4 \"height\" 2e4", G_PI, true},
        {"LightSource \"rectangle\" 1 \"from\" [0 0 2] \"to\" [0 0 3]", 0, true},
        {"LightSource \"rectangle\" 1 " ABOVE "\"width\" 9 \"height\" 9 \"spread\" 1.0471976", G_PI, true},
        {"LightSource \"rectangle\" 1 " ABOVE
         "\"width\" 0.002 \"height\" 0.002 \"spread\" 1.0471976 \"intensity\" 1e6",
         tan_30 / (tan_30 - G_PI / 6), false},
        {"LightSource \"disc\" 1 " ABOVE "\"width\" 4 \"height\" 4", G_PI / 2, true},
        {"LightSource \"disc\" 1 " ABOVE, G_PI / 17, true},
        {"LightSource \"disc\" 1 " ABOVE "\"spread\" 0.05", G_PI, false},
        {AREA_LIGHT "\"intensity\" 16 " SQUARE, G_PI * square, true},
        {AREA_LIGHT "Translate 0 0 2 Scale 0.005 0.005 1e-6 " SQUARE, G_PI / 4, false},
        {AREA_LIGHT "Sides 1 " SQUARE, G_PI * square / 16, true},
        {AREA_LIGHT "Sides 1 ReverseOrientation " SQUARE, 0, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].world);
        g_autofree char *world =
            g_strdup_printf("AttributeBegin %s AttributeEnd Illuminate 1 1", cases[i].world);
        g_autoptr(LightStage) stage = light_stage_of(world);
        assert_within(light_stage_irradiance(stage, SAMPLES).mean, cases[i].irradiance, 0.003);
        if (cases[i].has_size)
            assert_within(light_stage_irradiance_of_rays(stage), cases[i].irradiance, 0.01);
    }
}

/* Sampling by solid angle leaves only the cosine to vary, however near the light is. */
static void test_near_lights_are_quiet(void)
{
    const char *worlds[] = {"LightSource \"rectangle\" 1 " ABOVE "\"width\" 60 \"height\" 40",
                            "AttributeBegin " AREA_LIGHT
                            "Polygon \"P\" [-30 -20 2 30 -20 2 0 40 2] AttributeEnd Illuminate 1 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        g_autoptr(LightStage) stage = light_stage_of(worlds[i]);
        g_assert_cmpfloat(light_stage_irradiance(stage, SAMPLES).relative_variance, <, 0.34);
    }
}

/* ---- Densities */

enum { BANDS = 12, SECTORS = 24, BINS = BANDS * SECTORS, STEPS = 32 };

static int bin_of(PailVec3 direction)
{
    int band = (int)pail_clamp((direction.z + 1) / 2 * BANDS, 0, BANDS - 1);
    return band * SECTORS +
           (int)pail_clamp((atan2f(direction.y, direction.x) / PAIL_PI + 1) / 2 * SECTORS, 0, SECTORS - 1);
}

static double integrate_pdf(LightStage *stage, int bin)
{
    double sum = 0;
    int band = bin / SECTORS;
    for (int first = 0; first < STEPS * STEPS; first += PAIL_LANES) {
        PailWide3 direction = {0};
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            int step = first + lane;
            float z = ((float)band + ((float)step + 0.5f) / (STEPS * STEPS)) * 2 / BANDS - 1;
            float angle =
                ((float)(bin % SECTORS) + pail_hash_to_unit(step * 0x9e3779b9U)) * 2 * PAIL_PI / SECTORS -
                PAIL_PI;
            direction.x[lane] = sqrtf(1 - z * z) * cosf(angle);
            direction.y[lane] = sqrtf(1 - z * z) * sinf(angle);
            direction.z[lane] = z;
        }
        PailWide pdf = light_stage_meet(stage, direction).pdf;
        for (int lane = 0; lane < PAIL_LANES; lane++)
            sum += pdf[lane];
    }
    return sum * 4 * G_PI / (BINS * STEPS * STEPS);
}

/* A chi-square test of the directions against the pdf that rays find. No two of the lights overlap, so the
 * pdf of a sample is also that of its ray. */
static void assert_samples_follow_pdf(LightStage *stage)
{
    int counts[BINS] = {0}, disagreements = 0;
    for (int first = 0; first < SAMPLES; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, SAMPLES);
        LightsMet met = light_stage_meet(stage, samples.direction);
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            if (!samples.valid[lane])
                continue;
            counts[bin_of(pail_vec3(samples.direction.x[lane], samples.direction.y[lane],
                                    samples.direction.z[lane]))]++;
            disagreements += fabsf(met.pdf[lane] / samples.pdf[lane] - 1) > 1e-3f ||
                             fabsf(met.radiance[lane] / samples.radiance.x[lane] - 1) > 1e-3f;
        }
    }
    g_assert_cmpint(disagreements, <=, SAMPLES / 1000);
    double statistic = 0, total = 0;
    int freedom = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double expected = SAMPLES * integrate_pdf(stage, bin);
        statistic += pow(counts[bin] - expected, 2) / fmax(expected, 5);
        freedom += expected > 0;
        total += expected;
    }
    g_assert_cmpfloat(total, >, SAMPLES / 2.0);
    g_assert_cmpfloat(statistic, <, freedom + 3 * sqrt(2.0 * freedom));
}

static void test_densities(void)
{
    const char *worlds[] = {
        "LightSource \"bulb\" 1 \"from\" [1 2 2] \"radius\" 2",
        "LightSource \"sun\" 1 \"from\" [1 2 2] \"to\" [0 0 0] \"angle\" 1.5",
        "LightSource \"dome\" 1",
        "LightSource \"rectangle\" 1 \"from\" [1 0.5 1] \"to\" [0.5 1 -3] \"width\" 7 \"height\" 2",
        "LightSource \"rectangle\" 1 " ABOVE "\"width\" 7 \"height\" 2 \"spread\" 1.5",
        "LightSource \"disc\" 1 \"from\" [1 0.5 1] \"to\" [0.5 1 -3] \"width\" 7 \"height\" 2",
        "LightSource \"disc\" 1 \"from\" [2 1 2] \"to\" [0 1 0] \"width\" 3 \"height\" 1.5",
        "AttributeBegin " AREA_LIGHT "Polygon \"P\" [-3 -1 1 4 -2 2 0 5 0.2] AttributeEnd Illuminate 1 1",
        "AttributeBegin " AREA_LIGHT "Rotate 40 1 1 0 Disk 1.5 2 360 AttributeEnd Illuminate 1 1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        g_test_message("%s", worlds[i]);
        g_autoptr(LightStage) stage = light_stage_of(worlds[i]);
        assert_samples_follow_pdf(stage);
    }
}

/* ---- Domes */

typedef struct {
    int width, x, y, columns, rows; /* of the map, and of its sun */
    float sun;
} SunnyMap;

/* Returns the integral of the map times the cosine toward `normal`. The sky is 0.5. */
static double write_map(LightStage *stage, SunnyMap map, PailVec3 *normal)
{
    int height = map.width / 2;
    PailTextureInfo info = pail_texture_info_plain(map.width, height, 1, PAIL_TEXEL_FLOAT);
    g_autoptr(PailImage) image = pail_image_new(&info, NULL);
    for (int i = 0; i < map.width * height; i++)
        ((float *)image->texels)[i] = 0.5f;
    PailVec3 moment = {0};
    for (int y = map.y; y < map.y + map.rows; y++) {
        for (int x = map.x; x < map.x + map.columns; x++) {
            *(float *)pail_image_texel(image, x, y) += map.sun;
            double polar = (y + 0.5) * G_PI / height, azimuth = (x + 0.5) * 2 * G_PI / map.width - G_PI;
            double light =
                map.sun * (cos(y * G_PI / height) - cos((y + 1) * G_PI / height)) * 2 * G_PI / map.width;
            PailVec3 direction = {(float)(sin(polar) * cos(azimuth)), (float)(sin(polar) * sin(azimuth)),
                                  (float)cos(polar)};
            moment = pail_vec3_add(moment, pail_vec3_scale(direction, (float)light));
        }
    }
    g_autofree char *path = g_build_filename(stage->reading->folder, "sky.tif", NULL);
    g_assert_true(pail_texture_write(path, &image, 1, false, NULL));
    *normal = pail_vec3_normalize(pail_vec3_add(pail_vec3_normalize(moment), pail_vec3(0.3f, 0.2f, 0.1f)));
    return G_PI / 2 + pail_vec3_dot(moment, *normal);
}

static void test_dome_gives_its_integral(void)
{
    const SunnyMap maps[] = {
        {1024, 700, 150, 1, 1, 1e6f}, {1024, 0, 255, 2, 2, 1e5f}, {1024, 511, 256, 3, 3, 1e4f},
        {1024, 130, 400, 40, 40, 50}, {128, 20, 20, 1, 1, 1e4f},  {1024, 0, 0, 1024, 5, 1e4f},
        {256, 0, 0, 256, 4, 1e3f},    {1024, 77, 70, 2, 2, 1e5f}, {1024, 300, 6, 3, 3, 1e6f}};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autoptr(LightStage) stage = light_stage_new();
        PailVec3 normal;
        double expected = write_map(stage, maps[i], &normal);
        light_stage_load(stage, "TransformBegin Rotate 90 0 0 1 Scale 3 -3 3 LightSource \"dome\" 1 \"map\" "
                                "\"sky.tif\" TransformEnd");
        g_assert_cmpstr(stage->reading->messages->str, ==, "");
        light_stage_place(stage, pail_vec3(0, 0, 0), pail_vec3(normal.y, normal.x, normal.z));
        Estimate estimate = light_stage_irradiance(stage, 4 * SAMPLES);
        assert_within(estimate.mean, expected, 0.01);
        /* Most of this is the dim sky, which is left to the rays. */
        g_assert_cmpfloat(estimate.relative_variance, <, 20);

        /* Classic surfaces read the tables. */
        const PailSky *sky = stage->lights->distant[0].sky;
        double tabulated = G_PI * (pail_sky_mean(sky, PAIL_SKY_DIM, normal).x +
                                   pail_sky_mean(sky, PAIL_SKY_BRIGHT, normal).x);
        g_test_message("sampled %g, tabulated %g, relative variance %g", estimate.mean / expected,
                       tabulated / expected, estimate.relative_variance);
        assert_within(tabulated, expected, 0.02);
    }
}

/* Samples follow even a sun of one texel so closely that their weights hardly differ. */
static void test_small_suns_are_quiet(void)
{
    const SunnyMap maps[] = {
        {256, 100, 30, 1, 1, 1e8f}, {1024, 700, 150, 1, 1, 1e9f}, {1024, 200, 200, 3, 3, 1e8f}};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autoptr(LightStage) stage = light_stage_new();
        PailVec3 normal;
        write_map(stage, maps[i], &normal);
        light_stage_load(stage, "LightSource \"dome\" 1 \"map\" \"sky.tif\"");
        light_stage_place(stage, pail_vec3(0, 0, 0), normal);
        double variance = light_stage_irradiance(stage, SAMPLES).relative_variance;
        g_test_message("relative variance %g", variance);
        g_assert_cmpfloat(variance, <, 0.1);
    }
}

static void test_dome_density(void)
{
    g_autoptr(LightStage) stage = light_stage_new();
    PailVec3 normal;
    write_map(stage, (SunnyMap){128, 90, 10, 20, 20, 20}, &normal);
    light_stage_load(
        stage, "TransformBegin Rotate 30 1 0 1 LightSource \"dome\" 1 \"map\" \"sky.tif\" TransformEnd");
    assert_samples_follow_pdf(stage);
    light_stage_place(stage, pail_vec3(0, 0, 0), pail_vec3(0, 0, 0));
    assert_samples_follow_pdf(stage);
}

/* ---- Windows */

/* The camera is in a room that is turned about the vertical. Its side wall has an opening of 1 by 1.5. */
static LightStage *room_with_a_window(const char *lights)
{
    g_autofree char *world =
        g_strconcat("Rotate 25 0 1 0 ", lights,
                    " PointsPolygons [4 4 4 4 4] [0 1 3 2 0 4 5 1 2 3 7 6 0 2 6 4 1 5 7 3] "
                    "\"P\" [-2 -2 -2 -2 -2 4 -2 2 -2 -2 2 4 2 -2 -2 2 -2 4 2 2 -2 2 2 4] "
                    "GeneralPolygon [4 4] \"P\" [2 -2 -2 2 -2 4 2 2 4 2 2 -2  2 0 0 2 1 0 2 1 1.5 2 0 1.5] ",
                    NULL);
    return light_stage_of(world);
}

static PailVec3 in_room(float x, float y, float z)
{
    PailMatrix turn = pail_matrix_rotation(pail_radians(25), pail_vec3(0, 1, 0));
    return pail_matrix_vector(&turn, pail_vec3(x, y, z));
}

static void test_windows(void)
{
    g_autoptr(LightStage) stage = room_with_a_window("LightSource \"dome\" 1");
    g_assert_cmpint(stage->lights->windows.entry_count, ==, 1);
    const PailEmitter *window = &stage->lights->emitters[stage->lights->windows.first_emitter];
    g_assert_cmpfloat(pail_vec3_length(pail_vec3_sub(window->origin, in_room(2, 0.5f, 0.75f))), <, 0.05);
    assert_within(4 * window->panel.half_width * window->panel.half_height, 1.6, 0.1);

    light_stage_place(stage, in_room(0, 0, 0), in_room(1, 0, 0));
    double sum = 0;
    int arrived = 0;
    for (int first = 0; first < SAMPLES; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, SAMPLES);
        LightsMet met = light_stage_meet(stage, samples.direction);
        PailWide cosine = pail_wide3_dot(samples.direction, stage->receivers.normal);
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            if (!samples.valid[lane] || met.radiance[lane] == 0)
                continue;
            assert_within(met.pdf[lane], samples.pdf[lane], 1e-4);
            sum += cosine[lane] / samples.pdf[lane];
            arrived++;
        }
    }
    assert_within(sum / SAMPLES, corner_irradiance(0.5, 0.75), 0.005);
    g_assert_cmpint(arrived, >, SAMPLES * 3 / 4);
    assert_within(light_stage_irradiance(stage, 16 * SAMPLES).mean, G_PI, 0.02);
}

static void test_sun_through_a_window(void)
{
    g_autoptr(LightStage) stage = room_with_a_window(
        "LightSource \"dome\" 1 LightSource \"sun\" 2 \"intensity\" 3 \"angle\" 0 \"to\" [-1 -1 0]");
    for (int in_beam = 0; in_beam < 2; in_beam++) {
        light_stage_place(stage, in_room(-0.5f, -1.99f, in_beam ? 0.7f : 2), in_room(0, 1, 0));
        int to_sun = 0;
        for (int first = 0; first < 256; first += PAIL_LANES)
            to_sun += __builtin_popcount(pail_mask_bits(~light_stage_sample(stage, first, 256).hittable));
        g_assert_true(in_beam ? to_sun > 224 : to_sun > 0 && to_sun < 128);
    }
}

/* ---- The tree */

static PailVec3 random_point(float reach)
{
    /* One statement each, since compilers evaluate arguments in different orders. */
    float z = (float)g_test_rand_double_range(-reach, reach);
    float y = (float)g_test_rand_double_range(-reach, reach);
    float x = (float)g_test_rand_double_range(-reach, reach);
    return pail_vec3(x, y, z);
}

static void test_many_points(void)
{
    enum { COUNT = 1000 };
    PailVec3 places[COUNT];
    g_autoptr(GString) world = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        places[i] = random_point(50);
        places[i].z /= 20;
        g_string_append_printf(world, "LightSource \"pointlight\" %d \"from\" [%f %f %f] \"intensity\" %d\n",
                               i, places[i].x, places[i].y, places[i].z, 1 + i % 7);
    }
    g_autoptr(LightStage) stage = light_stage_of(world->str);
    double variance = 0;
    for (int trial = 0; trial < 16; trial++) {
        PailVec3 position = random_point(40), normal = pail_vec3_normalize(random_point(1));
        position.z = -5;
        normal.z = fabsf(normal.z);
        double expected = 0;
        for (int i = 0; i < COUNT; i++) {
            PailVec3 way = pail_vec3_sub(places[i], position);
            expected +=
                G_PI * (1 + i % 7) * fmax(pail_vec3_dot(way, normal), 0) / pow(pail_vec3_length(way), 3);
        }
        light_stage_place(stage, position, normal);
        Estimate estimate = light_stage_irradiance(stage, SAMPLES);
        assert_within(estimate.mean, expected, 0.01);
        variance += estimate.relative_variance / 16;
    }
    g_test_message("relative variance %g", variance);
    g_assert_cmpfloat(variance, <, 0.25);
}

static char *mixed_lights(int count)
{
    const char *kinds[] = {"\"bulb\" %d \"radius\" 0.7", "\"spot\" %d \"radius\" 0.7 \"coneangle\" 0.9",
                           "\"rectangle\" %d", "\"disc\" %d \"width\" 2", "\"rectangle\" %d \"spread\" 2"};
    GString *world = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        PailVec3 from = random_point(8), turn = random_point(1);
        g_auto(GStrv) words = g_strsplit(kinds[i % G_N_ELEMENTS(kinds)], "%d", 2);
        g_string_append_printf(
            world, "TransformBegin Translate %f %f %f Rotate %d %f %f %f LightSource %s%d%s TransformEnd\n",
            from.x, from.y, from.z + 10, i % 2 ? 150 : 7 * i, turn.x, turn.y, turn.z / 9, words[0], i,
            words[1]);
    }
    return g_string_free(world, false);
}

/* A bound that left out a light's receivers would make sampling darker than the rays. */
static void test_many_shapes(void)
{
    g_autofree char *world = mixed_lights(300);
    g_autoptr(LightStage) stage = light_stage_of(world);
    for (int trial = 0; trial < 3; trial++) {
        light_stage_place(stage, pail_vec3_add(random_point(1), pail_vec3(4.0f * (float)trial, 0, 0)),
                          trial == 2 ? (PailVec3){0} : pail_vec3(-(float)trial, 0.5f, 1));
        assert_within(light_stage_irradiance(stage, 4 * SAMPLES).mean, light_stage_irradiance_of_rays(stage),
                      0.02);
    }
}

static void add_gloss(LightStage *stage, PailVec3 mirror)
{
    stage->receivers.gloss =
        (PailLightGloss){pail_wide3(pail_vec3_normalize(mirror)), pail_wide(0.05f), pail_wide(0.9f)};
}

/* Enough lamps for a tree, side by side as the receiver sees them, and a mesh beside them. */
static void test_tree_density(void)
{
    g_autoptr(GString) world =
        g_string_new("AttributeBegin " AREA_LIGHT
                     "\"intensity\" 9 Rotate 80 0 1 0 Disk 5 2 360 AttributeEnd Illuminate 1 1 ");
    for (int i = 0; i < 100; i++) {
        int column = i % 10, row = i / 10;
        g_string_append_printf(
            world, "LightSource \"rectangle\" %d \"from\" [%d %d 4] \"to\" [%d %d 0] \"intensity\" %d\n",
            i + 2, column - 7, row - 5, column - 7, row - 5, 1 + i % 3);
    }
    g_autoptr(LightStage) stage = light_stage_of(world->str);
    assert_samples_follow_pdf(stage);
    add_gloss(stage, pail_vec3(-1, 0.3f, 1));
    assert_samples_follow_pdf(stage);
}

/* One far lamp lies in the mirror direction, and a hundred others give nearly all the irradiance. */
static void test_highlights_find_their_lamps(void)
{
    g_autoptr(GString) world = g_string_new("LightSource \"bulb\" 100 \"from\" [40 0 8] ");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(world, "LightSource \"bulb\" %d \"from\" [%d %d 8] ", i, i % 10 * 3 - 20,
                               i / 10 * 3 - 15);
    g_autoptr(LightStage) stage = light_stage_of(world->str);
    double irradiance = light_stage_irradiance(stage, SAMPLES).mean;
    add_gloss(stage, pail_vec3(40, 0, 8));
    assert_within(light_stage_irradiance(stage, 4 * SAMPLES).mean, irradiance, 0.01);
    int found = 0;
    for (int first = 0; first < 1024; first += PAIL_LANES)
        found += __builtin_popcount(pail_mask_bits(
            pail_wide_less(light_stage_sample(stage, first, 1024).direction.z, pail_wide(0.21f))));
    g_assert_cmpint(found, >, 1024 / 4);
}

static void test_instruction_sets_agree(void)
{
    g_autofree char *lamps = mixed_lights(40);
    g_autofree char *world = g_strconcat(
        lamps, "LightSource \"sun\" 90 \"to\" [0 1 -1] LightSource \"dome\" 91 " AREA_LIGHT SQUARE, NULL);
    g_autoptr(LightStage) stage = light_stage_of(world);
    add_gloss(stage, pail_vec3(1, 0, 2));
    stage->receivers.gloss.share[3] = 0;
    const PailLightKernels *kernels[] = {stage->lights->kernels, &pail_light_kernels_baseline};
    for (int first = 0; first < 1024; first += PAIL_LANES) {
        PailLightSamples samples[2];
        LightsMet met[2];
        for (int i = 0; i < 2; i++) {
            stage->lights->kernels = kernels[i];
            samples[i] = light_stage_sample(stage, first, 1024);
            met[i] = light_stage_meet(stage, samples[i].direction);
        }
        g_assert_cmpmem(&samples[0], sizeof *samples, &samples[1], sizeof *samples);
        g_assert_cmpmem(&met[0], sizeof *met, &met[1], sizeof *met);
    }
}

/* ---- Links, groups and shaders */

static void test_links(void)
{
    for (int others = 0; others <= 40; others += 40) {
        g_autoptr(GString) world = g_string_new("LightSource \"bulb\" \"on\" \"from\" [0 0 2] \"radius\" 1 "
                                                "AttributeBegin LightSource \"dome\" \"sky\" "
                                                "LightSource \"sun\" \"sun\" \"to\" [0 0 -1] \"angle\" 1 ");
        for (int i = 0; i < others; i++)
            g_string_append_printf(world, "LightSource \"bulb\" %d \"from\" [%d 0 3] \"radius\" 1 ", i + 2,
                                   i - 20);
        g_string_append(world, AREA_LIGHT "Translate 0 0 5 " SQUARE "AttributeEnd");
        g_autoptr(LightStage) stage = light_stage_of(world->str);
        assert_within(light_stage_irradiance(stage, SAMPLES).mean, G_PI / 4, 0.005);
        assert_within(light_stage_irradiance_of_rays(stage), G_PI / 4, 0.01);
        memset(stage->receivers.sets, 0, sizeof stage->receivers.sets);
        g_assert_cmpfloat(light_stage_irradiance(stage, 64).mean, ==, 0);
        g_assert_cmpfloat(light_stage_irradiance_of_rays(stage), ==, 0);
    }
}

static void test_groups(void)
{
    g_autoptr(LightStage) stage =
        light_stage_of("LightSource \"bulb\" 2 \"from\" [-2 0 2] \"lightgroup\" \"key\" LightSource \"bulb\" "
                       "3 \"from\" [2 0 2] "
                       "AttributeBegin Attribute \"light\" \"string group\" \"ceiling\" " AREA_LIGHT
                       "Scale 0.1 0.1 1 " SQUARE "AttributeEnd Illuminate 1 1");
    g_assert_cmpint(pail_lights_group_count(stage->lights), ==, 3 + 3);
    for (int first = 0; first < 64; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, 64);
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            float x = samples.direction.x[lane];
            g_assert_cmpstr(pail_lights_group_name(stage->lights, samples.group[lane]), ==,
                            x < -0.5f  ? "key"
                            : x > 0.5f ? "default"
                                       : "ceiling");
        }
    }
}

/* A file of the user's own stands before the built-in shader of its name. */
static void test_light_shaders(void)
{
    g_autoptr(LightStage) stage = light_stage_new();
    reading_write(stage->reading, "bulb.sl", "light bulb() { illuminate(point(0, 0, 1)) Cl = 1; }", -1);
    light_stage_load(stage,
                     "LightSource \"bulb\" 1 LightSource \"bulb\" 2 LightSource \"bulb\" 3 Illuminate 2 0 "
                     "LightSource \"ambientlight\" 4 LightSource \"pointlight\" 5 \"from\" [0 0 2]");
    double shares[5] = {0};
    for (int first = 0; first < 256; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, 256);
        for (int lane = 0; lane < PAIL_LANES; lane++)
            shares[samples.runs_shader[lane] ? samples.shaders[lane] - stage->reading->frame->lights : 4] +=
                1 / (256 * samples.pdf[lane]);
    }
    for (int i = 0; i < 5; i++)
        assert_within(shares[i], i % 2 == 0, 1e-5);
}

/* Only the outside of a closed mesh is sampled, whichever way its faces point. */
static void test_closed_meshes(void)
{
    for (int reversed = 0; reversed < 2; reversed++) {
        g_autofree char *world = g_strdup_printf(
            "AttributeBegin " AREA_LIGHT
            "\"intensity\" 24 Translate 0 0 2 Scale %d 1 1 PointsPolygons [4 4 4 4 4 4] "
            "[0 1 3 2 4 6 7 5 0 4 5 1 2 3 7 6 0 2 6 4 1 5 7 3] "
            "\"P\" [-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1] AttributeEnd Illuminate 1 1",
            reversed ? -1 : 1);
        g_autoptr(LightStage) stage = light_stage_of(world);
        assert_within(light_stage_irradiance(stage, SAMPLES).mean, G_PI * 4 * corner_irradiance(1, 1), 0.003);
    }
}

/* Only its shader says that the first square is black, and the second nine times as bright on the left. */
static void test_shaded_emission(void)
{
    g_autoptr(LightStage) stage = light_stage_new();
    reading_write(stage->reading, "glow.sl",
                  "surface glow(float power = 0) { Ci = power * (xcomp(P) < 0 ? 9 : 1) * emission(); }", -1);
    light_stage_load(stage, "AttributeBegin Surface \"glow\" Translate 0 0 -1 " SQUARE
                            "Surface \"glow\" \"power\" 0.01 "
                            "PointsPolygons [4 4] [0 1 4 3 1 2 5 4] \"P\" [-1 -1 9 0 -1 9 1 -1 9 -1 1 9 0 1 "
                            "9 1 1 9] AttributeEnd");
    g_assert_cmpstr(stage->reading->messages->str, ==, "");
    int left = 0;
    for (int first = 0; first < 1024; first += PAIL_LANES) {
        PailLightSamples samples = light_stage_sample(stage, first, 1024);
        g_assert_cmpuint(
            pail_mask_bits(samples.shades_surface & pail_wide_less(pail_wide(7), samples.distance)), ==,
            0xff);
        left += __builtin_popcount(pail_mask_bits(pail_wide_less(samples.direction.x, pail_wide(0))));
    }
    assert_within(left / 1024.0, 0.9, 0.03);
}

static void test_odd_arguments(void)
{
    g_autoptr(LightStage) stage = light_stage_new();
    light_stage_load(stage, "LightSource \"bulb\" 1 \"intensity\" -1 \"from\" [0 0 1] "
                            "LightSource \"rectangle\" 2 \"width\" 0 LightSource \"spot\" 3 \"to\" [0 0 0] "
                            "LightSource \"sun\" 4 \"to\" [0 0 0] LightSource \"bulb\" 5 \"from\" [1e30 0 0] "
                            "LightSource \"spot\" 6 " ABOVE
                            "\"coneangle\" 0 LightSource \"dome\" 7 \"map\" \"none.tif\" "
                            "LightSource \"pointlight\" 8 \"from\" [0 0 2]");
    assert_contains(stage->reading->messages->str, "\"bulb\" gives negative or infinite light");
    assert_contains(stage->reading->messages->str, "cannot find the texture \"none.tif\"");
    assert_within(light_stage_irradiance(stage, 64).mean, G_PI / 4, 1e-4);
    light_stage_place(stage, pail_vec3(0, 0, 2), pail_vec3(0, 0, 1));
    g_assert_cmpfloat(light_stage_irradiance(stage, 64).mean, ==, 0);
}

/* ---- Profiles */

/* Horizontal angles run counterclockwise as seen from above, and the space of rays is left-handed. */
static void test_profiles(void)
{
    g_autoptr(LightStage) stage = light_stage_new();
    reading_write(stage->reading, "lamp.ies",
                  "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 2 5 1 2 0 0 0\n1 1 60\n0 90\n0 90 180 270 360\n"
                  "100 100\n100 60\n100 20\n100 0\n100 100\n",
                  -1);
    light_stage_load(
        stage,
        "Translate 0 0 1 Rotate 180 0 1 0 LightSource \"bulb\" 1 \"radius\" 0 \"profile\" \"lamp.ies\"");
    g_assert_cmpstr(stage->reading->messages->str, ==, "");
    const struct {
        PailVec3 position;
        double share;
    } cases[] = {{{0, 1, 0}, 1}, {{1, 0, 0}, 0.8}, {{0, -1, 0}, 0.6}, {{-1, 0, 0}, 0.5}, {{1, 0, 2}, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        light_stage_place(stage, cases[i].position, (PailVec3){0});
        assert_within(light_stage_irradiance(stage, 8).mean, cases[i].share * G_PI / 2, 0.005);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lights/irradiance", test_irradiance);
    g_test_add_func("/lights/near-lights-are-quiet", test_near_lights_are_quiet);
    g_test_add_func("/lights/densities", test_densities);
    g_test_add_func("/lights/dome/integral", test_dome_gives_its_integral);
    g_test_add_func("/lights/dome/small-suns", test_small_suns_are_quiet);
    g_test_add_func("/lights/dome/density", test_dome_density);
    g_test_add_func("/lights/windows/dome", test_windows);
    g_test_add_func("/lights/windows/sun", test_sun_through_a_window);
    g_test_add_func("/lights/tree/points", test_many_points);
    g_test_add_func("/lights/tree/shapes", test_many_shapes);
    g_test_add_func("/lights/tree/density", test_tree_density);
    g_test_add_func("/lights/tree/highlights", test_highlights_find_their_lamps);
    g_test_add_func("/lights/instruction-sets", test_instruction_sets_agree);
    g_test_add_func("/lights/links", test_links);
    g_test_add_func("/lights/groups", test_groups);
    g_test_add_func("/lights/shaders", test_light_shaders);
    g_test_add_func("/lights/closed-meshes", test_closed_meshes);
    g_test_add_func("/lights/shaded-emission", test_shaded_emission);
    g_test_add_func("/lights/odd-arguments", test_odd_arguments);
    g_test_add_func("/lights/profiles", test_profiles);
    return g_test_run();
}
