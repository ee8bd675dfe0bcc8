/* Filtered lookups against calculated answers. */
#include "fixture.h"

#include "base/hash.h"
#include "texture/kernels.h"
#include "texture/tiff_writer.h"

enum { SIDE = 256 };

static const PailTexture *paint(Fixture *fixture, Pattern pattern)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(SIDE, SIDE, 3, PAIL_TEXEL_FLOAT), pattern);
    return fixture_open(fixture, "a.tif");
}

static float coordinates(int x, int y, int channel)
{
    return channel == 0 ? (x + 0.5f) / SIDE : channel == 1 ? (y + 0.5f) / SIDE : 1;
}

static void test_wrap_modes(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    paint(fixture, coordinates);
    const float at_1_3[] = {0.3f, 1 - 0.5f / SIDE, 0, 0.7f},
                at_0[] = {0.5f, 0.5f / SIDE, 0.25f / SIDE, 0.5f / SIDE};
    for (int mode = 0; PAIL_WRAP_NAMES[mode]; mode++) {
        const char *name = PAIL_WRAP_NAMES[mode];
        const PailTexture *texture =
            fixture_make(fixture, name, (PailTextureRecipe){.sources = {"a.tif"}, .wrap = {name, "clamp"}});
        g_assert_cmpfloat_with_epsilon(fixture_sample(fixture, texture, 1.3f, 0.5f).x, at_1_3[mode], 1e-5);
        g_assert_cmpfloat_with_epsilon(fixture_sample(fixture, texture, 0, 0.5f).x, at_0[mode], 1e-5);
        g_assert_cmpfloat_with_epsilon(fixture_sample(fixture, texture, 0.25f, -4).x, 0.25f, 1e-5);
        fixture_sample(fixture, texture, NAN, INFINITY);
    }
}

/* A symmetric filter leaves a ramp alone, so any shift of a level would show. */
static void test_levels_stay_in_place(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(201, 255, 3, PAIL_TEXEL_FLOAT), coordinates);
    const char *filters[] = {"box",      "triangle", "gaussian",       "catmull-rom",
                             "mitchell", "sinc",     "blackman-harris"};
    for (int i = 0; i < (int)G_N_ELEMENTS(filters); i++) {
        PailTextureRecipe recipe = {
            .sources = {"a.tif"}, .filter = filters[i], .filter_width = {1 + i / 2.0f, 2}};
        const PailTexture *texture = fixture_make(fixture, filters[i], recipe);
        Lookup lookup = {.at = {0.4f, 0.6f, 0}, .along_u = {0.04f, 0.04f, 0}, .along_v = {-0.02f, 0.02f, 0}};
        PailVec3 colour = look_up(pail_texture_lookup, fixture->reader, texture, lookup);
        g_assert_cmpfloat_with_epsilon(colour.x, 0.4f * 201 / SIDE, 1e-3);
        g_assert_cmpfloat_with_epsilon(colour.y, 0.6f * 255 / SIDE, 1e-3);
        g_assert_cmpfloat_with_epsilon(colour.z, 1, 1e-5);
    }
}

static float stripes(int x, int y, int channel)
{
    return (float)((channel == 0 ? x : y) / 4 % 2);
}

static void test_anisotropy(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *texture = paint(fixture, stripes);
    Lookup lookup = {.at = {70.0f / SIDE, 70.0f / SIDE, 0},
                     .along_u = {14.0f / SIDE, 0, 0},
                     .along_v = {0, 1.0f / SIDE, 0}};
    PailVec3 colour = look_up(pail_texture_lookup, fixture->reader, texture, lookup);
    g_assert_cmpfloat_with_epsilon(colour.x, 0.5, 0.03);
    g_assert_cmpfloat(colour.y, >, 0.98);
}

static float right_half(int x, G_GNUC_UNUSED int y, G_GNUC_UNUSED int channel)
{
    return x >= SIDE / 2;
}

static float normal_share_below(float deviations)
{
    return 0.5f + 0.5f * erff(deviations / sqrtf(2));
}

/* Three rows of probes have the variance of the Gaussian, and a flatter top. */
static void test_blur(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *texture = paint(fixture, right_half);
    for (int i = -10; i <= 10; i++) {
        Lookup lookup = {.at = {0.5f + i * 0.01f, 0.5f, 0}, .blur = 0.08f};
        g_assert_cmpfloat_with_epsilon(look_up(pail_texture_lookup, fixture->reader, texture, lookup).x,
                                       normal_share_below(i / 4.0f), 0.06);
    }
}

