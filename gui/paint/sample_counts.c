#include "paint/sample_counts.h"

#include <glib/gi18n.h>
#include <math.h>

/* The picture shows through, so that the counts can be placed. */
#define OPACITY 0.75

static int count_channel(const PailViewPicture *picture)
{
    return pail_picture_channel(picture, "samplecount");
}

static int most_samples(const PailViewPicture *picture)
{
    return picture->frame->x_samples * picture->frame->y_samples;
}

bool pail_sample_counts_are_known(const PailViewPicture *picture)
{
    return count_channel(picture) >= 0;
}

/* Neighbours mostly have one count, so each run of them is one rectangle. */
static void draw_row(const PailPen *pen, int channel, int y, int start, int end)
{
    for (int x = start; x < end; start = x) {
        const float count = pail_picture_pixel(pen->picture, x, y)[channel];
        do
            x++;
        while (x < end && pail_picture_pixel(pen->picture, x, y)[channel] == count);
        if (count > 0)
            pail_pen_fill(pen, pail_area_from_rect((PailRect){start, y, x, y + 1}),
                          pail_palette_color(PAIL_PALETTE_HEAT, count / (double)most_samples(pen->picture)),
                          OPACITY);
    }
}

void pail_sample_counts_draw(const PailPen *pen)
{
    const int channel = count_channel(pen->picture);
    const PailArea visible = pen->visible;
    PailRect rect = {(int)floorf(visible.x0), (int)floorf(visible.y0), (int)ceilf(visible.x1),
                     (int)ceilf(visible.y1)};
    rect = pail_rect_intersect(rect, pen->picture->window);
    for (int y = rect.y0; channel >= 0 && y < rect.y1; y++)
        draw_row(pen, channel, y, rect.x0, rect.x1);
}

void pail_sample_counts_add_to_legend(const PailViewPicture *picture, PailLegend *legend)
{
    if (!pail_sample_counts_are_known(picture))
        return;
    g_strlcpy(legend->title, _("Samples per pixel"), sizeof legend->title);
    g_autofree char *high_label = g_strdup_printf("%d", most_samples(picture));
    pail_legend_set_scale(legend, PAIL_PALETTE_HEAT, "0", high_label);
}
