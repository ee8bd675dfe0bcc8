/* What goes round the graph of a world or of a lamp. */
#pragma once

#include <pail/nodes/sockets.sl>

/* In an imager: where the camera looks through the pixel. */
vector node_view_direction()
{
    point near = transform("raster", "current", point(P[0], P[1], 0));
    return normalize(node_world(transform("raster", "current", point(P[0], P[1], 0.999)) - near));
}

/* In an imager that draws a latitude-longitude map: the direction for which environment() reads the pixel. */
vector node_map_direction()
{
    float around = 2 * PI * (s - 0.5), down = PI * t;
    return (cos(around) * sin(down), sin(around) * sin(down), cos(down));
}

void node_backdrop(color sky)
{
    Ci += (1 - Oi) * sky;
    Oi = 1;
    alpha = 1;
}

/* A lamp lies round the origin of shader space and shines down -z. It is a "rectangle", a "disc", a "bulb" or a
 * "spot". This gives a place on it by chance, from 0 to 1 in x and y. */
vector node_lamp_place(string shape)
{
    float a = random(), b = random();
    if (shape == "rectangle") return (a, b, 0);
    if (shape == "disc") return (0.5 + sqrt(a) * cos(2 * PI * b) / 2, 0.5 + sqrt(a) * sin(2 * PI * b) / 2, 0);
    return (0.5, 0.5, 0);
}

/* The place in a picture that a spot of half-angle `cone` projects, or with 0, that is wrapped round a bulb. */
vector node_bulb_place(vector outward; float cone)
{
    if (cone == 0)
        return (0.5 - atan(outward[0], outward[1]) / (2 * PI), 1 - acos(outward[2]) / PI, 0);
    float shrink = 0.5 / max(-outward[2] * tan(cone), 1e-6);
    return (0.5 + outward[0] * shrink, 0.5 + outward[1] * shrink, 0);
}

/* These two give what arrives from `source`, for an intensity of 1 in the built-in light of that shape. */
float node_panel_light(point source; float area, spread)
{
    vector way = normalize(vtransform("shader", Ps - source));
    float beam = max(spread, 0.002) / 2, cosine = max(-way[2], 0), share = 1;
    if (beam < 1.57)
        share = max(tan(beam) - sqrt(1 - cosine * cosine) / max(cosine, 1e-6), 0) /
                (beam > 0.05 ? tan(beam) - beam : beam * beam * beam / 3);
    return share * cosine * area / max(PI * (Ps - source) . (Ps - source), 1e-3 * area);
}

float node_bulb_light(point source; float radius, cone, fade, cosine_power)
{
    float cosine = -normalize(vtransform("shader", Ps - source))[2];
    float beam = cone < PI ? smoothstep(cos(cone), cos(cone - fade), cosine) : 1;
    return beam * (cosine_power != 0 ? pow(max(cosine, 0), cosine_power) : 1) /
           max((Ps - source) . (Ps - source), radius * radius);
}

color node_lamp_shadow(point source; float radius, shadows; uniform string subset)
{
    float reach = distance(Ps, source);
    if (shadows == 0)
        return 1;
    return transmission(Ps, source, "samplecone", atan(radius, reach), "samples", 1, "maxdist", reach - radius,
                        "subset", subset);
}
