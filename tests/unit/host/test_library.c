/* libpail as a program that embeds it sees it. */
#include <unistd.h>

#include "harness.h"
#include "mock.h"

/* A host that looks in `folder` first. */
static PailHost *host_with(const char *folder)
{
    g_autofree char *mocks = mock_folder();
    g_autofree char *search_path = g_strjoin(":", folder, mocks, NULL);
    g_setenv("PAIL_PLUGIN_PATH", search_path, true);
    PailHost *host = pail_host_new();
    g_setenv("PAIL_PLUGIN_PATH", mocks, true);
    return host;
}

static void assert_refused(const char *mock_name, const char *cause)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *mocks = mock_folder();
    g_autofree char *source = g_build_filename(mocks, mock_name ? mock_name : "", NULL);
    g_autofree char *target = g_build_filename(folder, "pail-renderer-reyes.so", NULL);
    if (mock_name)
        g_assert_no_errno(symlink(source, target));
    else
        pail_scratch_write(folder, "pail-renderer-reyes.so", "not a library");

    g_autoptr(PailHost) host = host_with(folder);
    g_autoptr(GError) error = NULL;
    g_assert_null(pail_host_find_renderer(host, "scene.rib", &error));
    g_assert_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_BAD_PLUGIN);
    pail_assert_contains(error->message, target);
    pail_assert_contains(error->message, cause);

    /* A job that does not need the broken plugin does not load it. */
    g_assert_cmpstr(pail_host_find_renderer(host, "SCENE.Mock", NULL)->name, ==, "mock");
}

static void test_bad_plugins(void)
{
    assert_refused("future-renderer.so", "ABI version 999");
    assert_refused("d_mock.so", "pail_renderer");
    assert_refused(NULL, "cannot load");
}

typedef struct {
    PailScratch *folder;
    PailHost *host;
    PailRender *render;
    bool cancels;
} Fixture;

static bool export_frame(void *user, const PailFrameInfo *frame)
{
    const Fixture *fixture = user;
    float pixels[MOCK_HEIGHT][MOCK_WIDTH][MOCK_CHANNEL_COUNT];
    for (int y = 0; y < MOCK_HEIGHT; y++)
        for (int x = 0; x < MOCK_WIDTH; x++)
            for (int i = 0; i < MOCK_CHANNEL_COUNT; i++)
                pixels[y][x][i] = mock_pixel(x, y, i);
    g_autofree char *path = g_build_filename(fixture->folder, "exported.tif", NULL);
    PailRouting routing = {.size = sizeof routing, .output = path, .depth = PAIL_DEPTH_16};
    g_assert_true(pail_host_export(fixture->host, frame, &pixels[0][0][0], &routing, NULL));

    g_autofree char *bad_path = g_build_filename(fixture->folder, "nowhere", "exported.tif", NULL);
    g_autoptr(GError) error = NULL;
    routing.output = bad_path;
    g_assert_false(pail_host_export(fixture->host, frame, &pixels[0][0][0], &routing, &error));
    pail_assert_contains(error->message, bad_path);

    g_clear_error(&error);
    routing =
        (PailRouting){.size = sizeof routing, .output = path, .sources = (const char *const[]){path, NULL}};
    g_assert_false(pail_host_export(fixture->host, frame, &pixels[0][0][0], &routing, &error));
    pail_assert_contains(error->message, "reads that file");
    return true;
}

static void cancel_midway(void *user, int index, G_GNUC_UNUSED PailRect rect, G_GNUC_UNUSED int thread)
{
    const Fixture *fixture = user;
    if (fixture->cancels && index == 10)
        pail_render_cancel(fixture->render);
}

static void set_up(Fixture *fixture, const void *observer)
{
    fixture->folder = pail_scratch_new();
    fixture->host = pail_host_new();
    pail_scratch_write(fixture->folder, "scene.mock", "[display]\ndither=0.5\n");
    g_autofree char *scene = g_build_filename(fixture->folder, "scene.mock", NULL);
    g_autofree char *output = g_build_filename(fixture->folder, "out.tif", NULL);
    PailJob job = {.size = sizeof job, .files = (const char *[]){scene, NULL}};
    /* As from a program built when the struct ended here: what lies beyond must not be read. */
    PailRouting routing = {offsetof(PailRouting, view), output, PAIL_DEPTH_16, .skip_displays = true};
    fixture->render = pail_render_new(fixture->host, &job, &routing, observer, fixture, NULL);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *observer)
{
    pail_render_free(fixture->render);
    pail_host_free(fixture->host);
    pail_scratch_free(fixture->folder);
}

static void test_export_gives_same_bytes(Fixture *fixture, G_GNUC_UNUSED const void *observer)
{
    g_assert_true(pail_render_run(fixture->render));
    mock_assert_same_file(fixture->folder, "out.tif", "exported.tif");
}

static void test_cancel_and_resume(Fixture *fixture, G_GNUC_UNUSED const void *observer)
{
    fixture->cancels = true;
    g_assert_true(pail_render_run(fixture->render));
    mock_assert_files(fixture->folder, "scene.mock");
    fixture->cancels = false;
    pail_render_resume(fixture->render);
    g_assert_true(pail_render_run(fixture->render));
    mock_assert_files(fixture->folder, "out.tif scene.mock");
}

static void test_edits_leave_files_alone(Fixture *fixture, G_GNUC_UNUSED const void *observer)
{
    g_assert_true(pail_render_edit(fixture->render, "edits", "2\n", true));
    g_assert_true(pail_render_edit(fixture->render, "edits", "2\n", false));
    mock_assert_files(fixture->folder, "scene.mock");
    g_autofree char *json = pail_render_statistics(fixture->render);
    g_assert_cmpfloat(pail_statistics_number(json, "$.edits[*].rays.count"), ==, 5e9);

    int light_count = -1;
    g_assert_null(pail_render_list_lights(fixture->render, &light_count));
    g_assert_cmpint(light_count, ==, 0);
    g_assert_null(pail_render_inspect(fixture->render, (PailRect){0, 0, 1, 1}));
}

int main(int argc, char **argv)
{
    static const PailObserver exporter = {.size = sizeof exporter, .frame_begin = export_frame};
    static const PailObserver canceller = {.size = sizeof canceller, .bucket_begin = cancel_midway};
    mock_test_init(&argc, &argv);
    g_test_add_func("/library/bad-plugins", test_bad_plugins);
    g_test_add("/library/export-gives-same-bytes", Fixture, &exporter, set_up, test_export_gives_same_bytes,
               tear_down);
    g_test_add("/library/cancel-and-resume", Fixture, &canceller, set_up, test_cancel_and_resume, tear_down);
    g_test_add("/library/edits-leave-files-alone", Fixture, NULL, set_up, test_edits_leave_files_alone,
               tear_down);
    return g_test_run();
}
