/* The tool that gets whatever the others leave: a drag pans, and a click selects. */
#include "ui/tools.h"

#include <math.h>

#include "paint/overlay.h"

static const PailColor bucket_color = {0.47, 0.68, 0.93};
static const PailColor pixel_color = {1, 1, 1};

typedef struct {
    double x, y; /* where the pointer last was */
} Navigation;

static void append_corners(GtkSnapshot *snapshot, graphene_rect_t rect)
{
    const GdkRGBA color = {1, 0.64f, 0.28f, 1};
    float arm = MAX(roundf(MIN(rect.size.width, rect.size.height) / 4), 2);
    for (int corner = 0; corner < 4; corner++) {
        bool right = corner & 1, bottom = corner & 2;
        float x = rect.origin.x + (right ? rect.size.width : 0);
        float y = rect.origin.y + (bottom ? rect.size.height : 0);
        gtk_snapshot_append_color(snapshot, &color, &GRAPHENE_RECT_INIT(x - right * arm, y - bottom, arm, 1));
        gtk_snapshot_append_color(snapshot, &color, &GRAPHENE_RECT_INIT(x - right, y - bottom * arm, 1, arm));
    }
}

static void snapshot(G_GNUC_UNUSED void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    PailDocument *document = pail_canvas_document(canvas);
    const PailViewPicture *picture = pail_document_picture(document);
    for (guint i = 0; i < picture->working->len && !picture->is_transient; i++)
        append_corners(
            snapshot,
            pail_canvas_to_widget(canvas, pail_area_from_rect(g_array_index(picture->working, PailRect, i))));

    int x, y;
    if (!pail_document_selection(document, &x, &y))
        return;
    const PailBucketRecord *record = pail_document_selected_bucket(document);
    if (record)
        pail_canvas_outline(canvas, snapshot, pail_area_from_rect(record->rect), bucket_color, 2);
    if (pail_canvas_options(canvas)->overlay == PAIL_OVERLAY_SAMPLES) {
        float across = picture->frame->filter_width / 2, down = picture->frame->filter_height / 2;
        PailArea footprint = {x + 0.5f - across, y + 0.5f - down, x + 0.5f + across, y + 0.5f + down};
        pail_canvas_outline(canvas, snapshot, footprint, PAIL_FOOTPRINT_COLOR, 2);
    }
    pail_canvas_outline(canvas, snapshot, (PailArea){x, y, x + 1, y + 1}, pixel_color, 1);
}

static const char *cursor(G_GNUC_UNUSED void *tool, G_GNUC_UNUSED PailCanvas *canvas,
                          const PailPointer *pointer)
{
    return pointer->dragged ? "grabbing" : NULL;
}

static bool press(void *tool, G_GNUC_UNUSED PailCanvas *canvas, const PailPointer *pointer)
{
    *(Navigation *)tool = (Navigation){pointer->x, pointer->y};
    return pointer->button != GDK_BUTTON_SECONDARY;
}

static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Navigation *last = tool;
    if (!pointer->dragged)
        return;
    pail_canvas_pan(canvas, pointer->x - last->x, pointer->y - last->y);
    *last = (Navigation){pointer->x, pointer->y};
}

static void release(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    if (pointer->dragged || pointer->button != GDK_BUTTON_PRIMARY)
        return;
    PailDocument *document = pail_canvas_document(canvas);
    pail_document_select(document, (int)floor(pointer->picture_x), (int)floor(pointer->picture_y));
    if (pail_document_selected_bucket(document))
        gtk_widget_activate_action(GTK_WIDGET(canvas), "win.show-page", "s", "inspect");
}

void pail_add_navigate_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {.snapshot = snapshot,
                                        .cursor = cursor,
                                        .press = press,
                                        .drag = drag,
                                        .release = release,
                                        .free = g_free};
    pail_canvas_add_tool(canvas, &class, g_new0(Navigation, 1));
}
