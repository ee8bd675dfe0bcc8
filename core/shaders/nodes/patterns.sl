/* Regular patterns. */
#pragma once

#include <pail/nodes/noise.sl>

/* Moves a face that lies on a whole coordinate to one side of it, where rounding would speckle it. */
point node_off_lattice(point p) { return (p + 1e-6) * 0.999999; }

/* 1 in the cubes of the first colour, and 0 in the others. */
float node_checker(point p; float scale)
{
    point cube = floor(node_off_lattice(p * scale));
    return mod(cube[0] + cube[1] + cube[2], 2);
}

float node_gradient(string type; point p)
{
    float x = clamp(p[0], 0, 1), inside = max(0.999999 - length(p), 0);
    if (type == "linear") return x;
    if (type == "quadratic") return x * x;
    if (type == "easing") return node_ease(x);
    if (type == "diagonal") return clamp((p[0] + p[1]) / 2, 0, 1);
    if (type == "radial") return 0.5 + atan(p[1], p[0]) / (2 * PI);
    if (type == "spherical") return inside;
    if (type == "quadratic_sphere") return inside * inside;
    return node_no_mode("node_gradient", type);
}

/* "bands" follow each other along `direction`, and "rings" go round it. Besides "x", "y" and "z", bands may be
 * "diagonal" and rings "spherical". */
float node_wave(string type, direction, profile; point p; float scale, distortion, detail, detail_scale,
                detail_roughness, phase)
{
    point at = node_off_lattice(p * scale);
    vector axis = (direction == "x", direction == "y", direction == "z");
    float along = type == "rings" ? length(at * (1 - axis)) : direction == "diagonal" ? at . vector 0.5 : at . axis;
    float wobble = 2 * node_unit_fbm(3, at * detail_scale, 0, clamp(detail, 0, 15), detail_roughness, 2) - 1;
    float angle = 20 * along + phase + distortion * wobble, turns = angle / (2 * PI);
    if (profile == "sin") return 0.5 - 0.5 * cos(angle);
    if (profile == "saw") return node_fraction(turns);
    if (profile == "tri") return 2 * abs(turns - floor(turns + 0.5));
    return node_no_mode("node_wave", profile);
}

/* Gives the share of mortar, and in `shade` each brick's own number from 0 to 1. Every `offset_rows`-th row is
 * shifted by `offset` of a brick, and every `squash_rows`-th has bricks `squash` times as long. */
void node_brick(point p; float scale, mortar_size, mortar_smooth, bias, brick_width, row_height, offset, offset_rows,
                squash, squash_rows; output float mortar, shade)
{
    float row = floor(p[1] * scale / row_height), y = p[1] * scale - row * row_height;
    float width = brick_width * (mod(row, squash_rows) == 0 ? squash : 1);
    float along = p[0] * scale + (mod(row, offset_rows) == 0 ? offset * width : 0);
    float column = floor(along / width), x = along - column * width;
    float depth = min(x, width - x, y, row_height - y);
    shade = clamp(__brick_hash(row, column) + bias, 0, 1);
    float joint = mortar_smooth == 0 ? 1 : smoothstep(0, 1, (1 - depth / mortar_size) / mortar_smooth);
    mortar = depth < mortar_size ? joint : 0;
}

/* Blender's "magic": three waves, of which each of up to ten steps replaces one by a wave of all three. */
color node_magic(point p; float depth, scale, distortion)
{
    float replaced[10] = {1, 0, 2, 0, 1, 1, 0, 2, 0, 1};
    float quarter_turns[10] = {3, 1, 0, 3, 2, 3, 1, 0, 3, 2};
    vector signs[10] = {(1, -1, 1), (1, -1, -1), (-1, -1, -1), (-1, 1, -1), (-1, 1, 1),
                        (-1, 1, 1), (1, 1, 1), (1, 1, -1), (-1, -1, 1), (1, -1, 1)};
    vector at = sign(p) * mod(abs(p), 2 * PI) * (5 * scale);
    vector waves = (sin(at . (1, 1, 1)), cos(at . (-1, 1, -1)), -cos(at . (-1, -1, 1)));
    float i;
    if (depth > 0)
        waves *= distortion;
    for (i = 0; i < min(depth, 10); i += 1)
        waves[replaced[i]] = distortion * sin(waves . signs[i] + quarter_turns[i] * (PI / 2));
    return 0.5 - waves * (distortion != 0 ? 0.5 / distortion : 1);
}
