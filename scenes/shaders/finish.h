/* A coloured base under a clear coat, which covers the share `gloss` of it. */
color finish(color base; normal Nf; float gloss, roughness)
{
    color coat = bsdf("dielectric", Nf, "roughness", roughness, "cover", gloss);
    return gloss * coat + base * bsdf("diffuse", Nf);
}
