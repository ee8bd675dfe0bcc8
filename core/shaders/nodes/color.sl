/* Colours, which are linear and have the primaries of Rec. 709. */
#pragma once

#include <pail/nodes/math.sl>

/* The models are "rgb", "hsv" and "hsl". Lightness stops at 1. */
color node_separate_color(string model; color c)
{
    float high = max(c[0], c[1], c[2]), low = min(c[0], c[1], c[2]);
    color parts = ctransform(model, c);
    if (model == "hsv")
        parts[1] = node_divide(high - low, high);
    if (model == "hsl")
        parts[2] = min(parts[2], 1);
    return parts;
}

/* A hue outside 0 to 1 does not wrap: Blender's goes on as in its last sixth, or for "hsl" stays red. */
color node_combine_color(string model; color parts)
{
    float hue = parts[0];
    if (model == "hsv" && (hue < 0 || hue > 1))
        hue = (5 + node_fraction(6 * hue)) / 6;
    if (model == "hsl")
        hue = clamp(hue, 0, 1);
    return ctransform(model, "rgb", (hue, parts[1], parts[2]));
}

/* A `hue` of 0.5 changes nothing. */
color node_hue_saturation(float hue, saturation, value, factor; color c)
{
    color hsv = node_separate_color("hsv", c);
    hsv = (hsv[0] + hue + 0.5, clamp(hsv[1] * saturation, 0, 1), hsv[2] * value);
    return max(mix(c, ctransform("hsv", "rgb", hsv), factor), 0);
}

color node_bright_contrast(color c; float bright, contrast)
{
    return max(c * (1 + contrast) + (bright - contrast / 2), 0);
}

float node_gamma(float x, gamma) { return gamma == 0 ? 1 : x > 0 ? pow(x, gamma) : x; }
color node_gamma(color c; float gamma)
{
    return (node_gamma(c[0], gamma), node_gamma(c[1], gamma), node_gamma(c[2], gamma));
}

color node_invert(float factor; color c) { return mix(c, 1 - c, factor); }

/* ---- Blending */

float node_blend_channel(string mode; float factor, a, b)
{
    if (mode == "mix") return mix(a, b, factor);
    if (mode == "add") return a + factor * b;
    if (mode == "subtract") return a - factor * b;
    if (mode == "multiply") return a * mix(1, b, factor);
    if (mode == "divide") return b != 0 ? mix(a, a / b, factor) : a;
    if (mode == "darken") return mix(a, min(a, b), factor);
    if (mode == "lighten") return mix(a, max(a, b), factor);
    if (mode == "difference") return mix(a, abs(a - b), factor);
    if (mode == "exclusion") return max(a + factor * b * (1 - 2 * a), 0);
    if (mode == "screen") return a + factor * b * (1 - a);
    if (mode == "overlay") return a + factor * (2 * b - 1) * (a < 0.5 ? a : 1 - a);
    if (mode == "soft_light") return a + factor * (2 * b - 1) * a * (1 - a);
    if (mode == "linear_light") return a + factor * (2 * b - 1);
    if (mode == "dodge") return a == 0 ? 0 : factor * b < 1 ? min(a / (1 - factor * b), 1) : 1;
    if (mode == "burn") return mix(1, b, factor) > 0 ? clamp(1 - (1 - a) / mix(1, b, factor), 0, 1) : 0;
    return node_no_mode("node_blend", mode);
}

/* Lays `b` over `a`. Grey has no hue to give, and none to saturate. */
color node_blend(string mode; float factor; color a, b)
{
    color under = node_separate_color("hsv", a), over = node_separate_color("hsv", b);
    if (mode == "hue" || mode == "color") {
        color tinted = ctransform("hsv", "rgb", (over[0], mode == "hue" ? under[1] : over[1], under[2]));
        return over[1] != 0 ? mix(a, tinted, factor) : a;
    }
    if (mode == "saturation")
        return under[1] != 0 ? ctransform("hsv", "rgb", (under[0], mix(under[1], over[1], factor), under[2])) : a;
    if (mode == "value")
        return ctransform("hsv", "rgb", (under[0], under[1], mix(under[2], over[2], factor)));
    return (node_blend_channel(mode, factor, a[0], b[0]), node_blend_channel(mode, factor, a[1], b[1]),
            node_blend_channel(mode, factor, a[2], b[2]));
}

