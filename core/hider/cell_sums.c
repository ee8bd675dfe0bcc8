#include "hider/cell_sums.h"

#include "base/assert.h"
#include "hider/cryptomatte.h"

#include <float.h>

size_t pail_cell_sums_bytes(PailFilmFormat format, PailRect cells)
{
    return pail_rect_area(cells) *
           (sizeof(PailFloat4) * format.color_layers + sizeof(float) * format.has_depth + sizeof(uint16_t));
}

void pail_cell_sums_reset(PailCellSums *sums, const PailOptions *options, PailFilmFormat format,
                          PailRect pixels, const PailAdaptiveRule *adaptive)
{
    pixels = sums->pixels = pail_adaptive_rule_widen(adaptive, pixels);
    const PailRect cells = {pixels.x0 * options->x_samples, pixels.y0 * options->y_samples,
                            pixels.x1 * options->x_samples, pixels.y1 * options->y_samples};
    size_t area = pail_rect_area(cells);
    pail_film_place(&sums->film, format, cells);
    memset(sums->film.values, 0, sizeof(PailFloat4) * format.color_layers * area);
    for (size_t cell = 0; format.has_depth && cell < area; cell++)
        pail_film_depths(&sums->film, cells.x0, cells.y0)[cell] =
            options->depth_filter == PAIL_DEPTH_MAX ? 0 : FLT_MAX;
    g_free(sums->counts);
    sums->counts = g_new0(uint16_t, area);
    g_free(sums->noise);
    sums->noise = adaptive->first_check ? g_new0(PailPixelNoise, pail_rect_area(pixels)) : NULL;
    sums->samples = 0;
}

void pail_cell_sums_clear(PailCellSums *sums)
{
    pail_film_clear(&sums->film);
    g_free(sums->counts);
    g_free(sums->noise);
    *sums = (PailCellSums){0};
}

/* The cell itself if it has a sample; else the first that has, in the smallest aligned square round it. */
static size_t find_sampled_cell(const PailCellSums *sums, int cells_per_pixel, int x, int y)
{
    for (int side = 1;; side *= 2) {
        pail_assert(side <= cells_per_pixel);
        for (int row = 0; row < side; row++) {
            size_t first = pail_film_index(&sums->film, x & -side, (y & -side) + row);
            for (size_t cell = first; cell < first + side; cell++)
                if (sums->counts[cell] > 0)
                    return cell;
        }
    }
}

void pail_cell_sums_resolve(const PailCellSums *sums, const PailOptions *options, PailRect cells,
                            PailFilm *film)
{
    const PailRect summed = sums->film.cells;
    for (int y = cells.y0; y < cells.y1; y++) {
        for (int x = cells.x0; x < cells.x1; x++) {
            size_t cell = find_sampled_cell(sums, options->x_samples, x, y);
            float count = sums->counts[cell];
            for (int layer = 0; layer < film->format.color_layers; layer++) {
                bool has_names = layer > 0 && pail_output_is_cryptomatte(&options->outputs[layer - 1]);
                PailFloat4 divisor = has_names ? (PailFloat4){1, count, 1, count} : pail_float4(count);
                *pail_film_colors(film, layer, x, y) =
                    pail_film_colors(&sums->film, layer, summed.x0, summed.y0)[cell] / divisor;
            }
            if (film->format.has_depth)
                *pail_film_depths(film, x, y) = pail_film_depths(&sums->film, summed.x0, summed.y0)[cell];
        }
    }
}
