/* The smoke of a wick that has just gone out. Two threads rise along y from the origin of shader space, and curl,
 * widen and fade on their way up. */
volume wisp(float density = 14, height = 2.6, curl = 0.9)
{
    point Q = transform("shader", P);
    float rise = clamp(ycomp(Q) / height, 0, 1);
    vector drift = vector noise(point(xcomp(Q) * 1.5, ycomp(Q) * 1.7, zcomp(Q) * 1.5 + 3.3)) - 0.5;
    Q += curl * rise * drift;

    float turn = 11 * rise, gap = 0.2 * rise, width = 0.022 + 0.06 * rise;
    vector thread = vector(gap * sin(turn), 0, gap * cos(turn)), across = vector(xcomp(Q), 0, zcomp(Q));
    float nearest = min(length(across - thread), length(across + 0.5 * thread));
    float smoke = density * (1 - smoothstep(0, 1.6 * width, nearest)) * pow(1 - rise, 2);
    medium(smoke * color(0.75, 0.85, 1), 0.05 * smoke, 0, 0.4);
}
