/* Surfaces and their regions as pieces. */
#include "geometry/surface.h"

#include "base/blocks.h"
#include "geometry/dicer.h"
#include "geometry/lattice.h"
#include "geometry/measure.h"
#include "geometry/trim.h"

PailUV pail_region_vertex(const PailRegion *region, int axis, int end, double t)
{
    const PailSide *side = &region->sides[axis][end];
    if (side->state == PAIL_SIDE_SETTLED && t != side->division.from && t != side->division.to)
        t = pail_division_at(side->division, pail_side_nearest(side, t));
    if (t == side->division.from || t == side->division.to)
        return side->ends[t == side->division.to];
    double across = region->domain.range[!axis][end];
    return axis ? (PailUV){{across, t}} : (PailUV){{t, across}};
}

/* The domain, grown to hold the corners wherever they have snapped to. */
static PailDomain find_reach(const PailRegion *region)
{
    PailDomain reach = region->domain;
    for (int i = 0; i < 4; i++) {
        PailUV corner = pail_region_vertex(region, 0, i >> 1, region->domain.range[0][i & 1]);
        for (int axis = 0; axis < 2; axis++) {
            reach.range[axis][0] = MIN(reach.range[axis][0], corner.at[axis]);
            reach.range[axis][1] = MAX(reach.range[axis][1], corner.at[axis]);
        }
    }
    return reach;
}

static PailTrimResult trim_domain(const PailSurface *surface, const PailDomain *domain)
{
    double low[2];
    double high[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = surface->origin[axis] + surface->extent[axis] * domain->range[axis][0];
        high[axis] = surface->origin[axis] + surface->extent[axis] * domain->range[axis][1];
    }
    return pail_trim_test_area(surface->trim, (PailArea){low[0], low[1], high[0], high[1]});
}

/* Bounds a region whose domain and sides are set. False if all of it is trimmed away. */
static bool finish_region(PailRegion *region)
{
    const PailSurface *surface = region->surface;
    PailDomain reach = find_reach(region);
    if (region->is_trimmed) {
        PailTrimResult result = trim_domain(surface, &reach);
        if (result == PAIL_TRIM_GONE)
            return false;
        region->is_trimmed = result == PAIL_TRIM_CROSSED;
    }
    PailBound bound = pail_net_bound(&surface->nets[0], &reach);
    for (int pose = 1; pose < region->piece.primitive->pose_count; pose++)
        bound = pail_bound_union(bound, pail_net_bound(&surface->nets[pose], &reach));
    region->piece.bound = bound;
    return true;
}

/* ---- Splitting: a region is measured, its sides are settled, and it is halved or diced */

/* Halving stops at this width, 26 levels down, and what is left is diced however large it looks. */
static const double least_width = 0x1p-26;

enum { MAX_FACES = 360, LAST_PROBE = PAIL_PROBE_SIDE - 1 };

/* Rays need the shape of a surface but few shading points. */
static const float ray_density = 1.0f / 6;

/* The inside of a region takes the steps of a side if it needs no more than this many times as many. */
static const float side_preference = 1.08f;

/* In steps. */
static const float pole_length = 1e-3f;
static const float twist_tolerance = 0.06f;

typedef struct {
    const PailDicer *dicer;
    PailRate rate;
    PailRegion region; /* a copy, whose sides get settled */
    float probes[3 * PAIL_PROBE_STRIDE];
    PailMeasures measures;
    float slack[2][3]; /* the least along the first, the middle and the last line of each axis */
} Measurement;

static void measure_pose(Measurement *measurement, int pose, PailMeasures *measures)
{
    const PailDomain *domain = &measurement->region.domain;
    const PailDivision divisions[2] = {{domain->range[0][0], domain->range[0][1], LAST_PROBE},
                                       {domain->range[1][0], domain->range[1][1], LAST_PROBE}};
    for (int channel = 0; channel < 3; channel++)
        memset(measurement->probes + channel * PAIL_PROBE_STRIDE + PAIL_PROBE_COUNT - 1, 0,
               2 * sizeof(PailWide));
    pail_net_evaluate(&measurement->region.surface->nets[pose], PAIL_NET_VALUES, divisions,
                      measurement->probes, PAIL_PROBE_STRIDE);
    PAIL_KERNEL_CHOOSE(pail_measure_kernels)
        ->measure(measurement->dicer, measurement->rate, measurement->probes, measures);
}

