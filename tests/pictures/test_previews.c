/* What a lighter sees of a path-traced frame while dragging a light, and after letting go. */
#include "harness.h"

#include <math.h>

enum { SIDE = 64, AREA = SIDE * SIDE };

/* A room whose ceiling only bounce reaches, and whose back wall has a fine pattern. */
#define ROOM(intensity, x)                                                                                   \
    "Format 64 64 1 Hider \"raytrace\" PixelFilter \"box\" 1 1 Projection \"perspective\" \"fov\" [80]\n"    \
    "Integrator \"path\" \"int samples\" [32] \"int bounces\" [3] Translate 0 0 0.9 WorldBegin\n"            \
    "LightSource \"spot\" \"key\" \"intensity\" " #intensity " \"from\" [" #x " 0.5 0.3] \"to\" [" #x        \
    " -1 0.3]\n"                                                                                             \
    "  \"lightgroup\" \"warm\" \"coneangle\" 0.7 LightSource \"spot\" \"fill\" \"intensity\" 0.3 \"from\" "  \
    "[0 0 0] \"to\" [0 -0.3 "                                                                                \
    "1]\n"                                                                                                   \
    "Surface \"matte\" Color [.7 .7 .7] PointsPolygons [4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  0 "  \
    "2 6 4]\n"                                                                                               \
    "  \"P\" [-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1]\n"                         \
    "Surface \"stripes\" Polygon \"P\" [-1 -1 1  1 -1 1  1 1 1  -1 1 1] WorldEnd\n"

#define MOVE(x)                                                                                              \
    "EditBegin \"light\" EditLight \"key\" \"from\" [" #x " 0.5 0.3] \"to\" [" #x " -1 0.3] EditEnd"

typedef struct {
    PailScratch *folder;
    PailHost *host;
    PailRender *render;
    int channel_count;
    float green[AREA];
    double roughest; /* of the ceiling, in any rough picture since this was cleared */
    double darkest;  /* likewise */
} Screen;

static const PailRect ceiling = {16, 1, 48, 9};

/* The mean step between neighbours on the ceiling, as a share of its light. */
static double roughness(const float green[AREA])
{
    double steps = 0, sum = 0;
    for (int y = ceiling.y0; y < ceiling.y1; y++)
        for (int at = y * SIDE + ceiling.x0; at < y * SIDE + ceiling.x1; at++) {
            steps += fabsf(green[at] - green[at + 1]);
            sum += green[at];
        }
    return steps / sum;
}

static double mean_in(const float green[AREA], PailRect rect)
{
    double sum = 0;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            sum += green[y * SIDE + x];
    return sum / ((rect.x1 - rect.x0) * (rect.y1 - rect.y0));
}

/* As a share of all the light. */
static double difference(const float a[AREA], const float b[AREA])
{
    double differences = 0, sum = 0;
    for (int at = 0; at < AREA; at++) {
        differences += fabsf(a[at] - b[at]);
        sum += b[at];
    }
    return differences / sum;
}

static bool on_frame(void *user, const PailFrameInfo *frame)
{
    ((Screen *)user)->channel_count = frame->channel_count;
    return true;
}

static void on_bucket(void *user, const PailBucketRecord *record, const float *pixels)
{
    Screen *screen = user;
    for (int y = record->rect.y0; y < record->rect.y1; y++)
        for (int x = record->rect.x0; x < record->rect.x1; x++, pixels += screen->channel_count)
            screen->green[y * SIDE + x] = pixels[1];
    if (!record->rough)
        return;
    screen->roughest = fmax(screen->roughest, roughness(screen->green));
    screen->darkest = fmin(screen->darkest, mean_in(screen->green, ceiling));
}

static void on_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    g_assert_cmpstr(diagnostic->message, ==, NULL);
}

static Screen *screen_new(const char *rib, size_t memory_budget)
{
    static const PailObserver observer = {.size = sizeof observer,
                                          .frame_begin = on_frame,
                                          .bucket_done = on_bucket,
                                          .diagnostic = on_diagnostic};
    Screen *screen = g_new0(Screen, 1);
    screen->folder = pail_scratch_new();
    pail_scratch_write(screen->folder, "scene.rib", rib);
    pail_scratch_write(screen->folder, "stripes.sl",
                       "surface stripes() { Oi = 1; Ci = (0.45 + 0.4 * sin(30 * xcomp(P))) * "
                       "diffuse(faceforward(normalize(N), I)); }");
    pail_scratch_write(screen->folder, "looped.sl",
                       "surface looped() { Oi = 1; Ci = 0; illuminance(P) Ci += 0.5 * Cl; }");
    pail_scratch_write(screen->folder, "traced.sl",
                       "surface traced() { Oi = 1; Ci = trace(P, point(0, -1, 1.2) - P); }");
    PailJob job = {.size = sizeof job,
                   .files = (const char *const[]){"scene.rib", NULL},
                   .directory = screen->folder,
                   .threads = 1,
                   .interactive = true,
                   .progressive = true,
                   .memory_budget = memory_budget};
    screen->host = pail_host_new();
    screen->render = pail_render_new(screen->host, &job,
                                     &(PailRouting){.size = sizeof(PailRouting), .skip_displays = true},
                                     &observer, screen, NULL);
    g_assert_true(pail_render_run(screen->render));
    return screen;
}

