/* Gabor noise (Lagae and others, 2009), with the phase and intensity of Tricard and others (2019). Each cell of the
 * lattice has eight impulses: plane waves of either sign, in windows of radius 1. */
#pragma once

#include <pail/nodes/noise.sl>

/* Two numbers from 0 to 1 for the `index`-th draw of a cell; in three dimensions, three. */
vector node_gabor_draw(float dimensions; point cell; float index)
{
    if (dimensions == 2)
        return (float __lookup3(cell[0], cell[1], index), float __lookup3(index, cell[0], cell[1]), 0);
    return color __lookup3(cell[0], cell[1], cell[2], index);
}

/* In two dimensions the waves run at `angle`, and in three along `direction`, as far as `anisotropy` goes. */
void node_gabor(float dimensions; point p; float scale, frequency, anisotropy, angle; vector direction;
                output float value, phase, intensity)
{
    point at = p * scale * (1, 1, dimensions == 3), home = floor(at);
    float spread = PI * (1 - clamp(anisotropy, 0, 1)), cycles = 2 * PI * max(frequency, 0.001);
    float inclination = acos(normalize(direction)[2]), azimuth = atan(direction[1], direction[0]);
    float real = 0, imaginary = 0, i;
    for (i = 0; i < 8 * pow(3, dimensions); i += 1) {
        point cell = home + (mod(floor(i / vector(8, 24, 72)), 3) - (1, 1, dimensions == 3));
        float draw = 3 * mod(i, 8);
        vector arm = (at - cell) - node_gabor_draw(dimensions, cell, draw + 1);
        float square = arm . arm;
        if (square < 1) {
            vector chance = node_gabor_draw(dimensions, cell, draw);
            float tilt = dimensions == 2 ? PI / 2 : inclination + spread * chance[0];
            float turn = dimensions == 2 ? angle + spread * (chance[0] - 0.5) : azimuth + spread * chance[1];
            float wave = cycles * (arm . (sin(tilt) * cos(turn), sin(tilt) * sin(turn), cos(tilt)));
            float height = exp(-PI * square) * (0.5 + 0.5 * cos(PI * square));
            height *= node_white_noise(dimensions + 1, (cell[0], cell[1], dimensions == 2 ? draw + 2 : cell[2]),
                                       draw + 2) < 0.5 ? -1 : 1;
            real += height * cos(wave);
            imaginary += height * sin(wave);
        }
    }
    float range = 6 * (dimensions == 2 ? 1 : pow(2, -0.25)); /* standard deviations */
    phase = 0.5 + atan(imaginary, real) / (2 * PI);
    intensity = sqrt(real * real + imaginary * imaginary) / range;
    value = 0.5 + 0.5 * imaginary / range;
}
