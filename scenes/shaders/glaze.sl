#include "finish.h"

/* Fired glaze that pools unevenly. */
surface glaze(float speckle = 0.25)
{
    point Q = transform("world", P);
    color base = Cs * (1 + speckle * (float noise(Q * 2.5) + 0.5 * float noise(Q * 28) - 0.75));
    Oi = 1;
    Ci = finish(base, N, 1, 0.12);
}
