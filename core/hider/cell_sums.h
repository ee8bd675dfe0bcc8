/* What the camera rays of one tile have found so far, summed in the cells of a film.
 *
 * A pixel has at most 4 by 4 cells, however many samples it takes, so the filter and the overlap cache cost
 * no more for many samples than for few. A cell adds its samples in the order of their indices, so the sums
 * are the same bits in whatever rounds they come. */
#pragma once

#include "hider/adaptive.h"
#include "hider/film.h"

typedef struct {
    PailFilm film;    /* its depths are the nearest, or for the filter "max" the farthest */
    uint16_t *counts; /* of each cell's samples */
    PailRect pixels;
    int samples;           /* of each pixel that has not stopped */
    PailPixelNoise *noise; /* of each pixel; or NULL if none stops early */
} PailCellSums;

size_t pail_cell_sums_bytes(PailFilmFormat format, PailRect cells);

/* Empties zeroed or used sums, and moves them to `pixels` and whatever else `adaptive` needs to judge those.
 */
void pail_cell_sums_reset(PailCellSums *sums, const PailOptions *options, PailFilmFormat format,
                          PailRect pixels, const PailAdaptiveRule *adaptive);
void pail_cell_sums_clear(PailCellSums *sums);

static inline PailPixelNoise *pail_cell_sums_noise_at(const PailCellSums *sums, int x, int y)
{
    return &sums->noise[(y - sums->pixels.y0) * pail_rect_width(sums->pixels) + (x - sums->pixels.x0)];
}

static inline bool pail_cell_sums_has_stopped(const PailCellSums *sums, int x, int y)
{
    return sums->noise && pail_cell_sums_noise_at(sums, x, y)->stopped_at > 0;
}

static inline int pail_cell_sums_samples_at(const PailCellSums *sums, int x, int y)
{
    return pail_cell_sums_has_stopped(sums, x, y) ? pail_cell_sums_noise_at(sums, x, y)->stopped_at
                                                  : sums->samples;
}

/* Writes the means of `cells` to `film`. In a rough round, a cell without a sample takes a neighbour's. */
void pail_cell_sums_resolve(const PailCellSums *sums, const PailOptions *options, PailRect cells,
                            PailFilm *film);
