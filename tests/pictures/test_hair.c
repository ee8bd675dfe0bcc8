/* Strands as rays meet them, and hair as both hiders light it. */
#include "ray_stage.h"

static const char *const hiders[] = {"Hider \"hidden\" PixelSamples 8 8 ", "Hider \"raytrace\" "};

#define SUN "LightSource \"sun\" 1 \"from\" [1 0.5 -1] \"to\" [0 0 0] "
#define ARC "Curves \"cubic\" [4] \"nonperiodic\" \"P\" [-0.7 -0.6 5 -0.7 1 5.5 0.7 1 4.5 0.7 -0.6 5] "

/* Fur on a ball of radius 0.4, which is left out. */
static char *fur_new(int count, double width)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GString *fur = g_string_new("Curves \"cubic\" [");
    for (int i = 0; i < count; i++)
        g_string_append(fur, "4 ");
    g_string_append_printf(fur, "] \"nonperiodic\" \"constantwidth\" %de-5 \"P\" [", (int)(1e5 * width));
    for (int i = 0; i < count; i++) {
        double z = g_rand_double_range(random, -1, 1), turn = g_rand_double_range(random, 0, 2 * G_PI);
        double x = sqrt(1 - z * z) * cos(turn), y = sqrt(1 - z * z) * sin(turn);
        for (int step = 0; step < 4; step++) {
            int reach = 400 + 160 * step, droop = g_rand_int_range(random, 10, 25) * step * step;
            g_string_append_printf(fur, "%de-3 %de-3 %de-3 ", (int)(x * reach), (int)(y * reach) - droop,
                                   (int)(z * reach) + 5000);
        }
    }
    return g_string_free(g_string_append(fur, "] "), FALSE);
}

static PailPicture *render_with(int hider, const char *options, const char *body, const char *world)
{
    g_autofree char *all = g_strconcat(hiders[hider], options, NULL);
    return stage_render(all, body, world);
}

/* In 255ths. */
static double difference_of_hiders(const char *options, const char *body, const char *world)
{
    g_autoptr(PailPicture) diced = render_with(0, options, body, world);
    g_autoptr(PailPicture) traced = render_with(1, options, body, world);
    g_assert_cmpfloat(pail_picture_mean(traced, 3), >, 0.03);
    return 255 * pail_picture_difference(diced, traced).mean;
}

/* ---- Strands */

/* The wall's points look through a strand along x, straight or from 45 degrees above or below. */
static void test_shadow_is_as_wide_from_every_side(void)
{
    static const char *const bodies[] = {"Ci = 1 - transmission(P, P + (0, 0, -2));",
                                         "Ci = (1 - transmission(P, P + (0, 2, -2))) / sqrt(2);",
                                         "Ci = (1 - transmission(P, P + (0, -2, -2))) / sqrt(2);"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autoptr(PailPicture) picture =
            stage_render("ShadingRate 0.05", bodies[i],
                         WALL UNSEEN "Attribute \"visibility\" \"transmission\" 1 Surface \"constant\" "
                                     "Curves \"linear\" [2] \"nonperiodic\" \"P\" [-0.5 0 9.5 0.5 0 9.5] "
                                     "\"constantwidth\" 0.4");
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), 0.4 / 4, 0.004);
    }
}

/* Two crossings of a surface would bound a span of the medium. */
static void test_strands_hold_no_medium(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        STAGE_CAMERA
        "WorldBegin Surface \"constant\" " WALL
        "Surface \"boundary\" Interior \"principledvolume\" Curves \"linear\" [2 2] \"nonperiodic\" "
        "\"P\" [-1 0 3 1 0 3 -1 0 8 1 0 8] \"constantwidth\" 1 WorldEnd",
        NULL);
    pail_assert_contains(picture->messages->str, "hold no medium");
    stage_assert_mean(picture, 1, 1, 1, 1e-6);
}

static void test_joints_are_met_once(void)
{
    g_autoptr(PailPicture) picture =
        render_with(1, "", "Ci = Oi;", "Opacity [0.5 0.5 0.5] " ARC "\"constantwidth\" 0.4");
    for (int y = 0; y < STAGE_SIDE; y++)
        for (int x = 0; x < STAGE_SIDE; x++)
            g_assert_cmpfloat(pail_picture_at(picture, x, y)[3], <=, 0.5);
    for (int x = 10; x < 22; x++)
        g_assert_cmpfloat(pail_picture_at(picture, x, 7)[3], ==, 0.5);
}

