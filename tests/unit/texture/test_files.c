/* Every layout gives the same texels, and a bad file gives one error. */
#include "fixture.h"

#include "texture/tiff_writer.h"

#include <tiffio.h>
#include <unistd.h>

enum { WIDTH = 77, HEIGHT = 41, TILE = 32 };

static float ramp(int x, int y, int channel)
{
    int stored = x * (channel + 1) / 2 + y * 2;
    return (float)stored / 255;
}

static void assert_ramp(Fixture *fixture, const char *name, float tolerance)
{
    const PailTexture *texture = fixture_open(fixture, name);
    g_assert_cmpstr(fixture->messages->str, ==, "");
    for (int y = 0; y < HEIGHT; y += 4) {
        for (int x = 0; x < WIDTH; x += 4) {
            PailVec3 colour = fixture_sample(fixture, texture, (x + 0.5f) / WIDTH, (y + 0.5f) / HEIGHT);
            for (int channel = 0; channel < 3; channel++)
                g_assert_cmpfloat_with_epsilon(pail_vec3_axis(colour, channel), ramp(x, y, channel),
                                               tolerance);
        }
    }
}

typedef struct {
    int bits, format;
    bool tiled, planar, upside_down, big_endian;
} Layout;

static void store(const Layout *layout, void *chunk, int index, float value)
{
    if (layout->format == SAMPLEFORMAT_IEEEFP && layout->bits == 16) {
        int exponent = 0;
        float fraction = frexpf(value, &exponent);
        ((uint16_t *)chunk)[index] = value > 0 ? ((exponent + 13) << 10) + (int)(fraction * 2048) : 0;
    } else if (layout->format == SAMPLEFORMAT_IEEEFP && layout->bits == 32) {
        ((float *)chunk)[index] = value;
    } else if (layout->bits == 64) {
        ((double *)chunk)[index] = value;
    } else if (layout->bits == 32) {
        ((uint32_t *)chunk)[index] = (uint32_t)((double)value * UINT32_MAX);
    } else if (layout->bits == 16) {
        ((uint16_t *)chunk)[index] =
            lroundf(value * (layout->format == SAMPLEFORMAT_INT ? INT16_MAX : UINT16_MAX));
    } else {
        ((uint8_t *)chunk)[index] = lroundf(value * UINT8_MAX);
    }
}

static TIFF *begin_tiff(const char *path, const Layout *layout, uint32_t width, uint32_t height)
{
    TIFF *tiff = TIFFOpen(path, layout->big_endian ? "wb" : "wl");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, layout->format);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, layout->planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, layout->upside_down ? ORIENTATION_BOTLEFT : ORIENTATION_TOPLEFT);
    return tiff;
}

static void write_ramp(const char *path, const Layout *layout)
{
    TIFF *tiff = begin_tiff(path, layout, WIDTH, HEIGHT);
    TIFFSetField(tiff, layout->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, TILE);
    if (layout->tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    int width = layout->tiled ? TILE : WIDTH, channels = layout->planar ? 1 : 3, number = 0;
    double chunk[WIDTH * TILE * 3];
    for (int plane = 0; plane < 3 / channels; plane++) {
        for (int top = 0; top < HEIGHT; top += TILE) {
            for (int left = 0; left < WIDTH; left += width) {
                int count = width * channels * (layout->tiled ? TILE : MIN(TILE, HEIGHT - top));
                for (int i = 0; i < count; i++) {
                    int x = MIN(left + i / channels % width, WIDTH),
                        y = MIN(top + i / channels / width, HEIGHT - 1);
                    store(layout, chunk, i,
                          ramp(x, layout->upside_down ? HEIGHT - 1 - y : y, plane + i % channels));
                }
                (layout->tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, number++, chunk,
                                                                               count * layout->bits / 8);
            }
        }
    }
    TIFFClose(tiff);
}

static void test_tiff_layouts(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const int depths[][2] = {{8, SAMPLEFORMAT_UINT},   {16, SAMPLEFORMAT_UINT},   {32, SAMPLEFORMAT_UINT},
                             {16, SAMPLEFORMAT_INT},   {16, SAMPLEFORMAT_IEEEFP}, {32, SAMPLEFORMAT_IEEEFP},
                             {64, SAMPLEFORMAT_IEEEFP}};
    for (int i = 0; i < (int)G_N_ELEMENTS(depths) * 16; i++) {
        Layout layout = {depths[i / 16][0], depths[i / 16][1], i & 1, i & 2, i & 4, i & 8};
        g_autofree char *name = g_strdup_printf("%d.tif", i);
        write_ramp(fixture_path(fixture, name), &layout);
        assert_ramp(fixture, name, 6e-4f);
    }
}

static void test_palette(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    TIFF *tiff =
        begin_tiff(fixture_path(fixture, "a.tif"), &(Layout){.bits = 1, .format = SAMPLEFORMAT_UINT}, 2, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, (uint16_t[]){65535, 0}, (uint16_t[]){0, 0}, (uint16_t[]){0, 65535});
    TIFFWriteScanline(tiff, (uint8_t[]){0x40}, 0, 0);
    TIFFClose(tiff);
    const PailTexture *texture = fixture_open(fixture, "a.tif");
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.25f, 0.5f).x, ==, 1);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.75f, 0.5f).z, ==, 1);
}

