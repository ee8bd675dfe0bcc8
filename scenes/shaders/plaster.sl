/* A wall of mottled lime plaster. */
surface plaster()
{
    point Q = transform("world", P);
    normal Nf = faceforward(normalize(N), I);
    float mottle = float noise(Q * 0.6) + 0.5 * float noise(Q * 2.1) + 0.25 * float noise(Q * 9);
    Oi = 1;
    Ci = Cs * (0.55 + 0.5 * mottle) * diffuse(Nf);
}
