/* Each command copies the edits, changes the copy and commits it. */
#include "model/object_commands.h"

#include "model/manipulator.h"

/* Two assemblies may each have a part with the other's name. */
enum { DEEPEST_ASSEMBLY = 16 };

static PailProperty current(PailSceneEditor *editor, PailPropertyKind kind, const char *object,
                            const char *name)
{
    PailProperty property = {kind, object, .name = name};
    pail_scene_editor_read(editor, &property);
    return property;
}

void pail_command_set_property(PailSceneEditor *editor, PailProperty property)
{
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    PailProperty original = property, shader;
    bool is_argument = pail_property_shader_of(&property, &shader);
    bool is_original = !is_argument && pail_scene_lists_read(pail_scene_editor_lists(editor), &original) &&
                       pail_property_equal(&property, &original);
    if (is_argument)
        pail_properties_put(edits->properties, current(editor, shader.kind, shader.subject, shader.name));
    else if (property.kind == PAIL_PROPERTY_SURFACE && property.text)
        pail_properties_remove(edits->properties, pail_request_argument_kind(property.name), property.subject,
                               NULL);
    if (is_original)
        pail_properties_remove(edits->properties, property.kind, property.subject, property.name);
    else
        pail_properties_put(edits->properties, property);
    bool is_switch = property.text || property.kind == PAIL_PROPERTY_LINK ||
                     (property.kind == PAIL_PROPERTY_OBJECT && property.count == 1);
    g_autofree char *subject = is_switch ? NULL : g_strconcat(property.subject, "\n", property.name, NULL);
    pail_scene_editor_commit(editor, edits, subject);
}

bool pail_object_is_hidden(PailSceneEditor *editor, const char *name)
{
    return current(editor, PAIL_PROPERTY_OBJECT, name, "hidden").floats[0] != 0;
}

void pail_command_toggle_hidden(PailSceneEditor *editor, const char *name)
{
    pail_command_set_property(editor, (PailProperty){PAIL_PROPERTY_OBJECT, name, "hidden", .count = 1,
                                                     .floats = {!pail_object_is_hidden(editor, name)}});
}

/* ---- Places */

static PailBound unplaced_bound(const PailObjectInfo *object)
{
    return object ? (PailBound){pail_vec3_load(object->lowest), pail_vec3_load(object->highest)}
                  : PAIL_BOUND_EMPTY;
}

static PailVec3 up_of(PailSceneEditor *editor)
{
    return pail_manipulator_up(pail_scene_editor_lists(editor)->shot.world_to_camera);
}

static PailVec3 foot_of(PailSceneEditor *editor, const char *name)
{
    PailBound box = unplaced_bound(pail_scene_editor_object(editor, name));
    PailVec3 up = up_of(editor);
    if (!pail_bound_is_finite(box))
        return (PailVec3){0};
    return pail_vec3_add_scaled(pail_bound_centre(box), up,
                                -fabsf(pail_vec3_dot(pail_bound_size(box), up)) / 2);
}

static PailMatrix own_placement(PailSceneEditor *editor, const char *name)
{
    PailProperty placement = current(editor, PAIL_PROPERTY_OBJECT, name, "placement");
    return pail_matrix_load(placement.floats);
}

PailObjectPose pail_object_pose(PailSceneEditor *editor, const char *name)
{
    PailMatrix placement = own_placement(editor, name);
    PailVec3 foot = foot_of(editor, name), up = up_of(editor), side = {up.z, up.x, up.y};
    PailVec3 turned = pail_matrix_vector(&placement, side);
    return (PailObjectPose){pail_vec3_sub(pail_matrix_point(&placement, foot), foot),
                            pail_vec3_angle_about(side, turned, up), pail_vec3_length(turned)};
}

/* It builds on the placement that there is, so a tilt from a file of edits stays. */
void pail_command_set_object_pose(PailSceneEditor *editor, const char *name, PailObjectPose pose)
{
    PailProperty placement = current(editor, PAIL_PROPERTY_OBJECT, name, "placement");
    PailObjectPose old = pail_object_pose(editor, name);
    PailVec3 foot = foot_of(editor, name), up = up_of(editor);
    if (placement.count != 16 || !(pose.scale > 0 && old.scale > 0) ||
        !isfinite(pail_vec3_length(pose.offset)))
        return;
    float growth = pose.scale / old.scale;
    PailMatrix matrix = pail_matrix_load(placement.floats),
               turn = pail_matrix_rotation(pose.turn - old.turn, up);
    PailMatrix scaling = pail_matrix_scaling(pail_vec3(growth, growth, growth));
    matrix = pail_matrix_multiply(&matrix, &turn);
    matrix = pail_matrix_multiply(&matrix, &scaling);
    pail_matrix_set_row(&matrix, 3,
                        pail_vec3_add(pail_vec3_sub(foot, pail_matrix_vector(&matrix, foot)), pose.offset));
    pail_matrix_store(placement.floats, pail_matrix_round(matrix));
    pail_command_set_property(editor, placement);
}

/* Of the object `name`, which may be NULL, and then of its assemblies. */
static PailMatrix whole_placement(PailSceneEditor *editor, const char *name)
{
    PailMatrix matrix = PAIL_MATRIX_IDENTITY;
    const PailObjectInfo *object = pail_scene_editor_object(editor, name);
    for (int depth = 0; object && depth < DEEPEST_ASSEMBLY; depth++) {
        PailMatrix placement = own_placement(editor, object->name);
        matrix = pail_matrix_multiply(&matrix, &placement);
        object = pail_scene_editor_object(editor, object->assembly);
    }
    return matrix;
}

PailObjectPose pail_object_translate(PailSceneEditor *editor, const char *name, PailObjectPose pose,
                                     PailVec3 way)
{
    const PailObjectInfo *object = pail_scene_editor_object(editor, name);
    PailMatrix outer = whole_placement(editor, object ? object->assembly : NULL), inward;
    pail_matrix_invert(&outer, &inward);
    pose.offset = pail_vec3_add(pose.offset, pail_matrix_vector(&inward, way));
    return pose;
}

bool pail_object_corners(PailSceneEditor *editor, const char *name, PailVec3 corners[8])
{
    PailBound box = unplaced_bound(pail_scene_editor_object(editor, name));
    PailMatrix matrix = whole_placement(editor, name);
    for (int i = 0; i < 8; i++)
        corners[i] = pail_matrix_point(&matrix, pail_bound_corner(box, i));
    return pail_bound_is_finite(box);
}

PailBound pail_object_bound(PailSceneEditor *editor, const char *name)
{
    PailBound box = unplaced_bound(pail_scene_editor_object(editor, name));
    PailMatrix matrix = whole_placement(editor, name);
    return pail_bound_is_finite(box) ? pail_bound_transform(box, &matrix) : PAIL_BOUND_EMPTY;
}
