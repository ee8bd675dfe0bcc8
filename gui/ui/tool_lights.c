/* While the Lights page is in sight: handles that move and aim the lights, and a click that places a
 * highlight. */
#include "ui/tools.h"

#include "model/commands.h"
#include "paint/handles.h"

enum { GRAB_DISTANCE = 13, MOST_HANDLES = 24 };

typedef enum { GRIP_NONE, GRIP_SOURCE, GRIP_TARGET, GRIP_SURFACE } Grip;

typedef struct {
    Grip grip;
    const char *handle;
    PailLightPose pose;    /* at the press */
    double dx, dy;         /* from the pointer to the handle's middle, in the picture */
    double last_x, last_y; /* in the widget */
} Hold;

static PailLightEditor *editor_of(PailCanvas *canvas)
{
    return pail_document_editor(pail_canvas_document(canvas));
}

/* NULL unless the tool applies. */
static const PailViewPicture *picture_of(PailCanvas *canvas)
{
    const PailViewOptions *options = pail_canvas_options(canvas);
    bool applies = options->edit_lights && !options->move_camera;
    return applies ? pail_document_edited_picture(pail_canvas_document(canvas)) : NULL;
}

static PailRasterPoint to_widget(PailCanvas *canvas, PailRasterPoint raster)
{
    graphene_rect_t place = pail_canvas_to_widget(canvas, (PailArea){raster.x, raster.y, raster.x, raster.y});
    return (PailRasterPoint){place.origin.x, place.origin.y, raster.depth};
}

static bool is_near(PailCanvas *canvas, PailRasterPoint raster, const PailPointer *pointer)
{
    raster = to_widget(canvas, raster);
    return hypot(raster.x - pointer->x, raster.y - pointer->y) <= GRAB_DISTANCE;
}

/* The selected light first, and then the others unless they would bury the picture. NULL after the last. */
static const PailLightInfo *nth_light(PailLightEditor *editor, int index)
{
    const PailRig *lights = pail_light_editor_lights(editor);
    const PailLightInfo *selected = pail_light_editor_selected(editor);
    if (index == 0)
        return selected;
    if (index >= pail_rig_count(lights) || pail_rig_count(lights) > MOST_HANDLES)
        return NULL;
    const PailLightInfo *light = pail_rig_light(lights, index - 1);
    return light < selected ? light : light + 1;
}

static Hold find_hold(PailCanvas *canvas, const PailPointer *pointer)
{
    const PailViewPicture *stage = picture_of(canvas);
    const PailLightInfo *light;
    Hold anywhere = {.grip = GRIP_NONE};
    for (int i = 0; stage && (light = nth_light(editor_of(canvas), i)); i++) {
        Hold hold = {.handle = light->handle, .last_x = pointer->x, .last_y = pointer->y};
        if (!pail_light_pose(light, &hold.pose))
            continue;
        PailHandles handles = pail_manipulator_handles(stage, &hold.pose);
        bool on_source = is_near(canvas, handles.source, pointer);
        bool on_target = i == 0 && handles.has_target && is_near(canvas, handles.target, pointer);
        PailRasterPoint raster = on_source ? handles.source : handles.target;
        hold.grip = on_source ? GRIP_SOURCE : on_target ? GRIP_TARGET : GRIP_SURFACE;
        hold.dx = raster.x - pointer->picture_x;
        hold.dy = raster.y - pointer->picture_y;
        if (hold.grip != GRIP_SURFACE)
            return hold;
        if (i == 0)
            anywhere = hold;
    }
    return anywhere;
}

static PailHandleLook look_of(PailCanvas *canvas, const PailLightInfo *light, PailHandles handles)
{

    const PailParameter *color = pail_light_parameter(light, "lightcolor", PAIL_TYPE_COLOR);
    handles.source = to_widget(canvas, handles.source);
    handles.target = to_widget(canvas, handles.target);
    return (PailHandleLook){
        .handles = handles,
        .name = light->name,
        .color = color ? color->floats : NULL,
        .selected = light == pail_light_editor_selected(editor_of(canvas)),
        .dark = pail_light_editor_is_dark(editor_of(canvas), light),
    };
}