/* Beside a palette or inverted grey too, which libtiff's conversion reads as opaque. */
static void test_tiff_alpha(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const struct {
        uint16_t photometric, extra, count;
        uint8_t samples[5];
    } cases[] = {
        {PHOTOMETRIC_RGB, EXTRASAMPLE_UNASSALPHA, 4, {204, 204, 204, 85}},
        {PHOTOMETRIC_RGB, EXTRASAMPLE_ASSOCALPHA, 4, {68, 68, 68, 85}},
        {PHOTOMETRIC_RGB, EXTRASAMPLE_UNSPECIFIED, 4, {204, 204, 204, 85}},
        {PHOTOMETRIC_MINISBLACK, EXTRASAMPLE_UNASSALPHA, 2, {204, 85}},
        {PHOTOMETRIC_MINISBLACK, EXTRASAMPLE_ASSOCALPHA, 2, {68, 85}},
        {PHOTOMETRIC_MINISWHITE, EXTRASAMPLE_UNASSALPHA, 2, {51, 85}},
        {PHOTOMETRIC_PALETTE, EXTRASAMPLE_UNASSALPHA, 2, {1, 85}},
        {PHOTOMETRIC_SEPARATED, EXTRASAMPLE_UNASSALPHA, 5, {51, 51, 51, 0, 85}},
    };
    uint16_t palette[256] = {0, 204 * 257};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("%zu.tif", i);
        g_autofree char *made = g_strdup_printf("%zu.tx", i);
        TIFF *tiff =
            begin_tiff(fixture_path(fixture, name), &(Layout){.bits = 8, .format = SAMPLEFORMAT_UINT}, 1, 2);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, cases[i].count);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, cases[i].photometric);
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &cases[i].extra);
        if (cases[i].photometric == PHOTOMETRIC_PALETTE)
            TIFFSetField(tiff, TIFFTAG_COLORMAP, palette, palette, palette);
        uint8_t row[5];
        for (int y = 0; y < 2; y++)
            TIFFWriteScanline(tiff, memcpy(row, cases[i].samples, sizeof row), y, 0);
        TIFFClose(tiff);
        fixture_make(fixture, made, (PailTextureRecipe){.sources = {name}});
        fixture_assert_translucent(fixture, name, 1e-4f);
        fixture_assert_translucent(fixture, made, 1e-4f);
    }
}

/* The stored rows are 0 1 2 and 3 4 5. TIFF says where the first row and the first column belong. */
static void test_orientations(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const uint8_t upright[][6] = {{0, 1, 2, 3, 4, 5}, {2, 1, 0, 5, 4, 3}, {5, 4, 3, 2, 1, 0},
                                         {3, 4, 5, 0, 1, 2}, {0, 3, 1, 4, 2, 5}, {3, 0, 4, 1, 5, 2},
                                         {5, 2, 4, 1, 3, 0}, {2, 5, 1, 4, 0, 3}};
    const char *path = fixture_path(fixture, "a.tif");
    for (int i = 0; i < 16; i++) {
        bool inverted = i >= 8; /* which goes through libtiff's conversion */
        TIFF *tiff = begin_tiff(path, &(Layout){.bits = 8, .format = SAMPLEFORMAT_UINT}, 3, 2);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, inverted ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
        TIFFSetField(tiff, TIFFTAG_ORIENTATION, i % 8 + 1);
        TIFFWriteEncodedStrip(tiff, 0, (uint8_t[]){0, 1, 2, 3, 4, 5}, 6);
        TIFFClose(tiff);
        g_autoptr(PailImage) image = pail_image_read(path, NULL, NULL);
        g_assert_cmpint(image->info.width, ==, i % 8 < 4 ? 3 : 2);
        for (int texel = 0; texel < 6; texel++)
            g_assert_cmpint(image->texels[texel * image->info.channel_count] ^ (inverted ? 255 : 0), ==,
                            upright[i % 8][texel]);
    }
}

