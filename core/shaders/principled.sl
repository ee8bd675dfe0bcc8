/* A general surface that gives back no more light than it gets: a GGX coat over a diffuse, metal or glass
 * body. What the coat reflects, the body does not get. Each map multiplies its parameter, and Cs tints
 * the base colour. */

/* The colour of a map, not multiplied by its alpha. In a cut-out, a texel counts by its alpha, so that the
 * colour of clear ones makes no fringe. */
color principled_map(string name; uniform string space; uniform float cut_out)
{
    color found = color texture(name, "colorspace", space, "alpha", cut_out != 0 ? "associated" : "straight");
    if (cut_out != 0)
        found /= max(float texture(name[3], "colorspace", space, "alpha", "associated", "fill", 1), 1e-6);
    return found;
}

/* A negative channel is the map's alpha if it has one, and otherwise its grey. */
float principled_opacity_channel(string name; uniform float channel)
{
    uniform string form = "none";
    if (channel < 0)
        textureinfo(name, "alpha", form);
    return form != "none" ? 3 : max(channel, 0);
}

/* `outward` as a tangent-space map turns it: red points to the image's right, and green to its top. */
normal principled_mapped_normal(normal outward; color stored; float strength)
{
    extern point P;
    extern float s, t;
    float handed = sign(Du(s) * Dv(t) - Dv(s) * Du(t));
    vector right = (Du(P) * Dv(t) - Dv(P) * Du(t)) * handed, top = (Du(P) * Dv(s) - Dv(P) * Du(s)) * handed;
    right = normalize(right - outward * (right . outward));
    top = (outward ^ right) * sign((outward ^ right) . top);
    color local = 2 * stored - 1;
    vector mapped = normalize(right * local[0] + top * local[1] + outward * local[2]);
    return normalize(outward + (mapped - outward) * strength);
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

surface principled(color basecolor = 1; float metallic = 0, roughness = 0.5, glass = 0, ior = 1.5;
                   color emission = 0; float reflections = 1, samples = 4, srgb = 1;
                   string colormap = "", emissionmap = "", metallicmap = "", roughnessmap = "",
                          opacitymap = "", bumpmap = "", normalmap = "";
                   float metallicchannel = 0, roughnesschannel = 0, opacitychannel = 0, bumpheight = 0.01,
                         normalstrength = 1)
{
    color base = clamp(Cs * basecolor, 0, 1), glow = emission;
    float metal = clamp(metallic, 0, 1), rough = clamp(roughness, 0, 1);
    normal outward = normalize(N);
    Oi = Os;
    uniform string space = srgb != 0 ? "srgb" : "raw";
    uniform float cut_out = opacitymap == colormap && opacitychannel == 3 ? 1 : 0;
    if (colormap != "")
        base *= principled_map(colormap, space, cut_out);
    if (emissionmap != "")
        glow *= principled_map(emissionmap, space, emissionmap == opacitymap && opacitychannel == 3 ? 1 : 0);
    if (metallicmap != "")
        metal *= float texture(metallicmap[metallicchannel], "alpha", "straight");
    if (roughnessmap != "")
        rough *= float texture(roughnessmap[roughnesschannel], "alpha", "straight");
    if (opacitymap != "") {
        /* A cut-out's alpha comes from the texels that its colour has loaded. */
        if (cut_out != 0)
            Oi *= float texture(opacitymap[3], "colorspace", space, "alpha", "associated", "fill", 1);
        else
            Oi *= float texture(opacitymap[principled_opacity_channel(opacitymap, opacitychannel)], "fill", 1);
    }
    if (normalmap != "")
        outward = principled_mapped_normal(outward, color texture(normalmap, "alpha", "straight"), normalstrength);
    if (bumpmap != "") {
        float height = bumpheight * float texture(bumpmap, "alpha", "straight");
        outward = normalize(outward + normalize(calculatenormal(P + outward * height)) - normalize(calculatenormal(P)));
    }

    vector eye = -normalize(I);
    normal facing = faceforward(outward, I);
    float to_eye = clamp(facing . eye, 1e-3, 1), width = max(rough * rough, 0.002);
    float clear = clamp(glass, 0, 1) * (1 - metal), head_on = pow((ior - 1) / (ior + 1), 2);
    float grazing = pow(1 - to_eye, 5);
    /* As `ior` nears 1 there is no coat left to reflect, even at a grazing angle. */
    float edge_on = min(50 * head_on, 1);
    float coat = mix(head_on, max((1 - rough) * edge_on, head_on), grazing);
    vector mirrored = reflect(-eye, facing), bent = 0;
    if (glass > 0) {
        float eta = facing . outward > 0 ? 1 / ior : ior, reflected, passed;
        fresnel(-eye, facing, eta, reflected, passed);
        coat = mix(coat, reflected, clear);
        bent = refract(-eye, facing, eta);
    }
    color tint = mix(color(head_on), base, metal);
    color mirror = mix(color(coat), mix(base, max(color(1 - rough), base), grazing), metal);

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
    color diffused = ambient(), highlights = 0, sky = ambient(), sky_behind = sky;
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
        diffused += Cl * (to_light * (1 - nondiffuse));
        highlights += Cl * mix(tint, color(mix(edge_on, 1, metal)), pow(1 - clamp(half . eye, 0, 1), 5)) *
                      (principled_lobe(shine_width, facing . half, to_light, to_eye) * share * share * (1 - nonspecular));
        if (is_dome != 0) {
            lightsource("__dome_open", open);
            sky += principled_dome(mirrored, max(cone, least_width)) * (traced != 0 ? 1 : open);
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
