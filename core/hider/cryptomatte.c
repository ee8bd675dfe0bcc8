#include "hider/cryptomatte.h"

#include "base/strings.h"

#include <stdlib.h>

enum { RANKS = 2 * PAIL_CRYPTO_LAYERS, MOST_NAMES = 64 /* under one pixel's filter */ };

/* ---- Names */

static const char *identifier_or(const PailPrimitive *primitive, const char *attribute, const char *otherwise)
{
    const PailValue *given = pail_values_find(primitive->attributes->others, pail_intern_static(attribute));
    return given && given->strings ? given->strings[0] : otherwise;
}

const char *pail_cryptomatte_name(const PailPrimitive *primitive, PailOutputSource source)
{
    if (source == PAIL_OUTPUT_CRYPTO_MATERIAL)
        return identifier_or(primitive, "identifier:material", primitive->attributes->surface->name);
    const char *object = identifier_or(primitive, "identifier:cryptoobject", pail_primitive_name(primitive));
    return source == PAIL_OUTPUT_CRYPTO_ASSET ? identifier_or(primitive, "identifier:cryptoasset", object)
                                              : object;
}

/* ---- Coverage */

typedef struct {
    float id, coverage;
} Rank;

static Rank *cell_rank(const PailFilm *film, PailFloat4 *cell, int rank)
{
    return (Rank *)(cell + rank / 2 * pail_rect_area(film->cells)) + rank % 2;
}

void pail_cryptomatte_add(const PailFilm *film, PailFloat4 *cell, float id, float coverage)
{
    for (int i = 0; i < RANKS; i++) {
        Rank *rank = cell_rank(film, cell, i);
        if (rank->id == id || rank->id == 0) {
            *rank = (Rank){id, rank->coverage + coverage};
            return;
        }
    }
}

typedef struct {
    Rank ranks[MOST_NAMES];
    int count;
} Ranking;

static void add_cell(Ranking *ranking, const PailFilm *film, PailFloat4 *cell, float weight)
{
    for (int i = 0; i < RANKS && cell_rank(film, cell, i)->id != 0; i++) {
        Rank seen = *cell_rank(film, cell, i);
        int place = 0;
        while (place < ranking->count && ranking->ranks[place].id != seen.id)
            place++;
        if (place == MOST_NAMES)
            continue;
        if (place == ranking->count)
            ranking->ranks[ranking->count++] = (Rank){seen.id, 0};
        ranking->ranks[place].coverage += seen.coverage * weight;
    }
}

static int compare_ranks(const void *first, const void *second)
{
    const Rank *a = first, *b = second;
    if (a->coverage != b->coverage)
        return a->coverage > b->coverage ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void pail_cryptomatte_filter(const PailFilter *filter, const PailFilm *film, int layer, int x, int y,
                             float *channels)
{
    const PailFilterAxis *across = &filter->x, *down = &filter->y;
    Ranking ranking;
    ranking.count = 0;
    for (int row = 0; row < down->taps; row++) {
        PailFloat4 *cells = pail_film_colors(film, layer, x * across->samples - across->apron,
                                             y * down->samples - down->apron + row);
        for (int column = 0; column < across->taps; column++) {
            float weight = filter->table ? filter->table[row * across->taps + column]
                                         : across->weights[column] * down->weights[row];
            if (weight != 0)
                add_cell(&ranking, film, cells + column, weight / filter->total);
        }
    }
    qsort(ranking.ranks, ranking.count, sizeof(Rank), compare_ranks);
    for (int i = 0; i < RANKS; i++) {
        Rank rank = i < ranking.count && ranking.ranks[i].coverage > 0 ? ranking.ranks[i] : (Rank){0, 0};
        *channels++ = rank.id;
        *channels++ = rank.coverage;
    }
}