static float latlong_direction(int x, int y, int channel)
{
    float longitude = ((x + 0.5f) / SIDE - 0.5f) * 2 * PAIL_PI, polar = (y + 0.5f) / SIDE * PAIL_PI;
    return channel == 2 ? cosf(polar) : sinf(polar) * (channel == 0 ? cosf(longitude) : sinf(longitude));
}

/* Forward and up for px, nx, py, ny, pz and nz, from the specification. */
static const PailVec3 FACES[6][2] = {{{1, 0, 0}, {0, 1, 0}},  {{-1, 0, 0}, {0, 1, 0}},
                                     {{0, 1, 0}, {0, 0, -1}}, {{0, -1, 0}, {0, 0, 1}},
                                     {{0, 0, 1}, {0, 1, 0}},  {{0, 0, -1}, {0, 1, 0}}};

static const PailTexture *make_cube(Fixture *fixture, float field_of_view)
{
    enum { FACE_SIDE = 50 };
    PailTextureRecipe recipe = {
        PAIL_TEXTURE_CUBE, {"px", "nx", "py", "ny", "pz", "nz"}, .field_of_view = field_of_view};
    PailTextureInfo info = pail_texture_info_plain(FACE_SIDE, FACE_SIDE, 3, PAIL_TEXEL_FLOAT);
    g_autoptr(PailImage) image = pail_image_new(&info, NULL);
    float reach = tanf(pail_radians(field_of_view / 2));
    for (int face = 0; face < 6; face++) {
        PailVec3 ahead = FACES[face][0], up = FACES[face][1], right = pail_vec3_cross(up, ahead);
        for (int y = 0; y < FACE_SIDE; y++) {
            for (int x = 0; x < FACE_SIDE; x++) {
                PailVec3 offset = pail_vec3_add(pail_vec3_scale(right, (2 * x + 1.0f) / FACE_SIDE - 1),
                                                pail_vec3_scale(up, 1 - (2 * y + 1.0f) / FACE_SIDE));
                *(PailVec3 *)pail_image_texel(image, x, y) =
                    pail_vec3_normalize(pail_vec3_add(ahead, pail_vec3_scale(offset, reach)));
            }
        }
        g_assert_true(
            pail_texture_write(fixture_path(fixture, recipe.sources[face]), &image, 1, false, NULL));
    }
    return fixture_make(fixture, "cube", recipe);
}

static float random_between(uint32_t key, float low, float high)
{
    return pail_lerp(low, high, pail_hash_to_unit(pail_hash(key + 1)));
}

static void test_environments(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *maps[] = {paint(fixture, latlong_direction), make_cube(fixture, 95)};
    for (int i = 0; i < 1000; i++) {
        PailVec3 at = {random_between(3 * i, -5, 5), random_between(3 * i + 1, -5, 5),
                       random_between(3 * i + 2, -5, 5)};
        Lookup lookup = {.at = i < 12 ? FACES[i / 2][0] : at, .blur = i % 4 < 2 ? 0 : 0.05f};
        PailVec3 seen =
            pail_vec3_normalize(look_up(pail_environment_lookup, fixture->reader, maps[i % 2], lookup));
        g_assert_cmpfloat(pail_vec3_length(pail_vec3_sub(seen, pail_vec3_normalize(lookup.at))), <, 0.02);
    }
    look_up(pail_environment_lookup, fixture->reader, maps[0], (Lookup){0});
    look_up(pail_environment_lookup, fixture->reader, maps[1], (Lookup){0});
}

static float wall_on_the_left(int x, G_GNUC_UNUSED int y, G_GNUC_UNUSED int channel)
{
    return x < SIDE / 2 ? 4 : 1e30f;
}

/* Of a perspective light at the origin. */
static const PailTexture *make_shadow_map(Fixture *fixture, float (*depth)(int x, int y, int channel))
{
    PailTextureInfo info = pail_texture_info_plain(SIDE, SIDE, 1, PAIL_TEXEL_FLOAT);
    info.kind = PAIL_TEXTURE_SHADOW;
    info.world_to_screen = (PailMatrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 1}, {0, 0, -1, 0}}};
    fixture_paint(fixture, "a.shd", info, depth);
    return fixture_open(fixture, "a.shd");
}

