/* Shader nodes. Each gives the light that it scatters, which a graph may scale and add on its way to Ci. Some also give
 * what they emit, and the share of the light that passes straight through. Normals and tangents are in current
 * space. */
#pragma once

#include <pail/nodes/sockets.sl>

color node_emission(color c; float strength) { return max(c * strength, 0); }

color node_diffuse(color c; float roughness; normal n)
{
    return max(c, 0) * bsdf("diffuse", n, "roughness", roughness, "color", c);
}

color node_translucent(color c; normal n) { return max(c, 0) * bsdf("translucent", n); }

/* The mean free path, over the distance in which light dies away, of a medium of this colour. It inverts the dipole's
 * reflectance (Jensen and Buhler, 2002) by Newton's method, from below. */
float node_dipole_decay(float reflectance, ior)
{
    float eta = clamp(ior, 1.01, 3.8), held = 0.668 + 0.0636 * eta + (0.71 - 1.44 / eta) / eta;
    float depth = 4 / 3 * (1 + held) / (1 - held), wanted = clamp(reflectance, 1e-4, 0.995);
    float decay = min(-log(wanted) / (1 + depth / 2), 1);
    uniform float i;
    for (i = 0; i < 4; i += 1) {
        float image = exp(-depth * decay), albedo = 1 - decay * decay / 3;
        decay += (albedo * (1 + image) - 2 * wanted * exp(decay)) /
                 ((albedo + 2 * decay / 3) * (1 + image) + albedo * depth * image);
    }
    return decay;
}

/* The mean free path, in current space, that a subsurface radius stands for. Burley's profile is that of a walk whose
 * path depends on the colour (Christensen and Burley, 2015); a walk gains light on curves, so it is shortened. */
color node_free_path(string method; color c, radius; float ior)
{
    color reach = max(radius, 0) * length(node_current(vector(1, 0, 0))), albedo = clamp(c, 0, 1);
    if (method == "random_walk_skin")
        return reach * color(node_dipole_decay(c[0], ior), node_dipole_decay(c[1], ior), node_dipole_decay(c[2], ior));
    if (method == "burley")
        reach *= 0.6 * (1.9 - albedo + 3.5 * (albedo - 0.8) * (albedo - 0.8));
    return reach / (4 * PI);
}

/* The share `refraction` of the light goes in through facets of this `roughness`. As in Cycles, that takes it deeper,
 * and less of it comes back. */
color node_subsurface(float stack; color c, free_path; float anisotropy, ior, roughness, refraction; normal n)
{
    return bsdf("subsurface", n, "stack", stack, "color", c, "radius", free_path, "anisotropy", max(anisotropy, 0),
                "ior", clamp(ior, 1.01, 3.8), "roughness", roughness, "refraction", refraction, "uncompensated", 1);
}

/* `kind` is "sheen" or "velvet". */
color node_cloth(string kind; color c; float roughness; normal n)
{
    return max(c, 0) * bsdf(kind, n, "roughness", roughness);
}

color node_toon(string component; color c; float size, smooth; normal n)
{
    vector axis = component == "glossy" ? reflect(normalize(I), normalize(n)) : n;
    return max(c, 0) * bsdf("toon", axis, "roughness", size, "softness", smooth);
}

/* The way in which highlights stretch: `tangent` after so many `turns` about the normal. */
vector node_grain(float anisotropy; vector tangent; float turns; normal n)
{
    if (anisotropy == 0)
        return 0;
    return node_current(rotate(point node_world(tangent), 2 * PI * turns, 0, point node_world(n)));
}

color node_metal(color head_on, tint; float roughness, anisotropy; vector tangent; float turns, single; normal n)
{
    return bsdf("metal", n, "color", head_on, "tint", tint, "roughness", roughness, "singlescatter", single,
                "anisotropy", anisotropy, "tangent", node_grain(anisotropy, tangent, turns, n));
}

