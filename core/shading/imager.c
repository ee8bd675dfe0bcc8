/* Runs the imager shader, on batches of pixels that stand in for grids. Each pixel is shaded as if alone, so
 * that the picture does not depend on the buckets. For derivatives it has two more points with its own
 * colour, a pixel to the right and a pixel down. */
#include "scene/channels.h"
#include "shading/machine.h"

enum { BATCH_POINTS = 256, COLOUR_CHANNELS = 4 };

typedef struct {
    PailGrid grid; /* first, so that the source finds the rest */
    const PailCamera *camera;
    int points_each; /* 1 or 3 */
    int tint;        /* the first channel of the backdrop's tint, or 0 */
    float P[3 * BATCH_POINTS], channels[COLOUR_CHANNELS * BATCH_POINTS], Oi[3 * BATCH_POINTS];
    uint32_t keys[BATCH_POINTS];
} PixelBatch;

/* u, v, s and t run from 0 to 1 over the picture. */
static void variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const PailCamera *camera = ((const PixelBatch *)grid)->camera;
    if (which < PAIL_GRID_U) {
        memset(channels, 0, 3 * sizeof(float) * grid->stride);
        return;
    }
    int axis = which == PAIL_GRID_V || which == PAIL_GRID_T || which == PAIL_GRID_DV;
    float step = 1 / (float)(axis ? camera->height : camera->width);
    for (int i = 0; i < grid->stride; i++)
        channels[i] = which >= PAIL_GRID_DU ? step : step * grid->P[axis * grid->stride + i];
}

static void derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    const PixelBatch *batch = (const PixelBatch *)grid;
    float pixels = (float)(axis ? batch->camera->height : batch->camera->width);
    for (int i = 0; i < grid->stride; i++) {
        int centre = MIN(i, grid->count - 1) / 3 * 3;
        out[i] = batch->points_each > 1 ? (channel[centre + 1 + axis] - channel[centre]) * pixels : 0;
    }
}

static bool takes_derivatives(const PailShader *shader)
{
    return pail_shader_measures_surface(shader) || pail_shader_calls(shader, "texture") ||
           pail_shader_calls(shader, "environment");
}

static void set_point(PixelBatch *batch, int point, int x, int y, uint32_t key, const float *pixel)
{
    const int stride = batch->grid.stride;
    pail_vec3_set(batch->P, stride, point, pail_vec3((float)x + 0.5f, (float)y + 0.5f, 0));
    batch->keys[point] = key;
    for (int component = 0; component < COLOUR_CHANNELS; component++)
        batch->channels[component * stride + point] = pixel[component];
    for (int component = 0; batch->tint && component < 3; component++)
        batch->Oi[component * stride + point] = pixel[3] - pixel[batch->tint + component];
}

/* `pixels` starts at the `first` of the rectangle. The padding repeats the last. */
static void gather(PixelBatch *batch, PailRect rect, int first, int channel_count, const float *pixels)
{
    int x = rect.x0 + first % (rect.x1 - rect.x0), y = rect.y0 + first / (rect.x1 - rect.x0);
    for (int point = 0; point < batch->grid.count; pixels += channel_count) {
        uint32_t key = (uint32_t)y * batch->camera->width + x;
        set_point(batch, point++, x, y, key, pixels);
        if (batch->points_each > 1) {
            set_point(batch, point++, x + 1, y, key, pixels);
            set_point(batch, point++, x, y + 1, key, pixels);
        }
        for (int padding = point; point == batch->grid.count && padding < batch->grid.stride; padding++)
            set_point(batch, padding, x, y, key, pixels);
        if (++x == rect.x1) {
            x = rect.x0;
            y++;
        }
    }
}

static inline float result_at(const PailRun *run, PailChannel value, const char *name, int point)
{
    if (G_LIKELY(isfinite(pail_channel_at(value, point))))
        return pail_channel_at(value, point);
    pail_run_warn_unless_finite(run, value, name);
    return 0;
}

static void scatter_channel(const PailRun *run, PailChannel value, const char *name, int channel_count,
                            float *pixels)
{
    const PixelBatch *batch = (const PixelBatch *)run->points->grid;
    for (int i = 0; i < batch->grid.count; i += batch->points_each, pixels += channel_count)
        *pixels = result_at(run, value, name, i);
}

