/* Drags something as the viewer does, and prints the seconds of the first render and of each step's answer.
 *
 * Each EDIT is the text of one step, in which CAMERA stands for the scene's world-to-camera matrix. The step
 * "release" asks for the final picture. */
#include <math.h>
#include <pail/host.h>
#include <string.h>

/* The first seconds after a release at which the picture is kept. They double. */
#define FIRST_MOMENT 0.125

typedef struct {
    GMutex lock;
    int width, height, channel_count;
    float *colours; /* as the viewer would show them */
    char *camera;
    long pixel_count; /* of this step */
    gint64 start;
    double next_moment;
    const char *folder;   /* or NULL */
    GHashTable *pictures; /* by their files' names, which are written when nothing is timed */
    int step;
} Screen;

static double seconds_of(const Screen *screen)
{
    return (double)(g_get_monotonic_time() - screen->start) / G_USEC_PER_SEC;
}

static void keep_picture(const Screen *screen, double moment)
{
    if (screen->folder)
        g_hash_table_insert(screen->pictures,
                            g_strdup_printf("%s/%d-%g.rgb", screen->folder, screen->step, moment),
                            g_memdup2(screen->colours, 3 * sizeof(float) * screen->width * screen->height));
}

static bool begin_frame(void *user, const PailFrameInfo *frame)
{
    Screen *screen = user;
    screen->channel_count = frame->channel_count;
    if (screen->colours || frame->depth_only)
        return true;
    screen->width = frame->width;
    screen->height = frame->height;
    screen->colours = g_new0(float, (size_t)3 * frame->width * frame->height);
    GString *camera = g_string_new("[");
    for (int i = 0; i < 16; i++)
        g_string_append_printf(camera, " %.9g", frame->world_to_camera[i]);
    screen->camera = g_string_free(g_string_append_c(camera, ']'), false);
    return true;
}

static void show_bucket(void *user, const PailBucketRecord *record, const float *pixels)
{
    Screen *screen = user;
    PailRect rect = record->rect;
    g_mutex_lock(&screen->lock);
    while (seconds_of(screen) > screen->next_moment) {
        keep_picture(screen, screen->next_moment);
        screen->next_moment *= 2;
    }
    for (int y = rect.y0; y < rect.y1 && screen->colours; y++)
        for (int x = rect.x0; x < rect.x1; x++, pixels += screen->channel_count)
            memcpy(screen->colours + 3 * ((size_t)y * screen->width + x), pixels, 3 * sizeof(float));
    screen->pixel_count += (long)(rect.x1 - rect.x0) * (rect.y1 - rect.y0);
    g_mutex_unlock(&screen->lock);
}

static void print_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    g_printerr("%s\n", diagnostic->message);
}

static void begin_step(Screen *screen, bool keeps_moments)
{
    screen->pixel_count = 0;
    screen->next_moment = keeps_moments ? FIRST_MOMENT : INFINITY;
    screen->start = g_get_monotonic_time();
}

static bool end_step(Screen *screen)
{
    g_print("%g\n", seconds_of(screen));
    keep_picture(screen, INFINITY);
    screen->step++;
    return screen->pixel_count > 0;
}

static bool drag(PailRender *render, Screen *screen, char **edits)
{
    int light_count = 0;
    begin_step(screen, false);
    if (!pail_render_run(render) || !end_step(screen) || !pail_render_list_lights(render, &light_count))
        return false;
    for (; *edits; edits++) {
        bool releases = g_str_equal(*edits, "release");
        g_autoptr(GString) text = g_string_new(releases ? "" : *edits);
        g_string_replace(text, "CAMERA", screen->camera, 0);
        begin_step(screen, releases);
        if (!pail_render_edit(render, "drag", text->str, !releases) || !end_step(screen))
            return false;
    }
    return true;
}

static bool write_pictures(const Screen *screen, GError **error)
{
    GHashTableIter pictures;
    g_hash_table_iter_init(&pictures, screen->pictures);
    for (void *name, *colours; g_hash_table_iter_next(&pictures, &name, &colours);)
        if (!g_file_set_contents(name, colours, (gssize)(3 * sizeof(float)) * screen->width * screen->height,
                                 error))
            return false;
    return true;
}

static bool run(PailJob *job, const char *folder, char **edits, GError **error)
{
    PailRouting routing = {.size = sizeof routing, .skip_displays = true, .skip_statistics = true};
    PailObserver observer = {.size = sizeof observer,
                             .frame_begin = begin_frame,
                             .diagnostic = print_diagnostic,
                             .bucket_done = show_bucket};
    g_autoptr(GHashTable) pictures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Screen screen = {.folder = folder, .pictures = pictures};
    g_autoptr(PailHost) host = pail_host_new();
    PailRender *render = pail_render_new(host, job, &routing, &observer, &screen, error);
    bool fine = render && drag(render, &screen, edits) && write_pictures(&screen, error);
    g_clear_pointer(&render, pail_render_free);
    g_free(screen.colours);
    g_free(screen.camera);
    return fine;
}

int main(int argc, char **argv)
{
    PailJob job = {.size = sizeof job, .threads = 2, .interactive = true, .progressive = true};
    g_autofree char *folder = NULL;
    const GOptionEntry entries[] = {
        {"width", 0, 0, G_OPTION_ARG_INT, &job.width, "In place of the scene's", "N"},
        {"height", 0, 0, G_OPTION_ARG_INT, &job.height, "In place of the scene's", "N"},
        {"samples", 0, 0, G_OPTION_ARG_INT, &job.samples, "In place of the scene's", "N"},
        {"pictures", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write raw floats to STEP-SECONDS.rgb there",
         "FOLDER"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("SCENE EDIT...");
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, &argc, &argv, &error) && argc > 2) {
        job.files = (const char *const[]){argv[1], NULL};
        if (run(&job, folder, argv + 2, &error))
            return 0;
    }
    g_printerr("drag: %s\n", error ? error->message : "no picture came; see --help");
    return 1;
}
