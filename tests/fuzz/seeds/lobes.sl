surface lobes(float coat = 1, huge = 3e38; output varying color extra = 0)
{
    float x = (u - 0.5) * huge * 4;
    color top = bsdf("dielectric", N, "roughness", x, "cover", coat, "ior", x - x);
    if (u > v)
        Ci = mix(bsdf("metal", N * x, "tangent", dPdu, "anisotropy", v), Cs * bsdf("diffuse", N), t);
    else
        Ci = bsdf("glass", N, "color", Cs) / s + diffuse(-N);
    illuminance(P)
        Ci += Cl;
    interior(1.5 + x, color(x, 1, 0));
    Ci = Oi * (coat * top + Ci + x * emission());
}
