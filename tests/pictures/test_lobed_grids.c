/* Light transport from shaded grids: classic shaders, REYES, shaders' own rays, and relighting. */
#include "ray_stage.h"

#define PATH(samples) "Integrator \"path\" \"paths\" \"int samples\" " #samples " \"int bounces\" 12 "
#define RAY_HIDER "Hider \"raytrace\" "
#define LENS "Format 16 16 1 PixelSamples 2 2 Projection \"perspective\" \"fov\" 60 "
/* Paths start a third of a pixel clear of a curved surface, and so that much nearer to a light. */
#define LONG_LENS "Format 16 16 1 PixelSamples 2 2 Projection \"perspective\" \"fov\" 8 "

static const char *const hiders[] = {"", RAY_HIDER};

static const char *const shaders[][2] = {
    {"own.sl", "surface own() { normal n = faceforward(normalize(N), I); color lit = diffuse(n);"
               "if (u > 0.5) Ci = lit * Cs; else Ci = mix(color(0), 2 * Cs * lit, 0.5); }"},
    {"toon.sl", "surface toon() { Ci = Cs * min(diffuse(faceforward(normalize(N), I)), 100); }"},
    {"lobed.sl", "surface lobed(color glow = 0) { Ci = Cs * bsdf(\"diffuse\", N) + glow * emission(); }"},
    {"mirror.sl", "surface mirror() { Ci = trace(P, reflect(I, normalize(N))); }"},
    {"speckled.sl", "surface speckled() { normal n = faceforward(normalize(N), I);"
                    "Ci = random() * diffuse(n) + 0.2 * trace(P, n, \"samplecone\", 1, \"samples\", 2); }"},
    {"looped.sl", "surface looped() { normal n = faceforward(normalize(N), I);"
                  "illuminance(P, n, PI / 2) Ci += Cs * Cl * (normalize(L) . n); }"},
    {"mixed.sl", "surface mixed() { normal n = faceforward(normalize(N), I); Ci = 0.75 * Cs * diffuse(n);"
                 "illuminance(\"-rim\", P, n, PI / 2) Ci += 0.25 * Cs * Cl * (normalize(L) . n); }"},
    {"choosy.sl", "surface choosy() { illuminance(\"key\", P) Ci += Cs * Cl; }"},
    {"counting.sl", "surface counting() { illuminance(P) Ci += 0.25; }"},
    {"telling.sl",
     "surface telling(output float level = 0) { level = 0.25; Ci = diffuse(faceforward(normalize(N), I)); }"},
    {"asking.sl",
     "light asking() { float level = 0; surface(\"level\", level); solar((0, 0, 1), 0) Cl = level; }"},
    {"echo.sl",
     "light echo() { normal n = faceforward(normalize(N), I); illuminate(Ps + n) Cl = 0.1 * trace(Ps, n); }"},
    {"fan.sl", "light fan() { solar(vector(0, 0, 1) + 1e-4 * Ps, 0) Cl = 1; }"},
    {"dent.sl", "displacement dent() { P += 0.01 * normalize(N); N = calculatenormal(P); }"},
    {"lamp.sl",
     "light lamp(float intensity = 1; point from = point \"shader\" (0, 0, 0); float __nondiffuse = 0)"
     "{ illuminate(from) Cl = intensity / L.L; }"},
    {"flicker.sl",
     "light flicker(point from = point \"shader\" (0, 0, 0))"
     "{ illuminate(from) Cl = random() * transmission(Ps, from, \"samplecone\", 0.2, \"samples\", 2); }"},
};

static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(folder, shaders[i][0], shaders[i][1]);
    return folder;
}

static double mean_of(const char *options, const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autofree char *rib = g_strdup_printf(LONG_LENS "%s WorldBegin %s WorldEnd", options, world);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_test_message("%s: %g", rib, pail_picture_mean(picture, 0));
    return pail_picture_mean(picture, 0);
}

/* The eye and a light of 4 are at the centre, so the wall's direct light is 1. */
#define ROOM(light, surface)                                                                                 \
    "LightSource \"" light "\" 1 \"intensity\" 4 Color [0.5 0.5 0.5] Surface \"" surface                     \
    "\" Sphere 2 -2 2 360 "

static void test_light_doubles_in_a_sphere(void)
{
    static const char *const rooms[] = {ROOM("pointlight", "matte"),  ROOM("lamp", "own"),
                                        ROOM("lamp", "lobed"),        ROOM("lamp", "toon"),
                                        ROOM("pointlight", "looped"), ROOM("lamp", "mixed")};
    for (size_t hider = 0; hider < G_N_ELEMENTS(hiders); hider++) {
        g_autofree char *path = g_strconcat(hiders[hider], PATH(16), NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(rooms); i++) {
            g_assert_cmpfloat_with_epsilon(mean_of(hiders[hider], rooms[i]), 0.5, 0.01);
            g_assert_cmpfloat_with_epsilon(mean_of(path, rooms[i]), 1, 0.02);
        }
    }
}

