/* Between Hydra's values and those of pail/scene.h. */
#pragma once

#include "pch/hydra.hpp"

#include <glib.h>
extern "C" {
#include <pail/scene.h>
}

namespace pail
{

using namespace pxr;

/* A definition with its size, and all else at the default. */
template <typename Def> Def definition()
{
    Def def = {};
    def.size = sizeof def;
    return def;
}

/* Up to `count` elements, each cut or padded to `width` floats. Empty if the value holds no numbers. */
std::vector<float> to_floats(const VtValue &value, int width, size_t first = 0, size_t count = SIZE_MAX);
float to_float(const VtValue &value, float fallback);
std::string to_text(const VtValue &value, const std::string &fallback = "");

/* What lies at a locator, such as "sphere/radius", for what scene delegates do not hand over. */
HdDataSourceBaseHandle find_source(const HdRenderIndex &index, const SdfPath &prim,
                                   const std::string &locator);
VtValue find_value(const HdRenderIndex &index, const SdfPath &prim, const std::string &locator);

/* The path that the user knows. Within a prototype it may be relative. */
SdfPath origin_of(const HdRenderIndex &index, const SdfPath &prim);

/* ---- Motion. What moves has three keys: at the shutter's ends, and at its middle, which is mostly the
 * frame. */

template <typename T> struct Keys : TfSmallVector<T, 1> {
    using TfSmallVector<T, 1>::TfSmallVector;

    const T &at(size_t key) const
    {
        return (*this)[std::min(key, this->size() - 1)];
    }
};

struct Shutter {
    float open = 0, close = 0;

    bool operator==(const Shutter &other) const
    {
        return open == other.open && close == other.close;
    }
};

Keys<GfMatrix4d> sample_transform(HdSceneDelegate *delegate, const SdfPath &id, Shutter shutter,
                                  bool of_instancer = false);
Keys<VtValue> sample_primvar(HdSceneDelegate *delegate, const SdfPath &id, const TfToken &name,
                             Shutter shutter);

Keys<GfMatrix4d> operator*(const Keys<GfMatrix4d> &first, const Keys<GfMatrix4d> &second);
std::vector<float> to_floats(const Keys<GfMatrix4d> &keys);

/* Gives some thickness to a transform that flattens space into a plane, so that it has an inverse. */
GfMatrix4d thicken(GfMatrix4d matrix);

/* Without scale, shear or mirroring, and with the same directions of z and y. */
GfMatrix4d rigid(const GfMatrix4d &matrix);

/* ---- Shaders */

struct Argument {
    PailType type;
    std::vector<float> floats;
    std::string text;
};

struct Shader {
    std::string name; /* or "" for none */
    std::map<std::string, Argument> arguments;

    void set(const std::string &parameter, double number);
    void set(const std::string &parameter, const GfVec3f &triple, PailType type = PAIL_TYPE_COLOR);
    void set(const std::string &parameter, const std::string &text);
};

/* A shader's definition, which lasts as long as this and the shader do. */
class ShaderView
{
  public:
    explicit ShaderView(const Shader &shader);
    ShaderView(const ShaderView &) = delete;

    PailShaderDef def = {};

  private:
    std::vector<const char *> texts;
    std::vector<PailParameter> parameters;
};

} // namespace pail
