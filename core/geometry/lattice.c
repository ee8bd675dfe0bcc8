/* Dices a region: its points, their shading variables, and its faces. */
#include "geometry/lattice_layout.h"

#include "base/assert.h"
#include "geometry/dicer.h"
#include "geometry/measure.h"
#include "geometry/trim.h"

/* ---- Points */

static void snap_border(const PailLattice *lattice, int axis, int end, const PailNet *net, int parts,
                        float *channels)
{
    enum { STRIDE = PAIL_DIVISION_MAX_STEPS + 1 };
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    PailDivision divisions[2];
    divisions[axis] = border->division;
    divisions[!axis] = (PailDivision){across, across, 0};
    float values[PAIL_LATTICE_MAX_CHANNELS * STRIDE];
    pail_net_evaluate(net, parts, divisions, values, STRIDE);

    PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);

    for (int channel = 0; channel < pail_net_channel_count(net, parts); channel++) {
        float *out = channels + channel * lattice->grid.stride + line.start;
        for (int i = 0; i <= line.steps; i++)
            out[i * line.spacing] = values[channel * STRIDE + border->vertices[i]];
    }
}

/* Moves the points that take an end of the border, if another side has drawn that end off the line. */
static void move_ends(const PailLattice *lattice, int axis, int end, const PailNet *net, int parts,
                      float *channels)
{
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    for (int which = 0; which < 2; which++) {
        const double *at = border->ends[which].at;
        int vertex = which ? border->last : border->first;
        bool moved = vertex == 0 ? at[axis] != border->division.from
                                 : vertex == border->division.steps && at[axis] != border->division.to;
        if (at[!axis] == across && !moved)
            continue;
        const PailDivision divisions[2] = {{at[0], at[0], 0}, {at[1], at[1], 0}};
        float values[PAIL_LATTICE_MAX_CHANNELS];
        pail_net_evaluate(net, parts, divisions, values, 1);

        PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);

        for (int i = which * line.steps; i >= 0 && i <= line.steps && border->vertices[i] == vertex;
             i += 1 - 2 * which)
            for (int channel = 0; channel < pail_net_channel_count(net, parts); channel++)
                channels[channel * lattice->grid.stride + line.start + i * line.spacing] = values[channel];
    }
}

void pail_lattice_evaluate(const PailLattice *lattice, const PailNet *net, int parts, float *channels)
{
    pail_net_evaluate(net, parts, lattice->divisions, channels, lattice->grid.stride);
    for (int i = 0; i < 4; i++)
        if (lattice->borders[i >> 1][i & 1].is_snapped)
            snap_border(lattice, i >> 1, i & 1, net, parts, channels);
    for (int i = 0; i < 4; i++)
        move_ends(lattice, i >> 1, i & 1, net, parts, channels);
    pail_grid_pad(&lattice->grid, channels, pail_net_channel_count(net, parts));
}

static void positions(const PailGrid *grid, int pose, float *channels)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    pail_lattice_evaluate(lattice, &lattice->surface->nets[pose], PAIL_NET_VALUES, channels);
}

static PailLatticeBorder find_border(const PailRegion *region, int axis, int end, PailDivision division)
{
    const PailSide *side = &region->sides[axis][end];
    PailLatticeBorder border = {
        .division = division,
        .last = division.steps,
        .ends = {pail_region_vertex(region, axis, end, division.from),
                 pail_region_vertex(region, axis, end, division.to)},
        .is_pole = side->state == PAIL_SIDE_POLE,
    };
    if (side->state != PAIL_SIDE_SETTLED)
        return border;
    /* The two divisions may agree even though the side is longer, when halving has fallen on its vertices. */
    double step = pail_division_step(side->division);
    int first = pail_side_nearest(side, division.from);
    if (step == pail_division_step(division) && pail_division_at(side->division, first) == division.from)
        return border;
    border.division = side->division;
    border.first = first;
    border.last = pail_side_nearest(side, division.to);
    border.is_snapped = true;
    return border;
}

/* A border has at least as many steps as its part of the side, so no vertex is passed over. */
static void share_vertices(PailLatticeBorder *border, int steps)
{
    pail_assert(border->last - border->first <= steps);
    int pace = ((border->last - border->first) << 16) / steps;
    for (int i = 0; i <= steps; i++)
        border->vertices[i] = border->first + ((i * pace + (1 << 15)) >> 16);
}

