/* A light is a disc of its colour, with rays if it is selected. Its aim is a crosshair. */
#include "paint/handles.h"

#include <pango/pangocairo.h>

enum { DISC_RADIUS = 6, SELECTED_RADIUS = 8, RAY_COUNT = 8, LONGEST_LABEL = 140 };

void pail_handles_stroke(cairo_t *cairo, PailColor color, double width, double opacity)
{
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_source_rgba(cairo, 0, 0, 0, 0.45 * opacity);
    cairo_set_line_width(cairo, width + 2);
    cairo_stroke_preserve(cairo);
    cairo_set_source_rgba(cairo, color.r, color.g, color.b, opacity);
    cairo_set_line_width(cairo, width);
    cairo_stroke(cairo);
}

static void stroke_white(cairo_t *cairo, double width, double opacity)
{
    pail_handles_stroke(cairo, (PailColor){1, 1, 1}, width, opacity);
}

static void add_circle(cairo_t *cairo, PailRasterPoint middle, double radius)
{
    cairo_new_sub_path(cairo);
    cairo_arc(cairo, middle.x, middle.y, radius, 0, 2 * G_PI);
}

static void add_rays(cairo_t *cairo, PailRasterPoint middle, int count, double inner, double outer)
{
    for (int i = 0; i < count; i++) {
        double angle = 2 * G_PI * i / count;
        cairo_move_to(cairo, middle.x + inner * cos(angle), middle.y + inner * sin(angle));
        cairo_line_to(cairo, middle.x + outer * cos(angle), middle.y + outer * sin(angle));
    }
}

static void draw_label(cairo_t *cairo, const PailHandleLook *look)
{
    g_autofree char *text = g_utf8_make_valid(look->name, -1);
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cairo);
    PangoFontDescription *font =
        pango_font_description_from_string(look->selected ? "Sans Bold 12px" : "Sans 12px");
    int width, height;
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_width(layout, LONGEST_LABEL * PANGO_SCALE);
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, &height);

    double x = look->handles.source.x + (look->selected ? 27 : 18), y = look->handles.source.y;
    cairo_set_source_rgba(cairo, 0, 0, 0, 0.55);
    cairo_set_line_width(cairo, height + 2);
    cairo_move_to(cairo, x + 2, y);
    cairo_rel_line_to(cairo, width - 4, 0);
    cairo_stroke(cairo);
    cairo_set_source_rgba(cairo, 1, 1, 1, look->dark ? 0.55 : 1);
    cairo_move_to(cairo, x, round(y - height / 2.0));
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
}

static void set_source_to_light(cairo_t *cairo, const PailHandleLook *look)
{
    const float *color = look->color ? look->color : (const float[]){1, 1, 1};
    double brightest = MAX(MAX(color[0], color[1]), MAX(color[2], 1e-6)), shown[3];
    for (int i = 0; i < 3; i++)
        shown[i] = look->dark ? 0.15 : MAX(color[i], 0) / brightest;
    cairo_set_source_rgb(cairo, shown[0], shown[1], shown[2]);
}

void pail_handles_draw(cairo_t *cairo, const PailHandleLook *look)
{
    PailRasterPoint source = look->handles.source, target = look->handles.target;
    if (!isfinite(source.x + source.y))
        return;
    if (look->selected && look->handles.has_target) {
        cairo_move_to(cairo, source.x, source.y);
        cairo_line_to(cairo, target.x, target.y);
        stroke_white(cairo, 1, 0.7);
        add_circle(cairo, target, DISC_RADIUS);
        add_rays(cairo, target, 4, DISC_RADIUS, DISC_RADIUS + 5);
        stroke_white(cairo, 1.5, 1);
    }
    add_circle(cairo, source, look->selected ? SELECTED_RADIUS : DISC_RADIUS);
    set_source_to_light(cairo, look);
    cairo_fill_preserve(cairo);
    if (look->selected)
        add_rays(cairo, source, RAY_COUNT, SELECTED_RADIUS + 4, SELECTED_RADIUS + 7);
    stroke_white(cairo, 1.5, look->selected ? 1 : 0.8);
    draw_label(cairo, look);
}

void pail_handles_draw_chart(cairo_t *cairo, PailRasterPoint middle, double radius, bool full)
{
    add_circle(cairo, middle, radius);
    if (full) {
        add_circle(cairo, middle, 2 * radius);
        add_rays(cairo, middle, 4, 0, 4);
    }
    stroke_white(cairo, 1, full ? 0.5 : 0.3);
}

void pail_handles_draw_arrow(cairo_t *cairo, PailRasterPoint from, PailRasterPoint to, PailColor color)
{
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, to.x, to.y);
    pail_handles_stroke(cairo, color, 2, 1);
    add_circle(cairo, to, DISC_RADIUS);
    cairo_fill_preserve(cairo);
    stroke_white(cairo, 1, 1);
}
