/* The radiance cache, against what is known exactly and against unbiased pictures. */
#include "harness.h"

#include <math.h>

enum { SIDE = 64, BLOCK = 8, GREEN = 1 };

/* A closed room from -1 to 1, seen head on through its front wall. */
static char *room(const char *options, const char *contents)
{
    return g_strdup_printf(
        "Format 64 64 1 Hider \"raytrace\" PixelFilter \"box\" 1 1 Projection \"orthographic\"\n"
        "Integrator \"path\" \"int samples\" [128] \"int bounces\" [4]\n %s Translate 0 0 3\n"
        "WorldBegin Surface \"matte\" Color [0.7 0.7 0.7]\n %s\n"
        "PointsPolygons [4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  1 5 7 3]\n"
        "  \"P\" [-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1]\n"
        "AttributeBegin Attribute \"visibility\" \"int camera\" [0]\n"
        "  Polygon \"P\" [-1 -1 -1  1 -1 -1  1 1 -1  -1 1 -1] AttributeEnd\n"
        "WorldEnd\n",
        options, contents);
}

/* A panel below the ceiling on the left, which faces it, so that the rest of the room has only bounce. */
#define UPLIGHT                                                                                              \
    "AttributeBegin Attribute \"light\" \"string group\" \"up\" Translate -0.6 0.1 0\n"                      \
    "  Surface \"principled\" \"emission\" [4 4 4] Polygon \"P\" [-.2 0 -.4  .2 0 -.4  .2 0 .4  -.2 0 .4]\n" \
    "  Surface \"matte\" Translate 0 -0.01 0 Polygon \"P\" [-.2 0 -.4  .2 0 -.4  .2 0 .4  -.2 0 .4]\n"       \
    "AttributeEnd\n"

static double cached_paths(const PailPicture *picture)
{
    return pail_statistics_number(picture->statistics, "$.frames[0].rays.cached");
}

/* Fails unless the cache ends a good part of the paths, or with `unbiased` none. */
static PailPicture *render(const char *options, const char *contents, bool unbiased)
{
    g_autofree char *rib = room(options, contents);
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.unbiased = unbiased});
    g_assert_cmpstr(picture->messages->str, ==, "");
    if (unbiased)
        g_assert_cmpfloat(cached_paths(picture), ==, 0);
    else
        g_assert_cmpfloat(cached_paths(picture), >, 8 * SIDE * SIDE);
    return picture;
}

static double mean_in(const PailPicture *picture, PailRect rect)
{
    double sum = 0;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            sum += pail_picture_at(picture, x, y)[GREEN];
    return sum / ((rect.x1 - rect.x0) * (rect.y1 - rect.y0));
}

/* The largest relative difference of any block. `b` is moved left by `shift` pixels. */
static double worst_block(const PailPicture *a, const PailPicture *b, int shift)
{
    double worst = 0;
    for (int y = 0; y < SIDE; y += BLOCK)
        for (int x = shift; x + BLOCK <= SIDE; x += BLOCK) {
            double ratio = mean_in(a, (PailRect){x, y, x + BLOCK, y + BLOCK}) /
                           mean_in(b, (PailRect){x - shift, y, x - shift + BLOCK, y + BLOCK});
            worst = fmax(worst, fabs(ratio - 1));
        }
    return worst;
}

/* A light at the centre of a sphere of albedo 0.5 gives it 0.5, and each bounce half of the one before. */
static void test_counts_bounces(void)
{
    const char *hiders[] = {"raytrace", "hidden"};
    for (int bounces = 1; bounces <= 4; bounces++) {
        g_autofree char *rib =
            g_strdup_printf("Format 64 64 1 Hider \"%s\" Projection \"perspective\" \"fov\" [90]\n"
                            "Integrator \"path\" \"int samples\" [64] \"int bounces\" [%d]\n"
                            "WorldBegin LightSource \"pointlight\" 1 Color [.5 .5 .5] Surface \"matte\" "
                            "Sphere 1 -1 1 360 WorldEnd",
                            hiders[bounces % 2], bounces);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
        g_assert_cmpfloat(cached_paths(picture), >, SIDE * SIDE);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, GREEN), 1 - pow(0.5, bounces + 1), 0.01);
    }
}

