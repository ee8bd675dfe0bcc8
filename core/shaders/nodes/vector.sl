/* Vectors. Euler angles turn about x, then y, then z. */
#pragma once

#include <pail/nodes/math.sl>

/* Any operation of node_math() works on each component. */
vector node_vector_math(string operation; vector a, b, c; float scale)
{
    if (operation == "cross_product") return a ^ b;
    if (operation == "project") return b * node_divide(a . b, b . b);
    if (operation == "reflect") return reflect(a, normalize(b));
    if (operation == "refract") return refract(a, normalize(b), scale);
    if (operation == "faceforward") return b . c < 0 ? a : -a;
    if (operation == "scale") return a * scale;
    if (operation == "normalize") return normalize(a);
    return (node_math(operation, a[0], b[0], c[0]), node_math(operation, a[1], b[1], c[1]),
            node_math(operation, a[2], b[2], c[2]));
}

float node_vector_measure(string operation; vector a, b)
{
    if (operation == "dot_product") return a . b;
    if (operation == "distance") return length(a - b);
    if (operation == "length") return length(a);
    return node_no_mode("node_vector_measure", operation);
}

vector node_turn(vector a, axis; float angle) { return axis . axis > 0 ? rotate(a, angle, 0, axis) : a; }

vector node_turn_euler(vector a, angles)
{
    return rotate(rotate(rotate(a, angles[0], 0, (1, 0, 0)), angles[1], 0, (0, 1, 0)), angles[2], 0, (0, 0, 1));
}

/* By way of the turned axes, which the preshader finds. */
vector node_rotate_euler(vector a, angles; float inverts)
{
    vector x = node_turn_euler((1, 0, 0), angles), y = node_turn_euler((0, 1, 0), angles), z = x ^ y;
    return inverts != 0 ? vector(a . x, a . y, a . z) : a[0] * x + a[1] * y + a[2] * z;
}

vector node_vector_rotate(string type; float inverts; vector a, center, axis; float angle; vector angles)
{
    vector arm = a - center;
    float turn = inverts != 0 ? -angle : angle;
    if (type == "euler_xyz") return center + node_rotate_euler(arm, angles, inverts);
    if (type == "axis_angle") return center + node_turn(arm, axis, turn);
    if (type == "x_axis") return center + node_turn(arm, (1, 0, 0), turn);
    if (type == "y_axis") return center + node_turn(arm, (0, 1, 0), turn);
    if (type == "z_axis") return center + node_turn(arm, (0, 0, 1), turn);
    return node_no_mode("node_vector_rotate", type);
}

vector node_mapping(string type; vector a, location, angles, size)
{
    if (type == "point") return node_rotate_euler(a * size, angles, 0) + location;
    if (type == "vector") return node_rotate_euler(a * size, angles, 0);
    if (type == "texture") return node_divide(node_rotate_euler(a - location, angles, 1), size);
    if (type == "normal") return normalize(node_rotate_euler(node_divide(a, size), angles, 0));
    return node_no_mode("node_mapping", type);
}
