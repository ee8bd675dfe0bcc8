/* Each command copies the edits, changes the copy and commits it. */
#include "model/object_commands.h"

#include <string.h>

#include "model/manipulator.h"

/* Two assemblies may each have a part with the other's name. */
enum { DEEPEST_ASSEMBLY = 16 };

static PailProperty current(PailLightEditor *editor, PailPropertyKind kind, const char *object,
                            const char *name)
{
    PailProperty property = {kind, object, .name = name};
    pail_light_editor_read(editor, &property);
    return property;
}

void pail_command_set_property(PailLightEditor *editor, PailProperty property)
{
    PailEdits *edits = pail_edits_new(pail_light_editor_edits(editor));
    PailProperty original = property;
    const char *request = pail_property_kind_request(property.kind);
    bool is_original = !request && pail_light_lists_read(pail_light_editor_lists(editor), &original) &&
                       pail_property_equal(&property, &original);
    if (request)
        pail_properties_put(edits->properties,
                            current(editor, PAIL_PROPERTY_SURFACE, property.subject, request));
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
    pail_light_editor_commit(editor, edits, subject);
}

bool pail_object_is_hidden(PailLightEditor *editor, const char *name)
{
    return current(editor, PAIL_PROPERTY_OBJECT, name, "hidden").floats[0] != 0;
}

void pail_command_toggle_hidden(PailLightEditor *editor, const char *name)
{
    pail_command_set_property(editor, (PailProperty){PAIL_PROPERTY_OBJECT, name, "hidden", .count = 1,
                                                     .floats = {!pail_object_is_hidden(editor, name)}});
}

/* ---- Places */

static PailWorldBox unplaced_box(const PailObjectInfo *object)
{
    return object ? (PailWorldBox){pail_vector_load(object->lowest), pail_vector_load(object->highest)}
                  : PAIL_WORLD_BOX_EMPTY;
}

static PailVector up_of(PailLightEditor *editor)
{
    return pail_manipulator_up(pail_light_editor_lists(editor)->shot.world_to_camera);
}

static PailVector foot_of(PailLightEditor *editor, const char *name)
{
    PailWorldBox box = unplaced_box(pail_light_editor_object(editor, name));
    PailVector up = up_of(editor);
    if (pail_world_box_is_empty(box))
        return (PailVector){0};
    return pail_vector_along(pail_world_box_middle(box), up,
                             -fabs(pail_vector_dot(pail_vector_minus(box.highest, box.lowest), up)) / 2);
}

PailObjectPose pail_object_pose(PailLightEditor *editor, const char *name)
{
    PailProperty placement = current(editor, PAIL_PROPERTY_OBJECT, name, "placement");
    PailVector foot = foot_of(editor, name), up = up_of(editor), side = {up.z, up.x, up.y};
    PailVector turned = pail_space_direction(placement.floats, side);
    return (PailObjectPose){pail_vector_minus(pail_space_point(placement.floats, foot), foot),
                            pail_vector_angle_about(side, turned, up), pail_vector_length(turned)};
}

/* It builds on the placement that there is, so a tilt from a file of edits stays. */
void pail_command_set_object_pose(PailLightEditor *editor, const char *name, PailObjectPose pose)
{
    PailProperty placement = current(editor, PAIL_PROPERTY_OBJECT, name, "placement");
    PailObjectPose old = pail_object_pose(editor, name);
    PailVector foot = foot_of(editor, name), up = up_of(editor);
    float *matrix = placement.floats;
    if (placement.count != 16 || !(pose.scale > 0 && old.scale > 0) ||
        !isfinite(pail_vector_length(pose.offset)))
        return;
    for (int row = 0; row < 3; row++)
        pail_space_set_row(
            matrix, row,
            pail_vector_scale(pail_vector_turn(pail_vector_load(matrix + 4 * row), up, pose.turn - old.turn),
                              pose.scale / old.scale));
    pail_space_set_row(
        matrix, 3,
        pail_vector_minus(pail_vector_along(foot, pose.offset, 1), pail_space_direction(matrix, foot)));
    pail_space_round(matrix);
    pail_command_set_property(editor, placement);
}

/* Of the object `name`, which may be NULL, and then of its assemblies. */
static void whole_placement(PailLightEditor *editor, const char *name, float matrix[16])
{
    memcpy(matrix, pail_identity, sizeof(float[16]));
    const PailObjectInfo *object = pail_light_editor_object(editor, name);
    for (int depth = 0; object && depth < DEEPEST_ASSEMBLY; depth++) {
        PailProperty placement = current(editor, PAIL_PROPERTY_OBJECT, object->name, "placement");
        pail_space_multiply(matrix, placement.floats, matrix);
        object = pail_light_editor_object(editor, object->assembly);
    }
}

PailObjectPose pail_object_translate(PailLightEditor *editor, const char *name, PailObjectPose pose,
                                     PailVector way)
{
    const PailObjectInfo *object = pail_light_editor_object(editor, name);
    float outer[16];
    whole_placement(editor, object ? object->assembly : NULL, outer);
    pose.offset = pail_vector_along(pose.offset, pail_space_direction_back(outer, way), 1);
    return pose;
}

bool pail_object_corners(PailLightEditor *editor, const char *name, PailVector corners[8])
{
    PailWorldBox box = unplaced_box(pail_light_editor_object(editor, name));
    float matrix[16];
    whole_placement(editor, name, matrix);
    for (int i = 0; i < 8; i++)
        corners[i] = pail_space_point(matrix, pail_world_box_corner(box, i));
    return !pail_world_box_is_empty(box);
}

PailWorldBox pail_object_box(PailLightEditor *editor, const char *name)
{
    PailVector corners[8];
    PailWorldBox box = PAIL_WORLD_BOX_EMPTY;
    int count = pail_object_corners(editor, name, corners) ? 8 : 0;
    for (int i = 0; i < count; i++)
        box = pail_world_box_add(box, corners[i]);
    return box;
}