static void test_without_plugin(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const char *path = fixture_path(fixture, "a.pgm");
    g_assert_true(g_file_set_contents(path, "P2 1 1 255 7\n", -1, NULL));
    g_autoptr(GError) error = NULL;
    g_assert_null(pail_image_read(path, NULL, &error));
    g_assert_cmpstr(error->message, ==, "the plugin pail-images.so is not installed");
}

static void test_made_texture(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(WIDTH, HEIGHT, 6, PAIL_TEXEL_UINT16), ramp);
    const PailTexture *texture = fixture_make(
        fixture, "a.tx",
        (PailTextureRecipe){.sources = {"a.tif"}, .wrap = {"black", "mirror"}, .compress = true});
    assert_ramp(fixture, "a.tx", 1e-4f);
    g_assert_cmpint(pail_texture_info(texture)->wrap[0], ==, PAIL_WRAP_BLACK);
    g_assert_cmpint(pail_texture_info(texture)->wrap[1], ==, PAIL_WRAP_MIRROR);
    Lookup lookup = {.at = {4.5f / WIDTH, 0.5f / HEIGHT, 0}, .first_channel = 5, .fill = 7};
    PailVec3 last = look_up(pail_texture_lookup, fixture->reader, texture, lookup);
    g_assert_cmpfloat_with_epsilon(last.x, ramp(4, 0, 5), 1e-4);
    g_assert_cmpfloat(last.y, ==, 7);
}

static void test_zfiles(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    PailMatrix camera = pail_matrix_translation(pail_vec3(0, 0, 5)),
               screen = pail_matrix_scaling(pail_vec3(2, 2, 1));
    struct {
        uint32_t magic;
        uint16_t size[2];
        PailMatrix screen, camera;
        float depths[2];
    } pixar = {0x2f0867ab, {2, 1}, screen, camera, {4, 6}};
    struct {
        char magic[16];
        uint32_t size[2];
        PailMatrix camera, screen;
        float depths[2];
    } aqsis = {"Aqsis ZFile1.8.4", {2, 1}, camera, screen, {4, 6}};
    g_file_set_contents(fixture_path(fixture, "pixar.z"), (char *)&pixar, sizeof pixar, NULL);
    g_file_set_contents(fixture_path(fixture, "aqsis.z"), (char *)&aqsis, sizeof aqsis, NULL);
    const PailTexture *maps[] = {
        fixture_open(fixture, "aqsis.z"),
        fixture_make(fixture, "a.shd",
                     (PailTextureRecipe){.kind = PAIL_TEXTURE_SHADOW, .sources = {"pixar.z"}}),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_assert_cmpfloat(
            look_up(pail_shadow_lookup, fixture->reader, maps[i], (Lookup){.at = {-0.25f, 0, 0}}).x, ==, 1);
        g_assert_cmpfloat(
            look_up(pail_shadow_lookup, fixture->reader, maps[i], (Lookup){.at = {0.25f, 0, 0}}).x, ==, 0);
    }
}

static void test_cut_files(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(WIDTH, HEIGHT, 3, PAIL_TEXEL_UINT8), ramp);
    fixture_make(fixture, "a.tx", (PailTextureRecipe){.sources = {"a.tif"}});
    const char *sources[] = {"a.tif", "a.tx"};
    for (int i = 0; i < 2 * 20; i++) {
        g_autofree char *contents = NULL;
        gsize size = 0;
        g_file_get_contents(fixture_path(fixture, sources[i % 2]), &contents, &size, NULL);
        g_autofree char *name = g_strdup_printf("cut%d", i);
        g_file_set_contents_full(fixture_path(fixture, name), contents, (gssize)(size * i / 50),
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        g_assert_null(fixture_open(fixture, name));
        g_assert_null(fixture_open(fixture, name));
        g_assert_cmpint(pail_diagnostics_error_count(fixture->diagnostics), ==, i + 1);
        g_assert_nonnull(strstr(fixture->messages->str, name));
    }
}

