/* Participating media, on scenes whose light is known. */
#include "ray_stage.h"

#define RAYS "Hider \"raytrace\" "
#define PATH(more) "Integrator \"path\" \"int samples\" 256 \"int unbiased\" 1 \"int bounces\" 128 " more " "
#define SINGLE PATH("\"int volumebounces\" 0")
#define CAMERA                                                                                               \
    "Format 8 8 1 PixelSamples 2 2 PixelFilter \"box\" 1 1 Projection \"orthographic\" " STAGE_MIDDLE
#define PERSPECTIVE "Projection \"perspective\" \"fov\" 90 "
#define BLOCK(requests) "AttributeBegin " requests "AttributeEnd "
#define BALL(z, radius) BLOCK("Translate 0 0 " #z " Sphere " #radius " -" #radius " " #radius " 360 ")
#define WHITE_WALL BLOCK("Surface \"constant\" " WALL)
#define MATTE_WALL BLOCK("Surface \"lobed\" " WALL)
#define GAS(arguments) "\"gas\" " arguments " "
#define INK(absorption) GAS("\"absorption\" [" #absorption "]")
#define FILLED(medium, shapes) BLOCK("Interior " medium shapes)

/* A box that is 180 wide, from one depth to another. */
#define SLAB(near, far)                                                                                      \
    "PointsPolygons [4 4 4 4 4 4] [0 2 3 1  4 5 7 6  0 1 5 4  2 6 7 3  0 4 6 2  1 3 7 5] \"P\" ["            \
    "-90 -91 " #near " 90 -91 " #near " -90 90 " #near " 90 90 " #near " -90 -91 " #far " 90 -91 " #far      \
    " -90 90 " #far " 90 90 " #far "] "

enum { RED, GREEN, BLUE, ALPHA };

static const char *const hiders[] = {RAYS, ""};

static const char *const shaders[][2] = {
    {"gas.sl", "volume gas(color scattering = 0, absorption = 0, glow = 0; float g = 0)"
               "{ medium(scattering, absorption, glow, g); }"},
    {"lobes.sl", "volume lobes() { medium(0.1, 0, 0, 0.7); medium(0.05, 0.05, 0, -0.4); }"},
    {"broken.sl", "volume broken(float zero = 0) { medium(color(zero / zero, -1, 1 / zero), 0.5, -1, 0); }"},
    {"lobed.sl", "surface lobed() { Oi = Os; Ci = Os * Cs * bsdf(\"diffuse\", N); }"},
    {"solid.sl", "surface solid(float ior = 1, absorption = 0)"
                 "{ Ci = bsdf(\"glass\", N, \"ior\", ior); interior(ior, color(absorption)); }"},
    {"classic.sl", "color medium(color a, b, c; float d) { return a * d; } volume classic() { Ci = "
                   "medium(Ci, 0, 0, 0.25); }"},
    {"behind.sl", "imager behind() { Ci += 1 - Oi; }"},
    {"mirror.sl", "surface mirror() { Ci = trace(P, -I); }"},
    {"lamp.sl", "light lamp(point from = 0) { illuminate(from) Cl = 1 / L.L; }"},
};

static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(folder, shaders[i][0], shaders[i][1]);
    return folder;
}

static char *scene_new(const char *hider, const char *options, const char *world)
{
    return g_strdup_printf(CAMERA "%s %s WorldBegin %s WorldEnd", hider, options, world);
}

static PailPicture *render_job(const char *hider, const char *options, const char *world, PailJob job)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autofree char *rib = scene_new(hider, options, world);
    job.directory = folder;
    PailPicture *picture = pail_picture_render_text(rib, &job);
    g_test_message("%s: %g", rib, pail_picture_mean(picture, RED));
    return picture;
}

static PailPicture *render(const char *hider, const char *options, const char *world)
{
    PailPicture *picture = render_job(hider, options, world, (PailJob){0});
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

static void assert_near(const PailPicture *picture, int channel, double expected)
{
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel), expected, 0.01 * expected + 1e-6);
}

/* To within 1%, with both hiders. */
static void expect_channel(const char *options, const char *world, int channel, double expected)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autoptr(PailPicture) picture = render(hiders[i], options, world);
        assert_near(picture, channel, expected);
    }
}

static void expect(const char *options, const char *world, double red)
{
    expect_channel(options, world, RED, red);
}

