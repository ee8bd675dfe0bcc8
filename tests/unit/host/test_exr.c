/* What the OpenEXR driver writes. */
#include <math.h>
#include <openexr.h>

#include "harness.h"
#include "mock.h"

/* The file's channels are sorted by name. */
static const char *const names[MOCK_CHANNEL_COUNT] = {"A", "B", "G", "R", "Z"};
static const int sources[MOCK_CHANNEL_COUNT] = {3, 2, 1, 0, 4};

/* A gamma of 2 is undone by a square, which keeps the sign. */
static float expected_value(int x, int y, int channel, bool has_gamma)
{
    float value = mock_pixel(x, y, channel);
    return has_gamma && channel < 3 ? value * fabsf(value) : value;
}

static void check_chunk(exr_context_t file, exr_attr_box2i_t window, int y, bool has_gamma)
{
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    g_assert_cmpint(exr_read_scanline_chunk_info(file, 0, y, &chunk), ==, EXR_ERR_SUCCESS);
    g_assert_cmpint(exr_decoding_initialize(file, 0, &chunk, &decoder), ==, EXR_ERR_SUCCESS);
    g_assert_cmpint(decoder.channel_count, ==, MOCK_CHANNEL_COUNT);

    float values[MOCK_CHANNEL_COUNT][16][MOCK_WIDTH];
    for (int i = 0; i < MOCK_CHANNEL_COUNT; i++) {
        g_assert_cmpstr(decoder.channels[i].channel_name, ==, names[i]);
        decoder.channels[i].decode_to_ptr = (uint8_t *)values[i];
        decoder.channels[i].user_pixel_stride = sizeof(float);
        decoder.channels[i].user_line_stride = sizeof values[i][0];
    }
    g_assert_cmpint(exr_decoding_choose_default_routines(file, 0, &decoder), ==, EXR_ERR_SUCCESS);
    g_assert_cmpint(exr_decoding_run(file, 0, &decoder), ==, EXR_ERR_SUCCESS);
    for (int i = 0; i < MOCK_CHANNEL_COUNT; i++)
        for (int row = 0; row < chunk.height; row++)
            for (int x = window.min.x; x <= window.max.x; x++)
                g_assert_cmpfloat_with_epsilon(values[i][row][x - window.min.x],
                                               expected_value(x, y + row, sources[i], has_gamma),
                                               has_gamma ? 1e-6 : 1e-30);
    exr_decoding_destroy(file, &decoder);
}

static void test_unquantised_crop(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display]\nmode=rgbaz\ndither=0.5\n", "--output=out.exr", "--crop=0.25,1,0.25,1");
    g_autofree char *path = g_build_filename(folder, "out.exr", NULL);
    exr_context_t file = NULL;
    g_assert_cmpint(exr_start_read(&file, path, NULL), ==, EXR_ERR_SUCCESS);
    exr_attr_box2i_t data, display;
    exr_get_data_window(file, 0, &data);
    exr_get_display_window(file, 0, &display);
    g_assert_cmpmem(&data, sizeof data, ((int32_t[]){11, 9, 43, 35}), sizeof data);
    g_assert_cmpmem(&display, sizeof display, ((int32_t[]){0, 0, 43, 35}), sizeof display);
    check_chunk(file, data, 9, false);
    check_chunk(file, data, 25, false);
    exr_finish(&file);
}

static void test_always_linear(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[frame]\ngamma=2\n[display]\nmode=rgbaz\n", "--output=out.exr");
    g_autofree char *path = g_build_filename(folder, "out.exr", NULL);
    exr_context_t file = NULL;
    g_assert_cmpint(exr_start_read(&file, path, NULL), ==, EXR_ERR_SUCCESS);
    check_chunk(file, (exr_attr_box2i_t){.max = {.x = MOCK_WIDTH - 1}}, 0, true);
    exr_finish(&file);
}

/* Among these, compression leaves some longer, some shorter and some as long as they were. */
static void test_tiny_chunks(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *path = g_build_filename(folder, "out.exr", NULL);
    for (int x = 0; x <= 13; x++) {
        g_autofree char *crop = g_strdup_printf("--crop=%g,%g,0,1", x / 16.0, (x + 3) / 16.0);
        mock_render(folder, "[display]\nmode=rgbaz\n", "--output=out.exr", "--resolution=16x1", crop);
        exr_context_t file = NULL;
        g_assert_cmpint(exr_start_read(&file, path, NULL), ==, EXR_ERR_SUCCESS);
        check_chunk(file, (exr_attr_box2i_t){.min = {.x = x}, .max = {.x = x + 2}}, 0, false);
        exr_finish(&file);
    }
}

int main(int argc, char **argv)
{
    mock_test_init(&argc, &argv);
    g_test_add_func("/exr/unquantised-crop", test_unquantised_crop);
    g_test_add_func("/exr/always-linear", test_always_linear);
    g_test_add_func("/exr/tiny-chunks", test_tiny_chunks);
    return g_test_run();
}
