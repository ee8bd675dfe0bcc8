/* The nodes of USD's UsdPreviewSurface. Their values are colours, of which coordinates use the first two. */
#pragma once

#include <pail/nodes/normals.sl>

void node_uv_texture(string file, space, wrap_s, wrap_t; color at; output color c; output float coverage)
{
#define NODE_UV_PLACE at[0], 1 - at[1], "colorspace", space, "alpha", "straight", "swrap", wrap_s, "twrap", wrap_t
    c = color texture(file, NODE_UV_PLACE);
    coverage = float texture(file[3], NODE_UV_PLACE, "fill", 1);
#undef NODE_UV_PLACE
}

/* Leaves the results alone outside the UDIM tile at `column` and `row`. */
void node_uv_tile(string file, space; float column, row; color at; output color c; output float coverage)
{
    color within = at - color(column, row, 0);
    if (floor(at[0]) == column && floor(at[1]) == row)
        node_uv_texture(file, space, "clamp", "clamp", within, c, coverage);
}

color node_transform_2d(color at, size; float turn_degrees; color shift)
{
    float x = at[0] * size[0], y = at[1] * size[1], turn = radians(turn_degrees);
    return color(x * cos(turn) - y * sin(turn), x * sin(turn) + y * cos(turn), 0) + shift;
}

/* `local` is in the tangent space of a map at `at`. */
normal node_preview_normal(color local, at)
{
    vector right, top, up;
    node_map_axes(vector 0, vector 0, vector 0, normalize(node_world(N)), vector at, right, top, up);
    return normal node_current(normalize(right * local[0] + top * local[1] + up * local[2]));
}

void node_preview_displacement(float height)
{
    node_displace(node_displacement(height, 0, 1, normalize(node_world(N)), "object"));
}

/* Where it is not opaque it is a clear sheet, which still reflects; or absent, if it has a threshold or its mode is
 * "presence". */
void node_preview_surface(color diffuse_color, glow; float specular_workflow; color specular_color;
                          float metallic, roughness, clearcoat, clearcoat_roughness, opacity, threshold; string mode;
                          float ior; normal n)
{
    color base = clamp(diffuse_color, 0, 1), head_on = base;
    float metal = clamp(metallic, 0, 1), solid = 1 - metal, gloss = solid, coat = clamp(clearcoat, 0, 1);
    float present = threshold > 0 ? step(threshold, opacity) : clamp(opacity, 0, 1), index = max(ior, 1);
    float sheet = 0, reflected = 0, transmitted;
    if (specular_workflow != 0) {
        head_on = clamp(specular_color, 0, 1);
        base *= 1 - head_on;
        metal = solid = 1;
        gloss = 0;
    }
    if (mode != "presence" && threshold <= 0 && present < 1) {
        sheet = 1 - present;
        fresnel(normalize(I), faceforward(normalize(n), I, n), 1 / index, reflected, transmitted);
    }
    color layers = present * coat * bsdf("dielectric", n, "roughness", clearcoat_roughness, "ior", 1.5, "cover", coat);
    layers += present * metal * bsdf("metal", n, "roughness", roughness, "color", head_on);
    layers += (present * gloss + sheet) * bsdf("dielectric", n, "roughness", roughness, "ior", index, "cover", gloss > 0);
    layers += present * solid * base * bsdf("diffuse", n);
    Oi = Os * (present + sheet * reflected);
    Ci = Os * (layers + present * max(glow, 0) * emission());
}