/* ---- Absorption and emission */

static void test_beers_law(void)
{
    expect("", WHITE_WALL FILLED(INK(0.5), BALL(5, 1)), exp(-1));
    expect("", WHITE_WALL FILLED(INK(0.5), SLAB(2, 5)), exp(-1.5));
    expect("", WHITE_WALL FILLED(INK(0.5), "ReverseOrientation " SLAB(2, 5)), exp(-1.5));
    expect("", WHITE_WALL FILLED(INK(0.5), SLAB(9, 12)), exp(-0.5));
    expect("", "Atmosphere " INK(0.1) WHITE_WALL, exp(-1));
    expect("Exterior " INK(0.1), WHITE_WALL, exp(-1));
    expect_channel("", WHITE_WALL FILLED(INK(0 1 2), SLAB(2, 3)), BLUE, exp(-2));
    expect("",
           WHITE_WALL FILLED("\"principledvolume\" \"scattercolor\" 0 \"absorptioncolor\" 0.25 ", SLAB(2, 4)),
           exp(-1));
}

static void test_any_surface_holds_a_medium(void)
{
    expect(PATH(""), WHITE_WALL FILLED(INK(0.5), "Surface \"solid\" " SLAB(2, 4)), exp(-1));
    expect(PATH(""), WHITE_WALL FILLED(INK(0.5), "Surface \"solid\" \"absorption\" 0.25 " SLAB(2, 4)),
           exp(-1.5));
    expect("", WHITE_WALL FILLED(INK(0.5), "Surface \"constant\" Opacity [.5 .5 .5] " BALL(3, 1)),
           0.5 + 0.5 * exp(-1));
    expect("", "Surface \"constant\" " WALL FILLED(INK(0.5), "Surface \"boundary\" " SLAB(2, 4)), exp(-1));
}

/* The normals of both discs point away from the camera. */
static void test_a_solid_may_be_many_primitives(void)
{
    expect("", WHITE_WALL FILLED(INK(0.5), "Disk 2 1 360 Cylinder 1 2 4 360 Disk 4 1 360 "), exp(-1));
    expect("",
           WHITE_WALL FILLED(
               INK(0.5), "SolidBegin \"difference\" SolidBegin \"primitive\" " BALL(
                             5, 2) "SolidEnd SolidBegin \"primitive\" " BALL(6.5, 1.5) "SolidEnd SolidEnd "),
           exp(-1));
}

static void test_overlapping_media_add(void)
{
    expect("", WHITE_WALL FILLED(INK(0.5), SLAB(2, 4)) FILLED(INK(0.25), SLAB(3, 7)), exp(-2));
    expect("", WHITE_WALL FILLED(INK(0.25), SLAB(2, 4) SLAB(3, 7) SLAB(3.25, 3.75)), exp(-0.25 * 6.5));
    expect("", "Atmosphere " INK(0.1) WHITE_WALL FILLED(INK(0.25), SLAB(1, 9)) FILLED(INK(0.5), BALL(5, 1)),
           exp(-4));
    g_autoptr(GString) many = g_string_new(WHITE_WALL "Interior " INK(0.5));
    for (int i = 0; i < 40; i++)
        g_string_append(many, SLAB(1, 1.1) "Translate 0 0 0.2 ");
    expect("", many->str, exp(-2));
}

static void test_the_camera_may_be_inside(void)
{
    expect("", WHITE_WALL FILLED(INK(0.5), SLAB(-2, 3)), exp(-1.5));
    expect(PERSPECTIVE, WHITE_WALL FILLED(INK(0.1), BALL(0, 20)) FILLED(INK(0.5), BALL(0, 1)), exp(-1.5));
    expect("Clipping 2 100", WHITE_WALL FILLED(INK(0.5), SLAB(-2, 3)), exp(-0.5));
}

static void test_the_camera_may_be_in_glass(void)
{
    expect(PERSPECTIVE PATH(""), WHITE_WALL "Surface \"solid\" \"absorption\" 0.1 " BALL(0, 20), exp(-1));
    expect(PERSPECTIVE PATH(""), WHITE_WALL "Surface \"solid\" \"absorption\" 0.1 " BALL(0, 5), exp(-0.5));
}

