/* A general surface. Its patterns turn parameters and maps into the material at one point, and know nothing of
 * light. Its lighting stacks the lobes as Blender 4's Principled BSDF does: sheen, then a coat, then metal, glass
 * or gloss over a body that scatters at its surface or under it. */
#include <pail/nodes/bsdfs.sl>

/* ---- Maps. Each multiplies its parameter, and has a sampler, a set of coordinates and a transform of its own. */

#define DECLARE_MAP(name) \
    string name##map = "", name##sampler[3] = {"", "", ""}; \
    float name##uv = 0, name##transform[6] = {1, 0, 0, 0, 1, 0}
#define PLACE(name) principled_place(name##uv, name##transform, st1, st2, st3)
#define MAP(name) name##map, name##sampler, PLACE(name)
#define SAMPLED place[0], place[1], "swrap", sampler[0], "twrap", sampler[1], "filter", sampler[2]

point principled_place(uniform float set, rows[6]; float st1[2], st2[2], st3[2])
{
    extern float s, t;
    float x = set == 0 ? s : set == 1 ? st1[0] : set == 2 ? st2[0] : st3[0];
    float y = set == 0 ? t : set == 1 ? st1[1] : set == 2 ? st2[1] : st3[1];
    return point(rows[0] * x + rows[1] * y + rows[2], rows[3] * x + rows[4] * y + rows[5], 0);
}

/* The colour of a map, not multiplied by its alpha. In a cut-out, a texel counts by its alpha, so that the
 * colour of clear ones makes no fringe. */
color principled_color(string map, sampler[3]; point place; uniform string space; uniform float cut_out)
{
    if (map == "")
        return 1;
    color found = color texture(map, SAMPLED, "colorspace", space, "alpha", cut_out != 0 ? "associated" : "straight");
    if (cut_out != 0)
        found /= max(float texture(map[3], SAMPLED, "colorspace", space, "alpha", "associated", "fill", 1), 1e-6);
    return found;
}

/* A negative channel is the map's alpha if it has one, and otherwise its grey. */
float principled_number(string map, sampler[3]; point place; uniform float channel)
{
    if (map == "")
        return 1;
    uniform string form = "none";
    if (channel < 0)
        textureinfo(map, "alpha", form);
    return float texture(map[form != "none" ? 3 : max(channel, 0)], SAMPLED, "alpha", "straight", "fill", 1);
}

/* A cut-out's alpha comes from the texels that its colour has loaded. */
float principled_cut_out(string map, sampler[3]; point place; uniform string space)
{
    return float texture(map[3], SAMPLED, "colorspace", space, "alpha", "associated", "fill", 1);
}

/* Unit vectors across `outward`, toward the right and the top of a picture at `place`. The mesh's own, if it has
 * any, are those that its maps were baked with. */
void principled_axes(normal outward; point place; vector tangent, bitangent; output vector right, top)
{
    extern point P;
    right = tangent;
    top = bitangent;
    if (tangent . tangent == 0) {
        float x = place[0], y = place[1], handed = sign(Du(x) * Dv(y) - Dv(x) * Du(y));
        right = (Du(P) * Dv(y) - Dv(P) * Du(y)) * handed;
        top = (Du(P) * Dv(x) - Dv(P) * Du(x)) * handed;
    }
    right = normalize(right - outward * (right . outward));
    top = (outward ^ right) * sign((outward ^ right) . top);
}

/* `outward` as a tangent-space map turns it. `tilt` scales the map's red and green. */
normal principled_normal(string map, sampler[3]; point place; normal outward; vector tangent, bitangent; float tilt)
{
    if (map == "")
        return outward;
    vector right, top;
    principled_axes(outward, place, tangent, bitangent, right, top);
    color local = 2 * principled_color(map, sampler, place, "raw", 0) - 1;
    return normalize((right * local[0] + top * local[1]) * tilt + outward * local[2]);
}

/* Finds the metal and base colour that give a diffuse colour and a head-on reflection. The share k that is not
 * metal reflects 0.04, so diffuse = 0.96 k base and reflection = 0.04 k + (1 - k) base: a quadratic in k. */
void principled_from_specular(color reflection; output color base; output float metal, level)
{
    float specular_peak = max(reflection[0], reflection[1], reflection[2]);
    color body = base * ((1 - specular_peak) / 0.96);
    float matte = max(body[0], body[1], body[2]), sum = specular_peak + matte;
    float k = specular_peak <= 0.04 ? 1 : min(2 * matte / (sum + sqrt(sum * sum - 0.16 * matte)), 1);
    base = clamp(body + max(reflection - 0.04 * k, 0), 0, 1);
    metal = 1 - k;
    level = min(specular_peak / 0.08, 0.5);
}

