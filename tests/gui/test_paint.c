/* What is painted for a picture and its records, against calculated colours. */
#include <math.h>

#include "paint/charts.h"
#include "paint/overlay.h"
#include "paint/viewport.h"
#include "support.h"

#define RAW .gamma = 1, .color_view = PAIL_VIEW_RAW, .opacity = {1, 1, 1, 1, 1, 1}

static uint32_t paint_pixel(PailViewOptions options, const PailViewPicture *a, const PailViewPicture *b,
                            double zoom, int x, int y)
{
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    pail_painter_prepare(painter, &options, a, b);
    cairo_surface_t *surface = pail_painter_paint(painter, zoom, (PailRect){x, y, x + 1, y + 1});
    uint32_t color = *(const uint32_t *)cairo_image_surface_get_data(surface);
    cairo_surface_destroy(surface);
    return color;
}

static uint32_t color_at(PailViewOptions options, const PailViewPicture *picture, int x)
{
    return paint_pixel(options, picture, NULL, 1, x, 8);
}

static void assert_palette(uint32_t color, PailPalette palette, double position)
{
    PailColor expected = pail_palette_color(palette, position);
    g_assert_cmpfloat_with_epsilon(color >> 16 & 0xff, expected.r * 255, 2);
    g_assert_cmpfloat_with_epsilon(color >> 8 & 0xff, expected.g * 255, 2);
    g_assert_cmpfloat_with_epsilon(color & 0xff, expected.b * 255, 2);
}

static void test_tone(void)
{
    g_autoptr(PailViewPicture) picture = pail_test_picture(2);
    g_assert_cmphex(color_at((PailViewOptions){RAW}, picture, 4), ==, 0xff404040);
    g_assert_cmphex(color_at((PailViewOptions){.gamma = 1, .color_view = PAIL_VIEW_SRGB}, picture, 4), ==,
                    0xff898989);
    g_assert_cmphex(color_at((PailViewOptions){RAW, .exposure = 1}, picture, 4), ==, 0xff808080);
    g_assert_cmphex(color_at((PailViewOptions){.gamma = 2, .color_view = PAIL_VIEW_RAW}, picture, 4), ==,
                    0xff808080);
    g_assert_cmphex(color_at((PailViewOptions){RAW}, picture, 20), ==, 0xffffffff);
    g_assert_cmphex(color_at((PailViewOptions){RAW}, picture, 32), ==, 0);

    /* 0.5 stored with a gamma of 2 is 0.25 of light. */
    g_autofree PailTone *tone = g_new0(PailTone, 1);
    pail_tone_update(tone, &(PailViewOptions){.gamma = 1, .color_view = PAIL_VIEW_SRGB},
                     &(PailFrameInfo){.gamma = 2}, PAIL_TONE_OF_PIXELS);
    g_assert_cmpfloat_with_epsilon(pail_tone_color(tone, (float[]){0.5f, 0, 0}).r, 0.537099, 1e-5);
}

static void test_view_of_scene(void)
{
    static const char *const names[] = {"r", "g", "b", "a"};
    PailParameter parameters[PAIL_VIEW_PARAMETER_COUNT];
    PailViewSpec own = {.view = "soft", .exposure = 1, .gamma = 1};
    pail_view_spec_to_parameters(&own, parameters);
    PailDisplay display = {"a.tif",
                           "file",
                           (int[]){0},
                           1,
                           .parameters = parameters,
                           .parameter_count = G_N_ELEMENTS(parameters)};
    PailFrameInfo frame = {.gamma = 1, .channel_names = names, .displays = &display, .display_count = 1};
    PailViewOptions options = {RAW, .exposure = -3, .view_is_remembered = TRUE};
    g_assert_cmpstr(pail_view_options_spec(&options, &frame).view, ==, "soft");
    g_assert_cmpfloat(pail_view_options_spec(&options, &frame).exposure, ==, -2);
    options.view_is_remembered = FALSE;
    g_assert_cmpstr(pail_view_options_spec(&options, &frame).view, ==, "raw");
}

