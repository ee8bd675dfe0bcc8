/* Draws the picture at the viewport's zoom, hands the pointer to the tools, and zooms and pans. */
#include "ui/canvas.h"

#include <math.h>

#include "paint/overlay.h"
#include "ui/tiles.h"

typedef struct {
    const PailToolClass *class;
    void *data;
} PailTool;

struct _PailCanvas { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkWidget parent;
    PailDocument *document;
    PailViewport viewport;
    bool fitting;
    int picture_width, picture_height; /* that the viewport was set up for */

    PailPainter *painter;
    PailTiles *tiles;
    PailScale depth_range;   /* that the tiles were painted with */
    guint highlight_version; /* likewise */
    bool painted;
    guint repaint_tick, bucket_timer, detail_timer;

    GArray *tools;     /* PailTool */
    int grabbing_tool; /* index of the one that has the pointer, or -1 */
    PailPointer pointer;
    bool has_pointer;
    double pinch_start_zoom;
};

static void locate_pointer(PailCanvas *canvas);

enum { FIT_MARGIN = 12, MIN_REVEALED_SIZE = 64, MAX_DETAIL_SAMPLES = 600000 };
enum { DETAIL_MILLISECONDS = 80, BUCKET_MILLISECONDS = 60 };

G_DEFINE_FINAL_TYPE(PailCanvas, pail_canvas, GTK_TYPE_WIDGET)

static int scale_of(PailCanvas *self)
{
    return gtk_widget_get_scale_factor(GTK_WIDGET(self));
}

static const PailViewPicture *picture_of(PailCanvas *self)
{
    return self->document ? pail_document_picture(self->document) : NULL;
}

