/* Keeps changes, lays them over a scene's lights, and merges them. */
#include "model/edits.h"

#include <string.h>

#include "base/const.h"
#include "model/shot.h"
#include "model/space.h"

void pail_light_lists_copy(PailLightLists *lists, const PailLightLists *from)
{
    pail_rig_set(&lists->scene, from->scene);
    pail_rig_set(&lists->base, from->base);
    pail_rig_set(&lists->listed, from->listed);
    pail_object_list_set(&lists->objects, from->objects);
    pail_object_list_set(&lists->restyled, from->restyled);
    *lists = *from;
}

void pail_light_lists_clear(PailLightLists *lists)
{
    pail_light_lists_copy(lists, &(PailLightLists){0});
}

bool pail_light_lists_read(const PailLightLists *lists, PailProperty *property)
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

PailEdits *pail_edits_ref(PailEdits *edits)
{
    return g_atomic_rc_box_acquire(edits);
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

void pail_edits_set(PailEdits **holder, PailEdits *edits)
{
    PailEdits *old = *holder;
    *holder = edits ? pail_edits_ref(edits) : NULL;
    if (old)
        pail_edits_unref(old);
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

static void forget_change(PailEdits *edits, const char *handle)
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
    forget_change(edits, handle);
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

/* ---- Merging
 *
 * What the ancestor held may by now lie in the verbatim part of the file, because another program has written
 * after it. So where the user has taken a change back, the result states the value that the user sees. */

typedef struct {
    const PailEdits *ancestor, *ours;
    const PailLightLists *lists;
    PailRig *seen; /* the lights as `ours` leaves them */
    PailEdits *result;
    GHashTable *new_handles; /* of our added lights, by those that they had */
} Merge;

static const char *handle_in_result(const Merge *merge, const char *handle)
{
    const char *other = g_hash_table_lookup(merge->new_handles, handle);
    return other ? other : handle;
}

static const PailLightInfo *change_or_none(const PailEdits *edits, const char *handle)
{
    static const PailLightInfo none;
    const PailLightInfo *change = pail_rig_find(edits->changes, handle);
    return change ? change : &none;
}

static void merge_parameters(const Merge *merge, const char *handle, const char *merged_handle)
{
    const PailLightInfo *was = change_or_none(merge->ancestor, handle),
                        *is = change_or_none(merge->ours, handle);
    const PailLightInfo *seen = pail_rig_find(merge->seen, handle);
    for (int i = 0; i < is->parameter_count + was->parameter_count; i++) {
        const PailParameter *key =
            i < is->parameter_count ? &is->parameters[i] : &was->parameters[i - is->parameter_count];
        const PailParameter *value = pail_light_parameter(is, key->name, key->type);
        if (pail_parameter_equal(value, pail_light_parameter(was, key->name, key->type)))
            continue;
        if (!value && seen)
            value = pail_light_parameter(seen, key->name, key->type);
        if (value)
            pail_rig_set_parameter(merge->result->changes, pail_edits_touch(merge->result, merged_handle, 0),
                                   value);
    }
}

static void merge_attributes(const Merge *merge, const char *handle, const char *merged_handle)
{
    static const struct {
        PailChangeFlags flag;
        size_t offset, size;
    } fields[] = {
        {PAIL_CHANGE_SHADOWS, offsetof(PailLightInfo, traced_shadows), sizeof(bool)},
        {PAIL_CHANGE_MUTED, offsetof(PailLightInfo, muted), sizeof(bool)},
        {PAIL_CHANGE_PLACED, offsetof(PailLightInfo, placement), sizeof(float[16])},
    };
    const char *was = (const char *)change_or_none(merge->ancestor, handle);
    const char *is = (const char *)change_or_none(merge->ours, handle);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        size_t at = fields[i].offset, size = fields[i].size;
        bool was_set = pail_edits_flags(merge->ancestor, handle) & fields[i].flag;
        bool is_set = pail_edits_flags(merge->ours, handle) & fields[i].flag;
        const char *source = is_set ? is : (const char *)pail_rig_find(merge->seen, handle);
        if (source && (was_set != is_set || (is_set && memcmp(was + at, is + at, size) != 0)))
            memcpy((char *)pail_edits_touch(merge->result, merged_handle, fields[i].flag) + at, source + at,
                   size);
    }
}

/* Both sides may have added a light of one name. */
static const char *free_handle(const PailEdits *edits, const char *stem)
{
    const char *handle = stem;
    for (int number = 2; pail_edits_flags(edits, handle) & (PAIL_CHANGE_ADDED | PAIL_CHANGE_REMOVED);
         number++) {
        g_autofree char *numbered = g_strdup_printf("%s %d", stem, number);
        handle = g_intern_string(numbered);
    }
    return handle;
}

static void merge_light(const Merge *merge, const char *handle)
{
    PailEdits *result = merge->result;
    PailChangeFlags was = pail_edits_flags(merge->ancestor, handle),
                    is = pail_edits_flags(merge->ours, handle);
    const PailLightInfo *seen = pail_rig_find(merge->seen, handle);
    if (is & PAIL_CHANGE_REMOVED || (was & PAIL_CHANGE_ADDED && !seen)) {
        if (!(was & PAIL_CHANGE_REMOVED))
            pail_edits_remove_light(result, handle, merge->lists->base);
        return;
    }
    if (was & PAIL_CHANGE_REMOVED && pail_edits_flags(result, handle) & PAIL_CHANGE_REMOVED)
        forget_change(result, handle);
    else if (was & PAIL_CHANGE_REMOVED && seen)
        pail_edits_add_copy(result, handle, seen, seen->placement); /* its handle keeps its space */

    const char *merged_handle = handle;
    if (is & ~was & PAIL_CHANGE_ADDED) {
        merged_handle = free_handle(result, handle);
        g_hash_table_insert(merge->new_handles, pail_unconst(handle), pail_unconst(merged_handle));
        pail_edits_touch(result, merged_handle, PAIL_CHANGE_ADDED)->shader = seen->shader;
    }
    if (pail_edits_flags(result, merged_handle) & PAIL_CHANGE_REMOVED)
        return;
    merge_parameters(merge, handle, merged_handle);
    merge_attributes(merge, handle, merged_handle);
}

/* A solo that has become verbatim mutes only the lights of that time, so it is stated anew after changes. */
static void merge_solo(const Merge *merge, const PailEdits *theirs)
{
    bool has_changes = pail_rig_count(merge->result->changes) > pail_rig_count(theirs->changes);
    if (merge->ours->solo == merge->ancestor->solo && (theirs->solo || !has_changes))
        return;
    for (int i = 0; merge->ancestor->solo && !merge->result->solo && i < pail_rig_count(merge->seen); i++) {
        const PailLightInfo *light = pail_rig_light(merge->seen, i);
        if (!(pail_edits_flags(merge->result, light->handle) & PAIL_CHANGE_REMOVED))
            pail_edits_touch(merge->result, light->handle, PAIL_CHANGE_MUTED)->muted = light->muted;
    }
    merge->result->solo = handle_in_result(merge, merge->ours->solo);
}

static void merge_camera(const Merge *merge)
{
    const PailEdits *ours = merge->ours, *ancestor = merge->ancestor;
    PailEdits *result = merge->result;
    if (ours->has_camera == ancestor->has_camera &&
        (!ours->has_camera || pail_floats_equal(ours->world_to_camera, ancestor->world_to_camera, 16)))
        return;
    result->has_camera = ours->has_camera || (!result->has_camera && merge->lists->scene);
    memcpy(result->world_to_camera,
           ours->has_camera ? ours->world_to_camera : merge->lists->shot.world_to_camera,
           sizeof result->world_to_camera);
}

static const PailProperty *counterpart(const PailEdits *edits, const PailProperty *property)
{
    return pail_properties_find(edits->properties, property->kind, property->subject, property->name);
}

/* An argument needs its shader named, and samples their integrator. */
static void put_with_its_request(const Merge *merge, PailProperty property)
{
    const char *shader = pail_property_kind_request(property.kind);
    PailProperty request = shader ? (PailProperty){PAIL_PROPERTY_SURFACE, property.subject, .name = shader}
                           : property.kind == PAIL_PROPERTY_SHOT && g_str_equal(property.name, "samples")
                               ? (PailProperty){PAIL_PROPERTY_SHOT, "", .name = "bounce"}
                               : property;
    pail_properties_put(merge->result->properties, property);
    const PailProperty *ours = counterpart(merge->ours, &request);
    if (!counterpart(merge->result, &request) && (ours || pail_light_lists_read(merge->lists, &request)))
        pail_properties_put(merge->result->properties, ours ? *ours : request);
}

static void merge_properties(const Merge *merge, const PailEdits *theirs)
{
    PAIL_FOR_EACH_PROPERTY (was, merge->ancestor->properties) {
        PailProperty original = *was;
        if (counterpart(merge->ours, was))
            continue;
        if (counterpart(theirs, was))
            pail_properties_remove(merge->result->properties, was->kind, was->subject, was->name);
        else if (pail_light_lists_read(merge->lists, &original))
            put_with_its_request(merge, original);
    }
    PAIL_FOR_EACH_PROPERTY (is, merge->ours->properties) {
        PailProperty ours = *is;
        if (is->kind == PAIL_PROPERTY_LABEL)
            ours.subject = handle_in_result(merge, is->subject);
        else if (is->kind == PAIL_PROPERTY_LINK)
            ours.name = handle_in_result(merge, is->name);
        if (!pail_property_equal(is, counterpart(merge->ancestor, is)))
            put_with_its_request(merge, ours);
    }
}

PailEdits *pail_edits_merge(const PailEdits *ancestor, const PailEdits *ours, const PailEdits *theirs,
                            const PailLightLists *lists)
{
    g_autoptr(PailRig) seen = pail_edits_apply(ours, lists->base, lists->listed);
    g_autoptr(GHashTable) new_handles = g_hash_table_new(NULL, NULL);
    Merge merge = {ancestor, ours, lists, seen, pail_edits_new(theirs), new_handles};
    for (int i = 0; i < pail_rig_count(ours->changes); i++)
        merge_light(&merge, pail_rig_light(ours->changes, i)->handle);
    for (int i = 0; i < pail_rig_count(ancestor->changes); i++)
        if (find_change(ours, pail_rig_light(ancestor->changes, i)->handle) < 0)
            merge_light(&merge, pail_rig_light(ancestor->changes, i)->handle);
    merge_solo(&merge, theirs);
    merge_camera(&merge);
    merge_properties(&merge, theirs);
    return merge.result;
}