static void test_marks_and_checkerboard(void)
{
    g_autoptr(PailViewPicture) bright = pail_test_picture(2);
    g_autoptr(PailViewPicture) broken = pail_test_picture(NAN);
    g_assert_cmphex(color_at((PailViewOptions){RAW, .mark_invalid = TRUE}, broken, 20), ==, 0xffff00ff);
    g_assert_cmphex(color_at((PailViewOptions){RAW}, broken, 20), ==, 0xff000000);
    g_assert_cmphex(color_at((PailViewOptions){RAW, .mark_clipped = TRUE}, bright, 20), ==, 0xffff3030);
    g_assert_cmphex(color_at((PailViewOptions){RAW, .mark_clipped = TRUE, .exposure = -2}, bright, 20), ==,
                    0xff808080);

    memset(bright->pixels, 0, sizeof(float) * 32 * 16 * 5);
    PailViewOptions checkered = {RAW, .checkerboard = TRUE};
    g_assert_cmphex(color_at(checkered, bright, 4), !=, color_at(checkered, bright, 12));
    g_assert_cmphex(color_at(checkered, bright, 4), ==, color_at(checkered, bright, 20));
}

static void test_zoom_is_sharp_in_and_smooth_out(void)
{
    g_autoptr(PailViewPicture) picture = pail_test_picture(1);
    g_assert_cmphex(paint_pixel((PailViewOptions){RAW}, picture, NULL, 16, 255, 0), ==, 0xff404040);
    g_assert_cmphex(paint_pixel((PailViewOptions){RAW}, picture, NULL, 16, 256, 0), ==, 0xffffffff);
    /* Columns 15, 16 and 17: (0.25 + 1 + 1) / 3 */
    g_assert_cmphex(paint_pixel((PailViewOptions){RAW}, picture, NULL, 1 / 3.0, 5, 0) & 0xfe, ==, 0xbe);
}

static void test_comparison_exposes_both_sides(void)
{
    g_autoptr(PailViewPicture) a = pail_test_picture(0.5f);
    g_autoptr(PailViewPicture) b = pail_test_picture(0.375f);
    PailViewOptions wipe = {RAW, .exposure = -1, .compare = PAIL_COMPARE_WIPE, .wipe = 0.75};
    g_assert_cmphex(paint_pixel(wipe, a, b, 1, 23, 0), ==, 0xff404040);
    g_assert_cmphex(paint_pixel(wipe, a, b, 1, 24, 0), ==, 0xff303030);
    PailViewOptions difference = {RAW, .exposure = 2, .compare = PAIL_COMPARE_DIFFERENCE};
    g_assert_cmphex(paint_pixel(difference, a, b, 1, 4, 0), ==, 0xff000000);
    g_assert_cmphex(paint_pixel(difference, b, a, 1, 20, 0), ==, 0xff808080);
}

/* As when a snapshot is held against a preview, or the aspect has changed since. */
static void test_comparison_fits_another_size(void)
{
    g_autoptr(PailViewPicture) b = pail_test_picture(0.5f);
    PailViewOptions wipe = {RAW, .compare = PAIL_COMPARE_WIPE, .wipe = 0};
    for (int size = 8; size <= 128; size *= 4) {
        PailFrameInfo frame = *b->frame;
        frame.width = frame.height = size;
        frame.crop = (PailRect){0, 0, size, size};
        g_autoptr(PailViewPicture) a = pail_picture_new(&frame, NULL);
        double zoom = 32.0 / size;
        g_assert_cmphex(paint_pixel(wipe, a, b, zoom, 15, 8), ==, 0xff404040);
        g_assert_cmphex(paint_pixel(wipe, a, b, zoom, 16, 23), ==, 0xff808080);
        g_assert_cmphex(paint_pixel(wipe, a, b, zoom, 16, 7), ==, 0xff000000);
        g_assert_cmphex(paint_pixel(wipe, a, b, zoom, 16, 24), ==, 0xff000000);
        PailViewOptions difference = {RAW, .compare = PAIL_COMPARE_DIFFERENCE};
        g_assert_cmphex(paint_pixel(difference, a, b, zoom, 31, 16), ==, 0xff808080);
    }
}