static void repaint(PailCanvas *self)
{
    self->painted = false;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* ---- Samples for what is in view, once the view has come to rest */

static void request_detail(void *data)
{
    PailCanvas *self = data;
    const PailViewPicture *picture = picture_of(self);
    self->detail_timer = 0;
    if (!picture || self->viewport.zoom < pail_overlay_sample_zoom(picture))
        return;
    PailRect rect = pail_canvas_visible(self);
    double per_pixel = (double)picture->frame->x_samples * picture->frame->y_samples;
    if (per_pixel * pail_rect_width(rect) * pail_rect_height(rect) <= MAX_DETAIL_SAMPLES)
        pail_document_request_detail(self->document, PAIL_DETAIL_VIEW, rect);
}

static void schedule_detail(PailCanvas *self)
{
    g_clear_handle_id(&self->detail_timer, g_source_remove);
    if (pail_canvas_options(self)->overlay == PAIL_OVERLAY_SAMPLES)
        self->detail_timer = g_timeout_add_once(DETAIL_MILLISECONDS, request_detail, self);
}

/* ---- The view */

static void update_view(PailCanvas *self)
{
    const PailViewPicture *picture = picture_of(self);
    if (!picture || self->viewport.width == 0)
        return;
    if (self->fitting)
        pail_viewport_fit(&self->viewport, picture->window, FIT_MARGIN * scale_of(self));
    pail_viewport_confine(&self->viewport, picture->window);
    locate_pointer(self);
    schedule_detail(self);
    repaint(self);
    g_signal_emit_by_name(self, "view-changed");
}

static void zoom_at(PailCanvas *canvas, double zoom, double x, double y)
{
    canvas->fitting = false;
    pail_viewport_zoom_at(&canvas->viewport, zoom, x * scale_of(canvas), y * scale_of(canvas));
    update_view(canvas);
}

void pail_canvas_set_zoom(PailCanvas *canvas, double zoom)
{
    graphene_point_t pivot = {gtk_widget_get_width(GTK_WIDGET(canvas)) / 2.0f,
                              gtk_widget_get_height(GTK_WIDGET(canvas)) / 2.0f};
    int x, y;
    if (pail_document_selection(canvas->document, &x, &y) &&
        pail_rect_contains(pail_canvas_visible(canvas), x, y)) {
        graphene_rect_t pixel = pail_canvas_to_widget(canvas, (PailArea){x, y, x + 1, y + 1});
        graphene_rect_get_center(&pixel, &pivot);
    }
    zoom_at(canvas, zoom, pivot.x, pivot.y);
}

void pail_canvas_step_zoom(PailCanvas *canvas, int steps)
{
    pail_canvas_set_zoom(canvas, pail_viewport_step(&canvas->viewport, steps));
}

double pail_canvas_zoom(PailCanvas *canvas)
{
    return canvas->viewport.zoom;
}

void pail_canvas_fit(PailCanvas *canvas)
{
    canvas->fitting = true;
    update_view(canvas);
}

void pail_canvas_pan(PailCanvas *canvas, double dx, double dy)
{
    canvas->fitting = false;
    canvas->viewport.x += dx * scale_of(canvas);
    canvas->viewport.y += dy * scale_of(canvas);
    update_view(canvas);
}

void pail_canvas_reveal(PailCanvas *canvas, PailRect rect)
{
    double wanted = ceil((double)MIN_REVEALED_SIZE * scale_of(canvas) / MAX(pail_rect_width(rect), 1));
    canvas->fitting = false;
    canvas->viewport.zoom = MAX(canvas->viewport.zoom, wanted);
    pail_viewport_centre(&canvas->viewport, (rect.x0 + rect.x1) / 2.0, (rect.y0 + rect.y1) / 2.0);
    update_view(canvas);
}

PailRect pail_canvas_visible(PailCanvas *canvas)
{
    return pail_viewport_visible(&canvas->viewport);
}

graphene_rect_t pail_canvas_to_widget(PailCanvas *canvas, PailArea area)
{
    PailArea view = pail_viewport_to_view(&canvas->viewport, area);
    float scale = scale_of(canvas);
    float x = roundf(view.x0), y = roundf(view.y0);
    return GRAPHENE_RECT_INIT(x / scale, y / scale, (roundf(view.x1) - x) / scale,
                              (roundf(view.y1) - y) / scale);
}

/* ---- Drawing */

static void append_frame(GtkSnapshot *snapshot, graphene_rect_t rect, float width, GdkRGBA color)
{
    float x = rect.origin.x, y = rect.origin.y, across = rect.size.width, down = rect.size.height;
    gtk_snapshot_append_color(snapshot, &color,
                              &GRAPHENE_RECT_INIT(x - width, y - width, across + 2 * width, width));
    gtk_snapshot_append_color(snapshot, &color,
                              &GRAPHENE_RECT_INIT(x - width, y + down, across + 2 * width, width));
    gtk_snapshot_append_color(snapshot, &color, &GRAPHENE_RECT_INIT(x - width, y, width, down));
    gtk_snapshot_append_color(snapshot, &color, &GRAPHENE_RECT_INIT(x + across, y, width, down));
}

void pail_canvas_outline(PailCanvas *canvas, GtkSnapshot *snapshot, PailArea area, PailColor color,
                         float width)
{
    graphene_rect_t rect = pail_canvas_to_widget(canvas, area);
    append_frame(snapshot, rect, width + 1, (GdkRGBA){0, 0, 0, 0.5f});
    append_frame(snapshot, rect, width, (GdkRGBA){color.r, color.g, color.b, 1});
}

static void prepare_painter(PailCanvas *self, const PailViewPicture *picture)
{
    PailPainter *painter = self->painter;
    PailScale scale = painter->scale;
    PailOverlayKind overlay = painter->options.overlay;
    pail_painter_prepare(painter, pail_canvas_options(self), picture,
                         pail_document_history(self->document)->reference);
    painter->inspection = pail_document_detail(self->document, PAIL_DETAIL_VIEW);
    painter->highlight = pail_document_highlight(self->document);
    if (self->highlight_version != painter->highlight->version)
        pail_tiles_damage(self->tiles, NULL);
    self->highlight_version = painter->highlight->version;

    bool depths_differ =
        self->depth_range.low != picture->nearest || self->depth_range.high != picture->farthest;
    self->depth_range = (PailScale){picture->nearest, picture->farthest};
    if (scale.low != painter->scale.low || scale.high != painter->scale.high ||
        overlay != painter->options.overlay || (depths_differ && painter->a.layer.kind == PAIL_LAYER_DEPTH))
        pail_tiles_damage(self->tiles, NULL);
}

static gboolean on_repaint_tick(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock,
                                G_GNUC_UNUSED void *data)
{
    PAIL_CANVAS(widget)->repaint_tick = 0;
    gtk_widget_queue_draw(widget);
    return G_SOURCE_REMOVE;
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PailCanvas *self = PAIL_CANVAS(widget);
    const PailViewPicture *picture = picture_of(self);
    self->painted = true;
    if (!picture)
        return;

    prepare_painter(self, picture);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_scale(snapshot, 1.0f / scale_of(self), 1.0f / scale_of(self));
    self->painted = pail_tiles_snapshot(self->tiles, self->painter, &self->viewport, snapshot);
    gtk_snapshot_restore(snapshot);
    if (!self->painted && !self->repaint_tick)
        self->repaint_tick = gtk_widget_add_tick_callback(widget, on_repaint_tick, NULL, NULL);

    for (guint i = 0; i < self->tools->len; i++) {
        const PailTool *tool = &g_array_index(self->tools, PailTool, i);
        if (tool->class->snapshot)
            tool->class->snapshot(tool->data, self, snapshot);
    }
}

bool pail_canvas_is_painted(PailCanvas *canvas)
{
    return canvas->painted;
}

/* ---- The document */

static void on_buckets_due(void *data)
{
    PAIL_CANVAS(data)->bucket_timer = 0;
    repaint(data);
}

/* Showing buckets at every frame would take a core from the render. An edit's are shown at once. */
static void repaint_buckets(PailCanvas *self)
{
    self->painted = false;
    if (!self->bucket_timer)
        self->bucket_timer = g_timeout_add_once(BUCKET_MILLISECONDS, on_buckets_due, self);
}

static void on_damaged(PailCanvas *self, const PailArea *area)
{
    const PailViewPicture *picture = picture_of(self);
    pail_tiles_damage(self->tiles, area);
    if (area && picture && !picture->is_transient)
        repaint_buckets(self);
    else
        repaint(self);
    if (area || !picture)
        return;
    self->fitting |=
        picture->frame->width != self->picture_width || picture->frame->height != self->picture_height;
    self->picture_width = picture->frame->width;
    self->picture_height = picture->frame->height;
    update_view(self);
}

static void on_changed(PailCanvas *self)
{
    schedule_detail(self);
    repaint(self);
}

static void on_option_changed(PailCanvas *self)
{
    pail_tiles_damage(self->tiles, NULL);
    on_changed(self);
}

void pail_canvas_attach(PailCanvas *canvas, PailDocument *document)
{
    canvas->document = g_object_ref(document);
    g_signal_connect_object(document, "damaged", G_CALLBACK(on_damaged), canvas, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), canvas, G_CONNECT_SWAPPED);
    g_signal_connect_object(pail_document_settings(document), "notify", G_CALLBACK(on_option_changed), canvas,
                            G_CONNECT_SWAPPED);
}

