/* OpenVDB files, through the plugin and the cache. data/make_grids.py says what they hold. */
#include "volume/cache.h"

#include <glib/gstdio.h>
#include <string.h>

typedef struct {
    const char *folders[2];
    GString *messages;
    int message_count;
    PailDiagnostics *diagnostics;
    PailVolumeCache *cache;
    char *folder, *copy;
} Fixture;

static void keep_message(void *user, const PailDiagnostic *diagnostic)
{
    Fixture *fixture = user;
    fixture->message_count++;
    g_string_assign(fixture->messages, diagnostic->message);
}

static void open_cache(Fixture *fixture)
{
    fixture->message_count = 0;
    fixture->diagnostics = pail_diagnostics_new(keep_message, fixture);
    fixture->cache = pail_volume_cache_new(fixture->folders, fixture->diagnostics);
}

static void close_cache(Fixture *fixture)
{
    pail_volume_cache_free(fixture->cache);
    pail_diagnostics_free(fixture->diagnostics);
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture->folders[0] = g_test_get_filename(G_TEST_BUILT, "plugins", "vdb", NULL);
    fixture->messages = g_string_new(NULL);
    fixture->folder = g_dir_make_tmp("pail-vdb-XXXXXX", NULL);
    fixture->copy = g_build_filename(fixture->folder, "copy.vdb", NULL);
    open_cache(fixture);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    close_cache(fixture);
    g_unlink(fixture->copy);
    g_rmdir(fixture->folder);
    g_free(fixture->copy);
    g_free(fixture->folder);
    g_string_free(fixture->messages, TRUE);
}

static const char *data_path(const char *name)
{
    return g_test_get_filename(G_TEST_DIST, "unit", "volume", "data", name, NULL);
}

static const PailVoxelGrid *grid_of(Fixture *fixture, const char *path, const char *name)
{
    return pail_volume_cache_grid(fixture->cache, &(PailGridRequest){.path = path, .name = name},
                                  &(bool){false});
}

static const PailVoxelGrid *kind(Fixture *fixture, const char *name)
{
    return grid_of(fixture, data_path("kinds.vdb"), name);
}

static PailVec3 look_up_through(const PailVoxelGrid *grid, const PailMatrix *to_index, PailVec3 point)
{
    enum { STRIDE = 8, LANE = 5 };
    float position[3 * STRIDE] = {0}, results[3 * STRIDE] = {0};
    pail_vec3_set(position, STRIDE, LANE, point);
    pail_voxel_grid_look_up(grid, &(PailVoxelQuery){*to_index, STRIDE, position,
                                                    (const int32_t[STRIDE]){[LANE] = -1}, results, 3});
    return pail_vec3_get(results, STRIDE, LANE);
}

static PailVec3 look_up(const PailVoxelGrid *grid, float x, float y, float z)
{
    g_assert_nonnull(grid);
    return look_up_through(grid, pail_voxel_grid_to_index(grid), pail_vec3(x, y, z));
}

static void assert_one_message(Fixture *fixture, const char *pattern)
{
    g_assert_cmpint(fixture->message_count, ==, 1);
    if (!g_pattern_match_simple(pattern, fixture->messages->str))
        g_assert_cmpstr(fixture->messages->str, ==, pattern);
    fixture->message_count = 0;
}

static float between(double low, double high)
{
    return (float)g_test_rand_double_range(low, high);
}

