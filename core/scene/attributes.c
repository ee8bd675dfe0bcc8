#include "scene/attributes.h"

#include "base/strings.h"
#include "scene/maxima.h"
#include "scene/values.h"

PailAttributes pail_attributes_default(void)
{
    static const PailLightSet no_lights = {0};
    return (PailAttributes){.color = {1, 1, 1},
                            .opacity = {1, 1, 1},
                            .texture_corners = {0, 0, 1, 0, 0, 1, 1, 1},
                            .lights = &no_lights,
                            .shading_rate = 1,
                            .sides = 2,
                            .displacement_space = pail_intern_static("object"),
                            .name = "",
                            .seen_by = {true, true, true, true},
                            .trace_bias = -1,
                            .max_diffuse_depth = 1,
                            .max_specular_depth = PAIL_MAX_RAY_DEPTH};
}

bool pail_shader_instances_equal(const PailShaderInstance *a, const PailShaderInstance *b)
{
    return a == b || (a && b && a->shader == b->shader && pail_values_equal(a->arguments, b->arguments) &&
                      pail_transforms_equal(&a->transform, &b->transform));
}

bool pail_attributes_dice_alike(const PailAttributes *a, const PailAttributes *b)
{
    if (a == b)
        return true;
    bool alike = a->shading_rate == b->shading_rate && a->smooth_shading == b->smooth_shading &&
                 a->matte == b->matte && a->sides == b->sides && a->shadow_opacity == b->shadow_opacity &&
                 a->trace_bias == b->trace_bias && a->groups == b->groups;
    for (size_t i = 0; i < G_N_ELEMENTS(a->texture_corners); i++)
        alike = alike && a->texture_corners[i] == b->texture_corners[i];
    return alike && pail_seen_by_equal(a->seen_by, b->seen_by) &&
           pail_shader_instances_equal(a->displacement, b->displacement) &&
           pail_values_equal(a->others, b->others);
}

static void *count_up(G_GNUC_UNUSED void *unused)
{
    static int indices[PAIL_MAX_LIGHTS];
    for (int i = 0; i < PAIL_MAX_LIGHTS; i++)
        indices[i] = i;
    return indices;
}

/* Puts `index` into an ascending list, or takes it out. */
static void set_membership(const int **list, int *count, int index, bool member, PailArena *arena)
{
    const int *old = *list;
    int place = 0;
    while (place < *count && old[place] < index)
        place++;
    if (member == (place < *count && old[place] == index))
        return;
    *count += member ? 1 : -1;
    /* Each new light makes a set of all so far. Those share one list, or their memory would grow as a square.
     */
    if (member && place == index && *count == index + 1 && index < PAIL_MAX_LIGHTS) {
        static GOnce all = G_ONCE_INIT;
        *list = g_once(&all, count_up, NULL);
        return;
    }
    int *indices = pail_arena_array(arena, int, *count);
    for (int i = 0; i < *count; i++)
        indices[i] = i < place ? old[i] : !member ? old[i + 1] : i == place ? index : old[i - 1];
    *list = indices;
}

PailLightSet pail_light_set_switch(const PailLightSet *old, int index, bool everywhere, bool on,
                                   PailArena *arena)
{
    PailLightSet set = *old;
    if (everywhere)
        set_membership(&set.unlinked, &set.unlinked_count, index, !on, arena);
    else
        set_membership(&set.indices, &set.count, index, on, arena);
    return set;
}

const PailShaderInstance *pail_shader_instance_copy(const PailShaderInstance *shader, PailArena *arena)
{
    if (!shader)
        return NULL;
    PailShaderInstance *copy = pail_arena_copy(arena, shader, sizeof *shader);
    copy->arguments = pail_values_copy(shader->arguments, arena);
    return copy;
}
