/* The built-in outputs, with both hiders. */
#include "harness.h"

#include <math.h>

#define RAYS "Hider \"raytrace\" "
#define NAME(name) "Attribute \"identifier\" \"name\" \"" name "\" "
#define LAMP(group, color, from)                                                                             \
    "LightSource \"bulb\" \"" group "\" \"lightgroup\" \"" group "\" \"lightcolor\" " color                  \
    " \"from\" " from " \"intensity\" 12 "
#define WALL "Disk 1 20 360 "
#define BALL "Sphere 1 -1 1 360 "
#define PARTS                                                                                                \
    "directdiffuse,indirectdiffuse,directglossy,indirectglossy,directtransmission,indirecttransmission,"     \
    "emission"

enum { WIDTH = 24, HEIGHT = 16, ALPHA = 3 };

/* The camera is at (6, 0, 0), and looks along -x. The world's contents are given as it sees them, about a
 * point 6 ahead. */
static char *scene_new(const char *options, const char *mode, const char *world)
{
    return g_strdup_printf("Display \"out.exr\" \"file\" \"rgba,%s\" Format 24 16 1 PixelSamples 4 4 "
                           "Integrator \"path\" \"int samples\" 16 \"int bounces\" 3 %s "
                           "Projection \"perspective\" \"fov\" 30 Translate 0 0 6 Rotate 90 0 1 0 "
                           "WorldBegin ShadingInterpolation \"smooth\" Rotate -90 0 1 0 %s WorldEnd",
                           mode, options, world);
}

static PailPicture *render(const char *options, const char *mode, const char *world)
{
    g_autofree char *rib = scene_new(options, mode, world);
    return pail_picture_render_text(rib, NULL);
}

static int channel_of(const PailPicture *picture, const char *output, const char *first_letter)
{
    g_autofree char *name = g_strconcat(output, ".", first_letter, NULL);
    for (int i = 0; i < picture->channel_count; i++)
        if (g_str_equal(picture->channel_names[i], name))
            return i;
    g_error("there is no channel %s: %s", name, picture->messages->str);
}

static void assert_near(const float *values, float x, float y, float z, float tolerance)
{
    g_assert_cmpfloat_with_epsilon(values[0], x, tolerance);
    g_assert_cmpfloat_with_epsilon(values[1], y, tolerance);
    g_assert_cmpfloat_with_epsilon(values[2], z, tolerance);
}

static void assert_sum_to_the_picture(const PailPicture *picture, const char *outputs)
{
    g_auto(GStrv) names = g_strsplit(outputs, ",", -1);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const float *pixel = pail_picture_at(picture, x, y);
            float sum[3] = {0};
            for (char **name = names; *name; name++)
                for (int i = 0; i < 3; i++)
                    sum[i] += pixel[channel_of(picture, *name, "r") + i];
            assert_near(pixel, sum[0], sum[1], sum[2], 1e-4f * (1 + sum[0] + sum[1] + sum[2]));
        }
    }
}

/* ---- The surface */

static void test_surface(const void *options)
{
    g_autoptr(PailPicture) picture =
        render(options, "albedo,normal,position", "Color [.8 .4 .2] Surface \"matte\" Disk 1 1 360");
    g_assert_cmpstr(picture->messages->str, ==, "");
    const float *pixel = pail_picture_at(picture, 12, 6), size = 7 * tanf(G_PI / 12) / 8;
    assert_near(pixel + channel_of(picture, "albedo", "r"), 0.8f, 0.4f, 0.2f, 1e-3f);
    assert_near(pixel + channel_of(picture, "normal", "x"), 1, 0, 0, 1e-3f);
    assert_near(pixel + channel_of(picture, "position", "x"), -1, 1.5f * size, 0.5f * size, 0.02f);
    for (int channel = 0; channel < picture->channel_count; channel++)
        g_assert_cmpfloat(pail_picture_at(picture, 0, 0)[channel], ==, 0);
}

static void test_variable_of_the_same_name(void)
{
    g_autoptr(PailPicture) picture =
        render("", "color albedo", "Surface \"matte\" Disk 1 9 360 \"constant color albedo\" [1 2 3]");
    assert_near(pail_picture_at(picture, 12, 8) + channel_of(picture, "albedo", "r"), 1, 2, 3, 1e-5f);
    g_autoptr(PailPicture) both = render("", "color albedo,albedo", "");
    pail_assert_contains(both->messages->str, "names both a shader's variable and a built-in output");
    g_autoptr(PailPicture) unknown = render("", "albeedo", "");
    pail_assert_contains(unknown->messages->str, "\"albeedo\" is no built-in output");
}

/* ---- Light */

