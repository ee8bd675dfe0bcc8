#include "hider/film.h"

/* The filter reads whole groups of vectors, so it may run this far past the last cell. */
enum { SLACK = 4 * sizeof(PailWide) };

void pail_film_place(PailFilm *film, PailFilmFormat format, PailRect cells)
{
    size_t floats = pail_rect_area(cells) * (4 * format.color_layers + format.has_depth);
    size_t bytes = (floats + PAIL_LANES - 1) / PAIL_LANES * sizeof(PailWide) + SLACK;
    if (bytes > film->bytes) {
        g_aligned_free(film->values);
        film->values = g_aligned_alloc(1, bytes, sizeof(PailWide));
        film->bytes = bytes;
    }
    film->format = format;
    film->cells = cells;
    film->is_blank = false;
}

void pail_film_clear(PailFilm *film)
{
    g_aligned_free(film->values);
    *film = (PailFilm){0};
}

void pail_film_write_blank(PailFilm *film)
{
    if (film->is_blank)
        memset(film->values, 0, pail_rect_area(film->cells) * sizeof(PailFloat4));
    film->is_blank = false;
}

void pail_film_copy(PailFilm *to, const PailFilm *from)
{
    PailRect both = pail_rect_intersect(to->cells, from->cells);
    if (pail_rect_is_empty(both) || (to->is_blank && from->is_blank))
        return;
    pail_film_write_blank(to);
    size_t width = pail_rect_width(both);
    if (from->is_blank) {
        for (int y = both.y0; y < both.y1; y++)
            memset(pail_film_colors(to, 0, both.x0, y), 0, width * sizeof(PailFloat4));
        return;
    }
    for (int y = both.y0; y < both.y1; y++) {
        for (int layer = 0; layer < to->format.color_layers; layer++)
            memcpy(pail_film_colors(to, layer, both.x0, y), pail_film_colors(from, layer, both.x0, y),
                   width * sizeof(PailFloat4));
        if (to->format.has_depth)
            memcpy(pail_film_depths(to, both.x0, y), pail_film_depths(from, both.x0, y),
                   width * sizeof(float));
    }
}