static void test_media_cover_the_background(void)
{
    expect_channel("", FILLED(INK(0.5), SLAB(2, 4)), ALPHA, 1 - exp(-1));
    expect_channel("", FILLED(INK(0.5), SLAB(2, 4)) "Surface \"constant\" Opacity [.5 .5 .5] " WALL, ALPHA,
                   1 - exp(-1) / 2);
    expect_channel("", FILLED(INK(0.5), SLAB(2, 4)) "Matte 1 " WHITE_WALL, ALPHA, 1 - exp(-1));
    expect_channel("", "Atmosphere " INK(0.001), ALPHA, 1);
}

/* Alpha is the mean of the colours' cover, which alone would leave the sky grey. */
static void test_the_backdrop_is_tinted(void)
{
#define SKY "LightSource \"dome\" 1 \"visible\" 1 "
#define PANE                                                                                                 \
    "Attribute \"shade\" \"tintsbackdrop\" 1 Surface \"constant\" Color [0 0 0] Opacity [.2 .5 .9] " WALL
    expect_channel("", SKY FILLED(INK(0 1 2), SLAB(2, 3)), BLUE, exp(-2));
    expect_channel("", SKY PANE, BLUE, 0.1);
    expect("Imager \"behind\"", FILLED(INK(0.5 1 2), SLAB(2, 3)) PANE, 0.8 * exp(-0.5));
}

static void test_emission(void)
{
    expect("", FILLED(GAS("\"glow\" 0.25"), SLAB(2, 5)), 0.75);
    expect("", FILLED(GAS("\"glow\" 2 \"absorption\" 0.5"), SLAB(2, 4)), 4 * (1 - exp(-1)));
    /* An endless medium that emits as much as it absorbs is as bright as a white sky. */
    expect(PATH(""), "Atmosphere " GAS("\"glow\" 0.1 \"absorption\" 0.1") "Color [.5 .5 .5] " MATTE_WALL,
           1 - exp(-1) / 2);
    expect(PATH(""), "Atmosphere " GAS("\"glow\" 0.5 \"absorption\" 0.5 \"scattering\" 1"), 1);
}

/* ---- Shadows */

#define SUN "LightSource \"sun\" 1 \"angle\" 0 "
#define SHADOWING FILLED(INK(0.5), UNSEEN SLAB(2, 4))

static void test_media_cast_shadows(void)
{
    expect("", SUN MATTE_WALL SHADOWING, exp(-1));
    expect("", SUN "Surface \"matte\" " WALL "Surface \"boundary\" " SHADOWING, exp(-1));
    expect("", "LightSource \"sun\" 1 \"angle\" 0 \"shadows\" 0 " MATTE_WALL SHADOWING, 1);
    expect("", SUN MATTE_WALL "Attribute \"visibility\" \"transmission\" 0 " SHADOWING, 1);
    expect(PATH(""),
           "LightSource \"bulb\" 1 \"from\" [0 0 3] \"radius\" 0 \"intensity\" 49 " MATTE_WALL SHADOWING,
           exp(-0.5));
    expect(PATH(""), SUN "LightSource \"dome\" 2 Atmosphere " INK(0.01) MATTE_WALL, 0);
    /* Rays and light samples both find a dome. */
    expect(PATH(""), "LightSource \"dome\" 1 " MATTE_WALL FILLED(INK(0.5), UNSEEN BALL(10, 2)), exp(-1));
}

static void test_shaders_rays_cross_media(void)
{
    expect("",
           BLOCK("Surface \"mirror\" " WALL) BLOCK("Surface \"constant\" " SHEET(-5))
               FILLED(GAS("\"absorption\" 0.5 \"glow\" 0.25"), SLAB(-4, -2)),
           exp(-1) + 0.5 * (1 - exp(-1)));
}

/* ---- Scattering */

static double henyey_greenstein(double cosine, double g)
{
    return (1 - g * g) / (4 * G_PI * pow(1 + g * g - 2 * g * cosine, 1.5));
}

/* A lamp of intensity 1 at (1, 0, 4), in a medium that the camera sees for 10 units. */
typedef struct {
    double extinction;
    double scattering[2], anisotropy[2];
    double cone_cosine; /* of a hard-edged spot along `axis`, in x and z */
    double axis[2];
    bool is_unshadowed;
} Lamp;

