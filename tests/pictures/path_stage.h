/* A narrow view of a wall, with shaders whose light is known, for the tests of the path integrator. */
#pragma once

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

/* Of radius 1 and radiance 1, one unit before the wall: it gives a white wall 1/2. */
#define DISC_LIGHT "LightSource \"disc\" 1 \"from\" [0 0 9] \"to\" [0 0 10] \"width\" 2 \"height\" 2 "
#define DISC BLOCK(UNSEEN "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] Disk 9 1 360 ")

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

static inline PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(folder, shaders[i][0], shaders[i][1]);
    return folder;
}

static inline PailPicture *render(const char *hider, const char *options, const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autofree char *rib =
        g_strdup_printf(CAMERA MIDDLE "%s %s WorldBegin %s WorldEnd", hider, options, world);
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_test_message("%s: %g", rib, pail_picture_mean(picture, RED));
    return picture;
}

static inline double mean_of(const char *hider, const char *options, const char *world)
{
    g_autoptr(PailPicture) picture = render(hider, options, world);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return pail_picture_mean(picture, RED);
}

/* To within 1%, with both hiders. */
static inline void expect(const char *options, const char *world, double red)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++)
        g_assert_cmpfloat_with_epsilon(mean_of(hiders[i], options, world), red, 0.01 * red + 1e-6);
}
