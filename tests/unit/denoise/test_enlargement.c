/* A draft's light, enlarged by the whole frame's guides. */
#include "render/enlargement.h"

#include <glib.h>

enum { FACTOR = 2, DRAFT_SIDE = 2, SIDE = FACTOR * DRAFT_SIDE };

#define BEHIND 0.4f
#define TWIG_ALBEDO 0.5f

static PailPixelSums backdrop_new(int side, float albedo)
{
    PailPixelSums sums = pail_pixel_sums_new((PailRect){.x1 = side, .y1 = side}, 0);
    for (int i = 0; i < side * side; i++)
        sums.pixels[i] = (PailPixelSum){
            .colour = {BEHIND, BEHIND, BEHIND}, .albedo = {albedo, albedo, albedo}, .depth = 100};
    return sums;
}

/* The sky has no albedo, and haze has some. Neither has a normal. */
static void test_a_missed_twig_is_lit_by_what_is_behind_it(void)
{
    const float albedos[] = {0, 0.3f};
    for (size_t i = 0; i < G_N_ELEMENTS(albedos); i++) {
        PailPixelSums whole = backdrop_new(SIDE, albedos[i]), draft = backdrop_new(DRAFT_SIDE, albedos[i]);
        const int twig = SIDE + 1;
        whole.pixels[twig] = (PailPixelSum){
            .albedo = {TWIG_ALBEDO, TWIG_ALBEDO, TWIG_ALBEDO}, .normal = {0, 0, 1}, .depth = 1};
        PailEnlargement *enlargement = pail_enlargement_new(&whole, &draft, FACTOR, 1);
        pail_enlargement_load(enlargement, draft.pixels->colour, sizeof(PailPixelSum) / sizeof(float));
        float pixels[SIDE * SIDE * 4];
        pail_enlargement_paint(enlargement, whole.rect, pixels, 4);
        for (int at = 0; at < SIDE * SIDE; at++)
            g_assert_cmpfloat_with_epsilon(pixels[4 * at], (at == twig ? TWIG_ALBEDO : 1) * BEHIND, 1e-5);
        pail_enlargement_free(enlargement);
        pail_pixel_sums_clear(&whole);
        pail_pixel_sums_clear(&draft);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/enlargement/a-missed-twig", test_a_missed_twig_is_lit_by_what_is_behind_it);
    return g_test_run();
}
