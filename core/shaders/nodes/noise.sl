/* Noise in 1 to 4 dimensions. One dimension is `w`; two are x and y of `p`; four are `p` and `w`. */
#pragma once

#include <pail/nodes/math.sl>

/* Noise repeats after this many cells, as from Blender 4.1. A shader may set it to 0, for never. */
float node_noise_period = 100000;

#define NODE_IN_DIMENSIONS(dimensions, CALL, p, w) \
    (dimensions == 1 ? CALL(w) : dimensions == 2 ? CALL(p[0], p[1]) : \
     dimensions == 3 ? CALL(p[0], p[1], p[2]) : CALL(p[0], p[1], p[2], w))

/* From 0 to 1, by the very bits of the coordinates. The colour's red is the number. */
float node_white_noise(float dimensions; point p; float w)
{
    return NODE_IN_DIMENSIONS(dimensions, float __lookup3, p, w);
}

color node_white_noise_color(float dimensions; point p; float w)
{
    return NODE_IN_DIMENSIONS(dimensions, color __lookup3, p, w);
}

#define NODE_PERLIN(...) __perlin(node_noise_period, __VA_ARGS__)

/* One octave, from -1 to 1. */
float node_perlin(float dimensions; point p; float w)
{
    extern float node_noise_period;
    return NODE_IN_DIMENSIONS(dimensions, NODE_PERLIN, p, w);
}

/* The fractals of Musgrave, in "Texturing and Modeling: A Procedural Approach". A fraction of an octave counts by
 * that fraction. Each octave has `roughness` times the amplitude of the last, and `lacunarity` times its frequency. */
float node_fractal(string type; float dimensions; point p; float w, octaves, roughness, lacunarity, offset, gain)
{
    float count = type == "ridged_multifractal" ? floor(octaves) : octaves;
    float value = type == "multifractal", amplitude = 1, frequency = 1, weight = 1, i;
    for (i = 0; i < count; i += 1) {
        float octave = node_perlin(dimensions, p * frequency, w * frequency), share = min(count - i, 1);
        if (type == "fbm") {
            value += share * amplitude * octave;
        } else if (type == "multifractal") {
            value *= 1 + share * amplitude * octave;
        } else if (type == "hetero_terrain") {
            value += share * amplitude * (octave + offset) * weight;
            weight = value;
        } else if (type == "hybrid_multifractal") {
            float rise = amplitude * (octave + offset) * weight;
            value += share * rise;
            weight = gain * rise > 0.001 ? min(gain * rise, 1) : 0;
        } else if (type == "ridged_multifractal") {
            float ridge = (offset - abs(octave)) * (offset - abs(octave)) * weight;
            value += amplitude * ridge;
            weight = clamp(gain * ridge, 0, 1);
        } else {
            node_no_mode("node_fractal", type);
        }
        amplitude *= roughness;
        frequency *= lacunarity;
    }
    return value;
}

/* The sum of the amplitudes of `count` whole octaves. */
float node_amplitudes(float count, roughness)
{
    return abs(roughness - 1) < 1e-4 ? count : (1 - pow(roughness, count)) / (1 - roughness);
}

/* Fractional Brownian motion from 0 to 1, with `detail` octaves after the first. */
float node_unit_fbm(float dimensions; point p; float w, detail, roughness, lacunarity)
{
    float whole = floor(detail) + 1, share = detail + 1 - whole, frequency = pow(lacunarity, whole);
    float sum = node_fractal("fbm", dimensions, p, w, whole, roughness, lacunarity, 0, 0);
    float last = node_perlin(dimensions, p * frequency, w * frequency) * pow(roughness, whole);
    return 0.5 + mix(sum * (0.5 / node_amplitudes(whole, roughness)),
                     (sum + last) * (0.5 / node_amplitudes(whole + 1, roughness)), share);
}

/* Each `seed` shifts the pattern far enough to seem another. */
void node_shift(float dimensions, seed; point p; float w; output point shifted; output float shifted_w)
{
    float x = __lookup3(seed, 0), y = __lookup3(seed, 1), z = __lookup3(seed, 2);
    float fourth = dimensions == 1 ? float __lookup3(seed) : float __lookup3(seed, 3);
    shifted = p + (100 + 100 * vector(x, y, z));
    shifted_w = w + (100 + 100 * fourth);
}

/* `normalizes` brings "fbm" between 0 and 1. The colour's red is `value`. */
void node_noise(string type; float dimensions, normalizes; point p; float w, scale, detail, roughness, lacunarity,
                offset, gain, distortion; output float value; output color tint)
{
    point start = p * scale, at = start, shifted;
    float start_w = w * scale, at_w = start_w, shifted_w, i;
    for (i = 0; i < dimensions; i += 1) {
        node_shift(dimensions, i, start, start_w, shifted, shifted_w);
        float push = distortion * node_perlin(dimensions, shifted, shifted_w);
        if (dimensions == 1 || i == 3)
            at_w += push;
        else
            at[i] += push;
    }
    float further = clamp(detail, 0, 15), falloff = max(roughness, 0);
    float channel(point q; float q_w)
    {
        return type == "fbm" && normalizes != 0 ?
            node_unit_fbm(dimensions, q, q_w, further, falloff, lacunarity) :
            node_fractal(type, dimensions, q, q_w, further + 1, falloff, lacunarity, offset, gain);
    }
    value = channel(at, at_w);
    node_shift(dimensions, dimensions, at, at_w, shifted, shifted_w);
    float green = channel(shifted, shifted_w);
    node_shift(dimensions, dimensions + 1, at, at_w, shifted, shifted_w);
    tint = (value, green, channel(shifted, shifted_w));
}

/* The same fractals by their dimension, as Blender has them before 4.1. */
float node_musgrave(string type; float dimensions; point p; float w, scale, detail, dimension, lacunarity, offset, gain)
{
    float gap = max(lacunarity, 1e-5), octaves = clamp(detail, 0, 15);
    if (type == "hetero_terrain")
        octaves += octaves < 1;
    if (type == "ridged_multifractal")
        octaves = max(octaves, 1);
    return node_fractal(type, dimensions, p * scale, w * scale, octaves, pow(gap, -max(dimension, 1e-5)), gap, offset,
                        gain);
}