/* Its anisotropy narrows the highlight along the tangent by that share, or if negative, across it. */
color node_glossy(color c; float roughness, anisotropy; vector tangent; float turns, single; normal n)
{
    float aspect = 1 - min(abs(anisotropy), 1);
    return max(c, 0) * node_metal(1, 1, roughness, (1 - aspect * aspect) / 0.9, tangent,
                                  turns + (anisotropy > 0 ? 0.25 : 0), single, n);
}

/* The reflectance of a conductor whose complex index is ior + i extinction. */
color node_conductor_fresnel(float cosine; color ior, extinction)
{
    float square = cosine * cosine, sine_square = 1 - square;
    color real = ior * ior - extinction * extinction - sine_square;
    color size = sqrt(real * real + 4 * ior * ior * extinction * extinction), cross = cosine * sqrt(2 * (size + real));
    color across = (size + square - cross) / max(size + square + cross, 1e-12);
    color slant = size * square + sine_square * sine_square;
    return across * (1 + (slant - cross * sine_square) / max(slant + cross * sine_square, 1e-12)) / 2;
}

/* The colour and tint of the metal that reflects as much, head-on and at 82 degrees. */
void node_conductor(color ior, extinction; output color head_on, tint)
{
    head_on = node_conductor_fresnel(1, max(ior, 0), max(extinction, 0));
    tint = node_conductor_fresnel(1 / 7, max(ior, 0), max(extinction, 0)) / mix(head_on, color(1), pow(6 / 7, 5));
}

/* Between a dielectric's index and what it reflects head-on. */
float node_head_on(float ior) { return pow((ior - 1) / (ior + 1), 2); }
float node_ior(float head_on) { return (1 + sqrt(head_on)) / (1 - sqrt(head_on)); }

/* A specular `level` of 0.5 leaves the reflection as the index has it. */
float node_gloss_head_on(float ior, level) { return min(node_head_on(ior) * 2 * max(level, 0), 0.99); }

/* Shadow rays do not bend. Where no bounced path brings the light that passes glass, it is a filter to them. */
color node_glass_shadow(color passed; float ior)
{
    return __bounces_diffuse == 0 && isshadowray() != 0 ? passed * (1 - node_head_on(ior)) : 0;
}

void node_glass(color c; float roughness, ior, single, refraction_only; normal n; output color scattered, clear)
{
    scattered = max(c, 0) * bsdf("glass", n, "roughness", roughness, "ior", ior, "singlescatter", single,
                                 "refractiononly", refraction_only);
    clear = node_glass_shadow(c, ior);
    interior(max(ior, 1e-2), 0);
}

/* Sheen over a coat, as the first lobes of `stack`. The normals have length 1. It dims `glow`, and gives in
 * `under_coat` what multiplies the lobes below. */
color node_sheen_and_coat(float stack; normal n; color sheen_color; float sheen_roughness;
                          float coat, coat_roughness, coat_ior; color coat_tint; normal coat_normal;
                          output color under_coat, glow)
{
    color sheen = max(sheen_color, 0), tint = max(coat_tint, 0);
    float ior = max(coat_ior, 1);
    under_coat = 1;
    /* The coat's tint is what is left of light that crosses it head-on. A slanting view crosses more of it. */
    if (coat > 0) {
        float cosine = normalize(I) . coat_normal, slant = max(1 - (1 - cosine * cosine) / (ior * ior), 1e-6);
        under_coat = mix(color(1), pow(tint, color(inversesqrt(slant))), coat);
        /* Lights are sampled without a view, so emission is dimmed as it is head-on. */
        glow *= mix(color(1), tint * (1 - node_head_on(ior)), coat);
    }
    color fibres = sheen * bsdf("sheen", mix(n, coat_normal, coat), "stack", stack, "roughness", sheen_roughness,
                                "cover", max(sheen[0], sheen[1], sheen[2]));
    return fibres + coat * bsdf("dielectric", coat_normal, "stack", stack, "roughness", coat_roughness, "ior", ior,
                                "cover", coat);
}