/* ---- Shading variables and primvars. Each is a function of the place on the surface alone, so neighbouring
 * grids agree on their shared points. */

static const PailAxis straight = {.order = 2};

/* Interpolates between the surface's corners, linearly in the shader's u and v. */
static void interpolate(const PailLattice *lattice, const PailDouble4 corners[4], int width, float *channels)
{
    PailNet net = {{straight, straight}, .width = width, .points = corners};
    PailDouble4 bent[6];
    if (lattice->surface->bend != 0) {
        for (int i = 0; i < 2; i++) {
            bent[i] = corners[i];
            bent[2 + i] = corners[i] + (corners[2 + i] - corners[i]) * ((1 - lattice->surface->bend) / 2);
            bent[4 + i] = corners[2 + i];
        }
        net.axes[1].order = 3;
        net.points = bent;
    }
    pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, channels);
}

static void interpolate_primvar(const PailLattice *lattice, const PailValue *primvar, int component,
                                int width, float *channels)
{
    const PailSurface *surface = lattice->surface;
    if (primvar->storage == PAIL_CLASS_VERTEX && surface->class->vertex_points) {
        g_autofree PailDouble4 *points = surface->class->vertex_points(surface, primvar, component);
        PailNet net = surface->nets[0];
        net.width = width;
        net.rational = false;
        net.points = points;
        pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, channels);
        return;
    }
    PailDouble4 corners[4];
    surface->class->corners(surface, primvar, component, corners);
    interpolate(lattice, corners, width, channels);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    int width = pail_value_width(primvar);
    if (primvar->storage == PAIL_CLASS_CONSTANT || primvar->storage == PAIL_CLASS_UNIFORM) {
        int element = MIN(grid->uniform_index, primvar->count - 1);
        pail_grid_fill(grid, primvar->floats + (size_t)width * element, width, channels);
    } else {
        for (int component = 0; component < width; component += 3)
            interpolate_primvar((const PailLattice *)grid, primvar, component, MIN(width - component, 3),
                                channels + (size_t)component * grid->stride);
    }
    pail_primvar_to_camera(grid, primvar, channels);
}

static double corner_parameter(const PailSurface *surface, int axis, int corner)
{
    return surface->origin[axis] + surface->extent[axis] * (corner >> axis & 1);
}

/* How far the corner is across the whole primitive. */
static double corner_fraction(const PailSurface *surface, int axis, int corner)
{
    const PailShape *shape = surface->whole.piece.primitive->poses[0].shape;
    double t = corner_parameter(surface, axis, corner);
    if (shape->kind != PAIL_SHAPE_NURBS)
        return t;
    const PailKnots *knots = &shape->nurbs.knots[axis];
    return (t - knots->min) / ((double)knots->max - knots->min);
}

static void find_parameter(const PailLattice *lattice, int axis, float *channel)
{
    PailDouble4 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = (PailDouble4){corner_parameter(lattice->surface, axis, i)};
    interpolate(lattice, corners, 1, channel);
}

static void find_texture_coordinate(const PailLattice *lattice, int axis, float *channel)
{
    const PailPrimitive *primitive = lattice->grid.primitive;
    if (lattice->surface->class->st_from_position) {
        interpolate_primvar(lattice, primitive->poses[0].shape->position, axis, 1, channel);
        return;
    }
    const float *given = primitive->attributes->texture_corners + axis;
    PailDouble4 corners[4];
    for (int i = 0; i < 4; i++) {
        double u = corner_fraction(lattice->surface, 0, i);
        double v = corner_fraction(lattice->surface, 1, i);
        corners[i] = (PailDouble4){(given[0] * (1 - u) + given[2] * u) * (1 - v) +
                                   (given[4] * (1 - u) + given[6] * u) * v};
    }
    interpolate(lattice, corners, 1, channel);
}

void pail_lattice_uvs(const PailLattice *lattice, float *channels)
{
    static const PailDouble4 corners[4] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    const PailNet net = {{straight, straight}, .width = 2, .points = corners};
    pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, channels);
}

