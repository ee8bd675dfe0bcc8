/* Groups channels such as "N.x", "N.y" and "N.z" into one layer. */
#include "paint/layers.h"

#include <glib/gi18n.h>
#include <string.h>

enum { FIRST_EXTRA_CHANNEL = 4 };

/* 3 or 4 if the channel begins that many with one stem, else 1. */
static int group_size(const PailFrameInfo *frame, int channel)
{
    const char *const *names = frame->channel_names + channel;
    const char *dot = strrchr(names[0], '.');
    int size = 1;
    while (dot && size < MIN(4, frame->channel_count - channel) &&
           strncmp(names[0], names[size], dot + 1 - names[0]) == 0)
        size++;
    return size >= 3 ? size : 1;
}

/* The first layer's channel from `channel` on. The renderer keeps the shadow catcher's divisor for itself. */
static int next_shown(const PailFrameInfo *frame, int channel)
{
    while (channel < frame->channel_count &&
           g_str_has_prefix(frame->channel_names[channel], "shadowcatcher divisor."))
        channel++;
    return channel;
}

int pail_image_layer_count(const PailFrameInfo *frame)
{
    int count = PAIL_LAYER_FIRST_EXTRA;
    for (int channel = FIRST_EXTRA_CHANNEL; channel < frame->channel_count;
         channel = next_shown(frame, channel + group_size(frame, channel)))
        count++;
    return count;
}

static void set_name(PailImageLayer *layer, const char *name, size_t length)
{
    g_autofree char *whole = g_strndup(name, length);
    g_utf8_strncpy(layer->name, whole, sizeof layer->name / 4 - 1);
}

static PailImageLayer extra_layer(const PailFrameInfo *frame, int index)
{
    int channel = FIRST_EXTRA_CHANNEL;
    for (int i = PAIL_LAYER_FIRST_EXTRA; i < index; i++)
        channel = next_shown(frame, channel + group_size(frame, channel));
    const char *name = frame->channel_names[channel];
    PailImageLayer layer = {.channels = {channel, channel, channel}};
    if (group_size(frame, channel) >= 3) {
        layer.channels[1] += 1;
        layer.channels[2] += 2;
        set_name(&layer, name, strrchr(name, '.') - name);
        if (group_size(frame, channel) == 4 && g_str_has_prefix(name, "Crypto"))
            layer.kind = PAIL_LAYER_CRYPTOMATTE;
        else if (g_str_has_suffix(name, ".r"))
            layer.kind = PAIL_LAYER_LINEAR_LIGHT;
        else if (g_str_equal(layer.name, "normal"))
            layer.kind = PAIL_LAYER_NORMAL;
        return layer;
    }
    if (g_str_equal(name, "z")) {
        layer.kind = PAIL_LAYER_DEPTH;
        name = _("Depth");
    }
    set_name(&layer, name, strlen(name));
    return layer;
}

PailImageLayer pail_image_layer_get(const PailFrameInfo *frame, int index)
{
    static const char *const names[] = {N_("Color"), N_("Red"), N_("Green"), N_("Blue"), N_("Alpha")};
    if (index >= pail_image_layer_count(frame))
        index = PAIL_LAYER_COLOR;
    if (index == PAIL_LAYER_COLOR && frame->depth_only && frame->channel_count > FIRST_EXTRA_CHANNEL)
        index = PAIL_LAYER_FIRST_EXTRA;
    if (index >= PAIL_LAYER_FIRST_EXTRA)
        return extra_layer(frame, index);

    PailImageLayer layer = {.kind = index == PAIL_LAYER_ALPHA ? PAIL_LAYER_COVERAGE : PAIL_LAYER_LIGHT};
    for (int i = 0; i < 3; i++)
        layer.channels[i] = index == PAIL_LAYER_COLOR ? i : index - PAIL_LAYER_RED;
    set_name(&layer, _(names[index]), strlen(_(names[index])));
    return layer;
}

char *pail_image_layer_probe(const PailViewPicture *picture, int index, int x, int y)
{
    const float *pixel = pail_picture_pixel(picture, x, y);
    if (!pixel)
        return NULL;
    PailImageLayer layer = pail_image_layer_get(picture->frame, index);
    const int *channels = layer.channels;
    if (layer.kind == PAIL_LAYER_DEPTH && !pail_depth_is_surface(pixel[channels[0]]))
        return g_strdup("∞");
    if (layer.kind == PAIL_LAYER_CRYPTOMATTE)
        return g_strdup_printf("%08x  %.4f", pail_image_layer_hash(pixel[channels[0]]), pixel[channels[1]]);
    if (channels[0] == channels[1])
        return g_strdup_printf("%.4f", pixel[channels[0]]);
    if (channels[0] == 0)
        return g_strdup_printf("R %.4f  G %.4f  B %.4f  A %.4f", pixel[0], pixel[1], pixel[2], pixel[3]);
    return g_strdup_printf("%.4f  %.4f  %.4f", pixel[channels[0]], pixel[channels[1]], pixel[channels[2]]);
}
