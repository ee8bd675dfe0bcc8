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

/* Axes beyond the pattern's dimensions hold 0, so one code serves all. */
typedef struct {
    PailWide axis[AXES];
} Point;

/* The cells round eight points, with the first axis changing fastest. Places are relative to `centre`. */
typedef struct {
    int dimensions, count;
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
    cells->dimensions = dimensions;
    cells->shared = false;
    cells->count = 1;
    for (int axis = 0; axis < dimensions; axis++)
        cells->count *= side;
    pail_assert(dimensions <= AXES && pail_wide_pad(cells->count) <= MAX_CELLS);
    for (int cell = 0; cell < pail_wide_pad(cells->count); cell++) {
        for (int axis = 0; axis < AXES; axis++)
            cells->steps[axis][cell] = axis < dimensions ? (float)(step[axis] - reach) : 0;
        for (int axis = 0; axis < dimensions && ++step[axis] == side; axis++)
            step[axis] = 0;
    }
}

/* Where in its cell a site lies, at full randomness. */
G_NO_INLINE static void find_jitter(const Point *cell, int dimensions, Point *jitter)
{
    for (int axis = 0; axis < AXES; axis++) {
        PailWide turned[AXES];
        for (int i = 0; i < AXES && dimensions == AXES; i++)
            turned[(i + axis) % AXES] = cell->axis[i];
        jitter->axis[axis] = dimensions == AXES  ? pail_lookup3_channel(turned, AXES, 0)
                             : axis < dimensions ? pail_lookup3_channel(cell->axis, dimensions, axis)
                                                 : pail_wide(0);
    }
}

/* A cell's colour is its jitter, as far as that goes, but in four dimensions. */
static void find_colour(const Point *cell, const Point *jitter, int dimensions, PailWide *colour)
{
    for (int channel = 0; channel < 3; channel++)
        colour[channel] = channel < dimensions && dimensions < AXES
                              ? jitter->axis[channel]
                              : pail_lookup3_channel(cell->axis, dimensions, channel);
}

static void centre_on(Neighbourhood *cells, const Point *centre)
{
    bool known = cells->shared;
    cells->shared = pail_lanes_share_cell(centre->axis, AXES);
    for (int axis = 0; axis < AXES; axis++)
        known = known && cells->centre.axis[axis][0] == centre->axis[axis][0];
    cells->centre = *centre;
    for (int first = 0; cells->shared && !known && first < cells->count; first += PAIL_LANES) {
        Point spread, jitter;
        for (int axis = 0; axis < AXES; axis++)
            spread.axis[axis] = centre->axis[axis] + pail_wide_load(cells->steps[axis] + first);
        find_jitter(&spread, cells->dimensions, &jitter);
        for (int axis = 0; axis < AXES; axis++)
            pail_wide_store(cells->jitters[axis] + first, jitter.axis[axis]);
    }
}

PAIL_INLINE Point cell_at(const Neighbourhood *cells, int cell)
{
    Point place;
#pragma GCC unroll 4
    for (int axis = 0; axis < AXES; axis++)
        place.axis[axis] = cells->centre.axis[axis] + cells->steps[axis][cell];
    return place;
}

PAIL_INLINE Point site_at(const Search *search, int cell, Point *jitter)
{
    const Neighbourhood *cells = &search->cells;
    if (!cells->shared) {
        Point place = cell_at(cells, cell);
        find_jitter(&place, cells->dimensions, jitter);
    }
    Point site;
#pragma GCC unroll 4
    for (int axis = 0; axis < AXES; axis++) {
        if (cells->shared)
            jitter->axis[axis] = pail_wide(cells->jitters[axis][cell]);
        site.axis[axis] = cells->steps[axis][cell] + jitter->axis[axis] * search->randomness;
    }
    return site;
}

G_NO_INLINE static PailWide other_distance(const Search *search, Point site)
{
    PailWide total = {0};
    for (int axis = 0; axis < search->cells.dimensions; axis++) {
        PailWide gap = pail_wide_abs(site.axis[axis] - search->at.axis[axis]);
        total = search->metric == MANHATTAN   ? total + gap
                : search->metric == CHEBYCHEV ? pail_wide_max(total, gap)
                                              : total + pail_wide_pow(gap, search->exponent);
    }
    return search->metric == MINKOWSKI ? pail_wide_pow(total, 1 / search->exponent) : total;
}

PAIL_INLINE PailWide distance_to(const Search *search, Point site)
{
    if (search->metric != EUCLIDEAN)
        return other_distance(search, site);
    PailWide square = {0};
#pragma GCC unroll 4
    for (int axis = 0; axis < AXES; axis++)
        square += (site.axis[axis] - search->at.axis[axis]) * (site.axis[axis] - search->at.axis[axis]);
    return pail_wide_sqrt(square);
}

/* ---- Features */

/* The nearest site, or for `rank` 1 the next, and the `step` to its cell. Of equals, the first counts as
 * nearer. */
