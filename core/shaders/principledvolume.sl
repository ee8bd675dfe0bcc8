/* A medium, as Blender's Principled Volume. `density` is the extinction for each unit of length, of which the share
 * `scattercolor` scatters. The rest is absorbed, but for what `absorptioncolor` lets pass. */
volume principledvolume(color scattercolor = 0.5; float density = 1, anisotropy = 0;
                        color absorptioncolor = 0, emission = 0)
{
    color passed = clamp(absorptioncolor, 0, 1);
    color absorbed = max(1 - scattercolor, 0) * (1 - color(sqrt(passed[0]), sqrt(passed[1]), sqrt(passed[2])));
    medium(scattercolor * density, absorbed * density, emission, anisotropy);
}
