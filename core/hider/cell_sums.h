/* What the camera rays of one tile have found so far, summed in the cells of a film.
 *
 * A pixel has at most 4 by 4 cells, however many samples it takes, so the filter and the overlap cache cost
 * no more for many samples than for few. A cell adds its samples in the order of their indices, so the sums
 * are the same bits in whatever rounds they come. */
#pragma once

#include "hider/film.h"
#include "scene/options.h"

typedef struct {
    PailFilm film;    /* its depths are the nearest, or for the filter "max" the farthest */
    uint16_t *counts; /* of each cell's samples */
    int samples;      /* of each pixel */
} PailCellSums;

size_t pail_cell_sums_bytes(PailFilmFormat format, PailRect cells);

/* Empties zeroed or used sums, and moves them to `cells`, which are those of whole pixels. */
void pail_cell_sums_reset(PailCellSums *sums, const PailOptions *options, PailFilmFormat format,
                          PailRect cells);
void pail_cell_sums_clear(PailCellSums *sums);

/* Writes each cell's mean to `film`. In a rough round, a cell without a sample takes a neighbour's. */
void pail_cell_sums_resolve(const PailCellSums *sums, const PailOptions *options, PailFilm *film);
