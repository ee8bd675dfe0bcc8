/* RSL has no annotations, so a slider's range comes from the value that it starts with. */
#include "model/controls.h"

#include <glib/gi18n.h>
#include <math.h>

enum { STOPS_EACH_WAY = 5, DARKEST_STOP = -20 };

static const char *title_for(const char *name)
{
    static const char *const titles[][2] = {
        {"intensity", N_("Intensity")},
        {"lightcolor", N_("Color")},
        {"from", N_("Position")},
        {"to", N_("Aim")},
        {"up", N_("Up")},
        {"coneangle", N_("Cone")},
        {"conedeltaangle", N_("Cone Edge")},
        {"beamdistribution", N_("Beam Falloff")},
        {"radius", N_("Softness")},
        {"angle", N_("Softness")},
        {"blur", N_("Softness")},
        {"width", N_("Width")},
        {"height", N_("Height")},
        {"samples", N_("Samples")},
        {"shadowname", N_("Shadow Map")},
        {"map", N_("Map")},
        {"profile", N_("IES Profile")},
        {"spread", N_("Spread")},
        {"range", N_("Range")},
        {"visible", N_("Seen by the Camera")},
        {"falloff", N_("Falloff Power")},
        {"smooth", N_("Falloff Smoothing")},
        {"diffuserays", N_("Lights Diffuse Surfaces")},
        {"glossyrays", N_("Seen in Reflections")},
        {"transmissionrays", N_("Seen Through Glass")},
        {"volumerays", N_("Lights Fog and Smoke")},
        {"shadowsubset", N_("Shadowed By")},
        {"softedge", N_("Soft Edge")},
        {"scattercolor", N_("Color")},
        {"density", N_("Density")},
        {"anisotropy", N_("Anisotropy")},
        {"absorptioncolor", N_("Absorption Color")},
        {"blackbody", N_("Fire")},
        {"temperature", N_("Temperature")},
        {"blackbodytint", N_("Fire Tint")},
        {"basecolor", N_("Base Color")},
        {"colormap", N_("Color Map")},
        {"texturename", N_("Color Map")},
        {"metallic", N_("Metallic")},
        {"roughness", N_("Roughness")},
        {"glass", N_("Glass")},
        {"ior", N_("Refraction")},
        {"subsurfaceweight", N_("Subsurface")},
        {"subsurfaceradius", N_("Subsurface Radius")},
        {"subsurfacescale", N_("Subsurface Scale")},
        {"subsurfaceanisotropy", N_("Subsurface Anisotropy")},
        {"subsurfaceior", N_("Subsurface Refraction")},
        {"coatweight", N_("Coat")},
        {"sheenweight", N_("Sheen")},
        {"melanin", N_("Melanin")},
        {"melaninredness", N_("Redness")},
        {"tint", N_("Tint")},
        {"absorption", N_("Absorption")},
        {"offset", N_("Offset")},
        {"randomcolor", N_("Random Color")},
        {"randomroughness", N_("Random Roughness")},
        {"radialroughness", N_("Radial Roughness")},
        {"coat", N_("Coat")},
        {"emission", N_("Emission")},
        {"opacity", N_("Opacity")},
        {"Ka", N_("Ambient")},
        {"Kd", N_("Diffuse")},
        {"Ks", N_("Specular")},
        {"Kr", N_("Reflection")},
        {"specularcolor", N_("Highlight")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_ascii_strcasecmp(name, titles[i][0]) == 0)
            return _(titles[i][1]);
    return name;
}

/* Steps of about a hundredth of `size`. */
static PailControl sized(PailControlKind kind, double low, double size)
{
    int digits = CLAMP(2 - (int)floor(log10(size)), 0, 8);
    return (PailControl){.kind = kind, .low = low, .high = size, .step = pow(10, -digits), .digits = digits};
}

static PailControl control_for_number(const char *name, double value)
{
    static const char *const switches[] = {"visible",     "thinwalled",        "unlit",
                                           "srgb",        "multiscatter",      "reflections",
                                           "diffuserays", "glossyrays",        "transmissionrays",
                                           "volumerays",  "innerreplacesbase", "softedge",
                                           NULL};
    static const char *const shares[] = {"metallic",    "glass",
                                         "coatweight",  "sheenweight",
                                         "opacity",     "translucency",
                                         "anisotropic", "ka",
                                         "kd",          "ks",
                                         "kr",          "subsurfaceweight",
                                         "melanin",     "melaninredness",
                                         "coat",        "randomcolor",
                                         "random",      NULL};
    if (g_strv_contains(switches, name) && (value == 0 || value == 1))
        return (PailControl){.kind = PAIL_CONTROL_SWITCH};
    if ((g_strv_contains(shares, name) || g_str_has_suffix(name, "roughness")) && value >= 0 && value <= 1)
        return (PailControl){PAIL_CONTROL_NUMBER, .high = 1, .step = 0.01, .digits = 3};
    if (g_str_equal(name, "subsurfaceanisotropy") && fabs(value) <= 0.9)
        return (PailControl){PAIL_CONTROL_NUMBER, .low = -0.9, .high = 0.9, .step = 0.01, .digits = 2};
    if (g_str_has_suffix(name, "anisotropy") && fabs(value) <= 1)
        return (PailControl){PAIL_CONTROL_NUMBER, .low = -1, .high = 1, .step = 0.01, .digits = 2};
    if (g_str_has_suffix(name, "ior") && value >= 1 && value <= 3)
        return (PailControl){PAIL_CONTROL_NUMBER, .low = 1, .high = 3, .step = 0.01, .digits = 2};
    if (g_str_has_suffix(name, "intensity") && value >= 0) {
        double middle = value > 0 ? round(log2(value)) : 0;
        return (PailControl){PAIL_CONTROL_STOPS,      NULL, _("stops"), middle - STOPS_EACH_WAY,
                             middle + STOPS_EACH_WAY, 0.05, .digits = 2};
    }
    if (g_str_equal(name, "spread") && value >= 0 && value <= 3.15)
        return (PailControl){PAIL_CONTROL_DEGREES, NULL, _("deg"), 0, 180, 0.5, .digits = 1};
    /* An angle that is too large for radians is in degrees already. */
    if (g_str_has_suffix(name, "angle") && value >= 0 && value <= 2 * G_PI)
        return (PailControl){PAIL_CONTROL_DEGREES,
                             NULL,
                             _("deg"),
                             0,
                             MAX(g_str_equal(name, "angle") ? 45 : 90, value * 180 / G_PI),
                             0.5,
                             .digits = 1};
    if (g_str_has_suffix(name, "samples"))
        return (PailControl){PAIL_CONTROL_NUMBER, NULL, NULL, 1, MAX(64, value), 1, .digits = 0};
    double size = value != 0 && isfinite(value) ? 4 * fabs(value) : 1;
    return sized(PAIL_CONTROL_NUMBER, value < 0 ? -size : 0, size);
}

PailControl pail_control_for(const PailParameter *parameter)
{
    g_autofree char *name = g_ascii_strdown(parameter->name, -1);
    const float *floats = parameter->floats;
    PailControl control = {.kind = PAIL_CONTROL_NONE};
    if (parameter->count != pail_type_width(parameter->type) || parameter->count > 3 || name[0] == '_')
        return control;
    if (parameter->type == PAIL_TYPE_STRING)
        control.kind = g_regex_match_simple("map$|^profile$|^texture", name, 0, 0) ? PAIL_CONTROL_FILE
                                                                                   : PAIL_CONTROL_TEXT;
    else if (parameter->type == PAIL_TYPE_COLOR)
        control = sized(PAIL_CONTROL_COLOR, 0, 1);
    else if (parameter->count == 3)
        control = sized(PAIL_CONTROL_TRIPLE, 0,
                        CLAMP(hypotf(hypotf(floats[0], floats[1]), floats[2]) / 2, 0.5, 10));
    else
        control = control_for_number(name, floats[0]);
    /* Skin and thin smoke take values far below those that they start with. */
    if (g_strv_contains((const char *[]){"subsurfaceradius", "subsurfacescale", "density", NULL}, name) &&
        control.digits < 3)
        control.digits++;
    control.title = title_for(parameter->name);
    return control;
}

double pail_control_show(const PailControl *control, float value)
{
    if (control->kind == PAIL_CONTROL_STOPS)
        return value > 0 ? MAX(log2((double)value), DARKEST_STOP) : DARKEST_STOP;
    return control->kind == PAIL_CONTROL_DEGREES ? value * 180 / G_PI : value;
}

/* Four digits are finer than anyone sets a light, and keep the saved file readable. */
static float shorten(double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return (float)g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.4g", value), NULL);
}

float pail_control_value(const PailControl *control, double shown)
{
    if (control->kind == PAIL_CONTROL_STOPS)
        return shown > DARKEST_STOP ? shorten(exp2(MIN(shown, 100))) : 0;
    if (control->kind == PAIL_CONTROL_DEGREES)
        return shorten(shown * G_PI / 180);
    return (float)(round(shown * pow(10, control->digits)) / pow(10, control->digits));
}

/* ---- Temperatures */

/* Krystek's fit of the Planckian locus in CIE 1960 (u, v), taken through XYZ to sRGB's primaries. */
static void planckian(double t, double color[3])
{
    double u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) /
               (1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    double v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) /
               (1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    double x = 1.5 * u / v, z = (4 - u - 10 * v) / (2 * v);
    color[0] = 3.2406 * x - 1.5372 - 0.4986 * z;
    color[1] = -0.9689 * x + 1.8758 + 0.0415 * z;
    color[2] = MAX(0.0557 * x - 0.2040 + 1.0570 * z, 0);
}

void pail_color_of_temperature(double kelvins, float color[3])
{
    double own[3], white[3];
    planckian(CLAMP(kelvins, PAIL_LEAST_KELVINS, PAIL_MOST_KELVINS), own);
    planckian(6500, white);
    double largest = MAX(own[0] / white[0], own[2] / white[2]);
    for (int i = 0; i < 3; i++)
        color[i] = (float)(own[i] / white[i] / largest);
}

double pail_temperature_of_color(const float color[3])
{
    enum { STEP = 50 };
    double best = 6500, least = INFINITY, largest = MAX(MAX(color[0], color[1]), color[2]);
    for (int kelvins = PAIL_LEAST_KELVINS; kelvins <= PAIL_MOST_KELVINS; kelvins += STEP) {
        float tried[3];
        pail_color_of_temperature(kelvins, tried);
        double distance = hypot(hypot(tried[0] - color[0] / largest, tried[1] - color[1] / largest),
                                tried[2] - color[2] / largest);
        best = distance < least ? kelvins : best;
        least = distance < least ? distance : least;
    }
    return best;
}
