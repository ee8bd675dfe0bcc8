/* Galvanised steel: crystals of zinc, each with its own sheen. It was spun about the world's y axis, which
 * draws its highlights out into upright streaks. */
surface zinc(float spangle = 11)
{
    point Q = transform("world", P) * spangle;
    float crystal = float cellnoise(Q + 1.6 * vector noise(Q * 0.9));
    color metal = bsdf("metal", N, "color", Cs * (0.75 + 0.45 * crystal), "roughness", 0.5 - 0.1 * crystal,
                       "anisotropy", 0.6, "tangent", vtransform("world", "current", vector(0, 1, 0)));
    Oi = 1;
    Ci = 0.8 * metal + 0.2 * Cs * bsdf("diffuse", N);
}
