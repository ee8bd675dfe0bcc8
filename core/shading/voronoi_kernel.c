/* One octave of the node library's cellular noise (Worley, 1996). Each cell of the unit lattice has one site,
 * and a point looks at the cells round its own. The smooth minimum and the distance to an edge are those that
 * Inigo Quilez describes. */
#include "shading/lookup3.h"
#include "shading/span.h"

#include <float.h>

typedef enum { NEAREST, SECOND, SMOOTH, EDGE, RADIUS, FEATURE_COUNT } Feature;
typedef enum { EUCLIDEAN, MANHATTAN, CHEBYCHEV, MINKOWSKI, METRIC_COUNT } Metric;

static const char *const feature_names[] = {"f1", "f2", "smooth_f1", "distance_to_edge", "n_sphere_radius"};
static const char *const metric_names[] = {"euclidean", "manhattan", "chebychev", "minkowski"};

/* The operands. The outputs' old values lie between the settings and the coordinates. */
enum { FEATURE, METRIC, RANDOMNESS, SMOOTHNESS, EXPONENT, COORDINATES = EXPONENT + 8 };
enum { AXES = PAIL_MAX_KEY_WORDS, RESULT_COUNT = 4 + AXES, MAX_CELLS = 5 * 5 * 5 * 5 + PAIL_LANES };

typedef struct {
    PailWide axis[AXES];
} Point;

/* The cells round eight points, with the first axis changing fastest. Places are relative to `centre`. */
typedef struct {
    int count;
    float steps[AXES][MAX_CELLS];
    Point centre;
    bool shared;                    /* all lanes have one centre */
    float jitters[AXES][MAX_CELLS]; /* if so */
} Neighbourhood;

typedef struct {
    Neighbourhood cells;
    Metric metric;
    Point at;
    PailWide randomness, smoothness, exponent;
} Search;

typedef struct {
    PailWide distance, colour[3];
    Point site;
} Found;

/* ---- Sites */

static void list_cells(Neighbourhood *cells, int reach, int dimensions)
{
    int side = 2 * reach + 1, step[AXES] = {0};
    cells->shared = false;
    cells->count = 1;
    for (int axis = 0; axis < dimensions; axis++)
        cells->count *= side;
    pail_assert(pail_wide_pad(cells->count) <= MAX_CELLS);
    for (int cell = 0; cell < pail_wide_pad(cells->count); cell++) {
        for (int axis = 0; axis < dimensions; axis++)
            cells->steps[axis][cell] = (float)(step[axis] - reach);
        for (int axis = 0; axis < dimensions && ++step[axis] == side; axis++)
            step[axis] = 0;
    }
}

PAIL_INLINE void hash_cell(const Point *cell, Point *jitter, int dimensions)
{
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++) {
        PailWide turned[AXES];
#pragma GCC unroll 4
        for (int i = 0; i < dimensions; i++)
            turned[(i + axis) % dimensions] = cell->axis[i];
        jitter->axis[axis] = dimensions == AXES ? pail_lookup3_unit(turned, AXES)
                                                : pail_lookup3_channel(cell->axis, dimensions, axis);
    }
}

/* Where in its cell a site lies, at full randomness. Inlined, the hashes would be most of the code. */
G_NO_INLINE static Point jitter_of(const Point *cell, int dimensions)
{
    Point jitter = {0};
    PAIL_CALL_WITH_KEY_WORDS(dimensions, hash_cell, cell, &jitter);
    return jitter;
}

PAIL_INLINE void centre_on(Neighbourhood *cells, Point centre, int dimensions)
{
    bool known = cells->shared;
    cells->shared = pail_lanes_share_cell(centre.axis, dimensions);
    for (int axis = 0; axis < dimensions; axis++) {
        known = known && cells->centre.axis[axis][0] == centre.axis[axis][0];
        cells->centre.axis[axis] = centre.axis[axis];
    }
    for (int first = 0; cells->shared && !known && first < cells->count; first += PAIL_LANES) {
        Point spread = {0};
        for (int axis = 0; axis < dimensions; axis++)
            spread.axis[axis] = centre.axis[axis] + pail_wide_load(cells->steps[axis] + first);
        Point jitter = jitter_of(&spread, dimensions);
        for (int axis = 0; axis < dimensions; axis++)
            pail_wide_store(cells->jitters[axis] + first, jitter.axis[axis]);
    }
}

PAIL_INLINE Point cell_at(const Neighbourhood *cells, int cell, int dimensions)
{
    Point place = {0};
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        place.axis[axis] = cells->centre.axis[axis] + cells->steps[axis][cell];
    return place;
}

PAIL_INLINE Point jitter_at(const Neighbourhood *cells, int cell, int dimensions)
{
    if (!cells->shared) {
        Point place = cell_at(cells, cell, dimensions);
        return jitter_of(&place, dimensions);
    }
    Point jitter = {0};
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        jitter.axis[axis] = pail_wide(cells->jitters[axis][cell]);
    return jitter;
}

