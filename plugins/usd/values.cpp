#include "values.hpp"

namespace pail
{

namespace
{

constexpr int KEY_COUNT = 3;

/* Of what is flat, as a share of its size. */
constexpr double THICKNESS = 1e-4;

template <typename Number>
std::vector<float> convert(const void *data, size_t count, size_t given_width, size_t width)
{
    std::vector<float> floats(count * width);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < std::min(width, given_width); j++)
            floats[i * width + j] = float(static_cast<const Number *>(data)[i * given_width + j]);
    return floats;
}

/* `value_at` takes a time from the frame's. */
template <typename T, typename Function> Keys<T> take_keys(Shutter shutter, Function value_at)
{
    Keys<T> keys = {value_at(shutter.open)};
    for (int key = 1; key < KEY_COUNT && shutter.close > shutter.open; key++)
        keys.push_back(value_at(shutter.open + (shutter.close - shutter.open) * key / (KEY_COUNT - 1)));
    if (std::equal(keys.begin() + 1, keys.end(), keys.begin()))
        keys.erase(keys.begin() + 1, keys.end());
    return keys;
}

/* Hydra blends rotations only in full precision. */
VtValue widen(const VtValue &value)
{
    if (!value.IsHolding<VtQuathArray>())
        return value;
    const VtQuathArray &halves = value.UncheckedGet<VtQuathArray>();
    VtQuatfArray rotations(halves.size());
    std::copy(halves.begin(), halves.end(), rotations.begin());
    return VtValue(rotations);
}

} // namespace

std::vector<float> to_floats(const VtValue &value, int width, size_t first, size_t count)
{
    HdTupleType tuple = HdGetValueTupleType(value);
    if (tuple.type == HdTypeInvalid || first >= tuple.count)
        return {};
    count = std::min(count, tuple.count - first);
    const void *data =
        static_cast<const char *>(HdGetValueData(value)) + first * HdDataSizeOfType(tuple.type);
    size_t given_width = HdGetComponentCount(tuple.type);
    switch (HdGetComponentType(tuple.type)) {
    case HdTypeFloat:
        return convert<float>(data, count, given_width, width);
    case HdTypeDouble:
        return convert<double>(data, count, given_width, width);
    case HdTypeHalfFloat:
        return convert<GfHalf>(data, count, given_width, width);
    case HdTypeInt32:
        return convert<int32_t>(data, count, given_width, width);
    case HdTypeBool:
        return convert<bool>(data, count, given_width, width);
    default:
        return {};
    }
}

float to_float(const VtValue &value, float fallback)
{
    std::vector<float> floats = to_floats(value, 1);
    return floats.empty() ? fallback : floats[0];
}

std::string to_text(const VtValue &value, const std::string &fallback)
{
    return value.IsHolding<TfToken>() ? value.UncheckedGet<TfToken>().GetString()
                                      : value.GetWithDefault(fallback);
}

HdDataSourceBaseHandle find_source(const HdRenderIndex &index, const SdfPath &prim,
                                   const std::string &locator)
{
    TfTokenVector steps = TfToTokenVector(TfStringSplit(locator, "/"));
    HdSceneIndexBaseRefPtr scene = index.GetTerminalSceneIndex();
    return scene ? HdContainerDataSource::Get(scene->GetPrim(prim).dataSource,
                                              HdDataSourceLocator(steps.size(), steps.data()))
                 : nullptr;
}

VtValue find_value(const HdRenderIndex &index, const SdfPath &prim, const std::string &locator)
{
    HdSampledDataSourceHandle source = HdSampledDataSource::Cast(find_source(index, prim, locator));
    return source ? source->GetValue(0) : VtValue();
}

SdfPath origin_of(const HdRenderIndex &index, const SdfPath &prim)
{
    HdPrimOriginSchema schema(HdContainerDataSource::Cast(find_source(index, prim, "primOrigin")));
    SdfPath origin = schema ? schema.GetOriginPath(HdPrimOriginSchemaTokens->scenePath) : SdfPath();
    return origin.IsEmpty() ? prim : origin;
}

/* ---- Motion */

