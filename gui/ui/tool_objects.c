/* While the Objects page is in sight: a click selects, and the selected object has a box, an arrow for each
 * axis of the world, and a knob that moves it across the picture. */
#include "ui/tools.h"

#include "model/object_commands.h"
#include "paint/handles.h"
#include "paint/outlines.h"

/* In the widget's pixels. An arrow that points at the camera is left out. */
enum { ARROW_LENGTH = 70, SHORTEST_ARROW = 18 };

/* The first three are the axes. */
enum { GRIP_KNOB = 3, GRIP_COUNT, GRIP_NONE = GRIP_COUNT };

static const PailVec3 axes[GRIP_COUNT] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
static const PailColor grip_colors[GRIP_COUNT] = {
    {0.95, 0.3, 0.3}, {0.4, 0.85, 0.35}, {0.35, 0.55, 1}, {1, 0.7, 0.25}};

typedef struct {
    const char *object; /* NULL if there are no handles */
    double length;      /* of an arrow, in the world */
    PailRasterPoint places[GRIP_COUNT];
    bool is_shown[GRIP_COUNT];
} Gizmo;

typedef struct {
    int grip;
    Gizmo gizmo; /* at the press, as are these two */
    PailObjectPose pose;
    PailPointer press;
    double last_x, last_y; /* in the widget */
} DragState;

static bool applies(PailCanvas *canvas)
{
    return pail_canvas_options(canvas)->edit_objects && pail_tool_picture(canvas);
}

static Gizmo find_gizmo(PailCanvas *canvas)
{
    const char *object = applies(canvas) ? pail_scene_editor_selected_object(pail_tool_editor(canvas)) : NULL;
    PailBound box = object ? pail_object_bound(pail_tool_editor(canvas), object) : PAIL_BOUND_EMPTY;
    if (!pail_bound_is_finite(box))
        return (Gizmo){0};
    const PailFrameInfo *frame = pail_tool_picture(canvas)->frame;
    PailVec3 middle = pail_bound_centre(box);
    PailRasterPoint seen = pail_world_to_raster(frame, middle);
    double zoom = pail_canvas_zoom(canvas) / gtk_widget_get_scale_factor(GTK_WIDGET(canvas));
    PailRasterPoint aside = {seen.x + ARROW_LENGTH / zoom, seen.y, seen.depth};
    Gizmo gizmo = {object, .length = pail_vec3_length(pail_raster_vector(frame, seen, aside))};
    for (int grip = 0; grip < GRIP_COUNT; grip++) {
        PailRasterPoint place = gizmo.places[grip] =
            pail_world_to_raster(frame, pail_vec3_add_scaled(middle, axes[grip], gizmo.length));
        gizmo.is_shown[grip] =
            seen.depth > 0 && place.depth > 0 &&
            (grip == GRIP_KNOB || hypot(place.x - seen.x, place.y - seen.y) * zoom >= SHORTEST_ARROW);
    }
    return gizmo;
}

static int find_grip(PailCanvas *canvas, const Gizmo *gizmo, const PailPointer *pointer)
{
    for (int grip = GRIP_COUNT; grip-- > 0;)
        if (gizmo->is_shown[grip] && pail_tool_is_near(canvas, gizmo->places[grip], pointer))
            return grip;
    return GRIP_NONE;
}

static void snapshot(G_GNUC_UNUSED void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    Gizmo gizmo = find_gizmo(canvas);
    PailVec3 corners[8];
    if (!gizmo.object)
        return;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(PailVec3));
    pail_object_corners(pail_tool_editor(canvas), gizmo.object, corners);
    pail_outline_box(ends, corners);
    cairo_t *cairo = pail_tool_begin_drawing(canvas, snapshot);
    pail_tool_draw_lines(canvas, cairo, ends, grip_colors[GRIP_KNOB]);
    for (int grip = 0; grip < GRIP_COUNT; grip++)
        if (gizmo.is_shown[grip])
            pail_handles_draw_arrow(cairo, pail_tool_to_widget(canvas, gizmo.places[GRIP_KNOB]),
                                    pail_tool_to_widget(canvas, gizmo.places[grip]), grip_colors[grip]);
    cairo_destroy(cairo);
}

static const char *cursor(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Gizmo gizmo = find_gizmo(canvas);
    if (pointer->button)
        return applies(canvas) && ((const DragState *)tool)->grip != GRIP_NONE ? "grabbing" : NULL;
    return find_grip(canvas, &gizmo, pointer) != GRIP_NONE ? "grab" : NULL;
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    DragState *state = tool;
    if (!applies(canvas) || pointer->button != GDK_BUTTON_PRIMARY)
        return false;
    *state = (DragState){
        .gizmo = find_gizmo(canvas), .press = *pointer, .last_x = pointer->x, .last_y = pointer->y};
    state->grip = find_grip(canvas, &state->gizmo, pointer);
    if (state->grip != GRIP_NONE)
        state->pose = pail_object_pose(pail_tool_editor(canvas), state->gizmo.object);
    pail_scene_editor_begin_gesture(pail_tool_editor(canvas));
    return true;
}

/* Through the world, for a drag of (dx, dy) in the picture. */
static PailVec3 drag_offset(const DragState *state, const PailFrameInfo *frame, double dx, double dy)
{
    PailRasterPoint middle = state->gizmo.places[GRIP_KNOB], tip = state->gizmo.places[state->grip];
    if (state->grip == GRIP_KNOB)
        return pail_raster_vector(frame, middle,
                                  (PailRasterPoint){middle.x + dx, middle.y + dy, middle.depth});
    double x = tip.x - middle.x, y = tip.y - middle.y;
    return pail_vec3_scale(axes[state->grip], state->gizmo.length * (dx * x + dy * y) / (x * x + y * y));
}

/* A drag that starts away from the handles pans the picture, as it does on the other pages. */
static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    DragState *state = tool;
    PailSceneEditor *editor = pail_tool_editor(canvas);
    if (!pointer->dragged || !applies(canvas))
        return;
    if (state->grip == GRIP_NONE) {
        pail_canvas_pan(canvas, pointer->x - state->last_x, pointer->y - state->last_y);
    } else {
        PailVec3 offset =
            drag_offset(state, pail_tool_picture(canvas)->frame, pointer->picture_x - state->press.picture_x,
                        pointer->picture_y - state->press.picture_y);
        pail_command_set_object_pose(editor, state->gizmo.object,
                                     pail_object_translate(editor, state->gizmo.object, state->pose, offset));
    }
    state->last_x = pointer->x;
    state->last_y = pointer->y;
}

static void release(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    ((DragState *)tool)->grip = GRIP_NONE;
    pail_scene_editor_end_gesture(pail_tool_editor(canvas));
    if (!pointer->dragged)
        pail_document_pick_object(pail_canvas_document(canvas), pointer->picture_x, pointer->picture_y);
}

void pail_add_objects_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {snapshot, cursor, press, drag, release, .free = g_free};
    pail_canvas_add_tool(canvas, &class, g_memdup2(&(DragState){.grip = GRIP_NONE}, sizeof(DragState)));
}