static double single_scattering(Lamp lamp)
{
    enum { STEPS = 100000 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        double z = 10 * (i + 0.5) / STEPS, distance = hypot(1, z - 4), scattered = 0;
        for (int lobe = 0; lobe < 2; lobe++)
            scattered += lamp.scattering[lobe] * henyey_greenstein((4 - z) / distance, lamp.anisotropy[lobe]);
        if ((-lamp.axis[0] + (z - 4) * lamp.axis[1]) / distance >= lamp.cone_cosine)
            sum += scattered * exp(-lamp.extinction * (z + (lamp.is_unshadowed ? 0 : distance))) * G_PI /
                   (distance * distance);
    }
    return sum * 10 / STEPS;
}

#define TO_TEN "Clipping 0.0001 10 "
#define BULB "LightSource \"bulb\" 1 \"from\" [1 0 4] \"radius\" 0 "
#define SPOT(to, angle)                                                                                      \
    "LightSource \"spot\" 1 \"from\" [1 0 4] \"to\" [" to                                                    \
    "] \"radius\" 0 \"conedeltaangle\" 0 \"coneangle\" " #angle " "
#define HAZE GAS("\"scattering\" 0.15 \"absorption\" 0.05 \"g\" 0.6")

static void test_single_scattering_from_a_point(void)
{
    double hazy = single_scattering((Lamp){0.2, .scattering = {0.15}, .anisotropy = {0.6}});
    expect(TO_TEN SINGLE, BULB "Atmosphere " HAZE, hazy);
    expect(TO_TEN, BULB FILLED(HAZE, SLAB(-1, 20)), hazy);
    expect(TO_TEN "Integrator \"direct\"", BULB FILLED(HAZE, SLAB(-1, 3.5) SLAB(3.5, 20)), hazy);
    expect(TO_TEN SINGLE, "LightSource \"bulb\" 1 \"from\" [1 0 4] \"radius\" 0.01 Atmosphere " HAZE, hazy);
    expect(TO_TEN SINGLE, "LightSource \"lamp\" 1 \"from\" [1 0 4] Atmosphere " HAZE,
           single_scattering((Lamp){0.2, .scattering = {0.15}, .anisotropy = {0.6}, .is_unshadowed = true}));
}

static void test_phases_mix(void)
{
    double mixed = single_scattering((Lamp){0.2, .scattering = {0.1, 0.05}, .anisotropy = {0.7, -0.4}});
    expect(TO_TEN SINGLE, BULB "Atmosphere \"lobes\" ", mixed);
    expect(TO_TEN SINGLE,
           BULB "Atmosphere " GAS("\"scattering\" 0.1 \"g\" 0.7")
               FILLED(GAS("\"scattering\" 0.05 \"absorption\" 0.05 \"g\" -0.4"), SLAB(-1, 20)),
           mixed);
}

static double deviation_of(const PailPicture *picture, int channel)
{
    double mean = pail_picture_mean(picture, channel), squares = 0;
    for (int i = 0; i < 64; i++)
        squares += pow(pail_picture_at(picture, i % 8, i / 8)[channel] - mean, 2) / 64;
    return sqrt(squares) / mean;
}

