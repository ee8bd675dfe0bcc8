#include "render/enlargement.h"

#include "base/pool.h"
#include "denoise/guided_filter.h"
#include "render/reduced.h"

/* A neighbour's weight halves at these differences: of unit normals, of albedos, and of depths as a share. */
#define NORMAL_TOLERANCE 0.15f
#define ALBEDO_TOLERANCE 0.2f
#define DEPTH_TOLERANCE 0.05f

/* The neighbours are upper left, upper right, lower left and lower right. */
typedef struct {
    float albedo[3];
    uint8_t weights[3]; /* in 255ths; the last has the rest */
    uint8_t alpha;
} Recipe;

struct PailEnlargement {
    const PailPixelSums *whole, *draft;
    int factor;
    PailLinearTaps *columns;
    Recipe *recipes;
    PailFloat4 *light; /* the draft's colours over its albedo */
};

static PailLinearTaps row_of(const PailEnlargement *enlargement, int y)
{
    PailRect rect = enlargement->draft->rect;
    PailLinearTaps row = pail_reduced_locate(y, enlargement->factor, rect.y0, rect.y1);
    return (PailLinearTaps){row.first * pail_rect_width(rect), row.second * pail_rect_width(rect), row.blend};
}

static float squared_distance(const float a[3], const float b[3])
{
    PailVec3 difference = pail_vec3_sub(pail_vec3_load(a), pail_vec3_load(b));
    return pail_vec3_dot(difference, difference);
}

/* Most of its samples met a surface with lobes. */
static bool scatters(const PailPixelSum *pixel)
{
    return pail_vec3_length(pail_vec3_load(pixel->normal)) > 0.6f;
}

static float likeness(const PailPixelSum *a, const PailPixelSum *b)
{
    float depths = pail_min(fabsf(a->depth - b->depth) / pail_max(a->depth, b->depth), 1) / DEPTH_TOLERANCE;
    float distance = squared_distance(a->normal, b->normal) / (NORMAL_TOLERANCE * NORMAL_TOLERANCE) +
                     squared_distance(a->albedo, b->albedo) / (ALBEDO_TOLERANCE * ALBEDO_TOLERANCE) +
                     depths * depths;
    return 1 / ((1 + distance) * (1 + distance));
}

static PailFloat4 albedo_of(const PailPixelSum *pixel)
{
    return pail_float4_max((PailFloat4){pixel->albedo[0], pixel->albedo[1], pixel->albedo[2], 1},
                           pail_float4(PAIL_LEAST_ALBEDO));
}

static Recipe recipe_for(const PailEnlargement *enlargement, const PailPixelSum *pixel, PailLinearTaps column,
                         PailLinearTaps row)
{
    Recipe recipe = {.alpha = (uint8_t)(pail_clamp(pixel->coverage, 0, 1) * 255 + 0.5f)};
    float weights[4], total = 0, scattering = 0;
    PailFloat4 gain = {0}; /* from the neighbours' colours to their light */
    for (int i = 0; i < 4; i++) {
        const PailPixelSum *neighbour =
            &enlargement->draft
                 ->pixels[(i & 2 ? row.second : row.first) + (i & 1 ? column.second : column.first)];
        float nearness = (i & 2 ? row.blend : 1 - row.blend) * (i & 1 ? column.blend : 1 - column.blend);
        total += weights[i] = (nearness + 0.01f) * likeness(pixel, neighbour);
        scattering += scatters(neighbour) ? weights[i] : 0;
        gain += weights[i] / albedo_of(neighbour);
    }
    /* A twig that the draft has missed takes the colour of the sky or the haze behind it for its light. */
    PailFloat4 albedo = albedo_of(pixel);
    if (scatters(pixel) && scattering < total / 2)
        albedo *= total / gain;
    for (int i = 0; i < 3; i++) {
        recipe.weights[i] = (uint8_t)pail_clamp(255 * weights[i] / total, 0, 255);
        recipe.albedo[i] = albedo[i] / 255;
    }
    return recipe;
}

static void fit_row(void *user, int index, G_GNUC_UNUSED int thread)
{
    const PailEnlargement *enlargement = user;
    const PailPixelSums *whole = enlargement->whole;
    const size_t width = pail_rect_width(whole->rect), first = index * width;
    PailLinearTaps row = row_of(enlargement, whole->rect.y0 + index);
    for (size_t x = 0; x < width; x++)
        enlargement->recipes[first + x] =
            recipe_for(enlargement, &whole->pixels[first + x], enlargement->columns[x], row);
}

PailEnlargement *pail_enlargement_new(const PailPixelSums *whole, const PailPixelSums *draft, int factor,
                                      int threads)
{
    PailEnlargement *enlargement = g_new(PailEnlargement, 1);
    *enlargement = (PailEnlargement){whole,
                                     draft,
                                     factor,
                                     g_new(PailLinearTaps, pail_rect_width(whole->rect)),
                                     g_new(Recipe, pail_rect_area(whole->rect)),
                                     g_new(PailFloat4, pail_rect_area(draft->rect))};
    for (int x = whole->rect.x0; x < whole->rect.x1; x++)
        enlargement->columns[x - whole->rect.x0] =
            pail_reduced_locate(x, factor, draft->rect.x0, draft->rect.x1);
    pail_pool_run(threads, pail_rect_height(whole->rect), fit_row, enlargement);
    return enlargement;
}

void pail_enlargement_free(PailEnlargement *enlargement)
{
    g_free(enlargement->columns);
    g_free(enlargement->recipes);
    g_free(enlargement->light);
    g_free(enlargement);
}

void pail_enlargement_load(PailEnlargement *enlargement, const float *colours, int stride)
{
    const PailPixelSums *draft = enlargement->draft;
    for (size_t at = 0; at < pail_rect_area(draft->rect); at++, colours += stride)
        enlargement->light[at] = pail_float4_load(colours) / albedo_of(&draft->pixels[at]);
}

void pail_enlargement_paint(const PailEnlargement *enlargement, PailRect band, float *pixels, int stride)
{
    const int width = pail_rect_width(band);
    const Recipe *recipe = enlargement->recipes + pail_pixel_sums_index(enlargement->whole, band.x0, band.y0);
    for (int y = band.y0; y < band.y1; y++) {
        PailLinearTaps row = row_of(enlargement, y);
        const PailFloat4 *upper = enlargement->light + row.first, *lower = enlargement->light + row.second;
        for (const PailLinearTaps *column = enlargement->columns; column < enlargement->columns + width;
             column++, recipe++, pixels += stride) {
            const uint8_t *weights = recipe->weights;
            PailFloat4 light = upper[column->first] * (float)weights[0] +
                               upper[column->second] * (float)weights[1] +
                               lower[column->first] * (float)weights[2] +
                               lower[column->second] * (float)(255 - weights[0] - weights[1] - weights[2]);
            pail_float4_store(
                pixels, light * (PailFloat4){recipe->albedo[0], recipe->albedo[1], recipe->albedo[2], 0});
            pixels[3] = (float)recipe->alpha / 255;
        }
    }
}
