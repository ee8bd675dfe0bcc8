/* Quantises pixels. Dither is hashed from the pixel and the channel, so buckets and crops leave no trace. */
#include "host/packing.h"

#include <math.h>
#include <pail/host.h>
#include <string.h>

#include "base/assert.h"
#include "base/hash.h"

/* Every frame's channels start with these. */
enum { COLOR_COUNT = 3, ALPHA = 3 };

static const struct {
    int size;
    double min, max;
} types[] = {
    [PkDspyFloat32] = {4, 0, 0},
    [PkDspyUnsigned32] = {4, 0, G_MAXUINT32},
    [PkDspySigned32] = {4, G_MININT32, G_MAXINT32},
    [PkDspyUnsigned16] = {2, 0, G_MAXUINT16},
    [PkDspySigned16] = {2, G_MININT16, G_MAXINT16},
    [PkDspyUnsigned8] = {1, 0, G_MAXUINT8},
    [PkDspySigned8] = {1, G_MININT8, G_MAXINT8},
};

unsigned pail_packing_offered_type(const PailFrameInfo *frame, const PailDisplay *display, int index)
{
    static const unsigned narrowest_first[] = {PkDspyUnsigned8, PkDspySigned8, PkDspyUnsigned16,
                                               PkDspySigned16};
    PailQuantize quantize = display->quantize;
    bool depth_beside_color =
        display->channel_count > 1 && g_str_equal(frame->channel_names[display->channels[index]], "z");
    if (quantize.one == 0 || depth_beside_color)
        return PkDspyFloat32;
    for (size_t i = 0; i < G_N_ELEMENTS(narrowest_first); i++)
        if (quantize.min >= types[narrowest_first[i]].min && quantize.max <= types[narrowest_first[i]].max)
            return narrowest_first[i];
    return quantize.min < 0 ? PkDspySigned32 : PkDspyUnsigned32;
}

static int find_channel(const PailFrameInfo *frame, const PailDisplay *display, const char *name)
{
    for (int i = 0; i < display->channel_count; i++)
        if (g_strcmp0(frame->channel_names[display->channels[i]], name) == 0)
            return i;
    return -1;
}

/* The noise lies strictly inside the dither's amplitude, so that the usual half never moves an exact level.
 */
static PailLevels levels_of(PailQuantize quantize, unsigned type)
{
    double lowest = ceil(fmin(fmax(quantize.min, types[type].min), types[type].max));
    double noise_gain = quantize.dither * 0x1p-31;
    return (PailLevels){
        .gain = (double)quantize.one - quantize.zero,
        .bias = quantize.zero - lowest + 0.5 + 0.5 * noise_gain,
        .noise_gain = noise_gain,
        .range = fmax(fmin(quantize.max, types[type].max) - lowest, 0),
        .lowest = (int64_t)lowest,
    };
}

bool pail_packing_init(PailPacking *packing, const PailFrameInfo *frame, const PailDisplay *display,
                       const PtDspyDevFormat *format, uint32_t flags, const PailViewTransform *view,
                       GError **error)
{
    *packing = (PailPacking){
        .channels = g_new0(PailPackedChannel, display->channel_count),
        .channel_count = display->channel_count,
        .source_channel_count = frame->channel_count,
        .gamma = frame->gamma > 0 ? frame->gamma : 1,
        .divides_by_alpha = (flags & PAIL_DISPLAY_STRAIGHT_ALPHA) && find_channel(frame, display, "a") >= 0,
    };
    packing->linearises = ((flags & PAIL_DISPLAY_LINEAR) || view->color_space) && packing->gamma != 1;
    for (int i = 0; i < display->channel_count; i++) {
        unsigned type = format[i].type & PkDspyMaskType;
        unsigned order = format[i].type & PkDspyMaskOrder;
        int index = find_channel(frame, display, format[i].name);
        if (index < 0 || type < PkDspyFloat32 || type > PkDspySigned8) {
            g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_DISPLAY,
                        "the driver asks for an unknown %s as its channel %d", index < 0 ? "name" : "type",
                        i + 1);
            return false;
        }
        PailQuantize quantize = display->quantize;
        if (type != pail_packing_offered_type(frame, display, index)) {
            float top = (float)types[type].max;
            quantize =
                (PailQuantize){0, top, (float)types[type].min, top, quantize.one ? quantize.dither : 0};
        }
        packing->channels[i] = (PailPackedChannel){
            .source = display->channels[index],
            .offset = packing->pixel_size,
            .type = type,
            .swap_bytes = order == (PkDspyMaskOrder ^ PkDspyByteOrderNative),
            .dither_key = pail_hash(index + 1),
            .levels = levels_of(quantize, type),
        };
        packing->pixel_size += types[type].size;
        if (display->channels[index] < COLOR_COUNT && type != PkDspyFloat32 &&
            view->kind != PAIL_SHOW_CLASSIC)
            packing->view = view;
    }
    return true;
}

void pail_packing_clear(PailPacking *packing)
{
    g_clear_pointer(&packing->channels, g_free);
}

/* One channel of a row. */
typedef struct {
    const float *source;
    unsigned char *target;
    size_t source_step, target_step;
    int x, y, count;
} ChannelSpan;