static void test_no_blotches(void)
{
    g_autoptr(PailPicture) cached = render("", UPLIGHT, false);
    g_autoptr(PailPicture) unbiased =
        render("Integrator \"path\" \"int samples\" [512] \"int bounces\" [4]", UPLIGHT, true);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(cached, GREEN) / pail_picture_mean(unbiased, GREEN), 1,
                                   0.02);
    g_assert_cmpfloat(worst_block(cached, unbiased, 0), <, 0.06);
}

/* Bounce from one small bright spot would need more paths than the picture has. */
static void test_gives_up(void)
{
    g_autofree char *rib = room("", "LightSource \"spotlight\" 1 \"to\" [0 1 0] \"coneangle\" [0.05]");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
    g_assert_cmpfloat(pail_picture_mean(picture, GREEN), >, 0);
    g_assert_cmpfloat(cached_paths(picture), ==, 0);
}

/* A wall of no thickness stands askew on the floor, and the camera sees both sides of it. */
static void test_no_leak(void)
{
    g_autoptr(PailPicture) picture =
        render("", UPLIGHT "Polygon \"P\" [0.03 -2 -1.1  0.37 -2 1.1  0.24 2 1.1  -0.1 2 -1.1]", false);
    g_assert_cmpfloat(mean_in(picture, (PailRect){0, 0, 24, SIDE}), >, 0.02);
    g_assert_cmpfloat(mean_in(picture, (PailRect){44, 0, SIDE, SIDE}), <, 1e-7);
}

/* A sealed booth stands in the back corner, so its edge points into the lit floor, ceiling and cells. */
static void test_no_leak_at_a_corner(void)
{
    g_autoptr(PailPicture) picture =
        render("",
               "LightSource \"bulb\" 1 \"from\" [-.5 0 -.5] Polygon \"P\" [0 -2 -.2  0 -2 2  0 2 2  0 2 -.2] "
               "AttributeBegin Attribute \"visibility\" \"int camera\" [0] "
               "Polygon \"P\" [0 -2 -.2  2 -2 .3  2 2 .3  0 2 -.2] AttributeEnd",
               false);
    g_assert_cmpfloat(mean_in(picture, (PailRect){0, 0, 24, SIDE}), >, 0.02);
    g_assert_cmpfloat(mean_in(picture, (PailRect){34, 0, SIDE, SIDE}), <, 1e-7);
}

/* A board that the camera looks through stands just off the back wall, which darkens behind it. */
static void test_contact_shadow(void)
{
    const char *contents =
        UPLIGHT "AttributeBegin Attribute \"visibility\" \"int camera\" [0]\n"
                "Polygon \"P\" [0 -1 0.94  0.5 -1 0.94  0.5 1 0.94  0 1 0.94] AttributeEnd";
    g_autoptr(PailPicture) cached = render("", contents, false);
    g_autoptr(PailPicture) unbiased = render("", contents, true);
    g_assert_cmpfloat(mean_in(cached, (PailRect){38, 8, 42, 56}), <,
                      0.2 * mean_in(cached, (PailRect){24, 8, 28, 56}));
    for (int x = 28; x < 38; x += 2) {
        PailRect strip = {x, 8, x + 2, 56};
        g_assert_cmpfloat_with_epsilon(mean_in(cached, strip) / mean_in(unbiased, strip), 1, 0.1);
    }
}

/* From one frame of a move to the next, the cache changes the picture less than noise does without it. */
static void test_no_flicker(void)
{
    double flicker[2];
    for (int unbiased = 0; unbiased < 2; unbiased++) {
        g_autoptr(PailPicture) first = render("", UPLIGHT, unbiased);
        g_autoptr(PailPicture) next = render("Translate -0.0625 0 0", UPLIGHT, unbiased);
        flicker[unbiased] = worst_block(first, next, 2);
    }
    g_assert_cmpfloat(flicker[0], <, flicker[1]);
}