PAIL_INLINE Point site_at(const Search *search, int cell, Point jitter, int dimensions)
{
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++)
        jitter.axis[axis] = search->cells.steps[axis][cell] + jitter.axis[axis] * search->randomness;
    return jitter;
}

PAIL_INLINE PailWide distance_to(const Search *search, Point site, int dimensions)
{
    PailWide total = {0};
#pragma GCC unroll 4
    for (int axis = 0; axis < dimensions; axis++) {
        PailWide gap = pail_wide_abs(site.axis[axis] - search->at.axis[axis]);
        total = search->metric == EUCLIDEAN   ? total + gap * gap
                : search->metric == MANHATTAN ? total + gap
                : search->metric == CHEBYCHEV ? pail_wide_max(total, gap)
                                              : total + pail_wide_pow(gap, search->exponent);
    }
    return search->metric == EUCLIDEAN   ? pail_wide_sqrt(total)
           : search->metric == MINKOWSKI ? pail_wide_pow(total, 1 / search->exponent)
                                         : total;
}

/* ---- Features */

typedef struct {
    PailWide distance[2];
    PailWideInt cell[2];
} Ranking;

/* The two nearest sites. Of equals, the first counts as nearer. */
PAIL_INLINE Ranking rank_sites(const Search *search, int dimensions)
{
    Ranking best = {.distance = {pail_wide(FLT_MAX), pail_wide(FLT_MAX)}};
    for (int cell = 0; cell < search->cells.count; cell++) {
        Point site = site_at(search, cell, jitter_at(&search->cells, cell, dimensions), dimensions);
        PailWide distance = distance_to(search, site, dimensions);
        PailMask first = pail_wide_less(distance, best.distance[0]);
        PailMask second = pail_wide_less(distance, best.distance[1]);
        best.cell[1] = pail_wide_select_int(first, best.cell[0],
                                            pail_wide_select_int(second, pail_wide_int(cell), best.cell[1]));
        best.distance[1] =
            pail_wide_select(first, best.distance[0], pail_wide_min(distance, best.distance[1]));
        best.cell[0] = pail_wide_select_int(first, pail_wide_int(cell), best.cell[0]);
        best.distance[0] = pail_wide_min(distance, best.distance[0]);
    }
    return best;
}

/* A cell's colour is its jitter, as far as that goes, but in four dimensions. */
PAIL_INLINE PailWide colour_of(Point cell, Point jitter, int channel, int dimensions)
{
    return channel < dimensions && dimensions < AXES ? jitter.axis[channel]
                                                     : pail_lookup3_channel(cell.axis, dimensions, channel);
}

/* Also gives the step to the site's cell. */
PAIL_INLINE Found find_ranked(const Search *search, int rank, Point *step, int dimensions)
{
    Ranking best = rank_sites(search, dimensions);
    Found found = {.distance = best.distance[rank]};
    Point cell = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        step->axis[axis] = pail_wide_gather(search->cells.steps[axis], best.cell[rank]);
        cell.axis[axis] = search->cells.centre.axis[axis] + step->axis[axis];
    }
    Point jitter = jitter_of(&cell, dimensions);
    for (int axis = 0; axis < dimensions; axis++)
        found.site.axis[axis] = step->axis[axis] + jitter.axis[axis] * search->randomness;
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++)
        found.colour[channel] = colour_of(cell, jitter, channel, dimensions);
    return found;
}

PAIL_INLINE Found find_smooth(const Search *search, int dimensions)
{
    PailWide width = pail_wide_max(search->smoothness, pail_wide(1e-20f));
    PailWide slope = 0.5f / width, damping = 1 / (1 + 3 * width);
    Found found = {0};
    for (int cell = 0; cell < search->cells.count; cell++) {
        Point jitter = jitter_at(&search->cells, cell, dimensions);
        Point site = site_at(search, cell, jitter, dimensions);
        PailWide distance = distance_to(search, site, dimensions);
        PailWide lead = cell == 0 ? pail_wide(1) : 0.5f + (found.distance - distance) * slope;
        lead = pail_wide_clamp(lead, pail_wide(0), pail_wide(1));
        PailMask counts = pail_wide_less(pail_wide(0), lead);
        if (!pail_mask_any(counts))
            continue;
        PailWide share = lead * lead * (3 - 2 * lead), dip = width * share * (1 - share);
        found.distance =
            pail_wide_select(counts, pail_wide_lerp(found.distance, distance, share) - dip, found.distance);
        dip *= damping;
#pragma GCC unroll 3
        for (int channel = 0; channel < 3; channel++) {
            PailWide colour =
                colour_of(cell_at(&search->cells, cell, dimensions), jitter, channel, dimensions);
            found.colour[channel] = pail_wide_lerp(found.colour[channel], colour, share) - dip;
        }
        for (int axis = 0; axis < dimensions; axis++)
            found.site.axis[axis] = pail_wide_lerp(found.site.axis[axis], site.axis[axis], share) - dip;
    }
    return found;
}

