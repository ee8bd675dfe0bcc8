/* Keeps changes, and lays them over a scene's lights. */
#include "model/edits.h"

#include <string.h>

#include "model/shot.h"
#include "model/space.h"

void pail_scene_lists_copy(PailSceneLists *lists, const PailSceneLists *from)
{
    pail_rig_set(&lists->scene, from->scene);
    pail_rig_set(&lists->base, from->base);
    pail_rig_set(&lists->listed, from->listed);
    pail_object_list_set(&lists->objects, from->objects);
    pail_object_list_set(&lists->restyled, from->restyled);
    *lists = *from;
}

void pail_scene_lists_clear(PailSceneLists *lists)
{
    pail_scene_lists_copy(lists, &(PailSceneLists){0});
}

bool pail_scene_lists_read(const PailSceneLists *lists, PailProperty *property)
{
    if (property->kind == PAIL_PROPERTY_SHOT) {
        pail_shot_read(&lists->shot, property);
        return lists->shot.size > 0;
    }
    if (property->kind == PAIL_PROPERTY_LABEL) {
        const PailLightInfo *light = pail_rig_find(lists->base, property->subject);
        property->text = !g_str_equal(property->name, "name") ? "" : light ? light->name : property->subject;
        return true;
    }
    const PailObjectInfo *object = pail_object_list_find(lists->objects, property->subject);
    return property->kind != PAIL_PROPERTY_SNAPSHOT && object && pail_object_read(object, property);
}

/* ---- Keeping */

PailEdits *pail_edits_new(const PailEdits *edits)
{
    PailEdits *copy = g_atomic_rc_box_new0(PailEdits);
    if (edits)
        *copy = *edits;
    copy->changes = pail_rig_new(NULL, 0);
    copy->flags = g_byte_array_new();
    copy->properties =
        edits ? g_array_copy(edits->properties) : g_array_new(FALSE, FALSE, sizeof(PailProperty));
    for (int i = 0; edits && i < pail_rig_count(edits->changes); i++) {
        pail_rig_add(copy->changes, pail_rig_light(edits->changes, i));
        g_byte_array_append(copy->flags, &edits->flags->data[i], 1);
    }
    return copy;
}

static void clear_edits(void *data)
{
    PailEdits *edits = data;
    pail_rig_unref(edits->changes);
    g_byte_array_unref(edits->flags);
    g_array_unref(edits->properties);
}

void pail_edits_unref(PailEdits *edits)
{
    g_atomic_rc_box_release_full(edits, clear_edits);
}

bool pail_edits_are_empty(const PailEdits *edits)
{
    return pail_rig_count(edits->changes) == 0 && !edits->solo && !edits->has_camera &&
           edits->properties->len == 0;
}

/* -1 if there is no change to it. */
static int find_change(const PailEdits *edits, const char *handle)
{
    const PailLightInfo *change = pail_rig_find(edits->changes, handle);
    return change ? (int)(change - pail_rig_light(edits->changes, 0)) : -1;
}

PailLightInfo *pail_edits_touch(PailEdits *edits, const char *handle, PailChangeFlags flags)
{
    if (find_change(edits, handle) < 0) {
        PailLightInfo change = {.handle = handle};
        memcpy(change.placement, pail_identity, sizeof change.placement);
        pail_rig_add(edits->changes, &change);
        g_byte_array_append(edits->flags, &(guint8){0}, 1);
    }
    int index = find_change(edits, handle);
    pail_assert(edits->flags->len == edits->changes->lights->len);
    edits->flags->data[index] |= flags;
    return pail_rig_light(edits->changes, index);
}

PailChangeFlags pail_edits_flags(const PailEdits *edits, const char *handle)
{
    int index = find_change(edits, handle);
    return index < 0 ? 0 : edits->flags->data[index];
}

void pail_edits_forget_light(PailEdits *edits, const char *handle)
{
    int index = find_change(edits, handle);
    if (index < 0)
        return;
    g_array_remove_index(edits->changes->lights, index);
    g_byte_array_remove_index(edits->flags, index);
}

void pail_edits_add_copy(PailEdits *edits, const char *handle, const PailLightInfo *model,
                         const float placement[16])
{
    PailLightInfo *copy = pail_edits_touch(edits, handle, PAIL_CHANGE_ADDED);
    copy->shader = model->shader;
    copy->traced_shadows = model->traced_shadows;
    memcpy(copy->placement, placement, sizeof copy->placement);
    for (int i = 0; i < model->parameter_count; i++)
        pail_rig_set_parameter(edits->changes, copy, &model->parameters[i]);
    pail_edits_touch(edits, handle,
                     (copy->traced_shadows ? PAIL_CHANGE_SHADOWS : 0) |
                         (pail_floats_equal(copy->placement, pail_identity, 16) ? 0 : PAIL_CHANGE_PLACED));
}