PailDocument *pail_canvas_document(PailCanvas *canvas)
{
    return canvas->document;
}

const PailViewOptions *pail_canvas_options(PailCanvas *canvas)
{
    return pail_settings_options(pail_document_settings(canvas->document));
}

void pail_canvas_add_tool(PailCanvas *canvas, const PailToolClass *class, void *tool)
{
    g_array_append_vals(canvas->tools, (&(PailTool){class, tool}), 1);
}

/* ---- Input */

enum { CLICK_DISTANCE = 4, KEY_PAN_DISTANCE = 64, SURFACE_UNITS_PER_STEP = 40 };

static const PailTool *tool_at(PailCanvas *self, int index)
{
    return &g_array_index(self->tools, PailTool, index);
}

/* The index of the tool to ask first; -1 if there is no picture to work on. */
static int top_tool(PailCanvas *self)
{
    return pail_document_picture(self->document) ? (int)self->tools->len - 1 : -1;
}

static void locate_pointer(PailCanvas *canvas)
{
    PailPointer *pointer = &canvas->pointer;
    int scale = scale_of(canvas);
    pointer->picture_x = pointer->x * scale;
    pointer->picture_y = pointer->y * scale;
    pail_viewport_to_picture(&canvas->viewport, &pointer->picture_x, &pointer->picture_y);
}

