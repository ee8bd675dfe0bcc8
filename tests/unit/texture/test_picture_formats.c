/* The formats that come through OpenImageIO. tests/unit/texture/data/README.md says what each file holds. */
#include "fixture.h"

static GBytes *sample(const char *name)
{
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "unit", "texture", "data", name, NULL);
    char *bytes = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static const char *save(Fixture *fixture, const char *name, const void *bytes, size_t size)
{
    const char *path = fixture_path(fixture, name);
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static const PailTexture *open_sample(Fixture *fixture, const char *name, const char *saved_as)
{
    g_autoptr(GBytes) file = sample(name);
    save(fixture, saved_as, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    const PailTexture *texture = fixture_open(fixture, saved_as);
    g_assert_cmpstr(fixture->messages->str, ==, "");
    return texture;
}

static void test_alpha(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const char *const names[] = {"rgba.png", "grey-alpha.png", "palette.png",
                                        "rgba.tga", "rgba.webp",      "rgba.exr"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *made = g_strconcat(names[i], ".tx", NULL);
        open_sample(fixture, names[i], names[i]);
        fixture_make(fixture, made, (PailTextureRecipe){.sources = {names[i]}});
        fixture_assert_translucent(fixture, names[i], 1e-3f);
        fixture_assert_translucent(fixture, made, 1e-3f);
    }
}

static void test_color_key(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *texture = open_sample(fixture, "keyed.png", "a.png");
    for (int x = 0; x < 2; x++) {
        Lookup alpha = {.at = {0.25f + 0.5f * (float)x, 0.5f, 0}, .first_channel = 3};
        g_assert_cmpfloat(look_up(pail_texture_lookup, fixture->reader, texture, alpha).x, ==, x);
    }
}

static void test_sixteen_bits(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *texture = open_sample(fixture, "grey16.png", "misnamed?a=b.tif");
    Lookup green = {.at = {0.5f, 0.5f, 0}, .first_channel = 1};
    g_assert_cmpfloat_with_epsilon(look_up(pail_texture_lookup, fixture->reader, texture, green).x * 65535,
                                   12345, 0.01);
}

static void test_orientation(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTexture *texture = open_sample(fixture, "turned.jpg", "a.jpg");
    g_assert_cmpint(pail_texture_info(texture)->width, ==, 16);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.5f, 0.2f).x, >, 0.95);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.5f, 0.8f).x, <, 0.05);
}

static void test_data_window(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    g_autoptr(GBytes) file = sample("cropped.exr");
    save(fixture, "a.exr", g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    const PailTexture *texture = fixture_open(fixture, "a.exr");
    g_assert_cmpint(pail_texture_info(texture)->width, ==, 4);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.375f, 0.5f).x, ==, 0);
    PailVec3 inside = fixture_sample(fixture, texture, 0.875f, 0.5f);
    g_assert_cmpfloat(inside.x, ==, 8);
    g_assert_cmpfloat(inside.y, ==, 0);
    g_assert_nonnull(strstr(fixture->messages->str, "a.exr\" has NaN or infinite values"));
}

/* The first row is run-length coded, and the second plain. */
static void test_radiance(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
#define PLAIN "\x80\x40\x20\x81"
    static const char file[] = "#?RADIANCE\n# A comment\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
                               "\x02\x02\x00\x08\x88\x80\x88\x10\x01\x00\x87\xc0\x88\x83" PLAIN PLAIN PLAIN
                                   PLAIN PLAIN PLAIN PLAIN PLAIN;
    for (size_t length = 0; length < sizeof file; length++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(PailImage) image =
            pail_image_read(save(fixture, "sky.hdr", file, length), fixture_plugin_folders(), &error);
        g_assert_cmpint(error != NULL, ==, length < sizeof file - 1);
        if (image) {
            g_assert_cmpmem(pail_image_texel(image, 1, 0), 12, ((float[]){4, 0.5f, 6}), 12);
            g_assert_cmpmem(pail_image_texel(image, 7, 1), 12, ((float[]){1, 0.5f, 0.25f}), 12);
        }
    }
}

/* A file may lose a trailer and keep all of its pixels. */
static void test_every_prefix(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const char *const names[] = {"palette.png", "turned.jpg", "rgba.tga", "rgba.webp",
                                        "rgba.exr",    "ramp.bmp",   "ramp.gif", "ramp.ppm"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) file = sample(names[i]);
        g_autoptr(PailImage) whole = NULL;
        for (size_t lost = 0, size = g_bytes_get_size(file); lost <= size; lost++) {
            g_autoptr(GError) error = NULL;
            const char *path = save(fixture, names[i], g_bytes_get_data(file, NULL), size - lost);
            g_autoptr(PailImage) image = pail_image_read(path, fixture_plugin_folders(), &error);
            g_assert_cmpint(error != NULL, ==, image == NULL);
            if (lost == 0) {
                g_assert_no_error(error);
                whole = g_steal_pointer(&image);
            } else if (image) {
                g_assert_cmpmem(
                    image->texels, pail_texel_size(&image->info) * image->info.width * image->info.height,
                    whole->texels, pail_texel_size(&whole->info) * whole->info.width * whole->info.height);
            }
        }
    }
}

static void test_unknown_format(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    save(fixture, "a.mp4", "not a picture", 13);
    g_assert_null(fixture_open(fixture, "a.mp4"));
    g_assert_nonnull(strstr(fixture->messages->str, "a.mp4\": it is not a picture"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fixture_add("/picture-formats/alpha", test_alpha);
    fixture_add("/picture-formats/color-key", test_color_key);
    fixture_add("/picture-formats/sixteen-bits", test_sixteen_bits);
    fixture_add("/picture-formats/orientation", test_orientation);
    fixture_add("/picture-formats/data-window", test_data_window);
    fixture_add("/picture-formats/radiance", test_radiance);
    fixture_add("/picture-formats/every-prefix", test_every_prefix);
    fixture_add("/picture-formats/unknown-format", test_unknown_format);
    return g_test_run();
}
