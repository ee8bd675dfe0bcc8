/* The geometric normals of a lattice. Where its tangents span no area, as at a pole, they are taken from a
 * little way inside the surface. */
#include "geometry/lattice_layout.h"
#include "geometry/measure.h"

/* How far toward the middle of the surface to look for a normal where there is none, as at a pole. */
static const double pole_nudge = 1e-4;

/* Normals that are being found. Those whose cross products had `squares` of `negligible` or less are wrong.
 */
typedef struct {
    const PailNet *net;
    float side, negligible;
    float *squares, *normals;
} NormalRepair;

static PailDivision nudge(PailDivision division)
{
    return (PailDivision){division.from + (1 - 2 * division.from) * pole_nudge,
                          division.to + (1 - 2 * division.to) * pole_nudge, division.steps};
}

/* The points of `line` lie at `divisions`. */
static void repair_line(const PailLattice *lattice, const NormalRepair *repair, PailLatticeLine line,
                        const PailDivision divisions[2])
{
    enum { STRIDE = PAIL_DIVISION_MAX_STEPS + 1 };
    float tangents[PAIL_LATTICE_TANGENT_CHANNELS * STRIDE];
    pail_net_evaluate(repair->net, PAIL_NET_DU | PAIL_NET_DV,
                      (PailDivision[2]){nudge(divisions[0]), nudge(divisions[1])}, tangents, STRIDE);
    for (int i = 0, point = line.start; i <= line.steps; i++, point += line.spacing) {
        if (repair->squares[point] > repair->negligible)
            continue;
        PailVec3 normal = pail_vec3_cross(pail_vec3_get(tangents, STRIDE, i),
                                          pail_vec3_get(tangents + 3 * STRIDE, STRIDE, i));
        pail_vec3_set(repair->normals, lattice->grid.stride, point,
                      pail_vec3_scale(pail_vec3_normalize(normal), repair->side));
        repair->squares[point] = INFINITY;
    }
}

/* Whether the border's points are the lattice's own. */
static bool is_in_place(const PailLattice *lattice, int axis, int end)
{
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    return !border->is_snapped && !pail_lattice_has_moved_end(lattice, axis, end) &&
           border->ends[0].at[axis] == border->division.from &&
           border->ends[1].at[axis] == border->division.to;
}

/* Nearly all such points are at a pole, which takes one evaluation. */
static void repair_normals(const PailLattice *lattice, const NormalRepair *repair)
{
    for (int i = 0; i < 4; i++) {
        const int axis = i >> 1, end = i & 1;
        if (!lattice->borders[axis][end].is_pole || !is_in_place(lattice, axis, end))
            continue;
        PailDivision divisions[2] = {lattice->divisions[0], lattice->divisions[1]};
        const double across = end ? divisions[!axis].to : divisions[!axis].from;
        divisions[!axis] = (PailDivision){across, across, 0};
        repair_line(lattice, repair, pail_lattice_border_line(lattice, axis, end), divisions);
    }
    float uvs[2 * PAIL_GRID_MAX_POINTS];
    for (int i = 0, repaired = 0; i < lattice->grid.count; i++) {
        if (repair->squares[i] > repair->negligible)
            continue;
        if (repaired++ == 0)
            pail_lattice_uvs(lattice, uvs);
        const double u = uvs[i], v = uvs[lattice->grid.stride + i];
        repair_line(lattice, repair, (PailLatticeLine){i, 1, 0}, (PailDivision[2]){{u, u, 0}, {v, v, 0}});
    }
    pail_grid_pad(&lattice->grid, repair->normals, 3);
}

static double area_at_middle(const PailNet *net)
{
    float tangents[PAIL_LATTICE_TANGENT_CHANNELS];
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

void pail_lattice_normals(const PailLattice *lattice, float *channels)
{
    const PailSurface *surface = lattice->surface;
    float tangents[PAIL_LATTICE_TANGENT_CHANNELS * PAIL_GRID_MAX_POINTS];
    const PailNet *net = net_for_normals(surface);
    pail_lattice_evaluate(lattice, net, PAIL_NET_DU | PAIL_NET_DV, tangents);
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
        repair_normals(lattice, &(NormalRepair){net, side, negligible, squares, channels});
}