/* The least distance to a plane that lies halfway between the nearest site and another. */
PAIL_INLINE PailWide distance_to_edge(const Search *search, Point nearest, int dimensions)
{
    PailWide least = pail_wide(FLT_MAX);
    for (int cell = 0; cell < search->cells.count; cell++) {
        Point site = site_at(search, cell, jitter_at(&search->cells, cell, dimensions), dimensions);
        PailWide square = {0}, along = {0};
#pragma GCC unroll 4
        for (int axis = 0; axis < dimensions; axis++) {
            PailWide apart = site.axis[axis] - nearest.axis[axis];
            square += apart * apart;
            along += apart * (nearest.axis[axis] + 0.5f * apart - search->at.axis[axis]);
        }
        least = pail_wide_select(pail_wide_less(pail_wide(1e-4f), square),
                                 pail_wide_min(along / pail_wide_sqrt(square), least), least);
    }
    return least;
}

PAIL_INLINE Found find_feature(Search *search, Feature feature, int dimensions)
{
    if (feature == SMOOTH)
        return find_smooth(search, dimensions);
    Point step = {0};
    Found found = find_ranked(search, feature == SECOND, &step, dimensions);
    if (feature == EDGE)
        found.distance = distance_to_edge(search, found.site, dimensions);
    if (feature == RADIUS) {
        Point centre = {0};
        for (int axis = 0; axis < dimensions; axis++) {
            centre.axis[axis] = search->cells.centre.axis[axis] + step.axis[axis];
            search->at.axis[axis] = found.site.axis[axis] - step.axis[axis];
        }
        centre_on(&search->cells, centre, dimensions);
        found.distance = 0.5f * rank_sites(search, dimensions).distance[1]; /* the nearest is itself */
    }
    return found;
}

/* ---- The operation */

static int choose(PailRun *run, const PailInstruction *instruction, int operand, const char *const *names,
                  int count)
{
    const char *name = pail_run_text(run, instruction, operand);
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    pail_warning(run->points->worker->shading->settings.diagnostics, run->instance->where,
                 "Voronoi noise has no mode called \"%s\", and uses \"%s\"", name, names[0]);
    return 0;
}

PAIL_INLINE void run_voronoi(PailRun *run, const PailInstruction *instruction, Search *search, int dimensions)
{
    Feature feature = choose(run, instruction, FEATURE, feature_names, FEATURE_COUNT);
    Metric metric = choose(run, instruction, METRIC, metric_names, METRIC_COUNT);
    search->metric = feature >= EDGE || dimensions == 1 ? EUCLIDEAN : metric;
    list_cells(&search->cells, feature == SMOOTH ? 2 : 1, dimensions);
    PailChannel settings[3], coordinates[AXES];
    PailPointSpan span =
        pail_run_span(run, pail_run_read(run, instruction, RANDOMNESS, 3, settings).varying |
                               pail_run_read(run, instruction, COORDINATES, dimensions, coordinates).varying);
    float *results[RESULT_COUNT];
    pail_assert(instruction->result_count == RESULT_COUNT);
    for (int i = 0; i < RESULT_COUNT; i++)
        results[i] = pail_run_result(run, instruction, i, span.varying);
    PAIL_EACH_RUNNING_VECTOR (point, span) {
        Point centre = {0};
        for (int axis = 0; axis < dimensions; axis++) {
            PailWide at = pail_channel_load(coordinates[axis], point);
            at = pail_wide_clamp(at, pail_wide(-FLT_MAX), pail_wide(FLT_MAX));
            centre.axis[axis] = pail_wide_floor(at);
            search->at.axis[axis] = at - centre.axis[axis];
        }
        search->randomness = pail_channel_load(settings[0], point);
        search->smoothness = pail_channel_load(settings[1], point);
        search->exponent = pail_channel_load(settings[2], point);
        centre_on(&search->cells, centre, dimensions);
        Found found = find_feature(search, feature, dimensions);
        pail_wide_store(results[0] + point, found.distance);
        for (int channel = 0; channel < 3; channel++)
            pail_wide_store(results[1 + channel] + point, found.colour[channel]);
        for (int axis = 0; axis < AXES; axis++)
            pail_wide_store(results[4 + axis] + point, centre.axis[axis] + found.site.axis[axis]);
    }
}

PAIL_KERNEL_OPERATION(voronoi)
{
    Search search;
    PAIL_CALL_WITH_KEY_WORDS(instruction->operand_count - COORDINATES, run_voronoi, run, instruction,
                             &search);
}