static void snapshot(void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    const Hold *hold = tool;
    const PailViewPicture *stage = picture_of(canvas);
    if (!stage)
        return;
    const PailFrameInfo *frame = stage->frame;
    graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(GTK_WIDGET(canvas)),
                                                gtk_widget_get_height(GTK_WIDGET(canvas)));
    cairo_t *cairo = gtk_snapshot_append_cairo(snapshot, &bounds);
    for (int i = MOST_HANDLES; i-- > 0;) {
        const PailLightInfo *light = nth_light(editor_of(canvas), i);
        PailLightPose pose;
        if (!light || !pail_light_pose(light, &pose))
            continue;
        PailHandleLook look = look_of(canvas, light, pail_manipulator_handles(stage, &pose));
        if (look.selected && look.handles.is_charted) {
            PailRasterPoint middle =
                to_widget(canvas, (PailRasterPoint){frame->width / 2.0, frame->height / 2.0, 0});
            PailRasterPoint corner = to_widget(
                canvas, (PailRasterPoint){frame->width / 2.0 + pail_manipulator_ring_radius(frame), 0, 0});
            pail_handles_draw_chart(cairo, middle, corner.x - middle.x, hold->grip == GRIP_SOURCE);
        }
        pail_handles_draw(cairo, &look);
    }
    cairo_destroy(cairo);
}

static const char *cursor(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    const Hold *held = tool;
    Grip grip = held->grip ? held->grip : find_hold(canvas, pointer).grip;
    if (grip == GRIP_SURFACE)
        return pointer->dragged ? NULL : "crosshair";
    return grip == GRIP_NONE ? NULL : held->grip ? "grabbing" : "grab";
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Hold *hold = tool;
    *hold = pointer->button == GDK_BUTTON_PRIMARY ? find_hold(canvas, pointer) : (Hold){.grip = GRIP_NONE};
    if (hold->grip == GRIP_NONE)
        return false;
    pail_light_editor_select(editor_of(canvas), hold->handle);
    pail_light_editor_begin_gesture(editor_of(canvas));
    return true;
}

/* A drag that starts away from the handles pans the picture, as it does on the other pages. */
static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Hold *hold = tool;
    const PailViewPicture *stage = picture_of(canvas);
    if (!stage || !pointer->dragged)
        return;
    if (hold->grip == GRIP_SURFACE) {
        pail_canvas_pan(canvas, pointer->x - hold->last_x, pointer->y - hold->last_y);
    } else {
        PailLightPose pose = (hold->grip == GRIP_SOURCE ? pail_manipulator_move : pail_manipulator_aim)(
            stage, hold->pose, pointer->picture_x + hold->dx, pointer->picture_y + hold->dy);
        pail_command_set_pose(editor_of(canvas), hold->handle, &pose);
    }
    hold->last_x = pointer->x;
    hold->last_y = pointer->y;
}

static void release(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Hold *hold = tool;
    const PailViewPicture *stage = picture_of(canvas);
    if (stage && hold->grip == GRIP_SURFACE && !pointer->dragged &&
        pail_manipulator_highlight(stage, &hold->pose, pointer->picture_x, pointer->picture_y))
        pail_command_set_pose(editor_of(canvas), hold->handle, &hold->pose);
    hold->grip = GRIP_NONE;
    pail_light_editor_end_gesture(editor_of(canvas));
}

static bool scroll(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer, double steps)
{
    Hold hold = find_hold(canvas, pointer);
    if (hold.grip != GRIP_SOURCE || hold.pose.distant)
        return false;
    PailLightPose pose = pail_manipulator_scale_distance(picture_of(canvas), hold.pose, exp2(-steps / 8));
    pail_command_set_pose(editor_of(canvas), hold.handle, &pose);
    return true;
}

void pail_add_lights_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {snapshot, cursor, press, drag, release, scroll, g_free};
    pail_canvas_add_tool(canvas, &class, g_new0(Hold, 1));
}
