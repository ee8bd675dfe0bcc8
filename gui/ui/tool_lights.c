/* While the Lights page is in sight: handles that move and aim the lights, and a click that places a
 * highlight. */
#include "ui/tools.h"

#include "model/commands.h"
#include "paint/handles.h"
#include "paint/outlines.h"

enum { MAX_HANDLES = 24, KEY_STEPS_ACROSS = 60 };

static const PailColor light_color = {1, 0.85, 0.4}, camera_color = {0.55, 0.8, 1};

typedef enum { GRIP_NONE, GRIP_SOURCE, GRIP_TARGET, GRIP_SURFACE } Grip;

typedef struct {
    Grip grip;
    const char *handle;
    PailLightPose pose;    /* at the press */
    double dx, dy;         /* from the pointer to the handle's middle, in the picture */
    double last_x, last_y; /* in the widget */
} DragState;

/* NULL unless the tool applies. */
static const PailViewPicture *picture_of(PailCanvas *canvas)
{
    const PailViewOptions *options = pail_canvas_options(canvas);
    bool applies = options->edit_lights && !options->move_camera;
    return applies ? pail_document_edited_picture(pail_canvas_document(canvas)) : NULL;
}

/* The selected light first, and then the others unless they would bury the picture. NULL after the last. */
static const PailLightInfo *nth_light(PailSceneEditor *editor, int index)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    const PailLightInfo *selected = pail_scene_editor_selected(editor);
    if (index == 0)
        return selected;
    if (index >= pail_rig_count(lights) || pail_rig_count(lights) > MAX_HANDLES)
        return NULL;
    const PailLightInfo *light = pail_rig_light(lights, index - 1);
    return light < selected ? light : light + 1;
}

static DragState hit_test(PailCanvas *canvas, const PailPointer *pointer)
{
    const PailViewPicture *picture = picture_of(canvas);
    const PailLightInfo *light;
    DragState anywhere = {.grip = GRIP_NONE};
    for (int i = 0; picture && (light = nth_light(pail_tool_editor(canvas), i)); i++) {
        DragState state = {.handle = light->handle, .last_x = pointer->x, .last_y = pointer->y};
        if ((i > 0 && light->muted) || !pail_light_pose(light, &state.pose))
            continue;
        PailHandles handles = pail_manipulator_handles(picture, &state.pose);
        bool on_source = pail_tool_is_near(canvas, handles.source, pointer);
        bool on_target = i == 0 && handles.has_target && pail_tool_is_near(canvas, handles.target, pointer);
        PailRasterPoint raster = on_source ? handles.source : handles.target;
        state.grip = on_source ? GRIP_SOURCE : on_target ? GRIP_TARGET : GRIP_SURFACE;
        state.dx = raster.x - pointer->picture_x;
        state.dy = raster.y - pointer->picture_y;
        if (state.grip != GRIP_SURFACE)
            return state;
        if (i == 0)
            anywhere = state;
    }
    return anywhere;
}

static PailHandleLook look_of(PailCanvas *canvas, const PailLightInfo *light, PailHandles handles)
{
    const PailParameter *color = pail_light_parameter(light, "lightcolor", PAIL_TYPE_COLOR);
    handles.source = pail_tool_to_widget(canvas, handles.source);
    handles.target = pail_tool_to_widget(canvas, handles.target);
    return (PailHandleLook){
        .handles = handles,
        .name = light->name,
        .color = color ? color->floats : NULL,
        .selected = light == pail_scene_editor_selected(pail_tool_editor(canvas)),
        .dark = pail_scene_editor_is_dark(pail_tool_editor(canvas), light),
    };
}

static void draw_outlines(PailCanvas *canvas, cairo_t *cairo)
{
    const PailLightInfo *light = pail_scene_editor_selected(pail_tool_editor(canvas));
    PailShotInfo shot = pail_scene_editor_shot(pail_tool_editor(canvas));
    PailMatrix to_camera = pail_matrix_load(shot.world_to_camera);
    PailVec3 subject = pail_document_visible_points(pail_canvas_document(canvas))->subject;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(PailVec3));
    if (pail_tool_picture(canvas)->preview.viewpoint == PAIL_VIEWPOINT_TOP)
        pail_outline_camera(ends, &shot, pail_matrix_point(&to_camera, subject).z);
    pail_tool_draw_lines(canvas, cairo, ends, camera_color);

    PailLightPose pose;
    g_array_set_size(ends, 0);
    if (light && pail_light_pose(light, &pose))
        pail_outline_light(ends, light, pail_vec3_distance(subject, pose.from),
                           pail_vec3_length(pail_vec3_load(shot.world_to_camera)),
                           !pail_manipulator_handles(pail_tool_picture(canvas), &pose).is_charted);
    pail_tool_draw_lines(canvas, cairo, ends, light_color);
}