/* Trilinear interpolation is exact for these, across leaves and nodes. */
static void test_slopes(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailVoxelGrid *floats = kind(fixture, "floats"), *halves = kind(fixture, "halves"),
                        *sheared = kind(fixture, "sheared"), *vectors = kind(fixture, "vectors");
    for (int i = 0; i < 2000; i++) {
        float x = between(-9, 9), y = between(-9, 9), z = between(-9, 9), slope = 10 + x / 2 - y / 4 + z / 8;
        g_assert_cmpfloat_with_epsilon(look_up(floats, x, y, z).x, slope, 1e-4);
        g_assert_cmpfloat_with_epsilon(look_up(halves, x, y, z).z, slope, 1e-4);
        g_assert_cmpfloat_with_epsilon(look_up(sheared, 5 - y, 6 + 2 * x + y, 7 + z / 2).y, slope, 1e-3);
        PailVec3 place = {between(-2, 9), between(-2, 9), between(-2, 9)};
        g_assert_cmpfloat(pail_vec3_length(pail_vec3_sub(look_up(vectors, place.x, place.y, place.z), place)),
                          <, 1e-4);
    }
    g_assert_cmpfloat(look_up(floats, 9.5f, 0, 0).x, ==, 14.5f / 2);
    g_assert_cmpfloat(look_up(floats, -9.5f, 0, 0).x, ==, 5.5f / 2);
    g_assert_cmpfloat(look_up(floats, 10, 0, 0).x, ==, 0);
    g_assert_cmpfloat(look_up(floats, NAN, 0, 1e30f).x, ==, 0);
    g_assert_cmpuint(pail_voxel_grid_bytes(floats) - pail_voxel_grid_bytes(halves), ==, 64 * 512 * 2);
    g_assert_true(kind(fixture, "floats") == floats);
    g_assert_cmpint(fixture->message_count, ==, 0);
}

static void test_tiles_and_level_sets(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    const PailVoxelGrid *tiles = kind(fixture, "tiles"), *ball = kind(fixture, "level set");
    g_assert_cmpfloat(look_up(tiles, -2000, -4096, -1).x, ==, 3);
    g_assert_cmpfloat(look_up(tiles, 127.5f, 60, 130).x, ==, 2);
    g_assert_cmpfloat(look_up(tiles, -0.5f, -0.5f, -0.5f).x, ==, 5.0f / 8);
    g_assert_cmpfloat(look_up(tiles, -60, 60, 60).x, ==, 0);
    g_assert_cmpuint(pail_voxel_grid_bytes(tiles), <, 1 << 19);
    g_assert_cmpfloat(look_up(ball, 0, 0, 0).x, ==, 1);
    g_assert_cmpfloat_with_epsilon(look_up(ball, 0, 4.5f, 0).x, 0.5, 1e-3);
    g_assert_cmpfloat(look_up(ball, 0, 0, -6.5f).x, ==, 0);
    g_assert_cmpfloat(look_up(kind(fixture, "empty"), -0.5f, -0.5f, -0.5f).x, ==, 0);
    g_assert_cmpint(fixture->message_count, ==, 0);
}

static void test_ranges_hold_lookups(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const char *const names[] = {"halves", "vectors", "level set", "empty"};
    for (size_t name = 0; name < G_N_ELEMENTS(names); name++) {
        const PailVoxelGrid *grid = kind(fixture, names[name]);
        for (int i = 0; i < 2000; i++) {
            PailVec3 place = {between(-2, 20), between(-2, 20), between(-2, 20)};
            PailVoxelRange range =
                pail_voxel_grid_range(grid, pail_bound_pad((PailBound){place, place}, between(0, 3)));
            PailVec3 value = look_up_through(grid, &PAIL_MATRIX_IDENTITY, place);
            for (int axis = 0; axis < 3; axis++) {
                g_assert_cmpfloat(pail_vec3_axis(range.least, axis), <=, pail_vec3_axis(value, axis) + 1e-5f);
                g_assert_cmpfloat(pail_vec3_axis(range.most, axis), >=, pail_vec3_axis(value, axis) - 1e-5f);
            }
        }
    }
    PailVoxelRange inside =
        pail_voxel_grid_range(kind(fixture, "tiles"), (PailBound){{1, 1, 1}, {4000, 9, 9}});
    g_assert_true(inside.least.x == 3 && inside.most.x == 3);
}

static void test_bound(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    PailBound bound = pail_volume_cache_bound(fixture->cache, data_path("cube.vdb"), PAIL_NOWHERE);
    g_assert_true(bound.min.x == -33.0f / 32 && bound.max.z == 33.0f / 32);
}