static void test_shafts_are_clean(void)
{
    static const struct {
        const char *spot;
        double angle, axis[2];
    } cases[] = {{SPOT("0 0 4", 0.05), 0.05, {-1, 0}},
                 {SPOT("0.4 0 4.8", 0.9), 0.9, {-0.6, 0.8}},
                 {SPOT("0.4 0 3.2", 0.9), 0.9, {-0.6, -0.8}},
                 {SPOT("1 0 5", 2), 2, {0, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *world = g_strconcat(cases[i].spot, "Atmosphere " HAZE, NULL);
        g_autoptr(PailPicture) picture = render(RAYS, TO_TEN "ScreenWindow -1e-4 1e-4 -1e-4 1e-4 ", world);
        assert_near(picture, RED,
                    single_scattering((Lamp){0.2, .scattering = {0.15}, .anisotropy = {0.6},
                                             .cone_cosine = cos(cases[i].angle),
                                             .axis = {cases[i].axis[0], cases[i].axis[1]}}));
        /* A cone that is wider than a half space does not confine the samples. */
        g_assert_cmpfloat(deviation_of(picture, RED), <, cases[i].angle < G_PI / 2 ? 0.04 : 0.1);
    }
}

/* The sun shines along the camera's rays, so its light is dimmed twice on the way to each depth. */
static void test_sunlight_of_each_colour(void)
{
    static const double scattering[] = {0.01, 1, 30};
    g_autoptr(PailPicture) picture =
        render(RAYS, "", SUN FILLED(GAS("\"scattering\" [0.01 1 30]"), SLAB(2, 4)));
    for (int channel = RED; channel <= BLUE; channel++) {
        assert_near(picture, channel, (1 - exp(-4 * scattering[channel])) / 8);
        g_assert_cmpfloat(deviation_of(picture, channel), <, 0.05);
    }
}

#define DOME "LightSource \"dome\" 1 "

/* What a medium hides of a white sky it gives back, if it absorbs nothing. */
static void test_furnace(void)
{
    expect(PATH(""), DOME FILLED(GAS("\"scattering\" 1 \"g\" 0.5"), BALL(5, 1)), 1 - exp(-2));
    expect_channel(PATH(""), DOME FILLED(GAS("\"scattering\" [0.2 1 2]"), BALL(5, 1)), BLUE, 1 - exp(-4));
    g_autoptr(PailPicture) picture =
        render(RAYS, PATH("\"int samples\" 512"),
               DOME MATTE_WALL FILLED(GAS("\"scattering\" 0.5 \"g\" -0.8"), BALL(8, 1) BALL(9, 1.5))
                   FILLED(GAS("\"scattering\" 0.5 \"g\" 0.9"), BALL(7, 1)));
    assert_near(picture, RED, 1);
}

static void test_volume_bounces(void)
{
    static const char *const limits[] = {"Integrator \"direct\" \"int samples\" 256", SINGLE,
                                         PATH("\"int volumebounces\" 1"), PATH("")};
    double means[G_N_ELEMENTS(limits)];
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(PailPicture) picture =
            render(RAYS, limits[i], DOME FILLED(GAS("\"scattering\" 2"), BALL(5, 1)));
        means[i] = pail_picture_mean(picture, RED);
    }
    g_assert_cmpfloat_with_epsilon(means[0], means[1], 0.005);
    g_assert_cmpfloat(means[2], >, means[1] + 0.1);
    g_assert_cmpfloat(means[3], >, means[2] + 0.1);
}

static void test_lights_may_pass_a_medium_by(void)
{
    expect("", BULB "Illuminate 1 0 " FILLED(HAZE, SLAB(-1, 20)), 0);
    expect("", BULB "Illuminate 1 0 Atmosphere " HAZE, 0);
    expect(PATH(""), "LightSource \"dome\" 1 \"volumerays\" 0 " FILLED(HAZE, BALL(5, 1)), 0);
}

/* ---- A room with all of it */

#define OUTPUTS                                                                                              \
    "directdiffuse,indirectdiffuse,directglossy,indirectglossy,directtransmission,indirecttransmission,"     \
    "directvolume,indirectvolume,emission,light_key,light_default"
#define ROOM_VIEW "Format 24 16 1 ScreenWindow -0.6 0.6 -0.4 0.4 " PERSPECTIVE
#define ROOM(world, cloud)                                                                                   \
    SPOT("0 0 6", 0.7)                                                                                       \
    "\"lightgroup\" \"key\" \"intensity\" 9 LightSource \"bulb\" 2 \"from\" [-2 2 7] "                       \
    "Atmosphere " GAS("\"scattering\" " #world) "Color [.7 .6 .5] " MATTE_WALL BLOCK(                        \
        "Surface \"lobed\" Opacity [.5 .5 .5] Translate 2 1 0 " BALL(6, 1))                                  \
        BLOCK("Attribute \"identifier\" \"name\" \"cloud\" " FILLED(                                         \
            GAS("\"g\" 0.3 \"glow\" 0.02 \"scattering\" " #cloud), BALL(6, 1.5)))

static void test_outputs_sum_to_the_picture(void)
{
    enum { KINDS = 4, DIRECT_VOLUME = KINDS + 3 * 6, GROUPS = KINDS + 3 * 9 };
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autoptr(PailPicture) picture =
            render(hiders[i],
                   ROOM_VIEW
                   "Integrator \"path\" \"int samples\" 16 Display \"a.exr\" \"null\" \"rgba," OUTPUTS "\"",
                   ROOM(0.05, 1));
        for (int pixel = 0; pixel < 24 * 16; pixel++) {
            const float *values = pail_picture_at(picture, pixel % 24, pixel / 24);
            double kinds = 0;
            for (int channel = KINDS; channel < GROUPS; channel += 3)
                kinds += values[channel];
            g_assert_cmpfloat_with_epsilon(kinds, values[RED], 1e-4 * values[RED]);
            g_assert_cmpfloat_with_epsilon(values[GROUPS] + values[GROUPS + 3], values[RED],
                                           1e-4 * values[RED]);
        }
        g_assert_cmpfloat(pail_picture_mean(picture, DIRECT_VOLUME), >, 0.005);
        g_assert_cmpfloat(pail_picture_mean(picture, DIRECT_VOLUME + 3), >, 0.005);
    }
}

#define MANY_PATHS PATH("\"int bounces\" 2")

static void test_hiders_agree(void)
{
    g_autoptr(PailPicture) rays = render(RAYS, ROOM_VIEW MANY_PATHS, ROOM(0.05, 1));
    g_autoptr(PailPicture) reyes = render("", ROOM_VIEW MANY_PATHS "PixelSamples 4 4 ", ROOM(0.05, 1));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(reyes, RED) / pail_picture_mean(rays, RED), 1, 0.02);
    g_assert_cmpfloat(pail_picture_difference(reyes, rays).mean, <, 0.04 * pail_picture_mean(rays, RED));
}

#define FEW_PATHS ROOM_VIEW "Integrator \"path\" \"int samples\" 8 "

static void test_stable_pixels(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autoptr(PailPicture) whole =
            render_job(hiders[i], FEW_PATHS, ROOM(0.05, 1), (PailJob){.threads = 1});
        g_autoptr(PailPicture) small =
            render_job(hiders[i], FEW_PATHS, ROOM(0.05, 1), (PailJob){.threads = 3, .bucket_size = 5});
        g_autoptr(PailPicture) cropped =
            render_job(hiders[i], FEW_PATHS "CropWindow 0.3 0.8 0.2 0.7", ROOM(0.05, 1), (PailJob){0});
        pail_assert_same_bits(whole, small, "threads and buckets");
        pail_assert_same_bits(whole, cropped, "crop");
    }
}

static void test_edits_give_a_fresh_renders_bits(void)
{
    static const char edits[] = "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"cloud\" Interior "
                                "\"gas\" \"scattering\" 2 EditEnd "
                                "EditBegin \"options\" Atmosphere \"gas\" \"scattering\" 0.1 EditEnd "
                                "EditBegin \"light\" EditLight 2 \"intensity\" 3 EditEnd EditBegin \"light\" "
                                "EditLight 2 \"intensity\" 1 EditEnd";
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autoptr(PailScratch) folder = folder_new();
        g_autofree char *rib = scene_new(hiders[i], FEW_PATHS, ROOM(0.05, 1));
        g_autoptr(PailPicture) edited =
            pail_picture_render_edited(rib, edits, &(PailJob){.directory = folder});
        g_autoptr(PailPicture) fresh = render(hiders[i], FEW_PATHS, ROOM(0.1, 2));
        g_assert_cmpstr(edited->messages->str, ==, "");
        pail_assert_same_bits(fresh, edited, "edited media");
    }
}

