/* Bump, normal maps and displacement. Where rays hit, a derivative spans the ray's width. */
#pragma once

#include <pail/nodes/sockets.sl>

/* `facing` as it would be if the surface were raised along it by `height` times `depth` (Mikkelsen, 2010). */
vector node_bump(vector facing; float height, depth, strength)
{
    vector along_u = node_world(Du(P)), along_v = node_world(Dv(P));
    vector across_u = along_v ^ facing, across_v = facing ^ along_u;
    float spanned = along_u . across_u;
    vector slope = spanned != 0 ? (Du(height) * across_u + Dv(height) * across_v) / spanned : 0;
    return normalize(mix(facing, normalize(facing - depth * slope), max(strength, 0)));
}

/* The axes of a tangent-space map at `uv`: its right, its top, and out of the surface. The first three are those that
 * the mesh's maps were baked with, carried as normals, so that they stretch with the object. If they are 0, they
 * are derived from `outward`. */
void node_map_axes(vector tangent, bitangent, upright, outward, uv; output vector right, top, up)
{
    right = node_world(tangent);
    top = node_world(bitangent);
    up = node_world(upright);
    if (tangent . tangent == 0) {
        float x = uv[0], y = uv[1], handed = sign(Du(x) * Dv(y) - Dv(x) * Du(y));
        right = node_world(Du(P) * Dv(y) - Dv(P) * Du(y)) * handed;
        right = normalize(right - outward * (right . outward));
        top = outward ^ right;
        top *= sign(top . node_world(Dv(P) * Du(x) - Du(P) * Dv(x))) * handed;
        up = outward;
    }
}

/* With `scales_slope`, strength acts on the map's red and green, as from Blender 4.0, and not on the normal. */
vector node_tangent_normal_map(color c; float strength, scales_slope; vector right, top, up)
{
    vector local = vector(2 * c - 1);
    if (scales_slope != 0)
        local = (local[0] * strength, local[1] * strength, mix(1, local[2], clamp(strength, 0, 1)));
    vector mapped = normalize(right * local[0] + top * local[1] + up * local[2]);
    return scales_slope != 0 ? mapped : normalize(mix(normalize(up), mapped, max(strength, 0)));
}

/* `flip` is -1 for the maps of old Blenders, whose green and blue point the other way. */
vector node_normal_map(color c; float strength; string space; float flip; vector outward)
{
    vector mapped = normalize(ntransform(space, "world", normal((2 * c - 1) * color(1, flip, flip))));
    return normalize(mix(outward, mapped, max(strength, 0)));
}

/* The height is measured in `space`. */
vector node_displacement(float height, midlevel, size; vector facing; string space)
{
    vector up = normalize(ntransform("world", space, normal facing));
    return vtransform(space, "world", up) * ((height - midlevel) * size);
}

vector node_vector_displacement(color offset; float midlevel, size; string space)
{
    return vtransform(space, "world", vector((offset - midlevel) * size));
}

/* Red is along `right` and green along `up`, in the lengths of `space`. */
vector node_tangent_displacement(color offset; float midlevel, size; string space; vector right, top, up)
{
    vector inside(vector axis) { return normalize(ntransform("world", space, normal axis)); }
    color steps = (offset - midlevel) * size;
    return vtransform(space, "world", inside(right) * steps[0] + inside(up) * steps[1] + inside(top) * steps[2]);
}

/* These two end a displacement shader. The first keeps what smooth normals add to those of the faces. */
void node_displace(vector offset)
{
    vector smoothing = normalize(N) - normalize(Ng);
    P += node_current(offset);
    N = normalize(calculatenormal(P)) + smoothing;
}

void node_displace_normal(vector offset)
{
    vector outward = node_world(normalize(N));
    N = node_current(node_bump(outward, offset . outward, 1, 1));
}