static void test_outputs_sum(void)
{
    const char *contents = "LightSource \"pointlight\" 1 \"intensity\" [0.1]\n" UPLIGHT;
    g_autoptr(PailPicture) plain = render("", contents, false);
    g_autoptr(PailPicture) picture = render(
        "Display \"a.tif\" \"file\" \"rgba,light_up,light_default,directdiffuse,indirectdiffuse,emission\"",
        contents, false);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const float *pixel = pail_picture_at(picture, x, y), *parts = pixel + 4 + GREEN;
            g_assert_cmpfloat(pixel[GREEN], ==, pail_picture_at(plain, x, y)[GREEN]);
            g_assert_cmpfloat_with_epsilon(parts[0] + parts[3], pixel[GREEN], 1e-4);
            g_assert_cmpfloat_with_epsilon(parts[6] + parts[9] + parts[12], pixel[GREEN], 1e-4);
        }
}

#define FEW_SAMPLES "Integrator \"path\" \"int samples\" [64] \"int bounces\" [2]"
#define CENTRE_LIGHT "LightSource \"pointlight\" \"a\""

static void test_stable(void)
{
    g_autofree char *rib = room(FEW_SAMPLES, CENTRE_LIGHT);
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
    g_assert_cmpfloat(cached_paths(picture), >, 0);
    g_autoptr(PailPicture) progressive = pail_picture_render_text(rib, &(PailJob){.progressive = true});
    pail_assert_same_bits(picture, progressive, "progressive");
}

static void test_follows_edits(void)
{
    g_autofree char *before = room(FEW_SAMPLES, CENTRE_LIGHT);
    g_autofree char *after = room(FEW_SAMPLES, "LightSource \"pointlight\" \"a\" \"from\" [.1 .1 0]");
    g_autoptr(PailPicture) fresh = pail_picture_render_text(after, NULL);
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        before, "EditBegin \"light\" LightSource \"pointlight\" \"a\" \"from\" [.1 .1 0] EditEnd", NULL);
    g_assert_cmpfloat(cached_paths(fresh), >, 0);
    pail_assert_same_bits(fresh, edited, "edited");
}

/* Nearly all the rays of so small a crop are the cache's, and each of their hits samples the light. */
static void test_fill_is_charged(void)
{
    g_autofree char *rib = room(FEW_SAMPLES, CENTRE_LIGHT);
    g_autoptr(PailPicture) picture =
        pail_picture_render_text(rib, &(PailJob){.record_costs = true, .crop = {0, 0, 0.05f, 0.05f}});
    g_assert_cmpfloat(
        pail_statistics_number(picture->statistics, "$.frames[0].costs.lights[0].points_shaded"), >,
        0.5 * pail_statistics_number(picture->statistics, "$.frames[0].rays.hits"));
}

typedef struct {
    const char *options, *contents;
    int channel;
} Feature;

static void test_agrees_with_unbiased(const void *data)
{
    const Feature *feature = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "looped.sl",
                       "surface looped() { normal n = faceforward(normalize(N), I); Oi = 1; Ci = 0;"
                       "illuminance(P, n, PI / 2) Ci += Cs * Cl * (normalize(L) . n); }");
    pail_scratch_write(folder, "ball.rib", "Translate .4 -.6 .3 Sphere .3 -.3 .3 360");
    g_autofree char *rib = room(feature->options, feature->contents);
    g_autoptr(PailPicture) cached = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_autoptr(PailPicture) unbiased =
        pail_picture_render_text(rib, &(PailJob){.directory = folder, .samples = 16, .unbiased = true});
    g_assert_cmpstr(cached->messages->str, ==, "");
    g_assert_cmpfloat(cached_paths(cached), >, SIDE * SIDE);
    g_assert_cmpfloat_with_epsilon(
        pail_picture_mean(cached, feature->channel) / pail_picture_mean(unbiased, feature->channel), 1, 0.02);
}