/* ---- Ramps. Stops come in the order of their positions, from 0 to 1. */

/* A cubic through the stops, or near them. Those at the ends count again at 0 and 1. */
float node_spline_ramp(string basis; float x; float positions[], values[])
{
    float last = arraylength(positions) - 1, before = -1, i;
    for (i = 0; i <= last; i += 1)
        before += step(positions[i], x);
    float start = before < 0 ? 0 : positions[max(before, 0)];
    float end = before == last ? 1 : positions[min(before + 1, last)];
    float f = end > start ? (x - start) / (end - start) : 0;
    float a = values[max(before - 1, 0)], b = values[max(before, 0)];
    float c = values[min(before + 1, last)], d = values[min(before + 2, last)];
    float tension = 0.71;
    return clamp(basis == "cardinal" ? spline("hermite", f, b, tension * (c - a), c, tension * (d - b)) :
                                       spline("b-spline", f, a, b, c, d), 0, 1);
}

float node_ramp(string interpolation; float x; float positions[], values[])
{
    if (interpolation == "cardinal" || interpolation == "b_spline")
        return node_spline_ramp(interpolation, clamp(x, 0, 1), positions, values);
    if (interpolation != "linear" && interpolation != "ease" && interpolation != "constant")
        return node_no_mode("node_ramp", interpolation);
    float value = values[0], i;
    for (i = 1; i < arraylength(positions); i += 1) {
        float slope = 1 / max(positions[i] - positions[i - 1], 1e-9);
        float share = clamp((x - positions[i - 1]) * slope, 0, 1);
        if (interpolation == "constant")
            value = max(x, 0) >= positions[i] ? values[i] : value;
        else
            value = mix(value, values[i], interpolation == "ease" ? node_ease(share) : share);
    }
    return value;
}

color node_color_ramp(string interpolation; float x; float positions[], reds[], greens[], blues[])
{
    return (node_ramp(interpolation, x, positions, reds), node_ramp(interpolation, x, positions, greens),
            node_ramp(interpolation, x, positions, blues));
}

/* ---- Spectra */

float node_bell(float x, peak, below, above)
{
    float deviations = (x - peak) / (x < peak ? below : above);
    return exp(-0.5 * deviations * deviations);
}

/* The CIE 1931 observer, as Wyman, Sloan and Shirley fit it (2013). Channels may be negative. */
color node_observer(float nanometres)
{
    float x = 1.056 * node_bell(nanometres, 599.8, 37.9, 31) + 0.362 * node_bell(nanometres, 442, 16, 26.7) -
              0.065 * node_bell(nanometres, 501.1, 20.4, 26.2);
    float y = 0.821 * node_bell(nanometres, 568.8, 46.9, 40.5) + 0.286 * node_bell(nanometres, 530.9, 16.3, 31.1);
    float z = 1.217 * node_bell(nanometres, 437, 11.8, 36) + 0.681 * node_bell(nanometres, 459, 26, 13.8);
    return ctransform("XYZ", "rgb", (x, y, z));
}

color node_wavelength(float nanometres) { return max(node_observer(nanometres) / 2.52, 0); }

/* Of luminance 1, from 800 to 12,000 K, by Krystek's fit of the Planckian locus (1985). */
color node_blackbody(float kelvin)
{
    float k = clamp(kelvin, 800, 12000);
    float u = (0.860117757 + k * (1.54118254e-4 + k * 1.28641212e-7)) / (1 + k * (8.42420235e-4 + k * 7.08145163e-7));
    float v = (0.317398726 + k * (4.22806245e-5 + k * 4.20481691e-8)) / (1 + k * (k * 1.61456053e-7 - 2.89741816e-5));
    return max(ctransform("XYZ", "rgb", (1.5 * u / v, 1, (2 - u / 2) / v - 5)), 0);
}

/* What a flame emits for each unit of length. With `blackbody` at 1 it follows Stefan and Boltzmann's law, in
 * megawatts; toward 0 it has only its colour from the temperature, and hardly glows. */
color node_fire(float kelvin, blackbody)
{
    float square = max(kelvin, 0) * max(kelvin, 0);
    return 5.670373e-14 / PI * max(mix(1, square * square, blackbody), 0) * node_blackbody(kelvin);
}
