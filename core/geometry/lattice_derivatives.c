/* Du() and Dv() on a lattice, by differences that are of second order at the borders too, so that grids meet
 * without a seam. */
#include "geometry/lattice_layout.h"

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
static void extend_inside(const PailLattice *lattice, int axis, int end, float *channel)
{
    if (lattice->divisions[!axis].steps < 3)
        return;
    PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);
    int inward = pail_lattice_line(lattice, !axis, 0).spacing * (1 - 2 * end);
    for (int i = 0; i <= line.steps; i++) {
        float *point = channel + line.start + i * line.spacing;
        *point = 2 * point[inward] - point[2 * inward];
    }
}

/* Point i of the lattice's own division of a border lies at vertex first + start + i * pace of the side. */
typedef struct {
    float start, pace;
} Placement;

static Placement find_placement(const PailLatticeBorder *border, PailDivision own)
{
    double per_vertex = border->division.steps / (border->division.to - border->division.from);
    return (Placement){(own.from - border->division.from) * per_vertex - border->first,
                       pail_division_step(own) * per_vertex};
}

/* Estimates what a border's values would be had its points stayed in their places in the lattice. */
static void unsnap(const PailLattice *lattice, int axis, int end, float *channel)
{
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);
    int count = border->last - border->first + 1;
    if (count == 1) {
        extend_inside(lattice, axis, end, channel);
        return;
    }
    float values[PAIL_DIVISION_MAX_STEPS + 1];
    /* The corners come last, because the other border may have corrected them already. */
    for (int i = 0; i <= line.steps; i++)
        values[border->vertices[i] - border->first] = channel[line.start + i * line.spacing];
    values[0] = channel[line.start];

    Placement placement = find_placement(border, lattice->divisions[axis]);
    for (int i = 0; i <= line.steps; i++)
        channel[line.start + i * line.spacing] =
            resample(values, count, placement.start + i * placement.pace);
}

/* Carries the derivatives from the lattice's places to where the border's points really are. */
static void snap(const PailLattice *lattice, int axis, int end, float *out)
{
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);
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

/* A border that moves a corner comes before the one whose corner it moves. */
static void unsnap_borders(const PailLattice *lattice, float *channel)
{
    for (int is_moved = 0; is_moved < 2; is_moved++)
        for (int i = 0; i < 4; i++)
            if (lattice->borders[i >> 1][i & 1].is_snapped &&
                pail_lattice_has_moved_end(lattice, i >> 1, i & 1) == is_moved)
                unsnap(lattice, i >> 1, i & 1, channel);
}

static void differentiate(const PailLattice *lattice, int axis, const float *restrict channel,
                          float *restrict out)
{
    PailLatticeLine first = pail_lattice_line(lattice, axis, 0);
    PailLatticeLine across = pail_lattice_line(lattice, !axis, 0);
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
static void fill_pole(const PailLattice *lattice, int axis, int end, float *out)
{
    PailLatticeLine line = pail_lattice_border_line(lattice, axis, end);
    int inward = pail_lattice_line(lattice, !axis, 0).spacing * (1 - 2 * end);
    for (int i = 0; i <= line.steps; i++)
        out[line.start + i * line.spacing] = out[line.start + i * line.spacing + inward];
}

static void unbend(const PailLattice *lattice, float *out)
{
    int columns = lattice->divisions[0].steps + 1;
    for (int row = 0; row <= lattice->divisions[1].steps; row++) {
        float rate = pail_surface_v_rate(lattice->surface, pail_division_at(lattice->divisions[1], row));
        for (int i = 0; i < columns; i++)
            out[row * columns + i] /= rate;
    }
}

void pail_lattice_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    const PailLattice *lattice = (const PailLattice *)grid;
    float even[PAIL_GRID_MAX_POINTS];
    memcpy(even, channel, sizeof(float) * grid->count);
    unsnap_borders(lattice, even);
    differentiate(lattice, axis, even, out);
    for (int i = 0; i < 4; i++)
        if (lattice->borders[i >> 1][i & 1].is_snapped)
            snap(lattice, i >> 1, i & 1, out);
    for (int end = 0; end < 2; end++)
        if (lattice->borders[axis][end].is_pole)
            fill_pole(lattice, axis, end, out);
    if (axis == 1 && lattice->surface->bend != 0)
        unbend(lattice, out);
    pail_grid_pad(grid, out, 1);
}