static void test_the_inspector_shows_paths_in_media(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autoptr(PailScratch) folder = folder_new();
        g_autofree char *rib = scene_new(hiders[i], FEW_PATHS "\"int samples\" 16", ROOM(0.05, 1));
        pail_scratch_write(folder, "scene.rib", rib);
        g_autofree char *file = g_build_filename(folder, "scene.rib", NULL);
        g_autoptr(PailTestSession) session = pail_test_session_new(
            &(PailJob){.files = (const char *[]){file, NULL}, .directory = folder, .interactive = true});
        g_assert_true(pail_render_run(session->render));
        const PailPixelDetail *pixel = pail_render_inspect_pixel(session->render, 12, 8);
        int bounces_in_cloud = 0;
        for (const PailPathDetail *path = pixel->paths; path < pixel->paths + pixel->path_count; path++) {
            double sum = 0;
            for (const PailVertexDetail *at = path->vertices; at < path->vertices + path->vertex_count;
                 at++) {
                sum += at->met[RED] + at->emitted[RED] + at->sampled[RED];
                bounces_in_cloud += at->bounce == PAIL_BOUNCE_VOLUME && g_strcmp0(at->object, "cloud") == 0;
            }
            g_assert_cmpfloat_with_epsilon(sum, path->color[RED], 1e-4 * (1 + sum));
        }
        g_assert_cmpint(bounces_in_cloud, >, 0);
        if (*hiders[i])
            g_assert_cmpfloat_with_epsilon(pixel->traced_color[RED] / 16,
                                           pail_picture_at(session->picture, 12, 8)[RED], 1e-5);
    }
}

