/* A light's parameters, its shadows, its labels, and how a dome stands. */
#include "model/sheet.h"

#include <glib/gi18n.h>

#include "model/commands.h"

static const char *const axis_names[] = {"+X", "+Y", "+Z", "−X", "−Y", "−Z", NULL};
static const PailVec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

static int top_axis(const PailLightInfo *dome)
{
    PailVec3 top = pail_vec3_load(dome->light_to_world + 8);
    int nearest = 0;
    for (int i = 1; i < (int)G_N_ELEMENTS(axes); i++)
        nearest = pail_vec3_dot(axes[i], top) > pail_vec3_dot(axes[nearest], top) ? i : nearest;
    return nearest;
}

/* Where a dome's rotation counts from. */
static PailVec3 zero_direction(const PailLightInfo *dome)
{
    return axes[top_axis(dome) % 3 == 0];
}

static PailVec3 top_of(const PailLightInfo *dome)
{
    return pail_vec3_normalize(pail_vec3_load(dome->light_to_world + 8));
}

static void list_dome(const PailLightInfo *dome, GArray *fields)
{
    double rotation =
        pail_vec3_angle_about(zero_direction(dome), pail_vec3_load(dome->light_to_world), top_of(dome));
    pail_fields_add_number(fields, "@rotation", _("Rotation"),
                           (PailControl){PAIL_CONTROL_DEGREES, NULL, _("deg"), -180, 180, 1, .digits = 1},
                           rotation);
    PailField *top = pail_fields_add_text(fields, "@top", _("Up Axis"), axis_names[top_axis(dome)]);
    top->control.kind = PAIL_CONTROL_CHOICE;
    top->control.choices = axis_names;
}

static void list(PailSceneEditor *editor, const char *handle, GArray *fields)
{
    static const char *const elsewhere[] = {"shadows", "lightgroup", NULL};
    static const char *const minor[] = {
        "up",           "samples", "range",       "profile",    "beamdistribution", "colorspace",
        "falloff",      "smooth",  "diffuserays", "glossyrays", "transmissionrays", "volumerays",
        "shadowsubset", NULL};
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    if (!light)
        return;
    for (int i = 0; i < light->parameter_count; i++) {
        const PailParameter *parameter = &light->parameters[i];
        PailField *field =
            g_strv_contains(elsewhere, parameter->name) ? NULL : pail_fields_add_parameter(fields, parameter);
        if (field)
            field->is_minor = g_strv_contains(minor, parameter->name);
    }
    if (pail_light_is_dome(light))
        list_dome(light, fields);
    if (!g_str_equal(light->shader, "ambientlight"))
        pail_fields_add_switch(fields, "@shadows", _("Shadows"), pail_light_has_shadows(light));
    pail_fields_add_text(fields, "@name", _("Name"), light->name);
    pail_fields_add_text(fields, "@group", _("Group"), pail_scene_editor_group(editor, light));
}

static void set_top(PailSceneEditor *editor, const PailLightInfo *dome, const char *axis_name)
{
    PailLightPose pose = {pail_vec3_load(dome->light_to_world + 12), .aims = true, .placed = true};
    for (int i = 0; axis_names[i]; i++)
        if (g_str_equal(axis_names[i], axis_name))
            pose.to = pail_vec3_add(pose.from, axes[i]);
    pail_command_set_pose(editor, dome->handle, &pose);
}

static void set_rotation(PailSceneEditor *editor, const PailLightInfo *dome, float radians)
{
    PailMatrix turn = pail_matrix_rotation(radians, top_of(dome));
    PailVec3 zero = pail_vec3_orthonormalize(zero_direction(dome), top_of(dome));
    pail_command_turn_dome(editor, dome->handle, pail_matrix_vector(&turn, zero));
}

static void set(PailSceneEditor *editor, const char *handle, const PailField *field)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    PailParameter parameter = pail_field_as_parameter(field);
    if (g_str_equal(field->key, "@shadows"))
        pail_command_set_shadows(editor, handle, field->floats[0] != 0);
    else if (g_str_equal(field->key, "@name"))
        pail_command_rename_light(editor, handle, field->text);
    else if (g_str_equal(field->key, "@group"))
        pail_command_group_light(editor, handle, field->text);
    else if (g_str_equal(field->key, "@top"))
        set_top(editor, light, field->text);
    else if (g_str_equal(field->key, "@rotation"))
        set_rotation(editor, light, field->floats[0]);
    else
        pail_command_set_parameter(editor, handle, &parameter);
}

const PailSheet pail_light_sheet = {list, set};