static void test_strand_does_not_shadow_itself(void)
{
    static const char *const arcs[] = {ARC "\"constantwidth\" 0.002", ARC "\"constantwidth\" 0.1"};
    for (int i = 0; i < 4; i++) {
        g_autofree char *world =
            g_strconcat("Attribute \"visibility\" \"transmission\" 1 ", arcs[i / 2], NULL);
        g_autoptr(PailPicture) picture = render_with(
            i % 2, "", "Ci = transmission(P, P + (0, 0, 3)) * transmission(P, P + (0.1, 0.3, -3));", world);
        g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0);
        g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.995 * pail_picture_mean(picture, 3));
    }
}

static void test_hits_have_the_variables_of_grids(void)
{
    static const char *const bodies[] = {"Ci = color(u, v, t);", "Ci = Cs;",
                                         "Ci = color dPdu * 3;", "Ci = color dPdv / 4;",
                                         "Ci = color N;",        "Ci = color(Du(u), Dv(v), P[2] - 5);"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(bodies); i++) {
        g_autofree char *world = g_strconcat("ShadingInterpolation \"smooth\" ", i % 2 ? "Scale -1 1 1 " : "",
                                             ARC, "\"width\" [0.4 0.2] \"Cs\" [1 0 0 0 1 1]", NULL);
        g_assert_cmpfloat(difference_of_hiders("", bodies[i / 2], world), <, 2);
    }
}

static void test_strands_move_and_are_displaced(void)
{
    static const char *const worlds[] = {
        "MotionBegin [0 1] Translate 0 0 0 Translate 0.3 0 0 MotionEnd " ARC "\"constantwidth\" 0.1",
        "MotionBegin [0 1] " ARC "\"constantwidth\" 0.1 Curves \"cubic\" [4] \"nonperiodic\" "
        "\"P\" [-0.7 -0.6 5 -0.7 0 5.5 0.7 1 4.5 0.2 -0.6 5] \"constantwidth\" 0.1 MotionEnd"};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++)
        g_assert_cmpfloat(difference_of_hiders("Shutter 0 1", "Ci = 1;", worlds[i]), <, 1);

    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "bend.sl", "displacement bend() { P += vector(0.3 * sin(6 * v), 0, 0); }");
    g_autofree char *options = g_strdup_printf("Option \"searchpath\" \"shader\" \"%s:&\"", folder);
    g_assert_cmpfloat(difference_of_hiders(options, "Ci = 1;",
                                           "Attribute \"displacementbound\" \"sphere\" 0.31 "
                                           "Displacement \"bend\" " ARC "\"constantwidth\" 0.06"),
                      <, 1);
}

/* A line of width w and radiance L, at a height h, lights the ground below it by L w / 2h of what white sky
 * would. */
static void test_glowing_strand_lights_a_wall(void)
{
    g_autoptr(PailPicture) aside =
        render_with(1, "ScreenWindow -0.01 0.01 0.99 1.01 Integrator \"path\"", "Ci = 10 * emission();",
                    "Curves \"linear\" [2] \"nonperiodic\" \"P\" [-80 0 9 80 0 9] \"constantwidth\" 0.2 "
                    "Surface \"matte\" " WALL);
    /* From 45 degrees it is the root of 2 farther, and slants by as much. */
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(aside, 0), 10 * 0.2 / 2 / 2, 0.025);
}

/* ---- Hair */

static void test_white_furnace(void)
{
    g_autofree char *fur = fur_new(300, 0.02);
    g_autofree char *world =
        g_strconcat("LightSource \"dome\" 1 Surface \"principledhair\" \"melanin\" 0 ", fur, NULL);
    for (int hider = 0; hider < 2; hider++) {
        g_autoptr(PailPicture) picture =
            render_with(hider, "Integrator \"path\" \"int bounces\" 128 \"int samples\" 32", "", world);
        g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0.2);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 1) / pail_picture_mean(picture, 3), 1,
                                       0.01);
    }
}