static void test_outputs(void)
{
    const char *const names[] = {"r",
                                 "g",
                                 "b",
                                 "a",
                                 "indirecttransmission.r",
                                 "indirecttransmission.g",
                                 "indirecttransmission.b",
                                 "normal.x",
                                 "normal.y",
                                 "normal.z",
                                 "CryptoObject00.r",
                                 "CryptoObject00.g",
                                 "CryptoObject00.b",
                                 "CryptoObject00.a"};
    /* A quarter of white, which the frame's gamma makes a half in the colour alone. */
    float pixel[] = {0.5f, 0.5f, 0.5f, 1, 0.25f, 0.25f, 0.25f, 0, -1, 0, 0x1.604020p0f, 1, 0, 0};
    PailFrameInfo frame = {.size = sizeof frame,
                           .width = 1,
                           .height = 9,
                           .crop = {0, 8, 1, 9},
                           .gamma = 2,
                           .channel_names = names,
                           .channel_count = G_N_ELEMENTS(names)};
    PailViewPicture picture = {.frame = &frame, .window = frame.crop, .pixels = pixel};
    g_assert_cmpint(pail_image_layer_count(&frame), ==, PAIL_LAYER_FIRST_EXTRA + 3);
    PailImageLayer first = pail_image_layer_get(&frame, PAIL_LAYER_FIRST_EXTRA);
    g_assert_cmpstr(first.name, ==, "indirecttransmission");
    g_assert_cmphex(color_at((PailViewOptions){.gamma = 1}, &picture, 0), ==, 0xff808080);
    static const uint32_t colors[] = {0xff808080, 0xff800080, 0xff1020b0};
    for (int i = 0; i < 3; i++)
        g_assert_cmphex(
            color_at((PailViewOptions){.gamma = 1, .layer = PAIL_LAYER_FIRST_EXTRA + i}, &picture, 0), ==,
            colors[i]);
}

static void test_layers(void)
{
    const char *const names[] = {"r",
                                 "g",
                                 "b",
                                 "a",
                                 "z",
                                 "N.x",
                                 "N.y",
                                 "N.z",
                                 "shadowcatcher divisor.r",
                                 "shadowcatcher divisor.g",
                                 "shadowcatcher divisor.b",
                                 "mask"};
    PailFrameInfo frame = {.channel_names = names, .channel_count = G_N_ELEMENTS(names)};
    g_assert_cmpint(pail_image_layer_count(&frame), ==, 8);
    PailImageLayer normal = pail_image_layer_get(&frame, 6);
    g_assert_cmpstr(normal.name, ==, "N");
    g_assert_cmpint(normal.channels[2], ==, 7);
    g_assert_cmpint(pail_image_layer_get(&frame, 7).channels[2], ==, 11);

    g_autoptr(PailViewPicture) picture = pail_test_picture(1);
    g_autofree char *probe = pail_image_layer_probe(picture, PAIL_LAYER_COLOR, 0, 0);
    g_assert_cmpstr(probe, ==, "R 0.2500  G 0.2500  B 0.2500  A 1.0000");
    g_assert_cmphex(color_at((PailViewOptions){RAW, .layer = PAIL_LAYER_FIRST_EXTRA}, picture, 4), ==,
                    0xffffffff);
}

static void test_overlays_show_the_records(void)
{
    g_autoptr(PailViewPicture) picture = pail_test_picture(1);
    PailViewOptions timing = {RAW, .overlay = PAIL_OVERLAY_TIMING};
    assert_palette(color_at(timing, picture, 8), PAIL_PALETTE_HEAT, 0.25);
    assert_palette(color_at(timing, picture, 24), PAIL_PALETTE_HEAT, 1);
    timing.stage = PAIL_STAGE_SHADE + 1;
    assert_palette(color_at(timing, picture, 24), PAIL_PALETTE_HEAT, 0);
    timing.opacity[PAIL_OVERLAY_TIMING] = 0;
    g_assert_cmphex(color_at(timing, picture, 8), ==, 0xff404040);
    assert_palette(color_at((PailViewOptions){RAW, .overlay = PAIL_OVERLAY_RAYS}, picture, 24),
                   PAIL_PALETTE_HEAT, 0.01);

    PailViewOptions occlusion = {RAW, .overlay = PAIL_OVERLAY_OCCLUSION, .occlusion_level = 1};
    uint32_t open = color_at(occlusion, picture, 4);
    assert_palette(color_at(occlusion, picture, 12), PAIL_PALETTE_DEPTH, 1);
    occlusion.occlusion_level = 0;
    g_assert_cmphex(color_at(occlusion, picture, 12), ==, open);

    PailViewOptions overlap = {RAW, .overlay = PAIL_OVERLAY_OVERLAP};
    g_assert_cmphex(color_at(overlap, picture, 15), !=, color_at(overlap, picture, 14));
    uint32_t before = color_at(overlap, picture, 8);
    pail_picture_change_strip(picture, &(PailStrip){.id = 1, .area = {7, 0, 9, 16}, .readers = 2});
    g_assert_cmphex(color_at(overlap, picture, 8), !=, before);
    g_assert_false(pail_overlay_is_offered(PAIL_OVERLAY_SAMPLES, picture));
}

