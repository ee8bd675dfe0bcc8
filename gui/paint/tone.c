#include "paint/tone.h"

#include <string.h>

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

/* How other programs show the file of a display that names no view: floats through sRGB, and integers as they
 * are. A PNG's colour was divided by alpha. */
static const char *view_of_file(const PailDisplay *display)
{
    if (display && has_format(display, "png"))
        return "raw";
    return display && (display->quantize.one == 0 || has_format(display, "exr")) ? "srgb" : NULL;
}

static bool names_a_view(const PailViewSpec *spec)
{
    return spec->view || spec->display || spec->look;
}

PailColorView pail_view_options_color_view(const PailViewOptions *options, const PailFrameInfo *frame)
{
    PailViewSpec own = pail_view_spec_of_display(main_display(frame));
    return options->view_is_remembered && names_a_view(&own) ? PAIL_VIEW_FILE : options->color_view;
}

PailViewSpec pail_view_options_spec(const PailViewOptions *options, const PailFrameInfo *frame)
{
    static const char *const names[] = {
        [PAIL_VIEW_SRGB] = "srgb", [PAIL_VIEW_SOFT] = "soft", [PAIL_VIEW_RAW] = "raw"};
    PailViewSpec spec = pail_view_spec_of_display(main_display(frame));
    PailColorView view = pail_view_options_color_view(options, frame);
    PailViewSpec chosen = view == PAIL_VIEW_NAMED ? options->named_view : (PailViewSpec){.view = names[view]};
    if (!names_a_view(&chosen) && !names_a_view(&spec))
        chosen.view = view_of_file(main_display(frame));
    spec = pail_view_spec_override(spec, &chosen);
    /* A tone outlasts its frame, and compares these by address. */
    spec.view = g_intern_string(spec.view);
    spec.display = g_intern_string(spec.display);
    spec.look = g_intern_string(spec.look);
    spec.exposure += (float)options->exposure;
    spec.gamma *= (float)options->gamma;
    return spec;
}

static bool is_same_spec(const PailViewSpec *a, const PailViewSpec *b)
{
    return a->view == b->view && a->display == b->display && a->look == b->look &&
           a->exposure == b->exposure && a->gamma == b->gamma;
}

void pail_tone_update(PailTone *tone, const PailViewOptions *options, const PailFrameInfo *frame,
                      PailToneInput input)
{
    PailViewSpec sliders = {.exposure = (float)options->exposure, .gamma = (float)options->gamma};
    PailViewSpec spec = input == PAIL_TONE_OF_DATA ? sliders : pail_view_options_spec(options, frame);
    float stored_gamma = input == PAIL_TONE_OF_PIXELS ? frame->gamma : 1;
    bool is_raw = !names_a_view(&spec) || g_strcmp0(spec.view, "raw") == 0;
    if (input == PAIL_TONE_OF_LIGHT && is_raw)
        spec.gamma *= frame->gamma;
    if (is_same_spec(&tone->spec, &spec) && tone->transform.stored_gamma == stored_gamma)
        return;
    tone->spec = spec;
    tone->white = exp2f(-spec.exposure / stored_gamma);
    sliders.view = "srgb";
    if (!pail_view_transform_init(&tone->transform, &spec, stored_gamma, NULL))
        pail_view_transform_init(&tone->transform, &sliders, stored_gamma, NULL);
}

PailColor pail_tone_color(const PailTone *tone, const float color[3])
{
    float shown[3];
    pail_view_transform_apply(&tone->transform, (float[]){color[0], color[1], color[2], 1}, 4, 1, &shown);
    return (PailColor){shown[0], shown[1], shown[2]};
}
