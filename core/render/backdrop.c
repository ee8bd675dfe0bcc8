#include "render/backdrop.h"

#include "base/rect.h"
#include "scene/channels.h"
#include "shading/worker.h"
#include "texture/lookup.h"
#include "transport/emitter.h"

/* Through a place of the picture, in the space of the dome's map. */
static PailVec3 view_direction(const PailEmitter *dome, const PailCamera *camera,
                               const PailMatrix *from_raster, float x, float y)
{
    PailVec3 way = camera->perspective
                       ? pail_vec3_normalize(pail_matrix_point(from_raster, pail_vec3(x, y, 0.5f)))
                       : pail_vec3(0, 0, 1);
    return pail_vec3(pail_vec3_dot(way, dome->axes[0]), pail_vec3_dot(way, dome->axes[1]),
                     pail_vec3_dot(way, dome->normal));
}

static void store_lane(float *channels, int lane, PailVec3 value)
{
    channels[lane] = value.x;
    channels[PAIL_LANES + lane] = value.y;
    channels[2 * PAIL_LANES + lane] = value.z;
}

/* For eight pixels of a row. The filter is at least as wide as the angle that the lens subtends at the focus,
 * which is the blur of what is infinitely far. */
static void look_up(PailShadingWorker *worker, const PailEmitter *dome, const PailCamera *camera,
                    const PailMatrix *from_raster, int x, int y, float colours[3 * PAIL_LANES])
{
    float at[3 * PAIL_LANES], along[2][3 * PAIL_LANES];
    int32_t active[PAIL_LANES];
    float blur = camera->lens_radius > 0 ? 2 * camera->lens_radius / camera->focal_distance : 0;
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        float u = (float)(x + lane) + 0.5f, v = (float)y + 0.5f;
        PailVec3 middle = view_direction(dome, camera, from_raster, u, v);
        store_lane(at, lane, middle);
        active[lane] = -1;
        for (int axis = 0; axis < 2; axis++) {
            PailVec3 step = pail_vec3_sub(
                view_direction(dome, camera, from_raster, u + (float)(1 - axis), v + (float)axis), middle);
            float length = pail_vec3_length(step);
            store_lane(along[axis], lane,
                       length > 0 ? pail_vec3_scale(step, pail_max(blur / length, 1)) : step);
        }
    }
    PailTextureQuery query = {.stride = PAIL_LANES,
                              .active = active,
                              .at = at,
                              .along_u = along[0],
                              .along_v = along[1],
                              .channel_count = 3};
    pail_environment_lookup(worker->textures, dome->map, &query, colours);
}

static void add_dome(PailShadingWorker *worker, const PailEmitter *dome, const PailCamera *camera,
                     PailRect rect, float *pixels)
{
    const PailOptions *options = &worker->shading->settings.frame->options;
    const int channel_count = options->channel_count, tint = pail_channels_of_backdrop_tint(options);
    const float radiance[] = {dome->radiance.x, dome->radiance.y, dome->radiance.z};
    PailMatrix from_raster = PAIL_MATRIX_IDENTITY;
    if (camera->perspective && !pail_matrix_invert(&camera->camera_to_raster, &from_raster))
        return;
    for (int y = rect.y0; y < rect.y1; y++) {
        float colours[3 * PAIL_LANES];
        for (int x = rect.x0, first = x - PAIL_LANES; x < rect.x1; x++, pixels += channel_count) {
            if (pixels[3] == 1)
                continue;
            if (dome->map && x >= first + PAIL_LANES) {
                first = x;
                look_up(worker, dome, camera, &from_raster, x, y, colours);
            }
            int lane = x - first;
            for (int i = 0; i < 3; i++)
                pixels[i] += (1 - pixels[3] + (tint ? pixels[tint + i] : 0)) * radiance[i] *
                             (dome->map ? pail_clamp(colours[i * PAIL_LANES + lane], 0, 1e20f) : 1);
        }
    }
}

static bool is_visible_dome(const PailLight *light)
{
    const PailValue *visible =
        light->instance.shader && !light->muted && g_str_equal(light->instance.name, "dome")
            ? pail_shader_instance_value(&light->instance, "visible")
            : NULL;
    return visible && visible->floats && visible->floats[0] != 0;
}

void pail_backdrop_draw(PailShadingWorker *worker, const PailFrame *lit, const PailCamera *camera,
                        PailRect rect, float *pixels)
{
    const PailOptions *options = &worker->shading->settings.frame->options;
    const int tint = pail_channels_of_backdrop_tint(options);
    bool is_drawn = false;
    for (int i = 0; i < lit->light_count; i++) {
        PailEmitter dome;
        if (is_visible_dome(&lit->lights[i]) &&
            pail_emitter_from_light(worker, lit, &lit->lights[i], &dome)) {
            add_dome(worker, &dome, camera, rect, pixels);
            is_drawn = true;
        }
    }
    for (size_t pixel = 0; is_drawn && pixel < (size_t)pail_rect_area(rect);
         pixel++, pixels += options->channel_count) {
        pixels[3] = 1;
        for (int i = 0; tint && i < 3; i++)
            pixels[tint + i] = 0;
    }
}