/* Takes on the steps that another pose needs for its shape, and at most one for its length. */
static void raise_measures(PailMeasures *measures, const PailMeasures *other)
{
    for (int axis = 0; axis < 2; axis++) {
        for (int line = 0; line < PAIL_PROBE_SIDE; line++) {
            float *for_length = &measures->for_length[axis][line];
            float *for_shape = &measures->for_shape[axis][line];
            *for_length = pail_max(pail_min(other->for_length[axis][line], 1), *for_length);
            *for_shape = pail_max(other->for_shape[axis][line], *for_shape);
        }
    }
}

/* Shading is as fine as shutter open asks, and the probes are left in that pose. But a surface that grows or
 * bends later needs the steps for that shape, and a side that opens later is no pole. */
static void take_measures(Measurement *measurement)
{
    PailMeasures later = {0};
    for (int pose = measurement->region.piece.primitive->pose_count - 1; pose > 0; pose--) {
        measure_pose(measurement, pose, &measurement->measures);
        raise_measures(&later, &measurement->measures);
    }
    measure_pose(measurement, 0, &measurement->measures);
    if (measurement->region.piece.primitive->pose_count > 1)
        raise_measures(&measurement->measures, &later);
}

static void find_slack(Measurement *measurement)
{
    enum { STRIDE = 16 };
    const PailDomain *domain = &measurement->region.domain;
    for (int i = 0; i < 3; i++)
        measurement->slack[0][i] = measurement->slack[1][i] = 1;
    if (!pail_surface_takes_slack(measurement->region.surface))
        return;
    const PailDivision divisions[2] = {{domain->range[0][0], domain->range[0][1], 2},
                                       {domain->range[1][0], domain->range[1][1], 2}};
    float channels[9 * STRIDE] = {0};
    float slack[STRIDE];
    pail_net_evaluate(&measurement->region.surface->nets[0], PAIL_NET_ALL, divisions, channels, STRIDE);
    PAIL_KERNEL_CHOOSE(pail_measure_kernels)
        ->slack(measurement->dicer, pail_surface_channels(channels, PAIL_NET_ALL, STRIDE), slack);
    for (int i = 0; i < 3; i++) {
        measurement->slack[0][i] = pail_min(pail_min(slack[3 * i], slack[3 * i + 1]), slack[3 * i + 2]);
        measurement->slack[1][i] = pail_min(pail_min(slack[i], slack[3 + i]), slack[6 + i]);
    }
}

static PailVec3 probe(const Measurement *measurement, int axis, int along, int across)
{
    int index = axis ? along * PAIL_PROBE_SIDE + across : across * PAIL_PROBE_SIDE + along;
    return pail_vec3_get(measurement->probes, PAIL_PROBE_STRIDE, index);
}

static bool is_straight(const Measurement *measurement, int axis)
{
    return measurement->region.surface->nets[0].axes[axis].order == 2;
}

static bool can_halve(const PailRegion *region, int axis)
{
    return region->domain.range[axis][1] - region->domain.range[axis][0] > least_width;
}

/* Numbers that overflow would split for ever. */
static float finite_or_zero(float steps)
{
    return steps < INFINITY ? steps : 0;
}

static float line_steps(const Measurement *measurement, int axis, int line)
{
    const float *slack = measurement->slack[axis];
    float for_length =
        measurement->measures.for_length[axis][line] / pail_min(slack[line / 2], slack[(line + 1) / 2]);
    if (measurement->rate.shape_only)
        for_length *= is_straight(measurement, axis) ? 0 : ray_density;
    return finite_or_zero(pail_max(for_length, measurement->measures.for_shape[axis][line]));
}

/* The outer sides take no slack, as the polygon beyond may lie in another plane, or be diced in a batch. */
static int straight_side_steps(const Measurement *measurement, int axis, int line)
{
    PailProjectedPoint from = pail_dicer_project(measurement->dicer, probe(measurement, axis, 0, line));
    PailProjectedPoint to =
        pail_dicer_project(measurement->dicer, probe(measurement, axis, LAST_PROBE, line));
    double across = measurement->region.domain.range[!axis][line / LAST_PROBE];
    PailRate rate = measurement->rate;
    if (across > 0 && across < 1)
        rate.steps_per_pixel /= measurement->slack[axis][line / 2];
    return pail_rate_edge_steps(rate, &from, &to);
}

static void settle_side(Measurement *measurement, int axis, int end)
{
    PailSide *side = &measurement->region.sides[axis][end];
    int line = end * LAST_PROBE;
    if (side->state != PAIL_SIDE_OPEN)
        return;
    if (measurement->measures.for_length[axis][line] < pole_length) {
        side->state = PAIL_SIDE_POLE;
        return;
    }
    if (measurement->rate.shape_only && is_straight(measurement, axis)) {
        side->state = PAIL_SIDE_FREE;
        return;
    }
    int steps = is_straight(measurement, axis) ? straight_side_steps(measurement, axis, line)
                                               : pail_length_steps(line_steps(measurement, axis, line));
    if (steps <= PAIL_EDGE_MAX_STEPS || !can_halve(&measurement->region, axis)) {
        side->state = PAIL_SIDE_SETTLED;
        side->division.steps = steps;
    }
}

