/* In camera mode, or with Alt held: the left button orbits, the middle one pans and the right one dollies. A
 * click in camera mode focuses. In the view through a light, it is the light that moves. */
#include "ui/tools.h"

#include "model/commands.h"
#include "model/shot_commands.h"

/* In the widget's pixels. */
enum { DRAG_PER_RADIAN = 280, DRAG_PER_HALVING = 240, SCROLL_STEPS_PER_HALVING = 6 };

#define KEY_RADIANS (G_PI / 36)
enum { KEY_STEPS_ACROSS = 30 };

typedef struct {
    PailViewpoint start;
    PailPointer press;
} DragState;

static bool is_in_light(PailCanvas *canvas)
{
    return pail_tool_picture(canvas)->preview.viewpoint == PAIL_VIEWPOINT_LIGHT;
}

static bool applies(PailCanvas *canvas, GdkModifierType modifiers)
{
    const PailViewOptions *options = pail_canvas_options(canvas);
    const PailViewPicture *picture = pail_tool_picture(canvas);
    if (!picture || picture->preview.viewpoint == PAIL_VIEWPOINT_TOP)
        return false;
    return modifiers & GDK_ALT_MASK || (is_in_light(canvas) ? options->edit_lights : options->move_camera);
}

/* The picture may lag behind the last move. A light turns about the shot's subject, whatever it sees. */
static PailViewpoint find_viewpoint(PailCanvas *canvas)
{
    float world_to_camera[16];
    pail_document_view_matrix(pail_canvas_document(canvas), world_to_camera);
    PailViewpoint viewpoint = pail_manipulator_viewpoint(pail_tool_picture(canvas), world_to_camera);
    PailMatrix to_camera = pail_matrix_load(world_to_camera);
    PailVec3 subject = pail_document_visible_points(pail_canvas_document(canvas))->subject;
    double depth = is_in_light(canvas) ? pail_matrix_point(&to_camera, subject).z : 0;
    viewpoint.depth = depth > 0 ? depth : viewpoint.depth;
    return viewpoint;
}

static void move(PailCanvas *canvas, const PailViewpoint *start, PailCameraMove how)
{
    PailSceneEditor *editor = pail_tool_editor(canvas);
    PailViewpoint moved = pail_manipulator_move_camera(start, how);
    const PailLightInfo *light = pail_scene_editor_selected(editor);
    PailLightPose pose;
    if (!is_in_light(canvas)) {
        pail_command_set_camera(editor, moved.world_to_camera);
    } else if (light && pail_light_pose(light, &pose)) {
        PailMatrix to_world = pail_matrix_load_inverse(moved.world_to_camera);
        pose.from = pail_vec3_load(to_world.m[3]);
        pose.to = pail_matrix_point(&to_world, (PailVec3){0, 0, moved.depth});
        pail_command_set_pose(editor, light->handle, &pose);
    }
}

static const char *cursor(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return applies(canvas, pointer->modifiers) ? "all-scroll" : NULL;
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    if (!applies(canvas, pointer->modifiers))
        return false;
    *(DragState *)tool = (DragState){find_viewpoint(canvas), *pointer};
    pail_scene_editor_begin_gesture(pail_tool_editor(canvas));
    return true;
}

static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    const DragState *state = tool;
    const PailPointer *from = &state->press;
    double dx = pointer->x - from->x, dy = pointer->y - from->y;
    PailCameraMove how = {.turn = dx / DRAG_PER_RADIAN, .tilt = dy / DRAG_PER_RADIAN};
    if (from->button == GDK_BUTTON_MIDDLE || from->modifiers & GDK_SHIFT_MASK)
        how = (PailCameraMove){.x = pointer->picture_x - from->picture_x,
                               .y = pointer->picture_y - from->picture_y};
    else if (from->button == GDK_BUTTON_SECONDARY || from->modifiers & GDK_CONTROL_MASK)
        how = (PailCameraMove){.approach = (dx - dy) / DRAG_PER_HALVING};
    if (pointer->dragged && pail_tool_picture(canvas))
        move(canvas, &state->start, how);
}

static void release(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    const PailViewPicture *picture = pail_tool_picture(canvas);
    PailVec3 point, normal;
    if (picture && !pointer->dragged && pointer->button == GDK_BUTTON_PRIMARY &&
        pail_canvas_options(canvas)->move_camera &&
        pail_manipulator_surface(picture, pointer->picture_x, pointer->picture_y, &point, &normal))
        pail_command_focus(pail_tool_editor(canvas), pail_world_to_raster(picture->frame, point).depth);
    pail_scene_editor_end_gesture(pail_tool_editor(canvas));
}

static bool scroll(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer, double steps)
{
    if (!applies(canvas, pointer->modifiers))
        return false;
    PailViewpoint start = find_viewpoint(canvas);
    move(canvas, &start, (PailCameraMove){.approach = steps / SCROLL_STEPS_PER_HALVING});
    return true;
}

/* The camera goes the arrow's way: round the subject, or with Shift across, or with Ctrl forward and back. */
static bool arrow(G_GNUC_UNUSED void *tool, PailCanvas *canvas, int dx, int dy, GdkModifierType modifiers)
{
    if (!applies(canvas, modifiers))
        return false;
    double pixels = (double)pail_tool_picture(canvas)->frame->height / KEY_STEPS_ACROSS;
    PailCameraMove how = {.turn = -dx * KEY_RADIANS, .tilt = -dy * KEY_RADIANS};
    if (modifiers & GDK_SHIFT_MASK)
        how = (PailCameraMove){.x = -dx * pixels, .y = -dy * pixels};
    else if (modifiers & GDK_CONTROL_MASK)
        how = (PailCameraMove){.approach = (double)-dy / SCROLL_STEPS_PER_HALVING};
    PailViewpoint start = find_viewpoint(canvas);
    move(canvas, &start, how);
    return true;
}

void pail_add_camera_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {NULL, cursor, press, drag, release, scroll, g_free, arrow};
    pail_canvas_add_tool(canvas, &class, g_new0(DragState, 1));
}
