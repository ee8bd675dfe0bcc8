#include "host/view_transform.h"

#include <string.h>

#include "color/ocio.h"
#include "color/profile.h"
#include "color/srgb.h"

enum { MAX_STOPS = 32, MAX_GAMMA = 100 };

#define refuse(error, ...)                                                                                   \
    (g_set_error((error), PAIL_HOST_ERROR, PAIL_HOST_ERROR_DISPLAY, __VA_ARGS__), false)

/* ---- Curves */

static double knot_place(size_t knot)
{
    const size_t steps = 1 << PAIL_CURVE_MANTISSA_BITS;
    return ldexp(1 + (double)(knot % steps) / (double)steps, (int)(knot / steps) + PAIL_CURVE_LOWEST_STOP);
}

static void tabulate(PailTransferCurve *curve, double (*function)(double))
{
    for (size_t i = 0; i < G_N_ELEMENTS(curve->knots); i++)
        curve->knots[i] = (float)function(knot_place(i));
}

static void tabulate_power(PailTransferCurve *curve, double exponent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(curve->knots); i++)
        curve->knots[i] = (float)fmin(pow(knot_place(i), exponent), G_MAXFLOAT);
}

/* Between knots it strays by less than a level of 16 bits. NaN, and all below the first knot, give 0. */
static inline float evaluate(const PailTransferCurve *curve, float value)
{
    enum { SHIFT = 23 - PAIL_CURVE_MANTISSA_BITS, LAST = PAIL_CURVE_STOPS << PAIL_CURVE_MANTISSA_BITS };
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int knot = (bits >> SHIFT) - ((127 + PAIL_CURVE_LOWEST_STOP) << PAIL_CURVE_MANTISSA_BITS);
    if (!(value > 0) || knot < 0)
        return 0;
    if (knot >= LAST)
        return curve->knots[LAST];
    float fraction = (float)(bits & ((1 << SHIFT) - 1)) / (1 << SHIFT);
    return curve->knots[knot] + fraction * (curve->knots[knot + 1] - curve->knots[knot]);
}

static void apply_curve(const PailTransferCurve *curve, float (*colors)[3], int count)
{
    for (int i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            colors[i][channel] = evaluate(curve, colors[i][channel]);
}

/* ---- Choosing */

static const PailOcioPlugin *load_ocio(GError **error)
{
    g_autoptr(PailHost) host = pail_host_new();
    return pail_ocio_load(pail_host_folders(host), error);
}

/* An older ACES config names the screen in its views. The viewer shows any other as sRGB. */
static const char *space_of_display(const char *display, const char *view)
{
    const char *const names[] = {display, view};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const PailRgbSpace *space = names[i] ? pail_rgb_space_find(names[i]) : NULL;
        if (space && space->gamma != 1)
            return names[i];
    }
    return "sRGB";
}

static bool choose_built_in(PailViewTransform *transform, const PailViewSpec *spec)
{
    static const char *const names[] = {
        [PAIL_SHOW_RAW] = "raw", [PAIL_SHOW_SRGB] = "srgb", [PAIL_SHOW_SOFT] = "soft"};
    /* Configs have views called "sRGB" and "Raw" of their own. */
    int (*compare)(const char *, const char *) = pail_ocio_config() ? strcmp : g_ascii_strcasecmp;
    for (int kind = PAIL_SHOW_RAW; kind <= PAIL_SHOW_SOFT && !spec->display && !spec->look; kind++) {
        if (compare(spec->view ? spec->view : "raw", names[kind]) == 0) {
            transform->kind = pail_view_spec_is_classic(spec) ? PAIL_SHOW_CLASSIC : kind;
            transform->color_space = kind == PAIL_SHOW_RAW ? NULL : "sRGB";
            return true;
        }
    }
    return false;
}

static bool choose_table(PailViewTransform *transform, const PailViewSpec *spec, GError **error)
{
    if (spec->look)
        return refuse(error, "the baked view transform \"%s\" takes no look", spec->view);
    transform->kind = PAIL_SHOW_TABLE;
    transform->color_space = space_of_display(spec->display, NULL);
    transform->table = pail_view_table_open(spec->view, error);
    return transform->table != NULL;
}

static bool choose_from_config(PailViewTransform *transform, const PailViewSpec *spec, GError **error)
{
    if (!pail_ocio_config() && (spec->display || spec->look))
        return refuse(error,
                      "a view transform's display and look need an OpenColorIO config in $OCIO or --ocio");
    if (!pail_ocio_config())
        return refuse(
            error,
            "there is no view transform \"%s\"; the choices are srgb, soft, raw, and the views of an "
            "OpenColorIO config in $OCIO or --ocio",
            spec->view);
    PailOcioView view = {spec->display, spec->view, spec->look};
    transform->kind = PAIL_SHOW_OCIO;
    transform->ocio = load_ocio(error);
    transform->processor =
        transform->ocio ? transform->ocio->to_display(pail_ocio_config(), &view, error) : NULL;
    transform->color_space = space_of_display(view.display, view.view);
    return transform->processor != NULL;
}

