/* Catmull-Clark limit surfaces from OpenSubdiv, behind the C interface of geometry/subdivider.h. */
extern "C" {
#include "geometry/subdivider.h"
}

#include "face_patches.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/far/error.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace
{

using Cache = Bfr::SurfaceFactoryCacheThreaded<std::shared_mutex, std::shared_lock<std::shared_mutex>,
                                               std::unique_lock<std::shared_mutex>>;
using Factory = Bfr::RefinerSurfaceFactory<Cache>;
using Surface = Bfr::Surface<double>;

} // namespace

struct PailLimitMesh {
    std::unique_ptr<Far::TopologyRefiner> refiner;
    std::unique_ptr<Factory> factory;
};

struct PailIrregularFace {
    Surface surface;
    std::unique_ptr<FacePatches> patches; /* takes the place of `surface`, or is NULL */
    std::vector<int> controls;
};

namespace
{

/* OpenSubdiv would print its complaints, and the renderer makes its own. */
void silence_library()
{
    static std::once_flag once;
    std::call_once(once, [] {
        Far::SetErrorCallback([](Far::ErrorType, const char *) {});
        Far::SetWarningCallback([](const char *) {});
    });
}

Far::TopologyRefiner *make_refiner(const PailCage &cage)
{
    Far::TopologyDescriptor topology;
    topology.numVertices = cage.vertex_count;
    topology.numFaces = cage.face_count;
    topology.numVertsPerFace = cage.face_sizes;
    topology.vertIndicesPerFace = cage.indices;
    topology.numCreases = cage.crease_count;
    topology.creaseVertexIndexPairs = cage.crease_vertices;
    topology.creaseWeights = cage.crease_sharpness;
    topology.numCorners = cage.corner_count;
    topology.cornerVertexIndices = cage.corner_vertices;
    topology.cornerWeights = cage.corner_sharpness;

    const Sdc::Options::VtxBoundaryInterpolation boundaries[] = {Sdc::Options::VTX_BOUNDARY_NONE,
                                                                 Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER,
                                                                 Sdc::Options::VTX_BOUNDARY_EDGE_ONLY};
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(boundaries[cage.boundary]);
    using RefinerFactory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return RefinerFactory::Create(topology, RefinerFactory::Options(Sdc::SCHEME_CATMARK, rules));
}

PailCageFaults find_faults(const PailCage &cage, const Far::TopologyLevel &level)
{
    PailCageFaults faults = {-1, -1};
    for (int vertex = cage.vertex_count - 1; vertex >= 0; vertex--)
        if (level.IsVertexNonManifold(vertex) && level.GetVertexFaces(vertex).size() > 0)
            faults.non_manifold_vertex = vertex;
    for (int i = cage.crease_count - 1; i >= 0; i--)
        if (!Far::IndexIsValid(level.FindEdge(cage.crease_vertices[2 * i], cage.crease_vertices[2 * i + 1])))
            faults.stray_crease = i;
    return faults;
}

/* Whether two faces share both of their edges at the vertex. */
bool is_pinched(const Far::TopologyLevel &level, Far::Index vertex)
{
    Far::ConstIndexArray faces = level.GetVertexFaces(vertex);
    Far::ConstLocalIndexArray corners = level.GetVertexFaceLocalIndices(vertex);
    if (faces.size() != 2 && !level.IsVertexNonManifold(vertex))
        return false;
    auto beside = [&](int i, int step) {
        Far::ConstIndexArray outline = level.GetFaceVertices(faces[i]);
        return outline[(corners[i] + outline.size() + step) % outline.size()];
    };
    for (int a = 0; a < faces.size(); a++)
        for (int b = 0; b < a; b++)
            if (beside(a, 1) == beside(b, -1) && beside(a, -1) == beside(b, 1))
                return true;
    return false;
}

/* See face_patches.h. */
bool is_pinched_and_creased(const Far::TopologyLevel &level, int face)
{
    Far::ConstIndexArray vertices = level.GetFaceVertices(face);
    if (std::none_of(vertices.begin(), vertices.end(),
                     [&](Far::Index vertex) { return is_pinched(level, vertex); }))
        return false;
    for (Far::Index vertex : vertices)
        for (Far::Index edge : level.GetVertexEdges(vertex))
            if (level.GetEdgeSharpness(edge) > 0 && level.GetEdgeFaces(edge).size() == 2)
                return true;
    return false;
}

PailLimitMesh *mesh_new(const PailCage *cage, PailCageFaults *faults) noexcept
{
    silence_library();
    auto mesh = std::make_unique<PailLimitMesh>();
    mesh->refiner.reset(make_refiner(*cage));
    if (!mesh->refiner)
        return nullptr;
    *faults = find_faults(*cage, mesh->refiner->GetLevel(0));
    Factory::Options options;
    options.SetApproxLevelSmooth(smooth_level).SetApproxLevelSharp(sharp_level);
    mesh->factory = std::make_unique<Factory>(*mesh->refiner, options);
    return mesh.release();
}

void mesh_free(PailLimitMesh *mesh) noexcept
{
    delete mesh;
}

unsigned find_halved_edges(const Far::TopologyLevel &level, int index)
{
    Far::ConstIndexArray edges = level.GetFaceEdges(index);
    unsigned halved = 0;
    for (int i = 0; i < 4 && edges.size() == 4; i++)
        for (Far::Index neighbour : level.GetEdgeFaces(edges[i]))
            if (level.GetFaceVertices(neighbour).size() != 4)
                halved |= 1U << i;
    return halved;
}

/* The control points that are missing are those with no weight in the middle of the face. */
unsigned find_sharp_edges(const Surface &surface)
{
    const double middle[2] = {0.5, 0.5};
    double weights[16];
    surface.EvaluateStencil(middle, weights);
    const int beyond[4] = {1, 7, 14, 8};
    unsigned sharp = 0;
    for (int i = 0; i < 4; i++)
        if (weights[beyond[i]] == 0)
            sharp |= 1U << i;
    return sharp;
}

bool find_pinched_face(const PailLimitMesh *mesh, int index, PailLimitFace *face)
{
    auto irregular = std::make_unique<PailIrregularFace>();
    irregular->patches = FacePatches::create(*mesh->refiner, index, irregular->controls);
    if (!irregular->patches)
        return false;
    face->control_count = static_cast<int>(irregular->controls.size());
    face->point_count = irregular->patches->point_count();
    face->irregular_controls = irregular->controls.data();
    face->irregular = irregular.release();
    return true;
}

bool find_face(const PailLimitMesh *mesh, int index, PailLimitFace *face) noexcept
{
    *face = PailLimitFace{};
    face->halved_edges = find_halved_edges(mesh->refiner->GetLevel(0), index);
    if (is_pinched_and_creased(mesh->refiner->GetLevel(0), index))
        return mesh->factory->FaceHasLimitSurface(index) && find_pinched_face(mesh, index, face);
    Surface surface;
    if (!mesh->factory->InitVertexSurface(index, &surface))
        return false;
    if (surface.IsRegular()) {
        surface.GetControlPointIndices(face->controls);
        face->sharp_edges = find_sharp_edges(surface);
        return true;
    }
    face->control_count = surface.GetNumControlPoints();
    face->point_count = surface.GetNumPatchPoints();
    face->irregular = std::make_unique<PailIrregularFace>().release();
    face->irregular->surface = surface;
    face->irregular->controls.resize(face->control_count);
    surface.GetControlPointIndices(face->irregular->controls.data());
    face->irregular_controls = face->irregular->controls.data();
    return true;
}

void face_free(PailIrregularFace *face) noexcept
{
    delete face;
}

void derive_points(const PailIrregularFace *face, double *points) noexcept
{
    if (face->patches)
        face->patches->derive_points(points);
    else
        face->surface.ComputePatchPoints(points, point_size);
}

void evaluate(const PailIrregularFace *face, int corner, const double *points, const double uv[2],
              bool tangents, double *results) noexcept
{
    if (face->patches) {
        face->patches->evaluate(corner, points, uv, tangents, results);
        return;
    }
    Bfr::Parameterization parameterization = face->surface.GetParameterization();
    double at[2] = {uv[0], uv[1]};
    if (parameterization.HasSubFaces())
        parameterization.ConvertNormalizedSubFaceToCoord(corner, uv, at);
    if (tangents)
        face->surface.Evaluate(at, points, point_size, results, results + point_size,
                               results + 2 * point_size);
    else
        face->surface.Evaluate(at, points, point_size, results);
}

/* Only so many sharp steps are taken, so a crease that has more is as good as infinitely sharp. */
bool is_creased(const Far::TopologyLevel &level, Far::Index edge)
{
    return level.GetEdgeSharpness(edge) >= sharp_level && level.GetEdgeFaces(edge).size() == 2 &&
           !level.IsEdgeNonManifold(edge);
}

int list_faces(const Far::TopologyLevel &level, Far::ConstIndexArray indices,
               Far::ConstLocalIndexArray corners, PailFaceCorner *faces)
{
    for (int i = 0; i < indices.size(); i++)
        faces[i] = {indices[i], level.GetFaceVertices(indices[i]).size(), corners[i]};
    return indices.size();
}

int find_sharp_edge(const PailLimitMesh *mesh, int index, int corner, PailFaceCorner *faces) noexcept
{
    const Far::TopologyLevel &level = mesh->refiner->GetLevel(0);
    Far::Index edge = level.GetFaceEdges(index)[corner];
    if (!is_creased(level, edge))
        return 0;
    return list_faces(level, level.GetEdgeFaces(edge), level.GetEdgeFaceLocalIndices(edge), faces);
}

int find_sharp_vertex(const PailLimitMesh *mesh, int index, int corner, PailFaceCorner *faces) noexcept
{
    const Far::TopologyLevel &level = mesh->refiner->GetLevel(0);
    Far::Index vertex = level.GetFaceVertices(index)[corner];
    bool sharp = level.GetVertexSharpness(vertex) >= sharp_level;
    for (Far::Index edge : level.GetVertexEdges(vertex))
        sharp = sharp || is_creased(level, edge);
    if (!sharp || level.IsVertexNonManifold(vertex))
        return 0;
    return list_faces(level, level.GetVertexFaces(vertex), level.GetVertexFaceLocalIndices(vertex), faces);
}

} // namespace

extern "C" __attribute__((visibility("default"))) const PailSubdivider pail_subdivider = {
    PAIL_SUBDIVIDER_VERSION, mesh_new, mesh_free,       find_face,         face_free,
    derive_points,           evaluate, find_sharp_edge, find_sharp_vertex,
};