static void snapshot(void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    const DragState *state = tool;
    const PailViewPicture *picture = picture_of(canvas);
    if (!picture)
        return;
    const PailFrameInfo *frame = picture->frame;
    cairo_t *cairo = pail_tool_begin_drawing(canvas, snapshot);
    draw_outlines(canvas, cairo);
    for (int i = picture->preview.viewpoint == PAIL_VIEWPOINT_LIGHT ? 0 : MAX_HANDLES; i-- > 0;) {
        const PailLightInfo *light = nth_light(pail_tool_editor(canvas), i);
        PailLightPose pose;
        if (!light || (i > 0 && light->muted) || !pail_light_pose(light, &pose))
            continue;
        PailHandleLook look = look_of(canvas, light, pail_manipulator_handles(picture, &pose));
        if (look.selected && look.handles.is_charted) {
            PailRasterPoint middle =
                pail_tool_to_widget(canvas, (PailRasterPoint){frame->width / 2.0, frame->height / 2.0, 0});
            PailRasterPoint corner = pail_tool_to_widget(
                canvas, (PailRasterPoint){frame->width / 2.0 + pail_manipulator_ring_radius(frame), 0, 0});
            pail_handles_draw_chart(cairo, middle, corner.x - middle.x, state->grip == GRIP_SOURCE);
        }
        pail_handles_draw(cairo, &look);
    }
    cairo_destroy(cairo);
}

static const char *cursor(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    const DragState *dragging = tool;
    Grip grip = dragging->grip ? dragging->grip : hit_test(canvas, pointer).grip;
    if (grip == GRIP_SURFACE)
        return pointer->dragged ? NULL : "crosshair";
    return grip == GRIP_NONE ? NULL : dragging->grip ? "grabbing" : "grab";
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    DragState *state = tool;
    *state =
        pointer->button == GDK_BUTTON_PRIMARY ? hit_test(canvas, pointer) : (DragState){.grip = GRIP_NONE};
    if (state->grip == GRIP_NONE)
        return false;
    pail_scene_editor_select(pail_tool_editor(canvas), state->handle);
    pail_scene_editor_begin_gesture(pail_tool_editor(canvas));
    return true;
}

/* A drag that starts away from the handles pans the picture, as it does on the other pages. */
static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    DragState *state = tool;
    const PailViewPicture *picture = picture_of(canvas);
    if (!picture || !pointer->dragged)
        return;
    if (state->grip == GRIP_SURFACE) {
        pail_canvas_pan(canvas, pointer->x - state->last_x, pointer->y - state->last_y);
    } else {
        PailLightPose pose = (state->grip == GRIP_SOURCE ? pail_manipulator_move : pail_manipulator_aim)(
            picture, state->pose, pointer->picture_x + state->dx, pointer->picture_y + state->dy);
        pail_command_set_pose(pail_tool_editor(canvas), state->handle, &pose);
    }
    state->last_x = pointer->x;
    state->last_y = pointer->y;
}

static void release(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    DragState *state = tool;
    const PailViewPicture *picture = picture_of(canvas);
    if (picture && state->grip == GRIP_SURFACE && !pointer->dragged &&
        pail_manipulator_highlight(picture, &state->pose, pointer->picture_x, pointer->picture_y))
        pail_command_set_pose(pail_tool_editor(canvas), state->handle, &state->pose);
    state->grip = GRIP_NONE;
    pail_scene_editor_end_gesture(pail_tool_editor(canvas));
}

static bool scroll(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer, double steps)
{
    DragState state = hit_test(canvas, pointer);
    if (state.grip != GRIP_SOURCE || state.pose.distant)
        return false;
    PailLightPose pose = pail_manipulator_scale_distance(picture_of(canvas), state.pose, exp2(-steps / 8));
    pail_command_set_pose(pail_tool_editor(canvas), state.handle, &pose);
    return true;
}

/* With Ctrl, up and down bring it nearer and farther. */
static bool arrow(G_GNUC_UNUSED void *tool, PailCanvas *canvas, int dx, int dy, GdkModifierType modifiers)
{
    const PailViewPicture *picture = picture_of(canvas);
    const PailLightInfo *light = pail_scene_editor_selected(pail_tool_editor(canvas));
    PailLightPose pose;
    if (!picture || !light || modifiers & GDK_SHIFT_MASK || !pail_light_pose(light, &pose))
        return false;
    PailRasterPoint handle = pail_manipulator_handles(picture, &pose).source;
    double step = (double)picture->frame->height / KEY_STEPS_ACROSS;
    pose = modifiers & GDK_CONTROL_MASK
               ? pail_manipulator_scale_distance(picture, pose, exp2(dy / 8.0))
               : pail_manipulator_move(picture, pose, handle.x + dx * step, handle.y + dy * step);
    pail_command_set_pose(pail_tool_editor(canvas), light->handle, &pose);
    return true;
}

void pail_add_lights_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {snapshot, cursor, press, drag, release, scroll, g_free, arrow};
    pail_canvas_add_tool(canvas, &class, g_new0(DragState, 1));
}