static void test_other_volume_shaders_stay_classic(void)
{
    expect("", "Atmosphere \"classic\" " WHITE_WALL, 0.25);
    expect("", "Atmosphere " INK(0.1) "Atmosphere \"fog\" \"distance\" 10 " WHITE_WALL, exp(-2));
}

/* ---- Faults */

static void test_faulty_coefficients_do_not_spread(void)
{
    g_autoptr(PailPicture) picture =
        render_job(RAYS, PATH(""), DOME WHITE_WALL FILLED("\"broken\" ", SLAB(2, 4)), (PailJob){0});
    g_assert_nonnull(
        strstr(picture->messages->str, "\"broken\" gives NaN, infinity or a negative number to medium()"));
    for (int channel = RED; channel <= BLUE; channel++)
        assert_near(picture, channel, exp(-1));
}

static void test_dense_and_open_media_end(void)
{
    static const char *const worlds[] = {
        DOME BULB FILLED(GAS("\"scattering\" 1e30 \"g\" 1"), BALL(5, 2)),
        DOME BULB "Atmosphere " GAS("\"scattering\" [1e-30 1 1e9] \"glow\" 1"),
        DOME BULB FILLED(GAS("\"scattering\" 50"), "Translate 0 0 -1 Sphere 2 0 2 300 ")};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        g_autoptr(PailPicture) picture = render(RAYS, PATH("\"int samples\" 16"), worlds[i]);
        for (int channel = RED; channel <= ALPHA; channel++)
            g_assert_true(isfinite(pail_picture_mean(picture, channel)) &&
                          pail_picture_mean(picture, channel) >= 0);
    }
    expect("", WHITE_WALL FILLED(INK(0.5), SHEET(5)), 1);
}

#define DELAYED(name) "Procedural \"DelayedReadArchive\" [\"" name "\"] [-1 1 -1 1 4 6] "
#define INKY_BALL FILLED(INK(0.5), BALL(5, 1))

static PailPicture *render_archives(const char *hider, const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    pail_scratch_write(folder, "ball.rib", INKY_BALL);
    pail_scratch_write(folder, "reads.rib", "ReadArchive \"ball.rib\"");
    pail_scratch_write(folder, "delays.rib", DELAYED("reads.rib"));
    pail_scratch_write(folder, "instances.rib", "ObjectInstance \"ball\"");
    pail_scratch_write(folder, "faulty.rib", "# An Interior of some volume\n] ReadArchive \"faulty.rib\"");
    /* The word lies across the end of any window whose size is a power of two. */
    g_autofree char *padded = g_strdup_printf("%*sInterior " INK(0.5) BALL(5, 1), (1 << 20) - 4, "");
    pail_scratch_write(folder, "long.rib", padded);
    g_autofree char *rib = scene_new(hider, "", world);
    return pail_picture_render_text(rib, &(PailJob){.directory = folder});
}

