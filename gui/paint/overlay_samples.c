/* Single samples and the edges of micropolygons, from an inspection of what is in view. */
#include "paint/sample_counts.h"

#include <glib/gi18n.h>
#include <math.h>

static const PailColor edge_color = {0.55, 0.85, 1.0};

double pail_overlay_sample_zoom(const PailViewPicture *picture)
{
    const double spacing = 8; /* pixels of the screen between samples */
    return CLAMP(spacing * MAX(picture->frame->x_samples, picture->frame->y_samples), 16, 256);
}

static PailArea bound_corners(const PailMicropolygon *face)
{
    PailArea bound = {face->x[0], face->y[0], face->x[0], face->y[0]};
    for (int i = 1; i < 4; i++)
        bound = pail_area_union(bound, (PailArea){face->x[i], face->y[i], face->x[i], face->y[i]});
    return bound;
}

static void draw_edges(const PailPen *pen, const PailInspection *inspection)
{
    cairo_set_source_rgba(pen->cairo, edge_color.r, edge_color.g, edge_color.b, 0.4);
    for (int i = 0; i < inspection->micropolygon_count; i++) {
        const PailMicropolygon *face = &inspection->micropolygons[i];
        if (!pail_areas_touch(bound_corners(face), pen->visible))
            continue;
        for (int corner = 0; corner < 4; corner++)
            cairo_line_to(pen->cairo, face->x[corner] * pen->zoom, face->y[corner] * pen->zoom);
        cairo_close_path(pen->cairo);
        cairo_stroke(pen->cairo);
    }
}

/* Stamping one mask is many times quicker than filling a circle for each sample. */
static cairo_surface_t *new_disc(int size, double radius)
{
    cairo_surface_t *disc = cairo_image_surface_create(CAIRO_FORMAT_A8, size, size);
    cairo_t *cairo = cairo_create(disc);
    cairo_arc(cairo, size / 2.0, size / 2.0, radius, 0, 2 * G_PI);
    cairo_fill(cairo);
    cairo_destroy(cairo);
    return disc;
}

static void draw_dots(const PailPen *pen, const PailInspection *inspection)
{
    const PailFrameInfo *frame = pen->picture->frame;
    double radius = CLAMP(0.22 * pen->zoom / MAX(frame->x_samples, frame->y_samples), 1.5, 7);
    int half = (int)ceil(radius) + 1;
    cairo_surface_t *rim = new_disc(2 * half, radius + 1), *core = new_disc(2 * half, radius);
    float reach = half / pen->zoom;
    const PailTone *tone = &pen->painter->sample_tone;

    for (int i = 0; i < inspection->sample_count; i++) {
        const PailSampleDetail *sample = &inspection->samples[i];
        PailArea dot = {sample->x - reach, sample->y - reach, sample->x + reach, sample->y + reach};
        if (!pail_areas_touch(dot, pen->visible))
            continue;
        double x = round(sample->x * pen->zoom) - half, y = round(sample->y * pen->zoom) - half;
        PailColor color = pail_tone_color(tone, sample->color);
        double contrast = color.r + color.g + color.b < 0.6 ? 1 : 0;
        cairo_set_source_rgba(pen->cairo, contrast, contrast, contrast, contrast ? 0.25 : 0.5);
        cairo_mask_surface(pen->cairo, rim, x, y);
        cairo_set_source_rgb(pen->cairo, color.r, color.g, color.b);
        cairo_mask_surface(pen->cairo, core, x, y);
    }
    cairo_surface_destroy(rim);
    cairo_surface_destroy(core);
}

static void draw(const PailPen *pen)
{
    const PailInspection *inspection = pen->painter->inspection;
    if (!inspection || pen->zoom < pail_overlay_sample_zoom(pen->picture)) {
        pail_sample_counts_draw(pen);
        return;
    }
    /* The pixels are dimmed, so that samples of the same colour stand out from them. */
    pail_pen_fill(pen, pail_area_from_rect(inspection->rect), PAIL_BLACK, 0.45);
    draw_edges(pen, inspection);
    draw_dots(pen, inspection);
}

static void fill_legend(const PailViewPicture *picture, G_GNUC_UNUSED const PailViewOptions *options,
                        PailLegend *legend)
{
    g_strlcpy(legend->title, _("Samples"), sizeof legend->title);
    pail_sample_counts_add_to_legend(picture, legend);
    pail_legend_add(legend, _("Sample, in its color"), PAIL_WHITE, PAIL_SWATCH_DOT);
    pail_legend_add(legend, _("Micropolygon"), edge_color, PAIL_SWATCH_OUTLINE);
    pail_legend_add(legend, _("Filter footprint"), PAIL_FOOTPRINT_COLOR, PAIL_SWATCH_OUTLINE);
}

static void add_facts(GArray *facts, const PailViewPicture *picture,
                      G_GNUC_UNUSED const PailViewOptions *options)
{
    const PailFrameInfo *frame = picture->frame;
    pail_facts_add(facts, _("Samples per pixel"),
                   g_strdup_printf("%d × %d", frame->x_samples, frame->y_samples), 0);
    pail_facts_add(facts, _("Filter footprint"),
                   g_strdup_printf("%g × %g", frame->filter_width, frame->filter_height), 0);
    pail_facts_add(facts, _("Micropolygons"),
                   pail_format_count(pail_picture_counter(picture, "micropolygons")), 0);
    pail_facts_add(facts, _("Points shaded"),
                   pail_format_count(pail_picture_counter(picture, "points_shaded")), 0);
}

const PailOverlay pail_samples_overlay = {
    .label = N_("Samples"),
    .description = N_("Zoom in to see each sample and micropolygon. Click a pixel to list its samples."),
    .draw_above = draw,
    .legend = fill_legend,
    .add_facts = add_facts,
};
