/* The line of an A/B wipe, with a handle that names its sides. */
#include "ui/tools.h"

#include <math.h>

enum { GRAB_DISTANCE = 8, HANDLE_WIDTH = 52, HANDLE_HEIGHT = 26 };

/* The part of the line that is in view; false if there is no wipe. */
static bool find_line(PailCanvas *canvas, graphene_rect_t *line)
{
    const PailHistory *history = pail_document_history(pail_canvas_document(canvas));
    const PailViewOptions *options = pail_canvas_options(canvas);
    if (options->compare != PAIL_COMPARE_WIPE || !history->reference)
        return false;
    PailRect rows = pail_rect_intersect(history->shown->window, pail_canvas_visible(canvas));
    float x = options->wipe * history->shown->frame->width;
    *line = pail_canvas_to_widget(canvas, (PailArea){x, rows.y0, x, rows.y1});
    return true;
}

static graphene_rect_t handle_of(graphene_rect_t line)
{
    return GRAPHENE_RECT_INIT(line.origin.x - HANDLE_WIDTH / 2.0f,
                              roundf(line.origin.y + (line.size.height - HANDLE_HEIGHT) / 2), HANDLE_WIDTH,
                              HANDLE_HEIGHT);
}

static void append_letter(PailCanvas *canvas, GtkSnapshot *snapshot, const char *letter, float x, float y)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(canvas), letter);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot,
                           &GRAPHENE_POINT_INIT(roundf(x - width / 2.0f), roundf(y - height / 2.0f)));
    gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){1, 1, 1, 1});
    gtk_snapshot_restore(snapshot);
}

static void snapshot(G_GNUC_UNUSED void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    graphene_rect_t line;
    if (!find_line(canvas, &line))
        return;
    GskRoundedRect handle;
    graphene_rect_t bounds = handle_of(line);
    gtk_snapshot_push_rounded_clip(snapshot,
                                   gsk_rounded_rect_init_from_rect(&handle, &bounds, HANDLE_HEIGHT / 2.0f));
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){0, 0, 0, 0.75f}, &bounds);
    gtk_snapshot_pop(snapshot);

    float middle = bounds.origin.y + HANDLE_HEIGHT / 2.0f;
    append_letter(canvas, snapshot, "A", line.origin.x - HANDLE_WIDTH / 4.0f + 1, middle);
    append_letter(canvas, snapshot, "B", line.origin.x + HANDLE_WIDTH / 4.0f - 1, middle);
    line.size.width = 1;
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){1, 1, 1, 0.9f}, &line);
}

static bool is_over(PailCanvas *canvas, const PailPointer *pointer)
{
    graphene_rect_t line;
    if (!find_line(canvas, &line))
        return false;
    graphene_rect_t handle = handle_of(line);
    return fabs(pointer->x - line.origin.x) <= GRAB_DISTANCE ||
           graphene_rect_contains_point(&handle, &GRAPHENE_POINT_INIT(pointer->x, pointer->y));
}

static const char *cursor(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return is_over(canvas, pointer) ? "col-resize" : NULL;
}

static bool press(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return pointer->button == GDK_BUTTON_PRIMARY && is_over(canvas, pointer);
}

static void drag(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    PailDocument *document = pail_canvas_document(canvas);
    double wipe = pointer->picture_x / pail_document_picture(document)->frame->width;
    g_object_set(pail_document_settings(document), "wipe", CLAMP(wipe, 0.0, 1.0), NULL);
}

void pail_add_wipe_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {.snapshot = snapshot, .cursor = cursor, .press = press, .drag = drag};
    pail_canvas_add_tool(canvas, &class, NULL);
}
