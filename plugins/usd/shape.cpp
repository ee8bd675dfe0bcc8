#include "shape.hpp"

#include <numeric>

namespace pail
{

namespace
{

/* Curves and points without widths get this share of the size of their bound. */
constexpr double DEFAULT_WIDTH = 1.0 / 200;

/* How many elements a primvar of one interpolation has, and those that the shape takes: all, if none are
 * listed. */
struct Elements {
    size_t count = 0;
    std::vector<int> taken = {};
};

/* A definition, and the arrays that it points to. */
struct ShapeArrays {
    PailShapeDef def = definition<PailShapeDef>();
    Elements elements[HdInterpolationCount] = {{1}};
    std::vector<int> vertex_counts, indices, holes;
    std::vector<PailCrease> creases;
    std::vector<PailCorner> corners;
    std::vector<PailPrimvar> primvars;
    std::list<std::vector<float>> floats;
};

size_t point_count(const ShapeSource &source)
{
    return source.points[0].GetArraySize();
}

std::vector<float> gather(std::vector<float> floats, int width, const Elements &elements)
{
    if (elements.taken.empty()) {
        floats.resize(elements.count * width);
        return floats;
    }
    std::vector<float> taken;
    taken.reserve(elements.taken.size() * width);
    for (size_t element : elements.taken)
        taken.insert(taken.end(), &floats[element * width], &floats[element * width] + width);
    return taken;
}

/* Empty if the counts add up to `total`, and each index is that of a point. */
std::string find_fault(const VtIntArray &counts, size_t total, const VtIntArray &indices, size_t points)
{
    if (std::any_of(counts.begin(), counts.end(), [](int count) { return count < 0; }))
        return "a count of vertices is negative";
    size_t sum = std::accumulate(counts.begin(), counts.end(), size_t(0));
    if (sum != total)
        return TfStringPrintf("its counts of vertices add up to %zu, but there are %zu", sum, total);
    for (int index : indices)
        if (size_t(index) >= points)
            return TfStringPrintf("it has the index %d, but %zu points", index, points);
    return "";
}

/* ---- Meshes */

bool subdivides(const ShapeSource &source)
{
    return source.mesh.GetScheme() == "catmullClark" || source.mesh.GetScheme() == "loop";
}

/* Each face goes to the first subset that has it. */
std::vector<Part> divide_mesh(const ShapeSource &source)
{
    const VtIntArray &counts = source.mesh.GetFaceVertexCounts();
    std::vector<bool> is_free(counts.size());
    for (size_t face = 0; face < counts.size(); face++)
        is_free[face] = counts[face] >= 3;
    auto claim = [&](const auto &faces) {
        std::vector<int> claimed;
        for (int face : faces) {
            if (size_t(face) < is_free.size() && is_free[face]) {
                is_free[face] = false;
                claimed.push_back(face);
            }
        }
        return claimed;
    };
    claim(source.mesh.GetHoleIndices());
    claim(source.mesh.GetInvisibleFaces());
    std::vector<Part> parts;
    for (const Subset &subset : source.subsets)
        parts.push_back({subset.bindings, "/" + subset.name, claim(subset.faces)});
    std::vector<int> all(counts.size());
    std::iota(all.begin(), all.end(), 0);
    parts.push_back({source.bindings, "", claim(all)});
    parts.erase(
        std::remove_if(parts.begin(), parts.end(), [](const Part &part) { return part.faces.empty(); }),
        parts.end());
    return parts;
}

/* A crease has one sharpness, or one for each edge. */
void build_tags(Scene &scene, const ShapeSource &source, ShapeArrays &arrays)
{
    const PxOsdSubdivTags &tags = source.tags;
    const VtIntArray &lengths = tags.GetCreaseLengths(), &points = tags.GetCreaseIndices();
    const VtFloatArray &weights = tags.GetCreaseWeights();
    bool by_edge = weights.size() != lengths.size();
    bool fit = find_fault(lengths, points.size(), points, point_count(source)).empty() &&
               std::count(lengths.begin(), lengths.end(), 0) == 0 &&
               (!by_edge || weights.size() == points.size() - lengths.size()) &&
               find_fault({}, 0, tags.GetCornerIndices(), point_count(source)).empty() &&
               tags.GetCornerIndices().size() == tags.GetCornerWeights().size();
    if (!fit)
        scene.warn(source.name, "its creases and corners do not fit it, and are left out");
    for (size_t crease = 0, first = 0; fit && crease < lengths.size(); first += lengths[crease++])
        for (size_t at = first; at + 1 < first + lengths[crease]; at++)
            arrays.creases.push_back({points[at], points[at + 1], weights[by_edge ? at - crease : crease]});
    for (size_t i = 0; fit && i < tags.GetCornerIndices().size(); i++)
        arrays.corners.push_back({tags.GetCornerIndices()[i], tags.GetCornerWeights()[i]});

    const TfToken &boundary = tags.GetVertexInterpolationRule();
    arrays.def.boundary = boundary == "none"       ? PAIL_SHARP_NOTHING
                          : boundary == "edgeOnly" ? PAIL_SHARP_EDGES
                                                   : PAIL_SHARP_EDGES_AND_CORNERS;
    if (source.mesh.GetScheme() == "loop")
        scene.warn(source.name, "Catmull-Clark subdivision stands in for Loop's");
}

/* Keeps only the points that the faces use. */
void compact_points(ShapeArrays &arrays)
{
    Elements &points = arrays.elements[HdInterpolationVertex];
    std::vector<int> numbers(points.count, -1);
    for (int &index : arrays.indices) {
        if (numbers[index] < 0) {
            numbers[index] = int(points.taken.size());
            points.taken.push_back(index);
        }
        index = numbers[index];
    }
}

/* A part of a subdivision mesh has all the faces, since they shape it; those of other parts are its holes. */
void build_mesh(Scene &scene, const ShapeSource &source, const Part &part, ShapeArrays &arrays)
{
    const VtIntArray &counts = source.mesh.GetFaceVertexCounts(),
                     &indices = source.mesh.GetFaceVertexIndices();
    const bool smooth = subdivides(source);
    Elements &faces = arrays.elements[HdInterpolationUniform] = {counts.size()};
    Elements &corners = arrays.elements[HdInterpolationFaceVarying] = {indices.size()};
    std::vector<bool> is_drawn(counts.size());
    for (int face : part.faces)
        is_drawn[face] = true;
    for (int face = 0, first = 0; face < int(counts.size()); first += counts[face++]) {
        if (smooth ? counts[face] < 3 : !is_drawn[face])
            continue;
        if (!is_drawn[face])
            arrays.holes.push_back(int(faces.taken.size()));
        faces.taken.push_back(face);
        arrays.vertex_counts.push_back(counts[face]);
        for (int corner = first; corner < first + counts[face]; corner++) {
            corners.taken.push_back(corner);
            arrays.indices.push_back(indices[corner]);
        }
    }
    arrays.def.type = smooth ? PAIL_SUBDIVISION_MESH : PAIL_POLYGON_MESH;
    if (smooth)
        build_tags(scene, source, arrays);
    else
        compact_points(arrays);
    arrays.elements[HdInterpolationVarying] = arrays.elements[HdInterpolationVertex];
}

/* ---- Curves */

void select_range(Elements &elements, size_t first, int count)
{
    for (int i = 0; i < count; i++)
        elements.taken.push_back(int(first) + i);
}

/* Each curve keeps its whole segments, so that a few stubs do not cost a groom. */
void build_curves(Scene &scene, const ShapeSource &source, ShapeArrays &arrays)
{
    const HdBasisCurvesTopology &curves = source.curves;
    const TfToken basis = curves.GetCurveBasis();
    arrays.def.type = curves.GetCurveType() == HdTokens->linear ? PAIL_LINEAR_CURVES
                      : basis == HdTokens->bezier               ? PAIL_BEZIER_CURVES
                      : basis == HdTokens->bspline              ? PAIL_B_SPLINE_CURVES
                                                                : PAIL_CATMULL_ROM_CURVES;
    arrays.def.periodic = curves.GetCurveWrap() == HdTokens->periodic;
    const bool is_linear = arrays.def.type == PAIL_LINEAR_CURVES, periodic = arrays.def.periodic;
    const int step = arrays.def.type == PAIL_BEZIER_CURVES ? 3 : 1;
    const int overhang = periodic ? 0 : is_linear ? 1 : 4 - step;
    Elements &whole = arrays.elements[HdInterpolationUniform],
             &ends = arrays.elements[HdInterpolationVarying],
             &vertices = arrays.elements[HdInterpolationVertex];
    size_t first = 0;
    for (int count : curves.GetCurveVertexCounts()) {
        const int segments = count < 2 ? 0 : std::max(count - overhang, 0) / step;
        if (segments > 0) {
            arrays.vertex_counts.push_back(segments * step + overhang);
            select_range(whole, whole.count, 1);
            select_range(ends, ends.count, segments + !periodic);
            select_range(vertices, first, arrays.vertex_counts.back());
        }
        whole.count++;
        ends.count += is_linear ? count : std::max(segments, 1) + !periodic;
        first += count;
    }
    if (vertices.taken.size() < first)
        scene.warn(source.name, TfStringPrintf("%zu of its vertices make no whole segment, and are left out",
                                               first - vertices.taken.size()));
    if (curves.HasIndices())
        for (int &vertex : vertices.taken)
            vertex = curves.GetCurveIndices()[vertex];
}

/* ---- Primvars */

void add_floats(ShapeArrays &arrays, const char *name, PailClass storage, PailType type, int width,
                std::vector<float> floats)
{
    const std::vector<float> &kept = arrays.floats.emplace_back(std::move(floats));
    arrays.primvars.push_back(
        {{name, type, int(kept.size()), kept.data(), nullptr}, storage, width == 2 ? 2 : 0});
}

/* False if the shape lacks it. */
bool add_primvar(Scene &scene, const ShapeSource &source, const TfToken &primvar, const char *name,
                 PailType type, int width, ShapeArrays &arrays)
{
    auto found = source.primvars.find(primvar);
    std::vector<float> floats =
        found == source.primvars.end() ? std::vector<float>() : to_floats(found->second.value, width);
    if (floats.empty())
        return false;
    HdInterpolation interpolation =
        floats.size() == size_t(width) ? HdInterpolationConstant : found->second.interpolation;
    const Elements &elements = arrays.elements[interpolation];
    if (elements.count == 0 || floats.size() < elements.count * width) {
        scene.warn(source.name,
                   TfStringPrintf("the primvar \"%s\" is left out: it has %zu values, and needs %zu",
                                  primvar.GetText(), floats.size() / width, elements.count));
        return false;
    }
    const PailClass classes[] = {PAIL_CLASS_CONSTANT, PAIL_CLASS_UNIFORM, PAIL_CLASS_VARYING,
                                 PAIL_CLASS_VERTEX, PAIL_CLASS_FACEVARYING};
    if (primvar == HdTokens->widths && interpolation == HdInterpolationConstant)
        name = "constantwidth";
    add_floats(arrays, name, classes[interpolation], type, width, gather(std::move(floats), width, elements));
    return true;
}

/* What is constant becomes an argument of the material instead, except for "st", which is no parameter. */
void add_primvars(Scene &scene, const ShapeSource &source, const Look &look, ShapeArrays &arrays)
{
    if (arrays.def.type != PAIL_SUBDIVISION_MESH && arrays.def.type < PAIL_POINTS)
        add_primvar(scene, source, HdTokens->normals, "N", PAIL_TYPE_NORMAL, 3, arrays);
    bool needs_widths =
        source.type == HdPrimTypeTokens->basisCurves || source.type == HdPrimTypeTokens->points;
    if (needs_widths && !add_primvar(scene, source, HdTokens->widths, "width", PAIL_TYPE_FLOAT, 1, arrays)) {
        double size = source.bound().GetSize().GetLength();
        add_floats(arrays, "constantwidth", PAIL_CLASS_CONSTANT, PAIL_TYPE_FLOAT, 1,
                   {float(size > 0 ? size * DEFAULT_WIDTH : 1)});
    }
    for (const PrimvarReader &reader : look.readers) {
        auto found = source.primvars.find(reader.primvar);
        bool varies =
            found != source.primvars.end() && found->second.interpolation != HdInterpolationConstant;
        if (reader.width == 2 && found == source.primvars.end())
            scene.warn(source.name, "it lacks the texture coordinates \"" + reader.primvar.GetString() +
                                        "\" that its material reads");
        PailType type = reader.width == 3 ? PAIL_TYPE_COLOR : PAIL_TYPE_FLOAT;
        if ((varies || reader.width == 2) &&
            !add_primvar(scene, source, reader.primvar, reader.parameter.c_str(), type, reader.width,
                         arrays) &&
            reader.width == 2)
            add_floats(arrays, "st", PAIL_CLASS_CONSTANT, type, 2, {reader.fallback[0], reader.fallback[1]});
    }
}

/* ---- Volumes */

std::vector<Part> divide_volume(Scene &scene, const ShapeSource &source)
{
    if (!source.bindings.empty())
        scene.warn(source.name, "a volume's material is not read; its display colour stands in");
    Part part;
    part.volume = resolve_volume(scene, source.volume, source.name);
    return part.volume ? std::vector<Part>{part} : std::vector<Part>();
}

PailHandle put_volume(Scene &scene, Records &records, const Volume &volume, const std::string &prim)
{
    const char *file = volume.file.c_str();
    const PailPrimvar primvar = {{"file", PAIL_TYPE_STRING, 1, nullptr, &file}, PAIL_CLASS_CONSTANT, 0};
    auto def = definition<PailShapeDef>();
    def.type = PAIL_VOLUME;
    def.primvars = &primvar;
    def.primvar_count = 1;
    return scene.put(records, &def, prim);
}

} // namespace

GfRange3d ShapeSource::bound() const
{
    if (type == HdPrimTypeTokens->sphere)
        return {GfVec3d(-radius), GfVec3d(radius)};
    if (type == HdPrimTypeTokens->volume)
        return volume.extent.IsEmpty() ? GfRange3d(GfVec3d(-1), GfVec3d(1)) : volume.extent;
    GfRange3d range;
    std::vector<float> floats = to_floats(points[0], 3);
    for (size_t i = 0; i < floats.size(); i += 3)
        if (std::isfinite(floats[i] + floats[i + 1] + floats[i + 2]))
            range.UnionWith(GfVec3d(floats[i], floats[i + 1], floats[i + 2]));
    return range;
}

std::vector<Part> divide_shape(Scene &scene, const ShapeSource &source)
{
    const size_t points = point_count(source);
    const bool is_mesh = source.type == HdPrimTypeTokens->mesh,
               is_curves = source.type == HdPrimTypeTokens->basisCurves;
    if (source.type == HdPrimTypeTokens->volume)
        return divide_volume(scene, source);
    if (source.is_light)
        scene.warn(source.name, "Pail does not support mesh lights; only its material's emission shines");
    if (source.type == HdPrimTypeTokens->sphere
            ? !(source.radius > 0)
            : points == 0 || (is_curves && source.curves.GetNumCurves() == 0))
        return {};
    const VtIntArray &indices =
        is_mesh ? source.mesh.GetFaceVertexIndices() : source.curves.GetCurveIndices();
    std::string fault = is_mesh
                            ? find_fault(source.mesh.GetFaceVertexCounts(), indices.size(), indices, points)
                        : is_curves ? find_fault(source.curves.GetCurveVertexCounts(),
                                                 indices.empty() ? points : indices.size(), indices, points)
                                    : "";
    if (source.type != HdPrimTypeTokens->sphere && source.bound().IsEmpty())
        fault = "its points are not numbers";
    if (!fault.empty()) {
        scene.fail(source.name, fault);
        return {};
    }
    return is_mesh ? divide_mesh(source) : std::vector<Part>{{source.bindings, ""}};
}

PailHandle put_shape(Scene &scene, Records &records, const ShapeSource &source, const Part &part)
{
    if (part.volume)
        return put_volume(scene, records, *part.volume, source.name);
    ShapeArrays arrays;
    PailShapeDef &def = arrays.def;
    arrays.elements[HdInterpolationVertex].count = point_count(source);
    if (source.type == HdPrimTypeTokens->mesh) {
        build_mesh(scene, source, part, arrays);
    } else if (source.type == HdPrimTypeTokens->basisCurves) {
        build_curves(scene, source, arrays);
        if (arrays.vertex_counts.empty())
            return 0;
    } else {
        def.type = source.type == HdPrimTypeTokens->sphere ? PAIL_SPHERE : PAIL_POINTS;
        def.radius = source.radius;
        arrays.elements[HdInterpolationUniform].count = 1;
        arrays.elements[HdInterpolationVarying].count = point_count(source);
    }
    add_primvars(scene, source, *part.look, arrays);
    std::vector<float> points;
    for (const VtValue &key : source.points) {
        std::vector<float> taken = gather(to_floats(key, 3), 3, arrays.elements[HdInterpolationVertex]);
        points.insert(points.end(), taken.begin(), taken.end());
    }
    if (!std::all_of(points.begin(), points.end(), [](float number) { return std::isfinite(number); }))
        scene.warn(source.name, "some of its points are not numbers");
    def.points = points.data();
    def.key_count = int(source.points.size());
    def.point_count = int(points.size() / 3 / source.points.size());
    auto point_to = [](const auto &array, auto &items, int &count) {
        items = array.data();
        count = int(array.size());
    };
    point_to(arrays.vertex_counts, def.vertex_counts, def.vertex_count_count);
    point_to(arrays.indices, def.indices, def.index_count);
    point_to(arrays.creases, def.creases, def.crease_count);
    point_to(arrays.corners, def.corners, def.corner_count);
    point_to(arrays.holes, def.holes, def.hole_count);
    point_to(arrays.primvars, def.primvars, def.primvar_count);
    return scene.put(records, &def, source.name);
}

} // namespace pail
