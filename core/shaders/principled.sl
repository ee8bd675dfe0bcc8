/* A general surface. Its patterns turn parameters and maps into the material at one point, and know nothing of
 * light. Its lighting gives back no more light than it gets: a GGX coat over a diffuse, metal or glass body. */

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
    float shine = max(reflection[0], reflection[1], reflection[2]);
    color body = base * ((1 - shine) / 0.96);
    float matte = max(body[0], body[1], body[2]), sum = shine + matte;
    float k = shine <= 0.04 ? 1 : min(2 * matte / (sum + sqrt(sum * sum - 0.16 * matte)), 1);
    base = clamp(body + max(reflection - 0.04 * k, 0), 0, 1);
    metal = 1 - k;
    level = min(shine / 0.08, 0.5);
}

surface principled(
    color basecolor = 1; DECLARE_MAP(color);
    float metallic = 0, metallicchannel = 0; DECLARE_MAP(metallic);
    float roughness = 0.5, roughnesschannel = 0, glossinessmapped = 0; DECLARE_MAP(roughness);
    float speculariorlevel = 0.5, specularchannel = 0; DECLARE_MAP(specular);
    color speculartint = 1; DECLARE_MAP(speculartint);
    float anisotropic = 0, anisotropicrotation = 0; DECLARE_MAP(anisotropic);
    float glass = 0, glasschannel = 0; DECLARE_MAP(glass);
    float ior = 1.5, thinwalled = 0, absorptiondistance = 1; color absorptioncolor = 1;
    float coatweight = 0, coatior = 1.5, coatchannel = 0; DECLARE_MAP(coat);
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
    float srgb = 1, unlit = 0, specularworkflow = 0, reflections = 1, samples = 4;
    varying float st1[2] = {0, 0}, st2[2] = {0, 0}, st3[2] = {0, 0};
    varying vector tangent = 0, bitangent = 0)
{
    /* ---- Patterns */

    uniform string space = srgb != 0 ? "srgb" : "raw";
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
    float grain_angle = 2 * PI * anisotropicrotation + atan(combed[1] - 0.5, combed[0] - 0.5);
    vector right, top;
    principled_axes(outward, PLACE(anisotropic), tangent, bitangent, right, top);
    vector grain = right * cos(grain_angle) + top * sin(grain_angle);

    /* ---- Lighting. It has no lobes yet for the coat, the sheen, anisotropy, thin films or absorption. */

    if (unlit != 0) {
        Ci = Oi * base;
        return;
    }

    /* The GGX lobe times the cosine, in RenderMan's units, where white diffuse is the cosine alone. */
    float principled_lobe(float width, to_half, to_light, to_eye)
    {
        float square = width * width, spread = to_half * to_half * (square - 1) + 1;
        float masking = to_light * sqrt(mix(to_eye * to_eye, 1, square)) +
                        to_eye * sqrt(mix(to_light * to_light, 1, square));
        return square * to_light / max(2 * spread * spread * masking, 1e-12);
    }

    /* The direction nearest to `mirrored` that meets a light round `way`, `size` radians in radius. */
    vector principled_nearest(vector way, mirrored; float size)
    {
        return normalize(way + (mirrored - way) * min(size / max(length(mirrored - way), 1e-6), 1));
    }

    /* In an illuminance loop: what the light shows in `direction`, if it is a dome. */
    color principled_dome(vector direction; float cone)
    {
        uniform string map = "";
        uniform color tint = 0;
        uniform vector x = 0, y = 0, z = 0;
        lightsource("__dome_color", tint);
        lightsource("__dome_map", map);
        color seen = tint;
        if (map != "") {
            lightsource("__dome_x", x);
            lightsource("__dome_y", y);
            lightsource("__dome_z", z);
            vector local = vector(direction . x, direction . y, direction . z);
            seen *= color environment(map, local, local, local, local, "blur", cone / (2 * PI));
        }
        return seen;
    }

    vector eye = -normalize(I);
    normal facing = faceforward(outward, I);
    float to_eye = clamp(facing . eye, 1e-3, 1), width = max(rough * rough, 0.002);
    float clear = glassy * (1 - metal), head_on = min(pow((ior - 1) / (ior + 1), 2) * 2 * specular_level, 1);
    float grazing = pow(1 - to_eye, 5);
    /* As `ior` nears 1 there is no coat left to reflect, even at a grazing angle. */
    float edge_on = min(50 * head_on, 1);
    float coat = mix(head_on, max((1 - rough) * edge_on, head_on), grazing);
    vector mirrored = reflect(-eye, facing), bent = 0;
    if (glass > 0) {
        float eta = facing . outward > 0 || thinwalled != 0 ? 1 / ior : ior, reflected, passed;
        fresnel(-eye, facing, eta, reflected, passed);
        coat = mix(coat, reflected, clear);
        bent = thinwalled != 0 ? -eye : refract(-eye, facing, eta);
    }
    color tint = mix(min(head_on * specular_tint, 1), base, metal);
    color mirror = mix(min(coat * mix(specular_tint, color(1), grazing), 1),
                       mix(base, max(color(1 - rough), base), grazing), metal);

    /* The cone of reflected rays stays above the surface. */
    float cone = min(2 * width, asin(to_eye)) * step(0.05, rough);
    /* The faint reflections of a coat are not worth tracing within other reflections. */
    uniform float level = raylevel();
    float traced = reflections != 0 && (level == 0 || metal + clear > 0) ? 1 : 0;
    /* The few rays of a rough reflection would catch a small highlight now and then, as a speck. */
    uniform string came_as = "", label = roughness > 0.2 ? "rough" : roughness >= 0.05 ? "glossy" : "";
    rayinfo("label", came_as);
    if (came_as == "rough" || label == "")
        label = came_as;
    uniform float least_width = came_as == "rough" ? 0.4 : came_as == "glossy" ? 0.15 : 0;
    float shine_width = max(width, least_width);
    color diffused = ambient() * unoccluded, highlights = 0, sky = diffused, sky_behind = ambient();
    illuminance(P, facing, PI / 2) {
        uniform float is_dome = 0;
        float nondiffuse = 0, nonspecular = 0, size = 0, open = 1;
        lightsource("__nondiffuse", nondiffuse);
        lightsource("__nonspecular", nonspecular);
        lightsource("__dome", is_dome);
        lightsource("__size", size);
        vector way = normalize(L), half = normalize(principled_nearest(way, mirrored, size) + eye);
        float to_light = max(facing . way, 0);
        /* A light with a size widens its highlight, which dims to keep its energy. */
        float share = shine_width / (shine_width + size / 2);
        diffused += Cl * (to_light * (1 - nondiffuse) * (is_dome != 0 ? unoccluded : 1));
        highlights += Cl * mix(tint, color(mix(edge_on, 1, metal)), pow(1 - clamp(half . eye, 0, 1), 5)) *
                      (principled_lobe(shine_width, facing . half, to_light, to_eye) * share * share * (1 - nonspecular));
        if (is_dome != 0) {
            lightsource("__dome_open", open);
            sky += principled_dome(mirrored, max(cone, least_width)) * (traced != 0 ? 1 : open) * unoccluded;
            if (glass > 0)
                sky_behind += principled_dome(bent, shine_width);
        }
    }

    uniform float rays = level > 0 || roughness < 0.05 ? 1 : samples;
    float covered = 0;
    if (traced != 0) {
        color seen = trace(P, mirrored, "samplecone", cone, "samples", rays, "label", label,
                           "occlusion", covered);
        sky = seen + (1 - covered) * sky;
    }
    color body = diffused * (1 - metal - clear);
    if (glass > 0) {
        color seen = trace(P, bent, "samplecone", width * step(0.05, rough), "samples", rays,
                           "label", label, "occlusion", covered);
        body += (seen + (1 - covered) * sky_behind) * clear;
    }
    Ci = Oi * (base * body * (1 - coat) + mirror * sky + highlights + glow);

    /* Shadow rays do not bend, so to them glass is a tinted filter. */
    if (glass > 0 && isshadowray() != 0)
        Oi *= 1 - base * (clear * (1 - head_on));
}
