/* What the tools that edit have in common. */
#include "ui/tools.h"

#include "paint/handles.h"
#include "paint/outlines.h"

enum { GRAB_DISTANCE = 13 };

PailSceneEditor *pail_tool_editor(PailCanvas *canvas)
{
    return pail_document_editor(pail_canvas_document(canvas));
}

const PailViewPicture *pail_tool_picture(PailCanvas *canvas)
{
    return pail_document_edited_picture(pail_canvas_document(canvas));
}

PailRasterPoint pail_tool_to_widget(PailCanvas *canvas, PailRasterPoint raster)
{
    graphene_rect_t place = pail_canvas_to_widget(canvas, (PailArea){raster.x, raster.y, raster.x, raster.y});
    return (PailRasterPoint){place.origin.x, place.origin.y, raster.depth};
}

bool pail_tool_is_near(PailCanvas *canvas, PailRasterPoint raster, const PailPointer *pointer)
{
    raster = pail_tool_to_widget(canvas, raster);
    return hypot(raster.x - pointer->x, raster.y - pointer->y) <= GRAB_DISTANCE;
}

cairo_t *pail_tool_begin_drawing(PailCanvas *canvas, GtkSnapshot *snapshot)
{
    GtkWidget *widget = GTK_WIDGET(canvas);
    return gtk_snapshot_append_cairo(
        snapshot, &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)));
}

void pail_tool_draw_lines(PailCanvas *canvas, cairo_t *cairo, const GArray *ends, PailColor color)
{
    const PailViewPicture *picture = pail_tool_picture(canvas);
    graphene_rect_t bounds = pail_canvas_to_widget(canvas, pail_area_from_rect(picture->window));
    cairo_save(cairo);
    cairo_rectangle(cairo, bounds.origin.x, bounds.origin.y, bounds.size.width, bounds.size.height);
    cairo_clip(cairo);
    for (guint i = 0; i < ends->len; i += 2) {
        PailRasterPoint seen[2];
        if (!pail_outline_project(picture->frame, &g_array_index(ends, PailVec3, i), seen))
            continue;
        PailRasterPoint from = pail_tool_to_widget(canvas, seen[0]),
                        to = pail_tool_to_widget(canvas, seen[1]);
        /* Cairo's coordinates wrap round beyond a few million. */
        if (fabs(from.x) + fabs(from.y) + fabs(to.x) + fabs(to.y) > 1e6)
            continue;
        cairo_move_to(cairo, from.x, from.y);
        cairo_line_to(cairo, to.x, to.y);
    }
    pail_handles_stroke(cairo, color, 1, 0.8);
    cairo_restore(cairo);
}
