/* A binary tree of subpatches over an irregular face, found by fitting and testing. */
#include "geometry/irregular.h"

#include "geometry/measure.h"

static const double least_width = 1.0 / 16;

/* A fit is exact when it misses by no more than this part of the size of its coordinates. */
static const double exactness = 1e-13;

struct PailSubpatch {
    PailDomain domain;
    PailSubpatch *halves[2]; /* both or neither */
    int axis;                /* along which it is halved */
    bool is_exact;
    PailDouble4 points[]; /* the net, if it is exact */
};

/* ---- Fitting */

typedef struct {
    const PailIrregular *irregular;
    PailDomain domain;
    PailDouble4 points[16];
} Fit;

static PailDouble4 sample(const Fit *fit, double u, double v)
{
    const PailIrregular *irregular = fit->irregular;
    const double(*range)[2] = fit->domain.range;
    const double uv[2] = {range[0][0] * (1 - u) + range[0][1] * u, range[1][0] * (1 - v) + range[1][1] * v};
    PailDouble4 point;
    irregular->subdivider->evaluate(irregular->face, irregular->corner,
                                    (const double *)irregular->fitted_points, uv, false, (double *)&point);
    return point;
}

static void interpolate(Fit *fit)
{
    /* From a cubic's values at 0, 1/3, 2/3 and 1 to its Bézier points. */
    static const double thirds[4][4] = {
        {1, 0, 0, 0}, {-5.0 / 6, 3, -1.5, 1.0 / 3}, {1.0 / 3, -1.5, 3, -5.0 / 6}, {0, 0, 0, 1}};
    PailConversion conversions[2];
    conversions[0].order = conversions[1].order = 4;
    for (int row = 0; row < 4; row++) {
        for (int k = 0; k < 4; k++) {
            fit->points[4 * row + k] = sample(fit, k / 3.0, row / 3.0);
            conversions[0].weights[row][k] = conversions[1].weights[row][k] = thirds[row][k];
        }
    }
    pail_net_convert(fit->points, conversions);
}

static PailDouble4 cubic(const PailDouble4 p[4], double t)
{
    double s = 1 - t;
    return (p[0] * s + p[1] * (3 * t)) * (s * s) + (p[2] * (3 * s) + p[3] * t) * (t * t);
}

static bool misses(const Fit *fit, double u, double v)
{
    PailDouble4 column[4];
    for (int row = 0; row < 4; row++)
        column[row] = cubic(fit->points + 4 * row, u);
    PailDouble4 truth = sample(fit, u, v);
    PailDouble4 miss = cubic(column, v) - truth;
    truth *= truth;
    miss *= miss;
    return !(miss[0] + miss[1] + miss[2] + miss[3] <=
             exactness * exactness * (truth[0] + truth[1] + truth[2] + truth[3]));
}

enum { IS_EXACT = -1, TOO_SMALL_TO_HALVE = 2 };

/* The axis along which to halve a subpatch, or one of those. */
static int choose_axis(const Fit *fit)
{
    /* Off the middle, where the errors of a symmetrical surface would cancel. */
    const double off = 0.43;
    double widths[2];
    for (int axis = 0; axis < 2; axis++)
        widths[axis] = fit->domain.range[axis][1] - fit->domain.range[axis][0];
    bool bad[2] = {misses(fit, off, 0) || misses(fit, off, 1), misses(fit, 0, off) || misses(fit, 1, off)};
    if (!bad[0] && !bad[1] && !misses(fit, off, off))
        return IS_EXACT;
    int axis = bad[0] == bad[1] ? widths[1] > widths[0] : bad[1];
    return widths[axis] > least_width ? axis : TOO_SMALL_TO_HALVE;
}

static PailSubpatch *fit_subpatch(const PailIrregular *irregular, PailDomain domain)
{
    Fit fit = {.irregular = irregular, .domain = domain};
    interpolate(&fit);
    int axis = choose_axis(&fit);
    bool is_exact = axis == IS_EXACT;
    PailSubpatch *subpatch = g_malloc(sizeof *subpatch + (is_exact ? sizeof fit.points : 0));
    *subpatch = (PailSubpatch){.domain = domain, .axis = axis, .is_exact = is_exact};
    for (int i = 0; is_exact && i < 16; i++)
        subpatch->points[i] = fit.points[i];
    for (int half = 0; half < 2 && (axis == 0 || axis == 1); half++) {
        PailDomain part = domain;
        part.range[axis][!half] = (domain.range[axis][0] + domain.range[axis][1]) / 2;
        subpatch->halves[half] = fit_subpatch(irregular, part);
    }
    return subpatch;
}

void pail_irregular_fit(PailIrregular *irregular, const PailDouble4 *points)
{
    irregular->fitted_points = points;
    irregular->subpatches = fit_subpatch(irregular, PAIL_WHOLE_DOMAIN);
}

static void free_subpatch(PailSubpatch *subpatch)
{
    if (!subpatch)
        return;
    free_subpatch(subpatch->halves[0]);
    free_subpatch(subpatch->halves[1]);
    g_free(subpatch);
}

void pail_irregular_clear(PailIrregular *irregular)
{
    free_subpatch(irregular->subpatches);
    g_free(irregular->probes);
}

/* ---- Evaluation */

typedef struct {
    const PailNet *net;
    int parts;
    double parameters[2][PAIL_DIVISION_MAX_STEPS + 1];
    float *channels;
    int stride, columns;
} Request;

