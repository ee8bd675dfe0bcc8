/* The GGX distribution, Smith's masking and Fresnel's equations, in a frame whose z is the normal. The BSDF
 * and the program that integrates its albedo tables share them. */
#pragma once

#include "base/wide3.h"
#include "sl/maths.h"

typedef struct {
    PailWide x, y;
} PailGgxAlpha;

PAIL_INLINE PailWide pail_wide_saturate(PailWide x)
{
    return pail_wide_clamp(x, pail_wide(0), pail_wide(1));
}

PAIL_INLINE PailWide pail_sine_from_cosine(PailWide cosine)
{
    return pail_wide_sqrt(pail_wide_max(1 - cosine * cosine, pail_wide(0)));
}

/* A point of the unit square as samplers use it: an azimuth, and a number in [0, 1) for the polar angle. */
typedef struct {
    PailWide cosine, sine, polar;
} PailPolarSample;

PAIL_INLINE PailPolarSample pail_polar_sample(PailWide turns, PailWide polar)
{
    PailWide angle = turns * (2 * PAIL_PI);
    return (PailPolarSample){pail_wide_cos(angle), pail_wide_sin(angle), polar};
}

/* The unit vector at the sample's azimuth and height `z`. */
PAIL_INLINE PailWide3 pail_polar_direction(PailPolarSample sample, PailWide z)
{
    PailWide radius = pail_sine_from_cosine(z);
    return (PailWide3){radius * sample.cosine, radius * sample.sine, z};
}

PAIL_INLINE PailWide3 pail_ggx_stretch(PailGgxAlpha alpha, PailWide3 v)
{
    return (PailWide3){alpha.x * v.x, alpha.y * v.y, v.z};
}

PAIL_INLINE PailWide pail_ggx_distribution(PailGgxAlpha alpha, PailWide3 facet)
{
    PailWide area = alpha.x * alpha.y;
    PailWide3 scaled = {facet.x * alpha.y, facet.y * alpha.x, facet.z * area};
    PailWide ratio = area / pail_wide3_dot(scaled, scaled);
    return ratio * ratio * area * (1 / PAIL_PI);
}

/* |v.z| (1 + 2 Lambda(v)). In this form masking needs no division by a cosine. */
PAIL_INLINE PailWide pail_ggx_masking_term(PailGgxAlpha alpha, PailWide3 v)
{
    PailWide3 stretched = pail_ggx_stretch(alpha, v);
    return pail_wide_sqrt(pail_wide3_dot(stretched, stretched));
}

/* Height-correlated G2 over G1: the share of the facets that the eye sees which the light reaches too. */
PAIL_INLINE PailWide pail_ggx_unshadowed(PailGgxAlpha alpha, PailWide eye_z, PailWide eye_term,
                                         PailWide3 light)
{
    PailWide light_z = pail_wide_abs(light.z);
    return light_z * (eye_z + eye_term) / (eye_term * light_z + pail_ggx_masking_term(alpha, light) * eye_z);
}

/* A facet that the eye sees. Stretched, the surface is a hemisphere, which mirrors the eye evenly over a
 * spherical cap (Dupuy and Benyoub, 2023). */
PAIL_INLINE PailWide3 pail_ggx_sample(PailGgxAlpha alpha, PailWide3 eye, PailPolarSample sample)
{
    PailWide3 stretched = pail_wide3_normalize(pail_ggx_stretch(alpha, eye));
    PailWide3 mirrored = pail_polar_direction(sample, 1 - sample.polar * (1 + stretched.z));
    return pail_wide3_normalize(pail_ggx_stretch(alpha, pail_wide3_add(stretched, mirrored)));
}

PAIL_INLINE PailWide3 pail_facet_reflect(PailWide3 eye, PailWide3 facet)
{
    return pail_wide3_sub(pail_wide3_scale(facet, 2 * pail_wide3_dot(eye, facet)), eye);
}

/* `eta` is the far side's index over the eye's. Gives eta times the cosine of the refracted ray, and 0 at
 * total internal reflection. */
PAIL_INLINE PailWide pail_refracted_term(PailWide cosine, PailWide eta)
{
    return pail_wide_sqrt(pail_wide_max(eta * eta - 1 + cosine * cosine, pail_wide(0)));
}

