#pragma once

#include "scene.hpp"

namespace pail
{

/* Hydra's, with its motion over its own shutter. */
class Camera : public HdCamera
{
  public:
    using HdCamera::HdCamera;

    void Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits) override;

    Shutter shutter(const Settings &settings) const;
    /* `projection` is the camera's, conformed to a picture of that size. */
    View view(Scene &scene, const Settings &settings, const GfMatrix4d &projection, GfVec2i size) const;

  private:
    Keys<GfMatrix4d> motion = {GfMatrix4d(1)};
};

/* That of the scene's view, if it has one. */
void put_camera(Scene &scene, Records &records);

/* What Hydra's camera space is scaled by. Pail's has the world's units, in which it measures lights. */
double scale_of(const View &view);

} // namespace pail
