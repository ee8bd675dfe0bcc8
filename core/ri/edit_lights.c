/* The edits of lights. A light of the scene that is removed keeps its record, with no shader, so that it can
 * come back as it was. One that an edit has added is gone for good. */
#include "base/hash.h"
#include "base/strings.h"
#include "ri/edit_block.h"
#include "ri/shaders.h"
#include "scene/values.h"

#include <string.h>

static const PailLight *light_at(const PailWorld *world, int index)
{
    return pail_world_slot(world, PAIL_RECORD_LIGHT, index)->data;
}

/* The number of slots if there is none. */
static int find_light(const PailEditBlock *block, const char *handle)
{
    int index = pail_name_index_find(block->names, block->world, PAIL_INDEX_LIGHTS, handle);
    return index < 0 || !light_at(block->world, index)
               ? pail_world_slot_count(block->world, PAIL_RECORD_LIGHT)
               : index;
}

int pail_edit_require_light(const PailEditBlock *block, const PailCall *call, const char *handle)
{
    int index = find_light(block, handle);
    if (index < pail_world_slot_count(block->world, PAIL_RECORD_LIGHT) &&
        light_at(block->world, index)->instance.shader)
        return index;
    pail_call_warning(call, "it has no effect: there is no light %s", handle);
    return -1;
}

/* Puts a copy of `light` at `index`, or after the last one. */
static PailLight *put_light(PailEditBlock *block, int index, const PailLight *light)
{
    PailStore *store = block->in.store;
    PailLight *kept = pail_store_keep(store, *light);
    kept->instance.arguments = pail_values_copy(light->instance.arguments, store->arena);
    if (block->request)
        block->request->light = kept->handle;
    PailRecord record = {kept, .store = store};
    if (index < pail_world_slot_count(block->world, PAIL_RECORD_LIGHT))
        pail_world_set(block->world, pail_world_handle(block->world, PAIL_RECORD_LIGHT, index), record);
    else
        pail_world_add(block->world, PAIL_RECORD_LIGHT, record);
    return kept;
}

static bool block_sets_shadows(const PailEditBlock *block)
{
    return pail_values_find(block->in.state.attributes.others, pail_intern_static("light:shadows")) != NULL;
}

/* Gives `light` its place, and the name and the shadows that the block has set. */
static void declare_light(PailEditBlock *block, int index, PailLight light)
{
    const PailState *state = &block->in.state;
    light.instance.transform = light.declared;
    light.instance.transform.matrix = pail_matrix_multiply(&light.placement, &light.declared.matrix);
    if (*state->attributes.name)
        light.name = pail_intern(state->attributes.name);
    if (block_sets_shadows(block))
        light.traced_shadows = state->light_shadows;
    else
        g_ptr_array_add(block->shadowless, GINT_TO_POINTER(index));
    block->request->key = 1 + (*state->attributes.name != '\0') + 2 * block_sets_shadows(block);
    put_light(block, index, &light);
}

void pail_edit_finish_lights(PailEditBlock *block)
{
    if (!block_sets_shadows(block))
        return;
    block->request = NULL;
    for (guint i = 0; i < block->logged->requests->len; i++) {
        PailLoggedRequest *request = pail_logged_request(block->logged, i);
        request->key = request->key ? pail_hash_child(request->key, 0) | 1 : 0;
    }
    for (guint i = 0; i < block->shadowless->len; i++) {
        int index = GPOINTER_TO_INT(block->shadowless->pdata[i]);
        if (light_at(block->world, index))
            put_light(block, index, light_at(block->world, index))->traced_shadows =
                block->in.state.light_shadows;
    }
}

static bool has_room(const PailEditBlock *block, const PailCall *call)
{
    int slot_count = pail_world_slot_count(block->world, PAIL_RECORD_LIGHT), count = 0;
    for (int i = 0; i < slot_count && slot_count >= PAIL_MAX_LIGHTS; i++)
        count += light_at(block->world, i) != NULL;
    return count < PAIL_MAX_LIGHTS || pail_call_error(call, "past the limit of %d lights", PAIL_MAX_LIGHTS);
}

void pail_edit_light_source(PailEditBlock *block, const PailCall *call)
{
    const PailShaderInstance *instance = pail_call_shader(call, PAIL_SHADER_LIGHT);
    const char *handle = pail_intern(call->strings[1]);
    int index = find_light(block, handle);
    if (!instance ||
        (index == pail_world_slot_count(block->world, PAIL_RECORD_LIGHT) && !has_room(block, call)))
        return;
    PailLight light = {handle, call->handle_is_number, handle, .declared = pail_world_space,
                       .everywhere = true};
    if (index < pail_world_slot_count(block->world, PAIL_RECORD_LIGHT))
        light = *light_at(block->world, index);
    light.muted = light.muted && light.instance.shader;
    light.instance = *instance;
    light.placement = pail_edit_placement(block);
    declare_light(block, index, light);
    /* The requests between the first LightSource and the next may need the light to be there. */
    if (g_hash_table_add(block->redeclared_lights, GINT_TO_POINTER(index)))
        block->request->key = 0;
}

/* Changes only what the request gives, so that the rest goes on following the scene. */
void pail_edit_light(PailEditBlock *block, const PailCall *call)
{
    int index = pail_edit_require_light(block, call, call->strings[0]);
    if (index < 0)
        return;
    PailLight light = *light_at(block->world, index);
    light.instance.arguments = pail_values_merge(
        light.instance.arguments, pail_call_arguments(call, &light.instance), call->store->arena);
    light.instance.where = call->request->where;
    PailMatrix placement = pail_edit_placement(block);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): only a transformation changes the bits. */
    bool is_placed = memcmp(&placement, &pail_camera_space.matrix, sizeof placement) != 0;
    if (is_placed)
        light.placement = placement;
    declare_light(block, index, light);
    block->request->key = 2 * block->request->key + is_placed;
}

void pail_edit_illuminate(PailEditBlock *block, const PailCall *call)
{
    int index = pail_edit_require_light(block, call, call->strings[0]);
    if (index >= 0)
        put_light(block, index, light_at(block->world, index))->muted = call->numbers[0] == 0;
}

void pail_edit_remove_light(PailEditBlock *block, const PailCall *call)
{
    int index = pail_edit_require_light(block, call, call->strings[0]);
    if (index < 0)
        return;
    put_light(block, index, light_at(block->world, index))->instance = (PailShaderInstance){0};
    g_hash_table_remove(block->redeclared_lights, GINT_TO_POINTER(index));
    block->request->key = 0;
    block->request->removes_added_light = index >= block->scene_light_count;
    if (block->request->removes_added_light)
        pail_world_remove(block->world, pail_world_handle(block->world, PAIL_RECORD_LIGHT, index));
}