/* With the ray hider, the shader runs for the tracer before it has run for any grid. */
static void test_a_displaced_room(void)
{
    for (size_t hider = 0; hider < G_N_ELEMENTS(hiders); hider++) {
        g_autofree char *path = g_strconcat(hiders[hider], PATH(16), NULL);
        const char *world =
            "Attribute \"displacementbound\" \"sphere\" 0.02 Displacement \"dent\" " ROOM("lamp", "matte");
        g_assert_cmpfloat_with_epsilon(mean_of(path, world), 1 / (1.005 * 1.005), 0.02);
    }
}

/* The view may fall anywhere between the points by which the wall is measured for rays. */
static void test_a_long_lens_sees_no_acne(void)
{
    for (int angle = 0; angle < 90; angle += 13) {
        g_autofree char *world = g_strdup_printf("Rotate %d 1 2 0 " ROOM("lamp", "matte"), angle);
        g_assert_cmpfloat_with_epsilon(mean_of(PATH(8), world), 1, 0.02);
    }
}

static void test_a_loop_takes_emitted_light(void)
{
    /* The disc fills half of the wall's sky, by the cosine. */
    const char *world =
        "Surface \"looped\" " WALL UNSEEN "Color [0 0 0] Surface \"lobed\" \"glow\" [1 1 1] Disk -90 100 360";
    for (size_t hider = 0; hider < G_N_ELEMENTS(hiders); hider++) {
        g_autofree char *path = g_strconcat(hiders[hider], PATH(16), NULL);
        g_assert_cmpfloat_with_epsilon(mean_of(path, world), 0.5, 0.01);
    }
}

/* Bounce light has no category, and changes nothing that does not read Cl. */
static void test_loops_that_take_no_bounce(void)
{
    g_assert_cmpfloat(mean_of(PATH(4), ROOM("lamp", "choosy") "Surface \"constant\" Disk -1 1 360"), ==, 0);
    g_assert_cmpfloat_with_epsilon(mean_of(PATH(4), ROOM("lamp", "counting")), 0.25, 1e-5);
}

static void test_a_light_can_withhold_diffuse(void)
{
    g_assert_cmpfloat(
        mean_of(PATH(4), "LightSource \"lamp\" 1 \"__nondiffuse\" 1 Surface \"matte\" Sphere 2 -2 2 360"), ==,
        0);
}

static void test_a_light_hears_its_surface(void)
{
    g_assert_cmpfloat_with_epsilon(mean_of(PATH(4), "LightSource \"asking\" 1 Surface \"telling\" " WALL),
                                   0.25, 1e-4);
}

/* What its ray hits is lit by the same light, until the limit of depth. */
static void test_a_light_that_traces_ends(void)
{
    g_assert_cmpfloat_with_epsilon(mean_of("", "LightSource \"echo\" 2 " ROOM("lamp", "lobed")), 0.5 / 0.95,
                                   0.01);
}

static void test_a_dome_stays_out_of_a_room(void)
{
    const char *world = "LightSource \"dome\" 1 \"samples\" 4 Surface \"looped\" Sphere 2 -2 2 360 "
                        "Surface \"matte\" Disk 1 0.2 360";
    g_assert_cmpfloat(mean_of(PATH(4), world), <, 5e-4);
    g_assert_cmpfloat(
        mean_of(PATH(4) RAY_HIDER, "LightSource \"dome\" 1 Surface \"matte\" Sphere 2 -2 2 360"), <, 5e-4);
}

/* Its direction varies, and is about one unit long. */
static void test_a_solar_light_has_far_shadows(void)
{
#define FAN "Attribute \"light\" \"shadows\" \"on\" LightSource \"fan\" 1 Surface \"matte\" " WALL
    static const char *const integrators[] = {"", PATH(2) "\"int bounces\" 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(integrators); i++) {
        g_assert_cmpfloat_with_epsilon(mean_of(integrators[i], FAN), 1, 1e-3);
        g_assert_cmpfloat(mean_of(integrators[i], FAN UNSEEN SHEET(5)), ==, 0);
    }
}

#define PANEL                                                                                                \
    "AttributeBegin AreaLightSource \"pointlight\" 1 Surface \"constant\" Disk 9 1 360 AttributeEnd "        \
    "Illuminate 1 1 "

static void test_a_loop_warns_of_an_area_light(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_assert_cmpfloat(mean_of(PATH(4), PANEL "Surface \"matte\" " WALL), >, 0.5);
    g_autoptr(PailPicture) looped =
        pail_picture_render_text(LENS PATH(1) "WorldBegin " PANEL "Surface \"looped\" " WALL "WorldEnd",
                                 &(PailJob){.directory = folder});
    pail_assert_contains(looped->messages->str, "shader as a plain light");
}

