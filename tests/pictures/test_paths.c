/* The path integrator, on scenes whose light is known. */
#include "ray_stage.h"

#define RAYS "Hider \"raytrace\" "
#define UNBIASED "\"float clampindirect\" 0 \"float blurglossy\" 0 "
#define PATH "Integrator \"path\" \"paths\" \"int samples\" 256 \"int bounces\" 64 " UNBIASED
#define CAMERA "Format 8 8 1 PixelSamples 2 2 PixelFilter \"box\" 1 1 Projection \"orthographic\" "
#define MIDDLE "ScreenWindow -0.01 0.01 -0.01 0.01 "
#define BLOCK(requests) "AttributeBegin " requests "AttributeEnd "
#define DOME "LightSource \"dome\" 1 "
#define SUN "LightSource \"sun\" 1 \"angle\" 0 "
#define NOT_SAMPLED "Attribute \"light\" \"int emitter\" 0 "
#define GLOWING_WALL BLOCK("Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] " WALL)
#define BALL(z, radius) BLOCK("Translate 0 0 " #z " Sphere " #radius " -" #radius " " #radius " 360 ")
#define GLASS(ior, absorption) "Surface \"solid\" \"ior\" " #ior " \"absorption\" " #absorption " "

enum { RED, ALPHA = 3 };

static const char *const hiders[] = {RAYS, ""};

static const char *const shaders[][2] = {
    {"lobed.sl", "surface lobed(color emission = 0)"
                 "{ Oi = Os; Ci = Os * (Cs * bsdf(\"diffuse\", N) + emission * emission()); }"},
    {"shiny.sl", "surface shiny(float rough = 0; color emission = 0)"
                 "{ Ci = Cs * bsdf(\"metal\", N, \"roughness\", rough) + emission * emission(); }"},
    {"solid.sl",
     "surface solid(float ior = 1.5, absorption = 0, rough = 0)"
     "{ Ci = bsdf(\"glass\", N, \"ior\", ior, \"roughness\", rough); interior(ior, color(absorption)); }"},
    {"streaked.sl",
     "surface streaked() { Ci = bsdf(\"glass\", N, \"ior\", 1); interior(1, color(P[2] / 8)); }"},
    {"flare.sl", "surface flare(float times = 1) { Ci = times * exp(1000 + u); }"},
    {"murk.sl", "surface murk(float zero = 0) { Ci = color(0, zero * u / zero, 0); }"},
    {"blaze.sl",
     "light blaze(float times = 1) { solar(vector(0, 0, 1), 0) Cl = times * exp(1000 + Ps[2]); }"},
    {"beam.sl", "light beam() { solar(vector(0, 0, 1), 0) Cl = (1, 0, 0); }"},
    {"lamp.sl", "light lamp(point from = 0) { illuminate(from, vector(0, 0, 1), 1.56) Cl = 1 / L.L; }"},
    {"paper.sl", "surface paper() { Ci = bsdf(\"translucent\", N); }"},
    {"halved.sl", "surface halved(color tone = 1) { Ci = tone * step(0.5, u) * emission(); }"},
    {"faulty.sl", "surface faulty(float by = 0) { Ci = (u - u + 1) / by * bsdf(\"diffuse\", N); }"},
};

static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(folder, shaders[i][0], shaders[i][1]);
    return folder;
}

static PailPicture *render(const char *hider, const char *options, const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autofree char *rib =
        g_strdup_printf(CAMERA MIDDLE "%s %s WorldBegin %s WorldEnd", hider, options, world);
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_test_message("%s: %g", rib, pail_picture_mean(picture, RED));
    return picture;
}

static double mean_of(const char *hider, const char *options, const char *world)
{
    g_autoptr(PailPicture) picture = render(hider, options, world);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return pail_picture_mean(picture, RED);
}

/* To within 1%, with both hiders. */
static void expect(const char *options, const char *world, double red)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++)
        g_assert_cmpfloat_with_epsilon(mean_of(hiders[i], options, world), red, 0.01 * red + 1e-6);
}

/* ---- Bounces */

/* Its wall emits 1 and reflects a half, so n bounces give the first n + 2 terms of 1 + 1/2 + 1/4 + ... */
#define ROOM(surface) "Color [.5 .5 .5] Surface \"" surface "\" \"emission\" [1 1 1] Sphere 2 -2 2 360 "

static void test_light_doubles_in_a_glowing_sphere(void)
{
    expect(PATH, ROOM("lobed"), 2);
    expect(PATH, NOT_SAMPLED ROOM("lobed"), 2);
    expect(PATH, ROOM("shiny"), 2);
}

static void test_limits_count_each_kind(void)
{
    expect(PATH "\"int bounces\" 0", ROOM("lobed"), 1.5);
    expect(PATH "\"int bounces\" 2", ROOM("lobed"), 1.875);
    expect(PATH "\"int diffusebounces\" 1", ROOM("lobed"), 1.75);
    expect(PATH "\"int glossybounces\" 0 \"int transmissionbounces\" 0", ROOM("lobed"), 2);
    expect(PATH "\"int glossybounces\" 1", ROOM("shiny"), 1.75);
    expect(PATH "\"int diffusebounces\" 0", ROOM("shiny"), 2);
    expect(PATH "\"int transmissionbounces\" 1", GLOWING_WALL GLASS(1, 0) BALL(5, 1), 1);
    expect(PATH "\"int transmissionbounces\" 0", GLOWING_WALL GLASS(1, 0) BALL(5, 1), 0);
}

