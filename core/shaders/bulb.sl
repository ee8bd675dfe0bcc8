/* A ball that shines every way and fades with the square of the distance, with traced shadows. A `range`
 * above 0 fades it out at that distance. `profile` is an IES file, whose nadir is along z. */
light bulb(float intensity = 1; color lightcolor = 1; point from = point "shader" (0, 0, 0);
           float radius = 0.1, samples = 8, shadows = 1, range = 0; string profile = "", lightgroup = "", shadowsubset = "";
           float falloff = 2, smooth = 0, diffuserays = 1, glossyrays = 1, transmissionrays = 1, volumerays = 1)
{
    uniform float rays = radius <= 0 ? 1 : raylevel() > 0 ? ceil(samples / 4) : samples;
    illuminate(from) {
        Cl = intensity * lightcolor / max(L . L, radius * radius);
        if (falloff != 2 || smooth > 0)
            Cl *= __falloff(max(length(L), radius), falloff, smooth);
        if (range > 0)
            Cl *= max(1 - pow(length(L) / range, 4), 0);
        if (profile != "")
            Cl *= __profile_light(profile, L, vector "shader" (0, 0, 1));
        if (shadows != 0)
            Cl *= transmission(Ps, from, "samplecone", atan(radius, length(L)), "samples", rays,
                               "maxdist", length(L) - radius, "subset", shadowsubset);
    }
}
