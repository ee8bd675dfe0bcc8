/* Cellular noise. Dimensions are as in noise.sl. */
#pragma once

#include <pail/nodes/noise.sl>

#define NODE_VORONOI(...) __voronoi(feature, metric, randomness, smoothness, exponent, tint, site, site_w, __VA_ARGS__)

float node_voronoi_octave(string feature, metric; float dimensions; point p; float w, smoothness, exponent, randomness;
                          output color tint; output point site; output float site_w)
{
    tint = site = site_w = 0;
    float found = NODE_IN_DIMENSIONS(dimensions, NODE_VORONOI, p, w);
    if (dimensions == 1) {
        site_w = site[0];
        site = 0;
    }
    return found;
}

/* The length of a cube's diagonal, in sides. */
float node_diagonal(string metric; float dimensions, exponent)
{
    return metric == "chebychev" ? 1 : metric == "manhattan" ? dimensions :
           pow(dimensions, metric == "minkowski" ? 1 / exponent : 0.5);
}

/* Gives the feature's distance; and for "f1", "f2" and "smooth_f1" the colour and the place of its site. Distances and
 * colours are summed over the octaves, while each octave's edges and sites are blended over those before. */
void node_voronoi(string feature, metric; float dimensions, normalizes; point p; float w, scale, detail, roughness,
                  lacunarity, smoothness, exponent, randomness; output float value; output color tint;
                  output point site; output float site_w)
{
    float jitter = clamp(randomness, 0, 1), falloff = clamp(roughness, 0, 1), reach = 0.5 + 0.5 * jitter;
    float octaves = feature == "n_sphere_radius" || falloff == 0 ? 1 : 1 + clamp(detail, 0, 15);
    float total = 0, edge = 0, edge_reach = reach, weights = 0, amplitude = 1, frequency = 1, i;
    point at = p * scale, sites = 0;
    float at_w = w * scale, sites_w = 0;
    color tints = 0;
    for (i = 0; i < octaves; i += 1) {
        float found = node_voronoi_octave(feature, metric, dimensions, at * frequency, at_w * frequency,
                                          clamp(smoothness, 0, 1) / 2, exponent, jitter, tint, site, site_w);
        float weight = amplitude * min(octaves - i, 1);
        total += weight * found;
        tints += weight * tint;
        weights += weight;
        sites = mix(sites, site / frequency, weight);
        sites_w = mix(sites_w, site_w / frequency, weight);
        edge = i == 0 ? found : edge - weight * max(edge - found / frequency, 0);
        edge_reach = mix(edge_reach, reach / frequency, weight);
        amplitude *= falloff;
        frequency *= lacunarity;
    }
    tint = normalizes != 0 ? tints / weights : tints;
    site = sites * node_divide(1, scale);
    site_w = sites_w * node_divide(1, scale);
    if (feature == "distance_to_edge")
        value = normalizes != 0 ? edge / edge_reach : edge;
    else if (feature == "n_sphere_radius" || normalizes == 0)
        value = total;
    else
        value = total / (weights * reach * node_diagonal(metric, dimensions, exponent) * (feature == "f2" ? 2 : 1));
}