static void test_direct_bounces_only_gloss(void)
{
    expect("Integrator \"direct\" \"d\" \"int samples\" 256", ROOM("lobed"), 1.5);
    expect("Integrator \"direct\" \"d\" \"int samples\" 256 \"int bounces\" 64", ROOM("shiny"), 2);
}

static void test_clamps(void)
{
    expect(PATH "\"int bounces\" 1 \"float clampindirect\" 0.1", ROOM("shiny"), 1 + 0.5 + 0.1 * 0.5);
    expect(PATH "\"int bounces\" 0 \"float clampdirect\" 0.1", ROOM("shiny"), 1 + 0.1);
}

static void test_nothing_is_clamped_by_default(void)
{
    const char *bright = "Color [.5 .5 .5] Surface \"shiny\" \"emission\" [1000 1000 1000] Sphere 2 -2 2 360";
    expect("Integrator \"path\" \"int samples\" 16 \"int bounces\" 1", bright, 1000 + 500 + 250);
    expect("Integrator \"direct\" \"int samples\" 256 \"int bounces\" 1", bright, 1000 + 500 + 250);
}

/* ---- Caustics */

#define DEFAULTS "Integrator \"path\" \"int samples\" 1024 "
#define BACK_SUN(angle) "LightSource \"sun\" 1 \"angle\" " #angle " \"from\" [0 0 1] \"to\" [0 0 0] "
#define BEFORE_MIRROR(rough)                                                                                 \
    BLOCK("Surface \"lobed\" Disk 10 0.02 360 ") UNSEEN "Surface \"shiny\" \"rough\" " #rough " " SHEET(9)

static void expect_caustic(const char *world, double red)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++)
        g_assert_cmpfloat_with_epsilon(mean_of(hiders[i], DEFAULTS, world), red, 0.02 * red);
}

/* No ray can meet a sun of no size, rays meet most of a wide one, and one between shares the work. */
static void test_mirror_gives_all_its_light(void)
{
    expect_caustic(BACK_SUN(0) BEFORE_MIRROR(0), 1);
    expect_caustic(BACK_SUN(0) BEFORE_MIRROR(0.1), 1);
    expect_caustic(BACK_SUN(30) BEFORE_MIRROR(0), 1);
    g_assert_cmpfloat(mean_of(RAYS, PATH, BACK_SUN(0) BEFORE_MIRROR(0)), ==, 0);
    g_assert_cmpfloat(mean_of(RAYS, PATH "\"float blurglossy\" 1", BACK_SUN(0) BEFORE_MIRROR(0)), >, 0.2);
}

/* Each face reflects 4%, so a slab passes 0.96 / 1.04. Rough glass would pass less. */
static void test_glass_gives_all_its_light(void)
{
    expect_caustic(SUN BLOCK("Surface \"lobed\" Disk 10 0.02 360 ") UNSEEN GLASS(1.5, 0)
                       SHEET(9) "ReverseOrientation " SHEET(8),
                   0.96 / 1.04);
}

/* Mirrors on two sides, and a ball and a block of glass under a panel. Blurring its lobes loses 4%. */
static void test_room_of_glass_and_mirrors(void)
{
#define CORNERS "\"P\" [-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1] "
    const char *rib =
        "Format 32 32 1 " RAYS "PixelFilter \"box\" 1 1 Projection \"perspective\" \"fov\" 75 "
        "Integrator \"path\" \"int samples\" 128 Translate 0 0 .95 WorldBegin "
        "Surface \"principled\" \"emission\" [3 3 3] "
        "Polygon \"P\" [-.6 .99 -.6  .6 .99 -.6  .6 .99 .6  -.6 .99 .6] "
        "Surface \"matte\" Color [.7 .7 .7] "
        "PointsPolygons [4 4 4 4] [0 4 5 1  2 3 7 6  1 5 7 3  0 2 6 4] " CORNERS
        "Surface \"principled\" \"metallic\" 1 \"roughness\" 0 Color [.9 .9 .9] "
        "PointsPolygons [4 4] [0 1 3 2  4 6 7 5] " CORNERS
        "Surface \"principled\" \"glass\" 1 \"roughness\" 0 Color [1 1 1] "
        "Translate -.45 -.6 .5 Sphere .39 -.39 .39 360 Translate .95 .11 0 Rotate 30 0 1 0 Scale .3 .5 .3 "
        "PointsPolygons [4 4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  1 5 7 3  0 2 6 4] " CORNERS
        "WorldEnd";
    g_autoptr(PailPicture) usual = pail_picture_render_text(rib, NULL);
    g_autoptr(PailPicture) unbiased = pail_picture_render_text(rib, &(PailJob){.unbiased = true});
    g_assert_cmpstr(usual->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(usual, RED) / pail_picture_mean(unbiased, RED), 1,
                                   0.015);
}

/* ---- Strategies */

/* Of radius 1 and radiance 1, one unit before the wall: it gives a white wall 1/2. */
#define DISC_LIGHT "LightSource \"disc\" 1 \"from\" [0 0 9] \"to\" [0 0 10] \"width\" 2 \"height\" 2 "
#define DISC BLOCK(UNSEEN "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] Disk 9 1 360 ")
#define HALVED_DISC BLOCK(UNSEEN "Surface \"halved\" Disk 9 1 360 ")

