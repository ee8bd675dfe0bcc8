/* Sorts the light of paths into the frame's outputs. */
#include "transport/wavefront.h"

void pail_path_outputs_check(const PailFrame *frame, const PailLights *lights, PailDiagnostics *diagnostics)
{
    for (int i = 0; i < frame->options.output_count; i++) {
        const char *name = frame->options.outputs[i].light_group;
        bool known = !name || !*name;
        for (int group = 0; !known && group < pail_lights_group_count(lights); group++)
            known = g_str_equal(name, pail_lights_group_name(lights, group));
        if (!known)
            pail_warning(diagnostics, frame->where, "no light is in the group \"%s\", so \"%s\" stays black",
                         name, frame->options.outputs[i].name);
    }
}

static void assign_group(PailPathOutputs *outputs, const PailLights *lights, const char *name,
                         float *channels)
{
    for (int group = 0; lights && group < pail_lights_group_count(lights); group++)
        if (*name ? g_str_equal(name, pail_lights_group_name(lights, group)) : !outputs->groups[group])
            outputs->groups[group] = channels;
}

PailPathOutputs *pail_path_outputs_new(PailArena *arena, const PailOptions *options, const PailLights *lights,
                                       float *channels, int stride)
{
    if (!channels || options->output_count == 0)
        return NULL;
    PailPathOutputs *outputs = pail_arena_array(arena, PailPathOutputs, 1);
    *outputs = (PailPathOutputs){.options = options,
                                 .all = channels,
                                 .stride = stride,
                                 .sampled = pail_arena_array(arena, PailScatterShares, stride),
                                 .bounced = pail_arena_array(arena, PailScatterShares, stride)};
    for (int i = 0; i < options->output_count; i++) {
        const PailOutput *output = &options->outputs[i];
        size_t count = (size_t)pail_type_width(output->type) * stride;
        memset(channels, 0, sizeof(float) * count);
        if (output->source == PAIL_OUTPUT_LIGHT_GROUP)
            assign_group(outputs, lights, output->light_group, channels);
        else if (output->source < PAIL_OUTPUT_LIGHT_GROUP)
            outputs->by_source[output->source] = channels;
        channels += count;
    }
    return outputs;
}

static void add(float *channels, int stride, int slot, PailVec3 light)
{
    if (channels)
        pail_vec3_accumulate(channels, stride, slot, light);
}

void pail_path_outputs_add_group(const PailPathOutputs *outputs, int slot, int group, PailVec3 light)
{
    add(outputs->groups[group], outputs->stride, slot, light);
}

void pail_path_outputs_add_kinds(const PailPathOutputs *outputs, int slot, PailLightRoute route,
                                 PailVec3 light)
{
    static const PailOutputSource sources[PAIL_SCATTER_KINDS][2] = {
        [PAIL_SCATTER_DIFFUSE] = {PAIL_OUTPUT_DIRECT_DIFFUSE, PAIL_OUTPUT_INDIRECT_DIFFUSE},
        [PAIL_SCATTER_GLOSSY] = {PAIL_OUTPUT_DIRECT_GLOSSY, PAIL_OUTPUT_INDIRECT_GLOSSY},
        [PAIL_SCATTER_TRANSMISSION] = {PAIL_OUTPUT_DIRECT_TRANSMISSION, PAIL_OUTPUT_INDIRECT_TRANSMISSION},
    };
    if (route == PAIL_LIGHT_SEEN) {
        add(outputs->by_source[PAIL_OUTPUT_EMISSION], outputs->stride, slot, light);
        return;
    }
    if (outputs->starts_in_medium) {
        add(outputs->by_source[route == PAIL_LIGHT_INDIRECT ? PAIL_OUTPUT_INDIRECT_VOLUME
                                                            : PAIL_OUTPUT_DIRECT_VOLUME],
            outputs->stride, slot, light);
        return;
    }
    const PailScatterShares *shares =
        &(route == PAIL_LIGHT_SAMPLED ? outputs->sampled : outputs->bounced)[slot];
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++) {
        add(outputs->by_source[sources[kind][route == PAIL_LIGHT_INDIRECT]], outputs->stride, slot,
            pail_vec3_multiply(light, shares->kinds[kind]));
    }
}

void pail_path_outputs_set(const PailPathOutputs *outputs, int slot, PailOutputSource source, PailVec3 value)
{
    if (outputs->by_source[source])
        pail_vec3_set(outputs->by_source[source], outputs->stride, slot, value);
}

void pail_path_outputs_composite(const PailPathOutputs *outputs, int slot, const float *shaded, int stride,
                                 int point, float uncovered)
{
    const PailOptions *options = outputs->options;
    for (int i = 0, channel = 0; i < options->output_count; i++) {
        const PailOutput *output = &options->outputs[i];
        if (output->source == PAIL_OUTPUT_SHADER && output->type == PAIL_TYPE_COLOR)
            add(outputs->all + channel * outputs->stride, outputs->stride, slot,
                pail_vec3_scale(pail_vec3_get(shaded + channel * stride, stride, point), uncovered));
        channel += pail_type_width(output->type);
    }
}

void pail_path_outputs_copy(const PailPathOutputs *outputs, int slot, const float *shaded, int stride,
                            int point)
{
    const PailOptions *options = outputs->options;
    for (int i = 0, channel = 0; i < options->output_count; i++)
        for (int end = channel + pail_type_width(options->outputs[i].type); channel < end; channel++)
            if (options->outputs[i].source == PAIL_OUTPUT_SHADER &&
                options->outputs[i].type != PAIL_TYPE_COLOR)
                outputs->all[channel * outputs->stride + slot] = shaded[channel * stride + point];
}