static void test_shadows(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *map = make_shadow_map(fixture, wall_on_the_left);
    const struct {
        Lookup lookup;
        float shadow;
    } cases[] = {
        {{.at = {-1, 0, 5}}, 1},
        {{.at = {1, 0, 5}}, 0},
        {{.at = {0, 0, 5}}, 0.5f},
        {{.at = {-1, 0, 3}}, 0},
        {{.at = {-1, 0, 5}, .bias = 1.1f}, 0},
        {{.at = {-6, 0, 5}}, 0},
        {{.at = {1, 0, -5}, .bias = -20}, 0},
        {{.at = {-0.5f, 0, 5}, .blur = 0.1f}, normal_share_below(1)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpfloat_with_epsilon(look_up(pail_shadow_lookup, fixture->reader, map, cases[i].lookup).x,
                                       cases[i].shadow, 0.04);
    look_up(pail_shadow_lookup, fixture->reader, paint(fixture, stripes), cases[0].lookup);
    g_assert_nonnull(strstr(fixture->messages->str, "is not a shadow map"));
}

static float wires(int x, int y, G_GNUC_UNUSED int channel)
{
    return x == SIDE / 2 || x == SIDE / 2 - 20 || y == SIDE / 2 ? 4 : 1e30f;
}

/* A wire one texel wide casts one shadow, darkest in its middle, whose sum is the wire's width. Two of them
 * lie along the edges of tiles. */
static void test_thin_shadows(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    enum { STEPS = 4, REACH = 5 * STEPS };
    const float texel = 2.0f * 5 / SIDE;
    const PailTexture *map = make_shadow_map(fixture, wires);
    const PailVec3 middles[] = {
        {0.5f * texel, 9 * texel, 5}, {-19.5f * texel, 9 * texel, 5}, {9 * texel, -0.5f * texel, 5}};
    for (int wire = 0; wire < 3; wire++) {
        for (int quarters = 0; quarters <= 5; quarters++) {
            float sum = 0, before = 0;
            for (int step = -REACH; step <= REACH; step++) {
                Lookup lookup = {.at = middles[wire], .blur = (float)quarters / 4 * 2 / SIDE};
                *(wire < 2 ? &lookup.at.x : &lookup.at.y) += (float)step * texel / STEPS;
                const float shadow = look_up(pail_shadow_lookup, fixture->reader, map, lookup).x;
                g_assert_cmpfloat(step <= 0 ? shadow - before : before - shadow, >=, 0);
                sum += before = shadow;
            }
            g_assert_cmpfloat_with_epsilon(sum / STEPS, 1, 0.02);
        }
    }
}

static float speckle(int x, int y, int channel)
{
    return random_between((y * SIDE + x) * 3 + channel, 0, 1);
}

static void test_instruction_sets_agree(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    enum { COUNT = 256 };
    if (!pail_cpu_uses_avx2()) {
        g_test_skip("no AVX2");
        return;
    }
    fixture_paint(fixture, "bytes.tif", pail_texture_info_plain(SIDE, SIDE, 3, PAIL_TEXEL_UINT8), speckle);
    const PailTexture *maps[] = {fixture_open(fixture, "bytes.tif"), paint(fixture, speckle),
                                 make_cube(fixture, 90), make_shadow_map(fixture, wall_on_the_left)};
    float at[3 * COUNT], steps[8 * COUNT], results[2][3 * COUNT] = {0};
    int32_t active[COUNT];
    for (int i = 0; i < 3 * COUNT; i++)
        at[i] = random_between(i, -2, 6);
    for (int i = 0; i < 8 * COUNT; i++)
        steps[i] = powf(random_between(i + 9999, -0.4f, 0.4f), 3);
    for (int i = 0; i < COUNT; i++)
        active[i] = i % 5 ? -1 : 0;
    PailTextureQuery query = {COUNT,
                              active,
                              at,
                              steps,
                              steps + 3 * COUNT,
                              steps + 6 * COUNT,
                              steps + 7 * COUNT,
                              .channel_count = 3,
                              .bias = steps};
    for (int map = 0; map < 4; map++) {
        for (int set = 0; set < 2; set++) {
            const PailLookupKernels *kernels =
                set ? &pail_lookup_kernels_avx2 : &pail_lookup_kernels_baseline;
            (map == 0  ? kernels->texture
             : map < 3 ? kernels->environment
                       : kernels->shadow)(fixture->reader, maps[map], &query, results[set]);
        }
        g_assert_cmpmem(results[0], sizeof results[0], results[1], sizeof results[1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fixture_add("/filter/wrap-modes", test_wrap_modes);
    fixture_add("/filter/levels-stay-in-place", test_levels_stay_in_place);
    fixture_add("/filter/anisotropy", test_anisotropy);
    fixture_add("/filter/thin-shadows", test_thin_shadows);
    fixture_add("/filter/blur", test_blur);
    fixture_add("/filter/environments", test_environments);
    fixture_add("/filter/shadows", test_shadows);
    fixture_add("/filter/instruction-sets-agree", test_instruction_sets_agree);
    return g_test_run();
}