/* A block of the request's lattice. */
typedef struct {
    int first[2], end[2];
} Block;

static void evaluate_point(const Request *request, int column, int row)
{
    const PailNet *net = request->net;
    const PailIrregular *irregular = (const PailIrregular *)net->evaluator;
    const double uv[2] = {request->parameters[0][column], request->parameters[1][row]};
    PailDouble4 results[3];
    irregular->subdivider->evaluate(irregular->face, irregular->corner, (const double *)net->points, uv,
                                    request->parts != PAIL_NET_VALUES, (double *)results);
    double inverse = net->rational && results[0][3] != 0 ? 1 / results[0][3] : 1;
    PailDouble4 point = results[0] * inverse;
    float *out = request->channels + row * request->columns + column;
    for (int part = 0; part < 3; part++) {
        if (!(request->parts & 1 << part))
            continue;
        PailDouble4 value = part == 0 ? point : results[part];
        if (part > 0 && net->rational)
            value = (value - point * value[3]) * inverse;
        for (int component = 0; component < net->width; component++, out += request->stride)
            *out = (float)value[component];
    }
}

static void evaluate_exact(const Request *request, const PailSubpatch *subpatch, Block block)
{
    enum { STRIDE = (PAIL_DIVISION_MAX_STEPS + 1) * (PAIL_DIVISION_MAX_STEPS + 1) };
    const PailNet net = {{{.order = 4}, {.order = 4}}, 3, request->net->rational, subpatch->points, NULL};
    PailDivision divisions[2];
    float scales[3] = {1};
    for (int axis = 0; axis < 2; axis++) {
        const double *range = subpatch->domain.range[axis];
        const double *t = request->parameters[axis];
        double scale = scales[1 + axis] = 1 / (range[1] - range[0]);
        divisions[axis] = (PailDivision){(t[block.first[axis]] - range[0]) * scale,
                                         (t[block.end[axis] - 1] - range[0]) * scale,
                                         block.end[axis] - block.first[axis] - 1};
    }
    float values[9 * STRIDE];
    int count = (divisions[0].steps + 1) * (divisions[1].steps + 1);
    pail_net_evaluate(&net, request->parts, divisions, values, count);

    const float *value = values;
    float *channel = request->channels;
    for (int i = 0; i < 9; i++) {
        if (!(request->parts & 1 << i / 3))
            continue;
        for (int row = block.first[1]; row < block.end[1]; row++)
            for (int column = block.first[0]; column < block.end[0]; column++)
                channel[row * request->columns + column] = *value++ * scales[i / 3];
        channel += request->stride;
    }
}

static void evaluate_block(const Request *request, const PailSubpatch *subpatch, Block block)
{
    if (block.first[0] == block.end[0] || block.first[1] == block.end[1])
        return;
    if (subpatch && subpatch->is_exact) {
        evaluate_exact(request, subpatch, block);
    } else if (subpatch && subpatch->halves[0]) {
        int axis = subpatch->axis;
        Block before = block;
        while (block.first[axis] < block.end[axis] &&
               request->parameters[axis][block.first[axis]] < subpatch->halves[1]->domain.range[axis][0])
            block.first[axis]++;
        before.end[axis] = block.first[axis];
        evaluate_block(request, subpatch->halves[0], before);
        evaluate_block(request, subpatch->halves[1], block);
    } else {
        for (int row = block.first[1]; row < block.end[1]; row++)
            for (int column = block.first[0]; column < block.end[0]; column++)
                evaluate_point(request, column, row);
    }
}

static bool is_probing(PailDivision division)
{
    return division.from == 0 && division.to == 1 && division.steps == PAIL_PROBE_SIDE - 1;
}

static void evaluate(const PailNet *net, int parts, const PailDivision divisions[2], float *channels,
                     int stride)
{
    const PailIrregular *irregular = (const PailIrregular *)net->evaluator;
    if (net->points == irregular->probed_points && parts == PAIL_NET_VALUES && is_probing(divisions[0]) &&
        is_probing(divisions[1])) {
        for (int axis = 0; axis < 3; axis++)
            memcpy(channels + axis * stride, irregular->probes + axis * PAIL_PROBE_COUNT,
                   sizeof(float) * PAIL_PROBE_COUNT);
        return;
    }
    Request request = {.net = net,
                       .parts = parts,
                       .channels = channels,
                       .stride = stride,
                       .columns = divisions[0].steps + 1};
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i <= divisions[axis].steps; i++)
            request.parameters[axis][i] = pail_division_at(divisions[axis], i);
    evaluate_block(&request, net->points == irregular->fitted_points ? irregular->subpatches : NULL,
                   (Block){{0, 0}, {divisions[0].steps + 1, divisions[1].steps + 1}});
}

void pail_irregular_probe(PailIrregular *irregular, const PailNet *net)
{
    const PailDivision division = {0, 1, PAIL_PROBE_SIDE - 1};
    irregular->probes = g_new(float, 3 * PAIL_PROBE_COUNT);
    evaluate(net, PAIL_NET_VALUES, (PailDivision[2]){division, division}, irregular->probes,
             PAIL_PROBE_COUNT);
    irregular->probed_points = net->points;
}

PailIrregular pail_irregular_make(const PailSubdivider *subdivider, const PailIrregularFace *face, int corner)
{
    return (PailIrregular){.evaluator = {evaluate}, .subdivider = subdivider, .face = face, .corner = corner};
}