/* Each key is asked for. A blend of the matrices that Hydra lists would shrink what turns. */
Keys<GfMatrix4d> sample_transform(HdSceneDelegate *delegate, const SdfPath &id, Shutter shutter,
                                  bool of_instancer)
{
    HdMatrixDataSourceHandle matrix =
        HdMatrixDataSource::Cast(find_source(delegate->GetRenderIndex(), id, "xform/matrix"));
    std::vector<float> times;
    if (shutter == Shutter() || !matrix ||
        !matrix->GetContributingSampleTimesForInterval(shutter.open, shutter.close, &times))
        return {of_instancer ? delegate->GetInstancerTransform(id) : delegate->GetTransform(id)};
    return take_keys<GfMatrix4d>(shutter, [&](float time) { return matrix->GetTypedValue(time); });
}

Keys<VtValue> sample_primvar(HdSceneDelegate *delegate, const SdfPath &id, const TfToken &name,
                             Shutter shutter)
{
    VtValue now = widen(delegate->Get(id, name));
    HdTimeSampleArray<VtValue, KEY_COUNT> samples;
    if (shutter.close > shutter.open)
        delegate->SamplePrimvar(id, name, shutter.open, shutter.close, &samples);
    /* What changes its count cannot be blended. */
    for (size_t i = 0; i < samples.count; i++) {
        samples.values[i] = widen(samples.values[i]);
        if (samples.values[i].GetArraySize() != now.GetArraySize())
            return {now};
    }
    if (samples.count == 0)
        return {now};
    return take_keys<VtValue>(shutter, [&](float time) { return samples.Resample(time); });
}

Keys<GfMatrix4d> operator*(const Keys<GfMatrix4d> &first, const Keys<GfMatrix4d> &second)
{
    Keys<GfMatrix4d> product;
    for (size_t key = 0; key < std::max(first.size(), second.size()); key++)
        product.push_back(first.at(key) * second.at(key));
    return product;
}

std::vector<float> to_floats(const Keys<GfMatrix4d> &keys)
{
    return convert<double>(keys.data(), keys.size(), 16, 16);
}

/* The cofactors of such a matrix take the direction that it loses to the plane's normal. */
GfMatrix4d thicken(GfMatrix4d matrix)
{
    GfVec3d cofactors[3];
    double area = 0;
    for (int row = 0; row < 3; row++) {
        cofactors[row] = GfCross(matrix.GetRow3((row + 1) % 3), matrix.GetRow3((row + 2) % 3));
        area = std::hypot(area, cofactors[row].GetLength());
    }
    const double size = std::sqrt(area);
    if (std::abs(matrix.GetDeterminant3()) < 1e-12 * area * size)
        for (int row = 0; row < 3; row++)
            matrix.SetRow3(row, matrix.GetRow3(row) + cofactors[row] * (THICKNESS / size));
    return matrix;
}

GfMatrix4d rigid(const GfMatrix4d &matrix)
{
    GfVec3d z = matrix.GetRow3(2).GetNormalized(), x = GfCross(matrix.GetRow3(1), z).GetNormalized();
    GfMatrix4d result(1);
    result.SetRow3(0, x);
    result.SetRow3(1, GfCross(z, x));
    result.SetRow3(2, z);
    result.SetRow3(3, matrix.GetRow3(3));
    return result;
}

/* ---- Shaders */

void Shader::set(const std::string &parameter, double number)
{
    arguments[parameter] = {PAIL_TYPE_FLOAT, {float(number)}, ""};
}

void Shader::set(const std::string &parameter, const GfVec3f &triple, PailType type)
{
    arguments[parameter] = {type, {triple[0], triple[1], triple[2]}, ""};
}

void Shader::set(const std::string &parameter, const std::string &text)
{
    arguments[parameter] = {PAIL_TYPE_STRING, {}, text};
}

ShaderView::ShaderView(const Shader &shader)
{
    texts.reserve(shader.arguments.size());
    for (const auto &[name, argument] : shader.arguments) {
        texts.push_back(argument.text.c_str());
        if (argument.type == PAIL_TYPE_STRING)
            parameters.push_back({name.c_str(), argument.type, 1, nullptr, &texts.back()});
        else
            parameters.push_back(
                {name.c_str(), argument.type, int(argument.floats.size()), argument.floats.data(), nullptr});
    }
    if (!shader.name.empty())
        def = {shader.name.c_str(), parameters.data(), int(parameters.size())};
}

} // namespace pail
