/* The harness's scratch folders, optional parts and programs. */
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

#include "harness.h"

PailScratch *pail_scratch_new(void)
{
    char *path = g_dir_make_tmp("pail-test-XXXXXX", NULL);
    g_assert_nonnull(path);
    return path;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place)
{
    return g_remove(path);
}

void pail_scratch_free(PailScratch *scratch)
{
    if (scratch)
        g_assert_no_errno(nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
    g_free(scratch);
}

void pail_scratch_write(const PailScratch *scratch, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
}

void pail_scratch_remove(const PailScratch *scratch, const char *name)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    g_assert_no_errno(g_remove(path));
}

GBytes *pail_scratch_read(const PailScratch *scratch, const char *name)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    char *contents = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &contents, &size, NULL) ? g_bytes_new_take(contents, size) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char *pail_scratch_list(const PailScratch *scratch)
{
    g_autoptr(GDir) folder = g_dir_open(scratch, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" ", (char **)names->pdata);
}

void pail_scratch_copy_in(const PailScratch *scratch, const char *folder)
{
    g_autofree char *source = g_test_build_filename(G_TEST_DIST, folder, ".", NULL);
    g_autoptr(PailOutcome) outcome = pail_run(scratch, "/bin/cp", "-R", source, ".");
    g_assert_cmpint(outcome->status, ==, 0);
}

bool pail_part_is_built(const char *part)
{
    g_autofree char *path = g_test_build_filename(G_TEST_BUILT, part, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void skip_for(const void *part)
{
    g_test_skip_printf("%s is not built", (const char *)part);
}

bool pail_skip_without(const char *part)
{
    bool is_missing = !pail_part_is_built(part);
    if (is_missing)
        skip_for(part);
    return is_missing;
}

void pail_add_test_needing(const char *part, const char *path, GTestFunc test)
{
    if (pail_part_is_built(part))
        g_test_add_func(path, test);
    else
        g_test_add_data_func(path, part, skip_for);
}

void pail_outcome_free(PailOutcome *outcome)
{
    g_free(outcome->output);
    g_free(outcome->errors);
    g_free(outcome);
}

char *pail_tool_path(const char *name)
{
    if (g_str_equal(name, "pail-import"))
        return g_test_build_filename(G_TEST_BUILT, PAIL_PART_IMPORTER, NULL);
    return g_test_build_filename(G_TEST_BUILT, "core", "tools", name, NULL);
}

/* A crash prints nothing, so it would pass a test that expects no message. */
static bool is_crash(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT || number == SIGTRAP;
}

PailOutcome *pail_run_words(const char *folder, const char *const *words)
{
    /* With no display, a framebuffer in a scene opens no window on the tester's desktop. */
    g_auto(GStrv) environment =
        g_environ_unsetenv(g_environ_unsetenv(g_get_environ(), "DISPLAY"), "WAYLAND_DISPLAY");
    for (; **words != '/' && strchr(*words, '='); words++) {
        g_auto(GStrv) setting = g_strsplit(*words, "=", 2);
        environment = g_environ_setenv(environment, setting[0], setting[1], true);
    }
    g_auto(GStrv) command = g_strdupv((char **)words);
    if (!g_path_is_absolute(words[0])) {
        g_free(command[0]);
        command[0] = pail_tool_path(words[0]);
    }

    PailOutcome *outcome = g_new0(PailOutcome, 1);
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(folder, command, environment, G_SPAWN_DEFAULT, NULL, NULL, &outcome->output,
                 &outcome->errors, &status, &error);
    g_assert_no_error(error);
    if (is_crash(status))
        g_error("%s crashed (%s): %s", words[0], g_strsignal(WTERMSIG(status)), outcome->errors);
    outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}