bool pail_view_transform_init(PailViewTransform *transform, const PailViewSpec *spec, float stored_gamma,
                              GError **error)
{
    if (!(fabsf(spec->exposure) <= MAX_STOPS))
        return refuse(error, "a view's exposure must lie within %d stops of 0", MAX_STOPS);
    if (!(spec->gamma >= 1.0f / MAX_GAMMA && spec->gamma <= MAX_GAMMA))
        return refuse(error, "a view's gamma must lie between %g and %d", 1.0 / MAX_GAMMA, MAX_GAMMA);
    if (!choose_built_in(transform, spec) &&
        !(pail_view_is_table(spec->view) ? choose_table : choose_from_config)(transform, spec, error))
        return false;

    bool takes_light = transform->color_space != NULL;
    transform->stored_gamma = stored_gamma;
    transform->gain = exp2f(takes_light ? spec->exposure : spec->exposure / stored_gamma);
    transform->gamma = spec->gamma;
    if (takes_light && stored_gamma != 1)
        tabulate_power(&transform->to_light, stored_gamma);
    if (takes_light && transform->kind != PAIL_SHOW_OCIO)
        tabulate(&transform->encode,
                 transform->kind == PAIL_SHOW_TABLE ? pail_view_table_place : pail_linear_to_srgb);
    if (spec->gamma != 1)
        tabulate_power(&transform->correct, 1.0 / spec->gamma);
    return true;
}

bool pail_view_transform_check(const PailViewSpec *spec, GError **error)
{
    g_autofree PailViewTransform *transform = g_new(PailViewTransform, 1);
    return pail_view_transform_init(transform, spec, 1, error);
}

bool pail_view_transform_check_overrides(const PailViewSpec *overrides, GError **error)
{
    PailViewSpec spec = pail_view_spec_override(pail_view_spec_of_display(NULL), overrides);
    return !spec.view || pail_view_transform_check(&spec, error);
}

GArray *pail_view_transform_list(GError **error)
{
    if (!pail_ocio_config())
        return g_array_new(false, false, sizeof(PailOcioView));
    const PailOcioPlugin *ocio = load_ocio(error);
    return ocio ? ocio->list_views(pail_ocio_config(), error) : NULL;
}

/* ---- Applying */

/* NaN is 0. */
static inline float clip(float value, float top)
{
    return value > 0 ? MIN(value, top) : 0;
}

/* Below the knee nothing changes. Above it the brightest channel bends along a hyperbola toward 1, and the
 * others keep their ratio to it, so the hue stays; but they near it as it passes 1, so a lamp is white.
 */
static void roll_off(float color[3])
{
    const float knee = 0.7f, room = 1 - knee, bleaching = 0.15f;
    float peak = MAX(color[0], MAX(color[1], color[2]));
    if (peak <= knee)
        return;
    float bent = 1 - room * room / (peak - knee + room);
    float saturation = 1 / (1 + bleaching * MAX(peak - 1, 0) * (1 - 1 / peak));
    for (int i = 0; i < 3; i++)
        color[i] = bent * (1 - saturation * (1 - color[i] / peak));
}

static void expose(const PailViewTransform *transform, const float *pixel, float color[3])
{
    const float brightest = 65504; /* a half's, since a config may not expect more */
    float cover = pail_view_transform_cover(transform, pixel[3]);
    bool is_encoded = transform->stored_gamma != 1, decodes = is_encoded && transform->color_space;
    if (is_encoded && !decodes && cover < 1)
        cover = powf(cover, 1 / transform->stored_gamma);
    for (int i = 0; i < 3; i++) {
        float value = decodes ? evaluate(&transform->to_light, pixel[i]) : pixel[i];
        color[i] = clip(value * transform->gain / cover, brightest);
    }
}

void pail_view_transform_apply(const PailViewTransform *transform, const float *pixels, int stride, int count,
                               float (*colors)[3])
{
    for (int i = 0; i < count; i++, pixels += stride)
        expose(transform, pixels, colors[i]);
    for (int i = 0; transform->kind == PAIL_SHOW_SOFT && i < count; i++)
        roll_off(colors[i]);
    if (transform->kind == PAIL_SHOW_OCIO)
        transform->ocio->apply(transform->processor, colors, count);
    else if (transform->color_space)
        apply_curve(&transform->encode, colors, count);
    for (int i = 0; transform->kind == PAIL_SHOW_TABLE && i < count; i++)
        pail_view_table_look_up(transform->table, colors[i]);
    for (int i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            colors[i][channel] = clip(colors[i][channel], 1);
    if (transform->gamma != 1)
        apply_curve(&transform->correct, colors, count);
}
