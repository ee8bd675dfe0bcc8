/* A drag with Shift, or in region mode, marks the part of the picture to render. */
#include "ui/tools.h"

#include <math.h>

static const PailColor region_color = {1, 0.64, 0.28};

typedef struct {
    double start_x, start_y; /* in the picture */
    PailRect band;           /* empty unless a drag is under way */
} Region;

static bool applies(PailCanvas *canvas, const PailPointer *pointer)
{
    return pail_document_scene(pail_canvas_document(canvas)) &&
           (pail_canvas_options(canvas)->select_region || pointer->modifiers & GDK_SHIFT_MASK);
}

static void snapshot(void *tool, PailCanvas *canvas, GtkSnapshot *snapshot)
{
    const Region *region = tool;
    PailRect rect =
        pail_rect_is_empty(region->band) ? pail_document_region(pail_canvas_document(canvas)) : region->band;
    if (!pail_rect_is_empty(rect))
        pail_canvas_outline(canvas, snapshot, pail_area_from_rect(rect), region_color, 1);
}

static const char *cursor(G_GNUC_UNUSED void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    return applies(canvas, pointer) ? "crosshair" : NULL;
}

static bool press(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    *(Region *)tool = (Region){.start_x = pointer->picture_x, .start_y = pointer->picture_y};
    return pointer->button == GDK_BUTTON_PRIMARY && applies(canvas, pointer);
}

static void drag(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Region *region = tool;
    PailRect band = {
        floor(MIN(region->start_x, pointer->picture_x)),
        floor(MIN(region->start_y, pointer->picture_y)),
        ceil(MAX(region->start_x, pointer->picture_x)),
        ceil(MAX(region->start_y, pointer->picture_y)),
    };
    if (pointer->dragged)
        region->band = pail_rect_intersect(band, pail_document_picture(pail_canvas_document(canvas))->window);
}

static void release(void *tool, PailCanvas *canvas, const PailPointer *pointer)
{
    Region *region = tool;
    PailDocument *document = pail_canvas_document(canvas);
    drag(tool, canvas, pointer);
    PailRect band = region->band;
    region->band = (PailRect){0};
    if (pail_rect_is_empty(band))
        return;
    pail_document_set_focus(document, CLAMP((int)pointer->picture_x, band.x0, band.x1 - 1),
                            CLAMP((int)pointer->picture_y, band.y0, band.y1 - 1));
    pail_document_set_region(document, band);
    g_object_set(pail_document_settings(document), "select-region", FALSE, NULL);
}

void pail_add_region_tool(PailCanvas *canvas)
{
    static const PailToolClass class = {.snapshot = snapshot,
                                        .cursor = cursor,
                                        .press = press,
                                        .drag = drag,
                                        .release = release,
                                        .free = g_free};
    pail_canvas_add_tool(canvas, &class, g_new0(Region, 1));
}
