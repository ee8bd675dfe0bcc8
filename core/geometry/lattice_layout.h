/* The inside of a lattice, which the files that implement its grid share. */
#pragma once

#include "geometry/lattice.h"

/* A net's values and its two tangents, of three components each. */
enum { PAIL_LATTICE_TANGENT_CHANNELS = 2 * 3, PAIL_LATTICE_MAX_CHANNELS = 3 + PAIL_LATTICE_TANGENT_CHANNELS };

/* How one border of the lattice lies on its side. */
typedef struct {
    PailDivision division;                         /* the side's vertices */
    int first, last;                               /* those that the border's ends take */
    PailUV ends[2];                                /* where those two are */
    uint8_t vertices[PAIL_DIVISION_MAX_STEPS + 1]; /* the one that each point takes */
    bool is_snapped;                               /* the vertices are not simply the lattice's own points */
    bool is_pole;
} PailLatticeBorder;

typedef struct {
    PailGrid grid;
    const PailDicer *dicer;
    const PailSurface *surface;
    PailDivision divisions[2];
    PailLatticeBorder borders[2][2]; /* as the sides of a region */
    bool is_trimmed;
} PailLattice;

/* Where a line of the lattice lies in a channel. */
typedef struct {
    int start, spacing, steps;
} PailLatticeLine;

/* The line along `axis` that is number `index` across it. */
static inline PailLatticeLine pail_lattice_line(const PailLattice *lattice, int axis, int index)
{
    int columns = lattice->divisions[0].steps + 1;
    return axis ? (PailLatticeLine){index, columns, lattice->divisions[1].steps}
                : (PailLatticeLine){index * columns, 1, columns - 1};
}

static inline PailLatticeLine pail_lattice_border_line(const PailLattice *lattice, int axis, int end)
{
    return pail_lattice_line(lattice, axis, end * lattice->divisions[!axis].steps);
}

/* Whether the side across this one has moved one of its corners. */
static inline bool pail_lattice_has_moved_end(const PailLattice *lattice, int axis, int end)
{
    const PailLatticeBorder *border = &lattice->borders[axis][end];
    double across = end ? lattice->divisions[!axis].to : lattice->divisions[!axis].from;
    return border->ends[0].at[!axis] != across || border->ends[1].at[!axis] != across;
}

/* How fast the shader's v grows with the surface's parameter `t`. It is never quite zero. */
static inline double pail_surface_v_rate(const PailSurface *surface, double t)
{
    return surface->extent[1] * MAX(1 + surface->bend * (2 * t - 1), 1e-3);
}

/* Evaluates a net at every point, the padding included. */
void pail_lattice_evaluate(const PailLattice *lattice, const PailNet *net, int parts, float *channels);

/* The surface's own parameters at each point, as two channels. */
void pail_lattice_uvs(const PailLattice *lattice, float *channels);

/* Ng, of unit length. */
void pail_lattice_normals(const PailLattice *lattice, float *channels);

/* The `derivative` of a PailGridSource. */
void pail_lattice_derivative(const PailGrid *grid, int axis, const float *channel, float *out);
