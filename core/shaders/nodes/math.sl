/* Numbers. Where a function has no value, as in a division by 0, it gives 0. */
#pragma once

#include <pail/nodes/sockets.sl>

float node_no_mode(string node, mode)
{
    __warn("%s has no mode called \"%s\"", node, mode);
    return 0;
}

float node_divide(float a, b) { return b != 0 ? a / b : 0; }
vector node_divide(vector a, b)
{
    return (node_divide(a[0], b[0]), node_divide(a[1], b[1]), node_divide(a[2], b[2]));
}

float node_fraction(float x) { return x - floor(x); }
float node_ease(float x) { return x * x * (3 - 2 * x); }

float node_smooth_min(float a, b, width)
{
    float overlap = node_divide(max(width - abs(a - b), 0), width);
    return min(a, b) - overlap * overlap * overlap * width / 6;
}

/* The series serves near 0, where the difference would cancel. */
float node_sinh(float x) { return abs(x) < 0.05 ? x + x * x * x / 6 : (exp(x) - exp(-x)) / 2; }
float node_cosh(float x) { return (exp(x) + exp(-x)) / 2; }

float node_math(string operation; float a, b, c)
{
    if (operation == "add") return a + b;
    if (operation == "subtract") return a - b;
    if (operation == "multiply") return a * b;
    if (operation == "divide") return node_divide(a, b);
    if (operation == "multiply_add") return a * b + c;
    if (operation == "power") return a == 0 && b < 0 ? 1e30 : pow(a, b);
    if (operation == "logarithm") return a > 0 && b > 0 ? node_divide(log(a), log(b)) : 0;
    if (operation == "sqrt") return sqrt(a);
    if (operation == "inverse_sqrt") return inversesqrt(a);
    if (operation == "absolute") return abs(a);
    if (operation == "exponent") return exp(a);

    if (operation == "minimum") return min(a, b);
    if (operation == "maximum") return max(a, b);
    if (operation == "less_than") return a < b;
    if (operation == "greater_than") return a > b;
    if (operation == "sign") return sign(a);
    if (operation == "compare") return abs(a - b) <= max(c, 1.1920929e-7);
    if (operation == "smooth_min") return node_smooth_min(a, b, c);
    if (operation == "smooth_max") return -node_smooth_min(-a, -b, c);

    if (operation == "round") return floor(a + 0.5);
    if (operation == "floor") return floor(a);
    if (operation == "ceil") return ceil(a);
    if (operation == "trunc") return node_truncate(a);
    if (operation == "fract" || operation == "fraction") return node_fraction(a);
    if (operation == "modulo") return sign(a) * mod(abs(a), abs(b));
    if (operation == "floored_modulo") return mod(a, b);
    if (operation == "wrap") return c + mod(a - c, b - c);
    if (operation == "snap") return floor(node_divide(a, b)) * b;
    if (operation == "pingpong") return abs(mod(a - b, 2 * b) - b);

    if (operation == "sine") return sin(a);
    if (operation == "cosine") return cos(a);
    if (operation == "tangent") return tan(a);
    if (operation == "arcsine") return asin(a);
    if (operation == "arccosine") return acos(a);
    if (operation == "arctangent") return atan(a);
    if (operation == "arctan2") return atan(a, b);
    if (operation == "sinh") return node_sinh(a);
    if (operation == "cosh") return node_cosh(a);
    if (operation == "tanh") return node_sinh(clamp(a, -20, 20)) / node_cosh(clamp(a, -20, 20));
    if (operation == "radians") return radians(a);
    if (operation == "degrees") return degrees(a);
    return node_no_mode("a math node", operation);
}

/* With "range" the limits may come in either order. With "minmax", `high` wins where they cross. */
float node_clamp(string type; float x, low, high)
{
    if (type == "range") return clamp(x, min(low, high), max(low, high));
    if (type == "minmax") return min(max(x, low), high);
    return node_no_mode("node_clamp", type);
}

float node_shape_range(string interpolation; float x, steps)
{
    float f = clamp(x, 0, 1);
    if (interpolation == "linear") return x;
    if (interpolation == "stepped") return steps > 0 ? floor(x * (steps + 1)) / steps : 0;
    if (interpolation == "smoothstep") return node_ease(f);
    if (interpolation == "smootherstep") return f * f * f * (10 + f * (6 * f - 15));
    return node_no_mode("node_map_range", interpolation);
}

/* An empty range gives 0 for a number, and `to_min` for a vector. */
float node_map_range(string interpolation; float clamps, x, from_min, from_max, to_min, to_max, steps)
{
    float share = node_shape_range(interpolation, (x - from_min) / (from_max - from_min), steps);
    float mapped = from_min != from_max ? to_min + share * (to_max - to_min) : 0;
    return clamps != 0 ? node_clamp("range", mapped, to_min, to_max) : mapped;
}

vector node_map_range(string interpolation; float clamps; vector x, from_min, from_max, to_min, to_max, steps)
{
    vector mapped = to_min;
    float i;
    for (i = 0; i < 3; i += 1)
        if (from_min[i] != from_max[i])
            mapped[i] = node_map_range(interpolation, clamps, x[i], from_min[i], from_max[i], to_min[i], to_max[i],
                                       steps[i]);
    return mapped;
}

/* A curve through `samples`, which lie evenly from `first` to `last`. Beyond them it is level, or `extrapolates`. */
float node_curve(float x, first, last, extrapolates; float samples[])
{
    float spans = arraylength(samples) - 1, place = node_divide(x - first, last - first) * spans;
    float span = clamp(floor(place), 0, spans - 1), within = place - span;
    return mix(samples[span], samples[span + 1], extrapolates != 0 ? within : clamp(within, 0, 1));
}