static void test_media_in_procedurals(void)
{
    static const char *const worlds[] = {
        WHITE_WALL DELAYED("ball.rib"),
        WHITE_WALL DELAYED("delays.rib"),
        WHITE_WALL DELAYED("long.rib"),
        WHITE_WALL "ArchiveBegin \"inline\" " INKY_BALL "ArchiveEnd " DELAYED("inline"),
        WHITE_WALL "ObjectBegin \"ball\" " INKY_BALL "ObjectEnd " DELAYED("instances.rib"),
        /* An archive without media is not expanded before it is reached, so its faults stay untold. */
        WHITE_WALL INKY_BALL "Translate 50 0 0 " DELAYED("faulty.rib"),
        /* What cannot be looked through beforehand is opened for the medium in force. */
        WHITE_WALL "Interior \"gas\" " DELAYED("late") "ArchiveBegin \"late\" " INKY_BALL "ArchiveEnd ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hiders) * G_N_ELEMENTS(worlds); i++) {
        g_autoptr(PailPicture) picture = render_archives(hiders[i % 2], worlds[i / 2]);
        g_assert_cmpstr(picture->messages->str, ==, "");
        assert_near(picture, RED, exp(-1));
    }
    g_autoptr(PailPicture) sky =
        render_archives("", "LightSource \"dome\" 1 \"visible\" 1 ArchiveBegin \"ink\" " FILLED(
                                INK(0 1 2), BALL(5, 1)) "ArchiveEnd " DELAYED("ink"));
    assert_near(sky, GREEN, exp(-2));
    g_autoptr(PailPicture) late =
        render_archives("", WHITE_WALL DELAYED("late") "ArchiveBegin \"late\" " INKY_BALL "ArchiveEnd ");
    g_assert_nonnull(strstr(late->messages->str, "media within this procedural"));
}

/* It shades the wall for half of the shutter, and nothing else moves. */
static void test_moving_media_blur_their_shadows(void)
{
#define PASSING "MotionBegin [0 1] Translate 0 0 0 Translate 180 0 0 MotionEnd "
    expect("Shutter 0 1", SUN MATTE_WALL PASSING SHADOWING, (1 + exp(-1)) / 2);
    expect("Shutter 0 1", SUN BLOCK("Surface \"matte\" " WALL) PASSING SHADOWING, (1 + exp(-1)) / 2);
}

static void test_a_matte_medium_is_named(void)
{
    g_autoptr(PailPicture) picture = render_job("", "", WHITE_WALL "Matte 1 " INKY_BALL, (PailJob){0});
    g_assert_nonnull(strstr(picture->messages->str, "Matte holds out only surfaces"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/beers-law", test_beers_law);
    g_test_add_func("/any-surface-holds-a-medium", test_any_surface_holds_a_medium);
    g_test_add_func("/a-solid-may-be-many-primitives", test_a_solid_may_be_many_primitives);
    g_test_add_func("/overlapping-media-add", test_overlapping_media_add);
    g_test_add_func("/the-camera-may-be-inside", test_the_camera_may_be_inside);
    g_test_add_func("/the-camera-may-be-in-glass", test_the_camera_may_be_in_glass);
    g_test_add_func("/media-cover-the-background", test_media_cover_the_background);
    g_test_add_func("/the-backdrop-is-tinted", test_the_backdrop_is_tinted);
    g_test_add_func("/emission", test_emission);
    g_test_add_func("/media-cast-shadows", test_media_cast_shadows);
    g_test_add_func("/shaders-rays-cross-media", test_shaders_rays_cross_media);
    g_test_add_func("/single-scattering-from-a-point", test_single_scattering_from_a_point);
    g_test_add_func("/phases-mix", test_phases_mix);
    g_test_add_func("/shafts-are-clean", test_shafts_are_clean);
    g_test_add_func("/sunlight-of-each-colour", test_sunlight_of_each_colour);
    g_test_add_func("/furnace", test_furnace);
    g_test_add_func("/volume-bounces", test_volume_bounces);
    g_test_add_func("/lights-may-pass-a-medium-by", test_lights_may_pass_a_medium_by);
    g_test_add_func("/outputs-sum-to-the-picture", test_outputs_sum_to_the_picture);
    g_test_add_func("/hiders-agree", test_hiders_agree);
    g_test_add_func("/stable-pixels", test_stable_pixels);
    g_test_add_func("/edits-give-a-fresh-renders-bits", test_edits_give_a_fresh_renders_bits);
    g_test_add_func("/the-inspector-shows-paths-in-media", test_the_inspector_shows_paths_in_media);
    g_test_add_func("/other-volume-shaders-stay-classic", test_other_volume_shaders_stay_classic);
    g_test_add_func("/faulty-coefficients-do-not-spread", test_faulty_coefficients_do_not_spread);
    g_test_add_func("/dense-and-open-media-end", test_dense_and_open_media_end);
    g_test_add_func("/moving-media-blur-their-shadows", test_moving_media_blur_their_shadows);
    g_test_add_func("/a-matte-medium-is-named", test_a_matte_medium_is_named);
    g_test_add_func("/media-in-procedurals", test_media_in_procedurals);
    return g_test_run();
}
