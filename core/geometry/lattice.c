#include "geometry/lattice.h"

#include "base/assert.h"
#include "geometry/dicer.h"
#include "geometry/measure.h"
#include "geometry/trim.h"

/* How one border of the lattice lies on its side. */
typedef struct {
    PailDivision division;                         /* the side's vertices */
    int first, last;                               /* those that the border's ends take */
    PailUV ends[2];                                /* where those two are */
    uint8_t vertices[PAIL_DIVISION_MAX_STEPS + 1]; /* the one that each point takes */
    bool is_snapped;                               /* the vertices are not simply the lattice's own points */
    bool is_pole;
} Border;

typedef struct {
    PailGrid grid;
    const PailDicer *dicer;
    const PailSurface *surface;
    PailDivision divisions[2];
    Border borders[2][2]; /* as the sides of a region */
    bool is_trimmed;
} Lattice;

/* Where a line of the lattice lies in a channel. */
typedef struct {
    int start, spacing, steps;
} Line;

/* The line along `axis` that is number `index` across it. */
static Line lattice_line(const Lattice *lattice, int axis, int index)
{
    int columns = lattice->divisions[0].steps + 1;
    return axis ? (Line){index, columns, lattice->divisions[1].steps}
                : (Line){index * columns, 1, columns - 1};
}

static Line border_line(const Lattice *lattice, int axis, int end)
{
    return lattice_line(lattice, axis, end * lattice->divisions[!axis].steps);
}

/* Whether the side across this one has moved one of its corners. */
static bool has_moved_end(const Lattice *lattice, int axis, int end)
{
    const Border *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    return border->ends[0].at[!axis] != across || border->ends[1].at[!axis] != across;
}

/* How fast the shader's v grows with the surface's parameter `t`. It is never quite zero. */
static double v_rate(const PailSurface *surface, double t)
{
    return surface->extent[1] * MAX(1 + surface->bend * (2 * t - 1), 1e-3);
}

/* ---- Points */

static void snap_border(const Lattice *lattice, int axis, int end, const PailNet *net, int parts,
                        float *channels)
{
    enum { STRIDE = PAIL_DIVISION_MAX_STEPS + 1 };
    const Border *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    PailDivision divisions[2];
    divisions[axis] = border->division;
    divisions[!axis] = (PailDivision){across, across, 0};
    float values[9 * STRIDE];
    pail_net_evaluate(net, parts, divisions, values, STRIDE);

    Line line = border_line(lattice, axis, end);

    for (int channel = 0; channel < pail_net_channel_count(net, parts); channel++) {
        float *out = channels + channel * lattice->grid.stride + line.start;
        for (int i = 0; i <= line.steps; i++)
            out[i * line.spacing] = values[channel * STRIDE + border->vertices[i]];
    }
}

/* Moves the points that take an end of the border, if another side has drawn that end off the line. */
static void move_ends(const Lattice *lattice, int axis, int end, const PailNet *net, int parts,
                      float *channels)
{
    const Border *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    for (int which = 0; which < 2; which++) {
        const double *at = border->ends[which].at;
        int vertex = which ? border->last : border->first;
        bool moved = vertex == 0 ? at[axis] != border->division.from
                                 : vertex == border->division.steps && at[axis] != border->division.to;
        if (at[!axis] == across && !moved)
            continue;
        const PailDivision divisions[2] = {{at[0], at[0], 0}, {at[1], at[1], 0}};
        float values[9];
        pail_net_evaluate(net, parts, divisions, values, 1);

        Line line = border_line(lattice, axis, end);

        for (int i = which * line.steps; i >= 0 && i <= line.steps && border->vertices[i] == vertex;
             i += 1 - 2 * which)
            for (int channel = 0; channel < pail_net_channel_count(net, parts); channel++)
                channels[channel * lattice->grid.stride + line.start + i * line.spacing] = values[channel];
    }
}

/* Evaluates a net at every point, the padding included. */
static void evaluate(const Lattice *lattice, const PailNet *net, int parts, float *channels)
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
    const Lattice *lattice = (const Lattice *)grid;
    evaluate(lattice, &lattice->surface->nets[pose], PAIL_NET_VALUES, channels);
}

