/* The budget holds, and neither it nor threads change a lookup. */
#include "fixture.h"

#include "base/hash.h"
#include "texture/tiles.h"

#include <glib/gstdio.h>
#include <utime.h>

enum {
    SIDE = 1024,
    LOOKUPS = 2000,
    THREADS = 4,
    BUDGET = 200 << 10,
    TILE_BYTES = 13 << 10,
    CONVERTED_TILE_BYTES = 33 << 10
};

static float speckle(int x, int y, int channel)
{
    return pail_hash_to_unit(pail_hash((y * SIDE + x) * 3 + channel));
}

typedef struct {
    PailTextureCache *cache;
    const char *path;
    PailTexelConversion conversion;
    PailVec3 results[LOOKUPS];
    size_t peak;
} Run;

static void *look_about(void *data)
{
    Run *run = data;
    PailTextureReader *reader = pail_texture_reader_new(run->cache);
    const PailTexture *texture = pail_texture_open(run->cache, run->path, run->conversion, PAIL_NOWHERE);
    for (int i = 0; i < LOOKUPS; i++) {
        float step = speckle(i, 0, 2) * 4 / SIDE;
        Lookup lookup = {
            .at = {speckle(i, 0, 0), speckle(i, 0, 1), 0}, .along_u = {step, 0, 0}, .along_v = {0, step, 0}};
        run->results[i] = look_up(pail_texture_lookup, reader, texture, lookup);
        run->peak = MAX(run->peak, pail_texture_cache_size(run->cache));
    }
    pail_texture_reader_free(reader);
    return NULL;
}

static void assert_readers_agree(Fixture *fixture, const char *name, const Run *expected, int count)
{
    PailTextureCache *cache = pail_texture_cache_new(BUDGET, NULL, fixture->diagnostics);
    g_autofree Run *runs = g_new0(Run, THREADS);
    size_t tile_bytes = expected->conversion.color_space ? CONVERTED_TILE_BYTES : TILE_BYTES;
    GThread *threads[THREADS];
    for (int i = 0; i < count; i++) {
        runs[i].cache = cache;
        runs[i].conversion = expected->conversion;
        runs[i].path = fixture_path(fixture, name);
        threads[i] = g_thread_new("reader", look_about, &runs[i]);
    }
    for (int i = 0; i < count; i++) {
        g_thread_join(threads[i]);
        g_assert_cmpmem(runs[i].results, sizeof runs[i].results, expected->results, sizeof expected->results);
        g_assert_cmpuint(runs[i].peak, <=, BUDGET + 2 * tile_bytes * count);
    }
    pail_texture_cache_free(cache);
}

static void assert_budget_changes_nothing(Fixture *fixture, const char *name, const Run *expected)
{
    assert_readers_agree(fixture, name, expected, 1);
    assert_readers_agree(fixture, name, expected, THREADS);
}

static void test_budget(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(SIDE, SIDE, 3, PAIL_TEXEL_UINT8), speckle);
    fixture_make(fixture, "a.tx", (PailTextureRecipe){.sources = {"a.tif"}, .threads = 3});
    g_assert_cmpuint(pail_texture_cache_size(fixture->cache), ==, 0);
    Run roomy = {.cache = fixture->cache, .path = fixture_path(fixture, "a.tif")};
    look_about(&roomy);
    g_assert_cmpuint(roomy.peak, >, 10 * BUDGET);
    assert_budget_changes_nothing(fixture, "a.tx", &roomy);
    assert_budget_changes_nothing(fixture, "a.tif", &roomy);
    g_assert_cmpstr(fixture->messages->str, ==, "");
}

/* The second reader loads nothing, and meets each tile that the first has loaded. */
static void test_following_reader(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    enum { TILES = SIDE / PAIL_TILE_SIDE * SIDE / PAIL_TILE_SIDE };
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(SIDE, SIDE, 3, PAIL_TEXEL_UINT8), speckle);
    PailTextureCache *cache = pail_texture_cache_new(BUDGET, NULL, fixture->diagnostics);
    const PailTexture *texture =
        pail_texture_open(cache, fixture_path(fixture, "a.tif"), (PailTexelConversion){0}, PAIL_NOWHERE);
    PailTextureReader *readers[2] = {pail_texture_reader_new(cache), pail_texture_reader_new(cache)};
    for (int tile = 0; tile < TILES; tile++) {
        for (int i = 0; i < 2; i++)
            pail_texture_reader_tile(readers[i], texture, tile);
        g_assert_cmpuint(pail_texture_cache_size(cache), <=, BUDGET + 2 * 2 * TILE_BYTES);
    }
    for (int i = 0; i < 2; i++)
        pail_texture_reader_free(readers[i]);

    /* What is reserved pushes tiles out, but takes no more than half. */
    pail_texture_cache_reserve(cache, 10 * (size_t)BUDGET);
    g_assert_cmpuint(pail_texture_cache_size(cache), <=, BUDGET);
    size_t in_memory = 0;
    for (int tile = 0; tile < TILES; tile++)
        in_memory += texture->tiles[tile].texels != NULL;
    g_assert_cmpuint(in_memory, ==, BUDGET / 2 / pail_tile_size(&texture->info));
    pail_texture_cache_free(cache);
}

