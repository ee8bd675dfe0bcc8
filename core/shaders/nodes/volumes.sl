/* The coefficients of a graph's media. They mix and add as any colours do, until node_medium() takes them. */
#pragma once

#include <pail/nodes/color.sl>

color node_scattering(color c; float density) { return max(c, 0) * max(density, 0); }
color node_absorption(color c; float density) { return max(1 - c, 0) * max(density, 0); }

/* Of what is not scattered, `passed` lets its square root go on. */
color node_principled_absorption(color c; float density; color passed)
{
    color share = clamp(passed, 0, 1);
    return node_absorption(c, density) * (1 - color(sqrt(share[0]), sqrt(share[1]), sqrt(share[2])));
}

/* The moments of the forward and the backward lobe, and the weight of the second. */
color node_phase(color scattering; float anisotropy)
{
    return node_average(vector scattering) * color(max(anisotropy, 0), max(-anisotropy, 0), anisotropy < 0 ? 1 : 0);
}
