/* A glowing ellipse, `width` by `height`, that is placed and shines as `rectangle` does. */
light disc(float intensity = 1; color lightcolor = 1;
           point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
           vector up = vector "shader" (0, 1, 0);
           float width = 1, height = 1, spread = PI, samples = 16, shadows = 1; string lightgroup = "")
{
    vector toward;
    color arriving = __panel_light(Ps, from, to, up, width, height, 1, spread, samples, shadows, toward);
    illuminate(Ps + toward) {
        Cl = intensity * lightcolor * arriving;
    }
}