bool pail_canvas_pointer_pixel(PailCanvas *canvas, int *x, int *y)
{
    *x = (int)floor(canvas->pointer.picture_x);
    *y = (int)floor(canvas->pointer.picture_y);
    return canvas->has_pointer;
}

static void move_pointer(PailCanvas *self, void *controller, double x, double y)
{
    self->pointer.x = x;
    self->pointer.y = y;
    self->pointer.modifiers = gtk_event_controller_get_current_event_state(controller);
    locate_pointer(self);
}

static void update_cursor(PailCanvas *self)
{
    const char *name = NULL;
    for (int i = top_tool(self); i >= 0 && !name; i--) {
        const PailTool *tool = tool_at(self, i);
        if (tool->class->cursor && (self->grabbing_tool < 0 || self->grabbing_tool == i))
            name = tool->class->cursor(tool->data, self, &self->pointer);
    }
    GdkCursor *cursor = gtk_widget_get_cursor(GTK_WIDGET(self));
    if (g_strcmp0(cursor ? gdk_cursor_get_name(cursor) : NULL, name) != 0)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), name);
}

static void on_motion(GtkEventControllerMotion *controller, double x, double y, PailCanvas *self)
{
    self->has_pointer = true;
    move_pointer(self, controller, x, y);
    update_cursor(self);
    g_signal_emit_by_name(self, "pointer-moved");
}

static void on_leave(PailCanvas *self)
{
    self->has_pointer = false;
    g_signal_emit_by_name(self, "pointer-moved");
}

static void on_drag_begin(GtkGestureDrag *gesture, double x, double y, PailCanvas *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    move_pointer(self, gesture, x, y);
    self->pointer.button =
        MAX(gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)), GDK_BUTTON_PRIMARY);
    for (int i = top_tool(self); i >= 0 && self->grabbing_tool < 0; i--) {
        const PailTool *tool = tool_at(self, i);
        if (tool->class->press && tool->class->press(tool->data, self, &self->pointer))
            self->grabbing_tool = i;
    }
}

/* NULL if no tool has the pointer. */
static const PailTool *follow_drag(PailCanvas *self, GtkGestureDrag *gesture, double dx, double dy)
{
    double x = 0, y = 0;
    if (gtk_gesture_drag_get_start_point(gesture, &x, &y))
        move_pointer(self, gesture, x + dx, y + dy);
    self->pointer.dragged |= hypot(dx, dy) > CLICK_DISTANCE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return self->grabbing_tool >= 0 && top_tool(self) >= 0 ? tool_at(self, self->grabbing_tool) : NULL;
}

static void on_drag_update(GtkGestureDrag *gesture, double dx, double dy, PailCanvas *self)
{
    const PailTool *tool = follow_drag(self, gesture, dx, dy);
    if (tool && tool->class->drag)
        tool->class->drag(tool->data, self, &self->pointer);
}

static void on_drag_end(GtkGestureDrag *gesture, double dx, double dy, PailCanvas *self)
{
    const PailTool *tool = follow_drag(self, gesture, dx, dy);
    if (tool && tool->class->release)
        tool->class->release(tool->data, self, &self->pointer);
    self->grabbing_tool = -1;
    self->pointer.button = 0;
    self->pointer.dragged = false;
    update_cursor(self);
}

static gboolean on_scroll(GtkEventControllerScroll *controller, G_GNUC_UNUSED double dx, double dy,
                          PailCanvas *self)
{
    bool smooth = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE;
    double steps = smooth ? -dy / SURFACE_UNITS_PER_STEP : -dy;
    move_pointer(self, controller, self->pointer.x, self->pointer.y);
    for (int i = top_tool(self); i >= 0; i--) {
        const PailTool *tool = tool_at(self, i);
        if (tool->class->scroll && tool->class->scroll(tool->data, self, &self->pointer, steps))
            return TRUE;
    }
    double zoom = steps == round(steps) && steps != 0 ? pail_viewport_step(&self->viewport, (int)steps)
                                                      : self->viewport.zoom * exp2(steps / 2);
    zoom_at(self, zoom, self->pointer.x, self->pointer.y);
    return TRUE;
}

