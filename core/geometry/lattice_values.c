/* The shading variables and primvars of a lattice. Each is a function of the place on the surface alone, so
 * neighbouring grids agree on their shared points. */
#include "geometry/lattice.h"
#include "geometry/measure.h"

/* How far toward the middle of the surface to look for a normal where there is none, as at a pole. */
static const double pole_nudge = 1e-4;

static const PailAxis straight = {.order = 2};

/* Interpolates between the surface's corners, linearly in the shader's u and v. */
static void interpolate(const PailLattice *lattice, const PailDouble4 corners[4], int width, float *planes)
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
    pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, planes);
}

static void interpolate_primvar(const PailLattice *lattice, const PailValue *primvar, int component,
                                int width, float *planes)
{
    const PailSurface *surface = lattice->surface;
    if (primvar->storage == PAIL_CLASS_VERTEX && surface->class->vertex_points) {
        g_autofree PailDouble4 *points = surface->class->vertex_points(surface, primvar, component);
        PailNet net = surface->nets[0];
        net.width = width;
        net.rational = false;
        net.points = points;
        pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, planes);
        return;
    }
    PailDouble4 corners[4];
    surface->class->corners(surface, primvar, component, corners);
    interpolate(lattice, corners, width, planes);
}

void pail_lattice_primvar(const PailGrid *grid, const PailValue *primvar, float *planes)
{
    int width = pail_value_width(primvar);
    if (primvar->storage == PAIL_CLASS_CONSTANT || primvar->storage == PAIL_CLASS_UNIFORM) {
        int element = MIN(grid->uniform_index, primvar->count - 1);
        pail_grid_fill(grid, primvar->floats + (size_t)width * element, width, planes);
    } else {
        for (int component = 0; component < width; component += 3)
            interpolate_primvar((const PailLattice *)grid, primvar, component, MIN(width - component, 3),
                                planes + (size_t)component * grid->stride);
    }
    pail_primvar_to_camera(grid, primvar, planes);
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

static void find_parameter(const PailLattice *lattice, int axis, float *plane)
{
    PailDouble4 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = (PailDouble4){corner_parameter(lattice->surface, axis, i)};
    interpolate(lattice, corners, 1, plane);
}

static void find_texture_coordinate(const PailLattice *lattice, int axis, float *plane)
{
    const PailPrimitive *primitive = lattice->grid.primitive;
    if (lattice->surface->class->st_from_position) {
        interpolate_primvar(lattice, primitive->poses[0].shape->position, axis, 1, plane);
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
    interpolate(lattice, corners, 1, plane);
}

/* The surface's own parameters at each point, as two planes. */
static void find_spots(const PailLattice *lattice, float *planes)
{
    static const PailDouble4 corners[4] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    const PailNet net = {{straight, straight}, .width = 2, .points = corners};
    pail_lattice_evaluate(lattice, &net, PAIL_NET_VALUES, planes);
}

/* Multiplies or divides planes by how fast the shader's u or v grows with the surface's own parameter. */
static void apply_rate(const PailLattice *lattice, int axis, bool divide, float *planes, int plane_count)
{
    const PailSurface *surface = lattice->surface;
    int stride = lattice->grid.stride;
    if (axis == 0 || surface->bend == 0) {
        float factor = divide ? 1 / surface->extent[axis] : surface->extent[axis];
        for (int i = 0; factor != 1 && i < plane_count * stride; i++)
            planes[i] *= factor;
        return;
    }
    float spots[2 * PAIL_GRID_MAX_POINTS];
    find_spots(lattice, spots);
    for (int i = 0; i < stride; i++) {
        float rate = pail_surface_v_rate(surface, spots[stride + i]);
        for (int plane = 0; plane < plane_count; plane++)
            planes[plane * stride + i] *= divide ? 1 / rate : rate;
    }
}

static void find_tangent(const PailLattice *lattice, int axis, float *planes)
{
    pail_lattice_evaluate(lattice, &lattice->surface->nets[0], PAIL_NET_DU << axis, planes);
    apply_rate(lattice, axis, true, planes, 3);
}

static void mend_normals(const PailLattice *lattice, const PailNet *net, const float *squares,
                         float negligible, float side, float *normals)
{
    int stride = lattice->grid.stride;
    float spots[2 * PAIL_GRID_MAX_POINTS];
    find_spots(lattice, spots);
    for (int i = 0; i < stride; i++) {
        if (squares[i] > negligible)
            continue;
        double u = spots[i] + (1 - 2 * spots[i]) * pole_nudge;
        double v = spots[stride + i] + (1 - 2 * spots[stride + i]) * pole_nudge;
        float tangents[6];
        pail_net_evaluate(net, PAIL_NET_DU | PAIL_NET_DV, (PailRun[2]){{u, u, 0}, {v, v, 0}}, tangents, 1);
        PailVec3 normal = pail_vec3_cross(pail_vec3_load(tangents), pail_vec3_load(tangents + 3));
        pail_vec3_set(normals, stride, i, pail_vec3_scale(pail_vec3_normalize(normal), side));
    }
}

static double area_at_middle(const PailNet *net)
{
    float tangents[6];
    pail_net_evaluate(net, PAIL_NET_DU | PAIL_NET_DV, (PailRun[2]){{0.5, 0.5, 0}, {0.5, 0.5, 0}}, tangents,
                      1);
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

static void find_normals(const PailLattice *lattice, float *planes)
{
    const PailSurface *surface = lattice->surface;
    float tangents[6 * PAIL_GRID_MAX_POINTS];
    const PailNet *net = net_for_normals(surface);
    pail_lattice_evaluate(lattice, net, PAIL_NET_DU | PAIL_NET_DV, tangents);
    float side =
        lattice->grid.primitive->flip_normals != (surface->extent[0] * surface->extent[1] < 0) ? -1 : 1;
    PailVec3 size = pail_bound_size(surface->whole.piece.bound);
    float unit = pail_unit_scale(size.x + size.y + size.z);
    float squares[PAIL_GRID_MAX_POINTS];
    float negligible = PAIL_KERNEL_CHOOSE(pail_measure_kernels)
                           ->normals(tangents, lattice->grid.stride, side * unit * unit, planes, squares);
    if (negligible >= 0)
        mend_normals(lattice, net, squares, negligible, side, planes);
}

void pail_lattice_weld(const PailGrid *grid, float *normals)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    if (!lattice->surface->class->weld)
        return;
    float spots[2 * PAIL_GRID_MAX_POINTS];
    find_spots(lattice, spots);
    lattice->surface->class->weld(lattice->surface, grid, spots, normals);
}

/* The step that the shading rate asks for at each point, which unlike the lattice's own step is smooth. */
static void find_step(const PailLattice *lattice, int axis, float *plane)
{
    const PailMeasureKernels *kernels = PAIL_KERNEL_CHOOSE(pail_measure_kernels);
    int stride = lattice->grid.stride;
    bool takes_slack = pail_surface_takes_slack(lattice->surface);
    float planes[9 * PAIL_GRID_MAX_POINTS];
    float slack[PAIL_GRID_MAX_POINTS];
    int tangents = takes_slack ? PAIL_NET_DU | PAIL_NET_DV : PAIL_NET_DU << axis;
    pail_lattice_evaluate(lattice, &lattice->surface->nets[0], PAIL_NET_VALUES | tangents, planes);
    if (takes_slack) {
        kernels->slack(lattice->dicer, planes, stride, slack);
        float *tangent = planes + 3 * stride;
        for (int component = 0; component < 3; component++, tangent += stride)
            for (int i = 0; i < stride; i++)
                tangent[i] = tangent[3 * axis * stride + i] / slack[i];
    }
    kernels->ideal_steps(lattice->dicer, pail_dicer_rate(lattice->dicer, lattice->grid.primitive), planes,
                         stride, plane);
    apply_rate(lattice, axis, false, plane, 1);
}

void pail_lattice_variable(const PailGrid *grid, PailGridVariable which, float *planes)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    if (pail_grid_common_variable(grid, which, planes))
        return;
    switch (which) {
    case PAIL_GRID_DPDU:
    case PAIL_GRID_DPDV:
        find_tangent(lattice, which == PAIL_GRID_DPDV, planes);
        break;
    case PAIL_GRID_U:
    case PAIL_GRID_V:
        find_parameter(lattice, which == PAIL_GRID_V, planes);
        break;
    case PAIL_GRID_S:
    case PAIL_GRID_T:
        find_texture_coordinate(lattice, which == PAIL_GRID_T, planes);
        break;
    case PAIL_GRID_DU:
    case PAIL_GRID_DV:
        find_step(lattice, which == PAIL_GRID_DV, planes);
        break;
    default:
        find_normals(lattice, planes);
    }
}