surface principled(
    color basecolor = 1; DECLARE_MAP(color);
    float diffuseroughness = 0, translucency = 0, translucencychannel = 0; DECLARE_MAP(translucency);
    float subsurfaceweight = 0, subsurfacechannel = 0; DECLARE_MAP(subsurface);
    color subsurfaceradius = color(1, 0.2, 0.1);
    float subsurfacescale = 0.05, subsurfaceanisotropy = 0, subsurfaceior = 1.4;
    color innercolor = 1; float innerreplacesbase = 0; DECLARE_MAP(innercolor);
    float metallic = 0, metallicchannel = 0; DECLARE_MAP(metallic);
    float roughness = 0.5, roughnesschannel = 0, glossinessmapped = 0, multiscatter = 1; DECLARE_MAP(roughness);
    float speculariorlevel = 0.5, specularchannel = 0; DECLARE_MAP(specular);
    color speculartint = 1; DECLARE_MAP(speculartint);
    float anisotropic = 0, anisotropicrotation = 0; DECLARE_MAP(anisotropic);
    float glass = 0, glasschannel = 0; DECLARE_MAP(glass);
    float ior = 1.5, thinwalled = 0, absorptiondistance = 1; color absorptioncolor = 1;
    float glasstintpower = 1, filterglass = 0;
    float coatweight = 0, coatior = 1.5, coatchannel = 0; color coattint = 1; DECLARE_MAP(coat);
    float coatroughness = 0.03, coatroughnesschannel = 0; DECLARE_MAP(coatroughness);
    float coatnormalscale = 1; DECLARE_MAP(coatnormal);
    float sheenweight = 0; color sheentint = 1; DECLARE_MAP(sheentint);
    float sheenroughness = 0.5, sheenroughnesschannel = 0; DECLARE_MAP(sheenroughness);
    float thinfilmthickness = 0, thinfilmior = 1.33;
    color emission = 0; DECLARE_MAP(emission);
    float opacity = 1, opacitycutoff = 0, opacitychannel = 0; DECLARE_MAP(opacity);
    float occlusionstrength = 1, occlusionchannel = 0; DECLARE_MAP(occlusion);
    float normalstrength = 1, normalscale = 1; DECLARE_MAP(normal);
    float bumpheight = 0.01, bumpchannel = 0; DECLARE_MAP(bump);
    string colorspace = "auto";
    float srgb = 1, unlit = 0, specularworkflow = 0, reflections = 1, samples = 4;
    varying float st1[2] = {0, 0}, st2[2] = {0, 0}, st3[2] = {0, 0};
    varying vector tangent = 0, bitangent = 0)
{
    /* ---- Patterns */

    uniform string space = srgb != 0 ? colorspace : "raw";
    uniform float cut_out = opacitymap != "" && opacitymap == colormap && opacitychannel == 3 ? 1 : 0;
    Oi = Os * opacity * (cut_out != 0 ? principled_cut_out(MAP(opacity), space)
                                      : principled_number(MAP(opacity), opacitychannel));
    if (opacitycutoff > 0)
        Oi = opacitymap != "" ? filterstep(opacitycutoff, Oi[0]) : step(opacitycutoff, Oi[0]);

    color base = clamp(Cs * basecolor, 0, 1) * principled_color(MAP(color), space, cut_out);
    color glow = emission * principled_color(MAP(emission), space, emissionmap == opacitymap && opacitychannel == 3);
    float metal = clamp(metallic, 0, 1) * principled_number(MAP(metallic), metallicchannel);
    float rough = clamp(roughness, 0, 1) * principled_number(MAP(roughness), roughnesschannel);
    float glassy = clamp(glass, 0, 1) * principled_number(MAP(glass), glasschannel);
    float specular_level = max(speculariorlevel, 0) * principled_number(MAP(specular), specularchannel);
    color specular_tint = max(speculartint, 0) * principled_color(MAP(speculartint), space, 0);
    float unoccluded = mix(1, principled_number(MAP(occlusion), occlusionchannel), occlusionstrength);
    if (glossinessmapped != 0)
        rough = 1 - (1 - clamp(roughness, 0, 1)) * principled_number(MAP(roughness), roughnesschannel);
    if (specularworkflow != 0) {
        principled_from_specular(min(specular_tint, 1), base, metal, specular_level);
        specular_tint = 1;
    }

    float through = clamp(translucency, 0, 1) * principled_number(MAP(translucency), translucencychannel);
    float deep = clamp(subsurfaceweight, 0, 1) * principled_number(MAP(subsurface), subsurfacechannel);
    color inner = clamp(innercolor, 0, 1) * principled_color(MAP(innercolor), space, 0);
    if (innerreplacesbase == 0)
        inner *= base;

    normal smooth = normalize(N), outward = smooth;
    if (normalmap != "")
        outward = normalize(mix(smooth, principled_normal(MAP(normal), smooth, tangent, bitangent, normalscale),
                                normalstrength));
    if (bumpmap != "") {
        float height = bumpheight * principled_number(MAP(bump), bumpchannel);
        outward = normalize(outward + normalize(calculatenormal(P + outward * height)) - normalize(calculatenormal(P)));
    }

    float coat_weight = clamp(coatweight, 0, 1) * principled_number(MAP(coat), coatchannel);
    float coat_rough = clamp(coatroughness, 0, 1) * principled_number(MAP(coatroughness), coatroughnesschannel);
    normal coat_normal = principled_normal(MAP(coatnormal), smooth, tangent, bitangent, coatnormalscale);
    color sheen = sheenweight * sheentint * principled_color(MAP(sheentint), space, 0);
    float sheen_rough = clamp(sheenroughness, 0, 1) * principled_number(MAP(sheenroughness), sheenroughnesschannel);

    /* Highlights stretch along the grain. A map's red and green point along it, and its blue is the strength. */
    color combed = anisotropicmap != "" ? principled_color(MAP(anisotropic), "raw", 0) : color(1, 0.5, 1);
    float anisotropy = clamp(anisotropic, 0, 1) * combed[2];
    vector grain = 0;
    if (anisotropic > 0) {
        float grain_angle = 2 * PI * anisotropicrotation + atan(combed[1] - 0.5, combed[0] - 0.5);
        vector right, top;
        principled_axes(outward, PLACE(anisotropic), tangent, bitangent, right, top);
        grain = right * cos(grain_angle) + top * sin(grain_angle);
    }

    /* ---- Lighting, from the top layer down */

    if (unlit != 0) {
        Ci = Oi * base;
        return;
    }

#define FACETS "roughness", rough, "tint", specular_tint, "singlescatter", multiscatter == 0 ? 1 : 0
#define GRAIN "anisotropy", anisotropy, "tangent", grain
#define FILM "filmthickness", thinfilmthickness, "filmior", thinfilmior

    float principled_reflectance(normal facing; float index)
    {
        extern vector I;
        float reflected, transmitted;
        fresnel(normalize(I), faceforward(facing, I, facing), 1 / index, reflected, transmitted);
        return reflected;
    }

    color under_coat;
    color layers = node_sheen_and_coat(0, outward, sheen, sheen_rough, coat_weight, coat_rough, coatior, coattint,
                                       coat_normal, under_coat, glow);

    color body = metal * bsdf("metal", outward, FACETS, GRAIN, "color", base);

    float clear = glassy * (1 - metal), solid = (1 - glassy) * (1 - metal);
    color filter = filterglass != 0 ? base : 1;
    color passed = filterglass != 0 ? 1 : pow(base, color(glasstintpower));
    color straight = 0;
    if (thinwalled != 0) {
        /* A smooth pane bends nothing. So to all rays but the camera's, what passes it is transparency, and shadow
         * rays find the lights behind it. Only the lobes know what a film or sheen lets through. */
        color left_to_lobe = passed;
        if (glass > 0 && __bounces_diffuse != 0 && thinfilmthickness <= 0 && sheenweight <= 0 && raylevel() > 0) {
            if (rough < 0.014) {
                float head = node_head_on(ior);
                float rise = (principled_reflectance(outward, ior) - head) / (1 - head);
                color face = mix(clamp(head * specular_tint, 0, 1), color(1), rise);
                straight = clear * filter * passed * under_coat * (1 - face) / (1 + face);
                if (coatweight > 0)
                    straight *= 1 - coat_weight * principled_reflectance(coat_normal, max(coatior, 1));
                left_to_lobe = 0;
            }
        }
        body += clear * filter * bsdf("thinglass", outward, FACETS, FILM, "ior", ior, "color", left_to_lobe);
    } else if (glass > 0) {
        body += clear * filter * bsdf("glass", outward, FACETS, FILM, "ior", ior, "color", passed);
        color left = clamp(absorptioncolor, 1e-6, 1);
        interior(ior, -color(log(left[0]), log(left[1]), log(left[2])) / max(absorptiondistance, 1e-6));
    }

    float head_on = node_gloss_head_on(ior, specular_level);
    if ((speculariorlevel > 0 && ior != 1) || thinfilmthickness > 0)
        body += solid * bsdf("dielectric", outward, FACETS, GRAIN, FILM, "cover", 1, "ior", node_ior(head_on));
    float shallow = solid * (1 - deep);
    body += shallow * base * (1 - through) * bsdf("diffuse", outward, "roughness", diffuseroughness, "color", base);
    body += shallow * inner * through * bsdf("translucent", outward);
    body += solid * deep * bsdf("subsurface", outward, "color", inner, "anisotropy", subsurfaceanisotropy,
                                "radius", node_free_path("random_walk", inner, subsurfaceradius * subsurfacescale, 1),
                                "refraction", subsurfaceior > 1 ? 1 : 0, "ior", subsurfaceior, "roughness", rough);

    /* Ambient light has no direction, so all but glass reflect it by their colour head-on. */
    body += ambient() * unoccluded * (metal * base + solid * mix(base, color(1), head_on));
    Ci = Oi * (layers + under_coat * body + glow * emission());
    Oi *= 1 - straight;
    if (glass > 0)
        Oi *= 1 - node_glass_shadow(clear * filter * passed, ior);
}