static const char lit_world[] = LAMP("key", "[1 0 0]", "[-2 2 -3]") LAMP("fill", "[0 1 0]", "[2 0 -3]")
    LAMP("rim", "[0 0 1]",
         "[0 -2 -3]") "LightSource \"ambientlight\" 4 \"lightcolor\" [0 0 .1] Surface \"plastic\" " WALL
                      "Translate -1.1 0 0 Surface \"principled\" \"glass\" 0.7 \"roughness\" 0.4 " BALL
                      "Translate 2 0 0 Surface \"constant\" Color [0 0 .2] Opacity [.5 .5 .5] Disk 0 .8 360";

static void test_parts_and_groups_sum_to_the_picture(const void *hider)
{
    g_autofree char *options = g_strconcat(hider, "Exposure 2 1", NULL);
    g_autoptr(PailPicture) picture = render(options, PARTS ",light_key,light_fill,light_default", lit_world);
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_sum_to_the_picture(picture, PARTS);
    assert_sum_to_the_picture(picture, "light_key,light_fill,light_default");
    static const char *const lit[] = {"directdiffuse",  "indirectdiffuse",      "directglossy",
                                      "indirectglossy", "indirecttransmission", "emission"};
    for (size_t i = 0; i < G_N_ELEMENTS(lit); i++)
        g_assert_cmpfloat(pail_picture_mean(picture, channel_of(picture, lit[i], "b")), >, 0);
    /* Each group has a primary colour to itself. */
    static const char *const groups[] = {"light_key", "light_fill", "light_default"};
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel_of(picture, groups[i], "r") + i),
                                       pail_picture_mean(picture, i), 1e-5);
}

static void test_sums_hold_in_fog(const void *hider)
{
    g_autofree char *world =
        g_strconcat("Atmosphere \"fog\" \"distance\" 8 \"background\" [0 0 .5] ", lit_world, NULL);
    g_autoptr(PailPicture) picture = render(hider, PARTS ",light_key,light_default", world);
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_sum_to_the_picture(picture, PARTS);
    assert_sum_to_the_picture(picture, "light_key,light_default");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel_of(picture, "light_key", "r")),
                                   pail_picture_mean(picture, 0), 1e-5);
}

/* Each group has a primary colour to itself, in shaders that run the lights: linear ones and a toon. */
static void test_groups_of_surfaces_that_light_themselves(const void *options)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "looped.sl",
                       "surface looped() { normal n = faceforward(normalize(N), I); Oi = 1; Ci = 0;"
                       "illuminance(P, n, PI / 2) Ci += Cs * Cl * (normalize(L) . n); }");
    pail_scratch_write(
        folder, "toon.sl",
        "surface toon() { Oi = 1; Ci = Cs * min(diffuse(faceforward(normalize(N), I)), color(.7)); }");
    const char *world = LAMP("key", "[1 0 0]", "[-2 2 -3]") LAMP("fill", "[0 1 0]", "[2 0 -3]")
        LAMP("rim", "[0 0 1]", "[0 -2 -3]") "Color [.6 .6 .6] Surface \"looped\" " WALL
                                            "Translate -1.1 0 0 Surface \"toon\" " BALL
                                            "Atmosphere \"fog\" \"distance\" 8 \"background\" [0 0 .5] "
                                            "Translate 2.2 0 0 Surface \"plastic\" " BALL;
    g_autofree char *rib = scene_new(options, "light_key,light_fill,light_default", world);
    g_autofree char *plain_rib = scene_new(options, "z", world);
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, &(PailJob){.directory = folder});
    g_autoptr(PailPicture) plain = pail_picture_render_text(plain_rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_sum_to_the_picture(picture, "light_key,light_fill,light_default");
    static const char *const groups[] = {"light_key", "light_fill", "light_default"};
    for (int i = 0; i < 3; i++) {
        g_assert_cmpfloat(pail_picture_mean(picture, i), >, 0.05);
        g_assert_cmpfloat(pail_picture_mean(picture, i), ==, pail_picture_mean(plain, i));
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel_of(picture, groups[i], "r") + i),
                                       pail_picture_mean(picture, i), 1e-5);
    }
}

