#include "ri/lights.h"

#include "base/strings.h"
#include "ri/shaders.h"

#include <string.h>

/* What a light's handle names. */
typedef struct {
    int index; /* among the frame's; -1 if its shader is missing or it is local */
    const PailLight *local;
    int uses; /* of this handle so far */
} Handle;

/* ---- Sets */

static guint light_set_hash(const void *key)
{
    const PailLightSet *set = key;
    guint hash = 0;
    for (int i = 0; i < set->count; i++)
        hash = hash * 31 + set->indices[i] + 1;
    return hash;
}

static gboolean light_set_equal(const void *first, const void *second)
{
    const PailLightSet *a = first, *b = second;
    return a->count == b->count && a->local == b->local && a->unlinked == b->unlinked &&
           (a->count == 0 || memcmp(a->indices, b->indices, sizeof(int) * a->count) == 0);
}

static void switch_light(PailLightList *list, PailState *state, PailArena *arena, int index, bool on)
{
    PailArenaMark mark = pail_arena_mark(arena);
    PailLightSet set = pail_light_set_switch(state->attributes.lights, index, false, on, arena);
    if (set.count == state->attributes.lights->count)
        return;
    if (!list->sets)
        list->sets = g_hash_table_new(light_set_hash, light_set_equal);
    PailLightSet *shared = g_hash_table_lookup(list->sets, &set);
    if (shared) {
        pail_arena_rewind(arena, mark);
    } else {
        shared = pail_arena_copy(arena, &set, sizeof set);
        g_hash_table_add(list->sets, shared);
    }
    pail_state_change(state)->lights = shared;
}

static void switch_local_light(PailState *state, PailArena *arena, const PailLight *light, bool on)
{
    PailLightSet set = *state->attributes.lights;
    const PailLight **local = pail_arena_array(arena, const PailLight *, set.local_count + 1);
    int count = 0;
    for (int i = 0; i < set.local_count; i++)
        if (set.local[i] != light)
            local[count++] = set.local[i];
    if (on)
        local[count++] = light;
    set.local = local;
    set.local_count = count;
    pail_state_change(state)->lights = pail_arena_copy(arena, &set, sizeof set);
}

static void switch_handle(PailLightList *list, PailState *state, PailArena *arena, const Handle *handle,
                          bool on)
{
    if (handle->local)
        switch_local_light(state, arena, handle->local, on);
    else if (handle->index >= 0)
        switch_light(list, state, arena, handle->index, on);
}

/* ---- Requests */

static void trace_automatic_shadows(const PailCall *call, PailValues *arguments)
{
    static const char *const traced[] = {"raytrace"};
    const PailValue *map =
        pail_values_find(call->state->attributes.others, pail_intern_static("autoshadows:shadowmapname"));
    if (!map || map->type != PAIL_TYPE_STRING || !*map->strings[0])
        return;
    PailValue *items =
        pail_arena_copy(call->store->arena, arguments->items, sizeof *items * arguments->count);
    for (PailValue *item = items; item < items + arguments->count; item++)
        if (item->type == PAIL_TYPE_STRING && item->array_length == 0 &&
            g_str_equal(item->strings[0], map->strings[0]))
            item->strings = traced;
    arguments->items = items;
}

/* Scenes use a handle again, but edits need one for each light: the second light 3 is "3#2". */
static void name_light(const PailCall *call, const Handle *earlier, PailLight *light)
{
    const char *handle = call->strings[1];
    g_autofree char *numbered = earlier ? g_strdup_printf("%s#%d", handle, earlier->uses + 1) : NULL;
    light->handle = pail_intern(earlier ? numbered : handle);
    light->handle_is_number = call->handle_is_number && !earlier;
    light->name = *call->state->attributes.name ? pail_intern(call->state->attributes.name) : light->handle;
}

static void warn_of_plain_area_light(const PailLightList *list, const PailCall *call)
{
    PailOptions options = call->settings->options;
    pail_options_follow_job(&options, call->reader->job);
    if (list->local)
        pail_call_warning_once(
            call, "in a procedural, the shader runs as a plain light, and the geometry emits nothing");
    else if (!options.integrator.bounces_diffuse)
        pail_call_warning_once(call, "the shader runs as a plain light for classic surfaces; with Integrator "
                                     "\"path\" the geometry that follows lights them");
}

void pail_light_list_declare(PailLightList *list, PailState *state, const PailCall *call)
{
    bool has_area = g_str_equal(call->request->name, "AreaLightSource");
    if (has_area) {
        pail_state_change(state)->area_light = 0;
        if (call->string_count < 2 || !*call->strings[0] || g_str_equal(call->strings[0], "null"))
            return;
        warn_of_plain_area_light(list, call);
    }
    if (list->lights->len == PAIL_MAX_LIGHTS) {
        pail_call_refuse(call, "past the limit of %d lights", PAIL_MAX_LIGHTS);
        return;
    }
    PailNames *names = &call->dictionary->names;
    const PailShaderInstance *instance = pail_call_shader(call, PAIL_SHADER_LIGHT);
    const Handle *earlier = pail_names_find(names, PAIL_NAMES_LIGHT, call->strings[1]);
    Handle handle = {.index = -1, .uses = earlier ? earlier->uses + 1 : 1};
    if (instance) {
        PailLight light = {.instance = *instance,
                           .declared = instance->transform,
                           .placement = PAIL_MATRIX_IDENTITY,
                           .traced_shadows = state->light_shadows,
                           .has_area = has_area};
        trace_automatic_shadows(call, &light.instance.arguments);
        name_light(call, earlier, &light);
        if (list->local)
            handle.local = pail_store_keep(call->store, light);
        else
            handle.index = (int)list->lights->len;
        g_array_append_val(list->lights, light);
        if (has_area)
            pail_state_change(state)->area_light = handle.index + 1;
    }
    pail_names_define(names, PAIL_NAMES_LIGHT, call->strings[1], pail_store_keep(call->geometry, handle));
    switch_handle(list, state, call->store->arena, &handle, true);
}

void pail_light_list_illuminate(PailLightList *list, PailState *state, const PailCall *call)
{
    const Handle *handle = pail_names_find(&call->dictionary->names, PAIL_NAMES_LIGHT, call->strings[0]);
    if (handle)
        switch_handle(list, state, call->store->arena, handle, call->numbers[0] != 0);
    else
        pail_call_error(call, "there is no light %s", call->strings[0]);
}

void pail_light_list_truncate(PailLightList *list, int count)
{
    g_array_set_size(list->lights, count);
    g_clear_pointer(&list->sets, g_hash_table_unref);
}
