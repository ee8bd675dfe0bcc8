/* Works in the pixels of the screen, so the cost depends on the window's size and not on the picture's. */
#include "paint/painter.h"

#include <math.h>
#include <string.h>

#include "paint/overlay.h"

#define INVALID_COLOR 0xffff00ffu
#define CLIPPED_COLOR 0xffff3030u
#define NEGATIVE_COLOR 0xff3070ffu
enum { CHECKER_SIZE = 8, CHECKER_DARK = 0x2c, CHECKER_LIGHT = 0x3a, MAX_TAPS = 3, MAX_SPAN = 64 };

typedef struct {
    float r, g, b, a;
} Value;

/* The picture pixels, along one axis, that are averaged for one pixel of the screen. */
typedef struct {
    int at[MAX_TAPS];
    int count;
} Taps;

/* A row or a column of the screen, on each side of a comparison. */
typedef struct {
    Taps a, b;
} Line;

static void prepare_side(PailPaintSide *side, const PailViewPicture *picture, const PailViewOptions *options)
{
    side->picture = picture;
    side->layer = pail_image_layer_get(picture->frame, options->layer);
    pail_tone_update(&side->tone, options, picture->frame,
                     side->layer.kind == PAIL_LAYER_LIGHT          ? PAIL_TONE_OF_PIXELS
                     : side->layer.kind == PAIL_LAYER_LINEAR_LIGHT ? PAIL_TONE_OF_LIGHT
                                                                   : PAIL_TONE_OF_DATA);
}

void pail_painter_prepare(PailPainter *painter, const PailViewOptions *options,
                          const PailViewPicture *picture, const PailViewPicture *reference)
{
    painter->options = *options;
    if (!reference)
        painter->options.compare = PAIL_COMPARE_OFF;
    if (!pail_overlay_is_offered(options->overlay, picture))
        painter->options.overlay = PAIL_OVERLAY_NONE;
    prepare_side(&painter->a, picture, options);
    if (painter->options.compare != PAIL_COMPARE_OFF)
        prepare_side(&painter->b, reference, options);
    if (painter->options.overlay == PAIL_OVERLAY_SAMPLES)
        pail_tone_update(&painter->sample_tone, options, picture->frame, PAIL_TONE_OF_LIGHT);
    painter->scale = pail_overlay_scale(picture, &painter->options);
}

static Taps find_taps(double zoomed, double zoom, int first, int end)
{
    int wanted = zoom >= 1 ? 1 : MIN((int)ceil(1 / zoom), MAX_TAPS);
    Taps taps = {.count = 0};
    for (int i = 0; i < wanted; i++) {
        int at = (int)floor((zoomed + (i + 0.5) / wanted) / zoom);
        if (at >= first && at < end)
            taps.at[taps.count++] = at;
    }
    return taps;
}

/* Side B may have another size, as a preview has. It is centred on A, and scaled so that their longer sides
 * match, along which the focal length is measured. `axis` is 0 for x and 1 for y. */
static Taps find_side_taps(const PailPainter *painter, const PailPaintSide *side, int axis, int zoomed,
                           double zoom)
{
    const PailFrameInfo *shown = painter->a.picture->frame, *own = side->picture->frame;
    double side_zoom = zoom * ((double)MAX(shown->width, shown->height) / MAX(own->width, own->height));
    double margin = (axis ? shown->height * zoom - own->height * side_zoom
                          : shown->width * zoom - own->width * side_zoom) /
                    2;
    PailRect window = side->picture->window;
    return find_taps(zoomed - margin, side_zoom, axis ? window.y0 : window.x0, axis ? window.y1 : window.x1);
}

static Line find_line(const PailPainter *painter, int axis, int zoomed, double zoom)
{
    Line line = {.a = find_side_taps(painter, &painter->a, axis, zoomed, zoom)};
    if (painter->options.compare != PAIL_COMPARE_OFF)
        line.b = find_side_taps(painter, &painter->b, axis, zoomed, zoom);
    return line;
}

static Value color_of_hash(uint32_t hash, float coverage)
{
    float scale = coverage / 255;
    return (Value){scale * (hash & 0xff), scale * (hash >> 8 & 0xff), scale * (hash >> 16 & 0xff), 1};
}

static inline Value read_pixel(const PailPaintSide *side, int x, int y)
{
    const PailViewPicture *picture = side->picture;
    const float *pixel = pail_picture_pixel(picture, x, y);
    const int *channels = side->layer.channels;
    if (!pixel)
        return (Value){0};
    if (side->layer.kind == PAIL_LAYER_CRYPTOMATTE)
        return color_of_hash(pail_image_layer_hash(pixel[channels[0]]), pixel[channels[1]]);
    if (side->layer.kind == PAIL_LAYER_NORMAL)
        return (Value){(pixel[3] + pixel[channels[0]]) / 2, (pixel[3] + pixel[channels[1]]) / 2,
                       (pixel[3] + pixel[channels[2]]) / 2, pixel[3]};
    if (side->layer.kind != PAIL_LAYER_DEPTH)
        return (Value){pixel[channels[0]], pixel[channels[1]], pixel[channels[2]], pixel[3]};

    float depth = pixel[channels[0]];
    float range = MAX(picture->farthest - picture->nearest, 1e-6f);
    bool hit = pail_depth_is_surface(depth) && depth >= picture->nearest;
    float nearness = hit ? 1 - 0.9f * (depth - picture->nearest) / range : 0;
    return (Value){nearness, nearness, nearness, 1};
}

