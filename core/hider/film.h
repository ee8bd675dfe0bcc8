/* Resolved samples over a rectangle of cells: what the filter reads and the overlap cache keeps. */
#pragma once

#include "base/float4.h"
#include "base/rect.h"

typedef struct {
    int color_layers; /* colour with alpha first, then one for each shader output; none in a depth pass */
    bool has_depth;
} PailFilmFormat;

typedef struct {
    PailFilmFormat format;
    PailRect cells;
    float *values;
    size_t bytes;  /* allocated */
    bool is_blank; /* it has one layer and no depth; all is zero, but `values` are not written */
} PailFilm;

/* Moves a zeroed or used film to `cells`, and leaves its values undefined. */
void pail_film_place(PailFilm *film, PailFilmFormat format, PailRect cells);
void pail_film_clear(PailFilm *film);

/* Writes the zeros of a blank film. */
void pail_film_write_blank(PailFilm *film);

/* Copies the cells that both films cover. */
void pail_film_copy(PailFilm *to, const PailFilm *from);

static inline size_t pail_film_index(const PailFilm *film, int x, int y)
{
    return (size_t)(y - film->cells.y0) * pail_rect_width(film->cells) + (x - film->cells.x0);
}

/* Rows follow each other with no gap. */
static inline PailFloat4 *pail_film_colors(const PailFilm *film, int layer, int x, int y)
{
    return (PailFloat4 *)film->values + layer * pail_rect_area(film->cells) + pail_film_index(film, x, y);
}

static inline float *pail_film_depths(const PailFilm *film, int x, int y)
{
    return film->values + pail_rect_area(film->cells) * 4 * film->format.color_layers +
           pail_film_index(film, x, y);
}

/* A cell of PAIL_OUTPUT_BACKDROP_TINT, for a sample that lets `clear` through. Exactly 0 for a grey. */
static inline PailFloat4 pail_film_tint(PailFloat4 clear)
{
    PailFloat4 tint = clear - (clear[0] + (clear[1] - clear[0] + (clear[2] - clear[0])) / 3);
    tint[3] = 0;
    return tint;
}