static void test_refusals(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    static const char *const cases[][2] = {
        {"frustum", "*\"frustum\" of the volume \"*kinds.vdb\": its transform is a frustum*"},
        {"vast", "*the limit of 262,144 voxels*"},
        {"truths", "*its type is Tree_bool*"},
        {"density", "*kinds.vdb\" has no grid \"density\"; it has \"floats\", \"sheared\", *"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_null(kind(fixture, cases[i][0]));
        g_assert_null(kind(fixture, cases[i][0]));
        assert_one_message(fixture, cases[i][1]);
    }
    g_assert_cmpfloat(look_up(kind(fixture, "not finite"), 0.5f, 0.5f, 0.5f).x, ==, 0.25f);
    assert_one_message(fixture, "*not finite; they count as 0");

    bool is_missing = false;
    PailGridRequest optional = {data_path("kinds.vdb"), "flame", .may_be_missing = true};
    g_assert_null(pail_volume_cache_grid(fixture->cache, &optional, &is_missing));
    g_assert_true(is_missing && fixture->message_count == 0);

    g_assert_null(grid_of(fixture, data_path("make_grids.py"), "density"));
    assert_one_message(fixture, "*make_grids.py\": it is not an OpenVDB file");
    fixture->folders[0] = NULL;
    g_assert_null(grid_of(fixture, data_path("cube.vdb"), "density"));
    assert_one_message(fixture, "*cube.vdb\": the plugin pail-vdb is not installed");
}

/* Whether both of its grids can be read. */
static bool read_copy(Fixture *fixture, const char *bytes, size_t size)
{
    g_unlink(fixture->copy);
    g_assert_true(
        g_file_set_contents_full(fixture->copy, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    close_cache(fixture);
    open_cache(fixture);
    return grid_of(fixture, fixture->copy, "ramp") && grid_of(fixture, fixture->copy, "density");
}

/* Each case starts a process, so only -m thorough tries many. */
static void test_damage(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(data_path("cube.vdb"), &bytes, &size, NULL));
    /* A file that was written to a stream lacks the offsets of its grids, and says so in this byte. */
    enum { HAS_OFFSETS = 20 };
    bytes[HAS_OFFSETS] = 0;
    g_assert_true(read_copy(fixture, bytes, size));
    g_assert_cmpfloat(look_up(grid_of(fixture, fixture->copy, "ramp"), 0.5f, 0, 0).x, ==, 0.75f);
    bytes[HAS_OFFSETS] = 1;
    int count = g_test_thorough() ? 150 : 12;
    for (int i = 0; i <= count; i++) {
        g_assert_false(read_copy(fixture, bytes, (size_t)pow((double)size - 0.5, (double)i / count)));
        g_assert_null(grid_of(fixture, fixture->copy, "color"));
        assert_one_message(fixture, "cannot read the volume \"*copy.vdb\": it is *");
    }
    int refused = 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *damaged = g_memdup2(bytes, size);
        size_t start = (size_t)pow((double)size - 64, between(0.2, 1));
        for (size_t at = start; at < start + 32; at++)
            damaged[at] = (char)g_test_rand_int();
        if (!read_copy(fixture, damaged, size)) {
            assert_one_message(fixture, "*copy.vdb*");
            refused++;
        }
    }
    g_assert_cmpint(refused, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/vdb/slopes", Fixture, NULL, set_up, test_slopes, tear_down);
    g_test_add("/vdb/tiles-and-level-sets", Fixture, NULL, set_up, test_tiles_and_level_sets, tear_down);
    g_test_add("/vdb/ranges-hold-lookups", Fixture, NULL, set_up, test_ranges_hold_lookups, tear_down);
    g_test_add("/vdb/bound", Fixture, NULL, set_up, test_bound, tear_down);
    g_test_add("/vdb/refusals", Fixture, NULL, set_up, test_refusals, tear_down);
    g_test_add("/vdb/damage", Fixture, NULL, set_up, test_damage, tear_down);
    return g_test_run();
}
