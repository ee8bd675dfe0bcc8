/* The three-way merge of edits.
 *
 * What the ancestor held may by now lie in the verbatim part of the file, because another program has written
 * after it. So where the user has taken a change back, the result states the value that the user sees. */
#include "model/edits.h"

#include <string.h>

#include "base/const.h"

typedef struct {
    const PailEdits *ancestor, *ours;
    const PailSceneLists *lists;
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
        pail_edits_forget_light(result, handle);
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
    PailProperty request = property;
    if (property.kind == PAIL_PROPERTY_SHOT && g_str_equal(property.name, "samples"))
        request = (PailProperty){PAIL_PROPERTY_SHOT, "", .name = "bounce"};
    else
        pail_property_shader_of(&property, &request);
    pail_properties_put(merge->result->properties, property);
    const PailProperty *ours = counterpart(merge->ours, &request);
    if (!counterpart(merge->result, &request) && (ours || pail_scene_lists_read(merge->lists, &request)))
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
        else if (pail_scene_lists_read(merge->lists, &original))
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
                            const PailSceneLists *lists)
{
    g_autoptr(PailRig) seen = pail_edits_apply(ours, lists->base, lists->listed);
    g_autoptr(GHashTable) new_handles = g_hash_table_new(NULL, NULL);
    Merge merge = {ancestor, ours, lists, seen, pail_edits_new(theirs), new_handles};
    for (int i = 0; i < pail_rig_count(ours->changes); i++)
        merge_light(&merge, pail_rig_light(ours->changes, i)->handle);
    for (int i = 0; i < pail_rig_count(ancestor->changes); i++)
        if (!pail_rig_find(ours->changes, pail_rig_light(ancestor->changes, i)->handle))
            merge_light(&merge, pail_rig_light(ancestor->changes, i)->handle);
    merge_solo(&merge, theirs);
    merge_camera(&merge);
    merge_properties(&merge, theirs);
    return merge.result;
}