static void test_a_seen_emitter_is_in_its_group(const void *hider)
{
#define SIGN(group, color, x)                                                                                \
    "Attribute \"light\" \"string group\" \"" group "\" Surface \"principled\" \"emission\" " color          \
    " Translate " #x " 0 0 Disk 0 1 360 "
    g_autoptr(PailPicture) picture = render(hider, "light_sign,light_default",
                                            SIGN("sign", "[2 0 0]", -1.1) SIGN("other", "[0 3 0]", 2.2));
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_near(pail_picture_at(picture, 6, 8) + channel_of(picture, "light_sign", "r"), 2, 0, 0, 1e-3f);
    assert_near(pail_picture_at(picture, 17, 8) + channel_of(picture, "light_default", "r"), 0, 3, 0, 1e-3f);
    assert_sum_to_the_picture(picture, "light_sign,light_default");
    g_autoptr(PailPicture) area = render(hider, "light_key",
                                         "AreaLightSource \"bulb\" 1 \"lightgroup\" \"key\" "
                                         "Surface \"principled\" \"emission\" [2 0 0] " WALL);
    g_assert_cmpstr(area->messages->str, ==, "");
    assert_near(pail_picture_at(area, 6, 8) + channel_of(area, "light_key", "r"), 2, 0, 0, 1e-3f);
}

static void test_outputs_leave_the_picture_alone(const void *hider)
{
    g_autofree char *rib =
        scene_new(hider, PARTS ",albedo,normal,position,light_key,cryptoobject", lit_world);
    g_autoptr(PailPicture) with = pail_assert_text_is_stable(rib, NULL);
    g_autoptr(PailPicture) without = render(hider, "z", lit_world);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            g_assert_cmpmem(pail_picture_at(with, x, y), 4 * sizeof(float), pail_picture_at(without, x, y),
                            4 * sizeof(float));
}

static void test_group_without_lights(void)
{
    g_autoptr(PailPicture) picture = render(RAYS, "light_kye", lit_world);
    pail_assert_contains(picture->messages->str, "no light is in the group \"kye\"");
}

/* Half of the green disc and half of the red one behind it, and nothing of the clear one in front. */
static void test_shader_colours_are_composited(const void *hider)
{
    g_autoptr(PailPicture) picture =
        render(hider, "color tint",
               "Surface \"constant\" Disk 2 20 360 \"constant color tint\" [1 0 0] "
               "Opacity [.5 .5 .5] Disk 1 20 360 \"constant color tint\" [0 .5 0] "
               "Opacity [0 0 0] Disk 0 20 360 \"constant color tint\" [0 0 0]");
    g_assert_cmpstr(picture->messages->str, ==, "");
    const float *tint = pail_picture_at(picture, WIDTH / 2, HEIGHT / 2) + channel_of(picture, "tint", "r");
    g_assert_cmpfloat_with_epsilon(tint[0], 0.5, 1e-4);
    g_assert_cmpfloat_with_epsilon(tint[1], 0.5, 1e-4);
}

/* ---- Cryptomatte */

static float coverage_of(const PailPicture *picture, const char *layer, int x, int y, uint32_t id)
{
    const float *ranks = pail_picture_at(picture, x, y) + channel_of(picture, layer, "r");
    for (int rank = 0; rank < 6; rank++) {
        g_assert_true(rank == 0 || ranks[2 * rank + 1] <= ranks[2 * rank - 1]);
        uint32_t bits;
        memcpy(&bits, &ranks[2 * rank], sizeof bits);
        if (bits == id)
            return ranks[2 * rank + 1];
    }
    return 0;
}

/* Each object is one primary colour, so the picture itself says how much of a pixel it covers. The hashes are
 * those that the specification gives for these names. */
static void test_cryptomatte(const void *hider)
{
    const uint32_t bunny = 0x13851a76, standard = 0x42c9679f;
    g_autoptr(PailPicture) picture = render(
        hider, "cryptoobject,cryptomaterial,cryptoasset",
        "Attribute \"identifier\" \"string cryptoasset\" \"bunny\" "
        "Surface \"constant\" Attribute \"identifier\" \"string material\" \"default\" " NAME(
            "default") "Color [1 0 0] Disk 1 2 360 " NAME("bunny") "Color [0 1 0] " BALL
                                                                   "Opacity [.5 .5 .5] Translate 1.5 0 0 "
                                                                   "Disk 0 1 360 Opacity [1 1 1] Matte 1 "
                                                                   "Translate -3 0 0 Disk 0 .6 360");
    g_assert_cmpstr(picture->messages->str, ==, "");
    double error = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const float *pixel = pail_picture_at(picture, x, y);
            error = fmax(error, fabsf(coverage_of(picture, "CryptoObject00", x, y, standard) - pixel[0]));
            error = fmax(error, fabsf(coverage_of(picture, "CryptoObject00", x, y, bunny) - pixel[1]));
            error =
                fmax(error, fabsf(coverage_of(picture, "CryptoMaterial00", x, y, standard) - pixel[ALPHA]));
            error = fmax(error, fabsf(coverage_of(picture, "CryptoAsset00", x, y, bunny) - pixel[ALPHA]));
        }
    }
    g_assert_cmpfloat(error, <, 1e-4);

    g_autoptr(GBytes) file = pail_scratch_read(picture->folder, "out.exr");
    static const char *const header[] = {"CryptoObject02.A", "cryptomatte/3ae39a5/manifest",
                                         "cryptomatte/be359d6/name", "MurmurHash3_32",
                                         "\"bunny\":\"13851a76\""};
    size_t size;
    const char *bytes = g_bytes_get_data(file, &size);
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        g_assert_nonnull(strstr(text, header[i]));
}

