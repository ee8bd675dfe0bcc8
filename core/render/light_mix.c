#include "render/light_mix.h"

#include "base/pool.h"
#include "scene/values.h"
#include "sl/syntax.h"
#include "transport/emitter.h"

struct PailLightMix {
    const PailPixelSums *sums;
    PailFrame *frame;         /* NULL while it is empty */
    const PailFloat4 *source; /* while it is being kept */
    PailFloat4 *picture;
    PailVec3 *parts[PAIL_SEPARATE_LIGHTS];
    PailVec3 gains[PAIL_SEPARATE_LIGHTS]; /* how much of each part to add */
};

size_t pail_light_mix_bytes(PailRect rect, int light_count)
{
    return light_count > 0 ? pail_rect_area(rect) * (sizeof(PailFloat4) + light_count * sizeof(PailVec3)) : 0;
}

PailLightMix *pail_light_mix_new(const PailPixelSums *sums)
{
    PailLightMix *mix = g_new0(PailLightMix, 1);
    mix->sums = sums;
    mix->picture = g_new(PailFloat4, pail_rect_area(sums->rect));
    for (int light = 0; light < sums->light_count; light++)
        mix->parts[light] = g_new(PailVec3, pail_rect_area(sums->rect));
    return mix;
}

void pail_light_mix_free(PailLightMix *mix)
{
    g_clear_pointer(&mix->frame, pail_frame_unref);
    for (int light = 0; light < PAIL_SEPARATE_LIGHTS; light++)
        g_free(mix->parts[light]);
    g_free(mix->picture);
    g_free(mix);
}

static void keep_row(void *user, int row, G_GNUC_UNUSED int thread)
{
    const PailLightMix *mix = user;
    const PailPixelSums *sums = mix->sums;
    const size_t width = pail_rect_width(sums->rect);
    for (size_t at = row * width; at < (row + 1) * width; at++) {
        PailFloat4 whole = sums->pixels[at].sum, ratio = mix->source[at] / whole;
        PailVec3 scale =
            pail_vec3(whole[0] > 0 ? ratio[0] : 0, whole[1] > 0 ? ratio[1] : 0, whole[2] > 0 ? ratio[2] : 0);
        mix->picture[at] = mix->source[at];
        for (int light = 0; light < sums->light_count; light++)
            mix->parts[light][at] = pail_vec3_multiply(sums->lights[at * sums->light_count + light], scale);
    }
}

void pail_light_mix_keep(PailLightMix *mix, PailFrame *frame, const PailFloat4 *picture, int threads)
{
    pail_frame_ref(frame);
    g_clear_pointer(&mix->frame, pail_frame_unref);
    mix->frame = frame;
    mix->source = picture;
    pail_pool_run(threads, pail_rect_height(mix->sums->rect), keep_row, mix);
}

/* ---- What has changed */

static bool is_power(const char *name)
{
    return g_str_equal(name, "intensity") || g_str_equal(name, "lightcolor");
}

/* A user's shader may do anything with its parameters. */
static bool emit_same_light(const PailLight *a, const PailLight *b, bool but_for_power)
{
    const PailShader *shader = a->instance.shader;
    if (!shader || shader != b->instance.shader)
        return shader == b->instance.shader;
    if (a->traced_shadows != b->traced_shadows || a->everywhere != b->everywhere ||
        !pail_transforms_equal(&a->instance.transform, &b->instance.transform))
        return false;
    but_for_power &= pail_shader_is_standard(shader) && shader->has_direction;
    if (!but_for_power)
        return a->muted == b->muted && pail_values_equal(a->instance.arguments, b->instance.arguments);
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(shader, &count);
    for (int i = 0; i < count; i++) {
        const char *name = parameters[i].value.name;
        const PailValue *first = pail_values_find(a->instance.arguments, name),
                        *second = pail_values_find(b->instance.arguments, name);
        if (!is_power(name) &&
            !pail_values_equal((PailValues){first, first != NULL}, (PailValues){second, second != NULL}))
            return false;
    }
    return true;
}

static PailVec3 power_of(const PailLight *light)
{
    if (!light->instance.shader || light->muted)
        return pail_vec3(0, 0, 0);
    if (!pail_shader_is_standard(light->instance.shader))
        return pail_vec3(1, 1, 1);
    const PailValue *colour = pail_shader_instance_value(&light->instance, "lightcolor");
    const PailValue *intensity = pail_shader_instance_value(&light->instance, "intensity");
    return pail_vec3_scale(colour ? pail_vec3_load(colour->floats) : pail_vec3(1, 1, 1),
                           intensity ? intensity->floats[0] : 1);
}

/* False if a colour is wanted that the part has none of. */
static bool find_gain(const PailLight *was, const PailLight *is, PailVec3 *gain)
{
    float gains[3];
    for (int i = 0; i < 3; i++) {
        float before = pail_vec3_axis(power_of(was), i), after = pail_vec3_axis(power_of(is), i);
        if (before == 0 && after != 0)
            return false;
        gains[i] = before == 0 ? 0 : after / before - 1;
    }
    *gain = pail_vec3_load(gains);
    return true;
}

bool pail_light_mix_follow(PailLightMix *mix, const PailFrame *frame)
{
    if (!mix->frame || mix->frame->light_count != frame->light_count)
        return false;
    memset(mix->gains, 0, sizeof mix->gains);
    for (int light = 0; light < frame->light_count; light++) {
        const PailLight *was = &mix->frame->lights[light], *is = &frame->lights[light];
        bool has_part = light < mix->sums->light_count;
        if (!emit_same_light(was, is, has_part) || (has_part && !find_gain(was, is, &mix->gains[light])))
            return false;
    }
    return true;
}

void pail_light_mix_paint(const PailLightMix *mix, size_t first, size_t count, PailFloat4 *picture)
{
    memcpy(picture, mix->picture + first, count * sizeof *picture);
    for (int light = 0; light < mix->sums->light_count; light++) {
        const PailFloat4 gain = {mix->gains[light].x, mix->gains[light].y, mix->gains[light].z, 0};
        const PailVec3 *part = mix->parts[light] + first;
        if (gain[0] == 0 && gain[1] == 0 && gain[2] == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            picture[i] += (PailFloat4){part[i].x, part[i].y, part[i].z, 0} * gain;
    }
}
