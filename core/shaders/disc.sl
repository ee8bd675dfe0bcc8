/* A glowing ellipse, `width` by `height`, that is placed and shines as `rectangle` does. */
light disc(float intensity = 1; color lightcolor = 1;
           point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
           vector up = vector "shader" (0, 1, 0);
           float width = 1, height = 1, spread = PI, samples = 16, shadows = 1; string lightgroup = "", shadowsubset = "";
           string map = "", colorspace = "auto";
           float falloff = 2, smooth = 0, diffuserays = 1, glossyrays = 1, transmissionrays = 1, volumerays = 1)
{
    vector toward;
    color arriving = __panel_light(Ps, from, to, up, width, height, 1, spread, samples, shadows, map, colorspace,
                                   shadowsubset, falloff, smooth, toward);
    illuminate(Ps + toward) {
        Cl = intensity * lightcolor * arriving;
    }
}