G_NO_INLINE static Found find_ranked(const Search *search, int rank, Point *step)
{
    PailWide distances[2] = {pail_wide(FLT_MAX), pail_wide(FLT_MAX)};
    PailWideInt cells[2] = {{0}};
    Point jitter, place;
    for (int cell = 0; cell < search->cells.count; cell++) {
        PailWide distance = distance_to(search, site_at(search, cell, &jitter));
        PailMask first = pail_wide_less(distance, distances[0]),
                 second = pail_wide_less(distance, distances[1]);
        cells[1] = pail_wide_select_int(first, cells[0],
                                        pail_wide_select_int(second, pail_wide_int(cell), cells[1]));
        distances[1] = pail_wide_select(first, distances[0], pail_wide_min(distance, distances[1]));
        cells[0] = pail_wide_select_int(first, pail_wide_int(cell), cells[0]);
        distances[0] = pail_wide_min(distance, distances[0]);
    }
    Found found = {.distance = rank ? distances[1] : distances[0]};
    for (int axis = 0; axis < AXES; axis++) {
        step->axis[axis] = pail_wide_gather(search->cells.steps[axis], rank ? cells[1] : cells[0]);
        place.axis[axis] = search->cells.centre.axis[axis] + step->axis[axis];
    }
    find_jitter(&place, search->cells.dimensions, &jitter);
    find_colour(&place, &jitter, search->cells.dimensions, found.colour);
    for (int axis = 0; axis < AXES; axis++)
        found.site.axis[axis] = step->axis[axis] + jitter.axis[axis] * search->randomness;
    return found;
}

static Found find_smooth(const Search *search)
{
    PailWide width = pail_wide_max(search->smoothness, pail_wide(1e-20f));
    PailWide slope = 0.5f / width, damping = 1 / (1 + 3 * width);
    Found found = {0};
    for (int cell = 0; cell < search->cells.count; cell++) {
        Point jitter, site = site_at(search, cell, &jitter);
        PailWide distance = distance_to(search, site);
        PailWide lead = cell == 0 ? pail_wide(1) : 0.5f + (found.distance - distance) * slope;
        PailMask counts = pail_wide_less(pail_wide(0), lead);
        if (!pail_mask_any(counts))
            continue;
        lead = pail_wide_clamp(lead, pail_wide(0), pail_wide(1));
        PailWide share = lead * lead * (3 - 2 * lead), dip = width * share * (1 - share), colour[3];
        found.distance =
            pail_wide_select(counts, pail_wide_lerp(found.distance, distance, share) - dip, found.distance);
        Point place = cell_at(&search->cells, cell);
        find_colour(&place, &jitter, search->cells.dimensions, colour);
        for (int channel = 0; channel < 3; channel++)
            found.colour[channel] =
                pail_wide_lerp(found.colour[channel], colour[channel], share) - dip * damping;
        for (int axis = 0; axis < search->cells.dimensions; axis++)
            found.site.axis[axis] =
                pail_wide_lerp(found.site.axis[axis], site.axis[axis], share) - dip * damping;
    }
    return found;
}

/* The least distance to a plane that lies halfway between the nearest site and another. */
static PailWide distance_to_edge(const Search *search, const Point *nearest)
{
    PailWide least = pail_wide(FLT_MAX);
    for (int cell = 0; cell < search->cells.count; cell++) {
        Point jitter, site = site_at(search, cell, &jitter);
        PailWide square = {0}, along = {0};
#pragma GCC unroll 4
        for (int axis = 0; axis < AXES; axis++) {
            PailWide apart = site.axis[axis] - nearest->axis[axis];
            square += apart * apart;
            along += apart * (nearest->axis[axis] + 0.5f * apart - search->at.axis[axis]);
        }
        least = pail_wide_select(pail_wide_less(pail_wide(1e-4f), square),
                                 pail_wide_min(along / pail_wide_sqrt(square), least), least);
    }
    return least;
}

static Found find_feature(Search *search, Feature feature)
{
    if (feature == SMOOTH)
        return find_smooth(search);
    Point step, centre;
    Found found = find_ranked(search, feature == SECOND, &step);
    if (feature == EDGE)
        found.distance = distance_to_edge(search, &found.site);
    if (feature == RADIUS) {
        for (int axis = 0; axis < AXES; axis++) {
            centre.axis[axis] = search->cells.centre.axis[axis] + step.axis[axis];
            search->at.axis[axis] = found.site.axis[axis] - step.axis[axis];
        }
        centre_on(&search->cells, &centre);
        found.distance = 0.5f * find_ranked(search, 1, &step).distance; /* the nearest is itself */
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
    pail_warning(pail_run_diagnostics(run), run->instance->where,
                 "Voronoi noise has no mode called \"%s\", and uses \"%s\"", name, names[0]);
    return 0;
}

PAIL_KERNEL_OPERATION(voronoi)
{
    int dimensions = MIN(instruction->operand_count - COORDINATES, AXES);
    Feature feature = choose(run, instruction, FEATURE, feature_names, FEATURE_COUNT);
    Metric metric = choose(run, instruction, METRIC, metric_names, METRIC_COUNT);
    Search search; /* too large to clear for each grid */
    search.metric = feature >= EDGE || dimensions == 1 ? EUCLIDEAN : metric;
    search.at = (Point){0};
    list_cells(&search.cells, feature == SMOOTH ? 2 : 1, dimensions);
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
            search.at.axis[axis] = at - centre.axis[axis];
        }
        search.randomness = pail_channel_load(settings[0], point);
        search.smoothness = pail_channel_load(settings[1], point);
        search.exponent = pail_channel_load(settings[2], point);
        centre_on(&search.cells, &centre);
        Found found = find_feature(&search, feature);
        pail_wide_store(results[0] + point, found.distance);
        for (int channel = 0; channel < 3; channel++)
            pail_wide_store(results[1 + channel] + point, found.colour[channel]);
        for (int axis = 0; axis < AXES; axis++)
            pail_wide_store(results[4 + axis] + point, centre.axis[axis] + found.site.axis[axis]);
    }
}
