/* What the targets share: seeds, scratch files and the check of diagnostics. */
#include <glib/gstdio.h>
#include <glob.h>

#include "targets.h"

FuzzBench *fuzz_bench_new(const char *tests)
{
    FuzzBench *bench = g_new0(FuzzBench, 1);
    bench->tests = g_canonicalize_filename(tests, NULL);
    bench->scratch = pail_scratch_new();
    return bench;
}

void fuzz_bench_free(FuzzBench *bench)
{
    pail_scratch_free(bench->scratch);
    g_free(bench->tests);
    g_free(bench);
}

GPtrArray *fuzz_target_seeds(const FuzzTarget *target, FuzzBench *bench)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    target->add_seeds(bench, seeds);
    g_assert_cmpuint(seeds->len, >, 0);
    return seeds;
}

const FuzzTarget *fuzz_target_find(const FuzzTarget *targets, const char *name)
{
    while (targets->name && !g_str_equal(targets->name, name))
        targets++;
    g_assert_cmpstr(targets->name, ==, name);
    return targets;
}

void fuzz_bench_add_files(const FuzzBench *bench, GPtrArray *seeds, const char *pattern)
{
    g_autofree char *whole = g_build_filename(bench->tests, pattern, NULL);
    glob_t found;
    g_assert_cmpint(glob(whole, GLOB_BRACE, NULL, &found), ==, 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *contents = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(found.gl_pathv[i], &contents, &size, NULL));
        g_ptr_array_add(seeds, g_bytes_new_take(contents, size));
    }
    globfree(&found);
}

char *fuzz_bench_save(const FuzzBench *bench, const char *name, GBytes *input)
{
    char *path = g_build_filename(bench->scratch, name, NULL);
    gsize size = 0;
    const char *bytes = g_bytes_get_data(input, &size);
    g_unlink(path); /* with no flags, GLib 2.74 leaves the end of a longer file */
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

char *fuzz_bench_save_cloud(const FuzzBench *bench, const char *name, GBytes *input)
{
    gsize size = 0, digest_size = 16;
    guint8 *bytes = g_bytes_unref_to_data(g_bytes_ref(input), &size);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    if (size > digest_size) {
        g_checksum_update(checksum, bytes, (gssize)(size - digest_size));
        g_checksum_get_digest(checksum, bytes + size - digest_size, &digest_size);
    }
    g_autoptr(GBytes) sealed = g_bytes_new_take(bytes, size);
    return fuzz_bench_save(bench, name, sealed);
}

void fuzz_check_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    g_assert_true(g_utf8_validate(diagnostic->message, -1, NULL));
    g_assert_cmpint(diagnostic->line, >=, 0);
    if (diagnostic->severity == PAIL_SEVERITY_ERROR)
        g_atomic_int_inc((int *)user);
}