/* A disc that rays cannot see is found by light samples alone, and one that is no emitter by the BSDF alone.
 */
#define HIDDEN_DISC_LIGHT                                                                                    \
    BLOCK("AreaLightSource \"pointlight\" 1 \"intensity\" 1 " UNSEEN                                         \
          "Attribute \"visibility\" \"diffuse\" 0 \"specular\" 0 Disk 9 1 360 ")                             \
    "Illuminate 1 1 "

static void test_strategies_agree(void)
{
    expect(PATH, HIDDEN_DISC_LIGHT "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, DISC_LIGHT "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, DISC "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, NOT_SAMPLED DISC "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, "Attribute \"light\" \"int emitter\" 1 " HALVED_DISC "Surface \"lobed\" " WALL, 0.25);
    for (int i = 1; i < 4; i++) {
        g_autofree char *wall = g_strdup_printf("Surface \"shiny\" \"rough\" 0.%d " WALL, 3 * i);
        g_autofree char *by_bsdf = g_strconcat(NOT_SAMPLED DISC, wall, NULL);
        g_autofree char *by_mesh = g_strconcat(DISC, wall, NULL);
        g_autofree char *by_lamp = g_strconcat(DISC_LIGHT, wall, NULL);
        double red = mean_of(RAYS, PATH, by_bsdf);
        g_assert_cmpfloat(red, >, 0.3);
        expect(PATH, by_mesh, red);
        expect(PATH, by_lamp, red);
        g_autofree char *by_samples = g_strconcat(HIDDEN_DISC_LIGHT, wall, NULL);
        g_assert_cmpfloat_with_epsilon(mean_of(RAYS, PATH "\"int samples\" 1024", by_samples), red,
                                       0.02 * red);
        /* With quotas. */
        g_assert_cmpfloat_with_epsilon(mean_of("", "Format 32 32 1", by_lamp), red, 0.01);
        g_assert_cmpfloat_with_epsilon(mean_of("", "Format 32 32 1", by_mesh), red, 0.01);
    }
}

static void test_soft_spot_keeps_its_beam(void)
{
    expect(PATH,
           "LightSource \"spot\" 1 \"from\" [0 0 8] \"to\" [0 0 10] \"intensity\" 4 \"radius\" 0.5 "
           "\"coneangle\" 0.2 Surface \"matte\" " WALL,
           1);
    /* With a soft edge, only the part of the bulb that is within the cone's angle shines there. */
    expect(PATH "\"int samples\" 1024",
           "LightSource \"spot\" 1 \"from\" [0 0 8] \"to\" [0 0 10] \"intensity\" 4 \"radius\" 0.5 "
           "\"coneangle\" 0.2 \"conedeltaangle\" 0 \"softedge\" 1 Surface \"matte\" " WALL,
           pow(sin(0.2) / 0.25, 2));
}

#define BLACK_GLOW "Surface \"principled\" \"basecolor\" [0 0 0] \"speculariorlevel\" 0 \"emission\" [1 1 1] "

static void test_half_hidden_area_light_emits_once(void)
{
    expect(PATH,
           BLOCK(UNSEEN "Attribute \"visibility\" \"int specular\" 0 AreaLightSource \"pointlight\" 1 "
                        "\"intensity\" 1 " BLACK_GLOW
                        "Disk 9 1 360 ") "Illuminate 1 1 Surface \"lobed\" " WALL,
           1);
}

static void test_primitive_variables_dim_emission(void)
{
#define COATED_DISC                                                                                          \
    BLOCK(UNSEEN BLACK_GLOW "\"coattint\" [0.3 0.3 0.3] Disk 9 1 360 \"constant float coatweight\" 1 ")
    double by_rays = mean_of(RAYS, PATH, NOT_SAMPLED COATED_DISC "Surface \"lobed\" " WALL);
    /* About what the coat passes head-on, of the half that a bare disc gives. */
    g_assert_cmpfloat_with_epsilon(by_rays, 0.96 * 0.3 * 0.5, 0.003);
    expect(PATH, COATED_DISC "Surface \"lobed\" " WALL, by_rays);
}

static void test_negative_lights_darken_unless_light_bounces(void)
{
#define OPPOSED SUN "LightSource \"distantlight\" 2 \"intensity\" -0.5 "
    expect("", OPPOSED "Surface \"matte\" " WALL, 0.5);
    expect("", OPPOSED "Surface \"lobed\" " WALL, 0.5);
    expect("Integrator \"direct\" \"int samples\" 1024", OPPOSED "Surface \"lobed\" " WALL, 0.5);
    /* And in a mirror. */
    expect("", OPPOSED "Surface \"shiny\" " WALL UNSEEN "Surface \"paper\" " SHEET(1), 0.5);
    g_autoptr(PailPicture) traced = render(RAYS, PATH, OPPOSED "Surface \"matte\" " WALL);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(traced, RED), 1, 0.005);
    pail_assert_contains(traced->messages->str, "counts as none in light transport");
}

static void test_light_from_behind(void)
{
    expect(
        PATH,
        BLOCK(
            "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] Disk 11 1 360 ") "Surface \"paper\" " WALL,
        0.5);
}

/* A prism of 12 sides with smooth normals. The point in view is on a face that the sun, 5 degrees high,
 * misses. */