/* ---- The shadow catcher */

static void test_shadow_catcher(void)
{
    /* A small disk is in the way of the red sun alone. Its shadow falls 1.5 to its right. */
    const char *world =
        "Attribute \"light\" \"string shadows\" \"on\" "
        "LightSource \"distantlight\" 1 \"lightcolor\" [1 0 0] \"to\" [1 0 1] "
        "LightSource \"distantlight\" 2 \"lightcolor\" [1 1 0] \"to\" [0 0 1] "
        "Surface \"matte\" Color [0 0 0] Disk -.5 .7 360 Color [.5 .5 .5] Matte 1 Disk 1 2.6 360";
    g_autofree char *rib = scene_new(RAYS "Integrator \"path\" \"int samples\" 256", "shadowcatcher", world);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    int catcher = channel_of(picture, "shadowcatcher", "r");
    assert_near(pail_picture_at(picture, 18, 8) + catcher, 1 / (1 + (float)G_SQRT2 / 2), 1, 1, 0.02f);
    assert_near(pail_picture_at(picture, 5, 8) + catcher, 1, 1, 1, 1e-5f);
    assert_near(pail_picture_at(picture, 0, 0) + catcher, 1, 1, 1, 1e-9f);
    g_assert_cmpfloat(pail_picture_at(picture, 18, 8)[ALPHA], ==, 0);
    g_assert_cmpfloat(pail_picture_at(picture, 18, 8)[0], ==, 0);

    g_autoptr(PailPicture) reyes = render("", "shadowcatcher", world);
    pail_assert_contains(reyes->messages->str, "it needs Hider \"raytrace\"");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/outputs/surface/rays", RAYS, test_surface);
    g_test_add_data_func("/outputs/surface/reyes", "", test_surface);
    g_test_add_data_func("/outputs/surface/rays-direct", RAYS "Integrator \"direct\"", test_surface);
    g_test_add_data_func("/outputs/surface/reyes-direct", "Integrator \"direct\"", test_surface);
    g_test_add_func("/outputs/variable-of-the-same-name", test_variable_of_the_same_name);
    g_test_add_data_func("/outputs/sums/rays", RAYS, test_parts_and_groups_sum_to_the_picture);
    g_test_add_data_func("/outputs/sums/reyes", "", test_parts_and_groups_sum_to_the_picture);
    g_test_add_data_func("/outputs/fog/rays", RAYS, test_sums_hold_in_fog);
    g_test_add_data_func("/outputs/fog/reyes", "", test_sums_hold_in_fog);
    g_test_add_data_func("/outputs/self-lit/rays", RAYS, test_groups_of_surfaces_that_light_themselves);
    g_test_add_data_func("/outputs/self-lit/reyes", "", test_groups_of_surfaces_that_light_themselves);
    g_test_add_data_func("/outputs/self-lit/rays-direct", RAYS "Integrator \"direct\"",
                         test_groups_of_surfaces_that_light_themselves);
    g_test_add_data_func("/outputs/self-lit/reyes-direct", "Integrator \"direct\"",
                         test_groups_of_surfaces_that_light_themselves);
    g_test_add_data_func("/outputs/seen-emitter/rays", RAYS, test_a_seen_emitter_is_in_its_group);
    g_test_add_data_func("/outputs/seen-emitter/reyes", "", test_a_seen_emitter_is_in_its_group);
    g_test_add_data_func("/outputs/stable/rays", RAYS, test_outputs_leave_the_picture_alone);
    g_test_add_data_func("/outputs/stable/reyes", "", test_outputs_leave_the_picture_alone);
    g_test_add_func("/outputs/group-without-lights", test_group_without_lights);
    g_test_add_data_func("/outputs/shader-colours/rays", RAYS, test_shader_colours_are_composited);
    g_test_add_data_func("/outputs/shader-colours/reyes", "", test_shader_colours_are_composited);
    g_test_add_data_func("/outputs/cryptomatte/rays", RAYS, test_cryptomatte);
    g_test_add_data_func("/outputs/cryptomatte/reyes", "", test_cryptomatte);
    g_test_add_func("/outputs/shadow-catcher", test_shadow_catcher);
    return g_test_run();
}
