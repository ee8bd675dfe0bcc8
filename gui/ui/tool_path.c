/* Draws the inspector's path. It takes no pointer. */
#include "ui/tools.h"

#include "paint/path.h"

static void snapshot(G_GNUC_UNUSED void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    PailDocument *document = pail_canvas_document(canvas);
    const PailPathDetail *path = pail_document_path(document);
    if (!path || pail_canvas_options(canvas)->edit_lights)
        return;
    const PailFrameInfo *frame = pail_document_picture(document)->frame;
    graphene_rect_t place = pail_canvas_to_widget(canvas, (PailArea){0, 0, frame->width, frame->height});
    cairo_t *cairo = pail_tool_begin_drawing(canvas, snapshot);
    pail_path_draw(path, frame, cairo,
                   (PailArea){place.origin.x, place.origin.y, place.origin.x + place.size.width,
                              place.origin.y + place.size.height});
    cairo_destroy(cairo);
}

void pail_add_path_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {.snapshot = snapshot};
    pail_canvas_add_tool(canvas, &class, NULL);
}
