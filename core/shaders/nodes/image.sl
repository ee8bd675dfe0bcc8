/* Pictures. Their coordinates run from 0 to 1, with the second upward.
 *
 * `space` is a colour space of texture(). `alpha_mode` is "straight" for a colour that is not multiplied by alpha,
 * though texels count by it; "associated" for one that is; "associated_srgb" for one that was so multiplied before
 * it was decoded, as in Cycles; "packed" for four unrelated channels; or "none". */
#pragma once

#include <pail/nodes/math.sl>

#define NODE_SAMPLER string space, alpha_mode, interpolation, extension
#define NODE_SAMPLED space, alpha_mode, interpolation, extension
#define NODE_TEXELS "colorspace", space, "alpha", alpha_mode == "packed" || alpha_mode == "none" ? "" : "associated"

/* What stands in for a picture that is not there. */
#define NODE_MISSING color(1, 0, 1)

/* Where `x` `wraps` round from 1 to 0, that step is no reason to blur: half a turn on, it is smooth. */
void node_look_up(string file; NODE_SAMPLER; float x, y, wraps; output color c; output float coverage)
{
    string wrap = extension == "repeat" ? "periodic" : extension == "extend" ? "clamp" :
                  extension == "clip" ? "black" : extension;
    string filter = interpolation == "closest" ? "nearest" : interpolation == "linear" ? "" : "b-spline";
    float width = wraps != 0 ? min(node_divide(__filter_width(mod(x + 0.5, 1)), __filter_width(x)), 1) : 1;
#define NODE_PLACE x, 1 - y, NODE_TEXELS, "swrap", wrap, "twrap", wrap, "filter", filter, "swidth", width
    c = color texture(file, NODE_PLACE);
    coverage = alpha_mode == "none" ? -1 : float texture(file[3], NODE_PLACE, "fill", -1);
#undef NODE_PLACE
    if (coverage < 0)
        coverage = extension != "clip" || (min(x, y) >= 0 && max(x, y) <= 1);
    if (alpha_mode == "straight")
        c *= coverage > 0 ? 1 / coverage : 1;
    if (alpha_mode == "associated_srgb" && coverage < 1)
        c *= pow(coverage, 1.2);
}

/* A "sphere" or a "tube" stands on z in the middle of the unit cube. */
vector node_project(string projection; vector p)
{
    vector arm = p - 0.5;
    float around = 0.5 - atan(arm[0], arm[1]) / (2 * PI);
    if (projection == "flat") return p;
    if (projection == "tube") return (around, p[2], 0);
    if (projection == "sphere") return (around, 1 - acos(normalize(arm)[2]) / PI, 0);
    return node_no_mode("node_image", projection);
}

void node_image(string file; NODE_SAMPLER; string projection; vector p; output color c; output float coverage)
{
    vector at = node_project(projection, p);
    node_look_up(file, NODE_SAMPLED, at[0], at[1], projection != "flat", c, coverage);
}

/* UDIM: tile 1001 is the unit square, and there are ten to a row. */
void node_tiled_image(string files[]; float tiles[]; NODE_SAMPLER; string projection; vector p; output color c;
                      output float coverage)
{
    vector at = node_project(projection, p);
    float column = node_truncate(at[0]), row = node_truncate(at[1]), i;
    c = NODE_MISSING;
    coverage = 1;
    for (i = 0; i < arraylength(tiles); i += 1) {
        float left = mod(tiles[i] - 1001, 10), bottom = floor((tiles[i] - 1001) / 10);
        if (column == left && row == bottom)
            node_look_up(files[i], NODE_SAMPLED, at[0] - left, at[1] - bottom, 0, c, coverage);
    }
}

/* The shares of the three axes. Two of them blend over a band round their edge, and all three where bands meet. */
vector node_box_shares(vector facing; float blend)
{
    vector n = abs(facing) / (abs(facing) . vector 1);
    float band = max(blend, 1e-4), start = (1 - band) / 2, two_largest = 1 - min(n[0], n[1], n[2]);
    vector rise = 1 - two_largest < start * two_largest ? n / two_largest : n * (1 + start);
    vector shares = clamp((rise - start) / band, 0, 1);
    return shares / (shares . vector 1);
}

/* Projects along each axis, so that no side is mirrored. `facing` is the normal in the space of `p`. */
void node_box_image(string file; NODE_SAMPLER; float blend; vector p, facing; output color c; output float coverage)
{
    vector shares = node_box_shares(facing, blend), up = (p[2], p[2], p[0]);
    vector across = (facing[0] < 0 ? 1 - p[1] : p[1], facing[1] > 0 ? 1 - p[0] : p[0], facing[2] > 0 ? 1 - p[1] : p[1]);
    float axis, side_coverage;
    color side;
    c = coverage = 0;
    for (axis = 0; axis < 3; axis += 1) {
        if (shares[axis] > 0) {
            node_look_up(file, NODE_SAMPLED, across[axis], up[axis], 0, side, side_coverage);
            c += shares[axis] * side;
            coverage += shares[axis] * side_coverage;
        }
    }
}

/* An "equirectangular" picture has +x in its middle and +z at its top; a "mirror_ball" is seen from -y. */
color node_environment(string file, space, alpha_mode, interpolation, projection; vector direction)
{
    vector d = normalize(direction);
    color c = 0;
    float coverage, shrink = inversesqrt(8 * (1 - d[1]));
    if (projection == "mirror_ball")
        node_look_up(file, space, alpha_mode, interpolation, "repeat", 0.5 + d[0] * shrink, 0.5 + d[2] * shrink, 0, c,
                     coverage);
    else if (projection != "equirectangular")
        node_no_mode("node_environment", projection);
    else if (interpolation == "linear")
        c = color environment(file, d * (1, -1, 1), NODE_TEXELS);
    else
        node_look_up(file, space, alpha_mode, interpolation, "repeat", 0.5 - atan(d[1], d[0]) / (2 * PI),
                     1 - acos(d[2]) / PI, 1, c, coverage);
    return c;
}