static void test_terminator_follows_smooth_normals(void)
{
    g_autoptr(GString) prism =
        g_string_new("LightSource \"sun\" 1 \"angle\" 0 \"from\" [1 0 .0875] \"to\" [0 0 0] "
                     "Surface \"lobed\" ShadingInterpolation \"smooth\" Translate -0.2 0 5 Rotate 15 0 1 0 ");
    for (int side = 0; side < 12; side++) {
        double from = side * G_PI / 6, to = from + G_PI / 6, a[] = {sin(from), cos(from)},
               b[] = {sin(to), cos(to)};
        g_string_append_printf(prism, "Polygon \"P\" [%f -1 %f  %f 1 %f  %f 1 %f  %f -1 %f] ", a[0], a[1],
                               a[0], a[1], b[0], b[1], b[0], b[1]);
        g_string_append_printf(prism, "\"N\" [%f 0 %f  %f 0 %f  %f 0 %f  %f 0 %f] ", a[0], a[1], a[0], a[1],
                               b[0], b[1], b[0], b[1]);
    }
    expect(PATH "\"int bounces\" 0", prism->str, sin(atan(0.2 / cos(G_PI / 12)) - atan(0.0875)));
}

static void test_bent_normals_let_no_light_through_a_wall(void)
{
    expect(PATH "\"int bounces\" 0",
           "LightSource \"sun\" 1 \"angle\" 0 \"from\" [1 0 .1] \"to\" [0 0 0] Surface \"lobed\" " SHEET(10.1)
               WALL "\"N\" [.5 0 -1  .5 0 -1  .5 0 -1  .5 0 -1]",
           0);
}

/* ---- Glass */

static void test_absorption(void)
{
    expect(PATH, GLOWING_WALL GLASS(1, 0.5) BALL(5, 1), exp(-1));
    expect(PATH, GLOWING_WALL GLASS(1, 0.25) BALL(5, 2) GLASS(1, 0.1) BALL(5, 1), exp(-0.5 - 0.2));
    /* What it was where the path entered holds until it leaves, and no farther. */
    expect(PATH, GLOWING_WALL "Surface \"streaked\" " BALL(5, 1), exp(-1));
    /* From 2 to 4 the first, and from there to 7 the second, which was entered last. */
    expect(PATH, GLOWING_WALL GLASS(1, 0.25) BALL(3.5, 1.5) GLASS(1, 0.1) BALL(5.5, 1.5), exp(-0.5 - 0.3));
    expect(PATH, GLOWING_WALL GLASS(1, 0.5) BALL(0, 2), exp(-1));
}

/* The wall and the lamp are 1 apart, in glass that the eye's ray enters 2 before the wall. */
static void test_lamps_shine_through_media(void)
{
#define SUNKEN(light)                                                                                        \
    "Attribute \"light\" \"shadows\" \"on\" " light                                                          \
    " Surface \"lobed\" " WALL GLASS(1, 0.5) "ReverseOrientation " SHEET(8)
    expect(PATH, SUNKEN("LightSource \"pointlight\" 1 \"from\" [0 0 9]"), exp(-1.5));
    expect("", SUNKEN("LightSource \"pointlight\" 1 \"from\" [0 0 9]"), exp(-1.5));
    /* The light from a ring of the disc has come 1 / cosine. */
    double disc = 0;
    for (int i = 0; i < 100; i++) {
        double cosine = sqrt(1 - (i + 0.5) / 200);
        disc += exp(-0.5 / cosine) / 200;
    }
    expect(PATH, SUNKEN(DISC_LIGHT), exp(-1) * disc);
}

/* Without diffuse bounces, shadow rays pass glass. */
static void test_shadows_of_glass_are_dimmed(void)
{
#define SHADED_BY_GLASS(surface)                                                                             \
    SUN "Surface \"" surface "\" " WALL UNSEEN                                                               \
        "Surface \"principled\" \"glass\" 1 \"ior\" 1 \"absorptioncolor\" [.5 .5 .5] " BALL(5, 1)
    expect("", SHADED_BY_GLASS("lobed"), 0.25);
    expect("", SHADED_BY_GLASS("matte"), 0.25);
}

/* Head on, n faces that each reflect r let (1 - r) / (1 + (n - 1) r) through. */
static void test_nested_glass_has_relative_indices(void)
{
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2), 0.96 / 1.04);
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2) BALL(5, 1.5) BALL(5, 1), 0.96 / 1.04);
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2) GLASS(1, 0) BALL(5, 1), 0.96 / 1.12);
}

static void test_many_panes_stay_clear(void)
{
    const char *world = GLOWING_WALL GLASS(1.5, 0) BALL(2, 0.4) BALL(3, 0.4) BALL(4, 0.4) BALL(5, 0.4)
        BALL(6, 0.4) BALL(7, 0.4);
    const char *head_on = "ScreenWindow -1e-4 1e-4 -1e-4 1e-4 Integrator \"path\" \"p\" \"int samples\" 256";
    g_assert_cmpfloat_with_epsilon(mean_of(RAYS, head_on, world), 0.96 / 1.44, 0.02);
}

#define PANE(arguments, z)                                                                                   \
    BLOCK(UNSEEN "Surface \"principled\" \"glass\" 1 \"thinwalled\" 1 \"roughness\" 0 " arguments SHEET(z))
#define SHADOWS "Attribute \"light\" \"shadows\" \"on\" "

