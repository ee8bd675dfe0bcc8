/* The limit surface over one face, as Far's patches of the faces around it.
 *
 * Bfr builds the same patches and shares them between faces, so it is what the subdivider uses. But in
 * OpenSubdiv 3.5 it reads wild indices for a crease that touches a face with an inner vertex of valence 2.
 * This serves those faces. */
#pragma once

#include <opensubdiv/far/patchMap.h>
#include <opensubdiv/far/patchTable.h>
#include <opensubdiv/far/stencilTable.h>
#include <opensubdiv/far/topologyRefiner.h>

#include <memory>
#include <vector>

using namespace OpenSubdiv;

/* The surface is exact except within 2^-level of a face's width from an irregular vertex or a soft crease. */
constexpr int smooth_level = 4;
constexpr int sharp_level = 6;

/* Points are this many doubles. */
constexpr int point_size = 4;

class FacePatches
{
  public:
    /* Sets `controls` to the vertices of the mesh that the surface depends on. NULL on failure. */
    static std::unique_ptr<FacePatches> create(const Far::TopologyRefiner &mesh, int face,
                                               std::vector<int> &controls);

    /* The control points, and those that derive_points() writes after them. */
    int point_count() const;
    void derive_points(double *points) const;

    /* As in PailSubdivider. */
    void evaluate(int corner, const double *points, const double uv[2], bool tangents, double *results) const;

  private:
    std::unique_ptr<const Far::PatchTable> table;
    std::unique_ptr<const Far::PatchMap> map;
    std::unique_ptr<const Far::StencilTableReal<double>> stencils;
};
