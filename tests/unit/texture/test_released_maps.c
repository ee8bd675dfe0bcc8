/* The maps of a release open with their kind, their wrap modes, and every texel of every level. */
#include "fixture.h"

#include "texture/tiles.h"

#include <tiffio.h>

/* libtiff alone says what the file holds. */
static void assert_has_level(Fixture *fixture, const PailTexture *texture, int number, TIFF *tiff)
{
    const PailTextureLevel *level = &texture->levels[number];
    uint32_t width = 0, height = 0, side = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &side);
    g_assert_cmpint(level->width, ==, width);
    g_assert_cmpint(level->height, ==, height);
    g_assert_cmpint(side, ==, PAIL_TILE_SIDE);
    g_autofree uint8_t *stored = g_malloc(TIFFTileSize(tiff));
    const size_t size = pail_texel_size(&texture->info);
    for (uint32_t y = 0, tile = level->first_tile; y < height; y += side) {
        for (uint32_t x = 0; x < width; x += side, tile++) {
            g_assert_cmpint(TIFFReadTile(tiff, stored, x, y, 0, 0), >, 0);
            const uint8_t *texels = pail_texture_reader_tile(fixture->reader, texture, (int)tile);
            const size_t length = size * MIN(side, width - x);
            for (size_t row = 0; row < MIN(side, height - y); row++)
                g_assert_cmpmem(texels + row * side * size, length, stored + row * side * size, length);
        }
    }
}

static const PailTextureInfo *open_whole(Fixture *fixture, const char *name, int level_count)
{
    const char *path = g_test_get_filename(G_TEST_DIST, "released", "7897434", name, NULL);
    const PailTexture *texture =
        pail_texture_open(fixture->cache, path, (PailTexelConversion){0}, PAIL_NOWHERE);
    g_assert_nonnull(texture);
    g_assert_cmpint(texture->level_count, ==, level_count);
    TIFF *tiff = TIFFOpen(path, "r");
    for (int level = 0; level < level_count; level++) {
        assert_has_level(fixture, texture, level, tiff);
        g_assert_cmpint(TIFFReadDirectory(tiff), ==, level + 1 < level_count);
    }
    TIFFClose(tiff);
    g_assert_cmpstr(fixture->messages->str, ==, "");
    return &texture->info;
}

static void test_maps(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailTextureInfo *checks = open_whole(fixture, "checks.tx", 8),
                          *sky = open_whole(fixture, "sky.env", 8);
    g_assert_cmpint(checks->kind, ==, PAIL_TEXTURE_PLAIN);
    g_assert_true(checks->wrap[0] == PAIL_WRAP_MIRROR && checks->wrap[1] == PAIL_WRAP_MIRROR);
    g_assert_cmpint(sky->kind, ==, PAIL_TEXTURE_LATLONG);
    g_assert_true(sky->wrap[0] == PAIL_WRAP_PERIODIC && sky->wrap[1] == PAIL_WRAP_CLAMP);
    const PailTextureInfo *sun = open_whole(fixture, "sun.shd", 1);
    g_assert_cmpint(sun->kind, ==, PAIL_TEXTURE_SHADOW);
    /* Its camera looks straight down. */
    g_assert_cmpfloat_with_epsilon(sun->world_to_camera.m[1][2], -1, 1e-5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fixture_add("/released/maps", test_maps);
    return g_test_run();
}
