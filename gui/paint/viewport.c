/* Zoom and pan. */
#include "paint/viewport.h"

#include <math.h>

PailArea pail_viewport_to_view(const PailViewport *viewport, PailArea area)
{
    double x = round(viewport->x), y = round(viewport->y), zoom = viewport->zoom;
    return (PailArea){x + area.x0 * zoom, y + area.y0 * zoom, x + area.x1 * zoom, y + area.y1 * zoom};
}

void pail_viewport_to_picture(const PailViewport *viewport, double *x, double *y)
{
    *x = (*x - round(viewport->x)) / viewport->zoom;
    *y = (*y - round(viewport->y)) / viewport->zoom;
}

PailRect pail_viewport_visible(const PailViewport *viewport)
{
    double x0 = 0, y0 = 0, x1 = viewport->width, y1 = viewport->height;
    pail_viewport_to_picture(viewport, &x0, &y0);
    pail_viewport_to_picture(viewport, &x1, &y1);
    return (PailRect){floor(x0), floor(y0), ceil(x1), ceil(y1)};
}

void pail_viewport_centre(PailViewport *viewport, double x, double y)
{
    viewport->x = viewport->width / 2.0 - x * viewport->zoom;
    viewport->y = viewport->height / 2.0 - y * viewport->zoom;
}

void pail_viewport_fit(PailViewport *viewport, PailRect rect, int margin)
{
    double zoom = MIN((viewport->width - 2.0 * margin) / MAX(pail_rect_width(rect), 1),
                      (viewport->height - 2.0 * margin) / MAX(pail_rect_height(rect), 1));
    /* At a whole factor every enlarged pixel has the same size. */
    viewport->zoom = CLAMP(zoom > 1 ? floor(zoom) : zoom, PAIL_MIN_ZOOM, PAIL_MAX_ZOOM);
    pail_viewport_centre(viewport, (rect.x0 + rect.x1) / 2.0, (rect.y0 + rect.y1) / 2.0);
}

void pail_viewport_zoom_at(PailViewport *viewport, double zoom, double x, double y)
{
    zoom = CLAMP(zoom, PAIL_MIN_ZOOM, PAIL_MAX_ZOOM);
    viewport->x = x - (x - viewport->x) * zoom / viewport->zoom;
    viewport->y = y - (y - viewport->y) * zoom / viewport->zoom;
    viewport->zoom = zoom;
}

double pail_viewport_step(const PailViewport *viewport, int steps)
{
    double position = 2 * log2(viewport->zoom);
    double from = steps > 0 ? floor(position + 1e-6) : ceil(position - 1e-6);
    return exp2((from + steps) / 2);
}

void pail_viewport_confine(PailViewport *viewport, PailRect rect)
{
    const double kept = 32;
    double zoom = viewport->zoom;
    viewport->x = MIN(MAX(viewport->x, kept - rect.x1 * zoom), viewport->width - kept - rect.x0 * zoom);
    viewport->y = MIN(MAX(viewport->y, kept - rect.y1 * zoom), viewport->height - kept - rect.y0 * zoom);
}
