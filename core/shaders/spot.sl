/* A bulb within a cone, whose edge fades over the last `conedeltaangle` radians. Away from the axis
 * it dims by the cosine to the power `beamdistribution`. The nadir of `profile` is along the axis. With
 * `softedge`, light transport gives each point of the bulb a cone of its own. */
light spot(float intensity = 1; color lightcolor = 1;
           point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
           float coneangle = radians(30), conedeltaangle = radians(5), radius = 0.1, samples = 8, shadows = 1,
                 beamdistribution = 0, range = 0, softedge = 0; string profile = "", lightgroup = "", shadowsubset = "";
           float falloff = 2, smooth = 0, diffuserays = 1, glossyrays = 1, transmissionrays = 1, volumerays = 1)
{
    uniform float rays = radius <= 0 ? 1 : raylevel() > 0 ? ceil(samples / 4) : samples;
    vector axis = normalize(to - from);
    illuminate(from, axis, coneangle) {
        float cosine = L . axis / length(L);
        float beam = smoothstep(cos(coneangle), cos(coneangle - conedeltaangle), cosine);
        if (beamdistribution != 0)
            beam *= pow(max(cosine, 0), beamdistribution);
        Cl = intensity * lightcolor * (beam / max(L . L, radius * radius));
        if (falloff != 2 || smooth > 0)
            Cl *= __falloff(max(length(L), radius), falloff, smooth);
        if (range > 0)
            Cl *= max(1 - pow(length(L) / range, 4), 0);
        if (profile != "")
            Cl *= __profile_light(profile, L, axis);
        if (shadows != 0)
            Cl *= transmission(Ps, from, "samplecone", atan(radius, length(L)), "samples", rays,
                               "maxdist", length(L) - radius, "subset", shadowsubset);
    }
}
