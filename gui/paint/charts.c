/* Both charts are drawn on a dark ground, whatever the style, since their colours are the picture's. */
#include "paint/charts.h"

#include <math.h>

#include "paint/overlay.h"

enum { MAX_PIXELS_ACROSS = 160, AXIS_HEIGHT = 16 };

void pail_histogram_fill(PailHistogram *histogram, const PailViewPicture *picture, int layer)
{
    PailImageLayer shown = pail_image_layer_get(picture->frame, layer);
    PailRect window = picture->window;
    int x_step = pail_rect_width(window) / MAX_PIXELS_ACROSS + 1;
    int y_step = pail_rect_height(window) / MAX_PIXELS_ACROSS + 1;
    *histogram = (PailHistogram){.grey = shown.channels[0] == shown.channels[1]};

    for (int y = window.y0; y < window.y1; y += y_step) {
        for (int x = window.x0; x < window.x1; x += x_step) {
            for (int i = 0; i < 3; i++) {
                float value = pail_picture_pixel(picture, x, y)[shown.channels[i]];
                if (!(value > 0 && value < 1e30f))
                    continue;
                int bin = (int)floorf((log2f(value) - PAIL_HISTOGRAM_LOWEST_STOP) * PAIL_HISTOGRAM_BINS /
                                      PAIL_HISTOGRAM_STOPS);
                histogram->counts[i][CLAMP(bin, 0, PAIL_HISTOGRAM_BINS - 1)]++;
            }
        }
    }
}

static double stop_position(double stop, int width)
{
    return round((stop - PAIL_HISTOGRAM_LOWEST_STOP) / PAIL_HISTOGRAM_STOPS * width);
}

static void draw_stops(cairo_t *cairo, int width, int height)
{
    cairo_set_font_size(cairo, 10);
    for (int stop = PAIL_HISTOGRAM_LOWEST_STOP + 2; stop < PAIL_HISTOGRAM_LOWEST_STOP + PAIL_HISTOGRAM_STOPS;
         stop += 2) {
        char text[16];
        cairo_text_extents_t extents;
        g_snprintf(text, sizeof text, stop < 0 ? "1/%d" : "%d", 1 << ABS(stop));
        cairo_text_extents(cairo, text, &extents);
        cairo_set_source_rgba(cairo, 1, 1, 1, 0.07);
        cairo_rectangle(cairo, stop_position(stop, width), 0, 1, height - AXIS_HEIGHT);
        cairo_fill(cairo);
        cairo_set_source_rgba(cairo, 1, 1, 1, 0.55);
        cairo_move_to(cairo, stop_position(stop, width) - round(extents.x_advance / 2), height - 4);
        cairo_show_text(cairo, text);
        cairo_new_path(cairo);
    }
}

void pail_histogram_draw(const PailHistogram *histogram, double exposure, cairo_t *cairo, int width,
                         int height)
{
    static const PailColor colors[] = {{0.62, 0.10, 0.10}, {0.06, 0.48, 0.14}, {0.06, 0.16, 0.54}};
    static const PailColor third_of_grey = {0.24, 0.24, 0.24};
    double base = height - AXIS_HEIGHT;
    int highest = 1;
    for (int i = 0; i < 3; i++)
        for (int bin = 1; bin < PAIL_HISTOGRAM_BINS; bin++)
            highest = MAX(highest, histogram->counts[i][bin]);
    draw_stops(cairo, width, height);

    cairo_set_operator(cairo, CAIRO_OPERATOR_ADD);
    for (int i = 0; i < 3; i++) {
        PailColor color = histogram->grey ? third_of_grey : colors[i];
        cairo_move_to(cairo, 0, base);
        for (int bin = 0; bin < PAIL_HISTOGRAM_BINS; bin++) {
            double share = sqrt(MIN((double)histogram->counts[i][bin] / highest, 1));
            cairo_line_to(cairo, (bin + 0.5) * width / PAIL_HISTOGRAM_BINS, base - share * (base - 8));
        }
        cairo_line_to(cairo, width, base);
        cairo_set_source_rgb(cairo, color.r, color.g, color.b);
        cairo_fill(cairo);
    }

    cairo_set_operator(cairo, CAIRO_OPERATOR_OVER);
    cairo_set_source_rgba(cairo, 1, 1, 1, 0.7);
    cairo_rectangle(cairo, stop_position(-exposure, width), 0, 1, base);
    cairo_fill(cairo);
}

static int lane_count(const PailViewPicture *picture)
{
    return MAX(picture->frame->thread_count, 1);
}

static int lane_of(const PailViewPicture *picture, const PailBucketRecord *record)
{
    return CLAMP(record->thread, 0, lane_count(picture) - 1);
}

/* Each column of a lane shows its slowest bucket, so drawing takes no longer with more of them. */
void pail_timeline_draw(const PailViewPicture *picture, const PailViewOptions *options, cairo_t *cairo,
                        int width, int height)
{
    if (width <= 0 || !(picture->seconds > 0))
        return;
    int lanes = lane_count(picture);
    double high = pail_overlay_scale(picture, options).high;
    g_autofree float *heat = g_new0(float, (size_t)lanes *width); /* 0 when idle, else 1 + its colour */
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        float value = 1 + (high > 0 ? pail_overlay_seconds(record, options) / high : 0);
        float *lane = heat + (size_t)lane_of(picture, record) * width;
        int last = MIN((int)(record->end / picture->seconds * width), width - 1);
        for (int x = MAX((int)(record->start / picture->seconds * width), 0); x <= last; x++)
            lane[x] = MAX(lane[x], value);
    }

    double lane_height = (double)height / lanes;
    double gap = lane_height >= 8 ? 1 : 0;
    for (int i = 0; i < lanes * width; i++) {
        if (heat[i] == 0)
            continue;
        int lane = i / width;
        PailColor color = pail_palette_color(PAIL_PALETTE_HEAT, heat[i] - 1);
        cairo_set_source_rgb(cairo, color.r, color.g, color.b);
        cairo_rectangle(cairo, i % width, round(lane * lane_height) + gap, 1,
                        MAX(round(lane_height) - 2 * gap, 1));
        cairo_fill(cairo);
    }
}

const PailBucketRecord *pail_timeline_bucket_at(const PailViewPicture *picture, double x, double y)
{
    const PailBucketRecord *nearest = NULL;
    double time = x * picture->seconds, least = INFINITY;
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        double distance = MAX(record->start - time, time - record->end);
        if (lane_of(picture, record) == (int)(y * lane_count(picture)) && distance < least) {
            least = distance;
            nearest = record;
        }
    }
    return nearest;
}

GPtrArray *pail_slowest_buckets(const PailViewPicture *picture, const PailViewOptions *options, guint count)
{
    GPtrArray *slowest = g_ptr_array_sized_new(count + 1);
    for (guint i = 0; i < picture->records->len; i++) {
        double seconds = pail_overlay_seconds(picture->records->pdata[i], options);
        guint place = slowest->len;
        while (place > 0 && pail_overlay_seconds(slowest->pdata[place - 1], options) < seconds)
            place--;
        if (place < count)
            g_ptr_array_insert(slowest, (int)place, picture->records->pdata[i]);
        if (slowest->len > count)
            g_ptr_array_set_size(slowest, (int)count);
    }
    return slowest;
}