/* Each face reflects 0.04 head on, and 0.0892 at 60 degrees. */
static void test_light_passes_a_thin_pane_once(void)
{
    const char *direct = PATH "\"int bounces\" 0";
    expect(direct, SUN "Surface \"lobed\" " WALL PANE("", 9), 0.96 / 1.04);
    expect(direct, SUN "Surface \"lobed\" " WALL PANE("\"coatweight\" 1 ", 9), 0.96 * 0.96 / 1.04);
    expect(direct, SHADOWS "LightSource \"distantlight\" 1 Surface \"matte\" " WALL PANE("", 9), 0.96 / 1.04);
    expect(direct, SUN "\"from\" [1.732 0 -1] \"to\" [0 0 0] Surface \"lobed\" " WALL PANE("", 9.5),
           0.5 * 0.9108 / 1.0892);
    double by_bsdf = mean_of(RAYS, PATH, NOT_SAMPLED DISC "Surface \"lobed\" " WALL PANE("", 9.5));
    expect(PATH, DISC "Surface \"lobed\" " WALL PANE("", 9.5), by_bsdf);
    expect(direct, DISC_LIGHT "Surface \"lobed\" " WALL PANE("", 9.5), 0.5 * 0.918);
    expect(PATH, DOME "Surface \"lobed\" " WALL PANE("", 9.5), 1);
}

static void test_bias_loses_no_light(void)
{
    expect(PATH, DOME "\"shadows\" 0 Attribute \"trace\" \"bias\" 0.1 Surface \"lobed\" " WALL, 1);
}

static void test_nested_glass_keeps_its_energy(void)
{
    expect(PATH "ScreenWindow -1 1 -1 1",
           DOME GLASS(1.5, 0) BALL(5, 2) GLASS(1.33, 0) BALL(5, 1.5) GLASS(2, 0) BALL(5, 1), 1);
}

/* ---- Opacity */

static void test_partial_opacity(void)
{
    const char *world = SUN "Surface \"lobed\" Opacity [.25 .5 .75] " WALL;
    g_autoptr(PailPicture) picture = render(RAYS, PATH, world);
    stage_assert_mean(picture, 0.25, 0.5, 0.75, 0.005);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 0.5, 0.005);
}

static void test_light_through_many_layers(void)
{
    enum { LAYERS = 100 };
    g_autoptr(GString) layers =
        g_string_new("Surface \"lobed\" " WALL UNSEEN "Color [0 0 0] Opacity [.01 .01 .01] ");
    for (int i = 0; i < LAYERS; i++)
        g_string_append(layers, "Translate 0 0 -0.01 " SHEET(9));
    g_autofree char *sunlit = g_strconcat(SUN, layers->str, NULL);
    expect(PATH "\"int samples\" 16 \"int bounces\" 0", sunlit, pow(0.99, LAYERS));
}

/* One mesh of sheets that lean, so that all their boxes overlap. */
static double tests_through_leaning_sheets(const char *integrator, int count)
{
    g_autoptr(GString) rib = g_string_new(CAMERA MIDDLE RAYS);
    g_string_append_printf(rib,
                           "Integrator \"%s\" \"i\" \"int samples\" 1 \"int bounces\" 0 WorldBegin " SUN
                           "Surface \"matte\" " WALL UNSEEN "Opacity [.01 .01 .01] PointsPolygons [",
                           integrator);
    for (int i = 0; i < count; i++)
        g_string_append(rib, "3 ");
    g_string_append(rib, "] [");
    for (int i = 0; i < 3 * count; i++)
        g_string_append_printf(rib, "%d ", i);
    g_string_append(rib, "] \"P\" [");
    for (int i = 0; i < count; i++)
        g_string_append_printf(rib, "-1 -1 2.%03d  1 -1 2.%03d  0 1 8.%03d ", i, i, i);
    g_string_append(rib, "] WorldEnd");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.accelerator = "sah"});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), pow(0.99, count), 1e-3);
    return pail_statistics_number(picture->statistics, "$.frames[0].rays.primitive_tests");
}

static void test_layers_take_few_walks(void)
{
    g_assert_cmpfloat(tests_through_leaning_sheets("path", 200), <,
                      20 * tests_through_leaning_sheets("path", 20));
    g_assert_cmpfloat(tests_through_leaning_sheets("direct", 200), <,
                      20 * tests_through_leaning_sheets("direct", 20));
}

/* A white disc of radius 0.4 on clear black. It covers 0.16 pi of a leaf. */
#define LEAF_MAP                                                                                             \
    "FrameBegin 1 Display \"leaf.tif\" \"file\" \"rgba\" Format 512 512 1 PixelSamples 1 1 PixelFilter "     \
    "\"box\" 1 1 "                                                                                           \
    "WorldBegin Surface \"constant\" Disk 1 0.8 360 WorldEnd FrameEnd "
#define LEAF(arguments)                                                                                      \
    "Surface \"principled\" \"speculariorlevel\" 0 \"colormap\" \"leaf.tif\" \"opacitymap\" \"leaf.tif\" "   \
    "\"opacitychannel\" 3 " arguments " Patch \"bilinear\" \"P\" [-1 -1 5  1 -1 5  -1 1 5  1 1 5] "
#define WHOLE_LEAF PATH "\"int bounces\" 0 \"int samples\" 1024 ScreenWindow -1 1 -1 1 "

