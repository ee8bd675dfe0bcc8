#include "shading/light_groups.h"

#include "scene/shader_values.h"
#include "shading/ray_service.h"

static bool is_named_group(const PailOutput *output)
{
    return output->source == PAIL_OUTPUT_LIGHT_GROUP && *output->light_group;
}

static bool has_named_groups(const PailOptions *options)
{
    for (int i = 0; i < options->output_count; i++)
        if (is_named_group(&options->outputs[i]))
            return true;
    return false;
}

/* Lists the default group, and those that have both an output and a light that the surface has used. Returns
 * their count, and sets each light's place in the list. */
static int list_groups(const PailPoints *points, const PailOptions *options, PailGroupColour *groups,
                       int *places)
{
    const PailLightCache *cache = points->lights;
    const char **names = pail_arena_array0(points->worker->grid_memory, const char *, cache->count);
    for (int light = 0; light < cache->count; light++)
        if (points->ran_lights || cache->samples[light])
            names[light] = pail_light_group_name(pail_points_light_at(points, cache->indices[light]));
    int count = 1;
    groups[0].group = "";
    for (const PailOutput *output = options->outputs; output < options->outputs + options->output_count;
         output++) {
        bool has_light = false;
        for (int light = 0; light < cache->count && is_named_group(output); light++) {
            if (g_strcmp0(names[light], output->light_group) == 0) {
                places[light] = count;
                has_light = true;
            }
        }
        if (has_light)
            groups[count++].group = output->light_group;
    }
    return count;
}

/* Gives each group the Ci of its own lights and of all before it. False if the shader fails. */
static bool accumulate(PailPoints *points, PailVariant *surface, const int *places, PailGroupColour *groups,
                       int count)
{
    PailLightCache *cache = points->lights;
    size_t bytes = 3 * sizeof(float) * points->grid->stride;
    bool *withheld = pail_arena_array(points->worker->grid_memory, bool, cache->count), finished = true;
    cache->withheld = withheld;
    for (int place = 0; place < count - 1 && finished; place++) {
        for (int light = 0; light < cache->count; light++)
            withheld[light] = places[light] > place;
        groups[place].colour = pail_arena_alloc0(points->lobe_memory, bytes);
        finished = pail_points_rerun_surface(points, surface, groups[place].colour);
    }
    cache->withheld = NULL;
    groups[count - 1].colour = pail_arena_copy(points->lobe_memory, points->lobes.colour, bytes);
    return finished;
}

void pail_points_split_groups(PailPoints *points, PailVariant *surface)
{
    const PailShadingWorker *worker = points->worker;
    const PailOptions *options = &worker->shading->settings.frame->options;
    if (!points->lights || !points->lobes.colour || !has_named_groups(options) ||
        (worker->rays && worker->rays->mute > 0))
        return;
    PailGroupColour *groups =
        pail_arena_array(points->lobe_memory, PailGroupColour, options->output_count + 1);
    int *places = pail_arena_array0(worker->grid_memory, int, points->lights->count);
    int count = list_groups(points, options, groups, places);
    if (count == 1 || !accumulate(points, surface, places, groups, count))
        return;
    for (int place = count - 1; place > 0; place--)
        for (int i = 0; i < 3 * points->grid->stride; i++)
            groups[place].colour[i] -= groups[place - 1].colour[i];
    points->lobes.groups = groups;
    points->lobes.group_count = count;
}