static Border find_border(const PailRegion *region, int axis, int end, PailDivision division)
{
    const PailSide *side = &region->sides[axis][end];
    Border border = {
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
static void share_vertices(Border *border, int steps)
{
    pail_assert(border->last - border->first <= steps);
    int pace = ((border->last - border->first) << 16) / steps;
    for (int i = 0; i <= steps; i++)
        border->vertices[i] = border->first + ((i * pace + (1 << 15)) >> 16);
}

/* ---- Shading variables and primvars. Each is a function of the place on the surface alone, so neighbouring
 * grids agree on their shared points. */

/* How far toward the middle of the surface to look for a normal where there is none, as at a pole. */
static const double pole_nudge = 1e-4;

static const PailAxis straight = {.order = 2};

/* Interpolates between the surface's corners, linearly in the shader's u and v. */
static void interpolate(const Lattice *lattice, const PailDouble4 corners[4], int width, float *channels)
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
    evaluate(lattice, &net, PAIL_NET_VALUES, channels);
}

static void interpolate_primvar(const Lattice *lattice, const PailValue *primvar, int component, int width,
                                float *channels)
{
    const PailSurface *surface = lattice->surface;
    if (primvar->storage == PAIL_CLASS_VERTEX && surface->class->vertex_points) {
        g_autofree PailDouble4 *points = surface->class->vertex_points(surface, primvar, component);
        PailNet net = surface->nets[0];
        net.width = width;
        net.rational = false;
        net.points = points;
        evaluate(lattice, &net, PAIL_NET_VALUES, channels);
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
            interpolate_primvar((const Lattice *)grid, primvar, component, MIN(width - component, 3),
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

static void find_parameter(const Lattice *lattice, int axis, float *channel)
{
    PailDouble4 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = (PailDouble4){corner_parameter(lattice->surface, axis, i)};
    interpolate(lattice, corners, 1, channel);
}

static void find_texture_coordinate(const Lattice *lattice, int axis, float *channel)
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

/* The surface's own parameters at each point, as two channels. */
static void find_uvs(const Lattice *lattice, float *channels)
{
    static const PailDouble4 corners[4] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    const PailNet net = {{straight, straight}, .width = 2, .points = corners};
    evaluate(lattice, &net, PAIL_NET_VALUES, channels);
}

/* Multiplies or divides channels by how fast the shader's u or v grows with the surface's own parameter. */
static void apply_rate(const Lattice *lattice, int axis, bool divide, float *channels, int channel_count)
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
    find_uvs(lattice, uvs);
    for (int i = 0; i < stride; i++) {
        float rate = v_rate(surface, uvs[stride + i]);
        for (int channel = 0; channel < channel_count; channel++)
            channels[channel * stride + i] *= divide ? 1 / rate : rate;
    }
}

static void find_tangent(const Lattice *lattice, int axis, float *channels)
{
    evaluate(lattice, &lattice->surface->nets[0], PAIL_NET_DU << axis, channels);
    apply_rate(lattice, axis, true, channels, 3);
}

/* Normals that are being found. Those whose cross products had `squares` of `negligible` or less are wrong.
 */
typedef struct {
    const PailNet *net;
    float side, negligible;
    float *squares, *normals;
} Mending;

static PailDivision nudge(PailDivision division)
{
    return (PailDivision){division.from + (1 - 2 * division.from) * pole_nudge,
                          division.to + (1 - 2 * division.to) * pole_nudge, division.steps};
}

/* The points of `line` lie at `divisions`. */
static void mend_line(const Lattice *lattice, const Mending *mending, Line line,
                      const PailDivision divisions[2])
{
    enum { STRIDE = PAIL_DIVISION_MAX_STEPS + 1 };
    float tangents[6 * STRIDE];
    pail_net_evaluate(mending->net, PAIL_NET_DU | PAIL_NET_DV,
                      (PailDivision[2]){nudge(divisions[0]), nudge(divisions[1])}, tangents, STRIDE);
    for (int i = 0, point = line.start; i <= line.steps; i++, point += line.spacing) {
        if (mending->squares[point] > mending->negligible)
            continue;
        PailVec3 normal = pail_vec3_cross(pail_vec3_get(tangents, STRIDE, i),
                                          pail_vec3_get(tangents + 3 * STRIDE, STRIDE, i));
        pail_vec3_set(mending->normals, lattice->grid.stride, point,
                      pail_vec3_scale(pail_vec3_normalize(normal), mending->side));
        mending->squares[point] = INFINITY;
    }
}

/* Whether the border's points are the lattice's own. */
static bool is_in_place(const Lattice *lattice, int axis, int end)
{
    const Border *border = &lattice->borders[axis][end];
    return !border->is_snapped && !has_moved_end(lattice, axis, end) &&
           border->ends[0].at[axis] == border->division.from &&
           border->ends[1].at[axis] == border->division.to;
}

/* Nearly all such points are at a pole, which takes one evaluation. */
static void mend_normals(const Lattice *lattice, const Mending *mending)
{
    for (int i = 0; i < 4; i++) {
        const int axis = i >> 1, end = i & 1;
        if (!lattice->borders[axis][end].is_pole || !is_in_place(lattice, axis, end))
            continue;
        PailDivision divisions[2] = {lattice->divisions[0], lattice->divisions[1]};
        const double across = end ? divisions[!axis].to : divisions[!axis].from;
        divisions[!axis] = (PailDivision){across, across, 0};
        mend_line(lattice, mending, border_line(lattice, axis, end), divisions);
    }
    float uvs[2 * PAIL_GRID_MAX_POINTS];
    for (int i = 0, mended = 0; i < lattice->grid.count; i++) {
        if (mending->squares[i] > mending->negligible)
            continue;
        if (mended++ == 0)
            find_uvs(lattice, uvs);
        const double u = uvs[i], v = uvs[lattice->grid.stride + i];
        mend_line(lattice, mending, (Line){i, 1, 0}, (PailDivision[2]){{u, u, 0}, {v, v, 0}});
    }
    pail_grid_pad(&lattice->grid, mending->normals, 3);
}

static double area_at_middle(const PailNet *net)
{
    float tangents[6];
    pail_net_evaluate(net, PAIL_NET_DU | PAIL_NET_DV, (PailDivision[2]){{0.5, 0.5, 0}, {0.5, 0.5, 0}},
                      tangents, 1);
    PailVec3 normal = pail_vec3_cross(pail_vec3_load(tangents), pail_vec3_load(tangents + 3));
    return fabs((double)normal.x) + fabs((double)normal.y) + fabs((double)normal.z);
}

/* A surface that grows from a point or a line takes the normals of its next pose. */
static const PailNet *net_for_normals(const PailSurface *surface)
{
    const PailNet *nets = surface->nets;
    bool collapsed = surface->whole.piece.primitive->pose_count > 1 &&
                     area_at_middle(&nets[0]) < 1e-8 * area_at_middle(&nets[1]);
    return &nets[collapsed];
}

static void find_normals(const Lattice *lattice, float *channels)
{
    const PailSurface *surface = lattice->surface;
    float tangents[6 * PAIL_GRID_MAX_POINTS];
    const PailNet *net = net_for_normals(surface);
    evaluate(lattice, net, PAIL_NET_DU | PAIL_NET_DV, tangents);
    float side =
        lattice->grid.primitive->flip_normals != (surface->extent[0] * surface->extent[1] < 0) ? -1 : 1;
    PailVec3 size = pail_bound_size(surface->whole.piece.bound);
    float unit = pail_unit_scale(size.x + size.y + size.z);
    float squares[PAIL_GRID_MAX_POINTS];
    float negligible =
        PAIL_KERNEL_CHOOSE(pail_measure_kernels)
            ->normals(pail_surface_channels(tangents, PAIL_NET_DU | PAIL_NET_DV, lattice->grid.stride),
                      side * unit * unit, channels, squares);
    if (negligible >= 0)
        mend_normals(lattice, &(Mending){net, side, negligible, squares, channels});
}

static void weld_normals(const PailGrid *grid, float *normals)
{
    const Lattice *lattice = (const Lattice *)grid;
    if (!lattice->surface->class->weld)
        return;
    float uvs[2 * PAIL_GRID_MAX_POINTS];
    find_uvs(lattice, uvs);
    lattice->surface->class->weld(lattice->surface, grid, uvs, normals);
}

/* The step that the shading rate asks for at each point, which unlike the lattice's own step is smooth. */
static void find_step(const Lattice *lattice, int axis, float *channel)
{
    const PailMeasureKernels *kernels = PAIL_KERNEL_CHOOSE(pail_measure_kernels);
    int stride = lattice->grid.stride;
    bool takes_slack = pail_surface_takes_slack(lattice->surface);
    float channels[9 * PAIL_GRID_MAX_POINTS];
    float slack[PAIL_GRID_MAX_POINTS];
    int parts = takes_slack ? PAIL_NET_ALL : PAIL_NET_VALUES | PAIL_NET_DU << axis;
    evaluate(lattice, &lattice->surface->nets[0], parts, channels);
    const PailSurfaceChannels points = pail_surface_channels(channels, parts, stride);
    if (takes_slack)
        kernels->slack(lattice->dicer, points, slack);
    kernels->ideal_steps(lattice->dicer, pail_dicer_rate(lattice->dicer, lattice->grid.primitive), points,
                         axis, takes_slack ? slack : NULL, channel);
    apply_rate(lattice, axis, false, channel, 1);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const Lattice *lattice = (const Lattice *)grid;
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
        find_normals(lattice, channels);
    }
}

/* ---- Du() and Dv(), by differences that are of second order at the borders too, so that grids meet without
 * a seam */

/* The parabola, or the line, through the nearest of `count` evenly spaced values, at position `x`. */
static float resample(const float *values, int count, float x)
{
    if (count == 2)
        return pail_lerp(values[0], values[1], x);
    int middle = (int)pail_clamp(x + 0.5f, 1, count - 2);
    float before = values[middle] - values[middle - 1];
    float after = values[middle + 1] - values[middle];
    x -= middle;
    return values[middle] + 0.5f * x * ((after + before) + x * (after - before));
}

/* A border that has snapped to a single vertex tells nothing of its own course, so it follows the inside. */
static void extend_inside(const Lattice *lattice, int axis, int end, float *channel)
{
    if (lattice->divisions[!axis].steps < 3)
        return;
    Line line = border_line(lattice, axis, end);
    int inward = lattice_line(lattice, !axis, 0).spacing * (1 - 2 * end);
    for (int i = 0; i <= line.steps; i++) {
        float *point = channel + line.start + i * line.spacing;
        *point = 2 * point[inward] - point[2 * inward];
    }
}

/* Point i of the lattice's own division of a border lies at vertex first + start + i * pace of the side. */
typedef struct {
    float start, pace;
} Placement;

static Placement find_placement(const Border *border, PailDivision own)
{
    double per_vertex = border->division.steps / (border->division.to - border->division.from);
    return (Placement){(own.from - border->division.from) * per_vertex - border->first,
                       pail_division_step(own) * per_vertex};
}

/* Estimates what a border's values would be had its points stayed in their places in the lattice. */
static void unsnap(const Lattice *lattice, int axis, int end, float *channel)
{
    const Border *border = &lattice->borders[axis][end];
    Line line = border_line(lattice, axis, end);
    int count = border->last - border->first + 1;
    if (count == 1) {
        extend_inside(lattice, axis, end, channel);
        return;
    }
    float values[PAIL_DIVISION_MAX_STEPS + 1];
    /* The corners come last, because the other border may have mended them already. */
    for (int i = 0; i <= line.steps; i++)
        values[border->vertices[i] - border->first] = channel[line.start + i * line.spacing];
    values[0] = channel[line.start];

    Placement placement = find_placement(border, lattice->divisions[axis]);
    for (int i = 0; i <= line.steps; i++)
        channel[line.start + i * line.spacing] =
            resample(values, count, placement.start + i * placement.pace);
}

/* Carries the derivatives from the lattice's places to where the border's points really are. */
static void snap(const Lattice *lattice, int axis, int end, float *out)
{
    const Border *border = &lattice->borders[axis][end];
    Line line = border_line(lattice, axis, end);
    float values[PAIL_DIVISION_MAX_STEPS + 1];
    for (int i = 0; i <= line.steps; i++)
        values[i] = out[line.start + i * line.spacing];

    Placement placement = find_placement(border, lattice->divisions[axis]);
    float inverse_pace = 1 / placement.pace;
    for (int i = 0; i <= line.steps; i++) {
        float x = pail_clamp((border->vertices[i] - border->first - placement.start) * inverse_pace, -1,
                             line.steps + 1);
        int before = CLAMP((int)x, 0, line.steps - 1);
        out[line.start + i * line.spacing] = pail_lerp(values[before], values[before + 1], x - before);
    }
}

/* Borders that move a corner go before those that only suffer it. */
static void unsnap_borders(const Lattice *lattice, float *channel)
{
    for (int suffers = 0; suffers < 2; suffers++)
        for (int i = 0; i < 4; i++)
            if (lattice->borders[i >> 1][i & 1].is_snapped &&
                has_moved_end(lattice, i >> 1, i & 1) == suffers)
                unsnap(lattice, i >> 1, i & 1, channel);
}

static void differentiate(const Lattice *lattice, int axis, const float *restrict channel,
                          float *restrict out)
{
    Line first = lattice_line(lattice, axis, 0);
    Line across = lattice_line(lattice, !axis, 0);
    int next = first.spacing;
    int count = lattice->grid.count;
    float scale = 0.5 / (pail_division_step(lattice->divisions[axis]) * lattice->surface->extent[axis]);
    for (int i = next; i < count - next; i++)
        out[i] = (channel[i + next] - channel[i - next]) * scale;

    for (int line = 0; line <= across.steps; line++) {
        int start = line * across.spacing;
        int end = start + first.steps * next;
        float rise = channel[start + next] - channel[start];
        float last_rise = channel[end] - channel[end - next];
        if (first.steps == 1) {
            out[start] = out[end] = 2 * rise * scale;
            continue;
        }
        out[start] = (3 * rise - (channel[start + 2 * next] - channel[start + next])) * scale;
        out[end] = (3 * last_rise - (channel[end - next] - channel[end - 2 * next])) * scale;
    }
}

/* Along a pole P does not change, which would leave calculatenormal() with nothing. */
static void mend_pole(const Lattice *lattice, int axis, int end, float *out)
{
    Line line = border_line(lattice, axis, end);
    int inward = lattice_line(lattice, !axis, 0).spacing * (1 - 2 * end);
    for (int i = 0; i <= line.steps; i++)
        out[line.start + i * line.spacing] = out[line.start + i * line.spacing + inward];
}

static void unbend(const Lattice *lattice, float *out)
{
    int columns = lattice->divisions[0].steps + 1;
    for (int row = 0; row <= lattice->divisions[1].steps; row++) {
        float rate = v_rate(lattice->surface, pail_division_at(lattice->divisions[1], row));
        for (int i = 0; i < columns; i++)
            out[row * columns + i] /= rate;
    }
}

static void find_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    const Lattice *lattice = (const Lattice *)grid;
    float even[PAIL_GRID_MAX_POINTS];
    memcpy(even, channel, sizeof(float) * grid->count);
    unsnap_borders(lattice, even);
    differentiate(lattice, axis, even, out);
    for (int i = 0; i < 4; i++)
        if (lattice->borders[i >> 1][i & 1].is_snapped)
            snap(lattice, i >> 1, i & 1, out);
    for (int end = 0; end < 2; end++)
        if (lattice->borders[axis][end].is_pole)
            mend_pole(lattice, axis, end, out);
    if (axis == 1 && lattice->surface->bend != 0)
        unbend(lattice, out);
    pail_grid_pad(grid, out, 1);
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
        ((const Lattice *)grid)->surface->trim,
        u[vertices[0]] * weights[0] + u[vertices[1]] * weights[1] + u[vertices[2]] * weights[2],
        v[vertices[0]] * weights[0] + v[vertices[1]] * weights[1] + v[vertices[2]] * weights[2]);
}

static const PailGridClass lattice_class = {
    {find_variable, find_primvar, find_derivative, NULL, weld_normals}, positions, NULL};

static const PailGridClass trimmed_class = {
    {find_variable, find_primvar, find_derivative, keeps, NULL}, positions, NULL};

static void trim_faces(Lattice *lattice)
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
    const PailDivision *divisions = ((const Lattice *)grid)->divisions;
    return grid->face_count == divisions[0].steps * divisions[1].steps ? divisions[0].steps : 0;
}

bool pail_lattice_shares_faces(const PailGrid *grid)
{
    return grid->source == &lattice_class.source && !((const Lattice *)grid)->is_trimmed;
}

PailGrid *pail_lattice_new(const PailDicer *dicer, const PailRegion *region, const int steps[2])
{
    int count = (steps[0] + 1) * (steps[1] + 1);
    pail_assert(MIN(steps[0], steps[1]) >= 1 && MAX(steps[0], steps[1]) <= PAIL_DIVISION_MAX_STEPS);
    size_t extra = region->is_trimmed ? (2 * sizeof(float) + sizeof(PailFace)) * pail_wide_pad(count) : 0;
    Lattice *lattice = pail_grid_alloc(sizeof *lattice, &lattice_class, &region->piece, count, extra);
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