static void test_damaged_tiles(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(WIDTH, HEIGHT, 3, PAIL_TEXEL_UINT8), ramp);
    const PailTexture *texture = fixture_make(fixture, "a.tx", (PailTextureRecipe){.sources = {"a.tif"}});
    g_assert_cmpint(truncate(fixture_path(fixture, "a.tx"), 100), ==, 0);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.1f, 0.5f).x, ==, 0);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.95f, 0.5f).x, ==, 0);
    g_assert_cmpint(pail_diagnostics_error_count(fixture->diagnostics), ==, 1);
}

static void test_huge_files(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const uint32_t sides[] = {60000, 100000};
    const char *limits[] = {"2048 MB", "65536"};
    for (int i = 0; i < 2; i++) {
        TIFF *tiff = begin_tiff(fixture_path(fixture, limits[i]),
                                &(Layout){.bits = 8, .format = SAMPLEFORMAT_UINT}, sides[i], sides[i]);
        TIFFWriteRawStrip(tiff, 0, "few bytes", 9);
        TIFFClose(tiff);
        g_assert_null(fixture_open(fixture, limits[i]));
        g_assert_nonnull(
            strstr(strstr(g_strrstr(fixture->messages->str, "cannot read"), "limit"), limits[i]));
    }
}

static void test_failure_keeps_target(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(WIDTH, HEIGHT, 3, PAIL_TEXEL_UINT8), ramp);
    const char *picture = fixture_path(fixture, "a.tif");
    const PailTextureRecipe recipes[] = {
        {.sources = {fixture_path(fixture, "absent")}, .target = picture},
        {.sources = {picture}, .target = picture, .wrap = {"sideways"}},
        {.sources = {picture}, .target = picture, .filter = "sieve"},
        {.sources = {picture}, .target = picture, .kind = PAIL_TEXTURE_SHADOW},
        {.sources = {picture}, .target = fixture_path(fixture, "absent/a.tx")},
    };
    const char *causes[] = {"no such file", "sideways", "sieve", "no depths", "No such file"};
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(pail_texture_make(&recipes[i], &error));
        g_assert_nonnull(strstr(error->message, causes[i]));
    }
    assert_ramp(fixture, "a.tif", 1e-4f);
}

static float faulty_pattern(int x, G_GNUC_UNUSED int y, int channel)
{
    return (const float[]){NAN, x % 2 ? 0.5f : INFINITY, 2}[channel];
}

/* A picture of one texel is a whole mip-map, and so is read in place. */
static void test_values_that_are_not_finite(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const char *const names[] = {"prepared.tif", "unprepared.tif"};
    for (int i = 0; i < 2; i++) {
        fixture_paint(fixture, names[i], pail_texture_info_plain(1 + 99 * i, 1, 3, PAIL_TEXEL_FLOAT),
                      faulty_pattern);
        PailVec3 value = fixture_sample(fixture, fixture_open(fixture, names[i]), 0.5f, 0.5f);
        g_assert_cmpfloat(value.x, ==, 0);
        g_assert_cmpfloat_with_epsilon(value.y, 0.5 * i, 1e-5);
        g_assert_cmpfloat_with_epsilon(value.z, 2, 1e-5);
        g_autofree char *warning = g_strconcat("/", names[i], "\" has NaN or infinite values", NULL);
        const char *first = strstr(fixture->messages->str, warning);
        g_assert_nonnull(first);
        g_assert_null(strstr(first + 1, warning));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fixture_add("/files/tiff-layouts", test_tiff_layouts);
    fixture_add("/files/palette", test_palette);
    fixture_add("/files/tiff-alpha", test_tiff_alpha);
    fixture_add("/files/orientations", test_orientations);
    fixture_add("/files/without-plugin", test_without_plugin);
    fixture_add("/files/made-texture", test_made_texture);
    fixture_add("/files/zfiles", test_zfiles);
    fixture_add("/files/cut", test_cut_files);
    fixture_add("/files/damaged-tiles", test_damaged_tiles);
    fixture_add("/files/huge", test_huge_files);
    fixture_add("/files/failure-keeps-target", test_failure_keeps_target);
    fixture_add("/files/values-that-are-not-finite", test_values_that_are_not_finite);
    return g_test_run();
}
