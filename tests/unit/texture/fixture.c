/* See fixture.h. */
#include "fixture.h"

#include "base/wide.h"
#include "texture/tiff_writer.h"

#include <glib/gstdio.h>

static void keep_message(void *user, const PailDiagnostic *diagnostic)
{
    g_string_append_printf(user, "%s\n", diagnostic->message);
}

const char *const *fixture_plugin_folders(void)
{
    static const char *folders[2];
    if (!folders[0])
        folders[0] = g_test_build_filename(G_TEST_BUILT, "plugins", "images", NULL);
    return folders;
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    fixture->folder = g_dir_make_tmp("pail-texture-XXXXXX", NULL);
    fixture->paths = g_ptr_array_new_with_free_func(g_free);
    fixture->messages = g_string_new(NULL);
    fixture->diagnostics = pail_diagnostics_new(keep_message, fixture->messages);
    fixture->cache = pail_texture_cache_new(0, fixture_plugin_folders(), fixture->diagnostics);
    fixture->reader = pail_texture_reader_new(fixture->cache);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer unused)
{
    pail_texture_reader_free(fixture->reader);
    pail_texture_cache_free(fixture->cache);
    pail_diagnostics_free(fixture->diagnostics);
    for (guint i = 0; i < fixture->paths->len; i++)
        g_unlink(fixture->paths->pdata[i]);
    /* This fails if a partial file was left behind. */
    g_assert_cmpint(g_rmdir(fixture->folder), ==, 0);
    g_ptr_array_unref(fixture->paths);
    g_string_free(fixture->messages, TRUE);
    g_free(fixture->folder);
}

void fixture_add(const char *name, void (*test)(Fixture *fixture, gconstpointer unused))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

const char *fixture_path(Fixture *fixture, const char *name)
{
    char *path = g_build_filename(fixture->folder, name, NULL);
    g_ptr_array_add(fixture->paths, path);
    return path;
}

const PailTexture *fixture_open_converted(Fixture *fixture, const char *name, PailTexelConversion conversion)
{
    return pail_texture_open(fixture->cache, fixture_path(fixture, name), conversion, PAIL_NOWHERE);
}

const PailTexture *fixture_open(Fixture *fixture, const char *name)
{
    return fixture_open_converted(fixture, name, (PailTexelConversion){0});
}

void fixture_paint(Fixture *fixture, const char *name, PailTextureInfo info, Pattern pattern)
{
    g_autoptr(PailImage) image = pail_image_new(&info, NULL);
    for (int i = 0; i < info.width * info.height * info.channel_count; i++) {
        int texel = i / info.channel_count;
        float value = pattern(texel % info.width, texel / info.width, i % info.channel_count);
        if (info.type == PAIL_TEXEL_UINT8)
            image->texels[i] = (uint8_t)lroundf(value * UINT8_MAX);
        else if (info.type == PAIL_TEXEL_UINT16)
            ((uint16_t *)image->texels)[i] = (uint16_t)lroundf(value * UINT16_MAX);
        else
            ((float *)image->texels)[i] = value;
    }
    g_assert_true(pail_texture_write(fixture_path(fixture, name), &image, 1, false, NULL));
}

const PailTexture *fixture_make(Fixture *fixture, const char *name, PailTextureRecipe recipe)
{
    g_autoptr(GError) error = NULL;
    for (int i = 0; i < 6 && recipe.sources[i]; i++)
        recipe.sources[i] = fixture_path(fixture, recipe.sources[i]);
    recipe.plugin_folders = fixture_plugin_folders();
    recipe.target = fixture_path(fixture, name);
    pail_texture_make(&recipe, &error);
    g_assert_no_error(error);
    const PailTexture *texture = fixture_open(fixture, name);
    g_assert_nonnull(texture);
    return texture;
}

PailVec3 look_up(LookupFunction *function, PailTextureReader *reader, const PailTexture *texture,
                 Lookup lookup)
{
    enum { LANE = 3 };
    int32_t active[PAIL_LANES] = {[LANE] = -1};
    float inputs[11][PAIL_LANES], results[3 * PAIL_LANES] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        pail_wide_store(inputs[i], pail_wide(NAN));
    float *first = (float *)inputs;
    pail_vec3_set(first, PAIL_LANES, LANE, lookup.at);
    pail_vec3_set(first + 3 * PAIL_LANES, PAIL_LANES, LANE, lookup.along_u);
    pail_vec3_set(first + 6 * PAIL_LANES, PAIL_LANES, LANE, lookup.along_v);
    inputs[9][LANE] = lookup.blur;
    inputs[10][LANE] = lookup.bias;
    PailTextureQuery query = {.stride = PAIL_LANES,
                              .active = active,
                              .at = first,
                              .along_u = first + 3 * PAIL_LANES,
                              .along_v = first + 6 * PAIL_LANES,
                              .s_blur = inputs[9],
                              .t_blur = inputs[9],
                              .bias = inputs[10],
                              .first_channel = lookup.first_channel,
                              .channel_count = 3,
                              .fill = lookup.fill,
                              .samples = 256};
    function(reader, texture, &query, results);
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        g_assert_true(isfinite(results[i]));
    return pail_vec3_get(results, PAIL_LANES, LANE);
}

PailVec3 fixture_sample(Fixture *fixture, const PailTexture *texture, float s, float t)
{
    return look_up(pail_texture_lookup, fixture->reader, texture, (Lookup){.at = {s, t, 0}});
}

void fixture_assert_translucent(Fixture *fixture, const char *name, float tolerance)
{
    g_test_message("%s", name);
    for (int i = 0; i < 4; i++) {
        PailTexelConversion conversion = {i & 1 ? "auto" : "raw",
                                          i & 2 ? PAIL_ALPHA_ASSOCIATED : PAIL_ALPHA_STRAIGHT};
        const PailTexture *texture = fixture_open_converted(fixture, name, conversion);
        g_assert_cmpstr(fixture->messages->str, ==, "");
        bool decoded = (i & 1) && pail_texture_info(texture)->type != PAIL_TEXEL_FLOAT;
        float expected = (decoded ? 0.603827f : 0.8f) / (i & 2 ? 3.0f : 1.0f);
        g_assert_cmpfloat_with_epsilon(fixture_sample(fixture, texture, 0.5f, 0.5f).z, expected, tolerance);
        Lookup alpha = {.at = {0.5f, 0.5f, 0}, .first_channel = 3, .fill = 1};
        g_assert_cmpfloat_with_epsilon(look_up(pail_texture_lookup, fixture->reader, texture, alpha).x,
                                       1 / 3.0f, tolerance);
    }
}
