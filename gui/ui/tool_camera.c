/* In camera mode, or with Alt held: the left button orbits, the middle one pans and the right one dollies. */
#include "ui/tools.h"

#include "model/commands.h"

/* In the widget's pixels. */
enum { DRAG_PER_RADIAN = 280, DRAG_PER_HALVING = 240, SCROLL_STEPS_PER_HALVING = 6 };

typedef struct {
    PailViewpoint start;
    PailPointer press;
} Hold;

static PailLightEditor *editor_of(PailCanvas *canvas)
{
    return pail_document_editor(pail_canvas_document(canvas));
}

static bool applies(PailCanvas *canvas, const PailPointer *pointer)
{
    return pail_document_edited_picture(pail_canvas_document(canvas)) &&
           (pail_canvas_options(canvas)->move_camera || pointer->modifiers & GDK_ALT_MASK);
}

/* The picture may lag behind the last move. */
static PailViewpoint find_viewpoint(PailCanvas *canvas)
{
    const PailEdits *edits = pail_light_editor_edits(editor_of(canvas));
    return pail_manipulator_viewpoint(pail_document_edited_picture(pail_canvas_document(canvas)),
                                      edits->has_camera ? edits->world_to_camera : NULL);
}

static const char *cursor(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return applies(canvas, pointer) ? "all-scroll" : NULL;
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    if (!applies(canvas, pointer))
        return false;
    *(Hold *)tool = (Hold){find_viewpoint(canvas), *pointer};
    pail_light_editor_begin_gesture(editor_of(canvas));
    return true;
}

static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    const Hold *hold = tool;
    const PailPointer *from = &hold->press;
    double dx = pointer->x - from->x, dy = pointer->y - from->y;
    PailCameraMove move = {.turn = dx / DRAG_PER_RADIAN, .tilt = dy / DRAG_PER_RADIAN};
    if (from->button == GDK_BUTTON_MIDDLE || from->modifiers & GDK_SHIFT_MASK)
        move = (PailCameraMove){.x = pointer->picture_x - from->picture_x,
                                .y = pointer->picture_y - from->picture_y};
    else if (from->button == GDK_BUTTON_SECONDARY || from->modifiers & GDK_CONTROL_MASK)
        move = (PailCameraMove){.approach = (dx - dy) / DRAG_PER_HALVING};
    PailViewpoint moved = pail_manipulator_move_camera(&hold->start, move);
    if (pointer->dragged)
        pail_command_set_camera(editor_of(canvas), moved.world_to_camera);
}

static void release(G_GNUC_UNUSED void *tool, PailCanvas *canvas, G_GNUC_UNUSED const PailPointer *pointer)
{
    pail_light_editor_end_gesture(editor_of(canvas));
}

static bool scroll(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer, double steps)
{
    if (!applies(canvas, pointer))
        return false;
    PailViewpoint start = find_viewpoint(canvas);
    PailViewpoint moved =
        pail_manipulator_move_camera(&start, (PailCameraMove){.approach = steps / SCROLL_STEPS_PER_HALVING});
    pail_command_set_camera(editor_of(canvas), moved.world_to_camera);
    return true;
}

void pail_add_camera_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {NULL, cursor, press, drag, release, scroll, g_free};
    pail_canvas_add_tool(canvas, &class, g_new0(Hold, 1));
}
