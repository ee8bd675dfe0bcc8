/* The sky all round, plain or from an environment map whose top is +z, with traced shadows. It gives the
 * diffuse light; `principled` reads the outputs to mirror it. */
light dome(float intensity = 1; color lightcolor = 1; string map = ""; float samples = 32, shadows = 1;
           string lightgroup = "";
           output uniform float __nonspecular = 1, __dome = 1; output uniform string __dome_map = "";
           output uniform color __dome_color = 0;
           output uniform vector __dome_x = vector "shader" (1, 0, 0), __dome_y = vector "shader" (0, 1, 0),
                                 __dome_z = vector "shader" (0, 0, 1);
           output varying float __dome_open = 1)
{
    __dome_map = map;
    __dome_color = intensity * lightcolor;
    /* On the outline of a coarse mesh, a smooth normal turns from the eye before its face does. */
    normal facing = faceforward(normalize(Ns), Is, Ng);
    color sky = 0;
    float blocked = occlusion(Ps, facing, raylevel() > 0 ? samples / 4 : samples,
                              "maxdist", shadows != 0 ? 1e30 : 0, "environmentmap", map,
                              "environmentspace", "shader", "environmentcolor", sky);
    __dome_open = 1 - blocked;
    solar(-facing, 0) {
        Cl = __dome_color * (map != "" ? sky : color(1 - blocked));
    }
}
