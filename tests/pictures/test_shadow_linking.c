/* Lights that only some groups of objects shadow. */
#include "ray_stage.h"

#define CLASSIC "\"matte\""
#define LOBED "\"principled\" \"basecolor\" [1 1 1] \"speculariorlevel\" 0"
#define METAL "\"principled\" \"basecolor\" [1 1 1] \"metallic\" 1 \"roughness\" 0.4"
#define PATHS "Integrator \"path\" \"paths\" \"int samples\" 8 \"int bounces\" 1 "
#define GROUPS(names) "Attribute \"grouping\" \"string membership\" \"" names "\" "
/* Black, and between the wall and every light. */
#define SCREEN(attributes)                                                                                   \
    "AttributeBegin Surface \"constant\" Color [0 0 0] " UNSEEN attributes SHEET(9) "AttributeEnd "

static const char *const modes[] = {"", PATHS, PATHS "Hider \"raytrace\" "};

static double brightness(const char *mode, const char *light, const char *subset, const char *surface,
                         const char *screen)
{
    g_autofree char *options = g_strconcat(STAGE_MIDDLE, mode, NULL);
    g_autofree char *world = g_strdup_printf("LightSource %s \"shadowsubset\" \"%s\" %s Surface %s " WALL,
                                             light, subset, screen, surface);
    g_autoptr(PailPicture) picture = stage_render(options, "", world);
    return pail_picture_mean(picture, 0);
}

/* Without the screen, rays share the work with light samples. Behind it, the samples must do it all. */
static void test_each_light(void)
{
    const char *lights[] = {"\"sun\" 1 \"angle\" 0.6",
                            "\"bulb\" 1 \"intensity\" 50 \"radius\" 4",
                            "\"spot\" 1 \"intensity\" 50 \"radius\" 0",
                            "\"rectangle\" 1 \"width\" 20 \"height\" 20",
                            "\"disc\" 1 \"width\" 20 \"height\" 20",
                            "\"dome\" 1"};
    const char *surfaces[] = {CLASSIC, LOBED, METAL};
    for (size_t i = 0; i < G_N_ELEMENTS(lights) * G_N_ELEMENTS(modes) * G_N_ELEMENTS(surfaces); i++) {
        const char *light = lights[i / 9], *mode = modes[i / 3 % 3], *surface = surfaces[i % 3];
        g_test_message("%s; %s; %s", light, mode, surface);
        double open = brightness(mode, light, "", surface, "");
        g_assert_cmpfloat(open, >, 0.3);
        g_assert_cmpfloat_with_epsilon(brightness(mode, light, "a", surface, SCREEN(GROUPS("b"))) / open, 1,
                                       0.04);
        g_assert_cmpfloat_with_epsilon(brightness(mode, light, "a", surface, "") / open, 1, 0.04);
        g_assert_cmpfloat(brightness(mode, light, "a", surface, SCREEN(GROUPS("a"))), <, 0.005);
    }
}

static void test_choice_of_groups(void)
{
    const struct {
        const char *subset, *screen;
        double lit;
    } cases[] = {
        {"a", SCREEN(""), 1},
        {"-a", SCREEN(""), 0},
        {"-a", SCREEN(GROUPS("b, a")), 1},
        {"a,b", SCREEN(GROUPS("b")), 0},
        {"a&-b", SCREEN(GROUPS("a b")), 1},
        {"a", SCREEN(GROUPS("ab")), 1},
        {"a", SCREEN(GROUPS("a") GROUPS("b")), 1},
        {"a&b", SCREEN(GROUPS("a") GROUPS("+b")), 0},
        {"-a&b", SCREEN(GROUPS("a,b") GROUPS("-a")), 0},
        {"a",
         SCREEN(GROUPS("a") "Opacity [0.5 0.5 0.5] ") "Translate 0 0 -1 " SCREEN(
             "Opacity [0.5 0.5 0.5] ") "Translate 0 0 1",
         0.5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * G_N_ELEMENTS(modes); i++) {
        g_test_message("case %zu; %s", i / 3, modes[i % 3]);
        double lit = brightness(modes[i % 3], "\"sun\" 1", cases[i / 3].subset, i % 3 ? LOBED : CLASSIC,
                                cases[i / 3].screen);
        g_assert_cmpfloat_with_epsilon(lit, cases[i / 3].lit, 0.02);
    }
}

/* One batch of shadow rays has both lights' subsets, and a light without one. */
static void test_lights_differ(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(PailPicture) picture = stage_render(
            modes[i], "",
            "LightSource \"sun\" 1 \"lightcolor\" [1 0 0] \"shadowsubset\" \"left\" "
            "LightSource \"sun\" 2 \"lightcolor\" [0 1 0] \"shadowsubset\" \"none\" "
            "LightSource \"sun\" 3 \"lightcolor\" [0 0 1] " SCREEN(GROUPS("left") "Translate -90 0 0 ")
                SCREEN("Translate 90 0 0 ") "Surface " LOBED WALL);
        stage_assert_mean(picture, 0.5, 1, 0, 0.04);
    }
}

static void test_media(void)
{
    const char *fog =
        "AttributeBegin Surface \"boundary\" Interior \"principledvolume\" \"scattercolor\" [0 0 0] " UNSEEN
            GROUPS("fog") "Translate 0 0 5 Sphere 1 -1 1 360 AttributeEnd";
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        const char *surface = i > 0 ? LOBED : CLASSIC;
        g_assert_cmpfloat_with_epsilon(brightness(modes[i], "\"sun\" 1 \"angle\" 0", "fog", surface, fog),
                                       exp(-2), 0.02);
        g_assert_cmpfloat_with_epsilon(brightness(modes[i], "\"sun\" 1 \"angle\" 0", "-fog", surface, fog), 1,
                                       0.02);
    }
}

static void test_mirrors_show_the_light(void)
{
    const char *mirror = "\"principled\" \"basecolor\" [1 1 1] \"metallic\" 1 \"roughness\" 0";
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        g_assert_cmpfloat_with_epsilon(brightness(modes[i], "\"disc\" 1", "a", mirror, ""), 1, 0.02);
}

static void test_rays_of_shaders(void)
{
    stage_expect("Ci = color(float trace(P, back, \"subset\", \"far\") / 10, occlusion(P, back, 16, "
                 "\"subset\", \"none\"),"
                 " comp(transmission(P, P + 2 * back, \"subset\", \"far\"), 0));",
                 SCREEN("") SCREEN(GROUPS("far") "Translate 0 0 -3 ") WALL, 0.4, 0, 1, 1e-3);
}

static void test_is_stable(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autofree char *rib =
            g_strconcat(STAGE_CAMERA, modes[i],
                        "WorldBegin LightSource \"sun\" 1 \"to\" [1 0 2] \"shadowsubset\" \"ball\" "
                        "LightSource \"dome\" 2 \"samples\" 4 \"shadowsubset\" \"-ball\" Surface " LOBED WALL
                        "Translate 0.4 0 9 Sphere 0.3 -0.3 0.3 360 " GROUPS(
                            "ball") "Translate -0.8 0 0 Sphere 0.3 -0.3 0.3 360 WorldEnd",
                        NULL);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
        g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.5);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/each-light", test_each_light);
    g_test_add_func("/choice-of-groups", test_choice_of_groups);
    g_test_add_func("/lights-differ", test_lights_differ);
    g_test_add_func("/media", test_media);
    g_test_add_func("/mirrors-show-the-light", test_mirrors_show_the_light);
    g_test_add_func("/rays-of-shaders", test_rays_of_shaders);
    g_test_add_func("/is-stable", test_is_stable);
    return g_test_run();
}
