/* A medium, as Blender's Principled Volume. `density` is the extinction for each unit of length, of which the share
 * `scattercolor` scatters. The rest is absorbed, but for what `absorptioncolor` lets pass. The grids of an OpenVDB
 * `file` multiply the density, that colour and the temperature. */
#include <pail/nodes/color.sl>

volume principledvolume(color scattercolor = 0.5; float density = 1, anisotropy = 0;
                        color absorptioncolor = 0, emission = 0;
                        float blackbody = 0, temperature = 1000; color blackbodytint = 1;
                        string file = "", densitygrid = "density", colorgrid = "", temperaturegrid = "temperature")
{
    float thickness = density, kelvin = temperature;
    color scattered = scattercolor, glow = emission;
    if (file != "" && densitygrid != "")
        thickness *= max(float voxels(file, densitygrid, P), 0);
    if (file != "" && colorgrid != "")
        scattered *= max(color voxels(file, colorgrid, P), 0);
    if (blackbody > 0) {
        if (file != "" && temperaturegrid != "")
            kelvin *= float voxels(file, temperaturegrid, P);
        glow += blackbodytint * node_fire(kelvin, blackbody);
    }
    color passed = clamp(absorptioncolor, 0, 1);
    color absorbed = max(1 - scattered, 0) * (1 - color(sqrt(passed[0]), sqrt(passed[1]), sqrt(passed[2])));
    medium(scattered * thickness, absorbed * thickness, glow, anisotropy);
}