/* Strands are a thirtieth of a pixel wide, or two pixels. */
static void test_hiders_agree(void)
{
    static const char *const surfaces[] = {"Surface \"matte\" ",
                                           "Surface \"principledhair\" \"melanin\" 0.3 "};
    for (int i = 0; i < 4; i++) {
        g_autofree char *fur = i / 2 ? fur_new(60, 0.12) : fur_new(6000, 0.002);
        g_autofree char *world = g_strconcat(SUN, i / 2 ? "ShadingRate 0.1 " : "", surfaces[i % 2], fur,
                                             "Translate 0 0 5 Sphere 0.41 -1 1 360", NULL);
        double means[2];
        for (int hider = 0; hider < 2; hider++) {
            g_autoptr(PailPicture) picture =
                render_with(hider, "Integrator \"path\" \"int bounces\" 3", "", world);
            means[hider] = pail_picture_mean(picture, 0);
        }
        g_assert_cmpfloat_with_epsilon(means[0] / means[1], 1, 0.04);
    }
}

/* An edit then sets the sun. */
static PailPicture *render_relit(const char *integrator, const char *sun, const char *fur)
{
    g_autofree char *rib = g_strdup_printf(
        STAGE_CAMERA "Display \"a.tif\" \"file\" \"rgb,directglossy,indirectglossy\" %s WorldBegin %s "
                     "Surface \"principledhair\" \"melanin\" 0.3 %s WorldEnd",
        integrator, sun, fur);
    return pail_picture_render_edited(rib, "EditBegin \"light\" " SUN "EditEnd", &(PailJob){0});
}

/* With paths, and without an Integrator, where its rays go on as those of other gloss do. */
static void test_hair_is_glossy_and_is_relit(void)
{
    static const char *const integrators[] = {"", "Integrator \"path\" \"int samples\" 8"};
    g_autofree char *fur = fur_new(200, 0.02);
    for (size_t i = 0; i < G_N_ELEMENTS(integrators); i++) {
        g_autoptr(PailPicture) fresh = render_relit(integrators[i], SUN, fur);
        g_autoptr(PailPicture) moved = render_relit(integrators[i], "LightSource \"sun\" 1", fur);
        pail_assert_same_bits(fresh, moved, "a moved sun");
        int direct = fresh->channel_count - 6;
        double bounced = pail_picture_mean(fresh, direct + 3);
        g_assert_cmpfloat(bounced, >, 1e-4);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(fresh, direct) + bounced,
                                       pail_picture_mean(fresh, 0), 1e-5);
    }
}

static void test_hair_is_stable(void)
{
    g_autofree char *fur = fur_new(200, 0.02);
    for (int hider = 0; hider < 2; hider++) {
        g_autofree char *rib = g_strdup_printf(
            STAGE_CAMERA "%s PixelSamples 2 2 Integrator \"path\" \"int samples\" 4 WorldBegin " SUN
                         "Surface \"principledhair\" \"melanin\" 0.3 %s WorldEnd",
            hiders[hider], fur);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, &(PailJob){0});
        g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 1.2 * pail_picture_mean(picture, 2));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/strands/shadow-is-as-wide-from-every-side", test_shadow_is_as_wide_from_every_side);
    g_test_add_func("/strands/hold-no-medium", test_strands_hold_no_medium);
    g_test_add_func("/strands/joints-are-met-once", test_joints_are_met_once);
    g_test_add_func("/strands/strand-does-not-shadow-itself", test_strand_does_not_shadow_itself);
    g_test_add_func("/strands/hits-have-the-variables-of-grids", test_hits_have_the_variables_of_grids);
    g_test_add_func("/strands/move-and-are-displaced", test_strands_move_and_are_displaced);
    g_test_add_func("/strands/glowing-strand-lights-a-wall", test_glowing_strand_lights_a_wall);
    g_test_add_func("/hair/white-furnace", test_white_furnace);
    g_test_add_func("/hair/hiders-agree", test_hiders_agree);
    g_test_add_func("/hair/is-glossy-and-is-relit", test_hair_is_glossy_and_is_relit);
    g_test_add_func("/hair/is-stable", test_hair_is_stable);
    return g_test_run();
}