/* With odd sides, a tile's source spans three tiles of the finer level. */
static void test_converted(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    PailTextureInfo info = pail_texture_info_plain(523, 301, 4, PAIL_TEXEL_UINT8);
    info.alpha = PAIL_ALPHA_STRAIGHT;
    fixture_paint(fixture, "a.tif", info, speckle);
    fixture_make(fixture, "plain.tx", (PailTextureRecipe){.sources = {"a.tif"}});
    fixture_make(fixture, "linear.tx",
                 (PailTextureRecipe){.sources = {"a.tif"}, .color_space = "srgb", .alpha = "associated"});
    Run roomy = {fixture->cache, fixture_path(fixture, "linear.tx"),
                 .conversion = {"srgb", PAIL_ALPHA_ASSOCIATED}};
    pail_texture_open(roomy.cache, roomy.path, roomy.conversion, PAIL_NOWHERE);
    g_assert_cmpuint(pail_texture_cache_size(fixture->cache), ==, 0);
    look_about(&roomy);
    assert_budget_changes_nothing(fixture, "plain.tx", &roomy);
    assert_budget_changes_nothing(fixture, "a.tif", &roomy);
    g_assert_cmpstr(fixture->messages->str, ==, "");
}

static float white(G_GNUC_UNUSED int x, G_GNUC_UNUSED int y, G_GNUC_UNUSED int channel)
{
    return 1;
}

/* Makes a texture of two tiles and reads the first. Its time lies in the past, as that of a real one does. */
static const PailTexture *begin_reading(Fixture *fixture, const char *name)
{
    fixture_make(fixture, "new.tx", (PailTextureRecipe){.sources = {"a.tif"}});
    g_assert_no_errno(g_rename(fixture_path(fixture, "new.tx"), fixture_path(fixture, name)));
    g_assert_no_errno(g_utime(fixture_path(fixture, name), &(struct utimbuf){1, 1}));
    const PailTexture *texture = fixture_open(fixture, name);
    g_assert_cmpfloat(fixture_sample(fixture, texture, 0.25f, 0.5f).x, ==, 1);
    return texture;
}

static void test_overwritten(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    PailTextureInfo info = pail_texture_info_plain(128, 1, 1, PAIL_TEXEL_FLOAT);
    fixture_paint(fixture, "a.tif", info, white);
    fixture_paint(fixture, "b.tif", info, speckle);
    PailTextureRecipe other = {.sources = {fixture_path(fixture, "b.tif")}};

    /* A file that is replaced lives on for those who have it open. */
    const PailTexture *replaced = begin_reading(fixture, "replaced.tx");
    other.target = fixture_path(fixture, "b.tx");
    g_assert_true(pail_texture_make(&other, NULL));
    g_assert_no_errno(g_rename(other.target, fixture_path(fixture, "replaced.tx")));
    g_assert_cmpfloat(fixture_sample(fixture, replaced, 0.75f, 0.5f).x, ==, 1);
    g_assert_cmpstr(fixture->messages->str, ==, "");

    const PailTexture *rewritten = begin_reading(fixture, "rewritten.tx");
    other.target = fixture_path(fixture, "rewritten.tx");
    g_assert_true(pail_texture_make(&other, NULL));
    g_assert_cmpfloat(fixture_sample(fixture, rewritten, 0.75f, 0.5f).x, ==, 0);
    g_assert_nonnull(strstr(fixture->messages->str, "rewritten.tx\": the file changed"));
    g_assert_cmpint(pail_diagnostics_error_count(fixture->diagnostics), ==, 1);
}

/* More than the cache keeps open. */
static void test_many_files(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture_paint(fixture, "a.tif", pail_texture_info_plain(2, 2, 1, PAIL_TEXEL_FLOAT), speckle);
    for (int i = 0; i < 210; i++) {
        g_autofree char *name = g_strdup_printf("%d.tx", i);
        const PailTexture *texture = fixture_make(fixture, name, (PailTextureRecipe){.sources = {"a.tif"}});
        g_assert_cmpfloat(fixture_sample(fixture, texture, 0.75f, 0.25f).z, ==, speckle(1, 0, 0));
    }
    /* The last ones are opened anew for each tile, so replacing one counts as a change. */
    const PailTexture *last = fixture_make(fixture, "last.tx", (PailTextureRecipe){.sources = {"a.tif"}});
    g_assert_no_errno(g_rename(fixture_path(fixture, "0.tx"), fixture_path(fixture, "last.tx")));
    g_assert_cmpfloat(fixture_sample(fixture, last, 0.75f, 0.25f).z, ==, 0);
    g_assert_nonnull(strstr(fixture->messages->str, "last.tx\": the file changed"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fixture_add("/cache/budget", test_budget);
    fixture_add("/cache/following-reader", test_following_reader);
    fixture_add("/cache/converted", test_converted);
    fixture_add("/cache/overwritten", test_overwritten);
    fixture_add("/cache/many-files", test_many_files);
    return g_test_run();
}
