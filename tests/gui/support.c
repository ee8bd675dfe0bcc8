/* Folders, waiting, and small scenes. */
#include "support.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "model/event_source.h"

void pail_test_enter_folder(void)
{
    g_autofree char *folder = g_dir_make_tmp("pail-view-XXXXXX", NULL);
    g_assert_cmpint(g_chdir(folder), ==, 0);
    const char *const variables[] = {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
                                     "XDG_RUNTIME_DIR"};
    g_autofree char *home = g_build_filename(folder, "home", NULL);
    g_mkdir(home, 0700);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_setenv(variables[i], home, TRUE);
    g_setenv("PAIL_TEST_FOLDER", folder, TRUE);
    g_setenv("GIO_USE_VFS", "local", TRUE);
}

void pail_test_leave_folder(void)
{
    g_autofree char *folder = g_strdup(g_getenv("PAIL_TEST_FOLDER"));
    char *command[] = {"rm", "-rf", folder, NULL};
    g_spawn_sync("/", command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

void pail_test_init(int *argc, char ***argv)
{
    pail_test_enter_folder();
    g_test_init(argc, argv, NULL);
}

int pail_test_run(void)
{
    int status = g_test_run();
    pail_test_leave_folder();
    return status;
}

void pail_test_iterate(gint64 limit, const char *awaited)
{
    if (g_get_monotonic_time() > limit)
        g_error("waited in vain for %s", awaited);
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(1000);
}

void pail_test_write(const char *name, const char *text)
{
    g_assert_true(g_file_set_contents_full(name, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

void pail_test_copy_released(const char *name)
{
    g_autofree char *path = g_build_filename(PAIL_RELEASED, name, NULL), *bytes = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_assert_true(g_file_set_contents(name, bytes, (gssize)size, NULL));
}

void pail_test_assert_same_file(const char *name, const char *other)
{
    g_autofree char *first = NULL, *second = NULL;
    size_t first_size, second_size;
    g_assert_true(g_file_get_contents(name, &first, &first_size, NULL));
    g_assert_true(g_file_get_contents(other, &second, &second_size, NULL));
    g_assert_cmpmem(first, first_size, second, second_size);
}

static int run(const char *program, const char *words)
{
    g_auto(GStrv) arguments = g_strsplit(words, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GSubprocess) process =
        g_subprocess_newv((const char *const *)command, G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL);
    g_assert_nonnull(process);
    pail_test_wait_until(g_subprocess_get_identifier(process) == NULL);
    g_assert_true(g_subprocess_get_if_exited(process));
    return g_subprocess_get_exit_status(process);
}

int pail_test_run_pail(const char *words)
{
    return run(PAIL_PROGRAM, words);
}

int pail_test_run_farm(const char *words)
{
    return run(PAIL_PROGRAM "-farm", words);
}

char *pail_test_read_process(pid_t process, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, name);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

pid_t pail_test_renderer(void)
{
    g_autofree char *parent = g_strdup_printf("\nPPid:\t%d\n", getpid());
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; (name = g_dir_read_name(processes));) {
        pid_t process = (pid_t)g_ascii_strtoll(name, NULL, 10);
        g_autofree char *status = pail_test_read_process(process, "status");
        if (status && strstr(status, parent) && g_str_has_prefix(status, "Name:\tpail-view-rend"))
            return process;
    }
    return 0;
}

bool pail_test_is_sanitized(void)
{
    return PAIL_SANITIZED;
}

void pail_test_write_scene(const char *name, const char *options, const char *color, const char *world)
{
    g_autofree char *text =
        g_strdup_printf("Display \"own.tif\" \"file\" \"rgba\" Format 96 64 1 PixelSamples 2 2\n"
                        "Option \"limits\" \"bucketsize\" [16 16] %s\n"
                        "WorldBegin Surface \"constant\" Color [%s]\n"
                        "AttributeBegin Attribute \"identifier\" \"name\" \"card\"\n"
                        "Polygon \"P\" [-0.5 -0.5 2  0.5 -0.5 2  0.5 0.5 2  -0.5 0.5 2] AttributeEnd\n"
                        "%s\n"
                        "Translate 0 0 5 Sphere 0.2 -0.2 0.2 360 WorldEnd\n",
                        options, color, world);
    pail_test_write(name, text);
}

void pail_test_write_lit_scene(const char *name, const char *key_arguments)
{
    g_autofree char *text = g_strdup_printf(
        "Display \"own.tif\" \"file\" \"rgba\" Format 96 64 1 PixelSamples 3 3\n"
        "Projection \"perspective\" \"fov\" 35 Translate 0 0 5 WorldBegin ShadingInterpolation \"smooth\"\n"
        "LightSource \"ambientlight\" 1 \"intensity\" 0.2\n"
        "LightSource \"spotlight\" \"key\" \"intensity\" 30 \"from\" [-4 4 -3] \"to\" [0 0 0] %s\n"
        "AttributeBegin Attribute \"identifier\" \"name\" \"<b>\\\"rim\\\"\\\\\" Rotate -50 0 1 0\n"
        "LightSource \"distantlight\" 3 \"intensity\" 0.2 AttributeEnd Illuminate 3 1\n"
        "Surface \"matte\" Color [0.3 0.3 0.3] Disk 1.2 2 360\n"
        "Attribute \"identifier\" \"name\" \"ball\" Surface \"plastic\" \"Kd\" 0.1 \"roughness\" 0.03\n"
        "Sphere 1 -1 1 360 WorldEnd\n",
        key_arguments);
    pail_test_write(name, text);
}

void pail_test_settle(PailDocument *document)
{
    pail_test_wait_until(!pail_document_is_rendering(document) && !pail_document_is_relighting(document) &&
                         pail_scene_editor_is_known(pail_document_editor(document)));
}

static void keep_result(G_GNUC_UNUSED GObject *source, GAsyncResult *result, void *holder)
{
    *(GAsyncResult **)holder = g_object_ref(result);
}

GAsyncResult *pail_test_run_export(PailDocument *document, PailExportRequest request)
{
    GAsyncResult *result = NULL;
    pail_export_write_async(pail_export_new(document), &request, NULL, keep_result, &result);
    pail_test_wait_until(result);
    return result;
}

bool pail_test_export(PailDocument *document, PailExportRequest request)
{
    g_autoptr(GAsyncResult) result = pail_test_run_export(document, request);
    g_autofree char *path = pail_export_finish(result, NULL);
    return path != NULL;
}

void pail_test_find_brightest(const PailViewPicture *picture, int *x, int *y)
{
    *x = *y = 0;
    for (int row = 0; row < picture->frame->height; row++) {
        for (int column = 0; column < picture->frame->width; column++) {
            if (pail_picture_pixel(picture, column, row)[1] > pail_picture_pixel(picture, *x, *y)[1]) {
                *x = column;
                *y = row;
            }
        }
    }
}

static void send_bucket(const PailObserver *observer, void *user, int index, float grey)
{
    float pixels[16 * 16][5];
    float depth = 2.0f + 2 * index;
    for (int i = 0; i < 16 * 16; i++)
        memcpy(pixels[i], (float[]){grey, grey, grey, 1, depth}, sizeof pixels[i]);
    PailStrip strip = {.id = 7, .area = {15, 0, 17, 16}, .readers = 1 - index, .bytes = 4096};
    PailBucketRecord record = {
        .size = sizeof record,
        .index = index,
        .rect = {16 * index, 0, 16 * index + 16, 16},
        .thread = index,
        .end = 0.001 + 0.003 * index,
        .stage_seconds[PAIL_STAGE_SHADE] = 0.001 - 0.001 * index,
        .counters = (PailCounter[]){{"samples_taken", 1024},
                                    {"rays.count", 10},
                                    {"rays.box_tests", 100 - 99 * index}},
        .counter_count = 3,
        .sampled = {16 * index, 0, 16 * index + 16, 16},
        .strips_taken = &strip,
        .strips_taken_count = index,
        .occlusion_levels = (PailOcclusionLevel[]){{1, 1, 16, 16, (float[]){INFINITY}, 5},
                                                   {2, 1, 8, 16, (float[]){INFINITY, depth}, 3}},
        .occlusion_level_count = 2,
    };
    observer->bucket_begin(user, index, record.rect, index);
    observer->strip_changed(user, &strip);
    observer->bucket_done(user, &record, pixels[0]);
}

void pail_test_send_picture(const PailObserver *observer, void *user, float right)
{
    PailFrameInfo frame = {
        .size = sizeof frame,
        .width = 32,
        .height = 16,
        .pixel_aspect = 1,
        .crop = {0, 0, 32, 16},
        .bucket_count = 2,
        .thread_count = 2,
        .channel_names = (const char *const[]){"r", "g", "b", "a", "z"},
        .channel_count = 5,
        .displays = &(
            PailDisplay){.name = "made-up", .type = "file", .channels = (int[]){0, 1, 2}, .channel_count = 3},
        .display_count = 1,
        .gamma = 1,
        .x_samples = 2,
        .y_samples = 2,
        .filter_width = 2,
        .filter_height = 2,
    };
    observer->frame_begin(user, &frame);
    send_bucket(observer, user, 0, 0.25f);
    send_bucket(observer, user, 1, right);
    observer->frame_end(user, &(PailFrameSummary){.size = sizeof(PailFrameSummary), .render_seconds = 0.004});
}

PailViewPicture *pail_test_picture(float right)
{
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    g_autoptr(PailDocument) document = pail_document_new(settings);
    PailEventSource source = {.queue = pail_document_event_queue(document)};
    pail_test_send_picture(&pail_event_source_observer, &source, right);
    pail_test_wait_until(pail_event_queue_backlog(source.queue) == 0);
    return pail_picture_ref(pail_document_picture(document));
}