/* Straight lines need no steps for their own shape, but the surface between them may twist. Twist within the
 * surface only skews its parameters. Twist out of it parts a face's triangles from the surface by a quarter
 * of itself, divided by the steps along both axes. */
static float twist_steps(const Measurement *measurement, int axis)
{
    PailVec3 first = pail_vec3_sub(probe(measurement, 0, 3, 1), probe(measurement, 0, 1, 1));
    PailVec3 second = pail_vec3_sub(probe(measurement, 0, 3, 3), probe(measurement, 0, 1, 3));
    PailVec3 across = pail_vec3_sub(probe(measurement, 0, 2, 3), probe(measurement, 0, 2, 1));
    PailVec3 normal = pail_vec3_normalize(pail_vec3_cross(pail_vec3_add(first, second), across));
    float sides = pail_dicer_project(measurement->dicer, probe(measurement, 0, 2, 2)).scale *
                  measurement->rate.steps_per_pixel;
    PailVec3 twist = pail_vec3_scale(pail_vec3_sub(first, second), 4 * sides);
    float faces = fabsf(pail_vec3_dot(twist, normal)) / (4 * twist_tolerance);
    float other_steps =
        is_straight(measurement, !axis) ? sqrtf(faces) : line_steps(measurement, !axis, LAST_PROBE / 2);
    return finite_or_zero(pail_max(faces / pail_max(other_steps, 1), sqrtf(pail_vec3_length(twist))));
}

/* The steps of a lattice that would serve the inside and every vertex of the sides. It is more than
 * PAIL_DIVISION_MAX_STEPS where the axis has to be halved. */
static int lattice_steps(const Measurement *measurement, int axis)
{
    const PailRegion *region = &measurement->region;
    const double *range = region->domain.range[axis];
    int for_sides = 1;
    for (int end = 0; end < 2; end++) {
        const PailSide *side = &region->sides[axis][end];
        if (side->state == PAIL_SIDE_OPEN || side->state == PAIL_SIDE_HALVED)
            return PAIL_DIVISION_MAX_STEPS + 1;
        if (side->state == PAIL_SIDE_SETTLED)
            for_sides = MAX(for_sides, pail_side_nearest(side, range[1]) - pail_side_nearest(side, range[0]));
    }

    float inside =
        measurement->rate.shape_only && is_straight(measurement, axis) ? twist_steps(measurement, axis) : 0;
    for (int line = 0; line < PAIL_PROBE_SIDE; line++)
        inside = pail_max(line_steps(measurement, axis, line), inside);
    if (inside <= for_sides * side_preference)
        return for_sides;
    return (int)pail_min(inside + 0.75f, PAIL_DIVISION_MAX_STEPS + can_halve(region, axis));
}

/* Cuts the region down to its first or second half along `axis`. */
static void halve(PailRegion *region, int axis, int half)
{
    double middle = (region->domain.range[axis][0] + region->domain.range[axis][1]) / 2;
    PailSide *cut = &region->sides[!axis][!half];
    *cut = (PailSide){
        PAIL_SIDE_OPEN,
        {region->domain.range[!axis][0], region->domain.range[!axis][1], 0},
        {pail_region_vertex(region, axis, 0, middle), pail_region_vertex(region, axis, 1, middle)}};
    region->domain.range[axis][!half] = middle;
    for (int end = 0; end < 2; end++) {
        PailSide *side = &region->sides[axis][end];
        if (side->state == PAIL_SIDE_SETTLED)
            continue;
        if (side->state == PAIL_SIDE_HALVED)
            side->state = PAIL_SIDE_OPEN;
        *(half ? &side->division.from : &side->division.to) = middle;
        side->ends[!half] = cut->ends[end];
    }
}

static void split(const PailRegion *region, const bool halves[2], PailRefinement *result)
{
    for (int v = 0; v <= halves[1]; v++) {
        for (int u = 0; u <= halves[0]; u++) {
            PailRegion *child = pail_block_alloc(sizeof *child);
            *child = *region;
            child->piece.key = pail_hash_child(region->piece.key, 2 * v + u);
            if (halves[0])
                halve(child, 0, u);
            if (halves[1])
                halve(child, 1, v);
            if (finish_region(child))
                result->children[result->child_count++] = &child->piece;
            else
                pail_block_free(child);
        }
    }
}

