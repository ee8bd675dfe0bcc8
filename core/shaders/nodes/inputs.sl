/* What a graph knows of its point and of the ray that found it. */
#pragma once

#include <pail/nodes/sockets.sl>

/* From 0 to 1 across the picture, and upward. */
vector node_window(point p)
{
    point at = transform("NDC", p);
    return (at[0], 1 - at[1], 0);
}

/* Any number that rayinfo() knows. */
float node_ray(string fact)
{
    float answer = 0;
    rayinfo(fact, answer);
    return answer;
}

/* An attribute of the object that has four floats. */
void node_object_property(string name; output color c; output float fourth)
{
    float found[4] = {0, 0, 0, 0};
    attribute(name, found);
    c = (found[0], found[1], found[2]);
    fourth = found[3];
}

/* `rows` are the first three of a matrix that acts on columns. */
vector node_affine(float rows[12]; vector p)
{
    return (p . (rows[0], rows[1], rows[2]) + rows[3], p . (rows[4], rows[5], rows[6]) + rows[7],
            p . (rows[8], rows[9], rows[10]) + rows[11]);
}

vector node_vector_transform(string kind, from, to; vector a)
{
    if (kind == "point") return transform(from, to, point a);
    if (kind == "normal") return normalize(ntransform(from, to, normal a));
    return vtransform(from, to, a);
}

/* The part of `along` that lies in the surface. */
vector node_tangent(vector along, facing) { return normalize(along - facing * (along . facing)); }

/* `backfacing` is 1 for a ray from within. */
float node_fresnel(float ior; vector facing, incoming; float backfacing)
{
    float reflected, passed, index = max(ior, 1e-5);
    fresnel(incoming, facing, backfacing != 0 ? index : 1 / index, reflected, passed);
    return reflected;
}

float node_facing(float blend; vector facing, incoming)
{
    float share = clamp(blend, 0, 1 - 1e-5);
    return 1 - pow(abs(incoming . facing), share < 0.5 ? 2 * share : 0.5 / (1 - share));
}

/* Light falls with the square of the distance by itself; `power` takes that back. */
float node_light_falloff(float strength, smooth, reach, power)
{
    float square = reach * reach;
    return strength * (power == 2 ? square : power == 1 ? reach : 1) * (smooth > 0 ? square / (smooth + square) : 1);
}

/* `outward` is in the space of a luminaire that shines down -z. */
float node_ies(string profile; vector outward)
{
    return float environment(profile, vector(-outward[1], outward[0], -outward[2]));
}

/* The share of the sky that is open within `reach`, or at any distance if that is 0. */
float node_ambient_occlusion(vector facing; float reach, samples)
{
    return 1 - occlusion(P, normal node_current(facing), raylevel() > 0 ? 1 : samples, "maxdist",
                         reach > 0 ? reach : 1e30);
}