void pail_edits_remove_light(PailEdits *edits, const char *handle, const PailRig *base)
{
    bool is_own = pail_edits_flags(edits, handle) & PAIL_CHANGE_ADDED && !pail_rig_find(base, handle);
    pail_edits_forget_light(edits, handle);
    pail_properties_remove(edits->properties, PAIL_PROPERTY_LABEL, handle, NULL);
    pail_properties_remove(edits->properties, PAIL_PROPERTY_LINK, NULL, handle);
    if (!is_own)
        pail_edits_touch(edits, handle, PAIL_CHANGE_REMOVED);
    if (g_strcmp0(edits->solo, handle) == 0)
        edits->solo = NULL;
}

/* ---- Applying, as the renderer will */

/* A parameter that the light has lost, as the scene gave it another shader, has no effect. */
static void apply_change(PailRig *rig, PailLightInfo *light, const PailLightInfo *change,
                         PailChangeFlags flags)
{
    for (int i = 0; i < change->parameter_count; i++) {
        const PailParameter *parameter = &change->parameters[i];
        const PailParameter *known = pail_light_parameter(light, parameter->name, parameter->type);
        if (flags & PAIL_CHANGE_ADDED || (known && known->count == parameter->count))
            pail_rig_set_parameter(rig, light, parameter);
    }
    if (flags & (PAIL_CHANGE_PLACED | PAIL_CHANGE_ADDED)) {
        PailMatrix placement = pail_matrix_load(change->placement),
                   undo = pail_matrix_load_inverse(light->placement);
        PailMatrix to_world = pail_matrix_load(light->light_to_world);
        PailMatrix unplaced = pail_matrix_multiply(&undo, &to_world);
        pail_matrix_store(light->light_to_world, pail_matrix_multiply(&placement, &unplaced));
        memcpy(light->placement, change->placement, sizeof light->placement);
    }
    if (flags & PAIL_CHANGE_SHADOWS)
        light->traced_shadows = change->traced_shadows;
    if (flags & PAIL_CHANGE_MUTED)
        light->muted = change->muted;
}

/* The light with that handle, new if need be, with the shader of `change` and what is known of that. */
static PailLightInfo *declare_light(PailRig *rig, const PailLightInfo *change, const PailRig *listed)
{
    const PailLightInfo *known = pail_rig_find(listed, change->handle);
    if (known && known->shader != change->shader)
        known = NULL;
    PailLightInfo *light = pail_rig_find(rig, change->handle);
    if (!light) {
        light = pail_rig_add(rig, &(PailLightInfo){.handle = change->handle, .name = change->handle});
        memcpy(light->placement, known ? known->placement : pail_identity, sizeof light->placement);
        memcpy(light->light_to_world, known ? known->light_to_world : pail_identity,
               sizeof light->light_to_world);
    }
    known = known ? known : change;
    light->shader = change->shader;
    light->uses_shadow_map = known->uses_shadow_map;
    light->has_source = known->has_source;
    light->distant = known->distant;
    light->parameter_count = 0;
    for (int i = 0; i < known->parameter_count; i++)
        pail_rig_set_parameter(rig, light, &known->parameters[i]);
    return light;
}

PailRig *pail_edits_apply(const PailEdits *edits, const PailRig *base, const PailRig *listed)
{
    PailRig *rig = pail_rig_new(NULL, 0);
    for (int i = 0; i < pail_rig_count(base); i++)
        if (!(pail_edits_flags(edits, pail_rig_light(base, i)->handle) & PAIL_CHANGE_REMOVED))
            pail_rig_add(rig, pail_rig_light(base, i));
    for (int i = 0; i < pail_rig_count(edits->changes); i++) {
        const PailLightInfo *change = pail_rig_light(edits->changes, i);
        PailChangeFlags flags = edits->flags->data[i];
        PailLightInfo *light = flags & PAIL_CHANGE_ADDED ? declare_light(rig, change, listed)
                                                         : pail_rig_find(rig, change->handle);
        if (light)
            apply_change(rig, light, change, flags);
    }
    PAIL_FOR_EACH_PROPERTY (label, edits->properties) {
        PailLightInfo *light = label->kind == PAIL_PROPERTY_LABEL && g_str_equal(label->name, "name")
                                   ? pail_rig_find(rig, label->subject)
                                   : NULL;
        if (light)
            light->name = label->text;
    }
    return rig;
}

PailShotInfo pail_edits_shot(const PailEdits *edits, const PailShotInfo *base)
{
    PailShotInfo shot = *base;
    pail_shot_apply(&shot, edits->properties);
    if (edits->has_camera)
        memcpy(shot.world_to_camera, edits->world_to_camera, sizeof shot.world_to_camera);
    return shot;
}
