/* The lights, the shot and the objects as the edits leave them, and which of them are selected. */
#include "model/scene_editor_private.h"

#include "base/const.h"

/* ---- The lights */

PailRig *pail_scene_editor_lights(PailSceneEditor *editor)
{
    return editor->lights;
}

const PailEdits *pail_scene_editor_edits(PailSceneEditor *editor)
{
    return pail_undo_stack_current(&editor->undo);
}

const PailSceneLists *pail_scene_editor_lists(PailSceneEditor *editor)
{
    return &editor->lists;
}

bool pail_scene_editor_is_dark(PailSceneEditor *editor, const PailLightInfo *light)
{
    const char *solo = pail_undo_stack_current(&editor->undo)->solo;
    return solo && pail_rig_find(editor->lights, solo) ? light->handle != solo : light->muted;
}

const PailLightInfo *pail_scene_editor_selected(PailSceneEditor *editor)
{
    const PailLightInfo *light = pail_rig_find(editor->lights, editor->selected);
    /* Scenes often begin with an ambient light, which has no handle to drag. */
    for (int i = 0; !light && i < pail_rig_count(editor->lights); i++)
        if (pail_rig_light(editor->lights, i)->has_source)
            light = pail_rig_light(editor->lights, i);
    return light || pail_rig_count(editor->lights) == 0 ? light : pail_rig_light(editor->lights, 0);
}

void pail_scene_editor_select(PailSceneEditor *editor, const char *handle)
{
    editor->selected = g_intern_string(handle);
    editor->notify(editor->user, PAIL_SCENE_EDITOR_CHANGED);
}

const char *pail_scene_editor_group(PailSceneEditor *editor, const PailLightInfo *light)
{
    const PailParameter *own = pail_light_parameter(light, "lightgroup", PAIL_TYPE_STRING);
    const PailProperty *label = pail_properties_find(pail_undo_stack_current(&editor->undo)->properties,
                                                     PAIL_PROPERTY_LABEL, light->handle, "group");
    if (!label)
        label = pail_properties_find(editor->file.properties, PAIL_PROPERTY_LABEL, light->handle, "group");
    return own ? own->strings[0] : label ? label->text : g_intern_static_string("");
}

/* ---- The shot and the objects */

PailShotInfo pail_scene_editor_shot(PailSceneEditor *editor)
{
    return pail_edits_shot(pail_undo_stack_current(&editor->undo), &editor->lists.shot);
}

const PailObjectInfo *pail_scene_editor_object(PailSceneEditor *editor, const char *name)
{
    const PailObjectInfo *object = pail_object_list_find(editor->lists.objects, name);
    for (guint i = 0; !object && i < editor->met_objects->len; i++)
        object = pail_object_list_find(editor->met_objects->pdata[i], name);
    return object;
}

const PailShaderInfo *pail_scene_editor_shader(PailSceneEditor *editor, const char *name)
{
    const PailShaderInfo *shader = pail_object_list_shader(editor->lists.objects, name);
    shader = shader ? shader : pail_object_list_shader(editor->lists.restyled, name);
    for (guint i = 0; !shader && i < editor->met_objects->len; i++)
        shader = pail_object_list_shader(editor->met_objects->pdata[i], name);
    return shader;
}

bool pail_scene_editor_read(PailSceneEditor *editor, PailProperty *property)
{
    const GArray *properties = pail_undo_stack_current(&editor->undo)->properties;
    const PailProperty *own =
        pail_properties_find(properties, property->kind, property->subject, property->name);
    const PailObjectInfo *object = pail_scene_editor_object(editor, property->subject);
    if (own)
        *property = *own;
    if (own || !object)
        return own != NULL;
    /* Another shader starts from its defaults. */
    PailObjectInfo restyled = *object;
    const PailProperty *surface =
        pail_properties_find(properties, PAIL_PROPERTY_SURFACE, property->subject, "Surface");
    if (property->kind == PAIL_PROPERTY_ARGUMENT && surface && object->surface &&
        surface->text != object->surface->name) {
        restyled.surface = pail_scene_editor_shader(editor, surface->text);
        restyled.argument_count = 0;
    }
    return pail_object_read(&restyled, property);
}

void pail_scene_editor_meet_object(PailSceneEditor *editor, PailObjectList *list)
{
    const PailObjectInfo *object = pail_object_list_count(list) > 0 ? list->objects->pdata[0] : NULL;
    if (object && !pail_scene_editor_object(editor, object->name))
        g_ptr_array_add(editor->met_objects, pail_object_list_ref(list));
}

GPtrArray *pail_scene_editor_unlisted_objects(PailSceneEditor *editor)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < editor->met_objects->len; i++) {
        const PailObjectList *met = editor->met_objects->pdata[i];
        const PailObjectInfo *object = met->objects->pdata[0];
        g_ptr_array_add(names, pail_unconst(object->name));
    }
    PAIL_FOR_EACH_PROPERTY (property, pail_undo_stack_current(&editor->undo)->properties)
        if (property->kind == PAIL_PROPERTY_OBJECT && g_str_equal(property->name, "hidden") &&
            !pail_scene_editor_object(editor, property->subject))
            g_ptr_array_add(names, pail_unconst(property->subject));
    return names;
}

const char *pail_scene_editor_selected_object(PailSceneEditor *editor)
{
    const PailObjectInfo *object = pail_scene_editor_object(editor, editor->selected_object);
    return !object ? NULL : pail_object_slot_material(object) ? object->assembly : object->name;
}

const char *pail_scene_editor_selected_material(PailSceneEditor *editor)
{
    const PailObjectInfo *object = pail_scene_editor_object(editor, editor->selected_object);
    const GPtrArray *slots = pail_object_list_slots(editor->lists.objects, editor->selected_object);
    object = slots ? slots->pdata[0] : object;
    return object ? object->name : NULL;
}

void pail_scene_editor_select_object(PailSceneEditor *editor, const char *name)
{
    editor->selected_object = g_intern_string(name);
    editor->notify(editor->user, PAIL_SCENE_EDITOR_CHANGED);
}

const GArray *pail_scene_editor_verbatim_properties(PailSceneEditor *editor)
{
    return editor->file.properties;
}
