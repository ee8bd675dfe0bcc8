#include "render/outputs.h"

#include "hider/cryptomatte.h"
#include "scene/channels.h"

#include <json-glib/json-glib.h>

/* ---- Pixels */

/* A cell's fourth number is its coverage, by which the others are multiplied. */
static void transform_layer(PailFilm *film, int layer, PailRect cells, const PailMatrix *matrix)
{
    PailFloat4 rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = (PailFloat4){matrix->m[i][0], matrix->m[i][1], matrix->m[i][2], i == 3};
    for (int y = cells.y0; y < cells.y1; y++) {
        PailFloat4 *cell = pail_film_colors(film, layer, cells.x0, y);
        for (int x = cells.x0; x < cells.x1; x++, cell++)
            *cell = rows[0] * (*cell)[0] + rows[1] * (*cell)[1] + rows[2] * (*cell)[2] + rows[3] * (*cell)[3];
    }
}

void pail_outputs_to_world(const PailFrame *frame, PailFilm *film, PailRect cells)
{
    const PailCamera *camera = &frame->camera;
    int position = pail_outputs_find(&frame->options, PAIL_OUTPUT_POSITION);
    int normal = pail_outputs_find(&frame->options, PAIL_OUTPUT_NORMAL);
    if (position >= 0)
        transform_layer(film, 1 + position, cells, &camera->camera_to_world);
    if (normal < 0)
        return;
    /* The transposed inverse, without the camera's scale. */
    PailMatrix matrix = {0};
    float scale = 1 / pail_vec3_length(pail_vec3_load(camera->world_to_camera.m[0]));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix.m[i][j] = camera->world_to_camera.m[j][i] * scale;
    transform_layer(film, 1 + normal, cells, &matrix);
}

static void apply_gain(const PailOptions *options, int output, size_t count, float *pixels)
{
    float *light = pixels + pail_channels_of_output(options, output);
    for (size_t pixel = 0; pixel < count; pixel++, light += options->channel_count)
        for (int i = 0; i < 3; i++)
            light[i] *= options->gain;
}

static void divide_catcher(const PailOptions *options, int output, size_t count, float *pixels)
{
    float *shadowed = pixels + pail_channels_of_output(options, output);
    for (size_t pixel = 0; pixel < count; pixel++, shadowed += options->channel_count) {
        const float *unshadowed = shadowed + 3;
        for (int i = 0; i < 3; i++)
            shadowed[i] = unshadowed[i] > 0 ? pail_max(shadowed[i] / unshadowed[i], 0) : 1;
    }
}

void pail_outputs_finish(const PailOptions *options, size_t count, float *pixels)
{
    for (int i = 0; i < options->output_count; i++)
        if (options->outputs[i].source >= PAIL_OUTPUT_DIRECT_DIFFUSE &&
            options->outputs[i].source <= PAIL_OUTPUT_LIGHT_GROUP)
            apply_gain(options, i, count, pixels);
    int catcher = pail_outputs_find(options, PAIL_OUTPUT_SHADOW_CATCHER);
    if (catcher >= 0)
        divide_catcher(options, catcher, count, pixels);
}

/* ---- Cryptomatte's metadata */

/* What procedurals make is not known beforehand. A compositor still finds it by its name's hash. */
static char *manifest_new(const PailFrame *frame, PailOutputSource source)
{
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    JsonObject *names = json_object_new();
    json_node_take_object(root, names);
    for (int i = 0; i < frame->primitive_count; i++) {
        const char *name = pail_cryptomatte_name(frame->primitives[i], source);
        if (json_object_has_member(names, name) || !g_utf8_validate(name, -1, NULL))
            continue;
        float id = pail_cryptomatte_id(name);
        uint32_t bits;
        memcpy(&bits, &id, sizeof bits);
        g_autofree char *digits = g_strdup_printf("%08x", bits);
        json_object_set_string_member(names, name, digits);
    }
    return json_to_string(root, false);
}

static void add_metadata(PailDisplay *display, const char *layer, const char *manifest, PailArena *arena)
{
    const char *const fields[][2] = {{"name", layer},
                                     {"hash", "MurmurHash3_32"},
                                     {"conversion", "uint32_to_float32"},
                                     {"manifest", manifest}};
    PailParameter *parameters =
        pail_arena_array(arena, PailParameter, display->parameter_count + G_N_ELEMENTS(fields));
    for (int i = 0; i < display->parameter_count; i++)
        parameters[i] = display->parameters[i];
    display->parameters = parameters;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name =
            g_strdup_printf("exrheader_cryptomatte/%07x/%s", pail_cryptomatte_hash(layer) >> 4, fields[i][0]);
        const char *text = pail_arena_strdup(arena, fields[i][1]);
        parameters[display->parameter_count++] =
            (PailParameter){pail_arena_strdup(arena, name), PAIL_TYPE_STRING, 1,
                            .strings = pail_arena_copy(arena, &text, sizeof text)};
    }
}

static bool shows_channel(const PailDisplay *display, int channel)
{
    for (int i = 0; i < display->channel_count; i++)
        if (display->channels[i] == channel)
            return true;
    return false;
}

const PailDisplay *pail_outputs_describe_displays(const PailFrame *frame, PailArena *arena)
{
    const PailOptions *options = &frame->options;
    PailDisplay *displays = pail_arena_array(arena, PailDisplay, options->display_count);
    for (int i = 0; i < options->display_count; i++)
        displays[i] = options->displays[i];
    for (PailOutputSource source = PAIL_OUTPUT_CRYPTO_OBJECT; source <= PAIL_OUTPUT_CRYPTO_ASSET; source++) {
        int output = pail_outputs_find(options, source);
        if (output < 0)
            continue;
        /* Its layers are numbered from "00". */
        const char *first = options->outputs[output].name;
        g_autofree char *layer = g_strndup(first, strlen(first) - 2), *manifest = manifest_new(frame, source);
        for (int i = 0; i < options->display_count; i++)
            if (shows_channel(&displays[i], pail_channels_of_output(options, output)))
                add_metadata(&displays[i], layer, manifest, arena);
    }
    return displays;
}

/* ---- Warnings */

void pail_outputs_warn(const PailFrame *frame, PailDiagnostics *diagnostics)
{
    const PailOptions *options = &frame->options;
    bool traces = options->hider == PAIL_HIDER_RAYTRACE;
    if (traces && options->has_depth && options->depth_filter == PAIL_DEPTH_MIDPOINT)
        pail_warning(diagnostics, frame->where,
                     "Hider \"raytrace\" has no depth filter \"midpoint\"; \"min\" stands in");
    if (!traces && pail_outputs_find(options, PAIL_OUTPUT_SHADOW_CATCHER) >= 0)
        pail_warning(diagnostics, frame->where, "\"shadowcatcher\" stays white: it needs Hider \"raytrace\"");
}
