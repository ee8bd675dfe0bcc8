/* Each conformance scene against its reference picture, and against itself rendered in other ways. */
#include "harness.h"

enum { NAME, REFERENCE, MEAN_LIMIT, FAR_LIMIT, COLUMN_COUNT };

static char *scene_path(char *const *row)
{
    return g_strdup_printf("pictures/conformance/%s.rib", row[NAME]);
}

static bool skips_for_lack_of_plugin(char *const *row)
{
    return g_str_has_prefix(row[NAME], "subdiv-") && pail_skip_without(PAIL_PART_SUBDIV);
}

static void test_looks_right(const void *data)
{
    char *const *row = data;
    if (skips_for_lack_of_plugin(row))
        return;
    g_autofree char *path = scene_path(row);
    g_autoptr(PailPicture) render = pail_picture_render_file(path, NULL);
    if (!render->fine) {
        g_test_fail_printf("%s", g_strdelimit(render->messages->str, "\n", ' '));
        return;
    }
    g_autofree char *reference_name = g_strdup_printf("pictures/conformance/reference/%s.png", row[NAME]);
    g_autoptr(PailPicture) reference = pail_picture_read(g_test_get_dir(G_TEST_DIST), reference_name);
    g_autoptr(PailPicture) picture = pail_picture_read(render->folder, "out.tif");
    PailDifference difference = pail_picture_difference(picture, reference);
    g_test_message("mean %.2f, far %.4f", difference.mean, difference.far);
    if (!(difference.mean <= g_ascii_strtod(row[MEAN_LIMIT], NULL) &&
          difference.far <= g_ascii_strtod(row[FAR_LIMIT], NULL)))
        g_test_fail_printf("mean %.2f (limit %s), far %.4f (limit %s)", difference.mean, row[MEAN_LIMIT],
                           difference.far, row[FAR_LIMIT]);
}

static void test_same_bits(const void *data)
{
    if (skips_for_lack_of_plugin(data))
        return;
    g_autofree char *path = scene_path(data);
    pail_picture_free(pail_assert_file_is_stable(path, NULL));
}

static void add_test(const char *group, char **row, GTestDataFunc function)
{
    g_autofree char *path = g_strdup_printf("/%s/%s", group, row[NAME]);
    g_test_add_data_func_full(path, g_strdupv(row), function, (GDestroyNotify)g_strfreev);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "pictures", "conformance", "index.tsv", NULL);
    g_autofree char *index = NULL;
    g_assert_true(g_file_get_contents(path, &index, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(index), "\n", -1);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "\t", -1);
        g_assert_cmpuint(g_strv_length(row), >=, COLUMN_COUNT);
        add_test("looks-right", row, test_looks_right);
        add_test("same-bits", row, test_same_bits);
    }
    return g_test_run();
}
