/* Hydra's meshes, curves, points, spheres and volumes as Pail's shapes. */
#pragma once

#include "volume.hpp"

namespace pail
{

struct Primvar {
    HdInterpolation interpolation;
    VtValue value;
};

struct Subset {
    std::string name;
    Bindings bindings;
    VtIntArray faces;
};

/* As Hydra gave it, unchecked. Its arrays are shared with the stage. */
struct ShapeSource {
    TfToken type;
    std::string name;
    Keys<VtValue> points = {VtValue()};
    std::map<TfToken, Primvar> primvars;
    Bindings bindings;
    std::vector<Subset> subsets;
    HdMeshTopology mesh;
    PxOsdSubdivTags tags;
    HdBasisCurvesTopology curves;
    VolumeSource volume;
    float radius = 1;
    bool is_light = false;

    /* In object space. */
    GfRange3d bound() const;
};

/* The faces that have one material, or the whole of what has no faces. */
struct Part {
    Bindings bindings;
    std::string suffix; /* of its name */
    std::vector<int> faces = {};
    std::shared_ptr<const Look> look = nullptr;
    PailHandle shape = 0;
    std::optional<Volume> volume = std::nullopt;
};

/* None if there is nothing to draw, or after an error. */
std::vector<Part> divide_shape(Scene &scene, const ShapeSource &source);

/* With the primvars that the part's look reads. Returns 0 after an error. */
PailHandle put_shape(Scene &scene, Records &records, const ShapeSource &source, const Part &part);

} // namespace pail
