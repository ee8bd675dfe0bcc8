/* The node library: one function for each node of a shader graph, in the files of this folder.
 *
 * A socket is a float, a color or a vector. Vectors are plain triples in the space that the graph's author sees,
 * mostly the world's, so a parameter that holds one is declared as a color, which nothing transforms. */
#pragma once

float node_luminance(color c) { return c . color(0.2126729, 0.7151522, 0.072175); }
float node_average(vector a) { return (a[0] + a[1] + a[2]) / 3; }
float node_truncate(float x) { return sign(x) * floor(abs(x)); }

/* Between a graph's directions, which are in the world, and the renderer's. */
vector node_world(vector current) { return vtransform("world", current); }
vector node_current(vector world) { return vtransform("world", "current", world); }

/* 1 where the ray meets the front of the surface, and -1 at its back. */
float node_side() { return Ng . I > 0 ? -1 : 1; }