/* The new alpha is what the shader puts in `alpha`, or if it leaves that alone, the mean of Oi. */
static void scatter(const PailRun *run, int channel_count, float *pixels)
{
    PailChannel opacities[3];
    for (int component = 0; component < 3; component++) {
        scatter_channel(run, pail_run_global(run, PAIL_GLOBAL_CI, component), "Ci", channel_count,
                        pixels + component);
        opacities[component] = pail_run_global(run, PAIL_GLOBAL_OI, component);
    }
    if (pail_run_has_set(run, PAIL_GLOBAL_ALPHA)) {
        scatter_channel(run, pail_run_global(run, PAIL_GLOBAL_ALPHA, 0), "alpha", channel_count, pixels + 3);
        return;
    }
    const PixelBatch *batch = (const PixelBatch *)run->points->grid;
    for (int i = 0; i < batch->grid.count; i += batch->points_each, pixels += channel_count) {
        float opacity[3];
        for (int component = 0; component < 3; component++)
            opacity[component] = result_at(run, opacities[component], "alpha", i);
        pixels[3] = opacity[0] + (opacity[1] - opacity[0] + (opacity[2] - opacity[0])) / 3;
    }
}

static void shade_pixels(PailShadingWorker *worker, const PixelBatch *batch, int channel_count, float *pixels)
{
    const PailShaderInstance *imager = worker->shading->settings.frame->options.imager;
    if (worker->version != worker->shading->version)
        pail_worker_catch_up(worker);
    PailPoints points;
    pail_points_begin(&points, worker, &batch->grid);
    points.keys = batch->keys;
    pail_points_set_global(&points, PAIL_GLOBAL_CI, batch->channels);
    pail_points_set_global(&points, PAIL_GLOBAL_ALPHA, batch->channels + 3 * batch->grid.stride);
    for (int i = 0; i < 3; i++)
        points.globals[PAIL_GLOBAL_OI][i] = points.globals[PAIL_GLOBAL_ALPHA][0];
    if (batch->tint)
        pail_points_set_global(&points, PAIL_GLOBAL_OI, batch->Oi);
    PailRun run = {.points = &points,
                   .instance = imager,
                   .variant = pail_worker_variant(worker, imager, NULL, (PailSpecialisation){0})};
    if (pail_run(&run))
        scatter(&run, channel_count, pixels);
    pail_points_end(&points);
}

void pail_shade_imager(PailShadingWorker *worker, PailRect rect, int channel_count, float *pixels)
{
    static const PailGridSource source = {.variable = variable, .derivative = derivative};
    static const PailLightSet no_lights = {0};
    static const PailAttributes attributes = {
        .color = {1, 1, 1}, .opacity = {1, 1, 1}, .lights = &no_lights, .name = ""};
    static const PailShape shape = {.kind = PAIL_SHAPE_PATCHES};
    const PailFrame *frame = worker->shading->settings.frame;
    PailPose pose = {.object_to_camera = PAIL_MATRIX_IDENTITY, .shape = &shape};
    PailPrimitive primitive = {.attributes = &attributes, .poses = &pose, .pose_count = 1};
    if (!frame->options.imager)
        return;
    PixelBatch batch;
    batch.camera = &frame->camera;
    batch.tint = pail_channels_of_backdrop_tint(&frame->options);
    batch.points_each = takes_derivatives(frame->options.imager->shader) ? 3 : 1;
    int total = (rect.x1 - rect.x0) * (rect.y1 - rect.y0), most = BATCH_POINTS / batch.points_each;
    for (int first = 0; first < total; first += most) {
        int count = MIN(most, total - first) * batch.points_each;
        batch.grid = (PailGrid){.source = &source,
                                .primitive = &primitive,
                                .count = count,
                                .stride = pail_wide_pad(count),
                                .P = batch.P};
        gather(&batch, rect, first, channel_count, pixels);
        shade_pixels(worker, &batch, channel_count, pixels);
        pixels += (size_t)(count / batch.points_each) * channel_count;
    }
}
