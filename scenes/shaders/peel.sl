#include "finish.h"

/* Citrus peel: pores, and a colour that ripens unevenly. */
surface peel(color blush = color(0.85, 0.16, 0.01); float pores = 34)
{
    point Q = transform("world", P);
    normal Nf = faceforward(normalize(N), I);
    normal pitted = normalize(Nf + 0.3 * vtransform("world", "current", vector noise(Q * pores) - 0.5));
    color base = mix(Cs, blush, smoothstep(0.4, 0.85, float noise(Q * 1.7)));
    Oi = 1;
    Ci = finish(base, pitted, 1, 0.36);
}
