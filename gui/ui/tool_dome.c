/* While a dome is selected: a compass, as seen from above with the camera at the bottom. Its knob is where
 * the middle of the map lies. */
#include "ui/tools.h"

#include "model/commands.h"
#include "paint/handles.h"

#define KEY_RADIANS (G_PI / 36)

static const PailColor knob_color = {0.55, 0.8, 1};

/* NULL unless the tool applies. */
static const PailLightInfo *dome_of(PailCanvas *canvas)
{
    const PailLightInfo *light = pail_scene_editor_selected(pail_tool_editor(canvas));
    return pail_canvas_options(canvas)->edit_lights && pail_tool_picture(canvas) && light &&
                   pail_light_is_dome(light)
               ? light
               : NULL;
}

static PailCompass compass_of(PailCanvas *canvas)
{
    PailShotInfo shot = pail_scene_editor_shot(pail_tool_editor(canvas));
    return pail_manipulator_compass(shot.world_to_camera);
}

/* Clockwise from straight ahead. */
static double heading_of(PailCanvas *canvas)
{
    PailCompass compass = compass_of(canvas);
    PailVec3 middle = pail_vec3_load(dome_of(canvas)->light_to_world);
    return atan2f(pail_vec3_dot(middle, compass.right), pail_vec3_dot(middle, compass.ahead));
}

static void turn_to(PailCanvas *canvas, double heading)
{
    PailCompass compass = compass_of(canvas);
    pail_command_turn_dome(
        pail_tool_editor(canvas), dome_of(canvas)->handle,
        pail_vec3_add_scaled(pail_vec3_scale(compass.ahead, cos(heading)), compass.right, sin(heading)));
}

/* With `reach` 0 for the compass's middle, and 1 for its knob. */
static PailRasterPoint place_of(PailCanvas *canvas, double reach)
{
    const PailFrameInfo *frame = pail_tool_picture(canvas)->frame;
    double radius = reach * pail_manipulator_ring_radius(frame), heading = heading_of(canvas);
    return (PailRasterPoint){frame->width / 2.0 + radius * sin(heading),
                             frame->height / 2.0 - radius * cos(heading), 0};
}

static void snapshot(G_GNUC_UNUSED void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    if (!dome_of(canvas))
        return;
    PailRasterPoint middle = pail_tool_to_widget(canvas, place_of(canvas, 0)),
                    knob = pail_tool_to_widget(canvas, place_of(canvas, 1));
    cairo_t *cairo = pail_tool_begin_drawing(canvas, snapshot);
    cairo_arc(cairo, middle.x, middle.y, hypot(knob.x - middle.x, knob.y - middle.y), 0, 2 * G_PI);
    pail_handles_stroke(cairo, knob_color, 1, 0.7);
    pail_handles_draw_arrow(cairo, pail_tool_to_widget(canvas, place_of(canvas, 0.7)), knob, knob_color);
    cairo_destroy(cairo);
}

static bool is_on_knob(PailCanvas *canvas, const PailPointer *pointer)
{
    return dome_of(canvas) && pail_tool_is_near(canvas, place_of(canvas, 1), pointer);
}

static const char *cursor(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return !is_on_knob(canvas, pointer) ? NULL : pointer->button ? "grabbing" : "grab";
}

static bool press(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    if (pointer->button != GDK_BUTTON_PRIMARY || !is_on_knob(canvas, pointer))
        return false;
    pail_scene_editor_begin_gesture(pail_tool_editor(canvas));
    return true;
}

static void drag(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    if (!pointer->dragged || !dome_of(canvas))
        return;
    PailRasterPoint middle = place_of(canvas, 0);
    turn_to(canvas, atan2(pointer->picture_x - middle.x, middle.y - pointer->picture_y));
}

static void release(G_GNUC_UNUSED void *tool, PailCanvas *canvas, G_GNUC_UNUSED const PailPointer *pointer)
{
    pail_scene_editor_end_gesture(pail_tool_editor(canvas));
}

static bool arrow(G_GNUC_UNUSED void *tool, PailCanvas *canvas, int dx, G_GNUC_UNUSED int dy,
                  GdkModifierType modifiers)
{
    if (!dome_of(canvas) || dx == 0 || modifiers & GDK_SHIFT_MASK)
        return false;
    turn_to(canvas, heading_of(canvas) + dx * KEY_RADIANS);
    return true;
}

void pail_add_dome_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {snapshot, cursor, press, drag, release, .arrow = arrow};
    pail_canvas_add_tool(canvas, &class, NULL);
}
