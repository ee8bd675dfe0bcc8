#include "face_patches.h"

#include <opensubdiv/far/patchTableFactory.h>
#include <opensubdiv/far/stencilTableFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace
{

/* A face, which comes first, and those that touch it, as a mesh of their own. */
struct Neighbourhood {
    std::unordered_map<int, int> vertices; /* from the whole mesh's numbers to its own */
    std::vector<int> face_sizes, indices, crease_vertices, corner_vertices;
    std::vector<float> crease_sharpness, corner_sharpness;
};

void add_face(Neighbourhood &near, const Far::TopologyLevel &level, int face)
{
    near.face_sizes.push_back(level.GetFaceVertices(face).size());
    for (Far::Index vertex : level.GetFaceVertices(face))
        near.indices.push_back(near.vertices.try_emplace(vertex, near.vertices.size()).first->second);
}

/* Only the sharpness at the face's own vertices bears on its surface. */
void add_sharpness(Neighbourhood &near, const Far::TopologyLevel &level, Far::Index vertex)
{
    near.corner_vertices.push_back(near.vertices.at(vertex));
    near.corner_sharpness.push_back(level.GetVertexSharpness(vertex));
    for (Far::Index edge : level.GetVertexEdges(vertex)) {
        for (Far::Index end : level.GetEdgeVertices(edge))
            near.crease_vertices.push_back(near.vertices.at(end));
        near.crease_sharpness.push_back(level.GetEdgeSharpness(edge));
    }
}

Neighbourhood find_neighbourhood(const Far::TopologyLevel &level, int face)
{
    Neighbourhood near;
    std::set<int> faces = {face};
    add_face(near, level, face);
    for (Far::Index vertex : level.GetFaceVertices(face)) {
        for (Far::Index neighbour : level.GetVertexFaces(vertex))
            if (faces.insert(neighbour).second)
                add_face(near, level, neighbour);
        add_sharpness(near, level, vertex);
    }
    return near;
}

Far::TopologyRefiner *make_refiner(const Neighbourhood &near)
{
    Far::TopologyDescriptor topology;
    topology.numVertices = static_cast<int>(near.vertices.size());
    topology.numFaces = static_cast<int>(near.face_sizes.size());
    topology.numVertsPerFace = near.face_sizes.data();
    topology.vertIndicesPerFace = near.indices.data();
    topology.numCreases = static_cast<int>(near.crease_sharpness.size());
    topology.creaseVertexIndexPairs = near.crease_vertices.data();
    topology.creaseWeights = near.crease_sharpness.data();
    topology.numCorners = static_cast<int>(near.corner_sharpness.size());
    topology.cornerVertexIndices = near.corner_vertices.data();
    topology.cornerWeights = near.corner_sharpness.data();

    /* The whole mesh's rule for its boundary is already in the sharpness of its vertices. */
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(Sdc::Options::VTX_BOUNDARY_EDGE_ONLY);
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return Factory::Create(topology, Factory::Options(Sdc::SCHEME_CATMARK, rules));
}

void add_weighted(double *sum, const double *point, double weight)
{
    for (int i = 0; i < point_size; i++)
        sum[i] += point[i] * weight;
}

} // namespace

std::unique_ptr<FacePatches> FacePatches::create(const Far::TopologyRefiner &mesh, int face,
                                                 std::vector<int> &controls)
{
    const Neighbourhood near = find_neighbourhood(mesh.GetLevel(0), face);
    std::unique_ptr<Far::TopologyRefiner> refiner(make_refiner(near));
    if (!refiner)
        return nullptr;

    Far::PatchTableFactory::Options options(sharp_level);
    options.SetEndCapType(Far::PatchTableFactory::Options::ENDCAP_GREGORY_BASIS);
    options.SetPatchPrecision<double>();
    options.useInfSharpPatch = true;
    options.generateLegacySharpCornerPatches = false;
    options.generateVaryingTables = options.generateVaryingLocalPoints = false;
    Far::TopologyRefiner::AdaptiveOptions refinement = options.GetRefineAdaptiveOptions();
    refinement.SetSecondaryLevel(smooth_level);
    const Far::Index first_face = 0;
    refiner->RefineAdaptive(refinement, Far::ConstIndexArray(&first_face, 1));

    auto patches = std::make_unique<FacePatches>();
    patches->table.reset(
        Far::PatchTableFactory::Create(*refiner, options, Far::ConstIndexArray(&first_face, 1)));
    patches->map = std::make_unique<Far::PatchMap>(*patches->table);
    using StencilFactory = Far::StencilTableFactoryReal<double>;
    StencilFactory::Options stencil_options;
    stencil_options.generateOffsets = true;
    patches->stencils.reset(StencilFactory::Create(*refiner, stencil_options));
    const auto *with_end_caps = StencilFactory::AppendLocalPointStencilTable(
        *refiner, patches->stencils.get(), patches->table->GetLocalPointStencilTable<double>());
    if (with_end_caps)
        patches->stencils.reset(with_end_caps);

    controls.resize(near.vertices.size());
    for (auto [vertex, own_number] : near.vertices)
        controls[own_number] = vertex;
    return patches;
}

int FacePatches::point_count() const
{
    return stencils->GetNumControlVertices() + stencils->GetNumStencils();
}

void FacePatches::derive_points(double *points) const
{
    double *derived = points + point_size * stencils->GetNumControlVertices();
    std::fill_n(derived, point_size * stencils->GetNumStencils(), 0.0);
    for (int i = 0; i < stencils->GetNumStencils(); i++, derived += point_size) {
        Far::StencilReal<double> stencil = stencils->GetStencil(i);
        for (int k = 0; k < stencil.GetSize(); k++)
            add_weighted(derived, points + point_size * stencil.GetVertexIndices()[k],
                         stencil.GetWeights()[k]);
    }
}

void FacePatches::evaluate(int corner, const double *points, const double uv[2], bool tangents,
                           double *results) const
{
    constexpr int most_patch_points = 20;
    int result_count = tangents ? 3 : 1;
    std::fill_n(results, point_size * result_count, 0.0);
    double u = std::clamp(uv[0], 0.0, 1.0), v = std::clamp(uv[1], 0.0, 1.0);
    /* The first face's corners are the first of Ptex's faces. */
    const Far::PatchTable::PatchHandle *patch = map->FindPatch(corner, u, v);
    double weights[3][most_patch_points];
    table->EvaluateBasis(*patch, u, v, weights[0], weights[1], weights[2]);
    Far::ConstIndexArray indices = table->GetPatchVertices(*patch);
    for (int result = 0; result < result_count; result++)
        for (int k = 0; k < indices.size(); k++)
            add_weighted(results + point_size * result, points + point_size * indices[k], weights[result][k]);
}
