/* A distant disk, `angle` radians across, with traced shadows. */
light sun(float intensity = 1; color lightcolor = 1;
          point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
          float angle = radians(2), samples = 8, shadows = 1; string lightgroup = "", shadowsubset = "";
          float diffuserays = 1, glossyrays = 1, transmissionrays = 1, volumerays = 1)
{
    uniform float rays = angle <= 0 ? 1 : raylevel() > 0 ? ceil(samples / 4) : samples;
    solar(to - from, 0) {
        Cl = intensity * lightcolor;
        if (shadows != 0)
            Cl *= 1 - color shadow("raytrace", Ps, "samplecone", angle / 2, "samples", rays, "subset", shadowsubset);
    }
}