static void on_pinch_begin(PailCanvas *self)
{
    self->pinch_start_zoom = self->viewport.zoom;
}

static void on_pinch(GtkGesture *gesture, double scale, PailCanvas *self)
{
    double x, y;
    if (gtk_gesture_get_bounding_box_center(gesture, &x, &y))
        zoom_at(self, self->pinch_start_zoom * scale, x, y);
}

/* Arrows move the selected pixel, or without one the picture. Return selects the pixel in the middle. */
static gboolean on_key(PailCanvas *self, guint key, G_GNUC_UNUSED guint code, GdkModifierType modifiers)
{
    int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    for (int i = top_tool(self); i >= 0 && (dx != 0 || dy != 0); i--)
        if (tool_at(self, i)->class->arrow &&
            tool_at(self, i)->class->arrow(tool_at(self, i)->data, self, dx, dy, modifiers))
            return TRUE;
    if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return FALSE;
    if (key == GDK_KEY_Return) {
        PailRect visible = pail_canvas_visible(self);
        pail_document_select(self->document, (visible.x0 + visible.x1) / 2, (visible.y0 + visible.y1) / 2);
        gtk_widget_activate_action(GTK_WIDGET(self), "win.show-page", "s", "inspect");
        return TRUE;
    }
    int x, y;
    if (dx == 0 && dy == 0)
        return FALSE;
    if (!pail_document_selection(self->document, &x, &y) || modifiers & GDK_SHIFT_MASK)
        pail_canvas_pan(self, -dx * KEY_PAN_DISTANCE, -dy * KEY_PAN_DISTANCE);
    else if (pail_rect_contains(pail_document_picture(self->document)->window, x + dx, y + dy))
        pail_document_select(self->document, x + dx, y + dy);
    return TRUE;
}

static void *add_controller(PailCanvas *self, void *controller)
{
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

static void add_controllers(PailCanvas *canvas)
{
    void *motion = add_controller(canvas, gtk_event_controller_motion_new());
    g_signal_connect(motion, "enter", G_CALLBACK(on_motion), canvas);
    g_signal_connect(motion, "motion", G_CALLBACK(on_motion), canvas);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), canvas);

    void *drag = add_controller(canvas, gtk_gesture_drag_new());
    gtk_gesture_single_set_button(drag, 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), canvas);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), canvas);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), canvas);

    void *scroll =
        add_controller(canvas, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL));
    g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), canvas);

    void *pinch = add_controller(canvas, gtk_gesture_zoom_new());
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), canvas);
    g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), canvas);

    void *keys = add_controller(canvas, gtk_event_controller_key_new());
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), canvas);
}

/* ---- The type */

static void size_allocate(GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
    PailCanvas *self = PAIL_CANVAS(widget);
    PailViewport *viewport = &self->viewport;
    width *= scale_of(self);
    height *= scale_of(self);
    if (width == viewport->width && height == viewport->height)
        return;
    viewport->x += (width - viewport->width) / 2.0;
    viewport->y += (height - viewport->height) / 2.0;
    viewport->width = width;
    viewport->height = height;
    update_view(self);
}

static void clear_tool(void *data)
{
    PailTool *tool = data;
    if (tool->class->free)
        tool->class->free(tool->data);
}

static void finalize(GObject *object)
{
    PailCanvas *self = PAIL_CANVAS(object);
    g_clear_handle_id(&self->detail_timer, g_source_remove);
    g_clear_handle_id(&self->bucket_timer, g_source_remove);
    g_array_unref(self->tools);
    pail_tiles_free(self->tiles);
    g_free(self->painter);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(pail_canvas_parent_class)->finalize(object);
}

static void pail_canvas_class_init(PailCanvasClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->snapshot = snapshot;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "canvas");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("view-changed", PAIL_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("pointer-moved", PAIL_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void pail_canvas_init(PailCanvas *self)
{
    self->viewport.zoom = 1;
    self->fitting = true;
    self->painter = g_new0(PailPainter, 1);
    self->tiles = pail_tiles_new();
    self->tools = g_array_new(FALSE, FALSE, sizeof(PailTool));
    g_array_set_clear_func(self->tools, clear_tool);
    self->grabbing_tool = -1;
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    add_controllers(self);
}