/* The mirror fills the view, and is too small to take light from the room. */
static void test_trace_sees_lobes_lit(void)
{
#define MIRROR "Surface \"mirror\" Translate 0 0 0.05 Disk 0 0.05 360"
#define GLOWING_ROOM(surface)                                                                                \
    "Color [0.5 0.5 0.5] Surface \"" surface "\" \"glow\" [0.5 0.5 0.5] Sphere 2 -2 2 360 "
    g_assert_cmpfloat_with_epsilon(mean_of(PATH(16), GLOWING_ROOM("lobed") MIRROR), 1, 0.03);
    g_assert_cmpfloat_with_epsilon(mean_of("", ROOM("lamp", "lobed") MIRROR), 0.5, 0.01);
}

#define CORNER(key, ball)                                                                                    \
    "Translate 0 -1 6 Rotate -20 1 0 0 WorldBegin LightSource \"bulb\" \"key\" \"from\" [-2 3 -2] " key      \
    " LightSource \"flicker\" \"fill\" \"from\" [3 3 -1] "                                                   \
    "Surface \"plastic\" Polygon \"P\" [-4 0 -4 -4 0 4 4 0 4 4 0 -4] "                                       \
    "Surface \"mixed\" Polygon \"P\" [2 0 -4 2 4 -4 2 4 2 2 0 2] "                                           \
    "Surface \"speckled\" Polygon \"P\" [-4 0 2 -4 4 2 4 4 2 4 0 2] "                                        \
    "Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" " ball                                     \
    " Translate 0 1 0 Sphere 1 -1 1 360 WorldEnd"

static void test_stable_pixels(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    for (size_t hider = 0; hider < G_N_ELEMENTS(hiders); hider++) {
        g_autofree char *rib =
            g_strconcat(LENS "Format 32 24 1 " PATH(2), hiders[hider], CORNER("\"intensity\" 9", ""), NULL);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, &(PailJob){.directory = folder});
        g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.05);
    }
}

static void test_edits_give_fresh_bits(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    const PailJob job = {.directory = folder};
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        LENS PATH(4) CORNER("\"intensity\" 9", ""),
        "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" \"Kd\" 0.3 "
        "EditEnd "
        "EditBegin \"light\" LightSource \"bulb\" \"key\" \"from\" [-2 3 -2] \"intensity\" 20 EditEnd",
        &job);
    g_autoptr(PailPicture) fresh =
        pail_picture_render_text(LENS PATH(4) CORNER("\"intensity\" 20", "\"Kd\" 0.3"), &job);
    g_assert_cmpstr(edited->messages->str, ==, "");
    pail_assert_same_bits(fresh, edited, "a surface and a light");
    g_assert_cmpfloat(pail_statistics_number(edited->statistics, "$.edits[0].shaders.specialised"), ==, 0);
    g_assert_cmpfloat(pail_statistics_number(edited->statistics, "$.edits[1].shaders.specialised"), ==, 0);
}

/* A wall that comes toward the eye would shadow itself, if its paths started where it was at first. */
static void test_paths_leave_a_moving_surface(void)
{
    const char *world = "LightSource \"sun\" 1 \"angle\" 0 Surface \"lobed\" "
                        "MotionBegin [0 1] Translate 0 0 0 Translate 3 0 -4 MotionEnd " WALL;
    g_assert_cmpfloat_with_epsilon(mean_of("Shutter 0 1 " PATH(8), world), 1, 0.01);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/light-doubles-in-a-sphere", test_light_doubles_in_a_sphere);
    g_test_add_func("/a-displaced-room", test_a_displaced_room);
    g_test_add_func("/a-long-lens-sees-no-acne", test_a_long_lens_sees_no_acne);
    g_test_add_func("/a-loop-takes-emitted-light", test_a_loop_takes_emitted_light);
    g_test_add_func("/loops-that-take-no-bounce", test_loops_that_take_no_bounce);
    g_test_add_func("/a-light-can-withhold-diffuse", test_a_light_can_withhold_diffuse);
    g_test_add_func("/a-light-hears-its-surface", test_a_light_hears_its_surface);
    g_test_add_func("/a-light-that-traces-ends", test_a_light_that_traces_ends);
    g_test_add_func("/a-dome-stays-out-of-a-room", test_a_dome_stays_out_of_a_room);
    g_test_add_func("/a-solar-light-has-far-shadows", test_a_solar_light_has_far_shadows);
    g_test_add_func("/a-loop-warns-of-an-area-light", test_a_loop_warns_of_an_area_light);
    g_test_add_func("/trace-sees-lobes-lit", test_trace_sees_lobes_lit);
    g_test_add_func("/stable-pixels", test_stable_pixels);
    g_test_add_func("/edits-give-fresh-bits", test_edits_give_fresh_bits);
    g_test_add_func("/paths-leave-a-moving-surface", test_paths_leave_a_moving_surface);
    return g_test_run();
}