static void test_cut_outs(void)
{
    static const char *const leaves[] = {
        LEAF(""), LEAF("\"opacitycutoff\" 0.5"), LEAF("\"bumpmap\" \"leaf.tif\" \"bumpheight\" 0"),
        LEAF("\"opacitytransform\" [-1 0 1  0 1 0]"),
        LEAF("\"opacitytransform\" [2 0 0  0 2 0] \"colortransform\" [2 0 0  0 2 0] \"opacitysampler\" "
             "[\"periodic\" \"periodic\" \"\"] \"colorsampler\" [\"periodic\" \"periodic\" \"\"]")};
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(leaves); i++) {
        g_autofree char *seen =
            g_strconcat(CAMERA RAYS WHOLE_LEAF "WorldBegin " SUN, leaves[i], "WorldEnd", NULL);
        g_autofree char *shadow =
            g_strconcat(CAMERA RAYS WHOLE_LEAF "WorldBegin " SUN
                                               "Surface \"principled\" \"speculariorlevel\" 0 " WALL UNSEEN,
                        leaves[i], "WorldEnd", NULL);
        g_autoptr(PailPicture) leaf = pail_picture_render_text(seen, &(PailJob){.directory = map->folder});
        g_autoptr(PailPicture) wall = pail_picture_render_text(shadow, &(PailJob){.directory = map->folder});
        g_assert_cmpstr(leaf->messages->str, ==, "");
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(leaf, ALPHA), 0.16 * G_PI, 0.004);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(leaf, RED), 0.16 * G_PI, 0.006);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(wall, RED), 1 - 0.16 * G_PI, 0.004);
    }
}

/* Bounce rays find a map's white disc, which has a radius of 0.8 and is 1 away. */
static void test_maps_keep_their_light_after_a_bounce(void)
{
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        CAMERA MIDDLE RAYS PATH "WorldBegin Surface \"matte\" " WALL UNSEEN NOT_SAMPLED BLACK_GLOW
                                "\"emissionmap\" \"leaf.tif\" \"srgb\" 0 Patch \"bilinear\" \"P\" [-1 -1 9  "
                                "1 -1 9  -1 1 9  1 1 9] WorldEnd",
        &(PailJob){.directory = map->folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.64 / 1.64, 0.005);
}

/* ---- The rest */

static void test_each_kind_of_ray_has_its_visibility(void)
{
    expect(PATH, "Surface \"lobed\" " WALL "Attribute \"visibility\" \"specular\" 0 " DISC, 0.5);
    expect(PATH, "Surface \"lobed\" " WALL "Attribute \"visibility\" \"diffuse\" 0 " DISC, 0);
    expect(PATH, "Surface \"shiny\" " WALL "Attribute \"visibility\" \"specular\" 0 " DISC, 0);
    expect(PATH, "Surface \"shiny\" " WALL "Attribute \"visibility\" \"diffuse\" 0 " DISC, 1);
    expect(PATH, "Attribute \"visibility\" \"trace\" 0 \"transmission\" 0 " GLOWING_WALL, 1);
}

static void test_faulty_lobes_do_not_spread(void)
{
    static const char *const worlds[] = {
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"flare\" Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"flare\" \"times\" -1 Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"faulty\" Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"faulty\" \"by\" -1 Disk 9 1 360"};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        g_autoptr(PailPicture) picture = render(RAYS, PATH, worlds[i]);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.5, 0.005);
        pail_assert_contains(picture->messages->str,
                             i < 2 ? "the shader \"flare\"" : "the shader \"faulty\"");
        g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
    }
}

/* ---- How many paths */

static double rays_of(const char *options, const char *lights, const char *arguments)
{
    g_autofree char *world = g_strconcat(lights, "Surface \"principled\" ", arguments, " " WALL, NULL);
    g_autoptr(PailPicture) picture = render("", options, world);
    return pail_statistics_number(picture->statistics, "$.frames[0].rays.count");
}

static void test_shaders_choose_the_rays_unless_told(void)
{
    double points = rays_of("", SUN, "\"speculariorlevel\" 0");
    g_assert_cmpfloat(points, >, 0);
    g_assert_cmpfloat(rays_of("", SUN "\"samples\" 16 ", "\"roughness\" 0") / points, ==, 1 + 1);
    g_assert_cmpfloat_with_epsilon(rays_of("", SUN, "\"roughness\" 0.2") / points, 1 + 4, 0.1);
    g_assert_cmpfloat_with_epsilon(rays_of("", SUN, "\"roughness\" 0.2 \"samples\" 300") / points, 1 + 300,
                                   3);
    g_assert_cmpfloat(rays_of("", "LightSource \"sun\" 1 \"samples\" 50 LightSource \"sun\" 2 \"angle\" 0 ",
                              "\"speculariorlevel\" 0") /
                          points,
                      ==, 50 + 1);
    g_assert_cmpfloat(rays_of("Integrator \"direct\"", SUN, "\"samples\" 1") / points, >, 48);
}

/* Three primaries, one from a light shader, and a dome. Choosing among them would make coloured grain. */
static void test_classic_scenes_have_no_grain(void)
{
    g_autoptr(PailPicture) picture =
        render("", "",
               "LightSource \"distantlight\" 1 \"lightcolor\" [0 1 0] LightSource \"pointlight\" 2 "
               "\"intensity\" 100 \"lightcolor\" [0 0 1] "
               "LightSource \"beam\" 3 LightSource \"dome\" 4 \"intensity\" 0.5 Surface \"lobed\" " WALL);
    for (int i = 0; i < 64 * 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8 % 8)[i / 64], 1.5, 1e-3);
}

