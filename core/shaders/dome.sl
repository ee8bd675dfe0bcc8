/* The sky all round, plain or from an environment map whose top is +z, with traced shadows. To an
 * illuminance loop it gives the diffuse light alone. With `visible`, the renderer draws it behind the picture. */
light dome(float intensity = 1; color lightcolor = 1; string map = ""; float samples = 32, shadows = 1;
           string lightgroup = "", shadowsubset = "", colorspace = "auto"; float visible = 0;
           float diffuserays = 1, glossyrays = 1, transmissionrays = 1, volumerays = 1; output uniform float __nonspecular = 1)
{
    /* On the outline of a coarse mesh, a smooth normal turns from the eye before its face does. */
    normal facing = faceforward(normalize(Ns), Is, Ng);
    color sky = 0;
    float blocked = occlusion(Ps, facing, raylevel() > 0 ? samples / 4 : samples,
                              "maxdist", shadows != 0 ? 1e30 : 0, "environmentmap", map, "colorspace", colorspace,
                              "environmentspace", "shader", "environmentcolor", sky, "subset", shadowsubset);
    solar(-facing, 0) {
        Cl = intensity * lightcolor * (map != "" ? sky : color(1 - blocked));
    }
}
