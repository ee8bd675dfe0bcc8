#include "finish.h"

/* Oiled boards that run along the world's x axis. */
surface planks(color early = color(0.36, 0.19, 0.08), late = color(0.15, 0.065, 0.03); float width = 1.5)
{
    point Q = transform("world", P);
    float board = floor(zcomp(Q) / width), across = mod(zcomp(Q) / width, 1);
    point G = point(xcomp(Q) * 0.12 + 7.3 * board, zcomp(Q) * 1.1, board * 3.7);
    float rings = 0.5 + 0.5 * sin(70 * float noise(G) + 14 * zcomp(Q));
    float fibres = float noise(point(xcomp(Q) * 1.5, zcomp(Q) * 55, board));
    color base = mix(early, late, 0.55 * rings * rings + 0.9 * (fibres - 0.3));
    base *= 0.8 + 0.4 * float cellnoise(board);
    float gap = smoothstep(0.004, 0.016, min(across, 1 - across));
    Oi = 1;
    Ci = finish(base * (0.12 + 0.88 * gap), N, 0.5 * gap, 0.3 + 0.25 * fibres);
}