/* Multiplies or divides channels by how fast the shader's u or v grows with the surface's own parameter. */
static void apply_rate(const PailLattice *lattice, int axis, bool divide, float *channels, int channel_count)
{
    const PailSurface *surface = lattice->surface;
    int stride = lattice->grid.stride;
    if (axis == 0 || surface->bend == 0) {
        float factor = divide ? 1 / surface->extent[axis] : surface->extent[axis];
        for (int i = 0; factor != 1 && i < channel_count * stride; i++)
            channels[i] *= factor;
        return;
    }
    float uvs[2 * PAIL_GRID_MAX_POINTS];
    pail_lattice_uvs(lattice, uvs);
    for (int i = 0; i < stride; i++) {
        float rate = pail_surface_v_rate(surface, uvs[stride + i]);
        for (int channel = 0; channel < channel_count; channel++)
            channels[channel * stride + i] *= divide ? 1 / rate : rate;
    }
}

static void find_tangent(const PailLattice *lattice, int axis, float *channels)
{
    pail_lattice_evaluate(lattice, &lattice->surface->nets[0], PAIL_NET_DU << axis, channels);
    apply_rate(lattice, axis, true, channels, 3);
}

static void weld_normals(const PailGrid *grid, float *normals)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    if (!lattice->surface->class->weld)
        return;
    float uvs[2 * PAIL_GRID_MAX_POINTS];
    pail_lattice_uvs(lattice, uvs);
    lattice->surface->class->weld(lattice->surface, grid, uvs, normals);
}

/* The step that the shading rate asks for at each point, which unlike the lattice's own step is smooth. */
static void find_step(const PailLattice *lattice, int axis, float *channel)
{
    const PailMeasureKernels *kernels = PAIL_KERNEL_CHOOSE(pail_measure_kernels);
    int stride = lattice->grid.stride;
    bool takes_slack = pail_surface_takes_slack(lattice->surface);
    float channels[PAIL_LATTICE_MAX_CHANNELS * PAIL_GRID_MAX_POINTS];
    float slack[PAIL_GRID_MAX_POINTS];
    int parts = takes_slack ? PAIL_NET_ALL : PAIL_NET_VALUES | PAIL_NET_DU << axis;
    pail_lattice_evaluate(lattice, &lattice->surface->nets[0], parts, channels);
    const PailSurfaceChannels points = pail_surface_channels(channels, parts, stride);
    if (takes_slack)
        kernels->slack(lattice->dicer, points, slack);
    kernels->ideal_steps(lattice->dicer, pail_dicer_rate(lattice->dicer, lattice->grid.primitive), points,
                         axis, takes_slack ? slack : NULL, channel);
    apply_rate(lattice, axis, false, channel, 1);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    if (pail_grid_common_variable(grid, which, channels))
        return;
    switch (which) {
    case PAIL_GRID_DPDU:
    case PAIL_GRID_DPDV:
        find_tangent(lattice, which == PAIL_GRID_DPDV, channels);
        break;
    case PAIL_GRID_U:
    case PAIL_GRID_V:
        find_parameter(lattice, which == PAIL_GRID_V, channels);
        break;
    case PAIL_GRID_S:
    case PAIL_GRID_T:
        find_texture_coordinate(lattice, which == PAIL_GRID_T, channels);
        break;
    case PAIL_GRID_DU:
    case PAIL_GRID_DV:
        find_step(lattice, which == PAIL_GRID_DV, channels);
        break;
    default:
        pail_lattice_normals(lattice, channels);
    }
}

/* ---- Faces */

static PailFace *make_faces(const int steps[2], bool flip)
{
    PailFace *faces = g_new(PailFace, steps[0] * steps[1]);
    int columns = steps[0] + 1;
    for (int row = 0; row < steps[1]; row++) {
        for (int column = 0; column < steps[0]; column++) {
            int first = row * columns + column;
            faces[row * steps[0] + column] = (PailFace){
                {first, first + (flip ? columns : 1), first + columns + 1, first + (flip ? 1 : columns)}};
        }
    }
    return faces;
}

/* All lattices of one size share a list, which the first to need it makes. */
static const PailFace *shared_faces(const PailDicer *dicer, const int steps[2], bool flip)
{
    PailFace *_Atomic *slot =
        &dicer->lattice_faces[((steps[0] - 1) * PAIL_DIVISION_MAX_STEPS + steps[1] - 1) * 2 + flip];
    PailFace *faces = atomic_load(slot);
    if (faces)
        return faces;
    PailFace *made = make_faces(steps, flip);
    if (atomic_compare_exchange_strong(slot, &faces, made))
        return made;
    g_free(made);
    return faces;
}

