/* For volume shaders alone: how a graph reads its grids, and how it ends. */
#pragma once

#include <pail/nodes/sockets.sl>

/* With no file these read no P, so the medium may stay uniform. */
float node_float_grid(string file, grid; float missing)
{
    if (file == "") return missing;
    return float voxels(file, grid, P, "missing", missing);
}

color node_color_grid(string file, grid; float missing)
{
    if (file == "") return missing;
    return color voxels(file, grid, P, "missing", missing);
}

/* With `in_object_space`, the coefficients are for a unit of the object's own lengths, taken along its diagonal. */
void node_medium(color scattering, absorption, glow, phase; float in_object_space)
{
    float scale = in_object_space != 0 ? sqrt(3) / length(vtransform("object", "world", vector(1))) : 1;
    float whole = node_average(vector scattering), forward = whole - phase[2];
    float backward_share = whole > 0 ? phase[2] / whole : 0;
    medium(scattering * (scale * (1 - backward_share)), absorption * scale, glow * scale,
           forward > 0 ? phase[0] / forward : 0);
    medium(scattering * (scale * backward_share), 0, 0, phase[2] > 0 ? -phase[1] / phase[2] : 0);
}
