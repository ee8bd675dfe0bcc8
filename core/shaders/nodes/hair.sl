/* Fibres, as lobes. On a curve, u runs across the strand and v from its root to its tip. */
#pragma once

#include <pail/nodes/sockets.sl>

/* What a fibre absorbs across its radius, if a mass of them has the colour `c` (Chiang and others, 2016). */
color node_hair_dye(color c; float radial_roughness)
{
    float x = clamp(radial_roughness, 0, 1);
    float scale = 5.969 + x * (-0.215 + x * (2.532 + x * (-10.73 + x * (5.574 + x * 0.245))));
    color held = max(c, 1e-12), depth = color(log(held[0]), log(held[1]), log(held[2])) / scale;
    return depth * depth;
}

/* `melanin` is the share of light that pigments take, and `redness` the share of pheomelanin among them. */
color node_hair_pigment(float melanin, redness)
{
    return mix(color(0.506, 0.841, 1.653), color(0.343, 0.733, 1.924), redness) * -log(max(1 - melanin, 1e-4));
}

/* A factor that `chance`, from 0 to 1, takes up to `amount` away from 1. */
float node_hair_variation(float amount, chance) { return 1 + amount * (2 * chance - 1); }

/* A strand is drawn flat, and shaded as if it were round. Anything else is taken as a part of one thick fibre. */
color node_hair(color absorption; float roughness, radial_roughness, coat, ior, tilt, is_strand)
{
    extern normal N;
    extern vector dPdu, dPdv;
    extern float u;
    float across = is_strand != 0 ? 2 * u - 1 : 0;
    normal round_normal = normalize(N) * sqrt(max(1 - across * across, 1e-6)) + normalize(dPdu) * across;
    return bsdf("hair", round_normal, "tangent", dPdv, "width", is_strand != 0 ? length(dPdu) : 1e30,
                "absorption", absorption, "roughness", roughness, "radialroughness", radial_roughness, "coat", coat,
                "ior", ior, "tilt", tilt);
}

/* `kind` is "hairreflection" or "hairtransmission". */
color node_hair_highlight(string kind; color c; float tilt, roughness, radial_roughness; vector tangent)
{
    extern normal N;
    return max(c, 0) *
           bsdf(kind, N, "tangent", tangent, "tilt", tilt, "roughness", roughness, "radialroughness", radial_roughness);
}