/* A crop with a margin, previews, drafts and a changing list of lights leave no trace in the last picture. */
static void test_session_ends_on_batch_bits(const void *hider)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *options = g_strconcat(
        FEW_SAMPLES " Option \"render\" \"int denoise\" 1 \"string denoiser\" \"guided\" ", hider, NULL);
    g_autofree char *before = room(options, CENTRE_LIGHT);
    g_autofree char *after = room(options, CENTRE_LIGHT " \"intensity\" 2");
    pail_scratch_write(folder, "scene.rib", before);
    g_autoptr(PailTestSession) session =
        pail_test_session_new(&(PailJob){.files = (const char *const[]){"scene.rib", NULL},
                                         .directory = folder,
                                         .crop = {0.7f, 0.8f, 0.9f, 0.95f},
                                         .interactive = true,
                                         .progressive = true,
                                         .record_overlays = true});
    g_assert_true(pail_render_run(session->render));
    static const char *const steps[] = {
        "EditBegin \"light\" LightSource \"pointlight\" \"b\" \"from\" [.5 0 0] EditEnd",
        "EditBegin \"light\" RemoveLight \"b\" EditEnd",
        "EditBegin \"light\" EditLight \"a\" \"intensity\" 2 EditEnd"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        g_assert_true(pail_render_edit(session->render, "drag", steps[i], true));
    g_assert_true(pail_render_edit(session->render, "drag", "", false));
    g_autoptr(PailPicture) fresh = pail_picture_render_text(after, &(PailJob){.record_overlays = true});
    g_assert_cmpfloat(cached_paths(fresh), >, 0);
    pail_assert_same_bits(fresh, session->picture, "the session");
}

int main(int argc, char **argv)
{
    static const Feature illuminance = {"", CENTRE_LIGHT " Surface \"looped\"", GREEN};
    static const Feature absorption = {
        "",
        CENTRE_LIGHT " \"from\" [0 .3 -.4] AttributeBegin Surface \"principled\" \"glass\" 1 "
                     "\"roughness\" .3 \"absorptioncolor\" [.2 .2 .2] Translate 0 -.4 .4 Sphere .4 -.4 .4 "
                     "360 AttributeEnd",
        GREEN};
    static const Feature haze = {
        "", CENTRE_LIGHT " Atmosphere \"principledvolume\" \"density\" .3 \"emission\" .2", GREEN};
    static const Feature catcher = {"Display \"a.tif\" \"file\" \"rgba,shadowcatcher\"",
                                    CENTRE_LIGHT " AttributeBegin Matte 1 Disk .9 .5 360 AttributeEnd",
                                    4 + GREEN};
    static const Feature procedural = {
        "", CENTRE_LIGHT " Procedural \"DelayedReadArchive\" [\"ball.rib\"] [0 1 -1 0 -1 1]", GREEN};
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/radiance-cache/counts-bounces", test_counts_bounces);
    g_test_add_func("/radiance-cache/no-blotches", test_no_blotches);
    g_test_add_func("/radiance-cache/gives-up", test_gives_up);
    g_test_add_func("/radiance-cache/no-leak", test_no_leak);
    g_test_add_func("/radiance-cache/no-leak-at-a-corner", test_no_leak_at_a_corner);
    g_test_add_func("/radiance-cache/contact-shadow", test_contact_shadow);
    g_test_add_func("/radiance-cache/no-flicker", test_no_flicker);
    g_test_add_func("/radiance-cache/outputs-sum", test_outputs_sum);
    g_test_add_func("/radiance-cache/stable", test_stable);
    g_test_add_func("/radiance-cache/follows-edits", test_follows_edits);
    g_test_add_func("/radiance-cache/fill-is-charged", test_fill_is_charged);
    g_test_add_data_func("/radiance-cache/with/illuminance", &illuminance, test_agrees_with_unbiased);
    g_test_add_data_func("/radiance-cache/with/absorption", &absorption, test_agrees_with_unbiased);
    g_test_add_data_func("/radiance-cache/with/haze", &haze, test_agrees_with_unbiased);
    g_test_add_data_func("/radiance-cache/with/catcher", &catcher, test_agrees_with_unbiased);
    g_test_add_data_func("/radiance-cache/with/procedural", &procedural, test_agrees_with_unbiased);
    g_test_add_data_func("/radiance-cache/session/rays", "", test_session_ends_on_batch_bits);
    g_test_add_data_func("/radiance-cache/session/reyes", "Hider \"hidden\"",
                         test_session_ends_on_batch_bits);
    return g_test_run();
}