static void test_reflections_may_be_off(void)
{
#define MIRRORED(light, reflections)                                                                         \
    light "Surface \"principled\" \"metallic\" 1 \"roughness\" 0 \"reflections\" " #reflections " " WALL
#define CARD BLOCK(UNSEEN "Surface \"constant\" " SHEET(1))
    expect("", MIRRORED(CARD, 1), 1);
    expect("", MIRRORED(CARD, 0), 0);
    expect(PATH, MIRRORED(CARD, 0), 0);
    expect("", MIRRORED(DOME, 0), 1);
}

/* One is near, and the rest give a thousandth. An even choice would seldom find it. */
static void test_light_shaders_join_the_tree(void)
{
    g_autoptr(GString) world = g_string_new("LightSource \"lamp\" 0 \"from\" [0 0 9] ");
    for (int i = 1; i < 300; i++)
        g_string_append_printf(world, "LightSource \"lamp\" %d \"from\" [%d 30 9] ", i, i);
    g_autoptr(PailPicture) picture =
        render(RAYS, PATH "\"int samples\" 16", g_string_append(world, "Surface \"lobed\" " WALL)->str);
    g_assert_cmpstr(picture->messages->str, ==, "");
    for (int i = 0; i < 64; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8)[RED], 1.001, 0.1);
}

/* The coat mirrors 4% of a white sheet. Paths that seldom followed it would make specks of a quarter. */
static void test_few_paths_leave_no_specks(void)
{
    g_autoptr(PailPicture) picture = render("", "",
                                            "LightSource \"distantlight\" 1 \"to\" [0 0 -1] "
                                            "Surface \"principled\" \"roughness\" 0.3 " WALL UNSEEN
                                            "Surface \"principled\" \"speculariorlevel\" 0 " SHEET(1));
    for (int i = 0; i < 64; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8)[RED], 0.04, 0.025);
}

/* ---- Warnings, and stability */

static void expect_warning(const char *hider, const char *world, double red, const char *words)
{
    g_autoptr(PailPicture) picture = render(hider, PATH, world);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), red, 0.005);
    pail_assert_contains(picture->messages->str, words);
    g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
}

static void test_faulty_colours_are_named(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        expect_warning(hiders[i], DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"murk\" Disk 9 1 360", 0.5,
                       "\"murk\"");
        expect_warning(hiders[i], "LightSource \"blaze\" 1 Surface \"lobed\" " WALL, 0, "blaze");
        expect_warning(hiders[i], "LightSource \"blaze\" 1 \"times\" -1 Surface \"lobed\" " WALL, 0, "blaze");
        expect_warning(hiders[i], "Color [-5 0 0] Surface \"constant\" " WALL, -5, "\"constant\"");
    }
}

#define DELAYED(name) "Procedural \"DelayedReadArchive\" [\"" name "\"] [-90 90 -90 90 -2 11] "

/* A sheet behind the camera fills the wall's sky. */
static void test_glow_of_procedurals(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    pail_scratch_write(folder, "sign.rib", "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] " SHEET(-1));
    pail_scratch_write(folder, "outer.rib", DELAYED("sign.rib"));
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        CAMERA "WorldBegin Color [.5 .5 .5] Surface \"lobed\" " WALL DELAYED("outer.rib") "WorldEnd",
        &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.5, 0.01);
}

static void test_glow_that_lights_nothing_is_named(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "sign.rib", "Surface \"principled\" \"emission\" [1 1 1] " WALL);
    pail_scratch_write(folder, "empty.rib", "Color [1 1 1]");
    g_autoptr(GString) rib = g_string_new(CAMERA "WorldBegin ");
    for (int i = 0; i < 1024; i++)
        g_string_append(rib, DELAYED("empty.rib"));
    g_string_append(rib, DELAYED("sign.rib") "WorldEnd");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.directory = folder});
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 1, 1e-4);
    pail_assert_contains(picture->messages->str, "shows in reflections, but lights nothing");
}

static void test_stable_pixels_with_quotas(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        STAGE_CAMERA
        "Shutter 0 1 WorldBegin " DOME "\"samples\" 4 LightSource \"beam\" 2 "
        "LightSource \"bulb\" 3 \"from\" [2 1 1] \"intensity\" 9 Surface \"principled\" " WALL HALVED_DISC
            GLASS(1.5, 0.5) BALL(3, 0.3) "MotionBegin [0 1] Translate 0.5 0 0 Translate 0.7 0.2 0 MotionEnd "
                                         "Surface \"principled\" \"metallic\" 1 " BALL(8, 0.3) "WorldEnd",
        &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(picture, RED), >, 1);
}