/* ---- Trimming. A trimmed lattice keeps channels of u and v, and then its own faces, in its extra bytes. */

static bool keeps(const PailGrid *grid, const uint16_t vertices[3], const float weights[3])
{
    const float *u = pail_grid_extra(grid);
    const float *v = u + grid->stride;
    return pail_trim_keeps(
        ((const PailLattice *)grid)->surface->trim,
        u[vertices[0]] * weights[0] + u[vertices[1]] * weights[1] + u[vertices[2]] * weights[2],
        v[vertices[0]] * weights[0] + v[vertices[1]] * weights[1] + v[vertices[2]] * weights[2]);
}

static const PailGridClass lattice_class = {
    {find_variable, find_primvar, pail_lattice_derivative, NULL, weld_normals}, positions, NULL};

static const PailGridClass trimmed_class = {
    {find_variable, find_primvar, pail_lattice_derivative, keeps, NULL}, positions, NULL};

static void trim_faces(PailLattice *lattice)
{
    PailGrid *grid = &lattice->grid;
    float *u = pail_grid_extra(grid);
    float *v = u + grid->stride;
    PailFace *kept = (PailFace *)(v + grid->stride);
    int kept_count = 0;
    find_variable(grid, PAIL_GRID_U, u);
    find_variable(grid, PAIL_GRID_V, v);
    for (int i = 0; i < grid->face_count; i++) {
        PailArea area = {INFINITY, INFINITY, -INFINITY, -INFINITY};
        for (int k = 0; k < 4; k++) {
            int corner = grid->faces[i].corners[k];
            area = (PailArea){pail_min(u[corner], area.x0), pail_min(v[corner], area.y0),
                              pail_max(u[corner], area.x1), pail_max(v[corner], area.y1)};
        }
        PailTrimResult result = pail_trim_test_area(lattice->surface->trim, area);
        if (result != PAIL_TRIM_GONE)
            kept[kept_count++] = grid->faces[i];
        if (result == PAIL_TRIM_CROSSED)
            grid->source = &trimmed_class.source;
    }
    grid->faces = kept;
    grid->face_count = kept_count;
}

int pail_lattice_row_length(const PailGrid *grid)
{
    if (grid->source != &lattice_class.source)
        return 0;
    const PailDivision *divisions = ((const PailLattice *)grid)->divisions;
    return grid->face_count == divisions[0].steps * divisions[1].steps ? divisions[0].steps : 0;
}

bool pail_lattice_shares_faces(const PailGrid *grid)
{
    return grid->source == &lattice_class.source && !((const PailLattice *)grid)->is_trimmed;
}

PailGrid *pail_lattice_new(const PailDicer *dicer, const PailRegion *region, const int steps[2])
{
    int count = (steps[0] + 1) * (steps[1] + 1);
    pail_assert(MIN(steps[0], steps[1]) >= 1 && MAX(steps[0], steps[1]) <= PAIL_DIVISION_MAX_STEPS);
    size_t extra = region->is_trimmed ? (2 * sizeof(float) + sizeof(PailFace)) * pail_wide_pad(count) : 0;
    PailLattice *lattice = pail_grid_alloc(sizeof *lattice, &lattice_class, &region->piece, count, extra);
    PailGrid *grid = &lattice->grid;
    lattice->dicer = dicer;
    lattice->surface = region->surface;
    lattice->is_trimmed = region->is_trimmed;
    for (int axis = 0; axis < 2; axis++) {
        lattice->divisions[axis] =
            (PailDivision){region->domain.range[axis][0], region->domain.range[axis][1], steps[axis]};
        for (int end = 0; end < 2; end++) {
            lattice->borders[axis][end] = find_border(region, axis, end, lattice->divisions[axis]);
            share_vertices(&lattice->borders[axis][end], steps[axis]);
        }
    }
    grid->faces = shared_faces(dicer, steps, grid->primitive->flip_normals);
    grid->face_count = steps[0] * steps[1];
    grid->uniform_index = region->surface->uniform_index;

    if (region->is_trimmed)
        trim_faces(lattice);
    if (grid->face_count == 0) {
        pail_grid_free(grid);
        return NULL;
    }
    positions(grid, 0, grid->P);
    return grid;
}