/* Short enough for the stack. The loops over a span do one thing each, so that the compiler vectorises them.
 */
enum { MAX_SPAN = 64 };

static void find_levels(const PailPackedChannel *channel, ChannelSpan span, double *levels)
{
    const PailLevels *scale = &channel->levels;
    for (int i = 0; i < span.count; i++)
        levels[i] = span.source[i * span.source_step] * scale->gain + scale->bias;
    if (scale->noise_gain != 0) {
        uint32_t key = pail_hash_pair(channel->dither_key, span.y) + span.x;
        for (int i = 0; i < span.count; i++)
            levels[i] += (int32_t)pail_hash(key + i) * scale->noise_gain;
    }
    double range = scale->range;
    for (int i = 0; i < span.count; i++) {
        double level = levels[i] > 0 ? levels[i] : 0;
        levels[i] = level < range ? level : range;
    }
}

/* `size` is a constant in each caller, which leaves a loop without a branch. */
static inline void quantize_span(const PailPackedChannel *channel, ChannelSpan span, int size)
{
    double levels[MAX_SPAN];
    find_levels(channel, span, levels);
    int64_t lowest = channel->levels.lowest;
    for (int i = 0; i < span.count; i++) {
        uint32_t word = (uint32_t)((int64_t)levels[i] + lowest);
        unsigned char *target = span.target + i * span.target_step;
        if (size == 1)
            *target = (uint8_t)word;
        else if (size == 2)
            memcpy(target, &(uint16_t){(uint16_t)word}, 2);
        else
            memcpy(target, &word, 4);
    }
}

static void pack_span(const PailPackedChannel *channel, ChannelSpan span)
{
    int size = types[channel->type].size;
    if (channel->type == PkDspyFloat32)
        for (int i = 0; i < span.count; i++)
            memcpy(span.target + i * span.target_step, span.source + i * span.source_step, sizeof(float));
    else if (size == 1)
        quantize_span(channel, span, 1);
    else if (size == 2)
        quantize_span(channel, span, 2);
    else
        quantize_span(channel, span, 4);

    for (int i = 0; channel->swap_bytes && i < span.count; i++) {
        unsigned char native[4];
        memcpy(native, span.target + i * span.target_step, size);
        DspyMemReverseCopy(span.target + i * span.target_step, native, size);
    }
}

/* Gamma is a power, so dividing the light by alpha is dividing the encoded colour by the encoded alpha. */
static void convert_colors(const PailPacking *packing, const float *pixels, int count,
                           float colors[COLOR_COUNT][MAX_SPAN])
{
    pail_assert(count <= MAX_SPAN && packing->source_channel_count > ALPHA);
    bool encoded = packing->gamma != 1 && !packing->linearises;
    for (int i = 0; i < count; i++, pixels += packing->source_channel_count) {
        float alpha = pixels[ALPHA], divisor = 1;
        if (packing->divides_by_alpha && alpha > 0 && alpha < 1)
            divisor = encoded ? powf(alpha, 1 / packing->gamma) : alpha;
        for (int channel = 0; channel < COLOR_COUNT; channel++) {
            float value = pixels[channel];
            if (packing->linearises)
                value = copysignf(powf(fabsf(value), packing->gamma), value);
            colors[channel][i] = value / divisor;
        }
    }
}

/* Alpha multiplies the colour as it is shown, since that is where programs composite integers. */
static void show_colors(const PailPacking *packing, const float *pixels, int count,
                        float colors[COLOR_COUNT][MAX_SPAN])
{
    float shown[MAX_SPAN][COLOR_COUNT];
    pail_assert(count <= MAX_SPAN && packing->source_channel_count > ALPHA);
    pail_view_transform_apply(packing->view, pixels, packing->source_channel_count, count, shown);
    for (int i = 0; i < count; i++, pixels += packing->source_channel_count) {
        float cover = packing->divides_by_alpha ? 1 : pail_view_transform_cover(packing->view, pixels[ALPHA]);
        for (int channel = 0; channel < COLOR_COUNT; channel++)
            colors[channel][i] = shown[i][channel] * cover;
    }
}

void pail_packing_pack_row(const PailPacking *packing, const float *pixels, int x, int y, int count,
                           unsigned char *target)
{
    bool converts = packing->view || packing->linearises || packing->divides_by_alpha;
    for (int done = 0; done < count; done += MAX_SPAN) {
        const float *first = pixels + (size_t)done * packing->source_channel_count;
        float colors[COLOR_COUNT][MAX_SPAN];
        if (converts)
            (packing->view ? show_colors : convert_colors)(packing, first, MIN(count - done, MAX_SPAN),
                                                           colors);
        for (int i = 0; i < packing->channel_count; i++) {
            const PailPackedChannel *channel = &packing->channels[i];
            bool is_converted = converts && channel->source < COLOR_COUNT;
            ChannelSpan span = {
                .source = is_converted ? colors[channel->source] : first + channel->source,
                .target = target + (size_t)done * packing->pixel_size + channel->offset,
                .source_step = is_converted ? 1 : packing->source_channel_count,
                .target_step = packing->pixel_size,
                .x = x + done,
                .y = y,
                .count = MIN(count - done, MAX_SPAN),
            };
            pack_span(channel, span);
        }
    }
}
