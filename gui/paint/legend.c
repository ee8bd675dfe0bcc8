/* Lays out and draws a legend. */
#include "paint/legend.h"

#include <math.h>
#include <pango/pangocairo.h>

enum { PADDING = 12, LINE = 19, BAR = 14, SWATCH = 11, INDENT = 19, MIN_WIDTH = 150, CORNER = 9 };

void pail_legend_set_scale(PailLegend *legend, PailPalette palette, const char *low, const char *high)
{
    legend->palette = palette;
    g_strlcpy(legend->low, low, sizeof legend->low);
    g_strlcpy(legend->high, high, sizeof legend->high);
}

void pail_legend_add(PailLegend *legend, const char *label, PailColor color, PailSwatch swatch)
{
    g_return_if_fail(legend->key_count < (int)G_N_ELEMENTS(legend->keys));
    legend->keys[legend->key_count].label = label;
    legend->keys[legend->key_count].color = color;
    legend->keys[legend->key_count++].swatch = swatch;
}

char *pail_legend_text(const PailLegend *legend)
{
    GString *text = g_string_new(legend->title);
    if (*legend->high)
        g_string_append_printf(text, "\n%s – %s", legend->low, legend->high);
    for (int i = 0; i < legend->key_count; i++)
        g_string_append_printf(text, "\n%s", legend->keys[i].label);
    return g_string_free(text, FALSE);
}

static PangoLayout *new_layout(const char *text, gboolean bold)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    g_autoptr(PangoFontDescription) font =
        pango_font_description_from_string(bold ? "Cantarell, Sans Bold 12px" : "Cantarell, Sans 12px");
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, text, -1);
    return layout;
}

static int text_width(const char *text, gboolean bold)
{
    g_autoptr(PangoLayout) layout = new_layout(text, bold);
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

static void draw_text(cairo_t *cairo, double x, double y, const char *text, gboolean bold)
{
    g_autoptr(PangoLayout) layout = new_layout(text, bold);
    cairo_set_source_rgba(cairo, 1, 1, 1, bold ? 1 : 0.85);
    cairo_move_to(cairo, x, y);
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
}

void pail_legend_measure(const PailLegend *legend, int *width, int *height)
{
    int widest = text_width(legend->title, TRUE);
    for (int i = 0; i < legend->key_count; i++) {
        int key = INDENT + text_width(legend->keys[i].label, FALSE);
        widest = MAX(widest, key);
    }
    *width = MAX(widest, MIN_WIDTH) + 2 * PADDING;
    *height = 2 * PADDING - 4 + LINE * (1 + legend->key_count) + (*legend->high ? BAR + LINE : 0);
}

static void draw_card(cairo_t *cairo, int width, int height)
{
    cairo_arc(cairo, width - CORNER, CORNER, CORNER, -G_PI_2, 0);
    cairo_arc(cairo, width - CORNER, height - CORNER, CORNER, 0, G_PI_2);
    cairo_arc(cairo, CORNER, height - CORNER, CORNER, G_PI_2, G_PI);
    cairo_arc(cairo, CORNER, CORNER, CORNER, G_PI, 3 * G_PI_2);
    cairo_set_source_rgba(cairo, 0.06, 0.06, 0.07, 0.86);
    cairo_fill(cairo);
}

static void draw_palette(const PailLegend *legend, cairo_t *cairo, int y, int width)
{
    for (int x = 0; x < width; x++) {
        PailColor color = pail_palette_color(legend->palette, x / (width - 1.0));
        cairo_set_source_rgb(cairo, color.r, color.g, color.b);
        cairo_rectangle(cairo, PADDING + x, y + 2, 1, BAR - 5);
        cairo_fill(cairo);
    }
    draw_text(cairo, PADDING, y + BAR, legend->low, FALSE);
    draw_text(cairo, PADDING + width - text_width(legend->high, FALSE), y + BAR, legend->high, FALSE);
}

static void draw_swatch(cairo_t *cairo, int y, PailColor color, PailSwatch swatch)
{
    cairo_set_source_rgb(cairo, color.r, color.g, color.b);
    cairo_set_line_width(cairo, 1);
    if (swatch == PAIL_SWATCH_DOT)
        cairo_arc(cairo, PADDING + SWATCH / 2.0, y + 3 + SWATCH / 2.0, 3.5, 0, 2 * G_PI);
    else
        cairo_rectangle(cairo, PADDING + 0.5, y + 3.5, SWATCH - 1, SWATCH - 1);
    if (swatch != PAIL_SWATCH_OUTLINE) {
        cairo_fill_preserve(cairo);
        cairo_set_source_rgba(cairo, 1, 1, 1, 0.35);
    }
    cairo_stroke(cairo);
}

void pail_legend_draw(const PailLegend *legend, cairo_t *cairo)
{
    int width, height;
    pail_legend_measure(legend, &width, &height);
    draw_card(cairo, width, height);

    int y = PADDING - 2;
    draw_text(cairo, PADDING, y, legend->title, TRUE);
    y += LINE;
    if (*legend->high) {
        draw_palette(legend, cairo, y, width - 2 * PADDING);
        y += BAR + LINE;
    }
    for (int i = 0; i < legend->key_count; i++, y += LINE) {
        draw_swatch(cairo, y, legend->keys[i].color, legend->keys[i].swatch);
        draw_text(cairo, PADDING + INDENT, y, legend->keys[i].label, FALSE);
    }
}

void pail_tag_draw(cairo_t *cairo, double x, double y, const char *text, PailColor color)
{
    enum { MAX_WIDTH = 200, MARGIN = 6 };
    g_autoptr(PangoLayout) layout = new_layout(text, TRUE);
    pango_layout_set_width(layout, MAX_WIDTH * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    cairo_save(cairo);
    cairo_translate(cairo, round(x - width / 2.0) - MARGIN, round(y - LINE / 2.0));
    cairo_new_path(cairo);
    draw_card(cairo, width + 2 * MARGIN, LINE);
    cairo_set_source_rgb(cairo, color.r, color.g, color.b);
    cairo_move_to(cairo, MARGIN, round((LINE - height) / 2.0));
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
    cairo_restore(cairo);
}