#define NODE_PRINCIPLED_INPUTS \
    float stack, single; color base_color; float metallic, roughness, opacity; normal n; \
    float diffuse_roughness, gloss_ior, gloss_level; color gloss_tint; \
    float anisotropic; vector tangent; float turns; \
    float glass_weight, ior, glass_power; \
    float coat_weight, coat_roughness, coat_ior; color coat_tint; normal coat_normal; \
    float sheen_weight, sheen_roughness; color sheen_tint; \
    float film_thickness, film_ior; color glow

/* Blender 4's layers: sheen, then a coat, then metal, glass or gloss over a body, of which the share `subsurface` is as
 * in node_subsurface(), and the rest diffuse. Each call in a shader needs its own `stack`, other than 0. Glass passes
 * the base colour to the power `glass_power` at each face. */
void node_principled_subsurface(NODE_PRINCIPLED_INPUTS; float subsurface; color free_path;
                                float subsurface_anisotropy, entry_ior, entry_roughness, refraction;
                                output color scattered, emitted, clear)
{
    color base = max(base_color, 0), under_coat;
    float metal = clamp(metallic, 0, 1);
    float glassy = clamp(glass_weight, 0, 1) * (1 - metal), solid = (1 - clamp(glass_weight, 0, 1)) * (1 - metal);
    float anisotropy = clamp(anisotropic, 0, 1), present = clamp(opacity, 0, 1);
    vector grain = node_grain(anisotropy, tangent, turns, n);
    emitted = present * glow;
    clear = 1 - present;
    color layers = node_sheen_and_coat(stack, normalize(n), sheen_weight * sheen_tint, sheen_roughness,
                                       clamp(coat_weight, 0, 1), coat_roughness, coat_ior, coat_tint,
                                       normalize(coat_normal), under_coat, emitted);

#define NODE_FACETS n, "stack", stack, "roughness", roughness, "tint", gloss_tint, "singlescatter", single
#define NODE_GRAIN "anisotropy", anisotropy, "tangent", grain
#define NODE_FILM "filmthickness", film_thickness, "filmior", film_ior
    color passed = pow(min(base, 1), color(glass_power));
    color body = metal * bsdf("metal", NODE_FACETS, NODE_GRAIN, "color", base);
    body += glassy * bsdf("glass", NODE_FACETS, NODE_FILM, "ior", ior, "color", passed);
    clear += present * glassy * node_glass_shadow(passed, ior);
    if (glassy > 0)
        interior(max(ior, 1e-2), 0);

    float head_on = node_gloss_head_on(gloss_ior, gloss_level);
    if (head_on > 0 || film_thickness > 0)
        body += solid * bsdf("dielectric", NODE_FACETS, NODE_GRAIN, NODE_FILM, "cover", 1, "ior", node_ior(head_on));
    float deep = clamp(subsurface, 0, 1);
    body += solid * base * (1 - deep) * bsdf("diffuse", n, "stack", stack, "roughness", diffuse_roughness, "color", base);
    body += solid * deep *
            node_subsurface(stack, base, free_path, subsurface_anisotropy, entry_ior, entry_roughness, refraction, n);
    scattered = present * (layers + under_coat * body);
}

/* With a body that is all diffuse. */
void node_principled(NODE_PRINCIPLED_INPUTS; output color scattered, emitted, clear)
{
    node_principled_subsurface(stack, single, base_color, metallic, roughness, opacity, n, diffuse_roughness, gloss_ior,
                               gloss_level, gloss_tint, anisotropic, tangent, turns, glass_weight, ior, glass_power,
                               coat_weight, coat_roughness, coat_ior, coat_tint, coat_normal, sheen_weight,
                               sheen_roughness, sheen_tint, film_thickness, film_ior, glow, 0, 0, 0, 1, 0, 0,
                               scattered, emitted, clear);
}