PAIL_INLINE PailWide3 pail_facet_refract(PailWide3 eye, PailWide3 facet, PailWide eta)
{
    PailWide cosine = pail_wide3_dot(eye, facet);
    PailWide3 along = pail_wide3_scale(facet, cosine - pail_refracted_term(cosine, eta));
    return pail_wide3_scale(pail_wide3_sub(along, eye), 1 / eta);
}

/* The reflectance of unpolarised light. `cosine` is positive. */
PAIL_INLINE PailWide pail_fresnel(PailWide cosine, PailWide eta)
{
    PailWide refracted = pail_refracted_term(cosine, eta), scaled = eta * eta * cosine;
    PailWide s = (cosine - refracted) / (cosine + refracted), p = (scaled - refracted) / (scaled + refracted);
    return 0.5f * (s * s + p * p);
}

PAIL_INLINE PailWide pail_fresnel_head_on(PailWide eta)
{
    PailWide amplitude = (eta - 1) / (eta + 1);
    return amplitude * amplitude;
}

/* How far the reflectance has risen from its head-on value toward 1, which lets a tint fade with it. */
PAIL_INLINE PailWide pail_fresnel_rise(PailWide cosine, PailWide eta)
{
    PailWide sum = eta + 1;
    return pail_wide_saturate(1 - (1 - pail_fresnel(cosine, eta)) * (sum * sum) / (4 * eta));
}

/* A metal's rise, by Schlick. */
PAIL_INLINE PailWide pail_schlick_rise(PailWide cosine)
{
    PailWide rest = 1 - cosine, square = rest * rest;
    return square * square * rest;
}

/* The shape of a metal's dip below Schlick's curve, deepest at a cosine of 1/7, or 82 degrees (Hoffman,
 * 2019). */
PAIL_INLINE PailWide pail_schlick_dip(PailWide cosine)
{
    return pail_schlick_rise(cosine) * (1 - cosine) * cosine;
}

/* The reflectance of a face under a thin film, by Airy's sum. The film's index is relative to the eye's
 * medium, and its thickness is in nanometres times that medium's index. The fringes are averaged over three
 * Gaussian bands of wavelengths, so those of a thick film fade (after Belcour and Barla, 2017). The bands
 * stand for the peaks of the CIE's X, Y and Z, and their mixtures for the primaries of Rec. 709. */
PAIL_INLINE PailWide3 pail_film_fresnel(PailWide cosine, PailWide eta, PailWide film_eta, PailWide thickness)
{
    static const float wavelengths[3] = {595, 555, 451}, bandwidths[3] = {0.056f, 0.076f, 0.048f};
    PailWide film = pail_refracted_term(cosine, film_eta), base = pail_refracted_term(cosine, eta);
    PailWide admittances[2][3] = {{cosine, film, base},
                                  {cosine, film / (film_eta * film_eta), base / (eta * eta)}};

    /* The light that passes, as a Fourier series in the phase of one round trip. */
    PailWide mean = {0}, first = {0}, second = {0};
    for (int polarisation = 0; polarisation < 2; polarisation++) {
        const PailWide *y = admittances[polarisation];
        PailWide top = (y[0] - y[1]) / (y[0] + y[1]), bottom = (y[1] - y[2]) / (y[1] + y[2] + 1e-12f);
        PailWide echo = -top * bottom;
        PailWide passed =
            (1 - top * top) * (1 - bottom * bottom) / pail_wide_max(1 - echo * echo, pail_wide(1e-12f));
        mean += 0.5f * passed;
        first += passed * echo;
        second += passed * echo * echo;
    }
    PailWide bands[3];
    for (int i = 0; i < 3; i++) {
        PailWide phase = thickness * film * (4 * PAIL_PI / wavelengths[i]), spread = phase * bandwidths[i];
        PailWide wave = pail_wide_cos(phase),
                 contrast = pail_wide_exp2(spread * spread * (-0.5f * 1.442695f));
        PailWide squared = contrast * contrast;
        bands[i] = 1 - mean - first * wave * contrast - second * (2 * wave * wave - 1) * squared * squared;
    }
    PailWide redder = bands[0] - bands[1], bluer = bands[2] - bands[1];
    return (PailWide3){bands[1] + 2.233f * redder + 0.043f * bluer,
                       bands[1] - 0.848f * redder - 0.13f * bluer,
                       bands[1] + 0.051f * redder + 1.174f * bluer};
}