static void test_stable_pixels(void)
{
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(map->folder, shaders[i][0], shaders[i][1]);
    static const char *const integrators[] = {"\"path\"", "\"direct\""};
    for (size_t i = 0; i < G_N_ELEMENTS(integrators); i++) {
        g_autofree char *rib = g_strconcat(
            STAGE_CAMERA RAYS "Integrator ", integrators[i],
            " \"i\" \"int samples\" 4 \"float blurglossy\" 1 "
            "WorldBegin " DOME
            "LightSource \"bulb\" 2 \"from\" [2 1 1] \"intensity\" 9 Surface \"plastic\" " WALL HALVED_DISC
                LEAF("") GLASS(1.5, 0.5) "\"rough\" 0.2 " BALL(3, 0.6) GLASS(1.3, 0.1)
                    BALL(3.5, 0.4) "Surface \"lobed\" Opacity [.3 .5 .7] Disk 2 0.9 200 WorldEnd",
            NULL);
        g_autoptr(PailPicture) picture =
            pail_assert_text_is_stable(rib, &(PailJob){.directory = map->folder});
        g_assert_cmpfloat(pail_picture_mean(picture, RED), >, 0.2);
    }
}

static void test_too_many_boundaries_of_media_are_named(void)
{
    g_autoptr(GString) world = g_string_new(BLOCK(
        "Surface \"constant\" " WALL) "Interior \"principledvolume\" \"scattercolor\" 0 \"density\" 0.5 ");
    for (int i = 0; i < 300; i++)
        g_string_append(world, "Disk 1 1 360 Disk 1.01 1 360 Translate 0 0 0.02 ");
    g_autoptr(PailPicture) picture = render("", "Format 2 2 1 ScreenWindow 0.3 0.31 0.2 0.21", world->str);
    g_assert_nonnull(strstr(picture->messages->str, "the farther ones are left out"));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), exp(-0.5 * 2.56), 0.003);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/light-doubles-in-a-glowing-sphere", test_light_doubles_in_a_glowing_sphere);
    g_test_add_func("/limits-count-each-kind", test_limits_count_each_kind);
    g_test_add_func("/direct-bounces-only-gloss", test_direct_bounces_only_gloss);
    g_test_add_func("/clamps", test_clamps);
    g_test_add_func("/strategies-agree", test_strategies_agree);
    g_test_add_func("/soft-spot-keeps-its-beam", test_soft_spot_keeps_its_beam);
    g_test_add_func("/half-hidden-area-light-emits-once", test_half_hidden_area_light_emits_once);
    g_test_add_func("/primitive-variables-dim-emission", test_primitive_variables_dim_emission);
    g_test_add_func("/negative-lights-darken-unless-light-bounces",
                    test_negative_lights_darken_unless_light_bounces);
    g_test_add_func("/shaders-choose-the-rays-unless-told", test_shaders_choose_the_rays_unless_told);
    g_test_add_func("/classic-scenes-have-no-grain", test_classic_scenes_have_no_grain);
    g_test_add_func("/reflections-may-be-off", test_reflections_may_be_off);
    g_test_add_func("/light-shaders-join-the-tree", test_light_shaders_join_the_tree);
    g_test_add_func("/lamps-shine-through-media", test_lamps_shine_through_media);
    g_test_add_func("/shadows-of-glass-are-dimmed", test_shadows_of_glass_are_dimmed);
    g_test_add_func("/few-paths-leave-no-specks", test_few_paths_leave_no_specks);
    g_test_add_func("/light-from-behind", test_light_from_behind);
    g_test_add_func("/terminator-follows-smooth-normals", test_terminator_follows_smooth_normals);
    g_test_add_func("/bent-normals-let-no-light-through-a-wall",
                    test_bent_normals_let_no_light_through_a_wall);
    g_test_add_func("/many-panes-stay-clear", test_many_panes_stay_clear);
    g_test_add_func("/light-passes-a-thin-pane-once", test_light_passes_a_thin_pane_once);
    g_test_add_func("/bias-loses-no-light", test_bias_loses_no_light);
    g_test_add_func("/too-many-boundaries-of-media-are-named", test_too_many_boundaries_of_media_are_named);
    g_test_add_func("/absorption", test_absorption);
    g_test_add_func("/nested-glass-has-relative-indices", test_nested_glass_has_relative_indices);
    g_test_add_func("/nested-glass-keeps-its-energy", test_nested_glass_keeps_its_energy);
    g_test_add_func("/partial-opacity", test_partial_opacity);
    g_test_add_func("/light-through-many-layers", test_light_through_many_layers);
    g_test_add_func("/layers-take-few-walks", test_layers_take_few_walks);
    g_test_add_func("/maps-keep-their-light-after-a-bounce", test_maps_keep_their_light_after_a_bounce);
    g_test_add_func("/cut-outs", test_cut_outs);
    g_test_add_func("/each-kind-of-ray-has-its-visibility", test_each_kind_of_ray_has_its_visibility);
    g_test_add_func("/faulty-lobes-do-not-spread", test_faulty_lobes_do_not_spread);
    g_test_add_func("/faulty-colours-are-named", test_faulty_colours_are_named);
    g_test_add_func("/nothing-is-clamped-by-default", test_nothing_is_clamped_by_default);
    g_test_add_func("/caustics/mirror", test_mirror_gives_all_its_light);
    g_test_add_func("/caustics/glass", test_glass_gives_all_its_light);
    g_test_add_func("/caustics/room", test_room_of_glass_and_mirrors);
    g_test_add_func("/glow-of-procedurals", test_glow_of_procedurals);
    g_test_add_func("/glow-that-lights-nothing-is-named", test_glow_that_lights_nothing_is_named);
    g_test_add_func("/stable-pixels-with-quotas", test_stable_pixels_with_quotas);
    g_test_add_func("/stable-pixels", test_stable_pixels);
    return g_test_run();
}
