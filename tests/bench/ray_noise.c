/* Prints the table of the samplers within whole renders in docs/performance.md: an ambient occlusion
 * picture's processor time, and its error against one of many more rays. */
#include "harness.h"

#include <time.h>

enum { REFERENCE_RAYS = 1024, RUNS = 3 };

static const char SHADER[] = "surface openness(float rays = 16) {\n"
                             "    Ci = 1 - occlusion(P, faceforward(normalize(N), I), rays);\n"
                             "}\n";

static char *scene_text(const char *sampler, int rays)
{
    GString *rib = g_string_new(NULL);
    g_string_printf(
        rib,
        "Option \"trace\" \"string sampler\" \"%s\" Format 320 240 1 PixelSamples 2 2\n"
        "Projection \"perspective\" \"fov\" 30 Translate 0 0 12 Rotate -35 1 0 0 WorldBegin\n"
        "Surface \"openness\" \"rays\" %d Patch \"bilinear\" \"P\" [-9 0 -9 9 0 -9 -9 0 9 9 0 9]\n",
        sampler, rays);
    for (int i = 0; i < 16; i++)
        g_string_append_printf(rib,
                               "TransformBegin Translate %d 0.7 %d Sphere 0.7 -0.7 0.7 360 TransformEnd\n",
                               i % 4 * 2 - 3, i / 4 * 2 - 3);
    g_string_append(rib, "WorldEnd\n");
    return g_string_free(rib, FALSE);
}

static PailPicture *render(const PailScratch *folder, const char *sampler, int rays, double *seconds)
{
    g_autofree char *rib = scene_text(sampler, rays);
    clock_t start = clock();
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.directory = folder, .threads = 1});
    *seconds = MIN(*seconds, (double)(clock() - start) / CLOCKS_PER_SEC);
    g_assert_true(picture->fine);
    return picture;
}

typedef struct {
    double seconds, error;
} Result;

static Result measure(const PailScratch *folder, const char *sampler, int rays, const PailPicture *reference)
{
    Result result = {G_MAXDOUBLE, 0};
    for (int run = 0; run < RUNS; run++) {
        g_autoptr(PailPicture) picture = render(folder, sampler, rays, &result.seconds);
        result.error = 255 * pail_picture_difference(picture, reference).rms;
    }
    return result;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "openness.sl", SHADER);
    double unused = 0;
    g_autoptr(PailPicture) reference = render(folder, "analytic", REFERENCE_RAYS, &unused);
    g_print("| Rays | Analytic, s | Error | Rejection, s | Error | Rejection in the analytic's time: rays | "
            "Error |\n"
            "|--:|--:|--:|--:|--:|--:|--:|\n");
    for (int rays = 4; rays <= 64; rays *= 4) {
        Result analytic = measure(folder, "analytic", rays, reference),
               rejection = measure(folder, "rejection", rays, reference);
        int affordable = MAX((int)(rays * analytic.seconds / rejection.seconds + 0.5), 1);
        g_print("| %d | %.3f | %.2f | %.3f | %.2f | %d | %.2f |\n", rays, analytic.seconds, analytic.error,
                rejection.seconds, rejection.error, affordable,
                measure(folder, "rejection", affordable, reference).error);
    }
    return 0;
}