static void screen_free(Screen *screen)
{
    pail_render_free(screen->render);
    pail_host_free(screen->host);
    pail_scratch_free(screen->folder);
    g_free(screen);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

static void edit(Screen *screen, const char *text, bool draft)
{
    g_assert_true(pail_render_edit(screen->render, "drag", text, draft));
}

/* The mix has the very noise of the picture that it is made from, so halving and doubling give that back. */
static void test_intensity_is_mixed(void)
{
    g_autoptr(Screen) fresh = screen_new(ROOM(4, 0), 0);
    g_autoptr(Screen) screen = screen_new(ROOM(1, 0), 0);
    g_autofree float *first = g_memdup2(screen->green, sizeof screen->green);
    g_assert_cmpfloat(difference(first, fresh->green), >, 0.5);
    edit(screen, "EditBegin \"light\" EditLight \"key\" \"intensity\" 2 \"lightcolor\" [1 2 1] EditEnd",
         true);
    g_assert_cmpfloat(difference(screen->green, fresh->green), <, 0.1);
    edit(screen, "EditBegin \"light\" Illuminate \"key\" 0 Illuminate \"fill\" 0 EditEnd", true);
    g_assert_cmpfloat(fabs(mean_in(screen->green, (PailRect){0, 0, SIDE, SIDE})), <, 1e-5);
    edit(screen,
         "EditBegin \"light\" Illuminate \"key\" 1 Illuminate \"fill\" 1 EditLight \"key\" \"intensity\" 0.5 "
         "EditEnd",
         true);
    g_assert_cmpfloat(difference(screen->green, first), <, 1e-5);
}

/* What a shader has gathered by itself is in no light's part, so a mix would leave it as it was. */
static void test_intensity_reaches_any_shader(const void *shader)
{
    const PailRect wall = {24, 24, 40, 40};
    g_autoptr(GString) rib = g_string_new(ROOM(1, 0));
    g_string_replace(rib, "stripes", shader, 1);
    g_autoptr(Screen) screen = screen_new(rib->str, 0);
    double before = mean_in(screen->green, wall);
    edit(screen,
         "EditBegin \"light\" EditLight \"key\" \"intensity\" 4 EditLight \"fill\" \"intensity\" 1.2 EditEnd",
         true);
    g_assert_cmpfloat_with_epsilon(mean_in(screen->green, wall) / before, 4, 0.6);
}

static void test_moved_light_bounces(const void *memory_budget)
{
    const PailRect left = {0, 16, 8, 48}, right = {56, 16, 64, 48};
    g_autoptr(Screen) fresh = screen_new(ROOM(1, 0.6), 0);
    g_autoptr(Screen) screen = screen_new(ROOM(1, -0.6), GPOINTER_TO_SIZE(memory_budget));
    edit(screen, MOVE(0.6), true);
    g_assert_cmpfloat_with_epsilon(mean_in(screen->green, ceiling) / mean_in(fresh->green, ceiling), 1, 0.15);
    g_assert_cmpfloat_with_epsilon(mean_in(screen->green, left) / mean_in(fresh->green, left), 1, 0.15);
    g_assert_cmpfloat_with_epsilon(mean_in(screen->green, right) / mean_in(fresh->green, right), 1, 0.15);

    g_autofree float *draft = g_memdup2(screen->green, sizeof screen->green);
    edit(screen, MOVE(0.602), true);
    g_assert_cmpfloat(difference(screen->green, draft), <, 0.03);
    edit(screen, MOVE(0.6), false);
    g_assert_cmpmem(screen->green, sizeof screen->green, fresh->green, sizeof fresh->green);
}

static void test_no_flash_of_noise(void)
{
    g_autoptr(Screen) screen = screen_new("Exposure 4 1 " ROOM(1, 0), 0);
    edit(screen, MOVE(0.1), true);
    screen->roughest = 0;
    screen->darkest = INFINITY;
    edit(screen, "", false);
    g_assert_cmpfloat(screen->roughest, >, 0);
    g_assert_cmpfloat(screen->roughest, <, roughness(screen->green));
    g_assert_cmpfloat(screen->darkest, >, 0.7 * mean_in(screen->green, ceiling));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/previews/intensity", test_intensity_is_mixed);
    g_test_add_data_func("/previews/intensity-of-illuminance", "looped", test_intensity_reaches_any_shader);
    g_test_add_data_func("/previews/intensity-of-trace", "traced", test_intensity_reaches_any_shader);
    g_test_add_data_func("/previews/moved-light", NULL, test_moved_light_bounces);
    g_test_add_data_func("/previews/little-memory", GSIZE_TO_POINTER(1 << 20), test_moved_light_bounces);
    g_test_add_func("/previews/no-flash", test_no_flash_of_noise);
    return g_test_run();
}
