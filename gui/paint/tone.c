/* Chooses a frame's transfer function, and fills the tone table. */
#include "paint/tone.h"

#include <math.h>

#include "base/assert.h"

static double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

double pail_srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

/* The first that holds more than depth, or NULL. */
static const PailDisplay *main_display(const PailFrameInfo *frame)
{
    for (int i = 0; i < frame->display_count; i++)
        if (!g_str_equal(frame->channel_names[frame->displays[i].channels[0]], "z"))
            return &frame->displays[i];
    return NULL;
}

static bool has_format(const PailDisplay *display, const char *format)
{
    const char *dot = strrchr(display->name, '.');
    bool name_decides = g_str_equal(display->type, "file") || g_str_equal(display->type, "framebuffer");
    return name_decides ? dot && g_ascii_strcasecmp(dot + 1, format) == 0
                        : g_str_has_suffix(display->type, format);
}

PailTransfer pail_transfer_of_pixels(const PailFrameInfo *frame, PailColorView view)
{
    const PailDisplay *display = main_display(frame);
    bool is_png = display && has_format(display, "png");
    bool holds_floats = display && !is_png && (display->quantize.one == 0 || has_format(display, "exr"));
    bool through_srgb = view == PAIL_VIEW_FILE ? holds_floats : view == PAIL_VIEW_SRGB;
    return (PailTransfer){frame->gamma, through_srgb ? 0 : frame->gamma, is_png && view == PAIL_VIEW_FILE};
}

PailTransfer pail_transfer_of_samples(const PailFrameInfo *frame, PailColorView view)
{
    return (PailTransfer){.stored_gamma = 1,
                          .screen_gamma = pail_transfer_of_pixels(frame, view).screen_gamma};
}

void pail_tone_update(PailTone *tone, const PailViewOptions *options, PailTransfer transfer)
{
    pail_assert(transfer.stored_gamma > 0);
    bool is_current = tone->exposure == options->exposure && tone->gamma == options->gamma &&
                      tone->transfer.stored_gamma == transfer.stored_gamma &&
                      tone->transfer.screen_gamma == transfer.screen_gamma;
    tone->transfer = transfer;
    if (is_current)
        return;
    tone->exposure = options->exposure;
    tone->gamma = options->gamma;
    tone->white = exp2(-options->exposure / transfer.stored_gamma);

    bool srgb = transfer.screen_gamma == 0;
    double power = transfer.stored_gamma / options->gamma / (srgb ? 1 : transfer.screen_gamma);
    const int steps = 1 << PAIL_TONE_MANTISSA_BITS;
    for (int i = 0; i < (int)sizeof tone->table; i++) {
        int stop = i / steps + PAIL_TONE_LOWEST_EXPONENT - 127;
        double value = ldexp(1 + (double)(i % steps) / steps, stop) / tone->white;
        double shown = value >= 1 ? 1 : pow(value, power);
        tone->table[i] = (uint8_t)lround(255 * (srgb && shown < 1 ? linear_to_srgb(shown) : shown));
    }
}
