/* The table of overlays, and what they share. */
#include "paint/overlay_private.h"
#include "paint/sample_counts.h"

#include "paint/costs.h"

#include <glib/gi18n.h>
#include <math.h>

static const PailOverlay no_overlay = {
    .label = N_("None"),
    .description =
        N_("An overlay shows how the renderer made the picture. Choose one above it, or press 1 to 5."),
};

static const PailOverlay *const overlays[PAIL_OVERLAY_COUNT] = {
    [PAIL_OVERLAY_NONE] = &no_overlay,
    [PAIL_OVERLAY_OVERLAP] = &pail_overlap_overlay,
    [PAIL_OVERLAY_OCCLUSION] = &pail_occlusion_overlay,
    [PAIL_OVERLAY_TIMING] = &pail_timing_overlay,
    [PAIL_OVERLAY_SAMPLES] = &pail_samples_overlay,
    [PAIL_OVERLAY_RAYS] = &pail_rays_overlay,
};

const char *pail_overlay_label(PailOverlayKind kind)
{
    return _(overlays[kind]->label);
}

const char *pail_overlay_description(PailOverlayKind kind)
{
    return _(overlays[kind]->description);
}

bool pail_overlay_is_offered(PailOverlayKind kind, const PailViewPicture *picture)
{
    if (kind == PAIL_OVERLAY_SAMPLES)
        return picture->is_inspectable || pail_sample_counts_are_known(picture);
    return (picture->features & overlays[kind]->feature) == overlays[kind]->feature;
}

PailScale pail_overlay_scale(const PailViewPicture *picture, const PailViewOptions *options)
{
    const PailOverlay *overlay = overlays[options->overlay];
    return overlay->scale ? overlay->scale(picture, options) : (PailScale){0, 1};
}

bool pail_overlay_legend(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend)
{
    const PailOverlay *overlay = overlays[options->overlay];
    *legend = (PailLegend){0};
    if (!overlay->legend || !pail_overlay_is_offered(options->overlay, picture))
        return false;
    overlay->legend(picture, options, legend);
    return true;
}

void pail_overlay_add_facts(GArray *facts, const PailViewPicture *picture, const PailViewOptions *options)
{
    const PailOverlay *overlay = overlays[options->overlay];
    if (overlay->add_facts && pail_overlay_is_offered(options->overlay, picture))
        overlay->add_facts(facts, picture, options);
}

void pail_overlay_draw(const PailPainter *painter, cairo_surface_t *surface, double zoom, PailRect zoomed)
{
    PailOverlayKind kind = painter->options.overlay;
    if (painter->highlight && painter->highlight->strength) {
        pail_highlight_draw(painter->highlight, surface, zoom, zoomed);
        return;
    }
    if (kind == PAIL_OVERLAY_NONE)
        return;
    const PailOverlay *overlay = overlays[kind];
    PailPen pen = {
        .cairo = cairo_create(surface),
        .zoom = zoom,
        .visible = {(zoomed.x0 - 1) / zoom, (zoomed.y0 - 1) / zoom, (zoomed.x1 + 1) / zoom,
                    (zoomed.y1 + 1) / zoom},
        .painter = painter,
        .picture = painter->a.picture,
    };
    cairo_translate(pen.cairo, -zoomed.x0, -zoomed.y0);
    cairo_set_line_width(pen.cairo, 1);
    cairo_push_group(pen.cairo);
    for (guint i = 0; overlay->draw_record && i < pen.picture->records->len; i++)
        if (pail_areas_touch(g_array_index(pen.picture->extents, PailArea, i), pen.visible))
            overlay->draw_record(&pen, pen.picture->records->pdata[i]);
    if (overlay->draw_above)
        overlay->draw_above(&pen);
    cairo_pop_group_to_source(pen.cairo);
    cairo_paint_with_alpha(pen.cairo, painter->options.opacity[kind]);
    cairo_destroy(pen.cairo);
    cairo_surface_flush(surface);
}

/* ---- The pen */

/* Clipped to just outside the visible part, since Cairo's coordinates have only 24 bits. */
static PailRect snap(const PailPen *pen, PailArea area)
{
    double zoom = pen->zoom, margin = 2 / zoom;
    PailArea limit = pen->visible;
    PailRect rect = {
        lround(zoom * CLAMP(area.x0, limit.x0 - margin, limit.x1 + margin)),
        lround(zoom * CLAMP(area.y0, limit.y0 - margin, limit.y1 + margin)),
        lround(zoom * CLAMP(area.x1, limit.x0 - margin, limit.x1 + margin)),
        lround(zoom * CLAMP(area.y1, limit.y0 - margin, limit.y1 + margin)),
    };
    return (PailRect){rect.x0, rect.y0, MAX(rect.x1, rect.x0 + 1), MAX(rect.y1, rect.y0 + 1)};
}

static void fill_pixels(const PailPen *pen, PailRect rect)
{
    cairo_rectangle(pen->cairo, rect.x0, rect.y0, pail_rect_width(rect), pail_rect_height(rect));
    cairo_fill(pen->cairo);
}

void pail_pen_fill(const PailPen *pen, PailArea area, PailColor color, double alpha)
{
    cairo_set_source_rgba(pen->cairo, color.r, color.g, color.b, alpha);
    fill_pixels(pen, snap(pen, area));
}

void pail_pen_rule(const PailPen *pen, PailArea area, PailColor color, double alpha)
{
    PailRect rect = snap(pen, area);
    cairo_set_source_rgba(pen->cairo, color.r, color.g, color.b, alpha);
    fill_pixels(pen, (PailRect){rect.x0, rect.y0, rect.x1, rect.y0 + 1});
    fill_pixels(pen, (PailRect){rect.x0, rect.y0 + 1, rect.x0 + 1, rect.y1});
}

void pail_pen_outline(const PailPen *pen, PailArea area, PailColor color, double alpha)
{
    PailRect rect = snap(pen, area);
    cairo_set_source_rgba(pen->cairo, color.r, color.g, color.b, alpha);
    cairo_rectangle(pen->cairo, rect.x0 + 0.5, rect.y0 + 0.5, pail_rect_width(rect) - 1,
                    pail_rect_height(rect) - 1);
    cairo_stroke(pen->cairo);
}

void pail_pen_label(const PailPen *pen, PailArea area, const char *text, PailColor color)
{
    const double size = 11;
    if ((area.y1 - area.y0) * pen->zoom < size ||
        (area.x1 - area.x0) * pen->zoom < 0.7 * size * g_utf8_strlen(text, -1))
        return;
    cairo_text_extents_t extents;
    cairo_set_font_size(pen->cairo, size);
    cairo_text_extents(pen->cairo, text, &extents);
    cairo_move_to(pen->cairo, round((area.x0 + area.x1) / 2 * pen->zoom - extents.x_advance / 2),
                  round((area.y0 + area.y1) / 2 * pen->zoom + size * 0.36));
    cairo_set_source_rgb(pen->cairo, color.r, color.g, color.b);
    cairo_show_text(pen->cairo, text);
    cairo_new_path(pen->cairo);
}

/* ---- Scales */

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double pail_percentile(GArray *values, double fraction)
{
    if (values->len == 0)
        return 0;
    g_array_sort(values, compare_doubles);
    return g_array_index(values, double, lround(fraction * (values->len - 1)));
}

double pail_round_scale(double value, double step, double (*rounding)(double))
{
    if (!(step > 0))
        return value;
    double power = pow(10, floor(log10(step)));
    step = power * (step <= power ? 1 : step <= 2 * power ? 2 : step <= 5 * power ? 5 : 10);
    return rounding(value / step) * step;
}