static inline Value average(const PailPaintSide *side, const Taps *xs, const Taps *ys)
{
    Value sum = {0};
    for (int j = 0; j < ys->count; j++) {
        for (int i = 0; i < xs->count; i++) {
            Value value = read_pixel(side, xs->at[i], ys->at[j]);
            sum = (Value){sum.r + value.r, sum.g + value.g, sum.b + value.b, sum.a + value.a};
        }
    }
    float weight = 1.0f / MAX(xs->count * ys->count, 1);
    return (Value){sum.r * weight, sum.g * weight, sum.b * weight, sum.a * weight};
}

/* The colour of a mark, or 0. */
static inline uint32_t mark(const PailViewOptions *options, const PailTone *tone, Value value)
{
    if (options->mark_invalid && !isfinite(value.r + value.g + value.b + value.a))
        return INVALID_COLOR;
    if (options->mark_clipped && MAX(value.r, MAX(value.g, value.b)) > tone->white * 1.001f)
        return CLIPPED_COLOR;
    if (options->mark_clipped && MIN(value.r, MIN(value.g, value.b)) < 0)
        return NEGATIVE_COLOR;
    return 0;
}

/* Over a grey. */
static inline uint32_t composite(const float shown[3], float cover, float alpha, int behind)
{
    int through = alpha < 1 ? (int)((float)behind * (1 - MAX(alpha, 0))) : 0;
    uint32_t color = 0xff;
    for (int i = 0; i < 3; i++)
        color = color << 8 | MIN((int)(255 * cover * shown[i] + 0.5f) + through, 255);
    return color;
}

/* At most MAX_SPAN pixels of one side and one row, all of which have taps on side A. */
static void paint_span(const PailPainter *painter, const PailPaintSide *side, PailRect span,
                       const Line *columns, const Line *ys, uint32_t *out)
{
    const PailViewOptions *options = &painter->options;
    const PailViewTransform *transform = &side->tone.transform;
    bool differs = options->compare == PAIL_COMPARE_DIFFERENCE;
    bool checkered = options->checkerboard && options->layer == PAIL_LAYER_COLOR && !differs;
    bool is_light = side->layer.kind == PAIL_LAYER_LIGHT || side->layer.kind == PAIL_LAYER_LINEAR_LIGHT;
    int count = pail_rect_width(span);
    float pixels[MAX_SPAN][4] = {0}, shown[MAX_SPAN][3];
    for (int i = 0; i < count; i++) {
        Value value =
            side == &painter->a ? average(side, &columns[i].a, &ys->a) : average(side, &columns[i].b, &ys->b);
        if (differs) {
            Value other = average(&painter->b, &columns[i].b, &ys->b);
            value = (Value){fabsf(value.r - other.r), fabsf(value.g - other.g), fabsf(value.b - other.b), 1};
        }
        out[i] = mark(options, &side->tone, value);
        memcpy(pixels[i], (float[]){value.r, value.g, value.b, is_light ? value.a : 1}, sizeof pixels[i]);
    }
    pail_view_transform_apply(transform, pixels[0], 4, count, shown);
    for (int i = 0; i < count; i++) {
        int behind = !checkered ? 0 : ((span.x0 + i) ^ span.y0) & CHECKER_SIZE ? CHECKER_LIGHT : CHECKER_DARK;
        float alpha = pixels[i][3];
        if (!out[i])
            out[i] = composite(shown[i], pail_view_transform_cover(transform, alpha), alpha, behind);
    }
}

static void paint_row(const PailPainter *painter, double zoom, PailRect row, const Line *columns,
                      uint32_t *out)
{
    Line ys = find_line(painter, 1, row.y0, zoom);
    double wipe = painter->options.compare == PAIL_COMPARE_WIPE
                      ? painter->options.wipe * painter->a.picture->frame->width * zoom
                      : INFINITY;
    for (int x = row.x0, end; x < row.x1 && ys.a.count > 0; x = MAX(end, x + 1)) {
        end = x;
        while (end < MIN(x + MAX_SPAN, row.x1) && columns[end - row.x0].a.count > 0 &&
               (end < wipe) == (x < wipe))
            end++;
        if (end > x)
            paint_span(painter, x < wipe ? &painter->a : &painter->b, (PailRect){x, row.y0, end, row.y1},
                       &columns[x - row.x0], &ys, &out[x - row.x0]);
    }
}

cairo_surface_t *pail_painter_paint(const PailPainter *painter, double zoom, PailRect zoomed)
{
    pail_assert(zoom > 0 && painter->a.picture);
    int width = pail_rect_width(zoomed);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, pail_rect_height(zoomed));
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(surface);
    if (!pixels)
        return surface;

    g_autofree Line *columns = g_new(Line, width);
    for (int x = 0; x < width; x++)
        columns[x] = find_line(painter, 0, zoomed.x0 + x, zoom);
    for (int y = zoomed.y0; y < zoomed.y1; y++, pixels += width)
        paint_row(painter, zoom, (PailRect){zoomed.x0, y, zoomed.x1, y + 1}, columns, pixels);
    cairo_surface_mark_dirty(surface);

    pail_overlay_draw(painter, surface, zoom, zoomed);
    return surface;
}