static void test_sample_counts(void)
{
    static const char *const names[] = {"r", "g", "b", "a", "samplecount"};
    static const PailFrameInfo frame = {.size = sizeof frame,
                                        .width = 16,
                                        .height = 16,
                                        .crop = {0, 0, 16, 16},
                                        .channel_names = names,
                                        .channel_count = 5,
                                        .gamma = 1,
                                        .x_samples = 8,
                                        .y_samples = 8};
    g_autoptr(PailViewPicture) picture = pail_picture_new(&frame, NULL);
    for (int x = 0; x < 16; x++) {
        float *pixel = picture->pixels + pail_picture_offset(picture, x, 8);
        memcpy(pixel, (float[]){0, 0, 0, 1, x < 8 ? 16 : 64}, sizeof(float[5]));
    }
    const PailViewOptions samples = {RAW, .overlay = PAIL_OVERLAY_SAMPLES};
    for (int x = 7; x <= 8; x++) {
        PailColor heat = pail_palette_color(PAIL_PALETTE_HEAT, x < 8 ? 0.25 : 1);
        g_assert_cmpfloat_with_epsilon(color_at(samples, picture, x) >> 16 & 0xff, 0.75 * 255 * heat.r, 2);
    }
    PailLegend legend;
    g_assert_true(pail_overlay_legend(picture, &samples, &legend));
    g_assert_cmpstr(legend.high, ==, "64");
}

static void test_palettes_brighten_steadily(void)
{
    for (PailPalette palette = PAIL_PALETTE_HEAT; palette <= PAIL_PALETTE_DEPTH; palette++) {
        double last = -1;
        for (int i = 0; i <= 32; i++) {
            PailColor color = pail_palette_color(palette, i / 32.0);
            double luminance =
                0.2126 * pow(color.r, 2.2) + 0.7152 * pow(color.g, 2.2) + 0.0722 * pow(color.b, 2.2);
            g_assert_cmpfloat(luminance, >, last);
            last = luminance;
        }
    }
}

static void test_charts(void)
{
    g_autoptr(PailViewPicture) picture = pail_test_picture(0);
    PailHistogram histogram;
    pail_histogram_fill(&histogram, picture, PAIL_LAYER_COLOR);
    g_assert_cmpint(histogram.counts[1][(-2 - PAIL_HISTOGRAM_LOWEST_STOP) * 6], ==, 256);
    g_assert_cmpint(histogram.counts[1][0], ==, 0);

    g_assert_cmpint(pail_timeline_bucket_at(picture, 0.1, 0.75)->index, ==, 1);
    g_autoptr(GPtrArray) slowest = pail_slowest_buckets(picture, &(PailViewOptions){0}, 1);
    g_assert_cmpuint(slowest->len, ==, 1);
    g_assert_true(slowest->pdata[0] == picture->records->pdata[1]);
}

static void test_viewport(void)
{
    PailViewport viewport = {.width = 1000, .height = 500};
    pail_viewport_fit(&viewport, (PailRect){0, 0, 4000, 1000}, 0);
    g_assert_cmpfloat(viewport.zoom, ==, 0.25);
    g_assert_cmpfloat(viewport.y, ==, 125);

    double x = 300, y = 200;
    pail_viewport_zoom_at(&viewport, pail_viewport_step(&viewport, 6), x, y);
    pail_viewport_to_picture(&viewport, &x, &y);
    g_assert_cmpfloat(viewport.zoom, ==, 2);
    g_assert_cmpfloat(x, ==, 1200);
    g_assert_cmpfloat(y, ==, 300);

    viewport.x = 1e6;
    pail_viewport_confine(&viewport, (PailRect){0, 0, 4000, 1000});
    /* 32 pixels of the view still show the picture, at a zoom of 2. */
    g_assert_cmpint(pail_viewport_visible(&viewport).x1, ==, 16);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    g_test_add_func("/paint/tone", test_tone);
    g_test_add_func("/paint/view-of-scene", test_view_of_scene);
    g_test_add_func("/paint/marks-and-checkerboard", test_marks_and_checkerboard);
    g_test_add_func("/paint/zoom", test_zoom_is_sharp_in_and_smooth_out);
    g_test_add_func("/paint/comparison", test_comparison_exposes_both_sides);
    g_test_add_func("/paint/comparison-of-sizes", test_comparison_fits_another_size);
    g_test_add_func("/paint/outputs", test_outputs);
    g_test_add_func("/paint/layers", test_layers);
    g_test_add_func("/paint/overlays", test_overlays_show_the_records);
    g_test_add_func("/paint/sample-counts", test_sample_counts);
    g_test_add_func("/paint/palettes", test_palettes_brighten_steadily);
    g_test_add_func("/paint/charts", test_charts);
    g_test_add_func("/paint/viewport", test_viewport);
    return pail_test_run();
}