static void refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch G_GNUC_UNUSED,
                   PailRefinement *result)
{
    Measurement measurement;
    measurement.dicer = dicer;
    measurement.rate = pail_dicer_rate(dicer, piece->primitive);
    measurement.region = *(const PailRegion *)piece;
    take_measures(&measurement);
    find_slack(&measurement);

    int steps[2];
    bool halves[2];
    for (int axis = 0; axis < 2; axis++) {
        settle_side(&measurement, axis, 0);
        settle_side(&measurement, axis, 1);
        steps[axis] = lattice_steps(&measurement, axis);
        halves[axis] = steps[axis] > PAIL_DIVISION_MAX_STEPS;
    }
    if (!halves[0] && !halves[1] && steps[0] * steps[1] > MAX_FACES) {
        int longer = steps[1] > steps[0];
        halves[longer] = can_halve(&measurement.region, longer);
    }

    if (halves[0] || halves[1]) {
        split(&measurement.region, halves, result);
        return;
    }
    /* Only a region at the depth limit can still be too large for a grid. Its sides need at most 26 steps. */
    while ((steps[0] + 1) * (steps[1] + 1) > PAIL_GRID_MAX_POINTS)
        steps[steps[1] > steps[0]]--;
    result->grid = pail_lattice_new(dicer, &measurement.region, steps);
}

/* ---- The piece */

static bool faces_away(const PailDicer *dicer, const PailPiece *piece)
{
    const PailRegion *region = (const PailRegion *)piece;
    const PailCamera *camera = dicer->settings.camera;
    PailDomain reach = find_reach(region);
    float side = piece->primitive->flip_normals ? -1 : 1;
    float lens = camera->lens_radius;
    if (lens > 0 && !camera->perspective)
        return false;
    /* Facing is linear in the position of the eye, so the corners of a square speak for the whole lens. */
    for (int corner = 0; corner < (lens > 0 ? 4 : 1); corner++) {
        PailVec3 eye = {corner & 1 ? lens : -lens, corner & 2 ? lens : -lens, 0};
        for (int pose = 0; pose < piece->primitive->pose_count; pose++)
            if (!pail_net_faces_away(&region->surface->nets[pose], &reach, camera->perspective ? &eye : NULL,
                                     side))
                return false;
    }
    return true;
}

static void clear(PailPiece *piece)
{
    const PailRegion *region = (const PailRegion *)piece;
    if (region == &region->surface->whole && region->surface->class->clear)
        region->surface->class->clear((PailSurface *)piece);
}

static const PailPieceClass region_class = {refine, faces_away, clear};

void *pail_surface_alloc(size_t size, const PailSurfaceClass *class, const PailPrimitive *primitive,
                         uint64_t key, int point_count)
{
    size_t pose_size = sizeof(PailNet) + sizeof(PailDouble4) * point_count;
    PailSurface *surface =
        pail_piece_alloc(size + pose_size * primitive->pose_count, &region_class, primitive, key);
    surface->whole.surface = surface;
    surface->whole.domain = PAIL_WHOLE_DOMAIN;
    for (int end = 0; end < 2; end++) {
        surface->whole.sides[0][end] = (PailSide){PAIL_SIDE_OPEN, {0, 1, 0}, {{{0, end}}, {{1, end}}}};
        surface->whole.sides[1][end] = (PailSide){PAIL_SIDE_OPEN, {0, 1, 0}, {{{end, 0}}, {{end, 1}}}};
    }
    surface->class = class;
    surface->nets = (PailNet *)((char *)surface + size);
    surface->uniform_index = 0;
    surface->origin[0] = surface->origin[1] = surface->bend = 0;
    surface->extent[0] = surface->extent[1] = 1;
    surface->trim = NULL;

    surface->points = (PailDouble4 *)(surface->nets + primitive->pose_count);
    surface->point_count = point_count;
    for (int pose = 0; pose < primitive->pose_count; pose++)
        surface->nets[pose] = (PailNet){.width = 3, .points = pail_surface_points(surface, pose)};
    return surface;
}

PailPiece *pail_surface_finish(PailSurface *surface)
{
    surface->whole.is_trimmed = surface->trim != NULL;
    if (finish_region(&surface->whole))
        return &surface->whole.piece;
    pail_piece_free(&surface->whole.piece);
    return NULL;
}

PailBound pail_bound_widen(PailBound bound)
{
    if (pail_bound_is_empty(bound))
        return bound;
    PailVec3 reach = pail_vec3_max(pail_vec3_scale(bound.min, -1), bound.max);
    return pail_bound_pad(bound, (reach.x + reach.y + reach.z) * 0x1p-18f);
}
