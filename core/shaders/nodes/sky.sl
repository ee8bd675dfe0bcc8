/* Daylight, with z upward. */
#pragma once

#include <pail/nodes/math.sl>

/* Precise for small angles too. Both have length 1. */
float node_angle_between(vector a, b) { return 2 * atan(length(a - b), length(a + b)); }

/* A sky that was computed beforehand. The rows of `table` go up from the horizon by the square root of the elevation,
 * and its columns from opposite the sun round to it. Below the horizon it fades to black. */
color node_tabulated_sky(string table; vector sun, direction)
{
    float turn = abs(atan((sun ^ direction)[2], sun[0] * direction[0] + sun[1] * direction[1]));
    float x = 1 - turn / PI, y = 1 - sqrt(asin(direction[2]) / (PI / 2));
    color found = color texture(table, x, y, x, y, x, y, x, y, "swrap", "clamp", "twrap", "clamp");
    return max(found, 0) * pow(clamp(1 + 2.5 * direction[2], 0, 1), 3);
}

/* Lays the sun's disc over `sky`. It is `size` radians across and darker toward its limb, with the radiances of its
 * lowest and its highest visible point. Where shading points are too far apart to resolve it, its light is spread so
 * that they miss none. */
color node_sun_disc(vector sun; float size; color bottom, top, sky; vector direction)
{
    vector d = normalize(direction);
    float radius = size / 2, angle = node_angle_between(d, sun);
    float lowest = max(asin(sun[2]) - radius, 0), highest = asin(sun[2]) + radius;
    float sharp = angle < radius ? 0.4 + 0.6 * sqrt(1 - angle * angle / (radius * radius)) : 0;
    float spacing = max(length(Du(d) * du), length(Dv(d) * dv)), reach = max(1.37 * radius, 1.6 * spacing);
    float spread = 2.4 * pow(radius / reach * max(1 - angle * angle / (reach * reach), 0), 2);
    color radiance = mix(bottom, top, clamp(node_divide(asin(d[2]) - lowest, highest - lowest), 0, 1));
    color disc = radiance * mix(sharp, spread, smoothstep(radius / 8, radius / 4, spacing));
    return d[2] < 0 || highest <= 0 ? sky : angle < radius ? disc : sky + disc;
}

/* The distribution of Perez and others (1993) for Y, x and y, with the coefficients of Preetham's model. */
vector node_perez(float turbidity, from_zenith, from_sun)
{
    vector a = turbidity * vector(0.1787, -0.0193, -0.0167) + (-1.463, -0.2592, -0.2608);
    vector b = turbidity * vector(-0.3554, -0.0665, -0.095) + (0.4275, 0.0008, 0.0092);
    vector c = turbidity * vector(-0.0227, -0.0004, -0.0079) + (5.3251, 0.2125, 0.2102);
    vector d = turbidity * vector(0.1206, -0.0641, -0.0441) + (-2.5771, -0.8989, -1.6537);
    vector e = turbidity * vector(-0.067, -0.0033, -0.0109) + (0.3703, 0.0452, 0.0529);
    return (1 + a * exp(b / cos(from_zenith))) * (1 + c * exp(d * from_sun) + e * pow(cos(from_sun), 2));
}

/* Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight" (1999). */
color node_preetham_sky(vector sun; float turbidity; vector direction)
{
    float low = acos(sun[2]), from_zenith = acos(direction[2]);
    vector hazes = (turbidity * turbidity, turbidity, 1);
    float luminance = (4.0453 * turbidity - 4.971) * tan((4 / 9 - turbidity / 120) * (PI - 2 * low)) -
                      0.2155 * turbidity + 2.4192;
    vector x = ((vector(0.00166, -0.02903, 0.11693) * low + (-0.00375, 0.06377, -0.21196)) * low +
                (0.00209, -0.03202, 0.06052)) * low + (0, 0.00394, 0.25886);
    vector y = ((vector(0.00275, -0.04214, 0.15346) * low + (-0.0061, 0.0897, -0.26756)) * low +
                (0.00317, -0.04153, 0.0667)) * low + (0, 0.00516, 0.26688);
    vector zenith = (0.06 * luminance, hazes . x, hazes . y);
    vector seen = zenith / node_perez(turbidity, 0, low) *
                  node_perez(turbidity, min(from_zenith, PI / 2 - 0.001), acos(normalize(sun) . direction));
    return max(ctransform("xyY", "rgb", (seen[1], seen[2], seen[0])), 0);
}
